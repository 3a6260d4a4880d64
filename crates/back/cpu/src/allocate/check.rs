//! Checks an allocation: on every path, each instruction finds the values that it names where it looks for them.
//!
//! It runs the function on names in place of numbers. Each location holds the values that it is known to equal, and
//! where paths meet only what all of them agree on is kept.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::lifetimes::Lifetimes;
use super::{Allocation, Location, Move};
use crate::machine::{Class, Function, Operand, RegisterSets, Role, VReg};

type Verdict = Result<(), String>;

/// A register of a class, or a slot, which all classes share.
type Cell = (Option<Class>, Location);

/// The values that each cell equals.
type Contents = FxHashMap<Cell, SmallVec<[VReg; 2]>>;

fn cell(class: Class, location: Location) -> Cell {
    (matches!(location, Location::Register(_)).then_some(class), location)
}

pub fn check(function: &Function, allocation: &Allocation, registers: RegisterSets) -> Verdict {
    check_locations(function, allocation, registers)?;
    let lifetimes = Lifetimes::new(function);
    let mut entries: Vec<Option<Contents>> = vec![None; function.blocks.len()];
    entries[0] = Some(Contents::default());
    let mut waiting = BTreeSet::from([0]);
    while let Some(number) = waiting.pop_first() {
        let block = &function.blocks[number];
        let mut contents = entries[number].clone().unwrap_or_default();
        let first_move = allocation.moves.partition_point(|step| (step.before as usize) < block.instructions.start);
        let mut moves = allocation.moves[first_move..].iter().peekable();
        for index in block.instructions.clone() {
            while let Some(step) = moves.next_if(|step| step.before as usize == index) {
                let values = contents.get(&cell(step.class, step.from)).cloned().unwrap_or_default();
                let values = values.into_iter().filter(|value| value.class() == step.class);
                contents.insert(cell(step.class, step.to), values.collect());
            }
            let outcome = run_instruction(function, allocation, index, &mut contents);
            outcome.map_err(|problem| format!("instruction {index} {problem}"))?;
        }
        for &successor in &block.successors {
            let target = &function.blocks[successor];
            let mut arriving = contents.clone();
            arriving.retain(|_, values| {
                pass_arguments(values, &block.arguments, &target.parameters);
                // Forgetting a value can only make the check stricter, and keeps it near-linear.
                values.retain(|value| lifetimes.values[value.index()].end >= target.start());
                !values.is_empty()
            });
            if meet(&mut entries[successor], arriving) {
                waiting.insert(successor);
            }
        }
    }
    Ok(())
}

/// What held an argument now holds its parameter too, and what held the parameter's old value no longer does.
fn pass_arguments(values: &mut SmallVec<[VReg; 2]>, arguments: &[VReg], parameters: &[VReg]) {
    let passed = arguments.iter().zip(parameters).filter(|(argument, _)| values.contains(argument));
    let received: SmallVec<[VReg; 2]> = passed.map(|(_, &parameter)| parameter).collect();
    values.retain(|value| !parameters.contains(value));
    values.extend(received);
}

/// Keeps of a block's entry what another path agrees on. Returns whether that changed it.
fn meet(entry: &mut Option<Contents>, arriving: Contents) -> bool {
    let Some(known) = entry else {
        *entry = Some(arriving);
        return true;
    };
    let mut changed = false;
    for (cell, values) in known {
        let count = values.len();
        values.retain(|value| arriving.get(cell).is_some_and(|others| others.contains(value)));
        changed |= values.len() < count;
    }
    changed
}

fn run_instruction(function: &Function, allocation: &Allocation, index: usize, contents: &mut Contents) -> Verdict {
    let instruction = &function.instructions[index];
    let locations = &allocation.locations[instruction.operands.start as usize..];
    let operands = || {
        let located = function.operands_of(index).iter().zip(locations);
        located.map(|(&Operand { value, role }, &location)| (value, role, cell(value.class(), location)))
    };
    for (position, (value, role, (_, location))) in (0..).zip(operands()) {
        let is_allowed = match role {
            Role::Anywhere => true,
            Role::FixedUse(register) | Role::FixedDef(register) => location == Location::Register(register),
            Role::RunUse | Role::RunDef => {
                matches!(locations[0], Location::Register(start) if location == Location::Register(start + position))
            }
            Role::Reuse => location == locations[0],
            Role::Use | Role::Def | Role::EarlyDef => matches!(location, Location::Register(_)),
        };
        if !is_allowed {
            return Err(format!("has {value} in a place that its role forbids"));
        }
    }
    operands().filter(|&(_, role, _)| role == Role::EarlyDef).for_each(|(.., cell)| _ = contents.remove(&cell));
    for (value, _, cell) in operands().filter(|(_, role, _)| role.is_use()) {
        if !contents.get(&cell).is_some_and(|values| values.contains(&value)) {
            return Err(format!("reads {value} from a place that may not hold it"));
        }
    }
    if instruction.kind.clobbers_registers() {
        contents.retain(|(_, location), _| matches!(location, Location::Slot(_)));
    }
    let fixed_inputs = operands().filter(|(_, role, _)| matches!(role, Role::FixedUse(_)));
    fixed_inputs.for_each(|(.., cell)| _ = contents.remove(&cell));
    let mut written: SmallVec<[Cell; 4]> = SmallVec::new();
    for (value, _, cell) in operands().filter(|(_, role, _)| !role.is_use()) {
        if written.contains(&cell) {
            return Err("has two results in one register".to_owned());
        }
        written.push(cell);
        contents.insert(cell, smallvec![value]);
    }
    Ok(())
}

/// Each register is one that values may have, the slots lie apart in the spill area, and each move can be encoded.
fn check_locations(function: &Function, allocation: &Allocation, registers: RegisterSets) -> Verdict {
    let is_between_slots = |step: &Move| matches!((step.to, step.from), (Location::Slot(_), Location::Slot(_)));
    if allocation.moves.iter().any(is_between_slots) || !allocation.moves.is_sorted_by_key(|step| step.before) {
        return Err("a move is out of order, or from one slot to another".to_owned());
    }
    let of_operands = function.operands.iter().map(|it| it.value.class()).zip(allocation.locations.iter().copied());
    let of_moves = allocation.moves.iter().flat_map(|step| [(step.class, step.to), (step.class, step.from)]);
    let mut slot_ends: BTreeMap<u32, u32> = BTreeMap::new();
    for (class, location) in of_operands.chain(of_moves) {
        match location {
            Location::Register(register) if registers[class as usize] >> register & 1 == 0 => {
                return Err(format!("{class:?} register {register} is not for values"));
            }
            Location::Register(_) => {}
            Location::Slot(offset) => {
                let size = if class == Class::Vector { function.vector_bytes.into() } else { 8 };
                let end = slot_ends.entry(offset).or_default();
                *end = (offset + size).max(*end);
            }
        }
    }
    let limits = slot_ends.keys().copied().skip(1).chain([allocation.spill_bytes]);
    match slot_ends.iter().zip(limits).find(|&((_, &end), limit)| end > limit) {
        Some(((offset, _), _)) => Err(format!("slot{offset} overlaps the next, or the end of the spill area")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::allocate::allocate;
    use crate::machine::examples::Sketch;
    use crate::machine::verify;

    const FEW: RegisterSets = [0b1111, 0b1111, 0];

    fn problem(damage: impl FnOnce(&mut Allocation)) -> String {
        let function = Sketch::diamond_in_loop();
        let mut allocation = allocate(&function, FEW);
        assert_eq!(check(&function, &allocation, FEW), Ok(()));
        damage(&mut allocation);
        check(&function, &allocation, FEW).unwrap_err()
    }

    #[test]
    fn random_functions_are_allocated_rightly() {
        for seed in 0..600 {
            let function = Sketch::random(&mut fastrand::Rng::with_seed(seed));
            assert_eq!(verify(&function, &|_| None), Ok(()), "seed {seed}");
            for registers in [FEW, [0xff, 0xffff, 0]] {
                assert_eq!(check(&function, &allocate(&function, registers), registers), Ok(()), "seed {seed}");
            }
        }
    }

    #[test]
    fn a_lost_spill_or_reload_is_found() {
        let is_slot = |location: Location| matches!(location, Location::Slot(_));
        assert!(problem(|allocation| allocation.moves.retain(|step| !is_slot(step.to))).contains("may not hold"));
        assert!(problem(|allocation| allocation.moves.retain(|step| !is_slot(step.from))).contains("may not hold"));
    }

    #[test]
    fn a_value_that_is_stale_in_the_second_iteration_is_found() {
        let mut function = Sketch::diamond_in_loop();
        let allocation = allocate(&function, FEW);
        // The jump back now passes the invariant, which the moves know nothing of.
        function.blocks[5].arguments = vec![function.operands[1].value];
        assert!(check(&function, &allocation, FEW).unwrap_err().contains("may not hold"));
    }

    #[test]
    fn a_wrong_place_is_found() {
        assert!(problem(|allocation| allocation.locations[1] = allocation.locations[0]).contains("may not hold"));
        assert!(problem(|allocation| allocation.locations[0] = Location::Register(9)).contains("not for values"));
        assert!(problem(|allocation| allocation.locations[0] = Location::Slot(0)).contains("role forbids"));
        assert!(problem(|allocation| allocation.locations[0] = Location::Slot(4)).contains("overlaps"));
        assert!(problem(|allocation| allocation.spill_bytes = 0).contains("overlaps"));
    }
}
