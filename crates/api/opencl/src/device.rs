//! Devices, and what they say about themselves.

use std::ffi::CString;
use std::sync::LazyLock;
use std::time::Duration;

use abreast_compile::{FEATURES, SUB_GROUP_SIZES, spirv};
use abreast_runtime::{Settings, os, parse_time_limit};
use opencl_sys::*;

use crate::ffi::{Class, Handle, Info, Object, Out, Result, Shared, require};
use crate::memory::image;
use crate::platform::{self, EXTENSION_VERSION, NUMERIC_VERSION, PLATFORM};

pub struct Device {
    pub runtime: abreast_runtime::Device,
}

impl Class for Device {
    const INVALID: cl_int = CL_INVALID_DEVICE;
}

/// The alignment of buffers and sub-buffers, in bytes.
pub const ALIGNMENT: usize = 128;
pub const QUEUE_PROPERTIES: cl_bitfield = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

const FLOATS: cl_bitfield = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
const ATOMICS: cl_bitfield = CL_DEVICE_ATOMIC_ORDER_RELAXED
    | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
    | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
    | CL_DEVICE_ATOMIC_SCOPE_DEVICE;
/// The most bytes of one program-scope variable.
const LARGEST_VARIABLE: usize = 1 << 30;
/// What every device can do with shared memory while nothing else uses it.
const OWN_ACCESS: cl_bitfield = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;

/// The queries of `cl_ext_float_atomics`, and its bits for loads and stores, sums and extremes in both memories.
const SINGLE_ATOMICS: cl_device_info = 0x4231;
const DOUBLE_ATOMICS: cl_device_info = 0x4232;
const HALF_ATOMICS: cl_device_info = 0x4233;
const ALL_FLOAT_ATOMICS: cl_bitfield = 0x7_0007;

/// Khronos's name has a small letter, which a pattern may not.
const PACKED_DOT_ACCELERATION: cl_device_info = CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED;

/// The language's extensions, or else its optional features, with their versions.
fn features(are_extensions: bool) -> impl Iterator<Item = (&'static str, cl_version)> {
    let chosen = FEATURES.iter().filter(move |feature| feature.is_extension() == are_extensions);
    chosen.map(|feature| (feature.name, make_version(feature.major, 0, 0)))
}

/// The platform's extension, and the language's.
fn extensions() -> impl Iterator<Item = (&'static str, cl_version)> {
    [(platform::EXTENSION, EXTENSION_VERSION)].into_iter().chain(features(true))
}

fn spirv_versions() -> impl Iterator<Item = u32> {
    0..=spirv::LATEST_MINOR_VERSION.into()
}

/// Strings that a query gives as pointers, and that therefore stay.
struct Names(LazyLock<Vec<CString>>);

static SPIRV_SETS: Names = Names(LazyLock::new(|| Names::terminated(spirv::INSTRUCTION_SETS)));
static SPIRV_EXTENSIONS: Names = Names(LazyLock::new(|| Names::terminated(spirv::EXTENSIONS)));

impl Names {
    fn terminated(names: &[&str]) -> Vec<CString> {
        names.iter().filter_map(|&name| CString::new(name).ok()).collect()
    }

    fn info(&self) -> Info {
        Info::handles(self.0.iter().map(|name| name.as_ptr().cast_mut().cast()))
    }
}

/// A UUID that is the same in every process: our name, and the end of another.
fn uuid_of(name: &str) -> [u8; 16] {
    let mut uuid = *b"abreast\0\0\0\0\0\0\0\0\0";
    uuid.iter_mut().rev().zip(name.bytes().rev()).take(9).for_each(|(place, byte)| *place = byte);
    uuid
}

/// An answer that is the same for every device.
#[derive(Clone, Copy)]
enum Fixed {
    Word(cl_uint),
    Long(cl_ulong),
    Size(usize),
    Text(&'static str),
    EmptyList,
}
use Fixed::*;

#[rustfmt::skip]
const FIXED: &[(Fixed, &[cl_device_info])] = &[
    (Text(platform::NAME), &[CL_DEVICE_VENDOR]),
    (Text(platform::VERSION), &[CL_DEVICE_VERSION]),
    (Text("OpenCL C 1.2 abreast"), &[CL_DEVICE_OPENCL_C_VERSION]),
    (Text("FULL_PROFILE"), &[CL_DEVICE_PROFILE]),
    // It has not been through the conformance process.
    (Text("v0000-01-01-00"), &[CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED]),
    (Word(NUMERIC_VERSION), &[CL_DEVICE_NUMERIC_VERSION]),
    (Word(CL_TRUE), &[
        CL_DEVICE_AVAILABLE, CL_DEVICE_COMPILER_AVAILABLE, CL_DEVICE_LINKER_AVAILABLE, CL_DEVICE_ENDIAN_LITTLE,
        CL_DEVICE_IMAGE_SUPPORT, CL_DEVICE_PREFERRED_INTEROP_USER_SYNC,
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT,
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT,
    ]),
    // Work-items fill the lanes, so a kernel gains nothing from vector types.
    (Word(1), &[
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE,
    ]),
    (Word(1), &[CL_DEVICE_REFERENCE_COUNT, CL_DEVICE_IMAGE_PITCH_ALIGNMENT, CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT]),
    (Word(3), &[CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS]),
    (Word(64), &[CL_DEVICE_ADDRESS_BITS, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE]),
    (Word(128), &[
        CL_DEVICE_MAX_READ_IMAGE_ARGS, CL_DEVICE_MAX_WRITE_IMAGE_ARGS, CL_DEVICE_MAX_SAMPLERS,
        CL_DEVICE_MAX_CONSTANT_ARGS, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS,
    ]),
    (Word(ALIGNMENT as cl_uint), &[CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE]),
    (Word(ALIGNMENT as cl_uint * 8), &[CL_DEVICE_MEM_BASE_ADDR_ALIGN]),
    (Word(CL_READ_WRITE_CACHE), &[CL_DEVICE_GLOBAL_MEM_CACHE_TYPE]),
    (Long(FLOATS | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT), &[CL_DEVICE_SINGLE_FP_CONFIG]),
    (Long(FLOATS | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF), &[CL_DEVICE_DOUBLE_FP_CONFIG]),
    (Long(FLOATS), &[CL_DEVICE_HALF_FP_CONFIG]),
    (Long(ALL_FLOAT_ATOMICS), &[SINGLE_ATOMICS, DOUBLE_ATOMICS]),
    (Long(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED), &[
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES,
    ]),
    (Long(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL), &[CL_DEVICE_EXECUTION_CAPABILITIES]),
    (Long(QUEUE_PROPERTIES), &[CL_DEVICE_QUEUE_ON_HOST_PROPERTIES]),
    (Long(ATOMICS), &[CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES]),
    (Long(ATOMICS | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM), &[CL_DEVICE_ATOMIC_FENCE_CAPABILITIES]),
    (Long(CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL), &[CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL]),
    (Size(LARGEST_VARIABLE), &[CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE]),
    (Size(1), &[CL_DEVICE_PROFILING_TIMER_RESOLUTION]),
    (Size(4096), &[CL_DEVICE_MAX_PARAMETER_SIZE]),
    (Size(abreast_runtime::Kernel::PRINT_BUFFER_SIZE), &[CL_DEVICE_PRINTF_BUFFER_SIZE]),
    (Size(image::MOST_2D), &[CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT]),
    (Size(image::MOST_3D), &[
        CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH,
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE,
    ]),
    (Size(image::MOST_IN_BUFFER), &[CL_DEVICE_IMAGE_MAX_BUFFER_SIZE]),

    // The optional features that are absent.
    (Word(0), &[
        CL_DEVICE_VENDOR_ID, CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_DEVICE_PARTITION_MAX_SUB_DEVICES,
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
        CL_DEVICE_MAX_ON_DEVICE_QUEUES, CL_DEVICE_MAX_ON_DEVICE_EVENTS,
        CL_DEVICE_PIPE_SUPPORT, CL_DEVICE_MAX_PIPE_ARGS, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS,
        CL_DEVICE_PIPE_MAX_PACKET_SIZE, CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT,
        CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT,
        CL_DEVICE_LUID_VALID, CL_DEVICE_NODE_MASK,
    ]),
    (Long(0), &[
        HALF_ATOMICS, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, CL_DEVICE_LUID, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, CL_DEVICE_PARTITION_AFFINITY_DOMAIN,
    ]),
    (Size(0), &[CL_DEVICE_PARTITION_PROPERTIES]),
    (Text(""), &[CL_DEVICE_BUILT_IN_KERNELS]),
    (EmptyList, &[CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, CL_DEVICE_PARTITION_TYPE]),
];

/// How long a launch may run, by `ABREAST_TIMEOUT`.
fn time_limit() -> Option<Duration> {
    let text = std::env::var_os("ABREAST_TIMEOUT").filter(|text| !text.is_empty())?;
    let complain = |why: &&str| os::console::complain(&format!("`ABREAST_TIMEOUT` is ignored: {why}"));
    parse_time_limit(&text.to_string_lossy()).inspect_err(complain).ok()
}

impl Device {
    pub fn new(runtime: abreast_runtime::Device) -> Shared<Self> {
        Object::new(Self {
            runtime: runtime.with_settings(Settings { time_limit: time_limit(), ..runtime.settings() }),
        })
    }

    pub fn is_host(&self) -> bool {
        self.runtime.info().is_host()
    }

    /// What can be done with shared memory that the host reaches directly. A card works on a copy.
    fn direct_access(&self) -> cl_bitfield {
        let concurrent =
            CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
        OWN_ACCESS | if self.is_host() { concurrent } else { 0 }
    }

    pub fn device_type(&self) -> cl_device_type {
        if self.is_host() { CL_DEVICE_TYPE_CPU } else { CL_DEVICE_TYPE_GPU }
    }

    pub fn largest_allocation(&self) -> u64 {
        self.runtime.info().global_memory / 2
    }
}

pub fn info(device: Handle<Device>, name: cl_device_info) -> Result<Info> {
    let info = device.runtime.info();
    Ok(match name {
        CL_DEVICE_TYPE => device.device_type().into(),
        CL_DEVICE_NAME => format!("{} ({})", info.name, info.id).into(),
        CL_DRIVER_VERSION => format!("{}+{:08x}", env!("CARGO_PKG_VERSION"), platform::build_hash()).into(),
        CL_DEVICE_PLATFORM => PLATFORM.raw().into(),
        CL_DEVICE_PARENT_DEVICE => Info::null(),
        CL_DEVICE_MAX_COMPUTE_UNITS => info.compute_units.into(),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => device.is_host().then(os::processor::frequency).flatten().unwrap_or(0).into(),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => (info.group_limit as usize).into(),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => Info::list(&info.extent_limit.map(|size| size as usize)),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => (info.lanes as usize).into(),
        CL_DEVICE_GLOBAL_MEM_SIZE => info.global_memory.into(),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => {
            device.is_host().then(os::processor::cache_size).flatten().unwrap_or(1 << 20).into()
        }
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => device.largest_allocation().into(),
        // Constant memory is global memory. Programs keep this figure in an `int`.
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => device.largest_allocation().min(1 << 27).into(),
        CL_DEVICE_LOCAL_MEM_SIZE => u64::from(info.local_memory).into(),
        CL_DEVICE_LOCAL_MEM_TYPE => if device.is_host() { CL_GLOBAL } else { CL_LOCAL }.into(),
        CL_DEVICE_HOST_UNIFIED_MEMORY => device.is_host().into(),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => info.group_limit.div_ceil(SUB_GROUP_SIZES[0]).into(),
        // Sub-groups that share a warp go in step.
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => device.is_host().into(),
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => Info::list(&SUB_GROUP_SIZES.map(|size| size as usize)),
        // No mix of signs has an instruction of its own.
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT | PACKED_DOT_ACCELERATION => {
            Info::list(&[CL_FALSE; 6])
        }
        CL_DEVICE_SVM_CAPABILITIES => (CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
            | if device.is_host() { CL_DEVICE_SVM_FINE_GRAIN_BUFFER } else { 0 })
        .into(),
        CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL => OWN_ACCESS.into(),
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL | CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL => {
            device.direct_access().into()
        }
        CL_DEVICE_UUID => Info::list(&info.uuid.unwrap_or_else(|| uuid_of(&info.id))),
        CL_DRIVER_UUID => Info::list(&uuid_of(env!("CARGO_PKG_VERSION"))),
        CL_DEVICE_IL_VERSION => {
            spirv_versions().map(|minor| format!("SPIR-V_1.{minor}")).collect::<Vec<_>>().join(" ").into()
        }
        CL_DEVICE_ILS_WITH_VERSION => {
            Info::versioned(spirv_versions().map(|minor| ("SPIR-V", make_version(1, minor, 0))))
        }
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS => SPIRV_SETS.info(),
        CL_DEVICE_SPIRV_EXTENSIONS => SPIRV_EXTENSIONS.info(),
        CL_DEVICE_SPIRV_CAPABILITIES => {
            Info::list(&spirv::CAPABILITIES.iter().map(|&it| it as cl_uint).collect::<Vec<_>>())
        }
        CL_DEVICE_EXTENSIONS => extensions().map(|(name, _)| name).collect::<Vec<_>>().join(" ").into(),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => Info::versioned(extensions()),
        CL_DEVICE_OPENCL_C_FEATURES => Info::versioned(features(false)),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => Info::versioned(
            [(1, 0), (1, 1), (1, 2), (3, 0), (3, 1)].map(|(major, minor)| ("OpenCL C", make_version(major, minor, 0))),
        ),
        _ => match FIXED.iter().find(|(_, names)| names.contains(&name)).ok_or(CL_INVALID_VALUE)?.0 {
            Word(value) => value.into(),
            Long(value) => value.into(),
            Size(value) => value.into(),
            Text(value) => value.into(),
            EmptyList => Info::default(),
        },
    })
}

/// Retains or releases a device. None is a sub-device, so none is counted.
pub fn keep(_: Handle<Device>) -> Result {
    Ok(())
}

pub fn host_timer(_: Handle<Device>, host: Out<cl_ulong>) -> Result {
    require(!host.is_null(), CL_INVALID_VALUE)?;
    host.set(os::clock::now());
    Ok(())
}

/// Events are timed on the host's clock, so the two are the same.
pub fn both_timers(_: Handle<Device>, device: Out<cl_ulong>, host: Out<cl_ulong>) -> Result {
    require(!device.is_null() && !host.is_null(), CL_INVALID_VALUE)?;
    let now = os::clock::now();
    device.set(now);
    host.set(now);
    Ok(())
}
