//! Recognises rotates, funnel shifts, byte swaps and byte permutes that are spelled with shifts and masks.

use abreast_ir::Binary::{self, *};
use abreast_ir::{Compare, Conversion, Op, Scalar, Ternary, Unary, Value};

use super::Simplifier;
use super::known::Node;
use crate::Form;

/// For each byte of a value, the value and the byte of it that it comes from; `None` if it is zero.
type Bytes = [Option<(Value, u8)>; 8];

/// The most operations that are looked through to trace the bytes of one value.
const TRACE_LIMIT: u32 = 48;

/// A bit for each byte that has any of these bits.
fn byte_set(bits: u64) -> u8 {
    bits.to_le_bytes().iter().rev().fold(0, |set, &byte| set << 1 | u8::from(byte != 0))
}

impl Simplifier<'_> {
    fn funnel(&mut self, op: Ternary, high: Value, low: Value, count: Value) -> Value {
        self.pure(Op::Ternary(op), &[high, low, count], self.out.ty(high))
    }

    /// A funnel shift by a constant is kept as one to the right, and one of a single value as a rotate.
    pub(super) fn rewrite_funnel(&mut self, op: Ternary, high: Value, low: Value, count: Value) -> Option<Value> {
        let (ty, width) = (self.out.ty(high), u64::from(self.scalar(high).bits()));
        let is_left = op == Ternary::FunnelLeft;
        Some(match self.bits(count).map(|count| count % width) {
            Some(0) => [low, high][usize::from(is_left)],
            Some(count) if is_left => {
                let count = self.out.constant(ty, width - count);
                self.funnel(Ternary::FunnelRight, high, low, count)
            }
            Some(count) if high == low => self.with(RotateLeft, high, width - count),
            Some(count) if self.bits(low) == Some(0) => self.with(ShiftLeft, high, width - count),
            None if is_left && high == low => self.binary(RotateLeft, high, count),
            None if is_left && self.bits(low) == Some(0) => self.binary(ShiftLeft, high, count),
            _ if !is_left && self.bits(high) == Some(0) => self.binary(UnsignedShiftRight, low, count),
            _ => return None,
        })
    }

    /// One operation for two parts that are put together by `Or`, `Xor` or `Add`.
    pub(super) fn join_bits(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        let scalar = self.scalar(a);
        if op == And || self.context.options.form == Form::Shader || scalar < Scalar::I16 {
            return None;
        }
        // A sum of bytes may well be an address, whose stride must stay in sight.
        if op != Add
            && byte_set(self.ones(a)) & byte_set(self.ones(b)) == 0
            && let Some(value) = self.join_bytes(a, b)
        {
            return Some(value);
        }
        self.join_shifts(op, a, b).or_else(|| self.join_shifts(op, b, a))
    }

    fn join_shifts(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        let (ty, width) = (self.out.ty(a), u64::from(self.scalar(a).bits()));
        match (self.node(a), self.node(b)) {
            (Node::With(ShiftLeft, high, left), Node::With(UnsignedShiftRight, low, right))
                if left + right == width && (high == low || op != Add) =>
            {
                let count = self.out.constant(ty, right);
                Some(self.funnel(Ternary::FunnelRight, high, low, count))
            }
            // With a count of zero both parts are the whole value, which only `Or` forgives.
            (Node::Binary(ShiftLeft, x, left), Node::Binary(UnsignedShiftRight, y, right)) if x == y && op == Or => {
                let are_opposite =
                    self.is_opposite_count(left, right, width) || self.is_opposite_count(right, left, width);
                are_opposite.then(|| self.binary(RotateLeft, x, left))
            }
            _ => None,
        }
    }

    /// Whether two shift counts add up to zero, modulo the width.
    fn is_opposite_count(&self, a: Value, b: Value, width: u64) -> bool {
        let strip = |mut count: Value| {
            for _ in 0..3 {
                count = match self.node(count) {
                    Node::With(And, inner, mask) if !mask & (width - 1) == 0 => inner,
                    Node::Convert(Conversion::ZeroExtend | Conversion::SignExtend | Conversion::Truncate, inner)
                        if self.scalar(inner) != Scalar::Bool =>
                    {
                        inner
                    }
                    _ => break,
                };
            }
            count
        };
        match self.node(strip(b)) {
            Node::Unary(Unary::Negate, x) => strip(x) == strip(a),
            Node::Binary(Subtract, k, x) => self.bits(k).is_some_and(|k| k % width == 0) && strip(x) == strip(a),
            _ => false,
        }
    }

    /// The low half of `(high << 32 | low) >> count`.
    pub(super) fn find_wide_funnel(&mut self, shifted: Value) -> Option<Value> {
        let (Op::Binary(UnsignedShiftRight), &[joined, count]) = self.out.as_result(shifted)? else { return None };
        let Node::Binary(Or | Xor | Add, x, y) = self.node(joined) else { return None };
        if self.context.options.form == Form::Shader || self.ones(count) >= 32 {
            return None;
        }
        let (high, low) = [(x, y), (y, x)].into_iter().find_map(|(x, y)| match self.node(x) {
            Node::With(ShiftLeft, high, 32) if self.ones(y) >> 32 == 0 => Some((high, y)),
            _ => None,
        })?;
        let [high, low, count] = [high, low, count].map(|it| self.convert(Conversion::Truncate, it, Scalar::I32));
        Some(self.funnel(Ternary::FunnelRight, high, low, count))
    }

    /// A choice by `x == 0`, `x == 1` and so on among funnel shifts by 0, 1 and so on steps, as one by `x` steps.
    pub(super) fn find_chosen_funnel(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        let Node::Compare(_, selector, _) = self.node(condition) else { return None };
        let (last, width) = (self.ones(selector), u64::from(self.scalar(then).bits()));
        if !matches!(last, 3 | 7) || self.out.ty(selector).count() != 1 || self.out.ty(then).count() != 1 {
            return None;
        }
        let mut arms = [None; 8];
        let mut rest = Node::Select(condition, then, otherwise);
        let mut default = otherwise;
        for _ in 0..=last {
            let Node::Select(condition, then, otherwise) = rest else { break };
            let Node::Compare(Compare::Equal, x, k) = self.node(condition) else { break };
            let Some(case) = self.bits(k).filter(|&case| x == selector && case <= last) else { break };
            arms[case as usize].get_or_insert(then);
            (default, rest) = (otherwise, self.node(otherwise));
        }
        let arm = |case: u64| arms[case as usize].unwrap_or(default);
        let as_funnel = |value: Value| match self.node(value) {
            Node::Ternary(Ternary::FunnelRight, high, low, count) => Some((high, low, self.bits(count)?)),
            _ => None,
        };
        let (high, low, count) = as_funnel(arm(1))?;
        let (op, step) = if arm(0) == low {
            (Ternary::FunnelRight, count)
        } else {
            (Ternary::FunnelLeft, width.checked_sub(count)?)
        };
        let count_of = |case: u64| if arm(0) == low { case * step } else { width.wrapping_sub(case * step) };
        let fits = |case: u64| case * step < width && as_funnel(arm(case)) == Some((high, low, count_of(case)));
        if ![low, high].contains(&arm(0)) || !(1..=last).all(fits) {
            return None;
        }
        let scalar = self.scalar(then);
        let resize = if scalar < self.scalar(selector) { Conversion::Truncate } else { Conversion::ZeroExtend };
        let steps = self.convert(resize, selector, scalar);
        let count = self.with(Multiply, steps, step);
        Some(self.funnel(op, high, low, count))
    }

    /// One operation for `a | b`, where no byte has bits from both.
    fn join_bytes(&mut self, a: Value, b: Value) -> Option<Value> {
        let (ty, scalar) = (self.out.ty(a), self.scalar(a));
        let size = scalar.size() as usize;
        let mut fuel = TRACE_LIMIT;
        let (left, right) = (self.trace(a, &mut fuel), self.trace(b, &mut fuel));
        let bytes: Vec<_> = (0..size).map(|index| left[index].or(right[index])).collect();
        let first = bytes.iter().flatten().next()?.0;
        let second = bytes.iter().flatten().map(|byte| byte.0).find(|&source| source != first);
        if self.out.ty(first) != ty {
            return None;
        }
        let is_complete = bytes.iter().all(Option::is_some);
        let follows = |from: &dyn Fn(usize) -> usize| {
            bytes.iter().enumerate().all(|(index, byte)| byte.is_none_or(|byte| byte == (first, from(index) as u8)))
        };
        if follows(&|index| index) {
            let mask = bytes.iter().rev().fold(0, |mask, byte| mask << 8 | if byte.is_some() { 0xff } else { 0 });
            return Some(self.with(And, first, mask));
        }
        if is_complete && follows(&|index| size - 1 - index) {
            return Some(self.unary(Unary::ByteSwap, first));
        }
        if let Some(rotation) =
            (1..size).find(|rotation| is_complete && follows(&|index| (index + size - rotation) % size))
        {
            return Some(self.with(RotateLeft, first, 8 * rotation as u64));
        }
        // Any other order is a permute, which pays once it stands for several operations.
        let second = second.unwrap_or_else(|| self.out.constant(ty, 0));
        let has_zeros = self.bits(second) == Some(0);
        if self.context.options.form != Form::Flat
            || scalar != Scalar::I32
            || self.out.ty(second) != ty
            || TRACE_LIMIT - fuel < 4
        {
            return None;
        }
        let mut selector = 0;
        for byte in bytes.iter().rev() {
            selector = selector << 4
                | match *byte {
                    Some((source, index)) if source == first => u64::from(index),
                    Some((source, index)) if source == second => u64::from(index) + 4,
                    None if has_zeros => 4,
                    _ => return None,
                };
        }
        let selector = self.out.constant(ty, selector);
        Some(self.keep(Op::Ternary(Ternary::BytePermute), &[first, second, selector], ty))
    }

    /// Where the bytes of a value come from. Each operation that is looked through takes one unit of fuel.
    fn trace(&self, value: Value, fuel: &mut u32) -> Bytes {
        let size = self.scalar(value).size() as usize;
        let used = byte_set(self.ones(value));
        let traced = if *fuel == 0 { None } else { self.trace_operation(value, size, fuel) };
        std::array::from_fn(|index| match traced {
            _ if used >> index & 1 == 0 => None,
            Some(bytes) => bytes[index],
            None => Some((value, index as u8)),
        })
    }

    fn trace_operation(&self, value: Value, size: usize, fuel: &mut u32) -> Option<Bytes> {
        let is_whole_bytes = |mask: u64| mask.to_le_bytes().iter().all(|&byte| byte == 0 || byte == 0xff);
        // The operands, and for each byte of the result its index in the first operand and then the second.
        let (x, y, from): (Value, Option<Value>, [usize; 8]) = match self.node(value) {
            Node::With(And, x, mask) if is_whole_bytes(mask) => (x, None, std::array::from_fn(|index| index)),
            Node::Convert(Conversion::ZeroExtend | Conversion::Truncate, x) if self.scalar(x) != Scalar::Bool => {
                (x, None, std::array::from_fn(|index| index))
            }
            Node::With(op @ (ShiftLeft | UnsignedShiftRight | RotateLeft), x, count) if count % 8 == 0 => {
                let rotation = if op == UnsignedShiftRight { count as usize / 8 } else { size - count as usize / 8 };
                (x, None, std::array::from_fn(|index| (index + rotation) % size))
            }
            Node::Unary(Unary::ByteSwap, x) => (x, None, std::array::from_fn(|index| (size + 7 - index) % 8)),
            Node::Binary(Or | Xor, x, y) if byte_set(self.ones(x)) & byte_set(self.ones(y)) == 0 => {
                let second = byte_set(self.ones(y));
                (x, Some(y), std::array::from_fn(|index| index + 8 * usize::from(second >> index & 1)))
            }
            Node::Ternary(Ternary::FunnelRight, high, low, count) => {
                let rotation =
                    self.bits(count).filter(|&count| count % 8 == 0 && count < 8 * size as u64)? as usize / 8;
                (
                    low,
                    Some(high),
                    std::array::from_fn(|index| (index + rotation) % size + 8 * usize::from(index + rotation >= size)),
                )
            }
            Node::Ternary(Ternary::BytePermute, x, y, selector) => {
                let selector = self.bits(selector)? as usize;
                *fuel = fuel.saturating_sub(2);
                (
                    x,
                    Some(y),
                    std::array::from_fn(|index| (selector >> (4 * index) & 3) + 2 * (selector >> (4 * index) & 4)),
                )
            }
            _ => return None,
        };
        *fuel = fuel.saturating_sub(1);
        let operands = [self.trace(x, fuel), y.map_or([None; 8], |y| self.trace(y, fuel))];
        Some(from.map(|index| operands[index / 8][index % 8]))
    }
}
