//! The CPU as a device: compiles a variant of a kernel for each kind of launch, and runs it on the pool.

mod execute;
mod plan;
mod tasks;
mod trial;

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use abreast_compile::{CompiledKernel, Flat, Tuning};
use abreast_ir::Specialization;
use abreast_lanes::{Plan, vectorize};
use abreast_x86::{Executable, InstructionSet, MachineCode};
use smallvec::{SmallVec, smallvec};

use self::execute::Execution;
use self::plan::Planner;
use self::tasks::Tasks;
use self::trial::Trial;
use crate::{Backend, DeviceInfo, DeviceKind, Error, ErrorKind, Fault, Launch, Prepared, Result, Settings, Variants};

/// Other widths are tried once a variant has run for this many times as long as it took to compile.
const PATIENCE: u64 = 16;

type Candidates = SmallVec<[Arc<Variant>; 1]>;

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
    /// The nanoseconds that it took to compile.
    compile_time: u64,
    /// The nanoseconds of all threads' time that it has run.
    run_time: AtomicU64,
    /// The picoseconds of one thread's time that a work-item took in the last launch; zero before the first.
    item_time: AtomicU64,
    /// The other widths that it competes with, and their trial.
    rivals: OnceLock<(Vec<u32>, Trial)>,
    /// The width that won; zero until then.
    winner: AtomicU32,
}

impl CpuKernel {
    fn key(&self, launch: &Launch<'_>) -> Key {
        let distinct_buffers = launch.buffers_are_distinct(&self.flat);
        Key { facts: launch.specialization(&self.flat), distinct_buffers, plan: self.planner.plan(launch) }
    }

    fn compile(&self, key: &Key) -> Result<MachineCode> {
        let target = self.set.target();
        let three_input_logic = target.full_arithmetic && key.plan.width > 1;
        let program =
            self.flat.specialize_for(&key.facts, Tuning { distinct_buffers: key.distinct_buffers, three_input_logic });
        abreast_x86::compile(vectorize(&program, target, key.plan))
            .map_err(|cause| Error::new(ErrorKind::Resources, format!("the kernel is too large: {cause}")))
    }

    fn variant(&self, key: &Key) -> Result<Arc<Variant>> {
        self.variants.get(key, || {
            let start = Instant::now();
            let executable = Executable::new(self.compile(key)?, self.flat.program.private_size)
                .map_err(|cause| Error::new(ErrorKind::Device, format!("cannot map the kernel's code: {cause}")))?;
            Ok(Variant {
                executable,
                compile_time: start.elapsed().as_nanos() as u64,
                run_time: AtomicU64::new(0),
                item_time: AtomicU64::new(0),
                rivals: OnceLock::new(),
                winner: AtomicU32::new(0),
            })
        })
    }

    /// The variant that the planner suggests for a launch, and those that run it: that one, the winner of its trial,
    /// or all that are in its trial.
    fn candidates(&self, launch: &Launch<'_>) -> Result<(Arc<Variant>, Candidates)> {
        let key = self.key(launch);
        let planned = self.variant(&key)?;
        let at = |width: u32| self.variant(&Key { plan: self.planner.plan_at(launch, width), ..key.clone() });
        let candidates = match planned.winner.load(Ordering::Relaxed) {
            0 if planned.run_time.load(Ordering::Relaxed) > planned.compile_time * PATIENCE => {
                let (widths, _) = planned.rivals.get_or_init(|| {
                    let mut widths = self.planner.rivals(launch, &key.plan);
                    widths.retain(|&width| at(width).is_ok());
                    let trial = Trial::new(widths.len() + 1);
                    (widths, trial)
                });
                std::iter::once(Ok(planned.clone()))
                    .chain(widths.iter().map(|&width| at(width)))
                    .collect::<Result<_>>()?
            }
            width if width != 0 && width != key.plan.width => smallvec![at(width)?],
            _ => smallvec![planned.clone()],
        };
        Ok((planned, candidates))
    }
}

impl Prepared for CpuKernel {
    fn generate(&self, launch: &Launch<'_>) -> Result<()> {
        self.candidates(launch).map(drop)
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<Option<Fault>> {
        let (planned, candidates) = self.candidates(launch)?;
        let executables: SmallVec<[&Executable; 1]> = candidates.iter().map(|variant| &variant.executable).collect();
        let trial = planned.rivals.get().map(|(_, trial)| trial).filter(|_| candidates.len() > 1);
        let widest = executables.iter().map(|executable| executable.plan()).max_by_key(|plan| plan.step());
        let item_time = planned.item_time.load(Ordering::Relaxed);
        let tasks =
            Tasks::new(&launch.grid, widest.unwrap_or(planned.executable.plan()), item_time, &self.planner.survey);
        let (time, fault) = (Execution { launch, tasks: &tasks, candidates: &executables, trial }.run())
            .map_err(|cause| Error::new(ErrorKind::OutOfMemory, format!("no room for private memory: {cause}")))?;

        let items = launch.grid.groups() * u64::from(launch.grid.group_items());
        planned.item_time.store((time.saturating_mul(1000) / items).max(1), Ordering::Relaxed);
        let run_time = planned.run_time.fetch_add(time, Ordering::Relaxed);
        self.planner.record(launch, time);
        // Launches too short for a probe would keep a trial open for ever.
        if let Some(trial) =
            trial.filter(|trial| trial.entrants().is_empty() || run_time > planned.compile_time * PATIENCE * 100)
        {
            planned.winner.store(executables[trial.leader()].plan().width, Ordering::Relaxed);
        }
        Ok(fault.map(|fault| Fault {
            span: fault.span,
            is_read: fault.is_read,
            space: Some(fault.space),
            origin: Some(fault.origin),
            offset: Some(fault.offset),
            work_item: fault.work_item,
        }))
    }

    fn listing(&self, launch: &Launch<'_>) -> Result<String> {
        Ok(self.compile(&self.key(launch))?.to_string())
    }
}
