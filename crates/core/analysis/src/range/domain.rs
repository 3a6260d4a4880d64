//! Sets of integers: an interval, with bits that are known to be zero.

use abreast_ir::Scalar;

/// The values that an integer may have. For a vector, it holds every component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// The least, read as signed.
    pub min: i64,
    /// The greatest, read as signed.
    pub max: i64,
    /// Bits that are zero in all of them.
    zeros: u64,
}

/// The bits above the highest one of a bound.
pub(super) fn above(bound: u64) -> u64 {
    !u64::MAX.checked_shr(bound.leading_zeros()).unwrap_or(0)
}

/// The lowest `count` bits.
pub(super) fn below(count: u32) -> u64 {
    !u64::MAX.checked_shl(count).unwrap_or(0)
}

impl Range {
    /// Every value of a type.
    #[inline]
    pub fn full(ty: Scalar) -> Self {
        Self::between(ty.signed(ty.sign_bit()), (ty.sign_bit() - 1) as i64)
    }

    /// Every value from `min` to `max`.
    #[inline]
    pub const fn between(min: i64, max: i64) -> Self {
        Self { min, max, zeros: 0 }
    }

    /// Every value of a type from zero to `max`.
    pub fn up_to(ty: Scalar, max: i64) -> Self {
        Self::wrapping(ty, 0, max.into(), 0)
    }

    /// One value.
    #[inline]
    pub fn exactly(ty: Scalar, bits: u64) -> Self {
        Self { min: ty.signed(bits), max: ty.signed(bits), zeros: !bits & ty.mask() }
    }

    /// The values with these zeros and, unless one of the bounds wraps, within them. Each part tightens the other.
    pub(super) fn wrapping(ty: Scalar, low: i128, high: i128, zeros: u64) -> Self {
        let full = Self::full(ty);
        let fits = low >= full.min.into() && high <= full.max.into();
        let (mut min, mut max) = if fits { (low as i64, high as i64) } else { (full.min, full.max) };
        let mut zeros = zeros & ty.mask();
        if zeros & ty.sign_bit() != 0 {
            (min, max) = (min.max(0), max.min((!zeros & ty.mask()) as i64));
        }
        if min >= 0 {
            zeros |= above(max as u64) & ty.mask();
        }
        if zeros & 1 == 0 && min <= max {
            return Self { min, max, zeros };
        }
        // The parts disagree only about code that cannot run.
        Self { min, max, zeros }.clamp(min.into(), max.into()).unwrap_or(full)
    }

    /// The bits that are known to be zero.
    #[inline]
    pub fn zeros(self) -> u64 {
        self.zeros
    }

    /// The bits that may be one.
    #[inline]
    pub fn ones(self, ty: Scalar) -> u64 {
        !self.zeros & ty.mask()
    }

    /// The least and the greatest value, read as unsigned.
    #[inline]
    pub fn unsigned(self, ty: Scalar) -> (u64, u64) {
        let has_one_sign = self.min >= 0 || self.max < 0;
        if has_one_sign { (self.min as u64 & ty.mask(), self.max as u64 & ty.mask()) } else { (0, self.ones(ty)) }
    }

    /// The bounds, with room to compute in.
    #[inline]
    pub(super) fn bounds(self) -> (i128, i128) {
        (self.min.into(), self.max.into())
    }

    /// Whether a value of this type is one of them.
    pub fn contains(self, ty: Scalar, bits: u64) -> bool {
        (self.min..=self.max).contains(&ty.signed(bits)) && bits & self.zeros == 0
    }

    /// Whether all are from `min` to `max`.
    pub fn within(self, min: i64, max: i64) -> bool {
        self.min >= min && self.max <= max
    }

    /// Whether all are multiples of a power of two.
    pub fn is_aligned(self, align: u32) -> bool {
        self.zeros.trailing_ones() >= align.ilog2()
    }

    /// Whether an `I32` in this range that rises by `stride` in each lane does so without wrapping.
    pub fn never_wraps(self, stride: i64, signed: bool) -> bool {
        (signed || self.min >= 0) && self.max.saturating_sub(self.min) < (1 << 32) - stride.abs()
    }

    /// The values of either.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), zeros: self.zeros & other.zeros }
    }

    /// The values of both; or these, if they have none in common.
    pub(super) fn intersection(self, other: Self) -> Self {
        let both = Self { zeros: self.zeros | other.zeros, ..self };
        both.clamp(other.min.into(), other.max.into()).unwrap_or(self)
    }

    /// The values that are also within these bounds, if there are any.
    pub(super) fn clamp(self, low: i128, high: i128) -> Option<Self> {
        let misalignment = i128::from(below(self.zeros.trailing_ones()));
        let low = (low.max(self.min.into()) + misalignment) & !misalignment;
        let high = high.min(self.max.into()) & !misalignment;
        (low <= high).then_some(Self { min: low as i64, max: high as i64, ..self })
    }

    /// A range that holds `next`, and grows in a few steps at either end. The first is to the value at which a loop may
    /// `stop`; a later one leaves room for a counter to be advanced before it is tested.
    pub(super) fn widen(self, next: Self, ty: Scalar, stop: i64) -> Self {
        let full = Self::full(ty);
        let lows = [self.min, self.min.min(stop), self.min.min(0), full.min / 2];
        let highs = [self.max, self.max.max(stop), self.max.max(0), full.max / 2];
        let min = lows.into_iter().find(|&low| low <= next.min).unwrap_or(full.min);
        let max = highs.into_iter().find(|&high| high >= next.max).unwrap_or(full.max);
        // Only alignment is kept, since high zeros would be given up one a walk.
        let alignment = below((self.zeros & next.zeros).trailing_ones());
        Self::wrapping(ty, min.into(), max.into(), alignment)
    }
}

/// What is known of a value in a gang, where pure operations also run in the lanes that are off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fact {
    /// Its range in the work-items that get there. Conditions narrow it.
    pub active: Range,
    /// Its range in every lane, which no condition narrows.
    pub any_lane: Range,
}

impl From<Range> for Fact {
    #[inline]
    fn from(range: Range) -> Self {
        Self { active: range, any_lane: range }
    }
}

impl Fact {
    pub(super) fn union(self, other: Self) -> Self {
        Self { active: self.active.union(other.active), any_lane: self.any_lane.union(other.any_lane) }
    }
}
