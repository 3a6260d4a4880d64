//! `abreast-audit check`: tries every candidate on every hash that is not yet known to be weak.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use abreast::Device;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use crate::accounts::{self, Account, Salt, State};
use crate::candidates::Generator;
use crate::feed::Feed;
use crate::hasher::{self, Hasher, Prefixes};
use crate::report::Report;
use crate::restore::RestoreFile;
use crate::words::Words;
use crate::{Check, Result};

/// The seconds that a launch should take: long enough to hide its start and its ragged end, and short enough for the
/// progress bar and the restore file.
const LAUNCH_SECONDS: f64 = 1.0;

type Targets<'a> = BTreeMap<&'a Salt, Prefixes>;

pub fn run(check: &Check) -> Result<()> {
    let accounts = accounts::read(&check.hashes)?;
    let (device, mut feed) = check.guesses.open()?;
    let mut pace = Pace::new(device);
    let (mut generator, hasher) = (Generator::new(device)?, Hasher::new(device, pace.items.0)?);
    let mut report = Report::new(check, &accounts);
    let restore = check.restore.as_deref().map(|path| RestoreFile::new(path, check, &accounts));
    if let Some(restore) = &restore {
        restore.resume(&mut feed, &mut report)?;
        restore.save(feed.progress(), &report)?;
    }

    let bar = progress_bar(check, &feed)?;
    let mut targets = open_targets(&accounts, &report);
    let (feed, mut words_too_long) = (feed.read_ahead(pace.batch_size(&targets)), 0);
    while !targets.is_empty() {
        let portion = feed.portion(pace.batch_size(&targets))?;
        words_too_long = portion.words_too_long;
        if portion.word_count() == 0 {
            break;
        }
        let candidates = &*generator.make(&portion)?;
        let (batch, count) = (hasher.sort(candidates, 0)?, candidates.lengths.len());
        let all: Vec<_> = targets.iter().map(|(&salt, prefixes)| (salt, prefixes)).collect();
        let (mut rest, before, known) = (&all[..], bar.position(), report.weak.len());
        while !rest.is_empty() {
            let some;
            (some, rest) = rest.split_at(pace.salts_per_launch(count, rest.iter().map(|target| target.0)));
            let start = Instant::now();
            let matches = hasher.hash(&batch, some)?;
            pace.record(count, some, start.elapsed());
            for (account, candidate) in matches {
                let password = candidates.get(candidate)?;
                if !report.weak.contains_key(&account) && is_password(&accounts[account], &password) {
                    bar.suspend(|| report.add(account, Some(password)))?;
                }
            }
            bar.set_position(before + (count * (all.len() - rest.len()) / all.len()) as u64);
        }
        if report.weak.len() > known {
            targets = open_targets(&accounts, &report);
        }
        restore.iter().try_for_each(|restore| restore.save(portion.progress, &report))?;
    }
    bar.finish_and_clear();
    report.finish(bar.position(), pace.hashes, words_too_long)?;
    restore.map_or(Ok(()), RestoreFile::remove)
}

/// Confirms a find on the host, with the whole digest.
fn is_password(account: &Account, password: &[u8]) -> bool {
    matches!(&account.state, State::Hashed(salt, digest) if salt.digest(password) == *digest)
}

fn open_targets<'a>(accounts: &'a [Account], report: &Report<'_>) -> Targets<'a> {
    let mut targets = Targets::new();
    for (index, account) in accounts.iter().enumerate().filter(|(index, _)| !report.weak.contains_key(index)) {
        if let State::Hashed(salt, digest) = &account.state {
            targets.entry(salt).or_default().entry(hasher::prefix(digest)).or_default().push(index);
        }
    }
    targets
}

/// Sizes launches by the speed of the last one.
struct Pace {
    /// The rounds, over all work-items, that fit in one launch.
    rounds: f64,
    /// The least work-items that keep the device busy, and the most that a launch may have.
    items: (usize, usize),
    /// The hashes computed so far.
    hashes: u64,
}

impl Pace {
    fn new(device: Device) -> Self {
        let units = device.compute_units() as usize;
        let items =
            if device.is_gpu() { (units * 512, 1 << 21) } else { (units * 32 * device.lanes() as usize, units << 13) };
        Self { rounds: 0.0, items: (items.0.min(items.1), items.1), hashes: 0 }
    }

    /// A multiple of what fills the device, so that a launch does not end on a few groups.
    fn batch_size(&self, targets: &Targets<'_>) -> usize {
        let rounds: f64 = targets.keys().map(|salt| f64::from(salt.rounds)).sum();
        ((self.rounds / rounds) as usize).clamp(self.items.0, self.items.1) / self.items.0 * self.items.0
    }

    fn salts_per_launch<'a>(&self, candidates: usize, salts: impl Iterator<Item = &'a Salt>) -> usize {
        let (mut rounds, mut items) = (0.0, 0);
        let fits = |salt: &&Salt| {
            let is_idle = items < self.items.0;
            (rounds, items) = (rounds + f64::from(salt.rounds) * candidates as f64, items + candidates);
            is_idle || (rounds <= self.rounds && items <= self.items.1)
        };
        salts.take_while(fits).count()
    }

    fn record(&mut self, candidates: usize, salts: &[(&Salt, &Prefixes)], time: Duration) {
        let rounds: f64 = salts.iter().map(|(salt, _)| f64::from(salt.rounds) * candidates as f64).sum();
        self.rounds = rounds * LAUNCH_SECONDS / time.as_secs_f64();
        self.hashes += (candidates * salts.len()) as u64;
    }
}

/// A bar that counts candidates, on a terminal. Another thread counts the words, so that a long list delays nothing.
fn progress_bar(check: &Check, feed: &Feed) -> Result<ProgressBar> {
    let rate = |state: &ProgressState, text: &mut dyn std::fmt::Write| {
        let _ = write!(text, "{:.0}", state.per_sec());
    };
    let style = |template| {
        Ok::<_, indicatif::style::TemplateError>(ProgressStyle::with_template(template)?.with_key("rate", rate))
    };
    let (position, rules) = (feed.progress().0, feed.rule_count());
    let bar = ProgressBar::no_length().with_style(style("{human_pos} candidates, {rate} a second")?);
    let bar = bar.with_position(position.words.saturating_mul(rules).saturating_add(position.rules));
    bar.reset_eta();

    let guesses = &check.guesses;
    if !bar.is_hidden() && guesses.wordlist.is_file() {
        let (bar, path, skip, limit) = (bar.clone(), guesses.wordlist.clone(), guesses.skip, guesses.limit);
        let with_length = style("{wide_bar} {percent}%, {rate} candidates a second, {eta} left")?;
        std::thread::spawn(move || {
            // The audit itself reports a list that cannot be read.
            if let Ok(words) = Words::open(&path, skip, limit).and_then(Words::count_rest) {
                bar.set_length(words.saturating_mul(rules));
                bar.set_style(with_length);
            }
        });
    }
    Ok(bar)
}
