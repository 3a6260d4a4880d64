//! Tells `perf` the names of generated code, through the map that it reads for each process.

use std::io;

/// Adds a line for some code to this process's map.
#[cfg(unix)]
pub fn name_code(code: &[u8], name: &str) -> io::Result<()> {
    use std::fs::OpenOptions;
    use std::io::Write;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

    // The folder is open to all users, and `perf` looks nowhere else.
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let mut map = OpenOptions::new().append(true).create(true).mode(0o600).custom_flags(flags).open(path)?;
    // SAFETY: it has no preconditions.
    if map.metadata()?.uid() != unsafe { libc::geteuid() } {
        return Err(io::Error::other("it belongs to another user"));
    }
    // One write, so that the lines of several threads do not mix.
    map.write_all(format!("{:x} {:x} {name}\n", code.as_ptr().addr(), code.len()).as_bytes())
}

/// Fails, since no profiler here reads such a map.
#[cfg(windows)]
pub fn name_code(_: &[u8], _: &str) -> io::Result<()> {
    Err(io::Error::other("Windows has no `perf`"))
}
