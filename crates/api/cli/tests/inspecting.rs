//! Looking inside the compiler: the code after a pass, the passes' times, and the remarks on a kernel.

use crate::command::{Folder, Outcome, abreast_with, tests};

tests! {
    a_crowd_of_longs_gets_at_least_four_lanes,
    emits_vector_code,
    dumps_and_times_the_passes_of_every_target,
    names_the_passes_when_one_is_unknown,
    explains_inner_loops_first,
    explains_as_json_for_a_cpu_and_a_card,
    the_environment_asks_for_remarks_and_dumps,
}

const GATHER: &str = "kernel void sum(global const int *next, global int *out, int count) {
    int at = next[get_global_id(0) * 3], total = 0;
    for (int i = 0; i < count; i++)
        total += at = next[at];
    out[get_global_id(0)] = total;
}";
const RUN: &str = "run k.cl --device cpu --global 256 --arg next=zeros:4096 --arg out=zeros:256 --arg count=90";

fn succeeds(folder: &Folder, line: &str) -> Outcome {
    let outcome = folder.run(line);
    assert_eq!(outcome.status, Some(0), "{line}: {}", outcome.stderr);
    outcome
}

fn a_crowd_of_longs_gets_at_least_four_lanes() {
    let folder = Folder::with(
        "kernel void k(global ulong16 *p) { ulong16 a = p[get_global_id(0)], b = a * a;
        for (int i = 0; i < 99; i++) a = a.s123456789abcdef0 * b + 1, b ^= a; p[get_global_id(0)] = a + b; }",
    );
    assert!(succeeds(&folder, "build k.cl --emit vector --device cpu:neon").stdout.starts_with("; gangs of 4:"));
}

fn emits_vector_code() {
    let code = succeeds(&Folder::with(GATHER), "build k.cl --emit vector --device cpu:avx512").stdout;
    assert!(code.starts_with("; gangs of ") && code.contains("function @sum") && code.contains("= check("), "{code}");
}

fn dumps_and_times_the_passes_of_every_target() {
    let folder = Folder::with(GATHER);
    folder.write("k.hlsl", "RWBuffer<int> a; [numthreads(1, 1, 1)] void main() { a[0] = 1; }");
    for (target, last) in
        [("k.cl --emit asm", "assemble"), ("k.cl --emit ptx", "ptx"), ("k.hlsl -T cs_6_0", "simplify")]
    {
        let Outcome { stdout, stderr, .. } =
            succeeds(&folder, &format!("build {target} --dump-after all --time-passes"));
        let text = stdout + &stderr;
        assert!(text.contains("; after simplify\n") && text.contains(&format!("; after {last}\n")), "{text}");
        assert!(text.contains(&format!("\n{last} ")) && text.contains("\ntotal "), "{text}");
    }
    let text = succeeds(&folder, &format!("{RUN} --dump-after hoist")).stderr;
    assert_eq!(text.matches("; after ").count(), text.matches("; after hoist\nfunction @sum").count().max(1), "{text}");
}

fn names_the_passes_when_one_is_unknown() {
    Folder::with(GATHER).fails("build k.cl --emit asm --dump-after hoisting", 2, "these did: front-end, ");
}

fn explains_inner_loops_first() {
    let text = succeeds(&Folder::with(GATHER), &format!("{RUN} --explain")).stderr;
    let parts = [
        "remark: gang width",
        "remark: gather in a loop",
        "k.cl:4:",
        "= help: ",
        "remark: strided access: its lanes are 12 bytes",
    ];
    let places = parts.map(|part| text.find(part).unwrap_or_else(|| panic!("no `{part}` in {text}")));
    assert!(places.is_sorted(), "{text}");
}

fn explains_as_json_for_a_cpu_and_a_card() {
    for target in ["asm", "ptx"] {
        let text = succeeds(&Folder::with(GATHER), &format!("build k.cl --emit {target} --explain=json")).stderr;
        let whole: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert_eq!((&whole["version"], &whole["kernel"]), (&1.into(), &"sum".into()));
        let is_the_gather = |it: &serde_json::Value| it["kind"] == "gather" && it["line"] == 4 && it["loop_depth"] == 1;
        assert!(whole["remarks"].as_array().unwrap().iter().any(is_the_gather), "{text}");
    }
}

fn the_environment_asks_for_remarks_and_dumps() {
    let folder = Folder::with(GATHER);
    let variables = [("ABREAST_EXPLAIN", "1"), ("ABREAST_DUMP_AFTER", "sweep")];
    let text = abreast_with(&folder.path(""), &variables, RUN.split(' ')).stderr;
    assert!(text.contains("remark: gather in a loop") && text.contains("; after sweep\n; gangs of "), "{text}");
}
