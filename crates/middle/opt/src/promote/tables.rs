//! Turns private arrays that are filled with constants, and then only read, into constant globals.
//!
//! Otherwise every work-item would build its own copy of each lookup table that a function declares.

use abreast_ir::{
    Definition, Function, Global, GlobalId, Id, IdVec, Initializer, Instruction, Linkage, Op, Region, Slot, Space,
    Type, Value,
};

use super::survey::Survey;
use crate::edit::regions_under;
use abreast_analysis::memory::split_pointer;

/// What is known of a slot that may be a table.
#[derive(Clone, Default)]
struct Table {
    bytes: Vec<u8>,
    /// The segment of straight code that holds its writes.
    segment: Option<u32>,
    is_read: bool,
    is_refused: bool,
}

struct Finder<'a> {
    function: &'a Function,
    globals: &'a IdVec<GlobalId, Global>,
    survey: &'a Survey,
    tables: IdVec<Slot, Table>,
    segment: u32,
}

/// Replaces every such slot, and tells whether there was one.
pub(crate) fn share_constant_tables(function: &mut Function, globals: &mut IdVec<GlobalId, Global>) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let survey = Survey::of(function);
    let tables = survey.slots.items.iter().map(|uses| Table { is_refused: uses.escapes, ..Table::default() });
    let mut finder =
        Finder { function, globals, survey: &survey, tables: tables.collect::<Vec<_>>().into(), segment: 0 };
    finder.region(function.body);

    let mut shared = IdVec::filled(None, function.slots.len());
    for (slot, table) in function.slots.ids().zip(finder.tables.items) {
        if !table.is_refused && table.is_read && table.segment.is_some() {
            let data = &function.slots[slot];
            shared[slot] = Some(globals.push(Global {
                name: format!("{}.{}.{}", data.name, function.name, globals.len()),
                linkage: Linkage::Internal,
                space: Space::Constant,
                size: data.size,
                align: data.align,
                layout: data.layout,
                initializer: Some(Initializer { bytes: table.bytes, relocations: Vec::new() }),
                span: data.span,
            }));
        }
    }
    if shared.items.iter().all(Option::is_none) {
        return false;
    }
    let global_of = |pointer: Value| survey.target(pointer).and_then(|(slot, _)| shared[slot]);
    for region in regions_under(function, function.body) {
        let mut instructions = std::mem::take(&mut function.regions[region].instructions);
        instructions.retain(|&it| !is_write(function.op(it)) || global_of(function.operands(it)[0]).is_none());
        function.regions[region].instructions = instructions;
    }
    for value in (0..function.value_count()).map(Value::new) {
        if let Some(global) = global_of(value) {
            let definition = match function.definition(value) {
                Definition::Slot(_) => Definition::Global(global),
                step => step,
            };
            function.redefine(value, Type::Pointer(Space::Constant), definition);
        }
    }
    true
}

fn is_write(op: Op) -> bool {
    matches!(op, Op::Store(_) | Op::Copy { .. } | Op::Clear { .. })
}

impl Finder<'_> {
    fn region(&mut self, region: Region) {
        let function = self.function;
        self.segment += 1;
        for &instruction in &function.regions[region].instructions {
            let (op, operands) = (function.op(instruction), function.operands(instruction));
            if let (Op::Load(_) | Op::Copy { .. }, Some(&from)) = (op, operands.last())
                && let Some((slot, _)) = self.survey.target(from)
            {
                self.tables[slot].is_read = true;
            }
            if is_write(op)
                && let Some((slot, offset)) = self.survey.target(operands[0])
                && self.write(instruction, slot, offset).is_none()
            {
                self.tables[slot].is_refused = true;
            }
            function.children(instruction).for_each(|inner| self.region(inner));
        }
        self.segment += 1;
    }

    /// Applies a write to a table, unless that shows the slot to be none.
    fn write(&mut self, instruction: Instruction, slot: Slot, offset: Option<u32>) -> Option<()> {
        let (function, table) = (self.function, &mut self.tables[slot]);
        if table.is_refused || table.is_read || *table.segment.get_or_insert(self.segment) != self.segment {
            return None;
        }
        let operands = function.operands(instruction);
        let mut stored = Vec::new();
        // The bytes beyond `data` are zero.
        let (data, size): (&[u8], u32) = match function.op(instruction) {
            Op::Clear { size, .. } => (&[], size),
            Op::Copy { size, .. } => {
                let (base, start) = split_pointer(function, operands[1]);
                let Definition::Global(global) = function.definition(base) else { return None };
                let initializer = self.globals[global].initializer.as_ref().filter(|it| it.relocations.is_empty())?;
                let data = initializer.bytes.get(usize::try_from(start).ok()?..).unwrap_or_default();
                (&data[..data.len().min(size as usize)], size)
            }
            _ => {
                let ty =
                    Some(function.ty(operands[1])).filter(|ty| matches!(ty, Type::Scalar(_) | Type::Vector(..)))?;
                for index in 0..usize::from(ty.count()) {
                    let component = match function.as_result(operands[1]) {
                        Some((Op::Construct, components)) => components[index],
                        _ => operands[1],
                    };
                    stored.extend(&function.as_constant(component)?.to_le_bytes()[..ty.scalar().size() as usize]);
                }
                (&stored, ty.size())
            }
        };
        let start = offset.filter(|offset| offset.saturating_add(size) <= function.slots[slot].size)? as usize;
        let end = table.bytes.len().min(start + size as usize);
        table.bytes[start.min(end)..end].fill(0);
        if !data.is_empty() {
            table.bytes.resize(table.bytes.len().max(start + data.len()), 0);
            table.bytes[start..start + data.len()].copy_from_slice(data);
        }
        Some(())
    }
}
