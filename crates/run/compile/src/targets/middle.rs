//! The runs of the optimiser that several targets share.

use abreast_ir::{Definition, FunctionId, Linkage, Module, Remarks};
use abreast_opt::{Demands, Form, Optimizer, Options, TooLarge};

use crate::driver::{self, Driver};

/// The most times that a function is simplified in a row. Each round can only open up so much for the next.
const ROUND_LIMIT: usize = 6;

/// Does the least that back ends need, and nothing that changes an operation.
pub fn prepare(driver: Driver, module: &mut Module, form: Form) -> Result<(), TooLarge> {
    driver.run("inline-required", module, |module| abreast_opt::inline_required(module, form))
}

/// Optimises a module in pointer form. Functions that no root reaches are dropped, and the rest are renumbered.
pub fn optimize(driver: Driver, module: &mut Module, options: Options, remarks: &mut Remarks) -> Result<(), TooLarge> {
    prepare(driver, module, options.form)?;
    if options.form == Form::Kernel && abreast_opt::has_generic_pointers(module) {
        let mut passes = Passes { driver, optimizer: Optimizer::new(module, options, remarks) };
        passes.functions().for_each(|id| _ = passes.run("promote", id, Optimizer::promote));
        driver.run("infer-spaces", module, abreast_opt::infer_spaces);
    }
    let mut passes = Passes { driver, optimizer: Optimizer::new(module, options, remarks) };
    passes.optimizer.localize_globals();
    for id in passes.functions() {
        passes.run("promote", id, Optimizer::promote);
        passes.settle(id, &[]);
    }
    passes.optimizer.prune();

    // Inlining may have left a global with no user but a root.
    for id in passes.optimizer.localize_globals() {
        passes.run("promote", id, Optimizer::promote);
        passes.settle(id, &[]);
    }
    passes.specialize_callees(|passes, id, arguments| {
        if arguments.iter().any(Option::is_some) {
            passes.settle(id, arguments);
        }
    });
    passes.optimizer.explain_slots();
    Ok(())
}

/// The optimiser, with the driver that runs its passes.
pub(crate) struct Passes<'a> {
    pub driver: Driver<'a>,
    pub optimizer: Optimizer<'a>,
}

impl<'a> Passes<'a> {
    /// Every function, each after its callees.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = FunctionId> + use<> {
        self.optimizer.module().functions.ids()
    }

    pub fn run<T>(
        &mut self,
        name: &'static str,
        id: FunctionId,
        pass: impl FnOnce(&mut Optimizer<'a>, FunctionId) -> T,
    ) -> T {
        let result = self.driver.time(name, || pass(&mut self.optimizer, id));
        self.driver.inspect(name, &OneFunction(self.optimizer.module(), id));
        result
    }

    /// Simplifies a function and promotes its slots, for as long as one opens up more for the other.
    pub fn settle(&mut self, id: FunctionId, mut arguments: &[Option<Definition>]) {
        if self.optimizer.module().functions[id].linkage == Linkage::Import {
            return;
        }
        let shares_tables = self.optimizer.options().form == Form::Kernel;
        for round in 0..ROUND_LIMIT {
            let arguments = std::mem::take(&mut arguments);
            let mut is_unsettled = self.run("simplify", id, |optimizer, id| optimizer.simplify(id, arguments, round));
            self.run("dead", id, Optimizer::remove_dead_code);
            if round + 1 == ROUND_LIMIT {
                break;
            }
            is_unsettled |= self.run("promote", id, Optimizer::promote);
            is_unsettled |= round < 2 && self.run("thread", id, Optimizer::thread_branches);
            if !(is_unsettled || (shares_tables && self.run("share-tables", id, Optimizer::share_tables))) {
                break;
            }
        }
        self.optimizer.update(id);
    }

    /// Runs `improve` on each function, callers first, with the arguments that all its calls agree on. Then drops the
    /// parameters and results that are not needed.
    pub fn specialize_callees(&mut self, improve: impl Fn(&mut Self, FunctionId, &[Option<Definition>])) {
        let mut demands = Demands::default();
        for id in self.functions().rev() {
            match demands.arguments(id) {
                _ if self.optimizer.calls()[id].is_root => improve(self, id, &[]),
                Some(arguments) => improve(self, id, arguments),
                None => continue,
            }
            demands.note_calls(&self.optimizer.module().functions[id]);
        }
        self.driver.time("signatures", || self.optimizer.trim_signatures(&demands));
        self.optimizer.prune();
        self.driver.inspect("signatures", &self.optimizer);
    }
}

/// What a pass over one function leaves.
struct OneFunction<'a>(&'a Module, FunctionId);

impl driver::Form for OneFunction<'_> {
    fn text(&self) -> String {
        self.0.functions[self.1].to_string()
    }

    fn check(&self) -> Result<(), String> {
        self.0.verify_function(&self.0.functions[self.1]).map_err(|error| error.0)
    }
}

impl driver::Form for Optimizer<'_> {
    fn text(&self) -> String {
        self.module().to_string()
    }

    fn check(&self) -> Result<(), String> {
        self.module().functions.ids().try_for_each(|id| OneFunction(self.module(), id).check())?;
        self.calls().verify(self.module())
    }
}
