//! Hashes on the host's cores, on as many at once as memory allows.

use std::sync::atomic::{AtomicUsize, Ordering};

use abreast::Device;

use super::{Batch, Capacity, Hasher, Matches, Prefixes, prefix};
use crate::Result;
use crate::candidates::Candidates;
use crate::scheme::Setting;

/// Whether an audit may take this many bytes: half of what the machine or the cgroup has, if the address space has room.
pub fn can_spare(bytes: u64) -> bool {
    let is_affordable = Device::named("cpu").is_ok_and(|cpu| bytes <= cpu.memory() / 2);
    is_affordable && Vec::<u8>::new().try_reserve_exact(bytes as usize).is_ok()
}

pub struct Threads {
    count: usize,
}

impl Threads {
    /// For hashes that each need up to `memory` bytes.
    pub fn new(memory: u64) -> Result<Self> {
        let cores = Device::named("cpu")?.compute_units() as usize;
        let count = (1..=cores).rev().find(|&count| can_spare(memory * count as u64));
        Ok(Self { count: count.unwrap_or(1) })
    }

    fn hash(&self, passwords: &[&[u8]], targets: &[(&Setting, &Prefixes)]) -> Result<Matches> {
        let next = AtomicUsize::new(0);
        let work = || {
            let mut matches = Vec::new();
            while let job = next.fetch_add(1, Ordering::Relaxed)
                && let Some((setting, prefixes)) = targets.get(job / passwords.len())
            {
                let candidate = job % passwords.len();
                let accounts = prefixes.get(&prefix(&setting.digest(passwords[candidate])));
                matches.extend(accounts.into_iter().flatten().map(|&account| (account, candidate)));
            }
            matches
        };
        std::thread::scope(|scope| {
            // If a thread cannot be had, the others do its share.
            let helpers: Vec<_> =
                (1..self.count).flat_map(|_| std::thread::Builder::new().spawn_scoped(scope, work)).collect();
            let mut matches = work();
            for helper in helpers {
                matches.extend(helper.join().map_err(|_| "a thread failed while it hashed")?);
            }
            matches.sort_unstable();
            Ok(matches.into_iter().map(|(account, candidate)| (account, passwords[candidate].into())).collect())
        })
    }
}

impl Hasher for Threads {
    fn capacity(&self) -> Capacity {
        // More than a core hashes in a second, at the lowest cost.
        Capacity { least: self.count, most: self.count << 12 }
    }

    fn batch<'a>(&'a self, candidates: &'a mut Candidates) -> Result<Batch<'a>> {
        let passwords: Vec<&[u8]> = candidates.all()?.collect();
        Ok(Box::new(move |targets| self.hash(&passwords, targets)))
    }
}
