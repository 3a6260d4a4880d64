//! Accesses whose lanes are a few words apart, with AVX-512. The run of memory that they span moves as whole registers,
//! and permutes of two registers at a time pick each scalar's words out of it, or put them in.

use abreast_cpu::machine::{Class, VReg};
use abreast_cpu::select::{Memory, Parts, Select};
use abreast_ir::Scalar;
use abreast_lanes::code::{InstructionData, Place, Spread, Type, Value};

use super::Selector;
use super::build::{Pattern, Source};
use crate::opcode::*;

/// The most words from lane to lane. Beyond it, the permutes would outnumber the inserts that they replace.
const MOST_WORDS: usize = 8;

/// The run of memory that one part's lanes span.
#[derive(Clone, Copy)]
pub struct Run {
    ty: Type,
    lanes: usize,
    /// The words from lane to lane, which is also the number of registers that it takes.
    stride: usize,
    /// The words of each lane.
    count: usize,
}

impl Run {
    /// The word at which a register starts. The last overlaps the one before, so as to end with the last lane's words.
    fn start(self, register: usize) -> usize {
        (register * self.lanes).min((self.lanes - 1) * self.stride + self.count - self.lanes)
    }

    fn place(self, first: Memory, part: usize, register: usize) -> Memory {
        first.plus(4 * (part * self.lanes * self.stride + self.start(register)))
    }
}

impl Selector<'_> {
    /// The run of an access, if permutes suit it. Four words for each lane are transposed with fewer.
    pub(super) fn run_of(&self, ty: Type, scalar: Scalar, spread: Spread, count: usize) -> Option<Run> {
        let Spread::Stride(bytes) = spread else { return None };
        let (lanes, stride) = (self.lanes(ty), usize::try_from(bytes).ok()? / 4);
        let is_in_words = scalar.size() == 4 && bytes % 4 == 0 && (count.max(2)..=MOST_WORDS).contains(&stride);
        let pays = count < 4 && count * stride < lanes + count;
        (self.predication && is_in_words && pays).then_some(Run { ty, lanes, stride, count })
    }

    /// Takes each word from `second`, at the position that `pick` gives, or else from `first`, at that of `keep`.
    fn merge(
        &mut self,
        run: Run,
        [first, second]: [VReg; 2],
        keep: impl Fn(usize) -> usize,
        pick: impl Fn(usize) -> Option<usize>,
    ) -> VReg {
        let length = self.length(run.ty);
        let order = self
            .elements(length, 4, |word| pick(word).map_or_else(|| keep(word) % run.lanes, |at| run.lanes + at) as u64);
        let order = self.unary(VMOVUPS, length, order);
        self.emit_over(order, Pattern::binary(VPERMI2D, length, first, Source::Anywhere(second)))
    }

    pub(super) fn load_run(&mut self, load: &InstructionData, place: Place, run: Run) {
        let (first, length) = (self.memory(&load.operands, place), self.length(run.ty));
        let mut results = vec![Parts::new(); run.count];
        for part in 0..self.part_count(run.ty) {
            let load_register =
                |register: usize| self.unary(VMOVUPS, length, Source::Memory(run.place(first, part, register)));
            let registers: Parts = (0..run.stride).map(load_register).collect();
            for (column, result) in load.results().enumerate() {
                if self.function.values[result].uses == 0 {
                    continue;
                }
                let word = |lane: usize| lane * run.stride + column;
                let mut found = registers[0];
                for (number, &register) in registers.iter().enumerate().skip(1) {
                    let keep = |lane: usize| if number == 1 { word(lane) } else { lane };
                    let pick = |lane: usize| word(lane).checked_sub(run.start(number)).filter(|&at| at < run.lanes);
                    found = self.merge(run, [found, register], keep, pick);
                }
                results[column].push(found);
            }
        }
        load.results().zip(&results).for_each(|(result, parts)| self.define(result, parts));
    }

    pub(super) fn store_run(&mut self, operands: &[Value], place: Place, run: Run) {
        let (first, length) = (self.memory(operands, place), self.length(run.ty));
        for part in 0..self.part_count(run.ty) {
            let columns: Parts = operands[2..].iter().map(|&value| self.register(value, part)).collect();
            for register in 0..run.stride {
                let lane = |word: usize| (run.start(register) + word) / run.stride;
                let column = |word: usize| (run.start(register) + word) % run.stride;
                let mut words = columns[0];
                for number in 1..run.count.max(2) {
                    let keep = |word: usize| if number == 1 { lane(word) } else { word };
                    let pick = |word: usize| (column(word) == number).then(|| lane(word));
                    words = self.merge(run, [words, columns[number % run.count]], keep, pick);
                }
                // The words between the lanes may be another thread's.
                let mask = (run.count < run.stride).then(|| {
                    let bits =
                        self.immediate((0..run.lanes).map(|word| u64::from(column(word) < run.count) << word).sum());
                    self.mask_register(bits, run.ty)
                });
                let pattern = Pattern::new(
                    VMOVUPS_STORE,
                    length,
                    Class::Vector,
                    Source::Memory(run.place(first, part, register)),
                );
                self.emit_from(words, Pattern { mask, full: true, ..pattern });
            }
        }
    }
}
