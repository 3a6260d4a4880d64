//! The scalar and vector types of generated kernels, and their literals.

use fastrand::Rng;
use std::fmt;

/// How the bits of a number are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// A scalar or a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
    pub count: u32,
}

const FLOATS: [f64; 12] = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -3.5, 0.1, 255.5, 2147483648.0, -1e19, 1e-40];

impl Type {
    pub const INT: Self = Self::new(Kind::Signed, 32);
    pub const UCHAR: Self = Self::new(Kind::Unsigned, 8);
    pub const USHORT: Self = Self::new(Kind::Unsigned, 16);
    pub const UINT: Self = Self::new(Kind::Unsigned, 32);
    pub const ULONG: Self = Self::new(Kind::Unsigned, 64);
    pub const FLOAT: Self = Self::new(Kind::Float, 32);

    pub const fn new(kind: Kind, bits: u32) -> Self {
        Self { kind, bits, count: 1 }
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn with_count(self, count: u32) -> Self {
        Self { count, ..self }
    }

    pub fn scalar(self) -> Self {
        self.with_count(1)
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    /// Its length in bytes, padding included.
    pub fn size(self) -> usize {
        (self.bits / 8 * self.count.next_power_of_two()) as usize
    }

    /// The largest value of an integer type.
    pub fn largest(self) -> u64 {
        u64::MAX >> (64 - self.bits + u32::from(self.kind == Kind::Signed))
    }

    /// The bits of a scalar, often near a boundary of the type.
    pub fn random_bits(self, random: &mut Rng) -> u64 {
        if self.is_float() && self.bits == 16 {
            // Any finite value, or one near 1.
            return (random.u64(0..2) << 15)
                | if random.bool() { random.u64(..0x7c00) } else { random.u64(0x3000..0x5000) };
        }
        if self.is_float() {
            let value = match random.u8(0..4) {
                0 => FLOATS[random.usize(..FLOATS.len())],
                _ => f64::from(random.i32(-99_999..99_999)) / 97.0,
            };
            return if self.bits == 32 { (value as f32).to_bits().into() } else { value.to_bits() };
        }
        let bits = match random.u8(0..8) {
            0..3 => random.u64(0..10),
            3 => random.u64(0..3).wrapping_neg(),
            4 => (1u64 << random.u32(0..self.bits)) - random.u64(0..2),
            5 => (1u64 << (self.bits - 1)) - random.u64(0..2),
            _ => random.u64(..),
        };
        bits & (u64::MAX >> (64 - self.bits))
    }

    /// A literal whose components all have a random value.
    pub fn literal(self, random: &mut Rng) -> String {
        let bits = self.random_bits(random);
        match (self.kind, self.bits) {
            (Kind::Float, 16) => self.constant(format_args!("as_half((ushort){bits:#x})")),
            (Kind::Float, 32) => self.constant(format_args!("{:?}f", f32::from_bits(bits as u32))),
            (Kind::Float, _) => self.constant(format_args!("{:?}", f64::from_bits(bits))),
            _ => self.constant(format_args!("{bits:#x}")),
        }
    }

    /// A value of this type whose components all equal a scalar expression.
    pub fn constant(self, value: impl fmt::Display) -> String {
        match self.count {
            1 => format!("(({self}){value})"),
            _ => format!("(({self})(({}){value}))", self.scalar()),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let integer = ["char", "short", "int", "long"][self.bits.ilog2() as usize - 3];
        match self.kind {
            Kind::Signed => write!(f, "{integer}")?,
            Kind::Unsigned => write!(f, "u{integer}")?,
            Kind::Float => f.write_str(["half", "float", "double"][self.bits.ilog2() as usize - 4])?,
        }
        if self.count > 1 { write!(f, "{}", self.count) } else { Ok(()) }
    }
}
