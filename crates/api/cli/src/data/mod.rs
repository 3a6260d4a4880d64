//! Arrays on the host, and the files that hold them.

mod element;
mod npy;
mod number;
mod png;
mod records;

use std::io::{self, Write};
use std::path::Path;

use abreast::Buffer;

use crate::failure::{Failure, Result, refuse};
use crate::output::Contents;
pub use element::{Element, parts};
pub use png::Hints;

/// The bytes of an array that are converted at once: they stay in the cache, and take next to no memory.
const PIECE: usize = 256 << 10;

/// What an array's bytes mean.
#[derive(Clone)]
pub struct Layout {
    pub element: Element,
    /// The number of elements along each axis, slowest first, as NumPy has it.
    pub shape: Vec<usize>,
}

/// Its bytes are in a buffer, which reports a lack of memory where a `Vec` would abort.
pub struct Array {
    pub bytes: Buffer<u8>,
    pub layout: Layout,
}

impl Array {
    /// An array with one axis.
    pub fn flat(bytes: Buffer<u8>, element: Element) -> Self {
        Self { layout: Layout { shape: vec![bytes.len() / element.size], element }, bytes }
    }
}

/// How closely a file must match the element that it is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// A buffer has the type that the kernel declares.
    Exactly,
    /// An image with this many axes keeps the file's type and channels.
    Texels { rank: usize },
}

/// Writes what `encode` appends for each piece of an array. A piece holds whole elements of `size` bytes.
fn write_pieces(
    bytes: &Buffer<u8>,
    size: usize,
    output: &mut dyn Write,
    mut encode: impl FnMut(&[u8], &mut Vec<u8>),
) -> io::Result<()> {
    let (mut piece, mut encoded) = (Vec::new(), Vec::new());
    let step = PIECE.next_multiple_of(size);
    for start in (0..bytes.len()).step_by(step) {
        piece.resize(step.min(bytes.len() - start), 0);
        bytes.read(start, &mut piece).map_err(io::Error::other)?;
        encoded.clear();
        encode(&piece, &mut encoded);
        output.write_all(&encoded)?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub enum Format {
    Npy,
    Png,
    Raw,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("npy") => Ok(Self::Npy),
            Some("png") => Ok(Self::Png),
            Some("bin") => Ok(Self::Raw),
            _ => refuse!("the name must end in .npy, .png or .bin"),
        }
    }

    /// The array, and whether it was a picture of 16 bits.
    pub fn read(self, path: &Path, element: Element, wanted: Wanted) -> Result<(Array, bool)> {
        let bytes = std::fs::read(path).map_err(Failure::because)?;
        let array = match self {
            Self::Png => return png::read(&bytes, element, wanted),
            Self::Npy => npy::read(&bytes, element, wanted)?,
            Self::Raw if bytes.len().is_multiple_of(element.size) => Array::flat(Buffer::from_slice(&bytes)?, element),
            Self::Raw => refuse!("its {} bytes are not a whole number of {}-byte elements", bytes.len(), element.size),
        };
        Ok((array, false))
    }

    /// Checks that an array can be written. Its bytes are read only when it is.
    pub fn writer<'a>(self, bytes: &'a Buffer<u8>, layout: &Layout, hints: Hints) -> Result<Contents<'a>> {
        match self {
            Self::Npy => npy::writer(bytes, layout),
            Self::Png => png::writer(bytes, layout, hints),
            Self::Raw => Ok(Box::new(|file| write_pieces(bytes, 1, file, |piece, encoded| encoded.extend(piece)))),
        }
    }
}
