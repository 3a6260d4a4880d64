//! Gives a function's values registers, and reuses each after its value's last use.
//!
//! Every waiting work-item keeps its registers, so unoptimised code must not have one for each value.

use abreast_ir::{Definition, Function, IdVec, Instruction, Region, Value};
use rustc_hash::FxHashMap;

use crate::step::Register;

pub struct Registers {
    assigned: IdVec<Value, Register>,
    /// For each instruction, the first of the values that die with it; `next_death` links the rest.
    first_death: IdVec<Instruction, Option<Value>>,
    next_death: IdVec<Value, Option<Value>>,
    free: Vec<Register>,
    /// One more than the last register that was handed out.
    pub end: Register,
}

/// For each result: the depth of its region, and the last instruction there that uses it, however deep inside.
type LastUses = IdVec<Value, Option<(usize, Instruction)>>;

fn find_last_uses(function: &Function, region: Region, path: &mut Vec<Instruction>, last: &mut LastUses) {
    for &instruction in &function.regions[region].instructions {
        path.push(instruction);
        for &operand in function.operands(instruction) {
            if let Some((depth, user)) = &mut last[operand] {
                *user = path[*depth];
            }
        }
        function.children(instruction).for_each(|child| find_last_uses(function, child, path, last));
        path.pop();
        function.results(instruction).iter().for_each(|&result| last[result] = Some((path.len(), instruction)));
    }
}

impl Registers {
    /// Registers from `start` on. `constants` has a register for the bits of each constant, and for zero.
    pub fn new(function: &Function, start: Register, constants: &FxHashMap<u64, Register>) -> Self {
        let count = function.value_count();
        let mut registers = Self {
            assigned: IdVec::filled(0, count),
            first_death: IdVec::filled(None, function.instructions.len()),
            next_death: IdVec::filled(None, count),
            free: Vec::new(),
            end: start,
        };
        let mut last = IdVec::filled(None, count);
        find_last_uses(function, function.body, &mut Vec::new(), &mut last);
        for (value, last) in last.iter() {
            if let Some((_, user)) = *last {
                registers.next_death[value] = registers.first_death[user].replace(value);
            } else if let Definition::Constant(bits) = function.definition(value) {
                registers.assigned[value] = constants.get(&bits).copied().unwrap_or_default();
            }
        }
        registers
    }

    pub fn of(&self, value: Value) -> Register {
        self.assigned[value]
    }

    pub fn take(&mut self) -> Register {
        self.free.pop().unwrap_or_else(|| {
            self.end += 1;
            self.end - 1
        })
    }

    pub fn give_back(&mut self, registers: &[Register]) {
        self.free.extend(registers);
    }

    pub fn define(&mut self, values: &[Value]) -> Vec<Register> {
        values.iter().for_each(|&value| self.assigned[value] = self.take());
        values.iter().map(|&value| self.of(value)).collect()
    }

    /// Frees the registers of the values that nothing after this instruction uses.
    pub fn retire(&mut self, instruction: Instruction) {
        let dying = std::iter::successors(self.first_death[instruction], |&value| self.next_death[value]);
        self.free.extend(dying.map(|value| self.assigned[value]));
    }
}
