//! A function's blocks as a graph for the structuriser. A phi is a slot that each edge stores to.

use abreast_ir::structure::{Code, Exit, Node, structurise};
use abreast_ir::{Access, Builder, Op as Ir, Scalar, Type, Unroll, Value};
use rustc_hash::FxHashMap;
use spirv::{LoopControl, Op};

use super::Lowering;
use super::values::slot_for;
use crate::binary::Instruction;
use crate::constants::literal;
use crate::{Error, Id, Result, WRONG_TYPES, limits, refuse, require};

struct Block<'a> {
    label: Id,
    /// The last is its terminator.
    instructions: Vec<Instruction<'a>>,
}

/// One phi's value on one edge.
struct Move<'a> {
    phi: Instruction<'a>,
    value: Id,
}

struct Flow<'a, 'b, 'f, 'l> {
    lowering: &'l mut Lowering<'a, 'b, 'f>,
    blocks: Vec<Block<'a>>,
    nodes: Vec<Node>,
    /// For each block that ends in a switch, each literal with the position of its successor.
    cases: FxHashMap<usize, Vec<(u64, u32)>>,
    /// By the label that an edge comes from, and the block that it goes to.
    moves: FxHashMap<(Id, usize), Vec<Move<'a>>>,
    phis: FxHashMap<Id, Value>,
    /// The first. The structuriser cannot be stopped, so it then gets empty blocks.
    error: Option<Error>,
}

fn read_blocks<'a>(instructions: impl Iterator<Item = Instruction<'a>>) -> Result<Vec<Block<'a>>> {
    let mut blocks: Vec<Block> = Vec::new();
    for instruction in instructions.take_while(|it| !it.is(Op::FunctionEnd)) {
        match blocks.last_mut() {
            _ if instruction.is(Op::Line) || instruction.is(Op::NoLine) => {}
            Some(block) if !instruction.is(Op::Label) => block.instructions.push(instruction),
            _ => blocks.push(Block {
                label: instruction.word(0).map_err(|error| instruction.blame(error))?,
                instructions: vec![],
            }),
        }
    }
    require(blocks.iter().all(|block| !block.instructions.is_empty()), "a block has no terminator")?;
    Ok(blocks)
}

/// Lowers the blocks whose first label is at a word of the module.
pub(super) fn lower_blocks(lowering: &mut Lowering, position: usize) -> Result<()> {
    let blocks = read_blocks(lowering.unit.binary.instructions_from(position))?;
    let (nodes, cases, moves, phis, error) = Default::default();
    let mut flow = Flow { lowering, blocks, nodes, cases, moves, phis, error };
    flow.connect()?;
    // The first block stays outside all constructs, so its values are visible everywhere.
    flow.contents(0)?;
    let nodes = flow.nodes.clone();
    structurise(&nodes, &mut flow);
    flow.error.map_or(Ok(()), Err)
}

impl<'a> Flow<'a, '_, '_, '_> {
    fn connect(&mut self) -> Result<()> {
        let indices: FxHashMap<Id, usize> =
            self.blocks.iter().enumerate().map(|(index, it)| (it.label, index)).collect();
        require(indices.len() == self.blocks.len(), "two blocks have one label")?;
        // The widths of selectors, which tell how long a switch's literals are.
        let results = self.blocks.iter().flat_map(|block| &block.instructions).filter(|it| it.operands.len() > 1);
        let is_long = |ty: Id| self.lowering.unit.numbers(ty) == Ok(Type::I64);
        let has_switch = self.blocks.iter().any(|block| block.terminator().is(Op::Switch));
        let long: Vec<Id> =
            results.filter(|it| has_switch && is_long(it.operands[0])).map(|it| it.operands[1]).collect();
        let long: rustc_hash::FxHashSet<Id> = long.into_iter().collect();

        for (index, block) in self.blocks.iter().enumerate() {
            let terminator = block.terminator();
            let is_long = |selector: Id| long.contains(&selector) || self.lowering.type_of(selector).is_ok_and(is_long);
            let (successors, cases) =
                successors(terminator, &indices, is_long).map_err(|error| terminator.blame(error))?;
            self.cases.extend((!cases.is_empty()).then_some((index, cases)));
            self.nodes.push(Node { successors, unroll: block.unroll(), rank: index });
            for &phi in block.instructions.iter().filter(|it| it.is(Op::Phi)) {
                for &[value, from] in phi.rest(2).as_chunks().0 {
                    self.moves.entry((from, index)).or_default().push(Move { phi, value });
                }
            }
        }
        require(loop_depth(&self.nodes) <= limits::NESTING, "loops nest more than 1,024 deep")
    }

    fn contents(&mut self, block: usize) -> Result<()> {
        for position in 0..self.blocks[block].instructions.len() - 1 {
            let instruction = self.blocks[block].instructions[position];
            let outcome =
                if instruction.is(Op::Phi) { self.phi(instruction) } else { self.lowering.instruction(instruction) };
            outcome.map_err(|error| instruction.blame(error))?;
        }
        Ok(())
    }

    fn slot_of(&mut self, phi: Instruction) -> Result<Value> {
        let (ty, id) = (phi.word(0)?, phi.word(1)?);
        if let Some(&slot) = self.phis.get(&id) {
            return Ok(slot);
        }
        let data = self.lowering.unit.ty(ty)?;
        let slot = if data.is_aggregate() {
            self.lowering.temporary(ty)?
        } else {
            slot_for(&mut self.lowering.builder, data.lowered()?).0
        };
        Ok(*self.phis.entry(id).or_insert(slot))
    }

    fn phi(&mut self, phi: Instruction) -> Result<()> {
        let (slot, ty) = (self.slot_of(phi)?, phi.word(0)?);
        let (data, lowering) = (self.lowering.unit.ty(ty)?, &mut *self.lowering);
        let value = if data.is_aggregate() {
            lowering.load(slot, ty, Access::aligned(data.align))?
        } else {
            lowering.builder.load(slot, data.lowered()?, Access::aligned(data.lowered()?.scalar().size()))
        };
        lowering.define(phi.word(1)?, ty, value)
    }

    fn make(&mut self, &Move { phi, value }: &Move) -> Result<()> {
        let (slot, ty) = (self.slot_of(phi)?, phi.word(0)?);
        let (data, lowering) = (self.lowering.unit.ty(ty)?, &mut *self.lowering);
        if data.is_aggregate() {
            require(lowering.unit.fits(lowering.type_of(value)?, ty)?, WRONG_TYPES)?;
            return lowering.store(slot, value, Access::aligned(data.align));
        }
        let value = lowering.value_as(value, ty)?;
        lowering.builder.store(slot, value, Access::aligned(data.lowered()?.scalar().size()));
        Ok(())
    }

    fn exit(&mut self, block: usize, terminator: Instruction<'a>) -> Result<Exit> {
        let lowering = &mut *self.lowering;
        match terminator.op()? {
            _ if self.nodes[block].successors.len() == 1 => {}
            Op::BranchConditional => {
                return Ok(Exit::Branch(lowering.alike(&terminator.operands[..1], 1, Type::BOOL)?[0]));
            }
            Op::Switch => {
                let selector = lowering.number(terminator.word(0)?)?;
                let scalar = lowering.builder.ty(selector).scalar();
                let mut cases = self.cases.remove(&block).unwrap_or_default();
                let odd_bits = lowering.unit.odd_bits(lowering.type_of(terminator.word(0)?)?);
                cases.iter_mut().for_each(|case| case.0 &= odd_bits.map_or(scalar.mask(), |bits| (1 << bits) - 1));
                cases.sort_unstable();
                require(cases.windows(2).all(|pair| pair[0].0 != pair[1].0), "it has a case twice")?;
                return Ok(Exit::Switch(
                    lowering.integer(terminator.word(0)?, false, scalar.clamp(Scalar::I32, Scalar::I64))?,
                    cases,
                ));
            }
            Op::Return => {
                require(lowering.builder.function.result_types.is_empty(), WRONG_TYPES)?;
                lowering.builder.return_(&[]);
            }
            Op::ReturnValue => {
                let (id, ty) = (terminator.word(0)?, lowering.result_type);
                let results = match lowering.result {
                    Some(result) => {
                        lowering.store(result, id, Access::aligned(lowering.unit.ty(ty)?.align)).map(|()| None)?
                    }
                    None => Some(lowering.value_as(id, ty)?),
                };
                lowering.builder.return_(results.as_slice());
            }
            // A faulty kernel can get there, and must then do no harm.
            _ => {
                let function = &mut *lowering.builder.function;
                let results: Vec<Value> =
                    function.result_types.clone().into_iter().map(|ty| function.undefined(ty)).collect();
                lowering.builder.return_(&results);
            }
        }
        Ok(Exit::Jump)
    }
}

impl<'f> Code<'f> for Flow<'_, '_, 'f, '_> {
    fn builder(&mut self) -> &mut Builder<'f> {
        &mut self.lowering.builder
    }

    fn node(&mut self, node: usize) -> Exit {
        let terminator = self.blocks[node].terminator();
        if self.error.is_none() {
            let contents = if node == 0 { Ok(()) } else { self.contents(node) };
            match contents.and_then(|()| self.exit(node, terminator)) {
                Ok(exit) => return exit,
                Err(error) => self.error = Some(terminator.blame(error)),
            }
        }
        if self.nodes[node].successors.is_empty() {
            self.builder().effect(Ir::Unreachable, &[]);
            return Exit::Jump;
        }
        Exit::Switch(self.builder().integer(Type::I32, 0), Vec::new())
    }

    fn edge(&mut self, from: usize, to: usize) {
        for step in self.moves.remove(&(self.blocks[from].label, to)).unwrap_or_default() {
            if self.error.is_none() {
                self.error = self.make(&step).map_err(|error| step.phi.blame(error)).err();
            }
        }
    }
}

impl<'a> Block<'a> {
    fn terminator(&self) -> Instruction<'a> {
        self.instructions[self.instructions.len() - 1]
    }

    fn unroll(&self) -> Unroll {
        let merge = self.instructions.iter().rev().nth(1).filter(|it| it.is(Op::LoopMerge));
        let control = LoopControl::from_bits_retain(merge.and_then(|merge| merge.word(2).ok()).unwrap_or(0));
        // `DontUnroll` mostly marks what the first compiler has unrolled enough for another machine.
        if control.contains(LoopControl::UNROLL) { Unroll::Fully } else { Unroll::Default }
    }
}

/// Each literal of a switch, with the position of its block among the successors.
type Cases = Vec<(u64, u32)>;

/// The distinct blocks that a terminator goes to, and its cases.
fn successors(
    terminator: Instruction,
    indices: &FxHashMap<Id, usize>,
    is_long: impl Fn(Id) -> bool,
) -> Result<(Vec<usize>, Cases)> {
    let (mut successors, mut positions, mut cases) = (Vec::new(), FxHashMap::default(), Vec::new());
    let mut add = |label: Id| match indices.get(&label) {
        Some(&block @ 1..) => Ok(*positions.entry(block).or_insert_with(|| {
            successors.push(block);
            successors.len() as u32 - 1
        })),
        _ => refuse(format!("%{label} is no block that can be jumped to")),
    };
    match terminator.op()? {
        Op::Branch => _ = add(terminator.word(0)?)?,
        Op::BranchConditional => _ = (add(terminator.word(1)?)?, add(terminator.word(2)?)?),
        Op::Switch => {
            add(terminator.word(1)?)?;
            let words = if is_long(terminator.word(0)?) { 2 } else { 1 };
            require(terminator.rest(2).len().is_multiple_of(words + 1), "a case has no label")?;
            for case in terminator.rest(2).chunks(words + 1) {
                cases.push((literal(&case[..words]), add(case[words])?));
            }
        }
        Op::Return | Op::ReturnValue | Op::Unreachable => {}
        _ => return refuse("it ends a block, but is no terminator that is supported"),
    }
    Ok((successors, cases))
}

/// How many loops lie around one block at most, where a loop is the blocks from the target of jumps back to the last of them.
fn loop_depth(nodes: &[Node]) -> u32 {
    let mut ends = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        node.successors.iter().filter(|&&target| target <= index).for_each(|&target| ends[target] = Some(index));
    }
    let (mut closing, mut open, mut most) = (vec![0; nodes.len()], 0, 0);
    for (index, end) in ends.into_iter().enumerate() {
        if let Some(end) = end {
            closing[end] += 1;
            open += 1;
        }
        most = most.max(open);
        open -= closing[index];
    }
    most
}
