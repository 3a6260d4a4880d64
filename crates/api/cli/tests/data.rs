//! Values on the command line, and `.npy`, `.png` and `.bin` files.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use png::{BitDepth, ColorType};

use crate::command::{Folder, tests};

tests! {
    numbers_print_so_that_they_read_back,
    vectors_of_three_skip_their_padding,
    structs_come_from_files_or_by_member,
    npy_files_round_trip,
    npy_files_in_other_orders_read_the_same,
    damaged_and_mistyped_files_are_refused,
    pictures_suit_each_element_type,
    images_take_pictures_and_samplers,
    records_match_members_by_name_and_type,
    the_last_axis_must_fit_the_element,
    long_arrays_keep_all_their_elements,
    pictures_keep_their_depth_and_sign,
    integer_images_keep_their_values,
    saving_needs_no_second_copy,
    a_signal_leaves_no_temporary_file,
}

/// A kernel that leaves its buffer `b` alone.
fn holding(element: &str) -> Folder {
    Folder::with(format!("kernel void k(global {element} *b) {{}}"))
}

fn show(folder: &Folder, value: &str) -> String {
    folder.output(&format!("run k.cl --global 1 --arg b={value} --print b")).trim_end().replace(' ', ",")
}

pub fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{:<245}\n", format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': ({shape}), }}"));
    [b"\x93NUMPY\x01\x00\xf6\x00", header.as_bytes(), data].concat()
}

fn encode_png(width: u32, color: ColorType, depth: BitDepth, pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    file
}

pub fn decode_png(file: &[u8]) -> (u32, u32, Vec<u8>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    (frame.width, frame.height, pixels)
}

fn numbers_print_so_that_they_read_back() {
    for (element, values) in [
        ("float", "0.1,-0,16777216,3.4028235e38,1e-45,inf,-inf,nan"),
        ("double", "0.1,0.30000000000000004,1e300,5e-324"),
        ("half", "0.5,65504,-2"),
        ("char", "-128,127"),
        ("long", "-9223372036854775808,9223372036854775807"),
        ("ulong", "18446744073709551615"),
    ] {
        assert_eq!(show(&holding(element), values), values);
    }
    assert_eq!(show(&holding("uint"), "0xff,+7"), "255,7");
}

fn vectors_of_three_skip_their_padding() {
    let folder = Folder::with("kernel void k(global int3 *b, int3 add) { b[get_global_id(0)] += add; }");
    let run = "run k.cl --global 2 --arg add=10,20,30 --print b --arg";
    assert_eq!(folder.output(&format!("{run} b=1,2,3,4,5,6 --save b=out.npy --save b=out.bin")), "11 22 33 14 25 36\n");
    assert_eq!(folder.read("out.bin").len(), 32);
    folder.write("padded.npy", npy("'<i4'", false, "2, 4", &folder.read("out.bin")));
    for file in ["out.npy", "out.bin", "padded.npy"] {
        assert_eq!(folder.output(&format!("{run} b=@{file}")), "21 42 63 24 45 66\n");
    }
}

fn structs_come_from_files_or_by_member() {
    let folder =
        Folder::with("typedef struct { char c; float f; } S; kernel void k(S s, global float *b) { *b = s.c * s.f; }");
    folder.write("s.bin", [[3, 0, 0, 0], 1.5f32.to_le_bytes()].concat());
    let run = "run k.cl --global 1 --arg b=0 --print b";
    assert_eq!(folder.output(&format!("{run} --arg s=@s.bin")), "4.5\n");
    assert_eq!(folder.output(&format!("{run} --arg s.c=-2 --arg f=0.25")), "-0.5\n");
    folder.write("s.bin", [0; 5]);
    folder.fails(&format!("{run} --arg s=@s.bin"), 1, "5 bytes are not a whole number of 8-byte elements");
}

fn npy_files_round_trip() {
    let folder = holding("short2");
    let data: Vec<u8> = (-6..6i16).flat_map(i16::to_le_bytes).collect();
    folder.write("in.npy", npy("'<i2'", false, "2, 3, 2", &data));
    folder.output("run k.cl --global 1 --arg b=@in.npy --save b=out.npy");
    let saved = folder.read("out.npy");
    let header = npyz::NpyHeader::from_reader(&saved[..]).unwrap();
    assert_eq!((header.shape(), header.dtype().descr().as_str()), (&[2, 3, 2][..], "'<i2'"));
    assert!(saved.ends_with(&data));
}

fn npy_files_in_other_orders_read_the_same() {
    let folder = holding("ushort");
    folder.write("big.npy", npy("'>u2'", false, "2, 3", &[1, 2, 3, 4, 5, 6].map(u16::to_be_bytes).concat()));
    folder.write("fortran.npy", npy("'<u2'", true, "2, 3", &[1, 4, 2, 5, 3, 6].map(u16::to_le_bytes).concat()));
    assert_eq!(show(&folder, "@big.npy"), "1,2,3,4,5,6");
    assert_eq!(show(&folder, "@fortran.npy"), "1,2,3,4,5,6");
}

fn damaged_and_mistyped_files_are_refused() {
    let folder = holding("float");
    let picture = encode_png(2, ColorType::Grayscale, BitDepth::Eight, &[0, 255]);
    for (name, bytes, message) in [
        (
            "a.npy",
            npy("'<f8'", false, "1,", &[0; 8]),
            "it holds float64, not float32; convert it with `.astype(\"float32\")`",
        ),
        ("a.npy", npy("'<c8'", false, "1,", &[0; 8]), "neither integers nor floats"),
        ("a.npy", npy("'<f4'", false, "3,", &[0; 8]), "8 bytes of data"),
        ("a.npy", npy("'<f4'", false, "4611686018427387904, 2", &[]), "0 bytes of data"),
        ("a.npy", npy("[('x', '<f4')]", false, "1,", &[0; 4]), "records"),
        ("a.npy", picture.clone(), "not a .npy file"),
        ("a.npy", Vec::new(), "not a .npy file"),
        ("a.png", picture[..picture.len() - 20].to_vec(), "not a PNG picture"),
        ("a.bin", vec![0; 7], "7 bytes are not a whole number of 4-byte elements"),
    ] {
        folder.write(name, bytes);
        folder.fails(&format!("run k.cl --global 1 --arg b=@{name} --save b=out.npy"), 1, message);
    }
}

fn pictures_suit_each_element_type() {
    let colour = encode_png(2, ColorType::Rgb, BitDepth::Eight, &[255, 0, 51, 0, 102, 255]);
    let grey = encode_png(2, ColorType::Grayscale, BitDepth::Sixteen, &[0x12, 0x34, 0xff, 0xff]);
    for (element, file, values, saved) in [
        ("uchar4", &colour, "255,0,51,255,0,102,255,255", &[255, 0, 51, 255, 0, 102, 255, 255][..]),
        ("uchar", &colour, "255,0,51,0,102,255", &[255, 0, 51, 0, 102, 255]),
        ("float3", &colour, "1,0,0.2,0,0.4,1", &[255, 0, 51, 0, 102, 255]),
        ("uint", &colour, "4281532671,4294927872", &[255, 0, 51, 255, 0, 102, 255, 255]),
        ("ushort", &grey, "4660,65535", &[0x12, 0x34, 0xff, 0xff]),
        ("uchar4", &grey, "18,18,18,255,255,255,255,255", &[18, 18, 18, 255, 255, 255, 255, 255]),
    ] {
        let folder = holding(element);
        folder.write("in.png", file);
        assert_eq!(show(&folder, "@in.png --save b=out.png"), values, "{element}");
        assert_eq!(decode_png(&folder.read("out.png")), (2, 1, saved.to_vec()), "{element}");
    }
    let folder = holding("float");
    folder.output("run k.cl --global 1,3 --arg b=-1,0.5,2 --save b=out.png");
    assert_eq!(decode_png(&folder.read("out.png")), (1, 3, vec![0, 128, 255]), "the launch gives the shape");
}

fn images_take_pictures_and_samplers() {
    let folder = Folder::with(
        "kernel void k(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
            write_imagef(out, (int2)(0, 0), read_imagef(in, s, (float2)(1, 0.5f)));
        }",
    );
    folder.write("in.png", encode_png(2, ColorType::Rgb, BitDepth::Eight, &[255, 0, 0, 0, 0, 255]));
    let run = "run k.cl --global 1 --arg in=@in.png --arg out=zeros:1x1 --print out --arg";
    assert_eq!(folder.output(&format!("{run} s=linear,edge")), "0.5 0 0.5 1\n");
    assert_eq!(folder.output(&format!("{run} s=nearest --save out=out.png")), "0 0 1 1\n");
    assert_eq!(decode_png(&folder.read("out.png")), (1, 1, vec![0, 0, 255, 255]));
    folder.fails(&format!("{run} s=cubic"), 1, "not `cubic`");
    folder.fails(&format!("{} s=linear", run.replace("1x1", "4")), 1, "this image has 2 dimensions, not 1");
}

fn records_match_members_by_name_and_type() {
    let folder = Folder::with(
        "typedef struct { char id; struct { float3 at; }; short pair[3]; struct { int n; } inner; } P;
        kernel void k(global P *p, global float *o) {
            float all[] = {p[1].id, p[1].at.x, p[1].at.z, p[1].pair[0], p[1].pair[2], p[1].inner.n};
            for (int i = 0; i < 6; i++) o[i] = all[i];
        }",
    );
    let id = ("('id', '|i1')", vec![3]);
    let at = ("('at', '>f4', (3,))", [1.5f32, 0.0, 2.5].map(f32::to_be_bytes).concat());
    let pair = ("('pair', '<i2', (3,))", [-4i16, 0, 5].map(i16::to_le_bytes).concat());
    let inner = ("('inner', [('n', '>i4')])", 6i32.to_be_bytes().to_vec());
    let write = |fields: &[&(&str, Vec<u8>)]| {
        let descr: Vec<_> = fields.iter().map(|field| field.0).collect();
        let record: Vec<u8> = fields.iter().flat_map(|field| field.1.clone()).collect();
        folder.write(
            "p.npy",
            npy(&format!("[{}]", descr.join(", ")), false, "2,", &[vec![0; record.len()], record].concat()),
        );
    };
    let run = "run k.cl --global 1 --arg p=@p.npy --arg o=zeros:6 --print o";
    let padding = ("('', '|V3')", vec![9; 3]);
    for fields in [&[&id, &at, &pair, &inner][..], &[&inner, &pair, &padding, &id, &at]] {
        write(fields);
        assert_eq!(folder.output(&format!("{run} --save p=saved.npy")), "3 1.5 2.5 -4 5 6\n");
        assert_eq!(folder.output(&run.replace("p.npy", "saved.npy")), "3 1.5 2.5 -4 5 6\n");
    }
    write(&[&id, &at, &pair]);
    folder.fails(run, 1, "no field for the member `inner`, only `id`, `at`, `pair`");
    write(&[&id, &at, &pair, &("('inner', [('n', '<f4')])", vec![0; 4])]);
    folder.fails(run, 1, "hold float32 for the member `inner.n`, which is int32");
    write(&[&id, &at, &("('pair', '<i2', (2,))", vec![0; 4]), &inner]);
    folder.fails(run, 1, "2 numbers for the member `pair`, which has 3");

    let folder = holding("struct { uchar a, b; }");
    folder.write("p.npy", npy("[('f0', '|u1'), ('f1', '|u1')]", false, "1,", &[1, 2]));
    assert_eq!(show(&folder, "@p.npy"), "1,2", "fields with no name in common are taken in order");
}

fn the_last_axis_must_fit_the_element() {
    let folder = holding("uchar4");
    for shape in ["4, 3", "6, 2", "3, 2, 2", "1, 12"] {
        folder.write("v.npy", npy("'|u1'", false, shape, &[0; 12]));
        folder.fails("run k.cl --global 1 --arg b=@v.npy", 1, "and each of the kernel's elements has 4");
    }
    folder.write("v.npy", npy("'|u1'", false, "8,", &[1, 2, 3, 4, 5, 6, 7, 8]));
    assert_eq!(show(&folder, "@v.npy"), "1,2,3,4,5,6,7,8");
}

fn long_arrays_keep_all_their_elements() {
    let folder = Folder::with("");
    let source = "cbuffer C { int4 table[2048]; }; RWStructuredBuffer<int> o;
        [numthreads(1, 1, 1)] void main() { o[0] = table[2047].w; }";
    folder.write("k.hlsl", source);
    folder.write("c.npy", npy("'<i4'", false, "2048, 4", &(0..8192).flat_map(i32::to_le_bytes).collect::<Vec<_>>()));
    let run = "run k.hlsl --groups 1 --arg o=0 --print o --arg";
    assert_eq!(folder.output(&format!("{run} table=@c.npy")), "8191\n");
    assert_eq!(folder.output(&format!("{run} table.2047=1,2,3,4")), "4\n");
}

fn pictures_keep_their_depth_and_sign() {
    let samples = [255u16, 1000, 40000].map(u16::to_be_bytes).concat();
    let deep = encode_png(3, ColorType::Grayscale, BitDepth::Sixteen, &samples);
    let folder =
        Folder::with("kernel void k(global float *a, global float *b) { for (int i = 0; i < 3; i++) b[i] = a[i]; }");
    folder.write("in.png", &deep);
    folder.output("run k.cl --global 1 --arg a=@in.png --arg b=zeros:3x1 --save b=out.png");
    assert_eq!(decode_png(&folder.read("out.png")), (3, 1, samples));

    let folder = holding("uchar");
    folder.write("in.png", &deep);
    assert_eq!(show(&folder, "@in.png"), "1,4,156");

    let folder = holding("short");
    folder.write("in.png", &deep);
    folder.fails("run k.cl --global 1 --arg b=@in.png", 1, "its sample 40000 does not fit in int16");
    folder.output("run k.cl --global 2,1 --arg b=-1,5 --save b=out.png");
    assert_eq!(decode_png(&folder.read("out.png")), (2, 1, vec![0, 0, 0, 5]));
}

fn integer_images_keep_their_values() {
    let folder =
        Folder::with("kernel void k(read_only image2d_t in, global int4 *b) { *b = read_imagei(in, (int2)0); }");
    folder.write("in.png", encode_png(1, ColorType::Rgb, BitDepth::Eight, &[200, 1, 2]));
    folder.write("in.npy", npy("'|u1'", false, "1, 1", &[200]));
    assert_eq!(show(&folder, "zeros:1 --arg in=@in.png"), "200,1,2,255");
    folder.fails("run k.cl --global 1 --arg b=zeros:1 --arg in=@in.npy", 1, "takes its texels as signed");
}

/// Runs the command from a shell, after `before`.
fn shell(folder: &Folder, before: &str, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{before}; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_abreast")]);
    command.current_dir(folder.path("")).env("ABREAST_THREADS", "1");
    command
}

fn saving_needs_no_second_copy() {
    let folder = holding("float");
    std::os::unix::fs::symlink("/dev/null", folder.path("out.npy")).unwrap();
    let line = "run k.cl --global 1 --arg b=zeros:250000000 --save b=out.npy";
    assert!(shell(&folder, "ulimit -v 1900000", line).status().unwrap().success());
}

fn a_signal_leaves_no_temporary_file() {
    let folder = holding("float");
    folder.write("out.bin", "old");
    let line = "run k.cl --global 1 --arg b=zeros:500000000 --save b=out.bin";
    for (name, number) in [("TERM", 15), ("KILL", 9)] {
        let mut child = shell(&folder, "true", line).spawn().unwrap();
        let descriptors = format!("/proc/{}/fd", child.id());
        let is_output = |path: std::path::PathBuf| path.starts_with(folder.path("")) && !path.ends_with("k.cl");
        while !std::fs::read_dir(&descriptors).unwrap().flat_map(|entry| entry?.path().read_link()).any(is_output) {
            assert!(child.try_wait().unwrap().is_none(), "it ended before it was seen to write");
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!((folder.names(), folder.read("out.bin")), (vec!["k.cl".into(), "out.bin".into()], b"old".into()));
    }
}
