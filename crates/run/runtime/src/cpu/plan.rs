//! Chooses how a launch's work-items form gangs: first every thread gets work, then gangs widen as far as pays.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use abreast_compile::Flat;
use abreast_ir::{Origin, WorkItem};
use abreast_lanes::{Gangs, Plan, Survey, Target, survey};

use super::privatized::PrivatizedAtomics;
use crate::memory::cache_share;
use crate::{Error, ErrorKind, Launch, Result, pool};

/// The narrowest gang that is vector code.
const NARROWEST: u32 = 4;

/// The most private memory that one gang may have: its code reaches it with 32-bit offsets.
const GANG_MEMORY: u64 = 1 << 30;

/// The private memory of all threads' gangs together, beyond which they are narrowed.
const SPARE_MEMORY: u64 = 256 << 20;

/// Beyond this many instructions, compiling a second variant takes longer than most launches.
const LARGE: u64 = 1000;

/// Beyond this many, vector code takes up to three times as long as scalar code to compile, and that is seconds.
const HUGE: u64 = 300_000;
/// The work-items that one pass over such a kernel's scalar code can take in those seconds.
const SCALAR_ITEMS: u64 = 8192;

/// About how long one instruction takes to compile, in nanoseconds.
const COMPILE_TIME: u64 = 3_000;

/// Lanes follow y only if that leaves less than this share of the cost of a kernel's accesses.
const CROSSWISE_GAIN: f64 = 0.7;

/// The shortest buffer that is written past the caches.
const SHORTEST_STREAM: u64 = 1 << 20;

pub struct Planner {
    flat: Arc<Flat>,
    pub survey: Survey,
    pub privatized: PrivatizedAtomics,
    /// Whether scalar code for it may spread a loop's turns over the lanes.
    may_spread: bool,
    /// The survey for lanes that follow y, if the kernel's accesses favour that.
    crosswise: Option<Survey>,
    /// The lanes of 32 bits in a register.
    native: u32,
    /// The width that the kernel's meaning, or the caller, demands.
    fixed: Option<u32>,
    widest: u32,
    cooperates: bool,
    /// A bit for each dimension in which the kernel asks for its local or group id.
    group_axes: u8,
    /// A bit for each origin that it does not write.
    unwritten: u64,
    /// The nanoseconds spent so far on launches with too few work-items to fill the lanes, or on any of a huge kernel.
    time_in_few: AtomicU64,
}

impl Planner {
    pub fn new(flat: &Arc<Flat>, target: Target, asked: Option<u32>) -> Result<Self> {
        let summary = &flat.summary;
        let cooperates = summary.barriers || summary.local_memory || summary.waves;
        let along = |axis: u8| survey(&flat.program, target, axis);
        let survey = along(0);
        let may_turn = survey.gathers && !survey.waits && !cooperates && summary.asks(WorkItem::GlobalId) & 2 != 0;
        let crosswise = may_turn.then(|| along(1)).filter(|it| it.access_cost < CROSSWISE_GAIN * survey.access_cost);
        let room = GANG_MEMORY / u64::from(flat.program.private_size).max(1);
        let widest = vector_width(room.min(64) as u32);
        let wave = flat.program.module.kernels[0].wave_size.filter(|_| summary.waves);
        if wave > Some(widest) {
            return Err(Error::new(ErrorKind::Resources, "a wave's private memory exceeds 1 GiB"));
        }
        Ok(Self {
            flat: flat.clone(),
            survey,
            privatized: PrivatizedAtomics::of(flat),
            may_spread: survey.loops
                && !(cooperates
                    || summary.atomics
                    || survey.waits
                    || flat.check
                    || flat.unoptimized
                    || asked.is_some())
                && flat.program.private_size == 0,
            crosswise,
            native: target.register_bytes / 4,
            fixed: wave.or(survey.waits.then_some(1)).or(asked.map(|width| vector_width(width.min(widest)))),
            widest: vector_width((room * SPARE_MEMORY / GANG_MEMORY / pool::threads() as u64).min(64) as u32),
            cooperates,
            group_axes: summary.asks(WorkItem::LocalId) | summary.asks(WorkItem::GroupId),
            unwritten: (0..64).zip(&summary.written).map(|(origin, &written)| u64::from(!written) << origin).sum(),
            time_in_few: AtomicU64::new(0),
        })
    }

    fn is_few(launch: &Launch<'_>) -> bool {
        launch.grid.items() <= 2 * pool::threads() as u64
    }

    /// The survey for a launch whose lanes should follow y.
    fn crosswise(&self, launch: &Launch<'_>) -> Option<&Survey> {
        self.crosswise.as_ref().filter(|_| launch.grid.global_size()[1] >= self.native.into())
    }

    /// The survey for the dimension that a launch's lanes follow.
    pub fn survey_for(&self, launch: &Launch<'_>) -> &Survey {
        self.crosswise(launch).unwrap_or(&self.survey)
    }

    /// Notes how many nanoseconds of all threads' time a launch took.
    pub fn record(&self, launch: &Launch<'_>, time: u64) {
        if Self::is_few(launch) || self.survey.size > HUGE {
            self.time_in_few.fetch_add(time, Ordering::Relaxed);
        }
    }

    /// The width for a launch, whatever its shape.
    fn width(&self, launch: &Launch<'_>) -> u32 {
        let (best, size) = (self.survey_for(launch).best_width.min(self.widest), self.survey.size);
        // Lanes that are off cost a gather as much as those that are on. Any other large kernel gets scalar code only
        // once such launches have taken as long as compiling it will.
        let pays =
            size <= LARGE || self.survey.gathers || self.time_in_few.load(Ordering::Relaxed) > size * COMPILE_TIME;
        let each = launch.grid.items() / pool::threads() as u64;
        let is_new_and_huge = size > HUGE && self.time_in_few.load(Ordering::Relaxed) < 8 * size * COMPILE_TIME;
        let starts_scalar = is_new_and_huge && (self.survey.gathers || launch.grid.items() <= SCALAR_ITEMS);
        if starts_scalar || (Self::is_few(launch) && pays) {
            1
        } else if each < best.into() {
            best.min(self.native).min(if size <= LARGE { vector_width(each as u32) } else { best })
        } else {
            best
        }
    }

    /// The plan that is likely to be best. `is_distinct` is what [`Launch::buffers_are_distinct`] says.
    pub fn plan(&self, launch: &Launch<'_>, is_distinct: bool) -> Plan {
        self.plan_at(launch, is_distinct, self.fixed.unwrap_or_else(|| self.fitted(launch, self.width(launch))))
    }

    /// A plan that stays the same while the length of launches changes, for a kernel that has not earned more code.
    pub fn general_plan(&self, launch: &Launch<'_>, is_distinct: bool) -> Plan {
        // A large kernel has few plans in any case, and each takes long to compile.
        if self.survey.size > LARGE {
            return self.plan(launch, is_distinct);
        }
        let width = self.survey_for(launch).best_width.min(self.widest).min(self.native);
        let width = match self.fixed {
            Some(fixed) => fixed,
            None if Self::is_few(launch) => 1,
            None if self.cooperates => self.fitted(launch, width),
            None => width,
        };
        let mut plan = self.plan_at(launch, is_distinct, width);
        if let Gangs::Rows { full, .. } = &mut plan.gangs {
            *full = plan.alone || width == 1;
        }
        plan
    }

    /// The plan with gangs of this width.
    fn plan_at(&self, launch: &Launch<'_>, is_distinct: bool, width: u32) -> Plan {
        let alone = width == 1 && self.may_spread && !launch.wide;
        let gangs = if !self.cooperates {
            let (axes, length) = self.axes(launch);
            Gangs::Rows { axes, full: alone || (self.survey.size <= LARGE && length.is_multiple_of(width.into())) }
        } else if launch.grid.group_items().next_power_of_two() < width && !self.flat.summary.waves {
            Gangs::WholeGroups
        } else {
            Gangs::PartsOfGroup
        };
        // In a wide launch, global ids are computed from local and group ids.
        let local_size = if self.flat.observes_groups || launch.wide { launch.grid.local_size } else { [1; 3] };
        let width = if alone { 2 * self.native } else { width };
        let unchanging = if is_distinct { self.unwritten } else { 1 << Origin::CONSTANTS };
        let streamed = if width >= 8 && is_distinct { self.streamed(launch) } else { 0 };
        let copied = if is_distinct { self.privatized.copied(launch) } else { 0 };
        let Launch { local_bytes, wide, .. } = *launch;
        Plan { width, alone, gangs, local_size, local_bytes, wide, unchanging, copied, streamed }
    }

    /// The buffers that are only written, if the launch touches so much that little of them would stay in the caches.
    fn streamed(&self, launch: &Launch<'_>) -> u64 {
        let (summary, mut touched, mut streamed) = (&self.flat.summary, 0u64, 0);
        for (index, origin) in launch.origins.iter().enumerate().take(64).filter(|it| it.1.size >= SHORTEST_STREAM) {
            touched += if summary.read[index] || summary.written[index] { origin.size } else { 0 };
            streamed |= u64::from(summary.written[index] && !summary.read[index]) << index;
        }
        if streamed != 0 && touched > cache_share() { streamed } else { 0 }
    }

    /// Whether every thread gets several gangs of this width.
    pub fn fills(launch: &Launch<'_>, width: u32) -> bool {
        launch.grid.items() >= 4 * u64::from(width) * pool::threads() as u64
    }

    /// The other plans that might be better. They suit every launch that `plan` does or, if `is_sized`, every one of
    /// this size.
    pub fn candidates(&self, launch: &Launch<'_>, is_distinct: bool, plan: &Plan, is_sized: bool) -> Vec<Plan> {
        let (survey, mut widths) = (self.survey_for(launch), vec![plan.width / 4, plan.width / 2, plan.width * 2]);
        widths.retain(|&width| (NARROWEST.max(self.native / 2)..=self.widest).contains(&width));
        widths.retain(|&width| self.fitted(launch, width) == width);
        widths.retain(|&width| width < plan.width || Self::fills(launch, width));
        widths.extend((survey.gathers || survey.diverges || plan.gangs == Gangs::WholeGroups).then_some(1));
        widths.retain(|_| self.fixed.is_none() && plan.width > 1 && !plan.alone);
        let cached = (plan.streamed != 0).then_some(Plan { streamed: 0, ..*plan });
        let rival = |width: u32| {
            let mut rival = self.plan_at(launch, is_distinct, width);
            if let (Gangs::Rows { full, .. }, Gangs::Rows { full: is_full, .. }) = (&mut rival.gangs, plan.gangs) {
                *full &= is_sized || width == 1 || (is_full && width < plan.width);
            }
            rival
        };
        widths.into_iter().map(rival).chain(cached).collect()
    }

    /// The order of the dimensions in rows, and the length of a row.
    fn axes(&self, launch: &Launch<'_>) -> ([u8; 3], u64) {
        let (sizes, mut axes) = (launch.grid.global_size(), [0, 1, 2]);
        if self.crosswise(launch).is_some() {
            axes = [1, 0, 2];
        } else if sizes[0] < NARROWEST.into() {
            axes.sort_by_key(|&axis| std::cmp::Reverse(sizes[usize::from(axis)]));
        }
        (axes, sizes[usize::from(axes[0])])
    }

    /// The widest gang, of at most `width` lanes, that suits the launch's shape.
    fn fitted(&self, launch: &Launch<'_>, width: u32) -> u32 {
        // Lanes that stay within a row of their group have consecutive ids.
        let dividing = |width: u32, row: u32, least: u32| match 1 << row.trailing_zeros() {
            divisor if divisor >= least => width.min(divisor),
            _ => width,
        };
        if self.cooperates {
            let (size, row) = (launch.grid.group_items(), launch.grid.local_size[0]);
            // Several groups in a gang must gather from their local blocks, which pays only if they are very small.
            return match size.next_power_of_two() {
                padded if padded < NARROWEST => width.min(self.native),
                padded if row == size => width.min(padded),
                padded => dividing(width.min(padded), row, NARROWEST),
            };
        }
        let (axes, length) = self.axes(launch);
        let row = launch.grid.local_size[usize::from(axes[0])];
        let width = if launch.wide || self.group_axes >> axes[0] & 1 == 1 { dividing(width, row, 8) } else { width };
        let filled = length.min(width.into()).next_power_of_two() as u32;
        if self.survey.size <= LARGE { width.min(filled.max(NARROWEST)) } else { width }
    }
}

/// The widest gang that there is code for, of at most this many lanes.
fn vector_width(most: u32) -> u32 {
    if most < NARROWEST { 1 } else { 1 << most.ilog2() }
}
