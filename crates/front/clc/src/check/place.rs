//! Expressions that name objects: dereferences, elements, members and a vector's components.

use super::{Checked, Checker};
use crate::ast::{Expr, ExprId, ExprKind, Swizzle};
use crate::types::{COUNTS, Kind, Qualifiers, Ty};
use abreast_ir::Space;
use abreast_source::{Span, Symbol, Token, TokenKind};

/// The components that a name such as `xy`, `s0F` or `even` picks from a vector of `count`.
fn components(name: &str, count: u8) -> Option<Vec<u8>> {
    let half = count.next_power_of_two() / 2;
    let indices: Vec<u8> = match name {
        "lo" => return Some((0..half).collect()),
        "hi" => return Some((half..2 * half).collect()),
        "even" => return Some((0..half).map(|index| 2 * index).collect()),
        "odd" => return Some((0..half).map(|index| 2 * index + 1).collect()),
        _ => match name.strip_prefix(['s', 'S']) {
            Some(digits) => digits.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?,
            None => ["xyzw", "rgba"].iter().find_map(|set| name.chars().map(|c| Some(set.find(c)? as u8)).collect())?,
        },
    };
    (indices.iter().all(|&index| index < count) && COUNTS.iter().any(|&n| usize::from(n) == indices.len()))
        .then_some(indices)
}

impl Checker<'_> {
    /// The value of an expression: an array becomes a pointer, and a variable of constant value that value.
    #[inline]
    pub(super) fn value(&mut self, expr: ExprId) -> Checked<ExprId> {
        let Expr { kind, ty, .. } = self.unit.exprs[expr];
        let is_plain = match kind {
            ExprKind::Local(local) => self.unit.locals[local].constant.is_none(),
            _ => !matches!(kind, ExprKind::Global(_)),
        };
        if is_plain && ty.numbers().is_some() { Ok(expr) } else { self.special_value(expr) }
    }

    #[inline(never)]
    fn special_value(&mut self, expr: ExprId) -> Checked<ExprId> {
        let Expr { kind, ty, span, form } = self.unit.exprs[expr];
        let known = match (kind, self.unit.types.kind(ty)) {
            (_, Kind::Array(element, _)) => {
                self.expose(expr);
                let pointer = self.unit.types.pointer_to(element.with(ty.qualifiers()));
                return Ok(self.unit.exprs.push(Expr { kind: ExprKind::Address(expr), ty: pointer, span, form }));
            }
            (_, Kind::Record(_)) => return self.complete_size(ty, span).map(|_| expr),
            (ExprKind::Local(local), _) => self.unit.locals[local].constant,
            (ExprKind::Global(global), Kind::Numbers(_, 1) | Kind::Sampler)
                if ty.is_unchanging() && !ty.has(Qualifiers::VOLATILE) =>
            {
                let data = self.unit.globals[global].data.as_ref();
                data.map(|data| data.bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
            }
            _ => None,
        };
        let constant = |bits| Expr { kind: ExprKind::Constant(bits), ty: ty.plain(), span, form };
        Ok(known.map_or(expr, |bits| self.unit.exprs.push(constant(bits))))
    }

    /// The variable, dereference or temporary that `expr` is part of.
    pub(super) fn whole(&self, mut expr: ExprId) -> ExprKind {
        while let ExprKind::Member(inner, _) | ExprKind::Index(inner, _) | ExprKind::Swizzle(inner, _) =
            self.unit.exprs[expr].kind
        {
            expr = inner;
        }
        self.unit.exprs[expr].kind
    }

    /// Notes that the object may change or be pointed to. Returns false if it is only a temporary.
    fn expose(&mut self, expr: ExprId) -> bool {
        match self.whole(expr) {
            ExprKind::Local(local) | ExprKind::Literal(local, _) => {
                self.unit.locals[local].needs_memory = true;
                true
            }
            whole => matches!(whole, ExprKind::Global(_) | ExprKind::Dereference(_)),
        }
    }

    /// Lets a value be used several times and evaluated once. Returns what evaluates it, which must come first, and what
    /// to push for each later use.
    pub(super) fn share(&mut self, value: ExprId) -> (ExprId, Expr) {
        let expr @ Expr { ty, span, .. } = self.unit.exprs[value];
        if self.function.is_none() || self.unit.evaluate_parts(&[(0, value)]).is_ok() {
            return (value, expr);
        }
        let local = self.new_local(Symbol::default(), ty.plain(), self.unit.types.align(ty), span);
        let statement = self.define_local(local, vec![(0, value)]);
        let again = Expr { kind: ExprKind::Local(local), ty: ty.plain(), ..expr };
        (self.node(ExprKind::Literal(local, statement), ty.plain(), span), again)
    }

    /// Evaluates `values` once, in order, and then what `build` makes of them.
    pub(super) fn sharing<const N: usize>(
        &mut self,
        values: [ExprId; N],
        build: impl FnOnce(&mut Self, [Expr; N]) -> Checked<ExprId>,
    ) -> Checked<ExprId> {
        let shared = values.map(|value| self.share(value));
        let mut result = build(self, shared.map(|(_, again)| again))?;
        for (&(first, _), _) in shared.iter().zip(values).rev().filter(|((first, _), value)| first != value) {
            result = self.node(ExprKind::Comma(first, result), self.ty(result), self.span(result));
        }
        Ok(result)
    }

    /// A further use of a shared value.
    pub(super) fn again(&mut self, shared: Expr) -> ExprId {
        self.unit.exprs.push(shared)
    }

    pub(super) fn check_assignable(&mut self, target: ExprId) -> Checked<()> {
        let Expr { kind, ty, span, .. } = self.unit.exprs[target];
        let repeats = |swizzle: Swizzle| (1..ty.count()).any(|a| (0..a).any(|b| swizzle.get(a) == swizzle.get(b)));
        let reason = match (kind, self.unit.types.kind(ty)) {
            _ if !self.expose(target) => "it is a value, and not an object",
            _ if ty.space() == Space::Constant => "it is in the `constant` address space",
            _ if ty.has(Qualifiers::CONST) => "it is `const`",
            (ExprKind::Swizzle(_, swizzle), _) if repeats(swizzle) => "it names a component twice",
            (_, Kind::Array(..)) => "it is an array",
            (_, Kind::Image(..) | Kind::Sampler) => "it is an image or a sampler",
            _ => return self.complete_size(ty, span).map(drop),
        };
        self.fail(span, format!("this cannot be changed: {reason}"))
    }

    pub(super) fn address(&mut self, object: ExprId, span: Span) -> Checked<ExprId> {
        let Expr { kind, ty, .. } = self.unit.exprs[object];
        if matches!(kind, ExprKind::Swizzle(..)) {
            return self.fail(span, "a vector's component has no address");
        } else if matches!(self.unit.types.kind(ty), Kind::Image(..) | Kind::Sampler) || !self.expose(object) {
            return self.fail(span, "this value has no address");
        }
        let pointer = self.unit.types.pointer_to(ty);
        let pointer = self.check_depth(pointer)?;
        Ok(self.node(ExprKind::Address(object), pointer, span))
    }

    pub(super) fn dereference(&mut self, pointer: ExprId, span: Span) -> Checked<ExprId> {
        let pointer = self.value(pointer)?;
        match self.unit.types.pointee(self.ty(pointer)) {
            Some(pointee) => Ok(self.node(ExprKind::Dereference(pointer), pointee, span)),
            None => self.fail(span, format!("{} is not a pointer", self.show(self.ty(pointer)))),
        }
    }

    pub(super) fn index(&mut self, object: ExprId, index: ExprId, span: Span) -> Checked<ExprId> {
        let (object, index) = if self.ty(object).is_integer() && !self.ty(index).is_integer() {
            (index, object)
        } else {
            (object, index)
        };
        let (ty, index) = (self.unit.exprs[object].ty, self.value(index)?);
        if !self.ty(index).is_integer() {
            return self
                .fail(self.span(index), format!("an index must be an integer, not {}", self.show(self.ty(index))));
        }
        let element = match self.unit.types.kind(ty) {
            Kind::Array(element, _) => element,
            Kind::Pointer(_) => {
                let pointer = self.operate(TokenKind::Plus, object, index, span)?;
                return self.dereference(pointer, span);
            }
            Kind::Numbers(base, count @ 2..) => match self.unit.constant(index) {
                Some(known) if known < count.into() => return Ok(self.swizzle(object, &[known as u8], span)),
                _ if matches!(self.unit.exprs[object].kind, ExprKind::Swizzle(..)) => {
                    let copy = self.node(ExprKind::Retype(object), ty.plain(), span);
                    return self.index(copy, index, span);
                }
                _ => Ty::of(base, 1),
            },
            _ => return self.fail(span, format!("{} cannot be indexed", self.show(ty.plain()))),
        };
        let index = self.convert(index, Ty::LONG);
        Ok(self.node(ExprKind::Index(object, index), element.with(ty.qualifiers()), span))
    }

    pub(super) fn member(&mut self, object: ExprId, name: Token, span: Span) -> Checked<ExprId> {
        let whole = self.unit.exprs[object].ty;
        if whole.count() > 1 {
            return match components(name.text(self.sources), whole.count()) {
                Some(indices) => Ok(self.swizzle(object, &indices, span)),
                None => self.fail(
                    name.span,
                    format!("{} has no components {}", self.show(whole.plain()), self.quote(name.symbol)),
                ),
            };
        } else if self.unit.types.pointee(whole).is_some() {
            return self.fail_with_help(
                span,
                format!("{} is a pointer, and has no members", self.show(whole.plain())),
                "use `->`",
            );
        }
        let (mut ty, mut offset) = (whole, 0);
        loop {
            let (_, field) = self.field(ty, name.symbol, name.span)?;
            (ty, offset) = (field.ty.with(ty.qualifiers()), offset + field.offset);
            if field.name == name.symbol {
                return Ok(self.node(ExprKind::Member(object, offset), ty, span));
            }
        }
    }

    pub(super) fn swizzle(&mut self, vector: ExprId, indices: &[u8], span: Span) -> ExprId {
        let Expr { kind, ty, .. } = self.unit.exprs[vector];
        let kind = match kind {
            // The upper half of three components has one that does not exist; let it stand for the last that does.
            ExprKind::Swizzle(inner, outer) => {
                ExprKind::Swizzle(inner, indices.iter().map(|&i| outer.get(i.min(ty.count() - 1))).collect())
            }
            _ => ExprKind::Swizzle(vector, indices.iter().copied().collect()),
        };
        self.node(kind, Ty::of(ty.base(), indices.len() as u8).with(ty.qualifiers()), span)
    }
}
