//! Makes a kernel stoppable, for launches that have a time limit.
//!
//! A *poll* reads a word that the host sets when time is up, and then returns. There is one wherever a work-item could
//! otherwise go on for long: at its start, in each iteration of a loop, and after each call of a function that itself
//! loops or calls. A work-item that has returned holds up no barrier, and one that spins on a lock polls too.
//!
//! Needs flat form. It comes after every optimisation, so that a stoppable kernel is optimised as any other, and nothing
//! moves the reads out of their loops.

use abreast_ir::{Access, Builder, Compare, Function, FunctionId, IdVec, Op, Program, Region, Space, Type};

/// Adds the polls. The word is the first of a new, last origin, and any value but zero stops the kernel.
pub fn add_stop_polls(program: &mut Program) {
    let mut polls = Polls { origin: program.origin_count, may_stop: IdVec::default() };
    program.origin_count += 1;
    for function in &mut program.module.functions.items {
        let mut may_stop = false;
        function.walk(function.body, &mut |it| may_stop |= matches!(function.op(it), Op::Loop(..) | Op::Call(_)));
        let is_entry = polls.may_stop.next_id() == program.entry;
        polls.region(function, function.body, is_entry);
        polls.may_stop.push(may_stop);
    }
}

struct Polls {
    origin: u32,
    /// For each function so far, which includes all that the next calls: whether a poll follows its calls.
    may_stop: IdVec<FunctionId, bool>,
}

impl Polls {
    fn region(&self, function: &mut Function, region: Region, starts_with_poll: bool) {
        let instructions = std::mem::take(&mut function.regions[region].instructions);
        if starts_with_poll {
            self.poll(function, region);
        }
        for instruction in instructions {
            let op = function.op(instruction);
            for child in function.children(instruction).collect::<Vec<_>>() {
                self.region(function, child, matches!(op, Op::Loop(..)));
            }
            function.regions[region].instructions.push(instruction);
            if matches!(op, Op::Call(callee) if self.may_stop[callee]) {
                self.poll(function, region);
            }
        }
    }

    /// Appends a poll. Its caller polls next, so what it returns is never used.
    fn poll(&self, function: &mut Function, region: Region) {
        let result_types = function.result_types.clone();
        let mut builder = Builder::at(function, region);
        let (origin, start) = (builder.constant(Type::I32, self.origin.into()), builder.constant(Type::I64, 0));
        let word = builder.value(Op::Read(Space::Global, Access::aligned(4)), &[origin, start], Type::I32);
        let zero = builder.constant(Type::I32, 0);
        let is_stopped = builder.compare(Compare::NotEqual, word, zero);
        builder.begin_if(is_stopped, &[]);
        let results: Vec<_> = result_types.into_iter().map(|ty| builder.function.undefined(ty)).collect();
        builder.return_(&results);
        builder.end();
    }
}
