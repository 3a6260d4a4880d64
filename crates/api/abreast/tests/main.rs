//! The public API, used as a program would.

use abreast::reflect::ImageShape;
use abreast::{Buffer, Bytes, Channel, Device, ErrorKind, Image, Kernel, Local, Null, Range, Sampler, Source};

fn kernel(text: &str) -> Kernel {
    Source::new("k.cl", text).build().unwrap().kernel("k", Device::named("cpu").unwrap()).unwrap()
}

#[test]
fn every_kind_of_argument_arrives() {
    let kernel = kernel(
        "typedef struct { int a, b; } Pair;
        kernel void k(global float *out, float3 v, Pair pair, local float *scratch, global int *none,
                      read_only image2d_t image, sampler_t sampler) {
            scratch[get_local_id(0)] = get_global_id(0);
            barrier(CLK_LOCAL_MEM_FENCE);
            float texel = read_imagef(image, sampler, (float2)(9, 0)).x;
            out[get_local_id(0)] = v.z + pair.b + scratch[1] + (none == 0) + texel;
        }",
    );
    let mut out = Buffer::<f32>::zeros(2).unwrap();
    let image = Image::zeros(ImageShape::D2, &[2, 1], 1, Channel::F32).unwrap();
    image.texels().write(4, &0.5f32.to_le_bytes()).unwrap();
    let (range, pair) = (Range::new([2]).local([2]).offset([9]), Bytes(&[0, 0, 0, 0, 200, 0, 0, 0]));
    kernel
        .launch(range, &[&out, &[0.0f32, 0.0, 3000.0], &pair, &Local(8), &Null, &image, &Sampler::default()])
        .unwrap();
    assert_eq!(out.as_mut_slice().unwrap(), [3211.5; 2]);
}

#[test]
fn mistyped_arguments_are_refused_by_name() {
    let kernel = kernel("kernel void k(global float *y, float a) { *y = a; }");
    let (floats, integers) = (Buffer::<f32>::zeros(1).unwrap(), Buffer::<i32>::zeros(1).unwrap());
    for (result, message) in [
        (kernel.launch([1], &[&floats]), "`k` takes 2 arguments, not 1"),
        (kernel.launch([1], &[&floats, &2i32]), "`a` (`float`) of `k` cannot take `i32`"),
        (kernel.launch([1], &[&integers, &2f32]), "`y` (`float*`) of `k` cannot take `i32`"),
        (kernel.launch([1], &[&floats, &[2f32; 2]]), "takes 4 bytes, not 8"),
        (kernel.launch([1], &[&2f32, &2f32]), "takes a buffer, not a value"),
        (kernel.launch([1, 1, 1, 1], &[&floats, &2f32]), "1 to 3 dimensions"),
        (floats.write(1, &[0.0]), "do not fit"),
        (floats.read(usize::MAX, &mut [0.0]), "do not fit"),
    ] {
        let error = result.unwrap_err();
        assert!(error.kind() == ErrorKind::Invalid && error.to_string().contains(message), "{error:?}");
    }
}

#[test]
fn a_fault_leaves_the_valid_writes_and_a_usable_kernel() {
    let kernel = kernel("kernel void k(global int *y) {\n  y[get_global_id(0)] += 1;\n}");
    let y = Buffer::<i32>::zeros(3).unwrap();
    let error = kernel.launch([100], &[&y]).unwrap_err();
    assert!(error.kind() == ErrorKind::Fault && error.to_string().contains("k.cl:2:"), "{error:?}");
    kernel.launch([2], &[&y]).unwrap();
    kernel.launch([0], &[&y]).unwrap();
    assert_eq!(y.to_vec().unwrap(), [2, 2, 1]);
}

#[test]
fn one_buffer_may_be_two_arguments() {
    let kernel = kernel("kernel void k(global int *a, global int *b) { *a = 1; *b = 2; *a += 10 + 100 * (a == b); }");
    let (a, b) = (Buffer::<i32>::zeros(1).unwrap(), Buffer::<i32>::zeros(1).unwrap());
    kernel.launch([1], &[&a, &b]).unwrap();
    kernel.launch([1], &[&b, &b]).unwrap();
    assert_eq!([a.to_vec().unwrap(), b.to_vec().unwrap()], [[11], [112]]);
}

#[test]
fn threads_with_small_stacks_build_and_launch_at_once() {
    let nested = format!(
        "kernel void k(global int *y, int a) {{ y[get_global_id(0)] += {}a{}; }}",
        "(".repeat(300),
        ")".repeat(300)
    );
    let shared = std::sync::OnceLock::new();
    std::thread::scope(|scope| {
        for thread in 0..6 {
            let (shared, nested) = (&shared, &nested);
            let work = move || {
                let (kernel, y) = (shared.get_or_init(|| kernel(nested)), Buffer::<i32>::zeros(4096).unwrap());
                (0..20).for_each(|_| kernel.launch([4096], &[&y, &thread]).unwrap());
                assert_eq!(y.to_vec().unwrap(), [20 * thread; 4096]);
            };
            std::thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, work).unwrap();
        }
    });
}

#[test]
fn includes_come_from_memory_and_files_can_be_refused() {
    let source = Source::new("k.cl", "#include \"n.h\"\n#include \"saxpy.cl\"\nkernel void NAME() {}");
    let source =
        source.header("n.h", "#define NAME k").include_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../examples"));
    assert_eq!(source.build().unwrap().kernel_names().collect::<Vec<_>>(), ["saxpy", "k"]);
    let error = source.read_files(false).build().unwrap_err();
    assert!(error.kind() == ErrorKind::Build && error.to_string().contains("saxpy.cl"), "{error:?}");
}

#[test]
fn printed_text_can_be_captured_and_a_full_buffer_says_so() {
    let (kernel, mut printed) = (kernel("kernel void k() { printf(\"%d;\", (int)get_global_id(0)); }"), Vec::new());
    kernel.launch_capturing([3], &[], &mut printed).unwrap();
    assert_eq!(printed, b"0;1;2;");
    kernel.launch_capturing([300_000], &[], &mut printed).unwrap();
    assert!(printed.ends_with(b"some text is missing]\n"));
}

mod cpu;
mod exceptions;
mod recompiling;
mod shader;
mod time_limit;
