//! Making, choosing and taking apart vectors and aggregates.

use abreast_clstd::vector::pick;
use abreast_ir::{Access, Compare, Op as Ir, Scalar, Type, Value};
use spirv::Op;

use super::{Lowering, Operation};
use crate::types::Kind;
use crate::{Id, Result, WRONG_TYPES, refuse, require};

/// A part of an aggregate.
struct Part {
    ty: Id,
    offset: u32,
    /// The component of that, if it is a vector and the indices go on.
    component: Option<u32>,
}

impl Lowering<'_, '_, '_> {
    pub(super) fn composite(&mut self, operation: Operation) -> Result<Option<Value>> {
        let Operation { op, ty, rest, .. } = operation;
        let word = |index: usize| rest.word(index);
        let is_aggregate = || Ok(self.unit.ty(ty)?.is_aggregate());
        Ok(Some(match op {
            Op::Undef if is_aggregate()? => self.temporary(ty)?,
            Op::Undef => self.builder.function.undefined(self.unit.ty(ty)?.lowered()?),
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR | Op::ArithmeticFenceEXT => {
                require(self.unit.fits(self.type_of(word(0)?)?, ty)?, WRONG_TYPES)?;
                self.value(word(0)?)?
            }
            Op::Select if is_aggregate()? => {
                let (result, condition) = (self.temporary(ty)?, self.alike(&[word(0)?], 1, Type::BOOL)?[0]);
                self.builder.begin_if(condition, &[]);
                let stored = self.store_part(result, 0, ty, word(1)?);
                self.builder.begin_else();
                let stored = stored.and_then(|()| self.store_part(result, 0, ty, word(2)?));
                self.builder.end();
                stored.map(|()| result)?
            }
            Op::Select => {
                let operands = [self.number(word(0)?)?, self.value_as(word(1)?, ty)?, self.value_as(word(2)?, ty)?];
                self.checked(Ir::Select, &operands, self.unit.ty(ty)?.lowered()?)?
            }
            Op::CompositeConstruct if is_aggregate()? => {
                let result = self.temporary(ty)?;
                for (index, &member) in (0..).zip(rest.operands) {
                    let (member_type, offset) = self.unit.member(ty, index)?;
                    self.store_part(result, offset, member_type, member)?;
                }
                result
            }
            Op::CompositeConstruct => {
                let components = self.components_of(rest.operands)?;
                self.vector(&components, ty)?
            }
            Op::CompositeExtract => self.extract(word(0)?, rest.rest(1))?,
            Op::CompositeInsert => self.insert(word(0)?, word(1)?, rest.rest(2))?,
            Op::VectorShuffle => {
                let all = self.components_of(&[word(0)?, word(1)?])?;
                let undefined = self.builder.function.undefined(self.builder.ty(all[0]));
                let chosen: Vec<Value> =
                    rest.rest(2).iter().map(|&index| all.get(index as usize).copied().unwrap_or(undefined)).collect();
                self.vector(&chosen, ty)?
            }
            Op::VectorExtractDynamic => {
                let (components, index) =
                    (self.components_of(&[word(0)?])?, self.integer(word(1)?, false, Scalar::I32)?);
                pick(&mut self.builder, &components, index)
            }
            Op::VectorInsertDynamic => {
                let (mut components, new) = (self.components_of(&[word(0)?])?, self.number(word(1)?)?);
                let index = self.integer(word(2)?, false, Scalar::I32)?;
                for (position, component) in (0..).zip(&mut components) {
                    let position = self.builder.integer(Type::I32, position);
                    let is_here = self.builder.compare(Compare::Equal, index, position);
                    *component = self.checked(Ir::Select, &[is_here, new, *component], self.builder.ty(new))?;
                }
                self.vector(&components, ty)?
            }
            _ => return Ok(None),
        }))
    }

    /// The components of several scalars or vectors, one after the other.
    pub(super) fn components_of(&mut self, ids: &[Id]) -> Result<Vec<Value>> {
        Ok(self.numbers(ids)?.into_iter().flat_map(|value| self.builder.components(value)).collect())
    }

    fn vector(&mut self, components: &[Value], ty: Id) -> Result<Value> {
        match (components, self.unit.numbers(ty)?) {
            (&[only], Type::Scalar(_)) => Ok(only),
            (_, vector) => self.checked(Ir::Construct, components, vector),
        }
    }

    fn access_at(&self, offset: u32, ty: Id) -> Result<Access> {
        Ok(Access::aligned(1 << (offset | self.unit.ty(ty)?.align).trailing_zeros()))
    }

    fn store_part(&mut self, aggregate: Value, offset: u32, ty: Id, id: Id) -> Result<()> {
        require(self.unit.fits(self.type_of(id)?, ty)?, WRONG_TYPES)?;
        let pointer = self.builder.offset_by(aggregate, offset.into());
        self.store(pointer, id, self.access_at(offset, ty)?)
    }

    fn part(&self, mut ty: Id, indices: &[u32]) -> Result<Part> {
        let mut offset = 0;
        for (position, &index) in indices.iter().enumerate() {
            if let Kind::Numbers(numbers) = self.unit.ty(ty)?.kind {
                require(
                    position + 1 == indices.len() && index < numbers.count().into(),
                    "the vector has no such component",
                )?;
                return Ok(Part { ty, offset, component: Some(index) });
            }
            let (member, within) = self.unit.member(ty, index.into())?;
            (ty, offset) = (member, offset + within);
        }
        Ok(Part { ty, offset, component: None })
    }

    /// The value of a part, whole, which may be the composite itself.
    fn load_part(&mut self, composite: Id, part: &Part) -> Result<Value> {
        let value = self.value(composite)?;
        if !self.unit.ty(self.type_of(composite)?)?.is_aggregate() {
            return Ok(value);
        }
        let pointer = self.builder.offset_by(value, part.offset.into());
        self.load(pointer, part.ty, self.access_at(part.offset, part.ty)?)
    }

    fn extract(&mut self, composite: Id, indices: &[u32]) -> Result<Value> {
        let part = self.part(self.type_of(composite)?, indices)?;
        let value = self.load_part(composite, &part)?;
        Ok(part.component.map_or(value, |index| self.builder.extract(value, index as u8)))
    }

    fn insert(&mut self, object: Id, composite: Id, indices: &[u32]) -> Result<Value> {
        let ty = self.type_of(composite)?;
        let (part, is_aggregate) = (self.part(ty, indices)?, self.unit.ty(ty)?.is_aggregate());
        let mut vector = None;
        if let Some(index) = part.component {
            let old = self.load_part(composite, &part)?;
            let mut components = self.builder.components(old);
            components[index as usize] = self.number(object)?;
            vector = Some(self.vector(&components, part.ty)?);
        }
        if !is_aggregate {
            return vector.map_or_else(|| refuse(WRONG_TYPES), Ok);
        }
        let result = self.temporary(ty)?;
        self.store_part(result, 0, ty, composite)?;
        match vector {
            Some(vector) => {
                require(
                    self.builder.ty(vector).scalar() != Scalar::Bool,
                    "a vector of truth values is within an aggregate",
                )?;
                let (pointer, access) =
                    (self.builder.offset_by(result, part.offset.into()), self.access_at(part.offset, part.ty)?);
                self.builder.store(pointer, vector, access);
            }
            None => self.store_part(result, part.offset, part.ty, object)?,
        }
        Ok(result)
    }
}
