//! Shows the rate and the time left of each scheme: as bars on a terminal, and elsewhere as lines now and then.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, MultiProgress, ProgressBar, ProgressStyle};

use crate::scheme::Scheme;

/// The time between lines in a log.
const INTERVAL: Duration = Duration::from_secs(60);

/// Where one scheme stands.
#[derive(Clone, Copy)]
pub struct Standing {
    pub scheme: Scheme,
    pub candidates: u64,
    /// The hashes that each further candidate needs.
    pub settings: usize,
    /// Hashes a second.
    pub rate: f64,
}

pub struct Status {
    /// The number of candidates, once the words have been counted.
    pub total: Arc<OnceLock<u64>>,
    terminal: MultiProgress,
    bars: Vec<ProgressBar>,
    /// When the last lines were printed, and whether they had the time left.
    logged: Option<(Instant, bool)>,
}

impl Status {
    pub fn new() -> Self {
        Self { total: Arc::default(), terminal: MultiProgress::new(), bars: Vec::new(), logged: None }
    }

    pub fn show(&mut self, standings: &[Standing]) {
        let total = self.total.get().copied();
        if self.terminal.is_hidden() {
            if self.logged.is_none_or(|(time, had_total)| time.elapsed() >= INTERVAL || had_total != total.is_some()) {
                self.logged = Some((Instant::now(), total.is_some()));
                standings.iter().for_each(|standing| eprintln!("{}", standing.describe(total)));
            }
            return;
        }
        let style = ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is valid");
        self.bars
            .resize_with(standings.len(), || self.terminal.add(ProgressBar::no_length().with_style(style.clone())));
        for (bar, standing) in self.bars.iter().zip(standings) {
            total.into_iter().for_each(|total| bar.set_length(total));
            bar.set_position(standing.candidates);
            bar.set_message(standing.describe(total));
        }
    }

    /// Lets `print` write to the terminal.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.terminal.suspend(print)
    }

    pub fn clear(self) {
        self.bars.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// A rate, with decimals only where it is low.
pub fn spell_rate(rate: f64) -> String {
    format!("{rate:.*} hashes a second", if rate < 10.0 { 2 } else { 0 })
}

impl Standing {
    fn describe(&self, total: Option<u64>) -> String {
        let name = self.scheme.name();
        let left = total.map(|total| total.saturating_sub(self.candidates) as f64 * self.settings as f64);
        match left {
            _ if self.settings == 0 => format!("{name}: done"),
            Some(hashes) => {
                // A thousand years is as good as more.
                let time = Duration::from_secs_f64((hashes / self.rate).min(3.2e10));
                format!("{name}: {}, {} left", spell_rate(self.rate), HumanDuration(time))
            }
            None => format!("{name}: {}, {} candidates so far", spell_rate(self.rate), HumanCount(self.candidates)),
        }
    }
}
