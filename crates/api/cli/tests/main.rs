//! The `abreast` command, run as users run it.

mod command;
mod data;
mod driver;
mod inspecting;
mod kernels;
mod ptx;
mod sampling;
mod timing;
mod tools;
mod usage;

use libtest_mimic::{Arguments, Trial};

fn main() -> std::process::ExitCode {
    let arguments = Arguments::from_args();
    let functions = [
        ("data", data::TESTS),
        ("driver", driver::TESTS),
        ("inspecting", inspecting::TESTS),
        ("ptx", ptx::TESTS),
        ("sampling", sampling::TESTS),
        ("timing", timing::TESTS),
        ("tools", tools::TESTS),
        ("usage", usage::TESTS),
    ]
    .into_iter()
    .flat_map(|(module, tests)| {
        tests.iter().map(move |&(name, test)| {
            Trial::test(format!("{module}::{name}"), move || {
                test();
                Ok(())
            })
        })
    });
    let (kernels, notice) = kernels::trials();
    let conclusion = libtest_mimic::run(&arguments, functions.chain(kernels).collect());
    if !arguments.list {
        print!("{notice}");
    }
    conclusion.exit_code()
}
