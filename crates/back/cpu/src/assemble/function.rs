//! Assembles one function with its registers allocated: the usual blocks first, then the cold ones, then the stubs of
//! failed checks.

use super::window::Stub;
use super::{Assembler, Encode, Frame, Label, Operands};
use crate::allocate::{Allocation, Move};
use crate::machine::{Condition, Function, Kind};

/// A jump back to a loop's test of up to this many instructions is replaced by a copy of the test, which saves a jump
/// in each iteration and takes about as many bytes as aligning the loop may.
const COPIED_TEST: usize = 12;

/// Loops start at a multiple of this, so that a short one is fetched in few pieces.
const LOOP_ALIGNMENT: usize = 16;

struct Writer<'a, 'b, E: Encode> {
    assembler: &'a mut Assembler<'b, E>,
    function: &'a Function,
    allocation: &'a Allocation,
    stubs: Vec<Stub>,
    labels: Vec<Label>,
    /// For each block, the first one from it on that does more than jump.
    targets: Vec<usize>,
}

/// Returns the stack that it takes.
pub(super) fn assemble<E: Encode>(
    assembler: &mut Assembler<'_, E>,
    function: &Function,
    allocation: &Allocation,
    is_entry: bool,
) -> u32 {
    let stack_bytes = assembler.encoder.prologue(Frame { spill_bytes: allocation.spill_bytes, is_entry });
    let labels = function.blocks.iter().map(|_| assembler.label()).collect();
    let targets = thread_jumps(function, allocation);
    let blocks = (0..function.blocks.len()).filter(|&block| targets[block] == block);
    let (cold, mut order): (Vec<usize>, Vec<usize>) = blocks.partition(|&block| function.blocks[block].cold);
    order.extend(cold);

    let mut writer = Writer { assembler, function, allocation, stubs: Vec::new(), labels, targets };
    for (position, &block) in order.iter().enumerate() {
        if function.blocks[block].is_loop {
            writer.assembler.encoder.align(LOOP_ALIGNMENT);
        }
        writer.assembler.bind(writer.labels[block]);
        writer.block(block, order.get(position + 1).copied());
    }
    for stub in writer.stubs {
        assembler.stub(stub);
    }
    stack_bytes
}

/// The allocator's moves from those before an instruction on.
fn moves_from(allocation: &Allocation, instruction: usize) -> &[Move] {
    &allocation.moves[allocation.moves.partition_point(|step| (step.before as usize) < instruction)..]
}

fn thread_jumps(function: &Function, allocation: &Allocation) -> Vec<usize> {
    let mut targets: Vec<usize> = (0..function.blocks.len()).collect();
    for (number, block) in function.blocks.iter().enumerate().skip(1).rev().filter(|(_, block)| !block.is_loop) {
        let first = block.instructions.start;
        let has_moves = moves_from(allocation, first).first().is_some_and(|step| step.before as usize == first);
        if matches!(function.instructions[first].kind, Kind::Jump) && !has_moves {
            targets[number] = targets[block.successors[0]];
        }
    }
    targets
}

impl<E: Encode> Writer<'_, '_, E> {
    /// `next` is the block that follows in the code.
    fn block(&mut self, block: usize, next: Option<usize>) {
        let instructions = self.function.blocks[block].instructions.clone();
        let mut moves = moves_from(self.allocation, instructions.start).iter().peekable();
        for instruction in instructions {
            while let Some(step) = moves.next_if(|step| step.before as usize == instruction) {
                self.assembler.encoder.copy(step.class, self.function.vector_bytes, step.to.into(), step.from.into());
            }
            self.instruction(instruction, block, next);
        }
    }

    fn instruction(&mut self, instruction: usize, block: usize, next: Option<usize>) {
        let (assembler, function) = (&mut *self.assembler, self.function);
        let data = &function.instructions[instruction];
        let locations = &self.allocation.locations[data.operands.start as usize..];
        let operands = Operands { locations, context: E::CONTEXT, frame: E::FRAME };
        for form in &assembler.forms[data.forms.start as usize..data.forms.end as usize] {
            assembler.encoder.form(form, operands);
        }
        let successor = |index: usize| self.targets[function.blocks[block].successors[index]];
        match data.kind {
            Kind::Forms => {}
            Kind::Immediate(bits) => assembler.encoder.immediate(operands.register(0), bits),
            Kind::Window(index) => self.stubs.push(assembler.window(&function.windows[index as usize], operands)),
            Kind::Flush => self.stubs.push(assembler.flush()),
            Kind::Fence => assembler.encoder.fence(),
            Kind::Call { function, cold } => {
                let callee =
                    if cold { assembler.cold_entry(function) } else { assembler.callees[function as usize].start };
                assembler.encoder.call(callee);
            }
            Kind::Yield => assembler.encoder.switch_gangs(),
            Kind::Lookup(table) => {
                let targets = function.tables[table as usize].iter().map(|&block| self.labels[self.targets[block]]);
                let table = assembler.label();
                assembler.tables.push((table, targets.collect()));
                let [address, scratch, index] = [0, 1, 2].map(|number| operands.register(number));
                assembler.encoder.lookup(address, scratch, index, table);
            }
            Kind::Jump => self.go_to(successor(0), next),
            Kind::Branch(condition) => self.branch(condition, [successor(0), successor(1)], next),
            Kind::Indirect => assembler.encoder.jump_to(operands.register(0)),
            Kind::Return => assembler.encoder.epilogue(),
        }
    }

    fn branch(&mut self, condition: Condition, [then, otherwise]: [usize; 2], next: Option<usize>) {
        let (condition, taken, other) =
            if Some(then) == next { (condition.inverse(), otherwise, then) } else { (condition, then, otherwise) };
        self.assembler.encoder.jump(Some(condition), self.labels[taken]);
        if Some(other) != next {
            self.assembler.encoder.jump(None, self.labels[other]);
        }
    }

    fn go_to(&mut self, target: usize, next: Option<usize>) {
        if Some(target) == next {
            return;
        }
        let data = &self.function.blocks[target];
        let is_test = data.is_loop && data.instructions.len() <= COPIED_TEST && data.successors.len() == 2;
        let is_whole_loop = || data.successors.iter().any(|&successor| self.targets[successor] == target);
        if is_test && !is_whole_loop() {
            self.block(target, next);
        } else {
            self.assembler.encoder.jump(None, self.labels[target]);
        }
    }
}
