//! Finds how each slot is used.

use abreast_ir::{Definition, Function, Id, IdVec, Instruction, Op, Slot, Type, Value};

use abreast_analysis::memory::{is_step, step_bytes};

/// The most bytes that one copy out of a promoted slot may move, since each piece becomes an instruction.
const COPY_LIMIT: u32 = 1024;

/// How a slot is used.
#[derive(Clone, Default)]
pub(super) struct Uses {
    pub is_used: bool,
    pub is_read: bool,
    /// Whether its address goes where it cannot be followed.
    pub escapes: bool,
    /// Whether some access cannot be done in SSA values.
    pub needs_memory: bool,
    /// Whether some write may lie outside it, and so fail the launch.
    pub may_fault: bool,
    /// The number of copies into it and clears of it.
    pub fills: u32,
}

impl Uses {
    /// Whether it can go: promoted or, if nothing reads it, just dropped.
    pub fn is_removable(&self) -> bool {
        !self.escapes && !self.may_fault && (!self.needs_memory || !self.is_read)
    }
}

/// A slot, and an offset in it if that is constant and within it.
pub(super) type Target = (Slot, Option<u32>);

/// A load or store at a constant offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape {
    pub slot: Slot,
    pub offset: u32,
    pub ty: Type,
}

/// A copy. A side is given if it is at a constant offset in a slot.
pub(super) struct Transfer {
    pub to: Option<(Slot, u32)>,
    pub from: Option<(Slot, u32)>,
    pub size: u32,
}

pub(super) struct Survey {
    pub slots: IdVec<Slot, Uses>,
    pub shapes: Vec<Shape>,
    pub transfers: Vec<Transfer>,
    /// For each pointer into a slot, the slot and the offset if it is constant.
    pointers: Vec<Option<(Slot, Option<i32>)>>,
    /// The last shape seen of each slot, which spares the list most repeats.
    latest: IdVec<Slot, Option<Shape>>,
}

impl Survey {
    pub fn of(function: &Function) -> Self {
        let address = |index| match function.definition(Value::new(index)) {
            Definition::Slot(slot) => Some((slot, Some(0))),
            _ => None,
        };
        let mut survey = Self {
            slots: IdVec::filled(Uses::default(), function.slots.len()),
            shapes: Vec::new(),
            transfers: Vec::new(),
            pointers: (0..function.value_count()).map(address).collect(),
            latest: IdVec::filled(None, function.slots.len()),
        };
        function.walk(function.body, &mut |instruction| survey.visit(function, instruction));
        survey
    }

    /// Where a pointer that the function had at the time of the survey points.
    pub fn target(&self, pointer: Value) -> Option<Target> {
        let (slot, offset) = self.pointers[pointer.index()]?;
        Some((slot, offset.and_then(|offset| u32::try_from(offset).ok())))
    }

    fn visit(&mut self, function: &Function, instruction: Instruction) {
        let (op, operands) = (function.op(instruction), function.operands(instruction));
        let escaping = match op {
            _ if is_step(op) => {
                if let Some((slot, offset)) = self.pointers[operands[0].index()] {
                    let bytes = step_bytes(function, op, operands).and_then(|bytes| i32::try_from(bytes).ok());
                    let offset = offset.zip(bytes).and_then(|(offset, bytes)| offset.checked_add(bytes));
                    self.pointers[function.result(instruction).index()] = Some((slot, offset));
                }
                return;
            }
            Op::Load(_) => return self.access(function, operands[0], function.ty(function.result(instruction)), true),
            Op::Store(_) => {
                self.access(function, operands[0], function.ty(operands[1]), false);
                &operands[1..]
            }
            Op::Copy { .. } if function.definition(operands[1]) == Definition::Undefined => return,
            Op::Clear { size, .. } | Op::Copy { size, .. } => {
                let to = self.touch(function, operands[0], size, false);
                if let Some((slot, _)) = to {
                    self.slots[slot].fills += 1;
                }
                let Some(&source) = operands.get(1) else { return };
                let from = self.touch(function, source, size, true);
                match from {
                    Some((slot, _)) if size > COPY_LIMIT => self.slots[slot].needs_memory = true,
                    _ if size > COPY_LIMIT => {}
                    _ => self.transfers.push(Transfer { to, from, size }),
                }
                return;
            }
            _ => operands,
        };
        for operand in escaping {
            if let Some((slot, _)) = self.pointers[operand.index()] {
                self.slots[slot].escapes = true;
            }
        }
    }

    fn access(&mut self, function: &Function, pointer: Value, ty: Type, reads: bool) {
        if let Some((slot, offset)) = self.touch(function, pointer, ty.size(), reads) {
            let shape = Shape { slot, offset, ty };
            if self.latest[slot].replace(shape) != Some(shape) {
                self.shapes.push(shape);
            }
        }
    }

    /// Notes an access, and gives its place if that is a constant one inside a slot.
    fn touch(&mut self, function: &Function, pointer: Value, size: u32, reads: bool) -> Option<(Slot, u32)> {
        let (slot, offset) = self.target(pointer)?;
        let offset = offset.filter(|&offset| offset.saturating_add(size) <= function.slots[slot].size);
        let uses = &mut self.slots[slot];
        uses.is_used = true;
        uses.is_read |= reads;
        uses.needs_memory |= offset.is_none();
        uses.may_fault |= offset.is_none() && !reads;
        Some((slot, offset?))
    }
}
