//! The `abreast` command: runs a kernel, builds a file, or lists devices.

#![deny(unsafe_code)]

mod arguments;
mod build;
mod command;
mod data;
mod devices;
mod failure;
mod inspect;
mod output;
mod run;
mod tools;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use command::Command;

fn main() -> ExitCode {
    let outcome = tools::run_if_named().unwrap_or_else(|| match Command::parse() {
        Command::Run(options) => run::run(&options),
        Command::Build(options) => build::build(&options),
        Command::Devices => devices::list(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "abreast", &mut script);
            output::print(&script)
        }
        Command::Dxc | Command::Glslc | Command::Glslang => Ok(()),
    });
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}
