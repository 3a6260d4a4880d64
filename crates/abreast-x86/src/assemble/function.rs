//! Assembles one function with its registers allocated: the usual blocks first, then the cold ones, then the stubs of
//! failed checks.

use std::mem::offset_of;

use abreast_lanes::context::FrameHeader;
use regalloc2::{Allocation, Block, Edit, Inst, InstOrEdit, Output, ProgPoint};

use super::window::Stub;
use super::{Assembler, Label};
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
    output: &'a Output,
    /// The allocations of the current instruction's operands.
    operands: &'a [Allocation],
    /// The register and the displacement at which spill slots start.
    slots: (u8, i32),
    /// The stack to give back on return.
    stack: i32,
    labels: Vec<Label>,
    /// For each block, the first one from it on that does more than jump.
    targets: Vec<Block>,
}

/// Returns the bytes that it spills into.
pub fn assemble(assembler: &mut Assembler, function: &Function, output: &Output, is_entry: bool) -> u32 {
    let spill_bytes = (output.num_spillslots as u32 * 8).next_multiple_of(64);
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
        output,
        operands: &[],
        slots,
        stack,
        labels,
        targets: Vec::new(),
    };
    writer.thread_jumps();

    let blocks = (0..function.blocks.len()).map(Block::new).filter(|&block| writer.targets[block.index()] == block);
    let (cold, mut order): (Vec<Block>, Vec<Block>) = blocks.partition(|block| function.blocks[block.index()].cold);
    order.extend(cold);
    for (position, &block) in order.iter().enumerate() {
        if function.blocks[block.index()].is_loop {
            writer.assembler.encoder.align(16);
        }
        writer.assembler.bind(writer.labels[block.index()]);
        writer.block(block, order.get(position + 1).copied());
    }
    writer.write_stubs();
    spill_bytes
}

impl<'a> Writer<'a> {
    /// A block's instructions, with the allocator's moves between them.
    fn steps(&self, block: Block) -> impl Iterator<Item = InstOrEdit<'a>> + use<'a> {
        let (range, edits) = (self.function.blocks[block.index()].instructions, &self.output.edits);
        let first = edits.partition_point(|(point, _)| *point < ProgPoint::before(range.first()));
        let (mut edits, mut instructions) = (edits[first..].iter().peekable(), range.iter().peekable());
        std::iter::from_fn(move || {
            let next = ProgPoint::before(*instructions.peek()?);
            let edit = edits.next_if(|(point, _)| *point <= next).map(|(_, edit)| InstOrEdit::Edit(edit));
            edit.or_else(|| instructions.next().map(InstOrEdit::Inst))
        })
    }

    fn kind(&self, instruction: Inst) -> Kind {
        self.function.instructions[instruction.index()].kind
    }

    fn thread_jumps(&mut self) {
        let blocks = &self.function.blocks;
        self.targets = (0..blocks.len()).map(Block::new).collect();
        for index in (1..blocks.len()).rev().filter(|&index| !blocks[index].is_loop) {
            let first = self.steps(Block::new(index)).next();
            if matches!(first, Some(InstOrEdit::Inst(only)) if matches!(self.kind(only), Kind::Jump)) {
                self.targets[index] = self.targets[blocks[index].successors[0].index()];
            }
        }
    }

    fn place(&self, allocation: Allocation) -> Rm {
        match allocation.as_reg() {
            Some(register) => Rm::Register(register.hw_enc() as u8),
            None => at(self.slots.0, self.slots.1 + 8 * allocation.index() as i32),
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
            _ => self.operands[usize::from(number)].as_reg().map_or(NONE, |register| register.hw_enc() as u8),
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

    fn block(&mut self, block: Block, next: Option<Block>) {
        for step in self.steps(block) {
            match step {
                InstOrEdit::Inst(instruction) => self.instruction(instruction, block, next),
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    let class = from.as_reg().or(to.as_reg()).expect("one side of a move is a register").class();
                    let (to, from) = (self.place(to), self.place(from));
                    self.assembler.encoder.copy(class, self.function.vector_bytes, to, from);
                }
            }
        }
    }

    fn instruction(&mut self, instruction: Inst, block: Block, next: Option<Block>) {
        let data = &self.function.instructions[instruction.index()];
        self.operands = self.output.inst_allocs(instruction);
        for form in &self.function.forms[data.forms.start as usize..data.forms.end as usize] {
            let [reg, vvvv, mask] = [form.reg, form.vvvv, form.mask].map(|number| self.register(number));
            let immediate = match form.immediate {
                Immediate::Register(number) => Immediate::Register(self.register(number)),
                other => other,
            };
            let rm = self.resolve(form.rm);
            self.assembler.encoder.form(Form { reg, vvvv, mask, immediate, rm, ..*form });
        }
        let successor = |index: usize| self.targets[self.function.blocks[block.index()].successors[index].index()];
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
                self.assembler.jump(Some(condition), self.labels[taken.index()]);
                if Some(other) != next {
                    self.assembler.jump(None, self.labels[other.index()]);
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

    fn go_to(&mut self, target: Block, next: Option<Block>) {
        let data = &self.function.blocks[target.index()];
        let is_test = data.is_loop && data.instructions.len() <= COPIED_TEST && data.successors.len() == 2;
        if Some(target) == next {
        } else if is_test && !data.successors.iter().any(|successor| self.targets[successor.index()] == target) {
            self.block(target, next);
        } else {
            self.assembler.jump(None, self.labels[target.index()]);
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

    fn lookup(&mut self, table: &[Block]) {
        let ([address, base, index], label) = ([0, 1, 2].map(|number| self.register(number)), self.assembler.label());
        let targets = table.iter().map(|block| self.labels[self.targets[block.index()].index()]).collect();
        self.assembler.tables.push((label, targets));
        self.assembler.address_of(base, label);
        self.assembler.encoder.form(Form::new(MOVSXD, address, Rm::Memory { base, index, scale: 4, displacement: 0 }));
        self.assembler.encoder.form(Form::new(ADD.wide(true), address, Rm::Register(base)));
    }
}
