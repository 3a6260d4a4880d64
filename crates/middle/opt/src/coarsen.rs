//! Thread coarsening: one work-item does the work of several neighbours, phase by phase.
//!
//! What lies between two barriers is copied for each, with its own ids. The constructs that hold barriers, and small loops
//! that all go round together, are *jammed*: they stay single, and carry the values of every copy. Tests of the local id
//! then fold, what the copies share is computed once, and a barrier within the gang costs nothing.

use abreast_analysis::uniformity::{Lanes, Shape, Uniformity};
use abreast_ir::{Binary, Builder, Choice, Function, IdVec, Instruction, Op, Region, Type, Value, WorkItem};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::copy::Copier;
use crate::edit::{regions_under, types_of};

/// The most instructions that it leaves.
const SIZE_LIMIT: usize = 8000;

/// The work-items that one stands for.
#[derive(Clone, Copy)]
pub struct Coarsening<'a> {
    /// How far the ids of each are from those of the first.
    pub steps: &'a [[u32; 3]],
    /// The ids that those steps add to, as if each were a lane.
    pub copies: Lanes,
    /// The group's size.
    pub local_size: [u32; 3],
    /// The most values, of all copies together, for which a loop that has no barrier is jammed.
    pub registers: usize,
}

impl Coarsening<'_> {
    /// Whether a function tells these work-items apart.
    pub(crate) fn is_noticed_by(&self, function: &Function) -> bool {
        let mut asks = false;
        function.walk(function.body, &mut |it| asks |= self.is_own_id(function.op(it)));
        asks
    }

    fn is_own_id(&self, op: Op) -> bool {
        matches!(op, Op::WorkItem(id, dimension) if self.copies.shape(id, dimension) != Shape::Uniform)
    }
}

/// Each copy's answer to a question.
fn own_ids(
    builder: &mut Builder,
    Coarsening { steps, local_size, .. }: Coarsening,
    question: Op,
    like: Value,
) -> Vec<Value> {
    let Op::WorkItem(id, dimension) = question else { unreachable!("it asks for an id") };
    let (ty, dimension) = (builder.ty(like), usize::from(dimension));
    let spans_group = id == WorkItem::LocalId && steps.iter().any(|step| step[dimension] + 1 == local_size[dimension]);
    let first = if spans_group { builder.constant(ty, 0) } else { builder.value(question, &[], ty) };
    steps.iter().map(|step| builder.binary_with(Binary::Add, first, step[dimension].into())).collect()
}

/// Coarsens an entry in flat form that has no private memory, waves or waits. It refuses one that would grow too large,
/// whose work-items might not all reach the same barriers, or in which they would share no barrier and no loop.
pub(crate) fn coarsen(function: &mut Function, coarsening: Coarsening) -> Option<Choice> {
    let shapes = Uniformity::of_function(function, &coarsening.copies).shapes;
    let mut all = function.regions[function.body].instructions.clone();
    all.retain(|&instruction| !coarsening.is_own_id(function.op(instruction)));
    let survey_with = |guard: Option<Instruction>| {
        let mut survey = Survey { function, shapes: &shapes, coarsening, guard, jammed: FxHashSet::default(), size: 0 };
        let contents: Vec<Contents> = all.iter().map(|&instruction| survey.instruction(instruction)).collect();
        (survey, contents)
    };
    let (mut survey, mut contents) = survey_with(None);
    // After the last barrier, a work-item may return on its own.
    let meeting = contents.iter().rposition(|it| it.has_barrier).map_or(0, |last| last + 1);
    if contents[..meeting].iter().any(|it| it.parts) || survey.size * coarsening.steps.len() > SIZE_LIMIT {
        return None;
    }
    let together = |contents: &[Contents]| contents.iter().position(|it| it.parts).unwrap_or(contents.len());
    let loops = |contents: &[Contents]| contents[..together(contents)].iter().map(|it| it.loops).sum::<usize>();

    // A guard that keeps work-items inside their data seldom tells neighbours apart.
    let is_guard = |&it: &Instruction| matches!(function.op(it), Op::If(..)) && !survey.agrees(it);
    let mut guard = all.iter().position(is_guard).filter(|&at| meeting == 0 && at <= together(&contents));
    match guard.map(|at| survey_with(Some(all[at]))) {
        Some(guarded) if loops(&guarded.1) > loops(&contents) => (survey, contents) = guarded,
        _ => guard = None,
    }
    if meeting == 0 && loops(&contents) == 0 {
        return None;
    }

    let (jammed, together) = (survey.jammed, together(&contents));
    let mut questions = Vec::new();
    for region in regions_under(function, function.body) {
        let (ids, rest): (Vec<_>, _) =
            function.regions[region].instructions.iter().partition(|&&it| coarsening.is_own_id(function.op(it)));
        questions.extend(ids.into_iter().map(|it| (function.op(it), function.result(it))));
        function.regions[region].instructions = rest;
    }
    function.regions[function.body].instructions.clear();
    let builder = &mut Builder::new(function);
    let mut copies: Vec<Copier> = coarsening.steps.iter().map(|_| Copier::default()).collect();
    for (question, result) in questions {
        for (copy, own) in copies.iter_mut().zip(own_ids(builder, coarsening, question, result)) {
            copy.values.insert(result, own);
        }
    }
    let mut jammer = Jammer { jammed, shapes: &shapes, copies, labels: FxHashMap::default() };
    let start = guard.unwrap_or(0);
    jammer.instructions(builder, &all[..start]);
    if guard.is_some() {
        let differs = jammer.differs(builder, all[start]);
        builder.begin_if(differs, &[]);
        jammer.one_by_one(builder, &all[start..]);
        builder.begin_arm(1);
        builder.end();
    }
    jammer.instructions(builder, &all[start..together]);
    if together < all.len() {
        jammer.one_by_one(builder, &all[together..]);
    }
    Some(if meeting == 0 { Choice::Jammed } else { Choice::Coarsened })
}

/// What an instruction is or holds.
#[derive(Default)]
struct Contents {
    has_barrier: bool,
    /// The constructs around it that it jumps to. `None` is the function.
    targets: Vec<Option<Instruction>>,
    /// Whether work-items may part in it: some take such a jump, or reach a barrier, and others not.
    parts: bool,
    /// The loops in it that stay single, if it does.
    loops: usize,
}

struct Survey<'a> {
    function: &'a Function,
    shapes: &'a IdVec<Value, Shape>,
    coarsening: Coarsening<'a>,
    /// A branch on which the copies are taken to agree.
    guard: Option<Instruction>,
    jammed: FxHashSet<Instruction>,
    size: usize,
}

impl Survey<'_> {
    /// Whether all copies take the same arm of a branch.
    fn agrees(&self, branch: Instruction) -> bool {
        self.guard == Some(branch) || self.shapes[self.function.operands(branch)[0]] == Shape::Uniform
    }

    fn instruction(&mut self, instruction: Instruction) -> Contents {
        let (function, mut all) = (self.function, Contents::default());
        let op = function.op(instruction);
        self.size += 1;
        match op {
            Op::Barrier(_) => all.has_barrier = true,
            Op::Break(label) | Op::Continue(label) => all.targets.push(Some(label)),
            _ if op.is_terminator() => all.targets.push(None),
            _ => {}
        }
        let mut has_jammed = false;
        for &inner in function.children(instruction).flat_map(|region| &function.regions[region].instructions) {
            let own = self.instruction(inner);
            (all.has_barrier, all.parts) = (all.has_barrier | own.has_barrier, all.parts | own.parts);
            all.targets.extend(own.targets);
            all.loops += own.loops;
            has_jammed |= function.op(inner).is_construct() && self.jammed.contains(&inner);
        }
        all.targets.retain(|&target| target != Some(instruction));
        all.targets.sort_unstable_by_key(|target| target.map(|it| it.0));
        all.targets.dedup();

        let must = all.has_barrier || !all.targets.is_empty();
        let (agrees, pays) = match op {
            Op::If(..) | Op::Switch(_) => (self.agrees(instruction), has_jammed),
            Op::Loop(body, _) => {
                let own =
                    function.regions[body].parameters.iter().filter(|&&value| self.shapes[value] != Shape::Uniform);
                (true, own.count() * self.coarsening.steps.len() <= self.coarsening.registers)
            }
            _ => (true, has_jammed),
        };
        let may = agrees && !all.parts;
        let is_jammed = may && (must || pays) && self.jammed.insert(instruction);
        let loops = if is_jammed { all.loops + usize::from(matches!(op, Op::Loop(..))) } else { 0 };
        Contents { parts: must && !may, loops, ..all }
    }
}

struct Jammer<'a> {
    /// The barriers, jumps and constructs that stay single, unless a construct around them is copied.
    jammed: FxHashSet<Instruction>,
    shapes: &'a IdVec<Value, Shape>,
    copies: Vec<Copier>,
    labels: FxHashMap<Instruction, Instruction>,
}

impl Jammer<'_> {
    fn instructions(&mut self, builder: &mut Builder, mut list: &[Instruction]) {
        while !list.is_empty() {
            let length = list.iter().position(|it| self.jammed.contains(it)).unwrap_or(list.len());
            for copy in &mut self.copies {
                list[..length].iter().for_each(|&instruction| copy.append(builder, instruction));
            }
            list = &list[length..];
            if let Some(&single) = list.split_off_first() {
                self.jam(builder, single);
            }
        }
    }

    /// Has each copy in turn do the rest of the function.
    fn one_by_one(&mut self, builder: &mut Builder, rest: &[Instruction]) {
        for copy in &mut self.copies {
            copy.exit = Some(builder.begin_block(&[]));
            rest.iter().for_each(|&instruction| copy.append(builder, instruction));
            builder.end();
            copy.exit = None;
        }
        builder.return_(&[]);
    }

    /// Whether the copies disagree on a branch's condition.
    fn differs(&self, builder: &mut Builder, branch: Instruction) -> Value {
        let conditions: Vec<Value> =
            self.copies.iter().map(|copy| copy.operands(builder.function, branch)[0]).collect();
        let none = builder.constant(Type::BOOL, 0);
        conditions[1..].iter().fold(none, |any, &condition| {
            let differs = builder.binary(Binary::Xor, conditions[0], condition);
            builder.binary(Binary::Or, any, differs)
        })
    }

    /// Gives each copy its share of some values. All take the first's of those that are uniform, and the rest are dead.
    fn share_out(&mut self, old: &[Value], new: &[Value]) {
        for (copy, own) in self.copies.iter_mut().zip(new.chunks(old.len().max(1))) {
            for (position, &value) in old.iter().enumerate() {
                copy.values.insert(value, if self.shapes[value] == Shape::Uniform { new } else { own }[position]);
            }
        }
    }

    fn jam(&mut self, builder: &mut Builder, instruction: Instruction) {
        let function = &*builder.function;
        let (op, results) = (function.op(instruction), function.results(instruction).to_vec());
        let operands: Vec<Value> = self.copies.iter().flat_map(|copy| copy.operands(function, instruction)).collect();
        let types: Vec<Type> = types_of(function, &results).repeat(self.copies.len());
        let regions: Vec<Region> = function.children(instruction).collect();
        builder.span = function.instructions[instruction].span;
        let label = match op {
            Op::If(..) => builder.begin_if(operands[0], &types),
            Op::Block(_) => builder.begin_block(&types),
            Op::Switch(switch) => {
                let data = builder.function.switches[switch].clone();
                builder.begin_switch(operands[0], data.arms.len(), data.cases, data.default, &types)
            }
            Op::Loop(body, unroll) => {
                let (label, parameters) = builder.begin_loop(&operands, &types, unroll);
                self.share_out(&builder.function.regions[body].parameters, &parameters);
                label
            }
            Op::Break(target) => return builder.break_(self.labels[&target], &operands),
            Op::Continue(target) => return builder.continue_(self.labels[&target], &operands),
            _ => return builder.effect(op, &[]),
        };
        self.labels.insert(instruction, label);
        for (arm, region) in regions.into_iter().enumerate() {
            builder.begin_arm(arm);
            let list = builder.function.regions[region].instructions.clone();
            self.instructions(builder, &list);
        }
        self.share_out(&results, &builder.end());
    }
}
