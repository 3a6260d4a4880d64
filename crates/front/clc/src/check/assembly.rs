//! Inline assembly that has no instructions. It only holds the optimiser back, and so means the same on any device.

use super::names::Keyword;
use super::{Checked, Checker};
use crate::ast::{ExprId, ExprKind, StatementKind};
use crate::types::Ty;
use abreast_source::{Span, TokenKind};

/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`
pub(super) const ALL_MEMORY: u64 = 3;

/// An operand, with the name that other operands know it by, and its constraint.
struct Operand {
    name: String,
    constraint: String,
    expr: ExprId,
}

impl Checker<'_> {
    // assembly = { qualifier } "(" string [ ":" operands [ ":" operands [ ":" strings ] ] ] ")"
    pub(super) fn assembly(&mut self, span: Span) -> Checked<StatementKind> {
        while matches!(self.keyword(), Some(Keyword::Qualifier(_) | Keyword::Inline)) {
            self.advance();
        }
        self.expect(TokenKind::LeftParen)?;
        self.empty_instructions()?;
        let (outputs, inputs) = (self.assembly_operands()?, self.assembly_operands()?);
        let mut clobbers_memory = false;
        if self.eat(TokenKind::Colon) {
            while self.peek() == TokenKind::String {
                clobbers_memory |= self.string_bytes()? == b"memory";
                self.eat(TokenKind::Comma);
            }
        }
        self.expect(TokenKind::RightParen)?;

        // An output that is tied to an input gets its value. Any other keeps its own.
        let mut effects: Vec<ExprId> = outputs.iter().map(|output| output.expr).collect();
        effects.iter().try_for_each(|&output| self.check_assignable(output))?;
        for input in inputs {
            let value = self.value(input.expr)?;
            match outputs
                .iter()
                .enumerate()
                .position(|(at, it)| [&at.to_string(), &it.name].contains(&&input.constraint))
            {
                Some(at) => {
                    let (target, ty) = (outputs[at].expr, self.ty(outputs[at].expr));
                    if self.unit.types.size(ty) != self.unit.types.size(self.ty(value)) {
                        return self.fail(self.span(value), "an input that is tied to an output must have its size");
                    }
                    let value = self.reinterpret(value, ty, span)?;
                    effects[at] = self.node(ExprKind::Assign(target, value), ty, span);
                }
                None => effects.push(value),
            }
        }
        if clobbers_memory {
            let flags = self.constant(ALL_MEMORY, Ty::UINT, span);
            effects.push(self.call_named("mem_fence", vec![flags], span)?);
        }
        let statements = effects.into_iter().map(|effect| self.add_statement(StatementKind::Expression(effect), span));
        Ok(StatementKind::Block(statements.collect()))
    }

    pub(super) fn empty_instructions(&mut self) -> Checked<()> {
        let span = self.token().span;
        if !self.string_bytes()?.trim_ascii().is_empty() {
            let help = "kernels run on any device, so only an empty `asm` is taken";
            return self.fail_with_help(span, "inline assembly with instructions is not supported", help);
        }
        Ok(())
    }

    // operands = [ [ "[" name "]" ] string "(" expression ")" { "," ... } ]
    fn assembly_operands(&mut self) -> Checked<Vec<Operand>> {
        let mut operands = Vec::new();
        let mut has_more =
            self.eat(TokenKind::Colon) && matches!(self.peek(), TokenKind::String | TokenKind::LeftBracket);
        while has_more {
            let mut name = "[".to_owned();
            if self.eat(TokenKind::LeftBracket) {
                name = format!("[{}]", self.expect_name()?.text(self.sources));
                self.expect(TokenKind::RightBracket)?;
            }
            let constraint = String::from_utf8_lossy(&self.string_bytes()?).into_owned();
            operands.push(Operand { name, constraint, expr: self.parenthesised(Self::expression)? });
            has_more = self.eat(TokenKind::Comma);
        }
        Ok(operands)
    }
}
