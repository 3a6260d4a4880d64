//! The command that prints the tables of `docs/reference/math.md`.

use std::io::{Write, stdout};
use std::process::ExitCode;

use abreast::Device;
use abreast_accuracy::{FUNCTIONS, Function, Mpfr, Real, Result, Worst, measure, samples, sweep};
use clap::{Parser, Subcommand};

/// Measures abreast's math library. Fails if a function's error is above its promised bound.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The device to measure
    #[arg(long, global = true, default_value = "cpu")]
    device: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the worst error, against MPFR, over special and random arguments
    Sample {
        /// The functions; all if none is named
        #[arg(value_parser = function)]
        functions: Vec<&'static Function>,
        /// The number of random arguments for each function and type
        #[arg(long, default_value_t = 100_000)]
        count: usize,
    },
    /// Find the worst error over all 2^32 floats
    Sweep {
        /// The functions
        #[arg(value_parser = function, required = true)]
        functions: Vec<&'static Function>,
    },
    /// Compare throughput with SLEEF's 1-ULP functions, on one thread
    #[cfg(target_arch = "x86_64")]
    Speed,
}

fn function(name: &str) -> std::result::Result<&'static Function, String> {
    let names = || FUNCTIONS.iter().map(|function| function.name).collect::<Vec<_>>().join(", ");
    Function::named(name).ok_or_else(|| format!("the functions are {}", names()))
}

fn main() -> ExitCode {
    run(Arguments::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(arguments: Arguments) -> Result<()> {
    let mut report = Report::default();
    match arguments.command {
        Command::Sample { functions, count } => {
            let (device, mpfr) = (Device::named(&arguments.device)?, Mpfr::load()?);
            for function in if functions.is_empty() { FUNCTIONS.iter().collect() } else { functions } {
                report.add::<f32>(function, measure::<f32>(function, device, &mpfr, &samples(function, count))?)?;
                if !function.is_native() {
                    report.add::<f64>(function, measure::<f64>(function, device, &mpfr, &samples(function, count))?)?;
                }
            }
        }
        Command::Sweep { functions } => {
            let (device, mpfr) = (Device::named(&arguments.device)?, Mpfr::load()?);
            for function in functions {
                report.add::<f32>(function, sweep(function, device, &mpfr)?)?;
            }
        }
        #[cfg(target_arch = "x86_64")]
        Command::Speed => {
            // SAFETY: no other thread has started.
            unsafe { std::env::set_var("ABREAST_THREADS", "1") };
            let device = Device::named(&arguments.device)?;
            writeln!(stdout(), "{} ({}), nanoseconds for each element", device.name(), device.id())?;
            writeln!(stdout(), "function  type    abreast   SLEEF   ratio  native")?;
            print_speeds::<f32>(device)?;
            print_speeds::<f64>(device)?;
        }
    }
    if report.failures.is_empty() {
        Ok(())
    } else {
        Err(format!("above its bound: {}", report.failures.join(", ")).into())
    }
}

#[derive(Default)]
struct Report {
    failures: Vec<String>,
}

impl Report {
    fn add<T: Real>(&mut self, function: &Function, Worst { error, arguments: [x, y], result }: Worst) -> Result<()> {
        let arguments = if function.takes_two() { format!("{x:e}, {y:e}") } else { format!("{x:e}") };
        writeln!(stdout(), "{:<13} {:<6} {error:7.3} ULP at ({arguments}) = {result:e}", function.name, T::NAME)?;
        if error > function.bound {
            self.failures.push(format!("{} {}", T::NAME, function.name));
        }
        Ok(())
    }
}

#[cfg(target_arch = "x86_64")]
fn print_speeds<T: Real>(device: Device) -> Result<()> {
    use abreast_accuracy::speed::{TIMED, Times, compare};

    for &(name, low, high) in TIMED {
        let Times { abreast, native, sleef } = compare::<T>(function(name)?, device, low, high)?;
        let native = native.map_or(String::new(), |native| format!("{native:8.3}"));
        writeln!(stdout(), "{name:<9} {:<6} {abreast:8.3}{sleef:8.3}{:8.2}{native}", T::NAME, sleef / abreast)?;
    }
    Ok(())
}
