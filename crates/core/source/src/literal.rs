//! The values of number, character and string tokens. Each language gives the suffixes their meaning.

use crate::encoding::{encode, stray_byte};
use std::fmt::Write;

/// The value of a number token.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer.
    Integer {
        /// Its value.
        value: u64,
        /// Whether it was written in base ten.
        decimal: bool,
    },
    /// A floating-point number, rounded once to each precision.
    Float {
        /// The nearest `double`.
        double: f64,
        /// The nearest `float`.
        single: f32,
    },
}

/// Splits a number token into its value and its suffix, which is whatever follows the digits.
pub fn number(text: &str) -> Result<(Number, &str), &'static str> {
    let bytes = text.as_bytes();
    // Most numbers are small decimals.
    if let [b'0'..=b'9'] | [b'1'..=b'9', b'0'..=b'9'] = bytes {
        let value = bytes.iter().fold(0, |value, digit| 10 * value + u64::from(digit - b'0'));
        return Ok((Number::Integer { value, decimal: true }, ""));
    }
    let (radix, start, exponent_letter) = match bytes {
        [b'0', b'x' | b'X', ..] => (16, 2, b'p'),
        [b'0', b'b' | b'B', ..] => (2, 2, b'e'),
        _ => (10, 0, b'e'),
    };
    let digits = |from: usize, radix| from + bytes[from..].iter().take_while(|&&b| (b as char).is_digit(radix)).count();
    let whole_end = digits(start, radix);
    let fraction_end = if bytes.get(whole_end) == Some(&b'.') { digits(whole_end + 1, radix) } else { whole_end };
    let mut end = fraction_end;
    if bytes.get(end).map(u8::to_ascii_lowercase) == Some(exponent_letter) {
        let first = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        end = digits(first, 10);
        if end == first {
            return Err("this number's exponent has no digits");
        }
    }
    if matches!(&text[start..fraction_end], "" | ".") {
        return Err("this number has no digits");
    }
    let value = if end == whole_end {
        let radix = if radix == 10 && bytes[0] == b'0' { 8 } else { radix };
        let value = u64::from_str_radix(&text[start..end], radix).map_err(|error| match error.kind() {
            std::num::IntErrorKind::PosOverflow => "this integer does not fit in 64 bits",
            _ => "a number that starts with 0 is octal, and cannot hold the digits 8 and 9",
        })?;
        Number::Integer { value, decimal: radix == 10 }
    } else if radix == 16 {
        if end == fraction_end {
            return Err("a hexadecimal floating-point number needs an exponent, such as `p0`");
        }
        hexadecimal_float(&text[start..fraction_end], &text[fraction_end + 1..end])
    } else {
        let invalid = |_| "this is not a valid number";
        Number::Float { double: text[..end].parse().map_err(invalid)?, single: text[..end].parse().map_err(invalid)? }
    };
    Ok((value, &text[end..]))
}

fn hexadecimal_float(digits: &str, exponent: &str) -> Number {
    const HUGE: i64 = 1 << 40;
    let mut exponent =
        exponent.parse().unwrap_or(if exponent.starts_with('-') { -HUGE } else { HUGE }).clamp(-HUGE, HUGE);
    exponent -= 4 * digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i64);
    let mut mantissa = 0u64;
    for digit in digits.chars().filter_map(|c| c.to_digit(16)) {
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | u64::from(digit);
        } else {
            // Digits past the 60th bit can only break a tie.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Number::Float {
        double: f64::from_bits(round_to_format(mantissa, exponent, 52, 1023)),
        single: f32::from_bits(round_to_format(mantissa, exponent, 23, 127) as u32),
    }
}

/// The bits of the IEEE number nearest to `mantissa * 2^exponent`.
fn round_to_format(mantissa: u64, exponent: i64, fraction_bits: i64, bias: i64) -> u64 {
    let Some(top) = mantissa.checked_ilog2() else { return 0 };
    let scale = (exponent + i64::from(top)).max(1 - bias);
    if scale > bias {
        return ((2 * bias + 1) as u64) << fraction_bits;
    }
    let dropped = (scale - fraction_bits - exponent).min(100);
    let rounded = if dropped <= 0 {
        mantissa << -dropped
    } else {
        let wide = u128::from(mantissa);
        ((wide + (1 << (dropped - 1)) - 1 + (wide >> dropped & 1)) >> dropped) as u64
    };
    // The leading one, and a carry out of it, add themselves to the exponent field.
    (((scale + bias - 1) as u64) << fraction_bits) + rounded
}

/// The bytes that a string or character token stands for, without a closing zero. `text` has its quotes.
pub fn bytes(text: &str) -> Result<Vec<u8>, &'static str> {
    let mut rest = text.get(1..text.len().saturating_sub(1)).unwrap_or("");
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(&encode(plain));
        let Some(letter) = escape.chars().next() else { return Err("a backslash ends this literal") };
        let (skip, radix, most) = match letter {
            '0'..='7' => (0, 8, 3),
            'x' => (1, 16, usize::MAX),
            'u' => (1, 16, 4),
            'U' => (1, 16, 8),
            _ => {
                let meant = "abeEfnrtv".find(letter).map_or(letter, |at| b"\x07\x08\x1b\x1b\x0c\n\r\t\x0b"[at] as char);
                bytes.extend_from_slice(&encode(meant.encode_utf8(&mut [0; 4])));
                rest = &escape[letter.len_utf8()..];
                continue;
            }
        };
        let end = skip + escape[skip..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let code =
            u32::from_str_radix(&escape[skip..end], radix).map_err(|_| "this escape sequence has no valid number")?;
        if matches!(letter, 'u' | 'U') {
            let meant = char::from_u32(code).ok_or("this escape sequence names no character")?;
            bytes.extend_from_slice(meant.encode_utf8(&mut [0; 4]).as_bytes());
        } else {
            bytes.push(u8::try_from(code).map_err(|_| "this escape sequence does not fit in a byte")?);
        }
        rest = &escape[end..];
    }
    bytes.extend_from_slice(&encode(rest));
    Ok(bytes)
}

/// The value of a character token. One `char` is signed; several pack into an `int`, the first on top.
pub fn character(text: &str) -> Result<i32, &'static str> {
    match bytes(text)?[..] {
        [] => Err("this character constant is empty"),
        [byte] => Ok(i32::from(byte as i8)),
        ref several => Ok(several.iter().fold(0, |value, &byte| value << 8 | i32::from(byte))),
    }
}

/// A string token that stands for `text`.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if c.is_ascii_control() => quoted.push_str(&format!("\\{:03o}", c as u32)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Appends a string or character token, with an octal escape for each byte in it that is not UTF-8.
pub(crate) fn write_as_utf_8(output: &mut String, token: &str) {
    let mut is_escaped = false;
    for c in token.chars() {
        match stray_byte(c) {
            Some(byte) => _ = write!(output, "{}{byte:03o}", if is_escaped { "" } else { "\\" }),
            None => output.push(c),
        }
        is_escaped = c == '\\' && !is_escaped;
    }
}
