//! Values on the command line, and `.npy`, `.png` and `.bin` files.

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
}

/// A kernel that leaves its buffer `b` alone.
fn holding(element: &str) -> Folder {
    Folder::with(format!("kernel void k(global {element} *b) {{}}"))
}

fn show(folder: &Folder, value: &str) -> String {
    folder.output(&format!("run k.cl --global 1 --arg b={value} --print b")).trim_end().replace(' ', ",")
}

fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{:<117}\n", format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': ({shape}), }}"));
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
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
