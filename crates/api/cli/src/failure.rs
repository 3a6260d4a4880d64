//! How the command fails: a message, and an exit status.

use std::fmt::Display;

pub type Result<T> = std::result::Result<T, Failure>;

/// Why the command stops.
#[derive(Debug)]
pub enum Failure {
    /// The input was refused. The message has no `error: ` yet.
    Refused(String),
    /// The command line is wrong.
    Usage(String),
    /// The compiler's diagnostics, or a kernel's fault, ready to print.
    Diagnostics(String),
    /// Whoever read standard output has stopped, as `head` does.
    ReaderLeft,
}

/// Returns a [`Failure::Refused`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::failure::Failure::Refused(format!($($message)*)))
    };
}
pub(crate) use refuse;

impl Failure {
    /// Refuses the input for a library's reason.
    pub fn because(cause: impl Display) -> Self {
        Self::Refused(cause.to_string())
    }

    /// Says what was being done.
    pub fn within(self, context: impl Display) -> Self {
        match self {
            Self::Refused(message) => Self::Refused(format!("{context}: {message}")),
            Self::Usage(message) => Self::Usage(format!("{context}: {message}")),
            other => other,
        }
    }

    /// Prints it, and gives the exit status.
    pub fn report(self) -> u8 {
        let (text, status) = match self {
            Self::Refused(message) => (format!("error: {message}"), 1),
            Self::Usage(message) => (format!("error: {message}"), 2),
            Self::Diagnostics(text) => (text, 1),
            Self::ReaderLeft => return 0,
        };
        eprintln!("{text}");
        status
    }
}

impl From<abreast::Error> for Failure {
    fn from(error: abreast::Error) -> Self {
        match error.kind() {
            abreast::ErrorKind::Build | abreast::ErrorKind::Fault | abreast::ErrorKind::Timeout => {
                Self::Diagnostics(error.report())
            }
            _ => Self::because(error),
        }
    }
}
