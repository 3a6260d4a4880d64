//! Shaders that are too large to inline, or for one SPIR-V instruction to list their parts.

use abreast::{Buffer, Device, Source};

use super::{judge, validate};

const THREADS: usize = 8;

fn each(count: u32, piece: impl Fn(u32) -> String) -> String {
    (0..count).map(piece).collect()
}

fn shader(declarations: &str, body: &str) -> Source {
    let text = format!(
        "RWStructuredBuffer<uint> result; {declarations}
        [numthreads({THREADS}, 1, 1)] void main(uint id : SV_GroupIndex) {{
            uint x = result[id]; {body} result[id] = x;
        }}"
    );
    Source::new("large.hlsl", text)
}

fn run(source: &Source, device: &str, start: [u32; THREADS]) -> Vec<u32> {
    let result = Buffer::from_slice(&start).unwrap();
    let kernel = source.build().unwrap().kernel("main", Device::named(device).unwrap()).unwrap();
    kernel.launch([THREADS], &[&result]).unwrap();
    result.to_vec().unwrap()
}

/// How often an instruction is in a shader, which must be valid.
fn count(source: &Source, instruction: &str) -> usize {
    let shader = source.spirv().unwrap();
    validate(&shader).unwrap();
    judge("spirv-dis", &["--raw-id"], &shader).unwrap().matches(&format!("{instruction} ")).count()
}

/// A graph that would explode has all calls kept, though the optimiser then finds that nothing calls it.
fn with_real_calls(declarations: &str, body: &str) -> Source {
    let graph = each(40, |n| format!("uint g{}(uint x) {{ return g{n}(x) + g{n}(x + 1); }}", n + 1));
    shader(
        &format!("uint g0(uint x) {{ return x; }} {graph} {declarations}"),
        &format!("if (0 * x) x = g40(x); {body}"),
    )
}

#[test]
fn calls_pass_every_kind_of_argument() {
    let declarations = "
        struct Pair { uint a[3]; float2 b; uint sum() { return a[0] + a[1] + a[2]; } };
        static Pair kept = { 1, 2, 3, 4, 5 };
        static const Pair table[2] = { 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
        groupshared uint total;
        void bump(inout Pair pair, uint x) { pair.a[x % 3] += x; pair.b.y += pair.sum(); }
        void again(inout Pair pair, uint x) { bump(pair, x + 1); kept.a[1] += pair.a[0]; }
        Pair made(Pair from, uint x) { from.a[2] = x; return from; }
        bool split(int x, out float2x2 m, inout uint2 v) { m = float2x2(x, 1, 2, 3); v = v.yx + 1; return x > 3; }
        uint read(RWStructuredBuffer<uint> buffer, uint at) { return buffer[at]; }
        void add(inout uint to, uint x) { InterlockedAdd(to, x); }
        void meet() { GroupMemoryBarrierWithGroupSync(); }";
    let body = "
        Pair pairs[2] = { table[x & 1], made(table[1], x) };
        again(pairs[int(x) & 1], x); again(pairs[1], 2); again(kept, x);
        float2x2 m; uint2 v = uint2(x, 7);
        x += split(x, m, v) ? determinant(m) : v.x;
        total = 0; meet(); add(total, x); meet();
        x = x * 3 + pairs[0].sum() + 5 * pairs[1].sum() + pairs[1].b.y + kept.sum() + read(result, id) + total;";
    let (inlined, called) = (shader(declarations, body), with_real_calls(declarations, body));
    assert_eq!(count(&inlined, "OpFunctionCall"), 0);
    assert!(count(&called, "OpFunctionCall") > 12);
    let start = [0, 1, 2, 3, 4, 5, 6, 7];
    let expected = run(&inlined.optimize(false), "interp", start);
    for device in ["interp", "cpu", "vulkan"] {
        assert_eq!(run(&called, device, start), expected, "on {device}");
        assert_eq!(run(&called.clone().optimize(false), device, start), expected, "on {device}, unoptimised");
    }
}

#[test]
fn a_function_that_takes_a_resource_in_a_struct_is_still_inlined() {
    let source = with_real_calls(
        "struct View { RWStructuredBuffer<uint> buffer; uint step; uint at(uint i) { return buffer[i] + step; } };",
        "View view; view.buffer = result; view.step = 9; x = view.at(id);",
    );
    assert_eq!(run(&source, "vulkan", [1; THREADS]), [10; THREADS]);
}

#[test]
fn a_chain_of_calls_does_not_become_nesting() {
    let chain = each(1100, |n| format!("uint f{}(uint x) {{ if (x > {n}) x = f{n}(x) + 1; return x; }}", n + 1));
    let source = shader(&format!("uint f0(uint x) {{ return result[x]; }} {chain}"), "x = f1100(x);");
    assert_eq!(count(&source, "OpFunction"), 1103);
}

#[test]
fn a_long_table_has_pages() {
    // Lavapipe takes minutes over such an array, so the listing is read.
    let table = format!("static const uint table[] = {{ {} }};", each(70_000, |n| format!("{},", n % 251)));
    let shader = shader(&table, "uint copy[70000] = table; copy[x] = 1; x = copy[8197];").spirv().unwrap();
    validate(&shader).unwrap();
    let listing = judge("spirv-dis", &[], &shader).unwrap();
    let has = |op: &str, end: &str| listing.lines().any(|line| line.contains(op) && line.ends_with(end));
    assert_eq!(listing.matches("OpConstantComposite").count(), 70_000usize.div_ceil(4096) + 1);
    assert!(has("OpShiftRightLogical", "%uint_12") && has("OpBitwiseAnd", "%uint_4095"));
    assert!(has("OpAccessChain", "%uint_2 %uint_5"));
}

#[test]
fn a_switch_is_split() {
    let labels = |first: u32, count: u32| each(count, |n| format!("case {}:", first + 3 * n));
    let (most, many, more) = (labels(0, 17_000), labels(1, 9000), labels(2, 9000));
    let body = format!("switch (x) {{ {most} x += 1; break; {many} x += 2; {more} x += 4; break; default: x = 7; }}");
    // Lavapipe takes minutes over so many labels, so the listing is read.
    let shader = shader("", &body).spirv().unwrap();
    validate(&shader).unwrap();
    let listing = judge("spirv-dis", &["--raw-id"], &shader).unwrap();
    let switches = listing.lines().filter_map(|line| line.trim().strip_prefix("OpSwitch "));
    let labels = |line: &str| line.split(' ').skip(2).step_by(2).map(|label| label.parse().unwrap()).collect();
    let mut labels: Vec<Vec<u32>> = switches.map(labels).filter(|labels: &Vec<u32>| !labels.is_empty()).collect();
    assert!(labels.iter().all(|labels| labels.len() <= 16_383));
    labels.iter_mut().for_each(|labels| labels.sort_unstable());
    let expected = (0..51_000).filter(|label| label % 3 == 0 || *label < 27_000);
    assert!(expected.into_iter().all(|label| labels.iter().any(|labels| labels.binary_search(&label).is_ok())));
}

/// `spirv-val` is very slow with so many edges to one block, so the instructions are counted here.
#[test]
fn a_join_of_very_many_edges_goes_through_a_variable() {
    let body = format!("x = {} 0;", each(33_000, |n| format!("x == {n} ? {} : ", n % 7)));
    let words = shader("", &body).spirv().unwrap().words;
    let starts =
        std::iter::successors(Some(5), |&at| Some(at + (words[at] >> 16) as usize).filter(|&at| at < words.len()));
    let (store, phi) = (62, 245);
    let count = |opcode: u32| starts.clone().filter(|&at| words[at] & 0xffff == opcode).count();
    assert_eq!((count(store), count(phi)), (33_001, 0), "the last choice is a select, and the result is stored too");
}
