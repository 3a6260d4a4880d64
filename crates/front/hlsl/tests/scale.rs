//! Generated sources: long chains compile, and what is past a limit is refused.

use abreast_hlsl::Options;

use crate::compile;

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn shader(declarations: &str, body: &str) -> String {
    format!(
        "RWStructuredBuffer<uint> o; {declarations}\n[numthreads(1, 1, 1)] void main() {{ uint x = o[0]; {body} o[0] = x; }}"
    )
}

#[test]
fn chains_are_not_nesting() {
    let calls = each(20_000, |n| format!("uint f{}(uint x) {{ return f{n}(x) + f{n}(x + 1); }}\n", n + 1));
    let sources = [
        shader("", &each(50_000, |n| format!("x = x * 3 + {n};\n"))),
        shader("", &format!("const uint y = x {}; x = y;", " + x".repeat(50_000))),
        shader("", &format!("x = x == 0 {};", " || x == 1".repeat(20_000))),
        shader("", &format!("x = {} 0;", each(20_000, |n| format!("x == {n} ? x + 1 : ")))),
        shader("", &(each(20_000, |n| format!("if (x == {n}) x++; else ")) + "x--;")),
        shader("", &format!("switch (x) {{ {} }}", each(40_000, |n| format!("case {n}: x += {n};\n")))),
        shader(&format!("static const uint t[] = {{ {} }};", each(250_000, |n| format!("{n},"))), "x = t[x];"),
        shader(&format!("uint f0(uint x) {{ return x; }} {calls}"), "x = f20000(x);"),
        shader("", &("if (x) ".repeat(1000) + "x++;")),
        shader("", "uint big[2621440] = (uint[2621440])x; big[x] = 1; x = big[o[1]];"),
    ];
    for source in sources {
        let outcome = compile(&source, &Options::default());
        assert!(outcome.module.is_some(), "{:?}: {}", outcome.messages, &source[..120]);
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let nest = |open: &str, middle: &str, close: &str| open.repeat(100_000) + middle + &close.repeat(100_000);
    let doubling = each(40, |n| format!("struct S{} {{ S{n} a, b; }};", n + 1));
    let wrapping = each(2000, |n| format!("struct S{} : S{n} {{}};", n + 1));
    let defaults = each(60, |n| format!("uint f{}(uint x = f{n}() + f{n}()) {{ return x; }}", n + 1));
    let endless = "template <int N> struct A { static const int v = A<N + 1>::v; };";
    let wide = "template <uint N> uint f(uint x) { return f<2 * N>(x) + f<2 * N + 1>(x); }";
    let cases = [
        (shader("", &format!("x = {};", nest("(", "x", ")"))), "levels deep"),
        (shader("", &format!("x = {};", nest("- ", "x", ""))), "levels deep"),
        (shader("", &nest("{", "", "}")), "levels deep"),
        (shader("", &format!("uint y = {};", nest("{", "x", "}"))), "levels deep"),
        (shader("", &format!("{} y;", nest("vector<", "int", ">"))), "levels deep"),
        (shader(&nest("namespace n {", "", "}"), ""), "levels deep"),
        (shader(&format!("struct S0 {{ int a; }}; {wrapping}"), ""), "levels deep"),
        (shader(&format!("struct S0 {{ int a; }}; {doubling}"), ""), "members"),
        (shader(&format!("uint f0(uint x = 1) {{ return x; }} {defaults}"), "x = f60();"), "instructions"),
        (shader("", &nest("if (x) ", "x++;", "")), "levels deep"),
        (shader("", "uint y[1 << 20][1 << 20];"), "components"),
        (shader(endless, "x = A<0>::v;"), "levels deep"),
        (shader(wide, "x = f<1>(x);"), "templates expand"),
        (String::new(), "is not defined"),
    ];
    for (source, expected) in cases {
        let messages = compile(&source, &Options::default()).messages;
        assert!(messages.first().is_some_and(|message| message.1.contains(expected)), "{messages:?} for {expected}");
    }
}
