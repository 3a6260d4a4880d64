//! Runs a [`Program`] one work-item at a time: the reference for every back end, and the device of last resort.
//!
//! A program is decoded once into steps on registers. A work-item runs until it ends, waits at a barrier or a wave
//! operation, or has polled memory for a while; so work-items of one group may wait for each other in any way.
//! Groups run in order, and several threads may each run their own.

#![deny(unsafe_code)]

mod decode;
mod group;
mod item;
#[allow(unsafe_code)]
mod memory;
mod registers;
mod step;

use std::ops::Range;

use abreast_ir::{Launch, Program, Space, Span};

/// A program, ready to run. It need not be specialised.
pub struct Interpreter {
    code: step::Code,
    reports_reads: bool,
}

/// An access out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The access in the source.
    pub span: Span,
    /// Whether it was a read.
    pub is_read: bool,
    /// Its address space.
    pub space: Space,
    /// Its origin: a buffer's index, or a variable's extent.
    pub origin: u64,
    /// The offset of its first scalar that is out of range.
    pub offset: i64,
    /// The work-item that made it.
    pub global_id: [u64; 3],
}

impl Interpreter {
    /// Decodes a program that follows the flat form's rules.
    pub fn new(program: &Program) -> Self {
        Self { code: decode::decode(program), reports_reads: false }
    }

    /// Sets whether a read out of range is a [`Fault`] too.
    pub fn report_reads(self, reports_reads: bool) -> Self {
        Self { reports_reads, ..self }
    }

    /// Runs these groups, counted in the order x, y, z, to their end, and returns the first fault.
    ///
    /// # Safety
    ///
    /// Each origin's `size` bytes at `base` are readable, and but for the constants writable, until this
    /// returns. Meanwhile nothing but kernels touches them.
    #[allow(unsafe_code)]
    pub unsafe fn run(&self, launch: &Launch<'_>, groups: Range<u64>) -> Option<Fault> {
        // SAFETY: the caller promises the same.
        let buffers = unsafe { memory::Buffers::new(launch.origins) };
        let mut group = group::Group::new(self, launch, buffers);
        groups.for_each(|index| group.run(index));
        group.shared.fault
    }
}
