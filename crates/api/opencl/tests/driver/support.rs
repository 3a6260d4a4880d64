//! The loader, and short ways to call it.

use std::ffi::{CString, c_void};
use std::path::PathBuf;
pub use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;
use opencl_sys::cl_icd::cl_icd_dispatch;
pub use opencl_sys::*;

pub const INCREMENT: &str = "kernel void test(global int *data) { data[get_global_id(0)] += 1; }";

/// Cargo builds the driver beside the test.
pub fn driver_path() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libabreast_opencl.so")
}

static LOADER: LazyLock<Library> = LazyLock::new(|| unsafe {
    std::env::set_var("OCL_ICD_VENDORS", driver_path());
    Library::new("libOpenCL.so.1").expect("the tests need an ICD loader, such as Debian's ocl-icd-libopencl1")
});

/// One of the loader's functions, with the type that it has in a dispatch table.
pub fn function<F: Copy>(name: &str, _: fn(cl_icd_dispatch) -> Option<F>) -> F {
    unsafe { *LOADER.get(name.as_bytes()).unwrap() }
}

/// Calls a function, and gives what it returns.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {{
        let function = function(stringify!($name), |table| table.$name);
        #[allow(unused_unsafe)]
        unsafe { function($($argument),*) }
    }};
}

/// Calls a function that must succeed, or give a certain error.
macro_rules! check {
    ($name:ident $arguments:tt) => { check!($name $arguments, CL_SUCCESS) };
    ($name:ident $arguments:tt, $code:expr) => { assert_eq!(call!($name $arguments), $code, stringify!($name)) };
}

/// Calls a function whose last parameter receives its code.
macro_rules! create {
    ($name:ident $arguments:tt) => { create!($name $arguments, CL_SUCCESS) };
    ($name:ident($($argument:expr),*), $code:expr) => {{
        let mut code = 1;
        let made = call!($name($($argument,)* &mut code));
        assert_eq!(code, $code, stringify!($name));
        made
    }};
}

/// Enqueues a command that has no wait list and no event.
macro_rules! enqueue {
    ($name:ident($($argument:expr),*) $(, $code:expr)?) => { check!($name($($argument,)* 0, null(), null_mut()) $(, $code)?) };
}

/// The answer to a query, as a list of some type.
macro_rules! query {
    ($name:ident($($argument:expr),*) as $ty:ty) => {{
        let mut size = 0;
        check!($name($($argument,)* 0, null_mut(), &mut size));
        let mut answer = vec![<$ty>::default(); size / size_of::<$ty>()];
        check!($name($($argument,)* size, answer.as_mut_ptr().cast(), null_mut()));
        answer
    }};
}

pub fn address<T: ?Sized>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}

pub fn text(mut answer: Vec<u8>) -> String {
    assert_eq!(answer.pop(), Some(0));
    String::from_utf8(answer).unwrap()
}

pub fn status(event: cl_event) -> cl_int {
    query!(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS) as cl_int)[0]
}

pub fn first_device() -> cl_device_id {
    let (mut platform, mut device) = (null_mut(), null_mut());
    check!(clGetPlatformIDs(1, &mut platform, null_mut()));
    assert_eq!(text(query!(clGetPlatformInfo(platform, CL_PLATFORM_NAME) as u8)), "abreast");
    check!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &mut device, null_mut()));
    device
}

/// A context on the first device, with a queue.
#[derive(Clone, Copy)]
pub struct Session {
    pub device: cl_device_id,
    pub context: cl_context,
    pub queue: cl_command_queue,
}

unsafe impl Sync for Session {}

impl Session {
    pub fn new() -> Self {
        let device = first_device();
        Self { device, context: create!(clCreateContext(null(), 1, &device, None, null_mut())), queue: null_mut() }
            .with_queue(0)
    }

    pub fn with_queue(&self, flags: cl_command_queue_properties) -> Self {
        Self { queue: create!(clCreateCommandQueue(self.context, self.device, flags)), ..*self }
    }

    pub fn buffer<T>(&self, contents: &[T]) -> cl_mem {
        create!(clCreateBuffer(self.context, CL_MEM_COPY_HOST_PTR, size_of_val(contents), address(contents)))
    }

    pub fn read<T: Clone + Default>(&self, buffer: cl_mem) -> Vec<T> {
        let size = query!(clGetMemObjectInfo(buffer, CL_MEM_SIZE) as usize)[0];
        let mut contents = vec![T::default(); size / size_of::<T>()];
        enqueue!(clEnqueueReadBuffer(self.queue, buffer, CL_TRUE, 0, size, contents.as_mut_ptr().cast()));
        contents
    }

    pub fn program(&self, source: &str) -> cl_program {
        create!(clCreateProgramWithSource(self.context, 1, &mut source.as_ptr().cast(), &source.len()))
    }

    pub fn build(&self, program: cl_program, options: &str) -> cl_int {
        let options = CString::new(options).unwrap();
        call!(clBuildProgram(program, 0, null(), options.as_ptr(), None, null_mut()))
    }

    pub fn log(&self, program: cl_program) -> String {
        text(query!(clGetProgramBuildInfo(program, self.device, CL_PROGRAM_BUILD_LOG) as u8))
    }

    /// The kernel `test` of a source, with its first arguments set to some handles.
    pub fn kernel(&self, source: &str, handles: &[cl_mem]) -> cl_kernel {
        let program = self.program(source);
        assert_eq!(self.build(program, "-cl-kernel-arg-info"), CL_SUCCESS, "{}", self.log(program));
        let kernel = kernel_of(program, handles);
        check!(clReleaseProgram(program));
        kernel
    }

    /// Enqueues a kernel, and gives its event.
    pub fn launch(&self, kernel: cl_kernel, items: usize, waits: &[cl_event]) -> cl_event {
        let (mut event, list) = (null_mut(), if waits.is_empty() { null() } else { waits.as_ptr() });
        check!(clEnqueueNDRangeKernel(
            self.queue,
            kernel,
            1,
            null(),
            &items,
            null(),
            waits.len() as u32,
            list,
            &mut event
        ));
        event
    }
}

pub fn kernel_of(program: cl_program, handles: &[cl_mem]) -> cl_kernel {
    let kernel = create!(clCreateKernel(program, c"test".as_ptr()));
    for (index, handle) in (0..).zip(handles) {
        check!(clSetKernelArg(kernel, index, size_of::<cl_mem>(), address(handle)));
    }
    kernel
}
