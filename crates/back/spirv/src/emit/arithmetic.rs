//! Arithmetic, comparisons and choices.

use abreast_ir::{Binary, Compare, Op as Ir, Scalar, Ternary, Type, Unary, Value};

use spirv::{Decoration, GlslStd450Op as Glsl, Op};

use super::entry::Body;
use super::values::{Element, Item, Selected};
use crate::writer::Id;
use crate::{Convention, Version};

impl Body<'_, '_> {
    /// An instruction whose result has the unsigned type `ty`.
    pub fn apply(&mut self, op: Op, ty: Type, operands: &[Id]) -> Id {
        let ty = self.ty(ty);
        self.emit(op, ty, operands)
    }

    pub fn apply_with(&mut self, op: Op, ty: Type, operand: Id, bits: u64) -> Id {
        let constant = self.shared.writer.constant(ty, false, bits);
        self.apply(op, ty, &[operand, constant])
    }

    pub fn apply_glsl(&mut self, op: Glsl, ty: Type, operands: &[Id]) -> Id {
        let ty = self.ty(ty);
        self.glsl(op, ty, operands)
    }

    pub fn unary(&mut self, op: Unary, value: Value, result: Value) -> Id {
        let (ty, a) = (self.function.ty(value), self.any(value));
        let glsl = match op {
            Unary::Not if ty.scalar() == Scalar::Bool => return self.apply(Op::LogicalNot, ty, &[a]),
            Unary::Not => return self.apply(Op::Not, ty, &[a]),
            Unary::Negate => return self.apply(Op::SNegate, ty, &[a]),
            Unary::FloatNegate => {
                let id = self.apply(Op::FNegate, ty, &[a]);
                return self.keep_precise(result, id);
            }
            Unary::LeadingZeros
            | Unary::TrailingZeros
            | Unary::PopulationCount
            | Unary::BitReverse
            | Unary::ByteSwap => {
                let a = self.unsigned(value);
                return self.bits(op, ty, a);
            }
            Unary::Abs => Glsl::SAbs,
            Unary::FloatAbs => Glsl::FAbs,
            Unary::FloatSqrt => Glsl::Sqrt,
            Unary::Floor => Glsl::Floor,
            Unary::Ceiling => Glsl::Ceil,
            Unary::Trunc => Glsl::Trunc,
            Unary::RoundEven => Glsl::RoundEven,
        };
        self.apply_glsl(glsl, ty, &[a])
    }

    /// Counts or reorders bits, which Vulkan does only in 32-bit integers.
    fn bits(&mut self, op: Unary, ty: Type, a: Id) -> Id {
        let (words, width) = (ty.with_scalar(Scalar::I32), u64::from(ty.scalar().bits()));
        if width == 64 {
            let high = self.apply_with(Op::ShiftRightLogical, ty, a, 32);
            let [low, high] = [a, high].map(|half| {
                let half = self.apply(Op::UConvert, words, &[half]);
                let result = self.bits(op, words, half);
                self.apply(Op::UConvert, ty, &[result])
            });
            let (first, second) = match op {
                Unary::PopulationCount => (low, high),
                Unary::BitReverse | Unary::ByteSwap => (self.apply_with(Op::ShiftLeftLogical, ty, low, 32), high),
                _ => {
                    // The far half counts only if the near one gave 32.
                    let (near, far) = if op == Unary::LeadingZeros { (high, low) } else { (low, high) };
                    let is_empty = self.apply_with(Op::ShiftRightLogical, ty, near, 5);
                    (near, self.apply(Op::IMul, ty, &[far, is_empty]))
                }
            };
            return self.apply(Op::IAdd, ty, &[first, second]);
        }
        if width < 32 {
            let wide = self.apply(Op::UConvert, words, &[a]);
            let result = self.bits(op, words, wide);
            let result = match op {
                Unary::PopulationCount => result,
                Unary::LeadingZeros => self.apply_with(Op::ISub, words, result, 32 - width),
                Unary::TrailingZeros => {
                    let most = self.shared.writer.constant(words, false, width);
                    self.apply_glsl(Glsl::UMin, words, &[result, most])
                }
                _ => self.apply_with(Op::ShiftRightLogical, words, result, 32 - width),
            };
            return self.apply(Op::UConvert, ty, &[result]);
        }
        match op {
            Unary::PopulationCount => self.apply(Op::BitCount, ty, &[a]),
            Unary::BitReverse => self.apply(Op::BitReverse, ty, &[a]),
            Unary::LeadingZeros => {
                let operands = [self.shared.writer.constant(ty, false, 31), self.apply_glsl(Glsl::FindUMsb, ty, &[a])];
                self.apply(Op::ISub, ty, &operands)
            }
            Unary::TrailingZeros => {
                let operands = [self.apply_glsl(Glsl::FindILsb, ty, &[a]), self.shared.writer.constant(ty, false, 32)];
                self.apply_glsl(Glsl::UMin, ty, &operands)
            }
            _ => [(8, 0x00ff_00ff), (16, 0xffff)].into_iter().fold(a, |a, (shift, mask)| {
                let (low, down) = (
                    self.apply_with(Op::BitwiseAnd, ty, a, mask),
                    self.apply_with(Op::ShiftRightLogical, ty, a, shift),
                );
                let halves = [
                    self.apply_with(Op::ShiftLeftLogical, ty, low, shift),
                    self.apply_with(Op::BitwiseAnd, ty, down, mask),
                ];
                self.apply(Op::BitwiseOr, ty, &halves)
            }),
        }
    }

    pub fn binary(&mut self, op: Binary, left: Value, right: Value, result: Value) -> Id {
        use Binary::*;
        let ty = self.function.ty(left);
        let logical = ty.scalar() == Scalar::Bool;
        if let Some((all, vector)) = logical.then(|| self.reduction(op, result)).flatten() {
            let vector = self.any(vector);
            return self.apply(all, ty, &[vector]);
        }
        let (mut opcode, mut operands) = (Op::Nop, None);
        match op {
            FloatMultiply => {
                let scaled =
                    [(left, right), (right, left)].into_iter().find_map(|(it, by)| Some((it, self.splatted(by)?)));
                if let Some((vector, scalar)) = scaled {
                    (opcode, operands) = (Op::VectorTimesScalar, Some([self.any(vector), self.any(scalar)]));
                }
            }
            ShiftLeft | SignedShiftRight | UnsignedShiftRight => {
                operands = Some([self.any(left), self.shift_count(right)])
            }
            UnsignedDivide | UnsignedRemainder | UnsignedMultiplyHigh | SignedMultiplyHigh | RotateLeft => {
                operands = Some([self.unsigned(left), self.unsigned(right)])
            }
            _ => {}
        }
        let operands = operands.unwrap_or_else(|| [self.any(left), self.any(right)]);
        let opcode = match op {
            _ if opcode != Op::Nop => opcode,
            Add => Op::IAdd,
            Subtract => Op::ISub,
            Multiply => Op::IMul,
            SignedDivide => Op::SDiv,
            UnsignedDivide => Op::UDiv,
            UnsignedRemainder => Op::UMod,
            And if logical => Op::LogicalAnd,
            Or if logical => Op::LogicalOr,
            Xor if logical => Op::LogicalNotEqual,
            And => Op::BitwiseAnd,
            Or => Op::BitwiseOr,
            Xor => Op::BitwiseXor,
            ShiftLeft => Op::ShiftLeftLogical,
            SignedShiftRight => Op::ShiftRightArithmetic,
            UnsignedShiftRight => Op::ShiftRightLogical,
            FloatAdd => Op::FAdd,
            FloatSubtract => Op::FSub,
            FloatMultiply => Op::FMul,
            FloatDivide => Op::FDiv,
            SignedMin => return self.apply_glsl(Glsl::SMin, ty, &operands),
            SignedMax => return self.apply_glsl(Glsl::SMax, ty, &operands),
            UnsignedMin => return self.apply_glsl(Glsl::UMin, ty, &operands),
            UnsignedMax => return self.apply_glsl(Glsl::UMax, ty, &operands),
            FloatMin if self.shared.options.finite_floats => return self.apply_glsl(Glsl::FMin, ty, &operands),
            FloatMax if self.shared.options.finite_floats => return self.apply_glsl(Glsl::FMax, ty, &operands),
            FloatMin => return self.apply_glsl(Glsl::NMin, ty, &operands),
            FloatMax => return self.apply_glsl(Glsl::NMax, ty, &operands),
            RotateLeft => return self.funnel(true, ty, operands[0], operands[0], operands[1]),
            // Vulkan leaves `OpSRem` undefined for negative operands.
            SignedRemainder => {
                let quotient = self.apply(Op::SDiv, ty, &operands);
                let product = self.apply(Op::IMul, ty, &[quotient, operands[1]]);
                return self.apply(Op::ISub, ty, &[operands[0], product]);
            }
            SignedMultiplyHigh | UnsignedMultiplyHigh => {
                let opcode = if op == SignedMultiplyHigh { Op::SMulExtended } else { Op::UMulExtended };
                let half = self.ty(ty);
                let pair = self.shared.writer.declare(Op::TypeStruct, None, &[half, half]);
                let product = self.emit(opcode, pair, &operands);
                return self.apply(Op::CompositeExtract, ty, &[product, 1]);
            }
        };
        let id = self.apply(opcode, ty, &operands);
        self.keep_precise(result, id)
    }

    /// `OpAny` or `OpAll` and its vector, if a value combines exactly that vector's components in order.
    fn reduction(&self, op: Binary, mut value: Value) -> Option<(Op, Value)> {
        let mut components = Vec::new();
        while let Some((_, &[rest, last])) =
            self.function.as_result(value).filter(|it| it.0 == Ir::Binary(op) && components.len() < 4)
        {
            components.push(last);
            value = rest;
        }
        let (Ir::Extract(0), &[vector]) = self.function.as_result(value)? else { return None };
        let in_order = components
            .iter()
            .rev()
            .zip(1..)
            .all(|(&it, index)| self.function.as_result(it) == Some((Ir::Extract(index), &[vector])));
        let opcode = [(Binary::And, Op::All), (Binary::Or, Op::Any)].into_iter().find(|it| it.0 == op)?.1;
        (in_order && components.len() + 1 == usize::from(self.function.ty(vector).count())).then_some((opcode, vector))
    }

    pub fn keep_precise(&mut self, result: Value, id: Id) -> Id {
        if self.function.ty(result).scalar().is_float()
            && (self.shared.options.strict_floats || self.marks.precise.contains(&result))
        {
            self.shared.writer.decorate(id, Decoration::NoContraction, &[]);
        }
        id
    }

    /// A shift's count modulo the width, since SPIR-V leaves larger ones undefined.
    fn shift_count(&mut self, count: Value) -> Id {
        let (function, ty) = (self.function, self.function.ty(count));
        let mask = u64::from(ty.scalar().bits() - 1);
        let is_small = |value: &Value| function.as_constant(*value).is_some_and(|bits| bits <= mask);
        match (function.as_constant(count), function.as_result(count)) {
            (Some(bits), _) => self.shared.writer.constant(ty, false, bits & mask),
            (_, Some((Ir::Binary(Binary::And), operands))) if operands.iter().any(is_small) => self.any(count),
            (_, Some((Ir::Construct, components))) if components.iter().all(is_small) => self.any(count),
            _ => {
                let (operands, ty) = ([self.any(count), self.shared.writer.constant(ty, false, mask)], self.ty(ty));
                self.pure(Op::BitwiseAnd, ty, &operands)
            }
        }
    }

    fn funnel(&mut self, left: bool, ty: Type, high: Id, low: Id, count: Id) -> Id {
        let mask = u64::from(ty.scalar().bits() - 1);
        let count = self.apply_with(Op::BitwiseAnd, ty, count, mask);
        let rest = self.apply_with(Op::BitwiseXor, ty, count, mask);
        let (up, down) = ((Op::ShiftLeftLogical, high), (Op::ShiftRightLogical, low));
        let (near, far) = if left { (up, down) } else { (down, up) };
        // Two steps, because one by the whole width is undefined.
        let once = self.apply_with(far.0, ty, far.1, 1);
        let parts = [self.apply(near.0, ty, &[near.1, count]), self.apply(far.0, ty, &[once, rest])];
        self.apply(Op::BitwiseOr, ty, &parts)
    }

    pub fn ternary(&mut self, op: Ternary, operands: &[Value], result: Value) -> Id {
        let (ty, ids) = (self.function.ty(result), self.all(operands));
        match op {
            Ternary::Fma => {
                let id = self.apply_glsl(Glsl::Fma, ty, &ids);
                // DXC keeps every `mad` the same wherever it stands, as Direct3D does.
                if self.shared.options.convention == Convention::Dxc {
                    self.shared.writer.decorate(id, Decoration::NoContraction, &[]);
                }
                self.keep_precise(result, id)
            }
            Ternary::FunnelLeft | Ternary::FunnelRight => {
                self.funnel(op == Ternary::FunnelLeft, ty, ids[0], ids[1], ids[2])
            }
            Ternary::BytePermute | Ternary::Logic(_) | Ternary::Dot(_) => {
                self.shared.fail(format!("SPIR-V has no instruction for {op:?}"))
            }
        }
    }

    pub fn compare(&mut self, op: Compare, left: Value, right: Value, ty: Type) -> Id {
        let operands = [self.any(left), self.any(right)];
        let opcode = match op {
            Compare::FloatNotEqual if left == right => return self.apply(Op::IsNan, ty, &operands[..1]),
            Compare::Equal => Op::IEqual,
            Compare::NotEqual => Op::INotEqual,
            Compare::SignedLess => Op::SLessThan,
            Compare::SignedLessEqual => Op::SLessThanEqual,
            Compare::UnsignedLess => Op::ULessThan,
            Compare::UnsignedLessEqual => Op::ULessThanEqual,
            Compare::FloatEqual => Op::FOrdEqual,
            Compare::FloatNotEqual => Op::FUnordNotEqual,
            Compare::FloatLess => Op::FOrdLessThan,
            Compare::FloatLessEqual => Op::FOrdLessThanEqual,
        };
        self.apply(opcode, ty, &operands)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Item {
        let ty = self.function.ty(then);
        if self.shared.is_symbolic(ty) {
            return self.select_opaque(condition, then, otherwise);
        }
        let mut test = self.any(condition);
        if self.function.ty(condition).count() != ty.count() && self.shared.version < Version::V1_4 {
            test = self.compose(ty.with_scalar(Scalar::Bool), &vec![test; ty.count().into()]);
        }
        let signed = [then, otherwise].into_iter().find(|&it| !self.is_literal(it)).is_some_and(|it| self.typed(it).1);
        let operands = [test, self.exact(then, signed), self.exact(otherwise, signed)];
        let ty = self.shared.writer.value_type(ty, signed);
        Item::Id(self.emit(Op::Select, ty, &operands), signed)
    }

    /// Chooses between two elements of one array of resources.
    fn select_opaque(&mut self, condition: Value, then: Value, otherwise: Value) -> Item {
        let (Item::Handle(first), Item::Handle(second)) = (self.items[then], self.items[otherwise]) else {
            return Item::Unresolved;
        };
        if first == second || first.resource != second.resource {
            return if first == second { Item::Handle(first) } else { Item::Unresolved };
        }
        let [(a, a_marked), (b, b_marked)] = [first, second].map(|selected| match selected.element {
            Element::Only => (self.number(0), false),
            Element::Fixed(index) => (self.number(index), false),
            Element::Dynamic { index, non_uniform } => (index, non_uniform),
        });
        let test = self.any(condition);
        let element = Element::Dynamic {
            index: self.apply(Op::Select, Type::I32, &[test, a, b]),
            non_uniform: a_marked || b_marked,
        };
        Item::Handle(Selected { element, ..first })
    }
}
