//! The functions that compile.

use std::ffi::{c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

use abreast_compile::shader::{FlagError, Made, Request, Tool};
use abreast_compile::{ErrorKind, Input, decode};

use crate::includes::with_includes;
use crate::options::{Options, stage_of};
use crate::result::{Outcome, Status};
use crate::{Compiler, bytes, string};

struct Compilation<'a> {
    text: String,
    kind: c_int,
    name: String,
    entry: String,
    options: &'a Options,
}

impl Compilation<'_> {
    /// Does what glslc does with the options' flags and these.
    fn run(&self, stage: Option<&str>, more: &[&str]) -> Result<Made, Outcome> {
        if !self.options.is_hlsl {
            let advice = "for HLSL, call `shaderc_compile_options_set_source_language`";
            let cause = format!("`{}` is taken as GLSL, which abreast does not compile; {advice}", self.name);
            return Err(Outcome::refusal(Status::CompilationError, cause));
        }
        if self.options.is_foreign {
            return Err(Outcome::refusal(Status::ConfigurationError, "abreast writes SPIR-V only for Vulkan"));
        }
        let mut flags = self.options.flags(stage);
        flags.extend(["-x", "hlsl", "-fentry-point", &self.entry, "-"].iter().chain(more).map(|&flag| flag.into()));
        let job = match Tool::Glslc.parse(&flags) {
            Ok(Request::Jobs(mut jobs)) if jobs.len() == 1 => jobs.remove(0),
            Ok(_) => return Err(Outcome::refusal(Status::ConfigurationError, "the options are not valid")),
            Err(FlagError::Usage(cause) | FlagError::NotHlsl(cause)) => {
                return Err(Outcome::refusal(Status::ConfigurationError, cause));
            }
        };
        let input = Input { name: &self.name, text: &self.text, headers: &[] };
        let made = with_includes(self.options.callbacks, |includes| job.run(input, includes));
        made.map_err(|error| Outcome::refusal(Status::InternalError, error))?.map_err(|error| {
            let status = if error.kind == ErrorKind::Memory { Status::InternalError } else { Status::CompilationError };
            Outcome::new(status, &[], &error.log)
        })
    }

    fn preprocess(&self) -> Result<Made, Outcome> {
        self.run(stage_of(self.kind).map(|(stage, _)| stage), &["-E"])
    }

    fn spirv(&self) -> Result<Made, Outcome> {
        let stage = match stage_of(self.kind) {
            Some((stage, false)) => stage.into(),
            default => {
                let text = self.preprocess()?.files.concat();
                let stage = stage_in(&String::from_utf8_lossy(&text)).or(default.map(|(stage, _)| stage.into()));
                let cause = || format!("`{}` has no `#pragma shader_stage(…)`, and no stage was given", self.name);
                stage.ok_or_else(|| Outcome::refusal(Status::InvalidStage, cause()))?
            }
        };
        self.run(Some(&stage), &[])
    }
}

/// The stage that `#pragma shader_stage(NAME)` names in preprocessed text.
fn stage_in(text: &str) -> Option<String> {
    text.lines().filter(|line| line.trim_start().starts_with('#')).find_map(|line| {
        let line: String = line.split_whitespace().collect();
        Some(line.strip_prefix("#pragmashader_stage(")?.strip_suffix(')')?.into())
    })
}

/// Defines functions with the parameters that all of shaderc's compiling functions have.
macro_rules! entry_points {
    ($($function:ident: $step:expr,)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function(
            _: Option<&Compiler>,
            text: *const c_char,
            length: usize,
            kind: c_int,
            name: *const c_char,
            entry: *const c_char,
            options: Option<&Options>,
        ) -> Box<Outcome> {
            // SAFETY: the caller passes a text with its length, and two C strings.
            let (text, name, entry) = unsafe { (bytes(text, length), string(name), string(entry)) };
            let defaults = Options::default();
            let compilation = Compilation {
                text: decode(text).into(),
                kind,
                name: name.unwrap_or("shader".into()),
                entry: entry.unwrap_or("main".into()),
                options: options.unwrap_or(&defaults),
            };
            finish(&compilation, $step)
        }
    )*};
}

entry_points! {
    shaderc_compile_into_spv: Compilation::spirv,
    shaderc_compile_into_preprocessed_text: Compilation::preprocess,
    shaderc_compile_into_spv_assembly: |_| Err(no_assembly("spirv-dis")),
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_assemble_into_spv(
    _: Option<&Compiler>,
    _: *const c_char,
    _: usize,
    _: Option<&Options>,
) -> Box<Outcome> {
    Box::new(no_assembly("spirv-as"))
}

fn no_assembly(tool: &str) -> Outcome {
    Outcome::refusal(Status::ConfigurationError, format!("abreast has no SPIR-V as text; use `{tool}` or its library"))
}

fn finish<'a>(compilation: &Compilation<'a>, step: fn(&Compilation<'a>) -> Result<Made, Outcome>) -> Box<Outcome> {
    Box::new(match catch_unwind(AssertUnwindSafe(|| step(compilation))) {
        Ok(Ok(made)) => Outcome::new(Status::Success, &made.files[0], &made.warnings),
        Ok(Err(refusal)) => refusal,
        Err(_) => Outcome::refusal(Status::InternalError, "the compiler failed; this is a bug in abreast"),
    })
}
