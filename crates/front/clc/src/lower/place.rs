//! Where the object that an expression names is, and how to read and write it.

use super::function::Lowering;
use crate::ast::{Expr, ExprId, ExprKind, Swizzle};
use crate::types::{Base, Qualifiers, Ty};
use abreast_clstd::memory::advance;
use abreast_clstd::vector::pick;
use abreast_ir::{Access, Compare, Conversion, Op, Scalar, Space, Type, Value};

#[derive(Clone, Copy)]
pub(super) enum Place {
    /// A scalar, vector or pointer that is never written.
    Value(Value),
    Memory(Value, Access),
    /// Several components of the vector of this type in memory.
    Components(Value, Access, Ty, Swizzle),
}

impl Place {
    pub(super) fn memory(pointer: Value, align: u32) -> Place {
        Place::Memory(pointer, Access::aligned(align))
    }
}

/// The access to something a multiple of `step` bytes further on.
fn stepped(access: Access, step: u32) -> Access {
    Access { align: access.align.min(1 << step.trailing_zeros().min(15)), ..access }
}

impl Lowering<'_, '_> {
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let Expr { kind, ty, span, .. } = self.unit.exprs[id];
        let place = match kind {
            ExprKind::Local(local) => return self.local(local),
            ExprKind::Literal(local, statement) => {
                self.statement(statement);
                return self.local(local);
            }
            ExprKind::Global(global) => {
                let lowered = self.linker.global(self.unit_index, global);
                Place::memory(self.builder.global(lowered, ty.space()), self.unit.globals[global].align)
            }
            ExprKind::Dereference(pointer) => Place::memory(self.value(pointer), self.unit.types.align(ty)),
            ExprKind::Member(record, offset) => {
                let record = self.place(record);
                self.builder.span = span;
                self.at_offset(record, offset)
            }
            ExprKind::Index(object, index) => {
                let length = self.member_length(id, object);
                let (object, index) = (self.place(object), self.value(index));
                self.builder.span = span;
                if let Some(length) = length {
                    self.builder.effect(Op::Subscript { length }, &[index]);
                }
                if let Place::Value(vector) = object {
                    let components = self.builder.components(vector);
                    return Place::Value(pick(&mut self.builder, &components, index));
                }
                let ((pointer, access), stride) = (self.address(object), self.unit.types.stride(ty));
                Place::Memory(advance(&mut self.builder, pointer, index, stride), stepped(access, stride))
            }
            ExprKind::Swizzle(vector, swizzle) => {
                let whole = self.place(vector);
                self.builder.span = span;
                match whole {
                    Place::Memory(..) if ty.count() == 1 => {
                        self.at_offset(whole, u32::from(swizzle.get(0)) * ty.base().size())
                    }
                    Place::Memory(pointer, access) => {
                        Place::Components(pointer, access, self.unit.exprs[vector].ty, swizzle)
                    }
                    _ => {
                        let vector = self.load(whole, self.unit.exprs[vector].ty);
                        Place::Value(self.swizzle(vector, swizzle, ty.count()))
                    }
                }
            }
            _ if self.unit.types.is_aggregate(ty) => return self.aggregate(id),
            _ => return Place::Value(self.value(id)),
        };
        match place {
            Place::Memory(pointer, access)
                if ty.has(Qualifiers::VOLATILE)
                    && matches!(ty.space(), Space::Local | Space::Global | Space::Generic) =>
            {
                Place::Memory(pointer, Access { volatile: true, ..access })
            }
            _ => place,
        }
    }

    /// The address of a place that the checker has seen to be in memory.
    pub(super) fn address(&self, place: Place) -> (Value, Access) {
        match place {
            Place::Memory(pointer, access) | Place::Components(pointer, access, ..) => (pointer, access),
            Place::Value(_) => unreachable!("aggregates, and variables that are assigned or pointed to, are in memory"),
        }
    }

    pub(super) fn at_offset(&mut self, place: Place, offset: u32) -> Place {
        let (pointer, access) = self.address(place);
        Place::Memory(self.builder.offset_by(pointer, offset.into()), stepped(access, offset))
    }

    /// Components of a vector. The fourth of three is zero.
    pub(super) fn swizzle(&mut self, vector: Value, swizzle: Swizzle, count: u8) -> Value {
        let ty = self.builder.ty(vector);
        let component = |at| match swizzle.get(at) {
            index if index < ty.count() => self.builder.extract(vector, index),
            _ => self.builder.constant(ty.scalar(), 0),
        };
        let components: Vec<Value> = (0..count).map(component).collect();
        self.builder.construct(&components)
    }

    /// The value at a place; for an aggregate, its address.
    pub(super) fn load(&mut self, place: Place, ty: Ty) -> Value {
        match place {
            Place::Value(value) => value,
            Place::Memory(pointer, _) if self.unit.types.is_aggregate(ty) || ty.plain() == Ty::VOID => pointer,
            Place::Memory(pointer, access) if ty.base() == Base::Bool => {
                let (byte, zero) = (self.builder.load(pointer, Type::I8, access), self.builder.integer(Type::I8, 0));
                self.builder.compare(Compare::NotEqual, byte, zero)
            }
            Place::Memory(pointer, access) => {
                self.builder.load(pointer, self.unit.types.lowered(ty), self.natural(access, ty))
            }
            Place::Components(pointer, access, whole, swizzle) => {
                let vector = self.load(Place::Memory(pointer, access), whole);
                self.swizzle(vector, swizzle, ty.count())
            }
        }
    }

    /// Writes a value; for an aggregate, what is at that address.
    pub(super) fn store(&mut self, place: Place, value: Value, ty: Ty) {
        let (pointer, access) = self.address(place);
        if let Place::Components(.., swizzle) = place {
            for position in 0..ty.count() {
                let target = self.at_offset(place, u32::from(swizzle.get(position)) * ty.base().size());
                let component = self.builder.extract(value, position);
                self.store(target, component, Ty::of(ty.base(), 1));
            }
        } else if self.unit.types.is_aggregate(ty) {
            self.copy(place, Place::memory(value, self.unit.types.align(ty)), ty);
        } else {
            let value = if ty.base() == Base::Bool {
                self.builder.convert(Conversion::ZeroExtend, value, Scalar::I8)
            } else {
                value
            };
            self.builder.store(pointer, value, self.natural(access, ty));
        }
    }

    fn natural(&self, access: Access, ty: Ty) -> Access {
        stepped(access, self.unit.types.align(ty))
    }

    pub(super) fn copy(&mut self, to: Place, from: Place, ty: Ty) {
        let ((to, to_access), (from, from_access)) = (self.address(to), self.address(from));
        let (size, align) = (self.unit.types.stride(ty), self.natural(to_access, ty).align.min(from_access.align));
        if size > 0 {
            self.builder.effect(Op::Copy { size, align }, &[to, from]);
        }
    }

    /// Evaluates an expression into a place.
    pub(super) fn assign(&mut self, target: Place, expr: ExprId) {
        let (source, ty) = (self.place(expr), self.unit.exprs[expr].ty);
        if self.unit.types.is_aggregate(ty) {
            self.copy(target, source, ty);
        } else {
            self.builder.span = self.unit.exprs[expr].span;
            let value = self.load(source, ty);
            self.store(target, value, ty);
        }
    }
}
