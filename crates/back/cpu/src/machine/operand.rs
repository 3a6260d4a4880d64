//! Virtual registers, and how an instruction uses them.

use std::fmt;

/// A kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// For integers and addresses.
    General,
    /// For vectors and floats.
    Vector,
    /// For a bit for each lane.
    Mask,
}

impl Class {
    /// In the order of [`RegisterSets`].
    pub const ALL: [Self; 3] = [Self::General, Self::Vector, Self::Mask];
}

/// For each class, a bit for each of some registers.
pub type RegisterSets = [u32; 3];

/// The numbers of the set bits.
pub fn members(mut set: u32) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        member
    })
}

/// A virtual register. It is defined once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VReg(u32);

impl VReg {
    pub(crate) fn new(index: usize, class: Class) -> Self {
        Self((index as u32) << 2 | class as u32)
    }

    pub(crate) fn index(self) -> usize {
        (self.0 >> 2) as usize
    }

    /// The kind of register that it gets.
    #[inline]
    pub fn class(self) -> Class {
        Class::ALL[(self.0 & 3) as usize]
    }
}

impl fmt::Display for VReg {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "%{}{}", ["g", "v", "m"][self.class() as usize], self.index())
    }
}

/// What an instruction does with an operand, and where that may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An input in a register.
    Use,
    /// An input in a register or in its spill slot.
    Anywhere,
    /// An input in this general register, which the instruction may change.
    FixedUse(u8),
    /// A result, which may have an input's register.
    Def,
    /// A result, or scratch, that is written before the inputs are read.
    EarlyDef,
    /// A result in the register of operand 0. It is operand 1.
    Reuse,
    /// A result in this general register.
    FixedDef(u8),
    /// An input in the vector register after that of the operand before. Such a *run* is up to four operands with which
    /// an instruction starts; its others are a plain `Use` or `Def`.
    RunUse,
    /// A result in a run.
    RunDef,
}

impl Role {
    pub(crate) fn is_use(self) -> bool {
        matches!(self, Self::Use | Self::Anywhere | Self::FixedUse(_) | Self::RunUse)
    }

    pub(crate) fn is_in_run(self) -> bool {
        matches!(self, Self::RunUse | Self::RunDef)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub value: VReg,
    pub role: Role,
}
