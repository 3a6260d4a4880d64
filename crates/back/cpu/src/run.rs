//! Runs tasks with machine code, in memory that the caller provides.

use std::ops::Deref;

use abreast_ir::Origin;
use abreast_lanes::Plan;
use abreast_lanes::context::{FrameHeader, Header, PRIVATE};

use crate::host::Host;
use crate::slow_path::State;
use crate::{Fault, MachineCode, Native, Symbol};

/// The stack that is left for the slow path, which may allocate, and for a signal's handler: many times what they take.
const HOST_STACK: usize = 64 << 10;

/// Machine code in executable memory.
pub struct Executable {
    code: MachineCode,
    pages: Box<dyn Deref<Target = [u8]> + Send + Sync>,
    native: &'static dyn Native,
    private_size: u32,
}

/// What a launch gives its kernel.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// The launch's sizes. The task is set later.
    pub header: Header,
    /// The table of origins, as long as the program says.
    pub origins: &'a [Origin],
    /// The argument block, as long as the program says.
    pub arguments: &'a [u8],
}

/// Runs the tasks of one launch on one thread.
pub struct Runner<'a> {
    executable: &'a Executable,
    context: *mut u8,
    state: State<'a>,
    has_frames: bool,
}

impl Executable {
    /// The code of a program whose work-items each have `private_size` bytes. Its instruction set must be present.
    ///
    /// # Safety
    ///
    /// `pages` must be executable, and start with the code's bytes.
    pub unsafe fn new(
        code: MachineCode,
        pages: impl Deref<Target = [u8]> + Send + Sync + 'static,
        private_size: u32,
    ) -> Self {
        let native = code.isa.native().expect("this CPU has the instruction set");
        Self { code, pages: Box::new(pages), native, private_size }
    }

    /// Where its code is.
    pub fn pages(&self) -> &[u8] {
        &self.pages
    }

    /// Its functions, at their offsets in those pages.
    pub fn symbols(&self) -> &[Symbol] {
        self.code.symbols()
    }

    /// What the code was compiled for.
    pub fn plan(&self) -> &Plan {
        &self.code.plan
    }

    /// The distance between frames: an odd number of cache lines, so that they do not all compete for the same sets.
    fn frame_stride(&self) -> usize {
        let private = (self.private_size as usize * self.code.plan.width as usize).next_multiple_of(64);
        (self.code.spill_bytes as usize + PRIVATE as usize + private) | 64
    }

    fn first_frame(&self) -> usize {
        self.code.context_size.next_multiple_of(64) as usize + self.code.spill_bytes as usize
    }

    /// The memory that each thread needs for a context and its frames.
    pub fn workspace_bytes(&self) -> usize {
        size_of::<Host>() + self.first_frame() + self.frame_stride() * self.code.plan.gangs_per_group() as usize
    }

    /// The stack that a thread must have left in order to run it.
    pub fn stack_bytes(&self) -> usize {
        self.code.stack_bytes() + HOST_STACK
    }

    /// Prepares a workspace, which starts at a multiple of 64, for a launch.
    pub fn runner<'a>(&'a self, workspace: &'a mut [u8], inputs: Inputs<'a>) -> Runner<'a> {
        let layout = &self.code.layout;
        assert!(workspace.len() >= self.workspace_bytes(), "the workspace is too short");
        assert!(workspace.as_ptr().cast::<Host>().is_aligned(), "the workspace is not aligned");
        assert!(size_of_val(inputs.origins) <= (layout.arguments - layout.origins) as usize, "too many origins");
        assert!(layout.arguments as usize + inputs.arguments.len() <= layout.bounce as usize, "too many arguments");
        let context = workspace.as_mut_ptr().wrapping_add(size_of::<Host>());
        // SAFETY: the workspace holds the whole context, whose areas are aligned, and the inputs fit their areas.
        unsafe {
            context.cast::<Header>().write(inputs.header);
            let origins = context.add(layout.origins as usize).cast::<Origin>();
            origins.copy_from_nonoverlapping(inputs.origins.as_ptr(), inputs.origins.len());
            context
                .add(layout.arguments as usize)
                .copy_from_nonoverlapping(inputs.arguments.as_ptr(), inputs.arguments.len());
        }
        let state = State { code: &self.code, origins: inputs.origins, entries: 0, writes: Vec::new(), fault: None };
        Runner { executable: self, context, state, has_frames: false }
    }
}

impl Runner<'_> {
    /// Runs the work-items or groups from `begin` to `end`, as [`Header`] counts them.
    ///
    /// # Safety
    ///
    /// The launch must be one that the code was planned for, and the task a non-empty part of it whose first range
    /// starts at a multiple of the plan's step. Each origin's bytes must be valid for the kernel to read and write, and
    /// the thread must have [`Executable::stack_bytes`] of stack left.
    pub unsafe fn run(&mut self, begin: [u64; 3], end: [u64; 2]) {
        let (executable, context) = (self.executable, self.context);
        let (start, gangs) = (executable.pages.as_ptr(), executable.plan().gangs_per_group() as usize);
        let (first, stride) = (context.wrapping_add(executable.first_frame()), executable.frame_stride());
        let resume = start as usize + executable.code.entry() as usize;
        let host = Host {
            details: [0; 4],
            check: 0,
            pending: 0,
            result: std::ptr::null_mut(),
            slow_path: executable.native.slow_path(),
            state: (&raw mut self.state).cast(),
            saved: executable.native.saved(),
        };
        // SAFETY: the workspace holds the host block, the context and the frames. The code starts with the trampoline,
        // this CPU runs it, and it touches only the workspace and, within their sizes, the origins.
        unsafe {
            context.cast::<Host>().sub(1).write(host);
            let header = &mut *context.cast::<Header>();
            (header.begin, header.end, header.finished, header.claimed) = (begin, end, 0, 0);
            // If the first gang never gave way in the last task, the other frames are as they were set up.
            let are_unused =
                std::mem::replace(&mut self.has_frames, true) && (*first.cast::<FrameHeader>()).resume == resume;
            for index in 0..if are_unused { 1 } else { gangs } {
                let next = first.add(if index + 1 < gangs { (index + 1) * stride } else { 0 }) as usize;
                let frame = FrameHeader { resume, next, index: index as u64, ..FrameHeader::default() };
                first.add(index * stride).cast::<FrameHeader>().write(frame);
            }
            executable.native.enter(start, context, first);
        }
    }

    /// How many times the code has taken the slow path: only ever for an access with an active lane out of range.
    pub fn slow_accesses(&self) -> u64 {
        self.state.entries
    }

    /// Completes its writes. Returns the first that was dropped.
    pub fn finish(self) -> Option<Fault> {
        if self.executable.plan().streamed != 0 {
            self.executable.native.finish_streaming();
        }
        self.state.fault
    }
}
