//! Arrays on the host, and the files that hold them.

mod element;
mod npy;
mod number;
mod png;

use std::path::Path;

use crate::failure::{Failure, Result, refuse};
pub use element::Element;

/// What an array's bytes mean.
#[derive(Clone)]
pub struct Layout {
    pub element: Element,
    /// The number of elements along each axis, slowest first, as NumPy has it.
    pub shape: Vec<usize>,
}

pub struct Array {
    pub bytes: Vec<u8>,
    pub layout: Layout,
}

impl Array {
    /// An array with one axis.
    pub fn flat(bytes: Vec<u8>, element: Element) -> Self {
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

/// Turns an array's bytes into a file's.
pub type Writer = Box<dyn Fn(Vec<u8>) -> Result<Vec<u8>>>;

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

    pub fn read(self, path: &Path, element: Element, wanted: Wanted) -> Result<Array> {
        let bytes = std::fs::read(path).map_err(Failure::because)?;
        match self {
            Self::Npy => npy::read(&bytes, element, wanted),
            Self::Png => png::read(&bytes, element, wanted),
            Self::Raw if bytes.len().is_multiple_of(element.size) => Ok(Array::flat(bytes, element)),
            Self::Raw => refuse!("its {} bytes are not a whole number of {}-byte elements", bytes.len(), element.size),
        }
    }

    /// Checks that an array of `size` bytes can be written. A picture with no shape of its own takes `global`'s.
    pub fn writer(self, layout: &Layout, size: usize, global: &[usize]) -> Result<Writer> {
        match self {
            Self::Npy => Ok(npy::writer(layout.clone())),
            Self::Png => png::writer(layout, size, global),
            Self::Raw => Ok(Box::new(Ok)),
        }
    }
}
