//! Conversions, and moves between general and vector registers. A float that is out of range saturates.

use abreast_cpu::machine::{Class, VReg};
use abreast_cpu::select::Select;
use abreast_ir::Conversion;
use abreast_lanes::code::{Op, Type, Value};

use super::Selector;
use crate::opcode::*;

impl Selector<'_> {
    pub(super) fn convert(&mut self, op: Op, value: Value, to: Type, part: usize) -> VReg {
        if let (Op::Convert(conversion), false) = (op, to.is_uniform()) {
            return self.convert_vector(conversion, value, to, part);
        }
        let (size, wide) = (self.size(value), self.is_wide(value));
        let input = self.register(value, if op == Op::Splat { 0 } else { part });
        let steps: &[(Opcode, Class)] = match (op, input.class(), self.class(to)) {
            (Op::Convert(conversion), ..) => return self.convert_scalar(conversion, input, wide, to),
            (Op::Splat, Class::General, _) => &[(V_DUP_GENERAL.element(size, 0), Class::Vector)],
            (Op::Splat, ..) => &[(V_DUP.element(size, 0), Class::Vector)],
            (Op::HalfToFloat, Class::General, _) => {
                &[(FMOV_FROM_GENERAL, Class::Vector), (FCVT_FROM_HALF, Class::Vector)]
            }
            (Op::HalfToFloat, ..) => &[(V_XTN.lanes(2), Class::Vector), (V_FCVTL, Class::Vector)],
            (Op::FloatToHalf, _, Class::General) => &[(FCVT_TO_HALF, Class::Vector), (FMOV_TO_GENERAL, Class::General)],
            (Op::FloatToHalf, ..) => &[(V_FCVTN, Class::Vector), (V_USHLL.left(2, 0), Class::Vector)],
            (_, Class::Vector, Class::General) => &[(FMOV_TO_GENERAL.wide(wide).double(wide), Class::General)],
            (_, Class::General, Class::Vector) => &[(FMOV_FROM_GENERAL.wide(wide).double(wide), Class::Vector)],
            _ => &[],
        };
        steps.iter().fold(input, |input, &(opcode, class)| self.emit(opcode, class, &[input]))
    }

    fn convert_scalar(&mut self, conversion: Conversion, input: VReg, from_wide: bool, to: Type) -> VReg {
        let to_wide = to.scalar().size() == 8;
        let opcode = match conversion {
            Conversion::ZeroExtend => return input,
            Conversion::Truncate => return self.general_of_second(MOV, input),
            Conversion::SignExtend => SXTW,
            Conversion::FloatToFloat if to_wide => FCVT_TO_DOUBLE,
            Conversion::FloatToFloat => FCVT_FROM_DOUBLE,
            Conversion::SignedToFloat => SCVTF.wide(from_wide).double(to_wide),
            Conversion::UnsignedToFloat => UCVTF.wide(from_wide).double(to_wide),
            Conversion::FloatToSigned => FCVTZS.double(from_wide).wide(to_wide),
            Conversion::FloatToUnsigned => FCVTZU.double(from_wide).wide(to_wide),
        };
        self.emit(opcode, self.class(to), &[input])
    }

    fn convert_vector(&mut self, conversion: Conversion, value: Value, to: Type, part: usize) -> VReg {
        use Conversion::*;
        let (from_wide, to_wide) = (self.is_wide(value), to.scalar().size() == 8);
        let (zero_extend, sign_extend) = (V_USHLL.left(4, 0), V_SSHLL.left(4, 0));
        let (float_extend, float_narrow) = (V_FCVTL.double(true), V_FCVTN.double(true));
        // The conversion within one size, and those that widen before it or narrow after it.
        let (within, widening, narrowing) = match conversion {
            Truncate => return self.truncate(value, to.scalar().size(), part),
            ZeroExtend => return self.widen(zero_extend, value, part),
            SignExtend => return self.widen(sign_extend, value, part),
            SignedToFloat | UnsignedToFloat if from_wide && !to_wide => {
                return self.longs_to_floats(conversion, value, part);
            }
            FloatToFloat => (None, float_extend, float_narrow),
            SignedToFloat => (Some(V_SCVTF), sign_extend, float_narrow),
            UnsignedToFloat => (Some(V_UCVTF), zero_extend, float_narrow),
            FloatToSigned => (Some(V_FCVTZS), float_extend, V_SQXTN.lanes(4)),
            FloatToUnsigned => (Some(V_FCVTZU), float_extend, V_UQXTN.lanes(4)),
        };
        let converted = |selector: &mut Self, part: usize| {
            let input = if to_wide && !from_wide {
                selector.widen(widening, value, part)
            } else {
                selector.register(value, part)
            };
            within.map_or(input, |opcode| selector.vector(opcode.double(from_wide || to_wide), &[input]))
        };
        if to_wide || !from_wide {
            return converted(self, part);
        }
        let [low, high] = [0, 1].map(|half| converted(self, 2 * part + half));
        let low = self.vector(narrowing, &[low]);
        self.over(narrowing.upper(true), low, &[high])
    }

    /// Lane by lane, since going through a double would round twice.
    fn longs_to_floats(&mut self, conversion: Conversion, value: Value, part: usize) -> VReg {
        let opcode = if conversion == Conversion::SignedToFloat { SCVTF } else { UCVTF };
        let mut result = None;
        for lane in 0..4 {
            let pair = self.register(value, 2 * part + lane / 2);
            let long = self.general(V_UMOV.element(8, lane % 2).upper(true), &[pair]);
            let float = self.vector(opcode.wide(true), &[long]);
            result = Some(result.map_or(float, |result| self.over(V_INS.element(4, lane), result, &[float])));
        }
        result.expect("there are four lanes")
    }

    /// A part of 64-bit lanes, from the 32-bit ones that it stands for.
    pub(super) fn widen(&mut self, opcode: Opcode, value: Value, part: usize) -> VReg {
        self.apply(opcode.upper(part % 2 == 1), &[value], part / 2)
    }

    /// A part of lanes of `size` bytes, from the low bytes of a value's.
    pub(super) fn truncate(&mut self, value: Value, size: u32, part: usize) -> VReg {
        let count = (self.size(value) / size) as usize;
        let parts = (0..count).map(|index| self.register(value, count * part + index)).collect();
        self.pack_down(parts, self.size(value), size)[0]
    }
}
