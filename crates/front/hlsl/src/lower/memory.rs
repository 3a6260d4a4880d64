//! Loads, stores and steps in memory whose layout is known.

use abreast_ir::shader::{Mark, ShaderOp};
use abreast_ir::{self as ir, Access, Binary, Compare, Conversion, Op, SlotData, Space, Value};

use super::layouts::{is_true_matrix, stored_scalar};
use super::places::{Location, Place};
use super::{Lowering, Rows};
use crate::ast::{Declaration, Modifiers};
use crate::layout::{Rule, stored_lines, word_of};
use crate::types::{Numeric, Scalar, Shape, Type};

/// How an object lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub rule: Rule,
    pub row_major: bool,
    /// The bytes between a vector's components, if they must be reached one by one.
    pub step: Option<u32>,
    /// Whether a `bool` is stored as such, and not as an integer.
    pub true_bool: bool,
    /// Whether the memory has another type than the object, as a byte-address buffer has.
    pub raw: bool,
    /// Whether it belongs to the pipeline, which sees each store when it happens.
    pub interface: bool,
    /// Whether the arithmetic that leads to each store must be kept as written.
    pub precise: bool,
    /// Whether it is a `globallycoherent` buffer, or a variable that holds such resources.
    pub coherent: bool,
    /// Whether a matrix is declared as an array of its rows.
    pub rows_apart: bool,
}

impl Format {
    pub const PRIVATE: Format = Format::of(Rule::Private);
    /// That of an instruction's operand or result.
    pub const VALUE: Format = Format { true_bool: true, ..Format::PRIVATE };

    pub const fn of(rule: Rule) -> Format {
        Format {
            rule,
            row_major: false,
            step: None,
            true_bool: false,
            raw: false,
            interface: false,
            precise: false,
            coherent: false,
            rows_apart: false,
        }
    }

    /// That of a variable of the function.
    pub fn of_variable(ty: Type) -> Format {
        Format { true_bool: ty == Type::BOOL, ..Format::PRIVATE }
    }

    /// With what the declaration of a variable or a field adds.
    pub fn qualified(self, declaration: &Declaration) -> Format {
        let precise = self.precise || declaration.is(Modifiers::PRECISE);
        Format { precise, coherent: self.coherent || declaration.is(Modifiers::GLOBALLYCOHERENT), ..self }
    }

    pub fn is_transposed(self) -> bool {
        !self.row_major && self.rule != Rule::Private
    }

    pub fn scalar(self, scalar: Scalar) -> ir::Scalar {
        if self.true_bool && scalar == Scalar::Bool { ir::Scalar::Bool } else { stored_scalar(scalar) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub pointer: Value,
    pub format: Format,
}

impl Place {
    pub(super) fn memory(ty: Type, pointer: Value, format: Format) -> Place {
        Place { ty, location: Location::Memory(Memory { pointer, format }) }
    }
}

/// Objects end below this many bytes.
pub const SIZE_LIMIT: u32 = 1 << 31;

impl Lowering<'_, '_> {
    /// A new variable of the function.
    pub(super) fn slot(&mut self, name: &str, ty: Type) -> Place {
        let format = Format::of_variable(ty);
        let (extent, layout) = (self.unit.extent(ty, format), Some(self.unit.layout(ty, format)));
        if extent.size >= SIZE_LIMIT {
            self.error("this object is 2 GiB or larger");
        }
        let slot =
            SlotData { name: name.into(), size: extent.size, align: extent.alignment, layout, span: self.ir.span };
        Place::memory(ty, self.ir.slot(slot), format)
    }

    pub(super) fn space(&self, memory: Memory) -> Space {
        if let ir::Type::Pointer(space) = self.ir.ty(memory.pointer) { space } else { Space::Private }
    }

    pub(super) fn step(&mut self, pointer: Value, index: Value, stride: u32) -> Value {
        self.ir.value(Op::Element { stride }, &[pointer, index], self.ir.ty(pointer))
    }

    pub(super) fn memory_field(&mut self, memory: Memory, ty: Type, index: u32) -> Place {
        let Type::Struct(id) = ty else { unreachable!("only a struct has fields") };
        let field = &self.types.fields(ty)[index as usize];
        let ty = field.declaration.ty;
        let position = self.unit.layouts.of_struct(self.types, id, memory.format.rule).positions[index as usize];
        let Some(member) = position.member else { return Place { ty, location: Location::Nowhere } };
        let step = Op::Field { index: member, offset: position.offset };
        let pointer = self.ir.value(step, &[memory.pointer], self.ir.ty(memory.pointer));
        // In DXC's SPIR-V, all matrices in a byte-address buffer have one order, whatever they are declared with.
        let stated = field.declaration.is(Modifiers::ROW_MAJOR) && memory.format.rule != Rule::Private;
        let row_major = if memory.format.raw { memory.format.row_major } else { stated };
        let format =
            Format { row_major, rows_apart: position.rows_apart, ..memory.format.qualified(&field.declaration) };
        match field.bits {
            Some(width) => Place { ty, location: Location::Bits(Memory { pointer, format }, position.shift, width) },
            None => Place::memory(ty, pointer, format),
        }
    }

    /// An array's element, a matrix's row or a vector's component.
    pub(super) fn memory_element(&mut self, memory: Memory, ty: Type, element: Type, index: Value) -> Place {
        let Memory { pointer, format } = memory;
        let stride = self.unit.extent(ty, format).stride;
        let (stride, step) = match ty.numeric() {
            None => return Place::memory(element, self.step(pointer, index, stride), format),
            Some(Numeric { scalar, shape: shape @ Shape::Matrix(rows, columns) }) => {
                match stored_lines(shape, format.rule, format.row_major) {
                    Some(_) if format.is_transposed() => (scalar.bytes(), Some(stride).filter(|_| columns > 1)),
                    Some(_) => (stride, None),
                    None if rows == 1 => return Place::memory(element, pointer, format),
                    None => (scalar.bytes(), None),
                }
            }
            Some(Numeric { shape, .. }) if shape.count() == 1 => return Place::memory(element, pointer, format),
            Some(Numeric { scalar, .. }) => (format.step.unwrap_or(scalar.bytes()), None),
        };
        Place::memory(element, self.step(pointer, index, stride), Format { step, ..format })
    }

    /// The type of the parts in which a number is loaded and stored, and their count, unless it is moved whole.
    fn pieces(memory: Memory, Numeric { scalar, shape }: Numeric) -> Option<(Type, u8)> {
        match shape {
            Shape::Matrix(rows, columns) => Some((scalar.of(Shape::Vector(columns)), rows)),
            Shape::Vector(length @ 2..) if memory.format.step.is_some() => Some((scalar.ty(), length)),
            _ => None,
        }
    }

    /// The stride and order of a matrix that one instruction moves.
    fn whole_matrix(&mut self, memory: Memory, ty: Type) -> Option<(u16, bool)> {
        let format = memory.format;
        (ty.numeric().is_some_and(is_true_matrix) && format.rule != Rule::Private && !format.raw && !format.rows_apart)
            .then(|| (self.unit.extent(ty, format).stride as u16, format.is_transposed()))
    }

    /// How a number is accessed. Each access to a coherent buffer must happen, since a loop may be waiting for it.
    fn access(&self, memory: Memory, scalar: Scalar) -> Access {
        Access {
            volatile: memory.format.coherent && self.space(memory) == Space::Global,
            ..Access::aligned(scalar.bytes())
        }
    }

    pub(super) fn load_memory(&mut self, memory: Memory, ty: Type) -> Rows {
        let Some(numeric) = ty.numeric() else {
            let access = Access::aligned(self.unit.extent(ty, memory.format).alignment);
            let objects = self.rows_of(Op::Load(access), &[memory.pointer], ty);
            return objects
                .iter()
                .map(|&it| if memory.format.coherent { self.mark(Mark::Coherent, it) } else { it })
                .collect();
        };
        let mut rows = self.load_numbers(memory, numeric);
        if self.space(memory) != Space::Private {
            rows = self.relaxed_rows(numeric.scalar, rows);
        }
        // A parameter's memory is filled by the caller, which does not know that it is precise.
        if memory.format.precise { self.precise(rows) } else { rows }
    }

    fn load_numbers(&mut self, memory: Memory, numeric @ Numeric { scalar, shape }: Numeric) -> Rows {
        let ty = Type::Numeric(numeric);
        if let Some((stride, transposed)) = self.whole_matrix(memory, ty) {
            let rows = self.rows_of(Op::Shader(ShaderOp::LoadMatrix { stride, transposed }), &[memory.pointer], ty);
            if self.access(memory, scalar).volatile {
                self.ir.effect(Op::Shader(ShaderOp::Observe), &rows);
            }
            return rows;
        }
        if let Some((piece, count)) = Self::pieces(memory, numeric) {
            let load = |index: u8| {
                let index = self.number(index.into());
                let place = self.memory_element(memory, ty, piece, index);
                self.load(&place)[0]
            };
            let pieces: Rows = (0..count).map(load).collect();
            return if let Shape::Matrix(..) = shape { pieces } else { self.ir.construct(&pieces).into() };
        }
        let stored = ir::Type::vector(memory.format.scalar(scalar), shape.count());
        let value = self.ir.load(memory.pointer, stored, self.access(memory, scalar));
        if scalar == Scalar::Bool && !memory.format.true_bool {
            let zero = self.ir.constant(stored, 0);
            return self.ir.compare(Compare::NotEqual, value, zero).into();
        }
        value.into()
    }

    pub(super) fn store_memory(&mut self, memory: Memory, ty: Type, mut rows: Rows) {
        let Some(numeric @ Numeric { scalar, shape }) = ty.numeric() else {
            let access = Access::aligned(self.unit.extent(ty, memory.format).alignment);
            return rows.iter().for_each(|&value| self.ir.store(memory.pointer, value, access));
        };
        if memory.format.precise {
            rows = self.precise(rows);
        }
        if let Some((stride, transposed)) = self.whole_matrix(memory, ty) {
            let operands = [&[memory.pointer], &rows[..]].concat();
            return self.ir.effect(Op::Shader(ShaderOp::StoreMatrix { stride, transposed }), &operands);
        }
        if let Some((piece, count)) = Self::pieces(memory, numeric) {
            for index in 0..count {
                let value = if let Shape::Matrix(..) = shape {
                    rows[usize::from(index)]
                } else {
                    self.ir.extract(rows[0], index)
                };
                let index = self.number(index.into());
                let place = self.memory_element(memory, ty, piece, index);
                self.store(&place, value.into());
            }
            return;
        }
        let value = self.ir.convert(Conversion::ZeroExtend, rows[0], memory.format.scalar(scalar));
        self.ir.store(memory.pointer, value, self.access(memory, scalar));
    }

    pub(super) fn load_bits(&mut self, word: Memory, ty: Type, shift: u32, width: u32) -> Rows {
        let scalar = word_of(ty);
        let spare = scalar.bytes() * 8 - width;
        let value = self.load_memory(word, scalar.ty())[0];
        let value = if scalar.is_signed() {
            let top = self.ir.binary_with(Binary::ShiftLeft, value, (spare - shift).into());
            self.ir.binary_with(Binary::SignedShiftRight, top, spare.into())
        } else {
            let low = self.ir.binary_with(Binary::UnsignedShiftRight, value, shift.into());
            self.ir.binary_with(Binary::And, low, (u64::MAX >> (64 - width)) as i64)
        };
        self.convert(value.into(), scalar.ty(), ty)
    }

    pub(super) fn store_bits(&mut self, word: Memory, ty: Type, shift: u32, width: u32, value: Rows) {
        let word_type = word_of(ty).ty();
        let mask = (u64::MAX >> (64 - width) << shift) as i64;
        let (old, value) = (self.load_memory(word, word_type)[0], self.convert(value, ty, word_type)[0]);
        let kept = self.ir.binary_with(Binary::And, old, !mask);
        let moved = self.ir.binary_with(Binary::ShiftLeft, value, shift.into());
        let new = self.ir.binary_with(Binary::And, moved, mask);
        let merged = self.ir.binary(Binary::Or, kept, new);
        self.store_memory(word, word_type, merged.into());
    }
}
