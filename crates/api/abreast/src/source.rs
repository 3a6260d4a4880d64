//! Source text, with the options that it is built with.

use std::io;
use std::path::Path;

use abreast_compile::{Includes, Input, Options, Trace};

use crate::{Error, ErrorKind, Language, Result};

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    abreast_compile::read_limited(std::fs::File::open(path)?)
}

/// A program's text and options.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) name: String,
    text: String,
    /// The bytes of a module, in place of the text.
    pub(crate) spirv: Option<Vec<u8>>,
    headers: Vec<(String, String)>,
    reads_files: bool,
    pub(crate) options: Options,
}

impl Source {
    /// Text in memory. `name` appears in diagnostics, and its extension gives the language: OpenCL C unless it is
    /// one of HLSL's.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let name = name.into();
        let options = Options { language: Self::language_of(&name).unwrap_or_default(), ..Options::default() };
        Self { name, text: text.into(), spirv: None, headers: Vec::new(), reads_files: true, options }
    }

    /// A file's bytes: UTF-8, or UTF-16 with a byte order mark; or a module of OpenCL's SPIR-V.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Self {
        let name = name.into();
        #[cfg(feature = "jit")]
        if abreast_compile::spirv::is_spirv(bytes) || name.ends_with(".spv") {
            return Self { spirv: Some(bytes.to_vec()), ..Self::new(name, "") };
        }
        Self::new(name, abreast_compile::decode(bytes))
    }

    /// Reads a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().to_string_lossy();
        match read_file(path.as_ref()) {
            Ok(bytes) => Ok(Self::from_bytes(name, &bytes)),
            Err(error) => Err(Error::new(ErrorKind::Io, format!("cannot read `{name}`: {error}"))),
        }
    }

    /// The language that a file's extension stands for.
    pub fn language_of(path: impl AsRef<Path>) -> Option<Language> {
        Language::of_extension(path.as_ref().extension()?.to_str()?)
    }

    /// Sets the language, whatever the name's extension.
    pub fn language(mut self, language: Language) -> Self {
        self.options.language = language;
        self
    }

    /// Defines a macro, as `-D` does: `NAME`, `NAME=VALUE` or `NAME(a)=VALUE`.
    pub fn define(mut self, definition: impl Into<String>) -> Self {
        self.options.defines.push(definition.into());
        self
    }

    /// Adds a folder to search for includes, as `-I` does.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.options.include_dirs.push(folder.as_ref().to_string_lossy().into_owned());
        self
    }

    /// Adds a header in memory, which `#include "name"` finds before any file.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.headers.push((name.into(), text.into()));
        self
    }

    /// Whether `#include` may read files, as it does by default. Turn it off for source that you do not trust.
    pub fn read_files(mut self, allowed: bool) -> Self {
        self.reads_files = allowed;
        self
    }

    /// Sets OpenCL's build options, such as `-cl-fast-relaxed-math -cl-std=CL3.0`; or, for HLSL, flags of DXC.
    pub fn flags(mut self, flags: impl Into<String>) -> Self {
        self.options.flags = flags.into();
        self
    }

    /// Whether to optimise, as is the default.
    pub fn optimize(mut self, optimize: bool) -> Self {
        self.options.unoptimized = !optimize;
        self
    }

    /// Whether a launch fails if it shows a bug: an access outside its own variable or buffer, a misaligned one, a data
    /// race, a use of an uninitialised value, or a barrier that only part of a group reaches.
    pub fn check(mut self, check: bool) -> Self {
        self.options.check = check;
        self
    }

    /// Whether a launch fails if it raises a floating-point exception other than inexact. The error shows where each
    /// was first raised.
    pub fn check_float(mut self, check: bool) -> Self {
        self.options.check_float = check;
        self
    }

    /// Names an HLSL entry point other than `main`.
    pub fn entry(mut self, name: impl Into<String>) -> Self {
        self.options.entry = Some(name.into());
        self
    }

    /// Sets an HLSL profile, such as `cs_6_2`.
    pub fn profile(mut self, profile: impl Into<String>) -> Self {
        self.options.profile = Some(profile.into());
        self
    }

    /// Has the compiler tell of its passes and their choices, also when it later makes a kernel's code.
    pub fn trace(mut self, trace: Trace) -> Self {
        self.options.trace = Some(trace);
        self
    }

    /// Hands the text and the way to its includes to a step of the compiler.
    pub(crate) fn feed<T>(
        &self,
        step: impl FnOnce(Input<'_>, &Options, &mut dyn Includes) -> std::result::Result<T, abreast_compile::Error>,
    ) -> Result<T> {
        if self.spirv.is_some() {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("`{}` is SPIR-V, and this needs source text", self.name),
            ));
        }
        let headers: Vec<_> = self.headers.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        let mut read =
            |path: &str| if self.reads_files { read_file(path.as_ref()) } else { Err(io::ErrorKind::NotFound.into()) };
        Ok(step(Input { name: &self.name, text: &self.text, headers: &headers }, &self.options, &mut read)?)
    }
}
