//! Removes the transposes around code that treats all components of a `float4`, or any such vector, alike.
//!
//! A *bundle* is the gang's values for the components of one vector. If each goes through the same operations, it does
//! not matter which lane holds what, so the bundle can stay *flat*: in the order that it has in memory. Bundles are
//! followed back from the stores that fill a run of memory. All of a function's are made flat, or else those that
//! gain on their own. Needs swept code, and leaves code to sweep.

use abreast_ir::{IdVec, Scalar};
use rustc_hash::FxHashMap;

use crate::code::{
    Block, Code, Definition, Exit, Function, Instruction, InstructionData, Op, Place, Spread, Type, Value, ValueData,
};
use crate::context::{Layout, Scratch};

/// The most stores that are tried one by one.
const MOST_APART: usize = 128;

type Bundle = Vec<Value>;

/// An operand of an instruction, or an argument of a block's jump.
#[derive(Clone, Copy)]
enum Slot {
    Operand(Instruction, usize),
    Argument(Block, usize),
}

/// Tells whether anything changed.
pub fn untranspose(code: &mut Code) -> bool {
    let mut is_changed = false;
    for function in &mut code.functions {
        is_changed |= keep_bundles_flat(function, code.plan.width, &code.layout);
    }
    is_changed
}

fn keep_bundles_flat(function: &mut Function, width: u32, layout: &Layout) -> bool {
    let instructions = function.order.iter().flat_map(|&block| &function.blocks[block].instructions);
    let is_seed = |&id: &Instruction| matches!(dense(&function.instructions[id]), Some((Op::StoreLanes(..), ..)));
    let mut stores: Vec<Instruction> = instructions.copied().filter(is_seed).collect();
    let Some(search) = (!stores.is_empty()).then(|| Search::new(function)) else { return false };
    let leaves = search.run(&stores).or_else(|| {
        let are_few = stores.len() <= MOST_APART;
        stores.retain(|&store| are_few && search.run(&[store]).is_some());
        search.run(&stores)
    });
    let Some(leaves) = leaves else { return false };

    function.is_swept = false;
    let mut editor = Editor { function, width, added: FxHashMap::default() };
    for Leaf { bundle, after, users } in leaves {
        let flat = editor.flat(&bundle, after, layout);
        for (slot, value) in users.into_iter().zip(flat.into_iter().cycle()) {
            match slot {
                Slot::Operand(instruction, index) => editor.function.instructions[instruction].operands[index] = value,
                Slot::Argument(block, index) => match &mut editor.function.blocks[block].exit {
                    Exit::Jump(_, arguments) => arguments[index] = value,
                    _ => unreachable!("only a jump has arguments"),
                },
            }
        }
    }
    stores.iter().for_each(|&store| editor.split_store(store));
    let Editor { function, added, .. } = editor;
    for &block in &function.order {
        let with_added = |id: Instruction| std::iter::once(id).chain(added.get(&id).into_iter().flatten().copied());
        let old = std::mem::take(&mut function.blocks[block].instructions);
        function.blocks[block].instructions = old.into_iter().flat_map(with_added).collect();
    }
    true
}

/// The operation, place and scalar of an access whose lanes fill a run of memory.
fn dense(access: &InstructionData) -> Option<(Op, Place, Scalar)> {
    let (place, scalar, stride, count) = match access.op {
        Op::LoadLanes(place, scalar, Spread::Stride(stride)) => (place, scalar, stride, access.result_count),
        Op::StoreLanes(place, scalar, Spread::Stride(stride)) => {
            (place, scalar, stride, access.operands.len() as u32 - 2)
        }
        _ => return None,
    };
    (count > 1 && scalar.size() >= 4 && stride as u32 == count * scalar.size()).then_some((access.op, place, scalar))
}

/// A bundle that must be made anew in flat form.
struct Leaf {
    bundle: Bundle,
    /// The last instruction that defines a member; none if all are constants.
    after: Option<Instruction>,
    /// The places that take its members, in turn.
    users: Vec<Slot>,
}

struct Search<'a> {
    function: &'a Function,
    /// The block of each instruction, and its number in the whole function.
    places: IdVec<Instruction, (Block, u32)>,
    /// About how often each block runs.
    weights: IdVec<Block, f64>,
    sources: IdVec<Block, Vec<Block>>,
}

impl<'a> Search<'a> {
    fn new(function: &'a Function) -> Self {
        let mut places = IdVec::filled((function.order[0], 0), function.instructions.len());
        let mut sources = IdVec::filled(Vec::new(), function.blocks.len());
        let mut weights = IdVec::filled(0.0, function.blocks.len());
        let (mut number, mut depth) = (0, 0);
        for &block in &function.order {
            let data = &function.blocks[block];
            for &instruction in &data.instructions {
                number += 1;
                places[instruction] = (block, number);
            }
            depth += i32::from(data.is_loop);
            weights[block] = 8f64.powi(depth.min(16)) * if data.cold { 0.01 } else { 1.0 };
            if let Exit::Jump(target, _) = data.exit {
                sources[target].push(block);
                depth -= i32::from(weights[target] > 0.0);
            }
        }
        Self { function, places, weights, sources }
    }

    fn weight(&self, instruction: Instruction) -> f64 {
        self.weights[self.places[instruction].0]
    }

    fn instruction(&self, value: Value) -> Option<Instruction> {
        if let Definition::Result(instruction) = self.function.values[value].definition {
            Some(instruction)
        } else {
            None
        }
    }

    fn value(&self, slot: Slot) -> Value {
        match (slot, self.function) {
            (Slot::Operand(instruction, index), function) => function.instructions[instruction].operands[index],
            (Slot::Argument(block, index), function) => match &function.blocks[block].exit {
                Exit::Jump(_, arguments) => arguments[index],
                _ => unreachable!("only a jump has arguments"),
            },
        }
    }

    /// The slots that a bundle is computed from, if its members are all computed alike.
    fn inputs(&self, bundle: &[Value]) -> Option<Vec<Vec<Slot>>> {
        let function = self.function;
        if bundle[0] == bundle[1] {
            return None;
        }
        if let Definition::Parameter(block, _) = function.values[bundle[0]].definition {
            let position = |&member: &Value| match function.values[member].definition {
                Definition::Parameter(same, position) if same == block => Some(position as usize),
                _ => None,
            };
            let positions: Vec<usize> = bundle.iter().map(position).collect::<Option<_>>()?;
            let arguments = |&source: &Block| positions.iter().map(|&index| Slot::Argument(source, index)).collect();
            return Some(self.sources[block].iter().map(arguments).collect());
        }
        let members: Vec<Instruction> = bundle.iter().map(|&member| self.instruction(member)).collect::<Option<_>>()?;
        let first = &function.instructions[members[0]];
        let is_alike = |&member: &Instruction| {
            let other = &function.instructions[member];
            other.op == first.op && function.ty(other.result) == function.ty(first.result)
        };
        let operands = |index: usize| members.iter().map(|&member| Slot::Operand(member, index)).collect();
        let is_plain = first.op.is_lanewise() && first.operands.iter().all(|&it| !function.ty(it).is_uniform());
        (is_plain && members.iter().all(is_alike)).then(|| (0..first.operands.len()).map(operands).collect())
    }

    /// The leaves of the stores' bundles, if flat form is possible and cheaper.
    fn run(&self, stores: &[Instruction]) -> Option<Vec<Leaf>> {
        let function = self.function;
        let stored = |&store: &Instruction| {
            (2..function.instructions[store].operands.len()).map(|index| Slot::Operand(store, index)).collect()
        };
        let mut waiting: Vec<Vec<Slot>> = stores.iter().map(stored).collect();
        let mut gain: f64 = stores.iter().map(|&store| self.weight(store)).sum();
        let (mut leaves, mut leaf_numbers): (Vec<Leaf>, FxHashMap<Bundle, usize>) = Default::default();
        // For each bundle that is computed flat, how many times others use it.
        let mut inner: FxHashMap<Bundle, u32> = FxHashMap::default();
        while let Some(slots) = waiting.pop() {
            let bundle: Bundle = slots.iter().map(|&slot| self.value(slot)).collect();
            let is_even = function.as_constant(bundle[0]).is_some()
                || matches!(function.as_result(bundle[0]), Some((Op::Splat, _)));
            if !matches!(function.ty(bundle[0]), Type::Mask(_)) && is_even && bundle.iter().all(|&it| it == bundle[0]) {
                continue;
            }
            if let Some(uses) = inner.get_mut(&bundle) {
                *uses += 1;
            } else if let Some(&number) = leaf_numbers.get(&bundle) {
                leaves[number].users.extend(slots);
            } else if let Some(inputs) = self.inputs(&bundle) {
                waiting.extend(inputs);
                inner.insert(bundle, 1);
            } else {
                let after = self.last_definition(&bundle)?;
                if let Some(after) = after {
                    gain += self.weight(after) * if loaded(function, &bundle).is_some() { 1.0 } else { -1.5 };
                }
                leaf_numbers.insert(bundle.clone(), leaves.len());
                leaves.push(Leaf { bundle, after, users: slots });
            }
        }
        // Any other use, such as in a second bundle, would see the lanes out of order.
        let is_private = |(bundle, &uses): (&Bundle, &u32)| bundle.iter().all(|&it| function.values[it].uses == uses);
        let is_in_time = |Leaf { after, users, .. }: &Leaf| {
            let time = |instruction: Instruction| self.places[instruction].1;
            users.iter().all(|&user| !matches!(user, Slot::Operand(user, _) if Some(time(user)) <= after.map(time)))
        };
        (gain > 0.0 && inner.iter().all(is_private) && leaves.iter().all(is_in_time)).then_some(leaves)
    }

    /// The instruction after which a bundle of vectors is complete, if its members are constants or from one block.
    fn last_definition(&self, bundle: &[Value]) -> Option<Option<Instruction>> {
        let variables = bundle.iter().filter(|&&member| self.function.as_constant(member).is_none());
        let members: Vec<Instruction> = variables.map(|&member| self.instruction(member)).collect::<Option<_>>()?;
        let is_together = members.iter().all(|&member| self.places[member].0 == self.places[members[0]].0);
        (is_together && matches!(self.function.ty(bundle[0]), Type::Vector(_)))
            .then(|| members.into_iter().max_by_key(|&member| self.places[member].1))
    }
}

/// The load whose results are a bundle, if it reads a run of memory.
fn loaded<'a>(function: &'a Function, bundle: &[Value]) -> Option<&'a InstructionData> {
    let Definition::Result(load) = function.values[bundle[0]].definition else { return None };
    Some(&function.instructions[load]).filter(|load| dense(load).is_some() && load.results().eq(bundle.iter().copied()))
}

struct Editor<'a> {
    function: &'a mut Function,
    width: u32,
    /// The new instructions that follow an old one.
    added: FxHashMap<Instruction, Vec<Instruction>>,
}

impl Editor<'_> {
    fn value(&mut self, ty: Type, definition: Definition) -> Value {
        self.function.values.push(ValueData { ty, definition, uses: 0 })
    }

    fn add(&mut self, after: Instruction, op: Op, operands: &[Value], ty: Option<Type>) -> Value {
        let (result, result_count) = (self.function.values.next_id(), ty.is_some().into());
        let data = InstructionData { op, operands: operands.into(), result, result_count };
        let instruction = self.function.instructions.push(data);
        self.added.entry(after).or_default().push(instruction);
        ty.map_or(result, |ty| self.value(ty, Definition::Result(instruction)))
    }

    /// The place of a member of a flat bundle.
    fn piece(&self, place: Place, scalar: Scalar, index: usize) -> Place {
        Place { displacement: place.displacement + (index as u32 * self.width * scalar.size()) as i32, ..place }
    }

    /// A leaf in flat form.
    fn flat(&mut self, bundle: &[Value], after: Option<Instruction>, layout: &Layout) -> Bundle {
        let (ty, width) = (self.function.ty(bundle[0]), self.width as usize);
        let Some(after) = after else {
            let constants: Vec<u64> = bundle.iter().filter_map(|&it| self.function.as_constant(it)).collect();
            let table = |index: usize| {
                self.function.tables.push(constants.iter().copied().cycle().skip(index * width).take(width).collect());
                self.value(ty, Definition::Lanes(self.function.tables.len() as u32 - 1))
            };
            return (0..bundle.len()).map(table).collect();
        };
        let (address, place) = match loaded(self.function, bundle) {
            Some(&InstructionData { op: Op::LoadLanes(place, ..), ref operands, .. }) => {
                ([operands[0], operands[1]], place)
            }
            _ => {
                let address =
                    [Definition::Context, Definition::Constant(0)].map(|it| self.value(Type::Uniform(Scalar::I64), it));
                let place = Place { scale: 1, displacement: layout.scratch(Scratch::Flat) as i32 };
                let spread = Spread::Stride((bundle.len() as u32 * ty.scalar().size()) as i32);
                self.add(after, Op::StoreLanes(place, ty.scalar(), spread), &[&address, bundle].concat(), None);
                (address, place)
            }
        };
        let load = |index: usize| {
            self.add(after, Op::Load(self.piece(place, ty.scalar(), index), ty.scalar()), &address, Some(ty))
        };
        (0..bundle.len()).map(load).collect()
    }

    fn split_store(&mut self, store: Instruction) {
        let (_, place, scalar) = dense(&self.function.instructions[store]).expect("it was chosen for that");
        let operands = self.function.instructions[store].operands.clone();
        for (index, &value) in operands[2..].iter().enumerate().skip(1) {
            let op = Op::Store(self.piece(place, scalar, index), scalar);
            self.add(store, op, &[operands[0], operands[1], value], None);
        }
        let first = &mut self.function.instructions[store];
        first.op = Op::Store(place, scalar);
        first.operands.truncate(3);
    }
}
