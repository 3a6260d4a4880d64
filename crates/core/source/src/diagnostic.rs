//! Errors and warnings, and their rendering with the source line and the trail of macros and includes.

use crate::warning::Policy;
use crate::{Sources, Span, Warning, WarningFlags};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// A line longer than this is named but not shown.
const LONGEST_SHOWN_LINE: usize = 4096;
/// A message is cut after this many characters, since it may quote a token of any length.
const LONGEST_MESSAGE: usize = 1000;
/// How many macros, and how many includes, a trail shows.
const LONGEST_TRAIL: usize = 6;

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Nothing is wrong: it tells of a choice that the compiler made.
    Remark,
    /// The build goes on.
    Warning,
    /// The build fails.
    Error,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it stops the build.
    pub severity: Severity,
    /// What is wrong, in lower case and without a full stop.
    pub message: String,
    /// Where; may be the default span.
    pub span: Span,
    /// Related places or facts; a note's span may be the default.
    pub notes: Vec<(Span, String)>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error.
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Error, message: message.into(), span, notes: Vec::new(), help: None }
    }

    /// A warning.
    pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(span, message) }
    }

    /// Adds a related place, or with the default span a related fact.
    pub fn with_note(mut self, span: Span, note: impl Into<String>) -> Diagnostic {
        self.notes.push((span, note.into()));
        self
    }

    /// Says what to do.
    pub fn with_help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    /// The diagnostic as plain text that ends in a newline.
    pub fn render(&self, sources: &Sources) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Remark => Level::NOTE.with_name("remark"),
        };
        let site = sources.site(self.span);
        let mut first = show(Group::with_title(level.primary_title(&self.message)), sources, site);
        let includes = std::iter::successors(Some(site), |span| Some(sources.line(span.start)?.included_at));
        for location in includes.skip(1).map_while(|span| sources.location(span)).take(LONGEST_TRAIL) {
            first = first.element(Level::NOTE.message(format!("included from {location}")));
        }
        for (_, note) in self.notes.iter().filter(|(span, _)| span.is_nowhere()) {
            first = first.element(Level::NOTE.message(note));
        }
        if let Some(help) = &self.help {
            first = first.element(Level::HELP.message(help));
        }

        let mut trail = Vec::new();
        let mut span = self.span;
        while let Some(expansion) = span.expansion().and_then(|index| sources.expansions.get(index)) {
            trail.push((expansion.name, Span { start: span.end, end: span.end + 1 }));
            span = expansion.site;
        }
        let mut groups = vec![first];
        for &(name, span) in trail.iter().take(LONGEST_TRAIL).rev() {
            let title = Level::NOTE.primary_title(format!("in the expansion of the macro `{}`", sources.text(name)));
            groups.push(show(Group::with_title(title), sources, span));
        }
        for (span, note) in self.notes.iter().filter(|(span, _)| !span.is_nowhere()) {
            groups.push(show(Group::with_title(Level::NOTE.primary_title(note)), sources, sources.site(*span)));
        }
        Renderer::plain().render(&groups) + "\n"
    }
}

/// Adds the first line of `span` to `group`.
fn show<'a>(group: Group<'a>, sources: &'a Sources, span: Span) -> Group<'a> {
    let Some(line) = sources.line(span.start) else { return group };
    let (file, number) = (line.location.file, line.location.line as usize);
    let start = (span.start - line.start) as usize;
    let end = (span.end.saturating_sub(line.start) as usize).min(line.text.len()).max(start);
    if line.text.is_empty() || line.text.len() > LONGEST_SHOWN_LINE || !line.text.is_char_boundary(start) {
        return group.element(Origin::path(file).line(number).char_column(start + 1));
    }
    let end = (end..line.text.len()).find(|&end| line.text.is_char_boundary(end)).unwrap_or(line.text.len());
    let mark = AnnotationKind::Primary.span(start..end);
    group.element(Snippet::source(line.text).path(file).line_start(number).annotation(mark))
}

/// The diagnostics of a build, in the order of their finding.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
    pub(crate) policy: Policy,
}

impl Diagnostics {
    /// How many errors, and how many warnings, are kept. Later ones are only counted.
    pub const LIMIT: usize = 50;

    /// None yet.
    pub fn new() -> Diagnostics {
        Diagnostics::default()
    }

    /// None yet, for a language that has the warnings in `table` beside the preprocessor's.
    pub fn with_warnings(table: &[Warning], flags: &WarningFlags) -> Diagnostics {
        Diagnostics { policy: Policy::new(table, flags), ..Diagnostics::default() }
    }

    /// Records a diagnostic. A warning has no name, and so obeys only `-w` and `-Werror`.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        match (diagnostic.severity, self.policy.unnamed()) {
            (Severity::Error | Severity::Remark, _) => self.record(diagnostic, None),
            (Severity::Warning, Some(severity)) => self.record(Diagnostic { severity, ..diagnostic }, None),
            (Severity::Warning, None) => {}
        }
    }

    /// Whether `warning` is given at `span`. Only a check that is costly need ask.
    pub fn is_enabled(&self, sources: &Sources, warning: Warning, span: Span) -> bool {
        self.policy.severity(warning, sources.site(span).start).is_some()
    }

    /// Records a named warning, as whatever the flags and the pragmas before its span make of it.
    pub fn warn(&mut self, sources: &Sources, warning: Warning, diagnostic: Diagnostic) {
        if let Some(severity) = self.policy.severity(warning, sources.site(diagnostic.span).start) {
            self.record(Diagnostic { severity, ..diagnostic }, Some(warning));
        }
    }

    fn record(&mut self, mut diagnostic: Diagnostic, warning: Option<Warning>) {
        let count = if diagnostic.severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= Self::LIMIT {
            if let Some((end, _)) = diagnostic.message.char_indices().nth(LONGEST_MESSAGE) {
                diagnostic.message = format!("{}...", &diagnostic.message[..end]);
            }
            if let Some(Warning { name, .. }) = warning {
                let cause = if diagnostic.severity == Severity::Error { "-Werror," } else { "" };
                diagnostic.message += &format!(" [{cause}-W{name}]");
            }
            self.list.push(diagnostic);
        }
    }

    /// Records an error.
    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::error(span, message));
    }

    /// Records a warning.
    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::warning(span, message));
    }

    /// Whether the build has failed.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// How many errors were recorded.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether so many errors were recorded that a parser may as well stop.
    pub fn is_full(&self) -> bool {
        self.errors >= Self::LIMIT
    }

    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The kept diagnostics.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.list.iter()
    }

    /// All diagnostics as plain text: a build log.
    pub fn render(&self, sources: &Sources) -> String {
        let mut log = self.list.iter().map(|diagnostic| diagnostic.render(sources)).collect::<Vec<_>>().join("\n");
        if self.is_full() {
            log.push_str("\nerror: too many errors; the rest are not shown\n");
        }
        log
    }
}
