// Uses the library as an engine does, and writes one shader to the file that its argument names.

#define _GNU_SOURCE
#include <pthread.h>
#include <shaderc/shaderc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static const char SKY[] =
    "#include \"tint.h\"\n"
    "#include <gain.h>\n"
    "Texture2D sky : register(t1); Texture2D ground : register(t2); SamplerState smooth : register(s0);\n"
    "float4 shade(float2 at : AT) : SV_Target { return (sky.Sample(smooth, at) + ground[at]) * TINT * gain() EMPTY; }\n";

static shaderc_compiler_t compiler;
static shaderc_compile_options_t options;
static atomic_int unreleased;

static int is_on_own_stack(void) {
    pthread_attr_t attributes;
    void *start;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
    return (size_t)((char *)&attributes - (char *)start) < size;
}

static shaderc_include_result *resolve(void *user_data, const char *requested, int type, const char *from, size_t depth) {
    const char *name = "", *content = "not in the archive";
    CHECK(user_data == &unreleased && is_on_own_stack());
    if (!strcmp(requested, "tint.h")) {
        CHECK(type == shaderc_include_type_relative && depth == 1 && !strcmp(from, "sky.hlsl"));
        name = "pack/tint.h", content = "#include \"../gain.h\"\n#define TINT STRENGTH\n";
    } else if (strstr(requested, "gain.h")) {
        CHECK(type == shaderc_include_type_standard ? depth == 1 : depth == 2 && !strcmp(from, "pack/tint.h"));
        name = "gain.h", content = "#pragma once\nfloat gain() { return 3; }\n";
    }
    shaderc_include_result *result = malloc(sizeof *result);
    *result = (shaderc_include_result){name, strlen(name), content, strlen(content), NULL};
    unreleased++;
    return result;
}

static void release(void *user_data, shaderc_include_result *result) {
    --*(atomic_int *)user_data;
    free(result);
}

static shaderc_compilation_result_t compile(const char *text, shaderc_shader_kind kind, shaderc_compile_options_t with) {
    return shaderc_compile_into_spv(compiler, text, strlen(text), kind, "sky.hlsl", "shade", with);
}

// Checks a result's status and part of its messages, and releases it.
static void expect(shaderc_compilation_result_t result, shaderc_compilation_status status, const char *part) {
    const char *messages = shaderc_result_get_error_message(result);
    if (shaderc_result_get_compilation_status(result) != status || !strstr(messages, part)) {
        fprintf(stderr, "expected %d and `%s`, got %d:\n%s", status, part, shaderc_result_get_compilation_status(result), messages);
        exit(1);
    }
    CHECK((shaderc_result_get_num_errors(result) == 0) == (status == shaderc_compilation_status_success));
    CHECK((shaderc_result_get_length(result) > 0) == (status == shaderc_compilation_status_success));
    shaderc_result_release(result);
}

static void *compile_again(void *first) {
    for (int i = 0; i < 4; i++) {
        shaderc_compilation_result_t result = compile(SKY, shaderc_fragment_shader, options);
        CHECK(shaderc_result_get_length(result) == shaderc_result_get_length(first));
        CHECK(!memcmp(shaderc_result_get_bytes(result), shaderc_result_get_bytes(first), shaderc_result_get_length(first)));
        shaderc_result_release(result);
    }
    return NULL;
}

// A job system's threads have small stacks.
static void check_threads(shaderc_compilation_result_t first) {
    pthread_t threads[8];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    for (int i = 0; i < 8; i++)
        CHECK(pthread_create(&threads[i], &attributes, compile_again, first) == 0);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}

static void check_stages(void) {
    const char *plain = "[numthreads(1, 1, 1)] void shade() {}\n";
    const char *marked = "#if 0\n#pragma shader_stage(vertex)\n#endif\n#pragma shader_stage(compute)\n[numthreads(1, 1, 1)] void shade() {}\n";
    shaderc_compilation_result_t first = compile(plain, shaderc_compute_shader, options);
    shaderc_compilation_result_t others[] = {
        compile(plain, shaderc_glsl_default_compute_shader, options),
        compile(marked, shaderc_glsl_default_vertex_shader, options),
        compile(marked, shaderc_glsl_infer_from_source, options),
    };
    for (int i = 0; i < 3; i++) {
        CHECK(shaderc_result_get_length(others[i]) == shaderc_result_get_length(first));
        CHECK(!memcmp(shaderc_result_get_bytes(others[i]), shaderc_result_get_bytes(first), shaderc_result_get_length(first)));
        shaderc_result_release(others[i]);
    }
    expect(first, shaderc_compilation_status_success, "");
    expect(compile(plain, shaderc_glsl_infer_from_source, options), shaderc_compilation_status_invalid_stage, "shader_stage");
}

static void check_diagnostics(void) {
    const shaderc_compilation_status refused = shaderc_compilation_status_compilation_error;
    const char *warns = "#warning careful\nfloat4 shade() : SV_Target { return 1; }";
    expect(compile("float4 shade() : SV_Target {\n return oops; }", shaderc_fragment_shader, options), refused, "sky.hlsl:2:9");
    expect(compile("#include \"lost.h\"", shaderc_fragment_shader, options), refused, "not in the archive");
    expect(compile(SKY, shaderc_fragment_shader, NULL), refused, "GLSL");

    shaderc_compile_options_t changed = shaderc_compile_options_clone(options);
    shaderc_compilation_result_t result = compile(warns, shaderc_fragment_shader, changed);
    CHECK(shaderc_result_get_num_warnings(result) == 1);
    expect(result, shaderc_compilation_status_success, "careful");
    shaderc_compile_options_set_warnings_as_errors(changed);
    expect(compile(warns, shaderc_fragment_shader, changed), refused, "careful");
    shaderc_compile_options_set_suppress_warnings(changed);
    expect(compile(warns, shaderc_fragment_shader, changed), shaderc_compilation_status_success, "");
    shaderc_compile_options_set_include_callbacks(changed, NULL, NULL, NULL);
    expect(compile(SKY, shaderc_fragment_shader, changed), refused, "no include callbacks");
    shaderc_compile_options_set_target_env(changed, shaderc_target_env_opengl, shaderc_env_version_opengl_4_5);
    expect(compile(warns, shaderc_fragment_shader, changed), shaderc_compilation_status_configuration_error, "Vulkan");
    shaderc_compile_options_release(changed);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    compiler = shaderc_compiler_initialize();
    options = shaderc_compile_options_initialize();
    shaderc_compile_options_set_source_language(options, shaderc_source_language_hlsl);
    shaderc_compile_options_set_include_callbacks(options, resolve, release, &unreleased);
    shaderc_compile_options_add_macro_definition(options, "STRENGTH", 8, "1", 1);
    shaderc_compile_options_add_macro_definition(options, "STRENGTH!", 8, "0.25!", 4);
    shaderc_compile_options_add_macro_definition(options, "EMPTY", 5, NULL, 0);
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
    shaderc_compile_options_set_target_spirv(options, shaderc_spirv_version_1_4);
    shaderc_compile_options_set_binding_base(options, shaderc_uniform_kind_texture, 10);
    shaderc_compile_options_set_binding_base_for_stage(options, shaderc_fragment_shader, shaderc_uniform_kind_sampler, 20);
    shaderc_compile_options_set_binding_base_for_stage(options, shaderc_vertex_shader, shaderc_uniform_kind_sampler, 30);
    shaderc_compile_options_set_hlsl_register_set_and_binding(options, "t2", "3", "4");

    shaderc_compilation_result_t sky = compile(SKY, shaderc_fragment_shader, options);
    fputs(shaderc_result_get_error_message(sky), stderr);
    CHECK(*(const uint32_t *)shaderc_result_get_bytes(sky) == 0x07230203);
    FILE *file = fopen(arguments[1], "wb");
    CHECK(fwrite(shaderc_result_get_bytes(sky), shaderc_result_get_length(sky), 1, file) == 1 && fclose(file) == 0);

    shaderc_compilation_result_t text =
        shaderc_compile_into_preprocessed_text(compiler, SKY, strlen(SKY), shaderc_fragment_shader, "sky.hlsl", "shade", options);
    CHECK(strlen(shaderc_result_get_bytes(text)) == shaderc_result_get_length(text));
    CHECK(strstr(shaderc_result_get_bytes(text), "0.25") != NULL);
    shaderc_result_release(text);

    int version;
    shaderc_profile profile;
    CHECK(shaderc_parse_version_profile("310es", &version, &profile) && version == 310 && profile == shaderc_profile_es);
    CHECK(!shaderc_parse_version_profile("451", &version, &profile));

    check_threads(sky);
    check_stages();
    check_diagnostics();
    CHECK(unreleased == 0);
    shaderc_result_release(sky);
    shaderc_result_release(NULL);
    shaderc_compile_options_release(options);
    shaderc_compiler_release(compiler);
}
