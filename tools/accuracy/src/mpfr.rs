//! The exact value of a function, from the system's MPFR (4.2 or later), and a result's distance from it.

use std::ffi::{c_int, c_long, c_void};

use libloading::Library;

use crate::catalog::Second;
use crate::{Function, Real, Result};

/// The bits that the oracle computes beyond a result's own.
const GUARD_BITS: c_long = 24;
const NEAREST: c_int = 0;

/// MPFR's `__mpfr_struct`.
#[repr(C)]
struct Number {
    precision: c_long,
    sign: c_int,
    exponent: c_long,
    limbs: *mut c_void,
}

type Pointer = *mut Number;

/// The loaded library.
pub struct Mpfr(Library);

impl Mpfr {
    /// Loads it.
    pub fn load() -> Result<Self> {
        // SAFETY: MPFR runs nothing unsound when it is loaded.
        let library = unsafe { Library::new("libmpfr.so.6") };
        Ok(Self(library.map_err(|error| format!("{error}; install MPFR 4.2 or later (Debian: libmpfr6)"))?))
    }

    /// # Safety
    ///
    /// `F` must be the function's type, and must not outlive `self`.
    unsafe fn get<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller's promise.
        Ok(*unsafe { self.0.get::<F>(format!("mpfr_{name}").as_bytes()) }?)
    }

    /// The error, in ULP, of each result. A wrong NaN, infinity, zero or sign is an infinite error.
    pub fn errors<T: Real>(&self, function: &Function, arguments: &[[T; 2]], results: &[T]) -> Result<Vec<f64>> {
        // SAFETY: each type is the one in mpfr.h, and each number is initialised before use and cleared after.
        unsafe {
            let init = self.get::<unsafe extern "C" fn(Pointer, c_long)>("init2")?;
            let clear = self.get::<unsafe extern "C" fn(Pointer)>("clear")?;
            let set = self.get::<unsafe extern "C" fn(Pointer, f64, c_int) -> c_int>("set_d")?;
            let get = self.get::<unsafe extern "C" fn(Pointer, c_int) -> f64>("get_d")?;
            let subtract = self.get::<Binary>("sub")?;
            let scale = self.get::<WithInteger>("mul_2si")?;
            let oracle = self.oracle(function)?;

            let mut numbers: [Number; 3] = std::mem::zeroed();
            let [x, y, exact] = numbers.each_mut().map(|number| number as Pointer);
            [x, y, exact].into_iter().for_each(|number| init(number, c_long::from(T::PRECISION) + GUARD_BITS));
            let errors = arguments.iter().zip(results).map(|(&pair, &result)| {
                let ([first, second], result) = (pair.map(Into::into), result.into());
                set(x, first, NEAREST);
                set(y, second, NEAREST);
                match (opencl_value(function, first, second), oracle) {
                    (Some(value), _) => set(exact, value, NEAREST),
                    (_, Oracle::Unary(f)) => f(exact, x, NEAREST),
                    (_, Oracle::Binary(f)) => f(exact, x, y, NEAREST),
                    (_, Oracle::WithInteger(f)) => f(exact, x, second as c_long, NEAREST),
                    (_, Oracle::WithSign(f)) => f(exact, &mut 0, x, NEAREST),
                };
                if let Some(error) = special_error::<T>(get(exact, NEAREST), result) {
                    return error;
                }
                // Zero has a reserved exponent, far below any other.
                let ulp = T::ulp_exponent((*exact).exponent.max(i32::MIN.into()) as i32);
                set(x, result, NEAREST);
                subtract(x, x, exact, NEAREST);
                scale(x, x, (-ulp).into(), NEAREST);
                get(x, NEAREST).abs()
            });
            let errors = errors.collect();
            [x, y, exact].into_iter().for_each(|number| clear(number));
            Ok(errors)
        }
    }

    fn oracle(&self, function: &Function) -> Result<Oracle> {
        // SAFETY: the catalog gives each oracle's form.
        Ok(unsafe {
            match function.second {
                _ if function.oracle == "lgamma" => Oracle::WithSign(self.get(function.oracle)?),
                Second::None => Oracle::Unary(self.get(function.oracle)?),
                Second::Real => Oracle::Binary(self.get(function.oracle)?),
                Second::Integer => Oracle::WithInteger(self.get(function.oracle)?),
            }
        })
    }
}

type Binary = unsafe extern "C" fn(Pointer, Pointer, Pointer, c_int) -> c_int;
type WithInteger = unsafe extern "C" fn(Pointer, Pointer, c_long, c_int) -> c_int;

#[derive(Clone, Copy)]
enum Oracle {
    Unary(unsafe extern "C" fn(Pointer, Pointer, c_int) -> c_int),
    Binary(Binary),
    WithInteger(WithInteger),
    WithSign(unsafe extern "C" fn(Pointer, *mut c_int, Pointer, c_int) -> c_int),
}

/// The cases in which OpenCL and MPFR disagree.
fn opencl_value(function: &Function, x: f64, y: f64) -> Option<f64> {
    match function.oracle {
        "rec_sqrt" if x == 0.0 => Some(1.0 / x),
        "powr" if y.is_nan() => Some(y),
        _ => None,
    }
}

/// The error where it is not a distance: at a NaN, at an overflow, or across zero.
pub(crate) fn special_error<T: Real>(exact: f64, result: f64) -> Option<f64> {
    let nearest: f64 = T::nearest(exact).into();
    let is_special =
        !nearest.is_finite() || !result.is_finite() || exact.is_sign_negative() != result.is_sign_negative();
    let is_right = nearest.to_bits() == result.to_bits() || (nearest.is_nan() && result.is_nan());
    is_special.then_some(if is_right { 0.0 } else { f64::INFINITY })
}
