//! Encodes instructions whose registers are known, with whatever it takes to reach a constant or an address.

use abreast_cpu::assemble::{Buffer, Label};
use abreast_cpu::machine::{Address, Class, Condition, NONE};

use crate::immediate;
use crate::opcode::*;

/// `x0` to `x15` and `x19` to `x24`. `x18` is the system's, and `x29` stays the host's frame pointer.
pub const GENERAL_REGISTERS: u32 = 0x01f8_ffff;
/// For an address or a constant that an instruction cannot hold.
pub const SCRATCH: u8 = 16;
/// For a value within one instruction of the machine IR.
pub const SECOND_SCRATCH: u8 = 17;
/// The start of the entry's spill area, since offsets below the frame would not reach far.
pub const SLOTS: u8 = 25;
/// The start of the pool of constants, which may be further away than a load can name.
pub const POOL: u8 = 26;
pub const FRAME: u8 = 27;
pub const CONTEXT: u8 = 28;
pub const LINK: u8 = 30;
/// As the base of an address, or with an immediate or extended operand.
pub const SP: u8 = 31;
/// Anywhere else.
pub const ZERO: u8 = 31;

/// An instruction. Selection fills the register fields with the numbers of operands, and assembly with registers.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// With a register for each of the opcode's [`FIELDS`] that is not [`NONE`].
    Plain(Opcode, [u8; 4]),
    /// If the address has an index, it has no displacement, and its scale is 1 or the size.
    Access(Access, u8, Address),
    /// Loads the vector at this offset in the pool.
    Constant(u8, u32),
}

impl Form {
    /// With each register field mapped, those that are [`NONE`] too.
    pub fn with_registers(self, register: impl Fn(u8) -> u8) -> Self {
        match self {
            Self::Plain(opcode, numbers) => Self::Plain(opcode, numbers.map(register)),
            Self::Access(access, number, address) => {
                let address = Address { base: register(address.base), index: register(address.index), ..address };
                Self::Access(access, register(number), address)
            }
            Self::Constant(number, offset) => Self::Constant(register(number), offset),
        }
    }
}

/// A load or a store of the low bytes of a register. A load clears the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub is_load: bool,
    pub class: Class,
    /// 1, 2, 4 or 8 or, of a vector register, 16.
    pub size: u8,
}

impl Access {
    pub const fn load(class: Class, size: u8) -> Self {
        Self { is_load: true, class, size }
    }

    pub const fn store(class: Class, size: u8) -> Self {
        Self { is_load: false, class, size }
    }

    fn of(self, opcode: Opcode) -> Opcode {
        let opcode = opcode.load(self.is_load).with(26, 1, (self.class == Class::Vector).into());
        opcode.with(30, 2, self.size.ilog2()).with(23, 1, (self.size == 16).into())
    }

    /// The instruction for a displacement, if one can hold it.
    pub fn displaced(self, displacement: i32) -> Option<Opcode> {
        let size = i32::from(self.size);
        match displacement / size {
            steps @ 0..4096 if displacement % size == 0 => Some(self.of(STR).with(10, 12, steps as u32)),
            _ => (-256..256).contains(&displacement).then(|| self.of(STUR).with(12, 9, displacement as u32)),
        }
    }

    /// The instruction for two registers that lie one after the other from a displacement on, if there is one.
    fn paired(self, displacement: i32) -> Option<Opcode> {
        let (size, is_vector) = (i32::from(self.size), self.class == Class::Vector);
        let steps = displacement / size;
        if size < 4 || displacement % size != 0 || !(-64..64).contains(&steps) {
            return None;
        }
        let size_field = (size.ilog2() - 2) << u32::from(!is_vector);
        Some(STP.load(self.is_load).with(26, 1, is_vector.into()).with(30, 2, size_field).with(15, 7, steps as u32))
    }
}

/// An access that the next may join.
#[derive(Clone, Copy)]
struct Single {
    access: Access,
    register: u8,
    base: u8,
    displacement: i32,
}

impl Single {
    /// The one instruction that does this access and the next.
    fn with(self, next: Self) -> Option<Opcode> {
        let Self { access, register, base, .. } = self;
        let changes_base = access.class == Class::General && register == base;
        let is_dependent = access.is_load && (register == next.register || changes_base);
        let [low, high] = if self.displacement < next.displacement { [self, next] } else { [next, self] };
        let is_adjacent =
            base == next.base && low.displacement.checked_add(access.size.into()) == Some(high.displacement);
        let opcode =
            access.paired(low.displacement).filter(|_| access == next.access && is_adjacent && !is_dependent)?;
        Some(opcode.on(&[low.register, base]).register(3, high.register))
    }
}

/// Appends instructions to a buffer.
#[derive(Default)]
pub struct Encoder {
    pub buffer: Buffer,
    /// Whether a label that is not bound yet may be more than 1 MiB away.
    pub long_jumps: bool,
    /// The last instruction, if it is such an access.
    last: Option<Single>,
}

/// Whether a distance fits a signed field of this many bits.
fn fits(distance: i64, bits: u32) -> bool {
    (-1 << (bits - 1)..1 << (bits - 1)).contains(&distance)
}

/// Fills in the distance to a label: in a branch, in `adr`, or in the moves of [`Encoder::address_of`].
pub fn patch(word: u32, distance: i64) -> Option<u32> {
    let (opcode, low) = (Opcode(word), distance as u32);
    let is_like = |other: Opcode, mask: u32| word & mask == other.0 & mask;
    let patched = if is_like(B, 0x7c00_0000) {
        fits(distance, 28).then(|| opcode.with(0, 26, low >> 2))
    } else if is_like(ADR, 0x9f00_0000) {
        fits(distance, 21).then(|| opcode.with(29, 2, low).with(5, 19, low >> 2))
    } else if is_like(MOVZ, 0x1f80_0000) {
        u32::try_from(distance).ok().map(|low| opcode.with(5, 16, low >> (16 * (word >> 21 & 1))))
    } else {
        fits(distance, 21).then(|| opcode.with(5, 19, low >> 2))
    };
    patched.map(|opcode| opcode.0)
}

impl Encoder {
    pub fn word(&mut self, opcode: Opcode) {
        self.last = None;
        self.buffer.bytes.extend_from_slice(&opcode.0.to_le_bytes());
    }

    /// An instruction with registers in its first fields.
    pub fn emit(&mut self, opcode: Opcode, registers: &[u8]) {
        self.word(opcode.on(registers));
    }

    pub fn form(&mut self, form: Form) {
        match form {
            Form::Plain(opcode, registers) => {
                let named = registers.into_iter().enumerate().filter(|&(_, register)| register != NONE);
                self.word(named.fold(opcode, |opcode, (field, register)| opcode.register(field, register)));
            }
            Form::Access(access, register, Address { base, index: NONE, displacement, .. }) => {
                self.access(access, register, base, displacement);
            }
            Form::Access(access, register, Address { base, index, scale, .. }) => {
                self.emit(access.of(STR_INDEXED).with(12, 1, (scale > 1).into()), &[register, base, index]);
            }
            Form::Constant(register, offset) => {
                self.access(Access::load(Class::Vector, 16), register, POOL, offset as i32)
            }
        }
    }

    /// A load or a store. It joins the one before if they are neighbours, and no jump leads between them.
    pub fn access(&mut self, access: Access, register: u8, base: u8, displacement: i32) {
        let single = Single { access, register, base, displacement };
        if let Some(pair) = self.last.filter(|_| !self.buffer.is_at_label()).and_then(|last| last.with(single)) {
            self.buffer.bytes.truncate(self.buffer.bytes.len() - 4);
            return self.word(pair);
        }
        if let Some(opcode) = access.displaced(displacement) {
            self.emit(opcode, &[register, base]);
            self.last = Some(single);
            return;
        }
        let near = Some(displacement & 0xfff).filter(|&near| access.displaced(near).is_some()).unwrap_or(0);
        self.add(SCRATCH, base, (displacement - near).into());
        self.access(access, register, SCRATCH, near);
    }

    /// Sets a general register in as few instructions as can be.
    pub fn immediate(&mut self, register: u8, bits: u64) {
        let wide = bits >> 32 != 0;
        let pieces = (0..if wide { 4 } else { 2 }).map(|index| (index, (bits >> (16 * index)) as u16));
        let count = |wanted: u16| pieces.clone().filter(|&(_, piece)| piece == wanted).count();
        let (mut opcode, fill) = if count(0xffff) > count(0) { (MOVN, 0xffff) } else { (MOVZ, 0) };
        let mut others = pieces.clone().filter(|&(_, piece)| piece != fill).peekable();
        if let Some(opcode) = immediate::logical(ORR_IMMEDIATE, wide, bits).filter(|_| others.clone().count() > 1) {
            return self.emit(opcode, &[register, ZERO]);
        }
        if others.peek().is_none() {
            return self.emit(opcode.wide(wide), &[register]);
        }
        for (index, piece) in others {
            let held = if opcode == MOVN { !piece } else { piece };
            self.emit(opcode.wide(wide).with(21, 2, index).with(5, 16, held.into()), &[register]);
            opcode = MOVK;
        }
    }

    /// `to = from + amount`, either of which may be the stack pointer.
    pub fn add(&mut self, to: u8, from: u8, amount: i64) {
        let step = |amount: i64| immediate::arithmetic([ADD_IMMEDIATE, SUB_IMMEDIATE], amount).map(|it| it.wide(true));
        match (step(amount), step(amount - amount % 0x1000), step(amount % 0x1000)) {
            _ if amount == 0 && to == from => {}
            (Some(whole), ..) => self.emit(whole, &[to, from]),
            (None, Some(high), Some(low)) => {
                self.emit(high, &[to, from]);
                self.emit(low, &[to, to]);
            }
            _ => {
                self.immediate(SCRATCH, amount as u64);
                self.emit(ADD_EXTENDED, &[to, from, SCRATCH]);
            }
        }
    }

    /// An instruction that holds the distance to a label.
    pub fn relative(&mut self, opcode: Opcode, target: Label) {
        self.buffer.refer(self.buffer.position(), target, 0);
        self.word(opcode);
    }

    /// A conditional branch, given with the one for the opposite condition.
    pub fn branch(&mut self, [taken, opposite]: [Opcode; 2], target: Label) {
        let distance = self.buffer.position_of(target).map(|it| i64::from(it) - i64::from(self.buffer.position()));
        if distance.map_or(!self.long_jumps, |distance| fits(distance, 21)) {
            return self.relative(taken, target);
        }
        self.word(opposite.ahead(2));
        self.relative(B, target);
    }

    pub fn branch_if(&mut self, condition: Condition, target: Label) {
        self.branch([condition, condition.inverse()].map(|condition| B_COND.branch_if(condition)), target);
    }

    /// Sets a register to the address of a label that comes later.
    pub fn address_of(&mut self, register: u8, target: Label) {
        if !self.long_jumps {
            return self.relative(ADR.on(&[register]), target);
        }
        self.emit(ADR, &[register]);
        for (opcode, behind) in [(MOVZ, 4), (MOVK.with(21, 2, 1), 8)] {
            self.buffer.refer(self.buffer.position(), target, behind);
            self.emit(opcode, &[SCRATCH]);
        }
        self.emit(ADD.wide(true), &[register, register, SCRATCH]);
    }
}

#[cfg(test)]
mod tests;
