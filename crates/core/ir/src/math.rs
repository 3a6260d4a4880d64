//! The library operations: those that `abreast-builtins` expands and that SPIR-V mostly has as instructions.

use crate::{Effect, ImageShape};

macro_rules! math {
    ($($variant:ident $name:literal,)*) => {
        /// A pure library function of floats, with the meaning, and the order of operands, of the OpenCL C or HLSL
        /// function of its name.
        ///
        /// It works component by component unless it [is geometric](Self::is_geometric). What C returns through a
        /// pointer is a second result (`sincos` gives the sine first). Integer operands and results are `i32`, but
        /// the operand of `nan` is as wide as its result.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(missing_docs)]
        pub enum Math {
            $($variant,)*
        }

        impl Math {
            /// Every function.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in the source language.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

math! {
    Acos "acos", Acosh "acosh", Acospi "acospi", Asin "asin", Asinh "asinh", Asinpi "asinpi",
    Atan "atan", Atan2 "atan2", Atanh "atanh", Atanpi "atanpi", Atan2pi "atan2pi",
    Cos "cos", Cosh "cosh", Cospi "cospi", Sin "sin", Sincos "sincos", Sinh "sinh", Sinpi "sinpi",
    Tan "tan", Tanh "tanh", Tanpi "tanpi",
    Exp "exp", Exp2 "exp2", Exp10 "exp10", Expm1 "expm1", Log "log", Log2 "log2", Log10 "log10", Log1p "log1p",
    Cbrt "cbrt", Hypot "hypot", Pow "pow", Pown "pown", Powr "powr", Rootn "rootn", Rsqrt "rsqrt",
    Erf "erf", Erfc "erfc", Lgamma "lgamma", LgammaR "lgamma_r", Tgamma "tgamma",
    Copysign "copysign", Fdim "fdim", Fmod "fmod", Fract "fract", Frexp "frexp", Ilogb "ilogb", Ldexp "ldexp",
    Logb "logb", Maxmag "maxmag", Minmag "minmag", Modf "modf", Nan "nan", Nextafter "nextafter",
    Remainder "remainder", Remquo "remquo", Round "round",
    NativeCos "native_cos", NativeSin "native_sin", NativeTan "native_tan",
    NativeExp "native_exp", NativeExp2 "native_exp2", NativeExp10 "native_exp10",
    NativeLog "native_log", NativeLog2 "native_log2", NativeLog10 "native_log10",
    NativePowr "native_powr", NativeRsqrt "native_rsqrt", NativeSqrt "native_sqrt",
    NativeDivide "native_divide", NativeRecip "native_recip",
    HalfCos "half_cos", HalfSin "half_sin", HalfTan "half_tan", HalfDivide "half_divide",
    HalfLog "half_log", HalfLog2 "half_log2", HalfLog10 "half_log10", HalfPowr "half_powr",
    Clamp "clamp", Degrees "degrees", Radians "radians", Mix "mix", Sign "sign", Smoothstep "smoothstep", Step "step",
    Frac "frac",
    Dot "dot", Cross "cross", Distance "distance", Length "length", Normalize "normalize",
    FastDistance "fast_distance", FastLength "fast_length", FastNormalize "fast_normalize",
    Faceforward "faceforward", Reflect "reflect", Refract "refract",
}

impl Math {
    /// Whether the flat form for an NVIDIA card may have it, on `f32`.
    pub fn is_card_instruction(self) -> bool {
        use Math::*;
        matches!(
            self,
            NativeSin
                | NativeCos
                | NativeExp2
                | NativeLog2
                | NativeSqrt
                | NativeRsqrt
                | NativeRecip
                | HalfDivide
                | Rsqrt
        )
    }

    /// Whether it takes its vectors, of up to four components, whole.
    pub fn is_geometric(self) -> bool {
        self >= Self::Dot
    }
}

/// An access to an OpenCL image, which is a global pointer to its texels. A sampler is an `i32` of `CLK_` bits.
/// Coordinates are as the source gives them: `i32` or `f32`, scalar or vector. A texel is a vector of four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageOp {
    /// `(image, sampler, coordinates) -> texel`, or `(image, coordinates) -> texel`.
    Read(ImageShape, Texel),
    /// `(image, coordinates, texel)`
    Write(ImageShape, Texel),
}

impl ImageOp {
    pub(crate) fn effect(self) -> Effect {
        match self {
            Self::Read(..) => Effect::Reads,
            Self::Write(..) => Effect::Writes,
        }
    }
}

/// How a program sees a texel's 32-bit components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Texel {
    Float,
    Signed,
    Unsigned,
}
