//! Finds what each pointer may point into, across loops and calls. One that can have only one object need not carry it.

use abreast_analysis::memory::Spaces;
use abreast_ir::{Definition, Function, FunctionId, Module, Op, Origin, Space, Type, Value};
use rustc_hash::FxHashMap;

use crate::alignment;
use crate::extract::Reach;
use crate::placement::Placement;

/// A pointer: a value of a function, or the function's result with this index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pointer {
    Value(FunctionId, Value),
    Result(FunctionId, usize),
}

/// The objects that a pointer may point into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pointees {
    /// The object's number, if there is only one.
    pub only: Option<u32>,
    pub has_buffer: bool,
    /// Whether one of the buffers may not be written.
    pub has_read_only: bool,
    pub has_variable: bool,
    /// The spaces of those that are not null.
    pub spaces: Spaces,
    /// What its distance from the start of its block is sure to be a multiple of.
    pub align: u32,
}

impl Pointees {
    const NULL: Self = Self {
        only: Some(Origin::NULL),
        has_buffer: false,
        has_read_only: false,
        has_variable: false,
        spaces: Spaces::NONE,
        align: alignment::MOST,
    };

    fn one(placement: &Placement, number: u32) -> Self {
        let has_variable = number >= placement.origin_count;
        let has_buffer = !has_variable && number != Origin::NULL;
        let has_read_only = has_buffer && number >= placement.first_read_only;
        let align = alignment::of_bytes(placement.objects[number as usize].extent().place);
        let spaces = if number == Origin::NULL { Spaces::NONE } else { Spaces::of(placement.space_of(number)) };
        Self { only: Some(number), has_buffer, has_read_only, has_variable, spaces, align }
    }

    /// Those of a pointer that was an integer, or in memory.
    pub fn any(placement: &Placement, space: Space) -> Self {
        let numbers = placement.numbers(space);
        let has_buffer = numbers.start < placement.origin_count;
        let has_read_only = has_buffer && placement.first_read_only < placement.origin_count;
        let has_variable = !numbers.is_empty() && numbers.end > placement.origin_count;
        let inhabited =
            Space::IN_GENERIC.into_iter().filter(|&it| it.overlaps(space) && !placement.numbers(it).is_empty());
        let spaces = inhabited.map(Spaces::of).fold(Spaces::NONE, Spaces::or);
        Self { only: None, has_buffer, has_read_only, has_variable, spaces, align: 1 }
    }

    /// Whether each is null or in a space.
    pub fn are_in(self, space: Space) -> bool {
        self.spaces.or(Spaces::of(space)) == Spaces::of(space)
    }

    /// Those that are in a space, and null in place of the others.
    pub fn within(self, space: Space) -> Self {
        if self.are_in(space) {
            return self;
        }
        let (is_possible, is_global) = (self.spaces.has(space), space == Space::Global);
        Self {
            only: None,
            has_buffer: self.has_buffer && is_global,
            has_read_only: self.has_read_only && is_global,
            has_variable: is_possible && !is_global,
            spaces: if is_possible { Spaces::of(space) } else { Spaces::NONE },
            align: self.align,
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            only: self.only.filter(|_| self.only == other.only),
            has_buffer: self.has_buffer | other.has_buffer,
            has_read_only: self.has_read_only | other.has_read_only,
            has_variable: self.has_variable | other.has_variable,
            spaces: self.spaces.or(other.spaces),
            align: self.align.min(other.align),
        }
    }

    /// Those after a step whose bytes have this alignment.
    pub fn stepped(self, align: u32) -> Self {
        Self { align: self.align.min(align), ..self }
    }
}

/// The pointees of a kernel's pointers.
pub(crate) struct Origins<'a> {
    module: &'a Module,
    reach: &'a Reach,
    placement: &'a Placement,
    /// For each result and parameter that is not always undefined.
    found: FxHashMap<Pointer, Pointees>,
}

/// Where pointers start, and where each is passed on to.
#[derive(Default)]
struct Flow {
    sources: Vec<(Pointer, Pointees)>,
    /// Each with the alignment of the step that leads there.
    edges: FxHashMap<Pointer, Vec<(Pointer, u32)>>,
    /// The space of each result of a cast.
    casts: FxHashMap<Pointer, Space>,
}

fn is_pointer(function: &Function, value: Value) -> bool {
    matches!(function.ty(value), Type::Pointer(_))
}

fn pointers(id: FunctionId, values: &[Value]) -> impl Iterator<Item = Pointer> + Clone {
    values.iter().map(move |&value| Pointer::Value(id, value))
}

impl<'a> Origins<'a> {
    pub fn of(module: &'a Module, reach: &'a Reach, entry: FunctionId, placement: &'a Placement) -> Self {
        let mut origins = Self { module, reach, placement, found: FxHashMap::default() };
        let mut flow = Flow::default();
        let objects = placement.parameters.iter().map(|&number| Pointees::one(placement, number));
        flow.sources.extend(pointers(entry, module.functions[entry].parameters()).zip(objects));
        reach.functions.iter().for_each(|&function| origins.scan(&mut flow, function));

        // Pointees only grow, and can do so only a few times.
        while let Some((pointer, arriving)) = flow.sources.pop() {
            let arriving = flow.casts.get(&pointer).map_or(arriving, |&space| arriving.within(space));
            let before = origins.found.get(&pointer).copied();
            let after = before.map_or(arriving, |before| before.union(arriving));
            if before != Some(after) {
                origins.found.insert(pointer, after);
                flow.sources.extend(
                    flow.edges.get(&pointer).into_iter().flatten().map(|&(next, align)| (next, after.stepped(align))),
                );
            }
        }
        origins
    }

    pub fn pointees(&self, pointer: Pointer) -> Pointees {
        let fixed = if let Pointer::Value(id, value) = pointer { self.fixed(id, value) } else { None };
        fixed.or_else(|| self.found.get(&pointer).copied()).unwrap_or(Pointees::NULL)
    }

    /// The pointees of a constant, or of a variable's address.
    fn fixed(&self, id: FunctionId, value: Value) -> Option<Pointees> {
        let (function, placement) = (&self.module.functions[id], self.placement);
        let number = match (function.definition(value), function.ty(value)) {
            (Definition::Constant(0), _) => Origin::NULL,
            (Definition::Constant(_), Type::Pointer(space)) => return Some(Pointees::any(placement, space)),
            (Definition::Global(global), _) => placement.globals[&global],
            (Definition::Slot(slot), _) => {
                placement.slots[self.reach.function_ids[&id].0 as usize][slot].expect("a slot in use has a number")
            }
            _ => return None,
        };
        Some(Pointees::one(placement, number))
    }

    fn scan(&self, flow: &mut Flow, id: FunctionId) {
        let function = &self.module.functions[id];
        let own = |values| pointers(id, values);
        function.walk(function.body, &mut |instruction| {
            let (operands, results) = (function.operands(instruction), function.results(instruction));
            let op = function.op(instruction);
            let mut pass = |to: &mut dyn Iterator<Item = Pointer>| self.pass(flow, id, op, operands, to);
            match op {
                Op::Call(callee) => {
                    pass(&mut pointers(callee, self.module.functions[callee].parameters()));
                    for (index, &result) in results.iter().enumerate().filter(|(_, it)| is_pointer(function, **it)) {
                        flow.edges
                            .entry(Pointer::Result(callee, index))
                            .or_default()
                            .push((Pointer::Value(id, result), alignment::MOST));
                    }
                }
                Op::Return => pass(&mut (0..).map(|index| Pointer::Result(id, index))),
                Op::Break(label) => pass(&mut own(function.results(label))),
                Op::Loop(region, _) => pass(&mut own(&function.regions[region].parameters)),
                Op::Continue(label) => {
                    let Op::Loop(region, _) = function.op(label) else { unreachable!("only a loop continues") };
                    pass(&mut own(&function.regions[region].parameters));
                }
                op if op.is_construct() || results.is_empty() => {}
                Op::Offset | Op::Field { .. } | Op::Element { .. } | Op::Select | Op::Wave(_) => {
                    pass(&mut own(results).cycle());
                }
                Op::CastSpace => {
                    pass(&mut own(results));
                    flow.casts.extend(own(results).zip(function.ty(results[0]).space()));
                }
                Op::PrintBuffer => {
                    flow.sources.push((Pointer::Value(id, results[0]), Pointees::one(self.placement, Origin::PRINT)));
                }
                _ => {
                    if let Type::Pointer(space) = function.ty(results[0]) {
                        flow.sources.push((Pointer::Value(id, results[0]), Pointees::any(self.placement, space)));
                    }
                }
            }
        });
    }

    fn pass(&self, flow: &mut Flow, id: FunctionId, op: Op, from: &[Value], to: impl Iterator<Item = Pointer>) {
        let function = &self.module.functions[id];
        for (&value, target) in from.iter().zip(to).filter(|(value, _)| is_pointer(function, **value)) {
            let align = alignment::of_step(function, op, from);
            match self.fixed(id, value) {
                Some(pointees) => flow.sources.push((target, pointees.stepped(align))),
                None => flow.edges.entry(Pointer::Value(id, value)).or_default().push((target, align)),
            }
        }
    }
}
