//! The operations that intrinsics stand for.

use abreast_ir::shader::{ShaderOp, WaveOp};
use abreast_ir::{self as ir, Atomic, Compare, Conversion, Math, Op, Ternary, Unary, Value, Wave};

use super::arithmetic::{for_scalar, instruction, scalar_of};
use super::layouts::is_true_matrix;
use super::memory::Format;
use super::places::Place;
use super::{Lowering, Rows};
use crate::ast::{Attribute, Binary, ExprId};
use crate::intrinsics::{Combine, Intrinsic, Operation};
use crate::layout::Rule;
use crate::objects::ObjectKind;
use crate::types::{Numeric, Scalar, Shape, Type};

fn combining(combine: Combine, scalar: Scalar) -> ir::Binary {
    use ir::Binary::*;
    match combine {
        Combine::By(operator) => instruction(operator, scalar),
        Combine::Min => for_scalar(scalar, [FloatMin, SignedMin, UnsignedMin]),
        Combine::Max => for_scalar(scalar, [FloatMax, SignedMax, UnsignedMax]),
    }
}

impl Lowering<'_, '_> {
    pub(super) fn intrinsic(&mut self, intrinsic: &Intrinsic, exprs: &[ExprId], ty: Type) -> Place {
        let span = self.ir.span;
        if let Operation::ExecutionMode = intrinsic.operation {
            self.unit.numbered_mode(&Attribute { name: "vk::ext_execution_mode", arguments: exprs.into(), span });
            return Place::VOID;
        }
        let texture = match exprs.first().and_then(|&first| self.types.kind(self.program[first].ty)) {
            Some(ObjectKind::Texture(texture)) => Some(texture),
            _ => None,
        };
        let mut parameters = intrinsic.parameters(texture);
        let mut arguments = Vec::with_capacity(exprs.len());
        for (index, &expr) in exprs.iter().enumerate() {
            let parameter = if index == 0 && intrinsic.is_method() { None } else { parameters.next() };
            let as_place = parameter.is_some_and(|parameter| parameter.output || parameter.in_place);
            arguments.push(if as_place { self.place(expr) } else { self.operand(expr) });
        }
        self.ir.span = span;
        if texture.is_some() {
            return self.texture_method(intrinsic, &arguments, ty);
        }
        self.on_memory(intrinsic.operation, &arguments, ty)
            .or_else(|| self.on_pipeline(intrinsic, &arguments, ty))
            .unwrap_or_else(|| match intrinsic.operation {
                Operation::Print => self.print(exprs[0], &arguments[1..]),
                operation => {
                    let rows = self.on_values(operation, &arguments, ty);
                    Place::value(ty, self.relaxed_rows(scalar_of(ty), rows))
                }
            })
    }

    fn print(&mut self, format: ExprId, arguments: &[Place]) -> Place {
        let mut operands = Vec::new();
        for argument in arguments {
            match argument.ty.numeric() {
                Some(Numeric { scalar, shape: shape @ (Shape::Scalar | Shape::Vector(_)) }) => {
                    let rows = self.load(argument);
                    operands.push(self.convert(rows, argument.ty, scalar.promoted().of(shape))[0]);
                }
                _ => self.error("`printf` can print only scalars and vectors"),
            }
        }
        let Some(text) = self.program.string(format) else {
            self.error("`printf` needs a constant string");
            return Place::VOID;
        };
        self.unit.module.formats.push(text.into());
        self.ir.value(Op::Print(self.unit.module.formats.len() as u32 - 1), &operands, ir::Type::I32);
        Place::VOID
    }

    /// The operations on buffers and shared memory.
    fn on_memory(&mut self, operation: Operation, arguments: &[Place], ty: Type) -> Option<Place> {
        let element = |this: &mut Self, ty| {
            let index = this.load(&arguments[1])[0];
            this.object_element(arguments[0].clone(), index, ty)
        };
        let addressed = |this: &mut Self, ty| {
            let address = this.load(&arguments[0])[0];
            this.at_address(address, ty, Format::of(Rule::Scalar))
        };
        let (target, value) = match operation {
            Operation::BufferLoad => return Some(element(self, ty)),
            Operation::BufferStore => (element(self, arguments[2].ty), &arguments[2]),
            Operation::RawLoad => return Some(addressed(self, ty)),
            Operation::RawStore => (addressed(self, arguments[1].ty), &arguments[1]),
            Operation::Counter(change) => return Some(Place::value(ty, self.count(&arguments[0], change))),
            Operation::Consume => {
                let index = self.count(&arguments[0], -1);
                return Some(self.object_element(arguments[0].clone(), index, ty));
            }
            Operation::Append => {
                let index = self.count(&arguments[0], 1);
                (self.object_element(arguments[0].clone(), index, arguments[1].ty), &arguments[1])
            }
            Operation::BufferDimensions => {
                let values = self.buffer_dimensions(&arguments[0]);
                return Some(self.give(&arguments[1..], &values));
            }
            Operation::Atomic(atomic) => {
                let is_method = self.types.object(arguments[0].ty).is_some();
                let target = if is_method { element(self, arguments[2].ty) } else { arguments[0].clone() };
                self.interlocked(atomic, &target, &arguments[1 + usize::from(is_method)..]);
                return Some(Place::VOID);
            }
            _ => return None,
        };
        self.copy(&target, value);
        Some(Place::VOID)
    }

    /// `arguments` are the operands and then, perhaps, the place for the old value.
    fn interlocked(&mut self, atomic: Atomic, target: &Place, arguments: &[Place]) {
        let (inputs, outputs) = arguments.split_at(if atomic == Atomic::CompareExchange { 2 } else { 1 });
        let (ty, stored) = (inputs[0].ty, self.unit.row_type(inputs[0].ty).0);
        if stored.size() < 4 {
            return self.error("an atomic operation needs 32 or 64 bits");
        }
        let atomic = match atomic {
            Atomic::UnsignedMin if scalar_of(ty).is_signed() => Atomic::SignedMin,
            Atomic::UnsignedMax if scalar_of(ty).is_signed() => Atomic::SignedMax,
            other => other,
        };
        let as_integer = |input| {
            let value = self.load(input)[0];
            self.ir.bitcast(value, stored.scalar().as_integer())
        };
        let operands: Vec<Value> = inputs.iter().map(as_integer).collect();
        let old = self.atomic(atomic, target, &operands);
        let old = Place::value(ty, self.ir.bitcast(old, stored));
        outputs.iter().for_each(|output| self.copy(output, &old));
    }

    /// The operations from numbers to numbers.
    fn on_values(&mut self, operation: Operation, arguments: &[Place], ty: Type) -> Rows {
        let inputs = if let Operation::MathPair(_) = operation { &arguments[..1] } else { arguments };
        let values: Vec<Rows> = inputs.iter().map(|argument| self.load(argument)).collect();
        let first = arguments.first().map_or(ty, |argument| argument.ty);
        let scalar = scalar_of(first);
        match operation {
            Operation::Multiply => self.product(arguments, values[0], values[1], ty),
            Operation::Transpose => self.transpose(values[0], first, ty),
            Operation::Determinant if values[0].len() == 1 => values[0],
            Operation::Determinant => self.rows_of(Op::Shader(ShaderOp::Determinant), &values[0], ty),
            Operation::Select => self.select(values[0], values[1], values[2]),
            Operation::Convert => values[0],
            Operation::Fold(operator) => {
                let scalars = self.scalars(values[0]);
                scalars[1..].iter().fold(scalars[0], |all, &next| self.binary_row(operator, scalar, all, next)).into()
            }
            Operation::MathPair(math) => self.math_pair(math, values[0], first, &arguments[1]),
            Operation::Wave(WaveOp::AllEqual) => {
                let scalars = self.scalars(values[0]).into_iter();
                let equal: Vec<Value> = scalars
                    .map(|each| self.shader(ShaderOp::Wave(WaveOp::AllEqual), &[each], ir::Type::BOOL))
                    .collect();
                self.assemble(&equal, ty)
            }
            Operation::Wave(WaveOp::Match) => {
                let masks: Rows = values[0]
                    .iter()
                    .map(|&row| self.rows_of(Op::Shader(ShaderOp::Wave(WaveOp::Match)), &[row], ty)[0])
                    .collect();
                masks[1..].iter().fold(masks[0], |all, &next| self.ir.binary(ir::Binary::And, all, next)).into()
            }
            Operation::Barrier(fence) => self.rows_of(Op::Barrier(fence), &[], ty),
            Operation::Fence(fence) => self.rows_of(Op::Fence(fence), &[], ty),
            _ => {
                let (result, count) = self.unit.row_type(ty);
                let each = |row: usize| {
                    let operands: Rows = values.iter().map(|rows| rows[row % rows.len()]).collect();
                    self.on_row(operation, scalar, &operands, result)
                };
                (0..count).map(each).collect()
            }
        }
    }

    /// The operations that treat each row of a matrix by itself.
    fn on_row(&mut self, operation: Operation, scalar: Scalar, operands: &[Value], result: ir::Type) -> Value {
        let wave = |op| Op::Shader(ShaderOp::Wave(op));
        let op = match (operation, operands) {
            (Operation::Unary(unary), _) => Op::Unary(unary),
            (Operation::Operator(operator), _) => Op::Binary(instruction(operator, scalar)),
            (Operation::Math(math), _) => Op::Math(math),
            (Operation::Abs, _) if scalar.is_float() => Op::Unary(Unary::FloatAbs),
            (Operation::Abs, _) if scalar.is_signed() => Op::Unary(Unary::Abs),
            (Operation::Abs, &[value]) => return value,
            (Operation::Min, _) => Op::Binary(combining(Combine::Min, scalar)),
            (Operation::Max, _) => Op::Binary(combining(Combine::Max, scalar)),
            (Operation::Clamp, &[value]) => {
                let (zero, one) = (self.ir.float(result, 0.0), self.ir.float(result, 1.0));
                return self.ir.value(Op::Math(Math::Clamp), &[value, zero, one], result);
            }
            (Operation::Clamp, _) if scalar.is_float() => Op::Math(Math::Clamp),
            (Operation::Clamp, &[value, low, high]) => {
                let raised = self.ir.binary(combining(Combine::Max, scalar), value, low);
                return self.ir.binary(combining(Combine::Min, scalar), raised, high);
            }
            (Operation::MultiplyAdd, _) if scalar.is_float() => Op::Ternary(Ternary::Fma),
            (Operation::MultiplyAdd, &[a, b, c]) => {
                let product = self.ir.binary(ir::Binary::Multiply, a, b);
                return self.ir.binary(ir::Binary::Add, product, c);
            }
            (Operation::Dot, &[a, b]) => return self.dot(scalar, a, b),
            (Operation::Bitcast, &[value]) => return self.ir.bitcast(value, result),
            (Operation::HalfToFloat, &[value]) => {
                let bits = self.ir.convert(Conversion::Truncate, value, ir::Scalar::I16);
                let half = self.ir.bitcast(bits, result.with_scalar(ir::Scalar::F16));
                return self.ir.convert(Conversion::FloatToFloat, half, ir::Scalar::F32);
            }
            (Operation::FloatToHalf, &[value]) => {
                let half = self.ir.convert(Conversion::FloatToFloat, value, ir::Scalar::F16);
                let bits = self.ir.bitcast(half, result.with_scalar(ir::Scalar::I16));
                return self.ir.convert(Conversion::ZeroExtend, bits, ir::Scalar::I32);
            }
            (Operation::CountBits | Operation::FirstBitHigh | Operation::FirstBitLow, &[value]) => {
                return self.find_bits(operation, scalar, value);
            }
            (Operation::Derivative(axis, precision), &[value]) => {
                let single = self.ir.convert(Conversion::FloatToFloat, value, ir::Scalar::F32);
                let slope = self.shader(ShaderOp::Derivative(axis, precision), &[single], self.ir.ty(single));
                return self.ir.convert(Conversion::FloatToFloat, slope, result.scalar());
            }
            (Operation::NonUniform, _) => Op::Shader(ShaderOp::NonUniform),
            (Operation::LaneIndex, _) => Op::Wave(Wave::LaneIndex),
            (Operation::LaneCount, _) => Op::Wave(Wave::LaneCount),
            (Operation::ReadFirst, _) => Op::Wave(Wave::ReadFirst),
            (Operation::ReadLane, _) => Op::Wave(Wave::ReadLane),
            (Operation::Wave(op), _) => wave(op),
            (Operation::Reduce(combine), _) => wave(WaveOp::Reduce(combining(combine, scalar))),
            (Operation::Prefix(combine), _) => wave(WaveOp::Prefix(combining(combine, scalar))),
            (Operation::MaskedPrefix(combine), _) => wave(WaveOp::MaskedPrefix(combining(combine, scalar))),
            _ => unreachable!("{operation:?} is lowered elsewhere"),
        };
        self.ir.value(op, operands, result)
    }

    /// Counts bits, or finds the highest or lowest; -1 if there is none.
    fn find_bits(&mut self, operation: Operation, scalar: Scalar, mut value: Value) -> Value {
        let ty = self.ir.ty(value);
        let top = i64::from(ty.scalar().bits()) - 1;
        let found = match operation {
            Operation::CountBits => self.ir.unary(Unary::PopulationCount, value),
            Operation::FirstBitLow => {
                let (zero, none) = (self.ir.constant(ty, 0), self.ir.integer(ty, -1));
                let (is_zero, position) =
                    (self.ir.compare(Compare::Equal, value, zero), self.ir.unary(Unary::TrailingZeros, value));
                self.ir.select(is_zero, none, position)
            }
            _ => {
                if scalar.is_signed() {
                    let sign = self.ir.binary_with(ir::Binary::SignedShiftRight, value, top);
                    value = self.ir.binary(ir::Binary::Xor, value, sign);
                }
                let (top, zeros) = (self.ir.integer(ty, top), self.ir.unary(Unary::LeadingZeros, value));
                self.ir.binary(ir::Binary::Subtract, top, zeros)
            }
        };
        self.ir.resize(found, true, ir::Scalar::I32)
    }

    fn math_pair(&mut self, math: Math, rows: Rows, ty: Type, output: &Place) -> Rows {
        let second = match ty.numeric() {
            Some(Numeric { shape, .. }) if math == Math::Frexp => Scalar::Int.of(shape),
            _ => ty,
        };
        let results = [self.unit.row_type(ty).0, self.unit.row_type(second).0];
        let pairs: Vec<_> = rows.iter().map(|&row| self.ir.instruction(Op::Math(math), &[row], &results)).collect();
        let [first, rest] =
            [0, 1].map(|at| pairs.iter().map(|&pair| self.ir.function.results(pair)[at]).collect::<Rows>());
        self.copy(output, &Place::value(second, rest));
        first
    }

    fn dot(&mut self, scalar: Scalar, a: Value, b: Value) -> Value {
        let ty = self.ir.ty(a);
        if scalar.is_float() && ty.count() > 1 {
            return self.ir.value(Op::Math(Math::Dot), &[a, b], ty.scalar());
        }
        let products = self.binary_row(Binary::Multiply, scalar, a, b);
        let terms = self.ir.components(products);
        terms[1..].iter().fold(terms[0], |sum, &term| self.binary_row(Binary::Add, scalar, sum, term))
    }

    pub(super) fn transpose(&mut self, rows: Rows, from: Type, to: Type) -> Rows {
        if from.numeric().is_some_and(is_true_matrix) {
            return self.rows_of(Op::Shader(ShaderOp::Transpose), &rows, to);
        }
        let (count, columns) = (rows.count, self.ir.ty(rows[0]).count());
        let scalars: Vec<Value> =
            (0..count * columns).map(|at| self.pick(rows, at % count * columns + at / count)).collect();
        self.assemble(&scalars, to)
    }

    /// `mul`
    fn product(&mut self, arguments: &[Place], left: Rows, right: Rows, ty: Type) -> Rows {
        let [a, b] = [0, 1].map(|index| arguments[index].ty.numeric().expect("the parser has checked it"));
        let scalar = a.scalar;
        let operands = [&left[..], &right[..]].concat();
        match (a.shape, b.shape) {
            (Shape::Scalar, _) | (_, Shape::Scalar) => {
                let (left, right) = (self.convert(left, arguments[0].ty, ty), self.convert(right, arguments[1].ty, ty));
                self.binary(Binary::Multiply, scalar, left, right)
            }
            (_, Shape::Vector(_)) if is_true_matrix(a) => {
                self.rows_of(Op::Shader(ShaderOp::MatrixTimesVector), &operands, ty)
            }
            (_, Shape::Vector(_)) => {
                let components: Vec<Value> = left.iter().map(|&row| self.dot(scalar, row, right[0])).collect();
                self.assemble(&components, ty)
            }
            _ if is_true_matrix(b) => self.rows_of(Op::Shader(ShaderOp::MatrixProduct), &operands, ty),
            _ => left.iter().map(|&row| self.weighted_sum(scalar, row, right)).collect(),
        }
    }

    /// A vector times a matrix.
    fn weighted_sum(&mut self, scalar: Scalar, weights: Value, rows: Rows) -> Value {
        let term = |index: u8| {
            let (weight, row) = (self.ir.extract(weights, index), rows[usize::from(index)]);
            let weight = self.ir.splat(weight, self.ir.ty(row).count());
            self.binary_row(Binary::Multiply, scalar, weight, row)
        };
        let terms: Rows = (0..rows.count).map(term).collect();
        terms[1..].iter().fold(terms[0], |sum, &term| self.binary_row(Binary::Add, scalar, sum, term))
    }
}
