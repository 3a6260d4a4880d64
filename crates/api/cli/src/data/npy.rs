//! NumPy's `.npy` files.

use abreast::reflect::Scalar;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriterBuilder};

use super::number::Number;
use super::{Array, Element, Layout, Wanted, Writer};
use crate::failure::{Failure, Result, refuse};

pub fn read(mut file: &[u8], element: Element, wanted: Wanted) -> Result<Array> {
    let header =
        NpyHeader::from_reader(&mut file).map_err(|error| Failure::because(error).within("it is not a .npy file"))?;
    let mut shape: Vec<_> = header.shape().iter().map(|&length| length as usize).collect();
    let dtype = header.dtype();
    let size = dtype.num_bytes().unwrap_or(0);
    if shape.iter().try_fold(size, |bytes, &length| bytes.checked_mul(length)) != Some(file.len()) {
        refuse!("its {} bytes of data do not make an array of {} with the shape {shape:?}", file.len(), dtype.descr());
    }
    let (count, stored) = (file.len() / size.max(1), shape.clone());
    let place = |index| size * if header.order() == Order::C { index } else { column_major(index, &stored) };

    let DType::Plain(ty) = &dtype else {
        if element.is_numeric || size != element.size {
            refuse!("it holds records of {size} bytes, which are not the kernel's elements of {}", element.size);
        }
        let bytes = (0..count).flat_map(|index| &file[place(index)..][..size]).copied().collect();
        return Ok(Array { bytes, layout: Layout { element, shape } });
    };
    let scalar = match (ty.type_char(), size) {
        (TypeChar::Int | TypeChar::Uint | TypeChar::Bool, _) => Scalar::integer(size as u32),
        (TypeChar::Float, 2) => Some(Scalar::F16),
        (TypeChar::Float, 4) => Some(Scalar::F32),
        (TypeChar::Float, 8) => Some(Scalar::F64),
        _ => None,
    };
    let Some(scalar) = scalar else { refuse!("it holds `{ty}`, which is neither integers nor floats") };
    let number = Number { scalar, signed: ty.type_char() == TypeChar::Int };

    let mut kept = count;
    let element = match wanted {
        Wanted::Texels { rank } if shape.len() == rank + 1 && (1..=4).contains(&shape[rank]) => {
            Element::vector(number, shape[rank])
        }
        Wanted::Texels { .. } => Element::vector(number, 1),
        Wanted::Exactly => match element.number().map(Number::name) {
            Some(name) if name == number.name() => element,
            Some(name) => refuse!("it holds {}, not {name}; convert it with `.astype(\"{name}\")`", number.name()),
            None => refuse!("it holds {}, not structs; save a structured array, or a .bin file", number.name()),
        },
    };
    let each = element.numbers.len();
    // NumPy users often give a vector of three its fourth, unused component.
    let has_padding = each == 3 && element.size == 4 * size && shape.last() == Some(&4);
    if has_padding {
        kept = count / 4 * 3;
    }
    let bytes = element.collect(kept, |index, _| {
        let bits = number.load(&file[place(if has_padding { index + index / 3 } else { index })..]);
        Ok(if ty.endianness() == Endianness::Big { bits.swap_bytes() >> (64 - 8 * size) } else { bits })
    })?;
    let has_channel_axis = matches!(wanted, Wanted::Texels { rank } if shape.len() == rank + 1 && shape[rank] == each);
    if has_padding || has_channel_axis || (each > 1 && shape.last() == Some(&each)) {
        shape.pop();
    } else if each > 1 {
        return Ok(Array::flat(bytes, element));
    }
    Ok(Array { bytes, layout: Layout { element, shape } })
}

/// Where the item at a row-major index is, in a file whose first axis changes fastest.
fn column_major(mut index: usize, shape: &[usize]) -> usize {
    shape.iter().rev().fold(0, |place, &length| {
        let coordinate = index % length;
        index /= length;
        place * length + coordinate
    })
}

/// A vector's components become the last axis. So do the bytes of a struct whose members differ in type.
pub fn writer(Layout { element, shape }: Layout) -> Writer {
    let element = if element.number().is_some() { element } else { Element::vector(Number::BYTE, element.size) };
    let (number, each) = (element.numbers[0].1, element.numbers.len());
    let shape: Vec<u64> = shape.into_iter().chain((each > 1).then_some(each)).map(|length| length as u64).collect();
    Box::new(move |bytes| {
        let kind = &number.name()[..1];
        let ty = format!("{}{kind}{}", if number.size() == 1 { '|' } else { '<' }, number.size());
        let dtype = DType::Plain(ty.parse().map_err(Failure::because)?);
        let options = npyz::WriteOptions::new_header_only().dtype(dtype).shape(&shape);
        let mut file = options.writer(Vec::new()).write_header_only().map_err(Failure::because)?;
        for (_, bits) in element.values(&bytes) {
            file.extend(&bits.to_le_bytes()[..number.size()]);
        }
        Ok(file)
    })
}
