//! Keeps a warp together in control flow that holds wave operations.
//!
//! The hardware does not promise to bring lanes together again. So every lane of the warp enters each construct that
//! holds a wave operation, and takes part in it. A lane that is not active has in `%awaited` the ticket of the label
//! where it becomes so again; an active one has zero. It skips the *segmentes* of other instructions, which branch as
//! usual.
//!
//! `ptxas` 12.9 and 13.0 invert a vote on `x == 1` or `x != 1` if `x` is 0 on one path and 1 on another. So every vote
//! here tests `%awaited`, which starts as a number that `ptxas` cannot see, and is never 1.

use abreast_ir::{Function, Id, Instruction, Op, Region, Wave};
use rustc_hash::FxHashSet;

use crate::Unit;
use crate::function::Emitter;
use crate::parameters::Slot;
use crate::waves::ALL_LANES;
use crate::writer::{Class, Label, Operand, emit, value, word};

/// The instructions of a function that a whole warp takes together.
pub fn find(function: &Function, unit: &Unit) -> FxHashSet<Instruction> {
    fn visit(function: &Function, region: Region, unit: &Unit, found: &mut FxHashSet<Instruction>) {
        for &instruction in &function.regions[region].instructions {
            let before = found.len();
            function.children(instruction).for_each(|child| visit(function, child, unit, found));
            let together = match function.op(instruction) {
                Op::Wave(op) => !matches!(op, Wave::LaneIndex | Wave::LaneCount),
                // Lanes that have returned stay with their warp, so a barrier would wait for them.
                Op::Barrier(_) => true,
                Op::Call(callee) => unit.needs[callee.index()].waves,
                _ => found.len() > before,
            };
            found.extend(together.then_some(instruction));
        }
    }
    let mut found = FxHashSet::default();
    if unit.summary.waves {
        visit(function, function.body, unit, &mut found);
    }
    found
}

/// What `%awaited` holds in the lanes that await a label.
pub fn ticket(label: Label) -> Operand {
    word(label.0 + 2)
}

/// Instructions that only the active lanes run.
#[derive(Clone, Copy)]
pub struct Segment {
    pub end: Label,
    /// The number of landings outside it. A jump to one of those awaits it.
    pub landings: usize,
}

impl Emitter<'_, '_> {
    pub fn lockstep_body(&mut self) {
        if self.is_entry {
            let zero = self.slot(Slot::Zero, Class::Word);
            emit!(self.out, "mov.b32 %awaited, {zero}");
        } else {
            // The caller's tickets mean nothing here.
            let active = self.is_active();
            emit!(self.out, "@!{active} mov.b32 %awaited, {}", word(u32::MAX));
        }
        self.lockstep_region(self.function.body);
    }

    pub fn is_active(&mut self) -> Operand {
        let awaited = self.out.fetch(Class::Word, "mov", format_args!("%awaited"));
        value!(self.out, Predicate, "setp.eq.b32", awaited, word(0))
    }

    fn any_is_active(&mut self) -> Operand {
        value!(self.out, Predicate, "vote.sync.any.pred", self.is_active(), ALL_LANES)
    }

    /// Makes active the lanes that await a label.
    fn resume(&mut self, label: Label) {
        let awaited = self.out.fetch(Class::Word, "mov", format_args!("%awaited"));
        let arrives = value!(self.out, Predicate, "setp.eq.b32", awaited, ticket(label));
        emit!(self.out, "@{arrives} mov.b32 %awaited, 0");
    }

    fn segment<T>(&mut self, write: impl FnOnce(&mut Self, Label) -> T) -> T {
        let (active, end) = (self.is_active(), self.out.label());
        emit!(self.out, "@!{active} bra {end}");
        self.segment = Some(Segment { end, landings: self.landings.len() });
        let written = write(self, end);
        self.segment = None;
        self.out.place(end);
        // Without this, `ptxas` threads a jump past the next test of `%awaited`, and then votes on a divided warp.
        emit!(self.out, "bar.warp.sync {ALL_LANES}");
        written
    }

    fn lockstep_region(&mut self, region: Region) {
        let function = self.function;
        let mut rest = &function.regions[region].instructions[..];
        while let Some(&first) = rest.first() {
            let length = rest.iter().take_while(|instruction| !self.lockstep.contains(instruction)).count();
            match function.op(first) {
                _ if length > 0 => self.segment(|this, _| this.instructions(&rest[..length])),
                op if op.is_construct() => self.lockstep_construct(first),
                _ => self.lockstep_instruction(first),
            }
            rest = &rest[length.max(1)..];
        }
    }

    #[inline(never)]
    fn lockstep_instruction(&mut self, instruction: Instruction) {
        if let Op::Barrier(_) = self.function.op(instruction) {
            let any = self.any_is_active();
            return emit!(self.out, "@{any} bar.sync 0");
        }
        self.instruction(instruction);
        // A lane that has left a loop keeps the results of its last iteration.
        let active = self.is_active();
        for &result in self.function.results(instruction) {
            let fresh = self.values[result];
            self.values[result] = self.out.register(fresh.class());
            emit!(self.out, "@{active} mov.{} {}, {fresh}", fresh.class().name(), self.values[result]);
        }
    }

    fn lockstep_construct(&mut self, construct: Instruction) {
        let function = self.function;
        let end = self.enter(construct);
        if let Op::Loop(region, _) = function.op(construct) {
            let (parameters, head) = (self.define(&function.regions[region].parameters), self.out.label());
            self.segment(|this, _| this.pass(&parameters, function.operands(construct)));
            self.out.place(head);
            let iteration = self.open(parameters);
            self.lockstep_region(region);
            self.land();
            self.resume(iteration);
            let any = self.any_is_active();
            emit!(self.out, "@{any} bra {head}");
        } else {
            for (arm, label) in function.children(construct).zip(self.choose_arms(construct)) {
                self.resume(label);
                let (any, skip) = (self.any_is_active(), self.out.label());
                emit!(self.out, "@!{any} bra {skip}");
                self.lockstep_region(arm);
                self.out.place(skip);
            }
        }
        self.land();
        self.resume(end);
    }

    /// Has each active lane await the label of its arm, and returns those labels.
    #[inline(never)]
    fn choose_arms(&mut self, construct: Instruction) -> Vec<Label> {
        let (function, operands) = (self.function, self.function.operands(construct));
        match function.op(construct) {
            Op::If(..) => self.segment(|this, _| {
                let ([then, otherwise], condition) = ([(); 2].map(|()| this.out.label()), this.operand(operands[0]));
                emit!(this.out, "selp.b32 %awaited, {}, {}, {condition}", ticket(then), ticket(otherwise));
                vec![then, otherwise]
            }),
            Op::Switch(switch) => self.segment(|this, end| {
                let labels = this.out.dispatch(this.operand(operands[0]), &function.switches[switch]);
                for &label in &labels {
                    this.out.place(label);
                    emit!(this.out, "mov.b32 %awaited, {}", ticket(label));
                    emit!(this.out, "bra {end}");
                }
                labels
            }),
            _ => vec![self.out.label()],
        }
    }
}
