//! Lowers structured statements. Chains of `else if` and of cases that fall through stay flat.

use super::function::Lowering;
use super::place::Place;
use crate::ast::{ExprId, Loop, Statement, StatementId, StatementKind};
use abreast_ir::{Compare, Instruction, Type, Unary, Value};

/// The labels that stand together in a switch, and the statements up to the next ones.
struct Group<'a> {
    cases: Vec<Option<u64>>,
    statements: &'a [StatementId],
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn statement(&mut self, id: StatementId) {
        let Statement { kind, span, .. } = &self.unit.statements[id];
        self.builder.span = *span;
        match kind {
            StatementKind::Expression(expr) => drop(self.value(*expr)),
            StatementKind::Initialize(local, parts) => self.initialize(*local, parts),
            StatementKind::Block(statements) => self.statements(statements),
            StatementKind::If(arms, otherwise) => self.if_statement(arms, *otherwise),
            StatementKind::Loop(parts) => self.loop_statement(parts),
            StatementKind::Switch(selector, body) => self.switch_statement(*selector, *body),
            StatementKind::Break => self.jump(self.break_target),
            StatementKind::Continue => self.jump(self.continue_target),
            StatementKind::Return(None) => self.builder.return_(&[]),
            StatementKind::Return(Some(expr)) => {
                let value = match self.result {
                    Some(result) => {
                        self.assign(Place::memory(result, self.unit.types.align(self.unit.exprs[*expr].ty)), *expr);
                        result
                    }
                    None => self.value(*expr),
                };
                self.builder.return_(&[value][..self.builder.function.result_types.len()]);
            }
            StatementKind::Case(_) | StatementKind::Label(_) | StatementKind::Goto(_) => {
                unreachable!("a switch takes its own cases, and the structuriser all other jumps")
            }
        }
    }

    fn statements(&mut self, statements: &[StatementId]) {
        for &statement in statements {
            self.statement(statement);
        }
    }

    fn jump(&mut self, target: Option<Instruction>) {
        self.builder.break_(target.expect("the checker refuses a jump that has no target"), &[]);
    }

    fn if_statement(&mut self, arms: &[(ExprId, StatementId)], otherwise: Option<StatementId>) {
        // What a constant condition rules out is not lowered, nor is anything that only it would call.
        let always = arms.iter().position(|&(condition, _)| self.unit.constant(condition) == Some(1));
        let otherwise = always.map(|index| arms[index].1).or(otherwise);
        let arms: Vec<_> = arms[..always.unwrap_or(arms.len())]
            .iter()
            .filter(|(condition, _)| self.unit.constant(*condition).is_none())
            .collect();
        if arms.is_empty() {
            return self.statements(otherwise.as_slice());
        }
        let chain = (arms.len() > 1).then(|| self.builder.begin_block(&[]));
        for (index, &&(condition, body)) in arms.iter().enumerate() {
            let condition = self.value(condition);
            self.builder.begin_if(condition, &[]);
            self.statement(body);
            match (chain, otherwise) {
                (Some(chain), _) if index + 1 < arms.len() => self.builder.break_(chain, &[]),
                (_, Some(otherwise)) => {
                    self.builder.begin_else();
                    self.statement(otherwise);
                }
                _ => {}
            }
            self.builder.end();
        }
        if chain.is_some() {
            self.builder.end();
        }
    }

    fn loop_statement(&mut self, &Loop { condition, tests_first, body, step, unroll }: &Loop) {
        let jumps = self.unit.statements[body].jumps;
        let known = condition.and_then(|condition| self.unit.constant(condition));
        let outer = (self.break_target, self.continue_target);
        // `do { ... } while (0)` is how macros make a statement, and no loop.
        if known == Some(0) && !tests_first {
            if !jumps.breaks && !jumps.continues {
                return self.statement(body);
            }
            let target = Some(self.builder.begin_block(&[]));
            (self.break_target, self.continue_target) = (target, target);
            self.statement(body);
        } else {
            let condition = condition.filter(|_| known != Some(1));
            let (label, _) = self.builder.begin_loop(&[], &[], unroll);
            self.leave_unless(condition.filter(|_| tests_first), label);
            // Lanes that `continue` wait for the others at the end of the body.
            let block = jumps.continues.then(|| self.builder.begin_block(&[]));
            (self.break_target, self.continue_target) = (Some(label), block);
            self.statement(body);
            (self.break_target, self.continue_target) = outer;
            if block.is_some() {
                self.builder.end();
            }
            if let Some(step) = step {
                self.value(step);
            }
            self.leave_unless(condition.filter(|_| !tests_first), label);
        }
        (self.break_target, self.continue_target) = outer;
        self.builder.end();
    }

    fn leave_unless(&mut self, condition: Option<ExprId>, label: Instruction) {
        if let Some(condition) = condition {
            let holds = self.value(condition);
            let fails = self.builder.unary(Unary::Not, holds);
            self.builder.break_if(fails, label, &[]);
        }
    }

    /// Whether control plainly never reaches the end of these statements.
    fn ends_in_jump(&self, statements: &[StatementId]) -> bool {
        statements.iter().rev().any(|&id| match &self.unit.statements[id].kind {
            StatementKind::Break | StatementKind::Continue | StatementKind::Return(_) => true,
            StatementKind::Block(inner) => self.ends_in_jump(inner),
            StatementKind::If(arms, Some(otherwise)) => {
                self.ends_in_jump(&[*otherwise]) && arms.iter().all(|&(_, body)| self.ends_in_jump(&[body]))
            }
            _ => false,
        })
    }

    fn groups(&self, body: StatementId) -> Vec<Group<'a>> {
        let statements = &self.unit.statements;
        let case =
            |&id: &StatementId| if let StatementKind::Case(value) = statements[id].kind { Some(value) } else { None };
        let StatementKind::Block(items) = &statements[body].kind else { unreachable!("a switch's body is a block") };
        let runs = items.chunk_by(|a, b| case(a).is_some() || case(b).is_none());
        let groups = runs.map(|run| {
            let cases: Vec<Option<u64>> = run.iter().map_while(case).collect();
            Group { statements: &run[cases.len()..], cases }
        });
        groups.filter(|group| !group.cases.is_empty()).collect()
    }

    /// Each run of groups that fall into one another is one arm.
    fn switch_statement(&mut self, selector: ExprId, body: StatementId) {
        let (selector, groups) = (self.value(selector), self.groups(body));
        let runs: Vec<&[Group]> = groups.chunk_by(|group, _| !self.ends_in_jump(group.statements)).collect();
        let label = self.begin_cases(selector, &runs, false, &[]);
        let outer = self.break_target.replace(label);
        for (arm, run) in runs.into_iter().enumerate() {
            self.builder.begin_arm(arm);
            let (last, earlier) = run.split_last().expect("a run is not empty");
            if !earlier.is_empty() {
                // A second switch finds where the run is entered, and each group runs if that is not after it.
                let inner = self.begin_cases(selector, &run.chunks(1).collect::<Vec<_>>(), true, &[Type::I32]);
                for index in 0..run.len() {
                    self.builder.begin_arm(index);
                    let index = self.builder.integer(Type::I32, index as i64);
                    self.builder.break_(inner, &[index]);
                }
                let entry = self.builder.end()[0];
                for (index, group) in earlier.iter().enumerate() {
                    let index = self.builder.integer(Type::I32, index as i64);
                    let is_entered = self.builder.compare(Compare::UnsignedLessEqual, entry, index);
                    self.builder.begin_if(is_entered, &[]);
                    self.statements(group.statements);
                    self.builder.end();
                }
            }
            self.statements(last.statements);
        }
        self.break_target = outer;
        self.builder.end();
    }

    /// Opens a switch with an arm for each list of groups, and an empty one if some value may match none.
    fn begin_cases(
        &mut self,
        selector: Value,
        arms: &[&[Group]],
        is_exhaustive: bool,
        results: &[Type],
    ) -> Instruction {
        let (mut cases, mut default) = (Vec::new(), arms.len() as u32 - u32::from(is_exhaustive));
        for (groups, arm) in arms.iter().zip(0..) {
            for case in groups.iter().flat_map(|group| &group.cases) {
                match *case {
                    Some(value) => cases.push((value, arm)),
                    None => default = arm,
                }
            }
        }
        self.builder.begin_switch(selector, arms.len().max(default as usize + 1), cases, default, results)
    }
}
