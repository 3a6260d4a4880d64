//! What a program observes and touches, so that a runtime specialises and copies no more than it must.

use abreast_ir::{Function, Instruction, Op, Origin, Program, Property, Scalar, Space, WorkItem};

/// What a [`Program`] may do. An access to a buffer that is not known counts for every one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Whether it has a barrier.
    pub barriers: bool,
    /// Whether it accesses local memory.
    pub local_memory: bool,
    /// Whether it has a wave operation.
    pub waves: bool,
    /// Whether it has an atomic operation.
    pub atomics: bool,
    /// Whether it writes to the print buffer.
    pub prints: bool,
    /// For each origin, whether it is read.
    pub read: Vec<bool>,
    /// For each origin, whether it is written, atomically or not.
    pub written: Vec<bool>,
    /// The properties that it asks of constant origins, in order.
    pub described: Vec<(u32, Property)>,
    /// The scalars that it takes from the argument block, by their place, in order.
    pub arguments: Vec<(u32, Scalar)>,
    /// For each [`WorkItem`], a bit for each dimension.
    questions: [u8; 9],
    /// Whether an origin that is not a constant is read, and whether one is written.
    unknown: [bool; 2],
}

impl Summary {
    /// Looks through a program.
    pub fn of(program: &Program) -> Self {
        let untouched = vec![false; program.origin_count as usize];
        let mut summary = Self { read: untouched.clone(), written: untouched, ..Self::default() };
        for function in &program.module.functions.items {
            function.walk(function.body, &mut |instruction| summary.note(function, instruction));
        }
        for (flags, unknown) in [&mut summary.read, &mut summary.written].into_iter().zip(summary.unknown) {
            flags.iter_mut().for_each(|flag| *flag |= unknown);
        }
        summary.prints = summary.written[Origin::PRINT as usize] && !program.module.formats.is_empty();
        summary.described.sort_unstable_by_key(|&(origin, property)| (origin, property as u8));
        summary.described.dedup();
        summary.arguments.sort_unstable();
        summary.arguments.dedup();
        summary
    }

    /// The dimensions in which it asks a question: bit 0 for x, and so on.
    pub fn asks(&self, question: WorkItem) -> u8 {
        self.questions[question as usize]
    }

    /// Whether it can tell how its work-items are divided into groups.
    pub fn observes_groups(&self) -> bool {
        let questions = [WorkItem::LocalId, WorkItem::LocalSize, WorkItem::GroupId, WorkItem::GroupCount];
        self.barriers || self.local_memory || self.waves || questions.iter().any(|&question| self.asks(question) != 0)
    }

    fn note(&mut self, function: &Function, instruction: Instruction) {
        let op = function.op(instruction);
        let origin = || function.as_buffer(function.operands(instruction)[0]);
        self.atomics |= matches!(op, Op::Atomic(..));
        match op {
            Op::Barrier(_) => self.barriers = true,
            Op::Wave(_) => self.waves = true,
            Op::WorkItem(question, dimension) => self.questions[question as usize] |= 1 << dimension,
            Op::Argument(place) => self.arguments.push((place, function.ty(function.result(instruction)).scalar())),
            Op::Describe(property) => self.described.extend(origin().map(|origin| (origin, property))),
            Op::Read(space, _) | Op::Write(space, _) | Op::Atomic(_, space) => {
                self.local_memory |= space == Space::Local;
                let uses =
                    [(&mut self.read, !matches!(op, Op::Write(..))), (&mut self.written, !matches!(op, Op::Read(..)))];
                let is_variable = function.is_extent(function.operands(instruction)[0]);
                let origin = if is_variable { Some(Origin::CONSTANTS) } else { origin() };
                let has_origin = matches!(space, Space::Global | Space::Constant);
                for ((flags, used), unknown) in uses.into_iter().zip(&mut self.unknown) {
                    *origin.map_or(unknown, |origin| &mut flags[origin as usize]) |= used && has_origin;
                }
            }
            _ => {}
        }
    }
}
