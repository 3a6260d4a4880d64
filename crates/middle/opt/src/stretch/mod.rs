//! Makes counted innermost loops take several turns at once. The loop itself stays, for the turns that are left.
//!
//! Needs flat form, with invariants hoisted, in a launch that is not wide.

mod copy;
mod lanes;
mod rows;
mod turns;

use abreast_ir::{Builder, Function, Instruction, Op};

use self::turns::Turns;
use crate::Lanes;
use crate::edit::regions_under;
use crate::memory::Aliasing;

/// The most instructions in all the loops of a function that are stretched.
const FUNCTION_LIMIT: usize = 1000;

/// Tells whether anything changed.
pub(crate) fn stretch_loops(function: &mut Function, lanes: Lanes, aliasing: &Aliasing) -> bool {
    let (mut room, mut lane_steps) = (FUNCTION_LIMIT, None);
    for region in regions_under(function, function.body) {
        let is_loop = |&instruction: &Instruction| matches!(function.op(instruction), Op::Loop(..));
        if !function.regions[region].instructions.iter().any(is_loop) {
            continue;
        }
        let lane_steps = lane_steps.get_or_insert_with(|| rows::find_lane_steps(function, lanes.axis));
        let instructions = std::mem::take(&mut function.regions[region].instructions);
        let builder = &mut Builder::at(function, region);
        for instruction in instructions {
            if let Some(turns) = Turns::of(builder.function, instruction).filter(|turns| turns.size <= room) {
                if let Some(width) = lanes.spare
                    && let Some(roles) = turns.roles(builder.function, aliasing)
                {
                    room -= turns.size;
                    turns.spread_over_lanes(builder, &roles, width);
                } else if turns.walks_a_row(builder.function, lane_steps) {
                    room -= turns.size;
                    turns.unroll(builder);
                }
            }
            builder.append(instruction);
        }
    }
    room < FUNCTION_LIMIT
}
