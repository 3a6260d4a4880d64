//! Turns regions into SPIR-V's structured blocks.
//!
//! SPIR-V can leave only the innermost loop or switch. A block or an `if` that is left from deeper inside is therefore
//! wrapped in a switch with no cases. A jump that must cross several constructs goes to the end of the first, where a
//! flag says that it is still under way.

use abreast_ir::shader::Mark;
use abreast_ir::{Definition, Function, Instruction, Op as Ir, Region, Type, Unroll, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirv::{LoopControl, Op, SelectionControl};

use super::entry::Body;
use super::values::{Element, Item, Selected};
use crate::writer::{Id, Section, literal};

/// SPIR-V's limit on the nesting of constructs.
const DEEPEST: usize = 1023;

/// The most edges that one `OpPhi` can list.
const MOST_EDGES: usize = 32_766;

/// Where control is.
pub struct Flow {
    /// The block being written, unless control cannot get here.
    pub block: Option<Id>,
    /// The operands of an `OpLoopMerge` that is to stand before the current block's branch.
    loop_merge: Option<[u32; 3]>,
    open: Vec<Frame>,
    /// The constructs that are left from inside another.
    left_from_inside: FxHashSet<Instruction>,
    /// The instructions that are still to be put into the code, each with its place there.
    insertions: Vec<(usize, Op, SmallVec<[Id; 2]>)>,
}

/// The target of a `Break` or, if the flag is set, of a `Continue`.
type Exit = (Instruction, bool);

/// A branch from `block`, on the way to `exit`.
struct Edge {
    block: Id,
    /// Where in the code the block's merge and branch instructions start.
    end: usize,
    exit: Exit,
    values: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It has no blocks of its own: its one `Break` falls through.
    Inline,
    Selection,
    Switch,
    Loop {
        next: Id,
    },
}

struct Frame {
    label: Instruction,
    kind: Kind,
    merge: Id,
    to_merge: Vec<Edge>,
    to_next: Vec<Edge>,
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        fn find(function: &Function, region: Region, owner: Option<Instruction>, found: &mut FxHashSet<Instruction>) {
            for &instruction in &function.regions[region].instructions {
                match function.op(instruction) {
                    Ir::Break(label) if Some(label) != owner => drop(found.insert(label)),
                    op if op.is_construct() => {
                        function.children(instruction).for_each(|child| find(function, child, Some(instruction), found))
                    }
                    _ => {}
                }
            }
        }
        let mut left_from_inside = FxHashSet::default();
        find(function, function.body, None, &mut left_from_inside);
        Self { block: None, loop_merge: None, open: Vec::new(), left_from_inside, insertions: Vec::new() }
    }

    /// Has an instruction put at a place in the code that is already written.
    pub fn insert(&mut self, place: usize, op: Op, operands: &[Id]) {
        self.insertions.push((place, op, operands.into()));
    }

    /// Appends a function's finished code, with the instructions that it still lacks.
    pub fn append_code(&mut self, code: Section, to: &mut Section) {
        self.insertions.sort_by_key(|insertion| insertion.0);
        let mut copied = 0;
        for (place, op, operands) in self.insertions.drain(..) {
            to.words.extend_from_slice(&code.words[std::mem::replace(&mut copied, place)..place]);
            to.put(op, &operands);
        }
        to.words.extend_from_slice(&code.words[copied..]);
        to.overflowed |= code.overflowed;
    }
}

impl<'a> Body<'a, '_> {
    pub fn region(&mut self, region: Region) {
        let function = self.function;
        self.scoped(|this| {
            for &instruction in &function.regions[region].instructions {
                if this.flow.block.is_none() {
                    break;
                }
                let start = this.code.words.len();
                this.locate(instruction);
                this.step(instruction);
                if region == function.body {
                    this.extend_interlock(start);
                }
            }
        });
    }

    fn step(&mut self, instruction: Instruction) {
        let operands = self.function.operands(instruction);
        let op = self.function.op(instruction);
        if op.is_construct() && self.flow.open.len() >= DEEPEST - 2 {
            self.shared.fail(format!("control flow nests deeper than the {DEEPEST} levels that SPIR-V allows"));
            return self.terminate(Op::Unreachable, &[]);
        }
        match op {
            Ir::Block(region) if self.flow.left_from_inside.contains(&instruction) => {
                self.breakable(instruction, |this| this.region(region))
            }
            Ir::Block(region) => self.inline(instruction, region),
            Ir::If(then, otherwise) if self.flow.left_from_inside.contains(&instruction) => {
                self.breakable(instruction, |this| this.selection(instruction, [then, otherwise], true))
            }
            Ir::If(then, otherwise) => self.selection(instruction, [then, otherwise], false),
            Ir::Switch(switch) => self.switch(instruction, &self.function.switches[switch]),
            Ir::Loop(region, unroll) => self.loop_(instruction, region, unroll),
            Ir::Break(label) | Ir::Continue(label) => {
                let values = self.carried(operands);
                self.jump((label, matches!(op, Ir::Continue(_))), values);
            }
            Ir::Return => self.return_(operands),
            Ir::Unreachable => self.terminate(Op::Unreachable, &[]),
            _ if self.shared.options.flatten_resource_arrays => self.for_each_element(instruction),
            _ => self.operation(instruction),
        }
    }

    pub fn start(&mut self, block: Id) {
        self.code.put(Op::Label, &[block]);
        self.flow.block = Some(block);
        self.position.enter_block();
    }

    /// Ends a loop's header, if that is the current block, because what comes next cannot stand in it.
    pub fn leave_header(&mut self) {
        if self.flow.loop_merge.is_some() {
            let body = self.shared.writer.new_id();
            self.branch(Op::Branch, &[body]);
            self.start(body);
        }
    }

    /// Ends the current block with a branch, and returns it.
    pub fn branch(&mut self, op: Op, operands: &[u32]) -> Id {
        if let Some(merge) = self.flow.loop_merge.take() {
            self.code.put(Op::LoopMerge, &merge);
        }
        self.code.put(op, operands);
        self.flow.block.take().unwrap_or_default()
    }

    /// Ends the current block with an instruction that has no successor.
    pub fn terminate(&mut self, op: Op, operands: &[u32]) {
        self.leave_header();
        self.branch(op, operands);
    }

    /// Values as a jump carries them: numbers unsigned, so that every edge agrees.
    fn carried(&mut self, values: &[Value]) -> Vec<Item> {
        let carry = |&value: &Value| match self.function.ty(value) {
            ty if !self.shared.is_symbolic(ty) => Item::Id(self.unsigned(value), false),
            _ if self.function.definition(value) == Definition::Undefined => Item::Undefined,
            _ => self.items[value],
        };
        values.iter().map(carry).collect()
    }

    /// The open construct at whose end, or next iteration, a jump to `exit` must first arrive.
    fn first_stop(&self, exit: Exit) -> usize {
        let open = &self.flow.open;
        let target = open.iter().rposition(|frame| frame.label == exit.0).expect("a jump names an open construct");
        let innermost = |test: fn(Kind) -> bool| (target..open.len()).rfind(|&index| test(open[index].kind));
        innermost(|kind| matches!(kind, Kind::Loop { .. })).or(innermost(|kind| kind == Kind::Switch)).unwrap_or(target)
    }

    /// Records an edge from the current block, and returns the block that it leads to.
    fn edge(&mut self, stop: usize, exit: Exit, values: Vec<Item>) -> Id {
        let edge = Edge { block: self.flow.block.unwrap_or_default(), end: self.code.words.len(), exit, values };
        let frame = &mut self.flow.open[stop];
        let (edges, block) = match frame.kind {
            Kind::Loop { next } if exit == (frame.label, true) => (&mut frame.to_next, next),
            _ => (&mut frame.to_merge, frame.merge),
        };
        edges.push(edge);
        block
    }

    fn jump(&mut self, exit: Exit, values: Vec<Item>) {
        let stop = self.first_stop(exit);
        let target = self.edge(stop, exit, values);
        if self.flow.open[stop].kind != Kind::Inline {
            self.branch(Op::Branch, &[target]);
        }
    }

    /// Jumps out of a loop or a switch if `condition` equals `when`, and otherwise goes on in a new block.
    fn jump_if(&mut self, condition: Id, when: bool, exit: Exit, values: Vec<Item>) {
        let (stop, rest) = (self.first_stop(exit), self.shared.writer.new_id());
        let target = self.edge(stop, exit, values);
        self.branch(Op::BranchConditional, &if when { [condition, target, rest] } else { [condition, rest, target] });
        self.start(rest);
    }

    fn open(&mut self, label: Instruction, kind: Kind) -> Id {
        let merge = if kind == Kind::Inline { 0 } else { self.shared.writer.new_id() };
        self.flow.open.push(Frame { label, kind, merge, to_merge: Vec::new(), to_next: Vec::new() });
        merge
    }

    fn inline(&mut self, label: Instruction, region: Region) {
        self.open(label, Kind::Inline);
        self.region(region);
        for edge in self.flow.open.pop().into_iter().flat_map(|frame| frame.to_merge) {
            for (&result, item) in self.function.results(label).iter().zip(edge.values) {
                self.items[result] = item;
            }
        }
    }

    fn breakable(&mut self, label: Instruction, write: impl FnOnce(&mut Self)) {
        self.leave_header();
        let (merge, body, zero) = (self.open(label, Kind::Switch), self.shared.writer.new_id(), self.number(0));
        self.code.put(Op::SelectionMerge, &[merge, 0]);
        self.branch(Op::Switch, &[zero, body]);
        self.start(body);
        self.scoped(write);
        self.close();
    }

    /// The jump that is all of a region.
    fn only_jump(&self, region: Region) -> Option<(Exit, &'a [Value])> {
        let function = self.function;
        let &[instruction] = &function.regions[region].instructions[..] else { return None };
        match function.op(instruction) {
            Ir::Break(label) => Some(((label, false), function.operands(instruction))),
            Ir::Continue(label) => Some(((label, true), function.operands(instruction))),
            _ => None,
        }
    }

    /// What the source asks of an `if` or a switch.
    fn selection_control(&self, label: Instruction) -> SelectionControl {
        match self.function.mark_of(self.function.operands(label)[0]) {
            Some(Mark::Branch) => SelectionControl::DONT_FLATTEN,
            Some(Mark::Flatten) => SelectionControl::FLATTEN,
            _ => SelectionControl::NONE,
        }
    }

    /// Writes an `if`. If it is `wrapped`, its own `Break`s leave the switch around it.
    fn selection(&mut self, label: Instruction, arms: [Region; 2], wrapped: bool) {
        let condition = self.any(self.function.operands(label)[0]);
        let control = self.selection_control(label);
        // Only a selection can carry a hint, so then an arm that leaves more than the `if` gets a block as well.
        let may_skip = |exit: Exit| control.is_empty() || (!wrapped && exit.0 == label);
        let jumps = arms.map(|arm| self.only_jump(arm).filter(|jump| may_skip(jump.0)));
        for side in 0..2 {
            if let Some((exit, values)) = jumps[side].filter(|(exit, _)| wrapped || exit.0 != label) {
                let values = self.carried(values);
                self.jump_if(condition, side == 0, exit, values);
                return if wrapped { self.region(arms[1 - side]) } else { self.inline(label, arms[1 - side]) };
            }
        }
        // An empty arm needs no block, but the two edges must differ.
        let empty = (0..2).rfind(|&side| jumps[side].is_some());
        let values = empty.and_then(|side| jumps[side]).map(|(_, values)| self.carried(values));
        self.leave_header();
        let merge = if wrapped { self.shared.writer.new_id() } else { self.open(label, Kind::Selection) };
        if let Some(values) = values {
            self.edge(self.flow.open.len() - 1, (label, false), values);
        }
        let blocks = [0, 1].map(|side| if empty == Some(side) { merge } else { self.shared.writer.new_id() });
        self.code.put(Op::SelectionMerge, &[merge, control.bits()]);
        self.branch(Op::BranchConditional, &[condition, blocks[0], blocks[1]]);
        for side in (0..2).filter(|&side| empty != Some(side)) {
            self.start(blocks[side]);
            self.region(arms[side]);
        }
        if wrapped {
            self.start(merge);
            self.terminate(Op::Unreachable, &[]);
        } else {
            self.close();
        }
    }

    fn switch(&mut self, label: Instruction, switch: &abreast_ir::SwitchData) {
        let selector = self.function.operands(label)[0];
        let mut operands = vec![self.any(selector)];
        let mut blocks = vec![None; switch.arms.len()];
        let writer = &mut self.shared.writer;
        let mut block = |arm: u32| *blocks[arm as usize].get_or_insert_with(|| writer.new_id());
        operands.push(block(switch.default));
        for &(bits, arm) in switch.cases.iter().filter(|case| case.1 != switch.default) {
            operands.extend(literal(self.function.ty(selector).scalar(), false, bits));
            operands.push(block(arm));
        }
        self.leave_header();
        let merge = self.open(label, Kind::Switch);
        self.code.put(Op::SelectionMerge, &[merge, self.selection_control(label).bits()]);
        self.branch(Op::Switch, &operands);
        for (&arm, block) in switch.arms.iter().zip(blocks) {
            if let Some(block) = block {
                self.start(block);
                self.region(arm);
            }
        }
        self.close();
    }

    fn loop_(&mut self, label: Instruction, region: Region, unroll: Unroll) {
        let parameters = &self.function.regions[region].parameters;
        let initial = self.carried(self.function.operands(label));
        let [header, next] = [(); 2].map(|()| self.shared.writer.new_id());
        let before = self.branch(Op::Branch, &[header]);
        self.start(header);
        // Where each phi's value from the next iteration is to be filled in.
        let mut holes = Vec::new();
        for (&parameter, &item) in parameters.iter().zip(&initial) {
            self.items[parameter] = item;
            if let Item::Id(id, _) = item {
                let ty = self.type_of(parameter);
                let phi = self.emit(Op::Phi, ty, &[id, before, 0, next]);
                self.define(parameter, phi);
            }
            holes.push(self.code.words.len() - 2);
        }
        let control = match unroll {
            Unroll::Default => LoopControl::NONE,
            Unroll::Never => LoopControl::DONT_UNROLL,
            Unroll::Fully | Unroll::Times(_) => LoopControl::UNROLL,
        };
        self.flow.loop_merge = Some([self.open(label, Kind::Loop { next }), next, control.bits()]);
        self.region(region);

        let edges = self.flow.open.last_mut().map(|frame| std::mem::take(&mut frame.to_next)).unwrap_or_default();
        self.start(next);
        for (index, item) in self.join(&edges, (label, true)).into_iter().enumerate() {
            match item {
                Item::Id(id, _) => self.code.words[holes[index]] = id,
                _ if item == initial[index] || item == Item::Undefined => {}
                _ => self.unresolved(),
            }
        }
        self.branch(Op::Branch, &[header]);
        self.close();
    }

    /// Starts the merge block of the innermost construct, and sends on the jumps that only pass through it.
    fn close(&mut self) {
        let Some(Frame { label, merge, to_merge: edges, .. }) = self.flow.open.pop() else { return };
        self.start(merge);
        if edges.is_empty() {
            return self.terminate(Op::Unreachable, &[]);
        }
        let mut exits: Vec<Exit> = Vec::new();
        for edge in &edges {
            if !exits.contains(&edge.exit) {
                exits.push(edge.exit);
            }
        }
        exits.sort_by_key(|&exit| exit == (label, false));
        let last = exits[exits.len() - 1];
        let mut joined = Vec::new();
        for &exit in &exits {
            let flag = (exit != last).then(|| {
                let flags = edges
                    .iter()
                    .map(|edge| self.shared.writer.constant(Type::BOOL, false, (edge.exit == exit).into()))
                    .collect();
                self.phi(Type::BOOL, &edges, flags)
            });
            joined.push((exit, flag, self.join(&edges, exit)));
        }
        for (exit, flag, values) in joined {
            match flag {
                Some(flag) => self.jump_if(flag, true, exit, values),
                None if exit != (label, false) => self.jump(exit, values),
                None => self
                    .function
                    .results(label)
                    .iter()
                    .zip(values)
                    .for_each(|(&result, item)| self.items[result] = item),
            }
        }
    }

    /// The values that the edges bound for `exit` carry.
    fn join(&mut self, edges: &[Edge], exit: Exit) -> Vec<Item> {
        let function = self.function;
        let receivers = match function.op(exit.0) {
            Ir::Loop(region, _) if exit.1 => &function.regions[region].parameters,
            _ => function.results(exit.0),
        };
        let join = |(index, &receiver): (usize, &Value)| {
            let items: Vec<Item> =
                edges.iter().map(|edge| if edge.exit == exit { edge.values[index] } else { Item::Undefined }).collect();
            match function.ty(receiver) {
                ty if self.shared.is_symbolic(ty) => self.join_opaque(edges, &items),
                ty => {
                    let ids = items
                        .iter()
                        .map(|item| if let Item::Id(id, _) = *item { id } else { self.undefined(ty) })
                        .collect();
                    Item::Id(self.phi(ty, edges, ids), false)
                }
            }
        };
        receivers.iter().enumerate().map(join).collect()
    }

    /// Handles join if they name one resource, though perhaps different elements of it.
    fn join_opaque(&mut self, edges: &[Edge], items: &[Item]) -> Item {
        let mut defined = items.iter().filter(|&&item| item != Item::Undefined);
        let Some(&first) = defined.next() else { return Item::Undefined };
        let dynamic =
            matches!(first, Item::Handle(Selected { element: Element::Dynamic { .. }, .. }) | Item::Pointer(_));
        if items.iter().all(|&item| item == first || (item == Item::Undefined && !dynamic)) {
            return first;
        }
        let Item::Handle(Selected { resource, .. }) = first else { return Item::Unresolved };
        let (mut indices, mut marked) = (Vec::new(), false);
        for item in items {
            indices.push(match *item {
                Item::Handle(selected) if selected.resource != resource => return Item::Unresolved,
                Item::Handle(Selected { element: Element::Fixed(index), .. }) => self.number(index),
                Item::Handle(Selected { element: Element::Dynamic { index, non_uniform }, .. }) => {
                    marked |= non_uniform;
                    index
                }
                Item::Undefined => self.undefined(Type::I32),
                _ => return Item::Unresolved,
            });
        }
        let index = self.phi(Type::I32, edges, indices);
        Item::Handle(Selected { resource, element: Element::Dynamic { index, non_uniform: marked } })
    }

    fn phi(&mut self, ty: Type, edges: &[Edge], ids: Vec<Id>) -> Id {
        match ids.first() {
            None => self.undefined(ty),
            Some(&first) if ids.iter().all(|&id| id == first) => first,
            _ if edges.len() > MOST_EDGES => {
                let ty = self.ty(ty);
                let variable = self.new_variable(ty);
                edges.iter().zip(ids).for_each(|(edge, id)| self.flow.insert(edge.end, Op::Store, &[variable, id]));
                self.emit(Op::Load, ty, &[variable])
            }
            _ => {
                let operands: Vec<u32> = ids.iter().zip(edges).flat_map(|(&id, edge)| [id, edge.block]).collect();
                let ty = self.ty(ty);
                self.emit(Op::Phi, ty, &operands)
            }
        }
    }

    pub fn undefined(&mut self, ty: Type) -> Id {
        let ty = self.ty(ty);
        self.shared.writer.undefined(ty)
    }
}
