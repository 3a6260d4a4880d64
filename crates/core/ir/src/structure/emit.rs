//! Emits the items of a graph as blocks and loops, by their plan.

use super::order::Item;
use super::plan::{Group, Plan, Position, Route};
use super::{Code, Exit, Node};
use crate::{Access, Instruction, Op, SlotData, Type, Value};

const TARGET_SIZE: u32 = 4;

/// The constructs of one group that are open.
#[derive(Clone, Default)]
struct Labels {
    /// The block that ends before each item.
    blocks: Vec<Option<Instruction>>,
    own_loop: Option<Instruction>,
}

struct Emitter<'a, C> {
    nodes: &'a [Node],
    plan: Plan,
    code: &'a mut C,
    /// For each group that has been begun.
    labels: Vec<Labels>,
    /// The variable that names a jump's target, once one is needed.
    target: Option<Value>,
}

pub(super) fn emit<'f>(nodes: &[Node], items: &[Item], plan: Plan, code: &mut impl Code<'f>) {
    Emitter { nodes, plan, code, labels: Vec::new(), target: None }.group(items);
}

/// For each item of a group, the items before which end the blocks that start before it, innermost first.
fn blocks_by_start(group: &Group) -> Vec<Vec<usize>> {
    let mut ends_by_start = vec![Vec::new(); group.block_starts.len()];
    let mut outermost = Vec::<(usize, usize)>::new();
    for (end, &start) in group.block_starts.iter().enumerate() {
        let Some(mut start) = start else { continue };
        // Blocks must nest, so one that would start inside another starts with it.
        while let Some((inner_start, _)) = outermost.pop_if(|&mut (_, inner_end)| inner_end > start) {
            start = start.min(inner_start);
        }
        outermost.push((start, end));
        ends_by_start[start].push(end);
    }
    ends_by_start
}

impl<'f, C: Code<'f>> Emitter<'_, C> {
    fn group(&mut self, items: &[Item]) {
        let id = self.labels.len();
        let group = &self.plan.groups[id];
        let (blocks, dispatches) = (blocks_by_start(group), group.dispatches());
        let unroll = self.nodes[group.first].unroll;
        let own_loop = group.is_loop.then(|| self.code.builder().begin_loop(&[], &[], unroll).0);
        self.labels.push(Labels { blocks: vec![None; items.len()], own_loop });
        for (index, item) in items.iter().enumerate() {
            if self.labels[id].blocks[index].is_some() {
                self.code.builder().end();
            }
            for &end in blocks[index].iter().rev() {
                self.labels[id].blocks[end] = Some(self.code.builder().begin_block(&[]));
            }
            if index == 0 && dispatches {
                self.dispatch(id);
            }
            match item {
                Item::Node(node) => self.node(*node),
                Item::Group(inner, _) => self.group(inner),
            }
        }
        if own_loop.is_some() {
            self.code.builder().end();
            self.code.builder().effect(Op::Unreachable, &[]);
        }
    }

    fn target(&mut self) -> Value {
        let builder = self.code.builder();
        let (name, span) = ("target".into(), builder.span);
        let slot = SlotData { name, size: TARGET_SIZE, align: TARGET_SIZE, layout: None, span };
        *self.target.get_or_insert_with(|| builder.slot(slot))
    }

    /// Sends a jump that entered the group on to the item that holds its target.
    fn dispatch(&mut self, id: usize) {
        let target = self.target();
        let later = self.plan.groups[id].entries.iter().filter(|&&(_, index)| index > 0);
        let mut items: Vec<usize> = later.clone().map(|&(_, index)| index).collect();
        items.sort_unstable();
        items.dedup();
        let arm_of = |index: usize| 1 + items.partition_point(|&item| item < index) as u32;
        let cases = later.map(|&(node, index)| (node as u64, arm_of(index))).collect();

        let builder = self.code.builder();
        let target = builder.load(target, Type::I32, Access::aligned(TARGET_SIZE));
        builder.begin_switch(target, 1 + items.len(), cases, 0, &[]);
        for (arm, &index) in items.iter().enumerate() {
            builder.begin_arm(1 + arm);
            builder.break_(self.labels[id].blocks[index].expect("each entry has a block"), &[]);
        }
        builder.end();
    }

    fn node(&mut self, id: usize) {
        let successors = &self.nodes[id].successors;
        match self.code.node(id) {
            Exit::Jump => return successors.iter().for_each(|&next| _ = self.jump(id, next)),
            Exit::Branch(condition) => self.code.builder().begin_if(condition, &[]),
            Exit::Switch(selector, cases) => {
                self.code.builder().begin_switch(selector, successors.len(), cases, 0, &[])
            }
        };
        let mut falls = false;
        for (arm, &next) in successors.iter().enumerate() {
            self.code.builder().begin_arm(arm);
            falls |= self.jump(id, next);
        }
        self.code.builder().end();
        if !falls {
            self.code.builder().effect(Op::Unreachable, &[]);
        }
    }

    /// Returns whether control just goes on.
    fn jump(&mut self, from: usize, to: usize) -> bool {
        self.code.edge(from, to);
        if self.plan.is_named[to] {
            let target = self.target();
            let builder = self.code.builder();
            let name = builder.integer(Type::I32, to as i64);
            builder.store(target, name, Access::aligned(TARGET_SIZE));
        }
        let builder = self.code.builder();
        match self.plan.route(from, to).0 {
            Route::Fall => return true,
            Route::Forward(Position { group, index }) => {
                builder.break_(self.labels[group].blocks[index].expect("the block is open"), &[])
            }
            Route::Back(group) => builder.continue_(self.labels[group].own_loop.expect("the loop is open"), &[]),
        }
        false
    }
}
