//! Collects errors and warnings, and can take back those of an attempt that was abandoned.

use abreast_source::{Diagnostic, Diagnostics, Sources, Span, Warning};
use rustc_hash::FxHashSet;

/// The most instances of templates that one error is traced through.
const MOST_NOTES: usize = 4;

/// Proof that an error has been reported.
#[derive(Clone, Copy, Debug)]
pub struct Failed(());

pub type Result<T> = std::result::Result<T, Failed>;

#[derive(Default)]
pub struct Report {
    errors: Vec<Diagnostic>,
    /// How many of the errors can no longer be taken back.
    kept: usize,
    warnings: Vec<Diagnostic>,
    /// All are held, since flags may hide most of them and make an error of the last.
    named_warnings: Vec<(Warning, Diagnostic)>,
    warned_at: FxHashSet<Span>,
    /// Whether a limit was passed, after which nothing is worth reading or reporting.
    stopped: bool,
}

impl Report {
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Failed {
        if !self.is_full() {
            // Each instance of a template would say the same.
            let error = Diagnostic::error(span, message);
            if !self.errors.iter().any(|known| known.span == span && known.message == error.message) {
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

    /// A warning that DXC has no name for.
    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        if self.warnings.len() < Diagnostics::LIMIT && self.warned_at.insert(span) {
            self.warnings.push(Diagnostic::warning(span, message));
        }
    }

    pub fn warn(&mut self, warning: Warning, span: Span, message: impl Into<String>) {
        if self.warned_at.insert(span) {
            self.named_warnings.push((warning, Diagnostic::warning(span, message)));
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
            self.errors.truncate(mark.max(self.kept));
        }
    }

    /// Says of the errors since `mark` how the place where they are came to be read.
    pub fn add_note(&mut self, mark: usize, span: Span, note: impl Fn() -> String) {
        for error in
            self.errors.iter_mut().skip(mark).filter(|error| error.notes.len() < MOST_NOTES && error.span != span)
        {
            error.notes.push((span, note()));
        }
    }

    /// Makes the errors so far final, if there are any since `mark`.
    pub fn keep(&mut self, mark: usize) {
        if self.errors.len() > mark {
            self.kept = self.errors.len();
        }
    }

    pub fn give_named_warnings(&mut self, sources: &Sources, diagnostics: &mut Diagnostics) {
        for (warning, diagnostic) in self.named_warnings.drain(..) {
            diagnostics.warn(sources, warning, diagnostic);
        }
    }

    /// Hands everything over, and gives `result` if there was no error.
    pub fn finish<T>(self, result: T, diagnostics: &mut Diagnostics) -> Option<T> {
        self.warnings.into_iter().chain(self.errors).for_each(|diagnostic| diagnostics.push(diagnostic));
        (!diagnostics.has_errors()).then_some(result)
    }
}
