//! Matches the fields of NumPy's records with the members of a struct, by name and by type.

use abreast::reflect::{DataType, Member};
use npyz::{DType, Endianness, TypeChar, TypeStr};

use super::element::{Element, parts};
use super::number::Number;
use crate::failure::{Result, refuse};

/// One number of a record.
#[derive(Clone, Copy)]
pub struct Stored {
    pub offset: usize,
    pub number: Number,
    is_big_endian: bool,
}

impl Stored {
    pub fn new(ty: &TypeStr, offset: usize) -> Result<Self> {
        let size = ty.num_bytes().unwrap_or(0);
        let number = match ty.type_char() {
            TypeChar::Int => Number::integer(size, true),
            TypeChar::Uint | TypeChar::Bool => Number::integer(size, false),
            TypeChar::Float => Number::floating(size),
            _ => None,
        };
        let Some(number) = number else { refuse!("it holds `{ty}`, which is neither integers nor floats") };
        Ok(Self { offset, number, is_big_endian: ty.endianness() == Endianness::Big })
    }

    /// Its bits in the record that `bytes` start with.
    pub fn load(self, bytes: &[u8]) -> u64 {
        let bits = self.number.load(&bytes[self.offset..]);
        if self.is_big_endian { bits.swap_bytes() >> (64 - 8 * self.number.size()) } else { bits }
    }
}

/// Each number of a record, with its offset in the struct.
pub type Moves = Vec<(Stored, usize)>;

pub fn moves(record: &DType, ty: &DataType) -> Result<Moves> {
    let mut moves = Moves::new();
    let whole = Member { name: String::new(), ty: ty.clone(), offset: 0 };
    pair(&Field { name: String::new(), dtype: record, offset: 0 }, &whole, &mut moves)?;
    Ok(moves)
}

/// A part of a record, with its offset in the whole.
struct Field<'a> {
    name: String,
    dtype: &'a DType,
    offset: usize,
}

impl<'a> Field<'a> {
    fn size(&self) -> usize {
        self.dtype.num_bytes().unwrap_or(0)
    }

    /// A record's fields or an array's elements. NumPy writes padding as fields with no name.
    fn parts(&self) -> Vec<Field<'a>> {
        let named: Vec<(String, &DType)> = match self.dtype {
            DType::Plain(_) => Vec::new(),
            DType::Array(..) if self.size() == 0 => Vec::new(),
            DType::Array(length, element) => (0..*length).map(|index| (index.to_string(), &**element)).collect(),
            DType::Record(fields) => fields.iter().map(|field| (field.name.clone(), &field.dtype)).collect(),
        };
        let mut offset = self.offset;
        let place = |(name, dtype)| {
            let field = Field { name, dtype, offset };
            offset += field.size();
            field
        };
        named.into_iter().map(place).filter(|field| !field.name.is_empty()).collect()
    }

    /// Appends every number in it. A string of bytes is that many numbers.
    fn gather(&self, numbers: &mut Vec<Stored>) -> Result<()> {
        match self.dtype {
            DType::Plain(ty) if matches!(ty.type_char(), TypeChar::ByteStr | TypeChar::RawData) => {
                let byte = |index| Stored { offset: self.offset + index, number: Number::BYTE, is_big_endian: false };
                numbers.extend((0..self.size()).map(byte));
            }
            DType::Plain(ty) => numbers.push(Stored::new(ty, self.offset)?),
            _ => self.parts().iter().try_for_each(|part| part.gather(numbers))?,
        }
        Ok(())
    }
}

/// `member` has its whole path as its name, and its offset in the whole.
fn pair(field: &Field, member: &Member, moves: &mut Moves) -> Result<()> {
    let (mut fields, members) = (field.parts(), parts(&member.ty));
    if is_opaque(&member.ty, &members) {
        return copy(field, member, moves);
    }
    // NumPy users often give a vector of three its fourth, unused component.
    if matches!(member.ty, DataType::Numbers { count: 3, .. }) && fields.len() == 4 {
        fields.pop();
    }
    let is_record = matches!(field.dtype, DType::Record(_));
    if members.is_empty() || (!is_record && fields.len() != members.len()) {
        return pair_numbers(field, member, moves);
    }
    let named = |member: &Member| fields.iter().find(|field| field.name == member.name);
    let in_order = fields.len() == members.len() && (!is_record || members.iter().all(|part| named(part).is_none()));
    for (index, part) in members.iter().enumerate() {
        let path = if member.name.is_empty() { part.name.clone() } else { format!("{}.{}", member.name, part.name) };
        let Some(field) = (if in_order { fields.get(index) } else { named(part) }) else {
            let names: Vec<_> = fields.iter().map(|field| format!("`{}`", field.name)).collect();
            refuse!("its records have no field for the member `{path}`, only {}", names.join(", "));
        };
        pair(field, &Member { name: path, ty: part.ty.clone(), offset: member.offset + part.offset }, moves)?;
    }
    Ok(())
}

/// Whether a type says nothing about its bytes, as a union does.
fn is_opaque(ty: &DataType, members: &[Member]) -> bool {
    let overlap = |pair: &[Member]| pair[0].offset == pair[1].offset;
    matches!(ty, DataType::Bytes { .. }) && (members.is_empty() || members.windows(2).any(overlap))
}

/// Keeps the field's own layout.
fn copy(field: &Field, member: &Member, moves: &mut Moves) -> Result<()> {
    let (given, size) = (field.size(), member.ty.size());
    if given != size as usize {
        let what = if member.name.is_empty() { "an element".into() } else { format!("the member `{}`", member.name) };
        refuse!("its records have {given} bytes for {what}, which has {size}");
    }
    let mut numbers = Vec::new();
    field.gather(&mut numbers)?;
    moves.extend(numbers.into_iter().map(|stored| (stored, member.offset as usize + stored.offset - field.offset)));
    Ok(())
}

/// Pairs the numbers in order, whatever shape they have.
fn pair_numbers(field: &Field, member: &Member, moves: &mut Moves) -> Result<()> {
    let (mut given, wanted, name) = (Vec::new(), Element::of(&member.ty).numbers, &member.name);
    field.gather(&mut given)?;
    if given.len() != wanted.len() {
        refuse!("its records have {} numbers for the member `{name}`, which has {}", given.len(), wanted.len());
    }
    let is_text = matches!(field.dtype, DType::Plain(ty) if ty.type_char() == TypeChar::ByteStr);
    for (stored, (offset, number)) in given.into_iter().zip(wanted) {
        if stored.number.name() != number.name() && !(is_text && number.size() == 1) {
            refuse!("its records hold {} for the member `{name}`, which is {}", stored.number.name(), number.name());
        }
        moves.push((stored, member.offset as usize + offset));
    }
    Ok(())
}
