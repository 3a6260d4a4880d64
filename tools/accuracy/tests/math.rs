//! Every math function keeps its error bound, and gives the same bits everywhere.

use abreast::{Buffer, Device, Source};
use abreast_accuracy::{FUNCTIONS, Function, Mpfr, Real, evaluate, measure, samples};

fn functions<T: Real>() -> impl Iterator<Item = &'static Function> {
    FUNCTIONS.iter().filter(|function| T::NAME == "float" || !function.is_native())
}

fn check_bounds<T: Real>() {
    let (mpfr, device) = (Mpfr::load().unwrap(), Device::named("cpu").unwrap());
    for function in functions::<T>() {
        let worst = measure::<T>(function, device, &mpfr, &samples(function, 3000)).unwrap();
        assert!(worst.error <= function.bound, "{} {}: {worst:?}", T::NAME, function.name);
    }
}

#[test]
fn floats_keep_their_bounds() {
    check_bounds::<f32>();
}

#[test]
fn doubles_keep_their_bounds() {
    check_bounds::<f64>();
}

fn check_same_bits<T: Real>() {
    let interpreter = Device::named("interp").unwrap();
    for function in functions::<T>() {
        let arguments = samples::<T>(function, 1000);
        let expected = evaluate(function, interpreter, &arguments).unwrap();
        for device in crate::devices().into_iter().filter(|device| device.id() != interpreter.id()) {
            let results = evaluate(function, device, &arguments).unwrap();
            for ((&result, &expected), at) in results.iter().zip(&expected).zip(&arguments) {
                let (result, expected, at): (f64, f64, [f64; 2]) = (result.into(), expected.into(), at.map(Into::into));
                let is_same = result.to_bits() == expected.to_bits() || (result.is_nan() && expected.is_nan());
                assert!(is_same, "{} {}{at:?} on {device:?}: {result:e}, not {expected:e}", T::NAME, function.name);
            }
        }
    }
}

#[test]
fn devices_give_the_interpreters_bits() {
    check_same_bits::<f32>();
    check_same_bits::<f64>();
}

#[test]
fn the_measure_sees_wrong_results() {
    let (mpfr, exp2) = (Mpfr::load().unwrap(), Function::named("exp2").unwrap());
    let arguments = [3.0, 3.0, -149.0, -200.0, 128.0, 3.0].map(|x| [x, 0.0]);
    let results = [8.0, 8f32.next_up(), f32::from_bits(3), -0.0, f32::MAX, f32::NAN];
    let wrong = f64::INFINITY;
    assert_eq!(mpfr.errors(exp2, &arguments, &results).unwrap(), [0.0, 1.0, 2.0, wrong, wrong, wrong]);
}

#[test]
fn relaxed_math_takes_the_quick_versions() {
    let text = "kernel void test(global float *x, global float *results) {
        float a = x[get_global_id(0)], b = 3.0f - a;
        float8 values = (float8)(sin(a), native_sin(a), pow(b, 3.0f), pown(b, -3), atan(b), atan2(b, a - 5), rsqrt(a), log(a));
        vstore8(values, get_global_id(0), results);
    }";
    let program = Source::new("test.cl", text).flags("-cl-fast-relaxed-math").build().unwrap();
    let x: Vec<f32> = (0..1000).map(|i| i as f32 / 100.0 + 0.005).collect();
    let (inputs, results) = (Buffer::from_slice(&x).unwrap(), Buffer::<f32>::zeros(8 * x.len()).unwrap());
    program.kernel("test", Device::named("cpu").unwrap()).unwrap().launch([x.len()], &[&inputs, &results]).unwrap();
    for (&a, row) in x.iter().zip(results.to_vec().unwrap().chunks(8)) {
        let b = 3.0 - a;
        assert_eq!(row[0], row[1]);
        let expected = [a.sin(), a.sin(), b.powi(3), b.powi(-3), b.atan(), b.atan2(a - 5.0), 1.0 / a.sqrt(), a.ln()];
        let is_close = row.iter().zip(expected).all(|(result, expected)| (result / expected - 1.0).abs() < 4e-6);
        assert!(is_close, "at {a}: {row:?}, not {expected:?}");
    }
}
