//! Launches that a card's stream runs while the host goes on.

use crate::{Argument, Buffer, Kernel, Range, Result, Running, Stream, environment};

/// A launch that a stream has been given. It is kept until the stream has passed it.
pub struct Started {
    running: Running,
    /// Some were made for this launch alone.
    _buffers: Vec<Buffer>,
}

impl Kernel {
    /// Whether a launch can be left to a stream. It cannot if the host has to time it, or to read its buffers
    /// afterwards, as it does for a kernel that prints or is checked.
    pub fn can_start(&self, arguments: &[Argument<'_>]) -> Result<bool> {
        let flat = &self.ready()?.flat;
        let is_copied_back = |argument: &Argument<'_>| match argument {
            Argument::Buffer(buffer) | Argument::Image(buffer, _) => buffer.needs_padding(),
            _ => false,
        };
        let is_timed = self.device().settings().time_limit.is_some() || environment::get().profile;
        let has_report = flat.prints || flat.check || flat.exceptions.is_some();
        Ok(!(is_timed || has_report || arguments.iter().any(is_copied_back)))
    }

    /// Gives a stream a launch that [can be started](Self::can_start). `None` if it has no work-items.
    pub fn start(&self, arguments: &[Argument<'_>], range: &Range, stream: &Stream) -> Result<Option<Started>> {
        self.with_launch(arguments, range, true, None, |prepared, launch| {
            let buffers = launch.buffers.iter().flatten().map(|&buffer| buffer.clone()).collect();
            Ok(Started { running: prepared.start(launch, stream)?, _buffers: buffers })
        })
    }

    /// What [`Self::launch`] would have returned, once the stream has passed a launch with these arguments.
    pub fn conclude(&self, started: &Started, arguments: &[Argument<'_>]) -> Result<()> {
        self.judge_fault(&self.ready()?.flat, arguments, started.running.fault())
    }
}
