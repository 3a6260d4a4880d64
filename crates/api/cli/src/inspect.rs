//! The flags that look inside the compiler, and what they print.

use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use abreast::trace::{Event, Trace};
use clap::{Args, ValueEnum};

use crate::failure::{Failure, Result};

#[derive(Args)]
pub struct Inspect {
    /// Say what makes the code slow: the gang width, gathers, checks, divergence
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    pub explain: Option<Format>,
    /// Print the code after each run of a pass, or of `all`; --time-passes lists their names
    #[arg(long, value_name = "PASS")]
    pub dump_after: Vec<String>,
    /// Print the time that each pass takes
    #[arg(long)]
    pub time_passes: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// What the compiler has told so far.
#[derive(Default)]
struct Findings {
    /// The dumps and the explanations, in order.
    text: String,
    /// Each pass with its runs and their time, in the order of their first runs.
    times: Vec<(&'static str, u32, Duration)>,
    vector_code: String,
}

/// Listens to the compiler.
pub struct Inspector<'a> {
    flags: &'a Inspect,
    findings: Arc<Mutex<Findings>>,
    pub trace: Option<Trace>,
}

fn lock(findings: &Mutex<Findings>) -> MutexGuard<'_, Findings> {
    findings.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Inspect {
    pub fn is_asked(&self) -> bool {
        self.explain.is_some() || self.time_passes || !self.dump_after.is_empty()
    }

    /// Starts listening. With `keeps_vector_code`, a gang's final code is kept apart from the dumps.
    pub fn start(&self, keeps_vector_code: bool) -> Inspector<'_> {
        let findings = Arc::new(Mutex::new(Findings::default()));
        let (shared, format, dumps) = (Arc::clone(&findings), self.explain, self.dump_after.clone());
        let trace = Trace::new(move |event| lock(&shared).note(event, format, &dumps));

        // The times also tell which passes there are, for a name that matches none.
        let trace = trace.explain(format.is_some()).time_passes(self.time_passes || !self.dump_after.is_empty());
        let names =
            self.dump_after.iter().map(String::as_str).chain(keeps_vector_code.then_some(Trace::LAST_VECTOR_PASS));
        let trace = names.fold(trace, Trace::dump_after);
        Inspector { flags: self, findings, trace: (self.is_asked() || keeps_vector_code).then_some(trace) }
    }
}

impl Findings {
    fn note(&mut self, event: Event<'_>, format: Option<Format>, dumps: &[String]) {
        match (event, format) {
            (Event::Dump { pass, text }, _) => {
                if dumps.iter().any(|name| name == pass || name == Trace::ALL_PASSES) {
                    _ = writeln!(self.text, "; after {pass}\n{text}");
                }
                if pass == Trace::LAST_VECTOR_PASS {
                    self.vector_code += text;
                }
            }
            (Event::Time { pass, time }, _) => match self.times.iter_mut().find(|row| row.0 == pass) {
                Some(row) => *row = (pass, row.1 + 1, row.2 + time),
                None => self.times.push((pass, 1, time)),
            },
            (Event::Explanation(explanation), Some(Format::Json)) => self.text += &explanation.to_json(),
            (Event::Explanation(explanation), _) => self.text += &explanation.to_text(),
            _ => {}
        }
    }
}

impl Inspector<'_> {
    /// The gangs' code, if there has been any.
    pub fn vector_code(&self) -> Option<String> {
        Some(std::mem::take(&mut lock(&self.findings).vector_code)).filter(|code| !code.is_empty())
    }

    /// All that the flags ask for.
    pub fn report(&self) -> Result<String> {
        let Findings { mut text, times, .. } = std::mem::take(&mut *lock(&self.findings));
        let passes: Vec<&str> = times.iter().map(|row| row.0).collect();
        let is_unknown = |name: &&String| *name != Trace::ALL_PASSES && !passes.contains(&name.as_str());
        if let Some(name) = self.flags.dump_after.iter().find(is_unknown) {
            return Err(Failure::Usage(format!("no pass named `{name}` ran; these did: {}", passes.join(", "))));
        }
        if self.flags.time_passes {
            let total =
                times.iter().fold(("total", 0, Duration::ZERO), |sum, row| (sum.0, sum.1 + row.1, sum.2 + row.2));
            text += &format!("{:<20}{:>13}{:>8}\n", "pass", "time", "runs");
            for (pass, runs, time) in times.into_iter().chain([total]) {
                _ = writeln!(text, "{pass:<20}{:>10.3} ms{runs:>8}", time.as_secs_f64() * 1e3);
            }
        }
        Ok(text)
    }
}
