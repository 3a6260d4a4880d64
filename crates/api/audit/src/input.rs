//! A file that can be read from its start any number of times, even if it is a pipe.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::Result;
use crate::lines::{self, Lines};

#[derive(Clone)]
pub struct Input {
    path: PathBuf,
    spool: Option<Arc<Spool>>,
}

/// A stream, and a copy of all that has come from it.
struct Spool {
    stream: Mutex<Box<dyn Read + Send>>,
    /// It has no name, and only its owner could read it.
    copy: Mutex<File>,
}

impl Input {
    /// A stream is copied to a temporary file as it is read, if it is to be read more than once.
    pub fn new(path: &Path, readings: usize) -> Result<Self> {
        let mut input = Self { path: path.into(), spool: None };
        if readings > 1 && !input.is_file() {
            let copy = tempfile::tempfile().map_err(|error| format!("cannot make a temporary file: {error}"))?;
            input.spool = Some(Arc::new(Spool { stream: Mutex::new(lines::open(path)?), copy: Mutex::new(copy) }));
        }
        Ok(input)
    }

    pub fn is_file(&self) -> bool {
        self.path != Path::new("-") && self.path.is_file()
    }

    pub fn lines(&self) -> Result<Lines> {
        match &self.spool {
            Some(spool) => Lines::new(Box::new(Replay { spool: spool.clone(), position: 0 }), &self.path),
            None => Lines::open(&self.path),
        }
    }
}

struct Replay {
    spool: Arc<Spool>,
    position: u64,
}

impl Spool {
    fn read_copy(&self, position: u64, bytes: &mut [u8]) -> io::Result<usize> {
        let mut copy = self.copy.lock().unwrap_or_else(PoisonError::into_inner);
        copy.seek(SeekFrom::Start(position))?;
        copy.read(bytes)
    }

    fn read(&self, position: u64, bytes: &mut [u8]) -> io::Result<usize> {
        if let count @ 1.. = self.read_copy(position, bytes)? {
            return Ok(count);
        }
        // Another reader may have had the stream, and have added to the copy meanwhile.
        let mut stream = self.stream.lock().unwrap_or_else(PoisonError::into_inner);
        if let count @ 1.. = self.read_copy(position, bytes)? {
            return Ok(count);
        }
        let count = stream.read(bytes)?;
        let mut copy = self.copy.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = copy.seek(SeekFrom::End(0)).and_then(|_| copy.write_all(&bytes[..count]));
        if let Err(error) = kept {
            // Bytes are lost, so no later reader may go on as if they had never been there.
            *stream = Box::new(Broken(error.to_string()));
            return stream.read(bytes);
        }
        Ok(count)
    }
}

impl Read for Replay {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.spool.read(self.position, bytes)?;
        self.position += count as u64;
        Ok(count)
    }
}

/// A stream whose copy failed, for this reason.
struct Broken(String);

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other(format!("its temporary copy failed: {}", self.0)))
    }
}
