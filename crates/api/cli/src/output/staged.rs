//! A file that is written beside its target, and takes its place in one step.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

/// What the old file is worth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replacing {
    /// It may be the only copy, so even a power cut should leave either it or the new one.
    Data,
    /// The compiler can make it again.
    Product,
}

pub struct Staged {
    file: File,
    /// On Linux it has none until it is whole, so that not even `kill -9` leaves it behind.
    name: Option<TempPath>,
    target: PathBuf,
}

impl Staged {
    /// An empty file for `path`, or for what that links to. None for a device or a pipe, which is written in place.
    pub fn beside(path: &Path) -> io::Result<Option<Self>> {
        let existing = fs::metadata(path).ok();
        let target = match &existing {
            Some(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(existing) if !existing.is_file() => return Ok(None),
            Some(_) if path.is_symlink() => fs::canonicalize(path)?,
            _ => path.to_owned(),
        };
        let (file, name) = match system::create_unnamed(folder_of(&target)) {
            Ok(file) => (file, None),
            Err(_) => {
                // Made by `create_new`, it has an ordinary file's permissions, and not a temporary file's.
                let (file, name) = with_hidden_name(&target, |name| File::create_new(name))?.into_parts();
                (file, Some(name))
            }
        };
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Some(Self { file, name, target }))
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn commit(self, replacing: Replacing) -> io::Result<()> {
        let name = match self.name {
            Some(name) => name,
            None if system::link(&self.file, &self.target).is_ok() => return Ok(()),
            None => with_hidden_name(&self.target, |name| system::link(&self.file, name))?.into_temp_path(),
        };
        // Renaming over a file makes ext4 and Btrfs start writing to the disk, which can take longer than compiling.
        // After an exchange, dropping the name removes the old file.
        if replacing == Replacing::Product && system::exchange(&name, &self.target).is_ok() {
            return Ok(());
        }
        name.persist(&self.target).map_err(|error| error.error)
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn with_hidden_name<T>(target: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".abreast").make_in(folder_of(target), make)
}

#[cfg(target_os = "linux")]
mod system {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, RenameFlags};

    use super::{File, Path, io};

    /// Fails on a file system that has no such files, and without `/proc`, through which they may have to get their names.
    pub fn create_unnamed(folder: &Path) -> io::Result<File> {
        if rustix::fs::statfs("/proc")?.f_type != rustix::fs::PROC_SUPER_MAGIC {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(match rustix::fs::linkat(file, "", CWD, name, AtFlags::EMPTY_PATH) {
            // Before Linux 6.10 only root may take this quicker way.
            Err(rustix::io::Errno::NOENT | rustix::io::Errno::PERM) => {
                let own = format!("/proc/self/fd/{}", file.as_raw_fd());
                rustix::fs::linkat(CWD, own, CWD, name, AtFlags::SYMLINK_FOLLOW)
            }
            linked => linked,
        }?)
    }

    pub fn exchange(first: &Path, second: &Path) -> io::Result<()> {
        Ok(rustix::fs::renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{File, Path, io};

    pub fn create_unnamed(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn exchange(_: &Path, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
