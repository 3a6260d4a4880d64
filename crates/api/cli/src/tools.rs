//! `abreast dxc`, `abreast glslc` and `abreast glslang`, which a link with the tool's name also starts.

use std::ffi::OsString;
use std::path::Path;

use abreast::shader::{FlagError, Job, Request, Tool};

use crate::command::read_source;
use crate::failure::{Failure, Result};
use crate::output;

/// Runs the tool that the command line names, if it names one.
pub fn run_if_named() -> Option<Result<()>> {
    let mut arguments = std::env::args_os();
    let linked = Path::new(&arguments.next()?).file_stem().and_then(|name| Tool::named(name.to_str()?));
    let tool = linked.or_else(|| Tool::named(arguments.next()?.to_str()?))?;
    Some(run(tool, arguments))
}

fn run(tool: Tool, arguments: impl Iterator<Item = OsString>) -> Result<()> {
    let not_text = |argument: OsString| Failure::Usage(format!("the argument `{}` is not UTF-8", argument.display()));
    let arguments: Vec<String> =
        arguments.map(|argument| argument.into_string().map_err(not_text)).collect::<Result<_>>()?;
    match tool.parse(&arguments) {
        Ok(Request::Jobs(jobs)) => jobs.iter().try_for_each(compile),
        Ok(Request::Help(text)) => output::print(text.as_bytes()),
        Ok(Request::Version) => output::print(concat!("abreast ", env!("CARGO_PKG_VERSION"), "\n").as_bytes()),
        Err(FlagError::Usage(message)) => Err(Failure::Usage(message)),
        Err(FlagError::NotHlsl(message)) => Err(Failure::Refused(message)),
    }
}

fn compile(job: &Job) -> Result<()> {
    if job.announces {
        output::print(format!("{}\n", job.input).as_bytes())?;
    }
    let made = read_source(Path::new(&job.input))?.run_job(job)?;
    eprint!("{}", made.warnings);
    let files: Vec<_> =
        job.outputs.iter().zip(&made.files).map(|(output, bytes)| (Path::new(&output.0), &bytes[..])).collect();
    output::write_files(&files)
}
