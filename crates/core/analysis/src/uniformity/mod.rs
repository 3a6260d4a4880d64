//! Finds how each value differs between the lanes that run together, and which labels they may reach at different times.
//!
//! Needs flat form. A label is *masked* if it ends a branch on a varying value, or if a jump to it leaves a masked label.
//! All other control flow is the same for every lane.

mod arithmetic;
mod likely;

use abreast_ir::{Choice, Definition, Function, FunctionId, IdVec, Instruction, Op, Region, Scalar, Value, WorkItem};

use self::arithmetic::Rules;
pub use self::likely::LikelyStride;
use crate::labels::{Label, Labels};
use crate::range::Ranges;

/// How a value differs between lanes. For all but `Varying`, the gang's code holds one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// It does not.
    Uniform,
    /// An `I32` or `I64`: lane 0's value, plus this much for each further lane, wrapping.
    Affine(i64),
    /// An `I64`: a scalar, plus `scale` times another value, extended.
    Indexed {
        /// The other value.
        index: Value,
        /// Whether it is sign-extended.
        signed: bool,
        /// What it is multiplied by.
        scale: i64,
    },
    /// In any way.
    Varying,
}

impl Shape {
    /// The shape that suits values of either.
    pub fn meet(self, other: Self) -> Self {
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

/// Which work-items run together.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    /// How many.
    pub width: u32,
    /// The shapes of the global, local and group ids, in each dimension.
    pub ids: [[Shape; 3]; 3],
    /// Whether lane 0's global id is a multiple of the width, where it counts the lanes. The other ids' always are.
    pub is_aligned: bool,
    /// Whether they may belong to different groups that have local memory.
    pub spans_local_blocks: bool,
}

impl Lanes {
    /// The ids, in the order of [`Self::ids`].
    pub const IDS: [WorkItem; 3] = [WorkItem::GlobalId, WorkItem::LocalId, WorkItem::GroupId];

    /// Any work-items of one group.
    pub fn of_one_group(width: u32) -> Self {
        let ids = [[Shape::Varying; 3], [Shape::Varying; 3], [Shape::Uniform; 3]];
        Self { width, ids, is_aligned: false, spans_local_blocks: false }
    }

    /// Work-items of one group that follow each other in a dimension.
    pub fn along(axis: u8, width: u32) -> Self {
        let id = [0, 1, 2].map(|dimension| if dimension == axis { Shape::Affine(1) } else { Shape::Uniform });
        Self { ids: [id, id, [Shape::Uniform; 3]], ..Self::of_one_group(width) }
    }

    /// The shape of the answer to a question.
    pub fn shape(&self, question: WorkItem, dimension: u8) -> Shape {
        let row = Self::IDS.iter().position(|&id| id == question);
        row.map_or(Shape::Uniform, |row| self.ids[row][usize::from(dimension)])
    }
}

/// Gives the shapes of a call's results, from its callee and those of its arguments.
pub type Callees<'a> = dyn FnMut(Instruction, FunctionId, Vec<Shape>) -> Vec<Shape> + 'a;

/// The shapes in one function, for one pattern of arguments.
pub struct Uniformity {
    /// Of each value.
    pub shapes: IdVec<Value, Shape>,
    /// For each label, whether it is masked.
    pub masked: IdVec<Label, bool>,
    /// Of its results.
    pub results: Vec<Shape>,
}

impl Uniformity {
    /// Looks through a function. Its ranges show where an index keeps its stride when it is extended or divided.
    pub fn of(
        function: &Function,
        labels: &Labels,
        ranges: Option<&Ranges>,
        lanes: &Lanes,
        parameters: &[Shape],
        callees: &mut Callees<'_>,
    ) -> Self {
        let (value_count, label_count) = (function.value_count(), labels.data.len());
        let mut walk = Walk {
            function,
            labels,
            ranges,
            lanes,
            callees,
            shapes: IdVec::filled(Shape::Uniform, value_count),
            masked: IdVec::filled(false, label_count),
            known: IdVec::filled(false, value_count),
            arrivals: IdVec::filled(Vec::new(), label_count),
            jumps: Vec::new(),
        };
        for (&parameter, &shape) in function.parameters().iter().zip(parameters) {
            walk.set(parameter, shape);
        }
        walk.region(function.body);

        let positions = 0..function.result_types.len();
        let results = positions.map(|position| walk.arrived(Labels::RETURN, position).exported()).collect();
        Self { shapes: walk.shapes, masked: walk.masked, results }
    }

    /// If lanes may part at an instruction: the kind of remark for that, and its reason.
    pub fn divergence(&self, function: &Function, labels: &Labels, at: Instruction) -> Option<(Choice, &'static str)> {
        let is_exit_test = |branch: Instruction| {
            let mut ends = function.children(branch).filter_map(|arm| function.regions[arm].instructions.last());
            ends.any(|&end| matches!(function.op(end), Op::Break(label) if matches!(function.op(label), Op::Loop(..))))
        };
        match function.op(at) {
            Op::Loop(..) if self.masked[labels.end(at)] => {
                Some((Choice::DivergentLoop, "lanes may leave it at different times, and all run until the last has"))
            }
            Op::If(..) | Op::Switch(_)
                if self.shapes[function.operands(at)[0]] != Shape::Uniform && !is_exit_test(at) =>
            {
                Some((Choice::DivergentBranch, "lanes may disagree on it, and then each side runs under a mask"))
            }
            _ => None,
        }
    }

    /// Looks through a function alone: its parameters, and the results of its calls, may be anything.
    pub fn of_function(function: &Function, lanes: &Lanes) -> Self {
        let parameters = vec![Shape::Varying; function.parameters().len()];
        let mut callees = |call: Instruction, _, _| vec![Shape::Varying; function.results(call).len()];
        Self::of(function, &Labels::of(function), None, lanes, &parameters, &mut callees)
    }
}

struct Walk<'a, 'b> {
    function: &'a Function,
    labels: &'a Labels,
    ranges: Option<&'a Ranges>,
    lanes: &'a Lanes,
    callees: &'a mut Callees<'b>,
    shapes: IdVec<Value, Shape>,
    masked: IdVec<Label, bool>,
    /// Whether each value has been given a shape.
    known: IdVec<Value, bool>,
    /// The meet of what jumps bring to each label; `None` while all was undefined.
    arrivals: IdVec<Label, Vec<Option<Shape>>>,
    /// The targets of the jumps seen so far that have not left a masked label.
    jumps: Vec<Label>,
}

impl Walk<'_, '_> {
    /// Lowers a value's shape, and returns whether that changed it.
    fn set(&mut self, value: Value, shape: Shape) -> bool {
        let old = self.shapes[value];
        self.shapes[value] = if self.known[value] { old.meet(shape) } else { shape };
        self.known[value] = true;
        self.shapes[value] != old
    }

    fn arrived(&self, label: Label, index: usize) -> Shape {
        // Lanes may bring different values at different times.
        let data = &self.labels.data[label];
        if self.masked[label] && (data.jumps.len() > 1 || data.repeated) {
            return Shape::Varying;
        }
        self.arrivals[label].get(index).copied().flatten().unwrap_or(Shape::Uniform)
    }

    /// Ends a label that began when there were `first` jumps.
    fn close(&mut self, label: Label, first: usize) {
        if self.masked[label] {
            // A label with a smaller number that is targeted from inside this one encloses it.
            for target in self.jumps.drain(first..).filter(|&target| target < label) {
                self.masked[target] = true;
            }
        }
    }

    fn region(&mut self, region: Region) {
        let (function, labels) = (self.function, self.labels);
        for &instruction in &function.regions[region].instructions {
            let (op, operands) = (function.op(instruction), function.operands(instruction));
            if let Some(label) = labels.target(op) {
                self.jumps.push(label);
                self.arrivals[label].resize(operands.len(), None);
                for (arrival, &value) in self.arrivals[label].iter_mut().zip(operands) {
                    if function.definition(value) != Definition::Undefined {
                        let shape = self.shapes[value];
                        *arrival = Some(arrival.map_or(shape, |earlier| earlier.meet(shape)));
                    }
                }
            } else if op.is_construct() {
                self.construct(instruction);
            } else if let Op::Call(callee) = op {
                let shapes = operands.iter().map(|&value| self.shapes[value].exported()).collect();
                let results = (self.callees)(instruction, callee, shapes);
                for (&result, shape) in function.results(instruction).iter().zip(results) {
                    self.set(result, shape);
                }
            } else if let [first, ..] = function.results(instruction) {
                let rules = Rules { function, ranges: self.ranges, lanes: self.lanes, shapes: &self.shapes };
                let shape = rules.operation(op, function.ty(*first).scalar(), operands);
                // Only loops' parameters need to descend. An offset that was uniform in a first walk may now be indexed.
                function.results(instruction).iter().for_each(|&result| self.shapes[result] = shape);
            }
        }
    }

    fn construct(&mut self, construct: Instruction) {
        let (function, labels) = (self.function, self.labels);
        let (end, first, operands) = (labels.end(construct), self.jumps.len(), function.operands(construct));
        if let Op::Loop(body, _) = function.op(construct) {
            let (iteration, parameters) = (labels.iteration(construct), &function.regions[body].parameters);
            for (&parameter, &initial) in parameters.iter().zip(operands) {
                self.set(parameter, self.shapes[initial]);
            }
            let mut changed = true;
            while std::mem::take(&mut changed) {
                self.jumps.truncate(first);
                self.region(body);
                self.close(iteration, first);
                if !labels.data[iteration].jumps.is_empty() {
                    for (index, &parameter) in parameters.iter().enumerate() {
                        changed |= self.set(parameter, self.arrived(iteration, index));
                    }
                }
            }
        } else {
            self.masked[end] |= operands.iter().any(|&value| self.shapes[value] != Shape::Uniform);
            for child in function.children(construct) {
                self.region(child);
            }
        }
        self.close(end, first);
        for (index, &result) in function.results(construct).iter().enumerate() {
            self.set(result, self.arrived(end, index).exported());
        }
    }
}
