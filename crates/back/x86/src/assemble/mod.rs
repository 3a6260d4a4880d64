//! Lays out a kernel's machine code: the trampoline, the functions, the thunks, the jump tables and the constants.

mod function;
mod window;

use std::fmt;

use abreast_lanes::check::Check;
use abreast_lanes::code::Code;
use abreast_lanes::context::Layout;
use abreast_lanes::{Plan, Target};

use crate::allocate::allocate;
use crate::encode::Encoder;
use crate::opcode::Condition;
use crate::select::{Pool, select};

/// The most stack that a kernel's calls may take. Threads that run kernels have twice that.
const STACK_LIMIT: u64 = 32 << 20;

/// A kernel's machine code, which can be run wherever it is put.
pub struct MachineCode {
    pub(crate) bytes: Vec<u8>,
    /// The names of its pieces, and where they start. The last is where the instructions end.
    pub(crate) symbols: Vec<(String, u32)>,
    /// Where the entry starts.
    pub(crate) entry: u32,
    /// The bytes below a frame that the entry spills into.
    pub(crate) spill_bytes: u32,
    pub(crate) target: Target,
    pub(crate) plan: Plan,
    pub(crate) layout: Layout,
    pub(crate) context_size: u32,
    pub(crate) checks: Vec<Check>,
}

/// A kernel needs too much stack. A narrower gang needs less.
#[derive(Clone, Copy, Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "its calls need more than {} MiB of stack", STACK_LIMIT >> 20)
    }
}

/// A place in the code.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Label(u32);

#[derive(Default)]
struct Assembler {
    encoder: Encoder,
    positions: Vec<Option<u32>>,
    /// The 32-bit distances that are still to be filled in: where each is, its target, and what it counts from.
    distances: Vec<(u32, Label, u32)>,
    tables: Vec<(Label, Vec<Label>)>,
    /// For each function, the label of its start and of the thunk for cold calls.
    functions: Vec<(Label, Option<Label>)>,
    slow_path: Option<Label>,
}

impl Assembler {
    fn label(&mut self) -> Label {
        self.positions.push(None);
        Label(self.positions.len() as u32 - 1)
    }

    fn bind(&mut self, label: Label) {
        self.positions[label.0 as usize] = Some(self.encoder.position());
    }

    /// An instruction that ends with the distance to a label.
    fn relative(&mut self, opcode: &[u8], target: Label) {
        self.encoder.raw(opcode);
        self.distances.push((self.encoder.position(), target, self.encoder.position() + 4));
        self.encoder.raw(&[0; 4]);
    }

    fn call(&mut self, target: Label) {
        self.relative(&[0xe8], target);
    }

    /// Sets a register to a label's address.
    fn address_of(&mut self, register: u8, target: Label) {
        self.relative(&[0x48 | register >> 3 << 2, 0x8d, (register & 7) << 3 | 5], target);
    }

    fn jump(&mut self, condition: Option<Condition>, target: Label) {
        let back = self.positions[target.0 as usize]
            .map(|position| i64::from(position) - i64::from(self.encoder.position() + 2));
        match (condition, back.and_then(|distance| i8::try_from(distance).ok())) {
            (None, Some(distance)) => self.encoder.raw(&[0xeb, distance as u8]),
            (Some(condition), Some(distance)) => self.encoder.raw(&[0x70 | condition.0, distance as u8]),
            (None, None) => self.relative(&[0xe9], target),
            (Some(condition), None) => self.relative(&[0x0f, 0x80 | condition.0], target),
        }
    }

    fn cold_entry(&mut self, function: u32) -> Label {
        let label = self.functions[function as usize].1.unwrap_or_else(|| self.label());
        self.functions[function as usize].1 = Some(label);
        label
    }

    fn slow_path(&mut self) -> Label {
        let label = self.slow_path.unwrap_or_else(|| self.label());
        self.slow_path = Some(label);
        label
    }

    /// Appends the data, and fills in every distance.
    fn finish(mut self, pool: &Pool) -> Vec<u8> {
        self.encoder.align(4);
        for (label, targets) in std::mem::take(&mut self.tables) {
            self.bind(label);
            let start = self.encoder.position();
            for target in targets {
                self.distances.push((self.encoder.position(), target, start));
                self.encoder.raw(&[0; 4]);
            }
        }
        for &(position, target, origin) in &self.distances {
            let target = self.positions[target.0 as usize].expect("every label that is used is bound");
            self.encoder.patch(position, target.wrapping_sub(origin) as i32);
        }
        self.encoder.align(64);
        let start = self.encoder.position() as i32;
        self.encoder.raw(&pool.bytes);
        for used in std::mem::take(&mut self.encoder.pool_uses) {
            self.encoder.patch(used.position, start + used.distance);
        }
        self.encoder.bytes
    }
}

/// Compiles a kernel's vector code.
pub fn compile(code: Code) -> Result<MachineCode, TooLarge> {
    let (mut assembler, mut pool) = (Assembler::default(), Pool::default());
    assembler.functions = code.functions.iter().map(|_| (assembler.label(), None)).collect();
    assembler.encoder.trampoline();
    let mut symbols = vec![("<trampoline>".to_owned(), 0)];
    let (mut spill_bytes, mut stack, mut vector_bytes) = (0, 0, 16);
    for (index, function) in code.functions.iter().enumerate() {
        let machine = select(&code, function, &mut pool);

        assembler.encoder.align(32);
        assembler.bind(assembler.functions[index].0);
        symbols.push((function.name.clone(), assembler.encoder.position()));
        let frame = function::assemble(&mut assembler, &machine, &allocate(&machine, code.target), index == 0);
        if index == 0 {
            spill_bytes = frame
        } else {
            stack += u64::from(frame) + 64
        }
        vector_bytes = machine.vector_bytes.max(vector_bytes);
    }

    symbols.push(("<thunks>".to_owned(), assembler.encoder.position()));
    for (start, thunk) in assembler.functions.clone() {
        let Some(thunk) = thunk else { continue };
        assembler.bind(thunk);
        let mut call = 0;
        stack += assembler.encoder.preserving(code.target, vector_bytes, |encoder| {
            encoder.raw(&[0xe8, 0, 0, 0, 0]);
            call = encoder.position();
        }) as u64;
        assembler.distances.push((call - 4, start, call));
    }
    if let Some(thunk) = assembler.slow_path {
        assembler.bind(thunk);
        assembler.encoder.preserving(code.target, vector_bytes, Encoder::call_slow_path);
    }
    symbols.push((String::new(), assembler.encoder.position()));
    if stack > STACK_LIMIT {
        return Err(TooLarge);
    }
    let Code { target, plan, layout, context_size, checks, .. } = code;
    Ok(MachineCode {
        bytes: assembler.finish(&pool),
        entry: symbols[1].1,
        symbols,
        spill_bytes,
        target,
        plan,
        layout,
        context_size,
        checks,
    })
}
