//! Offsets, strides and sizes under each set of packing rules.

use std::rc::Rc;

use abreast_ir::Id;
use rustc_hash::FxHashMap;

use crate::ast::{Declaration, Modifiers};
use crate::options::{Options, Packing};
use crate::types::{Numeric, Scalar, Shape, StructId, Type, Types};

/// A set of packing rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// Memory that no host sees: scalar alignment, row-major matrices, and no explicit offsets.
    Private,
    /// std140 if `padded`, else std430.
    Standard { padded: bool, loosening: Loosening },
    /// Direct3D's 16-byte registers.
    Registers,
    /// Everything is aligned as its components.
    Scalar,
}

/// How std140 or std430 is loosened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Loosening {
    None,
    /// A vector is aligned as its components, if it then straddles no 16-byte boundary.
    Vectors,
    /// The same, and a member may lie in the padding after an array or matrix of numbers. Yet a struct is as large as
    /// it would be without loosening, and loose globals are not loosened.
    Glslang,
}

const GLSLANG_CONSTANTS: Rule = Rule::Standard { padded: true, loosening: Loosening::Glslang };

impl Rule {
    /// The rule for a constant buffer if `constant`, else for any other.
    pub fn of_buffer(options: &Options, constant: bool) -> Rule {
        let standard = |loosening| Rule::Standard { padded: constant, loosening };
        match options.packing {
            Packing::Relaxed if options.lenient() => standard(Loosening::Glslang),
            Packing::Relaxed => standard(Loosening::Vectors),
            Packing::OpenGl => standard(Loosening::None),
            Packing::DirectX if constant => Rule::Registers,
            Packing::DirectX | Packing::Scalar => Rule::Scalar,
        }
    }

    /// The least alignment of an array, matrix or struct.
    fn least_alignment(self) -> u32 {
        if matches!(self, Rule::Standard { padded: true, .. } | Rule::Registers) { 16 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub size: u32,
    pub alignment: u32,
    /// Between an array's elements, or a matrix's rows or columns.
    pub stride: u32,
}

/// Where a field lies.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub offset: u32,
    /// A bit-field's first bit in its word.
    pub shift: u32,
    /// The field's number in memory, where bit-fields share words. Fields that hold nothing have none.
    pub member: Option<u32>,
    /// Whether it is a matrix, by rows, in whose last padding the next member lies. Only an array allows that in SPIR-V.
    pub rows_apart: bool,
}

#[derive(Debug)]
pub struct StructLayout {
    pub extent: Extent,
    pub positions: Vec<Position>,
}

/// Computes layouts, and remembers those of structs.
#[derive(Debug, Default)]
pub struct Layouts {
    structs: FxHashMap<(StructId, Rule), Rc<StructLayout>>,
}

/// Sizes saturate, and a saturated size is refused where the object is made.
fn align(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

impl Layouts {
    pub fn extent(&mut self, types: &Types, ty: Type, rule: Rule, row_major: bool) -> Extent {
        if let Type::Struct(id) = ty {
            return self.of_struct(types, id, rule).extent;
        }
        if let Some(array) = types.array(ty) {
            return repeat(self.extent(types, array.element, rule, row_major), array.length, rule);
        }
        if let Some(stated) = types.as_stated(ty) {
            // The largest that is held as a number is a vector of four times 64 bits.
            let (size, alignment) = stated.extent.filter(|_| rule != Rule::Private).unwrap_or((32, 8));
            return Extent { size, alignment, stride: 0 };
        }
        let Some(Numeric { scalar, shape }) = ty.numeric() else { return Extent { size: 8, alignment: 8, stride: 0 } };
        let vector = |length: u8| {
            let lanes = if matches!(rule, Rule::Standard { .. }) { length.next_power_of_two() } else { 1 };
            Extent { size: scalar.bytes() * u32::from(length), alignment: scalar.bytes() * u32::from(lanes), stride: 0 }
        };
        match stored_lines(shape, rule, row_major) {
            Some((lines, length)) => repeat(vector(length), lines.into(), rule),
            None => vector(shape.count()),
        }
    }

    /// A member's extent, less any padding at its end that the next member may use if the struct is `relaxed`.
    pub fn member_extent(&mut self, types: &Types, ty: Type, rule: Rule, row_major: bool, relaxed: bool) -> Extent {
        let mut extent = self.extent(types, ty, rule, row_major);
        if let Some(Numeric { scalar, shape }) = types.innermost(ty).numeric()
            && relaxed
            && rule == GLSLANG_CONSTANTS
        {
            let lines = stored_lines(shape, rule, row_major);
            if lines.is_some() || ty.is_aggregate() {
                let last = scalar.bytes() * u32::from(lines.map_or(shape.count(), |lines| lines.1));
                extent.size = extent.size.saturating_sub(align(last, 16) - last);
            }
        }
        extent
    }

    /// Whether a member may lie at the offset that it states. A vector need only keep within 16-byte boundaries.
    pub fn allows_offset(&mut self, types: &Types, member: &Declaration, rule: Rule) -> bool {
        let (offset, row_major) = (member.offset.unwrap_or(0), member.is(Modifiers::ROW_MAJOR));
        let extent = self.extent(types, member.ty, rule, row_major);
        match member.ty.numeric().filter(|numeric| stored_lines(numeric.shape, rule, row_major).is_none()) {
            Some(Numeric { scalar, .. }) if rule != Rule::Scalar => {
                offset.is_multiple_of(scalar.bytes()) && (offset.is_multiple_of(16) || offset % 16 + extent.size <= 16)
            }
            _ => offset.is_multiple_of(extent.alignment),
        }
    }

    pub fn of_struct(&mut self, types: &Types, id: StructId, rule: Rule) -> Rc<StructLayout> {
        if let Some(layout) = self.structs.get(&(id, rule)) {
            return layout.clone();
        }
        let is_loose = types.structs[id.index()].name.starts_with('$');
        let relaxed = match rule {
            Rule::Standard { loosening: Loosening::Glslang, .. } => !is_loose,
            Rule::Standard { loosening, .. } => loosening == Loosening::Vectors,
            _ => rule == Rule::Registers,
        };
        let (mut next, mut end, mut alignment, mut members) = (0, 0, rule.least_alignment(), 0);
        let mut positions: Vec<Position> = Vec::new();
        // The type of the word that the last field left partly filled, and the bits used.
        let mut open_word = None;
        let fields = types.fields(Type::Struct(id));
        // Loose globals without a register follow all that have one.
        for declaration in fields.iter().map(|field| &field.declaration).filter(|_| is_loose) {
            let size = self.extent(types, declaration.ty, rule, declaration.is(Modifiers::ROW_MAJOR)).size;
            next = declaration.offset.map_or(next, |offset| offset.saturating_add(size).max(next));
        }
        for field in fields {
            let ty = field.declaration.ty;
            let row_major = field.declaration.is(Modifiers::ROW_MAJOR);
            let extent = self.member_extent(types, ty, rule, row_major, relaxed);
            if let (Some(bits), Some((word, used)), Some(&last)) = (field.bits, open_word, positions.last())
                && word == word_of(ty)
                && used + bits <= 8 * extent.size
            {
                positions.push(Position { shift: used, ..last });
                open_word = Some((word, used + bits));
                continue;
            }
            open_word = field.bits.map(|bits| (word_of(ty), bits));
            let contents = types.contents(ty);
            let is_member = match rule {
                Rule::Private => contents.data || contents.resources,
                Rule::Standard { loosening: Loosening::Glslang, .. } => contents.data,
                // An empty struct takes no room, but is aligned like any other.
                _ => contents.data || (ty.is_aggregate() && !contents.resources),
            };
            if !is_member {
                positions.push(Position { offset: next, shift: 0, member: None, rows_apart: false });
                continue;
            }
            let mut offset = align(next, extent.alignment);
            if let Some(Numeric { scalar, shape }) = ty.numeric()
                && relaxed
                && stored_lines(shape, rule, row_major).is_none()
            {
                if scalar.bytes() <= 4 {
                    offset = align(next, scalar.bytes());
                }
                if !offset.is_multiple_of(16) && offset % 16 + extent.size > 16 {
                    offset = align(offset, 16);
                }
            }
            offset = field.declaration.offset.filter(|_| rule != Rule::Private).unwrap_or(offset);
            positions.push(Position { offset, shift: 0, member: Some(members), rows_apart: false });
            members += 1;
            end = offset.saturating_add(extent.size).max(end);
            next = if is_loose { end.max(next) } else { offset.saturating_add(extent.size) };
            alignment = alignment.max(extent.alignment);
        }
        for (index, field) in fields.iter().enumerate().filter(|_| rule == GLSLANG_CONSTANTS || rule == Rule::Registers)
        {
            let Declaration { ty, modifiers, .. } = field.declaration;
            let start = positions[index].offset;
            let end = start.saturating_add(align(self.extent(types, ty, rule, true).size, 16));
            let is_shared = positions.get(index + 1).is_some_and(|next| (start..end).contains(&next.offset));
            positions[index].rows_apart =
                is_shared && modifiers.contains(Modifiers::ROW_MAJOR) && types.holds_matrices(ty);
        }
        let size = match rule {
            Rule::Registers => end,
            Rule::Standard { padded, loosening: Loosening::Glslang } => {
                let strict = Rule::Standard { padded, loosening: Loosening::None };
                self.of_struct(types, id, strict).extent.size.max(align(end, alignment))
            }
            _ => align(end, alignment),
        };
        let layout = Rc::new(StructLayout { extent: Extent { size, alignment, stride: 0 }, positions });
        self.structs.insert((id, rule), layout.clone());
        layout
    }
}

/// The type of the word that holds a bit-field of type `ty`. Bit-fields share a word only if they agree on it.
pub fn word_of(ty: Type) -> Scalar {
    ty.numeric().map(|numeric| numeric.scalar).filter(|scalar| scalar.is_integer()).unwrap_or(Scalar::Uint)
}

/// How many vectors a matrix is stored as, and their length. `None` for what is stored as one vector or scalar.
pub fn stored_lines(shape: Shape, rule: Rule, row_major: bool) -> Option<(u8, u8)> {
    let Shape::Matrix(rows, columns) = shape else { return None };
    let (lines, length) = if row_major || rule == Rule::Private { (rows, columns) } else { (columns, rows) };
    (lines > 1 && (length > 1 || rule == Rule::Registers || rule == GLSLANG_CONSTANTS)).then_some((lines, length))
}

fn repeat(element: Extent, count: u32, rule: Rule) -> Extent {
    let alignment = element.alignment.max(rule.least_alignment());
    let stride = align(element.size.max((rule != Rule::Private).into()), alignment);
    let last = if rule == Rule::Registers { element.size } else { stride };
    let size = count.checked_sub(1).map_or(0, |others| stride.saturating_mul(others).saturating_add(last));
    Extent { size, alignment, stride }
}
