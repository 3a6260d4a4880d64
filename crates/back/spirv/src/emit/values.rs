//! What each IR value is in SPIR-V.
//!
//! Moving components about is put off until a value is used, so that a swizzle becomes one shuffle and a matrix stays
//! whole. The IR's integers have no sign, and most instructions take either, so each keeps the type that it came with.

use abreast_ir::shader::ResourceId;
use abreast_ir::{Definition, Op as Ir, Type, Value};
use rustc_hash::FxHashMap;
use spirv::{GlslStd450Op, Op};

use super::entry::Body;
use crate::writer::{Id, Key, key};

/// What an IR value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    /// Not written yet: a constant, an address, or the result of an instruction that was put off.
    Pending,
    /// An id, and whether its type is a signed integer.
    Id(Id, bool),
    /// One vector of a matrix that has this many.
    Vector { matrix: Id, index: u8, count: u8 },
    /// A resource.
    Handle(Selected),
    /// An index into the function's pointers.
    Pointer(u32),
    /// A handle or a pointer that could not be followed to one variable, which it is an error to use.
    Unresolved,
    /// A handle or a pointer that was never given a value.
    Undefined,
}

/// A resource, or one element of an array of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Selected {
    pub resource: ResourceId,
    pub element: Element,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Only,
    Fixed(u32),
    Dynamic { index: Id, non_uniform: bool },
}

/// What has been written in the regions that are open, and so can be used again.
#[derive(Default)]
pub struct Scope {
    instructions: FxHashMap<Key, Id>,
    log: Vec<Entry>,
}

enum Entry {
    Instruction(Key),
    Item(Value, Item),
}

/// Where a run of a vector's components comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Scalar(Value),
    Component(Value, u8),
}

impl Body<'_, '_> {
    /// The unsigned type of a value.
    pub fn type_of(&mut self, value: Value) -> Id {
        self.ty(self.function.ty(value))
    }

    pub fn ty(&mut self, ty: Type) -> Id {
        self.shared.writer.value_type(ty, false)
    }

    pub fn number(&mut self, number: u32) -> Id {
        self.shared.writer.number(number)
    }

    /// Writes an instruction that has a result.
    pub fn emit(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.shared.writer.new_id();
        self.code.raw(op as u32, &[ty, id], operands);
        id
    }

    /// Writes an instruction whose result depends only on its operands, unless an equal one is in scope.
    pub fn pure(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let key = key(op, ty, operands);
        if let Some(&id) = self.scope.instructions.get(&key) {
            return id;
        }
        let id = self.emit(op, ty, operands);
        self.scope.log.push(Entry::Instruction(key.clone()));
        self.scope.instructions.insert(key, id);
        id
    }

    pub fn glsl(&mut self, op: GlslStd450Op, ty: Id, operands: &[Id]) -> Id {
        let set = self.shared.writer.import("GLSL.std.450");
        self.emit(Op::ExtInst, ty, &[&[set, op as u32], operands].concat())
    }

    /// Runs `write`, and then forgets what it wrote, which will not dominate what follows.
    pub fn scoped(&mut self, write: impl FnOnce(&mut Self)) {
        let mark = self.scope.log.len();
        write(self);
        for entry in self.scope.log.drain(mark..).rev() {
            match entry {
                Entry::Instruction(key) => drop(self.scope.instructions.remove(&key)),
                Entry::Item(value, item) => self.items[value] = item,
            }
        }
    }

    /// Gives a result its unsigned id.
    pub fn define(&mut self, value: Value, id: Id) {
        self.items[value] = Item::Id(id, false);
    }

    /// A value's id, and whether it is signed.
    pub fn typed(&mut self, value: Value) -> (Id, bool) {
        let (item, ty) = (self.items[value], self.function.ty(value));
        let (id, signed) = match (item, self.function.definition(value)) {
            (Item::Id(id, signed), _) => return (id, signed),
            (Item::Vector { matrix, index, .. }, _) => {
                let ty = self.ty(ty);
                return (self.pure(Op::CompositeExtract, ty, &[matrix, index.into()]), false);
            }
            _ if self.shared.is_symbolic(ty) => {
                return (self.shared.fail("SPIR-V cannot compute with a resource or an address"), false);
            }
            (_, Definition::Result(instruction)) => {
                match (self.function.op(instruction), self.function.operands(instruction)) {
                    (Ir::Extract(index), &[vector]) => self.extract(vector, index),
                    (Ir::Construct, components) => self.construct(ty, components),
                    (op, operands) => (self.conversion(op, operands[0], ty), false),
                }
            }
            _ => return (self.literal(value, false).unwrap_or_default(), false),
        };
        self.scope.log.push(Entry::Item(value, item));
        self.items[value] = Item::Id(id, signed);
        (id, signed)
    }

    /// A value's id, of either sign.
    pub fn any(&mut self, value: Value) -> Id {
        self.typed(value).0
    }

    pub fn all(&mut self, values: &[Value]) -> Vec<Id> {
        values.iter().map(|&value| self.any(value)).collect()
    }

    /// A value's id, with an unsigned type if it is an integer.
    pub fn unsigned(&mut self, value: Value) -> Id {
        self.exact(value, false)
    }

    /// A value's id, with this sign if it is an integer.
    pub fn exact(&mut self, value: Value, signed: bool) -> Id {
        self.literal(value, signed).unwrap_or_else(|| {
            let typed = self.typed(value);
            self.with_sign(typed, self.function.ty(value), signed)
        })
    }

    pub fn with_sign(&mut self, (id, has_sign): (Id, bool), ty: Type, signed: bool) -> Id {
        if has_sign == signed || !ty.scalar().is_integer() {
            return id;
        }
        let ty = self.shared.writer.value_type(ty, signed);
        self.pure(Op::Bitcast, ty, &[id])
    }

    /// Whether a value needs no instruction: it is constant or undefined.
    pub fn is_literal(&self, value: Value) -> bool {
        match self.function.as_result(value) {
            Some((Ir::Construct, components)) => components.iter().all(|&component| self.is_literal(component)),
            _ => matches!(self.function.definition(value), Definition::Constant(_) | Definition::Undefined),
        }
    }

    fn literal(&mut self, value: Value, signed: bool) -> Option<Id> {
        if !self.is_literal(value) {
            return None;
        }
        let (function, writer) = (self.function, &mut self.shared.writer);
        let ty = function.ty(value);
        let id = writer.value_type(ty, signed);
        Some(match (function.definition(value), function.as_result(value)) {
            (Definition::Constant(bits), _) => writer.constant(ty, signed, bits),
            (_, Some((_, components))) => {
                let constant =
                    |&it: &Value| writer.constant(ty.scalar().into(), signed, function.as_constant(it).unwrap_or(0));
                let components: Vec<Id> = components.iter().map(constant).collect();
                writer.declare(Op::ConstantComposite, Some(id), &components)
            }
            _ => writer.undefined(id),
        })
    }

    pub fn extract(&mut self, vector: Value, index: u8) -> (Id, bool) {
        let ty = self.function.ty(vector);
        if let Some((Ir::Construct, components)) = self.function.as_result(vector) {
            return self.typed(components[usize::from(index)]);
        }
        if let Item::Vector { matrix, index: row, .. } = self.items[vector] {
            let ty = self.ty(ty.scalar().into());
            return (self.pure(Op::CompositeExtract, ty, &[matrix, row.into(), index.into()]), false);
        }
        let typed = self.typed(vector);
        (self.component(typed, ty, index), typed.1)
    }

    /// One component of a vector's id; a scalar is its own.
    pub fn component(&mut self, (id, signed): (Id, bool), ty: Type, index: u8) -> Id {
        let scalar = self.shared.writer.value_type(ty.scalar().into(), signed);
        if ty.count() == 1 { id } else { self.pure(Op::CompositeExtract, scalar, &[id, index.into()]) }
    }

    /// An unsigned vector of these components; one is itself.
    pub fn compose(&mut self, ty: Type, components: &[Id]) -> Id {
        let ty = self.ty(ty);
        if let [only] = components { *only } else { self.pure(Op::CompositeConstruct, ty, components) }
    }

    /// The scalar that fills a vector that is not constant.
    pub fn splatted(&self, value: Value) -> Option<Value> {
        match self.function.as_result(value)? {
            (Ir::Construct, [first, rest @ ..]) if rest.iter().all(|other| other == first) => Some(*first),
            _ => None,
        }
    }

    /// Builds a vector in the fewest instructions: a shuffle, an insertion, or runs of components.
    fn construct(&mut self, ty: Type, components: &[Value]) -> (Id, bool) {
        if components.iter().all(|&component| self.is_literal(component)) {
            let ids: Vec<Id> = components
                .iter()
                .map(|&it| {
                    self.shared.writer.constant(ty.scalar().into(), false, self.function.as_constant(it).unwrap_or(0))
                })
                .collect();
            let ty = self.ty(ty);
            return (self.shared.writer.declare(Op::ConstantComposite, Some(ty), &ids), false);
        }
        let source = |&value: &Value| match self.function.as_result(value) {
            Some((Ir::Extract(index), &[vector])) => Source::Component(vector, index),
            _ => Source::Scalar(value),
        };
        let sources: Vec<Source> = components.iter().map(source).collect();
        let mut vectors: Vec<Value> = Vec::new();
        for source in &sources {
            match source {
                Source::Component(vector, _) if !vectors.contains(vector) => vectors.push(*vector),
                _ => {}
            }
        }
        let first = vectors.first().or(components.iter().find(|&&it| !self.is_literal(it))).copied();
        let signed = first.is_some_and(|first| self.typed(first).1);
        let result = self.shared.writer.value_type(ty, signed);
        let in_place = |vector: Value, from: usize, count: usize| {
            (0..count)
                .filter(|&index| sources.get(from + index) == Some(&Source::Component(vector, index as u8)))
                .count()
        };

        if let Some(&vector) = vectors.first().filter(|&&it| self.function.ty(it) == ty) {
            let base = self.exact(vector, signed);
            match sources.len() - in_place(vector, 0, sources.len()) {
                0 => return (base, signed),
                1 if sources.iter().any(|it| matches!(it, Source::Scalar(_))) => {
                    let index = sources.iter().position(|it| matches!(it, Source::Scalar(_))).unwrap_or(0);
                    let scalar = self.exact(components[index], signed);
                    return (self.pure(Op::CompositeInsert, result, &[scalar, base, index as u32]), signed);
                }
                _ => {}
            }
        }
        if vectors.len() <= 2 && sources.iter().all(|it| matches!(it, Source::Component(..))) {
            let mut operands = vec![self.exact(vectors[0], signed), self.exact(vectors[vectors.len() - 1], signed)];
            let second = self.function.ty(vectors[0]).count();
            operands.extend(sources.iter().map(|source| match *source {
                Source::Component(vector, index) if vector != vectors[0] => u32::from(second + index),
                Source::Component(_, index) => index.into(),
                Source::Scalar(_) => 0,
            }));
            return (self.pure(Op::VectorShuffle, result, &operands), signed);
        }
        let (mut parts, mut at) = (Vec::new(), 0);
        while at < sources.len() {
            let whole = match sources[at] {
                Source::Component(vector, 0) => {
                    let count = usize::from(self.function.ty(vector).count());
                    (in_place(vector, at, count) == count).then_some((vector, count))
                }
                _ => None,
            };
            let (part, count) = whole.unwrap_or((components[at], 1));
            parts.push(self.exact(part, signed));
            at += count;
        }
        (self.pure(Op::CompositeConstruct, result, &parts), signed)
    }
}
