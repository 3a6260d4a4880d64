//! Turns a call of a built-in into IR: library operations for float math and images, and primitives for the rest.

use super::function::{Lowering, result_types};
use super::place::Place;
use super::{arithmetic, media};
use crate::ast::List;
use crate::builtins::Builtin;
use crate::types::{Base, Ty};
use abreast_ir::{
    Binary, Builder, Compare, Conversion, Fence, ImageOp, Math, Op, Property, Scalar, Span, Type, Value, WorkItem,
};

/// The memory that `CLK_LOCAL_MEM_FENCE` and its kin name.
pub(super) fn fence(builder: &Builder, flags: Value) -> Fence {
    let flags = builder.function.as_constant(flags).unwrap_or(!0);
    Fence { local: flags & 1 != 0, global: flags & !1 != 0 }
}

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
            Builtin::Test(test) => Some(arithmetic::test(builder, test, &values, lowered)),
            Builtin::Media(op) => Some(media::function(builder, op, base, &values)),
            Builtin::Convert { saturate, rounding } => {
                Some(arithmetic::convert(builder, values[0], base, result.base(), saturate, rounding))
            }
            Builtin::Choose => {
                let zero = builder.integer(builder.ty(values[2]), 0);
                let is_set = builder.compare(
                    if result.count() > 1 { Compare::SignedLess } else { Compare::NotEqual },
                    values[2],
                    zero,
                );
                Some(builder.select(is_set, values[1], values[0]))
            }
            Builtin::Shuffle => Some(self.shuffle(&values)),
            Builtin::Math(function) => Some(self.math(function, &values, &types, lowered)),
            Builtin::WorkItem(WorkItem::Dimensions) => {
                Some(builder.value(Op::WorkItem(WorkItem::Dimensions, 0), &[], Type::I32))
            }
            Builtin::WorkItem(question) => Some(self.work_item(question, values[0])),
            Builtin::LinearId(place, length) => Some(self.linear_id(place, length).0),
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
            Builtin::SubGroup(op) => self.sub_group(op, base, &values),
            Builtin::WorkGroup(op) => Some(self.work_group(op, base, &values)),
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

    fn shuffle(&mut self, values: &[Value]) -> Value {
        let (&mask, vectors) = values.split_last().expect("a shuffle has a mask");
        let components: Vec<Value> = vectors.iter().flat_map(|&vector| self.builder.components(vector)).collect();
        let (last, indices) = (components.len() as u64 - 1, self.builder.components(mask));
        let pick = |index: Value| {
            let index = match self.builder.function.as_constant(index) {
                Some(known) => self.builder.constant(Type::I32, known & last),
                None => self.builder.binary_with(Binary::And, index, last as i64),
            };
            self.pick(&components, index)
        };
        let picked: Vec<Value> = indices.into_iter().map(pick).collect();
        self.builder.construct(&picked)
    }

    pub(super) fn ask(&mut self, question: WorkItem, dimension: u8) -> Value {
        self.builder.value(Op::WorkItem(question, dimension), &[], Type::I64)
    }

    /// Past the third dimension, sizes are 1 and ids 0.
    fn work_item(&mut self, question: WorkItem, dimension: Value) -> Value {
        let is_size = matches!(question, WorkItem::GlobalSize | WorkItem::LocalSize | WorkItem::GroupCount);
        let beyond = self.builder.integer(Type::I64, is_size.into());
        match self.builder.function.as_constant(dimension) {
            Some(known @ 0..3) => self.ask(question, known as u8),
            Some(_) => beyond,
            None => (0..3).fold(beyond, |answer, candidate| {
                let (number, here) = (self.builder.integer(Type::I32, candidate.into()), self.ask(question, candidate));
                let is_here = self.builder.compare(Compare::Equal, dimension, number);
                self.builder.select(is_here, here, answer)
            }),
        }
    }

    /// A work-item's number in its group or launch, and how many there are.
    pub(super) fn linear_id(&mut self, place: WorkItem, length: WorkItem) -> (Value, Value) {
        let (mut id, mut count) = (self.builder.integer(Type::I64, 0), self.builder.integer(Type::I64, 1));
        for dimension in 0..3 {
            let (mut here, length) = (self.ask(place, dimension), self.ask(length, dimension));
            if place == WorkItem::GlobalId {
                let offset = self.ask(WorkItem::GlobalOffset, dimension);
                here = self.builder.binary(Binary::Subtract, here, offset);
            }
            let before = self.builder.binary(Binary::Multiply, here, count);
            id = self.builder.binary(Binary::Add, id, before);
            count = self.builder.binary(Binary::Multiply, count, length);
        }
        (id, count)
    }
}
