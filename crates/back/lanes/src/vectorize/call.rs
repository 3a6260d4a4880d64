//! Calls. The mask, the arguments and the results pass through the context's transfer area.

use abreast_ir::{Inlining, Instruction, Op, Scalar};

use super::Gang;
use crate::code::{self, Type, Value};
use crate::emit::{Address, LONG};
use abreast_analysis::uniformity::Shape;

/// What holds of the mask at every call of an instance, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entrance {
    /// Every lane is on.
    Full,
    /// The lanes that are off have ended.
    Converged,
    /// Nothing.
    Diverged,
}

/// An instance that is called.
#[derive(Clone, Copy)]
pub struct Callee {
    /// The number of its function.
    pub number: u32,
    pub entrance: Entrance,
    /// The most loops around a call of it.
    pub loop_depth: u32,
}

/// The instances that are called so far.
pub struct Callees {
    instances: Vec<Option<Callee>>,
    count: u32,
}

impl Callees {
    pub fn new(entry: usize) -> Self {
        let mut callees = Self { instances: vec![None; entry + 1], count: 0 };
        callees.call(entry, Entrance::Full, 0);
        callees
    }

    pub fn get(&self, instance: usize) -> Option<Callee> {
        self.instances[instance]
    }

    fn call(&mut self, instance: usize, entrance: Entrance, loop_depth: u32) -> u32 {
        let known = self.instances[instance].get_or_insert_with(|| {
            self.count += 1;
            Callee { number: self.count - 1, entrance, loop_depth }
        });
        known.entrance = known.entrance.max(entrance);
        known.loop_depth = known.loop_depth.max(loop_depth);
        known.number
    }
}

/// The mask comes first.
const FIRST_VALUE: u32 = 8;

impl Gang<'_> {
    /// The place and type of the next value in the transfer area. A mask passes as its bits.
    fn transfer(&mut self, end: &mut u32, shape: Shape, scalar: Scalar) -> (Address, Type) {
        let (ty, size) = match Self::held_type(scalar, shape) {
            ty @ Type::Vector(scalar) => (ty, scalar.size() * self.plan.width),
            Type::Mask(_) => (LONG, 8),
            ty => (ty, 8),
        };
        let start = end.next_multiple_of(size.min(64));
        *end = start + size;
        self.shared.context_size = self.shared.context_size.max(self.emit.layout.transfer + *end);
        (self.emit.in_context(self.emit.layout.transfer + start), ty)
    }

    fn send(&mut self, end: &mut u32, shape: Shape, scalar: Scalar, value: Option<Value>) {
        let (address, ty) = self.transfer(end, shape, scalar);
        let value = match value {
            Some(value) => self.emit.mask_as(value, ty),
            None => self.emit.constant(ty, 0),
        };
        self.emit.store(address, value);
    }

    fn receive(&mut self, end: &mut u32, shape: Shape, scalar: Scalar) -> Value {
        match self.transfer(end, shape, scalar) {
            (address, Type::Uniform(scalar)) => self.emit.load(address, scalar),
            (address, ty) => self.emit.load_vector(address, ty.scalar()),
        }
    }

    pub(super) fn call(&mut self, call: Instruction) {
        let index = self.instance.callees[&call];
        let callee = &self.analysis.instances[index];
        let entrance = match () {
            () if self.emit.is_all_lanes(self.mask) => Entrance::Full,
            () if self.flow.is_converged() => Entrance::Converged,
            () => Entrance::Diverged,
        };
        self.send(&mut 0, Shape::Varying, Scalar::Bool, Some(self.mask));
        let mut end = FIRST_VALUE;
        for (&argument, &shape) in self.function.operands(call).iter().zip(&callee.parameters) {
            let value = self.held_as(argument, shape);
            self.send(&mut end, shape, self.scalar(argument), value);
        }
        let kept_apart =
            |op: Op| matches!(op, Op::Call(id) if self.analysis.facts[id].function.inlining == Inlining::Never);
        let cold = kept_apart(self.function.op(call)) && self.flow.is_nested();
        let function = self.shared.callees.call(index, entrance, self.loop_depth());
        self.emit.effect(code::Op::Call { function, cold }, &[]);
        let mut end = FIRST_VALUE;
        for (&result, &shape) in self.function.results(call).iter().zip(&callee.uniformity.results) {
            let value = self.receive(&mut end, shape, self.scalar(result));
            self.redefine(result, shape, value);
        }
    }

    /// Defines a value from what the gang holds of it in another shape.
    fn redefine(&mut self, value: abreast_ir::Value, shape: Shape, mut held: Value) {
        match (self.shape(value), shape) {
            (Shape::Varying, Shape::Uniform) if self.scalar(value) == Scalar::Bool => {
                held = self.emit.mask_of_truth(held)
            }
            (Shape::Varying, Shape::Affine(stride)) => {
                let steps = self.emit.lanes(self.scalar(value), |lane| stride.wrapping_mul(lane));
                let first = self.emit.splat(held);
                held = self.emit.binary(abreast_ir::Binary::Add, first, steps);
            }
            _ => {}
        }
        self.define(value, held);
    }

    /// Emits a function that is called.
    pub(super) fn callee(&mut self, entrance: Entrance) {
        if entrance != Entrance::Full {
            self.mask = self.receive(&mut 0, Shape::Varying, Scalar::Bool);
            self.share_mask_form();
        }
        let mut end = FIRST_VALUE;
        for (&parameter, &shape) in self.function.parameters().iter().zip(&self.instance.parameters) {
            self.values[parameter] = Some(self.receive(&mut end, shape, self.scalar(parameter)));
        }
        let mut end = FIRST_VALUE;
        let results = self.instance.uniformity.results.iter().zip(&self.function.result_types);
        for (value, (&shape, ty)) in self.body().unwrap_or_default().into_iter().zip(results) {
            self.send(&mut end, shape, ty.scalar(), value);
        }
    }
}
