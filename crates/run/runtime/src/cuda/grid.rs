//! One launch as CUDA takes it.

use super::driver::{self, Driver, Handle, LaunchConfiguration, Status};

/// A kernel's function with its sizes and its one parameter.
pub struct Grid {
    pub function: Handle,
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub shared_bytes: u32,
    /// Whether the kernel waits for the one ahead of it by itself.
    pub starts_early: bool,
    pub parameter: abreast_ptx::Parameters,
}

impl Grid {
    /// Gives it to a stream of the current context.
    ///
    /// # Safety
    /// The function and the memory that its parameter names last until the stream has passed it.
    pub unsafe fn issue(&self, driver: &Driver, stream: Handle) -> Status {
        let Self { function, blocks, threads, shared_bytes, .. } = *self;
        let ([columns, rows, layers], [x, y, z]) = (blocks, threads);
        let (parameters, none) = (&self.parameter.as_ptr(), std::ptr::null());
        if self.starts_early {
            let attributes = &driver::EARLY_START;
            let configuration =
                LaunchConfiguration { blocks, threads, shared_bytes, stream, attributes, attribute_count: 1 };
            // SAFETY: the driver copies the parameter, and the caller vouches for the rest.
            unsafe { (driver.launch_with)(&configuration, function, parameters, none) }
        } else {
            // SAFETY: as above.
            unsafe { (driver.launch)(function, columns, rows, layers, x, y, z, shared_bytes, stream, parameters, none) }
        }
    }
}
