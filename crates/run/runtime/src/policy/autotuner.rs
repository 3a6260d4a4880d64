//! Finds the fastest of several *candidates* for the same launch, by timing them on real work.
//!
//! No work is repeated. A *sample* gives each candidate one of a few neighbouring pieces of a launch, and compares
//! their times with that of candidate 0, the code that was planned. So data that varies over the launch, or a thread
//! that is interrupted, does not decide the outcome. Where a launch is too short to share out, each candidate gets a
//! whole one. Candidates join one by one, as the budget lets them be compiled.

/// The samples after which a candidate's speed is taken as known.
pub const SAMPLES: usize = 24;

/// The fewest samples whose median one interruption does not move.
const FEWEST_SAMPLES: usize = 3;

/// A candidate that takes this much longer than the best is sampled no further.
const HOPELESS: f32 = 1.4;

/// A candidate that takes less than this share of the planned code's time, and has no close second, needs no more samples.
const CLEAR: f32 = 0.5;

/// A candidate must be at least this quick to replace candidate 0. Smaller gains are within the noise.
const WORTHWHILE: f32 = 0.96;

/// A candidate other than 0.
#[derive(Clone, PartialEq)]
enum Candidate {
    Planned,
    Compiling,
    Failed,
    /// Its time in each sample over that of candidate 0, in ascending order.
    Ready(Vec<f32>),
}

impl Candidate {
    fn median(&self) -> Option<f32> {
        let Self::Ready(ratios) = self else { return None };
        (ratios.len() >= FEWEST_SAMPLES).then(|| ratios[ratios.len() / 2])
    }

    /// Whether it won two samples in three. Where neighbouring pieces differ much in their work, a median is luck.
    fn wins_steadily(&self) -> bool {
        let Self::Ready(ratios) = self else { return false };
        ratios.get(ratios.len().saturating_sub(1) * 2 / 3).is_some_and(|&ratio| ratio < 1.0)
    }
}

/// The state of one contest. The default has only candidate 0, and so is decided.
#[derive(Default)]
pub struct Autotuner {
    /// Candidate `i` is at `i - 1`.
    candidates: Vec<Candidate>,
    samples: usize,
    /// A sample that is made of whole launches: its candidates, each with its time once it has had one.
    launches: Vec<(usize, Option<f32>)>,
}

impl Autotuner {
    /// A contest between candidate 0 and so many others, which are yet to be compiled.
    pub fn new(others: usize) -> Self {
        Self { candidates: vec![Candidate::Planned; others], ..Self::default() }
    }

    fn numbered(&self) -> impl Iterator<Item = (usize, &Candidate)> {
        (1..).zip(&self.candidates)
    }

    /// The candidates that need more samples: how many each has, and its number.
    fn unfinished(&self) -> impl Iterator<Item = (usize, usize)> {
        let medians = || self.candidates.iter().filter_map(Candidate::median);
        let best = medians().fold(1.0, f32::min);
        let is_clear = best < CLEAR && medians().filter(|&median| median < HOPELESS * best).count() == 1;
        self.numbered().filter_map(move |(number, candidate)| {
            let Candidate::Ready(ratios) = candidate else { return None };
            let is_in_doubt = candidate.median().is_none_or(|median| median < HOPELESS * best && !is_clear);
            (ratios.len() < SAMPLES && is_in_doubt).then_some((ratios.len(), number))
        })
    }

    /// A candidate for the caller to compile, unless one is being compiled or none is left.
    pub fn start_compiling(&mut self) -> Option<usize> {
        if self.candidates.contains(&Candidate::Compiling) {
            return None;
        }
        let index = self.candidates.iter().position(|candidate| *candidate == Candidate::Planned)?;
        self.candidates[index] = Candidate::Compiling;
        Some(index + 1)
    }

    /// Notes that compiling has ended. A candidate that has no code just does not compete.
    pub fn end_compiling(&mut self, has_code: bool) {
        if let Some(candidate) = self.candidates.iter_mut().find(|candidate| **candidate == Candidate::Compiling) {
            *candidate = if has_code { Candidate::Ready(Vec::new()) } else { Candidate::Failed };
        }
    }

    /// The best candidate so far.
    pub fn leader(&self) -> usize {
        let steady = self.numbered().filter(|(_, candidate)| candidate.wins_steadily());
        let medians = steady.filter_map(|(number, candidate)| Some((number, candidate.median()?)));
        let best = medians.filter(|&(_, median)| median < WORTHWHILE).min_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(0, |(number, _)| number)
    }

    /// Whether the leader has won.
    pub fn is_decided(&self) -> bool {
        let is_to_come = |candidate: &Candidate| matches!(candidate, Candidate::Planned | Candidate::Compiling);
        !self.candidates.iter().any(is_to_come) && self.unfinished().next().is_none()
    }

    /// Whether a candidate has code, but too few samples to lead.
    pub fn has_newcomer(&self) -> bool {
        self.unfinished().any(|(samples, _)| samples < FEWEST_SAMPLES)
    }

    /// The candidates for the next sample, in the order in which to run them: at most `limit`, or two. There are none
    /// if no sample is needed.
    pub fn next_sample(&self, limit: usize) -> Vec<usize> {
        let mut by_need: Vec<(usize, usize)> = self.unfinished().collect();
        by_need.sort_unstable();
        let mut sample: Vec<usize> = by_need.iter().take(limit.max(2) - 1).map(|&(_, number)| number).collect();
        if !sample.is_empty() {
            sample.push(0);
            // The first to run finds colder caches, so each is first in turn.
            let turn = self.samples % sample.len();
            sample.rotate_left(turn);
        }
        sample
    }

    /// Records a sample: each of its candidates, with its time for the same amount of work.
    pub fn record_sample(&mut self, times: &[(usize, f32)]) {
        let Some(&(_, reference)) = times.iter().find(|(number, _)| *number == 0) else { return };
        self.samples += 1;
        for (number, candidate) in (1..).zip(&mut self.candidates) {
            if let (Candidate::Ready(ratios), Some((_, time))) = (candidate, times.iter().find(|it| it.0 == number)) {
                let ratio = time / reference.max(f32::MIN_POSITIVE);
                ratios.insert(ratios.partition_point(|&known| known < ratio), ratio);
            }
        }
    }

    /// The candidate for a launch that is too short to share among several.
    pub fn next_for_launch(&mut self) -> usize {
        if self.launches.is_empty() {
            self.launches = self.next_sample(usize::MAX).into_iter().map(|number| (number, None)).collect();
        }
        let waiting = self.launches.iter().find(|(_, time)| time.is_none());
        waiting.map_or_else(|| self.leader(), |&(number, _)| number)
    }

    /// Records what a work-item took in such a launch.
    pub fn record_launch(&mut self, candidate: usize, time: f32) {
        if let Some((_, recorded)) = self.launches.iter_mut().find(|(number, _)| *number == candidate) {
            *recorded = Some(time);
        }
        let times: Option<Vec<_>> = self.launches.iter().map(|&(number, time)| Some((number, time?))).collect();
        if let Some(times) = times {
            self.launches.clear();
            self.record_sample(&times);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compiled(others: usize) -> Autotuner {
        let mut tuner = Autotuner::new(others);
        while tuner.start_compiling().is_some() {
            tuner.end_compiling(true);
        }
        tuner
    }

    /// Samples for as long as the tuner wants, and returns how often each candidate ran.
    fn sample(tuner: &mut Autotuner, mut time: impl FnMut(usize, usize) -> f32) -> [usize; 3] {
        let mut runs = [0; 3];
        while let sample @ [_, ..] = &tuner.next_sample(3)[..] {
            let times: Vec<_> = sample.iter().map(|&candidate| (candidate, time(candidate, runs[0]))).collect();
            tuner.record_sample(&times);
            sample.iter().for_each(|&candidate| runs[candidate] += 1);
        }
        runs
    }

    #[test]
    fn a_clear_winner_ends_the_tuning_at_once() {
        let mut tuner = compiled(2);
        let runs = sample(&mut tuner, |candidate, _| [1.0, 0.6, 0.1][candidate]);
        assert_eq!((tuner.leader(), runs, tuner.is_decided()), (2, [FEWEST_SAMPLES; 3], true));
    }

    #[test]
    fn a_candidate_that_wins_only_by_uneven_pieces_does_not_lead() {
        let mut tuner = compiled(1);
        sample(&mut tuner, |candidate, sample| [1.0, [0.8, 5.0, 0.7, 0.8, 3.0][sample % 5]][candidate]);
        assert_eq!((tuner.leader(), tuner.is_decided()), (0, true));
    }

    #[test]
    fn the_fastest_wins_and_the_hopeless_stop_early() {
        let mut tuner = compiled(2);
        assert!(tuner.has_newcomer());
        let runs = sample(&mut tuner, |candidate, sample| [1.0, 9.0, 0.7][candidate] * (1 + sample) as f32);
        assert_eq!((tuner.leader(), runs), (2, [SAMPLES, FEWEST_SAMPLES, SAMPLES]));
        assert!(tuner.is_decided() && !tuner.has_newcomer());
    }

    #[test]
    fn candidates_join_one_by_one_and_the_best_so_far_leads() {
        let (mut tuner, time) = (Autotuner::new(2), |candidate: usize, _| [1.0, 0.8, 0.5][candidate]);
        for candidate in [1, 2] {
            assert_eq!([tuner.start_compiling(), tuner.start_compiling()], [Some(candidate), None]);
            assert!(!tuner.is_decided() && tuner.next_sample(3).is_empty());
            tuner.end_compiling(true);
            sample(&mut tuner, time);
            assert_eq!((tuner.leader(), tuner.is_decided()), (candidate, candidate == 2));
        }
    }

    #[test]
    fn a_candidate_without_code_does_not_compete() {
        let mut tuner = Autotuner::new(1);
        tuner.start_compiling();
        tuner.end_compiling(false);
        assert!(tuner.is_decided() && tuner.next_for_launch() == 0 && tuner.start_compiling().is_none());
    }

    #[test]
    fn short_samples_take_the_candidates_in_turn() {
        let mut tuner = compiled(3);
        for sample in [[1, 0], [0, 2], [3, 0], [0, 1]] {
            assert_eq!(tuner.next_sample(2), sample);
            tuner.record_sample(&sample.map(|candidate| (candidate, 1.0)));
        }
    }

    #[test]
    fn whole_launches_decide_it_too() {
        let mut tuner = compiled(2);
        for _ in 0..3 * SAMPLES {
            let candidate = tuner.next_for_launch();
            tuner.record_launch(candidate, [1.0, 0.5, 0.9][candidate]);
        }
        assert!(tuner.is_decided() && tuner.leader() == 1);
    }

    #[test]
    fn neither_an_interruption_nor_noise_decides() {
        let mut tuner = compiled(2);
        sample(&mut tuner, |candidate, sample| match (candidate, sample) {
            (0, 5) => 500.0,
            _ => [1.0, 1.1, 0.99][candidate],
        });
        assert_eq!(tuner.leader(), 0);
    }
}
