//! Loads, stores, copies and atomics. An access of another type than memory has is done in pieces.

use abreast_ir::shader::{BuiltIn, Handle, Stage};
use abreast_ir::{Atomic, Scalar, Type, Value};
use spirv::{Capability, MemoryAccess, Op, Scope, StorageClass};

use super::entry::Body;
use super::pointer::Place;
use super::types::{Node, is_explicit};
use super::values::Item;
use crate::writer::Id;

/// The most bytes that a copy between different types may have, since it is written out piece by piece.
const LONGEST_COPY: u32 = 1 << 18;

impl Body<'_, '_> {
    /// The memory operands of an access. In the Vulkan memory model, `how` makes it coherent if the memory is.
    fn memory_operands(&mut self, place: &Place, align: u32, how: MemoryAccess) -> Vec<u32> {
        let (mut flags, mut operands) = (MemoryAccess::NONE, Vec::new());
        if place.class == StorageClass::PhysicalStorageBuffer {
            flags |= MemoryAccess::ALIGNED;
            operands.push(Self::alignment(place, align));
        }
        if self.shared.vulkan_memory_model {
            let is_shared = place.class == StorageClass::Workgroup;
            if is_shared || place.coherent {
                flags |= how | MemoryAccess::NON_PRIVATE_POINTER;
                operands.push(self.number(if is_shared { Scope::Workgroup } else { Scope::QueueFamily } as u32));
            }
            flags.set(MemoryAccess::VOLATILE, place.builtin.is_some_and(|builtin| self.is_volatile(builtin)));
        }
        if !flags.is_empty() {
            operands.insert(0, flags.bits());
        }
        operands
    }

    /// The alignment to state for what is at a place, when the source promises `align`.
    fn alignment(place: &Place, align: u32) -> u32 {
        let least = if let Node::Value(ty, _) = place.node { ty.scalar().size() } else { 4 };
        align.max(least).next_power_of_two()
    }

    /// Loads all that is at a place.
    pub fn load_node(&mut self, place: &Place, align: u32) -> Id {
        if place.class == StorageClass::Output && self.entry.stage == Stage::Mesh {
            self.shared.fail("a mesh shader cannot read its outputs; work in a variable, and assign the result");
        }
        let (pointer, ty) = self.access(place);
        let (operands, id) =
            (self.memory_operands(place, align, MemoryAccess::MAKE_POINTER_VISIBLE), self.shared.writer.new_id());
        self.code.raw(Op::Load as u32, &[ty, id, pointer], &operands);
        self.adjust_builtin(place, id)
    }

    /// Stores all that is at a place.
    pub fn store_node(&mut self, place: &Place, id: Id, align: u32) {
        use StorageClass::*;
        if matches!(place.class, Input | PushConstant | ShaderRecordBufferKHR) {
            self.shared.fail("this memory is read-only");
        }
        let (pointer, _) = self.access(place);
        let id = self.adjust_builtin(place, id);
        let operands = self.memory_operands(place, align, MemoryAccess::MAKE_POINTER_AVAILABLE);
        self.code.raw(Op::Store as u32, &[pointer, id], &operands);
    }

    /// Applies the options that change built-in variables. Negating y is its own inverse, so it serves both ways.
    fn adjust_builtin(&mut self, place: &Place, id: Id) -> Id {
        let (options, Node::Value(ty, signed)) = (self.shared.options, place.node) else { return id };
        let flips = options.invert_y && place.class == StorageClass::Output && self.entry.stage != Stage::Hull;
        let (index, op) = match place.builtin {
            Some(builtin) if self.is_renumbered(builtin) => {
                return self.renumber(builtin, id, place.chain.last().copied());
            }
            Some(BuiltIn::Position) if flips => (1, Op::FNegate),
            Some(BuiltIn::FragCoord) if options.direct3d_position_w => (3, Op::FDiv),
            Some(BuiltIn::InstanceIndex) if options.subtract_base_instance => {
                return self.minus(id, signed, BuiltIn::BaseInstance);
            }
            Some(BuiltIn::VertexIndex) if options.subtract_base_vertex => {
                return self.minus(id, signed, BuiltIn::BaseVertex);
            }
            _ => return id,
        };
        if ty.count() == 1 && place.chain.last() != Some(&self.number(index.into())) {
            return id;
        }
        let (component, float, whole) = (self.component((id, false), ty, index), self.ty(Type::F32), self.ty(ty));
        let one = (op == Op::FDiv).then(|| self.shared.writer.constant(Type::F32, false, 1f32.to_bits().into()));
        let changed = self.emit(op, float, &one.into_iter().chain([component]).collect::<Vec<_>>());
        if ty.count() == 1 { changed } else { self.emit(Op::CompositeInsert, whole, &[changed, id, index.into()]) }
    }

    fn minus(&mut self, id: Id, signed: bool, base: BuiltIn) -> Id {
        let (ty, (base, _)) = (self.shared.writer.value_type(Type::I32, signed), self.builtin_input(base));
        self.emit(Op::ISub, ty, &[id, base])
    }

    /// Descends to a vector or a scalar that an access of type `ty` covers exactly, and gives its type.
    pub fn matching(&mut self, place: &mut Place, ty: Type) -> Option<(Type, bool)> {
        let fits = |node: Type| node.count() == ty.count() && node.size() == ty.size();
        self.descend_to(place, |_, place| matches!(place.node, Node::Value(node, _) if node.count() == 1 || (fits(node) && place.is_exact())));
        match place.node {
            Node::Value(node, signed) if fits(node) => Some((node, signed)),
            _ => None,
        }
    }

    /// Gives a value of one type the bits, or the truth, of one of another type and the same size.
    fn reinterpret(&mut self, id: Id, from: (Type, bool), to: (Type, bool)) -> Id {
        let words = from.0.with_scalar(Scalar::I32);
        let ty = self.shared.writer.value_type(to.0, to.1);
        match (from.0.scalar(), to.0.scalar()) {
            _ if from == to => id,
            (Scalar::Bool, _) => {
                let [one, zero] = [1, 0].map(|bits| self.shared.writer.constant(to.0, to.1, bits));
                self.pure(Op::Select, ty, &[id, one, zero])
            }
            (scalar, Scalar::Bool) => {
                let id = if scalar.is_float() { self.reinterpret(id, from, (words, false)) } else { id };
                let zero = self.shared.writer.constant(words, false, 0);
                self.pure(Op::INotEqual, ty, &[id, zero])
            }
            _ => self.pure(Op::Bitcast, ty, &[id]),
        }
    }

    pub fn load(&mut self, pointer: Value, ty: Type, align: u32) -> Item {
        let Some(place) = self.place(pointer).filter(|_| !self.shared.is_symbolic(ty)) else {
            return if self.shared.is_symbolic(ty) { Item::Unresolved } else { Item::Id(0, false) };
        };
        let (id, signed) = self.load_at(&place, ty, align);
        Item::Id(id, signed)
    }

    pub fn load_at(&mut self, start: &Place, ty: Type, align: u32) -> (Id, bool) {
        let mut place = start.clone();
        if let Some(stored) = self.matching(&mut place, ty) {
            let (id, signed) = (self.load_node(&place, align), stored.1 && stored.0 == ty);
            return (self.reinterpret(id, stored, (ty, signed)), signed);
        }
        let scalar = ty.scalar();
        let (piece, count) = match place.node {
            _ if ty.count() > 1 => (scalar, ty.count()),
            Node::Value(Type::Scalar(stored), _) if stored.size() < ty.size() => {
                (stored.as_integer(), (ty.size() / stored.size()) as u8)
            }
            Node::Value(Type::Scalar(stored), _) => {
                let (whole, shift) = (self.load_node(&place, 0), self.bit_position(&place, stored));
                let [wide, narrow] = [stored, scalar]
                    .map(|scalar| (Type::from(Scalar::integer(scalar.size()).unwrap_or(scalar)), false));
                let whole =
                    if stored.is_float() { self.reinterpret(whole, (stored.into(), false), wide) } else { whole };
                let (wide_type, narrow_type) = (self.ty(wide.0), self.ty(narrow.0));
                let shifted = self.pure(Op::ShiftRightLogical, wide_type, &[whole, shift]);
                let bits = self.pure(Op::UConvert, narrow_type, &[shifted]);
                return (self.reinterpret(bits, narrow, (ty, false)), false);
            }
            _ => return (self.undefined(ty), false),
        };
        let load = |index: u8| {
            let typed = self.load_at(&start.plus(u32::from(index) * piece.size()), piece.into(), 0);
            self.with_sign(typed, piece.into(), false)
        };
        let pieces: Vec<Id> = (0..count).map(load).collect();
        let vector = self.compose(Type::vector(piece, count), &pieces);
        (self.reinterpret(vector, (Type::vector(piece, count), false), (ty, false)), false)
    }

    /// How many bits into the scalar at a place the pointer points.
    fn bit_position(&mut self, place: &Place, stored: Scalar) -> Id {
        let Some(&(bytes, _)) = place.indices.first() else {
            return self.number(place.offset as u32 % stored.size() * 8);
        };
        let (word, mask, three) = (self.ty(Type::I32), self.number(stored.size() - 1), self.number(3));
        let within = self.pure(Op::BitwiseAnd, word, &[bytes, mask]);
        self.pure(Op::ShiftLeftLogical, word, &[within, three])
    }

    pub fn store(&mut self, pointer: Value, value: Value, align: u32) {
        let ty = self.function.ty(value);
        if self.shared.is_symbolic(ty) || self.function.definition(value) == abreast_ir::Definition::Undefined {
            return;
        }
        let Some(start) = self.place(pointer) else { return };
        let mut place = start.clone();
        match self.matching(&mut place, ty) {
            Some((stored, signed)) if stored == ty => {
                let id = self.exact(value, signed);
                self.store_node(&place, id, align);
            }
            None if ty.count() > 1 => {
                for index in 0..ty.count() {
                    let component = self.extract(value, index);
                    self.store_at(&start.plus(u32::from(index) * ty.scalar().size()), component, ty.scalar().into());
                }
            }
            _ => {
                let typed = self.typed(value);
                self.store_at(&start, typed, ty);
            }
        }
    }

    pub fn store_at(&mut self, start: &Place, (id, signed): (Id, bool), ty: Type) {
        let mut place = start.clone();
        if let Some(stored) = self.matching(&mut place, ty) {
            let id = self.reinterpret(id, (ty, signed), stored);
            return self.store_node(&place, id, 0);
        }
        let pieces = match place.node {
            _ if ty.count() > 1 => (ty, signed),
            Node::Value(Type::Scalar(stored), _) if stored.size() < ty.size() => {
                (Type::vector(stored.as_integer(), (ty.size() / stored.size()) as u8), false)
            }
            Node::Value(Type::Scalar(stored), stored_sign) => {
                return self.store_part(&place, (stored, stored_sign), id, (ty, signed));
            }
            _ => return,
        };
        let vector = self.reinterpret(id, (ty, signed), pieces);
        for index in 0..pieces.0.count() {
            let (component, scalar) = (self.component((vector, pieces.1), pieces.0, index), pieces.0.scalar());
            self.store_at(&start.plus(u32::from(index) * scalar.size()), (component, pieces.1), scalar.into());
        }
    }

    /// Stores into some of a scalar's bytes. Another invocation may be writing the others, so buffers take atomics.
    fn store_part(&mut self, place: &Place, stored: (Scalar, bool), id: Id, from: (Type, bool)) {
        let wide = (Type::from(stored.0.as_integer()), stored.1);
        let narrow = (Scalar::integer(from.0.size()).map_or(from.0, Type::from), false);
        let (ty, unsigned) = (self.shared.writer.value_type(wide.0, wide.1), self.ty(wide.0));
        let (bits, shift) = (self.reinterpret(id, from, narrow), self.bit_position(place, stored.0));
        let extended = self.pure(Op::UConvert, unsigned, &[bits]);
        let new = self.pure(Op::ShiftLeftLogical, ty, &[extended, shift]);
        let ones = self.shared.writer.constant(wide.0, false, narrow.0.scalar().mask());
        let mask = self.pure(Op::ShiftLeftLogical, ty, &[ones, shift]);
        let keep = self.pure(Op::Not, ty, &[mask]);
        if is_explicit(place.class) && stored.0 == Scalar::I32 {
            let ((pointer, _), scope, relaxed) =
                (self.access(place), self.number(self.shared.device_scope() as u32), self.number(0));
            self.emit(Op::AtomicAnd, ty, &[pointer, scope, relaxed, keep]);
            self.emit(Op::AtomicOr, ty, &[pointer, scope, relaxed, new]);
            return;
        }
        let old = self.load_node(place, 0);
        let old = self.reinterpret(old, (stored.0.into(), stored.1), wide);
        let kept = self.pure(Op::BitwiseAnd, ty, &[old, keep]);
        let merged = self.pure(Op::BitwiseOr, ty, &[kept, new]);
        let merged = self.reinterpret(merged, wide, (stored.0.into(), stored.1));
        self.store_node(place, merged, 0);
    }

    /// The largest object that starts at a place and has at most `size` bytes, with its extent.
    fn object(&mut self, start: &Place, size: u32) -> Option<(Place, u32)> {
        let mut place = start.clone();
        let fits = |this: &Self, place: &Place| {
            place.is_exact() && this.shared.extent(place.node) <= size && !matches!(place.node, Node::Spread(..))
        };
        let found = self.descend_to(&mut place, fits);
        let extent = self.shared.extent(place.node);
        (found || (place.offset == 0 && matches!(place.node, Node::Value(..)) && extent <= size))
            .then_some((place, extent))
    }

    /// Copies `size` bytes, or clears them if there is no source.
    pub fn copy(&mut self, to: Value, from: Option<Value>, size: u32) {
        let Some(target) = self.place(to) else { return };
        let source = from.and_then(|from| self.place(from));
        let (mut at, mut pieces) = (0, 0);
        while at < size {
            pieces += 1;
            if pieces > LONGEST_COPY / 4 {
                self.shared.fail(format!("a copy between different layouts is limited to {LONGEST_COPY} bytes"));
                return;
            }
            let Some((place, extent)) = self.object(&target.plus(at), size - at) else {
                // Padding, or part of a scalar that is wider than what is left.
                at += 2;
                continue;
            };
            at += self.copy_object(place, extent, source.as_ref().map(|source| source.plus(at))).max(1);
        }
    }

    /// Copies the object at a place or, if the source has another type, its first value. Returns the bytes done.
    fn copy_object(&mut self, mut place: Place, extent: u32, source: Option<Place>) -> u32 {
        let is_query = |ty: Type| self.shared.module.shaders.handle(ty) == Some(&Handle::RayQuery);
        let opaque = matches!(place.node, Node::Aggregate(layout) if self.shared.holds(layout, &is_query));
        let explicit = is_explicit(place.class);
        if !opaque && !matches!(place.node, Node::Value(..)) && place.builtin.is_none() {
            let ty = self.shared.node_type(place.node, explicit);
            let whole = match &source {
                None => Some(self.shared.writer.declare(Op::ConstantNull, Some(ty), &[])),
                Some(source) => self.object(source, extent).and_then(|(object, _)| {
                    let same = object.node == place.node
                        && self.shared.node_type(object.node, is_explicit(object.class)) == ty;
                    same.then(|| self.load_node(&object, 0))
                }),
            };
            if let Some(id) = whole {
                self.store_node(&place, id, 0);
                return extent;
            }
        }
        self.descend_to(&mut place, |_, place| matches!(place.node, Node::Value(..)));
        let Node::Value(ty, signed) = place.node else { return 0 };
        match source {
            Some(_) if self.shared.module.shaders.handle(ty) == Some(&Handle::RayQuery) => {
                _ = self.shared.fail("a ray query cannot be copied")
            }
            _ if self.shared.is_symbolic(ty) => {}
            Some(source) => {
                let typed = self.load_at(&source, ty, 0);
                let id = self.with_sign(typed, ty, signed);
                self.store_node(&place, id, 0);
            }
            None => {
                let zero = self.shared.writer.constant(ty, signed, 0);
                self.store_node(&place, zero, 0);
            }
        }
        ty.size()
    }

    pub fn atomic(&mut self, op: Atomic, operands: &[Value]) -> Item {
        let ty = self.function.ty(operands[1]);
        let Some(mut place) = self.place(operands[0]) else { return Item::Id(0, false) };
        let stored = self.matching(&mut place, ty).filter(|stored| stored.0 == ty || op == Atomic::Exchange);
        let Some(stored) = stored else {
            return Item::Id(
                self.shared.fail("SPIR-V has this atomic operation only for an integer of the operand's width"),
                false,
            );
        };
        let scope = match place.class {
            StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT => Scope::Workgroup,
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => {
                self.shared.device_scope()
            }
            _ => {
                return Item::Id(
                    self.shared.fail("an atomic operation needs a writable resource or `groupshared` memory"),
                    false,
                );
            }
        };
        let (pointer, _) = self.access(&place);
        self.atomic_at(op, pointer, stored, scope, &operands[1..])
    }

    /// An atomic operation through a SPIR-V pointer to a scalar of type `stored`.
    pub fn atomic_at(&mut self, op: Atomic, pointer: Id, stored: (Type, bool), scope: Scope, values: &[Value]) -> Item {
        let opcode = match op {
            Atomic::Add => Op::AtomicIAdd,
            Atomic::Subtract => Op::AtomicISub,
            Atomic::SignedMin => Op::AtomicSMin,
            Atomic::SignedMax => Op::AtomicSMax,
            Atomic::UnsignedMin => Op::AtomicUMin,
            Atomic::UnsignedMax => Op::AtomicUMax,
            Atomic::And => Op::AtomicAnd,
            Atomic::Or => Op::AtomicOr,
            Atomic::Xor => Op::AtomicXor,
            Atomic::Exchange => Op::AtomicExchange,
            Atomic::CompareExchange => Op::AtomicCompareExchange,
        };
        let ty = self.function.ty(values[0]);
        if ty == Type::I64 {
            self.shared.require(Capability::Int64Atomics);
        }
        let mut operands = vec![pointer, self.number(scope as u32)];
        // A comparison has the semantics of success and of failure, and then the new value before the expected one.
        operands.extend(vec![self.number(0); values.len()]);
        for &value in values.iter().rev() {
            let id = self.exact(value, stored.1);
            operands.push(self.reinterpret(id, (ty, stored.1), stored));
        }
        let result = self.shared.writer.value_type(stored.0, stored.1);
        let old = self.emit(opcode, result, &operands);
        Item::Id(self.reinterpret(old, stored, (ty, stored.1)), stored.1)
    }
}
