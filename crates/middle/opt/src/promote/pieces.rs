//! Cuts slots into pieces, each of which becomes one variable.
//!
//! Any cut would be correct, since an access that does not match a piece is made of shifts and masks. So pieces follow
//! the largest accesses, and copies hand their types on, so that a pointer or a float stays one all the way.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use abreast_ir::{Function, IdVec, Layout, LayoutData, Layouts, Scalar, Slot, Type};

use super::survey::{Shape, Survey};
use crate::Form;

/// The most pieces that the clears of one slot, and the copies into it, may set in all.
const FILL_LIMIT: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub offset: u32,
    pub ty: Type,
    pub variable: u32,
}

impl Piece {
    pub fn end(&self) -> u32 {
        self.offset + self.ty.size()
    }

    /// The index and offset of each component that overlaps some bytes.
    pub fn components(self, start: u32, size: u32) -> impl Iterator<Item = (u8, u32)> {
        let step = self.ty.scalar().size();
        let all = (0..self.ty.count()).map(move |index| (index, self.offset + u32::from(index) * step));
        all.filter(move |&(_, offset)| offset < start + size && start < offset + step)
    }
}

pub(super) struct Pieces {
    /// By variable.
    pub all: Vec<Piece>,
    ranges: IdVec<Slot, Range<usize>>,
}

impl Pieces {
    /// Cuts the slots that can be promoted. Those that would cost too much are marked as needing memory.
    pub fn cut(function: &Function, survey: &mut Survey, layouts: &Layouts, form: Form) -> Self {
        let is_promoted = |survey: &Survey, slot| survey.slots[slot].is_removable() && survey.slots[slot].is_read;
        let mut shapes = std::mem::take(&mut survey.shapes);
        shapes.retain(|shape| is_promoted(survey, shape.slot));
        if !survey.transfers.is_empty() {
            shapes = spread_over_copies(function, survey, layouts, shapes);
            shapes.retain(|shape| is_promoted(survey, shape.slot));
        }
        shapes.sort_unstable();
        shapes.dedup();
        let mut copied: Vec<_> = survey.transfers.iter().filter_map(|copy| Some((copy.from?, copy.size))).collect();
        copied.sort_unstable();

        let mut pieces = Self { all: Vec::new(), ranges: IdVec::filled(0..0, function.slots.len()) };
        let (mut shapes, mut copied) = (&shapes[..], &copied[..]);
        for slot in function.slots.ids() {
            let own_shapes;
            let own_copies;
            (own_shapes, shapes) = shapes.split_at(shapes.iter().take_while(|shape| shape.slot == slot).count());
            (own_copies, copied) = copied.split_at(copied.iter().take_while(|copy| copy.0.0 == slot).count());
            if !is_promoted(survey, slot) {
                continue;
            }
            let first = pieces.all.len();
            match (own_shapes, own_copies) {
                (&[shape], []) => pieces.push(shape.offset, shape.ty),
                _ => pieces.cut_slot(own_shapes, own_copies.iter().map(|&((_, at), size)| at..at + size), form),
            }
            if (pieces.all.len() - first).saturating_sub(16) * survey.slots[slot].fills as usize > FILL_LIMIT {
                survey.slots[slot].needs_memory = true;
                pieces.all.truncate(first);
            }
            pieces.ranges[slot] = first..pieces.all.len();
        }
        pieces
    }

    /// A slot's pieces, in the order of their offsets.
    pub fn of(&self, slot: Slot) -> &[Piece] {
        &self.all[self.ranges[slot].clone()]
    }

    fn push(&mut self, offset: u32, ty: Type) {
        self.all.push(Piece { offset, ty, variable: self.all.len() as u32 });
    }

    /// Covers the bytes of every access, and all that are copied out.
    fn cut_slot(&mut self, shapes: &[Shape], copied: impl Iterator<Item = Range<u32>>, form: Form) {
        let mut candidates = Vec::new();
        for &Shape { offset, ty, .. } in shapes {
            match ty {
                Type::Vector(scalar, count) if form != Form::Shader => {
                    candidates
                        .extend((0..u32::from(count)).map(|index| (offset + index * scalar.size(), scalar.into())));
                }
                _ => candidates.push((offset, ty)),
            }
        }
        // A truth value holds one bit of its bytes, so it is the last choice; an integer would hide a pointer's origin.
        let rank = |ty| match ty {
            Type::Pointer(_) | Type::Handle(_) => 0,
            _ => 1 + u8::from(ty.scalar() == Scalar::Bool),
        };
        candidates.sort_by_key(|&(offset, ty): &(u32, Type)| (offset, Reverse(ty.size()), rank(ty)));
        let is_mixed = candidates.iter().any(|candidate| candidate.1.scalar() != Scalar::Bool);
        let mut chosen: Vec<(u32, Type)> = Vec::new();
        let mut needed: Vec<Range<u32>> = copied.collect();
        let is_copied = !needed.is_empty();
        for (offset, mut ty) in candidates {
            if ty.scalar() == Scalar::Bool && (is_mixed || is_copied) {
                ty = ty.with_scalar(Scalar::I32);
            }
            match chosen.last().map_or(0, |last| last.0 + last.1.size()) {
                end if end <= offset => chosen.push((offset, ty)),
                end if end < offset + ty.size() => needed.push(end..offset + ty.size()),
                _ => {}
            }
        }
        needed.sort_unstable_by_key(|range| range.start);
        let mut chosen = chosen.into_iter().peekable();
        let mut done = 0;
        for range in needed {
            while done < range.end {
                let start = done.max(range.start);
                if let Some((offset, ty)) = chosen.next_if(|next| next.0 <= start) {
                    self.push(offset, ty);
                    done = offset + ty.size();
                } else {
                    done = chosen.peek().map_or(range.end, |next| next.0.min(range.end));
                    fillers(start, done).for_each(|(offset, ty)| self.push(offset, ty));
                }
            }
        }
        chosen.for_each(|(offset, ty)| self.push(offset, ty));
    }
}

/// Aligned integers of up to four bytes that cover a range.
pub(super) fn fillers(mut start: u32, end: u32) -> impl Iterator<Item = (u32, Type)> {
    std::iter::from_fn(move || {
        let fits = |ty: &Type| start.is_multiple_of(ty.size()) && start + ty.size() <= end;
        let ty = [Type::I32, Type::I16, Type::I8].into_iter().find(fits)?;
        start += ty.size();
        Some((start - ty.size(), ty))
    })
}

/// Adds the shapes that layouts give to copied bytes, and those that the other side of a copy has.
fn spread_over_copies(function: &Function, survey: &Survey, layouts: &Layouts, shapes: Vec<Shape>) -> Vec<Shape> {
    let mut shapes: BTreeSet<Shape> = shapes.into_iter().collect();
    for transfer in &survey.transfers {
        if let Some((slot, start)) = transfer.from
            && let Some(layout) = function.slots[slot].layout
        {
            visit_leaves(layouts, layout, 0, &(start..start + transfer.size), &mut |offset, ty| {
                shapes.insert(Shape { slot, offset, ty });
            });
        }
    }
    let pairs: Vec<_> = survey.transfers.iter().filter_map(|it| Some((it.from?, it.to?, it.size))).collect();
    let backwards = pairs.iter().rev().map(|&(from, to, size)| (to, from, size));
    for ((source, start), (slot, base), size) in pairs.iter().copied().chain(backwards) {
        let bound = |offset| Shape { slot: source, offset, ty: Type::BOOL };
        let inside =
            shapes.range(bound(start)..bound(start + size)).filter(|it| it.offset + it.ty.size() <= start + size);
        let moved: Vec<_> = inside.map(|it| Shape { slot, offset: it.offset - start + base, ty: it.ty }).collect();
        shapes.extend(moved);
    }
    shapes.into_iter().collect()
}

/// Visits the values of an object at `offset` that lie wholly within a range.
fn visit_leaves(layouts: &Layouts, layout: Layout, offset: u32, range: &Range<u32>, visit: &mut impl FnMut(u32, Type)) {
    let mut leaf = |offset: u32, ty: Type| {
        if range.start <= offset && offset + ty.size() <= range.end {
            visit(offset, ty);
        }
    };
    match layouts[layout] {
        LayoutData::Value { ty, .. } => leaf(offset, ty),
        LayoutData::Matrix { transposed: true, .. } | LayoutData::Array { stride: 0, .. } => {}
        LayoutData::Matrix { scalar, count, length, stride, .. } => {
            (0..u32::from(count)).for_each(|index| leaf(offset + index * stride, Type::vector(scalar, length)));
        }
        LayoutData::Array { element, length, stride } => {
            let end = range.end.saturating_sub(offset).div_ceil(stride).min(length.unwrap_or(0));
            for index in range.start.saturating_sub(offset) / stride..end {
                visit_leaves(layouts, element, offset + index * stride, range, visit);
            }
        }
        LayoutData::Struct { ref fields, size, .. } => {
            if offset < range.end && range.start < offset + size {
                fields
                    .iter()
                    .for_each(|field| visit_leaves(layouts, field.layout, offset + field.offset, range, visit));
            }
        }
    }
}
