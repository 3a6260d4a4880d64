//! `printf`: a kernel appends records to the launch's print buffer, and the host turns them into text afterwards.
//!
//! The buffer starts with a 64-bit count of the bytes that records have claimed, which may be more than fit. A record
//! is little-endian words: its size in bytes, its format's index, its place in the output (z, y, x), and then for each
//! argument a [`Tag`] and the argument's bytes, padded to a word. The first record that does not fit has size zero.

mod emit;
mod format;
mod number;

use abreast_ir::Scalar;
pub(crate) use emit::Printer;

/// The bytes at the start of the print buffer that must be zero when a launch starts.
pub const PRINT_HEADER_SIZE: usize = 8;

const RECORD_HEADER_SIZE: usize = 20;

/// What a record says about an argument, so that a format that does not match it cannot misread the buffer.
#[derive(Clone, Copy)]
enum Tag {
    Numbers(Scalar, u8),
    /// A string of this many bytes.
    Text(u32),
}

impl Tag {
    const SCALARS: [Scalar; 7] = {
        use Scalar::*;
        [I8, I16, I32, I64, F16, F32, F64]
    };
    const COUNT_SHIFT: u32 = 4;

    fn encode(self) -> u32 {
        match self {
            Self::Numbers(scalar, count) => scalar as u32 | u32::from(count) << Self::COUNT_SHIFT,
            Self::Text(length) => length << Self::COUNT_SHIFT,
        }
    }

    fn decode(word: u32) -> Self {
        let count = word >> Self::COUNT_SHIFT;
        let scalar = Self::SCALARS.into_iter().find(|&scalar| scalar as u32 == word % (1 << Self::COUNT_SHIFT));
        scalar.map_or(Self::Text(count), |scalar| Self::Numbers(scalar, count as u8))
    }

    fn size(self) -> usize {
        match self {
            Self::Numbers(scalar, count) => scalar.size() as usize * usize::from(count),
            Self::Text(length) => length as usize,
        }
    }
}

/// What a launch printed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Printed {
    /// The output, in the order of work-items; in the order of work-groups if the program has barriers.
    pub text: Vec<u8>,
    /// Whether some output was lost because the buffer was full.
    pub truncated: bool,
}

/// Turns a launch's print buffer into text, given the module's formats.
pub fn render_prints(formats: &[Vec<u8>], buffer: &[u8]) -> Printed {
    let Some((claimed, room)) = buffer.split_first_chunk::<PRINT_HEADER_SIZE>() else { return Printed::default() };
    let claimed = usize::try_from(u64::from_le_bytes(*claimed)).unwrap_or(usize::MAX);
    let mut rest = &room[..claimed.min(room.len())];
    let mut records = Vec::new();
    while let Some(record) = word(rest, 0).and_then(|size| rest.get(..size as usize)) {
        if record.len() < RECORD_HEADER_SIZE {
            break;
        }
        records.push(record);
        rest = &rest[record.len()..];
    }
    records.sort_by_key(|record| [2, 3, 4].map(|index| word(record, index)));
    let mut text = Vec::new();
    for record in records {
        if let Some(format) = word(record, 1).and_then(|index| formats.get(index as usize)) {
            format::write(&mut text, format, &mut arguments(&record[RECORD_HEADER_SIZE..]));
        }
    }
    Printed { text, truncated: claimed > room.len() }
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(4 * index..)?.first_chunk()?))
}

fn arguments(mut rest: &[u8]) -> impl Iterator<Item = (Tag, &[u8])> {
    std::iter::from_fn(move || {
        let tag = Tag::decode(word(rest, 0)?);
        let (padded, after) = rest[4..].split_at_checked(tag.size().next_multiple_of(4))?;
        rest = after;
        Some((tag, &padded[..tag.size()]))
    })
}
