//! Decides which loops to unroll, by running their exit tests on constants.

use abreast_ir::{
    Binary, Definition, Function, Id, Instruction, Op, Origin, Region, Space, Type, Unroll, Value, evaluate,
};
use rustc_hash::FxHashSet;

use super::{Form, Frame, Simplifier};
use crate::edit::NO_VALUE;
use crate::memory::root_of;

/// The most instructions that unrolling a loop may make: if the source asks for it; if it makes the indices of a
/// private array constant; if it makes those of a constant table so; and otherwise.
const ASKED_LIMIT: u32 = 16384;
const ARRAY_LIMIT: u32 = 6144;
const TABLE_LIMIT: u32 = 2048;
const SMALL_LIMIT: u32 = 192;
/// The most turns of a loop that is unrolled only because it is small.
const SMALL_TURNS: u32 = 16;
/// The most turns of any loop that is unrolled, with the one that only leaves it.
const TURN_LIMIT: u32 = 1025;
/// The largest private array, in bytes, that is worth keeping in SSA values.
const ARRAY_BYTES: u32 = 1024;
/// The most arrays of one loop that are told apart.
const ARRAY_COUNT: usize = 32;
/// The most exit tests, and continues, of a loop that is run.
const JUMP_LIMIT: usize = 16;
/// The `depth`, to which each inner loop adds 5, beyond which a body counts as large.
const DEPTH_LIMIT: u32 = 60;
/// The most operations that are evaluated for one value.
const FUEL: u32 = 64;

/// What a loop's body holds.
#[derive(Default)]
struct Body {
    /// Its size, once its inner loops are unrolled.
    size: u32,
    /// Whether its loops nest beyond [`DEPTH_LIMIT`].
    is_deep: bool,
    /// The operations that depend only on the counters, and so fold away.
    folded: u32,
    /// The private arrays that it indexes by the counters, and those that it indexes by data.
    counted: Vec<Value>,
    dynamic: Vec<Value>,
    /// The values that depend on the counters.
    derived: FxHashSet<Value>,
    /// The values that depend on what it reads from anywhere but constant memory, or on how an inner loop ends.
    data: FxHashSet<Value>,
}

impl Simplifier<'_> {
    /// The number of times to copy a loop's body, if it is to be unrolled.
    pub(super) fn choose_unrolling(&mut self, frame: &Frame, construct: Instruction) -> Option<u32> {
        if !self.policy.unrolls {
            return None;
        }
        let (turns, size) = self.forecast(frame, construct, 0)?;
        self.budget.unrolling = self.budget.unrolling.checked_sub(size)?;
        Some(turns)
    }

    /// The number of turns of a loop that is worth unrolling, the last of which leaves it, and its size then.
    fn forecast(&self, frame: &Frame, construct: Instruction, depth: u32) -> Option<(u32, u32)> {
        let source = frame.source;
        let Op::Loop(region, unroll) = source.op(construct) else { return None };
        if unroll == Unroll::Never || depth > 4 {
            return None;
        }
        let mut run = Run::new(self, frame, construct, region)?;
        let early_end = run.count_turns(SMALL_TURNS + 1)?;

        let counters = source.regions[region].parameters.iter().zip(&run.state).filter(|(_, state)| state.is_some());
        let mut body = Body { derived: counters.map(|(&parameter, _)| parameter).collect(), ..Body::default() };
        self.measure(frame, region, depth, &mut body);
        let tables = self.context.unrolls_tables.then(|| run.folded_with_tables(&body.derived)).flatten();
        let size = body.size.saturating_sub(tables.unwrap_or(body.folded)).max(1);
        let most_turns = 1 + match unroll {
            Unroll::Fully => ASKED_LIMIT / size,
            // A driver unrolls as it sees fit, so doing it for a shader would only make the file larger.
            _ if self.context.form == Form::Shader => 0,
            _ if body.counted.iter().any(|array| !body.dynamic.contains(array)) => ARRAY_LIMIT / size,
            Unroll::Times(times) => (ASKED_LIMIT / size).min(times.into()),
            _ if tables.is_some() => TABLE_LIMIT / size,
            _ => (SMALL_LIMIT / size).min(SMALL_TURNS),
        };
        let turns = early_end.or_else(|| run.count_turns(most_turns.min(TURN_LIMIT))?)?;
        (turns <= most_turns.max(2)).then_some((turns, size.saturating_mul((turns - 1).max(1))))
    }

    fn measure(&self, frame: &Frame, region: Region, depth: u32, body: &mut Body) {
        let source = frame.source;
        if depth > DEPTH_LIMIT {
            (body.size, body.is_deep) = (body.size.saturating_add(ASKED_LIMIT), true);
            return;
        }
        for &instruction in &source.regions[region].instructions {
            let (op, operands) = (source.op(instruction), source.operands(instruction));
            let is_data = match op {
                Op::Load(_) => source.ty(operands[0]) != Type::Pointer(Space::Constant),
                _ => matches!(op, Op::Loop(..)),
            };
            if is_data || operands.iter().any(|operand| body.data.contains(operand)) {
                body.data.extend(source.results(instruction));
            }
            match op {
                Op::Loop(inner, _) => {
                    // A loop that starts from a counter has counters of its own, once this one is unrolled.
                    let parameters = source.regions[inner].parameters.iter().zip(operands);
                    let started: Vec<_> = parameters.filter(|it| body.derived.contains(it.1)).map(|it| *it.0).collect();
                    body.derived.extend(started);
                    let (size, folded) = (body.size, body.folded);
                    self.measure(frame, inner, depth + 5, body);
                    if !body.is_deep
                        && let Some((_, unrolled)) = self.forecast(frame, instruction, depth + 1)
                    {
                        (body.size, body.folded) = (size.saturating_add(unrolled), folded);
                    }
                }
                Op::Call(callee) => {
                    let size = self.context.summaries[callee].inlined_size;
                    body.size = body.size.saturating_add(size.min(ASKED_LIMIT));
                }
                Op::Load(_) | Op::Store(_) | Op::Copy { .. } | Op::Clear { .. } => {
                    body.size += 1;
                    let pointers = &operands[..if let Op::Copy { .. } = op { 2 } else { 1 }];
                    for &pointer in pointers {
                        let (is_counted, is_dynamic) = (body.derived.contains(&pointer), body.data.contains(&pointer));
                        if (is_counted || is_dynamic) && self.is_small_array(frame, pointer) {
                            let arrays = if is_dynamic { &mut body.dynamic } else { &mut body.counted };
                            let array = root_of(source, pointer);
                            if arrays.len() < ARRAY_COUNT && !arrays.contains(&array) {
                                arrays.push(array);
                            }
                            body.folded += u32::from(!is_dynamic);
                        }
                    }
                }
                _ if op.is_construct() => {
                    source.children(instruction).for_each(|it| self.measure(frame, it, depth, body))
                }
                _ if op.is_terminator() => {}
                _ => {
                    body.size += 1;
                    if operands.iter().any(|operand| body.derived.contains(operand)) {
                        let is_fixed = |it: &Value| body.derived.contains(it) || is_anywhere(source, *it);
                        if operands.iter().all(is_fixed) {
                            body.folded += 1;
                        }
                        body.derived.extend(source.results(instruction));
                    }
                }
            }
        }
    }

    /// Whether a pointer may be into a private array that is worth promoting.
    fn is_small_array(&self, frame: &Frame, pointer: Value) -> bool {
        let root = root_of(frame.source, pointer);
        let (function, root) = match frame.values[root.index()] {
            NO_VALUE => (frame.source, root),
            copy => (&self.out, root_of(&self.out, copy)),
        };
        match function.definition(root) {
            Definition::Slot(slot) => function.slots[slot].size <= ARRAY_BYTES,
            _ => function.ty(root) == Type::Pointer(Space::Private),
        }
    }
}

/// Whether a value belongs to no region.
fn is_anywhere(function: &Function, value: Value) -> bool {
    !matches!(function.definition(value), Definition::Result(_) | Definition::Parameter(_))
}

/// A loop that is being run on what is known of its parameters.
struct Run<'a> {
    simplifier: &'a Simplifier<'a>,
    frame: &'a Frame<'a>,
    region: Region,
    /// The conditions of the guards in its own region, each with the value that leaves it.
    tests: Vec<(Value, u64)>,
    continues: Vec<Instruction>,
    state: Vec<Option<u64>>,
    turns: u32,
    fuel: u32,
}

impl<'a> Run<'a> {
    fn new(simplifier: &'a Simplifier, frame: &'a Frame, construct: Instruction, region: Region) -> Option<Self> {
        let source = frame.source;
        let (mut tests, mut continues) = (Vec::new(), Vec::new());
        source.walk(region, &mut |jump| continues.extend((source.op(jump) == Op::Continue(construct)).then_some(jump)));
        for &test in &source.regions[region].instructions {
            let Op::If(then, otherwise) = source.op(test) else { continue };
            for (arm, truth) in [(then, 1), (otherwise, 0)] {
                match source.regions[arm].instructions.last().map(|&last| source.op(last)) {
                    Some(Op::Break(label)) if label != test => tests.push((source.operands(test)[0], truth)),
                    Some(Op::Return) => tests.push((source.operands(test)[0], truth)),
                    _ => {}
                }
            }
        }
        if tests.len().max(continues.len()) > JUMP_LIMIT {
            return None;
        }
        let mut run = Self { simplifier, frame, region, tests, continues, state: Vec::new(), turns: 0, fuel: 0 };
        run.state = source.operands(construct).iter().map(|&value| run.evaluate(value)).collect();
        Some(run)
    }

    /// Runs on until a test is certain to leave the loop, and gives the number of turns that have then started; or
    /// `Some(None)` if that is more than `limit`, or `None` if it cannot be known.
    fn count_turns(&mut self, limit: u32) -> Option<Option<u32>> {
        let source = self.frame.source;
        let mut next = self.state.clone();
        while self.turns < limit {
            self.turns += 1;
            let mut is_blind = true;
            for index in 0..self.tests.len() {
                let (condition, truth) = self.tests[index];
                match self.evaluate(condition) {
                    Some(bits) if bits == truth => return Some(Some(self.turns)),
                    // One side of an `and` or an `or` may still decide it in a later turn.
                    None if !matches!(source.as_result(condition), Some((Op::Binary(_) | Op::Unary(_), _))) => {}
                    _ => is_blind = false,
                }
            }
            for (index, next) in next.iter_mut().enumerate().filter(|(_, next)| next.is_some()) {
                let mut values =
                    (0..self.continues.len()).map(|jump| self.evaluate(source.operands(self.continues[jump])[index]));
                *next = values.next().flatten().filter(|&first| values.all(|other| other == Some(first)));
            }
            if is_blind || next == self.state {
                return None;
            }
            self.state.clone_from(&next);
        }
        Some(None)
    }

    /// If each turn reads a constant table at a place that the counters alone choose: how many of its instructions
    /// become constants once it is unrolled.
    fn folded_with_tables(&mut self, derived: &FxHashSet<Value>) -> Option<u32> {
        let source = self.frame.source;
        let (mut entries, mut others) = (0, 0);
        for &instruction in &source.regions[self.region].instructions {
            match (source.op(instruction), source.operands(instruction), source.results(instruction)) {
                (Op::Read(Space::Constant, _), &[origin, offset], _) => {
                    let is_table = source.as_constant(origin) == Some(Origin::CONSTANTS.into());
                    entries += u32::from(is_table && derived.contains(&offset) && self.evaluate(offset).is_some());
                }
                (_, _, &[result]) => others += u32::from(derived.contains(&result) && self.evaluate(result).is_some()),
                _ => {}
            }
        }
        (entries > 0).then_some(entries + others)
    }

    fn evaluate(&mut self, value: Value) -> Option<u64> {
        self.fuel = FUEL;
        self.value(value)
    }

    fn value(&mut self, value: Value) -> Option<u64> {
        let source = self.frame.source;
        self.fuel = self.fuel.checked_sub(1)?;
        let (op, operands) = match source.definition(value) {
            Definition::Constant(bits) => return Some(bits),
            // Any address will do, as long as pointers into one slot compare as they will.
            Definition::Slot(slot) => return Some(u64::from(slot.0 + 1) << 32),
            Definition::Parameter(region) if region == self.region => {
                let index = source.regions[region].parameters.iter().position(|&it| it == value)?;
                return *self.state.get(index)?;
            }
            Definition::Result(instruction) => (source.op(instruction), source.operands(instruction)),
            _ => return self.copied(value),
        };
        match (op, operands) {
            (Op::Shader(abreast_ir::shader::ShaderOp::Mark(_)), &[marked]) => self.value(marked),
            (Op::Offset, &[pointer, bytes]) => Some(self.value(pointer)?.wrapping_add(self.value(bytes)?)),
            (Op::Binary(op @ (Binary::And | Binary::Or)), &[a, b]) if source.ty(value) == Type::BOOL => {
                let (decisive, a, b) = (Some(u64::from(op == Binary::Or)), self.value(a), self.value(b));
                if a == decisive || b == decisive { decisive } else { a.and(b) }
            }
            (Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert(_) | Op::Select, _) => {
                let mut bits = [0; 3];
                for (bits, &operand) in bits.iter_mut().zip(operands) {
                    *bits = self.value(operand)?;
                }
                evaluate::operation(
                    op,
                    source.ty(operands[0]).scalar(),
                    source.ty(value).scalar(),
                    &bits[..operands.len()],
                )
            }
            _ => self.copied(value),
        }
    }

    /// The constant that a value from before the loop has become.
    fn copied(&self, value: Value) -> Option<u64> {
        let copy = Some(self.frame.values[value.index()]).filter(|&copy| copy != NO_VALUE)?;
        self.simplifier.out.as_constant(self.simplifier.refine(copy))
    }
}
