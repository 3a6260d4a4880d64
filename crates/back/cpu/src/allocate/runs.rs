//! Operands that must be in consecutive vector registers.

use rustc_hash::FxHashMap;

use super::{Allocator, Location, Resident};
use crate::machine::{Class, Function, Operand, Role, members};

/// The longest run that an instruction has.
const LONGEST: usize = 4;

/// How many runs are wished for in turn, so that the parts of a vector, which are made together, each have their own.
const WISHED_RUNS: usize = 4;

/// For each input of a run, the register that would save a move. They are the last, which other values take last.
pub(super) fn wishes(function: &Function) -> FxHashMap<usize, u8> {
    let runs = function.operands.split(|operand| operand.role != Role::RunUse).flat_map(|run| run.chunks(LONGEST));
    let starts = (1..=WISHED_RUNS).map(|number| (32 - LONGEST * number) as u8).cycle();
    let placed = runs.zip(starts).flat_map(|(run, start)| run.iter().zip(start..));
    placed.map(|(operand, register)| (operand.value.index(), register)).collect()
}

impl Allocator<'_> {
    fn is_in_place(&self, operand: &Operand, register: u8) -> bool {
        self.registers[operand.value.index()] == Some(register)
    }

    /// Locks the registers that take the fewest moves for the run that an instruction's operands start with. The first
    /// operand is the function's `first`.
    pub(super) fn place_run(&mut self, operands: &[Operand], first: usize) {
        let run = &operands[..operands.partition_point(|operand| operand.role.is_in_run())];
        let file = *self.file(Class::Vector);
        let set = |start: u8| ((1 << run.len()) - 1) << start;
        let cost = |start: &u8| {
            let missing = run.iter().zip(*start..).filter(|&(operand, register)| !self.is_in_place(operand, register));
            let missing: u32 = missing.map(|(_, register)| 1 << register).sum();
            // A register that a loop has claimed may cost a move at the end of the iteration.
            (missing.count_ones() + (missing & file.taken).count_ones(), (missing & file.claimed).count_ones())
        };
        let starts = (0..=32 - run.len() as u8).rev().filter(|&start| file.all & set(start) == set(start));
        let start = starts.min_by_key(cost).expect("there are more registers than a run needs");
        self.file(Class::Vector).locked |= set(start);

        for register in members(file.taken & set(start)) {
            if !self.is_in_place(&run[usize::from(register - start)], register) {
                self.displace(self.resident(Class::Vector, register));
            }
        }
        for (position, operand) in run.iter().enumerate() {
            let place = Location::Register(start + position as u8);
            if operand.role == Role::RunUse {
                let from = self.location(operand.value);
                self.copy(Class::Vector, place, from);
            }
            self.locations[first + position] = place;
        }
    }

    /// Moves a value to a free register, or else to its slot.
    fn displace(&mut self, resident: Resident) {
        let file = *self.file(Class::Vector);
        let Some(other) = self.pick(resident.value, file.all & !file.taken & !file.locked) else {
            return self.evict(resident);
        };
        self.copy(Class::Vector, Location::Register(other), Location::Register(resident.register));
        self.release(resident.value);
        self.settle(Resident { register: other, ..resident });
    }
}
