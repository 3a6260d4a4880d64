//! Branches to the arms of a switch.
//!
//! `ptxas` turns a run of tests for equality into a jump table, and a warp whose lanes disagree takes about twice as
//! long over that as over a tree of branches. So every test here is for order.

use abreast_ir::SwitchData;

use crate::writer::{Class, Label, Operand, Writer, emit, long, value};

/// The selectors from `first` up to the next run's, which all go to one place.
#[derive(Clone, Copy)]
struct Run {
    first: u64,
    label: Label,
}

/// Covers the numbers from 0 to `most` with runs. The cases are in order.
fn runs(cases: &[(u64, Label)], default: Label, most: u64) -> Vec<Run> {
    let mut runs = vec![Run { first: 0, label: default }];
    for &(first, label) in cases {
        runs.pop_if(|gap| gap.first == first);
        runs.push(Run { first, label });
        runs.extend((first < most).then(|| Run { first: first + 1, label: default }));
    }
    runs.dedup_by_key(|run| run.label);
    runs
}

impl Writer {
    /// Branches to the arms of a switch, and returns their labels.
    #[inline(never)]
    pub fn dispatch(&mut self, mut selector: Operand, switch: &SwitchData) -> Vec<Label> {
        let labels: Vec<Label> = switch.arms.iter().map(|_| self.label()).collect();
        let (class, bits) = (selector.class(), selector.class().width());
        // Counted from the least case, what is below it lies beyond the greatest.
        let least = switch.cases.iter().map(|case| case.0).min().unwrap_or(0);
        if least > 0 {
            selector = value!(self, class, "sub.u{bits}", selector, long(least));
        }
        let mut cases: Vec<_> = switch.cases.iter().map(|&(case, arm)| (case - least, labels[arm as usize])).collect();
        cases.sort_unstable_by_key(|case| case.0);
        self.search(selector, &runs(&cases, labels[switch.default as usize], u64::MAX >> (64 - bits)));
        labels
    }

    /// Whether the lanes that happen to run together have one selector.
    pub fn agrees(&mut self, selector: Operand) -> Operand {
        let (selector, agrees) = (self.in_register(selector), self.register(Class::Predicate));
        let (lanes, same) = (value!(self, Word, "activemask.b32"), self.register(Class::Word));
        emit!(self, "match.all.sync.b{} {same}|{agrees}, {selector}, {lanes}", selector.class().width());
        agrees
    }

    fn search(&mut self, selector: Operand, runs: &[Run]) {
        if let [only] = runs {
            return emit!(self, "bra {}", only.label);
        }
        let ((lower, upper), bits) = (runs.split_at(runs.len() / 2), selector.class().width());
        let is_upper = value!(self, Predicate, "setp.ge.u{bits}", selector, long(upper[0].first));
        let label = self.label();
        emit!(self, "@{is_upper} bra {label}");
        self.search(selector, lower);
        self.place(label);
        self.search(selector, upper);
    }
}
