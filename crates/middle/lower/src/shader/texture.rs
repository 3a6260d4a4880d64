//! Texture operations as accesses to images, and those on typed buffers as loads and stores.
//!
//! An image has one level. A cube is six layers.

use abreast_ir::shader::{Dimension, Inputs, ShaderOp, Texture};
use abreast_ir::{
    Access, Atomic, Binary, Builder, Compare, Conversion, ImageOp, ImageShape, Op, Property, Scalar, Space, Texel,
    Type, Value,
};

use super::kernel::length;
use super::parameters::shape;
use super::sampling;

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

pub(super) struct Image {
    pub bound: Bound,
    pub shape: ImageShape,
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
                let size = b.construct(&size);
                // Direct3D gives zeros for a level that is not there.
                operands.iter().fold(size, |size, &level| {
                    let (first, nothing) = (b.integer(Type::I32, 0), b.integer(b.ty(size), 0));
                    let exists = b.compare(Compare::Equal, level, first);
                    b.select(exists, size, nothing)
                })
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
            ShaderOp::Sample(inputs) | ShaderOp::Gather(inputs, _) => sampling::sample(b, self, op, inputs, operands)?,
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

    pub fn read(&self, b: &mut Builder, operands: &[Value]) -> Value {
        let scalar = if self.texel() == Texel::Float { Scalar::F32 } else { Scalar::I32 };
        b.value(Op::Image(ImageOp::Read(self.shape, self.texel())), operands, Type::vector(scalar, 4))
    }

    /// The length along each coordinate.
    pub fn extent(&self, b: &mut Builder) -> Vec<Value> {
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
}
