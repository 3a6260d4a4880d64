//! Lowers expressions. A chain of operators is walked in a loop, down its first operands and back up.

use super::function::{Lowering, result_types};
use super::place::Place;
use crate::ast::{Expr, ExprId, ExprKind, FunctionId, List};
use crate::types::Ty;
use abreast_clstd::memory::advance;
use abreast_ir::{Binary, Op, Ternary, Type, Unary, Value};

/// The operand that an operator evaluates first, and needs only the value of.
fn first_operand(kind: ExprKind) -> Option<ExprId> {
    use ExprKind::*;
    match kind {
        Retype(a) | Convert(_, a) | Reinterpret(a) | Splat(a) | Unary(_, a) | Advance(a, _) | Comma(a, _) => Some(a),
        Binary(_, a, _) | Fused(_, a, _) | Compare(_, _, a, _) | And(a, _) | Or(a, _) => Some(a),
        _ => None,
    }
}

impl Lowering<'_, '_> {
    /// The value of an expression: for an aggregate its address, and for `void` anything.
    pub(super) fn value(&mut self, mut id: ExprId) -> Value {
        let outer = self.waiting.len();
        let mut value = loop {
            if let Some(&(_, value)) = self.known.iter().flatten().find(|(known, _)| *known == id) {
                break value;
            }
            match first_operand(self.unit.exprs[id].kind) {
                Some(first) => self.waiting.push(std::mem::replace(&mut id, first)),
                None => break self.operand(id),
            }
        };
        while let Some(operator) = (self.waiting.len() > outer).then(|| self.waiting.pop()).flatten() {
            value = self.operator(operator, value);
        }
        value
    }

    pub(super) fn values(&mut self, list: List) -> Vec<Value> {
        self.unit.list(list).iter().map(|&expr| self.value(expr)).collect()
    }

    pub(super) fn nothing(&mut self) -> Value {
        self.builder.function.undefined(Type::I32)
    }

    /// Finishes an operator whose first operand has been evaluated.
    fn operator(&mut self, id: ExprId, first: Value) -> Value {
        let Expr { kind, ty, span, .. } = self.unit.exprs[id];
        let second = match kind {
            ExprKind::Advance(_, b)
            | ExprKind::Binary(.., b)
            | ExprKind::Fused(.., b)
            | ExprKind::Compare(.., b)
            | ExprKind::Comma(_, b) => self.value(b),
            _ => first,
        };
        self.builder.span = span;
        match kind {
            ExprKind::Convert(conversion, _) => self.builder.convert(conversion, first, ty.base().scalar()),
            ExprKind::Reinterpret(_) => self.reinterpret(first, self.unit.types.lowered(ty)),
            ExprKind::Retype(_) => match self.unit.types.pointee(ty) {
                Some(pointee) => self.builder.cast_space(first, pointee.space()),
                None => first,
            },
            ExprKind::Splat(_) => self.builder.splat(first, ty.count()),
            ExprKind::Unary(op, _) => self.builder.unary(op, first),
            ExprKind::Advance(..) => {
                let stride = self.unit.types.pointee(ty).map_or(1, |pointee| self.unit.types.stride(pointee));
                advance(&mut self.builder, first, second, stride)
            }
            ExprKind::Binary(op, ..) => self.builder.binary(op, first, second),
            ExprKind::Fused(op, left, _) => {
                let is_left = matches!(self.unit.exprs[left].kind, ExprKind::Binary(Binary::FloatMultiply, ..));
                self.fuse(op, first, second, is_left)
            }
            ExprKind::Compare(op, false, ..) => self.builder.compare(op, first, second),
            ExprKind::Compare(op, true, ..) => self.builder.compare(op, second, first),
            ExprKind::And(_, right) | ExprKind::Or(_, right) => {
                let label = self.builder.begin_if(first, &[Type::BOOL]);
                for truth in [true, false] {
                    self.builder.begin_arm(usize::from(!truth));
                    let is_undecided = truth == matches!(kind, ExprKind::And(..));
                    let result = if is_undecided { self.value(right) } else { self.builder.boolean(truth) };
                    self.builder.break_(label, &[result]);
                }
                self.builder.end()[0]
            }
            _ => second,
        }
    }

    /// Adds or subtracts, rounding once with the product that is the left operand or else the right.
    fn fuse(&mut self, op: Binary, left: Value, right: Value, product_is_left: bool) -> Value {
        let (product, mut addend) = if product_is_left { (left, right) } else { (right, left) };
        let Some((Op::Binary(Binary::FloatMultiply), &[mut a, b])) = self.builder.function.as_result(product) else {
            return self.builder.binary(op, left, right);
        };
        if op == Binary::FloatSubtract {
            let negated = if product_is_left { &mut addend } else { &mut a };
            *negated = self.builder.unary(Unary::FloatNegate, *negated);
        }
        self.builder.ternary(Ternary::Fma, a, b, addend)
    }

    fn reinterpret(&mut self, value: Value, to: Type) -> Value {
        let from = self.builder.ty(value);
        match (from, to) {
            (Type::Pointer(_), _) => self.builder.value(Op::PointerToInteger, &[value], to),
            (_, Type::Pointer(_)) => self.builder.value(Op::IntegerToPointer, &[value], to),
            _ if from.size() == to.size() => self.builder.bitcast(value, to),
            // A vector of three has the size of four.
            _ => {
                let padded = if from.count() == 3 { self.swizzle(value, (0..4).collect(), 4) } else { value };
                let cast = self.builder.bitcast(padded, Type::vector(to.scalar(), to.count().next_power_of_two()));
                if to.count() == 3 { self.swizzle(cast, (0..3).collect(), 3) } else { cast }
            }
        }
    }

    /// Evaluates an expression that has no first operand.
    fn operand(&mut self, id: ExprId) -> Value {
        let Expr { kind, ty, span, .. } = self.unit.exprs[id];
        match kind {
            ExprKind::Constant(bits) => self.builder.constant(self.unit.types.lowered(ty), bits),
            ExprKind::Address(object) => {
                self.addressed = Some(object);
                let place = self.place(object);
                self.address(place).0
            }
            ExprKind::Vector(parts) => {
                let components: Vec<Value> =
                    self.values(parts).into_iter().flat_map(|part| self.builder.components(part)).collect();
                self.builder.span = span;
                self.builder.construct(&components)
            }
            ExprKind::Conditional(..) => self.conditional(id),
            ExprKind::Assign(target, source) if self.unit.types.is_aggregate(ty) => {
                let (source, target) = (self.place(source), self.place(target));
                self.builder.span = span;
                self.copy(target, source, ty);
                self.address(target).0
            }
            ExprKind::Assign(target, source) => {
                let (value, target) = (self.value(source), self.place(target));
                self.builder.span = span;
                self.store(target, value, ty);
                value
            }
            ExprKind::Update { target, operand, result, gives_old_value } => {
                let (change, place) = (self.value(operand), self.place(target));
                self.builder.span = span;
                let old = self.load(place, ty);
                self.known = Some([(target, old), (operand, change)]);
                let new = self.value(result);
                self.known = None;
                self.builder.span = span;
                self.store(place, new, ty);
                if gives_old_value { old } else { new }
            }
            ExprKind::Call(function, arguments) => self.call(id, function, arguments),
            ExprKind::Builtin(builtin, arguments) => self.builtin(builtin, arguments, ty, span),
            ExprKind::Statements(block, value) => {
                self.closed_block(block);
                self.value(value)
            }
            _ => {
                let place = self.place(id);
                self.builder.span = span;
                self.load(place, ty)
            }
        }
    }

    /// Where the struct is that an expression yields without naming it.
    pub(super) fn aggregate(&mut self, id: ExprId) -> Place {
        let Expr { kind, ty, .. } = self.unit.exprs[id];
        let pointer = self.value(id);
        if matches!(kind, ExprKind::Call(..) | ExprKind::Conditional(..)) {
            return Place::memory(pointer, self.unit.types.align(ty));
        }
        // A value is private and aligned, whatever object it came from.
        let temporary = self.temporary(ty);
        self.copy(temporary, Place::memory(pointer, 1), ty);
        temporary
    }

    /// Lowers `a ? b : c ? d : e` as one block that each arm leaves.
    fn conditional(&mut self, mut id: ExprId) -> Value {
        let (unit, Expr { ty, span, .. }) = (self.unit, self.unit.exprs[id]);
        let (results, temporary) = (result_types(unit, ty), unit.types.is_aggregate(ty).then(|| self.temporary(ty)));
        let leave = |this: &mut Self, label, expr| {
            let value = match temporary {
                Some(place) => return (this.assign(place, expr), this.builder.break_(label, &[])).1,
                None => this.value(expr),
            };
            this.builder.break_(label, &[value][..results.len()]);
        };
        let is_conditional = |id: ExprId| matches!(unit.exprs[id].kind, ExprKind::Conditional(..));
        let mut block = None;
        while let ExprKind::Conditional(condition, then, otherwise) = unit.exprs[id].kind {
            if block.is_none() && is_conditional(otherwise) {
                block = Some(self.builder.begin_block(&results));
            }
            let condition = self.value(condition);
            self.builder.span = span;
            let label = self.builder.begin_if(condition, if block.is_some() { &[] } else { &results });
            leave(self, block.unwrap_or(label), then);
            match block {
                Some(_) => drop(self.builder.end()),
                None => self.builder.begin_else(),
            }
            if !is_conditional(otherwise) {
                leave(self, block.unwrap_or(label), otherwise);
            }
            id = otherwise;
        }
        let result = self.builder.end().pop().or(temporary.map(|place| self.address(place).0));
        result.unwrap_or_else(|| self.nothing())
    }

    fn call(&mut self, id: ExprId, function: FunctionId, arguments: List) -> Value {
        let (unit, Expr { ty, span, .. }) = (self.unit, self.unit.exprs[id]);
        self.builder.span = span;
        let returned = unit.types.is_aggregate(ty).then(|| self.temporary(ty)).map(|place| self.address(place).0);
        let mut operands = Vec::from_iter(returned);
        for &argument in unit.list(arguments) {
            let ty = unit.exprs[argument].ty;
            operands.push(if unit.types.is_aggregate(ty) {
                let copy = self.temporary(ty);
                self.assign(copy, argument);
                self.address(copy).0
            } else {
                self.value(argument)
            });
        }
        self.builder.span = span;
        let call = self.linker.callee(self.unit_index, function, span).map(Op::Call);
        let call = call.map(|op| self.builder.instruction(op, &operands, &result_types(unit, ty)));
        let result = call.and_then(|call| self.builder.function.results(call).first().copied()).or(returned);
        result.unwrap_or_else(|| {
            self.builder.function.undefined(unit.types.lowered(if call.is_some() { Ty::VOID } else { ty }))
        })
    }
}
