//! Moves a branch on `a && b` or `a || b` into the arm that computes `b`, where that could not be made a select.
//!
//! `r = if a { ...; b } else { false }; if r { x }` becomes `if a { ...; if b { x } }`. Then `x` sees what `b`
//! loaded, and each test can leave a loop by itself. It is done only if the arm to be duplicated is a lone jump.

use abreast_ir::{Choice, Function, Id, Instruction, Op, Region, Remarks, Type, Unary, Value};

use crate::edit::{count_uses, regions_under, types_of};

/// The most branches that are moved into each other, since a chain of any length must not become nesting.
const DEPTH_LIMIT: u32 = 4;
/// The deepest branch that is moved. Otherwise each run of the pass would multiply the depth that the last one left.
const HEIGHT_LIMIT: u32 = 16;

/// Tells whether anything changed.
pub(crate) fn thread_branches(function: &mut Function, remarks: &mut Remarks) -> bool {
    let (mut uses, mut is_changed) = (None, false);
    for region in regions_under(function, function.body) {
        let (mut end, mut depth) = (function.regions[region].instructions.len(), 0);
        let mut moved = Vec::new();
        while end > 1 {
            match find(function, &function.regions[region].instructions[..end], &mut uses) {
                Some(pair) if depth < DEPTH_LIMIT => {
                    moved.push(end - pair.moved.len()..end);
                    (end, depth) = (end - pair.moved.len(), depth + 1);
                    let span = function.instructions[pair.first].span;
                    remarks.note(Choice::Threaded, span, "one side of its condition cannot be done on the off chance");
                    pair.apply(function);
                }
                _ => (end, depth) = (end - 1, 0),
            }
        }
        if !moved.is_empty() {
            let mut positions = 0..;
            function.regions[region].instructions.retain(|_| {
                let position = positions.next().unwrap_or_default();
                moved.pop_if(|range| range.end == position);
                !moved.last().is_some_and(|range| range.contains(&position))
            });
            is_changed = true;
        }
    }
    is_changed
}

/// Two branches, of which the first only computes the condition of the second.
struct Pair {
    first: Instruction,
    /// The first's arm that computes the condition, and the lone break of the one that gives a constant.
    arm: Region,
    shortcut: Instruction,
    /// The second branch, after the `Not` of its condition if it has one.
    moved: Vec<Instruction>,
    /// The lone jump that the second branch does for that constant.
    jump: Instruction,
}

/// The pair that some code ends with.
fn find(function: &Function, code: &[Instruction], uses: &mut Option<Vec<u32>>) -> Option<Pair> {
    let (&second, before) = code.split_last()?;
    let Op::If(then, otherwise) = function.op(second) else { return None };
    let is_negated = function.op(*before.last()?) == Op::Unary(Unary::Not);
    let start = before.len().checked_sub(1 + usize::from(is_negated))?;
    let first = code[start];
    let Op::If(a, b) = function.op(first) else { return None };
    let feeds = |pair: &[Instruction]| function.results(pair[0]) == function.operands(pair[1]);
    if !code[start..].windows(2).all(feeds) || function.ty(function.result(first)) != Type::BOOL {
        return None;
    }
    let lone = |region: Region| if let [only] = function.regions[region].instructions[..] { Some(only) } else { None };
    let (arm, shortcut, truth) = [(a, b), (b, a)].into_iter().find_map(|(arm, other)| {
        let shortcut = lone(other).filter(|&it| function.op(it) == Op::Break(first))?;
        Some((arm, shortcut, function.as_constant(function.operands(shortcut)[0])? == 1))
    })?;
    let jump = lone(if truth != is_negated { then } else { otherwise })?;

    if is_higher(function, first, HEIGHT_LIMIT) || is_higher(function, second, HEIGHT_LIMIT) {
        return None;
    }
    let mut breaks = 0;
    function.walk(arm, &mut |inner| breaks += u32::from(function.op(inner) == Op::Break(first)));
    let ends_with_break = function.op(*function.regions[arm].instructions.last()?) == Op::Break(first);
    let uses = uses.get_or_insert_with(|| count_uses(function));
    let is_private = |&it: &Instruction| uses.get(function.result(it).index()) == Some(&1);
    (breaks == 1 && ends_with_break && before[start..].iter().all(is_private)).then(|| Pair {
        first,
        arm,
        shortcut,
        moved: code[start + 1..].to_vec(),
        jump,
    })
}

/// Whether constructs nest more than `limit` deep from this instruction on.
fn is_higher(function: &Function, instruction: Instruction, limit: u32) -> bool {
    let mut inner = function.children(instruction).flat_map(|region| &function.regions[region].instructions);
    inner.any(|&it| limit == 0 || (function.op(it).is_construct() && is_higher(function, it, limit - 1)))
}

impl Pair {
    /// The first branch takes over the second's results.
    fn apply(self, function: &mut Function) {
        let second = self.moved[self.moved.len() - 1];
        let last = *function.regions[self.arm].instructions.last().expect("the arm ends with a break");
        function.operands_mut(self.moved[0])[0] = function.operands(last)[0];
        let outer = function.results(second).to_vec();
        let types = types_of(function, &outer);
        let inner: Vec<Value> =
            types.into_iter().map(|ty| function.new_value(ty, abreast_ir::Definition::Undefined)).collect();
        function.set_results(self.first, &outer);
        function.set_results(second, &inner);
        function.set_operands(last, &inner);
        let instructions = &mut function.regions[self.arm].instructions;
        instructions.splice(instructions.len() - 1..instructions.len() - 1, self.moved);

        let (op, operands) = (function.op(self.jump), function.operands(self.jump).to_vec());
        function.instructions[self.shortcut].op = if op == Op::Break(second) { Op::Break(self.first) } else { op };
        function.set_operands(self.shortcut, &operands);
    }
}
