//! The build options of the OpenCL specification, as one string.

use abreast_source::{Diagnostics, WarningFlags};

use crate::FEATURES;

/// A version of OpenCL C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Version {
    V1_0 = 100,
    V1_1 = 110,
    #[default]
    V1_2 = 120,
    V2_0 = 200,
    V3_0 = 300,
    V3_1 = 310,
}

/// How to build.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `-D`: `NAME`, `NAME=VALUE` or `NAME(a,b)=VALUE`.
    pub defines: Vec<String>,
    /// `-U`
    pub undefines: Vec<String>,
    /// `-I`
    pub include_dirs: Vec<String>,
    /// `-cl-std`
    pub version: Version,
    /// `-cl-ext=-NAME`: the features that are turned off.
    pub disabled: Vec<&'static str>,
    /// `-cl-uniform-work-group-size`
    pub uniform_groups: bool,
    /// `-cl-single-precision-constant`
    pub single_precision_constants: bool,
    /// `-cl-fast-relaxed-math`
    pub fast_relaxed_math: bool,
    /// `-cl-finite-math-only`
    pub finite_math_only: bool,
    /// `-cl-denorms-are-zero`
    pub denormals_are_zero: bool,
    /// `-cl-opt-disable` or `-O0`
    pub no_optimisation: bool,
    /// `-cl-kernel-arg-info`
    pub kernel_argument_info: bool,
    /// `-ffp-contract=off`: `a * b + c` rounds twice unless a pragma says otherwise.
    pub no_contraction: bool,
    /// Whether arithmetic on constants that may raise a floating-point exception is left for the kernel to do.
    pub keeps_exceptions: bool,
    /// `-w`, and those that start with `-W`.
    pub warnings: WarningFlags,
}

/// Options that allow what we never do, or ask for what we always do.
const WITHOUT_EFFECT: [&str; 14] = [
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-strict-aliasing",
    "-cl-no-subgroup-ifp",
    "-ffp-contract=on",
    "-ffp-contract=fast",
    "-g",
    "-O",
    "-O1",
    "-O2",
    "-O3",
    "-Os",
];

impl Options {
    /// Reads an option string. The error is a message that names the faulty option.
    pub fn parse(text: &str) -> Result<Options, String> {
        let mut options = Options::default();
        let mut words = split(text)?.into_iter();
        while let Some(word) = words.next() {
            if let Some(flag @ ("-D" | "-U" | "-I")) = word.get(..2) {
                let value = if word.len() > 2 { Some(word[2..].to_owned()) } else { words.next() };
                let value = value.ok_or_else(|| format!("the build option `{flag}` needs a value"))?;
                match flag {
                    "-D" => options.defines.push(value),
                    "-U" => options.undefines.push(value),
                    _ => options.include_dirs.push(value),
                }
                continue;
            }
            if let Some(language) = word.strip_prefix("-x") {
                let language = if language.is_empty() { words.next().unwrap_or_default() } else { language.into() };
                if language != "cl" {
                    return Err(format!("`-x {language}` is not supported: the only language is `cl`"));
                }
                continue;
            }
            if let Some(list) = word.strip_prefix("-cl-ext=") {
                list.split(',').try_for_each(|entry| options.switch_feature(entry))?;
                continue;
            }
            match word.as_str() {
                "-cl-uniform-work-group-size" => options.uniform_groups = true,
                "-cl-std=CL1.0" | "-cl-std=cl1.0" | "-cl-std=CL" | "-cl-std=cl" => options.version = Version::V1_0,
                "-cl-std=CL1.1" | "-cl-std=cl1.1" => options.version = Version::V1_1,
                "-cl-std=CL1.2" | "-cl-std=cl1.2" => options.version = Version::V1_2,
                "-cl-std=CL2.0" | "-cl-std=cl2.0" => options.version = Version::V2_0,
                "-cl-std=CL3.0" | "-cl-std=cl3.0" => options.version = Version::V3_0,
                "-cl-std=CL3.1" | "-cl-std=cl3.1" => options.version = Version::V3_1,
                "-cl-single-precision-constant" => options.single_precision_constants = true,
                "-cl-fast-relaxed-math" => (options.fast_relaxed_math, options.finite_math_only) = (true, true),
                "-cl-finite-math-only" => options.finite_math_only = true,
                "-cl-denorms-are-zero" => options.denormals_are_zero = true,
                "-cl-opt-disable" | "-O0" => options.no_optimisation = true,
                "-cl-kernel-arg-info" => options.kernel_argument_info = true,
                "-ffp-contract=off" => options.no_contraction = true,
                word if word.is_empty() || options.warnings.read(word) || WITHOUT_EFFECT.contains(&word) => {}
                word if word.starts_with("-cl-std=") => {
                    return Err(format!("`{word}` is not supported: use CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 or CL3.1"));
                }
                word => return Err(format!("unknown build option `{word}`")),
            }
        }
        Ok(options)
    }

    /// Reads `+NAME` or `-NAME`.
    fn switch_feature(&mut self, entry: &str) -> Result<(), String> {
        let name = entry.strip_prefix(['+', '-']).unwrap_or(entry);
        let feature = FEATURES.iter().find(|feature| feature.name == name);
        let name = feature.ok_or_else(|| format!("`-cl-ext` names `{name}`, which is no feature of the device"))?.name;
        self.disabled.retain(|&disabled| disabled != name);
        self.disabled.extend(entry.starts_with('-').then_some(name));
        Ok(())
    }

    /// Whether a program has a feature that came with OpenCL C 2.0.
    pub(crate) fn has(&self, feature: &str) -> bool {
        self.version >= Version::V2_0 && !self.disabled.contains(&feature)
    }

    /// The default options, with `-w`.
    pub fn silent() -> Options {
        let mut options = Options::default();
        options.warnings.are_silenced = true;
        options
    }

    /// Where a build with these options reports: it knows the language's warnings, and what the options ask of them.
    pub fn diagnostics(&self) -> Diagnostics {
        Diagnostics::with_warnings(crate::warnings::ALL, &self.warnings)
    }
}

/// Cuts at white space outside quotes. Double quotes go; `\"` is a quote that stays, and `\ ` a space that stays.
/// Single quotes group only from the start of a word, so that `-DC='x'` defines a character.
fn split(text: &str) -> Result<Vec<String>, String> {
    let mut words = Vec::new();
    let (mut word, mut quote): (Option<String>, Option<char>) = (None, None);
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '\\' => word.get_or_insert_default().push(characters.next_if(|c| matches!(c, '"' | ' ')).unwrap_or(c)),
            _ if quote == Some(c) => quote = None,
            '"' | '\'' if quote.is_none() && (c == '"' || word.is_none()) => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && (c.is_whitespace() || c == '\0') => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    if quote.is_some() {
        return Err("a quote in the build options is never closed".to_owned());
    }
    words.extend(word);
    Ok(words)
}
