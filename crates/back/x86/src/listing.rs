//! Instructions and registers as text, through `iced-x86`'s decoder.

use std::fmt;

use abreast_cpu::machine::{self, Address, Class, NONE};
use iced_x86::{Decoder, DecoderOptions, FastFormatter};

use crate::X86;
use crate::assemble::Assembler;
use crate::encode::{Encoder, Form, Immediate, Rm};
use crate::opcode::Encoding;

pub fn register_name(set: X86, class: Class, register: u8) -> String {
    const FIRST_EIGHT: [&str; 8] = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"];
    match (class, set) {
        (Class::General, _) if register < 8 => FIRST_EIGHT[usize::from(register)].to_owned(),
        (Class::General, _) => format!("r{register}"),
        (Class::Vector, X86::Avx2) => format!("ymm{register}"),
        (Class::Vector, X86::Avx512) => format!("zmm{register}"),
        (Class::Mask, _) => format!("k{register}"),
    }
}

pub fn disassemble(bytes: &[u8], start: u32, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut formatter = FastFormatter::new();
    let options = formatter.options_mut();
    options.set_space_after_operand_separator(true);
    options.set_use_hex_prefix(true);
    options.set_uppercase_hex(false);
    options.set_use_pseudo_ops(true);
    let mut text = String::new();
    for instruction in Decoder::with_ip(64, bytes, start.into(), DecoderOptions::NONE) {
        text.clear();
        formatter.format(&instruction, &mut text);
        writeln!(out, "{:6x}  {}", instruction.ip(), text.replace("0x0000000000", "0x"))?;
    }
    Ok(())
}

/// What the decoder calls a form, which is given a different low register in each field for that.
fn mnemonic(form: &Form) -> String {
    let some = |number: u8, register: u8| if number == NONE { NONE } else { register };
    let rm = match form.rm {
        Rm::Register(_) => Rm::Register(3),
        _ => Rm::Memory(Address { base: 3, index: 6, scale: 1, displacement: 0 }),
    };
    let mut encoder = Encoder::default();
    encoder.form(Form { reg: some(form.reg, 1), vvvv: some(form.vvvv, 2), mask: some(form.mask, 1), rm, ..*form });
    let instruction = Decoder::new(64, &encoder.buffer.bytes, DecoderOptions::NO_INVALID_CHECK).decode();
    let mut text = String::new();
    FastFormatter::new().format(&instruction, &mut text);
    text.split(' ').take(1 + usize::from(text.starts_with("lock"))).collect::<Vec<_>>().join(" ")
}

impl machine::Form for Form {
    type Encoder = Assembler;

    fn operands(&self) -> impl Iterator<Item = u8> {
        let [first, second] = match self.rm {
            Rm::Register(number) => [number, NONE],
            Rm::Memory(address) => [address.base, address.index],
            Rm::Pool(_) => [NONE; 2],
        };
        let fourth = if let Immediate::Register(number) = self.immediate { number } else { NONE };
        [self.reg, self.vvvv, first, second, self.mask, fourth].into_iter()
    }

    /// The fields are in the order of the encoding: `reg`, `vvvv`, `rm`, the immediate, the mask.
    fn text(&self, operand: &dyn Fn(u8) -> String) -> String {
        let register = |number: u8| (number != NONE).then(|| operand(number));
        let rm = match self.rm {
            _ if self.opcode.encoding == Encoding::Short => None,
            Rm::Register(number) => register(number),
            Rm::Memory(address) => Some(address.text(operand)),
            Rm::Pool(offset) => Some(format!("[pool+{offset}]")),
        };
        let immediate = match self.immediate {
            Immediate::None => None,
            Immediate::Byte(byte) => Some(byte.to_string()),
            Immediate::Word(word) => Some(word.to_string()),
            Immediate::Register(number) => register(number),
        };
        let mask = register(self.mask).map(|mask| format!("{{{mask}}}"));
        let fields: Vec<String> =
            [register(self.reg), register(self.vvvv), rm, immediate, mask].into_iter().flatten().collect();
        format!("{} {}", mnemonic(self), fields.join(", "))
    }
}
