//! Loops in which each work-item walks a row of its own. The CPU unrolls them, or shares their iterations among lanes.

use crate::generator::{Generator, Shape};
use crate::memory::INPUT_LENGTH;
use crate::tree::Statement;
use crate::types::Type;

/// Enough for two rounds of the widest vectorised loop, and a remainder.
const LONGEST_ROW: usize = 80;

/// The elements past its row that a loop may read.
const MARGIN: usize = 4;

/// The most statements that one loop may run, the loops around it included.
const MOST_COST: usize = 320;

/// Small functions for the loops to call. Each stays a call, and most kernels call it from one place.
pub const HELPERS: [&str; 2] = [
    "__attribute__((noinline)) uint scramble(uint x) { return (x ^ x >> 7) * 0x9e3779b1u + 1; }",
    "__attribute__((noinline)) uint look_up(global const uint *p, uint x) { return x & 1 ? p[x % 64] : x + 3; }",
];

impl Generator {
    /// The most elements in a row, so that all rows fit in an input.
    pub fn longest_row(&self) -> u32 {
        ((INPUT_LENGTH - MARGIN) / self.items).min(LONGEST_ROW) as u32
    }

    /// A length for rows, which is often a multiple of the iterations that are unrolled.
    pub fn row_length(&mut self) -> u32 {
        let length = self.random.u32(0..=self.longest_row());
        if self.one_in(2) { length & !3 } else { length }
    }

    /// A loop over a row, if there is time for one.
    pub fn row_loop(&mut self) -> Option<Statement> {
        let longest = self.longest_row();
        self.cost += Some(self.context.repeats * longest as usize).filter(|&cost| cost <= MOST_COST)?;
        let length = if self.context.in_kernel && self.one_in(2) { "n".into() } else { self.row_length().to_string() };
        let [k, total] = ["k", "v"].map(|prefix| self.name(prefix));
        let counter = self.pick(&["int", "int", "uint", "size_t"]);
        let start = self.pick(&[format!("id * {length}"), format!("id * {length}"), format!("id * {longest}")]);
        let from = |first: &str, test: &str| format!("for ({counter} {k} = {first}; {k} {test} {length}; {k}++) {{");
        let (head, column) = match self.random.u8(0..6) {
            0 => (from(&start, &format!("< {start} +")), format!("({k} - {start})")),
            1 => (from("1", "<="), format!("({k} - 1)")),
            2 => (from("id % 3", "<"), k.clone()),
            _ => (from("0", "<"), k.clone()),
        };

        let ty = if self.features.floats && self.one_in(3) { Type::FLOAT } else { Type::UINT };
        let body =
            (0..self.random.u8(1..3)).map(|_| Statement::new(self.row_step(ty, &total, &start, &column))).collect();
        let declaration = format!("{ty} {total} = {};", ty.literal(&mut self.random));
        self.declare(&total, ty, Shape::Single, false);
        Some(Statement::new(declaration).line(head).body(body).line("}"))
    }

    /// A loop over a work-item's neighbours, which the ends of the launch's rows cut short.
    pub fn window_loop(&mut self) -> Option<Statement> {
        let (reach, last) = (self.random.usize(1..3), "(int)get_global_size(0) - 1");
        self.cost += Some(self.context.repeats * (2 * reach + 1)).filter(|&cost| cost <= MOST_COST)?;
        let ([k, total], x) = (["k", "v"].map(|prefix| self.name(prefix)), "(int)get_global_id(0)");
        let (first, bound, tap) = match self.random.u8(0..3) {
            0 => (format!("max(-{reach}, -{x})"), format!("min({reach}, {last} - {x})"), format!("{k} + {reach}")),
            1 => (
                format!("max({x} - {reach}, 0)"),
                format!("min({x} + {reach}, {last})"),
                format!("{k} - {x} + {reach}"),
            ),
            _ => (format!("{x} < {reach} ? {reach} - {x} : 0"), format!("{x} % 3 + {reach}"), k.clone()),
        };
        let (counter, test) = (self.pick(&["int", "int", "long"]), self.pick(&["<", "<="]));
        let jump = self.pick(&["", "", "break", "continue"]);
        let statement =
            Statement::new(format!("uint {total} = 1; for ({counter} {k} = {first}; {k} {test} {bound}; {k}++) {{"))
                .line(format!("    if (a[id + {tap}] % 8 == 0) {jump};"))
                .line(format!("    {total} = {total} * 31 + b[{tap}] + {k}; }}"));
        self.declare(&total, Type::UINT, Shape::Single, false);
        Some(statement)
    }

    /// A loop over a row, each iteration of which runs a loop of its own.
    pub fn nest(&mut self) -> Option<Statement> {
        let longest = Some(self.longest_row()).filter(|_| self.context.in_kernel)?;
        let ty = if self.features.floats { "float" } else { "uint" };
        let inner = self.pick(&["0; k < u % 6", "0; k < j % 5", "j; k < j + u % 4"]);
        let term = self.pick(&["a[k * 40 + j] % 99", "a[k] % 9 * (b[j + k] % 9)", "a[j * 8 + k] % 99"]);
        let line = format!("lines[id * {longest} + j]");
        let result = self.pick(&[format!("{line} = sum"), format!("{line} += sum"), "h += (uint)sum".into()]);
        let (first, test) = self.pick(&[("0", "j < n"), ("id % 3", "j < n"), ("0", "j <= (int)n - 1")]);
        let body = format!("{ty} sum = 1; for (int k = {inner}; k++) sum = sum * 3 + {term}; {result};");
        Some(Statement::new(format!("for (int j = {first}; {test}; j++) {{ {body} }}")))
    }

    /// One statement of an iteration. Its row is at `start`, and it is at `column` in that.
    fn row_step(&mut self, ty: Type, total: &str, start: &str, column: &str) -> String {
        let element = self.row_element(column, &format!("{start} + {column}"));
        // Whichever loop writes it, an element of `lines` belongs to one work-item.
        let line = format!("lines[id * {} + {column}]", self.longest_row());
        match self.random.u8(0..8) {
            0 | 1 if self.context.in_kernel => format!("{line} {} {element};", self.pick(&["=", "+=", "^="])),
            _ if ty.is_float() => {
                let number = format!("((float)({element} % 1000) / 16)");
                format!("{total} += {};", self.math_of(ty, &number).unwrap_or(number))
            }
            2 => format!("{total} = {}({total}, {element});", self.pick(&["min", "max"])),
            3 => format!("if ({element} > {}) {total}++;", Type::UINT.literal(&mut self.random)),
            _ => format!("{total} {} {element};", self.pick(&["+=", "+=", "^=", "|=", "*="])),
        }
    }

    /// A `uint` that an iteration works out from the inputs.
    fn row_element(&mut self, column: &str, at: &str) -> String {
        let [first, second] = self.pick(&[["a", "b"], ["b", "a"]]);
        let read = format!("{first}[{at}]");
        match self.random.u8(0..10) {
            0 | 1 => format!("scramble({read})"),
            2 => format!("look_up({second}, {read})"),
            3 => format!("({read} * {second}[{column}])"),
            4 => format!("({read} - {first}[{at} + {}])", self.random.usize(1..MARGIN)),
            5 => format!("((uint)((global const {} *){first})[{at}])", self.pick(&["uchar", "short"])),
            6 => format!("({read} + {})", self.value(Type::UINT)),
            _ => read,
        }
    }
}
