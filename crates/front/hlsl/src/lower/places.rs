//! Places: whatever can be read, written or taken apart, be it in memory or not.

use std::rc::Rc;

use abreast_ir::shader::{ResourceId, ShaderOp};
use abreast_ir::{Binary, Compare, GlobalId, Space, Value, ids};

use super::interface::Leaf;
use super::memory::Memory;
use super::{Lowering, Rows};
use crate::ast::{Swizzle, VariableId};
use crate::types::{Numeric, Shape, Type};

ids! { NodeId, }

#[derive(Clone, Debug)]
pub struct Place {
    pub ty: Type,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub enum Location {
    /// A number or object that is already known.
    Value(Rows),
    Memory(Memory),
    /// A bit-field: its word, first bit and width.
    Bits(Memory, u32, u32),
    Swizzle(Rc<Place>, Swizzle),
    /// A vector's component or a matrix's row, reached through the whole.
    Part(Rc<Place>, Value),
    /// A built-in variable, which the source may declare with another type than it has.
    Converted(Rc<Place>),
    /// A texture and its coordinates.
    Texel(Rc<Place>, Value),
    /// A struct or array whose parts lie apart, with the index that is waiting to be applied to them.
    Split(NodeId, Option<Value>),
    /// What holds nothing, or could not be lowered.
    Nowhere,
}

/// How an object is split into resources or interface variables.
#[derive(Clone, Debug)]
pub enum Node {
    /// A struct's fields or an array's elements.
    Parts(Rc<[NodeId]>),
    /// An array over vertices or primitives, whose index applies to each variable within.
    Vertices(NodeId),
    /// A resource, or an array of them of any number of dimensions.
    Resource(ResourceId),
    /// The numbers in a struct of resources: a block, and the steps from it.
    Uniform(VariableId, Rc<[u32]>),
    Interface(Leaf),
    /// A function's own copy of a member of the inputs.
    Private(GlobalId),
    Nothing,
}

impl Place {
    pub(super) fn value(ty: Type, rows: impl Into<Rows>) -> Place {
        Place { ty, location: Location::Value(rows.into()) }
    }

    pub(super) const VOID: Place = Place { ty: Type::Void, location: Location::Nowhere };
}

impl Lowering<'_, '_> {
    /// The place that a node stands for.
    pub(super) fn split(&mut self, ty: Type, node: NodeId, index: Option<Value>) -> Place {
        match self.unit.nodes[node].clone() {
            Node::Resource(resource) if !ty.is_aggregate() => {
                let handle = self.unit.row_type(ty).0;
                Place::value(ty, self.shader(ShaderOp::Resource(resource), index.as_slice(), handle))
            }
            Node::Uniform(block, path) => {
                let block = self.variable(block);
                let members = self.contents(&block);
                path.iter().fold(members, |place, &index| self.part(&place, index))
            }
            Node::Interface(leaf) => self.interface_place(ty, leaf, index),
            Node::Private(global) => self.global_place(ty, global),
            Node::Nothing => Place { ty, location: Location::Nowhere },
            Node::Parts(_) | Node::Vertices(_) | Node::Resource(_) => {
                Place { ty, location: Location::Split(node, index) }
            }
        }
    }

    /// A field or an element, by its number.
    pub(super) fn part(&mut self, place: &Place, index: u32) -> Place {
        if !matches!(place.ty, Type::Struct(_)) {
            let index = self.number(index);
            return self.element(place, index);
        }
        let ty = self.types.fields(place.ty)[index as usize].declaration.ty;
        match place.location {
            Location::Memory(memory) => self.memory_field(memory, place.ty, index),
            Location::Split(node, waiting) => match &self.unit.nodes[node] {
                Node::Parts(parts) => self.split(ty, parts[index as usize], waiting),
                _ => unreachable!("a struct is split into parts"),
            },
            _ => Place { ty, location: Location::Nowhere },
        }
    }

    /// An array's element, a matrix's row or a vector's component.
    pub(super) fn element(&mut self, place: &Place, index: Value) -> Place {
        let known = self.ir.function.as_constant(index);
        let Some(Numeric { scalar, shape }) = place.ty.numeric() else {
            return self.array_element(place, index, known);
        };
        let (ty, is_row) = match shape {
            Shape::Matrix(_, columns) => (scalar.of(Shape::Vector(columns)), true),
            _ => (scalar.ty(), false),
        };
        let location = match place.location {
            // A private vector stays a whole value, so that it need not live in memory.
            Location::Memory(memory) if is_row || self.space(memory) != Space::Private => {
                let count = if is_row { shape.grid().0 } else { shape.count() };
                let index = if known.is_some_and(|known| known >= count.into()) { self.number(0) } else { index };
                return self.memory_element(memory, place.ty, ty, index);
            }
            _ => match known.filter(|&known| !is_row && known < shape.count().into()) {
                Some(known) => return self.swizzle(place, Swizzle::new([known as u8]), ty),
                None => Location::Part(Rc::new(place.clone()), index),
            },
        };
        Place { ty, location }
    }

    fn array_element(&mut self, place: &Place, index: Value, known: Option<u64>) -> Place {
        let array = self.types.array(place.ty).expect("only arrays and numbers have elements");
        let (node, waiting) = match place.location {
            Location::Memory(memory) => return self.memory_element(memory, place.ty, array.element, index),
            Location::Split(node, waiting) => (node, waiting),
            _ => return Place { ty: array.element, location: Location::Nowhere },
        };
        match &self.unit.nodes[node] {
            &Node::Vertices(inner) => self.split(array.element, inner, Some(index)),
            Node::Parts(parts) => match known.and_then(|known| parts.get(known as usize)) {
                Some(&part) => self.split(array.element, part, waiting),
                None => {
                    let copy = self.temporary_copy(place);
                    self.element(&copy, index)
                }
            },
            _ => {
                let flat = waiting.map_or(index, |outer| {
                    let first = self.ir.binary_with(Binary::Multiply, outer, array.length.into());
                    self.ir.binary(Binary::Add, first, index)
                });
                self.split(array.element, node, Some(flat))
            }
        }
    }

    pub(super) fn swizzle(&mut self, place: &Place, swizzle: Swizzle, ty: Type) -> Place {
        let location = match (&place.location, swizzle.components()) {
            (Location::Swizzle(whole, first), second) => {
                let composed = second.iter().map(|&component| first.components()[usize::from(component)]);
                return self.swizzle(whole, Swizzle::new(composed), ty);
            }
            (&Location::Memory(memory), &[component]) if self.space(memory) != Space::Private => {
                return Place { ty, ..self.component(place, component) };
            }
            _ => Location::Swizzle(Rc::new(place.clone()), swizzle),
        };
        Place { ty, location }
    }

    /// One component of a number in memory, counted row by row.
    fn component(&mut self, place: &Place, component: u8) -> Place {
        match place.ty.numeric().map(|numeric| numeric.shape) {
            Some(Shape::Matrix(_, columns)) => {
                let row = self.part(place, (component / columns).into());
                self.part(&row, (component % columns).into())
            }
            _ => self.part(place, component.into()),
        }
    }

    /// A matrix's rows, or a vector's components.
    fn parts_of(&mut self, whole: &Place) -> (Rows, bool) {
        let rows = self.load(whole);
        let is_matrix = matches!(whole.ty.numeric(), Some(Numeric { shape: Shape::Matrix(..), .. }));
        (if is_matrix { rows } else { self.ir.components(rows[0]).into_iter().collect() }, is_matrix)
    }

    fn select_at(&mut self, index: Value, position: usize, yes: Value, no: Value) -> Value {
        if let Some(known) = self.ir.function.as_constant(index) {
            return if known == position as u64 { yes } else { no };
        }
        let position = self.number(position as u32);
        let chosen = self.ir.compare(Compare::Equal, index, position);
        self.ir.select(chosen, yes, no)
    }

    /// The value of a number or an object.
    pub(super) fn load(&mut self, place: &Place) -> Rows {
        match &place.location {
            Location::Value(rows) => *rows,
            Location::Memory(memory) => self.load_memory(*memory, place.ty),
            &Location::Bits(word, shift, width) => self.load_bits(word, place.ty, shift, width),
            Location::Swizzle(whole, swizzle) => {
                let rows = self.load(whole);
                let picked: Rows = swizzle.components().iter().map(|&component| self.pick(rows, component)).collect();
                self.assemble(&picked, place.ty)
            }
            Location::Part(whole, index) => {
                let parts = self.parts_of(whole).0;
                (1..parts.len()).fold(parts[0], |other, at| self.select_at(*index, at, parts[at], other)).into()
            }
            Location::Converted(variable) => {
                let rows = self.load(variable);
                self.refit(rows, variable.ty, place.ty)
            }
            Location::Texel(texture, coordinates) => {
                let texel = self.read_texel(texture, *coordinates);
                self.load(&texel)
            }
            Location::Split(..) | Location::Nowhere => self.undefined(place.ty),
        }
    }

    pub(super) fn store(&mut self, place: &Place, rows: Rows) {
        match &place.location {
            &Location::Memory(memory) if self.space(memory) != Space::Constant => {
                self.store_memory(memory, place.ty, rows)
            }
            &Location::Bits(word, shift, width) => self.store_bits(word, place.ty, shift, width, rows),
            Location::Swizzle(whole, swizzle) => self.store_components(whole, *swizzle, rows),
            Location::Part(whole, index) => {
                let (parts, is_matrix) = self.parts_of(whole);
                let parts: Rows = (0..parts.len()).map(|at| self.select_at(*index, at, rows[0], parts[at])).collect();
                let rows = if is_matrix { parts } else { self.ir.construct(&parts).into() };
                self.store(whole, rows);
            }
            Location::Converted(variable) => {
                let rows = self.refit(rows, place.ty, variable.ty);
                self.store(variable, rows);
            }
            Location::Texel(texture, coordinates) => self.write_texel(texture, *coordinates, rows),
            Location::Nowhere => {}
            Location::Memory(_) | Location::Value(_) | Location::Split(..) => self.error("this cannot be written to"),
        }
    }

    fn store_components(&mut self, whole: &Place, swizzle: Swizzle, rows: Rows) {
        let (values, components) = (self.scalars(rows), swizzle.components());
        let is_complete = components.len() as u64 == self.types.components(whole.ty);
        // Another invocation may be writing the other components.
        if !is_complete && matches!(whole.location, Location::Memory(memory) if self.space(memory) != Space::Private) {
            for (&component, value) in components.iter().zip(values) {
                let place = self.component(whole, component);
                self.store(&place, value.into());
            }
            return;
        }
        let old = if is_complete { self.undefined(whole.ty) } else { self.load(whole) };
        let merged: Vec<Value> = (0..self.types.components(whole.ty) as u8)
            .map(|at| components.iter().position(|&each| each == at).map_or_else(|| self.pick(old, at), |i| values[i]))
            .collect();
        let rows = self.assemble(&merged, whole.ty);
        self.store(whole, rows);
    }
}
