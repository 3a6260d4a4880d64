//! Loop unrolling, by the target's costs.
//!
//! Only the simplifier copies a loop's iterations, as [`full`] tells it to. To unroll a loop in part, it is first
//! *strip-mined*: a new loop does its iterations in blocks, each an inner loop with a constant count. The loop itself
//! stays, for the iterations that are left. Strip-mining needs flat form, with invariants hoisted.

mod candidate;
mod count_up;
pub(crate) mod full;
mod iteration;
mod read_ahead;
mod strip;
mod unrotate;
mod vectorize;
mod window;

use abreast_analysis::loops::Loops;
use abreast_analysis::memory::Aliasing;
use abreast_analysis::uniformity::{Lanes, LikelyStride, Uniformity};
use abreast_ir::{Builder, Choice, Function, Instruction, Op, Remarks, Scalar, Unroll};
use rustc_hash::FxHashMap;

use self::candidate::Candidate;
pub(crate) use self::count_up::count_up;
pub(crate) use self::read_ahead::read_ahead;
pub(crate) use self::unrotate::unrotate;
use self::vectorize::Role;
pub(crate) use self::window::align_windows;
use crate::Options;
use crate::edit::regions_under;

/// The most instructions in all the loops of a function that are strip-mined, which bounds the time that it adds.
const FUNCTION_LIMIT: u32 = 1000;
/// The most instructions in a loop that is unrolled. A longer one gains little from losing its test.
const UNROLL_LIMIT: u32 = 120;
/// The most instructions in a loop that is vectorised, which copies it only once or twice.
const VECTORIZE_LIMIT: u32 = 400;
/// The numbers of iterations whose reads are worth having in flight together. A card's driver does the first by itself,
/// unless the loop branches.
const OVERLAPS: [u32; 3] = [4, 8, 16];
/// A loop with no more work than this spends much of a card's time on its test.
const TINY: u32 = 4;

/// What becomes of a loop.
enum Treatment {
    /// Each spare lane takes one iteration.
    Vectorize(Vec<Role>, u32),
    /// Each lane moves this many neighbouring scalars at a time, and the gang transposes them.
    Transpose(u32),
    /// This many iterations make their reads together.
    Overlap(u32),
}

/// Tells whether anything changed.
pub(crate) fn strip_mine(
    function: &mut Function,
    options: &Options,
    aliasing: &Aliasing,
    remarks: &mut Remarks,
) -> bool {
    let loops = Loops::of(function);
    let mut chooser = Chooser { function, loops: &loops, options, aliasing, uniformity: None };
    let (mut chosen, mut room) = (FxHashMap::<Instruction, _>::default(), FUNCTION_LIMIT);
    // The depth of each vectorised loop whose parent is yet to come, and its scattered accesses.
    let mut vectorized: Vec<(u32, usize)> = Vec::new();
    for data in loops.all() {
        let inner = vectorized.split_off(vectorized.partition_point(|&(depth, _)| depth <= data.depth));
        let mut scattered = inner.iter().map(|&(_, scattered)| scattered).min();
        let is_wanted = (data.is_innermost || options.gang.spare_lanes.is_some()) && scattered != Some(0);
        if is_wanted
            && data.size <= room.min(VECTORIZE_LIMIT)
            && let Some(candidate) = Candidate::of(function, &loops, data, options.is_narrow())
            && scattered.is_none_or(|inside| candidate.scattered < inside)
            && let Some(treatment) = chooser.choose(&candidate)
        {
            room -= data.size;
            scattered = matches!(treatment, Treatment::Vectorize(..)).then_some(candidate.scattered);
            chosen.insert(data.construct, (candidate, treatment));
        }
        vectorized.extend(scattered.map(|scattered| (data.depth, scattered)));
    }
    if chosen.is_empty() {
        return false;
    }

    // An outer loop comes first, so its copy has the inner ones as they were.
    for region in regions_under(function, function.body) {
        let instructions = std::mem::take(&mut function.regions[region].instructions);
        let builder = &mut Builder::at(function, region);
        for instruction in instructions {
            if let Some((candidate, treatment)) = chosen.get(&instruction) {
                builder.span = builder.function.instructions[instruction].span;
                treatment.record(remarks, builder, candidate);
                treatment.apply(builder, candidate);
            }
            builder.append(instruction);
        }
    }
    true
}

struct Chooser<'a> {
    function: &'a Function,
    loops: &'a Loops,
    options: &'a Options<'a>,
    aliasing: &'a Aliasing,
    /// Made when a loop first needs it.
    uniformity: Option<Uniformity>,
}

impl Chooser<'_> {
    fn choose(&mut self, candidate: &Candidate) -> Option<Treatment> {
        let costs = self.options.costs;
        let may_join = candidate.step == 1 && !candidate.contents.is_ordered && self.options.is_narrow();
        if may_join
            && let Some(width) = self.options.gang.spare_lanes
            && let Some(roles) = candidate.roles(self.function, self.aliasing)
        {
            return Some(Treatment::Vectorize(roles, width));
        }
        if !candidate.data.is_innermost || candidate.data.size > UNROLL_LIMIT {
            return None;
        }
        if may_join && costs.transposed > 1 && self.lanes_have_own_rows(candidate) {
            return Some(Treatment::Transpose(costs.transposed));
        }
        self.overlap(candidate).map(Treatment::Overlap)
    }

    /// Whether a contiguous access is likely to be a gather, because each work-item goes along a row of its own.
    fn lanes_have_own_rows(&mut self, candidate: &Candidate) -> bool {
        let (function, Options { costs, gang, .. }) = (self.function, self.options);
        let mut own_accesses = function.regions[candidate.data.body].instructions.iter();
        own_accesses.any(|access| {
            let Some(&size) = candidate.contiguous.get(access) else { return false };
            let lanes = Lanes::along(gang.axis, costs.lanes());
            let shapes = &self.uniformity.get_or_insert_with(|| Uniformity::of_function(function, &lanes)).shapes;
            let stride = LikelyStride::of(function, self.loops, shapes, function.operands(*access)[1]);
            stride.is_none_or(|LikelyStride { stride, .. }| stride.abs() > size)
        })
    }

    /// How many iterations to overlap, if the loop reads a buffer or is tiny, and the target waits for such reads.
    fn overlap(&self, candidate: &Candidate) -> Option<u32> {
        let (function, contents) = (self.function, candidate.contents);
        let is_refused =
            matches!(function.op(candidate.data.construct), Op::Loop(_, Unroll::Never | Unroll::Times(0 | 1)));
        let is_int = function.ty(candidate.counted.bound).scalar() == Scalar::I32;
        let is_worthwhile =
            contents.reads_buffer || (candidate.work() <= TINY && !contents.writes && !contents.is_ordered);
        if is_refused || !is_int || !is_worthwhile || contents.calls {
            return None;
        }
        let worthwhile = &OVERLAPS[usize::from(!contents.branches)..];
        worthwhile.iter().copied().rfind(|count| count * candidate.work() <= self.options.costs.read_latency)
    }
}

impl Treatment {
    fn apply(&self, builder: &mut Builder, candidate: &Candidate) {
        match *self {
            Self::Vectorize(ref roles, width) => candidate.spread_over_lanes(builder, roles, width),
            Self::Transpose(count) => candidate.in_uniform_strips(builder, count),
            Self::Overlap(count) => candidate.in_strips(builder, count),
        }
    }

    fn record(&self, remarks: &mut Remarks, builder: &Builder, candidate: &Candidate) {
        let (choice, reason) = match self {
            Self::Vectorize(_, width) => {
                (Choice::Vectorized, format!("{width} lanes share out one work-item's iterations"))
            }
            Self::Transpose(count) => (
                Choice::PartlyUnrolled,
                format!("each work-item goes along a row, so {count} iterations share an access"),
            ),
            Self::Overlap(count) if !candidate.contents.reads_buffer => {
                (Choice::PartlyUnrolled, format!("{count} iterations share a test"))
            }
            Self::Overlap(count) => (Choice::PartlyUnrolled, format!("the reads of {count} iterations overlap")),
        };
        remarks.note_at_depth(choice, builder.span, candidate.data.depth, reason);
    }
}
