//! Executable memory on Windows, with the table by which debuggers, profilers and exceptions walk its stack frames.

use std::io;

use abreast_cpu::MachineCode;
use memmap2::{Mmap, MmapMut};
use windows_sys::Win32::System::Diagnostics::Debug::{
    FlushInstructionCache, RtlAddFunctionTable, RtlDeleteFunctionTable,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

pub struct Pages {
    mapping: Mmap,
    /// Where the table of functions starts.
    table: usize,
}

pub fn map(code: &MachineCode) -> io::Result<Pages> {
    let table = code.bytes().len().next_multiple_of(4);
    let unwinding = code.unwind_table(table as u32);
    let mut mapping = MmapMut::map_anon(table + unwinding.bytes.len())?;
    mapping[..code.bytes().len()].copy_from_slice(code.bytes());
    mapping[table..].copy_from_slice(&unwinding.bytes);
    let pages = Pages { mapping: mapping.make_exec()?, table };
    let start = pages.mapping.as_ptr();
    // SAFETY: the table describes this mapping, which holds it, and is deleted before that is unmapped.
    let is_known = unsafe {
        FlushInstructionCache(GetCurrentProcess(), start.cast(), table);
        RtlAddFunctionTable(start.add(table).cast(), unwinding.functions, start as _)
    };
    if is_known { Ok(pages) } else { Err(io::ErrorKind::OutOfMemory.into()) }
}

impl AsRef<[u8]> for Pages {
    fn as_ref(&self) -> &[u8] {
        &self.mapping[..self.table]
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: it is the table that `map` added; if that failed, this does nothing.
        unsafe { RtlDeleteFunctionTable(self.mapping[self.table..].as_ptr().cast()) };
    }
}
