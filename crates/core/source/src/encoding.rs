//! A file's bytes as text, and back, with no byte lost.
//!
//! A string literal holds whatever bytes its file has, UTF-8 or not. So a byte that is no part of a character becomes a
//! *stand-in*: one of the last 128 code points, which are for private use.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// A byte's stand-in is this plus the byte.
const STAND_INS: u32 = 0x10_ff00;
/// How every stand-in starts in UTF-8.
const STAND_IN_LEAD: u8 = 0xf4;

fn stand_in(byte: u8) -> char {
    char::from_u32(STAND_INS + u32::from(byte)).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// The byte that `c` stands in for, if it is a stand-in.
pub(crate) fn stray_byte(c: char) -> Option<u8> {
    u8::try_from(u32::from(c).checked_sub(STAND_INS)?).ok().filter(|byte| !byte.is_ascii())
}

/// Turns a file's bytes into text: UTF-8, or UTF-16 after a byte order mark. [`encode`] restores any other bytes.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match Encoding::for_bom(bytes) {
        Some((encoding, mark)) if encoding == UTF_8 => keep_bytes(&bytes[mark..]),
        Some((encoding, _)) => keep_bytes(encoding.decode(bytes).0.as_bytes()).into_owned().into(),
        None => keep_bytes(bytes),
    }
}

fn keep_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes)
        && !bytes.contains(&STAND_IN_LEAD)
    {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match stray_byte(c) {
                // A file may itself hold such a character, which must then come back as its own four bytes.
                Some(_) => text.extend(c.encode_utf8(&mut [0; 4]).bytes().map(stand_in)),
                None => text.push(c),
            }
        }
        text.extend(chunk.invalid().iter().copied().map(stand_in));
    }
    text.into()
}

/// The bytes that a part of [`decode`]'s text came from.
pub fn encode(text: &str) -> Cow<'_, [u8]> {
    if !text.as_bytes().contains(&STAND_IN_LEAD) {
        return text.as_bytes().into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match stray_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes.into()
}
