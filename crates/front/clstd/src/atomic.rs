//! Atomic operations on numbers of 32 and 64 bits.

use abreast_ir::{Atomic, Binary, Builder, Compare, Op, Space, Type, Unroll, Value};

/// What is accessed atomically.
#[derive(Clone, Copy)]
pub struct Cell {
    /// Where it is.
    pub pointer: Value,
    /// Whether the operation orders other accesses. Every order but the relaxed one is taken as the strongest.
    pub is_ordered: bool,
}

impl Cell {
    fn order(self, b: &mut Builder) {
        if self.is_ordered {
            b.effect(Op::Order, &[]);
        }
    }

    /// Works on the bits of its operands, and gives the old value.
    pub fn update(self, b: &mut Builder, op: Atomic, operands: &[Value]) -> Value {
        let (ty, space) = (b.ty(operands[0]), b.ty(self.pointer).space().unwrap_or(Space::Global));
        let bits = ty.scalar().as_integer();
        let mut all = vec![self.pointer];
        all.extend(operands.iter().map(|&value| b.bitcast(value, bits)));
        self.order(b);
        let old = b.value(Op::Atomic(op, space), &all, bits);
        self.order(b);
        b.bitcast(old, ty)
    }

    /// Its value.
    pub fn load(self, b: &mut Builder, ty: Type) -> Value {
        let zero = b.constant(ty, 0);
        self.update(b, Atomic::Or, &[zero])
    }

    /// Compares and swaps until no other work-item has come between. The first guess at the old value is zero.
    pub fn update_float(self, b: &mut Builder, op: Binary, operand: Value) -> Value {
        let ty = b.ty(operand);
        let zero = b.integer(ty.scalar().as_integer(), 0);
        self.order(b);
        let (label, parameters) = b.begin_loop(&[zero], &[ty], Unroll::Never);
        let expected = parameters[0];
        let old = b.bitcast(expected, ty);
        let new = b.binary(op, old, operand);
        let found = Self { is_ordered: false, ..self }.update(b, Atomic::CompareExchange, &[expected, new]);
        let is_done = b.compare(Compare::Equal, found, expected);
        b.break_if(is_done, label, &[old]);
        b.continue_(label, &[found]);
        let old = b.end()[0];
        self.order(b);
        old
    }
}
