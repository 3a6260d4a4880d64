//! Decides what code may assume of a launch: above all, which accesses the device need not check.

use abreast_analysis::loops::Loops;
use abreast_analysis::range::{Environment, Range, Ranges};
use abreast_ir::{Extent, Function, Instruction, Launch, Op, Program, Scalar, Space, WorkItem};

use crate::parameters::Block;
use crate::residence::{Capacity, Traffic};
use crate::{GROUP_LIMIT, WARP_SIZE, coarsen, frame};

/// The widest access, in bytes.
pub const WIDEST: u32 = 16;
/// So many work-items fit in a multiprocessor whatever registers their kernel takes.
pub const ALWAYS_FITS: u32 = 256;

/// How the device checks an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    /// It is always in range.
    None,
    /// An aligned vector lies wholly inside or wholly outside, since the size is a multiple of its width.
    Vectors,
    /// One scalar at a time.
    Scalars,
}

/// What code may take for granted about its launches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// For each access, in the order of the program.
    pub(crate) checks: Vec<Check>,
    /// For each access, whether its address may be less aligned than it says.
    pub(crate) may_be_misaligned: Vec<bool>,
    /// How many work-items a thread has [in a large launch](coarsen).
    pub(crate) items_per_thread: u32,
    /// The size of group that registers must be limited for.
    pub(crate) large_group: Option<u32>,
    /// Whether there are too few work-items to fill the card, so that saving registers or instructions gains nothing.
    pub is_sparse: bool,
    /// Whether frames are in shared memory.
    pub(crate) shares_frames: bool,
}

impl Plan {
    /// The plan that serves the launches of both.
    pub fn join(&self, other: &Self) -> Self {
        Self {
            checks: self.checks.iter().zip(&other.checks).map(|(a, b)| *a.max(b)).collect(),
            may_be_misaligned: self
                .may_be_misaligned
                .iter()
                .zip(&other.may_be_misaligned)
                .map(|(a, b)| a | b)
                .collect(),
            items_per_thread: self.items_per_thread.max(other.items_per_thread),
            large_group: self.large_group.max(other.large_group),
            is_sparse: self.is_sparse && other.is_sparse,
            shares_frames: self.shares_frames && other.shares_frames,
        }
    }

    /// The number of accesses that the device checks.
    pub fn checked_accesses(&self) -> usize {
        self.checks.iter().filter(|&&check| check != Check::None).count()
    }
}

/// What is known of an access's origin.
#[derive(Clone, Copy)]
enum Object {
    Block(Block),
    AnyBuffer,
    Variable(Extent),
    /// One of several variables, with at least so many bytes.
    AnyVariable(u32),
}

struct Access {
    space: Space,
    object: Object,
    offsets: Range,
    bytes: u32,
    /// The width of its widest vector, if it has several scalars.
    vector: u32,
    align: u32,
    /// The alignment that its instructions need, and whether its place in its buffer or block is known to have that.
    needed: u32,
    is_aligned: bool,
}

impl Access {
    fn of(function: &Function, instruction: Instruction, ranges: &Ranges) -> Option<Self> {
        let operands = function.operands(instruction);
        let (space, values, align) = match function.op(instruction) {
            Op::Read(space, access) => (space, function.results(instruction), access.align),
            Op::Write(space, access) => (space, &operands[2..], access.align),
            Op::Atomic(_, space) => (space, function.results(instruction), u16::MAX),
            _ => return None,
        };
        let bytes = function.ty(values[0]).size() * values.len() as u32;
        let vector = if values.len() > 1 { WIDEST.min(align.into()).min(1 << bytes.ilog2()) } else { 1 };
        let (origins, offsets) = (ranges.fact(operands[0]).active, ranges.offset(instruction).active);
        let least = Extent::from_bits(origins.min.max(0) as u64);
        let object = match Block::of(function, operands[0]) {
            Some(block) => Object::Block(block),
            None if !function.is_extent(operands[0]) => Object::AnyBuffer,
            None if origins.min == origins.max => Object::Variable(least),
            None => Object::AnyVariable(least.size),
        };
        let needed = WIDEST.min(align.into()).min(1 << bytes.ilog2());
        // The low bits of an extent are its variable's place.
        let has_aligned_start = matches!(object, Object::Block(_) | Object::AnyBuffer) || origins.is_aligned(needed);
        let is_aligned = has_aligned_start && offsets.is_aligned(needed);
        Some(Self { space, object, offsets, bytes, vector, align: align.into(), needed, is_aligned })
    }

    fn is_within(&self, size: u64) -> bool {
        self.offsets.min >= 0 && self.offsets.max as u64 + u64::from(self.bytes) <= size
    }

    fn check(&self, size: u64) -> Check {
        if self.is_within(size) { Check::None } else { self.check_at_end(size) }
    }

    /// The check that it needs if it may reach the end of so many bytes.
    fn check_at_end(&self, size: u64) -> Check {
        if size.is_multiple_of(self.vector.into()) { Check::Vectors } else { Check::Scalars }
    }
}

/// The offsets that each of a program's accesses can have.
pub struct Bounds {
    accesses: Vec<Access>,
    private_size: u32,
    traffic: Traffic,
    items_per_thread: u32,
}

impl Bounds {
    /// The bounds in one launch, or in any. It takes a few walks over the program.
    pub fn of(program: &Program, launch: Option<&Launch<'_>>) -> Self {
        let largest_group = program.module.kernels[0].required_local_size.unwrap_or([GROUP_LIMIT; 3]);
        let work_item = |question: WorkItem, axis: u8| {
            let most =
                if question == WorkItem::LocalId { largest_group[usize::from(axis)] - 1 } else { i32::MAX as u32 };
            Some(Range::up_to(Scalar::I32, most.into()).into())
        };
        // The driver takes so much longer over any function that no walk is worth saving.
        let environment = Environment {
            launch,
            work_item: &work_item,
            wave_size: WARP_SIZE,
            has_idle_lanes: false,
            effort: usize::MAX,
        };
        let functions = &program.module.functions.items;
        let ranges = Ranges::of_all(functions, &functions.iter().map(Loops::of).collect::<Vec<Loops>>(), environment);

        let mut accesses = Vec::new();
        for (id, function) in program.module.functions.iter() {
            function.walk(function.body, &mut |instruction| {
                accesses.extend(Access::of(function, instruction, &ranges[id]));
            });
        }
        let (traffic, items_per_thread) = (Traffic::of(program), coarsen::items_per_thread(program));
        Self { accesses, private_size: program.private_size, traffic, items_per_thread }
    }

    /// Moves a plan's frames to shared memory, if that is safe and likely to pay.
    pub fn share_frames(&self, plan: &mut Plan, launch: &Launch<'_>, capacity: Capacity) {
        let mut private = self.accesses.iter().filter(|access| access.space == Space::Private);
        // An access that straddled two words would reach into another lane's frame.
        plan.shares_frames = self.traffic.favours_shared_frames(launch, self.private_size, capacity)
            && private.all(|access| access.offsets.is_aligned(access.align.min(frame::WORD)));
    }

    /// Gives each thread of a plan several work-items, if the kernel is simple and the launch is large.
    pub fn coarsen(&self, plan: &mut Plan, launch: &Launch<'_>, capacity: Capacity) {
        if coarsen::suits(launch, self.items_per_thread, capacity.multiprocessors) {
            plan.items_per_thread = self.items_per_thread;
        }
    }

    /// The plan for a launch for which these bounds hold.
    pub fn plan(&self, launch: &Launch<'_>) -> Plan {
        // An origin that is not a constant may be null, which has no bytes, so only the sizes' alignment counts.
        let all_sizes = launch.origins.iter().fold(0, |bits, origin| bits | origin.size);
        let checks = self.accesses.iter().map(|access| match access.object {
            Object::Block(block) => access.check(block.size(launch)),
            Object::AnyBuffer => access.check_at_end(all_sizes),
            Object::Variable(extent) => access.check(extent.size.into()),
            Object::AnyVariable(least) if access.is_within(least.into()) => Check::None,
            Object::AnyVariable(_) => Check::Scalars,
        });
        let all_bases = launch.origins.iter().fold(0, |bits, origin| bits | origin.base);
        let may_be_misaligned = |access: &Access| {
            let is_in_buffer = matches!(access.object, Object::Block(Block::Origin(_)) | Object::AnyBuffer);
            !access.is_aligned || (is_in_buffer && !all_bases.is_multiple_of(access.needed.into()))
        };
        let group: u32 = launch.local_size.iter().product();
        Plan {
            checks: checks.collect(),
            may_be_misaligned: self.accesses.iter().map(may_be_misaligned).collect(),
            items_per_thread: 1,
            large_group: (group > ALWAYS_FITS).then(|| group.next_power_of_two()),
            is_sparse: false,
            shares_frames: false,
        }
    }
}
