//! Wave operations. A wave is a gang.

use abreast_ir::{self as ir, Binary, Compare, Scalar, Unary, Wave};

use super::Gang;
use crate::code::{Op, Place, Spread, Type, Value};
use crate::context::Scratch;
use crate::emit::INT;
use abreast_analysis::uniformity::Shape;

impl Gang<'_> {
    pub(super) fn first_active_lane(&mut self) -> Value {
        let bits = self.emit.mask_bits(self.mask);
        self.emit.unary(Unary::TrailingZeros, bits)
    }

    pub(super) fn last_active_lane(&mut self) -> Value {
        let bits = self.emit.mask_bits(self.mask);
        let above = self.emit.unary(Unary::LeadingZeros, bits);
        self.emit.binary_with(Binary::Xor, above, 63)
    }

    /// Whether a mask holds in every active lane.
    pub(super) fn all_active(&mut self, lanes: Value) -> Value {
        if self.emit.is_all_lanes(self.mask) {
            return self.emit.all(lanes);
        }
        let others = self.emit.mask_without(self.mask, lanes);
        let fails = self.emit.any(others);
        self.emit.binary_with(Binary::Xor, fails, 1)
    }

    /// Whether the active lanes have one value.
    pub(super) fn agrees(&mut self, value: ir::Value) -> Value {
        if self.shape(value) == Shape::Uniform {
            return self.emit.constant(Self::held_type(Scalar::Bool, Shape::Uniform), 1);
        }
        let (vector, lane) = (self.whole(value), self.first_active_lane());
        let first = self.emit.extract(vector, lane);
        let first = self.emit.splat(first);
        let matching = self.emit.compare(Compare::Equal, vector, first);
        self.all_active(matching)
    }

    pub(super) fn wave(&mut self, op: Wave, operands: &[ir::Value], result: ir::Value) -> Value {
        let is_truth = self.scalar(result) == Scalar::Bool;
        let lane = match op {
            Wave::LaneIndex => return self.emit.constant(INT, 0),
            Wave::LaneCount => return self.emit.constant(INT, self.plan.width.into()),
            Wave::Ballot => {
                let lanes = self.whole(operands[0]);
                let lanes = self.emit.mask_and(self.mask, lanes);
                return self.emit.mask_bits(lanes);
            }
            _ if self.shape(operands[0]) == Shape::Uniform && self.shape(result) == Shape::Uniform => {
                return self.held(operands[0]);
            }
            Wave::ReadFirst => self.first_active_lane(),
            Wave::ReadLane => {
                let lane =
                    if self.shape(result) == Shape::Uniform { self.held(operands[1]) } else { self.whole(operands[1]) };
                self.emit.binary_with(Binary::And, lane, i64::from(self.plan.width) - 1)
            }
        };
        let mut vector = self.whole(operands[0]);
        if is_truth {
            let [one, zero] = [1, 0].map(|bits| self.emit.constant(Type::Vector(Scalar::I32), bits));
            vector = self.emit.select(vector, one, zero);
        }
        if self.emit.ty(lane).is_uniform() {
            let lane = self.emit.resize(lane, false, Scalar::I64);
            return self.emit.extract(vector, lane);
        }
        self.emit.spill(Scratch::Value(0), vector);
        self.emit.spill(Scratch::Table, lane);
        let (ty, address) = (self.emit.ty(vector), self.emit.scratch(Scratch::Value(0)));
        let place = Place { scale: ty.scalar().size() as u8, ..address.place };
        let op = Op::LoadLanes(place, ty.scalar(), Spread::Table { wide: false });
        let value = self.emit.fixed(op, &[address.base, address.index], ty, 1);
        if is_truth { self.emit.compare_with(Compare::NotEqual, value, 0) } else { value }
    }
}
