//! Compiles each shader in `files/` for every version of Vulkan, and checks what its first comment lines say.
//!
//! `flags:` are DXC's. The listing, with single spaces, `has:` or `lacks:` a text. Or the shader gives an `error:`.

use std::path::Path;

use abreast::Source;
use abreast::shader::{DataType, DescriptorKind, Product, Request, Slot, Tool, Version};

use super::{judge, validate};

fn check(path: &Path) -> Result<(), String> {
    let text = std::fs::read_to_string(path).unwrap();
    let stated = |key: &'static str| text.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(key));
    let flags: String = stated("flags:").collect();
    let compile = |more: &str| Source::new(path.to_string_lossy(), &text).flags(format!("{flags} {more}")).spirv();
    let shader = match (compile(""), stated("error: ").next()) {
        (Ok(shader), None) => shader,
        (Err(error), Some(expected)) if error.to_string().contains(expected) => return Ok(()),
        (Err(error), _) => return Err(error.to_string()),
        (Ok(_), Some(expected)) => return Err(format!("it compiles, without the error `{expected}`")),
    };
    validate(&shader)?;
    let listing = judge("spirv-dis", &[], &shader)?.split_whitespace().collect::<Vec<_>>().join(" ");
    let wrong =
        stated("has: ").find(|text| !listing.contains(text)).or(stated("lacks: ").find(|text| listing.contains(text)));
    if let Some(text) = wrong {
        return Err(format!("it is wrong about `{text}`:\n{listing}"));
    }
    for version in
        [Version::V1_3, Version::V1_5, Version::V1_6].into_iter().filter(|&it| it > shader.reflection.version)
    {
        let flags = format!("-Zi -fspv-target-env={}", version.environment());
        validate(&compile(&flags).map_err(|error| error.to_string())?)
            .map_err(|error| format!("with {flags}: {error}"))?;
    }
    Ok(())
}

#[test]
fn every_file_gives_valid_spirv_or_its_error() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/shader/files");
    let paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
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
