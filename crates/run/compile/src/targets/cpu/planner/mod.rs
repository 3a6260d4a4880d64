//! Chooses how a launch's work-items form gangs: first every thread gets work, then gangs widen as far as pays.

mod candidates;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use abreast_ir::{Choice, Costs, Origin, Remarks, WorkItem};
use abreast_lanes::{Gangs, Plan, Survey, survey};

use crate::{Error, ErrorKind, Flat};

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

/// The shortest row of a group that a gang is narrowed to, if the group's work-items need not run together.
const SHORTEST_ROW: u32 = 8;

/// Lanes follow y only if that leaves less than this share of what a work-item's accesses cost.
const CROSSWISE_GAIN: f64 = 0.7;

/// The shortest buffer that is taken not to fit a core's own caches.
const LARGE_BUFFER: u64 = 1 << 20;

/// The fewest rows in a group whose accesses a CPU's own prefetching may lose track of.
const FEWEST_TILE_ROWS: u32 = 4;

/// What a plan depends on of a launch.
#[derive(Clone, Copy)]
pub struct LaunchShape<'a> {
    /// The work-items in each dimension.
    pub global_size: [u64; 3],
    /// The work-items in a group.
    pub local_size: [u32; 3],
    /// The table of origins.
    pub origins: &'a [Origin],
    /// The length of a group's local block, local arguments included.
    pub local_bytes: u32,
    /// Whether it is [wide](abreast_ir::Specialization::wide).
    pub wide: bool,
    /// Whether no buffer that is written overlaps another.
    pub distinct_buffers: bool,
    /// A bit for each origin of which every thread has its own copy.
    pub privatized: u64,
}

impl LaunchShape<'_> {
    fn items(&self) -> u64 {
        self.global_size.iter().product()
    }

    fn group_items(&self) -> u32 {
        self.local_size.iter().product()
    }

    /// The large buffers that a plan has a bit for, with their numbers.
    fn large_buffers(&self) -> impl Iterator<Item = (usize, &Origin)> {
        self.origins.iter().enumerate().take(64).filter(|(_, origin)| origin.size >= LARGE_BUFFER)
    }
}

/// Chooses the plans of one kernel on one CPU.
pub struct Planner {
    flat: Arc<Flat>,
    survey: Survey,
    threads: u64,
    /// Gives the bytes of cache that the threads can count on.
    cache_bytes: fn() -> u64,
    /// Whether scalar code for it may spread a loop's iterations over the lanes.
    may_spread: bool,
    /// The survey for lanes that follow y, if the kernel's accesses might favour that.
    crosswise: Option<Survey>,
    /// The lanes of 32 bits in a register.
    native: u32,
    /// The width that the kernel's meaning, or the caller, demands; and which.
    fixed: Option<(u32, &'static str)>,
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
    /// `asked` is the width that the caller demands, if any.
    pub fn new(
        flat: &Arc<Flat>,
        costs: &Costs,
        asked: Option<u32>,
        threads: u64,
        cache_bytes: fn() -> u64,
    ) -> Result<Self, Error> {
        let summary = &flat.summary;
        let cooperates = summary.barriers || summary.local_memory || summary.waves;
        let along = |axis: u8| flat.driver().time("survey", || survey(&flat.program, costs, axis));
        let survey = along(0);
        let asks_y = (summary.asks(WorkItem::GlobalId) | summary.asks(WorkItem::LocalId)) & 2 != 0;
        let may_follow_y = survey.is_scattered && asks_y && !flat.waits && !cooperates;
        let crosswise = may_follow_y.then(|| along(1));

        let room = GANG_MEMORY / u64::from(flat.program.private_size).max(1);
        let widest = vector_width(room.min(64) as u32);
        let wave = flat.program.module.kernels[0].wave_size.filter(|_| summary.waves);
        if wave > Some(widest) {
            return Err(Error::new(ErrorKind::TooLarge, "a wave's private memory exceeds 1 GiB"));
        }
        let wave = wave.map(|width| (width, "its wave operations fix the width"));
        let asked = asked.map(|width| (vector_width(width.min(widest)), "the width was asked for"));
        let is_independent = !(cooperates || summary.atomics || flat.waits) && flat.program.private_size == 0;
        Ok(Self {
            flat: flat.clone(),
            survey,
            threads,
            cache_bytes,
            may_spread: survey.loops && is_independent && !flat.check && !flat.unoptimized && asked.is_none(),
            crosswise,
            native: costs.lanes(),
            fixed: wave.or(asked),
            widest: vector_width((room * SPARE_MEMORY / GANG_MEMORY / threads).min(64) as u32),
            cooperates,
            group_axes: summary.asks(WorkItem::LocalId) | summary.asks(WorkItem::GroupId),
            unwritten: (0..64).zip(&summary.written).map(|(origin, &written)| u64::from(!written) << origin).sum(),
            time_in_few: AtomicU64::new(0),
        })
    }

    /// The number of instructions in the kernel.
    pub fn size(&self) -> u64 {
        self.survey.size
    }

    /// Whether the work-items of a launch's groups must run together.
    fn keeps_groups(&self, launch: &LaunchShape) -> bool {
        self.cooperates || (self.flat.waits && launch.group_items() > 1)
    }

    fn is_few(&self, launch: &LaunchShape) -> bool {
        launch.items() <= 2 * self.threads
    }

    /// Why scalar code is likelier to be faster, though a launch has work-items for vector code.
    fn against_lanes(&self, launch: &LaunchShape) -> Option<&'static str> {
        let Survey { retries, gathers, diverges, .. } = self.survey;
        match () {
            () if self.cooperates || self.is_few(launch) => None,
            () if retries => Some("most of its work is retrying atomic operations, which lanes do in turn"),
            () if gathers && diverges && launch.items() <= u64::from(self.native) * self.threads => {
                Some("the launch's few work-items share neither their places nor their paths")
            }
            () => None,
        }
    }

    /// The survey for a launch whose lanes should follow y.
    fn crosswise(&self, launch: &LaunchShape) -> Option<&Survey> {
        // Ids within a group count the lanes only as far as a row of the group goes.
        let [x_lanes, y_lanes] = [0, 1].map(|axis: usize| match self.group_axes >> axis & 1 {
            0 => self.native,
            _ => self.native.min(1 << launch.local_size[axis].trailing_zeros()),
        });
        let along_x = self.survey.access_cost / f64::from(x_lanes.max(SHORTEST_ROW));
        let is_cheaper = |along_y: &&Survey| along_y.access_cost / f64::from(y_lanes) < CROSSWISE_GAIN * along_x;
        let is_long_enough = launch.global_size[1] >= self.native.into() && y_lanes >= SHORTEST_ROW.min(self.native);
        // A stride along x that is an argument may well be small, so y must bring some accesses together.
        let is_nearer = |along_y: &&Survey| along_y.near_cost > self.survey.near_cost;
        self.crosswise.as_ref().filter(|along_y| is_long_enough && is_cheaper(along_y) && is_nearer(along_y))
    }

    /// The survey for the dimension that a launch's lanes follow.
    pub fn survey_for(&self, launch: &LaunchShape) -> &Survey {
        self.crosswise(launch).unwrap_or(&self.survey)
    }

    /// Notes how many nanoseconds of all threads' time a launch took.
    pub fn record(&self, launch: &LaunchShape, time: u64) {
        if self.is_few(launch) || self.survey.size > HUGE {
            self.time_in_few.fetch_add(time, Ordering::Relaxed);
        }
    }

    /// The width for a launch, whatever its shape, and the reason for it.
    fn width(&self, launch: &LaunchShape) -> (u32, &'static str) {
        if let Some(reason) = self.against_lanes(launch) {
            return (1, reason);
        }
        let (best, size) = (self.survey_for(launch).best_width.min(self.widest), self.survey.size);
        // Lanes that are off cost a gather as much as those that are on. Any other large kernel gets scalar code only
        // once such launches have taken as long as compiling it will.
        let pays =
            size <= LARGE || self.survey.gathers || self.time_in_few.load(Ordering::Relaxed) > size * COMPILE_TIME;
        let each = launch.items().div_ceil(self.threads);
        let is_new_and_huge = size > HUGE && self.time_in_few.load(Ordering::Relaxed) < 8 * size * COMPILE_TIME;
        let starts_scalar = is_new_and_huge && (self.survey.gathers || launch.items() <= SCALAR_ITEMS);
        match () {
            () if starts_scalar => (1, "the kernel is so large that vector code would take longer to make than to run"),
            () if self.is_few(launch) && pays => (1, "the launch has no more than two work-items for each thread"),
            () if each < best.into() => {
                // One gang with idle lanes takes less time than two.
                let filled = if size <= LARGE { vector_width((each as u32).next_power_of_two()) } else { best };
                (
                    best.min(self.native).min(filled),
                    "the launch has too few work-items to fill wider gangs on every thread",
                )
            }
            () if best < self.survey_for(launch).best_width => (best, "wider gangs would take too much private memory"),
            () => (best, self.survey_for(launch).limit),
        }
    }

    /// Records why a launch has a plan. It `was_timed` if it won against others.
    pub fn explain(&self, launch: &LaunchShape, plan: &Plan, was_timed: bool, remarks: &mut Remarks) {
        let (best, best_reason) = self.width(launch);
        let reason = match self.fixed {
            Some((_, reason)) => reason,
            None if was_timed => "it was the fastest when several were timed",
            None if *plan != self.plan(launch) => {
                "this code serves launches of any length, until the kernel has earned more"
            }
            None if self.fitted(launch, best) != best => {
                "a wider gang would not fit the rows of the launch or its groups"
            }
            None => best_reason,
        };
        let span = self.flat.program.module.functions[self.flat.program.entry].span;
        match plan.width {
            1 => remarks.note(Choice::Scalar, span, reason),
            _ if plan.alone => remarks.note(Choice::Scalar, span, format!("{reason}; only loops may use the lanes")),
            width => remarks.note(
                Choice::Width,
                span,
                format!("{width} lanes along {}, since {reason}", ["x", "y", "z"][usize::from(plan.axes()[0])]),
            ),
        }
    }

    /// The plan that is likely to be best.
    pub fn plan(&self, launch: &LaunchShape) -> Plan {
        match self.fixed {
            Some((width, _)) => self.coarsened(launch, self.plan_at(launch, width)),
            None => self.plan_at(launch, self.fitted(launch, self.width(launch).0)),
        }
    }

    /// A plan that stays the same while the length of launches changes, for a kernel that has not earned more code.
    pub fn general_plan(&self, launch: &LaunchShape) -> Plan {
        // A large kernel has few plans in any case, and each takes long to compile.
        if self.survey.size > LARGE {
            return self.plan(launch);
        }
        let width = self.survey_for(launch).best_width.min(self.widest).min(self.native);
        let width = match self.fixed {
            Some((fixed, _)) => fixed,
            None if self.is_few(launch) || self.against_lanes(launch).is_some() => 1,
            None if self.keeps_groups(launch) => self.fitted(launch, width),
            None => width,
        };
        let mut plan = self.plan_at(launch, width);
        if let Gangs::Rows { full, .. } = &mut plan.gangs {
            *full = plan.alone || width == 1;
        }
        plan
    }

    /// The plan with gangs of this width.
    fn plan_at(&self, launch: &LaunchShape, width: u32) -> Plan {
        let alone = width == 1 && self.may_spread && !launch.wide;
        let waits = self.flat.waits;
        let gangs = if !self.keeps_groups(launch) {
            let (axes, length) = self.axes(launch);
            Gangs::Rows { axes, full: alone || (self.survey.size <= LARGE && length.is_multiple_of(width.into())) }
        } else if launch.group_items().next_power_of_two() < width && !self.flat.summary.waves && !waits {
            Gangs::WholeGroups
        } else {
            Gangs::PartsOfGroup
        };
        // In a wide launch, global ids are computed from local and group ids.
        let local_size = if self.flat.observes_groups || launch.wide || waits { launch.local_size } else { [1; 3] };
        let width = if alone { 2 * self.native } else { width };
        let unchanging = if launch.distinct_buffers { self.unwritten } else { 1 << Origin::CONSTANTS };
        let streamed = if width >= 8 && launch.distinct_buffers { self.streamed(launch) } else { 0 };
        let is_tile = gangs == Gangs::PartsOfGroup && launch.group_items() / launch.local_size[0] >= FEWEST_TILE_ROWS;
        let large = launch.large_buffers().map(|(index, _)| 1 << index).sum::<u64>();
        let prefetched = if is_tile { large & !streamed } else { 0 };
        let has_lone_groups = gangs == Gangs::WholeGroups && launch.group_items() == 1;
        let interleaves_local = has_lone_groups && self.survey.has_plain_local && !launch.wide;
        let LaunchShape { local_bytes, wide, privatized: copied, .. } = *launch;
        Plan {
            width,
            coarsening: 1,
            alone,
            waits,
            gangs,
            local_size,
            local_bytes,
            interleaves_local,
            wide,
            unchanging,
            copied,
            streamed,
            prefetched,
        }
    }

    /// The buffers that are only written, if the launch touches so much that little of them would stay in the caches.
    fn streamed(&self, launch: &LaunchShape) -> u64 {
        let (summary, mut touched, mut streamed) = (&self.flat.summary, 0u64, 0);
        for (index, origin) in launch.large_buffers() {
            touched += if summary.read[index] || summary.written[index] { origin.size } else { 0 };
            streamed |= u64::from(summary.written[index] && !summary.read[index]) << index;
        }
        if streamed != 0 && touched > (self.cache_bytes)() { streamed } else { 0 }
    }

    /// Whether every thread gets several gangs of this width.
    pub fn fills(&self, launch: &LaunchShape, width: u32) -> bool {
        launch.items() >= 4 * u64::from(width) * self.threads
    }

    /// The order of the dimensions in rows, and the length of a row.
    fn axes(&self, launch: &LaunchShape) -> ([u8; 3], u64) {
        let (sizes, mut axes) = (launch.global_size, [0, 1, 2]);
        if self.crosswise(launch).is_some() {
            axes = [1, 0, 2];
        } else if sizes[0] < NARROWEST.into() {
            axes.sort_by_key(|&axis| std::cmp::Reverse(sizes[usize::from(axis)]));
        }
        (axes, sizes[usize::from(axes[0])])
    }

    /// The widest gang, of at most `width` lanes, that suits the launch's shape.
    fn fitted(&self, launch: &LaunchShape, width: u32) -> u32 {
        // Lanes that stay within a row of their group have consecutive ids.
        let dividing = |width: u32, row: u32, least: u32| match 1 << row.trailing_zeros() {
            divisor if divisor >= least => width.min(divisor),
            _ => width,
        };
        if self.keeps_groups(launch) {
            let (size, row) = (launch.group_items(), launch.local_size[0]);
            // Several groups in a gang must gather from their local blocks, which pays only if they are very small.
            return match size.next_power_of_two() {
                padded if padded < NARROWEST && self.flat.waits => 1,
                padded if padded < NARROWEST => width.min(self.native),
                padded if row == size => width.min(padded),
                padded => dividing(width.min(padded), row, NARROWEST),
            };
        }
        let (axes, length) = self.axes(launch);
        let row = launch.local_size[usize::from(axes[0])];
        let width =
            if launch.wide || self.group_axes >> axes[0] & 1 == 1 { dividing(width, row, SHORTEST_ROW) } else { width };
        let filled = length.min(width.into()).next_power_of_two() as u32;
        if self.survey.size <= LARGE { width.min(filled.max(NARROWEST)) } else { width }
    }
}

/// The widest gang that there is code for, of at most this many lanes.
fn vector_width(most: u32) -> u32 {
    if most < NARROWEST { 1 } else { 1 << most.ilog2() }
}
