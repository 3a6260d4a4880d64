//! Register allocation, in one pass over the blocks.
//!
//! A value gets a register when it is defined or needed. When none is free, the value whose next use is farthest goes
//! to its spill slot. The first jump to a block decides where values are at its start, and other jumps move them there.
//!
//! This takes time in proportion to the code. `regalloc2` took a third to a half of a kernel's build, and grew faster
//! than the code did.

mod check;
mod edges;
mod lifetimes;
mod runs;
mod slots;

use rustc_hash::FxHashMap;

pub use self::check::check;
use self::lifetimes::Lifetimes;
use self::slots::Slots;
use crate::machine::{Class, Function, Operand, RegisterSets, Role, VReg, members};

/// How many block parameters a value is followed through to find a register to wish for. Loops seldom nest deeper.
const WISH_DEPTH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Register(u8),
    /// At this many bytes into the spill area.
    Slot(u32),
}

/// A copy of a whole register, from or to another or a slot, before the numbered instruction.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub before: u32,
    pub class: Class,
    pub to: Location,
    pub from: Location,
}

pub struct Allocation {
    /// The location of each of the function's operands.
    pub locations: Vec<Location>,
    /// In order.
    pub moves: Vec<Move>,
    /// A multiple of 64.
    pub spill_bytes: u32,
}

/// A value in a register. Any live value in none is in its slot.
#[derive(Clone, Copy)]
struct Resident {
    value: VReg,
    register: u8,
    /// Whether its slot holds it too.
    saved: bool,
}

/// The registers of one class. Each set has a bit for each.
#[derive(Clone, Copy)]
struct File {
    all: u32,
    taken: u32,
    saved: u32,
    /// Those that the current instruction needs as they are.
    locked: u32,
    /// Those that values will return to for the innermost loop's next iteration.
    claimed: u32,
    values: [VReg; 32],
}

struct Allocator<'a> {
    function: &'a Function,
    lifetimes: Lifetimes,
    slots: Slots,
    files: [File; 3],
    /// For each value, the register that it is in.
    registers: Vec<Option<u8>>,
    /// For each block parameter, the register that it arrives in.
    arrivals: Vec<Option<u8>>,
    /// For each input of a run, the register that it would best be made in.
    run_wishes: FxHashMap<usize, u8>,
    /// For each block that a jump or branch has reached, the registers at its start.
    entries: Vec<Option<Vec<Resident>>>,
    /// The general registers that some instruction must have, and that other values therefore take last.
    named: u32,
    /// The time of the current instruction.
    now: u32,
    locations: Vec<Location>,
    moves: Vec<Move>,
}

pub fn allocate(function: &Function, registers: RegisterSets) -> Allocation {
    let file = |class: Class| File {
        all: registers[class as usize],
        taken: 0,
        saved: 0,
        locked: 0,
        claimed: 0,
        values: [VReg::new(0, class); 32],
    };
    let mut allocator = Allocator {
        function,
        lifetimes: Lifetimes::new(function),
        slots: Slots::new(function),
        files: Class::ALL.map(file),
        registers: vec![None; function.register_count],
        arrivals: vec![None; function.register_count],
        run_wishes: runs::wishes(function),
        entries: vec![None; function.blocks.len()],
        named: fixed_registers(&function.operands),
        now: 0,
        locations: vec![Location::Register(0); function.operands.len()],
        moves: Vec::new(),
    };
    // The end of each loop that the block is in, and the registers that were taken at its start.
    let mut loops: Vec<(u32, RegisterSets)> = Vec::new();
    for (number, block) in function.blocks.iter().enumerate() {
        allocator.enter(number);
        while loops.pop_if(|(end, _)| *end < block.start()).is_some() {}
        if let Some(header) = allocator.lifetimes.loops.get(&number) {
            loops.push((header.end, allocator.files.map(|file| file.taken)));
        }
        let claimed = loops.last().map_or([0; 3], |(_, claimed)| *claimed);
        allocator.files.iter_mut().zip(claimed).for_each(|(file, claimed)| file.claimed = claimed);
        block.instructions.clone().for_each(|index| allocator.instruction(index));
        allocator.leave(number);
    }
    Allocation { locations: allocator.locations, moves: allocator.moves, spill_bytes: allocator.slots.bytes() }
}

fn fixed_registers(operands: &[Operand]) -> u32 {
    let fixed = |operand: &Operand| match operand.role {
        Role::FixedUse(register) | Role::FixedDef(register) => 1 << register,
        _ => 0,
    };
    operands.iter().map(fixed).fold(0, |all, one| all | one)
}

impl Allocator<'_> {
    fn file(&mut self, class: Class) -> &mut File {
        &mut self.files[class as usize]
    }

    fn end(&self, value: VReg) -> u32 {
        self.lifetimes.values[value.index()].end
    }

    fn copy(&mut self, class: Class, to: Location, from: Location) {
        if to != from {
            self.moves.push(Move { before: self.now / 2, class, to, from });
        }
    }

    fn slot(&mut self, value: VReg) -> Location {
        Location::Slot(self.slots.of(value, &self.lifetimes, self.now))
    }

    fn location(&mut self, value: VReg) -> Location {
        self.registers[value.index()].map_or_else(|| self.slot(value), Location::Register)
    }

    fn settle(&mut self, Resident { value, register, saved }: Resident) {
        let file = self.file(value.class());
        file.values[usize::from(register)] = value;
        file.taken |= 1 << register;
        file.saved = file.saved & !(1 << register) | u32::from(saved) << register;
        self.registers[value.index()] = Some(register);
    }

    /// Takes a value out of its register, without saving it.
    fn release(&mut self, value: VReg) {
        if let Some(register) = self.registers[value.index()].take() {
            self.file(value.class()).taken &= !(1 << register);
        }
    }

    fn resident(&self, class: Class, register: u8) -> Resident {
        let file = &self.files[class as usize];
        Resident { value: file.values[usize::from(register)], register, saved: file.saved >> register & 1 == 1 }
    }

    fn residents(&self) -> Vec<Resident> {
        let of = |class: Class| {
            members(self.files[class as usize].taken).map(move |register| self.resident(class, register))
        };
        Class::ALL.into_iter().flat_map(of).collect()
    }

    fn save(&mut self, resident: Resident) {
        // A block parameter that nothing reads still arrives in a register, and its slot may be another value's by now.
        if !resident.saved && self.end(resident.value) >= self.now {
            let slot = self.slot(resident.value);
            self.copy(resident.value.class(), slot, Location::Register(resident.register));
        }
    }

    fn evict(&mut self, resident: Resident) {
        self.save(resident);
        self.release(resident.value);
    }

    /// The register in which a value will be passed to a block, if that is settled, or to a run.
    fn wish(&self, value: VReg) -> Option<u8> {
        let destinations = std::iter::successors(Some(value), |value| self.lifetimes.values[value.index()].destination);
        let arrival = destinations.skip(1).take(WISH_DEPTH).find_map(|parameter| self.arrivals[parameter.index()]);
        arrival.or_else(|| self.run_wishes.get(&value.index()).copied())
    }

    /// The best of a set of free registers for a value.
    fn pick(&self, value: VReg, free: u32) -> Option<u8> {
        let wished = self.wish(value).map_or(0, |register| 1 << register);
        let unclaimed = !self.files[value.class() as usize].claimed;
        let spared = if value.class() == Class::General { !self.named } else { !0 };
        [free & wished, free & unclaimed & spared, free & unclaimed, free]
            .into_iter()
            .find_map(|set| members(set).next())
    }

    /// Locks a register for a value, evicting another if need be.
    fn take(&mut self, value: VReg) -> u8 {
        let File { all, taken, saved, locked, values, .. } = *self.file(value.class());
        let register = self.pick(value, all & !taken & !locked).unwrap_or_else(|| {
            let gain = |register: &u8| {
                let next = self.lifetimes.next_use(values[usize::from(*register)], self.now + 2);
                // A value that needs no store, or no load, is cheaper to part with.
                u64::from(next.saturating_sub(self.now)) * u64::from(2 + (saved >> register & 1) + (next & 1))
            };
            let victim =
                members(taken & !locked).max_by_key(gain).expect("an instruction has fewer operands than registers");
            self.evict(self.resident(value.class(), victim));
            victim
        });
        self.file(value.class()).locked |= 1 << register;
        register
    }

    fn instruction(&mut self, index: usize) {
        self.now = 2 * index as u32;
        let instruction = &self.function.instructions[index];
        let (operands, first) = (self.function.operands_of(index), instruction.operands.start as usize);
        if instruction.kind.clobbers_registers() {
            self.residents().into_iter().for_each(|resident| self.evict(resident));
        }
        if operands.iter().any(|operand| matches!(operand.role, Role::FixedUse(_))) {
            self.vacate(operands);
        }
        if operands.first().is_some_and(|operand| operand.role.is_in_run()) {
            self.place_run(operands, first);
        }
        self.load_inputs(operands, first);
        let results = self.place_constrained(operands, first);
        for operand in operands.iter().filter(|operand| operand.role.is_use()) {
            if self.end(operand.value) == self.now {
                self.release(operand.value);
            }
        }
        self.files.iter_mut().zip(results).for_each(|(file, results)| file.locked = results);
        self.settle_results(operands, first);
        self.files.iter_mut().for_each(|file| file.locked = 0);
    }

    /// Locks the registers of the inputs, and loads those that need one. The first operand is the function's `first`.
    fn load_inputs(&mut self, operands: &[Operand], first: usize) {
        // Those of a run have been copied to registers that are locked already.
        for operand in operands.iter().filter(|operand| !operand.role.is_in_run()) {
            if let Some(register) = self.registers[operand.value.index()] {
                self.file(operand.value.class()).locked |= 1 << register;
            }
        }
        // An input that is overwritten is loaded straight into the result's register.
        let reuses = operands.get(1).is_some_and(|operand| operand.role == Role::Reuse);
        for (position, operand) in operands.iter().enumerate().skip(reuses.into()) {
            if operand.role == Role::Use {
                self.locations[first + position] = Location::Register(self.load(operand.value));
            }
        }
    }

    /// Places the operands that are neither plain inputs nor plain results. Returns the registers of those results.
    fn place_constrained(&mut self, operands: &[Operand], first: usize) -> RegisterSets {
        let mut results = [0; 3];
        for (position, &Operand { value, role }) in operands.iter().enumerate() {
            let register = match role {
                Role::Use | Role::Def | Role::RunUse | Role::RunDef => continue,
                Role::Anywhere => {
                    self.locations[first + position] = self.location(value);
                    continue;
                }
                Role::FixedUse(register) => {
                    let from = self.location(value);
                    self.copy(Class::General, Location::Register(register), from);
                    register
                }
                Role::FixedDef(register) => register,
                Role::EarlyDef => self.take(value),
                Role::Reuse => {
                    let register = self.overwritable(operands[0].value, value);
                    self.locations[first] = Location::Register(register);
                    register
                }
            };
            results[value.class() as usize] |= u32::from(!role.is_use()) << register;
            self.locations[first + position] = Location::Register(register);
        }
        results
    }

    /// Places the plain results, and notes where each result that is used later is.
    fn settle_results(&mut self, operands: &[Operand], first: usize) {
        for (position, &Operand { value, role }) in operands.iter().enumerate() {
            if role == Role::Def {
                self.locations[first + position] = Location::Register(self.take(value));
            }
            if let Location::Register(register) = self.locations[first + position]
                && !role.is_use()
                && self.end(value) > self.now
            {
                self.settle(Resident { value, register, saved: false });
            }
        }
    }

    /// Empties and locks the registers that an instruction names.
    fn vacate(&mut self, operands: &[Operand]) {
        let fixed = fixed_registers(operands);
        let file = self.file(Class::General);
        file.locked = fixed;
        for register in members(file.taken & fixed) {
            let resident = self.resident(Class::General, register);
            let other = self.take(resident.value);
            self.copy(Class::General, Location::Register(other), Location::Register(register));
            self.release(resident.value);
            self.settle(Resident { register: other, ..resident });
        }
    }

    /// The register that holds a value, after loading it if need be.
    fn load(&mut self, value: VReg) -> u8 {
        self.registers[value.index()].unwrap_or_else(|| {
            let (register, slot) = (self.take(value), self.slot(value));
            self.copy(value.class(), Location::Register(register), slot);
            self.settle(Resident { value, register, saved: true });
            register
        })
    }

    /// A register that holds `input`, and that `result` may have.
    fn overwritable(&mut self, input: VReg, result: VReg) -> u8 {
        if let Some(register) = self.registers[input.index()].filter(|_| self.end(input) == self.now) {
            return register;
        }
        let (register, from) = (self.take(result), self.location(input));
        self.copy(input.class(), Location::Register(register), from);
        register
    }
}
