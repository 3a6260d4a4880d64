//! Texture operations and derivatives.

use abreast_ir::shader::{Axis, Dimension, Handle, ImageFormat, Inputs, Precision, ShaderOp, Stage, Texture};
use abreast_ir::{Atomic, Scalar, Type, Value};

use spirv::{Capability, ImageOperands, Op, StorageClass};

use super::entry::Body;
use super::types::texel_scalar;
use super::values::Item;
use crate::writer::Id;

/// The image operands of an instruction, which must be added in the order of their bits.
#[derive(Default)]
struct Operands {
    mask: u32,
    ids: Vec<Id>,
}

impl Operands {
    fn add(&mut self, flag: ImageOperands, ids: &[Id]) {
        self.mask |= if ids.is_empty() { 0 } else { flag.bits() };
        self.ids.extend(ids);
    }

    fn after(self, fixed: &[Id]) -> Vec<u32> {
        fixed.iter().copied().chain((self.mask != 0).then_some(self.mask)).chain(self.ids).collect()
    }
}

impl Body<'_, '_> {
    /// Loads a texture, a sampler or an acceleration structure as it is declared.
    pub fn load_handle(&mut self, value: Value) -> Option<(Id, Handle, bool)> {
        let selected = self.selected(value)?;
        let (pointer, ty, non_uniform) = self.descriptor_pointer(selected);
        let id = self.pure(Op::Load, ty, &[pointer]);
        Some((self.mark_non_uniform(id, non_uniform), self.shared.declared_handle(selected.resource), non_uniform))
    }

    fn image(&mut self, value: Value) -> Option<(Id, Texture)> {
        match self.load_handle(value)? {
            (id, Handle::Texture(texture), _) => {
                self.check_sign(texture);
                Some((id, texture))
            }
            (id, Handle::Combined(texture), non_uniform) => {
                let ty = self.shared.handle_type(Handle::Texture(texture));
                let image = self.pure(Op::Image, ty, &[id]);
                Some((self.mark_non_uniform(image, non_uniform), texture))
            }
            _ => None,
        }
    }

    /// The texture with its sampler, and the operands that follow them.
    fn sampled_image<'v>(&mut self, operands: &'v [Value]) -> Option<(Id, Texture, &'v [Value])> {
        let rest = &operands[if matches!(self.function.ty(operands[1]), Type::Handle(_)) { 2 } else { 1 }..];
        match self.load_handle(operands[0])? {
            (id, Handle::Combined(texture), _) => Some((id, texture, rest)),
            (image, Handle::Texture(texture), image_marked) => {
                let (sampler, _, sampler_marked) = self.load_handle(operands[1])?;
                let ty = self.shared.handle_type(Handle::Combined(texture));
                let id = self.emit(Op::SampledImage, ty, &[image, sampler]);
                Some((self.mark_non_uniform(id, image_marked || sampler_marked), texture, rest))
            }
            _ => None,
        }
    }

    fn require_derivatives(&mut self) {
        if !self.enable_derivatives() {
            self.shared.fail("derivatives need a pixel shader, or groups that divide into quads");
        }
    }

    pub fn derivative(&mut self, axis: Axis, precision: Precision, value: Value) -> Id {
        self.require_derivatives();
        let ops = [[Op::DPdx, Op::DPdxCoarse, Op::DPdxFine], [Op::DPdy, Op::DPdyCoarse, Op::DPdyFine]];
        if precision != Precision::Default {
            self.shared.require(Capability::DerivativeControl);
        }
        let (op, id, ty) = (ops[axis as usize][precision as usize], self.any(value), self.function.ty(value));
        let (own, single) = (self.ty(ty), self.ty(ty.with_scalar(Scalar::F32)));
        if own == single {
            return self.emit(op, own, &[id]);
        }
        let id = self.emit(Op::FConvert, single, &[id]);
        let id = self.emit(op, single, &[id]);
        self.emit(Op::FConvert, own, &[id])
    }

    /// Writes an operation on a texture. If the texture is unknown an error has been reported, and `None` is returned.
    pub fn texture(&mut self, op: ShaderOp, operands: &[Value], results: &[Value]) -> Option<()> {
        match op {
            ShaderOp::Sample(inputs) => self.sample(inputs, operands, results),
            ShaderOp::Gather(inputs, component) => self.gather(inputs, component, operands, results),
            ShaderOp::Fetch(inputs) => self.fetch(inputs, operands, results),
            ShaderOp::WriteTexel(inputs) => self.write_texel(inputs, operands),
            ShaderOp::TexelAtomic(op) => self.texel_atomic(op, operands, results[0]),
            _ => self.query(op, operands, results[0]),
        }
    }

    /// Reads a texel with the plain instruction or, if the status is wanted, with the sparse one.
    fn read(
        &mut self,
        [plain, sparse]: [Op; 2],
        texture: Texture,
        count: u8,
        operands: &[u32],
        sparse_wanted: bool,
    ) -> (Id, Option<Id>) {
        let ty = self.shared.writer.value_type(Type::vector(texel_scalar(texture), count), texture.signed);
        if !sparse_wanted {
            return (self.emit(plain, ty, operands), None);
        }
        self.shared.require(Capability::SparseResidency);
        let word = self.ty(Type::I32);
        let pair = self.shared.writer.declare(Op::TypeStruct, None, &[word, ty]);
        let both = self.emit(sparse, pair, operands);
        (self.emit(Op::CompositeExtract, ty, &[both, 1]), Some(self.emit(Op::CompositeExtract, word, &[both, 0])))
    }

    fn define_texel(&mut self, results: &[Value], texture: Texture, (texel, status): (Id, Option<Id>)) {
        if self.function.ty(results[0]).scalar() != texel_scalar(texture) {
            self.shared.fail("SPIR-V cannot read this type from this texture");
        }
        self.items[results[0]] = Item::Id(texel, texture.signed && !texture.scalar.is_float());
        if let Some(status) = status {
            self.define(results[1], status);
        }
    }

    fn sample(&mut self, inputs: Inputs, operands: &[Value], results: &[Value]) -> Option<()> {
        let (image, texture, rest) = self.sampled_image(operands)?;
        let given = |input: Inputs| inputs.operands(input, &rest[1..]);
        let mut coordinates = self.any(rest[0]);
        let mut level = self.all(given(Inputs::LEVEL));
        let implicit = !inputs.has(Inputs::LEVEL | Inputs::GRADIENTS) && self.enable_derivatives();
        let mut extra = Operands::default();
        if implicit {
            extra.add(ImageOperands::BIAS, &self.all(given(Inputs::BIAS)));
        } else if level.is_empty() && !inputs.has(Inputs::GRADIENTS) {
            if self.shared.options.convention == crate::Convention::Dxc && !self.has_groups() {
                self.shared.fail("this stage has no derivatives from which to choose a level; use `SampleLevel`");
            }
            level.push(self.shared.writer.constant(Type::F32, false, 0));
        }
        extra.add(ImageOperands::LOD, &level);
        extra.add(ImageOperands::GRAD, &self.all(given(Inputs::GRADIENTS)));
        match given(Inputs::OFFSET) {
            [offset] if !self.is_literal(*offset) => coordinates = self.shifted(image, texture, rest[0], *offset),
            offset => self.constant_offset(offset, &mut extra),
        }
        if inputs.has(Inputs::MIN_LEVEL) && level.is_empty() {
            self.shared.require(Capability::MinLod);
            extra.add(ImageOperands::MIN_LOD, &self.all(given(Inputs::MIN_LEVEL)));
        }
        let ops = match (inputs.has(Inputs::COMPARE), implicit) {
            (false, true) => [Op::ImageSampleImplicitLod, Op::ImageSparseSampleImplicitLod],
            (false, false) => [Op::ImageSampleExplicitLod, Op::ImageSparseSampleExplicitLod],
            (true, true) => [Op::ImageSampleDrefImplicitLod, Op::ImageSparseSampleDrefImplicitLod],
            (true, false) => [Op::ImageSampleDrefExplicitLod, Op::ImageSparseSampleDrefExplicitLod],
        };
        if texture.multisampled || (inputs.has(Inputs::COMPARE) && texture.dimension == Dimension::D3) {
            self.shared.fail("Vulkan cannot sample this kind of texture in this way");
        }
        let fixed = [vec![image, coordinates], self.all(given(Inputs::COMPARE))].concat();
        let count = if inputs.has(Inputs::COMPARE) { 1 } else { 4 };
        let texel = self.read(ops, texture, count, &extra.after(&fixed), results.len() > 1);
        self.define_texel(results, texture, texel);
        Some(())
    }

    fn constant_offset(&mut self, offset: &[Value], extra: &mut Operands) {
        if let Some(&offset) = offset.first().filter(|&&offset| self.function.as_constant(offset) != Some(0)) {
            extra.add(ImageOperands::CONST_OFFSET, &[self.exact(offset, true)]);
        }
    }

    /// Vulkan takes a variable offset only for a gather; for a sample the coordinates move, by texels of level 0.
    fn shifted(&mut self, sampled: Id, texture: Texture, coordinates: Value, offset: Value) -> Id {
        self.shared.require(Capability::ImageQuery);
        let (ty, float) = (self.function.ty(coordinates), self.ty(Type::F32));
        let (image_type, sizes, zero) =
            (self.shared.handle_type(Handle::Texture(texture)), ty.with_scalar(Scalar::I32), self.number(0));
        let (image, size_type) = (self.emit(Op::Image, image_type, &[sampled]), self.ty(sizes));
        let size = self.emit(Op::ImageQuerySizeLod, size_type, &[image, zero]);
        let shift = |index: u8| {
            let (coordinate, _) = self.extract(coordinates, index);
            if index >= self.function.ty(offset).count() {
                return coordinate;
            }
            let (steps, size) = (self.extract(offset, index).0, self.component((size, false), sizes, index));
            let ratio = [self.emit(Op::ConvertSToF, float, &[steps]), self.emit(Op::ConvertUToF, float, &[size])];
            let distance = self.emit(Op::FDiv, float, &ratio);
            self.emit(Op::FAdd, float, &[coordinate, distance])
        };
        let components: Vec<Id> = (0..ty.count()).map(shift).collect();
        self.compose(ty, &components)
    }

    fn gather(&mut self, inputs: Inputs, component: u8, operands: &[Value], results: &[Value]) -> Option<()> {
        let (image, texture, rest) = self.sampled_image(operands)?;
        let given = |input: Inputs| inputs.operands(input, &rest[1..]);
        let (ops, last) = match given(Inputs::COMPARE) {
            [reference] => ([Op::ImageDrefGather, Op::ImageSparseDrefGather], self.any(*reference)),
            _ => ([Op::ImageGather, Op::ImageSparseGather], self.number(component.into())),
        };
        let fixed = [image, self.any(rest[0]), last];
        let gather = |this: &mut Self, offsets: &[Value]| {
            let mut extra = Operands::default();
            match offsets {
                [offset] if !this.is_literal(*offset) => {
                    this.shared.require(Capability::ImageGatherExtended);
                    extra.add(ImageOperands::OFFSET, &[this.any(*offset)]);
                }
                [] | [_] => this.constant_offset(offsets, &mut extra),
                _ => {
                    this.shared.require(Capability::ImageGatherExtended);
                    let ids: Vec<Id> = offsets.iter().map(|&offset| this.exact(offset, true)).collect();
                    let array = [this.shared.writer.value_type(this.function.ty(offsets[0]), true), this.number(4)];
                    let array = this.shared.writer.declare(Op::TypeArray, None, &array);
                    extra.add(
                        ImageOperands::CONST_OFFSETS,
                        &[this.shared.writer.declare(Op::ConstantComposite, Some(array), &ids)],
                    );
                }
            }
            this.read(ops, texture, 4, &extra.after(&fixed), results.len() > 1)
        };
        let texel = match given(Inputs::FOUR_OFFSETS) {
            [] => gather(self, given(Inputs::OFFSET)),
            four if four.iter().all(|&offset| self.is_literal(offset)) => gather(self, four),
            four => {
                let (ty, mut status) = (self.function.ty(results[0]), None);
                let one = |(&offset, index): (&Value, u8)| {
                    let texel;
                    (texel, status) = gather(self, &[offset]);
                    self.component((texel, texture.signed), ty, index)
                };
                let components: Vec<Id> = four.iter().zip(0..).map(one).collect();
                let ty = self.shared.writer.value_type(ty, texture.signed);
                (self.emit(Op::CompositeConstruct, ty, &components), status)
            }
        };
        self.define_texel(results, texture, texel);
        Some(())
    }

    fn fetch(&mut self, inputs: Inputs, operands: &[Value], results: &[Value]) -> Option<()> {
        let (image, texture) = self.image(operands[0])?;
        let given = |input: Inputs| inputs.operands(input, &operands[2..]);
        let mut coordinates =
            if self.is_literal(operands[1]) { self.exact(operands[1], true) } else { self.any(operands[1]) };
        let subpass = texture.dimension == Dimension::Subpass;
        if subpass && self.entry.stage != Stage::Pixel {
            self.shared.fail("only a pixel shader can read a subpass input");
        }
        let mut extra = Operands::default();
        if has_levels(texture) {
            let level = given(Inputs::LEVEL).first().map(|&level| self.any(level)).unwrap_or_else(|| self.number(0));
            extra.add(ImageOperands::LOD, &[level]);
        }
        match given(Inputs::OFFSET) {
            [offset] if !self.is_literal(*offset) => {
                let ty = self.function.ty(operands[1]);
                let step = |index: u8| match index < self.function.ty(*offset).count() {
                    true => {
                        let typed = self.extract(*offset, index);
                        self.with_sign(typed, Type::I32, false)
                    }
                    false => self.number(0),
                };
                let steps: Vec<Id> = (0..ty.count()).map(step).collect();
                let (steps, ty) = (self.compose(ty, &steps), self.ty(ty));
                coordinates = self.emit(Op::IAdd, ty, &[coordinates, steps]);
            }
            offset => self.constant_offset(offset, &mut extra),
        }
        self.sample_index(texture, given(Inputs::SAMPLE), &mut extra);
        self.share_texel(operands[0], ImageOperands::MAKE_TEXEL_VISIBLE, &mut extra);
        if texture.writable && self.shared.image_format(texture) == ImageFormat::Unknown {
            self.shared.require(Capability::StorageImageReadWithoutFormat);
        }
        let ops = if texture.writable || subpass {
            [Op::ImageRead, Op::ImageSparseRead]
        } else {
            [Op::ImageFetch, Op::ImageSparseFetch]
        };
        let texel = self.read(ops, texture, 4, &extra.after(&[image, coordinates]), results.len() > 1);
        self.define_texel(results, texture, texel);
        Some(())
    }

    /// In the Vulkan memory model, each access to a coherent texture says that it is one.
    fn share_texel(&mut self, texture: Value, how: ImageOperands, extra: &mut Operands) {
        if let Item::Handle(selected) = self.items[texture]
            && self.shared.vulkan_memory_model
            && self.shared.is_coherent(selected.resource)
        {
            extra.add(how | ImageOperands::NON_PRIVATE_TEXEL, &[self.number(self.shared.device_scope() as u32)]);
        }
    }

    fn sample_index(&mut self, texture: Texture, given: &[Value], extra: &mut Operands) {
        if texture.multisampled {
            let index = given.first().map(|&index| self.any(index)).unwrap_or_else(|| self.number(0));
            extra.add(ImageOperands::SAMPLE, &[index]);
        }
    }

    /// Refuses the use of a texture whose stated format has integers of the other sign.
    fn check_sign(&mut self, texture: Texture) {
        let name = texture.format.map(|format| format!("{format:?}")).unwrap_or_default();
        if name.ends_with('i') && name.ends_with("ui") == texture.signed {
            self.shared.fail(format!("the format {name} and the texture's type must agree in their sign"));
        }
    }

    fn check_writable(&mut self, texture: Texture) {
        if texture.scalar == abreast_ir::Scalar::F64 {
            self.shared.fail("Vulkan has no texels of `double` to write to");
        }
    }

    fn write_texel(&mut self, inputs: Inputs, operands: &[Value]) -> Option<()> {
        let (image, texture) = self.image(operands[0])?;
        self.check_writable(texture);
        let (ty, mut texel) = (self.function.ty(operands[2]), self.exact(operands[2], texture.signed));
        let unknown = self.shared.image_format(texture) == ImageFormat::Unknown;
        if unknown {
            self.shared.require(Capability::StorageImageWriteWithoutFormat);
        }
        // A texel must have at least as many components as the format, which may have more than were declared.
        if ty.count() < 4 && (unknown || texture.format.is_some() || ty.count() == 3) {
            let zero = self.shared.writer.constant(ty.scalar().into(), texture.signed, 0);
            let parts: Vec<Id> = std::iter::once(texel).chain((ty.count()..4).map(|_| zero)).collect();
            let four = self.shared.writer.value_type(Type::vector(ty.scalar(), 4), texture.signed);
            texel = self.emit(Op::CompositeConstruct, four, &parts);
        }
        let mut extra = Operands::default();
        self.sample_index(texture, inputs.operands(Inputs::SAMPLE, &operands[3..]), &mut extra);
        self.share_texel(operands[0], ImageOperands::MAKE_TEXEL_AVAILABLE, &mut extra);
        let fixed = [image, self.any(operands[1]), texel];
        self.code.put(Op::ImageWrite, &extra.after(&fixed));
        Some(())
    }

    fn texel_atomic(&mut self, op: Atomic, operands: &[Value], result: Value) -> Option<()> {
        use ImageFormat::*;
        let selected = self.selected(operands[0])?;
        let Handle::Texture(texture) = self.shared.declared_handle(selected.resource) else { return None };
        self.check_sign(texture);
        self.check_writable(texture);
        let format = self.shared.image_format(texture);
        if !(matches!(format, R32i | R32ui | R64i | R64ui) || (format == R32f && op == Atomic::Exchange)) {
            self.shared.fail("an atomic operation needs a texture of single 32- or 64-bit integers");
        }
        let (image, _, non_uniform) = self.descriptor_pointer(selected);
        let stored = (Type::from(texel_scalar(texture)), texture.signed && !texture.scalar.is_float());
        let ty = self.shared.writer.value_type(stored.0, stored.1);
        let (ty, coordinates, sample) =
            (self.shared.writer.pointer_type(StorageClass::Image, ty), self.any(operands[1]), self.number(0));
        let pointer = self.emit(Op::ImageTexelPointer, ty, &[image, coordinates, sample]);
        self.mark_non_uniform(pointer, non_uniform);
        self.items[result] = self.atomic_at(op, pointer, stored, self.shared.device_scope(), &operands[2..]);
        Some(())
    }

    fn query(&mut self, op: ShaderOp, operands: &[Value], result: Value) -> Option<()> {
        self.shared.require(Capability::ImageQuery);
        let ty = self.type_of(result);
        if op == ShaderOp::TextureLevelOfDetail {
            self.require_derivatives();
            let (image, _, rest) = self.sampled_image(operands)?;
            let coordinates = self.any(rest[0]);
            let id = self.emit(Op::ImageQueryLod, ty, &[image, coordinates]);
            self.define(result, id);
            return Some(());
        }
        let (image, texture) = self.image(operands[0])?;
        let id = match op {
            ShaderOp::TextureSize if has_levels(texture) => {
                let level = operands.get(1).map(|&level| self.any(level)).unwrap_or_else(|| self.number(0));
                self.emit(Op::ImageQuerySizeLod, ty, &[image, level])
            }
            ShaderOp::TextureSize => self.emit(Op::ImageQuerySize, ty, &[image]),
            ShaderOp::TextureLevels if has_levels(texture) => self.emit(Op::ImageQueryLevels, ty, &[image]),
            ShaderOp::TextureSamples if texture.multisampled => self.emit(Op::ImageQuerySamples, ty, &[image]),
            _ => self.number(1),
        };
        self.define(result, id);
        Some(())
    }
}

fn has_levels(texture: Texture) -> bool {
    !texture.writable && !texture.multisampled && !matches!(texture.dimension, Dimension::Buffer | Dimension::Subpass)
}
