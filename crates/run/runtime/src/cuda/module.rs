//! A kernel in machine code, and its launches.

use std::ffi::{CString, c_int};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use abreast_ptx::{Ptx, Site};

use super::card::Context;
use super::driver::{self, Driver, Handle};
use super::grid::Grid;
use super::pinned::Word;
use super::stream::RawStream;
use crate::sync::Lock;
use crate::{Error, Fault, Result};

/// The most groups in a CUDA grid along y and along z.
const GRID_LIMIT: u32 = 65535;
/// The shared memory that a kernel has without asking for more.
const DEFAULT_SHARED_MEMORY: u32 = 48 << 10;

pub struct Module {
    context: Arc<Context>,
    handle: Handle,
    function: Handle,
    /// The most shared memory that has been asked for. It only grows, since other threads may be launching.
    reserved: Lock<u32>,
    /// The most work-items in a group that CUDA has taken. It has no cause to refuse one that is no larger.
    largest_group: AtomicU32,
    /// Without its text.
    ptx: Ptx,
}

/// A launch that a stream has been given. It is kept until the stream has passed it.
pub struct Running {
    module: Arc<Module>,
    /// Where the kernel puts the number of a site that faulted, if any can.
    fault: Option<Word>,
}

impl Module {
    /// Has the driver compile a kernel.
    pub fn load(context: Arc<Context>, mut ptx: Ptx) -> Result<Self> {
        let [text, entry] =
            [&mut ptx.text, &mut ptx.entry].map(|text| CString::new(std::mem::take(text)).expect("PTX holds no NUL"));
        let (mut handle, mut log) = (Handle::default(), vec![0; 2048]);
        let options = [driver::ERROR_LOG_BUFFER, driver::ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr(), std::ptr::without_provenance_mut(log.len() - 1)];
        // SAFETY: the text is a C string, and the options name a log of that size.
        let loaded = context.call("compile the kernel", |driver| unsafe {
            (driver.load_module)(&mut handle, text.as_ptr(), 2, options.as_ptr(), values.as_mut_ptr())
        });
        loaded.map_err(|error| Error::new(error.kind, format!("{error}\n{}", driver::text_of(&log)).trim_end()))?;
        let (function, reserved, largest_group) = Default::default();
        let mut module = Self { context, handle, function, reserved, largest_group, ptx };
        // SAFETY: the module is loaded, and the name is a C string.
        let find = |driver: &Driver| unsafe { (driver.function)(&mut module.function, handle, entry.as_ptr()) };
        module.context.call("load the kernel", find)?;
        Ok(module)
    }

    fn reserve_shared_memory(&self, bytes: u32) -> Result<()> {
        let mut reserved = self.reserved.lock();
        if bytes > *reserved {
            // SAFETY: the function is loaded.
            self.context.call("reserve local memory", |driver| unsafe {
                (driver.set_function_attribute)(self.function, driver::MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes as c_int)
            })?;
            *reserved = bytes;
        }
        Ok(())
    }

    /// Gives a stream a launch that the module's plan covers.
    pub(super) fn start(self: Arc<Self>, launch: &abreast_ir::Launch, stream: &RawStream) -> Result<Running> {
        let shared = self.ptx.shared_bytes(launch);
        if shared > DEFAULT_SHARED_MEMORY {
            self.reserve_shared_memory(shared)?;
        }
        let fault = (!self.ptx.sites.is_empty()).then(|| Word::new(&self.context)).transpose()?;
        let fault_address = fault.as_ref().map_or(0, |word| word.on_card);
        let [_, rows, layers] = launch.group_count;
        let columns = self.ptx.columns(launch, self.context.multiprocessors);
        let group: u32 = launch.local_size.iter().product();
        let is_proven = group <= self.largest_group.load(Relaxed);
        let parts = |count: u32| {
            (0..count).step_by(GRID_LIMIT as usize).map(move |first| (first, GRID_LIMIT.min(count - first)))
        };
        for (first_layer, layers) in parts(layers) {
            for (first_row, rows) in parts(rows) {
                let grid = Grid {
                    function: self.function,
                    blocks: [columns, rows, layers],
                    threads: launch.local_size,
                    shared_bytes: shared,
                    starts_early: self.ptx.starts_early,
                    parameter: self.ptx.parameters(launch, fault_address, [0, first_row, first_layer]),
                };
                // SAFETY: what is returned keeps the module, and the kernel stays in its buffers, which the caller keeps.
                let started = unsafe { stream.launch(grid, is_proven) };
                // The parts that did start must end before their buffers and their word are let go.
                started.inspect_err(|_| _ = stream.finish())?;
            }
        }
        if !is_proven {
            self.largest_group.fetch_max(group, Relaxed);
        }
        Ok(Running { module: self, fault })
    }

    /// Runs a launch to its end, and returns an access that faulted.
    pub fn run(self: Arc<Self>, launch: &abreast_ir::Launch, time_limit: Option<Duration>) -> Result<Option<Fault>> {
        let stream = RawStream::default_of(&self.context);
        let running = self.start(launch, &stream)?;
        time_limit.map_or_else(|| stream.finish(), |limit| stream.finish_within(limit))?;
        Ok(running.fault())
    }
}

impl Running {
    /// An access that faulted, once the launch has ended.
    pub(crate) fn fault(&self) -> Option<Fault> {
        let index = self.fault.as_ref()?.get().checked_sub(1)?;
        let &Site { span, is_read, space, origin, is_misaligned } = self.module.ptx.sites.get(index as usize)?;
        Some(Fault { span, is_read, space: Some(space), origin, is_misaligned, ..Fault::default() })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: this owns the module, and each launch holds it until its end.
        _ = self.context.call("unload a kernel", |driver| unsafe { (driver.unload_module)(self.handle) });
    }
}
