//! Gives the threads of a group the quads that they have in Direct3D: 2×2 squares, or runs of four in a single row.
//!
//! An execution mode does that. Where its extension cannot be used, threads are renumbered instead, so that four lanes
//! in a row are a square. That serves reads across a quad, but not derivatives.

use abreast_ir::shader::{BuiltIn, ExecutionMode, Extent, Stage};
use abreast_ir::{Scalar, Type};
use spirv::Op;

use super::entry::Body;
use crate::writer::Id;

/// The two extensions for the modes, which differ only in name.
pub const KHRONOS: &str = "SPV_KHR_compute_shader_derivatives";
pub const NVIDIA: &str = "SPV_NV_compute_shader_derivatives";

const IDS: Type = Type::Vector(Scalar::I32, 3);

impl Body<'_, '_> {
    /// Whether the stage has derivatives. A compute shader gets them if its groups divide into quads.
    pub fn enable_derivatives(&mut self) -> bool {
        if !self.has_groups() {
            return self.entry.stage == Stage::Pixel;
        }
        let modes = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
        match self.local_size() {
            _ if self.modes.iter().any(|mode| modes.contains(&mode.0)) => {}
            [x, y, _] if x % 2 == 0 && y % 2 == 0 => self.mode(modes[0], &[]),
            [x, 1, 1] if x % 4 == 0 => self.mode(modes[1], &[]),
            _ => return false,
        }
        true
    }

    /// Prepares for a read across a quad.
    pub fn enable_quads(&mut self) {
        if !self.avoids_quad_modes() {
            self.enable_derivatives();
        }
    }

    fn avoids_quad_modes(&self) -> bool {
        let shared = &self.shared;
        let is_fixed = self.entry.local_size.iter().flatten().all(|extent| matches!(extent, Extent::Fixed(_)));
        let is_unwanted = shared.options.renumbers_quads || !(shared.allows(KHRONOS) || shared.allows(NVIDIA));
        is_unwanted && is_fixed && !shared.survey.derivatives
    }

    /// Whether the source sees other numbers in a built-in variable than the device gives.
    pub fn is_renumbered(&self, builtin: BuiltIn) -> bool {
        matches!(builtin, BuiltIn::LocalInvocationId | BuiltIn::GlobalInvocationId | BuiltIn::LocalInvocationIndex)
            && self.shared.survey.quad_reads
            && self.avoids_quad_modes()
            && self.local_size()[..2].iter().all(|extent| extent % 2 == 0)
    }

    /// What the source sees in such a variable, or in that component of it, when the device gives `given`.
    pub fn renumber(&mut self, builtin: BuiltIn, given: Id, component: Option<Id>) -> Id {
        let word = Type::I32;
        let width = u64::from(self.local_size()[0]);
        let (index, _) = self.builtin_input(BuiltIn::LocalInvocationIndex);
        // Within two rows, a lane's lowest bit is that of x, the next that of y, and the rest count the squares.
        let place = self.apply_with(Op::UMod, word, index, 2 * width);
        let half = self.apply_with(Op::ShiftRightLogical, word, place, 1);
        let left = self.apply_with(Op::BitwiseAnd, word, half, 0xffff_fffe);
        let right = self.apply_with(Op::BitwiseAnd, word, place, 1);
        let new = [self.apply(Op::BitwiseOr, word, &[left, right]), self.apply_with(Op::BitwiseAnd, word, half, 1)];
        let old = [Op::UMod, Op::UDiv].map(|op| self.apply_with(op, word, place, width));
        let [across, down] = [0, 1].map(|axis| self.apply(Op::ISub, word, &[new[axis], old[axis]]));
        if builtin == BuiltIn::LocalInvocationIndex {
            let rows = self.apply_with(Op::IMul, word, down, width);
            let step = self.apply(Op::IAdd, word, &[rows, across]);
            return self.apply(Op::IAdd, word, &[given, step]);
        }
        let zero = self.number(0);
        let steps = self.compose(IDS, &[across, down, zero]);
        let Some(component) = component else { return self.apply(Op::IAdd, IDS, &[given, steps]) };
        let step = self.apply(Op::VectorExtractDynamic, word, &[steps, component]);
        self.apply(Op::IAdd, word, &[given, step])
    }
}
