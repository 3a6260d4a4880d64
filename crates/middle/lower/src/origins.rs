//! Finds the pointers that can have only one origin, across loops and calls, so that they need not carry it.

use abreast_ir::{Binding, Definition, Function, FunctionId, Module, Op, Origin, Space, Type, Value};
use rustc_hash::FxHashMap;

use crate::extract::Reach;

/// A pointer in global or constant memory: a value of a function, or the function's result with this index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pointer {
    Value(FunctionId, Value),
    Result(FunctionId, usize),
}

/// For each pointer that is not always undefined: its origin, or `None` if it may have several.
pub(crate) struct Origins(FxHashMap<Pointer, Option<u32>>);

/// Where pointers start, and where each is passed on to.
#[derive(Default)]
struct Flow {
    sources: Vec<(Pointer, Option<u32>)>,
    edges: FxHashMap<Pointer, Vec<Pointer>>,
}

pub(crate) fn has_origin(ty: Type) -> bool {
    matches!(ty, Type::Pointer(Space::Global | Space::Constant))
}

impl Origins {
    pub fn of(module: &Module, reach: &Reach, entry: FunctionId, bindings: &[Binding]) -> Self {
        let mut flow = Flow::default();
        for (&parameter, binding) in module.functions[entry].parameters().iter().zip(bindings) {
            if let Binding::Origin(origin) = *binding {
                flow.sources.push((Pointer::Value(entry, parameter), Some(origin)));
            }
        }
        reach.functions.iter().for_each(|&function| flow.scan(module, function));

        // A pointer changes at most twice: to one origin, and to several.
        let mut origins = FxHashMap::default();
        while let Some((pointer, arriving)) = flow.sources.pop() {
            let before = origins.get(&pointer).copied();
            let after = arriving.filter(|_| before.is_none_or(|before| before == arriving));
            if before != Some(after) {
                origins.insert(pointer, after);
                flow.sources.extend(flow.edges.get(&pointer).into_iter().flatten().map(|&next| (next, after)));
            }
        }
        Self(origins)
    }

    /// The only origin that a pointer can have.
    pub fn only(&self, pointer: Pointer) -> Option<u32> {
        self.0.get(&pointer).copied().unwrap_or(Some(Origin::NULL))
    }
}

impl Flow {
    fn scan(&mut self, module: &Module, id: FunctionId) {
        let function = &module.functions[id];
        let own = |values| Self::pointers(id, values);
        function.walk(function.body, &mut |instruction| {
            let (operands, results) = (function.operands(instruction), function.results(instruction));
            match function.op(instruction) {
                Op::Call(callee) => {
                    self.pass(id, function, operands, Self::pointers(callee, module.functions[callee].parameters()));
                    for (index, &result) in
                        results.iter().enumerate().filter(|(_, result)| has_origin(function.ty(**result)))
                    {
                        self.edges.entry(Pointer::Result(callee, index)).or_default().push(Pointer::Value(id, result));
                    }
                }
                Op::Return => self.pass(id, function, operands, (0..).map(|index| Pointer::Result(id, index))),
                Op::Break(label) => self.pass(id, function, operands, own(function.results(label))),
                Op::Loop(region, _) => self.pass(id, function, operands, own(&function.regions[region].parameters)),
                Op::Continue(label) => {
                    let Op::Loop(region, _) = function.op(label) else { unreachable!("only a loop continues") };
                    self.pass(id, function, operands, own(&function.regions[region].parameters));
                }
                op if op.is_construct() || !results.first().is_some_and(|&result| has_origin(function.ty(result))) => {}
                Op::Offset | Op::Field { .. } | Op::Element { .. } | Op::Select | Op::Wave(_) => {
                    self.pass(id, function, operands, own(results).cycle());
                }
                op => {
                    let origin = (op == Op::PrintBuffer).then_some(Origin::PRINT);
                    self.sources.push((Pointer::Value(id, results[0]), origin));
                }
            }
        });
    }

    fn pointers(id: FunctionId, values: &[Value]) -> impl Iterator<Item = Pointer> + Clone {
        values.iter().map(move |&value| Pointer::Value(id, value))
    }

    fn pass(&mut self, id: FunctionId, function: &Function, from: &[Value], to: impl Iterator<Item = Pointer>) {
        for (&value, target) in from.iter().zip(to).filter(|(value, _)| has_origin(function.ty(**value))) {
            match function.definition(value) {
                Definition::Undefined => {}
                Definition::Constant(bits) => self.sources.push((target, (bits == 0).then_some(Origin::NULL))),
                Definition::Global(_) => self.sources.push((target, Some(Origin::CONSTANTS))),
                _ => self.edges.entry(Pointer::Value(id, value)).or_default().push(target),
            }
        }
    }
}
