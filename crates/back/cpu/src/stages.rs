//! A kernel between instruction selection and assembly, and the steps that take it through.

use std::fmt;

use abreast_ir::VerifyError;
use abreast_lanes::code::Code;

use crate::allocate::{Allocation, allocate, check};
use crate::assemble::assemble;
use crate::machine::{Form, Function, Listing, verify};
use crate::select::{Builder, Pool};
use crate::{Isa, MachineCode, TooLarge};

/// A kernel's machine instructions: on virtual registers, and after [`Self::allocate`] on real ones.
pub struct Machine {
    pub(crate) isa: &'static dyn Isa,
    pub(crate) code: Code,
    /// One for each of the code's functions.
    pub(crate) functions: Vec<Function>,
    /// One for each function, once registers are allocated.
    pub(crate) allocations: Vec<Allocation>,
    pub(crate) pool: Pool,
    forms: Box<dyn Forms>,
}

/// A kernel's forms, whatever their instruction set.
pub(crate) trait Forms: Send {
    fn highest_operand(&self, form: u32) -> Option<u8>;
    fn text(&self, form: u32, operand: &dyn Fn(u8) -> String) -> String;
    fn assemble(&self, machine: &Machine) -> Result<MachineCode, TooLarge>;
}

impl<F: Form> Forms for Vec<F> {
    fn highest_operand(&self, form: u32) -> Option<u8> {
        self[form as usize].operands().filter(|&number| crate::machine::is_operand(number)).max()
    }

    fn text(&self, form: u32, operand: &dyn Fn(u8) -> String) -> String {
        self[form as usize].text(operand)
    }

    fn assemble(&self, machine: &Machine) -> Result<MachineCode, TooLarge> {
        assemble(machine, self)
    }
}

impl Machine {
    /// Has `select` build each function of a kernel.
    pub fn select<F: Form>(isa: &'static dyn Isa, code: Code, select: impl Fn(Builder<'_, F>) -> Function) -> Self {
        let mut forms: Vec<F> = Vec::new();
        let mut pool = Pool::default();
        let functions = code.functions.iter();
        let functions = functions.map(|function| select(Builder::new(&code, function, &mut forms, &mut pool)));
        let functions = functions.collect();
        Self { isa, code, functions, allocations: Vec::new(), pool, forms: Box::new(forms) }
    }

    /// Gives each value a register or a spill slot.
    pub fn allocate(&mut self) {
        let registers = self.isa.registers();
        self.allocations = self.functions.iter().map(|function| allocate(function, registers)).collect();
    }

    /// Encodes the instructions, whose registers must have been allocated.
    pub fn assemble(&self) -> Result<MachineCode, TooLarge> {
        assert_eq!(self.allocations.len(), self.functions.len(), "registers are allocated before assembly");
        self.forms.assemble(self)
    }

    /// Checks that the instructions are well formed or, once registers are allocated, that each reads the values that
    /// it did before.
    pub fn verify(&self) -> Result<(), VerifyError> {
        for (index, function) in self.functions.iter().enumerate() {
            let verdict = match self.allocations.get(index) {
                None => verify(function, &|form| self.forms.highest_operand(form)),
                Some(allocation) => check(function, allocation, self.isa.registers()),
            };
            verdict.map_err(|problem| VerifyError(format!("{problem}, in\n{}", self.listing(index))))?;
        }
        Ok(())
    }

    fn listing(&self, index: usize) -> Listing<'_> {
        Listing {
            isa: self.isa,
            code: &self.code,
            name: &self.code.functions[index].name,
            function: &self.functions[index],
            allocation: self.allocations.get(index),
            forms: &*self.forms,
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "; {}", self.code.plan)?;
        (0..self.functions.len()).try_for_each(|index| write!(out, "\n{}", self.listing(index)))
    }
}
