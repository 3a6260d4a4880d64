//! Image formats: which there are, their sizes, and the bytes of a colour.

use half::f16;
use opencl_sys::*;

use crate::ffi::Result;

/// Each supported order, with the components of RGBA that its channels hold.
const ORDERS: [(cl_channel_order, &[usize]); 11] = [
    (CL_RGBA, &[0, 1, 2, 3]),
    (CL_R, &[0]),
    (CL_A, &[3]),
    (CL_RG, &[0, 1]),
    (CL_RA, &[0, 3]),
    (CL_RGB, &[0, 1, 2]),
    (CL_BGRA, &[2, 1, 0, 3]),
    (CL_ARGB, &[3, 0, 1, 2]),
    (CL_ABGR, &[3, 2, 1, 0]),
    (CL_INTENSITY, &[0]),
    (CL_LUMINANCE, &[0]),
];

/// How a channel holds a number.
#[derive(Clone, Copy)]
enum Encoding {
    SignedFraction,
    Fraction,
    Signed,
    Unsigned,
    Float,
    /// Fractions of so many bits, all in one word with blue lowest.
    Packed([u32; 3]),
}
use Encoding::*;

/// Each type, with the bytes of a channel or of a packed texel.
const TYPES: [(cl_channel_type, Encoding, usize); 15] = [
    (CL_UNORM_INT8, Fraction, 1),
    (CL_UNORM_INT16, Fraction, 2),
    (CL_SNORM_INT8, SignedFraction, 1),
    (CL_SNORM_INT16, SignedFraction, 2),
    (CL_SIGNED_INT8, Signed, 1),
    (CL_SIGNED_INT16, Signed, 2),
    (CL_SIGNED_INT32, Signed, 4),
    (CL_UNSIGNED_INT8, Unsigned, 1),
    (CL_UNSIGNED_INT16, Unsigned, 2),
    (CL_UNSIGNED_INT32, Unsigned, 4),
    (CL_HALF_FLOAT, Float, 2),
    (CL_FLOAT, Float, 4),
    (CL_UNORM_SHORT_565, Packed([5, 6, 5]), 2),
    (CL_UNORM_SHORT_555, Packed([5, 5, 5]), 2),
    (CL_UNORM_INT_101010, Packed([10, 10, 10]), 4),
];

/// A supported format.
#[derive(Clone, Copy)]
pub struct Format {
    /// Its order and its type, as in a `cl_image_format`.
    pub names: [cl_uint; 2],
    components: &'static [usize],
    encoding: Encoding,
    word_size: usize,
}

impl Format {
    pub fn new(order: cl_channel_order, ty: cl_channel_type) -> Result<Self> {
        let is_named = (CL_R..=CL_ABGR).contains(&order) && (CL_SNORM_INT8..=CL_UNORM_INT_101010_2).contains(&ty);
        let missing = if is_named { CL_IMAGE_FORMAT_NOT_SUPPORTED } else { CL_INVALID_IMAGE_FORMAT_DESCRIPTOR };
        let &(_, components) = ORDERS.iter().find(|entry| entry.0 == order).ok_or(missing)?;
        let &(_, encoding, word_size) = TYPES.iter().find(|entry| entry.0 == ty).ok_or(missing)?;
        let go_together = match (order, encoding) {
            (_, Packed(_)) => order == CL_RGB,
            (CL_RGB, _) | (CL_INTENSITY | CL_LUMINANCE, Signed | Unsigned) => false,
            (CL_BGRA | CL_ARGB | CL_ABGR, _) => word_size == 1,
            _ => true,
        };
        let format = Self { names: [order, ty], components, encoding, word_size };
        go_together.then_some(format).ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        ORDERS.iter().flat_map(|&(order, _)| TYPES.iter().filter_map(move |&(ty, ..)| Self::new(order, ty).ok()))
    }

    /// The bytes of a texel.
    pub fn size(&self) -> usize {
        self.word_size * if matches!(self.encoding, Packed(_)) { 1 } else { self.components.len() }
    }

    /// The texel that holds a colour, which is four floats or four integers.
    pub fn texel(&self, colour: [u32; 4]) -> Vec<u8> {
        let largest = u32::MAX >> (32 - 8 * self.word_size);
        let signed = (largest / 2) as i32;
        let scale = |bits: u32, low: f32, by: u32| {
            (f32::from_bits(bits).clamp(low, 1.0) * by as f32).round_ties_even() as i32 as u32
        };
        let words = self.components.iter().map(|&component| match (self.encoding, colour[component]) {
            (Fraction, bits) => scale(bits, 0.0, largest),
            (SignedFraction, bits) => scale(bits, -1.0, largest / 2),
            (Unsigned, bits) => bits.min(largest),
            (Signed, bits) => (bits as i32).clamp(!signed, signed) as u32,
            (Float, bits) if self.word_size == 2 => f16::from_f32(f32::from_bits(bits)).to_bits().into(),
            (Float, bits) => bits,
            (Packed(widths), _) => (0..3)
                .fold(0, |word, index| word << widths[index] | scale(colour[index], 0.0, (1 << widths[index]) - 1)),
        });
        words.flat_map(|word| word.to_le_bytes().into_iter().take(self.word_size)).take(self.size()).collect()
    }
}
