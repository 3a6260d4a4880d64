//! The calls of the CUDA driver that we use, loaded at run time, and their errors.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::fmt::Display;

use crate::os::library::{self, Library};
use crate::sync::Once;
use crate::{Error, ErrorKind, Result};

/// A `CUresult`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub struct Status(c_uint);

impl Status {
    pub const SUCCESS: Self = Self(0);
    pub const NOT_READY: Self = Self(600);
    const STUB_LIBRARY: Self = Self(34);
    const NO_DEVICE: Self = Self(100);
    const NOT_SUPPORTED: Self = Self(801);
}

/// A context, module, function, stream or event. The driver lets any thread use each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(usize);

/// The stream that every context has.
pub const DEFAULT_STREAM: Handle = Handle(0);

// Values of `CUdevice_attribute`, `CUfunction_attribute` and `CUjit_option`.
pub const MULTIPROCESSOR_COUNT: c_int = 16;
pub const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
pub const COMPUTE_CAPABILITY_MINOR: c_int = 76;
pub const MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: c_int = 97;
pub const MAX_DYNAMIC_SHARED_SIZE_BYTES: c_int = 8;
pub const ERROR_LOG_BUFFER: c_int = 5;
pub const ERROR_LOG_BUFFER_SIZE_BYTES: c_int = 6;

// Flags of host memory, streams and events, and values of `CUmemorytype`.
pub const PORTABLE: c_uint = 1;
pub const MAPPED: c_uint = 2;
pub const NON_BLOCKING: c_uint = 1;
pub const DISABLE_TIMING: c_uint = 2;
pub const HOST_MEMORY: c_uint = 1;
pub const DEVICE_MEMORY: c_uint = 2;

/// CUDA 11.4, the first that takes PTX 7.7.
const OLDEST_VERSION: c_int = 11_040;

const LOST: &str = "the device is lost until everything on it has been released";

/// The errors that have a kind of their own, or that the driver's text does not explain.
const EXPLANATIONS: [(c_uint, ErrorKind, &str); 10] = [
    (2, ErrorKind::OutOfMemory, ""),
    (222, ErrorKind::Device, "update the NVIDIA driver"),
    (700, ErrorKind::Device, LOST),
    (701, ErrorKind::Resources, "try a smaller local size"),
    (702, ErrorKind::Device, LOST),
    (714, ErrorKind::Device, LOST),
    (715, ErrorKind::Device, LOST),
    (716, ErrorKind::Device, LOST),
    (719, ErrorKind::Device, LOST),
    (803, ErrorKind::Device, "the driver's library and kernel module differ, which a restart usually mends"),
];

/// Half of a `CUDA_MEMCPY3D`.
#[derive(Default)]
#[repr(C)]
pub struct BoxSide {
    pub origin: [usize; 3],
    pub level: usize,
    pub memory_type: c_uint,
    pub host: usize,
    pub device: u64,
    pub array: Handle,
    pub reserved: usize,
    pub pitch: usize,
    pub height: usize,
}

/// A `CUDA_MEMCPY3D`.
#[repr(C)]
pub struct BoxCopy {
    pub source: BoxSide,
    pub target: BoxSide,
    pub extent: [usize; 3],
}

const _: () = assert!(size_of::<BoxCopy>() == 200);

/// A `CUlaunchAttribute` whose value is an `int`.
#[repr(C, align(8))]
pub struct LaunchAttribute {
    id: c_uint,
    gap: c_uint,
    value: c_int,
    rest: [c_int; 15],
}

/// `CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION`, turned on.
pub static EARLY_START: LaunchAttribute = LaunchAttribute { id: 6, gap: 0, value: 1, rest: [0; 15] };

/// A `CUlaunchConfig`.
#[repr(C)]
pub struct LaunchConfiguration {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub shared_bytes: u32,
    pub stream: Handle,
    pub attributes: &'static LaunchAttribute,
    pub attribute_count: c_uint,
}

const _: () = assert!(size_of::<LaunchAttribute>() == 72 && size_of::<LaunchConfiguration>() == 56);

/// What is lost if the driver lacks an entry point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// The cards.
    Essential,
    /// Streams, so that each command runs to its end before the next.
    Streams,
    /// Launches that start early.
    EarlyStart,
    /// Nothing that a program can see.
    Optional,
}

macro_rules! driver {
    ($($need:ident { $($name:ident = $symbol:literal($($parameter:ty),*);)* })*) => {
        /// The driver's entry points. One that it lacks fails with "not supported".
        pub struct Driver {
            $($(pub $name: unsafe extern "C" fn($($parameter),*) -> Status,)*)*
            missing: Vec<(Need, &'static str)>,
            _library: Library,
        }

        impl Driver {
            /// # Safety
            /// The library is the CUDA driver.
            unsafe fn bind(library: Library) -> Self {
                let mut missing = Vec::new();
                $($(
                    unsafe extern "C" fn $name($(_: $parameter),*) -> Status {
                        Status::NOT_SUPPORTED
                    }
                    // SAFETY: this is the signature that `cuda.h` declares.
                    let found = unsafe { library.get($symbol.as_bytes()) }.map(|symbol| *symbol);
                    let $name = found.unwrap_or_else(|_| {
                        missing.push((Need::$need, $symbol));
                        $name as unsafe extern "C" fn($($parameter),*) -> Status
                    });
                )*)*
                Self { $($($name,)*)* missing, _library: library }
            }
        }
    };
}

driver! {
    Essential {
        initialize = "cuInit"(c_uint);
        error_text = "cuGetErrorString"(Status, *mut *const c_char);
        device_count = "cuDeviceGetCount"(*mut c_int);
        device = "cuDeviceGet"(*mut c_int, c_int);
        device_name = "cuDeviceGetName"(*mut u8, c_int, c_int);
        device_attribute = "cuDeviceGetAttribute"(*mut c_int, c_int, c_int);
        device_memory = "cuDeviceTotalMem_v2"(*mut usize, c_int);
        retain_context = "cuDevicePrimaryCtxRetain"(*mut Handle, c_int);
        push_context = "cuCtxPushCurrent_v2"(Handle);
        pop_context = "cuCtxPopCurrent_v2"(*mut Handle);
        allocate = "cuMemAlloc_v2"(*mut u64, usize);
        free = "cuMemFree_v2"(u64);
        allocate_on_host = "cuMemHostAlloc"(*mut *mut c_void, usize, c_uint);
        address_on_device = "cuMemHostGetDevicePointer_v2"(*mut u64, *mut c_void, c_uint);
        fill = "cuMemsetD8_v2"(u64, u8, usize);
        upload = "cuMemcpyHtoD_v2"(u64, *const u8, usize);
        download = "cuMemcpyDtoH_v2"(*mut u8, u64, usize);
        load_module = "cuModuleLoadDataEx"(*mut Handle, *const c_char, c_uint, *const c_int, *mut *mut u8);
        unload_module = "cuModuleUnload"(Handle);
        function = "cuModuleGetFunction"(*mut Handle, Handle, *const c_char);
        set_function_attribute = "cuFuncSetAttribute"(Handle, c_int, c_int);
        launch = "cuLaunchKernel"(
            Handle, u32, u32, u32, u32, u32, u32, u32, Handle, *const *const u64, *const *const c_void
        );
        wait_for_stream = "cuStreamSynchronize"(Handle);
    }
    Streams {
        create_stream = "cuStreamCreate"(*mut Handle, c_uint);
        destroy_stream = "cuStreamDestroy_v2"(Handle);
        follow_event = "cuStreamWaitEvent"(Handle, Handle, c_uint);
        create_event = "cuEventCreate"(*mut Handle, c_uint);
        destroy_event = "cuEventDestroy_v2"(Handle);
        record_event = "cuEventRecord"(Handle, Handle);
        query_event = "cuEventQuery"(Handle);
        wait_for_event = "cuEventSynchronize"(Handle);
        elapsed_time = "cuEventElapsedTime"(*mut f32, Handle, Handle);
        start_upload = "cuMemcpyHtoDAsync_v2"(u64, *const u8, usize, Handle);
        start_download = "cuMemcpyDtoHAsync_v2"(*mut u8, u64, usize, Handle);
        start_copy = "cuMemcpyDtoDAsync_v2"(u64, u64, usize, Handle);
        start_box_copy = "cuMemcpy3DAsync_v2"(*const BoxCopy, Handle);
        start_byte_fill = "cuMemsetD8Async"(u64, u8, usize, Handle);
        start_word_fill = "cuMemsetD32Async"(u64, u32, usize, Handle);
    }
    EarlyStart {
        launch_with = "cuLaunchKernelEx"(*const LaunchConfiguration, Handle, *const *const u64, *const *const c_void);
    }
    Optional {
        device_uuid = "cuDeviceGetUuid_v2"(*mut [u8; 16], c_int);
        version = "cuDriverGetVersion"(*mut c_int);
        release_context = "cuDevicePrimaryCtxRelease_v2"(c_int);
        free_on_host = "cuMemFreeHost"(*mut c_void);
        pin = "cuMemHostRegister_v2"(*mut u8, usize, c_uint);
        unpin = "cuMemHostUnregister"(*mut u8);
        write_word = "cuStreamWriteValue32_v2"(Handle, u64, u32, c_uint);
    }
}

impl Driver {
    /// The driver; `None` on a machine that has none, or no card; or why the one that it has cannot be used.
    pub fn get() -> Result<Option<&'static Self>> {
        static DRIVER: Once<Result<Option<Driver>>> = Once::new();
        DRIVER.get_or_init(Self::load).as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    fn load() -> Result<Option<Self>> {
        // SAFETY: the library of this name is the CUDA driver.
        let Ok(driver) = (unsafe { Library::new(library::CUDA).map(|library| Self::bind(library)) }) else {
            return Ok(None);
        };
        let too_old = |why: String| Error::new(ErrorKind::NoDevice, format!("{why}; update it to 470 or later"));
        if let Some((_, symbol)) = driver.missing.iter().find(|(need, _)| *need == Need::Essential) {
            return Err(too_old(format!("the NVIDIA driver lacks `{symbol}`")));
        }
        let mut version = 0;
        // SAFETY: the pointer is to an integer.
        if unsafe { (driver.version)(&mut version) } == Status::SUCCESS && (1..OLDEST_VERSION).contains(&version) {
            return Err(too_old(format!("the NVIDIA driver is for CUDA {}.{}", version / 1000, version % 1000 / 10)));
        }
        // SAFETY: it takes no pointer.
        let status = unsafe { (driver.initialize)(0) };
        if status == Status::SUCCESS {
            return Ok(Some(driver));
        }
        let outcome = if matches!(status, Status::NO_DEVICE | Status::STUB_LIBRARY) {
            Ok(None)
        } else {
            Err(driver.error(status, &"start"))
        };
        // It may have started threads, so it stays loaded.
        std::mem::forget(driver);
        outcome
    }

    /// Whether it has every entry point that something needs.
    pub fn has(&self, need: Need) -> bool {
        self.missing.iter().all(|(unmet, _)| *unmet != need)
    }

    /// An error if the status is one. `action` completes "CUDA could not".
    pub fn check(&self, status: Status, action: impl Display) -> Result<()> {
        if status == Status::SUCCESS { Ok(()) } else { Err(self.error(status, &action)) }
    }

    #[cold]
    fn error(&self, status: Status, action: &dyn Display) -> Error {
        let mut text = std::ptr::null();
        // SAFETY: it stores null, or a pointer to a static C string.
        let text = unsafe {
            _ = (self.error_text)(status, &mut text);
            if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }.to_string_lossy()
        };
        let known = EXPLANATIONS.iter().find(|known| known.0 == status.0);
        let (kind, advice) = known.map_or((ErrorKind::Device, ""), |known| (known.1, known.2));
        let separator = if advice.is_empty() { "" } else { "; " };
        Error::new(kind, format!("CUDA could not {action}: {text} (error {}){separator}{advice}", status.0))
    }
}

/// The string that the driver has left in some bytes.
pub fn text_of(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into()
}
