//! The kernels in `kernels/`. Each says what its optimised flat form holds: `// flat: 1 loop; 0 private` asks for one
//! line with the first text and none with the second.

use abreast_clc::Roots;
use abreast_ir::Module;
use abreast_opt::Options;
use abreast_source::{Diagnostics, NoIncludes, Sources};

use crate::check;

/// Compiles OpenCL C that has no errors.
pub fn compile(text: &str) -> Module {
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let file = sources.add("test.cl", text);
    let module = abreast_clc::compile(
        &mut sources,
        file,
        &Default::default(),
        &mut NoIncludes,
        Roots::Kernels,
        &mut diagnostics,
    );
    module.unwrap_or_else(|| panic!("{}", diagnostics.render(&sources)))
}

/// What differs between a header's counts and the lines of some IR.
fn miscounts(counts: &str, code: &str) -> Vec<String> {
    let miscount = |claim: &str| {
        let (expected, text) = claim.split_once(' ').unwrap();
        let found = code.lines().filter(|line| !line.starts_with("program") && line.contains(text)).count();
        (found.to_string() != expected).then(|| format!("{found} lines, not {expected}, have `{text}`"))
    };
    counts.split("; ").filter_map(miscount).collect()
}

#[test]
fn kernels_become_what_they_say() {
    let mut failures = String::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels")).unwrap() {
        let path = file.unwrap().path();
        let (name, text) = (path.display().to_string(), std::fs::read_to_string(&path).unwrap());
        let options = Options { three_input_logic: path.ends_with("logic.cl"), ..Options::default() };
        let code = check(&name, &compile(&text), options).1.to_string();
        let wrong = miscounts(text.lines().find_map(|line| line.strip_prefix("// flat: ")).unwrap(), &code);
        if !wrong.is_empty() {
            failures += &format!("{name}: {}\n{code}\n", wrong.join("; "));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
