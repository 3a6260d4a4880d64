//! Reads a text file line by line, as bytes, in bounded memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::Result;

/// A longer line is cut here. No valid word, rule or hash comes near it.
const LONGEST_LINE: usize = 4096;

/// How files start that are packed in other ways than gzip's. Taken as lines, they would find nothing.
const PACKED: [(&[u8], &str); 4] =
    [(b"\xfd7zXZ\0", "xz"), (b"\x28\xb5\x2f\xfd", "zstd"), (b"PK\x03\x04", "zip"), (b"7z\xbc\xaf", "7-Zip")];

/// The bytes of a file.
pub type Stream = Box<dyn Read + Send>;

/// A file's lines, which may be gzipped. A byte order mark is dropped, and UTF-16 after one becomes UTF-8; other bytes stay as they are.
pub struct Lines {
    reader: BufReader<Stream>,
    path: PathBuf,
    line: Vec<u8>,
    /// The number of the last line read, from 1.
    pub number: u64,
}

impl Lines {
    /// Opens a file, or for `-` standard input.
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(open(path)?, path)
    }

    /// Reads a stream, which messages call `path`.
    pub fn new(stream: Stream, path: &Path) -> Result<Self> {
        let file = unpack(stream).map_err(|error| unreadable(path, &error))?;
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        Ok(Self {
            reader: BufReader::with_capacity(1 << 16, Box::new(text)),
            path: path.into(),
            line: Vec::new(),
            number: 0,
        })
    }

    /// Moves to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.line.clear();
        let mut read = self.reader.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut self.line);
        if self.line.len() == LONGEST_LINE && !self.line.ends_with(b"\n") {
            read = self.reader.skip_until(b'\n');
        }
        read.map_err(|error| unreadable(&self.path, &error))?;
        self.number += 1;
        // A later word or rule may hold any byte.
        if self.number == 1 {
            if self.line.contains(&0) {
                let advice = "unpack it if it is an archive, or save it as UTF-8";
                return Err(
                    format!("{}:1: this is not text, since it holds a NUL; {advice}", self.path.display()).into()
                );
            }
            self.refuse_carriage_return()?;
        }
        Ok(!self.line.is_empty())
    }

    /// An error if a carriage return is inside this line, where it probably hides further ones.
    pub fn refuse_carriage_return(&self) -> Result<()> {
        if !self.line().contains(&b'\r') {
            return Ok(());
        }
        let (path, number) = (self.path.display(), self.number);
        Err(format!("{path}:{number}: a line ends in a carriage return alone; save the file with LF or CRLF").into())
    }

    /// The line, without its end.
    pub fn line(&self) -> &[u8] {
        let line = self.line.strip_suffix(b"\n").unwrap_or(&self.line);
        line.strip_suffix(b"\r").unwrap_or(line)
    }

    /// Prints a warning that names this line.
    pub fn warn(&self, message: &str) {
        eprintln!("{}:{}: warning: {message}", self.path.display(), self.number);
    }
}

/// Opens a file, or for `-` standard input.
pub fn open(path: &Path) -> Result<Stream> {
    Ok(match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(path).map_err(|error| unreadable(path, &error))?),
    })
}

/// Goes by the first bytes, since a pipe has no name.
fn unpack(mut stream: Stream) -> io::Result<Stream> {
    let mut start = Vec::new();
    stream.by_ref().take(10).read_to_end(&mut start)?;
    let is_gzip = start.starts_with(b"\x1f\x8b");
    // bzip2's fourth byte is its level.
    let is_bzip2 = start.starts_with(b"BZh") && start.ends_with(b"1AY&SY");
    let packer = PACKED.iter().find(|(magic, _)| start.starts_with(magic)).map(|known| known.1);
    if let Some(packer) = packer.or(is_bzip2.then_some("bzip2")) {
        return Err(io::Error::other(format!("it is packed with {packer}; unpack it, or pipe its text to `-`")));
    }
    let whole = io::Cursor::new(start).chain(stream);
    Ok(if is_gzip { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) })
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("cannot read `{}`: {error}", path.display())
}
