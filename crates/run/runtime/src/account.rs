//! Times what a kernel does: for its compile budget, for its callers, and for `ABREAST_PROFILE`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use abreast_compile::on_large_stack;

use crate::policy::Budget;
use crate::sync::{Lock, Once, PerProcess};
use crate::{Result, environment, os};

/// What a [`Clock`] is read for. Only readings for the same activity, on the same thread, are subtracted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Activity {
    Compiling,
    Running,
}

/// Nanoseconds since some moment. A test that replaces it decides what is specialised and which candidate wins.
pub type Clock = fn(Activity) -> u64;

/// What a kernel has done so far. Times are by the wall clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// Its launches.
    pub launches: u64,
    /// Those that ran code with some of their arguments or sizes compiled in.
    pub specialized_launches: u64,
    /// Those that ran, wholly or in part, a candidate of the autotuner in place of the code that was planned.
    pub retuned_launches: u64,
    /// The time that they took.
    pub run_time: Duration,
    /// The time that optimising it and generating its code took. Checking the program's source is not included.
    pub compile_time: Duration,
    /// How often code was generated after the first time.
    pub recompiles: u64,
    /// On a CPU, how often a gang left its vector code because a work-item's access was out of range.
    pub slow_accesses: u64,
}

/// One kernel's times.
pub struct Account {
    clock: Clock,
    state: Lock<(Profile, Budget)>,
    /// The profile's compile time, for a launch to read without the lock.
    compile_time: AtomicU64,
    /// The nanoseconds that its latest launch ran for.
    latest_time: AtomicU64,
    /// The line that it adds to in the table of `ABREAST_PROFILE`, if that is on.
    line: Option<Line>,
}

/// A kernel's name and its device. Kernels of several programs may share them.
type Line = (Arc<str>, &'static str);

static TABLE: PerProcess<Lock<BTreeMap<Line, Profile>>> = PerProcess::new();

impl Account {
    pub(crate) fn new(kernel: &str, device: &'static str, clock: Option<Clock>) -> Self {
        let line = environment::get().profile.then(|| (kernel.into(), device));
        if line.is_some() {
            static IS_REGISTERED: Once<()> = Once::new();
            IS_REGISTERED.get_or_init(|| os::console::at_exit(print_table));
        }
        Self {
            clock: clock.unwrap_or(|_| os::clock::now()),
            state: Lock::default(),
            compile_time: AtomicU64::new(0),
            latest_time: AtomicU64::new(0),
            line,
        }
    }

    /// A reading of its clock, for timing a part of a launch.
    pub(crate) fn now(&self) -> u64 {
        (self.clock)(Activity::Running)
    }

    pub(crate) fn budget(&self) -> Budget {
        self.state.lock().1
    }

    pub(crate) fn profile(&self) -> Profile {
        self.state.lock().0
    }

    pub(crate) fn latest_time(&self) -> u64 {
        self.latest_time.load(Ordering::Relaxed)
    }

    fn count(&self, change: impl Fn(&mut Profile)) {
        change(&mut self.state.lock().0);
        self.count_in_table(change);
    }

    fn count_in_table(&self, change: impl Fn(&mut Profile)) {
        if let Some(line) = &self.line {
            change(TABLE.get(Lock::default).lock().entry(line.clone()).or_default());
        }
    }

    /// Does, on a large stack, the compiling that all of a kernel's code shares. It also returns the time.
    pub(crate) fn prepare<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, u64)> {
        on_large_stack(|| {
            let start = (self.clock)(Activity::Compiling);
            let made = work()?;
            let time = (self.clock)(Activity::Compiling) - start;
            self.count(|profile| profile.compile_time += Duration::from_nanos(time));
            self.compile_time.fetch_add(time, Ordering::Relaxed);
            Ok((made, time))
        })
    }

    /// As [`Self::prepare`], for generating the code for one kind of launch.
    pub(crate) fn compile<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, u64)> {
        let (made, time) = self.prepare(work)?;
        if self.budget().has_compiled() {
            self.count(|profile| profile.recompiles += 1);
        }
        self.state.lock().1.record_compile(time);
        Ok((made, time))
    }

    /// Notes the time taken to find that a launch needs no new code, and gives the budget after it.
    pub(crate) fn record_analysis(&self, time: u64) -> Budget {
        let budget = &mut self.state.lock().1;
        budget.record_analysis(time);
        *budget
    }

    /// Runs a launch of so many work-items. It also returns the time, less that of compiling meanwhile.
    pub(crate) fn run<T>(&self, items: u64, work: impl FnOnce() -> Result<T>) -> Result<(T, u64)> {
        self.run_and_count(items, work, |_, _| ())
    }

    /// As [`Self::run`], and lets `count` add what came of the launch to the profile.
    pub(crate) fn run_and_count<T>(
        &self,
        items: u64,
        work: impl FnOnce() -> Result<T>,
        count: impl Fn(&mut Profile, &T),
    ) -> Result<(T, u64)> {
        let (start, compile_time) = (self.now(), self.compile_time.load(Ordering::Relaxed));
        let outcome = work();
        let elapsed = self.now() - start;
        let compiling = self.compile_time.load(Ordering::Relaxed) - compile_time;
        let time = elapsed.saturating_sub(compiling);
        self.record(items, time, |profile| outcome.iter().for_each(|outcome| count(profile, outcome)));
        Ok((outcome?, time))
    }

    /// Notes a launch that has ended.
    pub(crate) fn record_run(&self, items: u64, time: u64) {
        self.record(items, time, |_| ());
    }

    /// It takes the lock once, since each time is some percent of the shortest launch.
    fn record(&self, items: u64, time: u64, count: impl Fn(&mut Profile)) {
        let change = |profile: &mut Profile| {
            profile.launches += 1;
            profile.run_time += Duration::from_nanos(time);
            count(profile);
        };
        self.latest_time.store(time, Ordering::Relaxed);
        let mut state = self.state.lock();
        state.1.record_run(time, items);
        change(&mut state.0);
        drop(state);
        self.count_in_table(change);
    }
}

/// Shows every kernel of this process, the one that ran longest first.
extern "C" fn print_table() {
    let mut lines: Vec<(Line, Profile)> = TABLE.get(Lock::default).lock().clone().into_iter().collect();
    if lines.is_empty() {
        return;
    }
    lines.sort_by_key(|(_, profile)| std::cmp::Reverse(profile.run_time));
    let milliseconds = |time: Duration| format!("{}.{:03}", time.as_millis(), time.as_micros() % 1000);
    let mut text = String::from("profile\n  launches       run ms   compile ms  recompiles  device      kernel");
    for ((kernel, device), Profile { launches, run_time, compile_time, recompiles, slow_accesses, .. }) in lines {
        let (run, compile) = (milliseconds(run_time), milliseconds(compile_time));
        _ = write!(text, "\n{launches:>10} {run:>12} {compile:>12} {recompiles:>11}  {device:<10}  {kernel}");
        if slow_accesses > 0 {
            _ = write!(text, " (out of range, on the slow path: {slow_accesses})");
        }
    }
    os::console::complain(&text);
}
