//! Decoded code: one flat list of steps, on registers that hold a scalar's bits.

use abreast_ir::{
    Atomic, Binary, Compare, Conversion, Property, Scalar, Space, Span, Ternary, Unary, Wave, WorkItem, evaluate,
};

/// An index into a work-item's registers.
pub type Register = u32;
/// An index into the steps.
pub type Target = u32;

/// An operation on two values, compiled for one type.
pub type Operation = fn(u64, u64) -> u64;

/// A run of [`Code::lists`].
#[derive(Clone, Copy)]
pub struct List {
    pub start: u32,
    pub length: u8,
}

/// The operands that every access has.
#[derive(Clone, Copy)]
pub struct Address {
    pub origin: Register,
    pub offset: Register,
}

/// One step. Its first register is the result.
#[derive(Clone, Copy)]
pub enum Step {
    Binary(Operation, Register, Register, Register),
    Unary(Unary, Scalar, Register, Register),
    Ternary(Ternary, Scalar, Register, [Register; 3]),
    Convert(Conversion, Scalar, Scalar, Register, Register),
    Select(Register, [Register; 3]),
    Move(Register, Register),
    Argument(Scalar, Register, u32),
    Describe(Property, Register, Register),
    WorkItem(WorkItem, u8, Scalar, Register),
    Read {
        space: Space,
        scalar: Scalar,
        volatile: bool,
        address: Address,
        results: List,
    },
    Write {
        space: Space,
        scalar: Scalar,
        address: Address,
        values: List,
    },
    /// The list holds the result and then the operands.
    Atomic {
        op: Atomic,
        space: Space,
        scalar: Scalar,
        address: Address,
        registers: List,
    },
    Fence,
    Barrier,
    /// The result, the value, and the lane.
    Wave(Wave, Register, Register, Register),
    Jump(Target),
    JumpUnless(Register, Target),
    /// The selector, and an index into [`Code::switches`].
    Switch(Register, u32),
    Call(Target),
    Return,
}

const _: () = assert!(size_of::<Step>() <= 24);

/// Where a switch goes.
pub struct Table {
    /// In the order of their values.
    pub cases: Vec<(u64, Target)>,
    pub default: Target,
}

/// A loop whose turns are counted.
#[derive(Clone, Copy)]
pub struct Iterations {
    /// The step that starts it.
    pub start: Target,
    /// The number of iterations that it has made.
    pub counter: Register,
}

/// A decoded program.
#[derive(Default)]
pub struct Code {
    pub steps: Vec<Step>,
    /// The source of each step.
    pub spans: Vec<Span>,
    pub lists: Vec<Register>,
    pub switches: Vec<Table>,
    /// In a program with waves: for each wave operation and call, the loops around it, outermost first.
    pub loops_around: rustc_hash::FxHashMap<Target, Vec<Iterations>>,
    pub entry: Target,
    /// The values of the first registers, which never change.
    pub constants: Vec<u64>,
    pub register_count: u32,
    pub private_size: u32,
    pub wave_size: u32,
}

impl Code {
    #[inline]
    pub fn list(&self, list: List) -> &[Register] {
        &self.lists[list.start as usize..][..list.length.into()]
    }
}

/// Picks a copy of an `evaluate` function in which the operation and the type are constants.
macro_rules! compiled {
    ($function:ident($op:expr, $scalar:expr), $kind:ident: $($scalars:tt for $($variant:ident)*;)*) => {
        match $op {
            $($($kind::$variant => compiled!($function, $kind::$variant, $scalar, $scalars),)*)*
        }
    };
    ($function:ident, $op:expr, $scalar:expr, [$($each:ident)*]) => {
        match $scalar {
            $(Scalar::$each => (|a, b| evaluate::$function($op, Scalar::$each, a, b).into()) as Operation,)*
            _ => unreachable!("the flat form lacks this operation for this type"),
        }
    };
}

#[allow(clippy::useless_conversion)]
pub fn binary(op: Binary, scalar: Scalar) -> Operation {
    compiled! {
        binary(op, scalar), Binary:
        [Bool I8 I16 I32 I64] for And Or Xor;
        [I8 I16 I32 I64] for Add Subtract Multiply SignedMultiplyHigh UnsignedMultiplyHigh
            SignedDivide UnsignedDivide SignedRemainder UnsignedRemainder SignedMin SignedMax UnsignedMin UnsignedMax
            ShiftLeft SignedShiftRight UnsignedShiftRight RotateLeft;
        [F32 F64] for FloatAdd FloatSubtract FloatMultiply FloatDivide FloatMin FloatMax;
    }
}

pub fn compare(op: Compare, scalar: Scalar) -> Operation {
    compiled! {
        compare(op, scalar), Compare:
        [I8 I16 I32 I64] for Equal NotEqual SignedLess SignedLessEqual UnsignedLess UnsignedLessEqual;
        [F32 F64] for FloatEqual FloatNotEqual FloatLess FloatLessEqual;
    }
}
