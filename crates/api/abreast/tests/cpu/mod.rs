//! The CPU's special cases give what the interpreter does: loops over rows, vectors in memory order, specialised values,
//! privatised atomics, streamed writes and prefetched tiles.

mod strides;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use abreast::trace::{Choice, Event, Trace};
use abreast::{Buffer, Device, Kernel, Range, Source};

const TYPES: [(&str, usize); 5] = [("uchar", 1), ("short", 2), ("int", 4), ("float", 4), ("double", 8)];

fn cpus() -> Vec<Device> {
    let cpus: Vec<_> = Device::all().into_iter().filter(|device| device.id().starts_with("cpu")).collect();
    assert!(!cpus.is_empty(), "this test needs a CPU with AVX2");
    cpus
}

fn kernel(text: &str, device: Device) -> Kernel {
    Source::new("test.cl", text).build().unwrap().kernel("test", device).unwrap()
}

fn encode(ty: &str, size: usize, number: u8) -> Vec<u8> {
    match ty {
        "float" => f32::from(number).to_le_bytes().into(),
        "double" => f64::from(number).to_le_bytes().into(),
        _ => u64::from(number).to_le_bytes()[..size].into(),
    }
}

#[test]
fn each_pattern_of_accesses_agrees_with_the_interpreter() {
    let mut random = fastrand::Rng::with_seed(1);
    for (ty, size) in [TYPES; 6].concat() {
        let source = || Source::new("patterns.cl", format!("#define T {ty}\n{}", include_str!("patterns.cl")));
        let (plain, program) = (source().optimize(false).build().unwrap(), source().build().unwrap());
        for (name, items) in program.kernel_names().flat_map(|name| [1, 64, 43].map(|items| (name, items))) {
            let (n, s) = (random.i32(if items == 1 { 30..100 } else { 0..40 }), random.i32(0..6));
            let length = if random.bool() { 4096 } else { random.usize(1..100) };
            let a: Vec<u8> = (0..length).flat_map(|_| encode(ty, size, random.u8(..60))).collect();
            let at: Vec<i32> = (0..200).map(|index| 3 * index + random.i32(-4..8)).collect();
            let range = || if name == "columns" { Range::new([items, 24]) } else { Range::new([items]) };
            let run = |kernel: Kernel| {
                let out = Buffer::from_slice(&vec![0u8; 2600 * size]).unwrap();
                let (a, at) = (Buffer::from_slice(&a).unwrap(), Buffer::from_slice(&at).unwrap());
                kernel.launch(range(), &[&out, &a, &at, &n, &s]).unwrap();
                out.to_vec().unwrap()
            };
            let expected = run(plain.kernel(name, Device::named("interp").unwrap()).unwrap());
            for cpu in cpus() {
                let forced = cpu.with_gang_width([1, 4, 8, 16, 32, 64][random.usize(..6)]).unwrap();
                for device in [cpu, cpu.with_general_code(), forced] {
                    let agrees = run(program.kernel(name, device).unwrap()) == expected;
                    assert!(agrees, "{name} of {ty} on {device:?}: {items} items, n = {n}, s = {s}, {length} long");
                }
            }
        }
    }
}

#[test]
fn a_launch_with_other_numbers_does_not_run_specialized_code() {
    let text = "kernel void test(global int *out, global const int *a, int n) { out[get_global_id(0)] = a[n] + n; }";
    for cpu in cpus() {
        let kernel = kernel(text, cpu);
        let launch = |items: usize, length: usize, a: usize, n: i32| {
            let (out, a) = (Buffer::from_slice(&vec![0; length]).unwrap(), Buffer::from_slice(&vec![100; a]).unwrap());
            kernel.launch(Range::new([items]), &[&out, &a, &n]).ok().map(|()| out.to_vec().unwrap())
        };
        assert_eq!(launch(64, 64, 8, 3), Some(vec![103; 64]));
        assert_eq!(launch(64, 64, 8, 4), Some(vec![104; 64]));
        assert_eq!(launch(64, 64, 2, 3), Some(vec![3; 64]));
        assert_eq!(launch(64, 32, 8, 3), None);
        assert_eq!(launch(128, 64, 8, 3), None);
    }
}

#[test]
fn threads_add_up_their_own_histograms() {
    let text = "kernel void test(global int *bins, global ulong *total, global int *tickets) {
        int id = get_global_id(0);
        atomic_add(bins + id % 5, 3);
        atomic_dec(bins + 5);
        atom_add(total, 1UL << 31);
        if (atomic_inc(tickets) == 99999)
            atomic_inc(bins + 6);
    }";
    for cpu in cpus() {
        let (kernel, bins) = (kernel(text, cpu), Buffer::from_slice(&[7; 7]).unwrap());
        let (total, tickets) = (Buffer::from_slice(&[1u64]).unwrap(), Buffer::from_slice(&[0]).unwrap());
        kernel.launch(Range::new([100_000]), &[&bins, &total, &tickets]).unwrap();
        assert_eq!(bins.to_vec().unwrap(), [60_007, 60_007, 60_007, 60_007, 60_007, -99_993, 8]);
        assert_eq!(total.to_vec().unwrap(), [1 + (100_000 << 31)]);
        let short = Buffer::from_slice(&[0; 5]).unwrap();
        assert!(kernel.launch(Range::new([100_000]), &[&short, &total, &tickets]).is_err());
    }
}

#[test]
fn outputs_larger_than_the_caches_are_whole_at_any_alignment() {
    const ITEMS: usize = 3_000_001;
    let text = "kernel void test(global uint *words, global uint2 *pairs, int shift) {
        uint id = get_global_id(0);
        words[id + shift] = id;
        pairs[id + shift] = (uint2)(id, ~id);
    }";
    for (cpu, shift) in cpus().into_iter().flat_map(|cpu| [(cpu, 0), (cpu, 3)]) {
        let [words, pairs] = [1, 2].map(|size| Buffer::from_slice(&vec![0u32; size * (ITEMS + 3)]).unwrap());
        kernel(text, cpu).launch(Range::new([ITEMS]), &[&words, &pairs, &(shift as i32)]).unwrap();
        let ids = 0..ITEMS as u32;
        assert!(words.to_vec().unwrap()[shift..][..ITEMS].iter().copied().eq(ids.clone()));
        assert!(pairs.to_vec().unwrap()[2 * shift..][..2 * ITEMS].iter().copied().eq(ids.flat_map(|id| [id, !id])));
    }
}

#[test]
fn only_tiles_of_a_large_buffer_are_prefetched() {
    let text = "kernel void test(global int *out, global const int *image) {
        local int tile[8][16];
        int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
        tile[y][x] = image[at];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[at] = tile[y][15 - x];
    }";
    for (cpu, (side, rows, expected)) in
        cpus().into_iter().flat_map(|cpu| [(512, 8, true), (512, 1, false), (64, 8, false)].map(|case| (cpu, case)))
    {
        let prefetched = Arc::new(AtomicBool::new(false));
        let told = Arc::clone(&prefetched);
        let trace = Trace::new(move |event| {
            if let Event::Explanation(it) = event {
                told.fetch_or(it.remarks.iter().any(|it| it.choice == Choice::Prefetch), Ordering::Relaxed);
            }
        });
        let program = Source::new("test.cl", text).trace(trace.explain(true)).build().unwrap();
        let pixels: Vec<i32> = (0..(side * side) as i32).collect();
        let [out, image] = [(); 2].map(|()| Buffer::from_slice(&pixels).unwrap());
        let range = Range::new([side, side]).local([16, rows]);
        program.kernel("test", cpu).unwrap().launch(range, &[&out, &image]).unwrap();
        assert!(out.to_vec().unwrap().into_iter().eq(pixels.iter().map(|at| at ^ 15)));
        assert_eq!(prefetched.load(Ordering::Relaxed), expected, "{side} pixels square, in tiles of {rows} rows");
    }
}

#[test]
fn candidate_widths_stop_at_the_end_of_launches_of_other_sizes() {
    let text = "kernel void test(global uint *out) {
        uint value = get_global_id(0);
        for (int k = 0; k < 20000; k++)
            value = value * value + 1;
        out[get_global_id(0)] = value | 1;
    }";
    for cpu in cpus() {
        let kernel = kernel(text, cpu.with_general_code());
        // The candidates are planned for a size that suits every width, and run once the kernel has been busy for a while.
        for items in [1024].into_iter().chain([1024 + 32, 1024 + 8, 1024 + 3].repeat(20)) {
            let out = Buffer::from_slice(&[0u32; 1100]).unwrap();
            kernel.launch(Range::new([items]), &[&out]).unwrap();
            assert_eq!(out.to_vec().unwrap().iter().filter(|&&value| value != 0).count(), items);
        }
    }
}
