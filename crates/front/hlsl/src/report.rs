//! Collects errors and warnings, and can take back those of an attempt that was abandoned.

use abreast_source::{Diagnostic, Diagnostics, Span};

/// Proof that an error has been reported.
#[derive(Clone, Copy, Debug)]
pub struct Failed(());

pub type Result<T> = std::result::Result<T, Failed>;

#[derive(Default)]
pub struct Report {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// Whether a limit was passed, after which nothing is worth reading or reporting.
    stopped: bool,
}

impl Report {
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Failed {
        if !self.is_full() {
            // Each instance of a template would say the same.
            let error = Diagnostic::error(span, message);
            if !self.errors.contains(&error) {
                self.errors.push(error);
            }
        }
        Failed(())
    }

    pub fn fatal(&mut self, span: Span, message: impl Into<String>) -> Failed {
        let failed = self.error(span, message);
        self.stopped = true;
        failed
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        if self.warnings.len() < Diagnostics::LIMIT && self.warnings.iter().all(|warning| warning.span != span) {
            self.warnings.push(Diagnostic::warning(span, message));
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.stopped || self.errors.len() >= Diagnostics::LIMIT
    }

    pub fn mark(&self) -> usize {
        self.errors.len()
    }

    /// Forgets the errors since `mark`, unless a limit was passed.
    pub fn rewind(&mut self, mark: usize) {
        if !self.stopped {
            self.errors.truncate(mark);
        }
    }

    /// Hands everything over, and gives `result` if there was no error.
    pub fn finish<T>(self, result: T, diagnostics: &mut Diagnostics) -> Option<T> {
        let result = (!self.has_errors()).then_some(result);
        self.warnings.into_iter().chain(self.errors).for_each(|diagnostic| diagnostics.push(diagnostic));
        result
    }
}
