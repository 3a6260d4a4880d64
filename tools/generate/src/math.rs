//! Calls of the math library, which gives the same bits on every device.

use crate::expression::without_nan;
use crate::generator::Generator;
use crate::types::Type;

/// Each function, with its number of operands. Several have a slow path that stays a call.
const FUNCTIONS: [(&str, usize); 24] = [
    ("sin", 1),
    ("cos", 1),
    ("tan", 1),
    ("sinpi", 1),
    ("asin", 1),
    ("atan", 1),
    ("tanh", 1),
    ("exp", 1),
    ("exp2", 1),
    ("expm1", 1),
    ("log", 1),
    ("log1p", 1),
    ("cbrt", 1),
    ("rsqrt", 1),
    ("round", 1),
    ("erf", 1),
    ("lgamma", 1),
    ("tgamma", 1),
    ("atan2", 2),
    ("fmod", 2),
    ("remainder", 2),
    ("hypot", 2),
    ("nextafter", 2),
    ("pow", 2),
];

/// Each call costs as much to compile as a small kernel.
const MOST_CALLS: u32 = 3;

impl Generator {
    /// A function of `operand`, if the kernel may have another call.
    pub fn math_of(&mut self, ty: Type, operand: &str) -> Option<String> {
        if !self.features.math || ty.count > 2 || self.math_calls == MOST_CALLS {
            return None;
        }
        self.math_calls += 1;
        let (name, operands) = self.pick(&FUNCTIONS);
        // Some functions look at the sign of a NaN.
        let first = without_nan(ty, operand);
        if operands == 1 {
            return Some(format!("{name}({first})"));
        }
        Some(format!("{name}({first}, {})", without_nan(ty, &self.value(ty))))
    }
}
