//! Hashes batches of candidates: in a kernel where the scheme suits one, and otherwise on the host's cores.

mod device;
mod host;

use std::collections::BTreeMap;
use std::time::Instant;

use abreast::{Buffer, Device};

use crate::Result;
use crate::candidates::Candidates;
use crate::scheme::{Scheme, Setting};
use crate::words::LONGEST;
pub use host::can_spare;

/// The hashes that share a setting, and so cost one computation: each digest's [`prefix`], with its accounts.
pub type Prefixes = BTreeMap<u64, Vec<usize>>;

/// Each account and candidate whose digests have one prefix, in the order of accounts and then of candidates.
pub type Matches = Vec<(usize, Vec<u8>)>;

/// Hashes some candidates with the settings that it is given.
pub type Batch<'a> = Box<dyn Fn(&[(&Setting, &Prefixes)]) -> Result<Matches> + 'a>;

/// The first eight bytes of a digest.
pub fn prefix(digest: &[u8]) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|index| digest[index]))
}

/// The hashes in one launch.
#[derive(Clone, Copy)]
pub struct Capacity {
    /// Those that keep the device busy.
    pub least: usize,
    pub most: usize,
}

pub trait Hasher {
    fn capacity(&self) -> Capacity;

    /// Makes candidates ready to be hashed with any number of settings.
    fn batch<'a>(&'a self, candidates: &'a mut Candidates) -> Result<Batch<'a>>;
}

/// `memory` is the most bytes that one hash needs.
pub fn new(scheme: Scheme, device: Device, memory: u64) -> Result<Box<dyn Hasher>> {
    Ok(match scheme {
        // Their tables are far larger than a lane's share of the cache, and are read at random.
        Scheme::Bcrypt | Scheme::Yescrypt => Box::new(host::Threads::new(memory)?),
        _ => Box::new(device::Kernels::new(scheme, device)?),
    })
}

/// The [work](Setting::work) that it does in a second, from one full launch.
pub fn measure(hasher: &dyn Hasher, scheme: Scheme) -> Result<f64> {
    const TYPICAL_LENGTH: u16 = 8;
    let (count, setting) = (hasher.capacity().least, Setting::example(scheme));
    let lengths = Buffer::from_slice(&vec![TYPICAL_LENGTH; count])?;
    let mut candidates = Candidates { bytes: Buffer::zeros(count * LONGEST)?, lengths };
    let batch = hasher.batch(&mut candidates)?;
    let launch = || batch(&[(&setting, &Prefixes::from([(0, Vec::new())]))]);
    // The first launch may compile.
    launch()?;
    let start = Instant::now();
    launch()?;
    Ok((count as u64 * setting.work) as f64 / start.elapsed().as_secs_f64())
}
