//! How each of the IR's plain types is spelled. A new variant or field needs only its name here.

use std::fmt;

use super::lexer::{Parsed, Tokens};
use super::term::{Term, enum_terms, number_terms, struct_terms};
use crate::*;

enum_terms! {
    Op [except Op::Call(_) | Op::Block(_) | Op::If(..) | Op::Switch(_) | Op::Loop(..) | Op::Break(_) | Op::Continue(_)]:
        Unary(op), Binary(op), Ternary(op), Compare(op), Convert(conversion), Select, Bitcast, Construct, Extract(index),
        Math(function), ConvertRounded(conversion, rounding), Image(op), Print(format), Order, PrintBuffer, Raise,
        Subscript { length },
        Offset, Field { index, offset }, Element { stride }, CastSpace, PointerToInteger, IntegerToPointer,
        Load(access), Store(access), Copy { size, align }, Clear { size, align }, Atomic(op, space), Describe(property),
        Read(space, access), Write(space, access), Argument(place),
        WorkItem(question, dimension), Barrier(fence), Fence(fence), Wave(op), Agrees, Shader(op),
        Return, Unreachable;
    Unary: Not, Negate, Abs, LeadingZeros, TrailingZeros, PopulationCount, ByteSwap, BitReverse,
        FloatNegate, FloatAbs, FloatSqrt, Floor, Ceiling, Trunc, RoundEven;
    Binary: Add, Subtract, Multiply, SignedMultiplyHigh, UnsignedMultiplyHigh, SignedDivide, UnsignedDivide,
        SignedRemainder, UnsignedRemainder, SignedMin, SignedMax, UnsignedMin, UnsignedMax, And, Or, Xor,
        ShiftLeft, SignedShiftRight, UnsignedShiftRight, RotateLeft,
        FloatAdd, FloatSubtract, FloatMultiply, FloatDivide, FloatMin, FloatMax;
    Ternary: Fma, FunnelLeft, FunnelRight, BytePermute, Logic(table), Dot(signs);
    Compare: Equal, NotEqual, SignedLess, SignedLessEqual, UnsignedLess, UnsignedLessEqual,
        FloatEqual, FloatNotEqual, FloatLess, FloatLessEqual;
    Conversion: Truncate, ZeroExtend, SignExtend, FloatToSigned, FloatToUnsigned, SignedToFloat, UnsignedToFloat,
        FloatToFloat;
    Rounding: Nearest, TowardZero, Up, Down;
    Atomic: Add, Subtract, SignedMin, SignedMax, UnsignedMin, UnsignedMax, And, Or, Xor, Exchange, CompareExchange;
    Property: Address, Size, Width, Height, Depth, Layers, RowPitch, SlicePitch, ChannelOrder, ChannelType, Levels;
    WorkItem: GlobalId, LocalId, GroupId, GlobalSize, LocalSize, GroupCount, GlobalOffset, Dimensions,
        EnqueuedLocalSize;
    Wave: LaneIndex, LaneCount, Ballot, ReadFirst, ReadLane;
    Unroll: Default, Never, Fully, Times(count);
    ImageOp: Read(shape, texel), Write(shape, texel);
    ImageShape: D1, D1Array, Buffer, D2, D2Array, D3;
    ImageAccess: Read, Write, ReadWrite;
    Texel: Float, Signed, Unsigned;
    Scalar: Bool, I8, I16, I32, I64, F16, F32, F64;
    Space: Private, Local, Global, Constant, Generic;
    Linkage: Internal, Export, Import;
    Inlining: Default, Always, Never;
    Binding: Value(place), Origin(index), Local(place);
    ParameterKind: Value(ty), Global(ty), Constant(ty), Local(ty), Image(shape, access), Sampler;
    DataType: Numbers { scalar, signed, count, size }, Bytes { size, members };
    LayoutData: Value { ty, signed }, Array { element, length, stride },
        Matrix { scalar, count, length, stride, transposed }, Struct { name, fields, size };
}

struct_terms! {
    Global [fixed name = String::new(), initializer = None, span = Span::default()]:
        space, size, align, linkage = Linkage::Internal, layout = None;
    SlotData [fixed span = Span::default()]: name = Box::default(), size, align, layout = None;
    FunctionDetails: linkage = Linkage::Internal, inlining = Inlining::Default;
    Kernel [fixed function = FunctionId(0), span = Span::default()]:
        name, parameters, required_local_size = None, wave_size = None, faults_on_dropped_write = true,
        allows_short_groups = false, attributes = String::new();
    Parameter: name, type_name = String::new(), kind, qualifiers = Qualifiers::default();
    Qualifiers: constant = false, restrict = false, volatile = false;
    Member: name, ty, offset;
    Field: name, layout, offset, decorations = Vec::new();
    Program [fixed module = Module::default(), entry = FunctionId(0), constants = Vec::new(), variables = Vec::new(),
        directory = None, hidden = Hidden::default()]:
        bindings = Vec::new(), argument_size = 0, origin_count = Origin::FIRST_PARAMETER, private_size = 0,
        local_size = 0;
}

/// What follows a function's `with`.
pub(super) struct FunctionDetails {
    pub linkage: Linkage,
    pub inlining: Inlining,
}

number_terms!(Layout);

impl Term for Math {
    fn print(&self, out: &mut String) {
        *out += self.name();
    }

    fn parse(tokens: &mut Tokens) -> Parsed<Self> {
        tokens.read("a library function", |word| Self::ALL.iter().copied().find(|math| math.name() == word))
    }
}

/// `4`, `4 volatile` or `4 speculative`.
impl Term for Access {
    fn print(&self, out: &mut String) {
        self.align.print(out);
        *out += if self.volatile { " volatile" } else { "" };
        *out += if self.speculative { " speculative" } else { "" };
    }

    fn parse(tokens: &mut Tokens) -> Parsed<Self> {
        Ok(Self {
            align: u16::parse(tokens)?,
            volatile: tokens.eat("volatile"),
            speculative: tokens.eat("speculative"),
        })
    }
}

/// `local`, `global`, both or neither.
impl Term for Fence {
    fn print(&self, out: &mut String) {
        *out += ["", "local", "global", "local global"][usize::from(self.local) + 2 * usize::from(self.global)];
    }

    fn parse(tokens: &mut Tokens) -> Parsed<Self> {
        Ok(Self { local: tokens.eat("local"), global: tokens.eat("global") })
    }
}

/// `i32`, `f32x4`, `*global` or `handle 3`.
impl Term for Type {
    fn print(&self, out: &mut String) {
        *out += &match self {
            Self::Scalar(scalar) => scalar.text(),
            Self::Vector(scalar, count) => format!("{}x{count}", scalar.text()),
            Self::Pointer(space) => format!("*{}", space.text()),
            Self::Handle(index) => format!("handle {index}"),
        };
    }

    fn parse(tokens: &mut Tokens) -> Parsed<Self> {
        if tokens.eat("*") {
            return Space::parse(tokens).map(Self::Pointer);
        }
        if tokens.eat("handle") {
            return u16::parse(tokens).map(Self::Handle);
        }
        tokens.read("a type", |word| {
            let (scalar, count) = word.split_once('x').unwrap_or((word, "1"));
            let count = count.parse().ok().filter(|count| (1..=16).contains(count))?;
            Some(Self::vector(Scalar::parse(&mut Tokens::new(scalar)).ok()?, count))
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.text())
    }
}

/// Arithmetic goes by its own name: `add`, not `binary(add)`.
pub(super) fn print_op(op: Op) -> String {
    match op {
        Op::Unary(op) => op.text(),
        Op::Binary(op) => op.text(),
        Op::Ternary(op) => op.text(),
        Op::Compare(op) => op.text(),
        Op::Convert(op) => op.text(),
        _ => op.text(),
    }
}

pub(super) fn parse_op(tokens: &mut Tokens) -> Parsed<Op> {
    let arithmetic: [fn(&mut Tokens) -> Parsed<Op>; 5] = [
        |tokens| Binary::parse(tokens).map(Op::Binary),
        |tokens| Compare::parse(tokens).map(Op::Compare),
        |tokens| Unary::parse(tokens).map(Op::Unary),
        |tokens| Ternary::parse(tokens).map(Op::Ternary),
        |tokens| Conversion::parse(tokens).map(Op::Convert),
    ];
    let start = tokens.position;
    for parse in arithmetic {
        if let Ok(op) = parse(tokens) {
            return Ok(op);
        }
        tokens.position = start;
    }
    Op::parse(tokens)
}

/// A constant without its type. Floats that are not finite, and large integers, show their bits.
pub(super) fn print_constant(scalar: Scalar, bits: u64) -> String {
    let number = evaluate::float_value(scalar, bits);
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F64 if number.is_finite() => format!("{number:?}"),
        Scalar::F16 | Scalar::F32 if number.is_finite() => format!("{:?}", number as f32),
        _ if scalar.is_integer() && scalar.signed(bits).unsigned_abs() <= 1 << 16 => scalar.signed(bits).to_string(),
        _ => format!("{bits:#x}"),
    }
}

pub(super) fn parse_constant(scalar: Scalar, word: &str) -> Option<u64> {
    match (word.strip_prefix("0x"), scalar) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
        (None, Scalar::Bool) => word.parse::<bool>().ok().map(u64::from),
        (None, Scalar::F64) => word.parse().ok().map(f64::to_bits),
        (None, Scalar::F16 | Scalar::F32) => word.parse::<f32>().ok().map(|x| evaluate::float_bits(scalar, x.into())),
        (None, _) => word.parse::<i128>().ok().map(|number| number as u64),
    }
}
