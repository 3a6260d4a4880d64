//! Moves casts to the generic address space past steps, and out of accesses. It does for pointers that were held in
//! structs what [inference](crate::infer_spaces) has done for all others.

use abreast_ir::{Op, Space, Type, Value};

use super::Simplifier;
use crate::spaces::{addresses, in_space};

impl Simplifier<'_> {
    /// The pointer that a generic one was cast from.
    pub(super) fn named(&self, pointer: Value) -> Option<Value> {
        let Some((Op::CastSpace, &[named])) = self.out.as_result(pointer) else { return None };
        Some(named).filter(|_| self.out.ty(pointer) == Type::Pointer(Space::Generic))
    }

    /// Has an access use the named pointers behind its generic ones. Tells whether its first is still generic.
    #[inline]
    pub(super) fn name_spaces(&self, op: &mut Op, operands: &mut [Value]) -> bool {
        let pointers = &mut operands[..addresses(*op)];
        for pointer in pointers.iter_mut() {
            *pointer = self.named(*pointer).unwrap_or(*pointer);
        }
        let Some(space) = pointers.first().and_then(|&first| self.out.ty(first).space()) else { return false };
        *op = in_space(*op, space);
        space == Space::Generic
    }

    pub(super) fn rewrite_cast(&mut self, pointer: Value, ty: Type) -> Option<Value> {
        let from = self.out.ty(pointer);
        if from == ty {
            return Some(pointer);
        }
        if self.bits(pointer) == Some(0) || !from.space()?.overlaps(ty.space()?) {
            return Some(self.out.constant(ty, 0));
        }
        self.named(pointer).map(|named| self.pure(Op::CastSpace, &[named], ty))
    }
}
