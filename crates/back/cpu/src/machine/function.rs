//! Functions, blocks and instructions.

use std::ops::Range;

use abreast_lanes::code::Guard;

use super::operand::{Operand, VReg};
use crate::assemble::Encode;

/// In a form, this stands for no register where the number of an operand would.
pub const NONE: u8 = 0xff;
/// This stands for the register that points to the context.
pub const CONTEXT_OPERAND: u8 = 0xfe;
/// This stands for the register that points to the frame.
pub const FRAME_OPERAND: u8 = 0xfd;

/// Whether a number in a form is that of one of the instruction's operands.
pub(crate) fn is_operand(number: u8) -> bool {
    number < FRAME_OPERAND
}

/// One instruction of an instruction set, with the numbers of operands in place of registers.
pub trait Form: Send + Sized + 'static {
    /// What turns it into bytes.
    type Encoder: Encode<Form = Self>;

    /// The numbers in its register fields.
    fn operands(&self) -> impl Iterator<Item = u8>;

    /// How a listing shows it, given how it shows each operand.
    fn text(&self, operand: &dyn Fn(u8) -> String) -> String;
}

/// A function of machine instructions.
#[derive(Clone, Default)]
pub struct Function {
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) operands: Vec<Operand>,
    pub(crate) windows: Vec<Window>,
    /// The blocks that each jump table lists.
    pub(crate) tables: Vec<Vec<usize>>,
    pub(crate) register_count: usize,
    /// The longest vector that a register holds.
    pub(crate) vector_bytes: u8,
}

impl Function {
    #[inline]
    pub(crate) fn operands_of(&self, instruction: usize) -> &[Operand] {
        let range = &self.instructions[instruction].operands;
        &self.operands[range.start as usize..range.end as usize]
    }
}

#[derive(Clone, Default)]
pub(crate) struct BlockData {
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
#[derive(Clone)]
pub struct Instruction {
    pub(crate) kind: Kind,
    /// In the function's list.
    pub(crate) operands: Range<u32>,
    /// In the kernel's list.
    pub(crate) forms: Range<u32>,
}

/// A condition on the flags, as its instruction set numbers it. Its negation differs in the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(pub u8);

impl Condition {
    /// The condition that holds when this one does not.
    pub fn inverse(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Forms,
    /// Sets operand 0.
    Immediate(u64),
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

impl Kind {
    /// Whether no register keeps its value across it.
    pub fn clobbers_registers(self) -> bool {
        matches!(self, Self::Call { cold: false, .. } | Self::Yield)
    }
}

/// `base + index * scale + displacement`, from the numbers of operands or, once allocated, from registers.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    /// It is never [`NONE`].
    pub base: u8,
    /// It may be [`NONE`].
    pub index: u8,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    /// Bytes.
    pub displacement: i32,
}

/// A scalar that may be anywhere.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    Operand(u8),
    Constant(u64),
}

/// What a memory check tests.
#[derive(Clone, Copy)]
pub(crate) enum Test {
    /// That the first is below the second, unsigned.
    Below(Input, Input),
    /// That the flags, which the instruction before has set, do not meet a condition.
    Unless(Condition),
}

/// A memory check, whose result is operand 0.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub address: Address,
    pub check: u32,
    pub guard: Guard,
    pub test: Test,
    /// The offset, the origin, the guarded index and the active lanes.
    pub details: [Input; 4],
}
