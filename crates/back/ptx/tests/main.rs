//! What can be checked without a card: `ptxas` takes the code, the right instructions are chosen, and no check that
//! a launch needs is left out. `ptxas` must be on the path.

mod samples;

use std::io::Write;
use std::process::{Command, Stdio};

use abreast_ir::{Launch, Program, Scalar, Type};
use abreast_ptx::{Bounds, Options, Plan, Ptx, compile};

fn plan(program: &Program, data_size: usize) -> Plan {
    let origins = samples::origins([(0, samples::results().len()), (0, data_size)]);
    let launch = samples::launch(&origins);
    Bounds::of(program, Some(&launch)).plan(&launch)
}

fn text(program: &Program, data_size: usize, options: Options) -> String {
    compile(program, options, &plan(program, data_size)).unwrap().text
}

/// The code for a sparse launch of so many groups, with its frames wherever they are best.
fn tuned(program: &Program, groups: u32) -> Ptx {
    let origins = samples::origins([(0, samples::results().len()), (0, 400)]);
    let launch = Launch { group_count: [groups, 1, 1], ..samples::launch(&origins) };
    let bounds = Bounds::of(program, Some(&launch));
    let mut plan = bounds.plan(&launch);
    bounds.share_frames(&mut plan, &launch, samples::CAPACITY);
    plan.is_sparse = true;
    compile(program, Options::default(), &plan).unwrap()
}

/// Assembles many modules as one, which is far quicker.
fn assemble(modules: impl Iterator<Item = String>) {
    assemble_at("-O0", modules);
}

fn assemble_at(level: &str, modules: impl Iterator<Item = String>) {
    let mut joined = String::new();
    for (index, module) in modules.enumerate() {
        let start = if index == 0 { 0 } else { module.find("[];").unwrap() + 3 };
        joined += &module[start..]
            .replace("kernel_", &format!("kernel{index}_"))
            .replace("function", &format!("function{index}_"));
    }
    let mut ptxas = Command::new("ptxas");
    ptxas
        .args(["-arch=sm_90", level, "--warning-as-error", "-o", "/dev/null", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped());
    let mut ptxas = ptxas.spawn().expect("ptxas is on the path");
    ptxas.stdin.take().unwrap().write_all(joined.as_bytes()).unwrap();
    let output = ptxas.wait_with_output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    let line =
        |error: &str| joined.lines().nth(error.split_once("line ")?.1.split_once(';')?.0.parse::<usize>().ok()? - 1);
    let shown: Vec<_> =
        errors.lines().take(20).map(|error| format!("{error}\n{}", line(error).unwrap_or_default())).collect();
    assert!(output.status.success(), "{}\n{}", output.status, shown.join("\n"));
}

#[test]
fn every_operation_assembles() {
    assemble(samples::operations().into_iter().map(|op| text(&samples::operation(op), 192, Options::default())));
}

#[test]
fn accesses_assemble() {
    let options = |seed: u64| Options {
        wide: seed.is_multiple_of(5),
        distinct_buffers: true,
        report_all: seed.is_multiple_of(2),
        ..Options::default()
    };
    assemble((0..150).map(|seed| text(&samples::indexing(seed, true), 400 + seed as usize % 3, options(seed))));
}

#[test]
fn waves_and_calls_assemble() {
    let callee = "function @pair(%c: bool, %x: f64, %origin: i32): bool, f64, i8 {
        %b: i8 = read(private, 1) %frame, 3:i64
        %w: i32 = describe(width) %origin
        %old: i32 = atomic(compare_exchange, global) %origin, 0:i64, %w, 1:i32
        %less: i64 = atomic(subtract, local) %block, 8:i64, 1:i64
        fence(global); barrier(local)
        return %c, %x, %b
    }";
    let caller = samples::program(callee, "%c: bool, %x: f64, %b: i8 = call @pair true, 1.5:f64, 4:i32", 32);
    assemble((0..6).map(samples::waves).chain([caller]).map(|program| text(&program, 0, Options::default())));
}

#[test]
fn bit_operations_are_single_instructions_on_each_word() {
    let expected = [
        ("rotate_left", 2, "shf.l.wrap.b32"),
        ("funnel_right", 3, "shf.r.wrap.b32"),
        ("byte_swap", 1, "prmt.b32"),
        ("logic(202)", 3, "lop3.b32"),
    ];
    for (name, arity, instruction) in expected {
        for (ty, words) in [(Scalar::I32, 1), (Scalar::I64, 2)] {
            let text = text(&samples::operation((name, arity, ty, ty)), 192, Options::default());
            assert_eq!(text.matches(instruction).count(), 8 * words, "{text}");
        }
    }
}

#[test]
fn a_branch_on_whether_logic_gives_zero_does_not_crash_ptxas() {
    let tests = ["equal %any, 0:i32", "not_equal %any, 0:i32", "equal 0:i32, %any"];
    let module = |test: &str| {
        let body = format!(
            "%x: i64, %y: i64 = read(global, 16) 4:i32, %own; %low: i32 = truncate %x
             %any: i32 = logic(254) %id, %n, %low; %c: bool = {test}
             %sum: i64 = if %c {{ %sum: i64 = add %x, %y; break %sum }} else {{ break %x }}
             write(global, 8) 3:i32, %own, %sum"
        );
        text(&samples::program("", &body, 32), 1 << 20, Options::default())
    };
    let modules = tests.map(module);
    assert!(modules.iter().all(|text| !text.contains("setp.eq") && !text.contains("setp.ne")), "{modules:#?}");
    assemble_at("-O3", modules.into_iter());
}

#[test]
fn arguments_seem_to_vary_where_lanes_may_overtake() {
    let callee = "function @take(%at: i64): i32 { %old: i32 = atomic(add, global) 4:i32, %at, 1:i32; return %old }";
    let call = "%old: i32 = call @take 0:i64";
    let polling = format!(
        "^iterations loop () {{ {call}; %c: bool = equal %old, %id; if %c {{ break ^iterations }}; continue }}"
    );
    let modules = [call, &polling].map(|body| text(&samples::program(callee, body, 32), 4, Options::default()));
    assert_eq!(modules.each_ref().map(|text| text.contains("st.param.b64 [argument0], 0;")), [true, false]);
    // The argument, and the address of the launch's parameters.
    assert_eq!(modules.each_ref().map(|text| text.matches("xor.b64").count()), [0, 2]);
    assemble(modules.into_iter());
}

#[test]
fn division_by_an_argument_is_a_multiplication() {
    let modules = samples::divisions().map(|program| text(&program, 0, Options::default()));
    for text in &modules {
        assert_eq!(text.matches("mad.hi.s32").count() + text.matches("mad.wide.u32").count(), 16, "{text}");
        assert!(!text.contains("div.") && !text.contains("rem."), "{text}");
    }
    assemble(modules.into_iter());
}

#[test]
fn counted_loops_assemble() {
    let programs = samples::counted_loops(false).step_by(5).chain(samples::counted_loops(true).take(1));
    assemble(programs.map(|program| text(&program, 400, Options::default())));
}

#[test]
fn switches_make_no_test_that_would_become_a_jump_table() {
    let modules: Vec<String> = samples::switches().map(|program| text(&program, 0, Options::default())).collect();
    assert!(modules.iter().all(|text| !text.contains("setp.eq")), "{modules:#?}");
    // Seven cases from zero and the default are eight runs.
    assert_eq!(modules[0].matches("setp.ge.u32").count(), 7, "{}", modules[0]);
    let asks = samples::program("", "%a: bool = agrees %id; %b: bool = agrees %own; %c: bool = agrees 1:i32", 32);
    let asks = text(&asks, 0, Options::default());
    assert_eq!(["b32", "b64"].map(|ty| asks.matches(&format!("match.all.sync.{ty}")).count()), [2, 1]);
    assemble(modules.into_iter().chain([asks]));
}

#[test]
fn indexed_frames_are_in_shared_memory() {
    let compiled: Vec<Ptx> = samples::frames().map(|program| tuned(&program, samples::GROUPS)).collect();
    for ptx in &compiled {
        assert!(ptx.text.contains("ld.shared") && !ptx.text.contains(".local"), "{}", ptx.text);
        // The local block, rounded up to a row, and then the frames of two warps.
        assert_eq!(ptx.shared_bytes(&samples::launch(&[])), 256 + 64 * 104);
    }
    let random = (0..150).map(|seed| tuned(&samples::indexing(seed, true), samples::GROUPS));
    assemble(compiled.into_iter().chain(random).map(|ptx| ptx.text));
}

#[test]
fn a_frame_leaves_shared_memory_alone_unless_it_gains_by_it() {
    let is_shared = |program: &Program, groups| !tuned(program, groups).text.contains(".local");
    let reading = |offset: &str| {
        let body = format!("{offset}; %x: i32 = read(private, 4) %frame, %o; write(global, 4) 3:i32, %own, %x");
        samples::program("", &body, 32)
    };
    let seldom = reading("%o: i64 = and %long_id, 60:i64");
    assert_eq!([4, 4000].map(|groups| is_shared(&seldom, groups)), [true, false]);
    assert!(!is_shared(&reading("%o: i64 = and %long_id, 62:i64"), 4), "it may be misaligned");

    let mut busy = samples::frame(Type::I32, 1, 4);
    let with_size = |size| {
        busy.private_size = size;
        [4, 4000].map(|groups| is_shared(&busy, groups))
    };
    assert_eq!([104, 1024, 2048].map(with_size), [[true, true], [true, false], [false, false]]);
}

#[test]
fn a_short_if_has_no_branch_if_it_reads_or_the_launch_is_sparse() {
    let guarded = |first: &str, additions: usize| {
        let arm = "%x: i32 = add %x, %n; ".repeat(additions);
        let body = format!(
            "%c: bool = signed_less %id, %n
             if %c {{ %x: i32 = {first}; {arm} write(global, 4) 3:i32, %own, %x; break }}"
        );
        samples::program("", &body, 32)
    };
    let firsts = ["read(global, 4) 4:i32, %own", "negate %id"];
    let [short, long] = [3, 30].map(|additions| tuned(&guarded(firsts[0], additions), samples::GROUPS).text);
    let sparse = tuned(&guarded(firsts[1], 3), samples::GROUPS).text;
    let [reading, dense] = firsts.map(|first| text(&guarded(first, 3), 400, Options::default()));
    let branches = |text: &String| text.lines().any(|line| line.contains("@") && line.contains(" bra "));
    assert_eq!([&short, &long, &sparse, &reading, &dense].map(branches), [false, true, false, false, true]);
    let accesses: Vec<_> = short.lines().filter(|line| line.contains(".global.")).collect();
    assert!(accesses.len() >= 2 && accesses.iter().all(|line| line.starts_with("\t@%p")), "{short}");
    assemble([short].into_iter());
}

#[test]
fn an_index_that_some_iterations_pass_on_needs_no_check() {
    for choice in ["select %c, %moved, %top", "if %c { break %moved } else { break %top }"] {
        let body = format!(
            "^iterations loop (%top = 0:i32) {{
              %l: i64 = sign_extend %top; %x: i8 = read(global, 1) 4:i32, %l
              %done: bool = equal %x, 0:i8; %c: bool = equal %x, 1:i8
              if %done {{ break ^iterations }}
              %more: i32 = add %top, 1:i32; %moved: i32 = and %more, 63:i32
              %next: i32 = {choice}
              continue %next
            }}"
        );
        let program = samples::program("", &body, 32);
        assert_eq!([64, 63].map(|size| plan(&program, size).checked_accesses()), [0, 1], "{choice}");
    }
}

#[test]
fn float_arithmetic_may_not_be_fused() {
    for (name, instruction) in [("float_add", "add.rn.f32"), ("float_multiply", "mul.rn.f32")] {
        let text = text(&samples::operation((name, 2, Scalar::F32, Scalar::F32)), 192, Options::default());
        assert_eq!(text.matches(instruction).count(), 8, "{text}");
    }
}

#[test]
fn a_conversion_to_unsigned_is_kept_apart_from_what_rounded_its_operand() {
    let text = text(&samples::operation(("float_to_unsigned", 1, Scalar::F32, Scalar::I32)), 192, Options::default());
    assert_eq!(["max.f32", "cvt.rzi.u32.f32"].map(|it| text.matches(it).count()), [8, 8], "{text}");
}

#[test]
fn a_negation_is_a_signed_subtraction() {
    let body = "%a: i32 = negate %id; %b: i32 = subtract 0:i32, %id; %c: i64 = negate %own";
    let text = text(&samples::program("", body, 32), 0, Options::default());
    assert_eq!(["sub.s32", "sub.s64", "sub.u"].map(|it| text.matches(it).count()), [2, 1, 0], "{text}");
}

#[test]
fn roots_of_floats_need_no_branch() {
    let text = text(&samples::roots(), 0, Options::default());
    assert!(!text.contains("sqrt.rn.f32") && !text.contains("rcp.rn.f32"), "{text}");
    assemble([text].into_iter());
}

#[test]
fn every_lane_takes_part_in_wave_operations() {
    let modules: String = (0..40).map(|seed| text(&samples::waves(seed), 0, Options::default())).collect();
    assert!(modules.contains("bar.warp.sync 0xffffffff"));
    let lines: Vec<_> = modules.lines().filter(|line| line.contains(".sync.")).collect();
    assert!(lines.len() > 100 && lines.iter().all(|line| line.ends_with(", 0xffffffff;")), "{lines:#?}");
}

#[test]
fn a_loop_that_ends_on_equality_needs_no_check() {
    for tested in ["%k, 64:i32", "%next, 80:i32"] {
        let body = format!(
            "^iterations loop (%k = 0:i32) {{
              %l: i64 = sign_extend %k; write(global, 4) 4:i32, %l, %k
              %next: i32 = add %k, 16:i32; %done: bool = equal {tested}
              if %done {{ break ^iterations }}
              continue %next
            }}"
        );
        let program = samples::program("", &body, 32);
        assert_eq!([68, 67].map(|size| plan(&program, size).checked_accesses()), [0, 1], "{tested}");
    }
}

#[test]
fn a_vector_is_checked_as_finely_as_its_buffer_needs() {
    let body = "%o: i64 = shift_left %long_id, 4:i64; %a: f32, %b: f32, %c: f32, %d: f32 = read(global, 16) 4:i32, %o";
    let program = samples::program("", body, 32);
    let all = 16 * (samples::LOCAL_SIZE * samples::GROUPS) as usize;
    for (size, loads, checks) in [(all, 1, 0), (all - 16, 1, 1), (all - 4, 4, 4)] {
        let text = text(&program, size, Options { distinct_buffers: true, ..Options::default() });
        assert_eq!(
            (text.matches("ld.global.nc").count(), text.matches("setp.lt.u32").count()),
            (loads, checks),
            "{text}"
        );
    }
}

#[test]
fn a_vector_in_either_buffer_is_checked_as_finely_as_the_smaller_needs() {
    let body = "%bit: i32 = and %id, 1:i32; %origin: i32 = add %bit, 3:i32
        %a: f32, %b: f32, %c: f32, %d: f32 = read(global, 16) %origin, 16:i64";
    let program = samples::program("", body, 32);
    let loads = |size| text(&program, size, Options::default()).matches("ld.global").count();
    assert_eq!([32, 28].map(loads), [1, 4]);
}

#[test]
fn a_float_is_taken_apart_before_it_is_stored_in_parts() {
    for (ty, align, instruction, count) in
        [("f32", 1, "bfe.u32", 4), ("f64", 2, "bfe.u32", 4), ("f64", 4, "mov.b64 {", 2)]
    {
        let body = format!("%x: {ty} = signed_to_float %id; write(global, {align}) 3:i32, %own, %x");
        let text = text(&samples::program("", &body, 32), 0, Options::default());
        assert_eq!([instruction, "st.global"].map(|it| text.matches(it).count()), [count; 2], "{text}");
        assemble([text].into_iter());
    }
}

#[test]
fn a_tiled_loop_under_a_guard_needs_no_check() {
    let body = "%outside: bool = signed_less_equal %n, %id
        if %outside { return }
        ^tiles loop (%k = 0:i32) {
          %index: i32 = add %k, %id; %l: i64 = sign_extend %index; %o: i64 = multiply %l, 4:i64
          write(global, 4) 4:i32, %o, %k
          %next: i32 = add %k, 16:i32; %more: bool = signed_less %next, 64:i32
          if %more { continue ^tiles %next }
          break
        }";
    let program = samples::program("", body, 32);
    assert_eq!([228, 227].map(|size| plan(&program, size).checked_accesses()), [0, 1]);
}

#[test]
fn the_smallest_buffer_that_needs_no_check_is_never_left() {
    let sizes: Vec<usize> = (0..1 << 20).collect();
    let mut settled = 0;
    for seed in 0..1500 {
        let program = samples::indexing(seed, false);
        let size = sizes.partition_point(|&size| plan(&program, size).checked_accesses() > 0);
        if size < sizes.len() {
            settled += 1;
            let faulted = samples::interpret(&program, &mut samples::results(), &mut vec![0; size]);
            assert!(!faulted, "seed {seed}, {size} bytes:\n{program}");
        }
    }
    assert!(settled > 500, "only {settled} programs needed no check");
}

#[test]
fn a_sparse_launch_may_take_every_register() {
    let program = samples::program("", "", 32);
    let (dense, mut sparse) = (plan(&program, 0), plan(&program, 0));
    sparse.is_sparse = true;
    let texts = [&sparse, &sparse.join(&dense)].map(|plan| compile(&program, Options::default(), plan).unwrap().text);
    assert_eq!(texts.each_ref().map(|text| text.contains(".minnctapersm 1")), [true, false]);
    assemble(texts.into_iter());
}

#[test]
fn a_kernel_starts_early_unless_its_reads_need_the_texture_cache() {
    let options = Options { distinct_buffers: true, may_start_early: true, ..Options::default() };
    let module = |(copies, is_sparse)| {
        let body = "%x: i32 = read(global, 4) 4:i32, %own; write(global, 4) 3:i32, %own, %x; ".repeat(copies);
        let program = samples::program("", &body, 32);
        let mut plan = plan(&program, 400);
        plan.is_sparse = is_sparse;
        compile(&program, options, &plan).unwrap()
    };
    let modules = [(1, false), (2, false), (3, true), (4, true)].map(module);
    assert_eq!(modules.each_ref().map(|ptx| ptx.starts_early), [true, false, true, false]);
    for Ptx { text, starts_early, .. } in &modules {
        assert_eq!(
            ["griddepcontrol.wait", ".nc"].map(|it| text.contains(it)),
            [*starts_early, !starts_early],
            "{text}"
        );
    }
    assemble(modules.into_iter().map(|ptx| ptx.text));
}

#[test]
fn limits_are_named() {
    let mut program = samples::program("", "%mask: i64 = wave(ballot) true", 64);
    let refusal = |program: &Program| compile(program, Options::default(), &plan(program, 0)).unwrap_err();
    assert!(refusal(&program).contains("waves of 64 lanes"));
    program.private_size = 1 << 20;
    assert!(refusal(&program).contains("1048576 bytes of private memory"));
}

/// The code for a launch of so many groups, whose threads may have several work-items.
fn coarse(callee: &str, body: &str, groups: u32) -> String {
    let (program, origins) = (samples::program(callee, body, 32), samples::origins([(0, 400), (0, 400)]));
    let launch = Launch { group_count: [groups, 1, 1], ..samples::launch(&origins) };
    let bounds = Bounds::of(&program, Some(&launch));
    let mut plan = bounds.plan(&launch);
    bounds.coarsen(&mut plan, &launch, samples::CAPACITY);
    compile(&program, Options::default(), &plan).unwrap().text
}

/// A kernel that reads `%x`, works on it, and writes it, all under a guard.
fn elementwise(work: &str) -> String {
    format!(
        "%c: bool = signed_less %id, %n
         if %c {{ %x: i32 = read(global, 4) 4:i32, %own; {work} write(global, 4) 3:i32, %own, %x; break }}"
    )
}

#[test]
fn a_large_launch_of_a_short_kernel_gives_each_thread_four_work_items() {
    let modules = [samples::GROUPS, 1 << 16].map(|groups| coarse("", &elementwise(""), groups));
    assert_eq!(modules.each_ref().map(|text| text.matches("ld.global").count()), [1, 4]);
    assemble(modules.into_iter());
}

#[test]
fn a_longer_kernel_makes_only_its_first_reads_together() {
    let callee = |answer: &str| format!("function @f(%x: i32): i32 {{ %y: i32 = {answer}; return %y }}");
    let [long, longest] = [200, 1000].map(|count| elementwise(&"%x: i32 = multiply %x, %x; ".repeat(count)));
    let calling = elementwise("%x: i32 = call @f %x;");
    let (computing, asking) = (callee("negate %x"), callee("work_item(group_id, 0)"));
    let modules = [("", &long), ("", &longest), (&computing, &calling), (&asking, &calling)];
    let modules = modules.map(|(callee, body)| coarse(callee, body, 1 << 16));
    assert_eq!(modules.each_ref().map(|text| text.matches("ld.global").count()), [2, 1, 4, 1]);
    let text = &modules[0];
    assert!(text.rfind("ld.global") < text.find("st.global") && text.find("st.global") < text.rfind("mul.lo.u32"));
    assemble(modules.into_iter());
}

#[test]
fn a_loop_with_a_fence_reads_as_if_volatile() {
    let reads = ["", "fence(global);"].map(|fence| {
        let body = format!(
            "^iterations loop () {{
                {fence} %x: i32 = read(global, 4) 4:i32, 0:i64; %c: bool = equal %x, %id; if %c {{ break ^iterations }}; continue
             }}"
        );
        text(&samples::program("", &body, 32), 4, Options::default()).contains("ld.volatile.global")
    });
    assert_eq!(reads, [false, true]);
}

#[test]
fn a_private_read_that_may_be_misaligned_can_go_by_bytes() {
    let modules = [12, 15].map(|mask| {
        let body = format!(
            "%at: i64 = and %long_id, {mask}:i64; %x: i32 = read(private, 4) %frame, %at; write(global, 4) 3:i32, %own, %x"
        );
        text(&samples::program("", &body, 32), 0, Options::default())
    });
    assert_eq!(modules.each_ref().map(|text| text.matches("ld.local.u8").count()), [0, 4]);
    assemble(modules.into_iter());
}
