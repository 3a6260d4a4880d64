//! Deduces template arguments by matching patterns against types, and orders templates by how special they are.
//!
//! A match proves nothing about the parts of a pattern that are fixed or computed. The caller substitutes what was
//! deduced, and compares.

use super::Parser;
use super::patterns::{Generic, Pattern};
use super::templates::Bindings;
use crate::objects::ObjectKind;
use crate::types::{Numeric, Patch, Shape, TemplateArgument, Type};

/// Whether everything that fits the `special` patterns also fits the `general` ones. Both are known to fit one list.
pub fn covers(general: &[Pattern<'_>], special: &[Pattern<'_>]) -> bool {
    covers_all(general, special, &mut Vec::new())
}

/// What a list leaves out has its default, which is fixed.
fn covers_all<'p, 'a>(
    general: &[Pattern<'a>],
    special: &'p [Pattern<'a>],
    bound: &mut Vec<(usize, &'p Pattern<'a>)>,
) -> bool {
    (0..general.len().max(special.len())).all(|at| {
        let (general, special) = (general.get(at), special.get(at));
        covers_one(general.unwrap_or(&Pattern::Fixed), special.unwrap_or(&Pattern::Fixed), bound)
    })
}

fn covers_one<'p, 'a>(
    general: &Pattern<'a>,
    special: &'p Pattern<'a>,
    bound: &mut Vec<(usize, &'p Pattern<'a>)>,
) -> bool {
    use Pattern::*;
    match (general, special) {
        (&Parameter(index), _) => {
            bound.push((index, special));
            bound.iter().all(|&(other, known)| other != index || known == special)
        }
        (_, Fixed) | (Computed, Computed) => true,
        (Instance(first, _), Instance(second, _)) if first != second && !matches!(first, Generic::Parameter(_)) => {
            false
        }
        (Const(_), Const(_)) | (Array(_), Array(_)) | (Instance(..), Instance(..)) => {
            covers_all(general.parts(), special.parts(), bound)
        }
        _ => false,
    }
}

/// The candidates that are at least as special as all others.
pub fn most_special<'p, 'a: 'p, T>(candidates: &'p [T], patterns: impl Fn(&'p T) -> &'p [Pattern<'a>]) -> Vec<&'p T> {
    let is_best = |one: &&'p T| candidates.iter().all(|other| covers(patterns(other), patterns(one)));
    candidates.iter().filter(is_best).collect()
}

fn bind(bindings: &mut Bindings, index: usize, argument: TemplateArgument) -> bool {
    *bindings[index].get_or_insert(argument) == argument
}

impl<'a> Parser<'a> {
    /// Binds the parameters that the patterns show, and tells whether the arguments have their shapes.
    pub(super) fn deduce_all(
        &self,
        patterns: &[Pattern<'a>],
        arguments: &[TemplateArgument],
        bindings: &mut Bindings,
    ) -> bool {
        patterns.len() <= arguments.len()
            && patterns.iter().zip(arguments).all(|(pattern, &argument)| self.deduce(pattern, argument, bindings))
    }

    pub(super) fn deduce(&self, pattern: &Pattern<'a>, argument: TemplateArgument, bindings: &mut Bindings) -> bool {
        use TemplateArgument::{Const, Template, Type as Of, Value};
        match (pattern, argument) {
            (Pattern::Fixed | Pattern::Computed, _) => true,
            (&Pattern::Parameter(index), _) => bind(bindings, index, argument),
            (Pattern::Const(inner), Const(ty)) => self.deduce(inner, Of(ty), bindings),
            (Pattern::Array(parts), Of(ty) | Const(ty)) => self.program.types.array(ty).is_some_and(|array| {
                let element = if argument == Of(ty) { Of(array.element) } else { Const(array.element) };
                self.deduce_all(&parts[..], &[element, Value(array.length.into())], bindings)
            }),
            (Pattern::Instance(generic, patterns), Of(ty)) => self.origin(ty).is_some_and(|(actual, arguments)| {
                let is_same = match (*generic, actual) {
                    (Generic::Parameter(index), Generic::Declared(id)) => bind(bindings, index, Template(id.0)),
                    (Generic::BuiltIn(name), Generic::BuiltIn("")) => {
                        ObjectKind::from_name(name) == self.program.types.kind(ty)
                    }
                    _ => *generic == actual,
                };
                is_same && self.deduce_all(patterns, &arguments, bindings)
            }),
            _ => false,
        }
    }

    /// The template and the arguments that a type was made from. An object's template is told by its kind.
    fn origin(&self, ty: Type) -> Option<(Generic<'a>, Vec<TemplateArgument>)> {
        use TemplateArgument::{Type as Of, Value};
        let types = &self.program.types;
        let (name, arguments) = match (ty, types.array(ty), types.object(ty)) {
            (Type::Struct(id), ..) => {
                let instance = self.structs[id].instance.as_ref()?;
                return Some((Generic::Declared(instance.template), instance.arguments.clone()));
            }
            (Type::Numeric(Numeric { scalar, shape: Shape::Matrix(rows, columns) }), ..) => {
                ("matrix", vec![Of(scalar.ty()), Value(rows.into()), Value(columns.into())])
            }
            (Type::Numeric(Numeric { scalar, shape: Shape::Vector(length) }), ..) => {
                ("vector", vec![Of(scalar.ty()), Value(length.into())])
            }
            (_, Some(array), _) => {
                let name = if array.patch? == Patch::Input { "InputPatch" } else { "OutputPatch" };
                (name, vec![Of(array.element), Value(array.length.into())])
            }
            (.., Some(object)) => match object.kind {
                ObjectKind::RayQuery => ("", vec![Value(object.number.into())]),
                ObjectKind::Stated => {
                    let stated = &types.stated[object.number as usize];
                    (stated.template, stated.arguments.clone())
                }
                _ => ("", vec![Of(object.element), Value(object.number.into())]),
            },
            _ => return None,
        };
        Some((Generic::BuiltIn(name), arguments))
    }
}
