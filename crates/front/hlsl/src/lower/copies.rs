//! Copies, casts and initialiser lists of structs and arrays.

use std::collections::VecDeque;

use abreast_ir::{Binary, Compare, Op, Space, Unroll, Value};

use super::Lowering;
use super::memory::{Format, Memory};
use super::places::{Location, Place};
use crate::layout::Rule;
use crate::objects::ObjectKind;
use crate::types::{Numeric, Shape, Type};

/// Longer arrays are copied by a loop.
const LONGEST_UNROLLED: u32 = 8;

/// Numbers and objects that wait to be poured into something else.
pub type Stream = VecDeque<Place>;

impl Lowering<'_, '_> {
    /// The number of fields or elements.
    pub(super) fn part_count(&self, ty: Type) -> u32 {
        self.types.array(ty).map_or(self.types.fields(ty).len() as u32, |array| array.length)
    }

    /// The memory of a place whose bytes can be moved as they are.
    fn plain_memory(&self, place: &Place) -> Option<Memory> {
        let Location::Memory(memory) = place.location else { return None };
        let format = memory.format;
        let contents = self.types.contents(place.ty);
        let is_own = self.space(memory) != Space::Global && !contents.resources && !contents.stated;
        (is_own && format.rule == Rule::Private && !format.interface && !format.precise).then_some(memory)
    }

    pub(super) fn temporary_copy(&mut self, place: &Place) -> Place {
        let copy = self.slot("copy", place.ty);
        self.copy(&copy, place);
        copy
    }

    /// Copies between two places of one shape, converting each number.
    pub(super) fn copy(&mut self, to: &Place, from: &Place) {
        if self.types.kind(to.ty) == Some(ObjectKind::RayQuery) {
            return self.error("a ray query cannot be copied");
        } else if !to.ty.is_aggregate() {
            let rows = self.load(from);
            let rows = self.convert(rows, from.ty, to.ty);
            return self.store(to, rows);
        } else if self.types.array(from.ty).is_some_and(|array| array.length == 0) {
            return self.error("an array without a length cannot be copied");
        } else if self.types.components(to.ty) == 0 || self.is_exhausted() {
            return;
        }
        if let (Some(target), Some(source), true) = (self.plain_memory(to), self.plain_memory(from), to.ty == from.ty) {
            let extent = self.unit.extent(to.ty, Format::PRIVATE);
            let copy = Op::Copy { size: extent.size, align: extent.alignment as u16 };
            return self.ir.effect(copy, &[target.pointer, source.pointer]);
        }
        let in_memory = [to, from].iter().all(|place| matches!(place.location, Location::Memory(_)));
        self.each_part(to.ty, in_memory, |this, part| {
            let (to, from) = (this.step_to(to, part), this.step_to(from, part));
            this.copy(&to, &from);
        });
    }

    fn step_to(&mut self, place: &Place, index: Value) -> Place {
        match self.ir.function.as_constant(index) {
            Some(known) => self.part(place, known as u32),
            None => self.element(place, index),
        }
    }

    /// Runs `body` with the index of each field or element, in a loop if that is allowed and shorter.
    fn each_part(&mut self, ty: Type, may_loop: bool, mut body: impl FnMut(&mut Self, Value)) {
        let count = self.part_count(ty);
        if may_loop && count > LONGEST_UNROLLED && self.types.array(ty).is_some() && !self.types.contents(ty).resources
        {
            let (zero, count) = (self.number(0), self.number(count));
            let (label, index) = self.ir.begin_loop(&[zero], &[], Unroll::Default);
            let done = self.ir.compare(Compare::UnsignedLessEqual, count, index[0]);
            self.ir.break_if(done, label, &[]);
            body(self, index[0]);
            let next = self.ir.binary_with(Binary::Add, index[0], 1);
            self.ir.continue_(label, &[next]);
            self.ir.end();
            return;
        }
        for index in 0..count {
            if self.is_exhausted() {
                return;
            }
            let index = self.number(index);
            body(self, index);
        }
    }

    /// Sets every number in `to` to one scalar.
    pub(super) fn fill(&mut self, to: &Place, scalar: &Place) {
        let is_zero =
            matches!(scalar.location, Location::Value(rows) if self.ir.function.as_constant(rows[0]) == Some(0));
        if to.ty.numeric().is_some() {
            self.copy(to, scalar);
        } else if !self.types.contents(to.ty).data || !to.ty.is_aggregate() {
        } else if let Some(memory) = self.plain_memory(to).filter(|_| is_zero) {
            let extent = self.unit.extent(to.ty, Format::PRIVATE);
            self.ir.effect(Op::Clear { size: extent.size, align: extent.alignment as u16 }, &[memory.pointer]);
        } else {
            self.each_part(to.ty, matches!(to.location, Location::Memory(_)), |this, part| {
                let part = this.step_to(to, part);
                this.fill(&part, scalar);
            });
        }
    }

    /// Appends the values of the numbers and objects in `place`.
    pub(super) fn drain(&mut self, place: &Place, stream: &mut Stream) {
        if !place.ty.is_aggregate() {
            stream.push_back(Place::value(place.ty, self.load(place)));
        } else if self.types.components(place.ty) > 0 {
            self.each_part(place.ty, false, |this, part| {
                let part = this.step_to(place, part);
                this.drain(&part, stream);
            });
        }
    }

    /// Takes a number or an object from the front of the stream.
    pub(super) fn take(&mut self, ty: Type, stream: &mut Stream) -> Place {
        let wanted = ty.numeric();
        let mut scalars = Vec::new();
        while let Some(next) = stream.pop_front() {
            let (rows, given) = (self.load(&next), next.ty.numeric());
            let (Some(Numeric { scalar, shape }), Some(given)) = (wanted, given) else {
                return Place::value(ty, self.convert(rows, next.ty, ty));
            };
            if given.shape != Shape::Scalar && (given.shape != shape || !scalars.is_empty()) {
                for value in self.scalars(rows).into_iter().rev() {
                    stream.push_front(Place::value(given.scalar.ty(), value));
                }
            } else if given.shape == shape {
                return Place::value(ty, self.convert(rows, next.ty, ty));
            } else {
                scalars.push(self.convert(rows, next.ty, scalar.ty())[0]);
                if scalars.len() == shape.count().into() {
                    return Place::value(ty, self.assemble(&scalars, ty));
                }
            }
        }
        Place { ty, location: Location::Nowhere }
    }

    /// Fills `to` from the front of the stream.
    pub(super) fn pour(&mut self, to: &Place, stream: &mut Stream) {
        if !to.ty.is_aggregate() {
            let value = self.take(to.ty, stream);
            self.copy(to, &value);
        } else if self.types.components(to.ty) > 0 {
            self.each_part(to.ty, false, |this, part| {
                let part = this.step_to(to, part);
                this.pour(&part, stream);
            });
        }
    }
}
