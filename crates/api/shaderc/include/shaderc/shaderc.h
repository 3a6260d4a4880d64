/* abreast's C library: HLSL to SPIR-V for Vulkan, with the names, numbers and signatures of shaderc's interface.
 *
 * Any number of threads may compile at once, with one compiler and one set of options, as long as none of them changes
 * or releases what another is using. A function that is given a null handle does nothing, or returns zero. */

#ifndef ABREAST_SHADERC_H
#define ABREAST_SHADERC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct shaderc_compiler *shaderc_compiler_t;
typedef struct shaderc_compile_options *shaderc_compile_options_t;
typedef struct shaderc_compilation_result *shaderc_compilation_result_t;

/* Stages */

/* A plain stage is taken as it is. A `default` one gives way to `#pragma shader_stage(fragment)` and its like, and
 * `infer_from_source` needs such a pragma. */
typedef enum {
    shaderc_vertex_shader, shaderc_fragment_shader, shaderc_compute_shader, shaderc_geometry_shader,
    shaderc_tess_control_shader, shaderc_tess_evaluation_shader,
    shaderc_glsl_infer_from_source,
    shaderc_glsl_default_vertex_shader, shaderc_glsl_default_fragment_shader, shaderc_glsl_default_compute_shader,
    shaderc_glsl_default_geometry_shader, shaderc_glsl_default_tess_control_shader,
    shaderc_glsl_default_tess_evaluation_shader,
    shaderc_spirv_assembly,
    shaderc_raygen_shader, shaderc_anyhit_shader, shaderc_closesthit_shader, shaderc_miss_shader,
    shaderc_intersection_shader, shaderc_callable_shader,
    shaderc_glsl_default_raygen_shader, shaderc_glsl_default_anyhit_shader, shaderc_glsl_default_closesthit_shader,
    shaderc_glsl_default_miss_shader, shaderc_glsl_default_intersection_shader, shaderc_glsl_default_callable_shader,
    shaderc_task_shader, shaderc_mesh_shader,
    shaderc_glsl_default_task_shader, shaderc_glsl_default_mesh_shader,

    shaderc_glsl_vertex_shader = shaderc_vertex_shader,
    shaderc_glsl_fragment_shader = shaderc_fragment_shader,
    shaderc_glsl_compute_shader = shaderc_compute_shader,
    shaderc_glsl_geometry_shader = shaderc_geometry_shader,
    shaderc_glsl_tess_control_shader = shaderc_tess_control_shader,
    shaderc_glsl_tess_evaluation_shader = shaderc_tess_evaluation_shader,
    shaderc_glsl_raygen_shader = shaderc_raygen_shader,
    shaderc_glsl_anyhit_shader = shaderc_anyhit_shader,
    shaderc_glsl_closesthit_shader = shaderc_closesthit_shader,
    shaderc_glsl_miss_shader = shaderc_miss_shader,
    shaderc_glsl_intersection_shader = shaderc_intersection_shader,
    shaderc_glsl_callable_shader = shaderc_callable_shader,
    shaderc_glsl_task_shader = shaderc_task_shader,
    shaderc_glsl_mesh_shader = shaderc_mesh_shader
} shaderc_shader_kind;

/* Compiling */

shaderc_compiler_t shaderc_compiler_initialize(void);
void shaderc_compiler_release(shaderc_compiler_t compiler);

/* The source is `length` bytes of UTF-8, or of UTF-16 after a byte order mark. Its `name` is for diagnostics and for the
 * include callback. The options must choose HLSL. There is always a result, which the caller releases. */
shaderc_compilation_result_t shaderc_compile_into_spv(
    shaderc_compiler_t compiler, const char *source, size_t length, shaderc_shader_kind kind, const char *name,
    const char *entry_point, shaderc_compile_options_t options);
shaderc_compilation_result_t shaderc_compile_into_preprocessed_text(
    shaderc_compiler_t compiler, const char *source, size_t length, shaderc_shader_kind kind, const char *name,
    const char *entry_point, shaderc_compile_options_t options);

/* SPIR-V as text is not supported: these two give a configuration error. */
shaderc_compilation_result_t shaderc_compile_into_spv_assembly(
    shaderc_compiler_t compiler, const char *source, size_t length, shaderc_shader_kind kind, const char *name,
    const char *entry_point, shaderc_compile_options_t options);
shaderc_compilation_result_t shaderc_assemble_into_spv(
    shaderc_compiler_t compiler, const char *assembly, size_t length, shaderc_compile_options_t options);

/* The highest version of SPIR-V that can be written. */
void shaderc_get_spv_version(unsigned int *version, unsigned int *revision);

/* Results */

typedef enum {
    shaderc_compilation_status_success,
    shaderc_compilation_status_invalid_stage,
    shaderc_compilation_status_compilation_error,
    shaderc_compilation_status_internal_error,
    shaderc_compilation_status_null_result_object,
    shaderc_compilation_status_invalid_assembly,
    shaderc_compilation_status_validation_error,
    shaderc_compilation_status_transformation_error,
    shaderc_compilation_status_configuration_error
} shaderc_compilation_status;

shaderc_compilation_status shaderc_result_get_compilation_status(shaderc_compilation_result_t result);
/* The output is aligned for uint32_t, and is followed by a NUL that its length does not count. */
const char *shaderc_result_get_bytes(shaderc_compilation_result_t result);
size_t shaderc_result_get_length(shaderc_compilation_result_t result);
/* Every error and warning; an empty string if there is none. */
const char *shaderc_result_get_error_message(shaderc_compilation_result_t result);
size_t shaderc_result_get_num_errors(shaderc_compilation_result_t result);
size_t shaderc_result_get_num_warnings(shaderc_compilation_result_t result);
/* Frees the output and the messages too. */
void shaderc_result_release(shaderc_compilation_result_t result);

/* Options. A comment that names a flag means that flag of `abreast glslc`. */

shaderc_compile_options_t shaderc_compile_options_initialize(void);
shaderc_compile_options_t shaderc_compile_options_clone(shaderc_compile_options_t options);
void shaderc_compile_options_release(shaderc_compile_options_t options);

/* The default is GLSL, which is refused. */
typedef enum { shaderc_source_language_glsl, shaderc_source_language_hlsl } shaderc_source_language;
void shaderc_compile_options_set_source_language(shaderc_compile_options_t options, shaderc_source_language language);

/* A null value defines the name as nothing. A later definition replaces an earlier one. */
void shaderc_compile_options_add_macro_definition(
    shaderc_compile_options_t options, const char *name, size_t name_length, const char *value, size_t value_length);

typedef enum {
    shaderc_optimization_level_zero,
    shaderc_optimization_level_size,       /* -Os */
    shaderc_optimization_level_performance /* -O */
} shaderc_optimization_level;
void shaderc_compile_options_set_optimization_level(shaderc_compile_options_t options, shaderc_optimization_level level);

void shaderc_compile_options_set_generate_debug_info(shaderc_compile_options_t options); /* -g */
void shaderc_compile_options_set_suppress_warnings(shaderc_compile_options_t options);   /* -w */
void shaderc_compile_options_set_warnings_as_errors(shaderc_compile_options_t options);  /* -Werror */

/* -fauto-bind-uniforms */
void shaderc_compile_options_set_auto_bind_uniforms(shaderc_compile_options_t options, bool on);
/* -fauto-combined-image-sampler */
void shaderc_compile_options_set_auto_combined_image_sampler(shaderc_compile_options_t options, bool on);
/* -fauto-map-locations */
void shaderc_compile_options_set_auto_map_locations(shaderc_compile_options_t options, bool on);
/* -fhlsl-16bit-types */
void shaderc_compile_options_set_hlsl_16bit_types(shaderc_compile_options_t options, bool on);
/* -fhlsl-functionality1 */
void shaderc_compile_options_set_hlsl_functionality1(shaderc_compile_options_t options, bool on);
/* -fhlsl-iomap */
void shaderc_compile_options_set_hlsl_io_mapping(shaderc_compile_options_t options, bool on);
/* -fhlsl-offsets */
void shaderc_compile_options_set_hlsl_offsets(shaderc_compile_options_t options, bool on);
/* -finvert-y */
void shaderc_compile_options_set_invert_y(shaderc_compile_options_t options, bool on);
/* -fnan-clamp */
void shaderc_compile_options_set_nan_clamp(shaderc_compile_options_t options, bool on);
/* -fpreserve-bindings */
void shaderc_compile_options_set_preserve_bindings(shaderc_compile_options_t options, bool on);

/* Targets. Any but Vulkan gives a configuration error. */

typedef enum {
    shaderc_target_env_vulkan,
    shaderc_target_env_opengl,
    shaderc_target_env_opengl_compat,
    shaderc_target_env_webgpu,
    shaderc_target_env_default = shaderc_target_env_vulkan
} shaderc_target_env;

/* Vulkan's are its own VK_API_VERSION numbers. */
typedef enum {
    shaderc_env_version_opengl_4_5 = 450,
    shaderc_env_version_webgpu = 451,
    shaderc_env_version_vulkan_1_0 = 0x400000,
    shaderc_env_version_vulkan_1_1 = 0x401000,
    shaderc_env_version_vulkan_1_2 = 0x402000,
    shaderc_env_version_vulkan_1_3 = 0x403000,
    shaderc_env_version_vulkan_1_4 = 0x404000
} shaderc_env_version;

typedef enum {
    shaderc_spirv_version_1_0 = 0x10000,
    shaderc_spirv_version_1_1 = 0x10100,
    shaderc_spirv_version_1_2 = 0x10200,
    shaderc_spirv_version_1_3 = 0x10300,
    shaderc_spirv_version_1_4 = 0x10400,
    shaderc_spirv_version_1_5 = 0x10500,
    shaderc_spirv_version_1_6 = 0x10600
} shaderc_spirv_version;

/* With a version of 0, and no version of SPIR-V, the output has the lowest one that suits the shader. */
void shaderc_compile_options_set_target_env(shaderc_compile_options_t options, shaderc_target_env target, uint32_t version);
void shaderc_compile_options_set_target_spirv(shaderc_compile_options_t options, shaderc_spirv_version version);

/* Bindings */

typedef enum {
    shaderc_uniform_kind_image,                /* -fimage-binding-base */
    shaderc_uniform_kind_sampler,              /* -fsampler-binding-base */
    shaderc_uniform_kind_texture,              /* -ftexture-binding-base */
    shaderc_uniform_kind_buffer,               /* -fubo-binding-base */
    shaderc_uniform_kind_storage_buffer,       /* -fssbo-binding-base */
    shaderc_uniform_kind_unordered_access_view /* -fuav-binding-base */
} shaderc_uniform_kind;

void shaderc_compile_options_set_binding_base(shaderc_compile_options_t options, shaderc_uniform_kind kind, uint32_t base);
void shaderc_compile_options_set_binding_base_for_stage(
    shaderc_compile_options_t options, shaderc_shader_kind stage, shaderc_uniform_kind kind, uint32_t base);

/* -fresource-set-binding. The strings are copied. */
void shaderc_compile_options_set_hlsl_register_set_and_binding(
    shaderc_compile_options_t options, const char *register_name, const char *set, const char *binding);
void shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(
    shaderc_compile_options_t options, shaderc_shader_kind stage, const char *register_name, const char *set,
    const char *binding);

/* Includes. The library reads no file, so without callbacks an #include is an error. */

enum shaderc_include_type {
    shaderc_include_type_relative, /* "name" */
    shaderc_include_type_standard  /* <name> */
};

/* Within one compilation, a `source_name` stands for one file. If it is empty, `content` says why there is none. */
typedef struct shaderc_include_result {
    const char *source_name;
    size_t source_name_length;
    const char *content;
    size_t content_length;
    void *user_data;
} shaderc_include_result;

/* Both run on the thread and the stack that called the library, and must not throw or jump out of it. `depth` is 1 for
 * an #include in the main source. Each result is released once, before the next is asked for. */
typedef shaderc_include_result *(*shaderc_include_resolve_fn)(
    void *user_data, const char *requested, int type, const char *requesting, size_t depth);
typedef void (*shaderc_include_result_release_fn)(void *user_data, shaderc_include_result *result);

void shaderc_compile_options_set_include_callbacks(
    shaderc_compile_options_t options, shaderc_include_resolve_fn resolve, shaderc_include_result_release_fn release,
    void *user_data);

/* What concerns only GLSL or spirv-opt. These options change nothing. */

typedef enum { shaderc_profile_none, shaderc_profile_core, shaderc_profile_compatibility, shaderc_profile_es } shaderc_profile;

typedef enum {
    shaderc_limit_max_lights, shaderc_limit_max_clip_planes, shaderc_limit_max_texture_units,
    shaderc_limit_max_texture_coords, shaderc_limit_max_vertex_attribs, shaderc_limit_max_vertex_uniform_components,
    shaderc_limit_max_varying_floats, shaderc_limit_max_vertex_texture_image_units,
    shaderc_limit_max_combined_texture_image_units, shaderc_limit_max_texture_image_units,
    shaderc_limit_max_fragment_uniform_components, shaderc_limit_max_draw_buffers,
    shaderc_limit_max_vertex_uniform_vectors, shaderc_limit_max_varying_vectors,
    shaderc_limit_max_fragment_uniform_vectors, shaderc_limit_max_vertex_output_vectors,
    shaderc_limit_max_fragment_input_vectors, shaderc_limit_min_program_texel_offset,
    shaderc_limit_max_program_texel_offset, shaderc_limit_max_clip_distances,
    shaderc_limit_max_compute_work_group_count_x, shaderc_limit_max_compute_work_group_count_y,
    shaderc_limit_max_compute_work_group_count_z, shaderc_limit_max_compute_work_group_size_x,
    shaderc_limit_max_compute_work_group_size_y, shaderc_limit_max_compute_work_group_size_z,
    shaderc_limit_max_compute_uniform_components, shaderc_limit_max_compute_texture_image_units,
    shaderc_limit_max_compute_image_uniforms, shaderc_limit_max_compute_atomic_counters,
    shaderc_limit_max_compute_atomic_counter_buffers, shaderc_limit_max_varying_components,
    shaderc_limit_max_vertex_output_components, shaderc_limit_max_geometry_input_components,
    shaderc_limit_max_geometry_output_components, shaderc_limit_max_fragment_input_components,
    shaderc_limit_max_image_units, shaderc_limit_max_combined_image_units_and_fragment_outputs,
    shaderc_limit_max_combined_shader_output_resources, shaderc_limit_max_image_samples,
    shaderc_limit_max_vertex_image_uniforms, shaderc_limit_max_tess_control_image_uniforms,
    shaderc_limit_max_tess_evaluation_image_uniforms, shaderc_limit_max_geometry_image_uniforms,
    shaderc_limit_max_fragment_image_uniforms, shaderc_limit_max_combined_image_uniforms,
    shaderc_limit_max_geometry_texture_image_units, shaderc_limit_max_geometry_output_vertices,
    shaderc_limit_max_geometry_total_output_components, shaderc_limit_max_geometry_uniform_components,
    shaderc_limit_max_geometry_varying_components, shaderc_limit_max_tess_control_input_components,
    shaderc_limit_max_tess_control_output_components, shaderc_limit_max_tess_control_texture_image_units,
    shaderc_limit_max_tess_control_uniform_components, shaderc_limit_max_tess_control_total_output_components,
    shaderc_limit_max_tess_evaluation_input_components, shaderc_limit_max_tess_evaluation_output_components,
    shaderc_limit_max_tess_evaluation_texture_image_units, shaderc_limit_max_tess_evaluation_uniform_components,
    shaderc_limit_max_tess_patch_components, shaderc_limit_max_patch_vertices, shaderc_limit_max_tess_gen_level,
    shaderc_limit_max_viewports, shaderc_limit_max_vertex_atomic_counters,
    shaderc_limit_max_tess_control_atomic_counters, shaderc_limit_max_tess_evaluation_atomic_counters,
    shaderc_limit_max_geometry_atomic_counters, shaderc_limit_max_fragment_atomic_counters,
    shaderc_limit_max_combined_atomic_counters, shaderc_limit_max_atomic_counter_bindings,
    shaderc_limit_max_vertex_atomic_counter_buffers, shaderc_limit_max_tess_control_atomic_counter_buffers,
    shaderc_limit_max_tess_evaluation_atomic_counter_buffers, shaderc_limit_max_geometry_atomic_counter_buffers,
    shaderc_limit_max_fragment_atomic_counter_buffers, shaderc_limit_max_combined_atomic_counter_buffers,
    shaderc_limit_max_atomic_counter_buffer_size, shaderc_limit_max_transform_feedback_buffers,
    shaderc_limit_max_transform_feedback_interleaved_components, shaderc_limit_max_cull_distances,
    shaderc_limit_max_combined_clip_and_cull_distances, shaderc_limit_max_samples,
    shaderc_limit_max_mesh_output_vertices_nv, shaderc_limit_max_mesh_output_primitives_nv,
    shaderc_limit_max_mesh_work_group_size_x_nv, shaderc_limit_max_mesh_work_group_size_y_nv,
    shaderc_limit_max_mesh_work_group_size_z_nv, shaderc_limit_max_task_work_group_size_x_nv,
    shaderc_limit_max_task_work_group_size_y_nv, shaderc_limit_max_task_work_group_size_z_nv,
    shaderc_limit_max_mesh_view_count_nv, shaderc_limit_max_mesh_output_vertices_ext,
    shaderc_limit_max_mesh_output_primitives_ext, shaderc_limit_max_mesh_work_group_size_x_ext,
    shaderc_limit_max_mesh_work_group_size_y_ext, shaderc_limit_max_mesh_work_group_size_z_ext,
    shaderc_limit_max_task_work_group_size_x_ext, shaderc_limit_max_task_work_group_size_y_ext,
    shaderc_limit_max_task_work_group_size_z_ext, shaderc_limit_max_mesh_view_count_ext,
    shaderc_limit_max_dual_source_draw_buffers_ext
} shaderc_limit;

void shaderc_compile_options_set_forced_version_profile(shaderc_compile_options_t options, int version, shaderc_profile profile);
void shaderc_compile_options_set_limit(shaderc_compile_options_t options, shaderc_limit limit, int value);
void shaderc_compile_options_set_vulkan_rules_relaxed(shaderc_compile_options_t options, bool on);
void shaderc_compile_options_set_max_id_bound(shaderc_compile_options_t options, uint32_t bound);

/* Splits a text such as "450core", and tells whether it is one. */
bool shaderc_parse_version_profile(const char *text, int *version, shaderc_profile *profile);

#ifdef __cplusplus
}
#endif

#endif
