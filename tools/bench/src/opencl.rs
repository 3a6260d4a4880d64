//! Runs a case through the OpenCL API, on the first device of the first platform that the loader finds.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::time::Instant;

use crate::Result;
use crate::case::{Argument, Case};
use crate::worker::Runner;

type Handle = *mut c_void;
type Pointer = *const c_void;

const DEVICE_TYPE_ALL: u64 = 0xffff_ffff;
const DEVICE_NAME: u32 = 0x102b;
const DRIVER_VERSION: u32 = 0x102d;
const PROGRAM_BUILD_LOG: u32 = 0x1183;
const MEM_COPY_HOST_PTR: u64 = 1 << 5;
const RGBA_UNORM_INT8: [u32; 2] = [0x10b5, 0x10d2];

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case)]
        struct Api {
            $($name: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        fn load() -> Result<Api> {
            // SAFETY: this is the OpenCL loader, which stays loaded, and the signatures are the specification's.
            unsafe {
                let library = Box::leak(Box::new(libloading::Library::new("libOpenCL.so.1")?));
                Ok(Api { $($name: *library.get(stringify!($name).as_bytes())?,)* })
            }
        }
    };
}

functions! {
    clGetPlatformIDs(u32, *mut Handle, *mut u32) -> i32;
    clGetDeviceIDs(Handle, u64, u32, *mut Handle, *mut u32) -> i32;
    clGetDeviceInfo(Handle, u32, usize, *mut u8, *mut usize) -> i32;
    clCreateContext(Pointer, u32, *const Handle, Pointer, Pointer, *mut i32) -> Handle;
    clCreateCommandQueue(Handle, Handle, u64, *mut i32) -> Handle;
    clCreateBuffer(Handle, u64, usize, *const u8, *mut i32) -> Handle;
    clCreateImage2D(Handle, u64, *const [u32; 2], usize, usize, usize, *const u8, *mut i32) -> Handle;
    clCreateProgramWithSource(Handle, u32, *const *const u8, *const usize, *mut i32) -> Handle;
    clBuildProgram(Handle, u32, *const Handle, *const c_char, Pointer, Pointer) -> i32;
    clGetProgramBuildInfo(Handle, Handle, u32, usize, *mut u8, *mut usize) -> i32;
    clCreateKernelsInProgram(Handle, u32, *mut Handle, *mut u32) -> i32;
    clSetKernelArg(Handle, u32, usize, Pointer) -> i32;
    clEnqueueNDRangeKernel(Handle, Handle, u32, *const usize, *const usize, *const usize, u32, Pointer, Pointer) -> i32;
    clEnqueueReadBuffer(Handle, Handle, u32, usize, usize, *mut u8, u32, Pointer, Pointer) -> i32;
    clEnqueueWriteBuffer(Handle, Handle, u32, usize, usize, *const u8, u32, Pointer, Pointer) -> i32;
    clFinish(Handle) -> i32;
    clReleaseMemObject(Handle) -> i32;
    clReleaseKernel(Handle) -> i32;
    clReleaseProgram(Handle) -> i32;
}

/// Calls a function that returns a status; or, after `new`, one that returns a handle and stores its status last.
macro_rules! call {
    (new $api:expr, $name:ident($($argument:expr),*)) => {{
        let mut status = 0;
        // SAFETY: each call in this module passes live handles, and memory as long as the size beside it.
        let handle = unsafe { ($api.$name)($($argument,)* &mut status) };
        check(stringify!($name), status).map(|()| handle)
    }};
    ($api:expr, $name:ident($($argument:expr),*)) => {{
        // SAFETY: each call in this module passes live handles, and memory as long as the size beside it.
        let status = unsafe { ($api.$name)($($argument),*) };
        check(stringify!($name), status)
    }};
}

pub mod patterns;

fn check(function: &str, status: i32) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(format!("{function} gave {status}").into()) }
}

/// The string that `query` writes.
fn text(query: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<String> {
    let mut bytes = vec![0; 1 << 16];
    query(&mut bytes)?;
    Ok(CStr::from_bytes_until_nul(&bytes)?.to_string_lossy().trim().into())
}

struct OpenCl {
    api: Api,
    device: Handle,
    context: Handle,
    queue: Handle,
    kernel: Option<Handle>,
    /// Each argument's buffer or image.
    memory: Vec<Option<Handle>>,
}

/// A runner, and its device's name.
pub fn open() -> Result<(Box<dyn Runner>, String)> {
    let (runner, name) = connect()?;
    Ok((Box::new(runner), name))
}

fn connect() -> Result<(OpenCl, String)> {
    let api = load()?;
    let (mut platform, mut device) = (null_mut(), null_mut());
    call!(api, clGetPlatformIDs(1, &mut platform, null_mut()))?;
    call!(api, clGetDeviceIDs(platform, DEVICE_TYPE_ALL, 1, &mut device, null_mut()))?;
    let info = |what| text(|into| call!(api, clGetDeviceInfo(device, what, into.len(), into.as_mut_ptr(), null_mut())));
    let name = format!("{}, version {}", info(DEVICE_NAME)?, info(DRIVER_VERSION)?);
    let context = call!(new api, clCreateContext(null(), 1, &device, null(), null()))?;
    let queue = call!(new api, clCreateCommandQueue(context, device, 0))?;
    Ok((OpenCl { api, device, context, queue, kernel: None, memory: Vec::new() }, name))
}

#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    i32, i32, i32, usize, usize, usize, f32, Handle, usize, usize, Handle, usize, usize, f32, Handle, usize, usize,
    *const Handle, *mut Handle,
) -> i32;

/// The seconds that CLBlast takes for its first product of two square matrices, and for its quickest.
pub fn gemm(n: usize) -> Result<[f64; 2]> {
    const ROW_MAJOR: i32 = 101;
    const AS_IT_IS: i32 = 111;
    let (OpenCl { api, context, queue, .. }, _) = connect()?;
    // SAFETY: this is CLBlast, which stays loaded, and the signature is that of its C interface.
    let sgemm: Sgemm =
        unsafe { *Box::leak(Box::new(libloading::Library::new("libclblast.so.1")?)).get(b"CLBlastSgemm")? };
    // Small whole numbers make every sum exact.
    let mut random = fastrand::Rng::with_seed(0);
    let [a, b, c]: [Vec<f32>; 3] = [(); 3].map(|()| (0..n * n).map(|_| random.i8(-4..5).into()).collect());
    let buffer = |it: &[f32]| call!(new api, clCreateBuffer(context, MEM_COPY_HOST_PTR, 4 * n * n, it.as_ptr().cast()));
    let (x, y, z) = (buffer(&a)?, buffer(&b)?, buffer(&c)?);
    let (all, mut times) = (Instant::now(), Vec::new());
    while times.len() < 4 || all.elapsed().as_secs_f64() < times[0] + 2.0 {
        let start = Instant::now();
        // SAFETY: the queue and the buffers are live, and each holds such a matrix.
        check("CLBlastSgemm", unsafe {
            sgemm(ROW_MAJOR, AS_IT_IS, AS_IT_IS, n, n, n, 1.0, x, 0, n, y, 0, n, 0.0, z, 0, n, &queue, null_mut())
        })?;
        call!(api, clFinish(queue))?;
        times.push(start.elapsed().as_secs_f64());
    }
    let mut product = c;
    call!(api, clEnqueueReadBuffer(queue, z, 1, 0, 4 * n * n, product.as_mut_ptr().cast(), 0, null(), null()))?;
    let expected = |at: usize| (0..n).map(|k| a[at / n * n + k] * b[k * n + at % n]).sum::<f32>();
    match (0..n * n).step_by(97).find(|&at| product[at] != expected(at)) {
        Some(at) => Err(format!("element {at} is {}, not {}", product[at], expected(at)).into()),
        None => Ok([times[0], times.into_iter().fold(f64::INFINITY, f64::min)]),
    }
}

impl Runner for OpenCl {
    fn load(&mut self, case: &Case) -> Result<()> {
        let (api, context) = (&self.api, self.context);
        self.kernel.take().map_or(Ok(()), |kernel| call!(api, clReleaseKernel(kernel)))?;
        self.memory.drain(..).flatten().try_for_each(|memory| call!(api, clReleaseMemObject(memory)))?;
        for argument in &case.arguments {
            self.memory.push(match *argument {
                Argument::Value(_) | Argument::Local(_) => None,
                Argument::Buffer(ref array) => {
                    let bytes = array.bytes();
                    Some(call!(new api, clCreateBuffer(context, MEM_COPY_HOST_PTR, bytes.len(), bytes.as_ptr()))?)
                }
                Argument::Image(ref array, [width, height]) => {
                    let (bytes, flags, format) = (array.bytes(), MEM_COPY_HOST_PTR, &RGBA_UNORM_INT8);
                    Some(call!(new api, clCreateImage2D(context, flags, format, width, height, 0, bytes.as_ptr()))?)
                }
            });
        }
        Ok(())
    }

    fn build(&mut self, case: &Case) -> Result<()> {
        let (api, device, source) = (&self.api, self.device, &case.text);
        let program = call!(new api, clCreateProgramWithSource(self.context, 1, &source.as_ptr(), &source.len()))?;
        if call!(api, clBuildProgram(program, 1, &device, c"".as_ptr(), null(), null())).is_err() {
            let log = text(|into| {
                let (size, into) = (into.len(), into.as_mut_ptr());
                call!(api, clGetProgramBuildInfo(program, device, PROGRAM_BUILD_LOG, size, into, null_mut()))
            });
            return Err(log?.into());
        }
        let mut kernel = null_mut();
        call!(api, clCreateKernelsInProgram(program, 1, &mut kernel, null_mut()))?;
        call!(api, clReleaseProgram(program))?;
        self.kernel = Some(kernel);
        for (index, (argument, memory)) in case.arguments.iter().zip(&self.memory).enumerate() {
            let memory = memory.unwrap_or(null_mut());
            let (size, value): (_, Pointer) = match argument {
                Argument::Value(bytes) => (bytes.len(), bytes.as_ptr().cast()),
                Argument::Local(size) => (*size, null()),
                Argument::Buffer(_) | Argument::Image(..) => (size_of::<Handle>(), (&raw const memory).cast()),
            };
            call!(api, clSetKernelArg(kernel, index as u32, size, value))?;
        }
        Ok(())
    }

    fn launch(&mut self, case: &Case) -> Result<()> {
        let (api, queue, kernel) = (&self.api, self.queue, self.kernel.ok_or("nothing is built")?);
        let (dimensions, global) = (case.global.len(), case.global.as_ptr());
        let local = match &case.local {
            Some(local) if local.len() != dimensions => return Err("`local` and `global` differ in dimensions".into()),
            local => local.as_ref().map_or(null(), |local| local.as_ptr()),
        };
        call!(api, clEnqueueNDRangeKernel(queue, kernel, dimensions as u32, null(), global, local, 0, null(), null()))?;
        call!(api, clFinish(queue))
    }

    fn read(&mut self, index: usize, into: &mut [u8]) -> Result<()> {
        let buffer = self.memory[index].ok_or("only buffers are read")?;
        call!(self.api, clEnqueueReadBuffer(self.queue, buffer, 1, 0, into.len(), into.as_mut_ptr(), 0, null(), null()))
    }
}
