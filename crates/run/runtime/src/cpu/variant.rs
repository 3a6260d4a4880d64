//! A kernel's code for one kind of launch, and the candidates that compete with it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use abreast_compile::targets::cpu::{Plan, Record};
use abreast_cpu::Executable;

use crate::environment;
use crate::policy::{Autotuner, Budget};
use crate::sync::{Guard, Lock, Once};

/// A variant that has run this many times as long as it took to earn candidates stops tuning. Launches that are too
/// short for a sample would keep the contest open for ever.
const LONGEST_TUNING: u64 = 100;

/// Code that can run, with the choices behind it.
pub struct Candidate {
    pub executable: Executable,
    pub record: Record,
}

pub struct Variant {
    /// Candidate 0.
    planned: Candidate,
    /// The plans of the other candidates, each with its code once that is compiled.
    others: Vec<(Plan, Once<Candidate>)>,
    has_rival: AtomicBool,
    tuner: Lock<Autotuner>,
    winner: Once<usize>,
    /// The nanoseconds of running that earn it candidates.
    tuning_threshold: u64,
    /// The nanoseconds that it has run.
    run_time: AtomicU64,
    /// The picoseconds of one thread's time that a work-item took in the last launch; zero before the first.
    item_time: AtomicU64,
}

impl Variant {
    pub fn new(planned: Candidate, compile_time: u64, other_plans: Vec<Plan>) -> Self {
        let winner = Once::new();
        if other_plans.is_empty() {
            winner.get_or_init(|| 0);
        }
        Self {
            planned,
            tuner: Lock::new(Autotuner::new(other_plans.len())),
            others: other_plans.into_iter().map(|plan| (plan, Once::new())).collect(),
            has_rival: AtomicBool::new(false),
            winner,
            tuning_threshold: Budget::tuning_threshold(compile_time),
            run_time: AtomicU64::new(0),
            item_time: AtomicU64::new(0),
        }
    }

    fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.others.iter().map(|(plan, _)| plan).chain([self.planned.executable.plan()])
    }

    /// The width of its widest candidate.
    pub fn widest(&self) -> u32 {
        self.plans().map(|plan| plan.width).fold(1, u32::max)
    }

    /// A box of work-items that is a multiple of every candidate's cell.
    pub fn cell(&self) -> [u32; 3] {
        self.plans().map(Plan::cell).fold([1; 3], |all, own| [0, 1, 2].map(|axis| all[axis].max(own[axis])))
    }

    /// The code of a candidate that the tuner has named.
    pub fn candidate(&self, number: usize) -> &Candidate {
        match number.checked_sub(1) {
            None => &self.planned,
            Some(index) => self.others[index].1.get().expect("the tuner names only candidates that have code"),
        }
    }

    pub fn winner(&self) -> Option<usize> {
        self.winner.get().copied()
    }

    /// Its tuner, once there is something to compare.
    pub fn tuner(&self) -> Option<Guard<'_, Autotuner>> {
        self.has_rival.load(Ordering::Relaxed).then(|| self.tuner.lock())
    }

    pub fn item_time(&self) -> u64 {
        self.item_time.load(Ordering::Relaxed)
    }

    /// Whether it has earned candidates, counting `further` nanoseconds that are not recorded.
    pub fn wants_candidates(&self, further: u64) -> bool {
        self.winner().is_none() && self.run_time.load(Ordering::Relaxed) + further >= self.tuning_threshold
    }

    /// About how many times as long as the planned code its next candidate takes to compile. Joined gangs share much.
    pub fn next_effort(&self) -> u32 {
        let is_first = !self.has_rival.load(Ordering::Relaxed);
        self.others.first().filter(|_| is_first).map_or(1, |(plan, _)| plan.coarsening.div_ceil(4))
    }

    /// Compiles one more candidate, unless none is left or another thread is doing so.
    pub fn add_candidate(&self, compile: impl FnOnce(Plan) -> Option<Candidate>) {
        let Some(number) = self.tuner.lock().start_compiling() else { return };
        let (plan, place) = &self.others[number - 1];
        let has_code = compile(*plan).map(|code| place.get_or_init(|| code)).is_some();
        self.tuner.lock().end_compiling(has_code);
        self.has_rival.store(true, Ordering::Relaxed);
    }

    /// Notes the nanoseconds that a launch took, and those of all its threads together. Returns the winner, if that
    /// is decided now.
    pub fn record(&self, time: u64, thread_time: u64, items: u64) -> Option<usize> {
        self.item_time.store((thread_time.saturating_mul(1000) / items).max(1), Ordering::Relaxed);
        if self.winner().is_some() {
            return None;
        }
        let run_time = self.run_time.fetch_add(time, Ordering::Relaxed);
        let is_over =
            |tuner: &Guard<'_, Autotuner>| tuner.is_decided() || run_time > self.tuning_threshold * LONGEST_TUNING;
        let leader = self.tuner().filter(is_over)?.leader();
        self.winner.get_or_init(|| leader);
        if environment::get().listing {
            eprintln!("; {} won", self.candidate(leader).executable.plan());
        }
        Some(leader)
    }
}
