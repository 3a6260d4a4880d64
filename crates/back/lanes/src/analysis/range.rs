//! Bounds the integers of a function, so that checks and wrap-around can be ruled out.
//!
//! A bound holds in every lane, inactive ones too, since pure operations run unmasked. So conditions refine nothing
//! but a loop's counter, which is the same in all lanes.

use abreast_ir::{
    Binary, Compare, Conversion, Definition, Function, Id, IdVec, Instruction, Op, Region, Scalar, Specialization,
    Unary, Value, Wave, WorkItem,
};

use super::labels::{Label, Labels};
use super::quotient::as_remainder;
use crate::{Gangs, Plan};

/// The least and greatest value, read as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub min: i64,
    pub max: i64,
}

impl Range {
    pub const EMPTY: Self = Self { min: i64::MAX, max: i64::MIN };
    const ZERO: Self = Self { min: 0, max: 0 };

    pub fn full(ty: Scalar) -> Self {
        Self { min: ty.signed(ty.sign_bit()), max: (ty.sign_bit() - 1) as i64 }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn within(self, min: i64, max: i64) -> bool {
        self.min >= min && self.max <= max
    }

    /// Whether an `I32` in this range that rises by `stride` in each lane does so without wrapping.
    pub fn never_wraps(self, stride: i64, signed: bool) -> bool {
        (signed || self.min >= 0) && self.max.saturating_sub(self.min) < (1 << 32) - stride.abs()
    }

    fn up_to(max: i64) -> Self {
        Self { min: 0, max }
    }

    fn exact(ty: Scalar, min: i128, max: i128) -> Self {
        let full = Self::full(ty);
        if min >= full.min.into() && max <= full.max.into() { Self { min: min as i64, max: max as i64 } } else { full }
    }
}

pub type Ranges = IdVec<Value, Range>;

/// The range of every value, given those of the parameters.
pub fn ranges(
    function: &Function,
    labels: &Labels,
    plan: &Plan,
    global_size: Option<[u32; 3]>,
    parameters: &[Range],
) -> Ranges {
    let initial = |value: Value| match (function.definition(value), function.ty(value).scalar()) {
        (Definition::Constant(bits), ty) => Range { min: ty.signed(bits), max: ty.signed(bits) },
        (Definition::Undefined, _) => Range::ZERO,
        (_, ty) => Range::full(ty),
    };
    let mut ranges: Ranges = (0..function.value_count()).map(Value::new).map(initial).collect::<Vec<Range>>().into();
    for (&parameter, &range) in function.parameters().iter().zip(parameters) {
        ranges[parameter] = range;
    }
    let arrivals = IdVec::filled(Vec::new(), labels.data.len());
    let mut walk = Walk { function, labels, plan, global_size, ranges, arrivals };
    walk.region(function.body, None);
    walk.ranges
}

struct Walk<'a> {
    function: &'a Function,
    labels: &'a Labels,
    plan: &'a Plan,
    global_size: Option<[u32; 3]>,
    ranges: Ranges,
    /// The union of what the jumps so far bring to each label.
    arrivals: IdVec<Label, Vec<Range>>,
}

/// A loop's counter, and its range once the loop's test has passed.
#[derive(Clone, Copy)]
struct Counter {
    value: Value,
    test: Instruction,
    passed: Range,
}

impl Walk<'_> {
    fn region(&mut self, region: Region, turning: Option<Instruction>) {
        let function = self.function;
        let mut counter: Option<(Counter, Range)> = None;
        if let Some((found, before)) = turning.and_then(|construct| self.counter(construct, region)) {
            self.ranges[found.value] = before;
            counter = Some((found, before));
        }
        for &instruction in &function.regions[region].instructions {
            let op = function.op(instruction);
            if let Op::Break(construct) = op {
                let arrivals = &mut self.arrivals[self.labels.end(construct)];
                // A lane that has not arrived holds zero.
                arrivals.resize(function.operands(instruction).len(), Range::ZERO);
                for (arrival, &value) in arrivals.iter_mut().zip(function.operands(instruction)) {
                    *arrival = arrival.union(self.ranges[value]);
                }
            } else if op.is_construct() {
                for child in function.children(instruction) {
                    self.region(child, matches!(op, Op::Loop(..)).then_some(instruction));
                }
                for (&result, &range) in
                    function.results(instruction).iter().zip(&self.arrivals[self.labels.end(instruction)])
                {
                    self.ranges[result] = range;
                }
                if let Some((counter, _)) = counter.filter(|(counter, _)| counter.test == instruction) {
                    self.ranges[counter.value] = counter.passed;
                }
            } else if let &[result] = function.results(instruction)
                && function.ty(result).scalar().is_integer()
                && let Some(range) = self.operation(op, function.ty(result).scalar(), function.operands(instruction))
            {
                self.ranges[result] = range;
            }
        }
        if let Some((counter, before)) = counter {
            self.ranges[counter.value] = before;
        }
    }

    /// Recognises a counter that goes from a constant by a constant step, in a loop that starts by testing it.
    /// Also returns its range before the test.
    fn counter(&self, construct: Instruction, body: Region) -> Option<(Counter, Range)> {
        let function = self.function;
        let instructions = &function.regions[body].instructions;
        let last = *instructions.last()?;
        let test = *instructions.iter().find(|&&instruction| function.op(instruction).is_construct())?;
        let Op::If(then, otherwise) = function.op(test) else { return None };
        if function.op(last) != Op::Continue(construct)
            || self.labels.data[self.labels.turn(construct)].jumps.len() != 1
        {
            return None;
        }
        let leaves = |arm: Region| match function.regions[arm].instructions[..] {
            [only] => self.labels.target(function.op(only)).is_some_and(|label| label != self.labels.end(test)),
            _ => false,
        };
        let mut holds = if leaves(then) { false } else { leaves(otherwise).then_some(true)? };
        let mut condition = function.as_result(function.operands(test)[0])?;
        if let (Op::Unary(Unary::Not), &[inner]) = condition {
            (holds, condition) = (!holds, function.as_result(inner)?);
        }
        let (Op::Compare(compare), &[a, b]) = condition else { return None };
        let (strict, signed) = match compare {
            Compare::SignedLess => (true, true),
            Compare::SignedLessEqual => (false, true),
            Compare::UnsignedLess => (true, false),
            Compare::UnsignedLessEqual => (false, false),
            _ => return None,
        };
        // From here on, `less < greater` or `less <= greater` holds after the test.
        let (less, greater, strict) = if holds { (a, b, strict) } else { (b, a, !strict) };
        let parameters = &function.regions[body].parameters;
        let position = parameters.iter().position(|&parameter| parameter == less || parameter == greater)?;
        let (value, ty) = (parameters[position], function.ty(parameters[position]).scalar());
        let start = ty.signed(function.as_constant(function.operands(construct)[position])?);
        let step = match function.as_result(function.operands(last)[position])? {
            (Op::Binary(Binary::Add), &[same, step]) if same == value => ty.signed(function.as_constant(step)?),
            _ => return None,
        };
        let bound = self.ranges[if value == less { greater } else { less }];
        let (start, step, gap) = (i128::from(start), i128::from(step), i128::from(strict));
        let (passed, before) = if value == less && step > 0 {
            let max = (i128::from(bound.max) - gap).max(start);
            let max = max - (max - start) % step;
            (Range::exact(ty, start, max), Range::exact(ty, start, max + step))
        } else if value == greater && step < 0 {
            let min = (i128::from(bound.min) + gap).min(start);
            (Range::exact(ty, min, start), Range::exact(ty, min + step, start))
        } else {
            return None;
        };
        let sound = before != Range::full(ty) && (signed || (before.min >= 0 && bound.min >= 0));
        sound.then_some((Counter { value, test, passed }, before))
    }

    fn operation(&self, op: Op, ty: Scalar, operands: &[Value]) -> Option<Range> {
        let range = |index: usize| self.ranges[operands[index]];
        match op {
            Op::Binary(Binary::Subtract) => match as_remainder(self.function, &self.ranges, operands[0], operands[1]) {
                Some(divisor) => Some(Range::up_to(divisor - 1)),
                None => binary(Binary::Subtract, ty, range(0), range(1)),
            },
            Op::Binary(op) => binary(op, ty, range(0), range(1)),
            Op::Select => Some(range(1).union(range(2))),
            Op::Convert(Conversion::SignExtend) => Some(range(0)),
            Op::Convert(Conversion::ZeroExtend) if range(0).min >= 0 => Some(range(0)),
            Op::Convert(Conversion::ZeroExtend) => {
                Some(Range::up_to(self.function.ty(operands[0]).scalar().mask() as i64))
            }
            Op::Convert(Conversion::Truncate) => Some(Range::exact(ty, range(0).min.into(), range(0).max.into())),
            Op::Unary(Unary::Negate) => binary(Binary::Subtract, ty, Range::ZERO, range(0)),
            Op::Unary(Unary::LeadingZeros | Unary::TrailingZeros | Unary::PopulationCount) => {
                Some(Range::up_to(ty.bits().into()))
            }
            Op::Wave(Wave::LaneIndex) => Some(Range::up_to(i64::from(self.plan.width) - 1)),
            Op::Wave(Wave::LaneCount) => Some(Range::up_to(self.plan.width.into())),
            Op::Wave(Wave::ReadFirst) => Some(range(0)),
            Op::WorkItem(WorkItem::LocalId, dimension) => Some(Range::up_to(self.last_local_id(dimension.into()))),
            Op::WorkItem(WorkItem::GroupId | WorkItem::GroupCount, _) if self.plan.wide => None,
            Op::WorkItem(query @ (WorkItem::GlobalId | WorkItem::GroupId), dimension) if self.global_size.is_some() => {
                Some(Range::up_to(self.last_id(query, dimension.into(), self.global_size?)))
            }
            // Lanes past the end of the launch count on.
            Op::WorkItem(..) if ty == Scalar::I32 => Some(Range::up_to(Specialization::NARROW_LIMIT as i64 + 64)),
            _ => None,
        }
    }

    /// The greatest global or group id, with the lanes past the end of the launch.
    fn last_id(&self, query: WorkItem, dimension: usize, global_size: [u32; 3]) -> i64 {
        let (items, size) = (global_size[dimension], self.plan.local_size[dimension]);
        let step = if dimension == self.plan.axes()[0].into() { self.plan.step() } else { 1 };
        let last = |count: u32| i64::from(count.next_multiple_of(step)) - 1;
        match (self.plan.gangs, query) {
            (Gangs::Rows { .. }, WorkItem::GlobalId) => last(items),
            (Gangs::Rows { .. }, _) => last(items) / i64::from(size),
            (_, WorkItem::GlobalId) => last(items / size) * i64::from(size) + self.last_local_id(dimension),
            _ => last(items / size),
        }
    }

    fn last_local_id(&self, dimension: usize) -> i64 {
        let size = self.plan.local_size[dimension];
        let counts_on = self.plan.gangs == Gangs::PartsOfGroup && self.plan.lanes_follow_x() && dimension == 0;
        i64::from(if counts_on { size.next_multiple_of(self.plan.width) } else { size }) - 1
    }
}

fn binary(op: Binary, ty: Scalar, a: Range, b: Range) -> Option<Range> {
    let [a_min, a_max, b_min, b_max] = [a.min, a.max, b.min, b.max].map(i128::from);
    let (a_natural, b_natural) = (a.min >= 0, b.min >= 0);
    let is_count = b.within(0, i64::from(ty.bits()) - 1);
    let product = |b_min: i128, b_max: i128| {
        let corners = [a_min * b_min, a_min * b_max, a_max * b_min, a_max * b_max];
        Range::exact(ty, corners.into_iter().fold(i128::MAX, i128::min), corners.into_iter().fold(i128::MIN, i128::max))
    };
    Some(match op {
        Binary::Add => Range::exact(ty, a_min + b_min, a_max + b_max),
        Binary::Subtract => Range::exact(ty, a_min - b_max, a_max - b_min),
        Binary::Multiply => product(b_min, b_max),
        Binary::ShiftLeft if is_count => product(1 << b_min, 1 << b_max),
        Binary::UnsignedShiftRight if is_count && !a_natural => Range::exact(ty, 0, (ty.mask() >> b.min).into()),
        Binary::UnsignedShiftRight | Binary::SignedShiftRight if is_count => {
            Range { min: (a.min >> b.min).min(a.min >> b.max), max: (a.max >> b.min).max(a.max >> b.max) }
        }
        Binary::UnsignedShiftRight | Binary::SignedShiftRight if a_natural => Range::up_to(a.max),
        Binary::And | Binary::UnsignedMin if a_natural && b_natural => Range::up_to(a.max.min(b.max)),
        Binary::And | Binary::UnsignedMin if a_natural => Range::up_to(a.max),
        Binary::And | Binary::UnsignedMin if b_natural => Range::up_to(b.max),
        Binary::Or | Binary::Xor | Binary::UnsignedMax if a_natural && b_natural => {
            Range::up_to(((a.max.max(b.max) as u64 + 1).next_power_of_two() - 1) as i64)
        }
        Binary::SignedMin => Range { min: a.min.min(b.min), max: a.max.min(b.max) },
        Binary::SignedMax => Range { min: a.min.max(b.min), max: a.max.max(b.max) },
        Binary::UnsignedMultiplyHigh if b_natural => {
            let greatest = if a_natural { a_max as u128 } else { ty.mask().into() };
            Range::up_to(((greatest * b_max as u128) >> ty.bits()) as i64)
        }
        Binary::SignedDivide | Binary::UnsignedDivide if a_natural && b.min > 0 => Range::up_to(a.max / b.min),
        Binary::SignedDivide if a_natural => Range { min: -a.max.max(1), max: a.max },
        Binary::UnsignedRemainder if b.min > 0 => Range::up_to(b.max - 1),
        Binary::SignedRemainder if b.min > 0 => Range { min: if a_natural { 0 } else { 1 - b.max }, max: b.max - 1 },
        Binary::SignedRemainder | Binary::UnsignedRemainder if a_natural => Range::up_to(a.max),
        _ => return None,
    })
}
