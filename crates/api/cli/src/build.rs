//! `abreast build`.

use std::io::IsTerminal;
use std::path::Path;

use abreast::shader::Shader;
use abreast::{Device, Kernel, Language, Range};

use crate::command::{Build, Emit, Input};
use crate::failure::{Failure, Result, refuse};
use crate::output;

/// A listing is for a launch of this many groups: enough to keep every thread busy at the widest gang.
const LISTED_GROUPS: usize = 1 << 16;

pub fn build(build: &Build) -> Result<()> {
    let input = &build.input;
    let by_extension = || match build.output.as_ref()?.extension()?.to_str()? {
        "spv" => Some(Emit::Spirv),
        "ptx" => Some(Emit::Ptx),
        "s" | "asm" => Some(Emit::Asm),
        "ir" => Some(Emit::Ir),
        "ast" => Some(Emit::Ast),
        "i" => Some(Emit::Preprocessed),
        "json" => Some(Emit::Reflect),
        _ => None,
    };
    let text = match (build.emit.or_else(by_extension), input.language()?) {
        (Some(Emit::Preprocessed), _) => input.source()?.preprocessed()?,
        (Some(Emit::Ast), _) => input.source()?.syntax_tree()?,
        (Some(Emit::Asm), _) => listings(input, input.device(Device::target)?)?,
        (Some(Emit::Ptx), _) => listings(input, Device::target("cuda:ptx")?)?,
        (None | Some(Emit::Spirv), Language::Hlsl) if build.output.is_none() && std::io::stdout().is_terminal() => {
            return shader(input).map(|_| eprintln!("note: SPIR-V is not text; add `-o FILE` to keep it"));
        }
        (None | Some(Emit::Spirv), Language::Hlsl) => return write(build, &shader(input)?.to_bytes()),
        (Some(Emit::Reflect), Language::Hlsl) => shader(input)?.reflection.to_json(),
        (Some(Emit::Ir), Language::Hlsl) => input.source()?.shader_ir()?,
        (Some(Emit::Ir), Language::OpenCl) => each_kernel(input, Device::named("interp")?, |kernel| Ok(kernel.ir()?))?,
        (Some(Emit::Spirv | Emit::Reflect), Language::OpenCl) => {
            refuse!("SPIR-V and its reflection are made from HLSL; for OpenCL C, emit `asm`, `ptx` or `ir`")
        }
        (None, Language::OpenCl) if build.output.is_some() => {
            return Err(Failure::Usage("say what to write with `--emit`".into()));
        }
        (None, Language::OpenCl) => return check(input),
    };
    write(build, text.as_bytes())
}

fn write(build: &Build, bytes: &[u8]) -> Result<()> {
    output::write_files(&[(build.output.as_deref().unwrap_or(Path::new("-")), bytes)])
}

/// Compiles HLSL to SPIR-V, and prints its warnings.
fn shader(input: &Input) -> Result<Shader> {
    let shader = input.source()?.spirv()?;
    eprint!("{}", shader.warnings);
    Ok(shader)
}

/// Reports every error in the source, and that the named kernel is there.
fn check(input: &Input) -> Result<()> {
    let (program, device) = (input.program()?, input.device(Device::target)?);
    input.kernel.iter().try_for_each(|name| Ok(program.kernel(name, device).map(drop)?))
}

fn listings(input: &Input, device: Device) -> Result<String> {
    each_kernel(input, device, |kernel| {
        let required = kernel.required_local_size().map(Vec::from);
        let range = match input.local.as_ref().map(|local| local.0.clone()).or(required) {
            Some(local) => {
                let mut global = local.clone();
                global[0] = global[0].saturating_mul(LISTED_GROUPS);
                Range::new(global).local(local)
            }
            None => Range::new([LISTED_GROUPS * 64]),
        };
        Ok(kernel.listing(range)?)
    })
}

/// The text for the named kernel, or for each in turn.
fn each_kernel(input: &Input, device: Device, text: impl Fn(&Kernel) -> Result<String>) -> Result<String> {
    let program = input.program()?;
    if input.kernel.is_some() || program.kernel_names().len() < 2 {
        return text(&input.kernel(&program, device)?);
    }
    let texts: Result<Vec<_>> = program.kernel_names().map(|name| text(&program.kernel(name, device)?)).collect();
    Ok(texts?.join("\n"))
}
