//! Chooses the values that a kernel's code is specialised on.
//!
//! A *launch profile* sums the time of the launches that have the same values. A set of values that comes again, and
//! whose launches have run long enough to pay for compiling, gets code of its own. So does the set that all launches
//! share. Several sets are kept, and a launch takes the one that says most about it, or else general code.

use std::sync::Arc;

use smallvec::SmallVec;

/// A value for each of a kernel's numbers.
pub type Values = SmallVec<[u128; 12]>;

/// Values that code is specialised on.
pub type SpecializedValues = Arc<[u128]>;

/// In place of a value: the number may be anything.
pub const ANY: u128 = u128::MAX;

/// The sets of values that a profile tells apart: enough for the levels of a pyramid or the passes of an FFT.
const MOST_CLASSES: usize = 16;

/// The sets of values that keep their code. It exceeds the classes, so that a cycle of launches evicts nothing.
const MOST_SPECIALIZED: usize = MOST_CLASSES + 8;

/// How many numbers have a value.
fn known(values: &[u128]) -> usize {
    values.iter().filter(|&&value| value != ANY).count()
}

/// Whether code for `specialized` can run a launch with `values`.
fn covers(specialized: &[u128], values: &[u128]) -> bool {
    specialized.iter().zip(values).all(|(&wanted, &value)| wanted == ANY || wanted == value)
}

/// The launches that share some values.
#[derive(Default)]
struct Class {
    values: Values,
    launches: u64,
    time: u64,
}

impl Class {
    /// Takes in other launches, and keeps the values that they share.
    fn absorb(&mut self, other: &Class) {
        if self.launches == 0 {
            self.values.clone_from(&other.values);
        }
        for (own, other) in self.values.iter_mut().zip(&other.values) {
            *own = if own == other { *own } else { ANY };
        }
        self.launches += other.launches;
        self.time += other.time;
    }
}

/// The recent launches, by their values.
#[derive(Default)]
struct LaunchProfile {
    classes: Vec<Class>,
    all: Class,
    /// The numbers that took too many values to tell apart, such as a time step.
    ignored: Vec<usize>,
}

impl LaunchProfile {
    fn without_ignored(&self, values: &[u128]) -> Values {
        let mut values = Values::from_slice(values);
        self.ignored.iter().for_each(|&number| values[number] = ANY);
        values
    }

    fn class_of(&self, values: &[u128]) -> Option<&Class> {
        let values = self.without_ignored(values);
        self.classes.iter().find(|class| class.values == values)
    }

    fn record(&mut self, values: &[u128], time: u64) {
        let launch = Class { values: self.without_ignored(values), launches: 1, time };
        self.all.absorb(&launch);
        self.add(launch);
        while self.classes.len() > MOST_CLASSES {
            self.ignore_most_varied();
        }
    }

    fn add(&mut self, new: Class) {
        match self.classes.iter_mut().find(|class| class.values == new.values) {
            Some(class) => class.absorb(&new),
            None => self.classes.push(new),
        }
    }

    fn ignore_most_varied(&mut self) {
        let variety = |&number: &usize| {
            let mut values: Vec<u128> = self.classes.iter().map(|class| class.values[number]).collect();
            values.sort_unstable();
            values.dedup();
            values.len()
        };
        let number = (0..self.all.values.len()).max_by_key(variety).expect("classes differ in a number");
        self.ignored.push(number);
        for mut class in std::mem::take(&mut self.classes) {
            class.values[number] = ANY;
            self.add(class);
        }
    }
}

/// What one kernel has been specialised on, and the profile that says what to add.
#[derive(Default)]
pub struct Specializer {
    /// The most recently used is last.
    specialized: Vec<SpecializedValues>,
    has_chosen: bool,
    profile: LaunchProfile,
    /// How often the profile has been started afresh.
    restarts: u32,
}

impl Specializer {
    /// The values to specialise a launch on. If `is_eager`, the first launch gets all of its own, which costs nothing
    /// unless the next differs. `payback` gives the run time that earns new code, if the budget allows any.
    pub fn choose(
        &mut self,
        values: &[u128],
        is_eager: bool,
        payback: impl FnOnce() -> Option<u64>,
    ) -> Option<SpecializedValues> {
        let is_first = !std::mem::replace(&mut self.has_chosen, true);
        if is_first && is_eager && known(values) > 0 {
            return Some(self.add(values.into()));
        }

        let covering = self.specialized.iter().enumerate().filter(|(_, specialized)| covers(specialized, values));
        let best = covering.map(|(index, specialized)| (known(specialized), index)).max();
        let best_known = best.map_or(0, |(known, _)| known);
        if best_known < known(values)
            && let Some(payback) = payback()
        {
            let is_earned = |class: &&Class| class.launches > 1 && class.time >= payback;
            let is_better = |class: &&Class| covers(&class.values, values) && known(&class.values) > best_known;
            let classes = self.profile.class_of(values).into_iter().chain([&self.profile.all]);
            let earned = classes.filter(is_earned).find(is_better).map(|class| class.values[..].into());
            if let Some(values) = earned {
                return Some(self.add(values));
            }
        }

        let (_, index) = best?;
        self.specialized[index..].rotate_left(1);
        self.specialized.last().cloned()
    }

    fn add(&mut self, values: SpecializedValues) -> SpecializedValues {
        if self.specialized.len() == MOST_SPECIALIZED {
            self.specialized.remove(0);
        }
        self.specialized.push(values.clone());
        values
    }

    /// Notes how long a launch took.
    pub fn record(&mut self, values: &[u128], time: u64, payback: u64) {
        self.profile.record(values, time);
        // A number that varied while the program warmed up may have settled. Each look at that comes after every class
        // has had time to earn its code, and twice as late as the last.
        let period = payback.saturating_mul(MOST_CLASSES as u64).saturating_mul(1 << self.restarts.min(32));
        if !self.profile.ignored.is_empty() && self.profile.all.time > period {
            self.profile = LaunchProfile::default();
            self.restarts += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAYBACK: u64 = 100;

    /// What each launch is specialised on, when each takes `time`.
    fn run(is_eager: bool, time: u64, launches: impl Iterator<Item = [u128; 3]>) -> Vec<Option<[u128; 3]>> {
        let mut specializer = Specializer::default();
        let launch = |values: [u128; 3]| {
            let chosen = specializer.choose(&values, is_eager, || Some(PAYBACK));
            assert!(chosen.as_ref().is_none_or(|chosen| covers(chosen, &values)));
            specializer.record(&values, time, PAYBACK);
            chosen.map(|chosen| chosen[..].try_into().unwrap())
        };
        launches.map(launch).collect()
    }

    fn distinct(mut chosen: Vec<Option<[u128; 3]>>) -> usize {
        chosen.sort();
        chosen.dedup();
        chosen.len()
    }

    #[test]
    fn a_launch_that_differs_runs_general_code_until_what_stays_has_paid() {
        let chosen = run(true, 10, (0..30).map(|step| [7, step, ANY]));
        assert_eq!(chosen[0], Some([7, 0, ANY]));
        assert_eq!(chosen[1..10], [None; 9]);
        assert_eq!(chosen[10..], [Some([7, ANY, ANY]); 20]);
    }

    #[test]
    fn a_kernel_that_is_not_eager_waits() {
        let chosen = run(false, 10, (0..30).map(|_| [7, 8, 9]));
        assert_eq!((chosen[9], chosen[10]), (None, Some([7, 8, 9])));
    }

    #[test]
    fn values_that_never_come_again_get_no_code() {
        assert_eq!(run(false, 1000, (0..100).map(|step| [step; 3])), [None; 100]);
    }

    #[test]
    fn each_size_of_a_cycle_gets_code_although_a_step_never_repeats() {
        let chosen = run(true, 10, (0..20_000).map(|step| [7, 1 << (step % 12), step]));
        assert!((19_000..20_000).all(|step| chosen[step] == Some([7, 1 << (step % 12), ANY])));
        // Beside the twelve: the first launch's code, general code, and that for the 7 alone.
        assert_eq!(distinct(chosen), 15);
    }

    #[test]
    fn a_number_that_settles_is_noticed() {
        let chosen = run(true, 10, (0..1000).map(|step| [7, step.min(100), 9]));
        assert_eq!((chosen[110], chosen[999]), (Some([7, ANY, 9]), Some([7, 100, 9])));
    }

    #[test]
    fn values_that_pass_quickly_get_no_code() {
        assert_eq!(distinct(run(true, 10, (0..100_000).map(|step| [7, step / 5, 9]))), 3);
    }

    #[test]
    fn nothing_is_added_beyond_the_budget() {
        let mut specializer = Specializer::default();
        (0..5).for_each(|_| specializer.record(&[1], 1000, PAYBACK));
        assert_eq!(specializer.choose(&[1], false, || None), None);
        let chosen = specializer.choose(&[1], false, || Some(PAYBACK));
        assert!(chosen.is_some() && specializer.choose(&[1], false, || None) == chosen);
    }

    #[test]
    fn the_least_recently_used_values_make_room() {
        let mut specializer = Specializer::default();
        for value in 0..=MOST_SPECIALIZED as u128 {
            specializer.add([value].into());
            assert!(specializer.choose(&[0], false, || None).is_some());
        }
        assert_eq!([1, 2].map(|value| specializer.choose(&[value], false, || None).is_some()), [false, true]);
    }
}
