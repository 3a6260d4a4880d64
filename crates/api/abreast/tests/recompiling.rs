//! What a kernel is compiled for as it keeps running, on a clock by which compiling takes 1 ms and a launch 3 µs or more.

use std::cell::Cell;

use abreast::{Activity, Buffer, Device, Kernel, Local, Range, Source};

fn clock(activity: Activity) -> u64 {
    thread_local!(static NOW: [Cell<u64>; 2] = Default::default());
    let step = if activity == Activity::Compiling { 1_000_000 } else { 3_000 };
    NOW.with(|now| now[activity as usize].replace(now[activity as usize].get() + step))
}

fn kernel(text: &str) -> Kernel {
    let cpu = Device::named("cpu").unwrap().with_clock(clock);
    Source::new("k.cl", text).build().unwrap().kernel("k", cpu).unwrap()
}

const ADD: &str = "kernel void k(global int *a, int n, int step) {
    if (get_global_id(0) < n) a[get_global_id(0)] += step;
}";

#[test]
fn changing_lengths_share_general_code() {
    let (kernel, mut random) = (kernel(ADD), fastrand::Rng::with_seed(1));
    for step in 0..400 {
        let bits = random.u32(3..13);
        let length = random.usize(1..1 << bits);
        let a = Buffer::<i32>::zeros(length).unwrap();
        kernel.launch([length], &[&a, &(length as i32), &step]).unwrap();
        assert_eq!(a.to_vec().unwrap(), vec![step; length]);
    }
    // General code for gangs, and for launches too small to fill one.
    assert!(kernel.profile().recompiles <= 2, "{:?}", kernel.profile());
}

#[test]
fn changing_local_memory_shares_general_code_and_is_checked_exactly() {
    let kernel = kernel(
        "kernel void k(global int *a, local int *tile, int last) {
            tile[last - get_local_id(0)] = get_global_id(0);
            barrier(CLK_LOCAL_MEM_FENCE);
            a[get_global_id(0)] = tile[last];
        }",
    );
    let (a, range) = (Buffer::<i32>::zeros(64).unwrap(), Range::new([64]).local([32]));
    for words in (32..16_000).step_by(40) {
        kernel.launch(range, &[&a, &Local(4 * words), &(words as i32 - 1)]).unwrap();
        assert_eq!(a.to_vec().unwrap(), [[0; 32], [32; 32]].concat());
    }
    assert!(kernel.launch(range, &[&a, &Local(400), &100]).is_err());
    assert_eq!(kernel.profile().recompiles, 1);
}

#[test]
fn each_size_of_a_cycle_earns_its_own_code_within_the_budget() {
    let (kernel, buffers) = (kernel(ADD), [640, 320, 160].map(|length| Buffer::<i32>::zeros(length).unwrap()));
    let cycles = |steps: std::ops::Range<i32>| {
        for (step, a) in steps.flat_map(|step| buffers.iter().map(move |a| (step, a))) {
            kernel.launch([a.len()], &[a, &(a.len() as i32), &step]).unwrap();
            let profile = kernel.profile();
            // General code is compiled whatever it costs.
            let optional = profile.recompiles.saturating_sub(1);
            assert!(8 * u128::from(optional) <= profile.run_time.as_millis() + 1, "{profile:?}");
        }
        kernel.profile()
    };
    let (early, late) = (cycles(0..20_000), cycles(20_000..20_100));
    assert_eq!(late.specialized_launches - early.specialized_launches, 300);
    assert!(early.retuned_launches > 0, "{early:?}");
    assert!(buffers.iter().all(|a| a.to_vec().unwrap() == vec![20_100 * 20_099 / 2; a.len()]));
}

#[test]
fn candidates_of_other_shapes_share_a_launch_and_do_each_work_item_once() {
    const TEXT: &str = "kernel void k(global int *sums, global const int *terms, int rows) {
        int x = get_global_id(0), y = get_global_id(1), sum = 0;
        if (y >= rows) return;
        for (int i = 0; i < 50; i++) sum += terms[i] * (get_group_id(0) + 10 * get_group_id(1) + 100 * get_local_id(1));
        sums[(get_global_id(2) * get_global_size(1) + y) * get_global_size(0) + x] += sum;
    }";
    let (global, launches) = ([40, 24, 8], 40);
    for local in [[4, 4, 4], [8, 8, 1], [8, 1, 2], [5, 3, 1]] {
        let cpu = Device::named("cpu").unwrap().with_clock(|activity| match activity {
            Activity::Compiling => clock(activity) / 1000,
            _ => clock(activity),
        });
        let kernel = Source::new("k.cl", TEXT).build().unwrap().kernel("k", cpu).unwrap();
        let (sums, terms) = (Buffer::<i32>::zeros(40 * 24 * 8).unwrap(), Buffer::from_slice(&[1; 50]).unwrap());
        for _ in 0..launches {
            kernel.launch(Range::new(global).local(local), &[&sums, &terms, &22]).unwrap();
        }
        let expected = (0..40 * 24 * 8).map(|item| match (item % 40, item / 40 % 24) {
            (_, 22..) => 0,
            (x, y) => (launches * 50 * (x / local[0] + 10 * (y / local[1]) + 100 * (y % local[1]))) as i32,
        });
        assert!(sums.to_vec().unwrap().into_iter().eq(expected), "in groups of {local:?}");
        assert!(kernel.profile().retuned_launches > 0, "in groups of {local:?}");
    }
}
