//! Integers in general registers, and conditions.

use abreast_cpu::machine::{Class, Condition, NONE, Role, VReg};
use abreast_cpu::select::{Base, Memory, Select};
use abreast_ir::{Binary, Compare, Unary};
use abreast_lanes::code::{Op, Value};

use super::Selector;
use super::build::{Pattern, Source};
use crate::encode::{Form, Immediate, RAX, RCX, RDX, Rm};
use crate::opcode::*;

impl Selector<'_> {
    /// A constant that an instruction can hold.
    pub(super) fn word(&self, value: Value) -> Option<i32> {
        i32::try_from(self.ty(value).scalar().signed(self.function.as_constant(value)?)).ok()
    }

    /// An instruction with an immediate, or none, that changes its one operand.
    pub(super) fn modify(&mut self, opcode: Opcode, input: VReg, immediate: Immediate) -> VReg {
        let result = self.reuse(input);
        self.single(Form { immediate, ..Form::new(opcode, NONE, Rm::Register(0)) });
        result
    }

    pub(super) fn combine(&mut self, opcode: Opcode, a: VReg, b: Source) -> VReg {
        self.emit_over(a, Pattern::new(opcode, 16, Class::General, b))
    }

    pub(super) fn scalar(&mut self, op: Op, operands: &[Value], wide: bool) -> VReg {
        match (op, operands) {
            (Op::Binary(op), &[a, b]) => self.scalar_binary(op, a, b, wide),
            (Op::Select, &[truth, then, otherwise]) => {
                let (then, otherwise) = (self.source(then, 0), self.register(otherwise, 0));
                let condition = self.test(truth);
                self.combine(CMOVO.plus(condition.0).wide(wide), otherwise, then)
            }
            (Op::Unary(Unary::Not), &[a]) => {
                let a = self.register(a, 0);
                self.modify(NOT.wide(wide), a, Immediate::None)
            }
            (Op::Unary(Unary::ByteSwap), &[a]) => {
                let a = self.register(a, 0);
                let result = self.reuse(a);
                self.single(Form::new(BSWAP.wide(wide), 0, Rm::Register(0)));
                result
            }
            (Op::Unary(op), &[a]) => {
                let opcode = match op {
                    Unary::LeadingZeros => LZCNT,
                    Unary::TrailingZeros => TZCNT,
                    Unary::PopulationCount => POPCNT,
                    _ => unreachable!("{op:?} of a scalar is expanded"),
                };
                let a = self.source(a, 0);
                self.general(opcode.wide(wide), a)
            }
            _ => unreachable!("{op:?} of scalars is expanded"),
        }
    }

    fn scalar_binary(&mut self, op: Binary, mut a: Value, mut b: Value, wide: bool) -> VReg {
        use Binary::*;
        if op.is_commutative() && self.word(b).is_none() && self.prefers_memory(a) {
            (a, b) = (b, a);
        }
        let (word, first) = (self.word(b), self.register(a, 0));
        let sum = |index: Option<VReg>, displacement: i32| {
            Source::Memory(Memory { base: Base::Register(first), index, scale: 1, displacement })
        };
        let (opcode, with_immediate) = match (op, word) {
            (Add, Some(word)) => return self.general(LEA.wide(wide), sum(None, word)),
            (Add, None) if !self.prefers_memory(b) && self.function.values[a].uses > 1 => {
                let second = self.register(b, 0);
                return self.general(LEA.wide(wide), sum(Some(second), 0));
            }
            (And, Some(0xff)) => return self.general(MOVZX_BYTE, Source::Anywhere(first)),
            (Multiply, Some(word)) => {
                let pattern = Pattern::new(IMUL_IMMEDIATE.wide(wide), 16, Class::General, Source::Anywhere(first));
                return self.emit(Pattern { immediate: Immediate::Word(word), ..pattern });
            }
            (RotateLeft, Some(count)) => {
                let count = count.wrapping_neg() as u8 & if wide { 63 } else { 31 };
                return self
                    .emit(Pattern::new(RORX.wide(wide), 16, Class::General, Source::Anywhere(first)).with(count));
            }
            (RotateLeft, None) => {
                let count = self.register(b, 0);
                let result = self.reuse(first);
                self.operand(count, Role::FixedUse(RCX));
                self.single(Form::new(ROL.wide(wide), NONE, Rm::Register(0)));
                return result;
            }
            (ShiftLeft, _) => return self.scalar_shift([SHL, SHLX], first, b, wide),
            (UnsignedShiftRight, _) => return self.scalar_shift([SHR, SHRX], first, b, wide),
            (SignedShiftRight, _) => return self.scalar_shift([SAR, SARX], first, b, wide),
            (SignedMultiplyHigh | UnsignedMultiplyHigh | SignedDivide | UnsignedDivide | UnsignedRemainder, _) => {
                return self.in_register_pair(op, first, b, wide);
            }
            (Add, _) => (ADD, ADD_IMMEDIATE),
            (Subtract, _) => (SUB, SUB_IMMEDIATE),
            (Multiply, _) => (IMUL, IMUL_IMMEDIATE),
            (And, _) => (AND, AND_IMMEDIATE),
            (Or, _) => (OR, OR_IMMEDIATE),
            (Xor, _) => (XOR, XOR_IMMEDIATE),
            _ => unreachable!("{op:?} of scalars is expanded"),
        };
        if let Some(word) = word {
            return self.modify(with_immediate.wide(wide), first, Immediate::Word(word));
        }
        let second = self.source(b, 0);
        self.combine(opcode.wide(wide), first, second)
    }

    fn scalar_shift(&mut self, [by_constant, by_register]: [Opcode; 2], input: VReg, count: Value, wide: bool) -> VReg {
        if let Some(count) = self.word(count) {
            return self.modify(by_constant.wide(wide), input, Immediate::Byte(count as u8));
        }
        let vvvv = Some(self.register(count, 0));
        self.emit(Pattern { vvvv, ..Pattern::new(by_register.wide(wide), 16, Class::General, Source::Anywhere(input)) })
    }

    /// A multiplication or division in `rdx:rax`.
    fn in_register_pair(&mut self, op: Binary, a: VReg, b: Value, wide: bool) -> VReg {
        let b = self.register(b, 0);
        let (opcode, upper) = match op {
            Binary::SignedMultiplyHigh => (IMUL_WIDENING, None),
            Binary::UnsignedMultiplyHigh => (MUL, None),
            Binary::SignedDivide => {
                (IDIV, Some(self.modify(SAR.wide(wide), a, Immediate::Byte(if wide { 63 } else { 31 }))))
            }
            _ => (DIV, Some(self.immediate(0))),
        };
        let (low, high) = (self.new_register(Class::General), self.new_register(Class::General));
        self.operand(a, Role::FixedUse(RAX));
        upper.into_iter().for_each(|upper| _ = self.operand(upper, Role::FixedUse(RDX)));
        self.operand(low, Role::FixedDef(RAX));
        self.operand(high, Role::FixedDef(RDX));
        let rm = self.rm(Source::Register(b));
        self.single(Form::new(opcode.wide(wide), NONE, rm));
        if upper.is_some() && op != Binary::UnsignedRemainder { low } else { high }
    }

    fn set(&mut self, condition: Condition) -> VReg {
        let result = self.new_register(Class::General);
        let reg = self.operand(result, Role::Def);
        self.form(Form::new(SETO.plus(condition.0), NONE, Rm::Register(reg)));
        self.single(Form::new(MOVZX_BYTE, reg, Rm::Register(reg)));
        result
    }

    /// A condition as 0 or 1.
    pub(super) fn truth(&mut self, value: Value) -> VReg {
        let condition = self.test(value);
        self.set(condition)
    }

    /// Sets the flags from a truth.
    pub(super) fn test(&mut self, value: Value) -> Condition {
        match self.deferred(value).map(|instruction| (instruction.op, &instruction.operands[..])) {
            Some((Op::Binary(Binary::Xor), &[inner, _])) => self.test(inner).inverse(),
            Some((Op::Any, &[mask])) => self.test_any(mask),
            Some((Op::Compare(op), &[a, b])) if self.class(self.ty(a)) == Class::General => {
                self.compare_integers(op, a, b)
            }
            Some((Op::Compare(op), &[a, b])) => self.compare_floats(op, a, b),
            _ => {
                let truth = self.register(value, 0);
                self.emit_from(truth, Pattern::new(TEST, 16, Class::General, Source::Register(truth)));
                NOT_EQUAL
            }
        }
    }

    fn compare_integers(&mut self, op: Compare, a: Value, b: Value) -> Condition {
        let (wide, swap) = (self.is_wide(a), self.word(a).is_some());
        let (a, b) = if swap { (b, a) } else { (a, b) };
        let first = self.register(a, 0);
        if let Some(word) = self.word(b) {
            let rm = self.rm(Source::Anywhere(first));
            self.single(Form::with_word(CMP_IMMEDIATE.wide(wide), rm, word));
        } else {
            let second = self.source(b, 0);
            self.emit_from(first, Pattern::new(CMP.wide(wide), 16, Class::General, second));
        }
        let conditions = match op {
            Compare::Equal => [EQUAL; 2],
            Compare::NotEqual => [NOT_EQUAL; 2],
            Compare::SignedLess => [LESS, GREATER],
            Compare::SignedLessEqual => [NOT_GREATER, NOT_LESS],
            Compare::UnsignedLess => [BELOW, ABOVE],
            _ => [NOT_ABOVE, NOT_BELOW],
        };
        conditions[usize::from(swap)]
    }

    fn compare_floats(&mut self, op: Compare, a: Value, b: Value) -> Condition {
        // With the operands swapped, "above" is false of a NaN.
        let (first, second) = (self.register(b, 0), self.source(a, 0));
        self.emit_from(first, Pattern::new(VUCOMISS.float(self.is_wide(a), false), 16, Class::General, second));
        match op {
            Compare::FloatLess => ABOVE,
            Compare::FloatLessEqual => NOT_BELOW,
            _ => {
                let (equal, ordered) = (self.set(EQUAL), self.set(ORDERED));
                self.emit_from(equal, Pattern::new(TEST_BYTE, 16, Class::General, Source::Register(ordered)));
                if op == Compare::FloatEqual { NOT_EQUAL } else { EQUAL }
            }
        }
    }
}
