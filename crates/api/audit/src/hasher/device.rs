//! Sorts a batch of candidates and hashes it, on the device. Only counts and hits come back to the host.

use abreast::{Buffer, Device, Kernel, Range, Source};

use super::{Batch, Capacity, Hasher, Matches, Prefixes, prefix};
use crate::Result;
use crate::candidates::{Candidates, GROUP};
use crate::scheme::{Scheme, Setting};
use crate::words::LONGEST;

const HEADERS: [(&str, &str); 4] = [
    ("crypt.cl", include_str!("../../kernels/crypt.cl")),
    ("hash.cl", include_str!("../../kernels/hash.cl")),
    ("md5.cl", include_str!("../../kernels/md5.cl")),
    ("sha2.cl", include_str!("../../kernels/sha2.cl")),
];

pub struct Kernels {
    capacity: Capacity,
    tally: Kernel,
    arrange: Kernel,
    crypt: Kernel,
}

/// Candidates, sorted into groups that each have one length.
struct Sorted<'a> {
    candidates: &'a Candidates,
    order: Buffer<u32>,
    group_lengths: Buffer<u32>,
}

impl Hasher for Kernels {
    fn capacity(&self) -> Capacity {
        self.capacity
    }

    fn batch<'a>(&'a self, candidates: &'a mut Candidates) -> Result<Batch<'a>> {
        let sorted = self.sort(candidates, 0)?;
        Ok(Box::new(move |targets| self.hash(&sorted, targets)))
    }
}

fn capacity(device: Device) -> Capacity {
    let units = device.compute_units() as usize;
    let (least, most) =
        if device.is_gpu() { (units * 512, 1 << 21) } else { (units * 32 * device.lanes() as usize, units << 15) };
    Capacity { least: least.min(most), most }
}

impl Kernels {
    /// Builds the kernels and tries them on a known password: a device that computed wrongly would find nothing, and
    /// every account would look safe. The launch is as large as a real one, so that it runs the same code.
    pub fn new(scheme: Scheme, device: Device) -> Result<Self> {
        let sort = Source::new("sort.cl", include_str!("../../kernels/sort.cl")).build()?;
        let shacrypt = |bits| Source::new("shacrypt.cl", include_str!("../../kernels/shacrypt.cl")).define(bits);
        let source = match scheme {
            Scheme::Md5crypt => Source::new("md5crypt.cl", include_str!("../../kernels/md5crypt.cl")),
            Scheme::Sha256crypt => shacrypt("BITS=256"),
            _ => shacrypt("BITS=512"),
        };
        let program = HEADERS.into_iter().fold(source, |source, (name, text)| source.header(name, text)).build()?;
        // Each step of MD5 waits for the one before, so a core's pipes fill only with four registers' worth of lanes.
        let is_latency_bound = scheme == Scheme::Md5crypt && device.id().starts_with("cpu");
        let tuned = if is_latency_bound { device.with_gang_width(4 * device.lanes())? } else { device };
        let kernels = Self {
            capacity: capacity(device),
            tally: sort.kernel("tally", device)?,
            arrange: sort.kernel("arrange", device)?,
            crypt: program.kernel("crypt", tuned)?,
        };

        let (password, setting) = (b"a password for the test.", Setting::example(scheme));
        let candidates =
            Candidates { bytes: Buffer::from_slice(password)?, lengths: Buffer::from_slice(&[password.len() as u16])? };
        let prefixes =
            Prefixes::from([(0, vec![0]), (prefix(&setting.digest(password)), vec![1]), (u64::MAX, vec![2])]);
        let sorted = kernels.sort(&candidates, kernels.capacity.least)?;
        if kernels.hash(&sorted, &[(&setting, &prefixes)])? != [(1, password.into())] {
            return Err(format!("`{}` computes a known hash wrongly; try another `--device`", device.id()).into());
        }
        Ok(kernels)
    }

    /// The longest come first, so that the launch ends on short work. Empty groups fill it up to `least` work-items.
    fn sort<'a>(&self, candidates: &'a Candidates, least: usize) -> Result<Sorted<'a>> {
        let (lengths, count) = (&candidates.lengths, candidates.lengths.len());
        let (range, counts) = (Range::new([count.next_multiple_of(GROUP)]).local([GROUP]), Buffer::zeros(LONGEST + 1)?);
        self.tally.launch(range, &[lengths, &(count as u32), &counts])?;

        let (mut places, mut group_lengths): (Vec<u32>, _) = (counts.to_vec()?, Vec::new());
        for (length, place) in places.iter_mut().enumerate().rev() {
            let count = std::mem::replace(place, (group_lengths.len() * GROUP) as u32);
            group_lengths.resize(group_lengths.len() + (count as usize).div_ceil(GROUP), length as u32);
        }
        group_lengths.resize(group_lengths.len().max(least / GROUP), 0);
        let order = Buffer::zeros(group_lengths.len() * GROUP)?;
        self.arrange.launch(range, &[lengths, &(count as u32), &Buffer::from_slice(&places)?, &order])?;
        Ok(Sorted { candidates, order, group_lengths: Buffer::from_slice(&group_lengths)? })
    }

    fn hash(&self, batch: &Sorted<'_>, targets: &[(&Setting, &Prefixes)]) -> Result<Matches> {
        let (mut salts, mut all_prefixes, mut accounts) = (Vec::new(), Vec::<u64>::new(), Vec::new());
        for (setting, prefixes) in targets {
            // The kernel's `Salt`.
            let mut salt = [0u8; 32];
            salt[..setting.salt.len()].copy_from_slice(&setting.salt);
            let numbers = [setting.salt.len(), setting.work as usize, accounts.len(), accounts.len() + prefixes.len()];
            salt[16..].copy_from_slice(numbers.map(|number| (number as u32).to_le_bytes()).as_flattened());
            salts.extend(salt);
            all_prefixes.extend(prefixes.keys());
            accounts.extend(prefixes.values());
        }
        let (hit_count, hits) =
            (Buffer::<u32>::zeros(1)?, Buffer::<[u32; 2]>::zeros(batch.order.len() * targets.len())?);
        self.crypt.launch(
            Range::new([batch.order.len(), targets.len()]).local([GROUP]),
            &[
                &batch.candidates.bytes,
                &batch.order,
                &batch.group_lengths,
                &Buffer::from_slice(&salts)?,
                &Buffer::from_slice(&all_prefixes)?,
                &hit_count,
                &hits,
            ],
        )?;

        let mut listed = vec![[0; 2]; hit_count.to_vec()?[0] as usize];
        hits.read(0, &mut listed)?;
        let mut matches = Vec::new();
        for [target, candidate] in listed {
            matches.extend(accounts[target as usize].iter().map(|&account| (account, candidate as usize)));
        }
        matches.sort_unstable();
        matches.into_iter().map(|(account, candidate)| Ok((account, batch.candidates.get(candidate)?))).collect()
    }
}
