//! Has each block of an unrolled loop start with the reads that need nothing from an earlier iteration.
//!
//! A card's driver moves no read past a branch, and even a division has one, so the reads would wait for each other.

use abreast_analysis::loops::{Loop, Loops};
use abreast_analysis::memory::{Aliasing, Place};
use abreast_ir::{Choice, Effect, Function, Instruction, Op, Remarks, Space, Unroll, Value};
use rustc_hash::FxHashSet;

pub(crate) fn read_ahead(function: &mut Function, aliasing: &Aliasing, remarks: &mut Remarks) {
    let loops = Loops::of(function);
    for data in loops.all() {
        let is_in_blocks = data.is_innermost && function.op(data.construct) == Op::Loop(data.body, Unroll::Never);
        let Some(counted) = is_in_blocks.then(|| loops.counted(function, data)).flatten() else { continue };
        let instructions = &function.regions[data.body].instructions;
        let start = instructions.iter().position(|&it| it == counted.test.branch).map_or(0, |test| test + 1);
        let early = independent_reads(function, &loops, data, aliasing);
        if !early.is_empty() {
            function.regions[data.body].instructions[start..].sort_by_key(|it| !early.contains(it));
            let span = function.instructions[data.construct].span;
            remarks.note_at_depth(Choice::ReadAhead, span, data.depth, "they depend on no earlier iteration");
        }
    }
}

/// The reads that depend on no parameter but induction variables and on no write, with all that they need.
fn independent_reads(function: &Function, loops: &Loops, data: &Loop, aliasing: &Aliasing) -> FxHashSet<Instruction> {
    let body = &function.regions[data.body];
    let mut late: FxHashSet<Value> = body.parameters.iter().copied().collect();
    loops.inductions(function, data).for_each(|induction| _ = late.remove(&induction.parameter));

    // What the block has written so far, unless something has had another effect.
    let (mut movable, mut written) = (Vec::new(), Some(Vec::new()));
    for &instruction in &body.instructions {
        let op = function.op(instruction);
        let is_fixed = |place: Place| place.space.is_read_only() || aliasing.is_unchanging(function, &place);
        let is_unwritten = |place: Place| {
            let is_clear = |written: &Vec<Place>| !written.iter().any(|it| aliasing.may_overlap(function, it, &place));
            place.space == Space::Global && written.as_ref().is_some_and(is_clear)
        };
        let may_move = match op.effect() {
            Effect::Reads => Place::of(function, instruction).is_some_and(|it| is_fixed(it) || is_unwritten(it)),
            effect => effect == Effect::Pure,
        };
        if may_move && !function.operands(instruction).iter().any(|operand| late.contains(operand)) {
            movable.push(instruction);
        } else {
            late.extend(function.results(instruction));
        }
        let mut note = |instruction| match (function.op(instruction), &mut written) {
            (Op::Write(_, access), Some(places)) if !access.volatile => places.extend(Place::of(function, instruction)),
            (op, _) if matches!(op.effect(), Effect::Writes | Effect::Convergent) => written = None,
            _ => {}
        };
        note(instruction);
        function.children(instruction).for_each(|arm| function.walk(arm, &mut note));
    }

    let (mut needed, mut early) = (FxHashSet::<Value>::default(), FxHashSet::default());
    for instruction in movable.into_iter().rev() {
        if matches!(function.op(instruction), Op::Read(..)) || needed.contains(&function.result(instruction)) {
            needed.extend(function.operands(instruction));
            early.insert(instruction);
        }
    }
    early
}
