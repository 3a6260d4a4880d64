//! Addresses and their checks, in 32 bits where that is enough.
//!
//! An address matters only when its access is in range. In a block of less than 2 GiB the offset then equals its own
//! residue modulo 2^32, whatever wrapped on the way. So constants may be pulled out of any sum and become the
//! instruction's displacement, and neighbouring accesses share one register.

use abreast_ir::{
    Binary, Conversion, Extent, Function, IdVec, Instruction, Op, Origin, Property, Scalar, Space, Value,
};

use crate::function::Emitter;
use crate::parameters::{Block, Slot, limit};
use crate::writer::{Class, Operand, long, value, word};

/// Constants up to this size cannot make a 32-bit index of a narrow launch wrap.
const SMALL: u64 = 1 << 14;
/// The largest scale that, times a small constant, is still a displacement.
const LARGEST_SCALE: i64 = 1 << 16;

/// A value modulo 2^32, as a word plus a constant.
#[derive(Clone, Copy, PartialEq)]
pub struct Residue {
    pub variable: Option<Operand>,
    pub constant: i32,
}

/// An offset that is exactly an extended `i32`, times a positive scale, plus a constant.
#[derive(Clone, Copy)]
struct Indexed {
    index: Value,
    signed: bool,
    scale: i64,
    constant: i64,
}

/// The length of an origin, where it is known before the kernel runs.
#[derive(Clone, Copy)]
enum Size {
    Constant(u32),
    Launch(Block),
}

/// The operands whose residues give that of an operation's result, with their factors.
fn terms(function: &Function, value: Value) -> Option<[Option<(Value, i32)>; 2]> {
    let (op, operands) = function.as_result(value)?;
    let fills_register = |value| matches!(function.ty(value).scalar(), Scalar::I32 | Scalar::I64);
    if !fills_register(value) || !fills_register(*operands.first()?) {
        return None;
    }
    let constant = || function.as_constant(operands[1]);
    let (first, second) = match op {
        Op::Binary(Binary::Add) => (1, Some((operands[1], 1))),
        Op::Binary(Binary::Subtract) => (1, Some((operands[1], -1))),
        Op::Binary(Binary::Multiply) => (constant()? as i32, None),
        Op::Binary(Binary::ShiftLeft) => (1 << constant().filter(|&count| count < 32)?, None),
        Op::Convert(Conversion::Truncate | Conversion::ZeroExtend | Conversion::SignExtend) => (1, None),
        _ => return None,
    };
    Some([Some((operands[0], first)), second])
}

/// Which values have residues that addresses are made of.
pub fn address_parts(function: &Function) -> IdVec<Value, bool> {
    let (mut marked, mut pending) = (IdVec::filled(false, function.value_count()), Vec::new());
    function.walk(function.body, &mut |instruction| {
        if let Op::Read(..) | Op::Write(..) | Op::Atomic(..) = function.op(instruction) {
            pending.push(function.operands(instruction)[1]);
        }
    });
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut marked[value], true) {
            pending.extend(terms(function, value).into_iter().flatten().flatten().map(|(term, _)| term));
        }
    }
    marked
}

fn indexed(function: &Function, mut offset: Value) -> Option<Indexed> {
    let (mut scale, mut constant) = (1i64, 0i64);
    for _ in 0..8 {
        let (op, operands) = function.as_result(offset)?;
        let number = || Some(function.as_constant(operands[1])? as i64);
        match op {
            Op::Binary(Binary::Add) => constant = constant.checked_add(number()?.checked_mul(scale)?)?,
            Op::Binary(Binary::Multiply) => scale = scale.checked_mul(number()?)?,
            Op::Binary(Binary::ShiftLeft) => scale = scale.checked_mul(1 << (number()? & 63))?,
            Op::Convert(extension @ (Conversion::ZeroExtend | Conversion::SignExtend)) => {
                let fits = (1..=LARGEST_SCALE).contains(&scale) && i32::try_from(constant).is_ok();
                let indexed =
                    Indexed { index: operands[0], signed: extension == Conversion::SignExtend, scale, constant };
                return (fits && function.ty(operands[0]).scalar() == Scalar::I32).then_some(indexed);
            }
            _ => return None,
        }
        offset = operands[0];
    }
    None
}

impl Emitter<'_, '_> {
    /// Computes the residue of an instruction's result beside the result itself; `ptxas` drops the one that is unused.
    pub fn note_residue(&mut self, instruction: Instruction) {
        let result = self.function.result(instruction);
        let Some(terms) = self.in_address[result].then(|| terms(self.function, result)).flatten() else { return };
        let terms = terms.into_iter().flatten();
        let is_plain = |(term, _): (Value, i32)| {
            self.scalar(term) == Scalar::I32
                && !self.residues.contains_key(&term)
                && self.operand(term).as_constant().is_none()
        };
        if self.scalar(result) == Scalar::I32 && terms.clone().all(is_plain) {
            return;
        }
        let mut sum = Residue { variable: None, constant: 0 };
        for (term, factor) in terms {
            let residue = self.residue(term);
            sum.constant = sum.constant.wrapping_add(residue.constant.wrapping_mul(factor));
            sum.variable = match (sum.variable, residue.variable, factor) {
                (only, None, _) | (None, only, 1) => only,
                (None, Some(b), _) => Some(value!(self.out, Word, "mul.lo.s32", b, word(factor))),
                (Some(a), Some(b), 1) => Some(value!(self.out, Word, "add.s32", a, b)),
                (Some(a), Some(b), _) => Some(value!(self.out, Word, "sub.s32", a, b)),
            };
        }
        self.residues.insert(result, sum);
    }

    fn residue(&mut self, value: Value) -> Residue {
        self.residues.get(&value).copied().unwrap_or_else(|| match self.out.low_word(self.operand(value)) {
            Operand::Constant(_, bits) => Residue { variable: None, constant: bits as i32 },
            variable => Residue { variable: Some(variable), constant: 0 },
        })
    }

    /// A value that is known to be no more than an offset in a narrow launch: a signed word, plus a small constant.
    fn word_and_constant(&mut self, value: Value) -> (Operand, i64) {
        match self.residue(value) {
            Residue { variable: None, constant } => (word(constant), 0),
            Residue { variable: Some(variable), constant } if u64::from(constant.unsigned_abs()) <= SMALL => {
                (variable, constant.into())
            }
            Residue { variable: Some(variable), constant } => {
                (value!(self.out, Word, "add.s32", variable, word(constant)), 0)
            }
        }
    }

    /// Where an access to a variable is in the variable's block: a signed word, plus a constant.
    pub fn position(&mut self, origin: Value, offset: Value) -> (Operand, i64) {
        let (variable, constant) = self.word_and_constant(offset);
        match self.out.low_word(self.operand(origin)) {
            Operand::Constant(_, place) => (variable, constant + place as i64),
            place => (value!(self.out, Word, "add.s32", variable, place), constant),
        }
    }

    /// A register and a displacement that are an access's address, if any of it is in range.
    pub fn address(&mut self, space: Space, origin: Value, offset: Value) -> (Operand, i64) {
        if let Space::Private | Space::Local = space {
            self.needs.frame |= space == Space::Private;
            let block = if space == Space::Private { "%frame" } else { "local_block" };
            let block = self.out.fetch(Class::Word, "mov", format_args!("{block}"));
            let (variable, constant) = self.position(origin, offset);
            return (value!(self.out, Word, "add.s32", block, variable), constant);
        }
        let (base, place) = self.global_start(origin);
        if !self.is_narrow(origin) {
            return (value!(self.out, Long, "add.s64", base, self.operand(offset)), 0);
        }
        let indexed = indexed(self.function, offset).filter(|indexed| indexed.constant.unsigned_abs() <= SMALL);
        let (index, scale, constant) = indexed.map_or((offset, 1, 0), |at| (at.index, at.scale, at.constant));
        let (variable, steps) = self.word_and_constant(index);
        // `ptxas` makes one instruction of these two, and two of a `mad.wide`.
        let scaled = value!(self.out, Long, "mul.wide.s32", variable, word(scale));
        let displacement = steps * scale + constant;
        match i32::try_from(displacement + place) {
            Ok(both) => (value!(self.out, Long, "add.s64", base, scaled), both.into()),
            Err(_) => {
                let start = value!(self.out, Long, "add.s64", base, long(place as u64));
                (value!(self.out, Long, "add.s64", start, scaled), displacement)
            }
        }
    }

    /// The address of a buffer or of a constant variable: a register, plus a constant.
    fn global_start(&mut self, origin: Value) -> (Operand, i64) {
        let operand = self.operand(origin);
        if !self.function.is_extent(origin) {
            return match operand {
                Operand::Constant(_, buffer) => (self.slot(Slot::Base(buffer as u32), Class::Long), 0),
                buffer => (self.origin_field(buffer, 0, Class::Long), 0),
            };
        }
        let constants = self.slot(Slot::Base(Origin::CONSTANTS), Class::Long);
        match self.out.low_word(operand) {
            Operand::Constant(_, place) => (constants, place as i64),
            place => (value!(self.out, Long, "mad.wide.u32", place, word(1), constants), 0),
        }
    }

    /// Whether an origin is shorter than 2 GiB.
    fn is_narrow(&self, origin: Value) -> bool {
        !self.unit.options.wide || self.function.is_extent(origin)
    }

    /// Whether the `width` bytes that start `start` bytes after an offset are in range.
    pub fn in_range(&mut self, origin: Value, offset: Value, start: u32, width: u32) -> Operand {
        let size = match (Block::of(self.function, origin), self.operand(origin)) {
            (Some(block), _) => Size::Launch(block),
            (_, Operand::Constant(_, bits)) => Size::Constant(Extent::from_bits(bits).size),
            (_, operand) => {
                let size = match self.function.is_extent(origin) {
                    true => value!(self.out, Long, "shr.u64", operand, word(Extent::SIZE_SHIFT)),
                    false => self.origin_field(operand, Origin::offset_of(Property::Size), Class::Long),
                };
                let room = value!(self.out, Long, "sub.s64", size, long((width - 1).into()));
                let limit = value!(self.out, Long, "max.s64", room, long(0));
                return self.below(offset, start, limit);
            }
        };
        let indexed = indexed(self.function, offset).filter(|_| self.is_narrow(origin));
        if let Some(Indexed { index, signed, scale, constant }) = indexed {
            // A negative index may be in range, or a small one out of it; then whole elements move to the index.
            let constant = constant + i64::from(start);
            let steps = if signed || constant < 0 { constant.div_euclid(scale) } else { 0 };
            let (scale, end) = (scale as u64, (constant - steps * scale) as u64 + u64::from(width));
            let has_room = match size {
                Size::Launch(block) => self.unit.slots.has_room_for(Slot::Limit { block, scale, end }),
                Size::Constant(_) => true,
            };
            if steps.unsigned_abs() <= SMALL && has_room {
                let index = self.operand(index);
                let index = if steps == 0 { index } else { value!(self.out, Word, "add.s32", index, word(steps)) };
                return value!(self.out, Predicate, "setp.lt.u32", index, self.limit(size, scale, end, Class::Word));
            }
        }
        let limit = self.limit(size, 1, width.into(), Class::Long);
        self.below(offset, start, limit)
    }

    /// The number of indices that are in range.
    fn limit(&mut self, size: Size, scale: u64, end: u64, class: Class) -> Operand {
        match size {
            Size::Launch(block) => self.slot(Slot::Limit { block, scale, end }, class),
            Size::Constant(size) => long(limit(size.into(), scale, end)),
        }
    }

    fn below(&mut self, offset: Value, start: u32, limit: Operand) -> Operand {
        let offset = self.operand(offset);
        let offset = if start == 0 { offset } else { value!(self.out, Long, "add.s64", offset, long(start.into())) };
        value!(self.out, Predicate, "setp.lt.u64", offset, limit)
    }
}
