//! The command line.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use abreast::{Device, Kernel, Language, Program, Source};
use clap::{ArgGroup, Args, Parser, ValueEnum};

use crate::driver::{Exec, Registration};
use crate::failure::{Failure, Result, refuse};
use crate::inspect::{Inspect, Inspector};

const VALUES: &str = "\
Values for --arg:
  5   1.5   1,2,3,4      a number, a vector, or a buffer's contents
  zeros:N   zeros:WxH    a buffer of N elements, or an image (also WxHxD)
  @in.npy   @in.png      an array or a picture; @in.bin is raw bytes, as for a struct
  local:N                N elements of local memory
  null                   a null pointer
  linear,repeat          a sampler: nearest or linear; edge, border, repeat or mirror; normalized
  linear,greater         a comparison sampler: also less, less-equal, equal, not-equal, greater-equal, always, never

Example:
  abreast run saxpy.cl --global 4 --arg a=2 --arg x=1,2,3,4 --arg y=zeros:4 --print y";

/// Compiles OpenCL C and HLSL, and runs it on the CPU's SIMD lanes, on CUDA or on Vulkan
#[derive(Parser)]
#[command(name = "abreast", version)]
pub enum Command {
    /// Build a kernel, launch it, and print or save its buffers
    #[command(after_help = VALUES)]
    Run(Run),
    /// Check a file, or translate it to SPIR-V, PTX, assembly or text
    Build(Build),
    /// List the devices on this machine
    Devices,
    /// Run a program with the OpenCL driver visible, and exit as it does
    Exec(Exec),
    /// Add the OpenCL driver to those that every program finds
    Register(Registration),
    /// Undo `register`
    Unregister(Registration),
    /// Compile HLSL to SPIR-V with the flags of dxc; a link named `dxc` does the same
    Dxc,
    /// Compile HLSL to SPIR-V with the flags of glslc; a link named `glslc` does the same
    Glslc,
    /// Compile HLSL to SPIR-V with the flags of glslang; a link named `glslang` or `glslangValidator` does the same
    Glslang,
    /// Print a script that completes this command in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// What to compile, and for which device.
#[derive(Args)]
pub struct Input {
    /// The source; - is standard input
    pub file: PathBuf,
    /// The language, if the extension does not tell
    #[arg(short = 'x', value_name = "LANGUAGE")]
    pub language: Option<LanguageName>,
    /// The kernel or HLSL entry point, if there is more than one
    #[arg(long, short = 'E', value_name = "NAME")]
    pub kernel: Option<String>,
    /// An HLSL profile, such as cs_6_2
    #[arg(short = 'T', value_name = "PROFILE")]
    pub profile: Option<String>,
    /// cpu, cpu:avx2, cpu:avx512, cpu:neon, interp, cuda[:N] or vulkan[:N] [default: $ABREAST_DEVICE, or cpu]
    #[arg(long)]
    pub device: Option<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Search a folder for includes
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// Turn a warning on or off, or make it an error: -Wall, -Wno-parentheses, -Werror
    #[arg(short = 'W', value_name = "WARNING")]
    pub warnings: Vec<String>,
    /// Give no warnings
    #[arg(short = 'w')]
    pub no_warnings: bool,
    /// -O0 turns optimisation off
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3))]
    pub level: Option<u8>,
    /// OpenCL build options, such as '-cl-fast-relaxed-math'; for HLSL, flags of dxc, such as '-HV 2018'
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, default_value = "", hide_default_value = true)]
    pub options: String,
    /// Report stray and misaligned accesses, races, uninitialised values and divergent barriers
    #[arg(long)]
    pub check: bool,
    /// Report where the kernel first raises each floating-point exception
    #[arg(long)]
    pub check_float: bool,
    /// The size of a work-group
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes)]
    pub local: Option<Sizes>,
    /// Run this many work-items abreast on a CPU, instead of choosing
    #[arg(long, value_name = "N")]
    pub gang_width: Option<u32>,
    /// On a CPU, do not treat integer arguments and sizes as constants
    #[arg(long)]
    pub general: bool,
    #[command(flatten)]
    pub inspect: Inspect,
}

#[derive(Args)]
#[command(group = ArgGroup::new("size").required(true))]
pub struct Run {
    #[command(flatten)]
    pub input: Input,
    /// The number of work-items
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes, group = "size")]
    pub global: Option<Sizes>,
    /// The number of work-groups, as in a Direct3D dispatch
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes, group = "size")]
    pub groups: Option<Sizes>,
    /// The first global id
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes)]
    pub offset: Option<Sizes>,
    /// Give a parameter, a resource or a cbuffer's member its value
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = assignment)]
    pub arguments: Vec<(String, String)>,
    /// Print a buffer's elements on one line
    #[arg(long, value_name = "NAME")]
    pub print: Vec<String>,
    /// Save a buffer or an image as .npy, .png or .bin
    #[arg(long, value_name = "NAME=FILE", value_parser = assignment)]
    pub save: Vec<(String, String)>,
    /// Report the time of each step on standard error
    #[arg(long)]
    pub time: bool,
    /// Stop the kernel and fail if it runs for longer than this
    #[arg(long, value_name = "SECONDS", value_parser = abreast::parse_time_limit)]
    pub timeout: Option<Duration>,
}

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    pub input: Input,
    /// The file to write, instead of standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// What to write [default: by OUT's extension; or SPIR-V for HLSL, and only a check for OpenCL C]
    #[arg(long)]
    pub emit: Option<Emit>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    Spirv,
    Ptx,
    Asm,
    Vector,
    Ir,
    Ast,
    Preprocessed,
    Reflect,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LanguageName {
    #[value(alias = "cl", alias = "spirv")]
    Opencl,
    Hlsl,
}

/// One to three numbers.
#[derive(Clone)]
pub struct Sizes(pub Vec<usize>);

fn sizes(text: &str) -> std::result::Result<Sizes, &'static str> {
    let sizes: Option<Vec<usize>> = text.split(',').map(|size| size.trim().parse().ok()).collect();
    sizes.filter(|sizes| sizes.len() <= 3).map(Sizes).ok_or("expected one to three whole numbers, such as 640,480")
}

fn assignment(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name, `=` and a value")?;
    Ok((name.into(), value.into()))
}

/// Reads a file, or for `-` standard input.
pub fn read_source(file: &Path) -> Result<Source> {
    if file != "-" {
        return Ok(Source::open(file)?);
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).map_err(|error| Failure::because(error).within("standard input"))?;
    Ok(Source::from_bytes("<stdin>", &bytes))
}

impl Input {
    pub fn language(&self) -> Result<Language> {
        match self.language {
            Some(LanguageName::Opencl) => Ok(Language::OpenCl),
            Some(LanguageName::Hlsl) => Ok(Language::Hlsl),
            None => Source::language_of(&self.file).ok_or_else(|| {
                let file = self.file.display();
                Failure::Usage(format!("the name `{file}` does not tell its language; add `-x opencl` or `-x hlsl`"))
            }),
        }
    }

    /// Reads the file, and applies the options.
    pub fn source(&self, inspector: &Inspector) -> Result<Source> {
        let language = self.language()?;
        let warnings: String = self.warnings.iter().map(|warning| format!(" -W{warning}")).collect();
        let flags = [self.options.as_str(), &warnings, if self.no_warnings { " -w" } else { "" }].concat();
        let mut source = read_source(&self.file)?.language(language).flags(flags).optimize(self.level != Some(0));
        let is_on = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
        source = source.check(self.check || is_on("ABREAST_CHECK"));
        source = source.check_float(self.check_float || is_on("ABREAST_CHECK_FLOAT"));
        source = self.defines.iter().fold(source, Source::define);
        source = self.include_dirs.iter().fold(source, Source::include_dir);
        source = self.kernel.iter().fold(source, Source::entry);
        source = inspector.trace.iter().cloned().fold(source, Source::trace);
        Ok(self.profile.iter().fold(source, Source::profile))
    }

    /// Builds the file, and prints its warnings.
    pub fn program(&self, inspector: &Inspector) -> Result<Program> {
        let program = self.source(inspector)?.build()?;
        eprint!("{}", program.warnings());
        Ok(program)
    }

    /// The chosen device, which `find` looks up by name.
    pub fn device(&self, find: fn(&str) -> abreast::Result<Device>) -> Result<Device> {
        let device = self.device.as_deref().map_or_else(Device::preferred, find)?;
        let device = if self.general { device.with_general_code() } else { device };
        Ok(self.gang_width.map_or(Ok(device), |width| device.with_gang_width(width))?)
    }

    /// The chosen kernel, or the only one.
    pub fn kernel(&self, program: &Program, device: Device) -> Result<Kernel> {
        let (names, file) = (program.kernel_names().collect::<Vec<_>>(), self.file.display());
        match (self.kernel.as_deref(), &names[..]) {
            (Some(name), _) | (None, &[name]) => Ok(program.kernel(name, device)?),
            (None, []) => refuse!("`{file}` has no kernel"),
            (None, _) => refuse!("`{file}` has several kernels; choose one with `--kernel`: {}", names.join(", ")),
        }
    }
}
