//! Building, compiling and linking. Each ends before its call returns, and devices share the front end's work.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use abreast_compile::{BinaryKind, Error, ErrorKind, Input, Options, decode};
use abreast_runtime::Variables;
use opencl_sys::*;

use super::{Build, Origin, Product, Program, chosen_devices};
use crate::commands::launch::Runner;
use crate::context::{Callback, Context};
use crate::device::Device;
use crate::ffi::{Handle, In, Object, Out, Result, Shared, UserData, lock, require};
use crate::platform::Platform;

type Outcome = std::result::Result<Product, Error>;

/// The name of a program's source in diagnostics.
const SOURCE_NAME: &str = "<source>";
const SPIRV_NAME: &str = "<SPIR-V>";

/// The linker's options that only permit what a linker of source never does.
const PERMISSIONS: [&str; 7] = [
    "-cl-denorms-are-zero",
    "-cl-no-signed-zeros",
    "-cl-no-signed-zeroes",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-no-subgroup-ifp",
];

fn options(flags: &str) -> Options {
    let is_on = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
    let (check, check_float) = (is_on("ABREAST_CHECK"), is_on("ABREAST_CHECK_FLOAT"));
    Options {
        flags: flags.to_owned(),
        check,
        check_float,
        trace: abreast_runtime::trace_from_environment(),
        ..Options::default()
    }
}

fn read_include(path: &str) -> std::io::Result<Vec<u8>> {
    abreast_compile::read_limited(std::fs::File::open(path)?)
}

/// One call's work on a program.
struct Job {
    flags: String,
    notify: Callback,
    data: UserData,
    /// The codes for invalid options, and for any other failure.
    errors: [cl_int; 2],
}

impl Job {
    fn new(flags: In<c_char>, notify: Callback, data: UserData, errors: [cl_int; 2]) -> Result<Self> {
        require(notify.is_some() || data.is_null(), CL_INVALID_VALUE)?;
        Ok(Self { flags: flags.text().unwrap_or_default(), notify, data, errors })
    }

    /// Gives each of the chosen devices what `make` returns for it, and then tells the program's callback.
    fn run(&self, program: &Object<Program>, chosen: &[usize], mut make: impl FnMut(usize) -> Outcome) -> Result {
        let mut builds = lock(&program.builds);
        let is_busy = chosen.iter().any(|&index| builds[index].status == CL_BUILD_IN_PROGRESS);
        require(!is_busy && Arc::strong_count(&program.attachment) == 1, CL_INVALID_OPERATION)?;
        chosen.iter().for_each(|&index| builds[index] = Build::empty(CL_BUILD_IN_PROGRESS));
        drop(builds);

        let mut result = Ok(());
        for &index in chosen {
            let outcome = catch_unwind(AssertUnwindSafe(|| make(index))).unwrap_or_else(|_| {
                Err(Error::new(ErrorKind::Source, "the compiler failed, which is a bug in abreast"))
            });
            let mut build = Build { options: self.flags.clone(), ..Build::empty(CL_BUILD_SUCCESS) };
            match &outcome {
                Ok(Product::Object(object, _)) => build.log = object.log(),
                Ok(Product::Executable(executable)) => {
                    let device = program.devices[index].runtime.in_context(program.context.id);
                    let variables = &Variables::default();
                    let runner = |kernel| Runner::new(device.kernel_sharing(kernel, variables)).into();
                    build.runners = executable.kernels().map(runner).collect();
                    build.log = executable.log().to_owned();
                }
                Err(error) => {
                    (build.status, build.log) = (CL_BUILD_ERROR, error.log.clone());
                    result = Err(self.errors[usize::from(error.kind != ErrorKind::Options)]);
                }
            }
            lock(&program.builds)[index] = Build { product: outcome.ok(), ..build };
        }
        if let Some(notify) = self.notify {
            // SAFETY: the program gave this callback for the end of this build.
            unsafe { notify(program.raw(), self.data.raw()) };
        }
        result
    }
}

impl Program {
    /// The places of some of its devices. An empty list means all.
    fn choose(&self, count: cl_uint, list: &In<cl_device_id>) -> Result<Vec<usize>> {
        match list.objects::<Device>(count)?.as_slice() {
            [] => Ok((0..self.devices.len()).collect()),
            devices => devices.iter().map(|device| self.position(device)).collect(),
        }
    }

    fn source(&self) -> Result<String> {
        match &self.origin {
            Origin::Source(source) => Ok(decode(source).into_owned()),
            _ => Err(CL_INVALID_OPERATION),
        }
    }

    /// What it gives to the linker for a device, if it is compiled or a library there.
    fn linkable(&self, device: &Object<Device>) -> Option<std::result::Result<abreast_compile::Object, Error>> {
        let index = self.position(device).ok()?;
        let product = lock(&self.builds)[index].product.clone();
        match (product, self.loaded(index)) {
            (Some(Product::Object(object, _)), _) => Some(Ok(object)),
            (None, Some((binary, _))) if binary.kind() != BinaryKind::Executable => Some(binary.object()),
            _ => None,
        }
    }
}

impl Object<Program> {
    /// Builds the binaries of whole programs, for callers who take kernels from them without a build.
    pub fn build_if_loaded(&self) {
        let Origin::Binaries(binaries) = &self.origin else { return };
        let is_due = |&index: &usize| {
            lock(&self.builds)[index].status == CL_BUILD_NONE && binaries[index].0.kind() == BinaryKind::Executable
        };
        let due: Vec<_> = (0..binaries.len()).filter(is_due).collect();
        let job = Job { flags: String::new(), notify: None, data: UserData::NULL, errors: [CL_INVALID_BINARY; 2] };
        // A failure leaves its log, and no executable for the caller to find.
        let _ = job.run(self, &due, |index| binaries[index].0.build(&options("")).map(Product::Executable));
    }
}

pub fn build(
    program: Handle<Program>,
    count: cl_uint,
    devices: In<cl_device_id>,
    flags: In<c_char>,
    notify: Callback,
    data: UserData,
) -> Result {
    let job = Job::new(flags, notify, data, [CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE])?;
    let (chosen, options) = (program.choose(count, &devices)?, options(&job.flags));
    if let Origin::Binaries(binaries) = &program.origin {
        return job.run(&program, &chosen, |index| binaries[index].0.build(&options).map(Product::Executable));
    }
    let mut shared = None;
    if let Origin::Spirv(_, binary) = &program.origin {
        let build = || abreast_compile::build_spirv(SPIRV_NAME, lock(binary).clone(), &options);
        return job.run(&program, &chosen, |_| shared.get_or_insert_with(build).clone().map(Product::Executable));
    }
    let source = program.source()?;
    let build = || abreast_compile::build_opencl(Input::new(SOURCE_NAME, &source), &options, &mut read_include);
    job.run(&program, &chosen, |_| shared.get_or_insert_with(build).clone().map(Product::Executable))
}

pub fn compile(
    program: Handle<Program>,
    count: cl_uint,
    devices: In<cl_device_id>,
    flags: In<c_char>,
    header_count: cl_uint,
    headers: In<cl_program>,
    header_names: Out<*const c_char>,
    notify: Callback,
    data: UserData,
) -> Result {
    let job = Job::new(flags, notify, data, [CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE])?;
    let (chosen, options) = (program.choose(count, &devices)?, options(&job.flags));
    if let Origin::Spirv(_, binary) = &program.origin {
        let compile = || abreast_compile::compile_spirv(SPIRV_NAME, lock(binary).clone(), &options);
        return job.run(&program, &chosen, |_| Ok(Product::Object(compile()?, BinaryKind::Object)));
    }
    let mut texts = Vec::new();
    for (name, header) in header_names.pointers(header_count)?.iter().zip(headers.objects::<Program>(header_count)?) {
        texts.push((name.text().ok_or(CL_INVALID_VALUE)?, header.source()?));
    }
    let headers: Vec<_> = texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let (source, mut shared) = (program.source()?, None);
    let input = Input { name: SOURCE_NAME, text: &source, headers: &headers };
    let compile = || abreast_compile::compile(input, &options, &mut read_include);
    job.run(&program, &chosen, |_| Ok(Product::Object(shared.get_or_insert_with(compile).clone()?, BinaryKind::Object)))
}

/// Checks the linker's options, and says whether they ask for a library.
fn wants_library(flags: &str) -> Result<bool> {
    let library = flags.split_whitespace().any(|flag| flag == "-create-library");
    let is_known = |flag| match flag {
        "-create-library" | "-enable-link-options" => library,
        _ => PERMISSIONS.contains(&flag),
    };
    require(flags.split_whitespace().all(is_known), CL_INVALID_LINKER_OPTIONS)?;
    Ok(library)
}

/// A link that fails still gives a program, for the sake of its log.
pub fn link(
    context: Handle<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    flags: In<c_char>,
    input_count: cl_uint,
    inputs: In<cl_program>,
    notify: Callback,
    data: UserData,
) -> Result<(Shared<Program>, cl_int)> {
    let job = Job::new(flags, notify, data, [CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE])?;
    let devices = chosen_devices(&context, count, &devices)?;
    let inputs = inputs.objects::<Program>(input_count)?;
    require(!inputs.is_empty(), CL_INVALID_VALUE)?;
    require(inputs.iter().all(|input| *input.context == *context), CL_INVALID_PROGRAM)?;
    let library = wants_library(&job.flags)?;

    // A device is linked for if every input has something for it, and passed over if none has.
    let units: Vec<Vec<_>> =
        devices.iter().map(|device| inputs.iter().filter_map(|input| input.linkable(device)).collect()).collect();
    let chosen: Vec<_> = (0..devices.len()).filter(|&index| !units[index].is_empty()).collect();
    require(
        !chosen.is_empty() && chosen.iter().all(|&index| units[index].len() == inputs.len()),
        CL_INVALID_OPERATION,
    )?;

    let program = Program::new(&context, devices, Origin::Linking);
    let result = job.run(&program, &chosen, |index| {
        let objects: std::result::Result<Vec<_>, _> = units[index].iter().map(|unit| unit.as_ref()).collect();
        let objects = objects.map_err(Error::clone)?;
        match library {
            true => Ok(Product::Object(abreast_compile::Object::library(&objects), BinaryKind::Library)),
            false => abreast_compile::link(&objects, &options("")).map(Product::Executable),
        }
    });
    Ok((program, result.err().unwrap_or(CL_SUCCESS)))
}

/// The compiler holds nothing between builds.
pub fn unload_compiler(_: Handle<Platform>) -> Result {
    Ok(())
}
