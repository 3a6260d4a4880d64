//! Conversions and operators on values.

use abreast_ir::shader::Mark;
use abreast_ir::{self as ir, Compare, Conversion, Math, Op, Value};

use super::layouts::value_scalar;
use super::{Lowering, Rows};
use crate::ast::{Binary, Number, Unary};
use crate::objects::ObjectKind;
use crate::types::{Numeric, Scalar, Type};

/// Of the forms of an operation for floats, signed and unsigned integers, the one for `scalar`.
pub fn for_scalar<T>(scalar: Scalar, [float, signed, unsigned]: [T; 3]) -> T {
    match scalar {
        _ if scalar.is_float() => float,
        _ if scalar.is_signed() => signed,
        _ => unsigned,
    }
}

/// The instruction for an arithmetic operator, but for the remainder of floats.
pub fn instruction(operator: Binary, scalar: Scalar) -> ir::Binary {
    use ir::Binary::*;
    let forms = match operator {
        Binary::Add => [FloatAdd, Add, Add],
        Binary::Subtract => [FloatSubtract, Subtract, Subtract],
        Binary::Multiply => [FloatMultiply, Multiply, Multiply],
        Binary::Divide => [FloatDivide, SignedDivide, UnsignedDivide],
        Binary::Remainder => [SignedRemainder, SignedRemainder, UnsignedRemainder],
        Binary::ShiftLeft => [ShiftLeft; 3],
        Binary::ShiftRight => [SignedShiftRight, SignedShiftRight, UnsignedShiftRight],
        Binary::And | Binary::AndThen => [And; 3],
        Binary::Or | Binary::OrElse => [Or; 3],
        _ => [Xor; 3],
    };
    for_scalar(scalar, forms)
}

/// The component type of a number; `uint` for anything else.
pub fn scalar_of(ty: Type) -> Scalar {
    ty.numeric().map_or(Scalar::Uint, |numeric| numeric.scalar)
}

impl Lowering<'_, '_> {
    pub(super) fn constant(&mut self, number: Number, scalar: Scalar) -> Value {
        self.ir.constant(value_scalar(scalar), number.bits(scalar))
    }

    /// One component, counted row by row.
    pub(super) fn pick(&mut self, rows: Rows, component: u8) -> Value {
        let ty = self.ir.ty(rows[0]);
        let row = rows[usize::from(component / ty.count())];
        match self.ir.function.definition(row) {
            same @ (ir::Definition::Constant(_) | ir::Definition::Undefined) => {
                self.ir.function.intern(ty.scalar().into(), same)
            }
            _ => self.ir.extract(row, component % ty.count()),
        }
    }

    pub(super) fn scalars(&mut self, rows: Rows) -> Vec<Value> {
        (0..rows.count * self.ir.ty(rows[0]).count()).map(|component| self.pick(rows, component)).collect()
    }

    /// A number of type `ty` from its components.
    pub(super) fn assemble(&mut self, scalars: &[Value], ty: Type) -> Rows {
        let columns = ty.numeric().map_or(1, |numeric| numeric.shape.grid().1);
        let row = |row: &[Value]| match row.iter().all(|&each| each == row[0]) {
            true => self.ir.splat(row[0], columns),
            false => self.ir.construct(row),
        };
        scalars.chunks(columns.into()).map(row).collect()
    }

    /// Converts each component of a scalar or vector.
    pub(super) fn convert_components(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        let converted = self.change_components(value, from, to);
        if to.is_relaxed() && from != to { self.mark(Mark::Narrowed, converted) } else { converted }
    }

    fn change_components(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        let target = value_scalar(to);
        let conversion = match (from.is_float(), to.is_float()) {
            _ if value_scalar(from) == target => return value,
            (is_float, _) if to == Scalar::Bool => {
                let zero = self.ir.constant(self.ir.ty(value), 0);
                return self.ir.compare(if is_float { Compare::FloatNotEqual } else { Compare::NotEqual }, value, zero);
            }
            (_, true) if from == Scalar::Bool => {
                let ty = self.ir.ty(value).with_scalar(target);
                let (one, zero) = (self.ir.float(ty, 1.0), self.ir.float(ty, 0.0));
                return self.ir.select(value, one, zero);
            }
            (false, false) => return self.ir.resize(value, from.is_signed(), target),
            (true, true) => Conversion::FloatToFloat,
            (true, false) if to.is_signed() => Conversion::FloatToSigned,
            (true, false) => Conversion::FloatToUnsigned,
            (false, true) if from.is_signed() => Conversion::SignedToFloat,
            (false, true) => Conversion::UnsignedToFloat,
        };
        self.ir.convert(conversion, value, target)
    }

    /// Any conversion between numbers or objects that the parser allows.
    pub(super) fn convert(&mut self, rows: Rows, from: Type, to: Type) -> Rows {
        let as_number = |ty: Type| match self.types.kind(ty) {
            Some(ObjectKind::Pointer) => Scalar::Uint64.ty().numeric(),
            _ => ty.numeric(),
        };
        let (Some(source), Some(target)) = (as_number(from), as_number(to)) else {
            return match self.types.kind(from) {
                Some(ObjectKind::HeapEntry { .. }) if from != to => self.heap_entry(rows[0], to).into(),
                _ => rows,
            };
        };
        let convert = |this: &mut Self, rows: Rows| -> Rows {
            rows.iter().map(|&row| this.convert_components(row, source.scalar, target.scalar)).collect()
        };
        if source.shape.grid() == target.shape.grid() {
            return convert(self, rows);
        } else if source.shape.count() == 1 {
            let scalar = convert(self, rows)[0];
            let (count, columns) = target.shape.grid();
            return std::iter::repeat_n(self.ir.splat(scalar, columns), count.into()).collect();
        }
        let components = (0..target.shape.count()).map(|index| source.shape.source_of(target.shape, index));
        let scalars: Vec<Value> = components.map(|component| self.pick(rows, component)).collect();
        let reshaped = self.assemble(&scalars, Type::Numeric(target));
        convert(self, reshaped)
    }

    /// Converts a number, cutting it or padding it with zeros to the length of `to`.
    pub(super) fn refit(&mut self, rows: Rows, from: Type, to: Type) -> Rows {
        let (Some(Numeric { scalar, shape: had }), Some(Numeric { shape, .. })) = (from.numeric(), to.numeric()) else {
            return self.undefined(to);
        };
        if had.count() >= shape.count() {
            return self.convert(rows, from, to);
        }
        let mut scalars = self.scalars(rows);
        scalars.resize(shape.count().into(), self.ir.constant(value_scalar(scalar), 0));
        let padded = self.assemble(&scalars, scalar.of(shape));
        self.convert(padded, scalar.of(shape), to)
    }

    pub(super) fn unary(&mut self, operator: Unary, scalar: Scalar, rows: Rows) -> Rows {
        let op = match operator {
            Unary::Negate if scalar.is_float() => ir::Unary::FloatNegate,
            Unary::Negate => ir::Unary::Negate,
            Unary::Not | Unary::Complement => ir::Unary::Not,
        };
        let rows = rows.iter().map(|&row| self.ir.unary(op, row)).collect();
        self.relaxed_rows(scalar, rows)
    }

    pub(super) fn binary(&mut self, operator: Binary, scalar: Scalar, left: Rows, right: Rows) -> Rows {
        left.iter().zip(right.iter()).map(|(&a, &b)| self.binary_row(operator, scalar, a, b)).collect()
    }

    pub(super) fn binary_row(&mut self, operator: Binary, scalar: Scalar, a: Value, b: Value) -> Value {
        use Compare::*;
        let forms = match operator {
            Binary::Equal if scalar == Scalar::Bool => {
                let differ = self.ir.binary(ir::Binary::Xor, a, b);
                return self.ir.unary(ir::Unary::Not, differ);
            }
            Binary::NotEqual if scalar == Scalar::Bool => return self.ir.binary(ir::Binary::Xor, a, b),
            Binary::Equal => [FloatEqual, Equal, Equal],
            Binary::NotEqual => [FloatNotEqual, NotEqual, NotEqual],
            Binary::Less | Binary::Greater => [FloatLess, SignedLess, UnsignedLess],
            Binary::LessEqual | Binary::GreaterEqual => [FloatLessEqual, SignedLessEqual, UnsignedLessEqual],
            Binary::Remainder if scalar.is_float() => {
                let remainder = self.ir.value(Op::Math(Math::Fmod), &[a, b], self.ir.ty(a));
                return self.relaxed(scalar, remainder);
            }
            _ => {
                let result = self.ir.binary(instruction(operator, scalar), a, b);
                return self.relaxed(scalar, result);
            }
        };
        let (a, b) = if matches!(operator, Binary::Greater | Binary::GreaterEqual) { (b, a) } else { (a, b) };
        self.ir.compare(for_scalar(scalar, forms), a, b)
    }

    /// Chooses by one condition, or by one for each component.
    pub(super) fn select(&mut self, condition: Rows, yes: Rows, no: Rows) -> Rows {
        (0..yes.len()).map(|row| self.ir.select(condition[row % condition.len()], yes[row], no[row])).collect()
    }
}
