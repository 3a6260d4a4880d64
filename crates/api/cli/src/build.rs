//! `abreast build`.

use std::io::IsTerminal;
use std::path::Path;

use abreast::shader::Shader;
use abreast::{Device, Kernel, Language, Range};

use crate::command::{Build, Emit, Input};
use crate::failure::{Failure, Result, refuse};
use crate::inspect::Inspector;
use crate::output;

/// A listing is for a launch of this many groups: enough to keep every thread busy at the widest gang.
const LISTED_GROUPS: usize = 1 << 16;

pub fn build(build: &Build) -> Result<()> {
    let (input, language) = (&build.input, build.input.language()?);
    let emit = build.emit.or_else(|| Emit::of_extension(build.output.as_ref()?.extension()?.to_str()?));
    let inspector = &input.inspect.start(emit == Some(Emit::Vector));

    // With nothing else to write, what the flags ask for is the result.
    let only_inspects =
        if language == Language::Hlsl { input.inspect.explain.is_some() } else { input.inspect.is_asked() };
    if only_inspects && emit.is_none() && build.output.is_none() {
        listings(input, inspector, input.device(Device::target)?)?;
        return output::print(inspector.report()?.as_bytes());
    }

    let product = product(build, emit, language, inspector)?;
    eprint!("{}", inspector.report()?);
    product.map_or(Ok(()), |bytes| write(build, &bytes))
}

impl Emit {
    fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "spv" => Self::Spirv,
            "ptx" => Self::Ptx,
            "s" | "asm" => Self::Asm,
            "ir" => Self::Ir,
            "ast" => Self::Ast,
            "i" => Self::Preprocessed,
            "json" => Self::Reflect,
            _ => return None,
        })
    }
}

/// What there is to write, if anything.
fn product(build: &Build, emit: Option<Emit>, language: Language, inspector: &Inspector) -> Result<Option<Vec<u8>>> {
    let input = &build.input;
    let text = match (emit, language) {
        (Some(Emit::Preprocessed), _) => input.source(inspector)?.preprocessed()?,
        (Some(Emit::Ast), _) => input.source(inspector)?.syntax_tree()?,
        (Some(Emit::Asm), _) => listings(input, inspector, input.device(Device::target)?)?,
        (Some(Emit::Ptx), _) => listings(input, inspector, Device::target("cuda:ptx")?)?,
        (Some(Emit::Vector), _) => {
            let device = input.device(Device::target)?;
            listings(input, inspector, device)?;
            let Some(code) = inspector.vector_code() else {
                refuse!("only a CPU has vector code, and not `{}`", device.id())
            };
            code
        }
        (None | Some(Emit::Spirv), Language::Hlsl) => {
            let bytes = shader(input, inspector)?.to_bytes();
            let is_unreadable = build.output.is_none() && std::io::stdout().is_terminal();
            if is_unreadable {
                eprintln!("note: SPIR-V is not text; add `-o FILE` to keep it");
            }
            return Ok((!is_unreadable).then_some(bytes));
        }
        (Some(Emit::Reflect), Language::Hlsl) => shader(input, inspector)?.reflection.to_json(),
        (Some(Emit::Ir), Language::Hlsl) => input.source(inspector)?.shader_ir()?,
        (Some(Emit::Ir), Language::OpenCl) => {
            each_kernel(input, inspector, Device::named("interp")?, |kernel| Ok(kernel.ir()?))?
        }
        (Some(Emit::Spirv | Emit::Reflect), Language::OpenCl) => {
            refuse!("SPIR-V and its reflection are made from HLSL; for OpenCL C, emit `asm`, `ptx` or `ir`")
        }
        (None, Language::OpenCl) if build.output.is_some() => {
            return Err(Failure::Usage("say what to write with `--emit`".into()));
        }
        (None, Language::OpenCl) => return check(input, inspector).map(|()| None),
    };
    Ok(Some(text.into_bytes()))
}

fn write(build: &Build, bytes: &[u8]) -> Result<()> {
    output::write_files(&[(build.output.as_deref().unwrap_or(Path::new("-")), bytes)])
}

/// Compiles HLSL to SPIR-V, and prints its warnings.
fn shader(input: &Input, inspector: &Inspector) -> Result<Shader> {
    let shader = input.source(inspector)?.spirv()?;
    eprint!("{}", shader.warnings);
    Ok(shader)
}

/// Reports every error in the source, and that the named kernel is there.
fn check(input: &Input, inspector: &Inspector) -> Result<()> {
    let (program, device) = (input.program(inspector)?, input.device(Device::target)?);
    input.kernel.iter().try_for_each(|name| Ok(program.kernel(name, device).map(drop)?))
}

fn listings(input: &Input, inspector: &Inspector, device: Device) -> Result<String> {
    each_kernel(input, inspector, device, |kernel| {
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
fn each_kernel(
    input: &Input,
    inspector: &Inspector,
    device: Device,
    text: impl Fn(&Kernel) -> Result<String>,
) -> Result<String> {
    let program = input.program(inspector)?;
    if input.kernel.is_some() || program.kernel_names().len() < 2 {
        return text(&input.kernel(&program, device)?);
    }
    let texts: Result<Vec<_>> = program.kernel_names().map(|name| text(&program.kernel(name, device)?)).collect();
    Ok(texts?.join("\n"))
}
