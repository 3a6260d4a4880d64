//! Spill slots. A value gets one when it is first spilled, and keeps it; it is free again after the value's life.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::lifetimes::Lifetimes;
use crate::machine::{Class, Function, VReg};

/// A block parameter's slot, which the values that end up in the parameter may use one after another.
struct Shared {
    /// When the last jump to its block is over.
    last_jump: u32,
    /// The end of the latest other value that has used it.
    busy_until: u32,
}

pub struct Slots {
    offsets: Vec<Option<u32>>,
    parameters: FxHashMap<usize, Shared>,
    /// The slots of eight bytes, and those of vectors, each with the time after which it is free.
    free: [BinaryHeap<Reverse<(u32, u32)>>; 2],
    vector_bytes: u32,
    bytes: u32,
}

impl Slots {
    pub fn new(function: &Function) -> Self {
        let mut parameters = FxHashMap::default();
        for block in function.blocks.iter().filter(|block| !block.arguments.is_empty()) {
            for parameter in &function.blocks[block.successors[0]].parameters {
                parameters.insert(parameter.index(), Shared { last_jump: block.end(), busy_until: 0 });
            }
        }
        let (offsets, vector_bytes) = (vec![None; function.register_count], function.vector_bytes.into());
        Self { offsets, parameters, free: Default::default(), vector_bytes, bytes: 0 }
    }

    pub fn bytes(&self) -> u32 {
        self.bytes.next_multiple_of(64)
    }

    /// A slot that is nobody else's from `now` until `end`.
    pub fn reserve(&mut self, class: Class, now: u32, end: u32) -> u32 {
        let (free, size) =
            if class == Class::Vector { (&mut self.free[1], self.vector_bytes) } else { (&mut self.free[0], 8) };
        let offset = match free.peek() {
            Some(&Reverse((after, offset))) if after < now => {
                free.pop();
                offset
            }
            _ => {
                self.bytes = self.bytes.next_multiple_of(size) + size;
                self.bytes - size
            }
        };
        free.push(Reverse((end, offset)));
        offset
    }

    pub fn of(&mut self, value: VReg, lifetimes: &Lifetimes, now: u32) -> u32 {
        if let Some(offset) = self.offsets[value.index()] {
            return offset;
        }
        let own = lifetimes.values[value.index()];
        let is_parameter = self.parameters.contains_key(&value.index());
        let host = own.destination.filter(|_| !is_parameter).filter(|parameter| {
            let (shared, lifetime) = (&self.parameters[&parameter.index()], &lifetimes.values[parameter.index()]);
            // The parameter must be dead for the rest of the iteration, or not yet have arrived.
            let is_idle = if lifetime.start <= now { lifetime.end < now } else { own.end < lifetime.start };
            is_idle && shared.busy_until < now && own.end < shared.last_jump
        });
        let offset = match host {
            Some(parameter) => {
                self.parameters.entry(parameter.index()).and_modify(|shared| shared.busy_until = own.end);
                self.of(parameter, lifetimes, now)
            }
            None => {
                let last_jump = self.parameters.get(&value.index()).map_or(0, |shared| shared.last_jump);
                self.reserve(value.class(), now, own.end.max(last_jump))
            }
        };
        self.offsets[value.index()] = Some(offset);
        offset
    }
}
