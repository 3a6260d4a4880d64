//! The interpreter as a device: the reference for the others, and the CPU where there is no back end for it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use abreast_compile::{CompiledKernel, Flat, Variant, targets};
use abreast_interp::Interpreter;
use abreast_ir::{Program, Specialization};

use crate::time_limit::{self, Stop};
use crate::{Backend, DeviceInfo, DeviceKind, Error, ErrorKind, Fault, Launch, Prepared, Result, Settings, Variants};
use crate::{os, pool};

/// The work-items that a thread takes at a time. A launch of no more than these stays on the calling thread.
const BATCH: u64 = 64;

/// Less private memory than this is not worth a system call: the compiler has just made sure of more.
const UNCHECKED_BYTES: usize = 1 << 20;

struct InterpreterDevice(DeviceInfo);

pub(crate) fn probe() -> Vec<Box<dyn Backend>> {
    vec![Box::new(InterpreterDevice(DeviceInfo::host("interp", "interpreter".into(), DeviceKind::Interpreter, 1)))]
}

impl Backend for InterpreterDevice {
    fn info(&self) -> &DeviceInfo {
        &self.0
    }

    fn prepare(&'static self, _: &CompiledKernel, flat: Arc<Flat>, _: &Settings) -> Result<Box<dyn Prepared>> {
        Ok(Box::new(Interpreted { flat, variants: Variants::default() }))
    }
}

struct Interpreted {
    flat: Arc<Flat>,
    /// By what is known of a launch, and whether its buffers are distinct. Unoptimised code depends on neither.
    variants: Variants<Option<(Specialization, bool)>, Interpreter>,
}

impl Interpreted {
    fn facts(&self, launch: &Launch<'_>) -> Option<(Specialization, bool)> {
        (!self.flat.unoptimized).then(|| (launch.specialization(&self.flat), launch.buffers_are_distinct(&self.flat)))
    }

    fn program(&self, launch: &Launch<'_>) -> Result<Program> {
        let facts = self.facts(launch);
        let variant =
            facts.as_ref().map(|(launch, distinct_buffers)| Variant { launch, distinct_buffers: *distinct_buffers });
        Ok(targets::interp::compile(&self.flat, variant, launch.time_limit.is_some())?)
    }

    /// The interpreter takes private memory from the heap, where running out would end the process.
    fn check_room(&self, launch: &Launch<'_>) -> Result<()> {
        let summary = &self.flat.summary;
        let at_once = if summary.barriers || summary.waves || summary.atomics { launch.grid.group_items() } else { 1 };
        let threads = launch.grid.groups().min(pool::threads() as u64) as usize;
        let bytes = self.flat.program.private_size as usize * at_once as usize * threads;
        if bytes < UNCHECKED_BYTES || os::memory::has_room(bytes) {
            return Ok(());
        }
        Err(Error::new(ErrorKind::OutOfMemory, format!("no room for {bytes} bytes of private memory")))
    }

    fn variant(&self, launch: &Launch<'_>) -> Result<Arc<Interpreter>> {
        let decode = || Ok(Interpreter::new(&self.program(launch)?).report_reads(self.flat.check));
        self.variants.get(&self.facts(launch), || Ok(launch.account.compile(decode)?.0))
    }
}

impl Prepared for Interpreted {
    fn generate(&self, launch: &Launch<'_>) -> Result<()> {
        self.variant(launch).map(drop)
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<Option<Fault>> {
        let interpreter = self.variant(launch)?;
        self.check_room(launch)?;
        let run = || time_limit::enforce(launch, |launch, stop| Ok(run(&interpreter, launch, stop)));
        Ok(launch.account.run(launch.grid.items(), run)?.0)
    }

    fn listing(&self, launch: &Launch<'_>) -> Result<String> {
        Ok(self.program(launch)?.to_string())
    }
}

/// Runs every group, or as many as begin before the launch is stopped, and returns the first fault.
fn run(interpreter: &Interpreter, launch: &Launch<'_>, stop: Option<&Stop>) -> Option<Fault> {
    let (grid, inputs) = (&launch.grid, launch.described());
    let (groups, step) = (grid.groups(), BATCH.div_ceil(grid.group_items().into()));
    let (next, faults) = (AtomicU64::new(0), Mutex::new(Vec::new()));
    pool::run(groups.div_ceil(step).min(pool::threads() as u64) as usize, &|_| {
        let mut first = None;
        while let start = next.fetch_add(step, Ordering::Relaxed)
            && start < groups
            && !stop.is_some_and(Stop::is_set)
        {
            // SAFETY: the origins are the launch's buffers, which its caller leaves alone until it ends.
            let fault = unsafe { interpreter.run(&inputs, start..groups.min(start + step)) };
            first = first.or(fault.map(|fault| (start, fault)));
        }
        faults.lock().unwrap_or_else(PoisonError::into_inner).extend(first);
    });
    let faults = faults.into_inner().unwrap_or_else(PoisonError::into_inner);
    faults.into_iter().min_by_key(|&(start, _)| start).map(|(_, fault)| Fault {
        span: fault.span,
        is_read: fault.is_read,
        space: Some(fault.space),
        origin: Some(fault.origin),
        offset: Some(fault.offset),
        work_item: Some(fault.global_id),
        ..Fault::default()
    })
}
