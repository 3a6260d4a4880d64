//! Calls, and the instances of functions that they need.
//!
//! A number or object is passed by value, and an `out` one comes back as a further result. A struct or array is
//! passed as a pointer to a copy, unless nothing could tell the original from a copy.

use abreast_ir::{self as ir, Inlining, Op, Space, Value};
use rustc_hash::FxHashSet;

use super::memory::Format;
use super::places::{Location, Node, NodeId, Place};
use super::{Lowering, Rows, Unit};
use crate::ast::{ExprId, ExprKind, FunctionId, Modifiers, Storage, VariableId};
use crate::types::Type;

/// How an argument reaches a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    Value,
    Pointer(Space, Format),
    /// Parts that lie apart, and whether an index is waiting.
    Split(NodeId, bool),
    Nothing,
}

/// A function, with the type of each argument and the way it is passed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    function: FunctionId,
    arguments: Vec<(Type, Passing)>,
}

/// The arguments of a call that is being prepared.
#[derive(Default)]
pub struct Arguments {
    passing: Vec<(Type, Passing)>,
    operands: Vec<Value>,
    /// Where each output goes afterwards, from the given copy or else from the call's results.
    outputs: Vec<(Place, Type, Option<Place>)>,
}

impl Unit<'_> {
    /// Lowers the functions and the statics' initialisers that have been asked for, and those that they ask for.
    pub(super) fn lower_waiting(&mut self) {
        while !self.report.is_full() {
            if let Some((instance, id)) = self.entry.waiting.pop_front() {
                self.build(id, |this| this.function_body(&instance));
            } else if let Some(variable) = self.entry.new_statics.pop() {
                let initializer = self.static_initializer(variable);
                self.entry.statics.insert(variable, Some(initializer));
            } else {
                return;
            }
        }
    }

    pub(super) fn refuse_recursion(&mut self) {
        let callees = &self.entry.callees;
        let mut roots: Vec<FunctionId> = callees.keys().copied().collect();
        roots.sort_unstable();
        let (mut seen, mut active) = (FxHashSet::default(), FxHashSet::default());
        for root in roots {
            let mut path = Vec::from_iter(seen.insert(root).then_some((root, 0)));
            while let Some((function, next)) = path.pop() {
                active.insert(function);
                let Some(&(callee, span)) = callees.get(&function).and_then(|callees| callees.get(next)) else {
                    active.remove(&function);
                    continue;
                };
                if active.contains(&callee) {
                    let name = &self.program[callee].declaration.name;
                    self.report.error(span, format!("`{name}` is recursive, which HLSL does not allow"));
                    return;
                }
                path.push((function, next + 1));
                path.extend(seen.insert(callee).then_some((callee, 0)));
            }
        }
    }
}

impl Lowering<'_, '_> {
    /// The local or parameter that an expression is a part of.
    fn root(&self, mut id: ExprId) -> Option<VariableId> {
        loop {
            match self.program[id].kind {
                ExprKind::Field(base, _) | ExprKind::Index(base, _) if self.program[base].ty.is_aggregate() => {
                    id = base
                }
                ExprKind::Variable(variable) => {
                    let found = &self.program[variable];
                    let is_own = matches!(found.storage, Storage::Local | Storage::Parameter);
                    return (is_own && !found.needs_identity && found.declaration.name != "this").then_some(variable);
                }
                _ => return None,
            }
        }
    }

    pub(super) fn call(&mut self, function: FunctionId, exprs: &[ExprId], ty: Type, result: Option<Place>) -> Place {
        let span = self.ir.span;
        let callee = &self.program[function];
        if self.is_exhausted() {
            return Place { ty, location: Location::Nowhere };
        }
        if let Some(attribute) = callee.declaration.attribute("vk::ext_instruction") {
            let value = self.numbered_instruction(callee, attribute, exprs);
            result.iter().for_each(|result| self.copy(result, &value));
            return value;
        }
        let mut arguments = Arguments::default();
        for (index, (&parameter, &expr)) in callee.parameters.iter().zip(exprs).enumerate() {
            let declared = &self.program[parameter];
            let in_place = declared.declaration.is(Modifiers::OUT) || declared.needs_identity;
            let place = if in_place { self.place(expr) } else { self.operand(expr) };
            let unshared = place.ty.is_aggregate()
                && match self.program[expr].kind {
                    ExprKind::Call(..) | ExprKind::Construct(_) | ExprKind::Convert(_) => true,
                    _ => self.root(expr).is_some_and(|root| {
                        let is_alone = exprs.iter().filter(|&&other| self.root(other) == Some(root)).count() == 1;
                        is_alone && (in_place || !declared.written)
                    }),
                };
            self.ir.span = span;
            self.pass(&mut arguments, parameter, place, unshared || callee.is_method && index == 0);
        }
        self.finish_call(function, arguments, ty, result)
    }

    pub(super) fn is_read_only(&self, place: &Place) -> bool {
        match place.location {
            Location::Memory(memory) => self.space(memory) == Space::Constant,
            Location::Split(node, _) => !self.is_output(node),
            _ => false,
        }
    }

    /// Whether any part of it can be written to.
    fn is_output(&self, node: NodeId) -> bool {
        match &self.unit.nodes[node] {
            Node::Parts(parts) => parts.iter().any(|&part| self.is_output(part)),
            Node::Vertices(inner) => self.is_output(*inner),
            Node::Interface(leaf) => leaf.is_output,
            Node::Private(_) => true,
            _ => false,
        }
    }

    /// Adds an argument. `unshared` says that the callee may work on the place itself.
    pub(super) fn pass(&mut self, arguments: &mut Arguments, parameter: VariableId, place: Place, unshared: bool) {
        let declared = &self.program[parameter];
        let (ty, is_output) = (declared.declaration.ty, declared.declaration.is(Modifiers::OUT));
        let is_input = !is_output || declared.declaration.is(Modifiers::IN);
        let read_only = self.is_read_only(&place);
        let may_refer = match place.location {
            Location::Memory(_) | Location::Split(..) if read_only => {
                !declared.written && (ty.is_aggregate() || declared.needs_identity)
            }
            Location::Memory(memory) => {
                (ty.is_aggregate() || ty == place.ty)
                    && (unshared
                        || declared.needs_identity
                        || self.is_ray_query(ty)
                        || memory.format.interface && is_output)
            }
            Location::Split(..) => unshared || is_output,
            Location::Nowhere => self.types.components(ty) == 0,
            _ => false,
        };
        let wants_view = !may_refer && declared.needs_identity && !is_output && place.ty.is_aggregate();
        let passed = if may_refer {
            self.as_input(place)
        } else if let Some(view) = wants_view.then(|| self.view_of_inputs(parameter, &place)).flatten() {
            view
        } else if ty.is_aggregate() {
            let copy = self.slot(&declared.declaration.name, place.ty);
            if is_input {
                self.copy(&copy, &place);
            }
            arguments.outputs.extend((is_output && !read_only).then(|| (place, ty, Some(copy.clone()))));
            copy
        } else {
            let rows = if is_input { self.load(&place) } else { self.undefined(ty) };
            let rows = if is_input { self.convert(rows, place.ty, ty) } else { rows };
            arguments.outputs.extend(is_output.then_some((place, ty, None)));
            Place::value(ty, rows)
        };
        let (passing, operands) = match passed.location {
            Location::Value(rows) => (Passing::Value, rows),
            Location::Memory(memory) => (Passing::Pointer(self.space(memory), memory.format), memory.pointer.into()),
            Location::Split(node, index) => (Passing::Split(node, index.is_some()), index.into_iter().collect()),
            _ => (Passing::Nothing, Rows::NONE),
        };
        arguments.passing.push((passed.ty, passing));
        arguments.operands.extend(operands.iter());
    }

    pub(super) fn finish_call(
        &mut self,
        function: FunctionId,
        arguments: Arguments,
        ty: Type,
        result: Option<Place>,
    ) -> Place {
        let Arguments { passing, mut operands, outputs } = arguments;
        let declaration = &self.program[function].declaration;
        if self.program[function].body.is_none() {
            self.error(format!("`{}` is called but never defined", declaration.name));
            return Place { ty, location: Location::Nowhere };
        } else if self.is_ray_query(ty) {
            self.error("a ray query cannot be returned");
        }
        if let Some(caller) = self.function {
            self.unit.entry.callees.entry(caller).or_default().push((function, self.ir.span));
        }
        let result = ty.is_aggregate().then(|| result.unwrap_or_else(|| self.slot("result", ty)));
        if let Some(Place { location: Location::Memory(memory), .. }) = result {
            operands.push(memory.pointer);
        }
        operands.extend(self.frame_for(function));
        let mut results = Vec::new();
        let returned = outputs.iter().filter(|output| output.2.is_none()).map(|output| output.1);
        for ty in std::iter::once(declaration.ty).chain(returned) {
            let (row, count) = self.unit.row_type(ty);
            results.extend(std::iter::repeat_n(row, count));
        }
        let instance = Instance { function, arguments: passing };
        let id = self.unit.entry.instances.get(&instance).copied().unwrap_or_else(|| {
            let parameters: Vec<ir::Type> = operands.iter().map(|&operand| self.ir.ty(operand)).collect();
            let id = self.unit.new_function(&declaration.name, &parameters, &results, declaration.span);
            if self.program[function].is_library() {
                self.unit.module.functions[id].inlining = Inlining::Always;
            } else if self.unit.detail.marks && declaration.attribute("noinline").is_some() && self.function.is_some() {
                self.unit.module.functions[id].inlining = Inlining::Never;
            }
            self.unit.entry.instances.insert(instance.clone(), id);
            self.unit.entry.waiting.push_back((instance, id));
            id
        });
        let call = self.ir.instruction(Op::Call(id), &operands, &results);
        self.note_scope();
        let mut values = self.ir.function.results(call).to_vec().into_iter();
        let mut next =
            |this: &mut Self, ty| Place::value(ty, values.by_ref().take(this.unit.row_type(ty).1).collect::<Rows>());
        let result = result.unwrap_or_else(|| next(self, ty));
        for (place, ty, copy) in outputs {
            let value = copy.unwrap_or_else(|| next(self, ty));
            // A resource that is passed as `inout` comes back as it went.
            if !matches!(place.location, Location::Value(_)) {
                self.copy(&place, &value);
            }
        }
        result
    }

    fn function_body(&mut self, instance: &Instance) {
        let function = &self.program[instance.function];
        self.function = Some(instance.function);
        self.enter_function(instance.function);
        let declarations = function.parameters.iter().map(|&parameter| &self.program[parameter].declaration);
        for declaration in declarations.chain([&function.declaration]) {
            self.unit.refuse_decorations(declaration);
        }
        let mut values = self.ir.function.parameters().to_vec().into_iter();
        let mut next = || values.next().expect("the caller has passed it");
        for (&parameter, &(ty, passing)) in function.parameters.iter().zip(&instance.arguments) {
            let declared = &self.program[parameter];
            let is_output = declared.declaration.is(Modifiers::OUT);
            let place = match passing {
                Passing::Value => {
                    let rows: Rows = (0..self.unit.row_type(ty).1).map(|_| next()).collect();
                    if is_output || declared.written {
                        let slot = self.slot(&declared.declaration.name, ty);
                        self.store(&slot, rows);
                        self.returned.extend(is_output.then(|| slot.clone()));
                        slot
                    } else {
                        Place::value(ty, rows)
                    }
                }
                Passing::Pointer(_, format) => Place::memory(ty, next(), format),
                Passing::Split(node, indexed) => self.split(ty, node, indexed.then(&mut next)),
                Passing::Nothing => Place { ty, location: Location::Nowhere },
            };
            let place = self.qualified(place, &declared.declaration);
            self.locals.insert(parameter, place);
        }
        for (&parameter, position) in function.parameters.iter().zip(1..) {
            self.note_variable(parameter, Some(position));
        }
        let ty = function.declaration.ty;
        self.result =
            ty.is_aggregate().then(|| Place::memory(ty, next(), Format::PRIVATE.qualified(&function.declaration)));
        self.statements(function.body.as_deref().unwrap_or_default());
        let rows = self.undefined(ty);
        self.leave_function(rows);
    }

    pub(super) fn leave_function(&mut self, mut rows: Rows) {
        if let Some(function) = self.function {
            rows = self.qualified_value(rows, &self.program[function].declaration);
        }
        let mut results = rows.to_vec();
        for place in self.returned.clone() {
            results.extend(self.load(&place).iter());
        }
        self.ir.return_(&results);
    }
}
