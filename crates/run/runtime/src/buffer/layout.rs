//! Where a box of bytes lies in memory.

use std::ops::Range;

/// The bytes in a row, the rows in a slice, and the slices. Only a box of one row may be empty.
pub type Extent = [usize; 3];

/// The place of a box.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// The place of its first byte.
    pub offset: usize,
    /// The bytes from one row to the next.
    pub row_pitch: usize,
    /// The bytes from one slice to the next.
    pub slice_pitch: usize,
}

impl Layout {
    /// A box whose rows follow one another.
    pub fn packed(offset: usize, [width, height, _]: Extent) -> Self {
        Self { offset, row_pitch: width, slice_pitch: width * height }
    }

    /// A box at `origin` in a larger one, unless its rows or slices would overlap. A pitch of zero is the least that
    /// fits.
    pub fn new(origin: [usize; 3], extent: Extent, row_pitch: usize, slice_pitch: usize) -> Option<Self> {
        let row_pitch = if row_pitch == 0 { extent[0] } else { row_pitch };
        let least = row_pitch.checked_mul(extent[1])?;
        let slice_pitch = if slice_pitch == 0 { least } else { slice_pitch };
        let distance =
            |[x, y, z]: [usize; 3]| z.checked_mul(slice_pitch)?.checked_add(y.checked_mul(row_pitch)?)?.checked_add(x);
        let offset = distance(origin)?;
        offset.checked_add(distance(extent)?)?;
        let is_valid = !extent.contains(&0) && row_pitch >= extent[0] && slice_pitch >= least;
        is_valid.then_some(Self { offset, row_pitch, slice_pitch })
    }

    /// The same box, so many bytes further on.
    pub fn shifted(self, by: usize) -> Self {
        Self { offset: self.offset + by, ..self }
    }

    /// The offset just past the box.
    pub fn end(&self, [width, height, depth]: Extent) -> usize {
        self.row(height - 1, depth - 1) + width
    }

    fn row(&self, y: usize, z: usize) -> usize {
        self.offset + y * self.row_pitch + z * self.slice_pitch
    }

    /// Each unbroken run of a copy between two boxes: its offset in this one, its offset in the other, and its length.
    pub fn runs(self, other: Self, extent: Extent) -> impl Iterator<Item = (usize, usize, usize)> {
        let [mut length, mut height, mut depth] = extent;
        if height == 1 || [self.row_pitch, other.row_pitch] == [length; 2] {
            (length, height) = (length * height, 1);
            if [self.slice_pitch, other.slice_pitch] == [length; 2] {
                (length, depth) = (length * depth, 1);
            }
        }
        (0..depth).flat_map(move |z| (0..height).map(move |y| (self.row(y, z), other.row(y, z), length)))
    }

    /// Each unbroken run of the box, in rising order.
    pub(crate) fn ranges(self, extent: Extent) -> impl Iterator<Item = Range<usize>> {
        self.runs(self, extent).map(|(start, _, length)| start..start + length)
    }

    /// Whether the box is one unbroken run.
    pub(crate) fn is_unbroken(self, extent: Extent) -> bool {
        self.end(extent) - self.offset == extent.iter().product::<usize>()
    }

    /// Whether two boxes in the same memory share a byte.
    pub fn overlaps(self, extent: Extent, other: Self, other_extent: Extent) -> bool {
        if self.end(extent) <= other.offset || other.end(other_extent) <= self.offset {
            return false;
        }
        // The rows of each box rise, so one pass over both finds any that meet.
        let mut theirs = other.ranges(other_extent).peekable();
        self.ranges(extent).any(|ours| {
            while theirs.next_if(|range| range.end <= ours.start).is_some() {}
            theirs.peek().is_some_and(|range| range.start < ours.end)
        })
    }
}
