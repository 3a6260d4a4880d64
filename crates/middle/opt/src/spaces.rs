//! Infers the address spaces of generic pointers, and copies a function for each pattern of spaces that its calls pass.
//!
//! Needs pointer variables to have been promoted. A pointer that comes from memory or from an integer, or that may be
//! in several spaces, stays generic: lowering then branches on its object.

use abreast_analysis::calls::roots;
use abreast_ir::{
    Access, Builder, Definition, Function, FunctionId, IdVec, Instruction, Module, Op, Space, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::edit::{regions_under, types_of};
use crate::prune::sort_and_prune;

const GENERIC: Type = Type::Pointer(Space::Generic);
/// After so many copies of a function, calls with other patterns share one that takes generic pointers.
const MOST_COPIES: u32 = 8;
/// After so many walks over a function, the pointers that its loops carry stay generic, which ends the search.
const MOST_WALKS: u32 = 8;

/// Where a pointer points. `None` is a pointer that is null so far; also any other value.
type Found = Option<Space>;

fn join(a: Found, b: Found) -> Found {
    if a.is_some() && b.is_some() && a != b { Some(Space::Generic) } else { a.or(b) }
}

/// How many of an operation's first operands are pointers through which it accesses memory.
pub(crate) fn addresses(op: Op) -> usize {
    match op {
        Op::Load(_) | Op::Store(_) | Op::Clear { .. } | Op::Atomic(..) => 1,
        Op::Copy { .. } => 2,
        _ => 0,
    }
}

/// An access, for a first pointer into this space.
pub(crate) fn in_space(op: Op, space: Space) -> Op {
    match (op, space) {
        (Op::Atomic(op, _), _) => Op::Atomic(op, space),
        (Op::Load(access), Space::Private) => Op::Load(Access { volatile: false, ..access }),
        (Op::Store(access), Space::Private) => Op::Store(Access { volatile: false, ..access }),
        _ => op,
    }
}

/// Whether there is anything for [`infer_spaces`] to do.
pub fn has_generic_pointers(module: &Module) -> bool {
    module.functions.items.iter().any(|function| function.has_type(GENERIC))
}

/// Leaves each function after all that it calls.
pub fn infer_spaces(module: &mut Module) {
    let counts = IdVec::filled(0, module.functions.len());
    let mut copier = Copier { module, copies: FxHashMap::default(), counts };
    for root in roots(copier.module) {
        copier.module.functions[root] = copier.specialized(copier.module.functions[root].clone());
    }
    sort_and_prune(module);
}

struct Copier<'a> {
    module: &'a mut Module,
    /// By the original, and the types of the copy's parameters.
    copies: FxHashMap<(FunctionId, Vec<Type>), FunctionId>,
    counts: IdVec<FunctionId, u32>,
}

impl Copier<'_> {
    /// The copy of a function for arguments that point into these spaces.
    fn copy(&mut self, id: FunctionId, arguments: &[Found]) -> FunctionId {
        let original = &self.module.functions[id];
        let declared = types_of(original, original.parameters());
        let named =
            |(&ty, found): (&Type, &Found)| if ty == GENERIC { found.map_or(GENERIC, Type::Pointer) } else { ty };
        let mut key = (id, declared.iter().zip(arguments).map(named).collect());
        if self.counts[id] >= MOST_COPIES && !self.copies.contains_key(&key) {
            key.1 = declared;
        }
        if let Some(&copy) = self.copies.get(&key) {
            return copy;
        }

        let mut function = original.clone();
        if self.counts[id] > 0 {
            function.name += &format!(".spaces{}", self.counts[id]);
        }
        self.counts[id] += 1;
        for (&parameter, &ty) in original.parameters().iter().zip(&key.1) {
            function.redefine(parameter, ty, Definition::Parameter(function.body));
        }
        let function = self.specialized(function);
        *self.copies.entry(key).or_insert(self.module.functions.push(function))
    }

    /// A function with the spaces that follow from those of its parameters.
    fn specialized(&mut self, mut function: Function) -> Function {
        let mut inference = Inference {
            function: &function,
            found: IdVec::filled(None, function.value_count()),
            results: vec![None; function.result_types.len()],
            callees: FxHashMap::default(),
            is_changed: true,
        };
        for walks in 0.. {
            if !std::mem::take(&mut inference.is_changed) {
                break;
            }
            function.walk(function.body, &mut |instruction| inference.visit(self, instruction, walks >= MOST_WALKS));
        }

        let Inference { found, results, callees, .. } = inference;
        for (value, space) in found.iter().filter_map(|(value, found)| Some((value, (*found)?))) {
            function.redefine(value, Type::Pointer(space), function.definition(value));
        }
        for (ty, found) in function.result_types.iter_mut().zip(results) {
            *ty = found.filter(|_| *ty == GENERIC).map_or(*ty, Type::Pointer);
        }
        for (call, callee) in callees {
            function.instructions[call].op = Op::Call(callee);
        }
        self.add_casts(&mut function);
        function
    }

    /// Casts each pointer that goes where another type is wanted.
    fn add_casts(&self, function: &mut Function) {
        for region in regions_under(function, function.body) {
            let instructions = std::mem::take(&mut function.regions[region].instructions);
            let mut builder = Builder::at(function, region);
            for instruction in instructions {
                builder.span = builder.function.instructions[instruction].span;
                for index in 0..builder.function.operands(instruction).len() {
                    let operand = builder.function.operands(instruction)[index];
                    let Some(space) = builder.ty(operand).space() else { continue };
                    if let Some(Type::Pointer(wanted)) = self.wanted(builder.function, instruction, index) {
                        builder.function.operands_mut(instruction)[index] = builder.cast_space(operand, wanted);
                    } else if index == 0 {
                        let data = &mut builder.function.instructions[instruction];
                        data.op = in_space(data.op, space);
                    }
                }
                builder.append(instruction);
            }
        }
    }

    /// The type that a pointer must have as this operand, unless any will do.
    fn wanted(&self, function: &Function, instruction: Instruction, index: usize) -> Option<Type> {
        let parameter = |region| function.ty(function.regions[region].parameters[index]);
        Some(match function.op(instruction) {
            Op::Call(callee) => self.module.functions[callee].ty(self.module.functions[callee].parameters()[index]),
            Op::Return => function.result_types[index],
            Op::Break(label) => function.ty(function.results(label)[index]),
            Op::Loop(region, _) => parameter(region),
            Op::Continue(label) => parameter(function.children(label).next()?),
            Op::Select | Op::Offset | Op::Wave(_) => function.ty(function.result(instruction)),
            Op::Compare(_) => {
                let operands = function.operands(instruction).iter();
                let varying = operands.filter(|&&operand| function.as_constant(operand) != Some(0));
                Type::Pointer(varying.map(|&operand| function.ty(operand).space()).fold(None, join)?)
            }
            _ => return None,
        })
    }
}

/// The search within one function.
struct Inference<'a> {
    function: &'a Function,
    /// For its generic results and loop parameters.
    found: IdVec<Value, Found>,
    results: Vec<Found>,
    callees: FxHashMap<Instruction, FunctionId>,
    /// Whether a loop's parameter has changed, so that what came before must be looked at again.
    is_changed: bool,
}

impl Inference<'_> {
    fn of(&self, value: Value) -> Found {
        match (self.function.ty(value), self.function.definition(value)) {
            (GENERIC, Definition::Constant(0) | Definition::Undefined) => None,
            (GENERIC, Definition::Result(_)) => self.found[value],
            (GENERIC, Definition::Parameter(region)) if region != self.function.body => self.found[value],
            (ty, _) => ty.space(),
        }
    }

    /// Tells whether that is news.
    fn reach(&mut self, value: Value, arriving: Found) -> bool {
        let joined = join(self.found[value], arriving).filter(|_| self.function.ty(value) == GENERIC);
        std::mem::replace(&mut self.found[value], joined) != joined
    }

    fn pass(&mut self, from: &[Value], to: &[Value]) -> bool {
        from.iter().zip(to).fold(false, |is_news, (&from, &to)| self.reach(to, self.of(from)) | is_news)
    }

    fn visit(&mut self, copier: &mut Copier, instruction: Instruction, gives_up: bool) {
        let function = self.function;
        let (operands, results) = (function.operands(instruction), function.results(instruction));
        match function.op(instruction) {
            Op::Call(callee) => {
                let arguments: Vec<Found> = operands.iter().map(|&operand| self.of(operand)).collect();
                let copy = copier.copy(callee, &arguments);
                self.callees.insert(instruction, copy);
                // They are not joined with those of the copy that an earlier walk chose.
                for (&result, ty) in results.iter().zip(&copier.module.functions[copy].result_types) {
                    self.found[result] = ty.space().filter(|_| function.ty(result) == GENERIC);
                }
            }
            Op::Return => {
                for (index, &operand) in operands.iter().enumerate() {
                    self.results[index] = join(self.results[index], self.of(operand));
                }
            }
            Op::Break(label) => _ = self.pass(operands, function.results(label)),
            Op::Loop(region, _) => {
                let parameters = &function.regions[region].parameters;
                self.pass(operands, parameters);
                parameters.iter().filter(|_| gives_up).for_each(|&it| _ = self.reach(it, Some(Space::Generic)));
            }
            Op::Continue(label) => {
                let Op::Loop(region, _) = function.op(label) else { unreachable!("only a loop continues") };
                self.is_changed |= self.pass(operands, &function.regions[region].parameters);
            }
            op if op.is_construct() => {}
            Op::CastSpace | Op::Offset => _ = self.pass(&operands[..1], results),
            Op::Select => operands[1..].chunks(1).for_each(|choice| _ = self.pass(choice, results)),
            _ => results.iter().for_each(|&result| _ = self.reach(result, Some(Space::Generic))),
        }
    }
}
