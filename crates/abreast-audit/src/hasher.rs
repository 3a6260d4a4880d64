//! Runs `kernels/sha512crypt.cl` over a batch of candidates.

use abreast::{Buffer, Device, Kernel, Range, Source};

use crate::Result;
use crate::accounts::Salt;
use crate::candidates::GROUP;
use crate::words::LONGEST;

/// Fills a group that has too few candidates of its length.
const NO_CANDIDATE: u32 = u32::MAX;

pub struct Hasher(Kernel);

/// A batch, sorted into groups whose candidates have one length.
pub struct Batch<'a> {
    candidates: &'a Buffer<u8>,
    order: Vec<u32>,
    device_order: Buffer<u32>,
    group_lengths: Buffer<u32>,
}

impl<'a> Batch<'a> {
    /// The longest come first, so that the launch ends on short work.
    pub fn new(candidates: &'a Buffer<u8>, lengths: &[u16]) -> Result<Self> {
        let mut by_length = vec![Vec::new(); LONGEST + 1];
        lengths.iter().enumerate().for_each(|(index, &length)| by_length[usize::from(length)].push(index as u32));
        let (mut order, mut group_lengths) = (Vec::new(), Vec::new());
        for (length, indices) in by_length.iter().enumerate().rev() {
            order.extend(indices);
            order.resize(order.len().next_multiple_of(GROUP), NO_CANDIDATE);
            group_lengths.resize(order.len() / GROUP, length as u32);
        }
        let (device_order, group_lengths) = (Buffer::from_slice(&order)?, Buffer::from_slice(&group_lengths)?);
        Ok(Self { candidates, order, device_order, group_lengths })
    }
}

/// The first eight bytes of a digest, as the kernel gives them.
pub fn prefix(digest: &[u8; 64]) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|index| digest[index]))
}

impl Hasher {
    /// Builds the kernel and tries it on a known password: a device that computed wrongly would find nothing, and
    /// every account would look safe.
    pub fn new(device: Device) -> Result<Self> {
        let source = Source::new("sha512crypt.cl", include_str!("../kernels/sha512crypt.cl"));
        let program = source.header("sha512.cl", include_str!("../kernels/sha512.cl")).build()?;
        let hasher = Self(program.kernel("sha512crypt", device)?);

        let (password, salt) = (b"a password for the test.", Salt { bytes: b"and its salt".into(), rounds: 1000 });
        let (candidates, mut results) = (Buffer::from_slice(password)?, Vec::new());
        let batch = Batch::new(&candidates, &[password.len() as u16])?;
        hasher.hash(&batch, &[&salt], |_, _, result| results.push(result))?;
        if results != [prefix(&salt.digest(password))] {
            return Err(format!("`{}` computes a known hash wrongly; try another `--device`", device.id()).into());
        }
        Ok(hasher)
    }

    /// Calls `take` with the index of each salt, that of each candidate, and the [`prefix`] of their digest.
    pub fn hash(&self, batch: &Batch<'_>, salts: &[&Salt], mut take: impl FnMut(usize, usize, u64)) -> Result<()> {
        let encode = |salt: &&Salt| {
            let bytes = u128::from_be_bytes(std::array::from_fn(|index| salt.bytes.get(index).copied().unwrap_or(0)));
            [(bytes >> 64) as u64, bytes as u64, u64::from(salt.rounds) << 32 | salt.bytes.len() as u64]
        };
        let encoded = Buffer::from_slice(&salts.iter().map(encode).collect::<Vec<_>>())?;
        let mut results = Buffer::<u64>::zeros(batch.order.len() * salts.len())?;
        let range = Range::new([batch.order.len(), salts.len()]).local([GROUP]);
        self.0.launch(range, &[batch.candidates, &batch.device_order, &batch.group_lengths, &encoded, &results])?;
        for (salt, row) in results.as_mut_slice()?.chunks(batch.order.len()).enumerate() {
            for (&candidate, &result) in batch.order.iter().zip(row).filter(|(index, _)| **index != NO_CANDIDATE) {
                take(salt, candidate as usize, result);
            }
        }
        Ok(())
    }
}
