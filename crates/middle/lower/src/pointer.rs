//! Pointers as an object and an offset: their integer values, their comparisons, and the steps between them.

use std::ops::Range;

use abreast_ir::{
    Access, Binary, Builder, Compare, Conversion, NUMBERED_SHIFT, ORIGIN_SHIFT, ORIGIN_STRIDE, Op, Origin, Property,
    Scalar, Space, Type, Value,
};

use crate::arithmetic::{displace, folded, sum, with_constant};
use crate::origins::Pointees;
use crate::placement::{ENTRY_SIZE, Object, Placement};

/// A pointer in flat form.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub placement: &'a Placement,
    pub space: Space,
    pub pointees: Pointees,
    /// An `i32`: its object's number, which for a buffer is its origin.
    pub number: Value,
    /// An `i64`: its variable's extent, or zero.
    pub extent: Value,
    /// An `i64`: the bytes from the start of the object.
    pub offset: Value,
}

/// The number and the extent of a known object.
pub(crate) fn object(builder: &mut Builder, placement: &Placement, number: u32) -> [Value; 2] {
    let extent = match placement.objects[number as usize] {
        Object::Buffer => builder.constant(Type::I64, 0),
        Object::Variable(extent) => builder.constant(Type::I64, extent.bits()),
        Object::Argument(place) => builder.value(Op::Argument(place), &[], Type::I64),
    };
    [builder.constant(Type::I32, number.into()), extent]
}

/// A variable's address. A buffer has this one too, unless the launch gives it twice.
fn numbered_address(builder: &mut Builder, number: Value, extent: Value) -> Value {
    let number = folded(builder, Op::Convert(Conversion::ZeroExtend), &[number], Scalar::I64);
    let high = with_constant(builder, Binary::Multiply, number, ORIGIN_STRIDE as i64);
    let is_object = with_constant(builder, Binary::UnsignedMin, number, 1);
    let mark = with_constant(builder, Binary::ShiftLeft, is_object, NUMBERED_SHIFT.into());
    let high = sum(builder, high, mark);
    // With the place, an address is aligned as its bytes are.
    let place = with_constant(builder, Binary::And, extent, u32::MAX.into());
    sum(builder, high, place)
}

/// The extent of the object in `space` whose number is known only at run time.
fn look_up(builder: &mut Builder, placement: &Placement, space: Space, number: Value) -> Value {
    let index = builder.convert(Conversion::ZeroExtend, number, Scalar::I64);
    let entry = builder.binary_with(Binary::Multiply, index, ENTRY_SIZE.into());
    let directory = builder.constant(Type::I64, placement.directory().bits());
    let mut extent =
        builder.value(Op::Read(Space::Constant, Access::aligned(ENTRY_SIZE)), &[directory, entry], Type::I64);
    for argument in placement.local_arguments.clone().filter(|_| space.overlaps(Space::Local)) {
        let [its_number, its_extent] = object(builder, placement, argument);
        let is_it = builder.compare(Compare::Equal, number, its_number);
        extent = builder.select(is_it, its_extent, extent);
    }
    extent
}

/// The origin of the last shared allocation that starts at or before an address, found by bisection.
fn allocation_before(builder: &mut Builder, origins: Range<u32>, address: Value) -> Value {
    let first = builder.constant(Type::I32, origins.start.into());
    (0..origins.len().ilog2()).rev().fold(first, |found, step| {
        let next = builder.binary_with(Binary::Add, found, 1 << step);
        let start = builder.value(Op::Describe(Property::Address), &[next], Type::I64);
        let is_before = builder.compare(Compare::UnsignedLessEqual, start, address);
        builder.select(is_before, next, found)
    })
}

/// Whether a number is one of some.
fn is_among(builder: &mut Builder, number: Value, numbers: Range<u32>) -> Value {
    let position = builder.binary_with(Binary::Subtract, number, numbers.start.into());
    let count = builder.constant(Type::I32, numbers.len() as u64);
    builder.compare(Compare::UnsignedLess, position, count)
}

impl<'a> Place<'a> {
    /// The pointer with this integer value: into the shared allocation that holds it, or the nearest object, if its
    /// space has that one; and else into null.
    /// It reads the directory if its pointees have a variable.
    pub fn from_integer(builder: &mut Builder, placement: &'a Placement, space: Space, integer: Value) -> Self {
        let (pointees, numbers) = (Pointees::any(placement, space), placement.numbers(space));
        let [null, no_extent] = object(builder, placement, Origin::NULL);
        let rounded = builder.binary_with(Binary::Add, integer, (1 << (ORIGIN_SHIFT - 1)) - (1 << NUMBERED_SHIFT));
        let nearest = builder.binary_with(Binary::UnsignedShiftRight, rounded, ORIGIN_SHIFT.into());
        let nearest = builder.convert(Conversion::Truncate, nearest, Scalar::I32);
        let mut exists = is_among(builder, nearest, numbers);
        if space == Space::Generic {
            let is_constant = is_among(builder, nearest, placement.origin_count..placement.locals.start);
            exists = builder.binary(Binary::Xor, exists, is_constant);
        }
        let number = builder.select(exists, nearest, null);
        let extent = if pointees.has_variable { look_up(builder, placement, space, number) } else { no_extent };
        let address = numbered_address(builder, number, extent);
        let offset = builder.binary(Binary::Subtract, integer, address);
        let numbered = Self { placement, space, pointees, number, extent, offset };
        if !pointees.has_buffer || placement.hidden.allocations.is_empty() {
            return numbered;
        }

        let origin = allocation_before(builder, placement.hidden.allocations.clone(), integer);
        let [start, size] =
            [Property::Address, Property::Size].map(|it| builder.value(Op::Describe(it), &[origin], Type::I64));
        let within = builder.binary(Binary::Subtract, integer, start);
        // A pointer may be just past the end.
        let is_shared = builder.compare(Compare::UnsignedLessEqual, within, size);
        let (number, offset) = (builder.select(is_shared, origin, number), builder.select(is_shared, within, offset));
        Self { number, offset, ..numbered }
    }

    /// Whether its object is in a space.
    pub fn is_in(self, builder: &mut Builder, space: Space) -> Value {
        is_among(builder, self.number, self.placement.numbers(space))
    }

    /// The same place under another address space; or null, if it is not in that one.
    pub fn cast(self, builder: &mut Builder, space: Space) -> Self {
        if self.pointees.are_in(space) {
            return Self { space, ..self };
        }
        let is_in = self.is_in(builder, space);
        let [number, extent, offset] = [self.number, self.extent, self.offset].map(|part| {
            let null = builder.constant(builder.ty(part), 0);
            builder.select(is_in, part, null)
        });
        Self { space, pointees: self.pointees.within(space), number, extent, offset, ..self }
    }

    pub fn to_integer(self, builder: &mut Builder) -> Value {
        let address = match (self.pointees.has_buffer, self.pointees.has_variable) {
            (false, _) => numbered_address(builder, self.number, self.extent),
            (true, false) => self.describe(builder, Property::Address, Type::I64),
            (true, true) => {
                let of_variable = numbered_address(builder, self.number, self.extent);
                let of_buffer = self.describe(builder, Property::Address, Type::I64);
                let is_buffer = self.is_below(builder, self.placement.origin_count);
                builder.select(is_buffer, of_buffer, of_variable)
            }
        };
        sum(builder, address, self.offset)
    }

    /// A property of its buffer. Null and variables have zero.
    pub fn describe(self, builder: &mut Builder, property: Property, ty: Type) -> Value {
        if !self.pointees.has_buffer {
            return builder.constant(ty, 0);
        }
        let count = self.placement.origin_count;
        let origin = if self.pointees.has_variable { self.null_from(builder, count) } else { self.number };
        builder.value(Op::Describe(property), &[origin], ty)
    }

    /// Whether its object's number is less than `end`.
    pub fn is_below(self, builder: &mut Builder, end: u32) -> Value {
        let end = builder.constant(Type::I32, end.into());
        builder.compare(Compare::UnsignedLess, self.number, end)
    }

    /// Its object's number; or that of null, if it is `end` or more.
    pub fn null_from(self, builder: &mut Builder, end: u32) -> Value {
        let (is_below, null) = (self.is_below(builder, end), builder.constant(Type::I32, Origin::NULL.into()));
        builder.select(is_below, self.number, null)
    }

    pub fn compare(self, builder: &mut Builder, compare: Compare, other: Self) -> Value {
        let test = |builder: &mut Builder, compare, a, b| folded(builder, Op::Compare(compare), &[a, b], Scalar::Bool);
        if self.number != other.number && (self.pointees.has_buffer || other.pointees.has_buffer) {
            let [a, b] = [self, other].map(|place| place.to_integer(builder));
            return test(builder, compare, a, b);
        }
        // A pointer just before its object has a negative offset, and is the lesser.
        let signed = match compare {
            Compare::UnsignedLess => Compare::SignedLess,
            Compare::UnsignedLessEqual => Compare::SignedLessEqual,
            other => other,
        };
        let within = test(builder, signed, self.offset, other.offset);
        if self.number == other.number {
            return within;
        }
        // Mostly the variables turn out to be the same, and then only the offsets remain.
        let is_same = test(builder, Compare::Equal, self.number, other.number);
        let between = test(builder, compare, self.number, other.number);
        builder.select(is_same, within, between)
    }

    pub fn advanced(self, builder: &mut Builder, bytes: Value) -> Self {
        Self { offset: sum(builder, self.offset, bytes), ..self }
    }

    pub fn displaced(self, builder: &mut Builder, bytes: u32) -> Self {
        Self { offset: displace(builder, self.offset, bytes.into()), ..self }
    }

    /// The place of an array's element, for an unsigned `i32` index.
    pub fn element(self, builder: &mut Builder, index: Value, stride: u32) -> Self {
        if stride == 0 {
            return self;
        }
        let index = folded(builder, Op::Convert(Conversion::ZeroExtend), &[index], Scalar::I64);
        let bytes = with_constant(builder, Binary::Multiply, index, stride.into());
        self.advanced(builder, bytes)
    }
}
