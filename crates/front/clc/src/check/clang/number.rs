//! clang's functions of scalars: C's math library, bit operations, and arithmetic that reports overflow.

use crate::ast::{ExprId, ExprKind};
use crate::builtins::Builtin;
use crate::check::operator::common_type;
use crate::check::{Checked, Checker};
use crate::lists;
use crate::types::{Base, Qualifiers, Ty};
use abreast_ir::{Binary, Unary, evaluate};
use abreast_source::{Span, TokenKind};

/// The functions that C and OpenCL C have under one name.
const MATH: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs \
    fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma log log10 log1p log2 logb modf nextafter pow remainder \
    remquo rint round signbit sin sinh sqrt tan tanh tgamma trunc";
/// Those with another name here, and whether the result becomes a `long`.
const RENAMED: [(&str, &str, bool); 9] = [
    ("nearbyint", "rint", false),
    ("roundeven", "rint", false),
    ("scalbn", "ldexp", false),
    ("scalbln", "ldexp", false),
    ("powi", "pown", false),
    ("lrint", "rint", true),
    ("llrint", "rint", true),
    ("lround", "round", true),
    ("llround", "round", true),
];
/// Those that take a float of any type.
const TESTS: &str =
    "isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal isunordered signbit";

const FLOAT_SUFFIXES: &[(&str, Base)] =
    &[("", Base::Double), ("f", Base::Float), ("l", Base::Double), ("f16", Base::Half)];
const INTEGER_SUFFIXES: &[(&str, Base)] =
    &[("", Base::UInt), ("b", Base::UChar), ("s", Base::UShort), ("l", Base::ULong), ("ll", Base::ULong)];
const WIDTH_SUFFIXES: &[(&str, Base)] =
    &[("8", Base::UChar), ("16", Base::UShort), ("32", Base::UInt), ("64", Base::ULong)];
const OPERATIONS: [(&str, Binary); 3] = [("add", Binary::Add), ("sub", Binary::Subtract), ("mul", Binary::Multiply)];

#[derive(Clone, Copy)]
pub(super) enum Function<'a> {
    /// OpenCL C's function of this name, at one precision. With the flag, its result becomes a `long`.
    Math(&'a str, Base, bool),
    /// `inf`, `huge_val`, `nan`, `nans` or `canonicalize`.
    Special(&'a str, Base),
    Test(&'a str),
    Bits(&'a str, Base),
    /// With the type of the operands, unless they may have any.
    Overflow(Binary, Option<Base>),
    Carry(Binary, Base),
}

/// The name that OpenCL C gives one of C's math functions.
pub(super) fn math_name(name: &str) -> Option<(&str, bool)> {
    let renamed = RENAMED.iter().find(|(known, ..)| *known == name).map(|&(_, name, is_long)| (name, is_long));
    renamed.or(lists(MATH, name).then_some((name, false)))
}

/// Each way to read `name` as a stem and one of `suffixes`.
fn stems<'a>(name: &'a str, suffixes: &'static [(&str, Base)]) -> impl Iterator<Item = (&'a str, Base)> {
    suffixes.iter().filter_map(move |&(suffix, base)| Some((name.strip_suffix(suffix)?, base)))
}

pub(super) fn named(name: &str) -> Option<Function<'_>> {
    let operation = |name: &str| OPERATIONS.iter().find(|(known, _)| *known == name).map(|&(_, op)| op);
    if let Some(name) = name.strip_suffix("_overflow") {
        let typed = |(stem, base): (&str, Base)| {
            let (sign, stem) = stem.split_at_checked(1).filter(|(sign, _)| matches!(*sign, "s" | "u"))?;
            Some(Function::Overflow(operation(stem)?, Some(Base::integer(base.size(), sign == "s"))))
        };
        return operation(name)
            .map(|op| Function::Overflow(op, None))
            .or(stems(name, INTEGER_SUFFIXES).find_map(typed));
    }
    let of_floats = |(stem, base)| match stem {
        "inf" | "huge_val" | "nan" | "nans" | "canonicalize" => Some(Function::Special(stem, base)),
        _ => math_name(stem).map(|(name, is_long)| Function::Math(name, base, is_long)),
    };
    let of_integers = |(stem, base)| match stem {
        "addc" | "subc" => Some(Function::Carry(operation(&stem[..3])?, base)),
        _ => lists("clrsb clz ctz ffs parity popcount", stem).then_some(Function::Bits(stem, base)),
    };
    let of_width =
        |(stem, base)| lists("bitreverse bswap rotateleft rotateright", stem).then_some(Function::Bits(stem, base));
    match name {
        _ if lists(TESTS, name) || lists("fpclassify isinf_sign", name) => Some(Function::Test(name)),
        "abs" => Some(Function::Bits("abs", Base::Int)),
        "labs" | "llabs" => Some(Function::Bits("abs", Base::Long)),
        _ => (stems(name, FLOAT_SUFFIXES).find_map(of_floats))
            .or(stems(name, INTEGER_SUFFIXES).find_map(of_integers))
            .or(stems(name, WIDTH_SUFFIXES).find_map(of_width)),
    }
}

impl Checker<'_> {
    pub(super) fn number_builtin(
        &mut self,
        function: Function,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Option<ExprId>> {
        match (function, arguments) {
            (Function::Math(name, base, is_long), _) => {
                let result = self.math(name, base, arguments, span)?;
                Ok(Some(if is_long { self.convert(result, Ty::LONG) } else { result }))
            }
            (Function::Special(name, base), _) => self.special_float(name, base, arguments, span),
            (Function::Test("fpclassify"), &[nan, infinite, normal, subnormal, zero, x]) => self
                .sharing([x], |checker, [x]| {
                    let value = checker.again(x);
                    let mut class = checker.choice(value, subnormal, zero, span)?;
                    for (test, answer) in [("isnormal", normal), ("isinf", infinite), ("isnan", nan)] {
                        let value = checker.again(x);
                        let holds = checker.call_named(test, vec![value], span)?;
                        class = checker.choice(holds, answer, class, span)?;
                    }
                    Ok(class)
                })
                .map(Some),
            (Function::Test("isinf_sign"), &[x]) => self
                .sharing([x], |checker, [x]| {
                    let (first, second, zero) =
                        (checker.again(x), checker.again(x), checker.constant(0, Ty::INT, span));
                    let (is_infinite, sign) = (
                        checker.call_named("isinf", vec![first], span)?,
                        checker.call_named("sign", vec![second], span)?,
                    );
                    let sign = checker.convert(sign, Ty::INT);
                    checker.choice(is_infinite, sign, zero, span)
                })
                .map(Some),
            (Function::Test(name), &[first, ..]) if lists(TESTS, name) => {
                let common = arguments.iter().try_fold(self.ty(first), |ty, &next| common_type(ty, self.ty(next)));
                let Some((base, 1)) = common.and_then(Ty::numbers).filter(|(base, _)| base.is_float()) else {
                    return Ok(None);
                };
                self.math(name, base, arguments, span).map(Some)
            }
            (Function::Bits(name, base), _) => self.bits(name, base, arguments, span),
            (Function::Overflow(op, base), &[a, b, result]) => {
                let [a, b] = [a, b]
                    .map(|operand| self.assign_to(operand, base.map_or(self.ty(operand), |base| Ty::of(base, 1))));
                let operands = [a?, b?, result];
                let is_number = |ty: Ty| ty.is_integer() && ty.plain() != Ty::BOOL;
                let is_valid = self.written_through(result).is_some_and(is_number)
                    && operands[..2].iter().all(|&it| self.ty(it).is_integer());
                Ok(is_valid.then(|| self.builtin_node(Builtin::Overflow(op), &operands, Ty::BOOL, span)))
            }
            (Function::Carry(op, base), &[a, b, carry, carry_out]) => {
                let ty = Ty::of(base, 1);
                let operands = [self.assign_to(a, ty)?, self.assign_to(b, ty)?, self.assign_to(carry, ty)?, carry_out];
                let is_valid = self
                    .written_through(carry_out)
                    .is_some_and(|to| to.is_integer() && to.base().scalar() == base.scalar());
                Ok(is_valid.then(|| self.builtin_node(Builtin::Carry(op), &operands, ty, span)))
            }
            _ => Ok(None),
        }
    }

    /// What a pointer points to, if that can be written.
    pub(super) fn written_through(&self, pointer: ExprId) -> Option<Ty> {
        let pointee = self.unit.types.pointee(self.ty(pointer))?;
        (!pointee.has(Qualifiers::CONST) && pointee.space() != abreast_ir::Space::Constant).then_some(pointee)
    }

    /// Calls a math function at one precision, and folds those that clang allows in a constant.
    fn math(&mut self, name: &str, base: Base, arguments: &[ExprId], span: Span) -> Checked<ExprId> {
        let (ty, mut converted) = (Ty::of(base, 1), Vec::new());
        for (index, &argument) in arguments.iter().enumerate() {
            converted.push(match self.ty(argument).numbers() {
                None => argument,
                Some(_) if index == 1 && matches!(name, "ldexp" | "pown") => {
                    self.call_named("convert_int_sat", vec![argument], span)?
                }
                Some(_) => self.assign_to(argument, ty)?,
            });
        }
        let sign = base.scalar().sign_bit();
        match (name, &converted[..], &converted.iter().map(|&it| self.unit.constant(it)).collect::<Vec<_>>()[..]) {
            ("fabs", &[x], _) => Ok(self.unary_node(Unary::FloatAbs, x, span)),
            ("fmin", &[x, y], _) => Ok(self.binary_node(Binary::FloatMin, x, y, span)),
            ("fmax", &[x, y], _) => Ok(self.binary_node(Binary::FloatMax, x, y, span)),
            ("copysign", _, &[Some(x), Some(y)]) => Ok(self.constant(x & !sign | y & sign, ty, span)),
            _ => self.call_named(name, converted, span),
        }
    }

    fn special_float(&mut self, name: &str, base: Base, arguments: &[ExprId], span: Span) -> Checked<Option<ExprId>> {
        let (ty, infinity) = (Ty::of(base, 1), evaluate::float_bits(base.scalar(), f64::INFINITY));
        let quiet = 1 << (infinity.trailing_zeros() - 1);
        let bits = match (name, arguments) {
            ("canonicalize", &[x]) => return self.cast_to(x, ty, span).map(Some),
            ("inf" | "huge_val", []) => infinity,
            ("nan" | "nans", &[tag]) => {
                let payload = match self.unit.string_at(tag).map(str::from_utf8) {
                    Some(Ok("")) => 0,
                    Some(Ok(digits)) => match abreast_source::literal::number(digits) {
                        Ok((abreast_source::literal::Number::Integer { value, .. }, "")) => value % quiet,
                        _ => return Ok(None),
                    },
                    _ => return Ok(None),
                };
                // A signalling NaN with no payload would be an infinity.
                infinity
                    | if name == "nan" {
                        quiet | payload
                    } else if payload == 0 {
                        quiet / 2
                    } else {
                        payload
                    }
            }
            _ => return Ok(None),
        };
        Ok(Some(self.node(ExprKind::Constant(bits), ty, span)))
    }

    fn bits(&mut self, name: &str, base: Base, arguments: &[ExprId], span: Span) -> Checked<Option<ExprId>> {
        // Those that take a signed number must not warn of a negative one.
        let ty = Ty::of(if matches!(name, "ffs" | "clrsb") { Base::integer(base.size(), true) } else { base }, 1);
        let operands = arguments.iter().map(|&argument| self.assign_to(argument, ty)).collect::<Checked<Vec<_>>>()?;
        let count = match (name, &operands[..]) {
            ("abs", &[x]) => return Ok(Some(self.unary_node(Unary::Abs, x, span))),
            ("bswap", &[x]) if base != Base::UChar => return Ok(Some(self.unary_node(Unary::ByteSwap, x, span))),
            ("bitreverse", &[x]) => return Ok(Some(self.unary_node(Unary::BitReverse, x, span))),
            ("rotateleft", &[x, by]) => return Ok(Some(self.binary_node(Binary::RotateLeft, x, by, span))),
            ("rotateright", &[x, by]) => {
                let by = self.unary_node(Unary::Negate, by, span);
                return Ok(Some(self.binary_node(Binary::RotateLeft, x, by, span)));
            }
            ("clz", &[x]) => self.unary_node(Unary::LeadingZeros, x, span),
            ("ctz", &[x]) => self.unary_node(Unary::TrailingZeros, x, span),
            ("popcount", &[x]) => self.unary_node(Unary::PopulationCount, x, span),
            ("parity", &[x]) => {
                let ones = self.unary_node(Unary::PopulationCount, x, span);
                self.with_number(TokenKind::Amp, ones, 1, span)?
            }
            // Zero has as many trailing zeros as bits, and must give 0.
            ("ffs", &[x]) => {
                let zeros = self.unary_node(Unary::TrailingZeros, x, span);
                let position = self.with_number(TokenKind::Plus, zeros, 1, span)?;
                self.with_number(TokenKind::Percent, position, u64::from(base.scalar().bits()) + 1, span)?
            }
            ("clrsb", &[x]) => self.sharing([x], |checker, [x]| {
                let (x, sign) = (checker.again(x), checker.again(x));
                let sign =
                    checker.with_number(TokenKind::ShiftRight, sign, u64::from(base.scalar().bits()) - 1, span)?;
                let sign = checker.convert(sign, ty);
                let different = checker.binary_node(Binary::Xor, x, sign, span);
                let same = checker.unary_node(Unary::LeadingZeros, different, span);
                checker.with_number(TokenKind::Minus, same, 1, span)
            })?,
            _ => return Ok(None),
        };
        Ok(Some(self.convert(count, Ty::INT)))
    }

    pub(super) fn with_number(
        &mut self,
        operator: TokenKind,
        left: ExprId,
        number: u64,
        span: Span,
    ) -> Checked<ExprId> {
        let right = self.constant(number, Ty::INT, span);
        self.operate(operator, left, right, span)
    }
}
