//! Where a box of bytes lies in memory.

use opencl_sys::CL_INVALID_VALUE;

use crate::ffi::{Result, require};

/// The bytes in a row, the rows in a slice, and the slices. None is zero.
pub type Extent = [usize; 3];

/// The place of a box.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub offset: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Layout {
    /// A box whose rows follow one another.
    pub fn packed(offset: usize, [width, height, _]: Extent) -> Self {
        Self { offset, row_pitch: width, slice_pitch: width * height }
    }

    /// Checks the caller's description of a box. A pitch of zero is the least that fits.
    pub fn new(origin: [usize; 3], extent: Extent, row_pitch: usize, slice_pitch: usize) -> Result<Self> {
        let row_pitch = if row_pitch == 0 { extent[0] } else { row_pitch };
        let least = row_pitch.checked_mul(extent[1]).ok_or(CL_INVALID_VALUE)?;
        let slice_pitch = if slice_pitch == 0 { least } else { slice_pitch };
        require(!extent.contains(&0) && row_pitch >= extent[0] && slice_pitch >= least, CL_INVALID_VALUE)?;
        let distance =
            |[x, y, z]: [usize; 3]| z.checked_mul(slice_pitch)?.checked_add(y.checked_mul(row_pitch)?)?.checked_add(x);
        let offset =
            distance(origin).filter(|offset| distance(extent).and_then(|size| offset.checked_add(size)).is_some());
        Ok(Self { offset: offset.ok_or(CL_INVALID_VALUE)?, row_pitch, slice_pitch })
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

    /// Whether two boxes in the same memory share a byte.
    pub fn overlaps(self, other: Self, extent: Extent) -> bool {
        if self.end(extent) <= other.offset || other.end(extent) <= self.offset {
            return false;
        }
        // The rows of each box rise, so one pass over both finds any that meet.
        let mut theirs = other.runs(other, extent).peekable();
        self.runs(self, extent).any(|(start, _, length)| {
            while theirs.next_if(|&(first, _, size)| first + size <= start).is_some() {}
            theirs.peek().is_some_and(|&(first, ..)| first < start + length)
        })
    }
}
