//! Finds a kernel's best gang width by measuring, once the kernel has run long enough to pay for more code.
//!
//! No work is repeated. A *probe* gives each width one of a few neighbouring pieces of a real launch, and compares
//! their times with that of the first width, so that data that varies over the launch, or a thread that is
//! interrupted, does not decide the outcome. Where a thread has only one gang to run, each width gets a whole launch.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// The probes after which the leader wins.
pub const PROBES: usize = 24;

/// A width that is slower than this, relative to the first, is dropped after [`EARLY_PROBES`].
const HOPELESS: f32 = 1.4;
const EARLY_PROBES: usize = 3;

/// Another width must be at least this fast, relative to the first, to replace it.
const WORTHWHILE: f32 = 0.96;

/// A contest between candidates, of which number 0 is the one in use.
pub struct Trial {
    /// For each candidate, its time in each probe over that of candidate 0.
    ratios: Mutex<Vec<Vec<f32>>>,
    leader: AtomicUsize,
    /// A probe that is made of whole launches: its entrants, each with its time once it has had one.
    launches: Mutex<Vec<(usize, Option<f32>)>>,
}

fn median(ratios: &[f32]) -> Option<f32> {
    ratios.get(ratios.len() / 2).copied().filter(|_| ratios.len() >= EARLY_PROBES)
}

fn is_running(ratios: &[f32]) -> bool {
    ratios.len() < PROBES && median(ratios).is_none_or(|median| median < HOPELESS)
}

impl Trial {
    pub fn new(candidates: usize) -> Self {
        Self {
            ratios: Mutex::new(vec![Vec::new(); candidates]),
            leader: AtomicUsize::new(0),
            launches: Mutex::default(),
        }
    }

    /// The best candidate so far.
    pub fn leader(&self) -> usize {
        self.leader.load(Ordering::Relaxed)
    }

    /// Whether too few probes have been made for any candidate to lead.
    pub fn is_young(&self) -> bool {
        self.ratios.lock().unwrap_or_else(PoisonError::into_inner).iter().any(|ratios| median(ratios).is_none())
    }

    /// The candidates for the next probe, in the order in which to run them: at most `limit`, or two. There are none
    /// once it is decided.
    pub fn entrants(&self, limit: u64) -> Vec<usize> {
        let ratios = self.ratios.lock().unwrap_or_else(PoisonError::into_inner);
        let mut entrants: Vec<usize> = (1..ratios.len()).filter(|&index| is_running(&ratios[index])).collect();
        entrants.sort_by_key(|&index| ratios[index].len());
        entrants.truncate(limit.max(2) as usize - 1);
        if !entrants.is_empty() {
            entrants.push(0);
            let turn = ratios[0].len() % entrants.len();
            entrants.rotate_left(turn);
        }
        entrants
    }

    /// The candidate for a launch that is too short to share among several.
    pub fn next_for_launch(&self) -> usize {
        let mut launches = self.launches.lock().unwrap_or_else(PoisonError::into_inner);
        if launches.is_empty() {
            launches.extend(self.entrants(u64::MAX).into_iter().map(|candidate| (candidate, None)));
        }
        launches.iter().find(|(_, time)| time.is_none()).map_or(self.leader(), |&(candidate, _)| candidate)
    }

    /// Records what a work-item took in such a launch.
    pub fn record_launch(&self, candidate: usize, time: f32) {
        let mut launches = self.launches.lock().unwrap_or_else(PoisonError::into_inner);
        launches.iter_mut().filter(|entrant| entrant.0 == candidate).for_each(|entrant| entrant.1 = Some(time));
        if let Some(times) = launches.iter().map(|&(entrant, time)| Some((entrant, time?))).collect::<Option<Vec<_>>>()
        {
            launches.clear();
            self.record(&times);
        }
    }

    /// Records a probe: each entrant with its time for the same amount of work.
    pub fn record(&self, times: &[(usize, f32)]) {
        let Some(&(_, reference)) = times.iter().find(|(candidate, _)| *candidate == 0) else { return };
        let mut ratios = self.ratios.lock().unwrap_or_else(PoisonError::into_inner);
        for &(candidate, time) in times {
            let (ratios, ratio) = (&mut ratios[candidate], time / reference.max(f32::MIN_POSITIVE));
            ratios.insert(ratios.partition_point(|&known| known < ratio), ratio);
        }
        let medians = ratios.iter().enumerate().filter_map(|(index, ratios)| Some((index, median(ratios)?)));
        let best = medians.filter(|&(_, median)| median < WORTHWHILE).min_by(|a, b| a.1.total_cmp(&b.1));
        self.leader.store(best.map_or(0, |(index, _)| index), Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs a trial to its end, and returns the winner and how often each candidate ran.
    fn decide(mut time: impl FnMut(usize, usize) -> f32) -> (usize, [usize; 3]) {
        let (trial, mut runs) = (Trial::new(3), [0; 3]);
        while let entrants @ [_, ..] = &trial.entrants(3)[..] {
            let probe = runs[0];
            trial.record(&entrants.iter().map(|&entrant| (entrant, time(entrant, probe))).collect::<Vec<_>>());
            entrants.iter().for_each(|&entrant| runs[entrant] += 1);
        }
        (trial.leader(), runs)
    }

    #[test]
    fn the_fastest_wins_and_the_hopeless_stop_early() {
        let (winner, runs) = decide(|candidate, probe| [1.0, 9.0, 0.7][candidate] * (1 + probe) as f32);
        assert_eq!((winner, runs), (2, [PROBES, EARLY_PROBES, PROBES]));
    }

    #[test]
    fn short_probes_take_the_rivals_in_turn() {
        let trial = Trial::new(4);
        for rival in [1, 2, 3, 1] {
            let mut entrants = trial.entrants(2);
            entrants.sort();
            assert_eq!(entrants, [0, rival]);
            trial.record(&[(0, 1.0), (rival, 1.0)]);
        }
    }

    #[test]
    fn whole_launches_decide_it_too() {
        let trial = Trial::new(3);
        for _ in 0..3 * PROBES {
            let candidate = trial.next_for_launch();
            trial.record_launch(candidate, [1.0, 0.5, 0.9][candidate]);
        }
        assert_eq!((trial.leader(), trial.entrants(3)), (1, Vec::new()));
    }

    #[test]
    fn an_interruption_does_not_decide() {
        let interrupted =
            |candidate, probe| if (candidate, probe) == (0, 5) { 500.0 } else { [1.0, 1.1, 0.99][candidate] };
        assert_eq!(decide(interrupted).0, 0);
    }
}
