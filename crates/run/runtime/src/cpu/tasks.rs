//! Shares a launch out among threads.
//!
//! A launch is a sequence of *steps*, each a gang, a column of gangs or a group. Every thread starts on a share of its own,
//! so that it meets the same data in each launch, and then helps with the others'.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use abreast_compile::targets::cpu::{Gangs, Plan, Survey};
use smallvec::SmallVec;

use crate::time_limit::Stop;
use crate::{Grid, pool};

/// The least time, in picoseconds, that is worth handing to another thread.
const SHORTEST_SHARE: u64 = 2_000_000;

/// How many pieces a share is taken in, unless they would be shorter than this many of the shortest shares.
const PIECES: u64 = 32;
const SHORTEST_PIECE: u64 = 4;

/// Gangs that gather, or that take longer than this many picoseconds, go down this many rows before they go along:
/// they gain more from what their neighbours left in the cache than from the prefetching that long rows get.
const LONG_GANG: u64 = 1_000_000;
const TILE_ROWS: u64 = 16;

/// The most steps in a piece of a launch that has a time limit. Once it is stopped, so many take milliseconds to skip.
const LONGEST_STOPPABLE_PIECE: u64 = 1 << 12;

/// The steps of one share that no thread has taken. It has a cache line of its own.
#[repr(align(64))]
struct Share {
    next: AtomicU64,
    end: u64,
}

pub struct Tasks<'a> {
    /// The work-items along each of the plan's axes.
    extent: [u64; 3],
    /// What a step covers along each.
    step: [u64; 3],
    /// Whether a step is a column of gangs.
    is_tiled: bool,
    /// The steps along each axis.
    counts: [u64; 3],
    step_time: u64,
    participants: usize,
    /// The steps that a thread takes at a time.
    piece: u64,
    shares: SmallVec<[Share; 4]>,
    stop: Option<&'a Stop>,
}

impl<'a> Tasks<'a> {
    /// Each step is a multiple of `cell`. `item_time` is in picoseconds, or zero if unknown. A piece has at least `least`
    /// steps, if a share has.
    pub fn new(
        grid: &Grid,
        plan: &Plan,
        cell: [u32; 3],
        item_time: u64,
        survey: &Survey,
        least: u64,
        stop: Option<&'a Stop>,
    ) -> Self {
        let in_rows = matches!(plan.gangs, Gangs::Rows { .. });
        let (extent, mut step) = (plan.axes().map(|axis| grid.global_size()[usize::from(axis)]), cell.map(u64::from));
        // A work-item that waits may wait for any earlier one.
        let in_order = plan.waits;
        let tiles = extent[0].div_ceil(step[0]) * (extent[1] / TILE_ROWS) * (extent[2] / step[2]);
        let suits_tiles = survey.gathers || item_time.saturating_mul(step[0]) > LONG_GANG;
        let is_tiled = in_rows && !in_order && tiles >= 8 * pool::threads() as u64 && suits_tiles;
        if is_tiled {
            step[1] = step[1].max(TILE_ROWS);
        }
        let counts = [0, 1, 2].map(|axis| extent[axis].div_ceil(step[axis]));
        let (steps, step_time) = (counts.iter().product::<u64>(), item_time.saturating_mul(step.iter().product()));

        let shortest = if step_time == 0 || in_order { 1 } else { SHORTEST_SHARE.div_ceil(step_time) };
        let participants = (steps / shortest).clamp(1, pool::threads() as u64);
        let (count, piece) = if in_order {
            // Neighbours that retry atomic operations mostly fight over one cache line, so they should share a thread.
            let fighting = if survey.retries { steps / participants / PIECES } else { 0 };
            (1, if in_rows { grid.local_size[0].into() } else { 1 }.max(fighting).min(steps / participants))
        } else {
            let share = steps / participants;
            let least = least.max(if step_time == 0 { 1 } else { SHORTEST_PIECE * shortest });
            (participants, (share / PIECES).max(least).min(share))
        };
        let piece = if stop.is_some() { piece.min(LONGEST_STOPPABLE_PIECE) } else { piece };
        let bound = |share: u64| (u128::from(steps) * u128::from(share) / u128::from(count)) as u64;
        let shares =
            (0..count).map(|share| Share { next: AtomicU64::new(bound(share)), end: bound(share + 1) }).collect();
        Self { extent, step, is_tiled, counts, step_time, participants: participants as usize, piece, shares, stop }
    }

    pub fn participants(&self) -> usize {
        self.participants
    }

    pub fn steps(&self) -> u64 {
        self.counts.iter().product()
    }

    /// About how many steps take this many picoseconds.
    pub fn steps_in(&self, time: u64) -> u64 {
        time.div_ceil(self.step_time.max(1))
    }

    /// Takes pieces for a participant until none is left, or the launch is stopped.
    pub fn pieces(&self, participant: usize) -> impl Iterator<Item = Range<u64>> {
        let (others, own) = self.shares.split_at(participant % self.shares.len());
        let pieces = own.iter().chain(others).flat_map(move |share| {
            std::iter::from_fn(move || {
                let take = |next: u64| (next < share.end).then_some(next + self.piece);
                let first = share.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).ok()?;
                Some(first..share.end.min(first + self.piece))
            })
        });
        pieces.take_while(|_| !self.stop.is_some_and(Stop::is_set))
    }

    /// Covers a range of steps with a plan's tasks: parts of rows and runs of whole rows, each given by its start and end.
    pub fn rectangles(&self, steps: Range<u64>, plan: &Plan, mut run: impl FnMut([u64; 3], [u64; 2])) {
        let (Range { start: mut first, end }, [columns, rows, _], unit) = (steps, self.counts, plan.unit());
        let bound = |axis: usize, step: u64| (step * self.step[axis]).min(self.extent[axis]) / u64::from(unit[axis]);
        while first < end {
            let (x, y, z) = (first % columns, first / columns % rows, first / columns / rows);
            let across = if self.is_tiled { 1 } else { (columns - x).min(end - first) };
            let down = if across == columns { ((end - first) / columns).min(rows - y) } else { 1 };
            for layer in bound(2, z)..bound(2, z + 1) {
                run([bound(0, x), bound(1, y), layer], [bound(0, x + across), bound(1, y + down)]);
            }
            first += across * down;
        }
    }
}
