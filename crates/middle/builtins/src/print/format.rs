//! Reads a `printf` format, and prints one record's arguments by it.

use abreast_ir::{Scalar, evaluate};

use super::{Tag, number};

/// Wider fields and longer precisions are cut to this, which is the least that C allows.
const LONGEST_FIELD: usize = 4095;

/// One conversion: `%[flags][width][.precision][vN][length]letter`.
#[derive(Clone, Copy, Default)]
pub(super) struct Conversion {
    pub(super) left: bool,
    pub(super) zeros: bool,
    pub(super) alternate: bool,
    /// What stands before a signed number that is not negative.
    pub(super) plus: &'static str,
    pub(super) width: usize,
    pub(super) precision: Option<usize>,
    pub(super) letter: u8,
    /// Whether the width, and whether the precision, is `*`.
    starred: [bool; 2],
    /// The integer type that `hh` or `h` names.
    narrow: Option<Scalar>,
}

enum Piece<'a> {
    Text(&'a [u8]),
    /// A conversion and how it is spelled.
    Conversion(Conversion, &'a [u8]),
}

fn pieces(mut format: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let start = format;
        let Some(after) = start.strip_prefix(b"%") else {
            let (text, rest) = start.split_at(start.iter().position(|&byte| byte == b'%').unwrap_or(start.len()));
            format = rest;
            return (!text.is_empty()).then_some(Piece::Text(text));
        };
        format = after;
        let conversion = parse(&mut format);
        let spelling = &start[..start.len() - format.len()];
        Some(match conversion.letter {
            b'%' => Piece::Text(b"%"),
            letter if b"diouxXfFeEgGaAcsp".contains(&letter) => Piece::Conversion(conversion, spelling),
            _ => Piece::Text(spelling),
        })
    })
}

fn parse(rest: &mut &[u8]) -> Conversion {
    fn run<'a>(rest: &mut &'a [u8], of: &[u8]) -> &'a [u8] {
        let (run, after) = rest.split_at(rest.iter().take_while(|byte| of.contains(byte)).count());
        *rest = after;
        run
    }
    fn eat(rest: &mut &[u8], byte: u8) -> bool {
        rest.first() == Some(&byte) && rest.split_off_first().is_some()
    }
    fn decimal(rest: &mut &[u8]) -> usize {
        run(rest, b"0123456789").iter().fold(0, |sum, digit| (sum * 10 + usize::from(digit - b'0')).min(LONGEST_FIELD))
    }

    let flags = run(rest, b"-+ #0");
    let [left, plus, space, alternate, zeros] = b"-+ #0".map(|flag| flags.contains(&flag));
    let plus = [(plus, "+"), (space, " ")].into_iter().find(|(given, _)| *given).map_or("", |(_, text)| text);
    let (starred_width, width) = (eat(rest, b'*'), decimal(rest));
    let has_precision = eat(rest, b'.');
    let (starred_precision, precision) = (has_precision && eat(rest, b'*'), decimal(rest));
    // The record knows a vector's length and type better than the format does.
    if eat(rest, b'v') {
        decimal(rest);
    }
    let narrow = match run(rest, b"hlLzjt") {
        b"hh" => Some(Scalar::I8),
        b"h" => Some(Scalar::I16),
        _ => None,
    };
    let letter = rest.split_off_first().copied().unwrap_or(0);
    let (precision, starred) = (has_precision.then_some(precision), [starred_width, starred_precision]);
    Conversion { left, zeros, alternate, plus, width, precision, letter, starred, narrow }
}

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
            Piece::Text(text) => {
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
                conversion.pad(out, "", &text[..conversion.precision.unwrap_or(usize::MAX).min(text.len())], false);
            }
            Some((Tag::Numbers(scalar, _), data)) => {
                for (index, component) in data.chunks(scalar.size() as usize).enumerate() {
                    out.extend((index > 0).then_some(b','));
                    conversion.write_scalar(out, scalar, bits(component));
                }
            }
        }
    }
}

fn bits(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

impl Conversion {
    /// An argument of the wrong kind is converted to the kind that the letter asks for.
    fn write_scalar(self, out: &mut Vec<u8>, scalar: Scalar, bits: u64) {
        if b"fFeEgGaA".contains(&self.letter) {
            let value =
                if scalar.is_float() { evaluate::float_value(scalar, bits) } else { scalar.signed(bits) as f64 };
            return number::float(out, self, value);
        }
        let (scalar, bits) = match scalar.is_float() {
            true => (Scalar::I64, evaluate::float_value(scalar, bits) as i64 as u64),
            false => (scalar, bits),
        };
        match self.letter {
            b'c' => self.pad(out, "", &[bits as u8], false),
            _ => number::integer(out, self, self.narrow.map_or(scalar, |narrow| narrow.min(scalar)), bits),
        }
    }

    /// Appends a sign or prefix and a body, filled to the width: with zeros between them if asked and allowed.
    pub(super) fn pad(self, out: &mut Vec<u8>, prefix: &str, body: &[u8], allow_zeros: bool) {
        let fill = self.width.saturating_sub(prefix.len() + body.len());
        let (before, between, after) = match (self.left, self.zeros && allow_zeros) {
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
}
