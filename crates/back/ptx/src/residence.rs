//! Decides whether frames are better in [shared memory](crate::frame), from a guess at how often they are used. What
//! they take there is lost to the cache, and to further work-items.

use abreast_ir::{Function, FunctionId, IdVec, Launch, Op, Program, Region, Space};

use crate::frame;

/// The iterations that a loop is taken to make.
const ITERATIONS: f32 = 8.0;
/// The most work-items that a multiprocessor holds, and the fewest that keep it busy if they seldom wait for a buffer.
const MOST_RESIDENT: u64 = 2048;
const LEAST_RESIDENT: u64 = 512;

/// How much a card holds.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    /// At least one.
    pub multiprocessors: u32,
    /// The most shared memory that a group may have, which is nearly all that a multiprocessor has.
    pub shared_bytes: u32,
}

/// The accesses of one work-item.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    /// To the frame, at offsets that are not constants.
    indexed: f32,
    /// To buffers.
    buffers: f32,
}

impl Traffic {
    pub fn of(program: &Program) -> Self {
        let mut known = IdVec::default();
        for function in &program.module.functions.items {
            known.push(Self::of_region(function, function.body, &known));
        }
        known[program.entry]
    }

    /// Whether frames of `size` bytes are indexed, and either take little room or are used far more than buffers.
    pub fn favours_shared_frames(self, launch: &Launch, size: u32, capacity: Capacity) -> bool {
        let items = u64::from(launch.local_size.iter().product::<u32>());
        let groups: u64 = launch.group_count.iter().map(|&count| u64::from(count)).product();
        let (bytes, room) = (frame::end(launch, size), u64::from(capacity.shared_bytes));
        // The groups on one multiprocessor: as it would be, and as it could be then.
        let wanted = groups.div_ceil(capacity.multiprocessors.into()).min(MOST_RESIDENT.div_ceil(items));
        let fitting = room / bytes.max(1);
        let is_cheap = fitting >= wanted && wanted * (bytes - u64::from(frame::start(launch))) <= room / 3;
        let is_busy = self.indexed >= 2.0 * self.buffers && fitting >= wanted.min(LEAST_RESIDENT.div_ceil(items));
        self.indexed > 0.0 && (is_cheap || is_busy)
    }

    fn of_region(function: &Function, region: Region, callees: &IdVec<FunctionId, Self>) -> Self {
        let mut sum = Self::default();
        for &instruction in &function.regions[region].instructions {
            match function.op(instruction) {
                Op::Read(space, _) | Op::Write(space, _) | Op::Atomic(_, space) => match space {
                    Space::Private
                        if function.operands(instruction)[..2].iter().any(|&it| function.as_constant(it).is_none()) =>
                    {
                        sum.indexed += 1.0
                    }
                    Space::Global | Space::Constant => sum.buffers += 1.0,
                    _ => {}
                },
                Op::Call(callee) => sum.add(callees[callee], 1.0),
                op => {
                    let arms = function.children(instruction).count() as f32;
                    let share = if let Op::Loop(..) = op { ITERATIONS } else { arms.recip() };
                    function
                        .children(instruction)
                        .for_each(|it| sum.add(Self::of_region(function, it, callees), share));
                }
            }
        }
        sum
    }

    fn add(&mut self, other: Self, times: f32) {
        self.indexed += times * other.indexed;
        self.buffers += times * other.buffers;
    }
}
