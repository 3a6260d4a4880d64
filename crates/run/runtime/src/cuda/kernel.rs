//! Chooses the code for a launch.
//!
//! A kernel is specialised as for any device. Each specialisation has one current module, compiled without the checks
//! that its launches so far could not fail. A launch that needs more has it compiled again, with the checks of both.
//! Small integer arguments are constants in the code for launches that repeat those of the first.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use abreast_compile::{Flat, Tuning};
use abreast_ir::{Op, Origin, Program, Scalar, Specialization};
use abreast_ptx::{ALWAYS_FITS, Bounds, Options, Plan, Ptx};

use super::Cuda;
use super::card::Module;
use crate::{Error, ErrorKind, Fault, Grid, Launch, Prepared, Result, Variants, largest_local_size};

/// A kernel with more instructions takes the driver seconds, so its code depends on its launches as little as it can.
const LARGE: usize = 10_000;
/// After so many modules, a specialisation stops depending on its launches' arguments.
const MOST_MODULES: u32 = 3;
/// The integer arguments that may be the length of a loop that is worth unrolling.
const SMALL: RangeInclusive<u64> = 1..=32;

pub struct Kernel {
    device: &'static Cuda,
    flat: Arc<Flat>,
    is_large: bool,
    /// The place and value of each small integer argument of the first launch.
    pinned: OnceLock<Vec<(u32, u64)>>,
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
    arguments: Vec<u8>,
    /// Without their bases.
    origins: Vec<Origin>,
}

struct Specialized {
    program: Program,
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
        self.general.get_or_init(|| Bounds::of(&self.program, None))
    }

    fn compile(&self, plan: &Plan) -> Result<Ptx> {
        abreast_ptx::compile(&self.program, self.options, plan).map_err(|why| Error::new(ErrorKind::Resources, why))
    }
}

impl Kernel {
    pub fn new(device: &'static Cuda, flat: Arc<Flat>) -> Self {
        let size: usize = flat.program.module.functions.items.iter().map(|function| function.instructions.len()).sum();
        Self {
            device,
            flat,
            is_large: size > LARGE,
            pinned: OnceLock::new(),
            specializations: Variants::default(),
            launches: Variants::default(),
        }
    }

    fn has_loop(&self) -> bool {
        let mut found = false;
        for function in &self.flat.program.module.functions.items {
            function.walk(function.body, &mut |instruction| found |= matches!(function.op(instruction), Op::Loop(..)));
        }
        found
    }

    /// The arguments that are constants in a launch's code.
    fn pins(&self, launch: &Launch<'_>) -> &[(u32, u64)] {
        let value = |place: u32| bytemuck::pod_read_unaligned::<u32>(&launch.arguments[place as usize..][..4]).into();
        let pinned = self.pinned.get_or_init(|| {
            let is_worthwhile = !self.is_large && !self.flat.unoptimized && self.has_loop();
            // A place that is read at several types has no one value.
            let places = self.flat.summary.arguments.chunk_by(|a, b| a.0 == b.0).filter_map(|reads| match *reads {
                [(place, Scalar::I32)] if is_worthwhile => Some((place, value(place))),
                _ => None,
            });
            places.filter(|(_, value)| SMALL.contains(value)).collect()
        });
        if pinned.iter().all(|&(place, pin)| value(place) == pin) { pinned } else { &[] }
    }

    fn specialized(
        &self,
        launch: &Launch<'_>,
        distinct_buffers: bool,
        pins: &[(u32, u64)],
    ) -> Result<Arc<Specialized>> {
        let mut facts = launch.specialization(&self.flat);
        facts.arguments.extend(pins);
        facts.local_size = facts.local_size.filter(|_| !self.is_large);
        let key = (facts, distinct_buffers);
        self.specializations.get(&key, || {
            let mut program =
                self.flat.specialize_for(&key.0, Tuning { distinct_buffers, three_input_logic: true, lanes: None });
            let required = &mut program.module.kernels[0].required_local_size;
            *required = required.or(key.0.local_size);
            Ok(Specialized {
                program,
                options: Options { wide: launch.wide, distinct_buffers, report_all: self.flat.check },
                general: OnceLock::new(),
                current: Mutex::new(None),
            })
        })
    }

    fn module(&self, launch: &Launch<'_>) -> Result<Arc<Module>> {
        let shape = Shape {
            grid: launch.grid,
            local_bytes: launch.local_bytes,
            distinct_buffers: launch.buffers_are_distinct(&self.flat),
            arguments: launch.arguments.to_vec(),
            origins: launch.origins.iter().map(|origin| Origin { base: 0, ..*origin }).collect(),
        };
        let module = self.launches.get(&shape, || {
            let specialized = self.specialized(launch, shape.distinct_buffers, self.pins(launch))?;
            let is_sparse = launch.grid.items() <= u64::from(ALWAYS_FITS * self.device.info.compute_units);
            let launch = &launch.described();
            let mut current = specialized.current.lock().unwrap_or_else(PoisonError::into_inner);
            let count = current.as_ref().map_or(0, |current| current.count);
            let bounds = match self.is_large || self.flat.unoptimized || count >= MOST_MODULES {
                true => specialized.general_bounds(),
                false => &Bounds::of(&specialized.program, Some(launch)),
            };
            let mut plan = bounds.plan(launch);
            if !self.is_large {
                bounds.share_frames(&mut plan, launch, self.device.capacity());
            }
            plan.is_sparse = is_sparse && !self.is_large;
            if let Some(current) = &*current {
                plan = plan.join(&current.plan);
                if plan == current.plan {
                    return Ok(current.module.clone());
                }
            }
            let module = Arc::new(self.device.card()?.load(specialized.compile(&plan)?)?);
            Ok(current.insert(Compiled { plan, module, count: count + 1 }).module.clone())
        })?;
        Ok(Arc::clone(&module))
    }
}

impl Prepared for Kernel {
    fn generate(&self, launch: &Launch<'_>) -> Result<()> {
        self.module(launch).map(drop)
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<Option<Fault>> {
        Ok(self.module(launch)?.run(&launch.described())?.map(|site| Fault {
            span: site.span,
            is_read: site.is_read,
            space: Some(site.space),
            origin: site.origin,
            ..Fault::default()
        }))
    }

    /// With the checks that only a launch's own numbers could settle.
    fn listing(&self, launch: &Launch<'_>) -> Result<String> {
        let specialized = self.specialized(launch, launch.buffers_are_distinct(&self.flat), &[])?;
        Ok(specialized.compile(&specialized.general_bounds().plan(&launch.described()))?.text)
    }

    /// Small enough that every multiprocessor gets a few groups.
    fn choose_local_size(&self, global: [u64; 3], limit: u32) -> [u32; 3] {
        let share = global.iter().product::<u64>() / (4 * u64::from(self.device.info.compute_units));
        largest_local_size(global, limit.min(share.clamp(64, 256).next_power_of_two() as u32))
    }
}
