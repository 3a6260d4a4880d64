//! The numbers of a launch that code may treat as constants: integer arguments, buffers' lengths and the global size.
//! They remove most memory checks, turn divisions into multiplications and show strides.

use std::ops::RangeInclusive;

use abreast_compile::Flat;
use abreast_ir::{Origin, Property, Scalar, Specialization};

use super::specializer::{ANY, Values};
use crate::Launch;

/// Those numbers of one kernel that are worth specialising on.
#[derive(Default)]
pub struct Numbers(Vec<Number>);

enum Number {
    /// All three dimensions, since one alone tells little.
    GlobalSize,
    /// An integer in the argument block, if it is within a range.
    Argument { place: u32, size: u32, range: RangeInclusive<u64> },
    /// The length of an origin.
    Length(u32),
}

/// The place and type of each integer argument. A place that is read at several types has no one value.
fn integers(flat: &Flat) -> impl Iterator<Item = (u32, Scalar)> {
    let places = flat.summary.arguments.chunk_by(|a, b| a.0 == b.0);
    places.filter(|reads| reads.len() == 1).map(|reads| reads[0]).filter(|(_, scalar)| scalar.is_integer())
}

impl Numbers {
    /// All that a kernel can observe.
    pub fn all(flat: &Flat) -> Self {
        let summary = &flat.summary;
        let argument =
            |(place, scalar): (u32, Scalar)| Number::Argument { place, size: scalar.size(), range: 0..=u64::MAX };
        let is_used = |&origin: &u32| summary.read[origin as usize] || summary.written[origin as usize];
        let lengths = (Origin::FIRST_PARAMETER..flat.program.origin_count).filter(is_used).map(Number::Length);
        Self([Number::GlobalSize].into_iter().chain(integers(flat).map(argument)).chain(lengths).collect())
    }

    /// Only the 32-bit arguments, and only when they are within `range`.
    pub fn words_within(flat: &Flat, range: RangeInclusive<u64>) -> Self {
        let words = integers(flat).filter(|&(_, scalar)| scalar == Scalar::I32);
        Self(words.map(|(place, _)| Number::Argument { place, size: 4, range: range.clone() }).collect())
    }

    pub fn has_arguments(&self) -> bool {
        self.0.iter().any(|number| matches!(number, Number::Argument { .. }))
    }

    /// What they are in a launch.
    pub(super) fn values(&self, launch: &Launch<'_>) -> Values {
        let value = |number: &Number| match *number {
            Number::GlobalSize if launch.wide || launch.grid.offset != [0; 3] => ANY,
            Number::GlobalSize => {
                let [x, y, z] = launch.grid.global_size().map(u128::from);
                x | y << 32 | z << 64
            }
            Number::Argument { place, size, ref range } => {
                let bytes = &launch.arguments[place as usize..][..size as usize];
                let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                if range.contains(&bits) { bits.into() } else { ANY }
            }
            Number::Length(origin) => launch.origins[origin as usize].size.into(),
        };
        self.0.iter().map(value).collect()
    }

    /// Adds to `facts` that they have these values.
    pub(super) fn apply(&self, values: &[u128], facts: &mut Specialization) {
        for (number, &value) in self.0.iter().zip(values).filter(|&(_, &value)| value != ANY) {
            match *number {
                Number::GlobalSize => facts.global_size = Some([0, 32, 64].map(|shift| (value >> shift) as u32)),
                Number::Argument { place, .. } => facts.arguments.push((place, value as u64)),
                Number::Length(origin) => facts.properties.push((origin, Property::Size, value as u64)),
            }
        }
    }
}
