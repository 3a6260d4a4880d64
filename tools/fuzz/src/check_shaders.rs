//! `abreast-shaders`: checks that generated and mutated shaders are each refused or valid.

use std::process::ExitCode;

use abreast_fuzz::{Shaders, Verdict, judge};
use clap::Parser;

/// Compiles seeded shaders of all stages, and prints each seed that gives invalid SPIR-V or a panic.
#[derive(Parser)]
struct Arguments {
    /// The first seed.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many shaders to try.
    #[arg(long, default_value_t = 10_000)]
    count: u64,
    /// Prints the first seed's shader, with its command line, instead.
    #[arg(long)]
    print: bool,
    /// Also prints why each shader was refused.
    #[arg(long)]
    refusals: bool,
}

fn main() -> ExitCode {
    let (arguments, shaders) = (Arguments::parse(), Shaders::default());
    if arguments.print {
        println!("{}", shaders.text(arguments.seed));
        return ExitCode::SUCCESS;
    }
    let (mut valid, mut refused, mut faulty) = (0, 0, 0);
    for seed in (arguments.seed..).take(arguments.count as usize) {
        match judge(&shaders.text(seed)) {
            Verdict::Valid => valid += 1,
            Verdict::Refused(message) => {
                refused += 1;
                let error = message.lines().find(|line| line.starts_with("error")).filter(|_| arguments.refusals);
                error.inspect(|error| println!("seed {seed} is refused: {error}"));
            }
            Verdict::Faulty(message) => {
                faulty += 1;
                println!("seed {seed} is faulty: {}", message.lines().next().unwrap_or_default());
            }
        }
    }
    println!("{valid} valid, {refused} refused, {faulty} faulty");
    if faulty == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
