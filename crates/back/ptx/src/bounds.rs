//! Finds an interval for the offset of every access, from the launch's numbers and the conditions that guard it.
//!
//! A function is walked several times, each with a guess at what its loops' parameters receive from later turns. Guesses
//! widen until a walk confirms them all; from then on every walk is right, and tightens them.

use abreast_ir::{
    Binary, Compare, Conversion, Definition, Function, FunctionId, Id, IdVec, Instruction, Launch, Op, Program, Region,
    Scalar, Unary, Value, Wave, WorkItem,
};

use crate::interval::Interval;
use crate::{GROUP_LIMIT, WARP_SIZE, parameters};

/// After this many walks, loops are given up on.
const WIDENING_WALKS: u32 = 10;
const TIGHTENING_WALKS: u32 = 2;
/// How many operations are looked through, from a condition or from an offset.
const DEPTH: u32 = 6;

/// For each function, the offsets of its accesses.
pub fn offsets(program: &Program, launch: Option<&Launch>) -> IdVec<FunctionId, IdVec<Instruction, Interval>> {
    let functions = &program.module.functions;
    let mut passed: Vec<Vec<Option<Interval>>> =
        functions.items.iter().map(|f| vec![None; f.parameters().len()]).collect();
    let mut offsets = Vec::new();
    // Callers first, so that all that is passed to a function is known.
    for (id, function) in functions.iter().rev() {
        let start = |value| match function.definition(value) {
            Definition::Constant(bits) => Interval::exactly(function.ty(value).scalar(), bits),
            _ => Interval::any(function.ty(value).scalar()),
        };
        let count = function.value_count();
        let mut walker = Walker {
            function,
            launch,
            largest_group: program.module.kernels[0].required_local_size.unwrap_or([GROUP_LIMIT; 3]),
            intervals: (0..count).map(|index| start(Value::new(index))).collect::<Vec<_>>().into(),
            undo: Vec::new(),
            sent: IdVec::filled(None, count),
            guesses: IdVec::filled(None, count),
            flows: IdVec::filled(None, count),
            stops: IdVec::filled(0, count),
            carried: Vec::new(),
            breaks: IdVec::filled(0, function.instructions.len()),
            last: None,
            offsets: IdVec::filled(Interval::any(Scalar::I64), function.instructions.len()),
        };
        for (&parameter, interval) in function.parameters().iter().zip(&passed[id.index()]) {
            walker.intervals[parameter] = interval.unwrap_or(walker.intervals[parameter]);
        }
        walker.settle();
        walker.last = Some(&mut passed);
        walker.walk();
        offsets.push(walker.offsets);
    }
    offsets.reverse();
    offsets.into()
}

struct Walker<'a> {
    function: &'a Function,
    launch: Option<&'a Launch<'a>>,
    largest_group: [u32; 3],
    intervals: IdVec<Value, Interval>,
    /// What conditions have narrowed, with the intervals from before.
    undo: Vec<(Value, Interval)>,
    /// What `Break`s and `Continue`s have sent to each result and parameter in this walk.
    sent: IdVec<Value, Option<Interval>>,
    /// For the results of constructs and selects, what they are chosen from.
    flows: IdVec<Value, Option<Flow>>,
    guesses: IdVec<Value, Option<Interval>>,
    /// The last number that a value was found to differ from, where a loop that counts it may stop.
    stops: IdVec<Value, i64>,
    /// The loops' parameters, with the intervals that this walk gave them.
    carried: Vec<(Value, Interval)>,
    /// The number of `Break`s seen for each construct.
    breaks: IdVec<Instruction, u32>,
    /// In the last walk, what is passed to each function.
    last: Option<&'a mut Vec<Vec<Option<Interval>>>>,
    offsets: IdVec<Instruction, Interval>,
}

/// Says that a value is a loop's parameter, or else lies in an interval. A parameter that is passed on as it is cannot
/// leave its interval, so only the rest must be shown not to.
#[derive(Clone, Copy)]
struct Flow {
    parameter: Option<Value>,
    rest: Option<Interval>,
}

fn gather(into: &mut Option<Interval>, interval: Interval) {
    *into = Some(into.map_or(interval, |known| known.join(interval)));
}

impl Walker<'_> {
    fn scalar(&self, value: Value) -> Scalar {
        self.function.ty(value).scalar()
    }

    fn walk(&mut self) {
        self.carried.clear();
        self.region(self.function.body, None);
    }

    fn settle(&mut self) {
        for walks in 1.. {
            self.walk();
            let mut confirmed = true;
            for &(parameter, assumed) in &self.carried {
                let (ty, sent) = (self.scalar(parameter), self.sent[parameter].unwrap_or(assumed));
                if walks == WIDENING_WALKS {
                    (self.guesses[parameter], confirmed) = (Some(Interval::any(ty)), false);
                } else if assumed.join(sent) != assumed {
                    (self.guesses[parameter], confirmed) =
                        (Some(assumed.widen(sent, ty, self.stops[parameter])), false);
                }
            }
            if confirmed {
                break;
            }
        }
        for walks in 1..=TIGHTENING_WALKS {
            self.carried.iter().for_each(|&(parameter, _)| self.guesses[parameter] = self.sent[parameter]);
            if walks < TIGHTENING_WALKS && !self.carried.is_empty() {
                self.walk();
            }
        }
    }

    fn region(&mut self, region: Region, condition: Option<(Value, bool)>) {
        let (function, mark) = (self.function, self.undo.len());
        condition.inspect(|&(condition, truth)| self.assume(condition, truth, DEPTH));
        for &instruction in &function.regions[region].instructions {
            if function.op(instruction).is_construct() {
                self.construct(instruction)
            } else {
                self.instruction(instruction)
            }
        }
        self.rewind(mark);
    }

    fn rewind(&mut self, mark: usize) {
        self.undo.drain(mark..).rev().for_each(|(value, before)| self.intervals[value] = before);
    }

    fn construct(&mut self, construct: Instruction) {
        let function = self.function;
        let (operands, results) = (function.operands(construct), function.results(construct));
        results.iter().for_each(|&result| (self.sent[result], self.flows[result]) = (None, None));
        if let Op::If(then, otherwise) = function.op(construct) {
            let goes_on = [(then, true), (otherwise, false)].map(|(arm, truth)| {
                self.breaks[construct] = 0;
                self.region(arm, Some((operands[0], truth)));
                self.breaks[construct] > 0
            });
            if goes_on[0] != goes_on[1] {
                self.assume(operands[0], goes_on[0], DEPTH);
            }
        } else {
            for child in function.children(construct) {
                for (&parameter, &initial) in function.regions[child].parameters.iter().zip(operands) {
                    let initial = self.intervals[initial];
                    self.intervals[parameter] = self.guesses[parameter].map_or(initial, |guess| guess.join(initial));
                    self.sent[parameter] = None;
                    self.carried.push((parameter, self.intervals[parameter]));
                }
                self.region(child, None);
            }
        }
        for &result in results {
            self.intervals[result] = self.sent[result].unwrap_or(Interval::any(self.scalar(result)));
        }
    }

    fn instruction(&mut self, instruction: Instruction) {
        let function = self.function;
        let operands = function.operands(instruction);
        let receivers = match function.op(instruction) {
            Op::Break(label) => {
                self.breaks[label] += 1;
                function.results(label)
            }
            Op::Continue(label) => {
                function.children(label).next().map_or(&[][..], |body| &function.regions[body].parameters)
            }
            Op::Read(..) | Op::Write(..) | Op::Atomic(..) if self.last.is_some() => {
                return self.offsets[instruction] = self.recomputed(operands[1], DEPTH);
            }
            Op::Call(callee) => {
                let passed = self.last.iter_mut().flat_map(|passed| &mut passed[callee.index()]);
                return passed.zip(operands).for_each(|(into, &operand)| gather(into, self.intervals[operand]));
            }
            op => {
                if let &[result] = function.results(instruction)
                    && self.scalar(result).is_integer()
                {
                    let any = Interval::any(self.scalar(result));
                    self.intervals[result] = self.result(result, op, operands).unwrap_or(any);
                }
                return;
            }
        };
        for (&to, &from) in receivers.iter().zip(operands) {
            // A counter may have been advanced before it was tested.
            let interval = self.recomputed(from, 1);
            let sent = if let Op::Break(_) = function.op(instruction) {
                self.choose(to, from, interval);
                Some(interval)
            } else {
                let flow = self.flow(from, interval);
                if flow.parameter == Some(to) { flow.rest } else { Some(interval) }
            };
            sent.inspect(|&sent| gather(&mut self.sent[to], sent));
        }
    }

    /// The flow of a value that lies in an interval here.
    fn flow(&self, value: Value, interval: Interval) -> Flow {
        let (low, high) = interval.bounds();
        match (self.function.definition(value), self.flows[value]) {
            (Definition::Parameter(region), _) if region != self.function.body => {
                Flow { parameter: Some(value), rest: None }
            }
            (_, Some(Flow { parameter, rest })) => Flow { parameter, rest: rest.and_then(|it| it.clamp(low, high)) },
            _ => Flow { parameter: None, rest: Some(interval) },
        }
    }

    /// Notes that a result may be this value, which then lies in an interval.
    fn choose(&mut self, result: Value, value: Value, interval: Interval) {
        let mut known = self.flows[result].unwrap_or(Flow { parameter: None, rest: None });
        let mut added = self.flow(value, interval);
        known.parameter = known.parameter.or(added.parameter);
        if added.parameter != known.parameter {
            added.rest = Some(interval);
        }
        added.rest.inspect(|&interval| gather(&mut known.rest, interval));
        self.flows[result] = Some(known);
    }

    fn result(&mut self, result: Value, op: Op, operands: &[Value]) -> Option<Interval> {
        let ty = self.scalar(result);
        match op {
            Op::Select => {
                self.flows[result] = None;
                let [then, otherwise] = [true, false].map(|truth| {
                    let mark = self.undo.len();
                    self.assume(operands[0], truth, 2);
                    let chosen = operands[if truth { 1 } else { 2 }];
                    let interval = self.recomputed(chosen, 1);
                    self.choose(result, chosen, interval);
                    self.rewind(mark);
                    interval
                });
                Some(then.join(otherwise))
            }
            Op::Argument(place) => Some(Interval::exactly(ty, parameters::argument(self.launch?, place, ty.size()))),
            Op::Describe(property) => {
                let origin = self.launch?.origins[self.function.as_constant(operands[0])? as usize];
                Some(Interval::exactly(ty, origin.property(property)))
            }
            Op::Wave(Wave::LaneIndex) => Some(Interval::between(0, i64::from(WARP_SIZE) - 1)),
            Op::WorkItem(question, axis) if ty == Scalar::I32 => Some(self.work_item(question, axis.into())),
            Op::WorkItem(_, axis) => Some(Interval::exactly(ty, self.launch?.global_offset[usize::from(axis)])),
            _ => self.arithmetic(op, operands, ty, |operand| self.intervals[operand]),
        }
    }

    fn arithmetic(&self, op: Op, operands: &[Value], ty: Scalar, of: impl Fn(Value) -> Interval) -> Option<Interval> {
        let (Op::Unary(_) | Op::Binary(_) | Op::Convert(_)) = op else { return None };
        let first = of(operands[0]);
        Interval::of(op, self.scalar(operands[0]), ty, first, operands.get(1).map_or(first, |&second| of(second)))
    }

    fn work_item(&self, question: WorkItem, axis: usize) -> Interval {
        let Some(launch) = self.launch else {
            let most = if question == WorkItem::LocalId { self.largest_group[axis] - 1 } else { i32::MAX as u32 };
            return Interval::between(0, most.into());
        };
        let [size, count] = [launch.local_size, launch.group_count].map(|extent| i64::from(extent[axis]));
        let offset = launch.global_offset[axis] as i64;
        let (first, values) = match question {
            WorkItem::GlobalId => (offset, size * count),
            WorkItem::LocalId => (0, size),
            WorkItem::GroupId => (0, count),
            WorkItem::GlobalSize => (size * count, 1),
            WorkItem::LocalSize => (size, 1),
            WorkItem::GroupCount => (count, 1),
            WorkItem::GlobalOffset => (offset, 1),
            WorkItem::Dimensions => (launch.dimensions.into(), 1),
        };
        Interval::between(first, first + values - 1)
    }

    /// A value's interval under the conditions that have been met since it was computed.
    fn recomputed(&self, value: Value, depth: u32) -> Interval {
        let known = self.intervals[value];
        let definition = self.function.as_result(value).filter(|_| depth > 0 && known.low != known.high);
        let again =
            |(op, operands)| self.arithmetic(op, operands, self.scalar(value), |of| self.recomputed(of, depth - 1));
        let (low, high) = known.bounds();
        definition.and_then(again).and_then(|again| again.clamp(low, high)).unwrap_or(known)
    }

    /// Narrows what a condition compares, for as long as it is known to have this truth.
    fn assume(&mut self, condition: Value, truth: bool, depth: u32) {
        let Some((op, operands)) = self.function.as_result(condition).filter(|_| depth > 0) else { return };
        match (op, truth) {
            (Op::Unary(Unary::Not), _) => self.assume(operands[0], !truth, depth - 1),
            (Op::Binary(Binary::And), true) | (Op::Binary(Binary::Or), false) => {
                operands.iter().for_each(|&part| self.assume(part, truth, depth - 1));
            }
            // `&&` and `||` with a second half that is not pure: the arm that gives the other truth was not taken.
            (Op::If(then, otherwise), _) => {
                let function = self.function;
                for (arm, taken) in [(then, true), (otherwise, false)] {
                    if let [only] = function.regions[arm].instructions[..]
                        && let Op::Break(label) = function.op(only)
                        && let Some(index) = function.results(label).iter().position(|&result| result == condition)
                        && function.as_constant(function.operands(only)[index]) == Some((!truth).into())
                    {
                        self.assume(operands[0], !taken, depth - 1);
                    }
                }
            }
            (Op::Compare(compare), _) if self.scalar(operands[0]).is_integer() => {
                // The negation of `a < b` is `b <= a`.
                let (a, b) = if truth { (operands[0], operands[1]) } else { (operands[1], operands[0]) };
                let ((a_low, a_high), (b_low, b_high)) = (self.intervals[a].bounds(), self.intervals[b].bounds());
                if matches!(compare, Compare::Equal | Compare::NotEqual) {
                    return self.assume_equality(a, b, (compare == Compare::Equal) == truth);
                }
                let gap = i128::from(matches!(compare, Compare::SignedLess | Compare::UnsignedLess) == truth);
                let unsigned = matches!(compare, Compare::UnsignedLess | Compare::UnsignedLessEqual);
                if !unsigned || b_low >= 0 {
                    let a_low = if unsigned { a_low.max(0) } else { a_low };
                    self.narrow(a, a_low, a_high.min(b_high - gap), DEPTH);
                    self.narrow(b, b_low.max(a_low + gap), b_high, DEPTH);
                }
            }
            _ => {}
        }
    }

    fn assume_equality(&mut self, a: Value, b: Value, equal: bool) {
        for (value, other) in [(a, b), (b, a)] {
            let ((low, high), (other_low, other_high)) =
                (self.intervals[value].bounds(), self.intervals[other].bounds());
            if equal {
                self.narrow(value, other_low, other_high, DEPTH);
            } else if other_low == other_high {
                self.note_stop(value, other_low as i64);
                self.narrow(value, low + i128::from(low == other_low), high - i128::from(high == other_low), DEPTH);
            }
        }
    }

    fn note_stop(&mut self, value: Value, stop: i64) {
        self.stops[value] = stop;
        if let Some((Op::Binary(Binary::Add), &[counter, step])) = self.function.as_result(value) {
            let ty = self.scalar(counter);
            self.stops[counter] = ty.signed(stop.wrapping_sub(self.intervals[step].low) as u64 & ty.mask());
        }
    }

    /// Narrows a value, and those that it is a copy of but for its width or a sum that does not wrap.
    fn narrow(&mut self, value: Value, low: i128, high: i128, depth: u32) {
        let before = self.intervals[value];
        let Some(after) = before.clamp(low, high).filter(|&after| after != before) else { return };
        self.undo.push((value, before));
        self.intervals[value] = after;
        let Some((op, operands)) = self.function.as_result(value).filter(|_| depth > 0) else { return };
        let (low, high) = after.bounds();
        let (least, most) = Interval::any(self.scalar(value)).bounds();
        let bounds = |index: usize| self.intervals[operands[index]].bounds();
        let (added_low, added_high) = match op {
            Op::Convert(Conversion::SignExtend | Conversion::Truncate) => (0, 0),
            Op::Convert(Conversion::ZeroExtend) if bounds(0).0 >= 0 => (0, 0),
            Op::Binary(Binary::Add) => bounds(1),
            _ => return,
        };
        if bounds(0).0 + added_low >= least && bounds(0).1 + added_high <= most {
            self.narrow(operands[0], low - added_high, high - added_low, depth - 1);
        }
    }
}
