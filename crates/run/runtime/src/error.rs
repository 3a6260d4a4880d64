//! Why a launch or a transfer failed.

use std::fmt;

/// The result of an operation of the runtime.
pub type Result<T> = std::result::Result<T, Error>;

/// The kind of an [`Error`], as finely as OpenCL's error codes need it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The compiler refused the kernel. The message is its log.
    Build,
    /// There is no such device here.
    NoDevice,
    /// Memory could not be had.
    OutOfMemory,
    /// A transfer or a part reaches past its buffer.
    OutOfRange,
    /// There are more or fewer arguments than parameters.
    ArgumentCount,
    /// An argument is not what its parameter takes.
    ArgumentKind,
    /// An argument has the wrong number of bytes.
    ArgumentSize,
    /// The launch has other than 1, 2 or 3 dimensions.
    Dimensions,
    /// The global size is too large.
    GlobalSize,
    /// The global offset is too large.
    GlobalOffset,
    /// The local size does not divide the global size, is not the required one, or has too many work-items.
    LocalSize,
    /// One dimension of the local size is too large.
    LocalExtent,
    /// The kernel needs more local or private memory than the device has.
    Resources,
    /// The kernel went out of range. The message is a rendered diagnostic.
    Fault,
    /// The launch passed its time limit. The message is a rendered diagnostic.
    Timeout,
    /// The device or its driver failed.
    Device,
}

/// A failure, with a message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What kind it is.
    pub kind: ErrorKind,
    /// What happened, in lower case and without a full stop.
    pub message: String,
}

impl Error {
    /// An error.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What a device returns for a launch that passed its time limit. Its kernel words the message.
    pub(crate) fn timeout() -> Self {
        Self::new(ErrorKind::Timeout, "the time limit has passed")
    }
}

impl From<abreast_compile::Error> for Error {
    fn from(error: abreast_compile::Error) -> Self {
        let kind = match error.kind {
            abreast_compile::ErrorKind::Memory => ErrorKind::OutOfMemory,
            abreast_compile::ErrorKind::TooLarge => ErrorKind::Resources,
            _ => ErrorKind::Build,
        };
        Self::new(kind, error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
