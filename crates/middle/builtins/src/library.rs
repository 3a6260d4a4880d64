//! Notes which library functions a module calls, then compiles them and links them in.

use abreast_clc::{Options, Roots};
use abreast_ir::{
    Builder, Definition, Function, FunctionId, GlobalId, Id, Inlining, Linkage, Module, Op, Scalar, Span, Type, Value,
};
use abreast_source::{Diagnostics, NoIncludes, Sources};

use crate::Target;
use crate::index::Index;

macro_rules! files {
    ($($name:literal),*) => { &[$(include_str!(concat!("../library/", $name, ".cl"))),*] };
}

/// The library is compiled once for each precision: these files, and those of the precision.
const SHARED: &[&str] = files!(
    "common",
    "exact",
    "exponential",
    "logarithm",
    "power",
    "trigonometric",
    "inverse_trigonometric",
    "special",
    "geometric"
);
const FLOAT: &[&str] = files!("float", "constants_float", "fast", "texel", "image");
const CARD: &[&str] = files!("card");
const DOUBLE: &[&str] = files!("double", "constants_double");

/// The library's error bounds count each rounding, so only an explicit `fma` may fuse.
const PRELUDE: &str = "#pragma OPENCL FP_CONTRACT OFF\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";

/// A math function with more calls than this is left to the inliner's judgement, to bound the size of the code.
const MOST_INLINED_CALLS: u32 = 48;

struct Request {
    precision: Scalar,
    name: String,
    calls: u32,
}

/// The library functions that a module has called so far. They will follow its own, in this order.
pub(crate) struct Library {
    first: usize,
    target: Target,
    requests: Vec<Request>,
}

impl Library {
    pub(crate) fn new(module: &Module, target: Target) -> Self {
        Self { first: module.functions.len(), target, requests: Vec::new() }
    }

    pub(crate) fn has_requests(&self) -> bool {
        !self.requests.is_empty()
    }

    /// Emits a call of a library function that has at most one result.
    pub(crate) fn call(
        &mut self,
        builder: &mut Builder,
        (precision, name): (Scalar, &str),
        arguments: &[Value],
        result: Option<Type>,
    ) -> Option<Value> {
        let known = self.requests.iter().position(|request| request.precision == precision && request.name == name);
        let index = known.unwrap_or_else(|| {
            self.requests.push(Request { precision, name: name.to_owned(), calls: 0 });
            self.requests.len() - 1
        });
        self.requests[index].calls += 1;
        let call = builder.instruction(Op::Call(FunctionId::new(self.first + index)), arguments, result.as_slice());
        builder.function.results(call).first().copied()
    }

    /// Emits a call of a library function that has one result.
    pub(crate) fn value(
        &mut self,
        builder: &mut Builder,
        name: (Scalar, &str),
        arguments: &[Value],
        ty: Type,
    ) -> Value {
        self.call(builder, name, arguments, Some(ty)).expect("the call has a result")
    }

    /// Appends the functions that were called, and those that they call.
    pub(crate) fn link_into(&mut self, module: &mut Module) {
        let requests = std::mem::take(&mut self.requests);
        module.functions.items.extend(requests.iter().map(|_| Function::new("", &[], &[])));
        for (precision, files) in [(Scalar::F32, FLOAT), (Scalar::F64, DOUBLE)] {
            let wanted: Vec<_> = (self.first..).zip(&requests).filter(|(_, r)| r.precision == precision).collect();
            if wanted.is_empty() {
                continue;
            }
            let names: Vec<&str> = wanted.iter().map(|(_, request)| request.name.as_str()).collect();
            let own = if (self.target, precision) == (Target::Card, Scalar::F32) { CARD } else { &[] };
            let mut unit = compile(&[files, SHARED, own].concat(), &names);
            let request_of = |function: &Function| wanted.iter().find(|(_, request)| request.name == function.name);
            let ids: Vec<FunctionId> = (unit.functions.items.iter())
                .map(|function| match request_of(function) {
                    Some(&(index, _)) => FunctionId::new(index),
                    None => module.functions.push(Function::new("", &[], &[])),
                })
                .collect();
            let first_global = module.globals.len();
            for mut global in unit.globals.items.drain(..) {
                global.name = symbol(precision, &global.name);
                (global.linkage, global.span) = (Linkage::Internal, Span::default());
                module.globals.push(global);
            }
            for (mut function, &id) in unit.functions.items.drain(..).zip(&ids) {
                // An image's format folds only where its code is inlined.
                let often = request_of(&function).is_some_and(|(_, request)| request.calls > MOST_INLINED_CALLS);
                if function.inlining == Inlining::Default && (!often || function.name.starts_with("image_")) {
                    function.inlining = Inlining::Always;
                }
                function.name = symbol(precision, &function.name);
                relocate(&mut function, &ids, first_global);
                module.functions[id] = function;
            }
        }
    }
}

/// A name that no source can spell.
fn symbol(precision: Scalar, name: &str) -> String {
    format!("{name}.f{}", precision.bits())
}

fn compile(files: &[&'static str], names: &[&str]) -> Module {
    let mut index = Index::new(files.iter().copied());
    let mut text = PRELUDE.to_owned();
    names.iter().for_each(|name| index.take(name, &mut text));
    let (mut sources, mut diagnostics) = (Sources::new(), Diagnostics::new());
    let file = sources.add("library.cl", &text);
    abreast_clc::compile(
        &mut sources,
        file,
        &Options::default(),
        &mut NoIncludes,
        Roots::Named(names),
        &mut diagnostics,
    )
    .unwrap_or_else(|| panic!("the built-in library does not compile:\n{}", diagnostics.render(&sources)))
}

/// Makes a function refer to its new module, where spans into the library's text would mean something else.
fn relocate(function: &mut Function, ids: &[FunctionId], first_global: usize) {
    (function.linkage, function.span) = (Linkage::Internal, Span::default());
    function.slots.items.iter_mut().for_each(|slot| slot.span = Span::default());
    for instruction in function.instructions.ids() {
        let data = &mut function.instructions[instruction];
        data.span = Span::default();
        if let Op::Call(callee) = &mut data.op {
            *callee = ids[callee.index()];
        }
        for position in 0..function.operands(instruction).len() {
            let operand = function.operands(instruction)[position];
            if let Definition::Global(global) = function.definition(operand) {
                let moved = Definition::Global(GlobalId::new(first_global + global.index()));
                function.operands_mut(instruction)[position] = function.intern(function.ty(operand), moved);
            }
        }
    }
}
