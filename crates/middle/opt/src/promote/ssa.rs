//! Builds SSA form for variables that are got and set in structured regions.
//!
//! Sets, gets and constructs are stamped with their time in program order. A get looks up the last set before it, and
//! the tree of regions tells whether that set reaches it directly, through a construct's result, or round a loop.
//! Results and loop parameters are made only when a get asks for them, so the cost follows the output and not the
//! number of variables times the number of constructs.

use abreast_ir::{Definition, Function, Id, Instruction, Op, Type, Value};
use rustc_hash::FxHashMap;

use crate::edit::{NO_VALUE, replace_operands};

/// A moment in a region.
#[derive(Clone, Copy)]
struct Point {
    time: u32,
    scope: u32,
}

/// A region.
struct Scope {
    construct: u32,
    start: u32,
    end: u32,
}

struct Construct {
    instruction: Instruction,
    /// Where it stands in the region that lists it.
    start: Point,
    exits: Vec<(Instruction, Point)>,
    /// The results and loop parameters that it gains.
    results: Vec<Value>,
    parameters: Vec<Value>,
    /// What goes into each of them: for each new value, one operand for each jump.
    break_operands: Vec<Value>,
    continue_operands: Vec<Value>,
    initial: Vec<Value>,
}

/// A new result or loop parameter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Merge {
    construct: u32,
    variable: u32,
    is_parameter: bool,
}

pub(super) struct Variables {
    types: Vec<Type>,
    now: Point,
    scopes: Vec<Scope>,
    constructs: Vec<Construct>,
    /// The index of each construct, by its instruction.
    labels: Vec<u32>,
    sets: Vec<(u32, Point, Value)>,
    /// For each variable, its latest value if that was set or got in the current region with no construct since.
    recent: Vec<(u32, Value)>,
    /// The time of the last change of region.
    boundary: u32,
    /// The gets that have a placeholder for their value.
    gets: Vec<(u32, Point, Value)>,
    replacements: Vec<Value>,
    /// Where each variable's sets start, once they are sorted.
    starts: Vec<u32>,
    merges: FxHashMap<Merge, Value>,
    unfinished: std::collections::VecDeque<Merge>,
}

impl Variables {
    pub fn new(function: &Function, types: Vec<Type>) -> Self {
        Self {
            now: Point { time: 1, scope: 0 },
            scopes: vec![Scope { construct: u32::MAX, start: 0, end: u32::MAX }],
            constructs: Vec::new(),
            labels: vec![0; function.instructions.len()],
            sets: Vec::new(),
            recent: vec![(0, NO_VALUE); types.len()],
            boundary: 0,
            gets: Vec::new(),
            replacements: vec![NO_VALUE; function.value_count()],
            starts: Vec::new(),
            merges: FxHashMap::default(),
            unfinished: Default::default(),
            types,
        }
    }

    fn tick(&mut self) -> Point {
        self.now.time += 1;
        self.now
    }

    pub fn begin_construct(&mut self, instruction: Instruction) -> u32 {
        let start = self.tick();
        self.labels[instruction.index()] = self.constructs.len() as u32;
        self.constructs.push(Construct {
            instruction,
            start,
            exits: Vec::new(),
            results: Vec::new(),
            parameters: Vec::new(),
            break_operands: Vec::new(),
            continue_operands: Vec::new(),
            initial: Vec::new(),
        });
        self.labels[instruction.index()]
    }

    pub fn begin_region(&mut self, construct: u32) {
        self.boundary = self.tick().time;
        self.now.scope = self.scopes.len() as u32;
        self.scopes.push(Scope { construct, start: self.boundary, end: 0 });
    }

    pub fn end_region(&mut self) {
        self.boundary = self.tick().time;
        let scope = &mut self.scopes[self.now.scope as usize];
        scope.end = self.boundary;
        self.now.scope = self.constructs[scope.construct as usize].start.scope;
    }

    /// Notes a break or a continue.
    pub fn exit(&mut self, instruction: Instruction, label: Instruction) {
        let point = self.tick();
        self.constructs[self.labels[label.index()] as usize].exits.push((instruction, point));
    }

    pub fn set(&mut self, variable: u32, value: Value) {
        let point = self.tick();
        self.recent[variable as usize] = (point.time, value);
        self.sets.push((variable, point, value));
    }

    pub fn get(&mut self, function: &mut Function, variable: u32) -> Value {
        let (time, value) = self.recent[variable as usize];
        if time > self.boundary {
            return value;
        }
        let placeholder = function.new_value(self.types[variable as usize], Definition::Undefined);
        let point = self.tick();
        self.recent[variable as usize] = (point.time, placeholder);
        self.gets.push((variable, point, placeholder));
        placeholder
    }

    /// Has every use of a value that the function had at first become a use of another.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.replacements[old.index()] = new;
        self.gets.push((u32::MAX, self.now, old));
    }

    /// Gives every get its value.
    pub fn connect(mut self, function: &mut Function) {
        self.sets.sort_by_key(|set| set.0);
        self.starts = vec![0; self.types.len() + 1];
        self.sets.iter().for_each(|set| self.starts[set.0 as usize + 1] += 1);
        (1..self.starts.len()).for_each(|index| self.starts[index] += self.starts[index - 1]);
        self.replacements.resize(function.value_count(), NO_VALUE);
        // In program order, what a value stands for is already final, so no chain of replacements forms.
        for (variable, point, old) in std::mem::take(&mut self.gets) {
            let new = match variable {
                u32::MAX => self.replacements[old.index()],
                _ => self.value_at(function, variable, point),
            };
            self.replacements[old.index()] = self.resolve(new);
        }
        while let Some(merge) = self.unfinished.pop_front() {
            self.finish(function, merge);
        }
        self.constructs.iter().for_each(|construct| construct.extend(function));
        replace_operands(function, function.body, &|value| self.resolve(value));
    }

    fn resolve(&self, value: Value) -> Value {
        self.replacements.get(value.index()).copied().filter(|&new| new != NO_VALUE).unwrap_or(value)
    }

    fn value_at(&mut self, function: &mut Function, variable: u32, mut point: Point) -> Value {
        let sets = &self.sets[self.starts[variable as usize] as usize..self.starts[variable as usize + 1] as usize];
        let mut before = sets.partition_point(|set| set.1.time < point.time);
        loop {
            let scope = &self.scopes[point.scope as usize];
            if let Some(&(_, set, value)) = sets[..before].last().filter(|set| set.1.time > scope.start) {
                if set.scope == point.scope {
                    return value;
                }
                let mut construct = self.scopes[set.scope as usize].construct;
                while self.constructs[construct as usize].start.scope != point.scope {
                    construct = self.scopes[self.constructs[construct as usize].start.scope as usize].construct;
                }
                return self.merge(function, Merge { construct, variable, is_parameter: false });
            }
            let Some(outer) = self.constructs.get(scope.construct as usize) else {
                return function.undefined(self.types[variable as usize]);
            };
            if matches!(function.op(outer.instruction), Op::Loop(..))
                && sets.get(before).is_some_and(|set| set.1.time < scope.end)
            {
                return self.merge(function, Merge { construct: scope.construct, variable, is_parameter: true });
            }
            point = outer.start;
            // Sets in earlier arms of the construct do not reach this one.
            if before > 0 && sets[before - 1].1.time > point.time {
                before = sets.partition_point(|set| set.1.time < point.time);
            }
        }
    }

    fn merge(&mut self, function: &mut Function, merge: Merge) -> Value {
        *self.merges.entry(merge).or_insert_with(|| {
            let construct = &mut self.constructs[merge.construct as usize];
            let (definition, list) = match function.op(construct.instruction) {
                Op::Loop(region, _) if merge.is_parameter => (Definition::Parameter(region), &mut construct.parameters),
                _ => (Definition::Result(construct.instruction), &mut construct.results),
            };
            let value = function.new_value(self.types[merge.variable as usize], definition);
            list.push(value);
            self.unfinished.push_back(merge);
            value
        })
    }

    /// Finds what flows into a merge. Merges are finished in the order in which they were made.
    fn finish(&mut self, function: &mut Function, merge: Merge) {
        let index = merge.construct as usize;
        if merge.is_parameter {
            let value = self.value_at(function, merge.variable, self.constructs[index].start);
            self.constructs[index].initial.push(value);
        }
        for exit in 0..self.constructs[index].exits.len() {
            let (jump, point) = self.constructs[index].exits[exit];
            if matches!(function.op(jump), Op::Continue(_)) == merge.is_parameter {
                let value = self.value_at(function, merge.variable, point);
                let construct = &mut self.constructs[index];
                let list =
                    if merge.is_parameter { &mut construct.continue_operands } else { &mut construct.break_operands };
                list.push(value);
            }
        }
    }
}

impl Construct {
    /// Adds the new results and parameters, and the operands that feed them.
    fn extend(&self, function: &mut Function) {
        let label = self.instruction;
        if !self.results.is_empty() {
            let results = [function.results(label), &self.results].concat();
            function.set_results(label, &results);
            self.extend_jumps(function, Op::Break(label), &self.break_operands, self.results.len());
        }
        if let (Op::Loop(region, _), false) = (function.op(label), self.parameters.is_empty()) {
            function.regions[region].parameters.extend(&self.parameters);
            function.set_operands(label, &[function.operands(label), &self.initial].concat());
            self.extend_jumps(function, Op::Continue(label), &self.continue_operands, self.parameters.len());
        }
    }

    fn extend_jumps(&self, function: &mut Function, op: Op, columns: &[Value], count: usize) {
        let mut row = 0;
        for &(jump, _) in &self.exits {
            if function.op(jump) == op {
                let mut operands = function.operands(jump).to_vec();
                operands.extend(columns[row..].iter().step_by(columns.len() / count));
                function.set_operands(jump, &operands);
                row += 1;
            }
        }
    }
}
