//! The lists of passes.

use std::time::Instant;

use abreast_ir::{Definition, Function, FunctionId, IdVec, Linkage, Module, Program};

use crate::calls::{self, Summaries};
use crate::memory::Aliasing;
use crate::signatures::{self, Demand};
use crate::simplify::{self, Budget, Context, Form, Policy};
use crate::{
    Options, Target, TooLarge, accesses, carry, dead, expand, hoist, logic, meld, promote, regroup, stretch, thread,
};

/// The most times that a function is simplified in a row. Each round can only open up so much for the next.
const ROUND_LIMIT: usize = 6;

/// Does the least that back ends need, and nothing that changes an operation: inlines what must be inlined, and drops
/// the functions that no kernel or entry point reaches.
pub fn prepare(module: &mut Module, options: &Options) -> Result<(), TooLarge> {
    timed(options, "expand", || {
        calls::sort_and_prune(module);
        expand::inline_required(module, options.target)
    })?;
    if options.verify {
        module.verify().expect("inlining leaves valid IR");
    }
    Ok(())
}

/// Optimises a module in pointer form. Functions that no kernel or entry point reaches are dropped, and the rest are
/// renumbered.
pub fn optimize(module: &mut Module, options: &Options) -> Result<(), TooLarge> {
    prepare(module, options)?;
    promote::localize_globals(module);
    let form = if options.target == Target::Shader { Form::Shader } else { Form::Kernel };
    let mut passes = Passes::new(module, options, form);
    for id in passes.module.functions.ids() {
        passes.promote(id);
        passes.settle(id, &[]);
    }
    passes.prune();
    for id in promote::localize_globals(passes.module) {
        passes.promote(id);
        passes.settle(id, &[]);
    }
    passes.specialize_callees(|passes, id, arguments| {
        if arguments.iter().any(Option::is_some) {
            passes.settle(id, arguments);
        }
    });
    Ok(())
}

/// Optimises a program in flat form, which must have been specialised.
pub fn optimize_flat(program: &mut Program, options: &Options) {
    let aliasing = Aliasing::of(program, options.distinct_buffers);
    let mut passes = Passes::new(&mut program.module, options, Form::Flat);
    (passes.aliasing, passes.constants) = (aliasing, &program.constants);
    passes.specialize_callees(Passes::settle);
    for id in passes.module.functions.ids() {
        if !options.checked && passes.run("meld", id, |function, _| meld::meld_switches(function)) {
            passes.settle(id, &[]);
        }
        passes.run("hoist", id, |function, passes| {
            hoist::hoist_invariants(function, passes.aliasing, passes.summaries, !options.checked)
        });
        let merged = !options.checked && passes.improve_accesses(id);
        if options.lanes.is_some() {
            passes.run("regroup", id, |function, _| regroup::regroup(function));
        }
        let joined = options.three_input_logic && passes.run("logic", id, |function, _| logic::join(function));
        if merged || joined {
            passes.remove_dead_code(id);
        }
    }
    program.entry = program.module.kernels[0].function;
}

fn timed<T>(options: &Options, pass: &'static str, run: impl FnOnce() -> T) -> T {
    let Some(timings) = options.timings else { return run() };
    let start = Instant::now();
    let result = run();
    timings.add(pass, start.elapsed());
    result
}

/// A module whose functions each come after their callees, and what is known about it.
struct Passes<'a> {
    module: &'a mut Module,
    options: &'a Options<'a>,
    form: Form,
    summaries: Summaries,
    is_root: IdVec<FunctionId, bool>,
    budget: Budget,
    aliasing: Aliasing,
    constants: &'a [u8],
}

/// What a pass over one function may look at.
struct Shared<'a> {
    summaries: &'a Summaries,
    aliasing: &'a Aliasing,
    layouts: &'a abreast_ir::Layouts,
    globals: &'a mut IdVec<abreast_ir::GlobalId, abreast_ir::Global>,
}

impl<'a> Passes<'a> {
    fn new(module: &'a mut Module, options: &'a Options, form: Form) -> Self {
        let (summaries, is_root) = (calls::summarize_all(module), calls::root_flags(module));
        let size = summaries.items.iter().fold(0u32, |size, summary| size.saturating_add(summary.size));
        let budget = Budget::new(size, is_root.items.iter().filter(|&&is_root| is_root).count() as u32);
        Self { module, options, form, summaries, is_root, budget, aliasing: Aliasing::default(), constants: &[] }
    }

    fn run<T>(&mut self, name: &'static str, id: FunctionId, pass: impl FnOnce(&mut Function, Shared) -> T) -> T {
        let Module { functions, layouts, globals, .. } = self.module;
        let shared = Shared { summaries: &self.summaries, aliasing: &self.aliasing, layouts, globals };
        let result = timed(self.options, name, || pass(&mut functions[id], shared));
        self.verify(name, id);
        result
    }

    fn verify(&self, pass: &str, id: FunctionId) {
        if self.options.verify
            && let Err(error) = self.module.verify_function(&self.module.functions[id])
        {
            panic!("the pass `{pass}` left invalid IR: {error}\n{}", self.module.functions[id]);
        }
    }

    fn promote(&mut self, id: FunctionId) -> bool {
        let target = self.options.target;
        self.run("promote", id, |function, passes| promote::promote(function, passes.layouts, target))
    }

    fn remove_dead_code(&mut self, id: FunctionId) {
        self.run("dead", id, |function, passes| dead::remove(function, passes.summaries));
    }

    /// Simplifies a function and promotes its slots, for as long as one opens up more for the other.
    fn settle(&mut self, id: FunctionId, mut arguments: &[Option<Definition>]) {
        if self.module.functions[id].linkage == Linkage::Import {
            return;
        }
        let callees_before = calls::callees(&self.module.functions[id]);
        for round in 0..ROUND_LIMIT {
            // Later rounds see calls that were refused once, or that came in with a callee.
            let inlines = round < 2 && self.form == Form::Kernel;
            let policy = Policy { inlines, unrolls: true, is_root: self.is_root[id] && round == 0 };
            let is_unsettled = self.simplify(id, std::mem::take(&mut arguments), policy);
            self.remove_dead_code(id);
            if round + 1 == ROUND_LIMIT {
                break;
            }
            let is_promoted = self.promote(id);
            let is_threaded = round < 2 && self.run("thread", id, |function, _| thread::thread_branches(function));
            if !(is_unsettled || is_promoted || is_threaded || self.share_tables(id)) {
                break;
            }
        }
        calls::summarize(self.module, id, &mut self.summaries);
        calls::callees(&self.module.functions[id]).for_each(|callee| self.summaries[callee].sites += 1);
        self.release(callees_before.collect());
    }

    /// Takes calls that are gone out of the counts, and those of any function that is then no longer called.
    fn release(&mut self, mut callees: Vec<FunctionId>) {
        while let Some(callee) = callees.pop() {
            self.summaries[callee].sites -= 1;
            if self.summaries[callee].sites == 0 && !self.is_root[callee] {
                callees.extend(calls::callees(&self.module.functions[callee]));
                self.module.functions[callee] = crate::edit::empty_copy(&self.module.functions[callee]);
                self.module.functions[callee].linkage = Linkage::Import;
            }
        }
    }

    fn simplify(&mut self, id: FunctionId, arguments: &[Option<Definition>], policy: Policy) -> bool {
        let module = &*self.module;
        let context = Context {
            form: self.form,
            functions: &module.functions,
            summaries: &self.summaries,
            globals: &module.globals,
            constants: self.constants,
            aliasing: &self.aliasing,
            writes_succeed: self.writes_succeed(),
            unrolls_tables: self.form == Form::Flat && self.options.lanes.is_none(),
            narrow: self.options.narrow && !self.options.checked,
            checked: self.options.checked,
            launch: self.options.launch,
        };
        let source = &module.functions[id];
        let outcome =
            timed(self.options, "simplify", || simplify::run(&context, source, arguments, policy, &mut self.budget));
        self.module.functions[id] = outcome.function;
        self.summaries[id].height = self.summaries[id].height.max(outcome.height);
        self.verify("simplify", id);
        outcome.is_unsettled
    }

    /// Tells whether it has left dead code.
    fn improve_accesses(&mut self, id: FunctionId) -> bool {
        let writes_succeed = self.writes_succeed();
        if self.run("carry", id, |function, passes| carry::carry_in_loops(function, passes.aliasing, writes_succeed)) {
            self.promote(id);
            self.settle(id, &[]);
        }
        let lanes = self.options.lanes.filter(|_| self.options.narrow);
        let callees_before = calls::callees(&self.module.functions[id]);
        if lanes.is_some_and(|lanes| {
            self.run("stretch", id, |it, passes| stretch::stretch_loops(it, lanes, passes.aliasing))
        }) {
            calls::callees(&self.module.functions[id]).for_each(|callee| self.summaries[callee].sites += 1);
            self.release(callees_before.collect());
            self.settle(id, &[]);
        }
        let for_gangs = lanes.is_some();
        self.run("accesses", id, |function, passes| accesses::combine(function, passes.aliasing, for_gangs))
    }

    /// Whether a write that is dropped fails the launch.
    fn writes_succeed(&self) -> bool {
        self.form != Form::Shader && self.module.kernels.first().is_some_and(|kernel| kernel.faults_on_dropped_write)
    }

    fn share_tables(&mut self, id: FunctionId) -> bool {
        self.form == Form::Kernel
            && self.run("tables", id, |function, passes| promote::share_constant_tables(function, passes.globals))
    }

    /// Drops the functions that are no longer called.
    fn prune(&mut self) {
        if self.summaries.iter().any(|(id, summary)| summary.sites == 0 && !self.is_root[id]) {
            calls::sort_and_prune(self.module);
            (self.summaries, self.is_root) = (calls::summarize_all(self.module), calls::root_flags(self.module));
        }
    }

    /// Runs `improve` on each function, callers first, with the arguments that all its calls agree on. Then drops the
    /// parameters and results that are not needed.
    fn specialize_callees(&mut self, improve: impl Fn(&mut Self, FunctionId, &[Option<Definition>])) {
        let mut demands: IdVec<FunctionId, Option<Demand>> = IdVec::filled(None, self.module.functions.len());
        let mut kept_results = IdVec::filled(None, self.module.functions.len());
        for id in self.module.functions.ids().rev() {
            match demands[id].take() {
                _ if self.is_root[id] => improve(self, id, &[]),
                Some(demand) if self.module.functions[id].linkage != Linkage::Import => {
                    improve(self, id, &demand.arguments);
                    kept_results[id] = Some(demand.results);
                }
                _ => continue,
            }
            signatures::note_calls(&self.module.functions[id], &mut demands);
        }
        if kept_results.items.iter().any(Option::is_some) {
            timed(self.options, "signatures", || signatures::trim(self.module, &kept_results, &self.summaries));
        }
        self.prune();
        self.module.functions.ids().for_each(|id| self.verify("signatures", id));
    }
}
