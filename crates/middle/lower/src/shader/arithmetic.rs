//! Gives the corner cases of a running shader's arithmetic one result on every device.

use abreast_ir::{Binary, Builder, Compare, Conversion, Instruction, Module, Op, Value};

use super::rewrite::{replace_by_select, rewrite};

/// Makes an unsigned remainder by zero all ones, as Direct3D defines it. It must come before the optimiser, which
/// folds remainders by the IR's own rule, and makes new ones.
pub fn define_remainders(module: &mut Module) {
    for function in &mut module.functions.items {
        rewrite(function, function.body, &mut |b, instruction| match (
            b.function.op(instruction),
            b.function.operands(instruction),
        ) {
            (Op::Binary(op @ Binary::UnsignedRemainder), &[dividend, divisor])
                if b.function.as_constant(divisor).is_none_or(|bits| bits == 0) =>
            {
                let by_zero = equals(b, divisor, 0);
                let remainder = b.binary(op, dividend, divisor);
                let ones = b.integer(b.ty(dividend), -1);
                replace_by_select(b, instruction, [by_zero, ones, remainder]);
            }
            _ => b.append(instruction),
        });
    }
}

/// Appends an instruction, with the cases that SPIR-V leaves undefined spelled out as the IR defines them.
pub(super) fn append_defined(b: &mut Builder, instruction: Instruction) {
    use Binary::{SignedDivide, SignedRemainder, UnsignedDivide, UnsignedRemainder};
    match (b.function.op(instruction), b.function.operands(instruction)) {
        (
            Op::Binary(op @ (SignedDivide | SignedRemainder | UnsignedDivide | UnsignedRemainder)),
            &[dividend, divisor],
        ) => {
            let ty = b.ty(dividend);
            let by_zero = equals(b, divisor, 0);
            let mut traps = by_zero;
            if matches!(op, SignedDivide | SignedRemainder) {
                let is_least = equals(b, dividend, ty.scalar().sign_bit());
                let by_minus_one = equals(b, divisor, u64::MAX);
                let overflows = b.binary(Binary::And, is_least, by_minus_one);
                traps = b.binary(Binary::Or, by_zero, overflows);
            }
            let one = b.integer(ty, 1);
            let divisor = b.select(traps, one, divisor);
            let result = b.binary(op, dividend, divisor);
            let of_zero = if matches!(op, SignedDivide | UnsignedDivide) { b.integer(ty, -1) } else { dividend };
            replace_by_select(b, instruction, [by_zero, of_zero, result]);
        }
        (Op::Convert(conversion @ (Conversion::FloatToSigned | Conversion::FloatToUnsigned)), &[float]) => {
            let ty = b.ty(b.function.result(instruction));
            let (least, most) = match conversion {
                Conversion::FloatToSigned => (ty.scalar().sign_bit(), ty.scalar().sign_bit() - 1),
                _ => (0, ty.scalar().mask()),
            };
            // Both bounds are zero or powers of two, which a float holds exactly or as an infinity.
            let [low, high] = [-(least as f64), most as f64 + 1.0].map(|bound| b.float(b.ty(float), bound));
            let [zero, least, most] = [0, least, most].map(|bits| b.constant(ty, bits));
            let converted = b.convert(conversion, float, ty.scalar());
            // A NaN fails every test.
            let is_low = b.compare(Compare::FloatLessEqual, float, low);
            let is_above_low = b.compare(Compare::FloatLess, low, float);
            let is_high = b.compare(Compare::FloatLessEqual, high, float);
            let outside = b.select(is_low, least, zero);
            let bounded = b.select(is_above_low, converted, outside);
            replace_by_select(b, instruction, [is_high, most, bounded]);
        }
        _ => b.append(instruction),
    }
}

fn equals(b: &mut Builder, value: Value, bits: u64) -> Value {
    let constant = b.constant(b.ty(value), bits);
    b.compare(Compare::Equal, value, constant)
}
