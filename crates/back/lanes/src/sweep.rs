//! Removes the instructions and block parameters that nothing needs, and counts the uses of what stays.

use abreast_ir::IdVec;

use crate::code::{Block, Code, Definition, Exit, Function, Value};

/// Sweeps each function that has changed.
pub fn sweep(code: &mut Code) {
    code.functions.iter_mut().filter(|function| !function.is_swept).for_each(sweep_function);
}

fn sweep_function(function: &mut Function) {
    function.is_swept = true;
    let mut sources: IdVec<Block, Vec<Block>> = IdVec::filled(Vec::new(), function.blocks.len());
    let mut live = IdVec::filled(false, function.instructions.len());
    let mut used: Vec<Value> = Vec::new();
    function.values.items.iter_mut().for_each(|value| value.uses = 0);
    for &block in &function.order {
        for &instruction in &function.blocks[block].instructions {
            if function.instructions[instruction].op.has_effect() {
                live[instruction] = true;
                used.extend(&function.instructions[instruction].operands);
            }
        }
        match function.blocks[block].exit {
            Exit::Jump(target, _) => sources[target].push(block),
            Exit::Branch(value, ..) | Exit::Table(value, _) => used.push(value),
            Exit::Return => {}
        }
    }

    while let Some(value) = used.pop() {
        function.values[value].uses += 1;
        match function.values[value].definition {
            Definition::Result(instruction) if !live[instruction] => {
                live[instruction] = true;
                used.extend(&function.instructions[instruction].operands);
            }
            Definition::Parameter(block, position) if function.values[value].uses == 1 => {
                for &source in &sources[block] {
                    if let Exit::Jump(_, arguments) = &function.blocks[source].exit {
                        used.push(arguments[position as usize]);
                    }
                }
            }
            _ => {}
        }
    }

    for &block in &function.order {
        function.blocks[block].instructions.retain(|&instruction| live[instruction]);
        let parameters = std::mem::take(&mut function.blocks[block].parameters);
        let is_used = |parameter: &Value| function.values[*parameter].uses > 0;
        for &source in &sources[block] {
            if let Exit::Jump(_, arguments) = &mut function.blocks[source].exit {
                let mut keep = parameters.iter().map(is_used);
                arguments.retain(|_| keep.next() == Some(true));
            }
        }
        function.blocks[block].parameters = parameters.into_iter().filter(is_used).collect();
        for (position, &parameter) in (0..).zip(&function.blocks[block].parameters) {
            function.values[parameter].definition = Definition::Parameter(block, position);
        }
    }
}
