//! The macros and headers that every program has.

use abreast_source::MacroTable;

use crate::{FEATURES, Options, Version};

pub(crate) const HEADERS: [(&str, &str); 1] = [("abreast/c99.h", include_str!("headers/c99.h"))];

/// OpenCL C's constants, and the macros that clang, and so every other driver, has for sizes, limits and byte order.
///
/// `__clang__` is among them, because the branch that it picks is the one that a program was tested with. `__GNUC__` is
/// not, since other drivers lack it; nor are `__llvm__` and `__SPIR__`, which guard uses of that back end's intrinsics.
pub(crate) static CONSTANTS: MacroTable =
    MacroTable::new(concat!(include_str!("headers/constants.txt"), include_str!("headers/clang.txt")));

/// The `#define` lines that come before a program.
pub(crate) fn macros(options: &Options) -> String {
    let mut text = String::from(include_str!("headers/opencl-1.2.h"));
    let mut define = |name: &str, value: &str| text.extend(["#define ", name, " ", value, "\n"]);
    define("__OPENCL_C_VERSION__", &(options.version as u32).to_string());
    define("__FINITE_MATH_ONLY__", if options.finite_math_only { "1" } else { "0" });
    if options.fast_relaxed_math {
        define("__FAST_RELAXED_MATH__", "1");
    }
    define(if options.no_optimisation { "__NO_INLINE__" } else { "__OPTIMIZE__" }, "1");
    let features = FEATURES.iter().filter(|it| it.since <= options.version && !options.disabled.contains(&it.name));
    features.for_each(|feature| define(feature.name, "1"));
    if options.version >= Version::V2_0 {
        text += include_str!("headers/opencl-3.0.h");
    }
    text
}
