//! Compares the devices on a range of generated kernels, and reduces each kernel on which they differ.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use abreast::Device;
use abreast_generate::{Case, Configuration, Coverage, GANG_WIDTHS, compare, generate};
use clap::Parser;

/// In a run of this many kernels, every optimisation should fire.
const COVERING_COUNT: u64 = 1000;

/// Runs generated kernels on each device, and compares their results with the interpreter's at -O0.
#[derive(Parser)]
struct Options {
    /// The first seed.
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// The number of kernels.
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// A device to compare [default: the interpreter and each instruction set of this CPU].
    #[arg(long = "device", value_parser = |name: &str| Device::named(name).map_err(|error| error.to_string()))]
    devices: Vec<Device>,
    /// The gang widths to force on a CPU, besides its own choice.
    #[arg(long, value_delimiter = ',', default_values_t = GANG_WIDTHS)]
    gang_widths: Vec<u32>,
    /// Run each kernel in every configuration, not in a sample of them.
    #[arg(long)]
    all_configurations: bool,
    /// The kernels to work on at once [default: one for each core].
    #[arg(long)]
    threads: Option<std::num::NonZero<usize>>,
    /// Stop after this many differences.
    #[arg(long, default_value_t = 5)]
    most_differences: u64,
    /// Report a kernel as it was generated.
    #[arg(long)]
    no_reduce: bool,
    /// Save each kernel and print its command before running it, to find one that crashes or hangs.
    #[arg(long)]
    trace: bool,
    /// The folder that kernels are saved in.
    #[arg(long, default_value = "target/generated")]
    folder: PathBuf,
}

fn configurations(case: &Case, options: &Options) -> Vec<Configuration> {
    if options.all_configurations {
        options.devices.iter().flat_map(|&device| Configuration::all(device, &options.gang_widths)).collect()
    } else {
        Configuration::sample(case, &options.devices, &options.gang_widths)
    }
}

/// Says whether the configurations agree on one kernel, and reports it if they do not.
fn check(seed: u64, options: &Options, coverage: &Coverage) -> bool {
    let (case, folder) = (generate(seed), options.folder.join(seed.to_string()));
    let save = |case: &Case| {
        case.save(&folder).unwrap_or_else(|error| vec![format!("cannot save to {}: {error}", folder.display())])
    };
    if options.trace {
        eprintln!("seed {seed}: {}", save(&case)[0]);
    }
    let Err(difference) = compare(&case, &configurations(&case, options), coverage) else { return true };
    let (case, difference) = if options.no_reduce { (case, difference) } else { difference.reduce(case) };
    let configuration = difference.configuration;
    let source = if options.no_reduce { String::new() } else { case.source() };
    let commands: String = save(&case).iter().map(|command| format!("{command} {configuration}\n")).collect();
    println!("seed {seed}, {configuration}: {}\n{source}{commands}", difference.message);
    false
}

fn main() -> ExitCode {
    let mut options = Options::parse();
    if options.devices.is_empty() {
        options.devices = Device::all().into_iter().filter(|device| !device.is_gpu()).collect();
        options.devices.sort_by_key(|device| device.id() != "interp");
    }
    if !options.trace {
        // A panic is reported once, as a difference, and not at each step of its reduction.
        std::panic::set_hook(Box::new(|_| {}));
    }

    let [next, done, differences] = [0, 0, 0].map(AtomicU64::new);
    let coverage = Coverage::default();
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        for index in
            indices.take_while(|&index| index < options.count && differences.load(Relaxed) < options.most_differences)
        {
            differences.fetch_add(u64::from(!check(options.first.wrapping_add(index), &options, &coverage)), Relaxed);
            done.fetch_add(1, Relaxed);
        }
    };
    let threads = options.threads.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));

    let ids: Vec<_> = options.devices.iter().map(Device::id).collect();
    let (done, differences) = (done.into_inner(), differences.into_inner());
    println!("{coverage}{done} kernels on {}: {differences} differ", ids.join(", "));
    let has_cpu = ids.iter().any(|id| id.starts_with("cpu"));
    let missing = if has_cpu && done >= COVERING_COUNT { coverage.missing() } else { Vec::new() };
    if !missing.is_empty() {
        println!("never happened: {}", missing.join(", "));
    }
    ExitCode::from(u8::from(differences > 0 || !missing.is_empty()))
}
