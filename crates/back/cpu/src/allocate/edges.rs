//! Where values are at the start of each block, and the moves that take them there.

use rustc_hash::FxHashMap;

use super::{Allocator, Location, Resident};
use crate::machine::{Class, Kind, RegisterSets, VReg, members};

/// Outside a loop, a parameter whose argument is spilled gets a register only if more than this many are free.
const KEPT_FREE: u32 = 2;

/// The registers of each class that a list of residents takes.
fn taken(residents: &[Resident]) -> RegisterSets {
    let mut taken = [0; 3];
    residents.iter().for_each(|resident| taken[resident.value.class() as usize] |= 1 << resident.register);
    taken
}

impl Allocator<'_> {
    pub(super) fn enter(&mut self, block: usize) {
        self.residents().into_iter().for_each(|resident| self.release(resident.value));
        let is_loop = self.lifetimes.loops.contains_key(&block);
        let entry = if is_loop { self.entries[block].clone() } else { self.entries[block].take() };
        for resident in entry.into_iter().flatten() {
            if self.end(resident.value) >= self.function.blocks[block].start() {
                self.settle(resident);
            }
        }
    }

    pub(super) fn leave(&mut self, number: usize) {
        let (function, residents) = (self.function, self.residents());
        let block = &function.blocks[number];
        if !matches!(function.instructions[block.instructions.end - 1].kind, Kind::Jump) {
            return block.successors.iter().for_each(|&successor| self.entries[successor] = Some(residents.clone()));
        }
        let target = block.successors[0];
        let start = function.blocks[target].start();
        let parameters = function.blocks[target].parameters.iter().copied();
        let passed: Vec<(VReg, VReg)> = parameters.zip(block.arguments.iter().copied()).collect();
        let lives_on = |value: VReg| self.lifetimes.values[value.index()].start < start && self.end(value) >= start;
        let staying: Vec<Resident> = residents.into_iter().filter(|resident| lives_on(resident.value)).collect();
        let entry = self.entries[target].take().unwrap_or_else(|| self.choose_entry(target, &staying, &passed));

        for &resident in &staying {
            if entry.iter().find(|expected| expected.value == resident.value).is_none_or(|expected| expected.saved) {
                self.save(resident);
            }
        }
        let mut moves: [Vec<(Location, Location)>; 3] = Default::default();
        for expected in &entry {
            if self.lifetimes.values[expected.value.index()].start == start {
                continue;
            }
            let from = self.location(expected.value);
            moves[expected.value.class() as usize].push((Location::Register(expected.register), from));
        }
        for &(parameter, argument) in &passed {
            let to = self.arrivals[parameter.index()].map_or_else(|| self.slot(parameter), Location::Register);
            moves[parameter.class() as usize].push((to, self.location(argument)));
        }
        Class::ALL.into_iter().zip(moves).for_each(|(class, moves)| self.exchange(class, moves));
        self.entries[target] = Some(entry);
    }

    /// Decides which values are in which registers at the start of a block.
    fn choose_entry(&mut self, block: usize, staying: &[Resident], passed: &[(VReg, VReg)]) -> Vec<Resident> {
        let mut entry = staying.to_vec();
        let mut waiting: Vec<(VReg, VReg)> = passed.to_vec();
        let header = self.lifetimes.loops.get(&block);
        if let Some(header) = header {
            // The registers that the loop does not need go to what it uses most, and then to what is there already.
            let mut room =
                [0, 1, 2].map(|class| self.files[class].all.count_ones().saturating_sub(header.pressure[class]));
            let others =
                staying.iter().map(|resident| resident.value).filter(|value| !header.invariants.contains(value));
            entry.clear();
            for value in header.invariants.iter().copied().chain(others) {
                if let Some(left) = room[value.class() as usize].checked_sub(1) {
                    room[value.class() as usize] = left;
                    match staying.iter().find(|resident| resident.value == value) {
                        Some(&resident) => entry.push(resident),
                        None => waiting.push((value, value)),
                    }
                }
            }
        }

        // What is in a register stays there if it can, and the rest get what is left.
        let (is_loop, mut taken) = (header.is_some(), taken(&entry));
        for in_place in [true, false] {
            waiting.retain(|&(value, source)| {
                let (class, current) = (value.class() as usize, self.registers[source.index()]);
                let free = self.files[class].all & !taken[class];
                let register = match in_place {
                    true => current.filter(|register| free >> register & 1 == 1),
                    false => {
                        self.pick(value, free).filter(|_| is_loop || current.is_some() || free.count_ones() > KEPT_FREE)
                    }
                };
                if let Some(register) = register {
                    taken[class] |= 1 << register;
                    entry.push(Resident { value, register, saved: value == source });
                    if value != source {
                        self.arrivals[value.index()] = Some(register);
                    }
                }
                register.is_none()
            });
        }
        entry
    }

    /// Makes moves, each `(to, from)`, as if all at once.
    fn exchange(&mut self, class: Class, mut moves: Vec<(Location, Location)>) {
        let register_bit =
            |location: Location| if let Location::Register(register) = location { 1u32 << register } else { 0 };
        let busy = moves.iter().fold(0, |busy, &(to, from)| busy | register_bit(to) | register_bit(from));
        let spare = members(self.files[class as usize].all & !busy).next();
        moves.retain(|(to, from)| to != from);
        if moves.is_empty() {
            return;
        }
        let mut readers: FxHashMap<Location, u32> = FxHashMap::default();
        moves.iter().for_each(|&(_, from)| *readers.entry(from).or_default() += 1);
        let mut sources: FxHashMap<Location, Location> = moves.iter().copied().collect();
        // First the chains, each from its end; what is then left are cycles, which are opened with a slot.
        for cycles in [false, true] {
            for &(first, _) in &moves {
                let mut held = None;
                if cycles && sources.contains_key(&first) {
                    let slot = Location::Slot(self.slots.reserve(class, self.now, self.now));
                    self.transfer(class, slot, first, spare);
                    readers.remove(&first);
                    held = Some(slot);
                }
                let mut to = first;
                while readers.get(&to).is_none_or(|&count| count == 0)
                    && let Some(from) = sources.remove(&to)
                {
                    self.transfer(class, to, held.filter(|_| from == first).unwrap_or(from), spare);
                    readers.entry(from).and_modify(|count| *count -= 1);
                    to = from;
                }
            }
        }
    }

    /// A copy that may be from slot to slot.
    fn transfer(&mut self, class: Class, to: Location, from: Location, spare: Option<u8>) {
        if !matches!((to, from), (Location::Slot(_), Location::Slot(_))) {
            return self.copy(class, to, from);
        }
        let through = Location::Register(spare.unwrap_or(self.files[class as usize].all.trailing_zeros() as u8));
        let aside =
            if spare.is_some() { through } else { Location::Slot(self.slots.reserve(class, self.now, self.now)) };
        for (to, from) in [(aside, through), (through, from), (to, through), (through, aside)] {
            self.copy(class, to, from);
        }
    }
}
