//! The typed tree. Names are resolved, templates are instantiated, and every conversion is a node.

use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use abreast_ir::{Id, ids};
use abreast_source::Span;

use crate::intrinsics::Intrinsic;
use crate::options::Options;
use crate::types::{Type, Types};

ids! { ExprId, VariableId, FunctionId, }

/// One component of a constant. Integers are extended to 64 bits as their type says; a `bool` is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Number::Int(value) => write!(out, "{value}"),
            Number::Float(value) => write!(out, "{value:?}"),
        }
    }
}

bitflags::bitflags! {
    /// The words that may precede a type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u32 {
        const CONST = 1;
        const STATIC = 1 << 1;
        const UNIFORM = 1 << 2;
        const GROUPSHARED = 1 << 3;
        const PRECISE = 1 << 4;
        const IN = 1 << 5;
        const OUT = 1 << 6;
        const ROW_MAJOR = 1 << 7;
        const COLUMN_MAJOR = 1 << 8;
        const NOINTERPOLATION = 1 << 9;
        const NOPERSPECTIVE = 1 << 10;
        const CENTROID = 1 << 11;
        const SAMPLE = 1 << 12;
        const GLOBALLYCOHERENT = 1 << 13;
        const POINT = 1 << 14;
        const LINE = 1 << 15;
        const TRIANGLE = 1 << 16;
        const LINEADJ = 1 << 17;
        const TRIANGLEADJ = 1 << 18;
        const VERTICES = 1 << 19;
        const INDICES = 1 << 20;
        const PRIMITIVES = 1 << 21;
        const PAYLOAD = 1 << 22;
        const EXPORT = 1 << 23;
        /// The type is that of the initialiser.
        const AUTO = 1 << 31;
    }
}

#[derive(Clone, Debug)]
pub struct Attribute {
    /// In lower case, with any `vk::`.
    pub name: &'static str,
    pub arguments: Vec<ExprId>,
    pub span: Span,
}

/// An attribute that only the parser gives: the type of its argument is the first operand of an instruction.
pub const TYPE_OPERAND: &str = "type operand";

/// `register(t3, space1)`.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    /// The letter in lower case and the number, unless only a space is given.
    pub slot: Option<(u8, u32)>,
    pub space: Option<u32>,
}

/// What a variable, field, parameter or function result says about itself.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub ty: Type,
    pub span: Span,
    pub modifiers: Modifiers,
    pub attributes: Vec<Attribute>,
    pub semantic: Option<String>,
    pub register: Option<Register>,
    /// The byte offset given by `packoffset`, `register(c…)` or `vk::offset`.
    pub offset: Option<u32>,
}

impl Declaration {
    pub fn new(name: &str, ty: Type, span: Span) -> Declaration {
        let (modifiers, attributes) = Default::default();
        Declaration { name: name.into(), ty, span, modifiers, attributes, semantic: None, register: None, offset: None }
    }

    pub fn is(&self, modifiers: Modifiers) -> bool {
        self.modifiers.intersects(modifiers)
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Local,
    Parameter,
    /// One for each invocation.
    Static,
    GroupShared,
    /// Bound by the host: a resource, or an array or struct of them.
    Resource,
    /// A `cbuffer` or `tbuffer`, or the buffer of loose globals.
    Block,
    PushConstant,
    ShaderRecord,
    Specialization,
    /// A built-in variable that inline SPIR-V declares.
    BuiltIn,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub declaration: Declaration,
    pub storage: Storage,
    /// For a parameter, its default.
    pub initializer: Option<ExprId>,
    /// The components of a `const` whose value is known.
    pub constant: Option<Arc<[Number]>>,
    /// Whether anything assigns to it or to a part of it.
    pub written: bool,
    /// Whether a parameter must be its argument itself and not a copy, as the target of an atomic must.
    pub needs_identity: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// The function's name and attributes, and its result's type and semantic.
    pub declaration: Declaration,
    /// A method's first parameter is `this`.
    pub parameters: Vec<VariableId>,
    pub is_method: bool,
    pub body: Option<Vec<Stmt>>,
}

impl Function {
    /// Whether it is the body of an intrinsic.
    pub fn is_library(&self) -> bool {
        self.declaration.name.starts_with('$')
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    /// `&&` and `||` that skip their right operand. Those that do not are `And` and `Or` on `bool`.
    AndThen,
    OrElse,
}

impl Binary {
    pub fn compares(self) -> bool {
        use Binary::*;
        matches!(self, Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual)
    }
}

/// Up to four components of a vector or matrix, counted row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Swizzle {
    components: [u8; 4],
    length: u8,
}

impl Swizzle {
    pub fn new(components: impl IntoIterator<Item = u8>) -> Swizzle {
        let mut swizzle = Swizzle::default();
        for (slot, component) in swizzle.components.iter_mut().zip(components) {
            *slot = component;
            swizzle.length += 1;
        }
        swizzle
    }

    pub fn components(&self) -> &[u8] {
        &self.components[..self.length.into()]
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Number),
    String(Box<str>),
    Variable(VariableId),
    /// What a constant buffer holds, or a pointer points to.
    Contents(ExprId),
    Field(ExprId, u32),
    /// An element of an array, vector, buffer, texture or heap, or a matrix's row.
    Index(ExprId, ExprId),
    Swizzle(ExprId, Swizzle),
    Unary(Unary, ExprId),
    /// Both operands have one type.
    Binary(Binary, ExprId, ExprId),
    /// Evaluates only the arm that is chosen.
    Conditional(ExprId, ExprId, ExprId),
    /// Evaluates both arms, and chooses component by component.
    Select(ExprId, ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// `op=`, `++` or `--`. The operation is done in the type of `value`.
    Update {
        operator: Binary,
        target: ExprId,
        value: ExprId,
        yields_old: bool,
    },
    Comma(ExprId, ExprId),
    Convert(ExprId),
    /// The components of all operands, in order, each converted to the component that it fills.
    Construct(Box<[ExprId]>),
    /// The argument of an `out` parameter keeps its own type.
    Call(FunctionId, Box<[ExprId]>),
    /// A method's first argument is its object.
    Intrinsic(&'static Intrinsic, Box<[ExprId]>),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

/// What an attribute asks of a loop, an `if` or a `switch`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hint {
    #[default]
    None,
    /// `[unroll]` or `[flatten]`.
    Expand,
    /// `[loop]`, `[fastopt]` or `[branch]`.
    Keep,
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub values: Vec<i64>,
    pub is_default: bool,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Expr(ExprId),
    Declare(VariableId),
    Block(Vec<Stmt>),
    /// A whole `else if` chain.
    If {
        arms: Vec<(ExprId, Vec<Stmt>)>,
        otherwise: Vec<Stmt>,
    },
    Loop {
        condition: Option<ExprId>,
        tests_first: bool,
        step: Option<ExprId>,
        body: Vec<Stmt>,
        hint: Hint,
    },
    Switch(ExprId, Vec<Case>),
    Break,
    Continue,
    Discard(Span),
    Return(Option<ExprId>),
}

/// A checked translation unit. It prints as a tree.
#[derive(Debug, Default)]
pub struct Program {
    pub(crate) options: Options,
    pub(crate) types: Types,
    pub(crate) exprs: Vec<Expr>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) functions: Vec<Function>,
    /// The variables that outlive a call, in the order of their declarations.
    pub(crate) globals: Vec<VariableId>,
    /// For each struct of resources that also holds numbers, the block and the field in which those lie.
    pub(crate) uniform_parts: Vec<(VariableId, VariableId, u32)>,
    /// The statics outside functions whose initialisers call a function.
    pub(crate) effectful_statics: Vec<VariableId>,
    /// The conditions and selectors whose statements have `[branch]` or `[flatten]`.
    pub(crate) branch_hints: rustc_hash::FxHashMap<ExprId, Hint>,
    /// The parts of parameters and locals of struct types that are assigned to.
    pub(crate) struct_writes: Vec<(VariableId, ExprId)>,
    /// The end of the source.
    pub(crate) end: Span,
}

impl Index<ExprId> for Program {
    type Output = Expr;
    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()]
    }
}

impl Index<VariableId> for Program {
    type Output = Variable;
    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }
}

impl Index<FunctionId> for Program {
    type Output = Function;
    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }
}

impl Program {
    /// The text of a string literal, or of a variable that holds one.
    pub(crate) fn string(&self, id: ExprId) -> Option<&str> {
        match &self[id].kind {
            ExprKind::String(text) => Some(text),
            &ExprKind::Variable(variable) => self.string(self[variable].initializer.filter(|&value| value < id)?),
            _ => None,
        }
    }
}

impl Program {
    /// Whether a conversion only leaves out components of a vector or matrix, and so can be assigned to.
    pub(crate) fn is_narrowed_view(&self, id: ExprId) -> bool {
        let ExprKind::Convert(operand) = self[id].kind else { return false };
        let pair = self[operand].ty.numeric().zip(self[id].ty.numeric());
        pair.is_some_and(|(from, to)| from.scalar == to.scalar && from.shape.count() >= to.shape.count())
    }
}
