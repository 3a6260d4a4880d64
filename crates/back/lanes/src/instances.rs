//! What the analyses say of a program under one plan.
//!
//! A function is analysed, and later emitted, once for each pattern of shapes in its arguments: an *instance*.

use std::rc::Rc;

use abreast_analysis::labels::Labels;
use abreast_analysis::loops::Loops;
use abreast_analysis::range::{Environment, Ranges};
use abreast_analysis::uniformity::{Lanes, LikelyStride, Shape, Uniformity};
use abreast_ir::{Function, FunctionId, IdVec, Instruction, Module, Value};
use rustc_hash::FxHashMap;

use crate::Plan;
use crate::ids;

/// Past this many instances of one function, further ones are made as general as all before them.
const INSTANCES_PER_FUNCTION: usize = 4;

/// What holds for a function whatever its arguments' shapes.
pub struct Facts<'a> {
    pub function: &'a Function,
    pub labels: Labels,
    pub loops: Loops,
    pub ranges: Ranges,
}

impl Facts<'_> {
    /// The step from lane to lane that a value probably has in an instance.
    pub fn likely_stride(&self, instance: &Instance, value: Value) -> Option<LikelyStride> {
        LikelyStride::of(self.function, &self.loops, &instance.uniformity.shapes, value)
    }
}

/// A function with one pattern of arguments.
pub struct Instance {
    pub function: FunctionId,
    pub parameters: Vec<Shape>,
    pub uniformity: Uniformity,
    /// The instance that each call goes to.
    pub callees: FxHashMap<Instruction, usize>,
}

/// The instances of a program's functions. Each is newer than all that it calls.
pub struct Analysis<'a> {
    pub lanes: Lanes,
    pub facts: IdVec<FunctionId, Rc<Facts<'a>>>,
    pub instances: Vec<Instance>,
    by_function: IdVec<FunctionId, Vec<usize>>,
}

impl<'a> Analysis<'a> {
    /// `global_size` is given for a launch whose ids start at zero, and `effort` is as in [`Environment`].
    pub fn new(module: &'a Module, plan: &Plan, global_size: Option<[u32; 3]>, effort: usize) -> Self {
        let functions = &module.functions.items;
        let environment = Environment {
            launch: None,
            work_item: &|question, dimension| ids::fact(plan, global_size, question, dimension.into()),
            wave_size: plan.width,
            has_idle_lanes: plan.width > 1,
            effort,
        };
        let loops: Vec<Loops> = functions.iter().map(Loops::of).collect();
        let ranges = Ranges::of_all(functions, &loops, environment).items;

        let parts = functions.iter().zip(loops).zip(ranges);
        let facts =
            parts.map(|((function, loops), ranges)| Facts { function, labels: Labels::of(function), loops, ranges });
        Self {
            lanes: ids::lanes(plan, global_size.is_some()),
            facts: facts.map(Rc::new).collect::<Vec<Rc<Facts>>>().into(),
            instances: Vec::new(),
            by_function: IdVec::filled(Vec::new(), functions.len()),
        }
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

        let (facts, lanes) = (Rc::clone(&self.facts[function]), self.lanes);
        let mut callees = FxHashMap::default();
        let mut visit_call = |call: Instruction, callee: FunctionId, arguments: Vec<Shape>| {
            let index = self.instance(callee, arguments);
            callees.insert(call, index);
            self.instances[index].uniformity.results.clone()
        };
        let uniformity =
            Uniformity::of(facts.function, &facts.labels, Some(&facts.ranges), &lanes, &parameters, &mut visit_call);

        self.by_function[function].push(self.instances.len());
        self.instances.push(Instance { function, parameters, uniformity, callees });
        self.instances.len() - 1
    }
}
