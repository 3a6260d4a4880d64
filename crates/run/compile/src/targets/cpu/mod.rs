//! From a flat kernel to a CPU's machine code.

mod planner;

use std::cell::Cell;

use abreast_cpu::{Isa, Machine, MachineCode};
use abreast_ir::{Choice, FunctionId, Remarks};
pub use abreast_lanes::{Gangs, Plan, Survey};
use abreast_lower as lower;
use abreast_opt::{Coarsening, Gang, Optimizer};

pub use self::planner::{LaunchShape, Planner};
use super::flat::{Flat, Variant};
use super::middle::Passes;
use crate::{Error, ErrorKind, on_large_stack};

/// Compiles a kernel for a variant and a plan. Code that `is_stoppable` can be ended by a time limit.
pub fn compile(
    flat: &Flat,
    isa: &'static dyn Isa,
    variant: Variant,
    mut plan: Plan,
    is_stoppable: bool,
) -> Result<(MachineCode, Record), Error> {
    on_large_stack(|| {
        let (driver, costs) = (flat.driver(), isa.costs());
        let mut remarks = driver.remarks();
        let gang = Gang { axis: plan.axes()[0], spare_lanes: plan.alone.then_some(plan.width) };
        let options = variant.options(flat, costs, gang);

        let mut program = flat.specialize(variant.launch);
        if plan.waits && plan.width > 1 {
            flat.interleave_waits(&mut program, options);
        }
        if !flat.unoptimized {
            let is_simd = plan.width > 1 && !plan.alone;
            let joins_logic = costs.three_input_logic && is_simd;
            let (steps, is_coarsened): (Vec<[u32; 3]>, _) = (plan.steps().collect(), Cell::new(false));
            let registers = (costs.registers / 2 / plan.width.div_ceil(costs.lanes())) as usize;
            let coarsening =
                Coarsening { steps: &steps, copies: plan.copies(), local_size: plan.local_size, registers };
            flat.optimize(&mut program, options, &mut remarks, |passes, id| {
                let is_wanted = steps.len() > 1 && passes.optimizer.calls()[id].is_root;
                if is_wanted && passes.run("coarsen", id, |optimizer, id| optimizer.coarsen(id, coarsening)) {
                    is_coarsened.set(true);
                    passes.settle(id, &[]);
                }
                improve(passes, id, is_simd, joins_logic)
            });
            plan.coarsening = if is_coarsened.get() { plan.coarsening } else { 1 };
        }
        if is_stoppable {
            driver.run("stop-polls", &mut program, lower::add_stop_polls);
        }
        if plan.width > 1 {
            driver.run("waterfall", &mut program, lower::make_large_switches_uniform);
        }

        let mut code =
            driver.make("vectorize", || abreast_lanes::vectorize(&program, variant.launch, costs, plan, &mut remarks));
        driver.run("sweep", &mut code, abreast_lanes::sweep);
        if driver.run("untranspose", &mut code, abreast_lanes::untranspose) {
            remarks.note(
                Choice::Untransposed,
                Default::default(),
                "all their components go through the same operations",
            );
            driver.run("sweep", &mut code, abreast_lanes::sweep);
        }
        driver.run("sink", &mut code, abreast_lanes::sink);
        driver.run("schedule", &mut code, abreast_lanes::schedule);

        let mut machine = driver.make("select", || isa.select(code));
        driver.run("allocate", &mut machine, Machine::allocate);
        let assembled = driver.time("assemble", || machine.assemble());
        let code =
            assembled.map_err(|cause| Error::new(ErrorKind::TooLarge, format!("the kernel is too large: {cause}")))?;
        driver.dump("assemble", || code.to_string());
        Ok((code, Record { target: isa.title(), is_specialized: flat.is_specialized_by(variant.launch), remarks }))
    })
}

/// The optimiser's passes over each function.
fn improve(passes: &mut Passes, id: FunctionId, is_simd: bool, joins_logic: bool) {
    passes.improve_loops(id, is_simd);
    let mut has_dead_code = passes.combine_accesses(id);
    passes.run("reassociate", id, Optimizer::reassociate);
    has_dead_code |= joins_logic && passes.run("logic", id, Optimizer::join_logic);
    if has_dead_code {
        passes.run("dead", id, Optimizer::remove_dead_code);
    }
}

/// The choices behind one kernel's machine code.
pub struct Record {
    target: &'static str,
    is_specialized: bool,
    remarks: Remarks,
}

impl Record {
    /// Tells them, if they are wanted. `explain_width` adds the choice that the caller made.
    pub fn explain(&self, flat: &Flat, explain_width: impl FnOnce(&mut Remarks)) {
        if self.remarks.are_wanted() {
            let mut width = Remarks::new(true);
            explain_width(&mut width);
            flat.explain(self.target, self.is_specialized, &[&width, &self.remarks]);
        }
    }
}
