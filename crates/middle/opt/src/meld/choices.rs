//! Turns the arms of a switch that only compute a little into selects, which leaves one arm for them all.

use abreast_ir::{Binary, Builder, Compare, Definition, Function, Op, Region, Space, SwitchData, Unary, Value};

use super::arms::Arms;
use crate::simplify::speculation_cost;

/// The most that one arm may cost, and all of them with their tests and selects, which even lanes that take only
/// two arms pay.
const ARM_COST_LIMIT: u32 = 12;
const COST_LIMIT: u32 = 64;
const PRIVATE_READ_COST: u32 = 4;

/// The arms that become selects.
pub struct Choices {
    /// Their indices.
    arms: Vec<u32>,
    /// For each result of the switch, what most of them give, and the arms that give something else.
    columns: Vec<(Value, Vec<(u32, Value)>)>,
}

fn data<'a>(function: &'a Function, arms: &Arms) -> &'a SwitchData {
    let Op::Switch(switch) = function.op(arms.switch) else { unreachable!("only a switch is melded") };
    &function.switches[switch]
}

/// What the rest of an arm costs, if all of it can be done before the switch.
fn cost(function: &Function, arms: &Arms, region: Region) -> Option<u32> {
    let (&end, body) = function.regions[region].instructions.split_last()?;
    let mut cost = 0;
    for &instruction in body {
        let &result = function.results(instruction).first()?;
        arms.outside(result)?;
        cost += match function.op(instruction) {
            _ if arms.is_lifted(result) => 0,
            Op::Read(Space::Private, _) => PRIVATE_READ_COST,
            op => speculation_cost(op)?,
        };
    }
    (function.op(end) == Op::Break(arms.switch) && cost <= ARM_COST_LIMIT).then_some(cost)
}

/// The first and last of each run of cases that lead to an arm; for the default, of those that do not.
fn runs(data: &SwitchData, arm: u32) -> Vec<(u64, u64)> {
    let tested = data.cases.iter().filter(|case| (case.1 == arm) != (arm == data.default));
    let mut cases: Vec<u64> = tested.map(|case| case.0).collect();
    cases.sort_unstable();
    cases.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1])).collect()
}

/// Chooses the arms, if at least half of the switch can go, and lifts what they compute.
pub fn find(function: &Function, arms: &mut Arms) -> Option<Choices> {
    let costs = (0..).zip(&arms.regions).filter_map(|(arm, &region)| Some((arm, cost(function, arms, region)?)));
    let (cheap, costs): (Vec<u32>, Vec<u32>) = costs.unzip();
    if cheap.len() < arms.regions.len().div_ceil(2).max(2) {
        return None;
    }
    let given = |arm: u32, index: usize| {
        let end = function.regions[arms.regions[arm as usize]].instructions.last()?;
        let value = arms.outside(function.operands(*end)[index])?;
        (function.definition(value) != Definition::Undefined).then_some((arm, value))
    };
    let column = |index: usize| {
        let mut given: Vec<(u32, Value)> = cheap.iter().filter_map(|&arm| given(arm, index)).collect();
        let most = given.iter().max_by_key(|one| given.iter().filter(|other| other.1 == one.1).count());
        let first = *function.regions[arms.regions[cheap[0] as usize]].instructions.last().expect("it ends");
        let common = most.map_or(function.operands(first)[index], |most| most.1);
        given.retain(|one| one.1 != common);
        (common, given)
    };
    let columns: Vec<_> = (0..function.results(arms.switch).len()).map(column).collect();
    let selects: usize = columns.iter().map(|column| column.1.len()).sum();
    let tests: usize = cheap.iter().map(|&arm| runs(data(function, arms), arm).len()).sum();
    if costs.iter().sum::<u32>() + (selects + tests) as u32 > COST_LIMIT {
        return None;
    }
    for (common, others) in &columns {
        others.iter().map(|other| other.1).chain([*common]).for_each(|value| arms.lift(function, value));
    }
    Some(Choices { arms: cheap, columns })
}

impl Choices {
    /// Appends the selects, and has the first of the arms give their results in place of all.
    pub fn emit(&self, builder: &mut Builder, arms: &Arms) {
        let (data, selector) = (data(builder.function, arms).clone(), builder.function.operands(arms.switch)[0]);
        let mut results = Vec::new();
        for (common, others) in &self.columns {
            results.push(others.iter().fold(*common, |otherwise, &(arm, value)| {
                let is_taken = leads_to(builder, selector, &data, arm);
                builder.select(is_taken, value, otherwise)
            }));
        }
        let (kept, function) = (self.arms[0], &mut *builder.function);
        let end = function.new_instruction(Op::Break(arms.switch), &results, &[], builder.span);
        function.regions[data.arms[kept as usize]].instructions = vec![end];
        let merged = |arm: u32| if self.arms.contains(&arm) { kept } else { arm };
        let cases = data.cases.iter().map(|&(case, arm)| (case, merged(arm))).collect();
        let switch = function.switches.push(SwitchData { cases, default: merged(data.default), arms: data.arms });
        function.instructions[arms.switch].op = Op::Switch(switch);
    }
}

/// Whether the selector leads to an arm.
fn leads_to(builder: &mut Builder, selector: Value, data: &SwitchData, arm: u32) -> Value {
    let (ty, mut found) = (builder.ty(selector), builder.boolean(false));
    for (first, last) in runs(data, arm) {
        let [first, length] = [first, last - first].map(|number| builder.constant(ty, number));
        let is_inside = if builder.function.as_constant(length) == Some(0) {
            builder.compare(Compare::Equal, selector, first)
        } else {
            let distance = builder.binary(Binary::Subtract, selector, first);
            builder.compare(Compare::UnsignedLessEqual, distance, length)
        };
        found = builder.binary(Binary::Or, found, is_inside);
    }
    if arm == data.default { builder.unary(Unary::Not, found) } else { found }
}
