//! An array's element, as the numbers in it.

use abreast::Channel;
use abreast::reflect::{DataType, Scalar};

use super::number::Number;
use crate::failure::{Result, refuse};

/// A number, a vector or a struct.
#[derive(Clone)]
pub struct Element {
    /// Its length in bytes, padding included; never 0.
    pub size: usize,
    /// Each number in it, with its offset; never none. What has no known members is bytes.
    pub numbers: Vec<(usize, Number)>,
    /// Whether it is a number or a vector.
    pub is_numeric: bool,
}

impl Element {
    pub fn of(ty: &DataType) -> Self {
        fn gather(ty: &DataType, start: usize, numbers: &mut Vec<(usize, Number)>) {
            match *ty {
                DataType::Numbers { scalar, signed, count, .. } => {
                    let number = Number { scalar, signed: signed && scalar.is_integer() };
                    numbers.extend((0..usize::from(count)).map(|index| (start + index * number.size(), number)));
                }
                DataType::Bytes { size, ref members } if members.is_empty() => {
                    numbers.extend((0..size as usize).map(|index| (start + index, Number::BYTE)));
                }
                DataType::Bytes { ref members, .. } => {
                    members.iter().for_each(|member| gather(&member.ty, start + member.offset as usize, numbers));
                }
            }
        }
        let mut numbers = Vec::new();
        gather(ty, 0, &mut numbers);
        if numbers.is_empty() {
            numbers.push((0, Number::BYTE));
        }
        Self { size: ty.size().max(1) as usize, numbers, is_numeric: matches!(ty, DataType::Numbers { .. }) }
    }

    /// A vector with no padding.
    pub fn vector(number: Number, count: usize) -> Self {
        let numbers = (0..count).map(|index| (index * number.size(), number)).collect();
        Self { size: count * number.size(), numbers, is_numeric: true }
    }

    /// The type of all its numbers, if they have one.
    pub fn number(&self) -> Option<Number> {
        let first = self.numbers[0].1;
        self.numbers.iter().all(|&(_, number)| number == first).then_some(first)
    }

    /// Every number in an array of these, in order, with its bits.
    pub fn values<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = (Number, u64)> + 'a {
        let load = |element: &'a [u8]| self.numbers.iter().map(|&(at, number)| (number, number.load(&element[at..])));
        bytes.chunks_exact(self.size).flat_map(load)
    }

    /// An array of these, from the bits of its `count` numbers in order.
    pub fn collect(&self, count: usize, mut bits: impl FnMut(usize, Number) -> Result<u64>) -> Result<Vec<u8>> {
        let each = self.numbers.len();
        if !count.is_multiple_of(each) {
            refuse!("each element has {each} numbers, and there are {count} in all");
        }
        let mut bytes = vec![0; count / each * self.size];
        for (index, element) in bytes.chunks_exact_mut(self.size).enumerate() {
            for (part, &(at, number)) in self.numbers.iter().enumerate() {
                number.store(bits(index * each + part, number)?, &mut element[at..]);
            }
        }
        Ok(bytes)
    }

    /// An array of these, from numbers with commas between them.
    pub fn parse(&self, text: &str) -> Result<Vec<u8>> {
        let words: Vec<_> = text.split(',').map(str::trim).collect();
        self.collect(words.len(), |index, number| number.parse(words[index]))
    }

    /// Appends an array of these as one line.
    pub fn print(&self, bytes: &[u8], text: &mut Vec<u8>) {
        for (index, (number, bits)) in self.values(bytes).enumerate() {
            if index > 0 {
                text.push(b' ');
            }
            number.print(bits, text);
        }
        text.push(b'\n');
    }

    /// The format of an image of these, whose texels a kernel sees as `seen`.
    pub fn as_texel(&self, seen: &Element) -> Result<(u8, Channel)> {
        let (stored, seen) = (self.numbers[0].1, seen.numbers[0].1);
        let channel = match (stored.scalar, stored.signed, seen.scalar.is_float()) {
            (Scalar::F32, _, true) => Channel::F32,
            (Scalar::F16, _, true) => Channel::F16,
            (Scalar::I8, false, true) => Channel::Unorm8,
            (Scalar::I16, false, true) => Channel::Unorm16,
            (Scalar::I8, true, true) => Channel::Snorm8,
            (Scalar::I16, true, true) => Channel::Snorm16,
            (Scalar::I8, false, false) => Channel::U8,
            (Scalar::I16, false, false) => Channel::U16,
            (Scalar::I32, false, false) => Channel::U32,
            (Scalar::I8, true, false) => Channel::I8,
            (Scalar::I16, true, false) => Channel::I16,
            (Scalar::I32, true, false) => Channel::I32,
            _ => refuse!("its texels are {}, and the kernel takes them as {}", stored.name(), seen.name()),
        };
        Ok((self.numbers.len().try_into().unwrap_or(u8::MAX), channel))
    }
}
