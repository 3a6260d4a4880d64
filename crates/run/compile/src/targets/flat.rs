//! From a kernel's IR to flat form, which every device that runs it shares, and on from there for one kind of launch.

use std::sync::Arc;

use abreast_analysis::usage::Summary;
use abreast_analysis::waiting;
use abreast_builtins::{Accuracy, Target};
use abreast_ir::{
    Binding, Choice, Convention, Costs, FunctionId, Module, ParameterKind, Program, Remarks, Span, Specialization,
};
use abreast_lower as lower;
use abreast_opt::{Form, Gang, Optimizer};
use abreast_sanitize::{Checks, Exceptions};
use abreast_source::{Diagnostic, Sources};

use super::middle::{self, Passes};
use crate::{Driver, Error, ErrorKind, Event, Executable, Explanation, Language, Options, Trace, on_large_stack};

/// A kernel in flat form, before anything is known about its launches.
pub struct Flat {
    /// The code, and how arguments reach it.
    pub program: Program,
    /// What it observes and touches.
    pub summary: Summary,
    /// Whether it can tell how work-items are grouped: by a local or group id or size, a barrier, a wave operation
    /// or local memory.
    pub observes_groups: bool,
    /// Whether it has a loop that may wait for another work-item.
    pub waits: bool,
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
    remarks: Remarks,
    sources: Arc<Sources>,
    trace: Option<Trace>,
}

/// What code may assume of its launches.
#[derive(Clone, Copy)]
pub struct Variant<'a> {
    /// What is folded into it.
    pub launch: &'a Specialization,
    /// Whether no buffer that is written overlaps another.
    pub distinct_buffers: bool,
}

impl<'a> Variant<'a> {
    pub(super) fn options(self, flat: &Flat, costs: &'a Costs, gang: Gang) -> abreast_opt::Options<'a> {
        let Self { launch, distinct_buffers } = self;
        abreast_opt::Options {
            form: Form::Flat,
            costs,
            checked: flat.check,
            launch: Some(launch),
            distinct_buffers,
            gang,
        }
    }
}

impl Flat {
    pub(crate) fn new(
        executable: &Executable,
        kernel: usize,
        target: Target,
        convention: Convention,
    ) -> Result<Self, Error> {
        let module = lower::extract(executable.module(), kernel);
        Self::of_module_for(target, convention, module, executable.options(), executable.shared_sources())
    }

    /// The flat form of a module that has one kernel. It must be called on a large stack.
    pub fn of_module(module: Module, options: &Options, sources: Arc<Sources>) -> Result<Self, Error> {
        Self::of_module_for(Target::Any, Convention::default(), module, options, sources)
    }

    fn of_module_for(
        target: Target,
        convention: Convention,
        mut module: Module,
        options: &Options,
        sources: Arc<Sources>,
    ) -> Result<Self, Error> {
        let refuse =
            |span: Span, message: String| Error::at(ErrorKind::Source, &Diagnostic::error(span, message), &sources);
        let driver = Driver::new(options.trace.as_ref());
        let mut remarks = driver.remarks();
        let is_relaxed = options.relaxed_math || options.language == Language::Hlsl;
        let accuracy = if is_relaxed { Accuracy::Relaxed } else { Accuracy::Full };

        // A shader was marked before it became a kernel.
        if options.check_float && options.language == Language::OpenCl {
            driver.run("mark-exceptions", &mut module, |module| Exceptions::mark(module, is_relaxed));
        }
        let checks = options.check.then(|| driver.run("prepare-checks", &mut module, Checks::prepare));
        driver.run("built-ins", &mut module, |module| abreast_builtins::expand(module, accuracy, target));
        if target != Target::Any {
            let inlined = driver.run("inline-beside-polls", &mut module, abreast_opt::inline_beside_polls);
            inlined.map_err(|error| refuse(error.span, error.to_string()))?;
        }
        let optimized = match options.unoptimized {
            true => middle::prepare(driver, &mut module, Form::Kernel),
            false => middle::optimize(
                driver,
                &mut module,
                abreast_opt::Options::generic(Form::Kernel, options.check),
                &mut remarks,
            ),
        };
        optimized.map_err(|error| refuse(error.span, error.to_string()))?;
        let flatten = || lower::flatten_with(&module, convention, options.check);
        let mut program = driver.try_make("flatten", flatten).map_err(|error| refuse(error.span, error.message))?;

        // The sanitisers' own atomic operations are no waits.
        let waiting = driver.time("find-waits", || waiting::of_entry(&program));
        for &construct in &waiting {
            let span = program.module.functions[program.entry].instructions[construct].span;
            remarks.note_at_depth(
                Choice::Waits,
                span,
                1,
                "it may wait for another work-item, so each iteration lets the others run",
            );
        }
        let checks = checks.map(|checks| driver.run("instrument", &mut program, |program| checks.instrument(program)));
        let exceptions = options.check_float.then(|| driver.run("record-exceptions", &mut program, Exceptions::record));

        let summary = Summary::of(&program);
        let parameters = module.kernels[0].parameters.iter().zip(&program.bindings);
        let samplers = parameters.filter_map(|(parameter, binding)| match (&parameter.kind, binding) {
            (ParameterKind::Sampler, &Binding::Value(at)) => Some(at),
            _ => None,
        });
        Ok(Self {
            observes_groups: summary.observes_groups(),
            waits: !waiting.is_empty(),
            prints: summary.prints,
            samplers: samplers.collect(),
            unoptimized: options.unoptimized,
            check: options.check,
            checks,
            exceptions,
            summary,
            program,
            remarks,
            sources,
            trace: options.trace.clone(),
        })
    }

    /// Its text form.
    pub fn text(&self) -> Result<String, Error> {
        on_large_stack(|| Ok(self.program.to_string()))
    }

    pub(super) fn driver(&self) -> Driver<'_> {
        Driver::new(self.trace.as_ref())
    }

    /// The program for the launches of which some facts are true.
    pub(super) fn specialize(&self, launch: &Specialization) -> Program {
        self.driver().make("specialize", || {
            let mut program = self.program.clone();
            lower::specialize(&mut program, launch);
            program
        })
    }

    /// Whether some facts make constants of a launch's own numbers.
    pub(super) fn is_specialized_by(&self, launch: &Specialization) -> bool {
        launch.global_size.is_some() || launch.arguments.len() > self.samplers.len()
    }

    /// Has lanes that wait let the others run. Only the entry can have waiting loops, since whatever polls in a loop has been inlined.
    pub(super) fn interleave_waits(&self, program: &mut Program, options: abreast_opt::Options) {
        let (driver, entry) = (self.driver(), program.entry);
        let waiting = waiting::of_entry(program);
        if driver.time("interleave-waits", || lower::interleave_waits(&mut program.module.functions[entry], &waiting)) {
            let remarks = &mut Remarks::default();
            let mut passes = Passes { driver, optimizer: Optimizer::flat(program, options, remarks) };
            passes.run("interleave-waits", entry, |_, _| ());
            passes.run("promote", entry, Optimizer::promote);
        }
    }

    /// Simplifies a program that is specialised, and runs a target's passes on each function.
    pub(super) fn optimize(
        &self,
        program: &mut Program,
        options: abreast_opt::Options,
        remarks: &mut Remarks,
        improve: impl Fn(&mut Passes, FunctionId),
    ) {
        let mut passes = Passes { driver: self.driver(), optimizer: Optimizer::flat(program, options, remarks) };
        passes.specialize_callees(Passes::settle);
        passes.functions().for_each(|id| improve(&mut passes, id));
        passes.optimizer.prune();
        passes.driver.inspect("optimize", &passes.optimizer);
        program.entry = program.module.kernels[0].function;
    }

    /// Tells the choices behind its code for a target, if they are wanted: its own, and those of the target's passes.
    pub(super) fn explain(&self, target: &str, is_specialized: bool, later: &[&Remarks]) {
        if let Some(trace) = self.trace.as_ref().filter(|trace| trace.explains) {
            let remarks = [&self.remarks].into_iter().chain(later.iter().copied()).flat_map(Remarks::list).collect();
            let kernel = &self.program.module.kernels[0].name;
            trace.tell(Event::Explanation(&Explanation {
                kernel,
                target,
                is_specialized,
                remarks,
                sources: &self.sources,
            }));
        }
    }
}

/// The passes over flat form that every target runs. Under `--check`, no access may move to another line or join another.
impl Passes<'_> {
    /// `is_simd` says that lanes read faster from neighbouring places than from any others that are near.
    pub(super) fn improve_loops(&mut self, id: FunctionId, is_simd: bool) {
        let moves_accesses = !self.optimizer.options().checked;
        if moves_accesses && self.run("meld", id, Optimizer::meld_switches) {
            self.settle(id, &[]);
        }
        if moves_accesses && self.run("unrotate", id, Optimizer::unrotate) {
            self.settle(id, &[]);
        }
        self.run("hoist", id, Optimizer::hoist_invariants);
        if is_simd && self.run("align-windows", id, Optimizer::align_windows) {
            self.settle(id, &[]);
            self.run("hoist", id, Optimizer::hoist_invariants);
        }
        if moves_accesses && self.run("promote-scalars", id, Optimizer::promote_scalars) {
            self.run("promote", id, Optimizer::promote);
            self.settle(id, &[]);
        }
        if moves_accesses && self.run("strip-mine", id, Optimizer::strip_mine) {
            self.settle(id, &[]);
        }
    }

    /// Tells whether it has left dead code.
    pub(super) fn combine_accesses(&mut self, id: FunctionId) -> bool {
        !self.optimizer.options().checked && self.run("combine-accesses", id, Optimizer::combine_accesses)
    }
}
