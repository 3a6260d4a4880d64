//! The table through which the ICD loader calls the driver, and the symbols by which it finds that table.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::sync::LazyLock;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::commands::{self, launch, map, transfer};
use crate::context::{self, Context};
use crate::device::{self, Device};
use crate::event::{self, Event};
use crate::ffi::{Command, Creation, In, Query, Result, Status, release, retain};
use crate::kernel::{self, Kernel};
use crate::memory::{self, Memory, image};
use crate::platform;
use crate::program::{self, Program, build};
use crate::queue::{self, Queue};
use crate::sampler::{self, Sampler};
use crate::shared::{self, unified};
use crate::unsupported::{absent, refuse};

pub fn table() -> &'static cl_icd_dispatch {
    static TABLE: LazyLock<cl_icd_dispatch> = LazyLock::new(fill_table);
    &TABLE
}

fn fill_table() -> cl_icd_dispatch {
    cl_icd_dispatch {
        clGetPlatformIDs: platform::get_ids.status(),
        clGetPlatformInfo: platform::info.query(),
        clGetExtensionFunctionAddress: Some(extension_function),
        clGetExtensionFunctionAddressForPlatform: Some(platform_extension_function),

        clGetDeviceIDs: platform::get_device_ids.status(),
        clGetDeviceInfo: device::info.query(),
        clRetainDevice: device::keep.status(),
        clReleaseDevice: device::keep.status(),
        clGetHostTimer: device::host_timer.status(),
        clGetDeviceAndHostTimer: device::both_timers.status(),

        clCreateContext: context::create.creation(),
        clCreateContextFromType: context::create_from_type.creation(),
        clRetainContext: retain::<Context>.status(),
        clReleaseContext: release::<Context>.status(),
        clGetContextInfo: context::info.query(),
        clSetContextDestructorCallback: context::on_destruction.status(),

        clCreateCommandQueue: queue::create.creation(),
        clCreateCommandQueueWithProperties: queue::create_with_properties.creation(),
        clRetainCommandQueue: retain::<Queue>.status(),
        clReleaseCommandQueue: release::<Queue>.status(),
        clGetCommandQueueInfo: queue::info.query(),
        clFlush: queue::flush.status(),
        clFinish: queue::finish.status(),

        clCreateBuffer: memory::create_buffer.creation(),
        clCreateBufferWithProperties: memory::create_buffer_with_properties.creation(),
        clCreateSubBuffer: memory::create_sub_buffer.creation(),
        clCreateImage: image::create.creation(),
        clCreateImageWithProperties: image::create_with_properties.creation(),
        clCreateImage2D: image::create_2d.creation(),
        clCreateImage3D: image::create_3d.creation(),
        clRetainMemObject: retain::<Memory>.status(),
        clReleaseMemObject: release::<Memory>.status(),
        clGetMemObjectInfo: memory::info.query(),
        clGetImageInfo: image::info.query(),
        clGetSupportedImageFormats: image::supported_formats.status(),
        clSetMemObjectDestructorCallback: memory::on_destruction.status(),

        clCreateSampler: sampler::create.creation(),
        clCreateSamplerWithProperties: sampler::create_with_properties.creation(),
        clRetainSampler: retain::<Sampler>.status(),
        clReleaseSampler: release::<Sampler>.status(),
        clGetSamplerInfo: sampler::info.query(),

        clCreateProgramWithSource: program::create_with_source.creation(),
        clCreateProgramWithBinary: program::create_with_binary.creation(),
        clCreateProgramWithIL: program::create_with_spirv.creation(),
        clSetProgramSpecializationConstant: program::specialize.status(),
        clCreateProgramWithBuiltInKernels: program::create_with_built_in_kernels.creation(),
        clRetainProgram: retain::<Program>.status(),
        clReleaseProgram: release::<Program>.status(),
        clGetProgramInfo: program::info.status(),
        clGetProgramBuildInfo: program::build_info.query(),
        clBuildProgram: build::build.status(),
        clCompileProgram: build::compile.status(),
        clLinkProgram: build::link.creation(),
        clUnloadPlatformCompiler: build::unload_compiler.status(),
        clUnloadCompiler: (|| Ok(())).status(),

        clCreateKernel: kernel::create.creation(),
        clCreateKernelsInProgram: kernel::create_all.status(),
        clCloneKernel: kernel::clone.creation(),
        clRetainKernel: retain::<Kernel>.status(),
        clReleaseKernel: release::<Kernel>.status(),
        clSetKernelArg: kernel::set_argument.status(),
        clSetKernelArgSVMPointer: kernel::set_pointer.status(),
        clSetKernelExecInfo: kernel::set_execution_info.status(),
        clGetKernelSuggestedLocalWorkSize: launch::suggest_local_size.status(),
        clGetKernelInfo: kernel::info.query(),
        clGetKernelArgInfo: kernel::argument_info.query(),
        clGetKernelWorkGroupInfo: kernel::group_info.query(),
        clGetKernelSubGroupInfo: crate::sub_group::info.status(),

        clCreateUserEvent: event::create_user_event.creation(),
        clSetUserEventStatus: event::set_user_status.status(),
        clSetEventCallback: event::set_callback.status(),
        clWaitForEvents: event::wait.status(),
        clRetainEvent: retain::<Event>.status(),
        clReleaseEvent: release::<Event>.status(),
        clGetEventInfo: event::info.query(),
        clGetEventProfilingInfo: event::profiling_info.query(),

        clEnqueueNDRangeKernel: launch::range.command(),
        clEnqueueTask: launch::task.command(),
        clEnqueueNativeKernel: launch::native.command(),
        clEnqueueReadBuffer: transfer::read_buffer.command(),
        clEnqueueReadBufferRect: transfer::read_rectangle.command(),
        clEnqueueReadImage: transfer::read_image.command(),
        clEnqueueWriteBuffer: transfer::write_buffer.command(),
        clEnqueueWriteBufferRect: transfer::write_rectangle.command(),
        clEnqueueWriteImage: transfer::write_image.command(),
        clEnqueueCopyBuffer: transfer::copy_buffer.command(),
        clEnqueueCopyBufferRect: transfer::copy_rectangle.command(),
        clEnqueueCopyImage: transfer::copy_image.command(),
        clEnqueueCopyImageToBuffer: transfer::copy_image_to_buffer.command(),
        clEnqueueCopyBufferToImage: transfer::copy_buffer_to_image.command(),
        clEnqueueFillBuffer: transfer::fill_buffer.command(),
        clEnqueueFillImage: transfer::fill_image.command(),
        clEnqueueMapBuffer: map::map_buffer.creation(),
        clEnqueueMapImage: map::map_image.creation(),
        clEnqueueUnmapMemObject: map::unmap.command(),
        clEnqueueMigrateMemObjects: commands::migrate.command(),
        clEnqueueMarkerWithWaitList: commands::marker.command(),
        clEnqueueBarrierWithWaitList: commands::barrier.command(),
        clEnqueueMarker: commands::plain_marker.status(),
        clEnqueueBarrier: commands::plain_barrier.status(),
        clEnqueueWaitForEvents: commands::wait_for_events.status(),

        clSVMAlloc: Some(allocate_shared),
        clSVMFree: Some(free_shared),
        clEnqueueSVMFree: shared::commands::free.command(),
        clEnqueueSVMMemcpy: shared::commands::copy::<CL_COMMAND_SVM_MEMCPY>.command(),
        clEnqueueSVMMemFill: shared::commands::fill::<CL_COMMAND_SVM_MEMFILL>.command(),
        clEnqueueSVMMap: shared::commands::map.command(),
        clEnqueueSVMUnmap: shared::commands::unmap.command(),
        clEnqueueSVMMigrateMem: shared::commands::migrate.command(),

        clCreateSubDevices: refuse::<Device, CL_INVALID_VALUE, _>(),
        clSetCommandQueueProperty: absent::<Queue, _>(),
        clSetDefaultDeviceCommandQueue: absent::<Context, _>(),
        clCreatePipe: absent::<Context, _>(),
        clGetPipeInfo: refuse::<Memory, CL_INVALID_MEM_OBJECT, _>(),
        clSetProgramReleaseCallback: absent::<Program, _>(),

        // The loader exports these extensions' functions, and calls them without a look at the entry.
        clCreateSubDevicesEXT: refuse::<Device, CL_INVALID_VALUE, _>(),
        clRetainDeviceEXT: device::keep.status(),
        clReleaseDeviceEXT: device::keep.status(),
        clGetKernelSubGroupInfoKHR: crate::sub_group::info.status(),
        clGetGLContextInfoKHR: no_shared_context.query(),
        clCreateFromGLBuffer: refuse::<Context, CL_INVALID_CONTEXT, _>(),
        clCreateFromGLTexture: refuse::<Context, CL_INVALID_CONTEXT, _>(),
        clCreateFromGLTexture2D: refuse::<Context, CL_INVALID_CONTEXT, _>(),
        clCreateFromGLTexture3D: refuse::<Context, CL_INVALID_CONTEXT, _>(),
        clCreateFromGLRenderbuffer: refuse::<Context, CL_INVALID_CONTEXT, _>(),
        clCreateEventFromGLsyncKHR: refuse::<Context, CL_INVALID_CONTEXT, _>(),
        clGetGLObjectInfo: refuse::<Memory, CL_INVALID_GL_OBJECT, _>(),
        clGetGLTextureInfo: refuse::<Memory, CL_INVALID_GL_OBJECT, _>(),
        clEnqueueAcquireGLObjects: refuse::<Queue, CL_INVALID_CONTEXT, _>(),
        clEnqueueReleaseGLObjects: refuse::<Queue, CL_INVALID_CONTEXT, _>(),
        clCreateFromEGLImageKHR: absent::<Context, _>(),
        clCreateEventFromEGLSyncKHR: absent::<Context, _>(),
        clEnqueueAcquireEGLObjectsKHR: absent::<Queue, _>(),
        clEnqueueReleaseEGLObjectsKHR: absent::<Queue, _>(),

        // SAFETY: what is left is Direct3D's, and zero is `None`.
        ..unsafe { std::mem::zeroed() }
    }
}

fn no_shared_context(_: In<cl_context_properties>, _: cl_uint) -> Result<crate::ffi::Info> {
    Err(CL_INVALID_OPERATION)
}

// These two report no error.

unsafe extern "C" fn allocate_shared(
    context: cl_context,
    flags: cl_svm_mem_flags,
    size: usize,
    alignment: cl_uint,
) -> *mut c_void {
    // SAFETY: these are the arguments of an OpenCL call.
    shared::allocate
        .creation()
        .map_or(ptr::null_mut(), |entry| unsafe { entry(context, flags, size, alignment, ptr::null_mut()) })
}

unsafe extern "C" fn free_shared(context: cl_context, pointer: *mut c_void) {
    // SAFETY: these are the arguments of an OpenCL call.
    shared::free.status().map(|entry| unsafe { entry(context, pointer) });
}

// The loader exports the same names, so the table never refers to an exported symbol: it might get the loader's.

unsafe extern "C" fn extension_function(name: *const c_char) -> *mut c_void {
    // SAFETY: the name is null or a C string.
    let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_bytes());
    macro_rules! by_name {
        ($($($name:literal)|+ => $function:expr,)*) => {
            match name.unwrap_or_default() {
                $($($name)|+ => $function.map_or(ptr::null_mut(), |function| function as *mut c_void),)*
                _ => ptr::null_mut(),
            }
        };
    }
    by_name! {
        b"clIcdGetPlatformIDsKHR" => table().clGetPlatformIDs,
        b"clGetPlatformInfo" => table().clGetPlatformInfo,
        b"clGetKernelSubGroupInfoKHR" => table().clGetKernelSubGroupInfo,
        b"clCreateProgramWithILKHR" => table().clCreateProgramWithIL,
        b"clGetKernelSuggestedLocalWorkSizeKHR" => table().clGetKernelSuggestedLocalWorkSize,
        b"clHostMemAllocINTEL" => unified::allocate_on_host.creation(),
        b"clDeviceMemAllocINTEL" => unified::allocate_on_device.creation(),
        b"clSharedMemAllocINTEL" => unified::allocate_shared.creation(),
        b"clMemFreeINTEL" | b"clMemBlockingFreeINTEL" => shared::free.status(),
        b"clGetMemAllocInfoINTEL" => unified::info.query(),
        b"clSetKernelArgMemPointerINTEL" => table().clSetKernelArgSVMPointer,
        b"clEnqueueMemcpyINTEL" => shared::commands::copy::<CL_COMMAND_MEMCPY_INTEL>.command(),
        b"clEnqueueMemFillINTEL" => shared::commands::fill::<CL_COMMAND_MEMFILL_INTEL>.command(),
        b"clEnqueueMemsetINTEL" => shared::commands::set.command(),
        b"clEnqueueMigrateMemINTEL" => shared::commands::migrate_one.command(),
        b"clEnqueueMemAdviseINTEL" => shared::commands::advise.command(),
    }
}

unsafe extern "C" fn platform_extension_function(platform: cl_platform_id, name: *const c_char) -> *mut c_void {
    if platform != platform::PLATFORM.raw() {
        return ptr::null_mut();
    }
    // SAFETY: the caller's promise is the same.
    unsafe { extension_function(name) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    // SAFETY: the caller's promise is the same.
    unsafe { extension_function(name) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetPlatformInfo(
    platform: cl_platform_id,
    name: cl_platform_info,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise is the same.
    table()
        .clGetPlatformInfo
        .map_or(CL_INVALID_PLATFORM, |function| unsafe { function(platform, name, room, value, size) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clIcdGetPlatformIDsKHR(room: cl_uint, list: *mut cl_platform_id, count: *mut cl_uint) -> cl_int {
    // SAFETY: the caller's promise is the same.
    table().clGetPlatformIDs.map_or(CL_PLATFORM_NOT_FOUND_KHR, |function| unsafe { function(room, list, count) })
}
