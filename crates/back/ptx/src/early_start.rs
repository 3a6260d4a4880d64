//! Decides whether a kernel starts early, by programmatic dependent launch. That halves the gap after the kernel ahead of
//! it, to about a microsecond, and makes the host's call cheaper.
//!
//! Such a kernel first waits until the other's writes can be seen. Reads through the texture cache are outside the memory
//! model, and `ptxas` may move them ahead of that wait, so the kernel has none. Its reads then stay behind its own writes.

use abreast_analysis::usage::Summary;
use abreast_ir::{Op, Program, Space};

use crate::memory::is_read_only;
use crate::{Options, Plan};

/// How often a sparse launch may have to wait for one more round of reads. A large launch gains too little for any.
const MOST_ROUNDS: u32 = 2;

/// Whether doing without the texture cache costs less than an early start gains.
pub fn pays(program: &Program, options: Options, plan: &Plan, summary: &Summary) -> bool {
    let mut rounds = 0;
    for function in &program.module.functions.items {
        let mut has_written = false;
        function.walk(function.body, &mut |instruction| match function.op(instruction) {
            Op::Write(Space::Global, _) | Op::Atomic(_, Space::Global) => has_written = true,
            Op::Read(..) if is_read_only(function, instruction, options, summary) => {
                rounds += u32::from(std::mem::take(&mut has_written))
            }
            _ => {}
        });
    }
    rounds <= if plan.is_sparse { MOST_ROUNDS } else { 0 }
}
