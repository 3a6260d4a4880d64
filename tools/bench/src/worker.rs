//! One implementation in a process of its own: both ends of the pipe.
//!
//! The worker first sends its device's name. Then, for each path that it reads, it writes the kernel's outputs to a
//! file and answers with its times, or with `error` and a message. For an empty line it times that kernel again.

use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::case::{Argument, Case};
use crate::native::{self, Build};
use crate::{Result, opencl};

const PATIENCE: Duration = Duration::from_secs(60);
const OUTPUTS: &str = "outputs";

/// Something that runs kernels.
pub enum Implementation {
    /// abreast's Rust API, perhaps at a forced gang width.
    Native(Option<u32>),
    /// abreast's Rust API, on so many threads.
    Threads(u32),
    /// abreast's Rust API, given clang's SPIR-V.
    Spirv,
    /// abreast's OpenCL driver.
    Driver(PathBuf),
    Peer(String, PathBuf),
    /// abreast's Rust API, with its checks on.
    Checked,
    /// Oclgrind's driver, with its checks for races and uninitialised values on too.
    Oclgrind(PathBuf),
}

impl fmt::Display for Implementation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Native(None) => f.write_str("api"),
            Self::Native(Some(width)) => write!(f, "width {width}"),
            Self::Threads(count) => write!(f, "threads {count}"),
            Self::Spirv => f.write_str("SPIR-V"),
            Self::Driver(_) => f.write_str("driver"),
            Self::Peer(name, _) => f.write_str(name),
            Self::Checked => f.write_str("checked"),
            Self::Oclgrind(_) => f.write_str("Oclgrind"),
        }
    }
}

impl Implementation {
    /// Makes a command use this implementation, and keep compiled kernels in a folder, where it also runs.
    pub fn select(&self, command: &mut Command, folder: &Path) -> Result<()> {
        command.current_dir(folder).env("POCL_CACHE_DIR", folder).env("CUDA_CACHE_DISABLE", "1");
        if let Self::Threads(count) = self {
            command.env("ABREAST_THREADS", count.to_string());
        }
        if let Self::Oclgrind(_) = self {
            command.env("OCLGRIND_DATA_RACES", "1").env("OCLGRIND_UNINITIALIZED", "1");
            command.env("OCLGRIND_LOG", folder.join("findings"));
        }
        if let Self::Driver(path) | Self::Peer(_, path) | Self::Oclgrind(path) = self {
            let path = path.canonicalize().map_err(|error| format!("{}: {error}", path.display()))?;
            match path.join("etc/OpenCL/vendors") {
                vendors if vendors.is_dir() => {
                    let others = std::env::var_os("LD_LIBRARY_PATH");
                    let folders =
                        std::iter::once(path.join("lib")).chain(others.iter().flat_map(std::env::split_paths));
                    command.env("OCL_ICD_VENDORS", vendors).env("LD_LIBRARY_PATH", std::env::join_paths(folders)?)
                }
                _ => command.env("OCL_ICD_VENDORS", path),
            };
        }
        Ok(())
    }
}

/// Seconds.
#[derive(Clone, Copy)]
pub struct Times {
    /// From source text to a kernel that can be launched. A peer may leave work for the first launch.
    pub build: f64,
    /// From source text to the end of the first launch.
    pub cold: f64,
    /// The quickest of the later launches.
    pub run: f64,
    /// Bytes: what the process held after its start-up, and the most that it took on top until the first launch ended.
    pub memory: f64,
}

/// An interface to an implementation, as the worker drives it.
pub trait Runner {
    /// Makes the case's buffers, and forgets the previous case.
    fn load(&mut self, case: &Case) -> Result<()>;
    fn build(&mut self, case: &Case) -> Result<()>;
    /// Launches the kernel, and waits for it.
    fn launch(&mut self, case: &Case) -> Result<()>;
    /// Reads the buffer that is the argument at `index`.
    fn read(&mut self, index: usize, into: &mut [u8]) -> Result<()>;
}

/// The worker's side. `kind` is `opencl`, `native`, `checked`, `spirv`, or a gang width.
pub fn serve(kind: &str, milliseconds: u64) -> Result<()> {
    let (mut runner, device) = match kind {
        "opencl" => opencl::open()?,
        "native" => native::open(None, Build::Plain)?,
        "checked" => native::open(None, Build::Checked)?,
        "spirv" => native::open(None, Build::Spirv)?,
        width => native::open(Some(width.parse()?), Build::Plain)?,
    };
    // A compiler's one-time start-up is charged to no kernel.
    let text = "kernel void warm_up() {}".into();
    let warm_up = Case { name: "warm-up".into(), text, global: vec![1 << 16], launches: 1, ..Case::default() };
    measure(&mut *runner, &warm_up, Duration::ZERO)?;
    println!("{device}");
    let (mut case, time, idle) = (warm_up, Duration::from_millis(milliseconds), resident("VmRSS")?);
    for path in std::io::stdin().lines() {
        let path = path?;
        if path.is_empty() {
            println!("{}", quickest(&mut *runner, &case, time)?);
            continue;
        }
        case = Case::read(Path::new(&path))?;
        match measure(&mut *runner, &case, time) {
            Ok(Times { build, cold, run, memory }) => println!("{build} {cold} {run} {}", idle + memory),
            Err(error) => println!("error {}", error.to_string().replace('\n', " ")),
        }
    }
    Ok(())
}

/// The bytes in a line of the process's status.
fn resident(key: &str) -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().nth(1));
    Ok(kibibytes.ok_or(format!("the status has no {key}"))?.parse::<f64>()? * 1024.0)
}

fn measure(runner: &mut dyn Runner, case: &Case, time: Duration) -> Result<Times> {
    runner.load(case)?;
    // This starts the record of the peak afresh.
    std::fs::write("/proc/self/clear_refs", "5")?;
    let before = resident("VmRSS")?;
    let start = Instant::now();
    runner.build(case)?;
    let build = start.elapsed().as_secs_f64();
    runner.launch(case)?;
    let cold = start.elapsed().as_secs_f64();
    let memory = resident("VmHWM")? - before;

    let mut outputs = std::fs::File::create(OUTPUTS)?;
    for (index, argument) in case.arguments.iter().enumerate() {
        if let Argument::Buffer(array) = argument
            && array.is_output
        {
            let mut bytes = vec![0; array.size()];
            runner.read(index, &mut bytes)?;
            outputs.write_all(&bytes)?;
        }
    }

    Ok(Times { build, cold, run: quickest(runner, case, time)?, memory })
}

fn quickest(runner: &mut dyn Runner, case: &Case, time: Duration) -> Result<f64> {
    let (all, mut run, mut rounds) = (Instant::now(), f64::INFINITY, 0);
    while rounds < 2 || all.elapsed() < time {
        let start = Instant::now();
        (0..case.launches).try_for_each(|_| runner.launch(case))?;
        run = run.min(start.elapsed().as_secs_f64() / case.launches as f64);
        rounds += 1;
    }
    Ok(run)
}

/// The parent's side.
pub struct Worker<'a> {
    pub device: String,
    implementation: &'a Implementation,
    milliseconds: u64,
    child: Child,
    answers: Receiver<String>,
    /// Its working folder, which also holds its cache of compiled kernels, so that every build is cold.
    folder: TempDir,
}

impl<'a> Worker<'a> {
    pub fn start(implementation: &'a Implementation, milliseconds: u64) -> Result<Self> {
        let folder = TempDir::new()?;
        let mut command = Command::new(std::env::current_exe()?);
        implementation.select(&mut command, folder.path())?;
        let kind = match implementation {
            Implementation::Native(width) => width.map_or("native".into(), |width| width.to_string()),
            Implementation::Threads(_) => "native".into(),
            Implementation::Checked => "checked".into(),
            Implementation::Spirv => "spirv".into(),
            Implementation::Driver(_) | Implementation::Peer(..) | Implementation::Oclgrind(_) => "opencl".into(),
        };
        command.args(["--worker", &kind, "--time", &milliseconds.to_string()]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(child.stdout.take().ok_or("the worker has no output")?).lines();
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || lines.map_while(|line| line.ok()).try_for_each(|line| sender.send(line)));
        let mut worker = Self { device: String::new(), implementation, milliseconds, child, answers, folder };
        worker.device = worker.answers.recv_timeout(PATIENCE).map_err(|_| format!("{implementation} did not start"))?;
        Ok(worker)
    }

    /// The case's times and outputs.
    pub fn measure(&mut self, case: &Case) -> Result<(Times, Vec<u8>)> {
        writeln!(
            self.child.stdin.as_ref().ok_or("the worker has no input")?,
            "{}",
            case.path.canonicalize()?.display()
        )?;
        let Ok(answer) = self.answers.recv_timeout(PATIENCE) else {
            *self = Self::start(self.implementation, self.milliseconds)?;
            return Err("it crashed or hung".into());
        };
        if let Some(message) = answer.strip_prefix("error ") {
            return Err(message.into());
        }
        let numbers: Vec<f64> = answer.split(' ').filter_map(|number| number.parse().ok()).collect();
        let [build, cold, run, memory] = numbers[..] else { return Err(format!("it answered `{answer}`").into()) };
        Ok((Times { build, cold, run, memory }, std::fs::read(self.folder.path().join(OUTPUTS))?))
    }

    /// The quickest of further launches of the last case.
    pub fn repeat(&mut self) -> Result<f64> {
        writeln!(self.child.stdin.as_ref().ok_or("the worker has no input")?)?;
        Ok(self.answers.recv_timeout(PATIENCE)?.parse()?)
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        // Either fails only if the process has gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
