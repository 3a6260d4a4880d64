//! Counts what a run has exercised, since agreement says nothing of code that never ran.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use abreast::Profile;
use abreast::trace::{Choice, Event, Trace};

/// The kinds of code that a launch may run.
const LAUNCHES: [&str; 3] = ["general-launch", "specialized-launch", "retuned-launch"];

/// How often each optimisation fired, and each kind of code ran. Clones share the counts.
#[derive(Clone)]
pub struct Coverage(Arc<Mutex<BTreeMap<&'static str, u64>>>);

impl Default for Coverage {
    fn default() -> Self {
        // These need a card, and a far larger buffer than any kernel here has.
        let expected = Choice::ALL.iter().filter(|choice| !matches!(choice, Choice::SharedFrames | Choice::Prefetch));
        let names = expected.map(|choice| choice.name()).chain(LAUNCHES);
        Self(Arc::new(Mutex::new(names.map(|name| (name, 0)).collect())))
    }
}

impl Coverage {
    fn counts(&self) -> MutexGuard<'_, BTreeMap<&'static str, u64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, name: &'static str, count: u64) {
        *self.counts().entry(name).or_default() += count;
    }

    /// What counts the choices behind a program's code.
    pub(crate) fn trace(&self) -> Trace {
        let coverage = self.clone();
        let count = move |event: Event<'_>| {
            if let Event::Explanation(explanation) = event {
                explanation.remarks.iter().for_each(|remark| coverage.add(remark.choice.name(), 1));
            }
        };
        Trace::new(count).explain(true)
    }

    /// Counts the launches of a kernel that was free to choose its code.
    pub(crate) fn add_launches(&self, profile: &Profile) {
        let general = profile.launches - profile.specialized_launches;
        for (name, count) in LAUNCHES.into_iter().zip([general, profile.specialized_launches, profile.retuned_launches])
        {
            self.add(name, count);
        }
    }

    /// What has not happened at all.
    pub fn missing(&self) -> Vec<&'static str> {
        self.counts().iter().filter(|&(_, &count)| count == 0).map(|(&name, _)| name).collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.counts().iter().try_for_each(|(name, count)| writeln!(f, "{count:>10} {name}"))
    }
}
