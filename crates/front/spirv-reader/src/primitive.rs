//! The instructions that are one operation of the IR. Functions and specialisation constants share this table.

use abreast_ir::{Binary, Compare, Conversion, Op as Ir, Type, Unary};
use spirv::Op;

use crate::{Result, WRONG_TYPES, require};

/// An operation, whose operands are perhaps swapped and whose truth is perhaps negated.
#[derive(Clone, Copy)]
pub(crate) struct Primitive {
    pub op: Ir,
    pub is_swapped: bool,
    pub is_negated: bool,
}

impl Primitive {
    pub fn of(op: Op) -> Option<Self> {
        use Compare::*;
        let plain = |op: Ir| Self { op, is_swapped: false, is_negated: false };
        let (unary, binary) = (|op| plain(Ir::Unary(op)), |op| plain(Ir::Binary(op)));
        let (compare, convert) = (|op| plain(Ir::Compare(op)), |op| plain(Ir::Convert(op)));
        let swapped = |op| Self { is_swapped: true, ..compare(op) };
        let not = |primitive: Self| Self { is_negated: true, ..primitive };
        Some(match op {
            Op::SNegate => unary(Unary::Negate),
            Op::FNegate => unary(Unary::FloatNegate),
            Op::Not | Op::LogicalNot => unary(Unary::Not),
            Op::BitReverse => unary(Unary::BitReverse),
            Op::IAdd => binary(Binary::Add),
            Op::ISub => binary(Binary::Subtract),
            Op::IMul => binary(Binary::Multiply),
            Op::UDiv => binary(Binary::UnsignedDivide),
            Op::SDiv => binary(Binary::SignedDivide),
            Op::UMod => binary(Binary::UnsignedRemainder),
            Op::SRem => binary(Binary::SignedRemainder),
            Op::FAdd => binary(Binary::FloatAdd),
            Op::FSub => binary(Binary::FloatSubtract),
            Op::FMul => binary(Binary::FloatMultiply),
            Op::FDiv => binary(Binary::FloatDivide),
            Op::ShiftLeftLogical => binary(Binary::ShiftLeft),
            Op::ShiftRightLogical => binary(Binary::UnsignedShiftRight),
            Op::ShiftRightArithmetic => binary(Binary::SignedShiftRight),
            Op::BitwiseAnd | Op::LogicalAnd => binary(Binary::And),
            Op::BitwiseOr | Op::LogicalOr => binary(Binary::Or),
            Op::BitwiseXor | Op::LogicalNotEqual => binary(Binary::Xor),
            Op::LogicalEqual => not(binary(Binary::Xor)),
            Op::IEqual => compare(Equal),
            Op::INotEqual => compare(NotEqual),
            Op::ULessThan => compare(UnsignedLess),
            Op::ULessThanEqual => compare(UnsignedLessEqual),
            Op::UGreaterThan => swapped(UnsignedLess),
            Op::UGreaterThanEqual => swapped(UnsignedLessEqual),
            Op::SLessThan => compare(SignedLess),
            Op::SLessThanEqual => compare(SignedLessEqual),
            Op::SGreaterThan => swapped(SignedLess),
            Op::SGreaterThanEqual => swapped(SignedLessEqual),
            Op::FOrdEqual => compare(FloatEqual),
            Op::FUnordNotEqual => compare(FloatNotEqual),
            Op::FOrdLessThan => compare(FloatLess),
            Op::FOrdLessThanEqual => compare(FloatLessEqual),
            Op::FOrdGreaterThan => swapped(FloatLess),
            Op::FOrdGreaterThanEqual => swapped(FloatLessEqual),
            Op::FUnordLessThan => not(swapped(FloatLessEqual)),
            Op::FUnordLessThanEqual => not(swapped(FloatLess)),
            Op::FUnordGreaterThan => not(compare(FloatLessEqual)),
            Op::FUnordGreaterThanEqual => not(compare(FloatLess)),
            Op::ConvertFToU => convert(Conversion::FloatToUnsigned),
            Op::ConvertFToS => convert(Conversion::FloatToSigned),
            Op::ConvertSToF => convert(Conversion::SignedToFloat),
            Op::ConvertUToF => convert(Conversion::UnsignedToFloat),
            Op::UConvert => convert(Conversion::ZeroExtend),
            Op::SConvert => convert(Conversion::SignExtend),
            Op::FConvert => convert(Conversion::FloatToFloat),
            _ => return None,
        })
    }

    /// Whether its second operand may be of another width than its first.
    pub fn is_shift(self) -> bool {
        matches!(self.op, Ir::Binary(Binary::ShiftLeft | Binary::UnsignedShiftRight | Binary::SignedShiftRight))
    }

    /// Its operation on operands of these types, if it takes them and gives `result`.
    pub fn checked(self, operands: &[Type], result: Type) -> Result<Ir> {
        let narrows = operands.first().is_some_and(|from| from.size() > result.size());
        let op = match self.op {
            Ir::Convert(Conversion::ZeroExtend | Conversion::SignExtend) if narrows => {
                Ir::Convert(Conversion::Truncate)
            }
            op => op,
        };
        require(op.fits(operands, &[result]), WRONG_TYPES)?;
        Ok(op)
    }
}
