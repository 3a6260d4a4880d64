//! Runs each C program in this folder against the driver, on each of the host's devices.
//!
//! They are what a Rust test cannot be: a process that forks, exits, traps or limits itself. A program passes if it
//! exits with 0. A new test is a new file.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

const DEVICES: [&str; 3] = ["cpu", "cpu:avx2", "interp"];
/// The seconds after which a program is taken to hang.
const LIMIT: &str = "120";
/// The status of a program that the system cannot run, as Automake has it. The program prints why.
const CANNOT_RUN: i32 = 77;

/// Programs whose fault is not fixed yet.
const PENDING: &[&str] = &[
    "api-details",
    "callback-chain-overflows",
    "dropped-write-returns-success",
    "fork-in-atexit",
    "fork-while-running",
    "launch-failure-is-silent",
    "out-of-order-is-quadratic",
    "thread-for-each-queue",
];

/// A C file, which is compiled when a test first needs it.
struct Program {
    source: PathBuf,
    built: OnceLock<PathBuf>,
}

impl Program {
    fn name(&self) -> &str {
        self.source.file_stem().unwrap().to_str().unwrap()
    }

    fn build(&self) -> &Path {
        self.built.get_or_init(|| {
            let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join(self.name());
            let mut compiler = Command::new("cc");
            compiler.arg(&self.source).arg("-o").arg(&built).args(["-lOpenCL", "-lpthread", "-ldl", "-lm"]);
            let output = compiler.output().expect("the tests need a C compiler");
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            built
        })
    }

    fn run(&self, device: &str) -> Result<Completion, Failed> {
        // Cargo builds the driver beside the test.
        let driver = std::env::current_exe()?.with_file_name("libabreast_opencl.so");
        let mut command = Command::new("timeout");
        command.arg(LIMIT).arg(self.build()).current_dir(self.source.parent().unwrap());
        let output = command.env("OCL_ICD_VENDORS", driver).env("ABREAST_DEVICE", device).output()?;
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        match output.status.code() {
            Some(0) => Ok(Completion::Completed),
            Some(CANNOT_RUN) => Ok(Completion::ignored_with(printed.trim_end())),
            _ => Err(format!("{}\n{printed}", output.status).into()),
        }
    }
}

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hosts");
    let mut sources: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    sources.sort();
    let mut trials = Vec::new();
    for source in sources {
        let program = Arc::new(Program { source, built: OnceLock::new() });
        for device in DEVICES {
            let is_absent = abreast_runtime::Device::named(device).is_err();
            let is_ignored = is_absent || PENDING.contains(&program.name());
            let (name, program) = (format!("{} on {device}", program.name()), program.clone());
            trials.push(Trial::ignorable_test(name, move || program.run(device)).with_ignored_flag(is_ignored));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
