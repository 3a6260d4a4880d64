//! A launch that passes its time limit is stopped, however it spends the time, and its device goes on working.

use std::time::Duration;

use abreast::{Buffer, Device, ErrorKind, Kernel, Range, Source};

const LIMIT: Duration = Duration::from_millis(20);

/// The bodies of kernels that never end while `n` is 1 and `a` is all zeros.
const ENDLESS: [&str; 17] = [
    "for (;;);",
    "while (n); a[id] = 1;",
    "while (a[id] == 0);",
    "for (uint i = 0; i != n; i += 2);",
    "for (uint i = 0; i <= -n; i++);",
    "for (uchar i = 0; i < 255; i += 2);",
    "for (int i = 0; i < 9; i++) for (int k = 0; k < n; k -= 0);",
    "spin(n);",
    "while (n) a[id]++;",
    "while (id >= n) a[id] = 3;",
    "again: a[id] += n; if (n) goto again;",
    "while (atomic_cmpxchg(a, n, 2) != 1 && n);",
    "while (n && ((volatile global int *)a)[1] == 0);",
    "while (n) barrier(CLK_GLOBAL_MEM_FENCE);",
    "while (get_local_id(0) == 37 && n) a[id]++; barrier(CLK_GLOBAL_MEM_FENCE); a[id] = a[id ^ 1] & 0;",
    "a[id] = spin(n + (id & 0));",
    "if (n) a[id] = call40(id);",
];

/// Functions for those kernels. `call40` makes 2^40 calls without a loop.
fn functions() -> String {
    let call = |level: u32| {
        format!("__attribute__((noinline)) int call{level}(int x) {{ return call{0}(call{0}(x)); }}\n", level - 1)
    };
    let leaves = "__attribute__((noinline)) int spin(int n) { uint x = 0; while (n) x = x * x + 1; return x; }
        __attribute__((noinline)) int call0(int x) { return rotate(x, 3) ^ 1; }\n";
    leaves.to_owned() + &(1..=40).map(call).collect::<String>()
}

fn kernel(body: &str, device: Device) -> Kernel {
    let functions = if body.contains("spin") || body.contains("call") { functions() } else { String::new() };
    let text = format!("{functions}kernel void slow(global int *a, int n) {{ int id = get_global_id(0); {body} }}");
    Source::new("slow.cl", text).build().unwrap().kernel("slow", device).unwrap()
}

fn host_devices() -> impl Iterator<Item = Device> {
    Device::all().into_iter().filter(|device| !device.is_gpu())
}

fn assert_stops(kernel: &Kernel, range: Range, what: &str) {
    let error = kernel.launch(range, &[&Buffer::<i32>::zeros(256).unwrap(), &1]).expect_err(what);
    assert_eq!(error.kind(), ErrorKind::Timeout, "{what}: {error}");
    assert!(error.to_string().contains("the kernel `slow` passed its time limit of 20ms"), "{error}");
    assert!(error.to_string().contains("slow.cl:"), "{error}");
}

#[test]
fn endless_kernels_are_stopped() {
    for device in host_devices().flat_map(|device| [device, device.with_general_code()]) {
        for body in ENDLESS {
            let kernel = kernel(body, device.with_timeout(LIMIT));
            assert_stops(&kernel, Range::new([256]).local([64]), &format!("`{body}` on {device:?}"));
        }
    }
}

#[test]
fn an_endless_launch_of_a_short_kernel_is_stopped() {
    for device in host_devices() {
        let kernel = kernel("if (id == -n) a[0] = 1;", device.with_timeout(LIMIT));
        assert_stops(&kernel, Range::new([1 << 30, 1 << 30]), device.id());
    }
}

#[test]
fn a_launch_within_its_limit_gives_its_result_after_one_was_stopped() {
    let body = "for (int i = 0; i < id; i++) a[id] += i; barrier(CLK_GLOBAL_MEM_FENCE); while (n) a[id]++;";
    for device in host_devices() {
        assert_stops(&kernel(body, device.with_timeout(LIMIT)), Range::new([256]).local([64]), device.id());
        for limit in [Duration::from_secs(600), Duration::MAX] {
            let a = Buffer::<i32>::zeros(256).unwrap();
            kernel(body, device.with_timeout(limit)).launch(Range::new([256]).local([64]), &[&a, &0]).unwrap();
            assert!(a.to_vec().unwrap().into_iter().eq((0..256).map(|id| id * (id - 1) / 2)));
        }
    }
}

#[test]
fn a_loop_that_has_no_effect_and_must_end_takes_no_time() {
    let body = "for (long i = 0; i < (long)n << 60; i++); for (long i = 1L << 60; i >= 0; i -= 3);";
    for device in host_devices() {
        let kernel = kernel(body, device.with_timeout(Duration::from_secs(5)));
        kernel.launch([1], &[&Buffer::<i32>::zeros(1).unwrap(), &1]).unwrap();
    }
}

#[test]
fn only_code_for_a_limit_polls() {
    let length = |device: Device| kernel("while (n) a[id]++;", device).listing([256]).unwrap().lines().count();
    assert!(host_devices().all(|device| length(device) < length(device.with_timeout(LIMIT))));
}
