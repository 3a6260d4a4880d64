//! Sequences of calls in which something changes every time, so that no launch is a repeat of the last.

use std::ptr::null;
use std::time::Instant;

use super::{Handle, OpenCl, check, connect};
use crate::Result;
use crate::case::Case;
use crate::worker::Runner;

/// Gives the mean seconds of one step.
type Pattern = fn() -> Result<f64>;

pub const PATTERNS: [(&str, Pattern); 4] = [
    ("launches-changing-lengths", || launches(|random, _| (random.usize(1..=LONGEST), None))),
    ("launches-cycling-lengths", || launches(|_, step| (LONGEST >> (step % 8), None))),
    ("launches-changing-local-memory", || launches(|random, _| (LONGEST / 16, Some(random.usize(GROUP..4096))))),
    ("buffers-made-and-released", churn),
];

const STEPS: usize = 400;
const LONGEST: usize = 1 << 16;
const GROUP: usize = 64;
const MEM_READ_WRITE: u64 = 1;

/// Each adds 1 to the first `n` counts.
const PLAIN: &str = "kernel void count(global int *counts, int n) {
    if (get_global_id(0) < n) counts[get_global_id(0)] += 1;
}";
const THROUGH_LOCAL: &str = "kernel void count(global int *counts, int n, local int *tile) {
    int id = get_global_id(0), own = get_local_id(0);
    tile[own ^ 1] = counts[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < n) counts[id ^ 1] = tile[own] + 1;
}";

impl OpenCl {
    fn buffer_of(&self, bytes: &[u8]) -> Result<Handle> {
        let (api, size) = (&self.api, bytes.len());
        let buffer = call!(new api, clCreateBuffer(self.context, MEM_READ_WRITE, size, null()))?;
        call!(api, clEnqueueWriteBuffer(self.queue, buffer, 1, 0, size, bytes.as_ptr(), 0, null(), null()))?;
        Ok(buffer)
    }

    fn set_argument<T>(&self, index: u32, size: usize, value: *const T) -> Result<()> {
        let kernel = self.kernel.ok_or("nothing is built")?;
        call!(self.api, clSetKernelArg(kernel, index, size, value.cast()))
    }
}

/// `shape` gives each step's work-items and, if the kernel is to have any, its words of local memory. The first launch
/// is not timed, since that is where every implementation compiles.
fn launches(shape: fn(&mut fastrand::Rng, usize) -> (usize, Option<usize>)) -> Result<f64> {
    let mut random = fastrand::Rng::with_seed(0);
    let shapes: Vec<_> = (0..=STEPS).map(|step| shape(&mut random, step)).collect();
    let has_local = shapes[0].1.is_some();
    let text = if has_local { THROUGH_LOCAL } else { PLAIN }.into();
    let mut case = Case { text, local: has_local.then(|| vec![GROUP]), ..Case::default() };

    let (mut runner, _) = connect()?;
    runner.build(&case)?;
    let counts = runner.buffer_of(&vec![0; 4 * LONGEST])?;
    runner.memory = vec![Some(counts)];
    runner.set_argument(0, size_of::<Handle>(), &counts)?;
    let mut launch = |&(length, words): &(usize, Option<usize>)| {
        runner.set_argument(1, 4, &(length as i32))?;
        words.map_or(Ok(()), |words| runner.set_argument(2, 4 * words, null::<u8>()))?;
        case.global = vec![length];
        runner.launch(&case)
    };
    launch(&shapes[0])?;
    let start = Instant::now();
    shapes[1..].iter().try_for_each(launch)?;
    let seconds = start.elapsed().as_secs_f64();

    let mut bytes = vec![0; 4 * LONGEST];
    runner.read(0, &mut bytes)?;
    for (index, &found) in bytes.as_chunks().0.iter().enumerate() {
        let (found, expected) = (u32::from_le_bytes(found), shapes.iter().filter(|shape| index < shape.0).count());
        if found as usize != expected {
            return Err(format!("count {index} is {found}, not {expected}").into());
        }
    }
    Ok(seconds / STEPS as f64)
}

/// Each step makes, fills and releases a buffer of 1 MiB, as array libraries do for every intermediate result.
fn churn() -> Result<f64> {
    let ((runner, _), bytes) = (connect()?, vec![1; 1 << 20]);
    let step = || runner.buffer_of(&bytes).and_then(|buffer| call!(runner.api, clReleaseMemObject(buffer)));
    step()?;
    let start = Instant::now();
    (0..STEPS).try_for_each(|_| step())?;
    Ok(start.elapsed().as_secs_f64() / STEPS as f64)
}
