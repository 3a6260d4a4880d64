//! Chooses the code for a launch.
//!
//! A kernel is specialised as for any device. Each specialisation has one current module, compiled without the checks
//! that its launches so far could not fail. A launch that needs more has it compiled again, with the checks of both.
//! If the arguments change so often that analysing launches costs more than it gains, the checks suit any arguments.
//! Small integer arguments are constants in the code, as the [policy](crate::policy) decides.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use abreast_compile::targets::cuda::{self, Optimized};
use abreast_compile::{Flat, Variant, on_large_stack};
use abreast_ir::{Op, Program, Specialization};
use abreast_ptx::{ALWAYS_FITS, Bounds, Options, Plan, Ptx};

use super::Cuda;
use super::card::Card;
use super::module::Module;
use super::sampler::Sampler;
use super::shape::Shape;
use crate::policy::{Numbers, SpecializedValues, ValuePolicy};
use crate::{Fault, Launch, Prepared, Result, Running, Stream, Variants, largest_local_size};

/// A kernel with more instructions takes the driver seconds, so its code depends on its launches as little as it can.
const LARGE: usize = 10_000;
/// After so many modules, a specialisation stops depending on its launches' arguments.
const MOST_MODULES: u32 = 3;
/// The integer arguments that may be the length of a loop that is worth unrolling.
const SMALL: RangeInclusive<u64> = 1..=32;
/// The side of a square group.
const TILE: u32 = 16;

pub struct Kernel {
    device: &'static Cuda,
    flat: Arc<Flat>,
    favours_tiles: bool,
    is_large: bool,
    /// Whether its launches' arguments are left out of the analysis. Once they are, they stay so.
    is_general: AtomicBool,
    policy: ValuePolicy,
    sampler: Sampler,
    specializations: Variants<(Specialization, bool), Specialized>,
    /// Spares a launch that repeats an earlier one the analysis.
    launches: Variants<Shape, Arc<Module>>,
}

struct Specialized {
    optimized: Optimized,
    options: Options,
    /// The bounds that hold in every launch.
    general: OnceLock<Bounds>,
    current: Mutex<Option<Compiled>>,
}

struct Compiled {
    plan: Plan,
    module: Arc<Module>,
    /// How many modules there have been.
    count: u32,
}

impl Specialized {
    fn general_bounds(&self) -> &Bounds {
        self.general.get_or_init(|| Bounds::of(&self.optimized.program, None))
    }

    fn compile(&self, flat: &Flat, plan: &Plan) -> Result<Ptx> {
        Ok(cuda::emit(flat, &self.optimized, self.options, plan)?)
    }
}

impl Kernel {
    pub fn new(device: &'static Cuda, flat: Arc<Flat>) -> Self {
        let size: usize = flat.program.module.functions.items.iter().map(|function| function.instructions.len()).sum();
        let is_large = size > LARGE;
        let is_worthwhile = !is_large && !flat.unoptimized && has_loop(&flat.program);
        let policy =
            ValuePolicy::new(if is_worthwhile { Numbers::words_within(&flat, SMALL) } else { Numbers::default() });
        let (sampler, specializations, launches) = Default::default();
        Self {
            device,
            favours_tiles: cuda::favours_tiles(&flat),
            is_general: (is_large || flat.unoptimized).into(),
            flat,
            is_large,
            policy,
            sampler,
            specializations,
            launches,
        }
    }

    fn specialized(
        &self,
        launch: &Launch<'_>,
        distinct_buffers: bool,
        values: Option<&SpecializedValues>,
    ) -> Result<Arc<Specialized>> {
        let mut facts = launch.specialization(&self.flat);
        self.policy.apply(values, &mut facts);
        facts.local_size = facts.local_size.filter(|_| !self.is_large);
        let key = (facts, distinct_buffers);
        self.specializations.get(&key, || {
            let may_start_early = self.device.card.as_ref().is_some_and(Card::may_start_early);
            Ok(Specialized {
                optimized: cuda::optimize(&self.flat, Variant { launch: &key.0, distinct_buffers })?,
                options: Options { wide: launch.wide, distinct_buffers, report_all: self.flat.check, may_start_early },
                general: OnceLock::new(),
                current: Mutex::new(None),
            })
        })
    }

    fn module(&self, launch: &Launch<'_>, values: Option<SpecializedValues>) -> Result<Arc<Module>> {
        let (shape, account) = (Shape::of(&self.flat, launch, values, self.is_general.load(Relaxed)), launch.account);
        let choose = || {
            let start = account.now();
            let specialized = self.specialized(launch, shape.distinct_buffers, shape.values.as_ref())?;
            let is_sparse = launch.grid.items() <= u64::from(ALWAYS_FITS * self.device.info.compute_units);
            let launch = &launch.described();
            let mut current = specialized.current.lock().unwrap_or_else(PoisonError::into_inner);
            let count = current.as_ref().map_or(0, |current| current.count);
            let bounds = match shape.is_general || count >= MOST_MODULES {
                true => specialized.general_bounds(),
                false => &Bounds::of(&specialized.optimized.program, Some(launch)),
            };
            let mut plan = bounds.plan(launch);
            if !self.is_large {
                bounds.share_frames(&mut plan, launch, self.device.capacity());
                bounds.coarsen(&mut plan, launch, self.device.capacity());
            }
            plan.is_sparse = is_sparse && !self.is_large;
            if let Some(current) = &*current {
                plan = plan.join(&current.plan);
                if plan == current.plan {
                    let is_too_costly = account.record_analysis(account.now() - start).analysis_is_too_costly();
                    self.is_general.fetch_or(is_too_costly, Relaxed);
                    return Ok(current.module.clone());
                }
            }
            let module = Arc::new(account.compile(|| self.device.load(specialized.compile(&self.flat, &plan)?))?.0);
            Ok(current.insert(Compiled { plan, module, count: count + 1 }).module.clone())
        };
        let module = self.launches.get(&shape, || on_large_stack(choose))?;
        Ok(Arc::clone(&module))
    }
}

fn has_loop(program: &Program) -> bool {
    let mut found = false;
    for function in &program.module.functions.items {
        function.walk(function.body, &mut |instruction| found |= matches!(function.op(instruction), Op::Loop(..)));
    }
    found
}

impl Prepared for Kernel {
    fn generate(&self, launch: &Launch<'_>) -> Result<()> {
        self.module(launch, self.policy.choose(launch, true).specialized).map(drop)
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<Option<Fault>> {
        let choice = self.policy.choose(launch, true);
        let module = self.module(launch, choice.specialized.clone())?;
        let run = || module.run(&launch.described(), launch.time_limit);
        let (fault, time) = launch.account.run(launch.grid.items(), run)?;
        self.policy.record(launch, &choice, time);
        Ok(fault)
    }

    fn start(&self, launch: &Launch<'_>, stream: &Stream) -> Result<Running> {
        let choice = self.policy.choose(launch, true);
        let module = self.module(launch, choice.specialized.clone())?;
        let (running, time) = self.sampler.time(stream, || module.start(&launch.described(), &stream.raw))?;
        launch.account.record_run(launch.grid.items(), time);
        self.policy.record(launch, &choice, time);
        Ok(running)
    }

    /// With the checks that only a launch's own numbers could settle.
    fn listing(&self, launch: &Launch<'_>) -> Result<String> {
        let specialized = self.specialized(launch, launch.buffers_are_distinct(&self.flat), None)?;
        Ok(specialized.compile(&self.flat, &specialized.general_bounds().plan(&launch.described()))?.text)
    }

    /// Small enough that every multiprocessor gets a few groups.
    fn choose_local_size(&self, global: [u64; 3], limit: u32) -> [u32; 3] {
        let share = global.iter().product::<u64>() / (4 * u64::from(self.device.info.compute_units));
        let limit = limit.min(share.clamp(64, 256).next_power_of_two() as u32);
        let fits_tiles = limit == TILE * TILE && global[..2].iter().all(|size| size.is_multiple_of(TILE.into()));
        if self.favours_tiles && fits_tiles { [TILE, TILE, 1] } else { largest_local_size(global, limit) }
    }
}
