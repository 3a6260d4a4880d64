//! Finds loops that wait for another work-item. In a gang, the lane that is waited for could never go on.
//!
//! A loop waits if it may end or not depending on a volatile read, or on an atomic operation that can leave memory as
//! it was. A loop that retries a compare-and-swap does not: one lane succeeds in every turn.

use abreast_ir::{Atomic, Function, FunctionId, IdVec, Instruction, Module, Op, Region, Value};

use super::labels::{Label, Labels};

/// The module's functions come after all that they call.
pub fn has_waiting_loop(module: &Module) -> bool {
    let mut polls: IdVec<FunctionId, bool> = IdVec::default();
    module.functions.items.iter().any(|function| {
        let mut found = false;
        function.walk(function.body, &mut |instruction| found |= is_poll(function, instruction, &polls));
        polls.push(found);
        found && {
            let labels = Labels::new(function);
            let mut walk = Walk {
                function,
                polls: &polls,
                polled: IdVec::filled(0, function.value_count()),
                loops: Vec::new(),
                labels: &labels,
                waits: false,
            };
            walk.region(function.body, 0);
            walk.waits
        }
    })
}

fn is_poll(function: &Function, instruction: Instruction, polls: &IdVec<FunctionId, bool>) -> bool {
    match function.op(instruction) {
        Op::Read(_, access) => access.volatile,
        Op::Atomic(Atomic::Add | Atomic::Subtract, _) => {
            function.as_constant(function.operands(instruction)[2]) == Some(0)
        }
        Op::Atomic(..) => true,
        Op::Call(callee) => polls[callee],
        _ => false,
    }
}

struct OpenLoop {
    end: Label,
    retries: bool,
    exit_polled: bool,
}

struct Walk<'a> {
    function: &'a Function,
    labels: &'a Labels,
    polls: &'a IdVec<FunctionId, bool>,
    /// For each value, how many loops enclose the deepest poll that it depends on.
    polled: IdVec<Value, usize>,
    loops: Vec<OpenLoop>,
    waits: bool,
}

impl Walk<'_> {
    /// `control` is like `polled`, for the conditions under which the region runs.
    fn region(&mut self, region: Region, control: usize) {
        let function = self.function;
        for &instruction in &function.regions[region].instructions {
            let (op, operands) = (function.op(instruction), function.operands(instruction));
            let mut polled = operands.iter().map(|&value| self.polled[value]).fold(0, usize::max);
            if is_poll(function, instruction, self.polls) {
                polled = self.loops.len();
            }
            match op {
                Op::Atomic(Atomic::CompareExchange, _) if function.as_constant(operands[2]).is_none() => {
                    self.loops.iter_mut().last().into_iter().for_each(|open| open.retries = true);
                }
                Op::Loop(body, _) => self.turns(instruction, body),
                _ if op.is_construct() => {
                    function.children(instruction).for_each(|child| self.region(child, control.max(polled)));
                }
                _ => {}
            }
            if let Some(label) = self.labels.target(op) {
                let receivers: &[Value] = match op {
                    Op::Break(construct) => function.results(construct),
                    Op::Continue(construct) => {
                        &function.regions[function.children(construct).next().unwrap_or(region)].parameters
                    }
                    _ => &[],
                };
                for (&receiver, &value) in receivers.iter().zip(operands) {
                    self.polled[receiver] = self.polled[receiver].max(self.polled[value]).max(control);
                }
                for open in self.loops.iter_mut().take(control).filter(|open| label.0 <= open.end.0 + 1) {
                    open.exit_polled = true;
                }
            } else if !op.is_construct() {
                function.results(instruction).iter().for_each(|&result| self.polled[result] = polled);
            }
        }
    }

    fn turns(&mut self, construct: Instruction, body: Region) {
        self.loops.push(OpenLoop { end: self.labels.end(construct), retries: false, exit_polled: false });
        let parameters = &self.function.regions[body].parameters;
        let total = |walk: &Self| parameters.iter().map(|&parameter| walk.polled[parameter]).sum::<usize>();
        loop {
            let before = total(self);
            self.region(body, 0);
            if total(self) == before {
                break;
            }
        }
        self.waits |= self.loops.pop().is_some_and(|open| open.exit_polled && !open.retries);
        for &result in self.function.results(construct) {
            self.polled[result] = self.polled[result].min(self.loops.len());
        }
    }
}
