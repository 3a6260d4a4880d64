//! Where kernels run.

use std::time::Duration;

use abreast_runtime::{Clock, DeviceKind, Settings};

use crate::{Error, ErrorKind, Result};

/// A CPU instruction set, a GPU, or the interpreter.
///
/// On the CPU, what a kernel leaves in local or private memory can reach only kernels on copies of the same `Device`.
#[derive(Clone, Copy)]
pub struct Device(pub(crate) abreast_runtime::Device);

impl Device {
    /// The device that the environment variable `ABREAST_DEVICE` names, or else the CPU.
    pub fn preferred() -> Result<Self> {
        Ok(Self(abreast_runtime::Device::preferred()?))
    }

    /// The device called `cpu`, `cpu:avx2`, `cpu:avx512`, `cpu:neon`, `interp`, `cuda[:N]` or `vulkan[:N]`.
    /// On a CPU without AVX2, `cpu` is the interpreter.
    pub fn named(name: &str) -> Result<Self> {
        Ok(Self(abreast_runtime::Device::named(name)?))
    }

    /// As [`Self::named`], but for [`Kernel::listing`](crate::Kernel::listing): this machine need not be able to run it.
    pub fn target(name: &str) -> Result<Self> {
        Ok(Self(abreast_runtime::Device::target(name)?))
    }

    /// Every device on this machine.
    pub fn all() -> Vec<Self> {
        abreast_runtime::Device::all().into_iter().map(Self).collect()
    }

    /// The same device, but a CPU runs `width` work-items abreast instead of choosing for each launch.
    /// This is for tests and benchmarks. A kernel whose meaning fixes its width keeps that.
    pub fn with_gang_width(self, width: u32) -> Result<Self> {
        if !width.is_power_of_two() || width > 64 {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("a gang width is a power of two up to 64, not {width}"),
            ));
        }
        Ok(Self(self.0.with_settings(Settings { gang_width: Some(width), ..self.0.settings() })))
    }

    /// The same device, but a CPU's code suits any integer arguments and sizes. That is often slower, and spares
    /// compiling again when they change.
    pub fn with_general_code(self) -> Self {
        Self(self.0.with_settings(Settings { general: true, ..self.0.settings() }))
    }

    /// The same device, but a launch that runs for longer than `limit` fails with [`ErrorKind::Timeout`].
    ///
    /// The CPU and the interpreter stop the kernel, and go on working. A GPU cannot: the launch still returns on time,
    /// but the device refuses further work for as long as the kernel runs.
    pub fn with_timeout(self, limit: Duration) -> Self {
        Self(self.0.with_settings(Settings { time_limit: Some(limit), ..self.0.settings() }))
    }

    /// The same device, but it decides what to compile by another clock. This is for the project's own tests.
    #[doc(hidden)]
    pub fn with_clock(self, clock: Clock) -> Self {
        Self(self.0.with_settings(Settings { clock: Some(clock), ..self.0.settings() }))
    }

    /// The name that selects it, such as `cpu:avx2`.
    pub fn id(&self) -> &'static str {
        &self.0.info().id
    }

    /// What its user should be told, if anything: that this CPU lacks AVX2, and what to do about it.
    pub fn warning(&self) -> Option<&'static str> {
        self.0.warning()
    }

    /// The hardware's name.
    pub fn name(&self) -> &'static str {
        &self.0.info().name
    }

    /// Whether it is a GPU, or another device with memory of its own.
    pub fn is_gpu(&self) -> bool {
        matches!(self.0.info().kind, DeviceKind::Cuda | DeviceKind::Vulkan)
    }

    /// Its threads or multiprocessors. The environment variable `ABREAST_THREADS` sets a CPU's.
    pub fn compute_units(&self) -> u32 {
        self.0.info().compute_units
    }

    /// The multiple of work-items that keeps its lanes full.
    pub fn lanes(&self) -> u32 {
        self.0.info().lanes
    }

    /// The bytes of its memory.
    pub fn memory(&self) -> u64 {
        self.0.info().global_memory
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Device").field(&self.id()).finish()
    }
}
