//! Walks a function's blocks, and selects their exits, calls and checks.

use abreast_ir::IdVec;
use abreast_lanes::code::{self, Exit, Guard, InstructionData, Op, Place, Value};

use super::Select;
use crate::machine::{BlockData, Class, Function, Input, Kind, Role, Test, VReg, Window};

/// Selects a whole function.
pub fn select_blocks<'a>(mut selector: impl Select<'a>) -> Function {
    let function = selector.function;
    let mut numbers: IdVec<code::Block, usize> = IdVec::filled(0, function.blocks.len());
    for (number, &block) in function.order.iter().enumerate() {
        numbers[block] = number;
    }
    for &block in &function.order {
        let block = &function.blocks[block];
        let first = selector.machine.instructions.len();
        let mut parameters = Vec::new();
        for &parameter in &block.parameters {
            let ty = selector.ty(parameter);
            let class = selector.class(ty);
            let parts = selector.each(ty, |selector, _| selector.new_register(class));
            selector.define(parameter, &parts);
            parameters.extend(parts);
        }
        for &id in &block.instructions {
            instruction(&mut selector, &function.instructions[id]);
        }
        let mut arguments = Vec::new();
        if let Exit::Jump(_, values) = &block.exit {
            values.iter().for_each(|&value| arguments.extend(selector.registers(value)));
        }
        let successors = exit(&mut selector, &block.exit, &numbers);
        let instructions = first..selector.machine.instructions.len();
        let (cold, is_loop) = (block.cold, block.is_loop);
        selector.machine.blocks.push(BlockData { instructions, parameters, successors, arguments, cold, is_loop });
    }
    selector.take_function()
}

fn instruction<'a>(selector: &mut impl Select<'a>, instruction: &InstructionData) {
    match instruction.op {
        Op::Flush => selector.finish_as(Kind::Flush),
        Op::Fence => selector.finish_as(Kind::Fence),
        Op::Yield => selector.finish_as(Kind::Yield),
        Op::Call { function, cold } => selector.finish_as(Kind::Call { function, cold }),
        Op::Window(place, check, guard) => {
            let address = window(selector, &instruction.operands, place, check, guard);
            selector.define(instruction.result, &[address]);
        }
        _ if instruction.result_count == 1 && selector.deferred(instruction.result).is_some() => {}
        _ => selector.select(instruction),
    }
}

fn window<'a>(selector: &mut impl Select<'a>, operands: &[Value], place: Place, check: u32, guard: Guard) -> VReg {
    let memory = selector.memory(operands, place);
    let (tested, limit) = (operands[2], operands[3]);
    let is_truth = selector.deferred(tested).is_some_and(|instruction| selector.is_condition(instruction));
    let is_in_flags = is_truth && selector.function.as_constant(limit) == Some(1);
    let mut input = |value: Value, is_compared: bool| {
        let constant = selector.function.as_constant(value);
        let constant = constant.filter(|&bits| !is_compared || selector.compares_with(bits));
        constant.map_or_else(|| Ok(selector.register(value, 0)), Err)
    };
    let details: [Result<VReg, u64>; 4] = std::array::from_fn(|index| input(operands[4 + index], false));
    // The flags are set last, since putting a value in a register may change them.
    let compared = (!is_in_flags).then(|| [tested, limit].map(|value| input(value, true)));
    let compared = compared.ok_or_else(|| selector.set_flags(tested));

    let result = selector.new_register(Class::General);
    selector.operand(result, Role::EarlyDef);
    let address = selector.address(memory);
    let mut operand = |input: Result<VReg, u64>| match input {
        Ok(register) => Input::Operand(selector.operand(register, Role::Anywhere)),
        Err(bits) => Input::Constant(bits),
    };
    let test = match compared {
        Ok([tested, limit]) => Test::Below(operand(tested), operand(limit)),
        Err(condition) => Test::Unless(condition),
    };
    let window = Window { address, check, guard, test, details: details.map(operand) };
    let number = selector.machine.windows.len() as u32;
    selector.machine.windows.push(window);
    selector.finish_as(Kind::Window(number));
    result
}

/// Emits an exit, and returns its successors.
fn exit<'a>(selector: &mut impl Select<'a>, exit: &Exit, numbers: &IdVec<code::Block, usize>) -> Vec<usize> {
    let (kind, successors) = match exit {
        Exit::Return => (Kind::Return, Vec::new()),
        Exit::Jump(target, _) => (Kind::Jump, vec![numbers[*target]]),
        Exit::Branch(truth, then, otherwise) => {
            (Kind::Branch(selector.set_flags(*truth)), vec![numbers[*then], numbers[*otherwise]])
        }
        Exit::Table(index, targets) => {
            let mut targets: Vec<usize> = targets.iter().map(|&target| numbers[target]).collect();
            let index = selector.register(*index, 0);
            let address = selector.new_register(Class::General);
            let scratch = selector.new_register(Class::General);
            for (value, role) in [(address, Role::Def), (scratch, Role::EarlyDef), (index, Role::Use)] {
                selector.operand(value, role);
            }
            let table = selector.machine.tables.len() as u32;
            selector.machine.tables.push(targets.clone());
            selector.finish_as(Kind::Lookup(table));
            selector.operand(address, Role::Use);
            targets.sort_unstable();
            targets.dedup();
            (Kind::Indirect, targets)
        }
    };
    selector.finish_as(kind);
    successors
}
