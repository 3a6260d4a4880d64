//! Gives each thread several work-items, if a kernel has no loop and begins by reading.
//!
//! With one, too few reads are under way to keep the card's memory busy, and it cannot start groups fast enough. Here a
//! thread has the same local id in several groups. In the kernel's *head*, each instruction is written for all of those
//! work-items before the next, so their reads start together, and every branch becomes a predicate. A short kernel is all
//! head. The rest of any other is written for one work-item after another, with its branches.

use abreast_ir::{Effect, Function, IdVec, Instruction, Launch, Op, Program, Region, Scalar, Space, Value};
use rustc_hash::FxHashMap;

use crate::address::Residue;
use crate::function::Emitter;
use crate::parameters::Slot;
use crate::writer::{Class, Operand, emit, value, word};

/// The most instructions in a kernel that is all head. A longer one would need too many registers.
const SHORT: u32 = 120;
/// The most in the head of any other, and in all of it. A longer one has enough to do while it waits.
const LONGEST_HEAD: u32 = 60;
const LONGEST: u32 = 400;
/// The bytes that a thread should be reading at once, and the most work-items that it takes for that.
const WANTED_BYTES: u32 = 48;
const MOST_ITEMS: u32 = 4;
const MOST_LONG_ITEMS: u32 = 2;
/// The threads that a multiprocessor holds. A launch must still fill each twice over.
const RESIDENT_THREADS: u64 = 2048;

/// What some instructions hold.
#[derive(Clone, Copy, Default)]
struct Contents {
    length: u32,
    bytes_read: u32,
    calls: bool,
    /// Whether they loop, switch, or use anything that a thread or a group has only one of.
    is_complex: bool,
}

impl Contents {
    fn of(function: &Function) -> Self {
        let mut all = Self::default();
        function.walk(function.body, &mut |instruction| all.note(function, instruction));
        all
    }

    /// These, and one more with all that is in it.
    fn with(mut self, function: &Function, instruction: Instruction) -> Self {
        self.note(function, instruction);
        function.children(instruction).for_each(|arm| function.walk(arm, &mut |inner| self.note(function, inner)));
        self
    }

    fn note(&mut self, function: &Function, instruction: Instruction) {
        let op = function.op(instruction);
        self.length += 1;
        self.calls |= matches!(op, Op::Call(_));
        self.is_complex |= match op {
            Op::Read(Space::Global | Space::Constant, access) => {
                self.bytes_read += function.results(instruction).iter().map(|&it| function.ty(it).size()).sum::<u32>();
                access.volatile
            }
            Op::Write(Space::Global, access) => access.volatile,
            Op::Atomic(_, Space::Global) | Op::If(..) | Op::Block(_) | Op::Break(_) | Op::Return | Op::Call(_) => false,
            _ => !is_arithmetic(op),
        };
    }
}

fn is_arithmetic(op: Op) -> bool {
    op.effect() == Effect::Pure && !matches!(op, Op::Wave(_) | Op::Agrees) && !op.is_construct()
}

/// Whether a callee works from its arguments and from tables alone, as the math library's do.
fn only_computes(function: &Function) -> bool {
    let mut computes = true;
    function.walk(function.body, &mut |instruction| {
        computes &= match function.op(instruction) {
            Op::WorkItem(..) => false,
            Op::Read(Space::Constant, _) | Op::Call(_) => true,
            op => is_arithmetic(op) || op.is_construct() || op.is_terminator(),
        };
    });
    computes
}

/// The part of a kernel that is written for all of a thread's work-items together.
struct Head {
    /// Its last instruction, unless it is the whole kernel. All that can follow that is the rest of its region.
    last: Option<Instruction>,
    bytes_read: u32,
}

/// The head of an entry that holds `all`. There is none if it is long, and reads nothing at its start.
fn find_head(function: &Function, all: Contents) -> Option<Head> {
    if all.length <= SHORT && !all.calls {
        return Some(Head { last: None, bytes_read: all.bytes_read });
    }
    let only_jumps = |region: Region| function.regions[region].instructions.len() == 1;
    let (mut rest, mut head, mut found) =
        (&function.regions[function.body].instructions[..], Contents::default(), None);
    while let [instruction, later @ ..] = rest {
        // A guard around all that is left is entered.
        let mut arms = function.children(*instruction).filter(|&arm| !only_jumps(arm));
        if let (Some(arm), None, [_], []) = (arms.next(), arms.next(), later, function.results(*instruction)) {
            rest = &function.regions[arm].instructions;
            continue;
        }
        let longer = head.with(function, *instruction);
        if longer.length > LONGEST_HEAD || longer.calls {
            break;
        }
        if longer.bytes_read > head.bytes_read {
            found = Some(Head { last: Some(*instruction), bytes_read: longer.bytes_read });
        }
        (rest, head) = (later, longer);
    }
    found
}

/// How many work-items each thread should have in a large launch.
pub fn items_per_thread(program: &Program) -> u32 {
    let (functions, entry) = (&program.module.functions, &program.module.functions[program.entry]);
    let all = Contents::of(entry);
    if all.is_complex
        || all.length > LONGEST
        || !functions.iter().all(|(id, it)| id == program.entry || only_computes(it))
    {
        return 1;
    }
    let most = if all.length <= SHORT { MOST_ITEMS } else { MOST_LONG_ITEMS };
    find_head(entry, all).map_or(1, |head| (WANTED_BYTES / head.bytes_read.max(1)).clamp(1, most))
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
        let function = self.function;
        let head = find_head(function, Contents::of(function)).expect("only a kernel with a head is coarse");
        self.coarse_region(function.body, &mut items, head.last);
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

    /// `last` is the head's last instruction, unless the kernel is all head.
    fn coarse_region(&mut self, region: Region, items: &mut [Item], last: Option<Instruction>) {
        let (function, instructions) = (self.function, &self.function.regions[region].instructions);
        for (index, &instruction) in instructions.iter().enumerate() {
            match function.op(instruction) {
                Op::Return => {}
                Op::Break(label) => self.for_each(items, |this, item| this.coarse_break(instruction, label, item)),
                op if op.is_construct() => self.coarse_construct(instruction, items, last),
                _ => self.for_each(items, |this, _| this.instruction(instruction)),
            }
            if last == Some(instruction) {
                return self.for_each(items, |this, item| this.rest_of_item(&instructions[index + 1..], item));
            }
        }
    }

    /// Writes what follows the head for one work-item. The constructs around it have no landings of their own, so a jump
    /// out of any is a return.
    fn rest_of_item(&mut self, instructions: &[Instruction], item: &Item) {
        let (outer, end) = (std::mem::take(&mut self.landings), self.open(Vec::new()));
        self.predicate = None;
        emit!(self.out, "@!{} bra {end}", item.is_active);
        self.instructions(instructions);
        self.land();
        self.landings = outer;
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

    fn coarse_construct(&mut self, construct: Instruction, items: &mut [Item], last: Option<Instruction>) {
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
            self.coarse_region(arm, items, last);
        }
        self.for_each(items, |this, item| {
            let never = Operand::Constant(Scalar::Bool, 0);
            let (has_left, results) = item.exits.remove(&construct).unwrap_or((never, Vec::new()));
            item.is_active = has_left;
            function.results(construct).iter().zip(results).for_each(|(&value, result)| this.values[value] = result);
        });
    }
}
