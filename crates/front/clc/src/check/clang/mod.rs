//! clang's own built-in functions, and its `__has_` operators. Each is rewritten in terms of OpenCL C's, or folded.

mod atomic;
mod memory;
mod number;
mod vector;

use super::{Checked, Checker, attribute, names};
use crate::ast::{ExprId, ExprKind};
use crate::form::Shape;
use crate::lists;
use crate::types::{Base, Kind, Qualifiers, Ty};
use crate::warnings::{ALL, ASSUME};
use abreast_ir::Space;
use abreast_source::{Span, Token, TokenKind};

/// What `__has_feature` and `__has_extension` affirm.
const FEATURES: &str = "attribute_deprecated_with_message attribute_ext_vector_type attribute_overloadable \
    attribute_unused_on_fields c_alignas c_alignof c_generic_selections c_static_assert cxx_binary_literals \
    cxx_fixed_enum enumerator_attributes nullability";

/// The functions whose operands are not all values.
const WITH_OWN_SYNTAX: &str = "assume astype bit_cast choose_expr constant_p convertvector types_compatible_p";
const HINTS: &str = "addressof assume_aligned debugtrap expect expect_with_probability object_size \
    dynamic_object_size prefetch trap unpredictable unreachable COLUMN FILE FUNCTION LINE printf";

#[derive(Clone, Copy)]
enum Family<'a> {
    OwnSyntax(&'a str),
    Hint(&'a str),
    Number(number::Function<'a>),
    Vector(vector::Function<'a>),
    Memory(&'a str),
    Atomic(atomic::Function<'a>),
}

fn family(name: &str) -> Option<Family<'_>> {
    let Some(name) = name.strip_prefix("__builtin_").or(Some(name).filter(|&name| name == "printf")) else {
        return atomic::named(name).map(Family::Atomic);
    };
    match name {
        _ if lists(WITH_OWN_SYNTAX, name) => Some(Family::OwnSyntax(name)),
        _ if lists(HINTS, name) => Some(Family::Hint(name)),
        _ if lists(memory::NAMES, name) => Some(Family::Memory(name)),
        _ => number::named(name).map(Family::Number).or_else(|| vector::named(name).map(Family::Vector)),
    }
}

/// Answers `__has_builtin(name)` and its kin.
pub(crate) fn has(operator: &str, name: &str) -> bool {
    match operator {
        "__has_builtin" => family(name).is_some() || name == "__builtin_offsetof",
        "__has_attribute" => attribute::is_known(name),
        "__has_feature" | "__has_extension" => lists(FEATURES, name.trim_matches('_')),
        "__has_warning" => name
            .trim_matches('"')
            .strip_prefix("-W")
            .is_some_and(|name| ALL.iter().any(|warning| warning.name == name || lists(warning.groups, name))),
        "__is_identifier" => !names::is_keyword(name),
        _ => false,
    }
}

impl Checker<'_> {
    /// Reads the arguments of a call to a name that neither the program nor OpenCL C's tables declare.
    pub(super) fn call_of_clang(&mut self, name: Token) -> Checked<ExprId> {
        let Some(family) = family(name.text(self.sources)) else { return self.undeclared(name, "function") };
        if let Family::OwnSyntax(function) = family {
            return self.parenthesised(|checker| checker.own_syntax(function, name.span));
        }
        let (arguments, span) = (self.arguments()?, self.since(name.span));
        let call = match family {
            Family::OwnSyntax(name) | Family::Hint(name) => self.hint(name, &arguments, span),
            Family::Number(function) => self.number_builtin(function, &arguments, span),
            Family::Vector(function) => self.vector_builtin(function, &arguments, span),
            Family::Memory(name) => self.memory_builtin(name, &arguments, span),
            Family::Atomic(function) => self.atomic_builtin(function, &arguments, span),
        };
        call?.map_or_else(|| self.fail(span, format!("{} does not take these arguments", self.quote(name.symbol))), Ok)
    }

    /// What `inner` reads after a comma.
    fn next_operand<T>(&mut self, inner: fn(&mut Self) -> Checked<T>) -> Checked<T> {
        self.expect(TokenKind::Comma)?;
        inner(self)
    }

    fn operand(&mut self) -> Checked<ExprId> {
        let expr = self.assignment()?;
        self.value(expr)
    }

    fn own_syntax(&mut self, name: &str, span: Span) -> Checked<ExprId> {
        match name {
            "astype" => {
                let (value, ty) = (self.operand()?, self.next_operand(Self::type_name)?);
                self.reinterpret(value, ty.plain(), span)
            }
            "bit_cast" => {
                let (ty, value) = (self.type_name()?, self.next_operand(Self::operand)?);
                self.bit_cast(value, ty.plain(), span)
            }
            "convertvector" => {
                let (value, ty) = (self.operand()?, self.next_operand(Self::type_name)?);
                let name = format!("convert_{}", self.unit.types.name(ty.plain(), self.sources));
                self.call_named(&name, vec![value], span)
            }
            "types_compatible_p" => {
                let (a, b) = (self.type_name()?, self.next_operand(Self::type_name)?);
                let is_compatible = match (self.unit.types.kind(a), self.unit.types.kind(b)) {
                    (Kind::Array(x, m), Kind::Array(y, n)) => x == y && (m == n || m.is_none() || n.is_none()),
                    _ => a.plain() == b.plain() && a.flavour().zip(b.flavour()).is_none_or(|(x, y)| x == y),
                };
                Ok(self.constant(is_compatible.into(), Ty::INT, span))
            }
            "choose_expr" => {
                let takes_first = self.integer_constant()? != 0;
                let first = self.aside(!takes_first, |checker| checker.next_operand(Self::assignment))?;
                let second = self.aside(takes_first, |checker| checker.next_operand(Self::assignment))?;
                Ok(if takes_first { first } else { second })
            }
            "constant_p" => {
                let value = self.aside(true, Self::operand)?;
                let is_constant = self.form(value).shape == Shape::String || self.unit.components(value, 0).is_some();
                Ok(self.constant(is_constant.into(), Ty::INT, span))
            }
            _ => {
                let changes = self.changes;
                let condition = self.aside(true, Self::operand)?;
                if self.changes > changes {
                    self.warn(ASSUME, self.span(condition), "an assumption is not evaluated, so this changes nothing");
                }
                Ok(self.constant(0, Ty::VOID, span))
            }
        }
    }

    /// The functions that compute nothing. Gives `None` for the wrong arguments, as do the other families.
    fn hint(&mut self, name: &str, arguments: &[ExprId], span: Span) -> Checked<Option<ExprId>> {
        let location = || self.sources.location(span);
        let is_pointer = |expr| self.unit.types.pointee(self.ty(expr)).is_some();
        Ok(Some(match (name, arguments) {
            ("printf", &[format, ref values @ ..]) => self.printf(format, values, span)?,
            ("expect", &[value, _]) | ("expect_with_probability", &[value, _, _]) | ("unpredictable", &[value]) => {
                // The result is a `long`, but widening an integer would only hide it from the optimiser.
                self.cast_to(value, if self.ty(value).is_integer() { self.ty(value) } else { Ty::LONG }, span)?
            }
            ("addressof", &[object]) => match self.unit.exprs[object].kind {
                ExprKind::Address(array) if self.unit.types.element(self.ty(array)).is_some() => {
                    self.address(array, span)?
                }
                _ => self.address(object, span)?,
            },
            ("assume_aligned", &[pointer, _] | &[pointer, _, _]) if is_pointer(pointer) => {
                self.as_temporary(pointer, span)
            }
            ("prefetch", &[pointer, ..]) => self.cast_to(pointer, Ty::VOID, span)?,
            // These answers say that the size is not known.
            ("object_size" | "dynamic_object_size", &[_, kind]) => {
                let wants_least = self.unit.constant(kind).is_some_and(|kind| kind & 2 != 0);
                self.constant(if wants_least { 0 } else { u64::MAX }, Ty::ULONG, span)
            }
            ("unreachable", []) => {
                self.is_reachable = false;
                self.constant(0, Ty::VOID, span)
            }
            ("trap" | "debugtrap", []) => {
                self.is_reachable &= name != "trap";
                self.trap(span)?
            }
            ("LINE", []) => self.constant(location().map_or(0, |at| at.line.into()), Ty::UINT, span),
            ("COLUMN", []) => self.constant(location().map_or(0, |at| at.column.into()), Ty::UINT, span),
            ("FILE", []) => self.string(location().map_or("", |at| at.file).into(), span)?,
            ("FUNCTION", []) => self.function_name(span)?,
            _ => return Ok(None),
        }))
    }

    /// A write through a null pointer, which fails the launch and names this place.
    fn trap(&mut self, span: Span) -> Checked<ExprId> {
        let qualifiers = Qualifiers::VOLATILE.and(Qualifiers::in_space(Space::Global));
        let pointer = self.unit.types.pointer_to(Ty::of(Base::Int, 1).with(qualifiers));
        let (null, zero) = (self.constant(0, pointer, span), self.constant(0, Ty::INT, span));
        let target = self.dereference(null, span)?;
        let write = self.node(ExprKind::Assign(target, zero), Ty::INT, span);
        self.cast_to(write, Ty::VOID, span)
    }
}
