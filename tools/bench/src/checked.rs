//! Times checked mode beside Oclgrind, which looks for the same kinds of bug.
//!
//! Each kernel first runs at its full size, with and without checks, so a false report fails the run. Oclgrind would
//! take hours over those launches, so the two are compared on the first rows or groups of each.

use std::path::Path;

use crate::case::{Argument, Case};
use crate::table::{geometric_mean, print_row, three_digits};
use crate::worker::{Implementation, Worker};
use crate::{Result, compare};

/// How many times fewer work-items the compared launches have.
const DIVISOR: usize = 256;
/// Oclgrind needs many bytes of state for each byte of a buffer.
const MOST_BYTES: usize = 20 << 20;

/// Why a kernel is not given to Oclgrind.
fn obstacle(case: &Case) -> Option<&'static str> {
    let size = |argument: &Argument| match argument {
        Argument::Buffer(array) | Argument::Image(array, _) => array.size(),
        _ => 0,
    };
    let obstacles = [
        (case.launches > 1, "it times launches, not code"),
        (case.text.contains("get_global_size"), "its work depends on the launch's size"),
        (case.arguments.iter().map(size).sum::<usize>() > MOST_BYTES, "its buffers are too large for Oclgrind"),
    ];
    obstacles.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}

/// Writes a case into a folder, with fewer groups: along its last dimension and, if that is short, along the others.
fn shortened(case: &Case, folder: &Path) -> Result<Case> {
    let (mut global, mut divisor) = (case.global.clone(), DIVISOR);
    for (axis, length) in global.iter_mut().enumerate().rev() {
        let group = case.local.as_ref().map_or(1, |local| local[axis]);
        let short = (*length / divisor).next_multiple_of(group).max(group);
        (divisor, *length) = ((divisor * short / *length).max(1), short);
    }
    let sizes: Vec<_> = global.iter().map(usize::to_string).collect();
    let rewrite = |line: &str| match line.starts_with("// global: ") {
        true => format!("// global: {}\n", sizes.join(",")),
        false => format!("{line}\n"),
    };
    let path = folder.join(format!("{}.cl", case.name));
    std::fs::write(&path, case.text.lines().map(rewrite).collect::<String>())?;
    Case::read(&path)
}

/// Whether abreast ran every kernel, and reported none.
pub fn run(cases: &[Case], oclgrind: &Path, milliseconds: u64) -> Result<bool> {
    let implementations =
        [Implementation::Native(None), Implementation::Checked, Implementation::Oclgrind(oclgrind.into())];
    let [plain, checked, peer] = implementations.each_ref().map(|each| Worker::start(each, milliseconds));
    let (mut plain, mut checked, mut peer, folder) = (plain?, checked?, peer?, tempfile::tempdir()?);
    println!("abreast: {}\nOclgrind: {}\n", checked.device, peer.device);
    println!(
        "`cost` is the checked time over the unchecked, at full size. The rest is for about 1/{DIVISOR} of the launch:"
    );
    println!("the quickest launch in ms, and Oclgrind's time over abreast's.\n");
    print_row("kernel", ["cost", "checked", "Oclgrind", "ratio"].map(String::from).into_iter());
    print_row(":--", ["--:"; 4].map(String::from).into_iter());

    let mut omissions = Vec::new();
    let mut measure = |case: &Case| -> Result<Vec<f64>> {
        let cost = checked.measure(case)?.0.run / plain.measure(case)?.0.run;
        let reason = match obstacle(case) {
            Some(reason) => reason.into(),
            None => {
                let short = shortened(case, folder.path())?;
                let (ours, outputs) = checked.measure(&short)?;
                match peer
                    .measure(&short)
                    .map(|(times, theirs)| (times, compare::difference(&short, &outputs, &theirs)))
                {
                    Ok((theirs, None)) => {
                        return Ok(vec![cost, ours.run * 1e3, theirs.run * 1e3, theirs.run / ours.run]);
                    }
                    Ok((_, Some(difference))) => format!("Oclgrind's result differs, in {difference}"),
                    Err(error) => format!("on Oclgrind, {error}"),
                }
            }
        };
        omissions.push(format!("`{}` is not compared: {reason}.", case.name));
        Ok(vec![cost])
    };
    let mut rows = Vec::new();
    for case in cases {
        match measure(case) {
            Ok(figures) => {
                print_row(&case.name, (0..4).map(|at| figures.get(at).copied().map_or(String::new(), three_digits)));
                rows.push(figures);
            }
            Err(error) => eprintln!("{}: {error}", case.name),
        }
    }
    let column = |at: usize| rows.iter().filter_map(move |row| row.get(at).copied());
    let mean = |at| geometric_mean(&column(at).collect::<Vec<f64>>());
    print_row("geometric mean", (0..4).map(mean).map(three_digits));
    print_row("lowest", (0..4).map(|at| column(at).fold(f64::NAN, f64::min)).map(three_digits));
    println!("\n{}", omissions.join("\n"));
    Ok(rows.len() == cases.len())
}
