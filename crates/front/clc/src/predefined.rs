//! The macros and headers that every program has.

use crate::{Options, Version};

/// The extensions of the language. Each is also a macro.
pub const EXTENSIONS: [&str; 11] = [
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_fp64",
    "cl_khr_3d_image_writes",
    "cl_amd_media_ops",
    "cl_amd_media_ops2",
];

/// The optional features of OpenCL C 3.0 that exist. Each is a macro under `-cl-std=CL3.0`.
pub const FEATURES: [&str; 4] =
    ["__opencl_c_int64", "__opencl_c_fp64", "__opencl_c_images", "__opencl_c_3d_image_writes"];

pub(crate) const HEADERS: [(&str, &str); 1] = [("abreast/c99.h", include_str!("headers/c99.h"))];

/// The macros that clang, and so every other driver, has for sizes, limits and byte order.
///
/// `__clang__` is among them, because the branch that it picks is the one that a program was tested with. `__GNUC__` is
/// not, since other drivers lack it; nor are `__llvm__` and `__SPIR__`, which guard uses of that back end's intrinsics.
pub(crate) const CLANG_MACROS: &str = include_str!("headers/clang.txt");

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
    if options.version < Version::V3_0 {
        define("__opencl_c_int64", "1");
    }
    EXTENSIONS.iter().for_each(|name| define(name, "1"));
    if options.version == Version::V3_0 {
        FEATURES.iter().for_each(|name| define(name, "1"));
        text += include_str!("headers/opencl-3.0.h");
    }
    text
}
