//! The CPU as a device: compiles a variant of a kernel for each kind of launch, and runs it on the pool.

mod plan;
mod tasks;

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use abreast_compile::{CompiledKernel, Flat, Tuning};
use abreast_ir::Specialization;
use abreast_lanes::context::Header;
use abreast_lanes::{Plan, vectorize};
use abreast_x86::{Executable, Inputs, InstructionSet, MachineCode, Workspace};

use self::plan::Planner;
use self::tasks::Tasks;
use crate::{
    Backend, DeviceInfo, DeviceKind, Error, ErrorKind, Fault, Launch, Prepared, Result, Settings, Variants, pool,
};

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

struct Cpu {
    info: DeviceInfo,
    set: InstructionSet,
}

/// Each instruction set, the best first.
pub(crate) fn probe() -> Vec<Box<dyn Backend>> {
    let device = |(set, id, name): (InstructionSet, &str, &str)| -> Box<dyn Backend> {
        let info = DeviceInfo::host(id, format!("CPU ({name})"), DeviceKind::Cpu, set.target().register_bytes / 4);
        Box::new(Cpu { info: DeviceInfo { present: set.is_present(), ..info }, set })
    };
    [(InstructionSet::Avx512, "cpu:avx512", "AVX-512"), (InstructionSet::Avx2, "cpu:avx2", "AVX2")].map(device).into()
}

impl Backend for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn prepare(&'static self, kernel: &CompiledKernel, settings: &Settings) -> Result<Box<dyn Prepared>> {
        let flat = kernel.flat()?.clone();
        let planner = Planner::new(&flat, self.set.target(), settings.gang_width)?;
        Ok(Box::new(CpuKernel { set: self.set, flat, planner, variants: Variants::default() }))
    }
}

struct CpuKernel {
    set: InstructionSet,
    flat: Arc<Flat>,
    planner: Planner,
    variants: Variants<Key, Variant>,
}

/// Everything about a launch that its code depends on.
#[derive(Clone, PartialEq)]
struct Key {
    facts: Specialization,
    distinct_buffers: bool,
    plan: Plan,
}

struct Variant {
    executable: Executable,
    /// The picoseconds of one thread's time that a step of a task took in the last launch; zero before the first.
    step_time: AtomicU64,
}

impl CpuKernel {
    fn key(&self, launch: &Launch<'_>) -> Key {
        let overlaps = |written: usize| {
            let own = &launch.origins[written];
            let meets =
                |other: &abreast_ir::Origin| other.base < own.base + own.size && own.base < other.base + other.size;
            launch.origins.iter().enumerate().any(|(index, other)| index != written && meets(other))
        };
        let distinct_buffers =
            !self.flat.summary.written.iter().enumerate().any(|(index, &written)| written && overlaps(index));
        Key { facts: launch.specialization(&self.flat), distinct_buffers, plan: self.planner.plan(launch) }
    }

    fn compile(&self, key: &Key) -> Result<MachineCode> {
        let target = self.set.target();
        let tuning = Tuning {
            distinct_buffers: key.distinct_buffers,
            three_input_logic: target.full_arithmetic && key.plan.width > 1,
        };
        let program = self.flat.specialize_for(&key.facts, tuning);
        abreast_x86::compile(vectorize(&program, target, key.plan))
            .map_err(|cause| Error::new(ErrorKind::Resources, format!("the kernel is too large: {cause}")))
    }

    fn variant(&self, key: &Key) -> Result<Arc<Variant>> {
        self.variants.get(key, || {
            let executable = Executable::new(self.compile(key)?, self.flat.program.private_size)
                .map_err(|cause| Error::new(ErrorKind::Device, format!("cannot map the kernel's code: {cause}")))?;
            Ok(Variant { executable, step_time: AtomicU64::new(0) })
        })
    }
}

fn inputs<'a>(launch: &Launch<'a>) -> Inputs<'a> {
    let grid = &launch.grid;
    let header = Header {
        global_offset: grid.offset,
        global_size: grid.global_size(),
        local_size: grid.local_size.map(u64::from),
        group_count: grid.group_count.map(u64::from),
        dimensions: grid.dimensions.into(),
        ..Header::default()
    };
    Inputs { header, origins: launch.origins, arguments: launch.arguments }
}

impl Prepared for CpuKernel {
    fn generate(&self, launch: &Launch<'_>) -> Result<()> {
        self.variant(&self.key(launch)).map(drop)
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<Option<Fault>> {
        let key = self.key(launch);
        let (variant, inputs) = (self.variant(&key)?, inputs(launch));
        let tasks =
            Tasks::new(&launch.grid, &key.plan, variant.step_time.load(Ordering::Relaxed), self.planner.survey.waits);
        let (outcome, busy) = (Mutex::new(Ok(None)), AtomicU64::new(0));
        pool::run(tasks.participants(), &|participant| {
            let start = Instant::now();
            let own = WORKSPACE.with_borrow_mut(|workspace| {
                let mut runner = variant.executable.runner(workspace, inputs)?;
                // SAFETY: the plan and the tasks are this launch's, whose caller leaves its buffers alone until it
                // ends, and both the pool's threads and that caller have large stacks.
                tasks.work(participant, |begin, end| unsafe { runner.run(begin, end) });
                Ok::<_, std::io::Error>(runner.fault())
            });
            busy.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
            if !matches!(own, Ok(None)) {
                let mut outcome = outcome.lock().unwrap_or_else(PoisonError::into_inner);
                if own.is_err() || matches!(*outcome, Ok(None)) {
                    *outcome = own;
                }
            }
        });
        let busy = busy.into_inner();
        variant.step_time.store((busy.saturating_mul(1000) / tasks.steps()).max(1), Ordering::Relaxed);
        self.planner.record(launch, busy);

        let outcome = outcome.into_inner().unwrap_or_else(PoisonError::into_inner);
        let fault = outcome
            .map_err(|cause| Error::new(ErrorKind::OutOfMemory, format!("no room for private memory: {cause}")))?;
        Ok(fault.map(|fault| Fault {
            span: fault.span,
            space: Some(fault.space),
            origin: Some(fault.origin),
            offset: Some(fault.offset),
            ..Fault::default()
        }))
    }

    fn listing(&self, launch: &Launch<'_>) -> Result<String> {
        Ok(self.compile(&self.key(launch))?.to_string())
    }
}
