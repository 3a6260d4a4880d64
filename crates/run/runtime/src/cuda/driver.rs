//! The few calls of the CUDA driver that we use, loaded at run time, and their errors.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use crate::{Error, ErrorKind, Result};

/// A `CUresult`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub struct Status(c_uint);

impl Status {
    pub const SUCCESS: Self = Self(0);
}

/// A context, module, function or stream. The driver lets any thread use each.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Handle(usize);

/// The stream that orders everything in a context.
pub const DEFAULT_STREAM: Handle = Handle(0);

// Values of `CUdevice_attribute`, `CUfunction_attribute` and `CUjit_option`, and flags of `cuMemHostAlloc`.
pub const MULTIPROCESSOR_COUNT: c_int = 16;
pub const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
pub const COMPUTE_CAPABILITY_MINOR: c_int = 76;
pub const MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: c_int = 97;
pub const MAX_DYNAMIC_SHARED_SIZE_BYTES: c_int = 8;
pub const ERROR_LOG_BUFFER: c_int = 5;
pub const ERROR_LOG_BUFFER_SIZE_BYTES: c_int = 6;
pub const PORTABLE_AND_MAPPED: c_uint = 3;

const LOST: &str = "the device is lost until the program ends";

/// The errors that have a kind of their own, or that the driver's text does not explain.
const EXPLANATIONS: [(c_uint, ErrorKind, &str); 9] = [
    (2, ErrorKind::OutOfMemory, ""),
    (222, ErrorKind::Device, "update the NVIDIA driver"),
    (700, ErrorKind::Device, LOST),
    (701, ErrorKind::Resources, "try a smaller local size"),
    (702, ErrorKind::Device, LOST),
    (714, ErrorKind::Device, LOST),
    (715, ErrorKind::Device, LOST),
    (716, ErrorKind::Device, "a pointer is less aligned than its type, and the device is lost until the program ends"),
    (719, ErrorKind::Device, LOST),
];

macro_rules! driver {
    ($($name:ident = $symbol:literal($($parameter:ty),*);)*) => {
        /// The driver's entry points.
        pub struct Driver {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> Status,)*
            _library: Library,
        }

        impl Driver {
            /// # Safety
            /// The library is the CUDA driver.
            unsafe fn bind(library: Library) -> Option<Self> {
                // SAFETY: these are the signatures that `cuda.h` declares.
                unsafe { Some(Self { $($name: *library.get($symbol.to_bytes_with_nul()).ok()?,)* _library: library }) }
            }
        }
    };
}

driver! {
    initialize = c"cuInit"(c_uint);
    error_text = c"cuGetErrorString"(Status, *mut *const c_char);
    device_count = c"cuDeviceGetCount"(*mut c_int);
    device = c"cuDeviceGet"(*mut c_int, c_int);
    device_name = c"cuDeviceGetName"(*mut u8, c_int, c_int);
    device_attribute = c"cuDeviceGetAttribute"(*mut c_int, c_int, c_int);
    device_memory = c"cuDeviceTotalMem_v2"(*mut usize, c_int);
    retain_context = c"cuDevicePrimaryCtxRetain"(*mut Handle, c_int);
    push_context = c"cuCtxPushCurrent_v2"(Handle);
    pop_context = c"cuCtxPopCurrent_v2"(*mut Handle);
    allocate = c"cuMemAlloc_v2"(*mut u64, usize);
    free = c"cuMemFree_v2"(u64);
    allocate_on_host = c"cuMemHostAlloc"(*mut *mut c_void, usize, c_uint);
    address_on_device = c"cuMemHostGetDevicePointer_v2"(*mut u64, *mut c_void, c_uint);
    fill = c"cuMemsetD8_v2"(u64, u8, usize);
    copy_to_device = c"cuMemcpyHtoD_v2"(u64, *const u8, usize);
    copy_to_host = c"cuMemcpyDtoH_v2"(*mut u8, u64, usize);
    load_module = c"cuModuleLoadDataEx"(*mut Handle, *const c_char, c_uint, *const c_int, *mut *mut u8);
    unload_module = c"cuModuleUnload"(Handle);
    function = c"cuModuleGetFunction"(*mut Handle, Handle, *const c_char);
    set_function_attribute = c"cuFuncSetAttribute"(Handle, c_int, c_int);
    launch = c"cuLaunchKernel"(Handle, u32, u32, u32, u32, u32, u32, u32, Handle, *const *const u64, *const *const c_void);
    write_word = c"cuStreamWriteValue32_v2"(Handle, u64, u32, c_uint);
    wait = c"cuStreamSynchronize"(Handle);
}

impl Driver {
    /// The driver, if this machine has one that works.
    pub fn get() -> Option<&'static Self> {
        static DRIVER: OnceLock<Option<Driver>> = OnceLock::new();
        let load = || {
            // SAFETY: the library of this name is the CUDA driver, and it is never unloaded.
            let driver = unsafe { Self::bind(Library::new("libcuda.so.1").ok()?) }?;
            // SAFETY: it takes no pointer.
            (unsafe { (driver.initialize)(0) } == Status::SUCCESS).then_some(driver)
        };
        DRIVER.get_or_init(load).as_ref()
    }

    /// An error if the status is one. `action` completes "CUDA could not".
    pub fn check(&self, status: Status, action: impl std::fmt::Display) -> Result<()> {
        if status == Status::SUCCESS {
            return Ok(());
        }
        let mut text = std::ptr::null();
        // SAFETY: it stores null, or a pointer to a static C string.
        let text = unsafe {
            _ = (self.error_text)(status, &mut text);
            if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }.to_string_lossy()
        };
        let known = EXPLANATIONS.iter().find(|known| known.0 == status.0);
        let (kind, advice) = known.map_or((ErrorKind::Device, ""), |known| (known.1, known.2));
        let separator = if advice.is_empty() { "" } else { "; " };
        Err(Error::new(kind, format!("CUDA could not {action}: {text} (error {}){separator}{advice}", status.0)))
    }
}
