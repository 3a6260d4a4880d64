//! Guesses which values differ between work-items that run together. A wrong guess costs only speed.

use abreast_ir::{Function, Id, Op, Region, Space, Value, WorkItem};

/// Each walk follows values round a loop once more.
const WALK_LIMIT: usize = 4;

/// For each value, whether it may differ.
pub fn find(function: &Function) -> Vec<bool> {
    let (varies, depths) = (vec![false; function.value_count()], vec![0; function.instructions.len()]);
    let mut finder = Finder { function, varies, depths, is_settled: false };
    finder.mark(function.parameters());
    for _ in 0..WALK_LIMIT {
        finder.is_settled = true;
        finder.region(function.body, 1, 0);
        if finder.is_settled {
            break;
        }
    }
    finder.varies
}

struct Finder<'a> {
    function: &'a Function,
    varies: Vec<bool>,
    /// How deep each construct lies.
    depths: Vec<u32>,
    /// Whether this walk has found nothing new about a loop's parameter.
    is_settled: bool,
}

impl Finder<'_> {
    fn mark(&mut self, values: &[Value]) {
        values.iter().for_each(|value| self.varies[value.index()] = true);
    }

    /// Passes values on, by a jump that some lanes may make without the others. Tells whether that is news.
    fn pass(&mut self, values: &[Value], receivers: &[Value], is_split: bool) -> bool {
        let mut is_news = false;
        for (from, to) in values.iter().zip(receivers) {
            if is_split || self.varies[from.index()] {
                is_news |= !std::mem::replace(&mut self.varies[to.index()], true);
            }
        }
        is_news
    }

    /// `split` is the depth of the innermost branch around the region on which lanes may disagree.
    fn region(&mut self, region: Region, depth: u32, split: u32) {
        let function = self.function;
        for &instruction in &function.regions[region].instructions {
            let (op, operands) = (function.op(instruction), function.operands(instruction));
            let has_varying_operand = operands.iter().any(|operand| self.varies[operand.index()]);
            self.depths[instruction.index()] = depth;
            match op {
                Op::Loop(body, _) => {
                    self.pass(operands, &function.regions[body].parameters, false);
                    self.region(body, depth + 1, split);
                }
                _ if op.is_construct() => {
                    let split = if has_varying_operand { depth } else { split };
                    function.children(instruction).for_each(|arm| self.region(arm, depth + 1, split));
                }
                Op::Break(label) => {
                    _ = self.pass(operands, function.results(label), split >= self.depths[label.index()])
                }
                Op::Continue(label) => {
                    for body in function.children(label) {
                        let is_split = split >= self.depths[label.index()];
                        self.is_settled &= !self.pass(operands, &function.regions[body].parameters, is_split);
                    }
                }
                Op::WorkItem(WorkItem::GlobalId | WorkItem::LocalId, _)
                | Op::Read(Space::Private, _)
                | Op::Atomic(..)
                | Op::Wave(_)
                | Op::Call(_) => self.mark(function.results(instruction)),
                _ if has_varying_operand => self.mark(function.results(instruction)),
                _ => {}
            }
        }
    }
}
