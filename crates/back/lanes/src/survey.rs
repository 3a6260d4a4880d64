//! Reads a program for what the choice of a gang's width depends on.

use std::cell::LazyCell;

use abreast_analysis::uniformity::Shape;
use abreast_analysis::waiting;
use abreast_ir::{Atomic, Costs, IdVec, Instruction, Op, Program, Region, Scalar, Space, Value};

use crate::instances::{Analysis, Facts, Instance};
use crate::{Gangs, Plan};

/// The most registers that one value is spread over. More would add no instruction-level parallelism.
const MOST_PARTS: u32 = 4;

/// The number of vector instructions up to which a wider gang's longer code is harmless: past it, the code outgrows
/// the CPU's caches and takes long to compile.
const MOST_INSTRUCTIONS: u64 = 1500;

/// How often a loop is taken to run, and an arm of a branch.
const LOOP_FREQUENCY: f64 = 16.0;
const ARM_FREQUENCY: f64 = 0.7;

/// The share of the work on 64-bit values from which half a register of them is width enough.
const MOSTLY_LONG: f64 = 0.7;

/// The share of the work on gathers and scatters from which scalar code is worth timing.
const MANY_GATHERS: f64 = 0.04;

/// The share of the work in loops that retry atomic operations from which scalar code is likelier to be faster.
const MOSTLY_RETRIES: f64 = 0.6;

/// The most bytes between lanes that still share cache lines.
const NEAR: u64 = 64;

/// How wide a kernel's gangs should be.
#[derive(Clone, Copy, Debug)]
pub struct Survey {
    /// The width that is best when there is work enough.
    pub best_width: u32,
    /// Why it is not wider.
    pub limit: &'static str,
    /// Whether so much of its work is gathering and scattering that scalar code might be faster.
    pub gathers: bool,
    /// Whether the lanes of some access are far apart, so that another axis might suit it better.
    pub is_scattered: bool,
    /// Whether lanes leave one of its loops at different times, so that scalar code might be faster.
    pub diverges: bool,
    /// Whether most of its work is in loops that retry atomic operations. Lanes do those in turn, and spoil each
    /// other's tries.
    pub retries: bool,
    /// Whether it has a loop.
    pub loops: bool,
    /// Whether its local memory can be [interleaved](Plan::interleaves_local): it meets no atomic operation, and no
    /// scalar that may straddle words.
    pub has_plain_local: bool,
    /// About how much work its accesses are, to compare one axis with another.
    pub access_cost: f64,
    /// The part of that on accesses whose lanes are near each other.
    pub near_cost: f64,
    /// The number of instructions in the program.
    pub size: u64,
}

/// Surveys a program, whose functions come after all that they call, for lanes that follow a dimension.
pub fn survey(program: &Program, costs: &Costs, axis: u8) -> Survey {
    let native = costs.lanes();
    let gangs = Gangs::Rows { axes: [axis, (axis + 1) % 3, (axis + 2) % 3], full: true };
    let local_size = [1024; 3];
    let plan = Plan {
        width: native,
        coarsening: 1,
        gangs,
        local_size,
        local_bytes: 0,
        interleaves_local: false,
        wide: false,
        alone: false,
        waits: false,
        copied: 0,
        unchanging: 0,
        streamed: 0,
        prefetched: 0,
    };
    let mut analysis = Analysis::new(&program.module, &plan, None, 0);
    analysis.instance(program.entry, Vec::new());

    // Only a loop with an atomic operation asks.
    let waiting = LazyCell::new(|| waiting::of_entry(program));
    let mut totals = Totals::default();
    let mut seen = IdVec::filled(false, program.module.functions.len());
    for instance in
        analysis.instances.iter().rev().filter(|instance| !std::mem::replace(&mut seen[instance.function], true))
    {
        let facts = &*analysis.facts[instance.function];
        let live = IdVec::filled(false, facts.function.value_count());
        let waits = &|construct: Instruction| instance.function == program.entry && waiting.contains(&construct);
        let mut walk = Walk { facts, instance, costs, waits, totals: &mut totals, live, depth: 0, words: 0 };
        walk.region(facts.function.body, 0, 1.0);
    }

    // Widen while the values that are live in hot code still fit in the registers.
    let pressure = totals.pressure / totals.weight.max(1.0);
    let fits = |parts: u32| {
        pressure * f64::from(parts) <= f64::from(costs.registers)
            && totals.vectors * u64::from(parts) <= MOST_INSTRUCTIONS
    };
    let mostly_long = totals.long_weight > MOSTLY_LONG * totals.weight;
    let best_width = match (0..=MOST_PARTS.ilog2()).rev().map(|power| 1 << power).find(|&parts| fits(parts)) {
        Some(parts) => native * parts,
        None if mostly_long && native > 4 => native / 2,
        None => native,
    };
    let wider = 2 * best_width / native;
    let limit = match () {
        () if wider > MOST_PARTS => "a wider gang would keep the CPU no busier",
        () if totals.vectors * u64::from(wider) > MOST_INSTRUCTIONS => "a wider gang's code would outgrow the caches",
        () => "a wider gang's values would not fit in the registers",
    };
    Survey {
        best_width,
        limit,
        gathers: totals.gather_weight > MANY_GATHERS * totals.weight,
        is_scattered: totals.is_scattered,
        diverges: totals.diverges,
        retries: totals.retry_weight > MOSTLY_RETRIES * totals.weight,
        loops: totals.loops,
        has_plain_local: !totals.has_odd_local,
        access_cost: totals.access_cost,
        near_cost: totals.near_cost,
        size: totals.size,
    }
}

#[derive(Clone, Copy, Default)]
struct Totals {
    size: u64,
    /// The vector instructions, when a 32-bit value takes one register.
    vectors: u64,
    /// Their sum, each weighted by how often it may run.
    weight: f64,
    /// The part of that on 64-bit values.
    long_weight: f64,
    /// The part of that on accesses whose lanes are not consecutive.
    gather_weight: f64,
    /// The part of that in loops that retry atomic operations.
    retry_weight: f64,
    /// The atomic operations on global memory, and the compare-and-swaps among them.
    atomics: u32,
    swaps: u32,
    /// The weighted sum of the registers that are live at each.
    pressure: f64,
    is_scattered: bool,
    diverges: bool,
    loops: bool,
    has_odd_local: bool,
    access_cost: f64,
    near_cost: f64,
}

/// Walks a function backwards. Only values from the same loop count as live: the others can stay in memory.
struct Walk<'a> {
    facts: &'a Facts<'a>,
    instance: &'a Instance,
    costs: &'a Costs,
    waits: &'a dyn Fn(Instruction) -> bool,
    totals: &'a mut Totals,
    live: IdVec<Value, bool>,
    /// How many loops are around the current instruction.
    depth: u32,
    /// The registers that the live values take.
    words: u32,
}

impl Walk<'_> {
    fn registers(&self, value: Value) -> u32 {
        match self.instance.uniformity.shapes[value] {
            Shape::Varying if matches!(self.facts.function.ty(value).scalar(), Scalar::I64 | Scalar::F64) => 2,
            Shape::Varying => 1,
            _ => 0,
        }
    }

    /// The bytes from lane to lane that an offset has, or probably has.
    fn likely_stride(&self, offset: Value) -> Option<i64> {
        match self.instance.uniformity.shapes[offset] {
            Shape::Uniform => Some(0),
            Shape::Affine(stride) => Some(stride),
            Shape::Indexed { index, scale, .. } => {
                self.facts.likely_stride(self.instance, index).map(|step| step.stride.saturating_mul(scale))
            }
            Shape::Varying => None,
        }
    }

    fn end(&mut self, value: Value) {
        if std::mem::take(&mut self.live[value]) {
            self.words -= self.registers(value);
        }
    }

    /// `outer` is the registers of the values that are only live across the innermost loop.
    fn region(&mut self, region: Region, outer: u32, frequency: f64) {
        let function = self.facts.function;
        for &instruction in function.regions[region].instructions.iter().rev() {
            let (op, results, operands) =
                (function.op(instruction), function.results(instruction), function.operands(instruction));
            self.totals.size += 1;
            let stored = if let Op::Write(..) = op { &operands[2..] } else { results };
            self.totals.has_odd_local |= match op {
                Op::Read(Space::Local, _) | Op::Write(Space::Local, _) => {
                    let within_word = u64::from(function.ty(stored[0]).size().min(4) - 1);
                    self.facts.ranges.offset(instruction).active.zeros() & within_word != within_word
                }
                op => matches!(op, Op::Atomic(_, Space::Local)),
            };
            if let Op::Atomic(kind, Space::Global) = op {
                self.totals.atomics += 1;
                self.totals.swaps += u32::from(kind == Atomic::CompareExchange);
            }
            let registers: u32 = stored.iter().map(|&value| self.registers(value)).sum();
            if registers > 0 && !op.is_construct() {
                let weight = frequency * f64::from(registers);
                let is_long = registers > stored.len() as u32;
                let is_access = matches!(op, Op::Read(..) | Op::Write(..) | Op::Atomic(..));
                let stride = is_access.then(|| self.likely_stride(operands[1]));
                let is_gather = stride == Some(None);
                if let Op::Read(space, _) | Op::Write(space, _) = op {
                    let is_far = space != Space::Private && stride.flatten().is_some_and(|it| it.unsigned_abs() > NEAR);
                    let apart = if let Op::Write(..) = op { self.costs.scatter } else { self.costs.gather };
                    self.totals.is_scattered |= is_gather || is_far;
                    self.totals.access_cost += weight * if is_gather || is_far { apart.into() } else { 1.0 };
                    self.totals.near_cost += if is_gather || is_far { 0.0 } else { weight };
                }
                self.totals.vectors += u64::from(registers) * if is_gather { 4 } else { 1 };
                self.totals.weight += weight;
                self.totals.gather_weight += if is_gather { weight } else { 0.0 };
                self.totals.long_weight += if is_long { weight } else { 0.0 };
                self.totals.pressure += weight * f64::from(self.words.saturating_sub(outer));
            }
            results.iter().for_each(|&result| self.end(result));
            if let Op::Loop(body, _) = op {
                // A loop that lanes leave at different times also holds their results, and a few masks.
                let held =
                    if self.instance.uniformity.masked[self.facts.labels.end(instruction)] { registers + 2 } else { 0 };
                self.totals.loops = true;
                self.totals.diverges |= held > 0;
                let (across, Totals { weight, retry_weight, atomics, swaps, .. }) = (self.words, *self.totals);
                self.words += held;
                self.depth += 1;
                self.region(body, across, (frequency * LOOP_FREQUENCY).min(1e9));
                self.depth -= 1;
                self.words -= held;
                let waits_on_atomic = self.totals.atomics > atomics && (self.waits)(instruction);
                if waits_on_atomic || (held > 0 && self.totals.swaps > swaps) {
                    self.totals.retry_weight = retry_weight + self.totals.weight - weight;
                }
                function.regions[body].parameters.iter().for_each(|&parameter| self.end(parameter));
            } else if op.is_construct() {
                function.children(instruction).for_each(|child| self.region(child, outer, frequency * ARM_FREQUENCY));
            }
            for &operand in operands {
                if self.facts.loops.depth(operand) == self.depth && !std::mem::replace(&mut self.live[operand], true) {
                    self.words += self.registers(operand);
                }
            }
        }
    }
}
