//! Flat programs that cover the back end. They are assembled here, and the CUDA device's tests run them on a card.
//!
//! Each has some `i32` arguments and two buffers: origin 3, with [`RESULT_BYTES`] for each work-item, and origin 4.

use std::sync::LazyLock;

use abreast_ir::{Extent, Launch, Origin, Program, Scalar, Type, evaluate};
use abreast_ptx::Capacity;
use fastrand::Rng;

/// One and a half warps, so that the last is partly empty.
pub const LOCAL_SIZE: u32 = 48;
pub const GROUPS: u32 = 12;
pub const RESULT_BYTES: usize = 64;
pub const LOCAL_BYTES: u32 = 200;
const ARGUMENTS: [i32; 16] = [9, 0, 1, -1, 2, -2, 3, 7, -7, 64, 641, 1000, -1000, i32::MAX, i32::MIN, i32::MIN + 1];
static ARGUMENT_BLOCK: LazyLock<Vec<u8>> = LazyLock::new(|| ARGUMENTS.map(i32::to_le_bytes).concat());
pub const CAPACITY: Capacity = Capacity { multiprocessors: 4, shared_bytes: 99 << 10 };

/// A kernel whose `body` has its id in `%id`, and the offset of its results in `%own`.
pub fn program(functions: &str, body: &str, wave_size: u32) -> Program {
    // The frame and the local block each hold one variable.
    let [frame, block] = [104, LOCAL_BYTES].map(|size| format!("{}:i64", Extent { place: 0, size }.bits()));
    let [functions, body] = [functions, body].map(|code| code.replace("%frame", &frame).replace("%block", &block));
    let text = format!(
        r#"{functions}
        function @main() {{
          %n: i32 = argument(0)
          %id: i32 = work_item(global_id, 0)
          %long_id: i64 = zero_extend %id
          %own: i64 = multiply %long_id, {RESULT_BYTES}:i64
          {body}
          return
        }}
        kernel @main {{name: "sample", parameters: [], wave_size: {wave_size}}}
        program {{argument_size: 64, origin_count: 5, private_size: 104, local_size: {LOCAL_BYTES}}}"#
    );
    let program: Program = text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"));
    program.verify().unwrap();
    program
}

/// Runs a program on the interpreter, and says whether an access was out of range.
pub fn interpret(program: &Program, results: &mut [u8], data: &mut [u8]) -> bool {
    let origins = origins([results, data].map(|bytes| (bytes.as_mut_ptr() as u64, bytes.len())));
    // SAFETY: the origins are the two borrowed slices.
    unsafe { abreast_interp::Interpreter::new(program).report_reads(true).run(&launch(&origins), 0..GROUPS.into()) }
        .is_some()
}

pub fn results() -> Vec<u8> {
    vec![0; (LOCAL_SIZE * GROUPS) as usize * RESULT_BYTES]
}

/// The table for two buffers, each given by its base and size.
pub fn origins(buffers: [(u64, usize); 2]) -> [Origin; 5] {
    let [results, data] = buffers.map(|(base, size)| Origin { base, size: size as u64, ..Origin::default() });
    [Origin::default(), Origin::default(), Origin::default(), results, data]
}

pub fn launch(origins: &[Origin]) -> Launch<'_> {
    Launch {
        origins,
        arguments: &ARGUMENT_BLOCK,
        local_bytes: LOCAL_BYTES,
        dimensions: 1,
        global_offset: [0; 3],
        local_size: [LOCAL_SIZE, 1, 1],
        group_count: [GROUPS, 1, 1],
    }
}

/// Twenty-four numbers at the edges of a type, eight bytes apart.
pub fn edges(scalar: Scalar) -> Vec<u64> {
    let floats = [0.0, 0.5, 1.5, 2.5, 1.0 / 3.0, 65520.0, 3e9, 1e19, 1e-40, 1.0, f64::INFINITY, f64::NAN];
    let integers = [0, 1, 2, 7, 8, 31, 32, 45, 64, scalar.sign_bit(), scalar.sign_bit() + 1, 0x9e37_79b9_7f4a_7c15];
    match scalar.is_float() {
        true => floats.iter().flat_map(|&x| [x, -x]).map(|x| evaluate::float_bits(scalar, x)).collect(),
        false => integers.iter().flat_map(|&x| [x, !x]).map(|x| x & scalar.mask()).collect(),
    }
}

/// Every primitive operation on every type: its text, the number of its operands, their type, and its result's.
pub fn operations() -> Vec<(&'static str, usize, Scalar, Scalar)> {
    use Scalar::*;
    const INTEGERS: &[Scalar] = &[I8, I16, I32, I64];
    const FLOATS: &[Scalar] = &[F32, F64];
    const SAME: &[Scalar] = &[];
    let table: [(&str, usize, &[Scalar], &[Scalar]); 18] = [
        ("not negate abs leading_zeros trailing_zeros population_count byte_swap bit_reverse", 1, INTEGERS, SAME),
        ("float_negate float_abs float_sqrt floor ceiling trunc round_even", 1, FLOATS, SAME),
        ("add subtract multiply signed_multiply_high unsigned_multiply_high and or xor", 2, INTEGERS, SAME),
        ("signed_divide unsigned_divide signed_remainder unsigned_remainder", 2, INTEGERS, SAME),
        ("signed_min signed_max unsigned_min unsigned_max", 2, INTEGERS, SAME),
        ("shift_left signed_shift_right unsigned_shift_right rotate_left", 2, INTEGERS, SAME),
        ("float_add float_subtract float_multiply float_divide float_min float_max", 2, FLOATS, SAME),
        ("funnel_left funnel_right logic(202) logic(23)", 3, INTEGERS, SAME),
        ("byte_permute", 3, &[I32], SAME),
        ("fma", 3, FLOATS, SAME),
        ("equal not_equal signed_less signed_less_equal unsigned_less unsigned_less_equal", 2, INTEGERS, &[Bool]),
        ("float_equal float_not_equal float_less float_less_equal", 2, FLOATS, &[Bool]),
        ("truncate", 1, INTEGERS, INTEGERS),
        ("zero_extend sign_extend", 1, INTEGERS, INTEGERS),
        ("float_to_signed float_to_unsigned", 1, FLOATS, &[I32, I64]),
        ("signed_to_float unsigned_to_float", 1, &[I32, I64], FLOATS),
        ("float_to_float", 1, &[F16, F64], &[F32]),
        ("float_to_float", 1, &[F32], &[F16, F64]),
    ];
    let mut all = Vec::new();
    for (names, arity, sources, targets) in table {
        for (name, &from) in names.split(' ').flat_map(|name| sources.iter().map(move |from| (name, from))) {
            let possible =
                |to: &&Scalar| if name == "truncate" { **to < from } else { !name.ends_with("extend") || **to > from };
            let targets = if targets.is_empty() { &[from] } else { targets };
            all.extend(targets.iter().filter(possible).map(|&to| (name, arity, from, to)));
        }
    }
    all
}

/// Applies an operation to each pair of [`edges`] in origin 4, and then with constants as its last and first operand.
/// Results are eight bytes apart, and zero-extended as the registers are.
pub fn operation((name, arity, from, to): (&str, usize, Scalar, Scalar)) -> Program {
    let (source, target) = (Type::from(from), Type::from(to));
    let mut body = String::from("%row: i32 = unsigned_divide %id, 24:i32; %mixed: i32 = add %id, %row\n");
    for (operand, index) in [("a", "id"), ("b", "row"), ("c", "mixed")] {
        body += &format!(
            "%i: i32 = unsigned_remainder %{index}, 24:i32; %l: i64 = zero_extend %i; %o: i64 = multiply %l, 8:i64\n"
        );
        body += &format!("%{operand}: {source} = read(global, 8) 4:i32, %o\n");
    }
    let variants =
        [(3, 0), (arity - 1, 0), (arity - 1, 1), (arity - 1, 6), (arity - 1, 12), (arity - 1, 14), (0, 18), (0, 22)];
    for (index, (position, edge)) in variants.into_iter().enumerate() {
        let mut operands = ["%a", "%b", "%c", ""].map(String::from);
        operands[position] = format!("{:#x}:{source}", edges(from)[edge]);
        body += &format!("%r: {target} = {name} {}\n", operands[..arity].join(", "));
        if to < Scalar::I32 {
            body += "%r: i32 = zero_extend %r\n";
        }
        body += &format!("%o: i64 = add %own, {}:i64; write(global, 8) 3:i32, %o, %r\n", 8 * index);
    }
    program("", &body, 32)
}

/// Divides numbers near zero and near both ends of the range by each argument, in each way.
pub fn divisions() -> [Program; 4] {
    ["signed_divide", "unsigned_divide", "signed_remainder", "unsigned_remainder"].map(|op| {
        let mut body = String::from("%turned: i32 = rotate_left %id, 31:i32; %x: i32 = subtract %turned, 144:i32\n");
        for place in (0..4 * ARGUMENTS.len()).step_by(4) {
            body += &format!(
                "%d: i32 = argument({place}); %r: i32 = {op} %x, %d
                 %o: i64 = add %own, {place}:i64; write(global, 4) 3:i32, %o, %r\n"
            );
        }
        program("", &body, 32)
    })
}

/// An `i32` expression of the values named so far, which becomes the last of them.
fn arithmetic(random: &mut Rng, names: &mut Vec<String>) -> String {
    let simple = ["add", "add", "subtract", "multiply", "and", "xor", "signed_min", "signed_max", "unsigned_min"];
    let others = ["shift_left", "signed_shift_right", "unsigned_shift_right", "signed_divide", "signed_remainder"];
    let op = random.choice([&simple[..], &others].concat()).unwrap();
    let constant = format!("{}:i32", random.choice([1, 2, 3, 4, 7, 15, 30, -1, -5, 20_000, i32::MAX]).unwrap());
    let right = if random.bool() { constant } else { pick(random, names) };
    let line = format!("%v{}: i32 = {op} {}, {right}\n", names.len(), pick(random, names));
    names.push(format!("%v{}", names.len()));
    line
}

/// One of the names, more often a late one.
fn pick(random: &mut Rng, names: &[String]) -> String {
    names[random.usize(..names.len()).max(random.usize(..names.len()))].clone()
}

/// One access with an index from random arithmetic, in random loops and under random conditions.
/// If `anywhere`, it may also be to local or private memory, or to an origin that is not a constant.
pub fn indexing(seed: u64, anywhere: bool) -> Program {
    let random = &mut Rng::with_seed(seed);
    let mut names = ["%n", "%lane", "%id"].map(String::from).to_vec();
    let (mut body, mut ending) = (String::from("%lane: i32 = work_item(local_id, 0)\n"), String::new());
    for level in 0..random.u32(1..7) {
        let compare =
            random.choice(["signed_less", "signed_less_equal", "unsigned_less", "not_equal", "equal"]).unwrap();
        let mut sides = [pick(random, &names), if random.bool() { pick(random, &names) } else { "20:i32".into() }];
        random.shuffle(&mut sides);
        let mut test = format!("%c: bool = {compare} {}\n", sides.join(", "));
        if random.u32(..3) == 0 {
            let mut arms =
                ["%few: bool = signed_less %lane, 40:i32; break %few".into(), format!("break {}", random.bool())];
            random.shuffle(&mut arms);
            test += &format!("%c: bool = if %c {{ {} }} else {{ {} }}\n", arms[0], arms[1]);
        }
        match random.u32(..7) {
            0 => (body, ending) = (format!("{body}{test}if %c {{\n"), format!("break }}\n{ending}")),
            1 => body += &format!("{test}if %c {{ return }}\n"),
            2 => body += &format!("{test}%id: i32 = select %c, {}, {}\n", pick(random, &names), pick(random, &names)),
            3 => {
                // The second parameter has no test of its own, and may be passed on as it is.
                let (step, tested) = (random.i32(1..5), if random.bool() { "k" } else { "next" });
                body += &format!("^l{level} loop (%k{level} = 0:i32, %m{level} = {}) {{\n", pick(random, &names));
                body += &format!(
                    "%next{level}: i32 = add %k{level}, {step}:i32; %half{level}: i32 = signed_divide %m{level}, 2:i32\n"
                );
                if random.bool() {
                    let (mask, kept) = (random.choice([7, 60]).unwrap(), format!("%m{level}"));
                    body += &format!("%fresh: i32 = and {}, {mask}:i32\n{test}", pick(random, &names));
                    body += &match random.bool() {
                        true => format!("%half{level}: i32 = select %c, %fresh, {kept}\n"),
                        false => format!("%half{level}: i32 = if %c {{ break {kept} }} else {{ break %fresh }}\n"),
                    };
                }
                let exit = format!("%c: bool = signed_less_equal %n, %{tested}{level}; if %c {{ break ^l{level} }}\n");
                ending = format!("continue ^l{level} %next{level}, %half{level} }}\n{ending}");
                if tested == "k" {
                    body += &exit
                } else {
                    ending.insert_str(0, &exit)
                }
                names.extend([format!("%m{level}"), format!("%k{level}")]);
            }
            _ => body += &arithmetic(random, &mut names),
        }
    }
    let (ty, count) = (random.choice([Type::I8, Type::I16, Type::I32, Type::I64]).unwrap(), random.usize(1..6));
    let align = random.choice([1, ty.size(), 16]).unwrap();
    let (space, origin) = match if anywhere { random.u32(..6) } else { 0 } {
        0..3 => ("global", "4:i32"),
        3 => ("global", "%origin"),
        4 => ("local", "%block"),
        _ => ("private", "%frame"),
    };
    let align = if space == "private" { align.max(ty.size().min(4)) } else { align };
    let extension = random.choice(["zero_extend", "sign_extend"]).unwrap();
    let [scale, constant] = [random.i64(1..4), random.i64(-3..6)].map(|units| units * i64::from(align.max(ty.size())));
    body += &format!(
        "%l: i64 = {extension} {}; %s: i64 = multiply %l, {scale}:i64; %o: i64 = add %s, {constant}:i64\n",
        pick(random, &names)
    );
    if random.u32(..4) == 0 {
        body += &format!(
            "%l: i64 = sign_extend {}; %s: i64 = shift_left %l, 4:i64; %o: i64 = add %o, %s\n",
            pick(random, &names)
        );
    }
    body += "%low: i32 = and %lane, 4:i32; %origin: i32 = xor %low, 4:i32\n";
    // Every byte that is written is the same, so work-items do not race.
    let values = vec![format!("0x5a5a5a5a5a5a5a5a:{ty}"); count].join(", ");
    let writes = space != "global" || random.bool();
    if writes {
        body += &format!("write({space}, {align}) {origin}, %o, {values}\n");
    }
    let parts: Vec<String> = (0..count).map(|index| format!("%x{index}")).collect();
    let results = parts.iter().map(|part| format!("{part}: {ty}")).collect::<Vec<_>>().join(", ");
    body += &format!(
        "{results} = read({space}, {align}) {origin}, %o; write(global, 16) 3:i32, %own, {}\n",
        parts.join(", ")
    );
    program("", &(body + &ending), 32)
}

/// A counted loop over origin 4 whose length differs between work-items, and may be nil. If it `branches`, it also
/// reads at an index that it has read, and in one arm adds to its results.
fn counting(compare: &str, first: i32, step: u32, branches: bool) -> Program {
    let branch = "%bit: i32 = and %word, 4:i32; %odd: bool = equal %bit, 0:i32; %near: i64 = add %own, 8:i64
        %kept: i32 = if %odd { %old: i32 = atomic(add, global) 3:i32, %near, %k; break %old } else { break %sum }
        %low: i32 = and %word, 508:i32; %at: i64 = zero_extend %low; %far: i32 = read(global, 4) 4:i32, %at
        %word: i32 = add %far, %kept";
    let branch = if branches { branch } else { "" };
    let body = format!(
        "%scaled: i32 = multiply %id, 3:i32; %length: i32 = and %scaled, 127:i32; %bound: i32 = add %length, {first}:i32
         %total: i32 = ^iterations loop (%k = {first}:i32, %sum = 0:i32, %previous = 1:i32) {{
           %done: bool = {compare} %bound, %k
           if %done {{ break ^iterations %sum }}
           %index: i32 = subtract %k, {first}:i32; %l: i64 = sign_extend %index; %o: i64 = shift_left %l, 2:i64
           %word: i32 = read(global, 4) 4:i32, %o
           {branch}
           %mixed: i32 = multiply %previous, 31:i32; %more: i32 = add %mixed, %word; %next: i32 = add %k, {step}:i32
           continue %next, %more, %sum
         }}
         write(global, 4) 3:i32, %own, %total"
    );
    program("", &body, 32)
}

/// Those loops, with each test and with counters at the ends of their ranges.
pub fn counted_loops(branches: bool) -> impl Iterator<Item = Program> {
    let tests = ["signed_less", "signed_less_equal", "unsigned_less", "unsigned_less_equal"];
    let counters = [(0, 1), (i32::MIN, 1), (-200, 3), (i32::MAX - 200, 2)];
    tests.into_iter().flat_map(move |compare| counters.map(|(first, step)| counting(compare, first, step, branches)))
}

/// A switch on the work-item's id, less 20 and times a factor, whose arms give their numbers.
fn switch(ty: Type, factor: i64, arms: &[&[i64]]) -> Program {
    let mut body = format!(
        "%near: i64 = subtract %long_id, 20:i64; %selector: i64 = multiply %near, {factor}:i64; {}
         %arm: i32 = switch %selector",
        if ty == Type::I32 { "%selector: i32 = truncate %selector" } else { "" }
    );
    for (number, cases) in arms.iter().enumerate() {
        let cases: Vec<_> =
            cases.iter().map(|&case| ((case * factor) as u64 & ty.scalar().mask()).to_string()).collect();
        body += &format!(" case [{}] {{ break {}:i32 }}", cases.join(", "), number + 1);
    }
    program("", &(body + " case [default] { break 99:i32 }; write(global, 4) 3:i32, %own, %arm"), 32)
}

/// Those switches: dense, from above zero, with gaps, and at both ends of the range.
pub fn switches() -> impl Iterator<Item = Program> {
    const ARMS: [&[&[i64]]; 4] = [
        &[&[0], &[1], &[2], &[3], &[4], &[5], &[6]],
        &[&[9]],
        &[&[3, 4, 5, 20], &[6, 8], &[30, 31]],
        &[&[-1, 0], &[-2, 7], &[-20]],
    ];
    let kinds = [(Type::I32, 1), (Type::I64, 1), (Type::I64, 1 << 33)];
    kinds.into_iter().flat_map(|(ty, factor)| ARMS.map(|arms| switch(ty, factor, arms)))
}

/// Fills the frame with words that tell the work-item, overwrites some scalars at an index of its own in one arm of
/// an `if`, and gives as its results those at another, and a word at a third.
pub fn frame(ty: Type, count: usize, align: u32) -> Program {
    let scalars = |format: &dyn Fn(usize) -> String| (0..count).map(format).collect::<Vec<_>>().join(", ");
    let body = format!(
        "^fill loop (%k = 0:i64) {{
           %low: i32 = truncate %k; %sum: i32 = add %low, %id; %word: i32 = multiply %sum, 0x9e3779b9:i32
           write(private, 4) %frame, %k, %word
           %next: i64 = add %k, 4:i64; %more: bool = signed_less %next, 104:i64
           if %more {{ continue ^fill %next }}
           break
         }}
         %i: i64 = and %long_id, 3:i64; %from: i64 = multiply %i, {align}:i64
         %j: i64 = unsigned_remainder %long_id, 5:i64; %to: i64 = multiply %j, {align}:i64
         {read} = read(private, {align}) %frame, %from
         %bit: i32 = and %id, 8:i32; %c: bool = equal %bit, 0:i32
         if %c {{ write(private, {align}) %frame, %to, {values}; break }}
         %at: i64 = add %from, {align}:i64; {read} = read(private, {align}) %frame, %at
         write(global, 16) 3:i32, %own, {values}
         %at: i64 = shift_left %j, 2:i64; %word: i32 = read(private, 4) %frame, %at
         %end: i64 = add %own, 60:i64; write(global, 4) 3:i32, %end, %word",
        read = scalars(&|index| format!("%x{index}: {ty}")),
        values = scalars(&|index| format!("%x{index}")),
    );
    program("", &body, 32)
}

/// Those programs, for scalars and vectors of each width, as little and as much aligned as they can be.
pub fn frames() -> impl Iterator<Item = Program> {
    [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().flat_map(|ty| {
        [1, 3, 4].into_iter().flat_map(move |count| [ty.size().min(4), 16].map(|align| frame(ty, count, align)))
    })
}

/// Counts the floats whose square root, or its reciprocal, is not what double precision gives when it is rounded again.
pub fn roots() -> Program {
    let body = format!(
        "%count: i32 = ^floats loop (%k = %long_id, %wrong = 0:i32) {{
           %done: bool = unsigned_less 0xffffffff:i64, %k
           if %done {{ break ^floats %wrong }}
           %bits: i32 = truncate %k; %x: f32 = bitcast %bits
           %root: f32 = float_sqrt %x; %inverse: f32 = float_divide 1.0:f32, %root
           %wide: f64 = float_to_float %x; %wide: f64 = float_sqrt %wide; %true_root: f32 = float_to_float %wide
           %wide: f64 = float_to_float %true_root; %wide: f64 = float_divide 1.0:f64, %wide
           %true_inverse: f32 = float_to_float %wide
           {}
           %next: i64 = add %k, {}:i64
           continue %next, %wrong
         }}
         write(global, 4) 3:i32, %own, %count",
        ["root", "inverse"].map(count_difference).concat(),
        LOCAL_SIZE * GROUPS
    );
    program("", &body, 32)
}

/// Adds one to `%wrong` unless a float has the bits of its true value, or both are NaNs.
fn count_difference(name: &str) -> String {
    format!(
        "%a: i32 = bitcast %{name}; %b: i32 = bitcast %true_{name}; %differ: bool = not_equal %a, %b
         %p: bool = float_equal %{name}, %{name}; %q: bool = float_equal %true_{name}, %true_{name}
         %number: bool = or %p, %q; %bad: bool = and %differ, %number
         %one: i32 = zero_extend %bad; %wrong: i32 = add %wrong, %one\n"
    )
}

/// Statements that fold what their waves see into the work-item's result.
fn statements(random: &mut Rng, labels: &mut Vec<String>, calls: bool) -> String {
    let mut text = String::new();
    for _ in 0..random.u32(1..4) {
        let (label, factor) = (format!("^c{}", labels.len()), random.u32(..) | 1);
        text += &format!(
            "%seen: i32 = read(global, 4) 3:i32, %own; %sum: i32 = add %seen, %id; %mixed: i32 = multiply %sum, {factor}:i32
             %bits: i32 = unsigned_shift_right %mixed, 29:i32; %c: bool = unsigned_less %bits, {}:i32\n",
            random.u32(1..7)
        );
        let inner = |random: &mut Rng, labels: &mut Vec<String>, exits: &[&str]| {
            let outer = labels.len();
            labels.extend(exits.iter().map(|exit| format!("{exit} {label}")));
            let text = statements(random, labels, calls);
            labels.truncate(outer);
            text
        };
        let fold = "%new: i32 = add %mixed, %got; write(global, 4) 3:i32, %own, %new\n";
        text += &match random.u32(..if labels.len() < 3 { 10 } else { 5 }) {
            0 => format!("%mask: i64 = wave(ballot) %c; %got: i32 = truncate %mask; {fold}"),
            // `ptxas` would invert a plain vote on this.
            1 => format!(
                "%flag: i32 = if %c {{ break 0:i32 }} else {{ break 1:i32 }}; %set: bool = equal %flag, 1:i32
                 %mask: i64 = wave(ballot) %set; %got: i32 = truncate %mask; {fold}"
            ),
            2 => format!(
                "%first: i32 = wave(lane_index); %first: i32 = wave(read_first) %first; %got: i32 = wave(read_lane) %mixed, %first; {fold}"
            ),
            3 if calls => format!("call @other %id, %own; %got: i32 = wave(lane_count); {fold}"),
            3 | 4 => format!(
                "if %c {{ {} }}\n",
                random.choice(labels.iter().map(String::as_str).chain(["return"]).collect::<Vec<_>>()).unwrap()
            ),
            5 | 6 => format!(
                "{label} if %c {{\n{}break }} else {{\n{}break }}\n",
                inner(random, labels, &["break"]),
                inner(random, labels, &["break"])
            ),
            7 => format!(
                "{label} switch %bits case [0, 5] {{\n{}break }} case [1, 2, 3, default] {{\n{}break }}\n",
                inner(random, labels, &["break"]),
                inner(random, labels, &["break"])
            ),
            _ => {
                let (iteration, body) =
                    (format!("%iteration{}", labels.len()), inner(random, labels, &["break", "continue"]));
                let body = body.replace(&format!("continue {label} }}"), &format!("continue {label} {iteration}n }}"));
                format!(
                    "{label} loop ({iteration} = %bits) {{ %done: bool = equal {iteration}, 0:i32; if %done {{ break {label} }}
                         {iteration}n: i32 = unsigned_shift_right {iteration}, 1:i32\n{body}continue {label} {iteration}n }}\n"
                )
            }
        };
    }
    text
}

/// Wave operations in random divergent control flow.
pub fn waves(seed: u64) -> Program {
    let random = &mut Rng::with_seed(seed);
    let other =
        format!("function @other(%id: i32, %own: i64) {{\n{}return\n}}", statements(random, &mut Vec::new(), false));
    program(&other, &statements(random, &mut Vec::new(), true), 4 << random.u32(..4))
}
