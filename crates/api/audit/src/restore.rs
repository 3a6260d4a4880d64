//! The restore file: how far an audit has got, and what it has found. It is JSON, and only its owner can read it.

use std::hash::{Hash, Hasher};
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::accounts::{Account, State};
use crate::feed::{Feed, Position, Progress};
use crate::report::Report;
use crate::{Check, Result};

const VERSION: u64 = 1;

pub struct RestoreFile<'a> {
    path: &'a Path,
    accounts: &'a [Account],
    /// A checksum of the hashes, and of the options that change what is tried or kept.
    job: u64,
}

/// What a file holds.
struct Saved {
    job: u64,
    progress: Progress,
    weak: Vec<(usize, Option<Vec<u8>>)>,
}

impl<'a> RestoreFile<'a> {
    pub fn new(path: &'a Path, check: &Check, accounts: &'a [Account]) -> Self {
        let mut job = crc32fast::Hasher::new();
        (check.guesses.skip, check.guesses.limit, check.hide_passwords).hash(&mut job);
        accounts.iter().for_each(|account| account.field.hash(&mut job));
        Self { path, accounts, job: job.finish() }
    }

    /// If the file is there, moves past what it has tried and reports again what it has found.
    pub fn resume(&self, feed: &mut Feed, report: &mut Report<'_>) -> Result<()> {
        let refuse =
            |why: &str| format!("cannot resume from `{}`: {why}; remove it to start again", self.path.display());
        let file = match std::fs::read(self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            read => read.map_err(|error| refuse(&error.to_string()))?,
        };
        let file: Value = serde_json::from_slice(&file).map_err(|_| refuse("it is not a restore file"))?;
        if let Some(version) = file["restore_version"].as_u64().filter(|&version| version != VERSION) {
            return Err(refuse(&format!("it has format {version}, and this program reads {VERSION}")).into());
        }
        let saved = self.parse(&file).ok_or_else(|| refuse("it is damaged, or belongs to other hashes"))?;
        if saved.job != self.job {
            return Err(refuse("the hashes or the options have changed").into());
        }
        feed.seek(saved.progress.0)?;
        if feed.progress() != saved.progress {
            return Err(refuse("the wordlist or the rules have changed").into());
        }
        eprintln!("Resuming after {} words.", saved.progress.0.words);
        saved.weak.into_iter().try_for_each(|(account, password)| report.add(account, password))
    }

    fn parse(&self, file: &Value) -> Option<Saved> {
        let number = |key: &str| file[key].as_u64();
        let find = |entry: &Value| {
            let index = entry["account"].as_u64()? as usize;
            let password = entry["password"].as_str().map(hex::decode).transpose().ok()?;
            matches!(self.accounts.get(index)?.state, State::Hashed(..)).then_some((index, password))
        };
        number("restore_version")?;
        Some(Saved {
            job: number("job")?,
            progress: (Position { words: number("words")?, rules: number("rules")? }, number("input")?),
            weak: file["weak"].as_array()?.iter().map(find).collect::<Option<_>>()?,
        })
    }

    /// Replaces the file in one step, so that an interruption at any moment leaves a whole one.
    pub fn save(&self, progress: Progress, report: &Report<'_>) -> Result<()> {
        let (Position { words, rules }, input) = progress;
        let weak = report
            .weak
            .iter()
            .map(|(account, password)| json!({"account": account, "password": password.as_ref().map(hex::encode)}));
        let weak = Value::from_iter(weak);
        let state = json!({"restore_version": VERSION, "job": self.job, "input": input, "words": words, "rules": rules, "weak": weak});
        let write = || -> Result<()> {
            // A temporary file is made readable by its owner alone.
            let mut file = NamedTempFile::new_in(self.path.parent().unwrap_or(Path::new("")))?;
            file.write_all(format!("{state}\n").as_bytes())?;
            file.as_file().sync_data()?;
            file.persist(self.path)?;
            Ok(())
        };
        write().map_err(|error| format!("cannot write `{}`: {error}", self.path.display()).into())
    }

    /// Removes the file of an audit that has ended.
    pub fn remove(self) -> Result<()> {
        Ok(std::fs::remove_file(self.path)?)
    }
}
