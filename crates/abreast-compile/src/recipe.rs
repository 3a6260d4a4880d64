//! The passes that take one kernel from its front end to a back end that runs it.

use abreast_ir::{Program, Specialization};

use crate::{Error, ErrorKind, Executable};

/// A kernel in flat form, before anything is known about its launches.
pub struct Flat {
    /// The code, and how arguments reach it.
    pub program: Program,
    /// Whether it can tell how work-items are grouped: by a local or group id or size, a barrier, a wave operation
    /// or local memory.
    pub observes_groups: bool,
    /// Whether it calls `printf`.
    pub prints: bool,
    /// Whether passes are left out.
    pub unoptimized: bool,
    /// Whether a read out of range is a fault too.
    pub check: bool,
}

impl Flat {
    pub(crate) fn new(_executable: &Executable, _kernel: usize) -> Result<Self, Error> {
        Err(Error::new(ErrorKind::Source, "this build has no lowering"))
    }

    /// Its text form.
    pub fn text(&self) -> String {
        self.program.to_string()
    }

    /// The program for launches of which `facts` are true, optimised again. Nothing is cached.
    pub fn specialize(&self, _facts: &Specialization) -> Program {
        self.program.clone()
    }
}
