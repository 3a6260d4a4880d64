//! Store sinking: a store that ends several arms of a construct is made once after it, with the value that they pass.
//!
//! Where lanes disagree that is a blend and a whole store, in place of a masked store for each arm.

use abreast_ir::{Effect, Function, Instruction, Op, Type, Value};

use crate::edit::types_of;

/// A store that is the last thing an arm does before it leaves its construct.
#[derive(Clone, Copy)]
pub(crate) struct TrailingStore {
    pub store: Instruction,
    /// The `Break` that ends the arm.
    pub end: Instruction,
    /// How many of the store's operands are its address.
    address_length: usize,
}

impl TrailingStore {
    pub fn of(function: &Function, construct: Instruction, arm: &[Instruction]) -> Option<Self> {
        let (&end, body) = arm.split_last().filter(|&(&end, _)| function.op(end) == Op::Break(construct))?;
        let &store = body.iter().rfind(|&&instruction| function.op(instruction).effect() != Effect::Pure)?;
        let address_length = match function.op(store) {
            Op::Store(access) if !access.volatile => 1,
            Op::Write(_, access) if !access.volatile => 2,
            _ => return None,
        };
        Some(Self { store, end, address_length })
    }

    pub fn address(self, function: &Function) -> &[Value] {
        &function.operands(self.store)[..self.address_length]
    }

    pub fn values(self, function: &Function) -> &[Value] {
        &function.operands(self.store)[self.address_length..]
    }

    /// Whether one store could stand for both, if their addresses are equal.
    pub fn is_like(self, function: &Function, other: Self) -> bool {
        let (values, others) = (self.values(function), other.values(function));
        let has_same_types = (values.len(), function.ty(values[0])) == (others.len(), function.ty(others[0]));
        has_same_types && function.op(self.store) == function.op(other.store)
    }
}

/// Has the arms pass what they store as further results, and returns the types of those. If the construct has
/// `other_breaks`, the first of them says whether to store. The caller takes the stores out.
pub(crate) fn pass_values(
    function: &mut Function,
    stores: &[TrailingStore],
    other_breaks: &[Instruction],
) -> Vec<Type> {
    let types = types_of(function, stores[0].values(function));
    let flag =
        |function: &mut Function, bit: u64| (!other_breaks.is_empty()).then(|| function.constant(Type::BOOL, bit));
    let extend = |function: &mut Function, jump: Instruction, flag: Option<Value>, values: &[Value]| {
        let operands = [function.operands(jump), flag.as_slice(), values].concat();
        function.set_operands(jump, &operands);
    };

    let (yes, no) = (flag(function, 1), flag(function, 0));
    for store in stores {
        let values = store.values(function).to_vec();
        extend(function, store.end, yes, &values);
    }
    for &jump in other_breaks {
        let nothing: Vec<Value> = types.iter().map(|&ty| function.undefined(ty)).collect();
        extend(function, jump, no, &nothing);
    }
    yes.map(|_| Type::BOOL).into_iter().chain(types).collect()
}
