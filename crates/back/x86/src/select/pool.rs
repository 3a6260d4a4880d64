//! Constants. They are made anew at each use, or read from a pool after the code, so that they hold no
//! register in between.

use abreast_lanes::code::{Definition, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Selector;
use super::build::{Memory, Source};
use crate::encode::{Form, Rm};
use crate::machine::Kind;
use crate::opcode::{LEA, VMOVUPS, VPXOR};
use crate::operand::{Class, Role, VReg};

type Bytes = SmallVec<[u8; 64]>;

/// The vector constants of a kernel.
#[derive(Default)]
pub struct Pool {
    pub bytes: Vec<u8>,
    offsets: FxHashMap<Bytes, u32>,
}

impl Selector<'_> {
    /// A vector in the pool, from its elements of `size` bytes.
    pub(super) fn elements(&mut self, length: u8, size: u32, element: impl Fn(usize) -> u64) -> Source {
        let mut bytes = Bytes::new();
        for index in 0..usize::from(length) / size as usize {
            bytes.extend_from_slice(&element(index).to_le_bytes()[..size as usize]);
        }
        let pool = &mut *self.pool;
        Source::Pool(*pool.offsets.entry(bytes).or_insert_with_key(|bytes| {
            let offset = pool.bytes.len().next_multiple_of(bytes.len());
            pool.bytes.resize(offset, 0);
            pool.bytes.extend_from_slice(bytes);
            offset as u32
        }))
    }

    pub(super) fn pooled(&mut self, value: Value, part: usize) -> Source {
        let (function, ty) = (self.function, self.ty(value));
        let first = part * self.lanes(ty);
        self.elements(self.length(ty), ty.scalar().size(), |index| match (function.values[value].definition, ty) {
            (Definition::Constant(bits), Type::Mask(_)) => (bits >> (first + index) & 1).wrapping_neg(),
            (Definition::Constant(bits), _) => bits,
            (Definition::Lanes(table), _) => function.tables[table as usize][first + index],
            (definition, _) => unreachable!("{definition:?} is used before it is selected"),
        })
    }

    pub(super) fn immediate(&mut self, bits: u64) -> VReg {
        let result = self.new_register(Class::General);
        self.operand(result, Role::Def);
        self.finish(Kind::Immediate(bits));
        result
    }

    pub(super) fn zero(&mut self) -> VReg {
        let result = self.new_register(Class::Vector);
        let reg = self.operand(result, Role::Def);
        self.single(Form { vvvv: reg, ..Form::new(VPXOR, reg, Rm::Register(reg)) });
        result
    }

    /// A part of a value that no instruction defines.
    pub(super) fn constant(&mut self, value: Value, part: usize) -> VReg {
        let ty = self.ty(value);
        match (self.function.values[value].definition, self.class(ty)) {
            (Definition::Context | Definition::Frame, _) => {
                let base = self.base(value);
                self.general(LEA.wide(true), Source::Memory(Memory { base, index: None, scale: 1, displacement: 0 }))
            }
            (Definition::Constant(bits), Class::General) => self.immediate(bits),
            (Definition::Constant(bits), Class::Mask) => {
                let bits = self.immediate(bits >> (part * self.lanes(ty)) & 0xffff);
                self.mask_register(bits, ty)
            }
            (Definition::Constant(0), _) => self.zero(),
            _ => {
                let source = self.pooled(value, part);
                self.unary(VMOVUPS, self.length(ty), source)
            }
        }
    }
}
