//! Chooses the writes to [sink](crate::sink) out of a melded switch. If one faults, it names the line of the switch.

use abreast_ir::{Builder, Definition, Function, Instruction, Op, Value};

use super::arms::Arms;
use crate::sink::{TrailingStore, pass_values};

/// The most scalars of such a write, and the most results that the switch may then have, since each takes a register.
const SCALAR_LIMIT: usize = 4;
const RESULT_LIMIT: usize = 16;

/// A write that has been taken out of the arms.
pub struct Sunk {
    op: Op,
    address: [Value; 2],
    /// New results of the switch: whether to write, unless every arm does, and what.
    condition: Option<Value>,
    values: Vec<Value>,
}

/// Takes out the writes that several arms end with, if their address is known before the switch.
pub fn take_shared(function: &mut Function, arms: &mut Arms) -> Vec<Sunk> {
    let mut groups: Vec<([Value; 2], Vec<TrailingStore>)> = Vec::new();
    for &region in &arms.regions {
        let store = TrailingStore::of(function, arms.switch, &function.regions[region].instructions);
        let Some(store) = store.filter(|store| store.values(function).len() <= SCALAR_LIMIT) else { continue };
        let [Some(origin), Some(offset)] = [0, 1].map(|part| arms.outside(store.address(function)[part])) else {
            continue;
        };
        match groups.iter_mut().find(|group| group.0 == [origin, offset] && group.1[0].is_like(function, store)) {
            Some(group) => group.1.push(store),
            None => groups.push(([origin, offset], vec![store])),
        }
    }

    let mut sunk = Vec::new();
    for (address, stores) in groups {
        let results = function.results(arms.switch).len() + stores[0].values(function).len();
        if stores.len() > 1 && results < RESULT_LIMIT {
            address.iter().for_each(|&part| arms.lift(function, part));
            sunk.push(take(function, arms, address, &stores));
        }
    }
    sunk
}

fn take(function: &mut Function, arms: &Arms, address: [Value; 2], stores: &[TrailingStore]) -> Sunk {
    let mut other_breaks: Vec<Instruction> = Vec::new();
    for &region in &arms.regions {
        function.regions[region].instructions.retain(|&it| stores.iter().all(|store| store.store != it));
        function.walk(region, &mut |jump| {
            let is_other = function.op(jump) == Op::Break(arms.switch) && stores.iter().all(|store| store.end != jump);
            other_breaks.extend(is_other.then_some(jump));
        });
    }

    let types = pass_values(function, stores, &other_breaks);
    let mut values: Vec<Value> = types.iter().map(|&ty| function.new_value(ty, Definition::Undefined)).collect();
    function.set_results(arms.switch, &[function.results(arms.switch), &values].concat());
    let condition = (!other_breaks.is_empty()).then(|| values.remove(0));
    Sunk { op: function.op(stores[0].store), address, condition, values }
}

impl Sunk {
    pub fn emit(&self, builder: &mut Builder) {
        let condition = self.condition.unwrap_or_else(|| builder.boolean(true));
        builder.begin_if(condition, &[]);
        builder.effect(self.op, &[&self.address, &self.values[..]].concat());
        builder.end();
    }
}
