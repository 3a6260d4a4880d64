//! A module's constants. Those that specialisation constants make are worked out here.

use abreast_ir::shader::sampler;
use abreast_ir::{Type, evaluate};
use spirv::Op;

use crate::binary::Instruction;
use crate::primitive::Primitive;
use crate::types::Kind;
use crate::unit::Unit;
use crate::{Id, Result, WRONG_TYPES, refuse, require};

#[derive(Clone, Debug)]
pub(crate) enum Constant {
    /// The bits of a scalar, of a vector's components, of a sampler, or of a pointer that was an integer.
    Numbers(Vec<u64>),
    /// An aggregate's members.
    Members(Vec<Id>),
    /// So many bytes into a variable, as a pointer or as a 64-bit integer.
    Address(Id, i64),
    Null,
    Undefined,
}

impl Unit<'_> {
    /// The constant that an instruction declares; `None` if it is no declaration of one.
    pub(crate) fn read_constant(&self, op: Op, instruction: Instruction) -> Result<Option<Constant>> {
        let (ty, operands) = (instruction.word(0), instruction.rest(2));
        Ok(Some(match op {
            Op::ConstantNull => Constant::Null,
            Op::Undef => Constant::Undefined,
            Op::ConstantTrue | Op::SpecConstantTrue | Op::ConstantFalse | Op::SpecConstantFalse => {
                require(self.numbers(ty?)? == Type::BOOL, WRONG_TYPES)?;
                Constant::Numbers(vec![matches!(op, Op::ConstantTrue | Op::SpecConstantTrue).into()])
            }
            Op::Constant | Op::SpecConstant => {
                let id = ty?;
                let ty = self.numbers(id)?;
                require(ty.count() == 1 && operands.len() as u32 == ty.size().div_ceil(4), WRONG_TYPES)?;
                let mask = self.odd_bits(id).map_or(ty.scalar().mask(), |bits| (1 << bits) - 1);
                Constant::Numbers(vec![literal(operands) & mask])
            }
            Op::ConstantSampler => {
                let &[addressing @ 0..=4, normalized @ 0..=1, linear @ 0..=1] = operands else {
                    return refuse("there is no such sampler");
                };
                require(self.ty(ty?)?.kind == Kind::Sampler, WRONG_TYPES)?;
                Constant::Numbers(vec![(addressing << 1 | normalized | sampler::NEAREST << linear).into()])
            }
            Op::ConstantComposite | Op::SpecConstantComposite => self.composite(ty?, operands)?,
            Op::SpecConstantOp => {
                let op = Instruction { opcode: instruction.word(2)?, ..instruction }.op()?;
                self.evaluate(op, ty?, instruction.rest(3))?
            }
            _ => return Ok(None),
        }))
    }

    fn composite(&self, ty: Id, members: &[Id]) -> Result<Constant> {
        let is_undefined = |&member: &Id| matches!(self.constant(member), Ok((_, Constant::Undefined)));
        if self.ty(ty)?.is_aggregate() && members.iter().all(is_undefined) {
            return Ok(Constant::Undefined);
        }
        if let Kind::Numbers(vector) = self.ty(ty)?.kind {
            require(members.len() == vector.count().into(), WRONG_TYPES)?;
            let component = |&member: &Id| Ok(self.constant_number(member)? & vector.scalar().mask());
            return Ok(Constant::Numbers(members.iter().map(component).collect::<Result<_>>()?));
        }
        require(self.ty(ty)?.is_aggregate(), WRONG_TYPES)?;
        for (index, &member) in (0..).zip(members) {
            require(self.fits(self.constant(member)?.0, self.member(ty, index)?.0)?, WRONG_TYPES)?;
        }
        Ok(Constant::Members(members.to_vec()))
    }

    /// Whether a value of one type can stand for one of another. An aggregate's type may be declared twice.
    pub(crate) fn fits(&self, given: Id, wanted: Id) -> Result<bool> {
        let (given, wanted) = (self.ty(given)?, self.ty(wanted)?);
        Ok(given.size == wanted.size
            && given.is_aggregate() == wanted.is_aggregate()
            && given.lowered()? == wanted.lowered()?)
    }

    /// The type and the components of a constant scalar or vector.
    pub(crate) fn components(&self, id: Id) -> Result<(Type, Vec<u64>)> {
        let (ty, constant) = self.constant(id)?;
        let ty = self.numbers(ty)?;
        match constant {
            Constant::Numbers(bits) => Ok((ty, bits.clone())),
            Constant::Null | Constant::Undefined => Ok((ty, vec![0; ty.count().into()])),
            _ => refuse("arithmetic on an address is not constant"),
        }
    }

    pub(crate) fn constant_number(&self, id: Id) -> Result<u64> {
        Ok(self.components(id)?.1[0])
    }

    /// The value of an id, if it is a constant integer.
    pub(crate) fn signed_constant(&self, id: Id) -> Option<i64> {
        let (ty, bits) = self.is_constant(id).then(|| self.components(id).ok())??;
        Some(ty.scalar().signed(bits[0]))
    }

    fn evaluate(&self, op: Op, ty: Id, operands: &[u32]) -> Result<Constant> {
        if let Some(primitive) = Primitive::of(op) {
            let mut types = operands.iter().filter_map(|&id| Some(self.constant(id).ok()?.0)).chain([ty]);
            require(types.all(|ty| self.odd_bits(ty).is_none()), "its integers have an odd width")?;
            return self.evaluate_primitive(primitive, self.numbers(ty)?, operands);
        }
        let (&first, rest) = operands.split_first().map_or_else(|| refuse("it has too few operands"), Ok)?;
        let (first_type, value) = self.constant(first)?;
        let result = self.ty(ty)?.lowered()?;
        let moved = |bytes: i64| match *value {
            _ if !matches!(result, Type::Pointer(_) | Type::I64) || self.ty(ty)?.is_aggregate() => refuse(WRONG_TYPES),
            Constant::Address(variable, offset) => Ok(Constant::Address(variable, offset.wrapping_add(bytes))),
            Constant::Numbers(ref bits) => Ok(Constant::Numbers(vec![bits[0].wrapping_add_signed(bytes)])),
            _ => Ok(Constant::Numbers(vec![bytes as u64])),
        };
        match (op, rest) {
            (Op::Bitcast, []) if result.space().is_none() && !matches!(value, Constant::Address(..)) => {
                let (from, bits) = self.components(first)?;
                require(abreast_ir::Op::Bitcast.fits(&[from], &[result]), WRONG_TYPES)?;
                let bytes: Vec<u8> = bits
                    .iter()
                    .flat_map(|it| it.to_le_bytes().into_iter().take(from.scalar().size() as usize))
                    .collect();
                let number = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                Ok(Constant::Numbers(bytes.chunks(result.scalar().size() as usize).map(number).collect()))
            }
            (Op::Bitcast | Op::PtrCastToGeneric | Op::GenericCastToPtr | Op::ConvertPtrToU | Op::ConvertUToPtr, []) => {
                moved(0)
            }
            (Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain, _) => {
                let has_element = matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain);
                let (bytes, scaled) = self.chain(first_type, has_element, rest)?;
                require(scaled.is_empty(), "an index is not constant")?;
                moved(bytes)
            }
            (Op::Select, &[then, otherwise]) => {
                let conditions = self.components(first)?.1;
                require(
                    self.fits(self.constant(then)?.0, ty)? && self.fits(self.constant(otherwise)?.0, ty)?,
                    WRONG_TYPES,
                )?;
                let choose = |condition: u64| if condition != 0 { then } else { otherwise };
                if let [condition] = conditions[..] {
                    return Ok(self.constant(choose(condition))?.1.clone());
                }
                require(conditions.len() == result.count().into(), WRONG_TYPES)?;
                let component = |(index, &condition): (usize, &u64)| Ok(self.components(choose(condition))?.1[index]);
                Ok(Constant::Numbers(conditions.iter().enumerate().map(component).collect::<Result<_>>()?))
            }
            (Op::CompositeExtract, _) => self.extract(first, rest, ty),
            (Op::VectorShuffle, &[second, ref indices @ ..]) => {
                let all = [self.components(first)?.1, self.components(second)?.1].concat();
                require(indices.len() == self.numbers(ty)?.count().into(), WRONG_TYPES)?;
                let pick = |&index: &u32| all.get(index as usize).map_or(0, |bits| bits & result.scalar().mask());
                Ok(Constant::Numbers(indices.iter().map(pick).collect()))
            }
            _ => refuse(format!("Op{op:?} is not supported in a constant")),
        }
    }

    fn extract(&self, mut id: Id, indices: &[u32], ty: Id) -> Result<Constant> {
        for &index in indices {
            match self.constant(id)?.1 {
                Constant::Members(members) if (index as usize) < members.len() => id = members[index as usize],
                Constant::Numbers(bits) if (index as usize) < bits.len() && self.numbers(ty)?.count() == 1 => {
                    return Ok(Constant::Numbers(vec![bits[index as usize] & self.numbers(ty)?.scalar().mask()]));
                }
                Constant::Null | Constant::Undefined => return Ok(Constant::Null),
                _ => return refuse(format!("%{id} has no member {index}")),
            }
        }
        let (own, constant) = self.constant(id)?;
        require(self.fits(own, ty)?, WRONG_TYPES)?;
        Ok(constant.clone())
    }

    fn evaluate_primitive(&self, primitive: Primitive, result: Type, operands: &[Id]) -> Result<Constant> {
        let (mut types, mut values): (Vec<Type>, Vec<Vec<u64>>) =
            operands.iter().map(|&id| self.components(id)).collect::<Result<_>>()?;
        if let ([first, count], true) = (&mut types[..], primitive.is_shift()) {
            *count = count.with_scalar(first.scalar());
        }
        if primitive.is_swapped {
            values.reverse();
        }
        let op = primitive.checked(&types, result)?;
        let component = |index: usize| {
            let bits: Vec<u64> = values.iter().map(|components| components[index]).collect();
            let bits = evaluate::operation(op, types[0].scalar(), result.scalar(), &bits).unwrap_or(0);
            bits ^ u64::from(primitive.is_negated)
        };
        Ok(Constant::Numbers((0..result.count().into()).map(component).collect()))
    }
}

/// A literal number of one or two words.
pub(crate) fn literal(words: &[u32]) -> u64 {
    words.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word))
}
