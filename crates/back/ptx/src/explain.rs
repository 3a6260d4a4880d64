//! Records what a plan and the warp's lanes mean for a program's speed.

use abreast_analysis::labels::Labels;
use abreast_analysis::loops::Loops;
use abreast_analysis::uniformity::{Lanes, LikelyStride, Shape, Uniformity};
use abreast_ir::{Choice, Function, Instruction, Op, Program, Region, Remarks, Space, Span};

use crate::WARP_SIZE;
use crate::plan::{Check, Plan};

/// The bytes that the card moves at a time. Lanes that are further apart each take a transfer of their own.
const SECTOR: i64 = 32;

/// Leaves a remark for each check, each access whose lanes are apart, and each branch or loop that splits a warp.
pub fn explain(program: &Program, plan: &Plan, remarks: &mut Remarks) {
    remarks.note(Choice::Width, Span::default(), format!("{WARP_SIZE} lanes, a warp"));
    if plan.shares_frames {
        remarks.note(Choice::SharedFrames, Span::default(), "it is indexed, and fits");
    }
    let mut checks = plan.checks.iter().copied();
    for function in &program.module.functions.items {
        let uniformity = Uniformity::of_function(function, &Lanes::along(0, WARP_SIZE));
        let (labels, loops) = (Labels::of(function), Loops::of(function));
        Explainer { function, uniformity, labels, loops, checks: &mut checks, remarks }.region(function.body, 0);
    }
}

struct Explainer<'a> {
    function: &'a Function,
    uniformity: Uniformity,
    labels: Labels,
    loops: Loops,
    /// Those of the accesses to come, in the order of the program.
    checks: &'a mut dyn Iterator<Item = Check>,
    remarks: &'a mut Remarks,
}

impl Explainer<'_> {
    fn region(&mut self, region: Region, depth: u32) {
        let function = self.function;
        for &instruction in &function.regions[region].instructions {
            let op = function.op(instruction);
            let inner_depth = depth + u32::from(matches!(op, Op::Loop(..)));
            let choices = match op {
                Op::Read(space, _) | Op::Write(space, _) | Op::Atomic(_, space) => {
                    [self.spread(instruction, space), self.check()]
                }
                _ => [self.uniformity.divergence(function, &self.labels, instruction), None],
            };
            for (choice, reason) in choices.into_iter().flatten() {
                self.remarks.note_at_depth(choice, function.instructions[instruction].span, inner_depth, reason);
            }
            function.children(instruction).for_each(|child| self.region(child, inner_depth));
        }
    }

    fn check(&mut self) -> Option<(Choice, &'static str)> {
        Some(match self.checks.next()? {
            Check::None => (Choice::NoCheck, "its offsets lie within its memory"),
            _ => (Choice::Check, "its offsets are not known to lie within its memory"),
        })
    }

    /// How a warp's lanes lie in a buffer.
    fn spread(&self, access: Instruction, space: Space) -> Option<(Choice, &'static str)> {
        let (function, shapes) = (self.function, &self.uniformity.shapes);
        let offset = function.operands(access)[1];
        let apart = if let Op::Read(..) = function.op(access) { Choice::Gather } else { Choice::Scatter };
        Some(match LikelyStride::of(function, &self.loops, shapes, offset) {
            _ if matches!(space, Space::Private | Space::Local) => return None,
            _ if shapes[offset] == Shape::Uniform => (Choice::UniformAccess, "all lanes have one address"),
            Some(LikelyStride { stride, .. }) if stride.abs() < SECTOR => {
                (Choice::Contiguous, "its lanes share transfers")
            }
            Some(_) => (Choice::Strided, "its lanes are evenly spaced, but too far apart to share a transfer"),
            None => (apart, "its lanes go to unrelated places, each with a transfer of its own"),
        })
    }
}
