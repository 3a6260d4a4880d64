//! What an audit prints: each weak account, and a summary that accounts for every line.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Instant;

use serde_json::{Value, json};

use crate::accounts::{Account, State};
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

pub struct Report<'a> {
    check: &'a Check,
    accounts: &'a [Account],
    start: Instant,
    /// The index of each weak account, with its password unless passwords are hidden.
    pub weak: BTreeMap<usize, Option<Vec<u8>>>,
}

impl<'a> Report<'a> {
    pub fn new(check: &'a Check, accounts: &'a [Account]) -> Self {
        Self { check, accounts, start: Instant::now(), weak: BTreeMap::new() }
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

    /// Ends the report. `hashes` counts only those of this run, and `candidates` also those before it was resumed.
    pub fn finish(&self, candidates: u64, hashes: u64, words_too_long: u64) -> Result<()> {
        let count = |reason| self.accounts.iter().filter(|account| unchecked_reason(account) == reason).count();
        let (checked, weak, seconds) = (count(None), self.weak.len(), self.start.elapsed().as_secs_f64());
        if self.check.json {
            let mut summary =
                json!({"checked": checked, "weak": weak, "candidates": candidates, "words_too_long": words_too_long});
            UNCHECKED.iter().for_each(|&(key, _)| summary[key] = count(Some(key)).into());
            writeln!(io::stdout(), "{:#}", self.json(summary))?;
        }
        if candidates == 0 {
            eprintln!("warning: `{}` gave no word to try", self.check.guesses.wordlist.display());
        }
        let unchecked = UNCHECKED.map(|(key, words)| format!("{} {words}", count(Some(key))));
        eprintln!("Accounts: {checked} checked, {weak} weak. Not checked: {}.", unchecked.join(", "));
        let left_out =
            if words_too_long > 0 { format!(" Words too long to try: {words_too_long}.") } else { String::new() };
        eprintln!(
            "Candidates: {candidates}, at {:.0} hashes a second for {seconds:.1} s.{left_out}",
            hashes as f64 / seconds
        );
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
            Some(entry)
        });
        json!({"version": JSON_VERSION, "weak": Value::from_iter(weak), "unchecked": Value::from_iter(unchecked), "summary": summary})
    }
}
