//! Lowers one function: its parameters, result and variables.
//!
//! A variable that is only initialised becomes its value; any other gets a slot. A struct is passed as the address of a
//! copy that the callee owns, and returned through a first parameter.

use super::place::Place;
use super::{Definition, Linker};
use crate::ast::{ExprId, LocalId, Parts, Unit};
use crate::types::Ty;
use abreast_ir::{Builder, Function, Instruction, Linkage, Op, SlotData, Space, Type, Value};
use abreast_source::Symbol;

/// A constant aggregate of more bytes than this that never changes is read from constant memory.
const SHARED_TABLE_SIZE: u32 = 64;
/// One of more bytes than this that may change is copied from there, and not stored part by part.
const COPIED_TABLE_SIZE: u32 = 512;

pub(super) struct Lowering<'a, 'b> {
    pub(super) linker: &'b mut Linker<'a>,
    pub(super) unit: &'a Unit,
    pub(super) unit_index: usize,
    pub(super) builder: Builder<'b>,
    /// Where each variable is, from the function's first on.
    locals: Vec<Option<Place>>,
    first_local: u32,
    /// With `goto`, a use can be reached around its initializer.
    pub(super) all_in_memory: bool,
    /// Where a struct is returned.
    pub(super) result: Option<Value>,
    /// The constructs that `break` and `continue` leave.
    pub(super) break_target: Option<Instruction>,
    pub(super) continue_target: Option<Instruction>,
    /// The target and operand of the `op=` whose result is being computed.
    pub(super) known: Option<[(ExprId, Value); 2]>,
    /// The object whose address was last taken.
    pub(super) addressed: Option<ExprId>,
    /// The operators that wait for their first operands.
    pub(super) waiting: Vec<ExprId>,
}

/// The IR results of a function that returns `ty`.
pub(super) fn result_types(unit: &Unit, ty: Ty) -> Vec<Type> {
    Vec::from_iter((ty != Ty::VOID && !unit.types.is_aggregate(ty)).then(|| unit.types.lowered(ty)))
}

pub(super) fn lower(linker: &mut Linker<'_>, definition: Definition) -> Function {
    let (unit, source) = (linker.units[definition.unit], linker.function_of(definition));
    let returns_struct = unit.types.is_aggregate(source.result);
    let mut parameters = Vec::from_iter(returns_struct.then_some(Type::Pointer(Space::Private)));
    parameters.extend(source.parameters.iter().map(|parameter| match unit.types.is_aggregate(parameter.ty) {
        true if definition.takes_host_structs => Type::Pointer(Space::Constant),
        _ => unit.types.lowered(parameter.ty),
    }));
    let name = linker.symbol(linker.sources.text(source.name));
    let mut function = Function::new(name, &parameters, &result_types(unit, source.result));
    (function.inlining, function.span) = (source.inlining, source.span);
    let Some(body) = &source.body else {
        function.linkage = Linkage::Import;
        return function;
    };

    let mut values = function.parameters().to_vec().into_iter();
    let mut lowering = Lowering {
        linker,
        unit,
        unit_index: definition.unit,
        builder: Builder::new(&mut function),
        locals: vec![None; body.locals.len()],
        first_local: body.locals.start,
        all_in_memory: false,
        result: if returns_struct { values.next() } else { None },
        break_target: None,
        continue_target: None,
        known: None,
        addressed: None,
        waiting: Vec::new(),
    };
    lowering.builder.span = source.span;
    for (local, value) in body.locals.clone().zip(values) {
        lowering.receive(LocalId(local), value);
    }
    lowering.closed_block(body.statement);
    lowering.fall_off_the_end();
    function
}

impl Lowering<'_, '_> {
    /// Returns without a value, which is only wrong if the caller uses one.
    fn fall_off_the_end(&mut self) {
        let function = &mut *self.builder.function;
        let results: Vec<Value> = function.result_types.clone().into_iter().map(|ty| function.undefined(ty)).collect();
        self.builder.return_(&results);
    }

    fn bind(&mut self, local: LocalId, place: Place) {
        self.locals[(local.0 - self.first_local) as usize] = Some(place);
    }

    fn receive(&mut self, id: LocalId, value: Value) {
        let local = &self.unit.locals[id];
        let is_aggregate = self.unit.types.is_aggregate(local.ty);
        if is_aggregate && (!local.needs_memory || self.builder.ty(value) == Type::Pointer(Space::Private)) {
            self.bind(id, Place::memory(value, local.align));
        } else if local.needs_memory {
            let place = self.local(id);
            self.store(place, value, local.ty);
        } else {
            self.bind(id, Place::Value(value));
        }
    }

    /// Where a variable is. One that is not yet anywhere gets a slot.
    pub(super) fn local(&mut self, id: LocalId) -> Place {
        self.locals[(id.0 - self.first_local) as usize].unwrap_or_else(|| {
            let local = &self.unit.locals[id];
            let place = self.slot(local.name, local.ty, local.align, local.span);
            self.bind(id, place);
            place
        })
    }

    fn slot(&mut self, name: Symbol, ty: Ty, align: u32, span: abreast_ir::Span) -> Place {
        let name = if name == Symbol::default() { "temporary" } else { self.linker.sources.text(name) };
        let size = self.unit.types.stride(ty).max(1);
        Place::memory(self.builder.slot(SlotData { name: name.into(), size, align, layout: None, span }), align)
    }

    pub(super) fn temporary(&mut self, ty: Ty) -> Place {
        self.slot(Symbol::default(), ty, self.unit.types.align(ty), self.builder.span)
    }

    pub(super) fn initialize(&mut self, id: LocalId, parts: &Parts) {
        let (unit, local) = (self.unit, &self.unit.locals[id]);
        let is_fixed = !local.needs_memory && !self.all_in_memory;
        if let (false, &[(_, expr)]) = (unit.types.is_aggregate(local.ty), &parts[..]) {
            let value = self.value(expr);
            self.builder.span = local.span;
            if is_fixed {
                return self.bind(id, Place::Value(value));
            }
            let place = self.local(id);
            return self.store(place, value, local.ty);
        }

        let size = unit.types.stride(local.ty);
        let is_table = size > if is_fixed { SHARED_TABLE_SIZE } else { COPIED_TABLE_SIZE } && parts.len() > 16;
        // A few values far apart would make a huge table of zeros.
        let is_table = is_table && unit.extent_of(parts) as usize <= (1 << 16) + 256 * parts.len();
        let data = is_table.then(|| unit.evaluate_parts(parts).ok()).flatten();
        if let Some(data) = data.filter(|data| data.pointers.is_empty()) {
            let global = self.linker.add_global(local.name, Space::Constant, size, local.align, local.span);
            self.linker.module.globals[global].initializer = Some(self.linker.initializer(self.unit_index, &data));
            let table = Place::memory(self.builder.global(global, Space::Constant), local.align);
            if is_fixed {
                return self.bind(id, table);
            }
            let place = self.local(id);
            return self.copy(place, table, local.ty);
        }

        let place = self.local(id);
        let size_of = |expr: ExprId| unit.types.stride(unit.exprs[expr].ty);
        let is_covered =
            parts.iter().try_fold(0, |end, &(offset, expr)| (offset == end).then(|| end + size_of(expr))) == Some(size);
        if !is_covered {
            self.clear(place, size);
        }
        for &(offset, expr) in parts {
            let part = self.at_offset(place, offset);
            match unit.constant(expr) {
                Some(_) if unit.types.is_aggregate(unit.exprs[expr].ty) => self.clear(part, size_of(expr)),
                _ => self.assign(part, expr),
            }
        }
    }

    fn clear(&mut self, place: Place, size: u32) {
        let (pointer, access) = self.address(place);
        if size > 0 {
            self.builder.effect(Op::Clear { size, align: access.align }, &[pointer]);
        }
    }
}
