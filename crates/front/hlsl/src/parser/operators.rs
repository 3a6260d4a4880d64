//! The types of operators.

use abreast_ir::Id;
use abreast_source::Span;

use super::Parser;
use crate::ast::{Binary, ExprId, ExprKind, Modifiers, Number, Storage, Unary, VariableId};
use crate::constant;
use crate::objects::{Access, ObjectKind};
use crate::report::Result;
use crate::types::{Numeric, Scalar, Shape, Type};

impl<'a> Parser<'a> {
    /// An operand's type. A literal too large for an `int` counts as a type that holds it.
    pub(super) fn operand(&mut self, value: ExprId, symbol: &str) -> Result<Numeric> {
        let ty = self.ty(value);
        let Some(mut numeric) = ty.numeric() else {
            return Err(
                self.error(self.span_of(value), format!("`{symbol}` does not apply to `{}`", self.type_name(ty)))
            );
        };
        if let (Scalar::LiteralInt, ExprKind::Constant(Number::Int(value))) =
            (numeric.scalar, &self.program[value].kind)
            && !(i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(value)
        {
            numeric.scalar = Scalar::Int64;
        }
        Ok(numeric)
    }

    fn as_constant(&self, value: ExprId) -> Option<Number> {
        if let ExprKind::Constant(value) = self.program[value].kind { Some(value) } else { None }
    }

    /// `operator` is `None` for `+`.
    pub(super) fn apply_unary(
        &mut self,
        operator: Option<Unary>,
        symbol: &str,
        value: ExprId,
        span: Span,
    ) -> Result<ExprId> {
        if let Type::Struct(_) = self.ty(value) {
            return self.call_operator(symbol, value, Vec::new(), span);
        }
        let Numeric { scalar, shape } = self.operand(value, symbol)?;
        let scalar = match operator {
            Some(Unary::Not) => Scalar::Bool,
            Some(Unary::Complement) if scalar.is_float() => return Err(self.error(span, "`~` needs an integer")),
            _ => scalar.promoted(),
        };
        let value = self.convert(value, scalar.of(shape))?;
        let Some(operator) = operator else { return Ok(value) };
        let kind = match self.as_constant(value) {
            Some(value) => ExprKind::Constant(constant::unary(operator, scalar, value)),
            None => ExprKind::Unary(operator, value),
        };
        Ok(self.add(kind, scalar.of(shape), span))
    }

    /// The type in which a binary operator works.
    fn operation_type(
        &mut self,
        operator: Binary,
        symbol: &str,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Result<Numeric> {
        use Binary::*;
        let (a, b) = (self.operand(left, symbol)?, self.operand(right, symbol)?);
        let Some(shape) = a.shape.common(b.shape) else {
            return Err(self.error(span, format!("`{symbol}` does not apply to `{a}` and `{b}`")));
        };
        let common = a.scalar.common(b.scalar);
        let scalar = match operator {
            ShiftLeft | ShiftRight | And | Or | Xor if common.is_float() => {
                return Err(self.error(span, format!("`{symbol}` needs integers, not `{a}` and `{b}`")));
            }
            ShiftLeft | ShiftRight if a.scalar.is_literal() && !b.scalar.is_literal() => {
                let is_large = self.as_constant(left).is_some_and(|value| value.integer() > i32::MAX.into());
                if is_large || !b.scalar.promoted().is_signed() { Scalar::Uint } else { Scalar::Int }
            }
            ShiftLeft | ShiftRight => a.scalar.promoted(),
            AndThen | OrElse => Scalar::Bool,
            And | Or | Xor | Equal | NotEqual => common,
            _ => common.promoted(),
        };
        Ok(Numeric { scalar, shape })
    }

    pub(super) fn combine(
        &mut self,
        mut operator: Binary,
        symbol: &str,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Result<ExprId> {
        if self.ty(left).is_aggregate() || matches!(self.ty(right), Type::Struct(_)) {
            return self.call_operator(symbol, left, vec![right], span);
        }
        let Numeric { scalar, shape } = self.operation_type(operator, symbol, left, right, span)?;
        self.check_divisor(operator, scalar, right);
        if let Binary::AndThen | Binary::OrElse = operator {
            let (eager, function) = if operator == Binary::AndThen { (Binary::And, "and") } else { (Binary::Or, "or") };
            if !self.options.short_circuits() {
                operator = eager;
            } else if shape.count() > 1 {
                return Err(self.error(span, format!("in HLSL 2021 `{symbol}` needs scalars; use `{function}`")));
            }
        }
        let (left, right) = (self.convert(left, scalar.of(shape))?, self.convert(right, scalar.of(shape))?);
        let folded = self.as_constant(left).zip(self.as_constant(right));
        let may_raise = |value| self.options.keeps_exceptions && constant::may_raise(value);
        let folded = folded.and_then(|(left, right)| constant::binary(operator, scalar, left, right));
        let kind = match folded.filter(|&value| !may_raise(value)) {
            Some(value) => ExprKind::Constant(value),
            None => ExprKind::Binary(operator, left, right),
        };
        Ok(self.add(kind, if operator.compares() { Scalar::Bool } else { scalar }.of(shape), span))
    }

    /// `condition ? yes : no`
    pub(super) fn choose(&mut self, condition: ExprId, yes: ExprId, no: ExprId, span: Span) -> Result<ExprId> {
        let mut test = self.operand(condition, "?:")?.shape;
        if test.count() == 1 {
            test = Shape::Scalar;
        } else if self.options.short_circuits() {
            return Err(self.error(self.span_of(condition), "in HLSL 2021 `?:` needs a scalar condition; use `select`"));
        }
        let mut ty = self.ty(yes);
        if ty.numeric().is_some()
            && self.ty(no).numeric().is_some()
            && (ty != self.ty(no) || ty != ty.concrete() || test != Shape::Scalar)
        {
            let (a, b) = (self.operand(yes, "?:")?, self.operand(no, "?:")?);
            let Some(shape) = a.shape.common(b.shape).and_then(|shape| shape.common(test)) else {
                return Err(self.error(span, format!("`?:` does not apply to `{a}` and `{b}`")));
            };
            ty = a.scalar.common(b.scalar).of(shape);
            test = if test == Shape::Scalar { test } else { shape };
        } else if test != Shape::Scalar {
            return Err(self.error(span, format!("a vector cannot choose between two `{}`", self.type_name(ty))));
        } else if self.conversion_cost(self.ty(no), ty).is_none() {
            ty = self.ty(no);
        }
        let condition = self.convert(condition, Scalar::Bool.of(test))?;
        let (yes, no) = (self.convert(yes, ty)?, self.convert(no, ty)?);
        let is_trivial = |arm: ExprId| matches!(self.program[arm].kind, ExprKind::Constant(_) | ExprKind::Variable(_));
        let eager = !self.options.short_circuits() || is_trivial(yes) && is_trivial(no);
        let kind = match self.as_constant(condition) {
            Some(truth) if self.as_constant(yes).and(self.as_constant(no)).is_some() => {
                return Ok(if truth.integer() != 0 { yes } else { no });
            }
            _ if eager && ty.numeric().is_some() => ExprKind::Select(condition, yes, no),
            _ => ExprKind::Conditional(condition, yes, no),
        };
        Ok(self.add(kind, ty, span))
    }

    pub(super) fn assign(&mut self, target: ExprId, value: ExprId, span: Span) -> Result<ExprId> {
        self.require_writable(target)?;
        let value = self.convert(value, self.ty(target))?;
        Ok(self.add(ExprKind::Assign(target, value), self.ty(target), span))
    }

    /// `target op= value`
    pub(super) fn update(
        &mut self,
        operator: Binary,
        symbol: &str,
        target: ExprId,
        value: ExprId,
        span: Span,
    ) -> Result<ExprId> {
        let scalar = self.operation_type(operator, symbol, target, value, span)?.scalar;
        let shape = self.operand(target, symbol)?.shape;
        self.require_writable(target)?;
        let value = self.convert(value, scalar.concrete().of(shape))?;
        Ok(self.add(ExprKind::Update { operator, target, value, yields_old: false }, self.ty(target), span))
    }

    /// `++` or `--`
    pub(super) fn step(&mut self, symbol: &str, target: ExprId, yields_old: bool, span: Span) -> Result<ExprId> {
        let Numeric { scalar, shape } = self.operand(target, symbol)?;
        self.require_writable(target)?;
        let one = self.add_integer(1, scalar.promoted(), span);
        let value = self.convert(one, scalar.promoted().of(shape))?;
        let operator = if symbol == "++" { Binary::Add } else { Binary::Subtract };
        Ok(self.add(ExprKind::Update { operator, target, value, yields_old }, self.ty(target), span))
    }

    pub(super) fn require_writable(&mut self, target: ExprId) -> Result<()> {
        match self.written_variable(target) {
            Ok(variable) => {
                variable.inspect(|&variable| self.note_write(variable, target));
                Ok(())
            }
            Err(reason) => Err(self.error(self.span_of(target), format!("cannot assign to this: {reason}"))),
        }
    }

    pub(super) fn note_write(&mut self, variable: VariableId, target: ExprId) {
        let written = &mut self.program.variables[variable.index()];
        written.written = true;
        if let Type::Struct(_) = written.declaration.ty {
            self.program.struct_writes.push((variable, target));
        }
    }

    /// The variable that an assignment to `target` changes, which is none for an element of a resource.
    pub(super) fn written_variable(&self, mut target: ExprId) -> std::result::Result<Option<VariableId>, &'static str> {
        loop {
            target = match self.program[target].kind {
                ExprKind::Variable(id) => {
                    let variable = &self.program[id];
                    return match variable.storage {
                        _ if variable.declaration.is(Modifiers::CONST) => Err("it is `const`"),
                        _ if variable.declaration.ty == Type::String => Err("a string never changes"),
                        Storage::Local
                        | Storage::Parameter
                        | Storage::Static
                        | Storage::GroupShared
                        | Storage::BuiltIn => Ok(Some(id)),
                        _ => Err("a global that is not `static` or `groupshared` is read-only"),
                    };
                }
                ExprKind::Swizzle(base, swizzle) => {
                    let components = swizzle.components();
                    if (1..components.len()).any(|index| components[..index].contains(&components[index])) {
                        return Err("it names a component twice");
                    }
                    base
                }
                ExprKind::Index(base, _) | ExprKind::Contents(base) => match self.program.types.kind(self.ty(base)) {
                    None => base,
                    Some(ObjectKind::Pointer | ObjectKind::Structured(Access::Write | Access::Ordered)) => {
                        return Ok(None);
                    }
                    Some(ObjectKind::Texture(texture)) if texture.access != Access::Read => return Ok(None),
                    Some(ObjectKind::ConstantBuffer) => {
                        return Err("a uniform is read-only; declare the global `static`");
                    }
                    Some(_) => return Err("the resource is read-only"),
                },
                ExprKind::Field(base, _) | ExprKind::Assign(base, _) => base,
                ExprKind::Update { target, yields_old: false, .. } | ExprKind::Comma(_, target) => target,
                ExprKind::Convert(base) if self.program.is_narrowed_view(target) => base,
                _ => return Err("it is not a variable"),
            };
        }
    }
}
