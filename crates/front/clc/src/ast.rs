//! The typed AST, in flat arrays.
//!
//! Every conversion is a node, every operator has become the IR's operation for its types, and scalar constants are
//! folded. An expression that names an object stands for the object's value wherever a value is wanted.

use crate::builtins::Builtin;
use crate::form::Form;
use crate::types::{Ty, Types};
use abreast_ir::{Binary, Compare, Conversion, IdVec, Inlining, Unary, Unroll, ids};
use abreast_source::{Span, Symbol};

ids! {
    /// An expression.
    ExprId,
    /// A statement.
    StatementId,
    /// A parameter or private variable.
    LocalId,
    /// A variable in constant, global or local memory, or a string literal.
    GlobalId,
    /// A function.
    FunctionId,
    /// A `goto` label of one function or statement expression.
    LabelId,
}

/// A checked translation unit. Its names and spans belong to the `Sources` that it was read from.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub(crate) types: Types,
    pub(crate) exprs: IdVec<ExprId, Expr>,
    pub(crate) lists: Vec<ExprId>,
    pub(crate) statements: IdVec<StatementId, Statement>,
    pub(crate) locals: IdVec<LocalId, Local>,
    pub(crate) globals: IdVec<GlobalId, Global>,
    pub(crate) functions: IdVec<FunctionId, Function>,
    pub(crate) allows_short_groups: bool,
}

impl Unit {
    pub(crate) fn list(&self, list: List) -> &[ExprId] {
        &self.lists[list.start as usize..][..list.length as usize]
    }

    /// The expressions directly inside one, but not those in its statements.
    pub(crate) fn operands(&self, kind: ExprKind) -> Vec<ExprId> {
        use ExprKind::*;
        match kind {
            Constant(_) | Local(_) | Global(_) | Literal(..) => vec![],
            Dereference(a) | Member(a, _) | Swizzle(a, _) | Address(a) | Retype(a) | Convert(_, a) | Reinterpret(a) => {
                vec![a]
            }
            Splat(a) | Unary(_, a) | Statements(_, a) | Update { result: a, .. } => vec![a],
            Index(a, b) | Advance(a, b) | Binary(_, a, b) | Fused(_, a, b) | Compare(_, _, a, b) => vec![a, b],
            And(a, b) | Or(a, b) | Comma(a, b) | Assign(a, b) => vec![a, b],
            Conditional(a, b, c) => vec![a, b, c],
            Vector(list) | Call(_, list) | Builtin(_, list) => self.list(list).to_vec(),
        }
    }

    /// The bits of an expression that has folded to a scalar constant.
    pub(crate) fn constant(&self, expr: ExprId) -> Option<u64> {
        if let ExprKind::Constant(bits) = self.exprs[expr].kind { Some(bits) } else { None }
    }
}

/// A run of [`Unit::lists`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct List {
    pub(crate) start: u32,
    pub(crate) length: u32,
}

/// A choice of a vector's components, four bits each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Swizzle(u64);

impl Swizzle {
    pub(crate) fn get(self, position: u8) -> u8 {
        (self.0 >> (4 * position)) as u8 & 15
    }
}

impl FromIterator<u8> for Swizzle {
    fn from_iter<I: IntoIterator<Item = u8>>(indices: I) -> Swizzle {
        Swizzle(indices.into_iter().zip(0..16).fold(0, |bits, (index, at)| bits | u64::from(index) << (4 * at)))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    /// Only an expression that names an object has qualifiers.
    pub(crate) ty: Ty,
    pub(crate) span: Span,
    pub(crate) form: Form,
}

const _: () = assert!(size_of::<Expr>() == 32);

#[derive(Clone, Copy, Debug)]
pub(crate) enum ExprKind {
    /// A scalar's bits or a null pointer; or, only in [`Parts`], an aggregate that is all zero.
    Constant(u64),

    Local(LocalId),
    Global(GlobalId),
    /// A compound literal: the statement declares the variable.
    Literal(LocalId, StatementId),
    Dereference(ExprId),
    /// The member at this offset.
    Member(ExprId, u32),
    /// An element of an array or vector, by a `long`.
    Index(ExprId, ExprId),
    Swizzle(ExprId, Swizzle),

    Address(ExprId),
    /// A pointer plus a `long` number of elements.
    Advance(ExprId, ExprId),
    /// The same value under another C type or address space, or discarded as `void`.
    Retype(ExprId),
    Convert(Conversion, ExprId),
    /// `as_type`, or a cast between a pointer and a 64-bit integer.
    Reinterpret(ExprId),
    Splat(ExprId),
    /// A vector made of scalars and shorter vectors.
    Vector(List),
    Unary(Unary, ExprId),
    Binary(Binary, ExprId, ExprId),
    /// A float sum or difference that rounds once, together with the product that is one of its operands.
    Fused(Binary, ExprId, ExprId),
    /// Gives `bool`s. With the flag, the operands are swapped after they are evaluated.
    Compare(Compare, bool, ExprId, ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    Comma(ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// `op=`, `++` or `--`. `result` is computed from the nodes `target` and `operand`, each evaluated only once.
    Update {
        target: ExprId,
        operand: ExprId,
        result: ExprId,
        gives_old_value: bool,
    },
    Call(FunctionId, List),
    Builtin(Builtin, List),
    /// `({ statements; value; })`
    Statements(StatementId, ExprId),
}

/// The kinds of jump that leave or enter a statement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Jumps {
    pub(crate) breaks: bool,
    pub(crate) continues: bool,
    /// It holds a `case` of a switch around it.
    pub(crate) cases: bool,
    /// It holds a `goto`, a label, or a switch with a `case` inside another statement.
    pub(crate) unstructured: bool,
}

impl std::ops::BitOrAssign for Jumps {
    fn bitor_assign(&mut self, other: Jumps) {
        self.breaks |= other.breaks;
        self.continues |= other.continues;
        self.cases |= other.cases;
        self.unstructured |= other.unstructured;
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    pub(crate) jumps: Jumps,
    pub(crate) span: Span,
}

/// The values of an object's parts, each at its offset. Later ones win, and the rest is zero.
pub(crate) type Parts = Vec<(u32, ExprId)>;

#[derive(Clone, Debug)]
pub(crate) enum StatementKind {
    Expression(ExprId),
    Initialize(LocalId, Parts),
    Block(Vec<StatementId>),
    /// `if`, each `else if`, and `else`.
    If(Vec<(ExprId, StatementId)>, Option<StatementId>),
    Loop(Loop),
    /// The body is a block.
    Switch(ExprId, StatementId),
    /// `None` is `default`. Labels are statements of their own.
    Case(Option<u64>),
    Label(LabelId),
    Goto(LabelId),
    Break,
    Continue,
    Return(Option<ExprId>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    pub(crate) condition: Option<ExprId>,
    /// False for `do`.
    pub(crate) tests_first: bool,
    pub(crate) body: StatementId,
    pub(crate) step: Option<ExprId>,
    pub(crate) unroll: Unroll,
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub(crate) name: Symbol,
    pub(crate) ty: Ty,
    pub(crate) align: u32,
    pub(crate) span: Span,
    /// Whether it is assigned, has its address taken, or can be reached around its declaration.
    pub(crate) needs_memory: bool,
    /// The initializer of a `const` scalar, if that is a constant.
    pub(crate) constant: Option<u64>,
    /// Whether it is a parameter that was declared as an array.
    pub(crate) has_decayed: bool,
    /// Whether an expression names it, or an attribute says that none need.
    pub(crate) is_used: bool,
}

/// The first contents of a constant or global object.
#[derive(Clone, Debug, Default)]
pub(crate) struct Data {
    /// The first bytes; the rest are zero.
    pub(crate) bytes: Vec<u8>,
    /// By offset: the pointers in it, each with its distance into its target.
    pub(crate) pointers: std::collections::BTreeMap<u32, (GlobalId, i64)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Global {
    /// Empty for a literal.
    pub(crate) name: Symbol,
    pub(crate) ty: Ty,
    pub(crate) align: u32,
    pub(crate) span: Span,
    /// Whether other units can name it.
    pub(crate) is_external: bool,
    /// `None` in local memory, and where it is only declared.
    pub(crate) data: Option<Data>,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) name: Symbol,
    pub(crate) ty: Ty,
    pub(crate) span: Span,
    /// The typedef that its declaration starts with, and the type that this names.
    pub(crate) typedef: Option<(Symbol, Ty)>,
    /// Whether it was declared as an array.
    pub(crate) has_decayed: bool,
}

/// What a function's attributes tell its callers. Only warnings depend on it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Advice {
    pub(crate) never_returns: bool,
    pub(crate) is_pure: bool,
    pub(crate) result_matters: bool,
    pub(crate) is_deprecated: bool,
}

impl std::ops::BitOrAssign for Advice {
    fn bitor_assign(&mut self, other: Advice) {
        self.never_returns |= other.never_returns;
        self.is_pure |= other.is_pure;
        self.result_matters |= other.result_matters;
        self.is_deprecated |= other.is_deprecated;
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub(crate) name: Symbol,
    pub(crate) span: Span,
    pub(crate) result: Ty,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) is_kernel: bool,
    pub(crate) is_static: bool,
    /// Each unit may have its own definition.
    pub(crate) is_inline: bool,
    pub(crate) is_overloadable: bool,
    pub(crate) inlining: Inlining,
    pub(crate) advice: Advice,
    pub(crate) required_local_size: Option<[u32; 3]>,
    pub(crate) sub_group_size: Option<u32>,
    /// Its kernel attributes, as the host is told them.
    pub(crate) attributes: Vec<String>,
    /// The previous function of the same name.
    pub(crate) overloads: Option<FunctionId>,
    pub(crate) body: Option<Body>,
}

#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub(crate) statement: StatementId,
    /// The indices of its variables, which start with the parameters.
    pub(crate) locals: std::ops::Range<u32>,
}
