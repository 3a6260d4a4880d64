//! The block reads and writes of `cl_intel_subgroups`. Neighbouring lanes take neighbouring numbers, so each component
//! is one vector move.

use abreast_ir::Binary::{Add, And, Multiply, SignedMax, SignedMin, Subtract};
use abreast_ir::{Access, Builder, Compare, Op, Property, Scalar, Type, Value};

use super::{full_size, lane};

/// Where a lane has one component.
struct Place {
    pointer: Value,
    access: Access,
    /// For an image, whether the lane is within it. If not, the pointer is to the nearest edge.
    is_inside: Option<Value>,
}

/// `address` is a buffer, or an image and its coordinates.
fn place(b: &mut Builder, address: &[Value], scalar: Scalar, component: u8) -> Place {
    let (lane, size) = (lane(b), scalar.size());
    let &[image, coordinates] = address else {
        let lanes = full_size(b);
        let first = b.binary_with(Multiply, lanes, component.into());
        let index = b.binary(Add, first, lane);
        let index = b.resize(index, false, Scalar::I64);
        let pointer = crate::memory::advance(b, address[0], index, size);
        return Place { pointer, access: Access::aligned(size), is_inside: None };
    };
    let [width, height, pitch] = [Property::Width, Property::Height, Property::RowPitch]
        .map(|it| b.value(Op::Describe(it), &[image], Type::I32));
    let (left, top, along) =
        (b.extract(coordinates, 0), b.extract(coordinates, 1), b.binary_with(Multiply, lane, size.into()));
    let (x, y) = (b.binary(Add, left, along), b.binary_with(Add, top, component.into()));
    // The extension takes every texel to be a word.
    let row = b.binary_with(Multiply, width, 4);
    let last = [b.binary_with(Subtract, row, size.into()), b.binary_with(Subtract, height, 1)];
    let [(x, x_fits), (y, y_fits)] = [(x, last[0]), (y, last[1])].map(|(wanted, last)| {
        let raised = b.binary_with(SignedMax, wanted, 0);
        let clamped = b.binary(SignedMin, raised, last);
        (clamped, b.compare(Compare::Equal, clamped, wanted))
    });
    let above = b.binary(Multiply, y, pitch);
    let bytes = b.binary(Add, above, x);
    let bytes = b.resize(bytes, false, Scalar::I64);
    Place {
        pointer: b.offset(image, bytes),
        access: Access::aligned(1),
        is_inside: Some(b.binary(And, x_fits, y_fits)),
    }
}

pub(super) fn read(b: &mut Builder, address: &[Value], ty: Type) -> Value {
    let read = |component: u8| {
        let Place { pointer, access, .. } = place(b, address, ty.scalar(), component);
        b.load(pointer, ty.scalar(), access)
    };
    let components: Vec<Value> = (0..ty.count()).map(read).collect();
    b.construct(&components)
}

pub(super) fn write(b: &mut Builder, values: &[Value]) {
    let (&data, address) = values.split_last().expect("a write has its data");
    for (component, value) in (0..).zip(b.components(data)) {
        let Place { pointer, access, is_inside } = place(b, address, b.ty(value).scalar(), component);
        let is_inside = is_inside.unwrap_or_else(|| b.boolean(true));
        b.begin_if(is_inside, &[]);
        b.store(pointer, value, access);
        b.end();
    }
}
