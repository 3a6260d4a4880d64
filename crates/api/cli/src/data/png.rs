//! Pictures. A sample is an 8- or 16-bit integer, or a float from 0 to 1; a 32-bit integer is a whole RGBA pixel.

use std::io::Cursor;

use abreast::Buffer;
use abreast::reflect::Scalar;
use png::{BitDepth, ColorType, Decoder, Encoder, Transformations};

use super::number::Number;
use super::{Array, Element, Layout, PIECE, Wanted, write_pieces};
use crate::failure::{Failure, Result, refuse};
use crate::output::Contents;

const COLOR_TYPES: [ColorType; 4] = [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba];

/// An 8-bit sample times this is the 16-bit one of the same brightness.
const DEEPENING: u16 = 257;

/// What a launch tells about the pictures that it saves.
#[derive(Clone, Copy)]
pub struct Hints<'a> {
    /// The shape for a buffer that has none.
    pub global: &'a [usize],
    /// Whether a picture of 16 bits went in, so that floats and 32-bit integers need as many.
    pub is_deep: bool,
}

/// The element as samples. Four 32-bit integers are those of an integer image.
fn samples_of(element: &Element) -> Result<Element> {
    match (element.number(), element.numbers.len()) {
        (Some(Number { scalar: Scalar::I32, .. }), 1) => Ok(Element::vector(Number::BYTE, 4)),
        (Some(Number { scalar: Scalar::I32, .. }), 4) => Ok(element.clone()),
        (Some(number), 1..=4) if number.scalar.is_float() || number.size() <= 2 => Ok(element.clone()),
        _ => refuse!("a pixel is up to four floats or 8- or 16-bit integers, or one or four 32-bit integers"),
    }
}

/// A decoded picture.
struct Picture<'a> {
    pixels: &'a [u8],
    channels: usize,
    is_deep: bool,
}

impl Picture<'_> {
    /// One of the `wanted` channels of a pixel, with 16 bits. Grey fills every colour, and a missing alpha is opaque.
    fn sample(&self, pixel: usize, channel: usize, wanted: usize) -> u16 {
        let is_alpha = wanted.is_multiple_of(2) && channel == wanted - 1;
        let own = match (is_alpha, self.channels) {
            (true, 1 | 3) => return u16::MAX,
            (true, _) => self.channels - 1,
            (false, 1 | 2) => 0,
            (false, _) => channel,
        };
        let at = pixel * self.channels + own;
        match self.is_deep {
            true => u16::from_be_bytes([self.pixels[2 * at], self.pixels[2 * at + 1]]),
            false => u16::from(self.pixels[at]) * DEEPENING,
        }
    }
}

/// The array, and whether the picture has 16 bits.
pub fn read(file: &[u8], element: Element, wanted: Wanted) -> Result<(Array, bool)> {
    let invalid = |error| Failure::because(error).within("it is not a PNG picture");
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(invalid)?;
    let Some(size) = reader.output_buffer_size().filter(|&size| size < 1 << 31) else {
        refuse!("the picture holds 2 GiB or more");
    };
    let mut pixels = Buffer::zeros(size)?;
    let pixels = pixels.as_mut_slice()?;
    let frame = reader.next_frame(pixels).map_err(invalid)?;
    let is_deep = frame.bit_depth == BitDepth::Sixteen;
    let picture = Picture { pixels, channels: frame.color_type.samples(), is_deep };
    let mut shape = vec![frame.height as usize, frame.width as usize];

    let element = match wanted {
        Wanted::Exactly => element,
        // Only a wider type holds every sample as a signed number.
        Wanted::Texels { .. } if element.numbers[0].1.signed => {
            Element::vector(Number { scalar: Scalar::I32, signed: true }, 4)
        }
        Wanted::Texels { .. } => {
            Element::vector(Number { scalar: if is_deep { Scalar::I16 } else { Scalar::I8 }, signed: false }, 4)
        }
    };
    let samples = samples_of(&element)?;
    // A buffer of single numbers takes the file's own channels, one after another.
    let each = if samples.numbers.len() == 1 { picture.channels } else { samples.numbers.len() };
    if each == 2 && picture.channels > 2 {
        refuse!("it is in colour, and a vector of two holds only grey and alpha");
    }
    let mut is_rounded = false;
    let bytes = samples.collect(shape[0] * shape[1] * each, |index, number| {
        let sample = picture.sample(index / each, index % each, each);
        let value = match number.scalar {
            scalar if scalar.is_float() => return Ok(number.float_bits(f64::from(sample) / 65535.0)),
            Scalar::I16 => sample.into(),
            Scalar::I32 if is_deep => sample.into(),
            _ => {
                is_rounded |= !sample.is_multiple_of(DEEPENING);
                (u64::from(sample) + u64::from(DEEPENING / 2)) / u64::from(DEEPENING)
            }
        };
        if number.signed && value >= number.scalar.sign_bit() {
            refuse!("its sample {value} does not fit in {}; declare an unsigned type", number.name());
        }
        Ok(value)
    })?;
    if is_rounded {
        eprintln!("warning: a picture of 16 bits is rounded to the kernel's 8");
    }
    shape.extend((each != samples.numbers.len()).then_some(each));
    Ok((Array { bytes, layout: Layout { element, shape } }, is_deep))
}

pub fn writer<'a>(bytes: &'a Buffer<u8>, layout: &Layout, hints: Hints) -> Result<Contents<'a>> {
    let samples = samples_of(&layout.element)?;
    let (height, width) = match (&layout.shape[..], hints.global) {
        (&[height, width, ..], _) | (_, &[width, height] | &[width, height, 1]) => (height, width),
        _ => refuse!("it has no width and height; make it with `zeros:WxH`"),
    };
    let (count, pixels) = (bytes.len() / samples.size * samples.numbers.len(), width.saturating_mul(height));
    let Some(channels) = (1..=4).find(|channels| pixels > 0 && pixels.checked_mul(*channels) == Some(count)) else {
        refuse!("its {count} numbers are not 1 to 4 channels of {width}x{height} pixels");
    };
    let (Ok(width), Ok(height)) = (width.try_into(), height.try_into()) else { refuse!("it is too large for PNG") };
    let is_deep = match samples.numbers[0].1.scalar {
        Scalar::I8 => false,
        Scalar::I16 => true,
        _ => hints.is_deep,
    };
    let brightest = if is_deep { u16::MAX } else { u8::MAX.into() };
    Ok(Box::new(move |file| {
        let mut encoder = Encoder::new(file, width, height);
        encoder.set_color(COLOR_TYPES[channels - 1]);
        encoder.set_depth(if is_deep { BitDepth::Sixteen } else { BitDepth::Eight });
        let mut writer = encoder.write_header()?;
        let mut rows = writer.stream_writer_with_size(PIECE)?;
        write_pieces(bytes, samples.size, &mut rows, |piece, encoded| {
            for (number, bits) in samples.values(piece) {
                let sample = to_sample(number, bits, brightest).to_be_bytes();
                encoded.extend(if is_deep { &sample[..] } else { &sample[1..] });
            }
        })?;
        rows.finish()?;
        Ok(writer.finish()?)
    }))
}

/// The sample that is nearest to a number.
fn to_sample(number: Number, bits: u64, brightest: u16) -> u16 {
    let value = match number.scalar {
        scalar if scalar.is_float() => (number.float(bits) * f64::from(brightest)).round() as i64,
        scalar if number.signed => scalar.signed(bits),
        _ => bits as i64,
    };
    value.clamp(0, brightest.into()) as u16
}
