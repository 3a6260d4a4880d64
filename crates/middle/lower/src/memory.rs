//! Pointers as an origin and an offset: their integer values, comparisons, and accesses through them.

use abreast_ir::{
    Access, Binary, Builder, Compare, Conversion, ORIGIN_SHIFT, Op, Origin, Property, Scalar, Space, Type, Unroll,
    Value,
};

use crate::arithmetic::{displace, folded, regroup, sum, with_constant};

/// The most scalars in one access.
const RUN: u32 = 16;
/// A copy of more runs than this is a loop.
const UNROLLED_RUNS: u32 = 4;

/// A pointer in flat form.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub space: Space,
    pub origin: Value,
    pub offset: Value,
}

fn is_one_block(space: Space) -> bool {
    matches!(space, Space::Private | Space::Local)
}

/// The alignment that is left so many bytes further on.
fn align_at(align: u16, bytes: u32) -> u16 {
    1 << (u32::from(align) | bytes).trailing_zeros()
}

impl Place {
    /// The pointer with this integer value.
    pub fn from_integer(builder: &mut Builder, space: Space, integer: Value, origin_count: u32) -> Self {
        let null = builder.constant(Type::I32, Origin::NULL.into());
        if is_one_block(space) {
            return Self { space, origin: null, offset: displace(builder, integer, -(1 << ORIGIN_SHIFT)) };
        }
        if builder.function.as_constant(integer) == Some(0) {
            return Self { space, origin: null, offset: integer };
        }
        let rounded = builder.binary_with(Binary::Add, integer, 1 << (ORIGIN_SHIFT - 1));
        let nearest = builder.binary_with(Binary::UnsignedShiftRight, rounded, ORIGIN_SHIFT.into());
        let nearest = builder.convert(Conversion::Truncate, nearest, Scalar::I32);
        let count = builder.constant(Type::I32, origin_count.into());
        let exists = builder.compare(Compare::UnsignedLess, nearest, count);
        let origin = builder.select(exists, nearest, null);
        let address = builder.convert(Conversion::ZeroExtend, origin, Scalar::I64);
        let address = builder.binary_with(Binary::ShiftLeft, address, ORIGIN_SHIFT.into());
        Self { space, origin, offset: builder.binary(Binary::Subtract, integer, address) }
    }

    pub fn to_integer(self, builder: &mut Builder) -> Value {
        let address = self.describe(builder, Property::Address, Type::I64);
        sum(builder, address, self.offset)
    }

    pub fn describe(self, builder: &mut Builder, property: Property, ty: Type) -> Value {
        match (property, builder.function.as_constant(self.origin).map(|origin| origin as u32)) {
            (Property::Address, origin) if is_one_block(self.space) || origin == Some(Origin::CONSTANTS) => {
                builder.constant(ty, 1 << ORIGIN_SHIFT)
            }
            (_, Some(Origin::NULL)) => builder.constant(ty, 0),
            _ => builder.value(Op::Describe(property), &[self.origin], ty),
        }
    }

    pub fn compare(self, builder: &mut Builder, compare: Compare, other: Self) -> Value {
        if self.origin != other.origin {
            let addresses = [self, other].map(|place| place.to_integer(builder));
            return folded(builder, Op::Compare(compare), &addresses, Scalar::Bool);
        }
        // A pointer just before its object has a negative offset, and is the lesser.
        let compare = match compare {
            Compare::UnsignedLess => Compare::SignedLess,
            Compare::UnsignedLessEqual => Compare::SignedLessEqual,
            other => other,
        };
        folded(builder, Op::Compare(compare), &[self.offset, other.offset], Scalar::Bool)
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

    /// The type that memory is accessed as: a private access must be aligned.
    fn unit(self, scalar: Scalar, access: Access) -> Scalar {
        let split = self.space == Space::Private && u32::from(access.align) < scalar.size().min(4);
        Scalar::integer(access.align.into()).filter(|_| split).unwrap_or(scalar)
    }

    /// Reads consecutive numbers.
    pub fn read(self, builder: &mut Builder, scalar: Scalar, count: u32, access: Access) -> Vec<Value> {
        let unit = self.unit(scalar, access);
        let count = count * scalar.size() / unit.size();
        let mut values = Vec::new();
        for first in (0..count).step_by(RUN as usize) {
            let place = self.displaced(builder, first * unit.size());
            let op = Op::Read(self.space, Access { align: align_at(access.align, first * unit.size()), ..access });
            let types = &[unit.into(); RUN as usize][..RUN.min(count - first) as usize];
            let read = builder.instruction(op, &[place.origin, place.offset], types);
            values.extend(builder.function.results(read));
        }
        if unit == scalar { values } else { regroup(builder, &values, scalar) }
    }

    /// Writes consecutive numbers.
    pub fn write(self, builder: &mut Builder, values: &[Value], access: Access) {
        let unit = self.unit(builder.ty(values[0]).scalar(), access);
        for (index, run) in (0..).zip(regroup(builder, values, unit).chunks(RUN as usize)) {
            let bytes = index * RUN * unit.size();
            let place = self.displaced(builder, bytes);
            let op = Op::Write(self.space, Access { align: align_at(access.align, bytes), ..access });
            builder.effect(op, &[&[place.origin, place.offset], run].concat());
        }
    }

    /// Copies bytes to this place or, with no source, clears them.
    pub fn fill(self, builder: &mut Builder, source: Option<Self>, size: u32, align: u16) {
        let mut done = 0;
        for unit in [Scalar::I32, Scalar::I16, Scalar::I8].into_iter().filter(|unit| unit.size() <= align.into()) {
            let run = |builder: &mut Builder, at: Value, count: u32, align: u16| {
                let access = Access::aligned(align.into());
                let values = match source {
                    Some(source) => source.advanced(builder, at).read(builder, unit, count, access),
                    None => vec![builder.constant(unit, 0); count as usize],
                };
                self.advanced(builder, at).write(builder, &values, access);
            };
            let step = RUN * unit.size();
            if (size - done) / step > UNROLLED_RUNS {
                done = size - size % step;
                let [start, end] = [0, done].map(|bytes| builder.constant(Type::I64, bytes.into()));
                let (label, at) = builder.begin_loop(&[start], &[], Unroll::Never);
                run(builder, at[0], RUN, align_at(align, step));
                let next = builder.binary_with(Binary::Add, at[0], step.into());
                let finished = builder.compare(Compare::SignedLessEqual, end, next);
                builder.break_if(finished, label, &[]);
                builder.continue_(label, &[next]);
                builder.end();
            }
            while size - done >= unit.size() {
                let count = RUN.min((size - done) / unit.size());
                let at = builder.constant(Type::I64, done.into());
                run(builder, at, count, align_at(align, done));
                done += count * unit.size();
            }
        }
    }
}
