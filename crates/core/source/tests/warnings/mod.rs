//! What the flags and the diagnostic pragmas make of a named warning.

use abreast_source::{Config, Diagnostic, Diagnostics, Severity, Sources, WarningFlags, preprocess};

abreast_source::warnings! {
    SLIP = on("slip", "group all");
    NIT = off("nit", "all");
}

/// For each `slip` and `nit` in the program: `w` for a warning, `e` for an error, or `-` for silence.
fn outcomes(flags: &str, text: &str) -> String {
    let mut parsed = WarningFlags::default();
    flags.split_whitespace().for_each(|flag| assert!(parsed.read(flag)));
    let (mut sources, mut diagnostics) = (Sources::new(), Diagnostics::with_warnings(ALL, &parsed));
    let headers = [("plain.h", "slip"), ("quiet.h", "slip\n#pragma clang diagnostic ignored \"-Wslip\"\nslip")];
    let (file, config) = (sources.add("main.c", text), Config { headers: &headers, ..Config::default() });
    let tokens = preprocess(&mut sources, file, &config, &mut abreast_source::NoIncludes, &mut diagnostics);
    assert!(diagnostics.is_empty(), "{}", diagnostics.render(&sources));
    let outcome = |token: &abreast_source::Token| {
        let warning = ALL.iter().find(|warning| warning.name == token.text(&sources))?;
        let before = diagnostics.iter().len();
        diagnostics.warn(&sources, *warning, Diagnostic::warning(token.span, "it"));
        Some(diagnostics.iter().nth(before).map_or('-', |it| if it.severity == Severity::Error { 'e' } else { 'w' }))
    };
    tokens.iter().filter_map(outcome).collect()
}

#[test]
fn flags_choose_by_name_and_by_group_and_the_last_wins() {
    for (flags, expected) in [
        ("", "w-"),
        ("-Wall", "ww"),
        ("-Weverything -Wno-group", "-w"),
        ("-Wno-slip -Wall -Wunheard-of", "ww"),
        ("-Werror", "e-"),
        ("-Werror -Wno-error", "w-"),
        ("-Wno-error=all -Werror", "w-"),
        ("-Werror=nit", "we"),
        ("-Werror=all -w", "--"),
    ] {
        assert_eq!(outcomes(flags, "slip nit"), expected, "{flags}");
    }
}

#[test]
fn a_pragma_holds_from_its_place_on_through_includes_and_macros() {
    let pushed = "slip\n#pragma GCC diagnostic push\n#pragma GCC diagnostic warning \"-Wall\"\nslip nit
        #include <plain.h>\n#pragma GCC diagnostic pop\nslip nit\n#include <plain.h>";
    assert_eq!(outcomes("-Werror", pushed), "ewwwe-e");
    assert_eq!(outcomes("", "slip\n#include <quiet.h>\nslip\n#include <plain.h>"), "ww---");
    let wrapped = r#"#define QUIET(x) _Pragma("dxc diagnostic push") _Pragma("dxc diagnostic ignored \"-Wslip\"") \
        x slip _Pragma("dxc diagnostic pop")
        slip QUIET(slip) slip"#;
    assert_eq!(outcomes("", wrapped), "w--w");
}

#[test]
fn the_preprocessor_names_its_warnings() {
    for (text, first_line) in [
        ("#warning mind", "warning: #warning mind [-W#warnings]"),
        ("#define A 1\n#define A 2", "warning: the macro `A` is redefined [-Wmacro-redefined]"),
        ("#if 1\n#endif A", "warning: the rest of this directive is ignored [-Wextra-tokens]"),
        ("#define B \"b\"\n#pragma message(\"a\" B)", "warning: ab [-W#pragma-messages]"),
        ("#pragma clang diagnostic pop", "warning: this `pop` has no `push` before it [-Wunknown-pragmas]"),
        ("#pragma clang diagnostic error \"-Wcpp\"\n#warning mind", "error: #warning mind [-Werror,-W#warnings]"),
    ] {
        assert_eq!(crate::run(text).log().lines().next(), Some(first_line));
    }
}
