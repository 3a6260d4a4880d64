//! Finds what the arms of a switch could do before it, and which of that they have in common.

use abreast_ir::{Builder, Effect, Function, Instruction, Op, Region, Space, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::{replace_operands, types_of};

/// An operation or a read that needs nothing that only its arm can do, and those like it in other arms.
struct Class {
    first: Instruction,
    members: usize,
    is_lifted: bool,
}

pub struct Arms {
    pub switch: Instruction,
    pub regions: Vec<Region>,
    /// Each after those that it needs.
    classes: Vec<Class>,
    /// For each result of a class's member: the class, and the same result of its first.
    twins: FxHashMap<Value, (usize, Value)>,
    /// The results of the arms' other instructions.
    bound: FxHashSet<Value>,
}

impl Arms {
    pub fn of(function: &Function, switch: Instruction) -> Self {
        let regions: Vec<Region> = function.children(switch).collect();
        let (classes, twins, bound) = Default::default();
        let mut arms = Self { switch, regions: regions.clone(), classes, twins, bound };
        let mut numbers: FxHashMap<(Op, Vec<Value>, Vec<Type>), usize> = FxHashMap::default();
        for region in regions {
            let mut has_acted = false;
            for &instruction in &function.regions[region].instructions {
                let (op, results) = (function.op(instruction), function.results(instruction));
                let may_move = match op.effect() {
                    Effect::Pure => true,
                    Effect::Reads if matches!(op, Op::Read(..)) => !has_acted,
                    _ => {
                        has_acted = true;
                        false
                    }
                };
                let operands = function.operands(instruction).iter().map(|&operand| arms.outside(operand));
                let Some(operands) = may_move.then(|| operands.collect::<Option<_>>()).flatten() else {
                    arms.bound.extend(results);
                    continue;
                };
                let number = *numbers.entry((op, operands, types_of(function, results))).or_insert_with(|| {
                    arms.classes.push(Class { first: instruction, members: 0, is_lifted: false });
                    arms.classes.len() - 1
                });
                let class = &mut arms.classes[number];
                class.members += 1;
                let twins = function.results(class.first).iter().map(|&twin| (number, twin));
                arms.twins.extend(results.iter().copied().zip(twins));
            }
        }
        arms
    }

    /// What would stand for an operand of an arm's instruction before the switch, if anything can.
    pub fn outside(&self, value: Value) -> Option<Value> {
        (!self.bound.contains(&value)).then(|| self.twins.get(&value).map_or(value, |twin| twin.1))
    }

    /// Whether a value will be computed before the switch.
    pub fn is_lifted(&self, value: Value) -> bool {
        self.twins.get(&value).is_some_and(|twin| self.classes[twin.0].is_lifted)
    }

    /// Decides to compute a value before the switch, with all that it needs. It must have an [`Self::outside`].
    pub fn lift(&mut self, function: &Function, value: Value) {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            if let Some(&(number, _)) = self.twins.get(&value)
                && !std::mem::replace(&mut self.classes[number].is_lifted, true)
            {
                pending.extend(function.operands(self.classes[number].first));
            }
        }
    }

    /// Lifts what two arms read of the frame. Other memory is slower, so it must be read by half of them.
    pub fn lift_shared_reads(&mut self, function: &Function) {
        for number in 0..self.classes.len() {
            let Class { first, members, .. } = self.classes[number];
            if let Op::Read(space, _) = function.op(first)
                && members > 1
                && (space == Space::Private || 2 * members >= self.regions.len())
            {
                self.lift(function, function.results(first)[0]);
            }
        }
    }

    /// Moves what has been lifted out of the arms, and tells whether there was anything.
    pub fn emit_lifted(&self, builder: &mut Builder) -> bool {
        let lifted: Vec<Instruction> = self.classes.iter().filter(|it| it.is_lifted).map(|it| it.first).collect();
        if lifted.is_empty() {
            return false;
        }
        let twin = |value: Value| self.outside(value).filter(|_| self.is_lifted(value)).unwrap_or(value);
        for &region in &self.regions {
            let function = &mut *builder.function;
            replace_operands(function, region, &twin);
            let mut instructions = std::mem::take(&mut function.regions[region].instructions);
            instructions.retain(|&it| !function.results(it).first().is_some_and(|&result| self.is_lifted(result)));
            function.regions[region].instructions = instructions;
        }
        lifted.into_iter().for_each(|instruction| builder.append(instruction));
        true
    }
}
