//! Turns private variables into SSA values.
//!
//! A slot is promoted, wholly, if its address goes nowhere but into accesses at constant offsets. [`survey`] finds
//! those slots, [`pieces`] cuts each into variables by the accesses that it sees, this file rewrites every access as
//! gets and sets of variables, and [`ssa`] connects each get to the sets that reach it.

mod crowding;
mod globals;
mod handles;
mod pieces;
mod ssa;
mod survey;
mod tables;

use abreast_ir::{
    Access, Binary, Builder, Choice, Compare, Conversion, Definition, Function, Instruction, Layouts, Op, Region,
    Remarks, Scalar, Type, Value,
};

pub(crate) use self::globals::localize_globals;
use self::pieces::{Piece, Pieces};
use self::ssa::Variables;
use self::survey::Survey;
pub(crate) use self::tables::share_constant_tables;
use crate::Form;
use crate::edit::child;
use abreast_analysis::memory::is_step;

/// Promotes every slot that can be, and tells whether there was one.
pub(crate) fn promote(function: &mut Function, layouts: &Layouts, form: Form) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let mut survey = Survey::of(function);
    if handles::separate(function, &survey) {
        survey = Survey::of(function);
    }
    if form == Form::Shader {
        // No write fails a shader.
        survey.slots.items.iter_mut().for_each(|uses| uses.may_fault = false);
    }
    // Flat form has no memory for a slot to stay in.
    if form != Form::Flat {
        crowding::limit(function, &mut survey);
    }
    let pieces = Pieces::cut(function, &mut survey, layouts, form);
    if !survey.slots.items.iter().any(|slot| slot.is_used && slot.is_removable()) {
        return false;
    }
    let variables = Variables::new(function, pieces.all.iter().map(|piece| piece.ty).collect());
    let mut rewriter = Rewriter { survey: &survey, pieces: &pieces, variables };
    rewriter.region(function, function.body);
    rewriter.variables.connect(function);
    true
}

/// Records why each slot that is left is in memory.
pub(crate) fn explain(function: &Function, remarks: &mut Remarks) {
    let survey = Survey::of(function);
    for (slot, uses) in survey.slots.iter().filter(|(_, uses)| uses.is_used || uses.escapes) {
        let cause = match (uses.needs_memory, uses.escapes) {
            (true, _) => "it has an index that is not a constant",
            (_, true) => "its address goes into a call that is not inlined, or is kept in a variable",
            _ => "it is too large, or too many branches set it",
        };
        let data = &function.slots[slot];
        remarks.note(
            Choice::PrivateMemory,
            data.span,
            format!("`{}` takes {} bytes, and {cause}", data.name, data.size),
        );
    }
}

struct Rewriter<'a> {
    survey: &'a Survey,
    pieces: &'a Pieces,
    variables: Variables,
}

/// Bytes of a promoted slot: its pieces, and an offset.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    pieces: &'a [Piece],
    offset: u32,
}

impl<'a> Cursor<'a> {
    fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    /// The pieces that overlap the next `size` bytes.
    fn overlapping(self, size: u32) -> &'a [Piece] {
        let first = self.pieces.partition_point(|piece| piece.end() <= self.offset);
        &self.pieces[first..self.pieces.partition_point(|piece| piece.offset < self.offset + size).max(first)]
    }

    /// Values that make up what pieces there are of the next `size` bytes, each with its distance from here.
    fn parts(self, size: u32) -> Vec<(u32, Type)> {
        let mut parts = Vec::new();
        for piece in self.overlapping(size) {
            let (start, end) = (piece.offset.max(self.offset), piece.end().min(self.offset + size));
            if end - start == piece.ty.size() {
                parts.push((start - self.offset, piece.ty));
            } else {
                parts.extend(pieces::fillers(start, end).map(|(offset, ty)| (offset - self.offset, ty)));
            }
        }
        parts
    }
}

impl<'a> Rewriter<'a> {
    fn region(&mut self, function: &mut Function, region: Region) {
        let instructions = std::mem::take(&mut function.regions[region].instructions);
        function.regions[region].instructions.reserve(instructions.len());
        for instruction in instructions {
            let op = function.op(instruction);
            if op.is_construct() {
                let construct = self.variables.begin_construct(instruction);
                let mut index = 0;
                while let Some(inner) = child(function, instruction, index) {
                    self.variables.begin_region(construct);
                    self.region(function, inner);
                    self.variables.end_region();
                    index += 1;
                }
            } else if let Op::Break(label) | Op::Continue(label) = op {
                self.variables.exit(instruction, label);
            } else if self.rewrite(function, region, instruction) {
                continue;
            }
            function.regions[region].instructions.push(instruction);
        }
    }

    /// Where a pointer points, if that is in a slot that goes away.
    fn cursor(&self, pointer: Value) -> Option<Cursor<'a>> {
        let (slot, offset) = self.survey.target(pointer)?;
        let cursor = || Cursor { pieces: self.pieces.of(slot), offset: offset.unwrap_or(0) };
        self.survey.slots[slot].is_removable().then(cursor)
    }

    /// Appends what replaces an instruction to the region; or returns false if it stays.
    fn rewrite(&mut self, function: &mut Function, region: Region, instruction: Instruction) -> bool {
        let op = function.op(instruction);
        if !is_step(op) && !matches!(op, Op::Load(_) | Op::Store(_) | Op::Copy { .. } | Op::Clear { .. }) {
            return false;
        }
        let operands = function.operands(instruction);
        let (pointer, last) = (operands[0], operands[operands.len() - 1]);
        let span = function.instructions[instruction].span;
        let builder = &mut Builder::at(function, region);
        builder.span = span;
        match (op, self.cursor(pointer)) {
            (Op::Load(_), Some(from)) => {
                let result = builder.function.result(instruction);
                let value = self.read(builder, from, builder.ty(result));
                self.variables.replace(result, value);
            }
            (Op::Store(_), Some(to)) => self.write(builder, to, last),
            (Op::Clear { size, .. }, Some(to)) => {
                for (distance, ty) in to.parts(size) {
                    let zero = zero(builder, ty);
                    self.write(builder, to.plus(distance), zero);
                }
            }
            (Op::Copy { size, .. }, Some(to)) if builder.function.definition(last) == Definition::Undefined => {
                for (distance, ty) in to.parts(size) {
                    let nothing = builder.function.undefined(ty);
                    self.write(builder, to.plus(distance), nothing);
                }
            }
            (Op::Copy { size, align }, Some(to)) => {
                for (distance, ty) in to.parts(size) {
                    let value = match self.cursor(last) {
                        Some(from) => self.read(builder, from.plus(distance), ty),
                        None => {
                            let pointer = builder.offset_by(last, distance.into());
                            builder.load(pointer, ty, access(align, distance))
                        }
                    };
                    self.write(builder, to.plus(distance), value);
                }
            }
            (Op::Copy { size, align }, None) => {
                let Some(from) = self.cursor(last) else { return false };
                for (distance, ty) in from.parts(size) {
                    let value = self.read(builder, from.plus(distance), ty);
                    let pointer = builder.offset_by(pointer, distance.into());
                    builder.store(pointer, value, access(align, distance));
                }
            }
            (_, cursor) => return cursor.is_some(),
        }
        true
    }

    fn read(&mut self, builder: &mut Builder, from: Cursor, ty: Type) -> Value {
        let pieces = from.overlapping(ty.size());
        match (pieces, ty) {
            ([], _) => builder.function.undefined(ty),
            (&[piece], _) if (piece.offset, piece.ty) == (from.offset, ty) => {
                self.variables.get(builder.function, piece.variable)
            }
            (_, Type::Vector(scalar, count)) => {
                let offsets = (0..u32::from(count)).map(|index| index * scalar.size());
                let components: Vec<_> = offsets.map(|at| self.read(builder, from.plus(at), scalar.into())).collect();
                builder.construct(&components)
            }
            _ => {
                let mut bits = None;
                for piece in pieces {
                    let whole = self.variables.get(builder.function, piece.variable);
                    for (index, offset) in piece.components(from.offset, ty.size()) {
                        let component = builder.extract(whole, index);
                        if (offset, builder.ty(component)) == (from.offset, ty) {
                            return component;
                        }
                        let part = move_bytes(builder, component, offset, from.offset, ty.size());
                        bits = Some(bits.map_or(part, |bits| builder.binary(Binary::Or, bits, part)));
                    }
                }
                from_bits(builder, bits.expect("a piece overlaps"), ty)
            }
        }
    }

    fn write(&mut self, builder: &mut Builder, to: Cursor, value: Value) {
        let ty = builder.ty(value);
        match (to.overlapping(ty.size()), ty) {
            (&[piece], _) if (piece.offset, piece.ty) == (to.offset, ty) => self.variables.set(piece.variable, value),
            (_, Type::Vector(scalar, count)) => {
                for index in 0..count {
                    let component = builder.extract(value, index);
                    self.write(builder, to.plus(u32::from(index) * scalar.size()), component);
                }
            }
            (pieces, _) => {
                for piece in pieces {
                    let old = self.variables.get(builder.function, piece.variable);
                    let mut components = builder.components(old);
                    for (index, offset) in piece.components(to.offset, ty.size()) {
                        let component = &mut components[usize::from(index)];
                        *component = overwrite(builder, *component, offset, value, to.offset);
                    }
                    let new = builder.construct(&components);
                    self.variables.set(piece.variable, new);
                }
            }
        }
    }
}

/// The access that is `distance` bytes after a pointer of this alignment.
fn access(align: u16, distance: u32) -> Access {
    Access::aligned(1 << (u32::from(align) | distance).trailing_zeros().min(7))
}

fn zero(builder: &mut Builder, ty: Type) -> Value {
    builder.function.intern(ty, if let Type::Handle(_) = ty { Definition::Undefined } else { Definition::Constant(0) })
}

fn integer(size: u32) -> Scalar {
    Scalar::integer(size).expect("the size of a scalar")
}

/// The bytes of a scalar that lies at `from`, as an integer of `size` bytes at `to` sees them. Other bytes are zero.
fn move_bytes(builder: &mut Builder, value: Value, from: u32, to: u32, size: u32) -> Value {
    let mut bits = match builder.ty(value) {
        Type::BOOL => builder.convert(Conversion::ZeroExtend, value, Scalar::I32),
        Type::Scalar(scalar) => builder.bitcast(value, scalar.as_integer()),
        Type::Pointer(_) => builder.value(Op::PointerToInteger, &[value], Type::I64),
        _ => builder.function.undefined(Type::I64),
    };
    if from < to {
        bits = builder.binary_with(Binary::UnsignedShiftRight, bits, 8 * i64::from(to - from));
    }
    bits = builder.resize(bits, false, integer(size));
    if from > to { builder.binary_with(Binary::ShiftLeft, bits, 8 * i64::from(from - to)) } else { bits }
}

fn from_bits(builder: &mut Builder, bits: Value, ty: Type) -> Value {
    match ty {
        Type::BOOL => {
            let zero = builder.constant(Type::I32, 0);
            builder.compare(Compare::NotEqual, bits, zero)
        }
        Type::Pointer(_) => builder.value(Op::IntegerToPointer, &[bits], ty),
        Type::Handle(_) => builder.function.undefined(ty),
        _ => builder.bitcast(bits, ty),
    }
}

/// The scalar `old`, which lies at `old_offset`, after `new` has been stored at `new_offset`.
fn overwrite(builder: &mut Builder, old: Value, old_offset: u32, new: Value, new_offset: u32) -> Value {
    let ty = builder.ty(old);
    if (old_offset, ty) == (new_offset, builder.ty(new)) {
        return new;
    }
    let mut bits = move_bytes(builder, new, new_offset, old_offset, ty.size());
    let written = new_offset..new_offset + builder.ty(new).size();
    let untouched = (0..ty.size()).filter(|byte| !written.contains(&(old_offset + byte)));
    let mask = untouched.fold(0, |mask, byte| mask | 0xff << (8 * byte));
    if mask != 0 {
        let old = move_bytes(builder, old, old_offset, old_offset, ty.size());
        let rest = builder.binary_with(Binary::And, old, mask);
        bits = builder.binary(Binary::Or, rest, bits);
    }
    from_bits(builder, bits, ty)
}
