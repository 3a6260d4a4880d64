//! From a flat kernel to PTX. [`optimize`] serves every launch of a specialisation, and [`emit`] those of one plan.

use abreast_ir::{Program, Remarks, WorkItem};
use abreast_opt::{Gang, Optimizer};
use abreast_ptx::{COSTS, Options, Plan, Ptx};

use super::flat::{Flat, Variant};
use super::middle::Passes;
use crate::{Error, ErrorKind, on_large_stack};

/// A program that is ready to be planned and printed.
pub struct Optimized {
    /// The code.
    pub program: Program,
    is_specialized: bool,
    remarks: Remarks,
}

/// Whether a kernel is better off in square groups, because neighbours in x go to places that are far apart. It must be
/// called on a large stack.
pub fn favours_tiles(flat: &Flat) -> bool {
    flat.summary.asks(WorkItem::GlobalId) & 2 != 0 && abreast_lanes::survey(&flat.program, &COSTS, 0).is_scattered
}

/// Specialises and optimises a kernel for a card.
pub fn optimize(flat: &Flat, variant: Variant) -> Result<Optimized, Error> {
    on_large_stack(|| {
        let mut remarks = flat.driver().remarks();
        let mut program = flat.specialize(variant.launch);
        let options = variant.options(flat, &COSTS, Gang::default());
        // Wave operations keep a warp together, so its lanes cannot count on the card to let them take turns.
        if flat.waits && flat.summary.waves {
            flat.interleave_waits(&mut program, options);
        }
        if !flat.unoptimized {
            flat.optimize(&mut program, options, &mut remarks, passes);
        }
        let required = &mut program.module.kernels[0].required_local_size;
        *required = required.or(variant.launch.local_size);
        Ok(Optimized { program, is_specialized: flat.is_specialized_by(variant.launch), remarks })
    })
}

/// The passes over each function. The interpreter runs them too, which tests them where there is no card.
pub(super) fn passes(passes: &mut Passes, id: abreast_ir::FunctionId) {
    let abreast_opt::Options { costs, checked, .. } = *passes.optimizer.options();
    if costs.read_latency > 0 && passes.run("count-up", id, Optimizer::count_up) {
        passes.run("dead", id, Optimizer::remove_dead_code);
    }
    passes.improve_loops(id, false);
    let mut has_dead_code = passes.combine_accesses(id);
    if costs.read_latency > 0 && !checked {
        passes.run("read-ahead", id, Optimizer::read_ahead);
    }
    has_dead_code |= costs.three_input_logic && passes.run("logic", id, Optimizer::join_logic);
    if has_dead_code {
        passes.run("dead", id, Optimizer::remove_dead_code);
    }
}

/// Prints the PTX for the launches that a plan covers, and explains it.
pub fn emit(flat: &Flat, optimized: &Optimized, options: Options, plan: &Plan) -> Result<Ptx, Error> {
    let (driver, program) = (flat.driver(), &optimized.program);
    let ptx = driver.time("ptx", || abreast_ptx::compile(program, options, plan));
    let ptx = ptx.map_err(|cause| Error::new(ErrorKind::TooLarge, cause))?;
    driver.dump("ptx", || ptx.text.clone());

    let mut remarks = driver.remarks();
    if remarks.are_wanted() {
        abreast_ptx::explain(program, plan, &mut remarks);
        flat.explain("an NVIDIA card", optimized.is_specialized, &[&optimized.remarks, &remarks]);
    }
    Ok(ptx)
}
