//! The one error type.

use std::fmt;

/// The result of anything here that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A source file could not be read.
    Io,
    /// The compiler refused the source or the options.
    Build,
    /// There is no such kernel or device.
    NotFound,
    /// An argument, a size or a range is invalid.
    Invalid,
    /// The kernel wrote out of range or, with checking on, showed another bug.
    Fault,
    /// The launch passed its time limit.
    Timeout,
    /// The device failed, or is out of memory.
    Device,
}

/// A failure. It displays as a message for the user; that of a build or a fault shows the source line.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The message as a command prints it, with one `error: ` before each error.
    pub fn report(&self) -> String {
        let is_diagnostic = matches!(self.kind, ErrorKind::Build | ErrorKind::Fault | ErrorKind::Timeout);
        format!("{}{}", if is_diagnostic { "" } else { "error: " }, self.message)
    }
}

impl From<abreast_compile::Error> for Error {
    fn from(error: abreast_compile::Error) -> Self {
        Self::new(ErrorKind::Build, error.to_string())
    }
}

#[cfg(feature = "jit")]
impl From<abreast_runtime::Error> for Error {
    fn from(error: abreast_runtime::Error) -> Self {
        use abreast_runtime::ErrorKind as Cause;
        let kind = match error.kind {
            Cause::Build => ErrorKind::Build,
            Cause::NoDevice => ErrorKind::NotFound,
            Cause::Fault => ErrorKind::Fault,
            Cause::Timeout => ErrorKind::Timeout,
            Cause::OutOfMemory | Cause::Device => ErrorKind::Device,
            _ => ErrorKind::Invalid,
        };
        Self::new(kind, error.message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// `unwrap` and `main` show this form, so it keeps a diagnostic's lines.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Error {}
