//! Buffers and images: views, transfers, mapping and lifetimes.

use std::ffi::c_void;
use std::sync::Mutex;

use super::support::*;

fn sub_buffer(parent: cl_mem, flags: cl_mem_flags, origin: usize, size: usize, code: cl_int) -> cl_mem {
    let region = cl_buffer_region { origin, size };
    create!(clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, address(&region)), code)
}

fn image(session: &Session, format: [cl_uint; 2], kind: cl_mem_object_type, size: [usize; 3], code: cl_int) -> cl_mem {
    let format = cl_image_format { image_channel_order: format[0], image_channel_data_type: format[1] };
    let [image_width, image_height, image_array_size] = size;
    let blank: cl_image_desc = unsafe { std::mem::zeroed() };
    let description = cl_image_desc { image_type: kind, image_width, image_height, image_array_size, ..blank };
    create!(clCreateImage(session.context, 0, &format, &description, null_mut()), code)
}

#[test]
fn wrong_buffers_are_refused() {
    let (session, bytes) = (Session::new(), [0u8; 256]);
    for (flags, size, host, code) in [
        (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, null_mut(), CL_INVALID_VALUE),
        (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 4, address(&bytes), CL_INVALID_VALUE),
        (0, 0, null_mut(), CL_INVALID_BUFFER_SIZE),
        (0, usize::MAX, null_mut(), CL_INVALID_BUFFER_SIZE),
        (CL_MEM_COPY_HOST_PTR, 4, null_mut(), CL_INVALID_HOST_PTR),
        (0, 4, address(&bytes), CL_INVALID_HOST_PTR),
    ] {
        assert!(create!(clCreateBuffer(session.context, flags, size, host), code).is_null());
    }
    let parent = create!(clCreateBuffer(session.context, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, 256, null_mut()));
    sub_buffer(parent, 0, 4, 4, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    sub_buffer(parent, 0, 128, 129, CL_INVALID_VALUE);
    sub_buffer(parent, CL_MEM_READ_WRITE, 0, 4, CL_INVALID_VALUE);
    let part = sub_buffer(parent, 0, 128, 128, CL_SUCCESS);
    enqueue!(clEnqueueWriteBuffer(session.queue, part, CL_TRUE, 0, 4, address(&bytes)), CL_INVALID_OPERATION);
    enqueue!(clEnqueueReadBuffer(session.queue, part, CL_TRUE, usize::MAX, 4, address(&bytes)), CL_INVALID_VALUE);
    enqueue!(clEnqueueCopyBuffer(session.queue, parent, part, 120, 0, 16), CL_MEM_COPY_OVERLAP);
    enqueue!(clEnqueueCopyBuffer(Session::new().queue, parent, part, 0, 0, 16), CL_INVALID_CONTEXT);
    check!(clRetainMemObject(session.queue), CL_INVALID_MEM_OBJECT);
}

#[test]
fn a_kernel_works_in_the_hosts_memory_through_a_sub_buffer() {
    let (session, mut words) = (Session::new(), vec![7i32; 40]);
    let host = words.as_mut_ptr();
    let whole = create!(clCreateBuffer(session.context, CL_MEM_USE_HOST_PTR, 160, host.cast()));
    let part = sub_buffer(whole, 0, 128, 8, CL_SUCCESS);
    session.launch(session.kernel(INCREMENT, &[part]), 2, &[]);
    let mapped = create!(clEnqueueMapBuffer(session.queue, part, CL_TRUE, CL_MAP_READ, 4, 4, 0, null(), null_mut()));
    assert_eq!(mapped, host.wrapping_add(33).cast());
    assert_eq!(words[31..35], [7, 8, 8, 7]);
    assert_eq!(query!(clGetMemObjectInfo(part, CL_MEM_MAP_COUNT) as u32), [1]);
    enqueue!(clEnqueueUnmapMemObject(session.queue, part, mapped));
    enqueue!(clEnqueueUnmapMemObject(session.queue, part, mapped), CL_INVALID_VALUE);
}

#[test]
fn rectangles_move_only_their_own_bytes() {
    let (session, counting) = (Session::new(), (0..16).collect::<Vec<u8>>());
    let (buffer, region) = (session.buffer(&counting), [2usize, 3, 1]);
    let copy = |to: [usize; 3], code| {
        let from = [0; 3];
        enqueue!(
            clEnqueueCopyBufferRect(
                session.queue,
                buffer,
                buffer,
                from.as_ptr(),
                to.as_ptr(),
                region.as_ptr(),
                4,
                0,
                4,
                0
            ),
            code
        );
    };
    copy([1, 1, 0], CL_MEM_COPY_OVERLAP);
    copy([2, 2, 0], CL_INVALID_VALUE);
    copy([2, 1, 0], CL_SUCCESS);
    enqueue!(clEnqueueFillBuffer(session.queue, buffer, address(&[98u8, 99]), 2, 0, 4));
    assert_eq!(session.read::<u8>(buffer), [98, 99, 98, 99, 4, 5, 0, 1, 8, 9, 4, 5, 12, 13, 8, 9]);

    let (mut host, origin, host_origin) = ([0u8; 9], [1usize, 1, 0], [1usize, 0, 0]);
    let (origin, host_origin, to) = (origin.as_ptr(), host_origin.as_ptr(), host.as_mut_ptr().cast());
    enqueue!(clEnqueueReadBufferRect(
        session.queue,
        buffer,
        CL_TRUE,
        origin,
        host_origin,
        region.as_ptr(),
        4,
        0,
        3,
        0,
        to
    ));
    assert_eq!(host, [0, 5, 0, 0, 9, 4, 0, 13, 8]);
}

#[test]
fn a_kernel_reads_what_a_fill_wrote_in_every_format() {
    let session = Session::new();
    let (mut formats, mut count) = ([[0u32; 2]; 256], 0);
    check!(clGetSupportedImageFormats(
        session.context,
        0,
        CL_MEM_OBJECT_IMAGE2D,
        256,
        formats.as_mut_ptr().cast(),
        &mut count
    ));
    assert!(count > 60);
    let (read, integers) = (session.buffer(&[0u32; 4]), CL_SIGNED_INT8..=CL_UNSIGNED_INT32);
    let kernels = ["f", "i", "ui"].map(|suffix| {
        let body = format!("*read = as_uint4(read_image{suffix}(image, (int2)(2, 1)));");
        session
            .kernel(&format!("kernel void test(global uint4 *read, read_only image2d_t image) {{ {body} }}"), &[read])
    });
    for &[order, ty] in &formats[..count as usize] {
        let one = if integers.contains(&ty) { 1 } else { 1f32.to_bits() };
        let filled = image(&session, [order, ty], CL_MEM_OBJECT_IMAGE2D, [3, 2, 0], CL_SUCCESS);
        enqueue!(clEnqueueFillImage(
            session.queue,
            filled,
            address(&[one, one, 0, 0]),
            [2, 1, 0].as_ptr(),
            [1; 3].as_ptr()
        ));
        let kernel = kernels[usize::from(integers.contains(&ty)) * if ty < CL_UNSIGNED_INT8 { 1 } else { 2 }];
        check!(clSetKernelArg(kernel, 1, size_of::<cl_mem>(), address(&filled)));
        session.launch(kernel, 1, &[]);
        let expected = match order {
            CL_R => [one, 0, 0, one],
            CL_A => [0; 4],
            CL_RA => [one, 0, 0, 0],
            CL_RG | CL_RGB => [one, one, 0, one],
            CL_INTENSITY | CL_LUMINANCE => [one; 4],
            _ => [one, one, 0, 0],
        };
        assert_eq!(session.read::<u32>(read), expected, "order {order:#x}, type {ty:#x}");
    }
}

#[test]
fn the_layers_of_an_array_are_copied_to_rows() {
    let (session, format, zero) = (Session::new(), [CL_R, CL_UNSIGNED_INT8], [0usize; 3]);
    image(&session, [CL_RGB, CL_FLOAT], CL_MEM_OBJECT_IMAGE2D, [1, 1, 0], CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    image(&session, format, CL_MEM_OBJECT_IMAGE2D, [1 << 20, 1, 0], CL_INVALID_IMAGE_SIZE);
    let array = image(&session, format, CL_MEM_OBJECT_IMAGE1D_ARRAY, [2, 0, 3], CL_SUCCESS);
    let plane = image(&session, format, CL_MEM_OBJECT_IMAGE2D, [3, 2, 0], CL_SUCCESS);
    let (buffer, queue, zero) = (session.buffer(&[1u8, 2, 3, 4, 5, 6]), session.queue, zero.as_ptr());
    enqueue!(clEnqueueCopyBufferToImage(queue, buffer, array, 0, zero, [2, 3, 1].as_ptr()));
    enqueue!(clEnqueueCopyImage(queue, array, plane, [0, 1, 0].as_ptr(), [1, 0, 0].as_ptr(), [2, 2, 1].as_ptr()));
    enqueue!(clEnqueueCopyImageToBuffer(queue, plane, buffer, zero, [3, 3, 1].as_ptr(), 0), CL_INVALID_VALUE);
    enqueue!(clEnqueueCopyImageToBuffer(queue, plane, buffer, zero, [3, 2, 1].as_ptr(), 0));
    assert_eq!(session.read::<u8>(buffer), [0, 3, 4, 0, 5, 6]);
}

#[test]
fn objects_go_after_those_that_use_them() {
    static GONE: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    unsafe extern "C" fn note(_: *mut c_void, number: *mut c_void) {
        GONE.lock().unwrap().push(number.addr());
    }
    let Session { context, queue, .. } = Session::new();
    let parent = create!(clCreateBuffer(context, 0, 256, null_mut()));
    let part = sub_buffer(parent, 0, 0, 4, CL_SUCCESS);
    check!(clSetContextDestructorCallback(context, Some(note), std::ptr::without_provenance_mut(4)));
    for (memory, number) in [(parent, 3), (parent, 2), (part, 1)] {
        check!(clSetMemObjectDestructorCallback(memory, Some(note), std::ptr::without_provenance_mut(number)));
    }
    check!(clReleaseCommandQueue(queue));
    check!(clReleaseContext(context));
    check!(clReleaseMemObject(parent));
    check!(clReleaseMemObject(parent), CL_INVALID_MEM_OBJECT);
    assert_eq!(*GONE.lock().unwrap(), []);
    check!(clReleaseMemObject(part));
    assert_eq!(*GONE.lock().unwrap(), [1, 2, 3, 4]);
}

#[test]
fn an_image_keeps_the_row_pitch_that_it_was_given() {
    let session = Session::new();
    let (bytes, format) =
        ([7u8; 64], cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_UNORM_INT8 });
    for (kind, flags, buffer, host, code) in [
        (CL_MEM_OBJECT_IMAGE1D_BUFFER, 0, session.buffer(&bytes[..4]), null_mut(), CL_SUCCESS),
        (CL_MEM_OBJECT_IMAGE2D, CL_MEM_COPY_HOST_PTR, null_mut(), address(&bytes), CL_SUCCESS),
        (CL_MEM_OBJECT_IMAGE2D, 0, null_mut(), null_mut(), CL_INVALID_IMAGE_DESCRIPTOR),
        (CL_MEM_OBJECT_IMAGE2D, 0, session.buffer(&bytes), null_mut(), CL_SUCCESS),
    ] {
        let wanted = cl_image_desc {
            image_type: kind,
            image_width: 4,
            image_height: 2,
            image_row_pitch: 16,
            buffer,
            ..unsafe { std::mem::zeroed() }
        };
        let image = create!(clCreateImage(session.context, flags, &format, &wanted, host), code);
        if code == CL_SUCCESS {
            assert_eq!(query!(clGetImageInfo(image, CL_IMAGE_ROW_PITCH) as usize), [16]);
            check!(clGetPipeInfo(image, CL_PIPE_PACKET_SIZE, 0, null_mut(), null_mut()), CL_INVALID_MEM_OBJECT);
        }
    }
    let kernel = session.kernel("kernel void test(sampler_t sampler) {}", &[]);
    check!(clSetKernelArg(kernel, 0, size_of::<cl_sampler>(), null()), CL_INVALID_SAMPLER);
}
