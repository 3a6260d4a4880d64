//! The CPU as a device: compiles a variant of a kernel for each kind of launch, and runs it on the pool.

mod execute;
mod habits;
mod plan;
mod tallies;
mod tasks;
mod trial;
mod variant;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use abreast_compile::{CompiledKernel, Flat, INSTRUCTION_SETS, Lanes, Tuning, on_large_stack};
use abreast_cpu::{Executable, Isa, MachineCode};
use abreast_ir::Specialization;
use abreast_lanes::{Plan, vectorize};

use self::execute::Execution;
use self::habits::{Habits, Numbers, Pins};
use self::plan::Planner;
use self::tasks::Tasks;
use self::trial::Trial;
use self::variant::{PATIENCE, Variant};
use crate::os::code::CodePages;
use crate::{Backend, DeviceInfo, DeviceKind, Error, ErrorKind, Fault, Launch, Prepared, Result, Settings, Variants};

/// The most instructions in a kernel whose first launch is pinned: a guess that fails costs one more compilation.
const EAGER_SIZE: u64 = 4000;

/// A first launch of fewer work-items is likely a self-test, whose sizes alone are not worth pinning.
const EAGER_ITEMS: u64 = 64;

struct Cpu {
    info: DeviceInfo,
    isa: &'static dyn Isa,
}

/// Each instruction set, the best first.
pub(crate) fn probe() -> Vec<Box<dyn Backend>> {
    let device = |&isa: &&'static dyn Isa| -> Box<dyn Backend> {
        let (id, name) = (format!("cpu:{}", isa.name()), format!("CPU ({})", isa.title()));
        let info = DeviceInfo::host(&id, name, DeviceKind::Cpu, isa.target().register_bytes / 4);
        Box::new(Cpu { info: DeviceInfo { present: isa.is_present(), ..info }, isa })
    };
    INSTRUCTION_SETS.iter().map(device).collect()
}

impl Backend for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn prepare(&'static self, kernel: &CompiledKernel, settings: &Settings) -> Result<Box<dyn Prepared>> {
        let flat = kernel.flat()?.clone();
        let planner = Planner::new(&flat, self.isa.target(), settings.gang_width)?;
        let (numbers, is_eager) = (Numbers::of(&flat), planner.survey.size <= EAGER_SIZE);
        let pins = !settings.general && !flat.unoptimized && (is_eager || numbers.has_arguments());
        let habits = pins.then(|| Habits::new(is_eager));
        Ok(Box::new(CpuKernel { isa: self.isa, flat, planner, numbers, habits, variants: Variants::default() }))
    }
}

struct CpuKernel {
    isa: &'static dyn Isa,
    flat: Arc<Flat>,
    planner: Planner,
    numbers: Numbers,
    habits: Option<Habits>,
    variants: Variants<Key, Variant>,
}

/// Everything about a launch that its code depends on.
#[derive(Clone, PartialEq)]
struct Key {
    facts: Specialization,
    pins: Option<Pins>,
    distinct_buffers: bool,
    plan: Plan,
}

impl CpuKernel {
    fn key(&self, launch: &Launch<'_>, pins: Option<Pins>) -> Key {
        let distinct_buffers = launch.buffers_are_distinct(&self.flat);
        let plan = self.planner.plan(launch, distinct_buffers);
        Key { facts: launch.specialization(&self.flat), pins, distinct_buffers, plan }
    }

    fn pins(&self, launch: &Launch<'_>, values: &[u64]) -> Option<Pins> {
        self.habits.as_ref()?.pins(values, self.numbers.has_arguments() || launch.grid.items() >= EAGER_ITEMS)
    }

    /// A key's facts, with what it pins.
    fn facts(&self, key: &Key) -> Specialization {
        let mut facts = key.facts.clone();
        key.pins.iter().for_each(|pins| self.numbers.specialize(pins, &mut facts));
        facts
    }

    fn compile(&self, key: &Key) -> Result<MachineCode> {
        let (target, facts) = (self.isa.target(), self.facts(key));
        let tuning = Tuning {
            distinct_buffers: key.distinct_buffers,
            three_input_logic: target.full_arithmetic && key.plan.width > 1 && !key.plan.alone,
            lanes: Some(Lanes { axis: key.plan.axes()[0], spare: key.plan.alone.then_some(key.plan.width) }),
        };
        let program = self.flat.specialize_for(&facts, tuning);
        let mut machine = self.isa.select(vectorize(&program, &facts, target, key.plan));
        debug_assert_eq!(machine.verify().err().map(|error| error.0), None);
        machine.allocate();
        debug_assert_eq!(machine.verify().err().map(|error| error.0), None);
        machine
            .assemble()
            .map_err(|cause| Error::new(ErrorKind::Resources, format!("the kernel is too large: {cause}")))
    }

    fn executable(&self, key: &Key) -> Result<Executable> {
        let code = self.compile(key)?;
        if variant::is_shown() {
            eprintln!("{code}");
        }
        let pages = CodePages::new(code.bytes())
            .map_err(|cause| Error::new(ErrorKind::Device, format!("cannot map the kernel's code: {cause}")))?;
        // SAFETY: the pages are executable and hold the code.
        Ok(unsafe { Executable::new(code, pages, self.flat.program.private_size) })
    }

    fn variant(&self, launch: &Launch<'_>, key: &Key) -> Result<Arc<Variant>> {
        self.variants.get(key, || {
            let (start, executable) = (Instant::now(), self.executable(key)?);
            let is_pinned = self.facts(key).global_size.is_some();
            let rivals = self.planner.rivals(launch, key.distinct_buffers, &key.plan, is_pinned);
            Ok(Variant::new(executable, start.elapsed().as_nanos() as u64, rivals))
        })
    }

    /// Compiles a variant's rivals, perhaps on a worker. One that cannot be compiled just does not compete.
    fn start_trial(&self, key: &Key, variant: &Variant) {
        on_large_stack(|| variant.start_trial(|&plan| self.executable(&Key { plan, ..key.clone() }).ok()));
    }
}

impl Prepared for CpuKernel {
    fn generate(&self, launch: &Launch<'_>) -> Result<()> {
        let key = self.key(launch, self.pins(launch, &self.numbers.values(launch)));
        let variant = self.variant(launch, &key)?;
        if variant.is_due(0) {
            self.start_trial(&key, &variant);
        }
        Ok(())
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<Option<Fault>> {
        let values = self.numbers.values(launch);
        let key = self.key(launch, self.pins(launch, &values));
        let variant = &*self.variant(launch, &key)?;
        let start_trial = &|| self.start_trial(&key, variant);
        if variant.is_due(0) {
            start_trial();
        }
        let widest = variant.widest_plan();
        let is_short = variant.winner().is_none() && !Planner::fills(launch, widest.width);
        let entrant = is_short.then(|| variant.trial().map_or(0, Trial::next_for_launch));
        let winner = variant.winner().or(entrant.map(|number| variant.candidate(number)));
        let plan = winner.map_or(widest, Executable::plan);
        let item_time = variant.item_time.load(Ordering::Relaxed);
        let least = if winner.is_some() { 1 } else { variant.entrants() };
        let tasks = Tasks::new(&launch.grid, plan, item_time, self.planner.survey_for(launch), least);
        let start = entrant.map(|_| Instant::now());
        let (time, fault) =
            (Execution { launch, tasks: &tasks, tallies: &self.planner.tallies, variant, winner, start_trial }.run())
                .map_err(|cause| Error::new(ErrorKind::OutOfMemory, format!("no room for private memory: {cause}")))?;

        if let (Some(trial), Some(entrant), Some(start)) = (variant.trial(), entrant, start) {
            trial.record_launch(entrant, start.elapsed().as_secs_f32() / launch.grid.items() as f32);
        }
        variant.record(time, launch.grid.items());
        self.planner.record(launch, time);
        if let Some(habits) = &self.habits {
            habits.record(&values, time, variant.compile_time * PATIENCE);
        }
        Ok(fault.map(|fault| Fault {
            span: fault.span,
            space: Some(fault.space),
            origin: Some(fault.origin),
            offset: Some(fault.offset),
            ..Fault::default()
        }))
    }

    fn listing(&self, launch: &Launch<'_>) -> Result<String> {
        Ok(self.compile(&self.key(launch, None))?.to_string())
    }
}
