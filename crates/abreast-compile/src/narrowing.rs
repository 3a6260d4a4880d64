//! Narrows the checks of private, local and constant memory from whole blocks to single variables.
//!
//! A private or local pointer carries its variable's place and size in its high bits, so they follow it through calls
//! and memory. Each access takes them out again, and if it is outside the variable goes to an offset that is outside
//! every block: the device's own check then reports it. A constant pointer may be a buffer's, and has no bits to spare,
//! so it is checked only where it can be traced to its variable within one function.

use abreast_ir::{Binary, Builder, Compare, Definition, Function, Instruction, Module, ORIGIN_SHIFT, Op, Region};
use abreast_ir::{Scalar, Space, Type, Value};

/// The low bits of an offset, which stay the offset. Above them are the variable's place, and then its size.
const OFFSET_BITS: i64 = 28;
const FIELD_BITS: i64 = 18;
/// Marks the offset of a failed access, which holds the variable's size above the offset within it.
const OUTSIDE: i64 = 1 << 62;

/// What to add to the offset of a local argument. One that is too large or too far in is checked only by its block.
pub fn tag(place: u64, size: u64) -> u64 {
    if (place | size) >> FIELD_BITS == 0 { (size << FIELD_BITS | place) << OFFSET_BITS } else { 0 }
}

/// For the offset of an access that left its variable: the offset within the variable, and its size.
pub fn outside_variable(offset: i64) -> Option<(i32, u32)> {
    (offset >> 62 == 1).then_some((offset as i32, ((offset - OUTSIDE) >> 32) as u32))
}

/// Rewrites a module in pointer form.
pub(crate) fn narrow_checks(module: &mut Module) {
    let sizes: Vec<_> = module.globals.items.iter().map(|global| global.size).collect();
    for function in &mut module.functions.items {
        let body = function.body;
        Pass { function, global_sizes: &sizes }.rewrite(body);
    }
}

struct Pass<'a> {
    function: &'a mut Function,
    global_sizes: &'a [u32],
}

impl Pass<'_> {
    fn rewrite(&mut self, region: Region) {
        for instruction in std::mem::take(&mut self.function.regions[region].instructions) {
            for index in 0..self.function.operands(instruction).len() {
                let operand = self.rewrite_operand(region, instruction, index);
                self.function.operands_mut(instruction)[index] = operand;
            }
            self.function.regions[region].instructions.push(instruction);
            for child in self.function.children(instruction).collect::<Vec<_>>() {
                self.rewrite(child);
            }
        }
    }

    fn rewrite_operand(&mut self, region: Region, instruction: Instruction, index: usize) -> Value {
        let pointer = self.function.operands(instruction)[index];
        let Type::Pointer(space) = self.function.ty(pointer) else { return pointer };
        let (accessed, size) = (self.accessed_bytes(instruction, index), self.variable_size(pointer));
        if space == Space::Global || accessed.is_some() && accessed <= size {
            return pointer;
        }
        let root = if space == Space::Constant && accessed.is_some() { self.root(pointer) } else { pointer };
        let (root_size, span) = (self.variable_size(root), self.function.instructions[instruction].span);
        let builder = &mut Builder::at(self.function, region);
        builder.span = span;
        match (space, accessed, root_size) {
            (_, Some(accessed), Some(size)) => {
                let (place, size) = (offset_of(builder, root), builder.integer(Scalar::I64, size.into()));
                confine(builder, pointer, place, size, accessed)
            }
            (Space::Constant, ..) | (_, None, None) => pointer,
            (_, None, Some(size)) => tagged(builder, pointer, size),
            (_, Some(accessed), None) => untagged(builder, pointer, accessed),
        }
    }

    /// How many bytes an instruction touches through the operand at `index`.
    fn accessed_bytes(&self, instruction: Instruction, index: usize) -> Option<u32> {
        let function = &*self.function;
        match (function.op(instruction), index) {
            (Op::Load(_), 0) => Some(function.ty(function.result(instruction)).size()),
            (Op::Store(_) | Op::Atomic(..), 0) => Some(function.ty(function.operands(instruction)[1]).size()),
            (Op::Copy { size, .. } | Op::Clear { size, .. }, _) => Some(size),
            _ => None,
        }
    }

    /// The size of the variable whose address this is.
    fn variable_size(&self, pointer: Value) -> Option<u32> {
        match self.function.definition(pointer) {
            Definition::Slot(slot) => Some(self.function.slots[slot].size),
            Definition::Global(global) => Some(self.global_sizes[global.0 as usize]),
            _ => None,
        }
    }

    /// The pointer from which this one was reached by steps.
    fn root(&self, mut pointer: Value) -> Value {
        while let Some((Op::Offset | Op::Field { .. } | Op::Element { .. }, operands)) =
            self.function.as_result(pointer)
        {
            pointer = operands[0];
        }
        pointer
    }
}

/// A pointer's offset in its block, or among the program's constants.
fn offset_of(builder: &mut Builder<'_>, pointer: Value) -> Value {
    let address = builder.value(Op::PointerToInteger, &[pointer], Scalar::I64);
    builder.binary_with(Binary::Subtract, address, 1 << ORIGIN_SHIFT)
}

/// A variable's address with its [`tag`].
fn tagged(builder: &mut Builder<'_>, variable: Value, size: u32) -> Value {
    if size >> FIELD_BITS != 0 {
        return variable;
    }
    let place = offset_of(builder, variable);
    let shifted = builder.binary_with(Binary::ShiftLeft, place, OFFSET_BITS);
    let tag = builder.binary_with(Binary::Add, shifted, tag(0, size.into()) as i64);
    let (limit, zero) = (builder.integer(Scalar::I64, 1 << FIELD_BITS), builder.integer(Scalar::I64, 0));
    let fits = builder.compare(Compare::UnsignedLess, place, limit);
    let tag = builder.select(fits, tag, zero);
    builder.offset(variable, tag)
}

/// The pointer through which to access `accessed` bytes at one that may have a tag.
fn untagged(builder: &mut Builder<'_>, pointer: Value, accessed: u32) -> Value {
    // Rounding to nearest undoes the borrow of an offset that has gone below zero.
    let offset = offset_of(builder, pointer);
    let rounded = builder.binary_with(Binary::Add, offset, 1 << (OFFSET_BITS - 1));
    let tag = builder.binary_with(Binary::And, rounded, -1 << OFFSET_BITS);
    let fields = builder.binary_with(Binary::UnsignedShiftRight, tag, OFFSET_BITS);
    let place = builder.binary_with(Binary::And, fields, (1 << FIELD_BITS) - 1);
    let size = builder.binary_with(Binary::UnsignedShiftRight, fields, FIELD_BITS);
    let zero = builder.integer(Scalar::I64, 0);
    let removal = builder.binary(Binary::Subtract, zero, tag);
    let plain = builder.offset(pointer, removal);
    let confined = confine(builder, plain, place, size, accessed);
    let has_no_tag = builder.compare(Compare::Equal, tag, zero);
    builder.select(has_no_tag, pointer, confined)
}

/// The pointer itself if `accessed` bytes there are among the `size` at `place`, and otherwise one outside its block.
fn confine(builder: &mut Builder<'_>, pointer: Value, place: Value, size: Value, accessed: u32) -> Value {
    let offset = offset_of(builder, pointer);
    let within = builder.binary(Binary::Subtract, offset, place);
    let end = builder.binary_with(Binary::Add, within, accessed.into());
    let furthest = builder.binary(Binary::UnsignedMax, within, end);
    let is_inside = builder.compare(Compare::UnsignedLessEqual, furthest, size);

    let low = builder.binary_with(Binary::And, within, u32::MAX.into());
    let high = builder.binary_with(Binary::ShiftLeft, size, 32);
    let report = builder.binary(Binary::Or, low, high);
    let report = builder.binary_with(Binary::Or, report, OUTSIDE);
    let (away, zero) = (builder.binary(Binary::Subtract, report, offset), builder.integer(Scalar::I64, 0));
    let step = builder.select(is_inside, zero, away);
    builder.offset(pointer, step)
}
