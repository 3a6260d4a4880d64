//! Tells a debugger, as a function is written, where in the source it is and what the variables hold.
//!
//! A variable whose values are kept gets an `OpVariable` that is stored to and never loaded. Any other has only
//! `DebugValue`s.

use abreast_ir::shader::{Note, ShaderOp};
use abreast_ir::{Instruction, Op as Ir, Span, Value};
use rustc_hash::FxHashMap;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op, StorageClass};

use super::entry::Body;
use super::pointer::Place;
use super::types::Node;
use crate::writer::Id;

/// A scope, and the call that it is inlined at.
type Scope = (Id, Option<Id>);

/// Where in the source the function that is being written has got to.
#[derive(Default)]
pub struct Position {
    scope: Option<Scope>,
    /// The scope, and the file and line, that this block last stated. Neither outlasts a block.
    stated_scope: Option<Scope>,
    stated_line: (Id, u32),
    /// The call that each frame stands for.
    frames: FxHashMap<Value, Id>,
    /// The `OpVariable` of each variable of the source that has one.
    variables: FxHashMap<u32, Id>,
}

impl Position {
    pub fn enter_block(&mut self) {
        (self.stated_scope, self.stated_line) = Default::default();
    }
}

impl Body<'_, '_> {
    fn put_debug(&mut self, op: Debug, operands: &[Id]) {
        let (void, operands) = self.shared.debug_instruction(op, operands);
        self.emit(Op::ExtInst, void, &operands);
    }

    /// Starts the current function, which has this id.
    pub fn describe_function(&mut self, id: Id) {
        let Some((scope, is_first)) = self.shared.function_scope(self.function.span) else { return };
        self.position.scope = Some((scope, None));
        self.state_scope();
        // A function that is written for several patterns of arguments can be defined by only one.
        if is_first {
            self.put_debug(Debug::DebugFunctionDefinition, &[scope, id]);
        }
        if std::ptr::eq(self.function, &self.shared.module.functions[self.entry.function]) {
            self.shared.describe_entry_point(scope);
        }
    }

    /// Says where the instruction that is about to be written comes from.
    pub fn locate(&mut self, instruction: Instruction) {
        let (op, span) = (self.function.op(instruction), self.function.instructions[instruction].span);
        if span != Span::default() {
            self.shared.span = span;
        }
        let debug = &self.shared.options.debug;
        if !debug.lines {
            return;
        }
        match op {
            Ir::Shader(ShaderOp::Note { kind: Note::Scope, index, .. }) if debug.scopes => {
                let call = self.position.frames.get(&self.function.operands(instruction)[0]).copied();
                self.position.scope = Some((self.shared.debug_scope(index), call));
                return;
            }
            // These write nothing, and a debugger should not stop at them.
            Ir::Shader(ShaderOp::Note { kind: Note::Scope | Note::Call, .. }) | Ir::Extract(_) | Ir::Construct => {
                return;
            }
            _ => self.state_scope(),
        }
        let Some(location) = self.shared.location(span) else { return };
        let file = self.shared.writer.string(location.file);
        if std::mem::replace(&mut self.position.stated_line, (file, location.line)) == (file, location.line) {
            return;
        }
        if debug.scopes {
            let [file, line, column] = self.shared.debug_place(span);
            self.put_debug(Debug::DebugLine, &[file, line, line, column, column]);
        } else {
            self.code.put(Op::Line, &[file, location.line, location.column]);
        }
    }

    fn state_scope(&mut self) {
        if let Some((scope, call)) = self.position.scope.filter(|_| self.position.scope != self.position.stated_scope) {
            self.position.stated_scope = self.position.scope;
            self.put_debug(Debug::DebugScope, &[scope].into_iter().chain(call).collect::<Vec<_>>());
        }
    }

    pub fn note(&mut self, kind: Note, index: u32, is_kept: bool, operands: &[Value], results: &[Value]) {
        match (kind, operands) {
            (Note::Call, &[frame]) => self.note_call(index, frame, results[0]),
            (Note::Declare, &[_, pointer]) => {
                if let Some(place) = self.place(pointer) {
                    self.declare_variable(index, place.variable);
                }
            }
            (Note::Declare, _) if is_kept => {
                let variable = self.kept_variable(index).variable;
                self.declare_variable(index, variable);
            }
            (Note::Value, &[_, offset, value]) => {
                let offset = self.function.as_constant(offset).unwrap_or(0) as u32;
                self.note_value(index, is_kept, offset, value);
            }
            _ => {}
        }
    }

    fn note_call(&mut self, scope: u32, frame: Value, result: Value) {
        // A call that was not inlined still passes its frame.
        let zero = self.number(0);
        self.define(result, zero);
        if self.shared.options.debug.scopes {
            let [_, line, _] = self.shared.debug_place(self.shared.span);
            let mut operands = vec![line, self.shared.debug_scope(scope)];
            operands.extend(self.position.frames.get(&frame));
            let call = self.shared.distinct_debug(Debug::DebugInlinedAt, &operands);
            self.position.frames.insert(result, call);
        }
    }

    fn declare_variable(&mut self, index: u32, variable: Id) {
        if self.shared.options.debug.scopes {
            let operands =
                [self.shared.debug_variable(index), variable, self.shared.debug(Debug::DebugExpression, &[])];
            self.put_debug(Debug::DebugDeclare, &operands);
        }
    }

    fn source_node(&self, index: u32) -> Node {
        self.shared.node(self.shared.module.shaders.source_variables[index as usize].layout, false)
    }

    fn kept_variable(&mut self, index: u32) -> Place {
        let node = self.source_node(index);
        let variable = self.position.variables.get(&index).copied().unwrap_or_else(|| {
            let ty = self.shared.node_type(node, false);
            let id = self.new_variable(ty);
            self.shared.name(id, &self.shared.module.shaders.source_variables[index as usize].name);
            self.position.variables.insert(index, id);
            id
        });
        Place::whole(variable, StorageClass::Function, node)
    }

    fn note_value(&mut self, index: u32, is_kept: bool, offset: u32, value: Value) {
        let ty = self.function.ty(value);
        let whole = match is_kept {
            true => self.kept_variable(index),
            false => Place::whole(0, StorageClass::Function, self.source_node(index)),
        };
        let mut place = whole.plus(offset);
        let Some((_, signed)) = self.matching(&mut place, ty) else { return };
        let id = self.exact(value, signed);
        if is_kept {
            self.store_node(&place, id, 0);
        } else if self.shared.options.debug.scopes {
            let head = [self.shared.debug_variable(index), id, self.shared.debug(Debug::DebugExpression, &[])];
            self.put_debug(Debug::DebugValue, &[&head, &place.chain[..]].concat());
        }
    }
}
