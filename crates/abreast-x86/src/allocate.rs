//! Register allocation, by `regalloc2`.

use abreast_lanes::Target;
use regalloc2::{Block, Ctx, Inst, InstRange, MachineEnv, Operand, PReg, PRegSet, RegClass, RegallocOptions, VReg};

use crate::encode::{CONTEXT, FRAME, RSP};
use crate::machine::{Function, GENERAL, Kind, MASK, VECTOR};

/// Debug builds check the allocation of functions shorter than this; the checker's time grows faster than they do.
const CHECKED_LENGTH: usize = 300;

/// Allocates one function after another, in the same memory.
pub struct Allocator {
    environment: MachineEnv,
    context: Ctx,
}

/// The registers of a class that values may have.
pub fn registers(target: Target, class: RegClass) -> impl Iterator<Item = u8> {
    let numbers = match class {
        GENERAL => 0..16,
        VECTOR => 0..target.registers as u8,
        _ => 1..if target.predication { 8 } else { 1 },
    };
    numbers.filter(move |number| class != GENERAL || ![RSP, FRAME, CONTEXT].contains(number))
}

impl Allocator {
    pub fn new(target: Target) -> Self {
        let of = |class: RegClass| registers(target, class).map(|number| PReg::new(number.into(), class)).collect();
        let environment = MachineEnv {
            preferred_regs_by_class: [GENERAL, VECTOR, MASK].map(of),
            non_preferred_regs_by_class: Default::default(),
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        };
        Self { environment, context: Ctx::default() }
    }

    pub fn allocate(&mut self, function: &Function) -> &regalloc2::Output {
        let all = self.environment.preferred_regs_by_class.iter().fold(PRegSet::empty(), |all, class| all | *class);
        let view = View { function, all };
        let options = RegallocOptions { validate_ssa: cfg!(debug_assertions), ..RegallocOptions::default() };
        let output = regalloc2::run_with_ctx(&view, &self.environment, &options, &mut self.context);
        let output = output.expect("selection makes code that can be allocated");
        if cfg!(debug_assertions) && function.instructions.len() < CHECKED_LENGTH {
            let mut checker = regalloc2::checker::Checker::new(&view, &self.environment);
            checker.prepare(output);
            checker.run().expect("the allocation keeps every value");
        }
        output
    }
}

struct View<'a> {
    function: &'a Function,
    all: PRegSet,
}

impl View<'_> {
    fn kind(&self, instruction: Inst) -> Kind {
        self.function.instructions[instruction.index()].kind
    }
}

impl regalloc2::Function for View<'_> {
    fn num_insts(&self) -> usize {
        self.function.instructions.len()
    }

    fn num_blocks(&self) -> usize {
        self.function.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        self.function.blocks[block.index()].instructions
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.function.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.function.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.function.blocks[block.index()].parameters
    }

    fn is_ret(&self, instruction: Inst) -> bool {
        matches!(self.kind(instruction), Kind::Return)
    }

    fn is_branch(&self, instruction: Inst) -> bool {
        matches!(self.kind(instruction), Kind::Jump | Kind::Branch(_) | Kind::Indirect)
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.function.blocks[block.index()].arguments
    }

    fn inst_operands(&self, instruction: Inst) -> &[Operand] {
        let range = &self.function.instructions[instruction.index()].operands;
        &self.function.operands[range.start as usize..range.end as usize]
    }

    fn inst_clobbers(&self, instruction: Inst) -> PRegSet {
        if matches!(self.kind(instruction), Kind::Call { cold: false, .. } | Kind::Yield) {
            self.all
        } else {
            PRegSet::empty()
        }
    }

    fn num_vregs(&self) -> usize {
        self.function.register_count
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == VECTOR { usize::from(self.function.vector_bytes / 8) } else { 1 }
    }
}
