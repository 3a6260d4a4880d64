//! Memory checks. A *window* turns an access's offsets into an address at which unchecked instructions may work.

use std::mem::offset_of;

use abreast_ir::{self as ir, Binary, Compare, Origin, Property, Scalar, Space};

use super::Gang;
use super::offsets::{Indexed, Source, Strided};
use crate::check::{Check, Index, Lanes};
use crate::code::{Guard, Op, Place, Spread, Type, Value};
use crate::context::{LOCAL_MARGIN, PRIVATE, Scratch};
use crate::emit::{Address, INT, LONG, held_as};
use abreast_analysis::range::Range;

/// What is accessed, apart from where.
#[derive(Clone, Copy)]
pub struct Access {
    pub space: Space,
    /// An `I32`: the origin, or the number of the local block. It may be a vector.
    pub origin: Value,
    pub write: bool,
    /// The length of each scalar.
    pub size: u32,
    /// The number of scalars.
    pub count: u32,
    /// The range of every lane's offset.
    pub range: Range,
}

impl Access {
    pub fn bytes(&self) -> u32 {
        self.size * self.count
    }

    /// One scalar of it, `displacement` bytes in.
    pub fn part(self, displacement: u32, size: u32) -> Self {
        let [min, max] = [self.range.min, self.range.max].map(|bound| bound.saturating_add(displacement.into()));
        Self { size, count: 1, range: Range::between(min, max), ..self }
    }
}

/// Where each lane's bytes are: at an address plus its entry in a table.
#[derive(Clone, Copy)]
pub struct Table {
    pub address: Address,
    /// The entries, if they are not in the scratch table.
    pub entries: Option<Value>,
    pub wide: bool,
    /// The window, which a write must flush.
    pub window: Option<Value>,
}

impl Gang<'_> {
    fn origin_field(&mut self, origin: Value, offset: u32, scalar: Scalar) -> Value {
        let (index, table) = (self.emit.resize(origin, false, Scalar::I64), self.emit.layout.origins);
        let address = self.emit.in_context(table + offset);
        let address = self.emit.indexed(address, index, size_of::<Origin>() as i64);
        self.emit.fetch(address, scalar)
    }

    pub(super) fn describe(&mut self, property: Property, origin: ir::Value, result: ir::Value) -> Value {
        let (origin, scalar, offset) = (self.natural(origin), self.scalar(result), Origin::offset_of(property));
        if self.emit.ty(origin).is_uniform() {
            return self.origin_field(origin, offset, scalar);
        }
        // A lane that is off may hold anything.
        let origin = self.emit.binary_with(Binary::UnsignedMin, origin, i64::from(self.program.origin_count) - 1);
        let entries = self.emit.binary_with(Binary::Multiply, origin, size_of::<Origin>() as i64);
        self.emit.spill(Scratch::Table, entries);
        let address = self.emit.in_context(self.emit.layout.origins + offset);
        let op = Op::LoadLanes(address.place, scalar, Spread::Table { wide: false });
        self.emit.fixed(op, &[address.base, address.index], Type::Vector(held_as(scalar)), 1)
    }

    /// The start and the length of the memory that an access with a uniform origin is checked against.
    fn bounds(&mut self, access: &Access) -> (Address, Value) {
        match access.space {
            Space::Private => (self.emit.in_frame(PRIVATE), self.emit.long(self.program.private_size.into())),
            Space::Local => {
                let (first, stride) = (self.emit.in_context(self.emit.layout.local), self.emit.layout.local_stride);
                let block = self.emit.resize(access.origin, false, Scalar::I64);
                let start = self.emit.indexed(first, block, stride.into());
                (self.emit.without_index(start), self.emit.long(self.plan.local_bytes.into()))
            }
            Space::Global | Space::Constant => {
                let base = self.origin_field(access.origin, offset_of!(Origin, base) as u32, Scalar::I64);
                if self.is_among(access, self.plan.unchanging) && !self.emit.function.unchanging.contains(&base) {
                    self.emit.function.unchanging.push(base);
                }
                let known = self.emit.as_constant(access.origin).and_then(|origin| match origin as u32 {
                    Origin::CONSTANTS => Some(self.program.constants.len() as u64),
                    origin => self.launch.property(origin, Property::Size),
                });
                let size = match known {
                    Some(size) => self.emit.long(size as i64),
                    None => self.origin_field(access.origin, Origin::offset_of(Property::Size), Scalar::I64),
                };
                (self.emit.address(base), size)
            }
        }
    }

    /// Whether an access to global or constant memory is known to have one of the origins whose bits are set.
    pub(super) fn is_among(&self, access: &Access, origins: u64) -> bool {
        self.emit.as_constant(access.origin).is_some_and(|origin| origin < 64 && origins >> origin & 1 == 1)
    }

    fn is_safe(&self, access: &Access, bytes: u32, size: Value) -> bool {
        self.emit.as_constant(size).is_some_and(|size| access.range.within(0, size as i64 - i64::from(bytes)))
    }

    /// Whether an access with a uniform origin needs no check in any lane.
    pub(super) fn is_always_in_range(&mut self, access: &Access) -> bool {
        let (_, size) = self.bounds(access);
        self.is_safe(access, access.bytes(), size)
    }

    /// How many indices from zero on have `end` bytes from their place, within `size` bytes.
    fn capacity(&mut self, size: Value, end: i64, scale: i64) -> Value {
        let spare = self.emit.binary_with(Binary::Add, size, scale - end);
        let spare = self.emit.binary_with(Binary::SignedMax, spare, 0);
        self.emit.binary_with(Binary::UnsignedDivide, spare, scale)
    }

    fn check(&mut self, access: &Access, scale: i64, displacement: i64, lanes: Lanes) -> u32 {
        let Access { space, write, size, count, .. } = *access;
        self.shared.checks.push(Check { span: self.span, space, write, size, count, scale, displacement, lanes });
        self.shared.checks.len() as u32 - 1
    }

    /// The address of an access that is the same in all lanes.
    pub(super) fn same_window(&mut self, access: &Access, offset: Value) -> Address {
        self.window(access, Strided { first: offset, stride: 0, source: None }, access.bytes(), Lanes::Same).0
    }

    /// The address of a row of private memory.
    pub(super) fn row_window(&mut self, access: &Access, offset: Value) -> Address {
        self.window(access, Strided { first: offset, stride: 0, source: None }, 4, Lanes::Row).0
    }

    /// The address of lane 0's bytes, of which `bytes` may be touched; and the window, if there is a check.
    pub(super) fn strided_window(&mut self, access: &Access, offsets: Strided, bytes: u32) -> (Address, Option<Value>) {
        let lanes = Lanes::Strided { stride: offsets.stride, wrap: offsets.source.map(|source| source.wrap) };
        self.window(access, offsets, bytes, lanes)
    }

    fn window(&mut self, access: &Access, offsets: Strided, bytes: u32, lanes: Lanes) -> (Address, Option<Value>) {
        let (start, size) = self.bounds(access);
        let (index, scale, displacement) = self.emit.peel(offsets.first);
        let spread = if matches!(lanes, Lanes::Row) { self.plan.width.into() } else { 1 };
        let address = self.emit.indexed(start, index, scale * spread);
        let address = self.emit.displaced(address, displacement.wrapping_mul(spread));
        let has_margin = access.space == Space::Local && !access.write && self.plan.groups_per_gang() == 1;
        let margin = if has_margin { LOCAL_MARGIN.into() } else { 0 };
        let size = self.emit.binary_with(Binary::Add, size, 2 * margin);
        if self.is_safe(&access.part(margin as u32, access.size), bytes, size) {
            return (address, None);
        }
        let reach = offsets.stride * (i64::from(self.plan.width) - 1);
        let (first, span) = (displacement.wrapping_add(reach.min(0) + margin), reach.abs() + i64::from(bytes));
        let (tested, limit) = if self.emit.as_constant(index).is_some() {
            (self.emit.long(if first < 0 { -1 } else { first.saturating_add(span - 1) }), size)
        } else {
            let shift = if has_margin { first } else { first.min(0) }.div_euclid(scale);
            (self.emit.binary_with(Binary::Add, index, shift), self.capacity(size, first - shift * scale + span, scale))
        };
        let zero = self.emit.constant(INT, 0);
        let (guard, guarded) = offsets.source.map_or((Guard::None, zero), |source| (self.guard(source), source.first));
        let active =
            if access.write && offsets.stride != 0 { self.emit.mask_bits(self.mask) } else { self.emit.long(1) };
        let op = Op::Window(address.place, self.check(access, scale, displacement, lanes), guard);
        let operands = [address.base, address.index, tested, limit, index, access.origin, guarded, active];
        let window = self.emit.fixed(op, &operands, LONG, 1);
        (self.emit.address(window), Some(window))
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

    /// Checks an access with an index for each lane. If `every_lane`, the entries of inactive lanes can be read too.
    pub(super) fn table(&mut self, access: &Access, offsets: Indexed, every_lane: bool) -> Table {
        let own_origins = !self.emit.ty(access.origin).is_uniform();
        let origin = if own_origins { self.emit.constant(INT, Origin::NULL.into()) } else { access.origin };
        let (start, size) = self.bounds(&Access { origin, ..*access });
        let is_private = access.space == Space::Private;
        let in_bytes = is_private || (access.space == Space::Local && self.plan.groups_per_gang() > 1);
        let wide = self.plan.wide && matches!(access.space, Space::Global | Space::Constant);
        let (shared, steps, scale) = self.steps(offsets, in_bytes, wide);

        let mut entries = if wide { steps } else { self.emit.resize(steps, false, Scalar::I32) };
        let mut address = start;
        if is_private {
            entries = self.interleaved(shared, entries, access.size);
        } else {
            let (index, scale, displacement) = self.emit.peel(shared);
            address = self.emit.indexed(start, index, scale);
            address = self.emit.displaced(address, displacement);
            address = self.emit.without_index(address);
        }
        if in_bytes && !is_private {
            let (padded, stride) = (self.plan.width / self.plan.groups_per_gang(), self.emit.layout.local_stride);
            let blocks = self.emit.lanes(Scalar::I32, |lane| lane / i64::from(padded) * i64::from(stride));
            entries = self.emit.binary(Binary::Add, entries, blocks);
        }
        let scaled = |address: Address| Address { place: Place { scale: scale as u8, ..address.place }, ..address };
        let is_plain = shared == offsets.shared && offsets.range.within(0, i64::from(i32::MAX) / offsets.scale.max(1));
        if is_plain && offsets.scale > 0 && self.is_safe(access, access.bytes(), size) {
            return Table { address: scaled(address), entries: Some(entries), wide, window: None };
        }

        let (room, none) = (self.emit.binary(Binary::Subtract, size, shared), self.emit.long(0));
        let starts_inside = self.emit.compare(Compare::UnsignedLessEqual, shared, size);
        let room = self.emit.select(starts_inside, room, none);
        let limit = self.capacity(room, access.bytes().into(), scale);
        let limit = self.emit.resize(limit, false, self.emit.ty(steps).scalar());
        let limit = self.emit.splat(limit);
        let inside = self.emit.compare(Compare::UnsignedLess, steps, limit);
        let outside = self.emit.mask_without(self.mask, inside);
        let outside = self.emit.any(outside);

        let in_table = entries == offsets.index;
        if every_lane {
            let zero = self.emit.like(entries, 0);
            entries = self.emit.select(self.mask, entries, zero);
        }
        self.emit.spill(Scratch::Table, entries);
        if !in_table {
            self.emit.spill(Scratch::Index, offsets.index);
        }
        self.emit.spill(Scratch::Origin, access.origin);
        let Indexed { kind: index, .. } = offsets;
        let lanes = Lanes::Indexed {
            index,
            in_table,
            scale: offsets.scale,
            table_scale: scale as u32,
            wide_table: wide,
            own_origins,
        };
        let op = Op::Window(address.place, self.check(access, 1, 0, lanes), Guard::None);
        let (one, zero, active) =
            (self.emit.constant(INT, 1), self.emit.constant(INT, 0), self.emit.mask_bits(self.mask));
        let operands = [address.base, address.index, outside, one, offsets.shared, origin, zero, active];
        let window = self.emit.fixed(op, &operands, LONG, 1);
        Table { address: scaled(self.emit.address(window)), entries: None, wide, window: Some(window) }
    }

    /// Restates offsets as `shared + steps * scale` with a scale that an address can have, or 1 if `in_bytes`. That is
    /// exact for every lane whose steps, read as unsigned, are within a buffer's length.
    fn steps(&mut self, offsets: Indexed, in_bytes: bool, wide: bool) -> (Value, Value, i64) {
        let Indexed { mut shared, mut index, kind, scale, mut range, .. } = offsets;
        let fits_address = matches!(scale, 1 | 2 | 4 | 8) && !in_bytes;
        if wide || kind == Index::Long || !(1..=1 << 15).contains(&scale) {
            let index = self.emit.resize(index, kind == Index::Signed, Scalar::I64);
            let bytes = self.emit.binary_with(Binary::Multiply, index, scale);
            let shared = self.emit.splat(shared);
            return (self.emit.long(0), self.emit.binary(Binary::Add, bytes, shared), 1);
        }
        if let Some(before @ -0x4000..0) = self.emit.as_constant(shared).map(|bits| bits as i64) {
            index = self.emit.binary_with(Binary::Add, index, before.div_euclid(scale));
            (shared, range) = (self.emit.long(before.rem_euclid(scale)), Range::full(Scalar::I32));
        }
        if fits_address {
            return (shared, index, scale);
        }
        let most = (1 << 31) / scale;
        if !range.within(0, most) {
            index = self.emit.binary_with(Binary::UnsignedMin, index, most);
        }
        (shared, self.emit.binary_with(Binary::Multiply, index, scale), 1)
    }

    /// Where each lane's private bytes are, from the start of private memory.
    fn interleaved(&mut self, shared: Value, bytes: Value, size: u32) -> Value {
        let shared = self.emit.resize(shared, false, Scalar::I32);
        let shared = self.emit.splat(shared);
        let offset = self.emit.binary(Binary::Add, bytes, shared);
        let row = self.emit.binary_with(Binary::And, offset, !3);
        let row = self.emit.binary_with(Binary::Multiply, row, self.plan.width.into());
        let lanes = self.emit.lanes(Scalar::I32, |lane| 4 * lane);
        let word = self.emit.binary(Binary::Add, row, lanes);
        let byte = self.emit.binary_with(Binary::And, offset, 4 - i64::from(size));
        self.emit.binary(Binary::Add, word, byte)
    }
}
