//! One number in memory: its type, and its text.

use std::io::Write;

use abreast::reflect::Scalar;
use half::f16;

use crate::failure::{Result, refuse};

/// The type of a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Number {
    pub scalar: Scalar,
    /// Whether it is a signed integer.
    pub signed: bool,
}

impl Number {
    pub const BYTE: Self = Self { scalar: Scalar::I8, signed: false };

    /// The integer of `size` bytes, if there is one.
    pub fn integer(size: usize, signed: bool) -> Option<Self> {
        Some(Self { scalar: Scalar::integer(size.try_into().ok()?)?, signed })
    }

    /// The float of `size` bytes, if there is one.
    pub fn floating(size: usize) -> Option<Self> {
        let floats = [Scalar::F16, Scalar::F32, Scalar::F64].map(|scalar| Self { scalar, signed: false });
        floats.into_iter().find(|float| float.size() == size)
    }

    pub fn size(self) -> usize {
        self.scalar.size() as usize
    }

    /// NumPy's name for it.
    pub fn name(self) -> String {
        let kind = if self.scalar.is_float() {
            "float"
        } else if self.signed {
            "int"
        } else {
            "uint"
        };
        format!("{kind}{}", 8 * self.size())
    }

    /// The bits at the start of `bytes`.
    pub fn load(self, bytes: &[u8]) -> u64 {
        bytes[..self.size()].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    pub fn store(self, bits: u64, bytes: &mut [u8]) {
        bytes[..self.size()].copy_from_slice(&bits.to_le_bytes()[..self.size()]);
    }

    /// The value of a float's bits.
    pub fn float(self, bits: u64) -> f64 {
        match self.scalar {
            Scalar::F16 => f16::from_bits(bits as u16).into(),
            Scalar::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest float.
    pub fn float_bits(self, value: f64) -> u64 {
        match self.scalar {
            Scalar::F16 => f16::from_f64(value).to_bits().into(),
            Scalar::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    pub fn parse(self, text: &str) -> Result<u64> {
        if self.scalar.is_float() {
            let Ok(value) = text.parse::<f64>() else { refuse!("`{text}` is not a number") };
            // Going by way of a double would round twice.
            let bits = match (self.scalar, text.parse::<f32>()) {
                (Scalar::F32, Ok(single)) => single.to_bits().into(),
                _ => self.float_bits(value),
            };
            if self.float(bits).is_infinite() && text.contains(|c: char| c.is_ascii_digit()) {
                refuse!("{text} is out of range for {}", self.name());
            }
            return Ok(bits);
        }
        let value = match (text, text.strip_prefix("0x")) {
            ("false", _) if self.scalar == Scalar::Bool => Ok(0),
            ("true", _) if self.scalar == Scalar::Bool => Ok(1),
            (_, Some(digits)) => i128::from_str_radix(digits, 16),
            _ => text.parse(),
        };
        let Ok(value) = value else { refuse!("`{text}` is not a whole number") };
        let least = if self.signed { -i128::from(self.scalar.sign_bit()) } else { 0 };
        let most = least + i128::from(self.scalar.mask());
        if !(least..=most).contains(&value) {
            refuse!("{text} is out of range: it must be from {least} to {most}");
        }
        Ok(value as u64)
    }

    /// Appends the shortest text that reads back as the same value.
    pub fn print(self, bits: u64, text: &mut Vec<u8>) {
        let value = self.float(bits);
        let plain = value == 0.0 || (1e-5..1e16).contains(&value.abs());
        let written = match self.scalar {
            scalar if !scalar.is_float() && self.signed => write!(text, "{}", scalar.signed(bits)),
            scalar if !scalar.is_float() => write!(text, "{bits}"),
            _ if value.is_nan() => write!(text, "nan"),
            Scalar::F64 if plain => write!(text, "{value}"),
            Scalar::F64 => write!(text, "{value:e}"),
            _ if plain => write!(text, "{}", value as f32),
            _ => write!(text, "{:e}", value as f32),
        };
        written.expect("a `Vec` takes every byte");
    }
}
