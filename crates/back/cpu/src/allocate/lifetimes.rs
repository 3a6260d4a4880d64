//! When each value lives and is used, and what each loop needs.
//!
//! Instruction `i` is at time `2 * i`. A value lives from its definition to its last use in the order of the blocks,
//! or to just after the outermost loop that uses it without defining it.

use rustc_hash::FxHashMap;

use crate::machine::{Function, Role, VReg};

/// A use that needs a register counts as this many that may be in memory: it costs an instruction and its latency.
const REGISTER_USE_WEIGHT: u32 = 3;

/// The pressure of an instruction that keeps no register: more than any class has.
const ALL_REGISTERS: i32 = 1 << 16;

#[derive(Clone, Copy, Default)]
pub struct Lifetime {
    pub start: u32,
    pub end: u32,
    /// Where its next use, and the end of its uses, are in the list of all uses.
    next: u32,
    last: u32,
    /// The block parameter that it ends up in, whose register and slot it would best share.
    pub destination: Option<VReg>,
}

#[derive(Default)]
pub struct Loop {
    /// The time just after its last jump back.
    pub end: u32,
    /// For each class, the most registers that its own values take at once, and one for an early result.
    pub pressure: [u32; 3],
    /// The values from outside that it uses, not counting inner loops, the most used first.
    pub invariants: Vec<VReg>,
}

pub struct Lifetimes {
    pub values: Vec<Lifetime>,
    /// The loops, by the numbers of their first blocks.
    pub loops: FxHashMap<usize, Loop>,
    /// The times of each value's uses, plus one for a use that may be in memory.
    uses: Vec<u32>,
}

/// A loop that the walk is in.
struct Open {
    header: usize,
    start: u32,
    end: u32,
    weights: FxHashMap<usize, (u32, VReg)>,
}

/// Calls `visit` with the time, value and role of each use in a block, in order.
fn each_use(function: &Function, block: usize, mut visit: impl FnMut(u32, VReg, Role)) {
    let block = &function.blocks[block];
    for index in block.instructions.clone() {
        let uses = function.operands_of(index).iter().filter(|operand| operand.role.is_use());
        uses.for_each(|operand| visit(2 * index as u32, operand.value, operand.role));
    }
    block.arguments.iter().for_each(|&value| visit(block.end() - 1, value, Role::Anywhere));
}

impl Lifetimes {
    pub fn new(function: &Function) -> Self {
        let mut lifetimes = Self {
            values: vec![Lifetime::default(); function.register_count],
            loops: FxHashMap::default(),
            uses: Vec::new(),
        };
        lifetimes.definitions(function);
        lifetimes.intervals(function);
        lifetimes.pressures(function);
        lifetimes
    }

    /// The time of a value's next use from `now` on, which never goes back; plus one if that may be in memory.
    pub fn next_use(&mut self, value: VReg, now: u32) -> u32 {
        let lifetime = &mut self.values[value.index()];
        while lifetime.next < lifetime.last && self.uses[lifetime.next as usize] < now {
            lifetime.next += 1;
        }
        if lifetime.next < lifetime.last { self.uses[lifetime.next as usize] } else { lifetime.end }
    }

    /// Finds the definitions, destinations and loops, and makes room for the uses.
    fn definitions(&mut self, function: &Function) {
        for (number, block) in function.blocks.iter().enumerate().rev() {
            each_use(function, number, |_, value, _| self.values[value.index()].last += 1);
            if let [target] = block.successors[..] {
                for (&argument, &parameter) in block.arguments.iter().zip(&function.blocks[target].parameters) {
                    self.values[argument.index()].destination = Some(parameter);
                }
                if target <= number {
                    self.loops.entry(target).or_insert(Loop { end: block.end(), ..Loop::default() });
                }
            }
            for index in block.instructions.clone().rev() {
                let operands = function.operands_of(index);
                for operand in operands.iter().filter(|operand| !operand.role.is_use()) {
                    let defined = &mut self.values[operand.value.index()];
                    (defined.start, defined.end) = (2 * index as u32, 2 * index as u32);
                    if let (Role::Reuse, Some(destination)) = (operand.role, defined.destination) {
                        self.values[operands[0].value.index()].destination.get_or_insert(destination);
                    }
                }
            }
            for parameter in &block.parameters {
                let defined = &mut self.values[parameter.index()];
                (defined.start, defined.end) = (block.start(), block.start());
            }
        }
        let mut total = 0;
        for lifetime in &mut self.values {
            (lifetime.next, lifetime.last, total) = (total, total, total + lifetime.last);
        }
        self.uses = vec![0; total as usize];
    }

    fn intervals(&mut self, function: &Function) {
        let mut open: Vec<Open> = Vec::new();
        for (number, block) in function.blocks.iter().enumerate() {
            if let Some(&Loop { end, .. }) = self.loops.get(&number) {
                open.push(Open { header: number, start: block.start(), end, weights: FxHashMap::default() });
            }
            each_use(function, number, |time, value, role| {
                let lifetime = &mut self.values[value.index()];
                self.uses[lifetime.last as usize] = time + u32::from(role == Role::Anywhere);
                lifetime.last += 1;
                let outermost = open.get(open.partition_point(|open| open.start <= lifetime.start));
                lifetime.end = lifetime.end.max(outermost.map_or(time, |open| open.end));
                if let Some(innermost) = open.last_mut().filter(|open| open.start > lifetime.start && !block.cold) {
                    let (weight, _) = innermost.weights.entry(value.index()).or_insert((0, value));
                    *weight += if role == Role::Anywhere { 1 } else { REGISTER_USE_WEIGHT };
                }
            });
            while let Some(Open { header, weights, .. }) = open.pop_if(|open| open.end <= block.end()) {
                let mut weights: Vec<(u32, VReg)> = weights.into_values().collect();
                weights.sort_unstable_by_key(|&(weight, value)| (std::cmp::Reverse(weight), value.index()));
                self.loops.entry(header).or_default().invariants =
                    weights.into_iter().map(|(_, value)| value).collect();
            }
        }
    }

    fn pressures(&mut self, function: &Function) {
        // How the number of live values changes at each instruction.
        let mut changes = vec![[0i32; 3]; function.instructions.len() + 1];
        let parameters = function.blocks.iter().flat_map(|block| block.parameters.iter().copied());
        let results = function.operands.iter().filter(|operand| !operand.role.is_use());
        for value in results.map(|operand| operand.value).chain(parameters) {
            let Lifetime { start, end, .. } = self.values[value.index()];
            changes[start as usize / 2][value.class() as usize] += 1;
            changes[(end.div_ceil(2)).max(start / 2 + 1) as usize][value.class() as usize] -= 1;
        }
        let mut live = [0i32; 3];
        // For each open loop: its first block, the values that live across it, and the most that live at once in it.
        let mut open: Vec<(usize, [i32; 3], [i32; 3])> = Vec::new();
        for (number, block) in function.blocks.iter().enumerate() {
            if self.loops.contains_key(&number) {
                open.push((number, live, live));
            }
            for index in block.instructions.clone() {
                let clobbered = if function.instructions[index].kind.clobbers_registers() { ALL_REGISTERS } else { 0 };
                live = [0, 1, 2].map(|class| live[class] + changes[index][class]);
                if let Some((_, _, most)) = open.last_mut().filter(|_| !block.cold) {
                    *most = [0, 1, 2].map(|class| most[class].max(live[class] + clobbered));
                }
            }
            while let Some((header, across, most)) = open.pop_if(|(header, ..)| self.loops[header].end <= block.end()) {
                self.loops.entry(header).or_default().pressure =
                    [0, 1, 2].map(|class| (most[class] - across[class]) as u32 + 1);
                if let Some((_, _, outer)) = open.last_mut() {
                    *outer = [0, 1, 2].map(|class| outer[class].max(most[class]));
                }
            }
        }
    }
}
