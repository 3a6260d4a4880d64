//! Runs every self-checking file under `tests/kernels`, or under the folder that `ABREAST_KERNELS` names, on every
//! device here. A file's first comment lines say how to launch it and what to expect:
//!
//! | line | meaning |
//! |---|---|
//! | `global:`, `local:`, `groups:`, `offset:`, `kernel:`, `arg:` | As the options of `abreast run`. |
//! | `options: WORDS` | Any further options. |
//! | `expect: NUMBERS` | The buffer `result` afterwards. It starts as zeros, unless an `arg` gives it. Lines add up. |
//! | `tolerance: T` | How far each number may be off, relative to 1 or to itself. |
//! | `prints: TEXT` | A line that the kernel prints. |
//! | `warning: TEXT`, `fault: TEXT` | Part of what standard error shows. A fault fails the launch. |
//! | `strays: REASON` | It goes out of range without a fault. No other kernel that succeeds may take the slow path. |
//! | `waits: REASON` | Lanes of a shader wait for each other, which Vulkan does not promise. That trial shows as ignored. |
//! | `only ours: REASON` | It is not tried as the SPIR-V that clang makes of it. |
//! | `error: TEXT` | Part of what a build that fails shows. |
//! | `-spirv FLAGS: REMARK` | DXC's flags. |
//!
//! The files that test the SPIR-V of a shader are run too, if they have an `expect:`.

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Completion, Failed, Trial};

use crate::command::{Outcome, abreast, abreast_with};

const INSTRUCTION_SETS: [&str; 3] = ["cpu:avx2", "cpu:avx512", "cpu:neon"];
const GANGS: &[&str] = &[
    "",
    "-O0",
    "--general",
    "--gang-width 1",
    "--gang-width 4",
    "--gang-width 8",
    "--gang-width 16",
    "--gang-width 32",
];

/// For a command that an emulator runs.
const EMULATED_GANGS: &[&str] = &["", "--gang-width 4"];

/// For code that is only compiled: that of vectors, and that of scalars.
const LISTED_GANGS: &[&str] = &["--gang-width 16", "--gang-width 1"];

#[derive(Clone, Default)]
struct Case {
    path: PathBuf,
    /// The options that building and running share, and those of the launch.
    build: Vec<String>,
    launch: Vec<String>,
    expected: Vec<String>,
    tolerance: f64,
    prints: String,
    messages: Vec<String>,
    is_refused: bool,
    faults: bool,
    strays: bool,
    waits: bool,
    is_only_ours: bool,
}

impl Case {
    fn read(path: PathBuf) -> Self {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let mut case = Self { path, ..Self::default() };
        for line in text.lines().map_while(|line| line.strip_prefix("//")) {
            let Some((key, value)) = line.trim_start().split_once(':') else { continue };
            let (words, value) = (value.split_whitespace().map(String::from), value.strip_prefix(' ').unwrap_or(value));
            match key {
                "local" | "kernel" => case.build.push(format!("--{key}={value}")),
                "global" | "groups" | "offset" | "arg" => case.launch.push(format!("--{key}={value}")),
                "options" => case.build.extend(words),
                "expect" => case.expected.extend(words),
                "tolerance" => case.tolerance = value.parse().expect("a tolerance is a number"),
                "prints" => case.prints += &format!("{value}\n"),
                "warning" | "fault" | "error" => case.messages.push(value.into()),
                _ if key.starts_with("-spirv") => case.build.push(format!("--options={key}")),
                _ => {}
            }
            case.is_refused |= key == "error";
            case.strays |= key == "strays";
            case.waits |= key == "waits";
            case.is_only_ours |= key == "only ours";
            case.faults |= key == "fault";
        }
        if !case.expected.is_empty() {
            if !case.launch.iter().any(|option| option.starts_with("--arg=result=")) {
                case.launch.push(format!("--arg=result=zeros:{}", case.expected.len()));
            }
            case.launch.push("--print=result".into());
        }
        case
    }

    fn command(&self, words: &str, launch: &[String]) -> (String, Outcome) {
        let mut arguments: Vec<_> = words.split_whitespace().map(String::from).collect();
        arguments.push(self.path.file_name().unwrap().to_string_lossy().into());
        arguments.extend(self.build.iter().chain(launch).cloned());
        (
            format!("abreast {}", arguments.join(" ")),
            abreast_with(self.path.parent().unwrap(), &[("ABREAST_PROFILE", "1")], &arguments),
        )
    }

    fn check(&self, words: &str) -> Result<(), Failed> {
        let (line, Outcome { status, stdout, stderr }) =
            self.command(words, if self.is_refused { &[] } else { &self.launch });
        let fail = |what: String| Err(format!("{line}\n{what}\n{stderr}").into());
        if self.expected.is_empty() && self.prints.is_empty() && self.messages.is_empty() {
            return fail("the file expects nothing".into());
        }
        if status != Some((self.is_refused || self.faults).into()) {
            return fail(format!("the exit status is {status:?}"));
        }
        if let Some(missing) = self.messages.iter().find(|message| !stderr.contains(*message)) {
            return fail(format!("standard error lacks `{missing}`"));
        }
        if stderr.contains("on the slow path") && !self.faults && !self.strays {
            return fail("a legal access took the slow path".into());
        }
        let Some(result) = stdout.strip_prefix(&self.prints) else { return fail(format!("it printed:\n{stdout}")) };
        let agrees = |(actual, expected): (&str, &String)| match (actual.parse::<f64>(), expected.parse::<f64>()) {
            _ if actual == expected => true,
            // Whole numbers are compared as text, since a double cannot tell all 64-bit ones apart.
            _ if self.tolerance == 0.0 && expected.parse::<i128>().is_ok() => false,
            (Ok(actual), Ok(expected)) => (actual - expected).abs() <= self.tolerance * expected.abs().max(1.0),
            _ => false,
        };
        let numbers = result.split_whitespace();
        if numbers.clone().count() != self.expected.len() || !numbers.zip(&self.expected).all(agrees) {
            return fail(format!("expected: {}\n     got: {result}", self.expected.join(" ")));
        }
        Ok(())
    }

    /// Runs what clang makes of it. A file that clang or its translator refuses shows as ignored, with the reason.
    fn check_spirv(&self, level: &str) -> Result<Completion, Failed> {
        let (flags, build): (Vec<_>, _) = self.build.iter().cloned().partition(|word| word.starts_with("--options="));
        let made = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../scripts/to-spirv"))
            .args([self.path.as_os_str(), level.as_ref()])
            .args(flags.iter().flat_map(|flags| flags["--options=".len()..].split_whitespace()))
            .output()?;
        if !made.status.success() {
            let log = String::from_utf8_lossy(&made.stderr);
            if log.contains("command not found") {
                return Err(log.into());
            }
            return Ok(Completion::ignored_with(log.lines().next().unwrap_or_default()));
        }
        let folder = tempfile::tempdir()?;
        let case = Self { path: folder.path().join("test.spv"), build, ..self.clone() };
        std::fs::write(&case.path, made.stdout)?;
        ["run --device cpu", "run --device interp -O0"].into_iter().try_for_each(|words| case.check(words))?;
        Ok(Completion::Completed)
    }

    /// Generates code that this machine cannot run, and decodes it.
    fn check_listing(&self, device: &str, options: &str) -> Result<(), Failed> {
        let (line, outcome) = self.command(&format!("build --emit asm --device {device} {options}"), &[]);
        if outcome.status != Some(0) || !outcome.stdout.contains("ret") || outcome.stdout.contains("(bad)") {
            return Err(format!("{line}\n{}", outcome.stderr).into());
        }
        Ok(())
    }
}

fn gather(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display())) {
        let path = entry.unwrap().path();
        if path.is_dir() {
            gather(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "cl" || extension == "hlsl") {
            files.push(path);
        }
    }
}

/// A trial for each file on each device, and a notice of what is not run.
pub fn trials() -> (Vec<Trial>, String) {
    let (package, chosen) = (Path::new(env!("CARGO_MANIFEST_DIR")), std::env::var_os("ABREAST_KERNELS"));
    let mut files = Vec::new();
    if chosen.is_none() {
        gather(&package.join("../abreast/tests/shader/files"), &mut files);
        files.retain(|path| !Case::read(path.clone()).expected.is_empty());
    }
    let root = chosen.map_or(package.join("../../../tests/kernels"), PathBuf::from);
    gather(&root, &mut files);
    files.sort();
    assert!(!files.is_empty(), "{} holds no kernels", root.display());

    let listing = abreast(&root, ["devices"]).stdout;
    let present: Vec<String> = listing.lines().filter_map(|line| Some(line.split(' ').next()?.into())).collect();
    assert!(present.iter().any(|device| device == "interp"), "`abreast devices` printed: {listing}");
    let absent: Vec<_> =
        INSTRUCTION_SETS.into_iter().filter(|set| !present.iter().any(|device| device == set)).collect();

    let mut trials = Vec::new();
    for path in files {
        let short_path = path.strip_prefix(&root).or(path.strip_prefix(package.join("../abreast/tests"))).unwrap();
        let (name, case) = (format!("kernels::{}", short_path.display()), Case::read(path));
        if case.is_refused {
            trials.push(Trial::test(name, move || case.check("build")));
            continue;
        }
        let suits_vulkan = name.ends_with(".hlsl") && !case.build.iter().any(|option| option.starts_with("--check"));
        for device in present.iter().filter(|device| suits_vulkan || !device.starts_with("vulkan")) {
            let (device, is_ignored) = (device.clone(), case.waits && device.starts_with("vulkan"));
            let gangs = if std::env::var_os("ABREAST_COMMAND").is_some() { EMULATED_GANGS } else { GANGS };
            let (case, variants) = (case.clone(), if device.starts_with("cpu") { gangs } else { &GANGS[..2] });
            let trial = Trial::test(format!("{name} on {device}"), move || {
                variants.iter().rev().try_for_each(|options| case.check(&format!("run --device {device} {options}")))
            });
            trials.push(trial.with_ignored_flag(is_ignored));
        }
        if name.ends_with(".cl") && case.messages.is_empty() && !case.strays && !case.is_only_ours {
            for level in ["-O0", "-O2"] {
                let case = case.clone();
                trials
                    .push(Trial::ignorable_test(format!("{name} as SPIR-V {level}"), move || case.check_spirv(level)));
            }
        }
        for &device in &absent {
            let case = case.clone();
            trials.push(Trial::test(format!("{name} compiled, not run, for {device}"), move || {
                LISTED_GANGS.iter().try_for_each(|options| case.check_listing(device, options))
            }));
        }
    }
    let notice = |set| format!("note: this CPU lacks {set}: its code was compiled and decoded, but NOT run\n");
    (trials, absent.iter().map(notice).collect())
}
