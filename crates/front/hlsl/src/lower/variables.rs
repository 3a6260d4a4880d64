//! Locals, statics, shared variables and constants.

use abreast_ir::shader::{BufferKind, ResourceId, ShaderOp};
use abreast_ir::{self as ir, Access, GlobalId, Initializer, Linkage, Space};
use abreast_source::Span;

use super::arithmetic::scalar_of;
use super::memory::{Format, SIZE_LIMIT};
use super::places::{Location, NodeId, Place};
use super::{Lowering, Unit};
use crate::ast::{Modifiers, Number, Storage, Variable, VariableId};
use crate::layout::Rule;
use crate::objects::ObjectKind;
use crate::types::Type;

/// What a variable that outlives calls has become.
#[derive(Clone, Copy)]
pub enum Global {
    Memory(GlobalId),
    Resources(NodeId),
    /// A push constant or a shader record, with the type of its contents.
    Block(ResourceId, BufferKind, Type),
    Specialization(u32),
}

impl Unit<'_> {
    pub(super) fn new_global(&mut self, name: &str, ty: Type, space: Space, span: Span) -> GlobalId {
        let (extent, layout) = (self.extent(ty, Format::PRIVATE), Some(self.layout(ty, Format::PRIVATE)));
        if extent.size >= SIZE_LIMIT {
            self.report.error(span, "this object is 2 GiB or larger");
        }
        let (name, size, align, linkage) = (name.into(), extent.size, extent.alignment, Linkage::Internal);
        self.module.globals.push(ir::Global { name, linkage, space, size, align, layout, initializer: None, span })
    }

    /// A constant struct or array.
    pub(super) fn table(&mut self, name: &str, ty: Type, numbers: &[Number], span: Span) -> GlobalId {
        let id = self.new_global(name, ty, Space::Constant, span);
        let mut bytes = vec![0; self.module.globals[id].size as usize];
        self.encode(ty, &mut numbers.iter(), &mut bytes, None);
        self.module.globals[id].initializer = Some(Initializer { bytes, relocations: Vec::new() });
        id
    }

    /// Writes the next numbers at the start of `bytes`. `bits` is a bit-field's first bit and width.
    fn encode(&mut self, ty: Type, numbers: &mut std::slice::Iter<Number>, bytes: &mut [u8], bits: Option<(u32, u32)>) {
        let types = &self.program.types;
        if types.components(ty) == 0 {
        } else if let Some(array) = types.array(ty) {
            let stride = self.extent(ty, Format::PRIVATE).stride as usize;
            for element in bytes.chunks_mut(stride).take(array.length as usize) {
                self.encode(array.element, numbers, element, None);
            }
        } else if let Type::Struct(id) = ty {
            let layout = self.layouts.of_struct(types, id, Rule::Private);
            for (field, position) in types.fields(ty).iter().zip(&layout.positions) {
                let bits = field.bits.map(|width| (position.shift, width));
                self.encode(field.declaration.ty, numbers, &mut bytes[position.offset as usize..], bits);
            }
        } else {
            let scalar = scalar_of(ty);
            let (shift, width) = bits.unwrap_or((0, 64));
            for (word, number) in
                bytes.chunks_mut(scalar.bytes() as usize).take(types.components(ty) as usize).zip(numbers)
            {
                let value = (number.bits(scalar) & u64::MAX >> (64 - width)) << shift;
                word.iter_mut().zip(value.to_le_bytes()).for_each(|(byte, new)| *byte |= new);
            }
        }
    }

    /// Notes the statics whose initialisers call functions, as those must run even if the variable is never used.
    pub(super) fn use_statics_with_effects(&mut self) {
        for &id in &self.program.effectful_statics {
            self.use_static(id);
        }
    }

    fn use_static(&mut self, id: VariableId) {
        let entry = &mut self.entry;
        entry.statics.entry(id).or_insert_with(|| {
            entry.new_statics.push(id);
            None
        });
    }

    /// Makes the function that gives a static its first value.
    pub(super) fn static_initializer(&mut self, id: VariableId) -> ir::FunctionId {
        let variable = &self.program[id];
        let function = self.new_function(
            &format!("$initialize {}", variable.declaration.name),
            &[],
            &[],
            variable.declaration.span,
        );
        self.build(function, |this| {
            let place = this.variable(id);
            this.note_static(id);
            this.noting_writes(variable.declaration.span, |this| {
                match (this.unit.entry.guards.get(&id), variable.initializer) {
                    (Some(&guard), _) => {
                        let (guard, zero) = (this.ir.global(guard, Space::Private), this.number(0));
                        this.ir.store(guard, zero, Access::aligned(4));
                    }
                    (None, Some(value)) => this.initialize(&place, value),
                    (None, None) => {
                        let zero = Place::value(Type::UINT, this.number(0));
                        this.fill(&place, &zero);
                    }
                }
            });
        });
        function
    }
}

impl Lowering<'_, '_> {
    pub(super) fn global_place(&mut self, ty: Type, global: GlobalId) -> Place {
        Place::memory(ty, self.ir.global(global, self.unit.module.globals[global].space), Format::PRIVATE)
    }

    pub(super) fn is_ray_query(&self, ty: Type) -> bool {
        self.types.kind(ty) == Some(ObjectKind::RayQuery)
    }

    /// Whether a place is the whole of one of this function's variables, or its result.
    pub(super) fn is_own_slot(&self, place: &Place) -> bool {
        let Location::Memory(memory) = place.location else { return false };
        let definition = self.ir.function.definition(memory.pointer);
        memory.format == Format::PRIVATE && matches!(definition, ir::Definition::Slot(_) | ir::Definition::Parameter(_))
    }

    pub(super) fn variable(&mut self, id: VariableId) -> Place {
        if let Some(place) = self.locals.get(&id) {
            return place.clone();
        }
        let Variable { declaration, storage, constant, .. } = &self.program[id];
        let (ty, name, span) = (declaration.ty, &declaration.name, declaration.span);
        let global = match (self.unit.globals.get(&id), constant, storage) {
            (Some(&known), ..) => known,
            (_, Some(numbers), _) if ty.is_aggregate() => Global::Memory(self.unit.table(name, ty, numbers, span)),
            (_, Some(numbers), _) => {
                let scalars: Vec<_> = numbers.iter().map(|&number| self.constant(number, scalar_of(ty))).collect();
                return Place::value(ty, self.assemble(&scalars, ty));
            }
            _ if self.types.components(ty) == 0 => return Place { ty, location: Location::Nowhere },
            (.., Storage::Static) => match self.unchanging(id).filter(|_| ty.is_aggregate()) {
                Some(numbers) => Global::Memory(self.unit.table(name, ty, &numbers, span)),
                None => Global::Memory(self.unit.new_global(name, ty, Space::Private, span)),
            },
            (.., Storage::BuiltIn) => return self.numbered_builtin(declaration),
            (.., Storage::GroupShared) => Global::Memory(self.unit.new_global(name, ty, Space::Local, span)),
            _ => {
                self.error(format!("`{name}` has no value here"));
                return Place { ty, location: Location::Nowhere };
            }
        };
        self.unit.globals.insert(id, global);
        match global {
            Global::Memory(global) => {
                if self.unit.module.globals[global].space == Space::Private {
                    self.unit.use_static(id);
                    self.follow_static(id, global);
                }
                let place = self.global_place(ty, global);
                self.qualified(place, declaration)
            }
            Global::Resources(node) => self.split(ty, node, None),
            Global::Block(resource, kind, contents) => self.block(resource, kind, contents),
            Global::Specialization(index) => {
                Place::value(ty, self.rows_of(ir::Op::Shader(ShaderOp::Constant(index)), &[], ty))
            }
        }
    }

    /// The value of a variable that is not declared `const`, but is one in effect.
    fn unchanging(&self, id: VariableId) -> Option<Vec<Number>> {
        self.program.evaluate(self.program[id].initializer.filter(|_| !self.program[id].written)?)
    }

    /// Gives a local its memory before its declaration is reached.
    pub(super) fn declare_early(&mut self, id: VariableId) {
        let Variable { declaration, storage, constant, .. } = &self.program[id];
        if *storage == Storage::Local && constant.is_none() {
            let slot = self.slot(&declaration.name, declaration.ty);
            let slot = self.qualified(slot, declaration);
            self.locals.insert(id, slot);
        }
    }

    pub(super) fn declare(&mut self, id: VariableId) {
        let Variable { declaration, storage, constant, initializer, written, .. } = &self.program[id];
        let ty = declaration.ty;
        self.ir.span = declaration.span;
        self.unit.refuse_decorations(declaration);
        if constant.is_some() {
            let is_computed = self.program.options.keeps_exceptions && *storage == Storage::Local && !ty.is_aggregate();
            return initializer.iter().filter(|_| is_computed).for_each(|&value| self.discard(value));
        } else if *storage == Storage::Static {
            return self.declare_static(id);
        }
        if !self.locals.contains_key(&id) {
            if let Some(view) = self.local_view_of_inputs(id) {
                self.locals.insert(id, view);
                return;
            }
            let stays = !written && !declaration.is(Modifiers::PRECISE);
            if let Some(value) = initializer.filter(|_| stays && !ty.is_aggregate() || self.is_ray_query(ty)) {
                let place = self.operand(value);
                let place = self.qualified(place, declaration);
                self.locals.insert(id, place);
                return;
            } else if let Some(numbers) = self.unchanging(id).filter(|_| stays) {
                let table = self.unit.table(&declaration.name, ty, &numbers, declaration.span);
                let place = self.global_place(ty, table);
                self.locals.insert(id, place);
                return;
            }
            self.declare_early(id);
        }
        if let &Some(value) = initializer {
            let place = self.locals[&id].clone();
            self.initialize(&place, value);
        }
    }

    /// A function's static is initialised when its declaration is first reached, unless its value is constant.
    fn declare_static(&mut self, id: VariableId) {
        let Some(value) = self.program[id].initializer.filter(|&value| self.program.evaluate(value).is_none()) else {
            return;
        };
        let known = self.unit.entry.guards.get(&id).copied();
        let guard =
            known.unwrap_or_else(|| self.unit.new_global("initialized", Type::BOOL, Space::Private, self.ir.span));
        self.unit.entry.guards.insert(id, guard);
        let (guard, place) = (self.global_place(Type::BOOL, guard), self.variable(id));
        let done = self.load(&guard)[0];
        self.ir.begin_if(done, &[]);
        self.ir.begin_else();
        self.initialize(&place, value);
        let done = self.ir.boolean(true);
        self.store(&guard, done.into());
        self.ir.end();
    }
}
