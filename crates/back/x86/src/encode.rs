//! Encodes one instruction whose registers are known.
//!
//! One opcode serves every vector length in both VEX and EVEX, and there are no tables to set up. The tests check
//! each against `iced-x86`'s decoder.

use abreast_cpu::assemble::{Buffer, Label};
use abreast_cpu::machine::{Address, NONE};

use crate::opcode::{Encoding, MOV_IMMEDIATE, MOV_WHOLE, Opcode, W};

pub const RAX: u8 = 0;
pub const RCX: u8 = 1;
pub const RDX: u8 = 2;
pub const RSP: u8 = 4;
pub const RSI: u8 = 6;
pub const RDI: u8 = 7;
pub const FRAME: u8 = 5;
pub const CONTEXT: u8 = 15;

/// An operand that may be in memory.
#[derive(Clone, Copy, Debug)]
pub enum Rm {
    Register(u8),
    Memory(Address),
    /// At this offset in the pool of constants.
    Pool(u32),
}

pub fn at(base: u8, displacement: i32) -> Rm {
    Rm::Memory(Address { base, index: NONE, scale: 1, displacement })
}

#[derive(Clone, Copy, Debug)]
pub enum Immediate {
    None,
    Byte(u8),
    Word(i32),
    /// A fourth register, in the high bits of a byte.
    Register(u8),
}

/// An instruction. Selection fills the register fields with the numbers of operands, and assembly with registers.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub opcode: Opcode,
    /// The vector length in bytes.
    pub length: u8,
    pub reg: u8,
    pub vvvv: u8,
    pub rm: Rm,
    pub mask: u8,
    pub immediate: Immediate,
    /// Whether a memory operand is as long as the vector, so that EVEX can shorten its displacement.
    pub full: bool,
    pub lock: bool,
}

impl Form {
    pub fn new(opcode: Opcode, reg: u8, rm: Rm) -> Self {
        Self {
            opcode,
            length: 16,
            reg,
            vvvv: NONE,
            rm,
            mask: NONE,
            immediate: Immediate::None,
            full: false,
            lock: false,
        }
    }

    /// A move, or other operation, on whole vectors.
    pub fn vector(opcode: Opcode, length: u8, reg: u8, rm: Rm) -> Self {
        Self { length, full: true, ..Self::new(opcode, reg, rm) }
    }

    pub fn with_word(opcode: Opcode, rm: Rm, word: i32) -> Self {
        Self { immediate: Immediate::Word(word), ..Self::new(opcode, NONE, rm) }
    }
}

/// Appends instructions to a buffer.
#[derive(Default)]
pub struct Encoder {
    pub buffer: Buffer,
}

impl Encoder {
    pub fn raw(&mut self, bytes: &[u8]) {
        self.buffer.bytes.extend_from_slice(bytes);
    }

    fn byte(&mut self, byte: u8) {
        self.buffer.bytes.push(byte);
    }

    /// An instruction that ends with the distance to a label.
    pub fn relative(&mut self, opcode: &[u8], target: Label) {
        self.raw(opcode);
        self.buffer.refer(self.buffer.position(), target, -4);
        self.raw(&[0; 4]);
    }

    /// Sets a register to a label's address.
    pub fn address_of(&mut self, register: u8, target: Label) {
        self.relative(&[0x48 | register >> 3 << 2, 0x8d, (register & 7) << 3 | 5], target);
    }

    /// An instruction with the register in the low bits of its last opcode byte.
    pub fn short(&mut self, opcode: Opcode, register: u8) {
        let rex = u8::from(opcode.w == W::W1) << 3 | register >> 3;
        if rex != 0 {
            self.byte(0x40 | rex);
        }
        self.raw(&[0x0f][..opcode.map.into()]);
        self.byte(opcode.byte | register & 7);
    }

    /// Sets a register, and leaves the flags.
    pub fn load_immediate(&mut self, register: u8, bits: u64) {
        if let Ok(word @ ..0) = i32::try_from(bits as i64) {
            return self.form(Form::with_word(MOV_IMMEDIATE.wide(true), Rm::Register(register), word));
        }
        let wide = bits >> 32 != 0;
        self.short(MOV_WHOLE.wide(wide), register);
        self.raw(&bits.to_le_bytes()[..if wide { 8 } else { 4 }]);
    }

    /// Pads to a multiple of `bytes` with as few instructions as can be.
    pub fn align(&mut self, bytes: usize) {
        const NOPS: [&[u8]; 8] = [
            &[0x90],
            &[0x66, 0x90],
            &[0x0f, 0x1f, 0],
            &[0x0f, 0x1f, 0x40, 0],
            &[0x0f, 0x1f, 0x44, 0, 0],
            &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
            &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
            &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        ];
        while let missing @ 1.. = self.buffer.bytes.len().next_multiple_of(bytes) - self.buffer.bytes.len() {
            self.raw(NOPS[missing.min(NOPS.len()) - 1]);
        }
    }

    pub fn form(&mut self, form: Form) {
        let Form { mut opcode, mut immediate, .. } = form;
        if let Immediate::Word(word @ -128..128) = immediate
            && matches!((opcode.map, opcode.byte), (0, 0x81 | 0x69))
        {
            (opcode, immediate) = (opcode.plus(2), Immediate::Byte(word as u8));
        }
        let or_zero = |register: u8| if register == NONE { 0 } else { register };
        let (reg, vvvv) = (if form.reg == NONE { opcode.digit } else { form.reg }, or_zero(form.vvvv));
        // The bits that extend the base, the index, and a vector index.
        let (b, x, v, far) = match form.rm {
            Rm::Register(register) => (register >> 3 & 1, register >> 4, 0, register >= 16),
            Rm::Memory(Address { base, index, .. }) => (base >> 3, or_zero(index) >> 3 & 1, or_zero(index) >> 4, false),
            Rm::Pool(_) => (0, 0, 0, false),
        };
        let r = reg >> 3 & 1;
        let needs_evex = far || reg >= 16 || vvvv >= 16 || form.length == 64 || form.mask != NONE;
        let mut displacement_unit = 1;
        match opcode.encoding {
            Encoding::Short => return self.short(opcode, reg),
            Encoding::Legacy | Encoding::Byte => {
                self.raw(&[0xf0][..form.lock.into()]);
                self.raw(&[[0, 0x66, 0xf3, 0xf2][usize::from(opcode.prefix)]][..(opcode.prefix != 0).into()]);
                let rex = u8::from(opcode.w == W::W1) << 3 | r << 2 | x << 1 | b;
                if rex != 0 || opcode.encoding == Encoding::Byte {
                    self.byte(0x40 | rex);
                }
                self.raw(&[0x0f][..opcode.map.into()]);
            }
            encoding if encoding == Encoding::Evex || needs_evex => {
                debug_assert!(encoding != Encoding::Vex, "{form:?} has no EVEX form");
                self.raw(&[
                    0x62,
                    (!(r << 3 | x << 2 | b << 1 | reg >> 4)) << 4 | opcode.map,
                    u8::from(opcode.w != W::W0) << 7 | (!vvvv & 15) << 3 | 4 | opcode.prefix,
                    (form.length / 32) << 5 | (!(vvvv >> 4 | v) & 1) << 3 | or_zero(form.mask),
                ]);
                displacement_unit = if form.full { form.length.into() } else { 0 };
            }
            _ => {
                let last = (!vvvv & 15) << 3 | (form.length / 32) << 2 | opcode.prefix;
                if x == 0 && b == 0 && opcode.map == 1 && opcode.w != W::W1 {
                    self.raw(&[0xc5, (r ^ 1) << 7 | last]);
                } else {
                    self.raw(&[
                        0xc4,
                        (!(r << 2 | x << 1 | b)) << 5 | opcode.map,
                        u8::from(opcode.w == W::W1) << 7 | last,
                    ]);
                }
            }
        }
        self.byte(opcode.byte);
        self.operand((reg & 7) << 3, form.rm, displacement_unit);
        let displacement_end = self.buffer.position();
        match immediate {
            Immediate::None => {}
            Immediate::Byte(byte) => self.byte(byte),
            Immediate::Word(word) => self.raw(&word.to_le_bytes()),
            Immediate::Register(register) => self.byte(register << 4),
        }
        if let Rm::Pool(offset) = form.rm {
            // The distance counts from the end of the instruction.
            let field = displacement_end - 4;
            self.buffer.refer(field, Label::POOL, offset as i32 - (self.buffer.position() - field) as i32);
        }
    }

    /// A short displacement counts in steps of `unit`; with a unit of zero there is none.
    fn operand(&mut self, reg: u8, rm: Rm, unit: i32) {
        let (base, index, scale, displacement) = match rm {
            Rm::Register(register) => return self.byte(0xc0 | reg | register & 7),
            Rm::Pool(_) => return self.raw(&[reg | 5, 0, 0, 0, 0]),
            Rm::Memory(Address { base, index, scale, displacement }) => (base & 7, index, scale, displacement),
        };
        let short =
            (displacement.checked_rem(unit) == Some(0)).then(|| i8::try_from(displacement / unit).ok()).flatten();
        let mode = match short {
            _ if displacement == 0 && base != 5 => 0x00,
            Some(_) => 0x40,
            None => 0x80,
        };
        if index == NONE && base != RSP {
            self.byte(mode | reg | base);
        } else {
            let index = if index == NONE { RSP } else { index & 7 };
            self.raw(&[mode | reg | 4, (scale.ilog2() as u8) << 6 | index << 3 | base]);
        }
        match (mode, short) {
            (0x00, _) => {}
            (_, Some(short)) => self.byte(short as u8),
            (_, None) => self.raw(&displacement.to_le_bytes()),
        }
    }
}

#[cfg(test)]
mod tests {
    use iced_x86::{Decoder, DecoderOptions, Instruction, Register};

    use super::*;
    use crate::opcode::{self, ALL};

    fn decode(form: Form) -> Instruction {
        let mut encoder = Encoder::default();
        encoder.form(form);
        encoder.raw(&[0; 8]);
        Decoder::new(64, &encoder.buffer.bytes, DecoderOptions::NONE).decode()
    }

    fn number(register: Register) -> u8 {
        let firsts = [Register::ZMM0, Register::YMM0, Register::RAX];
        register as u8 - firsts.into_iter().find(|&first| first <= register).unwrap() as u8
    }

    /// The mnemonics that some choice of operands gives an opcode.
    fn mnemonics(opcode: Opcode) -> Vec<String> {
        let mut found = Vec::new();
        for length in [16, 32, 64].into_iter().filter(|&length| length < 64 || opcode.encoding == Encoding::Evex) {
            for rm in [Rm::Register(2), Rm::Memory(Address { base: 3, index: 6, scale: 1, displacement: 0 })] {
                for (reg, mask) in
                    [(NONE, NONE), (1, 1)].into_iter().take(1 + usize::from(opcode.encoding == Encoding::Evex))
                {
                    let instruction = decode(Form { length, mask, ..Form::new(opcode, reg, rm) });
                    found.push(format!("{:?}", instruction.mnemonic()).to_uppercase());
                }
            }
        }
        found
    }

    #[test]
    fn every_opcode_decodes_to_its_mnemonic() {
        for &(name, opcode) in ALL {
            let mnemonic = name.split('_').next().unwrap();
            assert!(mnemonics(opcode).iter().any(|found| found == mnemonic), "{name}: {:?}", mnemonics(opcode));
            if opcode.encoding == Encoding::Either {
                let renamed = mnemonic.replace("I128", "I32X4").replace("ROUND", "RNDSCALE");
                let found = mnemonics(opcode.evex());
                assert!(
                    found.iter().any(|found| *found == renamed || *found == format!("{renamed}D")),
                    "{name}: {found:?}"
                );
            }
        }
    }

    #[test]
    fn every_register_and_displacement_decodes_back() {
        for register in 0..32 {
            for displacement in [0, 4, 64, -128, 8128, 8192, -70_000] {
                let (base, index, vvvv) = (register % 16, [NONE, 1, 12, 13][usize::from(register) % 4], 31 - register);
                let rm = Rm::Memory(Address { base, index, scale: 4, displacement });
                let instruction = decode(Form { vvvv, ..Form::vector(opcode::VPADDD, 64, register, rm) });
                assert_eq!(number(instruction.op0_register()), register);
                assert_eq!(number(instruction.op1_register()), vvvv);
                assert_eq!(number(instruction.memory_base()), base);
                assert_eq!(instruction.memory_index() == Register::None, index == NONE);
                assert!(index == NONE || number(instruction.memory_index()) == index);
                assert_eq!(instruction.memory_displacement64() as i64, displacement.into());
            }
            let instruction = decode(Form::vector(opcode::VMOVUPS, 32, 0, Rm::Register(register)));
            assert_eq!(number(instruction.op1_register()), register);
        }
    }
}
