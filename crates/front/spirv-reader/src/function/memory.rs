//! Variables, pointers, and the accesses through them.

use abreast_clstd::bytes::{self, Bytes};
use abreast_clstd::memory::advance;
use abreast_ir::{Access, Binary, Compare, Conversion, Op as Ir, Scalar, SlotData, Space, Span, Type, Value};
use spirv::{MemoryAccess, Op};

use super::{Lowering, Operation};
use crate::binary::Instruction;
use crate::constants::Constant;
use crate::{Id, Result, WRONG_TYPES, refuse, require};

/// The access that memory operands describe, for an object with this alignment; and the words after them.
fn access_of(words: &[u32], natural: u32) -> (Access, &[u32]) {
    let mask = MemoryAccess::from_bits_retain(words.first().copied().unwrap_or(0));
    let is_aligned = mask.contains(MemoryAccess::ALIGNED);
    let align = words.get(1).filter(|_| is_aligned).map_or(natural, |&align| 1 << (align | natural).trailing_zeros());
    // Each of these has one word of its own.
    let with_word = MemoryAccess::ALIGNED | MemoryAccess::ALIAS_SCOPE_INTEL_MASK | MemoryAccess::NO_ALIAS_INTEL_MASK;
    let rest = words.get(1 + (mask & with_word).bits().count_ones() as usize..).unwrap_or_default();
    (Access { volatile: mask.contains(MemoryAccess::VOLATILE), ..Access::aligned(align) }, rest)
}

impl Lowering<'_, '_, '_> {
    pub(super) fn memory(&mut self, operation: Operation) -> Result<Option<Value>> {
        let Operation { op, ty, rest, .. } = operation;
        let word = |index: usize| rest.word(index);
        Ok(Some(match op {
            Op::Variable => self.variable(operation)?,
            Op::Load => {
                let pointer = self.pointer(word(0)?)?;
                self.load(pointer, ty, access_of(rest.rest(1), self.unit.ty(ty)?.align).0)?
            }
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                let has_element = matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain);
                let (bytes, scaled) = self.unit.chain(self.type_of(word(0)?)?, has_element, rest.rest(1))?;
                let mut pointer = self.pointer(word(0)?)?;
                for (index, stride) in scaled {
                    let index = self.integer(index, true, Scalar::I64)?;
                    pointer = advance(&mut self.builder, pointer, index, stride);
                }
                self.builder.offset_by(pointer, bytes)
            }
            Op::PtrCastToGeneric => self.pointer(word(0)?)?,
            Op::GenericCastToPtr | Op::GenericCastToPtrExplicit => {
                let (pointer, space) = (self.pointer(word(0)?)?, self.space_of(ty)?);
                self.builder.cast_space(pointer, space)
            }
            Op::GenericPtrMemSemantics => {
                let pointer = self.pointer(word(0)?)?;
                let (local, null) = (
                    self.builder.cast_space(pointer, Space::Local),
                    self.builder.constant(Type::Pointer(Space::Local), 0),
                );
                let is_local = self.builder.compare(Compare::NotEqual, local, null);
                let semantics =
                    [spirv::MemorySemantics::WORKGROUP_MEMORY, spirv::MemorySemantics::CROSS_WORKGROUP_MEMORY];
                let [of_local, of_global] = semantics.map(|it| self.builder.constant(Type::I32, it.bits().into()));
                self.builder.select(is_local, of_local, of_global)
            }
            Op::ConvertPtrToU => {
                let address = self.address(word(0)?)?;
                self.resized(address, ty)?
            }
            Op::ConvertUToPtr => {
                let address = self.integer(word(0)?, false, Scalar::I64)?;
                self.builder.value(Ir::IntegerToPointer, &[address], Type::Pointer(self.space_of(ty)?))
            }
            Op::PtrEqual | Op::PtrNotEqual => {
                let own = self.type_of(word(0)?)?;
                let pointers = [self.value_as(word(0)?, own)?, self.value_as(word(1)?, own)?];
                self.checked(
                    Ir::Compare(if op == Op::PtrEqual { Compare::Equal } else { Compare::NotEqual }),
                    &pointers,
                    Type::BOOL,
                )?
            }
            Op::PtrDiff => {
                let stride = self.unit.ty(self.unit.pointee(self.type_of(word(0)?)?)?)?.size;
                let (first, second) = (self.address(word(0)?)?, self.address(word(1)?)?);
                let bytes = self.builder.binary(Binary::Subtract, first, second);
                let elements = self.builder.binary_with(Binary::SignedDivide, bytes, stride.max(1).into());
                self.resized(elements, ty)?
            }
            Op::SizeOf => {
                let size = self.unit.ty(self.unit.pointee(self.type_of(word(0)?)?)?)?.size;
                self.builder.constant(Type::I32, size.into())
            }
            Op::Bitcast => match self.repack(operation)? {
                Some(value) => value,
                None => self.bitcast(word(0)?, self.unit.ty(ty)?.lowered()?)?,
            },
            _ => return Ok(None),
        }))
    }

    fn space_of(&self, pointer: Id) -> Result<Space> {
        self.unit.ty(pointer)?.lowered()?.space().map_or_else(|| refuse(WRONG_TYPES), Ok)
    }

    fn address(&mut self, id: Id) -> Result<Value> {
        let pointer = self.pointer(id)?;
        Ok(self.builder.value(Ir::PointerToInteger, &[pointer], Type::I64))
    }

    /// Integers that are not negative, as those of a type.
    pub(super) fn resized(&mut self, integers: Value, ty: Id) -> Result<Value> {
        let scalar = self.unit.numbers(ty)?.scalar();
        require(scalar.is_integer(), WRONG_TYPES)?;
        Ok(self.builder.resize(integers, false, scalar))
    }

    fn bitcast(&mut self, id: Id, to: Type) -> Result<Value> {
        let mut value = self.value(id)?;
        match (self.builder.ty(value), to) {
            (Type::Pointer(_), Type::Pointer(_)) => return Ok(value),
            (Type::Pointer(_), _) => value = self.address(id)?,
            _ => {}
        }
        let numbers = if to.space().is_some() { Type::I64 } else { to };
        if self.builder.ty(value) != numbers {
            value = self.checked(Ir::Bitcast, &[value], numbers)?;
        }
        Ok(if to.space().is_some() { self.builder.value(Ir::IntegerToPointer, &[value], to) } else { value })
    }

    fn variable(&mut self, variable: Operation) -> Result<Value> {
        require(self.space_of(variable.ty)? == Space::Private, "a function's variable is not private")?;
        let data = self.unit.ty(self.unit.pointee(variable.ty)?)?;
        let (name, align) =
            (self.unit.name(variable.id).into(), self.unit.decorations.alignment(variable.id, data.align)?);
        let slot =
            self.builder.slot(SlotData { name, size: data.size.max(1), align, layout: None, span: Span::default() });
        if let Ok(initializer) = variable.word(1) {
            self.store(slot, initializer, Access::aligned(data.align))?;
        }
        Ok(slot)
    }

    pub(super) fn write_memory(&mut self, op: Op, instruction: Instruction) -> Result<()> {
        let (target, source) = (self.writable(instruction.word(0)?)?, instruction.word(1)?);
        if op == Op::Store {
            let access = access_of(instruction.rest(2), self.unit.ty(self.type_of(source)?)?.align).0;
            return self.store(target, source, access);
        }
        let (size, natural, operands) = if op == Op::CopyMemory {
            let ty = self.unit.ty(self.unit.pointee(self.type_of(source)?)?)?;
            (self.builder.constant(Type::I64, ty.size.into()), ty.align, instruction.rest(2))
        } else {
            let size = match self.unit.signed_constant(instruction.word(2)?) {
                Some(size @ 0..) => self.builder.integer(Type::I64, size),
                _ => self.integer(instruction.word(2)?, false, Scalar::I64)?,
            };
            let is_aligned = instruction.word(3).is_ok_and(|mask| mask & MemoryAccess::ALIGNED.bits() != 0);
            (size, if is_aligned { 128 } else { 1 }, instruction.rest(3))
        };
        let (first, rest) = access_of(operands, natural);
        let align = if rest.is_empty() { first.align } else { first.align.min(access_of(rest, natural).0.align) };
        let source = self.pointer(source)?;
        bytes::function(&mut self.builder, Bytes::Copy(align), target, source, size);
        Ok(())
    }

    /// A pointer that may be written through.
    pub(super) fn writable(&mut self, id: Id) -> Result<Value> {
        let pointer = self.pointer(id)?;
        require(self.builder.ty(pointer) != Type::Pointer(Space::Constant), "it writes to constant memory")?;
        Ok(pointer)
    }

    fn suited(&self, pointer: Value, access: Access) -> Access {
        Access { volatile: access.volatile && self.builder.ty(pointer) != Type::Pointer(Space::Private), ..access }
    }

    /// Copies an object, where both pointers have no more than some alignment.
    pub(super) fn copy(&mut self, to: Value, from: Value, ty: Id, align: u32) -> Result<()> {
        let ty = self.unit.ty(ty)?;
        if ty.size > 0 {
            self.builder.effect(Ir::Copy { size: ty.size, align: ty.align.min(align) as u16 }, &[to, from]);
        }
        Ok(())
    }

    pub(super) fn load(&mut self, pointer: Value, ty: Id, access: Access) -> Result<Value> {
        let (data, access) = (self.unit.ty(ty)?, self.suited(pointer, access));
        if data.is_aggregate() {
            let copy = self.temporary(ty)?;
            self.copy(copy, pointer, ty, access.align.into())?;
            return Ok(copy);
        }
        let (lowered, builder) = (data.lowered()?, &mut self.builder);
        if lowered.scalar() != Scalar::Bool {
            return Ok(builder.load(pointer, lowered, access));
        }
        let bytes = builder.load(pointer, lowered.with_scalar(Scalar::I8), access);
        let zero = builder.constant(builder.ty(bytes), 0);
        Ok(builder.compare(Compare::NotEqual, bytes, zero))
    }

    pub(super) fn store(&mut self, pointer: Value, id: Id, access: Access) -> Result<()> {
        let ty = self.type_of(id)?;
        let (data, access) = (self.unit.ty(ty)?, self.suited(pointer, access));
        if !data.is_aggregate() {
            let mut value = self.value_as(id, ty)?;
            if self.builder.ty(value).scalar() == Scalar::Bool {
                value = self.builder.convert(Conversion::ZeroExtend, value, Scalar::I8);
            }
            self.builder.store(pointer, value, access);
            return Ok(());
        }
        match self.unit.is_constant(id).then(|| self.unit.constant(id)).transpose()? {
            Some((_, Constant::Undefined)) => {}
            Some((_, Constant::Null)) if data.size > 0 => {
                self.builder
                    .effect(Ir::Clear { size: data.size, align: access.align.min(data.align as u16) }, &[pointer]);
            }
            _ => {
                let source = self.pointer(id)?;
                self.copy(pointer, source, ty, access.align.into())?;
            }
        }
        Ok(())
    }
}
