//! Finds a range for every integer of a program in flat form, and for the offset of every access where it is made.
//!
//! One walk gives a counted loop's induction variables their ranges, and its other parameters none. If that leaves an
//! offset unbounded, the function is walked again with a guess at what those receive from later iterations. Guesses
//! widen until a walk confirms them all; from then on every walk is right, and tightens them.

use std::ops::Index;

use abreast_ir::{
    Binary, Definition, Function, FunctionId, Id, IdVec, Instruction, Launch, Op, Region, Scalar, Value, Wave, WorkItem,
};
use rustc_hash::FxHashMap;

use super::induction::Progress;
use super::quotient::as_remainder;
use super::{Fact, Range};
use crate::loops::Loops;

/// After this many walks, guesses are given up: each end of a range has five steps to take.
const WIDENING_WALKS: usize = 10;
/// How many operations are looked through, from a condition or from an offset.
pub(super) const DEPTH: u32 = 6;
/// An offset that may be this large is past the end of most buffers, and so worth guessing for.
const UNBOUNDED: i64 = 1 << 30;

/// What is known of the launches that a program serves.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    /// The launch, if there is only one. Of its arguments, only the integers are looked at.
    pub launch: Option<&'a Launch<'a>>,
    /// Otherwise, the answers to questions about work-items that are 32 bits wide, where they are known.
    pub work_item: &'a dyn Fn(WorkItem, u8) -> Option<Fact>,
    /// The most lanes in a wave.
    pub wave_size: u32,
    /// Whether pure operations also run in lanes that are off. If not, both parts of a [`Fact`] are the same.
    pub has_idle_lanes: bool,
    /// The most instructions in a function that is walked more than once.
    pub effort: usize,
}

/// The ranges in one function. Indexing gives a value's range in any lane.
pub struct Ranges {
    facts: IdVec<Value, Fact>,
    offsets: FxHashMap<Instruction, Fact>,
}

impl Index<Value> for Ranges {
    type Output = Range;

    #[inline]
    fn index(&self, value: Value) -> &Range {
        &self.facts[value].any_lane
    }
}

impl Ranges {
    /// The ranges in each function. Each comes after all that it calls, and has its loops at the same index.
    pub fn of_all(functions: &[Function], loops: &[Loops], environment: Environment<'_>) -> IdVec<FunctionId, Self> {
        let mut passed: Vec<Vec<Fact>> = vec![Vec::new(); functions.len()];
        let mut all = Vec::new();
        // Callers first, so that all that is passed to a function is known.
        for (index, function) in functions.iter().enumerate().rev() {
            let mut solver = Solver::new(function, &loops[index], environment, &passed[index]);
            solver.solve();
            for (callee, arguments) in solver.calls {
                let known = &mut passed[callee.index()];
                if known.is_empty() {
                    known.clone_from(&arguments);
                }
                known.iter_mut().zip(arguments).for_each(|(known, argument)| *known = known.union(argument));
            }
            all.push(Self { facts: solver.facts, offsets: solver.offsets });
        }
        all.reverse();
        all.into()
    }

    /// The ranges in one function, whatever its arguments.
    pub fn of(function: &Function, loops: &Loops, environment: Environment<'_>) -> Self {
        let mut solver = Solver::new(function, loops, environment, &[]);
        solver.solve();
        Self { facts: solver.facts, offsets: solver.offsets }
    }

    /// What is known of a value where it is defined.
    pub fn fact(&self, value: Value) -> Fact {
        self.facts[value]
    }

    /// What is known of the offset of a read, a write or an atomic operation, under the conditions that guard it.
    pub fn offset(&self, access: Instruction) -> Fact {
        self.offsets[&access]
    }
}

/// Says that a value is a loop's parameter, or else lies in a range. A parameter that is passed on as it is cannot leave
/// its range, so only the rest must be shown not to.
#[derive(Clone, Copy, Default)]
struct Flow {
    parameter: Option<Value>,
    rest: Option<Range>,
}

/// What is kept from walk to walk while guessing.
#[derive(Default)]
pub(super) struct Guesses {
    /// For each parameter that is not an induction variable, what later iterations are taken to pass.
    assumed: FxHashMap<Value, Range>,
    /// What they did pass in this walk.
    sent: FxHashMap<Value, Range>,
    /// Those parameters, with the ranges that this walk gave them.
    carried: Vec<(Value, Range)>,
    /// For the results of constructs and selects, what they are chosen from.
    flows: FxHashMap<Value, Flow>,
    /// The last number that a value was found to differ from, where a loop that counts it may stop.
    pub stops: FxHashMap<Value, i64>,
}

pub(super) struct Solver<'a> {
    pub function: &'a Function,
    pub loops: &'a Loops,
    pub environment: Environment<'a>,
    pub facts: IdVec<Value, Fact>,
    /// What conditions have narrowed, with the facts from before.
    pub undo: Vec<(Value, Fact)>,
    /// For each open construct, how many `Break`s have named it.
    breaks: IdVec<Instruction, u32>,
    pub guesses: Option<Guesses>,
    /// Whether an integer parameter of a loop was left without a range.
    has_unknown_parameter: bool,
    offsets: FxHashMap<Instruction, Fact>,
    calls: Vec<(FunctionId, Vec<Fact>)>,
}

impl<'a> Solver<'a> {
    fn new(function: &'a Function, loops: &'a Loops, environment: Environment<'a>, arguments: &[Fact]) -> Self {
        let start = |value: Value| match (function.definition(value), function.ty(value).scalar()) {
            (Definition::Constant(bits), ty) => Fact::from(Range::exactly(ty, bits)),
            (_, ty) => Fact::from(Range::full(ty)),
        };
        let values = (0..function.value_count()).map(Value::new);
        let mut facts: IdVec<Value, Fact> = values.map(start).collect::<Vec<Fact>>().into();
        for (&parameter, &argument) in function.parameters().iter().zip(arguments) {
            facts[parameter] = argument;
        }
        Self {
            function,
            loops,
            environment,
            facts,
            undo: Vec::new(),
            breaks: IdVec::filled(0, function.instructions.len()),
            guesses: None,
            has_unknown_parameter: false,
            offsets: FxHashMap::default(),
            calls: Vec::new(),
        }
    }

    pub fn scalar(&self, value: Value) -> Scalar {
        self.function.ty(value).scalar()
    }

    fn solve(&mut self) {
        self.walk();
        let has_unbounded_offset = self.offsets.values().any(|offset| !offset.active.within(0, UNBOUNDED));
        let might_gain = self.has_unknown_parameter && (has_unbounded_offset || !self.calls.is_empty());
        if !might_gain || self.function.instructions.len() > self.environment.effort {
            return;
        }

        self.guesses = Some(Guesses::default());
        for walks in 1.. {
            self.walk();
            if !self.widen(walks >= WIDENING_WALKS) {
                break;
            }
        }
        // The second walk passes on what the first gained, as to an inner loop.
        for _ in 0..2 {
            if let Some(guesses) = &mut self.guesses {
                guesses.assumed = std::mem::take(&mut guesses.sent);
            }
            self.walk();
        }
    }

    fn walk(&mut self) {
        self.calls.clear();
        if let Some(guesses) = &mut self.guesses {
            guesses.carried.clear();
            guesses.sent.clear();
            guesses.flows.clear();
        }
        self.region(self.function.body, None);
    }

    /// Widens the guesses that the last walk did not confirm, and tells whether there was one.
    fn widen(&mut self, gives_up: bool) -> bool {
        let Some(Guesses { assumed, sent, carried, stops, .. }) = &mut self.guesses else { return false };
        let mut is_changed = false;
        for &(parameter, range) in carried.iter() {
            let ty = self.function.ty(parameter).scalar();
            let Some(&sent) = sent.get(&parameter).filter(|&&sent| range.union(sent) != range) else { continue };
            let stop = stops.get(&parameter).copied().unwrap_or(0);
            assumed.insert(parameter, range.widen(sent, ty, stop));
            is_changed = true;
        }
        if is_changed && gives_up {
            for &(parameter, _) in carried.iter() {
                assumed.insert(parameter, Range::full(self.function.ty(parameter).scalar()));
            }
        }
        is_changed
    }

    /// Walks a region, and then forgets what its conditions said. `progress` is that of the loop whose body it is.
    fn region(&mut self, region: Region, progress: Option<&Progress>) {
        let (function, mark) = (self.function, self.undo.len());
        for &instruction in &function.regions[region].instructions {
            if !function.op(instruction).is_construct() {
                self.instruction(instruction);
                continue;
            }
            self.construct(instruction);
            if let Some(progress) = progress.filter(|progress| progress.test == instruction) {
                self.pass_test(progress);
            }
        }
        self.rewind(mark);
    }

    pub fn define(&mut self, value: Value, mut fact: Fact) {
        if !self.environment.has_idle_lanes {
            fact.any_lane = fact.active;
        }
        self.facts[value] = fact;
    }

    fn construct(&mut self, construct: Instruction) {
        let function = self.function;
        self.breaks[construct] = 0;
        match function.op(construct) {
            Op::If(then, otherwise) => {
                let condition = function.operands(construct)[0];
                let goes_on = [(then, true), (otherwise, false)].map(|(arm, truth)| {
                    let (mark, breaks) = (self.undo.len(), self.breaks[construct]);
                    self.assume(condition, truth, DEPTH);
                    self.region(arm, None);
                    self.rewind(mark);
                    self.breaks[construct] > breaks
                });
                if goes_on[0] != goes_on[1] {
                    self.assume(condition, goes_on[0], DEPTH);
                }
            }
            Op::Loop(body, _) => self.enter_loop(construct, body),
            _ => function.children(construct).for_each(|arm| self.region(arm, None)),
        }

        for &result in function.results(construct) {
            let ty = self.scalar(result);
            let mut fact = if self.breaks[construct] > 0 { self.facts[result] } else { Range::full(ty).into() };
            // A lane that has not arrived holds zero.
            fact.any_lane = fact.any_lane.union(Range::exactly(ty, 0));
            self.define(result, fact);
        }
    }

    fn enter_loop(&mut self, construct: Instruction, body: Region) {
        let function = self.function;
        let progress = self.progress(body);
        let mut inductions = progress.iter().flat_map(|progress| &progress.inductions).peekable();
        for (&parameter, &initial) in function.regions[body].parameters.iter().zip(function.operands(construct)) {
            let fact = match inductions.next_if(|induction| induction.parameter == parameter) {
                Some(induction) => induction.before_test,
                None => Fact { active: self.guess(parameter, initial), any_lane: Range::full(self.scalar(parameter)) },
            };
            self.define(parameter, fact);
        }
        self.region(body, progress.as_ref());
    }

    /// The range to give a parameter that is not an induction variable.
    fn guess(&mut self, parameter: Value, initial: Value) -> Range {
        let ty = self.scalar(parameter);
        self.has_unknown_parameter |= ty.is_integer();
        let Some(guesses) = self.guesses.as_mut().filter(|_| ty.is_integer()) else { return Range::full(ty) };
        let initial = self.facts[initial].active;
        let range = guesses.assumed.get(&parameter).map_or(initial, |assumed| assumed.union(initial));
        guesses.carried.push((parameter, range));
        range
    }

    fn instruction(&mut self, instruction: Instruction) {
        let function = self.function;
        let operands = function.operands(instruction);
        match function.op(instruction) {
            Op::Break(construct) => self.leave(construct, operands),
            Op::Continue(construct) if self.guesses.is_some() => self.repeat(construct, operands),
            Op::Read(..) | Op::Write(..) | Op::Atomic(..) => {
                let offset = self.here(operands[1], DEPTH);
                self.offsets.insert(instruction, offset);
            }
            Op::Call(callee) => self.calls.push((callee, operands.iter().map(|&it| self.facts[it]).collect())),
            op => {
                if let &[result] = function.results(instruction)
                    && self.scalar(result).is_integer()
                {
                    let fact = self.result(result, op, operands);
                    self.define(result, fact);
                }
            }
        }
    }

    /// A `Break`. Until the construct ends, its results' facts gather what has arrived.
    fn leave(&mut self, construct: Instruction, operands: &[Value]) {
        for (&result, &operand) in self.function.results(construct).iter().zip(operands) {
            if self.scalar(result).is_integer() {
                let fact = self.here(operand, 1);
                self.choose(result, operand, fact.active);
                self.facts[result] = if self.breaks[construct] == 0 { fact } else { self.facts[result].union(fact) };
            }
        }
        self.breaks[construct] += 1;
    }

    /// A `Continue`, while guessing.
    fn repeat(&mut self, construct: Instruction, operands: &[Value]) {
        let Op::Loop(body, _) = self.function.op(construct) else { return };
        for (&parameter, &operand) in self.function.regions[body].parameters.iter().zip(operands) {
            // A counter may have been advanced before it was tested.
            let range = self.here(operand, 1).active;
            let flow = self.flow(operand, range);
            let news = if flow.parameter == Some(parameter) { flow.rest } else { Some(range) };
            if let (Some(news), Some(guesses)) = (news, &mut self.guesses) {
                guesses.sent.entry(parameter).and_modify(|sent| *sent = sent.union(news)).or_insert(news);
            }
        }
    }

    /// The flow of a value that lies in a range here.
    fn flow(&self, value: Value, range: Range) -> Flow {
        let known = self.guesses.as_ref().and_then(|guesses| guesses.flows.get(&value));
        match (self.function.definition(value), known) {
            (Definition::Parameter(region), _) if region != self.function.body => {
                Flow { parameter: Some(value), rest: None }
            }
            (_, Some(flow)) => {
                let (low, high) = range.bounds();
                Flow { rest: flow.rest.and_then(|rest| rest.clamp(low, high)), ..*flow }
            }
            _ => Flow { parameter: None, rest: Some(range) },
        }
    }

    /// Notes that a result may be this value, which then lies in a range.
    fn choose(&mut self, result: Value, value: Value, range: Range) {
        let added = self.flow(value, range);
        let Some(guesses) = &mut self.guesses else { return };
        let known = guesses.flows.entry(result).or_default();
        known.parameter = known.parameter.or(added.parameter);
        let rest = if added.parameter == known.parameter { added.rest } else { Some(range) };
        known.rest = [known.rest, rest].into_iter().flatten().reduce(Range::union);
    }

    fn result(&mut self, result: Value, op: Op, operands: &[Value]) -> Fact {
        let (ty, Environment { launch, wave_size, .. }) = (self.scalar(result), self.environment);
        let known = match op {
            Op::Select => Some(self.select(result, operands)),
            Op::Argument(place) => launch.map(|launch| Range::exactly(ty, launch.argument(place, ty.size())).into()),
            Op::Describe(property) => launch
                .zip(self.function.as_constant(operands[0]))
                .map(|(launch, origin)| Range::exactly(ty, launch.origins[origin as usize].property(property)).into()),
            Op::WorkItem(question, dimension) => match launch {
                Some(launch) => Some(answers(launch, question, dimension.into(), ty).into()),
                None => (self.environment.work_item)(question, dimension).filter(|_| ty == Scalar::I32),
            },
            Op::Wave(Wave::LaneIndex) => Some(Range::between(0, i64::from(wave_size) - 1).into()),
            Op::Wave(Wave::LaneCount) => Some(Range::between(1, wave_size.into()).into()),
            Op::Wave(Wave::ReadFirst) => Some(self.facts[operands[0]].active.into()),
            Op::Unary(_) | Op::Binary(_) | Op::Ternary(_) | Op::Convert(_) => Some(self.arithmetic(op, operands, ty)),
            _ => None,
        };
        known.unwrap_or(Range::full(ty).into())
    }

    fn select(&mut self, result: Value, operands: &[Value]) -> Fact {
        let [then, otherwise] = [(operands[1], true), (operands[2], false)].map(|(chosen, truth)| {
            let mark = self.undo.len();
            self.assume(operands[0], truth, 2);
            let fact = self.here(chosen, 1);
            self.choose(result, chosen, fact.active);
            self.rewind(mark);
            fact
        });
        then.union(otherwise)
    }

    fn arithmetic(&self, op: Op, operands: &[Value], ty: Scalar) -> Fact {
        let compute = |part: fn(&Fact) -> Range| {
            let range_of = |value: Value| part(&self.facts[value]);
            if op == Op::Binary(Binary::Subtract)
                && let Some(divisor) = as_remainder(self.function, range_of, operands[0], operands[1])
            {
                return Range::between(0, divisor - 1);
            }
            Range::of(op, self.scalar(operands[0]), ty, |index| range_of(operands[index]))
        };
        let active = compute(|fact| fact.active);
        let is_alike = operands.iter().all(|&operand| self.facts[operand].active == self.facts[operand].any_lane);
        Fact { active, any_lane: if is_alike { active } else { compute(|fact| fact.any_lane) } }
    }
}

/// The answers to a question in one launch.
fn answers(launch: &Launch<'_>, question: WorkItem, axis: usize, ty: Scalar) -> Range {
    let (size, count) = (i128::from(launch.local_size[axis]), i128::from(launch.group_count[axis]));
    let offset = i128::from(launch.global_offset[axis]);
    let (first, values) = match question {
        WorkItem::GlobalId => (offset, size * count),
        WorkItem::LocalId => (0, size),
        WorkItem::GroupId => (0, count),
        WorkItem::GlobalSize => (size * count, 1),
        WorkItem::LocalSize | WorkItem::EnqueuedLocalSize => (size, 1),
        WorkItem::GroupCount => (count, 1),
        WorkItem::GlobalOffset => (offset, 1),
        WorkItem::Dimensions => (launch.dimensions.into(), 1),
    };
    if values == 1 { Range::exactly(ty, first as u64) } else { Range::wrapping(ty, first, first + values - 1, 0) }
}
