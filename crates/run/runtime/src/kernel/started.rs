//! Launches that a card's stream runs while the host goes on.

use std::sync::Arc;

use abreast_compile::Flat;

use super::layout::Purpose;
use crate::{Argument, Buffer, Grid, Kernel, Range, Result, Running, Sharing, Stream, environment};

/// A launch that a stream has been given. It is kept until the stream has passed it.
pub struct Started {
    running: Running,
    flat: Arc<Flat>,
    /// Some were made for this launch alone.
    _buffers: Vec<Buffer>,
}

impl Kernel {
    /// Whether a launch can be left to a stream. It cannot if the host has to time it, or to read its buffers
    /// afterwards, as it does for a kernel that prints or is checked.
    pub fn can_start(&self, arguments: &[Argument<'_>], grid: &Grid) -> Result<bool> {
        let flat = &self.ready()?.flat;
        let comes_back = |buffer: &Buffer| buffer.needs_padding() || buffer.sharing() == Some(Sharing::Direct);
        let is_copied_back = |argument: &Argument<'_>| match argument {
            Argument::Buffer(buffer) | Argument::Pointer(buffer, _) | Argument::Image(buffer, _) => comes_back(buffer),
            _ => false,
        };
        let is_timed = self.device().settings().time_limit.is_some() || environment::get().profile;
        let has_report = flat.prints || flat.check || flat.exceptions.is_some();
        let has_results =
            arguments.iter().any(is_copied_back) || self.1.iter().flat_map(|it| it.iter()).any(comes_back);
        Ok(grid.is_uniform() && !(is_timed || has_report || has_results))
    }

    /// Gives a stream a launch that [can be started](Self::can_start). `None` if it has no work-items.
    pub fn start(&self, arguments: &[Argument<'_>], range: &Range, stream: &Stream) -> Result<Option<Started>> {
        let mut started = None;
        self.each_part(arguments, range, Purpose::Start(stream), |ready, launch| {
            let buffers = launch.buffers.iter().flatten().map(|&buffer| buffer.clone()).collect();
            started = Some(Started {
                running: ready.prepared.start(launch, stream)?,
                flat: ready.flat.clone(),
                _buffers: buffers,
            });
            Ok(())
        })?;
        Ok(started)
    }

    /// What [`Self::launch`] would have returned, once the stream has passed a launch with these arguments.
    pub fn conclude(&self, started: &Started, arguments: &[Argument<'_>]) -> Result<()> {
        self.judge_fault(&started.flat, arguments, started.running.fault())
    }
}
