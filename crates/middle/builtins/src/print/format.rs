//! Prints one record's arguments by its `printf` format.

use abreast_clc::format::{Conversion, LONGEST_FIELD, Piece, pieces};
use abreast_ir::{Scalar, evaluate};

use super::{Tag, number};

/// For each argument that a format takes, whether it is a string.
pub(super) fn string_arguments(format: &[u8]) -> Vec<bool> {
    let mut strings = Vec::new();
    for piece in pieces(format) {
        if let Piece::Conversion(conversion, _) = piece {
            strings.extend(conversion.starred.iter().filter(|&&starred| starred).map(|_| false));
            strings.push(conversion.letter == b's');
        }
    }
    strings
}

/// Appends what the format makes of its arguments. A conversion that has no argument is printed as it is spelled.
pub(super) fn write<'a>(out: &mut Vec<u8>, format: &[u8], arguments: &mut impl Iterator<Item = (Tag, &'a [u8])>) {
    for piece in pieces(format) {
        let (mut conversion, spelling) = match piece {
            Piece::Text(text) | Piece::Invalid(text) => {
                out.extend(text);
                continue;
            }
            Piece::Conversion(conversion, spelling) => (conversion, spelling),
        };
        let [width, precision] = conversion
            .starred
            .map(|starred| starred.then(|| arguments.next()).flatten().map(|(_, data)| bits(data) as i32));
        if let Some(width) = width {
            conversion.left |= width < 0;
            conversion.width = (width.unsigned_abs() as usize).min(LONGEST_FIELD);
        }
        if let Some(precision) = precision {
            conversion.precision = usize::try_from(precision).ok().map(|precision| precision.min(LONGEST_FIELD));
        }
        match arguments.next() {
            None => out.extend(spelling),
            Some((Tag::Text(_), text)) => {
                pad(out, conversion, "", &text[..conversion.precision.unwrap_or(usize::MAX).min(text.len())], false);
            }
            Some((Tag::Numbers(scalar, _), data)) => {
                for (index, component) in data.chunks(scalar.size() as usize).enumerate() {
                    out.extend((index > 0).then_some(b','));
                    write_scalar(out, conversion, scalar, bits(component));
                }
            }
        }
    }
}

fn bits(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// An argument of the wrong kind is converted to the kind that the letter asks for.
fn write_scalar(out: &mut Vec<u8>, conversion: Conversion, scalar: Scalar, bits: u64) {
    if b"fFeEgGaA".contains(&conversion.letter) {
        let value = if scalar.is_float() { evaluate::float_value(scalar, bits) } else { scalar.signed(bits) as f64 };
        return number::float(out, conversion, value);
    }
    let (scalar, bits) = match scalar.is_float() {
        true => (Scalar::I64, evaluate::float_value(scalar, bits) as i64 as u64),
        false => (scalar, bits),
    };
    // The record knows a vector's length and type better than the format does, so only `hh` and `h` count.
    let narrowed = match conversion.size {
        Some(1) => Scalar::I8,
        Some(2) => scalar.min(Scalar::I16),
        _ => scalar,
    };
    match conversion.letter {
        b'c' => pad(out, conversion, "", &[bits as u8], false),
        _ => number::integer(out, conversion, narrowed, bits),
    }
}

/// Appends a sign or prefix and a body, filled to the width: with zeros between them if asked and allowed.
pub(super) fn pad(out: &mut Vec<u8>, conversion: Conversion, prefix: &str, body: &[u8], allow_zeros: bool) {
    let fill = conversion.width.saturating_sub(prefix.len() + body.len());
    let (before, between, after) = match (conversion.left, conversion.zeros && allow_zeros) {
        (true, _) => (0, 0, fill),
        (false, true) => (0, fill, 0),
        (false, false) => (fill, 0, 0),
    };
    out.extend(std::iter::repeat_n(b' ', before));
    out.extend(prefix.as_bytes());
    out.extend(std::iter::repeat_n(b'0', between));
    out.extend(body);
    out.extend(std::iter::repeat_n(b' ', after));
}
