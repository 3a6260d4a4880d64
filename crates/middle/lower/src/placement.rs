//! Gives every object its place: parameters in the argument block and the table of origins, globals in their space's
//! block, and slots in the frame.

use abreast_ir::{
    Binding, DataType, Definition, Function, GlobalId, IdVec, Kernel, Linkage, Module, ORIGIN_SHIFT, Op, Origin,
    ParameterKind, Slot, Space, Span,
};
use rustc_hash::FxHashMap;

use crate::extract::Reach;
use crate::{LowerError, refuse};

/// The most bytes of private memory for a work-item, of local memory for a group, and of constant data for a kernel.
pub const MEMORY_LIMIT: u32 = 1 << 30;

/// Where [`flatten`](crate::flatten) puts each global that a module's first kernel reaches, within its space's block.
pub fn global_places(module: &Module) -> Result<FxHashMap<GlobalId, u32>, LowerError> {
    let kernel = &module.kernels[0];
    Ok(Placement::of(module, kernel, &Reach::of(module, kernel.function))?.globals)
}

/// A block of memory that objects are appended to.
#[derive(Clone, Copy)]
struct Block {
    size: u32,
    space: &'static str,
}

impl Block {
    fn place(&mut self, name: &str, size: u32, align: u32, span: Span) -> Result<u32, LowerError> {
        let offset = u64::from(self.size).next_multiple_of(align.into());
        let end = offset + u64::from(size);
        if end > MEMORY_LIMIT.into() {
            let (space, limit) = (self.space, MEMORY_LIMIT >> 30);
            let message =
                format!("with `{name}`, the kernel needs {end} bytes of {space} memory; the limit is {limit} GiB");
            return refuse(span, message);
        }
        self.size = end as u32;
        Ok(offset as u32)
    }
}

/// Where everything is.
#[derive(Default)]
pub(crate) struct Placement {
    pub bindings: Vec<Binding>,
    pub argument_size: u32,
    pub origin_count: u32,
    pub globals: FxHashMap<GlobalId, u32>,
    /// For each function that is reached, in their order, the places of the slots that it uses.
    pub slots: Vec<IdVec<Slot, Option<u32>>>,
    pub constants: Vec<u8>,
    pub private_size: u32,
    pub local_size: u32,
}

impl Placement {
    pub fn of(module: &Module, kernel: &Kernel, reach: &Reach) -> Result<Self, LowerError> {
        let mut placement = Self { origin_count: Origin::FIRST_PARAMETER, ..Self::default() };
        for parameter in &kernel.parameters {
            let binding = placement.bind(&parameter.kind);
            placement.bindings.push(binding);
        }
        let statics = placement.place_globals(module, reach)?;
        placement.place_frames(module, reach, statics)?;
        Ok(placement)
    }

    fn bind(&mut self, kind: &ParameterKind) -> Binding {
        let mut argument = |size: u32| {
            let place = self.argument_size.next_multiple_of(size.next_power_of_two().min(16));
            self.argument_size = place + size;
            place
        };
        match kind {
            ParameterKind::Value(DataType::Numbers { size, .. }) => Binding::Value(argument(*size)),
            ParameterKind::Sampler => Binding::Value(argument(4)),
            ParameterKind::Local(_) => Binding::Local(argument(8)),
            _ => {
                self.origin_count += 1;
                Binding::Origin(self.origin_count - 1)
            }
        }
    }

    /// Returns the start of the frame, which holds the private globals.
    fn place_globals(&mut self, module: &Module, reach: &Reach) -> Result<Block, LowerError> {
        let [mut private, mut local, mut constant] =
            ["private", "local", "constant"].map(|space| Block { size: 0, space });
        for &id in &reach.globals {
            let global = &module.globals[id];
            let block = match global.space {
                _ if global.linkage == Linkage::Import => {
                    return refuse(global.span, format!("`{}` is declared but never defined", global.name));
                }
                Space::Private => &mut private,
                Space::Local => &mut local,
                Space::Constant => &mut constant,
                Space::Global => {
                    return refuse(
                        global.span,
                        format!("`{}` is in global memory; pass a buffer instead", global.name),
                    );
                }
            };
            self.globals.insert(id, block.place(&global.name, global.size, global.align, global.span)?);
        }
        self.local_size = local.size;
        self.constants = vec![0; constant.size as usize];
        for id in &reach.globals {
            let global = &module.globals[*id];
            let Some(initializer) = global.initializer.as_ref().filter(|_| global.space == Space::Constant) else {
                continue;
            };
            let bytes = &mut self.constants[self.globals[id] as usize..];
            bytes[..initializer.bytes.len()].copy_from_slice(&initializer.bytes);
            for relocation in &initializer.relocations {
                // The constants, the frame and the local block all have this address.
                let address = (1 << ORIGIN_SHIFT) + i64::from(self.globals[&relocation.target]);
                let pointer = address.wrapping_add(relocation.addend);
                bytes[relocation.offset as usize..][..8].copy_from_slice(&pointer.to_le_bytes());
            }
        }
        Ok(private)
    }

    /// A function's slots lie above those of all that it calls, so functions that are never active together overlap.
    fn place_frames(&mut self, module: &Module, reach: &Reach, statics: Block) -> Result<(), LowerError> {
        let mut ends: Vec<u32> = Vec::new();
        for &id in &reach.functions {
            let function = &module.functions[id];
            if function.linkage == Linkage::Import {
                return refuse(function.span, format!("`{}` is declared but never defined", function.name));
            }
            let mut frame = statics;
            let mut recursion = None;
            let used = used_slots(function, |callee, span| match ends.get(reach.function_ids[&callee].0 as usize) {
                Some(&end) => frame.size = frame.size.max(end),
                None => recursion = Some((callee, span)),
            });
            if let Some((callee, span)) = recursion {
                return refuse(span, format!("this call of `{}` is recursive", module.functions[callee].name));
            }
            let mut places = IdVec::filled(None, function.slots.len());
            for (slot, data) in function.slots.iter().filter(|(slot, _)| used[*slot]) {
                // Whole words, because the CPU interleaves frames by the word.
                places[slot] = Some(frame.place(&data.name, data.size, data.align.max(4), data.span)?);
            }
            self.slots.push(places);
            ends.push(frame.size);
            self.private_size = frame.size.next_multiple_of(4);
        }
        Ok(())
    }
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
