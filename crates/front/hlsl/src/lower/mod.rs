//! Turns what the entry points reach into IR.
//!
//! A number is held as [`Rows`] of SSA values. A struct or array is never a value: it is a [`Place`], and is copied
//! from one place to another. A function is lowered once for each way in which its arguments are laid out.

mod arithmetic;
mod calls;
mod copies;
mod entry;
mod expressions;
mod inline_spirv;
mod input_views;
mod interface;
mod intrinsics;
mod layouts;
mod memory;
mod modes;
mod notes;
mod pipeline;
mod places;
mod qualifiers;
mod resources;
mod semantics;
mod signatures;
mod stated_types;
mod statements;
mod textures;
mod variables;

use std::collections::{BTreeMap, VecDeque};

use abreast_ir::shader::{self, ShaderOp};
use abreast_ir::{self as ir, Builder, IdVec, Module, Op, Value};
use abreast_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{FunctionId, Program, VariableId};
use crate::layout::Layouts;
use crate::options::Detail;
use crate::report::Report;
use crate::types::{Type, Types};
use calls::Instance;
use interface::Pipeline;
use memory::Format;
use places::{Node, NodeId, Place};
use statements::Exits;
use variables::Global;

/// The most instructions in a module, and the further ones that each expression allows. Only spelling out huge
/// aggregates, or default arguments that call functions with such arguments, gets near it.
const INSTRUCTION_LIMIT: usize = 1 << 22;
const INSTRUCTIONS_PER_EXPRESSION: usize = 16;

/// The rows of a matrix; or one scalar, vector or handle; or nothing.
#[derive(Clone, Copy, Debug)]
struct Rows {
    values: [Value; 4],
    count: u8,
}

impl Rows {
    const NONE: Rows = Rows { values: [Value(0); 4], count: 0 };
}

impl From<Value> for Rows {
    fn from(value: Value) -> Rows {
        Rows { values: [value; 4], count: 1 }
    }
}

impl FromIterator<Value> for Rows {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Rows {
        let mut rows = Rows::NONE;
        for value in values {
            rows.values[usize::from(rows.count)] = value;
            rows.count += 1;
        }
        rows
    }
}

impl std::ops::Deref for Rows {
    type Target = [Value];
    fn deref(&self) -> &[Value] {
        &self.values[..self.count.into()]
    }
}

/// What lasts for the whole module.
struct Unit<'a> {
    program: &'a Program,
    report: &'a mut Report,
    detail: Detail,
    module: Module,
    layouts: Layouts,
    ir_layouts: FxHashMap<(Type, Format), ir::Layout>,
    nodes: IdVec<NodeId, Node>,
    globals: FxHashMap<VariableId, Global>,
    /// The resource that stands for a descriptor heap seen as one type.
    heaps: FxHashMap<Type, shader::ResourceId>,
    coherent_types: FxHashSet<Type>,
    /// What each stated type has become; `None` while it is being made.
    stated_types: FxHashMap<Type, Option<(ir::Type, bool)>>,
    /// The inputs, numbered in the order of their making, that a pixel shader reads at single vertices.
    per_vertex: FxHashSet<shader::VariableId>,
    entry: EntryState,
    /// The instructions of the finished functions.
    size: usize,
}

/// What lasts for one entry point.
#[derive(Default)]
struct EntryState {
    pipeline: Pipeline,
    instances: FxHashMap<Instance, ir::FunctionId>,
    waiting: VecDeque<(Instance, ir::FunctionId)>,
    callees: FxHashMap<FunctionId, Vec<(FunctionId, Span)>>,
    /// The statics in use, each with the function that initialises it, once that is made.
    statics: BTreeMap<VariableId, Option<ir::FunctionId>>,
    new_statics: Vec<VariableId>,
    /// The flags that say whether a function's static has been initialised.
    guards: FxHashMap<VariableId, ir::GlobalId>,
    /// Its function and the index of that one's scope, if there are notes; and the index of each static in them.
    scope: Option<(FunctionId, u32)>,
    noted_statics: FxHashMap<VariableId, u32>,
}

/// Builds one function.
struct Lowering<'a, 'u> {
    unit: &'a mut Unit<'u>,
    program: &'u Program,
    types: &'u Types,
    ir: Builder<'a>,
    function: Option<FunctionId>,
    locals: FxHashMap<VariableId, Place>,
    /// Where a result that is a struct or array goes.
    result: Option<Place>,
    /// The `out` parameters that are returned as further results.
    returned: Vec<Place>,
    exits: Exits,
    notes: Option<notes::Notes>,
}

/// Lowers the entry points that the program's options select.
pub fn lower(program: &Program, detail: Detail, report: &mut Report) -> Module {
    let mut per_vertex = FxHashSet::default();
    loop {
        let known = per_vertex.len();
        let (module, layouts, ir_layouts, nodes, globals, heaps, stated_types, entry, size) = Default::default();
        let coherent_types = qualifiers::coherent_types(program);
        let mut unit = Unit {
            program,
            report,
            detail,
            coherent_types,
            module,
            layouts,
            ir_layouts,
            nodes,
            globals,
            heaps,
            stated_types,
            per_vertex,
            entry,
            size,
        };
        unit.declare_resources();
        unit.entry_points();
        // `GetAttributeAtVertex` changes an input's type after the fact, so everything is made again.
        if unit.per_vertex.len() == known || unit.report.has_errors() {
            return unit.module;
        }
        per_vertex = unit.per_vertex;
    }
}

impl<'u> Unit<'u> {
    /// Fills in the body of a function of the module.
    fn build(&mut self, id: ir::FunctionId, body: impl FnOnce(&mut Lowering<'_, 'u>)) {
        let mut function = self.module.functions[id].clone();
        let program = self.program;
        let mut ir = Builder::new(&mut function);
        ir.span = ir.function.span;
        let (locals, returned, exits) = Default::default();
        let types = &program.types;
        let mut lowering = Lowering {
            unit: self,
            program,
            types,
            ir,
            function: None,
            locals,
            result: None,
            returned,
            exits,
            notes: None,
        };
        lowering.begin_notes();
        body(&mut lowering);
        lowering.ir.return_(&[]);
        self.size += function.instructions.len();
        self.module.functions[id] = function;
    }

    fn new_function(
        &mut self,
        name: &str,
        parameters: &[ir::Type],
        results: &[ir::Type],
        span: Span,
    ) -> ir::FunctionId {
        let mut function = ir::Function::new(name, parameters, results);
        function.span = span;
        self.module.functions.push(function)
    }
}

impl Lowering<'_, '_> {
    /// Reports an error at what is being lowered. Lowering goes on, and its result is thrown away.
    fn error(&mut self, message: impl Into<String>) {
        self.unit.report.error(self.ir.span, message);
    }

    /// Whether so much code has been made that no more should be.
    fn is_exhausted(&mut self) -> bool {
        let limit = INSTRUCTION_LIMIT + INSTRUCTIONS_PER_EXPRESSION * self.program.exprs.len();
        if self.unit.size + self.ir.function.instructions.len() > limit {
            self.unit.report.fatal(self.ir.span, format!("this needs more than {limit} instructions"));
        }
        self.unit.report.is_full()
    }

    fn number(&mut self, value: u32) -> Value {
        self.ir.integer(ir::Type::I32, value.into())
    }

    fn shader(&mut self, op: ShaderOp, operands: &[Value], ty: ir::Type) -> Value {
        self.ir.value(Op::Shader(op), operands, ty)
    }

    /// An instruction whose results are a value of type `ty`.
    fn rows_of(&mut self, op: Op, operands: &[Value], ty: Type) -> Rows {
        let (row, count) = self.unit.row_type(ty);
        let instruction = self.ir.instruction(op, operands, &[row; 4][..count]);
        self.ir.function.results(instruction).iter().copied().collect()
    }

    fn undefined(&mut self, ty: Type) -> Rows {
        let (row, count) = self.unit.row_type(ty);
        std::iter::repeat_n(self.ir.function.undefined(row), count).collect()
    }
}
