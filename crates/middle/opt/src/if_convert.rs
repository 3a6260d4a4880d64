//! If-conversion: what arms cost when they run on the off chance, and the selects that stand for those of a switch.

use abreast_ir::shader::ShaderOp;
use abreast_ir::{Binary, Builder, Compare, Definition, Effect, Function, Math, Op, Type, Unary, Value};

/// What a float division or root costs, in plain instructions.
const DIVISION_COST: u32 = 8;

/// What an operation costs, if it may be done on the off chance that it is needed.
pub(crate) fn speculation_cost(op: Op) -> Option<u32> {
    use Binary::*;
    match op {
        Op::Binary(SignedDivide | UnsignedDivide | SignedRemainder | UnsignedRemainder) => None,
        Op::Shader(ShaderOp::Mark(_)) => Some(0),
        // A shader has `rsqrt` too, and its driver decides what that costs.
        Op::Math(function) if function.is_card_instruction() && function != Math::Rsqrt => Some(4),
        Op::Math(_) | Op::ConvertRounded(..) | Op::Shader(_) => None,
        Op::Binary(FloatDivide) | Op::Unary(Unary::FloatSqrt) => Some(DIVISION_COST),
        Op::Construct | Op::Extract(_) | Op::Bitcast | Op::Argument(_) | Op::WorkItem(..) => Some(0),
        _ => (op.effect() == Effect::Pure).then_some(1),
    }
}

/// Somewhere to append pure operations.
pub(crate) trait Emit {
    fn function(&mut self) -> &mut Function;
    fn emit(&mut self, op: Op, operands: &[Value], ty: Type) -> Value;
}

impl Emit for Builder<'_> {
    fn function(&mut self) -> &mut Function {
        self.function
    }

    fn emit(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        self.value(op, operands, ty)
    }
}

/// One result of a switch: what most arms give, and the arms that give something else.
struct Column {
    common: Value,
    others: Vec<(u32, Value)>,
}

/// The selects that give the results of some of a switch's arms.
pub(crate) struct Selects {
    cases: Vec<(u64, u32)>,
    default: u32,
    columns: Vec<Column>,
}

impl Selects {
    /// `arms` has the index of each arm, with what it gives. There is at least one.
    pub fn new(function: &Function, cases: Vec<(u64, u32)>, default: u32, arms: &[(u32, Vec<Value>)]) -> Self {
        let column = |position: usize| {
            let given = arms.iter().map(|(arm, values)| (*arm, values[position]));
            let mut others: Vec<(u32, Value)> =
                given.filter(|&(_, value)| function.definition(value) != Definition::Undefined).collect();
            // Of equals the default is best, since its test is the longest.
            let rank =
                |&&(arm, value): &&(u32, Value)| (others.iter().filter(|it| it.1 == value).count(), arm == default);
            let common = others.iter().max_by_key(rank).map_or(arms[0].1[position], |most| most.1);
            others.retain(|&(_, value)| value != common);
            Column { common, others }
        };
        Self { cases, default, columns: (0..arms[0].1.len()).map(column).collect() }
    }

    /// The number of selects.
    pub fn count(&self) -> usize {
        self.columns.iter().map(|column| column.others.len()).sum()
    }

    /// The values that they choose among.
    pub fn values(&self) -> impl Iterator<Item = Value> + '_ {
        self.columns.iter().flat_map(|column| column.others.iter().map(|other| other.1).chain([column.common]))
    }

    /// The first and last of each run of cases that lead to an arm; for the default, of those that do not.
    pub fn runs(&self, arm: u32) -> Vec<(u64, u64)> {
        let tested = self.cases.iter().filter(|case| (case.1 == arm) != (arm == self.default));
        let mut cases: Vec<u64> = tested.map(|case| case.0).collect();
        cases.sort_unstable();
        cases.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1])).collect()
    }

    /// Appends them, and returns the switch's results.
    pub fn emit(&self, out: &mut impl Emit, selector: Value) -> Vec<Value> {
        let mut results = Vec::new();
        for column in &self.columns {
            let mut result = column.common;
            for &(arm, value) in column.others.iter().rev() {
                let (is_taken, ty) = (self.leads_to(out, selector, arm), out.function().ty(value));
                result = out.emit(Op::Select, &[is_taken, value, result], ty);
            }
            results.push(result);
        }
        results
    }

    /// Whether the selector leads to an arm.
    fn leads_to(&self, out: &mut impl Emit, selector: Value, arm: u32) -> Value {
        let ty = out.function().ty(selector);
        let mut found = out.function().constant(Type::BOOL, 0);
        for (first, last) in self.runs(arm) {
            let [start, length] = [first, last - first].map(|number| out.function().constant(ty, number));
            let is_inside = if first == last {
                out.emit(Op::Compare(Compare::Equal), &[selector, start], Type::BOOL)
            } else {
                let distance = out.emit(Op::Binary(Binary::Subtract), &[selector, start], ty);
                out.emit(Op::Compare(Compare::UnsignedLessEqual), &[distance, length], Type::BOOL)
            };
            found = out.emit(Op::Binary(Binary::Or), &[found, is_inside], Type::BOOL);
        }
        if arm == self.default { out.emit(Op::Unary(Unary::Not), &[found], Type::BOOL) } else { found }
    }
}
