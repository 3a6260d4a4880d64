//! Chooses the arms of a melded switch to [convert](crate::if_convert) to selects, which leaves one arm for them all.

use abreast_ir::{Builder, Function, Op, Region, Space, SwitchData, Value};

use super::arms::Arms;
use crate::if_convert::{Selects, speculation_cost};

/// The most that one arm may cost, and all of them with their tests and selects, which even lanes that take only
/// two arms pay.
const ARM_COST_LIMIT: u32 = 12;
const COST_LIMIT: u32 = 64;
const PRIVATE_READ_COST: u32 = 4;

/// The arms that become selects.
pub struct CheapArms {
    /// Their indices.
    arms: Vec<u32>,
    selects: Selects,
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

/// Chooses the arms, if at least half of the switch can go, and lifts what they compute.
pub fn find(function: &Function, arms: &mut Arms) -> Option<CheapArms> {
    let costs = (0..).zip(&arms.regions).filter_map(|(arm, &region)| Some((arm, cost(function, arms, region)?)));
    let (cheap, costs): (Vec<u32>, Vec<u32>) = costs.unzip();
    if cheap.len() < arms.regions.len().div_ceil(2).max(2) {
        return None;
    }
    let given = |&arm: &u32| {
        let end = *function.regions[arms.regions[arm as usize]].instructions.last()?;
        let values: Option<Vec<Value>> = function.operands(end).iter().map(|&value| arms.outside(value)).collect();
        Some((arm, values?))
    };
    let given: Vec<(u32, Vec<Value>)> = cheap.iter().map(given).collect::<Option<_>>()?;
    let data = data(function, arms);
    let selects = Selects::new(function, data.cases.clone(), data.default, &given);

    let tests: usize = cheap.iter().map(|&arm| selects.runs(arm).len()).sum();
    if costs.iter().sum::<u32>() + (selects.count() + tests) as u32 > COST_LIMIT {
        return None;
    }
    selects.values().for_each(|value| arms.lift(function, value));
    Some(CheapArms { arms: cheap, selects })
}

impl CheapArms {
    /// Appends the selects, and has the first of the arms give their results in place of all.
    pub fn emit(&self, builder: &mut Builder, arms: &Arms) {
        let (data, selector) = (data(builder.function, arms).clone(), builder.function.operands(arms.switch)[0]);
        let results = self.selects.emit(builder, selector);

        let (kept, function) = (self.arms[0], &mut *builder.function);
        let end = function.new_instruction(Op::Break(arms.switch), &results, &[], builder.span);
        function.regions[data.arms[kept as usize]].instructions = vec![end];
        let merged = |arm: u32| if self.arms.contains(&arm) { kept } else { arm };
        let cases = data.cases.iter().map(|&(case, arm)| (case, merged(arm))).collect();
        let switch = function.switches.push(SwitchData { cases, default: merged(data.default), arms: data.arms });
        function.instructions[arms.switch].op = Op::Switch(switch);
    }
}
