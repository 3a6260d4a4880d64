//! Pictures. A sample is an 8- or 16-bit integer, or a float from 0 to 1; a 32-bit integer is a whole RGBA pixel.

use std::io::Cursor;

use abreast::reflect::Scalar;
use png::{BitDepth, ColorType, Decoder, Encoder, Transformations};

use super::number::Number;
use super::{Array, Element, Layout, Wanted, Writer};
use crate::failure::{Failure, Result, refuse};

const COLOR_TYPES: [ColorType; 4] = [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba];

/// The element as samples.
fn samples_of(element: &Element) -> Result<Element> {
    match (element.number(), element.numbers.len()) {
        (Some(Number { scalar: Scalar::I32, .. }), 1) => Ok(Element::vector(Number::BYTE, 4)),
        (Some(number), 1..=4) if number.scalar.is_float() || number.size() <= 2 => Ok(element.clone()),
        _ => refuse!("a pixel is up to four floats or 8- or 16-bit integers, or one 32-bit integer of RGBA bytes"),
    }
}

pub fn read(file: &[u8], element: Element, wanted: Wanted) -> Result<Array> {
    let invalid = |error| Failure::because(error).within("it is not a PNG picture");
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(invalid)?;
    let Some(size) = reader.output_buffer_size().filter(|&size| size < 1 << 31) else {
        refuse!("the picture holds 2 GiB or more");
    };
    let mut pixels = vec![0; size];
    let frame = reader.next_frame(&mut pixels).map_err(invalid)?;
    let (channels, deep) = (frame.color_type.samples(), frame.bit_depth == BitDepth::Sixteen);
    let mut shape = vec![frame.height as usize, frame.width as usize];

    let element = match wanted {
        Wanted::Exactly => element,
        Wanted::Texels { .. } => {
            Element::vector(Number { scalar: if deep { Scalar::I16 } else { Scalar::I8 }, signed: false }, 4)
        }
    };
    let samples = samples_of(&element)?;
    // A buffer of single numbers takes the file's own channels, one after another.
    let each = if samples.numbers.len() == 1 { channels } else { samples.numbers.len() };
    if each == 2 && channels > 2 {
        refuse!("it is in colour, and a vector of two holds only grey and alpha");
    }
    let sample = |pixel: usize, channel: usize| {
        let is_alpha = each.is_multiple_of(2) && channel == each - 1;
        let at = pixel * channels
            + match (is_alpha, channels) {
                (true, 1 | 3) => return u16::MAX,
                (true, _) => channels - 1,
                (false, 1 | 2) => 0,
                (false, _) => channel,
            };
        if deep { u16::from_be_bytes([pixels[2 * at], pixels[2 * at + 1]]) } else { u16::from(pixels[at]) * 257 }
    };
    let bytes = samples.collect(shape[0] * shape[1] * each, |index, number| {
        let sample = sample(index / each, index % each);
        Ok(match number.scalar {
            Scalar::I8 => u64::from(sample >> 8),
            Scalar::I16 => sample.into(),
            _ => number.float_bits(f64::from(sample) / 65535.0),
        })
    })?;
    shape.extend((each != samples.numbers.len()).then_some(each));
    Ok(Array { bytes, layout: Layout { element, shape } })
}

pub fn writer(layout: &Layout, size: usize, global: &[usize]) -> Result<Writer> {
    // Texels that a kernel writes as 32-bit integers are samples from 0 to 255.
    let is_wide_texel =
        layout.element.numbers.len() == 4 && layout.element.number().is_some_and(|n| n.scalar == Scalar::I32);
    let samples = if is_wide_texel { layout.element.clone() } else { samples_of(&layout.element)? };
    let (height, width) = match (&layout.shape[..], global) {
        (&[height, width, ..], _) | (_, &[width, height] | &[width, height, 1]) => (height, width),
        _ => refuse!("it has no width and height; make it with `zeros:WxH`"),
    };
    let (count, pixels) = (size / samples.size * samples.numbers.len(), width.saturating_mul(height));
    let Some(channels) = (1..=4).find(|channels| pixels > 0 && pixels.checked_mul(*channels) == Some(count)) else {
        refuse!("its {count} numbers are not 1 to 4 channels of {width}x{height} pixels");
    };
    let (Ok(width), Ok(height)) = (width.try_into(), height.try_into()) else { refuse!("it is too large for PNG") };
    Ok(Box::new(move |bytes| {
        let mut pixels = Vec::with_capacity(count);
        for (number, bits) in samples.values(&bytes) {
            match number.scalar {
                Scalar::I8 => pixels.push(bits as u8),
                Scalar::I16 => pixels.extend((bits as u16).to_be_bytes()),
                Scalar::I32 if number.signed => pixels.push((bits as i32).clamp(0, 255) as u8),
                Scalar::I32 => pixels.push(bits.min(255) as u8),
                _ => pixels.push((number.float(bits) * 255.0).round() as u8),
            }
        }
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, width, height);
        encoder.set_color(COLOR_TYPES[channels - 1]);
        encoder.set_depth(if pixels.len() > count { BitDepth::Sixteen } else { BitDepth::Eight });
        let mut writer = encoder.write_header().map_err(Failure::because)?;
        writer.write_image_data(&pixels).and_then(|()| writer.finish()).map_err(Failure::because)?;
        Ok(file)
    }))
}
