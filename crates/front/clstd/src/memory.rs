//! Vector loads and stores, copies by a whole group, and fences.

use abreast_ir::{
    Access, Binary, Builder, Compare, Conversion, Fence, Op, Rounding, Scalar, Space, Type, Unroll, Value, WorkItem,
};

use crate::work_item::linear_id;

/// The memory that `CLK_LOCAL_MEM_FENCE` and its kin name.
pub fn fence(b: &Builder, flags: Value) -> Fence {
    let flags = b.function.as_constant(flags).unwrap_or(!0);
    Fence { local: flags & 1 != 0, global: flags & !1 != 0 }
}

/// `pointer + index * stride`, for an `i64` index.
pub fn advance(b: &mut Builder, pointer: Value, index: Value, stride: u32) -> Value {
    if let Some(index) = b.function.as_constant(index) {
        return b.offset_by(pointer, (index as i64).wrapping_mul(stride.into()));
    }
    let bytes = if stride == 1 { index } else { b.binary_with(Binary::Multiply, index, stride.into()) };
    b.offset(pointer, bytes)
}

/// An array of vectors, as `vload` and `vstore` see it.
#[derive(Clone, Copy)]
pub struct Vectors {
    /// Its start.
    pub pointer: Value,
    /// The type of the numbers in memory.
    pub stored: Scalar,
    /// Whether each vector is aligned as a whole, with three components taking the room of four.
    pub is_aligned: bool,
}

impl Vectors {
    fn address(self, b: &mut Builder, index: Value, count: u8) -> (Value, Access) {
        let stride = self.stored.size() * u32::from(if self.is_aligned { count.next_power_of_two() } else { count });
        let align = if self.is_aligned { stride } else { self.stored.size() };
        (advance(b, self.pointer, index, stride), Access::aligned(align))
    }

    /// The one at an index, as a `ty`.
    pub fn load(self, b: &mut Builder, index: Value, ty: Type) -> Value {
        let (pointer, access) = self.address(b, index, ty.count());
        let loaded = b.load(pointer, ty.with_scalar(self.stored), access);
        b.convert(Conversion::FloatToFloat, loaded, ty.scalar())
    }

    /// Writes the one at an index. A wider float is rounded.
    pub fn store(self, b: &mut Builder, index: Value, value: Value, rounding: Rounding) {
        let ty = b.ty(value);
        let (pointer, access) = self.address(b, index, ty.count());
        let stored = if ty.scalar() != self.stored && (rounding != Rounding::Nearest || ty.scalar() == Scalar::F64) {
            b.value(Op::ConvertRounded(Conversion::FloatToFloat, rounding), &[value], ty.with_scalar(self.stored))
        } else {
            b.convert(Conversion::FloatToFloat, value, self.stored)
        };
        b.store(pointer, stored, access);
    }
}

/// Copies `count` elements, the work-items of the group taking turns. Those in global memory may be a `stride` apart.
pub fn group_copy(b: &mut Builder, [to, from]: [Value; 2], element: Type, count: Value, stride: Option<Value>) {
    let element = Type::vector(element.scalar(), element.count().next_power_of_two());
    let (size, access) = (element.size(), Access::aligned(element.size()));
    let (first, step) = linear_id(b, WorkItem::LocalId, WorkItem::LocalSize);
    let (label, parameters) = b.begin_loop(&[first], &[], Unroll::Never);
    let index = parameters[0];
    let is_done = b.compare(Compare::UnsignedLessEqual, count, index);
    b.break_if(is_done, label, &[]);
    let spread = stride.map_or(index, |stride| b.binary(Binary::Multiply, index, stride));
    let (to_index, from_index) = if b.ty(to).space() == Some(Space::Local) { (index, spread) } else { (spread, index) };
    let (to, from) = (advance(b, to, to_index, size), advance(b, from, from_index, size));
    let value = b.load(from, element, access);
    b.store(to, value, access);
    let next = b.binary(Binary::Add, index, step);
    b.continue_(label, &[next]);
    b.end();
}

/// Each work-item has done its share of every copy by now, so it only waits for the others.
pub fn wait_for_copies(b: &mut Builder) {
    b.effect(Op::Barrier(Fence { local: true, global: true }), &[]);
}
