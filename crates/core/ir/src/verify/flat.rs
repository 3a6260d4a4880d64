//! Checks the rules that the flat form adds.

use super::{Verdict, fault, require};
use crate::{
    Binding, Conversion, Function, FunctionId, Instruction, Linkage, Op, Origin, Program, Scalar, Space, Type, Value,
    WorkItem,
};

impl Program {
    /// Checks the IR's contract and the flat form's rules, but for the one on barriers, which holds only after inlining.
    pub fn verify(&self) -> Verdict {
        let module = &self.module;
        let [kernel] = &module.kernels[..] else { return require(false, "program", "it must have one kernel") };
        let rule = |holds, problem| require(holds, &kernel.name, problem);
        module.verify_code()?;
        let entry = module.functions.items.get(self.entry.0 as usize).filter(|_| kernel.function == self.entry);
        let plain = entry.is_some_and(|entry| entry.parameters().is_empty() && entry.result_types.is_empty());
        rule(plain, "the entry is the kernel's function, with no parameters or results")?;
        rule(module.globals.is_empty(), "the flat form has no globals")?;
        rule(self.private_size.is_multiple_of(4), "the frame's size is not a multiple of 4")?;
        rule(self.origin_count >= Origin::FIRST_PARAMETER, "the fixed origins are missing")?;
        let bound = |binding: &Binding| match *binding {
            Binding::Origin(index) => (Origin::FIRST_PARAMETER..self.origin_count).contains(&index),
            Binding::Value(place) | Binding::Local(place) => place < self.argument_size,
        };
        let complete = self.bindings.len() == kernel.parameters.len();
        rule(complete && self.bindings.iter().all(bound), "the bindings do not fit the parameters")?;

        for (id, function) in module.functions.iter() {
            require(function.linkage != Linkage::Import, &function.name, "the flat form has no imports")?;
            let mut types = function.parameters().iter().map(|&value| function.ty(value));
            require(types.all(is_scalar), &function.name, "a parameter is not a scalar")?;
            let mut first = None;
            function.walk(function.body, &mut |instruction| {
                first = first.or_else(|| Some((instruction, self.problem(id, function, instruction)?)));
            });
            if let Some((instruction, problem)) = first {
                return Err(fault(module, function, instruction, problem));
            }
        }
        Ok(())
    }

    fn problem(&self, id: FunctionId, function: &Function, instruction: Instruction) -> Option<&'static str> {
        let (op, operands, results) =
            (function.op(instruction), function.operands(instruction), function.results(instruction));
        let mut types = operands.iter().chain(results).map(|&value| function.ty(value));
        if !types.clone().all(is_scalar) {
            return Some("in the flat form every value is a scalar");
        }
        match op {
            Op::Unary(_) | Op::Binary(_) | Op::Ternary(_) | Op::Compare(_) => {
                types.any(|ty| ty == Type::F16).then_some("the flat form has no `f16` arithmetic")
            }
            Op::Convert(conversion) => {
                use Scalar::*;
                let (from, to) = (function.ty(operands[0]).scalar(), function.ty(results[0]).scalar());
                let allowed = match conversion {
                    Conversion::Truncate | Conversion::ZeroExtend | Conversion::SignExtend => true,
                    Conversion::FloatToFloat => from == F32 || to == F32,
                    _ => [from, to].iter().all(|scalar| matches!(scalar, I32 | I64 | F32 | F64)),
                };
                (!allowed).then_some("the flat form lacks this conversion")
            }
            Op::Read(Space::Private, access) | Op::Write(Space::Private, access)
                if u32::from(access.align) < types.nth(2).map_or(1, Type::size).min(4) =>
            {
                Some("a private access is under-aligned")
            }
            Op::Atomic(_, Space::Private) => Some("the flat form has no private atomics"),
            Op::Read(space, _) | Op::Write(space, _) | Op::Atomic(_, space) => {
                self.origin_problem(space, function, operands[0])
            }
            Op::Describe(_) => self.origin_problem(Space::Global, function, operands[0]),
            Op::Argument(place) => {
                let end = u64::from(place) + u64::from(function.ty(results[0]).size());
                (end > self.argument_size.into()).then_some("the argument lies outside the block")
            }
            Op::Call(callee) => (callee >= id).then_some("a function comes after all that it calls"),
            Op::WorkItem(WorkItem::EnqueuedLocalSize, _) => Some("the flat form has no short groups"),
            Op::Select | Op::Bitcast | Op::WorkItem(..) | Op::Barrier(_) | Op::Fence(_) => None,
            Op::Wave(_) | Op::Agrees | Op::Subscript { .. } => None,
            // The sanitiser replaces it before any back end sees it.
            Op::Raise => None,
            _ if op.is_construct() || op.is_terminator() => None,
            Op::Math(function) if function.is_card_instruction() => None,
            _ => Some("the flat form lacks this operation"),
        }
    }

    fn origin_problem(&self, space: Space, function: &Function, origin: Value) -> Option<&'static str> {
        let exists = match (function.as_extent(origin), space) {
            (None, _) => {
                function.as_buffer(origin).is_none_or(|index| index < self.origin_count && index != Origin::CONSTANTS)
            }
            (Some(extent), Space::Private) => {
                extent.place.is_multiple_of(4) && extent.end() <= self.private_size.into()
            }
            (Some(extent), Space::Constant) => extent.end() <= self.constants.len() as u64,
            // Only a launch knows how long its local block is.
            (Some(_), _) => true,
        };
        (!exists).then_some("the origin does not exist")
    }
}

fn is_scalar(ty: Type) -> bool {
    matches!(ty, Type::Scalar(_))
}
