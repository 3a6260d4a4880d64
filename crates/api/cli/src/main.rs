//! The `abreast` command: runs a kernel, builds a file, or lists devices.

#![deny(unsafe_code)]
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

mod arguments;
mod build;
mod command;
mod data;
mod devices;
mod driver;
mod failure;
mod inspect;
mod output;
mod run;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod start;
mod tools;

use clap::{CommandFactory, Parser};
use command::Command;

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() -> std::process::ExitCode {
    command_status().into()
}

/// Does what the command line asks, and gives the exit status.
fn command_status() -> u8 {
    let outcome = tools::run_if_named().unwrap_or_else(|| match Command::parse() {
        Command::Run(options) => run::run(&options),
        Command::Build(options) => build::build(&options),
        Command::Devices => devices::list(),
        Command::Exec(options) => driver::exec(&options),
        Command::Register(options) => driver::register(&options, true),
        Command::Unregister(options) => driver::register(&options, false),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "abreast", &mut script);
            output::print(&script)
        }
        Command::Dxc | Command::Glslc | Command::Glslang => Ok(()),
    });
    outcome.map_or_else(|failure| failure.report(), |()| 0)
}
