//! Prints the typed tree, one node a line.

use std::fmt::{self, Display, Formatter};

use crate::ast::{Declaration, ExprId, ExprKind, Program, Stmt, VariableId};

/// Lines are indented no further than this, so that a long chain prints in linear space.
const DEEPEST_INDENT: usize = 64;

struct Printer<'a, 'f> {
    program: &'a Program,
    out: &'a mut Formatter<'f>,
}

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { program: self, out };
        for definition in &self.types.structs {
            printer.line(0, format_args!("Struct {}", definition.name))?;
            for field in &definition.fields {
                printer.declaration(1, if field.is_base { "Base" } else { "Field" }, &field.declaration)?;
                field.bits.map_or(Ok(()), |bits| printer.line(2, format_args!("Bits {bits}")))?;
            }
        }
        self.globals.iter().try_for_each(|&global| printer.variable(0, global))?;
        for function in self.functions.iter().filter(|function| !function.is_library()) {
            printer.declaration(0, "Function", &function.declaration)?;
            function.parameters.iter().try_for_each(|&parameter| printer.variable(1, parameter))?;
            function.body.iter().try_for_each(|body| printer.block(1, "Body", body))?;
        }
        Ok(())
    }
}

impl Printer<'_, '_> {
    fn line(&mut self, depth: usize, text: impl Display) -> fmt::Result {
        writeln!(self.out, "{:1$}{text}", "", 2 * depth.min(DEEPEST_INDENT))
    }

    fn declaration(&mut self, depth: usize, kind: &str, declaration: &Declaration) -> fmt::Result {
        let modifiers: String = declaration.modifiers.iter_names().map(|(name, _)| name.to_lowercase() + " ").collect();
        let semantic = declaration.semantic.as_ref().map(|semantic| format!(" : {semantic}")).unwrap_or_default();
        let ty = self.program.types.name(declaration.ty);
        self.line(depth, format_args!("{kind} {}: {modifiers}{ty}{semantic}", declaration.name))?;
        for attribute in &declaration.attributes {
            self.line(depth + 1, format_args!("Attribute {}", attribute.name))?;
            attribute.arguments.iter().try_for_each(|&argument| self.expr(depth + 2, argument))?;
        }
        Ok(())
    }

    fn variable(&mut self, depth: usize, id: VariableId) -> fmt::Result {
        let variable = &self.program[id];
        self.declaration(depth, &format!("{:?}", variable.storage), &variable.declaration)?;
        variable.initializer.map_or(Ok(()), |value| self.expr(depth + 1, value))
    }

    fn block(&mut self, depth: usize, title: impl Display, statements: &[Stmt]) -> fmt::Result {
        self.line(depth, title)?;
        statements.iter().try_for_each(|statement| self.statement(depth + 1, statement))
    }

    fn titled(&mut self, depth: usize, title: &str, value: Option<ExprId>) -> fmt::Result {
        self.line(depth, title)?;
        value.map_or(Ok(()), |value| self.expr(depth + 1, value))
    }

    fn statement(&mut self, depth: usize, statement: &Stmt) -> fmt::Result {
        match *statement {
            Stmt::Expr(expr) => self.expr(depth, expr),
            Stmt::Declare(variable) => self.variable(depth, variable),
            Stmt::Block(ref inner) => self.block(depth, "Block", inner),
            Stmt::If { ref arms, ref otherwise } => {
                for (index, (condition, body)) in arms.iter().enumerate() {
                    self.titled(depth, if index == 0 { "If" } else { "ElseIf" }, Some(*condition))?;
                    self.block(depth, "Then", body)?;
                }
                if otherwise.is_empty() { Ok(()) } else { self.block(depth, "Else", otherwise) }
            }
            Stmt::Loop { condition, tests_first, step, ref body, .. } => {
                self.titled(depth, if tests_first { "While" } else { "DoWhile" }, condition)?;
                self.block(depth, "Do", body)?;
                if step.is_some() { self.titled(depth, "Step", step) } else { Ok(()) }
            }
            Stmt::Switch(selector, ref cases) => {
                self.titled(depth, "Switch", Some(selector))?;
                cases.iter().try_for_each(|case| {
                    let default = if case.is_default { " default" } else { "" };
                    self.block(depth + 1, format_args!("Case {:?}{default}", case.values), &case.body)
                })
            }
            Stmt::Break => self.line(depth, "Break"),
            Stmt::Continue => self.line(depth, "Continue"),
            Stmt::Discard(_) => self.line(depth, "Discard"),
            Stmt::Return(value) => self.titled(depth, "Return", value),
        }
    }

    fn expr(&mut self, depth: usize, root: ExprId) -> fmt::Result {
        let program = self.program;
        let mut waiting = vec![(depth, root)];
        while let Some((depth, id)) = waiting.pop() {
            let (title, operands) = match program[id].kind {
                ExprKind::Constant(number) => (format!("Constant {number}"), vec![]),
                ExprKind::String(ref text) => (format!("String {text:?}"), vec![]),
                ExprKind::Variable(variable) => (format!("Variable {}", program[variable].declaration.name), vec![]),
                ExprKind::Contents(object) => ("Contents".into(), vec![object]),
                ExprKind::Field(base, index) => {
                    let field = &program.types.fields(program[base].ty)[index as usize];
                    (format!("Field {}", field.declaration.name), vec![base])
                }
                ExprKind::Index(base, index) => ("Index".into(), vec![base, index]),
                ExprKind::Swizzle(base, swizzle) => (format!("Swizzle {:?}", swizzle.components()), vec![base]),
                ExprKind::Unary(operator, operand) => (format!("{operator:?}"), vec![operand]),
                ExprKind::Binary(operator, left, right) => (format!("{operator:?}"), vec![left, right]),
                ExprKind::Conditional(condition, yes, no) => ("Conditional".into(), vec![condition, yes, no]),
                ExprKind::Select(condition, yes, no) => ("Select".into(), vec![condition, yes, no]),
                ExprKind::Assign(target, value) => ("Assign".into(), vec![target, value]),
                ExprKind::Update { operator, target, value, yields_old } => {
                    (format!("{} {operator:?}", if yields_old { "PostUpdate" } else { "Update" }), vec![target, value])
                }
                ExprKind::Comma(first, second) => ("Comma".into(), vec![first, second]),
                ExprKind::Convert(operand) => ("Convert".into(), vec![operand]),
                ExprKind::Construct(ref operands) => ("Construct".into(), operands.to_vec()),
                ExprKind::Call(function, ref arguments) => match program[function].declaration.name.strip_prefix('$') {
                    Some(name) => (format!("Intrinsic {name}"), arguments.to_vec()),
                    None => (format!("Call {}", program[function].declaration.name), arguments.to_vec()),
                },
                ExprKind::Intrinsic(intrinsic, ref arguments) => {
                    (format!("Intrinsic {}", intrinsic.name), arguments.to_vec())
                }
            };
            self.line(depth, format_args!("{title}: {}", program.types.name(program[id].ty)))?;
            waiting.extend(operands.into_iter().rev().map(|operand| (depth + 1, operand)));
        }
        Ok(())
    }
}
