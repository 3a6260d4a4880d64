//! Virtual registers, and how an instruction uses them.

use abreast_lanes::Target;

use crate::encode::{CONTEXT, FRAME, RSP};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    General,
    Vector,
    Mask,
}

impl Class {
    pub const ALL: [Self; 3] = [Self::General, Self::Vector, Self::Mask];

    /// A bit for each register that values may have.
    pub fn registers(self, target: Target) -> u32 {
        match self {
            Self::General => 0xffff & !(1 << RSP | 1 << FRAME | 1 << CONTEXT),
            Self::Vector => u32::MAX >> (32 - target.registers),
            Self::Mask if target.predication => 0xfe,
            Self::Mask => 0,
        }
    }
}

/// The numbers of the set bits.
pub fn members(mut set: u32) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        member
    })
}

/// A virtual register. It is defined once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VReg(u32);

impl VReg {
    pub fn new(index: usize, class: Class) -> Self {
        Self((index as u32) << 2 | class as u32)
    }

    pub fn index(self) -> usize {
        (self.0 >> 2) as usize
    }

    pub fn class(self) -> Class {
        Class::ALL[(self.0 & 3) as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An input in a register.
    Use,
    /// An input in a register or in its spill slot.
    Anywhere,
    /// An input in this register, which the instruction may change.
    FixedUse(u8),
    /// A result, which may have an input's register.
    Def,
    /// A result, or scratch, that is written before the inputs are read.
    EarlyDef,
    /// A result in the register of operand 0.
    Reuse,
    /// A result in this register.
    FixedDef(u8),
}

impl Role {
    pub fn is_use(self) -> bool {
        matches!(self, Self::Use | Self::Anywhere | Self::FixedUse(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub value: VReg,
    pub role: Role,
}
