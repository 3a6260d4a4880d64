//! Accesses in which each lane has a few scalars of its own. If together they fill a run of memory, `ld2` to `ld4` and
//! their stores move them. Otherwise each lane's bytes move at once, and registers are transposed.

use abreast_cpu::machine::{Class, VReg};
use abreast_cpu::select::{Base, Memory, Parts, Select};
use abreast_ir::Scalar;
use abreast_lanes::code::{InstructionData, Place, Spread, Value};
use abreast_lanes::context::Scratch;
use smallvec::SmallVec;

use super::Selector;
use crate::opcode::*;

/// Where each lane of a part has its bytes.
type Places = SmallVec<[Memory; 4]>;

/// The number of scalars that move together, when `left` are left.
fn run(size: usize, left: usize) -> usize {
    match (size, left) {
        (4, 4..) => 4,
        (4 | 8, 2..) => 2,
        _ => 1,
    }
}

fn further(places: &[Memory], bytes: usize) -> Places {
    places.iter().map(|place| place.plus(bytes)).collect()
}

impl Selector<'_> {
    /// The places of `count` lanes from `first` on.
    fn places(&mut self, start: Memory, spread: Spread, first: usize, count: usize) -> Places {
        let start = match spread {
            // The entries of the table are the indices.
            Spread::Table { .. } if start.displacement != 0 => {
                let base = Base::Register(self.pointer(Memory::at(start.base, start.displacement)));
                Memory { base, displacement: 0, ..start }
            }
            _ => self.without_index(start),
        };
        let place = |lane: usize| match spread {
            Spread::Stride(stride) => Memory { displacement: start.displacement + lane as i32 * stride, ..start },
            Spread::Packed(stride) => start.plus(lane * usize::from(stride)),
            Spread::Table { wide } => {
                let size = if wide { 8 } else { 4 };
                let table = Memory::at(Base::Context, self.code.layout.scratch(Scratch::Table) as i32);
                Memory { index: Some(self.load_bytes(Class::General, size, table.plus(lane * size))), ..start }
            }
        };
        (first..first + count).map(place).collect()
    }

    /// A register whose equal pieces start with `bytes` from each place, and are otherwise zero.
    fn load_pieces(&mut self, places: &[Memory], bytes: usize) -> VReg {
        let mut result = self.load_bytes(Class::Vector, bytes, places[0]);
        for (piece, &place) in places.iter().enumerate().skip(1) {
            let (pointer, offset) = (self.pointer(place), piece * 16 / places.len());
            result = self.over(ST1_LANE.load(true).lane_at(bytes as u32, offset as u32), result, &[pointer]);
        }
        result
    }

    fn store_pieces(&mut self, input: VReg, places: &[Memory], bytes: usize) {
        for (piece, &place) in places.iter().enumerate() {
            self.store_piece(input, piece * 16 / places.len(), bytes, place);
        }
    }

    fn both(&mut self, opcodes: [Opcode; 2], size: u32, inputs: [VReg; 2]) -> [VReg; 2] {
        opcodes.map(|opcode| self.vector(opcode.lanes(size), &inputs))
    }

    /// Transposes two rows of 64-bit scalars, or four of 32-bit ones.
    fn transpose(&mut self, rows: &[VReg]) -> Parts {
        let &[a, b, c, d] = rows else { return self.both([V_ZIP1, V_ZIP2], 8, [rows[0], rows[1]])[..].into() };
        let [upper, lower] = [[a, b], [c, d]].map(|pair| self.both([V_ZIP1, V_ZIP2], 4, pair));
        upper.into_iter().zip(lower).flat_map(|(upper, lower)| self.transpose(&[upper, lower])).collect()
    }

    /// A part with its lanes of `size` bytes in the opposite order.
    fn reversed(&mut self, input: VReg, size: usize) -> VReg {
        let order = self.elements(1, |byte| (byte ^ (16 - size)) as u64);
        self.vector(V_TBL, &[input, order])
    }

    /// `run` columns of one part.
    fn load_columns(&mut self, places: &[Memory], spread: Spread, size: usize, run: usize) -> Parts {
        let single = match (spread, run) {
            (Spread::Packed(stride), _) => {
                let bytes = self.load_bytes(Class::Vector, 16, places[0]);
                let order = self.elements(1, |byte| (byte / 4 * usize::from(stride) + byte % 4) as u64);
                self.vector(V_TBL, &[bytes, order])
            }
            (_, 1) if size >= 4 && spread == Spread::Stride(-(size as i32)) => {
                let backwards = self.load_bytes(Class::Vector, 16, places[places.len() - 1]);
                self.reversed(backwards, size)
            }
            (_, 1) => self.load_pieces(places, size),
            _ if run * size == 16 => {
                let rows: Parts = places.iter().map(|&place| self.load_bytes(Class::Vector, 16, place)).collect();
                return self.transpose(&rows);
            }
            _ => {
                let pairs = [&places[..2], &places[2..]].map(|places| self.load_pieces(places, 8));
                return self.both([V_UZP1, V_UZP2], 4, pairs)[..].into();
            }
        };
        Parts::from_elem(single, 1)
    }

    fn store_columns(&mut self, columns: &[VReg], places: &[Memory], spread: Spread, size: usize) {
        match *columns {
            [column] if spread == Spread::Packed(3) => {
                let order = self.elements(1, |byte| (byte / 3 * 4 + byte % 3) as u64);
                let dense = self.vector(V_TBL, &[column, order]);
                self.store_bytes(dense, 8, places[0]);
                self.store_piece(dense, 8, 4, places[0].plus(8));
            }
            [column] if size >= 4 && spread == Spread::Stride(-(size as i32)) => {
                let backwards = self.reversed(column, size);
                self.store_bytes(backwards, 16, places[places.len() - 1]);
            }
            [column] => self.store_pieces(column, places, size),
            [first, second] if size == 4 => {
                let pairs = self.both([V_ZIP1, V_ZIP2], 4, [first, second]);
                pairs.into_iter().zip(places.chunks(2)).for_each(|(pair, places)| self.store_pieces(pair, places, 8));
            }
            _ => {
                let rows = self.transpose(columns);
                rows.into_iter().zip(places).for_each(|(row, &place)| self.store_bytes(row, 16, place));
            }
        }
    }

    fn fills_run(&self, spread: Spread, size: usize, count: usize) -> bool {
        spread == Spread::Stride((size * count) as i32) && self.moves_as_run(size as u32, count)
    }

    pub(super) fn load_lanes(&mut self, load: &InstructionData, place: Place, scalar: Scalar, spread: Spread) {
        let (ty, size, count) = (self.ty(load.result), scalar.size() as usize, load.result_count as usize);
        let start = self.memory(&load.operands, place);
        let results = if self.fills_run(spread, size, count) {
            self.load_run(start, scalar.size(), ty, count)
        } else {
            let mut results = vec![Parts::new(); count];
            for part in 0..self.part_count(ty) {
                let places = self.places(start, spread, part * self.lanes(ty), self.lanes(ty));
                let mut done = 0;
                while done < count {
                    let run = run(size, count - done);
                    if load.results().skip(done).take(run).any(|result| self.function.values[result].uses > 0) {
                        let columns = self.load_columns(&further(&places, done * size), spread, size, run);
                        results[done..].iter_mut().zip(columns).for_each(|(result, column)| result.push(column));
                    }
                    done += run;
                }
            }
            results
        };
        load.results().zip(&results).for_each(|(result, parts)| self.define(result, parts));
    }

    pub(super) fn store_lanes(&mut self, operands: &[Value], place: Place, scalar: Scalar, spread: Spread) {
        let (values, ty, size) = (&operands[2..], self.ty(operands[2]), scalar.size() as usize);
        let start = self.memory(operands, place);
        if self.fills_run(spread, size, values.len()) {
            return self.store_run(start, scalar.size(), values);
        }
        for part in 0..self.part_count(ty) {
            let places = self.places(start, spread, part * self.lanes(ty), self.lanes(ty));
            let mut done = 0;
            while done < values.len() {
                let run = run(size, values.len() - done);
                let columns: Parts = values[done..done + run].iter().map(|&value| self.register(value, part)).collect();
                self.store_columns(&columns, &further(&places, done * size), spread, size);
                done += run;
            }
        }
    }
}
