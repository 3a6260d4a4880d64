//! Random loop nests in OpenCL C: counters of every kind and direction, second induction variables, guards and calls.
//! They are the input on which facts are tested, and unrolling.

use abreast_ir::{Costs, Module};

use crate::files::compile;
use crate::random::seeds;
use crate::{Random, Setup, check};

struct Writer {
    random: Random,
    variables: Vec<String>,
    names: u32,
}

impl Writer {
    fn variable(&mut self) -> String {
        let index = self.random.below(self.variables.len());
        self.variables[index].clone()
    }

    fn constant(&mut self) -> String {
        self.random
            .pick(&["0", "1", "2", "3", "4", "7", "8", "13", "-1", "-5", "64", "2147483640", "-2147483640"])
            .into()
    }

    fn expression(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return if self.random.below(3) == 0 { self.constant() } else { self.variable() };
        };
        let (a, b) = (self.expression(depth), self.expression(depth));
        match self.random.below(12) {
            0 => format!("p[({a}) & 255]"),
            1 => format!("({} ? {a} : {b})", self.condition()),
            2 => format!("{}((int)({a}), (int)({b}))", self.random.pick(&["min", "max", "helper"])),
            3 => format!(
                "(({a}) {} {})",
                self.random.pick(&["/", "%", ">>", "<<", "&", "*"]),
                self.random.pick(&[1, 3, 4, 7, 24])
            ),
            4 => format!("({})({a})", self.random.pick(&["uint", "long", "uchar", "short"])),
            5..8 => a,
            _ => format!("(({a}) {} ({b}))", self.random.pick(&["+", "+", "-", "*", "&", "|"])),
        }
    }

    fn condition(&mut self) -> String {
        let (a, b) = (self.variable(), self.expression(0));
        let test = format!("{a} {} {b}", self.random.pick(&["<", "<=", ">", ">=", "==", "!="]));
        if self.random.below(4) == 0 {
            format!("({test} {} {})", self.random.pick(&["&&", "||"]), self.condition())
        } else {
            test
        }
    }

    fn declare(&mut self) -> String {
        self.names += 1;
        self.variables.push(format!("v{}", self.names));
        format!("v{}", self.names)
    }

    /// A loop that ends soon by its own test, or else by running out of fuel.
    fn repeat(&mut self, depth: u32) -> String {
        let visible = self.variables.len();
        let (anything, other, other_step) = (self.expression(1), self.expression(1), self.expression(0));
        let (ty, step) = (self.random.pick(&["int", "int", "uint", "long"]), self.random.pick(&[1, 1, 1, 2, 3, 8]));
        let (low, high) = (format!("(({anything}) & 7) + 8"), format!("(({}) & 63)", self.expression(1)));
        let (start, bound) = (self.expression(0), self.expression(0));
        let (i, j) = (self.declare(), self.declare());
        let compare = self.random.pick(&["", "="]);
        let head = match self.random.below(5) {
            0 => format!("{ty} {i} = {high} + 8, {j} = {other}; {i} >{compare} {low}; {i} -= {step}"),
            1 => {
                let (relation, sign) = self.random.pick(&[("<", '+'), ("<=", '+'), (">", '-'), ("!=", '+')]);
                let test = format!("{i} {relation} {bound}");
                let test =
                    self.random.pick(&[&format!("{test} && --fuel > 0"), &format!("--fuel > 0 && {test}")]).clone();
                format!("{ty} {i} = {start}, {j} = {other}; {test}; {i} {sign}= {step}")
            }
            _ => format!("{ty} {i} = {low}, {j} = {other}; {i} <{compare} {high}; {i} += {step}"),
        };
        let row = self.random.pick(&["0", "id * 80", "3"]);
        let body = self.statements(depth);
        self.variables.truncate(visible);
        format!("for ({head}, {j} += {other_step}) {{ sum += p[{row} + {i}] + {j}; {body} }}\n")
    }

    fn statements(&mut self, depth: u32) -> String {
        let visible = self.variables.len();
        let statements = (0..self.random.below(4)).map(|_| match self.random.below(8) {
            0..3 if depth > 0 => self.repeat(depth - 1),
            3 if depth > 0 => format!("if ({}) {{ {} }}\n", self.condition(), self.statements(depth - 1)),
            4 => format!("if ({}) state = {};\n", self.condition(), self.expression(1)),
            5 => format!("sum = sum * 3 + p[{}];\n", self.expression(2)),
            _ => {
                let value = self.expression(2);
                format!("int {0} = {value}; sum ^= {0};\n", self.declare())
            }
        });
        let text = statements.collect();
        self.variables.truncate(visible);
        text
    }
}

pub fn module(seed: u64) -> Module {
    let variables = ["id", "state", "p[1]"].map(String::from).into();
    let mut writer = Writer { random: Random(seed), variables, names: 0 };
    let body = writer.repeat(2) + &writer.statements(2);
    compile(&format!(
        "__attribute__((noinline)) int helper(int a, int b) {{ return a < b ? (a & 15) : b - a; }}
         kernel void test(global int *p) {{
             int id = get_global_id(0), state = 0, fuel = 60, sum = 0;
             {body}
             barrier(CLK_GLOBAL_MEM_FENCE);
             p[2000 + id] = sum + state;
         }}"
    ))
}

#[test]
fn random_loops_keep_their_meaning() {
    for seed in seeds(200) {
        let costs = if seed % 2 == 0 { &abreast_ptx::COSTS } else { &Costs::CPU };
        check(&format!("seed {seed}"), &module(seed), Setup { costs, ..Setup::default() });
    }
}
