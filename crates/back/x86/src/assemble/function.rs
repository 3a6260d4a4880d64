//! Assembles one function with its registers allocated: the usual blocks first, then the cold ones, then the stubs of
//! failed checks.

use std::mem::offset_of;

use abreast_lanes::context::FrameHeader;

use super::window::Stub;
use super::{Assembler, Label};
use crate::allocate::{Allocation, Location, Move};
use crate::encode::{CONTEXT, FRAME, Form, Immediate, NONE, RAX, RSP, Rm, at};
use crate::machine::{CONTEXT_OPERAND, FRAME_OPERAND, Function, Kind};
use crate::opcode::{ADD, JMP, MOVSXD};
use crate::thunks::{PADDING, RET};

/// A jump back to a loop's test of up to this many instructions is replaced by a copy of the test.
const COPIED_TEST: usize = 12;

pub struct Writer<'a> {
    pub assembler: &'a mut Assembler,
    pub function: &'a Function,
    pub stubs: Vec<Stub>,
    allocation: &'a Allocation,
    /// The locations of the current instruction's operands.
    operands: &'a [Location],
    /// The register and the displacement at which spill slots start.
    slots: (u8, i32),
    /// The stack to give back on return.
    stack: i32,
    labels: Vec<Label>,
    /// For each block, the first one from it on that does more than jump.
    targets: Vec<usize>,
}

/// Returns the bytes that it spills into.
pub fn assemble(assembler: &mut Assembler, function: &Function, allocation: &Allocation, is_entry: bool) -> u32 {
    let spill_bytes = allocation.spill_bytes;
    let (slots, stack) =
        if is_entry { ((FRAME, -(spill_bytes as i32)), 0) } else { ((RSP, 0), spill_bytes as i32 + PADDING) };
    if stack > 0 {
        assembler.encoder.grow_stack(stack);
    }
    let labels = function.blocks.iter().map(|_| assembler.label()).collect();
    let mut writer = Writer {
        assembler,
        function,
        stubs: Vec::new(),
        allocation,
        operands: &[],
        slots,
        stack,
        labels,
        targets: Vec::new(),
    };
    writer.thread_jumps();

    let blocks = (0..function.blocks.len()).filter(|&block| writer.targets[block] == block);
    let (cold, mut order): (Vec<usize>, Vec<usize>) = blocks.partition(|&block| function.blocks[block].cold);
    order.extend(cold);
    for (position, &block) in order.iter().enumerate() {
        if function.blocks[block].is_loop {
            writer.assembler.encoder.align(16);
        }
        writer.assembler.bind(writer.labels[block]);
        writer.block(block, order.get(position + 1).copied());
    }
    writer.write_stubs();
    spill_bytes
}

impl<'a> Writer<'a> {
    /// The allocator's moves from those before an instruction on.
    fn moves_from(&self, instruction: usize) -> &'a [Move] {
        let moves = &self.allocation.moves;
        &moves[moves.partition_point(|step| (step.before as usize) < instruction)..]
    }

    fn thread_jumps(&mut self) {
        let blocks = &self.function.blocks;
        self.targets = (0..blocks.len()).collect();
        for (number, block) in blocks.iter().enumerate().skip(1).rev().filter(|(_, block)| !block.is_loop) {
            let first = block.instructions.start;
            let has_moves = self.moves_from(first).first().is_some_and(|step| step.before as usize == first);
            if matches!(self.function.instructions[first].kind, Kind::Jump) && !has_moves {
                self.targets[number] = self.targets[block.successors[0]];
            }
        }
    }

    fn place(&self, location: Location) -> Rm {
        match location {
            Location::Register(register) => Rm::Register(register),
            Location::Slot(offset) => at(self.slots.0, self.slots.1 + offset as i32),
        }
    }

    /// Where an operand of the current instruction is.
    pub fn operand(&self, number: u8) -> Rm {
        self.place(self.operands[usize::from(number)])
    }

    pub fn register(&self, number: u8) -> u8 {
        match number {
            NONE => NONE,
            CONTEXT_OPERAND => CONTEXT,
            FRAME_OPERAND => FRAME,
            _ => match self.operands[usize::from(number)] {
                Location::Register(register) => register,
                Location::Slot(_) => unreachable!("the operand needs a register"),
            },
        }
    }

    pub fn resolve(&self, rm: Rm) -> Rm {
        match rm {
            Rm::Register(number) => self.operand(number),
            Rm::Memory { base, index, scale, displacement } => {
                Rm::Memory { base: self.register(base), index: self.register(index), scale, displacement }
            }
            Rm::Pool(_) => rm,
        }
    }

    fn block(&mut self, block: usize, next: Option<usize>) {
        let instructions = self.function.blocks[block].instructions.clone();
        let mut moves = self.moves_from(instructions.start).iter().peekable();
        for instruction in instructions {
            while let Some(step) = moves.next_if(|step| step.before as usize == instruction) {
                let (to, from) = (self.place(step.to), self.place(step.from));
                self.assembler.encoder.copy(step.class, self.function.vector_bytes, to, from);
            }
            self.instruction(instruction, block, next);
        }
    }

    fn instruction(&mut self, instruction: usize, block: usize, next: Option<usize>) {
        let data = &self.function.instructions[instruction];
        self.operands = &self.allocation.locations[data.operands.start as usize..];
        for form in &self.function.forms[data.forms.start as usize..data.forms.end as usize] {
            let [reg, vvvv, mask] = [form.reg, form.vvvv, form.mask].map(|number| self.register(number));
            let immediate = match form.immediate {
                Immediate::Register(number) => Immediate::Register(self.register(number)),
                other => other,
            };
            let rm = self.resolve(form.rm);
            self.assembler.encoder.form(Form { reg, vvvv, mask, immediate, rm, ..*form });
        }
        let successor = |index: usize| self.targets[self.function.blocks[block].successors[index]];
        match data.kind {
            Kind::Forms => {}
            Kind::Immediate(bits) => {
                let register = self.register(0);
                self.assembler.encoder.load_immediate(register, bits);
            }
            Kind::ByteSwap { wide } => {
                let register = self.register(1);
                self.assembler.encoder.with_register(wide, &[0x0f], 0xc8, register);
            }
            Kind::Window(index) => self.window(&self.function.windows[index as usize]),
            Kind::Flush => self.flush(),
            Kind::Fence => self.assembler.encoder.raw(&[0x0f, 0xae, 0xf0]),
            Kind::Call { function, cold } => {
                let target = if cold {
                    self.assembler.cold_entry(function)
                } else {
                    self.assembler.functions[function as usize].0
                };
                self.assembler.call(target);
            }
            Kind::Yield => self.switch_gangs(),
            Kind::Lookup(table) => self.lookup(&self.function.tables[table as usize]),
            Kind::Jump => self.go_to(successor(0), next),
            Kind::Branch(condition) => {
                let (then, otherwise) = (successor(0), successor(1));
                let (condition, taken, other) = if Some(then) == next {
                    (condition.inverse(), otherwise, then)
                } else {
                    (condition, then, otherwise)
                };
                self.assembler.jump(Some(condition), self.labels[taken]);
                if Some(other) != next {
                    self.assembler.jump(None, self.labels[other]);
                }
            }
            Kind::Indirect => {
                let address = self.operand(0);
                self.assembler.encoder.form(Form::new(JMP, NONE, address));
            }
            Kind::Return => {
                if self.stack > 0 {
                    self.assembler.encoder.grow_stack(-self.stack);
                }
                self.assembler.encoder.raw(RET);
            }
        }
    }

    fn go_to(&mut self, target: usize, next: Option<usize>) {
        let data = &self.function.blocks[target];
        let is_test = data.is_loop && data.instructions.len() <= COPIED_TEST && data.successors.len() == 2;
        if Some(target) == next {
        } else if is_test && !data.successors.iter().any(|&successor| self.targets[successor] == target) {
            self.block(target, next);
        } else {
            self.assembler.jump(None, self.labels[target]);
        }
    }

    fn switch_gangs(&mut self) {
        let (assembler, resume) = (&mut *self.assembler, at(FRAME, offset_of!(FrameHeader, resume) as i32));
        let back = assembler.label();
        assembler.address_of(RAX, back);
        assembler.encoder.copy_general(resume, Rm::Register(RAX));
        assembler.encoder.copy_general(Rm::Register(FRAME), at(FRAME, offset_of!(FrameHeader, next) as i32));
        assembler.encoder.form(Form::new(JMP, NONE, resume));
        assembler.bind(back);
    }

    fn lookup(&mut self, table: &[usize]) {
        let ([address, base, index], label) = ([0, 1, 2].map(|number| self.register(number)), self.assembler.label());
        let targets = table.iter().map(|&block| self.labels[self.targets[block]]).collect();
        self.assembler.tables.push((label, targets));
        self.assembler.address_of(base, label);
        self.assembler.encoder.form(Form::new(MOVSXD, address, Rm::Memory { base, index, scale: 4, displacement: 0 }));
        self.assembler.encoder.form(Form::new(ADD.wide(true), address, Rm::Register(base)));
    }
}
