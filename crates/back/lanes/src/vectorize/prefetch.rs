//! Prefetching for groups that are tiles. Each row of a tile is a stream of its own, and a CPU follows only a few.

use abreast_ir::Choice;

use super::Gang;
use super::window::Access;
use crate::code::Op;
use crate::emit::{Address, CACHE_LINE};

/// How many groups ahead a gang looks, and the fewest bytes. One group may take less time than memory does.
const GROUPS_AHEAD: i64 = 2;
const LEAST_DISTANCE: i64 = 2 * CACHE_LINE as i64;

/// The most lines that one access asks for.
const MOST_LINES: i64 = 4;

impl Gang<'_> {
    /// Asks for the lines that a read at this stride will need in a later group along x.
    pub(super) fn prefetch(&mut self, access: &Access, address: Address, stride: i64) {
        let (span, line) = (stride * i64::from(self.plan.width), i64::from(CACHE_LINE));
        // One loop may fill the tile; a nest of them has streams of its own, which lead elsewhere.
        let is_tile = self.loop_depth() <= 1 && (1..=MOST_LINES * line).contains(&span);
        if !is_tile || !self.is_among(access, self.plan.prefetched) {
            return;
        }
        self.remark(Choice::Prefetch, "its group is a tile of a large buffer");
        let distance = (GROUPS_AHEAD * stride * i64::from(self.plan.local_size[0])).max(LEAST_DISTANCE);
        for start in (0..span).step_by(CACHE_LINE as usize) {
            let ahead = self.emit.displaced(address, distance + start);
            self.emit.effect(Op::Prefetch(ahead.place), &[ahead.base, ahead.index]);
        }
    }
}
