//! A module's words, and the instructions that they hold.

use spirv::{Decoration, MAGIC_NUMBER, Op};

use crate::decorations::Decorations;
use crate::{Error, Id, LATEST_MINOR_VERSION, Result, limits, refuse, require};

const HEADER_WORDS: usize = 5;

/// Whether some bytes start as SPIR-V does, in either byte order.
pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// A module that is known to consist of whole instructions.
#[derive(Clone, Debug)]
pub struct Binary {
    words: Vec<u32>,
}

/// One instruction.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub opcode: u32,
    /// The words after the first.
    pub operands: &'a [u32],
    /// The number of its first word in the module.
    pub position: usize,
}

impl<'a> Instruction<'a> {
    pub fn op(self) -> Result<Op> {
        Op::from_u32(self.opcode).map_or_else(|| refuse("it is not known"), Ok)
    }

    pub fn is(self, op: Op) -> bool {
        self.opcode == op as u32
    }

    pub fn word(self, index: usize) -> Result<u32> {
        self.operands.get(index).map_or_else(|| refuse("it has too few operands"), |&word| Ok(word))
    }

    /// The operands from one on.
    pub fn rest(self, first: usize) -> &'a [u32] {
        self.operands.get(first..).unwrap_or_default()
    }

    /// The literal string that starts at an operand, and the operands after it.
    pub fn string(self, first: usize) -> Result<(String, &'a [u32])> {
        let bytes = self.rest(first).iter().flat_map(|word| word.to_le_bytes());
        let text: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        self.word(first + text.len() / 4)?;
        Ok((String::from_utf8_lossy(&text).into_owned(), self.rest(first + text.len() / 4 + 1)))
    }

    /// Has an error name this instruction, unless it names another.
    pub fn blame(self, error: Error) -> Error {
        if error.is_placed {
            return error;
        }
        let name = self.op().map_or_else(|_| format!("opcode {}", self.opcode), |op| format!("Op{op:?}"));
        Error { message: format!("{name} at word {}: {error}", self.position), is_placed: true }
    }
}

impl Binary {
    /// Checks the header and the lengths of the instructions.
    pub fn new(bytes: &[u8]) -> Result<Self> {
        require(is_spirv(bytes), "it does not start with SPIR-V's magic number")?;
        let (chunks, spare) = bytes.as_chunks::<4>();
        require(spare.is_empty() && chunks.len() >= HEADER_WORDS, "it is cut short")?;
        let read = if chunks[0] == MAGIC_NUMBER.to_le_bytes() { u32::from_le_bytes } else { u32::from_be_bytes };
        let words: Vec<u32> = chunks.iter().map(|&chunk| read(chunk)).collect();

        let [_, major, minor, _] = words[1].to_be_bytes();
        if major != 1 || minor > LATEST_MINOR_VERSION {
            return refuse(format!(
                "it is SPIR-V {major}.{minor}, and 1.{LATEST_MINOR_VERSION} is the latest supported"
            ));
        }
        if words[3] > limits::IDS {
            return refuse(format!("its bound on ids is {}, and the limit is {}", words[3], limits::IDS));
        }
        let mut position = HEADER_WORDS;
        while let Some(&first) = words.get(position) {
            let length = (first >> 16) as usize;
            if length == 0 || position + length > words.len() {
                let cause = refuse(if length == 0 { "its length is zero" } else { "the module ends within it" });
                return cause
                    .map_err(|error| Instruction { opcode: first & 0xffff, operands: &[], position }.blame(error));
            }
            position += length;
        }
        Ok(Self { words })
    }

    /// Its bytes, little-endian, with the constants as they are specialised.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    /// The instructions from the one that starts at a word on.
    pub(crate) fn instructions_from(&self, mut position: usize) -> impl Iterator<Item = Instruction<'_>> + Clone {
        std::iter::from_fn(move || {
            let (start, first) = (position, *self.words.get(position)?);
            position += (first >> 16) as usize;
            Some(Instruction { opcode: first & 0xffff, operands: &self.words[start + 1..position], position: start })
        })
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> + Clone {
        self.instructions_from(HEADER_WORDS)
    }

    /// Those that come before the functions.
    fn declarations(&self) -> impl Iterator<Item = Instruction<'_>> + Clone {
        self.instructions().take_while(|instruction| !instruction.is(Op::Function))
    }

    /// The symbols that it needs of other modules.
    pub fn imports(&self) -> Vec<String> {
        let linkages = self.declarations().filter_map(|instruction| crate::decorations::linkage(instruction).ok()?);
        linkages.filter(|(_, kind)| *kind == spirv::LinkageType::Import).map(|(name, _)| name).collect()
    }

    /// Where each specialisation constant with this number is declared, and its bytes.
    fn specialization_constants(&self, number: u32) -> Vec<(usize, usize)> {
        let decorations = Decorations::of(self.declarations());
        let bytes_of = |ty: Id| {
            let is_number = |it: &Instruction| it.is(Op::TypeInt) || it.is(Op::TypeFloat);
            let declaration = self.declarations().filter(is_number).find(|it| it.word(0) == Ok(ty))?;
            Some(declaration.word(1).ok()? as usize / 8)
        };
        let constant = |instruction: Instruction| {
            let op = instruction.op().ok()?;
            let is_scalar = matches!(op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse);
            let id = instruction.word(1).ok().filter(|_| is_scalar)?;
            decorations.number(id, Decoration::SpecId).filter(|&own| own == number)?;
            let fits = |size: &usize| size.div_ceil(4) == instruction.rest(2).len() && *size <= 8;
            let size = if op == Op::SpecConstant { bytes_of(instruction.operands[0]).filter(fits)? } else { 1 };
            Some((instruction.position, size))
        };
        self.declarations().filter_map(constant).collect()
    }

    /// Gives a specialisation constant its value. A truth value is one byte. The error is the number of bytes that the
    /// constant has, if there is one with that number.
    pub fn specialize(&mut self, number: u32, value: &[u8]) -> std::result::Result<(), Option<usize>> {
        let constants = self.specialization_constants(number);
        constants.first().ok_or(None)?;
        constants.iter().try_for_each(|&(_, size)| if size == value.len() { Ok(()) } else { Err(Some(size)) })?;
        let bits = value.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        for (position, size) in constants {
            let first = &mut self.words[position];
            if *first & 0xffff == Op::SpecConstant as u32 {
                let words = &[bits as u32, (bits >> 32) as u32][..size.div_ceil(4)];
                self.words[position + 3..][..words.len()].copy_from_slice(words);
            } else {
                *first = *first & !0xffff | if bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue } as u32;
            }
        }
        Ok(())
    }
}
