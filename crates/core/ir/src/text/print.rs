//! Prints the text form. It also prints IR that breaks the rules, since the verifier shows that.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::lexer::is_word;
use super::spelling::{FunctionDetails, print_constant, print_op};
use super::term::{Term, joined, quote};
use crate::{Definition, Function, Instruction, Module, Op, Program, Region, Slot, Type, Value};

/// The symbols of a module's functions and globals, by id.
#[derive(Default)]
struct Symbols {
    functions: Vec<String>,
    globals: Vec<String>,
}

impl Symbols {
    fn of(module: &Module) -> Self {
        Self {
            functions: distinct(module.functions.items.iter().map(|function| &*function.name)),
            globals: distinct(module.globals.items.iter().map(|global| &*global.name)),
        }
    }
}

fn spell(name: &str) -> String {
    if !name.is_empty() && name.chars().all(is_word) {
        format!("@{name}")
    } else {
        format!("@{}", quote(name.as_bytes()))
    }
}

/// Overloads and statics share names; the later ones get `#1`, `#2` and so on.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = FxHashMap::default();
    names
        .map(|name| match *seen.entry(name).and_modify(|count| *count += 1).or_insert(0u32) {
            0 => spell(name),
            count => format!("{}#{count}", spell(name)),
        })
        .collect()
}

fn symbol(symbols: &[String], id: u32) -> String {
    symbols.get(id as usize).cloned().unwrap_or_else(|| format!("@{id}"))
}

/// Numbers things in the order in which they are first printed, or by their ids.
#[derive(Default)]
struct Numbering {
    numbers: FxHashMap<u32, u32>,
}

impl Numbering {
    fn number(&mut self, id: u32, raw: bool) -> u32 {
        let next = if raw { id } else { self.numbers.len() as u32 };
        *self.numbers.entry(id).or_insert(next)
    }
}

struct Printer<'a> {
    function: &'a Function,
    symbols: &'a Symbols,
    raw: bool,
    values: Numbering,
    labels: Numbering,
    slots: Numbering,
    /// Where each instruction's line starts in `out`. It also keeps a region that holds itself from printing forever.
    starts: FxHashMap<Instruction, usize>,
    out: String,
}

impl<'a> Printer<'a> {
    fn run(function: &'a Function, name: &str, symbols: &'a Symbols, raw: bool) -> Self {
        let (values, labels, slots, starts, out) = Default::default();
        let mut printer = Self { function, symbols, raw, values, labels, slots, starts, out };
        let mut head = format!("function {name}({})", printer.definitions(function.parameters()));
        if !function.result_types.is_empty() {
            _ = write!(head, ": {}", joined(&function.result_types));
        }
        let details = FunctionDetails { linkage: function.linkage, inlining: function.inlining }.text();
        if details != "{}" {
            _ = write!(head, " with {details}");
        }
        printer.instructions(function.body, 1);
        let mut slots: Vec<(u32, u32)> = printer.slots.numbers.iter().map(|(&id, &number)| (number, id)).collect();
        slots.sort_unstable();
        head += " {\n";
        for (number, id) in slots.into_iter().filter(|slot| (slot.1 as usize) < function.slots.len()) {
            _ = writeln!(head, "  slot ${number} {}", function.slots[Slot(id)].text());
        }
        printer.starts.values_mut().for_each(|start| *start += head.len());
        printer.out = head + &printer.out + "}\n";
        printer
    }

    fn value(&mut self, value: Value) -> String {
        if value.0 as usize >= self.function.value_count() {
            return format!("%invalid.{}", value.0);
        }
        let ty = self.function.ty(value);
        match self.function.definition(value) {
            Definition::Result(_) | Definition::Parameter(_) => format!("%{}", self.values.number(value.0, self.raw)),
            Definition::Constant(bits) if ty == Type::BOOL => print_constant(ty.scalar(), bits),
            Definition::Constant(bits) => format!("{}:{ty}", print_constant(ty.scalar(), bits)),
            Definition::Slot(slot) => format!("${}", self.slots.number(slot.0, self.raw)),
            Definition::Global(global) => symbol(&self.symbols.globals, global.0),
            Definition::Undefined => format!("undefined:{ty}"),
        }
    }

    fn definitions(&mut self, values: &[Value]) -> String {
        let typed = |&value: &Value| format!("{}: {}", self.value(value), self.function.ty(value));
        values.iter().map(typed).collect::<Vec<_>>().join(", ")
    }

    fn label(&mut self, construct: Instruction) -> String {
        format!("^{}", self.labels.number(construct.0, self.raw))
    }

    fn indent(&mut self, depth: usize) {
        self.out.extend(std::iter::repeat_n("  ", depth.min(60)));
    }

    fn instructions(&mut self, region: Region, depth: usize) {
        for &instruction in &self.function.regions[region].instructions {
            let again = self.starts.insert(instruction, self.out.len()).is_some();
            self.indent(depth);
            if again {
                self.out += "// listed twice";
            } else {
                self.instruction(instruction, depth);
            }
            self.out.push('\n');
        }
    }

    fn region(&mut self, region: Region, depth: usize) {
        self.out += " {\n";
        self.instructions(region, depth + 1);
        self.indent(depth);
        self.out.push('}');
    }

    fn instruction(&mut self, instruction: Instruction, depth: usize) {
        let function = self.function;
        let op = function.op(instruction);
        let mut line = self.definitions(function.results(instruction));
        if !line.is_empty() {
            line += " = ";
        }
        if op.is_construct() {
            line += &(self.label(instruction) + " ");
        }
        let mut operands: Vec<String> = function.operands(instruction).iter().map(|&value| self.value(value)).collect();
        line += &match op {
            Op::Call(callee) => format!("call {}", symbol(&self.symbols.functions, callee.0)),
            Op::Block(_) => "block".into(),
            Op::If(..) => "if".into(),
            Op::Switch(_) => "switch".into(),
            Op::Loop(region, unroll) => {
                let mut initial = std::mem::take(&mut operands).into_iter();
                let pair = |&value: &Value| format!("{} = {}", self.value(value), initial.next().unwrap_or_default());
                let pairs: Vec<String> = function.regions[region].parameters.iter().map(pair).collect();
                let unroll =
                    if unroll == Default::default() { "".into() } else { format!(" unroll {}", unroll.text()) };
                format!("loop{unroll} ({})", pairs.join(", "))
            }
            Op::Break(label) => format!("break {}", self.label(label)),
            Op::Continue(label) => format!("continue {}", self.label(label)),
            _ => print_op(op),
        };
        self.out += &line;
        if !operands.is_empty() {
            _ = write!(self.out, " {}", operands.join(", "));
        }
        match op {
            Op::Block(region) | Op::Loop(region, _) => self.region(region, depth),
            Op::If(then, otherwise) => {
                self.region(then, depth);
                let only_breaks = matches!(function.regions[otherwise].instructions[..],
                    [only] if function.op(only) == Op::Break(instruction) && function.operands(only).is_empty());
                if !only_breaks {
                    self.out += " else";
                    self.region(otherwise, depth);
                }
            }
            Op::Switch(switch) => {
                let switch = &function.switches[switch];
                let mut cases: FxHashMap<u32, Vec<String>> = FxHashMap::default();
                switch.cases.iter().for_each(|&(value, arm)| cases.entry(arm).or_default().push(value.to_string()));
                cases.entry(switch.default).or_default().push("default".into());
                for (&arm, index) in switch.arms.iter().zip(0..) {
                    _ = write!(self.out, " case [{}]", cases.remove(&index).unwrap_or_default().join(", "));
                    self.region(arm, depth);
                }
            }
            _ => {}
        }
    }
}

/// The lines that lead up to an instruction, with that one marked.
pub(crate) fn excerpt(module: &Module, function: &Function, instruction: Instruction) -> String {
    let symbols = Symbols::of(module);
    let printer = Printer::run(function, &spell(&function.name), &symbols, false);
    let Some(&start) = printer.starts.get(&instruction) else { return String::new() };
    let (before, rest) = printer.out.split_at(start);
    let mut lines: Vec<String> = before.lines().rev().take(12).map(|line| format!("\n  {line}")).collect();
    lines.reverse();
    format!("{}\n> {}", lines.concat(), rest.lines().next().unwrap_or_default())
}

/// Callees and globals appear by their ids, since only the module knows their names.
impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Printer::run(self, &spell(&self.name), &Symbols::default(), f.alternate()).out)
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let symbols = Symbols::of(self);
        let mut tables = String::new();
        for (id, layout) in self.layouts.iter() {
            writeln!(tables, "layout {} = {}", id.0, layout.text())?;
        }
        for format in &self.formats {
            writeln!(tables, "format {}", quote(format))?;
        }
        for (global, name) in self.globals.items.iter().zip(&symbols.globals) {
            write!(tables, "global {name} {}", global.text())?;
            if let Some(initializer) = &global.initializer {
                write!(tables, " = {}", quote(&initializer.bytes))?;
                for pointer in &initializer.relocations {
                    let target = symbol(&symbols.globals, pointer.target.0);
                    write!(tables, ", {}: {target} + {}", pointer.offset, pointer.addend)?;
                }
            }
            tables.push('\n');
        }
        let mut sections = vec![tables + &super::shaders::print_tables(&self.shaders)];
        for (function, name) in self.functions.items.iter().zip(&symbols.functions) {
            sections.push(Printer::run(function, name, &symbols, f.alternate()).out);
        }
        for kernel in &self.kernels {
            sections.push(format!("kernel {} {}\n", symbol(&symbols.functions, kernel.function.0), kernel.text()));
        }
        for entry in &self.shaders.entry_points {
            sections.push(format!("entry {} {}\n", symbol(&symbols.functions, entry.function.0), entry.text()));
        }
        sections.retain(|section| !section.is_empty());
        f.write_str(&sections.join("\n"))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.module.fmt(f)?;
        write!(f, "\nprogram {}", self.text())?;
        if !self.constants.is_empty() {
            write!(f, " = {}", quote(&self.constants))?;
        }
        writeln!(f)
    }
}
