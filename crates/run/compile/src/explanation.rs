//! The records of a kernel's choices, as text and as JSON.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use abreast_ir::{Choice, Remark};
use abreast_source::{Diagnostic, Location, Severity, Sources};

/// The version of the JSON form. It changes when a field goes or changes its meaning.
const JSON_VERSION: u32 = 1;

/// Why one kernel's code is as it is.
pub struct Explanation<'a> {
    /// The kernel's name.
    pub kernel: &'a str,
    /// What the code is for, such as `AVX-512`.
    pub target: &'a str,
    /// Whether it has a launch's numbers as constants.
    pub is_specialized: bool,
    /// Every choice, in the order of the passes.
    pub remarks: Vec<&'a Remark>,
    pub(crate) sources: &'a Sources,
}

/// The remarks of one kind, with one reason, at one place in the source.
struct Entry<'a> {
    remark: &'a Remark,
    location: Option<Location<'a>>,
    loop_depth: u32,
    count: usize,
}

impl Explanation<'_> {
    /// The remarks, with repeats counted: the gang width, and then those in the deepest loops and of the dearest kinds.
    fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = BTreeMap::new();
        for &remark in &self.remarks {
            let location = self.sources.location(remark.span);
            let key = (remark.choice, location.map(|it| (it.file, it.line, it.column)), &remark.reason);
            let entry = entries.entry(key).or_insert(Entry { remark, location, loop_depth: 0, count: 0 });
            entry.loop_depth = entry.loop_depth.max(remark.loop_depth);
            entry.count += 1;
        }
        let mut entries: Vec<Entry> = entries.into_values().collect();
        entries.sort_by_key(|entry| {
            (!matches!(entry.remark.choice, Choice::Width | Choice::Scalar), Reverse(entry.loop_depth))
        });
        entries
    }

    /// The width and each choice that costs time, shown as diagnostics are; and then a count of the other choices.
    pub fn to_text(&self) -> String {
        let kind = if self.is_specialized { "specialised for its launch" } else { "general code" };
        let mut text = format!("kernel `{}` for {}, {kind}\n\n", self.kernel, self.target);
        let mut gains: BTreeMap<Choice, usize> = BTreeMap::new();
        for Entry { remark, loop_depth, count, .. } in self.entries() {
            let (choice, advice) = (remark.choice, remark.choice.advice());
            if advice.is_none() && choice != Choice::Width {
                *gains.entry(choice).or_default() += count;
                continue;
            }
            // A loop counts in its own depth.
            let around = loop_depth.saturating_sub(matches!(choice, Choice::DivergentLoop | Choice::Waits).into());
            let place = match around {
                0 => String::new(),
                1 => " in a loop".into(),
                _ => format!(" in {around} nested loops"),
            };
            let repeats = if count > 1 { format!(" ({count} times)") } else { String::new() };
            let message = format!("{}{place}{repeats}: {}", choice.title(), remark.reason);
            let diagnostic = Diagnostic {
                severity: Severity::Remark,
                help: advice.map(String::from),
                ..Diagnostic::error(remark.span, message)
            };
            text += &(diagnostic.render(self.sources) + "\n");
        }
        let gains: Vec<String> = gains.iter().map(|(choice, count)| format!("{} ({count})", choice.title())).collect();
        if !gains.is_empty() {
            text += &format!("what went well: {}\n", gains.join(", "));
        }
        text
    }

    /// Every choice, as one line of JSON.
    pub fn to_json(&self) -> String {
        let remark = |Entry { remark, location, loop_depth, count }: Entry| {
            serde_json::json!({
                "kind": remark.choice.name(),
                "file": location.map(|it| it.file),
                "line": location.map(|it| it.line),
                "column": location.map(|it| it.column),
                "loop_depth": loop_depth,
                "count": count,
                "reason": remark.reason,
                "advice": remark.choice.advice(),
            })
        };
        let whole = serde_json::json!({
            "version": JSON_VERSION,
            "kernel": self.kernel,
            "target": self.target,
            "specialized": self.is_specialized,
            "remarks": self.entries().into_iter().map(remark).collect::<Vec<serde_json::Value>>(),
        });
        format!("{whole}\n")
    }
}
