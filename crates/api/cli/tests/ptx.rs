//! `ptxas` assembles the PTX of every test kernel that builds, and a machine without a card says so.

use std::path::Path;
use std::process::Command;

use crate::command::{Folder, abreast, tests};

tests! {
    a_wait_through_private_memory_seems_to_poll,
    calls_beside_a_loop_that_polls_are_inlined,
    every_test_kernel_assembles,
    a_missing_card_is_named,
}

/// Assembles the kernels under a folder, and counts them.
fn assemble(folder: &Path, scratch: &Folder) -> usize {
    let mut count = 0;
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            count += assemble(&path, scratch);
            continue;
        }
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        if path.extension().is_none_or(|extension| extension != "cl" && extension != "hlsl")
            || text.contains("// error:")
        {
            continue;
        }
        let options = text.lines().filter_map(|line| line.strip_prefix("// options:")).flat_map(str::split_whitespace);
        let outcome = abreast(folder, ["build", "--emit=ptx", path.to_str().unwrap()].into_iter().chain(options));
        // Some kernels test limits that are above a card's.
        if outcome.stderr.contains(", and CUDA") {
            continue;
        }
        assert_eq!(outcome.status, Some(0), "{}\n{}", path.display(), outcome.stderr);
        for module in outcome.stdout.split(".version").skip(1) {
            scratch.write("k.ptx", format!(".version{module}"));
            let mut ptxas = Command::new("ptxas");
            ptxas.args(["-arch=sm_90", "-O0", "-o"]).args([scratch.path("k.cubin"), scratch.path("k.ptx")]);
            let output = ptxas.output().expect("ptxas is on the path");
            assert!(output.status.success(), "{}\n{}", path.display(), String::from_utf8_lossy(&output.stderr));
            count += 1;
        }
    }
    count
}

fn every_test_kernel_assembles() {
    let count = assemble(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/kernels")), &Folder::with(""));
    assert!(count > 80, "only {count} kernels were assembled");
}

fn a_missing_card_is_named() {
    Folder::with("kernel void k() {}").fails("run k.cl --global 1 --device cuda:999", 1, "no device `cuda:999`");
}

/// NVIDIA's assembler gives the lanes turns only in a loop that it sees end on a volatile read.
fn a_wait_through_private_memory_seems_to_poll() {
    let folder = Folder::with(
        "kernel void k(global uint *flags) { uint seen; do seen = atomic_or(flags, 0); while (!seen); flags[1] = seen; }",
    );
    let polls =
        |level: &str| folder.output(&format!("build k.cl --emit ptx {level}")).matches("ld.volatile.shared").count();
    assert_eq!([polls("-O0"), polls("")], [1, 0]);
}

fn calls_beside_a_loop_that_polls_are_inlined() {
    let calls = |statement: &str| {
        let folder = Folder::with(format!(
            "__attribute__((noinline)) uint f(uint x) {{ return x * x; }}
            kernel void k(global uint *p) {{ for (uint i = 0; i < p[1]; i++) {statement}; p[2] = f(p[3]); }}"
        ));
        folder.output("build k.cl --emit ptx").matches("call").count()
    };
    assert_eq!([calls("atomic_add(p, p[i])"), calls("p[0] += p[i]")].map(|count| count > 0), [false, true]);
}
