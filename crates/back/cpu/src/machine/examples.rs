//! Functions for the tests of the verifier, the allocator and its checker. They have operands, and no forms.

use fastrand::Rng;

use super::{BlockData, Class, Condition, Function, Instruction, Kind, Operand, Role, VReg};

/// The first arm of [`Sketch::diamond_in_loop`]. The second follows it.
pub const LEFT: usize = 2;

const BRANCH: Kind = Kind::Branch(Condition(0));

/// A function that is built block by block, in order.
pub struct Sketch(Function);

impl Sketch {
    fn new() -> Self {
        Self(Function { vector_bytes: 32, blocks: vec![BlockData::default()], ..Function::default() })
    }

    fn value(&mut self, class: Class) -> VReg {
        self.0.register_count += 1;
        VReg::new(self.0.register_count - 1, class)
    }

    fn add(&mut self, kind: Kind, operands: &[(VReg, Role)]) {
        let first = self.0.operands.len() as u32;
        self.0.operands.extend(operands.iter().map(|&(value, role)| Operand { value, role }));
        self.0.instructions.push(Instruction { kind, operands: first..self.0.operands.len() as u32, forms: 0..0 });
    }

    fn compute(&mut self, class: Class, inputs: &[VReg]) -> VReg {
        let result = self.value(class);
        let operands: Vec<_> = inputs.iter().map(|&input| (input, Role::Use)).chain([(result, Role::Def)]).collect();
        self.add(Kind::Forms, &operands);
        result
    }

    /// Ends the current block, whose number it returns, and starts the next.
    fn exit(&mut self, kind: Kind, successors: &[usize], arguments: &[VReg]) -> usize {
        self.add(kind, &[]);
        let (number, end) = (self.0.blocks.len() - 1, self.0.instructions.len());
        let block = &mut self.0.blocks[number];
        block.instructions.end = end;
        block.successors = successors.to_vec();
        block.arguments = arguments.to_vec();
        self.0.blocks.push(BlockData { instructions: end..end, ..BlockData::default() });
        number
    }

    /// Gives the current block parameters for arguments like these.
    fn parameters(&mut self, like: &[VReg]) -> Vec<VReg> {
        let parameters: Vec<VReg> = like.iter().map(|value| self.value(value.class())).collect();
        self.0.blocks.last_mut().unwrap().parameters = parameters.clone();
        parameters
    }

    fn finish(mut self) -> Function {
        self.exit(Kind::Return, &[], &[]);
        self.0.blocks.pop();
        self.0
    }

    /// A loop around two arms, the second of which has a call.
    pub fn diamond_in_loop() -> Function {
        let mut sketch = Self::new();
        let [first, invariant] = [(); 2].map(|()| sketch.compute(Class::General, &[]));
        sketch.exit(Kind::Jump, &[1], &[first]);
        let carried = sketch.parameters(&[first])[0];
        sketch.exit(BRANCH, &[LEFT, LEFT + 1], &[]);
        let left = sketch.compute(Class::General, &[carried, invariant]);
        sketch.exit(Kind::Jump, &[4], &[left]);
        sketch.add(Kind::Call { function: 1, cold: false }, &[]);
        let right = sketch.compute(Class::General, &[invariant, carried]);
        sketch.exit(Kind::Jump, &[4], &[right]);
        let joined = sketch.parameters(&[left])[0];
        sketch.exit(BRANCH, &[5, 6], &[]);
        sketch.exit(Kind::Jump, &[1], &[joined]);
        sketch.compute(Class::General, &[joined]);
        sketch.finish()
    }

    /// Nested loops and branches, with operands in every role.
    pub fn random(rng: &mut Rng) -> Function {
        let mut sketch = Self::new();
        let mut known = [Class::General, Class::Vector].map(|class| sketch.compute(class, &[])).to_vec();
        sketch.region(rng, &mut known, 3);
        sketch.finish()
    }

    fn region(&mut self, rng: &mut Rng, known: &mut Vec<VReg>, depth: u32) {
        for _ in 0..rng.usize(..12) {
            match rng.u32(..8) {
                0 if depth > 0 => self.diamond(rng, known, depth - 1),
                1 if depth > 0 => self.repeat(rng, known, depth - 1),
                _ => self.instruction(rng, known),
            }
        }
    }

    fn pick(rng: &mut Rng, known: &[VReg], class: Class) -> VReg {
        let candidates: Vec<VReg> = known.iter().copied().filter(|value| value.class() == class).collect();
        candidates[rng.usize(..candidates.len())]
    }

    fn some(rng: &mut Rng, known: &[VReg]) -> Vec<VReg> {
        (0..rng.usize(..8)).map(|_| known[rng.usize(..known.len())]).collect()
    }

    fn like(rng: &mut Rng, known: &[VReg], like: &[VReg]) -> Vec<VReg> {
        like.iter().map(|value| Self::pick(rng, known, value.class())).collect()
    }

    fn instruction(&mut self, rng: &mut Rng, known: &mut Vec<VReg>) {
        let class = Class::ALL[rng.usize(..2)];
        let [a, b] = [(); 2].map(|()| Self::pick(rng, known, class));
        let result = self.value(class);
        let operands = match rng.u32(..11) {
            0 => return self.add(Kind::Call { function: 1, cold: rng.bool() }, &[]),
            1 | 2 => [(a, Role::Use), (result, Role::Reuse), (b, Role::Anywhere)],
            3 => [(result, Role::EarlyDef), (a, Role::Use), (b, Role::Anywhere)],
            4 if class == Class::General => [(a, Role::FixedUse(0)), (result, Role::FixedDef(0)), (b, Role::Use)],
            5 if class == Class::Vector => {
                let last = if rng.bool() { Role::RunUse } else { Role::Use };
                [(a, Role::RunUse), (b, Role::RunUse), (Self::pick(rng, known, class), last)]
            }
            6 if class == Class::Vector => {
                known.push(self.value(class));
                [(result, Role::RunDef), (known[known.len() - 1], Role::RunDef), (known[0], Role::Use)]
            }
            _ => [(result, Role::Def), (a, Role::Use), (b, Role::Use)],
        };
        self.add(Kind::Forms, &operands);
        known.extend(operands.iter().any(|&(value, _)| value == result).then_some(result));
    }

    fn diamond(&mut self, rng: &mut Rng, known: &mut Vec<VReg>, depth: u32) {
        let results = Self::some(rng, known);
        let head = self.exit(BRANCH, &[], &[]);
        let ends = [(); 2].map(|()| {
            let start = self.0.blocks.len() - 1;
            self.0.blocks[head].successors.push(start);
            let mut inside = known.clone();
            self.region(rng, &mut inside, depth);
            self.exit(Kind::Jump, &[], &Self::like(rng, &inside, &results))
        });
        ends.into_iter().for_each(|end| self.0.blocks[end].successors.push(ends[1] + 1));
        known.extend(self.parameters(&results));
    }

    fn repeat(&mut self, rng: &mut Rng, known: &mut Vec<VReg>, depth: u32) {
        let carried = Self::some(rng, known);
        let header = self.0.blocks.len();
        self.exit(Kind::Jump, &[header], &carried);
        known.extend(self.parameters(&carried));
        self.region(rng, known, depth);
        let latch = self.0.blocks.len();
        self.exit(BRANCH, &[latch, latch + 1], &[]);
        self.exit(Kind::Jump, &[header], &Self::like(rng, known, &carried));
    }
}
