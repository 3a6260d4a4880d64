//! Runs one launch on the pool, with one variant or as part of a trial of several.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use abreast_cpu::{Executable, Fault, Header, Inputs};

use super::tallies::Tallies;
use super::tasks::Tasks;
use super::trial::{PROBES, Trial};
use super::variant::Variant;
use crate::os::memory::Pages;
use crate::{Launch, pool};

/// How long each entrant should run in a probe, in picoseconds.
const PROBE_TIME: u64 = 25_000_000;

/// A workspace is never smaller than this, so that small kernels share one.
const SMALLEST_WORKSPACE: usize = 1 << 20;

/// One thread's memory for running kernels.
type Workspace = Option<Pages>;

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

#[derive(Clone, Copy)]
pub struct Execution<'a> {
    pub launch: &'a Launch<'a>,
    pub tasks: &'a Tasks,
    pub tallies: &'a Tallies,
    pub variant: &'a Variant,
    /// The code to run. Without it, the steps of all the variant's candidates divide that of the tasks.
    pub winner: Option<&'a Executable>,
    pub start_trial: &'a (dyn Fn() + Sync),
}

impl Execution<'_> {
    /// Returns the nanoseconds that all threads spent, and a fault.
    pub fn run(&self) -> io::Result<(u64, Option<Fault>)> {
        let (outcome, busy) = (Mutex::new(Ok(None)), AtomicU64::new(0));
        pool::run(self.tasks.participants(), &|participant| {
            let start = Instant::now();
            let own = match self.variant.candidate(0).plan().copied {
                0 => self.take_part(participant, start),
                copied => {
                    let copies = self.tallies.copy(self.launch.origins, copied);
                    let launch = &Launch { origins: &copies.origins, ..*self.launch };
                    let own = Execution { launch, ..*self }.take_part(participant, start);
                    // SAFETY: the launch's caller leaves its buffers alone, and other threads only merge too.
                    unsafe { copies.merge() };
                    own
                }
            };
            busy.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
            if !matches!(own, Ok(None)) {
                let mut outcome = outcome.lock().unwrap_or_else(PoisonError::into_inner);
                if own.is_err() || matches!(*outcome, Ok(None)) {
                    *outcome = own;
                }
            }
        });
        Ok((busy.into_inner(), outcome.into_inner().unwrap_or_else(PoisonError::into_inner)?))
    }

    fn take_part(&self, participant: usize, start: Instant) -> io::Result<Option<Fault>> {
        WORKSPACE.with_borrow_mut(|workspace| match self.winner {
            Some(winner) => self.steps(workspace, winner, self.tasks.pieces(participant)),
            None => self.undecided(workspace, participant, start),
        })
    }

    /// Runs a participant's pieces with the planned code until a trial starts, which a long launch may do itself.
    fn undecided(&self, workspace: &mut Workspace, participant: usize, start: Instant) -> io::Result<Option<Fault>> {
        let (mut pieces, mut done) = (self.tasks.pieces(participant), 0);
        let share = self.tasks.steps() / self.tasks.participants() as u64;
        let planned = std::iter::from_fn(|| {
            // What is left of the launch must pay for the rivals too.
            if (1..share / 3).contains(&done) && self.variant.is_due(start.elapsed().as_nanos() as u64) {
                (self.start_trial)();
            }
            let piece = self.variant.trial().is_none().then(|| pieces.next())??;
            done += piece.end - piece.start;
            Some(piece)
        });
        let fault = self.steps(workspace, self.variant.candidate(0), planned)?;
        let Some(trial) = self.variant.trial() else { return Ok(fault) };
        pieces.try_fold(fault, |fault, piece| Ok(fault.or(self.probe(workspace, trial, piece)?)))
    }

    /// Runs a piece, starting with a probe if it is long enough and the trial wants one.
    fn probe(&self, workspace: &mut Workspace, trial: &Trial, mut piece: Range<u64>) -> io::Result<Option<Fault>> {
        // A long launch spreads its probes over all its pieces.
        let spacing = (self.tasks.steps() / (piece.end - piece.start) / PROBES as u64).max(1);
        let is_due = (piece.start / (piece.end - piece.start)).is_multiple_of(spacing) || trial.is_young();
        let entrants = if is_due { trial.entrants(piece.end - piece.start) } else { Vec::new() };
        // The leader does most of the piece, also in a first launch, when no step's time is known.
        let most = (piece.end - piece.start) / entrants.len().max(1) as u64;
        let length = self.tasks.steps_in(PROBE_TIME).min(most.div_ceil(8));
        let (mut fault, mut times) = (None, Vec::new());
        for candidate in entrants.into_iter().filter(|_| length > 0) {
            let start = Instant::now();
            let code = self.variant.candidate(candidate);
            fault = fault.or(self.steps(workspace, code, std::iter::once(piece.start..piece.start + length))?);
            times.push((candidate, start.elapsed().as_secs_f32()));
            piece.start += length;
        }
        trial.record(&times);
        Ok(fault.or(self.steps(workspace, self.variant.candidate(trial.leader()), std::iter::once(piece))?))
    }

    fn steps(
        &self,
        workspace: &mut Workspace,
        code: &Executable,
        pieces: impl Iterator<Item = Range<u64>>,
    ) -> io::Result<Option<Fault>> {
        let (launch, grid) = (self.launch, &self.launch.grid);
        let header = Header {
            global_offset: grid.offset,
            global_size: grid.global_size(),
            local_size: grid.local_size.map(u64::from),
            group_count: grid.group_count.map(u64::from),
            dimensions: grid.dimensions.into(),
            ..Header::default()
        };
        let inputs = Inputs { header, origins: launch.origins, arguments: launch.arguments };
        let pages = match workspace.take().filter(|pages| pages.len() >= code.workspace_bytes()) {
            Some(pages) => pages,
            None => Pages::new(code.workspace_bytes().max(SMALLEST_WORKSPACE))?,
        };
        let mut runner = code.runner(workspace.insert(pages), inputs);
        for piece in pieces {
            // SAFETY: the code and the tasks are this launch's, whose caller leaves its buffers alone until it ends,
            // and both the pool's threads and that caller have large stacks.
            self.tasks.rectangles(piece, |begin, end| unsafe { runner.run(begin, end) });
        }
        Ok(runner.finish())
    }
}
