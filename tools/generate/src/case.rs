//! A generated kernel with all that is needed to run it.

use crate::tree::{self, Statement};
use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

/// A kernel named `test`, its launch and its arguments.
#[derive(Clone, Debug)]
pub struct Case {
    /// The seed that it came from.
    pub seed: u64,
    /// Its work-items.
    pub launch: Launch,
    /// Its arguments, in order.
    pub arguments: Vec<Argument>,
    /// Whether it may read out of range, which other implementations leave undefined.
    pub reads_out_of_range: bool,
    pub(crate) declarations: Vec<Statement>,
}

/// The work-items of a launch. Each list has one entry for each dimension.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The number of work-items.
    pub global: Vec<usize>,
    /// The size of a work-group.
    pub local: Vec<usize>,
    /// The first global id.
    pub offset: Vec<usize>,
}

/// An argument of the kernel.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The parameter's name.
    pub name: String,
    /// What is passed.
    pub input: Input,
}

/// What is passed for a parameter.
#[derive(Clone, Debug)]
pub enum Input {
    /// A `uint`.
    Word(u32),
    /// A buffer that starts with these bytes.
    Buffer(Vec<u8>),
    /// This many `uint`s of local memory.
    Local(usize),
}

impl Case {
    /// The OpenCL C source.
    pub fn source(&self) -> String {
        let mut text = String::new();
        tree::write(&self.declarations, 0, &mut text);
        text
    }

    /// Writes the source and the buffers into a folder, and returns the `abreast run` command that runs them.
    pub fn save(&self, folder: &Path) -> io::Result<String> {
        fs::create_dir_all(folder)?;
        let file = folder.join("test.cl");
        fs::write(&file, self.source())?;
        let list = |sizes: &[usize]| sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let Launch { global, local, offset } = &self.launch;
        let mut command = format!("abreast run {} --global {} --local {}", file.display(), list(global), list(local));
        if offset.iter().any(|&first| first != 0) {
            write!(command, " --offset {}", list(offset)).map_err(io::Error::other)?;
        }
        for Argument { name, input } in &self.arguments {
            let value = match input {
                Input::Word(word) => word.to_string(),
                Input::Local(count) => format!("local:{count}"),
                Input::Buffer(bytes) => {
                    let file = folder.join(format!("{name}.bin"));
                    fs::write(&file, bytes)?;
                    format!("@{}", file.display())
                }
            };
            write!(command, " --arg {name}={value}").map_err(io::Error::other)?;
        }
        Ok(command)
    }
}
