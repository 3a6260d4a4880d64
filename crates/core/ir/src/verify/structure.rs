//! Checks a function's regions, labels, and the visibility of its values.

use rustc_hash::FxHashSet;

use super::{Verdict, fault, require, typing};
use crate::{
    Definition, Function, Id, IdVec, Instruction, Linkage, Module, Op, Region, Space, SwitchData, Type, Value,
};

pub(super) fn verify(module: &Module, function: &Function) -> Verdict {
    if function.linkage == Linkage::Import {
        let empty = function.regions[function.body].instructions.is_empty();
        return require(empty, &function.name, "an imported function has a body");
    }
    let mut checker = Checker {
        module,
        function,
        visible: IdVec::filled(false, function.value_count()),
        listed: IdVec::filled(false, function.instructions.len()),
        open: IdVec::filled(false, function.instructions.len()),
    };
    require(!function.regions[function.body].instructions.is_empty(), &function.name, "the body is empty")?;
    checker.region(function.body).map_err(|(instruction, problem)| fault(module, function, instruction, problem))
}

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    visible: IdVec<Value, bool>,
    listed: IdVec<Instruction, bool>,
    open: IdVec<Instruction, bool>,
}

fn rule(holds: bool, problem: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(problem) }
}

impl Checker<'_> {
    /// Checks a region that is not empty.
    fn region(&mut self, region: Region) -> Result<(), (Instruction, &'static str)> {
        let function = self.function;
        let data = &function.regions[region];
        self.define(&data.parameters, Definition::Parameter(region))
            .map_err(|problem| (data.instructions[0], problem))?;
        for (index, &instruction) in data.instructions.iter().enumerate() {
            let here = |problem| (instruction, problem);
            self.instruction(instruction, index + 1 == data.instructions.len()).map_err(here)?;
            self.open[instruction] = true;
            function.children(instruction).try_for_each(|child| self.region(child))?;
            self.open[instruction] = false;
            self.define(function.results(instruction), Definition::Result(instruction)).map_err(here)?;
        }
        let results = data.instructions.iter().flat_map(|&instruction| function.results(instruction));
        data.parameters.iter().chain(results).for_each(|&value| self.visible[value] = false);
        Ok(())
    }

    fn define(&mut self, values: &[Value], definition: Definition) -> Result<(), &'static str> {
        for &value in values {
            rule(self.function.definition(value) == definition, "a value has another definition than its place")?;
            rule(!std::mem::replace(&mut self.visible[value], true), "a value is defined twice")?;
        }
        Ok(())
    }

    fn operand(&self, value: Value) -> Result<(), &'static str> {
        rule(value.index() < self.function.value_count(), "an operand does not exist")?;
        let ty = self.function.ty(value);
        match self.function.definition(value) {
            Definition::Result(_) | Definition::Parameter(_) => {
                rule(self.visible[value], "an operand is not visible here")
            }
            Definition::Constant(bits) => rule(bits <= ty.scalar().mask(), "a constant is wider than its type"),
            Definition::Slot(slot) => {
                let aligned =
                    self.function.slots.items.get(slot.index()).is_some_and(|slot| slot.align.is_power_of_two());
                rule(aligned && ty == Type::Pointer(Space::Private), "a slot is missing or malformed")
            }
            Definition::Global(global) => {
                let space = self.module.globals.items.get(global.index()).map(|global| Type::Pointer(global.space));
                rule(space == Some(ty), "a global is missing, or in another space")
            }
            Definition::Undefined => Ok(()),
        }
    }

    fn instruction(&mut self, instruction: Instruction, last: bool) -> Result<(), &'static str> {
        let function = self.function;
        let op = function.op(instruction);
        rule(!std::mem::replace(&mut self.listed[instruction], true), "an instruction is listed twice")?;
        rule(op.is_terminator() == last, "a region's last instruction, and only that, is a terminator")?;
        function.operands(instruction).iter().try_for_each(|&value| self.operand(value))?;
        for child in function.children(instruction) {
            let child = &function.regions[child];
            rule(!child.instructions.is_empty(), "a region is empty")?;
            rule(child.parameters.is_empty() || matches!(op, Op::Loop(..)), "only a loop's region has parameters")?;
        }

        let types = |values: &[Value]| values.iter().map(|&value| function.ty(value)).collect::<Vec<Type>>();
        let (operands, results) = (types(function.operands(instruction)), types(function.results(instruction)));
        let proper = |ty: &Type| !matches!(ty, Type::Vector(_, 0..2 | 17..));
        rule(operands.iter().chain(&results).all(proper), "a vector has from 2 to 16 components")?;
        rule(!op.is_terminator() || results.is_empty(), "a terminator has no results")?;
        if let Op::Break(label) | Op::Continue(label) = op {
            rule(self.open.items.get(label.index()) == Some(&true), "the label is not that of an enclosing construct")?;
        }
        let fits = match op {
            Op::Call(callee) => {
                let callee = self.module.functions.items.get(callee.index()).ok_or("the callee does not exist")?;
                let parameters = callee.parameters().iter().map(|&value| callee.ty(value));
                parameters.eq(operands) && results == callee.result_types
            }
            Op::Block(_) | Op::Unreachable => operands.is_empty(),
            Op::If(..) => operands == [Type::BOOL],
            Op::Switch(switch) => match operands[..] {
                [ty @ (Type::I32 | Type::I64)] => return switch_cases(&function.switches[switch], ty),
                _ => false,
            },
            Op::Loop(region, _) => operands == types(&function.regions[region].parameters),
            Op::Break(label) => operands == types(function.results(label)),
            Op::Continue(label) => match function.op(label) {
                Op::Loop(region, _) => operands == types(&function.regions[region].parameters),
                _ => return Err("only a loop continues"),
            },
            Op::Return => operands == function.result_types,
            Op::Print(format) if format as usize >= self.module.formats.len() => {
                return Err("the format does not exist");
            }
            _ => typing::fits(op, &operands, &results),
        };
        rule(fits, "the operands or results do not fit the operation")
    }
}

fn switch_cases(switch: &SwitchData, selector: Type) -> Result<(), &'static str> {
    let mut arms = switch.cases.iter().map(|case| case.1).chain([switch.default]);
    rule(arms.all(|arm| (arm as usize) < switch.arms.len()), "a case or the default names no arm")?;
    let mut seen = FxHashSet::default();
    let distinct = switch.cases.iter().all(|&(value, _)| value <= selector.scalar().mask() && seen.insert(value));
    rule(distinct, "a case is repeated, or wider than the selector")
}
