//! Accesses in which each lane has a few scalars of its own. A lane's 16 bytes move at once, and the 16-byte *blocks*
//! of some registers are transposed, each on its own: block `b` of row `r` belongs to lane `b * rows + r`.

use abreast_cpu::machine::{Class, VReg};
use abreast_cpu::select::{Base, Memory, Parts, Select};
use abreast_ir::Scalar;
use abreast_lanes::code::{InstructionData, Place, Spread, Type, Value};
use abreast_lanes::context::Scratch;

use super::Selector;
use super::build::{Pattern, Source};
use crate::encode::Immediate;
use crate::opcode::*;

/// Where one scalar of each lane of a part is.
#[derive(Clone, Copy)]
struct Lanes {
    start: Memory,
    spread: Spread,
    first: usize,
    ty: Type,
    size: usize,
}

/// The number of scalars that move together, when `left` are left.
fn run(size: usize, left: usize) -> usize {
    match (size, left) {
        (4, 4..) => 4,
        (4 | 8, 2..) => 2,
        _ => 1,
    }
}

impl Selector<'_> {
    fn lane(&mut self, lanes: Lanes, lane: usize) -> Memory {
        let lane = (lanes.first + lane) as i32;
        match lanes.spread {
            Spread::Stride(stride) => Memory { displacement: lanes.start.displacement + lane * stride, ..lanes.start },
            Spread::Packed(stride) => lanes.start.plus(lane as usize * usize::from(stride)),
            Spread::Table { wide } => {
                let displacement = self.code.layout.scratch(Scratch::Table) as i32 + lane * if wide { 8 } else { 4 };
                let entry = Memory::at(Base::Context, displacement);
                Memory { index: Some(self.general(MOV.wide(wide), Source::Memory(entry))), ..lanes.start }
            }
        }
    }

    /// A register from its blocks.
    fn blocks_of(&mut self, ty: Type, mut block: impl FnMut(&mut Self, usize) -> Source) -> VReg {
        let mut result = match block(self, 0) {
            Source::Anywhere(register) => register,
            source => self.unary(VMOVUPS, 16, source),
        };
        for index in 1..self.length(ty) / 16 {
            let source = block(self, index.into());
            result = self.emit(
                Pattern { full: false, ..Pattern::binary(VINSERTI128, self.length(ty), result, source) }.with(index),
            );
        }
        result
    }

    /// A register whose blocks hold the 16 bytes of every `rows`th lane, from lane `row` on.
    fn load_row(&mut self, lanes: Lanes, rows: usize, row: usize) -> VReg {
        self.blocks_of(lanes.ty, |selector, block| Source::Memory(selector.lane(lanes, block * rows + row)))
    }

    /// Like [`Self::load_row`], with eight bytes from each of two lanes in a block.
    fn load_pairs(&mut self, lanes: Lanes, rows: usize, row: usize) -> VReg {
        self.blocks_of(lanes.ty, |selector, block| {
            let low = Source::Memory(selector.lane(lanes, block * rows + row));
            if lanes.spread == Spread::Stride(8) {
                return low;
            }
            let low = selector.emit(Pattern::new(VMOVD.wide(true), 16, Class::Vector, low));
            let high = Source::Memory(selector.lane(lanes, block * rows + row + 1));
            Source::Anywhere(selector.emit(Pattern { full: false, ..Pattern::binary(VMOVHPS, 16, low, high) }))
        })
    }

    /// The place of a part's last lane, if its lanes are consecutive scalars from there back.
    fn backwards(&mut self, lanes: Lanes) -> Option<Memory> {
        let is_backwards = lanes.size >= 4 && lanes.spread == Spread::Stride(-(lanes.size as i32));
        is_backwards.then(|| self.lane(lanes, self.lanes(lanes.ty) - 1))
    }

    /// A part with its lanes in the opposite order.
    fn reversed(&mut self, source: Source, ty: Type) -> VReg {
        let (length, last, words) = (self.length(ty), self.lanes(ty) - 1, ty.scalar().size() as usize / 4);
        if length == 16 {
            return self.emit(Pattern { full: true, ..Pattern::new(VPSHUFD, 16, Class::Vector, source) }.with(0x1b));
        }
        let order = self.elements(length, 4, |word| ((last - word / words) * words + word % words) as u64);
        let order = self.unary(VMOVUPS, length, order);
        self.emit(Pattern::binary(VPERMD, length, order, source))
    }

    fn load_singles(&mut self, lanes: Lanes) -> VReg {
        let (size, length) = (lanes.size, self.length(lanes.ty));
        if let Spread::Packed(stride) = lanes.spread {
            let blocks = self.load_row(lanes, 4, 0);
            let control = self.elements(length, 1, |byte| (byte % 16 / 4 * usize::from(stride) + byte % 4) as u64);
            return self.emit(Pattern::binary(VPSHUFB, length, blocks, control));
        }
        if let Some(lowest) = self.backwards(lanes) {
            return self.reversed(Source::Memory(lowest), lanes.ty);
        }
        if size >= 4 && !self.predication {
            // A broadcast from memory is only a load, and a blend runs on any port.
            let mut parts = Parts::new();
            for lane in 0..self.lanes(lanes.ty) {
                let source = Source::Memory(self.lane(lanes, lane));
                parts.push(self.broadcast_from(source, lanes.ty));
                for level in 0..lane.trailing_ones() as usize {
                    let (words, last) = ((size / 4) << level, parts.len() - 1);
                    let control = (0..8).map(|word| u8::from(word / words % 2 == 1) << word).sum();
                    parts[last - 1] = self.emit(
                        Pattern::binary(VPBLENDD, length, parts[last - 1], Source::Anywhere(parts[last])).with(control),
                    );
                    parts.pop();
                }
            }
            return parts[0];
        }
        if size == 8 {
            return self.load_pairs(lanes, 2, 0);
        }
        self.blocks_of(lanes.ty, |selector, block| {
            let mut result = selector.zero();
            for lane in 0..4 {
                let source = Source::Memory(selector.lane(lanes, block * 4 + lane));
                let pattern = Pattern::binary([VPINSRB, VPINSRW, VPINSRD][size / 2], 16, result, source);
                result = selector.emit(Pattern { full: false, ..pattern }.with((lane * 4 / size) as u8));
            }
            Source::Anywhere(result)
        })
    }

    /// Interleaves the low, and the high, halves of each block of two registers.
    fn interleave(&mut self, opcodes: [Opcode; 2], length: u8, a: VReg, b: VReg) -> [VReg; 2] {
        opcodes.map(|opcode| self.binary(opcode, length, a, b))
    }

    /// Transposes two rows of 64-bit scalars, or four of 32-bit ones.
    fn transpose(&mut self, length: u8, rows: &[VReg]) -> Parts {
        let &[a, b, c, d] = rows else {
            return self.interleave([VUNPCKLPD, VUNPCKHPD], length, rows[0], rows[1])[..].into();
        };
        let (upper, lower) = (
            self.interleave([VUNPCKLPS, VUNPCKHPS], length, a, b),
            self.interleave([VUNPCKLPS, VUNPCKHPS], length, c, d),
        );
        upper.into_iter().zip(lower).flat_map(|(upper, lower)| self.transpose(length, &[upper, lower])).collect()
    }

    pub(super) fn load_lanes(&mut self, load: &InstructionData, place: Place, scalar: Scalar, spread: Spread) {
        let (ty, size, count) = (self.ty(load.result), scalar.size() as usize, load.result_count as usize);
        if let Some(run) = self.run_of(ty, scalar, spread, count) {
            return self.load_run(load, place, run);
        }
        let (start, length) = (self.memory(&load.operands, place), self.length(ty));
        let mut results = vec![Parts::new(); count];
        let mut done = 0;
        while done < count {
            let run = run(size, count - done);
            let is_used = load.results().skip(done).take(run).any(|result| self.function.values[result].uses > 0);
            for part in (0..self.part_count(ty)).filter(|_| is_used) {
                let lanes = Lanes { start: start.plus(done * size), spread, first: part * self.lanes(ty), ty, size };
                let columns = if run * size == 16 {
                    let rows: Parts = (0..run).map(|row| self.load_row(lanes, run, row)).collect();
                    self.transpose(length, &rows)
                } else if run == 2 {
                    let [low, high] = [0, 2].map(|row| self.load_pairs(lanes, 4, row));
                    let pattern = Pattern::binary(VSHUFPS, length, low, Source::Anywhere(high));
                    [0x88, 0xdd].into_iter().map(|control| self.emit(pattern.with(control))).collect()
                } else {
                    Parts::from_elem(self.load_singles(lanes), 1)
                };
                results[done..].iter_mut().zip(columns).for_each(|(result, column)| result.push(column));
            }
            done += run;
        }
        load.results().zip(&results).for_each(|(result, parts)| self.define(result, parts));
    }

    /// Stores the pieces of a block, of `bytes` each, for the lanes from `first` on.
    fn store_block(&mut self, lanes: Lanes, row: VReg, block: usize, bytes: usize, first: usize) {
        let length = self.length(lanes.ty);
        if bytes == 16 || (bytes == 8 && lanes.spread == Spread::Stride(8)) {
            let memory = self.lane(lanes, first);
            return match block {
                0 => self.store_bytes(row, 16, memory),
                _ => self.emit_from(
                    row,
                    Pattern::new(VEXTRACTI128, length, Class::Vector, Source::Memory(memory)).with(block as u8),
                ),
            };
        }
        let input = if block == 0 {
            row
        } else {
            self.emit_backward(VEXTRACTI128, length, Class::Vector, row, Some(block as u8))
        };
        for piece in 0..16 / bytes.max(4) {
            let memory = self.lane(lanes, first + piece);
            let (opcode, immediate) = match (bytes, piece) {
                (4 | 8, 0) => (VMOVD_STORE.wide(bytes == 8), Immediate::None),
                (8, _) => (VMOVHPS_STORE, Immediate::None),
                _ => ([VPEXTRB, VPEXTRW, VPEXTRD][bytes / 2], Immediate::Byte((piece * 4 / bytes) as u8)),
            };
            self.emit_from(
                input,
                Pattern { immediate, ..Pattern::new(opcode, 16, Class::Vector, Source::Memory(memory)) },
            );
        }
    }

    /// Stores the three low bytes of each lane, with nothing between them.
    fn store_triples(&mut self, operands: &[Value], place: Place) {
        let (ty, start) = (self.ty(operands[2]), self.memory(operands, place));
        let (length, half) = (self.length(ty), usize::from(self.length(ty) / 2));
        for part in 0..self.part_count(ty) {
            let input = self.register(operands[2], part);
            let control = self.elements(length, 1, |byte| (byte % 16 / 3 * 4 + byte % 16 % 3) as u64 % 16);
            let blocks = self.emit(Pattern::binary(VPSHUFB, length, input, control));
            let [low, high] = if length == 16 {
                [blocks, self.shuffle(VPSHUFD, length, blocks, 2)]
            } else {
                let order = self.elements(length, 4, |word| (word / 3 * 4 + word % 3) as u64);
                let order = self.unary(VMOVUPS, length, order);
                let dense = self.binary(VPERMD, length, order, blocks);
                [dense, self.upper_half(length, dense)]
            };
            let memory = start.plus(3 * part * self.lanes(ty));
            self.store_bytes(low, half, memory);
            self.store_bytes(high, half / 2, memory.plus(half));
        }
    }

    pub(super) fn store_lanes(&mut self, operands: &[Value], place: Place, scalar: Scalar, spread: Spread) {
        let (values, ty, size) = (&operands[2..], self.ty(operands[2]), scalar.size() as usize);
        if let Some(run) = self.run_of(ty, scalar, spread, values.len()) {
            return self.store_run(operands, place, run);
        }
        if spread == Spread::Packed(3) {
            return self.store_triples(operands, place);
        }
        let (start, length, per_block) = (self.memory(operands, place), self.length(ty), 16 / size.max(4));
        for part in 0..self.part_count(ty) {
            let mut done = 0;
            while done < values.len() {
                let run = run(size, values.len() - done);
                let lanes = Lanes { start: start.plus(done * size), spread, first: part * self.lanes(ty), ty, size };
                let columns: Parts = values[done..done + run].iter().map(|&value| self.register(value, part)).collect();
                if let Some(lowest) = self.backwards(lanes).filter(|_| run == 1) {
                    let reversed = self.reversed(Source::Anywhere(columns[0]), ty);
                    self.store_bytes(reversed, length.into(), lowest);
                    done += 1;
                    continue;
                }
                let rows = match run {
                    1 => columns,
                    _ if run * size == 16 => self.transpose(length, &columns),
                    _ => self.interleave([VUNPCKLPS, VUNPCKHPS], length, columns[0], columns[1])[..].into(),
                };
                for block in 0..usize::from(length / 16) {
                    for (index, &row) in rows.iter().enumerate() {
                        self.store_block(lanes, row, block, run * size, block * per_block + index * per_block / run);
                    }
                }
                done += run;
            }
        }
    }
}
