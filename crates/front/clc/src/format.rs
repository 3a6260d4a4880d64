//! Reads the format of a `printf`: for the warnings about its arguments, and for the library that prints them.

/// Wider fields and longer precisions are cut to this, which is the least that C allows.
pub const LONGEST_FIELD: usize = 4095;

/// One conversion: `%[flags][width][.precision][vN][length]letter`.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub struct Conversion {
    pub left: bool,
    pub zeros: bool,
    pub alternate: bool,
    /// What stands before a signed number that is not negative.
    pub plus: &'static str,
    pub width: usize,
    pub precision: Option<usize>,
    pub letter: u8,
    /// Whether the width, and whether the precision, is `*`.
    pub starred: [bool; 2],
    /// The `N` of `vN`.
    pub components: Option<usize>,
    /// The bytes of the type that a length such as `hh` or `l` names.
    pub size: Option<u32>,
}

/// A part of a format.
pub enum Piece<'a> {
    /// Text that is printed as it is.
    Text(&'a [u8]),
    /// A conversion and how it is spelled.
    Conversion(Conversion, &'a [u8]),
    /// A `%` and what follows it, which is no conversion.
    Invalid(&'a [u8]),
}

/// The parts of a format, in order.
pub fn pieces(mut format: &[u8]) -> impl Iterator<Item = Piece<'_>> {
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
            _ => Piece::Invalid(spelling),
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
    let components = eat(rest, b'v').then(|| decimal(rest));
    let size = match run(rest, b"hlLzjt") {
        b"" => None,
        b"hh" => Some(1),
        b"h" => Some(2),
        b"hl" => Some(4),
        _ => Some(8),
    };
    let letter = rest.split_off_first().copied().unwrap_or(0);
    let (precision, starred) = (has_precision.then_some(precision), [starred_width, starred_precision]);
    Conversion { left, zeros, alternate, plus, width, precision, letter, starred, components, size }
}
