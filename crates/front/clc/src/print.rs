//! Prints a unit's typed AST: statements as an indented outline, expressions in prefix form with their types.

use crate::ast::{Expr, ExprId, ExprKind, StatementId, StatementKind, Unit};
use crate::types::{Base, Ty};
use abreast_ir::evaluate;
use abreast_source::{Sources, Symbol};
use std::fmt::Write;

impl Unit {
    /// The typed AST as text, for people to read.
    pub fn print(&self, sources: &Sources) -> String {
        let mut printer = Printer { unit: self, sources, text: String::new() };
        for (id, record) in self.types.records.iter().filter(|(_, record)| !record.fields.is_empty()) {
            let name = if record.name == Symbol::default() {
                format!("#{}", id.0)
            } else {
                sources.text(record.name).to_owned()
            };
            printer.line(0, &format!("{} {name}", if record.is_union { "union" } else { "struct" }));
            for field in &record.fields {
                printer.line(1, &format!("{} at {}", printer.declared(field.name, field.ty), field.offset));
            }
        }
        for (_, global) in self.globals.iter().filter(|(_, global)| global.name != Symbol::default()) {
            printer.line(0, &format!("variable {}", printer.declared(global.name, global.ty)));
        }
        for (_, function) in self.functions.iter() {
            let parameters: Vec<String> = function.parameters.iter().map(|p| printer.declared(p.name, p.ty)).collect();
            let (kind, name) = (if function.is_kernel { "kernel" } else { "function" }, sources.text(function.name));
            printer.line(
                0,
                &format!("{kind} {name}({}): {}", parameters.join(", "), self.types.name(function.result, sources)),
            );
            if let Some(body) = &function.body {
                for local in body.locals.clone().skip(parameters.len()).map(|index| &self.locals.items[index as usize])
                {
                    printer.line(1, &format!("variable {}", printer.declared(local.name, local.ty)));
                }
                printer.statement(body.statement, 1);
            }
        }
        printer.text.trim_start().to_owned() + "\n"
    }
}

struct Printer<'a> {
    unit: &'a Unit,
    sources: &'a Sources,
    text: String,
}

impl Printer<'_> {
    fn declared(&self, name: Symbol, ty: Ty) -> String {
        format!("{}: {}", self.sources.text(name), self.unit.types.name(ty, self.sources))
    }

    fn line(&mut self, depth: usize, words: &str) {
        let _ = write!(self.text, "\n{:1$}{words}", "", 2 * depth);
    }

    fn line_with(&mut self, depth: usize, words: &str, expr: Option<ExprId>) {
        self.line(depth, words);
        expr.into_iter().for_each(|expr| self.expression(expr, depth));
    }

    fn statement(&mut self, id: StatementId, depth: usize) {
        match &self.unit.statements[id].kind {
            StatementKind::Expression(expr) => self.line_with(depth, "do", Some(*expr)),
            StatementKind::Initialize(local, parts) => {
                self.line(depth, &format!("initialize {}", self.sources.text(self.unit.locals[*local].name)));
                for &(offset, expr) in parts {
                    if self.unit.types.is_aggregate(self.unit.locals[*local].ty) {
                        self.line(depth + 1, &format!("at {offset}"));
                    }
                    self.expression(expr, depth);
                }
            }
            StatementKind::Block(statements) => statements.iter().for_each(|&inner| self.statement(inner, depth)),
            StatementKind::If(arms, otherwise) => {
                let arms = arms
                    .iter()
                    .enumerate()
                    .map(|(index, &(test, body))| (if index == 0 { "if" } else { "else if" }, Some(test), body));
                for (words, condition, body) in arms.chain(otherwise.map(|body| ("else", None, body))) {
                    self.line_with(depth, words, condition);
                    self.statement(body, depth + 1);
                }
            }
            StatementKind::Loop(parts) => {
                self.line_with(depth, if parts.tests_first { "while" } else { "do while" }, parts.condition);
                self.statement(parts.body, depth + 1);
                parts.step.into_iter().for_each(|step| self.line_with(depth + 1, "step", Some(step)));
            }
            StatementKind::Switch(selector, body) => {
                self.line_with(depth, "switch", Some(*selector));
                self.statement(*body, depth + 1);
            }
            StatementKind::Case(Some(value)) => self.line(depth, &format!("case {value}")),
            StatementKind::Case(None) => self.line(depth, "default"),
            StatementKind::Label(label) => self.line(depth, &format!("label {}", label.0)),
            StatementKind::Goto(label) => self.line(depth, &format!("goto {}", label.0)),
            StatementKind::Break => self.line(depth, "break"),
            StatementKind::Continue => self.line(depth, "continue"),
            StatementKind::Return(value) => self.line_with(depth, "return", *value),
        }
    }

    /// Keeps its own stack, on which `None` closes a bracket, since a chain of operators can be of any length.
    fn expression(&mut self, root: ExprId, depth: usize) {
        let mut stack = vec![Some(root)];
        while let Some(next) = stack.pop() {
            let Some(id) = next else {
                self.text.push(')');
                continue;
            };
            let Expr { kind, ty, .. } = self.unit.exprs[id];
            let (head, operands) = self.parts(kind, ty);
            let open = if operands.is_empty() { "" } else { "(" };
            let _ = write!(self.text, " {open}{head}<{}>", self.unit.types.name(ty.plain(), self.sources));
            if let ExprKind::Literal(_, statement) | ExprKind::Statements(statement, _) = kind {
                self.statement(statement, depth + 2);
            }
            stack.extend((!operands.is_empty()).then_some(None));
            stack.extend(operands.into_iter().rev().map(Some));
        }
    }

    fn parts(&self, kind: ExprKind, ty: Ty) -> (String, Vec<ExprId>) {
        use ExprKind::*;
        let (unit, base) = (self.unit, ty.base());
        let head = match kind {
            Constant(bits) if base == Base::Float => format!("{:?}", f32::from_bits(bits as u32)),
            Constant(bits) if base.is_float() => format!("{:?}", evaluate::float_value(base.scalar(), bits)),
            Constant(bits) if base.is_signed() => base.scalar().signed(bits).to_string(),
            Constant(bits) => bits.to_string(),
            Local(local) => self.sources.text(unit.locals[local].name).to_owned(),
            Global(global) => match (self.sources.text(unit.globals[global].name), &unit.globals[global].data) {
                ("", Some(data)) => format!("\"{}\"", data.bytes.escape_ascii()),
                (name, _) => name.to_owned(),
            },
            Member(_, offset) => format!("Member@{offset}"),
            Swizzle(_, swizzle) => {
                (0..ty.count()).fold(".s".to_owned(), |text, at| format!("{text}{:x}", swizzle.get(at)))
            }
            Convert(op, _) => format!("{op:?}"),
            Unary(op, _) => format!("{op:?}"),
            Binary(op, ..) => format!("{op:?}"),
            Fused(op, ..) => format!("Fused{op:?}"),
            Compare(op, swapped, ..) => format!("{}{op:?}", if swapped { "Swapped" } else { "" }),
            Update { gives_old_value: true, .. } => "PostUpdate".to_owned(),
            Call(function, _) => format!("Call {}", self.sources.text(unit.functions[function].name)),
            Builtin(builtin, _) => format!("{builtin:?}"),
            _ => format!("{kind:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        };
        (head, unit.operands(kind))
    }
}
