//! NumPy's `.npy` files.

use abreast::Buffer;
use npyz::{DType, NpyHeader, Order, TypeChar, TypeStr, WriterBuilder};

use super::number::Number;
use super::records::{self, Stored};
use super::{Array, Element, Layout, Wanted, write_pieces};
use crate::failure::{Failure, Result, refuse};
use crate::output::Contents;

/// The items of a file, each a number or a record.
struct Items<'a> {
    data: &'a [u8],
    size: usize,
    shape: Vec<usize>,
    order: Order,
}

impl Items<'_> {
    fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The bytes from the item at a row-major index on.
    fn get(&self, mut index: usize) -> &[u8] {
        if self.order == Order::Fortran {
            index = self.shape.iter().rev().fold(0, |place, &length| {
                let coordinate = index % length;
                index /= length;
                place * length + coordinate
            });
        }
        &self.data[index * self.size..]
    }
}

pub fn read(mut file: &[u8], element: Element, wanted: Wanted) -> Result<Array> {
    let header =
        NpyHeader::from_reader(&mut file).map_err(|error| Failure::because(error).within("it is not a .npy file"))?;
    let shape: Vec<_> = header.shape().iter().map(|&length| length as usize).collect();
    let dtype = header.dtype();
    let size = dtype.num_bytes().unwrap_or(0);
    if size == 0 || shape.iter().try_fold(size, |bytes, &length| bytes.checked_mul(length)) != Some(file.len()) {
        refuse!("its {} bytes of data do not make an array of {} with the shape {shape:?}", file.len(), dtype.descr());
    }
    let items = Items { data: file, size, shape, order: header.order() };
    match (&dtype, wanted) {
        (DType::Plain(ty), Wanted::Texels { rank }) => read_texels(&items, ty, &element, rank),
        (DType::Plain(ty), Wanted::Exactly) => read_numbers(&items, Stored::new(ty, 0)?, element),
        _ if element.is_numeric() => refuse!("it holds records, and the kernel takes numbers"),
        _ => read_records(&items, &dtype, element),
    }
}

fn read_records(items: &Items, dtype: &DType, element: Element) -> Result<Array> {
    let moves = if items.count() == 0 { Vec::new() } else { records::moves(dtype, &element.ty)? };
    let mut bytes = Buffer::zeros(items.count().saturating_mul(element.size))?;
    for (index, target) in bytes.as_mut_slice()?.chunks_exact_mut(element.size).enumerate() {
        let record = items.get(index);
        moves.iter().for_each(|&(stored, offset)| stored.number.store(stored.load(record), &mut target[offset..]));
    }
    Ok(Array { bytes, layout: Layout { element, shape: items.shape.clone() } })
}

/// An image keeps the file's type. An axis beyond the image's own holds the channels.
fn read_texels(items: &Items, ty: &TypeStr, seen: &Element, rank: usize) -> Result<Array> {
    let (stored, seen) = (Stored::new(ty, 0)?, seen.numbers[0].1);
    let mut number = stored.number;
    if ty.type_char() == TypeChar::Bool && seen.scalar.is_float() {
        refuse!("it holds truth values, and the kernel takes floats; convert it with `.astype(\"float32\")`");
    }
    if number.scalar.is_integer() && seen.scalar.is_integer() && number.signed != seen.signed {
        let changes = |&bits: &u64| bits & number.scalar.sign_bit() != 0;
        if (0..items.count()).map(|index| stored.load(items.get(index))).any(|bits| changes(&bits)) {
            let kind = if seen.signed { "signed" } else { "unsigned" };
            refuse!("it holds {} that would change, since the kernel takes its texels as {kind}", number.name());
        }
        number.signed = seen.signed;
    }
    let mut shape = items.shape.clone();
    let has_channels = shape.len() == rank + 1;
    let channels = shape.pop_if(|length| has_channels && (1..=4).contains(length)).unwrap_or(1);
    let element = Element::vector(number, channels);
    let bytes = element.collect(items.count(), |index, _| Ok(stored.load(items.get(index))))?;
    Ok(Array { bytes, layout: Layout { element, shape } })
}

fn read_numbers(items: &Items, stored: Stored, element: Element) -> Result<Array> {
    let given = stored.number.name();
    // `--save` writes a struct as its bytes.
    let is_saved_struct =
        !element.is_numeric() && stored.number == Number::BYTE && items.shape.last() == Some(&element.size);
    let filled = if is_saved_struct { element.clone().into_bytes() } else { element.clone() };
    match filled.number().map(Number::name) {
        Some(name) if name == given => {}
        _ if !element.is_numeric() && filled.number().is_none_or(|number| number == Number::BYTE) => {
            refuse!("it holds {given}, not structs; save a structured array, or a .bin file")
        }
        name => refuse!("it holds {given}, not {0}; convert it with `.astype(\"{0}\")`", name.unwrap_or_default()),
    }
    let each = filled.numbers.len();
    // NumPy users often give a vector of three its fourth, unused component.
    let is_padded = each == 3 && filled.size == 4 * items.size && items.shape.last() == Some(&4);
    let shape = match items.shape[..] {
        _ if each == 1 => items.shape.clone(),
        [ref outer @ .., last] if last == each || is_padded => outer.to_vec(),
        // A matrix may take two axes. Up to eight numbers are more likely a vector's, in the wrong shape.
        [ref outer @ .., rows, columns] if each > 8 && rows * columns == each => outer.to_vec(),
        [] | [_] => vec![items.count() / each],
        [.., last] => refuse!("its last axis has {last} numbers, and each of the kernel's elements has {each}"),
    };
    let count = if is_padded { items.count() / 4 * 3 } else { items.count() };
    let place = |index| if is_padded { index + index / 3 } else { index };
    let bytes = filled.collect(count, |index, _| Ok(stored.load(items.get(place(index)))))?;
    Ok(Array { bytes, layout: Layout { element, shape } })
}

/// A vector's components become the last axis. So do the bytes of a struct whose members differ in type.
pub fn writer<'a>(bytes: &'a Buffer<u8>, layout: &Layout) -> Result<Contents<'a>> {
    let Layout { element, shape } = layout.clone();
    let element = if element.number().is_some() { element } else { element.into_bytes() };
    let (number, each) = (element.numbers[0].1, element.numbers.len());
    let shape: Vec<u64> = shape.into_iter().chain((each > 1).then_some(each)).map(|length| length as u64).collect();
    let kind = &number.name()[..1];
    let ty = format!("{}{kind}{}", if number.size() == 1 { '|' } else { '<' }, number.size());
    let dtype = DType::Plain(ty.parse().map_err(Failure::because)?);
    let options = npyz::WriteOptions::new_header_only().dtype(dtype).shape(&shape);
    let header = options.writer(Vec::new()).write_header_only().map_err(Failure::because)?;
    let is_packed = element.numbers.iter().map(|&(offset, _)| offset).eq((0..element.size).step_by(number.size()));
    Ok(Box::new(move |file| {
        file.write_all(&header)?;
        write_pieces(bytes, element.size, file, |piece, encoded| match is_packed {
            true => encoded.extend_from_slice(piece),
            false => element.values(piece).for_each(|(_, bits)| encoded.extend(&bits.to_le_bytes()[..number.size()])),
        })
    }))
}
