//! Moves each pure operation that only a fallback needs into it, such as the index of a gather that a test has avoided.

use abreast_ir::IdVec;

use crate::code::{Block, Code, Exit, Function, Op, Value};

/// The blocks that use a value.
#[derive(Clone, Copy, PartialEq)]
enum Users {
    None,
    One(Block),
    Many,
}

/// Needs swept code, and leaves it swept.
pub fn sink(code: &mut Code) {
    let has_fallback = |function: &&mut Function| function.blocks.items.iter().any(|block| block.is_fallback);
    code.functions.iter_mut().filter(has_fallback).for_each(sink_function);
}

fn sink_function(function: &mut Function) {
    let loops = innermost_loops(function);
    let mut users: IdVec<Value, Users> = IdVec::filled(Users::None, function.values.len());
    let note = |users: &mut IdVec<Value, Users>, values: &[Value], block: Block| {
        for &value in values {
            let is_alone = users[value] == Users::None || users[value] == Users::One(block);
            users[value] = if is_alone { Users::One(block) } else { Users::Many };
        }
    };
    // Every use of a value comes after it, so going backwards meets them all first.
    let mut sunk = IdVec::filled(Vec::new(), function.blocks.len());
    for &block in function.order.iter().rev() {
        match &function.blocks[block].exit {
            Exit::Jump(_, arguments) => note(&mut users, arguments, block),
            &Exit::Branch(value, ..) | &Exit::Table(value, _) => note(&mut users, &[value], block),
            Exit::Return => {}
        }
        let mut kept = Vec::new();
        for instruction in std::mem::take(&mut function.blocks[block].instructions).into_iter().rev() {
            let data = &function.instructions[instruction];
            let suits = |user: Block| user != block && function.blocks[user].is_fallback && loops[user] == loops[block];
            let home = match (data.op.is_lanewise() || data.op == Op::Splat).then(|| users[data.result]) {
                Some(Users::One(user)) if suits(user) => user,
                _ => block,
            };
            if home == block { &mut kept } else { &mut sunk[home] }.push(instruction);
            note(&mut users, &data.operands, home);
        }
        function.blocks[block].instructions = kept;
    }
    for &block in &function.order {
        let instructions = &mut function.blocks[block].instructions;
        instructions.append(&mut sunk[block]);
        instructions.reverse();
    }
}

/// For each block, the header of the innermost loop that it is laid out in.
fn innermost_loops(function: &Function) -> IdVec<Block, Option<Block>> {
    let mut loops = IdVec::filled(None, function.blocks.len());
    let (mut open, mut is_later) = (Vec::new(), IdVec::filled(false, function.blocks.len()));
    for &block in function.order.iter().rev() {
        if let Exit::Jump(header, _) = function.blocks[block].exit
            && !is_later[header]
            && !open.contains(&header)
        {
            open.push(header);
        }
        loops[block] = open.last().copied();
        is_later[block] = true;
        open.pop_if(|header| *header == block);
    }
    loops
}
