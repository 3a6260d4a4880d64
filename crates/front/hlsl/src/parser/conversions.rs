//! Implicit conversions and their costs, casts, constructors and initialiser lists.

use abreast_source::Span;

use super::Parser;
use crate::ast::{ExprId, ExprKind};
use crate::objects::{Object, ObjectKind};
use crate::report::{Failed, Result};
use crate::types::{Numeric, Scalar, Shape, Type};
use crate::warnings;

/// The costs of conversions. Each outweighs any likely number of the one before, and a call's cost is their sum.
mod cost {
    pub const TRIVIAL: u64 = 1;
    pub const SPLAT: u64 = 1 << 8;
    pub const WIDENING: u64 = 1 << 14;
    pub const NARROWING: u64 = 1 << 20;
    pub const SIGN: u64 = 1 << 26;
    pub const TO_FLOAT: u64 = 1 << 32;
    pub const FROM_FLOAT: u64 = 1 << 38;
    pub const TRUNCATION: u64 = 1 << 44;
}

fn shape_cost(from: Shape, to: Shape) -> Option<u64> {
    let is_line = |shape: Shape| shape.grid().0 == 1 || shape.grid().1 == 1;
    match (from, to) {
        _ if from == to => Some(0),
        _ if from.count() == 1 => Some(if to.count() == 1 { cost::TRIVIAL } else { cost::SPLAT }),
        _ if to.count() == 1 => Some(cost::TRUNCATION + u64::from(from.count())),
        (Shape::Matrix(a, b), Shape::Matrix(c, d)) => (c <= a && d <= b).then_some(cost::TRUNCATION),
        _ if from.count() == to.count() => Some(cost::SPLAT),
        _ if from.count() > to.count() && is_line(from) && is_line(to) => {
            Some(cost::TRUNCATION + u64::from(from.count() - to.count()))
        }
        _ => None,
    }
}

fn scalar_cost(from: Scalar, to: Scalar) -> u64 {
    // Of two conversions of one kind, the one to the nearer type is better.
    let distance = (from.concrete() as u64).abs_diff(to as u64);
    let kind = match (from.is_float(), to.is_float()) {
        _ if from.concrete() == to.concrete() => return 0,
        (false, true) => {
            return cost::TO_FLOAT + (Scalar::Float as u64).abs_diff(to as u64) + u64::from(to < Scalar::Float);
        }
        (true, false) => return cost::FROM_FLOAT + (Scalar::Int as u64).abs_diff(to as u64),
        _ if to == Scalar::Bool => cost::FROM_FLOAT,
        _ if from.is_literal() => cost::TRIVIAL + u64::from(to < from.concrete()) * 4,
        (false, false) if from.is_signed() != to.is_signed() && from != Scalar::Bool => cost::SIGN,
        _ if to > from => cost::WIDENING,
        _ => cost::NARROWING,
    };
    kind + distance
}

impl<'a> Parser<'a> {
    /// The cost of an implicit conversion, if there is one.
    pub(super) fn conversion_cost(&self, from: Type, to: Type) -> Option<u64> {
        let types = &self.program.types;
        if from == to {
            return Some(0);
        }
        if let (Some(source), Type::Numeric(target)) = (from.numeric(), to) {
            let from_enum = if let Type::Enum(..) = from { cost::SPLAT } else { 0 };
            return Some(
                shape_cost(source.shape, target.shape)? + scalar_cost(source.scalar, target.scalar) + from_enum,
            );
        }
        if let (Some(source), Some(target)) = (types.array(from), types.array(to)) {
            let fits = target.length == 0 || target.length == source.length;
            let same_shape =
                source.element.numeric().zip(target.element.numeric()).is_some_and(|(a, b)| a.shape == b.shape);
            let inner = self.conversion_cost(source.element, target.element)?;
            return (fits && (inner <= cost::TRIVIAL || same_shape && target.length != 0))
                .then_some(inner + cost::TRIVIAL);
        }
        match (types.object(from), types.object(to)) {
            (Some(Object { kind: ObjectKind::HeapEntry { samplers }, .. }), Some(Object { kind, .. })) => {
                (kind.is_resource() && samplers == matches!(kind, ObjectKind::Sampler { .. })).then_some(cost::SPLAT)
            }
            (Some(source), Some(target)) => {
                let samplers = [source, target].iter().all(|each| matches!(each.kind, ObjectKind::Sampler { .. }));
                let pointers =
                    source.kind == ObjectKind::Pointer && Object { number: target.number, ..source } == target;
                (samplers && self.options.lenient() || pointers).then_some(cost::SIGN)
            }
            (Some(Object { kind: ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer, element, .. }), None) => {
                Some(self.conversion_cost(element, to)? + cost::TRIVIAL)
            }
            _ if self.options.lenient()
                && to.is_aggregate()
                && from.numeric().is_some_and(|n| n.shape.count() == 1) =>
            {
                (!types.contents(to).resources).then_some(cost::TRUNCATION)
            }
            _ if matches!((from, to), (Type::Numeric(Numeric { shape: Shape::Scalar, .. }), Type::Enum(..))) => {
                Some(cost::FROM_FLOAT)
            }
            _ => match types.path_to_base(from, to) {
                Some(path) => Some(cost::WIDENING * path.len() as u64),
                None if self.options.version >= 2021 && !self.options.lenient() => None,
                None => self.has_same_fields(from, to).then_some(cost::FROM_FLOAT),
            },
        }
    }

    /// Whether two structs differ only in names. Until HLSL 2021 such ones convert without a cast.
    fn has_same_fields(&self, first: Type, second: Type) -> bool {
        let parts = |ty| self.program.types.fields(ty).iter().map(|field| (field.declaration.ty, field.bits));
        parts(first).len() > 0 && parts(first).eq(parts(second))
    }

    #[cold]
    fn cannot_convert(&mut self, from: Type, to: Type, span: Span) -> Failed {
        self.error(span, format!("cannot convert `{}` to `{}`", self.type_name(from), self.type_name(to)))
    }

    /// An implicit conversion. An array without a length takes that of the value.
    pub(super) fn convert(&mut self, value: ExprId, to: Type) -> Result<ExprId> {
        let (from, span) = (self.ty(value), self.span_of(value));
        if from == to {
            return Ok(value);
        }
        let Some(cost) = self.conversion_cost(from, to) else { return Err(self.cannot_convert(from, to, span)) };
        if cost >= cost::TRUNCATION && !self.options.lenient() {
            let message = format!("`{}` is cut down to `{}`", self.type_name(from), self.type_name(to));
            self.warn(warnings::CONVERSION, span, message);
        }
        self.check_literal(value, to);
        Ok(self.converted(value, to, span))
    }

    /// Makes a conversion that is known to be possible.
    fn converted(&mut self, mut value: ExprId, to: Type, span: Span) -> ExprId {
        if self.program.types.object(to).is_none() {
            value = self.buffer_contents(value);
        }
        let from = self.ty(value);
        if from == to || self.program.types.array(to).is_some_and(|array| array.length == 0) {
            return value;
        }
        if let Some(path) = self.program.types.path_to_base(from, to) {
            return path.into_iter().fold(value, |value, index| self.field_of(value, index, span));
        }
        if let (Some(source), Some(target)) = (from.numeric(), to.numeric()) {
            let (scalar, same_shape) = (target.scalar.ty(), target.scalar.of(source.shape));
            match self.program[value].kind {
                ExprKind::Constant(number)
                    if self.options.keeps_exceptions && crate::constant::is_out_of_range(number, target.scalar) => {}
                ExprKind::Constant(number) => {
                    let number = ExprKind::Constant(number.convert(source.scalar, target.scalar));
                    value = self.add(number, if target.shape == Shape::Scalar { to } else { scalar }, span);
                }
                // A choice between literals keeps their full precision.
                ExprKind::Select(condition, yes, no) if source.scalar.is_literal() => {
                    let (yes, no) = (self.converted(yes, same_shape, span), self.converted(no, same_shape, span));
                    value = self.add(ExprKind::Select(condition, yes, no), same_shape, span);
                }
                _ => {}
            }
        }
        if self.ty(value) == to { value } else { self.add(ExprKind::Convert(value), to, span) }
    }

    /// `(to) value`
    pub(super) fn cast(&mut self, value: ExprId, to: Type, span: Span) -> Result<ExprId> {
        if to == Type::Void {
            return Ok(self.add(ExprKind::Convert(value), to, span));
        }
        self.require_complete(to, span)?;
        if self.conversion_cost(self.ty(value), to).is_some() {
            return Ok(self.converted(value, to, span));
        }
        let value = self.buffer_contents(value);
        let (from, types) = (self.ty(value), &self.program.types);
        let is_pointer = |ty| types.kind(ty) == Some(ObjectKind::Pointer);
        let is_integer = |ty: Type| ty.numeric().is_some_and(|n| !n.scalar.is_float() && n.shape == Shape::Scalar);
        let possible = match (from.numeric(), to.numeric()) {
            (Some(source), Some(target)) => {
                shape_cost(source.shape, target.shape).is_some() || source.shape.count() == target.shape.count()
            }
            _ if is_pointer(from) || is_pointer(to) => is_integer(from) || is_integer(to),
            (Some(source), None) if source.shape.count() == 1 => to.is_aggregate(),
            _ => {
                (from.is_aggregate() || to.is_aggregate())
                    && (types.components(from) >= types.components(to) || types.components(from) == 1)
                    && self.leaves_fit(&[value], to)
            }
        };
        if possible { Ok(self.converted(value, to, span)) } else { Err(self.cannot_convert(from, to, span)) }
    }

    /// Whether pouring the operands into `to` puts numbers where numbers go, and each object where its type goes.
    fn leaves_fit(&self, operands: &[ExprId], to: Type) -> bool {
        let types = &self.program.types;
        let objects = |ty: Type, found: &mut Vec<(u64, Type)>, position: &mut u64| {
            types.all_leaves(ty, &mut |leaf, _| {
                if leaf.numeric().is_none() {
                    found.push((*position, leaf));
                }
                *position += types.components(leaf);
                true
            })
        };
        let (mut given, mut wanted, mut position) = (Vec::new(), Vec::new(), 0);
        for &operand in operands {
            objects(self.ty(operand), &mut given, &mut position);
        }
        objects(to, &mut wanted, &mut 0);
        given.retain(|object| object.0 < types.components(to));
        given.len() == wanted.len()
            && given.iter().zip(wanted).all(|(a, b)| a.0 == b.0 && self.conversion_cost(a.1, b.1).is_some())
    }

    /// `ty(operands…)`
    pub(super) fn construct(&mut self, ty: Type, operands: Vec<ExprId>, span: Span) -> Result<ExprId> {
        if operands.is_empty() && self.program.types.kind(ty) == Some(ObjectKind::RayQuery) {
            return Ok(self.add(ExprKind::Construct([].into()), ty, span));
        } else if matches!(ty, Type::Struct(_)) && operands.len() != 1 && !self.options.lenient() {
            return Err(self.error(span, "a struct has no constructor; use braces or a cast"));
        }
        match operands[..] {
            [operand] if self.program.types.array(ty).is_none() => self.cast(operand, ty, span),
            _ => self.construct_from_braces(ty, operands, span),
        }
    }

    pub(super) fn construct_from_braces(
        &mut self,
        mut ty: Type,
        mut operands: Vec<ExprId>,
        span: Span,
    ) -> Result<ExprId> {
        let holds_resources = self.program.types.contents(self.program.types.innermost(ty)).resources;
        let mut given = 0u64;
        for operand in &mut operands {
            if !holds_resources {
                *operand = self.buffer_contents(*operand);
            }
            if let from @ (Type::Void | Type::String) = self.ty(*operand) {
                return Err(self.cannot_convert(from, ty, self.span_of(*operand)));
            }
            given += self.program.types.components(self.ty(*operand));
        }
        if let Some(array) = self.program.types.array(ty).filter(|array| array.length == 0) {
            let length = given.div_ceil(self.program.types.components(array.element).max(1));
            ty = self.program.types.array_of(array.element, u32::try_from(length).unwrap_or(u32::MAX));
            self.check_size(ty, span)?;
        }
        self.require_complete(ty, span)?;
        let wanted = self.program.types.components(ty);
        if self.options.lenient() && given < wanted && wanted - given < 1 << 16 && !holds_resources {
            // glslang fills the rest with zeros.
            let zero = self.add_integer(0, Scalar::Int, span);
            operands.extend(std::iter::repeat_n(zero, (wanted - given) as usize));
        } else if given != wanted && !(self.options.lenient() && given > wanted) {
            return Err(
                self.error(span, format!("`{}` has {wanted} components, but {given} are given", self.type_name(ty)))
            );
        }
        let all_numbers =
            ty.numeric().is_some() && operands.iter().all(|&operand| self.ty(operand).numeric().is_some());
        if !all_numbers && !self.leaves_fit(&operands, ty) {
            return Err(self.error(span, format!("these values do not fit the parts of `{}`", self.type_name(ty))));
        }
        if let Some(Numeric { scalar, .. }) = ty.numeric() {
            for operand in &mut operands {
                if let Some(Numeric { shape, .. }) = self.ty(*operand).numeric() {
                    *operand = self.converted(*operand, scalar.of(shape), self.span_of(*operand));
                }
            }
        }
        Ok(self.add(ExprKind::Construct(operands.into()), ty, span))
    }
}
