//! Gives each thread several work-items, if a kernel is short and does little but move data.
//!
//! With one, too few reads are under way to keep the card's memory busy, and it cannot start groups fast enough. Here a
//! thread has the same local id in several groups. Each instruction is written for all of those work-items before the
//! next, so their reads start together. Every branch becomes a predicate.

use abreast_ir::{Effect, IdVec, Instruction, Launch, Op, Program, Region, Scalar, Space, Value};
use rustc_hash::FxHashMap;

use crate::address::Residue;
use crate::function::Emitter;
use crate::parameters::Slot;
use crate::writer::{Class, Operand, value, word};

/// A longer kernel has enough to do while it waits, and would need too many registers.
const LONGEST: usize = 120;
/// The bytes that a thread should be reading at once, and the most work-items that it takes for that.
const WANTED_BYTES: u32 = 48;
const MOST_ITEMS: u32 = 4;
/// The threads that a multiprocessor holds. A launch must still fill each twice over.
const RESIDENT_THREADS: u64 = 2048;

/// How many work-items each thread should have in a large launch.
pub fn items_per_thread(program: &Program) -> u32 {
    let function = &program.module.functions[program.entry];
    let (mut is_simple, mut length, mut bytes_read) = (true, 0, 0);
    function.walk(function.body, &mut |instruction| {
        length += 1;
        is_simple &= match function.op(instruction) {
            Op::Read(Space::Global | Space::Constant, access) => {
                bytes_read += function.results(instruction).iter().map(|&value| function.ty(value).size()).sum::<u32>();
                !access.volatile
            }
            Op::Write(Space::Global, access) => !access.volatile,
            Op::Atomic(_, Space::Global) | Op::If(..) | Op::Block(_) | Op::Break(_) | Op::Return => true,
            op => op.effect() == Effect::Pure && !matches!(op, Op::Wave(_) | Op::Agrees) && !op.is_construct(),
        };
    });
    let items = (WANTED_BYTES / bytes_read.max(1)).clamp(1, MOST_ITEMS);
    if is_simple && length <= LONGEST { items } else { 1 }
}

/// Whether a launch is large enough for its threads to have so many work-items each.
pub fn suits(launch: &Launch, items: u32, multiprocessors: u32) -> bool {
    let work_items: u64 = launch.local_size.iter().chain(&launch.group_count).map(|&size| u64::from(size)).product();
    launch.group_count[0] >= items && work_items / u64::from(items) >= 2 * RESIDENT_THREADS * u64::from(multiprocessors)
}

/// What the emitter knows of one of a thread's work-items.
struct Item {
    group: Operand,
    values: IdVec<Value, Operand>,
    residues: FxHashMap<Value, Residue>,
    /// Whether it has come here.
    is_active: Operand,
    /// For each construct that it may have left: whether it has, and with what results.
    exits: FxHashMap<Instruction, (Operand, Vec<Operand>)>,
}

impl Emitter<'_, '_> {
    /// Writes the entry's body. Work-item `k` is in the group that is `k` grids further along x, if there is one.
    pub fn coarse_body(&mut self) {
        let [first, step] =
            ["ctaid", "nctaid"].map(|name| self.out.fetch(Class::Word, "mov", format_args!("%{name}.x")));
        let (count, factor) = (self.slot(Slot::GroupCount(0), Class::Word), self.unit.plan.items_per_thread);
        let new_item = |index: u32| {
            let group = value!(self.out, Word, "mad.lo.u32", step, word(index), first);
            let is_active = value!(self.out, Predicate, "setp.lt.u32", group, count);
            Item {
                group,
                values: self.values.clone(),
                residues: FxHashMap::default(),
                is_active,
                exits: FxHashMap::default(),
            }
        };
        let mut items: Vec<Item> = (0..factor).map(new_item).collect();
        self.coarse_region(self.function.body, &mut items);
    }

    /// Has `write` emit something for each work-item in turn.
    fn for_each(&mut self, items: &mut [Item], mut write: impl FnMut(&mut Self, &mut Item)) {
        let accesses = self.unit.accesses;
        for item in items {
            (self.unit.accesses, self.group, self.predicate) = (accesses, Some(item.group), Some(item.is_active));
            std::mem::swap(&mut self.values, &mut item.values);
            std::mem::swap(&mut self.residues, &mut item.residues);
            write(self, item);
            std::mem::swap(&mut self.values, &mut item.values);
            std::mem::swap(&mut self.residues, &mut item.residues);
        }
    }

    fn coarse_region(&mut self, region: Region, items: &mut [Item]) {
        let function = self.function;
        for &instruction in &function.regions[region].instructions {
            match function.op(instruction) {
                Op::Return => {}
                Op::Break(label) => self.for_each(items, |this, item| this.coarse_break(instruction, label, item)),
                op if op.is_construct() => self.coarse_construct(instruction, items),
                _ => self.for_each(items, |this, _| this.instruction(instruction)),
            }
        }
    }

    fn coarse_break(&mut self, instruction: Instruction, label: Instruction, item: &mut Item) {
        let mut results: Vec<Operand> =
            self.function.operands(instruction).iter().map(|&it| self.operand(it)).collect();
        let mut has_left = item.is_active;
        if let Some((had_left, earlier)) = item.exits.remove(&label) {
            has_left = value!(self.out, Predicate, "or.pred", had_left, has_left);
            for (result, earlier) in results.iter_mut().zip(earlier) {
                *result = self.out.select(had_left, earlier, *result);
            }
        }
        item.exits.insert(label, (has_left, results));
    }

    fn coarse_construct(&mut self, construct: Instruction, items: &mut [Item]) {
        let function = self.function;
        let entered: Vec<Operand> = items.iter().map(|item| item.is_active).collect();
        for (index, arm) in function.children(construct).enumerate() {
            if let Op::If(..) = function.op(construct) {
                let mut entered = entered.iter();
                self.for_each(items, |this, item| {
                    let condition = this.operand(function.operands(construct)[0]);
                    let taken = if index == 0 { condition } else { value!(this.out, Predicate, "not.pred", condition) };
                    item.is_active = value!(this.out, Predicate, "and.pred", *entered.next().expect("one each"), taken);
                });
            }
            self.coarse_region(arm, items);
        }
        self.for_each(items, |this, item| {
            let never = Operand::Constant(Scalar::Bool, 0);
            let (has_left, results) = item.exits.remove(&construct).unwrap_or((never, Vec::new()));
            item.is_active = has_left;
            function.results(construct).iter().zip(results).for_each(|(&value, result)| this.values[value] = result);
        });
    }
}
