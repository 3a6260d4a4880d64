//! Replaces a load by the value that is known to be in memory: a constant's, or one just loaded or stored.
//!
//! Every write is logged in the order of the code. A remembered value holds while the access that it came from is
//! visible and no later entry of the log may overlap it; a loop logs all that it writes before its body.

use abreast_ir::{Definition, Function, Id, Instruction, Op, Region, Scalar, Space, Type, Value};
use rustc_hash::FxHashMap;

use super::{Frame, Simplifier, TABLE_LIMIT};
use crate::Form;
use abreast_analysis::memory::{Place, Spaces, changed_spaces};

/// How many later writes a remembered value is checked against before it is given up.
const WRITE_LIMIT: usize = 96;
const SPACES: [Space; 3] = [Space::Private, Space::Local, Space::Global];

#[derive(Clone, Copy)]
struct Content {
    value: Value,
    /// The access, and its place on the stack.
    access: Instruction,
    position: u32,
    /// The length of its space's log just after it.
    writes: u32,
}

#[derive(Default)]
pub(super) struct Memory {
    contents: FxHashMap<Place, Content>,
    /// By space. `None` stands for a write to anywhere in it.
    logs: [Vec<Option<Place>>; 4],
}

impl Memory {
    pub fn checkpoint(&self) -> [usize; 4] {
        self.logs.each_ref().map(Vec::len)
    }

    /// Forgets the writes of code that has been thrown away.
    pub fn restore(&mut self, checkpoint: [usize; 4]) {
        self.logs.iter_mut().zip(checkpoint).for_each(|(log, length)| log.truncate(length));
    }

    fn clobber(&mut self, spaces: Spaces) {
        SPACES.iter().filter(|&&space| spaces.has(space)).for_each(|&space| self.logs[space as usize].push(None));
    }
}

impl Simplifier<'_> {
    /// The place of the first value that a load, store, read or write moves.
    fn place(&self, op: Op, operands: &[Value], ty: Type) -> Place {
        match op {
            Op::Read(space, _) | Op::Write(space, _) => Place::at_offset(&self.out, space, operands, ty.size()),
            _ => Place::at_pointer(&self.out, operands[0], ty.size()),
        }
    }

    pub(super) fn read(&mut self, frame: &mut Frame, op: Op, operands: &[Value], results: &[Value]) {
        let ty = frame.source.ty(results[0]);
        let first = self.place(op, operands, ty);
        let is_known = results.iter().enumerate().all(|(index, result)| {
            let place = first.step(index);
            let value = self.constant_at(place, ty).or_else(|| self.recall(place, ty));
            value.map(|value| frame.values[result.index()] = value).is_some()
        });
        if !is_known {
            let access = self.append(op, operands, &[ty; 16][..results.len()]);
            frame.bind(results, self.out.results(access));
            for (index, result) in results.iter().enumerate() {
                self.remember(first.step(index), frame.values[result.index()], access);
            }
        }
    }

    pub(super) fn write(&mut self, op: Op, operands: &[Value]) {
        let values = &operands[if let Op::Store(_) = op { 1 } else { 2 }..];
        let first = self.place(op, operands, self.out.ty(values[0]));
        let is_needless = |(index, &value): (usize, &Value)| {
            self.is_undefined(value) || self.content(first.step(index)) == Some(value)
        };
        let whole = Place { size: first.size * values.len() as u32, ..first };
        // Any other may be dropped, which fails the launch or else leaves zero to be read.
        let succeeds =
            first.space == Space::Private && (self.context.options.form == Form::Shader || self.is_inside(whole));
        if succeeds && values.iter().enumerate().all(is_needless) {
            return;
        }
        let access = self.append(op, operands, &[]);
        self.memory.logs[first.space as usize].push(Some(whole));
        if succeeds || self.context.writes_succeed {
            for (index, &value) in values.iter().enumerate() {
                self.remember(first.step(index), value, access);
            }
        }
    }

    /// Whether a place is a constant one within a known variable.
    fn is_inside(&self, place: Place) -> bool {
        let size = match self.out.definition(place.object) {
            Definition::Slot(slot) => self.out.slots[slot].size,
            Definition::Global(global) => self.context.globals[global].size,
            _ => self.out.as_extent(place.object).map_or(0, |extent| extent.size),
        };
        place.base == place.object && (0..=i64::from(size) - i64::from(place.size)).contains(&place.offset)
    }

    /// Logs what a new instruction, other than a plain store or write, may change.
    pub(super) fn note_changes(&mut self, instruction: Instruction) {
        if let Op::Copy { .. } | Op::Clear { .. } = self.out.op(instruction)
            && let Some(place) = Place::of(&self.out, instruction).filter(|place| place.space != Space::Generic)
        {
            self.memory.logs[place.space as usize].push(Some(place));
        } else {
            self.memory.clobber(self.changes(&self.out, instruction));
        }
    }

    /// Logs what any iteration of a loop may change.
    pub(super) fn note_loop(&mut self, source: &Function, body: Region) {
        let mut spaces = Spaces::NONE;
        source.walk(body, &mut |instruction| spaces = spaces.or(self.changes(source, instruction)));
        self.memory.clobber(spaces);
    }

    fn changes(&self, function: &Function, instruction: Instruction) -> Spaces {
        match function.op(instruction) {
            Op::Call(callee) => self.context.calls[callee].changes,
            _ => changed_spaces(function, instruction),
        }
    }

    fn remember(&mut self, place: Place, value: Value, access: Instruction) {
        let (position, writes) = (self.stack.len() as u32 - 1, self.memory.logs[place.space as usize].len() as u32);
        if self.memory.contents.len() >= TABLE_LIMIT {
            self.memory.contents.clear();
        }
        self.memory.contents.insert(place, Content { value, access, position, writes });
    }

    fn content(&self, place: Place) -> Option<Value> {
        let content = self.memory.contents.get(&place)?;
        if self.stack.get(content.position as usize) != Some(&content.access) {
            return None;
        }
        if self.context.aliasing.is_unchanging(&self.out, &place) {
            return Some(content.value);
        }
        let later = &self.memory.logs[place.space as usize][content.writes as usize..];
        let misses =
            |write: &Option<Place>| write.is_some_and(|it| !self.context.aliasing.may_overlap(&self.out, &it, &place));
        (later.len() <= WRITE_LIMIT && later.iter().rev().all(misses)).then_some(content.value)
    }

    fn recall(&mut self, place: Place, ty: Type) -> Option<Value> {
        let value = self.content(place)?;
        let is_number = |ty| matches!(ty, Type::Scalar(scalar) if scalar != Scalar::Bool);
        match self.out.ty(value) {
            found if found == ty => Some(value),
            found if is_number(found) && is_number(ty) => Some(self.pure(Op::Bitcast, &[value], ty)),
            _ => None,
        }
    }

    /// The value at a constant offset in the program's constant data.
    fn constant_at(&mut self, place: Place, ty: Type) -> Option<Value> {
        if place.space != Space::Constant || place.base != place.object {
            return None;
        }
        let context = self.context;
        let start = u32::try_from(place.offset).ok()?;
        let (bytes, size, relocations) = match self.out.definition(place.object) {
            Definition::Constant(_) => {
                let extent = self.out.as_extent(place.object)?;
                (&context.constants[extent.place as usize..], extent.size, &[][..])
            }
            Definition::Global(global) => {
                let global = &context.globals[global];
                global.initializer.as_ref().map(|it| (&it.bytes[..], global.size, &it.relocations[..]))?
            }
            _ => return None,
        };
        let end = start.checked_add(place.size).filter(|&end| end <= size)?;
        let next = relocations.get(relocations.partition_point(|it| it.offset + 8 <= start));
        if let Some(relocation) = next.filter(|it| it.offset < end) {
            if relocation.offset != start || ty != Type::Pointer(context.globals[relocation.target].space) {
                return None;
            }
            let base = self.out.intern(ty, Definition::Global(relocation.target));
            let addend = self.out.constant(Type::I64, relocation.addend as u64);
            return Some(self.pure(Op::Offset, &[base, addend], ty));
        }
        let (Type::Scalar(scalar) | Type::Vector(scalar, _)) = ty else { return None };
        let mut components = Vec::new();
        for offset in (start..end).step_by(scalar.size() as usize) {
            let byte = |index: u32| u64::from(bytes.get(index as usize).copied().unwrap_or(0));
            let bits = (offset..offset + scalar.size()).rev().fold(0, |bits, index| bits << 8 | byte(index));
            components
                .push(self.out.constant(scalar, if scalar == Scalar::Bool { u64::from(bits != 0) } else { bits }));
        }
        Some(if let [only] = components[..] { only } else { self.pure(Op::Construct, &components, ty) })
    }
}
