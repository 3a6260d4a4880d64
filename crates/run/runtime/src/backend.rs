//! What every kind of device implements.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use abreast_compile::{CompiledKernel, Flat};
use abreast_ir::{Origin, Property, Space, Span, Specialization};

use crate::account::Account;
use crate::{Buffer, Clock, ContextId, Error, ErrorKind, Grid, Result, Running, Stream, largest_local_size};

/// A device. Each is made once, by its family's line in `device.rs`, and lives as long as the process.
pub trait Backend: Send + Sync {
    /// What it is, and its limits.
    fn info(&self) -> &DeviceInfo;

    /// Takes on a kernel, at its first launch. Code may be left until a launch shows which variant is needed.
    fn prepare(
        &'static self,
        kernel: &CompiledKernel,
        flat: Arc<Flat>,
        settings: &Settings,
    ) -> Result<Box<dyn Prepared>>;

    /// Memory on the device: `size` bytes and at least four more. `None` if it works in the host's memory.
    fn allocate(&'static self, _size: usize) -> Result<Option<Box<dyn DeviceMemory>>> {
        Ok(None)
    }

    /// A new stream. `None` if the device does one thing at a time, while the host waits.
    fn stream(&'static self) -> Result<Option<Stream>> {
        Ok(None)
    }

    /// Lets go of what it keeps for later kernels, as soon as nothing uses that.
    fn rest(&self) {}
}

/// A kernel on one device. Many threads may launch it at once. Its methods are called on the host's stack, which
/// may be small, so it compiles and runs through the launch's account.
pub trait Prepared: Send + Sync {
    /// Makes the code that this launch needs, without running it.
    fn generate(&self, launch: &Launch<'_>) -> Result<()>;

    /// Runs every work-item, and returns when all have ended. The launch is valid and not empty.
    ///
    /// It reports a write that was dropped, and under [`Flat::check`] a read out of range too.
    fn launch(&self, launch: &Launch<'_>) -> Result<Option<Fault>>;

    /// As [`Self::launch`], but only gives the launch to one of the device's streams.
    fn start(&self, _launch: &Launch<'_>, _stream: &Stream) -> Result<Running> {
        Err(Error::new(ErrorKind::Device, "the stream is another device's"))
    }

    /// The code for this launch as text. The launch's origins have no bytes.
    fn listing(&self, launch: &Launch<'_>) -> Result<String>;

    /// The most work-items in a group, if the kernel allows fewer than the device.
    fn group_limit(&self) -> Option<u32> {
        None
    }

    /// The local size for a launch that gives none: it divides `global`, and has at most `limit` work-items.
    fn choose_local_size(&self, global: [u64; 3], limit: u32) -> [u32; 3] {
        largest_local_size(global, limit.min(256))
    }
}

/// Bytes in a device's own memory. Ranges are checked by the caller, and each operation has ended when it returns.
pub trait DeviceMemory: Any + Send + Sync {
    /// The address of its first byte, as kernels see it.
    fn address(&self) -> u64;

    /// Copies from the device.
    fn read(&self, offset: usize, into: &mut [u8]) -> Result<()>;

    /// Copies to the device.
    fn write(&self, offset: usize, from: &[u8]) -> Result<()>;

    /// Makes zeros of bytes that have never been written. Memory that is allocated as zeros has nothing to do.
    fn clear(&self, _offset: usize, _length: usize) -> Result<()> {
        Ok(())
    }
}

/// The family of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum DeviceKind {
    Cpu,
    Interpreter,
    Cuda,
    Vulkan,
}

/// What a device is, and its limits.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// What selects it, such as `cpu:avx2` or `cuda:0`.
    pub id: String,
    /// The hardware's name.
    pub name: String,
    /// Its family.
    pub kind: DeviceKind,
    /// Whether it is here. Code can be generated for an instruction set that this CPU lacks, but not run.
    pub present: bool,
    /// Its threads or multiprocessors.
    pub compute_units: u32,
    /// The multiple of work-items that keeps its lanes full.
    pub lanes: u32,
    /// The most work-items in a group.
    pub group_limit: u32,
    /// The largest local size in each dimension.
    pub extent_limit: [u32; 3],
    /// The bytes of local memory that a group may use.
    pub local_memory: u32,
    /// The bytes of its memory.
    pub global_memory: u64,
    /// The UUID that its own driver gives it, if it has one.
    pub uuid: Option<[u8; 16]>,
}

impl DeviceInfo {
    /// Whether it works in the host's memory.
    pub fn is_host(&self) -> bool {
        matches!(self.kind, DeviceKind::Cpu | DeviceKind::Interpreter)
    }

    /// A device that works on the host's threads, in the host's memory.
    pub fn host(id: &str, name: String, kind: DeviceKind, lanes: u32) -> Self {
        Self {
            id: id.into(),
            name,
            kind,
            present: true,
            compute_units: crate::pool::threads() as u32,
            lanes,
            group_limit: 4096,
            extent_limit: [4096; 3],
            local_memory: 1 << 20,
            global_memory: crate::os::memory::limit(),
            uuid: None,
        }
    }
}

/// Choices that a device otherwise makes for itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The work-items in a gang, on a CPU: a power of two. A kernel whose meaning fixes its width keeps that.
    pub gang_width: Option<u32>,
    /// Whether a CPU's code is never compiled for a launch's integer arguments and sizes.
    pub general: bool,
    /// How long a launch may run. Generating its code does not count.
    pub time_limit: Option<Duration>,
    /// What times compiling and running, in place of the system's clock.
    pub clock: Option<Clock>,
}

/// A validated launch, with its arguments laid out and its buffers on the device.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// The work-items.
    pub grid: Grid,
    /// The argument block: `argument_size` bytes, aligned to 8.
    pub arguments: &'a [u8],
    /// The table of origins.
    pub origins: &'a [Origin],
    /// The buffer behind each origin, for a device that binds buffers and not addresses.
    pub buffers: &'a [Option<&'a Buffer>],
    /// The length of a group's local block, local arguments included.
    pub local_bytes: u32,
    /// Whether a global id or an origin's size exceeds [`Specialization::NARROW_LIMIT`].
    pub wide: bool,
    /// The context of its kernel.
    pub context: ContextId,
    /// How long it may run.
    pub time_limit: Option<Duration>,
    /// Its kernel's times.
    pub(crate) account: &'a Account,
}

impl Launch<'_> {
    /// What a program can observe of it.
    pub(crate) fn described(&self) -> abreast_ir::Launch<'_> {
        let Self { origins, arguments, local_bytes, grid, .. } = *self;
        let Grid { dimensions, offset: global_offset, local_size, group_count, .. } = grid;
        abreast_ir::Launch { origins, arguments, local_bytes, dimensions, global_offset, local_size, group_count }
    }

    /// Whether no buffer that the kernel writes overlaps another. A variant that relies on it has it in its key.
    pub fn buffers_are_distinct(&self, flat: &Flat) -> bool {
        // An allocation is in the table beside the argument that points into it.
        if !flat.program.hidden.allocations.is_empty() {
            return false;
        }
        let buffers = || self.buffers.iter().enumerate().filter_map(|(index, buffer)| Some((index, (*buffer)?)));
        let mut written = buffers().filter(|&(index, _)| flat.summary.written[index]);
        written.all(|(index, buffer)| buffers().all(|(other, second)| other == index || !buffer.overlaps(second)))
    }

    /// The facts that are usually worth a variant: the local size if the kernel observes it, images' formats,
    /// and samplers.
    pub fn specialization(&self, flat: &Flat) -> Specialization {
        let mut properties = Vec::new();
        for (index, origin) in self.origins.iter().enumerate() {
            if origin.property(Property::ChannelOrder) != 0 {
                let format = [Property::ChannelOrder, Property::ChannelType];
                properties.extend(format.map(|property| (index as u32, property, origin.property(property))));
            }
        }
        let bits = |at: u32| bytemuck::pod_read_unaligned::<u32>(&self.arguments[at as usize..][..4]);
        let arguments = flat.samplers.iter().map(|&at| (at, bits(at).into())).collect();
        let local_size = flat.observes_groups.then_some(self.grid.local_size);
        Specialization { local_size, global_size: None, wide: self.wide, properties, arguments }
    }
}

/// An access out of range. A device leaves out what it does not know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fault {
    /// The access in the source.
    pub span: Span,
    /// Whether it was a read.
    pub is_read: bool,
    /// Whether it was in fact an atomic operation at an address that is not aligned, which a card cannot do.
    pub is_misaligned: bool,
    /// Its address space.
    pub space: Option<Space>,
    /// Its origin: a buffer's index, or a variable's extent.
    pub origin: Option<u64>,
    /// Its offset in bytes.
    pub offset: Option<i64>,
    /// The global id of the work-item that made it.
    pub work_item: Option<[u64; 3]>,
}
