//! Runs whole programs on each OpenCL implementation in turn: patterns of launches, clpeak, CLBlast's GEMM and hashcat.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;

use crate::Result;
use crate::opencl::patterns::PATTERNS;
use crate::table::{geometric_mean, print_row, three_digits};
use crate::worker::Implementation;

/// The sizes of the square matrices that CLBlast multiplies. It uses other kernels for large ones.
const GEMM_SIZES: [usize; 2] = [256, 1024];

/// hashcat's modes, and whether each uses its optimised kernel.
const MODES: [(u32, bool); 7] =
    [(1800, true), (1800, false), (0, true), (1000, true), (1400, true), (22000, true), (3200, true)];
const RULES: &str = "best64.rule";

/// A measurement: its name with its unit, its value, and whether more is better.
type Figure = (String, f64, bool);

/// One implementation, with a folder of its own for the programs' caches.
struct Host<'a> {
    implementation: &'a Implementation,
    folder: TempDir,
}

/// Runs one program, or one mode of it.
type Job = Box<dyn Fn(&Host<'_>) -> Result<Vec<Figure>>>;

/// Prints a table of the jobs whose names contain a filter. The first implementation is abreast's driver. Returns
/// whether every job ran.
pub fn run(implementations: &[&Implementation], filters: &[String], hashcat: &Path) -> Result<bool> {
    let mut jobs: Vec<(String, Job)> = Vec::new();
    for (number, (name, _)) in PATTERNS.into_iter().enumerate() {
        jobs.push((name.into(), Box::new(move |host| pattern(host, number))));
    }
    jobs.push(("clpeak".into(), Box::new(clpeak)));
    for size in GEMM_SIZES {
        jobs.push((format!("gemm-{size}"), Box::new(move |host| gemm(host, size))));
    }
    for (mode, optimized) in MODES {
        let (name, folder) = (format!("hashcat-{mode}-{}", if optimized { "O" } else { "pure" }), hashcat.to_owned());
        jobs.push((name, Box::new(move |host| hashcat_mode(host, &folder, mode, optimized))));
    }
    let folder = hashcat.to_owned();
    jobs.push(("hashcat-rules".into(), Box::new(move |host| hashcat_rules(host, &folder))));
    jobs.retain(|(name, _)| filters.is_empty() || filters.iter().any(|part| name.contains(part)));

    println!("\n`x` is how many times better abreast is than the better peer.\n");
    print_row("program", implementations.iter().map(ToString::to_string).chain(["x".into()]));
    print_row(":--", (0..=implementations.len()).map(|_| "--:".into()));
    let mut all_ran = true;
    for (name, job) in &jobs {
        let mut columns = Vec::new();
        for &implementation in implementations {
            let figures = job(&Host { implementation, folder: TempDir::new()? });
            all_ran &= figures.is_ok();
            columns
                .push(figures.inspect_err(|error| eprintln!("{name}: {implementation}: {error}")).unwrap_or_default());
        }
        for (title, ours, is_rate) in &columns[0] {
            let values = columns.iter().map(|figures| figures.iter().find(|it| it.0 == *title).map(|it| it.1));
            let ratios = values.clone().skip(1).flatten().map(|peer| if *is_rate { ours / peer } else { peer / ours });
            let cells = values.chain([ratios.reduce(f64::min)]);
            print_row(&format!("{name}, {title}"), cells.map(|cell| cell.map_or("failed".into(), three_digits)));
        }
    }
    Ok(all_ran)
}

impl Host<'_> {
    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Result<Command> {
        let mut command = Command::new(program);
        self.implementation.select(&mut command, self.folder.path())?;
        command.envs(["HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"].map(|name| (name, self.folder.path())));
        command.stdin(Stdio::null());
        Ok(command)
    }

    /// hashcat, with the folder that holds its kernel cache if it is not installed. GNU time notes its peak memory.
    fn hashcat(&self, program: &Path) -> Result<Command> {
        let mut command = self.command("time")?;
        command.args(["--quiet", "--format=%M", "--output=memory"]).arg(program);
        command.args(["--machine-readable", "--hwmon-disable", "--backend-ignore-cuda", "--opencl-device-types=1"]);
        Ok(command)
    }
}

/// What a program prints. `status` is how it should exit.
fn output(command: &mut Command, status: i32) -> Result<String> {
    let output = command.output().map_err(|error| format!("{}: {error}", command.get_program().display()))?;
    if output.status.code() != Some(status) {
        return Err(format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim()).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// The best of a few runs, each in a process of its own and so with its recompiling.
fn pattern(host: &Host<'_>, number: usize) -> Result<Vec<Figure>> {
    let mut best = f64::INFINITY;
    for _ in 0..crate::ROUNDS {
        let answer = output(host.command(std::env::current_exe()?)?.args(["--pattern", &number.to_string()]), 0)?;
        best = best.min(answer.trim().parse()?);
    }
    Ok(vec![("µs a step".into(), best * 1e6, false)])
}

/// The geometric mean of each of clpeak's tests, over its vector widths.
fn clpeak(host: &Host<'_>) -> Result<Vec<Figure>> {
    let tests = [
        ("--global-bandwidth", "Global memory bandwidth", "memory (GB/s)"),
        ("--compute-sp", "Single-precision compute", "float (GFLOP/s)"),
        ("--compute-dp", "Double-precision compute", "double (GFLOP/s)"),
        ("--compute-integer", "Integer compute", "int (GOP/s)"),
    ];
    let text = output(host.command("clpeak")?.args(tests.map(|test| test.0)), 0)?;
    let figure = |(_, heading, title): (&str, &str, &str)| -> Result<Figure> {
        let lines = text.split_once(heading).ok_or("it left out a test")?.1.lines().skip(1);
        let rates: Vec<f64> = lines.map_while(|line| line.split_once(':')?.1.trim().parse().ok()).collect();
        Ok((title.into(), geometric_mean(&rates), true))
    };
    tests.into_iter().map(figure).collect()
}

fn gemm(host: &Host<'_>, size: usize) -> Result<Vec<Figure>> {
    let answer = output(host.command(std::env::current_exe()?)?.args(["--gemm", &size.to_string()]), 0)?;
    let (cold, run) = answer.trim().split_once(' ').ok_or("it gave no times")?;
    let rate = 2.0 * (size as f64).powi(3) / run.parse::<f64>()? / 1e9;
    Ok(vec![("first result (s)".into(), cold.parse()?, false), ("GFLOP/s".into(), rate, true)])
}

fn hashcat_mode(host: &Host<'_>, program: &Path, mode: u32, optimized: bool) -> Result<Vec<Figure>> {
    let flags = [format!("-m{mode}"), if optimized { "-O" } else { "-w3" }.into()];
    let mut figures = Vec::new();
    if mode == 1800 {
        let example = output(host.hashcat(program)?.args(["--example-hashes", &flags[0]]), 0)?;
        let hash = example.split('"').find(|text| text.starts_with("$6$")).ok_or("it has no example hash")?;
        std::fs::write(host.folder.path().join("words"), "hashcat\n")?;
        let start = Instant::now();
        output(host.hashcat(program)?.args(&flags).args(["--potfile-disable", hash, "words"]), 0)?;
        figures.push(("first result (s)".into(), start.elapsed().as_secs_f64(), false));
        let kibibytes: f64 = std::fs::read_to_string(host.folder.path().join("memory"))?.trim().parse()?;
        figures.push(("peak memory (MiB)".into(), kibibytes / 1024.0, false));
    }
    // Its benchmark is short, so the best of several counts.
    let mut best = 0f64;
    for _ in 0..3 {
        let text = output(host.hashcat(program)?.arg("--benchmark").args(&flags), 0)?;
        let line = text.lines().find(|line| line.starts_with("1:")).ok_or("it gave no rate")?;
        best = best.max(line.rsplit(':').next().unwrap_or_default().parse()?);
    }
    figures.push(if best < 1e6 { ("H/s".into(), best, true) } else { ("MH/s".into(), best / 1e6, true) });
    Ok(figures)
}

/// MD5 on a million words with rules, for a hash that none of them has.
fn hashcat_rules(host: &Host<'_>, program: &Path) -> Result<Vec<Figure>> {
    const EXHAUSTED: i32 = 1;
    let mut random = fastrand::Rng::with_seed(0);
    let mut word = |_| (0..random.usize(5..=10)).map(|_| random.lowercase()).chain(['\n']).collect::<String>();
    std::fs::write(host.folder.path().join("words"), (0..1_000_000).map(&mut word).collect::<String>())?;
    let folders = [program.parent().unwrap_or(program), Path::new("/usr/share/hashcat")];
    let rules = folders.iter().map(|folder| folder.join("rules").join(RULES)).find(|rules| rules.is_file());
    let mut command = host.hashcat(program)?;
    command.args(["-m0", "-O", "-w3", "--status", "--potfile-disable", "0123456789abcdef0123456789abcdef", "words"]);
    let text = output(command.arg("-r").arg(rules.ok_or(format!("{RULES} was not found"))?), EXHAUSTED)?;
    // Its last status line has the hashes in a number of milliseconds.
    let speed = text.rsplit_once("SPEED").ok_or("it gave no rate")?.1;
    let numbers: Vec<f64> = speed.split_whitespace().map_while(|number| number.parse().ok()).collect();
    let [hashes, milliseconds, ..] = numbers[..] else { return Err("it gave no rate".into()) };
    Ok(vec![(format!("MD5 with {RULES} (MH/s)"), hashes / milliseconds / 1e3, true)])
}
