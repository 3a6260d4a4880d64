//! The command line of glslc.

use abreast_spirv::{DebugOptions, ResourceClass as Class, Version};

use super::Takes::{Joined, Nothing, Value};
use super::{
    Arguments, Flag, FlagError, Job, PerStage, Product, Request, add, help, no_effect, not_hlsl, set, unknown,
};
use crate::shader::ShaderOptions;
use crate::shader::options::stage_of_file;
use crate::shader::products::escaped;

#[derive(Default)]
struct Glslc {
    options: ShaderOptions,
    per_stage: PerStage,
    hlsl: Option<bool>,
    separately: bool,
    optimizes: bool,
    output: Option<String>,
    product: Option<Product>,
    spirv: Option<Version>,
    only_dependencies: bool,
    dependencies: bool,
    dependency_file: Option<String>,
    /// In make's syntax.
    dependency_targets: Vec<String>,
    request: Option<Request>,
}

#[rustfmt::skip]
const FLAGS: &[Flag<Glslc>] = &[
    ("--help -h", Nothing, |it, _, _| set(&mut it.request, Some(Request::Help(String::new())))),
    ("--version", Nothing, |it, _, _| set(&mut it.request, Some(Request::Version))),
    ("-x", Joined, |it, language, _| match language {
        "hlsl" | "glsl" => set(&mut it.hlsl, Some(language == "hlsl")),
        _ => Err(format!("`-x` takes `hlsl`, not `{language}`")),
    }),
    ("-fshader-stage", Value, |it, name, rest| set(&mut it.options.language.stage, rest.stage(name)?)),
    ("-fentry-point", Value, |it, name, _| set(&mut it.options.language.entry, name.into())),
    ("-o", Joined, |it, path, _| set(&mut it.output, Some(path.into()))),
    ("-c", Nothing, |it, _, _| set(&mut it.separately, true)),
    ("-E", Nothing, |it, _, _| set(&mut it.product, Some(Product::Preprocessed))),
    ("-S", Nothing, |_, _, _| Err("`-S` asks for a listing; write the binary, and give it to `spirv-dis`".into())),
    ("-mfmt", Value, |it, format, _| match format {
        "bin" => set(&mut it.product, None),
        "c" => set(&mut it.product, Some(Product::Initializer)),
        "num" => set(&mut it.product, Some(Product::Numbers)),
        _ => Err(format!("`-mfmt` takes `bin`, `c` or `num`, not `{format}`")),
    }),
    ("-D", Joined, |it, definition, _| add(&mut it.options.defines, definition)),
    ("-I", Joined, |it, folder, _| add(&mut it.options.include_dirs, folder)),
    ("-M -MM", Nothing, |it, _, _| set(&mut it.only_dependencies, true)),
    ("-MD", Nothing, |it, _, _| set(&mut it.dependencies, true)),
    ("-MF", Value, |it, path, _| set(&mut it.dependency_file, Some(path.into()))),
    ("-MT", Value, |it, target, _| add(&mut it.dependency_targets, target)),
    ("-MQ", Value, |it, target, _| add(&mut it.dependency_targets, escaped(target))),
    ("-O -Os", Nothing, |it, _, _| set(&mut it.optimizes, true)),
    ("-O0", Nothing, |it, _, _| set(&mut it.optimizes, false)),
    ("-g", Nothing, |it, _, _| set(&mut it.options.spirv.debug, DebugOptions::lines())),
    ("-w", Nothing, |it, _, _| set(&mut it.options.warnings.are_silenced, true)),
    ("-Werror", Nothing, |it, _, _| set(&mut it.options.warnings.are_errors, true)),
    ("--target-env", Value, |it, name, rest| set(&mut it.options.spirv.version, rest.version(name)?)),
    ("--target-spv", Value, |it, name, rest| set(&mut it.spirv, rest.version(name)?)),
    ("-fauto-bind-uniforms", Nothing, |it, _, _| set(&mut it.options.spirv.bindings.automatic, true)),
    ("-fauto-combined-image-sampler", Nothing, |it, _, _| set(&mut it.options.spirv.combine_samplers, true)),
    ("-fpreserve-bindings", Nothing, |it, _, _| set(&mut it.options.spirv.preserve_bindings, true)),
    ("-fhlsl-iomap", Nothing, |it, _, _| set(&mut it.options.spirv.bindings.by_register_class, true)),
    ("-fhlsl-16bit-types", Nothing, |it, _, _| set(&mut it.options.language.native_16bit, true)),
    ("-fhlsl-functionality1 -fhlsl_functionality1", Nothing, |it, _, _| set(&mut it.options.spirv.semantics, true)),
    ("-finvert-y", Nothing, |it, _, _| set(&mut it.options.spirv.invert_y, true)),
    ("-fcbuffer-binding-base -fubo-binding-base", Nothing, |it, _, rest| it.per_stage.shift(Class::ConstantBuffer, rest)),
    ("-ftexture-binding-base", Nothing, |it, _, rest| it.per_stage.shift(Class::Texture, rest)),
    ("-fsampler-binding-base", Nothing, |it, _, rest| it.per_stage.shift(Class::Sampler, rest)),
    ("-fimage-binding-base", Nothing, |it, _, rest| it.per_stage.shift(Class::Image, rest)),
    ("-fssbo-binding-base", Nothing, |it, _, rest| it.per_stage.shift(Class::StorageBuffer, rest)),
    ("-fuav-binding-base", Nothing, |it, _, rest| it.per_stage.shift(Class::UnorderedAccess, rest)),
    ("-fresource-set-binding", Nothing, |it, _, rest| it.per_stage.resource_sets(rest)),
    ("-fauto-map-locations -fhlsl-offsets -fnan-clamp", Nothing, no_effect),
    ("-std -flimit -flimit-file", Value, no_effect),
];

pub fn parse(arguments: &[String]) -> Result<Request, FlagError> {
    let mut glslc = Glslc { options: ShaderOptions::glslang(), ..Glslc::default() };
    let (mut arguments, mut inputs) = (Arguments { rest: arguments, flag: "" }, Vec::new());
    while let Some(argument) = arguments.next() {
        match argument {
            "" => {}
            _ if arguments.apply(FLAGS, &mut glslc, argument)? => {}
            _ if argument.starts_with('-') && argument != "-" => return Err(unknown(argument, "glslc").into()),
            // The stage, entry point and language are those named before the file, or else after it.
            _ => inputs.push((
                argument,
                glslc.hlsl,
                glslc.options.language.stage.map(|_| glslc.options.language.clone()),
            )),
        }
    }
    match glslc.request {
        Some(Request::Help(_)) => return Ok(help("glslc", "-x hlsl -fshader-stage=frag sky.hlsl -o sky.spv", FLAGS)),
        Some(request) => return Ok(request),
        None if inputs.is_empty() => return Err("no input file was given".to_owned().into()),
        None if inputs.len() > 1 && (!glslc.separately || glslc.output.is_some()) => {
            return Err("several input files need `-c`, and cannot have `-o`".to_owned().into());
        }
        None => {}
    }
    let (mut jobs, several) = (Vec::new(), inputs.len() > 1);
    for (input, hlsl, before) in inputs {
        if !hlsl.or(glslc.hlsl).unwrap_or(input.ends_with(".hlsl")) {
            return Err(not_hlsl(input, "-x hlsl"));
        }
        let mut options = glslc.options.clone();
        if let Some(before) = before.filter(|_| several) {
            (options.language.stage, options.language.entry) = (before.stage, before.entry);
        }
        options.language.stage = options.language.stage.or(stage_of_file(input));
        options.spirv.version = glslc.spirv.or(options.spirv.version);
        // glslc optimises HLSL at every level, so variables are kept only where they can be looked at.
        options.strips_debug = glslc.optimizes && !options.spirv.debug.lines;
        options.unoptimized = !glslc.optimizes && options.spirv.debug.lines;
        glslc.per_stage.apply(&mut options);
        let outputs = glslc.outputs(input);
        if options.language.stage.is_none() && !glslc.only_dependencies && outputs[0].1 != Product::Preprocessed {
            return Err(
                format!("the name `{input}` does not tell its stage; add one such as `-fshader-stage=frag`").into()
            );
        }
        jobs.push(Job { input: input.into(), options, outputs, announces: false });
    }
    Ok(Request::Jobs(jobs))
}

impl Glslc {
    fn outputs(&self, input: &str) -> Vec<(String, Product)> {
        let file = input.rsplit(std::path::is_separator).next().unwrap_or(input);
        let stem = if stage_of_file(file).is_some() && !file.ends_with(".hlsl") {
            file
        } else {
            file.rsplit_once('.').map_or(file, |it| it.0)
        };
        let own_name = format!("{stem}.spv");
        let rule = |path: &String| match &self.dependency_targets[..] {
            [] => Product::Dependencies(path.clone()),
            targets => Product::DependenciesOf(targets.join(" ")),
        };
        let to_output = |default: &str| self.output.clone().unwrap_or(default.into());
        match &self.product {
            _ if self.only_dependencies => {
                vec![(self.dependency_file.clone().unwrap_or(to_output("-")), rule(&own_name))]
            }
            Some(Product::Preprocessed) => vec![(to_output("-"), Product::Preprocessed)],
            product => {
                let path = to_output(if self.separately { &own_name } else { "a.spv" });
                let dependencies = self
                    .dependencies
                    .then(|| (self.dependency_file.clone().unwrap_or(format!("{path}.d")), rule(&path)));
                [(path, product.clone().unwrap_or(Product::Binary))].into_iter().chain(dependencies).collect()
            }
        }
    }
}
