//! The command line of dxc.

use abreast_hlsl::Packing;
use abreast_ir::shader::Stage;
use abreast_spirv::{DebugOptions, Denormals, Heap, ResourceClass, Shift, Version};

use super::Takes::{Joined, Nothing, Value};
use super::{Arguments, Flag, FlagError, Job, Outcome, Product, Request, add, help, no_effect, register, set, unknown};
use crate::shader::ShaderOptions;

#[derive(Default)]
struct Dxc {
    options: ShaderOptions,
    inputs: Vec<String>,
    spirv: bool,
    has_profile: bool,
    object: Option<String>,
    header: Option<String>,
    variable: Option<String>,
    reflection: Option<String>,
    debug_file: Option<String>,
    /// Whether `-Zi` is given, and whether the flags are to be recorded, which are those that name no output.
    debugs: bool,
    records_flags: bool,
    flags: Vec<String>,
    preprocess: bool,
    preprocessed: Option<String>,
    only_dependencies: bool,
    dependencies: bool,
    dependency_file: Option<String>,
    request: Option<Request>,
}

#[rustfmt::skip]
const FLAGS: &[Flag<Dxc>] = &[
    ("-help --help -h -?", Nothing, |it, _, _| set(&mut it.request, Some(Request::Help(String::new())))),
    ("--version -version", Nothing, |it, _, _| set(&mut it.request, Some(Request::Version))),
    ("-spirv", Nothing, |it, _, _| set(&mut it.spirv, true)),
    ("-T", Joined, |it, profile, _| it.options.set_profile(profile).and(set(&mut it.has_profile, true))),
    ("-E", Joined, |it, name, _| set(&mut it.options.language.entry, name.into())),
    ("-D", Joined, |it, definition, _| add(&mut it.options.defines, definition)),
    ("-U", Joined, |it, name, _| add(&mut it.options.undefines, name)),
    ("-I", Joined, |it, folder, _| add(&mut it.options.include_dirs, folder)),
    ("-Fo", Joined, |it, path, _| set(&mut it.object, Some(path.into()))),
    ("-Fh", Joined, |it, path, _| set(&mut it.header, Some(path.into()))),
    ("-Vn", Joined, |it, name, _| set(&mut it.variable, Some(name.into()))),
    ("-Fre", Joined, |it, path, _| set(&mut it.reflection, Some(path.into()))),
    ("-Fd", Joined, |it, path, _| set(&mut it.debug_file, Some(path.into()))),
    ("-Fi", Joined, |it, path, _| set(&mut it.preprocessed, Some(path.into()))),
    ("-Fc", Joined, |_, _, _| Err("`-Fc` asks for a listing; write the binary with `-Fo`, and give it to `spirv-dis`".into())),
    ("-P", Nothing, |it, _, _| set(&mut it.preprocess, true)),
    ("-M", Nothing, |it, _, _| set(&mut it.only_dependencies, true)),
    ("-MD", Nothing, |it, _, _| set(&mut it.dependencies, true)),
    ("-MF", Joined, |it, path, _| set(&mut it.dependency_file, Some(path.into()))),
    ("-O0 -Od -fcgl", Nothing, |it, _, _| set(&mut it.options.unoptimized, true)),
    ("-O -O1 -O2 -O3 -O4", Nothing, |it, _, _| set(&mut it.options.unoptimized, false)),
    ("-HV", Joined, language_version),
    ("-Zpr", Nothing, |it, _, _| set(&mut it.options.language.row_major, true)),
    ("-Zpc", Nothing, |it, _, _| set(&mut it.options.language.row_major, false)),
    ("-Gec", Nothing, |it, _, _| set(&mut it.options.language.dx9_compatible, true)),
    ("-Gis", Nothing, |it, _, _| set(&mut it.options.spirv.strict_floats, true)),
    ("-denorm", Joined, |it, mode, _| match mode.to_ascii_lowercase().as_str() {
        "any" => set(&mut it.options.spirv.denormals, None),
        "preserve" => set(&mut it.options.spirv.denormals, Some(Denormals::Preserved)),
        "ftz" => set(&mut it.options.spirv.denormals, Some(Denormals::Flushed)),
        _ => Err(format!("`-denorm` takes `any`, `preserve` or `ftz`, not `{mode}`")),
    }),
    ("-ffinite-math-only", Nothing, |it, _, _| set(&mut it.options.spirv.finite_floats, true)),
    ("-fno-finite-math-only", Nothing, |it, _, _| set(&mut it.options.spirv.finite_floats, false)),
    ("-pack-optimized -pack_optimized", Nothing, |it, _, _| set(&mut it.options.spirv.packed_locations, true)),
    ("-Oconfig", Value, |_, passes, _| passes.split(',').try_for_each(optimizer_pass)),
    ("-enable-16bit-types", Nothing, |it, _, _| set(&mut it.options.language.native_16bit, true)),
    ("-WX -Werror", Nothing, |it, _, _| set(&mut it.options.warnings.are_errors, true)),
    ("-no-warnings -w", Nothing, |it, _, _| set(&mut it.options.warnings.are_silenced, true)),
    ("-W", Joined, warning),
    ("-flegacy-macro-expansion", Nothing, |it, _, _| set(&mut it.options.expands_before_pasting, true)),
    ("-Zi", Nothing, |it, _, _| set(&mut it.debugs, true)),
    ("-fspv-debug", Value, debug_category),
    ("-Qstrip_debug", Nothing, |it, _, _| set(&mut it.options.strips_debug, true)),
    ("-fspv-max-id", Value, |it, limit, _| match u32::from_str_radix(limit.trim_start_matches("0x"), 16) {
        Ok(limit) => set(&mut it.options.spirv.id_limit, Some(limit)),
        Err(_) => Err(format!("`-fspv-max-id` takes a hexadecimal number, not `{limit}`")),
    }),
    ("-fspv-use-vulkan-memory-model", Nothing, |it, _, _| set(&mut it.options.spirv.vulkan_memory_model, true)),
    ("-fspv-use-legacy-buffer-matrix-order", Nothing, |it, _, _| set(&mut it.options.language.raw_row_major, true)),
    ("-include", Joined, |it, path, _| add(&mut it.options.preamble, format!("#include \"{path}\"\n"))),
    ("-encoding", Value, |_, name, _| match name {
        "utf8" => Ok(()),
        _ => Err(format!("`-encoding {name}` is not supported; outputs are UTF-8, as are sources without a byte order mark")),
    }),
    ("-fspv-target-env", Value, |it, name, rest| set(&mut it.options.spirv.version, rest.version(name)?)),
    ("-fspv-extension", Value, extension),
    ("-fspv-entrypoint-name", Value, |it, name, _| set(&mut it.options.spirv.entry_name, Some(name.into()))),
    ("-fspv-reflect", Nothing, |it, _, _| set(&mut it.options.spirv.semantics, true)),
    ("-fspv-preserve-bindings", Nothing, |it, _, _| set(&mut it.options.spirv.preserve_bindings, true)),
    ("-fspv-preserve-interface", Nothing, |it, _, _| set(&mut it.options.spirv.preserve_interface, true)),
    ("-fspv-use-unknown-image-format", Nothing, |it, _, _| set(&mut it.options.spirv.unknown_image_formats, true)),
    ("-fspv-flatten-resource-arrays", Nothing, |it, _, _| set(&mut it.options.spirv.flatten_resource_arrays, true)),
    ("-fspv-enable-maximal-reconvergence", Nothing, |it, _, _| set(&mut it.options.spirv.maximal_reconvergence, true)),
    ("-fvk-use-dx-layout", Nothing, |it, _, _| set(&mut it.options.language.packing, Packing::DirectX)),
    ("-fvk-use-gl-layout", Nothing, |it, _, _| set(&mut it.options.language.packing, Packing::OpenGl)),
    ("-fvk-use-scalar-layout", Nothing, |it, _, _| set(&mut it.options.language.packing, Packing::Scalar)),
    ("-fvk-invert-y", Nothing, |it, _, _| set(&mut it.options.spirv.invert_y, true)),
    ("-fvk-use-dx-position-w", Nothing, |it, _, _| set(&mut it.options.spirv.direct3d_position_w, true)),
    ("-fvk-support-nonzero-base-instance", Nothing, |it, _, _| set(&mut it.options.spirv.subtract_base_instance, true)),
    ("-fvk-support-nonzero-base-vertex", Nothing, |it, _, _| set(&mut it.options.spirv.subtract_base_vertex, true)),
    ("-fvk-stage-io-order", Value, |it, order, _| match order {
        "alpha" | "decl" => set(&mut it.options.spirv.alphabetical_locations, order == "alpha"),
        _ => Err(format!("`-fvk-stage-io-order` takes `alpha` or `decl`, not `{order}`")),
    }),
    ("-fvk-b-shift", Value, |it, by, rest| it.shift(ResourceClass::ConstantBuffer, by, rest)),
    ("-fvk-t-shift", Value, |it, by, rest| it.shift(ResourceClass::Texture, by, rest)),
    ("-fvk-s-shift", Value, |it, by, rest| it.shift(ResourceClass::Sampler, by, rest)),
    ("-fvk-u-shift", Value, |it, by, rest| it.shift(ResourceClass::UnorderedAccess, by, rest)),
    ("-fvk-auto-shift-bindings", Nothing, |it, _, _| set(&mut it.options.spirv.bindings.automatic, true)),
    ("-auto-binding-space", Value, |it, space, rest| set(&mut it.options.spirv.bindings.default_set, rest.parse(space)?)),
    ("-fvk-bind-register -vkbr", Value, |it, name, rest| {
        let (letter, number) = register(name).ok_or(format!("`{name}` is not a register such as `t3`"))?;
        add(&mut it.options.spirv.bindings.registers, ((letter, number, rest.number()?), rest.slot()?))
    }),
    ("-fvk-bind-globals", Nothing, |it, _, rest| add(&mut it.options.spirv.bindings.named, ("$Globals".into(), rest.slot()?))),
    ("-fvk-bind-resource-heap", Nothing, |it, _, rest| add(&mut it.options.spirv.bindings.heaps, (Heap::Resource, rest.slot()?))),
    ("-fvk-bind-sampler-heap", Nothing, |it, _, rest| add(&mut it.options.spirv.bindings.heaps, (Heap::Sampler, rest.slot()?))),
    ("-fvk-bind-counter-heap", Nothing, |it, _, rest| add(&mut it.options.spirv.bindings.heaps, (Heap::Counter, rest.slot()?))),
    ("-fauto-combined-image-sampler", Nothing, |it, _, _| set(&mut it.options.spirv.combine_samplers, true)),
    ("-specialize", Value, |it, assignment, _| {
        let (name, value) = assignment.split_once('=').ok_or("`-specialize` takes a constant's name or id, `=` and a value")?;
        add(&mut it.options.constants, (name.into(), value.into()))
    }),
    ("-nologo -Vd -Ges -Gfa -Gfp -Ni -No -Cc -Lx -Zs -Zss -Zsb -pack-prefix-stable -pack_prefix_stable", Nothing, no_effect),
    ("-Qembed_debug -Qstrip_reflect -Qstrip_priv -Qstrip_rootsignature -Qsource_in_debug_module", Nothing, no_effect),
    ("-all-resources-bound -all_resources_bound -res-may-alias -res_may_alias", Nothing, no_effect),
    ("-fspv-use-emulated-heap -export-shaders-only -fspv-reduce-load-size -fspv-fix-func-call-arguments", Nothing, no_effect),
    ("-disable-payload-qualifiers -enable-payload-qualifiers -fdiagnostics-show-option -fspv-print-all", Nothing, no_effect),
    ("-Qunused-arguments -Qpdb_in_private -Qkeep_reflect_in_dxil -Qstrip_reflect_from_dxil -fno-diagnostics-show-option", Nothing, no_effect),
    ("-enable_unbounded_descriptor_tables -flegacy-resource-reservation -no-legacy-cbuf-layout -not_use_legacy_cbuf_load", Nothing, no_effect),
    ("-enable-lifetime-markers -disable-lifetime-markers -force-zero-store-lifetimes -fdisable-loc-tracking", Nothing, no_effect),
    ("-validator-version -fdiagnostics-format -rootsig-define -force-rootsig-ver -force_rootsig_ver -opt-enable -opt-disable", Value, no_effect),
];

/// How the flags start that would change what dxc does, in a way that abreast does not have.
const UNSUPPORTED: &str = "-fspv-use-descriptor-heap -ignore-line-directives -exports -default-linkage -link -recompile \
    -dumpbin -metal -ast-dump -import-binding-table -binding-table-define -precise-output -Fe -Frs -Fsh -Vi -H";

fn warning(dxc: &mut Dxc, name: &str, _: &mut Arguments) -> Outcome {
    dxc.options.warnings.read(&format!("-W{name}"));
    Ok(())
}

fn language_version(dxc: &mut Dxc, year: &str, _: &mut Arguments) -> Outcome {
    let version = match year {
        "2016" | "2017" | "2018" | "2021" => year.parse().ok(),
        "202x" => Some(2029),
        _ => None,
    };
    set(
        &mut dxc.options.language.version,
        version.ok_or(format!("`-HV` takes 2016, 2017, 2018 or 2021, not `{year}`"))?,
    )
}

/// The passes of `spirv-opt` that only make code faster or smaller, as abreast's own passes do.
const OPTIMIZER_PASSES: &str = "-O -Os --legalize-hlsl --ccp --cfg-cleanup --combine-access-chains --compact-ids \
    --convert-local-access-chains --copy-propagate-arrays --eliminate-dead-branches --eliminate-dead-code-aggressive \
    --eliminate-dead-const --eliminate-dead-functions --eliminate-dead-inserts --eliminate-dead-variables \
    --eliminate-local-multi-store --eliminate-local-single-block --eliminate-local-single-store --if-conversion \
    --inline-entry-points-exhaustive --inline-entry-points-opaque --local-redundancy-elimination --loop-unroll \
    --merge-blocks --merge-return --private-to-local --reduce-load-size --redundancy-elimination --remove-duplicates \
    --scalar-replacement --simplify-instructions --ssa-rewrite --strength-reduction --unify-const --vector-dce --wrap-opkill";

fn optimizer_pass(pass: &str) -> Outcome {
    let name = pass.split_once('=').map_or(pass, |(name, _)| name);
    match OPTIMIZER_PASSES.split(' ').any(|known| known == name) {
        true => Ok(()),
        false => Err(format!("`-Oconfig` does not support `{pass}`; give the output to `spirv-opt` for that")),
    }
}

fn debug_category(dxc: &mut Dxc, category: &str, _: &mut Arguments) -> Outcome {
    let debug = &mut dxc.options.spirv.debug;
    match category {
        "file" => debug.files = true,
        "source" => (debug.files, debug.source) = (true, true),
        "line" => (debug.files, debug.source, debug.lines) = (true, true, true),
        "tool" => dxc.records_flags = true,
        "vulkan" | "rich" => *debug = DebugOptions::scopes(false),
        "vulkan-with-source" | "vulkan-with-source-test" | "rich-with-source" => *debug = DebugOptions::scopes(true),
        _ => {
            let known = "`file`, `source`, `line`, `tool`, `vulkan` or `vulkan-with-source`";
            return Err(format!("`-fspv-debug` takes {known}, not `{category}`"));
        }
    }
    if category.starts_with("rich") {
        let remark =
            "NonSemantic.Shader.DebugInfo.100 is used in the place of OpenCL.DebugInfo.100, which Vulkan lacks";
        dxc.options.remarks.push(remark.into());
    }
    Ok(())
}

fn extension(dxc: &mut Dxc, name: &str, _: &mut Arguments) -> Outcome {
    let options = &mut dxc.options;
    options.spirv.demote |= name == "SPV_EXT_demote_to_helper_invocation";
    let allowed = options.spirv.allowed_extensions.get_or_insert_default();
    for (old, new) in [("SPV_NV_ray_tracing", "SPV_KHR_ray_tracing"), ("SPV_NV_mesh_shader", "SPV_EXT_mesh_shader")] {
        if name == old {
            options.remarks.push(format!("{new} is used in the place of {old}"));
            allowed.push(new.into());
            // The newer extensions need SPIR-V 1.4.
            options.spirv.may_raise_version = true;
        }
    }
    add(allowed, name)
}

impl Dxc {
    fn shift(&mut self, class: ResourceClass, by: &str, arguments: &mut Arguments) -> Outcome {
        let by = arguments.parse(by)?;
        let space = if arguments.optional(|text| (text == "all").then_some(())).is_some() {
            None
        } else {
            Some(arguments.number()?)
        };
        add(&mut self.options.spirv.bindings.shifts, Shift { class, space, by })
    }

    fn read(&mut self, arguments: &[String]) -> Outcome {
        let mut arguments = Arguments { rest: arguments, flag: "" };
        while let Some(argument) = arguments.next().map(str::trim) {
            let following = arguments.rest;
            // `/T` is a flag and `/Temp/sky.hlsl` a path.
            let slashed = argument.strip_prefix('/').filter(|rest| {
                !rest.contains('/') && (!rest.contains('.') || rest.starts_with('F') || rest.contains('='))
            });
            let flag = slashed.map_or(argument.to_owned(), |rest| format!("-{rest}"));
            match argument {
                "" => {}
                _ if arguments.apply(FLAGS, self, &flag)? => {
                    let values = &following[..following.len() - arguments.rest.len()];
                    if !flag.starts_with("-F") && !flag.starts_with("-M") {
                        self.flags.extend([flag].into_iter().chain(values.iter().cloned()));
                    }
                }
                _ if UNSUPPORTED.split(' ').any(|name| flag.starts_with(name)) => {
                    return Err(format!("dxc's flag `{argument}` is not supported"));
                }
                _ if argument.starts_with('-') && argument != "-" => return Err(unknown(argument, "dxc")),
                _ => self.inputs.push(argument.into()),
            }
        }
        // Below SPIR-V 1.4, DXC turns to NVIDIA's mesh shaders unasked.
        let is_mesh = matches!(self.options.language.stage, Some(Stage::Mesh | Stage::Amplification));
        let spirv = &mut self.options.spirv;
        if is_mesh && spirv.version.is_some_and(|version| version < Version::V1_4) {
            spirv.version = Some(Version::V1_4);
            self.options.remarks.push("SPIR-V 1.4 is written, which SPV_EXT_mesh_shader needs".into());
        }
        // `-fspv-debug` chooses among the kinds of information, of which `-Zi` alone means all but scopes.
        let debug = &mut self.options.spirv.debug;
        if self.debugs && !debug.files && !self.records_flags {
            (*debug, self.records_flags) = (DebugOptions::lines(), true);
        }
        debug.flags = (self.records_flags || debug.scopes).then(|| self.flags.join(" "));
        Ok(())
    }
}

/// Changes the options by the flags in a text, which may not name files.
pub fn apply_dxc_flags(flags: &str, options: ShaderOptions) -> Result<ShaderOptions, String> {
    let mut dxc = Dxc { options, ..Dxc::default() };
    dxc.read(&flags.split_whitespace().map(str::to_owned).collect::<Vec<_>>())?;
    let files = [
        dxc.inputs.pop(),
        dxc.object,
        dxc.header,
        dxc.reflection,
        dxc.debug_file,
        dxc.preprocessed,
        dxc.dependency_file,
    ];
    match files.into_iter().flatten().next() {
        Some(file) => Err(format!("options cannot name a file to read or write, as they do with `{file}`")),
        None => Ok(dxc.options),
    }
}

/// The file that `-Fd` names. In a folder, it is named after the output.
fn debug_path(path: String, output: &str) -> String {
    let Some(folder) = path.strip_suffix(['/', '\\']) else { return path };
    let file = output.rsplit(['/', '\\']).next().unwrap_or(output);
    format!("{folder}/{}.debug.spv", file.strip_suffix(".spv").unwrap_or(file))
}

pub fn parse(arguments: &[String]) -> Result<Request, FlagError> {
    let mut dxc = Dxc::default();
    dxc.read(arguments)?;
    match dxc.request {
        Some(Request::Help(_)) => return Ok(help("dxc", "-spirv -T ps_6_0 -E main sky.hlsl -Fo sky.spv", FLAGS)),
        Some(request) => return Ok(request),
        None => {}
    }
    let input = match &dxc.inputs[..] {
        [input] => input.clone(),
        [] => return Err("no input file was given".to_owned().into()),
        [first, second, ..] => {
            return Err(format!("dxc takes one input file, not both `{first}` and `{second}`").into());
        }
    };
    let stem = input.rsplit_once('.').map_or(input.as_str(), |(stem, _)| stem);
    let target = dxc.object.clone().or(dxc.header.clone()).unwrap_or(input.clone());
    let mut outputs = Vec::new();
    if dxc.only_dependencies {
        outputs.push((dxc.dependency_file.unwrap_or("-".into()), Product::Dependencies(target)));
    } else if dxc.preprocess {
        outputs.push((dxc.preprocessed.unwrap_or(format!("{stem}.i")), Product::Preprocessed));
    } else if !dxc.spirv {
        return Err("abreast writes SPIR-V and not DXIL; add `-spirv`".to_owned().into());
    } else if !dxc.has_profile {
        return Err("the profile is missing; add one such as `-T ps_6_0`".to_owned().into());
    } else {
        let variable = dxc.variable.unwrap_or(format!("g_{}", dxc.options.language.entry));
        let debug_file = dxc.debug_file.map(|path| debug_path(path, &target));
        let wanted = [
            (dxc.object, Product::Binary),
            (dxc.header, Product::ByteArray(variable)),
            (dxc.reflection, Product::Reflection),
            (debug_file, Product::DebugBinary),
        ];
        outputs.extend(wanted.into_iter().filter_map(|(path, product)| Some((path?, product))));
        let dependency_file = dxc.dependency_file.or(dxc.dependencies.then(|| format!("{stem}.d")));
        outputs
            .extend(dependency_file.filter(|_| !outputs.is_empty()).map(|path| (path, Product::Dependencies(target))));
    }
    Ok(Request::Jobs(vec![Job { input, options: dxc.options, outputs, announces: false }]))
}
