//! Finds devices, by name or all at once. A family is probed only when it is asked for.

use std::sync::atomic::{AtomicU64, Ordering};

use abreast_compile::{CompiledKernel, INSTRUCTION_SETS};

use crate::sync::Once;
use crate::{Backend, DeviceInfo, Error, ErrorKind, Kernel, Result, Settings, Stream, Variables};

/// Lists a family's devices, best first; none if its driver is missing.
type Probe = fn() -> Vec<Box<dyn Backend>>;

/// Each family's name and probe, in the order of a listing.
const FAMILIES: &[(&str, Probe)] = &[
    ("cpu", crate::cpu::probe),
    ("cuda", crate::cuda::probe),
    ("vulkan", crate::vulkan::probe),
    ("interp", crate::interpreter::probe),
];

fn family(name: &str) -> Option<impl Iterator<Item = Device>> {
    static FOUND: [Once<Vec<Box<dyn Backend>>>; FAMILIES.len()] = [const { Once::new() }; FAMILIES.len()];
    let index = FAMILIES.iter().position(|&(family, _)| family == name)?;
    let found = FOUND[index].get_or_init(FAMILIES[index].1);
    Some(found.iter().map(|backend| Device {
        backend: &**backend,
        settings: Settings::default(),
        context: ContextId::unique(),
    }))
}

/// Names the kernels that trust each other, as those of an OpenCL context do. What a kernel leaves in local or private
/// memory never reaches one of another context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContextId(u64);

impl ContextId {
    /// One that has never been used.
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Something that runs kernels. Each one that is found is in a context of its own, which its copies share.
#[derive(Clone, Copy)]
pub struct Device {
    pub(crate) backend: &'static dyn Backend,
    pub(crate) settings: Settings,
    context: ContextId,
}

impl Device {
    /// The device called `cpu`, `cpu:avx2`, `cpu:avx512`, `cpu:neon`, `interp`, `cuda[:N]` or `vulkan[:N]`.
    /// On a CPU for which there is no back end, `cpu` is the interpreter.
    pub fn named(name: &str) -> Result<Self> {
        let device = Self::target(name)?;
        if device.info().present { Ok(device) } else { Err(device.absent()) }
    }

    /// As [`Self::named`], but the device need not be present: it can still generate code.
    pub fn target(name: &str) -> Result<Self> {
        let (family_name, member) = name.split_once(':').map_or((name, None), |(family, _)| (family, Some(name)));
        let Some(mut members) = family(family_name) else {
            let sets: String = INSTRUCTION_SETS.iter().map(|isa| format!("cpu:{}, ", isa.name())).collect();
            let known = format!("cpu, {sets}interp, cuda[:N] and vulkan[:N]");
            return Err(Error::new(ErrorKind::NoDevice, format!("`{name}` is not a device; the names are {known}")));
        };
        match members.find(|device| member.map_or(device.info().present, |id| device.info().id == id)) {
            Some(device) => Ok(device),
            None if name == "cpu" => Self::target("interp"),
            None => {
                let obstacles = if family_name == "cuda" { crate::cuda::obstacles() } else { Vec::new() };
                let reasons: String = obstacles.iter().map(|obstacle| format!("; {obstacle}")).collect();
                Err(Error::new(ErrorKind::NoDevice, format!("there is no device `{name}` on this machine{reasons}")))
            }
        }
    }

    pub(crate) fn absent(&self) -> Error {
        let id = &self.info().id;
        Error::new(
            ErrorKind::NoDevice,
            format!("this machine cannot run `{id}` code; `abreast devices` lists what it can"),
        )
    }

    /// What its user should know: that it is the interpreter, on a CPU that has no faster device.
    pub fn warning(&self) -> Option<&'static str> {
        (self.info().id == "interp" && Self::named("cpu").is_ok_and(|cpu| cpu.info().id == "interp")).then_some(
            "this CPU lacks AVX2, so kernels run in an interpreter, far more slowly; if it is a virtual machine, let it \
             see its host's CPU, as QEMU's `-cpu host` does",
        )
    }

    /// The device that `ABREAST_DEVICE` names, if it is set.
    pub fn from_environment() -> Option<Result<Self>> {
        let name = std::env::var_os("ABREAST_DEVICE").filter(|name| !name.is_empty())?;
        Some(Self::named(&name.to_string_lossy()))
    }

    /// The device that `ABREAST_DEVICE` names, or else the CPU.
    pub fn preferred() -> Result<Self> {
        Self::from_environment().unwrap_or_else(|| Self::named("cpu"))
    }

    /// Every device that is present: each of the CPU's instruction sets, each GPU, and the interpreter.
    pub fn all() -> Vec<Self> {
        FAMILIES.iter().filter_map(|(name, _)| family(name)).flatten().filter(|device| device.info().present).collect()
    }

    /// Each NVIDIA card that can be used, and why the others cannot.
    pub fn cards() -> (Vec<Self>, Vec<Error>) {
        let cards = family("cuda").into_iter().flatten().filter(|device| device.info().present);
        (cards.collect(), crate::cuda::obstacles())
    }

    /// A new stream. `None` if the device does one thing at a time, while the host waits.
    pub fn stream(&self) -> Result<Option<Stream>> {
        self.backend.stream()
    }

    /// Lets go of what it keeps for later kernels, such as a card's context, as soon as nothing uses that.
    pub fn rest(&self) {
        self.backend.rest();
    }

    /// What it is, and its limits.
    pub fn info(&self) -> &'static DeviceInfo {
        self.backend.info()
    }

    /// The choices that are made for it.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The same device, with some of its choices made for it.
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// The context that its kernels are in.
    pub fn context(&self) -> ContextId {
        self.context
    }

    /// The same device, for the kernels of `context`.
    pub fn in_context(self, context: ContextId) -> Self {
        Self { context, ..self }
    }

    /// A kernel on this device. It costs nothing until it is used; keep it, for it holds the generated code.
    pub fn kernel(&self, kernel: CompiledKernel) -> Kernel {
        self.kernel_sharing(kernel, &Variables::default())
    }

    /// As [`Self::kernel`], for one that shares its program's variables with other kernels of that program.
    pub fn kernel_sharing(&self, kernel: CompiledKernel, variables: &Variables) -> Kernel {
        Kernel::new(*self, kernel, variables.clone())
    }
}
