//! Reads from a table that fits in a few registers. A permute then gives each lane its entry, far sooner than a gather.

use abreast_analysis::range::Range;
use abreast_ir::{Binary, Compare, Scalar};

use super::Gang;
use super::offsets::Indexed;
use super::window::Access;
use crate::check::Index;
use crate::code::{Op, Type, Value};
use crate::emit::{Address, either, held_as};

/// The most permutes for one read. With the selects between them, more would be no faster than some CPUs' gathers.
/// Nor would more than one for every two lanes of a register be faster than reading each lane.
const MOST_PERMUTES: i64 = 4;
/// The most words in a table that is shorter than a register, and so is searched by selects.
const MOST_SELECTS: i64 = 8;
/// The fewest lanes that a permute across a register takes.
const FEWEST_LANES: u32 = 8;
/// A bound on offsets and scales within which no arithmetic here overflows.
const NEAR: i64 = 1 << 30;

/// The entries that the lanes of a read choose among.
#[derive(Clone, Copy)]
pub struct SmallTable {
    /// The least and the greatest index.
    indices: Range,
    /// Whether an active lane may have another.
    may_miss: bool,
    /// Its length in words, rounded up.
    words: i64,
    /// How many of them one step chooses among.
    step: i64,
}

impl Gang<'_> {
    /// The table that a read of one scalar is from, if it is small.
    pub(super) fn small_table(&self, access: &Access, offsets: Indexed) -> Option<SmallTable> {
        let (size, scale, costs) = (i64::from(access.size), offsets.scale, self.emit.costs);
        let is_shared = !self.plan.interleaves(access.space) && !self.has_own_blocks(access.space);
        let is_plain = !access.write && access.count == 1 && size <= 4 && self.emit.ty(access.origin).is_uniform();
        let has_index = offsets.kind != Index::Long && (1..NEAR).contains(&scale) && scale % size == 0;
        if !(is_shared && is_plain && has_index) || self.plan.width < FEWEST_LANES || costs.permuted_registers == 0 {
            return None;
        }

        let shared = self.emit.as_constant(offsets.shared).map(|bits| bits as i64).filter(|it| it.abs() < NEAR);
        let between = |least: i64, greatest: i64| {
            let [least, greatest] =
                [least, greatest].map(|offset| offset.clamp(-NEAR * NEAR, NEAR * NEAR) - shared.unwrap_or(0));
            let indices = offsets.range;
            Range::between(indices.min.max(-(-least).div_euclid(scale)), indices.max.min(greatest.div_euclid(scale)))
        };
        let possible = if shared.is_some() { between(access.active.min, access.active.max) } else { offsets.range };
        let legal = shared.map(|_| between(0, access.least_size as i64 - size));

        let lanes = i64::from(self.plan.width.min(costs.lanes()));
        let table = |indices: Range, may_miss: bool| {
            let words = ((indices.max - indices.min) * scale + size + 3) / 4;
            let registers = 1 << (words / lanes).clamp(1, costs.permuted_registers.into()).ilog2();
            let (words, step, most) = match words < lanes && words <= MOST_SELECTS {
                true => (words, 1, MOST_SELECTS),
                false => (words.max(lanes), lanes * registers, MOST_PERMUTES.min(lanes / 2)),
            };
            let end = shared.unwrap_or(0) + indices.min * scale + 4 * words;
            let may_fit = shared.is_none() || access.least_size == 0 || end <= access.least_size as i64;
            let is_small = indices.min <= indices.max && words <= step * most;
            (is_small && may_fit).then_some(SmallTable { indices, may_miss, words, step })
        };
        table(possible, false).or_else(|| table(legal?, true))
    }

    /// Looks each lane's scalar up. Unless the table and the lanes are all in range, `checked` reads it instead.
    pub(super) fn look_up(
        &mut self,
        access: &Access,
        offsets: Indexed,
        table: SmallTable,
        unit: Scalar,
        checked: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let start = self.emit.binary_with(Binary::Add, offsets.shared, table.indices.min * offsets.scale);
        let index = self.emit.binary_with(Binary::Subtract, offsets.index, table.indices.min);
        let size = self.size(access);
        let starts = self.capacity(size, 4 * table.words, 1);
        let mut is_inside = self.emit.compare(Compare::UnsignedLess, start, starts);
        if table.may_miss {
            let hits = self.emit.compare_with(Compare::UnsignedLessEqual, index, table.indices.max - table.indices.min);
            let all_hit = self.all_active(hits);
            is_inside = self.emit.binary(Binary::And, is_inside, all_hit);
        }
        let permuted = |gang: &mut Self| {
            let address = gang.address(access, start, 1);
            vec![gang.entry(address, index, offsets.scale, table, unit)]
        };
        either(self, is_inside, true, permuted, checked)
    }

    /// The scalar that is `index * scale` bytes into a table.
    fn entry(&mut self, address: Address, index: Value, scale: i64, table: SmallTable, unit: Scalar) -> Value {
        if unit.size() == 4 {
            let word = self.emit.binary_with(Binary::Multiply, index, scale / 4);
            return self.word(address, word, table, unit);
        }
        let byte = self.emit.binary_with(Binary::Multiply, index, scale);
        let word = self.emit.binary_with(Binary::UnsignedShiftRight, byte, 2);
        let (word, bit) =
            (self.word(address, word, table, held_as(unit)), self.emit.binary_with(Binary::Multiply, byte, 8));
        let lowered = self.emit.binary(Binary::UnsignedShiftRight, word, bit);
        self.emit.binary_with(Binary::And, lowered, unit.mask() as i64)
    }

    fn word(
        &mut self,
        address: Address,
        index: Value,
        SmallTable { words, step, .. }: SmallTable,
        ty: Scalar,
    ) -> Value {
        let emit = &mut self.emit;
        let mut chosen: Option<Value> = None;
        // The last step overlaps the one before, so that it ends with the table.
        for first in (0..words).step_by(step as usize).map(|first| first.min(words - step)) {
            let address = emit.displaced(address, 4 * first);
            let entries = if step == 1 {
                let entry = emit.load(address, ty);
                emit.splat(entry)
            } else {
                let within = emit.binary_with(Binary::Subtract, index, first % step);
                emit.fixed(
                    Op::Lookup(address.place, step as u8),
                    &[address.base, address.index, within],
                    Type::Vector(ty),
                    1,
                )
            };
            let is_earlier = emit.compare_with(Compare::SignedLess, index, first);
            chosen = Some(chosen.map_or(entries, |earlier| emit.select(is_earlier, earlier, entries)));
        }
        chosen.expect("a table has an entry")
    }
}
