//! `==` and `!=` on structs and arrays, which glslang has and DXC lacks.

use abreast_source::Span;

use super::Parser;
use crate::ast::{Binary, ExprId, ExprKind, Unary};
use crate::intrinsics;
use crate::report::Result;
use crate::types::{Scalar, Type};

/// The comparison is written out for each number.
const MOST_COMPONENTS: u64 = 1024;

impl Parser<'_> {
    pub(super) fn compare_parts(
        &mut self,
        operator: Binary,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Result<ExprId> {
        if self.program.types.components(self.ty(left)) > MOST_COMPONENTS {
            return Err(self.error(span, format!("only objects of up to {MOST_COMPONENTS} numbers can be compared")));
        } else if !self.is_repeatable(left) || !self.is_repeatable(right) {
            return Err(self.error(span, "only variables can be compared as a whole; assign this to one first"));
        }
        let equal = self.equal_parts(left, right, span)?;
        if operator == Binary::Equal { Ok(equal) } else { self.apply_unary(Some(Unary::Not), "!", equal, span) }
    }

    /// Whether evaluating it more than once does no harm.
    fn is_repeatable(&self, mut value: ExprId) -> bool {
        loop {
            value = match self.program[value].kind {
                ExprKind::Variable(_) | ExprKind::Constant(_) => return true,
                ExprKind::Field(base, _) | ExprKind::Contents(base) => base,
                ExprKind::Index(base, index) if self.is_repeatable(index) => base,
                _ => return false,
            }
        }
    }

    fn equal_parts(&mut self, left: ExprId, right: ExprId, span: Span) -> Result<ExprId> {
        let ty = self.ty(left);
        if !ty.is_aggregate() {
            let each = vec![self.combine(Binary::Equal, "==", left, right, span)?];
            let all = self.best_intrinsic(intrinsics::functions("all", false), None, &[], &each);
            return self.call_intrinsic(all.expect("`all` takes any booleans"), each, span);
        }
        let types = &self.program.types;
        let count = types.array(ty).map_or(types.fields(ty).len() as u32, |array| array.length);
        let count = if types.components(ty) == 0 { 0 } else { count };
        let mut equal = self.add_integer(1, Scalar::Bool, span);
        for index in 0..count {
            let mut part = |whole| match ty {
                Type::Struct(_) => Ok(self.field_of(whole, index, span)),
                _ => {
                    let position = self.add_integer(index.into(), Scalar::Uint, span);
                    self.index(whole, position, span)
                }
            };
            let (left, right) = (part(left)?, part(right)?);
            let next = self.equal_parts(left, right, span)?;
            equal = self.combine(Binary::And, "&", equal, next, span)?;
        }
        Ok(equal)
    }
}
