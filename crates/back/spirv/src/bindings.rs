//! Gives resources and their counters their descriptor sets and bindings, as DXC or glslang would.

use abreast_ir::shader::{BufferKind, Count, Handle, Resource, ResourceId, Shaders};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Convention, Heap, Options, ResourceClass, Slot};

/// Something that takes a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Descriptor {
    pub resource: ResourceId,
    /// Whether it is the resource's counter.
    pub counter: bool,
}

/// The slot of every descriptor. `used` lists those that the code uses, in the order of their first uses.
pub fn assign(shaders: &Shaders, used: &[Descriptor], options: &Options) -> FxHashMap<Descriptor, Slot> {
    let mut declared = Vec::new();
    for (resource, data) in shaders.resources.iter() {
        declared.push(Descriptor { resource, counter: false });
        if data.attributes.counter || data.attributes.counter_binding.is_some() {
            declared.push(Descriptor { resource, counter: true });
        }
    }
    // DXC numbers all that is declared; glslang what is used, as it meets it.
    let dxc = options.convention == Convention::Dxc;
    let mut order = if dxc { [&declared, used].concat() } else { [used, &declared].concat() };
    let mut seen = FxHashSet::default();
    order.retain(|descriptor| has_binding(&shaders.resources[descriptor.resource]) && seen.insert(*descriptor));
    let (heaps, order): (Vec<_>, Vec<_>) =
        order.into_iter().partition(|it| shaders.resources[it.resource].count == Count::Heap);

    let mut table = Table { options, taken: FxHashSet::default(), first_free: FxHashMap::default() };
    let mut slots = FxHashMap::default();
    for &descriptor in &order {
        let resource = &shaders.resources[descriptor.resource];
        if let Some(slot) = table.stated(resource, descriptor.counter) {
            table.take(slot, table.width(resource));
            slots.insert(descriptor, slot);
        }
    }
    options.bindings.heaps.iter().for_each(|&(_, slot)| table.take(slot, 1));
    for &descriptor in &order {
        let resource = &shaders.resources[descriptor.resource];
        slots.entry(descriptor).or_insert_with(|| {
            let set = table.set(resource);
            match options.bindings.automatic {
                true => table.free(set, table.shift(table.class(resource), set), table.width(resource)),
                false if dxc => table.free(set, 0, table.width(resource)),
                false => Slot { set, binding: 0 },
            }
        });
    }
    for heap in [Heap::Resource, Heap::Sampler, Heap::Counter] {
        let mut slot = options.bindings.heaps.iter().rfind(|it| it.0 == heap).map(|it| it.1);
        for &descriptor in heaps.iter().filter(|&&it| heap_of(shaders, it) == heap) {
            slots.insert(descriptor, *slot.get_or_insert_with(|| table.free(options.bindings.default_set, 0, 1)));
        }
    }
    slots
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
    taken: FxHashSet<Slot>,
    /// For each place where a search has started, a binding below which the next one would find nothing.
    first_free: FxHashMap<Slot, u32>,
}

impl Table<'_> {
    fn set(&self, resource: &Resource) -> u32 {
        resource.attributes.set.or(resource.attributes.space).unwrap_or(self.options.bindings.default_set)
    }

    /// The number of bindings that a resource takes.
    fn width(&self, resource: &Resource) -> u32 {
        match resource.count {
            Count::Array(length) if self.options.flatten_resource_arrays => length.min(1 << 16),
            _ => 1,
        }
    }

    /// The slot that the source or the options give.
    fn stated(&self, resource: &Resource, counter: bool) -> Option<Slot> {
        let (attributes, options, set) = (&resource.attributes, &self.options.bindings, self.set(resource));
        let dxc = self.options.convention == Convention::Dxc;
        if counter {
            return attributes.counter_binding.map(|binding| Slot { set, binding });
        }
        let register = attributes.register.map(|(letter, number)| (letter, number, attributes.space.unwrap_or(0)));
        let by_register = options.registers.iter().rfind(|it| Some(it.0) == register).map(|it| it.1);
        if let Some(slot) = by_register.or(options.named.iter().rfind(|it| it.0 == resource.name).map(|it| it.1)) {
            return Some(slot);
        }
        let (class, binding) = match (attributes.binding, attributes.register) {
            (Some(binding), _) if dxc => {
                return Some(Slot { set: attributes.set.unwrap_or(options.default_set), binding });
            }
            (Some(binding), _) => (self.class(resource), binding),
            (None, Some(('b', number))) if dxc => (ResourceClass::ConstantBuffer, number),
            (None, Some(('t', number))) if dxc => (ResourceClass::Texture, number),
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
