//! A kernel on a device: checks its arguments, and launches it.

use std::sync::Arc;

use abreast_compile::{CompiledKernel, Flat, in_default_float_mode, on_large_stack};
use abreast_ir::{Convention, ParameterKind};

use crate::account::Account;
use crate::sync::Once;
use crate::{
    Buffer, Device, DeviceKind, Error, ErrorKind, Fault, Grid, ImageDescription, Launch, Prepared, Profile, Range,
    Result, Variables, Variants,
};

mod findings;
mod layout;
mod objects;
mod report;
mod started;

use layout::Purpose;
pub use started::Started;

/// The alignment of each local argument, which is that of `long16`.
const LOCAL_ALIGNMENT: u64 = 128;

/// What a parameter is given.
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    /// The bytes of a scalar, a vector or a struct; or a sampler's `u32` of `CLK_` bits.
    Value(&'a [u8]),
    /// A buffer.
    Buffer(&'a Buffer),
    /// A pointer so many bytes into a [shared allocation](Buffer::shared), all of which the kernel may reach.
    Pointer(&'a Buffer, usize),
    /// A null pointer, for a buffer parameter.
    Null,
    /// An image.
    Image(&'a Buffer, &'a ImageDescription),
    /// This many bytes of local memory.
    Local(u64),
}

/// A kernel on a device. Clones share its code, and many threads may launch it at once.
#[derive(Clone)]
pub struct Kernel(Arc<Shared>, Option<Arc<[Buffer]>>);

struct Shared {
    device: Device,
    compiled: CompiledKernel,
    variables: Variables,
    /// For the usual convention, and for the others.
    ready: Once<Ready>,
    unusual: Variants<Convention, Ready>,
    account: Account,
}

/// What the first use makes.
struct Ready {
    flat: Arc<Flat>,
    prepared: Box<dyn Prepared>,
    constants: Buffer,
    /// Four readable bytes, for the origins that have none.
    nothing: Buffer,
    group_limit: u32,
}

impl Kernel {
    /// The bytes that one launch's calls of `printf` may fill with their arguments.
    pub const PRINT_BUFFER_SIZE: usize = (2 << 20) - 4096;

    pub(crate) fn new(device: Device, compiled: CompiledKernel, variables: Variables) -> Self {
        let account = Account::new(&compiled.signature().name, &device.info().id, device.settings.clock);
        Self(
            Arc::new(Shared { device, compiled, variables, ready: Once::new(), unusual: Variants::default(), account }),
            None,
        )
    }

    /// Whether it makes pointers of integers, or of what is in memory, that could be in shared allocations.
    pub fn follows_pointers(&self) -> Result<bool> {
        Ok(self.ready()?.flat.program.hidden.follows_pointers)
    }

    /// The same kernel, for launches in which such pointers may be in these shared allocations.
    pub fn reaching(&self, allocations: Vec<Buffer>) -> Self {
        Self(self.0.clone(), Some(allocations.into()))
    }

    /// Its device.
    pub fn device(&self) -> Device {
        self.0.device
    }

    /// What it was made from.
    pub fn compiled(&self) -> &CompiledKernel {
        &self.0.compiled
    }

    /// Its name and parameters.
    pub fn signature(&self) -> &abreast_ir::Kernel {
        self.0.compiled.signature()
    }

    /// What it has done so far.
    pub fn profile(&self) -> Profile {
        self.0.account.profile()
    }

    /// The nanoseconds that its latest launch ran for, without any compiling.
    pub fn latest_time(&self) -> u64 {
        self.0.account.latest_time()
    }

    fn ready(&self) -> Result<&Ready> {
        self.0.ready.get_or_try_init(|| self.make_ready(Convention::default()))
    }

    fn make_ready(&self, convention: Convention) -> Result<Ready> {
        let Shared { device, compiled, account, .. } = &*self.0;
        let make = || {
            let flat = compiled.flat_for(device.info().kind == DeviceKind::Cuda, convention)?;
            let prepared = device.backend.prepare(compiled, flat.clone(), &device.settings)?;
            let group_limit = prepared.group_limit().unwrap_or(u32::MAX).min(device.info().group_limit);
            let constants = Buffer::from_bytes(&flat.program.constants)?;
            Ok(Ready { flat, prepared, constants, nothing: Buffer::zeroed(0)?, group_limit })
        };
        Ok(account.prepare(make)?.0)
    }

    /// The most work-items that a group may have.
    pub fn group_limit(&self) -> Result<u32> {
        Ok(self.ready()?.group_limit)
    }

    /// The bytes of a work-item's frame.
    pub fn private_bytes(&self) -> Result<u32> {
        Ok(self.ready()?.flat.program.private_size)
    }

    /// The bytes of local memory that a group needs, with local arguments of these sizes and the gaps between them.
    pub fn local_bytes(&self, arguments: impl Iterator<Item = u64>) -> Result<u64> {
        let own = u64::from(self.ready()?.flat.program.local_size);
        Ok(arguments.fold(own, |end, size| end.min(1 << 62).next_multiple_of(LOCAL_ALIGNMENT).saturating_add(size)))
    }

    /// Checks that `argument` suits the parameter at `index`.
    pub fn check_argument(&self, index: usize, argument: Argument<'_>) -> Result<()> {
        let Some(parameter) = self.signature().parameters.get(index) else { return Err(self.wrong_count(index + 1)) };
        let size = match (&parameter.kind, argument) {
            (ParameterKind::Value(ty), Argument::Value(bytes)) => (ty.size() as usize, bytes.len()),
            (ParameterKind::Sampler, Argument::Value(bytes)) => (4, bytes.len()),
            (
                ParameterKind::Global(_) | ParameterKind::Constant(_),
                Argument::Buffer(_) | Argument::Pointer(..) | Argument::Null,
            ) => (0, 0),
            (ParameterKind::Local(_), Argument::Local(_)) => (0, 0),
            (ParameterKind::Image(shape, _), Argument::Image(_, image)) if image.shape == *shape => (0, 0),
            _ => return Err(self.wrong_kind(parameter, argument)),
        };
        if size.0 == size.1 { Ok(()) } else { Err(self.wrong_size(parameter, size.0, size.1)) }
    }

    /// Checks a launch as [`Self::launch`] would, and gives its shape. No machine code is made.
    pub fn validate(&self, arguments: &[Argument<'_>], range: &Range) -> Result<Grid> {
        let (ready, signature, info) = (self.ready()?, self.signature(), self.0.device.info());
        if arguments.len() != signature.parameters.len() {
            return Err(self.wrong_count(arguments.len()));
        }
        for (index, &argument) in arguments.iter().enumerate() {
            self.check_argument(index, argument)?;
        }
        let local_size =
            |argument: &Argument<'_>| if let Argument::Local(size) = argument { Some(*size) } else { None };
        let local_bytes = self.local_bytes(arguments.iter().filter_map(local_size))?;
        if local_bytes > info.local_memory.into() {
            let (name, most) = (&signature.name, info.local_memory);
            let message = format!("`{name}` needs {local_bytes} bytes of local memory, and the device has {most}");
            return Err(Error::new(ErrorKind::Resources, message));
        }
        let choose = |global| ready.prepared.choose_local_size(global, ready.group_limit);
        range.resolve(info, signature, ready.group_limit, ready.flat.observes_groups, choose)
    }

    /// Makes the code that this launch needs, so that the launch itself only runs it.
    pub fn generate(&self, arguments: &[Argument<'_>], range: &Range) -> Result<()> {
        self.each_part(arguments, range, Purpose::Compile, |ready, launch| ready.prepared.generate(launch))
    }

    /// The device's code for this launch, as text. The buffers' contents are not touched.
    pub fn listing(&self, arguments: &[Argument<'_>], range: &Range) -> Result<String> {
        let mut text = String::new();
        let list = |ready: &Ready, launch: &Launch<'_>| {
            on_large_stack(|| ready.prepared.listing(launch)).map(|it| text += &it)
        };
        self.each_part(arguments, range, Purpose::Compile, list)?;
        Ok(text)
    }

    /// Runs the kernel to its end. What it prints is appended to `printed`, even if it faults.
    pub fn launch(&self, arguments: &[Argument<'_>], range: &Range, printed: &mut Vec<u8>) -> Result<()> {
        if !self.0.device.info().present {
            return Err(self.0.device.absent());
        }
        let (flat, mut verdict) = (&self.ready()?.flat, Ok(()));
        let print = flat.prints.then(report::print_buffer).transpose()?;
        let outcome = self.each_part(arguments, range, Purpose::Run(print.as_ref()), |ready, launch| {
            let fault = ready.prepared.launch(launch)?;
            if verdict.is_ok() {
                verdict = self.judge_fault(&ready.flat, arguments, fault);
            }
            Ok(())
        });
        if let Some(print) = &print {
            in_default_float_mode(|| report::format_printed(flat, print, printed))?;
        }
        outcome.map_err(|error| self.reword_timeout(error)).and(verdict)
    }

    /// An error for an access out of range, if this kernel's are errors.
    fn judge_fault(&self, flat: &Flat, arguments: &[Argument<'_>], fault: Option<Fault>) -> Result<()> {
        match fault {
            Some(fault) if flat.check || self.signature().faults_on_dropped_write => {
                Err(self.describe_fault(flat, arguments, &fault, 0))
            }
            _ => Ok(()),
        }
    }
}
