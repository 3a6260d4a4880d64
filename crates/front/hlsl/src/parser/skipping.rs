//! Passes over the text of a template without knowing its types.

use super::Parser;
use super::predefined::takes_arguments;
use super::templates::TemplateKind;
use crate::report::Result;
use crate::tokens::{Kind, Token};

/// Where the parts of a template's declaration lie among the tokens.
#[derive(Clone, Copy)]
pub struct Head<'a> {
    pub kind: TemplateKind,
    pub name: Token<'a>,
    /// The first token of the name's qualifiers, or else the name.
    pub path: usize,
    pub is_qualified: bool,
    /// The `<` after the name of a specialisation.
    pub arguments: Option<usize>,
    /// The token after the name and its arguments.
    pub rest: usize,
}

impl<'a> Parser<'a> {
    /// Whether the current token is a `<` that starts template arguments, and does not compare.
    pub(super) fn opens_arguments(&self) -> bool {
        let (before, name) = (self.tokens[self.at.max(2) - 2], self.tokens[self.at.max(1) - 1]);
        self.is("<")
            && (name.text == "template"
                || name.kind == Kind::Name
                    && (before.text == "template"
                        || self.template_names.contains(name.text)
                        || takes_arguments(name.text)))
    }

    /// Skips from `<` to the `>` that closes the list.
    pub(super) fn skip_arguments(&mut self) {
        let mut depth = 1;
        self.advance();
        while depth > 0 && !matches!(self.text(), "" | ";" | ")" | "{" | "}") {
            depth += i32::from(self.opens_arguments()) - i32::from(self.is(">"));
            self.skip_group();
        }
    }

    /// Skips one token, a bracketed group or a list of template arguments.
    pub(super) fn skip_piece(&mut self) {
        if self.opens_arguments() { self.skip_arguments() } else { self.skip_group() }
    }

    pub(super) fn skip_attributes(&mut self) {
        while self.is("[") {
            self.skip_group();
        }
    }

    /// Skips to the end of an item in a list that `close` ends.
    pub(super) fn skip_list_item(&mut self, close: &str) {
        while !matches!(self.text(), "," | ")" | ";" | "") && !self.is(close) {
            self.skip_piece();
        }
    }

    /// Finds what the declaration that starts here declares, and stays in place.
    pub(super) fn scan_head(&mut self) -> Result<Head<'a>> {
        let start = self.at;
        let head = self.scan_to_end_of_head();
        self.at = start;
        head
    }

    fn scan_to_end_of_head(&mut self) -> Result<Head<'a>> {
        while self.is("template") || self.is("[") || self.is("<") {
            self.skip_piece();
        }
        let keyword = self.text();
        let (mut head, mut paths): (Option<Head<'a>>, u32) = (None, 0);
        while !matches!(self.text(), "(" | "=" | ";" | "{" | "}" | ":" | "") {
            let (at, mut name) = (self.at, self.token());
            if self.eat("__decltype") || name.kind != Kind::Name && name.text != "operator" {
                self.skip_group();
                continue;
            }
            name.text = if self.eat("operator") { self.operator_name()? } else { self.advance().text };
            let arguments = self.is("<").then_some(self.at);
            arguments.inspect(|_| self.skip_arguments());
            let qualifier = head.filter(|head| self.tokens[head.rest].text == "::");
            let path = qualifier.map_or(at - usize::from(self.tokens[at - 1].text == "::"), |head| head.path);
            paths += u32::from(qualifier.is_none());
            let kind = TemplateKind::Variable;
            head = Some(Head { kind, name, path, is_qualified: path < at, arguments, rest: self.at });
        }
        let kind = match keyword {
            "using" => TemplateKind::Alias,
            _ if self.is("(") => TemplateKind::Function,
            "struct" | "class" if paths == 1 => TemplateKind::Struct,
            _ => TemplateKind::Variable,
        };
        head.map(|head| Head { kind, ..head }).ok_or_else(|| self.unexpected("a name"))
    }
}
