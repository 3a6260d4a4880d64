//! Every texel format reads and writes as the specification's tables say.
//!
//! This goes through the runtime crate, because the public API makes only R, RG and RGBA images.

use abreast_compile::{Input, NoIncludes, Options};
use abreast_ir::{ImageShape, Scalar, evaluate};
use abreast_runtime::{Argument, Buffer, Device, ImageDescription, Range};

const TEXELS: usize = 37;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Snorm,
    Unorm,
    Signed,
    Unsigned,
    Float,
}

/// OpenCL's number for each channel type, with its kind and its bits.
const TYPES: [(u32, Kind, usize); 12] = [
    (0x10d0, Kind::Snorm, 8),
    (0x10d1, Kind::Snorm, 16),
    (0x10d2, Kind::Unorm, 8),
    (0x10d3, Kind::Unorm, 16),
    (0x10d7, Kind::Signed, 8),
    (0x10d8, Kind::Signed, 16),
    (0x10d9, Kind::Signed, 32),
    (0x10da, Kind::Unsigned, 8),
    (0x10db, Kind::Unsigned, 16),
    (0x10dc, Kind::Unsigned, 32),
    (0x10dd, Kind::Float, 16),
    (0x10de, Kind::Float, 32),
];

/// OpenCL's number for each channel order, and which of red, green, blue and alpha each stored channel feeds.
const ORDERS: [(u32, &[&[usize]]); 10] = [
    (0x10b0, &[&[0]]),
    (0x10b1, &[&[3]]),
    (0x10b2, &[&[0], &[1]]),
    (0x10b3, &[&[0], &[3]]),
    (0x10b5, &[&[0], &[1], &[2], &[3]]),
    (0x10b6, &[&[2], &[1], &[0], &[3]]),
    (0x10b7, &[&[3], &[0], &[1], &[2]]),
    (0x10c3, &[&[3], &[2], &[1], &[0]]),
    (0x10b8, &[&[0, 1, 2, 3]]),
    (0x10b9, &[&[0, 1, 2]]),
];

#[derive(Debug)]
struct Format {
    order: u32,
    channel_type: u32,
    kind: Kind,
    /// From the lowest bits up: each field's width and what it feeds.
    fields: Vec<(usize, &'static [usize])>,
}

fn formats() -> impl Iterator<Item = Format> {
    let plain = ORDERS.into_iter().flat_map(|(order, channels)| {
        TYPES.map(|(channel_type, kind, bits)| Format {
            order,
            channel_type,
            kind,
            fields: channels.iter().map(|&feeds| (bits, feeds)).collect(),
        })
    });
    let packed =
        [(0x10d4, [5, 6, 5]), (0x10d5, [5; 3]), (0x10d6, [10; 3])].map(|(channel_type, [blue, green, red])| Format {
            order: 0x10b4,
            channel_type,
            kind: Kind::Unorm,
            fields: vec![(blue, &[2]), (green, &[1]), (red, &[0])],
        });
    plain.chain(packed)
}

impl Format {
    fn size(&self) -> usize {
        self.fields.iter().map(|(bits, _)| bits).sum::<usize>().div_ceil(8)
    }

    fn decode(&self, texel: &[u8]) -> [u32; 4] {
        let mut rest = texel.iter().rev().fold(0u128, |bits, &byte| bits << 8 | u128::from(byte));
        let mut rgba = [0, 0, 0, if matches!(self.kind, Kind::Signed | Kind::Unsigned) { 1 } else { 1f32.to_bits() }];
        for &(bits, feeds) in &self.fields {
            let mask = u32::MAX >> (32 - bits);
            let unsigned = rest as u32 & mask;
            let signed = (unsigned << (32 - bits)) as i32 >> (32 - bits);
            let value = match self.kind {
                Kind::Snorm => (signed as f32 / (mask >> 1) as f32).max(-1.0).to_bits(),
                Kind::Unorm => (unsigned as f32 / mask as f32).to_bits(),
                Kind::Signed => signed as u32,
                Kind::Float if bits == 16 => (evaluate::float_value(Scalar::F16, unsigned.into()) as f32).to_bits(),
                Kind::Unsigned | Kind::Float => unsigned,
            };
            feeds.iter().for_each(|&channel| rgba[channel] = value);
            rest >>= bits;
        }
        rgba
    }

    fn encode(&self, rgba: [u32; 4]) -> Vec<u8> {
        let texel = self.fields.iter().rev().fold(0u128, |texel, &(bits, feeds)| {
            let (mask, given) = (u32::MAX >> (32 - bits), rgba[feeds[0]]);
            let (float, largest) = (f32::from_bits(given), (mask >> 1) as i32);
            let value = match self.kind {
                Kind::Snorm => ((float * largest as f32).round_ties_even() as i32).clamp(!largest, largest) as u32,
                Kind::Unorm => ((float * mask as f32).round_ties_even() as u32).min(mask),
                Kind::Signed => (given as i32).clamp(!largest, largest) as u32,
                Kind::Unsigned => given.min(mask),
                Kind::Float if bits == 16 => evaluate::float_bits(Scalar::F16, float.into()) as u32,
                Kind::Float => given,
            };
            texel << bits | u128::from(value & mask)
        });
        texel.to_le_bytes()[..self.size()].to_vec()
    }

    fn color(&self, random: &mut fastrand::Rng) -> u32 {
        match self.kind {
            Kind::Signed | Kind::Unsigned => (random.i32(..) >> random.u32(0..32)) as u32,
            Kind::Snorm | Kind::Unorm if random.u8(0..16) == 0 => f32::NAN.to_bits(),
            _ => (3.0 * random.f32() - 1.5).to_bits(),
        }
    }
}

/// The last work-item is outside the image: it must read the border and write nothing.
const KERNELS: &str = "
#define COPY(suffix, type) kernel void suffix(read_only image1d_t from, write_only image1d_t to, global type *colors) { \
    int x = get_global_id(0); \
    write_image##suffix(to, x, colors[x]); \
    colors[x] = read_image##suffix(from, x); \
}
COPY(f, float4) COPY(i, int4) COPY(ui, uint4)";

fn bytes_of(buffer: &Buffer) -> Vec<u8> {
    let mut bytes = vec![0; buffer.size()];
    buffer.read(0, &mut bytes).unwrap();
    bytes
}

#[test]
fn every_format_reads_and_writes() {
    let input = Input { name: "copy.cl", text: KERNELS, headers: &[] };
    let program = abreast_compile::build(input, &Options::default(), &mut NoIncludes).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for device in crate::devices() {
        let device = Device::named(device.id()).unwrap();
        let [floats, signed, unsigned] = ["f", "i", "ui"].map(|name| device.kernel(program.kernel(name).unwrap()));
        for format in formats() {
            let size = TEXELS * format.size();
            // With the second-highest bit of every byte clear, no float is a NaN.
            let bytes = if format.kind == Kind::Float { 0xbf } else { 0xff };
            let texels: Vec<u8> = (0..size).map(|_| random.u8(..) & bytes).collect();
            let given: Vec<[u32; 4]> = (0..=TEXELS).map(|_| [(); 4].map(|()| format.color(&mut random))).collect();
            let (from, to) = (Buffer::from_bytes(&texels).unwrap(), Buffer::zeroed(size).unwrap());
            let colors = Buffer::from_bytes(bytemuck::cast_slice(&given)).unwrap();
            let image = ImageDescription {
                shape: ImageShape::D1,
                width: TEXELS as u32,
                height: 1,
                depth: 1,
                layers: 1,
                row_pitch: size as u32,
                slice_pitch: size as u32,
                channel_order: format.order,
                channel_type: format.channel_type,
            };
            let kernel = match format.kind {
                Kind::Signed => &signed,
                Kind::Unsigned => &unsigned,
                _ => &floats,
            };
            let arguments = [Argument::Image(&from, &image), Argument::Image(&to, &image), Argument::Buffer(&colors)];
            let range = Range { dimensions: 1, offset: [0; 3], global: [TEXELS as u64 + 1, 1, 1], local: None };
            kernel.launch(&arguments, &range, &mut Vec::new()).unwrap();

            let read = texels.chunks(format.size()).chain([&[][..]]).flat_map(|texel| format.decode(texel));
            assert_eq!(bytes_of(&colors), read.flat_map(u32::to_le_bytes).collect::<Vec<_>>(), "reading {format:x?}");
            let written: Vec<u8> = given[..TEXELS].iter().flat_map(|&color| format.encode(color)).collect();
            assert_eq!(bytes_of(&to), written, "writing {format:x?}");
        }
    }
}
