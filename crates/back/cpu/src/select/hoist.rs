//! Moves the instructions that make a constant to the block before the loop that uses it.

use abreast_ir::IdVec;
use abreast_lanes::code::{self, Exit};

use crate::machine::{Function, Instruction};

/// The most instructions of vector code in a loop whose constants are hoisted. A longer one has more constants than
/// registers, and reloading one from its slot is no cheaper than making it.
const LONGEST_LOOP: usize = 400;

/// For each block in order, the one that enters its innermost loop; unless the block is cold or the loop is long.
pub fn preheaders(function: &code::Function) -> Vec<Option<usize>> {
    let count = function.order.len();
    let mut numbers = IdVec::filled(0, function.blocks.len());
    function.order.iter().enumerate().for_each(|(number, &block)| numbers[block] = number);
    let mut entries: Vec<Vec<usize>> = vec![Vec::new(); count];
    let mut last_blocks: Vec<Option<usize>> = vec![None; count];
    let mut instructions_before = vec![0];
    for (number, &block) in function.order.iter().enumerate() {
        let block = &function.blocks[block];
        match block.exit {
            Exit::Jump(target, _) if numbers[target] > number => entries[numbers[target]].push(number),
            Exit::Jump(target, _) => last_blocks[numbers[target]] = Some(number),
            _ => {}
        }
        instructions_before.push(instructions_before[number] + block.instructions.len());
    }

    // The last block and the preheader of each loop that the walk is in.
    let mut open: Vec<(usize, Option<usize>)> = Vec::new();
    let preheader = |(number, &block): (usize, &code::Block)| {
        while open.pop_if(|(last, _)| *last < number).is_some() {}
        if let Some(last) = last_blocks[number] {
            let is_short = instructions_before[last + 1] - instructions_before[number] <= LONGEST_LOOP;
            open.push((last, if let [entry] = entries[number][..] { is_short.then_some(entry) } else { None }));
        }
        open.last().filter(|_| !function.blocks[block].cold)?.1
    };
    function.order.iter().enumerate().map(preheader).collect()
}

/// Puts each instruction before the exit of its block.
pub fn insert(function: &mut Function, mut hoisted: Vec<(usize, Instruction)>) {
    if hoisted.is_empty() {
        return;
    }
    hoisted.sort_by_key(|&(block, _)| block);
    let mut hoisted = hoisted.into_iter().peekable();
    let mut old = std::mem::take(&mut function.instructions).into_iter();
    for (number, block) in function.blocks.iter_mut().enumerate() {
        let start = function.instructions.len();
        function.instructions.extend(old.by_ref().take(block.instructions.len() - 1));
        while let Some((_, instruction)) = hoisted.next_if(|&(block, _)| block == number) {
            function.instructions.push(instruction);
        }
        function.instructions.extend(old.next());
        block.instructions = start..function.instructions.len();
    }
}
