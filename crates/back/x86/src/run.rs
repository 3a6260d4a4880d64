//! Maps machine code, and runs tasks with it.

use std::io;

use abreast_ir::Origin;
use abreast_lanes::Plan;
use abreast_lanes::context::{FrameHeader, Header, LOCAL_MARGIN, PRIVATE};
use memmap2::{Mmap, MmapMut};

use crate::host::{Host, KERNEL_MXCSR};
use crate::slow_path::{State, slow_path};
use crate::{Fault, InstructionSet, MachineCode};

/// A workspace is never smaller than this, so that small kernels share one.
const SMALLEST_WORKSPACE: usize = 1 << 20;

/// Machine code in executable memory.
pub struct Executable {
    code: MachineCode,
    pages: Mmap,
    private_size: u32,
}

/// One thread's memory for running kernels: a context and its frames.
#[derive(Default)]
pub struct Workspace {
    pages: Option<MmapMut>,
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
}

impl Executable {
    /// Maps the code of a program whose work-items each have `private_size` bytes.
    pub fn new(code: MachineCode, private_size: u32) -> io::Result<Self> {
        let runs = |set: InstructionSet| set.target() == code.target && set.is_present();
        if !runs(InstructionSet::Avx2) && !runs(InstructionSet::Avx512) {
            return Err(io::Error::other("this CPU lacks the instruction set"));
        }
        let mut pages = MmapMut::map_anon(code.bytes.len())?;
        pages.copy_from_slice(&code.bytes);
        Ok(Self { pages: pages.make_exec()?, code, private_size })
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

    /// Prepares a workspace for a launch.
    pub fn runner<'a>(&'a self, workspace: &'a mut Workspace, inputs: Inputs<'a>) -> io::Result<Runner<'a>> {
        let MachineCode { layout, plan, .. } = &self.code;
        assert!(size_of_val(inputs.origins) <= (layout.arguments - layout.origins) as usize, "too many origins");
        assert!(layout.arguments as usize + inputs.arguments.len() <= layout.bounce as usize, "too many arguments");
        let size =
            size_of::<Host>() + self.first_frame() + self.frame_stride() * self.code.plan.gangs_per_group() as usize;
        let pages = match workspace.pages.take().filter(|pages| pages.len() >= size) {
            Some(pages) => pages,
            None => MmapMut::map_anon(size.max(SMALLEST_WORKSPACE))?,
        };
        let context = workspace.pages.insert(pages)[size_of::<Host>()..].as_mut_ptr();
        // SAFETY: the pages hold the whole context, whose areas are aligned, and the inputs fit their areas.
        unsafe {
            context.cast::<Header>().write(inputs.header);
            let origins = context.add(layout.origins as usize).cast::<Origin>();
            origins.copy_from_nonoverlapping(inputs.origins.as_ptr(), inputs.origins.len());
            context
                .add(layout.arguments as usize)
                .copy_from_nonoverlapping(inputs.arguments.as_ptr(), inputs.arguments.len());
            let end = layout.local + layout.local_stride * (plan.groups_per_gang() - 1) + plan.local_bytes;
            for margin in [layout.local - LOCAL_MARGIN, end] {
                context.add(margin as usize).write_bytes(0, LOCAL_MARGIN as usize);
            }
        }
        let state = State {
            code: &self.code,
            origins: inputs.origins,
            private_size: self.private_size,
            writes: Vec::new(),
            fault: None,
        };
        Ok(Runner { executable: self, context, state })
    }
}

impl Runner<'_> {
    /// Runs the work-items or groups from `begin` to `end`, as [`Header`] counts them.
    ///
    /// # Safety
    ///
    /// The launch must be one that the code was planned for, and the task a non-empty part of it whose first range
    /// starts at a multiple of the plan's step. Each origin's bytes must be valid for the kernel to read and write, and
    /// the thread must have 33 MiB of stack left.
    pub unsafe fn run(&mut self, begin: [u64; 3], end: [u64; 2]) {
        let (executable, context) = (self.executable, self.context);
        let (start, gangs) = (executable.pages.as_ptr(), executable.code.plan.gangs_per_group() as usize);
        let (first, stride) = (context.wrapping_add(executable.first_frame()), executable.frame_stride());
        let resume = start as usize + executable.code.entry as usize;
        let host = Host {
            details: [0; 4],
            check: 0,
            pending: 0,
            result: std::ptr::null_mut(),
            slow_path,
            state: (&raw mut self.state).cast(),
            stack: 0,
            caller_mxcsr: 0,
            kernel_mxcsr: KERNEL_MXCSR,
        };
        // SAFETY: the workspace holds the host block, the context and the frames. The code starts with the trampoline,
        // this CPU runs it, and it touches only the workspace and, within their sizes, the origins.
        unsafe {
            context.cast::<Host>().sub(1).write(host);
            let header = &mut *context.cast::<Header>();
            (header.begin, header.end, header.finished) = (begin, end, 0);
            for index in 0..gangs {
                let next = first.add((index + 1) % gangs * stride) as usize;
                let frame = FrameHeader { resume, next, index: index as u64, ..FrameHeader::default() };
                first.add(index * stride).cast::<FrameHeader>().write(frame);
            }
            std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut u8, *mut u8)>(start)(context, first);
        }
    }

    /// Completes its writes. Returns the first that was dropped.
    pub fn finish(self) -> Option<Fault> {
        #[cfg(target_arch = "x86_64")]
        if self.executable.plan().streamed != 0 {
            // SAFETY: every x86-64 CPU has this instruction.
            unsafe { std::arch::x86_64::_mm_sfence() };
        }
        self.state.fault
    }
}
