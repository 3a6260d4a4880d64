//! Follows pointers to their variables, and turns their bytes and scaled indices back into access chains.

use abreast_ir::shader::{BufferKind, BuiltIn, Count, Dimension, Handle, Resource, ResourceId, ShaderOp, VariableId};
use abreast_ir::{Conversion, Definition, GlobalId, Layout, LayoutData, Op as Ir, Slot, Space, Type, Value};
use abreast_source::Diagnostic;
use spirv::{Capability, Decoration, Op, StorageClass};

use super::entry::{Body, storage_class};
use super::types::{Node, PAGE, is_explicit, is_paged};
use super::values::{Element, Item, Selected};
use crate::bindings::Descriptor;
use crate::writer::Id;

/// What a pointer points into. Nothing is declared until it is accessed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    Slot(Slot),
    /// A caller's variable.
    Parameter(Id, Node),
    Global(GlobalId),
    Variable(VariableId),
    Buffer {
        selected: Selected,
        counter: bool,
    },
    Address(Id, Layout),
}

/// A root, a number of bytes, and indices with their strides.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub root: Root,
    pub offset: i64,
    pub indices: Vec<(Id, u32)>,
}

/// A place on the way from a variable down to what a pointer points to.
#[derive(Clone)]
pub struct Place {
    pub variable: Id,
    pub class: StorageClass,
    pub chain: Vec<Id>,
    pub node: Node,
    /// The bytes, and the scaled indices, that the chain does not yet account for.
    pub offset: i64,
    pub indices: Vec<(Id, u32)>,
    pub non_uniform: bool,
    pub coherent: bool,
    pub builtin: Option<BuiltIn>,
}

impl Place {
    /// The whole of a variable.
    pub fn whole(variable: Id, class: StorageClass, node: Node) -> Self {
        let (chain, offset, indices, non_uniform, coherent, builtin) = Default::default();
        Self { variable, class, chain, node, offset, indices, non_uniform, coherent, builtin }
    }
    /// Whether the pointer points to the start of the node.
    pub fn is_exact(&self) -> bool {
        self.offset == 0 && self.indices.is_empty()
    }

    pub fn plus(&self, bytes: u32) -> Self {
        Self { offset: self.offset + i64::from(bytes), ..self.clone() }
    }
}

impl Body<'_, '_> {
    pub fn unresolved(&mut self) {
        let error = Diagnostic::error(self.shared.span, "this resource does not always stand for the same global");
        let help = "SPIR-V cannot choose between resources as the shader runs: index an array of them, or repeat the use in each branch";
        self.shared.report(error.with_help(help));
    }

    /// The resource that a handle stands for; without one, an error is reported.
    pub fn selected(&mut self, handle: Value) -> Option<Selected> {
        match self.items[handle] {
            Item::Handle(mut selected) => {
                if let Element::Dynamic { non_uniform, .. } = &mut selected.element {
                    *non_uniform |= self.marks.non_uniform.contains(&handle);
                }
                return Some(selected);
            }
            Item::Unresolved => self.unresolved(),
            _ => _ = self.shared.fail("this resource is used before a global is assigned to it"),
        }
        None
    }

    pub fn select_resource(&mut self, resource: ResourceId, index: Option<Value>) -> Item {
        let element = match index.map(|index| (index, self.function.as_constant(index))) {
            None => Element::Only,
            Some((_, Some(number))) => Element::Fixed(number as u32),
            Some((index, None)) => {
                Element::Dynamic { index: self.unsigned(index), non_uniform: self.marks.non_uniform.contains(&index) }
            }
        };
        Item::Handle(Selected { resource, element })
    }

    /// A handle as a `globallycoherent` variable has it: an entry of a heap is then one of the heap's coherent view.
    pub fn coherent_view(&self, item: Item) -> Item {
        let (Item::Handle(selected), resources) = (item, &self.shared.module.shaders.resources) else { return item };
        let own = &resources[selected.resource];
        let is_view =
            |other: &Resource| (other.count, other.handle) == (Count::Heap, own.handle) && other.attributes.coherent;
        let view = (own.count == Count::Heap).then(|| resources.iter().find(|other| is_view(other.1))).flatten();
        view.map_or(item, |(resource, _)| Item::Handle(Selected { resource, ..selected }))
    }

    /// The variable of a resource or of its counter, with the step to the selected element.
    pub fn descriptor(&mut self, selected: Selected, counter: bool) -> Place {
        let descriptor = Descriptor { resource: selected.resource, counter };
        let resource = &self.shared.module.shaders.resources[selected.resource];
        let flattened = self.shared.options.flatten_resource_arrays && matches!(resource.count, Count::Array(_));
        let (mut element, mut chain, mut marked) = (None, Vec::new(), false);
        match selected.element {
            Element::Only if resource.count != Count::One => {
                _ = self.shared.fail("an array of resources needs an index here")
            }
            Element::Only => {}
            Element::Fixed(index) if flattened => element = Some(index),
            Element::Fixed(index) => chain.push(self.number(index)),

            Element::Dynamic { index, non_uniform } => {
                let (dynamic, differing) = indexing_capabilities(resource.handle);
                self.shared.require(dynamic);
                if non_uniform {
                    self.shared.require(Capability::ShaderNonUniform);
                    self.shared.require(differing);
                }
                marked = non_uniform;
                chain.push(index);
            }
        }
        let (class, _) = self.shared.descriptor_type(descriptor);
        let variable = self.shared.descriptor_variable((descriptor, element));
        self.list(variable, class);
        let node = match resource.handle {
            Handle::Buffer(buffer) if !counter => self.shared.node(buffer.contents, true),
            _ => self.shared.counter(),
        };
        if let Some(interlock) = &mut self.interlock {
            interlock.is_needed |= resource.attributes.ordered;
        }
        let coherent = !counter && self.shared.is_coherent(selected.resource);
        Place { chain, non_uniform: marked, coherent, ..Place::whole(variable, class, node) }
    }

    /// A pointer to a whole descriptor: an image, a sampler or a block.
    pub fn descriptor_pointer(&mut self, selected: Selected) -> (Id, Id, bool) {
        let place = self.descriptor(selected, false);
        let (_, ty) = self.shared.descriptor_type(Descriptor { resource: selected.resource, counter: false });
        (self.chain_to(&place, ty), ty, place.non_uniform)
    }

    pub fn pointer(&mut self, value: Value) -> Option<Pointer> {
        let root = match (self.items[value], self.function.definition(value)) {
            (Item::Pointer(index), _) => return Some(self.pointers[index as usize].clone()),
            (_, Definition::Slot(slot)) => Root::Slot(slot),
            (_, Definition::Global(global)) => Root::Global(global),
            _ => return None,
        };
        Some(Pointer { root, offset: 0, indices: Vec::new() })
    }

    /// The result of an operation that gives a pointer.
    pub fn derive_pointer(&mut self, op: Ir, operands: &[Value]) -> Item {
        let root = match op {
            Ir::Shader(ShaderOp::Variable(id)) => Some(Root::Variable(id)),
            Ir::Shader(ShaderOp::DeviceAddress(layout)) => Some(Root::Address(self.unsigned(operands[0]), layout)),
            Ir::Shader(op) => {
                self.selected(operands[0]).map(|selected| Root::Buffer { selected, counter: op == ShaderOp::Counter })
            }
            _ => None,
        };
        let pointer = root.map(|root| Pointer { root, offset: 0, indices: Vec::new() });
        let Some(mut pointer) = pointer.or_else(|| self.pointer(*operands.first()?)) else { return Item::Unresolved };
        match (op, operands.get(1).map(|&step| (step, self.function.as_constant(step)))) {
            (Ir::Field { offset, .. }, _) => pointer.offset = pointer.offset.wrapping_add(offset.into()),
            (Ir::Element { stride }, Some((_, Some(index)))) => {
                pointer.offset = pointer.offset.wrapping_add((index * u64::from(stride)) as i64)
            }
            (Ir::Element { stride }, Some((index, None))) => pointer.indices.push((self.any(index), stride)),
            (Ir::Offset, Some((_, Some(bytes)))) => pointer.offset = pointer.offset.wrapping_add(bytes as i64),
            (Ir::Offset, Some((bytes, None))) => match self.function.as_result(bytes) {
                Some((Ir::Convert(Conversion::ZeroExtend | Conversion::SignExtend), &[narrow]))
                    if self.function.ty(narrow) == Type::I32 =>
                {
                    pointer.indices.push((self.any(narrow), 1))
                }
                _ => pointer.indices.push((self.convert_integer(bytes, Type::I32), 1)),
            },
            _ => {}
        }
        // Offsets beyond any buffer are out of range whatever their value, and this keeps later sums from overflowing.
        pointer.offset = pointer.offset.clamp(-1 << 40, 1 << 40);
        self.pointer_item(pointer)
    }

    pub fn pointer_item(&mut self, pointer: Pointer) -> Item {
        self.pointers.push(pointer);
        Item::Pointer(self.pointers.len() as u32 - 1)
    }

    fn convert_integer(&mut self, value: Value, to: Type) -> Id {
        let (id, ty) = (self.any(value), self.ty(to));
        self.pure(Op::UConvert, ty, &[id])
    }

    /// The place at a pointer's root; without one, an error is reported.
    pub fn place(&mut self, value: Value) -> Option<Place> {
        let Some(Pointer { root, offset, indices }) = self.pointer(value) else {
            self.unresolved();
            return None;
        };
        let module = self.shared.module;
        let (mut chain, mut builtin) = (Vec::new(), None);
        let (variable, class, node) = match root {
            Root::Buffer { selected, counter } => {
                let mut place = self.descriptor(selected, counter);
                if self.shared.is_wrapped(place.node) {
                    place.chain.push(self.number(0));
                }
                return Some(Place { offset, indices, ..place });
            }
            Root::Variable(id) => {
                let (variable, node) = self.interface_variable(id);
                builtin = module.shaders.variables[id].attributes.builtin;
                (variable, storage_class(module.shaders.variables[id].storage), node)
            }
            Root::Slot(slot) => {
                let (variable, node) = self.slot_variable(slot);
                (variable, StorageClass::Function, node)
            }
            Root::Parameter(variable, node) => (variable, StorageClass::Function, node),
            Root::Global(global) => {
                let data = &module.globals[global];
                let node = self.variable_node(data.layout, data.size);
                let class = match data.space {
                    Space::Local if self.payloads.contains(&global) => StorageClass::TaskPayloadWorkgroupEXT,
                    Space::Local if self.has_groups() => StorageClass::Workgroup,
                    _ => StorageClass::Private,
                };
                (self.global_variable(global, node, class), class, node)
            }
            Root::Address(address, layout) => {
                let (class, node) = (StorageClass::PhysicalStorageBuffer, self.shared.node(layout, true));
                self.shared.require(Capability::PhysicalStorageBufferAddresses);
                self.shared.require_for_16_bits(layout, Capability::StorageBuffer16BitAccess);
                // Only a struct's member can state how a matrix is laid out.
                let ty = if matches!(node, Node::Aggregate(_)) && self.shared.is_wrapped(node) {
                    chain.push(self.number(0));
                    self.shared.block_type(node, "", Decoration::Block, false)
                } else {
                    self.shared.node_type(node, true)
                };
                let pointer = self.shared.writer.pointer_type(class, ty);
                (self.pure(Op::ConvertUToPtr, pointer, &[address]), class, node)
            }
        };
        Some(Place { chain, offset, indices, builtin, ..Place::whole(variable, class, node) })
    }

    fn variable_node(&self, layout: Option<Layout>, size: u32) -> Node {
        layout.map_or(Node::Words(size.div_ceil(4)), |layout| self.shared.node(layout, false))
    }

    /// Declares a variable of the function.
    pub fn new_variable(&mut self, ty: Id) -> Id {
        let (pointer, id) = (self.shared.writer.pointer_type(StorageClass::Function, ty), self.shared.writer.new_id());
        self.variables.put(Op::Variable, &[pointer, id, StorageClass::Function as u32]);
        id
    }

    pub fn slot_variable(&mut self, slot: Slot) -> (Id, Node) {
        let node = self.variable_node(self.function.slots[slot].layout, self.function.slots[slot].size);
        if let Some(&id) = self.slots.get(&slot) {
            return (id, node);
        }
        let ty = self.shared.node_type(node, false);
        let id = self.new_variable(ty);
        if self.shared.options.debug.lines {
            self.shared.name(id, &self.function.slots[slot].name);
        }
        self.slots.insert(slot, id);
        (id, node)
    }

    fn global_variable(&mut self, global: GlobalId, node: Node, class: StorageClass) -> Id {
        let id = self.shared.globals.get(&(global, class)).copied().unwrap_or_else(|| {
            let data = &self.shared.module.globals[global];
            let ty = self.shared.node_type(node, false);
            let mut operands = vec![class as u32];
            self.shared.writer.expect_numbers(data.initializer.as_ref().map_or(0, |it| it.bytes.len() / 4));
            operands.extend(data.initializer.as_ref().map(|it| self.shared.constant_object(node, &it.bytes, 0)));
            let pointer = self.shared.writer.pointer_type(class, ty);
            let id = self.shared.writer.distinct(Op::Variable, Some(pointer), &operands);
            self.shared.name(id, &data.name);
            self.shared.describe_global(id, &data.name, data.layout, data.span);
            self.shared.globals.insert((global, class), id);
            id
        });
        self.list(id, class);
        id
    }

    /// Steps into the part that the pointer lies in. Returns false at a scalar or an empty struct.
    pub fn descend(&mut self, place: &mut Place) -> bool {
        let explicit = is_explicit(place.class);
        let Some((part, stride, length)) = self.shared.sequence(place.node, explicit) else {
            let Node::Aggregate(layout) = place.node else { return false };
            let LayoutData::Struct { fields, .. } = &self.shared.module.layouts[layout] else { return false };
            let is_full = |layout: Layout| self.shared.holds(layout, &|_| true);
            let before = fields.iter().enumerate().filter(|(_, field)| i64::from(field.offset) <= place.offset.max(0));
            let Some((index, field)) =
                before.filter(|(_, field)| is_full(field.layout)).max_by_key(|(_, field)| field.offset)
            else {
                return false;
            };
            place.offset -= i64::from(field.offset);
            place.node = self.shared.node(field.layout, explicit);
            place.chain.push(self.number(index as u32));
            return true;
        };
        let stride = stride.max(1);
        // In a transposed matrix the larger stride belongs to the next step.
        let (inner_stride, inner) = match part {
            Node::Spread(_, inner) => (Some(inner), place.offset / i64::from(inner) * i64::from(inner)),
            _ => (None, 0),
        };
        let in_bytes =
            matches!(part, Node::Value(Type::Scalar(_), _)) && place.indices.iter().any(|it| it.1 % stride != 0);
        let index = if in_bytes { self.byte_index(place, stride) } else { None };
        let mut terms: Vec<Id> = index.into_iter().collect();
        let word = self.ty(Type::I32);
        for (index, scale) in std::mem::take(&mut place.indices) {
            if scale % stride != 0 || Some(scale) == inner_stride {
                place.indices.push((index, scale));
            } else if scale == stride {
                terms.push(index);
            } else {
                let factor = self.number(scale / stride);
                terms.push(self.pure(Op::IMul, word, &[index, factor]));
            }
        }
        let mut fixed = (place.offset - inner).div_euclid(stride.into());
        if let Some(length) = length.filter(|_| terms.is_empty()) {
            // What lies past the end is padding, or out of range; a constant index may not be.
            fixed = fixed.clamp(0, i64::from(length.max(1)) - 1);
        }
        place.offset -= fixed * i64::from(stride);
        let is_paged = length.is_some_and(|length| is_paged(length, explicit));
        if is_paged && terms.is_empty() {
            place.chain.push(self.number(fixed as u32 / PAGE));
            fixed %= i64::from(PAGE);
        }
        let needs_page = is_paged && !terms.is_empty();
        if fixed != 0 || terms.is_empty() {
            terms.push(self.number(fixed as u32));
        }
        let sum = terms.into_iter().reduce(|sum, term| self.pure(Op::IAdd, word, &[sum, term]));
        match sum {
            Some(index) if needs_page => {
                for (op, operand) in [(Op::ShiftRightLogical, PAGE.ilog2()), (Op::BitwiseAnd, PAGE - 1)] {
                    let operand = self.number(operand);
                    place.chain.push(self.pure(op, word, &[index, operand]));
                }
            }
            _ => place.chain.extend(sum),
        }
        place.node = part;
        true
    }

    /// Gathers the indices into one count of bytes, and returns the whole elements in it. The count stays in the
    /// place, where its low bits serve an access that is narrower than an element.
    fn byte_index(&mut self, place: &mut Place, stride: u32) -> Option<Id> {
        let word = self.ty(Type::I32);
        let mut terms = Vec::new();
        for (index, scale) in std::mem::take(&mut place.indices) {
            let factor = (scale != 1).then(|| self.number(scale));
            terms.push(factor.map_or(index, |factor| self.pure(Op::IMul, word, &[index, factor])));
        }
        let odd = place.offset.rem_euclid(stride.into());
        if odd != 0 {
            place.offset -= odd;
            terms.push(self.number(odd as u32));
        }
        let bytes = terms.into_iter().reduce(|sum, term| self.pure(Op::IAdd, word, &[sum, term]))?;
        place.indices.push((bytes, 1));
        let shift = self.number(stride.trailing_zeros());
        Some(self.pure(Op::ShiftRightLogical, word, &[bytes, shift]))
    }

    /// Descends until the place passes a test, and returns whether it does.
    pub fn descend_to(&mut self, place: &mut Place, test: impl Fn(&Self, &Place) -> bool) -> bool {
        while !test(self, place) {
            if !self.descend(place) {
                return false;
            }
        }
        true
    }

    /// The SPIR-V pointer to a place, and the type of what is there.
    pub fn access(&mut self, place: &Place) -> (Id, Id) {
        let ty = self.shared.node_type(place.node, is_explicit(place.class));
        (self.chain_to(place, ty), ty)
    }

    fn chain_to(&mut self, place: &Place, ty: Id) -> Id {
        if place.chain.is_empty() {
            return place.variable;
        }
        let pointer = self.shared.writer.pointer_type(place.class, ty);
        let id = self.pure(Op::AccessChain, pointer, &[&[place.variable], &place.chain[..]].concat());
        self.mark_non_uniform(id, place.non_uniform)
    }

    pub fn mark_non_uniform(&mut self, id: Id, non_uniform: bool) -> Id {
        if non_uniform {
            self.shared.writer.decorate(id, Decoration::NonUniform, &[]);
        }
        id
    }
}

/// What indexing an array of such handles needs: with a uniform index, and with one that differs within a wave.
fn indexing_capabilities(handle: Handle) -> (Capability, Capability) {
    use Capability::*;
    match handle {
        Handle::Buffer(buffer) if buffer.kind == BufferKind::Uniform => (Shader, UniformBufferArrayNonUniformIndexing),
        Handle::Buffer(_) => (Shader, StorageBufferArrayNonUniformIndexing),
        Handle::Texture(texture) => match (texture.dimension, texture.writable) {
            (Dimension::Subpass, _) => (InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing),
            (Dimension::Buffer, false) => {
                (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
            }
            (Dimension::Buffer, true) => {
                (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
            }
            (_, false) => (Shader, SampledImageArrayNonUniformIndexing),
            (_, true) => (Shader, StorageImageArrayNonUniformIndexing),
        },
        Handle::Combined(_) | Handle::Sampler { .. } => (Shader, SampledImageArrayNonUniformIndexing),
        Handle::AccelerationStructure | Handle::RayQuery | Handle::Stated(_) => (Shader, Shader),
    }
}
