//! Time limits, and the reports of where time goes.

use std::process::Command;

use crate::command::{Folder, tests};

tests! {
    stops_a_kernel_at_its_time_limit,
    ends_on_time_where_a_device_cannot_stop,
    prints_a_profile_at_exit,
    names_its_code_for_perf,
}

const SPIN: &str = "kernel void spin(global int *a, int n) {\n  while (n) a[0]++;\n}";
const RUN: &str = "run k.cl --global 1 --arg a=5 --print a";

fn stops_a_kernel_at_its_time_limit() {
    let folder = Folder::with(SPIN);
    for device in ["cpu", "interp"] {
        let line = format!("{RUN} --device {device} --arg n=1 --timeout 0.05 --save a=a.bin");
        folder.fails(&line, 1, "error: the kernel `spin` passed its time limit of 50ms\n --> k.cl:1:13");
    }
    assert_eq!(folder.output(&format!("{RUN} --arg n=0 --timeout 100")), "5\n");
    for limit in ["0", "soon", "inf", "1e30"] {
        folder.fails(&format!("{RUN} --arg n=0 --timeout {limit}"), 2, "a number of seconds above zero");
    }
}

fn ends_on_time_where_a_device_cannot_stop() {
    // Lavapipe cuts a loop short, so the time is in the number of work-items.
    let folder = Folder::with(
        "RWStructuredBuffer<uint> a; [numthreads(64, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
            uint x = id.x; for (uint i = 0; i < a[1]; i++) x = x * x + i; if (x == 7) a[0] = x; }",
    );
    let line = "run k.cl -x hlsl --device vulkan --groups 60000,60000 --arg a=0,60000 --timeout 0.05";
    folder.fails(line, 1, "cannot stop a kernel");
}

/// The process's id and standard error, for a run with a variable set.
fn run_with(variable: &str) -> (u32, String) {
    let folder = Folder::with(SPIN);
    let mut command = Command::new(env!("CARGO_BIN_EXE_abreast"));
    command.args(RUN.split(' ')).args(["--arg", "n=0", "--device", "cpu"]).current_dir(folder.path(""));
    let piped = std::process::Stdio::piped;
    let child = command.env(variable, "1").stdout(piped()).stderr(piped()).spawn().unwrap();
    let (id, output) = (child.id(), child.wait_with_output().unwrap());
    assert_eq!(output.stdout, b"5\n");
    (id, String::from_utf8(output.stderr).unwrap())
}

fn prints_a_profile_at_exit() {
    let (_, text) = run_with("ABREAST_PROFILE");
    let words: Vec<_> = text.lines().last().unwrap().split_whitespace().collect();
    let [launches, _, compile_time, recompiles, _, kernel] = words[..] else { panic!("{text}") };
    assert_eq!([launches, recompiles, kernel], ["1", "0", "spin"]);
    assert!(compile_time.parse::<f64>().unwrap() > 0.0, "{text}");
}

fn names_its_code_for_perf() {
    let path = format!("/tmp/perf-{}.map", run_with("ABREAST_PERF_MAP").0);
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let is_number = |text: &str| u64::from_str_radix(text, 16).is_ok_and(|number| number > 0);
    assert!(map.lines().all(|line| line.split(' ').take(2).all(is_number)), "{map}");
    assert!(
        map.lines().any(|line| line.splitn(3, ' ').last().unwrap().starts_with("spin [specialised, width ")),
        "{map}"
    );
}
