//! Memory checks. A *window* turns an access's offsets into an address at which unchecked instructions may work.
//!
//! One comparison tests all the bytes that a gang spans. Where that can fail although the kernel is right,
//! [`edge`](super::edge) takes over. Lanes that each have an index are checked by a [`table`](super::table).

use std::mem::offset_of;

use abreast_analysis::range::Range;
use abreast_ir::{self as ir, Binary, Extent, Origin, Property, Scalar, Space};

use super::Gang;
use super::offsets::{Source, Strided};
use crate::check::{Check, Lanes};
use crate::code::{Guard, Op, Spread, Type, Value};
use crate::context::{PRIVATE, Scratch};
use crate::emit::{Address, INT, LONG, held_as};

/// What is accessed, apart from where.
#[derive(Clone, Copy)]
pub struct Access {
    pub space: Space,
    /// A buffer's `I32` index, or a variable's `I64` extent. It may be a vector.
    pub origin: Value,
    /// The fewest bytes that its origin can have.
    pub least_size: u64,
    pub write: bool,
    /// As in [`ir::Access`].
    pub speculative: bool,
    /// The length of each scalar.
    pub size: u32,
    /// The number of scalars.
    pub count: u32,
    /// The range of every lane's offset.
    pub range: Range,
    /// That of the active lanes' offsets, which conditions narrow.
    pub active: Range,
}

impl Access {
    pub fn bytes(&self) -> u32 {
        self.size * self.count
    }

    /// One scalar of it, `displacement` bytes in.
    pub fn part(self, displacement: u32, size: u32) -> Self {
        let further = |range: Range| {
            Range::between(range.min.saturating_add(displacement.into()), range.max.saturating_add(displacement.into()))
        };
        Self { size, count: 1, range: further(self.range), active: further(self.active), ..self }
    }

    /// Whether so many bytes at its offset are in range in every lane.
    pub fn is_safe(&self, bytes: u32) -> bool {
        self.range.within(0, self.least_size as i64 - i64::from(bytes))
    }

    /// Whether it is in range in the active lanes.
    pub fn is_legal(&self) -> bool {
        self.active.within(0, self.least_size as i64 - i64::from(self.bytes()))
    }
}

/// A check that passes if `tested < limit`, unsigned, and its guard holds.
#[derive(Clone, Copy)]
pub struct Test {
    pub tested: Value,
    pub limit: Value,
    pub guard: Guard,
}

impl Gang<'_> {
    /// What a read, a write or an atomic operation accesses.
    pub(super) fn access(&mut self, instruction: ir::Instruction) -> Access {
        let (function, ranges) = (self.function, &self.facts.ranges);
        let (operands, results) = (function.operands(instruction), function.results(instruction));
        let (space, scalars, write) = match function.op(instruction) {
            ir::Op::Read(space, _) => (space, results, false),
            ir::Op::Write(space, _) => (space, &operands[2..], true),
            ir::Op::Atomic(_, space) => (space, results, true),
            _ => unreachable!("it is an access"),
        };
        let speculative = matches!(function.op(instruction), ir::Op::Read(_, access) if access.speculative);
        let least_size = match function.is_extent(operands[0]) {
            true => Extent::from_bits(ranges.fact(operands[0]).active.min.max(0) as u64).size.into(),
            false => function.as_buffer(operands[0]).and_then(|buffer| self.known_size(buffer)).unwrap_or(0),
        };
        let (range, active) = (self.range(operands[1]), ranges.offset(instruction).active);
        let (size, count) = (self.scalar(scalars[0]).size(), scalars.len() as u32);
        Access { space, origin: self.natural(operands[0]), least_size, write, speculative, size, count, range, active }
    }

    fn known_size(&self, buffer: u32) -> Option<u64> {
        self.launch.property(buffer, Property::Size)
    }

    pub(super) fn is_variable(&self, access: &Access) -> bool {
        self.emit.ty(access.origin).scalar() == Scalar::I64
    }

    /// Whether an access is known to be to one of the buffers whose bits are set.
    pub(super) fn is_among(&self, access: &Access, buffers: u64) -> bool {
        let buffer = self.emit.as_constant(access.origin).filter(|_| !self.is_variable(access));
        buffer.is_some_and(|buffer| buffer < 64 && buffers >> buffer & 1 == 1)
    }

    pub(super) fn describe(&mut self, property: Property, origin: ir::Value, result: ir::Value) -> Value {
        let origin = self.natural(origin);
        self.origin_field(origin, Origin::offset_of(property), self.scalar(result))
    }

    /// A field of a buffer's entry in the table of origins, or of each lane's.
    pub(super) fn origin_field(&mut self, buffer: Value, offset: u32, scalar: Scalar) -> Value {
        let first = self.emit.in_context(self.emit.layout.origins + offset);
        // A lane that is off may hold anything, and so may one whose access was moved out of a test of its pointer.
        let buffer = self.emit.binary_with(Binary::UnsignedMin, buffer, i64::from(self.program.origin_count) - 1);
        if self.emit.ty(buffer).is_uniform() {
            let index = self.emit.resize(buffer, false, Scalar::I64);
            let address = self.emit.indexed(first, index, size_of::<Origin>() as i64);
            return self.emit.fetch(address, scalar);
        }
        let entries = self.emit.binary_with(Binary::Multiply, buffer, size_of::<Origin>() as i64);
        self.emit.spill(Scratch::Table, entries);
        let op = Op::LoadLanes(first.place, scalar, Spread::Table { wide: false });
        self.emit.fixed(op, &[first.base, first.index], Type::Vector(held_as(scalar)), 1)
    }

    /// The start of the block that holds a space's variables.
    pub(super) fn block(&mut self, space: Space) -> Address {
        match space {
            Space::Private => self.emit.in_frame(PRIVATE),
            Space::Local => self.emit.in_context(self.emit.layout.local),
            Space::Global | Space::Constant | Space::Generic => {
                let constants = self.emit.constant(INT, Origin::CONSTANTS.into());
                self.buffer(constants, true)
            }
        }
    }

    fn buffer(&mut self, index: Value, is_unchanging: bool) -> Address {
        let base = self.origin_field(index, offset_of!(Origin, base) as u32, Scalar::I64);
        if is_unchanging && !self.emit.function.unchanging.contains(&base) {
            self.emit.function.unchanging.push(base);
        }
        self.emit.address(base)
    }

    /// The start of an access's origin, which is uniform. It has no index.
    pub(super) fn start(&mut self, access: &Access) -> Address {
        if !self.is_variable(access) {
            return self.buffer(access.origin, self.is_among(access, self.plan.unchanging));
        }
        let (block, place) =
            (self.block(access.space), self.emit.binary_with(Binary::And, access.origin, u32::MAX.into()));
        let lanes = if self.plan.interleaves(access.space) { self.plan.width } else { 1 };
        let start = self.emit.indexed(block, place, lanes.into());
        self.emit.without_index(start)
    }

    /// The length of an access's origin, or of each lane's.
    pub(super) fn size(&mut self, access: &Access) -> Value {
        if self.is_variable(access) {
            return self.emit.binary_with(Binary::UnsignedShiftRight, access.origin, Extent::SIZE_SHIFT.into());
        }
        let buffer = self.emit.as_constant(access.origin).filter(|_| self.emit.ty(access.origin).is_uniform());
        match buffer.and_then(|buffer| self.known_size(buffer as u32)) {
            Some(size) => self.emit.long(size as i64),
            None => self.origin_field(access.origin, Origin::offset_of(Property::Size), Scalar::I64),
        }
    }

    /// How many indices from zero on have `end` bytes from their place, within `size` bytes.
    pub(super) fn capacity(&mut self, size: Value, end: i64, scale: i64) -> Value {
        let spare = self.emit.binary_with(Binary::Add, size, scale - end);
        let spare = self.emit.binary_with(Binary::SignedMax, spare, 0);
        self.emit.binary_with(Binary::UnsignedDivide, spare, scale)
    }

    /// The address of an offset, each byte of which stands for `spread` bytes of memory.
    pub(super) fn address(&mut self, access: &Access, offset: Value, spread: i64) -> Address {
        let (start, (index, scale, displacement)) = (self.start(access), self.emit.peel(offset));
        let address = self.emit.indexed(start, index, scale * spread);
        self.emit.displaced(address, displacement.wrapping_mul(spread))
    }

    /// The address of an access that is the same in all lanes.
    pub(super) fn same_window(&mut self, access: &Access, offset: Value) -> Address {
        let address = self.address(access, offset, 1);
        self.uniform_window(access, address, offset, Lanes::Same)
    }

    /// The address of the row of private memory that holds an access of at most a word.
    pub(super) fn row_window(&mut self, access: &Access, offset: Value) -> Address {
        let word = if access.size < 4 { self.emit.binary_with(Binary::And, offset, !3) } else { offset };
        let address = self.address(access, word, self.plan.width.into());
        self.uniform_window(access, address, offset, Lanes::Row)
    }

    fn uniform_window(&mut self, access: &Access, address: Address, offset: Value, lanes: Lanes) -> Address {
        let offsets = Strided { first: offset, stride: 0, source: None };
        let Some(test) = self.test(access, offsets, access.bytes()) else { return address };
        if access.speculative {
            return self.address_or(address, offsets, test, |gang| {
                gang.zeros_or_window(access, address, offsets, test, lanes)
            });
        }
        let window = self.window(access, address, offsets, test, lanes);
        self.emit.address(window)
    }

    /// The test that `bytes` at every lane's offset are in range, unless none is needed.
    pub(super) fn test(&mut self, access: &Access, offsets: Strided, bytes: u32) -> Option<Test> {
        // A write leaves out the lanes that are off, and there is room around the local block for them to read.
        let spares_others = offsets.stride == 0 || access.write || access.space == Space::Local;
        let is_safe = match offsets.source {
            // Only a wide launch has buffers that reach both sides of a wrap.
            Some(_) => access.is_safe(bytes) && !self.plan.wide,
            None => access.is_safe(bytes) || spares_others && access.is_legal(),
        };
        if is_safe {
            return None;
        }
        let (size, (index, scale, displacement)) = (self.size(access), self.emit.peel(offsets.first));
        let reach = offsets.stride * (i64::from(self.plan.width) - 1);
        let (first, span) = (displacement.wrapping_add(reach.min(0)), reach.abs() + i64::from(bytes));
        let (tested, limit) = if self.emit.as_constant(index).is_some() {
            (self.emit.long(if first < 0 { -1 } else { first.saturating_add(span - 1) }), size)
        } else {
            // The displacement can stay out of the tested number, unless it may bring a negative index into range.
            let is_natural = access.range.min >= displacement;
            let shift = if is_natural { first.min(0) } else { first }.div_euclid(scale);
            (self.emit.binary_with(Binary::Add, index, shift), self.capacity(size, first - shift * scale + span, scale))
        };
        Some(Test { tested, limit, guard: offsets.source.map_or(Guard::None, |source| self.guard(source)) })
    }

    /// The test that an index does not wrap within the gang.
    fn guard(&self, source: Source) -> Guard {
        let reach = source.wrap.step * (self.plan.width as i32 - 1);
        let is_near =
            self.emit.as_constant(source.shared).is_some_and(|shared| (shared as i64).unsigned_abs() < 1 << 14);
        match (source.wrap.signed, reach > 0) {
            (false, false) => Guard::UnsignedAtLeast(reach.unsigned_abs()),
            // An index that is about to wrap is past the end of any narrow buffer.
            _ if is_near && !self.plan.wide => Guard::None,
            (false, true) => Guard::UnsignedAtMost(u32::MAX - reach.unsigned_abs()),
            (true, true) => Guard::SignedAtMost(i32::MAX - reach),
            (true, false) => Guard::SignedAtLeast(i32::MIN - reach),
        }
    }

    /// Numbers an access for the slow path.
    pub(super) fn check(&mut self, access: &Access, scale: i64, displacement: i64, lanes: Lanes) -> u32 {
        let Access { space, write, size, count, .. } = *access;
        self.shared.checks.push(Check { span: self.span, space, write, size, count, scale, displacement, lanes });
        self.shared.checks.len() as u32 - 1
    }

    /// The address if the test passes, and else one from the slow path.
    pub(super) fn window(
        &mut self,
        access: &Access,
        address: Address,
        offsets: Strided,
        test: Test,
        lanes: Lanes,
    ) -> Value {
        let (index, scale, displacement) = self.emit.peel(offsets.first);
        let origin = self.emit.resize(access.origin, false, Scalar::I64);
        let guarded = offsets.source.map_or(self.emit.constant(INT, 0), |source| source.first);
        let active =
            if access.write && offsets.stride != 0 { self.emit.mask_bits(self.mask) } else { self.emit.long(1) };
        let op = Op::Window(address.place, self.check(access, scale, displacement, lanes), test.guard);
        let operands = [address.base, address.index, test.tested, test.limit, index, origin, guarded, active];
        self.emit.fixed(op, &operands, LONG, 1)
    }
}
