//! A module's types, laid out as OpenCL C lays them out.

use abreast_ir::{ImageAccess, ImageShape, Scalar, Space, Type};
use spirv::{Decoration, Dim, Op, StorageClass};

use crate::binary::Instruction;
use crate::unit::Unit;
use crate::{Id, Result, limits, refuse, require};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Also the type of a function, and one that is opaque: nothing has a value of it.
    Void,
    /// A scalar or a vector.
    Numbers(Type),
    Pointer(Space, Id),
    Array(Id, u32),
    /// Each member's type and offset.
    Struct(Vec<(Id, u32)>),
    Image(ImageShape, ImageAccess),
    SampledImage,
    Sampler,
    Event,
}

#[derive(Clone, Debug)]
pub(crate) struct TypeData {
    pub kind: Kind,
    pub size: u32,
    pub align: u32,
    /// The width of its integers, if that is less than their type's.
    odd_bits: Option<u32>,
    /// How many types lie inside one another in it.
    depth: u32,
}

impl TypeData {
    fn new(kind: Kind, size: u32) -> Self {
        Self { kind, size, align: size.max(1), odd_bits: None, depth: 0 }
    }

    fn numbers(ty: Type) -> Self {
        Self::new(Kind::Numbers(ty), ty.scalar().bits().div_ceil(8) * u32::from(ty.count().next_power_of_two()))
    }

    pub fn has_odd_width(&self) -> bool {
        self.odd_bits.is_some()
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Array(..) | Kind::Struct(_))
    }

    /// The type of its values in the IR. That of an aggregate is the address of a private copy.
    pub fn lowered(&self) -> Result<Type> {
        Ok(match self.kind {
            Kind::Numbers(ty) => ty,
            Kind::Pointer(space, _) => Type::Pointer(space),
            Kind::Array(..) | Kind::Struct(_) => Type::Pointer(Space::Private),
            Kind::Image(..) => Type::Pointer(Space::Global),
            Kind::Sampler | Kind::Event => Type::I32,
            Kind::Void | Kind::SampledImage => return refuse("there can be no such value here"),
        })
    }
}

pub(crate) fn space_of(class: u32) -> Result<Space> {
    Ok(match StorageClass::from_u32(class) {
        // A built-in variable is read from a private copy.
        Some(StorageClass::Function | StorageClass::Input) => Space::Private,
        Some(StorageClass::Workgroup) => Space::Local,
        Some(StorageClass::CrossWorkgroup) => Space::Global,
        Some(StorageClass::UniformConstant) => Space::Constant,
        Some(StorageClass::Generic) => Space::Generic,
        Some(class) => return refuse(format!("the storage class {class:?} is not supported")),
        None => return refuse(format!("the storage class {class} is not known")),
    })
}

fn checked_size(size: u64) -> Result<u32> {
    require(size <= limits::OBJECT_SIZE.into(), "the type is larger than 1 GiB")?;
    Ok(size as u32)
}

impl Unit<'_> {
    /// The type that an instruction declares; `None` if it is no declaration of one.
    pub(crate) fn read_type(&self, op: Op, instruction: Instruction) -> Result<Option<TypeData>> {
        let word = |index: usize| instruction.word(index);
        let data = match op {
            Op::TypeVoid | Op::TypeOpaque | Op::TypeFunction => TypeData::new(Kind::Void, 0),
            Op::TypeBool => TypeData::numbers(Type::BOOL),
            Op::TypeInt if (1..=64).contains(&word(1)?) => {
                let (bits, held) = (word(1)?, word(1)?.next_power_of_two().max(8));
                let ty = Scalar::integer(held / 8).unwrap_or(Scalar::I32).into();
                TypeData { odd_bits: (bits != held).then_some(bits), ..TypeData::numbers(ty) }
            }
            Op::TypeInt | Op::TypeFloat => TypeData::numbers(match (op, instruction.rest(1)) {
                (Op::TypeFloat, [16]) => Type::F16,
                (Op::TypeFloat, [32]) => Type::F32,
                (Op::TypeFloat, [64]) => Type::F64,
                _ => return refuse(format!("this kind of number, of {} bits, is not supported", word(1)?)),
            }),
            Op::TypeVector => match (&self.ty(word(1)?)?.kind, word(2)?) {
                (&Kind::Numbers(Type::Scalar(scalar)), count @ 1..=16) => TypeData {
                    odd_bits: self.odd_bits(word(1)?),
                    ..TypeData::numbers(Type::vector(scalar, count as u8))
                },
                _ => return refuse("a vector has up to 16 numbers"),
            },
            Op::TypePointer => TypeData::new(Kind::Pointer(space_of(word(1)?)?, word(2)?), 8),
            // What it points to is filled in when the type itself is declared.
            Op::TypeForwardPointer => TypeData::new(Kind::Pointer(space_of(word(1)?)?, 0), 8),
            Op::TypeArray => {
                let (element, length) = (self.ty(word(1)?)?, self.constant_number(word(2)?)?);
                let size = checked_size(length.saturating_mul(element.size.into()))?;
                TypeData {
                    kind: Kind::Array(word(1)?, checked_size(length)?),
                    size,
                    odd_bits: None,
                    depth: element.depth + 1,
                    ..*element
                }
            }
            Op::TypeStruct => self.read_struct(word(0)?, instruction.rest(1))?,
            Op::TypeImage => TypeData::new(image(instruction)?, 8),
            Op::TypeSampledImage => TypeData::new(Kind::SampledImage, 0),
            Op::TypeSampler => TypeData::new(Kind::Sampler, 8),
            Op::TypeEvent => TypeData::new(Kind::Event, 8),
            _ => return Ok(None),
        };
        require(data.depth <= limits::NESTING, "types nest more than 1,024 deep")?;
        Ok(Some(data))
    }

    fn read_struct(&self, id: Id, members: &[Id]) -> Result<TypeData> {
        let is_packed = self.decorations.has(id, Decoration::CPacked);
        let (mut fields, mut end, mut align, mut depth) = (Vec::new(), 0u32, 1, 0);
        for &member in members {
            let data = self.ty(member)?;
            let own_align = if is_packed { 1 } else { data.align };
            let offset = end.next_multiple_of(own_align);
            fields.push((member, offset));
            end = checked_size(u64::from(offset) + u64::from(data.size))?;
            (align, depth) = (align.max(own_align), depth.max(data.depth + 1));
        }
        Ok(TypeData { kind: Kind::Struct(fields), size: end.next_multiple_of(align), align, odd_bits: None, depth })
    }

    /// The type and the offset of an aggregate's member.
    pub(crate) fn member(&self, aggregate: Id, index: u64) -> Result<(Id, u32)> {
        match self.ty(aggregate)?.kind {
            Kind::Struct(ref fields) if index < fields.len() as u64 => Ok(fields[index as usize]),
            Kind::Array(element, length) if index < length.into() => {
                Ok((element, index as u32 * self.ty(element)?.size))
            }
            _ => refuse(format!("%{aggregate} has no member {index}")),
        }
    }

    /// The steps of an access chain through a pointer of some type: their constant bytes, and each other index with the
    /// bytes that it is multiplied by. The first index of a chain that `has_element` steps over whole pointees.
    pub(crate) fn chain(&self, pointer: Id, has_element: bool, indices: &[Id]) -> Result<(i64, Vec<(Id, u32)>)> {
        let (mut kind, mut bytes, mut scaled) = (None, 0i64, Vec::new());
        let mut ty = self.pointee(pointer)?;
        for (position, &index) in indices.iter().enumerate() {
            let stride = match kind.unwrap_or(&self.ty(ty)?.kind) {
                _ if has_element && position == 0 => self.ty(ty)?.size,
                Kind::Struct(_) => {
                    let (member, offset) = self.member(ty, self.constant_number(index)?)?;
                    (ty, bytes) = (member, bytes.wrapping_add(offset.into()));
                    continue;
                }
                &Kind::Array(element, _) => {
                    ty = element;
                    self.ty(element)?.size
                }
                Kind::Numbers(Type::Vector(scalar, _)) => {
                    kind = Some(&Kind::Void);
                    scalar.bits().div_ceil(8)
                }
                _ => return refuse("it has too many indices"),
            };
            match self.signed_constant(index) {
                Some(number) => bytes = bytes.wrapping_add(number.wrapping_mul(stride.into())),
                None => scaled.push((index, stride)),
            }
        }
        Ok((bytes, scaled))
    }

    pub(crate) fn pointee(&self, pointer: Id) -> Result<Id> {
        match self.ty(pointer)?.kind {
            Kind::Pointer(_, pointee) => Ok(pointee),
            _ => refuse(format!("%{pointer} is no type of a pointer")),
        }
    }

    /// The width of a type's integers, if they are held in wider ones.
    pub(crate) fn odd_bits(&self, id: Id) -> Option<u32> {
        self.has_odd_widths.then(|| self.ty(id).ok()?.odd_bits)?
    }

    /// A type that must be a scalar or a vector.
    pub(crate) fn numbers(&self, id: Id) -> Result<Type> {
        match self.ty(id)?.kind {
            Kind::Numbers(ty) => Ok(ty),
            _ => refuse(format!("%{id} is no type of numbers")),
        }
    }
}

fn image(instruction: Instruction) -> Result<Kind> {
    let &[_, _, dimensions, depth, arrayed, samples, _, _, ref access @ ..] = instruction.operands else {
        return refuse("it has too few operands");
    };
    require(depth != 1 && samples == 0, "images of depths or of several samples are not supported")?;
    let shape = match (Dim::from_u32(dimensions), arrayed) {
        (Some(Dim::Dim1D), 0) => ImageShape::D1,
        (Some(Dim::Dim1D), 1) => ImageShape::D1Array,
        (Some(Dim::DimBuffer), 0) => ImageShape::Buffer,
        (Some(Dim::Dim2D), 0) => ImageShape::D2,
        (Some(Dim::Dim2D), 1) => ImageShape::D2Array,
        (Some(Dim::Dim3D), 0) => ImageShape::D3,
        _ => return refuse("OpenCL has no image of this shape"),
    };
    let access = match access {
        [1] => ImageAccess::Write,
        [2] => ImageAccess::ReadWrite,
        _ => ImageAccess::Read,
    };
    Ok(Kind::Image(shape, access))
}
