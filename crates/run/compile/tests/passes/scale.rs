//! Generated source: long chains must keep their meaning and not grow, on a test thread's small stack, which shows that
//! no pass recurses along them.

use abreast_opt::Form;

use crate::files::compile;
use crate::{Setup, check, optimize};

const LENGTH: usize = 3000;

fn joined(separator: &str, link: impl Fn(usize) -> String) -> String {
    (1..LENGTH).map(link).collect::<Vec<_>>().join(separator)
}

/// Checks a kernel that works on `x` and `y`.
fn check_chain(helpers: &str, body: &str) {
    let module = compile(&format!(
        "{helpers} kernel void test(global uint *p) {{
            uint x = p[get_global_id(0)], y = p[9];
            {body}
            p[512 + get_global_id(0)] = x + y;
        }}"
    ));
    let (_, program) = check("chain", &module, Setup::default());
    let (before, after) = (module.to_string().lines().count(), program.to_string().lines().count());
    assert!(after < 2 * before, "{before} lines became {after}");
}

#[test]
fn variables() {
    let chain = joined("", |n| format!("uint v{n} = v{} * 3 + v{};", n - 1, n / 2));
    check_chain("", &format!("uint v0 = x; {chain} x = v{};", LENGTH - 1));
}

#[test]
fn terms() {
    check_chain("", &format!("x = {};", joined(" | ", |n| format!("(p[{}] & x & 255) << {}", n % 500, n % 4 * 8))));
}

#[test]
fn short_circuits() {
    check_chain("", &format!("if ({}) y = p[x & 7];", joined(" && ", |n| format!("p[{}] != x + {n}", n % 500))));
}

#[test]
fn else_ifs() {
    check_chain("", &joined(" else ", |n| format!("if (x == {n}) {{ uint t = y * {n}; y = t + p[2]; }}")));
}

#[test]
fn cases_that_fall_through() {
    check_chain("", &format!("switch (x) {{ {} }}", joined("", |n| format!("case {n}: y = y * {n} + p[3];"))));
}

#[test]
fn guards() {
    check_chain("", &joined("", |n| format!("if (x == {n}) return; x = x * 3 + y;")));
}

#[test]
fn arms_that_each_set_a_variable_of_their_own() {
    let each = |separator, piece: fn(usize) -> String| (0..LENGTH / 3).map(piece).collect::<Vec<_>>().join(separator);
    let declarations = each("", |n| format!("uint v{n} = {n};"));
    let (arms, sum) =
        (each(" else ", |n| format!("if (x == {n}) v{n} = y;")), each("", |n| format!("y = y * 3 + v{n};")));
    let mut module = compile(&format!(
        "kernel void test(global uint *p) {{ uint x = p[0], y = p[1]; {declarations} {arms} {sum} *p = y; }}"
    ));
    optimize(&mut module, Form::Kernel);
    let (function, mut operands) = (&module.functions.items[0], 0);
    function.walk(function.body, &mut |instruction| operands += function.operands(instruction).len());
    assert!(operands < 150_000, "{operands} operands");
}

#[test]
fn optimising_again_does_not_deepen_a_chain() {
    let terms = joined(" && ", |n| format!("p[{n}] != {n}"));
    let mut module = compile(&format!("kernel void test(global uint *p) {{ if ({terms}) *p = 1; }}"));
    (0..4).for_each(|_| optimize(&mut module, Form::Kernel));
    let indent = module.to_string().lines().map(|line| line.len() - line.trim_start().len()).max();
    assert!(indent < Some(200), "{indent:?}");
}
