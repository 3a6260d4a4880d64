//! Where the gangs of a group let each other run: at barriers, in waiting loops, and at the group's end.

use std::mem::offset_of;

use abreast_ir::{Binary, Compare, Instruction, Scalar};

use super::Gang;
use crate::code::{Op, Value};
use crate::context::{FrameHeader, Header};
use crate::emit::{Address, Emitter, either};

/// The iterations of a waiting loop between two turns of the other gangs; a power of two. Most such loops wait for
/// nobody, as in a hash table with no lock, and end sooner.
const PATIENCE: i64 = 32;

impl Gang<'_> {
    pub(super) fn takes_turns(&self) -> bool {
        self.plan.gangs_per_group() > 1
    }

    fn count(&mut self, address: Address) -> Value {
        self.emit.load(address, Scalar::I64)
    }

    fn increase(&mut self, address: Address, step: u32) {
        let count = self.count(address);
        let count = self.emit.binary_with(Binary::Add, count, step.into());
        self.emit.store(address, count);
    }

    /// The addresses of [`Header::finished`] and [`FrameHeader::finished`].
    fn finished(&mut self) -> [Address; 2] {
        let all = self.emit.in_context(offset_of!(Header, finished) as u32);
        [all, self.emit.in_frame(offset_of!(FrameHeader, finished) as u32)]
    }

    /// A group runs on one thread, and the lanes of a gang in step. So one round of the gangs is a barrier, unless they
    /// also give way in waiting loops.
    pub(super) fn barrier(&mut self) {
        match (self.takes_turns(), self.plan.waits) {
            (false, _) => {}
            (true, false) => self.emit.effect(Op::Yield, &[]),
            (true, true) => self.counting_barrier(),
        }
    }

    /// Yields until every gang that has not finished the group is at the barrier.
    fn counting_barrier(&mut self) {
        let arrived = self.emit.in_context(offset_of!(Header, arrived) as u32);
        let passed = self.emit.in_context(offset_of!(Header, passed) as u32);
        let passed_before = self.count(passed);
        self.increase(arrived, 1);

        let rounds = self.emit.begin_loop(Vec::new());
        let [all, own] = self.finished().map(|address| self.count(address));
        let gone = self.emit.binary(Binary::Subtract, all, own);
        let here = self.count(arrived);
        let accounted = self.emit.binary(Binary::Add, here, gone);
        let is_complete = self.emit.compare_with(Compare::Equal, accounted, self.plan.gangs_per_group().into());
        let (none, passed_after) = (self.emit.long(0), self.emit.binary_with(Binary::Add, passed_before, 1));
        for (address, complete, otherwise) in [(arrived, none, here), (passed, passed_after, passed_before)] {
            let count = self.emit.select(is_complete, complete, otherwise);
            self.emit.store(address, count);
        }
        self.emit.effect(Op::Yield, &[]);
        let passed_now = self.count(passed);
        let is_closed = self.emit.compare(Compare::Equal, passed_now, passed_before);
        self.emit.end_loop_while(rounds, is_closed, &[]);
    }

    /// Whether a loop may be waiting for one of the other gangs.
    pub(super) fn may_wait_for_gang(&self, construct: Instruction) -> bool {
        self.takes_turns() && self.waiting.contains(&construct)
    }

    /// Before such a loop goes round again: counts the iteration, and now and then lets the other gangs run.
    pub(super) fn give_way(&mut self, iterations: Value) -> Value {
        let iterations = self.emit.binary_with(Binary::Add, iterations, 1);
        let since_turn = self.emit.binary_with(Binary::And, iterations, PATIENCE - 1);
        let goes_on = self.emit.compare_with(Compare::NotEqual, since_turn, 0);
        let yields = |emit: &mut Emitter| {
            emit.effect(Op::Yield, &[]);
            Vec::new()
        };
        either(&mut self.emit, goes_on, true, |_| Vec::new(), yields);
        iterations
    }

    /// Runs the gangs of a group with no barrier that no other frame has begun, and waits for the rest. So one frame
    /// does them all, unless a gang gives way. `run` tells whether a gang can end.
    pub(super) fn claim_gangs(&mut self, run: impl FnOnce(&mut Self) -> bool) {
        let (finished, count) = (self.finished(), self.plan.gangs_per_group());
        let claimed = self.emit.in_context(offset_of!(Header, claimed) as u32);

        let gangs = self.emit.begin_loop(Vec::new());
        let [all, in_earlier_groups] = [claimed, finished[1]].map(|address| self.count(address));
        let index = self.emit.binary(Binary::Subtract, all, in_earlier_groups);
        let is_left = self.emit.compare_with(Compare::UnsignedLess, index, count.into());
        let (next, done) = self.emit.branch(is_left);
        self.emit.start(next);
        self.increase(claimed, 1);
        let own = self.emit.in_frame(offset_of!(FrameHeader, index) as u32);
        self.emit.store(own, index);
        self.claimed = Some(self.emit.resize(index, false, Scalar::I32));
        if run(self) {
            self.increase(finished[0], 1);
            self.emit.repeat(&gangs, &[]);
        }
        self.emit.end_loop(gangs);
        self.emit.start(done);

        self.increase(finished[1], count);
        let [all, own] = finished.map(|address| self.count(address));
        let is_complete = self.emit.compare(Compare::UnsignedLessEqual, own, all);
        let waits = |gang: &mut Self| {
            gang.yield_until_finished();
            Vec::new()
        };
        either(self, is_complete, true, |_| Vec::new(), waits);
    }

    /// Yields until every gang has finished the group. One barrier would not do: a gang that returned early passed
    /// fewer than the others.
    pub(super) fn await_group(&mut self) {
        if !self.takes_turns() {
            return;
        }
        let finished = self.finished();
        self.increase(finished[0], 1);
        self.increase(finished[1], self.plan.gangs_per_group());
        self.yield_until_finished();
    }

    fn yield_until_finished(&mut self) {
        let finished = self.finished();
        let rounds = self.emit.begin_loop(Vec::new());
        self.emit.effect(Op::Yield, &[]);
        let [all, own] = finished.map(|address| self.count(address));
        let is_waiting = self.emit.compare(Compare::UnsignedLess, all, own);
        self.emit.end_loop_while(rounds, is_waiting, &[]);
    }
}
