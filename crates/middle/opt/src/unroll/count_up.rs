//! Has a loop that runs until its counter equals a bound, as `while (n--)` does, count up from zero instead.
//!
//! Only such loops are strip-mined.

use abreast_analysis::loops::{ExitTest, Loop, Loops, exit_tests};
use abreast_ir::{Binary, Builder, Compare, Function, Op, Scalar, Type, Value};

/// Tells whether anything changed. It leaves dead code, and invariants to hoist.
pub(crate) fn count_up(function: &mut Function) -> bool {
    let loops = Loops::of(function);
    let innermost = loops.all().iter().filter(|data| data.is_innermost);
    let found: Vec<_> = innermost.filter_map(|data| Some((data, Equality::of(function, &loops, data)?))).collect();
    found.iter().for_each(|(data, equality)| equality.replace(function, data));
    !found.is_empty()
}

/// A test that ends a loop after `high - low` iterations, however the counter wraps on its way.
struct Equality {
    test: ExitTest,
    high: Value,
    low: Value,
}

impl Equality {
    fn of(function: &Function, loops: &Loops, data: &Loop) -> Option<Self> {
        let test = exit_tests(function, data.body).next()?;
        let ending = if test.leaves_if { Compare::Equal } else { Compare::NotEqual };
        let (op, &[a, b]) = function.as_result(test.condition)? else { return None };
        if op != Op::Compare(ending) || function.ty(a) != Type::I32 {
            return None;
        }
        let (tested, bound) = if loops.is_invariant(data, b) { (a, b) } else { (b, a) };
        let counter = loops.inductions(function, data).find(|counter| counter.parameter == tested)?;
        match counter.constant_step(function).filter(|_| loops.is_invariant(data, bound))? {
            1 => Some(Self { test, high: bound, low: counter.initial }),
            -1 => Some(Self { test, high: counter.initial, low: bound }),
            _ => None,
        }
    }

    fn replace(&self, function: &mut Function, data: &Loop) {
        let done = function.add_parameter(data.body, Type::I32);
        let rest = std::mem::take(&mut function.regions[data.body].instructions);
        let builder = &mut Builder::at(function, data.body);
        builder.span = builder.function.instructions[self.test.branch].span;
        let all = builder.binary(Binary::Subtract, self.high, self.low);
        let condition = match self.test.leaves_if {
            true => builder.compare(Compare::UnsignedLessEqual, all, done),
            false => builder.compare(Compare::UnsignedLess, done, all),
        };
        let (zero, next) = (builder.integer(Scalar::I32, 0), builder.binary_with(Binary::Add, done, 1));
        function.regions[data.body].instructions.extend(rest);
        function.operands_mut(self.test.branch)[0] = condition;
        for (instruction, value) in [(data.construct, zero), (data.latch.expect("it has a counter"), next)] {
            let operands = [function.operands(instruction), &[value]].concat();
            function.set_operands(instruction, &operands);
        }
    }
}
