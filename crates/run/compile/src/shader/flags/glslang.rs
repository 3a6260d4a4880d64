//! The command line of glslang, which is also called glslangValidator.

use abreast_spirv::{DebugOptions, ResourceClass as Class};

use super::Takes::{Joined, Nothing, Value};
use super::{
    Arguments, Flag, FlagError, Job, PerStage, Product, Request, add, help, no_effect, not_hlsl, set, unknown,
};
use crate::shader::ShaderOptions;
use crate::shader::options::{stage_extension, stage_of_file};

#[derive(Default)]
struct Glslang {
    options: ShaderOptions,
    per_stage: PerStage,
    inputs: Vec<String>,
    hlsl: bool,
    writes: bool,
    as_text: bool,
    quiet: bool,
    preprocess: bool,
    entry: Option<String>,
    source_entry: Option<String>,
    output: Option<String>,
    product: Option<Product>,
    dependency_file: Option<String>,
    request: Option<Request>,
}

#[rustfmt::skip]
const FLAGS: &[Flag<Glslang>] = &[
    ("--help -h", Nothing, |it, _, _| set(&mut it.request, Some(Request::Help(String::new())))),
    ("--version -v", Nothing, |it, _, _| set(&mut it.request, Some(Request::Version))),
    ("-V -V100", Nothing, |it, _, _| set(&mut it.writes, true)),
    ("-G -G100", Nothing, |_, _, _| Err("abreast writes SPIR-V for Vulkan and not for OpenGL; use `-V`".into())),
    ("-H --spirv-dis", Nothing, |_, _, _| Err("there is no listing; write the binary, and give it to `spirv-dis`".into())),
    ("--client", Value, |it, client, _| match client {
        "vulkan100" => set(&mut it.writes, true),
        _ => Err(format!("`--client` takes `vulkan100`, not `{client}`")),
    }),
    ("--target-env", Value, |it, name, rest| {
        // A version of SPIR-V counts over a version of Vulkan, whichever comes first.
        let (version, spirv) = (rest.version(name)?, &mut it.options.spirv);
        spirv.version = if name.starts_with("vulkan") { spirv.version.or(version) } else { version };
        set(&mut it.writes, true)
    }),
    ("-S", Value, |it, name, rest| set(&mut it.options.language.stage, rest.stage(name)?)),
    ("-e --entry-point", Value, |it, name, _| set(&mut it.entry, Some(name.into()))),
    ("--sep --source-entrypoint", Value, |it, name, _| set(&mut it.source_entry, Some(name.into()))),
    ("-o", Value, |it, path, _| set(&mut it.output, Some(path.into()))),
    ("-x", Nothing, |it, _, _| set(&mut it.as_text, true)),
    ("--vn --variable-name", Value, |it, name, _| set(&mut it.product, Some(Product::WordArray(name.into())))),
    ("--depfile", Value, |it, path, _| set(&mut it.dependency_file, Some(path.into()))),
    ("--stdin", Nothing, |it, _, _| add(&mut it.inputs, "-")),
    ("-E", Nothing, |it, _, _| set(&mut it.preprocess, true)),
    ("-D --D --define-macro", Joined, |it, definition, _| add(&mut it.options.defines, definition)),
    ("-U --U --undef-macro", Joined, |it, name, _| add(&mut it.options.undefines, name)),
    ("-I", Joined, |it, folder, _| add(&mut it.options.include_dirs, folder)),
    ("-P --P --preamble-text", Joined, |it, text, _| add(&mut it.options.preamble, format!("{text}\n"))),
    ("-Od", Nothing, |it, _, _| set(&mut it.options.unoptimized, true)),
    ("-O -Os", Nothing, |it, _, _| set(&mut it.options.unoptimized, false)),
    ("-g", Nothing, |it, _, _| {
        let debug = &mut it.options.spirv.debug;
        set(debug, DebugOptions { scopes: debug.scopes, ..DebugOptions::lines() })
    }),
    ("-gV", Nothing, |it, _, _| set(&mut it.options.spirv.debug, DebugOptions::scopes(false))),
    ("-gVS", Nothing, |it, _, _| set(&mut it.options.spirv.debug, DebugOptions::scopes(true))),
    ("-g0", Nothing, |it, _, _| set(&mut it.options.strips_debug, true)),
    ("-w --suppress-warnings", Nothing, |it, _, _| set(&mut it.options.warnings.are_silenced, true)),
    ("-s --quiet", Nothing, |it, _, _| set(&mut it.quiet, true)),
    ("--amb --auto-map-binding --auto-map-bindings", Nothing, |it, _, _| set(&mut it.options.spirv.bindings.automatic, true)),
    ("--hlsl-iomap --hlsl-iomapper --hlsl-iomapping", Nothing, |it, _, _| set(&mut it.options.spirv.bindings.by_register_class, true)),
    ("--auto-sampled-textures", Nothing, |it, _, _| set(&mut it.options.spirv.combine_samplers, true)),
    ("--hlsl-dx9-compatible", Nothing, |it, _, _| set(&mut it.options.language.dx9_compatible, true)),
    ("--hlsl-dx-position-w", Nothing, |it, _, _| set(&mut it.options.spirv.direct3d_position_w, true)),
    ("--hlsl-enable-16bit-types", Nothing, |it, _, _| set(&mut it.options.language.native_16bit, true)),
    ("-fhlsl_functionality1 -fhlsl-functionality1", Nothing, |it, _, _| set(&mut it.options.spirv.semantics, true)),
    ("--iy --invert-y", Nothing, |it, _, _| set(&mut it.options.spirv.invert_y, true)),
    ("--nsf --no-storage-format", Nothing, |it, _, _| set(&mut it.options.spirv.unknown_image_formats, true)),
    ("--fua --flatten-uniform-array --flatten-uniform-arrays", Nothing, |it, _, _| set(&mut it.options.spirv.flatten_resource_arrays, true)),
    ("--sub --shift-ubo-binding --shift-ubo-bindings --shift-UBO-binding --scb --shift-cbuffer-binding --shift-cbuffer-bindings",
        Nothing, |it, _, rest| it.per_stage.shift(Class::ConstantBuffer, rest)),
    ("--stb --shift-texture-binding --shift-texture-bindings", Nothing, |it, _, rest| it.per_stage.shift(Class::Texture, rest)),
    ("--ssb --shift-sampler-binding --shift-sampler-bindings", Nothing, |it, _, rest| it.per_stage.shift(Class::Sampler, rest)),
    ("--sib --shift-image-binding --shift-image-bindings", Nothing, |it, _, rest| it.per_stage.shift(Class::Image, rest)),
    ("--sbb --shift-ssbo-binding --shift-ssbo-bindings", Nothing, |it, _, rest| it.per_stage.shift(Class::StorageBuffer, rest)),
    ("--suavb --shift-uav-binding --shift-uav-bindings", Nothing, |it, _, rest| it.per_stage.shift(Class::UnorderedAccess, rest)),
    ("--rsb --resource-set-binding --resource-set-bindings", Nothing, |it, _, rest| it.per_stage.resource_sets(rest)),
    ("--aml --auto-map-locations --hlsl-offsets --nan-clamp --ku --keep-uncalled --spirv-val", Nothing, no_effect),
    ("-C -d -l -t -r --relaxed-errors --error-column --enhanced-msgs --absolute-path --lto", Nothing, no_effect),
];

pub fn parse(arguments: &[String]) -> Result<Request, FlagError> {
    let mut glslang = Glslang { options: ShaderOptions::glslang(), ..Glslang::default() };
    let mut arguments = Arguments { rest: arguments, flag: "" };
    while let Some(argument) = arguments.next() {
        match argument {
            "" => {}
            "-D" => glslang.hlsl = true,
            _ if arguments.apply(FLAGS, &mut glslang, argument)? => {}
            _ if argument.starts_with('-') => return Err(unknown(argument, "glslang").into()),
            _ => glslang.inputs.push(argument.into()),
        }
    }
    match glslang.request {
        Some(Request::Help(_)) => return Ok(help("glslang", "-D -V -S frag -e main sky.hlsl -o sky.spv", FLAGS)),
        Some(request) => return Ok(request),
        None if glslang.inputs.is_empty() => return Err("no input file was given".to_owned().into()),
        None if glslang.output.is_some() && !glslang.writes => {
            return Err("`-o` needs `-V`, which asks for SPIR-V".to_owned().into());
        }
        None if glslang.output.is_some() && glslang.inputs.len() > 1 => {
            return Err("several input files cannot share `-o`".to_owned().into());
        }
        None => {}
    }
    if let Some(entry) = glslang.source_entry.as_ref().or(glslang.entry.as_ref()) {
        glslang.options.language.entry.clone_from(entry);
    }
    glslang.options.spirv.entry_name = glslang.entry.take();
    glslang.inputs.iter().map(|input| glslang.job(input)).collect::<Result<_, _>>().map(Request::Jobs)
}

impl Glslang {
    fn job(&self, input: &str) -> Result<Job, FlagError> {
        if !self.hlsl && !input.ends_with(".hlsl") {
            return Err(not_hlsl(input, "-D"));
        }
        let mut options = self.options.clone();
        let Some(stage) = options.language.stage.or(stage_of_file(input)) else {
            return Err(format!("the name `{input}` does not tell its stage; add one such as `-S frag`").into());
        };
        options.language.stage = Some(stage);
        self.per_stage.apply(&mut options);
        let mut outputs = Vec::new();
        if self.preprocess {
            outputs.push(("-".into(), Product::Preprocessed));
        } else if self.writes {
            let path = self.output.clone().unwrap_or(format!("{}.spv", stage_extension(stage)));
            outputs.push((
                path.clone(),
                self.product.clone().unwrap_or(if self.as_text { Product::Numbers } else { Product::Binary }),
            ));
            outputs.extend(self.dependency_file.clone().map(|file| (file, Product::Dependencies(path))));
        }
        Ok(Job { input: input.into(), options, outputs, announces: !self.quiet && !self.preprocess })
    }
}
