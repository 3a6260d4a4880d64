//! Conversions that change a constant or mix up pointers, and literals that do not mean what they say.

use crate::ast::{Expr, ExprId, ExprKind};
use crate::check::Checker;
use crate::form::{Form, Shape};
use crate::types::{Base, Flavour, Kind, Qualifiers, Ty};
use crate::warnings::*;
use abreast_ir::{Conversion, Space, evaluate};
use abreast_source::{Span, Token};

impl Checker<'_> {
    /// Looks over the implicit conversion of a scalar to the elements of `to`.
    #[inline]
    pub(in crate::check) fn inspect_conversion(&mut self, expr: &Expr, to: Ty) {
        if let (Some(Flavour::Enum(a)), Some(Flavour::Enum(b))) = (expr.ty.flavour(), to.flavour())
            && a != b
            && self.enums[a].is_named
            && self.enums[b].is_named
        {
            self.warn(ENUM_CONVERSION, expr.span, "this converts one enum to another");
        }
        if let (ExprKind::Constant(bits), Some((from, 1)), Some((to, _))) = (expr.kind, expr.ty.numbers(), to.numbers())
            && from != to
        {
            self.inspect_constant(expr, bits, from, to);
        }
    }

    fn inspect_constant(&mut self, &Expr { span, form, .. }: &Expr, bits: u64, from: Base, to: Base) {
        let changes = |old: &dyn std::fmt::Display, new: &dyn std::fmt::Display| {
            format!("converting {old} to `{}` makes it {new}", to.name())
        };
        match (from.is_float(), to.is_float()) {
            (true, false) if matches!(form.shape, Shape::Decimal | Shape::BitPattern | Shape::NegatedNumber) => {
                let value = evaluate::float_value(from.scalar(), bits);
                if value.fract() != 0.0 || !to.holds(value as i128) {
                    let message = format!("`{}` cannot hold {value:?}", to.name());
                    self.warn(LITERAL_CONVERSION, span, message);
                }
            }
            (false, true) if !form.has(Form::HAS_VARIABLE) => {
                let conversion = if from.is_signed() { Conversion::SignedToFloat } else { Conversion::UnsignedToFloat };
                let rounded =
                    evaluate::float_value(to.scalar(), evaluate::convert(conversion, from.scalar(), to.scalar(), bits));
                if rounded as i128 != from.value(bits) {
                    self.warn_if_reachable(
                        INEXACT_CONSTANT,
                        span,
                        changes(&from.value(bits), &format!("{rounded:.0}")),
                    );
                }
            }
            (false, false) if to != Base::Bool && to.size() < from.size() => {
                let value = from.value(bits);
                // Bits that fit may take either sign, unless a signed number in decimal changes its own.
                let keeps_bits = [true, false].iter().any(|&signed| Base::integer(to.size(), signed).holds(value));
                let may_be_text = to == Base::Char && self.is_in_braces;
                let changes_sign = from.is_signed() && to.is_signed() && !to.holds(value);
                if !keeps_bits || (changes_sign && form.shape != Shape::BitPattern && !may_be_text) {
                    self.warn_if_reachable(CONSTANT_CONVERSION, span, changes(&value, &to.value(bits)));
                }
            }
            _ => {}
        }
    }

    /// Looks over an implicit conversion to or from a pointer, which is known to be possible.
    pub(in crate::check) fn inspect_pointer_conversion(&mut self, from: Ty, to: Ty, span: Span) {
        let (warning, effect) = match (self.unit.types.pointee(from), self.unit.types.pointee(to)) {
            (Some(a), Some(b)) => {
                let drops = |qualifier| a.has(qualifier) && !b.has(qualifier) && b.space() != Space::Constant;
                let is_same = a.plain() == b.plain() || a.plain() == Ty::VOID || b.plain() == Ty::VOID;
                let has_same_bits = a.is_integer() && b.is_integer() && a.base().scalar() == b.base().scalar();
                if !is_same && !has_same_bits {
                    (INCOMPATIBLE_POINTERS, "changes what is pointed to")
                } else if drops(Qualifiers::CONST) || drops(Qualifiers::VOLATILE) {
                    (DISCARDS_QUALIFIERS, "drops a qualifier")
                } else if !is_same {
                    (POINTER_SIGN, "changes the sign of what is pointed to")
                } else {
                    return;
                }
            }
            (Some(_), None) if to.is_integer() && to != Ty::BOOL => (INT_CONVERSION, "needs a cast"),
            (None, Some(_)) => (INT_CONVERSION, "needs a cast"),
            _ => return,
        };
        self.warn(warning, span, format!("converting {} to {} {effect}", self.show(from), self.show(to)));
    }

    /// Looks over a cast that the program wrote.
    pub(in crate::check) fn inspect_cast(&mut self, operand: ExprId, to: Ty, span: Span) {
        let Expr { ty: from, form, .. } = self.unit.exprs[operand];
        let is_narrow =
            |ty: Ty| ty.is_integer() && ty.flavour().is_none() && (Base::Char..Base::Long).contains(&ty.base());
        let is_constant = self.unit.constant(operand).is_some() && !form.has(Form::HAS_VARIABLE);
        let (pointee, warnings) = match (self.unit.types.kind(from), self.unit.types.kind(to)) {
            (Kind::Pointer(pointee), _) if is_narrow(to) => (pointee, [POINTER_TO_INT_CAST, VOID_POINTER_TO_INT_CAST]),
            (_, Kind::Pointer(pointee)) if is_narrow(from) && !is_constant => {
                (pointee, [INT_TO_POINTER_CAST, INT_TO_VOID_POINTER_CAST])
            }
            _ => return,
        };
        let message = format!("this casts {} to {}, which has another size", self.show(from.plain()), self.show(to));
        let warning = warnings[usize::from(pointee.plain() == Ty::VOID)];
        self.warn_with_help(warning, span, message, "a pointer has 64 bits; go through `size_t`");
    }

    /// Looks over a floating-point literal that has been rounded to these bits.
    pub(in crate::check) fn inspect_float(&mut self, token: Token, base: Base, bits: u64) {
        let (value, text) = (evaluate::float_value(base.scalar(), bits), token.text(self.sources));
        let is_hexadecimal = text.contains(['x', 'X']);
        let digits = || text.split(if is_hexadecimal { ['p', 'P'] } else { ['e', 'E'] }).next().unwrap_or("");
        let is_lost =
            value == 0.0 && digits().contains(|c: char| c != '0' && c.is_digit(if is_hexadecimal { 16 } else { 10 }));
        // A number without a suffix is read as a `double`, whatever the options then make of it.
        if (value.is_infinite() || is_lost) && (base == Base::Double || text.ends_with(char::is_alphabetic)) {
            let size = if is_lost { "small" } else { "large" };
            self.warn(LITERAL_RANGE, token.span, format!("this number is too {size} for `{}`", base.name()));
        }
    }

    /// Looks over the escapes of a string or character literal.
    pub(in crate::check) fn inspect_escapes(&mut self, token: Token) {
        let mut characters = token.text(self.sources).chars();
        while characters.any(|c| c == '\\') {
            if let Some(letter) = characters.next().filter(|&c| !"abeEfnrtvxuU01234567\\'\"?({[%".contains(c)) {
                self.warn(
                    UNKNOWN_ESCAPE,
                    token.span,
                    format!("`\\{letter}` is no escape sequence, and stands for `{letter}`"),
                );
            }
        }
    }
}
