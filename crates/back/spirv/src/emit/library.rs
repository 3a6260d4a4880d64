//! Library functions, most of which are instructions of `GLSL.std.450`.

use abreast_ir::{Math, Scalar, Type, Value, evaluate};
use spirv::{GlslStd450Op as Glsl, Op};

use super::entry::Body;
use super::values::Item;
use crate::writer::Id;

/// The instruction of a library function, and whether it takes doubles.
fn library(function: Math) -> Option<(Glsl, bool)> {
    use Math::*;
    let single = match function {
        Sin | NativeSin => Glsl::Sin,
        Cos | NativeCos => Glsl::Cos,
        Tan | NativeTan => Glsl::Tan,
        Asin => Glsl::Asin,
        Acos => Glsl::Acos,
        Atan => Glsl::Atan,
        Atan2 => Glsl::Atan2,
        Sinh => Glsl::Sinh,
        Cosh => Glsl::Cosh,
        Tanh => Glsl::Tanh,
        Asinh => Glsl::Asinh,
        Acosh => Glsl::Acosh,
        Atanh => Glsl::Atanh,
        Pow | Powr | NativePowr => Glsl::Pow,
        Exp | NativeExp => Glsl::Exp,
        Exp2 | NativeExp2 => Glsl::Exp2,
        Log | NativeLog => Glsl::Log,
        Log2 | NativeLog2 => Glsl::Log2,
        Degrees => Glsl::Degrees,
        Radians => Glsl::Radians,
        _ => {
            let double = match function {
                Rsqrt | NativeRsqrt => Glsl::InverseSqrt,
                Round => Glsl::Round,
                Frac => Glsl::Fract,
                Ldexp => Glsl::Ldexp,
                Clamp => Glsl::NClamp,
                Mix => Glsl::FMix,
                Sign => Glsl::FSign,
                Smoothstep => Glsl::SmoothStep,
                Step => Glsl::Step,
                Cross => Glsl::Cross,
                Distance | FastDistance => Glsl::Distance,
                Length | FastLength => Glsl::Length,
                Normalize | FastNormalize => Glsl::Normalize,
                Faceforward => Glsl::FaceForward,
                Reflect => Glsl::Reflect,
                Refract => Glsl::Refract,
                _ => return None,
            };
            return Some((double, true));
        }
    };
    Some((single, false))
}

impl Body<'_, '_> {
    pub fn math(&mut self, function: Math, operands: &[Value], results: &[Value]) {
        let (ty, ids) = (self.function.ty(results[0]), self.all(operands));
        let scaled = |this: &mut Self, id: Id, factor: f64| {
            this.apply_with(Op::FMul, ty, id, evaluate::float_bits(ty.scalar(), factor))
        };
        let id = match function {
            Math::Dot | Math::Fmod => {
                let op = match function {
                    Math::Fmod => Op::FRem,
                    _ if self.function.ty(operands[0]).count() == 1 => Op::FMul,
                    _ => Op::Dot,
                };
                let id = self.apply(op, ty, &ids);
                self.keep_precise(results[0], id)
            }
            Math::Log10 | Math::NativeLog10 => {
                let logarithm = self.library_call(Math::Log2, ty, &ids);
                scaled(self, logarithm, std::f64::consts::LOG10_2)
            }
            Math::Exp10 | Math::NativeExp10 => {
                let exponent = scaled(self, ids[0], std::f64::consts::LOG2_10);
                self.library_call(Math::Exp2, ty, &[exponent])
            }
            Math::Sincos => {
                let cosine = self.library_call(Math::Cos, ty, &ids);
                self.define(results[1], cosine);
                self.library_call(Math::Sin, ty, &ids)
            }
            Math::Modf | Math::Frexp => {
                let members = [self.ty(ty), self.shared.writer.value_type(self.function.ty(results[1]), true)];
                let pair = self.shared.writer.declare(Op::TypeStruct, None, &members);
                let both =
                    self.glsl(if function == Math::Modf { Glsl::ModfStruct } else { Glsl::FrexpStruct }, pair, &ids);
                self.items[results[1]] =
                    Item::Id(self.emit(Op::CompositeExtract, members[1], &[both, 1]), function == Math::Frexp);
                self.emit(Op::CompositeExtract, members[0], &[both, 0])
            }
            _ => self.library_call(function, ty, &ids),
        };
        self.define(results[0], id);
    }

    fn library_call(&mut self, function: Math, ty: Type, operands: &[Id]) -> Id {
        match library(function) {
            None => self.shared.fail(format!("SPIR-V for Vulkan has no `{}`", function.name())),
            Some((op, false)) if ty.scalar() == Scalar::F64 => {
                let single = ty.with_scalar(Scalar::F32);
                let operands: Vec<Id> = operands.iter().map(|&id| self.apply(Op::FConvert, single, &[id])).collect();
                let result = self.apply_glsl(op, single, &operands);
                self.apply(Op::FConvert, ty, &[result])
            }
            Some((op, _)) => self.apply_glsl(op, ty, operands),
        }
    }
}
