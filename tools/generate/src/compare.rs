//! Runs a kernel in several ways, and compares each launch with the interpreter's at `-O0`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use abreast::{Argument, Buffer, Kernel, Local, Program, Range, Source};

use crate::{Case, Configuration, Coverage, Input, Launch, clock, reduce};

/// A configuration whose code does not adapt gets one launch, and for one seed in so many a second, with general code.
const SECOND_LAUNCH_ODDS: u64 = 4;

/// A configuration that failed, or that disagreed with the reference.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The configuration, which is the reference itself if that failed.
    pub configuration: Box<Configuration>,
    /// The error, or the first bytes that differ.
    pub message: String,
    /// What stays the same while the kernel is reduced: the error's first line, or nothing for wrong bytes.
    symptom: String,
}

/// The bytes of each argument after a launch.
type Results = Vec<Vec<u8>>;

fn run(kernel: &Kernel, Launch { grid, arguments }: &Launch) -> abreast::Result<Results> {
    let (mut buffers, mut locals) = (Vec::new(), Vec::new());
    for argument in arguments {
        buffers.push(Buffer::from_slice(if let Input::Buffer(bytes) = &argument.input { bytes } else { &[] })?);
        locals.push(Local(if let Input::Local(words) = argument.input { words * 4 } else { 0 }));
    }
    let passed = arguments.iter().enumerate().map(|(index, argument)| match &argument.input {
        Input::Word(word) => word as &dyn Argument,
        Input::Buffer(_) => &buffers[index],
        Input::Local(_) => &locals[index],
    });
    kernel.launch(Range::new(&grid.global).local(&grid.local).offset(&grid.offset), &passed.collect::<Vec<_>>())?;
    buffers.iter().map(Buffer::to_vec).collect()
}

/// Blames an error or a panic of `work` on a configuration.
fn attempt<T>(configuration: Configuration, work: impl FnOnce() -> abreast::Result<T>) -> Result<T, Difference> {
    let message = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(made)) => return Ok(made),
        Ok(Err(error)) => error.to_string(),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            format!("panic: {}", text.unwrap_or_default())
        }
    };
    let line = message.lines().find(|line| line.contains("error")).or(message.lines().next()).unwrap_or("error");
    let symptom = line.replace(|character: char| character.is_ascii_digit(), "");
    Err(Difference { configuration: configuration.into(), message, symptom })
}

fn first_mismatch(launch: &Launch, expected: &Results, found: &Results) -> Option<String> {
    let mut arguments = launch.arguments.iter().zip(expected.iter().zip(found));
    let (argument, (expected, found)) = arguments.find(|(_, (expected, found))| expected != found)?;
    let mut words = expected.chunks(8).zip(found.chunks(8)).enumerate();
    let (index, (expected, found)) = words.find(|(_, (expected, found))| expected != found)?;
    Some(format!("`{}` has {found:02x?} at byte {}, not {expected:02x?}", argument.name, index * 8))
}

/// Builds a case at most once unoptimised, and once optimised.
struct Builds<'a> {
    case: &'a Case,
    coverage: &'a Coverage,
    programs: [Option<Program>; 2],
}

impl Builds<'_> {
    fn kernel(&mut self, configuration: Configuration) -> Result<Kernel, Difference> {
        attempt(configuration, || {
            let source =
                || Source::new("test.cl", self.case.source()).flags(self.case.flags).trace(self.coverage.trace());
            let program = match &mut self.programs[usize::from(configuration.optimized)] {
                Some(program) => program,
                empty => empty.insert(source().optimize(configuration.optimized).build()?),
            };
            program.kernel("test", configuration.configured()?)
        })
    }
}

/// Finds the first configuration that does not give the reference's bytes.
pub fn compare(case: &Case, configurations: &[Configuration], coverage: &Coverage) -> Result<(), Difference> {
    let mut builds = Builds { case, coverage, programs: [None, None] };
    let reference = builds.kernel(Configuration::reference())?;
    let mut expected: Vec<Option<Results>> = vec![None; case.launches.len()];
    for &index in &case.sequence {
        if expected[index].is_none() {
            expected[index] = Some(attempt(Configuration::reference(), || run(&reference, &case.launches[index]))?);
        }
    }

    let fixed_count = if case.seed.is_multiple_of(SECOND_LAUNCH_ODDS) { 2 } else { 1 };
    for &configuration in configurations {
        let kernel = builds.kernel(configuration)?;
        clock::restart(case.seed);
        let count = if configuration.adapts() { case.sequence.len() } else { fixed_count };
        for (step, &index) in case.sequence.iter().enumerate().take(count) {
            let launch = &case.launches[index];
            let found = attempt(configuration, || run(&kernel, launch))?;
            if let Some(mismatch) = first_mismatch(launch, expected[index].as_ref().expect("it has run"), &found) {
                let message = format!("in launch {} of the sequence, {mismatch}", step + 1);
                return Err(Difference { configuration: configuration.into(), message, symptom: String::new() });
            }
        }
        let profile = kernel.profile();
        if profile.slow_accesses > 0 && !case.strays {
            let message = "a kernel that stays in range took the slow path".to_owned();
            return Err(Difference { configuration: configuration.into(), symptom: message.clone(), message });
        }
        if configuration.adapts() {
            coverage.add_launches(&profile);
        }
    }
    Ok(())
}

impl Difference {
    /// A smaller case that fails in the same way, and how it does.
    pub fn reduce(mut self, case: Case) -> (Case, Self) {
        let case = reduce(case, |candidate| match compare(candidate, &[*self.configuration], &Coverage::default()) {
            Err(found) if found.symptom == self.symptom => {
                self = found;
                true
            }
            _ => false,
        });
        (case, self)
    }
}
