//! The built-in functions and methods, as tables.
//!
//! A signature is `result = parameters…`. Each word is a type, perhaps followed by a shape:
//!
//! | word | means |
//! |---|---|
//! | `T` | the component type in which all `T` arguments meet, as the row's [`Class`] admits it |
//! | `E`, `C` | the object's element type, and that type's component |
//! | `X` | the explicit template argument |
//! | `any` | the argument's own type |
//! | `*` | the shape in which all `*` arguments meet |
//! | `@c`, `@a`, `@l` | as many components as the texture's coordinates, its axes, or its coordinates and level |
//!
//! A leading `>` marks an output, and `&` an argument that is used in place. A trailing `?` makes it optional. A
//! texture method's parameters go by their [`ROLES`].

mod functions;
mod methods;

use abreast_ir::shader::{Axis, BuiltIn, Precision, WaveOp, spirv};
use abreast_ir::{Atomic, Fence, Math, Unary};

use crate::ast::Binary;
use crate::objects::{Dimension, ObjectKind, Texture};
use crate::types::Scalar;

#[derive(Debug)]
pub struct Intrinsic {
    pub name: &'static str,
    pub class: Class,
    signature: &'static str,
    pub operation: Operation,
}

const fn row(name: &'static str, class: Class, signature: &'static str, operation: Operation) -> Intrinsic {
    Intrinsic { name, class, signature, operation }
}

/// The types that `T` may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Any,
    Number,
    Integer,
    /// Floats of up to 32 bits.
    Float,
    /// Floats of any width.
    Real,
    /// Numbers of this many bytes.
    Bytes(u32),
    /// Integers of this many bytes.
    Word(u32),
}

impl Class {
    /// The type that arguments of type `scalar` are converted to, if they fit at all.
    pub fn admit(self, scalar: Scalar) -> Option<Scalar> {
        Some(match (self, scalar) {
            (Class::Float | Class::Real, Scalar::LiteralInt) => Scalar::LiteralFloat,
            (Class::Float, Scalar::Double) => Scalar::Float,
            (Class::Float | Class::Real, _) if scalar.is_float() => scalar,
            (Class::Float | Class::Real, _) => Scalar::Float,
            (Class::Any, _) => scalar.concrete(),
            (Class::Number, _) => scalar.concrete().promoted(),
            (Class::Integer, _) if scalar.is_float() => Scalar::Int,
            (Class::Integer, _) => scalar.concrete().promoted(),
            (Class::Bytes(2), Scalar::LiteralInt) => Scalar::Int16,
            (Class::Bytes(2), Scalar::LiteralFloat) => Scalar::Float16,
            (Class::Bytes(bytes), _) => Some(scalar.concrete().promoted()).filter(|_| scalar.bytes() == bytes)?,
            (Class::Word(bytes), _) => match (bytes, scalar.is_signed() && !scalar.is_literal()) {
                (8, true) => Scalar::Int64,
                (8, false) => Scalar::Uint64,
                (_, true) => Scalar::Int,
                (_, false) => Scalar::Uint,
            },
        })
    }
}

/// What an intrinsic does.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// The body of a function with parameters `a` to `h`, in which `R` is the result's type.
    Source(&'static str),
    Unary(Unary),
    Operator(Binary),
    Math(Math),
    /// `modf` or `frexp`, whose second result is an output.
    MathPair(Math),
    Abs,
    Min,
    Max,
    Clamp,
    MultiplyAdd,
    Dot,
    Multiply,
    Transpose,
    Determinant,
    /// Combines all components.
    Fold(Binary),
    Select,
    Bitcast,
    /// A conversion to the result's type.
    Convert,
    HalfToFloat,
    FloatToHalf,
    CountBits,
    FirstBitHigh,
    FirstBitLow,
    Derivative(Axis, Precision),
    /// One of GLSL.std.450's `InterpolateAt…`.
    Interpolate(spirv::GlslStd450Op),
    AttributeAtVertex,
    Barrier(Fence),
    Fence(Fence),
    /// Signedness is taken from the operands.
    Atomic(Atomic),
    NonUniform,
    Print,
    LaneIndex,
    LaneCount,
    ReadFirst,
    ReadLane,
    Wave(WaveOp),
    Reduce(Combine),
    Prefix(Combine),
    MaskedPrefix(Combine),
    BuiltIn(BuiltIn),
    /// An instruction that takes the arguments as they are.
    Spirv(spirv::Op, spirv::Capability),
    TraceRay,
    CallShader,
    ReportHit,
    DispatchMesh,
    ExecutionMode,
    RawLoad,
    RawStore,

    Sample,
    SampleLevelZero,
    Gather(u8),
    /// `Load`, whose coordinates end in the level if the texture has levels.
    LoadTexel,
    FetchTexel,
    Dimensions,
    SampleCount,
    LevelOfDetail {
        clamped: bool,
    },
    BufferLoad,
    BufferStore,
    BufferDimensions,
    Counter(i32),
    Append,
    Consume,
    EmitVertex,
    EndPrimitive,
    StartQuery,
    /// A ray query's instruction, and whether it asks about the committed or the candidate hit.
    Query(spirv::Op, Option<bool>),
    CommitHit,
}

/// How a wave's values are combined.
#[derive(Clone, Copy, Debug)]
pub enum Combine {
    By(Binary),
    Min,
    Max,
}

/// The parameters of texture methods, and their types.
const ROLES: &[(&str, &str)] = &[
    ("coordinate", "float@c"),
    ("direction", "float@a"),
    ("position", "int@c"),
    ("location", "int@l"),
    ("gradient", "float@a"),
    ("offset", "int@a"),
    ("offsets", "int@a"),
    ("compare", "float"),
    ("bias", "float"),
    ("level", "float"),
    ("clamp", "float"),
    ("mip", "uint"),
    ("sample", "int"),
    ("status", "uint"),
    ("size", "uint"),
    ("count", "uint"),
];

/// A word of a signature.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// The word without its marks.
    pub role: &'static str,
    pub output: bool,
    pub in_place: bool,
    pub optional: bool,
}

impl Parameter {
    /// The type and the shape that the word spells.
    pub fn parts(self) -> (&'static str, &'static str) {
        let word = ROLES.iter().find(|entry| entry.0 == self.role).map_or(self.role, |entry| entry.1);
        match word.as_bytes() {
            [b'T' | b'C', ..] => word.split_at(1),
            _ => word.split_at(word.find(['*', '@']).unwrap_or(word.len())),
        }
    }
}

impl Intrinsic {
    /// Whether an object precedes the parameters of its signature.
    pub fn is_method(&self) -> bool {
        let is_in = |table: &[Intrinsic]| table.as_ptr_range().contains(&std::ptr::from_ref(self));
        !is_in(functions::GLOBAL) && !is_in(functions::VULKAN)
    }

    /// Whether it takes a template argument.
    pub fn takes_type(&self) -> bool {
        self.signature.split(' ').any(|word| matches!(word, "X" | "pointer"))
    }

    pub fn result(&self) -> Parameter {
        let role = self.signature.split(' ').next().unwrap_or_default();
        Parameter { role, output: false, in_place: false, optional: false }
    }

    /// The parameters, less those that a method of `texture` does not have.
    pub fn parameters(&self, texture: Option<Texture>) -> impl Iterator<Item = Parameter> {
        self.signature.split(' ').skip(2).flat_map(move |word| {
            let role = word.trim_start_matches(['>', '&']).trim_end_matches('?');
            let times = match (role, texture) {
                ("sampler", Some(texture)) => u8::from(!texture.combined),
                ("offset", Some(texture)) => u8::from(texture.dimension != Dimension::Cube),
                ("size", Some(texture)) => texture.extents(),
                _ => 1,
            };
            let (output, in_place, optional) = (word.starts_with('>'), word.starts_with('&'), word.ends_with('?'));
            std::iter::repeat_n(Parameter { role, output, in_place, optional }, times.into())
        })
    }
}

/// The rows of one name, which are next to each other.
fn named(table: &'static [Intrinsic], name: &str) -> &'static [Intrinsic] {
    let rest = &table[table.iter().position(|row| row.name == name).unwrap_or(table.len())..];
    &rest[..rest.iter().take_while(|row| row.name == name).count()]
}

pub fn functions(name: &str, in_vk: bool) -> &'static [Intrinsic] {
    named(if in_vk { functions::VULKAN } else { functions::GLOBAL }, name)
}

pub fn methods(kind: ObjectKind, name: &str) -> &'static [Intrinsic] {
    let tables = methods::TABLES.iter().filter(|(applies, _)| applies(kind));
    tables.map(|(_, table)| named(table, name)).find(|rows| !rows.is_empty()).unwrap_or_default()
}
