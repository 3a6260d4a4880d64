//! Reads a program for what the choice of a gang's width depends on.

use abreast_ir::{Function, IdVec, Op, Program, Region, Scalar, Value};

use crate::analysis::labels::Labels;
use crate::analysis::likely::likely_stride;
use crate::analysis::shape::{Analysis, Instance, Shape};
use crate::analysis::waiting::has_waiting_loop;
use crate::{Gangs, Plan, Target};

/// The most registers that one value is spread over. More would add no instruction-level parallelism.
const MOST_PARTS: u32 = 4;

/// The number of vector instructions up to which a wider gang's longer code is harmless: past it, the code outgrows
/// the CPU's caches and takes long to compile.
const MOST_INSTRUCTIONS: u64 = 1500;

/// The cost of an access whose lanes are apart, where that of a plain one is 1.
const GATHER_COST: f64 = 6.0;
const SCATTER_COST: f64 = 10.0;

/// How wide a kernel's gangs should be.
#[derive(Clone, Copy, Debug)]
pub struct Survey {
    /// The width that is best when there is work enough.
    pub best_width: u32,
    /// Whether lanes could deadlock, so that the width must be 1.
    pub waits: bool,
    /// Whether so much of its work is gathering and scattering that scalar code might be faster.
    pub gathers: bool,
    /// Whether lanes leave one of its loops at different times, so that scalar code might be faster.
    pub diverges: bool,
    /// Whether it has a loop.
    pub loops: bool,
    /// About how much work its accesses are, to compare one axis with another.
    pub access_cost: f64,
    /// The number of instructions in the program.
    pub size: u64,
}

/// Surveys a program, whose functions come after all that they call, for lanes that follow a dimension.
pub fn survey(program: &Program, target: Target, axis: u8) -> Survey {
    let native = target.register_bytes / 4;
    let gangs = Gangs::Rows { axes: [axis, (axis + 1) % 3, (axis + 2) % 3], full: true };
    let local_size = [1024; 3];
    let plan = Plan {
        width: native,
        gangs,
        local_size,
        local_bytes: 0,
        wide: false,
        alone: false,
        copied: 0,
        unchanging: 0,
        streamed: 0,
    };
    let mut analysis = Analysis::new(&program.module.functions.items.iter().collect::<Vec<&Function>>(), plan, None);
    analysis.instance(program.entry, Vec::new());

    let mut totals = Totals::default();
    let mut seen = IdVec::filled(false, program.module.functions.len());
    for instance in
        analysis.instances.iter().rev().filter(|instance| !std::mem::replace(&mut seen[instance.function], true))
    {
        let function = &program.module.functions[instance.function];
        let live = IdVec::filled(false, function.value_count());
        let mut depths = IdVec::filled(0, function.value_count());
        loop_depths(function, function.body, 0, &mut depths);
        let mut walk = Walk {
            function,
            instance,
            labels: &analysis.facts[instance.function].labels,
            totals: &mut totals,
            live,
            depths,
            depth: 0,
            words: 0,
        };
        walk.region(function.body, 0, 1.0);
    }

    // Widen while the values that are live in hot code still fit in the registers.
    let pressure = totals.pressure / totals.weight.max(1.0);
    let fits = |parts: u32| {
        pressure * f64::from(parts) <= f64::from(target.registers)
            && totals.vectors * u64::from(parts) <= MOST_INSTRUCTIONS
    };
    let mostly_long = totals.long_weight > 0.7 * totals.weight;
    let best_width = match (0..=MOST_PARTS.ilog2()).rev().map(|power| 1 << power).find(|&parts| fits(parts)) {
        Some(parts) => native * parts,
        None if mostly_long => native / 2,
        None => native,
    };
    Survey {
        best_width,
        waits: has_waiting_loop(&program.module),
        gathers: totals.gather_weight > 0.04 * totals.weight,
        diverges: totals.diverges,
        loops: totals.loops,
        access_cost: totals.access_cost,
        size: totals.size,
    }
}

fn loop_depths(function: &Function, region: Region, depth: u32, depths: &mut IdVec<Value, u32>) {
    function.regions[region].parameters.iter().for_each(|&parameter| depths[parameter] = depth);
    for &instruction in &function.regions[region].instructions {
        function.results(instruction).iter().for_each(|&result| depths[result] = depth);
        let inner = depth + u32::from(matches!(function.op(instruction), Op::Loop(..)));
        function.children(instruction).for_each(|child| loop_depths(function, child, inner, depths));
    }
}

#[derive(Default)]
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
    /// The weighted sum of the registers that are live at each.
    pressure: f64,
    diverges: bool,
    loops: bool,
    access_cost: f64,
}

/// Walks a function backwards. Only values from the same loop count as live: the others can stay in memory.
struct Walk<'a> {
    function: &'a Function,
    instance: &'a Instance,
    labels: &'a Labels,
    totals: &'a mut Totals,
    live: IdVec<Value, bool>,
    /// How many loops are around each value's definition, and around the current instruction.
    depths: IdVec<Value, u32>,
    depth: u32,
    /// The registers that the live values take.
    words: u32,
}

impl Walk<'_> {
    fn registers(&self, value: Value) -> u32 {
        match self.instance.shapes[value] {
            Shape::Varying if matches!(self.function.ty(value).scalar(), Scalar::I64 | Scalar::F64) => 2,
            Shape::Varying => 1,
            _ => 0,
        }
    }

    fn end(&mut self, value: Value) {
        if std::mem::take(&mut self.live[value]) {
            self.words -= self.registers(value);
        }
    }

    /// `outer` is the registers of the values that are only live across the innermost loop.
    fn region(&mut self, region: Region, outer: u32, frequency: f64) {
        let function = self.function;
        for &instruction in function.regions[region].instructions.iter().rev() {
            let (op, results, operands) =
                (function.op(instruction), function.results(instruction), function.operands(instruction));
            self.totals.size += 1;
            let stored = if let Op::Write(..) = op { &operands[2..] } else { results };
            let registers: u32 = stored.iter().map(|&value| self.registers(value)).sum();
            if registers > 0 && !op.is_construct() {
                let weight = frequency * f64::from(registers);
                let is_long = registers > stored.len() as u32;
                let is_gather = matches!(op, Op::Read(..) | Op::Write(..) | Op::Atomic(..))
                    && match self.instance.shapes[operands[1]] {
                        Shape::Indexed { index, .. } => likely_stride(function, &self.instance.shapes, index).is_none(),
                        shape => shape == Shape::Varying,
                    };
                if let Op::Read(..) | Op::Write(..) = op {
                    let gather = if let Op::Write(..) = op { SCATTER_COST } else { GATHER_COST };
                    self.totals.access_cost += weight * if is_gather { gather } else { 1.0 };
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
                let held = if self.instance.masked[self.labels.end(instruction)] { registers + 2 } else { 0 };
                self.totals.loops = true;
                self.totals.diverges |= held > 0;
                let across = self.words;
                self.words += held;
                self.depth += 1;
                self.region(body, across, (frequency * 16.0).min(1e9));
                self.depth -= 1;
                self.words -= held;
                function.regions[body].parameters.iter().for_each(|&parameter| self.end(parameter));
            } else if op.is_construct() {
                function.children(instruction).for_each(|child| self.region(child, outer, frequency * 0.7));
            }
            for &operand in operands {
                if self.depths[operand] == self.depth && !std::mem::replace(&mut self.live[operand], true) {
                    self.words += self.registers(operand);
                }
            }
        }
    }
}
