//! Makes candidates on the device, a batch at a time.

use abreast::{Buffer, Device, Kernel, Range, Source};

use crate::Result;
use crate::feed::Portion;
use crate::words::LONGEST;

/// The work-items in a group, for every kernel.
pub const GROUP: usize = 64;

/// A batch's candidates, `LONGEST` bytes apart. They stay on the device.
pub struct Candidates {
    pub bytes: Buffer<u8>,
    pub lengths: Buffer<u16>,
}

pub struct Generator {
    kernel: Kernel,
    last: Candidates,
}

impl Generator {
    pub fn new(device: Device) -> Result<Self> {
        let kernel = Source::new("rules.cl", include_str!("../kernels/rules.cl")).build()?.kernel("mangle", device)?;
        Ok(Self { kernel, last: Candidates { bytes: Buffer::zeros(0)?, lengths: Buffer::zeros(0)? } })
    }

    /// Makes a portion's candidates, in place of the last ones.
    pub fn make(&mut self, portion: &Portion) -> Result<&mut Candidates> {
        let (Portion { text, starts, rules, .. }, candidates) = (portion, &mut self.last);
        let (word_count, rule_count) = (portion.word_count(), rules.starts.len() - 1);
        let count = word_count * rule_count;
        if candidates.bytes.len() < count * LONGEST {
            candidates.bytes = Buffer::zeros(count.next_power_of_two() * LONGEST)?;
        }
        candidates.lengths = Buffer::zeros(count)?;
        self.kernel.launch(
            Range::new([count.next_multiple_of(GROUP)]).local([GROUP]),
            &[
                text,
                starts,
                &(word_count as u32),
                &Buffer::from_slice(&rules.steps)?,
                &Buffer::from_slice(&rules.starts)?,
                &(rule_count as u32),
                &candidates.bytes,
                &candidates.lengths,
            ],
        )?;
        Ok(candidates)
    }
}

impl Candidates {
    pub fn get(&self, index: usize) -> Result<Vec<u8>> {
        let mut length = [0];
        self.lengths.read(index, &mut length)?;
        let mut candidate = vec![0; length[0].into()];
        self.bytes.read(index * LONGEST, &mut candidate)?;
        Ok(candidate)
    }

    pub fn all(&mut self) -> Result<impl Iterator<Item = &[u8]>> {
        let places = self.bytes.as_mut_slice()?.chunks(LONGEST);
        Ok(places.zip(self.lengths.to_vec()?).map(|(place, length)| &place[..length.into()]))
    }
}
