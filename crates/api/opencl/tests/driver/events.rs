//! The order of commands: wait lists, user events, callbacks and profiling.

use std::ffi::c_void;
use std::sync::mpsc::{Sender, channel};

use super::support::*;

#[test]
fn a_user_event_holds_back_its_queue_and_those_that_wait_for_it() {
    let (first, data) = with_data();
    let (second, kernel) = (first.with_queue(0), first.kernel(INCREMENT, &[data]));
    let gate = create!(clCreateUserEvent(first.context));
    first.launch(kernel, 1, &[gate]);
    let behind = first.launch(kernel, 2, &[]);
    let last = second.launch(kernel, 3, &[behind]);
    assert_eq!(first.with_queue(0).read::<i32>(data), [0, 0, 0]);
    assert!(status(behind) > CL_RUNNING && status(last) > CL_RUNNING);

    check!(clSetUserEventStatus(gate, CL_COMPLETE));
    check!(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    // Nobody waits, so only a worker can run them.
    while status(last) != CL_COMPLETE {
        std::thread::yield_now();
    }
    assert_eq!(second.read::<i32>(data), [3, 2, 1]);
}

fn with_data() -> (Session, cl_mem) {
    let session = Session::new();
    (session, session.buffer(&[0, 0, 0]))
}

#[test]
fn out_of_order_a_command_passes_one_that_waits_but_not_a_barrier() {
    let (session, data) = with_data();
    let session = session.with_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    let (kernel, gate) = (session.kernel(INCREMENT, &[data]), create!(clCreateUserEvent(session.context)));
    session.launch(kernel, 1, &[gate]);
    check!(clWaitForEvents(1, &session.launch(kernel, 2, &[])));
    assert_eq!(session.read::<i32>(data), [1, 1, 0]);

    enqueue!(clEnqueueBarrierWithWaitList(session.queue));
    let behind = session.launch(kernel, 3, &[]);
    assert_eq!(session.with_queue(0).read::<i32>(data), [1, 1, 0]);
    assert!(status(behind) > CL_RUNNING);
    check!(clSetUserEventStatus(gate, CL_COMPLETE));
    check!(clFinish(session.queue));
    assert_eq!(session.read::<i32>(data), [3, 2, 1]);
}

#[test]
fn a_failed_event_fails_those_that_wait_for_it() {
    let (session, data) = with_data();
    let (kernel, gate) = (session.kernel(INCREMENT, &[data]), create!(clCreateUserEvent(session.context)));
    let event = session.launch(kernel, 3, &[gate]);
    check!(clSetUserEventStatus(gate, -1000));
    check!(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    let mut word = 0u32;
    check!(
        clEnqueueReadBuffer(session.queue, data, CL_TRUE, 0, 4, (&raw mut word).cast(), 1, &event, null_mut()),
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
    );
    assert_eq!(session.read::<i32>(data), [0, 0, 0]);
}

#[test]
fn callbacks_see_each_status_once_even_if_they_come_late() {
    unsafe extern "C" fn send(_: cl_event, status: cl_int, sender: *mut c_void) {
        unsafe { Box::from_raw(sender.cast::<Sender<cl_int>>()) }.send(status).unwrap();
    }
    let (session, data) = with_data();
    let (gate, (sender, received)) = (create!(clCreateUserEvent(session.context)), channel::<cl_int>());
    let event = session.launch(session.kernel(INCREMENT, &[data]), 3, &[gate]);
    let watch =
        |status| check!(clSetEventCallback(event, status, Some(send), Box::into_raw(Box::new(sender.clone())).cast()));
    [CL_COMPLETE, CL_RUNNING, CL_SUBMITTED].into_iter().for_each(watch);
    check!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!(received.iter().take(3).collect::<Vec<_>>(), [CL_SUBMITTED, CL_RUNNING, CL_COMPLETE]);
    watch(CL_RUNNING);
    drop(sender);
    assert_eq!(received.iter().collect::<Vec<_>>(), [CL_RUNNING]);
}

#[test]
fn a_command_keeps_its_objects_and_its_arguments() {
    let (session, data) = with_data();
    let (input, gate) = (session.buffer(&[4, 5, 6]), create!(clCreateUserEvent(session.context)));
    let source =
        "kernel void test(global int *to, global int *from) { to[get_global_id(0)] = from[get_global_id(0)]; }";
    let (kernel, other) = (session.kernel(source, &[data, input]), session.with_queue(0));
    let event = other.launch(kernel, 3, &[gate]);
    check!(clSetKernelArg(kernel, 1, size_of::<cl_mem>(), null()));
    check!(clReleaseMemObject(input));
    check!(clReleaseKernel(kernel));
    check!(clReleaseCommandQueue(other.queue));
    check!(clSetUserEventStatus(gate, CL_COMPLETE));
    check!(clWaitForEvents(1, &event));
    assert_eq!(session.read::<i32>(data), [4, 5, 6]);
}

#[test]
fn profiling_times_rise_and_need_a_profiled_queue() {
    let (plain, data) = with_data();
    let (profiled, kernel) = (plain.with_queue(CL_QUEUE_PROFILING_ENABLE), plain.kernel(INCREMENT, &[data]));
    let event = profiled.launch(kernel, 3, &[]);
    check!(clWaitForEvents(1, &event));
    let names = CL_PROFILING_COMMAND_QUEUED..=CL_PROFILING_COMMAND_COMPLETE;
    let times: Vec<_> = names.map(|name| query!(clGetEventProfilingInfo(event, name) as u64)[0]).collect();
    assert!(times[0] > 0 && times.is_sorted() && times[2] < times[3], "{times:?}");

    let event = plain.launch(kernel, 3, &[]);
    check!(clFinish(plain.queue));
    check!(
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, null_mut(), null_mut()),
        CL_PROFILING_INFO_NOT_AVAILABLE
    );
}

#[test]
fn wrong_wait_lists_are_refused() {
    let (session, data) = with_data();
    let foreign = create!(clCreateUserEvent(Session::new().context));
    for (count, list, code) in [
        (1, null(), CL_INVALID_EVENT_WAIT_LIST),
        (0, &raw const foreign, CL_INVALID_EVENT_WAIT_LIST),
        (1, &raw const data, CL_INVALID_EVENT_WAIT_LIST),
        (1, &raw const foreign, CL_INVALID_CONTEXT),
    ] {
        check!(clEnqueueMarkerWithWaitList(session.queue, count, list, null_mut()), code);
    }
}
