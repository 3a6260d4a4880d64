//! Integers in general registers, and conditions.

use abreast_cpu::machine::{Class, Condition, VReg};
use abreast_cpu::select::Select;
use abreast_ir::{Binary, Compare, Unary};
use abreast_lanes::code::{Op, Value};

use super::Selector;
use crate::immediate;
use crate::opcode::*;

impl Selector<'_> {
    fn signed_constant(&self, value: Value) -> Option<i64> {
        Some(self.ty(value).scalar().signed(self.function.as_constant(value)?))
    }

    pub(super) fn scalar(&mut self, op: Op, operands: &[Value], wide: bool) -> VReg {
        match (op, operands) {
            (Op::Binary(op), &[a, b]) => self.scalar_binary(op, a, b, wide),
            (Op::Unary(op), &[a]) => {
                let input = self.register(a, 0);
                self.scalar_unary(op, input, wide)
            }
            _ => unreachable!("{op:?} of scalars is expanded"),
        }
    }

    fn scalar_unary(&mut self, op: Unary, input: VReg, wide: bool) -> VReg {
        match op {
            Unary::Not => self.general_of_second(MVN.wide(wide), input),
            Unary::ByteSwap => self.general(if wide { REV } else { REV_WORD }, &[input]),
            Unary::BitReverse => self.general(RBIT.wide(wide), &[input]),
            Unary::LeadingZeros => self.general(CLZ.wide(wide), &[input]),
            Unary::TrailingZeros => {
                let reversed = self.general(RBIT.wide(wide), &[input]);
                self.general(CLZ.wide(wide), &[reversed])
            }
            Unary::PopulationCount => {
                let bytes = self.vector(FMOV_FROM_GENERAL.wide(wide).double(wide), &[input]);
                let counts = self.vector(V_CNT, &[bytes]);
                let total = self.vector(V_ADDV, &[counts]);
                self.general(FMOV_TO_GENERAL, &[total])
            }
            _ => unreachable!("{op:?} of a scalar is expanded"),
        }
    }

    /// The one instruction for an operation with a constant, if there is one.
    fn with_constant(op: Binary, constant: i64, wide: bool) -> Option<Opcode> {
        let top = if wide { 63 } else { 31 };
        let count = constant as u32 & top;
        match op {
            Binary::Add => immediate::arithmetic([ADD_IMMEDIATE, SUB_IMMEDIATE], constant).map(|it| it.wide(wide)),
            Binary::Subtract => immediate::arithmetic([SUB_IMMEDIATE, ADD_IMMEDIATE], constant).map(|it| it.wide(wide)),
            Binary::And => immediate::logical(AND_IMMEDIATE, wide, constant as u64),
            Binary::Or => immediate::logical(ORR_IMMEDIATE, wide, constant as u64),
            Binary::Xor => immediate::logical(EOR_IMMEDIATE, wide, constant as u64),
            Binary::ShiftLeft => Some(UBFM.bit_field(wide, count.wrapping_neg() & top, top - count)),
            Binary::UnsignedShiftRight => Some(UBFM.bit_field(wide, count, top)),
            Binary::SignedShiftRight => Some(SBFM.bit_field(wide, count, top)),
            _ => None,
        }
    }

    pub(super) fn shift_right(&mut self, input: VReg, count: u32) -> VReg {
        self.general(UBFM.bit_field(true, count, 63), &[input])
    }

    fn scalar_binary(&mut self, op: Binary, mut a: Value, mut b: Value, wide: bool) -> VReg {
        use Binary::*;
        if op.is_commutative() && self.deferred(a).is_some() && self.held(b, 0).is_some() {
            (a, b) = (b, a);
        }
        let first = self.register(a, 0);
        if let Some(opcode) = self.signed_constant(b).and_then(|constant| Self::with_constant(op, constant, wide)) {
            return self.general(opcode, &[first]);
        }
        if let (Add | Subtract, Some(&[left, right])) = (op, self.folded(b, Op::Binary(Multiply))) {
            let factors = [left, right].map(|factor| self.register(factor, 0));
            return self.general(if op == Add { MADD } else { MSUB }.wide(wide), &[factors[0], factors[1], first]);
        }
        let shiftable = match op {
            Add => ADD,
            Subtract => SUB,
            And => AND,
            Or => ORR,
            Xor => EOR,
            RotateLeft => return self.scalar_rotate(first, b, wide),
            _ => {
                let second = self.register(b, 0);
                return self.of_two_registers(op, [first, second], wide);
            }
        };
        let (kind, b, count) = match self.folded_shift(b) {
            None => (0, b, 0),
            Some((ShiftLeft, input, count)) => (0, input, count),
            Some((UnsignedShiftRight, input, count)) => (1, input, count),
            Some((_, input, count)) => (2, input, count),
        };
        let second = self.register(b, 0);
        self.general(shiftable.wide(wide).shifted(kind, count), &[first, second])
    }

    fn of_two_registers(&mut self, op: Binary, inputs: [VReg; 2], wide: bool) -> VReg {
        use Binary::*;
        let opcode = match op {
            Multiply => MUL,
            SignedDivide => SDIV,
            UnsignedDivide => UDIV,
            ShiftLeft => LSLV,
            UnsignedShiftRight => LSRV,
            SignedShiftRight => ASRV,
            SignedMultiplyHigh if wide => SMULH,
            UnsignedMultiplyHigh if wide => UMULH,
            SignedMultiplyHigh | UnsignedMultiplyHigh => {
                let product = self.general(if op == SignedMultiplyHigh { SMULL } else { UMULL }, &inputs);
                return self.shift_right(product, 32);
            }
            UnsignedRemainder => {
                let quotient = self.general(UDIV.wide(wide), &inputs);
                return self.general(MSUB.wide(wide), &[quotient, inputs[1], inputs[0]]);
            }
            _ => unreachable!("{op:?} of scalars is expanded"),
        };
        self.general(opcode.wide(wide), &inputs)
    }

    /// These CPUs rotate only to the right.
    fn scalar_rotate(&mut self, input: VReg, count: Value, wide: bool) -> VReg {
        if let Some(count) = self.signed_constant(count) {
            let count = count.wrapping_neg() as u32 & if wide { 63 } else { 31 };
            return self.general(EXTR.wide(wide).double(wide).with(10, 6, count), &[input, input]);
        }
        let count = self.register(count, 0);
        let negated = self.general_of_second(NEG, count);
        self.general(RORV.wide(wide), &[input, negated])
    }

    /// A condition as 0 or 1.
    pub(super) fn truth(&mut self, value: Value) -> VReg {
        let condition = self.test(value);
        self.general(CSET.when(condition.inverse()), &[])
    }

    /// Sets the flags from a truth.
    pub(super) fn test(&mut self, value: Value) -> Condition {
        let condition = self.deferred(value).filter(|instruction| self.is_condition(instruction));
        let tested = match condition.map(|instruction| (instruction.op, &instruction.operands[..])) {
            Some((Op::Binary(_), &[inner, _])) => return self.test(inner).inverse(),
            Some((Op::Compare(op), &[a, b])) => return self.compare_scalars(op, a, b),
            Some((_, operands)) => self.any_bits(operands[0]),
            None => self.register(value, 0),
        };
        self.flags(CMP_IMMEDIATE.wide(true), &[tested]);
        NOT_EQUAL
    }

    pub(super) fn compare_scalars(&mut self, op: Compare, a: Value, b: Value) -> Condition {
        let (wide, is_float) = (self.is_wide(a), self.class(self.ty(a)) == Class::Vector);
        let swap = !is_float && self.function.as_constant(a).is_some();
        let (a, b) = if swap { (b, a) } else { (a, b) };
        let first = self.register(a, 0);
        let constant = self.signed_constant(b).filter(|_| !is_float);
        match constant.and_then(|constant| immediate::arithmetic([CMP_IMMEDIATE, CMN_IMMEDIATE], constant)) {
            Some(opcode) => self.flags(opcode.wide(wide), &[first]),
            None => {
                let second = self.register(b, 0);
                self.flags(if is_float { FCMP.double(wide) } else { CMP.wide(wide) }, &[first, second]);
            }
        }
        let conditions = match op {
            Compare::Equal | Compare::FloatEqual => [EQUAL; 2],
            Compare::NotEqual | Compare::FloatNotEqual => [NOT_EQUAL; 2],
            Compare::SignedLess => [LESS, GREATER],
            Compare::SignedLessEqual => [NOT_GREATER, NOT_LESS],
            Compare::UnsignedLess => [BELOW, ABOVE],
            Compare::UnsignedLessEqual | Compare::FloatLessEqual => [NOT_ABOVE, NOT_BELOW],
            Compare::FloatLess => [NEGATIVE, GREATER],
        };
        conditions[usize::from(swap)]
    }
}
