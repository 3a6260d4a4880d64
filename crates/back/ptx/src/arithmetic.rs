//! Arithmetic, comparisons and conversions, with the values that [`abreast_ir::evaluate`] defines.
//!
//! Every float operation names its rounding, which forbids `ptxas` to fuse it with another.

use abreast_ir::{Binary, Compare, Conversion, Math, Op, Scalar, Ternary, Unary, evaluate};

use crate::writer::{Class, Operand, Writer, value, word};

/// The width of the register that holds a number.
pub fn width(ty: Scalar) -> u32 {
    ty.bits().max(32)
}

fn constant(ty: Scalar, bits: u64) -> Operand {
    Operand::Constant(ty.as_integer(), bits & ty.mask())
}

impl Writer {
    /// A primitive operation whose first operand has type `from`.
    pub fn operation(&mut self, op: Op, from: Scalar, to: Scalar, operands: &[Operand]) -> Operand {
        let (class, bits) = (Class::of(to), to.bits());
        match (op, operands) {
            (Op::Unary(op), &[a]) => self.unary(op, to, a),
            (Op::Binary(op), &[a, b]) => self.binary(op, to, a, b),
            (Op::Ternary(Ternary::Fma), &[a, b, c]) => value!(self, class, "fma.rn.f{bits}", a, b, c),
            (Op::Ternary(Ternary::FunnelLeft), &[a, b, c]) => self.funnel(true, to, a, b, c),
            (Op::Ternary(Ternary::FunnelRight), &[a, b, c]) => self.funnel(false, to, a, b, c),
            (Op::Ternary(Ternary::BytePermute), &[a, b, c]) => self.permute(a, b, c),
            (Op::Ternary(Ternary::Logic(table)), &[a, b, c]) => self.logic(table, to, [a, b, c]),
            (Op::Ternary(Ternary::Dot(signs)), &[a, b, c]) => {
                let [first, second] = [1, 2].map(|sign| if signs & sign == 0 { 'u' } else { 's' });
                value!(self, Word, "dp4a.{first}32.{second}32", a, b, c)
            }
            (Op::Compare(op), &[a, b]) => self.compare(op, from, a, b),
            (Op::Convert(conversion), &[a]) => self.convert(conversion, from, to, a),
            (Op::Math(function), _) => self.approximation(function, operands),
            (Op::Select, &[condition, then, otherwise]) => self.select(condition, then, otherwise),
            (Op::Bitcast, &[a]) => a.as_constant().map_or(a, |bits| Operand::Constant(to, bits)),
            _ => unreachable!("the flat form lacks {op:?}"),
        }
    }

    /// One of the card's approximate instructions. Each takes a subnormal number for zero.
    fn approximation(&mut self, function: Math, operands: &[Operand]) -> Operand {
        let name = match function {
            Math::NativeSin => "sin",
            Math::NativeCos => "cos",
            Math::NativeExp2 => "ex2",
            Math::NativeLog2 => "lg2",
            Math::NativeSqrt => "sqrt",
            Math::NativeRsqrt => "rsqrt",
            Math::NativeRecip => "rcp",
            Math::HalfDivide => return value!(self, Word, "div.full.ftz.f32", operands[0], operands[1]),
            _ => unreachable!("the flat form lacks {function:?}"),
        };
        value!(self, Word, "{name}.approx.ftz.f32", operands[0])
    }

    /// Clears the bits of a word that are above a narrow integer.
    pub fn narrowed(&mut self, ty: Scalar, a: Operand) -> Operand {
        if ty.bits() < 32 { value!(self, Word, "and.b32", a, word(ty.mask() as u32)) } else { a }
    }

    /// An integer that fills its register, for an operation that is signed or not.
    fn extended(&mut self, ty: Scalar, signed: bool, a: Operand) -> Operand {
        let bits = ty.bits();
        match a.as_constant() {
            _ if bits >= 32 || !signed => a,
            Some(number) => word(ty.signed(number)),
            None => value!(self, Word, "cvt.s32.s{bits}", a),
        }
    }

    fn unary(&mut self, op: Unary, ty: Scalar, a: Operand) -> Operand {
        let (class, width) = (Class::of(ty), width(ty));
        let rounding = match op {
            Unary::Not if ty == Scalar::Bool => return value!(self, Predicate, "not.pred", a),
            Unary::Not => return self.binary(Binary::Xor, ty, a, constant(ty, u64::MAX)),
            Unary::Negate => return self.binary(Binary::Subtract, ty, constant(ty, 0), a),
            Unary::Abs => {
                let a = self.extended(ty, true, a);
                return value!(self, class, "abs.s{width}", a);
            }
            // `neg` and `abs` may change a NaN's other bits.
            Unary::FloatNegate => return self.binary(Binary::Xor, ty.as_integer(), a, constant(ty, ty.sign_bit())),
            Unary::FloatAbs => return self.binary(Binary::And, ty.as_integer(), a, constant(ty, !ty.sign_bit())),
            Unary::FloatSqrt => return value!(self, class, "sqrt.rn.f64", a),
            Unary::Floor => "rmi",
            Unary::Ceiling => "rpi",
            Unary::Trunc => "rzi",
            Unary::RoundEven => "rni",
            _ => return self.scan(op, ty, a),
        };
        value!(self, class, "cvt.{rounding}.f{width}.f{width}", a)
    }

    fn binary(&mut self, op: Binary, ty: Scalar, a: Operand, b: Operand) -> Operand {
        use Binary::*;
        let (class, width) = (Class::of(ty), width(ty));
        // The instruction, the letter of its type, and whether its result may overflow a narrow integer.
        let (name, letter, overflows) = match op {
            Add => ("add", 'u', true),
            // If `0 - x` is rotated and then added to, `ptxas` 13.0 moves the sign of a `sub.u32` past the rotation.
            Subtract => {
                let difference = value!(self, class, "sub.s{width}", a, b);
                return self.narrowed(ty, difference);
            }
            Multiply => ("mul.lo", 'u', true),
            SignedMultiplyHigh => ("mul.hi", 's', true),
            UnsignedMultiplyHigh => ("mul.hi", 'u', false),
            SignedDivide => ("div", 's', true),
            UnsignedDivide => ("div", 'u', false),
            SignedRemainder => ("rem", 's', true),
            UnsignedRemainder => ("rem", 'u', false),
            SignedMin => ("min", 's', true),
            SignedMax => ("max", 's', true),
            UnsignedMin => ("min", 'u', false),
            UnsignedMax => ("max", 'u', false),
            And => ("and", 'b', false),
            Or => ("or", 'b', false),
            Xor => ("xor", 'b', false),
            ShiftLeft => ("shl", 'b', true),
            SignedShiftRight => ("shr", 's', true),
            UnsignedShiftRight => ("shr", 'u', false),
            RotateLeft => return self.funnel(true, ty, a, a, b),
            FloatAdd => ("add.rn", 'f', false),
            FloatSubtract => ("sub.rn", 'f', false),
            FloatMultiply => ("mul.rn", 'f', false),
            FloatDivide if a.as_constant() == Some(evaluate::float_bits(ty, 1.0)) => {
                return value!(self, class, "rcp.rn.f{width}", b);
            }
            FloatDivide => ("div.rn", 'f', false),
            FloatMin => ("min", 'f', false),
            FloatMax => ("max", 'f', false),
        };
        if ty == Scalar::Bool {
            return value!(self, Predicate, "{name}.pred", a, b);
        }
        let x = self.extended(ty, letter == 's', a);
        let y = if name.starts_with("sh") { self.shift_count(ty, b) } else { self.extended(ty, letter == 's', b) };
        let mut result = if name == "mul.hi" && ty.bits() < 32 {
            let product = value!(self, Word, "mul.lo.u32", x, y);
            value!(self, Word, "shr.u32", product, word(ty.bits()))
        } else {
            value!(self, class, "{name}.{letter}{width}", x, y)
        };
        if overflows {
            result = self.narrowed(ty, result);
        }
        if matches!(name, "div" | "rem") && b.as_constant().is_none_or(|divisor| divisor == 0) {
            let by_zero = self.compare(Compare::Equal, ty, b, constant(ty, 0));
            result = self.select(by_zero, if name == "rem" { a } else { constant(ty, u64::MAX) }, result);
        }
        result
    }

    /// A count modulo the width, as a word. PTX's own shifts clamp it.
    pub fn shift_count(&mut self, ty: Scalar, count: Operand) -> Operand {
        match self.low_word(count) {
            Operand::Constant(_, count) => word(count as u32 % ty.bits()),
            count => value!(self, Word, "and.b32", count, word(ty.bits() - 1)),
        }
    }

    fn compare(&mut self, op: Compare, ty: Scalar, a: Operand, b: Operand) -> Operand {
        let name = match op {
            // `ptxas` 12.9 and 13.0 may crash on a test of whether a `lop3` equals zero. They make the same of these.
            Compare::Equal | Compare::NotEqual if a.as_constant() == Some(0) && b.as_constant().is_none() => {
                return self.compare(op, ty, b, a);
            }
            Compare::Equal | Compare::NotEqual if b.as_constant() == Some(0) && ty != Scalar::I64 => {
                let test = if op == Compare::Equal { "lt" } else { "ge" };
                return value!(self, Predicate, "setp.{test}.u32", a, word(1));
            }
            Compare::Equal => "eq.b",
            Compare::NotEqual => "ne.b",
            Compare::SignedLess => "lt.s",
            Compare::SignedLessEqual => "le.s",
            Compare::UnsignedLess => "lt.u",
            Compare::UnsignedLessEqual => "le.u",
            Compare::FloatEqual => "eq.f",
            Compare::FloatNotEqual => "neu.f",
            Compare::FloatLess => "lt.f",
            Compare::FloatLessEqual => "le.f",
        };
        let ([a, b], width) = ([a, b].map(|operand| self.extended(ty, name.ends_with('s'), operand)), width(ty));
        value!(self, Predicate, "setp.{name}{width}", a, b)
    }

    fn convert(&mut self, conversion: Conversion, from: Scalar, to: Scalar, a: Operand) -> Operand {
        use Conversion::*;
        let (class, source, target) = (Class::of(to), from.bits(), to.bits());
        let signed = matches!(conversion, SignExtend | FloatToSigned | SignedToFloat);
        let letter = if signed { 's' } else { 'u' };
        match conversion {
            Truncate => {
                let low = self.low_word(a);
                self.narrowed(to, low)
            }
            _ if from == Scalar::Bool => {
                self.select(a, constant(to, if signed { u64::MAX } else { 1 }), constant(to, 0))
            }
            ZeroExtend | SignExtend => match self.extended(from, signed, a) {
                full if class == Class::Long => value!(self, Long, "cvt.{letter}64.{letter}32", full),
                full if signed => self.narrowed(to, full),
                full => full,
            },
            // Without the `max`, `ptxas` 13.0 makes `(uint)x` of `(uint)(float)(uint)ceil(x)`.
            FloatToUnsigned if (source, target) == (32, 32) => {
                let raised = value!(self, Word, "max.f32", a, Operand::Constant(from, 0));
                value!(self, Word, "cvt.rzi.u32.f32", raised)
            }
            FloatToSigned | FloatToUnsigned => {
                let integer = value!(self, class, "cvt.rzi.{letter}{target}.f{source}", a);
                if source == 32 && target == 32 {
                    return integer;
                }
                // With 64 bits on either side, the hardware turns a NaN into the sign bit.
                let is_nan = value!(self, Predicate, "setp.nan.f{source}", a, a);
                self.select(is_nan, constant(to, 0), integer)
            }
            SignedToFloat | UnsignedToFloat => value!(self, class, "cvt.rn.f{target}.{letter}{source}", a),
            FloatToFloat if from == Scalar::F16 => {
                let half = value!(self, Short, "cvt.u16.u32", a);
                value!(self, Word, "cvt.f32.f16", half)
            }
            FloatToFloat if to == Scalar::F16 => {
                let half = value!(self, Short, "cvt.rn.f16.f32", a);
                value!(self, Word, "cvt.u32.u16", half)
            }
            FloatToFloat if to == Scalar::F32 => value!(self, Word, "cvt.rn.f32.f64", a),
            FloatToFloat => value!(self, Long, "cvt.f64.f32", a),
        }
    }
}
