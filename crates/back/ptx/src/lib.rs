//! Turns a specialised [`Program`] into PTX, whose results have the same bits as the interpreter's.
//!
//! Memory checks are mostly made on the host. [`Bounds`] finds the offsets that each access can have in a launch, and a
//! [`Plan`] lists the checks that remain. Code that is compiled for a plan serves every launch whose plan it covers.
//!
//! A kernel has one parameter, a block of bytes that [`Ptx::parameters`] fills. Its local block, and maybe its
//! frames, are in dynamic shared memory.

#![forbid(unsafe_code)]

mod address;
mod arithmetic;
mod bits;
mod coarsen;
mod conceal;
mod control;
mod dispatch;
mod divide;
mod early_start;
mod explain;
mod frame;
mod function;
mod lockstep;
mod memory;
mod parameters;
mod plan;
mod predicate;
mod residence;
mod roots;
mod waves;
mod writer;

use std::fmt::Write;

use abreast_analysis::calls::CallGraph;
use abreast_analysis::usage::Summary;
use abreast_analysis::waiting;
use abreast_ir::{Costs, Instruction, Launch, Program, Space, Span};

pub use explain::explain;
pub use parameters::Parameters;
pub use plan::{ALWAYS_FITS, Bounds, Plan, WIDEST};
pub use residence::Capacity;

/// The oldest compute capability that the code runs on.
pub const OLDEST_ARCHITECTURE: u32 = 70;
/// The most work-items in a group.
pub const GROUP_LIMIT: u32 = 1024;
/// The most bytes in a work-item's frame: CUDA's 512 KiB, less some room for spills and calls.
pub const FRAME_LIMIT: u32 = 500 << 10;
/// The lanes of a warp, and so the most in a wave.
pub const WARP_SIZE: u32 = 32;

/// What things cost on a card. It joins neighbouring lanes' accesses itself, but waits for each read that it needs.
pub const COSTS: Costs = Costs {
    register_bytes: 4 * WARP_SIZE,
    registers: 255,
    predication: true,
    full_arithmetic: true,
    three_input_logic: true,
    read_latency: 320,
    table_lookup: 2048,
    ..Costs::GENERIC
};
/// The oldest compute capability on which a launch can [start early](Options::may_start_early), and its version of PTX.
pub const EARLY_START_ARCHITECTURE: u32 = 90;
const EARLY_START_VERSION: &str = "7.8";
/// The sizes of a parameter block that PTX 7.7 and PTX 8.1 allow.
const PARAMETER_LIMITS: [(u32, &str); 2] = [(4096, "7.7"), (32764, "8.1")];

/// What is fixed for a program, whatever its plan.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether the program was specialised for wide launches.
    pub wide: bool,
    /// Whether no buffer that is written overlaps another, so that the others may be read through the texture cache.
    pub distinct_buffers: bool,
    /// Whether every access out of range is a fault, reads and HLSL's writes too.
    pub report_all: bool,
    /// Whether the card has programmatic dependent launch, which starts a kernel before the one ahead of it in its stream
    /// has flushed its writes.
    pub may_start_early: bool,
}

/// An access that may fault. If it does, it stores its index plus one in the launch's fault word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The access in the source.
    pub span: Span,
    /// Whether it is a read.
    pub is_read: bool,
    /// Its address space.
    pub space: Space,
    /// Its origin, if that is a constant: a buffer's index, or a variable's extent.
    pub origin: Option<u64>,
    /// Whether it is an atomic operation that was left out because its address was not aligned.
    pub is_misaligned: bool,
}

/// A compiled kernel.
#[derive(Clone, Debug)]
pub struct Ptx {
    /// The module.
    pub text: String,
    /// The name of its entry.
    pub entry: String,
    /// The accesses that may fault.
    pub sites: Vec<Site>,
    /// Whether it waits for the kernel ahead of it by itself, and so may be started early.
    pub starts_early: bool,
    slots: parameters::Slots,
    /// The size of a frame, if frames are in shared memory.
    shared_frame: Option<u32>,
    items_per_thread: u32,
}

impl Ptx {
    /// The kernel's parameter. `fault` is the device address of a zeroed `u32`. A grid that is too large for CUDA is
    /// run in parts, each of which starts at its `first_group`.
    pub fn parameters(&self, launch: &Launch<'_>, fault: u64, first_group: [u32; 3]) -> Parameters {
        self.slots.fill(launch, fault, first_group)
    }

    /// The size of CUDA's grid along x, on a card with so many multiprocessors.
    pub fn columns(&self, launch: &Launch<'_>, multiprocessors: u32) -> u32 {
        let is_coarse = coarsen::suits(launch, self.items_per_thread, multiprocessors);
        launch.group_count[0].div_ceil(if is_coarse { self.items_per_thread } else { 1 })
    }

    /// The bytes of dynamic shared memory that each group of a launch needs.
    pub fn shared_bytes(&self, launch: &Launch<'_>) -> u32 {
        self.shared_frame.map_or(launch.local_bytes, |size| frame::end(launch, size) as u32)
    }
}

/// What the functions of one module share.
struct Unit<'a> {
    program: &'a Program,
    options: Options,
    plan: &'a Plan,
    summary: Summary,
    /// Whether the kernel [starts early](early_start).
    starts_early: bool,
    /// Whether the arguments of calls are [concealed](conceal).
    conceals: bool,
    /// The entry's loops that may wait, if what they see may pass through private memory.
    hidden_waits: Vec<Instruction>,
    /// The number of accesses so far, which indexes the plan's checks.
    accesses: usize,
    slots: parameters::Slots,
    sites: Vec<Site>,
    /// What each function so far needs from its caller.
    needs: Vec<function::Needs>,
}

/// Compiles a program, or says which of the hardware's limits it is past.
pub fn compile(program: &Program, options: Options, plan: &Plan) -> Result<Ptx, String> {
    let kernel = &program.module.kernels[0];
    let (name, frame) = (&kernel.name, program.private_size);
    let summary = Summary::of(program);
    if frame > FRAME_LIMIT {
        return Err(format!("`{name}` needs {frame} bytes of private memory, and CUDA allows {FRAME_LIMIT}"));
    }
    if let Some(lanes) = kernel.wave_size.filter(|&lanes| lanes > WARP_SIZE && summary.waves) {
        return Err(format!("`{name}` needs waves of {lanes} lanes, and CUDA's have {WARP_SIZE}"));
    }
    // The prefix keeps it apart from PTX's own words and from the other functions.
    let letters = name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' });
    let entry: String = "kernel_".chars().chain(letters.take(200)).collect();

    let (slots, sites, needs) = Default::default();
    let conceals = program.module.functions.len() > 1 && CallGraph::of(&program.module)[program.entry].polls_in_loop;
    let hidden_waits = if frame > 0 { waiting::of_entry(program) } else { Vec::new() };
    let starts_early = options.may_start_early && early_start::pays(program, options, plan, &summary);
    let mut unit = Unit {
        program,
        options,
        plan,
        summary,
        starts_early,
        conceals,
        hidden_waits,
        accesses: 0,
        slots,
        sites,
        needs,
    };
    let mut functions = String::new();
    for id in program.module.functions.ids() {
        function::write(&mut unit, id, &entry, &mut functions);
    }
    assert_eq!(unit.accesses, plan.checks.len(), "each access takes its own check from the plan");
    let size = unit.slots.size();
    let Some(&(_, version)) = PARAMETER_LIMITS.iter().find(|limit| size <= limit.0) else {
        return Err(format!("`{name}` needs {size} bytes of parameters, and CUDA allows {}", PARAMETER_LIMITS[1].0));
    };
    let (version, target) = match starts_early {
        true => (version.max(EARLY_START_VERSION), EARLY_START_ARCHITECTURE),
        false => (version, OLDEST_ARCHITECTURE),
    };
    let mut text = format!(".version {version}\n.target sm_{target}\n.address_size 64\n\n");
    _ = write!(text, ".extern .shared .align 128 .b8 local_block[];\n{functions}");
    let (shared_frame, items_per_thread) = (plan.shares_frames.then_some(frame), plan.items_per_thread);
    Ok(Ptx { text, entry, sites: unit.sites, starts_early, slots: unit.slots, shared_frame, items_per_thread })
}
