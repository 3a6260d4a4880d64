//! A kernel on a device: checks its arguments, lays them out, and launches it.

use std::sync::Arc;

use abreast_compile::{CompiledKernel, Exceptions, Flat, in_default_float_mode, on_large_stack};
use abreast_ir::{Binding, Extent, ORIGIN_SHIFT, Origin, ParameterKind, Specialization};
use smallvec::{SmallVec, smallvec};

use crate::account::Account;
use crate::sync::Once;
use crate::{
    Buffer, Device, Error, ErrorKind, Fault, Grid, ImageDescription, Launch, Prepared, Profile, Range, Result,
};

mod findings;
mod objects;
mod report;
mod started;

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
    /// A null pointer, for a buffer parameter.
    Null,
    /// An image.
    Image(&'a Buffer, &'a ImageDescription),
    /// This many bytes of local memory.
    Local(u64),
}

/// A kernel on a device. Clones share its code, and many threads may launch it at once.
#[derive(Clone)]
pub struct Kernel(Arc<Shared>);

struct Shared {
    device: Device,
    compiled: CompiledKernel,
    ready: Once<Ready>,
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

    pub(crate) fn new(device: Device, compiled: CompiledKernel) -> Self {
        let account = Account::new(&compiled.signature().name, &device.info().id, device.settings.clock);
        Self(Arc::new(Shared { device, compiled, ready: Once::new(), account }))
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
        let Shared { device, compiled, ready, account } = &*self.0;
        let make = || {
            let flat = device.backend.flat(compiled)?;
            let prepared = device.backend.prepare(compiled, &device.settings)?;
            let group_limit = prepared.group_limit().unwrap_or(u32::MAX).min(device.info().group_limit);
            let constants = Buffer::from_bytes(&flat.program.constants)?;
            Ok(Ready { flat, prepared, constants, nothing: Buffer::zeroed(0)?, group_limit })
        };
        ready.get_or_try_init(|| Ok(account.prepare(make)?.0))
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
            (ParameterKind::Global(_) | ParameterKind::Constant(_), Argument::Buffer(_) | Argument::Null) => (0, 0),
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
        range.resolve(info, signature.required_local_size, ready.group_limit, ready.flat.observes_groups, choose)
    }

    /// Makes the code that this launch needs, so that the launch itself only runs it.
    pub fn generate(&self, arguments: &[Argument<'_>], range: &Range) -> Result<()> {
        self.with_launch(arguments, range, false, None, |prepared, launch| prepared.generate(launch)).map(drop)
    }

    /// The device's code for this launch, as text. The buffers' contents are not touched.
    pub fn listing(&self, arguments: &[Argument<'_>], range: &Range) -> Result<String> {
        let list = |prepared: &dyn Prepared, launch: &Launch<'_>| on_large_stack(|| prepared.listing(launch));
        Ok(self.with_launch(arguments, range, false, None, list)?.unwrap_or_default())
    }

    /// Runs the kernel to its end. What it prints is appended to `printed`, even if it faults.
    pub fn launch(&self, arguments: &[Argument<'_>], range: &Range, printed: &mut Vec<u8>) -> Result<()> {
        if !self.0.device.info().present {
            return Err(self.0.device.absent());
        }
        let flat = &self.ready()?.flat;
        let print = flat.prints.then(report::print_buffer).transpose()?;
        let fault =
            self.with_launch(arguments, range, true, print.as_ref(), |prepared, launch| prepared.launch(launch));
        if let Some(print) = &print {
            in_default_float_mode(|| report::format_printed(flat, print, printed))?;
        }
        self.judge_fault(flat, arguments, fault.map_err(|error| self.reword_timeout(error))?.flatten())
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

    /// Lays out a launch and hands it to `work`, unless it has no work-items. Buffers move only if it `runs`.
    fn with_launch<T>(
        &self,
        arguments: &[Argument<'_>],
        range: &Range,
        runs: bool,
        print: Option<&Buffer>,
        work: impl FnOnce(&dyn Prepared, &Launch<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        let grid = self.validate(arguments, range)?;
        if grid.group_count.contains(&0) {
            return Ok(None);
        }
        let ready = self.ready()?;
        let program = &ready.flat.program;

        // A struct's bytes become a buffer. So do those of a caller's buffer that is too short to be read in place.
        let mut copies = Vec::new();
        for (&argument, binding) in arguments.iter().zip(&program.bindings) {
            match (argument, binding) {
                (Argument::Value(bytes), Binding::Origin(origin)) => {
                    copies.push((*origin as usize, Buffer::from_bytes(bytes)?, None));
                }
                (Argument::Buffer(buffer) | Argument::Image(buffer, _), Binding::Origin(origin))
                    if runs && buffer.needs_padding() =>
                {
                    let copy = Buffer::zeroed(buffer.size())?;
                    copy.range(0, copy.size())?.copy_from(&buffer.range(0, buffer.size())?, None)?;
                    copies.push((*origin as usize, copy, Some(buffer)));
                }
                _ => {}
            }
        }

        let mut check_buffers = Vec::new();
        let exceptions = ready.flat.exceptions.as_ref().map(|_| Buffer::zeroed(Exceptions::REPORT_SIZE)).transpose()?;
        let origin_count = program.origin_count as usize;
        let mut words: SmallVec<[u64; 16]> = smallvec![0; program.argument_size.div_ceil(8) as usize];
        let block = &mut bytemuck::cast_slice_mut(&mut words)[..program.argument_size as usize];
        let mut origins: SmallVec<[Origin; 10]> = smallvec![Origin::default(); origin_count];
        let mut buffers: SmallVec<[Option<&Buffer>; 16]> = smallvec![None; origin_count];
        buffers[Origin::CONSTANTS as usize] = Some(&ready.constants);
        buffers[Origin::PRINT as usize] = print;
        let mut local_bytes = u64::from(program.local_size);
        for (&argument, &binding) in arguments.iter().zip(&program.bindings) {
            match (argument, binding) {
                (Argument::Value(bytes), Binding::Value(at)) => {
                    // The block need not hold the padding of a vector of three.
                    let place = &mut block[at as usize..];
                    let length = bytes.len().min(place.len());
                    place[..length].copy_from_slice(&bytes[..length]);
                }
                (Argument::Local(size), Binding::Local(at)) => {
                    let offset = local_bytes.next_multiple_of(LOCAL_ALIGNMENT);
                    let extent = Extent { place: offset as u32, size: size as u32 };
                    block[at as usize..][..8].copy_from_slice(&extent.bits().to_le_bytes());
                    local_bytes = offset + size;
                }
                (Argument::Buffer(buffer), Binding::Origin(origin)) => buffers[origin as usize] = Some(buffer),
                (Argument::Image(buffer, image), Binding::Origin(origin)) => {
                    buffers[origin as usize] = Some(buffer);
                    origins[origin as usize].image = image.properties();
                }
                _ => {}
            }
        }
        for (origin, copy, _) in &copies {
            buffers[*origin] = Some(copy);
        }

        if let Some(checks) = &ready.flat.checks {
            local_bytes = self.checked_local_bytes(checks, local_bytes, block)?;
            check_buffers = findings::check_buffers(checks, &buffers)?;
            buffers.truncate(checks.report_origin());
            buffers.extend(check_buffers.iter().map(Some));
        }
        if let Some(report) = &exceptions {
            buffers.truncate(origin_count - 1);
            buffers.push(Some(report));
        }

        let global = grid.global_size();
        let mut wide = (0..3).any(|axis| grid.offset[axis] + global[axis] > Specialization::NARROW_LIMIT);
        for (index, buffer) in buffers.iter().enumerate() {
            let stand_in = buffer.unwrap_or(&ready.nothing);
            let is_written = ready.flat.summary.written[index];
            let base = if runs { stand_in.address_on(self.0.device.backend, is_written)? } else { 0 };
            let size = stand_in.size() as u64;
            let same = origins[..index].iter().find(|other| other.base == base && other.size == size);
            let address = same.map_or((index as u64) << ORIGIN_SHIFT, |first| first.address);
            let address = if buffer.is_some() { address } else { 0 };
            origins[index] = Origin { base, address, size, image: origins[index].image };
            wide |= size > Specialization::NARROW_LIMIT;
        }

        let local_bytes = local_bytes as u32;
        let Shared { device, account, .. } = &*self.0;
        let launch = Launch {
            grid,
            arguments: block,
            origins: &origins,
            buffers: &buffers,
            local_bytes,
            wide,
            context: device.context(),
            time_limit: device.settings.time_limit,
            account,
        };
        let result = in_default_float_mode(|| work(&*ready.prepared, &launch))?;
        for (_, copy, original) in &copies {
            if let Some(original) = original {
                copy_back_changes(copy, original)?;
            }
        }
        if runs && (ready.flat.check || exceptions.is_some()) {
            self.judge(&ready.flat, arguments, &grid, check_buffers.first(), exceptions.as_ref())?;
        }
        Ok(Some(result))
    }
}

/// Writes only if the kernel did, since a buffer that it only reads may be in read-only pages.
fn copy_back_changes(copy: &Buffer, original: &Buffer) -> Result<()> {
    let (mut new, mut old) = (vec![0; copy.size()], vec![0; copy.size()]);
    copy.read(0, &mut new)?;
    original.read(0, &mut old)?;
    if new == old { Ok(()) } else { original.write(0, &new) }
}
