//! Turns a call of a built-in into IR: library operations for float math and images, and primitives for the rest.

use super::function::{Lowering, result_types};
use super::media;
use super::place::Place;
use crate::ast::List;
use crate::builtins::Builtin;
use crate::types::{Base, Ty};
use abreast_clstd::memory::fence;
use abreast_clstd::{arithmetic, sub_group, vector, work_group, work_item};
use abreast_ir::{Conversion, ImageOp, Math, Op, Property, Scalar, Span, Type, Value, WorkItem};

impl Lowering<'_, '_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: List, result: Ty, span: Span) -> Value {
        let unit = self.unit;
        let mut values = self.values(arguments);
        let types: Vec<Ty> = unit.list(arguments).iter().map(|&argument| unit.exprs[argument].ty.plain()).collect();
        self.builder.span = span;
        if matches!(builtin, Builtin::Binary(..) | Builtin::Math(_) | Builtin::Arithmetic(_)) {
            for (value, _) in values.iter_mut().zip(&types).filter(|(_, ty)| matches!(ty.numbers(), Some((_, 1)))) {
                *value = self.builder.splat(*value, result.count());
            }
        }
        let (base, lowered) = (types.first().map_or(Base::Int, |ty| ty.base()), unit.types.lowered(result));
        let builder = &mut self.builder;
        let value = match builtin {
            Builtin::Unary(op) => Some(builder.unary(op, values[0])),
            Builtin::Binary(signed, unsigned) => {
                Some(builder.binary(if base.is_signed() { signed } else { unsigned }, values[0], values[1]))
            }
            Builtin::Arithmetic(op) => Some(arithmetic::function(builder, op, base, &values)),
            Builtin::Test(test) => {
                // A scalar is 0 or 1, and a vector's component 0 or -1.
                let truth = arithmetic::test(builder, test, &values);
                Some(builder.resize(truth, result.count() > 1, lowered.scalar()))
            }
            Builtin::Media(op) => Some(media::function(builder, op, base, &values)),
            Builtin::Convert { saturate, rounding } => {
                Some(arithmetic::convert(builder, values[0], base, result.base(), saturate, rounding))
            }
            Builtin::Choose => Some(arithmetic::choose(builder, values[0], values[1], values[2])),
            Builtin::Shuffle => Some(vector::shuffle(builder, &values)),
            Builtin::Math(function) => Some(self.math(function, &values, &types, lowered)),
            Builtin::WorkItem(WorkItem::Dimensions) => {
                Some(builder.value(Op::WorkItem(WorkItem::Dimensions, 0), &[], Type::I32))
            }
            Builtin::WorkItem(question) => Some(work_item::ask_any(builder, question, values[0])),
            Builtin::LinearId(place, length) => Some(work_item::linear_id(builder, place, length).0),
            Builtin::Barrier | Builtin::Fence => {
                let fence = fence(builder, values[0]);
                builder.effect(if builtin == Builtin::Barrier { Op::Barrier(fence) } else { Op::Fence(fence) }, &[]);
                None
            }
            Builtin::Image(op) => {
                // The library's texels are floats.
                let widen = |ty: Type| if ty.scalar() == Scalar::F16 { ty.with_scalar(Scalar::F32) } else { ty };
                if let (ImageOp::Write(..), Some(color)) = (op, values.last_mut()) {
                    *color = builder.convert(Conversion::FloatToFloat, *color, widen(builder.ty(*color)).scalar());
                }
                let results: Vec<Type> = result_types(unit, result).into_iter().map(widen).collect();
                let instruction = builder.instruction(Op::Image(op), &values, &results);
                let texel = builder.function.results(instruction).first().copied();
                texel.map(|texel| builder.convert(Conversion::FloatToFloat, texel, lowered.scalar()))
            }
            Builtin::SubGroup(op) => sub_group::function(builder, &mut self.linker.module, op, base, &values),
            Builtin::WorkGroup(op) => Some(work_group::function(builder, &mut self.linker.module, op, base, &values)),
            Builtin::Describe(property) => {
                let ty = if matches!(property, Property::Address | Property::Size) { Type::I64 } else { Type::I32 };
                let fact = builder.value(Op::Describe(property), &values, ty);
                Some(builder.resize(fact, false, lowered.scalar()))
            }
            Builtin::ImageDimensions => {
                let properties = &[Property::Width, Property::Height, Property::Depth][..result.count().min(3).into()];
                let mut lengths: Vec<Value> =
                    properties.iter().map(|&p| builder.value(Op::Describe(p), &values, Type::I32)).collect();
                lengths.resize(result.count().into(), builder.integer(Type::I32, 0));
                Some(builder.construct(&lengths))
            }
            Builtin::Print => {
                let formats = &mut self.linker.module.formats;
                formats.push(unit.string_at(unit.list(arguments)[0]).unwrap_or_default().to_vec());
                Some(builder.value(Op::Print(formats.len() as u32 - 1), &values[1..], Type::I32))
            }
            Builtin::PrintBuffer => Some(builder.value(Op::PrintBuffer, &[], lowered)),
            Builtin::Nothing => None,
            _ => self.memory_builtin(builtin, &values, &types, result),
        };
        value.unwrap_or_else(|| self.nothing())
    }

    fn math(&mut self, function: Math, values: &[Value], types: &[Ty], result: Type) -> Value {
        let op = Op::Math(function);
        let (Some((&pointer, inputs)), Some(second)) =
            (values.split_last(), types.last().and_then(|&ty| self.unit.types.pointee(ty)))
        else {
            return self.builder.value(op, values, result);
        };
        let instruction = self.builder.instruction(op, inputs, &[result, self.unit.types.lowered(second)]);
        let stored = self.builder.function.results(instruction)[1];
        self.store(Place::memory(pointer, self.unit.types.align(second)), stored, second);
        self.builder.function.result(instruction)
    }
}
