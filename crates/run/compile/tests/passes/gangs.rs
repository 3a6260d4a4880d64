//! The kernels in `gangs/`, which say what the CPU's back end makes of them, for every instruction set.
//!
//! | line | meaning |
//! |---|---|
//! | `global:`, `local:` | The launch's sizes along x. |
//! | `rows:` | Its size along y, if not 1. |
//! | `bytes:` | The length of every buffer. With it, the sizes are constants in the code. |
//! | `width:` | The gang width, if not 8. |
//! | `vector: 1 load(f32); 0 check(` | How many lines of the gang's code hold each text. |
//! | `remarks: 1 gather; 0 check` | How many choices of each kind are recorded. |
//!
//! Those in `neon/` count lines of machine code instead, after `neon:` and, for the oldest CPUs, `baseline:`.

use std::sync::{Arc, Mutex};

use abreast_arm::Neon;
use abreast_compile::targets::cpu::{self, LaunchShape, Planner};
use abreast_compile::{Event, INSTRUCTION_SETS, Options, Trace, Variant};
use abreast_cpu::Isa;
use abreast_ir::{Choice, Origin, Property, Remarks, Specialization};
use abreast_lanes::code::{Code, Exit};

use crate::files::{compile, files, header, miscounts};
use crate::flat;

fn shape<'a>(global: u32, local: u32) -> LaunchShape<'a> {
    let (global_size, local_size) = ([global.into(), 1, 1], [local, 1, 1]);
    LaunchShape {
        global_size,
        local_size,
        origins: &[],
        local_bytes: 0,
        wide: false,
        distinct_buffers: true,
        privatized: 0,
    }
}

/// A kernel's vector code, a line for each of its remarks, and its machine code.
fn vectorized(text: &str, isa: &'static dyn Isa) -> [String; 3] {
    let told = Arc::new(Mutex::new((String::new(), String::new())));
    let shared = Arc::clone(&told);
    let trace = Trace::new(move |event| match event {
        Event::Dump { text, .. } => shared.lock().unwrap().0 += text,
        Event::Explanation(it) => shared
            .lock()
            .unwrap()
            .1
            .extend(it.remarks.iter().map(|it| format!("<{}> {}\n", it.choice.name(), it.reason))),
        _ => {}
    });
    let trace = Some(trace.explain(true).dump_after(Trace::LAST_VECTOR_PASS));
    let flat = Arc::new(flat(&compile(text), &Options { trace, ..Options::default() }));

    let number = |key: &str| header(text, key).map(|number| number.parse::<u32>().unwrap());
    let (global, local) = (number("global").unwrap_or(1024), number("local").unwrap_or(64));
    let rows = number("rows").unwrap_or(1);
    let mut launch = Specialization { local_size: Some([local, 1, 1]), ..Specialization::default() };
    if let Some(bytes) = number("bytes") {
        launch.global_size = Some([global, rows, 1]);
        launch.properties =
            (Origin::FIRST_PARAMETER..flat.program.origin_count).map(|it| (it, Property::Size, bytes.into())).collect();
    }
    let width = (global > 1).then(|| number("width").unwrap_or(8));
    let planner = Planner::new(&flat, isa.costs(), width, 1, || u64::MAX).unwrap();
    let global_size = [global, rows, 1].map(u64::from);
    let shape = LaunchShape { global_size, local_bytes: flat.program.local_size, ..shape(global, local) };
    let plan = planner.plan(&shape);

    let (machine_code, record) =
        cpu::compile(&flat, isa, Variant { launch: &launch, distinct_buffers: true }, plan, false).unwrap();
    record.explain(&flat, |remarks| planner.explain(&shape, &plan, false, remarks));
    let (vector_code, remarks) = told.lock().unwrap().clone();
    [vector_code, remarks, machine_code.to_string()]
}

#[test]
fn kernels_become_the_vector_code_that_they_say() {
    let mut failures = String::new();
    for ((name, text), &isa) in
        files("gangs").iter().flat_map(|file| INSTRUCTION_SETS.iter().map(move |isa| (file, isa)))
    {
        let [code, remarks, _] = vectorized(text, isa);
        let bracketed = |claim: &str| {
            let (count, kind) = claim.split_once(' ').unwrap();
            assert!(Choice::ALL.iter().any(|choice| choice.name() == kind), "{name}: no choice is named `{kind}`");
            format!("{count} <{kind}>")
        };
        let claims: Vec<String> = header(text, "remarks").unwrap().split("; ").map(bracketed).collect();
        let mut wrong = miscounts(&claims.join("; "), &remarks);
        wrong.extend(header(text, "vector").into_iter().flat_map(|claims| miscounts(claims, &code)));
        if !wrong.is_empty() {
            failures += &format!("{name} for {}: {}\n{remarks}{code}\n", isa.name(), wrong.join("; "));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn kernels_become_the_neon_code_that_they_say() {
    let (mut failures, mut count) = (String::new(), 0);
    for (name, text) in files("neon") {
        for (key, isa) in [("neon", &Neon::Best), ("baseline", &Neon::Baseline)] {
            let Some(claims) = header(&text, key) else { continue };
            let [.., listing] = vectorized(&text, isa);
            // Only the entry counts, which follows the trampoline.
            let entry = listing.split("\n\n").nth(2).unwrap();
            let wrong = miscounts(&format!("{claims}; 0 (bad)"), entry);
            if !wrong.is_empty() {
                failures += &format!("{name}, {key}: {}\n{entry}\n", wrong.join("; "));
            }
            count += 1;
        }
    }
    assert!(failures.is_empty() && count > 10, "{failures}");
}

#[test]
fn kernels_that_mostly_retry_atomics_start_scalar_and_time_vector_code() {
    let widths = |body: &str| {
        let source = format!(
            "kernel void test(global uint *p, global uint *keys) {{ uint key = keys[get_global_id(0)]; {body} }}"
        );
        let (flat, costs) = (Arc::new(flat(&compile(&source), &Options::default())), INSTRUCTION_SETS[0].costs());
        let (planner, shape) = (Planner::new(&flat, costs, None, 1, || u64::MAX).unwrap(), shape(1024, 64));
        let plan = planner.plan(&shape);
        (plan.width, planner.candidates(&shape, &plan, true).iter().map(|plan| plan.width).max())
    };
    let insert = "for (uint at = key % 509; atomic_cmpxchg(p + at, 0, key) != 0;) at = (at + 1) % 509;";
    assert_eq!(widths(insert), (1, Some(INSTRUCTION_SETS[0].costs().lanes())));
    assert!(
        widths(&format!("for (int i = 0; i < 99; i++) {{ {} }} {insert}", "key ^= key * key >> 3;".repeat(9))).0 > 1
    );
    assert_eq!(widths("while ((key = atomic_xchg(p, atomic_xchg(p, 0) + key)) != 0);").0, 1);
    assert_eq!(
        widths("uint old; do old = *(volatile global uint *)p; while (atomic_cmpxchg(p, old, old * key) != old);").0,
        1
    );
}

#[test]
fn lanes_follow_y_only_if_that_brings_accesses_together() {
    let axis = |body: &str| {
        let source = format!(
            "kernel void test(global float *p, global float *out, int step, int pitch) {{
            int x = get_global_id(0), y = get_global_id(1); {body} }}"
        );
        let flat = Arc::new(flat(&compile(&source), &Options::default()));
        let planner = Planner::new(&flat, INSTRUCTION_SETS[0].costs(), None, 1, || u64::MAX).unwrap();
        planner.plan(&LaunchShape { global_size: [256, 256, 1], ..shape(256, 64) }).axes()[0]
    };
    assert_eq!(axis("out[x * pitch + y] = p[x * pitch + y];"), 1);
    let filter =
        "float sum = 0; for (int k = max(0, 4 - x * step); k < 9; k++) sum += p[k] * p[y * pitch + x * step + k];";
    assert_eq!(axis(&format!("{filter} out[y * pitch + x] = sum;")), 0);
}

#[test]
fn code_grows_with_the_waiting_loops_and_not_with_their_square() {
    let lines = |count: usize| {
        let step =
            "key = key * 3 + 1; while (atomic_min(p + key % 509, key) > key + 9) key += p[key & 7];".repeat(count);
        let source = format!("kernel void test(global uint *p) {{ uint key = get_global_id(0); {step} p[0] = key; }}");
        vectorized(&source, INSTRUCTION_SETS[0])[2].lines().count()
    };
    let (few, many) = (lines(8), lines(32));
    assert!(many < 5 * few, "{few} lines became {many}");
}

#[test]
fn the_verifier_rejects_broken_gang_code() {
    let source =
        "kernel void test(global float *p, int n) { for (int i = 0; i < n; i++) p[get_global_id(0)] *= p[i]; }";
    let (flat, costs) = (Arc::new(flat(&compile(source), &Options::default())), INSTRUCTION_SETS[0].costs());
    let plan = Planner::new(&flat, costs, Some(8), 1, || u64::MAX).unwrap().plan(&shape(1024, 64));
    let (mut program, launch) = (flat.program.clone(), Specialization::default());
    abreast_lower::specialize(&mut program, &launch);
    let problem = |damage: fn(&mut abreast_lanes::code::Function)| {
        let mut code: Code = abreast_lanes::vectorize(&program, &launch, costs, plan, &mut Remarks::default());
        abreast_lanes::sweep(&mut code);
        damage(&mut code.functions[0]);
        code.verify().map_or_else(|error| error.0, |()| "none".into())
    };

    assert_eq!(problem(|_| {}), "none");
    let reversed = problem(|it| it.blocks.items.iter_mut().for_each(|block| block.instructions.reverse()));
    assert!(reversed.contains("does not dominate"), "{reversed}");
    assert!(problem(|it| it.values.items.iter_mut().for_each(|value| value.uses += 1)).contains("count of uses"));
    assert!(
        problem(|it| it.instructions.items.iter_mut().for_each(|it| _ = it.operands.pop())).contains("wrong operands")
    );
    assert!(problem(|it| _ = it.order.pop()).contains("not laid out"));
    let emptied = problem(|it| {
        for block in &mut it.blocks.items {
            if let Exit::Jump(_, arguments) = &mut block.exit {
                arguments.clear();
            }
        }
    });
    assert!(emptied.contains("arguments do not fit"), "{emptied}");
}
