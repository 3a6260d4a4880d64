//! Times a function beside SLEEF's 1-ULP version, with the same instruction set, arguments and thread.

use std::arch::x86_64::{__m256, __m512};
use std::time::{Duration, Instant};

use abreast::{Buffer, Device};
use libloading::Library;

use crate::catalog::Second;
use crate::{Function, Real, Result, measure};

/// The functions that are timed by default, each with the range of its arguments.
pub const TIMED: &[(&str, f64, f64)] = &[
    ("sin", -100.0, 100.0),
    ("cos", -100.0, 100.0),
    ("tan", -100.0, 100.0),
    ("asin", -1.0, 1.0),
    ("atan2", -10.0, 10.0),
    ("tanh", -5.0, 5.0),
    ("exp", -80.0, 80.0),
    ("log", 0.001, 1000.0),
    ("pow", 0.1, 20.0),
    ("cbrt", -1000.0, 1000.0),
];

/// Few enough to stay in the second-level cache.
const ELEMENTS: usize = 1 << 14;
/// The best of many short rounds is steady even on a busy machine.
const ROUNDS: usize = 400;

/// Nanoseconds for each element.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    /// A launch of a kernel that calls the function, launch and bounds checks included.
    pub abreast: f64,
    /// The same with the `native_` version, if there is one.
    pub native: Option<f64>,
    /// A loop that calls SLEEF's.
    pub sleef: f64,
}

/// Times a function on arguments spread evenly over a range. The device must be a CPU with one thread.
pub fn compare<T: Real>(function: &Function, device: Device, low: f64, high: f64) -> Result<Times> {
    let mut random = fastrand::Rng::with_seed(1);
    let [x, y]: [Vec<T>; 2] =
        [(); 2].map(|()| (0..ELEMENTS).map(|_| T::nearest(low + (high - low) * random.f64())).collect());
    let (inputs, outputs) = ([Buffer::from_slice(&x)?, Buffer::from_slice(&y)?], Buffer::<T>::zeros(ELEMENTS)?);
    let time_kernel = |function: &Function| {
        let kernel = measure::kernel::<T>(function, device)?;
        best_time(|| Ok(kernel.launch([ELEMENTS], &[&inputs[0], &inputs[1], &outputs])?))
    };
    let native = Function::named(&format!("native_{}", function.name)).filter(|_| size_of::<T>() == 4);
    let (native, abreast) = (native.map(time_kernel).transpose()?, time_kernel(function)?);

    let (sleef, mut theirs) = (Sleef::load::<T>(function, device)?, vec![T::zeroed(); ELEMENTS]);
    let sleef = best_time(|| sleef.apply(&x, &y, &mut theirs))?;
    let differs = |(ours, theirs): (T, T)| (ours.into() - theirs.into()).abs() > 1e-6 * theirs.into().abs();
    if outputs.to_vec()?.into_iter().zip(theirs).any(differs) {
        return Err(format!("`{}` and SLEEF's give different results", function.name).into());
    }
    Ok(Times { abreast, native, sleef })
}

fn best_time(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut best = Duration::MAX;
    for _ in 0..ROUNDS {
        let start = Instant::now();
        work()?;
        best = best.min(start.elapsed());
    }
    Ok(best.as_secs_f64() * 1e9 / ELEMENTS as f64)
}

/// One function of SLEEF, for a vector width that this CPU has.
struct Sleef {
    library: Library,
    symbol: String,
    is_wide: bool,
    is_binary: bool,
}

/// Declares the loop for one vector type. Vectors of floats and of doubles travel in the same registers.
macro_rules! vector_loop {
    ($name:ident, $vector:ty, $feature:literal) => {
        #[target_feature(enable = $feature)]
        #[allow(improper_ctypes_definitions)]
        unsafe fn $name<T>(&self, x: &[T], y: &[T], results: &mut [T]) -> Result<()> {
            let vectors = size_of_val(results).min(size_of_val(x)).min(size_of_val(y)) / size_of::<$vector>();
            let (x, y, results) = (x.as_ptr().cast::<$vector>(), y.as_ptr().cast::<$vector>(), results.as_mut_ptr());
            let results = results.cast::<$vector>();
            // SAFETY: these are the types in sleef.h, and each slice holds that many vectors.
            unsafe {
                if self.is_binary {
                    let f = *self.library.get::<extern "C" fn($vector, $vector) -> $vector>(self.symbol.as_bytes())?;
                    for i in 0..vectors {
                        results.add(i).write_unaligned(f(x.add(i).read_unaligned(), y.add(i).read_unaligned()));
                    }
                } else {
                    let f = *self.library.get::<extern "C" fn($vector) -> $vector>(self.symbol.as_bytes())?;
                    for i in 0..vectors {
                        results.add(i).write_unaligned(f(x.add(i).read_unaligned()));
                    }
                }
            }
            Ok(())
        }
    };
}

impl Sleef {
    fn load<T: Real>(function: &Function, device: Device) -> Result<Self> {
        let (bytes, suffix) = match device.id() {
            "cpu:avx2" if is_x86_feature_detected!("avx2") => (32, "avx2"),
            "cpu:avx512" if is_x86_feature_detected!("avx512f") => (64, "avx512f"),
            other => return Err(format!("SLEEF is compared on this machine's CPU, not on `{other}`").into()),
        };
        // SAFETY: SLEEF runs nothing unsound when it is loaded.
        let library = unsafe { Library::new("libsleef.so.3") };
        let library = library.map_err(|error| format!("{error}; install SLEEF (Debian: libsleef3)"))?;
        let symbol = format!("Sleef_{}{}{}_u10{suffix}", function.name, &T::NAME[..1], bytes / size_of::<T>());
        Ok(Self { library, symbol, is_wide: bytes == 64, is_binary: function.second == Second::Real })
    }

    fn apply<T>(&self, x: &[T], y: &[T], results: &mut [T]) -> Result<()> {
        // SAFETY: `load` found the instruction set on this CPU.
        unsafe { if self.is_wide { self.apply_wide(x, y, results) } else { self.apply_narrow(x, y, results) } }
    }

    vector_loop!(apply_narrow, __m256, "avx2");
    vector_loop!(apply_wide, __m512, "avx512f");
}
