//! The labels of `goto`. A statement expression has its own, and `__label__` makes one local to a block.

use super::names::Keyword;
use super::{Checked, Checker};
use crate::ast::LabelId;
use abreast_source::{Symbol, Token, TokenKind};
use rustc_hash::FxHashMap;

struct Label {
    /// Its definition, or until then its first use.
    name: Token,
    is_defined: bool,
}

#[derive(Default)]
pub(super) struct Labels {
    ids: FxHashMap<Symbol, LabelId>,
    list: Vec<Label>,
}

/// The names that a block has made its own, each with what it meant outside.
pub(super) type Hidden = Vec<(Symbol, Option<LabelId>)>;

impl Labels {
    /// A label that is used and never defined.
    pub(super) fn missing(&self) -> Option<Token> {
        self.list.iter().find(|label| !label.is_defined).map(|label| label.name)
    }

    pub(super) fn restore(&mut self, hidden: Hidden) {
        for (name, outer) in hidden.into_iter().rev() {
            self.ids.remove(&name);
            self.ids.extend(outer.map(|id| (name, id)));
        }
    }
}

impl Checker<'_> {
    pub(super) fn label_id(&mut self, name: Token) -> LabelId {
        let context = self.context();
        context.jumps.unstructured = true;
        let Labels { ids, list } = &mut context.labels;
        *ids.entry(name.symbol).or_insert_with(|| {
            list.push(Label { name, is_defined: false });
            LabelId(list.len() as u32 - 1)
        })
    }

    pub(super) fn define_label(&mut self, name: Token) -> Checked<LabelId> {
        let id = self.label_id(name);
        let old = std::mem::replace(&mut self.context().labels.list[id.0 as usize], Label { name, is_defined: true });
        if old.is_defined { self.redefinition(name.symbol, name.span, old.name.span) } else { Ok(id) }
    }

    // local-labels = { "__label__" name { "," name } ";" }
    pub(super) fn local_labels(&mut self) -> Checked<Hidden> {
        let mut hidden = Hidden::new();
        while self.eat_keyword(Keyword::Label) {
            loop {
                let name = self.expect_name()?.symbol;
                hidden.push((name, self.context().labels.ids.remove(&name)));
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.expect(TokenKind::Semicolon)?;
        }
        Ok(hidden)
    }
}
