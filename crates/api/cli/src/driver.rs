//! `abreast exec`, `register` and `unregister`: the ways to let other programs find the OpenCL driver.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use clap::Args;

use crate::failure::{Failure, Result, refuse};

/// The folder of Python's packages in which the wheel puts the driver.
const WHEEL_FOLDER: &str = "abreast.libs";
const ICD_FILE: &str = "abreast.icd";

#[derive(Args)]
pub struct Exec {
    /// The program, and its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "PROGRAM")]
    words: Vec<OsString>,
}

#[derive(Args)]
pub struct Registration {
    /// The folder of .icd files; a loader reads another than the system's if OCL_ICD_VENDORS names it
    #[cfg(not(windows))]
    #[arg(long, default_value = "/etc/OpenCL/vendors", value_name = "DIR")]
    folder: PathBuf,
}

/// Where the driver may be for a command in `folder`: as Cargo, pip and Debian lay them out.
fn places(folder: &Path) -> Vec<PathBuf> {
    let prefix = folder.parent().unwrap_or(folder);
    let libraries = ["lib", "lib64"].map(|name| prefix.join(name));
    let within = libraries.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
    let versions = within.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"python"));
    let roots = versions.map(|entry| entry.path()).chain([prefix.join("Lib"), prefix.to_owned()]);
    let packages = roots.flat_map(|root| ["site-packages", "dist-packages", ""].map(|name| root.join(name)));

    let mut places = vec![folder.to_owned()];
    places.extend(packages.map(|packages| packages.join(WHEEL_FOLDER)));
    places.push(prefix.join(format!("lib/{ARCH}-linux-gnu")));
    places.extend(libraries);
    places
}

/// The driver that was installed with this command.
fn find() -> Result<PathBuf> {
    let name = format!("{DLL_PREFIX}abreast_opencl{DLL_SUFFIX}");
    let command = std::env::current_exe()
        .map_err(|cause| Failure::Refused(format!("cannot tell where this command is: {cause}")))?;
    // macOS gives the link that it was started by. Windows would give a form of path that not every loader takes.
    let command = if cfg!(windows) { command } else { command.canonicalize().unwrap_or(command) };
    let folder = command.parent().unwrap_or(&command);
    places(folder).into_iter().map(|place| place.join(&name)).find(|path| path.is_file()).ok_or_else(|| {
        Failure::Refused(format!(
            "there is no {name} in {} or beside it; install the wheel, or copy the driver there",
            folder.display()
        ))
    })
}

/// Writes an `.icd` file that names the driver, whole, since a loader may be reading the folder.
fn list_in(folder: &Path, driver: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let draft = folder.join(format!("abreast-{}.draft", std::process::id()));
    fs::write(&draft, [driver.as_os_str().as_encoded_bytes(), b"\n"].concat())?;
    fs::rename(draft, folder.join(ICD_FILE))
}

/// A folder in the user's cache that lists just this driver. Every loader takes one, except on Windows.
fn own_vendors(driver: &Path) -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|cache| cache.is_absolute());
    let cache = named.or_else(|| Some(std::env::home_dir()?.join(".cache"))).filter(|_| cfg!(unix))?;
    let mut hasher = DefaultHasher::new();
    driver.hash(&mut hasher);
    // Older loaders of Khronos's need the last slash.
    let folder = cache.join(format!("abreast/vendors-{:016x}/", hasher.finish()));
    list_in(&folder, driver).ok().map(|()| folder)
}

/// Runs a program whose first platform is abreast.
pub fn exec(Exec { words }: &Exec) -> Result<()> {
    let driver = find()?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    match own_vendors(&driver) {
        Some(folder) => command.env("OCL_ICD_VENDORS", folder).env_remove("OCL_ICD_FILENAMES"),
        // `ocl-icd` takes a driver in the first, and Khronos's loader in the second. One that reads both lists it twice.
        None => command.env("OCL_ICD_VENDORS", &driver).env("OCL_ICD_FILENAMES", &driver),
    };
    let cause = become_program(&mut command);
    refuse!("cannot run `{}`: {cause}", words[0].display())
}

#[cfg(unix)]
fn become_program(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(windows)]
fn become_program(command: &mut Command) -> io::Error {
    command.status().map_or_else(|cause| cause, |status| std::process::exit(status.code().unwrap_or(1)))
}

/// Adds the driver to the system's list or, unless `is_listed`, takes it off.
#[cfg(not(windows))]
pub fn register(Registration { folder }: &Registration, is_listed: bool) -> Result<()> {
    let file = folder.join(ICD_FILE);
    let outcome = if is_listed { list_in(folder, &find()?) } else { fs::remove_file(&file) };
    match outcome {
        Err(cause) if is_listed || cause.kind() != io::ErrorKind::NotFound => {
            refuse!("cannot change {}: {cause}; `abreast exec` needs no rights", file.display())
        }
        _ => Ok(()),
    }
}

/// Adds the driver to the system's list or, unless `is_listed`, takes it off.
#[cfg(windows)]
pub fn register(_: &Registration, is_listed: bool) -> Result<()> {
    const KEY: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";

    let driver = find()?.display().to_string();
    let outcome = windows_registry::LOCAL_MACHINE.create(KEY).and_then(|key| match key.get_type(&driver) {
        // Zero means that it is enabled.
        _ if is_listed => key.set_u32(&driver, 0),
        Ok(_) => key.remove_value(&driver),
        Err(_) => Ok(()),
    });
    outcome.map_err(|cause| {
        Failure::Refused(format!(
            r"cannot change HKEY_LOCAL_MACHINE\{KEY}: {cause}; run this as an administrator, or use `abreast exec`"
        ))
    })
}
