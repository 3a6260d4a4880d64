//! Private memory, which is interleaved by lane in words of four bytes: a uniform offset names one *row* of words.
//!
//! The local memory of groups that have one work-item is treated alike.

use abreast_analysis::uniformity::Shape;
use abreast_ir::{self as ir, Binary, Compare, Scalar};

use super::Gang;
use super::offsets::{Indexed, Offsets};
use super::window::Access;
use crate::code::Value;
use crate::emit::{either, held_as};

/// The pieces, of at most a word, in which a scalar is stored.
fn piece_of(unit: Scalar) -> Scalar {
    if unit.size() == 8 { Scalar::I32 } else { unit }
}

impl Gang<'_> {
    /// Emits `same` if all active lanes have one variable and one offset, else `own`.
    fn private_access(
        &mut self,
        access: &Access,
        offset: ir::Value,
        same: impl FnOnce(&mut Self, &Access, Value) -> Vec<Value>,
        own: impl FnOnce(&mut Self, Indexed) -> Vec<Value>,
    ) -> Vec<Value> {
        let has_one_origin = self.emit.ty(access.origin).is_uniform();
        if has_one_origin && self.shape(offset) == Shape::Uniform {
            let offset = self.held(offset);
            return same(self, access, offset);
        }
        let offsets = self.indexed(offset);
        // Whatever has been through private memory counts as varying, but is often the same in all lanes.
        let Some((mut holds, Offsets::Same(offset))) = self.guess(Indexed { likely: Some(0), ..offsets }, 4) else {
            return own(self, offsets);
        };
        let mut origin = access.origin;
        if !has_one_origin {
            let lane = self.first_active_lane();
            origin = self.emit.extract(access.origin, lane);
            let expected = self.emit.splat(origin);
            let matching = self.emit.compare(Compare::Equal, access.origin, expected);
            let agree = self.all_active(matching);
            holds = self.emit.binary(Binary::And, holds, agree);
        }
        either(self, holds, true, |gang| same(gang, &Access { origin, ..*access }, offset), |gang| own(gang, offsets))
    }

    pub(super) fn read_private(&mut self, access: &Access, offset: ir::Value, unit: Scalar) -> Vec<Value> {
        self.record_private(access, offset);
        let piece = piece_of(unit);
        let starts = (0..access.bytes()).step_by(piece.size() as usize);
        let same = |gang: &mut Self, access: &Access, offset: Value| -> Vec<Value> {
            let read = |start: u32| {
                let offset = gang.emit.binary_with(Binary::Add, offset, start.into());
                gang.read_row(&access.part(start, piece.size()), offset, piece)
            };
            starts.clone().map(read).collect()
        };
        let own = |gang: &mut Self, offsets: Indexed| -> Vec<Value> {
            let read = |start: u32| {
                let offsets = gang.shifted(offsets, start);
                gang.gather(&access.part(start, piece.size()), offsets, piece)[0]
            };
            starts.clone().map(read).collect()
        };
        let pieces = self.private_access(access, offset, same, own);
        if piece == unit {
            return pieces;
        }
        let join = |halves: &[Value]| {
            let [low, high] = [halves[0], halves[1]].map(|half| self.emit.resize(half, false, Scalar::I64));
            let high = self.emit.binary_with(Binary::ShiftLeft, high, 32);
            let both = self.emit.binary(Binary::Or, low, high);
            self.emit.bitcast(both, unit)
        };
        pieces.chunks(2).map(join).collect()
    }

    pub(super) fn write_private(&mut self, access: &Access, offset: ir::Value, unit: Scalar, units: &[Value]) {
        self.record_private(access, offset);
        let piece = piece_of(unit);
        let mut pieces = Vec::new();
        for &value in units {
            if piece == unit {
                pieces.push(value);
            } else {
                let low = self.emit.bitcast(value, Scalar::I64);
                let high = self.emit.binary_with(Binary::UnsignedShiftRight, low, 32);
                pieces.extend([low, high].map(|half| self.emit.resize(half, false, Scalar::I32)));
            }
        }
        let parts = (0..).step_by(piece.size() as usize).zip(&pieces);
        let same = |gang: &mut Self, access: &Access, offset: Value| {
            for (start, &value) in parts.clone() {
                let offset = gang.emit.binary_with(Binary::Add, offset, i64::from(start));
                gang.write_row(&access.part(start, piece.size()), offset, piece, value);
            }
            Vec::new()
        };
        let own = |gang: &mut Self, offsets: Indexed| {
            for (start, &value) in parts.clone() {
                let offsets = gang.shifted(offsets, start);
                gang.scatter(&access.part(start, piece.size()), offsets, piece, &[value]);
            }
            Vec::new()
        };
        self.private_access(access, offset, same, own);
    }

    /// How many bits into its word a narrow piece is.
    fn shift_in_word(&mut self, access: &Access, offset: Value) -> Value {
        let byte = self.emit.resize(offset, false, Scalar::I32);
        let byte = self.emit.binary_with(Binary::And, byte, 4 - i64::from(access.size));
        self.emit.binary_with(Binary::ShiftLeft, byte, 3)
    }

    fn read_row(&mut self, access: &Access, offset: Value, piece: Scalar) -> Value {
        let address = self.row_window(access, offset);
        let word = self.emit.load_vector(address, held_as(piece));
        if piece.size() == 4 {
            return word;
        }
        let shift = self.shift_in_word(access, offset);
        let shift = self.emit.splat(shift);
        let lowered = self.emit.binary(Binary::UnsignedShiftRight, word, shift);
        self.emit.binary_with(Binary::And, lowered, piece.mask() as i64)
    }

    fn write_row(&mut self, access: &Access, offset: Value, piece: Scalar, mut value: Value) {
        let address = self.row_window(access, offset);
        if piece.size() < 4 {
            let shift = self.shift_in_word(access, offset);
            let field = self.emit.like(shift, piece.mask() as i64);
            let field = self.emit.binary(Binary::ShiftLeft, field, shift);
            let kept = self.emit.binary_with(Binary::Xor, field, -1);
            let (kept, shift) = (self.emit.splat(kept), self.emit.splat(shift));
            let old = self.emit.load_vector(address, Scalar::I32);
            let (others, raised) =
                (self.emit.binary(Binary::And, old, kept), self.emit.binary(Binary::ShiftLeft, value, shift));
            value = self.emit.binary(Binary::Or, others, raised);
        }
        if self.flow.is_converged() || self.emit.is_all_lanes(self.mask) {
            self.emit.store(address, value);
        } else if self.emit.costs.predication {
            self.emit.store_masked(address, held_as(piece), value, self.mask);
        } else {
            let old = self.emit.load_vector(address, held_as(piece));
            let value = self.emit.select(self.mask, value, old);
            self.emit.store(address, value);
        }
    }
}
