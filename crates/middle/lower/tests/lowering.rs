//! Flattening keeps the value of what the flat form lacks: halves, narrow conversions, and copies.

use abreast_analysis::usage::Summary;
use abreast_ir::{Module, Op, Scalar, evaluate};
use abreast_lower::flatten;

use crate::{lowered, run};

/// Bits that are at or near a limit or a tie, for some conversion.
fn awkward(scalar: Scalar) -> Vec<u64> {
    let tie = 1.0 + 2f64.powi(-11);
    let floats = [0.0, 0.5, 1.5, 127.5, 128.0, 255.9, 256.0, 32768.0, 65519.9, 65520.0, 3e9, 1e300, 3e-8, 1e-300];
    let floats = floats.into_iter().chain([tie, tie + 2f64.powi(-40), tie - 2f64.powi(-40), f64::INFINITY, f64::NAN]);
    match scalar.is_float() {
        true => floats.flat_map(|x| [x, -x]).map(|x| evaluate::float_bits(scalar, x)).collect(),
        false => floats.flat_map(|x| [x as i64, -(x as i64), 2049]).map(|x| x as u64 & scalar.mask()).collect(),
    }
}

/// Runs `op` on operands from memory, and compares the result with `evaluate`'s.
fn compare_with_evaluation(op: &str, arity: usize, from: Scalar, to: Scalar) {
    let [from_name, to_name] = [from, to].map(|scalar| abreast_ir::Type::from(scalar).to_string());
    let operands = ["%a", "%b", "%a"][..arity].join(", ");
    let text = format!(
        "function @f(%p: *global) {{
           %r: {to_name} = {op} {operands}
           store(8) %p, 0:i64; store(8) %p, %r; return
         }}
         kernel @f"
    );
    let loads =
        format!("%a: {from_name} = load(8) %p; %q: *global = field(1, 8) %p; %b: {from_name} = load(8) %q; %r:");
    let text = text.replace("%r:", &loads);
    let module: Module = text.parse().unwrap();
    let op: Op = module.functions.items[0].instructions.items[3].op;
    let (program, samples) = (lowered(&text), awkward(from));
    for (&a, &b) in samples.iter().zip(samples.iter().cycle().skip(5)) {
        let mut buffer = [a, a >> 32, b, b >> 32].map(|word| word as i32);
        run(&program, &mut buffer, 1, 1);
        let got = u64::from(buffer[0] as u32) | u64::from(buffer[1] as u32) << 32;
        let wanted = evaluate::operation(op, from, to, &[a, b, a][..arity]).unwrap();
        let both_nan = to.is_float() && [got, wanted].iter().all(|&bits| evaluate::float_value(to, bits).is_nan());
        assert!(
            got == wanted || both_nan,
            "{op:?} of {a:#x}, {b:#x} from {from:?} to {to:?}: {got:#x}, not {wanted:#x}"
        );
    }
}

#[test]
fn conversions_keep_their_values() {
    use Scalar::*;
    for float in [F16, F32, F64] {
        for integer in [I8, I16, I32, I64] {
            for sign in ["signed", "unsigned"] {
                compare_with_evaluation(&format!("float_to_{sign}"), 1, float, integer);
                compare_with_evaluation(&format!("{sign}_to_float"), 1, integer, float);
            }
        }
        for other in [F16, F32, F64].into_iter().filter(|&other| other != float) {
            compare_with_evaluation("float_to_float", 1, float, other);
        }
    }
}

#[test]
fn half_arithmetic_keeps_its_values() {
    let operations = [("float_negate", 1), ("float_abs", 1), ("float_sqrt", 1), ("floor", 1), ("float_add", 2)];
    for (op, arity) in operations.into_iter().chain([("float_divide", 2), ("float_min", 2), ("fma", 3)]) {
        compare_with_evaluation(op, arity, Scalar::F16, Scalar::F16);
    }
}

#[test]
fn copies_move_exactly_their_bytes() {
    for (size, align) in [(0, 1), (7, 1), (7, 2), (7, 4), (99, 1), (256, 16), (403, 4), (402, 2)] {
        let program = lowered(&format!(
            "function @f(%p: *global) {{
               slot $s {{size: 512, align: 16}}
               %q: *global = offset %p, 512:i64
               copy({size}, {align}) $s, %p; copy({size}, {align}) %q, $s; clear({size}, {align}) %p; return
             }}
             kernel @f"
        ));
        let mut bytes: Vec<u8> = (0..1024u32).map(|index| (index % 251 + 1) as u8).collect();
        let words = |bytes: &[u8]| bytes.as_chunks().0.iter().map(|word| i32::from_le_bytes(*word)).collect::<Vec<_>>();
        let mut buffer = words(&bytes);
        run(&program, &mut buffer, 1, 1);
        bytes.copy_within(..size, 512);
        bytes[..size].fill(0);
        assert_eq!(buffer, words(&bytes), "{size} bytes, aligned to {align}");
    }
}

#[test]
fn frames_overlap_and_origins_are_known_through_calls() {
    let program = lowered(
        "function @a(%p: *global) { slot $s {size: 100, align: 4}; copy(8, 4) %p, $s; return }
         function @b(%p: *global) { slot $s {size: 60, align: 4}; copy(8, 4) $s, %p; return }
         function @f(%p: *global, %q: *global) { slot $s {size: 5, align: 1}; store(1) $s, 0:i8; call @a %p; call @b %q; return }
         kernel @f",
    );
    assert_eq!(program.private_size, 108);
    let summary = Summary::of(&program);
    assert_eq!((&summary.written[3..], &summary.read[3..]), (&[true, false][..], &[false, true][..]));
    assert!(!summary.observes_groups());
}

#[test]
fn impossible_kernels_are_refused() {
    let kernels = [
        ("function @f() { slot $s {name: \"big\", size: 2000000000, align: 4}; store(4) $s, 0:i32; return }", "`big`"),
        ("function @g() with {linkage: import} {}\nfunction @f() { call @g; return }", "`g` is declared but never"),
        ("function @g() { call @f; return }\nfunction @f() { call @g; return }", "is recursive"),
    ];
    for (text, cause) in kernels {
        let error = flatten(&format!("{text}\nkernel @f").parse().unwrap()).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}
