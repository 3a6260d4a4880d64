//! An array's element, as the numbers in it.

use std::io::{self, Write};

use abreast::reflect::{DataType, Member, Scalar};
use abreast::{Buffer, Channel};

use super::number::Number;
use super::write_pieces;
use crate::failure::{Result, refuse};

/// A number, a vector or a struct.
#[derive(Clone)]
pub struct Element {
    /// Its length in bytes, padding included; never 0.
    pub size: usize,
    /// Each number in it, with its offset; never none. What has no known members is bytes.
    pub numbers: Vec<(usize, Number)>,
    pub ty: DataType,
}

/// A struct's members, an array's elements or a vector's components.
pub fn parts(ty: &DataType) -> Vec<Member> {
    match *ty {
        DataType::Numbers { count: 1, .. } => Vec::new(),
        DataType::Numbers { scalar, signed, count, .. } => {
            let component = |index: u8| Member {
                name: "xyzw".chars().nth(index.into()).filter(|_| count <= 4).map_or(index.to_string(), String::from),
                ty: DataType::Numbers { scalar, signed, count: 1, size: scalar.size() },
                offset: u32::from(index) * scalar.size(),
            };
            (0..count).map(component).collect()
        }
        DataType::Bytes { size, ref members } => match &members[..] {
            // An array lists only its first elements.
            [first, second, ..] if first.name == "0" && second.offset > 0 => {
                let offsets = (0..=size.saturating_sub(first.ty.size())).step_by(second.offset as usize);
                let element =
                    |(index, offset): (usize, u32)| Member { name: index.to_string(), offset, ..first.clone() };
                offsets.enumerate().map(element).collect()
            }
            _ => members.clone(),
        },
    }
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
                DataType::Bytes { .. } => {
                    parts(ty).iter().for_each(|member| gather(&member.ty, start + member.offset as usize, numbers));
                }
            }
        }
        let mut numbers = Vec::new();
        gather(ty, 0, &mut numbers);
        if numbers.is_empty() {
            numbers.push((0, Number::BYTE));
        }
        Self { size: ty.size().max(1) as usize, numbers, ty: ty.clone() }
    }

    /// The same element, with its bytes as its numbers.
    pub fn into_bytes(self) -> Self {
        Self { numbers: (0..self.size).map(|offset| (offset, Number::BYTE)).collect(), ..self }
    }

    /// Whether it is a number or a vector.
    pub fn is_numeric(&self) -> bool {
        matches!(self.ty, DataType::Numbers { .. })
    }

    /// A vector of up to four numbers, with no padding.
    pub fn vector(number: Number, count: usize) -> Self {
        let Number { scalar, signed } = number;
        Self::of(&DataType::Numbers { scalar, signed, count: count as u8, size: (count * number.size()) as u32 })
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
    pub fn collect(&self, count: usize, mut bits: impl FnMut(usize, Number) -> Result<u64>) -> Result<Buffer<u8>> {
        let each = self.numbers.len();
        if !count.is_multiple_of(each) {
            refuse!("each element has {each} numbers, and there are {count} in all");
        }
        let mut bytes = Buffer::zeros((count / each).saturating_mul(self.size))?;
        for (index, element) in bytes.as_mut_slice()?.chunks_exact_mut(self.size).enumerate() {
            for (part, &(at, number)) in self.numbers.iter().enumerate() {
                number.store(bits(index * each + part, number)?, &mut element[at..]);
            }
        }
        Ok(bytes)
    }

    /// An array of these, from numbers with commas between them.
    pub fn parse(&self, text: &str) -> Result<Buffer<u8>> {
        let words: Vec<_> = text.split(',').map(str::trim).collect();
        self.collect(words.len(), |index, number| number.parse(words[index]))
    }

    /// Writes an array of these as one line.
    pub fn print(&self, bytes: &Buffer<u8>, output: &mut dyn Write) -> io::Result<()> {
        let mut separator: &[u8] = b"";
        write_pieces(bytes, self.size, output, |piece, text| {
            for (number, bits) in self.values(piece) {
                text.extend(std::mem::replace(&mut separator, b" "));
                number.print(bits, text);
            }
        })?;
        output.write_all(b"\n")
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
