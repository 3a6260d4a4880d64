//! Wave operations, on lanes that converge as the program's structure says.
//!
//! The hardware does not promise to bring lanes together again, so `%active` tracks the lanes that the IR calls active,
//! and every operation names them. A branch divides the mask. Where lanes join again they *meet*: they vote on
//! `%bound`, the landing that each is on its way to. Narrow waves share their warp's mask, and take their part of
//! each result.

use abreast_ir::{Function, Id, Instruction, Op, Region, Scalar, Value, Wave};
use rustc_hash::FxHashMap;

use crate::WARP_SIZE;
use crate::function::{Emitter, Needs};
use crate::writer::{Class, Operand, emit, value, word};

/// Where a construct must know its active lanes.
#[derive(Clone, Copy, Default)]
pub struct Meeting {
    /// In its regions, or in each turn.
    pub inside: bool,
    /// After it.
    pub at_end: bool,
}

/// The meetings of a function.
#[derive(Default)]
pub struct Convergence {
    meetings: FxHashMap<Instruction, Meeting>,
    has_waves: bool,
}

impl Convergence {
    pub fn of(function: &Function, callees: &[Needs]) -> Self {
        let uses_lanes = |instruction| match function.op(instruction) {
            Op::Wave(op) => !matches!(op, Wave::LaneIndex | Wave::LaneCount),
            Op::Call(callee) => callees[callee.index()].waves,
            _ => false,
        };
        let mut convergence = Self::default();
        function.walk(function.body, &mut |instruction| convergence.has_waves |= uses_lanes(instruction));
        if convergence.has_waves {
            convergence.find_uses(function, function.body, &uses_lanes);
            convergence.find_meetings(function, function.body);
        }
        convergence
    }

    pub fn has_waves(&self) -> bool {
        self.has_waves
    }

    pub fn at(&self, construct: Instruction) -> Meeting {
        self.meetings.get(&construct).copied().unwrap_or_default()
    }

    /// Marks the instructions that use the active lanes or hold one that does.
    fn find_uses(&mut self, function: &Function, region: Region, uses_lanes: &dyn Fn(Instruction) -> bool) -> bool {
        let mut any = false;
        for &instruction in &function.regions[region].instructions {
            let children = function.children(instruction);
            if children
                .fold(uses_lanes(instruction), |inside, child| self.find_uses(function, child, uses_lanes) | inside)
            {
                self.meetings.insert(instruction, Meeting { inside: true, at_end: false });
                any = true;
            }
        }
        any
    }

    /// Lanes meet after each construct that a use follows in its region. A use further on has a meeting of its own,
    /// after a construct further out or at the start of a turn.
    fn find_meetings(&mut self, function: &Function, region: Region) {
        let mut use_follows = false;
        for &instruction in function.regions[region].instructions.iter().rev() {
            let inside = self.at(instruction).inside;
            if function.op(instruction).is_construct() {
                self.meetings.insert(instruction, Meeting { inside, at_end: use_follows });
                function.children(instruction).for_each(|child| self.find_meetings(function, child));
            }
            use_follows |= inside;
        }
    }
}

impl Emitter<'_, '_> {
    fn wave_size(&self) -> u32 {
        self.unit.program.module.kernels[0].wave_size.unwrap_or(WARP_SIZE)
    }

    /// The lane's number in its warp, with only these bits.
    fn lane_bits(&mut self, bits: u32) -> Operand {
        let lane = self.out.fetch(Class::Word, "mov", format_args!("%laneid"));
        value!(self.out, Word, "and.b32", lane, word(bits))
    }

    fn first_lane_of_wave(&mut self) -> Operand {
        self.lane_bits(WARP_SIZE - self.wave_size())
    }

    /// The bits of a warp's mask that belong to this lane's wave, from bit 0.
    fn own_wave(&mut self, mask: Operand) -> Operand {
        let lowered = value!(self.out, Word, "shr.u32", mask, self.first_lane_of_wave());
        value!(self.out, Word, "and.b32", lowered, word(u32::MAX >> (WARP_SIZE - self.wave_size())))
    }

    pub fn start_waves(&mut self) {
        if self.needs.waves {
            emit!(self.out, ".reg .b32 %bound");
        }
        if self.needs.waves && self.is_entry {
            // The vote leaves out lanes past the end of the group.
            let present = self.ballot(Operand::Constant(Scalar::Bool, 1), word(u32::MAX));
            emit!(self.out, "mov.b32 %active, {present}");
        }
    }

    pub fn active(&mut self) -> Operand {
        self.out.fetch(Class::Word, "mov", format_args!("%active"))
    }

    /// Those of some lanes in which a condition holds. A vote also counts other lanes that take it at the same time.
    pub fn ballot(&mut self, condition: Operand, lanes: Operand) -> Operand {
        let votes = value!(self.out, Word, "vote.sync.ballot.b32", condition, lanes);
        value!(self.out, Word, "and.b32", votes, lanes)
    }

    /// Leaves active the lanes that agree on a condition.
    pub fn divide_lanes(&mut self, condition: Operand) {
        let active = self.active();
        let taken = self.ballot(condition, active);
        let others = value!(self.out, Word, "xor.b32", active, taken);
        emit!(self.out, "selp.b32 %active, {taken}, {others}, {condition}");
    }

    pub fn wave(&mut self, op: Wave, operands: &[Value], ty: Scalar) -> Operand {
        let lane = match op {
            Wave::LaneIndex => return self.lane_bits(self.wave_size() - 1),
            Wave::LaneCount => return word(self.wave_size()),
            Wave::Ballot => {
                let active = self.active();
                let votes = self.ballot(self.operand(operands[0]), active);
                let votes = self.own_wave(votes);
                return value!(self.out, Long, "cvt.u64.u32", votes);
            }
            Wave::ReadFirst => {
                let active = self.active();
                let reversed = value!(self.out, Word, "brev.b32", self.own_wave(active));
                let first = value!(self.out, Word, "clz.b32", reversed);
                value!(self.out, Word, "or.b32", first, self.first_lane_of_wave())
            }
            Wave::ReadLane => {
                let lane = value!(self.out, Word, "and.b32", self.operand(operands[1]), word(self.wave_size() - 1));
                value!(self.out, Word, "or.b32", lane, self.first_lane_of_wave())
            }
        };
        let (number, active) = (self.out.numeric(self.operand(operands[0])), self.active());
        let shuffle = |this: &mut Self, from| {
            value!(this.out, Word, "shfl.sync.idx.b32", from, lane, word(WARP_SIZE - 1), active)
        };
        if number.class() == Class::Long {
            let words = self.out.split(number).map(|half| shuffle(self, half));
            return self.out.join(words);
        }
        let shuffled = shuffle(self, number);
        self.out.restore(shuffled, ty)
    }
}
