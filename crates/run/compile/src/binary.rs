//! The program binary: preprocessed source or SPIR-V with its options, so that it outlives changes to the IR.
//!
//! Little-endian: the magic, a `u32` version, a `u32` CRC-32 of the rest, a kind byte, a `u32` count of units, and for
//! each unit a byte that is 1 for SPIR-V, and then its name, flags and contents, each after its `u32` length.
//!
//! Version 1 had no such byte. Its source was preprocessed without the features that [`ABSENT_IN_1`] turns off.

use crate::object::{Contents, Object, Saved};
use crate::{Error, ErrorKind, Executable, Options, decode, link, on_large_stack, spirv};

const MAGIC: &[u8; 8] = b"abreast\0";
const VERSION: u32 = 2;
const ABSENT_IN_1: &str = " -cl-ext=-__opencl_c_generic_address_space,-__opencl_c_program_scope_global_variables";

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
        for unit in units {
            let (is_spirv, contents) = match &unit.contents {
                Contents::Text(text) => (false, text.as_bytes().to_vec()),
                Contents::Spirv(binary) => (true, binary.to_bytes()),
            };
            body.push(is_spirv.into());
            for bytes in [unit.name.as_bytes(), unit.flags.as_bytes(), &contents] {
                body.extend((bytes.len() as u32).to_le_bytes());
                body.extend(bytes);
            }
        }
        [MAGIC.as_slice(), &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    /// Checks and unpacks a binary. Nothing is compiled yet.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let refuse = |why: &str| Error::new(ErrorKind::Binary, format!("{why}; build it again from its source"));
        let damaged = || refuse("the program binary is damaged");
        let mut rest = bytes.strip_prefix(MAGIC).ok_or_else(|| refuse("the program binary is not abreast's"))?;
        let version = take_number(&mut rest).ok_or_else(damaged)?;
        if !(1..=VERSION).contains(&version) {
            return Err(refuse(&format!(
                "the program binary has format {version}, and this build reads 1 to {VERSION}"
            )));
        }
        if take_number(&mut rest) != Some(crc32fast::hash(rest)) {
            return Err(damaged());
        }
        Self::read_body(rest, version).ok_or_else(damaged)
    }

    fn read_body(mut rest: &[u8], version: u32) -> Option<Self> {
        let kinds = [BinaryKind::Object, BinaryKind::Library, BinaryKind::Executable];
        let kind = *kinds.get(usize::from(*rest.split_off_first()?))?;
        let mut units = Vec::new();
        for _ in 0..take_number(&mut rest)? {
            let is_spirv = version > 1 && *rest.split_off_first()? == 1;
            let (name, flags) =
                (take_text(&mut rest)?, take_text(&mut rest)? + if version == 1 { ABSENT_IN_1 } else { "" });
            let contents = match is_spirv {
                true => Contents::Spirv(spirv::Binary::new(take_bytes(&mut rest)?).ok()?.into()),
                false => Contents::Text(take_text(&mut rest)?),
            };
            units.push(Saved { name, flags, contents });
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

fn take_bytes<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_number(rest)? as usize;
    rest.split_off(..length)
}

fn take_text(rest: &mut &[u8]) -> Option<String> {
    Some(decode(take_bytes(rest)?).into_owned())
}
