//! Runs the command in a folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A module's test functions, by name.
pub type Tests = &'static [(&'static str, fn())];

/// Lists test functions as a module's `TESTS`.
macro_rules! tests {
    ($($name:ident,)*) => {
        pub const TESTS: $crate::command::Tests = &[$((stringify!($name), $name),)*];
    };
}
pub(crate) use tests;

#[derive(Debug)]
pub struct Outcome {
    /// 124 if it ran out of time.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn abreast<S: AsRef<std::ffi::OsStr>>(folder: &Path, arguments: impl IntoIterator<Item = S>) -> Outcome {
    abreast_with(folder, &[], arguments)
}

/// With more variables in its environment.
pub fn abreast_with<S: AsRef<std::ffi::OsStr>>(
    folder: &Path,
    variables: &[(&str, &str)],
    arguments: impl IntoIterator<Item = S>,
) -> Outcome {
    let mut command = Command::new("timeout");
    command.envs(variables.iter().copied());
    // For a build for another system: its emulator, and then the command.
    let other = std::env::var("ABREAST_COMMAND").ok();
    let words = other.as_ref().map_or(vec![env!("CARGO_BIN_EXE_abreast")], |words| words.lines().collect());
    command.arg("120").args(words).args(arguments).current_dir(folder);
    command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    let output = command
        .env_remove("ABREAST_DEVICE")
        .env_remove("ABREAST_CHECK")
        .env_remove("ABREAST_CHECK_FLOAT")
        .output()
        .expect("`timeout` runs");
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Outcome { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

pub struct Folder(TempDir);

impl Folder {
    /// A folder in which `k.cl` holds `source`.
    pub fn with(source: impl AsRef<[u8]>) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("k.cl", source);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Runs a command line whose words have spaces between them.
    pub fn run(&self, line: &str) -> Outcome {
        abreast(self.0.path(), line.split_whitespace())
    }

    /// What a command that succeeds prints.
    #[track_caller]
    pub fn output(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(0), "{line}\n{}", outcome.stderr);
        outcome.stdout
    }

    /// Checks that a command fails with this status and message, and prints and writes nothing else.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, message: &str) {
        let before = self.names();
        let outcome = self.run(line);
        assert!(outcome.stderr.contains(message), "{line}\nexpected: {message}\n{}", outcome.stderr);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(status), ""), "{line}");
        assert_eq!(self.names(), before, "{line}");
    }
}
