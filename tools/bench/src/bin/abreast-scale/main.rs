//! Builds and runs large generated programs in both languages, at full size and at a tenth, checks their results, and
//! prints the time, the peak memory, and how the time grows.
//!
//! Each measurement is a process of its own, from reading the file to having checked the result.

#![forbid(unsafe_code)]

mod inputs;
mod task;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use abreast::{Device, Source};
use clap::{Parser, ValueEnum};
use inputs::{INPUTS, Input};
use task::Task;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const MOST_SECONDS: f64 = 20.0;
const MOST_MEBIBYTES: u64 = 4096;
/// How many times as long as its tenth an input may take.
const MOST_GROWTH: f64 = 15.0;

/// Measures abreast on large generated programs. ABREAST_DEVICE and ABREAST_THREADS apply.
#[derive(Parser)]
struct Options {
    /// Measure only the inputs with these names
    names: Vec<String>,
    /// What to do with each
    #[arg(long, value_delimiter = ',', default_value = "opencl,hlsl,spirv")]
    tasks: Vec<Task>,
    /// The work-groups, of 64 work-items, in a launch
    #[arg(long, default_value_t = 4)]
    groups: usize,
    /// Force a gang width
    #[arg(long)]
    width: Option<u32>,
    /// Build as with -O0
    #[arg(long)]
    unoptimized: bool,
    /// Take the quickest of this many runs
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Have spirv-val judge the SPIR-V, which can take it minutes
    #[arg(long)]
    validate: bool,
    /// Keep the generated files in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Do one task, and print the peak memory
    #[arg(long, hide = true, num_args = 4, value_names = ["INPUT", "SIZE", "TASK", "FILE"])]
    worker: Vec<String>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = match &options.worker[..] {
        [name, size, task, path] => work(&options, name, size, task, Path::new(path)).map(|()| true),
        _ => report(&options),
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |held| u8::from(!held).into())
}

fn named(name: &str) -> Result<&'static Input> {
    let known = || INPUTS.map(|input| input.name).join(", ");
    Ok(INPUTS.iter().find(|input| input.name == name).ok_or_else(|| format!("`{name}` is none of {}", known()))?)
}

fn work(options: &Options, name: &str, size: &str, task: &str, path: &Path) -> Result<()> {
    let (input, size, task) = (named(name)?, size.parse()?, Task::from_str(task, true)?);
    let source = Source::open(path)?.optimize(!options.unoptimized);
    if task == Task::Spirv {
        std::fs::write(path.with_extension("spv"), task::compile(input, size, source)?.to_bytes())?;
    } else {
        let device = Device::preferred()?;
        let device = options.width.map_or(Ok(device), |width| device.with_gang_width(width))?;
        task::run(input, size, source, task, device, options.groups)?;
    }
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    println!("{}", peak.ok_or("the system does not tell the peak memory")?);
    Ok(())
}

/// The seconds and the mebibytes that a task takes.
fn measure(options: &Options, input: &Input, size: u32, task: Task, folder: &Path) -> Result<(f64, u64)> {
    let path = folder.join(format!("{}-{size}.{}", input.name, if task == Task::Opencl { "cl" } else { "hlsl" }));
    std::fs::write(&path, input.source(task.language(), size))?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(std::env::args_os().skip(1)).stderr(Stdio::inherit());
    command.args(["--worker", input.name, &size.to_string(), &format!("{task:?}")]).arg(&path);
    let (mut seconds, mut kibibytes) = (f64::INFINITY, 0);
    for _ in 0..options.runs {
        let start = Instant::now();
        let output = command.output()?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
        if !output.status.success() {
            return Err(format!("at size {size} it ended with {}", output.status).into());
        }
        kibibytes = kibibytes.max(String::from_utf8(output.stdout)?.trim().parse()?);
    }
    if task == Task::Spirv && options.validate {
        task::validate(&path.with_extension("spv"))?;
    }
    Ok((seconds, u64::div_ceil(kibibytes, 1024)))
}

/// Whether every result was right and within the limits.
fn report(options: &Options) -> Result<bool> {
    options.names.iter().try_for_each(|name| named(name).map(drop))?;
    let scratch = tempfile::tempdir()?;
    let folder = options.keep.as_deref().unwrap_or(scratch.path());
    std::fs::create_dir_all(folder)?;
    println!("{:<11}{:>8}  {:<7}{:>9}{:>9}{:>7}{:>7}", "input", "size", "task", "tenth, s", "full, s", "ratio", "MiB");
    let mut all_hold = true;
    for input in
        INPUTS.iter().filter(|input| options.names.is_empty() || options.names.iter().any(|it| it == input.name))
    {
        for &task in &options.tasks {
            let at = |size: u32| measure(options, input, size, task, folder);
            let (holds, text) = match at(input.size / 10).and_then(|tenth| Ok((tenth.0, at(input.size)?))) {
                Ok((tenth, (full, memory))) => {
                    let holds = full < MOST_SECONDS && memory < MOST_MEBIBYTES && full <= MOST_GROWTH * tenth;
                    let remark = if holds { "" } else { "  over a limit" };
                    (holds, format!("{tenth:>9.3}{full:>9.3}{:>7.1}{memory:>7}{remark}", full / tenth))
                }
                Err(error) => (false, format!("  failed: {error}")),
            };
            println!("{:<11}{:>8}  {:<7}{text}", input.name, input.size, format!("{task:?}").to_lowercase());
            all_hold &= holds;
        }
    }
    Ok(all_hold)
}
