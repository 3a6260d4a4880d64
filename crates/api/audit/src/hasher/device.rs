//! Sorts a batch of candidates and hashes it, on the device. Only counts and hits come back to the host.

use std::collections::BTreeMap;

use abreast::{Buffer, Device, Kernel, Range, Source};

use crate::Result;
use crate::accounts::Salt;
use crate::candidates::{Candidates, GROUP};
use crate::words::LONGEST;

/// The hashes that share a salt, and so cost one computation: each digest's [`prefix`], with its accounts.
pub type Prefixes = BTreeMap<u64, Vec<usize>>;

pub struct Hasher {
    tally: Kernel,
    arrange: Kernel,
    sha512crypt: Kernel,
}

/// Candidates, sorted into groups that each have one length.
pub struct Batch<'a> {
    candidates: &'a Candidates,
    order: Buffer<u32>,
    group_lengths: Buffer<u32>,
}

/// The first eight bytes of a digest, as the kernel compares them.
pub fn prefix(digest: &[u8; 64]) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|index| digest[index]))
}

impl Hasher {
    /// Builds the kernels and tries them on a known password: a device that computed wrongly would find nothing, and
    /// every account would look safe. The launch has as many `items` as a real one, so that it runs the same code.
    pub fn new(device: Device, items: usize) -> Result<Self> {
        let sort = Source::new("sort.cl", include_str!("../kernels/sort.cl")).build()?;
        let hash = Source::new("sha512crypt.cl", include_str!("../kernels/sha512crypt.cl"));
        let hash = hash.header("sha512.cl", include_str!("../kernels/sha512.cl")).build()?;
        let hasher = Self {
            tally: sort.kernel("tally", device)?,
            arrange: sort.kernel("arrange", device)?,
            sha512crypt: hash.kernel("sha512crypt", device)?,
        };

        let (password, salt) = (b"a password for the test.", Salt { bytes: b"and its salt".into(), rounds: 1000 });
        let (bytes, lengths) = (Buffer::from_slice(password)?, Buffer::from_slice(&[password.len() as u16])?);
        let prefixes = Prefixes::from([(0, vec![0]), (prefix(&salt.digest(password)), vec![1]), (u64::MAX, vec![2])]);
        if hasher.hash(&hasher.sort(&Candidates { bytes, lengths }, items)?, &[(&salt, &prefixes)])? != [(1, 0)] {
            return Err(format!("`{}` computes a known hash wrongly; try another `--device`", device.id()).into());
        }
        Ok(hasher)
    }

    /// The longest come first, so that the launch ends on short work. Empty groups fill it up to `least` work-items.
    pub fn sort<'a>(&self, candidates: &'a Candidates, least: usize) -> Result<Batch<'a>> {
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
        Ok(Batch { candidates, order, group_lengths: Buffer::from_slice(&group_lengths)? })
    }

    /// Each account and candidate whose digests have one prefix, in order.
    pub fn hash(&self, batch: &Batch<'_>, targets: &[(&Salt, &Prefixes)]) -> Result<Vec<(usize, usize)>> {
        let (mut salts, mut all_prefixes, mut accounts) = (Vec::new(), Vec::<u64>::new(), Vec::new());
        for (salt, prefixes) in targets {
            let bytes = u128::from_be_bytes(std::array::from_fn(|index| salt.bytes.get(index).copied().unwrap_or(0)));
            let pair = |low: usize, high: usize| (high as u64) << 32 | low as u64;
            let range = pair(accounts.len(), accounts.len() + prefixes.len());
            salts.push([(bytes >> 64) as u64, bytes as u64, pair(salt.bytes.len(), salt.rounds as usize), range]);
            all_prefixes.extend(prefixes.keys());
            accounts.extend(prefixes.values());
        }
        let (hit_count, hits) = (Buffer::<u32>::zeros(1)?, Buffer::<[u32; 2]>::zeros(batch.order.len() * salts.len())?);
        self.sha512crypt.launch(
            Range::new([batch.order.len(), salts.len()]).local([GROUP]),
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
        Ok(matches)
    }
}
