//! The restore file: how far an audit has got, and what it has found. It is JSON, and only its owner can read it.
//!
//! Version 2 has a position and a checksum for each scheme. Version 1 had one of each at the top, for sha512crypt.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::accounts::Account;
use crate::feed::{Feed, Position, Progress};
use crate::report::Report;
use crate::scheme::Scheme;
use crate::{Check, Result};

const VERSION: u64 = 2;

pub struct RestoreFile<'a> {
    path: &'a Path,
    accounts: &'a [Account],
    /// A checksum of the hashes, and of the options that change what is tried or kept.
    job: u64,
}

/// What a file holds.
struct Saved {
    job: u64,
    /// By the name of the scheme.
    progress: BTreeMap<String, Progress>,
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
    pub fn resume(&self, feeds: &mut [(Scheme, Feed)], report: &mut Report<'_>) -> Result<()> {
        let refuse =
            |why: &str| format!("cannot resume from `{}`: {why}; remove it to start again", self.path.display());
        let file = match std::fs::read(self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            read => read.map_err(|error| refuse(&error.to_string()))?,
        };
        let file: Value = serde_json::from_slice(&file).map_err(|_| refuse("it is not a restore file"))?;
        if let Some(version) = file["restore_version"].as_u64().filter(|version| !(1..=VERSION).contains(version)) {
            return Err(refuse(&format!("it has format {version}, and this program reads 1 to {VERSION}")).into());
        }
        let saved = self.parse(&file).ok_or_else(|| refuse("it is damaged, or belongs to other hashes"))?;
        if saved.job != self.job {
            return Err(refuse("the hashes or the options have changed").into());
        }
        for (scheme, feed) in feeds {
            let Some(&progress) = saved.progress.get(scheme.name()) else { continue };
            feed.seek(progress.0)?;
            if feed.progress() != progress {
                return Err(refuse("the wordlist or the rules have changed").into());
            }
            eprintln!("Resuming after {} words of {}.", progress.0.words, scheme.name());
        }
        saved.weak.into_iter().try_for_each(|(account, password)| report.add(account, password))
    }

    fn parse(&self, file: &Value) -> Option<Saved> {
        let progress = |entry: &Value| {
            let [words, rules, input] = ["words", "rules", "input"].map(|key| entry[key].as_u64());
            Some((Position { words: words?, rules: rules? }, input?))
        };
        let find = |entry: &Value| {
            let index = entry["account"].as_u64()? as usize;
            let password = entry["password"].as_str().map(hex::decode).transpose().ok()?;
            self.accounts.get(index).map(|_| (index, password))
        };
        let progress = match file["restore_version"].as_u64()? {
            1 => BTreeMap::from([(Scheme::Sha512crypt.name().into(), progress(file)?)]),
            _ => {
                let schemes = file["schemes"].as_object()?.iter();
                schemes.map(|(name, entry)| Some((name.clone(), progress(entry)?))).collect::<Option<_>>()?
            }
        };
        Some(Saved {
            job: file["job"].as_u64()?,
            progress,
            weak: file["weak"].as_array()?.iter().map(find).collect::<Option<_>>()?,
        })
    }

    /// Replaces the file in one step, so that an interruption at any moment leaves a whole one.
    pub fn save(&self, progress: &BTreeMap<Scheme, Progress>, report: &Report<'_>) -> Result<()> {
        let schemes = progress.iter().map(|(scheme, (Position { words, rules }, input))| {
            (scheme.name(), json!({"words": words, "rules": rules, "input": input}))
        });
        let schemes = Value::from_iter(schemes);
        let weak = report
            .weak
            .iter()
            .map(|(account, password)| json!({"account": account, "password": password.as_ref().map(hex::encode)}));
        let weak = Value::from_iter(weak);
        let state = json!({"restore_version": VERSION, "job": self.job, "schemes": schemes, "weak": weak});
        let write = || -> Result<()> {
            // The temporary file has one name, so that the next run removes what an interrupted one left. It is made
            // readable by its owner alone.
            let folder = self.path.parent().unwrap_or(Path::new(""));
            let mut name = self.path.file_name().unwrap_or_default().to_owned();
            name.push(".abreast-new");
            let _ = std::fs::remove_file(folder.join(&name));
            let mut file = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempfile_in(folder)?;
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
