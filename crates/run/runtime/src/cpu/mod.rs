//! The CPU as a device: compiles a variant of a kernel for each kind of launch, and runs it on the pool.

mod execute;
mod privatized;
mod tasks;
mod variant;
mod workspace;

use std::sync::Arc;

use abreast_compile::targets::cpu::{self, LaunchShape, Plan, Planner, Record};
use abreast_compile::{CompiledKernel, Flat, INSTRUCTION_SETS};
use abreast_cpu::{Executable, Isa, MachineCode};
use abreast_ir::{Binding, Specialization};

use self::execute::{Execution, Outcome};
use self::privatized::PrivatizedAtomics;
use self::tasks::Tasks;
use self::variant::{Candidate, Variant};
use crate::os::code::CodePages;
use crate::policy::{Choice, Numbers, SpecializedValues, ValuePolicy};
use crate::time_limit::{self, Stop};
use crate::{Backend, DeviceInfo, DeviceKind, Error, ErrorKind, Fault, Launch, Prepared, Result, Settings, Variants};
use crate::{environment, memory, os, pool};

/// The most instructions in a kernel whose first launch is specialised: a guess that fails costs one more compilation.
const EAGER_SIZE: u64 = 4000;

/// A first launch of fewer work-items is likely a self-test, whose sizes alone are not worth specialising on.
const EAGER_ITEMS: u64 = 64;

/// Launches with up to this much local memory share code. Most GPUs have no more, so few programs ask for more.
const SHARED_LOCAL_BLOCK: u32 = 64 << 10;

struct Cpu {
    info: DeviceInfo,
    isa: &'static dyn Isa,
}

/// Each instruction set, the best first.
pub(crate) fn probe() -> Vec<Box<dyn Backend>> {
    let device = |&isa: &&'static dyn Isa| -> Box<dyn Backend> {
        let (id, name) = (format!("cpu:{}", isa.name()), format!("CPU ({})", isa.title()));
        let info = DeviceInfo::host(&id, name, DeviceKind::Cpu, isa.costs().lanes());
        Box::new(Cpu { info: DeviceInfo { present: isa.is_present(), ..info }, isa })
    };
    INSTRUCTION_SETS.iter().map(device).collect()
}

impl Backend for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn prepare(&'static self, _: &CompiledKernel, flat: Arc<Flat>, settings: &Settings) -> Result<Box<dyn Prepared>> {
        let planner =
            Planner::new(&flat, self.isa.costs(), settings.gang_width, pool::threads() as u64, memory::cache_share)?;
        let numbers = Numbers::all(&flat);
        let has_arguments = numbers.has_arguments();
        let is_small = planner.size() <= EAGER_SIZE;
        let specializes = !settings.general && !flat.unoptimized && (is_small || has_arguments);
        Ok(Box::new(CpuKernel {
            isa: self.isa,
            privatized: PrivatizedAtomics::of(&flat),
            flat,
            planner,
            policy: ValuePolicy::new(if specializes { numbers } else { Numbers::default() }),
            eager_items: is_small.then_some(if has_arguments { 0 } else { EAGER_ITEMS }),
            is_stoppable: settings.time_limit.is_some(),
            variants: Variants::default(),
        }))
    }
}

struct CpuKernel {
    isa: &'static dyn Isa,
    flat: Arc<Flat>,
    planner: Planner,
    privatized: PrivatizedAtomics,
    policy: ValuePolicy,
    /// The fewest work-items in a first launch that is specialised, if one is.
    eager_items: Option<u64>,
    is_stoppable: bool,
    variants: Variants<Key, Variant>,
}

/// Everything about a launch that its code depends on.
#[derive(Clone, PartialEq)]
struct Key {
    facts: Specialization,
    values: Option<SpecializedValues>,
    distinct_buffers: bool,
    plan: Plan,
}

impl CpuKernel {
    fn shape<'a>(&self, launch: &Launch<'a>) -> LaunchShape<'a> {
        let Launch { grid, origins, wide, .. } = *launch;
        let local_bytes = self.local_block(launch.local_bytes);
        let distinct_buffers = launch.buffers_are_distinct(&self.flat);
        let privatized = if distinct_buffers { self.privatized.copied(launch) } else { 0 };
        let (global_size, local_size) = (grid.global_size(), grid.local_size);
        LaunchShape { global_size, local_size, origins, local_bytes, wide, distinct_buffers, privatized }
    }

    /// The block that code is compiled for, in a launch that needs so many bytes of local memory. Accesses are checked
    /// against their own variables, so launches whose local arguments differ can share a longer one.
    fn local_block(&self, bytes: u32) -> u32 {
        let has_local_argument = self.flat.program.bindings.iter().any(|it| matches!(it, Binding::Local(_)));
        // The extra cache line keeps the blocks of a gang's groups from competing for the same sets.
        if has_local_argument { bytes.max(SHARED_LOCAL_BLOCK).next_power_of_two() + 64 } else { bytes }
    }

    /// The key of the code that suits this launch best.
    fn fitted_key(&self, launch: &Launch<'_>, shape: &LaunchShape, values: Option<SpecializedValues>) -> Key {
        let (facts, plan) = (launch.specialization(&self.flat), self.planner.plan(shape));
        Key { facts, values, distinct_buffers: shape.distinct_buffers, plan }
    }

    /// A key's facts, with its specialised values.
    fn facts(&self, key: &Key) -> Specialization {
        let mut facts = key.facts.clone();
        self.policy.apply(key.values.as_ref(), &mut facts);
        facts
    }

    fn compile(&self, key: &Key) -> Result<(MachineCode, Record)> {
        let variant = abreast_compile::Variant { launch: &self.facts(key), distinct_buffers: key.distinct_buffers };
        Ok(cpu::compile(&self.flat, self.isa, variant, key.plan, self.is_stoppable)?)
    }

    /// Tells the choices behind the code that will run, if they are wanted.
    fn explain(&self, shape: &LaunchShape, plan: &Plan, record: &Record, was_timed: bool) {
        record.explain(&self.flat, |remarks| self.planner.explain(shape, plan, was_timed, remarks));
    }

    fn candidate(&self, key: &Key) -> Result<Candidate> {
        let (code, record) = self.compile(key)?;
        if environment::get().listing {
            eprintln!("{code}");
        }
        let pages = CodePages::new(&code)
            .map_err(|cause| Error::new(ErrorKind::Device, format!("cannot map the kernel's code: {cause}")))?;
        // SAFETY: the pages are executable and hold the code.
        let executable = unsafe { Executable::new(code, pages, self.flat.program.private_size) };
        if environment::get().perf_map
            && let Err(cause) = self.name_for_perf(key, &executable)
        {
            os::console::complain(&format!("cannot write the map for perf: {cause}"));
        }
        Ok(Candidate { executable, record })
    }

    fn name_for_perf(&self, key: &Key, executable: &Executable) -> std::io::Result<()> {
        let kernel = &self.flat.program.module.kernels[0].name;
        let kind = if key.values.is_some() { "specialised" } else { "general" };
        for symbol in executable.symbols() {
            let part = if symbol.name == *kernel { String::new() } else { format!("{} in ", symbol.name) };
            let code = &executable.pages()[symbol.range.start as usize..symbol.range.end as usize];
            os::perf::name_code(code, &format!("{part}{kernel} [{kind}, width {}]", key.plan.width))?;
        }
        Ok(())
    }

    fn choose_values(&self, launch: &Launch<'_>) -> Choice {
        self.policy.choose(launch, self.eager_items.is_some_and(|fewest| launch.grid.items() >= fewest))
    }

    /// The best code that a launch has or has earned. Only general code is compiled beyond the budget.
    fn variant(
        &self,
        launch: &Launch<'_>,
        shape: &LaunchShape,
        values: Option<SpecializedValues>,
    ) -> Result<(Key, Arc<Variant>)> {
        let mut key = self.fitted_key(launch, shape, values);
        if let Some(variant) = self.variants.find(&key) {
            return Ok((key, variant));
        }
        if !launch.account.budget().affords_for(launch.grid.items()) {
            key.values = None;
            if let Some(variant) = self.variants.find(&key) {
                return Ok((key, variant));
            }
            key.plan = self.planner.general_plan(shape);
        }
        let variant = self.variants.get(&key, || {
            let (planned, compile_time) = launch.account.compile(|| self.candidate(&key))?;
            self.explain(shape, &key.plan, &planned.record, false);
            let is_sized = self.facts(&key).global_size.is_some();
            let candidates = self.planner.candidates(shape, &key.plan, is_sized);
            Ok(Variant::new(planned, compile_time, candidates))
        })?;
        Ok((key, variant))
    }

    /// Compiles another of a variant's candidates, if it is earned once the launch has run for `elapsed` nanoseconds.
    fn add_candidate(&self, launch: &Launch<'_>, key: &Key, variant: &Variant, elapsed: u64) {
        if variant.wants_candidates(elapsed) && launch.account.budget().affords_times(variant.next_effort(), elapsed) {
            let compile = |plan| launch.account.compile(|| self.candidate(&Key { plan, ..key.clone() }));
            variant.add_candidate(|plan| Some(compile(plan).ok()?.0));
        }
    }

    fn run(
        &self,
        launch: &Launch<'_>,
        shape: &LaunchShape,
        key: &Key,
        variant: &Variant,
        stop: Option<&Stop>,
    ) -> Result<Outcome> {
        let winner = variant.winner();
        // A launch that is too short to share among candidates is, as a whole, one's part of a sample.
        let is_sample = winner.is_none() && !self.planner.fills(shape, variant.widest());
        let sampled = is_sample.then(|| variant.tuner().map_or(0, |mut tuner| tuner.next_for_launch()));
        let candidate = winner.or(sampled);

        let plan = variant.candidate(candidate.unwrap_or(0)).executable.plan();
        let (cell, least_piece) = match candidate {
            Some(_) => (plan.cell(), 1),
            None => {
                (variant.cell(), variant.tuner().map_or(0, |tuner| tuner.next_sample(usize::MAX).len()).max(1) as u64)
            }
        };
        let survey = self.planner.survey_for(shape);
        let tasks = &Tasks::new(&launch.grid, plan, cell, variant.item_time(), survey, least_piece, stop);
        let add_candidate = &|elapsed| self.add_candidate(launch, key, variant, elapsed);
        let privatized = &self.privatized;
        let outcome = Execution { launch, tasks, privatized, variant, candidate, add_candidate }.run()?;
        Ok(Outcome { sampled, ..outcome })
    }
}

impl Prepared for CpuKernel {
    fn generate(&self, launch: &Launch<'_>) -> Result<()> {
        self.variant(launch, &self.shape(launch), self.choose_values(launch).specialized).map(drop)
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<Option<Fault>> {
        let (choice, items) = (self.choose_values(launch), launch.grid.items());
        let shape = &self.shape(launch);
        let (key, variant) = self.variant(launch, shape, choice.specialized.clone())?;
        self.add_candidate(launch, &key, &variant, 0);

        let run = || time_limit::enforce(launch, |launch, stop| self.run(launch, shape, &key, &variant, stop));
        let (outcome, time) = launch.account.run_and_count(items, run, |profile, outcome| {
            profile.specialized_launches += u64::from(key.values.is_some());
            profile.slow_accesses += outcome.slow_accesses;
            profile.retuned_launches += u64::from(outcome.is_retuned);
        })?;
        let thread_time = if outcome.thread_time == 0 { time } else { outcome.thread_time };

        if let Some(candidate) = outcome.sampled
            && let Some(mut tuner) = variant.tuner()
        {
            tuner.record_launch(candidate, time as f32 / items as f32);
        }
        if let Some(winner @ 1..) = variant.record(time, thread_time, items) {
            let Candidate { executable, record } = variant.candidate(winner);
            self.explain(shape, executable.plan(), record, true);
        }
        self.planner.record(shape, thread_time);
        self.policy.record(launch, &choice, time);
        Ok(outcome.fault.map(|fault| Fault {
            span: fault.span,
            space: Some(fault.space),
            origin: Some(fault.origin),
            offset: Some(fault.offset),
            ..Fault::default()
        }))
    }

    fn listing(&self, launch: &Launch<'_>) -> Result<String> {
        let shape = &self.shape(launch);
        let key = self.fitted_key(launch, shape, None);
        let (code, record) = self.compile(&key)?;
        self.explain(shape, &key.plan, &record, false);
        Ok(code.to_string())
    }
}
