//! Leaves variables in memory where their SSA form would be quadratic.
//!
//! A variable that is set inside a construct and used elsewhere becomes an operand of every jump to that construct.
//! Thousands of arms that each set a variable of their own would need millions.

use abreast_ir::{Function, IdVec, Instruction, Op, Region, Slot, Type};

use super::survey::Survey;

/// A construct that this many jumps name is *crowded*.
const CROWD: u32 = 256;
/// The operands that jumps to crowded constructs may have in all, beyond a few for each jump.
const OPERAND_LIMIT: u64 = 100_000;
const OPERANDS_PER_JUMP: u64 = 6;

#[derive(Clone, Copy, Default)]
struct Presence {
    accesses: u32,
    /// The segment of its first access.
    first: u32,
    /// Whether it is accessed in several segmentes.
    is_carried: bool,
    /// The stores to it inside crowded constructs, and the most jumps that those around one of them have.
    stores: u32,
    jumps: u64,
    /// A shader's handles have no form in memory.
    holds_handle: bool,
}

struct Walk<'a> {
    function: &'a Function,
    survey: &'a Survey,
    jumps: IdVec<Instruction, u32>,
    slots: IdVec<Slot, Presence>,
    /// The code between two jumps to crowded constructs is a *segment*. This is the number of the current one.
    segment: u32,
    /// The operands that those jumps have already.
    operands: u64,
}

/// Marks the least used of such variables as needing memory.
pub(super) fn limit(function: &Function, survey: &mut Survey) {
    if function.regions.len() < CROWD as usize {
        return;
    }
    let mut jumps = IdVec::filled(0, function.instructions.len());
    function.walk(function.body, &mut |instruction| {
        if let Op::Break(label) | Op::Continue(label) = function.op(instruction) {
            jumps[label] += 1;
        }
    });
    let slots = IdVec::filled(Presence::default(), function.slots.len());
    let mut walk = Walk { function, survey, jumps, slots, segment: 0, operands: 0 };
    walk.region(function.body, 0);
    let Walk { slots, segment, mut operands, .. } = walk;

    let is_costly = |&slot: &Slot| slots[slot].is_carried && slots[slot].stores > 0 && !slots[slot].holds_handle;
    let mut costly: Vec<Slot> = slots.ids().filter(is_costly).collect();
    costly.retain(|&slot| survey.slots[slot].is_removable());
    costly.sort_by_key(|&slot| std::cmp::Reverse(slots[slot].accesses));
    for slot in costly {
        let pieces = slots[slot].stores.min(function.slots[slot].size.div_ceil(4));
        let with_it = operands + slots[slot].jumps * u64::from(pieces);
        if with_it <= OPERAND_LIMIT + OPERANDS_PER_JUMP * u64::from(segment) {
            operands = with_it;
        } else {
            survey.slots[slot].needs_memory = true;
        }
    }
}

impl Walk<'_> {
    /// `around` is the number of jumps to the crowded constructs that hold the region.
    fn region(&mut self, region: Region, around: u64) {
        let function = self.function;
        for &instruction in &function.regions[region].instructions {
            let (op, operands) = (function.op(instruction), function.operands(instruction));
            match op {
                Op::Break(label) | Op::Continue(label) if self.jumps[label] >= CROWD => {
                    self.segment += 1;
                    self.operands += operands.len() as u64;
                }
                Op::Load(_) | Op::Store(_) | Op::Copy { .. } | Op::Clear { .. } => {
                    let Some((slot, _)) = self.survey.target(operands[0]) else { continue };
                    let presence = &mut self.slots[slot];
                    if presence.accesses == 0 {
                        presence.first = self.segment;
                    }
                    presence.accesses += 1;
                    presence.is_carried |= presence.first != self.segment;
                    let mut moved = operands.iter().chain(function.results(instruction));
                    presence.holds_handle |= moved.any(|&value| matches!(function.ty(value), Type::Handle(_)));
                    if around > 0 && !matches!(op, Op::Load(_)) {
                        (presence.stores, presence.jumps) = (presence.stores + 1, presence.jumps.max(around));
                    }
                }
                _ => {
                    let own = Some(self.jumps[instruction]).filter(|&jumps| jumps >= CROWD).map_or(0, u64::from);
                    function.children(instruction).for_each(|child| self.region(child, around + own));
                }
            }
        }
    }
}
