//! HLSL's types, and the table that interns the compound ones.

use std::fmt::{self, Write};

use abreast_ir::{Id, ids};
use abreast_source::Span;
use rustc_hash::FxHashMap;

use crate::ast::{Attribute, Declaration};
use crate::objects::{Object, ObjectKind};

/// A component type. The order is that of the usual conversions: the later of two types wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    /// A number without a suffix, which takes the type of what it meets.
    LiteralInt,
    Min16Int,
    Min16Uint,
    Int16,
    Uint16,
    Int,
    Uint,
    Int64,
    Uint64,
    LiteralFloat,
    Min16Float,
    Float16,
    /// `half` without native 16-bit types: a `float` that overloads as a type of its own.
    Half,
    Float,
    Double,
}

impl Scalar {
    pub fn is_float(self) -> bool {
        self >= Scalar::LiteralFloat
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Scalar::Bool
    }

    /// Whether it is a `min16` type, which has 32 bits in memory and may have 16 in arithmetic.
    pub fn is_relaxed(self) -> bool {
        matches!(self, Scalar::Min16Int | Scalar::Min16Uint | Scalar::Min16Float)
    }

    pub fn is_literal(self) -> bool {
        matches!(self, Scalar::LiteralInt | Scalar::LiteralFloat)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::LiteralInt | Scalar::Min16Int | Scalar::Int16 | Scalar::Int | Scalar::Int64)
    }

    /// The size in memory.
    pub fn bytes(self) -> u32 {
        match self {
            Scalar::Int16 | Scalar::Uint16 | Scalar::Float16 => 2,
            Scalar::Int64 | Scalar::Uint64 | Scalar::Double => 8,
            _ => 4,
        }
    }

    /// The type that a literal has when nothing gives it one.
    pub fn concrete(self) -> Scalar {
        match self {
            Scalar::LiteralInt => Scalar::Int,
            Scalar::LiteralFloat => Scalar::Float,
            other => other,
        }
    }

    /// The type that arithmetic on this one is done in.
    pub fn promoted(self) -> Scalar {
        if self == Scalar::Bool { Scalar::Int } else { self }
    }

    /// The type in which two operands meet.
    pub fn common(self, other: Scalar) -> Scalar {
        let (low, high) = (self.min(other), self.max(other));
        if high.is_literal() && !low.is_literal() { high.concrete() } else { high }
    }

    pub fn name(self) -> &'static str {
        match self {
            Scalar::LiteralInt => "literal int",
            Scalar::LiteralFloat => "literal float",
            _ => SCALAR_NAMES.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.0),
        }
    }

    pub const fn of(self, shape: Shape) -> Type {
        Type::Numeric(Numeric { scalar: self, shape })
    }

    pub const fn ty(self) -> Type {
        self.of(Shape::Scalar)
    }

    /// A vector, or the scalar if `length` is 1.
    pub const fn times(self, length: u8) -> Type {
        self.of(if length == 1 { Shape::Scalar } else { Shape::Vector(length) })
    }
}

/// The first name of a type is the one that messages use.
const SCALAR_NAMES: &[(&str, Scalar)] = &[
    ("float", Scalar::Float),
    ("uint", Scalar::Uint),
    ("int", Scalar::Int),
    ("bool", Scalar::Bool),
    ("half", Scalar::Half),
    ("double", Scalar::Double),
    ("dword", Scalar::Uint),
    ("min16float", Scalar::Min16Float),
    ("min10float", Scalar::Min16Float),
    ("min16int", Scalar::Min16Int),
    ("min12int", Scalar::Min16Int),
    ("min16uint", Scalar::Min16Uint),
    ("float16_t", Scalar::Float16),
    ("float32_t", Scalar::Float),
    ("float64_t", Scalar::Double),
    ("int16_t", Scalar::Int16),
    ("int32_t", Scalar::Int),
    ("int64_t", Scalar::Int64),
    ("uint16_t", Scalar::Uint16),
    ("uint32_t", Scalar::Uint),
    ("uint64_t", Scalar::Uint64),
    ("int8_t4_packed", Scalar::Uint),
    ("uint8_t4_packed", Scalar::Uint),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector(u8),
    /// Rows, then columns.
    Matrix(u8, u8),
}

impl Shape {
    /// Rows and columns, with a vector as one row.
    pub fn grid(self) -> (u8, u8) {
        match self {
            Shape::Scalar => (1, 1),
            Shape::Vector(length) => (1, length),
            Shape::Matrix(rows, columns) => (rows, columns),
        }
    }

    pub fn count(self) -> u8 {
        self.grid().0 * self.grid().1
    }

    /// The shape in which two operands meet: one component is repeated, and the larger of two others is cut.
    pub fn common(self, other: Shape) -> Option<Shape> {
        match (self, other) {
            (Shape::Scalar, shape) | (shape, Shape::Scalar) => Some(shape),
            (single, shape) | (shape, single) if single.count() == 1 => Some(shape),
            (Shape::Vector(a), Shape::Vector(b)) => Some(Shape::Vector(a.min(b))),
            (Shape::Matrix(a, b), Shape::Matrix(c, d)) => Some(Shape::Matrix(a.min(c), b.min(d))),
            _ if self.count() == other.count() => Some(self),
            (Shape::Vector(a), Shape::Matrix(rows, columns)) | (Shape::Matrix(rows, columns), Shape::Vector(a)) => {
                (rows == 1 || columns == 1).then_some(Shape::Vector(a.min(rows * columns)))
            }
        }
    }

    /// Which component of `self`, counted row by row, becomes component `index` of `target` in a conversion.
    pub fn source_of(self, target: Shape, index: u8) -> u8 {
        match (self, target) {
            _ if self.count() == 1 => 0,
            (Shape::Matrix(rows, from), Shape::Matrix(kept, to)) if kept <= rows && to <= from => {
                index / to * from + index % to
            }
            _ => index,
        }
    }
}

/// A scalar, vector or matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub shape: Shape,
}

impl Numeric {
    /// Reads a name such as `float`, `uint3` or `half4x4`.
    pub fn from_name(name: &str) -> Option<Numeric> {
        let (stem, shape) = match *name.as_bytes() {
            [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
                (&name[..name.len() - 3], Shape::Matrix(rows - b'0', columns - b'0'))
            }
            [.., length @ b'1'..=b'4'] => (&name[..name.len() - 1], Shape::Vector(length - b'0')),
            _ => (name, Shape::Scalar),
        };
        SCALAR_NAMES.iter().find(|entry| entry.0 == stem).map(|entry| Numeric { scalar: entry.1, shape })
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.scalar.name())?;
        match self.shape {
            Shape::Scalar => Ok(()),
            Shape::Vector(length) => write!(out, "{length}"),
            Shape::Matrix(rows, columns) => write!(out, "{rows}x{columns}"),
        }
    }
}

ids! { ArrayId, StructId, ObjectId, EnumId, }

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    String,
    Numeric(Numeric),
    Enum(EnumId, Scalar),
    Array(ArrayId),
    Struct(StructId),
    Object(ObjectId),
}

impl Type {
    pub const BOOL: Type = Scalar::Bool.ty();
    pub const INT: Type = Scalar::Int.ty();
    pub const UINT: Type = Scalar::Uint.ty();
    pub const FLOAT: Type = Scalar::Float.ty();

    /// The type as arithmetic sees it: an enumeration is its integer.
    pub fn numeric(self) -> Option<Numeric> {
        match self {
            Type::Numeric(numeric) => Some(numeric),
            Type::Enum(_, scalar) => Some(Numeric { scalar, shape: Shape::Scalar }),
            _ => None,
        }
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Type::Array(_) | Type::Struct(_))
    }

    pub fn concrete(self) -> Type {
        match self {
            Type::Numeric(numeric) => numeric.scalar.concrete().of(numeric.shape),
            other => other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Patch {
    Input,
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub element: Type,
    /// 0 for `[]`.
    pub length: u32,
    /// Set for `InputPatch` and `OutputPatch`, which are arrays in all but name.
    pub patch: Option<Patch>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub declaration: Declaration,
    /// A bit-field's width.
    pub bits: Option<u32>,
    /// Base classes come first, as fields.
    pub is_base: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TemplateArgument {
    Type(Type),
    /// A type with `const`.
    Const(Type),
    Value(i64),
    /// A template, by the parser's number for it.
    Template(u32),
}

/// A type of inline SPIR-V, which the source states as the instruction that declares it.
#[derive(Clone, Debug)]
pub struct Stated {
    pub name: String,
    pub span: Span,
    /// The built-in template that it is an instance of.
    pub template: &'static str,
    pub arguments: Vec<TemplateArgument>,
    pub opcode: u32,
    /// Its size and alignment in a buffer, if it may lie in one.
    pub extent: Option<(u32, u32)>,
    /// A `vk::ext_type` has none until its function is called.
    pub operands: Option<Vec<StatedOperand>>,
    /// The capabilities and extensions that it needs.
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Copy, Debug)]
pub enum StatedOperand {
    Type(Type),
    /// The id of a constant.
    Constant(Scalar, i64),
    Literal(u32),
}

#[derive(Clone, Debug, Default)]
pub struct Struct {
    pub name: String,
    pub span: Span,
    pub fields: Vec<Field>,
    pub complete: bool,
    pub contents: Contents,
}

/// What a type holds, through every level.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contents {
    /// The number of scalars and objects.
    pub components: u64,
    pub resources: bool,
    /// Whether any component is of a stated type.
    pub stated: bool,
    /// Whether any component is not a resource.
    pub data: bool,
    /// How deeply structs and arrays nest.
    pub depth: u32,
    /// The members of its structs at every level. An array counts as one of its elements.
    pub members: u64,
}

#[derive(Debug, Default)]
pub struct Types {
    pub structs: Vec<Struct>,
    pub enums: Vec<String>,
    pub stated: Vec<Stated>,
    arrays: Vec<(Array, Contents)>,
    objects: Vec<Object>,
    array_ids: FxHashMap<Array, ArrayId>,
    object_ids: FxHashMap<Object, ObjectId>,
}

impl Types {
    pub fn intern_array(&mut self, array: Array) -> Type {
        let mut contents = self.contents(array.element);
        contents.components = contents.components.saturating_mul(array.length.into());
        contents.depth += 1;
        Type::Array(*self.array_ids.entry(array).or_insert_with(|| {
            self.arrays.push((array, contents));
            ArrayId::new(self.arrays.len() - 1)
        }))
    }

    pub fn array_of(&mut self, element: Type, length: u32) -> Type {
        self.intern_array(Array { element, length, patch: None })
    }

    pub fn intern_object(&mut self, object: Object) -> Type {
        Type::Object(*self.object_ids.entry(object).or_insert_with(|| {
            self.objects.push(object);
            ObjectId::new(self.objects.len() - 1)
        }))
    }

    pub fn array(&self, ty: Type) -> Option<Array> {
        if let Type::Array(id) = ty { Some(self.arrays[id.index()].0) } else { None }
    }

    pub fn object(&self, ty: Type) -> Option<Object> {
        if let Type::Object(id) = ty { Some(self.objects[id.index()]) } else { None }
    }

    pub fn kind(&self, ty: Type) -> Option<ObjectKind> {
        self.object(ty).map(|object| object.kind)
    }

    pub fn as_stated(&self, ty: Type) -> Option<&Stated> {
        self.object(ty).filter(|object| object.kind == ObjectKind::Stated).map(|it| &self.stated[it.number as usize])
    }

    /// A struct's fields; none for any other type.
    pub fn fields(&self, ty: Type) -> &[Field] {
        if let Type::Struct(id) = ty { &self.structs[id.index()].fields } else { &[] }
    }

    pub fn add_field(&mut self, id: StructId, field: Field) -> u32 {
        let added = self.contents(field.declaration.ty);
        let Struct { fields, contents, .. } = &mut self.structs[id.index()];
        contents.components = contents.components.saturating_add(added.components);
        contents.resources |= added.resources;
        contents.stated |= added.stated;
        contents.data |= added.data;
        contents.depth = contents.depth.max(added.depth + 1);
        contents.members = contents.members.saturating_add(added.members).saturating_add(1);
        fields.push(field);
        fields.len() as u32 - 1
    }

    /// The type inside all levels of array.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some(array) = self.array(ty) {
            ty = array.element;
        }
        ty
    }

    /// Whether it is a matrix, or an array of them.
    pub fn holds_matrices(&self, ty: Type) -> bool {
        matches!(self.innermost(ty), Type::Numeric(Numeric { shape: Shape::Matrix(..), .. }))
    }

    pub fn contents(&self, ty: Type) -> Contents {
        let data = |components| Contents { components, data: true, ..Contents::default() };
        match ty {
            Type::Void | Type::String => Contents::default(),
            Type::Numeric(numeric) => data(numeric.shape.count().into()),
            Type::Array(id) => self.arrays[id.index()].1,
            Type::Struct(id) => self.structs[id.index()].contents,
            Type::Object(id) if self.objects[id.index()].kind.is_resource() => {
                Contents { components: 1, resources: true, ..Contents::default() }
            }
            Type::Enum(..) | Type::Object(_) => Contents { stated: self.as_stated(ty).is_some(), ..data(1) },
        }
    }

    pub fn components(&self, ty: Type) -> u64 {
        self.contents(ty).components
    }

    /// Calls `visit` with the type and bit-field width of each number or object in `ty`, in order, while it agrees.
    pub fn all_leaves(&self, ty: Type, visit: &mut impl FnMut(Type, Option<u32>) -> bool) -> bool {
        match self.array(ty) {
            _ if self.components(ty) == 0 => true,
            Some(array) => (0..array.length).all(|_| self.all_leaves(array.element, visit)),
            None if ty.is_aggregate() => self.fields(ty).iter().all(|field| match field.bits {
                Some(_) => visit(field.declaration.ty, field.bits),
                None => self.all_leaves(field.declaration.ty, visit),
            }),
            None => visit(ty, None),
        }
    }

    pub fn first_scalar(&self, ty: Type) -> Option<Scalar> {
        let mut first = None;
        self.all_leaves(ty, &mut |leaf, _| {
            first = leaf.numeric().map(|numeric| numeric.scalar);
            false
        });
        first
    }

    /// Whether a buffer can hold it.
    pub fn is_plain_data(&self, ty: Type) -> bool {
        let contents = self.contents(ty);
        contents.components > 0 && !contents.resources
    }

    /// The fields that lead from a struct to one of its bases, or to itself.
    pub fn path_to_base(&self, ty: Type, base: Type) -> Option<Vec<u32>> {
        if ty == base {
            return Some(Vec::new());
        }
        self.fields(ty).iter().take_while(|field| field.is_base).zip(0..).find_map(|(field, index)| {
            let mut path = self.path_to_base(field.declaration.ty, base)?;
            path.insert(0, index);
            Some(path)
        })
    }

    /// The type as the source spells it.
    pub fn name(&self, ty: Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::String => "string".into(),
            Type::Numeric(numeric) => numeric.to_string(),
            Type::Enum(id, _) => self.enums[id.index()].clone(),
            Type::Struct(id) => self.structs[id.index()].name.clone(),
            Type::Object(id) => match self.objects[id.index()] {
                Object { kind: ObjectKind::Stated, number, .. } => self.stated[number as usize].name.clone(),
                Object { kind, element: Type::Void, .. } => kind.name(),
                Object { kind, element, .. } => format!("{}<{}>", kind.name(), self.name(element)),
            },
            Type::Array(_) => {
                let (mut inner, mut lengths) = (ty, String::new());
                while let Some(Array { element, length, patch }) = self.array(inner) {
                    let _ = match (patch, length) {
                        (Some(patch), _) => return format!("{patch:?}Patch<{}, {length}>", self.name(element)),
                        (None, 0) => write!(lengths, "[]"),
                        (None, _) => write!(lengths, "[{length}]"),
                    };
                    inner = element;
                }
                self.name(inner) + &lengths
            }
        }
    }
}
