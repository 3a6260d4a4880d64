//! Terms: the plain data inside the text form, such as an operation's payload or a kernel's details.

use std::fmt::Write;

use super::lexer::{Parsed, Tokens};

/// Data that prints and parses without context.
pub(crate) trait Term: Sized {
    fn print(&self, out: &mut String);
    fn parse(tokens: &mut Tokens) -> Parsed<Self>;

    fn text(&self) -> String {
        let mut out = String::new();
        self.print(&mut out);
        out
    }
}

pub(crate) fn snake_case(name: &str) -> impl Iterator<Item = char> {
    name.char_indices().flat_map(|(index, letter)| {
        (index > 0 && letter.is_ascii_uppercase()).then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
    })
}

/// Prints a variant's name and payload.
pub(crate) fn print_variant(out: &mut String, name: &str, payload: &[String]) {
    out.extend(snake_case(name));
    if !payload.is_empty() {
        _ = write!(out, "({})", payload.join(", "));
    }
}

/// Parses one part of a variant's payload; `count` is the number before it.
pub(crate) fn parse_part<T: Term>(tokens: &mut Tokens, count: &mut u32) -> Parsed<T> {
    tokens.expect(if *count == 0 { "(" } else { "," })?;
    *count += 1;
    T::parse(tokens)
}

/// Makes enums terms: `Name: Unit, Tuple(a, b), Record { x, y };` gives `unit`, `tuple(1, 2)` and `record(1, 2)`.
/// Variants after `except` are the caller's to spell.
macro_rules! enum_terms {
    ($($name:ident $([except $rest:pat])?:
        $($variant:ident $(($($part:ident),*))? $({$($field:ident),*})?),*;)*) => {$(
        impl $crate::text::term::Term for $name {
            fn print(&self, out: &mut String) {
                match self {
                    $(Self::$variant $(($($part),*))? $({$($field),*})? => {
                        let payload = [$($($part.text()),*)? $($($field.text()),*)?];
                        $crate::text::term::print_variant(out, stringify!($variant), &payload)
                    })*
                    $($rest => _ = std::fmt::Write::write_fmt(out, format_args!("{self:?}")),)?
                }
            }

            #[allow(unused_mut)]
            fn parse(tokens: &mut $crate::text::lexer::Tokens) -> $crate::text::lexer::Parsed<Self> {
                $(if $crate::text::term::snake_case(stringify!($variant)).eq(tokens.peek().chars()) {
                    tokens.take();
                    let mut count = 0;
                    $($(let $part = $crate::text::term::parse_part(tokens, &mut count)?;)*)?
                    $($(let $field = $crate::text::term::parse_part(tokens, &mut count)?;)*)?
                    if count > 0 {
                        tokens.expect(")")?;
                    }
                    return Ok(Self::$variant $(($($part),*))? $({$($field),*})?);
                })*
                tokens.expected(concat!("a kind of ", stringify!($name)))
            }
        }
    )*};
}

/// Makes structs terms: `Name [fixed c = value]: a, b = default;` gives `{a: 1, b: 2}`, without `b` where it has its default.
/// Fixed fields are not in the text.
macro_rules! struct_terms {
    ($($name:ident $([fixed $($fixed:ident = $value:expr),*])?: $($field:ident $(= $default:expr)?),*;)*) => {$(
        impl $crate::text::term::Term for $name {
            fn print(&self, out: &mut String) {
                let mut fields = Vec::new();
                $(if $crate::text::term::differs(&self.$field, None $(.or(Some($default)))?) {
                    fields.push(format!("{}: {}", stringify!($field), self.$field.text()));
                })*
                *out += &format!("{{{}}}", fields.join(", "));
            }

            fn parse(tokens: &mut $crate::text::lexer::Tokens) -> $crate::text::lexer::Parsed<Self> {
                $(let mut $field = None $(.or(Some($default)))?;)*
                tokens.expect("{")?;
                tokens.list("}", |tokens| {
                    $(if tokens.eat(stringify!($field)) {
                        tokens.expect(":")?;
                        $field = Some($crate::text::term::Term::parse(tokens)?);
                        return Ok(());
                    })*
                    tokens.expected(concat!("a field of ", stringify!($name)))
                })?;
                $(let Some($field) = $field else {
                    return tokens.error(concat!("`", stringify!($field), "` is missing"));
                };)*
                Ok(Self { $($field,)* $($($fixed: $value),*)? })
            }
        }
    )*};
}

/// Makes terms of types that wrap a number.
macro_rules! number_terms {
    ($($name:ident),*) => {$(
        impl Term for $name {
            fn print(&self, out: &mut String) {
                self.0.print(out);
            }

            fn parse(tokens: &mut Tokens) -> Parsed<Self> {
                Term::parse(tokens).map(Self)
            }
        }
    )*};
}

pub(crate) use {enum_terms, number_terms, struct_terms};

pub(crate) fn differs<T: Term>(value: &T, default: Option<T>) -> bool {
    default.is_none_or(|default| default.text() != value.text())
}

macro_rules! plain_terms {
    ($($name:ty),*) => {$(
        impl Term for $name {
            fn print(&self, out: &mut String) {
                _ = write!(out, "{self}");
            }

            fn parse(tokens: &mut Tokens) -> Parsed<Self> {
                tokens.read(stringify!($name), |word| word.parse().ok())
            }
        }
    )*};
}

plain_terms!(bool, char, u8, u16, u32, u64, i64);

impl<A: Term, B: Term> Term for (A, B) {
    fn print(&self, out: &mut String) {
        print_variant(out, "", &[self.0.text(), self.1.text()]);
    }

    fn parse(tokens: &mut Tokens) -> Parsed<Self> {
        let count = &mut 0;
        let pair = (parse_part(tokens, count)?, parse_part(tokens, count)?);
        tokens.expect(")").map(|()| pair)
    }
}

/// Bytes as a string: all but printable ASCII is written `\xx`.
pub(crate) fn quote(bytes: &[u8]) -> String {
    let mut out = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => out.push(byte.into()),
            _ => _ = write!(out, "\\{byte:02x}"),
        }
    }
    out + "\""
}

pub(crate) fn unquote(token: &str) -> Option<Vec<u8>> {
    let mut pieces = token.strip_prefix('"')?.strip_suffix('"')?.split('\\');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

impl Term for String {
    fn print(&self, out: &mut String) {
        *out += &quote(self.as_bytes());
    }

    fn parse(tokens: &mut Tokens) -> Parsed<Self> {
        tokens.read("a string", |token| String::from_utf8(unquote(token)?).ok())
    }
}

impl Term for Box<str> {
    fn print(&self, out: &mut String) {
        *out += &quote(self.as_bytes());
    }

    fn parse(tokens: &mut Tokens) -> Parsed<Self> {
        String::parse(tokens).map(Into::into)
    }
}

impl<T: Term> Term for Option<T> {
    fn print(&self, out: &mut String) {
        match self {
            Some(value) => value.print(out),
            None => *out += "nothing",
        }
    }

    fn parse(tokens: &mut Tokens) -> Parsed<Self> {
        if tokens.eat("nothing") { Ok(None) } else { T::parse(tokens).map(Some) }
    }
}

pub(crate) fn joined<'a, T: Term + 'a>(items: impl IntoIterator<Item = &'a T>) -> String {
    items.into_iter().map(Term::text).collect::<Vec<_>>().join(", ")
}

impl<T: Term> Term for Vec<T> {
    fn print(&self, out: &mut String) {
        _ = write!(out, "[{}]", joined(self));
    }

    fn parse(tokens: &mut Tokens) -> Parsed<Self> {
        tokens.expect("[")?;
        tokens.list("]", T::parse)
    }
}

impl<T: Term, const N: usize> Term for [T; N] {
    fn print(&self, out: &mut String) {
        _ = write!(out, "[{}]", joined(self));
    }

    fn parse(tokens: &mut Tokens) -> Parsed<Self> {
        Vec::parse(tokens)?.try_into().or_else(|_| tokens.error(format!("expected {N} items")))
    }
}
