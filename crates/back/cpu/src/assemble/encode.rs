//! What the assembler asks of an instruction set.

use abreast_lanes::code::Guard;

use super::buffer::{Buffer, Label};
use crate::Isa;
use crate::allocate::Location;
use crate::machine::{Address, CONTEXT_OPERAND, Class, Condition, FRAME_OPERAND, NONE};

/// Where a whole register's worth is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In the register of this number.
    Register(u8),
    /// At this many bytes into the current function's spill area.
    Slot(u32),
    /// At this offset from the context; see [`crate::host`].
    Host(i32),
}

impl From<Location> for Place {
    #[inline]
    fn from(location: Location) -> Self {
        match location {
            Location::Register(register) => Self::Register(register),
            Location::Slot(offset) => Self::Slot(offset),
        }
    }
}

/// An integer that a check reads.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Integer {
    At(Place),
    Constant(u64),
}

/// What a function needs of memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    /// The length of its spill area: a multiple of 64.
    pub spill_bytes: u32,
    /// Whether it is the entry. That one's spill area ends where the gang's frame starts, and it takes no stack, since
    /// each gang starts it anew and only one returns. Any other function's is on the stack.
    pub is_entry: bool,
}

/// Where the operands of one instruction are.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub(super) locations: &'a [Location],
    pub(super) context: u8,
    pub(super) frame: u8,
}

impl Operands<'_> {
    /// Where the operand of this number is.
    #[inline]
    pub fn place(self, number: u8) -> Place {
        match number {
            CONTEXT_OPERAND => Place::Register(self.context),
            FRAME_OPERAND => Place::Register(self.frame),
            _ => self.locations[usize::from(number)].into(),
        }
    }

    /// The register of an operand that needs one. [`NONE`] stays as it is.
    #[inline]
    pub fn register(self, number: u8) -> u8 {
        if number == NONE {
            return NONE;
        }
        let Place::Register(register) = self.place(number) else { unreachable!("the operand needs a register") };
        register
    }

    /// An address, from its registers.
    #[inline]
    pub fn address(self, address: Address) -> Address {
        Address { base: self.register(address.base), index: self.register(address.index), ..address }
    }
}

/// Writes an instruction set's code. Only the methods that jump on a condition may change the flags.
pub trait Encode {
    /// The instructions that selection chooses.
    type Form;

    /// The register that points to the context.
    const CONTEXT: u8;
    /// The register that points to the gang's frame.
    const FRAME: u8;

    /// With `long_jumps`, an earlier attempt had a reference that [`Self::patch`] refused.
    fn new(isa: &dyn Isa, long_jumps: bool) -> Self;

    /// The code so far.
    fn buffer(&mut self) -> &mut Buffer;

    /// The four bytes of a reference, with a distance filled in if they can hold it.
    fn patch(field: u32, distance: i64) -> Option<u32>;

    /// Pads to a multiple of `bytes` with instructions that do nothing.
    fn align(&mut self, bytes: usize);

    /// A selected instruction.
    fn form(&mut self, form: &Self::Form, operands: Operands<'_>);

    /// Copies a register, to or from another or memory. Of a vector, `vector_bytes` are in use.
    fn copy(&mut self, class: Class, vector_bytes: u8, to: Place, from: Place);

    /// Sets a general register.
    fn immediate(&mut self, register: u8, bits: u64);

    /// Sets a general register to an address.
    fn address(&mut self, register: u8, address: Address);

    /// Orders every earlier access before every later one.
    fn fence(&mut self);

    /// Jumps, always or on a condition.
    fn jump(&mut self, condition: Option<Condition>, target: Label);

    /// Sets `address` to the start of a table plus its signed 32-bit entry at `index`.
    fn lookup(&mut self, address: u8, scratch: u8, index: u8, table: Label);

    /// Jumps to the address in a register.
    fn jump_to(&mut self, address: u8);

    /// Calls a function or a thunk.
    fn call(&mut self, target: Label);

    /// Starts a function, touching each page of the stack that it takes, from the top. Returns how much that is.
    fn prologue(&mut self, frame: Frame) -> u32;

    /// Returns from the current function.
    fn epilogue(&mut self);

    /// Stores where to go on in the frame's `resume`, makes its `next` the frame, and jumps to that one's `resume`.
    fn switch_gangs(&mut self);

    /// Goes to `failed` unless `tested < limit`, unsigned. They are not both constants.
    fn jump_unless_below(&mut self, tested: Integer, limit: Integer, scratch: u8, failed: Label);

    /// Goes to `failed` unless a guard holds of a 32-bit index.
    fn jump_unless_guarded(&mut self, guard: Guard, index: Integer, scratch: u8, failed: Label);

    /// Goes to `target` if [`crate::host::PENDING`] is not zero.
    fn jump_if_pending(&mut self, target: Label);

    /// Stores 64 bits at an offset from the context.
    fn tell_host(&mut self, offset: i32, value: Integer, scratch: u8);

    /// Stores 32 bits at an offset from the context, and changes no register that values may have.
    fn tell_host_word(&mut self, offset: i32, word: u32);

    /// The function that [`crate::Native::enter`] calls. It keeps what its caller expects kept, sets rounding to nearest with
    /// subnormals and no traps, and calls the frame's `resume`. Returns the stack that it takes.
    fn trampoline(&mut self) -> u32;

    /// A function that keeps every register around a call of `callee`, or else of [`crate::host::SLOW_PATH`] with the
    /// context and the frame. Returns the stack that it takes.
    fn thunk(&mut self, callee: Option<Label>, vector_bytes: u8) -> u32;
}
