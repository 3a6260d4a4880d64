//! Melds the arms of a switch for the lanes that disagree on it.
//!
//! Such lanes run one arm after another, and pay for a branch and for the accesses in each. So in a copy of the switch,
//! what several arms read is read once before it, what several write last is written once after it, and the arms that
//! then only compute a little become selects. Lanes that [agree](Op::Agrees) keep the switch as it was.
//!
//! Needs flat form, where a read is total, and leaves code that must be simplified.

mod arms;
mod selects;
mod writes;

use abreast_analysis::uniformity::{Lanes, Shape, Uniformity};
use abreast_ir::{Builder, Choice, Costs, Effect, Function, IdVec, Instruction, Op, Region, Remarks, Type, Value};

use self::arms::Arms;
use crate::copy::Copier;
use crate::edit::{regions_under, types_of};

/// The most arms of a switch that is melded, since lanes are unlikely to take many of a larger one's; and the most
/// instructions in them, since they are copied.
const ARM_LIMIT: usize = 32;
const SIZE_LIMIT: usize = 600;

/// Tells whether anything changed.
pub(crate) fn meld_switches(function: &mut Function, costs: &Costs, remarks: &mut Remarks) -> bool {
    if function.switches.items.is_empty() {
        return false;
    }
    let shapes = Uniformity::of_function(function, &Lanes::of_one_group(costs.lanes())).shapes;
    let mut is_changed = false;
    for region in regions_under(function, function.body).into_iter().rev() {
        for instruction in std::mem::take(&mut function.regions[region].instructions) {
            let is_candidate = is_candidate(function, instruction, &shapes);
            let melded = is_candidate.then(|| meld_copy(function, instruction)).flatten();
            if melded.is_some() {
                remarks.note(Choice::Melded, function.instructions[instruction].span, "lanes may disagree on it");
                is_changed = true;
            }
            let builder = &mut Builder::at(function, region);
            match melded {
                Some((melded, results)) => choose(builder, instruction, melded, &results),
                None => builder.append(instruction),
            }
        }
    }
    is_changed
}

fn is_candidate(function: &Function, instruction: Instruction, shapes: &IdVec<Value, Shape>) -> bool {
    let Op::Switch(switch) = function.op(instruction) else { return false };
    let mut pending = function.switches[switch].arms.clone();
    if pending.len() > ARM_LIMIT || shapes[function.operands(instruction)[0]] == Shape::Uniform {
        return false;
    }
    let mut size = 0;
    while let Some(region) = pending.pop() {
        for &inner in &function.regions[region].instructions {
            size += 1;
            // Work-items that must meet somewhere would be in different copies.
            let op = function.op(inner);
            if size > SIZE_LIMIT || op.effect() == Effect::Convergent || matches!(op, Op::Barrier(_) | Op::Call(_)) {
                return false;
            }
            pending.extend(function.children(inner));
        }
    }
    true
}

/// A region with the melded copy of a switch, and the copy's results; if there was anything to meld.
fn meld_copy(function: &mut Function, switch: Instruction) -> Option<(Region, Vec<Value>)> {
    let (region, selector) = (function.new_region(), function.operands(switch)[0]);
    let builder = &mut Builder::at(function, region);
    let copy = Copier::default().instruction(builder, switch, &[selector]);
    builder.function.regions[region].instructions.clear();
    builder.span = builder.function.instructions[switch].span;
    let results = builder.function.results(copy).to_vec();

    let mut arms = Arms::of(builder.function, copy);
    arms.lift_shared_reads(builder.function);
    let writes = writes::take_shared(builder.function, &mut arms);
    let cheap = selects::find(builder.function, &mut arms);
    let is_melded = arms.emit_lifted(builder) || !writes.is_empty() || cheap.is_some();
    cheap.inspect(|cheap| cheap.emit(builder, &arms));
    builder.append(copy);
    writes.iter().for_each(|write| write.emit(builder));
    is_melded.then_some((region, results))
}

/// Appends an `if` that runs the switch or its melded copy, and takes over the switch's results.
fn choose(builder: &mut Builder, switch: Instruction, melded: Region, given: &[Value]) {
    let (selector, results) = (builder.function.operands(switch)[0], builder.function.results(switch).to_vec());
    let types = types_of(builder.function, &results);
    builder.span = builder.function.instructions[switch].span;
    let agrees = builder.value(Op::Agrees, &[selector], Type::BOOL);
    let branch = builder.begin_if(agrees, &types);
    let inner = builder.function.results(branch).to_vec();
    builder.append(switch);
    builder.break_(branch, &inner);
    builder.begin_else();
    std::mem::take(&mut builder.function.regions[melded].instructions).into_iter().for_each(|it| builder.append(it));
    builder.break_(branch, given);
    builder.end();
    builder.function.set_results(switch, &inner);
    builder.function.set_results(branch, &results);
}
