//! Arithmetic on floats, uniform or in vectors, one part at a time.

use abreast_cpu::machine::VReg;
use abreast_cpu::select::Select;
use abreast_ir::{Binary, Compare, Ternary, Unary};
use abreast_lanes::code::{Op, Value};

use super::Selector;
use crate::opcode::*;

impl Selector<'_> {
    /// Of the opcodes for a scalar and for a vector, the one that suits a value.
    fn float_opcode(&self, opcodes: [Opcode; 2], like: Value) -> Opcode {
        opcodes[usize::from(!self.ty(like).is_uniform())].double(self.is_wide(like))
    }

    pub(super) fn float(&mut self, op: Op, operands: &[Value], part: usize) -> VReg {
        let opcodes = match (op, operands) {
            (Op::Ternary(Ternary::Fma), &[a, b, c]) => return self.multiply_add([a, b], c, part),
            (Op::Binary(Binary::FloatMultiply), &[a, b]) => {
                let (factors, by_scalar) = self.factors([a, b], part);
                let opcode = self.float_opcode([FMUL, if by_scalar { V_FMUL_SCALAR } else { V_FMUL }], a);
                return self.vector(opcode, &factors);
            }
            (Op::Least, &[a, b]) => return self.if_less([a, b], [a, b], part),
            (Op::Greatest, &[a, b]) => return self.if_less([b, a], [a, b], part),
            (Op::Binary(Binary::FloatMin), _) => [FMINNM, V_FMINNM],
            (Op::Binary(Binary::FloatMax), _) => [FMAXNM, V_FMAXNM],
            (Op::Binary(Binary::FloatAdd), _) => [FADD, V_FADD],
            (Op::Binary(Binary::FloatSubtract), _) => [FSUB, V_FSUB],
            (Op::Binary(Binary::FloatDivide), _) => [FDIV, V_FDIV],
            (Op::Unary(Unary::FloatNegate), _) => [FNEG, V_FNEG],
            (Op::Unary(Unary::FloatAbs), _) => [FABS, V_FABS],
            (Op::Unary(Unary::FloatSqrt), _) => [FSQRT, V_FSQRT],
            (Op::Unary(Unary::RoundEven), _) => [FRINTN, V_FRINTN],
            (Op::Unary(Unary::Floor), _) => [FRINTM, V_FRINTM],
            (Op::Unary(Unary::Ceiling), _) => [FRINTP, V_FRINTP],
            (Op::Unary(Unary::Trunc), _) => [FRINTZ, V_FRINTZ],
            _ => unreachable!("{op:?} of floats is expanded"),
        };
        self.apply(self.float_opcode(opcodes, operands[0]), operands, part)
    }

    /// `a < b ? then : otherwise`
    fn if_less(&mut self, [a, b]: [Value; 2], choices: [Value; 2], part: usize) -> VReg {
        let choices = choices.map(|value| self.register(value, part));
        if self.ty(a).is_uniform() {
            let condition = self.compare_scalars(Compare::FloatLess, a, b);
            return self.vector(FCSEL.double(self.is_wide(a)).when(condition), &choices);
        }
        let less = self.compare(Compare::FloatLess, a, b, part);
        self.over(V_BSL, less, &choices)
    }

    /// The registers of two factors, and whether the second is a scalar that stands for its splat.
    fn factors(&mut self, [a, b]: [Value; 2], part: usize) -> ([VReg; 2], bool) {
        for [vector, other] in [[a, b], [b, a]] {
            if let Some(&[scalar]) = self.folded(other, Op::Splat) {
                return ([self.register(vector, part), self.register(scalar, 0)], true);
            }
        }
        ([a, b].map(|factor| self.register(factor, part)), false)
    }

    fn multiply_add(&mut self, mut factors: [Value; 2], addend: Value, part: usize) -> VReg {
        let mut subtracts = false;
        for factor in &mut factors {
            if let Some(&[inner]) = self.folded(*factor, Op::Unary(Unary::FloatNegate)) {
                (*factor, subtracts) = (inner, !subtracts);
            }
        }
        let ([a, b], by_scalar) = self.factors(factors, part);
        let (sum, double) = (self.register(addend, part), self.is_wide(addend));
        if self.ty(addend).is_uniform() {
            return self.vector(if subtracts { FMSUB } else { FMADD }.double(double), &[a, b, sum]);
        }
        let opcodes = if by_scalar { [V_FMLA_SCALAR, V_FMLS_SCALAR] } else { [V_FMLA, V_FMLS] };
        self.over(opcodes[usize::from(subtracts)].double(double), sum, &[a, b])
    }
}
