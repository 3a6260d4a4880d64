//! A program's own variables. Each is a shared allocation, so a pointer to it means the same to all the program's kernels.

use std::collections::HashMap;
use std::sync::Arc;

use abreast_compile::Executable;

use crate::sync::Once;
use crate::{Buffer, Result, Sharing};

/// The variables of one program, which its first launch makes. Clones share them.
#[derive(Clone, Default)]
pub struct Variables(Arc<Once<HashMap<String, Buffer>>>);

impl Variables {
    /// Each, by its symbol.
    pub(crate) fn of(&self, executable: &Executable) -> Result<&HashMap<String, Buffer>> {
        self.0.get_or_try_init(|| {
            let variables = &executable.variables().items;
            let allocate = |size: u32, align: u32| Buffer::shared(size as usize, align as usize, Sharing::Mapped);
            let buffers = variables.iter().map(|it| allocate(it.size, it.align)).collect::<Result<Vec<_>>>()?;
            for (variable, buffer) in variables.iter().zip(&buffers) {
                let Some(initializer) = &variable.initializer else { continue };
                buffer.write(0, &initializer.bytes)?;
                for relocation in &initializer.relocations {
                    let target = buffers[relocation.target.0 as usize].host_address().addr() as u64;
                    buffer.write(
                        relocation.offset as usize,
                        &target.wrapping_add_signed(relocation.addend).to_le_bytes(),
                    )?;
                }
            }
            Ok(variables.iter().map(|variable| variable.name.clone()).zip(buffers).collect())
        })
    }
}
