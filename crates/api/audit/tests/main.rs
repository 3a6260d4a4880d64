//! The `abreast-audit` command, judged by hashcat, by libcrypt and by a plain model of the rules.

mod check;
mod model;
mod rules;
mod schemes;

use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

/// A folder of input files, in which commands run.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.path(name), bytes).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_abreast-audit"));
        command.args(line.split_whitespace()).current_dir(&self.0).env_remove("ABREAST_DEVICE");
        command
    }

    /// The standard output and standard error of a command that exits with `status`.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> (Vec<u8>, String) {
        let Output { status: actual, stdout, stderr } = self.command(line).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert_eq!(actual.code(), Some(status), "{line}\n{stderr}");
        (stdout, stderr)
    }

    /// What a command that succeeds prints, as text.
    #[track_caller]
    fn text(&self, line: &str) -> String {
        String::from_utf8(self.run(line, 0).0).unwrap()
    }
}

/// The devices here that run OpenCL C.
fn devices() -> impl Iterator<Item = &'static str> {
    abreast::Device::all().into_iter().map(|device| device.id()).filter(|id| !id.starts_with("vulkan"))
}

/// A wordlist that can hold any bytes.
fn hex_list(words: &[Vec<u8>]) -> Vec<u8> {
    words.iter().flat_map(|word| format!("$HEX[{}]\n", hex::encode(word)).into_bytes()).collect()
}

#[test]
fn completions_name_the_options() {
    assert!(Folder::with(&[]).text("completions bash").contains("--hide-passwords"));
}
