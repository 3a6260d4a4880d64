//! Checks the IR's contract. Tests run it after every pass; a failure is a bug in the compiler, never in a kernel.

mod flat;
mod structure;
mod typing;

use std::fmt;

use crate::{Function, FunctionId, Global, Id, Instruction, Kernel, Module, Op, ParameterKind, Space, Type, text};

/// A broken rule, with the code that breaks it.
#[derive(Clone, PartialEq, Eq)]
pub struct VerifyError(pub String);

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// As `Display`, so that `unwrap` shows the code line by line.
impl fmt::Debug for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for VerifyError {}

type Verdict = Result<(), VerifyError>;

fn require(holds: bool, subject: &str, problem: &str) -> Verdict {
    if holds { Ok(()) } else { Err(VerifyError(format!("@{subject}: {problem}"))) }
}

fn fault(module: &Module, function: &Function, instruction: Instruction, problem: &str) -> VerifyError {
    VerifyError(format!("@{}: {problem}{}", function.name, text::excerpt(module, function, instruction)))
}

impl Module {
    /// Checks the rules that both forms share. [`Program::verify`](crate::Program::verify) adds the flat form's.
    pub fn verify(&self) -> Verdict {
        self.verify_code()?;
        self.kernels.iter().try_for_each(|kernel| self.verify_kernel(kernel))
    }

    /// Checks one function, whose calls and globals are this module's.
    pub fn verify_function(&self, function: &Function) -> Verdict {
        structure::verify(self, function)
    }

    fn verify_code(&self) -> Verdict {
        self.globals.items.iter().try_for_each(|global| self.verify_global(global))?;
        self.functions.items.iter().try_for_each(|function| self.verify_function(function))?;
        self.verify_no_recursion()
    }

    fn verify_global(&self, global: &Global) -> Verdict {
        require(global.align.is_power_of_two(), &global.name, "the alignment is not a power of two")?;
        let Some(initializer) = &global.initializer else { return Ok(()) };
        require(initializer.bytes.len() <= global.size as usize, &global.name, "the initializer is too long")?;
        let mut end = 0;
        for relocation in &initializer.relocations {
            require(u64::from(relocation.offset) >= end, &global.name, "relocations overlap or are out of order")?;
            end = u64::from(relocation.offset) + 8;
            let exists = relocation.target.index() < self.globals.len();
            require(exists && end <= global.size.into(), &global.name, "a relocation is out of range")?;
        }
        Ok(())
    }

    fn verify_kernel(&self, kernel: &Kernel) -> Verdict {
        require(kernel.function.index() < self.functions.len(), &kernel.name, "the kernel has no function")?;
        let function = &self.functions[kernel.function];
        require(function.result_types.is_empty(), &kernel.name, "a kernel has no results")?;
        let expected = kernel.parameters.iter().map(|parameter| match parameter.kind {
            ParameterKind::Value(crate::DataType::Numbers { scalar, count, .. }) => Type::vector(scalar, count),
            ParameterKind::Value(_) | ParameterKind::Constant(_) => Type::Pointer(Space::Constant),
            ParameterKind::Global(_) | ParameterKind::Image(..) => Type::Pointer(Space::Global),
            ParameterKind::Local(_) => Type::Pointer(Space::Local),
            ParameterKind::Sampler => Type::I32,
        });
        let agree = expected.eq(function.parameters().iter().map(|&value| function.ty(value)));
        require(agree, &kernel.name, "the kernel's parameters differ from its function's")
    }

    /// Strikes out functions that nothing left calls; what remains is on a cycle or below one.
    fn verify_no_recursion(&self) -> Verdict {
        let callees: Vec<Vec<FunctionId>> = self.functions.items.iter().map(callees).collect();
        let mut callers = vec![0u32; callees.len()];
        callees.iter().flatten().for_each(|callee| callers[callee.index()] += 1);
        let mut uncalled: Vec<usize> = (0..callees.len()).filter(|&index| callers[index] == 0).collect();
        while let Some(index) = uncalled.pop() {
            for callee in &callees[index] {
                callers[callee.index()] -= 1;
                uncalled.extend((callers[callee.index()] == 0).then_some(callee.index()));
            }
        }
        let mut functions = self.functions.items.iter().zip(callers);
        functions.try_for_each(|(function, callers)| require(callers == 0, &function.name, "recursion reaches it"))
    }
}

fn callees(function: &Function) -> Vec<FunctionId> {
    let mut callees = Vec::new();
    function.walk(function.body, &mut |instruction| {
        if let Op::Call(callee) = function.op(instruction) {
            callees.push(callee);
        }
    });
    callees
}
