//! Operations across a wave, and barriers.

use abreast_ir::shader::{BuiltIn, Stage, WaveOp};
use abreast_ir::{Binary, Fence, Scalar, Type, Value, Wave};
use spirv::{Capability, GroupOperation, MemorySemantics, Op, Scope};

use super::entry::Body;
use super::values::Item;
use crate::writer::Id;

fn combining(op: Binary, logical: bool) -> Option<Op> {
    Some(match op {
        Binary::Add => Op::GroupNonUniformIAdd,
        Binary::Multiply => Op::GroupNonUniformIMul,
        Binary::FloatAdd => Op::GroupNonUniformFAdd,
        Binary::FloatMultiply => Op::GroupNonUniformFMul,
        Binary::SignedMin => Op::GroupNonUniformSMin,
        Binary::SignedMax => Op::GroupNonUniformSMax,
        Binary::UnsignedMin => Op::GroupNonUniformUMin,
        Binary::UnsignedMax => Op::GroupNonUniformUMax,
        Binary::FloatMin => Op::GroupNonUniformFMin,
        Binary::FloatMax => Op::GroupNonUniformFMax,
        Binary::And if logical => Op::GroupNonUniformLogicalAnd,
        Binary::Or if logical => Op::GroupNonUniformLogicalOr,
        Binary::Xor if logical => Op::GroupNonUniformLogicalXor,
        Binary::And => Op::GroupNonUniformBitwiseAnd,
        Binary::Or => Op::GroupNonUniformBitwiseOr,
        Binary::Xor => Op::GroupNonUniformBitwiseXor,
        _ => return None,
    })
}

impl Body<'_, '_> {
    fn across_wave(&mut self, capability: Capability, op: Op, ty: Type, operands: &[u32]) -> Id {
        self.shared.require(capability);
        let (ty, scope) = (self.ty(ty), self.number(Scope::Subgroup as u32));
        self.emit(op, ty, &[&[scope], operands].concat())
    }

    fn ballot(&mut self, condition: Id) -> Id {
        self.across_wave(
            Capability::GroupNonUniformBallot,
            Op::GroupNonUniformBallot,
            Type::vector(Scalar::I32, 4),
            &[condition],
        )
    }

    pub fn wave_primitive(&mut self, op: Wave, operands: &[Value], ty: Type) -> Item {
        let ids: Vec<Id> = operands.iter().map(|&value| self.unsigned(value)).collect();
        let id = match op {
            Wave::LaneIndex | Wave::LaneCount => {
                let (id, signed) = self.builtin_input(if op == Wave::LaneIndex {
                    BuiltIn::SubgroupLocalInvocationId
                } else {
                    BuiltIn::SubgroupSize
                });
                return Item::Id(id, signed);
            }
            Wave::ReadFirst => {
                self.across_wave(Capability::GroupNonUniformBallot, Op::GroupNonUniformBroadcastFirst, ty, &ids)
            }
            Wave::ReadLane if self.is_literal(operands[1]) => {
                self.across_wave(Capability::GroupNonUniformBallot, Op::GroupNonUniformBroadcast, ty, &ids)
            }
            Wave::ReadLane => {
                self.across_wave(Capability::GroupNonUniformShuffle, Op::GroupNonUniformShuffle, ty, &ids)
            }
            Wave::Ballot => self.shared.fail("a wave of a Vulkan device may have more than 64 lanes"),
        };
        Item::Id(id, false)
    }

    pub fn wave(&mut self, op: WaveOp, operands: &[Value], ty: Type) -> Id {
        use Capability::*;
        let mut ids: Vec<Id> = operands.iter().map(|&value| self.unsigned(value)).collect();
        if matches!(op, WaveOp::QuadSwap(_) | WaveOp::QuadRead) {
            self.enable_quads();
        }
        let (capability, opcode) = match op {
            WaveOp::IsFirstLane => (GroupNonUniform, Op::GroupNonUniformElect),
            WaveOp::Any => (GroupNonUniformVote, Op::GroupNonUniformAny),
            WaveOp::All => (GroupNonUniformVote, Op::GroupNonUniformAll),
            WaveOp::AllEqual => (GroupNonUniformVote, Op::GroupNonUniformAllEqual),
            WaveOp::Ballot => return self.ballot(ids[0]),
            WaveOp::Count | WaveOp::PrefixCount => {
                let how = if op == WaveOp::Count { GroupOperation::Reduce } else { GroupOperation::ExclusiveScan };
                ids = vec![how as u32, self.ballot(ids[0])];
                (GroupNonUniformBallot, Op::GroupNonUniformBallotBitCount)
            }
            WaveOp::Reduce(binary) | WaveOp::Prefix(binary) | WaveOp::MaskedPrefix(binary) => {
                let (capability, how) = match op {
                    WaveOp::Reduce(_) => (GroupNonUniformArithmetic, GroupOperation::Reduce),
                    WaveOp::Prefix(_) => (GroupNonUniformArithmetic, GroupOperation::ExclusiveScan),
                    _ => (GroupNonUniformPartitionedEXT, GroupOperation::PartitionedExclusiveScanEXT),
                };
                ids.insert(0, how as u32);
                let Some(opcode) = combining(binary, ty.scalar() == Scalar::Bool) else {
                    return self.shared.fail(format!("a wave cannot combine its lanes by {binary:?}"));
                };
                (capability, opcode)
            }
            WaveOp::Match => {
                self.shared.require(GroupNonUniformPartitionedEXT);
                let ty = self.ty(ty);
                return self.emit(Op::GroupNonUniformPartitionEXT, ty, &ids);
            }
            WaveOp::QuadSwap(direction) => {
                ids.push(self.number(direction.into()));
                (GroupNonUniformQuad, Op::GroupNonUniformQuadSwap)
            }
            WaveOp::QuadRead if self.is_literal(operands[1]) => (GroupNonUniformQuad, Op::GroupNonUniformQuadBroadcast),
            // A broadcast's lane must be the same throughout the quad.
            WaveOp::QuadRead => {
                let ((lane, _), word, mask) =
                    (self.builtin_input(BuiltIn::SubgroupLocalInvocationId), self.ty(Type::I32), self.number(!3));
                let first = self.emit(Op::BitwiseAnd, word, &[lane, mask]);
                ids[1] = self.emit(Op::BitwiseOr, word, &[first, ids[1]]);
                (GroupNonUniformShuffle, Op::GroupNonUniformShuffle)
            }
        };
        self.across_wave(capability, opcode, ty, &ids)
    }

    /// Orders memory and, if `waits`, waits for the group. A stage without groups has nobody to wait for.
    pub fn barrier(&mut self, fence: Fence, waits: bool) {
        if waits && self.entry.stage == Stage::Hull {
            // These forms order the outputs of a patch.
            let (scope, semantics) = match self.shared.vulkan_memory_model {
                true => (Scope::Workgroup, MemorySemantics::OUTPUT_MEMORY | MemorySemantics::ACQUIRE_RELEASE),
                false => (Scope::Invocation, MemorySemantics::empty()),
            };
            let operands = [Scope::Workgroup as u32, scope as u32, semantics.bits()].map(|number| self.number(number));
            return self.code.put(Op::ControlBarrier, &operands);
        }
        let mut semantics = MemorySemantics::empty();
        semantics.set(MemorySemantics::WORKGROUP_MEMORY, self.has_groups() && (fence.local || !fence.global));
        semantics.set(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY, fence.global);
        if semantics.is_empty() {
            return;
        }
        let scope = self.number(if fence.global { self.shared.device_scope() } else { Scope::Workgroup } as u32);
        let semantics = self.number((semantics | MemorySemantics::ACQUIRE_RELEASE).bits());
        if waits && self.has_groups() {
            let group = self.number(Scope::Workgroup as u32);
            self.code.put(Op::ControlBarrier, &[group, scope, semantics]);
        } else {
            self.code.put(Op::MemoryBarrier, &[scope, semantics]);
        }
    }
}
