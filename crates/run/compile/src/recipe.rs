//! The passes that take one kernel from its front end to a back end that runs it.

use abreast_builtins::Accuracy;
use abreast_ir::{Binding, ParameterKind, Program, Span, Specialization};
use abreast_lower::{self as lower, Summary};
use abreast_opt::Lanes;
use abreast_sanitize::{Checks, Exceptions};
use abreast_source::Diagnostic;

use crate::{Error, ErrorKind, Executable, Language, on_large_stack};

/// A kernel in flat form, before anything is known about its launches.
pub struct Flat {
    /// The code, and how arguments reach it.
    pub program: Program,
    /// What it observes and touches.
    pub summary: Summary,
    /// Whether it can tell how work-items are grouped: by a local or group id or size, a barrier, a wave operation
    /// or local memory.
    pub observes_groups: bool,
    /// Whether it calls `printf`.
    pub prints: bool,
    /// Where each sampler is in the argument block.
    pub samplers: Vec<u32>,
    /// Whether passes are left out.
    pub unoptimized: bool,
    /// Whether a read out of range is a fault too.
    pub check: bool,
    /// What its launches need in order to be checked, if they are.
    pub checks: Option<Checks>,
    /// How to read which floating-point exceptions a launch raised, if they are looked for.
    pub exceptions: Option<Exceptions>,
}

/// What the optimiser may assume of a launch and its device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tuning {
    /// Whether no buffer that is written overlaps another.
    pub distinct_buffers: bool,
    /// Whether the device has an instruction for any logic of three inputs.
    pub three_input_logic: bool,
    /// On a CPU, what its lanes do.
    pub lanes: Option<Lanes>,
}

fn pass_options(checked: bool) -> abreast_opt::Options<'static> {
    abreast_opt::Options { verify: cfg!(debug_assertions), checked, ..Default::default() }
}

impl Flat {
    pub(crate) fn new(executable: &Executable, kernel: usize) -> Result<Self, Error> {
        let options = executable.options();
        let refuse = |span: Span, message: String| {
            Error::at(ErrorKind::Source, &Diagnostic::error(span, message), executable.sources())
        };
        let is_relaxed = options.relaxed_math || options.language == Language::Hlsl;

        let mut module = lower::extract(executable.module(), kernel);
        // A shader was marked before it became a kernel.
        if options.check_float && options.language == Language::OpenCl {
            Exceptions::mark(&mut module, is_relaxed);
        }
        let checks = options.check.then(|| Checks::prepare(&mut module));
        abreast_builtins::expand(&mut module, if is_relaxed { Accuracy::Relaxed } else { Accuracy::Full });
        let passes = if options.unoptimized { abreast_opt::prepare } else { abreast_opt::optimize };
        passes(&mut module, &pass_options(options.check)).map_err(|error| refuse(error.span, error.to_string()))?;
        let mut program = lower::flatten(&module).map_err(|error| refuse(error.span, error.message))?;
        let checks = checks.map(|checks| checks.instrument(&module, &mut program));
        let exceptions = options.check_float.then(|| Exceptions::record(&mut program));
        debug_assert_eq!(program.verify().err().map(|error| error.to_string()), None);

        let summary = Summary::of(&program);
        let parameters = module.kernels[0].parameters.iter().zip(&program.bindings);
        let samplers = parameters.filter_map(|(parameter, binding)| match (&parameter.kind, binding) {
            (ParameterKind::Sampler, &Binding::Value(at)) => Some(at),
            _ => None,
        });
        Ok(Self {
            observes_groups: summary.observes_groups(),
            prints: summary.prints,
            samplers: samplers.collect(),
            unoptimized: options.unoptimized,
            check: options.check,
            checks,
            exceptions,
            summary,
            program,
        })
    }

    /// Its text form.
    pub fn text(&self) -> Result<String, Error> {
        on_large_stack(|| Ok(self.program.to_string()))
    }

    /// The program for launches of which `facts` are true, optimised again. Nothing is cached.
    pub fn specialize_for(&self, facts: &Specialization, tuning: Tuning) -> Result<Program, Error> {
        on_large_stack(|| {
            let Tuning { distinct_buffers, three_input_logic, lanes } = tuning;
            let mut program = self.program.clone();
            lower::specialize(&mut program, facts);
            if !self.unoptimized {
                let options = abreast_opt::Options {
                    distinct_buffers,
                    three_input_logic,
                    narrow: !facts.wide,
                    launch: Some(facts),
                    lanes,
                    ..pass_options(self.check)
                };
                abreast_opt::optimize_flat(&mut program, &options);
            }
            Ok(program)
        })
    }
}
