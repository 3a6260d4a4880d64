//! A clock by which a few launches earn a kernel all the code that a long run would, and any candidate may win.

use std::cell::RefCell;

use abreast::Activity;
use fastrand::Rng;

/// The nanoseconds that any compiling takes.
const COMPILE_TIME: u64 = 1000;

/// The most nanoseconds between two readings in a launch, which takes one or several such steps. At the slowest pace
/// general code runs for most of a sequence, and at the quickest each launch pays for new code.
const PACES: [u64; 3] = [2500, 7000, 20_000];

struct Clock {
    random: Rng,
    pace: u64,
    compiling: u64,
    running: u64,
}

impl Clock {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        Self { pace: PACES[random.usize(..PACES.len())], random, compiling: 0, running: 0 }
    }
}

thread_local!(static CLOCK: RefCell<Clock> = RefCell::new(Clock::new(0)));

/// Makes this thread's readings follow from a seed.
pub fn restart(seed: u64) {
    CLOCK.set(Clock::new(seed));
}

pub fn read(activity: Activity) -> u64 {
    CLOCK.with_borrow_mut(|clock| {
        let (now, step) = match activity {
            Activity::Compiling => (&mut clock.compiling, COMPILE_TIME),
            Activity::Running => (&mut clock.running, clock.random.u64(1..clock.pace)),
        };
        *now += step;
        *now
    })
}
