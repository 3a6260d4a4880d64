//! Sizes launches by the speed of the last one.

use std::time::Duration;

use crate::hasher::Capacity;

/// The seconds that a launch should take: long enough to hide its start and its ragged end, and short enough for the
/// progress bar and the restore file.
const LAUNCH_SECONDS: f64 = 1.0;

/// Work is counted as a [`Setting`](crate::scheme::Setting) counts it.
pub struct Pace {
    capacity: Capacity,
    /// The work in a second; 0 before the first launch.
    pub speed: f64,
}

impl Pace {
    pub fn new(capacity: Capacity) -> Self {
        Self { capacity, speed: 0.0 }
    }

    /// The candidates in a batch, each of which needs this much work. It is a multiple of what fills the device, so
    /// that a launch does not end on a few groups.
    pub fn batch_size(&self, work: u64) -> usize {
        let Capacity { least, most } = self.capacity;
        let affordable = (self.speed * LAUNCH_SECONDS / work as f64) as usize;
        affordable.clamp(least, most) / least * least
    }

    /// How many of the settings, whose work is given, go into the next launch.
    pub fn settings_per_launch(&self, candidates: usize, works: impl Iterator<Item = u64>) -> usize {
        let (mut total, mut hashes) = (0.0, 0);
        let fits = |&work: &u64| {
            let is_idle = hashes < self.capacity.least;
            total += work as f64 * candidates as f64;
            hashes += candidates;
            is_idle || (total <= self.speed * LAUNCH_SECONDS && hashes <= self.capacity.most)
        };
        works.take_while(fits).count()
    }

    pub fn record(&mut self, work: f64, time: Duration) {
        self.speed = work / time.as_secs_f64();
    }
}
