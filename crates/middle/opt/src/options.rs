//! What passes may assume.

use abreast_ir::{Costs, Specialization};

/// The form of the IR, which decides what may be assumed and what may be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Pointer form, on the way to flat form.
    Kernel,
    /// Pointer form, on the way to SPIR-V: calls are inlined unless that would explode, vectors stay whole, no operation
    /// that SPIR-V lacks is made, pointers and handles are never selected, and no load is moved.
    Shader,
    /// Flat form, specialised.
    Flat,
}

/// What the lanes that run together do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gang {
    /// The dimension along which work-items follow each other.
    pub axis: u8,
    /// The number of lanes, if all run one work-item. Wave operations then refer to them.
    pub spare_lanes: Option<u32>,
}

/// How to optimise.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The form of the IR.
    pub form: Form,
    /// The target's table.
    pub costs: &'a Costs,
    /// Whether accesses out of range will be reported. Then none is done on the off chance, moved to another line or
    /// joined with another.
    pub checked: bool,
    /// In flat form: what it was specialised for, which bounds its ids.
    pub launch: Option<&'a Specialization>,
    /// In flat form: whether no buffer that is written overlaps another, as if all were `restrict`.
    pub distinct_buffers: bool,
    /// In flat form: what the lanes do.
    pub gang: Gang,
}

impl Options<'_> {
    /// For a module in pointer form, which no target has been chosen for.
    pub fn generic(form: Form, checked: bool) -> Self {
        Self { form, costs: &Costs::GENERIC, checked, launch: None, distinct_buffers: false, gang: Gang::default() }
    }

    /// Whether no launch is [wide](Specialization::wide), so that no index near 2^31 is in range.
    pub(crate) fn is_narrow(&self) -> bool {
        self.launch.is_some_and(|launch| !launch.wide)
    }
}
