//! A module: the functions, globals and kernels of one translation unit, or of several linked.

use crate::shader::Shaders;
use crate::{Function, FunctionId, GlobalId, IdVec, Kernel, Layout, Layouts, Space, Span};

/// A module.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Its functions, in any order.
    pub functions: IdVec<FunctionId, Function>,
    /// Its global variables. OpenCL C's `local` variables and string literals are among them.
    pub globals: IdVec<GlobalId, Global>,
    /// The functions that a host can launch.
    pub kernels: Vec<Kernel>,
    /// The types of its objects in memory.
    pub layouts: Layouts,
    /// The format strings of [`crate::Op::Print`].
    pub formats: Vec<Vec<u8>>,
    /// Its shaders, with their resources.
    pub shaders: Shaders,
}

/// Who can name a function or a global.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    /// Only this module.
    #[default]
    Internal,
    /// Other modules too.
    Export,
    /// Another module defines it.
    Import,
}

/// A variable outside any function. In local memory each work-group has its own; in private memory each work-item.
#[derive(Clone, Debug)]
pub struct Global {
    /// Its symbol.
    pub name: String,
    /// Who can name it.
    pub linkage: Linkage,
    /// Where it lives.
    pub space: Space,
    /// Its length in bytes.
    pub size: u32,
    /// Its alignment in bytes.
    pub align: u32,
    /// Its type, where a shader needs one.
    pub layout: Option<Layout>,
    /// Its contents, in constant memory. In other spaces it starts undefined.
    pub initializer: Option<Initializer>,
    /// Its declaration.
    pub span: Span,
}

/// The contents of a constant global.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Initializer {
    /// Its first bytes; the rest are zero.
    pub bytes: Vec<u8>,
    /// The pointers in it, in the order of their offsets. Each stands for eight of the bytes.
    pub relocations: Vec<Relocation>,
}

/// A pointer inside an initializer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Where it is.
    pub offset: u32,
    /// What it points into.
    pub target: GlobalId,
    /// How many bytes into it.
    pub addend: i64,
}
