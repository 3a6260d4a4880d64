//! What a plan means for the work-items' ids: how they differ between lanes, and how far they count.

use abreast_analysis::range::{Fact, Range};
use abreast_analysis::uniformity::{Lanes, Shape};
use abreast_ir::WorkItem::{self, GlobalId, GroupCount, GroupId, LocalId};
use abreast_ir::{Scalar, Specialization};

use crate::{Gangs, Plan};

/// The lanes past the end of a launch count on, by less than the widest gang.
const MOST_LANES: i64 = 64;

/// Which work-items run together.
pub fn lanes(plan: &Plan, starts_at_zero: bool) -> Lanes {
    let has_whole_gangs = plan.gangs != Gangs::PartsOfGroup || plan.local_size[0].is_multiple_of(plan.width);
    Lanes {
        width: plan.width,
        ids: Lanes::IDS.map(|id| [0, 1, 2].map(|dimension| shape(plan, id, dimension))),
        is_aligned: starts_at_zero && has_whole_gangs,
        spans_local_blocks: plan.groups_per_gang() > 1,
    }
}

fn shape(plan: &Plan, id: WorkItem, dimension: u8) -> Shape {
    if plan.width == 1 || plan.alone {
        return Shape::Uniform;
    }
    let size = plan.local_size[usize::from(dimension)];
    let along = if dimension == plan.axes()[0] { Shape::Affine(1) } else { Shape::Uniform };
    match (plan.gangs, id) {
        (_, LocalId) if size == 1 => Shape::Uniform,
        (Gangs::Rows { .. }, _) if id == GlobalId || along == Shape::Uniform || size == 1 => along,
        (Gangs::Rows { .. }, LocalId) if size.is_multiple_of(plan.width) => along,
        (Gangs::Rows { .. }, _) if size.is_multiple_of(plan.width) => Shape::Uniform,
        (Gangs::PartsOfGroup, GroupId) => Shape::Uniform,
        (Gangs::PartsOfGroup, _) if plan.lanes_follow_x() => along,
        (Gangs::WholeGroups, GroupId) if dimension > 0 || plan.group_size() == 1 => along,
        (Gangs::WholeGroups, GlobalId) if plan.local_size[0] == plan.group_size().next_power_of_two() => along,
        _ => Shape::Varying,
    }
}

/// The range of the answer to a question, in the work-items and in the lanes past their end.
pub fn fact(plan: &Plan, global_size: Option<[u32; 3]>, question: WorkItem, dimension: usize) -> Option<Fact> {
    let size = plan.local_size[dimension];
    let (count, last_in_lane) = match (question, global_size.map(|size| size[dimension])) {
        (LocalId, _) => (size, last_local_id(plan, dimension)),
        (GroupId | GroupCount, _) if plan.wide => return None,
        (GlobalId, Some(items)) => (items, last_id(plan, question, dimension, items)),
        (GroupId, Some(items)) => (items / size, last_id(plan, question, dimension, items)),
        _ => return Some(Range::up_to(Scalar::I32, Specialization::NARROW_LIMIT as i64 + MOST_LANES).into()),
    };
    // In a coarsened gang, the further copies add to the first one's ids.
    let is_stepped = plan.copies().shape(question, dimension as u8) != Shape::Uniform;
    let reach = plan.steps().last().filter(|_| is_stepped).map_or(0, |step| i64::from(step[dimension]));
    let [active, any_lane] = [i64::from(count) - 1, last_in_lane].map(|last| Range::up_to(Scalar::I32, last - reach));
    Some(Fact { active, any_lane })
}

/// The greatest global or group id of a launch of this many work-items, with the lanes past its end.
fn last_id(plan: &Plan, id: WorkItem, dimension: usize, items: u32) -> i64 {
    let size = plan.local_size[dimension];
    let step = if dimension == plan.axes()[0].into() { plan.step() } else { 1 };
    let last = |count: u32| i64::from(count.next_multiple_of(step)) - 1;
    match (plan.gangs, id) {
        (Gangs::Rows { .. }, GlobalId) => last(items),
        (Gangs::Rows { .. }, _) => last(items) / i64::from(size),
        (_, GlobalId) => last(items / size) * i64::from(size) + last_local_id(plan, dimension),
        _ => last(items / size),
    }
}

fn last_local_id(plan: &Plan, dimension: usize) -> i64 {
    let size = plan.local_size[dimension];
    let counts_on = plan.gangs == Gangs::PartsOfGroup && plan.lanes_follow_x() && dimension == 0;
    i64::from(if counts_on { size.next_multiple_of(plan.width) } else { size }) - 1
}
