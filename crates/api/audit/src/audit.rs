//! `abreast-audit check`: tries every candidate on every hash that is not yet known to be weak.
//!
//! Each scheme makes a pass of its own over the wordlist, the cheapest first, so that a slow one holds up no other.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::accounts::{self, Account, State};
use crate::candidates::Generator;
use crate::feed::{Feed, Progress};
use crate::hasher::{self, Hasher, Prefixes};
use crate::input::Input;
use crate::pace::Pace;
use crate::report::{Effort, Report};
use crate::restore::RestoreFile;
use crate::rules::Rules;
use crate::scheme::{Scheme, Setting};
use crate::status::{Standing, Status};
use crate::{Check, Result};

/// The hashes of one scheme that are still to be found.
type Targets<'a> = BTreeMap<&'a Setting, Prefixes>;

struct Audit<'a> {
    accounts: &'a [Account],
    generator: Generator,
    report: Report<'a>,
    restore: Option<RestoreFile<'a>>,
    status: Status,
    /// For each pass, in order.
    standings: Vec<Standing>,
    progress: BTreeMap<Scheme, Progress>,
}

pub fn run(check: &Check) -> Result<()> {
    let (accounts, guesses) = (accounts::read(&check.hashes)?, &check.guesses);
    let (device, schemes) = (guesses.device()?, cheapest_first(&accounts));
    let (wordlist, rules) = (Input::new(&guesses.wordlist, schemes.len())?, Rules::read(&guesses.rules)?);
    let mut feeds = Vec::new();
    for &scheme in &schemes {
        let mut words = guesses.words(&wordlist)?;
        words.warns = feeds.is_empty();
        feeds.push((scheme, Feed::new(words, rules.clone())));
    }
    let status = Status::new();
    if wordlist.is_file() {
        // Another thread counts the words, so that a long list delays nothing. The audit itself reports its errors.
        let (words, total, rules) = (guesses.words(&wordlist)?, status.total.clone(), rules.count());
        std::thread::spawn(move || words.count_rest().ok().map(|words| total.set(words.saturating_mul(rules))));
    }

    let mut report = Report::new(check, &accounts);
    let restore = check.restore.as_deref().map(|path| RestoreFile::new(path, check, &accounts));
    if let Some(restore) = &restore {
        restore.resume(&mut feeds, &mut report)?;
    }
    let progress = feeds.iter().map(|(scheme, feed)| (*scheme, feed.progress())).collect();
    let generator = Generator::new(device)?;
    let mut audit = Audit { accounts: &accounts, generator, report, restore, status, standings: Vec::new(), progress };
    audit.save()?;

    let mut hashers = Vec::new();
    for (scheme, feed) in &feeds {
        let targets = audit.open_targets(*scheme);
        let hasher = hasher::new(*scheme, device, targets.keys().map(|setting| setting.memory).max().unwrap_or(0))?;
        // The first pass will have shown its speed before any is printed.
        let speed = if hashers.is_empty() { 0.0 } else { hasher::measure(&*hasher, *scheme)? };
        let (candidates, settings) = (feed.candidates_done(), targets.len());
        audit.standings.push(Standing { scheme: *scheme, candidates, settings, rate: rate(speed, &targets) });
        hashers.push(hasher);
    }
    for (index, ((_, feed), hasher)) in feeds.into_iter().zip(hashers).enumerate() {
        let effort = audit.pass(index, feed, &*hasher)?;
        audit.report.efforts.push(effort);
    }
    audit.status.clear();
    audit.report.finish()?;
    audit.restore.map_or(Ok(()), RestoreFile::remove)
}

/// The schemes of the accounts, by the mean cost of their hashes.
fn cheapest_first(accounts: &[Account]) -> Vec<Scheme> {
    let mut times = BTreeMap::<Scheme, Vec<u64>>::new();
    for setting in accounts.iter().filter_map(Account::setting) {
        times.entry(setting.scheme).or_default().push(setting.rough_time());
    }
    let mut schemes: Vec<Scheme> = times.keys().copied().collect();
    schemes.sort_by_cached_key(|scheme| times[scheme].iter().sum::<u64>() / times[scheme].len() as u64);
    schemes
}

/// The work for one candidate.
fn work(targets: &Targets) -> u64 {
    targets.keys().map(|setting| setting.work).sum()
}

/// The hashes in a second, for this much work in one.
fn rate(speed: f64, targets: &Targets) -> f64 {
    speed * targets.len() as f64 / work(targets).max(1) as f64
}

impl<'a> Audit<'a> {
    fn pass(&mut self, index: usize, feed: Feed, hasher: &dyn Hasher) -> Result<Effort> {
        let Standing { scheme, mut candidates, .. } = self.standings[index];
        let (start, mut hashes, mut words_too_long) = (Instant::now(), 0, 0);
        let (mut targets, mut pace) = (self.open_targets(scheme), Pace::new(hasher.capacity()));
        let feed = feed.read_ahead(pace.batch_size(work(&targets)));
        while !targets.is_empty() {
            let portion = feed.portion(pace.batch_size(work(&targets)))?;
            words_too_long = portion.words_too_long;
            if portion.word_count() == 0 {
                break;
            }
            let made = self.generator.make(&portion)?;
            let count = made.lengths.len();
            let all: Vec<_> = targets.iter().map(|(&setting, prefixes)| (setting, prefixes)).collect();
            let (batch, mut rest, known) = (hasher.batch(made)?, &all[..], self.report.weak.len());
            while !rest.is_empty() {
                let some;
                (some, rest) = rest.split_at(pace.settings_per_launch(count, rest.iter().map(|it| it.0.work)));
                let launched = Instant::now();
                let matches = batch(some)?;
                pace.record(some.iter().map(|it| it.0.work as f64 * count as f64).sum(), launched.elapsed());
                hashes += (count * some.len()) as u64;
                for (account, password) in matches {
                    if !self.report.weak.contains_key(&account) && is_password(&self.accounts[account], &password) {
                        self.status.suspend(|| self.report.add(account, Some(password)))?;
                    }
                }
                let done = candidates + (count * (all.len() - rest.len()) / all.len()) as u64;
                self.standings[index] =
                    Standing { scheme, candidates: done, settings: all.len(), rate: rate(pace.speed, &targets) };
                self.status.show(&self.standings);
            }
            drop(batch);
            candidates += count as u64;
            if self.report.weak.len() > known {
                targets = self.open_targets(scheme);
            }
            self.progress.insert(scheme, portion.progress);
            self.save()?;
        }
        self.standings[index].settings = 0;
        Ok(Effort { scheme, candidates, hashes, words_too_long, time: start.elapsed() })
    }

    fn open_targets(&self, scheme: Scheme) -> Targets<'a> {
        let mut targets = Targets::new();
        for (index, account) in self.accounts.iter().enumerate() {
            if let State::Hashed(setting, digest) = &account.state
                && setting.scheme == scheme
                && !self.report.weak.contains_key(&index)
            {
                targets.entry(setting).or_default().entry(hasher::prefix(digest)).or_default().push(index);
            }
        }
        targets
    }

    fn save(&self) -> Result<()> {
        self.restore.iter().try_for_each(|restore| restore.save(&self.progress, &self.report))
    }
}

/// Confirms a find on the host, with the whole digest.
fn is_password(account: &Account, password: &[u8]) -> bool {
    matches!(&account.state, State::Hashed(setting, digest) if setting.digest(password) == *digest)
}
