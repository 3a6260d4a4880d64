//! Registers, constants, and the text of one function's instructions.

use std::fmt::{self, Write};

use abreast_ir::Scalar;

/// A kind of register. Integers of 8 and 16 bits, and halves, are zero-extended words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Predicate,
    /// Only for converting halves.
    Short,
    Word,
    Long,
}

/// Each class's prefix and type.
const CLASSES: [(&str, &str); 4] = [("%p", "pred"), ("%h", "b16"), ("%r", "b32"), ("%d", "b64")];

impl Class {
    pub fn of(scalar: Scalar) -> Self {
        match scalar.bits() {
            1 => Self::Predicate,
            64 => Self::Long,
            _ => Self::Word,
        }
    }

    /// The width of the instructions that compute with it: a word's, unless it is a long.
    pub fn width(self) -> u32 {
        if self == Self::Long { 64 } else { 32 }
    }

    /// Its type in PTX.
    pub fn name(self) -> &'static str {
        CLASSES[self as usize].1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Class, u32),
    Constant(Scalar, u64),
}

/// A 32-bit constant.
pub fn word(number: impl Into<i64>) -> Operand {
    Operand::Constant(Scalar::I32, u64::from(number.into() as u32))
}

/// A 64-bit constant.
pub fn long(number: u64) -> Operand {
    Operand::Constant(Scalar::I64, number)
}

impl Operand {
    pub fn class(self) -> Class {
        match self {
            Self::Register(class, _) => class,
            Self::Constant(scalar, _) => Class::of(scalar),
        }
    }

    pub fn as_constant(self) -> Option<u64> {
        if let Self::Constant(_, bits) = self { Some(bits) } else { None }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Register(class, number) => write!(f, "{}{number}", CLASSES[class as usize].0),
            // The first two predicates are false and true.
            Self::Constant(Scalar::Bool, bits) => write!(f, "%p{bits}"),
            Self::Constant(Scalar::F32, bits) => write!(f, "0f{bits:08X}"),
            Self::Constant(Scalar::F64, bits) => write!(f, "0d{bits:016X}"),
            Self::Constant(_, bits @ 0..0x1_0000) => write!(f, "{bits}"),
            Self::Constant(_, bits) => write!(f, "{bits:#x}"),
        }
    }
}

/// A place in a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "$L{}", self.0)
    }
}

/// Appends an instruction: `emit!(out, "bra {label}")`.
macro_rules! emit {
    ($out:expr, $($text:tt)*) => {
        $out.line(format_args!($($text)*))
    };
}

/// Appends an instruction that gives a new register: `value!(out, Word, "add.s32", a, b)`.
macro_rules! value {
    ($out:expr, $class:expr, $name:literal $(, $operand:expr)*) => {{
        #[allow(unused_imports)]
        use $crate::writer::Class::*;
        let operands = [$($operand),*];
        $out.value($class, format_args!($name), &operands)
    }};
}

pub(crate) use {emit, value};

/// The instructions of a function so far.
pub struct Writer {
    pub text: String,
    counts: [u32; 4],
    labels: u32,
}

impl Writer {
    pub fn new() -> Self {
        Self { text: String::new(), counts: [2, 0, 0, 0], labels: 0 }
    }

    /// What comes before the instructions.
    pub fn declarations(&self) -> String {
        let used = CLASSES.iter().zip(self.counts).filter(|(_, count)| *count > 0);
        let registers: String =
            used.map(|((prefix, ty), count)| format!("\t.reg .{ty} {prefix}<{count}>;\n")).collect();
        registers + "\tmov.pred %p0, 0;\n\tmov.pred %p1, 1;\n"
    }

    pub fn register(&mut self, class: Class) -> Operand {
        self.counts[class as usize] += 1;
        Operand::Register(class, self.counts[class as usize] - 1)
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub fn place(&mut self, label: Label) {
        _ = writeln!(self.text, "{label}:");
    }

    pub fn line(&mut self, instruction: fmt::Arguments) {
        _ = writeln!(self.text, "\t{instruction};");
    }

    pub fn value(&mut self, class: Class, name: fmt::Arguments, operands: &[Operand]) -> Operand {
        let result = self.register(class);
        _ = write!(self.text, "\t{name} {result}");
        operands.iter().for_each(|operand| _ = write!(self.text, ", {operand}"));
        self.text += ";\n";
        result
    }

    /// A new register, from a source that is not an [`Operand`]: an address, a symbol or a special register.
    pub fn fetch(&mut self, class: Class, name: &str, source: fmt::Arguments) -> Operand {
        let (result, ty) = (self.register(class), class.name());
        emit!(self, "{name}.{ty} {result}, {source}");
        result
    }

    pub fn assign(&mut self, to: Operand, from: Operand) {
        emit!(self, "mov.{} {to}, {from}", to.class().name());
    }

    /// A new register with the same value.
    pub fn copy(&mut self, from: Operand) -> Operand {
        let to = self.register(from.class());
        self.assign(to, from);
        to
    }

    /// The operand itself, or for a constant a register that holds it.
    pub fn in_register(&mut self, operand: Operand) -> Operand {
        if operand.as_constant().is_some() { self.copy(operand) } else { operand }
    }

    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        let (class, ty) = (then.class(), then.class().name());
        if class != Class::Predicate {
            return value!(self, class, "selp.{ty}", then, otherwise, condition);
        }
        let differ = value!(self, Predicate, "xor.pred", then, otherwise);
        let flip = value!(self, Predicate, "and.pred", differ, condition);
        value!(self, Predicate, "xor.pred", flip, otherwise)
    }

    /// The predicate that both hold. One that is missing always does.
    pub fn both(&mut self, a: Option<Operand>, b: Option<Operand>) -> Option<Operand> {
        a.zip(b).map(|(a, b)| value!(self, Predicate, "and.pred", a, b)).or(a).or(b)
    }

    /// A truth value as the word 0 or 1; anything else as it is.
    pub fn numeric(&mut self, operand: Operand) -> Operand {
        if operand.class() == Class::Predicate { self.select(operand, word(1), word(0)) } else { operand }
    }

    /// Undoes [`Self::numeric`].
    pub fn restore(&mut self, number: Operand, scalar: Scalar) -> Operand {
        if scalar == Scalar::Bool { value!(self, Predicate, "setp.ne.b32", number, word(0)) } else { number }
    }

    /// The low and the high word of a long.
    pub fn split(&mut self, whole: Operand) -> [Operand; 2] {
        if let Some(bits) = whole.as_constant() {
            return [word(bits as u32), word((bits >> 32) as u32)];
        }
        let [low, high] = [self.register(Class::Word), self.register(Class::Word)];
        emit!(self, "mov.b64 {{{low}, {high}}}, {whole}");
        [low, high]
    }

    pub fn join(&mut self, words: [Operand; 2]) -> Operand {
        let [low, high] = words.map(|half| self.in_register(half));
        self.fetch(Class::Long, "mov", format_args!("{{{low}, {high}}}"))
    }

    /// A word, or the low word of a long.
    pub fn low_word(&mut self, operand: Operand) -> Operand {
        match operand {
            Operand::Constant(_, bits) => word(bits as u32),
            Operand::Register(Class::Long, _) => value!(self, Word, "cvt.u32.u64", operand),
            _ => operand,
        }
    }
}
