//! Notes the subscripts of arrays that are members of structs, which a checked kernel tests against their lengths.
//!
//! Only an access counts: taking an element's address is free, and so is all that is done with that pointer.

use super::function::Lowering;
use crate::ast::{ExprId, ExprKind};
use crate::types::Kind;

impl Lowering<'_, '_> {
    /// The length that the index of an element must be below, if it is to be noted.
    pub(super) fn member_length(&self, element: ExprId, array: ExprId) -> Option<u32> {
        let Kind::Array(_, Some(length @ 1..)) = self.unit.types.kind(self.unit.exprs[array].ty) else { return None };
        let is_addressed = || self.addressed.is_some_and(|part| self.wholes(part).any(|whole| whole == element));
        (self.linker.notes_subscripts && self.is_bounded_member(array) && !is_addressed()).then_some(length)
    }

    /// An expression, and each that it is a part of.
    fn wholes(&self, part: ExprId) -> impl Iterator<Item = ExprId> {
        std::iter::successors(Some(part), |&part| match self.unit.exprs[part].kind {
            ExprKind::Member(whole, _) | ExprKind::Index(whole, _) | ExprKind::Swizzle(whole, _) => Some(whole),
            _ => None,
        })
    }

    fn is_bounded_member(&self, array: ExprId) -> bool {
        match self.unit.exprs[array].kind {
            ExprKind::Member(..) => !self.may_trail(array),
            // Programs walk a whole matrix from its first row.
            ExprKind::Index(rows, row) => self.unit.constant(row) != Some(0) && self.is_bounded_member(rows),
            _ => false,
        }
    }

    /// Whether an object ends one that a pointer points to, which may have been allocated with room to spare.
    fn may_trail(&self, object: ExprId) -> bool {
        let (exprs, types) = (&self.unit.exprs, &self.unit.types);
        match exprs[object].kind {
            ExprKind::Member(whole, offset) => {
                let record = types.record(exprs[whole].ty).expect("a member is a record's");
                types.records[record].fields.iter().all(|field| field.offset <= offset) && self.may_trail(whole)
            }
            ExprKind::Dereference(pointer) => match exprs[pointer].kind {
                ExprKind::Advance(_, index) => self.unit.constant(index) == Some(0),
                _ => true,
            },
            _ => false,
        }
    }
}
