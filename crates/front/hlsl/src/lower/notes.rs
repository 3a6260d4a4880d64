//! Notes for a debugger: the scope of each statement, and the values that it leaves in variables.
//!
//! Without [`Detail::notes`](crate::Detail::notes) nothing here has any effect.

use abreast_ir::shader::{Note, ScopeKind, ShaderOp, SourceScope, SourceVariable};
use abreast_ir::{self as ir, Access, Definition, Id, Instruction, LayoutData, Layouts, Op, Space, Value};
use abreast_source::Span;
use rustc_hash::FxHashMap;

use super::memory::{Format, Memory};
use super::places::{Location, Place};
use super::{Lowering, Unit};
use crate::ast::{Declaration, ExprId, FunctionId, Stmt, Storage, VariableId};
use crate::layout::Rule;
use crate::types::Type;

/// The most scalars and vectors in a variable whose values are noted one by one, since a copy notes them all.
const VALUE_LIMIT: usize = 64;

/// Where in the source a function's lowering is.
pub struct Notes {
    frame: Value,
    scope: u32,
    /// The variable that starts at each address.
    variables: FxHashMap<Value, u32>,
}

impl Unit<'_> {
    /// Adds the scope of a function, and gives its index.
    pub(super) fn function_scope(&mut self, id: FunctionId) -> u32 {
        let program = self.program;
        let Declaration { ref name, ty, span, .. } = program[id].declaration;
        let result = (ty != Type::Void).then(|| self.layout(ty, Format::PRIVATE));
        let layout = |&parameter: &VariableId| self.layout(program[parameter].declaration.ty, Format::PRIVATE);
        let parameters = program[id].parameters.iter().map(layout).collect();
        self.add_scope(ScopeKind::Function { name: name.clone(), result, parameters }, span)
    }

    fn add_scope(&mut self, kind: ScopeKind, span: Span) -> u32 {
        self.module.shaders.scopes.push(SourceScope { kind, span });
        self.module.shaders.scopes.len() as u32 - 1
    }

    fn add_variable(
        &mut self,
        declaration: &Declaration,
        layout: ir::Layout,
        scope: u32,
        parameter: Option<u32>,
    ) -> u32 {
        let (name, span) = (declaration.name.clone(), declaration.span);
        self.module.shaders.source_variables.push(SourceVariable { name, layout, scope, parameter, span });
        self.module.shaders.source_variables.len() as u32 - 1
    }
}

impl Lowering<'_, '_> {
    /// Starts in the entry point's scope, as code that belongs to no function of the source does.
    pub(super) fn begin_notes(&mut self) {
        if let Some((_, scope)) = self.unit.entry.scope {
            self.notes = Some(Notes { frame: self.number(0), scope, variables: FxHashMap::default() });
        }
    }

    /// Turns to the scope of a function, whose last parameter is its frame. An intrinsic's body has neither.
    pub(super) fn enter_function(&mut self, id: FunctionId) {
        let Some((entry, entry_scope)) = self.unit.entry.scope.filter(|_| !self.program[id].is_library()) else {
            self.notes = None;
            return;
        };
        let scope = if id == entry { entry_scope } else { self.unit.function_scope(id) };
        let frame = *self.ir.function.parameters().last().expect("the caller has passed it");
        self.notes = Some(Notes { frame, scope, variables: FxHashMap::default() });
        self.note_scope();
    }

    /// The frame to pass to a function, if it takes one.
    pub(super) fn frame_for(&mut self, callee: FunctionId) -> Option<Value> {
        let (entry, _) = self.unit.entry.scope.filter(|_| !self.program[callee].is_library())?;
        match self.notes.as_ref().filter(|_| callee != entry) {
            Some(notes) => self.note(Note::Call, notes.scope, &[]).map(|note| self.ir.function.result(note)),
            None => Some(self.number(0)),
        }
    }

    fn note(&mut self, kind: Note, index: u32, operands: &[Value]) -> Option<Instruction> {
        let operands = [&[self.notes.as_ref()?.frame], operands].concat();
        let results: &[ir::Type] = if kind == Note::Call { &[ir::Type::I32] } else { &[] };
        let op = ShaderOp::Note { kind, index, is_kept: self.unit.detail.keeps_values };
        Some(self.ir.instruction(Op::Shader(op), &operands, results))
    }

    /// Says that what follows is in the current scope, wherever control has come from.
    pub(super) fn note_scope(&mut self) {
        if let Some(notes) = &self.notes {
            self.note(Note::Scope, notes.scope, &[]);
        }
    }

    /// Lowers a block's statements, in a scope of their own if they declare anything.
    pub(super) fn block_of(&mut self, statements: &[Stmt]) {
        let Some(parent) = self.notes.as_ref().map(|notes| notes.scope) else { return self.statements(statements) };
        let declared = |statement: &Stmt| if let &Stmt::Declare(variable) = statement { Some(variable) } else { None };
        let start = statements.iter().find_map(declared).map(|variable| self.program[variable].declaration.span);
        let scope = start.map_or(parent, |start| self.unit.add_scope(ScopeKind::Block { parent }, start));
        self.notes.iter_mut().for_each(|notes| notes.scope = scope);
        self.statements(statements);
        self.notes.iter_mut().for_each(|notes| notes.scope = parent);
    }

    /// Lowers an expression that is no part of another.
    pub(super) fn noted<T>(&mut self, id: ExprId, lower: impl FnOnce(&mut Self, ExprId) -> T) -> T {
        self.noting_writes(self.program[id].span, |this| lower(this, id))
    }

    /// Runs `lower`, and then notes the values of the variables that its code may have written.
    pub(super) fn noting_writes<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        if self.notes.is_none() {
            return lower(self);
        }
        self.note_scope();
        let first = self.ir.function.instructions.len();
        let result = lower(self);
        let mut written = Vec::new();
        for instruction in (first..self.ir.function.instructions.len()).map(Instruction::new) {
            let operands = self.ir.function.operands(instruction);
            match self.ir.function.op(instruction) {
                Op::Store(_) => written.push(self.start_of(operands[0])),
                Op::Copy { .. } | Op::Clear { .. } => written.push((self.start_of(operands[0]).0, None)),
                Op::Call(_) | Op::Shader(ShaderOp::Spirv(..)) => {
                    written.extend(operands.iter().map(|&operand| (self.start_of(operand).0, None)))
                }
                _ => {}
            }
        }
        written.sort_unstable();
        written.dedup_by(|later, earlier| later.0 == earlier.0 && (earlier.1.is_none() || earlier.1 == later.1));
        self.ir.span = span;
        for (start, offset) in written {
            if let Some(&variable) = self.notes.as_ref().and_then(|notes| notes.variables.get(&start)) {
                self.note_values(variable, start, offset);
            }
        }
        result
    }

    /// The address of the variable that a pointer points into, and the offset in it if that is constant.
    fn start_of(&self, mut pointer: Value) -> (Value, Option<u32>) {
        let mut offset = Some(0u32);
        loop {
            let (base, bytes) = match self.ir.function.as_result(pointer) {
                Some((Op::Field { offset, .. }, &[base])) => (base, Some(offset)),
                Some((Op::Element { stride }, &[base, index])) => {
                    (base, self.ir.function.as_constant(index).and_then(|index| stride.checked_mul(index as u32)))
                }
                _ => return (pointer, offset),
            };
            (pointer, offset) = (base, offset.zip(bytes).and_then(|(offset, bytes)| offset.checked_add(bytes)));
        }
    }

    /// Notes the value that a variable has at an offset, or else all of its values.
    fn note_values(&mut self, variable: u32, start: Value, only: Option<u32>) {
        let module = &self.unit.module;
        let values = values_in(&module.layouts, module.shaders.source_variables[variable as usize].layout);
        for (offset, ty) in values.into_iter().flatten().filter(|value| only.is_none_or(|only| only == value.0)) {
            let pointer = self.ir.offset_by(start, offset.into());
            let operands = [self.number(offset), self.ir.load(pointer, ty, Access::aligned(ty.scalar().size()))];
            self.note(Note::Value, variable, &operands);
        }
    }

    /// Notes a local whose declaration was just lowered, or the parameter at this position.
    pub(super) fn note_variable(&mut self, id: VariableId, parameter: Option<u32>) {
        let variable = &self.program[id];
        let Some(scope) = self.notes.as_ref().map(|notes| notes.scope) else { return };
        if variable.storage == Storage::Static || self.types.object(variable.declaration.ty).is_some() {
            return;
        }
        let place = self.variable(id);
        let holds_resources = self.types.contents(place.ty).resources;
        let own = match place.location {
            Location::Memory(memory) if self.space(memory) == Space::Private && memory.format.rule == Rule::Private => {
                Some(memory)
            }
            _ => None,
        };
        let layout = self.unit.layout(place.ty, own.map_or(Format::of_variable(place.ty), |memory| memory.format));
        let is_small = values_in(&self.unit.module.layouts, layout).is_some();
        // What cannot change is shown from a copy. Outputs cannot be read, and so are not shown.
        let is_fixed = matches!(place.location, Location::Value(_)) || self.is_read_only(&place);
        self.ir.span = variable.declaration.span;
        let memory = own.or_else(|| (is_small && is_fixed && !holds_resources).then(|| self.copy_in_memory(&place))?);
        let Some(Memory { pointer, .. }) = memory.filter(|_| self.types.contents(place.ty).data) else { return };
        let index = self.unit.add_variable(&variable.declaration, layout, scope, parameter);
        if is_small {
            self.notes.iter_mut().for_each(|notes| _ = notes.variables.insert(pointer, index));
            self.note(Note::Declare, index, &[]);
            if parameter.is_some() || variable.initializer.is_some() {
                self.note_values(index, pointer, None);
            }
        } else if self.unit.detail.keeps_values
            && !holds_resources
            && matches!(self.ir.function.definition(pointer), Definition::Slot(_))
        {
            self.note(Note::Declare, index, &[pointer]);
        }
    }

    fn copy_in_memory(&mut self, place: &Place) -> Option<Memory> {
        if let Location::Memory(memory) = self.temporary_copy(place).location { Some(memory) } else { None }
    }

    /// Has the writes to a static noted. It is shown as a local of the entry point.
    pub(super) fn follow_static(&mut self, id: VariableId, global: ir::GlobalId) {
        let Some((_, scope)) = self.unit.entry.scope.filter(|_| self.notes.is_some()) else { return };
        let declaration = &self.program[id].declaration;
        let layout = self.unit.layout(declaration.ty, Format::PRIVATE);
        if values_in(&self.unit.module.layouts, layout).is_none_or(|values| values.is_empty()) {
            return;
        }
        let known = self.unit.entry.noted_statics.get(&id).copied();
        let index = known.unwrap_or_else(|| self.unit.add_variable(declaration, layout, scope, None));
        self.unit.entry.noted_statics.insert(id, index);
        let start = self.ir.global(global, Space::Private);
        self.notes.iter_mut().for_each(|notes| _ = notes.variables.insert(start, index));
    }

    /// Says that a static starts to exist.
    pub(super) fn note_static(&mut self, id: VariableId) {
        if let Some(&index) = self.unit.entry.noted_statics.get(&id) {
            self.note(Note::Declare, index, &[]);
        }
    }
}

/// The offset and the type of each scalar or vector in a layout, unless there are too many.
fn values_in(layouts: &Layouts, layout: ir::Layout) -> Option<Vec<(u32, ir::Type)>> {
    let parts: Vec<(u32, ir::Layout)> = match layouts[layout] {
        LayoutData::Value { ty: ir::Type::Handle(_), .. } => Vec::new(),
        LayoutData::Value { ty, .. } => return Some(vec![(0, ty)]),
        LayoutData::Matrix { scalar, count, length, stride, .. } => {
            return Some((0..count.into()).map(|row: u32| (row * stride, ir::Type::vector(scalar, length))).collect());
        }
        LayoutData::Array { element, length, stride } => {
            let length = length.filter(|&length| length as usize <= VALUE_LIMIT)?;
            (0..length).map(|index| (index.saturating_mul(stride), element)).collect()
        }
        LayoutData::Struct { ref fields, .. } => fields.iter().map(|field| (field.offset, field.layout)).collect(),
    };
    let mut values = Vec::new();
    for (start, part) in parts {
        values.extend(values_in(layouts, part)?.into_iter().map(|(offset, ty)| (start.saturating_add(offset), ty)));
        if values.len() > VALUE_LIMIT {
            return None;
        }
    }
    Some(values)
}
