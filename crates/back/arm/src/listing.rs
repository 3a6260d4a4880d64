//! Instructions as text, through `yaxpeax-arm`'s decoder.

use std::fmt;

use abreast_cpu::machine::{self, NONE};
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::InstDecoder;

use crate::assemble::Assembler;
use crate::encode::{Encoder, Form};

/// Each instruction's word, and how it reads.
pub fn decode(bytes: &[u8]) -> impl Iterator<Item = (u32, String)> {
    bytes.as_chunks().0.iter().map(|word: &[u8; 4]| {
        let instruction = InstDecoder::default().decode(&mut U8Reader::new(word));
        (u32::from_le_bytes(*word), instruction.map_or("(bad)".to_owned(), |instruction| instruction.to_string()))
    })
}

pub fn disassemble(bytes: &[u8], start: u32, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut lines = (start..).step_by(4).zip(decode(bytes));
    lines.try_for_each(|(position, (word, text))| writeln!(out, "{position:6x}  {word:08x}  {text}"))
}

impl machine::Form for Form {
    type Encoder = Assembler;

    fn operands(&self) -> impl Iterator<Item = u8> {
        match *self {
            Form::Plain(_, numbers) => numbers,
            Form::Access(_, number, address) => [number, address.base, address.index, NONE],
            Form::Constant(number, _) => [number, NONE, NONE, NONE],
        }
        .into_iter()
    }

    /// It is encoded with a register of its own for each operand, and those are then renamed.
    fn text(&self, operand: &dyn Fn(u8) -> String) -> String {
        // They are far enough apart for lists of four, and none is one that the encoder uses itself.
        const STAND_INS: [u8; 4] = [0, 4, 8, 12];
        let numbers: Vec<u8> = self.operands().collect();
        let position = |number: u8| numbers.iter().position(|&other| other == number).filter(|_| number != NONE);
        let mut encoder = Encoder::default();
        encoder.form(self.with_registers(|number| position(number).map_or(NONE, |position| STAND_INS[position])));
        let text = decode(&encoder.buffer.bytes).map(|(_, text)| text).collect::<Vec<_>>().join("; ");

        let rename = |word: &str| {
            let (kind, register) = word.split_at_checked(1).filter(|(kind, _)| "bhsdqvwx".contains(kind))?;
            let position = STAND_INS.iter().position(|stand_in| stand_in.to_string() == register)?;
            Some(format!(
                "{}{}",
                operand(numbers[position]),
                if kind == "v" { String::new() } else { format!(".{kind}") }
            ))
        };
        let pieces = text.split_inclusive(|character: char| !character.is_alphanumeric()).map(|piece| {
            let word = piece.trim_end_matches(|character: char| !character.is_alphanumeric());
            rename(word).map_or(piece.to_owned(), |name| name + &piece[word.len()..])
        });
        pieces.collect()
    }
}
