//! The text form reads back what it prints, and the verifier names each broken rule.

mod structure;

use abreast_ir::{Module, Program};

const MODULE: &str = include_str!("text/everything.ir");
const PROGRAM: &str = include_str!("text/program.ir");

#[test]
fn text_reads_back() {
    let module: Module = MODULE.parse().unwrap();
    module.verify().unwrap();
    assert_eq!(module.to_string(), MODULE);
    let program: Program = PROGRAM.parse().unwrap();
    program.verify().unwrap();
    assert_eq!(program.to_string(), PROGRAM);
}

#[test]
fn broken_rules_are_named() {
    let changes = [
        ("equal %3, %1", "equal %3, 1:i64", "do not fit"),
        ("store(4) $0, %9", "store(4) $0, %10", "not visible"),
        ("store(4) $0, %9", "store(4) @table, %9", "do not fit"),
        ("  return\n", "", "is a terminator"),
        ("continue ^0 %6, %8", "continue ^0 %6", "do not fit"),
        ("break ^2 %11", "continue ^2", "only a loop continues"),
        ("case [1, 2]", "case [1, 1]", "repeated"),
        ("case [default]", "case []", "names no arm"),
        ("print(0)", "print(1)", "format does not exist"),
        ("barrier(local global)", "call @main %0, %1", "recursion"),
        ("8: @table#1", "9: @table#1", "out of range"),
        ("numbers(i32,", "numbers(f32,", "parameters differ"),
    ];
    for (old, new, problem) in changes {
        let error = MODULE.replace(old, new).parse::<Module>().unwrap().verify().unwrap_err();
        assert!(error.0.contains(problem), "{new}: {error}");
    }
}

#[test]
fn broken_rules_of_the_flat_form_are_named() {
    let changes = [
        ("return", "%v: i32x2 = construct %1, %2; return", "is a scalar"),
        ("return", "%h: f16 = float_negate 1:f16; return", "`f16` arithmetic"),
        ("return", "%b: i8 = float_to_signed 1:f32; return", "conversion"),
        ("return", "%s: f32 = math(sin) 1:f32; return", "lacks this operation"),
        ("private, 4", "private, 2", "under-aligned"),
        ("0x800000000:i64, %0", "3:i32, %0", "origin does not exist"),
        ("0x800000000:i64, 0", "0x800000004:i64, 0", "origin does not exist"),
        ("argument(0)", "argument(4)", "outside the block"),
    ];
    for (old, new, problem) in changes {
        let error = PROGRAM.replace(old, new).parse::<Program>().unwrap().verify().unwrap_err();
        assert!(error.0.contains(problem), "{new}: {error}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let error = format!("function @f() {{ {}", "block { ".repeat(100_000)).parse::<Module>().unwrap_err();
    assert!(error.message.contains("nested deeper"), "{error}");
}
