//! Moves a write that ends several arms of a switch to after it. If it faults, it names the line of the switch.

use abreast_ir::{Builder, Definition, Effect, Function, Instruction, Op, Region, Type, Value};

use super::arms::Arms;
use crate::edit::types_of;

/// The most scalars of such a write, and the most results that the switch may then have, since each takes a register.
const SCALAR_LIMIT: usize = 4;
const RESULT_LIMIT: usize = 16;

/// What must be alike in the writes that become one.
#[derive(PartialEq)]
struct Target {
    op: Op,
    address: [Value; 2],
    types: Vec<Type>,
}

/// A write that has been taken out of the arms.
pub struct Sunk {
    target: Target,
    /// New results of the switch: whether to write, and what.
    results: Vec<Value>,
}

/// The write that is the last thing which an arm does before it leaves the switch, if its address is known before.
fn last_write(function: &Function, arms: &Arms, region: Region) -> Option<(Target, Instruction)> {
    let (&end, body) = function.regions[region].instructions.split_last()?;
    let &write = body.iter().rfind(|&&it| function.op(it).effect() != Effect::Pure)?;
    let (op @ Op::Write(_, access), &[origin, offset, ref values @ ..]) =
        (function.op(write), function.operands(write))
    else {
        return None;
    };
    let target =
        Target { op, address: [arms.outside(origin)?, arms.outside(offset)?], types: types_of(function, values) };
    (function.op(end) == Op::Break(arms.switch) && !access.volatile && values.len() <= SCALAR_LIMIT)
        .then_some((target, write))
}

/// Takes the writes out, and has the arms pass their values instead.
pub fn take_shared(function: &mut Function, arms: &mut Arms) -> Vec<Sunk> {
    let mut groups: Vec<(Target, Vec<(Region, Instruction)>)> = Vec::new();
    for &region in &arms.regions {
        let Some((target, write)) = last_write(function, arms, region) else { continue };
        match groups.iter_mut().find(|group| group.0 == target) {
            Some(group) => group.1.push((region, write)),
            None => groups.push((target, vec![(region, write)])),
        }
    }
    let mut sunk = Vec::new();
    for (target, writes) in groups {
        if writes.len() > 1 && function.results(arms.switch).len() + target.types.len() < RESULT_LIMIT {
            target.address.iter().for_each(|&part| arms.lift(function, part));
            sunk.push(take(function, arms, target, &writes));
        }
    }
    sunk
}

fn take(function: &mut Function, arms: &Arms, target: Target, writes: &[(Region, Instruction)]) -> Sunk {
    let types = [&[Type::BOOL], &target.types[..]].concat();
    let results: Vec<Value> = types.iter().map(|&ty| function.new_value(ty, Definition::Undefined)).collect();
    function.set_results(arms.switch, &[function.results(arms.switch), &results].concat());
    let mut nothing = vec![function.constant(Type::BOOL, 0)];
    nothing.extend(target.types.iter().map(|&ty| function.undefined(ty)));
    let yes = function.constant(Type::BOOL, 1);
    for &region in &arms.regions {
        let mut breaks = Vec::new();
        function.walk(region, &mut |it| breaks.extend((function.op(it) == Op::Break(arms.switch)).then_some(it)));
        if let Some(&(_, write)) = writes.iter().find(|write| write.0 == region) {
            let end = breaks.pop().expect("the arm ends with a break");
            function.set_operands(end, &[function.operands(end), &[yes], &function.operands(write)[2..]].concat());
            function.regions[region].instructions.retain(|&it| it != write);
        }
        breaks.into_iter().for_each(|it| function.set_operands(it, &[function.operands(it), &nothing].concat()));
    }
    Sunk { target, results }
}

impl Sunk {
    pub fn emit(&self, builder: &mut Builder) {
        builder.begin_if(self.results[0], &[]);
        builder.effect(self.target.op, &[&self.target.address, &self.results[1..]].concat());
        builder.end();
    }
}
