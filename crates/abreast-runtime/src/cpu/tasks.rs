//! Shares a launch out among threads.
//!
//! A launch is a sequence of *steps*, each one gang or one group of gangs. Every thread starts on a share of its own,
//! so that it meets the same data in each launch, and then helps with the others'.

use std::sync::atomic::{AtomicU64, Ordering};

use abreast_lanes::{Gangs, Plan};
use smallvec::SmallVec;

use crate::{Grid, pool};

/// The least time, in picoseconds, that is worth handing to another thread.
const SHORTEST_SHARE: u64 = 2_000_000;

/// How many pieces a share is taken in, unless they would be shorter than that.
const PIECES: u64 = 32;

/// The steps of one share that no thread has taken. It has a cache line of its own.
#[repr(align(64))]
struct Share {
    next: AtomicU64,
    end: u64,
}

pub struct Tasks {
    /// The work-items or groups along each of the plan's axes.
    extent: [u64; 3],
    step: u64,
    row_steps: u64,
    participants: usize,
    /// The steps that a thread takes at a time.
    piece: u64,
    shares: SmallVec<[Share; 4]>,
}

impl Tasks {
    /// `step_time` is in picoseconds, or zero if unknown. If `in_order`, no step starts before all earlier ones have.
    pub fn new(grid: &Grid, plan: &Plan, step_time: u64, in_order: bool) -> Self {
        let in_rows = matches!(plan.gangs, Gangs::Rows { .. });
        let sizes = if in_rows { grid.global_size() } else { grid.group_count.map(u64::from) };
        let (extent, step) = (plan.axes().map(|axis| sizes[usize::from(axis)]), u64::from(plan.step()));
        let row_steps = extent[0].div_ceil(step);
        let steps = row_steps * extent[1] * extent[2];

        let shortest = if step_time == 0 || in_order { 1 } else { SHORTEST_SHARE.div_ceil(step_time) };
        let participants = (steps / shortest).clamp(1, pool::threads() as u64);
        let (count, piece) = match participants {
            1 => (1, steps),
            _ if in_order => (1, if in_rows { grid.local_size[0].into() } else { 1 }.min(steps / participants)),
            _ => (participants, (steps / participants / PIECES).max(shortest)),
        };
        let bound = |share: u64| (u128::from(steps) * u128::from(share) / u128::from(count)) as u64;
        let shares =
            (0..count).map(|share| Share { next: AtomicU64::new(bound(share)), end: bound(share + 1) }).collect();
        Self { extent, step, row_steps, participants: participants as usize, piece, shares }
    }

    pub fn participants(&self) -> usize {
        self.participants
    }

    pub fn steps(&self) -> u64 {
        self.row_steps * self.extent[1] * self.extent[2]
    }

    /// Calls `run` with the start and end of each task that this participant takes, until none is left.
    pub fn work(&self, participant: usize, mut run: impl FnMut([u64; 3], [u64; 2])) {
        let (others, own) = self.shares.split_at(participant % self.shares.len());
        for share in own.iter().chain(others) {
            while share.next.load(Ordering::Relaxed) < share.end {
                let first = share.next.fetch_add(self.piece, Ordering::Relaxed);
                self.rectangles(first, share.end.min(first + self.piece), &mut run);
            }
        }
    }

    /// Covers a range of steps with parts of rows and runs of whole rows.
    fn rectangles(&self, mut first: u64, end: u64, run: &mut impl FnMut([u64; 3], [u64; 2])) {
        while first < end {
            let (x, row) = (first % self.row_steps, first / self.row_steps);
            let (y, z) = (row % self.extent[1], row / self.extent[1]);
            let columns = (self.row_steps - x).min(end - first);
            let rows = if columns == self.row_steps { ((end - first) / columns).min(self.extent[1] - y) } else { 1 };
            run([x * self.step, y, z], [((x + columns) * self.step).min(self.extent[0]), y + rows]);
            first += columns * rows;
        }
    }
}
