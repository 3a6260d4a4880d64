//! A module with what is known about it, and the passes that can be run on its functions.

use abreast_analysis::calls::CallGraph;
use abreast_analysis::memory::Aliasing;
use abreast_ir::{Choice, Definition, FunctionId, IdVec, Linkage, Module, Program, Remarks};

use crate::simplify::{self, Budget, Context, Policy};
use crate::{
    Coarsening, Demands, Form, Options, accesses, coarsen, dead, edit, hoist, logic, meld, promote, prune, reassociate,
    scalar_promotion, signatures, thread, unroll,
};

/// A module whose functions each come after their callees. A pass that returns a truth tells whether it changed anything.
pub struct Optimizer<'a> {
    module: &'a mut Module,
    options: Options<'a>,
    remarks: &'a mut Remarks,
    calls: CallGraph,
    /// For each function, how many times its instructions have at most been copied from callee to caller.
    heights: IdVec<FunctionId, u32>,
    budget: Budget,
    aliasing: Aliasing,
    constants: &'a [u8],
}

impl<'a> Optimizer<'a> {
    /// Starts on a module in pointer form.
    pub fn new(module: &'a mut Module, options: Options<'a>, remarks: &'a mut Remarks) -> Self {
        let calls = CallGraph::of(module);
        let size = module.functions.ids().fold(0u32, |size, id| size.saturating_add(calls[id].size));
        let roots = module.functions.ids().filter(|&id| calls[id].is_root).count();
        let budget = Budget::new(size, roots as u32);
        let heights = IdVec::filled(0, module.functions.len());
        Self { module, options, remarks, calls, heights, budget, aliasing: Aliasing::default(), constants: &[] }
    }

    /// Starts on a program in flat form. Its entry must be set again afterwards, since functions may be renumbered.
    pub fn flat(program: &'a mut Program, options: Options<'a>, remarks: &'a mut Remarks) -> Self {
        let aliasing = Aliasing::of(program, options.distinct_buffers);
        Self { aliasing, constants: &program.constants, ..Self::new(&mut program.module, options, remarks) }
    }

    /// The module as it is now.
    pub fn module(&self) -> &Module {
        self.module
    }

    /// Its call graph, as of each function's last [`Self::update`].
    pub fn calls(&self) -> &CallGraph {
        &self.calls
    }

    /// What passes may assume.
    pub fn options(&self) -> &Options<'a> {
        &self.options
    }

    /// Brings the call graph up to date with a function, and empties those that nothing calls any more.
    pub fn update(&mut self, id: FunctionId) {
        for unreached in self.calls.update(self.module, id) {
            let function = &mut self.module.functions[unreached];
            *function = edit::empty_copy(function);
            function.linkage = Linkage::Import;
        }
    }

    /// Drops the functions that nothing calls, and renumbers the rest.
    pub fn prune(&mut self) {
        if self.module.functions.ids().any(|id| self.calls[id].sites == 0 && !self.calls[id].is_root) {
            prune::sort_and_prune(self.module);
            self.calls = CallGraph::of(self.module);
            self.heights = IdVec::filled(0, self.module.functions.len());
        }
    }

    /// Turns private globals, such as a shader's statics, into slots. Returns the functions that got any.
    pub fn localize_globals(&mut self) -> Vec<FunctionId> {
        let changed = promote::localize_globals(self.module, &self.calls);
        changed.iter().for_each(|&id| self.update(id));
        changed
    }

    /// Drops the parameters and results that no call needs.
    pub fn trim_signatures(&mut self, demands: &Demands) {
        signatures::trim(self.module, demands, &self.calls);
    }

    /// Records why each private variable that is left is in memory.
    pub fn explain_slots(&mut self) {
        if self.remarks.are_wanted() {
            self.module.functions.items.iter().for_each(|function| promote::explain(function, self.remarks));
        }
    }

    /// Cuts private variables by byte range, and turns them into SSA values.
    pub fn promote(&mut self, id: FunctionId) -> bool {
        let function = &mut self.module.functions[id];
        let is_changed = promote::promote(function, &self.module.layouts, self.options.form);
        if is_changed {
            self.remarks.note(Choice::Promoted, function.span, "every access to them has a constant offset");
        }
        is_changed
    }

    /// Replaces private arrays that are filled with constants, and then only read, by constant tables.
    pub fn share_tables(&mut self, id: FunctionId) -> bool {
        let function = &mut self.module.functions[id];
        let is_changed = promote::share_constant_tables(function, &mut self.module.globals);
        if is_changed {
            self.remarks.note(Choice::SharedTable, function.span, "it is filled with constants, and then only read");
        }
        is_changed
    }

    /// In one walk: folding, algebra, ranges, value numbering, load forwarding, control flow, if-conversion, bit idioms,
    /// full unrolling, and inlining by cost. `arguments` gives the parameters that are known, and `round` counts the
    /// earlier runs in a row. Tells whether another round is likely to find much more.
    pub fn simplify(&mut self, id: FunctionId, arguments: &[Option<Definition>], round: usize) -> bool {
        let context = Context {
            options: self.options,
            functions: &self.module.functions,
            calls: &self.calls,
            heights: &self.heights,
            globals: &self.module.globals,
            constants: self.constants,
            aliasing: &self.aliasing,
            writes_succeed: self.writes_succeed(),
        };
        // Later rounds would see calls that were refused once, or that came in with a callee.
        let inlines = round < 2 && self.options.form == Form::Kernel;
        let policy = Policy { inlines, is_root: self.calls[id].is_root && round == 0 };
        let source = &self.module.functions[id];
        let outcome = simplify::run(&context, source, arguments, policy, &mut self.budget, self.remarks);

        self.module.functions[id] = outcome.function;
        self.heights[id] = self.heights[id].max(outcome.height);
        outcome.is_unsettled
    }

    /// Removes what no effect depends on.
    pub fn remove_dead_code(&mut self, id: FunctionId) {
        dead::remove(&mut self.module.functions[id], &self.calls);
    }

    /// Moves a branch on `a && b` or `a || b` into the arm that computes `b`.
    pub fn thread_branches(&mut self, id: FunctionId) -> bool {
        thread::thread_branches(&mut self.module.functions[id], self.remarks)
    }

    /// For lanes that disagree on a switch: makes its arms' common accesses once, and its cheap arms selects.
    pub fn meld_switches(&mut self, id: FunctionId) -> bool {
        meld::meld_switches(&mut self.module.functions[id], self.options.costs, self.remarks)
    }

    /// Moves invariant operations and reads out of loops.
    pub fn hoist_invariants(&mut self, id: FunctionId) {
        let function = &mut self.module.functions[id];
        hoist::hoist_invariants(function, &self.aliasing, &self.calls, !self.options.checked, self.remarks);
    }

    /// Keeps a place that a loop updates in a slot, and writes it once. It leaves slots to promote.
    pub fn promote_scalars(&mut self, id: FunctionId) -> bool {
        let writes_succeed = self.writes_succeed();
        scalar_promotion::promote_in_loops(&mut self.module.functions[id], &self.aliasing, writes_succeed, self.remarks)
    }

    /// Has loops do their iterations in blocks, side by side or one after the other. It leaves loops with
    /// constant counts for the simplifier to unroll.
    pub fn strip_mine(&mut self, id: FunctionId) -> bool {
        unroll::strip_mine(&mut self.module.functions[id], &self.options, &self.aliasing, self.remarks)
    }

    /// Has each work-item of an entry do the work of several, unless something stands against that.
    pub fn coarsen(&mut self, id: FunctionId, coarsening: Coarsening) -> bool {
        let mut others = self.module.functions.ids().filter(|&other| other != id);
        let is_possible = !others.any(|other| coarsening.is_noticed_by(&self.module.functions[other]));
        let function = &mut self.module.functions[id];
        let choice = is_possible.then(|| coarsen::coarsen(function, coarsening)).flatten();
        if let Some(choice) = choice {
            let reason = format!("each lane does {} neighbouring work-items", coarsening.steps.len());
            self.remarks.note(choice, function.span, reason);
        }
        choice.is_some()
    }

    /// Moves the tests of counted loops from their ends to their starts. It leaves branches for the simplifier.
    pub fn unrotate(&mut self, id: FunctionId) -> bool {
        unroll::unrotate(&mut self.module.functions[id])
    }

    /// Has all lanes go through the whole of a window that an edge cuts short for a few of them.
    pub fn align_windows(&mut self, id: FunctionId) -> bool {
        unroll::align_windows(&mut self.module.functions[id], &self.options, &self.calls, self.remarks)
    }

    /// Has loops that end at an equality count up from zero. It leaves dead code.
    pub fn count_up(&mut self, id: FunctionId) -> bool {
        unroll::count_up(&mut self.module.functions[id])
    }

    /// Has each block of an unrolled loop make its independent reads first.
    pub fn read_ahead(&mut self, id: FunctionId) {
        unroll::read_ahead(&mut self.module.functions[id], &self.aliasing, self.remarks);
    }

    /// Merges neighbouring reads and writes, and drops overwritten writes. It leaves dead code.
    pub fn combine_accesses(&mut self, id: FunctionId) -> bool {
        let joins_plain_arrays = self.options.costs.transposed > 1 && self.options.is_narrow();
        accesses::combine(&mut self.module.functions[id], &self.aliasing, joins_plain_arrays, self.remarks)
    }

    /// Lets the operand that is ready last join a sum last.
    pub fn reassociate(&mut self, id: FunctionId) {
        reassociate::reassociate(&mut self.module.functions[id], self.remarks);
    }

    /// Makes three-input logic. It leaves dead code.
    pub fn join_logic(&mut self, id: FunctionId) -> bool {
        logic::join(&mut self.module.functions[id], self.remarks)
    }

    /// Whether a write that is dropped fails the launch.
    fn writes_succeed(&self) -> bool {
        let faults = self.module.kernels.first().is_some_and(|kernel| kernel.faults_on_dropped_write);
        faults && self.options.form != Form::Shader
    }
}
