//! Expressions.

use abreast_ir::{self as ir, Value};

use super::arithmetic::scalar_of;
use super::copies::Stream;
use super::places::{Location, Place};
use super::statements::LONGEST_NESTED_CHAIN;
use super::{Lowering, Rows};
use crate::ast::{Binary, Expr, ExprId, ExprKind, Swizzle};
use crate::types::Type;

/// A constant struct or array with this many components is copied from constant data, not built piece by piece.
const SMALLEST_TABLE: u64 = 17;

impl Lowering<'_, '_> {
    /// The value of a scalar, a vector or an object.
    pub(super) fn single(&mut self, id: ExprId) -> Value {
        self.value(id)[0]
    }

    /// The value of an expression that is not a struct or array.
    pub(super) fn value(&mut self, id: ExprId) -> Rows {
        let Expr { ref kind, ty, span } = self.program[id];
        match *kind {
            ExprKind::Constant(number) => self.constant(number, scalar_of(ty)).into(),
            ExprKind::String(_) => Rows::NONE,
            ExprKind::Unary(operator, operand) => {
                let rows = self.value(operand);
                self.ir.span = span;
                self.unary(operator, scalar_of(ty), rows)
            }
            ExprKind::Binary(..) => self.chain(id),
            ExprKind::Select(condition, yes, no) => {
                let (condition, yes, no) = (self.value(condition), self.value(yes), self.value(no));
                self.select(condition, yes, no)
            }
            ExprKind::Conditional(condition, yes, no) => {
                let condition = self.single(condition);
                let (row, count) = self.unit.row_type(ty);
                let label = self.ir.begin_if(condition, &[row; 4][..count]);
                let rows = self.value(yes);
                self.ir.break_(label, &rows);
                self.ir.begin_else();
                let last = self.flatten_choices(no, label);
                let rows = self.value(last);
                self.ir.break_(label, &rows);
                self.ir.end().into_iter().collect()
            }
            ExprKind::Assign(target, value) => {
                let (rows, place) = (self.value(value), self.place(target));
                self.ir.span = span;
                self.stored(&place, rows)
            }
            ExprKind::Update { .. } => self.update(id).0,
            ExprKind::Convert(operand) if ty == Type::Void => {
                self.discard(operand);
                Rows::NONE
            }
            ExprKind::Convert(operand) if !self.program[operand].ty.is_aggregate() => {
                let rows = self.value(operand);
                self.ir.span = span;
                self.convert(rows, self.program[operand].ty, ty)
            }
            ExprKind::Convert(ref operand) => self.construct(std::slice::from_ref(operand), ty),
            ExprKind::Construct(ref operands) => self.construct(operands, ty),
            _ => {
                let place = self.place(id);
                self.ir.span = span;
                self.load(&place)
            }
        }
    }

    /// Lowers a long chain of `?:` as one `if` after another, each leaving `label`. Gives the arm that remains.
    fn flatten_choices(&mut self, mut id: ExprId, label: ir::Instruction) -> ExprId {
        let program = self.program;
        let rest = |&id: &ExprId| if let ExprKind::Conditional(_, _, no) = program[id].kind { Some(no) } else { None };
        let is_long = std::iter::successors(Some(id), rest).nth(LONGEST_NESTED_CHAIN).is_some();
        while let (true, &ExprKind::Conditional(condition, yes, no)) = (is_long, &program[id].kind) {
            let condition = self.single(condition);
            self.ir.begin_if(condition, &[]);
            let rows = self.value(yes);
            self.ir.break_(label, &rows);
            self.ir.end();
            id = no;
        }
        id
    }

    /// Evaluates an expression for its effects.
    pub(super) fn discard(&mut self, id: ExprId) {
        if self.program[id].ty.numeric().is_some() {
            self.value(id);
        } else {
            self.place(id);
        }
    }

    /// Binary operators lean left without limit, so their left operands are followed by a loop.
    fn chain(&mut self, mut id: ExprId) -> Rows {
        let mut waiting = Vec::new();
        while let ExprKind::Binary(operator, left, right) = self.program[id].kind {
            waiting.push((operator, right, self.program[id].span));
            id = left;
        }
        let mut left = self.value(id);
        for (operator, right, span) in waiting.into_iter().rev() {
            if let Binary::AndThen | Binary::OrElse = operator {
                let label = self.ir.begin_if(left[0], &[ir::Type::BOOL]);
                for truth in [true, false] {
                    let goes_on = truth == (operator == Binary::AndThen);
                    let value = if goes_on { self.single(right) } else { self.ir.boolean(truth) };
                    self.ir.break_(label, &[value]);
                    self.ir.begin_else();
                }
                left = self.ir.end()[0].into();
            } else {
                let rows = self.value(right);
                self.ir.span = span;
                left = self.binary(operator, scalar_of(self.program[right].ty), left, rows);
            }
        }
        left
    }

    /// Stores a value, and gives what the place then holds.
    fn stored(&mut self, place: &Place, rows: Rows) -> Rows {
        if self.is_ray_query(place.ty) {
            self.error("a ray query cannot be copied");
        }
        self.store(place, rows);
        if let Location::Bits(..) = place.location { self.load(place) } else { rows }
    }

    /// `op=`, `++` or `--`: its value, and the place that it changed.
    fn update(&mut self, id: ExprId) -> (Rows, Place) {
        let Expr { kind: ExprKind::Update { operator, target, value, yields_old }, ty, span } = self.program[id] else {
            unreachable!("the caller has matched it")
        };
        let working = self.program[value].ty;
        let (right, place) = (self.value(value), self.place(target));
        self.ir.span = span;
        let old = self.load(&place);
        let left = self.convert(old, ty, working);
        let new = self.binary(operator, scalar_of(working), left, right);
        let new = self.convert(new, working, ty);
        let new = self.stored(&place, new);
        (if yields_old { old } else { new }, place)
    }

    fn stream(&mut self, operands: &[ExprId]) -> Stream {
        let mut stream = Stream::with_capacity(operands.len());
        for &operand in operands {
            let place = self.operand(operand);
            self.drain(&place, &mut stream);
        }
        stream
    }

    fn construct(&mut self, operands: &[ExprId], ty: Type) -> Rows {
        let mut stream = self.stream(operands);
        let value = self.take(ty, &mut stream);
        self.load(&value)
    }

    /// The place of a struct or array; the value of anything else, as it is now.
    pub(super) fn operand(&mut self, id: ExprId) -> Place {
        let ty = self.program[id].ty;
        if ty.is_aggregate() || self.is_ray_query(ty) { self.place(id) } else { Place::value(ty, self.value(id)) }
    }

    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let Expr { ref kind, ty, span } = self.program[id];
        self.ir.span = span;
        match *kind {
            ExprKind::Variable(variable) => self.variable(variable),
            ExprKind::Contents(object) => {
                let object = self.place(object);
                self.contents(&object)
            }
            ExprKind::Field(base, index) => {
                let base = self.place(base);
                self.part(&base, index)
            }
            ExprKind::Index(base, index) if self.types.object(self.program[base].ty).is_some() => {
                let (object, index) = (self.operand(base), self.single(index));
                self.ir.span = span;
                self.object_element(object, index, ty)
            }
            ExprKind::Index(base, index) => {
                let (base, index) = (self.place(base), self.single(index));
                self.ir.span = span;
                self.element(&base, index)
            }
            ExprKind::Swizzle(base, swizzle) => {
                let base = self.place(base);
                self.swizzle(&base, swizzle, ty)
            }
            ExprKind::Convert(operand) if self.program.is_narrowed_view(id) && self.types.components(ty) <= 4 => {
                let whole = self.place(operand);
                let [from, to] = [whole.ty, ty].map(|ty| ty.numeric().expect("a view is of numbers").shape);
                self.swizzle(&whole, Swizzle::new((0..to.count()).map(|index| from.source_of(to, index))), ty)
            }
            ExprKind::Comma(..) => {
                let (mut first, mut later) = (id, Vec::new());
                while let ExprKind::Comma(left, right) = self.program[first].kind {
                    later.push(right);
                    first = left;
                }
                std::iter::once(first).chain(later[1..].iter().rev().copied()).for_each(|each| self.discard(each));
                self.place(later[0])
            }
            ExprKind::Assign(target, value) => {
                let (value, target) = (self.operand(value), self.place(target));
                self.ir.span = span;
                self.copy(&target, &value);
                target
            }
            ExprKind::Update { yields_old: false, .. } => self.update(id).1,
            ExprKind::Call(function, ref arguments) => self.call(function, arguments, ty, None),
            ExprKind::Intrinsic(intrinsic, ref arguments) => self.intrinsic(intrinsic, arguments, ty),
            ExprKind::Construct(_) if self.is_ray_query(ty) => self.slot("query", ty),
            _ if ty.is_aggregate() => {
                let temporary = self.slot("temporary", ty);
                self.initialize(&temporary, id);
                temporary
            }
            _ => Place::value(ty, self.value(id)),
        }
    }

    /// Evaluates an expression into a place that it does not read.
    pub(super) fn initialize(&mut self, to: &Place, id: ExprId) {
        let Expr { ref kind, ty, .. } = self.program[id];
        let operands = match kind {
            ExprKind::Construct(operands) if ty.is_aggregate() => operands,
            ExprKind::Convert(operand) if ty.is_aggregate() => std::slice::from_ref(operand),
            &ExprKind::Conditional(condition, yes, no) if ty.is_aggregate() => {
                let condition = self.single(condition);
                self.ir.begin_if(condition, &[]);
                self.initialize(to, yes);
                self.ir.begin_else();
                self.initialize(to, no);
                self.ir.end();
                return;
            }
            ExprKind::Call(function, arguments) if ty.is_aggregate() && self.is_own_slot(to) => {
                self.ir.span = self.program[id].span;
                self.call(*function, arguments, ty, Some(to.clone()));
                return;
            }
            _ => {
                let value = self.operand(id);
                return self.copy(to, &value);
            }
        };
        if let (&[operand], ExprKind::Convert(_)) = (operands, kind)
            && self.types.components(self.program[operand].ty) == 1
        {
            let scalar = self.stream(&[operand]).pop_front();
            return scalar.into_iter().for_each(|scalar| self.fill(to, &scalar));
        }
        if self.types.components(ty) >= SMALLEST_TABLE
            && let Some(numbers) = self.program.evaluate(id)
        {
            let table = self.unit.table("table", ty, &numbers, self.ir.span);
            let table = self.global_place(ty, table);
            return self.copy(to, &table);
        }
        let mut stream = self.stream(operands);
        self.pour(to, &mut stream);
    }
}
