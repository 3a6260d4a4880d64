//! Expressions. None has a side effect, and each is defined for every value of its operands.

use crate::generator::{Generator, Shape};
use crate::tree::replaceable;
use crate::types::{Kind, Type};

const COMPARISONS: [&str; 6] = ["<", "<=", "==", "!=", ">", ">="];
const ROUNDINGS: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];
const VARYING: [&str; 9] = [
    "id",
    "id",
    "lid",
    "get_global_id(0)",
    "get_global_id(1)",
    "get_local_id(0)",
    "get_local_id(1)",
    "get_group_id(0)",
    "get_global_id(u % 3)",
];
const UNIFORM: [&str; 7] =
    ["u", "u", "(u >> 3)", "get_local_size(0)", "get_num_groups(0)", "get_global_size(1)", "get_work_dim()"];

/// What an expression may be made of.
#[derive(Clone, Copy)]
pub struct Limits {
    pub depth: u32,
    /// It uses nothing that names the work-item.
    pub uniform: bool,
}

/// Replaces a NaN, whose sign and payload differ between devices.
pub fn without_nan(ty: Type, value: &str) -> String {
    match (ty.is_float(), ty.count) {
        (false, _) => value.to_owned(),
        (true, 1) => format!("no_nan{}({value})", ty.bits),
        (true, _) => format!("NO_NAN({ty}, {value})"),
    }
}

impl Generator {
    pub fn limits(&mut self, uniform: bool) -> Limits {
        Limits { depth: self.random.u32(0..=self.features.expression_depth), uniform: uniform || self.one_in(6) }
    }

    /// Any expression of a type.
    pub fn value(&mut self, ty: Type) -> String {
        let limits = self.limits(false);
        self.expression(ty, limits)
    }

    /// An expression of exactly this type, which needs no parentheses around it.
    pub fn expression(&mut self, ty: Type, limits: Limits) -> String {
        let Some(depth) = limits.depth.checked_sub(1) else { return replaceable(ty, &self.leaf(ty, limits)) };
        let limits = Limits { depth, ..limits };
        let text = match self.random.u8(0..12) {
            0 => self.leaf(ty, limits),
            1 | 2 => self.conversion(ty, limits),
            3 => self.choice(ty, limits),
            4 if self.features.vectors => self.rearrangement(ty, limits),
            5 => self.read(ty, limits),
            _ if ty.is_float() => self.float_operation(ty, limits),
            6 => self.integer_builtin(ty, limits),
            _ => self.integer_operation(ty, limits),
        };
        // The cast undoes C's promotion of narrow scalars.
        replaceable(ty, &if ty.count == 1 && ty.bits < 32 { format!("(({ty}){text})") } else { text })
    }

    /// A scalar truth value, which is true for a fair share of work-items.
    pub fn condition(&mut self, limits: Limits) -> String {
        let inner = Limits { depth: limits.depth.saturating_sub(1), ..limits };
        let comparison = self.pick(&COMPARISONS);
        let text = match self.random.u8(0..10) {
            0 | 1 if limits.depth > 0 => {
                let operator = self.pick(&["&&", "||", "&&", "||", "&", "|", "^", "=="]);
                format!("({} {operator} {})", self.condition(inner), self.condition(inner))
            }
            2 if limits.depth > 0 => format!("(!{})", self.condition(inner)),
            3 if !limits.uniform => {
                format!("({} {comparison} {})", self.pick(&VARYING), self.random.usize(0..=self.items))
            }
            4 if self.features.vectors => {
                let ty = self.scalar_type().with_count(self.pick(&[2, 3, 4]));
                let [a, b] = self.operands(ty, inner);
                format!("{}({a} {comparison} {b})", self.pick(&["any", "all"]))
            }
            5..8 => format!("(({} & {}) != 0)", self.expression(Type::UINT, limits), self.pick(&[1, 2, 3, 4, 7])),
            _ => {
                let ty = self.scalar_type();
                let [a, b] = self.operands(ty, inner);
                format!("({a} {comparison} {b})")
            }
        };
        replaceable(Type::INT, &text)
    }

    /// An index below a length.
    pub fn index(&mut self, length: u32, limits: Limits) -> String {
        let counter = self.variable(|variable| variable.shape == Shape::Counter);
        match (self.random.u8(0..4), counter, limits.depth.checked_sub(1)) {
            (0 | 1, Some(counter), _) => format!("{} % {length}", counter.name),
            (1..3, _, Some(depth)) => format!("{} % {length}", self.expression(Type::UINT, Limits { depth, ..limits })),
            (2, _, None) => format!("{} % {length}", if limits.uniform { "u" } else { "id" }),
            _ => self.random.u32(0..length).to_string(),
        }
    }

    fn operands<const N: usize>(&mut self, ty: Type, limits: Limits) -> [String; N] {
        [(); N].map(|()| self.expression(ty, limits))
    }

    fn leaf(&mut self, ty: Type, limits: Limits) -> String {
        if !self.one_in(4)
            && let Some((place, from)) = self.place(Some(ty), limits, false).or_else(|| self.place(None, limits, false))
        {
            return self.convert(&place, from, ty);
        }
        match self.random.u8(0..5) {
            0 | 1 => ty.literal(&mut self.random),
            2 => self.read(ty, limits),
            _ => ty.constant(if limits.uniform { self.pick(&UNIFORM) } else { self.pick(&VARYING) }),
        }
    }

    /// Turns a value into another type, with any number of components.
    pub fn convert(&mut self, value: &str, from: Type, to: Type) -> String {
        if from == to {
            return value.to_owned();
        }
        if from.count != to.count {
            if from.count == 1 {
                return format!("(({to})({}))", self.convert(value, from, to.scalar()));
            }
            let swizzle: String = (0..to.count).map(|_| format!("{:x}", self.random.u32(0..from.count))).collect();
            return self.convert(&format!("({value}).s{swizzle}"), from.with_count(to.count), to);
        }
        let rounding = self.pick(&ROUNDINGS);
        match (from.is_float(), to.is_float(), self.random.u8(0..4)) {
            (true, false, 0) => {
                let low = from.constant(if to.kind == Kind::Signed { -100 } else { 0 });
                format!("convert_{to}(clamp({}, {low}, {}))", without_nan(from, value), from.constant(120))
            }
            (true, false, _) => format!("convert_{to}_sat{rounding}({value})"),
            (_, true, 0) => format!("convert_{to}{rounding}({value})"),
            (false, false, 0) => format!("convert_{to}_sat({value})"),
            _ if to.count == 1 => format!("(({to}){value})"),
            _ => format!("convert_{to}({value})"),
        }
    }

    fn conversion(&mut self, ty: Type, limits: Limits) -> String {
        if self.one_in(3) {
            let kind = if self.features.floats && ty.bits >= 32 { Kind::Float } else { Kind::Unsigned };
            let mut from = ty.with_kind(if ty.is_float() { Kind::Signed } else { kind });
            if self.features.vectors && ty.count != 3 && ty.size() <= 16 {
                from = self.pick(&[from, Type::UCHAR.with_count(ty.size() as u32)]);
            }
            // Bits that spell a signalling NaN would make `fmin` differ between devices.
            return without_nan(ty, &format!("as_{ty}({})", without_nan(from, &self.expression(from, limits))));
        }
        let from = self.any_type();
        let value = self.expression(from, limits);
        self.convert(&value, from, ty)
    }

    fn choice(&mut self, ty: Type, limits: Limits) -> String {
        let [a, b] = self.operands(ty, limits);
        match self.random.u8(0..4) {
            0 => format!("select({a}, {b}, {})", self.expression(ty.with_kind(Kind::Signed), limits)),
            1 if ty.count > 1 => {
                let [c, d] = self.operands(ty, limits);
                format!("({c} {} {d} ? {a} : {b})", self.pick(&COMPARISONS))
            }
            _ => format!("({} ? {a} : {b})", self.condition(limits)),
        }
    }

    fn rearrangement(&mut self, ty: Type, limits: Limits) -> String {
        match (ty.count, self.random.u8(0..3)) {
            (2 | 4, 0) => {
                let source = ty.with_count(self.pick(&[2, 4]));
                let mask = self.expression(ty.with_kind(Kind::Unsigned), limits);
                format!("shuffle({}, {mask})", self.expression(source, limits))
            }
            (1 | 2 | 4 | 8, 1) => {
                let half = self.pick(&["lo", "hi", "even", "odd"]);
                format!("({}).{half}", self.expression(ty.with_count(ty.count * 2), limits))
            }
            (1, _) => self.conversion(ty, limits),
            (count, _) => {
                let [a, b] = [count / 2, count - count / 2].map(|part| self.expression(ty.with_count(part), limits));
                format!("(({ty})({a}, {b}))")
            }
        }
    }

    fn float_operation(&mut self, ty: Type, limits: Limits) -> String {
        let [a, b] = self.operands(ty, limits);
        if self.one_in(2)
            && let Some(call) = self.math_of(ty, &a)
        {
            return call;
        }
        match self.random.u8(0..12) {
            0 => format!("{}({a})", self.pick(&["fabs", "floor", "ceil", "trunc", "rint", "sqrt"])),
            1 => format!("(-{a})"),
            2 => format!("fma({a}, {b}, {})", self.expression(ty, limits)),
            // Adding zero hides which of two zeros was chosen.
            3 => format!("({}({a}, {b}) + {})", self.pick(&["fmin", "fmax"]), ty.constant(0)),
            4 => format!("copysign({a}, {})", without_nan(ty, &b)),
            _ => format!("({a} {} {b})", self.pick(&["+", "-", "*", "*", "/"])),
        }
    }

    fn integer_operation(&mut self, ty: Type, limits: Limits) -> String {
        let a = self.expression(ty, limits);
        let b = if self.one_in(3) { ty.literal(&mut self.random) } else { self.expression(ty, limits) };
        // Arithmetic that may overflow is unsigned, and no narrower than the `int` that scalars are promoted to.
        let unsigned = ty.with_kind(Kind::Unsigned);
        let wrapping = |operator: &str| match ty.count {
            _ if ty == unsigned && ty.bits >= 32 => format!("({a} {operator} {b})"),
            1 if ty.bits < 32 => format!("((uint){a} {operator} (uint){b})"),
            _ => format!("as_{ty}(as_{unsigned}({a}) {operator} as_{unsigned}({b}))"),
        };
        match self.random.u8(0..16) {
            0 => format!("(~{a})"),
            1..4 => format!("({a} {} {b})", self.pick(&["&", "|", "^", "^"])),
            4 => format!("({a} >> {b})"),
            5 => wrapping("<<"),
            6 => {
                let divisor = match self.random.u8(0..3) {
                    0 => ty.constant(self.pick(&[1, 2, 3, 7, 8, 10, 64, 100, -2, -7])),
                    1 => format!("({} - ({b} & {}))", ty.constant(-2), ty.constant(63)),
                    _ => format!("(({b} & {}) | {})", ty.constant(ty.largest()), ty.constant(1)),
                };
                format!("({a} {} {divisor})", self.pick(&["/", "%"]))
            }
            7 if ty.count == 1 => ty.constant(self.condition(limits)),
            7 => format!("as_{ty}({a} {} {b})", self.pick(&COMPARISONS)),
            8 if ty.kind == Kind::Signed => {
                let operator = self.pick(&["+", "-", "*"]);
                let (shift, mask) = (ty.constant(4), ty.constant(7));
                format!("(({a} >> {shift}) {operator} ({b} & {mask}))")
            }
            8 if ty.count == 1 && limits.depth == 0 => {
                let left = self.random.u32(1..ty.bits);
                format!("(({a} << {left}) | ({a} >> {}))", ty.bits - left)
            }
            _ => wrapping(self.pick(&["+", "+", "-", "*"])),
        }
    }

    fn integer_builtin(&mut self, ty: Type, limits: Limits) -> String {
        let [a, b] = self.operands(ty, limits);
        match self.random.u8(0..10) {
            0 => format!("{}({a})", self.pick(&["clz", "popcount"])),
            1 => format!("as_{ty}(abs_diff({a}, {b}))"),
            2 => {
                // Without its lowest value, a signed type can negate all others.
                let odd = format!("({ty})({a} | {})", ty.constant(1));
                format!("as_{ty}(abs({odd}))")
            }
            3 => format!("{}({a}, {b}, {})", self.pick(&["bitselect", "mad_sat"]), self.expression(ty, limits)),
            4 => format!("clamp({a}, {}, {})", ty.constant(3), ty.constant(100)),
            6 if self.features.generic && ty.bits == 32 && ty.count == 1 => {
                let name = self.pick(&["uu_uint", "ss_int", "us_int", "su_int"]);
                format!("as_{ty}(dot_4x8packed_{name}({a}, {b}) + {})", self.expression(Type::UINT, limits))
            }
            5 if ty.bits == 32 => format!("mul24({a} >> 20, {b} >> 16)"),
            5 if ty.bits > 8 => {
                let half = Type { bits: ty.bits / 2, ..ty };
                let low = self.expression(half.with_kind(Kind::Unsigned), limits);
                format!("upsample({}, {low})", self.expression(half, limits))
            }
            _ => {
                let name = self.pick(&["min", "max", "rotate", "mul_hi", "add_sat", "sub_sat", "hadd", "rhadd"]);
                format!("{name}({a}, {b})")
            }
        }
    }
}
