//! Decides when more code is worth compiling, for every kind of device.
//!
//! Each decision is a state machine that is told how long things took and reads no clock: the [`Budget`] for compiling,
//! the [`Specializer`] that picks values to compile in, and the [`Autotuner`] that picks among candidates for the same
//! launch. Times are in nanoseconds.

mod autotuner;
mod budget;
mod numbers;
mod specializer;

use abreast_ir::Specialization;

pub use self::autotuner::{Autotuner, SAMPLES};
pub use self::budget::Budget;
pub use self::numbers::Numbers;
pub use self::specializer::SpecializedValues;
use self::specializer::{Specializer, Values};
use crate::Launch;
use crate::sync::Lock;

/// A kernel's specializer, in terms of its launches.
pub struct ValuePolicy {
    numbers: Numbers,
    specializer: Lock<Specializer>,
}

/// What was chosen for one launch.
pub struct Choice {
    /// The values that its code should be specialised on.
    pub specialized: Option<SpecializedValues>,
    own: Values,
}

impl ValuePolicy {
    pub fn new(numbers: Numbers) -> Self {
        Self { numbers, specializer: Lock::default() }
    }

    /// If it is the first launch and `is_eager`, all of its values are chosen.
    pub fn choose(&self, launch: &Launch<'_>, is_eager: bool) -> Choice {
        let own = self.numbers.values(launch);
        let payback = || {
            let budget = launch.account.budget();
            budget.affords_for(launch.grid.items()).then(|| budget.payback())
        };
        Choice { specialized: self.specializer.lock().choose(&own, is_eager, payback), own }
    }

    /// Notes how long a launch took, unless no code could suit it better.
    pub fn record(&self, launch: &Launch<'_>, choice: &Choice, time: u64) {
        if choice.specialized.as_deref().unwrap_or_default() != &choice.own[..] {
            let payback = launch.account.budget().payback();
            self.specializer.lock().record(&choice.own, time, payback);
        }
    }

    /// Adds specialised values to the facts of a launch.
    pub fn apply(&self, specialized: Option<&SpecializedValues>, facts: &mut Specialization) {
        if let Some(specialized) = specialized {
            self.numbers.apply(specialized, facts);
        }
    }
}
