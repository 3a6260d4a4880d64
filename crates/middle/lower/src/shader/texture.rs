//! Texture operations as accesses to images, and those on typed buffers as loads and stores.
//!
//! An image has one level. A cube is six layers, each filtered on its own. Depths compare as "less or equal".

use abreast_ir::shader::{Dimension, Inputs, ShaderOp, Texture};
use abreast_ir::{
    Access, Atomic, Binary, Builder, Compare, Conversion, ImageOp, ImageShape, Math, Op, Property, Scalar, Space,
    Texel, Type, Unary, Value,
};

use super::kernel::length;
use super::parameters::shape;

/// The `CLK_` bits of a sampler.
const NORMALIZED: i64 = 1;
const NEAREST: i64 = 0x10;
const LINEAR: i64 = 0x20;

/// A texture, and the parameters that it and its sampler have become.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub declared: Texture,
    pub image: Value,
    pub sampler: Option<Value>,
}

/// `operands` are those after the texture and its sampler.
pub(super) fn lower(
    b: &mut Builder,
    op: ShaderOp,
    bound: Bound,
    operands: &[Value],
    results: &[Type],
) -> Option<Vec<Value>> {
    let value = match op {
        ShaderOp::TextureLevels | ShaderOp::TextureSamples => Some(b.integer(Type::I32, 1)),
        _ if bound.declared.dimension == Dimension::Buffer => buffer(b, op, bound, operands, results),
        _ => Image { bound, shape: shape(bound.declared)? }.lower(b, op, operands)?,
    };
    // A second result is the residency status, which says nothing.
    Some(value.into_iter().chain([b.integer(Type::I32, 0)]).collect())
}

/// Converts between a texel's declared components and those that operations give and take.
fn resize(b: &mut Builder, value: Value, signed: bool, to: Scalar) -> Value {
    if to.is_float() { b.convert(Conversion::FloatToFloat, value, to) } else { b.resize(value, signed, to) }
}

/// Fills a texel up to four components, with 0, 0 and 1.
fn widen(b: &mut Builder, texel: Value) -> Value {
    let (mut components, scalar) = (b.components(texel), b.ty(texel).scalar());
    let one = if scalar.is_float() { b.float(scalar, 1.0) } else { b.integer(scalar, 1) };
    let zero = b.integer(scalar, 0);
    components.extend([zero, zero, zero, one].into_iter().skip(components.len()));
    b.construct(&components)
}

fn buffer(b: &mut Builder, op: ShaderOp, bound: Bound, operands: &[Value], results: &[Type]) -> Option<Value> {
    let Texture { scalar, signed, components, .. } = bound.declared;
    let scalar = if scalar == Scalar::Bool { Scalar::I32 } else { scalar };
    let (ty, access) = (Type::vector(scalar, components), Access::aligned(scalar.size()));
    if op == ShaderOp::TextureSize {
        return Some(length(b, bound.image, ty.size()));
    }
    let pointer = b.value(Op::Element { stride: ty.size() }, &[bound.image, operands[0]], b.ty(bound.image));
    match op {
        ShaderOp::TexelAtomic(op) => Some(atomic(b, op, pointer, &operands[1..])),
        ShaderOp::WriteTexel(_) => {
            let texel = resize(b, operands[1], signed, scalar);
            b.store(pointer, texel, access);
            None
        }
        _ => {
            let texel = b.load(pointer, ty, access);
            let texel = resize(b, texel, signed, results[0].scalar());
            Some(widen(b, texel))
        }
    }
}

fn atomic(b: &mut Builder, op: Atomic, pointer: Value, values: &[Value]) -> Value {
    b.value(Op::Atomic(op, Space::Global), &[&[pointer], values].concat(), b.ty(values[0]))
}

struct Image {
    bound: Bound,
    shape: ImageShape,
}

impl Image {
    fn lower(&self, b: &mut Builder, op: ShaderOp, operands: &[Value]) -> Option<Option<Value>> {
        let Bound { declared, image, .. } = self.bound;
        Some(Some(match op {
            ShaderOp::TextureSize => {
                let mut size = self.extent(b);
                if declared.dimension == Dimension::Cube {
                    size[2] = b.binary_with(Binary::UnsignedDivide, size[2], 6);
                    size.truncate(if declared.arrayed { 3 } else { 2 });
                }
                b.construct(&size)
            }
            ShaderOp::Fetch(inputs) => {
                let mut at = b.components(operands[0]);
                for &offset in inputs.operands(Inputs::OFFSET, &operands[1..]) {
                    b.components(offset)
                        .into_iter()
                        .zip(&mut at)
                        .for_each(|(step, at)| *at = b.binary(Binary::Add, *at, step));
                }
                for &level in inputs.operands(Inputs::LEVEL, &operands[1..]) {
                    let (first, outside) = (b.integer(Type::I32, 0), b.integer(Type::I32, -1));
                    let exists = b.compare(Compare::Equal, level, first);
                    at[0] = b.select(exists, at[0], outside);
                }
                let at = b.construct(&at);
                self.read(b, &[image, at])
            }
            ShaderOp::WriteTexel(_) => {
                let texel = widen(b, operands[1]);
                b.effect(Op::Image(ImageOp::Write(self.shape, self.texel())), &[image, operands[0], texel]);
                return Some(None);
            }
            ShaderOp::TexelAtomic(op) => {
                let pointer = self.texel_pointer(b, operands[0]);
                atomic(b, op, pointer, &operands[1..])
            }
            ShaderOp::Sample(inputs) | ShaderOp::Gather(inputs, _) => self.sample(b, op, inputs, operands)?,
            _ => return None,
        }))
    }

    fn texel(&self) -> Texel {
        match self.bound.declared {
            Texture { scalar, .. } if scalar.is_float() => Texel::Float,
            Texture { signed: true, .. } => Texel::Signed,
            _ => Texel::Unsigned,
        }
    }

    fn read(&self, b: &mut Builder, operands: &[Value]) -> Value {
        let scalar = if self.texel() == Texel::Float { Scalar::F32 } else { Scalar::I32 };
        b.value(Op::Image(ImageOp::Read(self.shape, self.texel())), operands, Type::vector(scalar, 4))
    }

    /// The length along each coordinate.
    fn extent(&self, b: &mut Builder) -> Vec<Value> {
        let properties: &[Property] = match self.shape {
            ImageShape::D1 | ImageShape::Buffer => &[Property::Width],
            ImageShape::D1Array => &[Property::Width, Property::Layers],
            ImageShape::D2 => &[Property::Width, Property::Height],
            ImageShape::D2Array => &[Property::Width, Property::Height, Property::Layers],
            ImageShape::D3 => &[Property::Width, Property::Height, Property::Depth],
        };
        properties.iter().map(|&property| b.value(Op::Describe(property), &[self.bound.image], Type::I32)).collect()
    }

    /// A pointer to a 32-bit texel, or to before the image if there is no such texel.
    fn texel_pointer(&self, b: &mut Builder, at: Value) -> Value {
        let [row, slice] = [Property::RowPitch, Property::SlicePitch]
            .map(|pitch| b.value(Op::Describe(pitch), &[self.bound.image], Type::I32));
        let pitches = [b.integer(Type::I32, 4), if self.shape == ImageShape::D1Array { slice } else { row }, slice];
        let (mut offset, mut inside) = (b.integer(Type::I32, 0), b.boolean(true));
        for ((at, size), pitch) in b.components(at).into_iter().zip(self.extent(b)).zip(pitches) {
            let (bytes, fits) = (b.binary(Binary::Multiply, at, pitch), b.compare(Compare::UnsignedLess, at, size));
            (offset, inside) = (b.binary(Binary::Add, offset, bytes), b.binary(Binary::And, inside, fits));
        }
        let (offset, outside) = (b.resize(offset, false, Scalar::I64), b.integer(Type::I64, -4));
        let offset = b.select(inside, offset, outside);
        b.offset(self.bound.image, offset)
    }

    fn sample(&self, b: &mut Builder, op: ShaderOp, inputs: Inputs, operands: &[Value]) -> Option<Value> {
        let given = |input: Inputs| inputs.operands(input, &operands[1..]);
        let mut sampler = b.binary_with(Binary::Or, self.bound.sampler?, NORMALIZED);
        let mut at = b.components(operands[0]);
        if self.bound.declared.dimension == Dimension::Cube {
            at = cube_face(b, &at);
            // Whatever the sampler says, a face ends at its edge.
            let filter = b.binary_with(Binary::And, sampler, !0xe);
            sampler = b.binary_with(Binary::Or, filter, 2);
        }
        let size: Vec<Value> =
            self.extent(b).into_iter().map(|size| b.convert(Conversion::UnsignedToFloat, size, Scalar::F32)).collect();
        let moved = |b: &mut Builder, at: &[Value], offset: Option<Value>| {
            let mut at = at.to_vec();
            for (axis, step) in offset.map(|offset| b.components(offset)).unwrap_or_default().into_iter().enumerate() {
                let step = b.convert(Conversion::SignedToFloat, step, Scalar::F32);
                let step = b.binary(Binary::FloatDivide, step, size[axis]);
                at[axis] = b.binary(Binary::FloatAdd, at[axis], step);
            }
            at
        };
        let at = moved(b, &at, given(Inputs::OFFSET).first().copied());
        let read = |b: &mut Builder, sampler: Value, at: &[Value]| {
            let at = b.construct(at);
            self.read(b, &[self.bound.image, sampler, at])
        };
        if matches!(op, ShaderOp::Sample(_)) && !inputs.has(Inputs::COMPARE) {
            return Some(read(b, sampler, &at));
        }

        // One component of the texel at a position, or how it compares.
        let addressing = b.binary_with(Binary::And, sampler, !LINEAR);
        let nearest = b.binary_with(Binary::Or, addressing, NEAREST);
        let tap = |b: &mut Builder, at: &[Value]| {
            let texel = read(b, nearest, at);
            let value = b.extract(texel, if let ShaderOp::Gather(_, component) = op { component } else { 0 });
            given(Inputs::COMPARE).iter().fold(value, |depth, &reference| {
                let (passes, one, zero) = (
                    b.compare(Compare::FloatLessEqual, reference, depth),
                    b.float(Type::F32, 1.0),
                    b.float(Type::F32, 0.0),
                );
                b.select(passes, one, zero)
            })
        };
        let filtered = if matches!(self.shape, ImageShape::D1 | ImageShape::D1Array) { 1 } else { 2 };
        let half = b.float(Type::F32, 0.5);
        let (mut corners, mut weights) = ([at.clone(), at.clone(), at.clone(), at.clone()], [half; 2]);
        for axis in 0..filtered {
            let position = b.binary(Binary::FloatMultiply, at[axis], size[axis]);
            let position = b.binary(Binary::FloatSubtract, position, half);
            let low = b.unary(Unary::Floor, position);
            weights[axis] = b.binary(Binary::FloatSubtract, position, low);
            for (corner, steps) in corners.iter_mut().zip([[0.5, 1.5], [1.5, 1.5], [1.5, 0.5], [0.5, 0.5]]) {
                let step = b.float(Type::F32, steps[axis]);
                let centre = b.binary(Binary::FloatAdd, low, step);
                corner[axis] = b.binary(Binary::FloatDivide, centre, size[axis]);
            }
        }
        let taps = [0, 1, 2, 3].map(|index| {
            let at = moved(b, &corners[index], given(Inputs::FOUR_OFFSETS).get(index).copied());
            tap(b, &at)
        });
        if matches!(op, ShaderOp::Gather(..)) {
            return Some(b.construct(&taps));
        }
        let mut mix =
            |from: Value, to: Value, axis: usize| b.value(Op::Math(Math::Mix), &[from, to, weights[axis]], Type::F32);
        let (top, bottom) = (mix(taps[3], taps[2], 0), mix(taps[0], taps[1], 0));
        let (blended, single) = (mix(top, bottom, 1), tap(b, &at));
        let is_nearest = b.compare(Compare::Equal, sampler, addressing);
        Some(b.select(is_nearest, single, blended))
    }
}

/// The coordinates in a face, and the face's layer, for a direction that a cube's number may follow.
fn cube_face(b: &mut Builder, at: &[Value]) -> Vec<Value> {
    let ([x, y, z], zero, half) = ([at[0], at[1], at[2]], b.float(Type::F32, 0.0), b.float(Type::F32, 0.5));
    let [size_x, size_y, size_z] = [x, y, z].map(|it| b.unary(Unary::FloatAbs, it));
    let [minus_x, minus_y, minus_z] = [x, y, z].map(|it| b.unary(Unary::FloatNegate, it));
    let face = |b: &mut Builder, major: Value, size: Value, first: f64, positive: [Value; 2], negative: [Value; 2]| {
        let [front, back] = [(positive, first), (negative, first + 1.0)].map(|([s, t], layer)| {
            let layer = b.float(Type::F32, layer);
            b.construct(&[s, t, layer, size])
        });
        let is_back = b.compare(Compare::FloatLess, major, zero);
        b.select(is_back, back, front)
    };
    let along_x = face(b, x, size_x, 0.0, [minus_z, minus_y], [z, minus_y]);
    let along_y = face(b, y, size_y, 2.0, [x, z], [x, minus_z]);
    let along_z = face(b, z, size_z, 4.0, [x, minus_y], [minus_x, minus_y]);
    let largest = |b: &mut Builder, first: Value, second: Value| {
        let [first_size, second_size] = [first, second].map(|face| b.extract(face, 3));
        let is_second = b.compare(Compare::FloatLessEqual, first_size, second_size);
        b.select(is_second, second, first)
    };
    let chosen = largest(b, along_x, along_y);
    let chosen = largest(b, chosen, along_z);
    let mut parts = b.components(chosen);
    for axis in 0..2 {
        let ratio = b.binary(Binary::FloatDivide, parts[axis], parts[3]);
        let halved = b.binary(Binary::FloatMultiply, ratio, half);
        parts[axis] = b.binary(Binary::FloatAdd, halved, half);
    }
    if let Some(&cube) = at.get(3) {
        let (cube, six) = (b.unary(Unary::RoundEven, cube), b.float(Type::F32, 6.0));
        let first = b.binary(Binary::FloatMultiply, cube, six);
        parts[2] = b.binary(Binary::FloatAdd, first, parts[2]);
    }
    parts.truncate(3);
    parts
}
