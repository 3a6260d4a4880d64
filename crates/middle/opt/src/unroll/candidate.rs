//! The loops that can be strip-mined: those that count up to a fixed bound, and that nothing else leaves.

use abreast_analysis::calls::is_poll;
use abreast_analysis::loops::{Counted, Loop, Loops};
use abreast_analysis::memory::Place;
use abreast_ir::{Effect, Function, Instruction, Op, Scalar, Space};
use rustc_hash::FxHashMap;

/// The instructions that only run the loop: the `if` that tests it with its two jumps, and the `Continue`.
const CONTROL_SIZE: u32 = 4;
/// The greatest step, so that a block's reach is far from wrapping.
const STEP_LIMIT: i64 = 1 << 16;
/// The longest access, in bytes, that is worth joining with the next iteration's.
const ACCESS_LIMIT: u32 = 8;

/// What a loop's body holds.
#[derive(Clone, Copy, Default)]
pub struct Contents {
    pub writes: bool,
    pub calls: bool,
    pub branches: bool,
    /// Whether every iteration reads global or constant memory.
    pub reads_buffer: bool,
    /// Whether its iterations must not be joined or run side by side: it polls, or has a switch.
    pub is_ordered: bool,
}

pub struct Candidate<'a> {
    pub loops: &'a Loops,
    pub data: &'a Loop,
    pub counted: Counted,
    /// What each iteration adds to the counter.
    pub step: i64,
    pub contents: Contents,
    /// The accesses that each iteration makes just after the last one's, with their lengths.
    pub contiguous: FxHashMap<Instruction, i64>,
    /// The accesses that neither follow nor repeat those of the last iteration.
    pub scattered: usize,
}

impl<'a> Candidate<'a> {
    /// Accesses are known to be contiguous only in a launch that `is_narrow`.
    pub fn of(function: &Function, loops: &'a Loops, data: &'a Loop, is_narrow: bool) -> Option<Self> {
        let counted = loops.counted(function, data)?;
        let step = counted.counter.constant_step(function).filter(|step| (1..STEP_LIMIT).contains(step))?;
        let (test, instructions) = (counted.test, &function.regions[data.body].instructions);

        let first_effect = instructions.iter().find(|&&it| function.op(it).effect() != Effect::Pure);
        let staying = &function.regions[test.staying].instructions[..];
        let only_tests = matches!(staying, &[stay] if function.op(stay) == Op::Break(test.branch));
        let starts_with_test =
            first_effect == Some(&test.branch) && only_tests && function.results(test.branch).is_empty();
        let has_fixed_bound =
            loops.is_invariant(data, counted.bound) && function.ty(counted.bound).scalar() >= Scalar::I32;
        if !(counted.ascends && starts_with_test && has_fixed_bound) {
            return None;
        }

        let contents = Contents::of(function, data, &counted)?;
        let (mut contiguous, mut scattered) = (FxHashMap::default(), 0);
        function.walk(data.body, &mut |access| {
            let Some(place) = Place::of(function, access).filter(|_| is_narrow) else { return };
            let (offset, size) = (function.operands(access)[1], i64::from(place.size));
            let can_join = place.space != Space::Private && loops.is_invariant(data, place.object);
            match can_join.then(|| loops.stride(function, data, &counted, offset)).flatten() {
                Some(0) => {}
                Some(stride) if stride != size || place.size > ACCESS_LIMIT => scattered += 1,
                // One that moves with an inner loop may reach the next iteration's places.
                Some(_) if loops.depth(offset) > data.depth => {}
                Some(_) => _ = contiguous.insert(access, size),
                None => scattered += 1,
            }
        });
        Some(Self { loops, data, counted, step, contents, contiguous, scattered })
    }

    /// The instructions that a copy of an iteration has.
    pub fn work(&self) -> u32 {
        // The comparison goes with its test.
        self.data.size.saturating_sub(CONTROL_SIZE + 1).max(1)
    }
}

impl Contents {
    /// What a loop holds, unless something else leaves it or work-items meet in it.
    fn of(function: &Function, data: &Loop, counted: &Counted) -> Option<Self> {
        let (mut contents, mut constructs, mut is_simple) = (Self::default(), Vec::new(), true);
        let exit = function.regions[counted.test.leaving].instructions[0];
        function.walk(data.body, &mut |instruction| {
            let op = function.op(instruction);
            contents.writes |= matches!(op, Op::Write(..) | Op::Call(_));
            contents.calls |= matches!(op, Op::Call(_));
            contents.branches |= op.is_construct() && instruction != counted.test.branch;
            contents.is_ordered |= is_poll(op) || matches!(op, Op::Switch(_) | Op::Raise);
            constructs.extend(op.is_construct().then_some(instruction));
            is_simple &= match op {
                _ if instruction == exit || Some(instruction) == data.latch => true,
                Op::Break(label) | Op::Continue(label) => constructs.contains(&label),
                Op::Barrier(_) => false,
                _ => !op.is_terminator() && op.effect() != Effect::Convergent,
            };
        });
        let mut own = function.regions[data.body].instructions.iter();
        contents.reads_buffer = own.any(|&it| matches!(function.op(it), Op::Read(Space::Global | Space::Constant, _)));
        is_simple.then_some(contents)
    }
}
