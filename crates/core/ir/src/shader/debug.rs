//! What a debugger is told about a shader's source: its functions, blocks and variables.
//!
//! The code refers to these tables through notes ([`ShaderOp::Note`](super::ShaderOp::Note)), which never take part in
//! computing anything. So a shader gives the same results with them and without.
//!
//! The first operand of every note is a *frame*: an `i32` that stands for the calls that lead there. It is zero in the
//! entry point, and a further parameter of each other function, so it outlasts inlining.

use crate::{Layout, Span};

/// What a note says. Each is documented as `(operands after the frame) -> results`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Note {
    /// `()`: what follows is in the scope with this index.
    Scope,
    /// `() -> i32`: the frame of a call from the scope with this index.
    Call,
    /// `()`: the variable with this index starts to exist. `(pointer)`: it does, and lies in that slot.
    Declare,
    /// `(i32, T)`: the variable with this index now has that value at that constant offset.
    Value,
}

/// A function of the source, or a block in one.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceScope {
    /// What it is.
    pub kind: ScopeKind,
    /// Where it starts.
    pub span: Span,
}

/// The kinds of scope.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum ScopeKind {
    Function { name: String, result: Option<Layout>, parameters: Vec<Layout> },
    Block { parent: u32 },
}

/// A local variable, a parameter or a static.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceVariable {
    /// Its name.
    pub name: String,
    /// Its type.
    pub layout: Layout,
    /// The index of its scope.
    pub scope: u32,
    /// Its position among the parameters, from 1.
    pub parameter: Option<u32>,
    /// Its declaration.
    pub span: Span,
}
