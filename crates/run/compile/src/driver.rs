//! Runs a pass over any form of a program, and times, dumps and verifies it.

use std::time::Instant;

use abreast_ir::{Module, Program};

use crate::{Event, Trace};

/// A form of a program: IR, flat IR, gang code or machine code.
pub(crate) trait Form {
    fn text(&self) -> String;

    /// Checks its rules.
    fn check(&self) -> Result<(), String>;
}

/// Implements [`Form`] for types that have `Display` and `verify`.
macro_rules! forms {
    ($($form:ty),*) => {$(
        impl Form for $form {
            fn text(&self) -> String {
                self.to_string()
            }

            fn check(&self) -> Result<(), String> {
                self.verify().map_err(|error| error.0)
            }
        }
    )*};
}

forms!(Module, Program);
#[cfg(feature = "jit")]
forms!(abreast_lanes::code::Code, abreast_cpu::Machine);

/// Runs passes. In a debug build it verifies the code after each, and panics if the pass has broken it.
#[derive(Clone, Copy, Default)]
pub struct Driver<'a> {
    trace: Option<&'a Trace>,
}

impl<'a> Driver<'a> {
    pub(crate) fn new(trace: Option<&'a Trace>) -> Self {
        Self { trace }
    }

    /// Somewhere for passes to record their choices.
    #[cfg(feature = "jit")]
    pub(crate) fn remarks(self) -> abreast_ir::Remarks {
        abreast_ir::Remarks::new(self.trace.is_some_and(|trace| trace.explains))
    }

    /// Runs a pass that changes a form.
    pub(crate) fn run<F: Form, T>(self, pass: &'static str, form: &mut F, work: impl FnOnce(&mut F) -> T) -> T {
        let result = self.time(pass, || work(form));
        self.inspect(pass, form);
        result
    }

    /// Runs a pass that makes a new form.
    #[cfg(feature = "jit")]
    pub(crate) fn make<F: Form>(self, pass: &'static str, work: impl FnOnce() -> F) -> F {
        let form = self.time(pass, work);
        self.inspect(pass, &form);
        form
    }

    /// Runs a pass that makes a new form, or fails.
    #[cfg(feature = "jit")]
    pub(crate) fn try_make<F: Form, E>(self, pass: &'static str, work: impl FnOnce() -> Result<F, E>) -> Result<F, E> {
        self.time(pass, work).inspect(|form| self.inspect(pass, form))
    }

    /// Runs a step whose result is no form.
    pub(crate) fn time<T>(self, pass: &'static str, work: impl FnOnce() -> T) -> T {
        let Some(trace) = self.trace.filter(|trace| trace.times) else { return work() };
        let start = Instant::now();
        let result = work();
        trace.tell(Event::Time { pass, time: start.elapsed() });
        result
    }

    /// Tells the text that a step has made, if it is wanted.
    pub(crate) fn dump(self, pass: &'static str, text: impl FnOnce() -> String) {
        if let Some(trace) = self.trace.filter(|trace| trace.dumps(pass)) {
            trace.tell(Event::Dump { pass, text: &text() });
        }
    }

    /// Dumps and verifies what a pass has left.
    pub(crate) fn inspect(self, pass: &'static str, form: &impl Form) {
        self.dump(pass, || form.text());
        if cfg!(debug_assertions)
            && let Err(problem) = form.check()
        {
            panic!("the pass `{pass}` left invalid code: {problem}\n{}", form.text());
        }
    }
}
