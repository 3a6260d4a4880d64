//! What to compile, and how.

/// A source language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    /// OpenCL C, or the SPIR-V that is made from it.
    #[default]
    OpenCl,
    /// HLSL.
    Hlsl,
}

impl Language {
    /// The language that a file name's extension stands for.
    pub fn of_extension(extension: &str) -> Option<Self> {
        const HLSL: &[&str] = &[
            "hlsl", "hlsli", "fx", "fxh", "vert", "frag", "comp", "geom", "tesc", "tese", "mesh", "task", "rgen",
            "rint", "rahit", "rchit", "rmiss", "rcall",
        ];
        match extension.to_ascii_lowercase().as_str() {
            "cl" | "clc" | "ocl" | "spv" => Some(Self::OpenCl),
            other => HLSL.contains(&other).then_some(Self::Hlsl),
        }
    }
}

/// One translation unit.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// Its name in diagnostics. Includes in quotes are looked for in this name's folder.
    pub name: &'a str,
    /// Its text.
    pub text: &'a str,
    /// Headers held in memory, as name and text.
    pub headers: &'a [(&'a str, &'a str)],
}

impl<'a> Input<'a> {
    /// A unit with no headers in memory.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, headers: &[] }
    }
}

/// How to build.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The language.
    pub language: Language,
    /// OpenCL's build options, as `clBuildProgram` takes them.
    pub flags: String,
    /// Further macros: `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Further folders to search for includes.
    pub include_dirs: Vec<String>,
    /// Whether to leave the code as the front end made it, as `-O0` and `-cl-opt-disable` ask.
    pub unoptimized: bool,
    /// Whether math may trade accuracy for speed, as `-cl-fast-relaxed-math` also allows.
    pub relaxed_math: bool,
    /// Whether kernels look for their own bugs: races, uninitialised values, and reads out of range among them.
    pub check: bool,
    /// Whether a launch that raises a floating-point exception is a fault.
    pub check_float: bool,
    /// An HLSL entry point's name, if not `main`.
    pub entry: Option<String>,
    /// An HLSL profile, such as `cs_6_2`.
    pub profile: Option<String>,
    /// Whom to tell of the passes and their choices.
    pub trace: Option<crate::Trace>,
}
