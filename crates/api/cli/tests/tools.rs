//! `abreast dxc`, `glslc` and `glslang`, and the Vulkan device.

use std::process::Command;

use crate::command::{Folder, tests};

tests! {
    dxc_takes_flags_as_scripts_write_them,
    writes_headers_and_depfiles,
    glslc_writes_targets_as_given,
    response_files_hold_arguments,
    debug_information_goes_to_its_own_file,
    each_tool_embeds_the_source,
    refuses_flags_that_it_cannot_obey,
    glslang_keeps_its_own_bindings,
    glslc_names_its_outputs,
    a_link_stands_for_the_tool,
    names_what_it_does_not_know,
    vulkan_runs_under_the_validation_layer,
}

const SHADER: &str = "#include \"sky $1.hlsli\"
    Texture2D unused; Texture2D sky; Texture2D ground : register(t3); SamplerState smooth; float gain;
    float4 main(float2 at : AT) : SV_Target { return (sky.Sample(smooth, at) + ground[at]) * gain * TINT; }";

fn folder() -> Folder {
    let folder = Folder::with("kernel void nothing() {}");
    folder.write("sky.hlsl", SHADER);
    folder.write("sky $1.hlsli", "#ifndef TINT\n#define TINT 1\n#endif\n");
    folder
}

/// A module's listing with single spaces, once `spirv-val` has accepted it.
fn listing(folder: &Folder, name: &str) -> String {
    let run = |program| Command::new(program).arg(folder.path(name)).output().expect("spirv-tools is installed");
    assert!(run("spirv-val").status.success(), "{name} is invalid");
    String::from_utf8(run("spirv-dis").stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in {text}"));
}

fn dxc_takes_flags_as_scripts_write_them() {
    let folder = folder();
    let input = folder.path("sky.hlsl").to_string_lossy().into_owned();
    let arguments = ["dxc", "/Tps_6_0", "", &input, "-HV 2018", "-DTINT=0.25", "-spirv", "/Fo", "sky.spv"];
    let more = ["-fvk-t-shift", "10", "all", "-fspv-entrypoint-name=shade", "-fspv-target-env=vulkan1.2"];
    let outcome = crate::command::abreast(&folder.path(""), arguments.iter().chain(&more));
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""));
    assert_has(
        &listing(&folder, "sky.spv"),
        &["Version: 1.5", "\"shade\"", "%sky Binding 1", "%ground Binding 13", " 0.25"],
    );
}

fn writes_headers_and_depfiles() {
    let folder = folder();
    let text = |name| String::from_utf8(folder.read(name)).unwrap();
    folder.output("dxc -spirv -T ps_6_0 sky.hlsl -Fh sky.h -Vn sky_code -MD -MF sky.d -Fre sky.json");
    assert!(text("sky.h").starts_with("const unsigned char sky_code[] = {\n  0x03,0x02,0x23,0x07,"));
    assert_eq!(text("sky.d"), "sky.h: sky.hlsl sky\\ $$1.hlsli\n");
    assert_eq!(text("sky.json"), folder.output("build sky.hlsl -T ps_6_0 --emit reflect"));
    folder.output("glslang -V -S frag sky.hlsl --vn sky_code -o words.h --depfile words.d");
    assert_has(&text("words.h"), &["const uint32_t sky_code[] = {\n\t0x07230203,"]);
    assert!(text("words.d").starts_with("words.h: sky.hlsl "));
    assert!(folder.output("glslc -fshader-stage=frag sky.hlsl -mfmt=c -o -").starts_with("{0x07230203,"));
}

fn glslc_writes_targets_as_given() {
    let folder = folder();
    let arguments = ["glslc", "-M", "sky.hlsl", "-MT", "$(OUT)/a.spv b.spv", "-MQ", "$c d.spv"];
    let outcome = crate::command::abreast(&folder.path(""), arguments);
    assert_eq!(outcome.stdout, "$(OUT)/a.spv b.spv $$c\\ d.spv: sky.hlsl sky\\ $$1.hlsli\n");
}

fn response_files_hold_arguments() {
    let folder = folder();
    folder.output("dxc -spirv -T ps_6_0 sky.hlsl -DTINT=(1+2) -Fo plain.spv");
    let windows =
        "\u{feff}# Written by the build\r\n-spirv -T ps_6_0\r\n\r\n\"-DTINT=(1 + 2)\" -I \"C:\\a b\\\\\" @inner\r\n";
    folder.write("outer", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.write("inner", "sky.hlsl -Fo 'a b'\\ c\\d.spv");
    folder.output("dxc @outer");
    assert_eq!(folder.read("a b c\\d.spv"), folder.read("plain.spv"));

    folder.write("inner", "sky.hlsl -o shared.spv");
    folder.output("glslc -fshader-stage=frag @inner");
    folder.output("glslang -V -S frag @inner");
    assert_has(&listing(&folder, "shared.spv"), &["OpEntryPoint Fragment"]);

    folder.fails("glslc @missing", 1, "cannot read the response file `missing`");
    folder.write("inner", "@outer");
    folder.fails("dxc @outer", 2, "the response file `outer` names itself");
    folder.write("inner", "-spirv\n\"sky.hlsl");
    folder.fails("dxc @inner", 2, "the response file `inner`: a quote in line 2 is never closed");
}

fn debug_information_goes_to_its_own_file() {
    let folder = folder();
    folder.output("dxc -spirv -T ps_6_0 sky.hlsl -Qstrip_debug -Fo plain.spv");
    folder.output("dxc -spirv -T ps_6_0 sky.hlsl -fspv-debug=vulkan-with-source -Qstrip_debug -Fo sky.spv -Fd sky.pdb");
    assert_eq!(folder.read("sky.spv"), folder.read("plain.spv"));
    assert_has(&listing(&folder, "sky.pdb"), &["DebugLocalVariable", "%ground Binding 3", "Texture2D unused;"]);
    folder.output("dxc -spirv -T ps_6_0 sky.hlsl -Fo sky.spv -Fd ./");
    assert_has(&listing(&folder, "sky.debug.spv"), &["OpLine"]);
    assert!(!listing(&folder, "sky.spv").contains("OpLine"));
}

/// The included file needs two instructions, and a cut between them falls inside a character.
fn each_tool_embeds_the_source() {
    let folder = folder();
    folder.write("sky $1.hlsli", format!("#define TINT 1\n//{}\n// the \\\nend\n", "€".repeat(90_000)));
    for (command, continued) in [
        ("dxc -spirv -T ps_6_0 -Zi sky.hlsl -Fo sky.spv", "OpSourceContinued"),
        ("dxc -spirv -T ps_6_0 -fspv-debug=vulkan-with-source sky.hlsl -Fo sky.spv", "DebugSourceContinued"),
        ("glslc -fshader-stage=frag -g sky.hlsl -o sky.spv", "OpSourceContinued"),
        ("glslang -D -V -S frag -e main -gVS sky.hlsl -o sky.spv", "DebugSourceContinued"),
    ] {
        folder.output(command);
        let listing = listing(&folder, "sky.spv");
        assert_has(&listing, &[continued, "Texture2D unused;", "// the \\\\ end"]);
        assert_eq!(listing.matches('€').count(), 90_000);
    }
}

fn refuses_flags_that_it_cannot_obey() {
    let folder = folder();
    for (flag, status, message) in [
        ("-fspv-use-descriptor-heap", 2, "`-fspv-use-descriptor-heap` is not supported"),
        ("-Oconfig=-O,--convert-relaxed-to-half", 2, "does not support `--convert-relaxed-to-half`"),
        ("-fspv-debug=all", 2, "not `all`"),
        ("-denorm=flush", 2, "not `flush`"),
        ("-fspv-max-id=10", 1, "more than the 16 ids"),
    ] {
        folder.fails(&format!("dxc -spirv -T ps_6_0 sky.hlsl {flag}"), status, message);
    }
}

fn glslang_keeps_its_own_bindings() {
    let folder = folder();
    assert_eq!(folder.output("glslang -D -V -S frag -e main sky.hlsl"), "sky.hlsl\n");
    assert_has(
        &listing(&folder, "frag.spv"),
        &["%sky Binding 0", "%smooth Binding 0", "%ground Binding 3", "\"$Global\""],
    );
    folder.output("glslang -D -V -S frag --sep main -e shade sky.hlsl --amb --stb 10 --ssb frag 20 --ssb vert 30");
    assert_has(
        &listing(&folder, "frag.spv"),
        &["%sky Binding 10", "%smooth Binding 20", "%ground Binding 13", "\"shade\""],
    );
}

fn glslc_names_its_outputs() {
    let folder = folder();
    folder.write("sky.frag", SHADER);
    folder.output("glslc -x hlsl -c -MD -fauto-bind-uniforms -fsampler-binding-base 7 sky.frag");
    assert_has(&listing(&folder, "sky.frag.spv"), &["%smooth Binding 7"]);
    assert!(folder.read("sky.frag.spv.d").starts_with(b"sky.frag.spv: sky.frag "));
}

fn a_link_stands_for_the_tool() {
    let folder = folder();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_abreast"), folder.path("glslangValidator")).unwrap();
    let mut command = Command::new(folder.path("glslangValidator"));
    assert!(
        command
            .args(["-V", "--quiet", "-S", "frag", "sky.hlsl"])
            .current_dir(folder.path(""))
            .status()
            .unwrap()
            .success()
    );
    assert_has(&listing(&folder, "frag.spv"), &["OpEntryPoint Fragment"]);
}

fn names_what_it_does_not_know() {
    let folder = folder();
    folder.fails("dxc -spirv -T ps_6_0 sky.hlsl -Fo a.spv -fvk-novel", 2, "unknown flag `-fvk-novel`");
    folder.fails("dxc -T ps_6_0 sky.hlsl -Fo a.dxil", 2, "add `-spirv`");
    folder.fails("dxc -spirv -T pixel sky.hlsl", 2, "`pixel` is not a profile");
    folder.fails("dxc -spirv -T ps_6_0 sky.hlsl -fvk-t-shift 1", 2, "`-fvk-t-shift` needs a value");
    folder.fails("dxc -spirv -T ps_6_0 -E other sky.hlsl -Fo a.spv -MF a.d", 1, "other");
    folder.fails("glslc sky.hlsl", 2, "-fshader-stage");
    folder.fails("glslc sky.frag", 1, "taken as GLSL");
    folder.fails("glslang -V sky.frag", 1, "taken as GLSL");
    folder.fails("glslang -D -V -S frag sky.hlsl --novel", 2, "unknown flag `--novel`");
}

/// The layer complains on standard output, where every test of a kernel would see it. This shows that it is there.
fn vulkan_runs_under_the_validation_layer() {
    let folder = folder();
    folder.write("one.hlsl", "RWBuffer<int> result; [numthreads(1, 1, 1)] void main() { result[1] = 7; }");
    let mut command = Command::new(env!("CARGO_BIN_EXE_abreast"));
    command.args("run one.hlsl --device vulkan --groups 1 --arg result=zeros:2 --print result".split(' '));
    command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation").env("VK_LOADER_DEBUG", "layer");
    let output = command.current_dir(folder.path("")).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), &["Insert instance layer", "libVkLayer_khronos_validation"]);
    assert_eq!(output.stdout, b"0 7\n");
    folder.fails("run k.cl --device vulkan --global 1", 1, "Vulkan runs only HLSL");
    folder.fails("run one.hlsl --device vulkan:99 --groups 1 --arg result=zeros:2", 1, "no device `vulkan:99`");
    folder.fails("run one.hlsl --device vulkan --groups 1,70000 --arg result=zeros:2", 1, "runs at most");
}
