//! Runs one launch on the pool, with one candidate or with samples of several.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use abreast_cpu::{Fault, Header, Inputs};

use super::privatized::PrivatizedAtomics;
use super::tasks::Tasks;
use super::variant::Variant;
use super::workspace;
use crate::policy::SAMPLES;
use crate::{Launch, Result, pool};

/// How long each candidate should run in a sample, in picoseconds: far above the clock's own cost and noise.
const SAMPLE_TIME: u64 = 25_000_000;

/// A sample takes at most this part of its piece, also in a first launch, when no step's time is known.
const SAMPLE_PARTS: u64 = 8;

#[derive(Clone, Copy)]
pub struct Execution<'a> {
    pub launch: &'a Launch<'a>,
    pub tasks: &'a Tasks<'a>,
    pub privatized: &'a PrivatizedAtomics,
    pub variant: &'a Variant,
    /// The candidate to run. Without one, the cells of all candidates divide the tasks' step.
    pub candidate: Option<usize>,
    /// Compiles another candidate, if that is earned once the launch has run for so many nanoseconds.
    pub add_candidate: &'a (dyn Fn(u64) + Sync),
}

/// What one thread, or all, did in a launch.
#[derive(Default)]
pub struct Outcome {
    /// Nanoseconds; zero if one thread did it all, since that is the launch's own time.
    pub thread_time: u64,
    pub fault: Option<Fault>,
    pub slow_accesses: u64,
    /// Whether a candidate other than the planned one ran.
    pub is_retuned: bool,
    /// The candidate for which the whole launch was a sample.
    pub sampled: Option<usize>,
}

impl Outcome {
    fn add(&mut self, other: Self) {
        self.thread_time += other.thread_time;
        self.fault = self.fault.take().or(other.fault);
        self.slow_accesses += other.slow_accesses;
        self.is_retuned |= other.is_retuned;
    }
}

impl Execution<'_> {
    pub fn run(&self) -> Result<Outcome> {
        if self.tasks.participants() == 1 {
            return self.with_own_copies(|execution| execution.take_part(0));
        }
        let total = Mutex::new(Ok(Outcome::default()));
        pool::run(self.tasks.participants(), &|participant| {
            let own = self.with_own_copies(|execution| execution.take_part(participant));
            let mut total = total.lock().unwrap_or_else(PoisonError::into_inner);
            match (&mut *total, own) {
                (Ok(total), Ok(own)) => total.add(own),
                (Ok(_), Err(error)) => *total = Err(error),
                (Err(_), _) => {}
            }
        });
        total.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets `work` add to this thread's own copies of the privatised buffers.
    fn with_own_copies<T>(&self, work: impl FnOnce(&Execution<'_>) -> T) -> T {
        let copied = self.variant.candidate(0).executable.plan().copied;
        if copied == 0 {
            return work(self);
        }
        let copies = self.privatized.copy(self.launch.origins, copied);
        let launch = &Launch { origins: &copies.origins, ..*self.launch };
        let outcome = work(&Execution { launch, ..*self });
        // SAFETY: the launch's caller leaves its buffers alone, and other threads only merge too.
        unsafe { copies.merge() };
        outcome
    }

    fn take_part(&self, participant: usize) -> Result<Outcome> {
        // Two readings of the clock are a tenth of the shortest launch.
        if let (Some(candidate), 1) = (self.candidate, self.tasks.participants()) {
            return self.steps(candidate, self.tasks.pieces(participant));
        }
        let start = self.launch.account.now();
        let outcome = match self.candidate {
            Some(candidate) => self.steps(candidate, self.tasks.pieces(participant))?,
            None => self.tune(participant, start)?,
        };
        Ok(Outcome { thread_time: self.launch.account.now() - start, ..outcome })
    }

    /// Runs a participant's pieces with the planned code until there is a candidate, which a long launch may compile.
    fn tune(&self, participant: usize, start: u64) -> Result<Outcome> {
        let (mut pieces, mut done) = (self.tasks.pieces(participant), 0);
        let share = self.tasks.steps() / self.tasks.participants() as u64;
        let mut next_piece = || {
            // What is left of the launch must pay for a candidate too.
            if (1..share / 3).contains(&done) {
                (self.add_candidate)(self.launch.account.now() - start);
            }
            pieces.next().inspect(|piece| done += piece.end - piece.start)
        };
        let planned = std::iter::from_fn(|| self.variant.tuner().is_none().then(&mut next_piece)?);
        let mut outcome = self.steps(0, planned)?;
        while let Some(piece) = next_piece() {
            outcome.add(self.sampled(piece)?);
        }
        Ok(outcome)
    }

    /// Runs a piece, starting with a sample if it is long enough and the tuner wants one. The leader does the rest.
    fn sampled(&self, mut piece: Range<u64>) -> Result<Outcome> {
        let length = piece.end - piece.start;
        // A long launch spreads its samples over all its pieces.
        let spacing = (self.tasks.steps() / length / SAMPLES as u64).max(1);
        let is_due = (piece.start / length).is_multiple_of(spacing);
        let tuner = self.variant.tuner().filter(|tuner| is_due || tuner.has_newcomer());
        let sample = tuner.map_or(Vec::new(), |tuner| tuner.next_sample(length as usize));

        let most = length / sample.len().max(1) as u64;
        let steps = self.tasks.steps_in(SAMPLE_TIME).min(most.div_ceil(SAMPLE_PARTS));
        let (mut outcome, mut times) = (Outcome::default(), Vec::new());
        for candidate in sample.into_iter().filter(|_| steps > 0) {
            // A first run that does not count brings the code into the caches, which would count against long code.
            let mut time = 0;
            for _ in 0..(most / steps).min(2) {
                let start = self.launch.account.now();
                outcome.add(self.steps(candidate, std::iter::once(piece.start..piece.start + steps))?);
                time = self.launch.account.now() - start;
                piece.start += steps;
            }
            times.push((candidate, time as f32));
        }
        let leader = self.variant.tuner().map_or(0, |mut tuner| {
            tuner.record_sample(&times);
            tuner.leader()
        });
        outcome.add(self.steps(leader, std::iter::once(piece))?);
        Ok(outcome)
    }

    fn steps(&self, candidate: usize, pieces: impl Iterator<Item = Range<u64>>) -> Result<Outcome> {
        let (launch, grid, code) = (self.launch, &self.launch.grid, &self.variant.candidate(candidate).executable);
        let header = Header {
            global_offset: grid.offset,
            global_size: grid.global_size(),
            local_size: grid.local_size.map(u64::from),
            group_count: grid.group_count.map(u64::from),
            dimensions: grid.dimensions.into(),
            ..Header::default()
        };
        let inputs = Inputs { header, origins: launch.origins, arguments: launch.arguments };
        let (slow_accesses, fault) = workspace::borrow(code, launch.context, |scratch| {
            let mut runner = code.runner(scratch, inputs);
            for piece in pieces {
                // SAFETY: the code and the tasks are this launch's, whose caller leaves its buffers alone until it
                // ends, and the workspace's stack suits the code.
                self.tasks.rectangles(piece, code.plan(), |begin, end| unsafe { runner.run(begin, end) });
            }
            (runner.slow_accesses(), runner.finish())
        })?;
        Ok(Outcome { fault, slow_accesses, is_retuned: candidate != 0, ..Outcome::default() })
    }
}
