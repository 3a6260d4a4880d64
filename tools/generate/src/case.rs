//! A generated kernel with all that is needed to run it.

use crate::tree::{self, Statement};
use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

/// A kernel named `test`, and its launches.
#[derive(Clone, Debug)]
pub struct Case {
    /// The seed that it came from.
    pub seed: u64,
    /// Its build flags.
    pub flags: &'static str,
    /// The ways in which it is launched.
    pub launches: Vec<Launch>,
    /// The order in which one kernel object gets them, with repeats. Each starts from fresh buffers.
    pub sequence: Vec<usize>,
    /// Whether its work-items wait for each other.
    pub waits: bool,
    /// Whether it may read out of range.
    pub strays: bool,
    /// Whether it is written so that its gangs can be joined.
    pub joins: bool,
    pub(crate) declarations: Vec<Statement>,
}

/// One launch of a kernel.
#[derive(Clone, Debug)]
pub struct Launch {
    /// Its work-items.
    pub grid: Grid,
    /// Its arguments, in order.
    pub arguments: Vec<Argument>,
}

/// The work-items of a launch. Each list has one entry for each dimension.
#[derive(Clone, Debug)]
pub struct Grid {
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

    /// Writes the source and the buffers into a folder, and returns the `abreast run` command for each launch of the
    /// sequence.
    pub fn save(&self, folder: &Path) -> io::Result<Vec<String>> {
        fs::create_dir_all(folder)?;
        let file = folder.join("test.cl");
        fs::write(&file, self.source())?;
        let command = |&index: &usize| {
            let flags = self.launches[index].save(&folder.join(index.to_string()))?;
            Ok(format!("abreast run {} --options={} {flags}", file.display(), self.flags))
        };
        self.sequence.iter().map(command).collect()
    }
}

impl Launch {
    /// Writes the buffers into a folder, and returns the flags of `abreast run` for it.
    fn save(&self, folder: &Path) -> io::Result<String> {
        fs::create_dir_all(folder)?;
        let list = |sizes: &[usize]| sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let Grid { global, local, offset } = &self.grid;
        let mut flags = format!("--global {} --local {}", list(global), list(local));
        if offset.iter().any(|&first| first != 0) {
            write!(flags, " --offset {}", list(offset)).map_err(io::Error::other)?;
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
            write!(flags, " --arg {name}={value}").map_err(io::Error::other)?;
        }
        Ok(flags)
    }
}
