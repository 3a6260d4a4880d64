//! Addresses, unchecked loads and stores, and single lanes, which go through the scratch vectors.

use abreast_ir::{Binary, Compare, Scalar};

use super::{Emitter, LONG, either, held_as};
use crate::code::{Definition, Op, Place, Type, Value};
use crate::context::Scratch;

pub const CACHE_LINE: u32 = 64;

/// `base + index * scale + displacement`
#[derive(Clone, Copy)]
pub struct Address {
    pub base: Value,
    pub index: Value,
    pub place: Place,
}

impl Emitter {
    pub fn address(&mut self, base: Value) -> Address {
        Address { base, index: self.long(0), place: Place { scale: 1, displacement: 0 } }
    }

    pub fn in_context(&mut self, offset: u32) -> Address {
        let context = self.intern(LONG, Definition::Context);
        let address = self.address(context);
        self.displaced(address, offset.into())
    }

    pub fn in_frame(&mut self, offset: u32) -> Address {
        let frame = self.intern(LONG, Definition::Frame);
        let address = self.address(frame);
        self.displaced(address, offset.into())
    }

    pub fn scratch(&mut self, which: Scratch) -> Address {
        self.in_context(self.layout.scratch(which))
    }

    pub fn displaced(&mut self, mut address: Address, bytes: i64) -> Address {
        // The margin leaves room for the further displacements of an access's lanes.
        let total = i64::from(address.place.displacement).wrapping_add(bytes);
        if total.unsigned_abs() < 1 << 30 {
            address.place.displacement = total as i32;
        } else {
            address.base = self.binary_with(Binary::Add, address.base, bytes);
        }
        address
    }

    /// Adds `scale` times an `I64` to an address that has no index.
    pub fn indexed(&mut self, mut address: Address, index: Value, scale: i64) -> Address {
        if let Some(bits) = self.as_constant(index) {
            return self.displaced(address, (bits as i64).wrapping_mul(scale));
        }
        (address.index, address.place.scale) = match scale {
            1 | 2 | 4 | 8 => (index, scale as u8),
            _ => (self.binary_with(Binary::Multiply, index, scale), 1),
        };
        address
    }

    /// The same address with no index.
    pub fn without_index(&mut self, address: Address) -> Address {
        let bytes = self.binary_with(Binary::Multiply, address.index, address.place.scale.into());
        let base = self.binary(Binary::Add, address.base, bytes);
        Address { base, index: self.long(0), place: Place { scale: 1, ..address.place } }
    }

    /// An address as one `I64`.
    pub fn address_value(&mut self, address: Address) -> Value {
        let address = self.without_index(address);
        self.binary_with(Binary::Add, address.base, address.place.displacement.into())
    }

    /// Splits a uniform `I64` into `index * scale + displacement`, with a scale that an address can have.
    pub fn peel(&mut self, mut index: Value) -> (Value, i64, i64) {
        let (mut scale, mut displacement) = (1i64, 0i64);
        loop {
            if let Some(bits) = self.as_constant(index) {
                return (self.long(0), 1, displacement.wrapping_add((bits as i64).wrapping_mul(scale)));
            }
            let Some((Op::Binary(op), &[inner, right])) = self.function.as_result(index) else { break };
            match (op, self.as_constant(right).map(|bits| bits as i64)) {
                (Binary::Add, Some(bytes @ -0x100_0000..0x100_0000)) => displacement += bytes * scale,
                (Binary::ShiftLeft, Some(count @ 1..=3)) if scale << count <= 8 => scale <<= count,
                _ => break,
            }
            index = inner;
        }
        (index, scale, displacement)
    }

    /// Reads a scalar that does not change while the function runs.
    pub fn fetch(&mut self, address: Address, scalar: Scalar) -> Value {
        let word = self.pure(Op::Fetch(address.place), &[address.base, address.index], Type::Uniform(held_as(scalar)));
        if scalar.bits() < 32 { self.binary_with(Binary::And, word, scalar.mask() as i64) } else { word }
    }

    pub fn load(&mut self, address: Address, scalar: Scalar) -> Value {
        self.fixed(Op::Load(address.place, scalar), &[address.base, address.index], Type::Uniform(held_as(scalar)), 1)
    }

    pub fn load_vector(&mut self, address: Address, scalar: Scalar) -> Value {
        self.fixed(Op::Load(address.place, scalar), &[address.base, address.index], Type::Vector(held_as(scalar)), 1)
    }

    /// Stores a whole scalar or vector.
    pub fn store(&mut self, address: Address, value: Value) {
        self.store_as(address, self.ty(value).scalar(), value);
    }

    pub fn store_as(&mut self, address: Address, scalar: Scalar, value: Value) {
        let value = self.low_bits(value, scalar);
        self.effect(Op::Store(address.place, scalar), &[address.base, address.index, value]);
    }

    /// Stores vectors that together are as long as some cache lines, past the caches if they start on one.
    pub fn stream(&mut self, address: Address, values: &[Value]) {
        let address = self.without_index(address);
        let start = self.address_value(address);
        let misalignment = self.binary_with(Binary::And, start, i64::from(CACHE_LINE) - 1);
        let is_aligned = self.compare_with(Compare::Equal, misalignment, 0);
        let scalar = self.ty(values[0]).scalar();
        let store = |streams: bool| {
            move |emit: &mut Self| {
                for (start, &value) in (0..).step_by((scalar.size() * emit.width) as usize).zip(values) {
                    let Address { base, index, place } = emit.displaced(address, start);
                    emit.effect(
                        if streams { Op::Stream(place) } else { Op::Store(place, scalar) },
                        &[base, index, value],
                    );
                }
                Vec::new()
            }
        };
        either(self, is_aligned, false, store(true), store(false));
    }

    pub fn store_masked(&mut self, address: Address, scalar: Scalar, value: Value, mask: Value) {
        if self.is_all_lanes(mask) {
            return self.store_as(address, scalar, value);
        }
        let (value, mask) = (self.low_bits(value, scalar), self.mask_for(mask, held_as(scalar)));
        self.effect(Op::Store(address.place, scalar), &[address.base, address.index, value, mask]);
    }

    /// A value with the same low bits, for a use that ignores the others.
    pub fn low_bits(&self, value: Value, scalar: Scalar) -> Value {
        match self.operands_of(value, Op::Binary(Binary::And)) {
            Some([inner, mask]) if self.as_constant(mask) == Some(scalar.mask()) => inner,
            _ => value,
        }
    }

    /// Puts a vector where [`Self::lane_of`] finds it. A uniform value needs no place.
    pub fn spill(&mut self, which: Scratch, value: Value) {
        if !self.ty(value).is_uniform() {
            let address = self.scratch(which);
            self.store(address, value);
        }
    }

    pub fn lane_address(&mut self, which: Scratch, scalar: Scalar, lane: Value) -> Address {
        let address = self.scratch(which);
        self.indexed(address, lane, scalar.size().into())
    }

    /// One lane of a value that was spilled.
    pub fn lane_of(&mut self, which: Scratch, value: Value, lane: Value) -> Value {
        let Type::Vector(scalar) = self.ty(value) else { return value };
        let address = self.lane_address(which, scalar, lane);
        self.load(address, scalar)
    }

    /// One lane of a value.
    pub fn extract(&mut self, value: Value, lane: Value) -> Value {
        match (self.ty(value), self.as_constant(lane)) {
            (Type::Vector(scalar), Some(0)) => self.pure(Op::FirstLane, &[value], Type::Uniform(scalar)),
            _ => {
                self.spill(Scratch::Value(0), value);
                self.lane_of(Scratch::Value(0), value, lane)
            }
        }
    }
}
