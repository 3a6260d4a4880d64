//! Narrows the checks of private, local and constant memory from whole blocks to single variables.
//!
//! An access that is outside its variable goes to an offset that is outside every block, and is reported as any such.
//! Most accesses can be traced to their variable within one function. A private or local pointer that goes further
//! carries its variable's place and size in its high bits, through calls and memory, and each access takes them out
//! again. A constant pointer may be a buffer's, and has no bits to spare, so its variable is searched for.

use std::collections::BTreeSet;

use abreast_ir::{Binary, Builder, Compare, Definition, Function, Instruction, Module, ORIGIN_SHIFT, Op, Region};
use abreast_ir::{GlobalId, LayoutData, Scalar, Space, Type, Value};
use rustc_hash::FxHashMap;

use super::Variable;

/// The low bits of an offset, which stay the offset. Above them are the variable's place, and then its size.
const OFFSET_BITS: i64 = 28;
const FIELD_BITS: i64 = 18;
/// Marks the offset of a failed access, which holds a word about the variable above the offset within it.
const OUTSIDE: i64 = 1 << 62;
/// Marks such a word as the variable's number. Otherwise it is the size from a tag.
const NUMBERED: u32 = 1 << 29;
/// The most constant variables that an access through a pointer is compared with.
const MOST_TABLES: usize = 16;

/// What a failed access knew of the variable that it left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Left {
    /// Its index in [`Checks::variables`](super::Checks::variables).
    Numbered(usize),
    /// Only its size, since it was reached through a pointer.
    Sized(u32),
}

/// What to add to the offset of a local argument. One that is too large or too far in is checked only by its block.
pub fn tag(place: u64, size: u64) -> u64 {
    if (place | size) >> FIELD_BITS == 0 { (size << FIELD_BITS | place) << OFFSET_BITS } else { 0 }
}

/// For the offset of an access that left its variable: the offset within the variable, and which it was.
pub fn outside_variable(offset: i64) -> Option<(i32, Left)> {
    let word = ((offset & !OUTSIDE) >> 32) as u32;
    let left = if word & NUMBERED == 0 { Left::Sized(word) } else { Left::Numbered((word - NUMBERED) as usize) };
    (offset >> 62 == 1).then_some((offset as i32, left))
}

/// Rewrites a module in pointer form, and lists its globals and then the slots of each function.
pub(super) fn narrow_checks(module: &mut Module) -> Vec<Variable> {
    let variable = |name: &str, space, size, align, layout: Option<_>| {
        let stride = layout.and_then(|layout| match module.layouts[layout] {
            LayoutData::Array { stride, .. } => Some(stride),
            _ => None,
        });
        // The linker tells variables of one name apart by a number after a dot.
        let name = name.split('.').next().unwrap_or(name);
        Variable { name: name.into(), space, size, align, stride, escapes: false, place: None }
    };
    let mut variables: Vec<_> =
        module.globals.items.iter().map(|it| variable(&it.name, it.space, it.size, it.align, it.layout)).collect();
    let mut tables = escaping_tables(module);
    tables.truncate(MOST_TABLES);
    // A pointer just past one table must not be taken for one to the next.
    tables.iter().for_each(|&table| module.globals[table].size += 1);
    for function in &mut module.functions.items {
        let (body, first_slot) = (function.body, variables.len());
        let slots = function.slots.items.iter();
        variables.extend(slots.map(|it| variable(&it.name, Space::Private, it.size, it.align, it.layout)));
        Pass { function, variables: &mut variables, first_slot, tables: &tables, roots: FxHashMap::default() }
            .rewrite(body);
    }
    variables
}

/// The constant variables whose addresses are kept or passed on.
fn escaping_tables(module: &Module) -> Vec<GlobalId> {
    let mut tables = BTreeSet::new();
    for function in &module.functions.items {
        let mut roots = FxHashMap::default();
        function.walk(function.body, &mut |instruction| {
            for (index, operand) in function.operands(instruction).iter().enumerate() {
                let root = *roots.get(operand).unwrap_or(operand);
                match function.definition(root) {
                    Definition::Global(global) if module.globals[global].space == Space::Constant => {
                        if is_step(function.op(instruction)) {
                            roots.insert(function.result(instruction), root);
                        } else if accessed_bytes(function, instruction, index).is_none() {
                            tables.insert(global);
                        }
                    }
                    _ => {}
                }
            }
        });
    }
    tables.into_iter().collect()
}

struct Pass<'a> {
    function: &'a mut Function,
    variables: &'a mut [Variable],
    first_slot: usize,
    tables: &'a [GlobalId],
    /// For the result of each step so far, where its steps began. Such a pointer has a tag only if that one has.
    roots: FxHashMap<Value, Value>,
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
        let (accessed, span) =
            (accessed_bytes(self.function, instruction, index), self.function.instructions[instruction].span);
        let root = self.root(pointer);
        let number = self.variable(root);
        let size = number.map(|number| self.variables[number].size);
        if space == Space::Global || root == pointer && accessed.is_some() && accessed <= size {
            return pointer;
        }
        if is_step(self.function.op(instruction)) {
            self.roots.insert(self.function.result(instruction), root);
            if let Some(variable) = number.filter(|_| root == pointer) {
                self.variables[variable].stride = self.variables[variable].stride.or(self.stride(instruction));
            }
            return pointer;
        }
        let builder = &mut Builder::at(self.function, region);
        builder.span = span;
        match (space, accessed, number.zip(size)) {
            (_, Some(accessed), Some((number, size))) => {
                let place = offset_of(builder, root);
                let [size, word] =
                    [size, NUMBERED | number as u32].map(|word| builder.integer(Scalar::I64, word.into()));
                confine(builder, pointer, [place, size, word], accessed)
            }
            (Space::Constant, Some(accessed), None) => self.tables.iter().fold(pointer, |otherwise, &table| {
                let (start, size) = (builder.global(table, space), self.variables[table.0 as usize].size);
                let [from, place] = [root, start].map(|pointer| offset_of(builder, pointer));
                let [size, word] = [size, NUMBERED | table.0].map(|word| builder.integer(Scalar::I64, word.into()));
                let within = builder.binary(Binary::Subtract, from, place);
                let is_its = builder.compare(Compare::UnsignedLessEqual, within, size);
                let confined = confine(builder, pointer, [place, size, word], accessed);
                builder.select(is_its, confined, otherwise)
            }),
            (Space::Constant, ..) | (_, None, None) => pointer,
            (_, None, Some((number, size))) => {
                self.variables[number].escapes = true;
                tagged(builder, pointer, root, size)
            }
            (_, Some(accessed), None) => untagged(builder, pointer, accessed),
        }
    }

    /// The bytes that a step takes for each unit of its index.
    fn stride(&self, step: Instruction) -> Option<u32> {
        match (self.function.op(step), self.function.operands(step)) {
            (Op::Element { stride }, _) => Some(stride),
            (Op::Offset, &[_, bytes]) => match self.function.as_result(bytes)? {
                (Op::Binary(Binary::Multiply), &[_, stride]) => self.function.as_constant(stride)?.try_into().ok(),
                _ => None,
            },
            _ => None,
        }
    }

    /// The number of the variable whose address this is.
    fn variable(&self, pointer: Value) -> Option<usize> {
        match self.function.definition(pointer) {
            Definition::Slot(slot) => Some(self.first_slot + slot.0 as usize),
            Definition::Global(global) => Some(global.0 as usize),
            _ => None,
        }
    }

    /// The pointer from which this one was reached by steps.
    fn root(&self, pointer: Value) -> Value {
        self.roots.get(&pointer).copied().unwrap_or(pointer)
    }
}

/// How many bytes an instruction touches through the operand at `index`.
fn accessed_bytes(function: &Function, instruction: Instruction, index: usize) -> Option<u32> {
    match (function.op(instruction), index) {
        (Op::Load(_), 0) => Some(function.ty(function.result(instruction)).size()),
        (Op::Store(_) | Op::Atomic(..), 0) => Some(function.ty(function.operands(instruction)[1]).size()),
        (Op::Copy { size, .. } | Op::Clear { size, .. }, _) => Some(size),
        _ => None,
    }
}

fn is_step(op: Op) -> bool {
    matches!(op, Op::Offset | Op::Field { .. } | Op::Element { .. })
}

/// A pointer's offset in its block, or among the program's constants.
fn offset_of(builder: &mut Builder<'_>, pointer: Value) -> Value {
    let address = builder.value(Op::PointerToInteger, &[pointer], Scalar::I64);
    builder.binary_with(Binary::Subtract, address, 1 << ORIGIN_SHIFT)
}

/// A pointer into a variable, with the variable's [`tag`].
fn tagged(builder: &mut Builder<'_>, pointer: Value, variable: Value, size: u32) -> Value {
    if size >> FIELD_BITS != 0 {
        return pointer;
    }
    let place = offset_of(builder, variable);
    let shifted = builder.binary_with(Binary::ShiftLeft, place, OFFSET_BITS);
    let tag = builder.binary_with(Binary::Add, shifted, tag(0, size.into()) as i64);
    let (limit, zero) = (builder.integer(Scalar::I64, 1 << FIELD_BITS), builder.integer(Scalar::I64, 0));
    let fits = builder.compare(Compare::UnsignedLess, place, limit);
    let tag = builder.select(fits, tag, zero);
    builder.offset(pointer, tag)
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
    let confined = confine(builder, plain, [place, size, size], accessed);
    let has_no_tag = builder.compare(Compare::Equal, tag, zero);
    builder.select(has_no_tag, pointer, confined)
}

/// The pointer itself if `accessed` bytes there are among the `size` at `place`, and otherwise one outside its block
/// that holds `word`.
fn confine(builder: &mut Builder<'_>, pointer: Value, [place, size, word]: [Value; 3], accessed: u32) -> Value {
    let offset = offset_of(builder, pointer);
    let within = builder.binary(Binary::Subtract, offset, place);
    let end = builder.binary_with(Binary::Add, within, accessed.into());
    let furthest = builder.binary(Binary::UnsignedMax, within, end);
    let is_inside = builder.compare(Compare::UnsignedLessEqual, furthest, size);

    let low = builder.binary_with(Binary::And, within, u32::MAX.into());
    let high = builder.binary_with(Binary::ShiftLeft, word, 32);
    let report = builder.binary(Binary::Or, low, high);
    let report = builder.binary_with(Binary::Or, report, OUTSIDE);
    let (away, zero) = (builder.binary(Binary::Subtract, report, offset), builder.integer(Scalar::I64, 0));
    let step = builder.select(is_inside, zero, away);
    builder.offset(pointer, step)
}
