//! The constants that instructions can hold.

use crate::opcode::{Opcode, V_MOVI, V_MOVI_BYTES, V_MVNI};

/// An addition, subtraction or comparison with 12 bits, which may be shifted by 12.
fn twelve_bits(opcode: Opcode, value: u64) -> Option<Opcode> {
    match value {
        0..0x1000 => Some(opcode.with(10, 13, value as u32)),
        _ if value & !0xff_f000 == 0 => Some(opcode.with(10, 13, 0x1000 | (value >> 12) as u32)),
        _ => None,
    }
}

/// The first opcode with a value, or the second with its negation.
pub fn arithmetic([plain, negated]: [Opcode; 2], value: i64) -> Option<Opcode> {
    twelve_bits(if value < 0 { negated } else { plain }, value.unsigned_abs())
}

/// A logical operation with a pattern: a rotated run of ones in an element of 2 to 64 bits, which is repeated.
pub fn logical(opcode: Opcode, wide: bool, bits: u64) -> Option<Opcode> {
    let pattern = if wide { bits } else { bits << 32 | bits & 0xffff_ffff };
    if pattern == 0 || pattern == u64::MAX {
        return None;
    }
    // A run starts where a one has a zero below it.
    let start = (pattern & !pattern.rotate_left(1)).trailing_zeros();
    let aligned = pattern.rotate_right(start);
    let ones = aligned.trailing_ones();
    let element = (ones + (aligned >> ones).trailing_zeros()).min(64);
    if !element.is_power_of_two() || pattern.rotate_right(element) != pattern {
        return None;
    }
    let rotation = start.wrapping_neg() % element;
    let size_and_length = (2 * element).wrapping_neg() | (ones - 1);
    Some(opcode.wide(wide).double(element == 64).with(16, 6, rotation).with(10, 6, size_and_length))
}

/// The one instruction that makes a vector, if there is one.
pub fn vector(bits: u128) -> Option<Opcode> {
    let holding = |opcode: Opcode, byte: u32| opcode.with(16, 3, byte >> 5).with(5, 5, byte);
    let (half, word) = (bits as u64, bits as u32);
    if half != (bits >> 64) as u64 {
        return None;
    }
    let bytes = half.to_le_bytes();
    if bytes.iter().all(|byte| matches!(byte, 0 | 0xff)) {
        let full_bytes = (0..).zip(bytes).map(|(index, byte)| u32::from(byte & 1) << index).sum();
        return Some(holding(V_MOVI_BYTES, full_bytes));
    }
    if word != (half >> 32) as u32 {
        return None;
    }
    [(V_MOVI, word), (V_MVNI, !word)].into_iter().find_map(|(opcode, word)| {
        let position = word.trailing_zeros() / 8;
        let byte = word >> (8 * position);
        (byte <= 0xff).then(|| holding(opcode, byte).with(13, 2, position))
    })
}
