//! Stops a launch on the host's threads when its time is up.
//!
//! One thread sleeps until the earliest deadline, and then sets the word that the launch's code
//! [polls](abreast_compile::add_stop_polls).

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use abreast_ir::Origin;

use crate::sync::PerProcess;
use crate::{Error, ErrorKind, Launch, Result, os};

/// It only sleeps and stores.
const STACK_SIZE: usize = 256 << 10;

/// Reads a time limit that a user gave in seconds, such as `2` or `0.5`.
pub fn parse_time_limit(text: &str) -> std::result::Result<Duration, &'static str> {
    abreast_compile::in_default_float_mode(|| {
        let limit = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        limit.filter(|limit| !limit.is_zero()).ok_or("expected a number of seconds above zero, such as 2 or 0.5")
    })
}

/// The word that a launch polls.
#[derive(Default)]
pub struct Stop(AtomicU32);

impl Stop {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }
}

/// Runs a launch whose code polls if it has a time limit. `work` then gets the word, and a launch whose last origin it is.
pub fn enforce<T>(launch: &Launch<'_>, work: impl FnOnce(&Launch<'_>, Option<&Stop>) -> Result<T>) -> Result<T> {
    let Some(limit) = launch.time_limit else { return work(launch, None) };
    let alarm = Alarm::set(limit)?;
    let base = alarm.0.0.as_ptr().expose_provenance() as u64;
    let origins = [launch.origins, &[Origin { base, size: 4, ..Origin::default() }]].concat();
    let outcome = work(&Launch { origins: &origins, ..*launch }, Some(&alarm.0))?;
    if alarm.0.is_set() { Err(Error::timeout()) } else { Ok(outcome) }
}

#[derive(Default)]
struct Watchdog {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    has_thread: bool,
    alarms: Vec<(Instant, Arc<Stop>)>,
    /// When the thread will look at them next, unless it sleeps until it is told.
    wakes_at: Option<Instant>,
}

static WATCHDOG: PerProcess<Watchdog> = PerProcess::new();

impl Watchdog {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self) {
        let mut state = self.lock();
        loop {
            let now = Instant::now();
            for (_, stop) in state.alarms.extract_if(.., |(deadline, _)| *deadline <= now) {
                stop.0.store(1, Ordering::Relaxed);
            }
            state.wakes_at = state.alarms.iter().map(|&(deadline, _)| deadline).min();
            state = match state.wakes_at {
                Some(time) => self.changed.wait_timeout(state, time - now).unwrap_or_else(PoisonError::into_inner).0,
                None => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }
}

/// A word that is set at a deadline, unless this is dropped first.
struct Alarm(Arc<Stop>);

impl Alarm {
    fn set(limit: Duration) -> Result<Self> {
        let stop = Arc::<Stop>::default();
        let Some(deadline) = Instant::now().checked_add(limit) else { return Ok(Self(stop)) };
        let watchdog = WATCHDOG.get(Watchdog::default);
        let mut state = watchdog.lock();
        if !state.has_thread {
            os::thread::spawn("abreast timer", STACK_SIZE, || watchdog.watch()).map_err(|cause| {
                Error::new(ErrorKind::OutOfMemory, format!("cannot start the thread that keeps time limits: {cause}"))
            })?;
            state.has_thread = true;
        }
        state.alarms.push((deadline, stop.clone()));
        // Deadlines mostly come in order, so a launch seldom pays for waking the thread.
        if state.wakes_at.is_none_or(|time| deadline < time) {
            state.wakes_at = Some(deadline);
            watchdog.changed.notify_one();
        }
        Ok(Self(stop))
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        WATCHDOG.get(Watchdog::default).lock().alarms.retain(|(_, stop)| !Arc::ptr_eq(stop, &self.0));
    }
}
