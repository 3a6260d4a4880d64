//! A function of machine instructions on virtual registers.

use std::ops::Range;

use abreast_lanes::code::Guard;

use crate::encode::{Form, Rm};
use crate::opcode::Condition;
use crate::operand::{Operand, VReg};

/// In a form, these stand for the context and the frame where the number of an operand would.
pub const CONTEXT_OPERAND: u8 = 0xfe;
pub const FRAME_OPERAND: u8 = 0xfd;

#[derive(Default)]
pub struct Function {
    pub blocks: Vec<BlockData>,
    pub instructions: Vec<Instruction>,
    pub operands: Vec<Operand>,
    pub forms: Vec<Form>,
    pub windows: Vec<Window>,
    pub tables: Vec<Vec<usize>>,
    pub register_count: usize,
    /// The longest vector that a register holds.
    pub vector_bytes: u8,
}

impl Function {
    pub fn operands_of(&self, instruction: usize) -> &[Operand] {
        let range = &self.instructions[instruction].operands;
        &self.operands[range.start as usize..range.end as usize]
    }
}

pub struct BlockData {
    pub instructions: Range<usize>,
    pub parameters: Vec<VReg>,
    pub successors: Vec<usize>,
    /// The arguments of its jump.
    pub arguments: Vec<VReg>,
    pub cold: bool,
    pub is_loop: bool,
}

impl BlockData {
    /// The time of its first instruction. Each takes two units.
    pub fn start(&self) -> u32 {
        2 * self.instructions.start as u32
    }

    /// The time just after its last instruction.
    pub fn end(&self) -> u32 {
        2 * self.instructions.end as u32 - 1
    }
}

/// What the allocator sees as one instruction: its forms, and then what its kind adds.
pub struct Instruction {
    pub kind: Kind,
    pub operands: Range<u32>,
    pub forms: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Forms,
    /// Sets operand 0.
    Immediate(u64),
    /// Swaps the bytes of operand 1.
    ByteSwap {
        wide: bool,
    },
    /// An index into the function's windows.
    Window(u32),
    Flush,
    Fence,
    Call {
        function: u32,
        cold: bool,
    },
    Yield,
    /// Sets operand 0 to the target that operand 2 picks from the numbered table. Operand 1 is scratch.
    Lookup(u32),
    Jump,
    /// To the first successor if the condition holds.
    Branch(Condition),
    /// To the address in operand 0.
    Indirect,
    Return,
}

/// A scalar that may be anywhere.
#[derive(Clone, Copy)]
pub enum Input {
    Operand(u8),
    Constant(u64),
}

/// A memory check, whose result is operand 0.
#[derive(Clone, Copy)]
pub struct Window {
    pub address: Rm,
    pub check: u32,
    pub guard: Guard,
    pub tested: Input,
    pub limit: Input,
    /// The offset, the origin, the guarded index and the active lanes.
    pub details: [Input; 4],
}
