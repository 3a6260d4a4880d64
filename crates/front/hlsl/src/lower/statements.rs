//! Statements.

use abreast_ir::shader::{ShaderOp, Stage};
use abreast_ir::{Compare, Instruction, Op, Unary, Unroll, Value};

use super::{Lowering, Rows};
use crate::ast::{Case, ExprId, Hint, Stmt};

/// A chain of `else if` or `?:` with more arms than this is laid out flat.
pub const LONGEST_NESTED_CHAIN: usize = 16;

/// What `break` and `continue` do.
#[derive(Clone, Copy, Default)]
pub struct Exits {
    leave: Option<Instruction>,
    next_iteration: Option<Op>,
}

/// Whether a `continue` of the enclosing loop is among the statements.
fn continues(statements: &[Stmt]) -> bool {
    statements.iter().any(|statement| match statement {
        Stmt::Continue => true,
        Stmt::Block(inner) => continues(inner),
        Stmt::If { arms, otherwise, .. } => arms.iter().any(|arm| continues(&arm.1)) || continues(otherwise),
        Stmt::Switch(_, cases) => cases.iter().any(|case| continues(&case.body)),
        _ => false,
    })
}

/// Whether control surely does not reach the end of the statements.
fn leaves(statements: &[Stmt]) -> bool {
    statements.iter().rev().any(|statement| match statement {
        Stmt::Break | Stmt::Continue | Stmt::Return(_) => true,
        Stmt::Block(inner) => leaves(inner),
        Stmt::If { arms, otherwise, .. } => leaves(otherwise) && arms.iter().all(|arm| leaves(&arm.1)),
        _ => false,
    })
}

impl Lowering<'_, '_> {
    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            if self.ir.is_terminated() || self.is_exhausted() {
                return;
            }
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match *statement {
            Stmt::Expr(expr) => self.noted(expr, Self::discard),
            Stmt::Declare(variable) => {
                self.noting_writes(self.program[variable].declaration.span, |this| this.declare(variable));
                self.note_variable(variable, None);
            }
            Stmt::Block(ref inner) => self.block_of(inner),
            Stmt::If { ref arms, ref otherwise, .. } => self.chain_of_ifs(arms, otherwise),
            Stmt::Loop { condition, tests_first, step, ref body, hint } => {
                let unroll = match hint {
                    Hint::None => Unroll::Default,
                    Hint::Expand => Unroll::Fully,
                    Hint::Keep => Unroll::Never,
                };
                let (outer, label) = (self.exits, self.ir.begin_loop(&[], &[], unroll).0);
                self.leave_unless(condition.filter(|_| tests_first), label);
                let iteration = ((step.is_some() || !tests_first) && continues(body)).then(|| self.ir.begin_block(&[]));
                self.exits = Exits {
                    leave: Some(label),
                    next_iteration: Some(iteration.map_or(Op::Continue(label), Op::Break)),
                };
                self.block_of(body);
                self.exits = outer;
                if iteration.is_some() {
                    self.ir.end();
                }
                step.into_iter().for_each(|step| self.noted(step, Self::discard));
                self.leave_unless(condition.filter(|_| !tests_first), label);
                self.ir.end();
            }
            Stmt::Switch(selector, ref cases) => self.switch(selector, cases),
            Stmt::Break => self.ir.break_(self.exits.leave.expect("the parser has checked it"), &[]),
            Stmt::Continue => self.ir.effect(self.exits.next_iteration.expect("the parser has checked it"), &[]),
            Stmt::Discard(span) => {
                self.note_scope();
                self.ir.span = span;
                self.require_stage("discarding", &[Stage::Pixel]);
                self.ir.effect(Op::Shader(ShaderOp::Discard), &[]);
            }
            Stmt::Return(value) => {
                self.note_scope();
                let rows = match (value, self.result.clone()) {
                    (Some(value), None) => self.value(value),
                    (Some(value), Some(result)) => {
                        self.initialize(&result, value);
                        Rows::NONE
                    }
                    (None, _) => Rows::NONE,
                };
                self.leave_function(rows);
            }
        }
    }

    fn leave_unless(&mut self, condition: Option<ExprId>, label: Instruction) {
        if let Some(condition) = condition {
            let holds = self.tested(condition);
            let fails = self.ir.unary(Unary::Not, holds);
            self.ir.break_if(fails, label, &[]);
        }
    }

    fn chain_of_ifs(&mut self, arms: &[(ExprId, Vec<Stmt>)], otherwise: &[Stmt]) {
        let flat = (arms.len() > LONGEST_NESTED_CHAIN).then(|| self.ir.begin_block(&[]));
        for (condition, body) in arms {
            let condition = self.tested(*condition);
            self.ir.begin_if(condition, &[]);
            self.block_of(body);
            match flat {
                Some(label) => {
                    self.ir.break_(label, &[]);
                    self.ir.end();
                }
                None => self.ir.begin_else(),
            }
        }
        self.block_of(otherwise);
        for _ in 0..if flat.is_some() { 1 } else { arms.len() } {
            self.ir.end();
        }
    }

    /// Opens a switch in which each group of cases is an arm. If none is the default, an empty arm follows.
    fn begin_switch(&mut self, selector: Value, groups: &[&[Case]], results: &[abreast_ir::Type]) -> Instruction {
        let mask = self.ir.ty(selector).scalar().mask();
        let (mut labels, mut default) = (Vec::new(), groups.len() as u32);
        for (group, arm) in groups.iter().zip(0..) {
            labels.extend(group.iter().flat_map(|case| &case.values).map(|&value| (value as u64 & mask, arm)));
            default = if group.iter().any(|case| case.is_default) { arm } else { default };
        }
        self.ir.begin_switch(selector, groups.len().max(default as usize + 1), labels, default, results)
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case]) {
        let selector = self.tested(selector);
        // One case may use a variable that another declares.
        for statement in cases.iter().flat_map(|case| &case.body) {
            if let &Stmt::Declare(variable) = statement {
                self.declare_early(variable);
            }
        }
        let cases = &cases[usize::from(cases[0].values.is_empty() && !cases[0].is_default)..];
        let runs: Vec<&[Case]> = cases.split_inclusive(|case| leaves(&case.body)).collect();
        let label = self.begin_switch(selector, &runs, &[]);
        let outer = self.exits.leave.replace(label);
        for (arm, run) in runs.iter().enumerate() {
            self.ir.begin_arm(arm);
            self.fall_through(selector, run);
        }
        self.exits.leave = outer;
        self.ir.end();
    }

    /// Cases that run into each other: each runs if the selector names it or one before it.
    fn fall_through(&mut self, selector: Value, run: &[Case]) {
        let (last, earlier) = run.split_last().expect("a run is not empty");
        if !earlier.is_empty() {
            let groups: Vec<&[Case]> = run.chunks(1).collect();
            let label = self.begin_switch(selector, &groups, &[abreast_ir::Type::I32]);
            for arm in 0..run.len() {
                self.ir.begin_arm(arm);
                let position = self.number(arm as u32);
                self.ir.break_(label, &[position]);
            }
            let first = self.ir.end()[0];
            for (case, position) in earlier.iter().zip(0..) {
                let position = self.number(position);
                let runs = self.ir.compare(Compare::UnsignedLessEqual, first, position);
                self.ir.begin_if(runs, &[]);
                self.statements(&case.body);
                self.ir.end();
            }
        }
        self.statements(&last.body);
    }
}
