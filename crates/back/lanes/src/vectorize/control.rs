//! Control flow. Uniform branches stay branches; divergent ones become masks.
//!
//! A jump to a masked label adds the active lanes and their values to the label's *arrivals*. No lane is then active,
//! so control goes to the end of what the innermost masked label is running: its *drain*. When a masked construct has
//! run all its regions, the lanes that arrived go on. A jump to any other label is a plain jump, and leaves no masked
//! label.

use abreast_ir::{self as ir, Binary, Compare, Effect, Instruction, Op, Region, Scalar, Unary};

use super::Gang;
use crate::code::{Exit, Type, Value};
use crate::emit::{Join, LONG};
use abreast_analysis::labels::{Label, Labels};
use abreast_analysis::loops::Induction;
use abreast_analysis::uniformity::Shape;

/// An arm that costs no more than this many operations runs even for no lanes: a branch would cost more.
const UNGUARDED_COST: usize = 6;

/// How deep a condition is split into branches.
const SHORT_CIRCUITS: u32 = 4;

/// A function with more labels than this is likely to need its mask as a vector several times.
const MANY_LABELS: usize = 12;

/// An open label.
struct Frame {
    /// Where its jumps go or, if it is masked, its drain.
    join: Join,
    label: Label,
    /// The shape and scalar of each value that jumps bring.
    values: Vec<(Shape, Scalar)>,
    /// Where its arrivals start: the lanes, and then the values.
    arrivals: usize,
    /// The lanes that entered.
    entered: Value,
}

/// The open labels of a function.
pub struct Flow {
    /// Each is at the index of its depth.
    frames: Vec<Frame>,
    /// The depths of the masked ones.
    masked: Vec<usize>,
    /// The next iteration of each open loop.
    iterations: Vec<Label>,
    /// The arrivals of the masked ones.
    arrivals: Vec<Option<Value>>,
    /// Whether the lanes that are off at entry have ended for good.
    converged: bool,
    /// Whether lanes that return end for good.
    is_entry: bool,
}

impl Flow {
    pub fn new(converged: bool, is_entry: bool) -> Self {
        Self {
            frames: Vec::new(),
            masked: Vec::new(),
            iterations: Vec::new(),
            arrivals: Vec::new(),
            converged,
            is_entry,
        }
    }

    /// Whether every lane that is off has ended for good, so that its private memory is free.
    pub fn is_converged(&self) -> bool {
        self.converged && self.masked.iter().all(|&depth| depth == 0 && self.is_entry)
    }

    /// How many loops are open.
    pub fn loop_depth(&self) -> u32 {
        self.iterations.len() as u32
    }

    /// Whether the code being emitted is inside a construct.
    pub fn is_nested(&self) -> bool {
        self.frames.len() > 1
    }
}

impl Gang<'_> {
    /// Emits the function's body, and returns its results if it ever returns.
    pub(super) fn body(&mut self) -> Option<Vec<Option<Value>>> {
        let types = self.function.result_types.iter().map(|ty| ty.scalar());
        self.open(Labels::RETURN, self.instance.uniformity.results.iter().copied().zip(types).collect());
        self.nested(self.function.body);
        self.close()
    }

    /// Makes the vector form of a mask of bits here, and not again in each branch below. If none needs it, it is swept away.
    pub(super) fn share_mask_form(&mut self) {
        if self.plan.width > 1 && !self.emit.costs.predication && self.facts.labels.data.len() > MANY_LABELS {
            self.emit.mask_for(self.mask, Scalar::I32);
        }
    }

    fn nested(&mut self, region: Region) {
        let outer = self.emit.enter();
        self.region(region);
        self.emit.leave(outer);
    }

    fn described(&self, values: &[ir::Value]) -> Vec<(Shape, Scalar)> {
        values.iter().map(|&value| (self.shape(value), self.scalar(value))).collect()
    }

    fn open(&mut self, label: Label, values: Vec<(Shape, Scalar)>) {
        let flow = &mut self.flow;
        let arrivals = flow.arrivals.len();
        if self.instance.uniformity.masked[label] {
            flow.masked.push(flow.frames.len());
            flow.arrivals.resize(arrivals + 1 + values.len(), None);
        }
        flow.frames.push(Frame { join: Join::default(), label, values, arrivals, entered: self.mask });
    }

    /// Goes on at the innermost label, and returns the values brought there, if control gets there.
    fn close(&mut self) -> Option<Vec<Option<Value>>> {
        let is_masked = self.flow.masked.last() == Some(&(self.flow.frames.len() - 1));
        if is_masked {
            self.resume_at_drain();
        }
        let frame = self.flow.frames.pop()?;
        if !is_masked {
            let mut values = self.emit.join(frame.join)?;
            self.flow.arrivals = values.split_off(frame.values.len() + 1);
            self.mask = values.pop().flatten()?;
            return Some(values);
        }
        self.flow.masked.pop();
        let mut values = self.flow.arrivals.split_off(frame.arrivals);
        let lanes = values.remove(0);
        self.mask = frame.entered;
        if self.emit.reachable && self.facts.labels.data[frame.label].escaped {
            self.mask = lanes.unwrap_or_else(|| self.emit.long(0));
            self.drain_if_empty();
            self.share_mask_form();
        }
        self.emit.reachable.then_some(values)
    }

    /// Goes on at the innermost label's drain.
    fn resume_at_drain(&mut self) {
        let Some(frame) = self.flow.frames.last_mut() else { return };
        if let Some(arrivals) = self.emit.join(std::mem::take(&mut frame.join)) {
            self.flow.arrivals = arrivals;
        }
    }

    fn drain_if_empty(&mut self) {
        let any = self.emit.any(self.mask);
        self.drain_unless(any);
    }

    fn drain(&mut self) {
        let never = self.emit.long(0);
        self.drain_unless(never);
    }

    fn drain_unless(&mut self, condition: Value) {
        match self.flow.masked.last() {
            Some(&depth) => {
                self.emit.jump_unless(condition, &mut self.flow.frames[depth].join, self.flow.arrivals.clone())
            }
            // With no masked label open, only code that cannot be reached has no lanes.
            None => self.emit.exit(Exit::Return),
        }
    }

    pub(super) fn terminator(&mut self, op: Op, operands: &[ir::Value]) {
        let labels = &self.facts.labels;
        let Some(label) = labels.target(op) else { return self.drain() };
        let depth = labels.data[label].depth as usize;
        let shapes: Vec<Shape> = self.flow.frames[depth].values.iter().map(|&(shape, _)| shape).collect();
        let mut values: Vec<Option<Value>> =
            operands.iter().zip(shapes).map(|(&value, shape)| self.held_as(value, shape)).collect();
        if !self.instance.uniformity.masked[label] {
            values.push(Some(self.mask));
            values.extend(&self.flow.arrivals);
            return self.emit.jump(&mut self.flow.frames[depth].join, values);
        }

        let (first, mask) = (self.flow.frames[depth].arrivals, self.mask);
        if labels.data[label].escaped {
            let lanes = &mut self.flow.arrivals[first];
            *lanes = Some(lanes.map_or(mask, |earlier| self.emit.mask_logic(Binary::Or, earlier, mask)));
        }
        for ((value, arrival), &operand) in values.into_iter().zip(&mut self.flow.arrivals[first + 1..]).zip(operands) {
            *arrival = match (value, *arrival) {
                (Some(value), Some(earlier)) if self.function.ty(operand) == ir::Type::BOOL => {
                    Some(self.emit.mask_select(mask, value, earlier))
                }
                (Some(value), Some(earlier)) => Some(self.emit.select(mask, value, earlier)),
                (value, earlier) => value.or(earlier),
            };
        }
        self.drain();
    }

    pub(super) fn construct(&mut self, construct: Instruction) {
        let (function, label) = (self.function, self.facts.labels.end(construct));
        let (operands, results) = (function.operands(construct), function.results(construct));
        self.record_divergence(construct);
        let outer = self.emit.enter();
        self.open(label, self.described(results));
        match function.op(construct) {
            Op::Block(region) => self.region(region),
            Op::Loop(body, _) => self.iterations(construct, body),
            Op::If(then, otherwise) if self.shape(operands[0]) == Shape::Uniform => {
                let mut arms = [Join::default(), Join::default()];
                self.jump_when(operands[0], false, &mut arms[1], SHORT_CIRCUITS);
                self.emit.jump(&mut arms[0], Vec::new());
                self.uniform_arms([then, otherwise].into_iter().zip(arms), false);
            }
            Op::Switch(switch) if self.shape(operands[0]) == Shape::Uniform => {
                let (switch, selector) = (&function.switches[switch], self.held(operands[0]));
                let mut arms: Vec<Join> = switch.arms.iter().map(|_| Join::default()).collect();
                let mut cases = switch.cases.clone();
                cases.sort_unstable();
                self.emit.dispatch(selector, &cases, switch.default, &mut arms);
                self.uniform_arms(switch.arms.iter().copied().zip(arms), true);
            }
            Op::If(then, otherwise) => {
                let (condition, entered) = (self.whole(operands[0]), self.mask);
                let mut arms = [(then, condition), (otherwise, self.emit.mask_not(condition))];
                // What the first arm brings needs no blend, and a guarded arm's blend is skipped with it.
                arms.sort_by_key(|&(region, _)| self.is_guarded(region, label));
                for (region, lanes) in arms {
                    self.masked_arm(region, label, entered, lanes, false);
                }
            }
            Op::Switch(switch) => self.divergent_switch(&function.switches[switch], operands[0], label),
            op => unreachable!("{op:?} is no construct"),
        }
        self.emit.leave(outer);
        for (&result, value) in results.iter().zip(self.close().unwrap_or_default()) {
            self.values[result] = value;
        }
    }

    /// Goes to a join if a uniform truth has this value. The parts of an `And` or `Or` get a branch each.
    fn jump_when(&mut self, condition: ir::Value, truth: bool, target: &mut Join, depth: u32) {
        let changes = self.facts.loops.depth(condition) as usize == self.flow.iterations.len();
        match self.function.as_result(condition).filter(|_| changes && depth > 0) {
            Some((Op::Unary(Unary::Not), &[inner])) if self.shape(inner) == Shape::Uniform => {
                self.jump_when(inner, !truth, target, depth - 1);
            }
            Some((Op::Binary(op @ (Binary::And | Binary::Or)), &[a, b]))
                if [a, b].iter().all(|&it| self.shape(it) == Shape::Uniform) =>
            {
                let (deciding, mut past) = (op == Binary::Or, Join::default());
                self.jump_when(a, deciding, if deciding == truth { target } else { &mut past }, depth - 1);
                if self.emit.reachable {
                    self.jump_when(b, truth, target, depth - 1);
                }
                self.emit.jump(&mut past, Vec::new());
                self.emit.join(past);
            }
            _ => {
                let condition = self.held(condition);
                self.emit.jump_when(condition, truth, target, Vec::new());
            }
        }
    }

    fn uniform_arms(&mut self, arms: impl Iterator<Item = (Region, Join)>, unlikely: bool) {
        let (mask, arrivals) = (self.mask, self.flow.arrivals.clone());
        for (region, arm) in arms {
            let is_rare = self.only_leaves_loop(region);
            let outer = if unlikely || is_rare { self.emit.enter_unlikely(is_rare) } else { self.emit.enter() };
            if self.emit.join(arm).is_some() {
                self.emit.mark_if_cold();
                self.mask = mask;
                self.flow.arrivals.clone_from(&arrivals);
                self.region(region);
            }
            self.emit.leave(outer);
        }
    }

    /// Whether an arm does nothing but leave the innermost loop.
    fn only_leaves_loop(&self, region: Region) -> bool {
        let (&[only], Some(&iteration)) =
            (&self.function.regions[region].instructions[..], self.flow.iterations.last())
        else {
            return false;
        };
        self.facts.labels.target(self.function.op(only)).is_some_and(|target| target < iteration)
    }

    /// Whether an arm must be skipped when it has no lanes.
    fn is_guarded(&self, region: Region, label: Label) -> bool {
        let function = self.function;
        let instructions = &function.regions[region].instructions;
        let cost = |&instruction: &Instruction| match function.op(instruction) {
            op if op.is_terminator() && self.facts.labels.target(op) == Some(label) => 0,
            op if op.is_terminator() => function.operands(instruction).len(),
            Op::Binary(Binary::SignedDivide | Binary::UnsignedDivide) => UNGUARDED_COST + 1,
            Op::Binary(Binary::SignedRemainder | Binary::UnsignedRemainder) => UNGUARDED_COST + 1,
            op if op.effect() == Effect::Pure => 1,
            _ => UNGUARDED_COST + 1,
        };
        instructions.len() > UNGUARDED_COST || instructions.iter().map(cost).sum::<usize>() > UNGUARDED_COST
    }

    fn masked_arm(&mut self, region: Region, label: Label, entered: Value, lanes: Value, unlikely: bool) {
        self.resume_at_drain();
        if !self.emit.reachable {
            return;
        }
        self.mask = self.emit.mask_and(entered, lanes);
        if self.is_guarded(region, label) {
            self.drain_if_empty();
        }
        let outer = if unlikely { self.emit.enter_unlikely(false) } else { self.emit.enter() };
        self.region(region);
        self.emit.leave(outer);
    }

    fn divergent_switch(&mut self, switch: &ir::SwitchData, selector: ir::Value, label: Label) {
        let (selector, entered, none) = (self.whole(selector), self.mask, self.emit.long(0));
        let (mut lanes, mut matched) = (vec![none; switch.arms.len()], none);
        for &(bits, arm) in switch.cases.iter().filter(|case| case.1 != switch.default) {
            let equal = self.emit.compare_with(Compare::Equal, selector, bits as i64);
            lanes[arm as usize] = self.emit.mask_logic(Binary::Or, lanes[arm as usize], equal);
            matched = self.emit.mask_logic(Binary::Or, matched, equal);
        }
        lanes[switch.default as usize] = self.emit.mask_not(matched);
        for (&region, lanes) in switch.arms.iter().zip(lanes) {
            self.masked_arm(region, label, entered, lanes, true);
        }
    }

    fn iterations(&mut self, construct: Instruction, body: Region) {
        let (function, labels) = (self.function, &self.facts.labels);
        let (iteration, parameters) = (labels.iteration(construct), &function.regions[body].parameters);
        let mut initial: Vec<Value> = Vec::new();
        for (&parameter, &value) in parameters.iter().zip(function.operands(construct)) {
            let ty = Self::held_type(self.scalar(parameter), self.shape(parameter));
            initial.push(self.initial(self.shape(parameter), value, ty));
        }
        // Of these the loop carries only how far they have moved, so that their lanes are tested once, before it.
        let moving: Vec<(Induction, Value)> = self.moving_indices(body).map(|it| (it, initial[it.position])).collect();
        for &(Induction { position, parameter, .. }, _) in &moving {
            initial[position] = self.emit.constant(Type::Uniform(self.scalar(parameter)), 0);
        }

        // The mask and the arrivals change from turn to turn if lanes may leave for a masked label.
        let mask_type = self.mask_type(body);
        let mut changing: Vec<usize> = Vec::new();
        let mut shrinks = false;
        for &depth in &self.flow.masked {
            let frame = &self.flow.frames[depth];
            if labels.is_targeted_within(frame.label, iteration) {
                shrinks = true;
                let types = frame.values.iter().map(|&(shape, scalar)| Self::held_type(scalar, shape));
                let skip = usize::from(!labels.data[frame.label].escaped);
                for (slot, ty) in (frame.arrivals..).zip(std::iter::once(mask_type).chain(types)).skip(skip) {
                    changing.push(slot);
                    initial.push(match self.flow.arrivals[slot] {
                        Some(value) => self.emit.mask_as(value, ty),
                        None => self.emit.constant(ty, 0),
                    });
                }
            }
        }
        let counted = self.may_wait_for_gang(construct).then(|| self.emit.long(0));
        initial.extend(counted);
        if shrinks {
            initial.push(self.emit.mask_as(self.mask, mask_type));
        }

        let iterations = self.emit.begin_loop(initial);
        let (own, carried) = iterations.parameters.split_at(parameters.len());
        let counted = counted.map(|_| carried[changing.len()]);
        parameters.iter().zip(own).for_each(|(&parameter, &value)| self.values[parameter] = Some(value));
        for &(Induction { position, parameter, .. }, start) in &moving {
            let distance = self.emit.splat(own[position]);
            self.values[parameter] = Some(self.emit.binary(Binary::Add, start, distance));
        }
        changing.iter().zip(carried).for_each(|(&slot, &value)| self.flow.arrivals[slot] = Some(value));
        self.mask = carried.last().copied().filter(|_| shrinks).unwrap_or(self.mask);
        self.open(iteration, self.described(parameters));
        self.flow.iterations.push(iteration);
        self.nested(body);
        self.flow.iterations.pop();
        if let Some(mut next) = self.close() {
            for &(Induction { position, step, .. }, _) in &moving {
                let step = self.held(step);
                next[position] = Some(self.emit.binary(Binary::Add, own[position], step));
            }
            next.extend(changing.iter().map(|&slot| self.flow.arrivals[slot]));
            next.extend(counted.map(|count| Some(self.give_way(count))));
            next.push(Some(self.mask));
            self.emit.repeat(&iterations, &next);
        }
        self.emit.end_loop(iterations);
    }

    /// The induction variables of a loop that vary, but probably have a stride, and that all lanes add the same to.
    fn moving_indices(&self, body: Region) -> impl Iterator<Item = Induction> {
        let (function, loops) = (self.function, &self.facts.loops);
        let inductions = loops.with_body(body).into_iter().flat_map(|data| loops.inductions(function, data));
        inductions.filter(|&Induction { parameter, step, .. }| {
            let varies = self.shape(parameter) == Shape::Varying && self.scalar(parameter).bits() >= 32;
            varies && self.shape(step) == Shape::Uniform && self.facts.likely_stride(self.instance, parameter).is_some()
        })
    }

    fn initial(&mut self, shape: Shape, value: ir::Value, ty: Type) -> Value {
        match self.held_as(value, shape) {
            Some(value) => self.emit.mask_as(value, ty),
            None => self.emit.constant(ty, 0),
        }
    }

    /// The form in which a loop best keeps its mask: that of the conditions that it tests.
    fn mask_type(&self, body: Region) -> Type {
        let function = self.function;
        let branches = function.regions[body].instructions.iter().filter(|&&i| matches!(function.op(i), Op::If(..)));
        let mut forms = branches.map(|&branch| self.condition_type(function.operands(branch)[0], 4));
        forms.find(|&ty| ty != LONG).unwrap_or(LONG)
    }

    fn condition_type(&self, condition: ir::Value, depth: u32) -> Type {
        match self.function.as_result(condition) {
            _ if self.shape(condition) == Shape::Uniform => LONG,
            Some((Op::Compare(op), &[a, b])) if self.compares_lanes(op, a, b) => LONG,
            Some((Op::Compare(_), &[a, _])) if self.scalar(a).bits() == 64 => Type::Mask(Scalar::I64),
            Some((Op::Unary(Unary::Not) | Op::Binary(_), operands)) if depth > 0 => operands
                .iter()
                .map(|&operand| self.condition_type(operand, depth - 1))
                .find(|&ty| ty != LONG)
                .unwrap_or(LONG),
            _ => Type::Mask(Scalar::I32),
        }
    }
}
