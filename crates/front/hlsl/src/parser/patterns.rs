//! Reads the shape of the types in a template's declaration: where its parameters stand in them.

use super::Parser;
use super::scopes::ScopeId;
use super::templates::{Parameter, TemplateId, TemplateKind};
use crate::tokens::Kind;

/// Aliases of aliases can double a pattern at each level, so a larger one is not looked into.
const LARGEST_PATTERN: usize = 256;

/// A template argument, or the type of a function's parameter, as deduction sees it.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern<'a> {
    /// The template's parameter with this number.
    Parameter(usize),
    Const(Box<Pattern<'a>>),
    /// An element and a length.
    Array(Box<[Pattern<'a>; 2]>),
    Instance(Generic<'a>, Vec<Pattern<'a>>),
    /// It does not depend on the parameters.
    Fixed,
    /// It depends on the parameters, but does not show them, as `typename T::type` and `N + 1` do not.
    Computed,
}

/// The template that an instance is of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Generic<'a> {
    Declared(TemplateId),
    Parameter(usize),
    BuiltIn(&'a str),
}

impl<'a> Pattern<'a> {
    pub fn parts(&self) -> &[Pattern<'a>] {
        match self {
            Pattern::Const(inner) => std::slice::from_ref(inner),
            Pattern::Array(parts) => &parts[..],
            Pattern::Instance(_, arguments) => arguments,
            _ => &[],
        }
    }

    fn size(&self) -> usize {
        1 + self.parts().iter().map(Pattern::size).sum::<usize>()
    }

    /// Whether it shows a parameter whose number is `first` or more.
    pub fn shows_parameter_from(&self, first: usize) -> bool {
        matches!(*self, Pattern::Parameter(index) | Pattern::Instance(Generic::Parameter(index), _) if index >= first)
            || self.parts().iter().any(|part| part.shows_parameter_from(first))
    }

    /// What an alias stands for, given the patterns of its arguments.
    fn substitute(&self, arguments: &[Pattern<'a>]) -> Pattern<'a> {
        let inner = |part: &Pattern<'a>| part.substitute(arguments);
        match self {
            &Pattern::Parameter(index) => arguments.get(index).cloned().unwrap_or(Pattern::Computed),
            Pattern::Const(part) => Pattern::Const(inner(part).into()),
            Pattern::Array(parts) => Pattern::Array(parts.each_ref().map(inner).into()),
            Pattern::Instance(Generic::Parameter(_), _) | Pattern::Computed => Pattern::Computed,
            Pattern::Instance(generic, parts) => Pattern::Instance(*generic, parts.iter().map(inner).collect()),
            Pattern::Fixed => Pattern::Fixed,
        }
    }
}

/// The patterns of a list, as the template that takes it has them.
pub fn plain_patterns<'a>(count: usize) -> Vec<Pattern<'a>> {
    (0..count).map(Pattern::Parameter).collect()
}

impl<'a> Parser<'a> {
    /// The patterns of the template arguments or function parameters whose opening bracket is token `open`.
    pub(super) fn patterns_at(&mut self, open: usize, parameters: &[Parameter<'a>]) -> Vec<Pattern<'a>> {
        let back = std::mem::replace(&mut self.at, open);
        let patterns = self.pattern_list(parameters);
        self.at = back;
        patterns
    }

    fn pattern_list(&mut self, parameters: &[Parameter<'a>]) -> Vec<Pattern<'a>> {
        let close = if self.advance().text == "(" { ")" } else { ">" };
        let mut patterns = Vec::new();
        let mut more = !self.is(close);
        while more {
            patterns.push(self.pattern(parameters, close));
            more = self.eat(",");
        }
        self.eat(close);
        patterns
    }

    /// Whether the tokens from `start` to here name one of the parameters.
    pub(super) fn mentions(&self, start: usize, parameters: &[Parameter<'a>]) -> bool {
        self.tokens[start - 1..self.at].windows(2).any(|pair| {
            !matches!(pair[0].text, "::" | ".") && parameters.iter().any(|parameter| parameter.name == pair[1].text)
        })
    }

    /// Reads one item of a list that `close` ends.
    pub(super) fn pattern(&mut self, parameters: &[Parameter<'a>], close: &str) -> Pattern<'a> {
        let start = self.at;
        while !matches!(self.text(), "," | ")" | ";" | "=" | "") && !self.is(close) {
            self.skip_piece();
        }
        let end = self.at;
        let mut pattern = Pattern::Fixed;
        if self.mentions(start, parameters) {
            self.at = start;
            let read = self.nested(|parser| Ok(parser.type_pattern(parameters, close == ")")));
            let is_whole = self.at == end || self.is(":");
            let usable = read.ok().flatten().filter(|pattern| is_whole && pattern.size() <= LARGEST_PATTERN);
            pattern = usable.unwrap_or(Pattern::Computed);
        }
        self.at = end;
        self.skip_list_item(close);
        pattern
    }

    /// Reads modifiers and attributes, and tells whether `const` is among them.
    fn skip_modifiers(&mut self) -> bool {
        let start = self.at;
        while self.modifier().is_some() || self.eat("struct") {}
        self.tokens[start..self.at].iter().any(|token| token.text == "const")
    }

    fn type_pattern(&mut self, parameters: &[Parameter<'a>], is_declaration: bool) -> Option<Pattern<'a>> {
        let mut is_const = self.skip_modifiers();
        self.skip_attributes();
        is_const |= self.skip_modifiers();
        let mut pattern = self.path_pattern(parameters)?;
        is_const |= self.eat("const");
        if is_declaration && self.token().kind == Kind::Name {
            self.advance();
        }
        let mut lengths = Vec::new();
        while self.eat("[") {
            lengths.push(self.pattern(parameters, "]"));
            self.eat("]");
        }
        for length in lengths.into_iter().rev() {
            pattern = Pattern::Array([pattern, length].into());
        }
        // A parameter's own `const` is no part of the function's type.
        Some(match pattern {
            Pattern::Const(inner) if is_declaration => *inner,
            _ if is_const && !is_declaration => Pattern::Const(pattern.into()),
            _ => pattern,
        })
    }

    fn path_pattern(&mut self, parameters: &[Parameter<'a>]) -> Option<Pattern<'a>> {
        let (start, mut within) = (self.at, self.eat("::").then_some(ScopeId::GLOBAL));
        let in_vk = self.is("vk") && self.ahead(1).text == "::";
        if in_vk {
            self.at += 2;
            within = self.lookup("vk").and_then(|vk| self.scope_of(vk));
        }
        loop {
            let is_qualified = self.at > start;
            let name = Some(self.advance()).filter(|token| token.kind == Kind::Name)?.text;
            let own = parameters.iter().position(|parameter| parameter.name == name).filter(|_| !is_qualified);
            let entity = match within {
                Some(scope) => self.lookup_in(scope, name),
                None => self.lookup_before(name, self.text()).filter(|_| !is_qualified && own.is_none()),
            };
            let entity = entity.or_else(|| self.library_template(name).filter(|_| in_vk));
            if self.opens_arguments() {
                let arguments = self.pattern_list(parameters);
                return match (own, entity.map(|entity| self.template_of(entity))) {
                    (Some(index), _) => Some(Pattern::Instance(Generic::Parameter(index), arguments)),
                    (_, Some(template)) => self.instance_pattern(template?, arguments),
                    (_, None) => Some(Pattern::Instance(Generic::BuiltIn(name), arguments)),
                };
            } else if !self.eat("::") {
                return Some(own.map_or(Pattern::Fixed, Pattern::Parameter));
            }
            within = Some(self.members_of(entity?).ok()??);
        }
    }

    fn instance_pattern(&self, id: TemplateId, arguments: Vec<Pattern<'a>>) -> Option<Pattern<'a>> {
        let primary = &self.templates[id].primary;
        match primary.head.kind {
            TemplateKind::Struct => Some(Pattern::Instance(Generic::Declared(id), arguments)),
            TemplateKind::Alias => Some(primary.patterns[0].substitute(&arguments)),
            TemplateKind::Variable | TemplateKind::Function => None,
        }
    }
}
