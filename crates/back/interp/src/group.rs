//! Takes turns among the work-items of a group, and carries out what they do together.

use abreast_ir::{Launch, Wave};

use crate::Interpreter;
use crate::item::{Item, Shared, State, coordinates};
use crate::memory::Buffers;
use crate::step::{Code, Step};

pub struct Group<'a> {
    pub shared: Shared<'a>,
    /// The work-items that have started and not ended, in order.
    waiting: Vec<Item>,
    /// Ended ones, whose registers and frames serve again.
    spare: Vec<Item>,
}

impl<'a> Group<'a> {
    pub fn new(interpreter: &'a Interpreter, launch: &'a Launch<'a>, buffers: Buffers<'a>) -> Self {
        let &Interpreter { ref code, reports_reads } = interpreter;
        let local = vec![0; launch.local_bytes.div_ceil(8) as usize];
        let shared = Shared { code, reports_reads, launch, buffers, local, group_id: [0; 3], fault: None };
        Self { shared, waiting: Vec::new(), spare: Vec::new() }
    }

    pub fn run(&mut self, index: u64) {
        let (code, launch) = (self.shared.code, self.shared.launch);
        self.shared.group_id = coordinates(index, launch.group_count);
        for index in 0..launch.local_size.iter().product() {
            let mut item = self.spare.pop().unwrap_or_else(|| Item::new(code));
            (item.index, item.next) = (index, code.entry);
            item.run(&mut self.shared);
            if item.state == State::Ended { &mut self.spare } else { &mut self.waiting }.push(item);
        }
        while !self.waiting.is_empty() {
            // A work-item that has ended no longer counts at a barrier.
            if self.waiting.iter().all(|item| item.state == State::AtBarrier) {
                self.waiting.iter_mut().for_each(|item| item.state = State::Ready);
            } else {
                let waves = self.waiting.chunk_by_mut(|a, b| a.index / code.wave_size == b.index / code.wave_size);
                waves.for_each(|wave| exchange(code, wave));
            }
            for item in self.waiting.iter_mut().filter(|item| item.state == State::Ready) {
                item.run(&mut self.shared);
            }
            self.spare.extend(self.waiting.extract_if(.., |item| item.state == State::Ended));
        }
    }
}

/// Once no lane can go on, carries out the wave operation of those that are furthest behind.
fn exchange(code: &Code, wave: &mut [Item]) {
    if wave.iter().any(|item| item.state == State::Ready) {
        return;
    }
    let arrived = wave.iter().filter(|item| item.state == State::AtWave);
    let Some(first) = arrived.clone().min_by(|a, b| a.progress(code).cmp(b.progress(code))) else { return };
    let Step::Wave(op, result, value, source) = code.steps[first.next as usize - 1] else {
        unreachable!("it waits at a wave operation")
    };
    let lane = |item: &Item| (item.index % code.wave_size) as usize;
    let (mut active, mut ballot, mut values) = (0u64, 0u64, [0; 64]);
    for item in arrived.filter(|item| item.progress(code).eq(first.progress(code))) {
        values[lane(item)] = item.registers[value as usize];
        active |= 1 << lane(item);
        ballot |= (values[lane(item)] & 1) << lane(item);
    }
    for item in wave.iter_mut().filter(|item| active >> lane(item) & 1 == 1) {
        item.registers[result as usize] = match op {
            Wave::Ballot => ballot,
            Wave::ReadFirst => values[active.trailing_zeros() as usize],
            _ => values[(item.registers[source as usize] as u32 % code.wave_size) as usize],
        };
        item.state = State::Ready;
    }
}
