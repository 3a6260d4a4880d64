//! The core instructions on numbers.

use abreast_clstd::Base;
use abreast_clstd::arithmetic::{self, Arithmetic, Test};
use abreast_ir::{Access, Binary, Compare, Conversion, Math, Op as Ir, Rounding, Scalar, Type, Unary, Value};
use spirv::{Decoration, Op};

use super::{Lowering, Operation};
use crate::primitive::Primitive;
use crate::{Result, WRONG_TYPES, refuse, require};

pub(super) fn rounding(mode: u32) -> Result<Rounding> {
    let modes = [Rounding::Nearest, Rounding::TowardZero, Rounding::Up, Rounding::Down];
    modes.get(mode as usize).map_or_else(|| refuse("its rounding mode is not known"), |&mode| Ok(mode))
}

fn test_of(op: Op) -> Option<(Test, usize)> {
    Some(match op {
        Op::IsNan => (Test::Nan, 1),
        Op::IsInf => (Test::Infinite, 1),
        Op::IsFinite => (Test::Finite, 1),
        Op::IsNormal => (Test::Normal, 1),
        Op::SignBitSet => (Test::SignBit, 1),
        Op::Ordered => (Test::Ordered, 2),
        Op::Unordered => (Test::Unordered, 2),
        Op::LessOrGreater | Op::FOrdNotEqual | Op::FUnordEqual => (Test::LessOrGreater, 2),
        _ => return None,
    })
}

impl Lowering<'_, '_, '_> {
    pub(super) fn arithmetic(&mut self, operation: Operation) -> Result<Option<Value>> {
        let Operation { op, ty, rest, .. } = operation;
        let (unit, operands) = (self.unit, rest.operands);
        if let Some(primitive) = Primitive::of(op) {
            let value = self.primitive(primitive, operation)?;
            require(self.builder.ty(value) == unit.numbers(ty)?, WRONG_TYPES)?;
            return Ok(Some(self.trimmed(value, ty)));
        }
        if let Some((test, count)) = test_of(op) {
            let floats = unit.numbers(self.type_of(rest.word(0)?)?)?;
            require(floats.scalar().is_float(), WRONG_TYPES)?;
            let values = self.alike(operands, count, floats)?;
            let truth = arithmetic::test(&mut self.builder, test, &values);
            return Ok(Some(if op == Op::FUnordEqual { self.builder.unary(Unary::Not, truth) } else { truth }));
        }
        Ok(Some(match op {
            Op::SatConvertSToU | Op::SatConvertUToS => {
                let (value, to) = (self.number(rest.word(0)?)?, unit.numbers(ty)?.scalar());
                let (from, is_signed) = (self.builder.ty(value).scalar(), op == Op::SatConvertSToU);
                require(from.is_integer() && to.is_integer(), WRONG_TYPES)?;
                arithmetic::convert(
                    &mut self.builder,
                    value,
                    Base::of(from, is_signed),
                    Base::of(to, !is_signed),
                    true,
                    None,
                )
            }
            Op::SMod | Op::FRem | Op::FMod => self.remainder(operation)?,
            Op::VectorTimesScalar => {
                let (vector, scalar) =
                    (self.number(rest.word(0)?)?, self.alike(rest.rest(1), 1, unit.numbers(ty)?.scalar().into())?);
                let factor = self.builder.splat(scalar[0], self.builder.ty(vector).count());
                self.checked(Ir::Binary(Binary::FloatMultiply), &[vector, factor], unit.numbers(ty)?)?
            }
            Op::Dot => {
                let vectors = unit.numbers(self.type_of(rest.word(0)?)?)?;
                require(vectors.scalar().is_float(), WRONG_TYPES)?;
                let values = self.alike(operands, 2, vectors)?;
                self.builder.value(Ir::Math(Math::Dot), &values, vectors.scalar())
            }
            Op::Any | Op::All => {
                let (components, combine) =
                    (self.components_of(&[rest.word(0)?])?, if op == Op::Any { Binary::Or } else { Binary::And });
                components[1..]
                    .iter()
                    .try_fold(components[0], |all, &next| self.checked(Ir::Binary(combine), &[all, next], Type::BOOL))?
            }
            Op::BitCount => {
                let value = self.number(rest.word(0)?)?;
                let count = self.checked(Ir::Unary(Unary::PopulationCount), &[value], self.builder.ty(value))?;
                self.resized(count, ty)?
            }
            Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => self.bit_field(operation)?,
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                self.extended_arithmetic(operation)?
            }
            Op::SDot | Op::SDotAccSat => self.integer_dot(operation, [true, true])?,
            Op::UDot | Op::UDotAccSat => self.integer_dot(operation, [false, false])?,
            Op::SUDot | Op::SUDotAccSat => self.integer_dot(operation, [true, false])?,
            _ => return Ok(None),
        }))
    }

    fn primitive(&mut self, primitive: Primitive, operation: Operation) -> Result<Value> {
        let result = self.unit.numbers(operation.ty)?;
        let operands = operation.rest.operands.iter().map(|&id| self.operand_of(primitive, id));
        let mut values = operands.collect::<Result<Vec<Value>>>()?;
        if let ([_, count], true) = (&mut values[..], primitive.is_shift()) {
            require(self.builder.ty(*count).scalar().is_integer() && result.scalar().is_integer(), WRONG_TYPES)?;
            *count = self.builder.resize(*count, false, result.scalar());
        }
        if primitive.is_swapped {
            values.reverse();
        }
        let types: Vec<Type> = values.iter().map(|&value| self.builder.ty(value)).collect();
        // Two widths may be held in one type.
        if matches!(operation.op, Op::UConvert | Op::SConvert) && types == [result] {
            return Ok(values[0]);
        }
        let op = primitive.checked(&types, result)?;
        if let Ir::Convert(conversion) = primitive.op {
            use Conversion::*;
            let decorations = &self.unit.decorations;
            let is_signed = matches!(conversion, SignExtend | SignedToFloat | FloatToSigned);
            let [from, to] = [types[0], result].map(|ty| Base::of(ty.scalar(), is_signed));
            let saturates = decorations.has(operation.id, Decoration::SaturatedConversion);
            let rounding = decorations.number(operation.id, Decoration::FPRoundingMode).map(rounding).transpose()?;
            return Ok(arithmetic::convert(&mut self.builder, values[0], from, to, saturates, rounding));
        }
        let value = self.builder.value(op, &values, result);
        Ok(if primitive.is_negated { self.builder.unary(Unary::Not, value) } else { value })
    }

    /// `OpFRem` has the sign of its dividend, and the others that of their divisor.
    fn remainder(&mut self, Operation { op, ty, rest, .. }: Operation) -> Result<Value> {
        let ty = self.unit.numbers(ty)?;
        let values = self.alike(rest.operands, 2, ty)?;
        let (remainder, add, differs, less) = if op == Op::SMod {
            (
                self.checked(Ir::Binary(Binary::SignedRemainder), &values, ty)?,
                Binary::Add,
                Compare::NotEqual,
                Compare::SignedLess,
            )
        } else {
            require(ty.scalar().is_float(), WRONG_TYPES)?;
            (
                self.builder.value(Ir::Math(Math::Fmod), &values, ty),
                Binary::FloatAdd,
                Compare::FloatNotEqual,
                Compare::FloatLess,
            )
        };
        if op == Op::FRem {
            return Ok(remainder);
        }
        let (b, divisor) = (&mut self.builder, values[1]);
        let zero = b.constant(ty, 0);
        let [own, wanted] = [remainder, divisor].map(|value| b.compare(less, value, zero));
        let (is_left, is_opposite) = (b.compare(differs, remainder, zero), b.binary(Binary::Xor, own, wanted));
        let (needs_step, stepped) = (b.binary(Binary::And, is_left, is_opposite), b.binary(add, remainder, divisor));
        let result = b.select(needs_step, stepped, remainder);
        Ok(if op == Op::FMod { b.value(Ir::Math(Math::Copysign), &[result, divisor], ty) } else { result })
    }

    fn bit_field(&mut self, Operation { op, ty, rest, .. }: Operation) -> Result<Value> {
        let (ty, count) = (self.unit.numbers(ty)?, if op == Op::BitFieldInsert { 2 } else { 1 });
        require(ty.scalar().is_integer() && rest.operands.len() == count + 2, WRONG_TYPES)?;
        let mut values = self.alike(&rest.operands[..count], count, ty)?;
        for &id in rest.rest(count) {
            let number = self.integer(id, false, Scalar::I32)?;
            values.push(self.builder.splat(number, ty.count()));
        }
        let function =
            if count == 2 { Arithmetic::InsertField } else { Arithmetic::ExtractField(op == Op::BitFieldSExtract) };
        Ok(arithmetic::function(&mut self.builder, function, Base::of(ty.scalar(), false), &values))
    }

    /// Gives a struct of the result, and of what does not fit in that.
    fn extended_arithmetic(&mut self, Operation { op, ty, rest, .. }: Operation) -> Result<Value> {
        let (numbers, offset) = (self.unit.numbers(self.unit.member(ty, 0)?.0)?, self.unit.member(ty, 1)?.1);
        let (values, result) = (self.alike(rest.operands, 2, numbers)?, self.temporary(ty)?);
        let operation = match op {
            Op::IAddCarry => Binary::Add,
            Op::ISubBorrow => Binary::Subtract,
            _ => Binary::Multiply,
        };
        let low = self.checked(Ir::Binary(operation), &values, numbers)?;
        let (b, x, y) = (&mut self.builder, values[0], values[1]);
        let high = match op {
            Op::IAddCarry => b.compare(Compare::UnsignedLess, low, x),
            Op::ISubBorrow => b.compare(Compare::UnsignedLess, x, y),
            Op::UMulExtended => b.binary(Binary::UnsignedMultiplyHigh, x, y),
            _ => b.binary(Binary::SignedMultiplyHigh, x, y),
        };
        let (high, second) = (b.resize(high, false, numbers.scalar()), b.offset_by(result, offset.into()));
        b.store(result, low, Access::aligned(numbers.scalar().size()));
        b.store(second, high, Access::aligned(numbers.scalar().size()));
        Ok(result)
    }

    fn integer_dot(&mut self, Operation { op, ty, rest, .. }: Operation, are_signed: [bool; 2]) -> Result<Value> {
        let (result, mut operands) = (self.unit.numbers(ty)?, self.unit.numbers(self.type_of(rest.word(0)?)?)?);
        let mut values = self.alike(&[rest.word(0)?, rest.word(1)?], 2, operands)?;
        if operands == Type::I32 {
            operands = Type::Vector(Scalar::I8, 4);
            values.iter_mut().for_each(|value| *value = self.builder.bitcast(*value, operands));
        }
        require(result.count() == 1 && result.scalar().is_integer() && operands.scalar().is_integer(), WRONG_TYPES)?;
        let b = &mut self.builder;
        let sum = if (operands, result) == (Type::Vector(Scalar::I8, 4), Type::I32) {
            arithmetic::function(b, Arithmetic::Dot(are_signed), Base::Int, &values)
        } else {
            let [x, y] = [0, 1].map(|index| b.resize(values[index], are_signed[index], result.scalar()));
            let products = b.binary(Binary::Multiply, x, y);
            b.components(products).into_iter().reduce(|sum, next| b.binary(Binary::Add, sum, next)).unwrap_or(products)
        };
        if matches!(op, Op::SDot | Op::UDot | Op::SUDot) {
            return Ok(sum);
        }
        let total = self.alike(&[rest.word(2)?], 1, result)?[0];
        Ok(arithmetic::saturating(&mut self.builder, Base::of(result.scalar(), are_signed[0]), true, sum, total))
    }
}
