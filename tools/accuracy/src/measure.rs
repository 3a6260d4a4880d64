//! Runs a function on a device, and finds its worst error.

use abreast::{Buffer, Device, Kernel, Source};

use crate::catalog::Second;
use crate::mpfr::special_error;
use crate::{Function, Mpfr, Real, Result};

/// The largest error that was found.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    /// The error, in ULP.
    pub error: f64,
    /// Where it was.
    pub arguments: [f64; 2],
    /// What the function gave there.
    pub result: f64,
}

/// A kernel `(x, y, results)` that applies the function to each element.
pub(crate) fn kernel<T: Real>(function: &Function, device: Device) -> Result<Kernel> {
    let (real, name) = (T::NAME, function.name);
    let second = match function.second {
        Second::None => "",
        Second::Real => ", y[i]",
        Second::Integer => ", (int)y[i]",
    };
    let text = format!(
        "kernel void apply(global const {real} *x, global const {real} *y, global {real} *results) {{
            size_t i = get_global_id(0);
            results[i] = {name}(x[i]{second});
        }}"
    );
    Ok(Source::new("apply.cl", text).build()?.kernel("apply", device)?)
}

/// The function's result for each pair of arguments.
pub fn evaluate<T: Real>(function: &Function, device: Device, arguments: &[[T; 2]]) -> Result<Vec<T>> {
    let [x, y] = [0, 1].map(|which| Buffer::from_slice(&arguments.iter().map(|pair| pair[which]).collect::<Vec<T>>()));
    let results = Buffer::<T>::zeros(arguments.len())?;
    kernel::<T>(function, device)?.launch([arguments.len()], &[&x?, &y?, &results])?;
    Ok(results.to_vec()?)
}

/// The worst error over some arguments.
pub fn measure<T: Real>(function: &Function, device: Device, mpfr: &Mpfr, arguments: &[[T; 2]]) -> Result<Worst> {
    let results = evaluate(function, device, arguments)?;
    let errors = mpfr.errors(function, arguments, &results)?;
    let at = (0..errors.len()).max_by(|&a, &b| errors[a].total_cmp(&errors[b])).ok_or("there are no arguments")?;
    Ok(Worst { error: errors[at], arguments: arguments[at].map(Into::into), result: results[at].into() })
}

/// How a function's value at -x follows from that at x, which halves the reference's work.
#[derive(Clone, Copy)]
enum Symmetry {
    Odd,
    Even,
    None,
}

type Reference = (&'static str, fn(f64) -> f64, Symmetry);

/// The C library's `double` functions. Their own error is about 2^-29 of a float's ULP.
const REFERENCES: &[Reference] = &[
    ("sin", f64::sin, Symmetry::Odd),
    ("cos", f64::cos, Symmetry::Even),
    ("tan", f64::tan, Symmetry::Odd),
    ("asin", f64::asin, Symmetry::Odd),
    ("acos", f64::acos, Symmetry::None),
    ("atan", f64::atan, Symmetry::Odd),
    ("sinh", f64::sinh, Symmetry::Odd),
    ("cosh", f64::cosh, Symmetry::Even),
    ("tanh", f64::tanh, Symmetry::Odd),
    ("exp", f64::exp, Symmetry::None),
    ("exp2", f64::exp2, Symmetry::None),
    ("expm1", f64::exp_m1, Symmetry::None),
    ("log", f64::ln, Symmetry::None),
    ("log2", f64::log2, Symmetry::None),
    ("log10", f64::log10, Symmetry::None),
    ("log1p", f64::ln_1p, Symmetry::None),
    ("cbrt", f64::cbrt, Symmetry::Odd),
];

/// The worst error over all 2^32 floats. MPFR would take hours, so the C library's `double` function finds the worst
/// argument in each block, and MPFR measures those.
pub fn sweep(function: &Function, device: Device, mpfr: &Mpfr) -> Result<Worst> {
    const BLOCK: u32 = 1 << 16;
    let Some(&(_, reference, symmetry)) = REFERENCES.iter().find(|(name, ..)| *name == function.name) else {
        let names: Vec<&str> = REFERENCES.iter().map(|&(name, ..)| name).collect();
        return Err(format!("`{}` cannot be swept; these can: {}", function.name, names.join(", ")).into());
    };
    let kernel = kernel::<f32>(function, device)?;
    let (mut inputs, mut outputs) =
        (Buffer::<f32>::zeros(2 * BLOCK as usize)?, Buffer::<f32>::zeros(2 * BLOCK as usize)?);
    let mut suspects = Vec::new();
    for start in (0..1 << 31).step_by(BLOCK as usize) {
        for (pair, bits) in inputs.as_mut_slice()?.chunks_exact_mut(2).zip(start..) {
            pair.copy_from_slice(&[f32::from_bits(bits), -f32::from_bits(bits)]);
        }
        kernel.launch([inputs.len()], &[&inputs, &inputs, &outputs])?;
        let mut worst = (-1.0, 0.0);
        for (results, bits) in outputs.as_mut_slice()?.chunks_exact(2).zip(start..) {
            let x = f32::from_bits(bits);
            let exact = reference(x.into());
            let mirrored = match symmetry {
                Symmetry::Odd => -exact,
                Symmetry::Even => exact,
                Symmetry::None => reference((-x).into()),
            };
            for candidate in [(float_error(exact, results[0]), x), (float_error(mirrored, results[1]), -x)] {
                worst = if candidate.0 > worst.0 { candidate } else { worst };
            }
        }
        suspects.push([worst.1, 0.0]);
    }
    measure(function, device, mpfr, &suspects)
}

fn float_error(exact: f64, result: f32) -> f64 {
    special_error::<f32>(exact, result.into()).unwrap_or_else(|| {
        let exponent = (exact.abs().to_bits() >> 52) as i32 - 1022;
        let per_ulp = f64::from_bits(((1023 - f32::ulp_exponent(exponent)) as u64) << 52);
        (f64::from(result) - exact).abs() * per_ulp
    })
}
