//! Branches, loops, jumps and barriers.
//!
//! Each loop counts in its own header, so it ends whatever its body does. No jump passes a barrier.

use crate::generator::{Context, Generator, Shape};
use crate::memory::ATOMICS;
use crate::tree::Statement;
use crate::types::Type;

const MOST_DEPTH: usize = 5;
const MOST_REPEATS: usize = 60;
const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";

impl Generator {
    /// A statement that holds others.
    pub fn compound(&mut self) -> Option<Statement> {
        if self.context.depth >= MOST_DEPTH || self.budget == 0 {
            return None;
        }
        if self.context.converged && self.features.collectives && self.one_in(2) {
            return Some(self.collective());
        }
        if self.context.converged && self.one_in(2) {
            return self.cooperation();
        }
        match self.random.u8(0..15) {
            0..5 => Some(self.branch()),
            5..9 => self.repetition(),
            9 => Some(self.switch()),
            10..13 => self.machine(),
            _ => self.features.gotos.then(|| self.labelled()),
        }
    }

    /// A `break`, `continue`, `return` or `goto` that some work-items take.
    pub fn jump(&mut self) -> Option<Statement> {
        let context = &self.context;
        let jump = match self.random.u8(0..7) {
            0 | 1 => context.may_break.then(|| "break;".to_owned()),
            2 | 3 => context.may_continue.then(|| "continue;".to_owned()),
            4 => context.exit.clone().filter(|_| context.depth > 0),
            _ => self.random.choice(&context.labels).map(|label| format!("goto {label};")),
        }?;
        let limits = self.limits(false);
        let head = format!("if ({}) {{", self.condition(limits));
        let body = if self.one_in(2) { self.body(|_| {}) } else { Vec::new() };
        Some(Statement::new(head).body(body).line(format!("    {jump}")).line("}"))
    }

    /// Nested statements, which hold no barrier unless `change` says that they may.
    fn body(&mut self, change: impl FnOnce(&mut Context)) -> Vec<Statement> {
        let outer = self.context.clone();
        self.context.depth += 1;
        self.context.converged = false;
        change(&mut self.context);
        let most = self.random.usize(1..5);
        let body = self.statements(most);
        self.context = outer;
        body
    }

    /// The body of a loop that runs at most so many times.
    fn loop_body(&mut self, counter: &str, trips: usize, converged: bool) -> Vec<Statement> {
        self.declare(counter, Type::INT, Shape::Counter, true);
        let body = self.body(|context| {
            context.repeats *= trips;
            (context.converged, context.may_break, context.may_continue) = (converged, !converged, !converged);
        });
        self.variables.pop();
        body
    }

    fn branch(&mut self) -> Statement {
        let limits = self.limits(false);
        let mut statement = Statement::new(format!("if ({}) {{", self.condition(limits))).body(self.body(|_| {}));
        while self.one_in(5) {
            statement = statement.line(format!("}} else if ({}) {{", self.condition(limits))).body(self.body(|_| {}));
        }
        if self.one_in(2) {
            statement = statement.line("} else {").body(self.body(|_| {}));
        }
        statement.line("}").unwrapping()
    }

    fn repetition(&mut self) -> Option<Statement> {
        let trips =
            Some(self.pick(&[1, 2, 3, 4, 5, 8, 13])).filter(|trips| trips * self.context.repeats <= MOST_REPEATS)?;
        let (i, limits) = (self.name("i"), self.limits(false));
        let bound = match self.random.u8(0..3) {
            0 => trips.to_string(),
            _ => format!("(int)({} % {})", self.expression(Type::UINT, limits), trips + 1),
        };
        let condition = self.condition(limits);
        let (head, tail) = match self.random.u8(0..8) {
            0 => (format!("for (int {i} = {bound}; {i} > 0; {i}--) {{"), "}".to_owned()),
            1 => (format!("for (int {i} = id % 3; {i} < {bound}; {i} += 2) {{"), "}".to_owned()),
            2 => (format!("int {i} = 0; while ({i}++ < {trips} && {condition}) {{"), format!("}} h += {i};")),
            3 => (format!("int {i} = 0; do {{"), format!("}} while (++{i} < {bound}); h += {i};")),
            4 => (format!("int {i} = 0; for (;;) {{ if (++{i} > {bound}) break;"), format!("}} h += {i};")),
            5 => (format!("int {i}; for ({i} = 0; {i} < {trips}; {i}++) {{"), format!("}} h += {i};")),
            _ => (format!("for (int {i} = 0; {i} < {bound}; {i}++) {{"), "}".to_owned()),
        };
        Some(Statement::new(head).body(self.loop_body(&i, trips, false)).line(tail))
    }

    fn switch(&mut self) -> Statement {
        let (range, step) = (self.pick(&[2, 3, 4, 6, 24]), self.pick(&[1, 1, 1, -3, 1000]));
        let limits = self.limits(false);
        let selector = self.expression(Type::UINT, limits);
        let ty = self.pick(&["int", "int", "long"]);
        let mut statement = Statement::new(format!("switch (({ty})({selector} % {range}) * {step}) {{"));
        let mut labels: Vec<_> = (0..range).map(|value| format!("case {}:", value * step)).collect();
        labels.push("default:".to_owned());
        self.random.shuffle(&mut labels);
        for label in &labels[self.random.usize(0..2)..] {
            statement = statement.line(format!("{label} {{ h += {};", self.random.u8(..)));
            if self.one_in(range as u32 / 2) {
                statement = statement.body(self.body(|context| context.may_break = true));
            }
            statement = statement.line(if self.one_in(4) { "}" } else { "} break;" });
        }
        statement.line("}")
    }

    /// A jump forward or backward, a loop with two entries, or `case` labels inside a loop.
    fn labelled(&mut self) -> Statement {
        let [first, second, i] = ["first", "second", "i"].map(|prefix| self.name(prefix));
        let limits = self.limits(false);
        let [enter, again] = [(); 2].map(|()| self.condition(limits));
        let twice = |context: &mut Context| context.repeats *= 2;
        match self.random.u8(0..5) {
            0 => Statement::new(format!("int {i} = 0; {first}: {{"))
                .body(self.body(twice))
                .line(format!("}} if (++{i} < 2 && {again}) goto {first};")),
            1 => Statement::new(format!("int {i} = 0; if ({enter}) goto {second}; {first}: {{"))
                .body(self.body(twice))
                .line(format!("}} {second}: {{"))
                .body(self.body(twice))
                .line(format!("}} if (++{i} < 2 && {again}) goto {first};")),
            2 => Statement::new(format!("int {i} = 0; switch ({enter}) {{ case 0: do {{ {{"))
                .body(self.loop_body(&i, 2, false))
                .line("} case 1: {")
                .body(self.loop_body(&i, 2, false))
                .line(format!("}} }} while (++{i} < 2); }}")),
            _ => Statement::new("{")
                .body(self.body(|context| context.labels.push(first.clone())))
                .line(format!("}} {first}:;")),
        }
    }

    /// A loop that neighbouring rows go round equally often, maybe behind a guard on which some of them disagree.
    pub fn shared_loop(&mut self) -> Statement {
        let (i, count) = (self.name("i"), self.pick(&["a[0]", "a[get_global_id(0) % 4]", "a[get_global_id(2) % 4]"]));
        let inside = self.pick(&["1", "get_global_id(1) % 8 < 6", "get_local_id(1) + get_global_id(0) % 4 < 5"]);
        let guard = match self.one_in(2) {
            true => format!("if ({inside})"),
            false => format!("if (!({inside})) {{ out[id] = 7; return; }}"),
        };
        let exit = self.context.exit.take();
        let body = self.loop_body(&i, 3, false);
        self.context.exit = exit;
        Statement::new(format!("{guard} for (int {i} = 0; {i} <= {count} % 3; {i}++) {{")).body(body).line("}")
    }

    /// A statement that the whole group runs together.
    fn cooperation(&mut self) -> Option<Statement> {
        let size = self.group_size;
        let agreed = self.pick(&["u", "GROUP", "(GROUP + u / 2)", "a[GROUP]", "get_group_id(0)"]);
        let (value, limits) = (self.value(Type::UINT), self.limits(false));
        let converged = |context: &mut Context| context.converged = true;
        if self.features.waits && self.one_in(3) {
            return self.local_lock(BARRIER);
        }
        Some(match self.random.u8(0..9) {
            0 => Statement::new(format!("if ({agreed} % 3 != 0) {{"))
                .body(self.body(converged))
                .line("} else {")
                .body(self.body(converged))
                .line("}")
                .unwrapping(),
            1 | 2 if self.context.repeats * 3 <= MOST_REPEATS => {
                let i = self.name("i");
                let jump = self.pick(&["break", "continue"]);
                Statement::new(format!("for (int {i} = 0; {i} <= {agreed} % 3; {i}++) {{"))
                    .body(self.loop_body(&i, 3, true))
                    .line(format!("    if (({agreed} + {i}) % 4 == 3) {jump};"))
                    .body(self.loop_body(&i, 3, true))
                    .line("}")
            }
            3 => {
                let function = self.pick(&ATOMICS);
                Statement::new(format!("if (lid == {}) total = {value}; {BARRIER} {{", size / 2))
                    .body(self.body(|context| context.local_atomic = Some(function)))
                    .line(format!("}} {BARRIER} h = h * 31 + total; {BARRIER}"))
            }
            4 => Statement::new(format!("tile[lid] = {value}; {BARRIER}"))
                .line(format!("for (int step = {}; step > 0; step /= 2) {{", size.next_power_of_two() / 2))
                .line(format!("    if (lid < step && lid + step < {size}) tile[lid] += tile[lid + step];"))
                .line(format!("    {BARRIER}"))
                .line(format!("}} h = h * 31 + tile[0]; {BARRIER}")),
            5 => {
                let (tile, from) = (self.pick(&["tile", "scratch"]), self.index(size as u32, limits));
                let result = self.name("v");
                self.declare(&result, Type::UINT, Shape::Single, false);
                Statement::new(format!("uint {result} = swap({tile}, lid, {from}, {value});"))
            }
            _ => {
                let shared = self.pick(&["tile", "scratch", "ours"]);
                let slot = self.pick(&["lid".to_owned(), format!("{} - lid", size - 1)]);
                Statement::new(format!("{shared}[{slot}] = {value}; {BARRIER} {{"))
                    .body(self.body(|context| context.shared = Some(shared)))
                    .line(format!("}} h = h * 31 + {shared}[(lid + 1) % {size}]; {BARRIER}"))
            }
        })
    }
}
