//! Estimates how long a kernel's launches take when nobody waits for them, so that the policy can weigh compiling.

use super::event::Event;
use super::stream::Stream;
use crate::Result;
use crate::sync::Lock;

/// One launch in so many is timed, since that costs as much as starting it. The number is prime, so that the samples
/// meet every launch of a short cycle.
const PERIOD: u64 = 61;

#[derive(Default)]
pub struct Sampler(Lock<State>);

#[derive(Default)]
struct State {
    launches: u64,
    /// The start and the end of a launch that has not been measured yet.
    pending: Option<(Event, Event)>,
    /// The nanoseconds of the latest that has.
    latest: u64,
}

impl Sampler {
    /// Has `start` give a launch to the stream, and estimates its time.
    pub fn time<T>(&self, stream: &Stream, start: impl FnOnce() -> Result<T>) -> Result<(T, u64)> {
        let mut state = self.0.lock();
        state.launches += 1;
        if !state.launches.is_multiple_of(PERIOD) {
            let latest = state.latest;
            drop(state);
            return Ok((start()?, latest));
        }
        if let Some((begun, ended)) = &state.pending {
            if !ended.has_passed()? {
                return Ok((start()?, state.latest));
            }
            state.latest = ended.since(begun)?;
        }
        let begun = stream.timestamp()?;
        let started = start()?;
        // The launch is in the stream, so its caller must get it whatever happens here.
        state.pending = stream.timestamp().ok().map(|ended| (begun, ended));
        Ok((started, state.latest))
    }
}
