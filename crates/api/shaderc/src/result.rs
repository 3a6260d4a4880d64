//! `shaderc_compilation_result_t`.

use std::ffi::{CString, c_char};

/// The values of `shaderc_compilation_status` that are given.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub enum Status {
    Success = 0,
    InvalidStage = 1,
    CompilationError = 2,
    InternalError = 3,
    NullResultObject = 4,
    ConfigurationError = 8,
}

pub struct Outcome {
    status: Status,
    /// The output and at least one NUL. Callers take SPIR-V as words, and text as a C string.
    words: Vec<u32>,
    length: usize,
    messages: CString,
    warnings: usize,
    errors: usize,
}

impl Outcome {
    pub fn new(status: Status, output: &[u8], messages: &str) -> Self {
        let word =
            |start: usize| u32::from_ne_bytes(std::array::from_fn(|at| output.get(start + at).copied().unwrap_or(0)));
        // Only a diagnostic's first line starts with its level.
        let count = |level: &str| messages.lines().filter(|line| line.starts_with(level)).count();
        Self {
            status,
            words: (0..=output.len()).step_by(4).map(word).collect(),
            length: output.len(),
            messages: CString::new(messages.replace('\0', " ")).unwrap_or_default(),
            warnings: count("warning"),
            errors: count("error"),
        }
    }

    pub fn refusal(status: Status, cause: impl std::fmt::Display) -> Self {
        Self::new(status, &[], &format!("error: {cause}\n"))
    }
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_release(_: Option<Box<Outcome>>) {}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_compilation_status(result: Option<&Outcome>) -> Status {
    result.map_or(Status::NullResultObject, |result| result.status)
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_length(result: Option<&Outcome>) -> usize {
    result.map_or(0, |result| result.length)
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_bytes(result: Option<&Outcome>) -> *const c_char {
    result.map_or(std::ptr::null(), |result| result.words.as_ptr().cast())
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_error_message(result: Option<&Outcome>) -> *const c_char {
    result.map_or(c"", |result| &result.messages).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_num_warnings(result: Option<&Outcome>) -> usize {
    result.map_or(0, |result| result.warnings)
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_num_errors(result: Option<&Outcome>) -> usize {
    result.map_or(0, |result| result.errors)
}
