//! Chooses the code for a launch.
//!
//! A kernel is specialised as for any device. Each specialisation has one current module, compiled without the checks
//! that its launches so far could not fail. A launch that needs more has it compiled again, with the checks of both.
//! Small integer arguments are constants in the code, as the [policy](crate::policy) decides.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use abreast_compile::targets::cuda::{self, Optimized};
use abreast_compile::{Flat, Variant, on_large_stack};
use abreast_ir::{Op, Origin, Program, Specialization};
use abreast_ptx::{ALWAYS_FITS, Bounds, Options, Plan, Ptx, WIDEST};

use super::Cuda;
use super::module::Module;
use super::sampler::Sampler;
use crate::policy::{Numbers, SpecializedValues, ValuePolicy};
use crate::{Fault, Grid, Launch, Prepared, Result, Running, Stream, Variants, largest_local_size};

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
    policy: ValuePolicy,
    sampler: Sampler,
    specializations: Variants<(Specialization, bool), Specialized>,
    /// Spares a launch that repeats an earlier one the analysis.
    launches: Variants<Shape, Arc<Module>>,
}

/// All that a launch's code depends on.
#[derive(Clone, PartialEq)]
struct Shape {
    grid: Grid,
    local_bytes: u32,
    distinct_buffers: bool,
    values: Option<SpecializedValues>,
    /// The arguments, and then the origins.
    bytes: Vec<u8>,
}

impl Shape {
    fn bytes(launch: &Launch<'_>) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(launch.arguments.len() + size_of_val(launch.origins));
        bytes.extend(launch.arguments);
        for Origin { base, address, size, image } in launch.origins {
            // Of a base, only the alignment matters.
            bytes.extend([base % u64::from(WIDEST), *address, *size].map(u64::to_ne_bytes).as_flattened());
            bytes.extend(image.map(u32::to_ne_bytes).as_flattened());
        }
        bytes
    }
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
            Ok(Specialized {
                optimized: cuda::optimize(&self.flat, Variant { launch: &key.0, distinct_buffers })?,
                options: Options { wide: launch.wide, distinct_buffers, report_all: self.flat.check },
                general: OnceLock::new(),
                current: Mutex::new(None),
            })
        })
    }

    fn module(&self, launch: &Launch<'_>, values: Option<SpecializedValues>) -> Result<Arc<Module>> {
        let shape = Shape {
            grid: launch.grid,
            local_bytes: launch.local_bytes,
            distinct_buffers: launch.buffers_are_distinct(&self.flat),
            values,
            bytes: Shape::bytes(launch),
        };
        let account = launch.account;
        let choose = || {
            let specialized = self.specialized(launch, shape.distinct_buffers, shape.values.as_ref())?;
            let is_sparse = launch.grid.items() <= u64::from(ALWAYS_FITS * self.device.info.compute_units);
            let launch = &launch.described();
            let mut current = specialized.current.lock().unwrap_or_else(PoisonError::into_inner);
            let count = current.as_ref().map_or(0, |current| current.count);
            let bounds = match self.is_large || self.flat.unoptimized || count >= MOST_MODULES {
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
