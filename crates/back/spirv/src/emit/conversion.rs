//! Conversions and bit casts.

use abreast_ir::{Conversion, Op as Ir, Scalar, Type, Value, evaluate};
use spirv::{GlslStd450Op as Glsl, Op};

use super::entry::Body;
use crate::writer::Id;

impl Body<'_, '_> {
    /// Whether a conversion or a bit cast is put off, because it may be a step in packing or unpacking a half.
    pub fn is_half_step(&self, op: Ir, to: Type) -> bool {
        matches!(op, Ir::Bitcast | Ir::Convert(Conversion::FloatToFloat | Conversion::Truncate))
            && to.scalar().bits() == 16
    }

    /// The value that two steps through 16-bit types, first `inner` and then a bit cast, started from.
    fn through_half(&self, value: Value, inner: Conversion, from: Scalar) -> Option<Value> {
        let (Ir::Bitcast, &[narrow]) = self.function.as_result(value)? else { return None };
        let (op, &[wide]) = self.function.as_result(narrow)? else { return None };
        let expected = self.function.ty(value).with_scalar(from);
        (op == Ir::Convert(inner)
            && self.function.ty(wide) == expected
            && self.function.ty(value).scalar().bits() == 16)
            .then_some(wide)
    }

    /// A conversion or a bit cast. HLSL's `f32tof16` and `f16tof32` must work on devices that have no 16-bit types.
    pub fn conversion(&mut self, op: Ir, value: Value, to: Type) -> Id {
        let (from, pair) = (self.function.ty(value), Type::vector(Scalar::F32, 2));
        let packed = self
            .through_half(value, Conversion::FloatToFloat, Scalar::F32)
            .filter(|_| op == Ir::Convert(Conversion::ZeroExtend) && to.scalar() == Scalar::I32);
        let unpacked = self
            .through_half(value, Conversion::Truncate, Scalar::I32)
            .filter(|_| op == Ir::Convert(Conversion::FloatToFloat) && to.scalar() == Scalar::F32);
        if let Some(wide) = packed.or(unpacked) {
            let convert = |index: u8| {
                let (component, _) = self.extract(wide, index);
                if packed.is_some() {
                    let zero = self.shared.writer.constant(Type::F32, false, 0);
                    let both = self.compose(pair, &[component, zero]);
                    return self.apply_glsl(Glsl::PackHalf2x16, Type::I32, &[both]);
                }
                let both = self.apply_glsl(Glsl::UnpackHalf2x16, pair, &[component]);
                self.component((both, false), pair, 0)
            };
            let components: Vec<Id> = (0..to.count()).map(convert).collect();
            return self.compose(to, &components);
        }
        let a = self.any(value);
        let opcode = match op {
            Ir::Convert(conversion) if from.scalar() == Scalar::Bool => {
                let one = match conversion {
                    Conversion::SignExtend => u64::MAX,
                    Conversion::SignedToFloat => evaluate::float_bits(to.scalar(), -1.0),
                    Conversion::UnsignedToFloat => evaluate::float_bits(to.scalar(), 1.0),
                    _ => 1,
                };
                let [one, zero] = [one, 0].map(|bits| self.shared.writer.constant(to, false, bits));
                return self.apply(Op::Select, to, &[a, one, zero]);
            }
            Ir::Convert(Conversion::Truncate | Conversion::ZeroExtend) => Op::UConvert,
            Ir::Convert(Conversion::SignExtend) => Op::SConvert,
            Ir::Convert(Conversion::FloatToSigned) => Op::ConvertFToS,
            Ir::Convert(Conversion::FloatToUnsigned) => Op::ConvertFToU,
            Ir::Convert(Conversion::SignedToFloat) => Op::ConvertSToF,
            Ir::Convert(Conversion::UnsignedToFloat) => Op::ConvertUToF,
            Ir::Convert(Conversion::FloatToFloat) => Op::FConvert,
            _ => Op::Bitcast,
        };
        self.apply(opcode, to, &[a])
    }
}
