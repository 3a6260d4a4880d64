//! Where the gangs of a group let each other run: at barriers, in waiting loops, and at the group's end.

use std::mem::offset_of;

use abreast_ir::{Binary, Compare, Instruction, Scalar};

use super::Gang;
use crate::code::{Op, Value};
use crate::context::{FrameHeader, Header};
use crate::emit::Address;

impl Gang<'_> {
    fn takes_turns(&self) -> bool {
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

    /// Before a loop goes round again: if it may be waiting for one of the other gangs, lets them run.
    pub(super) fn give_way(&mut self, construct: Instruction) {
        if self.takes_turns() && self.waiting.contains(&construct) {
            self.emit.effect(Op::Yield, &[]);
        }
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

        let rounds = self.emit.begin_loop(Vec::new());
        self.emit.effect(Op::Yield, &[]);
        let [all, own] = finished.map(|address| self.count(address));
        let is_waiting = self.emit.compare(Compare::UnsignedLess, all, own);
        self.emit.end_loop_while(rounds, is_waiting, &[]);
    }
}
