//! A kernel's code for one kind of launch, and the other gang widths that it competes with.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{LazyLock, OnceLock};

use abreast_cpu::Executable;
use abreast_lanes::Plan;

use super::trial::Trial;

/// More code is compiled once a variant has run for this many times as long as it took to compile.
pub const PATIENCE: u64 = 16;

/// Whether the user wants to see the code that runs.
pub fn is_shown() -> bool {
    static IS_SHOWN: LazyLock<bool> = LazyLock::new(|| std::env::var_os("ABREAST_LISTING").is_some_and(|it| it == "1"));
    *IS_SHOWN
}

pub struct Variant {
    planned: Executable,
    /// The nanoseconds that it took to compile.
    pub compile_time: u64,
    /// The nanoseconds of all threads' time that it has run.
    run_time: AtomicU64,
    /// The picoseconds of one thread's time that a work-item took in the last launch; zero before the first.
    pub item_time: AtomicU64,
    rival_plans: Vec<Plan>,
    is_trial_started: AtomicBool,
    /// The rivals' code, and the trial in which they are the candidates after the first.
    rivals: OnceLock<(Vec<Executable>, Trial)>,
    winner: OnceLock<usize>,
}

impl Variant {
    pub fn new(planned: Executable, compile_time: u64, rival_plans: Vec<Plan>) -> Self {
        Self {
            planned,
            compile_time,
            run_time: AtomicU64::new(0),
            item_time: AtomicU64::new(0),
            is_trial_started: AtomicBool::new(rival_plans.is_empty()),
            rivals: OnceLock::new(),
            winner: if rival_plans.is_empty() { OnceLock::from(0) } else { OnceLock::new() },
            rival_plans,
        }
    }

    /// The plan whose step is a multiple of every candidate's.
    pub fn widest_plan(&self) -> &Plan {
        self.rival_plans.iter().fold(self.planned.plan(), |a, b| if b.step() > a.step() { b } else { a })
    }

    pub fn candidate(&self, number: usize) -> &Executable {
        self.rivals.get().and_then(|(rivals, _)| rivals.get(number.checked_sub(1)?)).unwrap_or(&self.planned)
    }

    /// How many candidates a probe may have.
    pub fn entrants(&self) -> u64 {
        self.trial().map_or(1, |trial| trial.entrants(u64::MAX).len().max(1) as u64)
    }

    pub fn winner(&self) -> Option<&Executable> {
        self.winner.get().map(|&number| self.candidate(number))
    }

    pub fn trial(&self) -> Option<&Trial> {
        self.rivals.get().map(|(_, trial)| trial)
    }

    /// Whether a trial should start, once it has run for `further` nanoseconds more.
    pub fn is_due(&self, further: u64) -> bool {
        !self.is_trial_started.load(Ordering::Relaxed)
            && self.run_time.load(Ordering::Relaxed) + further > self.compile_time * PATIENCE
    }

    /// Compiles the rivals, unless another thread is doing so.
    pub fn start_trial(&self, compile: impl Fn(&Plan) -> Option<Executable>) {
        if !self.is_trial_started.swap(true, Ordering::Relaxed) {
            let rivals: Vec<Executable> = self.rival_plans.iter().filter_map(compile).collect();
            let trial = Trial::new(rivals.len() + 1);
            self.rivals.get_or_init(|| (rivals, trial));
        }
    }

    /// Notes the nanoseconds of all threads' time that a launch took.
    pub fn record(&self, time: u64, items: u64) {
        self.item_time.store((time.saturating_mul(1000) / items).max(1), Ordering::Relaxed);
        let run_time = self.run_time.fetch_add(time, Ordering::Relaxed);
        // Launches too short for a probe would keep a trial open for ever.
        let is_over = |trial: &&Trial| trial.entrants(2).is_empty() || run_time > self.compile_time * PATIENCE * 100;
        if self.winner.get().is_none()
            && let Some(trial) = self.trial().filter(is_over)
            && self.winner.set(trial.leader()).is_ok()
            && is_shown()
        {
            eprintln!("; {} won", self.candidate(trial.leader()).plan());
        }
    }
}
