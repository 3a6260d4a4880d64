//! Barriers, and the instructions of sub-groups and work-groups.

use abreast_clstd::sub_group::{self, Combination, Extent, Lanes, Shuffle, SubGroup};
use abreast_clstd::work_group::{self, WorkGroup};
use abreast_clstd::{Base, memory};
use abreast_ir::shader::WaveOp;
use abreast_ir::{Binary, Compare, Op as Ir, Scalar, Space, Type, Value};
use spirv::{GroupOperation, MemorySemantics, Op, Scope};

use super::{Lowering, Operation};
use crate::binary::Instruction;
use crate::types::Kind;
use crate::{Id, Result, WRONG_TYPES, refuse, require};

const MASK: Type = Type::Vector(Scalar::I32, 4);

/// How an instruction combines the values of a group, and whether it takes integers as signed.
fn combination_of(op: Op) -> Option<(Combination, bool)> {
    use Combination::*;
    use Op::*;
    let combination = match op {
        GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => Add,
        GroupIMulKHR | GroupFMulKHR | GroupNonUniformIMul | GroupNonUniformFMul => Multiply,
        GroupUMin | GroupSMin | GroupFMin | GroupNonUniformUMin | GroupNonUniformSMin | GroupNonUniformFMin => Min,
        GroupUMax | GroupSMax | GroupFMax | GroupNonUniformUMax | GroupNonUniformSMax | GroupNonUniformFMax => Max,
        GroupBitwiseAndKHR | GroupLogicalAndKHR | GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => {
            Bitwise(Binary::And)
        }
        GroupBitwiseOrKHR | GroupLogicalOrKHR | GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr => {
            Bitwise(Binary::Or)
        }
        GroupBitwiseXorKHR | GroupLogicalXorKHR | GroupNonUniformBitwiseXor | GroupNonUniformLogicalXor => {
            Bitwise(Binary::Xor)
        }
        _ => return None,
    };
    Some((combination, matches!(op, GroupSMin | GroupSMax | GroupNonUniformSMin | GroupNonUniformSMax)))
}

/// How an instruction finds the lane to read, and whether its first operand is a scope.
fn shuffle_of(op: Op) -> Option<(Shuffle, bool)> {
    Some(match op {
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => (Shuffle::From, true),
        Op::GroupNonUniformShuffleXor => (Shuffle::By(Binary::Xor), true),
        Op::GroupNonUniformShuffleUp => (Shuffle::By(Binary::Subtract), true),
        Op::GroupNonUniformShuffleDown | Op::GroupNonUniformRotateKHR => (Shuffle::By(Binary::Add), true),
        Op::SubgroupShuffleINTEL => (Shuffle::From, false),
        Op::SubgroupShuffleXorINTEL => (Shuffle::By(Binary::Xor), false),
        Op::SubgroupShuffleDownINTEL => (Shuffle::DownPair, false),
        Op::SubgroupShuffleUpINTEL => (Shuffle::UpPair, false),
        _ => return None,
    })
}

impl Lowering<'_, '_, '_> {
    /// Whether a scope is the sub-group, and not the work-group.
    fn is_sub_group(&self, scope: Id) -> Result<bool> {
        match Scope::from_u32(self.unit.constant_number(scope)? as u32) {
            Some(Scope::Subgroup) => Ok(true),
            Some(Scope::Workgroup) => Ok(false),
            _ => refuse("its scope is neither the sub-group nor the work-group"),
        }
    }

    /// The operands after a scope that must be the sub-group.
    fn in_sub_group<'i>(&self, operands: Instruction<'i>) -> Result<&'i [Id]> {
        require(self.is_sub_group(operands.word(0)?)?, "its scope is not the sub-group")?;
        Ok(operands.rest(1))
    }

    fn sub_group(&mut self, function: SubGroup, base: Base, values: &[Value]) -> Value {
        let value = sub_group::function(&mut self.builder, self.linker.module, function, base, values);
        value.unwrap_or_else(|| self.builder.function.undefined(Type::I32))
    }

    /// Applies a function of OpenCL C's, in which truth values are words, to values of type `ty`.
    fn on_words(&mut self, values: &[Value], ty: Type, function: impl FnOnce(&mut Self, &[Value]) -> Value) -> Value {
        let widen = |&value: &Value| match self.builder.ty(value).scalar() {
            Scalar::Bool => self.builder.resize(value, false, Scalar::I32),
            _ => value,
        };
        let words: Vec<Value> = values.iter().map(widen).collect();
        let result = function(self, &words);
        if ty.scalar() != Scalar::Bool {
            return result;
        }
        let zero = self.builder.constant(self.builder.ty(result), 0);
        self.builder.compare(Compare::NotEqual, result, zero)
    }

    /// Applies a function of one scalar to each component.
    fn on_each(&mut self, value: Value, mut function: impl FnMut(&mut Self, Value) -> Value) -> Value {
        let results: Vec<Value> = self.builder.components(value).into_iter().map(|it| function(self, it)).collect();
        self.builder.construct(&results)
    }

    pub(super) fn barrier(&mut self, op: Op, instruction: Instruction) -> Result<()> {
        let (local, global) = (
            MemorySemantics::WORKGROUP_MEMORY,
            MemorySemantics::CROSS_WORKGROUP_MEMORY | MemorySemantics::IMAGE_MEMORY,
        );
        let semantics = match op {
            Op::GroupWaitEvents => None,
            _ => self.unit.signed_constant(instruction.word(if op == Op::ControlBarrier { 2 } else { 1 })?),
        };
        let semantics = MemorySemantics::from_bits_retain(semantics.unwrap_or(-1) as u32);
        let flags = u64::from(semantics.intersects(local)) | u64::from(semantics.intersects(global)) << 1;
        let flags = self.builder.constant(Type::I32, flags);
        let fence = memory::fence(&self.builder, flags);
        match op {
            Op::MemoryBarrier => self.builder.effect(Ir::Fence(fence), &[]),
            _ if self.is_sub_group(instruction.word(0)?)? => {
                _ = self.sub_group(SubGroup::Barrier, Base::UInt, &[flags])
            }
            _ => self.builder.effect(Ir::Barrier(fence), &[]),
        }
        Ok(())
    }

    pub(super) fn group(&mut self, operation: Operation) -> Result<Option<Value>> {
        let Operation { op, ty, rest, .. } = operation;
        if let Some((combination, is_signed)) = combination_of(op) {
            return self.combine(operation, combination, is_signed).map(Some);
        }
        if let Some((how, has_scope)) = shuffle_of(op) {
            let operands = if has_scope { self.in_sub_group(rest)? } else { rest.operands };
            let is_clustered = op == Op::GroupNonUniformRotateKHR && operands.len() == 3;
            return self.shuffle(if is_clustered { Shuffle::InCluster } else { how }, operands, ty).map(Some);
        }
        let (function, parameter) = match op {
            Op::GroupBroadcast => return self.broadcast(operation).map(Some),
            Op::GroupAsyncCopy => return self.async_copy(rest).map(Some),
            Op::SubgroupBlockReadINTEL | Op::SubgroupImageBlockReadINTEL => {
                let (address, ty) = (self.block_address(rest.operands)?, self.unit.numbers(ty)?);
                require(ty.scalar().is_integer(), WRONG_TYPES)?;
                return Ok(Some(self.sub_group(SubGroup::BlockRead(ty), Base::UInt, &address)));
            }
            Op::GroupAll | Op::GroupAny if !self.is_sub_group(rest.word(0)?)? => {
                let vote = WorkGroup::Vote(if op == Op::GroupAll { Binary::And } else { Binary::Or });
                let values = self.alike(rest.rest(1), 1, Type::BOOL)?;
                let vote = |this: &mut Self, words: &[Value]| {
                    work_group::function(&mut this.builder, this.linker.module, vote, Base::Int, words)
                };
                return Ok(Some(self.on_words(&values, Type::BOOL, vote)));
            }
            Op::GroupAll | Op::GroupNonUniformAll => (SubGroup::Vote(WaveOp::All), Some(Type::BOOL)),
            Op::GroupAny | Op::GroupNonUniformAny => (SubGroup::Vote(WaveOp::Any), Some(Type::BOOL)),
            Op::GroupNonUniformElect => (SubGroup::Vote(WaveOp::IsFirstLane), None),
            Op::GroupNonUniformAllEqual => {
                let scalar = self.unit.numbers(self.type_of(rest.word(1)?)?)?.scalar();
                (SubGroup::Vote(WaveOp::AllEqual), Some(scalar.into()))
            }
            Op::GroupNonUniformBroadcastFirst => (SubGroup::BroadcastFirst, Some(self.unit.numbers(ty)?)),
            Op::GroupNonUniformBallot => (SubGroup::Ballot, Some(Type::BOOL)),
            Op::GroupNonUniformInverseBallot | Op::GroupNonUniformBallotBitExtract => (SubGroup::Bit, Some(MASK)),
            Op::GroupNonUniformBallotFindLSB => (SubGroup::LowestBit, Some(MASK)),
            Op::GroupNonUniformBallotFindMSB => (SubGroup::HighestBit, Some(MASK)),
            Op::GroupNonUniformBallotBitCount => match extent(rest.word(1)?)? {
                Extent::All => (SubGroup::CountBits(Lanes::ALL), Some(MASK)),
                Extent::UpToOwn => (SubGroup::CountBits(Lanes::EARLIER.and(Lanes::OWN)), Some(MASK)),
                Extent::BeforeOwn => (SubGroup::CountBits(Lanes::EARLIER), Some(MASK)),
            },
            _ => return Ok(None),
        };
        self.in_sub_group(rest)?;
        let first = if op == Op::GroupNonUniformBallotBitCount { 2 } else { 1 };
        let mut values = parameter.map_or(Ok(Vec::new()), |ty| self.alike(&[rest.word(first)?], 1, ty))?;
        if op == Op::GroupNonUniformBallotBitExtract {
            values.push(self.integer(rest.word(2)?, false, Scalar::I32)?);
        }
        Ok(Some(
            self.on_words(&values, self.unit.numbers(ty)?, |this, words| this.sub_group(function, Base::UInt, words)),
        ))
    }

    /// `operands` are the data, and then the numbers of lanes.
    fn shuffle(&mut self, how: Shuffle, operands: &[Id], ty: Id) -> Result<Value> {
        let (ty, data) =
            (self.unit.numbers(ty)?, if matches!(how, Shuffle::DownPair | Shuffle::UpPair) { 2 } else { 1 });
        require(
            operands.len() == data + 1 + usize::from(how == Shuffle::InCluster),
            "it has another number of operands",
        )?;
        let mut values = self.alike(&operands[..data], data, ty)?;
        for &lanes in &operands[data..] {
            values.push(self.integer(lanes, false, Scalar::I32)?);
        }
        Ok(self.on_words(&values, ty, |this, words| this.sub_group(SubGroup::Shuffle(how), Base::UInt, words)))
    }

    fn broadcast(&mut self, Operation { ty, rest, .. }: Operation) -> Result<Value> {
        if self.is_sub_group(rest.word(0)?)? {
            return self.shuffle(Shuffle::From, rest.rest(1), ty);
        }
        let (ty, source) = (self.unit.numbers(ty)?, self.number(rest.word(2)?)?);
        require(self.builder.ty(source).scalar().is_integer(), WRONG_TYPES)?;
        let source = self.builder.resize(source, false, Scalar::I64);
        let (values, source) = (self.alike(&[rest.word(1)?], 1, ty)?, self.builder.components(source));
        let broadcast = |this: &mut Self, value: Value| {
            work_group::function(
                &mut this.builder,
                this.linker.module,
                WorkGroup::Broadcast,
                Base::UInt,
                &[&[value], &source[..]].concat(),
            )
        };
        Ok(self.on_words(&values, ty, |this, words| this.on_each(words[0], broadcast)))
    }

    fn combine(
        &mut self,
        Operation { ty, rest, .. }: Operation,
        combination: Combination,
        is_signed: bool,
    ) -> Result<Value> {
        let (ty, is_sub_group) = (self.unit.numbers(ty)?, self.is_sub_group(rest.word(0)?)?);
        let (base, values) = (Base::of(ty.scalar(), is_signed), self.alike(&[rest.word(2)?], 1, ty)?);
        require(
            if matches!(combination, Combination::Bitwise(_)) { !base.is_float() } else { base != Base::Bool },
            WRONG_TYPES,
        )?;
        let is_clustered = is_sub_group && rest.word(1)? == GroupOperation::ClusteredReduce as u32;
        let cluster = is_clustered.then(|| self.integer(rest.word(3)?, false, Scalar::I32)).transpose()?;
        let extent = if is_clustered { Extent::All } else { extent(rest.word(1)?)? };
        let combine = |this: &mut Self, value: Value| match cluster {
            Some(size) => this.sub_group(SubGroup::CombineCluster(combination), base, &[value, size]),
            None if is_sub_group => this.sub_group(SubGroup::Combine(combination, extent), base, &[value]),
            None => work_group::function(
                &mut this.builder,
                this.linker.module,
                WorkGroup::Combine(combination, extent),
                base,
                &[value],
            ),
        };
        Ok(self.on_words(&values, ty, |this, words| this.on_each(words[0], combine)))
    }

    fn async_copy(&mut self, operands: Instruction) -> Result<Value> {
        require(!self.is_sub_group(operands.word(0)?)?, "a copy by a sub-group is not supported")?;
        let element = self.unit.numbers(self.unit.pointee(self.type_of(operands.word(1)?)?)?)?;
        let pointers = [self.writable(operands.word(1)?)?, self.pointer(operands.word(2)?)?];
        require(
            element.scalar() != Scalar::Bool && self.builder.ty(pointers[0]) != Type::Pointer(Space::Generic),
            WRONG_TYPES,
        )?;
        let count = self.integer(operands.word(3)?, false, Scalar::I64)?;
        let stride = self.integer(operands.word(4)?, false, Scalar::I64)?;
        memory::group_copy(&mut self.builder, pointers, element, count, Some(stride));
        Ok(self.builder.integer(Type::I32, 0))
    }

    /// A pointer, or an image and its coordinates.
    fn block_address(&mut self, operands: &[Id]) -> Result<Vec<Value>> {
        match *operands {
            [pointer] => Ok(vec![self.writable(pointer)?]),
            [image, coordinates] if matches!(self.unit.ty(self.type_of(image)?)?.kind, Kind::Image(..)) => {
                Ok(vec![self.pointer(image)?, self.alike(&[coordinates], 1, Type::Vector(Scalar::I32, 2))?[0]])
            }
            _ => refuse(WRONG_TYPES),
        }
    }

    pub(super) fn write_block(&mut self, operands: &[Id]) -> Result<()> {
        let Some((&data, address)) = operands.split_last() else { return refuse("it has too few operands") };
        let (mut values, data) = (self.block_address(address)?, self.number(data)?);
        require(self.builder.ty(data).scalar().is_integer(), WRONG_TYPES)?;
        values.push(data);
        self.sub_group(SubGroup::BlockWrite, Base::UInt, &values);
        Ok(())
    }
}

fn extent(operation: u32) -> Result<Extent> {
    match GroupOperation::from_u32(operation) {
        Some(GroupOperation::Reduce) => Ok(Extent::All),
        Some(GroupOperation::InclusiveScan) => Ok(Extent::UpToOwn),
        Some(GroupOperation::ExclusiveScan) => Ok(Extent::BeforeOwn),
        _ => refuse("its group operation is not supported"),
    }
}
