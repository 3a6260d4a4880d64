//! Random graphs, irreducible ones among them: the regions must take the edges that following the graph does.

use abreast_ir::structure::{Code, Exit, Node, structurise};
use abreast_ir::{Builder, Function, FunctionId, Instruction, Module, Op, Region, Type, Value};

const STEPS: usize = 80;
/// A call of the first stands for a node's work, and gives its choice. A call of the second stands for an edge's.
const CHOOSE: Op = Op::Call(FunctionId(0));
const EDGE: Op = Op::Call(FunctionId(1));

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

struct Calls<'a>(Builder<'a>, &'a [Node], Vec<bool>);

impl<'a> Code<'a> for Calls<'a> {
    fn builder(&mut self) -> &mut Builder<'a> {
        &mut self.0
    }

    fn node(&mut self, node: usize) -> Exit {
        assert!(!std::mem::replace(&mut self.2[node], true), "node {node} is emitted twice");
        let number = self.0.integer(Type::I32, node as i64);
        let choice = self.0.value(CHOOSE, &[number], Type::I32);
        let zero = self.0.integer(Type::I32, 0);
        match self.1[node].successors.len() as u32 {
            0 => (self.0.return_(&[]), Exit::Jump).1,
            1 => Exit::Jump,
            2 => Exit::Branch(self.0.compare(abreast_ir::Compare::Equal, choice, zero)),
            count => Exit::Switch(choice, (1..count).map(|arm| (arm.into(), arm)).collect()),
        }
    }

    fn edge(&mut self, _: usize, to: usize) {
        let number = self.0.integer(Type::I32, to as i64);
        self.0.effect(EDGE, &[number]);
    }
}

/// Runs the regions, and notes each node and each edge's target.
struct Walk<'a> {
    function: &'a Function,
    nodes: &'a [Node],
    choices: Random,
    values: std::collections::HashMap<Value, u64>,
    trail: Vec<usize>,
}

impl Walk<'_> {
    /// Returns the terminator that leaves the region.
    fn region(&mut self, region: Region) -> Op {
        let function = self.function;
        for &instruction in &function.regions[region].instructions {
            let operands = function.operands(instruction);
            let value = |walk: &Self, at: usize| {
                function.as_constant(operands[at]).unwrap_or_else(|| walk.values[&operands[at]])
            };
            let (op, mut result) = (function.op(instruction), None);
            match op {
                CHOOSE if self.trail.len() >= STEPS => return Op::Return,
                CHOOSE | EDGE => {
                    let node = value(self, 0) as usize;
                    self.trail.push(node);
                    result =
                        (op == CHOOSE).then(|| self.choices.below(self.nodes[node].successors.len().max(1)) as u64);
                }
                Op::Store(_) => _ = self.values.insert(operands[0], value(self, 1)),
                Op::Load(_) => result = Some(value(self, 0)),
                Op::Compare(_) => result = Some((value(self, 0) == 0).into()),
                _ if op.is_terminator() => return op,
                _ => match self.construct(instruction, if operands.is_empty() { 0 } else { value(self, 0) }) {
                    Op::Break(label) if label == instruction => {}
                    other => return other,
                },
            }
            self.values.extend(result.map(|bits| (function.result(instruction), bits)));
        }
        unreachable!("a region ends in a terminator")
    }

    fn construct(&mut self, instruction: Instruction, selector: u64) -> Op {
        let region = match self.function.op(instruction) {
            Op::If(then, otherwise) => [otherwise, then][selector as usize],
            Op::Switch(switch) => {
                let switch = &self.function.switches[switch];
                switch.arms
                    [switch.cases.iter().find(|case| case.0 == selector).map_or(switch.default, |case| case.1) as usize]
            }
            _ => self.function.children(instruction).next().unwrap(),
        };
        std::iter::repeat_with(|| self.region(region)).find(|&left_by| left_by != Op::Continue(instruction)).unwrap()
    }
}

fn follow(nodes: &[Node], mut choices: Random) -> Vec<usize> {
    let (mut trail, mut node) = (Vec::new(), 0);
    while trail.len() < STEPS {
        trail.push(node);
        let successors = &nodes[node].successors;
        let Some(&next) = successors.get(choices.below(successors.len().max(1))) else { break };
        trail.push(next);
        node = next;
    }
    trail
}

#[test]
fn regions_follow_their_graph() {
    for seed in 0..300 {
        let mut random = Random(seed);
        let count = 1 + random.below(if seed % 30 == 0 { 600 } else { 16 });
        let reach = if seed % 3 == 0 { 5 } else { 2 * count };
        let node = |rank: usize| {
            let edges = [0, 1, 1, 1, 2, 2, 2, 2, 3, 5][random.below(10)];
            let target = |_| (rank + 1 + random.below(reach)).saturating_sub(reach / 2).min(count - 1);
            Node { successors: (0..edges).map(target).collect(), rank, ..Node::default() }
        };
        let nodes: Vec<Node> = (0..count).map(node).collect();
        let mut function = Function::new("graph".to_owned(), &[], &[]);
        structurise(&nodes, &mut Calls(Builder::new(&mut function), &nodes, vec![false; count]));

        for choices in 0..4 {
            let mut walk =
                Walk { function: &function, nodes: &nodes, choices: Random(choices), values: [].into(), trail: vec![] };
            assert_eq!(walk.region(function.body), Op::Return, "seed {seed}");
            assert_eq!(walk.trail, follow(&nodes, Random(choices)), "seed {seed}");
        }
        let mut module = Module::default();
        for (name, results) in [("choose", &[Type::I32][..]), ("edge", &[])] {
            let mut callee = Function::new(name.to_owned(), &[Type::I32], results);
            let same = callee.parameters()[..results.len()].to_vec();
            Builder::new(&mut callee).return_(&same);
            module.functions.push(callee);
        }
        module.functions.push(function);
        module.verify().unwrap();
    }
}
