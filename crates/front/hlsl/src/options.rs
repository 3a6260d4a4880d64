//! The choices that change what a shader means.

use abreast_ir::shader::Stage;

/// Whose rules apply where compilers differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// DXC's rules.
    #[default]
    Dxc,
    /// glslang's names, layouts and leniency.
    Glslang,
}

/// How buffers are packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Packing {
    /// The dialect's default: std140 and std430, with vectors aligned as their components where the dialect does so.
    #[default]
    Relaxed,
    /// Strict std140 and std430.
    OpenGl,
    /// Direct3D's rules.
    DirectX,
    /// Everything is aligned as its components.
    Scalar,
}

/// The choices that change what a shader means.
#[derive(Clone, Debug)]
pub struct Options {
    /// The entry point's name. A library ignores it.
    pub entry: String,
    /// The entry point's stage. `None` compiles a library: every function with a `[shader("…")]` attribute.
    pub stage: Option<Stage>,
    /// The shader model, such as `(6, 0)`.
    pub shader_model: (u32, u32),
    /// The year of the language: 2016, 2017, 2018 or 2021, or 2029 for the draft 202x.
    pub version: u32,
    /// Whose rules apply.
    pub dialect: Dialect,
    /// How buffers are packed.
    pub packing: Packing,
    /// Whether matrices are row-major unless declared otherwise.
    pub row_major: bool,
    /// Whether `half` and the `min16` types have 16 bits.
    pub native_16bit: bool,
    /// Whether matrices in byte-address buffers lie row by row, and not column by column.
    pub raw_row_major: bool,
    /// Whether Direct3D 9's samplers and semantics are understood.
    pub dx9_compatible: bool,
    /// Whether arithmetic on constants that may raise a floating-point exception is left for the shader to do.
    pub keeps_exceptions: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            entry: "main".into(),
            stage: Some(Stage::Compute),
            shader_model: (6, 8),
            version: 2021,
            dialect: Dialect::Dxc,
            packing: Packing::Relaxed,
            row_major: false,
            native_16bit: false,
            raw_row_major: false,
            dx9_compatible: false,
            keeps_exceptions: false,
        }
    }
}

impl Options {
    pub(crate) fn lenient(&self) -> bool {
        self.dialect == Dialect::Glslang
    }

    /// Whether `&&`, `||` and `?:` skip the operand that they do not need.
    pub(crate) fn short_circuits(&self) -> bool {
        self.version >= 2021 && !self.lenient()
    }
}

/// What the IR is to say beyond what a shader computes. Only the SPIR-V back end has a use for any of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// What the source asks of the device's compiler: relaxed precision, branches, calls and coherent views of a heap.
    pub marks: bool,
    /// The type of each resource, as the source names it.
    pub resource_types: bool,
    /// Whether the matrices that pass between stages are arrays of rows, which can share their locations.
    pub packed_interface: bool,
    /// Notes of scopes and variables, for a debugger.
    pub notes: bool,
    /// Whether those keep every value that a variable is given, though nothing else needs it.
    pub keeps_values: bool,
}

/// The stages as `__SHADER_STAGE_…` names them, with their numbers. A library, or a ray-tracing stage, has none.
const STAGE_MACROS: &[(&str, Option<Stage>, u32)] = &[
    ("PIXEL", Some(Stage::Pixel), 0),
    ("VERTEX", Some(Stage::Vertex), 1),
    ("GEOMETRY", Some(Stage::Geometry), 2),
    ("HULL", Some(Stage::Hull), 3),
    ("DOMAIN", Some(Stage::Domain), 4),
    ("COMPUTE", Some(Stage::Compute), 5),
    ("LIBRARY", None, 6),
    ("MESH", Some(Stage::Mesh), 13),
    ("AMPLIFICATION", Some(Stage::Amplification), 14),
];

/// The release of DXC whose language is followed: major, minor, release and commits.
const DXC_VERSION: [u32; 4] = [1, 9, 2607, 0];

/// The `#define` lines that are read before a shader, for a target with this major and minor version of SPIR-V.
pub fn predefined(options: &Options, spirv_version: (u32, u32)) -> String {
    if options.lenient() {
        return "#define GL_GOOGLE_cpp_style_line_directive 1\n#define GL_GOOGLE_include_directive 1\n".into();
    }
    let stage = STAGE_MACROS.iter().find(|entry| entry.1 == options.stage).map_or(6, |entry| entry.2);
    let macros = [
        ("__hlsl_dx_compiler", 1),
        ("__DXC_VERSION_MAJOR", DXC_VERSION[0]),
        ("__DXC_VERSION_MINOR", DXC_VERSION[1]),
        ("__DXC_VERSION_RELEASE", DXC_VERSION[2]),
        ("__DXC_VERSION_COMMITS", DXC_VERSION[3]),
        ("__spirv__", 1),
        ("__SPIRV_MAJOR_VERSION__", spirv_version.0),
        ("__SPIRV_MINOR_VERSION__", spirv_version.1),
        ("__HLSL_VERSION", options.version),
        ("__SHADER_TARGET_MAJOR", options.shader_model.0),
        ("__SHADER_TARGET_MINOR", options.shader_model.1),
        ("__SHADER_TARGET_STAGE", stage),
    ];
    let general = macros.into_iter().chain(options.native_16bit.then_some(("__HLSL_ENABLE_16_BIT", 1)));
    let stages = STAGE_MACROS.iter().map(|(name, _, number)| format!("#define __SHADER_STAGE_{name} {number}\n"));
    general.map(|(name, value)| format!("#define {name} {value}\n")).chain(stages).collect()
}
