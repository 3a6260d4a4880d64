//! clang's functions of vectors: shuffles, reductions, and operations on each component.

use super::number::math_name;
use crate::ast::ExprId;
use crate::check::{Checked, Checker};
use crate::lists;
use crate::types::{Base, COUNTS, Ty};
use abreast_ir::{Binary, Unary};
use abreast_source::Span;

#[derive(Clone, Copy)]
pub(super) enum Function<'a> {
    Shuffle,
    Reduce(&'a str),
    Elementwise(&'a str),
}

pub(super) fn named(name: &str) -> Option<Function<'_>> {
    match name.split_once('_') {
        None => (name == "shufflevector").then_some(Function::Shuffle),
        Some(("reduce", name)) => lists("add and max min mul or xor", name).then_some(Function::Reduce(name)),
        Some(("elementwise", name)) if lists("abs add_sat max min popcount sub_sat", name) => {
            Some(Function::Elementwise(name))
        }
        Some(("elementwise", name)) => math_name(name).map(|(name, _)| Function::Elementwise(name)),
        _ => None,
    }
}

/// The operation that combines two components.
fn combination(name: &str, base: Base) -> Option<Binary> {
    use Binary::*;
    Some(match (name, base.is_float(), base.is_signed()) {
        ("max", true, _) => FloatMax,
        ("min", true, _) => FloatMin,
        (_, true, _) => return None,
        ("max", _, true) => SignedMax,
        ("max", _, false) => UnsignedMax,
        ("min", _, true) => SignedMin,
        ("min", _, false) => UnsignedMin,
        ("add", ..) => Add,
        ("mul", ..) => Multiply,
        ("and", ..) => And,
        ("or", ..) => Or,
        _ => Xor,
    })
}

impl Checker<'_> {
    pub(super) fn vector_builtin(
        &mut self,
        function: Function,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Option<ExprId>> {
        let Some((base, count)) = arguments.first().and_then(|&first| self.ty(first).numbers()) else {
            return Ok(None);
        };
        let call = match (function, arguments) {
            (Function::Elementwise(name), _) => {
                let arguments: Vec<ExprId> = arguments.iter().map(|&argument| self.promote(argument)).collect();
                match (name, base.is_float(), &arguments[..]) {
                    ("abs", false, &[x]) if base.is_signed() => Ok(self.unary_node(Unary::Abs, x, span)),
                    ("abs" | "max" | "min", true, _) => self.call_named(&format!("f{name}"), arguments, span),
                    _ => self.call_named(name, arguments, span),
                }
            }
            _ if count == 1 => return Ok(None),
            (Function::Reduce(name), &[vector]) => {
                let Some(op) = combination(name, base) else { return Ok(None) };
                self.sharing([vector], |checker, [vector]| {
                    let components: Vec<ExprId> =
                        (0..count).map(|index| checker.component(vector, index, span)).collect();
                    Ok(components[1..]
                        .iter()
                        .fold(components[0], |all, &next| checker.binary_node(op, all, next, span)))
                })
            }
            (Function::Shuffle, &[vector, mask])
                if !self.ty(mask).base().is_float() && self.ty(mask).count() == count =>
            {
                let name = format!("convert_{}{count}", Base::integer(base.size(), false).name());
                let mask = self.call_named(&name, vec![mask], span)?;
                self.call_named("shuffle", vec![vector, mask], span)
            }
            (Function::Shuffle, &[a, b, ref indices @ ..]) if self.ty(a) == self.ty(b) => {
                self.shuffle([a, b], indices, span)
            }
            _ => return Ok(None),
        };
        call.map(Some)
    }

    fn component(&mut self, vector: crate::ast::Expr, index: u8, span: Span) -> ExprId {
        let vector = self.again(vector);
        self.swizzle(vector, &[index], span)
    }

    fn shuffle(&mut self, vectors: [ExprId; 2], indices: &[ExprId], span: Span) -> Checked<ExprId> {
        let (base, count) = (self.ty(vectors[0]).base(), self.ty(vectors[0]).count());
        let Some(&length) = COUNTS[1..].iter().find(|&&length| usize::from(length) == indices.len()) else {
            return self.fail(span, "a vector has 2, 3, 4, 8 or 16 components");
        };
        self.sharing(vectors, |checker, vectors| {
            let mut components = Vec::new();
            for &index in indices {
                // -1 asks for any value.
                let known =
                    checker.as_integer_constant(index).filter(|index| (-1..2 * i128::from(count)).contains(index));
                let Some(known) = known.map(|index| index.max(0) as u8) else {
                    return checker
                        .fail(checker.span(index), format!("this must be a constant from -1 to {}", 2 * count - 1));
                };
                components.push(checker.component(vectors[usize::from(known / count)], known % count, span));
            }
            checker.vector(Ty::of(base, length), components, span)
        })
    }
}
