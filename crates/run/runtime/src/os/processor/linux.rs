//! The CPU, as Linux's files describe it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};

/// The bytes in its largest cache.
pub fn cache_size() -> Option<u64> {
    let size_of_cache = |index: u32| {
        let text = fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size")).ok()?;
        let kibibytes: u64 = text.trim_end().strip_suffix('K')?.parse().ok()?;
        Some(kibibytes << 10)
    };
    (0..).map_while(size_of_cache).max()
}

/// Its clock in MHz. On ARM only the driver that scales it tells.
pub fn frequency() -> Option<u32> {
    let mut lines = BufReader::new(File::open("/proc/cpuinfo").ok()?).lines().map_while(Result::ok);
    let Some(line) = lines.find(|line| line.starts_with("cpu MHz")) else {
        let kilohertz = fs::read_to_string("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq").ok()?;
        return Some(kilohertz.trim_end().parse::<u32>().ok()? / 1000);
    };
    let whole = line.split_once(':')?.1.split('.').next()?;
    whole.trim().parse().ok()
}
