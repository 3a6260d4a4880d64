//! Conversions: arithmetic, as if by assignment, and by cast; and vector literals.

use super::{Checked, Checker};
use crate::ast::{Expr, ExprId, ExprKind};
use crate::types::{Base, Kind, Ty, space_name};
use abreast_ir::{Compare, Conversion, Space, evaluate};
use abreast_source::Span;

impl Checker<'_> {
    pub(super) fn constant(&mut self, bits: u64, ty: Ty, span: Span) -> ExprId {
        self.node(ExprKind::Constant(bits & ty.base().scalar().mask()), ty, span)
    }

    /// Zero, in every component; or a null pointer.
    pub(super) fn zero(&mut self, ty: Ty, span: Span) -> ExprId {
        let zero = self.constant(0, if ty.count() > 1 { Ty::of(ty.base(), 1) } else { ty }, span);
        self.convert(zero, ty)
    }

    /// Converts the value of a scalar to any scalar or vector type. A value of that type stays as it is.
    pub(super) fn convert(&mut self, expr: ExprId, to: Ty) -> ExprId {
        let Expr { kind, ty, span, .. } = self.unit.exprs[expr];
        let (from, target) = (ty.base(), to.base());
        if ty.plain() == to {
            return expr;
        } else if to.count() > 1 {
            let scalar = self.convert(expr, Ty::of(target, 1));
            return self.node(ExprKind::Splat(scalar), to, span);
        } else if target == Base::Bool {
            return self.is_nonzero(expr);
        } else if from == Base::Bool && target.is_float() {
            let integer = self.convert(expr, Ty::INT);
            return self.convert(integer, to);
        }
        match (kind, from.conversion_to(target)) {
            (ExprKind::Constant(bits), Some(conversion))
                if self.options.keeps_exceptions
                    && evaluate::may_raise(conversion, from.scalar(), target.scalar(), bits) =>
            {
                self.node(ExprKind::Convert(conversion, expr), to, span)
            }
            // Each node has one parent, so a constant is converted where it stands.
            (ExprKind::Constant(bits), conversion) => {
                let bits = conversion.map_or(bits, |op| evaluate::convert(op, from.scalar(), target.scalar(), bits));
                (self.unit.exprs[expr].kind, self.unit.exprs[expr].ty) = (ExprKind::Constant(bits), to);
                expr
            }
            (_, Some(conversion)) => self.node(ExprKind::Convert(conversion, expr), to, span),
            (_, None) => self.node(ExprKind::Retype(expr), to, span),
        }
    }

    /// Converts a scalar as a cast or an assignment does: a `bool` that becomes a whole vector is -1.
    fn convert_whole(&mut self, expr: ExprId, to: Ty) -> ExprId {
        if self.ty(expr) != Ty::BOOL || to.count() == 1 {
            return self.convert(expr, to);
        }
        let mask = match self.unit.constant(expr) {
            Some(truth) => self.constant(truth.wrapping_neg(), Ty::INT, self.span(expr)),
            None => self.node(ExprKind::Convert(Conversion::SignExtend, expr), Ty::INT, self.span(expr)),
        };
        self.convert(mask, to)
    }

    /// The `bool`s that say which components of a number, vector or pointer are not zero.
    pub(super) fn is_nonzero(&mut self, expr: ExprId) -> ExprId {
        let Expr { kind, ty, span, .. } = self.unit.exprs[expr];
        match kind {
            _ if ty.base() == Base::Bool => expr,
            ExprKind::Convert(_, inner) if self.ty(inner).base() == Base::Bool => inner,
            _ => {
                let zero = self.zero(ty.plain(), span);
                self.compare(
                    if ty.base().is_float() { Compare::FloatNotEqual } else { Compare::NotEqual },
                    false,
                    expr,
                    zero,
                    span,
                )
            }
        }
    }

    /// What C makes of `bool`s: an `int` 0 or 1, or for a vector of `operand`s as wide integers that are 0 or -1.
    pub(super) fn relational_result(&mut self, truth: ExprId, operand: Ty) -> ExprId {
        if operand.count() == 1 {
            return self.convert(truth, Ty::INT);
        }
        let ty = Ty::of(Base::integer(operand.base().size(), true), operand.count());
        self.node(ExprKind::Convert(Conversion::SignExtend, truth), ty, self.span(truth))
    }

    /// An expression as a condition.
    pub(super) fn truth(&mut self, expr: ExprId) -> Checked<ExprId> {
        let expr = self.value(expr)?;
        let (ty, span) = (self.ty(expr), self.span(expr));
        match self.unit.types.kind(ty) {
            Kind::Numbers(_, 1) | Kind::Pointer(_) => Ok(self.is_nonzero(expr)),
            Kind::Numbers(..) => self.fail_with_help(
                span,
                format!("a condition must be a scalar, not {}", self.show(ty)),
                "use `any` or `all`",
            ),
            _ => self.fail(span, format!("a condition must be a scalar, not {}", self.show(ty))),
        }
    }

    /// Whether it is `0` or `(void *)0`.
    pub(super) fn is_null(&self, expr: ExprId) -> bool {
        let to_void = |pointee: Ty| pointee.plain() == Ty::VOID && pointee.space().overlaps(Space::Private);
        let ty = self.ty(expr);
        self.unit.constant(expr) == Some(0) && (ty.is_integer() || self.unit.types.pointee(ty).is_some_and(to_void))
    }

    /// Converts as assignment, initialisation, passing and returning do.
    pub(super) fn assign_to(&mut self, expr: ExprId, to: Ty) -> Checked<ExprId> {
        let expr = self.value(expr)?;
        let before = self.unit.exprs[expr];
        self.inspect_conversion(&before, to);
        let (from, to, span) = (before.ty.plain(), to.plain(), before.span);
        if from == to {
            return Ok(expr);
        }
        let is_null = self.is_null(expr);
        if let (Some(a), Some(b)) = (self.unit.types.pointee(from), self.unit.types.pointee(to))
            && a.space().overlaps(b.space())
            && !a.converts_to_space_of(b)
            && !is_null
        {
            let message = format!("cannot convert {} to {}", self.show(from), self.show(to));
            return self.fail_with_help(span, message, format!("use a cast, or `to_{}`", space_name(b.space())));
        }
        let converted = self.explicit_conversion(expr, to, span)?;
        if !is_null {
            self.inspect_pointer_conversion(from, to, span);
        }
        Ok(converted)
    }

    pub(super) fn cast_to(&mut self, expr: ExprId, to: Ty, span: Span) -> Checked<ExprId> {
        let expr = self.value(expr)?;
        let converted = if self.ty(expr) == to { expr } else { self.explicit_conversion(expr, to, span)? };
        Ok(if converted == expr { self.as_temporary(expr, span) } else { converted })
    }

    /// The bits of a value as another type of the same size.
    pub(super) fn reinterpret(&mut self, value: ExprId, to: Ty, span: Span) -> Checked<ExprId> {
        let (from, types) = (self.ty(value), &self.unit.types);
        let is_bits = |ty: Ty| ty.base() != Base::Bool && (ty.numbers().is_some() || types.pointee(ty).is_some());
        if from == to {
            return Ok(self.as_temporary(value, span));
        } else if !is_bits(from) || !is_bits(to) || types.size(from) != types.size(to) {
            return self.fail(span, format!("the bits of {} cannot be taken as {}", self.show(from), self.show(to)));
        }
        let bits = if from.numbers().is_none() { self.cast_to(value, Ty::ULONG, span)? } else { value };
        let numbers = if to.numbers().is_none() { Ty::ULONG } else { to };
        let kind = match self.unit.constant(bits) {
            Some(known) if numbers.count() == 1 => ExprKind::Constant(known),
            _ => ExprKind::Reinterpret(bits),
        };
        let result = self.node(kind, numbers, span);
        self.cast_to(result, to, span)
    }

    /// The same value, but never an object.
    pub(super) fn as_temporary(&mut self, expr: ExprId, span: Span) -> ExprId {
        use ExprKind::*;
        match self.unit.exprs[expr].kind {
            Local(_) | Global(_) | Literal(..) | Dereference(_) | Member(..) | Index(..) | Swizzle(..) | Binary(..) => {
                self.node(Retype(expr), self.ty(expr), span)
            }
            _ => expr,
        }
    }

    /// Converts a value to another type, as far as a cast can.
    fn explicit_conversion(&mut self, expr: ExprId, to: Ty, span: Span) -> Checked<ExprId> {
        let from = self.ty(expr);
        let refusal = |checker: &Self| format!("cannot convert {} to {}", checker.show(from), checker.show(to));
        Ok(match (self.unit.types.kind(from), self.unit.types.kind(to)) {
            (_, Kind::Void) => self.node(ExprKind::Retype(expr), to, span),
            (Kind::Numbers(_, 1), Kind::Numbers(..)) => self.convert_whole(expr, to),
            (Kind::Numbers(_, m), Kind::Numbers(_, n)) if m == n => {
                let name = self.unit.types.name(to, self.sources);
                return self.fail_with_help(
                    span,
                    refusal(self),
                    format!("use `convert_{name}`, or `as_{name}` to keep the bits"),
                );
            }
            (_, Kind::Pointer(_)) if self.is_null(expr) => self.constant(0, to, span),
            (Kind::Pointer(a), Kind::Pointer(b)) if a.space().overlaps(b.space()) => {
                self.node(ExprKind::Retype(expr), to, span)
            }
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                let help = format!(
                    "a pointer into `{}` memory cannot point into `{}` memory",
                    space_name(b.space()),
                    space_name(a.space())
                );
                return self.fail_with_help(span, refusal(self), help);
            }
            (Kind::Pointer(_), Kind::Numbers(Base::Bool, 1)) => self.is_nonzero(expr),
            (Kind::Pointer(_), _) if to.is_integer() => {
                // This is how `offsetof` is spelled.
                let integer = match self.unit.pointer(expr, 0) {
                    Some((None, address)) => self.constant(address as u64, Ty::ULONG, span),
                    _ => self.node(ExprKind::Reinterpret(expr), Ty::ULONG, span),
                };
                self.convert(integer, to)
            }
            (_, Kind::Pointer(_)) if from.is_integer() => {
                let integer = self.convert(expr, Ty::LONG);
                self.node(ExprKind::Reinterpret(integer), to, span)
            }
            (_, Kind::Event) if self.is_null(expr) => self.constant(0, to, span),
            (_, Kind::Sampler) if from.is_integer() => {
                let bits = self.convert(expr, Ty::UINT);
                self.node(self.unit.constant(bits).map_or(ExprKind::Retype(bits), ExprKind::Constant), to, span)
            }
            _ => return self.fail(span, refusal(self)),
        })
    }

    /// A vector of type `ty` made of scalars and shorter vectors.
    pub(super) fn vector(&mut self, ty: Ty, mut parts: Vec<ExprId>, span: Span) -> Checked<ExprId> {
        let count: usize = parts.iter().map(|&part| usize::from(self.ty(part).count())).sum();
        if count != ty.count().into() {
            return self.fail(span, format!("{} has {} components, but {count} are given", self.show(ty), ty.count()));
        }
        for part in &mut parts {
            *part = self.assign_to(*part, Ty::of(ty.base(), self.ty(*part).count()))?;
        }
        let list = self.list(&parts);
        Ok(self.node(ExprKind::Vector(list), ty, span))
    }
}
