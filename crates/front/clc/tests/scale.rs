//! Generated source: a chain of any length gives flat IR, and nesting is refused just past its limit.

use crate::{build, on_large_stack};
use abreast_clc::limits::NESTING;
use abreast_ir::{Function, Region};

fn repeat(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn kernel(body: &str) -> String {
    format!("kernel void k(global int *r) {{ int x = *r; {body} *r = x; }}")
}

fn depth(function: &Function, region: Region) -> usize {
    let children = function.regions[region].instructions.iter().flat_map(|&instruction| function.children(instruction));
    children.map(|child| 1 + depth(function, child)).max().unwrap_or(0)
}

#[test]
fn chains_stay_flat() {
    let calls = repeat(20_000, |i| format!("int f{}(int x) {{ return f{i}(x) + f{i}(x + 1); }}\n", i + 1));
    let programs = [
        (kernel(&repeat(200_000, |i| format!("x = x * 3 + {i};\n"))), 0),
        (kernel(&format!("x = x{};", repeat(50_000, |i| format!(" + r[{i}] * 0.5f")))), 0),
        (kernel(&format!("x = x{};", " && x, x || x".repeat(20_000))), 2),
        (kernel(&format!("x = {} 0;", repeat(20_000, |i| format!("x == {i} ? r[{i}] : ")))), 2),
        (kernel(&format!("{} x = 0;", repeat(20_000, |i| format!("if (x == {i}) x = r[{i}]; else\n")))), 2),
        (kernel(&format!("switch (x) {{ {} }}", repeat(40_000, |i| format!("case {i}: x = {i}; break;\n")))), 1),
        (kernel(&format!("switch (x) {{ {} }}", repeat(40_000, |i| format!("case {i}: x += {i};\n")))), 2),
        (
            kernel(&format!(
                "switch (x) {{ {} }} end:",
                repeat(20_000, |i| format!("case {i}: x += {i}; goto end;\n"))
            )),
            100,
        ),
        (kernel(&repeat(10_000, |i| format!("l{i}: if (--x & 1) goto l{};\n", i * 7919 % 10_000))), 500),
        (
            format!(
                "constant int t[] = {{{}}}; {}",
                repeat(2_500_000, |i| format!("{},", i % 1000)),
                kernel("x = t[x];")
            ),
            0,
        ),
        (format!("int f0(int x) {{ return x; }} {calls} {}", kernel("x = f20000(x);")), 0),
        (repeat(5000, |i| format!("kernel void k{i}(global int *r) {{ *r = {i}; }}\n")), 0),
        (kernel("char a[10 << 20] = {1}; a[x] = 2; x = a[r[1]];"), 0),
    ];
    // The stack of a test's own thread is too small for anything that recurses along these chains.
    for (text, deepest) in programs {
        let module = build(&text, "").unwrap_or_else(|log| panic!("{log}"));
        let found = module.functions.iter().map(|(_, function)| depth(function, function.body)).max().unwrap();
        assert!(found <= deepest, "{found} deep: {}", &text[..100]);
    }
}

#[test]
fn nesting_has_a_limit() {
    let around =
        |open: &str, middle: &str, close: &str, count: usize| open.repeat(count) + middle + &close.repeat(count);
    let nestings: [&(dyn Fn(usize) -> String + Sync); 12] = [
        &|n| format!("x = {};", around("(x + ", "x", ")", n)),
        &|n| format!("x = {};", around("- ", "x", "", n)),
        &|n| format!("x = {};", around("(int)", "x", "", n)),
        &|n| format!("x = {};", around("r[", "x", "]", n)),
        &|n| format!("x = {};", around("abs(", "x", ")", n)),
        &|n| format!("x = {};", around("x ? ", "x", " : 1", n)),
        &|n| around("if (x) { ", "x++;", "}", n),
        &|n| around("while (x) ", "x--;", "", n),
        &|n| format!("int {};", around("*", "p", "", n)),
        &|n| format!("int {};", around("(", "a", "[1])", n)),
        &|n| format!("int y = {};", around("{", "1", "}", n)),
        &|n| "typedef int t0;".to_owned() + &repeat(n, |i| format!("typedef struct {{ t{i} m; }} t{};", i + 1)),
    ];
    on_large_stack(|| {
        for nesting in nestings {
            build(&kernel(&nesting(NESTING as usize - 8)), "").unwrap_or_else(|log| panic!("{log}"));
            let log = build(&kernel(&nesting(3 * NESTING as usize)), "").unwrap_err();
            assert!(
                log.starts_with("error: this is nested more than 1024 deep") && log.matches("error").count() == 1,
                "{log}"
            );
        }
    });
}

#[test]
fn a_short_text_cannot_ask_for_endless_data() {
    let ranges = repeat(2000, |i| format!("case {i}000 ... {i}999:").replace(" 0", " "));
    let programs = [
        (repeat(20, |i| format!("constant int t{i}[] = {{[99999999] = 1}};")), "256 MiB of constant data"),
        (kernel(&format!("switch (x) {{ {ranges}; }}")), "more than 1048576 cases"),
        (kernel("char a[] = {[0 ... 999999999] = 1};"), "256 MiB of constant data"),
    ];
    for (text, expected) in programs {
        let log = build(&text, "").unwrap_err();
        assert!(log.contains(expected), "{log}");
    }
}
