//! Turns a function or a statement expression with `goto` into a flow graph for the structuriser.
//!
//! A statement that no jump enters or leaves stays whole inside a node.

use super::function::Lowering;
use crate::ast::{ExprId, Jumps, LabelId, Loop, StatementId, StatementKind, Unit};
use abreast_ir::structure::{Code, Exit, Node, structurise};
use abreast_ir::{Builder, Instruction};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
enum Step {
    Statement(StatementId),
    Expression(ExprId),
}

/// A node's [`Exit`], before its operand is lowered.
#[derive(Clone, Default)]
enum Choice {
    #[default]
    None,
    Branch(ExprId),
    Switch(ExprId, Vec<(u64, u32)>),
}

#[derive(Clone, Default)]
struct Contents {
    steps: Vec<Step>,
    choice: Choice,
}

struct Flattener<'a> {
    unit: &'a Unit,
    /// The entry is first.
    nodes: Vec<Node>,
    labels: FxHashMap<LabelId, usize>,
    contents: Vec<Contents>,
    current: usize,
    entered: usize,
    break_target: usize,
    continue_target: usize,
    /// The node that ends in the innermost switch.
    switch: usize,
}

impl Lowering<'_, '_> {
    /// Lowers a function's body or a statement expression's. If it has labels, no jump but `return` may leave it.
    pub(super) fn closed_block(&mut self, block: StatementId) {
        if !self.unit.statements[block].jumps.unstructured {
            return self.statement(block);
        }
        let mut flattener = Flattener {
            unit: self.unit,
            nodes: vec![Node::default()],
            labels: FxHashMap::default(),
            contents: vec![Contents::default()],
            current: 0,
            entered: 0,
            break_target: 0,
            continue_target: 0,
            switch: 0,
        };
        flattener.statement(block);
        let Flattener { nodes, contents, .. } = flattener;
        let outer = std::mem::replace(&mut self.all_in_memory, true);
        let end = self.builder.begin_block(&[]);
        structurise(&nodes, &mut Graph { lowering: self, nodes: &nodes, contents, end });
        self.builder.end();
        self.all_in_memory = outer;
    }
}

struct Graph<'g, 'a, 'b> {
    lowering: &'g mut Lowering<'a, 'b>,
    nodes: &'g [Node],
    /// The block around the whole graph.
    end: Instruction,
    contents: Vec<Contents>,
}

impl<'b> Code<'b> for Graph<'_, '_, 'b> {
    fn builder(&mut self) -> &mut Builder<'b> {
        &mut self.lowering.builder
    }

    fn node(&mut self, node: usize) -> Exit {
        let Contents { steps, choice } = std::mem::take(&mut self.contents[node]);
        for step in steps {
            match step {
                Step::Statement(statement) => self.lowering.statement(statement),
                Step::Expression(expr) => _ = self.lowering.value(expr),
            }
        }
        if self.nodes[node].successors.is_empty() {
            self.lowering.builder.break_(self.end, &[]);
        }
        match choice {
            Choice::None => Exit::Jump,
            Choice::Branch(condition) => Exit::Branch(self.lowering.value(condition)),
            Choice::Switch(selector, cases) => Exit::Switch(self.lowering.value(selector), cases),
        }
    }
}

impl Flattener<'_> {
    fn new_node(&mut self) -> usize {
        self.nodes.push(Node::default());
        self.contents.push(Contents::default());
        self.nodes.len() - 1
    }

    fn labelled(&mut self, label: LabelId) -> usize {
        let node = self.labels.get(&label).copied().unwrap_or_else(|| self.new_node());
        *self.labels.entry(label).or_insert(node)
    }

    /// Ends the current node, and goes on in `next`.
    fn end(&mut self, choice: Choice, successors: &[usize], next: usize) {
        self.contents[self.current].choice = choice;
        self.nodes[self.current].successors = successors.to_vec();
        self.entered += 1;
        (self.current, self.nodes[next].rank) = (next, self.entered);
    }

    fn fall_into(&mut self, next: usize) {
        self.end(Choice::None, &[next], next);
    }

    /// Ends the current node with a jump; what follows is reached only through a label.
    fn leave(&mut self, successors: &[usize]) {
        let next = self.new_node();
        self.end(Choice::None, successors, next);
    }

    /// Goes on in `next`, which is one of the two targets.
    fn branch(&mut self, condition: Option<ExprId>, targets: [usize; 2], next: usize) {
        match condition.map(|condition| (condition, self.unit.constant(condition))) {
            Some((condition, None)) => self.end(Choice::Branch(condition), &targets, next),
            Some((_, Some(0))) => self.end(Choice::None, &targets[1..], next),
            _ => self.end(Choice::None, &targets[..1], next),
        }
    }

    fn statement(&mut self, id: StatementId) {
        let statement = &self.unit.statements[id];
        match &statement.kind {
            StatementKind::Block(statements) => statements.iter().for_each(|&inner| self.statement(inner)),
            StatementKind::Return(_) => {
                self.contents[self.current].steps.push(Step::Statement(id));
                self.leave(&[]);
            }
            StatementKind::Expression(_) | StatementKind::Initialize(..) => {
                self.contents[self.current].steps.push(Step::Statement(id))
            }
            _ if statement.jumps == Jumps::default() => self.contents[self.current].steps.push(Step::Statement(id)),
            &StatementKind::Label(label) => {
                let node = self.labelled(label);
                self.fall_into(node);
            }
            &StatementKind::Goto(label) => {
                let node = self.labelled(label);
                self.leave(&[node]);
            }
            StatementKind::Break => self.leave(&[self.break_target]),
            StatementKind::Continue => self.leave(&[self.continue_target]),
            StatementKind::Case(value) => self.case(*value),
            StatementKind::If(arms, otherwise) => {
                let after = self.new_node();
                for &(condition, body) in arms {
                    let (then, next) = (self.new_node(), self.new_node());
                    self.branch(Some(condition), [then, next], then);
                    self.statement(body);
                    self.end(Choice::None, &[after], next);
                }
                otherwise.iter().for_each(|&body| self.statement(body));
                self.fall_into(after);
            }
            StatementKind::Loop(parts) => self.loop_statement(parts),
            StatementKind::Switch(selector, body) => {
                let (after, unreached) = (self.new_node(), self.new_node());
                let outer = (self.break_target, self.switch);
                (self.break_target, self.switch) = (after, self.current);
                self.end(Choice::Switch(*selector, Vec::new()), &[after], unreached);
                self.statement(*body);
                (self.break_target, self.switch) = outer;
                self.fall_into(after);
            }
        }
    }

    fn case(&mut self, value: Option<u64>) {
        let node = self.new_node();
        self.fall_into(node);
        let successors = &mut self.nodes[self.switch].successors;
        match (value, &mut self.contents[self.switch].choice) {
            (Some(value), Choice::Switch(_, cases)) => {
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
        self.contents[latch].steps.extend(step.map(Step::Expression));
        self.branch(condition.filter(|_| !tests_first), [head, after], after);
    }
}
