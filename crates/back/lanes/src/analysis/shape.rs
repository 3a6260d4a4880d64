//! Finds how each value differs between the lanes of a gang, and which labels the lanes may reach at different times.
//!
//! A function is analysed once for each pattern of shapes in its arguments: an *instance*. A label is *masked* if it
//! ends a branch on a varying value, or if a jump to it leaves a masked label. All other control flow stays as it is.

use std::rc::Rc;

use abreast_ir::{
    Binary, Conversion, Definition, Function, FunctionId, IdVec, Instruction, Op, Region, Scalar, Space, Unary, Value,
    Wave, WorkItem,
};

use super::labels::{Label, Labels};
use super::quotient::as_quotient;
use super::range::{Range, Ranges, ranges};
use crate::{Gangs, Plan};

/// Past this many instances of one function, further ones are made as general as all before them.
const INSTANCES_PER_FUNCTION: usize = 4;

/// How a value differs between lanes. For all but `Varying`, the gang's code holds one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// It does not.
    Uniform,
    /// An `I32` or `I64`: lane 0's value, plus this much for each further lane, wrapping.
    Affine(i64),
    /// An `I64`: a scalar, plus `scale` times another value, extended.
    Indexed { index: Value, signed: bool, scale: i64 },
    /// In any way.
    Varying,
}

impl Shape {
    fn meet(self, other: Self) -> Self {
        if self == other { self } else { Self::Varying }
    }

    /// The shape where the index of an `Indexed` may not be visible.
    fn exported(self) -> Self {
        if let Self::Indexed { .. } = self { Self::Varying } else { self }
    }

    fn affine(ty: Scalar, stride: i64) -> Self {
        match ty.signed(stride as u64) {
            0 => Self::Uniform,
            stride => Self::Affine(stride),
        }
    }
}

/// What holds for a function whatever its arguments' shapes.
pub struct Facts<'a> {
    pub function: &'a Function,
    pub labels: Labels,
    pub ranges: Ranges,
}

/// A function with one pattern of arguments.
pub struct Instance {
    pub function: FunctionId,
    pub shapes: IdVec<Value, Shape>,
    pub masked: IdVec<Label, bool>,
    pub parameters: Vec<Shape>,
    pub results: Vec<Shape>,
    /// The instance that each call goes to.
    pub callees: rustc_hash::FxHashMap<Instruction, usize>,
}

impl Instance {
    /// Whether lanes may bring different values to a label at different times.
    pub fn is_blended(&self, labels: &Labels, label: Label) -> bool {
        self.masked[label] && (labels.data[label].jumps.len() > 1 || labels.data[label].repeated)
    }
}

/// The instances of a program's functions.
pub struct Analysis<'a> {
    pub plan: Plan,
    /// Whether global ids start at zero.
    starts_at_zero: bool,
    pub facts: IdVec<FunctionId, Rc<Facts<'a>>>,
    pub instances: Vec<Instance>,
    by_function: IdVec<FunctionId, Vec<usize>>,
}

impl<'a> Analysis<'a> {
    /// `functions` come after all that they call.
    pub fn new(functions: &[&'a Function], plan: Plan, global_size: Option<[u32; 3]>) -> Self {
        let mut arguments: Vec<Vec<Range>> = vec![Vec::new(); functions.len()];
        let mut facts = Vec::new();
        for (index, &function) in functions.iter().enumerate().rev() {
            let labels = Labels::new(function);
            let ranges = ranges(function, &labels, &plan, global_size, &arguments[index]);
            function.walk(function.body, &mut |instruction| {
                if let Op::Call(callee) = function.op(instruction) {
                    let known = &mut arguments[callee.0 as usize];
                    known.resize(function.operands(instruction).len(), Range::EMPTY);
                    for (range, &argument) in known.iter_mut().zip(function.operands(instruction)) {
                        *range = range.union(ranges[argument]);
                    }
                }
            });
            facts.push(Rc::new(Facts { function, labels, ranges }));
        }
        facts.reverse();
        let by_function = IdVec::filled(Vec::new(), functions.len());
        Self { plan, starts_at_zero: global_size.is_some(), facts: facts.into(), instances: Vec::new(), by_function }
    }

    /// The index of an instance that accepts arguments of these shapes.
    pub fn instance(&mut self, function: FunctionId, mut parameters: Vec<Shape>) -> usize {
        let known = &self.by_function[function];
        let find = |parameters: &[Shape]| known.iter().find(|&&index| self.instances[index].parameters == parameters);
        if known.len() >= INSTANCES_PER_FUNCTION && find(&parameters).is_none() {
            for &index in known {
                for (shape, &earlier) in parameters.iter_mut().zip(&self.instances[index].parameters) {
                    *shape = shape.meet(earlier);
                }
            }
        }
        if let Some(&index) = find(&parameters) {
            return index;
        }

        let facts = Rc::clone(&self.facts[function]);
        let (values, labels) = (facts.function.value_count(), facts.labels.data.len());
        let mut walk = Walk {
            facts: &facts,
            instance: Instance {
                function,
                shapes: IdVec::filled(Shape::Uniform, values),
                masked: IdVec::filled(false, labels),
                parameters: parameters.clone(),
                results: Vec::new(),
                callees: rustc_hash::FxHashMap::default(),
            },
            analysis: self,
            known: IdVec::filled(false, values),
            arrivals: IdVec::filled(Vec::new(), labels),
            jumps: Vec::new(),
        };
        for (&parameter, shape) in facts.function.parameters().iter().zip(parameters) {
            walk.set(parameter, shape);
        }
        walk.region(facts.function.body);
        let results =
            (0..facts.function.result_types.len()).map(|index| walk.arrived(Labels::RETURN, index).exported());
        walk.instance.results = results.collect();
        let instance = walk.instance;
        self.instances.push(instance);
        self.by_function[function].push(self.instances.len() - 1);
        self.instances.len() - 1
    }
}

/// The shape of a work-item query.
pub fn work_item(plan: &Plan, query: WorkItem, dimension: u8) -> Shape {
    use WorkItem::{GlobalId, GroupId, LocalId};
    let size = plan.local_size[usize::from(dimension)];
    if plan.width == 1 || plan.alone || !matches!(query, GlobalId | LocalId | GroupId) {
        return Shape::Uniform;
    }
    let along = if dimension == plan.axes()[0] { Shape::Affine(1) } else { Shape::Uniform };
    match (plan.gangs, query) {
        (_, LocalId) if size == 1 => Shape::Uniform,
        (Gangs::Rows { .. }, _) if query == GlobalId || along == Shape::Uniform || size == 1 => along,
        (Gangs::Rows { .. }, LocalId) if size.is_multiple_of(plan.width) => along,
        (Gangs::Rows { .. }, _) if size.is_multiple_of(plan.width) => Shape::Uniform,
        (Gangs::PartsOfGroup, GroupId) => Shape::Uniform,
        (Gangs::PartsOfGroup, _) if plan.lanes_follow_x() => along,
        (Gangs::WholeGroups, GroupId) if dimension > 0 || plan.group_size() == 1 => along,
        (Gangs::WholeGroups, GlobalId) if plan.local_size[0] == plan.group_size().next_power_of_two() => along,
        _ => Shape::Varying,
    }
}

struct Walk<'a, 'b> {
    analysis: &'b mut Analysis<'a>,
    facts: &'b Facts<'a>,
    instance: Instance,
    known: IdVec<Value, bool>,
    /// The meet of what jumps bring to each label; `None` while all was undefined.
    arrivals: IdVec<Label, Vec<Option<Shape>>>,
    /// The targets of the jumps seen so far that have not left a masked label.
    jumps: Vec<Label>,
}

impl Walk<'_, '_> {
    /// Lowers a value's shape, and returns whether that changed it.
    fn set(&mut self, value: Value, shape: Shape) -> bool {
        let old = self.instance.shapes[value];
        self.instance.shapes[value] = if self.known[value] { old.meet(shape) } else { shape };
        self.known[value] = true;
        self.instance.shapes[value] != old
    }

    fn arrived(&self, label: Label, index: usize) -> Shape {
        if self.instance.is_blended(&self.facts.labels, label) {
            return Shape::Varying;
        }
        self.arrivals[label].get(index).copied().flatten().unwrap_or(Shape::Uniform)
    }

    /// Ends a label that began when there were `first` jumps.
    fn close(&mut self, label: Label, first: usize) {
        if self.instance.masked[label] {
            // A label with a smaller number that is targeted from inside this one encloses it.
            for target in self.jumps.drain(first..).filter(|&target| target < label) {
                self.instance.masked[target] = true;
            }
        }
    }

    fn region(&mut self, region: Region) {
        let Facts { function, labels, .. } = self.facts;
        for &instruction in &function.regions[region].instructions {
            let (op, operands) = (function.op(instruction), function.operands(instruction));
            if let Some(label) = labels.target(op) {
                self.jumps.push(label);
                self.arrivals[label].resize(operands.len(), None);
                for (arrival, &value) in self.arrivals[label].iter_mut().zip(operands) {
                    if function.definition(value) != Definition::Undefined {
                        let shape = self.instance.shapes[value];
                        *arrival = Some(arrival.map_or(shape, |earlier| earlier.meet(shape)));
                    }
                }
            } else if op.is_construct() {
                self.construct(instruction);
            } else if let Op::Call(callee) = op {
                let shapes = operands.iter().map(|&value| self.instance.shapes[value].exported()).collect();
                let index = self.analysis.instance(callee, shapes);
                self.instance.callees.insert(instruction, index);
                for (position, &result) in function.results(instruction).iter().enumerate() {
                    self.set(result, self.analysis.instances[index].results[position]);
                }
            } else if let [first, ..] = function.results(instruction) {
                let shape = self.operation(op, function.ty(*first).scalar(), operands);
                for &result in function.results(instruction) {
                    self.set(result, shape);
                }
            }
        }
    }

    fn construct(&mut self, construct: Instruction) {
        let Facts { function, labels, .. } = self.facts;
        let (end, first, operands) = (labels.end(construct), self.jumps.len(), function.operands(construct));
        if let Op::Loop(body, _) = function.op(construct) {
            let (turn, parameters) = (labels.turn(construct), &function.regions[body].parameters);
            for (&parameter, &initial) in parameters.iter().zip(operands) {
                self.set(parameter, self.instance.shapes[initial]);
            }
            let mut changed = true;
            while std::mem::take(&mut changed) {
                self.jumps.truncate(first);
                self.region(body);
                self.close(turn, first);
                if !labels.data[turn].jumps.is_empty() {
                    for (index, &parameter) in parameters.iter().enumerate() {
                        changed |= self.set(parameter, self.arrived(turn, index));
                    }
                }
            }
        } else {
            self.instance.masked[end] |= operands.iter().any(|&value| self.instance.shapes[value] != Shape::Uniform);
            for child in function.children(construct) {
                self.region(child);
            }
        }
        self.close(end, first);
        for (index, &result) in function.results(construct).iter().enumerate() {
            self.set(result, self.arrived(end, index).exported());
        }
    }

    fn operation(&self, op: Op, ty: Scalar, operands: &[Value]) -> Shape {
        let plan = &self.analysis.plan;
        let shape = |index: usize| self.instance.shapes[operands[index]];
        match op {
            _ if plan.width == 1 => Shape::Uniform,
            Op::WorkItem(query, dimension) => work_item(plan, query, dimension),
            Op::Wave(Wave::LaneIndex) => Shape::Affine(1),
            Op::Wave(Wave::ReadLane) if shape(0) != Shape::Uniform && shape(1) != Shape::Uniform => Shape::Varying,
            Op::Wave(_) | Op::Agrees => Shape::Uniform,
            Op::Atomic(..) | Op::Read(Space::Private, _) => Shape::Varying,
            Op::Read(Space::Local, _) if plan.groups_per_gang() > 1 => Shape::Varying,
            _ if (0..operands.len()).all(|index| shape(index) == Shape::Uniform) => Shape::Uniform,
            _ if matches!(ty, Scalar::I32 | Scalar::I64) => {
                self.linear(op, ty, operands).or_else(|| self.aligned(op, ty, operands)).unwrap_or(Shape::Varying)
            }
            _ => Shape::Varying,
        }
    }

    /// The shape of an operation that splits a number that counts the lanes, where no gang can span the split.
    fn aligned(&self, op: Op, ty: Scalar, operands: &[Value]) -> Option<Shape> {
        let (function, width) = (self.facts.function, u64::from(self.analysis.plan.width));
        let is = |value: Value, shape: Shape| self.instance.shapes[value] == shape && self.is_aligned(value, 8);
        if let Some((dividend, divisor)) = as_quotient(function, &self.facts.ranges, op, operands) {
            return ((divisor as u64).is_multiple_of(width) && is(dividend, Shape::Affine(1)))
                .then_some(Shape::Uniform);
        }
        let (Op::Binary(op), &[a, b]) = (op, operands) else { return None };
        let shape = match (op, function.as_constant(b)) {
            (Binary::SignedShiftRight | Binary::UnsignedShiftRight, Some(count))
                if (width.ilog2().into()..ty.bits().into()).contains(&count) =>
            {
                Shape::Uniform
            }
            (Binary::And, Some(mask)) if mask % width == 0 => Shape::Uniform,
            (Binary::And, Some(mask)) if mask % width == width - 1 => Shape::Affine(1),
            (Binary::Or | Binary::Xor, _) if is(b, Shape::Uniform) => Shape::Affine(1),
            _ => return None,
        };
        is(a, Shape::Affine(1)).then_some(shape)
    }

    /// Whether lane 0 of a value is a multiple of the width.
    fn is_aligned(&self, value: Value, depth: u32) -> bool {
        let (function, plan) = (self.facts.function, &self.analysis.plan);
        let Some((op, operands)) = function.as_result(value).filter(|_| depth > 0) else {
            return function.as_constant(value).is_some_and(|bits| bits.is_multiple_of(plan.width.into()));
        };
        let aligned = |index: usize| self.is_aligned(operands[index], depth - 1);
        match op {
            Op::Wave(Wave::LaneIndex) => true,
            Op::WorkItem(query, dimension) if self.instance.shapes[value] == Shape::Affine(1) => {
                let has_whole_gangs =
                    plan.gangs != Gangs::PartsOfGroup || plan.local_size[0].is_multiple_of(plan.width);
                debug_assert_eq!(dimension, plan.axes()[0]);
                query != WorkItem::GlobalId || (self.analysis.starts_at_zero && has_whole_gangs)
            }
            Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend | Conversion::Truncate) => {
                function.ty(operands[0]).scalar() >= Scalar::I32 && aligned(0)
            }
            Op::Binary(Binary::Add | Binary::Subtract | Binary::Or | Binary::Xor) => aligned(0) && aligned(1),
            Op::Binary(Binary::Multiply | Binary::And) => aligned(1) || aligned(0),
            Op::Binary(Binary::ShiftLeft) => {
                let count = function.as_constant(operands[1]).map(|count| count % 32);
                count >= Some(plan.width.ilog2().into()) || aligned(0)
            }
            _ => false,
        }
    }

    /// The shape of an integer operation whose scalar part is the same operation on its operands' scalar parts, with
    /// zero for an operand that becomes the index.
    fn linear(&self, op: Op, ty: Scalar, operands: &[Value]) -> Option<Shape> {
        let function = self.facts.function;
        let shape = |index: usize| match self.instance.shapes[operands[index]] {
            Shape::Varying if function.ty(operands[index]).scalar() == Scalar::I64 && ty == Scalar::I64 => {
                Shape::Indexed { index: operands[index], signed: true, scale: 1 }
            }
            shape => shape,
        };
        let scaled = |shape: Shape, factor: i64| match shape {
            Shape::Uniform => Some(shape),
            Shape::Affine(stride) => Some(Shape::affine(ty, stride.wrapping_mul(factor))),
            Shape::Indexed { index, signed, scale } => {
                Some(Shape::Indexed { index, signed, scale: scale.wrapping_mul(factor) })
            }
            Shape::Varying => None,
        };
        let sum = |a: Shape, b: Shape| match (a, b) {
            (Shape::Uniform, other) | (other, Shape::Uniform) => Some(other),
            (Shape::Affine(a), Shape::Affine(b)) => Some(Shape::affine(ty, a.wrapping_add(b))),
            _ => None,
        };
        let constant = |index: usize| function.as_constant(operands[index]);
        match op {
            Op::Binary(Binary::Add) => sum(shape(0), shape(1)),
            Op::Binary(Binary::Subtract) => sum(shape(0), scaled(shape(1), -1)?),
            Op::Binary(Binary::Multiply) if constant(0).is_some() => scaled(shape(1), constant(0)? as i64),
            Op::Binary(Binary::Multiply) => scaled(shape(0), constant(1)? as i64),
            Op::Binary(Binary::ShiftLeft) => scaled(shape(0), 1 << (constant(1)? & u64::from(ty.bits() - 1))),
            Op::Unary(Unary::Negate) => scaled(shape(0), -1),
            Op::Select if shape(0) == Shape::Uniform && shape(1) == shape(2) => Some(shape(1)),
            Op::Convert(Conversion::Truncate) => scaled(shape(0).exported(), 1),
            Op::Convert(conversion @ (Conversion::SignExtend | Conversion::ZeroExtend))
                if ty == Scalar::I64 && function.ty(operands[0]).scalar() != Scalar::Bool =>
            {
                let signed = conversion == Conversion::SignExtend;
                Some(match shape(0) {
                    Shape::Affine(stride) if self.facts.ranges[operands[0]].never_wraps(stride, signed) => shape(0),
                    _ => Shape::Indexed { index: operands[0], signed, scale: 1 },
                })
            }
            _ => None,
        }
    }
}
