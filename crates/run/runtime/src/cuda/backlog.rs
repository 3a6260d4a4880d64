//! Lets another thread make CUDA's calls for a loop of launches.
//!
//! Such a call takes longer than all else that a launch does. In a quick run of launches, they go into their stream's
//! *backlog*, and one thread, the *submitter*, issues them while the program prepares the next. It serves one stream at a
//! time, and only until that pauses. Anything else that is done with the stream first flushes the backlog.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use super::card::Context;
use super::driver::Handle;
use super::grid::Grid;
use crate::sync::{Lock, Once};
use crate::{Error, Result, os, pool};

/// A run is quick once it has so many launches, each within so many nanoseconds of the last.
/// A slower program gains too little to pay for waking the submitter, and for sharing a core with it.
const QUICK_RUN: u32 = 4;
const LONGEST_GAP: u64 = 20_000;
/// How long the submitter watches an empty backlog.
const LINGER: u64 = 2 * LONGEST_GAP;
/// A program that is so far ahead waits, as it would for CUDA's own queue.
const LONGEST: usize = 256;
/// With fewer, the submitter would take a core from the program.
const FEWEST_THREADS: usize = 4;
const STACK_SIZE: usize = 2 << 20;

static IS_EXITING: AtomicBool = AtomicBool::new(false);
/// The submitter holds this while it may call CUDA.
static SERVING: Lock<()> = Lock::new(());

/// The launches that a stream has been given, and CUDA has not.
pub struct Backlog {
    /// The stream keeps it, and flushes the backlog before it goes.
    context: Weak<Context>,
    stream: Handle,
    /// The [generation](os::fork::generation) of the process that made it.
    generation: u32,
    /// The latest run's length, and the time of its last launch.
    run: AtomicU32,
    latest: AtomicU64,
    /// `None` while the submitter is elsewhere.
    waiting: Mutex<Option<VecDeque<Grid>>>,
    /// How many launches have been added, and how many have been issued or dropped.
    added: AtomicU64,
    done: AtomicU64,
    /// Held from taking a launch until it is issued, which keeps their order.
    turn: Mutex<()>,
    /// Why one was refused. Those after it are dropped, and the stream is of no more use.
    refusal: OnceLock<Error>,
}

impl Backlog {
    /// `None` if no core can be spared for the submitter.
    pub fn new(context: &Arc<Context>, stream: Handle) -> Option<Arc<Self>> {
        if pool::threads() < FEWEST_THREADS {
            return None;
        }
        let (context, generation) = (Arc::downgrade(context), os::fork::generation());
        let (run, latest, waiting, added, done, turn, refusal) = Default::default();
        Some(Arc::new(Self { context, stream, generation, run, latest, waiting, added, done, turn, refusal }))
    }

    fn waiting(&self) -> MutexGuard<'_, Option<VecDeque<Grid>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a launch if the submitter is there for it, and otherwise gives it back.
    ///
    /// # Safety
    /// As for [`Grid::issue`].
    pub unsafe fn offer(self: &Arc<Self>, grid: Grid) -> Option<Grid> {
        let now = os::clock::now();
        let is_soon = now.wrapping_sub(self.latest.load(Relaxed)) <= LONGEST_GAP;
        let run = if is_soon { QUICK_RUN.min(self.run.load(Relaxed) + 1) } else { 1 };
        self.latest.store(now, Relaxed);
        self.run.store(run, Relaxed);
        if run < QUICK_RUN || self.refusal.get().is_some() {
            return Some(grid);
        }
        match &mut *self.waiting() {
            Some(waiting) if waiting.len() < LONGEST => {
                waiting.push_back(grid);
                self.added.fetch_add(1, Release);
                return None;
            }
            Some(_) => {}
            None => submitter().into_iter().for_each(|submitter| _ = submitter.try_send(self.clone())),
        }
        Some(grid)
    }

    /// Notes that the stream has been given something other than a launch, or waited for.
    pub fn end_run(&self) {
        self.run.store(0, Relaxed);
    }

    /// Returns once CUDA has every launch that is here now.
    pub fn flush(&self) -> Result<()> {
        let added = self.added.load(Acquire);
        // In the child of a `fork`, the caller's next step fails.
        while self.done.load(Acquire) < added && self.generation == os::fork::generation() {
            if !self.issue_next() {
                std::thread::yield_now();
            }
        }
        self.refusal.get().cloned().map_or(Ok(()), Err)
    }

    /// Whether there was a launch to issue, and no other thread was issuing one.
    fn issue_next(&self) -> bool {
        let Ok(_turn) = self.turn.try_lock() else { return false };
        let Some(grid) = self.waiting().as_mut().and_then(VecDeque::pop_front) else { return false };
        if let Some(context) = self.context.upgrade().filter(|_| self.refusal.get().is_none())
            // SAFETY: whoever offered it has vouched for it.
            && let Err(error) = context.call("start a kernel", |driver| unsafe { grid.issue(driver, self.stream) })
        {
            // The earlier ones will count as failed too, and must end before their buffers are let go.
            // SAFETY: the stream exists.
            _ = context.call("run a command", |driver| unsafe { (driver.wait_for_stream)(self.stream) });
            self.refusal.get_or_init(|| error);
        }
        self.done.fetch_add(1, Release);
        true
    }

    /// Issues launches as they come, until they pause.
    fn serve(&self) {
        let _serving = SERVING.lock();
        self.waiting().get_or_insert_default();
        let mut busy = os::clock::now();
        while !IS_EXITING.load(Acquire) {
            if self.done.load(Relaxed) < self.added.load(Acquire) && self.issue_next() {
                busy = os::clock::now();
            } else if os::clock::now() - busy > LINGER && self.waiting().take_if(|it| it.is_empty()).is_some() {
                return;
            }
            std::hint::spin_loop();
        }
    }
}

/// The way to the submitter, if the system allows the thread. It takes a backlog only while it is idle.
fn submitter() -> Option<&'static SyncSender<Arc<Backlog>>> {
    extern "C" fn stop() {
        IS_EXITING.store(true, Release);
        drop(SERVING.lock());
    }
    static SUBMITTER: Once<Option<SyncSender<Arc<Backlog>>>> = Once::new();
    let start = || {
        let (sender, backlogs) = mpsc::sync_channel::<Arc<Backlog>>(0);
        os::thread::spawn("abreast launch", STACK_SIZE, move || backlogs.iter().for_each(|it| it.serve())).ok()?;
        // CUDA has registered its own handler by now, so this one runs first.
        os::console::at_exit(stop);
        Some(sender)
    };
    SUBMITTER.get_or_init(start).as_ref()
}
