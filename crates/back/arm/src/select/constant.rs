//! Constants and addresses. No instruction reads a constant from memory, so one that a short loop uses is made before
//! the loop. Any other is made where it is needed, and used again for a while.

use abreast_cpu::machine::{Class, NONE, Role, VReg};
use abreast_cpu::select::{Base, Memory, Position, Select, constant_lane};
use abreast_lanes::code::{Definition, Value};
use rustc_hash::FxHashMap;

use super::Selector;
use crate::encode::Form;
use crate::immediate;
use crate::opcode::*;

/// A register is used again up to this many instructions after its last use. Held for longer, it is likely to be
/// spilled, which costs more than making its value again.
const REUSE_DISTANCE: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    General(u64),
    Vector(u128),
    Address(Memory),
    /// The arguments of [`Selector::spread_bits`].
    Spread(VReg, u32, u32),
}

/// The registers that may be used again.
#[derive(Default)]
pub struct Reusable {
    /// With where each was last used.
    recent: FxHashMap<Key, (VReg, Position)>,
    /// By the block before their loop.
    hoisted: FxHashMap<(usize, Key), VReg>,
}

impl Selector<'_> {
    fn recent(&mut self, key: Key, make: impl FnOnce(&mut Self) -> VReg) -> VReg {
        let now = self.position();
        let is_near = |then: &Position| then.block == now.block && now.instruction <= then.instruction + REUSE_DISTANCE;
        let known = self.reusable.recent.get(&key).filter(|(_, then)| is_near(then)).map(|&(register, _)| register);
        let register = known.unwrap_or_else(|| make(self));
        self.reusable.recent.insert(key, (register, now));
        register
    }

    /// `make` must use no other register.
    fn invariant(&mut self, key: Key, make: impl FnOnce(&mut Self) -> VReg) -> VReg {
        let Some(preheader) = self.preheader() else { return self.recent(key, make) };
        if let Some(&register) = self.reusable.hoisted.get(&(preheader, key)) {
            return register;
        }
        let start = self.position();
        let register = make(self);
        self.hoist(start, preheader);
        self.reusable.hoisted.insert((preheader, key), register);
        register
    }

    pub(super) fn number(&mut self, bits: u64) -> VReg {
        self.invariant(Key::General(bits), |selector| selector.immediate(bits))
    }

    /// A vector, from its elements of `size` bytes.
    pub(super) fn elements(&mut self, size: u32, element: impl Fn(usize) -> u64) -> VReg {
        let mask = u64::MAX >> (64 - 8 * size);
        let placed = (0..16 / size).map(|index| u128::from(element(index as usize) & mask) << (8 * size * index));
        let bits: u128 = placed.sum();
        self.invariant(Key::Vector(bits), |selector| {
            if let Some(opcode) = immediate::vector(bits) {
                return selector.vector(opcode, &[]);
            }
            let offset = selector.pool_vector(16, 8, |half| (bits >> (64 * half)) as u64);
            let result = selector.new_register(Class::Vector);
            let number = selector.operand(result, Role::Def);
            selector.form(Form::Constant(number, offset));
            selector.finish();
            result
        })
    }

    /// A part of a value that no instruction defines.
    pub(super) fn constant(&mut self, value: Value, part: usize) -> VReg {
        let (function, ty) = (self.function, self.ty(value));
        match (function.values[value].definition, self.class(ty)) {
            (Definition::Context | Definition::Frame, _) => {
                let base = self.base(value);
                self.pointer(Memory::at(base, 0))
            }
            (Definition::Constant(bits), Class::General) => self.number(bits),
            _ => {
                let first = part * self.lanes(ty);
                self.elements(ty.scalar().size(), |lane| constant_lane(function, value, first + lane))
            }
        }
    }

    /// A vector whose lanes of `size` bytes each hold a register's bits from `first` on.
    pub(super) fn spread_bits(&mut self, bits: VReg, first: u32, size: u32) -> VReg {
        self.recent(Key::Spread(bits, first, size), |selector| {
            let lowered = if first == 0 { bits } else { selector.shift_right(bits, first) };
            selector.vector(V_DUP_GENERAL.element(size, 0), &[lowered])
        })
    }

    /// An address, in a register.
    pub(super) fn pointer(&mut self, memory: Memory) -> VReg {
        if let Memory { base: Base::Register(register), index: None, displacement: 0, .. } = memory {
            return register;
        }
        self.recent(Key::Address(memory), |selector| {
            let Memory { base, index, scale, displacement } = memory;
            let near = immediate::arithmetic([ADD_IMMEDIATE, SUB_IMMEDIATE], displacement.into());
            let (base, opcode, second) = match (index, near) {
                (Some(index), _) if displacement == 0 => (base, ADD.shifted(0, scale.ilog2()), Some(index)),
                (Some(_), _) => {
                    let sum = selector.pointer(Memory { displacement: 0, ..memory });
                    return selector.pointer(Memory::at(Base::Register(sum), displacement));
                }
                (None, Some(opcode)) => (base, opcode, None),
                (None, None) => (base, ADD, Some(selector.number(i64::from(displacement) as u64))),
            };
            let result = selector.new_register(Class::General);
            let numbers =
                [selector.operand(result, Role::Def), selector.base_operand(base), selector.input(second), NONE];
            selector.form(Form::Plain(opcode.wide(true), numbers));
            selector.finish();
            result
        })
    }
}
