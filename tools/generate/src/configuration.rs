//! The ways to run a kernel, and the sample of them that each seed gets.

use std::fmt;
use std::time::Duration;

use abreast::Device;
use fastrand::Rng;

use crate::{Case, clock};

/// The gang widths that the CPU back end can be told to use.
pub const GANG_WIDTHS: [u32; 6] = [1, 4, 8, 16, 32, 64];

/// Thousands of times what a launch takes, so that only a hang passes it, however busy the machine is.
const TIME_LIMIT: Duration = Duration::from_secs(10);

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
    /// Whether its launches have a time limit, and so poll.
    pub limited: bool,
}

fn is_cpu(device: &Device) -> bool {
    device.id().starts_with("cpu")
}

impl Configuration {
    fn usual(device: Device) -> Self {
        Self { device, gang_width: None, optimized: true, general: false, limited: false }
    }

    /// The interpreter at `-O0`.
    pub fn reference() -> Self {
        Self { optimized: false, ..Self::usual(Device::named("interp").expect("it is always present")) }
    }

    /// The ways to run on a device: optimised or not, with a time limit, and on a CPU at each of some gang widths too.
    pub fn all(device: Device, gang_widths: &[u32]) -> Vec<Self> {
        let usual = Self::usual(device);
        let mut all = vec![Self { limited: true, ..usual }, usual];
        if is_cpu(&device) {
            all.extend(gang_widths.iter().map(|&width| Self { gang_width: Some(width), ..usual }));
            all.extend([None, Some(1)].map(|gang_width| Self { gang_width, general: true, ..usual }));
        }
        if device.id() != "interp" {
            all.push(Self { optimized: false, ..usual });
        }
        all
    }

    /// A few of those, which follow from the seed: the usual way on one CPU and on each GPU, and one other way. More
    /// kernels find more faults than more ways for each kernel do.
    pub fn sample(case: &Case, devices: &[Device], gang_widths: &[u32]) -> Vec<Self> {
        let mut random = Rng::with_seed(!case.seed);
        let cpus: Vec<Device> = devices.iter().copied().filter(is_cpu).collect();
        let usual = random.choice(cpus).into_iter().chain(devices.iter().copied().filter(Device::is_gpu));
        let mut sample: Vec<Self> = usual.map(Self::usual).collect();

        let all = devices.iter().flat_map(|&device| Self::all(device, gang_widths));
        let others: Vec<Self> =
            all.filter(|other| !other.adapts() || !(other.device.is_gpu() || is_cpu(&other.device))).collect();
        // With a width that is asked for, gangs are joined at once.
        let joining = others.iter().filter(|other| case.joins && matches!(other.gang_width, Some(4..=16)));
        sample.extend(random.choice(joining.copied().collect::<Vec<Self>>()));
        sample.extend(random.choice(others));
        if case.waits {
            // With a limit first, so that a hang is reported and does not take the tool with it.
            let limited = sample.iter().map(|&plain| Self { limited: true, ..plain });
            sample = limited.chain(sample.iter().copied().filter(Self::adapts)).collect();
        }
        sample
    }

    /// Whether it is left to change its code as launches go on, and so gets a whole sequence of them.
    pub(crate) fn adapts(&self) -> bool {
        let is_usual = self.optimized && !self.general && !self.limited && self.gang_width.is_none();
        is_usual && self.device.id() != "interp"
    }

    /// Its device, with its settings.
    pub(crate) fn configured(&self) -> abreast::Result<Device> {
        let device = self.gang_width.map_or(Ok(self.device), |width| self.device.with_gang_width(width))?;
        let device = if self.general { device.with_general_code() } else { device };
        let device = if self.limited { device.with_timeout(TIME_LIMIT) } else { device };
        Ok(device.with_clock(clock::read))
    }
}

/// Shows the flags of `abreast run` that select it.
impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--device {}{}", self.device.id(), if self.optimized { "" } else { " -O0" })?;
        f.write_str(if self.general { " --general" } else { "" })?;
        if self.limited {
            write!(f, " --timeout {}", TIME_LIMIT.as_secs())?;
        }
        self.gang_width.map_or(Ok(()), |width| write!(f, " --gang-width {width}"))
    }
}
