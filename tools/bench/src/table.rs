//! Prints the results as a Markdown table, a row at a time, and their geometric means.

use crate::case::Case;
use crate::worker::{Implementation, Times};

/// The kernels whose best rates stand for the machine's limits, in bytes and in floating-point operations.
pub const LIMITS: [&str; 2] = ["copy", "multiply-add"];

/// One kernel's times on each implementation that ran it rightly.
pub struct Row<'a> {
    pub case: &'a Case,
    pub times: Vec<Option<Times>>,
}

/// Picks one of an implementation's times.
type Measure = fn(Times) -> f64;

enum Column {
    /// An implementation's time, in milliseconds.
    Time(usize, Measure),
    /// The least time among some implementations, over that of another.
    Ratio(Vec<usize>, usize, Measure),
}

pub struct Table {
    /// Each column's title and figures so far.
    columns: Vec<(String, Column, Vec<f64>)>,
    /// The implementation that stands for abreast.
    ours: usize,
    limits: [Option<f64>; 2],
    rows: usize,
}

impl Table {
    /// Prints the heading. The first implementation is the Rust API.
    pub fn start(implementations: &[Implementation]) -> Self {
        let select = |wanted: fn(&Implementation) -> bool| -> Vec<usize> {
            (0..implementations.len()).filter(|&index| wanted(&implementations[index])).collect()
        };
        let peers = select(|implementation| matches!(implementation, Implementation::Peer(..)));
        let ours = select(|implementation| matches!(implementation, Implementation::Driver(_))).pop().unwrap_or(0);

        let mut columns = vec![("build".into(), Column::Time(0, |times| times.build))];
        let measures: [(_, Measure); 2] = [("cold", |times| times.cold), ("run", |times| times.run)];
        for (title, measure) in measures {
            columns.push((title.into(), Column::Time(ours, measure)));
            columns.extend(peers.iter().map(|&peer| (implementations[peer].to_string(), Column::Time(peer, measure))));
            if !peers.is_empty() {
                columns.push((format!("{title} x"), Column::Ratio(peers.clone(), ours, measure)));
            }
        }
        if !peers.is_empty() {
            columns.push(("memory x".into(), Column::Ratio(peers, ours, |times| times.memory)));
        }
        for forced in select(|implementation| {
            matches!(
                implementation,
                Implementation::Native(Some(_)) | Implementation::Threads(_) | Implementation::Spirv
            )
        }) {
            columns.push((implementations[forced].to_string(), Column::Ratio(vec![forced], 0, |times| times.run)));
        }

        println!(
            "\nTimes are in ms. The columns `cold` and `run` are abreast's, through its {}; each peer's follows.",
            implementations[ours]
        );
        println!("`cold` is the build and the first launch; `run` is the quickest later launch.");
        println!(
            "`x` is the faster peer's time over abreast's; `width N` is the time at that gang width over abreast's."
        );
        println!(
            "`threads N` is the time on so many threads over that on all, and `SPIR-V` that from SPIR-V over source's."
        );
        println!("`memory x` is the smaller peer's peak memory while building, buffers aside, over abreast's.");
        println!("`limit` is abreast's rate over the best rate of `{}` (B) or `{}` (F).\n", LIMITS[0], LIMITS[1]);
        print_row("kernel", columns.iter().map(|(title, _)| title.clone()).chain(["limit".into()]));
        print_row(":--", (0..=columns.len()).map(|_| "--:".into()));
        let columns = columns.into_iter().map(|(title, column)| (title, column, Vec::new())).collect();
        Self { columns, ours, limits: [None; 2], rows: 0 }
    }

    pub fn add(&mut self, Row { case, times }: &Row<'_>) {
        let least = |among: &[usize], measure: Measure| {
            among.iter().filter_map(|&index| times[index]).map(measure).reduce(f64::min)
        };
        let mut cells = Vec::new();
        for (_, column, figures) in &mut self.columns {
            let figure = match column {
                Column::Time(index, measure) => times[*index].map(|times| measure(times) * 1e3),
                Column::Ratio(others, ours, measure) => {
                    least(others, *measure).zip(times[*ours]).map(|(other, ours)| other / measure(ours))
                }
            };
            figures.extend(figure);
            cells.push(figure.map_or("failed".into(), three_digits));
        }
        let mut share = String::new();
        for (kind, unit) in ["B", "F"].into_iter().enumerate() {
            let Some(work) = case.work[kind] else { continue };
            if case.name == LIMITS[kind] {
                self.limits[kind] = times.iter().flatten().map(|times| work / times.run).reduce(f64::max);
            }
            if let Some((limit, ours)) = self.limits[kind].zip(times[self.ours]) {
                share = format!("{:.0}% {unit}", 100.0 * work / ours.run / limit);
            }
        }
        print_row(&case.name, cells.into_iter().chain([share]));
        self.rows += 1;
    }

    pub fn finish(self) {
        let means = self.columns.iter().map(|(.., figures)| three_digits(geometric_mean(figures)));
        print_row("geometric mean", means.chain([String::new()]));
        let lowest = self.columns.iter().map(|(_, column, figures)| match column {
            Column::Ratio(..) => figures.iter().copied().reduce(f64::min).map_or(String::new(), three_digits),
            Column::Time(..) => String::new(),
        });
        print_row("lowest", lowest.chain([String::new()]));
        if self.columns.iter().any(|(.., figures)| figures.len() < self.rows) {
            println!("\nThe means leave out what failed.");
        }
        if let [Some(bytes), Some(flops)] = self.limits {
            println!(
                "\nLimits: {} GB/s from memory, {} GFLOP/s.",
                three_digits(bytes / 1e9),
                three_digits(flops / 1e9)
            );
        }
    }
}

pub fn geometric_mean(figures: &[f64]) -> f64 {
    (figures.iter().map(|figure| figure.ln()).sum::<f64>() / figures.len() as f64).exp()
}

pub fn three_digits(figure: f64) -> String {
    format!("{figure:.*}", (2.0 - figure.log10().floor()).clamp(0.0, 6.0) as usize)
}

pub fn print_row(name: &str, cells: impl Iterator<Item = String>) {
    println!("| {name:<18} |{}", cells.map(|cell| format!(" {cell:>8} |")).collect::<String>());
}
