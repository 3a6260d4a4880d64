//! What an audit prints: each weak account, and a summary that accounts for every line.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};

use crate::accounts::{Account, State};
use crate::scheme::Scheme;
use crate::status::spell_rate;
use crate::words::spell;
use crate::{Check, Result};

const JSON_VERSION: u32 = 1;

/// Each reason for which an account goes unchecked: its key in JSON, and its words in the summary.
const UNCHECKED: [(&str, &str); 4] = [
    ("locked", "locked"),
    ("unsupported", "in an unsupported scheme"),
    ("invalid", "invalid"),
    ("no_password", "with no password"),
];

fn unchecked_reason(account: &Account) -> Option<&'static str> {
    let index = match account.state {
        State::Hashed(..) => return None,
        State::Locked => 0,
        State::Unsupported => 1,
        State::Invalid(_) => 2,
        State::Open => 3,
    };
    Some(UNCHECKED[index].0)
}

/// What one scheme's pass did.
pub struct Effort {
    pub scheme: Scheme,
    /// With those before the audit was resumed.
    pub candidates: u64,
    /// Only those of this run.
    pub hashes: u64,
    pub words_too_long: u64,
    pub time: Duration,
}

fn rate(hashes: u64, time: Duration) -> f64 {
    if hashes == 0 { 0.0 } else { hashes as f64 / time.as_secs_f64() }
}

pub struct Report<'a> {
    check: &'a Check,
    accounts: &'a [Account],
    /// One for each pass that has ended.
    pub efforts: Vec<Effort>,
    /// The index of each weak account, with its password unless passwords are hidden.
    pub weak: BTreeMap<usize, Option<Vec<u8>>>,
}

impl<'a> Report<'a> {
    pub fn new(check: &'a Check, accounts: &'a [Account]) -> Self {
        Self { check, accounts, efforts: Vec::new(), weak: BTreeMap::new() }
    }

    /// Records a weak account, and prints its line at once.
    pub fn add(&mut self, index: usize, password: Option<Vec<u8>>) -> Result<()> {
        let (account, password) = (&self.accounts[index], password.filter(|_| !self.check.hide_passwords));
        let line = match (&password, account.user.as_deref().map(spell)) {
            (Some(password), user) => {
                let fields = user.into_iter().chain([spell(&account.field), spell(password)]);
                fields.collect::<Vec<_>>().join(":")
            }
            (None, Some(user)) => user,
            (None, None) => format!("{}:{}", self.check.hashes.display(), account.line),
        };
        self.weak.insert(index, password);
        if !self.check.json {
            writeln!(io::stdout(), "{line}")?;
        }
        Ok(())
    }

    /// The accounts of a scheme that were checked, and those that are weak.
    fn tally(&self, scheme: Scheme) -> (usize, usize) {
        let is_own = |account: &&Account| account.setting().is_some_and(|setting| setting.scheme == scheme);
        let weak = self.weak.keys().map(|&index| &self.accounts[index]);
        (self.accounts.iter().filter(is_own).count(), weak.filter(is_own).count())
    }

    /// Ends the report.
    pub fn finish(&self) -> Result<()> {
        // A pass ends early once all its hashes are found.
        let most = |count: fn(&Effort) -> u64| self.efforts.iter().map(count).max().unwrap_or(0);
        let (candidates, words_too_long) = (most(|effort| effort.candidates), most(|effort| effort.words_too_long));
        let count = |reason| self.accounts.iter().filter(|account| unchecked_reason(account) == reason).count();
        let (checked, weak) = (count(None), self.weak.len());
        if self.check.json {
            let mut summary =
                json!({"checked": checked, "weak": weak, "candidates": candidates, "words_too_long": words_too_long});
            UNCHECKED.iter().for_each(|&(key, _)| summary[key] = count(Some(key)).into());
            writeln!(io::stdout(), "{:#}", self.json(summary))?;
        }
        if candidates == 0 {
            eprintln!("warning: `{}` gave no word to try", self.check.guesses.wordlist.display());
        }
        for &Effort { scheme, candidates, hashes, time, .. } in &self.efforts {
            let ((checked, weak), rate) = (self.tally(scheme), spell_rate(rate(hashes, time)));
            eprintln!("{}: {checked} checked, {weak} weak; {candidates} candidates, at {rate}.", scheme.name());
        }
        let unchecked = UNCHECKED.map(|(key, words)| format!("{} {words}", count(Some(key))));
        eprintln!("Accounts: {checked} checked, {weak} weak. Not checked: {}.", unchecked.join(", "));
        let left_out =
            if words_too_long > 0 { format!(" Words too long to try: {words_too_long}.") } else { String::new() };
        let time: Duration = self.efforts.iter().map(|effort| effort.time).sum();
        let rate = spell_rate(rate(self.efforts.iter().map(|effort| effort.hashes).sum(), time));
        eprintln!("Candidates: {candidates}, at {rate} for {:.1} s.{left_out}", time.as_secs_f64());
        Ok(())
    }

    fn json(&self, summary: Value) -> Value {
        let name = |account: &Account| json!({"line": account.line, "user": account.user.as_deref().map(spell)});
        let weak = self.weak.iter().map(|(&index, password)| {
            let mut entry = name(&self.accounts[index]);
            if let Some(password) = password {
                entry["hash"] = spell(&self.accounts[index].field).into();
                entry["password"] = spell(password).into();
            }
            entry
        });
        let unchecked = self.accounts.iter().filter_map(|account| {
            let mut entry = name(account);
            entry["reason"] = unchecked_reason(account)?.into();
            if let State::Invalid(cause) = &account.state {
                entry["detail"] = cause.as_str().into();
            }
            Some(entry)
        });
        let schemes = self.efforts.iter().map(|&Effort { scheme, candidates, hashes, time, .. }| {
            let ((checked, weak), rate) = (self.tally(scheme), rate(hashes, time));
            json!({"name": scheme.name(), "checked": checked, "weak": weak, "candidates": candidates, "hashes_per_second": rate})
        });
        json!({
            "version": JSON_VERSION,
            "weak": Value::from_iter(weak),
            "unchecked": Value::from_iter(unchecked),
            "schemes": Value::from_iter(schemes),
            "summary": summary,
        })
    }
}
