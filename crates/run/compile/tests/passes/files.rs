//! The kernels in `kernels/`. Each says what its optimised flat form holds: `// flat: 1 loop; 0 private` asks for one
//! line with the first text and none with the second. `// costs: card` or `cpu` has it chosen by that table.

use abreast_clc::Roots;
use abreast_compile::targets::interp;
use abreast_compile::{Options, Variant};
use abreast_ir::{Costs, Module, Remarks};
use abreast_source::{Diagnostics, NoIncludes, Sources};

use crate::{Setup, check, flat, launch_facts};

/// Compiles OpenCL C that has no errors.
pub fn compile(text: &str) -> Module {
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let file = sources.add("test.cl", text);
    let module = abreast_clc::compile(
        &mut sources,
        file,
        &Default::default(),
        &mut NoIncludes,
        Roots::KERNELS,
        &mut diagnostics,
    );
    module.unwrap_or_else(|| panic!("{}", diagnostics.render(&sources)))
}

/// The name and text of each file in a folder beside the tests.
pub fn files(folder: &str) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(format!("{}/tests/passes/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let read = |path: std::path::PathBuf| (path.display().to_string(), std::fs::read_to_string(path).unwrap());
    let files: Vec<_> = entries.map(|entry| read(entry.unwrap().path())).collect();
    assert!(!files.is_empty(), "{folder} is empty");
    files
}

/// What follows `// KEY: ` in a file.
pub fn header<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(": "))
}

/// What differs between a header's counts and the lines of some IR.
pub fn miscounts(counts: &str, code: &str) -> Vec<String> {
    let miscount = |claim: &str| {
        let (expected, text) = claim.split_once(' ').unwrap();
        let found = code.lines().filter(|line| !line.starts_with("program") && line.contains(text)).count();
        (found.to_string() != expected).then(|| format!("{found} lines, not {expected}, have `{text}`"))
    };
    counts.split("; ").filter_map(miscount).collect()
}

#[test]
fn a_checked_kernel_reads_nothing_on_the_off_chance() {
    let module = compile(
        "kernel void test(global uint *p) {
            uint sum = 0;
            for (uint i = 0; i < get_global_id(0); i++) sum += i * p[100];
            p[get_global_id(0)] = sum;
        }",
    );
    for checked in [false, true] {
        let mut flat = flat(&module, &Options::default());
        flat.check = checked;
        let variant = Variant { launch: &launch_facts(), distinct_buffers: false };
        let code = interp::optimize(&flat, variant, &Costs::GENERIC, &mut Remarks::default()).to_string();
        assert_eq!(code.find("loop") < code.find("read("), checked, "{code}");
    }
}

#[test]
fn a_buffer_that_nothing_writes_is_read_once_across_barriers() {
    let module = compile(
        "kernel void test(global uint *in, global uint *out) {
            out[0] = in[0];
            barrier(CLK_GLOBAL_MEM_FENCE);
            out[1] = in[0];
        }",
    );
    for (distinct_buffers, reads) in [(true, 1), (false, 2)] {
        let variant = Variant { launch: &launch_facts(), distinct_buffers };
        let program =
            interp::optimize(&flat(&module, &Options::default()), variant, &Costs::GENERIC, &mut Remarks::default());
        assert_eq!(program.to_string().matches("read(global").count(), reads, "{program}");
    }
}

#[test]
fn kernels_become_what_they_say() {
    let mut failures = String::new();
    for (name, text) in files("kernels") {
        let costs = match header(&text, "costs") {
            Some("card") => &abreast_ptx::COSTS,
            Some("cpu") => &Costs::CPU,
            _ => Setup::default().costs,
        };
        let setup = Setup { costs, distinct_buffers: header(&text, "costs").is_some(), ..Setup::default() };
        let code = check(&name, &compile(&text), setup).1.to_string();
        let wrong = miscounts(header(&text, "flat").unwrap(), &code);
        if !wrong.is_empty() {
            failures += &format!("{name}: {}\n{code}\n", wrong.join("; "));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
