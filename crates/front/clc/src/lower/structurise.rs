//! Emits a flow graph as blocks and loops. No node is copied, so a barrier stays one barrier.
//!
//! Items come in topological order, and a jump forward leaves a block that ends just before its target, so work-items
//! that part meet again as early as the graph allows. A jump back continues the loop around both ends. A group that is
//! entered anywhere but at its start begins with a switch on a variable in which each such jump names its target.

use super::flow_graph::{self, Exit, Item, Node, Step};
use super::function::Lowering;
use super::place::Place;
use crate::ast::Body;
use crate::types::Ty;
use abreast_ir::{Instruction, Op, Type};

/// A place in the tree: an index among a group's items.
#[derive(Clone, Copy, PartialEq)]
struct Position {
    group: usize,
    index: usize,
}

#[derive(Default)]
struct Group {
    is_loop: bool,
    /// The first node of the whole group.
    first: usize,
    /// The nodes in it that are jumped to from outside or from later in it, each with the index of its item.
    entries: Vec<(usize, usize)>,
    /// For each item that needs a block to end before it, the item before which that block starts.
    block_starts: Vec<Option<usize>>,
    /// The open block that ends before each item.
    blocks: Vec<Option<Instruction>>,
    label: Option<Instruction>,
}

impl Group {
    fn dispatches(&self) -> bool {
        self.entries.iter().any(|&(node, _)| node != self.first)
    }
}

/// How a jump gets from one node to another.
enum Route {
    /// The target is the next item.
    Fall,
    Forward(Position),
    Back(usize),
}

struct Plan {
    nodes: Vec<Node>,
    /// In preorder.
    groups: Vec<Group>,
    /// The way from the root to each node; empty if it is never reached.
    paths: Vec<Vec<Position>>,
    /// Whether a jump to the node must name it.
    is_named: Vec<bool>,
}

impl Plan {
    fn new(nodes: Vec<Node>, items: &[Item]) -> Plan {
        let mut plan = Plan {
            paths: vec![Vec::new(); nodes.len()],
            is_named: vec![false; nodes.len()],
            nodes,
            groups: Vec::new(),
        };
        plan.number(items, false, &mut Vec::new());
        for from in (0..plan.nodes.len()).filter(|&node| !plan.paths[node].is_empty()).collect::<Vec<_>>() {
            for to in plan.nodes[from].successors.clone() {
                let (route, entered) = plan.route(from, to);
                if let Route::Forward(target) = route {
                    let source = plan.paths[from][entered - 1].index;
                    let start = plan.groups[target.group].block_starts[target.index].get_or_insert(source);
                    *start = source.min(*start);
                }
                for position in &plan.paths[to][entered..] {
                    plan.groups[position.group].entries.push((to, position.index));
                }
            }
        }
        for group in plan.groups.iter_mut().filter(|group| group.dispatches()) {
            group.entries.sort_unstable();
            group.entries.dedup();
            for &(node, index) in &group.entries {
                plan.is_named[node] = true;
                group.block_starts[index] = (index > 0).then_some(0);
            }
        }
        plan
    }

    /// Returns the group's first node.
    fn number(&mut self, items: &[Item], is_loop: bool, path: &mut Vec<Position>) -> usize {
        let group = self.groups.len();
        self.groups.push(Group {
            is_loop,
            block_starts: vec![None; items.len()],
            blocks: vec![None; items.len()],
            ..Group::default()
        });
        for (index, item) in items.iter().enumerate() {
            path.push(Position { group, index });
            let first = match item {
                Item::Node(node) => {
                    self.paths[*node] = path.clone();
                    *node
                }
                Item::Group(inner, is_loop) => self.number(inner, *is_loop, path),
            };
            path.pop();
            if index == 0 {
                self.groups[group].first = first;
            }
        }
        self.groups[group].first
    }

    /// The route of a jump, and the level on the target's path of the first group that it enters.
    fn route(&self, from: usize, to: usize) -> (Route, usize) {
        let (source, target) = (&self.paths[from], &self.paths[to]);
        let level = source.iter().zip(target).position(|(a, b)| a != b).unwrap_or(source.len() - 1);
        if source[level].index < target[level].index {
            let falls = level + 1 == source.len() && source[level].index + 1 == target[level].index;
            return (if falls { Route::Fall } else { Route::Forward(target[level]) }, level + 1);
        }
        let level =
            (0..=level).rfind(|&level| self.groups[source[level].group].is_loop).expect("only a loop has edges back");
        (Route::Back(source[level].group), level)
    }
}

struct Emitter<'l, 'a, 'b> {
    lowering: &'l mut Lowering<'a, 'b>,
    plan: Plan,
    /// The variable that names a jump's target.
    target: Place,
    next_group: usize,
}

impl Lowering<'_, '_> {
    pub(super) fn structurise(&mut self, body: &Body) {
        let (nodes, items) = flow_graph::build(self.unit, body);
        let target = self.temporary(Ty::UINT);
        Emitter { lowering: self, plan: Plan::new(nodes, &items), target, next_group: 0 }.group(&items);
    }
}

impl Emitter<'_, '_, '_> {
    fn group(&mut self, items: &[Item]) {
        let id = self.next_group;
        self.next_group += 1;
        let group = &mut self.plan.groups[id];
        if group.is_loop {
            group.label = Some(self.lowering.builder.begin_loop(&[], &[], self.plan.nodes[group.first].unroll).0);
        }
        // Blocks must nest, so one that would start inside another starts with it.
        let (mut opened_at, mut outermost) = (vec![Vec::new(); items.len()], Vec::<(usize, usize)>::new());
        for (end, mut start) in group.block_starts.iter().enumerate().filter_map(|(end, start)| Some((end, (*start)?)))
        {
            while let Some((inner_start, _)) = outermost.pop_if(|&mut (_, inner_end)| inner_end > start) {
                start = start.min(inner_start);
            }
            outermost.push((start, end));
            opened_at[start].push(end);
        }
        for (index, item) in items.iter().enumerate() {
            if self.plan.groups[id].blocks[index].is_some() {
                self.lowering.builder.end();
            }
            for &end in opened_at[index].iter().rev() {
                self.plan.groups[id].blocks[end] = Some(self.lowering.builder.begin_block(&[]));
            }
            if index == 0 && self.plan.groups[id].dispatches() {
                self.dispatch(id);
            }
            match item {
                Item::Node(node) => self.node(*node),
                Item::Group(inner, _) => self.group(inner),
            }
        }
        if self.plan.groups[id].is_loop {
            self.lowering.builder.end();
            self.lowering.builder.effect(Op::Unreachable, &[]);
        }
    }

    fn dispatch(&mut self, id: usize) {
        let group = &self.plan.groups[id];
        let later = group.entries.iter().filter(|&&(_, index)| index > 0);
        let mut items: Vec<usize> = later.clone().map(|&(_, index)| index).collect();
        items.sort_unstable();
        items.dedup();
        let cases =
            later.map(|&(node, index)| (node as u64, 1 + items.partition_point(|&item| item < index) as u32)).collect();
        let target = self.lowering.load(self.target, Ty::UINT);
        let builder = &mut self.lowering.builder;
        builder.begin_switch(target, 1 + items.len(), cases, 0, &[]);
        for (arm, &index) in items.iter().enumerate() {
            builder.begin_arm(1 + arm);
            builder.break_(group.blocks[index].expect("each entry has a block"), &[]);
        }
        builder.end();
    }

    fn node(&mut self, id: usize) {
        let Node { steps, exit, successors, .. } = std::mem::take(&mut self.plan.nodes[id]);
        for step in steps {
            match step {
                Step::Statement(statement) => self.lowering.statement(statement),
                Step::Expression(expr) => _ = self.lowering.value(expr),
            }
        }
        match (exit, &successors[..]) {
            (Exit::Jump, []) => return self.lowering.fall_off_the_end(),
            (Exit::Jump, &[next, ..]) => {
                self.jump(id, next);
                return;
            }
            (Exit::Branch(condition), _) => {
                let condition = self.lowering.value(condition);
                self.lowering.builder.begin_if(condition, &[]);
            }
            (Exit::Switch(selector, cases), _) => {
                let selector = self.lowering.value(selector);
                self.lowering.builder.begin_switch(selector, successors.len(), cases, 0, &[]);
            }
        }
        let mut falls = false;
        for (arm, &next) in successors.iter().enumerate() {
            self.lowering.builder.begin_arm(arm);
            falls |= self.jump(id, next);
        }
        self.lowering.builder.end();
        if !falls {
            self.lowering.builder.effect(Op::Unreachable, &[]);
        }
    }

    /// Returns whether control just goes on.
    fn jump(&mut self, from: usize, to: usize) -> bool {
        if self.plan.is_named[to] {
            let name = self.lowering.builder.integer(Type::I32, to as i64);
            self.lowering.store(self.target, name, Ty::UINT);
        }
        let (groups, builder) = (&self.plan.groups, &mut self.lowering.builder);
        match self.plan.route(from, to).0 {
            Route::Fall => return true,
            Route::Forward(Position { group, index }) => {
                builder.break_(groups[group].blocks[index].expect("the block is open"), &[])
            }
            Route::Back(group) => builder.continue_(groups[group].label.expect("the loop is open"), &[]),
        }
        false
    }
}
