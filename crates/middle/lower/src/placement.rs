//! Gives every object its place and its number: parameters in the argument block and the table of origins, globals in
//! their space's block, and slots in the frame.
//!
//! A pointer's integer value has its object's number in the high bits. Buffers come first, numbered by their origins,
//! and the read-only ones last among them; program-scope variables and shared allocations are buffers. Then come the constant variables, the local ones, and the private ones.

use std::ops::Range;

use abreast_ir::{
    Binding, Convention, DataType, Definition, Extent, Function, GlobalId, Hidden, IdVec, Kernel, Linkage, Module,
    NUMBERED_SHIFT, ORIGIN_SHIFT, Op, Origin, ParameterKind, Slot, Space, Span, Variable,
};
use rustc_hash::FxHashMap;

use crate::extract::Reach;
use crate::{LowerError, refuse};

/// The most bytes of private memory for a work-item, of local memory for a group, and of constant data for a kernel.
pub const MEMORY_LIMIT: u32 = 1 << 30;
/// The most objects, so that every address is a positive `i64`.
const OBJECT_LIMIT: u32 = 1 << (NUMBERED_SHIFT - ORIGIN_SHIFT);
/// The bytes of an entry in the directory: an extent's bits.
pub(crate) const ENTRY_SIZE: u32 = 8;

/// What has a number.
#[derive(Clone, Copy)]
pub(crate) enum Object {
    Buffer,
    Variable(Extent),
    /// A local argument, whose extent is at this place in the argument block.
    Argument(u32),
}

impl Object {
    /// Its extent, if that is known before the launch.
    pub fn extent(self) -> Extent {
        if let Self::Variable(extent) = self { extent } else { Extent::default() }
    }
}

/// Where everything is.
#[derive(Default)]
pub(crate) struct Placement {
    pub bindings: Vec<Binding>,
    pub hidden: Hidden,
    pub argument_size: u32,
    pub origin_count: u32,
    /// The number of the first buffer that may not be written.
    pub first_read_only: u32,
    /// By number.
    pub objects: Vec<Object>,
    /// The numbers of local variables, and of the local arguments among them.
    pub locals: Range<u32>,
    pub local_arguments: Range<u32>,
    /// For each parameter, the number of what it points to, or that of null.
    pub parameters: Vec<u32>,
    pub globals: FxHashMap<GlobalId, u32>,
    /// For each function that is reached, in their order, the numbers of the slots that it uses.
    pub slots: Vec<IdVec<Slot, Option<u32>>>,
    pub variables: Vec<Variable>,
    pub constants: Vec<u8>,
    pub private_size: u32,
    pub local_size: u32,
}

impl Placement {
    pub fn of(module: &Module, kernel: &Kernel, reach: &Reach, convention: Convention) -> Result<Self, LowerError> {
        let mut placement = Self::default();
        placement.number_buffers(module, kernel, reach, convention);
        placement.place_hidden_arguments(kernel, convention);
        let constant_size = placement.place_globals(module, reach, Space::Constant)?;
        let first_local = placement.next_number();
        placement.local_size = placement.place_globals(module, reach, Space::Local)?;
        placement.number_local_arguments();
        placement.locals = first_local..placement.next_number();
        let statics = placement.place_globals(module, reach, Space::Private)?;
        placement.place_frames(module, reach, statics)?;
        placement.fill_constants(module, reach, constant_size);
        Ok(placement)
    }

    /// The numbers of the objects that a pointer into a space may have come from. Null is not among them.
    pub fn numbers(&self, space: Space) -> Range<u32> {
        match space {
            Space::Global => Origin::PRINT..self.origin_count,
            Space::Constant => Origin::PRINT..self.locals.start,
            Space::Local => self.locals.clone(),
            Space::Private => self.locals.end..self.next_number(),
            Space::Generic => Origin::PRINT..self.next_number(),
        }
    }

    /// The space of an object other than null. Every buffer counts as global.
    pub fn space_of(&self, number: u32) -> Space {
        let spaces = [Space::Global, Space::Constant, Space::Local];
        spaces.into_iter().find(|&space| number < self.numbers(space).end).unwrap_or(Space::Private)
    }

    /// Where the directory goes, after the constants. It gives each number's extent.
    pub fn directory(&self) -> Extent {
        Extent {
            place: (self.constants.len() as u32).next_multiple_of(ENTRY_SIZE),
            size: ENTRY_SIZE * self.next_number(),
        }
    }

    /// Adds the directory to the constants, and tells where it is.
    pub fn append_directory(&mut self) -> Extent {
        let directory = self.directory();
        self.constants.resize(directory.place as usize, 0);
        self.constants.extend(self.objects.iter().flat_map(|object| object.extent().bits().to_le_bytes()));
        directory
    }

    fn next_number(&self) -> u32 {
        self.objects.len() as u32
    }

    fn new_buffer(&mut self) -> u32 {
        self.objects.push(Object::Buffer);
        self.next_number() - 1
    }

    fn number_buffers(&mut self, module: &Module, kernel: &Kernel, reach: &Reach, convention: Convention) {
        self.objects = vec![Object::Buffer; Origin::FIRST_PARAMETER as usize];
        self.parameters = vec![Origin::NULL; kernel.parameters.len()];
        for space in [Space::Global, Space::Constant] {
            self.first_read_only = self.next_number();
            for (index, parameter) in kernel.parameters.iter().enumerate() {
                if buffer_space(&parameter.kind) == Some(space) {
                    self.parameters[index] = self.new_buffer();
                }
            }
            for &id in &reach.globals {
                let global = &module.globals[id];
                if global.space == space && (space == Space::Global || global.linkage == Linkage::Import) {
                    let origin = self.new_buffer();
                    self.globals.insert(id, origin);
                    self.hidden.variables.push((origin, global.name.clone()));
                }
            }
            if space == Space::Global {
                self.hidden.allocations = self.next_number()..self.next_number() + convention.allocations;
                self.objects.resize(self.hidden.allocations.end as usize, Object::Buffer);
            }
        }
        self.origin_count = self.next_number();

        for (index, parameter) in kernel.parameters.iter().enumerate() {
            let binding = match &parameter.kind {
                ParameterKind::Value(DataType::Numbers { size, .. }) => Binding::Value(self.place_argument(*size)),
                ParameterKind::Sampler => Binding::Value(self.place_argument(4)),
                ParameterKind::Local(_) => Binding::Local(self.place_argument(8)),
                _ => Binding::Origin(self.parameters[index]),
            };
            self.bindings.push(binding);
        }
    }

    fn place_hidden_arguments(&mut self, kernel: &Kernel, convention: Convention) {
        for (index, parameter) in kernel.parameters.iter().enumerate().filter(|_| convention.has_offsets) {
            if matches!(parameter.kind, ParameterKind::Global(_) | ParameterKind::Constant(_)) {
                let place = self.place_argument(8);
                self.hidden.offsets.push((self.parameters[index], place));
            }
        }
        self.hidden.whole = convention.is_part.then(|| self.place_argument(3 * 8 * Hidden::WHOLE.len() as u32));
    }

    fn place_argument(&mut self, size: u32) -> u32 {
        let place = self.argument_size.next_multiple_of(size.next_power_of_two().min(16));
        self.argument_size = place + size;
        place
    }

    fn number_local_arguments(&mut self) {
        let first = self.next_number();
        for (number, binding) in self.parameters.iter_mut().zip(&self.bindings) {
            if let Binding::Local(place) = *binding {
                *number = self.objects.len() as u32;
                self.objects.push(Object::Argument(place));
            }
        }
        self.local_arguments = first..self.next_number();
    }

    /// Puts a variable, whose place is still zero, at the `end` of its block. Returns its number.
    fn place(&mut self, end: &mut u32, mut variable: Variable) -> Result<u32, LowerError> {
        let Variable { ref name, space, extent, align, span } = variable;
        // Whole words, because the CPU interleaves these by the word.
        let align = if matches!(space, Space::Private | Space::Local) { align.max(4) } else { align };
        let place = u64::from(*end).next_multiple_of(align.into());
        let needed = place + u64::from(extent.size);
        if needed > MEMORY_LIMIT.into() {
            let (space, limit) = (format!("{space:?}").to_lowercase(), MEMORY_LIMIT >> 30);
            let message =
                format!("with `{name}`, the kernel needs {needed} bytes of {space} memory; the limit is {limit} GiB");
            return refuse(span, message);
        }
        if self.next_number() == OBJECT_LIMIT {
            return refuse(span, format!("with `{name}`, the kernel has more than {OBJECT_LIMIT} variables"));
        }
        // The extent of a variable with no bytes must not look like a buffer's index.
        (*end, variable.extent.place) = (needed as u32, if extent.size == 0 { 0 } else { place as u32 });
        self.objects.push(Object::Variable(variable.extent));
        self.variables.push(variable);
        Ok(self.next_number() - 1)
    }

    /// Places the globals of one space, and returns the bytes that they take.
    fn place_globals(&mut self, module: &Module, reach: &Reach, space: Space) -> Result<u32, LowerError> {
        let mut end = 0;
        for &id in &reach.globals {
            let global = &module.globals[id];
            if global.space != space || self.globals.contains_key(&id) {
                continue;
            }
            if global.linkage == Linkage::Import {
                return refuse(global.span, format!("`{}` is declared but never defined", global.name));
            }
            let (name, extent) = (source_name(&global.name), Extent { place: 0, size: global.size });
            let number =
                self.place(&mut end, Variable { name, space, extent, align: global.align, span: global.span })?;
            self.globals.insert(id, number);
        }
        Ok(end)
    }

    fn fill_constants(&mut self, module: &Module, reach: &Reach, size: u32) {
        self.constants = vec![0; size as usize];
        let place_of = |number: u32| self.objects[number as usize].extent().place;
        for id in &reach.globals {
            let global = &module.globals[*id];
            let Some(initializer) = global.initializer.as_ref().filter(|_| global.space == Space::Constant) else {
                continue;
            };
            let bytes = &mut self.constants[place_of(self.globals[id]) as usize..];
            bytes[..initializer.bytes.len()].copy_from_slice(&initializer.bytes);
            for relocation in &initializer.relocations {
                let target = self.globals[&relocation.target];
                let address = Origin::numbered_address(target) + u64::from(place_of(target));
                let pointer = address.wrapping_add_signed(relocation.addend);
                bytes[relocation.offset as usize..][..8].copy_from_slice(&pointer.to_le_bytes());
            }
        }
    }

    /// A function's slots lie above those of all that it calls, so functions that are never active together overlap.
    /// The first `statics` bytes hold the private globals.
    fn place_frames(&mut self, module: &Module, reach: &Reach, statics: u32) -> Result<(), LowerError> {
        let mut ends: Vec<u32> = Vec::new();
        for &id in &reach.functions {
            let function = &module.functions[id];
            if function.linkage == Linkage::Import {
                return refuse(function.span, format!("`{}` is declared but never defined", function.name));
            }
            let mut end = statics;
            let mut recursion = None;
            let used = used_slots(function, |callee, span| match ends.get(reach.function_ids[&callee].0 as usize) {
                Some(&callee_end) => end = end.max(callee_end),
                None => recursion = Some((callee, span)),
            });
            if let Some((callee, span)) = recursion {
                return refuse(span, format!("this call of `{}` is recursive", module.functions[callee].name));
            }
            let mut numbers = IdVec::filled(None, function.slots.len());
            for (slot, data) in function.slots.iter().filter(|(slot, _)| used[*slot]) {
                let (name, extent) = (data.name.clone(), Extent { place: 0, size: data.size });
                let variable = Variable { name, space: Space::Private, extent, align: data.align, span: data.span };
                numbers[slot] = Some(self.place(&mut end, variable)?);
            }
            self.slots.push(numbers);
            ends.push(end);
            self.private_size = end.next_multiple_of(4);
        }
        Ok(())
    }
}

/// The space of a parameter that has an origin.
fn buffer_space(kind: &ParameterKind) -> Option<Space> {
    match kind {
        ParameterKind::Global(_) | ParameterKind::Image(..) => Some(Space::Global),
        ParameterKind::Constant(_) | ParameterKind::Value(DataType::Bytes { .. }) => Some(Space::Constant),
        _ => None,
    }
}

/// A global's name without what follows a dot, which tells symbols of one name apart.
fn source_name(symbol: &str) -> Box<str> {
    symbol.split_once('.').map_or(symbol, |(name, _)| name).into()
}

fn used_slots(function: &Function, mut call: impl FnMut(abreast_ir::FunctionId, Span)) -> IdVec<Slot, bool> {
    let mut used = IdVec::filled(false, function.slots.len());
    function.walk(function.body, &mut |instruction| {
        if let Op::Call(callee) = function.op(instruction) {
            call(callee, function.instructions[instruction].span);
        }
        for &operand in function.operands(instruction) {
            if let Definition::Slot(slot) = function.definition(operand) {
                used[slot] = true;
            }
        }
    });
    used
}
