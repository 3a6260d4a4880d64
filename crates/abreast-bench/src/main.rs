//! Runs each kernel in `bench/kernels` on abreast and on other OpenCL implementations, checks that the results
//! agree, and prints times and ratios.
//!
//! Each implementation lives in a process of its own, so that their libraries never meet and a crash costs one figure.

mod case;
mod compare;
mod native;
mod opencl;
mod table;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;

use case::Case;
use clap::Parser;
use table::{Row, Table};
use worker::{Implementation, Worker};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Runs the benchmark kernels on abreast and its peers. ABREAST_DEVICE and ABREAST_THREADS apply.
#[derive(Parser)]
struct Options {
    /// Run only the kernels whose names contain one of these
    filters: Vec<String>,
    /// Another implementation: a prefix that holds etc/OpenCL/vendors and lib, or a value for OCL_ICD_VENDORS
    #[arg(long = "peer", value_name = "NAME=PATH")]
    peers: Vec<String>,
    /// Measure abreast through this libabreast_opencl.so, as the peers are, and not through its Rust API
    #[arg(long, value_name = "LIBRARY")]
    driver: Option<PathBuf>,
    /// Also run at these gang widths
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "1")]
    widths: Vec<u32>,
    /// The milliseconds for which each implementation repeats each kernel
    #[arg(long, default_value_t = 100)]
    time: u64,
    /// The folder of kernels
    #[arg(long, value_name = "DIR", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/kernels"))]
    kernels: PathBuf,
    /// Serve requests on standard input, as one implementation
    #[arg(long, hide = true)]
    worker: Option<String>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = match &options.worker {
        Some(kind) => worker::serve(kind, options.time).map(|()| true),
        None => run(&options),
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
    if cases.is_empty() {
        return Err("no kernel has such a name".into());
    }
    cases.sort_by_key(|case| !table::LIMITS.contains(&case.name.as_str()));

    let mut implementations = vec![Implementation::Native(None)];
    implementations.extend(options.widths.iter().map(|&width| Implementation::Native(Some(width))));
    implementations.extend(options.driver.clone().map(Implementation::Driver));
    for peer in &options.peers {
        let (name, path) = peer.split_once('=').ok_or("a peer is NAME=PATH")?;
        implementations.push(Implementation::Peer(name.into(), path.into()));
    }
    let start = |implementation| Worker::start(implementation, options.time);
    let mut workers = implementations.iter().map(start).collect::<Result<Vec<_>>>()?;
    for (implementation, worker) in implementations.iter().zip(&workers) {
        println!("{implementation}: {}", worker.device);
    }

    let mut table = Table::start(&implementations);
    let mut agreed = true;
    for case in &cases {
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
        table.add(&row);
    }
    table.finish();
    Ok(agreed)
}
