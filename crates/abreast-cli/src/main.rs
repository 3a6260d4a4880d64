//! The `abreast` command: runs a kernel, builds a file, or lists devices.

#![forbid(unsafe_code)]

mod arguments;
mod build;
mod command;
mod data;
mod failure;
mod output;
mod run;
mod tools;

use std::process::ExitCode;

use abreast::Device;
use clap::{CommandFactory, Parser};
use command::Command;
use failure::Result;

fn main() -> ExitCode {
    let outcome = tools::run_if_named().unwrap_or_else(|| match Command::parse() {
        Command::Run(options) => run::run(&options),
        Command::Build(options) => build::build(&options),
        Command::Devices => list_devices(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "abreast", &mut script);
            output::print(&script)
        }
        Command::Dxc | Command::Glslc | Command::Glslang => Ok(()),
    });
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}

fn list_devices() -> Result<()> {
    let describe = |device: &Device| {
        let (id, name, count, lanes) = (device.id(), device.name(), device.compute_units(), device.lanes());
        let units = if device.is_gpu() { "compute units" } else { "threads" };
        let memory = device.memory() as f64 / f64::from(1 << 30);
        format!("{id:<11} {name} ({units}: {count}, lanes: {lanes}, memory: {memory:.1} GiB)\n")
    };
    output::print(Device::all().iter().map(describe).collect::<String>().as_bytes())
}
