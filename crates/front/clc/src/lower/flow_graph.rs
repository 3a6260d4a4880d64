//! Turns a function with `goto` into a flow graph, and orders that graph as a tree of loops.
//!
//! A statement that no jump enters or leaves stays whole inside a node.

use crate::ast::{Body, ExprId, Jumps, Loop, StatementId, StatementKind, Unit};
use abreast_ir::Unroll;

/// Loops inside more loops than this are not told apart, which keeps the search linear.
const DEEPEST_LOOP: usize = 24;
/// A longer list of items is cut into groups, since each item may need a block around all before it.
const LONGEST_LIST: usize = 32;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Statement(StatementId),
    Expression(ExprId),
}

/// How a node chooses among its successors.
#[derive(Clone, Default)]
pub(super) enum Exit {
    /// It has one successor, or with none ends the function.
    #[default]
    Jump,
    /// To the first successor if true, else to the second.
    Branch(ExprId),
    /// To the first successor by default; each value names another by its position.
    Switch(ExprId, Vec<(u64, u32)>),
}

#[derive(Clone, Default)]
pub(super) struct Node {
    pub(super) steps: Vec<Step>,
    pub(super) exit: Exit,
    pub(super) successors: Vec<usize>,
    /// What the source asked of the loop that starts here.
    pub(super) unroll: Unroll,
    /// Its place in the source.
    rank: usize,
}

/// A part of the function, in the order in which work-items pass through it.
pub(super) enum Item {
    Node(usize),
    /// With the flag, a loop: its nodes may jump back.
    Group(Vec<Item>, bool),
}

struct Flattener<'a> {
    unit: &'a Unit,
    /// The entry, then one for each label, then the rest.
    nodes: Vec<Node>,
    current: usize,
    entered: usize,
    break_target: usize,
    continue_target: usize,
    /// The node that ends in the innermost switch.
    switch: usize,
}

/// The nodes of a function, of which the first is the entry, and those that can be reached, in order.
pub(super) fn build(unit: &Unit, body: &Body) -> (Vec<Node>, Vec<Item>) {
    let nodes = vec![Node::default(); 1 + body.labels as usize];
    let mut flattener =
        Flattener { unit, nodes, current: 0, entered: 0, break_target: 0, continue_target: 0, switch: 0 };
    flattener.statement(body.statement);
    let nodes = flattener.nodes;
    let mut order = Order {
        nodes: &nodes,
        region: vec![0; nodes.len()],
        regions: 0,
        number: vec![0; nodes.len()],
        low: vec![0; nodes.len()],
    };
    let items = order.items(0, 0, 0);
    (nodes, items)
}

impl Flattener<'_> {
    fn new_node(&mut self) -> usize {
        self.nodes.push(Node::default());
        self.nodes.len() - 1
    }

    /// Ends the current node, and goes on in `next`.
    fn end(&mut self, exit: Exit, successors: &[usize], next: usize) {
        (self.nodes[self.current].exit, self.nodes[self.current].successors) = (exit, successors.to_vec());
        self.entered += 1;
        (self.current, self.nodes[next].rank) = (next, self.entered);
    }

    fn fall_into(&mut self, next: usize) {
        self.end(Exit::Jump, &[next], next);
    }

    /// Ends the current node with a jump; what follows is reached only through a label.
    fn leave(&mut self, successors: &[usize]) {
        let next = self.new_node();
        self.end(Exit::Jump, successors, next);
    }

    /// Goes on in `next`, which is one of the two targets.
    fn branch(&mut self, condition: Option<ExprId>, targets: [usize; 2], next: usize) {
        match condition.map(|condition| (condition, self.unit.constant(condition))) {
            Some((condition, None)) => self.end(Exit::Branch(condition), &targets, next),
            Some((_, Some(0))) => self.end(Exit::Jump, &targets[1..], next),
            _ => self.end(Exit::Jump, &targets[..1], next),
        }
    }

    fn statement(&mut self, id: StatementId) {
        let statement = &self.unit.statements[id];
        match &statement.kind {
            StatementKind::Block(statements) => statements.iter().for_each(|&inner| self.statement(inner)),
            StatementKind::Return(_) => {
                self.nodes[self.current].steps.push(Step::Statement(id));
                self.leave(&[]);
            }
            StatementKind::Expression(_) | StatementKind::Initialize(..) => {
                self.nodes[self.current].steps.push(Step::Statement(id))
            }
            _ if statement.jumps == Jumps::default() => self.nodes[self.current].steps.push(Step::Statement(id)),
            StatementKind::Label(label) => self.fall_into(1 + label.0 as usize),
            StatementKind::Goto(label) => self.leave(&[1 + label.0 as usize]),
            StatementKind::Break => self.leave(&[self.break_target]),
            StatementKind::Continue => self.leave(&[self.continue_target]),
            StatementKind::Case(value) => self.case(*value),
            StatementKind::If(arms, otherwise) => {
                let after = self.new_node();
                for &(condition, body) in arms {
                    let (then, next) = (self.new_node(), self.new_node());
                    self.branch(Some(condition), [then, next], then);
                    self.statement(body);
                    self.end(Exit::Jump, &[after], next);
                }
                otherwise.iter().for_each(|&body| self.statement(body));
                self.fall_into(after);
            }
            StatementKind::Loop(parts) => self.loop_statement(parts),
            StatementKind::Switch(selector, body) => {
                let (after, unreached) = (self.new_node(), self.new_node());
                let outer = (self.break_target, self.switch);
                (self.break_target, self.switch) = (after, self.current);
                self.end(Exit::Switch(*selector, Vec::new()), &[after], unreached);
                self.statement(*body);
                (self.break_target, self.switch) = outer;
                self.fall_into(after);
            }
        }
    }

    fn case(&mut self, value: Option<u64>) {
        let node = self.new_node();
        self.fall_into(node);
        let Node { exit, successors, .. } = &mut self.nodes[self.switch];
        match (value, exit) {
            (Some(value), Exit::Switch(_, cases)) => {
                cases.push((value, successors.len() as u32));
                successors.push(node);
            }
            _ => successors[0] = node,
        }
    }

    fn loop_statement(&mut self, &Loop { condition, tests_first, body, step, unroll }: &Loop) {
        let [head, inside, latch, after] = [(); 4].map(|()| self.new_node());
        self.fall_into(head);
        self.nodes[head].unroll = unroll;
        self.branch(condition.filter(|_| tests_first), [inside, after], inside);
        let outer = (self.break_target, self.continue_target);
        (self.break_target, self.continue_target) = (after, latch);
        self.statement(body);
        (self.break_target, self.continue_target) = outer;
        self.fall_into(latch);
        self.nodes[latch].steps.extend(step.map(Step::Expression));
        self.branch(condition.filter(|_| !tests_first), [head, after], after);
    }
}

/// Finds loops as strongly connected components, and the loops in each after cutting the edges to its head.
struct Order<'a> {
    nodes: &'a [Node],
    /// The innermost loop found so far around each node.
    region: Vec<usize>,
    regions: usize,
    /// Tarjan's numbers; 0 for a node that the current search has not met.
    number: Vec<usize>,
    low: Vec<usize>,
}

impl Order<'_> {
    /// The items of a region, in topological order from its head.
    fn items(&mut self, region: usize, head: usize, depth: usize) -> Vec<Item> {
        let components = self.components(region, head);
        let mut is_entry = rustc_hash::FxHashSet::<usize>::default();
        for &node in components.iter().flatten() {
            is_entry.extend(self.nodes[node].successors.iter().filter(|&&next| self.region[next] != self.region[node]));
        }
        let mut items = Vec::new();
        for mut members in components.into_iter().rev() {
            let first = members[0];
            if members.len() == 1 && (first == head || !self.nodes[first].successors.contains(&first)) {
                items.push(Item::Node(first));
                continue;
            }
            // Of several entries the earliest in the source is the head, and the others are jumped to from there.
            members.sort_by_key(|&node| self.nodes[node].rank);
            let inner_head = members.iter().copied().find(|node| is_entry.contains(node)).unwrap_or(first);
            members.iter().for_each(|&node| self.number[node] = 0);
            let inner = match depth {
                DEEPEST_LOOP => shorten(members.into_iter().map(Item::Node).collect()),
                _ => self.items(self.region[first], inner_head, depth + 1),
            };
            items.push(Item::Group(inner, true));
        }
        shorten(items)
    }

    /// The components that `head` reaches inside `region` without returning to it, last first. Each becomes a region.
    fn components(&mut self, region: usize, head: usize) -> Vec<Vec<usize>> {
        let (mut components, mut open, mut count) = (Vec::new(), Vec::new(), 0);
        let mut path = vec![(head, 0)];
        while let Some(&mut (node, ref mut tried)) = path.last_mut() {
            if *tried == 0 {
                count += 1;
                (self.number[node], self.low[node]) = (count, count);
                open.push(node);
            }
            // Trying the last successor first leaves the first one earliest in the order.
            let next = self.nodes[node].successors.iter().rev().nth(*tried).copied();
            *tried += 1;
            match next {
                Some(next) if next == head || self.region[next] != region => {}
                Some(next) if self.number[next] == 0 => path.push((next, 0)),
                Some(next) => self.low[node] = self.low[node].min(self.number[next]),
                None => {
                    path.pop();
                    if self.low[node] == self.number[node] {
                        let members = open.split_off(open.iter().rposition(|&member| member == node).unwrap_or(0));
                        self.regions += 1;
                        members.iter().for_each(|&member| self.region[member] = self.regions);
                        components.push(members);
                    } else if let Some(&(parent, _)) = path.last() {
                        self.low[parent] = self.low[parent].min(self.low[node]);
                    }
                }
            }
        }
        components
    }
}

fn shorten(mut items: Vec<Item>) -> Vec<Item> {
    while items.len() > LONGEST_LIST {
        let mut rest = items.into_iter().peekable();
        items = std::iter::from_fn(|| {
            rest.peek().is_some().then(|| Item::Group(rest.by_ref().take(LONGEST_LIST).collect(), false))
        })
        .collect();
    }
    items
}
