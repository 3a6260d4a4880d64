//! The built-ins that touch memory: vector loads and stores, atomics and asynchronous copies.

use super::function::Lowering;
use super::overflow;
use crate::builtins::Builtin;
use crate::types::Ty;
use abreast_clstd::atomic::Cell;
use abreast_clstd::bytes;
use abreast_clstd::memory::{Vectors, group_copy, wait_for_copies};
use abreast_ir::{Access, Atomic, Builder, Compare, Value};

/// What an atomic function accesses. Its memory order, if it has one, comes after so many other arguments.
fn cell(b: &Builder, values: &[Value], operands: usize) -> Cell {
    let is_ordered = values.get(1 + operands).is_some_and(|&order| b.function.as_constant(order) != Some(0));
    Cell { pointer: values[0], is_ordered }
}

impl Lowering<'_, '_> {
    pub(super) fn memory_builtin(
        &mut self,
        builtin: Builtin,
        values: &[Value],
        types: &[Ty],
        result: Ty,
    ) -> Option<Value> {
        let pointee = types.iter().find_map(|&ty| self.unit.types.pointee(ty))?;
        let (base, natural, b) = (pointee.base(), Access::aligned(self.unit.types.align(pointee)), &mut self.builder);
        let vectors = |pointer: Value, is_aligned: bool| Vectors { pointer, stored: base.scalar(), is_aligned };
        match builtin {
            Builtin::Load(aligned) => {
                Some(vectors(values[1], aligned).load(b, values[0], self.unit.types.lowered(result)))
            }
            Builtin::Store(aligned, rounding) => {
                vectors(values[2], aligned).store(b, values[1], values[0], rounding);
                None
            }
            Builtin::Atomic(signed, unsigned) => {
                let op = if base.is_signed() { signed } else { unsigned };
                let count = if op == Atomic::CompareExchange { 2 } else { 1 };
                Some(cell(b, values, count).update(b, op, &values[1..=count]))
            }
            Builtin::AtomicWith(op, number) => {
                let [zero, operand] = [0, number].map(|number| b.integer(base.scalar(), number.into()));
                let old = cell(b, values, 0).update(b, op, &[operand]);
                Some(if result == Ty::BOOL { b.compare(Compare::NotEqual, old, zero) } else { old })
            }
            Builtin::AtomicFloat(op) => Some(cell(b, values, 1).update_float(b, op, values[1])),
            Builtin::AtomicLoad => Some(cell(b, values, 0).load(b, base.scalar().into())),
            Builtin::AtomicStore(false) => Some(cell(b, values, 1).update(b, Atomic::Exchange, &values[1..2])),
            Builtin::AtomicStore(true) => {
                b.store(values[0], values[1], natural);
                None
            }
            Builtin::AtomicCompareExchange => {
                let expected = b.load(values[1], base.scalar().as_integer(), natural);
                let old = cell(b, values, 2).update(b, Atomic::CompareExchange, &[expected, values[2]]);
                let failed = b.compare(Compare::NotEqual, old, expected);
                b.begin_if(failed, &[]);
                b.store(values[1], old, natural);
                b.end();
                Some(b.compare(Compare::Equal, old, expected))
            }
            Builtin::Bytes(op) => Some(bytes::function(b, op, values[0], values[1], values[2])),
            Builtin::Overflow(op) => {
                let operands = [0, 1].map(|index| (values[index], types[index].base()));
                let (kept, has_overflowed) = overflow::checked(b, op, operands, base);
                b.store(values[2], kept, natural);
                Some(has_overflowed)
            }
            Builtin::Carry(op) => {
                let (sum, carry) = overflow::with_carry(b, op, values[0], values[1], values[2]);
                b.store(values[3], carry, natural);
                Some(sum)
            }
            Builtin::AsyncCopy => {
                let stride = if let [_, _, _, stride, _] = *values { Some(stride) } else { None };
                group_copy(b, [values[0], values[1]], self.unit.types.lowered(pointee), values[2], stride);
                values.last().copied()
            }
            Builtin::WaitForCopies => {
                wait_for_copies(b);
                None
            }
            _ => unreachable!("{builtin:?} is lowered elsewhere"),
        }
    }
}
