//! Standard output, and files that are written whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::{Failure, Result};

/// Writes to standard output.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(bytes).and_then(|()| output.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ReaderLeft,
        _ => Failure::because(error).within("cannot write to standard output"),
    })
}

/// Writes files. None is replaced until the bytes of all are on disk. The path `-` is standard output.
pub fn write_files(files: &[(&Path, &[u8])]) -> Result<()> {
    let failed = |path: &Path, error| Failure::because(error).within(format!("cannot write `{}`", path.display()));
    let mut staged = Vec::new();
    for &(path, bytes) in files {
        staged.push(stage(path, bytes).map_err(|error| failed(path, error))?);
    }
    for (&(path, bytes), staged) in files.iter().zip(staged) {
        match staged {
            Some((file, target)) => drop(file.persist(target).map_err(|error| failed(path, error.error))?),
            None if is_standard_output(path) => print(bytes)?,
            None => fs::write(path, bytes).map_err(|error| failed(path, error))?,
        }
    }
    Ok(())
}

/// `/dev/stdout` may lead to a file that the shell has open, which must not be replaced.
fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Writes the bytes beside their target, which a link leads to. A device or a pipe must be written in place.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let existing = fs::metadata(path).ok();
    let target = match &existing {
        _ if is_standard_output(path) => return Ok(None),
        Some(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(existing) if !existing.is_file() => return Ok(None),
        Some(_) => fs::canonicalize(path)?,
        None => path.to_owned(),
    };
    // Made by `create_new`, it has an ordinary file's permissions, and not a temporary file's.
    let folder = target.parent().unwrap_or(Path::new(""));
    let mut file = tempfile::Builder::new().prefix(".abreast").make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    Ok(Some((file, target)))
}
