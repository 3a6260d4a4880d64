//! The types that each operation takes and gives.

use crate::{Atomic, Binary, Compare, Conversion, ImageOp, Op, Property, Scalar, Space, Ternary, Type, Unary, Wave};

impl Op {
    /// Whether an operation other than a call, a construct or a terminator has these operands and results.
    pub fn fits(self, operands: &[Type], results: &[Type]) -> bool {
        fits(self, operands, results)
    }
}

pub(super) fn fits(op: Op, operands: &[Type], results: &[Type]) -> bool {
    use Type::{Pointer, Vector};
    const IMAGE: Type = Pointer(Space::Global);
    let same = operands.iter().chain(results).all(|ty| Some(ty) == operands.first());
    match (op, operands, results) {
        (Op::Unary(op), &[a], [_]) => same && unary(op, a),
        (Op::Binary(op), &[a, _], [_]) => same && binary(op, a),
        (Op::Ternary(Ternary::Fma), &[a, _, _], [_]) => same && is_float(a),
        (Op::Ternary(Ternary::BytePermute | Ternary::Dot(_)), &[a, _, _], [_]) => same && a.scalar() == Scalar::I32,
        (Op::Ternary(_), &[a, _, _], [_]) => same && is_integer(a),
        (Op::Compare(op), &[a, b], &[result]) => a == b && result == a.with_scalar(Scalar::Bool) && compare(op, a),
        (Op::Select, &[condition, a, b], &[result]) => {
            a == b && a == result && (condition == Type::BOOL || condition == a.with_scalar(Scalar::Bool))
        }
        (Op::Convert(conversion), &[from], &[to]) => convert(conversion, from, to),
        (Op::ConvertRounded(conversion, _), &[from], &[to]) => convert(conversion, from, to) && is_float(to),
        (Op::Bitcast, &[from], &[to]) => is_number(from) && is_number(to) && from.size() == to.size(),
        (Op::Construct, _, &[Vector(scalar, count)]) => {
            operands.len() == usize::from(count) && operands.iter().all(|&ty| ty == scalar.into())
        }
        (Op::Extract(index), &[Vector(scalar, count)], &[result]) => index < count && result == scalar.into(),

        (Op::Math(_), [_, ..], [_] | [_, _]) => operands.iter().chain(results).all(|&ty| is_number(ty)),
        (Op::Image(ImageOp::Read(..)), &[IMAGE, Type::I32, place] | &[IMAGE, place], [Vector(_, 4)]) => {
            is_number(place)
        }
        (Op::Image(ImageOp::Write(..)), &[IMAGE, place, Vector(_, 4)], []) => is_number(place),
        (Op::Print(_), _, [Type::I32]) | (Op::PrintBuffer, [], [Pointer(Space::Global)]) => true,

        (Op::Offset, [a @ Pointer(_), Type::I64], [result])
        | (Op::Field { .. }, [a @ Pointer(_)], [result])
        | (Op::Element { .. }, [a @ Pointer(_), Type::I32], [result]) => a == result,
        (Op::PointerToInteger, [Pointer(_)], [Type::I64]) | (Op::IntegerToPointer, [Type::I64], [Pointer(_)]) => true,
        (Op::CastSpace, [Pointer(_)], [Pointer(_)]) => true,
        (Op::Load(access), [Pointer(_)], [_]) => access.align.is_power_of_two(),
        (Op::Store(crate::Access { align, .. }), [Pointer(space), _], [])
        | (Op::Copy { align, .. }, [Pointer(space), Pointer(_)], [])
        | (Op::Clear { align, .. }, [Pointer(space)], []) => align.is_power_of_two() && !space.is_read_only(),
        (Op::Atomic(op, space), [Pointer(actual), values @ ..], &[old]) => {
            space == *actual && atomic(op, space, values, old)
        }
        (Op::Atomic(op, space), [origin, Type::I64, values @ ..], &[old]) => {
            is_origin(space, *origin) && atomic(op, space, values, old)
        }
        (Op::Describe(property), [Pointer(_) | Type::I32], &[result]) => {
            result == if matches!(property, Property::Address | Property::Size) { Type::I64 } else { Type::I32 }
        }

        (Op::Read(space, access), [origin, Type::I64], _) => {
            is_origin(space, *origin) && access.align.is_power_of_two() && is_run(results)
        }
        (Op::Write(space, access), [origin, Type::I64, values @ ..], []) => {
            is_origin(space, *origin) && access.align.is_power_of_two() && !space.is_read_only() && is_run(values)
        }
        (Op::Argument(_), [], [_]) => is_run(results),

        (Op::WorkItem(_, dimension), [], [Type::I32 | Type::I64]) => dimension < 3,
        (Op::Barrier(_) | Op::Fence(_) | Op::Order, [], []) | (Op::Raise, [Type::I32], []) => true,
        (Op::Subscript { .. }, [Type::I64], []) => true,
        (Op::Wave(Wave::LaneIndex | Wave::LaneCount), [], [Type::I32]) => true,
        (Op::Agrees, [Type::I32 | Type::I64], [Type::BOOL]) => true,
        (Op::Wave(Wave::Ballot), [Type::BOOL], [Type::I64]) => true,
        (Op::Wave(Wave::ReadFirst), [a], [result]) | (Op::Wave(Wave::ReadLane), [a, Type::I32], [result]) => {
            a == result
        }
        // Their operands depend on the shader tables; the back ends check them.
        (Op::Shader(_), ..) => true,
        _ => false,
    }
}

/// Whether a space has origins of a type: the indices of buffers, or the extents of variables.
fn is_origin(space: Space, ty: Type) -> bool {
    matches!(
        (space, ty),
        (Space::Global | Space::Constant, Type::I32) | (Space::Private | Space::Local | Space::Constant, Type::I64)
    )
}

fn is_integer(ty: Type) -> bool {
    matches!(ty, Type::Scalar(scalar) | Type::Vector(scalar, _) if scalar.is_integer())
}

fn is_float(ty: Type) -> bool {
    ty.scalar().is_float()
}

fn is_bool(ty: Type) -> bool {
    ty.scalar() == Scalar::Bool
}

fn is_number(ty: Type) -> bool {
    is_integer(ty) || is_float(ty)
}

/// Whether they are from 1 to 16 numbers of one scalar type.
fn is_run(types: &[Type]) -> bool {
    (1..=16).contains(&types.len()) && types.iter().all(|&ty| ty == types[0] && ty.count() == 1 && is_number(ty))
}

fn unary(op: Unary, ty: Type) -> bool {
    use Unary::*;
    match op {
        Not => is_integer(ty) || is_bool(ty),
        FloatNegate | FloatAbs | FloatSqrt | Floor | Ceiling | Trunc | RoundEven => is_float(ty),
        _ => is_integer(ty),
    }
}

fn binary(op: Binary, ty: Type) -> bool {
    use Binary::*;
    match op {
        And | Or | Xor => is_integer(ty) || is_bool(ty),
        FloatAdd | FloatSubtract | FloatMultiply | FloatDivide | FloatMin | FloatMax => is_float(ty),
        _ => is_integer(ty),
    }
}

fn compare(op: Compare, ty: Type) -> bool {
    use Compare::*;
    match op {
        FloatEqual | FloatNotEqual | FloatLess | FloatLessEqual => is_float(ty),
        SignedLess | SignedLessEqual => is_integer(ty),
        _ => is_integer(ty) || matches!(ty, Type::Pointer(_)),
    }
}

fn convert(conversion: Conversion, from: Type, to: Type) -> bool {
    use Conversion::*;
    let widens = to.scalar().bits() > from.scalar().bits();
    from != to
        && from.count() == to.count()
        && match conversion {
            Truncate => is_integer(from) && is_integer(to) && !widens,
            ZeroExtend | SignExtend => (is_integer(from) || is_bool(from)) && is_integer(to) && widens,
            FloatToSigned | FloatToUnsigned => is_float(from) && is_integer(to),
            SignedToFloat | UnsignedToFloat => is_integer(from) && is_float(to),
            FloatToFloat => is_float(from) && is_float(to),
        }
}

fn atomic(op: Atomic, space: Space, values: &[Type], old: Type) -> bool {
    !space.is_read_only()
        && matches!(old, Type::I32 | Type::I64)
        && values.len() == 1 + usize::from(op == Atomic::CompareExchange)
        && values.iter().all(|&ty| ty == old)
}
