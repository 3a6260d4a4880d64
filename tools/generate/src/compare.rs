//! Runs a kernel in several ways, and compares each with the interpreter at `-O0`.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use abreast::{Argument, Buffer, Device, Local, Program, Range, Source};

use crate::{Case, Input, reduce};

/// The gang widths that the CPU back end can be told to use.
pub const GANG_WIDTHS: [u32; 6] = [1, 4, 8, 16, 32, 64];

/// One way to run a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Configuration {
    /// The device.
    pub device: Device,
    /// The gang width, if the device is not to choose it.
    pub gang_width: Option<u32>,
    /// Whether the kernel is optimised.
    pub optimized: bool,
    /// Whether its code must suit any integer arguments and sizes.
    pub general: bool,
}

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

impl Configuration {
    /// The interpreter at `-O0`.
    pub fn reference() -> Self {
        let device = Device::named("interp").expect("it is always present");
        Self { device, gang_width: None, optimized: false, general: false }
    }

    /// The ways to run on a device: optimised or not, and on a CPU at each of some gang widths too.
    pub fn of(device: Device, gang_widths: &[u32]) -> Vec<Self> {
        let usual = Self { device, gang_width: None, optimized: true, general: false };
        let mut all = vec![usual];
        if device.id().starts_with("cpu") {
            all.extend(gang_widths.iter().map(|&width| Self { gang_width: Some(width), ..usual }));
            all.extend([None, Some(1)].map(|gang_width| Self { gang_width, general: true, ..usual }));
        }
        if device.id() != "interp" {
            all.push(Self { optimized: false, ..usual });
        }
        all
    }

    fn launch(&self, program: &Program, case: &Case) -> abreast::Result<Vec<Vec<u8>>> {
        let device = self.gang_width.map_or(Ok(self.device), |width| self.device.with_gang_width(width))?;
        let device = if self.general { device.with_general_code() } else { device };
        let (mut buffers, mut locals) = (Vec::new(), Vec::new());
        for argument in &case.arguments {
            buffers.push(Buffer::from_slice(if let Input::Buffer(bytes) = &argument.input { bytes } else { &[] })?);
            locals.push(Local(if let Input::Local(words) = argument.input { words * 4 } else { 0 }));
        }
        let arguments = case.arguments.iter().enumerate().map(|(index, argument)| match &argument.input {
            Input::Word(word) => word as &dyn Argument,
            Input::Buffer(_) => &buffers[index],
            Input::Local(_) => &locals[index],
        });
        let range = Range::new(&case.launch.global).local(&case.launch.local).offset(&case.launch.offset);
        program.kernel("test", device)?.launch(range, &arguments.collect::<Vec<_>>())?;
        buffers.iter().map(Buffer::to_vec).collect()
    }

    /// The bytes of each argument after the launch. `programs` keeps the two builds for the other configurations.
    fn run(self, case: &Case, programs: &mut [Option<Program>; 2]) -> Result<Vec<Vec<u8>>, Difference> {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let program = match &mut programs[usize::from(self.optimized)] {
                Some(program) => program,
                empty => empty.insert(Source::new("test.cl", case.source()).optimize(self.optimized).build()?),
            };
            self.launch(program, case)
        }));
        let message = match outcome {
            Ok(Ok(buffers)) => return Ok(buffers),
            Ok(Err(error)) => error.to_string(),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                format!("panic: {}", text.unwrap_or_default())
            }
        };
        let line = message.lines().find(|line| line.contains("error")).or(message.lines().next()).unwrap_or("error");
        let symptom = line.replace(|character: char| character.is_ascii_digit(), "");
        Err(Difference { configuration: self.into(), message, symptom })
    }
}

/// Shows the flags of `abreast run` that select it.
impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--device {}{}", self.device.id(), if self.optimized { "" } else { " -O0" })?;
        f.write_str(if self.general { " --general" } else { "" })?;
        self.gang_width.map_or(Ok(()), |width| write!(f, " --gang-width {width}"))
    }
}

/// Finds the first configuration that does not give the reference's bytes.
pub fn compare(case: &Case, configurations: &[Configuration]) -> Result<(), Difference> {
    let mut programs = [None, None];
    let expected = Configuration::reference().run(case, &mut programs)?;
    for &configuration in configurations {
        let found = configuration.run(case, &mut programs)?;
        for ((argument, expected), found) in case.arguments.iter().zip(&expected).zip(&found) {
            let mut pairs = expected.chunks(8).zip(found.chunks(8)).enumerate();
            if let Some((index, (expected, found))) = pairs.find(|(_, (expected, found))| expected != found) {
                let message =
                    format!("`{}` has {found:02x?} at byte {}, not {expected:02x?}", argument.name, index * 8);
                return Err(Difference { configuration: configuration.into(), message, symptom: String::new() });
            }
        }
    }
    Ok(())
}

impl Difference {
    /// A smaller kernel that fails in the same way, and how it does.
    pub fn reduce(mut self, case: Case) -> (Case, Self) {
        let case = reduce(case, |candidate| match compare(candidate, &[*self.configuration]) {
            Err(found) if found.symptom == self.symptom => {
                self = found;
                true
            }
            _ => false,
        });
        (case, self)
    }
}
