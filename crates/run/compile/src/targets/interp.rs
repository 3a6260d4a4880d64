//! From a flat kernel to the program that the interpreter runs.

use abreast_ir::{Costs, Program, Remarks};
use abreast_opt::Gang;

use super::cuda;
use super::flat::{Flat, Variant};
use crate::{Error, on_large_stack};

/// The program for a variant. Without one it is not even specialised, so that the reference rests on as few passes as
/// it can.
pub fn compile(flat: &Flat, variant: Option<Variant>, is_stoppable: bool) -> Result<Program, Error> {
    on_large_stack(|| {
        let mut remarks = flat.driver().remarks();
        let mut program = match variant {
            Some(variant) => optimize(flat, variant, &abreast_ptx::COSTS, &mut remarks),
            None => flat.program.clone(),
        };
        if is_stoppable {
            flat.driver().run("stop-polls", &mut program, abreast_lower::add_stop_polls);
        }
        flat.explain("the interpreter", false, &[&remarks]);
        Ok(program)
    })
}

/// The program after a card's list of passes, choosing by any table. It must be called on a large stack.
pub fn optimize(flat: &Flat, variant: Variant, costs: &Costs, remarks: &mut Remarks) -> Program {
    let mut program = flat.specialize(variant.launch);
    flat.optimize(&mut program, variant.options(flat, costs, Gang::default()), remarks, cuda::passes);
    program
}
