//! Forecasts how often a loop runs, by running its exit tests on constants. That also counts the loops whose counters
//! shift, multiply or are pointers. Code that relies on a forecast must keep the loop for the iterations that are left.

use abreast_ir::shader::ShaderOp;
use abreast_ir::{Binary, Definition, Function, Instruction, Op, Region, Type, Value, evaluate};

use super::{ExitTest, exit_tests};

/// The most exit tests, and continues, of a loop that is run: each is evaluated in every iteration.
const JUMP_LIMIT: usize = 16;
/// The most operations that are evaluated for one value, which keeps a long chain from being walked again and again.
const FUEL: u32 = 64;

/// A loop that is being run on what is known of its parameters.
pub struct Trips<'a> {
    function: &'a Function,
    body: Region,
    /// Gives the constant that a value from before the loop is known to be.
    outer: &'a dyn Fn(Value) -> Option<u64>,
    tests: Vec<ExitTest>,
    continues: Vec<Instruction>,
    state: Vec<Option<u64>>,
    iterations: u32,
}

impl<'a> Trips<'a> {
    /// Starts a loop, unless it has too many jumps.
    pub fn new(
        function: &'a Function,
        construct: Instruction,
        outer: &'a dyn Fn(Value) -> Option<u64>,
    ) -> Option<Self> {
        let Op::Loop(body, _) = function.op(construct) else { return None };
        let tests: Vec<ExitTest> = exit_tests(function, body).collect();
        let mut continues = Vec::new();
        function
            .walk(body, &mut |jump| continues.extend((function.op(jump) == Op::Continue(construct)).then_some(jump)));
        if tests.len().max(continues.len()) > JUMP_LIMIT {
            return None;
        }
        let mut trips = Self { function, body, outer, tests, continues, state: Vec::new(), iterations: 0 };
        trips.state = function.operands(construct).iter().map(|&value| trips.evaluate(value)).collect();
        Some(trips)
    }

    /// The parameters that have been constants in every iteration so far.
    pub fn counters(&self) -> impl Iterator<Item = Value> + '_ {
        let parameters = self.function.regions[self.body].parameters.iter().zip(&self.state);
        parameters.filter_map(|(&parameter, state)| state.and(Some(parameter)))
    }

    /// Runs on until a test is certain to leave the loop, and gives the number of iterations that have then started;
    /// or `Some(None)` if that is more than `limit`, or `None` if it cannot be known.
    pub fn count(&mut self, limit: u32) -> Option<Option<u32>> {
        let mut next = self.state.clone();
        while self.iterations < limit {
            self.iterations += 1;
            let mut is_blind = true;
            for test in &self.tests {
                let is_logic =
                    matches!(self.function.as_result(test.condition), Some((Op::Binary(_) | Op::Unary(_), _)));
                match self.evaluate(test.condition) {
                    Some(bits) if bits == u64::from(test.leaves_if) => return Some(Some(self.iterations)),
                    Some(_) => is_blind = false,
                    // One side of an `and` or an `or` may still decide it in a later iteration.
                    None => is_blind &= !is_logic,
                }
            }
            for (position, next) in next.iter_mut().enumerate().filter(|(_, next)| next.is_some()) {
                *next = self.next_value(position);
            }
            if is_blind || next == self.state {
                return None;
            }
            self.state.clone_from(&next);
        }
        Some(None)
    }

    /// A value in the current iteration, if it is a constant there.
    pub fn evaluate(&self, value: Value) -> Option<u64> {
        self.value(value, &mut { FUEL })
    }

    /// What every `Continue` passes for a parameter.
    fn next_value(&self, position: usize) -> Option<u64> {
        let mut values = self.continues.iter().map(|&jump| self.evaluate(self.function.operands(jump)[position]));
        let first = values.next()??;
        values.all(|other| other == Some(first)).then_some(first)
    }

    fn value(&self, value: Value, fuel: &mut u32) -> Option<u64> {
        let function = self.function;
        *fuel = fuel.checked_sub(1)?;
        let (op, operands) = match function.definition(value) {
            Definition::Constant(bits) => return Some(bits),
            // Any address will do, as long as pointers into one slot compare as they will.
            Definition::Slot(slot) => return Some(u64::from(slot.0 + 1) << 32),
            Definition::Parameter(region) if region == self.body => {
                let position = function.regions[region].parameters.iter().position(|&it| it == value)?;
                return *self.state.get(position)?;
            }
            Definition::Result(instruction) => (function.op(instruction), function.operands(instruction)),
            _ => return (self.outer)(value),
        };
        match (op, operands) {
            (Op::Shader(ShaderOp::Mark(_)), &[marked]) => self.value(marked, fuel),
            (Op::Offset, &[pointer, bytes]) => Some(self.value(pointer, fuel)?.wrapping_add(self.value(bytes, fuel)?)),
            (Op::Binary(op @ (Binary::And | Binary::Or)), &[a, b]) if function.ty(value) == Type::BOOL => {
                let decisive = Some(u64::from(op == Binary::Or));
                let (a, b) = (self.value(a, fuel), self.value(b, fuel));
                if a == decisive || b == decisive { decisive } else { a.and(b) }
            }
            (Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert(_) | Op::Select, _) => {
                let mut bits = [0; 3];
                for (bits, &operand) in bits.iter_mut().zip(operands) {
                    *bits = self.value(operand, fuel)?;
                }
                let (from, to) = (function.ty(operands[0]).scalar(), function.ty(value).scalar());
                evaluate::operation(op, from, to, &bits[..operands.len()])
            }
            _ => (self.outer)(value),
        }
    }
}
