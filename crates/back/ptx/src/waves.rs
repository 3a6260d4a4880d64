//! Wave operations. Every lane of the warp takes part in each, active or not (see `lockstep.rs`). Narrow waves take
//! their part of each result.

use abreast_ir::{Scalar, Value, Wave};

use crate::WARP_SIZE;
use crate::function::Emitter;
use crate::writer::{Class, Operand, value, word};

/// The mask of every vote and shuffle. Lanes past the end of a group count as ended, and nothing waits for them.
pub const ALL_LANES: Operand = Operand::Constant(Scalar::I32, u32::MAX as u64);

impl Emitter<'_, '_> {
    fn wave_size(&self) -> u32 {
        self.unit.program.module.kernels[0].wave_size.unwrap_or(WARP_SIZE)
    }

    /// The lane's number in its warp, with only these bits.
    fn lane_bits(&mut self, bits: u32) -> Operand {
        let lane = self.out.fetch(Class::Word, "mov", format_args!("%laneid"));
        value!(self.out, Word, "and.b32", lane, word(bits))
    }

    fn first_lane_of_wave(&mut self) -> Operand {
        self.lane_bits(WARP_SIZE - self.wave_size())
    }

    /// The lanes of this lane's wave in which a condition holds, from bit 0.
    fn ballot(&mut self, condition: Operand) -> Operand {
        let votes = value!(self.out, Word, "vote.sync.ballot.b32", condition, ALL_LANES);
        let lowered = value!(self.out, Word, "shr.u32", votes, self.first_lane_of_wave());
        value!(self.out, Word, "and.b32", lowered, word(u32::MAX >> (WARP_SIZE - self.wave_size())))
    }

    pub fn wave(&mut self, op: Wave, operands: &[Value], ty: Scalar) -> Operand {
        let lane = match op {
            Wave::LaneIndex => return self.lane_bits(self.wave_size() - 1),
            Wave::LaneCount => return word(self.wave_size()),
            Wave::Ballot => {
                let counts = value!(self.out, Predicate, "and.pred", self.operand(operands[0]), self.is_active());
                return value!(self.out, Long, "cvt.u64.u32", self.ballot(counts));
            }
            Wave::ReadFirst => {
                let active = self.is_active();
                let reversed = value!(self.out, Word, "brev.b32", self.ballot(active));
                let first = value!(self.out, Word, "clz.b32", reversed);
                value!(self.out, Word, "or.b32", first, self.first_lane_of_wave())
            }
            Wave::ReadLane => {
                let lane = value!(self.out, Word, "and.b32", self.operand(operands[1]), word(self.wave_size() - 1));
                value!(self.out, Word, "or.b32", lane, self.first_lane_of_wave())
            }
        };
        let number = self.out.numeric(self.operand(operands[0]));
        let shuffle = |this: &mut Self, from| {
            value!(this.out, Word, "shfl.sync.idx.b32", from, lane, word(WARP_SIZE - 1), ALL_LANES)
        };
        if number.class() == Class::Long {
            let words = self.out.split(number).map(|half| shuffle(self, half));
            return self.out.join(words);
        }
        let shuffled = shuffle(self, number);
        self.out.restore(shuffled, ty)
    }
}
