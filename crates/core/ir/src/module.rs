//! A module: the functions, globals and kernels of one translation unit, or of several linked.

use crate::shader::Shaders;
use crate::{Function, FunctionId, GlobalId, Id, IdVec, Kernel, Layout, Layouts, Op, Space, Span};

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

impl Module {
    /// The callee and the span of each call that closes a cycle, which a front end must refuse.
    pub fn recursive_calls(&self) -> Vec<(FunctionId, Span)> {
        let calls_of = |function: &Function| {
            let mut calls = Vec::new();
            function.walk(function.body, &mut |instruction| {
                if let Op::Call(callee) = function.op(instruction) {
                    calls.push((callee, function.instructions[instruction].span));
                }
            });
            calls.into_iter()
        };
        let mut unfollowed: Vec<_> = self.functions.items.iter().map(calls_of).collect();
        let (mut is_open, mut recursive) = (vec![false; unfollowed.len()], Vec::new());
        for root in 0..unfollowed.len() {
            // A chain of calls may be as long as the module, so this search keeps its own stack.
            let mut path = vec![root];
            while let Some(&caller) = path.last() {
                let call = unfollowed[caller].next();
                is_open[caller] = call.is_some();
                match call {
                    None => drop(path.pop()),
                    Some(call) if is_open[call.0.index()] => recursive.push(call),
                    Some((callee, _)) => path.push(callee.index()),
                }
            }
        }
        recursive
    }
}

/// Who can name a function or a global.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    /// Only this module.
    #[default]
    Internal,
    /// Other modules too.
    Export,
    /// Another module defines it. For a global that is left so after linking, the launch gives a buffer.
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
    /// Its first contents, in constant or global memory. In other spaces it starts undefined.
    pub initializer: Option<Initializer>,
    /// Its declaration.
    pub span: Span,
}

/// The first contents of a global.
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
