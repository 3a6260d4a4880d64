//! Splits a switch that has more cases than one SPIR-V instruction may.
//!
//! It becomes a block with a row of smaller switches, whose arms still leave the block, and then the default arm.

use std::borrow::Cow;

use abreast_ir::{Builder, Function, Instruction, Module, Op, Region, SwitchData, Value};

/// The most cases that SPIR-V allows in a switch.
const CASE_LIMIT: usize = 16_383;

/// The module, with no switch that is too large.
pub fn split(module: &Module) -> Cow<'_, Module> {
    let mut result = Cow::Borrowed(module);
    for (id, function) in module.functions.iter() {
        if function.switches.items.iter().all(|switch| switch.cases.len() <= CASE_LIMIT) {
            continue;
        }
        function.walk(function.body, &mut |instruction| {
            if let Op::Switch(switch) = function.op(instruction)
                && function.switches[switch].cases.len() > CASE_LIMIT
            {
                split_one(&mut result.to_mut().functions[id], instruction, &function.switches[switch]);
            }
        });
    }
    result
}

fn split_one(function: &mut Function, label: Instruction, switch: &SwitchData) {
    let mut labels = vec![Vec::new(); switch.arms.len()];
    for &(value, arm) in switch.cases.iter().filter(|case| case.1 != switch.default) {
        labels[arm as usize].push(value);
    }
    let (mut selector, body) = (function.operands(label)[0], function.new_region());
    let span = function.instructions[label].span;
    let mut builder = Builder::at(function, body);
    builder.span = span;
    // An arm can be in only one switch, so one with too many labels has them all turned into its first.
    for labels in labels.iter_mut().filter(|labels| labels.len() > CASE_LIMIT) {
        for others in labels.split_off(1).chunks(CASE_LIMIT) {
            selector = replace(&mut builder, selector, others, labels[0]);
        }
    }
    let mut part = SwitchData::default();
    for (&arm, labels) in switch.arms.iter().zip(labels).filter(|(_, labels)| !labels.is_empty()) {
        if part.cases.len() + labels.len() > CASE_LIMIT {
            append_part(&mut builder, selector, std::mem::take(&mut part));
        }
        part.cases.extend(labels.into_iter().map(|value| (value, part.arms.len() as u32)));
        part.arms.push(arm);
    }
    append_part(&mut builder, selector, part);
    let default = std::mem::take(&mut function.regions[switch.arms[switch.default as usize]].instructions);
    function.regions[body].instructions.extend(default);
    function.instructions[label].op = Op::Block(body);
    function.set_operands(label, &[]);
}

/// `with` if the selector is one of `values`, and otherwise the selector.
fn replace(builder: &mut Builder, selector: Value, values: &[u64], with: u64) -> Value {
    let (ty, cases) = (builder.ty(selector), values.iter().map(|&value| (value, 0)).collect());
    let (label, with) = (builder.begin_switch(selector, 2, cases, 1, &[ty]), builder.constant(ty, with));
    builder.break_(label, &[with]);
    builder.begin_arm(1);
    builder.break_(label, &[selector]);
    builder.end()[0]
}

/// Appends a switch with these arms, and an empty default.
fn append_part(builder: &mut Builder, selector: Value, mut part: SwitchData) {
    let empty: Region = builder.function.new_region();
    part.default = part.arms.len() as u32;
    part.arms.push(empty);
    let switch = builder.function.switches.push(part);
    let label = builder.instruction(Op::Switch(switch), &[selector], &[]);
    Builder::at(builder.function, empty).break_(label, &[]);
}
