//! Gives each operator its types and its IR operation, and folds scalar constants.

use super::{Checked, Checker};
use crate::ast::{ExprId, ExprKind};
use crate::builtins::Builtin;
use crate::types::{Base, Kind, Ty};
use crate::warnings::{CONDITIONAL_MISMATCH, POINTER_MISMATCH};
use abreast_ir::{Binary, Compare, Unary, evaluate};
use abreast_source::{Span, TokenKind};

fn arithmetic(operator: TokenKind, base: Base) -> Option<Binary> {
    use Binary::*;
    let (signed, unsigned, float) = match operator {
        TokenKind::Plus => (Add, Add, Some(FloatAdd)),
        TokenKind::Minus => (Subtract, Subtract, Some(FloatSubtract)),
        TokenKind::Star => (Multiply, Multiply, Some(FloatMultiply)),
        TokenKind::Slash => (SignedDivide, UnsignedDivide, Some(FloatDivide)),
        TokenKind::Percent => (SignedRemainder, UnsignedRemainder, None),
        TokenKind::Amp => (And, And, None),
        TokenKind::Pipe => (Or, Or, None),
        TokenKind::Caret => (Xor, Xor, None),
        TokenKind::ShiftLeft => (ShiftLeft, ShiftLeft, None),
        TokenKind::ShiftRight => (SignedShiftRight, UnsignedShiftRight, None),
        _ => return None,
    };
    base.choose(Some(signed), Some(unsigned), float)
}

/// The comparison, and whether its operands are swapped.
fn comparison(operator: TokenKind, base: Base) -> Option<(Compare, bool)> {
    use Compare::*;
    let op = match operator {
        TokenKind::EqualEqual => base.choose(Equal, Equal, FloatEqual),
        TokenKind::BangEqual => base.choose(NotEqual, NotEqual, FloatNotEqual),
        TokenKind::Less | TokenKind::Greater => base.choose(SignedLess, UnsignedLess, FloatLess),
        TokenKind::LessEqual | TokenKind::GreaterEqual => {
            base.choose(SignedLessEqual, UnsignedLessEqual, FloatLessEqual)
        }
        _ => return None,
    };
    Some((op, matches!(operator, TokenKind::Greater | TokenKind::GreaterEqual)))
}

/// The type in which two numbers or vectors meet.
pub(super) fn common_type(left: Ty, right: Ty) -> Option<Ty> {
    match (left.numbers()?, right.numbers()?) {
        ((a, 1), (b, 1)) => Some(Ty::of(a.max(b).promoted(), 1)),
        ((scalar, 1), (base, count)) | ((base, count), (scalar, 1)) => {
            (base.is_float() || !scalar.is_float()).then_some(Ty::of(base, count))
        }
        _ => (left == right).then_some(left),
    }
}

impl Checker<'_> {
    pub(super) fn unary_node(&mut self, op: Unary, operand: ExprId, span: Span) -> ExprId {
        let ty = self.ty(operand);
        let folded =
            self.unit.constant(operand).map(|bits| ExprKind::Constant(evaluate::unary(op, ty.base().scalar(), bits)));
        self.node(folded.unwrap_or(ExprKind::Unary(op, operand)), ty, span)
    }

    pub(super) fn binary_node(&mut self, op: Binary, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let ty = self.ty(left);
        let is_product =
            |expr: ExprId| matches!(self.unit.exprs[expr].kind, ExprKind::Binary(Binary::FloatMultiply, ..));
        let (scalar, constants) = (ty.base().scalar(), self.unit.constant(left).zip(self.unit.constant(right)));
        let folded = constants.map(|(a, b)| evaluate::binary(op, scalar, a, b));
        let may_raise = |bits| self.options.keeps_exceptions && scalar.is_float() && !evaluate::is_normal(scalar, bits);
        let kind = match (folded, op) {
            (Some(bits), _) if !may_raise(bits) => ExprKind::Constant(bits),
            // To round a half's sum and product once takes doubles, which costs more than two roundings.
            (.., Binary::FloatAdd | Binary::FloatSubtract)
                if self.pragmas.contract && ty.base() != Base::Half && (is_product(left) || is_product(right)) =>
            {
                ExprKind::Fused(op, left, right)
            }
            _ => ExprKind::Binary(op, left, right),
        };
        self.node(kind, ty, span)
    }

    /// Compares two values of one type, giving `bool`s.
    pub(super) fn compare(&mut self, op: Compare, swapped: bool, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let ty = self.ty(left);
        let kind = match (self.unit.constant(left), self.unit.constant(right)) {
            (Some(a), Some(b)) => {
                let (a, b) = if swapped { (b, a) } else { (a, b) };
                ExprKind::Constant(evaluate::compare(op, ty.base().scalar(), a, b).into())
            }
            _ => ExprKind::Compare(op, swapped, left, right),
        };
        self.node(kind, Ty::of(Base::Bool, ty.count()), span)
    }

    /// `+`, `-`, `~` or `!`.
    pub(super) fn prefix(&mut self, operator: TokenKind, operand: ExprId, span: Span) -> Checked<ExprId> {
        let operand = self.value(operand)?;
        let ty = self.ty(operand);
        let op = match (operator, self.unit.types.kind(ty)) {
            (TokenKind::Bang, Kind::Numbers(..) | Kind::Pointer(_)) => {
                let truth = self.is_nonzero(operand);
                let falsity = self.unary_node(Unary::Not, truth, span);
                return Ok(self.relational_result(falsity, ty));
            }
            (TokenKind::Plus, Kind::Numbers(..)) => None,
            (TokenKind::Minus, Kind::Numbers(base, _)) => {
                Some(if base.is_float() { Unary::FloatNegate } else { Unary::Negate })
            }
            (TokenKind::Tilde, Kind::Numbers(base, _)) if !base.is_float() => Some(Unary::Not),
            _ => return self.fail(span, format!("{} cannot be applied to {}", operator.describe(), self.show(ty))),
        };
        let operand = self.promote(operand);
        Ok(match op {
            Some(op) => self.unary_node(op, operand, span),
            None => self.as_temporary(operand, span),
        })
    }

    /// The integer promotions, which leave vectors alone.
    pub(super) fn promote(&mut self, value: ExprId) -> ExprId {
        let ty = self.ty(value);
        if ty.is_integer() { self.convert(value, Ty::of(ty.base().promoted(), 1)) } else { value }
    }

    /// Any binary operator but an assignment or a comma.
    pub(super) fn operate(&mut self, operator: TokenKind, left: ExprId, right: ExprId, span: Span) -> Checked<ExprId> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        let (left_type, right_type) = (self.ty(left), self.ty(right));
        let result = match operator {
            TokenKind::AmpAmp | TokenKind::PipePipe => {
                self.logical(operator == TokenKind::AmpAmp, left, right, span)?
            }
            _ if left_type.numbers().is_none() || right_type.numbers().is_none() => {
                self.on_pointers(operator, left, right, span)?
            }
            TokenKind::ShiftLeft | TokenKind::ShiftRight => self.shift(operator, left, right, span),
            _ => common_type(left_type, right_type).and_then(|ty| {
                if ty.base().is_float() {
                    [left, right]
                        .into_iter()
                        .for_each(|operand| self.inspect_conversion(&{ self.unit.exprs[operand] }, ty));
                }
                let (left, right) = (self.convert(left, ty), self.convert(right, ty));
                if let Some((op, swapped)) = comparison(operator, ty.base()) {
                    let truth = self.compare(op, swapped, left, right, span);
                    return Some(self.relational_result(truth, ty));
                }
                arithmetic(operator, ty.base()).map(|op| self.binary_node(op, left, right, span))
            }),
        };
        result.map_or_else(|| self.mismatch(operator.describe(), left_type, right_type, span), Ok)
    }

    fn mismatch<T>(&mut self, operator: &str, left: Ty, right: Ty, span: Span) -> Checked<T> {
        let message = format!("{operator} cannot be applied to {} and {}", self.show(left), self.show(right));
        if left != right && left.count() > 1 && left.count() == right.count() {
            let help = format!(
                "vectors are never converted implicitly; use `convert_{}`",
                self.unit.types.name(left, self.sources)
            );
            return self.fail_with_help(span, message, help);
        }
        self.fail(span, message)
    }

    fn shift(&mut self, operator: TokenKind, left: ExprId, right: ExprId, span: Span) -> Option<ExprId> {
        let left = self.promote(left);
        let (ty, (base, count)) = (self.ty(left), self.ty(right).numbers()?);
        let op = arithmetic(operator, ty.base()).filter(|_| !base.is_float() && (count == 1 || count == ty.count()))?;
        let right = match base.conversion_to(ty.base()) {
            _ if count == 1 => self.convert(right, ty),
            Some(conversion) => self.node(ExprKind::Convert(conversion, right), ty, span),
            None => right,
        };
        Some(self.binary_node(op, left, right, span))
    }

    fn logical(&mut self, is_and: bool, left: ExprId, right: ExprId, span: Span) -> Checked<Option<ExprId>> {
        if self.ty(left).count() > 1 || self.ty(right).count() > 1 {
            return Ok(common_type(self.ty(left), self.ty(right)).map(|ty| {
                let (left, right) = (self.convert(left, ty), self.convert(right, ty));
                let (left, right) = (self.is_nonzero(left), self.is_nonzero(right));
                let truth = self.binary_node(if is_and { Binary::And } else { Binary::Or }, left, right, span);
                self.relational_result(truth, ty)
            }));
        }
        let (left, right) = (self.truth(left)?, self.truth(right)?);
        let truth = match self.unit.constant(left) {
            Some(known) if (known != 0) == is_and => right,
            Some(_) => left,
            None => {
                self.node(if is_and { ExprKind::And(left, right) } else { ExprKind::Or(left, right) }, Ty::BOOL, span)
            }
        };
        Ok(Some(self.convert(truth, Ty::INT)))
    }

    fn on_pointers(&mut self, operator: TokenKind, left: ExprId, right: ExprId, span: Span) -> Checked<Option<ExprId>> {
        let pointees = [left, right].map(|operand| self.unit.types.pointee(self.ty(operand)));
        if let Some((op, swapped)) = comparison(operator, Base::ULong).filter(|_| pointees != [None, None]) {
            let is_wider = |pointee: Ty| {
                self.is_null(left) || (pointee.space() == abreast_ir::Space::Generic && !self.is_null(right))
            };
            let ty = self.ty(if pointees[0].is_none() || pointees[1].is_some_and(is_wider) { right } else { left });
            let (left, right) = (self.cast_to(left, ty, span)?, self.cast_to(right, ty, span)?);
            let truth = self.compare(op, swapped, left, right, span);
            return Ok(Some(self.convert(truth, Ty::INT)));
        }
        let (pointer, pointee, index) = match (operator, pointees) {
            (TokenKind::Plus | TokenKind::Minus, [Some(pointee), None]) => (left, pointee, right),
            (TokenKind::Plus, [None, Some(pointee)]) => (right, pointee, left),
            (TokenKind::Minus, [Some(a), Some(b)]) if a.plain() == b.plain() && a.space().overlaps(b.space()) => {
                let stride = self.element_size(a, span)?.max(1);
                let (left, right) = (self.cast_to(left, Ty::LONG, span)?, self.cast_to(right, Ty::LONG, span)?);
                let bytes = self.binary_node(Binary::Subtract, left, right, span);
                let (op, by) = if stride.is_power_of_two() {
                    (Binary::SignedShiftRight, stride.ilog2())
                } else {
                    (Binary::SignedDivide, stride)
                };
                let by = self.constant(by.into(), Ty::LONG, span);
                return Ok(Some(self.binary_node(op, bytes, by, span)));
            }
            _ => return Ok(None),
        };
        if !self.ty(index).is_integer() {
            return Ok(None);
        }
        self.element_size(pointee, span)?;
        let mut index = self.convert(index, Ty::LONG);
        if operator == TokenKind::Minus {
            index = self.unary_node(Unary::Negate, index, span);
        }
        Ok(Some(self.node(ExprKind::Advance(pointer, index), self.ty(pointer), span)))
    }

    fn element_size(&mut self, pointee: Ty, span: Span) -> Checked<u32> {
        if pointee.plain() == Ty::VOID { Ok(1) } else { self.complete_size(pointee, span) }
    }

    /// `++` or `--`.
    pub(super) fn increment(
        &mut self,
        operator: TokenKind,
        target: ExprId,
        is_postfix: bool,
        span: Span,
    ) -> Checked<ExprId> {
        let one = self.constant(1, Ty::INT, span);
        self.update(
            if operator == TokenKind::PlusPlus { TokenKind::Plus } else { TokenKind::Minus },
            target,
            one,
            is_postfix,
            span,
        )
    }

    /// `target operator= operand`
    pub(super) fn update(
        &mut self,
        operator: TokenKind,
        target: ExprId,
        operand: ExprId,
        gives_old_value: bool,
        span: Span,
    ) -> Checked<ExprId> {
        self.check_assignable(target)?;
        let (ty, operand) = (self.ty(target), self.value(operand)?);
        let result = self.operate(operator, target, operand, span)?;
        let result = self.assign_to(result, ty)?;
        Ok(self.node(ExprKind::Update { target, operand, result, gives_old_value }, ty, self.span(target).to(span)))
    }

    /// `condition ? then : otherwise`
    pub(super) fn choice(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId, span: Span) -> Checked<ExprId> {
        let (then, otherwise) = (self.value(then)?, self.value(otherwise)?);
        let (a, b) = (self.ty(then), self.ty(otherwise));
        if self.ty(condition).count() > 1 {
            return self.vector_choice(condition, then, otherwise, span);
        }
        let condition = self.truth(condition)?;
        let types = &mut self.unit.types;
        let mut mismatch = None;
        let ty = match (types.pointee(a), types.pointee(b)) {
            (Some(x), Some(y)) if x.space().overlaps(y.space()) => {
                let (x, y) = if x.converts_to_space_of(y) { (x, y) } else { (y, x) };
                let pointee =
                    if x.plain() == y.plain() { x } else { Ty::VOID.with(x.qualifiers()) }.with(y.qualifiers());
                let merged = types.pointer_to(pointee);
                let is_distinct = x.plain() != y.plain() && x.plain() != Ty::VOID && y.plain() != Ty::VOID;
                mismatch = is_distinct.then_some(POINTER_MISMATCH);
                Some(if self.is_null(then) {
                    b
                } else if self.is_null(otherwise) {
                    a
                } else {
                    merged
                })
            }
            (Some(_), _) if self.is_null(otherwise) => Some(a),
            (_, Some(_)) if self.is_null(then) => Some(b),
            (Some(_), None) | (None, Some(_)) if a.is_integer() || b.is_integer() => {
                mismatch = Some(CONDITIONAL_MISMATCH);
                Some(if a.is_integer() { b } else { a })
            }
            _ if a == Ty::VOID || b == Ty::VOID => Some(Ty::VOID),
            _ => common_type(a, b).or((a == b).then_some(a)),
        };
        let Some(ty) = ty else { return self.mismatch("`?:`", a, b, span) };
        if let Some(warning) = mismatch {
            self.warn(warning, span, format!("this chooses between {} and {}", self.show(a), self.show(b)));
        }
        let (then, otherwise) = (self.promote(then), self.promote(otherwise));
        let (then, otherwise) = (self.cast_to(then, ty, span)?, self.cast_to(otherwise, ty, span)?);
        Ok(match self.unit.constant(condition) {
            Some(known) => self.as_temporary(if known != 0 { then } else { otherwise }, span),
            None => self.node(ExprKind::Conditional(condition, then, otherwise), ty, span),
        })
    }

    fn vector_choice(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId, span: Span) -> Checked<ExprId> {
        let (mask, a, b) = (self.ty(condition), self.ty(then), self.ty(otherwise));
        let Some(common) = common_type(a, b) else { return self.mismatch("`?:`", a, b, span) };
        // Two scalars meet without promotion, and are then spread.
        let ty =
            if common.count() == 1 { Ty::of(a.base().max(b.base()).max(Base::Char), mask.count()) } else { common };
        if mask.base().is_float() || mask.count() != ty.count() || mask.base().size() != ty.base().size() {
            return self.fail(
                span,
                format!(
                    "a condition of type {} cannot choose between values of type {}",
                    self.show(mask),
                    self.show(ty)
                ),
            );
        }
        let operands = [self.convert(otherwise, ty), self.convert(then, ty), condition];
        let list = self.list(&operands);
        Ok(self.node(ExprKind::Builtin(Builtin::Choose, list), ty, span))
    }
}
