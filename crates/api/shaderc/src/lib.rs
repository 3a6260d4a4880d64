//! shaderc's C interface, for HLSL. `include/shaderc/shaderc.h` documents each function.
//!
//! Options become glslc's flags, so the library and `abreast glslc` give the same bytes. Nothing is shared between
//! calls, no file is read, and no panic crosses into C.
//!
//! # Safety
//! Every function trusts its pointers to be what the header says. Null is allowed for each handle.

#![allow(clippy::missing_safety_doc)]

mod compile;
mod includes;
mod options;
mod result;

use std::ffi::{CStr, c_char, c_int, c_uint};

/// It holds nothing, but has a size, so that each has an address of its own.
pub struct Compiler {
    _unused: u8,
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compiler_initialize() -> Box<Compiler> {
    Box::new(Compiler { _unused: 0 })
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compiler_release(_: Option<Box<Compiler>>) {}

#[unsafe(no_mangle)]
extern "C" fn shaderc_get_spv_version(version: &mut c_uint, revision: &mut c_uint) {
    (*version, *revision) = (0x0001_0600, 1);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_parse_version_profile(
    name: *const c_char,
    version: &mut c_int,
    profile: &mut c_int,
) -> bool {
    const VERSIONS: [c_int; 17] = [100, 110, 120, 130, 140, 150, 300, 310, 320, 330, 400, 410, 420, 430, 440, 450, 460];
    // SAFETY: the caller passes a C string.
    let name = unsafe { string(name) }.unwrap_or_default();
    let parse = || {
        let (digits, suffix) = name.split_at_checked(3)?;
        let number = digits.parse().ok().filter(|number| VERSIONS.contains(number))?;
        Some((number, ["", "core", "compatibility", "es"].iter().position(|&known| known == suffix)? as c_int))
    };
    parse().map(|parsed| (*version, *profile) = parsed).is_some()
}

/// # Safety
/// `start` is null, or points to a string that ends in a NUL.
unsafe fn string(start: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned())
}

/// # Safety
/// `start` is null, or points to `length` bytes that live as long as the result is used.
unsafe fn bytes<'a>(start: *const c_char, length: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), length) } }
}
