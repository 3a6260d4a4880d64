//! Arithmetic in vector registers, one part at a time: vectors, uniform floats, and without AVX-512 masks too.

use abreast_cpu::machine::{Class, Role, VReg};
use abreast_cpu::select::Select;
use abreast_ir::{Binary, Compare, Ternary, Unary};
use abreast_lanes::code::{Definition, Op, Value};

use super::Selector;
use super::build::{Pattern, Source};
use crate::encode::{Form, Immediate};
use crate::opcode::*;

/// The rounding instructions' flag that keeps them from signalling.
const QUIET: u8 = 8;
/// The flag of `vrangeps` that leaves the chosen operand its sign.
const OWN_SIGN: u8 = 4;
/// The bit in which a comparison's predicate differs from its negation.
const NEGATED: u8 = 4;

impl Selector<'_> {
    /// The form of a `…ps` instruction for a value's type.
    fn float_opcode(&self, opcode: Opcode, value: Value) -> Opcode {
        opcode.float(self.is_wide(value), self.ty(value).is_uniform())
    }

    pub(super) fn pattern(&mut self, opcode: Opcode, a: Value, b: Value, part: usize) -> Pattern {
        let (ty, first, second) = (self.ty(a), self.register(a, part), self.source(b, part));
        Pattern { full: !ty.is_uniform(), ..Pattern::binary(opcode, self.length(ty), first, second) }
    }

    fn ordered(&mut self, opcode: Opcode, a: Value, b: Value, part: usize) -> VReg {
        let pattern = self.pattern(opcode, a, b, part);
        self.emit(pattern)
    }

    fn commutative(&mut self, opcode: Opcode, a: Value, b: Value, part: usize) -> VReg {
        let pattern = self.commutative_pattern(opcode, a, b, part);
        self.emit(pattern)
    }

    pub(super) fn commutative_pattern(&mut self, opcode: Opcode, a: Value, b: Value, part: usize) -> Pattern {
        // The older value is the likelier to have been spilled.
        let swap = !self.prefers_memory(b) && (self.prefers_memory(a) || a < b);
        if swap { self.pattern(opcode, b, a, part) } else { self.pattern(opcode, a, b, part) }
    }

    /// An operation with the same constant in each lane.
    fn with_bits(&mut self, opcode: Opcode, a: Value, part: usize, bits: u64) -> VReg {
        let (ty, first) = (self.ty(a), self.register(a, part));
        let constant = self.elements(self.length(ty), ty.scalar().size(), |_| bits);
        self.emit(Pattern::binary(opcode, self.length(ty), first, constant))
    }

    pub(super) fn vector(&mut self, op: Op, operands: &[Value], part: usize) -> VReg {
        match (op, operands) {
            (Op::Unary(op), &[a]) => self.vector_unary(op, a, part),
            (Op::Binary(Binary::SignedMultiplyHigh), &[a, b]) => self.multiply_high(VPMULDQ, a, b, part),
            (Op::Binary(Binary::UnsignedMultiplyHigh), &[a, b]) => self.multiply_high(VPMULUDQ, a, b, part),
            (Op::Binary(op), &[a, b]) => match self.binary_pattern(op, a, b, part) {
                (pattern, true) => self.emit_shift(pattern),
                (pattern, false) => self.emit(pattern),
            },
            (Op::Compare(op), &[a, b]) => self.vector_compare(op, a, b, part),
            (Op::Select, &[condition, then, otherwise]) => self.blend(condition, then, otherwise, part),
            (Op::Ternary(Ternary::Fma), &[a, b, c]) => self.multiply_add([a, b, c], part),
            (Op::Ternary(Ternary::Dot(_)), &[a, b, sum]) => {
                let input = self.register(sum, part);
                let pattern = self.pattern(VPDPBUSD, a, b, part);
                self.emit_over(input, pattern)
            }
            (Op::Ternary(Ternary::Logic(table)), &[a, b, c]) => self.logic(table, [a, b, c], part),
            (Op::Packed(op, element), &[a, b]) => self.packed(op, element, [a, b], part),
            (Op::AndNot, &[a, b]) => self.ordered(VPANDN, a, b, part),
            (Op::Least, &[a, b]) => self.ordered(self.float_opcode(VMINPS, a), a, b, part),
            (Op::Greatest, &[a, b]) => self.ordered(self.float_opcode(VMAXPS, a), a, b, part),
            (Op::MultiplyHalves { signed }, &[a, b]) => {
                self.commutative(if signed { VPMULDQ } else { VPMULUDQ }, a, b, part)
            }
            (Op::ShuffleBytes(pattern), &[a]) => {
                let (ty, first) = (self.ty(a), self.register(a, part));
                let (length, size) = (self.length(ty), ty.scalar().size() as usize);
                if pattern == 0x0302_0100_0706_0504 {
                    return self.shuffle(VPSHUFD, length, first, 0xb1);
                }
                let byte = |index: usize| (pattern >> (index % size * 8) & 0xff) + (index % 16 / size * size) as u64;
                let control = self.elements(length, 1, byte);
                self.emit(Pattern::binary(VPSHUFB, length, first, control))
            }
            _ => unreachable!("{op:?} of vectors is expanded"),
        }
    }

    pub(super) fn vector_unary(&mut self, op: Unary, a: Value, part: usize) -> VReg {
        let (ty, wide) = (self.ty(a), usize::from(self.is_wide(a)));
        let (length, sign) = (self.length(ty), ty.scalar().sign_bit());
        let rounding = match op {
            Unary::Not => return self.with_bits(VPXOR, a, part, u64::MAX),
            Unary::FloatNegate => return self.with_bits(VXORPS, a, part, sign),
            Unary::FloatAbs => return self.with_bits(VANDPS, a, part, !sign),
            Unary::FloatSqrt if ty.is_uniform() => {
                let input = self.register(a, 0);
                let pattern =
                    Pattern::new(self.float_opcode(VSQRTPS, a), length, Class::Vector, Source::Register(input));
                return self.emit(Pattern { vvvv: Some(input), ..pattern });
            }
            Unary::FloatSqrt | Unary::Abs | Unary::LeadingZeros => {
                let opcode = match op {
                    Unary::Abs => [VPABSD, VPABSQ][wide],
                    Unary::LeadingZeros => [VPLZCNTD, VPLZCNTQ][wide],
                    _ => self.float_opcode(VSQRTPS, a),
                };
                let source = self.source(a, part);
                return self.unary(opcode, length, source);
            }
            Unary::RoundEven => 0,
            Unary::Floor => 1,
            Unary::Ceiling => 2,
            Unary::Trunc => 3,
            _ => unreachable!("{op:?} of a vector is expanded"),
        };
        let input = self.register(a, part);
        self.shuffle([VROUNDPS, VROUNDPD][wide], length, input, rounding | QUIET)
    }

    /// The one instruction for an operation, and whether it has its result where a shift by a constant does.
    pub(super) fn binary_pattern(&mut self, op: Binary, a: Value, b: Value, part: usize) -> (Pattern, bool) {
        use Binary::*;
        let wide = usize::from(self.is_wide(a));
        let opcode = match op {
            ShiftLeft => return self.shift([[VPSLLD, VPSLLVD], [VPSLLQ, VPSLLVQ]][wide], a, b, part),
            UnsignedShiftRight => return self.shift([[VPSRLD, VPSRLVD], [VPSRLQ, VPSRLVQ]][wide], a, b, part),
            SignedShiftRight => return self.shift([[VPSRAD, VPSRAVD], [VPSRAQ, VPSRAVQ]][wide], a, b, part),
            RotateLeft => return self.shift([[VPROLD, VPROLVD], [VPROLQ, VPROLVQ]][wide], a, b, part),
            FloatMin | FloatMax => {
                let opcode = if self.ty(a).is_uniform() { VRANGESS } else { VRANGEPS }.wide(self.is_wide(a));
                return (self.commutative_pattern(opcode, a, b, part).with(OWN_SIGN | u8::from(op == FloatMax)), false);
            }
            Add => [VPADDD, VPADDQ][wide],
            Subtract => [VPSUBD, VPSUBQ][wide],
            Multiply => [VPMULLD, VPMULLQ][wide],
            SignedMin => [VPMINSD, VPMINSQ][wide],
            SignedMax => [VPMAXSD, VPMAXSQ][wide],
            UnsignedMin => [VPMINUD, VPMINUQ][wide],
            UnsignedMax => [VPMAXUD, VPMAXUQ][wide],
            And => VPAND,
            Or => VPOR,
            Xor => VPXOR,
            FloatAdd => self.float_opcode(VADDPS, a),
            FloatSubtract => self.float_opcode(VSUBPS, a),
            FloatMultiply => self.float_opcode(VMULPS, a),
            FloatDivide => self.float_opcode(VDIVPS, a),
            _ => unreachable!("{op:?} of vectors is expanded"),
        };
        (
            if op.is_commutative() {
                self.commutative_pattern(opcode, a, b, part)
            } else {
                self.pattern(opcode, a, b, part)
            },
            false,
        )
    }

    fn shift(&mut self, [by_constant, by_vector]: [Opcode; 2], a: Value, count: Value, part: usize) -> (Pattern, bool) {
        let Some(count) = self.function.as_constant(count) else {
            return (self.pattern(by_vector, a, count, part), false);
        };
        let input = self.register(a, part);
        if count == 1 && by_vector.byte == VPSLLVD.byte {
            // More ports add than shift.
            let add = if self.is_wide(a) { VPADDQ } else { VPADDD };
            return (Pattern::binary(add, self.length(self.ty(a)), input, Source::Register(input)), false);
        }
        let input = Source::Register(input);
        (Pattern::new(by_constant, self.length(self.ty(a)), Class::Vector, input).with(count as u8), true)
    }

    fn multiply_high(&mut self, opcode: Opcode, a: Value, b: Value, part: usize) -> VReg {
        let length = self.length(self.ty(a));
        let [even_a, even_b] = [a, b].map(|value| self.register(value, part));
        let [odd_a, odd_b] = [(a, even_a), (b, even_b)].map(|(value, even)| {
            if self.function.as_constant(value).is_some() { even } else { self.shuffle(VPSHUFD, length, even, 0xf5) }
        });
        let (even, odd) = (self.binary(opcode, length, even_a, even_b), self.binary(opcode, length, odd_a, odd_b));
        let highs = self.emit(Pattern::binary(VSHUFPS, length, even, Source::Anywhere(odd)).with(0xdd));
        self.shuffle(VPSHUFD, length, highs, 0xd8)
    }

    pub(super) fn vector_compare(&mut self, op: Compare, a: Value, b: Value, part: usize) -> VReg {
        let wide = usize::from(self.is_wide(a));
        let pattern = match op {
            _ if self.predication => self.mask_comparison(op, a, b, part, false),
            Compare::Equal => self.commutative_pattern([VPCMPEQD, VPCMPEQQ][wide], a, b, part),
            Compare::SignedLess => self.pattern([VPCMPGTD, VPCMPGTQ][wide], b, a, part),
            _ => self.comparison(op, a, b, part, false),
        };
        self.emit(pattern)
    }

    /// A comparison that names its predicate, or the negation of one.
    pub(super) fn comparison(&mut self, op: Compare, a: Value, b: Value, part: usize, negated: bool) -> Pattern {
        let wide = usize::from(self.is_wide(a));
        let (signed, unsigned, float) =
            ([VPCMPD, VPCMPQ][wide], [VPCMPUD, VPCMPUQ][wide], self.float_opcode(VCMPPS, a));
        // Each predicate comes with its form for swapped operands.
        let (opcode, predicates) = match op {
            Compare::Equal => (signed, [0, 0]),
            Compare::NotEqual => (signed, [4, 4]),
            Compare::SignedLess => (signed, [1, 6]),
            Compare::SignedLessEqual => (signed, [2, 5]),
            Compare::UnsignedLess => (unsigned, [1, 6]),
            Compare::UnsignedLessEqual => (unsigned, [2, 5]),
            Compare::FloatEqual => (float, [0, 0]),
            Compare::FloatNotEqual => (float, [4, 4]),
            Compare::FloatLess => (float, [0x11, 0x1e]),
            Compare::FloatLessEqual => (float, [0x12, 0x1d]),
        };
        let swap = self.prefers_memory(a);
        let pattern = if swap { self.pattern(opcode, b, a, part) } else { self.pattern(opcode, a, b, part) };
        pattern.with(predicates[usize::from(swap)] ^ if negated { NEGATED } else { 0 })
    }

    fn blend(&mut self, condition: Value, then: Value, otherwise: Value, part: usize) -> VReg {
        let (ty, wide) = (self.ty(then), self.is_wide(then));
        let length = self.length(ty);
        let mask = if ty.is_uniform() { self.spread_truth(condition, wide) } else { self.register(condition, part) };
        // A uniform float in memory is shorter than what these instructions read.
        let source = |selector: &mut Self, value: Value| {
            if ty.is_uniform() { Source::Anywhere(selector.register(value, 0)) } else { selector.source(value, part) }
        };
        let constant = |value: Value| self.function.as_constant(value);
        let shortcut = match (constant(then), constant(otherwise)) {
            _ if self.predication => None,
            (_, Some(0)) => Some((VPAND, then)),
            (Some(0), _) => Some((VPANDN, otherwise)),
            (Some(bits), _) if bits == ty.scalar().mask() => Some((VPOR, otherwise)),
            _ => None,
        };
        if let Some((opcode, value)) = shortcut {
            let value = source(self, value);
            return self.emit(Pattern::binary(opcode, length, mask, value));
        }
        let (otherwise, then) = (self.register(otherwise, part), source(self, then));
        if self.predication {
            return self
                .emit(Pattern { mask: Some(mask), ..Pattern::binary(VPBLENDMD.wide(wide), length, otherwise, then) });
        }
        let result = self.new_register(Class::Vector);
        let (reg, vvvv, rm) = (self.operand(result, Role::Def), self.input(Some(otherwise)), self.rm(then));
        let immediate = Immediate::Register(self.input(Some(mask)));
        self.single(Form { vvvv, immediate, ..Form::vector(VBLENDVPS, length, reg, rm) });
        result
    }

    /// How little it costs to overwrite a value's register: 0 if this is its last use, at best guess.
    fn overwrite_cost(&self, value: Value) -> u32 {
        let data = &self.function.values[value];
        match data.definition {
            Definition::Result(id) if self.function.instructions[id].op == Op::Splat => 3,
            Definition::Result(_) | Definition::Parameter(..) if self.prefers_memory(value) => 1,
            Definition::Parameter(block, _) if self.function.blocks[block].is_loop && data.uses <= 2 => 0,
            Definition::Result(_) | Definition::Parameter(..) => 2 * u32::from(data.uses > 1),
            _ => 1,
        }
    }

    /// Orders three operands: the one to overwrite, one for a register, and the one that may be in memory.
    fn arrange(&self, operands: [Value; 3]) -> [usize; 3] {
        let mut order = [2, 0, 1];
        order.sort_by_key(|&index| self.overwrite_cost(operands[index]));
        if self.prefers_memory(operands[order[1]]) {
            order.swap(1, 2);
        }
        order
    }

    fn multiply_add(&mut self, mut operands: [Value; 3], part: usize) -> VReg {
        let mut variant = u8::from(self.ty(operands[0]).is_uniform());
        for (operand, flag) in operands.iter_mut().zip([4, 4, 2]) {
            if let Some(negation) = self.deferred(*operand).filter(|inner| inner.op == Op::Unary(Unary::FloatNegate)) {
                (*operand, variant) = (negation.operands[0], variant ^ flag);
            }
        }
        let order = self.arrange(operands);
        let opcode = match order {
            [2, _, _] => VFMADD231PS,
            [_, 2, _] => VFMADD132PS,
            _ => VFMADD213PS,
        };
        let [over, a, b] = order.map(|index| operands[index]);
        let input = self.register(over, part);
        let pattern = self.pattern(opcode.plus(variant).wide(self.is_wide(over)), a, b, part);
        self.emit_over(input, pattern)
    }

    fn logic(&mut self, table: u8, operands: [Value; 3], part: usize) -> VReg {
        let order = self.arrange(operands);
        let old_row = |row: u8| (0..3).map(|position| (row >> (2 - position) & 1) << (2 - order[position])).sum::<u8>();
        let table = (0..8).map(|row| (table >> old_row(row) & 1) << row).sum();
        let [over, a, b] = order.map(|index| operands[index]);
        let input = self.register(over, part);
        let pattern = self.pattern(VPTERNLOGD, a, b, part).with(table);
        self.emit_over(input, pattern)
    }
}
