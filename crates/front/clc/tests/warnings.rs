//! Each file in `warned/` marks with `// -Wname` exactly the lines that get a warning.
//!
//! clang gives the same ones, which `scripts/compare_warnings.py` checks.

use crate::{build, files_in};
use abreast_clc::Options;
use abreast_source::Sources;
use std::collections::BTreeSet;

/// The line and the flag of each warning. One that has no name shows as `-W`.
fn warnings(path: &str, text: &str, options: &str) -> BTreeSet<(usize, String)> {
    let options = Options::parse(options).unwrap();
    let (mut sources, mut diagnostics) = (Sources::new(), options.diagnostics());
    let file = sources.add(path, text);
    let tokens = abreast_clc::preprocess(
        &mut sources,
        file,
        &options,
        &[],
        &mut |path: &str| std::fs::read(path),
        &mut diagnostics,
    );
    assert!(
        abreast_clc::check(&sources, tokens, &options, &mut diagnostics).is_some(),
        "{}",
        diagnostics.render(&sources)
    );
    let flag =
        |message: &str| message.rsplit_once(" [").map_or("-W", |(_, flag)| flag.trim_end_matches(']')).to_owned();
    diagnostics.iter().map(|it| (sources.location(it.span).unwrap().line as usize, flag(&it.message))).collect()
}

#[test]
fn warnings_are_on_the_marked_lines_and_can_be_turned_off() {
    for (path, text) in files_in("tests/warned") {
        let mut marked = BTreeSet::new();
        for (line, number) in text.lines().zip(1..) {
            let flags = line.split_once(" // ").map_or("", |(_, remark)| remark).split(' ');
            marked.extend(flags.filter(|flag| flag.starts_with("-W")).map(|flag| (number, flag.to_owned())));
        }
        let given = warnings(&path, &text, "");
        assert!(given == marked, "{path}: {:?}", given.symmetric_difference(&marked));
        let off: String = marked.iter().map(|(_, flag)| flag.replace("-W", " -Wno-")).collect();
        assert!(warnings(&path, &text, &off).iter().all(|(_, flag)| flag == "-W"), "{path}");
    }
}

#[test]
fn flags_and_pragmas_make_errors_of_warnings() {
    let text = "kernel void k(global int *r, int n) {\n int idle;\n if (n = 1) *r = 1.5f; }";
    let lines = |options| warnings("k.cl", text, options).into_iter().map(|(_, flag)| flag).collect::<Vec<_>>();
    assert_eq!(lines("-x cl -Wall -Wno-conversion"), ["-Wunused-variable", "-Wparentheses"]);
    assert!(build(text, "-Werror=parentheses").unwrap_err().contains("is an assignment [-Werror,-Wparentheses]"));
    assert!(build(text, "-Werror -Wno-error=parentheses -Wno-literal-conversion").is_ok());
    let pragmas =
        "#pragma clang diagnostic ignored \"-Wparentheses\"\n#pragma GCC diagnostic warning \"-Wconversion\"\n";
    assert!(build(&(pragmas.to_owned() + text), "-Werror").is_ok());
}

#[test]
fn the_manual_lists_every_warning() {
    let manual = include_str!("../../../../docs/reference/warnings.md");
    for definition in include_str!("../src/warnings.rs").split(';').filter(|text| text.contains('"')) {
        let name = definition.split('"').nth(1).unwrap();
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
}
