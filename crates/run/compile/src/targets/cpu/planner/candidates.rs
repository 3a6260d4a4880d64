//! The plans that the autotuner times against the likeliest one.

use abreast_ir::WorkItem;
use abreast_lanes::{Gangs, Plan};

use super::{LARGE_BUFFER, LaunchShape, NARROWEST, Planner, vector_width};
use crate::Flat;

/// The most instructions that joining gangs may lead to.
const COARSENED_SIZE: u64 = 3000;

/// The most gangs that are joined: of a group with barriers, and of rows.
const MOST_JOINED: u32 = 16;
const MOST_ROWS: u32 = 4;

impl Planner {
    /// The other plans that might be better. They suit every launch that `plan` does or, if `is_sized`, every one of
    /// this size.
    pub fn candidates(&self, launch: &LaunchShape, plan: &Plan, is_sized: bool) -> Vec<Plan> {
        let (survey, mut widths) = (self.survey_for(launch), vec![plan.width / 4, plan.width / 2, plan.width * 2]);
        widths.retain(|&width| (NARROWEST.max(self.native / 2)..=self.widest).contains(&width));
        // A gang that spans two rows of a group reads each with a load of its own.
        let is_two_rows =
            |width: u32| width == 2 * plan.width && plan.width == launch.local_size[0] && width <= launch.group_items();
        widths.retain(|&width| self.fitted(launch, width) == width || is_two_rows(width));
        widths.retain(|&width| width < plan.width || self.fills(launch, width));
        // Where lanes share neither their places nor their paths, scalar code is the likeliest winner, and the soonest made.
        match (survey.gathers, survey.diverges) {
            (true, true) => widths.insert(0, 1),
            (false, false) if plan.gangs != Gangs::WholeGroups => {}
            _ => widths.push(1),
        }
        widths.retain(|_| self.fixed.is_none() && plan.width > 1 && !plan.alone);
        if self.against_lanes(launch).is_some() && self.fixed.is_none() && !plan.alone {
            let each = launch.items().div_ceil(self.threads).min(self.native.into()) as u32;
            let width = vector_width(each.next_power_of_two().min(self.widest));
            widths.extend(Some(self.fitted(launch, width)).filter(|&width| width > 1));
        }
        let cached = (plan.streamed != 0).then_some(Plan { streamed: 0, ..*plan });
        let candidate = |width: u32| {
            let mut candidate = self.plan_at(launch, width);
            if let (Gangs::Rows { full, .. }, Gangs::Rows { full: is_full, .. }) = (&mut candidate.gangs, plan.gangs) {
                *full &= is_sized || width == 1 || (is_full && width < plan.width);
            }
            candidate
        };
        let joined_width = match plan.gangs {
            // Four rows of half the width have twice the sums in flight, and fewer reads for each.
            Gangs::Rows { .. } => is_sized.then_some((survey.best_width / 2).max(self.native)),
            _ => Some(self.native),
        };
        let joined = joined_width.map(|width| self.coarsened(launch, candidate(plan.width.min(width))));
        let reshaped = joined.filter(|joined| joined.coarsening > 1).into_iter().chain(self.across_rows(launch, plan));
        reshaped.filter(|_| self.fixed.is_none()).chain(widths.into_iter().map(candidate)).chain(cached).collect()
    }

    /// A plan whose gangs span a narrow group's rows, for a kernel whose groups each loop over data of their own.
    fn across_rows(&self, launch: &LaunchShape, plan: &Plan) -> Option<Plan> {
        let width = self.survey.best_width.min(self.widest).min(launch.group_items());
        let is_in_rows = matches!(plan.gangs, Gangs::Rows { axes: [0, 1, 2], .. }) && !plan.alone && plan.width > 1;
        let is_narrow = launch.local_size[0] < self.native.min(width) && launch.group_items().is_power_of_two();
        let pays = self.survey.loops && self.flat.summary.asks(WorkItem::GroupId) & 1 == 1 && width >= self.native;
        // Every gang of a group has a frame.
        let fits = u64::from(self.flat.program.private_size) * u64::from(launch.group_items()) <= LARGE_BUFFER;
        let plan = Plan { width, gangs: Gangs::PartsOfGroup, ..*plan };
        (is_in_rows && is_narrow && pays && fits).then_some(plan)
    }

    /// A plan with as many gangs joined as the launch's shape and the kernel's size allow.
    pub(super) fn coarsened(&self, launch: &LaunchShape, plan: Plan) -> Plan {
        let Flat { summary, program, waits, check, exceptions, unoptimized, .. } = &*self.flat;
        let is_plain =
            !(*waits || *check || *unoptimized || summary.waves) && exceptions.is_none() && program.private_size == 0;
        let size = self.survey.size * u64::from(plan.width.div_ceil(self.native));
        let fits = |&count: &u32| size * u64::from(count) <= COARSENED_SIZE && self.may_join(launch, &plan, count);
        let coarsening = (is_plain && plan.width > 1).then(|| (2..=MOST_JOINED).rev().find(fits));
        Plan { coarsening: coarsening.flatten().unwrap_or(1), ..plan }
    }

    /// Whether so many of a plan's gangs lie at the same distances from each other everywhere, and have work to share.
    fn may_join(&self, launch: &LaunchShape, plan: &Plan, count: u32) -> bool {
        match plan.gangs {
            Gangs::Rows { axes: [_, axis, _], .. } => {
                let (rows, rows_of_group) = (launch.global_size[usize::from(axis)], plan.local_size[usize::from(axis)]);
                let is_even = MOST_ROWS.is_multiple_of(count) && rows.is_multiple_of(count.into());
                let is_in_step =
                    self.group_axes >> axis & 1 == 0 || rows_of_group == 1 || rows_of_group.is_multiple_of(count);
                self.survey.loops && is_even && is_in_step && !plan.alone && !launch.wide
            }
            Gangs::PartsOfGroup => {
                let (items, [row, rows, _]) = (count * plan.width, plan.local_size);
                let is_box = [(1, row), (row, row * rows), (row * rows, plan.group_size())]
                    .into_iter()
                    .any(|(part, whole)| items.is_multiple_of(part) && whole.is_multiple_of(items));
                self.flat.summary.barriers && row.is_multiple_of(plan.width) && is_box
            }
            Gangs::WholeGroups => false,
        }
    }
}
