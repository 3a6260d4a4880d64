//! Checks the rules of [gang code](crate::code). A failure is a bug in the compiler, never in a kernel.

use abreast_ir::{Binary, IdVec, Scalar, VerifyError};

use crate::code::{Block, Code, Definition, Exit, Function, InstructionData, Op, Type, Value};
use crate::emit::{INT, LONG};

type Verdict = Result<(), String>;

fn require(holds: bool, problem: &str) -> Verdict {
    if holds { Ok(()) } else { Err(problem.into()) }
}

impl Code {
    /// Checks the control flow, that definitions dominate their uses, the types, and the counts of uses.
    pub fn verify(&self) -> Result<(), VerifyError> {
        for (number, function) in self.functions.iter().enumerate() {
            let verdict = Verifier::new(self, function, number == 0).and_then(Verifier::run);
            verdict.map_err(|problem| VerifyError(format!("@{}: {problem}", function.name)))?;
        }
        Ok(())
    }
}

fn successors(exit: &Exit) -> Vec<Block> {
    let mut blocks = match exit {
        Exit::Jump(block, _) => vec![*block],
        Exit::Branch(_, then, otherwise) => vec![*then, *otherwise],
        Exit::Table(_, blocks) => blocks.clone(),
        Exit::Return => Vec::new(),
    };
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}

struct Verifier<'a> {
    code: &'a Code,
    function: &'a Function,
    is_entry: bool,
    predecessors: IdVec<Block, Vec<Block>>,
    /// The blocks that each one immediately dominates.
    dominated: IdVec<Block, Vec<Block>>,
    is_visible: IdVec<Value, bool>,
    uses: IdVec<Value, u32>,
}

impl<'a> Verifier<'a> {
    fn new(code: &'a Code, function: &'a Function, is_entry: bool) -> Result<Self, String> {
        let count = function.blocks.len();
        let mut positions: IdVec<Block, Option<usize>> = IdVec::filled(None, count);
        let mut predecessors: IdVec<Block, Vec<Block>> = IdVec::filled(Vec::new(), count);
        for (position, &block) in function.order.iter().enumerate() {
            require(positions[block].replace(position).is_none(), "a block is laid out twice")?;
            successors(&function.blocks[block].exit).into_iter().for_each(|next| predecessors[next].push(block));
        }
        let is_lost = |(block, sources): (Block, &Vec<Block>)| !sources.is_empty() && positions[block].is_none();
        require(!predecessors.iter().any(is_lost), "control goes to a block that is not laid out")?;

        // Every block follows its dominators, so one pass over the forward edges finds them.
        let mut dominators: IdVec<Block, Block> = IdVec::filled(function.order[0], count);
        let mut dominated: IdVec<Block, Vec<Block>> = IdVec::filled(Vec::new(), count);
        for &block in &function.order[1..] {
            let (earlier, later): (Vec<Block>, Vec<Block>) =
                predecessors[block].iter().partition(|&&source| positions[source] < positions[block]);
            require(later.is_empty() || function.blocks[block].is_loop, "a jump goes back to a block that is no loop")?;
            let common = |mut a: Block, mut b: Block| {
                while a != b {
                    if positions[a] > positions[b] { a = dominators[a] } else { b = dominators[b] }
                }
                a
            };
            let dominator = earlier.into_iter().rev().reduce(common).ok_or("a block cannot be reached")?;
            dominators[block] = dominator;
            dominated[dominator].push(block);
        }

        let belongs_nowhere = |data: &crate::code::ValueData| {
            !matches!(data.definition, Definition::Result(_) | Definition::Parameter(..))
        };
        let is_visible = function.values.items.iter().map(belongs_nowhere).collect::<Vec<bool>>().into();
        let uses = IdVec::filled(0, function.values.len());
        Ok(Self { code, function, is_entry, predecessors, dominated, is_visible, uses })
    }

    fn run(mut self) -> Verdict {
        // A chain of dominators may be as long as the function, so this walk keeps its own stack.
        let mut stack = vec![(self.function.order[0], false)];
        while let Some((block, is_done)) = stack.pop() {
            if is_done {
                self.forget(block);
                continue;
            }
            self.block(block).map_err(|problem| format!("in ^{}: {problem}", block.0))?;
            stack.push((block, true));
            stack.extend(self.dominated[block].iter().map(|&next| (next, false)));
        }
        let mut counts = self.function.values.items.iter().zip(&self.uses.items);
        require(!self.function.is_swept || counts.all(|(data, &uses)| data.uses == uses), "a count of uses is wrong")
    }

    fn forget(&mut self, block: Block) {
        let data = &self.function.blocks[block];
        let results = data.instructions.iter().flat_map(|&it| self.function.instructions[it].results());
        results.chain(data.parameters.iter().copied()).for_each(|value| self.is_visible[value] = false);
    }

    fn define(&mut self, value: Value, definition: Definition) -> Verdict {
        self.is_visible[value] = true;
        require(self.function.values[value].definition == definition, "a value names another definition")
    }

    fn read(&mut self, values: &[Value]) -> Verdict {
        for &value in values {
            if !self.is_visible[value] {
                return Err(format!("the definition of %{} does not dominate its use", value.0));
            }
            self.uses[value] += 1;
        }
        Ok(())
    }

    fn block(&mut self, block: Block) -> Verdict {
        let (function, data) = (self.function, &self.function.blocks[block]);
        for (position, &parameter) in (0..).zip(&data.parameters) {
            self.define(parameter, Definition::Parameter(block, position))?;
        }
        for &id in &data.instructions {
            let instruction = &function.instructions[id];
            self.read(&instruction.operands)?;
            require(
                self.is_well_typed(instruction),
                &format!("{:?} has the wrong operands or results", instruction.op),
            )?;
            instruction.results().try_for_each(|result| self.define(result, Definition::Result(id)))?;
        }

        let (chooser, ty) = match &data.exit {
            Exit::Return => return Ok(()),
            Exit::Jump(target, arguments) => {
                let types = |values: &'a [Value]| values.iter().map(|&value| function.ty(value));
                require(
                    types(arguments).eq(types(&function.blocks[*target].parameters)),
                    "a jump's arguments do not fit",
                )?;
                return self.read(arguments);
            }
            &Exit::Branch(truth, ..) => (truth, INT),
            &Exit::Table(index, _) => (index, LONG),
        };
        let is_plain = |next: Block| self.predecessors[next].len() == 1 && function.blocks[next].parameters.is_empty();
        require(successors(&data.exit).into_iter().all(is_plain), "a branch goes to a join")?;
        require(function.ty(chooser) == ty, "a branch tests a value of the wrong type")?;
        self.read(&[chooser])
    }

    fn is_well_typed(&self, data: &InstructionData) -> bool {
        use Type::{Mask, Uniform, Vector};
        let operands: Vec<Type> = data.operands.iter().map(|&value| self.function.ty(value)).collect();
        let results: Vec<Type> = data.results().map(|value| self.function.ty(value)).collect();
        let is_alike = |a: Type, b: Type| a.is_uniform() == b.is_uniform();
        let are_vectors = |types: &[Type]| !types.is_empty() && types.iter().all(|ty| matches!(ty, Vector(_)));
        match (data.op, &operands[..], &results[..]) {
            (Op::Unary(_) | Op::ShuffleBytes(_), &[a], &[result]) => a == result,
            (Op::Binary(Binary::And | Binary::Or | Binary::Xor) | Op::AndNot, &[a, b], &[result]) => {
                a == result && b == a
            }
            (Op::Packed(..), &[a @ Vector(_), b], &[result]) => a == result && b == a,
            (Op::Binary(_) | Op::Least | Op::Greatest, &[a, b], &[result]) => {
                a == result && b == a && !matches!(a, Mask(_))
            }
            (Op::MultiplyHalves { .. }, [Vector(Scalar::I64), Vector(Scalar::I64)], [Vector(Scalar::I64)]) => true,
            (Op::Ternary(_), &[a, b, c], &[result]) => [a, b, c] == [result; 3],
            (Op::Compare(_), &[a @ Uniform(_), b], [INT]) | (Op::Compare(_), &[a @ Vector(_), b], [Mask(_)]) => a == b,
            (Op::Select, &[INT, a @ Uniform(_), b], &[result]) => [a, b] == [result; 2],
            (Op::Select, &[Mask(_), a @ Vector(_), b], &[result]) => [a, b] == [result; 2],
            (Op::Convert(_) | Op::HalfToFloat | Op::FloatToHalf, &[a], &[result]) => is_alike(a, result),
            (Op::Bitcast, &[a], &[result]) => is_alike(a, result) && a.scalar().bits() == result.scalar().bits(),
            (Op::Splat, [INT], [Vector(Scalar::I8 | Scalar::I16)]) => true,
            (Op::Splat, [Uniform(a)], [Vector(b)]) | (Op::FirstLane, [Vector(a)], [Uniform(b)]) => a == b,
            (Op::FoldParts, [Vector(Scalar::I32)], [Vector(Scalar::I32)])
            | (Op::MaskBits, [Mask(_)], [LONG])
            | (Op::Mask, [LONG | Mask(_)], [Mask(_)])
            | (Op::Any, [Mask(_)], [INT]) => true,

            (Op::Fetch(_), [LONG, LONG], [Uniform(_)]) | (Op::Load(..), [LONG, LONG], [Uniform(_) | Vector(_)]) => true,
            (Op::Store(..), [LONG, LONG, Uniform(_) | Vector(_)] | [LONG, LONG, Vector(_), Mask(_)], []) => true,
            (Op::Stream(_), [LONG, LONG, Vector(_)], []) | (Op::Prefetch(_), [LONG, LONG], []) => true,
            (Op::LoadLanes(..), [LONG, LONG], loaded) => are_vectors(loaded),
            (Op::StoreLanes(..), [LONG, LONG, stored @ ..], []) => are_vectors(stored),
            (Op::Gather(_), [LONG, Vector(Scalar::I32), Mask(_)], [Vector(_)]) => true,
            (Op::Lookup(..), [LONG, LONG, Vector(Scalar::I32)], [Vector(Scalar::I32 | Scalar::F32)]) => true,
            (Op::Scatter(_), [LONG, Vector(Scalar::I32), Mask(_), Vector(_)], []) => true,
            (Op::Atomic(..), [LONG, LONG, inputs @ ..], [old @ Uniform(_)]) => inputs.iter().all(|input| input == old),
            (Op::Window(_, check, _), [LONG, LONG, rest @ ..], [LONG]) => {
                (check as usize) < self.code.checks.len() && rest.iter().all(|ty| ty.is_uniform())
            }
            (Op::Flush, [LONG], []) | (Op::Fence, [], []) => true,
            (Op::Call { function, .. }, [], []) => (1..self.code.functions.len()).contains(&(function as usize)),
            // Only the entry keeps its values in the gang's frame.
            (Op::Yield, [], []) => self.is_entry,
            _ => false,
        }
    }
}
