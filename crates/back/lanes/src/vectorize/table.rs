//! Checks of lanes that each have an index, and maybe an origin, of their own. One vector comparison tests exactly the
//! active ones, and a *table* then says where each lane's bytes are.

use std::mem::offset_of;

use abreast_analysis::range::Range;
use abreast_ir::{Binary, Compare, Origin, Scalar, Space, Specialization};

use super::Gang;
use super::offsets::Indexed;
use super::window::Access;
use crate::check::{Index, Lanes};
use crate::code::{Guard, Op, Place, Value};
use crate::context::Scratch;
use crate::emit::{Address, INT, LONG};

/// The largest scale of an index that is still worked on in 32 bits.
const LARGEST_SCALE: i64 = 1 << 15;
/// No offset that 32 bits must hold reaches this.
const HALF: i64 = 1 << 31;
/// The shared offsets that can move to a signed index whatever the size of a narrow origin.
const NEAR: std::ops::Range<i64> = Specialization::NARROW_LIMIT as i64 - HALF..HALF;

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

/// A table before its check.
struct Draft {
    address: Address,
    entries: Value,
    /// The bytes for each step of an entry.
    scale: i64,
    /// Two vectors, of which the first is below the second in the lanes that are in range; unless the active ones
    /// always are.
    bound: Option<[Value; 2]>,
}

impl Gang<'_> {
    /// Whether an access's table has 64-bit entries.
    pub(super) fn has_wide_table(&self, access: &Access) -> bool {
        !self.is_variable(access) && (self.plan.wide || !self.emit.ty(access.origin).is_uniform())
    }

    /// Checks an access. If `every_lane`, the entries of inactive lanes can be read too.
    pub(super) fn table(&mut self, access: &Access, offsets: Indexed, every_lane: bool) -> Table {
        let (own_origins, wide) = (!self.emit.ty(access.origin).is_uniform(), self.has_wide_table(access));
        let Draft { address, mut entries, scale, bound } =
            if own_origins { self.in_own_origins(access, offsets) } else { self.in_one_origin(access, offsets) };
        let scaled = |address: Address| Address { place: Place { scale: scale as u8, ..address.place }, ..address };
        let (in_table, unmasked) = (entries == offsets.index, entries);
        if every_lane && (bound.is_some() || !access.is_safe(access.bytes())) {
            let zero = self.emit.like(entries, 0);
            entries = self.emit.select(self.mask, entries, zero);
        }
        let Some([tested, limit]) = bound else {
            return Table { address: scaled(address), entries: Some(entries), wide, window: None };
        };
        // The zeros of the lanes that are off fail only where every lane does.
        let zeroed = if self.emit.is_all_lanes(self.mask) {
            Some(tested)
        } else {
            (every_lane && tested == unmasked).then_some(entries)
        };
        let outside = match zeroed.filter(|_| !own_origins) {
            Some(zeroed) => self.emit.any_reaches(zeroed, limit),
            None => {
                let inside = self.emit.compare(Compare::UnsignedLess, tested, limit);
                let outside = self.emit.mask_without(self.mask, inside);
                self.emit.any(outside)
            }
        };

        self.emit.spill(Scratch::Table, entries);
        if !in_table {
            self.emit.spill(Scratch::Index, offsets.index);
        }
        let origins = self.emit.resize(access.origin, false, Scalar::I64);
        self.emit.spill(Scratch::Origin, origins);
        let origin = if own_origins { self.emit.long(0) } else { origins };
        let lanes = Lanes::Indexed {
            index: offsets.kind,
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

    fn in_one_origin(&mut self, access: &Access, offsets: Indexed) -> Draft {
        let (size, wide) = (self.size(access), self.has_wide_table(access));
        let is_interleaved = self.plan.interleaves(access.space);
        let in_bytes = is_interleaved || self.has_own_blocks(access.space);
        let fits_words = !wide && offsets.kind != Index::Long && (1..=LARGEST_SCALE).contains(&offsets.scale);
        let is_natural = offsets.range.within(0, (HALF - 1) / offsets.scale.max(1));
        let is_plain = is_natural && access.is_safe(access.bytes());
        // Then no guess and no test is needed in order to count from the start.
        let starts_near = self.emit.as_constant(offsets.shared).is_some_and(|shared| NEAR.contains(&(shared as i64)));
        let needs_check = !is_plain && !(access.is_legal() && (!fits_words || starts_near));
        let (shared, steps, scale) = if !fits_words {
            (self.emit.long(0), self.whole_offsets(offsets), 1)
        } else if is_plain {
            self.steps(offsets, in_bytes)
        } else {
            let offsets = self.counted_from_start(access, offsets, size);
            self.steps(offsets, in_bytes)
        };

        let entries = if wide { steps } else { self.emit.resize(steps, false, Scalar::I32) };
        let (address, entries) = if is_interleaved {
            let shared = self.emit.resize(shared, false, Scalar::I32);
            let shared = self.emit.splat(shared);
            (self.start(access), self.emit.binary(Binary::Add, entries, shared))
        } else {
            let address = self.address(access, shared, 1);
            (self.emit.without_index(address), entries)
        };
        let entries = self.lane_entries(access, entries);
        let bound = needs_check.then(|| {
            let (room, none) = (self.emit.binary(Binary::Subtract, size, shared), self.emit.long(0));
            let starts_inside = self.emit.compare(Compare::UnsignedLessEqual, shared, size);
            let room = self.emit.select(starts_inside, room, none);
            let limit = self.capacity(room, access.bytes().into(), scale);
            let limit = self.emit.resize(limit, false, self.emit.ty(steps).scalar());
            [steps, self.emit.splat(limit)]
        });
        Draft { address, entries, scale, bound }
    }

    fn in_own_origins(&mut self, access: &Access, offsets: Indexed) -> Draft {
        let (offsets, sizes) = (self.whole_offsets(offsets), self.size(access));
        let limits = self.capacity(sizes, access.bytes().into(), 1);
        let bound = Some([offsets, limits]);
        if self.is_variable(access) {
            let [places, offsets] = [access.origin, offsets].map(|long| self.emit.resize(long, false, Scalar::I32));
            let bytes = self.emit.binary(Binary::Add, places, offsets);
            let entries = self.lane_entries(access, bytes);
            return Draft { address: self.block(access.space), entries, scale: 1, bound };
        }
        // The entries count from memory that inactive lanes can read.
        let address = self.emit.in_context(self.emit.layout.edge);
        let start = self.emit.address_value(address);
        let (start, bases) =
            (self.emit.splat(start), self.origin_field(access.origin, offset_of!(Origin, base) as u32, Scalar::I64));
        let distances = self.emit.binary(Binary::Subtract, bases, start);
        Draft { address, entries: self.emit.binary(Binary::Add, distances, offsets), scale: 1, bound }
    }

    /// The offsets as one `I64` vector.
    pub(super) fn whole_offsets(&mut self, offsets: Indexed) -> Value {
        let index = self.emit.resize(offsets.index, offsets.kind == Index::Signed, Scalar::I64);
        let (bytes, shared) =
            (self.emit.binary_with(Binary::Multiply, index, offsets.scale), self.emit.splat(offsets.shared));
        self.emit.binary(Binary::Add, bytes, shared)
    }

    /// Moves whole steps from the shared offset to a 32-bit index, so that in a lane that is in range neither is
    /// negative: as with an index from the middle of a buffer, or from a pointer to before its start.
    fn counted_from_start(&mut self, access: &Access, offsets: Indexed, size: Value) -> Indexed {
        let Indexed { shared, index, scale, range, .. } = offsets;
        let emit = &mut self.emit;
        let known = emit.as_constant(shared).map(|bits| bits as i64);
        // This is a guess, and a wrong one only sends the access to the slow path.
        let starts_before = known.map_or(access.range.min < range.min.saturating_mul(scale), |shared| shared < 0);
        let mut moved = match range.min < 0 {
            true => shared,
            // An unsigned index must not wrap into range.
            false if starts_before => emit.binary_with(Binary::SignedMin, shared, 0),
            false => return offsets,
        };
        // A signed one cannot, if `size - 2^31 <= moved < 2^31`.
        if !known.is_some_and(|shared| NEAR.contains(&shared)) {
            let (least, none) = (emit.binary_with(Binary::Add, size, -HALF), emit.long(0));
            let (above, end) = (emit.binary(Binary::Subtract, moved, least), emit.long(HALF));
            let span = emit.binary(Binary::Subtract, end, least);
            let fits = emit.compare(Compare::UnsignedLess, above, span);
            moved = emit.select(fits, moved, none);
        }
        let raised = emit.binary_with(Binary::Add, moved, HALF * scale);
        let steps = emit.binary_with(Binary::UnsignedDivide, raised, scale);
        let steps = emit.binary_with(Binary::Add, steps, -HALF);
        if emit.as_constant(steps) == Some(0) {
            return offsets;
        }
        let bytes = emit.binary_with(Binary::Multiply, steps, scale);
        let steps = emit.resize(steps, false, Scalar::I32);
        let steps = emit.splat(steps);
        let (shared, index) = (emit.binary(Binary::Subtract, shared, bytes), emit.binary(Binary::Add, index, steps));
        Indexed { shared, index, range: Range::full(Scalar::I32), ..offsets }
    }

    /// Restates offsets with a 32-bit index as `shared + steps * scale`, with a scale that an address can have, or 1 if
    /// `in_bytes`. That is exact for every lane whose steps, read as unsigned, are within a buffer's length.
    fn steps(&mut self, offsets: Indexed, in_bytes: bool) -> (Value, Value, i64) {
        let Indexed { shared, mut index, scale, range, .. } = offsets;
        if matches!(scale, 1 | 2 | 4 | 8) && !in_bytes {
            return (shared, index, scale);
        }
        let most = HALF / scale;
        if !range.within(0, most) {
            index = self.emit.binary_with(Binary::UnsignedMin, index, most);
        }
        (shared, self.emit.binary_with(Binary::Multiply, index, scale), 1)
    }

    /// Turns offsets in bytes into entries, where lanes do not all see the same memory.
    fn lane_entries(&mut self, access: &Access, offsets: Value) -> Value {
        if self.has_own_blocks(access.space) {
            let (padded, stride) = (self.plan.width / self.plan.groups_per_gang(), self.emit.layout.local_stride);
            let blocks = self.emit.lanes(Scalar::I32, |lane| lane / i64::from(padded) * i64::from(stride));
            return self.emit.binary(Binary::Add, offsets, blocks);
        }
        if !self.plan.interleaves(access.space) {
            return offsets;
        }
        let row = self.emit.binary_with(Binary::And, offsets, !3);
        let row = self.emit.binary_with(Binary::Multiply, row, self.plan.width.into());
        let lanes = self.emit.lanes(Scalar::I32, |lane| 4 * lane);
        let word = self.emit.binary(Binary::Add, row, lanes);
        let byte = self.emit.binary_with(Binary::And, offsets, 4 - i64::from(access.size));
        self.emit.binary(Binary::Add, word, byte)
    }

    /// Whether the lanes of a gang have several local blocks, one after the other, and this space is theirs.
    pub(super) fn has_own_blocks(&self, space: Space) -> bool {
        space == Space::Local && self.plan.groups_per_gang() > 1 && !self.plan.interleaves_local
    }
}
