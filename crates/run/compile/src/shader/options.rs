//! Everything that can be chosen about compiling HLSL.

use abreast_ir::shader::{SpecializationConstant, Stage};
use abreast_ir::{Scalar, evaluate};
use abreast_source::WarningFlags;

use crate::{Input, Options};

/// Each stage's prefix in a profile, its file extension, and its name for glslc.
const STAGES: [(Stage, &str, &str, &str); 14] = [
    (Stage::Vertex, "vs", "vert", "vertex"),
    (Stage::Hull, "hs", "tesc", "tesscontrol"),
    (Stage::Domain, "ds", "tese", "tesseval"),
    (Stage::Geometry, "gs", "geom", "geometry"),
    (Stage::Pixel, "ps", "frag", "fragment"),
    (Stage::Compute, "cs", "comp", "compute"),
    (Stage::Amplification, "as", "task", "task"),
    (Stage::Mesh, "ms", "mesh", "mesh"),
    (Stage::RayGeneration, "", "rgen", "rgen"),
    (Stage::Intersection, "", "rint", "rint"),
    (Stage::AnyHit, "", "rahit", "rahit"),
    (Stage::ClosestHit, "", "rchit", "rchit"),
    (Stage::Miss, "", "rmiss", "rmiss"),
    (Stage::Callable, "", "rcall", "rcall"),
];

/// The stage that a name such as `frag` or `fragment` stands for.
pub(super) fn stage_named(name: &str) -> Option<Stage> {
    STAGES.iter().find(|stage| stage.2 == name || stage.3 == name).map(|stage| stage.0)
}

/// The extension of a stage's files.
pub(super) fn stage_extension(stage: Stage) -> &'static str {
    STAGES[stage as usize].2
}

/// The stage that a name such as `sky.frag` or `sky.frag.hlsl` stands for.
pub(super) fn stage_of_file(name: &str) -> Option<Stage> {
    stage_named(name.strip_suffix(".hlsl").unwrap_or(name).rsplit_once('.')?.1)
}

/// How to compile one shader.
#[derive(Clone, Debug, Default)]
pub struct ShaderOptions {
    pub(super) language: abreast_hlsl::Options,
    pub(super) spirv: abreast_spirv::Options,
    pub(super) defines: Vec<String>,
    pub(super) undefines: Vec<String>,
    pub(super) include_dirs: Vec<String>,
    /// Lines that are read before the source.
    pub(super) preamble: Vec<String>,
    /// New defaults for specialisation constants, each named by its name or its id.
    pub(super) constants: Vec<(String, String)>,
    /// Whether a kernel is left unoptimised, and SPIR-V keeps the value of every variable.
    pub(super) unoptimized: bool,
    /// Whether names and debug information are left out of all but a file of their own.
    pub(super) strips_debug: bool,
    pub(super) warnings: WarningFlags,
    /// Whether an argument's macros are expanded even beside `##`.
    pub(super) expands_before_pasting: bool,
    /// What there is to say about the flags themselves.
    pub(super) remarks: Vec<String>,
    pub(super) trace: Option<crate::Trace>,
}

impl ShaderOptions {
    /// DXC's defaults, with the stage that the input's name tells, changed by the options and the DXC flags in them.
    pub fn new(input: Input<'_>, options: &Options) -> Result<Self, String> {
        let mut shader = Self { unoptimized: options.unoptimized, trace: options.trace.clone(), ..Self::default() };
        shader.language.stage = stage_of_file(input.name).or(Some(Stage::Compute));
        shader.language.keeps_exceptions = options.check_float;
        shader.defines.clone_from(&options.defines);
        shader.include_dirs.clone_from(&options.include_dirs);
        options.profile.iter().try_for_each(|profile| shader.set_profile(profile))?;
        if let Some(entry) = &options.entry {
            shader.language.entry.clone_from(entry);
        }
        super::flags::apply_dxc_flags(&options.flags, shader)
    }

    /// Takes the stage and the shader model from a profile such as `ps_6_0`.
    pub(super) fn set_profile(&mut self, profile: &str) -> Result<(), String> {
        let parse = || {
            let [prefix, major, minor] = profile.split('_').collect::<Vec<_>>()[..] else { return None };
            let stage = STAGES.iter().find(|stage| !prefix.is_empty() && stage.1 == prefix).map(|stage| stage.0);
            let model = (major.parse().ok()?, if minor == "x" { 9 } else { minor.parse().ok()? });
            ((stage.is_some() || prefix == "lib") && (4..=6).contains(&model.0)).then_some((stage, model.max((6, 0))))
        };
        let known = "vs, hs, ds, gs, ps, cs, as, ms or lib, and then a shader model, as in `ps_6_0`";
        (self.language.stage, self.language.shader_model) =
            parse().ok_or(format!("`{profile}` is not a profile: one is {known}"))?;
        Ok(())
    }

    /// Gives specialisation constants the defaults that the flags ask for.
    pub(super) fn specialize(&self, constants: &mut [SpecializationConstant]) -> Result<(), String> {
        for (name, text) in &self.constants {
            let mut named = constants.iter_mut().filter(|it| it.name == *name || name.parse() == Ok(it.id)).peekable();
            named.peek().ok_or(format!("the shader uses no specialisation constant `{name}`"))?;
            for constant in named {
                let scalar = constant.scalar;
                let range = if constant.signed {
                    -i128::from(scalar.sign_bit())..=i128::from(scalar.sign_bit() - 1)
                } else {
                    0..=scalar.mask().into()
                };
                let bits = match text.as_str() {
                    "true" | "false" if scalar == Scalar::Bool => Some((text == "true").into()),
                    _ if scalar.is_float() => text.parse().ok().map(|number| evaluate::float_bits(scalar, number)),
                    _ => text
                        .strip_prefix("0x")
                        .map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16))
                        .ok()
                        .filter(|number| range.contains(number))
                        .map(|number: i128| number as u64 & scalar.mask()),
                };
                constant.default = bits.ok_or(format!("`{text}` is not a value for the constant `{name}`"))?;
            }
        }
        Ok(())
    }

    /// What the front end must add to the IR for SPIR-V with these options.
    pub(super) fn detail(&self, spirv: &abreast_spirv::Options) -> abreast_hlsl::Detail {
        abreast_hlsl::Detail {
            marks: true,
            resource_types: spirv.semantics && spirv.convention == abreast_spirv::Convention::Dxc,
            packed_interface: spirv.packed_locations,
            notes: self.unoptimized || spirv.debug.scopes,
            keeps_values: self.unoptimized,
        }
    }

    /// The defaults of glslang and glslc.
    pub(super) fn glslang() -> Self {
        let mut options = Self::default();
        options.language.dialect = abreast_hlsl::Dialect::Glslang;
        options.language.stage = None;
        options.expands_before_pasting = true;
        options.spirv.convention = abreast_spirv::Convention::Glslang;
        options.spirv.renumbers_quads = true;
        options
    }
}
