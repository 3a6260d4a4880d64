//! Runs C programs against the driver. A program passes if it exits with 0, and a new test is a new file.
//!
//! Those in this folder are what a Rust test cannot be: a process that forks, exits, traps or limits itself. Each runs
//! on each of the host's devices. Those in `cards` run on a stand-in for NVIDIA's driver.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, OnceLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hosts");
const BUILT: &str = env!("CARGO_TARGET_TMPDIR");
const DEVICES: [&str; 3] = ["cpu", "cpu:avx2", "interp"];
/// The seconds after which a program is taken to hang.
const LIMIT: &str = "120";
/// The status of a program that the system cannot run, as Automake has it. The program prints why.
const CANNOT_RUN: i32 = 77;

/// The folders that hold the stand-in, and one that has no streams.
static STAND_IN: LazyLock<PathBuf> = LazyLock::new(|| build_stand_in("WITH_STREAMS"));
static PLAIN_STAND_IN: LazyLock<PathBuf> = LazyLock::new(|| build_stand_in("BEFORE_STREAMS"));

fn compile(source: &Path, built: &Path, flags: &[&OsStr]) {
    let output = Command::new("cc").arg(source).arg("-o").arg(built).args(flags).output();
    let output = output.expect("the tests need a C compiler");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn build_stand_in(variant: &str) -> PathBuf {
    let folder = Path::new(BUILT).join(variant);
    std::fs::create_dir_all(&folder).unwrap();
    let flags = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-D", variant].map(OsStr::new);
    compile(&Path::new(FOLDER).join("stand-in/libcuda.c"), &folder.join("libcuda.so.1"), &flags);
    folder
}

/// A C file, which is compiled when a test first needs it.
struct Program {
    /// Its path from this folder, without `.c`.
    name: String,
    built: OnceLock<PathBuf>,
}

impl Program {
    /// Those in a folder, whose name is empty or ends in a slash.
    fn all_in(folder: &str) -> Vec<Arc<Self>> {
        let files = Path::new(FOLDER).join(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".c")?.to_owned())).collect();
        names.sort();
        names.iter().map(|name| Arc::new(Self { name: format!("{folder}{name}"), built: OnceLock::new() })).collect()
    }

    fn build(&self) -> &Path {
        self.built.get_or_init(|| {
            let built = Path::new(BUILT).join(self.name.replace('/', "-"));
            let stand_in = self.name.starts_with("cards/").then(|| STAND_IN.join("libcuda.so.1"));
            let mut flags = ["-Wl,--no-as-needed", "-lOpenCL", "-lpthread", "-ldl", "-lm"].map(OsStr::new).to_vec();
            flags.extend(stand_in.as_deref().map(Path::as_os_str));
            compile(&Path::new(FOLDER).join(&self.name).with_extension("c"), &built, &flags);
            built
        })
    }

    /// Runs it with one more variable in its environment.
    fn run(&self, variable: &str, value: impl AsRef<OsStr>) -> Result<Completion, Failed> {
        // Cargo builds the driver beside the test.
        let driver = std::env::current_exe()?.with_file_name("libabreast_opencl.so");
        let mut command = Command::new("timeout");
        command.arg(LIMIT).arg(self.build()).current_dir(FOLDER);
        command.env("OCL_ICD_VENDORS", driver).env_remove("ABREAST_DEVICE").env(variable, value);
        let output = command.output()?;
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        match output.status.code() {
            Some(0) => Ok(Completion::Completed),
            Some(CANNOT_RUN) => Ok(Completion::ignored_with(printed.trim_end())),
            _ => Err(format!("{}\n{printed}", output.status).into()),
        }
    }
}

fn main() {
    let mut trials = Vec::new();
    for program in Program::all_in("") {
        for device in DEVICES {
            let is_absent = abreast_runtime::Device::named(device).is_err();
            let (name, program) = (format!("{} on {device}", program.name), program.clone());
            let trial = Trial::ignorable_test(name, move || program.run("ABREAST_DEVICE", device));
            trials.push(trial.with_ignored_flag(is_absent));
        }
    }
    for program in Program::all_in("cards/") {
        if program.name == "cards/model" {
            let program = program.clone();
            let run = move || program.run("LD_LIBRARY_PATH", &*PLAIN_STAND_IN);
            trials.push(Trial::ignorable_test("cards/model without streams", run));
        }
        trials.push(Trial::ignorable_test(program.name.clone(), move || program.run("LD_LIBRARY_PATH", &*STAND_IN)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
