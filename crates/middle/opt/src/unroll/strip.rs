//! Strip-mining: appends a loop that does another's iterations in blocks, and makes the old one start where that ends.

use abreast_ir::Binary::{Add, And, SignedMax, Subtract, UnsignedMax};
use abreast_ir::{Builder, Compare, Scalar, Unroll, Value};

use super::candidate::Candidate;
use super::iteration::Iteration;
use crate::edit::types_of;

/// A loop of up to this size that writes nothing does its last iterations without a branch, which would be hard to
/// predict.
const BRANCHLESS_LIMIT: u32 = 24;

/// The parts of a loop in blocks that differ with what the blocks do.
pub trait Blocks {
    /// The iterations in a block: a power of two.
    fn count(&self) -> u32;
    /// Whether the loop in blocks is skipped altogether when there is no whole block.
    fn needs_a_block(&self) -> bool;
    /// Prepares the first block's parameters.
    fn start(&self, _builder: &mut Builder, _parameters: &mut [Value]) {}
    /// Appends one block, after `done` iterations, and returns the next parameters.
    fn block(&self, builder: &mut Builder, parameters: Vec<Value>, done: Value) -> Vec<Value>;
    /// Gives the parameters with which the old loop goes on, when `done` iterations are done and `left` are left.
    fn finish(&self, builder: &mut Builder, parameters: Vec<Value>, done: Value, left: Value) -> Vec<Value>;
}

/// Blocks whose iterations follow each other.
struct Strips<'a> {
    candidate: &'a Candidate<'a>,
    count: u32,
}

impl Blocks for Strips<'_> {
    fn count(&self) -> u32 {
        self.count
    }

    fn needs_a_block(&self) -> bool {
        false
    }

    fn block(&self, builder: &mut Builder, parameters: Vec<Value>, _: Value) -> Vec<Value> {
        self.candidate.strip(builder, &parameters, self.count, None)
    }

    fn finish(&self, builder: &mut Builder, parameters: Vec<Value>, _: Value, left: Value) -> Vec<Value> {
        let Candidate { contents, data, counted, .. } = self.candidate;
        if contents.writes || data.size > BRANCHLESS_LIMIT {
            return parameters;
        }
        let mut parameters = self.candidate.strip(builder, &parameters, self.count - 1, Some(left));
        parameters[counted.counter.position] = self.candidate.end(builder);
        parameters
    }
}

impl Candidate<'_> {
    /// The first value of the counter that gets no iteration, for a step of one.
    fn end(&self, builder: &mut Builder) -> Value {
        builder.binary_with(Add, self.counted.bound, self.counted.is_inclusive.into())
    }

    /// Blocks that run while the counter is far enough from its bound.
    pub fn in_strips(&self, builder: &mut Builder, count: u32) {
        let initial = builder.function.operands(self.data.construct).to_vec();
        let (bound, ty) = (self.counted.bound, builder.ty(self.counted.bound).scalar());
        let (least, greater_of, at_most) = match self.counted.is_signed {
            true => (ty.signed(ty.sign_bit()), SignedMax, Compare::SignedLessEqual),
            false => (0, UnsignedMax, Compare::UnsignedLessEqual),
        };
        // A bound so low that the limit would wrap gives the least number, and so no block.
        let reach = self.step * i64::from(count - 1) - i64::from(self.counted.is_inclusive);
        let raised = builder.binary_with(greater_of, bound, least + reach);
        let limit = builder.binary_with(Subtract, raised, reach);

        let (blocks, parameters) = builder.begin_loop(&initial, &types_of(builder.function, &initial), Unroll::Never);
        let is_done = builder.compare(at_most, limit, parameters[self.counted.counter.position]);
        builder.break_if(is_done, blocks, &parameters);
        let next = self.strip(builder, &parameters, count, None);
        builder.continue_(blocks, &next);
        let reached = builder.end();
        builder.function.set_operands(self.data.construct, &reached);
    }

    /// As [`Self::in_strips`], by way of [`Self::in_uniform_blocks`].
    pub fn in_uniform_strips(&self, builder: &mut Builder, count: u32) {
        self.in_uniform_blocks(builder, &Strips { candidate: self, count });
    }

    /// Blocks that are counted from zero, for a step of one. That keeps the loop uniform if each work-item's row has its
    /// own start, but all have one length.
    pub fn in_uniform_blocks(&self, builder: &mut Builder, blocks: &impl Blocks) {
        let initial = builder.function.operands(self.data.construct).to_vec();
        let types = types_of(builder.function, &initial);
        let (counter, count) = (self.counted.counter.position, i64::from(blocks.count()));
        let (first, zero) = (initial[counter], builder.constant(types[counter], 0));

        // An end that wraps round leaves every iteration to the old loop.
        let end = self.end(builder);
        let all = builder.binary(Subtract, end, first);
        let in_blocks = builder.binary_with(And, all, -count);
        let left = builder.binary_with(And, all, count - 1);
        let less = if self.counted.is_signed { Compare::SignedLess } else { Compare::UnsignedLess };
        let mut runs = builder.compare(less, first, end);
        if blocks.needs_a_block() {
            let has_block = builder.compare(Compare::NotEqual, in_blocks, zero);
            runs = builder.binary(And, runs, has_block);
        }
        let guard = builder.begin_if(runs, &types);

        let mut values = initial.clone();
        blocks.start(builder, &mut values);
        values[counter] = zero;
        let (label, mut values) = builder.begin_loop(&values, &types, Unroll::Never);
        let done = values[counter];
        let is_done = builder.compare(Compare::UnsignedLessEqual, in_blocks, done);
        builder.break_if(is_done, label, &values);
        values[counter] = builder.binary(Add, first, done);
        let mut values = blocks.block(builder, values, done);
        values[counter] = builder.binary_with(Add, done, count);
        builder.continue_(label, &values);

        let mut values = builder.end();
        values[counter] = builder.binary(Add, first, in_blocks);
        let values = blocks.finish(builder, values, in_blocks, left);
        builder.break_(guard, &values);
        builder.begin_else();
        builder.break_(guard, &initial);
        let reached = builder.end();
        builder.function.set_operands(self.data.construct, &reached);
    }

    /// Appends a loop of `count` iterations, to be unrolled fully, and returns the parameters after it. If only `real`
    /// of them count, the others change nothing but the counter.
    fn strip(&self, builder: &mut Builder, start: &[Value], count: u32, real: Option<Value>) -> Vec<Value> {
        let [zero, end] = [0, count].map(|number| builder.integer(Scalar::I64, number.into()));
        let types = types_of(builder.function, start);
        let (label, values) = builder.begin_loop(&[&[zero], start].concat(), &types, Unroll::Fully);
        let (number, parameters) = (values[0], &values[1..]);
        let is_done = builder.compare(Compare::Equal, number, end);
        builder.break_if(is_done, label, parameters);

        let is_real = real.map(|real| {
            let number = builder.resize(number, false, builder.ty(real).scalar());
            builder.compare(Compare::SignedLess, number, real)
        });
        let mut next = self.copy_iteration(builder, Iteration { parameters, start, number, is_real });
        for (position, next) in next.iter_mut().enumerate() {
            if let Some(is_real) = is_real.filter(|_| position != self.counted.counter.position) {
                *next = builder.select(is_real, *next, parameters[position]);
            }
        }
        next.insert(0, builder.binary_with(Add, number, 1));
        builder.continue_(label, &next);
        builder.end()
    }
}
