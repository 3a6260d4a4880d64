//! Lays out a kernel's machine code: the trampoline, the functions, the thunks, the jump tables and the constants.

mod buffer;
mod encode;
mod function;
mod window;

pub use self::buffer::{Buffer, Label};
pub use self::encode::{Encode, Frame, Integer, Operands, Place};
use crate::code::STACK_LIMIT;
use crate::machine::Form;
use crate::{Machine, MachineCode, Symbol, TooLarge};

/// Functions start at a multiple of this: the bytes that a CPU fetches at once.
const FUNCTION_ALIGNMENT: usize = 32;

/// The labels of a function's start, and of the thunk for cold calls of it if there are any.
#[derive(Clone, Copy)]
struct Callee {
    start: Label,
    thunk: Option<Label>,
}

struct Assembler<'a, E: Encode> {
    encoder: E,
    forms: &'a [E::Form],
    callees: Vec<Callee>,
    /// The thunk that calls the slow path, if a check needs it.
    slow_path: Option<Label>,
    /// Each jump table, and its targets.
    tables: Vec<(Label, Vec<Label>)>,
    symbols: Vec<Symbol>,
}

pub(crate) fn assemble<F: Form>(machine: &Machine, forms: &[F]) -> Result<MachineCode, TooLarge> {
    let attempt = |long_jumps: bool| Assembler::<F::Encoder>::new(machine, forms, long_jumps).kernel(machine);
    let (bytes, symbols) = attempt(false).or_else(|| attempt(true)).ok_or(TooLarge::Code)?;
    let code = MachineCode {
        isa: machine.isa,
        bytes,
        symbols,
        spill_bytes: machine.allocations[0].spill_bytes,
        plan: machine.code.plan,
        layout: machine.code.layout,
        context_size: machine.code.context_size,
        checks: machine.code.checks.clone(),
    };
    if code.stack_bytes() > STACK_LIMIT { Err(TooLarge::Stack) } else { Ok(code) }
}

impl<'a, E: Encode> Assembler<'a, E> {
    fn new(machine: &Machine, forms: &'a [E::Form], long_jumps: bool) -> Self {
        let mut encoder = E::new(machine.isa, long_jumps);
        let callees = machine.functions.iter().map(|_| Callee { start: encoder.buffer().label(), thunk: None });
        let callees = callees.collect();
        Self { encoder, forms, callees, slow_path: None, tables: Vec::new(), symbols: Vec::new() }
    }

    fn label(&mut self) -> Label {
        self.encoder.buffer().label()
    }

    fn bind(&mut self, label: Label) {
        self.encoder.buffer().bind(label);
    }

    fn cold_entry(&mut self, function: u32) -> Label {
        *self.callees[function as usize].thunk.get_or_insert_with(|| self.encoder.buffer().label())
    }

    fn slow_path(&mut self) -> Label {
        *self.slow_path.get_or_insert_with(|| self.encoder.buffer().label())
    }

    /// Names what `write` writes, which returns the stack that it takes.
    fn symbol(&mut self, name: String, write: impl FnOnce(&mut Self) -> u32) {
        let start = self.encoder.buffer().position();
        let stack_bytes = write(self);
        self.symbols.push(Symbol { name, range: start..self.encoder.buffer().position(), stack_bytes });
    }

    /// Returns nothing if a jump does not reach.
    fn kernel(mut self, machine: &Machine) -> Option<(Vec<u8>, Vec<Symbol>)> {
        let name = |index: usize| &machine.code.functions[index].name;
        self.symbol("<trampoline>".to_owned(), |this| this.encoder.trampoline());
        for (index, (function, allocation)) in machine.functions.iter().zip(&machine.allocations).enumerate() {
            self.encoder.align(FUNCTION_ALIGNMENT);
            self.bind(self.callees[index].start);
            self.symbol(name(index).clone(), |this| function::assemble(this, function, allocation, index == 0));
        }

        let vector_bytes = machine.functions.iter().map(|function| function.vector_bytes).max().unwrap_or(0);
        for (index, Callee { start, thunk }) in self.callees.clone().into_iter().enumerate() {
            let Some(thunk) = thunk else { continue };
            self.bind(thunk);
            self.symbol(format!("<cold call of {}>", name(index)), |this| {
                this.encoder.thunk(Some(start), vector_bytes)
            });
        }
        if let Some(thunk) = self.slow_path {
            self.bind(thunk);
            self.symbol("<slow path>".to_owned(), |this| this.encoder.thunk(None, vector_bytes));
        }

        self.jump_tables();
        self.encoder.align(64);
        let mut buffer = std::mem::take(self.encoder.buffer());
        buffer.bind(Label::POOL);
        buffer.bytes.extend_from_slice(&machine.pool.bytes);
        Some((buffer.finish(E::patch)?, self.symbols))
    }

    /// Each entry is the distance from its table's start to its target.
    fn jump_tables(&mut self) {
        self.encoder.align(4);
        let buffer = self.encoder.buffer();
        for (table, targets) in &self.tables {
            buffer.bind(*table);
            let start = buffer.position();
            for &target in targets {
                let position = buffer.position_of(target).expect("tables follow their blocks");
                buffer.bytes.extend_from_slice(&position.wrapping_sub(start).to_le_bytes());
            }
        }
    }
}
