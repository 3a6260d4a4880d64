//! Checks that a function of machine IR keeps the rules that the register allocator and the assembler rely on.

use std::ops::Range;

use super::{Class, Function, Kind, Operand, Role, VReg};

type Verdict = Result<(), String>;

/// `highest_operand` gives the greatest number of an operand that a form names.
pub fn verify(function: &Function, highest_operand: &dyn Fn(u32) -> Option<u8>) -> Verdict {
    verify_blocks(function)?;
    for (index, instruction) in function.instructions.iter().enumerate() {
        let operands = function.operands_of(index);
        let highest = instruction.forms.clone().filter_map(highest_operand).max();
        if highest.is_some_and(|highest| usize::from(highest) >= operands.len()) {
            return Err(format!("instruction {index} names an operand that it does not have"));
        }
        verify_roles(operands).map_err(|problem| format!("instruction {index} {problem}"))?;
    }
    verify_values(function)
}

fn verify_roles(operands: &[Operand]) -> Result<(), &'static str> {
    for (position, &Operand { value, role }) in operands.iter().enumerate() {
        let follows_input = position == 1 && operands[0].role == Role::Use;
        match role {
            Role::Reuse if !follows_input || operands[0].value.class() != value.class() => {
                return Err("has a result that reuses no input of its class");
            }
            Role::FixedUse(_) | Role::FixedDef(_) if value.class() != Class::General => {
                return Err("names a register that is not a general one");
            }
            Role::RunUse | Role::RunDef
                if value.class() != Class::Vector || operands[position.max(1) - 1].role != role =>
            {
                return Err("has a run that is not of vectors, or not its first operands");
            }
            _ => {}
        }
    }
    Ok(())
}

/// How many successors an instruction that ends a block may have.
fn successor_counts(kind: Kind) -> Option<Range<usize>> {
    match kind {
        Kind::Return => Some(0..1),
        Kind::Jump => Some(1..2),
        Kind::Branch(_) => Some(2..3),
        Kind::Indirect => Some(1..usize::MAX),
        _ => None,
    }
}

fn verify_blocks(function: &Function) -> Verdict {
    let mut predecessors = vec![0; function.blocks.len()];
    for &successor in function.blocks.iter().flat_map(|block| &block.successors) {
        *predecessors.get_mut(successor).ok_or_else(|| format!("there is no block{successor}"))? += 1;
    }
    let mut next_instruction = 0;
    for (number, block) in function.blocks.iter().enumerate() {
        let refuse = |problem: &str| Err(format!("block{number} {problem}"));
        if block.instructions.start != next_instruction {
            return refuse("does not start where the one before ends");
        }
        next_instruction = block.instructions.end;
        let Some((exit, body)) = function.instructions[block.instructions.clone()].split_last() else {
            return refuse("is empty");
        };
        if body.iter().any(|instruction| successor_counts(instruction.kind).is_some()) {
            return refuse("has an exit before its end");
        }
        if !successor_counts(exit.kind).is_some_and(|counts| counts.contains(&block.successors.len())) {
            return refuse("does not end with an exit that suits its successors");
        }
        for &successor in &block.successors {
            let parameters = function.blocks[successor].parameters.iter().map(|value| value.class());
            if !parameters.eq(block.arguments.iter().map(|value| value.class())) {
                return refuse("passes arguments that differ from its successor's parameters");
            }
            let is_plain = predecessors[successor] == 1 && successor > number && block.arguments.is_empty();
            if !matches!(exit.kind, Kind::Jump) && !is_plain {
                return refuse("branches along an edge that has no room for moves");
            }
        }
    }
    Ok(())
}

/// For each block, the numbers that it and the blocks that it dominates have in a walk of the dominator tree.
fn dominated(function: &Function) -> Result<Vec<Range<usize>>, String> {
    let count = function.blocks.len();
    let mut parents: Vec<Option<usize>> = vec![None; count];
    for (number, block) in function.blocks.iter().enumerate() {
        if number > 0 && parents[number].is_none() {
            return Err(format!("no earlier block leads to block{number}"));
        }
        for &successor in block.successors.iter().filter(|&&successor| successor > number) {
            let mut pair = [number, parents[successor].unwrap_or(number)];
            while pair[0] != pair[1] {
                pair.sort_unstable();
                pair[1] = parents[pair[1]].unwrap_or(0);
            }
            parents[successor] = Some(pair[0]);
        }
    }
    let children = || parents.iter().enumerate().filter_map(|(block, parent)| Some((block, (*parent)?)));
    let mut sizes = vec![1; count];
    children().rev().for_each(|(block, parent)| sizes[parent] += sizes[block]);
    // A range grows from its block's own number as the children are met.
    let mut ranges = vec![0..1; count];
    for (block, parent) in children() {
        let start = ranges[parent].end;
        ranges[parent].end += sizes[block];
        ranges[block] = start..start + 1;
    }
    Ok(ranges)
}

/// Each value is defined once, and that comes before each of its uses on every path.
fn verify_values(function: &Function) -> Verdict {
    let dominated = dominated(function)?;
    let dominates = |above: usize, below: usize| dominated[above].contains(&dominated[below].start);
    let mut homes: Vec<Option<usize>> = vec![None; function.register_count];
    for (number, block) in function.blocks.iter().enumerate() {
        let mut visit = |value: VReg, is_use: bool| match (is_use, &mut homes[value.index()]) {
            (true, Some(home)) if dominates(*home, number) => Ok(()),
            (true, _) => Err(format!("block{number} uses {value} where it may not be defined")),
            (false, Some(_)) => Err(format!("{value} is defined twice")),
            (false, home) => {
                *home = Some(number);
                Ok(())
            }
        };
        block.parameters.iter().try_for_each(|&parameter| visit(parameter, false))?;
        for index in block.instructions.clone() {
            for is_use in [true, false] {
                let mut operands = function.operands_of(index).iter().filter(|it| it.role.is_use() == is_use);
                operands.try_for_each(|operand| visit(operand.value, is_use))?;
            }
        }
        block.arguments.iter().try_for_each(|&argument| visit(argument, true))?;
        if block.successors.iter().any(|&successor| successor <= number && !dominates(successor, number)) {
            return Err(format!("block{number} jumps back to a block that does not dominate it"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::examples::{LEFT, Sketch};

    fn problem(damage: impl FnOnce(&mut Function)) -> String {
        let mut function = Sketch::diamond_in_loop();
        assert_eq!(verify(&function, &|_| None), Ok(()));
        damage(&mut function);
        verify(&function, &|_| Some(9)).unwrap_err()
    }

    #[test]
    fn broken_control_flow_is_refused() {
        assert!(problem(|function| function.blocks[0].arguments.clear()).contains("passes arguments"));
        assert!(problem(|function| function.blocks[1].successors[1] = LEFT).contains("no room for moves"));
        assert!(problem(|function| function.blocks[1].successors[1] = 99).contains("no block99"));
        assert!(problem(|function| function.instructions[0].kind = Kind::Return).contains("exit before its end"));
        assert!(problem(|function| function.instructions.last_mut().unwrap().kind = Kind::Flush).contains("an exit"));
    }

    #[test]
    fn broken_operands_are_refused() {
        assert!(problem(|function| function.operands[1].value = function.operands[0].value).contains("twice"));
        assert!(problem(|function| function.operands[0].role = Role::Reuse).contains("reuses no input"));
        assert!(problem(|function| function.instructions[0].forms = 0..1).contains("does not have"));
        let from_other_arm =
            |function: &mut Function| function.blocks[LEFT + 1].arguments = function.blocks[LEFT].arguments.clone();
        assert!(problem(from_other_arm).contains("may not be defined"));
    }
}
