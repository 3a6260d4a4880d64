//! The built-ins that touch memory: vector loads and stores, atomics and asynchronous copies.

use super::function::Lowering;
use super::place::Place;
use super::{bytes, overflow};
use crate::builtins::Builtin;
use crate::types::{Base, Ty};
use abreast_ir::{
    Access, Atomic, Binary, Compare, Conversion, Fence, Op, Rounding, Scalar, Space, Type, Unroll, Value, WorkItem,
};

impl Lowering<'_, '_> {
    pub(super) fn memory_builtin(
        &mut self,
        builtin: Builtin,
        values: &[Value],
        types: &[Ty],
        result: Ty,
    ) -> Option<Value> {
        let pointee = types.iter().find_map(|&ty| self.unit.types.pointee(ty))?;
        let (base, natural) = (pointee.base(), self.unit.types.align(pointee));
        match builtin {
            Builtin::Load(aligned) => {
                let (pointer, access) = self.vector_address(values[1], values[0], base, result.count(), aligned);
                let loaded = self.builder.load(pointer, Type::vector(base.scalar(), result.count()), access);
                Some(self.builder.convert(Conversion::FloatToFloat, loaded, result.base().scalar()))
            }
            Builtin::Store(aligned, rounding) => {
                let (pointer, access) = self.vector_address(values[2], values[1], base, types[0].count(), aligned);
                let stored = if base == Base::Half && (rounding != Rounding::Nearest || types[0].base() == Base::Double)
                {
                    let ty = Type::vector(Scalar::F16, types[0].count());
                    self.builder.value(Op::ConvertRounded(Conversion::FloatToFloat, rounding), &values[..1], ty)
                } else {
                    self.builder.convert(Conversion::FloatToFloat, values[0], base.scalar())
                };
                self.builder.store(pointer, stored, access);
                None
            }
            Builtin::Atomic(signed, unsigned) => {
                let op = if base.is_signed() { signed } else { unsigned };
                let old =
                    self.atomic(op, pointee, values[0], &values[1..if op == Atomic::CompareExchange { 3 } else { 2 }]);
                Some(self.builder.bitcast(old, base.scalar()))
            }
            Builtin::AtomicWith(op, number) => {
                let operand = self.builder.integer(base.scalar(), number.into());
                let old = self.atomic(op, pointee, values[0], &[operand]);
                let zero = self.builder.integer(base.scalar(), 0);
                Some(if result == Ty::BOOL { self.builder.compare(Compare::NotEqual, old, zero) } else { old })
            }
            Builtin::AtomicFloat(op) => Some(self.float_atomic(op, pointee, values[0], values[1])),
            Builtin::AtomicLoad => {
                let zero = self.builder.integer(base.scalar().as_integer(), 0);
                let old = self.atomic(Atomic::Or, pointee, values[0], &[zero]);
                Some(self.builder.bitcast(old, base.scalar()))
            }
            Builtin::AtomicStore(false) => Some(self.atomic(Atomic::Exchange, pointee, values[0], &values[1..2])),
            Builtin::AtomicStore(true) => {
                self.builder.store(values[0], values[1], Access::aligned(natural));
                None
            }
            Builtin::AtomicCompareExchange => {
                let expected = self.builder.load(values[1], base.scalar().as_integer(), Access::aligned(natural));
                let old = self.atomic(Atomic::CompareExchange, pointee, values[0], &[expected, values[2]]);
                let failed = self.builder.compare(Compare::NotEqual, old, expected);
                self.builder.begin_if(failed, &[]);
                self.builder.store(values[1], old, Access::aligned(natural));
                self.builder.end();
                Some(self.builder.compare(Compare::Equal, old, expected))
            }
            Builtin::Bytes(op) => Some(bytes::function(&mut self.builder, op, values[0], values[1], values[2])),
            Builtin::Overflow(op) => {
                let operands = [0, 1].map(|index| (values[index], types[index].base()));
                let (kept, has_overflowed) = overflow::checked(&mut self.builder, op, operands, base);
                self.builder.store(values[2], kept, Access::aligned(natural));
                Some(has_overflowed)
            }
            Builtin::Carry(op) => {
                let (sum, carry) = overflow::with_carry(&mut self.builder, op, values[0], values[1], values[2]);
                self.builder.store(values[3], carry, Access::aligned(natural));
                Some(sum)
            }
            Builtin::AsyncCopy => {
                self.group_copy(values, pointee);
                values.last().copied()
            }
            // Each work-item has done its share of every copy by now, so it only waits for the others.
            Builtin::WaitForCopies => {
                self.builder.effect(Op::Barrier(Fence { local: true, global: true }), &[]);
                None
            }
            _ => unreachable!("{builtin:?} is lowered elsewhere"),
        }
    }

    fn vector_address(
        &mut self,
        pointer: Value,
        index: Value,
        base: Base,
        count: u8,
        aligned: bool,
    ) -> (Value, Access) {
        let stride = base.size() * u32::from(if aligned { count.next_power_of_two() } else { count });
        (self.advance(pointer, index, stride), Access::aligned(if aligned { stride } else { base.size() }))
    }

    /// Works on the bits of its operands, and gives the old bits.
    fn atomic(&mut self, op: Atomic, pointee: Ty, pointer: Value, operands: &[Value]) -> Value {
        let bits = pointee.base().scalar().as_integer();
        let operands: Vec<Value> =
            [pointer].into_iter().chain(operands.iter().map(|&value| self.builder.bitcast(value, bits))).collect();
        self.builder.value(Op::Atomic(op, pointee.space()), &operands, bits)
    }

    /// Compares and swaps until no other work-item has come between. The first guess at the old value is zero.
    fn float_atomic(&mut self, op: Binary, pointee: Ty, pointer: Value, operand: Value) -> Value {
        let ty = self.builder.ty(operand);
        let zero = self.builder.integer(ty.scalar().as_integer(), 0);
        let (label, parameters) = self.builder.begin_loop(&[zero], &[ty], Unroll::Never);
        let expected = parameters[0];
        let old = self.builder.bitcast(expected, ty);
        let new = self.builder.binary(op, old, operand);
        let found = self.atomic(Atomic::CompareExchange, pointee, pointer, &[expected, new]);
        let is_done = self.builder.compare(Compare::Equal, found, expected);
        self.builder.break_if(is_done, label, &[old]);
        self.builder.continue_(label, &[found]);
        self.builder.end()[0]
    }

    /// Copies elements to `target`'s space, the work-items of the group taking turns.
    fn group_copy(&mut self, values: &[Value], target: Ty) {
        let element = Ty::of(target.base(), target.count().next_power_of_two());
        let size = self.unit.types.stride(element);
        let (first, step) = self.linear_id(WorkItem::LocalId, WorkItem::LocalSize);
        let (label, parameters) = self.builder.begin_loop(&[first], &[], Unroll::Never);
        let index = parameters[0];
        let is_done = self.builder.compare(Compare::UnsignedLessEqual, values[2], index);
        self.builder.break_if(is_done, label, &[]);
        let spread = if let [_, _, _, stride, _] = *values {
            self.builder.binary(Binary::Multiply, index, stride)
        } else {
            index
        };
        let (to, from) = if target.space() == Space::Local { (index, spread) } else { (spread, index) };
        let (to, from) = (self.advance(values[0], to, size), self.advance(values[1], from, size));
        let value = self.load(Place::memory(from, size), element);
        self.store(Place::memory(to, size), value, element);
        let next = self.builder.binary(Binary::Add, index, step);
        self.builder.continue_(label, &[next]);
        self.builder.end();
    }
}
