//! Decides which of a launch's numbers its code treats as constants: integer arguments, buffers' lengths and the
//! global size. They remove most memory checks, turn divisions into multiplications and show strides.
//!
//! A small kernel's first launch *pins* them all, which costs nothing. A launch that differs runs general code. The
//! numbers that then stay the same for a *period*, long enough to pay for compiling, are pinned at its end. Each time
//! that a launch breaks the pins, periods double.

use std::sync::{Arc, Mutex, PoisonError};

use abreast_compile::Flat;
use abreast_ir::{Origin, Property, Specialization};
use smallvec::SmallVec;

use crate::Launch;

/// A value, or none, for each number.
pub type Pins = Arc<[Option<u64>]>;

type Values = SmallVec<[u64; 16]>;

/// Stands for the global size of a launch that is wide or has an offset.
const UNUSUAL: u64 = 0;

/// The numbers of a kernel that are worth pinning. The global size comes first.
pub struct Numbers {
    /// The place and length of each integer in the argument block.
    arguments: Vec<(u32, u32)>,
    origins: Vec<u32>,
}

impl Numbers {
    pub fn of(flat: &Flat) -> Self {
        let summary = &flat.summary;
        let integers = summary.arguments.iter().filter(|(_, scalar)| scalar.is_integer());
        let mut arguments: Vec<(u32, u32)> = integers.map(|&(place, scalar)| (place, scalar.size())).collect();
        // A place that is read at several types has no one value.
        arguments.retain(|&(place, _)| summary.arguments.iter().filter(|other| other.0 == place).count() == 1);
        let is_used = |&origin: &u32| summary.read[origin as usize] || summary.written[origin as usize];
        Self { arguments, origins: (Origin::FIRST_PARAMETER..flat.program.origin_count).filter(is_used).collect() }
    }

    pub fn has_arguments(&self) -> bool {
        !self.arguments.is_empty()
    }

    pub fn values(&self, launch: &Launch<'_>) -> Values {
        let is_usual = !launch.wide && launch.grid.offset == [0; 3];
        let mut values = Values::from_slice(&if is_usual { launch.grid.global_size() } else { [UNUSUAL; 3] });
        values.extend(self.arguments.iter().map(|&(place, size)| {
            let bytes = &launch.arguments[place as usize..][..size as usize];
            bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
        }));
        values.extend(self.origins.iter().map(|&origin| launch.origins[origin as usize].size));
        values
    }

    /// Adds what is pinned to the facts of a launch.
    pub fn specialize(&self, pins: &[Option<u64>], facts: &mut Specialization) {
        let (size, rest) = pins.split_at(3);
        let (arguments, lengths) = rest.split_at(self.arguments.len());
        if let &[Some(x @ 1..), Some(y), Some(z)] = size {
            facts.global_size = Some([x, y, z].map(|size| size as u32));
        }
        facts.arguments.extend(self.arguments.iter().zip(arguments).filter_map(|(at, &bits)| Some((at.0, bits?))));
        let lengths = self.origins.iter().zip(lengths);
        facts.properties.extend(lengths.filter_map(|(&origin, &length)| Some((origin, Property::Size, length?))));
    }
}

/// What a kernel's launches have had in common.
pub struct Habits(Mutex<State>);

struct State {
    pins: Option<Pins>,
    /// Whether the next launch is pinned as it comes.
    is_eager: bool,
    /// The numbers that all launches of this period share.
    shared: Vec<Option<u64>>,
    launches: u32,
    /// The nanoseconds that they took.
    time: u64,
    /// How many sets of pins a launch has differed from, and whether one has from the present set.
    breaks: u32,
    is_broken: bool,
}

impl Habits {
    pub fn new(is_eager: bool) -> Self {
        let shared = Vec::new();
        Self(Mutex::new(State { pins: None, is_eager, shared, launches: 0, time: 0, breaks: 0, is_broken: false }))
    }

    /// What is pinned for a launch with these numbers. A first one has no pins unless it `is_typical`.
    pub fn pins(&self, values: &[u64], is_typical: bool) -> Option<Pins> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::take(&mut state.is_eager) && is_typical {
            state.pins = Some(values.iter().copied().map(Some).collect());
        }
        let pins = state.pins.as_ref()?;
        if pins.iter().zip(values).all(|(pin, value)| pin.is_none_or(|pin| pin == *value)) {
            return Some(pins.clone());
        }
        state.is_broken = true;
        None
    }

    /// Notes a launch that took `time`, where the first period takes `period`.
    pub fn record(&self, values: &[u64], time: u64, period: u64) {
        let state = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if state.launches == 0 {
            state.shared.clear();
            state.shared.extend(values.iter().copied().map(Some));
        }
        state.shared.iter_mut().zip(values).for_each(|(shared, value)| *shared = shared.filter(|it| it == value));
        (state.launches, state.time) = (state.launches.saturating_add(1), state.time.saturating_add(time));
        if state.launches > 1 && state.time >> state.breaks.min(32) > period {
            state.breaks += u32::from(std::mem::take(&mut state.is_broken));
            if state.pins.as_deref() != Some(&state.shared) {
                state.pins = state.shared.iter().any(Option::is_some).then(|| state.shared[..].into());
            }
            (state.launches, state.time) = (0, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pins that each launch gets, when each takes a tenth of the first period.
    fn run(is_eager: bool, launches: impl Iterator<Item = [u64; 2]>) -> Vec<Option<Vec<Option<u64>>>> {
        let habits = Habits::new(is_eager);
        let launch = |values: [u64; 2]| {
            let pins = habits.pins(&values, true);
            habits.record(&values, 10, 100);
            pins.map(|pins| pins.to_vec())
        };
        launches.map(launch).collect()
    }

    #[test]
    fn what_stays_the_same_is_pinned_again_without_what_changes() {
        let pins = run(true, (0..30).map(|step| [7, step]));
        assert_eq!(pins[0], Some(vec![Some(7), Some(0)]));
        assert_eq!(pins[1], None);
        assert_eq!(pins[29], Some(vec![Some(7), None]));
    }

    #[test]
    fn a_large_kernel_waits_for_a_period() {
        let pins = run(false, (0..30).map(|_| [7, 8]));
        assert_eq!((&pins[5], &pins[29]), (&None, &Some(vec![Some(7), Some(8)])));
    }

    #[test]
    fn numbers_that_keep_changing_are_compiled_for_only_a_few_times() {
        let mut pins = run(true, (0..100_000).map(|step| [7, step / 25]));
        pins.sort();
        pins.dedup();
        assert!(pins.len() < 10, "{pins:?}");
    }
}
