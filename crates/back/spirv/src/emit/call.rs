//! Calls, which a shader has only for `[noinline]`, or if inlining them all would explode.
//!
//! SPIR-V cannot pass a resource, or a pointer to a part of something. So a function is written once for each *pattern*
//! of such arguments: what they name and the constant steps from there are built in, and only ids are passed.

use abreast_ir::{FunctionId, Type, Value};
use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};

use super::entry::Body;
use super::pointer::{Pointer, Root};
use super::values::{Element, Item, Selected};
use crate::writer::{ID_LIMIT, Id};

/// An argument. In a pattern, each id in it is the position of a parameter.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Argument {
    Value(Id),
    Handle(Selected),
    Pointer(Pointer),
    Unresolved,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Instance {
    function: FunctionId,
    pattern: Vec<Argument>,
    parameter_types: Vec<Id>,
}

/// The functions that one entry point calls.
#[derive(Default)]
pub struct Calls {
    ids: FxHashMap<Instance, Id>,
    waiting: Vec<(Instance, Id)>,
}

impl Argument {
    /// Replaces each id in it.
    fn map(mut self, mut replace: impl FnMut(Id) -> Id) -> Self {
        let (mut own, mut indices) = (None, &mut [][..]);
        match &mut self {
            Self::Value(id) => own = Some(id),
            Self::Handle(selected) => own = selected.index_mut(),
            Self::Pointer(pointer) => {
                own = match &mut pointer.root {
                    Root::Parameter(id, _) | Root::Address(id, _) => Some(id),
                    Root::Buffer { selected, .. } => selected.index_mut(),
                    Root::Slot(_) | Root::Global(_) | Root::Variable(_) => None,
                };
                indices = &mut pointer.indices;
            }
            Self::Unresolved => {}
        }
        own.into_iter().chain(indices.iter_mut().map(|index| &mut index.0)).for_each(|id| *id = replace(*id));
        self
    }
}

impl Selected {
    fn index_mut(&mut self) -> Option<&mut Id> {
        if let Element::Dynamic { index, .. } = &mut self.element { Some(index) } else { None }
    }
}

impl Body<'_, '_> {
    pub fn call(&mut self, function: FunctionId, operands: &[Value], results: &[Value]) {
        let (mut passed, mut parameter_types, mut pattern) = (Vec::new(), Vec::new(), Vec::new());
        for &operand in operands {
            let (argument, first_type) = self.argument(operand);
            let (mut first_type, word) = (first_type, self.ty(Type::I32));
            let is_value = matches!(argument, Argument::Value(_));
            pattern.push(argument.map(|id| {
                let ty = first_type.take().unwrap_or(word);
                // SPIR-V assumes that two parameters are not the same variable.
                let known = passed.iter().position(|&other| other == id).filter(|_| !is_value && ty != word);
                known.unwrap_or_else(|| {
                    passed.push(id);
                    parameter_types.push(ty);
                    passed.len() - 1
                }) as Id
            }));
        }
        self.interlock.iter_mut().for_each(|interlock| interlock.is_needed = true);
        if passed.len() > 255 {
            self.shared.fail("this call needs more than the 255 arguments that SPIR-V allows");
        }
        let (calls, writer) = (&mut self.calls, &mut self.shared.writer);
        let id = *calls.ids.entry(Instance { function, pattern, parameter_types }).or_insert_with_key(|instance| {
            let id = writer.new_id();
            calls.waiting.push((instance.clone(), id));
            id
        });
        let ty = self.result_type(&self.shared.module.functions[function].result_types);
        let returned = self.emit(Op::FunctionCall, ty, &[&[id], &passed[..]].concat());
        for (&result, index) in results.iter().zip(0..) {
            let ty = self.type_of(result);
            let id = if results.len() > 1 { self.emit(Op::CompositeExtract, ty, &[returned, index]) } else { returned };
            self.define(result, id);
        }
    }

    /// An operand, with the type of its first id if that is no index.
    fn argument(&mut self, operand: Value) -> (Argument, Option<Id>) {
        match (self.function.ty(operand), self.items[operand]) {
            (Type::Handle(_), Item::Handle(selected)) => (Argument::Handle(selected), None),
            (ty @ Type::Handle(_), _) if self.shared.is_symbolic(ty) => (Argument::Unresolved, None),
            (Type::Pointer(_), _) => {
                let Some(mut pointer) = self.pointer(operand) else { return (Argument::Unresolved, None) };
                // An index may have either sign, and a sum takes both.
                let (word, zero) = (self.ty(Type::I32), self.number(0));
                pointer.indices.iter_mut().for_each(|index| index.0 = self.pure(Op::IAdd, word, &[index.0, zero]));
                if let Root::Slot(slot) = pointer.root {
                    let (variable, node) = self.slot_variable(slot);
                    pointer.root = Root::Parameter(variable, node);
                }
                let ty = match pointer.root {
                    Root::Parameter(_, node) => {
                        let target = self.shared.node_type(node, false);
                        Some(self.shared.writer.pointer_type(StorageClass::Function, target))
                    }
                    Root::Address(..) => Some(self.ty(Type::I64)),
                    _ => None,
                };
                (Argument::Pointer(pointer), ty)
            }
            (ty, _) => (Argument::Value(self.unsigned(operand)), Some(self.ty(ty))),
        }
    }

    /// Several results are returned as a struct.
    pub fn result_type(&mut self, types: &[Type]) -> Id {
        match types.iter().map(|&ty| self.ty(ty)).collect::<Vec<_>>()[..] {
            [] => self.shared.writer.void(),
            [only] => only,
            ref members => self.shared.writer.declare(Op::TypeStruct, None, members),
        }
    }

    pub fn return_(&mut self, operands: &[Value]) {
        match operands.iter().map(|&operand| self.unsigned(operand)).collect::<Vec<_>>()[..] {
            [] => self.terminate(Op::Return, &[]),
            [only] => self.terminate(Op::ReturnValue, &[only]),
            ref members => {
                let ty = self.result_type(&self.function.result_types);
                let whole = self.emit(Op::CompositeConstruct, ty, members);
                self.terminate(Op::ReturnValue, &[whole]);
            }
        }
    }

    /// Writes every function that has been called, and those that they call.
    pub fn write_callees(&mut self) {
        let id_limit = self.shared.options.id_limit.unwrap_or(ID_LIMIT);
        while let Some((instance, id)) = self.calls.waiting.pop().filter(|_| self.shared.writer.bound() <= id_limit) {
            self.begin(&self.shared.module.functions[instance.function]);
            let parameters: Vec<(Id, Id)> =
                instance.parameter_types.iter().map(|&ty| (ty, self.shared.writer.new_id())).collect();
            for (&parameter, argument) in self.function.parameters().iter().zip(instance.pattern) {
                match argument.map(|position| parameters[position as usize].1) {
                    Argument::Value(id) => self.define(parameter, id),
                    Argument::Handle(selected) => self.items[parameter] = Item::Handle(selected),
                    Argument::Pointer(pointer) => self.items[parameter] = self.pointer_item(pointer),
                    Argument::Unresolved => self.items[parameter] = Item::Unresolved,
                }
            }
            self.shared.name(id, &self.function.name);
            self.write_function(id, &parameters);
        }
    }
}
