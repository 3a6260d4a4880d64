//! Turns regions into branches.
//!
//! Every jump goes to a *landing*: the end of a function, of a construct, or of a loop's iteration.

use abreast_ir::{Binary, Instruction, Op, Region, Type, Unroll, Value};
use rustc_hash::FxHashSet;

use crate::function::{Emitter, result_places};
use crate::lockstep::ticket;
use crate::parameters::Slot;
use crate::writer::{Class, Label, Operand, emit, value, word};

/// How a construct is left.
#[derive(Clone, Copy, Default)]
pub struct Exit {
    breaks: u32,
    /// While it is open, the index of its end among the landings. A loop's iteration is the next.
    landing: u32,
}

pub struct Landing {
    label: Label,
    /// The registers that jumps to it set.
    registers: Vec<Operand>,
}

impl Emitter<'_, '_> {
    pub fn body(&mut self) {
        let function = self.function;
        function.walk(function.body, &mut |instruction| {
            if let Op::Break(label) = function.op(instruction) {
                self.exits[label].breaks += 1;
            }
        });
        let results = function.result_types.iter().map(|ty| self.out.register(Class::of(ty.scalar()))).collect();
        self.open(results);
        if self.needs.waves {
            self.lockstep_body()
        } else if self.is_entry && self.unit.plan.items_per_thread > 1 {
            self.coarse_body()
        } else {
            self.region(function.body)
        }
        for (result, place) in self.land().into_iter().zip(result_places(&function.result_types).0) {
            let number = self.out.numeric(result);
            emit!(self.out, "st.param.{} [results+{place}], {number}", number.class().name());
        }
        self.store_fault();
        emit!(self.out, "ret");
    }

    fn region(&mut self, region: Region) {
        self.instructions(&self.function.regions[region].instructions);
    }

    pub fn instructions(&mut self, instructions: &[Instruction]) {
        for &instruction in instructions {
            match self.function.op(instruction) {
                _ if self.is_short_branch(instruction) => self.predicated(instruction),
                op if op.is_construct() => self.construct(instruction),
                op if op.is_terminator() => {
                    let label = self.leave(instruction);
                    emit!(self.out, "bra {label}");
                }
                _ => self.instruction(instruction),
            }
        }
    }

    /// Does all that a terminator does but branch, and returns where to.
    fn leave(&mut self, terminator: Instruction) -> Label {
        let (function, operands) = (self.function, self.function.operands(terminator));
        let target = match function.op(terminator) {
            Op::Break(label) => {
                // The only values that reach a construct's end stay where they are.
                if self.exits[label].breaks == 1 {
                    function
                        .results(label)
                        .iter()
                        .zip(operands)
                        .for_each(|(&to, &from)| self.values[to] = self.operand(from));
                }
                self.exits[label].landing
            }
            Op::Continue(label) => self.exits[label].landing + 1,
            _ => 0,
        };
        let mut sources: Vec<Operand> = operands.iter().map(|&value| self.operand(value)).collect();
        if let Op::Continue(label) = function.op(terminator) {
            self.step_counters(label, operands, &mut sources);
        }
        self.assign_all(&self.landings[target as usize].registers.clone(), sources);
        let label = self.landings[target as usize].label;
        let Some(segment) = self.segment.filter(|segment| (target as usize) < segment.landings) else { return label };
        emit!(self.out, "mov.b32 %awaited, {}", ticket(label));
        segment.end
    }

    /// `ptxas` lets a warp's other lanes have a turn only in a loop that it sees end on a volatile read, and it does not
    /// look through private memory. This is such a read and such an end, neither of which happens.
    fn seem_to_poll(&mut self) {
        let zero = self.slot(Slot::Zero, Class::Word);
        let (seen, reads) =
            (value!(self.out, Word, "mov.b32", zero), value!(self.out, Predicate, "setp.ne.u32", zero, word(0)));
        emit!(self.out, "@{reads} ld.volatile.shared.u32 {seen}, [local_block]");
        let ends = value!(self.out, Predicate, "setp.eq.u32", seen, word(1));
        emit!(self.out, "@{ends} exit");
        // From compute capability 9.0 on it sometimes still does not, but there this takes the place of that turn.
        emit!(self.out, "nanosleep.u32 0");
    }

    /// Adds their steps to a loop's counters again, just before its next iteration. `ptxas` unrolls no loop whose
    /// counter is stepped ahead of its test, as that of `while (n--)` is.
    fn step_counters(&mut self, construct: Instruction, next: &[Value], sources: &mut [Operand]) {
        let function = self.function;
        let Op::Loop(body, _) = function.op(construct) else { unreachable!("only a loop continues") };
        for ((&parameter, &next), source) in function.regions[body].parameters.iter().zip(next).zip(sources) {
            if let Some((Op::Binary(Binary::Add), &[counter, step])) = function.as_result(next)
                && counter == parameter
                && function.ty(next) == Type::I32
                && function.as_constant(step).is_some()
            {
                *source = value!(self.out, Word, "add.u32", self.operand(counter), self.operand(step));
            }
        }
    }

    /// Runs an arm of an `if` under a guard, or else goes on. An arm that only jumps is one conditional branch,
    /// without which `ptxas` would not unroll the loop that it ends.
    fn arm(&mut self, condition: Operand, arm: Region) {
        let (start, skip) = (self.out.text.len(), self.out.label());
        emit!(self.out, "@!{condition} bra {skip}");
        let test = self.out.text.len();
        if let [only] = self.function.regions[arm].instructions[..] {
            let label = self.leave(only);
            if self.out.text.len() == test {
                self.out.text.truncate(start);
                return emit!(self.out, "@{condition} bra {label}");
            }
            emit!(self.out, "bra {label}");
        } else {
            self.region(arm);
        }
        self.out.place(skip);
    }

    pub fn define(&mut self, values: &[Value]) -> Vec<Operand> {
        values.iter().for_each(|&value| self.values[value] = self.out.register(Class::of(self.scalar(value))));
        values.iter().map(|&value| self.values[value]).collect()
    }

    /// Sets registers to values, all at once.
    pub fn pass(&mut self, registers: &[Operand], values: &[Value]) {
        self.assign_all(registers, values.iter().map(|&value| self.operand(value)).collect());
    }

    /// A source that is also a target is saved first.
    fn assign_all(&mut self, registers: &[Operand], sources: Vec<Operand>) {
        let pairs = registers.iter().copied().zip(sources);
        let mut moves: Vec<(Operand, Operand)> = pairs.filter(|(to, from)| to != from).collect();
        let targets: FxHashSet<Operand> = moves.iter().map(|&(to, _)| to).collect();
        moves.iter_mut().filter(|(_, from)| targets.contains(from)).for_each(|(_, from)| *from = self.out.copy(*from));
        moves.into_iter().for_each(|(to, from)| self.out.assign(to, from));
    }

    pub fn open(&mut self, registers: Vec<Operand>) -> Label {
        let label = self.out.label();
        self.landings.push(Landing { label, registers });
        label
    }

    /// Opens the landing at a construct's end.
    pub fn enter(&mut self, construct: Instruction) -> Label {
        let results = if self.exits[construct].breaks == 1 { &[] } else { self.function.results(construct) };
        let registers = self.define(results);
        self.exits[construct].landing = self.landings.len() as u32;
        self.open(registers)
    }

    /// Places the innermost landing, and returns its registers.
    pub fn land(&mut self) -> Vec<Operand> {
        let landing = self.landings.pop().expect("a landing is open");
        self.out.place(landing.label);
        landing.registers
    }

    fn construct(&mut self, construct: Instruction) {
        let (function, operands) = (self.function, self.function.operands(construct));
        self.enter(construct);
        match function.op(construct) {
            Op::If(then, otherwise) => {
                self.arm(self.operand(operands[0]), then);
                self.region(otherwise);
            }
            Op::Switch(switch) => {
                let switch = &function.switches[switch];
                let labels = self.out.dispatch(self.operand(operands[0]), switch);
                for (&arm, label) in switch.arms.iter().zip(labels) {
                    self.out.place(label);
                    self.region(arm);
                }
            }
            Op::Loop(region, unroll) => {
                let (parameters, head) = (self.define(&function.regions[region].parameters), self.out.label());
                self.pass(&parameters, operands);
                self.out.place(head);
                if unroll == Unroll::Never {
                    emit!(self.out, ".pragma \"nounroll\"");
                }
                if self.is_entry && self.unit.hidden_waits.contains(&construct) {
                    self.seem_to_poll();
                }
                self.open(parameters);
                self.region(region);
                self.land();
                emit!(self.out, "bra {head}");
            }
            _ => function.children(construct).for_each(|region| self.region(region)),
        }
        self.land();
    }
}
