//! Frames that are kept in shared memory.
//!
//! CUDA's own private memory is cached by lines, so lanes that index an array differently take turns, and every write
//! goes on to the second-level cache. Here the frames of a warp are interleaved by words: each lane has a bank to
//! itself, whatever its index. They follow the local block.

use abreast_ir::{Launch, Value};

use crate::WARP_SIZE;
use crate::function::Emitter;
use crate::parameters::Slot;
use crate::writer::{Class, Operand, emit, value, word};

/// The bytes that lie together in a frame, and those of one such word from each lane.
pub const WORD: u32 = 4;
const ROW: u32 = WORD * WARP_SIZE;

/// Where the first warp's frames are in shared memory.
pub fn start(launch: &Launch) -> u32 {
    launch.local_bytes.next_multiple_of(ROW)
}

/// The shared memory of a group whose frames of `size` bytes are there.
pub fn end(launch: &Launch, size: u32) -> u64 {
    let warps = launch.local_size.iter().product::<u32>().div_ceil(WARP_SIZE);
    u64::from(start(launch)) + u64::from(warps) * u64::from(size.div_ceil(WORD) * ROW)
}

impl Emitter<'_, '_> {
    /// Sets `%frame` to the address of the work-item's first word.
    pub fn find_shared_frame(&mut self) {
        self.needs.frame = true;
        let (item, start) = (self.local_index(), self.slot(Slot::Frames, Class::Word));
        let (block, out) = (self.out.fetch(Class::Word, "mov", format_args!("local_block")), &mut self.out);
        let first = value!(out, Word, "add.u32", block, start);
        let warp = value!(out, Word, "shr.u32", item, word(WARP_SIZE.ilog2()));
        let lane = value!(out, Word, "and.b32", item, word(WARP_SIZE - 1));
        let rows = word(self.unit.program.private_size.div_ceil(WORD) * ROW);
        let row = value!(out, Word, "mad.lo.u32", warp, rows, first);
        emit!(out, "mad.lo.u32 %frame, {lane}, {WORD}, {row}");
    }

    /// A register and a displacement that are the address of what lies `start` bytes after an offset, which is a
    /// multiple of `align`.
    pub fn shared_frame_address(&mut self, origin: Value, offset: Value, start: u32, align: u32) -> (Operand, i64) {
        self.needs.frame = true;
        let frame = self.out.fetch(Class::Word, "mov", format_args!("%frame"));
        let (variable, constant) = self.position(origin, offset);
        let spread = |bytes: u32| i64::from(bytes / WORD * ROW + bytes % WORD);
        if align >= WORD {
            let rows = value!(self.out, Word, "mul.lo.s32", variable, word(WARP_SIZE));
            let base = value!(self.out, Word, "add.s32", frame, rows);
            return (base, constant * i64::from(WARP_SIZE) + spread(start));
        }
        let bytes = value!(self.out, Word, "add.s32", variable, word(constant + i64::from(start)));
        let words = value!(self.out, Word, "and.b32", bytes, word(!(WORD - 1)));
        let unspread = value!(self.out, Word, "add.s32", frame, bytes);
        (value!(self.out, Word, "mad.lo.s32", words, word(WARP_SIZE - 1), unspread), 0)
    }
}
