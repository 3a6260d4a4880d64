//! Moves a counted loop's test from its end to its start, where strip-mining needs it. LLVM rotates every loop.
//!
//! The new loop runs if the counter starts below its bound, and otherwise the old one. The test that LLVM puts before a
//! loop lets the simplifier drop the old one.

use abreast_analysis::loops::{Induction, Loop, Loops, exit_tests};
use abreast_ir::{Builder, Compare, Effect, Function, Instruction, Op, Value};
use rustc_hash::FxHashMap;

use crate::copy::Copier;
use crate::edit::{regions_under, replace_operands, types_of};

/// The most instructions in a loop that is worth it.
const SIZE_LIMIT: u32 = 200;

/// A loop that goes on while its counter's next value is less than a bound.
struct Rotated {
    counter: Induction,
    less: Compare,
    bound: Value,
    /// Where its test is in its body.
    position: usize,
}

/// Tells whether anything changed.
pub(crate) fn unrotate(function: &mut Function) -> bool {
    let loops = Loops::of(function);
    let small = loops.all().iter().filter(|data| data.is_innermost && data.size <= SIZE_LIMIT);
    let found: FxHashMap<Instruction, Rotated> =
        small.filter_map(|data| Some((data.construct, Rotated::of(function, &loops, data)?))).collect();
    if found.is_empty() {
        return false;
    }
    let mut results = FxHashMap::default();
    for region in regions_under(function, function.body) {
        let instructions = std::mem::take(&mut function.regions[region].instructions);
        let builder = &mut Builder::at(function, region);
        for instruction in instructions {
            match found.get(&instruction) {
                Some(rotated) => results.extend(
                    builder
                        .function
                        .results(instruction)
                        .to_vec()
                        .into_iter()
                        .zip(rotated.replace(builder, instruction)),
                ),
                None => builder.append(instruction),
            }
        }
    }
    replace_operands(function, function.body, &|value| results.get(&value).copied().unwrap_or(value));
    true
}

impl Rotated {
    fn of(function: &Function, loops: &Loops, data: &Loop) -> Option<Self> {
        let (body, next) = (&function.regions[data.body].instructions, function.operands(data.latch?));
        let test = exit_tests(function, data.body).last()?;
        let position = body.iter().position(|&it| it == test.branch)?;
        let is_last = body[position + 1..body.len() - 1].iter().all(|&it| function.op(it).effect() == Effect::Pure);
        let (&[exit], &[stay]) =
            (&function.regions[test.leaving].instructions[..], &function.regions[test.staying].instructions[..])
        else {
            return None;
        };
        let are_carried = function.operands(exit).iter().all(|it| next.contains(it) || loops.is_invariant(data, *it));
        if !(is_last
            && are_carried
            && function.op(stay) == Op::Break(test.branch)
            && function.results(test.branch).is_empty())
        {
            return None;
        }

        let (Op::Compare(compare), &[a, b]) = function.as_result(test.condition)? else { return None };
        let (less, tested, bound) = match (compare, test.leaves_if) {
            (Compare::SignedLess | Compare::UnsignedLess, false) => (compare, a, b),
            (Compare::SignedLessEqual, true) => (Compare::SignedLess, b, a),
            (Compare::UnsignedLessEqual, true) => (Compare::UnsignedLess, b, a),
            (Compare::Equal, true) | (Compare::NotEqual, false) if loops.is_invariant(data, a) => {
                (Compare::UnsignedLess, b, a)
            }
            (Compare::Equal, true) | (Compare::NotEqual, false) => (Compare::UnsignedLess, a, b),
            _ => return None,
        };
        let counter = loops.inductions(function, data).find(|counter| next[counter.position] == tested)?;
        let meets_bound =
            !matches!(compare, Compare::Equal | Compare::NotEqual) || counter.constant_step(function) == Some(1);
        (meets_bound && loops.is_invariant(data, bound)).then_some(Self { counter, less, bound, position })
    }

    /// Appends both loops, and returns their results.
    fn replace(&self, builder: &mut Builder, construct: Instruction) -> Vec<Value> {
        let initial = builder.function.operands(construct).to_vec();
        builder.span = builder.function.instructions[construct].span;
        let starts_below = builder.compare(self.less, self.counter.initial, self.bound);
        let guard = builder.begin_if(starts_below, &types_of(builder.function, builder.function.results(construct)));
        for arm in 0..2 {
            builder.begin_arm(arm);
            let copy = Copier::default().instruction(builder, construct, &initial);
            if arm == 0 {
                self.test_first(builder.function, copy);
            }
            let results = builder.function.results(copy).to_vec();
            builder.break_(guard, &results);
        }
        builder.end()
    }

    fn test_first(&self, function: &mut Function, construct: Instruction) {
        let Op::Loop(body, _) = function.op(construct) else { unreachable!("it is a loop") };
        let test = exit_tests(function, body).last().expect("the original has one");
        let (parameters, mut rest) =
            (function.regions[body].parameters.clone(), std::mem::take(&mut function.regions[body].instructions));
        rest.remove(self.position);
        let (next, exit) =
            (function.operands(rest[rest.len() - 1]).to_vec(), function.regions[test.leaving].instructions[0]);
        for operand in function.operands_mut(exit) {
            *operand = next.iter().position(|it| it == operand).map_or(*operand, |position| parameters[position]);
        }

        let (builder, counter) = (&mut Builder::at(function, body), parameters[self.counter.position]);
        builder.span = builder.function.instructions[test.branch].span;
        let condition = match (test.leaves_if, self.less) {
            (false, less) => builder.compare(less, counter, self.bound),
            (true, Compare::SignedLess) => builder.compare(Compare::SignedLessEqual, self.bound, counter),
            (true, _) => builder.compare(Compare::UnsignedLessEqual, self.bound, counter),
        };
        builder.append(test.branch);
        function.operands_mut(test.branch)[0] = condition;
        function.regions[body].instructions.extend(rest);
    }
}
