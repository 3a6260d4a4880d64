//! The intermediate representation: SSA in structured regions.
//!
//! # The contract
//!
//! - A [`Function`] is a tree of [`Region`]s. A region is a list of instructions whose last, and only the last, is a
//!   terminator. [`Op::Block`], [`Op::If`], [`Op::Switch`] and [`Op::Loop`] are *constructs*: they hold regions, and
//!   their own id is the label that [`Op::Break`] and [`Op::Continue`] name, from any depth inside them.
//! - A value is visible in the rest of its region, nested regions included. It leaves only as a construct's result.
//!   Constants and the addresses of slots and globals belong to no region and are visible everywhere.
//! - Values are scalars, vectors, pointers or handles. Integers have no sign; operations do. Structs, arrays and
//!   matrices exist only in memory, where a [`Layout`] may describe them.
//! - Pure operations are total, and [`evaluate`] defines each. Only the payload of a NaN may differ between devices.
//! - Convergent operations (see [`Effect`]) are never moved or merged across regions.
//! - There is no recursion.
//!
//! # Two forms
//!
//! Front ends produce the *pointer form*, which SPIR-V keeps to the end. For the back ends that run a kernel (CPU,
//! PTX, interpreter) it is lowered to the *flat form*, a [`Program`], whose rules stand on that type.
//! Optimisation passes accept both.

#![forbid(unsafe_code)]

mod builder;
mod convention;
mod costs;
pub mod evaluate;
mod function;
mod id;
mod kernel;
mod launch;
mod layout;
mod math;
mod module;
mod op;
mod program;
mod remark;
pub mod shader;
pub mod structure;
mod text;
mod types;
mod variable;
mod verify;

pub use abreast_source::Span;
pub use builder::Builder;
pub use convention::{Convention, Hidden};
pub use costs::{Costs, DotProducts};
pub use function::{Definition, Function, Inlining, InstructionData, RegionData, SlotData, SwitchData};
pub use id::{FunctionId, GlobalId, Id, IdVec, Instruction, Layout, Region, Slot, Switch, Value};
pub use kernel::*;
pub use launch::Launch;
pub use layout::{Field, LayoutData, Layouts};
pub use math::*;
pub use module::{Global, Initializer, Linkage, Module, Relocation};
pub use op::*;
pub use program::*;
pub use remark::{Choice, Remark, Remarks};
pub use text::ParseError;
pub use types::{Scalar, Space, Type};
pub use variable::{Extent, Variable};
pub use verify::VerifyError;
