//! Scalar promotion: keeps a place that a loop writes again and again, as in `sum[i] += ...`, in a slot until the loop ends.
//!
//! Needs flat form with invariant addresses hoisted, and leaves slots that must be promoted. The place is written
//! after the loop only if an iteration would have written it.

use abreast_analysis::loops::Loops;
use abreast_ir::{
    Access, Builder, Choice, Effect, Function, Instruction, Op, Region, Remarks, SlotData, Span, Type, Value,
};
use rustc_hash::FxHashSet;

use crate::edit::{child, regions_under};
use abreast_analysis::memory::{Aliasing, Place, Spaces, changed_spaces, scalars};

/// The most scalars that one loop keeps, since each takes a register.
const SCALAR_LIMIT: usize = 8;
/// The most writes of one loop that are considered.
const CANDIDATE_LIMIT: usize = 16;
const WHOLE: Access = Access::aligned(8);

/// Tells whether anything changed. `writes_succeed` says whether a write that is dropped fails the launch; if not,
/// reading a place back need not give what was written.
pub(crate) fn promote_in_loops(
    function: &mut Function,
    aliasing: &Aliasing,
    writes_succeed: bool,
    remarks: &mut Remarks,
) -> bool {
    let loops = Loops::of(function);
    let mut promoter = Promoter { loops: &loops, aliasing, remarks, writes_succeed, is_changed: false };
    promoter.region(function, function.body);
    promoter.is_changed
}

struct Promoter<'a> {
    loops: &'a Loops,
    aliasing: &'a Aliasing,
    remarks: &'a mut Remarks,
    writes_succeed: bool,
    is_changed: bool,
}

/// A place that a loop keeps in slots.
struct Promoted {
    /// One of its writes.
    write: Op,
    address: [Value; 2],
    span: Span,
    ty: Type,
    accesses: Vec<Instruction>,
    /// A slot for each scalar, and one for whether they have been written.
    slots: Vec<Value>,
    flag: Value,
}

impl Promoter<'_> {
    fn region(&mut self, function: &mut Function, region: Region) {
        if !function.regions[region].instructions.iter().any(|&it| function.op(it).is_construct()) {
            return;
        }
        for instruction in std::mem::take(&mut function.regions[region].instructions) {
            let mut promoted = Vec::new();
            if let Op::Loop(body, _) = function.op(instruction) {
                for accesses in self.choose(function, instruction, body) {
                    let place = Promoted::begin(&mut Builder::at(function, region), accesses);
                    regions_under(function, body).into_iter().for_each(|inner| place.redirect(function, inner));
                    self.remarks.note(
                        Choice::ScalarPromoted,
                        place.span,
                        "nothing else in the loop can touch that place",
                    );
                    promoted.push(place);
                }
            }
            function.regions[region].instructions.push(instruction);
            let mut index = 0;
            while let Some(inner) = child(function, instruction, index) {
                self.region(function, inner);
                index += 1;
            }
            self.is_changed |= !promoted.is_empty();
            promoted.iter().for_each(|place| place.end(&mut Builder::at(function, region)));
        }
    }

    /// For each place that can be promoted, its accesses, of which the first is a write.
    fn choose(&self, function: &Function, construct: Instruction, body: Region) -> Vec<Vec<Instruction>> {
        let mut inside = FxHashSet::from_iter([construct]);
        let (mut accesses, mut blocked, mut has_one_exit) = (Vec::new(), Spaces::NONE, true);
        function.walk(body, &mut |instruction| {
            inside.insert(instruction);
            match function.op(instruction) {
                Op::Read(_, access) | Op::Write(_, access) if !access.volatile => accesses.push(instruction),
                Op::Break(label) | Op::Continue(label) => has_one_exit &= inside.contains(&label),
                Op::Return => has_one_exit = false,

                // Lanes of a wave can see each other's writes without a barrier.
                op if op.effect() == Effect::Convergent => blocked = blocked.or(Spaces::SHARED),
                _ => blocked = blocked.or(changed_spaces(function, instruction)),
            }
        });
        let data = self.loops.with_body(body).expect("it is a loop");
        let is_invariant = |&value: &Value| self.loops.is_invariant(data, value);
        let is_candidate = |access: &&Instruction| {
            matches!(function.op(**access), Op::Write(space, _) if !blocked.has(space))
                && function.operands(**access)[..2].iter().all(is_invariant)
                && crate::edit::is_safe_anywhere(function, **access)
        };
        let place_of = |access: Instruction| Place::of(function, access).expect("it is an access");
        let ty_of = |access: Instruction| function.ty(scalars(function, access)[0]);
        let (mut chosen, mut room): (Vec<Vec<Instruction>>, _) = (Vec::new(), SCALAR_LIMIT);
        for &write in accesses.iter().filter(is_candidate).take(if has_one_exit { CANDIDATE_LIMIT } else { 0 }) {
            let place = place_of(write);
            let others = accesses.iter().copied().filter(|&it| it != write);
            let overlapping = others.filter(|&it| self.aliasing.may_overlap(function, &place, &place_of(it)));
            let group: Vec<_> = std::iter::once(write).chain(overlapping).collect();
            let fits = |&it: &Instruction| {
                (place_of(it), ty_of(it)) == (place, ty_of(write))
                    && (self.writes_succeed || function.results(it).is_empty())
            };
            if group.iter().all(fits)
                && !chosen.iter().any(|known| known.contains(&write))
                && let Some(left) = room.checked_sub(scalars(function, write).len())
            {
                room = left;
                chosen.push(group);
            }
        }
        chosen
    }
}

impl Promoted {
    /// Makes the slots, and fills them from memory.
    fn begin(builder: &mut Builder, accesses: Vec<Instruction>) -> Self {
        let function = &*builder.function;
        let (write, operands) = (function.op(accesses[0]), function.operands(accesses[0]));
        let (address, ty, count) = ([operands[0], operands[1]], function.ty(operands[2]), operands.len() - 2);
        let span = function.instructions[accesses[0]].span;
        let first_read = accesses.iter().map(|&it| function.op(it)).find(|op| matches!(op, Op::Read(..)));
        builder.span = span;
        let mut slot = || builder.slot(SlotData { name: "promoted".into(), size: 8, align: 8, layout: None, span });
        let (flag, slots): (_, Vec<_>) = (slot(), (0..count).map(|_| slot()).collect());
        let no = builder.boolean(false);
        builder.store(flag, no, WHOLE);
        if let Some(Op::Read(space, access)) = first_read {
            // The loop may never get to it.
            let read = builder.instruction(
                Op::Read(space, Access { speculative: true, ..access }),
                &address,
                &vec![ty; count],
            );
            for (&slot, value) in slots.iter().zip(builder.function.results(read).to_vec()) {
                builder.store(slot, value, WHOLE);
            }
        }
        Self { write, address, span, ty, accesses, slots, flag }
    }

    /// Has the accesses in one region go to the slots.
    fn redirect(&self, function: &mut Function, region: Region) {
        let instructions = std::mem::take(&mut function.regions[region].instructions);
        let builder = &mut Builder::at(function, region);
        for instruction in instructions {
            let op = builder.function.op(instruction);
            if !matches!(op, Op::Read(..) | Op::Write(..)) || !self.accesses.contains(&instruction) {
                builder.append(instruction);
                continue;
            }
            for (&slot, value) in self.slots.iter().zip(scalars(builder.function, instruction).to_vec()) {
                if let Op::Read(..) = op {
                    let load = builder.instruction(Op::Load(WHOLE), &[slot], &[]);
                    builder.function.set_results(load, &[value]);
                } else {
                    let yes = builder.boolean(true);
                    builder.store(slot, value, WHOLE);
                    builder.store(self.flag, yes, WHOLE);
                }
            }
        }
    }

    /// Writes the slots back, if they were written.
    fn end(&self, builder: &mut Builder) {
        builder.span = self.span;
        let is_written = builder.load(self.flag, Type::BOOL, WHOLE);
        builder.begin_if(is_written, &[]);
        let mut operands = self.address.to_vec();
        operands.extend(self.slots.iter().map(|&slot| builder.load(slot, self.ty, WHOLE)));
        builder.effect(self.write, &operands);
        builder.end();
    }
}
