//! Checks that a correct kernel can fail, at the edge of an origin or beyond it.
//!
//! Lanes that are off may point anywhere, some loads take in more bytes than the lanes need, and a speculative read may
//! be one that the source does not make. Cold code then tests exactly, so that only a fault takes the slow path.

use abreast_ir::{Binary, Compare, Scalar, Space};

use super::Gang;
use super::offsets::{Indexed, Strided};
use super::window::{Access, Test};
use crate::check::Lanes;
use crate::code::{Guard, Type, Value};
use crate::context::{LONGEST_WINDOW, Scratch};
use crate::emit::{Address, INT, LONG, either, for_each_lane, held_as};

impl Strided {
    /// Whether lanes share bytes that one may have to read as zero and another not, so that no copy can serve both.
    pub fn is_tangled(&self, access: &Access) -> bool {
        let overlaps = self.stride.unsigned_abs() < access.bytes().into();
        overlaps && (self.source.is_some() || self.stride % i64::from(access.size) != 0)
    }

    fn lanes(&self) -> Lanes {
        Lanes::Strided { stride: self.stride, wrap: self.source.map(|source| source.wrap) }
    }
}

impl Gang<'_> {
    /// Checks a read, and has `load` read its units, and up to `bytes` for each lane, from the address of lane 0's.
    pub(super) fn read_strided(
        &mut self,
        access: &Access,
        offsets: Strided,
        unit: Scalar,
        bytes: u32,
        load: impl FnOnce(&mut Self, Address) -> Vec<Value>,
    ) -> Vec<Value> {
        let address = self.address(access, offsets.first, 1);
        self.prefetch(access, address, offsets.stride);
        let Some(test) = self.test(access, offsets, bytes) else { return load(self, address) };
        if offsets.is_tangled(access) {
            let passes = self.passes(test, offsets);
            return either(
                self,
                passes,
                true,
                |gang| load(gang, address),
                |gang| gang.read_each(access, offsets, unit),
            );
        }
        let address = if bytes == access.bytes() && self.emit.is_all_lanes(self.mask) && !access.speculative {
            let window = self.window(access, address, offsets, test, offsets.lanes());
            self.emit.address(window)
        } else if access.space == Space::Local && !access.speculative {
            self.address_or(address, offsets, test, |gang| gang.active_window(access, offsets))
        } else {
            self.address_or(address, offsets, test, |gang| gang.copy_active_lanes(access, offsets))
        };
        load(self, address)
    }

    /// The address of lane 0's bytes for a write that touches only the active lanes'; and the window, if it has one.
    pub(super) fn write_window(&mut self, access: &Access, offsets: Strided) -> (Address, Option<Value>) {
        let address = self.address(access, offsets.first, 1);
        let Some(test) = self.test(access, offsets, access.bytes()) else { return (address, None) };
        let address = if self.emit.is_all_lanes(self.mask) {
            let window = self.window(access, address, offsets, test, offsets.lanes());
            self.emit.address(window)
        } else {
            self.address_or(address, offsets, test, |gang| gang.active_window(access, offsets))
        };
        (address, Some(address.base))
    }

    /// The truth of a test.
    fn passes(&mut self, test: Test, offsets: Strided) -> Value {
        let emit = &mut self.emit;
        let index = offsets.source.map_or(emit.constant(INT, 0), |source| source.first);
        let wraps = match test.guard {
            Guard::None => emit.constant(INT, 0),
            Guard::SignedAtLeast(bound) => emit.compare_with(Compare::SignedLess, index, bound.into()),
            Guard::UnsignedAtLeast(bound) => emit.compare_with(Compare::UnsignedLess, index, bound.into()),
            Guard::SignedAtMost(bound) => {
                let bound = emit.like(index, bound.into());
                emit.compare(Compare::SignedLess, bound, index)
            }
            Guard::UnsignedAtMost(bound) => {
                let bound = emit.like(index, bound.into());
                emit.compare(Compare::UnsignedLess, bound, index)
            }
        };
        let failing = emit.long(-1);
        let tested = emit.select(wraps, failing, test.tested);
        emit.compare(Compare::UnsignedLess, tested, test.limit)
    }

    /// The address if a test passes, and else the one that cold code gives. Only its base differs, so that the usual
    /// case computes nothing.
    pub(super) fn address_or(
        &mut self,
        address: Address,
        offsets: Strided,
        test: Test,
        cold: impl FnOnce(&mut Self) -> Value,
    ) -> Address {
        let rebased = |gang: &mut Self| {
            let target = cold(gang);
            // Subtracting the scaled index would share, and so keep alive, a shift in the usual case.
            let back = gang.emit.binary_with(Binary::Multiply, address.index, -i64::from(address.place.scale));
            let base = gang.emit.binary(Binary::Add, target, back);
            vec![gang.emit.binary_with(Binary::Subtract, base, address.place.displacement.into())]
        };
        let passes = self.passes(test, offsets);
        Address { base: either(self, passes, true, |_| vec![address.base], rebased)[0], ..address }
    }

    /// Whether an offset, or each lane's, has any of an access's bytes in range.
    fn touches(&mut self, access: &Access, offset: Value) -> Value {
        let (size, rest) = (self.size(access), i64::from(access.bytes()) - 1);
        let mut limit = self.emit.binary_with(Binary::Add, size, rest);
        if !self.emit.ty(offset).is_uniform() {
            limit = self.emit.splat(limit);
        }
        let last = self.emit.binary_with(Binary::Add, offset, rest);
        self.emit.compare(Compare::UnsignedLess, last, limit)
    }

    /// For a read that is the same in all lanes and has failed its test: zeros, unless a part of it is in range.
    pub(super) fn zeros_or_window(
        &mut self,
        access: &Access,
        address: Address,
        offsets: Strided,
        test: Test,
        lanes: Lanes,
    ) -> Value {
        let zeros = |gang: &mut Self| {
            let (ty, bytes) = match lanes {
                Lanes::Row => (Type::Vector(Scalar::I32), 4),
                _ => (LONG, access.bytes()),
            };
            let (start, zero) = (gang.emit.in_context(gang.emit.layout.bounce), gang.emit.constant(ty, 0));
            for distance in (0..bytes).step_by(8) {
                let address = gang.emit.displaced(start, distance.into());
                gang.emit.store(address, zero);
            }
            vec![gang.emit.address_value(start)]
        };
        let touches = if access.count == 1 { self.emit.constant(INT, 0) } else { self.touches(access, offsets.first) };
        either(self, touches, false, |gang| vec![gang.window(access, address, offsets, test, lanes)], zeros)[0]
    }

    /// Gathers for the lanes of a speculative read that are in range. The others get zero.
    pub(super) fn gather_inside(&mut self, access: &Access, offsets: Indexed, unit: Scalar) -> Vec<Value> {
        let (all, whole) = (self.mask, self.whole_offsets(offsets));
        let touching = self.touches(access, whole);
        let (mask, zero) = (self.emit.mask_and(all, touching), self.emit.constant(Type::Vector(held_as(unit)), 0));
        let gather = |gang: &mut Self| {
            gang.mask = mask;
            let values = gang.gather(&Access { speculative: false, ..*access }, offsets, unit);
            gang.mask = all;
            values.into_iter().map(|value| gang.emit.select(mask, value, zero)).collect()
        };
        let any = self.emit.any(mask);
        either(self, any, true, gather, |_| vec![zero; (access.bytes() / unit.size()) as usize])
    }

    /// The offset of one lane, whether or not its index has wrapped.
    fn lane_offset(&mut self, offsets: Strided, lane: Value) -> Value {
        let emit = &mut self.emit;
        let Some(source) = offsets.source else {
            // From the address's own index, so that the usual case need not compute lane 0's offset.
            let (index, scale, displacement) = emit.peel(offsets.first);
            let index = emit.binary(Binary::Add, index, lane);
            let scaled = emit.binary_with(Binary::Multiply, index, scale);
            let rest = emit.binary_with(Binary::Multiply, lane, offsets.stride - scale);
            let offset = emit.binary(Binary::Add, scaled, rest);
            return emit.binary_with(Binary::Add, offset, displacement);
        };
        let (lane, step) = (emit.resize(lane, false, Scalar::I32), i64::from(source.wrap.step));
        let steps = emit.binary_with(Binary::Multiply, lane, step);
        let index = emit.binary(Binary::Add, source.first, steps);
        let index = emit.resize(index, source.wrap.signed, Scalar::I64);
        let bytes = emit.binary_with(Binary::Multiply, index, offsets.stride / step);
        emit.binary(Binary::Add, bytes, source.shared)
    }

    /// A window that passes if the active lanes are evenly spaced and in range. The others may lie outside.
    fn active_window(&mut self, access: &Access, offsets: Strided) -> Value {
        let size = self.size(access);
        let limit = self.capacity(size, access.bytes().into(), 1);
        let lanes = [self.first_active_lane(), self.last_active_lane()];
        let ends = lanes.map(|lane| self.lane_offset(offsets, lane));
        let mut tested = self.emit.binary(Binary::UnsignedMax, ends[0], ends[1]);
        let mut first = offsets.first;
        if offsets.source.is_some() {
            // Where lane 0 would be, as each end has it. They differ if the index wraps between them.
            let [by_first, by_last] = [0, 1].map(|end| {
                let distance = self.emit.binary_with(Binary::Multiply, lanes[end], offsets.stride);
                self.emit.binary(Binary::Subtract, ends[end], distance)
            });
            let (agree, failing) = (self.emit.compare(Compare::Equal, by_first, by_last), self.emit.long(-1));
            (first, tested) = (by_first, self.emit.select(agree, tested, failing));
        }
        let address = self.address(access, first, 1);
        self.window(access, address, offsets, Test { tested, limit, guard: Guard::None }, offsets.lanes())
    }

    /// Reads the units of each active lane, and hands them to `keep` with the lane and their number.
    fn for_each_unit(
        &mut self,
        access: &Access,
        offsets: Strided,
        unit: Scalar,
        keep: impl Fn(&mut Self, Value, u32, Value),
    ) {
        let bits = self.emit.mask_bits(self.mask);
        for_each_lane(self, bits, &[], |gang, lane, _| {
            let offset = gang.lane_offset(offsets, lane);
            let start = gang.same_window(access, offset);
            for number in 0..access.bytes() / unit.size() {
                let address = gang.emit.displaced(start, (number * unit.size()).into());
                let value = gang.emit.load(address, unit);
                keep(gang, lane, number, value);
            }
            Vec::new()
        });
    }

    /// Copies what the active lanes read to an area that all can, at the same stride. Returns where lane 0's bytes are.
    fn copy_active_lanes(&mut self, access: &Access, offsets: Strided) -> Value {
        let reach = offsets.stride * (i64::from(self.plan.width) - 1);
        assert!(reach.abs() + i64::from(access.bytes()) <= LONGEST_WINDOW.into(), "the copy must fit its area");
        let before = -reach.min(0);
        let copy = self.emit.in_context(self.emit.layout.edge + before as u32);
        let unit = Scalar::integer(1 << (access.bytes() | 8).trailing_zeros()).expect("it is at most 8 bytes");
        self.for_each_unit(access, offsets, unit, |gang, lane, number, value| {
            let start = gang.emit.indexed(copy, lane, offsets.stride);
            let address = gang.emit.displaced(start, (number * unit.size()).into());
            gang.emit.store_as(address, unit, value);
        });
        self.emit.address_value(copy)
    }

    /// The units of a read, which each lane makes on its own.
    fn read_each(&mut self, access: &Access, offsets: Strided, unit: Scalar) -> Vec<Value> {
        self.for_each_unit(access, offsets, unit, |gang, lane, number, value| {
            let address = gang.emit.lane_address(Scratch::Value(number as u8), held_as(unit), lane);
            gang.emit.store(address, value);
        });
        let load = |number: u32| {
            let address = self.emit.scratch(Scratch::Value(number as u8));
            self.emit.load_vector(address, held_as(unit))
        };
        (0..access.bytes() / unit.size()).map(load).collect()
    }
}
