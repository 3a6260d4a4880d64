//! Rewrites each large switch so that its selector is uniform: a loop serves the lanes that agree with the first.
//!
//! Testing every arm's mask would cost as much as the switch is long, and each arm would blend every result. If the
//! selector is uniform anyway, the loop ends in its first iteration and no code is left of it.

use abreast_ir::{Builder, Compare, Effect, Function, Instruction, Op, Program, Region, Type, Unroll, Wave};

/// A switch with up to this many cases is cheaper as a chain of masks; or with twice as many, if it has few results.
const CHAINED_CASES: usize = 6;
const FEW_RESULTS: usize = 4;

/// Needs flat form, for lanes that run together.
pub fn make_large_switches_uniform(program: &mut Program) {
    for function in &mut program.module.functions.items {
        if function.switches.items.iter().any(|switch| switch.cases.len() > CHAINED_CASES) {
            rewrite(function, function.body);
        }
    }
}

/// Returns whether the region holds an operation for which the lanes must stay together.
fn rewrite(function: &mut Function, region: Region) -> bool {
    let mut convergent = false;
    for position in 0..function.regions[region].instructions.len() {
        let instruction = function.regions[region].instructions[position];
        let op = function.op(instruction);
        let mut inside = op.effect() == Effect::Convergent || matches!(op, Op::Barrier(_));
        if op.is_construct() {
            for child in function.children(instruction).collect::<Vec<Region>>() {
                inside |= rewrite(function, child);
            }
        }
        let most = if function.results(instruction).len() <= FEW_RESULTS { 2 * CHAINED_CASES } else { CHAINED_CASES };
        if !inside && matches!(op, Op::Switch(switch) if function.switches[switch].cases.len() > most) {
            function.regions[region].instructions[position] = wrap(function, instruction);
        }
        convergent |= inside;
    }
    convergent
}

fn wrap(function: &mut Function, switch: Instruction) -> Instruction {
    let selector = function.operands(switch)[0];
    let results = function.results(switch).to_vec();
    let types: Vec<Type> = results.iter().map(|&result| function.ty(result)).collect();
    let holder = function.new_region();
    let mut builder = Builder::at(function, holder);
    builder.span = builder.function.instructions[switch].span;
    let (iterations, _) = builder.begin_loop(&[], &types, Unroll::Never);
    let inner = builder.function.results(iterations).to_vec();
    let first = builder.value(Op::Wave(Wave::ReadFirst), &[selector], builder.ty(selector));
    let agrees = builder.compare(Compare::Equal, selector, first);
    builder.begin_if(agrees, &[]);
    builder.append(switch);
    builder.break_(iterations, &inner);
    builder.end();
    builder.end();
    function.set_operands(switch, &[first]);
    function.set_results(switch, &inner);
    function.set_results(iterations, &results);
    iterations
}
