//! Executable memory for generated code. No thread can ever write to pages that it can run.

use std::io;
use std::ops::Deref;

use abreast_cpu::MachineCode;

/// A copy of some machine code that can be run, from the start of a page.
pub struct CodePages(system::Pages);

impl CodePages {
    /// Maps a copy of `code`. The error says what the system refused.
    pub fn new(code: &MachineCode) -> io::Result<Self> {
        system::map(code).map(Self)
    }
}

impl Deref for CodePages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.as_ref()
    }
}

#[cfg_attr(target_os = "macos", path = "code/macos.rs")]
#[cfg_attr(windows, path = "code/windows.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "code/linux.rs")]
mod system;
