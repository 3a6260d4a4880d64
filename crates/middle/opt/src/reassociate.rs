//! Reassociates integer sums and logic so that the operand that is ready last joins last: `(late + a) + b` becomes
//! `late + (a + b)`. A CPU that runs one chain of dependent operations, as in a cipher, then waits for one less.

use abreast_ir::{Binary, Choice, Definition, Function, Id, Instruction, Op, Region, Remarks, Scalar, Value};
use rustc_hash::FxHashSet;

use crate::edit::{count_uses, regions_under};

/// An operand is late only at the end of this many cycles in its region. Index arithmetic, whose form matters, is shorter.
const LONG_CHAIN: u32 = 16;
const READ_CYCLES: u32 = 5;

pub(crate) fn reassociate(function: &mut Function, remarks: &mut Remarks) {
    let mut regions: Vec<Region> = regions_under(function, function.body);
    regions.retain(|&region| function.regions[region].instructions.len() > LONG_CHAIN as usize);
    if regions.is_empty() {
        return;
    }
    let uses = count_uses(function);
    // For each value of the current region, the cycle in which it is ready.
    let mut cycles = vec![0u32; function.value_count()];
    for region in regions {
        let old = std::mem::take(&mut function.regions[region].instructions);
        let mut new = Vec::with_capacity(old.len());
        for &instruction in &old {
            if let Some(inner) = rotate(function, instruction, &uses, &cycles) {
                remarks.note(
                    Choice::Reassociated,
                    function.instructions[instruction].span,
                    "one operand ends a long chain",
                );
                new.push(inner);
                time(function, inner, &mut cycles);
            }
            new.push(instruction);
            time(function, instruction, &mut cycles);
        }
        old.iter().flat_map(|&it| function.results(it)).for_each(|result| cycles[result.index()] = 0);
        // An instruction that was moved is there twice, and its later place counts.
        if new.len() > old.len() {
            let mut seen = FxHashSet::default();
            new.reverse();
            new.retain(|&instruction| seen.insert(instruction));
            new.reverse();
        }
        function.regions[region].instructions = new;
    }
}

fn time(function: &Function, instruction: Instruction, cycles: &mut [u32]) {
    let start = function.operands(instruction).iter().map(|operand| cycles[operand.index()]).max().unwrap_or(0);
    let length = if let Op::Read(..) = function.op(instruction) { READ_CYCLES } else { 1 };
    function.results(instruction).iter().for_each(|result| cycles[result.index()] = start + length);
}

/// Reassociates an operation with the one inside it, and returns that one, which must now come just before it.
fn rotate(function: &mut Function, outer: Instruction, uses: &[u32], cycles: &[u32]) -> Option<Instruction> {
    let op @ Op::Binary(Binary::Add | Binary::Xor) = function.op(outer) else { return None };
    let by_time = |operands: &[Value]| {
        let (x, y) = (operands[0], operands[1]);
        if cycles[x.index()] > cycles[y.index()] { (x, y) } else { (y, x) }
    };
    let (sum, b) = by_time(function.operands(outer));
    let Definition::Result(inner) = function.definition(sum) else { return None };
    if function.op(inner) != op || uses[sum.index()] != 1 || cycles[sum.index()] <= LONG_CHAIN {
        return None;
    }
    let (late, a) = by_time(function.operands(inner));
    let is_small =
        |value: Value| function.as_constant(value).is_some_and(|bits| (bits as i64).unsigned_abs() < 1 << 24);
    let is_offset = function.ty(sum).scalar() == Scalar::I64 && is_small(b);
    if cycles[late.index()] <= cycles[a.index()].max(cycles[b.index()]) || is_offset {
        return None;
    }
    let operands = if function.as_constant(a).is_some() { [b, a] } else { [a, b] };
    function.set_operands(inner, &operands);
    function.set_operands(outer, &[late, sum]);
    Some(inner)
}
