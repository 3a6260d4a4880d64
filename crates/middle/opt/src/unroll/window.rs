//! Has all lanes go through the whole of a window that an edge cuts short for a few of them.
//!
//! In `for (k = max(-r, -x); k <= min(r, last - x); k++)` the counter varies, so what it indexes is gathered. The new
//! loop counts from `-r` to `r` in every lane, and a lane skips the iterations that are not its own. So does one that
//! went from `max(x - r, 0)` to `min(x + r, last)`, whose counter becomes `x` plus that count.

use abreast_analysis::calls::CallGraph;
use abreast_analysis::loops::{Counted, Loop, Loops};
use abreast_analysis::range::{Environment, Range, Ranges};
use abreast_analysis::uniformity::{Lanes, LikelyStride, Shape, Uniformity};
use abreast_ir::{Binary, Builder, Choice, Compare, Effect, Function, Op, Remarks, Unary, Value, WorkItem};

use crate::Options;
use crate::edit::{replace_operands, types_of};

/// A row of work-items must be this many windows long, so that most of them have the whole window.
const FEWEST_WINDOWS: i64 = 4;

/// The most iterations in a window.
const LONGEST: i64 = 256;

/// No sum of two numbers that are this near to zero wraps.
const NEAR: i64 = 1 << 29;

/// The values that hold every lane's counter: from `centre + first` up to `centre + end`.
#[derive(Clone, Copy)]
struct Window {
    centre: Option<Value>,
    first: i64,
    end: i64,
}

/// Tells whether anything changed. It needs flat form, with invariants hoisted.
pub(crate) fn align_windows(
    function: &mut Function,
    options: &Options,
    calls: &CallGraph,
    remarks: &mut Remarks,
) -> bool {
    let Some(size) = options.launch.and_then(|launch| launch.global_size) else { return false };
    let loops = Loops::of(function);
    let mut found: Vec<_> =
        loops.all().iter().filter_map(|data| Some((data, candidate(function, &loops, data)?))).collect();
    if found.is_empty() {
        return false;
    }
    let shapes = Uniformity::of_function(function, &Lanes::along(options.gang.axis, options.costs.lanes())).shapes;
    found.retain(|(_, counted)| {
        let stride = LikelyStride::of(function, &loops, &shapes, counted.counter.initial);
        shapes[counted.counter.initial] == Shape::Varying && stride.is_some_and(|it| it.stride != 0 && !it.has_seams)
    });
    found.retain(|(data, _)| !is_convergent(function, calls, data));
    if found.is_empty() {
        return false;
    }
    let work_item = &|question: WorkItem, axis: u8| {
        (question == WorkItem::GlobalId).then(|| Range::between(0, i64::from(size[usize::from(axis)]) - 1).into())
    };
    let environment = Environment { launch: None, work_item, wave_size: 64, has_idle_lanes: false, effort: 0 };
    let ranges = Ranges::of(function, &loops, environment);
    let longest = LONGEST.min(i64::from(size[usize::from(options.gang.axis)]) / FEWEST_WINDOWS);

    let mut is_changed = false;
    for (data, counted) in found {
        let windows = [Window::fixed(&ranges, &counted), Window::moving(function, &ranges, &counted)];
        if let Some(window) = windows.into_iter().flatten().find(|it| (1..=longest).contains(&(it.end - it.first))) {
            let reason = format!("all lanes go through {} iterations in step", window.end - window.first);
            remarks.note_at_depth(
                Choice::AlignedWindow,
                function.instructions[data.construct].span,
                data.depth,
                reason,
            );
            window.apply(function, data, &counted);
            is_changed = true;
        }
    }
    is_changed
}

/// How a loop counts, if it starts at a choice, goes up by one, and could do nothing in an iteration.
fn candidate(function: &Function, loops: &Loops, data: &Loop) -> Option<Counted> {
    let counted @ Counted { test, counter, .. } = loops.counted(function, data)?;
    let (op, _) = function.as_result(counter.initial)?;
    let is_choice = matches!(
        op,
        Op::Select
            | Op::Binary(Binary::SignedMax | Binary::UnsignedMax | Binary::Subtract | Binary::Add)
            | Op::Unary(Unary::Negate)
    );
    if !is_choice || !counted.ascends || counter.constant_step(function) != Some(1) {
        return None;
    }
    let body = &function.regions[data.body];
    let mut before = body.instructions.iter().take_while(|&&it| it != test.branch);
    let [exit, stay] = [test.leaving, test.staying].map(|arm| function.regions[arm].instructions[0]);
    let outlasts = |value: &Value| {
        *value != counter.parameter && (body.parameters.contains(value) || loops.is_invariant(data, *value))
    };
    let is_plain = before.all(|&it| function.op(it).effect() == Effect::Pure)
        && function.op(stay) == Op::Break(test.branch)
        && function.results(test.branch).is_empty()
        && function.operands(exit).iter().all(outlasts);
    let is_wide = function.ty(counter.parameter).size() >= 4;
    (is_plain && is_wide && loops.is_invariant(data, counted.bound) && loops.inductions(function, data).count() == 1)
        .then_some(counted)
}

/// Whether a loop can tell which lanes are in an iteration together.
fn is_convergent(function: &Function, calls: &CallGraph, data: &Loop) -> bool {
    let mut found = false;
    function.walk(data.body, &mut |instruction| {
        found |= match function.op(instruction) {
            Op::Call(callee) => calls[callee].is_convergent,
            op => op.effect() == Effect::Convergent || matches!(op, Op::Barrier(_)),
        }
    });
    found
}

impl Window {
    /// A start that follows the id, and yet has few values, must be clamped in most lanes.
    fn fixed(ranges: &Ranges, counted: &Counted) -> Option<Self> {
        let (starts, bounds) = (ranges[counted.counter.initial], ranges[counted.bound]);
        let lowest = if counted.is_signed { -NEAR } else { 0 };
        let are_near = starts.within(lowest, NEAR) && bounds.within(lowest, NEAR);
        are_near.then(|| Self { centre: None, first: starts.min, end: bounds.max + i64::from(counted.is_inclusive) })
    }

    /// From `max(centre + a, _)` to `min(centre + b, _)`.
    fn moving(function: &Function, ranges: &Ranges, counted: &Counted) -> Option<Self> {
        let sums = |value: Value, extreme: Binary| {
            let operands = function.as_result(value).filter(|&(op, _)| op == Op::Binary(extreme));
            operands.map_or(vec![value], |(_, operands)| operands.to_vec()).into_iter().map(|it| as_sum(function, it))
        };
        let mut starts = sums(counted.counter.initial, Binary::SignedMax);
        starts.find_map(|(centre, first)| {
            let (_, last) = sums(counted.bound, Binary::SignedMin).find(|&(other, _)| other == centre)?;
            let is_exact = counted.is_signed && ranges[centre].within(-NEAR, NEAR);
            is_exact.then(|| Self { centre: Some(centre), first, end: last + i64::from(counted.is_inclusive) })
        })
    }

    fn apply(self, function: &mut Function, data: &Loop, &Counted { test, counter, .. }: &Counted) {
        let mut before = std::mem::take(&mut function.regions[data.body].instructions);
        let mut rest = before.split_off(before.iter().position(|&it| it == test.branch).expect("it is in the body"));
        let latch = rest.pop().expect("a counted loop has a latch");
        let (start, ty) = (function.operands(data.construct)[counter.position], function.ty(counter.parameter));

        // A new parameter counts, and the old one is left dead.
        let (count, builder) = (function.add_parameter(data.body, ty), &mut Builder::at(function, data.body));
        builder.span = builder.function.instructions[test.branch].span;
        let own = self.centre.map_or(count, |centre| builder.binary(Binary::Add, centre, count));
        before.into_iter().for_each(|instruction| builder.append(instruction));
        let [first, end] = [self.first, self.end].map(|number| builder.integer(ty, number));
        let (shared_test, goes_on) = match (test.leaves_if, builder.function.operands(test.branch)[0]) {
            (true, stops) => (builder.compare(Compare::SignedLessEqual, end, count), builder.unary(Unary::Not, stops)),
            (false, goes_on) => (builder.compare(Compare::SignedLess, count, end), goes_on),
        };
        builder.append(test.branch);

        let (next, parameters) =
            (builder.function.operands(latch).to_vec(), &builder.function.regions[data.body].parameters);
        let kept = parameters[..next.len()].to_vec();
        let has_begun = builder.compare(Compare::SignedLessEqual, start, own);
        let is_own = builder.binary(Binary::And, has_begun, goes_on);
        let guard = builder.begin_if(is_own, &types_of(builder.function, &kept));
        rest[1..].iter().for_each(|&instruction| builder.append(instruction));
        builder.break_(guard, &next);
        builder.begin_else();
        builder.break_(guard, &kept);
        let mut next = builder.end();
        next.push(builder.binary_with(Binary::Add, count, 1));
        builder.append(latch);

        function.set_operands(latch, &next);
        function.set_operands(data.construct, &[function.operands(data.construct), &[first]].concat());
        function.operands_mut(test.branch)[0] = shared_test;
        replace_operands(function, data.body, &|value| if value == counter.parameter { own } else { value });
    }
}

/// A value as another plus a small constant.
fn as_sum(function: &Function, value: Value) -> (Value, i64) {
    let Some((Op::Binary(Binary::Add), &[base, added])) = function.as_result(value) else { return (value, 0) };
    let added = function.as_constant(added).map(|bits| function.ty(value).scalar().signed(bits));
    added.filter(|added| (-NEAR..=NEAR).contains(added)).map_or((value, 0), |added| (base, added))
}
