//! Arguments, launches and faults.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;

use super::support::*;

const MIXED: &str = "
    typedef struct { char small; long large; } Pair;
    kernel void test(global long *restrict out, constant int *missing, local int *shared, Pair pair, short3 vector) {
        shared[get_local_id(0)] = get_global_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_local_id(0)] = shared[1 - get_local_id(0)] + pair.small + pair.large + vector.z + (missing ? 0 : 9000);
    }";

#[test]
fn each_kind_of_argument_is_checked_and_arrives() {
    let session = Session::new();
    let out = session.buffer(&[0i64; 2]);
    let kernel = session.kernel(MIXED, &[out, null_mut()]);
    let launch =
        |kernel, local: usize, code| enqueue!(clEnqueueNDRangeKernel(session.queue, kernel, 1, &5, &2, &local), code);
    launch(kernel, 2, CL_INVALID_KERNEL_ARGS);
    let (pair, vector) = ([10i64, 200], [0i16, 0, 30, 0]);
    for (index, size, value, code) in [
        (5, 4, address(&pair), CL_INVALID_ARG_INDEX),
        (0, 4, address(&out), CL_INVALID_ARG_SIZE),
        (0, 8, address(&session.queue), CL_INVALID_MEM_OBJECT),
        (2, 8, address(&pair), CL_INVALID_ARG_VALUE),
        (2, 0, null_mut(), CL_SUCCESS),
        (3, 16, null_mut(), CL_INVALID_ARG_VALUE),
        (4, 6, address(&vector), CL_INVALID_ARG_SIZE),
        (2, 1 << 40, null_mut(), CL_SUCCESS),
        (3, 16, address(&pair), CL_SUCCESS),
        (4, 8, address(&vector), CL_SUCCESS),
    ] {
        check!(clSetKernelArg(kernel, index, size, value), code);
    }
    launch(kernel, 2, CL_OUT_OF_RESOURCES);
    check!(clSetKernelArg(kernel, 2, 8, null()));
    launch(kernel, 3, CL_INVALID_WORK_GROUP_SIZE);
    launch(create!(clCloneKernel(kernel)), 2, CL_SUCCESS);
    assert_eq!(session.read::<i64>(out), [9246, 9245]);

    assert_eq!(text(query!(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME) as u8)), "long*");
    assert_eq!(
        query!(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER) as u64),
        [CL_KERNEL_ARG_TYPE_RESTRICT.into()]
    );
    assert_eq!(query!(clGetKernelWorkGroupInfo(kernel, null_mut(), CL_KERNEL_LOCAL_MEM_SIZE) as u64), [8]);
}

#[test]
fn a_sampler_reaches_the_kernel() {
    let session = Session::new();
    let format = cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_FLOAT };
    let image =
        create!(clCreateImage2D(session.context, CL_MEM_COPY_HOST_PTR, &format, 2, 1, 0, address(&[2f32, 4.0])));
    let sampler = create!(clCreateSampler(session.context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR));
    let out = session.buffer(&[0f32]);
    let source = "kernel void test(global float *out, read_only image2d_t image, sampler_t sampler) {
        *out = read_imagef(image, sampler, (float2)(1.375f, 0.5f)).x;
    }";
    session.launch(session.kernel(source, &[out, image, sampler]), 1, &[]);
    assert_eq!(session.read::<f32>(out), [2.5]);
}

#[test]
fn a_write_out_of_range_fails_the_event_and_names_its_line() {
    static MESSAGE: Mutex<String> = Mutex::new(String::new());
    unsafe extern "C" fn note(message: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {
        *MESSAGE.lock().unwrap() = unsafe { CStr::from_ptr(message) }.to_str().unwrap().to_owned();
    }
    let device = first_device();
    let context = create!(clCreateContext(null(), 1, &device, Some(note), null_mut()));
    let session = Session { device, context, queue: null_mut() }.with_queue(0);
    let data = session.buffer(&[0; 4]);
    let event = session.launch(session.kernel(&format!("\n\n{INCREMENT}"), &[data]), 4096, &[]);
    check!(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_eq!(status(event), CL_OUT_OF_RESOURCES);
    let message = MESSAGE.lock().unwrap();
    assert!(message.contains("`test`") && message.contains("<source>:3:"), "{message}");
    assert_eq!(session.read::<i32>(data), [1; 4]);
}

#[test]
fn a_native_kernel_gets_its_buffers_as_pointers() {
    unsafe extern "C" fn store(block: *mut c_void) {
        let [value, pointer] = unsafe { block.cast::<[*mut usize; 2]>().read() };
        unsafe { pointer.write(value.addr()) };
    }
    let session = Session::new();
    let data = session.buffer(&[0usize]);
    let block = [std::ptr::without_provenance_mut(77), data];
    let mut place = address(&block[1]).cast_const();
    enqueue!(clEnqueueNativeKernel(session.queue, Some(store), address(&block), 16, 1, &data, &mut place));
    assert_eq!(session.read::<usize>(data), [77]);
}

#[test]
fn absent_features_say_so() {
    let session = Session::new();
    assert!(call!(clSVMAlloc(session.context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 64, 0)).is_null());
    create!(clCreatePipe(session.context, 0, 4, 4, null()), CL_INVALID_OPERATION);
    create!(clCreateFromGLBuffer(session.context, 0, 1), CL_INVALID_CONTEXT);
    check!(clGetDeviceInfo(session.device, CL_DEVICE_BOARD_NAME_AMD, 0, null_mut(), null_mut()), CL_INVALID_VALUE);
}

#[test]
fn every_device_runs_a_kernel_on_one_buffer() {
    let context = create!(clCreateContextFromType(null(), CL_DEVICE_TYPE_ALL, None, null_mut()));
    let devices = query!(clGetContextInfo(context, CL_CONTEXT_DEVICES) as cl_device_id);
    let sessions: Vec<_> =
        devices.iter().map(|&device| Session { device, context, queue: null_mut() }.with_queue(0)).collect();
    let data = sessions[0].buffer(&[0; 64]);
    let kernel = sessions[0].kernel(INCREMENT, &[data]);
    for session in sessions.iter().chain(&sessions) {
        check!(clWaitForEvents(1, &session.launch(kernel, 64, &[])));
    }
    assert_eq!(sessions[0].read::<u32>(data), [2 * devices.len() as u32; 64]);
}
