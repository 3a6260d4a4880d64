//! Deduces template arguments by matching the tokens of a declaration against types.

use super::Parser;
use super::templates::{Bindings, Parameter};
use crate::objects::ObjectKind;
use crate::tokens::Kind;
use crate::types::{Numeric, Shape, TemplateArgument, Type};

impl<'a> Parser<'a> {
    /// Binds the parameters that the tokens from `<` to `>` show, given the arguments that they must match.
    pub(super) fn deduce_arguments(
        &mut self,
        parameters: &[Parameter<'a>],
        actual: &[TemplateArgument],
        bindings: &mut Bindings,
    ) {
        let start = self.at;
        for &argument in actual {
            if self.eat("<") || self.eat(",") {
                self.deduce(parameters, argument, bindings);
            }
        }
        self.at = start;
        self.skip_angles();
    }

    /// Binds the parameters that one template argument or function parameter shows. A wrong guess does no harm, as
    /// the result is checked afterwards.
    pub(super) fn deduce(
        &mut self,
        parameters: &[Parameter<'a>],
        mut actual: TemplateArgument,
        bindings: &mut Bindings,
    ) {
        let position = |name: &str| parameters.iter().position(|parameter| parameter.name == name);
        let start = self.at;
        // Array lengths come last, but are the outermost part of the type.
        while !matches!(self.text(), "," | ">" | ")" | "=" | "") {
            if let (true, TemplateArgument::Type(ty)) = (self.is("[") && self.at > start, actual)
                && let Some(array) = self.program.types.array(ty)
            {
                if let Some(index) = position(self.ahead(1).text).filter(|_| self.ahead(2).text == "]") {
                    bindings[index].get_or_insert(TemplateArgument::Value(array.length.into()));
                }
                actual = TemplateArgument::Type(array.element);
            }
            if self.is("<") { self.skip_angles() } else { self.skip_group() }
        }
        let end = std::mem::replace(&mut self.at, start);
        while self.at < end {
            let (token, next) = (self.token(), self.ahead(1));
            if let Some(index) = position(token.text).filter(|_| token.kind == Kind::Name) {
                if next.kind != Kind::Punctuation || matches!(next.text, "," | ">" | ")" | "[" | "=" | ":") {
                    bindings[index].get_or_insert(actual);
                }
                break;
            } else if let ("<", TemplateArgument::Type(ty)) = (token.text, actual) {
                let inner = self.arguments_of(ty);
                let _ = self.nested(|parser| {
                    if parser.tokens[end - 2].text != "::" {
                        parser.deduce_arguments(parameters, &inner, bindings);
                    }
                    Ok(())
                });
                break;
            }
            self.skip_group();
        }
        self.at = end;
        self.skip_list_item();
    }

    /// The template arguments that a type was made from.
    fn arguments_of(&self, ty: Type) -> Vec<TemplateArgument> {
        use TemplateArgument::{Type as Of, Value};
        let types = &self.program.types;
        match (ty, types.array(ty), types.object(ty)) {
            (Type::Numeric(Numeric { scalar, shape: Shape::Matrix(rows, columns) }), ..) => {
                vec![Of(scalar.ty()), Value(rows.into()), Value(columns.into())]
            }
            (Type::Numeric(Numeric { scalar, shape }), ..) => vec![Of(scalar.ty()), Value(shape.count().into())],
            (Type::Struct(id), ..) => self.structs[id].instance_of.clone().map(|of| of.1).unwrap_or_default(),
            (_, Some(array), _) => vec![Of(array.element), Value(array.length.into())],
            (.., Some(object)) if object.kind == ObjectKind::RayQuery => vec![Value(object.number.into())],
            (.., Some(object)) => vec![Of(object.element), Value(object.number.into())],
            _ => Vec::new(),
        }
    }
}
