//! Textures on the CPU, with a Vulkan driver as the judge; and what that driver must survive.

use crate::command::{Folder, tests};
use crate::data::npy;

tests! {
    cubes_blend_across_edges_and_corners,
    samples_agree_in_every_address_mode,
    a_comparison_sampler_names_its_test,
    a_large_cbuffer_is_whole,
    a_software_driver_is_spared_huge_variables,
}

const THREADS: usize = 512;

/// Numbers from 0 to 1 in no order.
fn scattered(count: usize, seed: u32) -> impl Iterator<Item = f32> {
    let states =
        std::iter::successors(Some(seed), |state| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)));
    states.skip(1).take(count).map(|state| (state >> 8) as f32 / (1 << 24) as f32)
}

fn floats(shape: &str, numbers: impl Iterator<Item = f32>) -> Vec<u8> {
    npy("'<f4'", false, shape, &numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>())
}

/// Checks that both devices give each expression the same value, at points `p` from -1.5 to 1.5.
fn assert_agree(texture: &str, shape: &[usize], samplers: &[&str], expressions: &[&str]) {
    let folder = Folder::with("");
    let store = |(index, expression)| format!("o[{} * id + {index}] = {expression};", expressions.len());
    let stores: String = expressions.iter().enumerate().map(store).collect();
    let source = format!(
        "{texture}<float> t, d; SamplerState s; SamplerComparisonState c; StructuredBuffer<float4> points;
        RWStructuredBuffer<float4> o;
        [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID) {{ float4 p = 3 * points[id] - 1.5; {stores} }}"
    );
    folder.write("k.hlsl", source);
    let lengths: String = shape.iter().map(|length| format!("{length},")).collect();
    folder.write("t.npy", floats(&lengths, scattered(shape.iter().product(), 1)));
    folder.write("points.npy", floats(&format!("{THREADS}, 4"), scattered(4 * THREADS, 2)));
    for sampler in samplers {
        let [cpu, vulkan] = ["cpu", "vulkan"].map(|device| {
            let line = format!(
                "run k.hlsl --device {device} --groups {} --arg t=@t.npy --arg d=@t.npy --arg points=@points.npy --arg s={sampler} \
                 --arg c={sampler} --arg o=zeros:{} --print o",
                THREADS / 64,
                THREADS * expressions.len()
            );
            let printed = folder.output(&line);
            let numbers: Result<Vec<f32>, _> = printed.split_whitespace().map(str::parse).collect();
            numbers.unwrap_or_else(|_| panic!("{line}\n{printed}"))
        });
        assert_eq!([cpu.len(), vulkan.len()], [4 * THREADS * expressions.len(); 2]);
        for (index, (ours, theirs)) in cpu.into_iter().zip(vulkan).enumerate() {
            let (thread, expression) = (index / 4 / expressions.len(), expressions[index / 4 % expressions.len()]);
            // A GPU's weights have eight bits.
            assert!(
                (ours - theirs).abs() < 0.01,
                "{texture}, {sampler}: {expression} is {ours}, not {theirs}, in thread {thread}"
            );
        }
    }
}

fn cubes_blend_across_edges_and_corners() {
    let expressions = [
        "t.SampleLevel(s, p.xyz, 0)",
        "t.Gather(s, p.xyz)",
        "d.SampleCmpLevelZero(c, p.xyz, 0.5)",
        "d.GatherCmp(c, p.xyz, 0.5)",
    ];
    assert_agree("TextureCube", &[6, 3, 3], &["linear,border,greater", "nearest,repeat"], &expressions);
    assert_agree("TextureCubeArray", &[12, 1, 1], &["linear"], &["t.SampleLevel(s, p * 2, 0)"]);
}

fn samples_agree_in_every_address_mode() {
    let samplers = ["linear,edge", "linear,border", "linear,repeat", "nearest,mirror"];
    let expressions = [
        "t.SampleLevel(s, p.xyz, 0, int2(-2, 1))",
        "t.Gather(s, p.xyz, int2(1, -3))",
        "t.GatherRed(s, p.xyz, int2(0, 1), int2(-1, 0), int2(2, 2), int2(3, -4))",
        "d.SampleCmpLevelZero(c, p.xyz, p.w, int2(1, 1))",
        "t.Load(int4(p.xyz * 4, 0))",
    ];
    assert_agree("Texture2DArray", &[2, 3, 5], &samplers, &expressions);
    assert_agree("Texture3D", &[2, 3, 5], &samplers[1..3], &["t.SampleLevel(s, p.xyz, 2, int3(1, 0, -1))"]);
    assert_agree("Texture1DArray", &[3, 5], &samplers[3..4], &["t.SampleLevel(s, p.xy, 0, 2)"]);
}

fn a_comparison_sampler_names_its_test() {
    let folder = Folder::with("");
    let source = "Texture2D<float> t; SamplerComparisonState s; RWStructuredBuffer<float> o;
        [numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID) { o[id] = t.SampleCmpLevelZero(s, 0.5, o[id]); }";
    folder.write("k.hlsl", source);
    folder.write("half.npy", floats("1, 1", [0.5].into_iter()));
    folder.write("one.npy", npy("'<u2'", false, "1, 1", &[0xff, 0xff]));
    for (texture, sampler, expected) in [
        ("half", "linear", "1 1 0 0"),
        ("half", "never", "0 0 0 0"),
        ("half", "less", "1 0 0 0"),
        ("half", "equal", "0 1 0 0"),
        ("half", "LESS_OR_EQUAL", "1 1 0 0"),
        ("half", "linear,greater", "0 0 1 1"),
        ("half", "not-equal", "1 0 1 1"),
        ("half", "greater-equal", "0 1 1 1"),
        ("half", "always", "1 1 1 1"),
        ("one", "equal", "0 0 0 1"),
    ] {
        for device in ["cpu", "vulkan"] {
            let line = format!("run k.hlsl --device {device} --groups 1 --arg t=@{texture}.npy --arg s={sampler}");
            let printed = folder.output(&format!("{line} --arg o=0.25,0.5,0.75,2 --print o"));
            assert_eq!(printed.trim_end(), expected, "{line}");
        }
    }
}

fn a_large_cbuffer_is_whole() {
    let folder = Folder::with("");
    let source = "RWStructuredBuffer<float> o; cbuffer C { float4 table[8192]; };
        [numthreads(1, 1, 1)] void main() { o[0] = table[(uint)o[0]].y; }";
    folder.write("k.hlsl", source);
    folder.write("c.npy", floats("8192, 4", (0..32768).map(|number| number as f32)));
    for device in ["cpu", "vulkan"] {
        let line = format!("run k.hlsl --device {device} --groups 1 --arg o=8191 --arg table=@c.npy --print o");
        assert_eq!(folder.output(&line), "32765\n");
    }
}

fn a_software_driver_is_spared_huge_variables() {
    let folder = Folder::with("");
    let source = "RWStructuredBuffer<uint> o; [numthreads(1, 1, 1)] void main() { uint a[1 << 20]; a[o[0]] = 1; o[0] = a[o[1]]; }";
    folder.write("k.hlsl", source);
    let devices = folder.output("devices");
    let lavapipe = devices.lines().find(|line| line.contains("llvmpipe")).expect("lavapipe is installed");
    let line = format!("run k.hlsl --device {} --groups 1 --arg o=1,1", lavapipe.split(' ').next().unwrap());
    folder.fails(&line, 1, "4194304 bytes of private variables");
}
