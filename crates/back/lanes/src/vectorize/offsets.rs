//! Sorts an access by how its lanes' offsets lie, which decides the instructions that it gets.

use abreast_analysis::range::Range;
use abreast_analysis::uniformity::Shape;
use abreast_ir::{self as ir, Binary, Compare, Scalar};

use super::Gang;
use super::window::Access;
use crate::check::{Index, Wrap};
use crate::code::Value;
use crate::context::LONGEST_WINDOW;

/// The byte offsets of a gang's lanes. All scalars are `I64`.
#[derive(Clone, Copy)]
pub enum Offsets {
    Same(Value),
    Strided(Strided),
    Indexed(Indexed),
}

/// `first + lane * stride`, unless the index that it comes from wraps.
#[derive(Clone, Copy)]
pub struct Strided {
    pub first: Value,
    pub stride: i64,
    pub source: Option<Source>,
}

/// A 32-bit index that may wrap within the gang.
#[derive(Clone, Copy)]
pub struct Source {
    pub wrap: Wrap,
    /// Its value in lane 0.
    pub first: Value,
    /// What is added to it after scaling.
    pub shared: Value,
}

/// `shared + index * scale`
#[derive(Clone, Copy)]
pub struct Indexed {
    pub shared: Value,
    pub index: Value,
    pub kind: Index,
    pub scale: i64,
    /// The range of the index, once extended.
    pub range: Range,
    /// The step from lane to lane that the index probably has.
    pub likely: Option<i64>,
    /// Whether the index probably jumps where a gang passes the end of a row.
    pub has_seams: bool,
}

impl Offsets {
    /// The bytes from lane to lane, if they are known or guessed and not zero.
    pub fn likely_stride(&self) -> Option<i64> {
        match self {
            Self::Same(_) => None,
            Self::Strided(offsets) => Some(offsets.stride),
            Self::Indexed(offsets) => offsets.likely?.checked_mul(offsets.scale).filter(|&stride| stride != 0),
        }
    }
}

impl Gang<'_> {
    /// The offsets that are `bytes` further on.
    pub(super) fn further(&mut self, offsets: Offsets, bytes: u32) -> Offsets {
        let mut add = |offset: Value| self.emit.binary_with(Binary::Add, offset, bytes.into());
        match offsets {
            Offsets::Same(offset) => Offsets::Same(add(offset)),
            Offsets::Strided(Strided { first, stride, source }) => {
                let source = source.map(|source| Source { shared: add(source.shared), ..source });
                Offsets::Strided(Strided { first: add(first), stride, source })
            }
            Offsets::Indexed(offsets) => Offsets::Indexed(self.shifted(offsets, bytes)),
        }
    }

    /// As [`Self::further`].
    pub(super) fn shifted(&mut self, offsets: Indexed, bytes: u32) -> Indexed {
        Indexed { shared: self.emit.binary_with(Binary::Add, offsets.shared, bytes.into()), ..offsets }
    }

    /// Whether a gang's accesses at this stride are near enough for one address; and, if `checked` bytes of each need a
    /// check, for one window.
    fn is_compact(&self, stride: i64, checked: Option<u32>) -> bool {
        let reach = stride.saturating_abs().saturating_mul(i64::from(self.plan.width) - 1);
        stride != 0 && reach <= checked.map_or(1 << 29, |bytes| i64::from(LONGEST_WINDOW - bytes) - 8)
    }

    /// Whether each lane may read `bytes`, which are more than it needs. At an origin's end that takes a window.
    pub(super) fn may_read_beyond(&self, access: &Access, offsets: Strided, bytes: u32) -> bool {
        access.is_safe(bytes) || self.is_compact(offsets.stride, Some(access.bytes()))
    }

    pub(super) fn offsets(&mut self, offset: ir::Value, bytes: u32, is_checked: bool) -> Offsets {
        match self.shape(offset) {
            Shape::Uniform => Offsets::Same(self.held(offset)),
            Shape::Affine(stride) if self.is_compact(stride, is_checked.then_some(bytes)) => {
                Offsets::Strided(Strided { first: self.held(offset), stride, source: None })
            }
            Shape::Indexed { index, signed, scale } => match self.shape(index) {
                Shape::Affine(step) if self.is_compact(step.saturating_mul(scale), Some(bytes)) => {
                    let (shared, first) = (self.held(offset), self.held(index));
                    self.strided(shared, first, Wrap { signed, step: step as i32 }, scale)
                }
                _ => Offsets::Indexed(self.indexed(offset)),
            },
            _ => Offsets::Indexed(self.indexed(offset)),
        }
    }

    fn strided(&mut self, shared: Value, first: Value, wrap: Wrap, scale: i64) -> Offsets {
        let extended = self.emit.resize(first, wrap.signed, Scalar::I64);
        let bytes = self.emit.binary_with(Binary::Multiply, extended, scale);
        let offset = self.emit.binary(Binary::Add, bytes, shared);
        let source = Some(Source { wrap, first, shared });
        match i64::from(wrap.step) * scale {
            0 => Offsets::Same(offset),
            stride => Offsets::Strided(Strided { first: offset, stride, source }),
        }
    }

    /// Any offsets, in the general form.
    pub(super) fn indexed(&mut self, offset: ir::Value) -> Indexed {
        let zero = self.emit.long(0);
        let (shared, source, signed, scale) = match self.shape(offset) {
            Shape::Indexed { index, signed, scale } => (self.held(offset), index, signed, scale),
            Shape::Affine(scale) if scale > 0 => {
                let (shared, index) = (self.held(offset), self.emit.lanes(Scalar::I32, |lane| lane));
                let range = Range::between(0, i64::from(self.plan.width) - 1);
                return Indexed { shared, index, kind: Index::Signed, scale, range, likely: None, has_seams: false };
            }
            _ => (zero, offset, true, 1),
        };
        let (scalar, mut range) = (self.scalar(source), self.range(source));
        if !signed && range.min < 0 {
            range = Range::between(0, scalar.mask() as i64);
        }
        let (index, kind) = match scalar {
            Scalar::I64 if range.within(i32::MIN.into(), i32::MAX.into()) => {
                (self.vector_of(source, Scalar::I32), Index::Signed)
            }
            Scalar::I64 => (self.whole(source), Index::Long),
            _ => (self.index(source, signed), if signed { Index::Signed } else { Index::Unsigned }),
        };
        let likely = self.facts.likely_stride(self.instance, source);
        let likely = likely.filter(|likely| !likely.has_seams || self.has_long_rows());
        let has_seams = likely.is_some_and(|likely| likely.has_seams);
        Indexed { shared, index, kind, scale, range, likely: likely.map(|likely| likely.stride), has_seams }
    }

    /// Whether a gang spans no more than two rows of the groups that it can tell apart.
    fn has_long_rows(&self) -> bool {
        let local_id = self.analysis.lanes.shape(ir::WorkItem::LocalId, 0);
        local_id != Shape::Varying || 2 * self.plan.local_size[0] >= self.plan.width
    }

    /// The likely step of an index, if it is worth testing for.
    pub(super) fn tested_step(&self, offsets: Indexed, bytes: u32) -> Option<i64> {
        offsets.likely.filter(|&step| step == 0 || self.is_compact(step.saturating_mul(offsets.scale), Some(bytes)))
    }

    /// Tests whether the active lanes have the likely stride. Returns the truth of that, and their offsets if so.
    pub(super) fn guess(&mut self, offsets: Indexed, bytes: u32) -> Option<(Value, Offsets)> {
        let step = self.tested_step(offsets, bytes)?;
        // Lanes that are off mostly follow a stride too, but they need not share a value.
        let lane = if step == 0 { self.first_active_lane() } else { self.emit.long(0) };
        let (matching, guessed) = self.run_through(offsets, step, lane);
        Some((self.all_active(matching), guessed))
    }

    /// Whether an access is worth making for each of two rows. Only a masked vector store makes that cheaper than a scatter.
    pub(super) fn may_span_rows(&self, access: &Access, offsets: Indexed) -> bool {
        let is_dense = access.count == 1
            && offsets.likely.map(|step| step.saturating_mul(offsets.scale)) == Some(access.size.into());
        offsets.has_seams && self.plan.width >= 8 && (!access.write || is_dense && self.emit.costs.predication)
    }

    /// Tests whether the active lanes are two runs with the likely stride, as in a gang that spans two rows. Returns the
    /// truth of that, and the lanes and the offsets of each run.
    pub(super) fn guess_rows(&mut self, access: &Access, offsets: Indexed) -> Option<(Value, [(Value, Offsets); 2])> {
        let step = self.tested_step(offsets, access.bytes()).filter(|_| self.may_span_rows(access, offsets))?;
        let runs =
            [self.first_active_lane(), self.last_active_lane()].map(|lane| self.run_through(offsets, step, lane));
        let either = self.emit.mask_logic(Binary::Or, runs[0].0, runs[1].0);
        Some((self.all_active(either), runs.map(|(lanes, offsets)| (self.emit.mask_and(self.mask, lanes), offsets))))
    }

    /// The lanes whose indices are in step with one lane's, and the offsets that all would then have.
    fn run_through(&mut self, offsets: Indexed, step: i64, lane: Value) -> (Value, Offsets) {
        // Only what differs between lanes is tested, so that a loop and neighbouring accesses can share one test.
        let (varying, uniform) = self.emit.split_uniform(offsets.index);
        let steps = self.emit.lanes(self.emit.ty(varying).scalar(), |lane| lane * step);
        let starts = self.emit.binary(Binary::Subtract, varying, steps);
        let first = self.emit.extract(if self.emit.as_constant(lane) == Some(0) { varying } else { starts }, lane);
        let start = self.emit.splat(first);
        let matching = self.emit.compare(Compare::Equal, starts, start);
        let first = self.emit.binary(Binary::Add, first, uniform);
        let wrap = Wrap { signed: offsets.kind != Index::Unsigned, step: step as i32 };
        let mut guessed = self.strided(offsets.shared, first, wrap, offsets.scale);
        if let (Offsets::Strided(strided), Index::Long) = (&mut guessed, offsets.kind) {
            strided.source = None;
        }
        (matching, guessed)
    }
}
