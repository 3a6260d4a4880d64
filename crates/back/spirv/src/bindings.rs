//! Gives resources and their counters their descriptor sets and bindings, as DXC or glslang would.

use abreast_ir::shader::{BufferKind, Count, Dimension, Handle, Resource, ResourceId, Shaders};
use abreast_source::{Diagnostic, Diagnostics};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Convention, Heap, Options, ResourceClass, Slot};

/// The most bindings that are set aside for one global, which is more than a device has.
const WIDTH_LIMIT: u32 = 1 << 20;

/// Something that takes a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Descriptor {
    pub resource: ResourceId,
    /// Whether it is the resource's counter.
    pub counter: bool,
}

/// The slot of every descriptor. `used` lists those that the code uses, in the order of their first uses.
pub fn assign(
    shaders: &Shaders,
    used: &[Descriptor],
    options: &Options,
    errors: &mut Vec<Diagnostic>,
) -> FxHashMap<Descriptor, Slot> {
    let mut declared = Vec::new();
    for (resource, data) in shaders.resources.iter() {
        declared.push(Descriptor { resource, counter: false });
        declared.extend(data.attributes.counter.then_some(Descriptor { resource, counter: true }));
    }
    // DXC numbers all that is declared; glslang what is used, as it meets it.
    let dxc = options.convention == Convention::Dxc;
    let mut order = if dxc { [&declared, used].concat() } else { [used, &declared].concat() };
    let mut seen = FxHashSet::default();
    order.retain(|descriptor| has_binding(&shaders.resources[descriptor.resource]) && seen.insert(*descriptor));
    let (heaps, mut order): (Vec<_>, Vec<_>) =
        order.into_iter().partition(|it| shaders.resources[it.resource].count == Count::Heap);

    let has_structs = dxc && shaders.resources.items.iter().any(|resource| resource.attributes.part_of.is_some());
    let counts_elements = options.flatten_resource_arrays || has_structs;
    let mut table = Table { options, counts_elements, taken: FxHashSet::default(), first_free: FxHashMap::default() };
    let mut slots = FxHashMap::default();
    for &descriptor in &order {
        let resource = &shaders.resources[descriptor.resource];
        if dxc && !options.bindings.registers.is_empty() && !descriptor.counter && table.chosen(resource).is_none() {
            errors.extend((errors.len() < Diagnostics::LIMIT).then(|| unmapped(resource)));
        }
        if let Some(slot) = table.stated(resource, descriptor.counter) {
            table.take(slot, table.width(resource, descriptor.counter));
            slots.insert(descriptor, slot);
        }
    }
    options.bindings.heaps.iter().for_each(|&(_, slot)| table.take(slot, 1));
    order.retain(|descriptor| !slots.contains_key(descriptor));
    // DXC finds one run of bindings for all resources in a struct.
    let owner = |it: &Descriptor| shaders.resources[it.resource].attributes.part_of.filter(|_| dxc && !it.counter);
    for run in order.chunk_by(|first, second| owner(first).is_some() && owner(first) == owner(second)) {
        let first = &shaders.resources[run[0].resource];
        let set = table.set(first);
        if !dxc && !options.bindings.automatic {
            slots.insert(run[0], Slot { set, binding: 0 });
            continue;
        }
        let is_shifted = options.bindings.automatic && (!dxc || (!run[0].counter && has_implied_register(first)));
        let start = if is_shifted { table.shift(table.class(first), set) } else { 0 };
        let widths: Vec<u32> = run.iter().map(|it| table.width(&shaders.resources[it.resource], it.counter)).collect();
        let mut slot = table.free(set, start, widths.iter().fold(0, |sum, &width| WIDTH_LIMIT.min(sum + width)));
        for (&descriptor, width) in run.iter().zip(widths) {
            slots.insert(descriptor, slot);
            slot.binding = slot.binding.wrapping_add(width);
        }
    }
    for heap in [Heap::Resource, Heap::Sampler, Heap::Counter] {
        let mut slot = options.bindings.heaps.iter().rfind(|it| it.0 == heap).map(|it| it.1);
        for &descriptor in heaps.iter().filter(|&&it| heap_of(shaders, it) == heap) {
            slots.insert(
                descriptor,
                *slot.get_or_insert_with(|| table.free(if dxc { 0 } else { options.bindings.default_set }, 0, 1)),
            );
        }
    }
    slots
}

fn unmapped(resource: &Resource) -> Diagnostic {
    let help = match resource.attributes.register {
        _ if resource.name == "$Globals" => "add `-fvk-bind-globals`",
        Some(_) => "add one for its register",
        None => "give it a register, and add one for that",
    };
    let message = format!("`-fvk-bind-register` must bind every resource, and does not bind `{}`", resource.name);
    Diagnostic::error(resource.span, message).with_help(help)
}

/// Whether DXC tells the letter of a resource that has no register, and so can shift it.
fn has_implied_register(resource: &Resource) -> bool {
    match resource.handle {
        _ if resource.attributes.part_of.is_some() => false,
        Handle::Texture(texture) => texture.dimension != Dimension::Subpass,
        Handle::AccelerationStructure => false,
        _ => true,
    }
}

fn has_binding(resource: &Resource) -> bool {
    !matches!(resource.handle, Handle::Buffer(buffer) if matches!(buffer.kind, BufferKind::PushConstant | BufferKind::ShaderRecord))
}

fn heap_of(shaders: &Shaders, descriptor: Descriptor) -> Heap {
    match shaders.resources[descriptor.resource].handle {
        _ if descriptor.counter => Heap::Counter,
        Handle::Sampler { .. } => Heap::Sampler,
        _ => Heap::Resource,
    }
}

struct Table<'a> {
    options: &'a Options,
    /// Whether an array takes a number for each element, as in DXC it also does beside a struct of resources.
    counts_elements: bool,
    taken: FxHashSet<Slot>,
    /// For each place where a search has started, a binding below which the next one would find nothing.
    first_free: FxHashMap<Slot, u32>,
}

impl Table<'_> {
    fn set(&self, resource: &Resource) -> u32 {
        let attributes = &resource.attributes;
        // With DXC, `vk::binding` overrules the whole of a register.
        let has_space = attributes.binding.is_none() || self.options.convention != Convention::Dxc;
        attributes.set.or(attributes.space.filter(|_| has_space)).unwrap_or(self.options.bindings.default_set)
    }

    /// The number of bindings that a resource takes.
    fn width(&self, resource: &Resource, counter: bool) -> u32 {
        let counts_elements = if counter { self.options.flatten_resource_arrays } else { self.counts_elements };
        match resource.count {
            Count::Array(length) if counts_elements => length.min(WIDTH_LIMIT),
            _ => 1,
        }
    }

    /// The slot that the options give to a resource's register or name.
    fn chosen(&self, resource: &Resource) -> Option<Slot> {
        let (attributes, options) = (&resource.attributes, &self.options.bindings);
        let default_space = if self.options.convention == Convention::Dxc { options.default_set } else { 0 };
        let register =
            attributes.register.map(|(letter, number)| (letter, number, attributes.space.unwrap_or(default_space)));
        let by_register = options.registers.iter().rfind(|it| Some(it.0) == register).map(|it| it.1);
        by_register.or(options.named.iter().rfind(|it| it.0 == resource.name).map(|it| it.1))
    }

    /// The slot that the source or the options give.
    fn stated(&self, resource: &Resource, counter: bool) -> Option<Slot> {
        let (attributes, set) = (&resource.attributes, self.set(resource));
        let dxc = self.options.convention == Convention::Dxc;
        if counter {
            return attributes.counter_binding.map(|binding| Slot { set, binding });
        }
        if let Some(slot) = self.chosen(resource) {
            let is_shifted = dxc && self.options.bindings.automatic && attributes.register.is_none();
            let shift = if is_shifted { self.shift(self.class(resource), slot.set) } else { 0 };
            return Some(Slot { binding: slot.binding.saturating_add(shift), ..slot });
        }
        let (class, binding) = match (attributes.binding, attributes.register) {
            (Some(binding), _) if dxc => return Some(Slot { set, binding }),
            (Some(binding), _) => (self.class(resource), binding),
            (None, Some(('b', number))) if dxc => (ResourceClass::ConstantBuffer, number),
            (None, Some(('t', number))) if dxc => (ResourceClass::Texture, number),
            // The two halves of a combined image and sampler stay together.
            (None, Some(('s', number))) if dxc && attributes.combined => (ResourceClass::Texture, number),
            (None, Some(('s', number))) if dxc => (ResourceClass::Sampler, number),
            (None, Some(('u', number))) if dxc => (ResourceClass::UnorderedAccess, number),
            (None, register) => (self.class(resource), register?.1),
        };
        Some(Slot { set, binding: binding.saturating_add(self.shift(class, set)) })
    }

    fn class(&self, resource: &Resource) -> ResourceClass {
        let by_letter = self.options.convention == Convention::Dxc || self.options.bindings.by_register_class;
        match resource.handle {
            Handle::Sampler { .. } => ResourceClass::Sampler,
            Handle::Texture(texture) if texture.writable && by_letter => ResourceClass::UnorderedAccess,
            Handle::Texture(texture) if texture.writable => ResourceClass::Image,
            Handle::Buffer(buffer) if buffer.kind == BufferKind::Uniform => ResourceClass::ConstantBuffer,
            Handle::Buffer(_) if !by_letter => ResourceClass::StorageBuffer,
            Handle::Buffer(buffer) if buffer.kind == BufferKind::ReadWrite => ResourceClass::UnorderedAccess,
            _ => ResourceClass::Texture,
        }
    }

    fn shift(&self, class: ResourceClass, set: u32) -> u32 {
        let shifts = &self.options.bindings.shifts;
        let find = |space: Option<u32>| shifts.iter().rfind(|shift| shift.class == class && shift.space == space);
        find(Some(set)).or(find(None)).map_or(0, |shift| shift.by)
    }

    fn take(&mut self, slot: Slot, width: u32) {
        self.taken.extend((0..width).map(|step| Slot { binding: slot.binding.wrapping_add(step), ..slot }));
    }

    /// Takes the first `width` free bindings in a row, from `start` on.
    fn free(&mut self, set: u32, start: u32, width: u32) -> Slot {
        let is_taken = |binding: u32| self.taken.contains(&Slot { set, binding });
        let first = self.first_free.entry(Slot { set, binding: start }).or_insert(start);
        while is_taken(*first) {
            *first = first.wrapping_add(1);
        }
        let mut binding = *first;
        while let Some(step) = (0..width).rfind(|&step| is_taken(binding.wrapping_add(step))) {
            binding = binding.wrapping_add(step + 1);
        }
        self.take(Slot { set, binding }, width);
        Slot { set, binding }
    }
}
