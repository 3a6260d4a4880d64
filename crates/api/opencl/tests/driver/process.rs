//! Living in someone else's process: its threads, `fork`, unloading, and memory.

use std::process::Command;

use libloading::os::unix::Library;

use super::support::*;

/// Runs a test's body in a process where no other test runs, and gives what it printed.
fn alone(body: fn()) -> Option<String> {
    if std::env::var_os("ABREAST_TEST_ALONE").is_some() {
        body();
        return None;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]).env("ABREAST_TEST_ALONE", "1");
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
    Some(printed)
}

#[test]
fn many_threads_share_a_context_and_a_queue() {
    let shared = Session::new();
    let total = shared.buffer(&[0]).expose_provenance();
    let total = || std::ptr::with_exposed_provenance_mut(total);
    let source = "kernel void test(global int *own, global int *total) { own[get_global_id(0)]++; atomic_inc(total); }";
    let work = || {
        let (own, data) = (shared.with_queue(0), shared.buffer(&[0; 16]));
        let kernel = shared.kernel(source, &[data, total()]);
        for round in 1..=100 {
            let first = shared.launch(kernel, 16, &[]);
            own.launch(kernel, 16, &[first]);
            assert_eq!(own.read::<i32>(data), [2 * round; 16]);
        }
    };
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(shared.read::<i32>(total()), [8 * 100 * 2 * 16]);
}

#[test]
fn the_child_of_a_fork_runs_kernels() {
    alone(|| {
        let session = Session::new();
        let data = session.buffer(&vec![0; 1 << 16]);
        let kernel = session.kernel(INCREMENT, &[data]);
        for round in 1..=10 {
            check!(clWaitForEvents(1, &session.launch(kernel, 1 << 16, &[])));
            let child = unsafe { libc::fork() };
            if child == 0 {
                unsafe { libc::alarm(60) };
                // A new kernel goes to a worker, and polling leaves it there.
                let event = session.launch(session.kernel(INCREMENT, &[data]), 1 << 16, &[]);
                while status(event) > CL_COMPLETE {
                    std::thread::yield_now();
                }
                unsafe { libc::_exit(session.read::<i32>(data).iter().any(|&word| word != round + 1).into()) };
            }
            let mut outcome = 1;
            unsafe { libc::waitpid(child, &mut outcome, 0) };
            assert_eq!(outcome, 0);
        }
    });
}

#[test]
fn once_used_the_driver_is_not_unloaded() {
    alone(|| unsafe {
        let driver = Library::new(driver_path()).unwrap();
        let platforms: cl_function_types::clGetPlatformIDs_t = *driver.get(b"clIcdGetPlatformIDsKHR").unwrap();
        // On a thread of its own, whose thread-local values would otherwise keep the library.
        let count_platforms = move || platforms.unwrap()(1, &mut null_mut(), null_mut());
        assert_eq!(std::thread::spawn(count_platforms).join().unwrap(), CL_SUCCESS);
        driver.close().unwrap();
        Library::open(Some(driver_path()), libc::RTLD_LAZY | libc::RTLD_NOLOAD).unwrap();
    });
}

#[test]
fn creating_and_releasing_does_not_grow_the_process() {
    fn resident_pages() -> usize {
        std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').nth(1).unwrap().parse().unwrap()
    }
    fn rounds(base: &Session, count: usize) {
        let mut program = null_mut();
        for round in 0..count {
            if round % 100 == 0 {
                program = base.program(INCREMENT);
                assert_eq!(base.build(program, ""), CL_SUCCESS);
            }
            let (session, data) = (base.with_queue(CL_QUEUE_PROFILING_ENABLE), base.buffer(&[0; 4]));
            let kernel = kernel_of(program, &[data]);
            let event = session.launch(kernel, 4, &[]);
            check!(clWaitForEvents(1, &event));
            check!(clReleaseEvent(event));
            check!(clReleaseKernel(kernel));
            check!(clReleaseMemObject(data));
            check!(clReleaseCommandQueue(session.queue));
            check!(clReleaseContext(create!(clCreateContext(null(), 1, &base.device, None, null_mut()))));
            if round % 100 == 99 {
                check!(clReleaseProgram(program));
            }
        }
    }
    alone(|| {
        let base = Session::new();
        rounds(&base, 5_000);
        let before = resident_pages();
        rounds(&base, 100_000);
        // One leaked allocation in each round would take 780 pages.
        assert!(resident_pages() < before + 400, "{before} pages became {}", resident_pages());
    });
}

#[test]
fn printed_text_reaches_standard_output() {
    let printed = alone(|| {
        let session = Session::new();
        session.launch(
            session.kernel(r#"kernel void test() { printf("item %d\n", (int)get_global_id(0)); }"#, &[]),
            2,
            &[],
        );
        check!(clFinish(session.queue));
    });
    assert!(printed.is_none_or(|printed| printed.contains("item 0\nitem 1\n")));
}

#[test]
fn the_environment_turns_each_check_on() {
    const BUGS: [(&str, &str); 6] = [
        ("data[i] = data[i + 8];", "read outside the 32 bytes of `data`"),
        ("if (i == 0) *(global int *)((global char *)data + 2) = 1;", "misaligned access"),
        ("data[0] += i;", "data race"),
        ("int unset; data[i] = unset;", "uninitialised value"),
        ("if (i == 0) barrier(CLK_LOCAL_MEM_FENCE);", "only part of a work-group"),
        ("data[i] = 1.0f / i > 2;", "division by zero"),
    ];
    let printed = alone(|| {
        for name in ["ABREAST_CHECK", "ABREAST_CHECK_FLOAT"] {
            unsafe { std::env::set_var(name, "1") };
        }
        let session = Session::new();
        let start = "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void test(global int *data) {";
        for (line, body) in BUGS.into_iter().map(|bug| bug.0).chain(["data[i] = 1.0f / (i + 1);"]).enumerate() {
            let source = format!("{start} int i = get_global_id(0);{}{body} }}", "\n".repeat(line));
            let event = session.launch(session.kernel(&source, &[session.buffer(&[0; 8])]), 8, &[]);
            let outcome = if line < BUGS.len() { CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST } else { CL_SUCCESS };
            check!(clWaitForEvents(1, &event), outcome);
        }
    });
    for (printed, (line, (_, words))) in printed.iter().flat_map(|text| (1..).zip(BUGS).map(move |bug| (text, bug))) {
        let place = printed.split_once(words).and_then(|(_, rest)| rest.lines().nth(1));
        assert!(place.is_some_and(|place| place.contains(&format!("<source>:{line}:"))), "{words}: {printed}");
    }
}

#[test]
fn a_thread_with_a_small_stack_builds_deep_and_faulty_programs() {
    let kernel = |open: &str, middle: &str, close: &str, count: usize| {
        let body = open.repeat(count) + middle + &close.repeat(count);
        format!("kernel void test(global int *data) {{ int x = data[0]; {body}; data[0] = x; }}")
    };
    let work = || {
        let session = Session::new();
        for (open, middle, close) in
            [("(", "x++", ")"), ("if (x < data[1]) {", "x++;", "}"), ("x++ + ", "0, x = 1", "")]
        {
            let data = session.buffer(&[0, 1]);
            session.launch(session.kernel(&kernel(open, middle, close, 1000), &[data]), 1, &[]);
            assert_eq!(session.read::<i32>(data), [1, 1]);
        }
        for (source, expected) in [
            (kernel("(", "x", ")", 100_000), "nested more than"),
            (kernel("{", "", "}", 100_000), "nested more than"),
            (format!("#define F(x) x\n{}", kernel("F(", "x", ")", 100_000)), "nested more than"),
            (kernel("", "test(data)", "", 0), "call itself"),
            (kernel("", "/*", "", 0), "never closed"),
        ] {
            let program = session.program(&source);
            assert_eq!(session.build(program, ""), CL_BUILD_PROGRAM_FAILURE);
            assert!(session.log(program).contains(expected), "{}", session.log(program));
        }
    };
    std::thread::scope(|scope| {
        drop(std::thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, work).unwrap())
    });
}

#[test]
fn utf_16_keeps_the_zero_of_its_last_character() {
    let session = Session::new();
    let text = format!("\u{feff}{INCREMENT}\r\n");
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let program = create!(clCreateProgramWithSource(session.context, 1, &mut bytes.as_ptr().cast(), &bytes.len()));
    assert_eq!(session.build(program, ""), CL_SUCCESS, "{}", session.log(program));
}
