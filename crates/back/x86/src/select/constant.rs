//! Constants. They are made anew at each use, or read from a pool after the code, so that they hold no
//! register in between.

use abreast_cpu::machine::{Class, Role, VReg};
use abreast_cpu::select::{Memory, Select, constant_lane};
use abreast_lanes::code::{Definition, Value};

use super::Selector;
use super::build::Source;
use crate::encode::{Form, Rm};
use crate::opcode::{LEA, VMOVUPS, VPXOR};

impl Selector<'_> {
    /// A vector in the pool, from its elements of `size` bytes.
    pub(super) fn elements(&mut self, length: u8, size: u32, element: impl Fn(usize) -> u64) -> Source {
        Source::Pool(self.pool_vector(length, size, element))
    }

    pub(super) fn pooled(&mut self, value: Value, part: usize) -> Source {
        let (function, ty) = (self.function, self.ty(value));
        let first = part * self.lanes(ty);
        self.elements(self.length(ty), ty.scalar().size(), |lane| constant_lane(function, value, first + lane))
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
                self.general(LEA.wide(true), Source::Memory(Memory::at(base, 0)))
            }
            (Definition::Constant(bits), Class::General) => self.immediate(bits),
            (Definition::Constant(bits), Class::Mask) => {
                let first = part * self.lanes(ty);
                let bits = self.immediate(bits >> first & 0xffff);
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
