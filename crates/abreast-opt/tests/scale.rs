//! Generated source: long chains must keep their meaning and not grow, on a test thread's small stack, which shows that
//! no pass recurses along them.

use abreast_opt::Options;

use crate::check;
use crate::files::compile;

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
    let (_, program) = check("chain", &module, Options::default());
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
