//! Evaluates constant expressions: array lengths, labels, template arguments and constant tables.

use abreast_ir as ir;

use crate::ast::{Binary, ExprId, ExprKind, Number, Program, Unary};
use crate::intrinsics::{Intrinsic, Operation};
use crate::types::{Numeric, Scalar, Shape, Type};

impl Number {
    pub fn integer(self) -> i64 {
        match self {
            Number::Int(value) => value,
            Number::Float(value) => value as i64,
        }
    }

    pub fn float(self) -> f64 {
        match self {
            Number::Int(value) => value as f64,
            Number::Float(value) => value,
        }
    }

    fn is_true(self) -> bool {
        self.float() != 0.0
    }

    /// The value in type `to`. Only a `uint64_t` does not carry its meaning with it, hence `from`.
    pub fn convert(self, from: Scalar, to: Scalar) -> Number {
        let float = match self {
            Number::Int(value) if from == Scalar::Uint64 => value as u64 as f64,
            _ => self.float(),
        };
        let integer = match self {
            Number::Float(value) if to == Scalar::Uint64 && value >= 0.0 => value as u64 as i64,
            _ => self.integer(),
        };
        match to {
            Scalar::Bool => Number::Int(self.is_true().into()),
            Scalar::Double | Scalar::LiteralFloat => Number::Float(float),
            Scalar::Float16 => Number::Float(half::f16::from_f64(float).to_f64()),
            _ if to.is_float() => Number::Float((float as f32).into()),
            Scalar::LiteralInt => Number::Int(integer),
            _ => Number::Int(wrap(integer, to.bytes() * 8, to.is_signed())),
        }
    }

    /// The value of type `to` with the same bits. A NaN is left to the shader, since a constant would lose its bits.
    fn reinterpret(self, from: Scalar, to: Scalar) -> Option<Number> {
        let bits = self.bits(from);
        let result = match to.bytes() {
            _ if !to.is_float() => Number::Int(bits as i64).convert(to, to),
            2 => Number::Float(half::f16::from_bits(bits as u16).to_f64()),
            4 => Number::Float(f32::from_bits(bits as u32).into()),
            _ => Number::Float(f64::from_bits(bits)),
        };
        (!self.float().is_nan() && !result.float().is_nan()).then_some(result)
    }

    /// The bits of a value of type `scalar`, as memory holds them.
    pub fn bits(self, scalar: Scalar) -> u64 {
        match (self, scalar.bytes()) {
            (Number::Int(value), bytes) => wrap(value, bytes * 8, false) as u64,
            (Number::Float(value), 2) => half::f16::from_f64(value).to_bits().into(),
            (Number::Float(value), 4) => (value as f32).to_bits().into(),
            (Number::Float(value), _) => value.to_bits(),
        }
    }
}

/// Keeps the low `bits` of a value, and extends them.
fn wrap(value: i64, bits: u32, signed: bool) -> i64 {
    let spare = 64 - bits;
    if signed { value << spare >> spare } else { ((value as u64) << spare >> spare) as i64 }
}

pub fn unary(operator: Unary, scalar: Scalar, value: Number) -> Number {
    let result = match (operator, value) {
        (Unary::Negate, Number::Float(value)) => Number::Float(-value),
        (Unary::Negate, Number::Int(value)) => Number::Int(value.wrapping_neg()),
        (Unary::Not, _) => Number::Int((!value.is_true()).into()),
        (Unary::Complement, _) => Number::Int(!value.integer()),
    };
    result.convert(scalar, scalar)
}

/// Whether arithmetic with this result may have raised a floating-point exception.
pub fn may_raise(result: Number) -> bool {
    matches!(result, Number::Float(value) if !(value as f32).is_normal())
}

/// Whether converting a number to `to` raises a floating-point exception because it has no such value.
pub fn is_out_of_range(number: Number, to: Scalar) -> bool {
    let Number::Float(value) = number else { return false };
    !to.is_float() && to != Scalar::Bool && number.convert(Scalar::Double, to).float() != value.trunc()
}

/// `None` for an integer division by zero, which is not a constant.
pub fn binary(operator: Binary, scalar: Scalar, left: Number, right: Number) -> Option<Number> {
    use Binary::*;
    let widen = |value: Number| match scalar {
        Scalar::Uint64 => i128::from(value.integer() as u64),
        _ => i128::from(value.integer()),
    };
    let (a, b, x, y) = (widen(left), widen(right), left.float(), right.float());
    if operator.compares() {
        let order = if scalar.is_float() { x.partial_cmp(&y) } else { Some(a.cmp(&b)) };
        let holds = order.map_or(operator == NotEqual, |order| match operator {
            Less => order.is_lt(),
            LessEqual => order.is_le(),
            Greater => order.is_gt(),
            GreaterEqual => order.is_ge(),
            Equal => order.is_eq(),
            _ => order.is_ne(),
        });
        return Some(Number::Int(holds.into()));
    }
    let result = if scalar.is_float() {
        Number::Float(match operator {
            Add => x + y,
            Subtract => x - y,
            Multiply => x * y,
            Divide => x / y,
            _ => x % y,
        })
    } else {
        let count = b as u32 & if scalar == Scalar::LiteralInt { 63 } else { scalar.bytes() * 8 - 1 };
        Number::Int(match operator {
            Add => a + b,
            Subtract => a - b,
            Multiply => a.wrapping_mul(b),
            Divide => a.checked_div(b)?,
            Remainder => a.checked_rem(b)?,
            ShiftLeft => a << count,
            ShiftRight => a >> count,
            And | AndThen => a & b,
            Or | OrElse => a | b,
            _ => a ^ b,
        } as i64)
    };
    Some(result.convert(scalar, scalar))
}

/// One component of the intrinsics that array lengths are computed with. All are exact, so any device agrees.
fn call(operation: Operation, scalar: Scalar, operands: &[Number]) -> Option<Number> {
    let keep = |order, a: Number, b: Number| {
        Some(if b.float().is_nan() || binary(order, scalar, a, b)?.is_true() { a } else { b })
    };
    Some(match (operation, operands) {
        (Operation::Min, &[a, b]) => keep(Binary::Less, a, b)?,
        (Operation::Max, &[a, b]) => keep(Binary::Greater, a, b)?,
        (Operation::Clamp, &[a, low, high]) => keep(Binary::Less, keep(Binary::Greater, a, low)?, high)?,
        (Operation::Abs, &[Number::Float(a)]) => Number::Float(a.abs()),
        (Operation::Abs, &[Number::Int(a)]) => Number::Int(if scalar.is_signed() { a.wrapping_abs() } else { a }),
        (Operation::Unary(ir::Unary::Floor), &[a]) => Number::Float(a.float().floor()),
        (Operation::Unary(ir::Unary::Ceiling), &[a]) => Number::Float(a.float().ceil()),
        (Operation::Unary(ir::Unary::Trunc), &[a]) => Number::Float(a.float().trunc()),
        (Operation::Unary(ir::Unary::RoundEven), &[a]) => Number::Float(a.float().round_ties_even()),
        (Operation::Unary(ir::Unary::FloatSqrt), &[a]) => Number::Float(a.float().sqrt()),
        (Operation::CountBits, &[a]) => Number::Int(a.bits(scalar).count_ones().into()),
        (Operation::FirstBitHigh, &[Number::Int(a @ 1..)]) => Number::Int(a.ilog2().into()),
        (Operation::FirstBitLow, &[Number::Int(a @ 1..)]) => Number::Int(a.trailing_zeros().into()),
        _ => return None,
    })
}

/// The largest aggregate that one repeated number is spelled out for.
const REPEAT_LIMIT: u64 = 1 << 16;
/// The most components of a constant. A larger aggregate is filled in as the shader runs.
const TABLE_LIMIT: u64 = 1 << 24;
/// The longest chain of operators that is evaluated, since each takes stack. One of scalars is folded as it is read.
const DEPTH_LIMIT: u32 = 100_000;

impl Program {
    /// The components of a constant expression.
    pub(crate) fn evaluate(&self, id: ExprId) -> Option<Vec<Number>> {
        self.evaluate_at(id, 0)
    }

    fn evaluate_at(&self, id: ExprId, depth: u32) -> Option<Vec<Number>> {
        let depth = (depth < DEPTH_LIMIT).then_some(depth + 1)?;
        let Numeric { scalar, shape } = self[id].ty.numeric().or(self[id].ty.is_aggregate().then_some(INT))?;
        let ty = self[id].ty;
        let count = self.types.components(ty) as usize;
        Some(match self[id].kind {
            ExprKind::Constant(value) => vec![value],
            ExprKind::Variable(_) | ExprKind::Field(..) | ExprKind::Index(..) => {
                self.evaluate_part(id, 0, count, depth)?
            }
            ExprKind::Swizzle(base, swizzle) => {
                let values = self.evaluate_at(base, depth)?;
                swizzle.components().iter().map(|&component| values[usize::from(component)]).collect()
            }
            ExprKind::Unary(operator, operand) => {
                self.evaluate_at(operand, depth)?.into_iter().map(|value| unary(operator, scalar, value)).collect()
            }
            ExprKind::Binary(operator, left, right) => {
                let scalar = self[left].ty.numeric()?.scalar;
                // The right operand first: a long chain leans left, and seldom is constant.
                let (right, left) = (self.evaluate_at(right, depth)?, self.evaluate_at(left, depth)?);
                left.into_iter().zip(right).map(|(a, b)| binary(operator, scalar, a, b)).collect::<Option<_>>()?
            }
            ExprKind::Conditional(condition, yes, no) => {
                self.evaluate_at(if self.evaluate_at(condition, depth)?[0].is_true() { yes } else { no }, depth)?
            }
            ExprKind::Select(condition, yes, no) => {
                let (condition, yes, no) =
                    (self.evaluate_at(condition, depth)?, self.evaluate_at(yes, depth)?, self.evaluate_at(no, depth)?);
                (0..count).map(|at| if condition[at % condition.len()].is_true() { yes[at] } else { no[at] }).collect()
            }
            ExprKind::Convert(operand) => match self[operand].ty.numeric() {
                Some(from) if !ty.is_aggregate() => {
                    let values = self.evaluate_at(operand, depth)?;
                    let pick = |index| values[usize::from(from.shape.source_of(shape, index))];
                    (0..shape.count()).map(|index| pick(index).convert(from.scalar, scalar)).collect()
                }
                Some(from) if from.shape.count() == 1 && count as u64 > REPEAT_LIMIT => return None,
                _ => self.evaluate_flat(&[operand], ty, depth)?,
            },
            ExprKind::Construct(ref operands) => self.evaluate_flat(operands, ty, depth)?,
            ExprKind::Intrinsic(Intrinsic { operation: Operation::Bitcast, .. }, ref arguments) => {
                let from = self[arguments[0]].ty.numeric()?.scalar;
                let values = self.evaluate_at(arguments[0], depth)?;
                values.into_iter().map(|value| value.reinterpret(from, scalar)).collect::<Option<_>>()?
            }
            ExprKind::Intrinsic(intrinsic, ref arguments) => {
                let from = self[*arguments.first()?].ty.numeric()?.scalar;
                // Only what can be folded has its arguments looked at, so a nest of other calls costs nothing.
                call(intrinsic.operation, from, &[Number::Int(1); 3][..arguments.len().min(3)])?;
                let values: Vec<Vec<Number>> =
                    arguments.iter().map(|&each| self.evaluate_at(each, depth)).collect::<Option<_>>()?;
                let component = |at: usize| {
                    let operands: Vec<Number> = values.iter().map(|value| value[at]).collect();
                    Some(call(intrinsic.operation, from, &operands)?.convert(scalar, scalar))
                };
                (0..count).map(component).collect::<Option<_>>()?
            }
            _ => return None,
        })
    }

    /// Some components of a constant, without copying the whole of a table.
    fn evaluate_part(&self, id: ExprId, start: usize, count: usize, depth: u32) -> Option<Vec<Number>> {
        let components = |ty| self.types.components(ty) as usize;
        match self[id].kind {
            ExprKind::Variable(variable) => Some(self[variable].constant.as_ref()?.get(start..start + count)?.to_vec()),
            ExprKind::Field(base, index) => {
                let before = &self.types.fields(self[base].ty)[..index as usize];
                let skipped: usize = before.iter().map(|field| components(field.declaration.ty)).sum();
                self.evaluate_part(base, start + skipped, count, depth)
            }
            ExprKind::Index(base, index) => {
                let skipped = usize::try_from(self.integer(index)?).ok()?.checked_mul(components(self[id].ty))?;
                (skipped < components(self[base].ty))
                    .then(|| self.evaluate_part(base, start + skipped, count, depth))?
            }
            _ => Some(self.evaluate_at(id, depth)?.get(start..start + count)?.to_vec()),
        }
    }

    /// Pours the operands' components into `ty`, starting again if they run out.
    fn evaluate_flat(&self, operands: &[ExprId], ty: Type, depth: u32) -> Option<Vec<Number>> {
        if self.types.components(ty) > TABLE_LIMIT {
            return None;
        }
        let mut source = Vec::new();
        for &operand in operands {
            let mut values = self.evaluate_at(operand, depth)?.into_iter();
            self.types.all_leaves(self[operand].ty, &mut |leaf, _| {
                let leaf = leaf.numeric().unwrap_or(INT);
                source.extend(values.by_ref().take(leaf.shape.count().into()).map(|value| (value, leaf.scalar)));
                true
            });
        }
        let (mut source, mut result) = (source.iter().cycle(), Vec::new());
        let numeric = self.types.all_leaves(ty, &mut |leaf, bits| {
            let Some(Numeric { scalar, shape }) = leaf.numeric() else { return false };
            result.extend(source.by_ref().take(shape.count().into()).map(|&(value, from)| {
                let value = value.convert(from, scalar);
                bits.map_or(value, |bits| Number::Int(wrap(value.integer(), bits, scalar.is_signed())))
            }));
            true
        });
        numeric.then_some(result)
    }

    /// The value of a constant expression of one component.
    pub(crate) fn integer(&self, id: ExprId) -> Option<i64> {
        match self[id].kind {
            ExprKind::Constant(value) => Some(value.integer()),
            _ if self[id].ty.numeric()?.shape.count() == 1 => Some(self.evaluate(id)?[0].integer()),
            _ => None,
        }
    }
}

const INT: Numeric = Numeric { scalar: Scalar::Int, shape: Shape::Scalar };
