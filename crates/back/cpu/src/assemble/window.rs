//! Assembles memory checks. A failure jumps to a stub that calls the slow path, with every register kept, and returns.

use super::{Assembler, Encode, Integer, Label, Operands, Place};
use crate::host;
use crate::machine::{Class, Input, Test, Window};

pub(super) struct Stub {
    start: Label,
    back: Label,
    check: u32,
    /// For a window, its details and the register of its result.
    window: Option<([Integer; 4], u8)>,
}

impl<E: Encode> Assembler<'_, E> {
    pub(super) fn window(&mut self, window: &Window, operands: Operands<'_>) -> Stub {
        let integer = |input: Input| match input {
            Input::Operand(number) => Integer::At(operands.place(number)),
            Input::Constant(bits) => Integer::Constant(bits),
        };
        // The result's register is scratch until it is set.
        let result = operands.register(0);
        let details = window.details.map(integer);
        let (start, back) = (self.label(), self.label());
        match window.test {
            Test::Below(Input::Constant(tested), Input::Constant(limit)) if tested < limit => {}
            Test::Below(Input::Constant(_), Input::Constant(_)) => self.encoder.jump(None, start),
            Test::Below(tested, limit) => {
                self.encoder.jump_unless_below(integer(tested), integer(limit), result, start)
            }
            Test::Unless(condition) => self.encoder.jump(Some(condition), start),
        }
        self.encoder.jump_unless_guarded(window.guard, details[2], result, start);
        self.encoder.address(result, operands.address(window.address));
        self.bind(back);
        Stub { start, back, check: window.check, window: Some((details, result)) }
    }

    pub(super) fn flush(&mut self) -> Stub {
        let (start, back) = (self.label(), self.label());
        self.encoder.jump_if_pending(start);
        self.bind(back);
        Stub { start, back, check: host::FLUSH, window: None }
    }

    pub(super) fn stub(&mut self, Stub { start, back, check, window }: Stub) {
        self.bind(start);
        if let Some((details, scratch)) = window {
            for (offset, detail) in (host::DETAILS..).step_by(8).zip(details) {
                self.encoder.tell_host(offset, detail, scratch);
            }
        }
        self.encoder.tell_host_word(host::CHECK, check);
        let slow_path = self.slow_path();
        self.encoder.call(slow_path);
        if let Some((_, result)) = window {
            self.encoder.copy(Class::General, 0, Place::Register(result), Place::Host(host::RESULT));
        }
        self.encoder.jump(None, back);
    }
}
