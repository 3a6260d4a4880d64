//! Options, exit statuses, bad input, and source files as editors save them.

use crate::command::{Folder, tests};

tests! {
    runs_saxpy,
    draws_the_example,
    refuses_bad_arguments,
    refuses_impossible_launches,
    refuses_wrong_usage,
    chooses_among_kernels,
    applies_build_options,
    reads_sources_as_editors_save_them,
    emits_each_form,
    keeps_old_output_on_failure,
    writes_through_links_and_devices,
    lists_devices_and_completions,
}

const SAXPY: &str = include_str!("../../../../examples/saxpy.cl");
const RUN: &str = "run k.cl --global 4 --arg a=2 --arg x=1,2,3,4 --arg y=zeros:4";

fn runs_saxpy() {
    let folder = Folder::with(SAXPY);
    assert_eq!(folder.output(&format!("{RUN} --print y --print x")), "2 4 6 8\n1 2 3 4\n");
    assert_eq!(
        folder.output(&format!("{} --print y", RUN.replace("--global 4", "--groups 1 --local 2 --offset 1"))),
        "0 4 6 0\n"
    );
    let timed = folder.run(&format!("{RUN} --time"));
    assert!(timed.stdout.is_empty() && timed.stderr.contains(" ms on "), "{timed:?}");
}

fn draws_the_example() {
    let folder = Folder::with(include_str!("../../../../examples/mandelbrot.cl"));
    folder.output("run k.cl --global 40,30 --arg picture=zeros:40x30 --save picture=out.png");
    let (width, height, pixels) = crate::data::decode_png(&folder.read("out.png"));
    assert_eq!((width, height), (40, 30));
    assert_eq!(pixels[(15 * 40 + 26) * 4..][..4], [0, 0, 0, 255], "the origin is in the set");
    assert_ne!(pixels[..3], [0, 0, 0], "the corner is not");
}

fn refuses_bad_arguments() {
    let folder = Folder::with("kernel void k(uchar c, float2 v, global int *b, local int *l) { b[0] = c; }");
    let good = "run k.cl --global 1 --arg c=1 --arg v=1,2 --arg b=zeros:1 --arg l=local:4 --save b=out.bin";
    for (from, to, message) in [
        ("--arg c=1", "", "`c` (`uchar`) is missing"),
        ("c=1", "d=1", "no parameter `d`; it has `c`, `v`, `b`, `l`"),
        ("c=1", "c=1 --arg c=2", "`c` is given two values"),
        ("c=1", "c=256", "must be from 0 to 255"),
        ("c=1", "c=1.5", "`1.5` is not a whole number"),
        ("c=1", "c=", "is not a whole number"),
        ("c=1", "c=1,2", "takes one value"),
        ("c=1", "c=zeros:1", "is for a buffer or an image"),
        ("v=1,2", "v=1,2,3", "each element has 2 numbers, and there are 3"),
        ("v=1,2", "v=1,1e39", "out of range for float32"),
        ("b=zeros:1", "b=zeros:many", "`many` is not a size"),
        ("b=zeros:1", "b=zeros:9999999999x9999999999", "too large"),
        ("b=zeros:1", "b=zeros:999999999999999999", "there is no memory"),
        ("b=zeros:1", "b=local:4", "is for a pointer to local memory"),
        ("b=zeros:1", "b=@missing.npy", "cannot read `missing.npy`"),
        ("b=zeros:1", "b=@k.cl", "must end in .npy, .png or .bin"),
        ("l=local:4", "l=zeros:4", "`local:N`"),
        ("l=local:4", "l=local:99999999", "bytes of local memory"),
        ("b=out.bin", "c=out.bin", "neither a buffer nor an image"),
        ("b=out.bin", "b=out.txt", "must end in .npy, .png or .bin"),
        ("b=out.bin", "b=out.png", "no width and height"),
        ("b=out.bin", "b=out.bin --save b=nowhere/out.npy", "cannot write `nowhere/out.npy`"),
        ("k.cl", "missing.cl", "cannot read `missing.cl`"),
        ("k.cl", "k.cl --device abacus", "`abacus` is not a device"),
        ("k.cl", "k.cl --device cuda:99", "no device `cuda:99`"),
        ("k.cl", "k.cl --gang-width 3", "power of two"),
        ("k.cl", "k.cl --options -fast", "unknown build option `-fast`"),
    ] {
        folder.fails(&good.replace(from, to), 1, message);
    }
    folder.output(good);
    assert_eq!(folder.read("out.bin"), [1, 0, 0, 0]);
}

fn refuses_impossible_launches() {
    let folder =
        Folder::with("kernel void any() {} __attribute__((reqd_work_group_size(4, 2, 1))) kernel void fixed() {}");
    for (launch, message) in [
        ("any --global 10 --local 4", "the local size 4 does not divide the global size 10"),
        ("any --global 8 --local 2,2", "does not divide the global size 8,1"),
        ("any --global 8 --local 0", "has no work-items"),
        ("any --global 0", "has no work-items"),
        ("any --global 8192 --local 8192", "work-items that a group may have"),
        ("any --global 4294967296,4294967296,2", "too large"),
        ("any --global 2 --offset 18446744073709551615", "offset"),
        ("any --groups 2", "`--groups` needs `--local`"),
        ("fixed --global 8,2 --local 8,1", "is not the 4,2 that the kernel requires"),
    ] {
        folder.fails(&format!("run k.cl --kernel {launch}"), 1, message);
    }
    folder.output("run k.cl --kernel fixed --groups 3");
}

fn refuses_wrong_usage() {
    let folder = Folder::with(SAXPY);
    folder.write("k.txt", SAXPY);
    for (line, message) in [
        ("", "Usage"),
        ("fly", "unrecognized subcommand"),
        ("run k.cl", "--global"),
        ("run k.cl --global 1 --groups 1", "cannot be used with"),
        ("run k.cl --global 1,2,3,4", "one to three whole numbers"),
        ("run k.cl --global 1 --arg a", "a name, `=` and a value"),
        ("build k.cl --emit poetry", "possible values"),
        ("build k.cl -o out", "`--emit`"),
        ("build k.txt", "-x opencl"),
    ] {
        folder.fails(line, 2, message);
    }
    folder.output("build k.txt -x opencl");
}

fn chooses_among_kernels() {
    let folder = Folder::with("kernel void a(global int *r) { *r = 1; } kernel void b(global int *r) { *r = 2; }");
    let run = "run k.cl --global 1 --arg r=0 --print r";
    assert_eq!(folder.output(&format!("{run} --kernel b")), "2\n");
    folder.fails(run, 1, "choose one with `--kernel`: a, b");
    folder.fails(&format!("{run} --kernel c"), 1, "no kernel `c`; the program has `a`, `b`");
    folder.write("k.cl", "");
    folder.fails(run, 1, "`k.cl` has no kernel");
}

fn applies_build_options() {
    let folder = Folder::with("#include <n.h>\nkernel void k(global int *r) { *r = N + TWICE(A) + B; }");
    std::fs::create_dir(folder.path("headers")).unwrap();
    folder.write("headers/n.h", "#define N 100\n");
    let run = "run k.cl --global 1 --arg r=0 --print r -D A=10 -DTWICE(x)=2*x --options -DB=3";
    assert_eq!(folder.output(&format!("{run} -I headers -O0")), "123\n");
    folder.fails(run, 1, "k.cl:1:");
}

fn reads_sources_as_editors_save_them() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{SAXPY}").encode_utf16().flat_map(to_bytes).collect();
    let variants: [Vec<u8>; 6] = [
        format!("\u{feff}{SAXPY}").into(),
        SAXPY.replace('\n', "\r\n").into(),
        SAXPY.trim_end().into(),
        [b"// caf\xe9\n", SAXPY.as_bytes()].concat(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for source in variants {
        assert_eq!(Folder::with(source).output(&format!("{RUN} --print y")), "2 4 6 8\n");
    }
    Folder::with(b"\x7fELF\x02\x01\x00\xff\xfe").fails(RUN, 1, "k.cl:1:");
}

fn emits_each_form() {
    let folder = Folder::with(format!("#define saxpy renamed\n{SAXPY}"));
    for (form, mark) in [("preprocessed", "kernel void renamed"), ("ast", "renamed"), ("ir", "fma"), ("ptx", ".entry")]
    {
        let text = folder.output(&format!("build k.cl --emit {form}"));
        assert!(text.contains(mark), "{text}");
        assert_eq!(folder.output(&format!("build k.cl --emit {form} -o out")), "");
        assert_eq!(folder.read("out"), text.as_bytes(), "the same input gives the same bytes");
    }
    assert!(folder.output("build k.cl --emit asm --device cpu:avx2").contains("ymm"));
    assert!(folder.output("build k.cl --emit asm --device cpu:avx512 --local 64").contains("zmm"));
    folder.fails("build k.cl --emit spirv", 1, "made from HLSL");
}

fn keeps_old_output_on_failure() {
    let folder = Folder::with(SAXPY);
    folder.write("out.bin", "old");
    folder.fails(&format!("{} --save y=out.bin", RUN.replace("zeros:4", "zeros:3")), 1, "k.cl:7:");
    folder.write("k.cl", "kernel void k() { oops }");
    folder.fails("build k.cl --emit ir -o out.bin", 1, "k.cl:1:19");
    assert_eq!(folder.read("out.bin"), b"old");
}

fn writes_through_links_and_devices() {
    let folder = Folder::with(SAXPY);
    folder.write("real", "old");
    std::os::unix::fs::symlink("real", folder.path("link")).unwrap();
    let text = folder.output("build k.cl --emit ir -o /dev/stdout");
    folder.output("build k.cl --emit ir -o link");
    assert!(folder.path("link").is_symlink());
    assert_eq!(folder.read("real"), text.as_bytes());
}

fn lists_devices_and_completions() {
    let folder = Folder::with("");
    assert!(folder.output("devices").lines().any(|line| line.starts_with("interp ")));
    assert!(folder.output("completions bash").contains("--gang-width"));
}
