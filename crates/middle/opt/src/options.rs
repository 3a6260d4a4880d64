//! What a caller can choose, and the record of where time went.

use std::fmt;
use std::sync::Mutex;
use std::time::Duration;

/// Where a module in pointer form is going.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    /// To flat form, and a back end that runs it.
    #[default]
    Kernel,
    /// To SPIR-V: calls are inlined unless that would explode, vectors stay whole, no operation that SPIR-V lacks is made, pointers and
    /// handles are never selected, and no load is moved.
    Shader,
}

/// What the lanes of a CPU's gang do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    /// The dimension along which work-items follow each other.
    pub axis: u8,
    /// The number of lanes, if all run one work-item. Wave operations then refer to them.
    pub spare: Option<u32>,
}

/// How to optimise.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Where the code is going.
    pub target: Target,
    /// In flat form: whether to make [`Ternary::Logic`](abreast_ir::Ternary::Logic).
    pub three_input_logic: bool,
    /// In flat form: whether no buffer that is written overlaps another, as if all were `restrict`.
    pub distinct_buffers: bool,
    /// In flat form: whether it was specialised for launches that are not
    /// [wide](abreast_ir::Specialization::wide), so that no index near 2^31 is in range.
    pub narrow: bool,
    /// In flat form: what it was specialised for, which bounds its ids.
    pub launch: Option<&'a abreast_ir::Specialization>,
    /// In flat form, for a CPU: what its lanes do.
    pub lanes: Option<Lanes>,
    /// Whether accesses out of range will be reported. Then none is done on the off chance, moved to another line or
    /// joined with another.
    pub checked: bool,
    /// Whether to verify the IR after each pass, and panic if a pass has broken it.
    pub verify: bool,
    /// Where to add up the time that each pass takes.
    pub timings: Option<&'a Timings>,
}

/// The time spent in each pass, in the order of their first runs. It prints as a table.
#[derive(Debug, Default)]
pub struct Timings(Mutex<Vec<(&'static str, u32, Duration)>>);

impl Timings {
    /// Adds one run of a pass.
    pub fn add(&self, pass: &'static str, time: Duration) {
        let mut rows = self.0.lock().expect("nothing panics while it holds the lock");
        match rows.iter_mut().find(|row| row.0 == pass) {
            Some(row) => *row = (pass, row.1 + 1, row.2 + time),
            None => rows.push((pass, 1, time)),
        }
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (pass, runs, time) in self.0.lock().expect("nothing panics while it holds the lock").iter() {
            writeln!(f, "{pass:<12}{:>10.3} ms{runs:>8} runs", time.as_secs_f64() * 1e3)?;
        }
        Ok(())
    }
}
