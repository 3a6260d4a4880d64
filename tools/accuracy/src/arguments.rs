//! Draws arguments: every pair of special values, and then a seeded mixture that dwells where functions go wrong.

use std::f64::consts::{FRAC_PI_2, LN_2};

use fastrand::Rng;

use crate::catalog::{Focus, Second};
use crate::{Function, Real};

/// The special cases of a function, and `count` more. An integer argument is a number that `T` and `int` both hold.
pub fn samples<T: Real>(function: &Function, count: usize) -> Vec<[T; 2]> {
    let seconds = if function.second == Second::None { vec![0.0] } else { special::<T>() };
    let specials = special::<T>().into_iter().flat_map(|x| seconds.iter().map(move |&y| [x, y]));
    let mut random = Rng::with_seed(1);
    let drawn = (0..count).map(|index| {
        let [x, y] = [(); 2].map(|()| anywhere::<T>(&mut random));
        match function.focus {
            _ if index % 2 == 0 => [x, y],
            Focus::Between(low, high) | Focus::Only(low, high) => [(); 2].map(|()| between(&mut random, low, high)),
            Focus::Powers => {
                let x: f64 = T::nearest(x).into();
                [x, between(&mut random, -1.05, 1.05) * f64::from(T::MAX_EXPONENT) / x.abs().log2()]
            }
        }
    });
    (specials.chain(drawn))
        .filter(|[x, _]| !matches!(function.focus, Focus::Only(low, high) if !(low..=high).contains(x)))
        .map(|[x, y]| [x, if function.second == Second::Integer { f64::from(y.clamp(-2e9, 2e9) as i32) } else { y }])
        .map(|pair| pair.map(T::nearest))
        .collect()
}

fn special<T: Real>() -> Vec<f64> {
    let smallest_normal = 2f64.powi(2 - T::MAX_EXPONENT);
    let largest = (2.0 - 2f64.powi(1 - T::PRECISION)) * 2f64.powi(T::MAX_EXPONENT - 1);
    let ends = [T::with_bits(1).into(), smallest_normal, largest, f64::INFINITY, f64::NAN];
    [0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 8.0].into_iter().chain(ends).flat_map(|x| [x, -x]).collect()
}

fn between(random: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * random.f64()
}

fn anywhere<T: Real>(random: &mut Rng) -> f64 {
    let unit = between(random, -1.0, 1.0);
    match random.u8(0..10) {
        0..3 => T::with_bits(random.u64(..)).into(),
        3 => unit * 2f64.powi(random.i32(-40..40)),
        4 => unit * 2f64.powi(random.i32(-4..6) - T::MAX_EXPONENT / 2) * 2f64.powi(-T::MAX_EXPONENT / 2),
        // Up to where exponentials overflow and underflow.
        5 => unit * f64::from(T::MAX_EXPONENT + T::PRECISION) * if random.bool() { LN_2 } else { 1.0 },
        6 => f64::from(random.i32(-40..40)) / 2.0 + unit * 2f64.powi(-random.i32(0..T::PRECISION)),
        7 => (random.u64(..) >> random.u32(20..64)) as f64 * FRAC_PI_2,
        8 => 1.0 + unit * 2f64.powi(-random.i32(1..T::PRECISION / 2)),
        _ => 1.0 + unit / 2.0,
    }
}
