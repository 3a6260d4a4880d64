//! Every overload compiles, and the integer functions and conversions agree with exact arithmetic at their edges.

use crate::{build, run};
use abreast_clc::{Version, overloads};
use std::fmt::Write;

#[test]
fn every_overload_compiles_and_has_its_result_type() {
    let all = overloads(Version::V3_0);
    assert!(all.len() > 10_000, "{}", all.len());
    for family in all.chunks(500) {
        let (mut text, mut calls) = (String::new(), String::new());
        for (index, overload) in family.iter().enumerate() {
            let numbered = || overload.parameters.iter().enumerate();
            let parameters = numbered().map(|(at, ty)| format!("{ty} p{at}")).collect::<Vec<_>>().join(", ");
            let call = format!(
                "{}({})",
                overload.name,
                numbered().map(|(at, _)| format!("p{at}")).collect::<Vec<_>>().join(", ")
            );
            // A prototype can only be repeated with the same result type.
            writeln!(text, "{} f{index}({parameters});", overload.result).unwrap();
            writeln!(
                text,
                "{} f{index}({parameters}) {{ typeof({call}) f{index}({parameters}); return {call}; }}",
                overload.result
            )
            .unwrap();
            let image = overload
                .parameters
                .iter()
                .find(|ty| ty.contains("image"))
                .map_or(String::new(), |ty| format!("{ty} image"));
            let arguments = numbered()
                .map(|(_, ty)| if ty.contains("image") { "image" } else { "0" })
                .collect::<Vec<_>>()
                .join(", ");
            writeln!(calls, "kernel void k{index}({image}) {{ f{index}({arguments}); }}").unwrap();
        }
        let module = build(&(text + &calls), "-cl-std=CL3.0 -Werror").unwrap_or_else(|log| panic!("{log}"));
        assert_eq!(module.functions.len(), 2 * family.len());
    }
}

#[test]
fn mixed_arguments_choose_the_type_of_the_usual_conversions() {
    for (call, ty) in [
        ("max(1u, 2)", "uint"),
        ("min((size_t)1, 2)", "ulong"),
        ("max((char)1, (short)2)", "int"),
        ("clamp(1u, 0, 255)", "uint"),
        ("clamp(0.5f, 0, 1)", "float"),
        ("pow(2.0f, 2)", "float"),
        ("pow(2.0f, 0.5)", "double"),
        ("sqrt(2)", "float"),
        ("fmax((float4)(1), 0.0)", "float4"),
        ("max((uchar4)(1), 2)", "uchar4"),
        ("rotate(1ul, 3)", "ulong"),
        ("rotate((uchar)1, 3ul)", "uchar"),
        ("atomic_add((global uint *)0, 1)", "uint"),
        ("select(1.0f, 2.0f, 1 < 2)", "float"),
    ] {
        build(&format!("{ty} f(void); typeof({call}) f(void);"), "-Werror").unwrap_or_else(|log| panic!("{log}"));
    }
}

/// Each integer type, with its least and greatest value.
fn integer_types() -> Vec<(String, i128, i128)> {
    let sizes = [("char", 8), ("short", 16), ("int", 32), ("long", 64)];
    let both = |(name, bits): (&str, u32)| {
        [(name.to_owned(), -1 << (bits - 1), (1 << (bits - 1)) - 1), (format!("u{name}"), 0, (1 << bits) - 1)]
    };
    sizes.into_iter().flat_map(both).collect()
}

/// Checks `expression`, of `x`, `y` and `z` of one type, on every triple of that type's edge values.
fn check(ty: &(String, i128, i128), expression: &str, exact: impl Fn(i128, i128, i128) -> i128) {
    let &(ref name, least, greatest) = ty;
    let edges = [least, least + 1, least / 2, least.max(-1), 0, 1, 3, greatest / 2 + 1, greatest - 1, greatest];
    let triples: Vec<[i128; 3]> =
        (0..1000).map(|index| [index / 100, index / 10 % 10, index % 10].map(|at| edges[at])).collect();
    let text = format!(
        "kernel void test(global ulong *b) {{ for (int i = 0; i < 1000; i++, b += 3) {{ {name} x = b[0], y = b[1], z = b[2]; *b = {expression}; }} }}"
    );
    let mut buffer: Vec<u64> = triples.iter().flatten().map(|&value| value as u64).collect();
    run(&build(&text, "").unwrap(), &mut buffer, 1);
    for (&[x, y, z], got) in triples.iter().zip(buffer.chunks(3)) {
        assert_eq!(got[0], exact(x, y, z) as u64, "{expression} for {name} {x}, {y}, {z}");
    }
}

#[test]
fn integer_functions_are_exact() {
    for ty @ &(_, least, greatest) in &integer_types() {
        let bits = (greatest - least).count_ones();
        let wrap = |value: i128| (value - least).rem_euclid(1 << bits) + least;
        let high =
            |x: i128, y: i128| if least < 0 { (x * y) >> bits } else { ((x as u128 * y as u128) >> bits) as i128 };
        check(ty, "abs(x)", |x, _, _| x.abs());
        check(ty, "abs_diff(x, y)", |x, y, _| (x - y).abs());
        check(ty, "add_sat(x, y)", |x, y, _| (x + y).clamp(least, greatest));
        check(ty, "sub_sat(x, y)", |x, y, _| (x - y).clamp(least, greatest));
        check(ty, "hadd(x, y)", |x, y, _| (x + y) >> 1);
        check(ty, "rhadd(x, y)", |x, y, _| (x + y + 1) >> 1);
        check(ty, "clamp(x, y, z)", |x, y, z| x.max(y).min(z));
        check(ty, "mad_hi(x, y, z)", |x, y, z| wrap(high(x, y) + z));
        check(ty, "mad_sat(x, y, z)", |x, y, z| x.saturating_mul(y).saturating_add(z).clamp(least, greatest));
        if bits < 64 {
            check(ty, "upsample(x, abs(y))", |x, y, _| x << bits | y.abs());
        }
    }
}

#[test]
fn conversions_saturate_and_round() {
    for from in &integer_types() {
        for (to, least, greatest) in integer_types() {
            check(from, &format!("convert_{to}_sat(x)"), |x, _, _| x.clamp(least, greatest));
        }
    }
    let short = &integer_types()[2];
    let roundings =
        [("", f64::trunc as fn(f64) -> f64), ("_rte", f64::round_ties_even), ("_rtp", f64::ceil), ("_rtn", f64::floor)];
    for (suffix, round) in roundings {
        check(short, &format!("convert_char_sat{suffix}(x / 2.0f)"), |x, _, _| {
            (round(x as f64 / 2.0) as i128).clamp(-128, 127)
        });
    }
}
