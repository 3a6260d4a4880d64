//! Numbers the places that jumps go to, and records where the jumps are.
//!
//! Each construct has a label for its end, a loop has a second for its next iteration, and the function has one for its
//! return. A loop's iteration counts as nested inside its end.

use abreast_ir::{Function, IdVec, Instruction, Op, Region, ids};

ids! {
    /// A place that jumps go to.
    Label,
}

/// Where a label is, and what goes to it.
#[derive(Clone, Default)]
pub struct LabelData {
    /// How many labels enclose it.
    pub depth: u32,
    /// The numbers of the jumps to it, counted in program order.
    pub jumps: Vec<u32>,
    /// The numbers of all jumps inside it.
    pub inside: std::ops::Range<u32>,
    /// Whether some jump to it is in a loop that it encloses, so that it may be taken at different times.
    pub repeated: bool,
    /// Whether some jump inside it goes further out.
    pub escaped: bool,
}

/// The labels of one function.
pub struct Labels {
    /// Each label, after those that enclose it.
    pub data: IdVec<Label, LabelData>,
    of: IdVec<Instruction, Label>,
}

impl Labels {
    /// The label of the function's return.
    pub const RETURN: Label = Label(0);

    /// Looks through a function.
    pub fn of(function: &Function) -> Self {
        let of = IdVec::filled(Self::RETURN, function.instructions.len());
        let mut walk = Walk { function, labels: Self { data: IdVec::default(), of }, jumps: 0 };
        walk.label(0, |walk| walk.region(function.body, 0, 0));
        walk.labels
    }

    /// The label of a construct's end.
    pub fn end(&self, construct: Instruction) -> Label {
        self.of[construct]
    }

    /// The label of a loop's next iteration.
    pub fn iteration(&self, construct: Instruction) -> Label {
        Label(self.of[construct].0 + 1)
    }

    /// The label that a terminator goes to.
    pub fn target(&self, op: Op) -> Option<Label> {
        match op {
            Op::Break(construct) => Some(self.end(construct)),
            Op::Continue(construct) => Some(self.iteration(construct)),
            Op::Return => Some(Self::RETURN),
            _ => None,
        }
    }

    /// Whether a jump inside `within` goes to `label`.
    pub fn is_targeted_within(&self, label: Label, within: Label) -> bool {
        let (jumps, inside) = (&self.data[label].jumps, &self.data[within].inside);
        jumps.get(jumps.partition_point(|&jump| jump < inside.start)).is_some_and(|jump| inside.contains(jump))
    }
}

struct Walk<'a> {
    function: &'a Function,
    labels: Labels,
    jumps: u32,
}

/// Each step of the walk returns the least depth that the jumps under it go to.
impl Walk<'_> {
    fn label(&mut self, depth: u32, contents: impl FnOnce(&mut Self) -> u32) -> u32 {
        let (label, first) = (self.labels.data.push(LabelData { depth, ..LabelData::default() }), self.jumps);
        let outermost = contents(self);
        self.labels.data[label].inside = first..self.jumps;
        self.labels.data[label].escaped = outermost < depth;
        outermost
    }

    fn region(&mut self, region: Region, depth: u32, iteration_depth: u32) -> u32 {
        let function = self.function;
        let mut outermost = u32::MAX;
        for &instruction in &function.regions[region].instructions {
            let op = function.op(instruction);
            if let Some(label) = self.labels.target(op) {
                let label = &mut self.labels.data[label];
                label.jumps.push(self.jumps);
                label.repeated |= label.depth < iteration_depth;
                self.jumps += 1;
                outermost = outermost.min(label.depth);
            } else if op.is_construct() {
                self.labels.of[instruction] = self.labels.data.next_id();
                outermost = outermost.min(self.label(depth + 1, |walk| {
                    match op {
                        Op::Loop(body, _) => walk.label(depth + 2, |walk| walk.region(body, depth + 2, depth + 2)),
                        _ => (function.children(instruction))
                            .fold(u32::MAX, |least, child| least.min(walk.region(child, depth + 1, iteration_depth))),
                    }
                }));
            }
        }
        outermost
    }
}
