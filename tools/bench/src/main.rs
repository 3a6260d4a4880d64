//! Runs each kernel in `bench/kernels` on abreast and on other OpenCL implementations, checks that the results
//! agree, and prints times and ratios.
//!
//! Each implementation lives in a process of its own, so that their libraries never meet and a crash costs one figure.

mod case;
mod checked;
mod compare;
mod native;
mod opencl;
mod programs;
mod table;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;

use case::Case;
use clap::Parser;
use table::{Row, Table};
use worker::{Implementation, Worker};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How many turns each implementation gets on a kernel, so that a busy moment on the machine does not decide a ratio.
const ROUNDS: u64 = 4;

/// Runs the benchmark kernels on abreast and its peers. ABREAST_DEVICE and ABREAST_THREADS apply.
#[derive(Parser)]
struct Options {
    /// Run only the kernels and programs whose names contain one of these
    filters: Vec<String>,
    /// Another implementation: a prefix that holds etc/OpenCL/vendors and lib, or a value for OCL_ICD_VENDORS
    #[arg(long = "peer", value_name = "NAME=PATH")]
    peers: Vec<String>,
    /// Measure abreast through this libabreast_opencl.so, as the peers are, and not through its Rust API
    #[arg(long, value_name = "LIBRARY")]
    driver: Option<PathBuf>,
    /// Instead, time checked mode beside this liboclgrind-rt-icd.so
    #[arg(long, value_name = "LIBRARY")]
    oclgrind: Option<PathBuf>,
    /// On a CPU, also run at these gang widths
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "1")]
    widths: Vec<u32>,
    /// Also run on 1, 2, 4 and so on of this machine's threads
    #[arg(long)]
    scaling: bool,
    /// Also run what clang makes of each kernel as SPIR-V, by scripts/to-spirv
    #[arg(long)]
    spirv: bool,
    /// The milliseconds for which each implementation repeats each kernel
    #[arg(long, default_value_t = 200)]
    time: u64,
    /// The folder of kernels
    #[arg(long, value_name = "DIR", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/kernels"))]
    kernels: PathBuf,
    /// Also run launch patterns, clpeak, CLBlast's GEMM and hashcat on the driver and the peers, which takes many minutes
    #[arg(long, requires = "driver")]
    programs: bool,
    /// The hashcat to run
    #[arg(long, value_name = "PROGRAM", default_value = "hashcat")]
    hashcat: PathBuf,
    /// Time CLBlast's GEMM at this size, as one implementation
    #[arg(long, hide = true)]
    gemm: Option<usize>,
    /// Time the launch pattern of this number, as one implementation
    #[arg(long, hide = true)]
    pattern: Option<usize>,
    /// Serve requests on standard input, as one implementation
    #[arg(long, hide = true)]
    worker: Option<String>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = match (&options.worker, options.gemm, options.pattern) {
        (Some(kind), ..) => worker::serve(kind, options.time).map(|()| true),
        (_, Some(size), _) => opencl::gemm(size).map(|[cold, run]| println!("{cold} {run}")).map(|()| true),
        (.., Some(number)) => opencl::patterns::PATTERNS[number].1().map(|time| println!("{time}")).map(|()| true),
        _ => run(&options),
    };
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |agreed| u8::from(!agreed).into())
}

/// Whether abreast ran every kernel, and every result agreed.
fn run(options: &Options) -> Result<bool> {
    let mut paths = std::fs::read_dir(&options.kernels)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cl"));
    paths.sort();
    let mut cases = paths.iter().map(|path| Case::read(path)).collect::<Result<Vec<_>>>()?;
    cases.retain(|case| options.filters.is_empty() || options.filters.iter().any(|part| case.name.contains(part)));
    if cases.is_empty() && !options.programs {
        return Err("no kernel has such a name".into());
    }
    if let Some(oclgrind) = &options.oclgrind {
        return checked::run(&cases, oclgrind, options.time);
    }
    cases.sort_by_key(|case| !table::LIMITS.contains(&case.name.as_str()));

    let mut implementations = vec![Implementation::Native(None)];
    if !abreast::Device::preferred()?.is_gpu() {
        implementations.extend(options.widths.iter().map(|&width| Implementation::Native(Some(width))));
    }
    implementations.extend(options.spirv.then_some(Implementation::Spirv));
    if options.scaling {
        let all = abreast::Device::named("cpu")?.compute_units();
        let fewer = (0..).map(|power| 1 << power).take_while(|&threads| threads < all);
        implementations.extend(fewer.map(Implementation::Threads));
    }
    implementations.extend(options.driver.clone().map(Implementation::Driver));
    for peer in &options.peers {
        let (name, path) = peer.split_once('=').ok_or("a peer is NAME=PATH")?;
        implementations.push(Implementation::Peer(name.into(), path.into()));
    }
    let agreed = cases.is_empty() || run_kernels(&cases, &implementations, options.time)?;
    let drivers: Vec<&Implementation> = implementations
        .iter()
        .filter(|it| matches!(it, Implementation::Driver(_) | Implementation::Peer(..)))
        .collect();
    Ok((!options.programs || programs::run(&drivers, &options.filters, &options.hashcat)?) && agreed)
}

fn run_kernels(cases: &[Case], implementations: &[Implementation], milliseconds: u64) -> Result<bool> {
    let start = |implementation| Worker::start(implementation, milliseconds.div_ceil(ROUNDS));
    let mut workers = implementations.iter().map(start).collect::<Result<Vec<_>>>()?;
    for (implementation, worker) in implementations.iter().zip(&workers) {
        println!("{implementation}: {}", worker.device);
    }

    let mut table = Table::start(implementations);
    let mut agreed = true;
    for case in cases {
        let mut row = Row { case, times: vec![None; workers.len()] };
        let mut reference = None;
        // The last implementation, a peer if there is one, gives the results that the others must match.
        for (index, implementation) in implementations.iter().enumerate().rev() {
            let problem = match (workers[index].measure(case), &reference) {
                (Err(error), _) => Some(format!("failed: {error}")),
                (Ok((times, outputs)), None) => {
                    (row.times[index], reference) = (Some(times), Some((implementation, outputs)));
                    None
                }
                (Ok((times, outputs)), Some((other, expected))) => {
                    let difference = compare::difference(case, &outputs, expected);
                    row.times[index] = difference.is_none().then_some(times);
                    difference.map(|difference| format!("differs from {other}: {difference}"))
                }
            };
            if let Some(problem) = problem {
                eprintln!("{}: {implementation} {problem}", case.name);
                agreed = false;
            }
        }
        for _ in 1..ROUNDS {
            for (worker, times) in workers.iter_mut().zip(&mut row.times).rev() {
                if let Some(times) = times {
                    times.run = times.run.min(worker.repeat()?);
                }
            }
        }
        table.add(&row);
    }
    table.finish();
    Ok(agreed)
}
