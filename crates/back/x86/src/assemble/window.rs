//! Assembles memory checks. A failure jumps to a stub that calls the slow path, with every register kept, and returns.

use abreast_lanes::code::Guard;

use super::Label;
use super::function::Writer;
use crate::encode::{Form, Rm};
use crate::host;
use crate::machine::{Input, Window};
use crate::opcode::{CMP, CMP_IMMEDIATE, Condition, LEA, MOV_IMMEDIATE};

/// A scalar once registers are allocated.
#[derive(Clone, Copy)]
enum Scalar {
    At(Rm),
    Constant(u64),
}

impl Scalar {
    fn word(self) -> Option<i32> {
        if let Self::Constant(bits) = self { i32::try_from(bits as i64).ok() } else { None }
    }
}

pub struct Stub {
    start: Label,
    back: Label,
    check: u32,
    /// For a window, its details and the register of its result.
    window: Option<([Scalar; 4], u8)>,
}

impl Writer<'_> {
    fn scalar(&self, input: Input) -> Scalar {
        match input {
            Input::Operand(number) => Scalar::At(self.operand(number)),
            Input::Constant(bits) => Scalar::Constant(bits),
        }
    }

    /// The register that holds a scalar, which is `scratch` if it was in none.
    fn in_register(&mut self, scalar: Scalar, scratch: u8) -> u8 {
        match scalar {
            Scalar::At(Rm::Register(register)) => return register,
            Scalar::At(slot) => self.assembler.encoder.copy_general(Rm::Register(scratch), slot),
            Scalar::Constant(bits) => self.assembler.encoder.load_immediate(scratch, bits),
        }
        scratch
    }

    /// Goes to `failed` unless `tested < limit`.
    fn check_below(&mut self, tested: Scalar, limit: Scalar, scratch: u8, failed: Label) {
        let (form, condition) = match (tested, limit, tested.word(), limit.word()) {
            (Scalar::Constant(tested), Scalar::Constant(limit), ..) if tested < limit => return,
            (Scalar::Constant(_), Scalar::Constant(_), ..) => return self.assembler.jump(None, failed),
            (Scalar::At(tested), _, _, Some(limit)) => {
                (Form::with_word(CMP_IMMEDIATE.wide(true), tested, limit), Condition::NOT_BELOW)
            }
            (_, Scalar::At(limit), Some(tested), _) => {
                (Form::with_word(CMP_IMMEDIATE.wide(true), limit, tested), Condition::NOT_ABOVE)
            }
            (_, Scalar::At(limit), ..) => {
                (Form::new(CMP.wide(true), self.in_register(tested, scratch), limit), Condition::NOT_BELOW)
            }
            (Scalar::At(tested), ..) => {
                (Form::new(CMP.wide(true), self.in_register(limit, scratch), tested), Condition::NOT_ABOVE)
            }
        };
        self.assembler.encoder.form(form);
        self.assembler.jump(Some(condition), failed);
    }

    pub fn window(&mut self, window: &Window) {
        let (result, details) = (self.register(0), window.details.map(|input| self.scalar(input)));
        let (start, back) = (self.assembler.label(), self.assembler.label());
        self.check_below(self.scalar(window.tested), self.scalar(window.limit), result, start);
        let guard = match window.guard {
            Guard::None => None,
            Guard::SignedAtMost(bound) => Some((bound, Condition::GREATER)),
            Guard::SignedAtLeast(bound) => Some((bound, Condition::LESS)),
            Guard::UnsignedAtMost(bound) => Some((bound as i32, Condition::ABOVE)),
            Guard::UnsignedAtLeast(bound) => Some((bound as i32, Condition::BELOW)),
        };
        if let Some((bound, condition)) = guard {
            let index = self.in_register(details[2], result);
            self.assembler.encoder.form(Form::with_word(CMP_IMMEDIATE, Rm::Register(index), bound));
            self.assembler.jump(Some(condition), start);
        }
        let address = self.resolve(window.address);
        self.assembler.encoder.form(Form::new(LEA.wide(true), result, address));
        self.assembler.bind(back);
        self.stubs.push(Stub { start, back, check: window.check, window: Some((details, result)) });
    }

    pub fn flush(&mut self) {
        let (start, back) = (self.assembler.label(), self.assembler.label());
        self.assembler.encoder.form(Form::with_word(CMP_IMMEDIATE, host::pending(), 0));
        self.assembler.jump(Some(Condition::NOT_EQUAL), start);
        self.assembler.bind(back);
        self.stubs.push(Stub { start, back, check: host::FLUSH, window: None });
    }

    pub fn write_stubs(&mut self) {
        for Stub { start, back, check, window } in std::mem::take(&mut self.stubs) {
            self.assembler.bind(start);
            if let Some((details, scratch)) = window {
                for (index, detail) in details.into_iter().enumerate() {
                    if let Some(word) = detail.word() {
                        self.assembler.encoder.form(Form::with_word(
                            MOV_IMMEDIATE.wide(true),
                            host::detail(index),
                            word,
                        ));
                    } else {
                        let register = self.in_register(detail, scratch);
                        self.assembler.encoder.copy_general(host::detail(index), Rm::Register(register));
                    }
                }
            }
            self.assembler.encoder.form(Form::with_word(MOV_IMMEDIATE, host::check(), check as i32));
            let slow_path = self.assembler.slow_path();
            self.assembler.call(slow_path);
            if let Some((_, result)) = window {
                self.assembler.encoder.copy_general(Rm::Register(result), host::result());
            }
            self.assembler.jump(None, back);
        }
    }
}
