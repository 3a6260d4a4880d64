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
    let mut expanded = Vec::new();
    for argument in arguments {
        expand(argument.into_string().map_err(not_text)?, &mut expanded, &mut Vec::new())?;
    }
    match tool.parse(&expanded)? {
        Request::Jobs(jobs) => jobs.iter().try_for_each(compile),
        Request::Help(text) => output::print(text.as_bytes()),
        Request::Version => output::print(concat!("abreast ", env!("CARGO_PKG_VERSION"), "\n").as_bytes()),
    }
}

impl From<FlagError> for Failure {
    fn from(error: FlagError) -> Self {
        match error {
            FlagError::Usage(message) => Self::Usage(message),
            FlagError::NotHlsl(message) => Self::Refused(message),
        }
    }
}

/// Appends an argument or, for `@FILE`, those in that response file. `open` lists the files that led here.
fn expand(argument: String, expanded: &mut Vec<String>, open: &mut Vec<String>) -> Result<()> {
    // `@scope/include` is a path if `@scope` is there.
    let is_path = || Path::new(&argument).iter().next().is_some_and(|first| Path::new(first).exists());
    let Some(file) = argument.strip_prefix('@').filter(|_| !is_path()) else {
        expanded.push(argument);
        return Ok(());
    };
    let context = format!("the response file `{file}`");
    if open.iter().any(|outer| outer == file) {
        return Err(Failure::Usage(format!("{context} names itself")));
    }
    let bytes =
        std::fs::read(file).map_err(|error| Failure::because(error).within(format!("cannot read {context}")))?;
    let arguments = Tool::split_response_file(&bytes).map_err(|error| Failure::from(error).within(context))?;
    open.push(file.into());
    arguments.into_iter().try_for_each(|argument| expand(argument, expanded, open))?;
    open.pop();
    Ok(())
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
