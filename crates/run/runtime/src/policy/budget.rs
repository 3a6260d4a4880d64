//! Keeps the time that a kernel spends on being compiled again to a small share of the time that it has run.

/// A kernel must run this many times as long as all its recompiling takes. Better code typically saves a tenth or more
/// from then on, so an eighth is soon won back.
const RUN_PER_COMPILE: u64 = 8;

/// Code is specialised on values once launches with them have run this many times as long as compiling takes. That is
/// half the budget, which leaves the rest for autotuning.
const PAYBACK: u64 = 2 * RUN_PER_COMPILE;

/// What one kernel has spent so far, by the wall clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    run_time: u64,
    items: u64,
    /// That of all compiling but the first.
    recompile_time: u64,
    /// That of the latest compiling, which stands for the next.
    compile_time: Option<u64>,
    /// That of analysing launches that needed no new code.
    analysis_time: u64,
}

impl Budget {
    pub fn record_compile(&mut self, time: u64) {
        if self.compile_time.replace(time).is_some() {
            self.recompile_time += time;
        }
    }

    pub fn record_run(&mut self, time: u64, items: u64) {
        self.run_time += time;
        self.items = self.items.saturating_add(items);
    }

    pub fn record_analysis(&mut self, time: u64) {
        self.analysis_time += time;
    }

    /// Whether analysing launches has passed its share of the run time, and cost more than compiling code that needs none.
    pub fn analysis_is_too_costly(&self) -> bool {
        self.analysis_time * RUN_PER_COMPILE > self.run_time
            && self.compile_time.is_some_and(|it| self.analysis_time > it)
    }

    /// Whether the kernel has been compiled.
    pub fn has_compiled(&self) -> bool {
        self.compile_time.is_some()
    }

    /// About how long a launch of so many work-items will take.
    fn expected_time(&self, items: u64) -> u64 {
        let time = u128::from(self.run_time) * u128::from(items) / u128::from(self.items.max(1));
        time.try_into().unwrap_or(u64::MAX)
    }

    /// Whether code that the kernel can do without may be compiled, counting `further` run time that is not recorded.
    pub fn affords(&self, further: u64) -> bool {
        self.affords_times(1, further)
    }

    /// The same, for code that takes so many times as long to compile as the latest did.
    pub fn affords_times(&self, times: u32, further: u64) -> bool {
        let cost = self.recompile_time + u64::from(times) * self.compile_time.unwrap_or(0);
        cost * RUN_PER_COMPILE <= self.run_time.saturating_add(further)
    }

    /// As [`Self::affords`], before a launch of so many work-items. A long launch pays for its own code.
    pub fn affords_for(&self, items: u64) -> bool {
        self.affords(self.expected_time(items))
    }

    /// How long launches with the same values must have run to earn code of their own.
    pub fn payback(&self) -> u64 {
        self.compile_time.unwrap_or(0) * PAYBACK
    }

    /// How long one variant must have run to earn candidates.
    pub fn tuning_threshold(compile_time: u64) -> u64 {
        compile_time * RUN_PER_COMPILE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_compiling_is_free_and_the_next_is_earned() {
        let mut budget = Budget::default();
        assert!(budget.affords(0));
        budget.record_compile(100);
        budget.record_run(790, 1);
        assert_eq!([budget.affords(9), budget.affords(10)], [false, true]);
    }

    #[test]
    fn a_kernel_that_always_wants_more_code_spends_an_eighth() {
        let (mut budget, mut spent) = (Budget::default(), 0);
        budget.record_compile(100);
        for launch in 1..=10_000 {
            budget.record_run(7, 1);
            while budget.affords(0) {
                budget.record_compile(100);
                spent += 100;
            }
            assert!(8 * spent <= 7 * launch);
        }
        assert_eq!(spent, 8700);
    }

    #[test]
    fn analysis_may_cost_one_compilation_or_an_eighth_of_the_run_time() {
        let is_too_costly = |analysis, run| {
            let mut budget = Budget::default();
            budget.record_compile(100);
            budget.record_run(run, 1);
            budget.record_analysis(analysis);
            budget.analysis_is_too_costly()
        };
        assert_eq!([is_too_costly(100, 0), is_too_costly(101, 0), is_too_costly(101, 808)], [false, true, false]);
    }

    #[test]
    fn a_launch_is_expected_to_take_the_mean_time_for_each_item() {
        let mut budget = Budget::default();
        assert_eq!(budget.expected_time(10), 0);
        budget.record_run(50, 1);
        budget.record_run(250, 99);
        assert_eq!([budget.expected_time(1000), budget.expected_time(1 << 63)], [3000, u64::MAX]);
    }
}
