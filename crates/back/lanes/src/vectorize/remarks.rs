//! Records what became of each access and each construct.

use std::borrow::Cow;

use abreast_analysis::uniformity::Shape;
use abreast_ir::{self as ir, Choice, Instruction, Op};

use super::Gang;
use super::offsets::Offsets;
use super::window::Access;

impl Gang<'_> {
    /// How many loops are around the current instruction, those of callers included.
    pub(super) fn loop_depth(&self) -> u32 {
        self.outer_loops + self.flow.loop_depth()
    }

    /// Records a choice for the current instruction.
    pub(super) fn remark(&mut self, choice: Choice, reason: impl Into<Cow<'static, str>>) {
        self.shared.remarks.note_at_depth(choice, self.span, self.loop_depth(), reason);
    }

    pub(super) fn record_divergence(&mut self, construct: Instruction) {
        let divergence = || self.instance.uniformity.divergence(self.function, &self.facts.labels, construct);
        if let Some((choice, reason)) = self.shared.remarks.are_wanted().then(divergence).flatten() {
            let depth = self.loop_depth() + u32::from(choice == Choice::DivergentLoop);
            self.shared.remarks.note_at_depth(choice, self.span, depth, reason);
        }
    }

    /// Records whether an access has added to the `checks_before` it.
    pub(super) fn record_check(&mut self, access: Instruction, checks_before: usize) {
        if !self.shared.remarks.are_wanted() {
            return;
        }
        let offset = self.facts.ranges.offset(access).active;
        let (Op::Read(space, _) | Op::Write(space, _) | Op::Atomic(_, space)) = self.function.op(access) else {
            return;
        };
        let is_buffer = matches!(space, ir::Space::Global | ir::Space::Constant);
        let reason = match () {
            () if self.shared.checks.len() == checks_before => {
                return self.remark(Choice::NoCheck, "its offsets lie within its memory");
            }
            () if is_buffer && self.launch.global_size.is_none() => "this code serves buffers of any length".into(),
            () if offset.within(-1 << 30, 1 << 30) => {
                format!("its byte offset may be from {} to {}", offset.min, offset.max)
            }
            () => "nothing bounds its index".into(),
        };
        self.remark(Choice::Check, reason);
    }

    /// Records how the lanes of an access to a buffer or to local memory lie.
    pub(super) fn record_offsets(&mut self, access: &Access, offsets: Offsets) {
        if !self.shared.remarks.are_wanted() || self.plan.width == 1 {
            return;
        }
        let (apart, verb) = if access.write { (Choice::Scatter, "scatter") } else { (Choice::Gather, "gather") };
        match offsets {
            Offsets::Same(_) => self.remark(Choice::UniformAccess, "all lanes have one address"),
            Offsets::Strided(offsets) if [access.size, access.bytes()].map(i64::from).contains(&offsets.stride) => {
                self.remark(Choice::Contiguous, "its lanes follow each other in memory")
            }
            Offsets::Strided(offsets) => self
                .remark(Choice::Strided, format!("its lanes are {} bytes apart, and must be shuffled", offsets.stride)),
            Offsets::Indexed(offsets) => match self.tested_step(offsets, access.bytes()) {
                Some(step) => {
                    let stride = step * offsets.scale;
                    let rows = if self.may_span_rows(access, offsets) { ", in one row or two" } else { "" };
                    self.remark(
                        Choice::GuessedStride,
                        format!(
                            "lanes are probably {stride} bytes apart{rows}; a gang whose lanes are not must {verb}"
                        ),
                    )
                }
                None if self.small_table(access, offsets).is_some() => {
                    self.remark(Choice::Lookup, "the entries that its lanes can reach fit in a few registers")
                }
                None if offsets.likely.is_some() || self.emit.is_table(offsets.index) => {
                    self.remark(apart, "its lanes are too far apart to share a vector access")
                }
                None => self.remark(apart, "its lanes go to unrelated places"),
            },
        }
    }

    /// Records how the lanes of an access to private memory lie.
    pub(super) fn record_private(&mut self, access: &Access, offset: ir::Value) {
        let apart = if access.write { Choice::Scatter } else { Choice::Gather };
        match self.shape(offset) {
            Shape::Uniform => self.remark(Choice::Contiguous, "all lanes have one index into an array of their own"),
            _ => self
                .remark(apart, "lanes may have different indices into their own arrays; a gang that agrees needs none"),
        }
    }
}
