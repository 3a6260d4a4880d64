//! Compares the format of a `printf` with its arguments.

use crate::ast::ExprId;
use crate::check::Checker;
use crate::format::{Conversion, Piece, pieces};
use crate::types::{Base, Ty};
use crate::warnings::*;
use abreast_source::{Span, decode};

impl Checker<'_> {
    pub(in crate::check) fn inspect_format(&mut self, format: &[u8], arguments: &[ExprId], span: Span) {
        let mut arguments = arguments.iter().copied();
        for piece in pieces(format) {
            let (conversion, spelling) = match piece {
                Piece::Text(_) => continue,
                Piece::Conversion(conversion, spelling) => (conversion, decode(spelling)),
                // clang takes `%1$d`.
                Piece::Invalid([.., b'$']) => return,
                Piece::Invalid(spelling) => {
                    let is_cut_short = format.as_ptr_range().end == spelling.as_ptr_range().end
                        && !spelling.last().is_some_and(u8::is_ascii_alphabetic);
                    let warning = if is_cut_short { FORMAT } else { FORMAT_INVALID_SPECIFIER };
                    let message = format!("`{}` is not a conversion", decode(spelling).escape_debug());
                    return self.warn_with_help(warning, span, message, "for a percent sign, write `%%`");
                }
            };
            let star = Conversion { letter: b'd', ..Conversion::default() };
            let stars = conversion.starred.into_iter().filter(|&is_starred| is_starred).map(|_| star);
            for wanted in stars.chain([conversion]) {
                let Some(argument) = arguments.next() else {
                    return self.warn(FORMAT_INSUFFICIENT_ARGUMENTS, span, format!("`{spelling}` has no argument"));
                };
                if !self.prints(wanted, self.ty(argument)) {
                    let message =
                        format!("`{spelling}` does not fit an argument of type {}", self.show(self.ty(argument)));
                    self.warn(FORMAT, self.span(argument), message);
                }
            }
        }
        if let Some(extra) = arguments.next() {
            self.warn(FORMAT_EXTRA_ARGUMENTS, self.span(extra), "the format does not use this argument");
        }
    }

    /// Whether a conversion is right for an argument of this type, before its promotion.
    fn prints(&self, Conversion { letter, components, size, .. }: Conversion, ty: Ty) -> bool {
        let Some((base, count)) = ty.numbers() else {
            let is_text =
                |to: Ty| to.plain() == Ty::VOID || matches!(to.numbers(), Some((Base::Char | Base::UChar, 1)));
            return letter == b'p' || (letter == b's' && self.unit.types.pointee(ty).is_some_and(is_text));
        };
        let wants_float = b"fFeEgGaA".contains(&letter);
        let size_fits = match (components, wants_float) {
            (Some(_), _) => base.size() == size.unwrap_or(if wants_float { 8 } else { 4 }),
            (None, true) => size.is_none_or(|size| size == 8),
            (None, false) => (base.size() == 8) == (size == Some(8)),
        };
        !b"sp".contains(&letter)
            && wants_float == base.is_float()
            && components.unwrap_or(1) == count.into()
            && size_fits
    }
}
