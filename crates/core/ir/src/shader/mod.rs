//! What shaders add to the IR: resources, entry points with their interfaces, and operations on them.
//!
//! # Memory
//!
//! Shaders need no address spaces of their own, because a back end follows each pointer to its root. Pointers to what
//! cannot change (constant buffers, push constants, read-only buffers, most inputs) are `Constant`; those to other
//! buffers, outputs and ray data are `Global`; `groupshared` globals are `Local`; statics are `Private` globals, or
//! `Constant` ones with an initializer. Every slot and global should have a layout.
//!
//! A pointer is a root, a constant number of bytes, and scaled indices. `Field`, `Element` and constant `Offset`s may
//! be mixed freely. An access may have another type than the layout has there, and then reinterprets the bytes: a
//! byte-address buffer is an array of `u32`, addressed by `Element { stride: 1 }`, and read or written as any type.
//! `Copy` needs equal offsets on both sides. A truth value in memory is a 32-bit integer, but for built-in variables.
//!
//! # Matrices
//!
//! A matrix value is its vectors: the rows of an HLSL matrix, which are the columns of a SPIR-V one. Only matrices of
//! floats with at least two rows and columns count; others are vectors or arrays. Private and local matrices are read
//! and written vector by vector, so that passes see through them. A transposed one is reached whole
//! ([`ShaderOp::LoadMatrix`]) or one scalar at a time, by two `Element` steps.
//!
//! # Handles
//!
//! Handles may be stored in slots and private globals, and passed to functions. After inlining and promotion each use
//! must lead to one resource.

mod debug;
mod interface;
mod op;
mod resource;
pub mod sampler;

pub use debug::*;
pub use interface::*;
pub use op::*;
pub use resource::*;
pub use spirv::{self, BuiltIn, Capability, ExecutionMode, ImageFormat};

use crate::{IdVec, Type};

crate::ids! {
    /// A resource of a module.
    ResourceId,
    /// An interface variable of a module.
    VariableId,
}

/// The shader part of a module.
#[derive(Clone, Debug, Default)]
pub struct Shaders {
    /// The entry points. Passes treat their functions as roots.
    pub entry_points: Vec<EntryPoint>,
    /// Every resource, used or not, in the order of declaration.
    pub resources: IdVec<ResourceId, Resource>,
    /// The interface variables of all entry points.
    pub variables: IdVec<VariableId, Variable>,
    /// The specialisation constants.
    pub constants: Vec<SpecializationConstant>,
    /// What each [`Type::Handle`] stands for.
    pub handles: Vec<Handle>,
    /// What each [`ShaderOp::Spirv`] and [`Handle::Stated`] stands for.
    pub instructions: Vec<SpirvInstruction>,
    /// What the source demands by name, beside what the back end finds that it needs.
    pub requirements: Requirements,
    /// The scopes that notes name.
    pub scopes: Vec<SourceScope>,
    /// The variables that notes name.
    pub source_variables: Vec<SourceVariable>,
}

impl Shaders {
    /// The type of such a handle.
    pub fn handle_type(&mut self, handle: Handle) -> Type {
        Type::Handle(intern(&mut self.handles, handle) as u16)
    }

    /// What a handle's type stands for.
    pub fn handle(&self, ty: Type) -> Option<&Handle> {
        if let Type::Handle(index) = ty { self.handles.get(usize::from(index)) } else { None }
    }

    /// The operation that stands for such an instruction.
    pub fn spirv_op(&mut self, instruction: SpirvInstruction, effect: crate::Effect) -> ShaderOp {
        ShaderOp::Spirv(self.spirv_instruction(instruction), effect)
    }

    /// The number of such an instruction.
    pub fn spirv_instruction(&mut self, instruction: SpirvInstruction) -> u32 {
        intern(&mut self.instructions, instruction) as u32
    }
}

/// Whether the types of a storage class state their offsets and strides, as those of all others must not.
pub fn is_laid_out(class: spirv::StorageClass) -> bool {
    use spirv::StorageClass::*;
    matches!(class, Uniform | StorageBuffer | PushConstant | ShaderRecordBufferKHR | PhysicalStorageBuffer)
}

fn intern<T: PartialEq>(table: &mut Vec<T>, item: T) -> usize {
    table.iter().position(|known| *known == item).unwrap_or_else(|| {
        table.push(item);
        table.len() - 1
    })
}

/// SPIR-V capabilities and extensions. The extension that a [`Capability`] needs is implied.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Requirements {
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
}

/// A SPIR-V decoration, by its number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Decoration {
    /// Its number.
    pub number: u32,
    /// Its operands.
    pub operands: DecorationOperands,
}

/// The operands of a [`Decoration`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DecorationOperands {
    /// Literal words.
    Words(Vec<u32>),
    /// The ids of these unsigned constants.
    Constants(Vec<u32>),
    /// Literal strings.
    Strings(Vec<String>),
}
