//! OpenCL's arithmetic types, which unlike the IR's have a sign.

use abreast_ir::{Conversion, Scalar};

/// An arithmetic type, in order of rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Base {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Base {
    /// Every one.
    pub const ALL: [Base; 12] = {
        use Base::*;
        [Bool, Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double]
    };

    /// Its name in OpenCL C.
    pub fn name(self) -> &'static str {
        ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"]
            [self as usize]
    }

    /// Its type in the IR.
    pub fn scalar(self) -> Scalar {
        use Scalar::*;
        [Bool, I8, I8, I16, I16, I32, I32, I64, I64, F16, F32, F64][self as usize]
    }

    /// Its bytes in memory.
    pub fn size(self) -> u32 {
        self.scalar().bits().div_ceil(8)
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        self >= Base::Half
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Base::Char | Base::Short | Base::Int | Base::Long)
    }

    /// The integer type of so many bytes.
    pub fn integer(size: u32, signed: bool) -> Base {
        Base::ALL[2 * size.ilog2().min(3) as usize + 2 - usize::from(signed)]
    }

    /// The type that has this scalar. An integer is `signed` or not.
    pub fn of(scalar: Scalar, signed: bool) -> Base {
        match scalar {
            Scalar::Bool => Base::Bool,
            Scalar::F16 => Base::Half,
            Scalar::F32 => Base::Float,
            Scalar::F64 => Base::Double,
            _ => Base::integer(scalar.size(), signed),
        }
    }

    /// The one of three forms that suits it.
    pub fn choose<T>(self, signed: T, unsigned: T, float: T) -> T {
        match self {
            _ if self.is_float() => float,
            _ if self.is_signed() => signed,
            _ => unsigned,
        }
    }

    /// The integer that has these bits.
    pub fn value(self, bits: u64) -> i128 {
        let bits = bits & self.scalar().mask();
        if self.is_signed() { self.scalar().signed(bits).into() } else { bits.into() }
    }

    /// Whether an integer is in its range.
    pub fn holds(self, value: i128) -> bool {
        self.value(value as u64) == value
    }

    /// The result of the integer promotions.
    pub fn promoted(self) -> Base {
        self.max(Base::Int)
    }

    /// The operation that turns it into `to`, which is not `bool`; `None` if the bits stay.
    pub fn conversion_to(self, to: Base) -> Option<Conversion> {
        Some(match (self.is_float(), to.is_float()) {
            _ if self.scalar() == to.scalar() => return None,
            (true, true) => Conversion::FloatToFloat,
            (true, false) if to.is_signed() => Conversion::FloatToSigned,
            (true, false) => Conversion::FloatToUnsigned,
            (false, true) if self.is_signed() => Conversion::SignedToFloat,
            (false, true) => Conversion::UnsignedToFloat,
            (false, false) if to < self => Conversion::Truncate,
            (false, false) if self.is_signed() => Conversion::SignExtend,
            (false, false) => Conversion::ZeroExtend,
        })
    }
}
