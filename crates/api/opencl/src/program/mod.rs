//! Program objects: their creation and their queries.

pub mod build;

use std::ffi::{c_char, c_uchar, c_void};
use std::sync::{Arc, Mutex, OnceLock};

use abreast_compile::{Binary, BinaryKind, Executable, spirv};
use opencl_sys::*;

use crate::commands::launch::Runner;
use crate::context::Context;
use crate::device::Device;
use crate::ffi::{Class, Handle, In, Info, Object, Out, Result, Shared, lock, require};
use crate::kernel::Runners;

pub struct Program {
    pub context: Shared<Context>,
    devices: Vec<Shared<Device>>,
    origin: Origin,
    /// One for each device.
    builds: Mutex<Vec<Build>>,
    /// Each kernel object holds a clone.
    attachment: Arc<()>,
}

/// What a program was made from.
enum Origin {
    Source(Vec<u8>),
    /// The bytes that were given, and the module with its specialisation constants as they are set.
    Spirv(Vec<u8>, Mutex<spirv::Binary>),
    /// For each device, a binary and its bytes.
    Binaries(Vec<(Binary, Vec<u8>)>),
    Linking,
}

/// The latest build for one device.
#[derive(Clone)]
struct Build {
    status: cl_build_status,
    options: String,
    log: String,
    product: Option<Product>,
    /// One for each of an executable's kernels.
    runners: Vec<Arc<Runner>>,
    /// The product as a binary, which programs ask for twice: its size first.
    binary: Arc<OnceLock<Vec<u8>>>,
}

#[derive(Clone)]
enum Product {
    Object(abreast_compile::Object, BinaryKind),
    Executable(Executable),
}

impl Class for Program {
    const INVALID: cl_int = CL_INVALID_PROGRAM;
}

impl Build {
    fn empty(status: cl_build_status) -> Self {
        let (options, log, product, runners, binary) = Default::default();
        Self { status, options, log, product, runners, binary }
    }

    fn executable(&self) -> Option<&Executable> {
        match &self.product {
            Some(Product::Executable(executable)) => Some(executable),
            _ => None,
        }
    }
}

impl Program {
    fn new(context: &Handle<Context>, devices: Vec<Shared<Device>>, origin: Origin) -> Shared<Self> {
        let builds = Mutex::new(vec![Build::empty(CL_BUILD_NONE); devices.len()]);
        Object::new(Self { context: context.keep(), devices, origin, builds, attachment: Arc::default() })
    }

    fn position(&self, device: &Object<Device>) -> Result<usize> {
        self.devices.iter().position(|own| **own == *device).ok_or(CL_INVALID_DEVICE)
    }

    /// The binary that it was made from, for one device.
    fn loaded(&self, index: usize) -> Option<&(Binary, Vec<u8>)> {
        match &self.origin {
            Origin::Binaries(binaries) => binaries.get(index),
            _ => None,
        }
    }

    /// Whether its kernels describe their arguments, which a build from source has to ask for.
    pub fn describes_arguments(&self) -> bool {
        let asks = |build: &Build| build.options.split_whitespace().any(|flag| flag == "-cl-kernel-arg-info");
        !matches!(self.origin, Origin::Source(_)) || lock(&self.builds).iter().any(asks)
    }

    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let builds = lock(&self.builds);
        let executable = builds.iter().find_map(Build::executable).ok_or(CL_INVALID_PROGRAM_EXECUTABLE)?;
        Ok(executable.module().kernels.iter().map(|kernel| kernel.name.clone()).collect())
    }

    /// What a new kernel object needs.
    pub fn attach(&self, name: &str) -> Result<(Runners, Arc<()>)> {
        let builds = lock(&self.builds);
        let built = self.devices.iter().zip(builds.iter()).filter(|(_, build)| build.executable().is_some());
        let found: Vec<_> = built
            .map(|(device, build)| {
                let runner = build.runners.iter().find(|runner| runner.kernel.signature().name == name)?;
                Some((device.clone(), runner.clone()))
            })
            .collect();
        require(!found.is_empty(), CL_INVALID_PROGRAM_EXECUTABLE)?;
        require(found.iter().any(Option::is_some), CL_INVALID_KERNEL_NAME)?;
        let runners: Runners = found.into_iter().collect::<Option<_>>().ok_or(CL_INVALID_KERNEL_DEFINITION)?;
        let parameters = |index: usize| &runners[index].1.kernel.signature().parameters;
        require((1..runners.len()).all(|index| parameters(index) == parameters(0)), CL_INVALID_KERNEL_DEFINITION)?;
        Ok((runners, self.attachment.clone()))
    }

    /// Applies `each` to the binary of every device. One that has none gives no bytes.
    fn each_binary(&self, mut each: impl FnMut(usize, &[u8])) {
        for (index, build) in lock(&self.builds).iter().enumerate() {
            match &build.product {
                Some(Product::Object(object, kind)) => each(index, build.binary.get_or_init(|| object.binary(*kind))),
                Some(Product::Executable(built)) => {
                    each(index, build.binary.get_or_init(|| built.binary().unwrap_or_default()))
                }
                None => each(index, self.loaded(index).map_or(&[], |(_, bytes)| bytes)),
            }
        }
    }
}

/// Some of a context's devices. An empty list means all.
fn chosen_devices(context: &Context, count: cl_uint, list: &In<cl_device_id>) -> Result<Vec<Shared<Device>>> {
    let devices = list.objects::<Device>(count)?;
    require(devices.iter().all(|device| context.has(device)), CL_INVALID_DEVICE)?;
    Ok(if count == 0 { context.devices.clone() } else { devices.iter().map(Handle::keep).collect() })
}

pub fn create_with_source(
    context: Handle<Context>,
    count: cl_uint,
    strings: Out<*const c_char>,
    lengths: In<usize>,
) -> Result<Shared<Program>> {
    require(count > 0, CL_INVALID_VALUE)?;
    let mut source = Vec::new();
    for (index, string) in strings.pointers(count)?.iter().enumerate() {
        let bytes = string.cast::<u8>();
        let piece = match lengths.slice(count as usize).map_or(0, |lengths| lengths[index]) {
            0 => string.terminated(),
            length => bytes.slice(length),
        };
        source.extend_from_slice(piece.ok_or(CL_INVALID_VALUE)?);
        // Many programs count a string's terminator in its length. A character of UTF-16 may end in a zero too.
        let end = source.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        source.truncate(if source.starts_with(b"\xff\xfe") { end.next_multiple_of(2) } else { end });
    }
    Ok(Program::new(&context, context.devices.clone(), Origin::Source(source)))
}

pub fn create_with_binary(
    context: Handle<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    lengths: In<usize>,
    binaries: Out<*const c_uchar>,
    statuses: Out<cl_int>,
) -> Result<Shared<Program>> {
    require(count > 0, CL_INVALID_VALUE)?;
    let devices = chosen_devices(&context, count, &devices)?;
    let read = |(pointer, &length): (In<u8>, &usize)| {
        let bytes = pointer.slice(length).filter(|_| length > 0).ok_or(CL_INVALID_VALUE)?;
        Ok((Binary::read(bytes).map_err(|_| CL_INVALID_BINARY)?, bytes.to_vec()))
    };
    let binaries: Vec<Result<_>> = binaries.pointers(count)?.into_iter().zip(lengths.list(count)?).map(read).collect();
    statuses.set_all(binaries.iter().map(|binary| binary.as_ref().map_or_else(|&error| error, |_| CL_SUCCESS)));
    Ok(Program::new(&context, devices, Origin::Binaries(binaries.into_iter().collect::<Result<_>>()?)))
}

pub fn create_with_spirv(context: Handle<Context>, bytes: In<c_void>, length: usize) -> Result<Shared<Program>> {
    require(!bytes.is_null(), CL_INVALID_VALUE)?;
    let bytes = bytes.bytes(0, length);
    // There is no program yet whose log could tell the cause.
    let refuse = |error| {
        let message = format!("the module of SPIR-V is refused: {error}");
        context.report_aloud(abreast_runtime::Error::new(abreast_runtime::ErrorKind::OutOfRange, message))
    };
    let binary = spirv::Binary::new(bytes).map_err(refuse)?;
    Ok(Program::new(&context, context.devices.clone(), Origin::Spirv(bytes.to_vec(), Mutex::new(binary))))
}

pub fn specialize(program: Handle<Program>, number: cl_uint, size: usize, value: In<c_void>) -> Result {
    let Origin::Spirv(_, binary) = &program.origin else { return Err(CL_INVALID_PROGRAM) };
    require(!value.is_null(), CL_INVALID_VALUE)?;
    let outcome = lock(binary).specialize(number, value.bytes(0, size));
    outcome.map_err(|size| if size.is_some() { CL_INVALID_VALUE } else { CL_INVALID_SPEC_ID })
}

/// No device has built-in kernels, so every name is a wrong one.
pub fn create_with_built_in_kernels(
    context: Handle<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    _names: In<c_char>,
) -> Result<Shared<Program>> {
    chosen_devices(&context, count, &devices).and(Err(CL_INVALID_VALUE))
}

pub fn info(
    program: Handle<Program>,
    name: cl_program_info,
    room: usize,
    value: Out<c_void>,
    size: Out<usize>,
) -> Result {
    let count = program.devices.len();
    let info = match name {
        CL_PROGRAM_REFERENCE_COUNT => program.references().into(),
        CL_PROGRAM_CONTEXT => program.context.raw().into(),
        CL_PROGRAM_NUM_DEVICES => (count as cl_uint).into(),
        CL_PROGRAM_DEVICES => Info::handles(program.devices.iter().map(|device| device.raw())),
        CL_PROGRAM_SOURCE => Info::terminated(if let Origin::Source(source) = &program.origin { source } else { &[] }),
        CL_PROGRAM_IL => Info::list(if let Origin::Spirv(bytes, _) = &program.origin { &bytes[..] } else { &[] }),
        CL_PROGRAM_NUM_KERNELS => program.kernel_names()?.len().into(),
        CL_PROGRAM_KERNEL_NAMES => program.kernel_names()?.join(";").into(),
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => false.into(),
        CL_PROGRAM_BINARY_SIZES => {
            let mut sizes = Vec::new();
            program.each_binary(|_, bytes| sizes.push(bytes.len()));
            Info::list(&sizes)
        }
        // The caller fills this answer with the places that the binaries go to.
        CL_PROGRAM_BINARIES => {
            require(value.is_null() || room >= count * size_of::<*mut u8>(), CL_INVALID_VALUE)?;
            let mut places = value.places(count);
            program.each_binary(|index, bytes| {
                if let Some(place) = places.get_mut(index).filter(|place| !place.is_null()) {
                    place.bytes(0, bytes.len()).copy_from_slice(bytes);
                }
            });
            size.set(count * size_of::<*mut u8>());
            return Ok(());
        }
        _ => return Err(CL_INVALID_VALUE),
    };
    info.answer(room, value, size)
}

pub fn build_info(program: Handle<Program>, device: Handle<Device>, name: cl_program_build_info) -> Result<Info> {
    let index = program.position(&device)?;
    let build = &lock(&program.builds)[index];
    let kind = match &build.product {
        Some(Product::Object(_, kind)) => Some(*kind),
        Some(Product::Executable(_)) => Some(BinaryKind::Executable),
        None => program.loaded(index).map(|(binary, _)| binary.kind()),
    };
    Ok(match name {
        CL_PROGRAM_BUILD_STATUS => build.status.into(),
        CL_PROGRAM_BUILD_OPTIONS => (&build.options).into(),
        CL_PROGRAM_BUILD_LOG => (&build.log).into(),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            let variables = build.executable().into_iter().flat_map(|executable| &executable.variables().items);
            variables.map(|variable| variable.size as usize).sum::<usize>().into()
        }
        CL_PROGRAM_BINARY_TYPE => match kind {
            None => CL_PROGRAM_BINARY_TYPE_NONE.into(),
            Some(BinaryKind::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT.into(),
            Some(BinaryKind::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY.into(),
            Some(BinaryKind::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE.into(),
        },
        _ => return Err(CL_INVALID_VALUE),
    })
}
