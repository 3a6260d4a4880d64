//! The program binary: preprocessed source with its options, so that it outlives changes to the IR.
//!
//! Little-endian: the magic, a `u32` version, a `u32` CRC-32 of the rest, a kind byte, a `u32` count of units, and for
//! each unit its name, flags and text, each after its `u32` length.

use crate::object::{Object, Saved};
use crate::{Error, ErrorKind, Executable, Options, decode, link, on_large_stack};

const MAGIC: &[u8; 8] = b"abreast\0";
const VERSION: u32 = 1;

/// What a binary was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryKind {
    /// A compiled unit.
    Object,
    /// Units linked into a library.
    Library,
    /// A whole program.
    Executable,
}

/// A program binary, read back.
#[derive(Clone, Debug)]
pub struct Binary {
    kind: BinaryKind,
    units: Vec<Saved>,
}

impl Binary {
    pub(crate) fn write(kind: BinaryKind, units: &[Saved]) -> Vec<u8> {
        let mut body = vec![kind as u8];
        body.extend((units.len() as u32).to_le_bytes());
        for text in units.iter().flat_map(|unit| [&unit.name, &unit.flags, &unit.text]) {
            body.extend((text.len() as u32).to_le_bytes());
            body.extend(text.as_bytes());
        }
        [MAGIC.as_slice(), &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    /// Checks and unpacks a binary. Nothing is compiled yet.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let refuse = |why: &str| Error::new(ErrorKind::Binary, format!("{why}; build it again from its source"));
        let damaged = || refuse("the program binary is damaged");
        let mut rest = bytes.strip_prefix(MAGIC).ok_or_else(|| refuse("the program binary is not abreast's"))?;
        let version = take_number(&mut rest).ok_or_else(damaged)?;
        if version != VERSION {
            return Err(refuse(&format!("the program binary has format {version}, and this build reads {VERSION}")));
        }
        if take_number(&mut rest) != Some(crc32fast::hash(rest)) {
            return Err(damaged());
        }
        Self::read_body(rest).ok_or_else(damaged)
    }

    fn read_body(mut rest: &[u8]) -> Option<Self> {
        let kinds = [BinaryKind::Object, BinaryKind::Library, BinaryKind::Executable];
        let kind = *kinds.get(usize::from(*rest.split_off_first()?))?;
        let mut units = Vec::new();
        for _ in 0..take_number(&mut rest)? {
            units.push(Saved {
                name: take_text(&mut rest)?,
                flags: take_text(&mut rest)?,
                text: take_text(&mut rest)?,
            });
        }
        (rest.is_empty() && !units.is_empty()).then_some(Self { kind, units })
    }

    /// What it was made from.
    pub fn kind(&self) -> BinaryKind {
        self.kind
    }

    /// Its units, ready for [`link`].
    pub fn object(&self) -> Result<Object, Error> {
        on_large_stack(|| Object::restore(&self.units, false))
    }

    /// Builds it. Of `options`, only `check`, `check_float` and `unoptimized` still matter.
    pub fn build(&self, options: &Options) -> Result<Executable, Error> {
        link(&[&self.object()?], options)
    }
}

fn take_number(rest: &mut &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?))
}

fn take_text(rest: &mut &[u8]) -> Option<String> {
    let length = take_number(rest)? as usize;
    Some(decode(rest.split_off(..length)?).into_owned())
}
