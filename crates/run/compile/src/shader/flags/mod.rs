//! The command lines of dxc, glslc and glslang, read into jobs. Nothing here touches a file.

mod dxc;
mod glslang;
mod glslc;
mod response;

use abreast_ir::shader::Stage;
use abreast_spirv::{ResourceClass, Shift, Slot, Version};

use super::ShaderOptions;
use super::options::stage_named;
pub(super) use dxc::apply_dxc_flags;

/// A compiler whose command line is understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Tool {
    Dxc,
    Glslc,
    Glslang,
}

/// What a command line asks for.
#[derive(Clone, Debug)]
pub enum Request {
    /// To compile or preprocess these.
    Jobs(Vec<Job>),
    /// To print this text, which says how to use the tool.
    Help(String),
    /// To print the version.
    Version,
}

/// Why a command line was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlagError {
    /// It is not well formed.
    Usage(String),
    /// Its input is GLSL.
    NotHlsl(String),
}

impl From<String> for FlagError {
    fn from(message: String) -> Self {
        Self::Usage(message)
    }
}

/// One input, and the files to make from it. The path `-` is standard input or output.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The source.
    pub input: String,
    /// How to compile it.
    pub options: ShaderOptions,
    /// The files to write, each with its path.
    pub outputs: Vec<(String, Product)>,
    /// Whether the input's name is to be printed, as glslang does.
    pub announces: bool,
}

/// What an output file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Product {
    /// The SPIR-V.
    Binary,
    /// The SPIR-V with debug information, even if that is stripped from the other outputs.
    DebugBinary,
    /// Its words as text, between commas.
    Numbers,
    /// Its words as a C initializer, in braces.
    Initializer,
    /// A C array of its words, with this name.
    WordArray(String),
    /// A C array of its bytes, with this name.
    ByteArray(String),
    /// Its reflection, as JSON.
    Reflection,
    /// The source after preprocessing.
    Preprocessed,
    /// A make rule by which the file at this path depends on the source and its includes.
    Dependencies(String),
    /// The same rule for targets that are already in make's syntax.
    DependenciesOf(String),
}

impl Tool {
    /// The tool that a program's name, without folder or extension, stands for.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "dxc" => Some(Self::Dxc),
            "glslc" => Some(Self::Glslc),
            "glslang" | "glslangValidator" => Some(Self::Glslang),
            _ => None,
        }
    }

    /// Reads the arguments that follow the program's name.
    pub fn parse(self, arguments: &[String]) -> Result<Request, FlagError> {
        match self {
            Self::Dxc => dxc::parse(arguments),
            Self::Glslc => glslc::parse(arguments),
            Self::Glslang => glslang::parse(arguments),
        }
    }
}

/// The arguments that are yet to be read.
struct Arguments<'a> {
    rest: &'a [String],
    /// The flag whose values are being read.
    flag: &'a str,
}

type Outcome = Result<(), String>;

/// How a flag takes its first value.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    /// The next argument, or what follows `=`.
    Value,
    /// The same, or the rest of its own argument.
    Joined,
}

/// A flag's spellings, its first value, and what it does with that and any further ones.
type Flag<State> = (&'static str, Takes, fn(&mut State, &str, &mut Arguments) -> Outcome);

/// Sets a field, as a flag's action.
fn set<T>(field: &mut T, value: T) -> Outcome {
    *field = value;
    Ok(())
}

/// Adds to a list, as a flag's action.
fn add<T>(list: &mut Vec<T>, item: impl Into<T>) -> Outcome {
    list.push(item.into());
    Ok(())
}

/// The action of a flag that does not change the tool's SPIR-V, or asks for what always holds here.
fn no_effect<State>(_: &mut State, _: &str, _: &mut Arguments) -> Outcome {
    Ok(())
}

impl<'a> Arguments<'a> {
    fn next(&mut self) -> Option<&'a str> {
        self.rest.split_off_first().map(String::as_str)
    }

    fn value(&mut self) -> Result<&'a str, String> {
        self.next().ok_or_else(|| format!("`{}` needs a value", self.flag))
    }

    fn parse(&self, text: &str) -> Result<u32, String> {
        text.parse().map_err(|_| format!("`{}` takes a whole number, not `{text}`", self.flag))
    }

    fn number(&mut self) -> Result<u32, String> {
        let text = self.value()?;
        self.parse(text)
    }

    /// The next argument, if `read` makes sense of it.
    fn optional<T>(&mut self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let value = read(self.rest.first()?)?;
        self.next().map(|_| value)
    }

    /// A binding, and then a set.
    fn slot(&mut self) -> Result<Slot, String> {
        let binding = self.number()?;
        Ok(Slot { binding, set: self.number()? })
    }

    fn version(&self, name: &str) -> Result<Option<Version>, String> {
        let unknown = || format!("`{name}` is not a target; `{}` takes one such as `vulkan1.2`", self.flag);
        Version::from_name(name).map(Some).ok_or_else(unknown)
    }

    fn stage(&self, name: &str) -> Result<Option<Stage>, String> {
        stage_named(name)
            .map(Some)
            .ok_or_else(|| format!("`{name}` is not a stage; `{}` takes one such as `frag`", self.flag))
    }

    /// Applies the flag of the table that `argument` spells, the longest if several fit. Returns whether there is one.
    fn apply<State>(&mut self, table: &[Flag<State>], state: &mut State, argument: &str) -> Result<bool, String> {
        let fits = |&(spellings, takes, action): &Flag<State>| {
            let fit = |name: &'static str| match (argument.strip_prefix(name)?, takes) {
                ("", _) => Some((name, None)),
                (_, Takes::Nothing) => None,
                (rest, _) if rest.starts_with(['=', ' ']) => Some((name, Some(rest[1..].trim_start()))),
                (rest, _) => (takes == Takes::Joined).then_some((name, Some(rest))),
            };
            spellings
                .split(' ')
                .filter_map(fit)
                .max_by_key(|fit| fit.0.len())
                .map(|(name, joined)| (name, joined, takes, action))
        };
        let Some((name, joined, takes, action)) = table.iter().filter_map(fits).max_by_key(|fit| fit.0.len()) else {
            return Ok(false);
        };
        self.flag = name;
        let value =
            if takes == Takes::Nothing || joined.is_some() { joined.unwrap_or_default() } else { self.value()? };
        action(state, value, self).map(|()| true)
    }
}

fn unknown(flag: &str, tool: &str) -> String {
    format!("unknown flag `{flag}`; `abreast {tool} --help` lists the known ones")
}

fn help<State>(tool: &str, example: &str, table: &[Flag<State>]) -> Request {
    let line = |flag: &Flag<State>| format!("  {}{}\n", flag.0, if flag.1 == Takes::Nothing { "" } else { " VALUE" });
    let flags: String = table.iter().map(line).collect();
    Request::Help(format!(
        "Compiles HLSL to SPIR-V with the flags of {tool}.\n\nExample:\n  abreast {tool} {example}\n\nFlags:\n{flags}"
    ))
}

/// Options of glslang and glslc that may be meant for one stage only.
#[derive(Default)]
struct PerStage {
    shifts: Vec<(Option<Stage>, Shift)>,
    sets: Vec<(Option<Stage>, u32)>,
    registers: Vec<(Option<Stage>, String, Slot)>,
}

impl PerStage {
    /// Reads `[stage] base`, or `[stage] base set [base set]...`.
    fn shift(&mut self, class: ResourceClass, arguments: &mut Arguments) -> Outcome {
        let (stage, mut by) = (arguments.optional(stage_named), Some(arguments.number()?));
        while let Some(base) = by {
            let space = arguments.optional(|text| text.parse().ok());
            self.shifts.push((stage, Shift { class, space, by: base }));
            by = space.and_then(|_| arguments.optional(|text| text.parse().ok()));
        }
        Ok(())
    }

    /// Reads `[stage] set`, or `[stage] register set binding...`.
    fn resource_sets(&mut self, arguments: &mut Arguments) -> Outcome {
        let stage = arguments.optional(stage_named);
        if let Some(set) = arguments.optional(|text| text.parse().ok()) {
            return add(&mut self.sets, (stage, set));
        }
        loop {
            let (name, set) = (arguments.value()?.to_owned(), arguments.number()?);
            self.registers.push((stage, name, Slot { set, binding: arguments.number()? }));
            if !matches!(arguments.rest, [name, set, _, ..] if !name.starts_with('-') && set.parse::<u32>().is_ok()) {
                return Ok(());
            }
        }
    }

    fn apply(&self, options: &mut ShaderOptions) {
        let (own, bindings) = (options.language.stage, &mut options.spirv.bindings);
        let applies = |stage: &Option<Stage>| stage.is_none() || *stage == own;
        bindings.shifts.extend(self.shifts.iter().filter(|it| applies(&it.0)).map(|it| it.1));
        bindings.default_set = self.sets.iter().rfind(|it| applies(&it.0)).map_or(0, |it| it.1);
        for (_, name, slot) in self.registers.iter().filter(|it| applies(&it.0)) {
            match register(name) {
                Some((letter, number)) => bindings.registers.push(((letter, number, 0), *slot)),
                None => bindings.named.push((name.clone(), *slot)),
            }
        }
    }
}

/// The letter and number of a register such as `t3`.
fn register(name: &str) -> Option<(char, u32)> {
    let letter = name.chars().next()?.to_ascii_lowercase();
    Some((letter, name.strip_prefix(|_| "btsu".contains(letter))?.parse().ok()?))
}

fn not_hlsl(input: &str, remedy: &str) -> FlagError {
    FlagError::NotHlsl(format!(
        "`{input}` is taken as GLSL, which abreast does not compile; if it is HLSL, add `{remedy}`"
    ))
}
