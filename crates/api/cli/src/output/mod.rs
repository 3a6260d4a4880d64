//! Standard output, and files that are written whole or not at all.

mod signals;
mod staged;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::failure::{Failure, Result};
use signals::Deferral;
use staged::{Replacing, Staged};

/// Writes a file's bytes, a piece at a time.
pub type Contents<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'a>;

/// Writes to standard output.
pub fn print(bytes: &[u8]) -> Result<()> {
    print_with(&|output| output.write_all(bytes))
}

/// Lets `write` write to standard output.
pub fn print_with(write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut output = io::stdout().lock();
    write(&mut output).and_then(|()| output.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ReaderLeft,
        _ => Failure::because(error).within("cannot write to standard output"),
    })
}

/// Writes what the compiler made. The path `-` is standard output.
pub fn write_files(files: &[(&Path, &[u8])]) -> Result<()> {
    let files =
        files.iter().map(|&(path, bytes)| (path, Box::new(|file: &mut dyn Write| file.write_all(bytes)) as Contents));
    write(&files.collect::<Vec<_>>(), Replacing::Product)
}

/// Writes a kernel's results.
pub fn save_files(files: &[(&Path, Contents)]) -> Result<()> {
    write(files, Replacing::Data)
}

/// No file is replaced until all are written, and a signal ends the process only when no temporary file is left.
fn write(files: &[(&Path, Contents)], replacing: Replacing) -> Result<()> {
    let failed = |path: &Path, error| Failure::because(error).within(format!("cannot write `{}`", path.display()));
    let deferral = Deferral::begin();
    let (mut staged, mut streams) = (Vec::new(), Vec::new());
    for (path, contents) in files {
        let file = if is_standard_output(path) { Ok(None) } else { Staged::beside(path) };
        match file.map_err(|error| failed(path, error))? {
            Some(file) => {
                contents(&mut deferral.watch(file.file())).map_err(|error| failed(path, error))?;
                staged.push((path, file));
            }
            None => streams.push((path, contents)),
        }
    }
    for (path, file) in staged {
        file.commit(replacing).map_err(|error| failed(path, error))?;
    }
    // A pipe may block for ever, and must not keep Ctrl-C waiting.
    drop(deferral);
    for (path, contents) in streams {
        if is_standard_output(path) {
            print_with(contents)?;
        } else {
            File::create(path).and_then(|mut file| contents(&mut file)).map_err(|error| failed(path, error))?;
        }
    }
    Ok(())
}

/// `/dev/stdout` may lead to a file that the shell has open, which must not be replaced.
fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}
