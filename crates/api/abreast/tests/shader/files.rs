//! Compiles each shader in `files/` for every version of Vulkan, and checks what its comment lines say.
//!
//! | line | meaning |
//! |---|---|
//! | `flags: FLAGS`, or a first line `-spirv FLAGS: REMARK` | DXC's flags. |
//! | `has: TEXT`, `lacks: TEXT` | Part of the listing, with single spaces. A `*` stands for any text within one instruction. |
//! | `count: N TEXT` | How many instructions have the text. |
//! | `warning: TEXT` | Part of a warning. A file that states none must get none. |
//! | `error: TEXT` | Part of what a build that fails shows. |
//! | `groups:`, `arg:`, `expect:` | A launch, which the tests of the `abreast` command run on every device. |
//!
//! `ABREAST_SHADERS=TEXT` keeps the files whose names hold that text.

use std::path::Path;

use abreast::Source;
use abreast::shader::{DataType, DescriptorKind, Product, Request, Shader, Slot, Tool, Version};

use super::{judge, validate};

/// What follows `key` on each comment line that starts with it.
fn stated<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(key))
}

fn flags(text: &str) -> String {
    let first_line = stated(text, "-spirv").take(1).filter_map(|line| line.split(": ").next());
    first_line.chain(stated(text, "flags:")).collect()
}

fn fits(instruction: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(instruction, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

fn check_listing(text: &str, shader: &Shader) -> Result<(), String> {
    let single_spaced = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let instructions: Vec<String> = judge("spirv-dis", &[], shader)?.lines().map(single_spaced).collect();
    let whole = instructions.join(" ");
    let count = |pattern: &str| instructions.iter().filter(|instruction| fits(instruction, pattern)).count();
    let has = |pattern: &&str| whole.contains(pattern) || count(pattern) > 0;
    let is_counted = |line: &&str| line.split_once(' ').is_some_and(|(n, pattern)| n.parse() == Ok(count(pattern)));
    let missing = stated(text, "has: ").filter(|pattern| !has(pattern));
    let unwanted = stated(text, "lacks: ").filter(has);
    let miscounted = stated(text, "count: ").filter(|line| !is_counted(line));
    let wrong: Vec<&str> = missing.chain(unwanted).chain(miscounted).collect();
    if wrong.is_empty() { Ok(()) } else { Err(format!("it is wrong about {wrong:?}:\n{}", instructions.join("\n"))) }
}

/// Checks that the messages hold each stated text, and that there are some only if one is stated.
fn check_messages(text: &str, key: &str, messages: &str) -> Result<(), String> {
    match stated(text, key).find(|part| !messages.contains(part)) {
        Some(part) => Err(format!("it lacks the {key}{part}\n{messages}")),
        None if stated(text, key).next().is_none() && !messages.is_empty() => Err(messages.into()),
        None => Ok(()),
    }
}

fn check(path: &Path) -> Result<(), String> {
    let text = std::fs::read_to_string(path).unwrap();
    let flags = flags(&text);
    let compile = |more: &str| Source::new(path.to_string_lossy(), &text).flags(format!("{flags} {more}")).spirv();
    let shader = match compile("") {
        Ok(shader) => shader,
        Err(error) => return check_messages(&text, "error: ", &error.report()),
    };
    let check_validity = |shader: &Shader| match flags.contains("scalar-layout") || flags.contains("dx-layout") {
        true => {
            let environment = shader.reflection.version.environment();
            judge("spirv-val", &["--target-env", environment, "--scalar-block-layout"], shader).map(drop)
        }
        false => validate(shader),
    };
    check_messages(&text, "error: ", "")?;
    check_messages(&text, "warning: ", &shader.warnings)?;
    check_validity(&shader)?;
    check_listing(&text, &shader)?;
    let debugging = [
        (Version::V1_3, "-Zi"),
        (Version::V1_5, "-Od -fspv-debug=vulkan-with-source"),
        (Version::V1_6, "-fspv-debug=vulkan-with-source"),
    ];
    for (version, debug) in debugging.into_iter().filter(|it| it.0 > shader.reflection.version) {
        let flags = format!("{debug} -fspv-target-env={}", version.environment());
        let later = compile(&flags).map_err(|error| error.to_string());
        later.and_then(|shader| check_validity(&shader)).map_err(|error| format!("with {flags}: {error}"))?;
    }
    Ok(())
}

#[test]
fn every_file_gives_valid_spirv_or_its_error() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/shader/files");
    let wanted = std::env::var("ABREAST_SHADERS").unwrap_or_default();
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    let paths: Vec<_> =
        entries.filter(|entry| entry.file_name().to_string_lossy().contains(&wanted)).map(|it| it.path()).collect();
    let failures: Vec<_> =
        paths.iter().filter_map(|path| Some(format!("{}: {}", path.display(), check(path).err()?))).collect();
    assert!(!paths.is_empty() && failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn reflection_gives_bindings_offsets_and_locations() {
    let text = "cbuffer Light : register(b2, space1) { float power; float3 tint; };
        AppendStructuredBuffer<float> seen; Texture2D unused;
        float4 main(float2 skipped : A, float3 normal : B) : SV_Target3 {
            seen.Append(power); return float4(tint * normal, 1);
        }";
    let reflection = Source::new("light.frag", text).spirv().unwrap().reflection;
    let [light, seen] = &reflection.resources[..] else { panic!("{reflection:?}") };
    assert_eq!((light.kind, light.slot), (DescriptorKind::UniformBuffer, Some(Slot { set: 1, binding: 2 })));
    let Some(DataType::Struct { members, .. }) = &light.contents else { panic!("{light:?}") };
    assert_eq!(members.iter().map(|it| (it.name.as_str(), it.offset)).collect::<Vec<_>>(), [("power", 0), ("tint", 4)]);
    assert_eq!((seen.slot, seen.counter), (Some(Slot { set: 0, binding: 0 }), Some(Slot { set: 0, binding: 1 })));
    let entry = &reflection.entry_points[0];
    assert_eq!((entry.inputs[1].location, entry.outputs[0].location), (Some(1), Some(3)));
    assert!(reflection.to_json().contains(r#""counter_binding": 1"#));
}

/// A hull shader's patch constants come after its points, so a domain shader's must, in whatever order it takes them.
#[test]
fn glslang_puts_patch_inputs_last() {
    let arguments = ["-D", "-V", "stage.tese"].map(String::from);
    let Ok(Request::Jobs(mut jobs)) = Tool::Glslang.parse(&arguments) else { panic!("the flags are valid") };
    let text = "struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float bulge : B; };
        struct Point { float3 place : P; };
        [domain(\"tri\")] float4 main(Patch patch, const OutputPatch<Point, 3> points) : SV_Position {
            return float4(points[0].place, patch.bulge);
        }";
    jobs[0].outputs = vec![("-".into(), Product::Reflection)];
    let json = String::from_utf8(Source::new("stage.tese", text).run_job(&jobs[0]).unwrap().files.remove(0)).unwrap();
    let json: String = json.split_whitespace().collect();
    assert!(json.contains(r#""location":1,"name":"patch.bulge""#), "{json}");
}
