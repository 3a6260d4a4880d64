//! The threads that run kernels, in a process that is not ours.
//!
//! Workers start when first needed, block asynchronous signals, are forgotten in the child of a `fork`, and are never
//! joined. Each has a mailbox. A caller posts its job to the free ones, does its own share, and then takes back and
//! does every share that no worker has begun: so it never waits for a thread to wake, nor for another caller.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use abreast_compile::in_default_float_mode;
use smallvec::SmallVec;

use crate::os;
use crate::os::thread::{current_core, leave_core};
use crate::sync::PerProcess;

/// How long a thread looks for news before it sleeps: several times what a wake-up costs.
const SPIN: Duration = Duration::from_micros(200);
/// How many sleepers each thread wakes, so that no one thread makes all the system calls.
const FAN_OUT: usize = 4;
/// Generated code and the compiler each run on a stack of their own.
const STACK_SIZE: usize = 2 << 20;
const MOST_THREADS: usize = 1024;

/// The number of threads, the caller included: `ABREAST_THREADS`, or what affinity and cgroup quotas allow.
pub fn threads() -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    if THREADS.load(Relaxed) == 0 {
        let asked = std::env::var("ABREAST_THREADS").ok().and_then(|text| text.trim().parse().ok());
        let count = asked.or_else(|| std::thread::available_parallelism().ok());
        THREADS.store(count.map_or(1, usize::from).min(MOST_THREADS), Relaxed);
    }
    THREADS.load(Relaxed)
}

thread_local!(static IS_WORKER: Cell<bool> = const { Cell::new(false) });

/// Whether this thread is one of the pool's, which never end.
pub fn is_worker() -> bool {
    IS_WORKER.get()
}

/// Calls `work` exactly once with each index below `participants`, and returns when all calls have.
///
/// Index 0 runs on the calling thread, and index `i` on worker `i` if that is free and wakes in time, so a thread
/// tends to meet the same data in each launch. Otherwise the caller runs it afterwards: calls must not wait for one
/// that has not begun. A panic in any of them is passed on to the caller.
pub fn run(participants: usize, work: &(dyn Fn(usize) + Sync)) {
    let helpers = participants.min(threads()).saturating_sub(1);
    if helpers == 0 {
        return (0..participants).for_each(work);
    }
    let pool = Pool::get();
    let workers = pool.start(helpers);
    let job =
        Job { work, core: current_core(), remaining: AtomicU32::new(workers.len() as u32), panic: Mutex::new(None) };
    let letter = ptr::from_ref(&job).cast_mut().cast::<Job<'static>>();
    let post = |worker: &Worker| worker.mailbox.compare_exchange(ptr::null_mut(), letter, SeqCst, Relaxed).is_ok();
    // Last to first, so that a worker that finds its own post finds those of the sleepers that it must wake.
    let posted: SmallVec<[bool; 256]> = workers.iter().rev().map(post).collect();
    pool.wake_after(0);

    job.run(0);
    (workers.len() + 1..participants).for_each(|index| job.run(index));
    for (index, (worker, &posted)) in workers.iter().zip(posted.iter().rev()).enumerate() {
        if !posted || worker.mailbox.compare_exchange(letter, ptr::null_mut(), Relaxed, Relaxed).is_ok() {
            job.run(index + 1);
            job.remaining.fetch_sub(1, Relaxed);
        }
    }
    if !spin_until(|| job.remaining.load(Acquire) == 0) {
        let mut state = job.remaining.fetch_or(Job::CALLER_SLEEPS, Acquire) | Job::CALLER_SLEEPS;
        while state != Job::CALLER_SLEEPS {
            atomic_wait::wait(&job.remaining, state);
            state = job.remaining.load(Acquire);
        }
    }
    if let Some(payload) = job.panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
        panic::resume_unwind(payload);
    }
}

/// One call of [`run`]. It is on the caller's stack, and the caller stays until `remaining` reaches zero.
struct Job<'a> {
    work: &'a (dyn Fn(usize) + Sync),
    /// The core that the caller was on.
    core: Option<usize>,
    /// The workers' shares that have not ended.
    remaining: AtomicU32,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job<'_> {
    const CALLER_SLEEPS: u32 = 1 << 31;

    fn run(&self, index: usize) {
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| (self.work)(index))) {
            self.panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(payload);
        }
    }
}

/// A worker's state, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Worker {
    /// Null when it is free, a job that it has not begun, or `BUSY`.
    mailbox: AtomicPtr<Job<'static>>,
    asleep: AtomicU32,
}

const BUSY: *mut Job<'static> = ptr::dangling_mut();

struct Pool {
    /// Worker `i` is at `i - 1`.
    workers: Box<[Worker]>,
    started: AtomicUsize,
    starting: Mutex<()>,
}

impl Pool {
    fn get() -> &'static Pool {
        static POOL: PerProcess<Pool> = PerProcess::new();
        POOL.get(|| {
            let workers = (1..threads()).map(|_| Worker::default()).collect();
            Pool { workers, started: 0.into(), starting: Mutex::new(()) }
        })
    }

    /// The first `count` workers, or as many as the system allows.
    fn start(&'static self, count: usize) -> &'static [Worker] {
        if self.started.load(Acquire) < count {
            let _starting = self.starting.lock().unwrap_or_else(PoisonError::into_inner);
            for index in self.started.load(Relaxed) + 1..=count {
                let serve = move || in_default_float_mode(|| self.serve(index));
                if os::thread::spawn(&format!("abreast-{index}"), STACK_SIZE, serve).is_err() {
                    break;
                }
                self.started.store(index, Release);
            }
        }
        &self.workers[..self.started.load(Acquire).min(count)]
    }

    /// Wakes those of thread `index`'s followers that sleep with a job in their mailbox.
    fn wake_after(&self, index: usize) {
        for worker in self.workers.iter().skip(index * FAN_OUT).take(FAN_OUT) {
            if worker.asleep.load(SeqCst) == 1 && !worker.mailbox.load(SeqCst).is_null() {
                worker.asleep.store(0, SeqCst);
                atomic_wait::wake_one(&worker.asleep);
            }
        }
    }

    fn serve(&self, index: usize) {
        IS_WORKER.set(true);
        let worker = &self.workers[index - 1];
        loop {
            if !spin_until(|| !worker.mailbox.load(Relaxed).is_null()) {
                worker.asleep.store(1, SeqCst);
                while worker.mailbox.load(SeqCst).is_null() && worker.asleep.load(SeqCst) == 1 {
                    atomic_wait::wait(&worker.asleep, 1);
                }
                worker.asleep.store(0, SeqCst);
            }
            let letter = worker.mailbox.load(Relaxed);
            if letter.is_null() || worker.mailbox.compare_exchange(letter, BUSY, SeqCst, Relaxed).is_err() {
                continue;
            }
            self.wake_after(index);
            // SAFETY: the share is ours now, so the job stays until we count it as done.
            let job = unsafe { &*letter };
            if let Some(core) = job.core {
                leave_core(core);
            }
            job.run(index);
            worker.mailbox.store(ptr::null_mut(), Release);
            // Waking needs only the address, and so does no harm if the job has gone by then.
            let remaining = ptr::from_ref(&job.remaining);
            if job.remaining.fetch_sub(1, Release) == Job::CALLER_SLEEPS | 1 {
                atomic_wait::wake_one(remaining);
            }
        }
    }
}

/// Polls for a short while. After the first microseconds it lets other threads have the core.
fn spin_until(done: impl Fn() -> bool) -> bool {
    let mut start = None;
    loop {
        for _ in 0..64 {
            if done() {
                return true;
            }
            std::hint::spin_loop();
        }
        match start.get_or_insert_with(Instant::now).elapsed() {
            waited if waited > SPIN => return false,
            waited if waited > SPIN / 16 => std::thread::yield_now(),
            _ => {}
        }
    }
}
