//! Spells numbers as C's `printf` does.

use abreast_clc::format::Conversion;
use abreast_ir::Scalar;

use super::format::pad;

pub(super) fn integer(out: &mut Vec<u8>, conversion: Conversion, ty: Scalar, bits: u64) {
    let (signed, unsigned) = (ty.signed(bits), bits & ty.mask());
    let marked = conversion.alternate && unsigned != 0;
    let (prefix, digits) = match conversion.letter {
        b'd' | b'i' => (if signed < 0 { "-" } else { conversion.plus }, signed.unsigned_abs().to_string()),
        b'o' => ("", format!("{unsigned:o}")),
        b'x' => (if marked { "0x" } else { "" }, format!("{unsigned:x}")),
        b'X' => (if marked { "0X" } else { "" }, format!("{unsigned:X}")),
        b'p' => ("0x", format!("{unsigned:x}")),
        _ => ("", unsigned.to_string()),
    };
    let digits = digits.trim_start_matches('0');
    let octal_mark = usize::from(conversion.alternate && conversion.letter == b'o');
    let length = conversion.precision.unwrap_or(1).max(digits.len() + octal_mark);
    pad(out, conversion, prefix, format!("{digits:0>length$}").as_bytes(), conversion.precision.is_none());
}

pub(super) fn float(out: &mut Vec<u8>, conversion: Conversion, value: f64) {
    // Devices differ in the sign of the NaNs that they make, so it is not shown.
    let mut prefix = if value.is_sign_negative() && !value.is_nan() { "-" } else { conversion.plus }.to_owned();
    let (magnitude, precision) = (value.abs(), conversion.precision.unwrap_or(6));
    let (mut body, exponent) = match conversion.letter.to_ascii_lowercase() {
        _ if !value.is_finite() => (if value.is_nan() { "nan" } else { "inf" }.to_owned(), String::new()),
        b'f' => (format!("{magnitude:.precision$}"), String::new()),
        b'e' => scientific(magnitude, precision).0,
        b'g' => general(magnitude, precision.max(1), conversion.alternate),
        _ => {
            prefix += "0x";
            hexadecimal(magnitude, conversion.precision)
        }
    };
    if conversion.alternate && value.is_finite() && !body.contains('.') {
        body.push('.');
    }
    body += &exponent;
    if conversion.letter.is_ascii_uppercase() {
        prefix.make_ascii_uppercase();
        body.make_ascii_uppercase();
    }
    pad(out, conversion, &prefix, body.as_bytes(), value.is_finite());
}

/// The digits, and the exponent that follows them, if any.
type Spelling = (String, String);

/// Also gives the power of ten.
fn scientific(magnitude: f64, precision: usize) -> (Spelling, i32) {
    let text = format!("{magnitude:.precision$e}");
    let (digits, power) = text.split_once('e').expect("Rust writes an exponent");
    let power: i32 = power.parse().expect("an exponent is an integer");
    ((digits.to_owned(), format!("e{power:+03}")), power)
}

fn general(magnitude: f64, significant: usize, keep_zeros: bool) -> Spelling {
    let (mut spelling, power) = scientific(magnitude, significant - 1);
    if (-4..significant as i32).contains(&power) {
        spelling = (format!("{magnitude:.*}", (significant as i32 - 1 - power) as usize), String::new());
    }
    if !keep_zeros {
        trim_fraction(&mut spelling.0);
    }
    spelling
}

fn hexadecimal(magnitude: f64, precision: Option<usize>) -> Spelling {
    const DIGITS: usize = 13;
    let (field, fraction) = (magnitude.to_bits() >> 52, magnitude.to_bits() % (1 << 52));
    let power = if magnitude == 0.0 { 0 } else { field.max(1) as i32 - 1023 };
    let mut significand = u64::from(field != 0) << 52 | fraction;
    let wanted = precision.unwrap_or(DIGITS);
    if wanted < DIGITS {
        let unit = 1 << (4 * (DIGITS - wanted));
        significand += unit / 2 - 1 + significand / unit % 2;
    }
    let fraction = format!("{:013x}", significand % (1 << 52));
    let mut digits = format!("{}.{fraction:0<wanted$.wanted$}", significand >> 52);
    if precision.is_none_or(|precision| precision == 0) {
        trim_fraction(&mut digits);
    }
    (digits, format!("p{power:+}"))
}

fn trim_fraction(digits: &mut String) {
    if digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
}
