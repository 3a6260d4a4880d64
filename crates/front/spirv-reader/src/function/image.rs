//! The instructions on images.

use abreast_ir::{Binary, Compare, Conversion, ImageOp, ImageShape, Op as Ir, Property, Scalar, Texel, Type, Value};
use spirv::{ImageOperands, Op};

use super::{Lowering, Operation};
use crate::binary::Instruction;
use crate::types::Kind;
use crate::{Id, Result, WRONG_TYPES, refuse, require};

/// OpenCL's numbers for the first channel order and the first channel type, which SPIR-V counts from zero.
const FIRST_ORDER: i64 = 0x10b0;
const FIRST_TYPE: i64 = 0x10d0;
/// That of `CL_UNSIGNED_INT8`, which comes after the signed types.
const FIRST_UNSIGNED_TYPE: u64 = 0x10da;

/// What an image's coordinates count.
fn extents(shape: ImageShape) -> &'static [Property] {
    use Property::{Depth, Height, Layers, Width};
    match shape {
        ImageShape::D1 | ImageShape::Buffer => &[Width],
        ImageShape::D1Array => &[Width, Layers],
        ImageShape::D2 => &[Width, Height],
        ImageShape::D2Array => &[Width, Height, Layers],
        ImageShape::D3 => &[Width, Height, Depth],
    }
}

impl Lowering<'_, '_, '_> {
    fn image_and_shape(&mut self, id: Id) -> Result<(Value, ImageShape)> {
        let ty = self.type_of(id)?;
        let Kind::Image(shape, _) = self.unit.ty(ty)?.kind else { return refuse(format!("%{id} is no image")) };
        Ok((self.value_as(id, ty)?, shape))
    }

    fn sampled_image(&self, id: Id) -> Result<(Id, Id)> {
        self.sampled.get(&id).map_or_else(|| refuse(format!("%{id} is no sampled image")), |&parts| Ok(parts))
    }

    fn coordinates(&mut self, id: Id, shape: ImageShape, may_be_float: bool) -> Result<Value> {
        let coordinates = self.number(id)?;
        let ty = self.builder.ty(coordinates);
        let is_taken = ty.scalar() == Scalar::I32 || (may_be_float && ty.scalar() == Scalar::F32);
        require(is_taken && usize::from(ty.count()) >= extents(shape).len(), WRONG_TYPES)?;
        Ok(coordinates)
    }

    /// Makes an access to texels of some type. Unless `mask` says so, only the image knows whether integers are signed.
    fn access_texels(
        &mut self,
        ty: Type,
        mask: u32,
        op: impl Fn(Texel) -> ImageOp,
        operands: &[Value],
    ) -> Result<Option<Value>> {
        require(ty.count() == 4 && matches!(ty.scalar(), Scalar::I32 | Scalar::F32), WRONG_TYPES)?;
        let (b, mask) = (&mut self.builder, ImageOperands::from_bits_retain(mask));
        let results = if matches!(op(Texel::Float), ImageOp::Read(..)) { &[ty][..] } else { &[] };
        let access = |b: &mut abreast_ir::Builder, texel: Texel| {
            let instruction = b.instruction(Ir::Image(op(texel)), operands, results);
            b.function.results(instruction).first().copied()
        };
        if ty.scalar().is_float() {
            return Ok(access(b, Texel::Float));
        } else if mask.intersects(ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND) {
            return Ok(access(
                b,
                if mask.contains(ImageOperands::SIGN_EXTEND) { Texel::Signed } else { Texel::Unsigned },
            ));
        }
        let (channels, first) = (
            b.value(Ir::Describe(Property::ChannelType), &operands[..1], Type::I32),
            b.constant(Type::I32, FIRST_UNSIGNED_TYPE),
        );
        let is_signed = b.compare(Compare::UnsignedLess, channels, first);
        let label = b.begin_if(is_signed, results);
        for (arm, texel) in [Texel::Signed, Texel::Unsigned].into_iter().enumerate() {
            b.begin_arm(arm);
            let read = access(b, texel);
            b.break_(label, read.as_slice());
        }
        Ok(b.end().pop())
    }

    pub(super) fn image(&mut self, Operation { op, ty, rest, .. }: Operation) -> Result<Option<Value>> {
        let word = |index: usize| rest.word(index);
        Ok(Some(match op {
            Op::Image => self.image_and_shape(self.sampled_image(word(0)?)?.0)?.0,
            Op::ImageRead | Op::ImageSampleExplicitLod => {
                let sampled = (op != Op::ImageRead).then(|| self.sampled_image(word(0)?)).transpose()?;
                let ((image, shape), ty) =
                    (self.image_and_shape(sampled.map_or(word(0)?, |it| it.0))?, self.unit.numbers(ty)?);
                let mut operands = vec![image];
                operands.extend(sampled.map_or(Ok(Vec::new()), |(_, sampler)| self.alike(&[sampler], 1, Type::I32))?);
                operands.push(self.coordinates(word(1)?, shape, sampled.is_some())?);
                let texel = self.access_texels(
                    widened(ty),
                    word(2).unwrap_or(0),
                    |texel| ImageOp::Read(shape, texel),
                    &operands,
                )?;
                self.builder.convert(Conversion::FloatToFloat, texel.expect("a read gives a texel"), ty.scalar())
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let (image, shape) = self.image_and_shape(word(0)?)?;
                let sizes: Vec<Value> = extents(shape)
                    .iter()
                    .map(|&it| self.builder.value(Ir::Describe(it), &[image], Type::I32))
                    .collect();
                let sizes = self.builder.construct(&sizes);
                self.resized(sizes, ty)?
            }
            Op::ImageQueryOrder | Op::ImageQueryFormat => {
                let image = self.image_and_shape(word(0)?)?.0;
                let (property, first) = if op == Op::ImageQueryOrder {
                    (Property::ChannelOrder, FIRST_ORDER)
                } else {
                    (Property::ChannelType, FIRST_TYPE)
                };
                let number = self.builder.value(Ir::Describe(property), &[image], Type::I32);
                self.builder.binary_with(Binary::Subtract, number, first)
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn write_image(&mut self, instruction: Instruction) -> Result<()> {
        let (image, shape) = self.image_and_shape(instruction.word(0)?)?;
        let (coordinates, texel) =
            (self.coordinates(instruction.word(1)?, shape, false)?, self.number(instruction.word(2)?)?);
        let ty = widened(self.builder.ty(texel));
        let texel = self.builder.convert(Conversion::FloatToFloat, texel, ty.scalar());
        let mask = instruction.word(3).unwrap_or(0);
        self.access_texels(ty, mask, |texel| ImageOp::Write(shape, texel), &[image, coordinates, texel]).map(drop)
    }
}

/// The library's texels are floats, and not halves.
fn widened(ty: Type) -> Type {
    if ty.scalar() == Scalar::F16 { ty.with_scalar(Scalar::F32) } else { ty }
}
