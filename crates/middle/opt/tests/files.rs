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
fn a_checked_kernel_reads_nothing_on_the_off_chance() {
    let module = compile(
        "kernel void test(global uint *p) {
            uint sum = 0;
            for (uint i = 0; i < get_global_id(0); i++) sum += i * p[100];
            p[get_global_id(0)] = sum;
        }",
    );
    for checked in [false, true] {
        let code = check("checked", &module, Options { checked, ..Options::default() }).1.to_string();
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
        let mut program = crate::lowered(&module);
        abreast_opt::optimize_flat(&mut program, &Options { distinct_buffers, ..Options::default() });
        assert_eq!(program.to_string().matches("read(global").count(), reads, "{program}");
    }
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
