//! `shaderc_compile_options_t`, and the flags of glslc that it stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{c_char, c_int, c_void};

use crate::includes::{Callbacks, Release, Resolve};
use crate::{bytes, string};

/// glslc's name for the stage of a `shaderc_shader_kind`, and whether a pragma may choose another.
pub fn stage_of(kind: c_int) -> Option<(&'static str, bool)> {
    let families: [(c_int, &[&str]); 3] = [
        (0, &["vertex", "fragment", "compute", "geometry", "tesscontrol", "tesseval"]),
        (14, &["rgen", "rahit", "rchit", "rmiss", "rint", "rcall"]),
        (26, &["task", "mesh"]),
    ];
    // Each family is followed by its defaults; the first, only after `shaderc_glsl_infer_from_source`.
    families.into_iter().find_map(|(first, names)| {
        let defaults = first + names.len() as c_int + c_int::from(first == 0);
        let from = |start: c_int| names.get(usize::try_from(kind.checked_sub(start)?).ok()?).copied();
        from(first).map(|name| (name, false)).or(from(defaults).map(|name| (name, true)))
    })
}

/// By `shaderc_uniform_kind`.
const BINDING_BASES: [&str; 6] = [
    "-fimage-binding-base",
    "-fsampler-binding-base",
    "-ftexture-binding-base",
    "-fubo-binding-base",
    "-fssbo-binding-base",
    "-fuav-binding-base",
];

#[derive(Clone, Default)]
pub struct Options {
    pub is_hlsl: bool,
    /// Whether the target is another API than Vulkan.
    pub is_foreign: bool,
    pub callbacks: Option<Callbacks>,
    switches: BTreeSet<&'static str>,
    /// The flags that take one value.
    values: BTreeMap<&'static str, String>,
    macros: BTreeMap<String, String>,
    /// Each is for one `shaderc_shader_kind` or for all, and the last that fits counts.
    bases: Vec<(Option<c_int>, c_int, u32)>,
    registers: Vec<(Option<c_int>, [String; 3])>,
}

impl Options {
    /// The flags for a shader of this stage.
    pub fn flags(&self, stage: Option<&str>) -> Vec<String> {
        let mut flags: Vec<String> = self.switches.iter().map(|&flag| flag.into()).collect();
        flags.extend(self.values.iter().map(|(flag, value)| format!("{flag}={value}")));
        flags.extend(self.macros.iter().flat_map(|(name, value)| ["-D".into(), format!("{name}={value}")]));
        let Some(stage) = stage else { return flags };
        flags.push(format!("-fshader-stage={stage}"));
        let applies = |kind: Option<c_int>| kind.is_none_or(|kind| stage_of(kind).is_some_and(|own| own.0 == stage));
        for (flag, uniform) in BINDING_BASES.into_iter().zip(0..) {
            if let Some((.., base)) = self.bases.iter().rfind(|it| applies(it.0) && it.1 == uniform) {
                flags.extend([flag.into(), base.to_string()]);
            }
        }
        for (_, triple) in self.registers.iter().filter(|it| applies(it.0)) {
            flags.extend(["-fresource-set-binding".into(), stage.into()]);
            flags.extend(triple.clone());
        }
        flags
    }

    fn switch(&mut self, flag: &'static str, is_on: bool) {
        if is_on {
            self.switches.insert(flag);
        } else {
            self.switches.remove(flag);
        }
    }

    /// # Safety
    /// Each of the three is null or a C string.
    unsafe fn add_register(&mut self, kind: Option<c_int>, triple: [*const c_char; 3]) {
        // SAFETY: the caller's promise.
        self.registers.push((kind, triple.map(|text| unsafe { string(text) }.unwrap_or_default())));
    }
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compile_options_initialize() -> Box<Options> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compile_options_clone(options: Option<&Options>) -> Box<Options> {
    Box::new(options.cloned().unwrap_or_default())
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compile_options_release(_: Option<Box<Options>>) {}

/// Defines functions that change options, and do nothing to a null handle.
macro_rules! setters {
    ($(fn $name:ident($options:ident $(, $parameter:ident: $ty:ty)*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(options: Option<&mut Options> $(, $parameter: $ty)*) {
            if let Some($options) = options $body
        }
    )*};
}

/// Defines functions that turn one of glslc's flags on or off.
macro_rules! switches {
    ($($name:ident: $flag:literal,)*) => {
        setters!($(fn $name(options, is_on: bool) { options.switch($flag, is_on) })*);
    };
}

switches! {
    shaderc_compile_options_set_auto_bind_uniforms: "-fauto-bind-uniforms",
    shaderc_compile_options_set_auto_combined_image_sampler: "-fauto-combined-image-sampler",
    shaderc_compile_options_set_auto_map_locations: "-fauto-map-locations",
    shaderc_compile_options_set_hlsl_16bit_types: "-fhlsl-16bit-types",
    shaderc_compile_options_set_hlsl_functionality1: "-fhlsl-functionality1",
    shaderc_compile_options_set_hlsl_io_mapping: "-fhlsl-iomap",
    shaderc_compile_options_set_hlsl_offsets: "-fhlsl-offsets",
    shaderc_compile_options_set_invert_y: "-finvert-y",
    shaderc_compile_options_set_nan_clamp: "-fnan-clamp",
    shaderc_compile_options_set_preserve_bindings: "-fpreserve-bindings",
}

setters! {
    fn shaderc_compile_options_set_source_language(options, language: c_int) {
        options.is_hlsl = language == 1;
    }
    fn shaderc_compile_options_set_generate_debug_info(options) {
        options.switch("-g", true);
    }
    fn shaderc_compile_options_set_suppress_warnings(options) {
        options.switch("-w", true);
        options.switch("-Werror", false);
    }
    fn shaderc_compile_options_set_warnings_as_errors(options) {
        // Suppressing them counts over this, whichever comes first.
        options.switch("-Werror", !options.switches.contains("-w"));
    }
    fn shaderc_compile_options_set_optimization_level(options, level: c_int) {
        options.switch("-O", level != 0);
    }
    fn shaderc_compile_options_set_target_env(options, target: c_int, version: u32) {
        options.is_foreign = target != 0;
        options.values.remove("--target-env");
        if version != 0 {
            options.values.insert("--target-env", format!("vulkan{}.{}", version >> 22, version >> 12 & 0x3ff));
        }
    }
    fn shaderc_compile_options_set_target_spirv(options, version: u32) {
        options.values.insert("--target-spv", format!("spv{}.{}", version >> 16, version >> 8 & 0xff));
    }
    fn shaderc_compile_options_add_macro_definition(options, name: *const c_char, name_length: usize, value: *const c_char, value_length: usize) {
        // SAFETY: the caller passes each text with its length.
        let [name, value] = unsafe { [bytes(name, name_length), bytes(value, value_length)] };
        options.macros.insert(String::from_utf8_lossy(name).into(), String::from_utf8_lossy(value).into());
    }
    fn shaderc_compile_options_set_include_callbacks(options, resolve: Option<Resolve>, release: Option<Release>, user_data: *mut c_void) {
        options.callbacks = resolve.map(|resolve| Callbacks { resolve, release, user_data });
    }
    fn shaderc_compile_options_set_binding_base(options, uniform: c_int, base: u32) {
        options.bases.push((None, uniform, base));
    }
    fn shaderc_compile_options_set_binding_base_for_stage(options, kind: c_int, uniform: c_int, base: u32) {
        options.bases.push((Some(kind), uniform, base));
    }
    fn shaderc_compile_options_set_hlsl_register_set_and_binding(options, register: *const c_char, set: *const c_char, binding: *const c_char) {
        // SAFETY: the caller passes C strings.
        unsafe { options.add_register(None, [register, set, binding]) };
    }
    fn shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(options, kind: c_int, register: *const c_char, set: *const c_char, binding: *const c_char) {
        // SAFETY: the caller passes C strings.
        unsafe { options.add_register(Some(kind), [register, set, binding]) };
    }

    // These concern only GLSL, or the limits of spirv-opt.
    fn shaderc_compile_options_set_forced_version_profile(_options, _version: c_int, _profile: c_int) {}
    fn shaderc_compile_options_set_limit(_options, _limit: c_int, _value: c_int) {}
    fn shaderc_compile_options_set_vulkan_rules_relaxed(_options, _is_on: bool) {}
    fn shaderc_compile_options_set_max_id_bound(_options, _bound: u32) {}
}
