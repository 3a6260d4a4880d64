//! Guesses how much of a program's traffic goes to its frame.

use abreast_ir::{Function, FunctionId, IdVec, Op, Program, Region, Space};

/// The turns that a loop is taken to make.
const TURNS: f32 = 8.0;

/// The accesses of one work-item.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    /// To the frame, at offsets that are not constants.
    pub indexed: f32,
    /// To buffers.
    pub buffers: f32,
}

impl Traffic {
    pub fn of(program: &Program) -> Self {
        let mut known = IdVec::default();
        for function in &program.module.functions.items {
            known.push(Self::of_region(function, function.body, &known));
        }
        known[program.entry]
    }

    fn of_region(function: &Function, region: Region, callees: &IdVec<FunctionId, Self>) -> Self {
        let mut sum = Self::default();
        for &instruction in &function.regions[region].instructions {
            match function.op(instruction) {
                Op::Read(space, _) | Op::Write(space, _) | Op::Atomic(_, space) => match space {
                    Space::Private if function.as_constant(function.operands(instruction)[1]).is_none() => {
                        sum.indexed += 1.0
                    }
                    Space::Global | Space::Constant => sum.buffers += 1.0,
                    _ => {}
                },
                Op::Call(callee) => sum.add(callees[callee], 1.0),
                op => {
                    let arms = function.children(instruction).count() as f32;
                    let share = if let Op::Loop(..) = op { TURNS } else { arms.recip() };
                    function
                        .children(instruction)
                        .for_each(|it| sum.add(Self::of_region(function, it, callees), share));
                }
            }
        }
        sum
    }

    fn add(&mut self, other: Self, times: f32) {
        self.indexed += times * other.indexed;
        self.buffers += times * other.buffers;
    }
}
