//! The values of a function's ids.
//!
//! An aggregate is the address of memory that nothing changes. A generic pointer stays the named one that it was cast
//! from for as long as it can. A value that is used outside the regions in which it is visible passes through a slot.

use abreast_ir::{Access, Builder, Function, Op as Ir, Region, Scalar, SlotData, Space, Span, Type, Value};
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::constants::Constant;
use crate::{Id, Result, WRONG_TYPES, refuse, require};

#[derive(Clone, Copy)]
struct Defined {
    value: Value,
    ty: Id,
    /// The region that made it, and how many instructions that then had.
    region: Region,
    position: usize,
    slot: Option<Value>,
}

#[derive(Default)]
pub(super) struct Values {
    defined: FxHashMap<Id, Defined>,
    /// By region, the stores into slots that are still to insert, each with its position.
    stores: FxHashMap<Region, Vec<(usize, abreast_ir::Instruction)>>,
}

/// A slot for a value of this type, and how to access it.
pub(super) fn slot_for(builder: &mut Builder, ty: Type) -> (Value, Access) {
    let (size, align) = (ty.size(), ty.scalar().size());
    let slot = builder.slot(SlotData { name: "value".into(), size, align, layout: None, span: Span::default() });
    (slot, Access::aligned(align))
}

impl Values {
    pub fn insert_stores(self, function: &mut Function) {
        for (region, mut stores) in self.stores {
            stores.sort_unstable_by_key(|&(position, store)| (position, store.0));
            let (old, mut done) = (std::mem::take(&mut function.regions[region].instructions), 0);
            let new = &mut function.regions[region].instructions;
            for (position, store) in stores {
                new.extend(&old[done..position]);
                new.push(store);
                done = position;
            }
            new.extend(&old[done..]);
        }
    }
}

impl Lowering<'_, '_, '_> {
    pub(super) fn define(&mut self, id: Id, ty: Id, value: Value) -> Result<()> {
        let (wanted, actual) = (self.unit.ty(ty)?.lowered()?, self.builder.ty(value));
        require(wanted == actual || (wanted.space().is_some() && actual.space().is_some()), WRONG_TYPES)?;
        let region = self.builder.region();
        let position = self.builder.function.regions[region].instructions.len();
        let earlier = self.values.defined.insert(id, Defined { value, ty, region, position, slot: None });
        require(earlier.is_none(), "its id is defined twice")
    }

    pub(super) fn type_of(&self, id: Id) -> Result<Id> {
        self.values.defined.get(&id).map_or_else(|| Ok(self.unit.constant(id)?.0), |defined| Ok(defined.ty))
    }

    pub(super) fn value(&mut self, id: Id) -> Result<Value> {
        let Some(defined) = self.values.defined.get_mut(&id) else { return self.constant(id) };
        let (builder, Defined { value, region, position, .. }) = (&mut self.builder, *defined);
        if builder.function.as_result(value).is_none() || builder.is_open(region) {
            return Ok(value);
        }
        let (ty, access) = (builder.ty(value), Access::aligned(builder.ty(value).scalar().size()));
        let slot = *defined.slot.get_or_insert_with(|| {
            let slot = slot_for(builder, ty).0;
            let store = builder.function.new_instruction(Ir::Store(access), &[slot, value], &[], Span::default());
            self.values.stores.entry(region).or_default().push((position, store));
            slot
        });
        Ok(builder.load(slot, ty, access))
    }

    /// A value that is no aggregate, with just the IR's type for `ty`.
    pub(super) fn value_as(&mut self, id: Id, ty: Id) -> Result<Value> {
        let (value, wanted) = (self.value(id)?, self.unit.ty(ty)?.lowered()?);
        match (self.builder.ty(value), wanted) {
            (actual, _) if actual == wanted => Ok(value),
            (Type::Pointer(from), Type::Pointer(to)) if from.overlaps(to) => Ok(self.builder.cast_space(value, to)),
            _ => refuse(WRONG_TYPES),
        }
    }

    /// A scalar or a vector.
    pub(super) fn number(&mut self, id: Id) -> Result<Value> {
        let value = self.value(id)?;
        require(self.builder.ty(value).space().is_none(), WRONG_TYPES)?;
        Ok(value)
    }

    pub(super) fn numbers(&mut self, ids: &[Id]) -> Result<Vec<Value>> {
        ids.iter().map(|&id| self.number(id)).collect()
    }

    /// So many values, all of one type.
    pub(super) fn alike(&mut self, ids: &[Id], count: usize, ty: Type) -> Result<Vec<Value>> {
        let values = self.numbers(ids)?;
        require(values.len() == count && values.iter().all(|&value| self.builder.ty(value) == ty), WRONG_TYPES)?;
        Ok(values)
    }

    /// A scalar integer, at another width.
    pub(super) fn integer(&mut self, id: Id, signed: bool, to: Scalar) -> Result<Value> {
        let value = self.value(id)?;
        require(matches!(self.builder.ty(value), Type::Scalar(scalar) if scalar.is_integer()), WRONG_TYPES)?;
        Ok(self.builder.resize(value, signed, to))
    }

    pub(super) fn pointer(&mut self, id: Id) -> Result<Value> {
        let value = self.value(id)?;
        require(self.builder.ty(value).space().is_some(), WRONG_TYPES)?;
        Ok(value)
    }

    /// A new slot for an object of some type.
    pub(super) fn temporary(&mut self, ty: Id) -> Result<Value> {
        let ty = self.unit.ty(ty)?;
        let (size, align) = (ty.size.max(1), ty.align);
        Ok(self.builder.slot(SlotData { name: "temporary".into(), size, align, layout: None, span: Span::default() }))
    }

    /// A new slot with a copy of an aggregate, or of what a pointer points to.
    pub(super) fn copy_of(&mut self, id: Id, ty: Id) -> Result<Value> {
        let (copy, source) = (self.temporary(ty)?, self.pointer(id)?);
        self.copy(copy, source, ty, u32::MAX)?;
        Ok(copy)
    }

    fn constant(&mut self, id: Id) -> Result<Value> {
        let (ty, constant) = self.unit.constant(id)?;
        let (data, builder) = (self.unit.ty(ty)?, &mut self.builder);
        let lowered = data.lowered()?;
        Ok(match *constant {
            Constant::Undefined if data.is_aggregate() => self.temporary(ty)?,
            _ if data.is_aggregate() => builder.global(self.linker.aggregate((self.unit_index, id))?, Space::Constant),
            Constant::Undefined => builder.function.undefined(lowered),
            Constant::Numbers(ref bits) if bits.iter().all(|&it| it == bits[0]) => builder.constant(lowered, bits[0]),
            Constant::Numbers(ref bits) => {
                let components: Vec<Value> =
                    bits.iter().map(|&bits| builder.constant(lowered.scalar(), bits)).collect();
                builder.construct(&components)
            }
            Constant::Address(variable, offset) => {
                let start = self.address_of(variable)?;
                let pointer = self.builder.offset_by(start, offset);
                if lowered == Type::I64 {
                    self.builder.value(Ir::PointerToInteger, &[pointer], lowered)
                } else {
                    pointer
                }
            }
            Constant::Null | Constant::Members(_) => builder.constant(lowered, 0),
        })
    }

    fn address_of(&mut self, variable: Id) -> Result<Value> {
        if let Some(copy) = self.built_in(variable)? {
            return Ok(copy);
        }
        let global = self.linker.variable((self.unit_index, variable))?;
        Ok(self.builder.global(global, self.linker.module.globals[global].space))
    }
}
