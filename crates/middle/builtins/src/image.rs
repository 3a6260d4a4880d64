//! Expands an image access into calls of `library/image.cl`, which sees every shape as a box of texels.

use abreast_ir::{Builder, ImageOp, ImageShape, Op, Property, Scalar, Texel, Type, Value};

use crate::library::Library;

const INTEGERS: Type = Type::Vector(Scalar::I32, 4);
const FLOATS: Type = Type::Vector(Scalar::F32, 4);

/// The texel, for a read.
pub(crate) fn expand(b: &mut Builder, library: &mut Library, op: ImageOp, operands: &[Value]) -> Option<Value> {
    let (ImageOp::Read(shape, texel) | ImageOp::Write(shape, texel)) = op;
    let (kind, texel_type) = match texel {
        Texel::Float => ("float", FLOATS),
        Texel::Signed => ("signed", INTEGERS),
        Texel::Unsigned => ("unsigned", INTEGERS),
    };
    let image = describe(b, operands[0], shape);
    let [.., order, channel_type] = image;
    let mut call = |b: &mut Builder, name: &str, arguments: &[Value], result| {
        library.call(b, (Scalar::F32, &format!("image_{name}")), arguments, result)
    };
    let stored = match (op, operands) {
        (ImageOp::Write(..), &[_, coordinates, color]) => {
            let color = b.bitcast(color, INTEGERS);
            let stored = call(b, &format!("encode_{kind}"), &[order, channel_type, color], Some(INTEGERS))?;
            let at = box_coordinates(b, coordinates, shape);
            return call(b, "store", &[&image[..], &[at, stored]].concat(), None);
        }
        (_, &[_, sampler, coordinates]) => {
            let (dimensions, at) = (b.integer(Type::I32, axes(shape).0.into()), box_coordinates(b, coordinates, shape));
            let arguments = [&image[..], &[dimensions, sampler, at]].concat();
            match (b.ty(at).scalar().is_float(), texel) {
                (true, Texel::Float) => return call(b, "sample", &arguments, Some(FLOATS)),
                (true, _) => call(b, "nearest", &arguments, Some(INTEGERS))?,
                (false, _) => call(b, "nearest_by_index", &arguments, Some(INTEGERS))?,
            }
        }
        _ => {
            let at = box_coordinates(b, operands[1], shape);
            call(b, "load", &[&image[..], &[at]].concat(), Some(INTEGERS))?
        }
    };
    call(b, &format!("decode_{kind}"), &[order, channel_type, stored], Some(texel_type))
}

/// The number of dimensions, and whether a layer's number follows their coordinates.
fn axes(shape: ImageShape) -> (u8, bool) {
    match shape {
        ImageShape::D1 | ImageShape::Buffer => (1, false),
        ImageShape::D1Array => (1, true),
        ImageShape::D2 => (2, false),
        ImageShape::D2Array => (2, true),
        ImageShape::D3 => (3, false),
    }
}

/// The library's `IMAGE_PARAMETERS`.
fn describe(b: &mut Builder, image: Value, shape: ImageShape) -> [Value; 5] {
    let (dimensions, layered) = axes(shape);
    let one = b.integer(Type::I32, 1);
    let mut property = |property| b.value(Op::Describe(property), &[image], Type::I32);
    let width = property(Property::Width);
    let height = if dimensions > 1 { property(Property::Height) } else { one };
    let depth = match (dimensions, layered) {
        (_, true) => property(Property::Layers),
        (3, _) => property(Property::Depth),
        _ => one,
    };
    let pitches = [property(Property::RowPitch), property(Property::SlicePitch)];
    let (order, channel_type) = (property(Property::ChannelOrder), property(Property::ChannelType));
    [image, b.construct(&[width, height, depth]), b.construct(&pitches), order, channel_type]
}

/// Three coordinates, with a layer's number last and zero for an axis that the shape lacks.
fn box_coordinates(b: &mut Builder, coordinates: Value, shape: ImageShape) -> Value {
    let (dimensions, layered) = axes(shape);
    let mut components = [b.constant(b.ty(coordinates).scalar(), 0); 3];
    for axis in 0..dimensions {
        components[usize::from(axis)] = b.extract(coordinates, axis);
    }
    if layered {
        components[2] = b.extract(coordinates, dimensions);
    }
    b.construct(&components)
}
