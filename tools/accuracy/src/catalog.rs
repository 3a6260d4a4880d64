//! The functions that can be measured, and the error that the library promises for each.

/// What a function takes after its first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Second {
    None,
    Real,
    Integer,
}

/// Where a function is hardest, and so where half of its samples are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Focus {
    /// The first argument is in this range.
    Between(f64, f64),
    /// The second argument takes a power of the first across the whole range of results.
    Powers,
    /// The first argument is in this range, for every sample: the function promises nothing outside it.
    Only(f64, f64),
}

/// A function of the library.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// Its name in OpenCL C.
    pub name: &'static str,
    /// Its largest error, in ULP.
    pub bound: f64,
    /// The name of its MPFR function, without `mpfr_`.
    pub(crate) oracle: &'static str,
    pub(crate) second: Second,
    pub(crate) focus: Focus,
}

impl Function {
    /// The function with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    /// Whether it exists for `float` alone.
    pub fn is_native(&self) -> bool {
        self.name.starts_with("native_")
    }

    /// Whether it has a second argument.
    pub fn takes_two(&self) -> bool {
        self.second != Second::None
    }

    const fn of(name: &'static str, low: f64, high: f64) -> Self {
        Self { name, bound: 1.0, oracle: name, second: Second::None, focus: Focus::Between(low, high) }
    }

    const fn power(name: &'static str, oracle: &'static str, second: Second) -> Self {
        Self { name, bound: 1.0, oracle, second, focus: Focus::Powers }
    }

    const fn native(name: &'static str, oracle: &'static str, bound: f64, low: f64, high: f64) -> Self {
        Self { name, bound, oracle, second: Second::None, focus: Focus::Only(low, high) }
    }

    const fn within(self, bound: f64) -> Self {
        Self { bound, ..self }
    }

    const fn by(self, oracle: &'static str) -> Self {
        Self { oracle, ..self }
    }

    const fn and(self, second: Second) -> Self {
        Self { second, ..self }
    }
}

/// Every function.
pub const FUNCTIONS: &[Function] = &[
    Function::of("sin", -8.0, 8.0),
    Function::of("cos", -8.0, 8.0),
    Function::of("tan", -8.0, 8.0),
    Function::of("sinpi", -2.0, 2.0),
    Function::of("cospi", -2.0, 2.0),
    Function::of("tanpi", -2.0, 2.0),
    Function::of("asin", -1.0, 1.0),
    Function::of("acos", -1.0, 1.0),
    Function::of("atan", -3.0, 3.0),
    Function::of("atan2", -3.0, 3.0).and(Second::Real),
    Function::of("asinpi", -1.0, 1.0),
    Function::of("acospi", -1.0, 1.0),
    Function::of("atanpi", -3.0, 3.0),
    Function::of("atan2pi", -3.0, 3.0).and(Second::Real),
    Function::of("sinh", -2.0, 2.0),
    Function::of("cosh", -2.0, 2.0),
    Function::of("tanh", -2.0, 2.0),
    Function::of("asinh", -2.0, 2.0),
    Function::of("acosh", 1.0, 2.0),
    Function::of("atanh", -1.0, 1.0),
    Function::of("exp", -8.0, 8.0),
    Function::of("exp2", -8.0, 8.0),
    Function::of("exp10", -8.0, 8.0),
    Function::of("expm1", -2.0, 2.0),
    Function::of("log", 0.25, 3.0),
    Function::of("log2", 0.25, 3.0),
    Function::of("log10", 0.25, 3.0),
    Function::of("log1p", -1.0, 2.0),
    Function::power("pow", "pow", Second::Real),
    Function::power("powr", "powr", Second::Real),
    Function::power("pown", "pow_si", Second::Integer),
    Function::of("rootn", -8.0, 8.0).and(Second::Integer).by("rootn_si"),
    Function::of("rsqrt", 1.0, 4.0).by("rec_sqrt"),
    Function::of("cbrt", 1.0, 8.0),
    Function::of("hypot", -8.0, 8.0).and(Second::Real),
    Function::of("erf", -3.0, 3.0).within(4.0),
    Function::of("erfc", -1.0, 28.0).within(4.0),
    Function::of("tgamma", -20.0, 20.0).by("gamma").within(4.0),
    Function::of("lgamma", -6.0, 4.0).within(4.0),
    Function::of("ldexp", -2.0, 2.0).and(Second::Integer).by("mul_2si").within(0.5),
    Function::of("fmod", -100.0, 100.0).and(Second::Real).within(0.0),
    Function::of("remainder", -100.0, 100.0).and(Second::Real).within(0.0),
    Function::native("native_sin", "sin", 2.0, -65536.0, 65536.0),
    Function::native("native_cos", "cos", 2.0, -65536.0, 65536.0),
    Function::native("native_tan", "tan", 4.0, -65536.0, 65536.0),
    Function::native("native_exp", "exp", 70.0, -87.0, 88.0),
    Function::native("native_exp2", "exp2", 3.0, -126.0, 127.0),
    Function::native("native_exp10", "exp10", 80.0, -37.0, 38.0),
    Function::native("native_log", "log", 5.0, 1e-37, 3e38),
    Function::native("native_log2", "log2", 5.0, 1e-37, 3e38),
    Function::native("native_log10", "log10", 6.0, 1e-37, 3e38),
    Function::native("native_rsqrt", "rec_sqrt", 1.5, 1e-37, 3e38),
];
