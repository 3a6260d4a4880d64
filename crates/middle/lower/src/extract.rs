//! Finds what a kernel reaches, at a cost that does not depend on the rest of its module.

use abreast_ir::shader::Shaders;
use abreast_ir::{Definition, Function, FunctionId, GlobalId, Id, Kernel, Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// The functions and globals that one function reaches, with the ids that they have in a module of their own.
#[derive(Default)]
pub(crate) struct Reach {
    /// Each comes after all that it calls, unless there is recursion; the root is last.
    pub functions: Vec<FunctionId>,
    pub function_ids: FxHashMap<FunctionId, FunctionId>,
    pub globals: Vec<GlobalId>,
    global_ids: FxHashMap<GlobalId, GlobalId>,
}

impl Reach {
    pub fn of(module: &Module, root: FunctionId) -> Self {
        let mut reach = Self::default();
        let mut seen = FxHashSet::from_iter([root]);
        // An explicit stack, because a chain of calls may be very long.
        let mut stack = vec![(root, reach.scan(&module.functions[root]))];
        while let Some((caller, callees)) = stack.last_mut() {
            match callees.next() {
                Some(callee) if seen.insert(callee) => stack.push((callee, reach.scan(&module.functions[callee]))),
                Some(_) => {}
                None => {
                    reach.function_ids.insert(*caller, FunctionId::new(reach.functions.len()));
                    reach.functions.push(*caller);
                    stack.pop();
                }
            }
        }
        let mut next = 0;
        while let Some(&global) = reach.globals.get(next) {
            for relocation in module.globals[global].initializer.iter().flat_map(|data| &data.relocations) {
                reach.add_global(relocation.target);
            }
            next += 1;
        }
        reach
    }

    /// Notes a function's globals, and returns its callees.
    fn scan(&mut self, function: &Function) -> std::vec::IntoIter<FunctionId> {
        let mut callees = Vec::new();
        function.walk(function.body, &mut |instruction| {
            if let Op::Call(callee) = function.op(instruction) {
                callees.push(callee);
            }
            for &operand in function.operands(instruction) {
                if let Definition::Global(global) = function.definition(operand) {
                    self.add_global(global);
                }
            }
        });
        callees.into_iter()
    }

    fn add_global(&mut self, global: GlobalId) {
        self.global_ids.entry(global).or_insert_with(|| {
            self.globals.push(global);
            GlobalId::new(self.globals.len() - 1)
        });
    }

    fn renumbered(&self, original: &Function) -> Function {
        let mut function = original.clone();
        original.walk(original.body, &mut |instruction| {
            if let Op::Call(callee) = &mut function.instructions[instruction].op {
                *callee = self.function_ids[callee];
            }
            for (index, &operand) in original.operands(instruction).iter().enumerate() {
                if let Definition::Global(global) = original.definition(operand) {
                    let address = function.intern(original.ty(operand), Definition::Global(self.global_ids[&global]));
                    function.operands_mut(instruction)[index] = address;
                }
            }
        });
        function
    }
}

/// A module that holds the kernel with this index and only what it reaches, each function after all that it calls.
pub fn extract(module: &Module, kernel: usize) -> Module {
    let kernel = &module.kernels[kernel];
    let reach = Reach::of(module, kernel.function);
    let mut globals: Vec<_> = reach.globals.iter().map(|&global| module.globals[global].clone()).collect();
    for relocation in
        globals.iter_mut().flat_map(|global| &mut global.initializer).flat_map(|data| &mut data.relocations)
    {
        relocation.target = reach.global_ids[&relocation.target];
    }
    let functions: Vec<_> =
        reach.functions.iter().map(|&function| reach.renumbered(&module.functions[function])).collect();
    Module {
        functions: functions.into(),
        globals: globals.into(),
        kernels: vec![Kernel { function: reach.function_ids[&kernel.function], ..kernel.clone() }],
        layouts: module.layouts.clone(),
        formats: module.formats.clone(),
        shaders: Shaders { entry_points: Vec::new(), ..module.shaders.clone() },
    }
}
