//! Defines macros and expands them.

use super::{Preprocessor, limits};
use crate::lexer::first_token;
use crate::sources::Expansion;
use crate::{Diagnostic, Span, Symbol, Token, TokenKind, literal, warning};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;

/// A name that the preprocessor itself gives a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Builtin {
    File,
    /// The file without its folder.
    FileName,
    /// The file that no other includes.
    BaseFile,
    IncludeLevel,
    Line,
    Counter,
    Date,
    Time,
    Timestamp,
    Pragma,
    Defined,
    HasInclude,
    /// Asks about the compiler, and is answered by the language.
    HasFeature,
}

impl Builtin {
    pub(super) const ALL: [(&str, Builtin); 20] = [
        ("__FILE_NAME__", Builtin::FileName),
        ("__BASE_FILE__", Builtin::BaseFile),
        ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
        ("__TIMESTAMP__", Builtin::Timestamp),
        ("__FILE__", Builtin::File),
        ("__LINE__", Builtin::Line),
        ("__COUNTER__", Builtin::Counter),
        ("__DATE__", Builtin::Date),
        ("__TIME__", Builtin::Time),
        ("_Pragma", Builtin::Pragma),
        ("defined", Builtin::Defined),
        ("__has_include", Builtin::HasInclude),
        ("__has_feature", Builtin::HasFeature),
        ("__has_extension", Builtin::HasFeature),
        ("__has_builtin", Builtin::HasFeature),
        ("__has_attribute", Builtin::HasFeature),
        ("__has_c_attribute", Builtin::HasFeature),
        ("__has_declspec_attribute", Builtin::HasFeature),
        ("__has_warning", Builtin::HasFeature),
        ("__is_identifier", Builtin::HasFeature),
    ];
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    None,
    Macro(u32),
    Builtin(Builtin),
}

/// What an element of a macro's body is replaced by.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Itself,
    /// The argument, with its macros expanded.
    Expanded(u32),
    /// The argument as written: an operand of `##`.
    Written(u32),
    Stringified(u32),
    /// `__VA_OPT__`: nothing. This many elements after it are left out if there are no variable arguments.
    Optional(u32),
}

#[derive(Clone, Copy)]
struct Element {
    token: Token,
    role: Role,
    /// Whether `##` stands before it.
    pasted: bool,
}

#[derive(Clone)]
pub(super) struct Macro {
    span: Span,
    /// `None` for a macro without parentheses.
    parameters: Option<usize>,
    variadic: bool,
    body: Rc<[Element]>,
    /// Whether its expansion is being read.
    pub(super) active: bool,
}

/// The arguments of one macro call, and the expansion made of them.
#[derive(Default)]
pub(super) struct Arguments {
    /// The arguments as written, and then their expansions.
    tokens: Vec<Token>,
    written: Vec<Range<usize>>,
    expanded: Vec<Option<Range<usize>>>,
    result: Vec<Token>,
}

impl Preprocessor<'_> {
    #[inline]
    pub(super) fn meaning(&self, name: Symbol) -> Meaning {
        self.meanings.get(name.index()).copied().unwrap_or(Meaning::None)
    }

    pub(super) fn set_meaning(&mut self, name: Symbol, meaning: Meaning) {
        self.meet(name);
        self.meanings[name.index()] = meaning;
    }

    pub(super) fn is_defined(&self, name: Symbol) -> bool {
        !matches!(self.meaning(name), Meaning::None | Meaning::Builtin(Builtin::Defined))
    }

    /// Defines `name` by the rest of its `#define` line.
    pub(super) fn define(&mut self, name: Token, mut line: &[Token]) -> Result<(), Diagnostic> {
        let mut parameters = FxHashMap::default();
        let mut variadic = false;
        let has_parameters = line.first().is_some_and(|t| t.kind == TokenKind::LeftParen && !t.has_space_before());
        if has_parameters {
            let Some(close) = line.iter().position(|token| token.kind == TokenKind::RightParen) else {
                return Err(Diagnostic::error(line[0].span, "this list of macro parameters is never closed"));
            };
            for parameter in line[1..close].split(|token| token.kind == TokenKind::Comma).filter(|_| close > 1) {
                let span = parameter.first().unwrap_or(&line[close]).span;
                let dots = parameter.last().is_some_and(|token| token.kind == TokenKind::Ellipsis);
                let symbol = match parameter[..parameter.len() - usize::from(dots)] {
                    _ if variadic => return Err(Diagnostic::error(span, "`...` must be the last parameter")),
                    [] if dots => self.sources.intern("__VA_ARGS__"),
                    [token] if token.kind == TokenKind::Identifier => token.symbol,
                    _ => return Err(Diagnostic::error(span, "expected the name of a macro parameter")),
                };
                variadic = dots;
                if parameters.insert(symbol, parameters.len() as u32).is_some() {
                    return Err(Diagnostic::error(span, "two parameters of this macro have the same name"));
                }
            }
            line = &line[close + 1..];
        }

        let mut body: Vec<Element> = Vec::with_capacity(line.len());
        let mut tokens = line.iter().copied().peekable();
        let mut pasted = false;
        // The element of an open `__VA_OPT__`, and how many parentheses are open in it.
        let mut optional: Option<(usize, usize)> = None;
        while let Some(token) = tokens.next() {
            match (token.kind, &mut optional) {
                (TokenKind::LeftParen, Some((_, depth))) => *depth += 1,
                (TokenKind::RightParen, Some((_, depth @ 1..))) => *depth -= 1,
                (TokenKind::RightParen, &mut Some((start, _))) => {
                    body[start].role = Role::Optional((body.len() - start - 1) as u32);
                    // Its first element carries on the run of `##` that it is in.
                    body[start + 1..].iter_mut().take(1).for_each(|first| first.pasted = true);
                    optional = None;
                    continue;
                }
                (TokenKind::Identifier, None)
                    if variadic
                        && token.text(self.sources) == "__VA_OPT__"
                        && tokens.next_if(|next| next.kind == TokenKind::LeftParen).is_some() =>
                {
                    optional = Some((body.len(), 0));
                    body.push(Element { token, role: Role::Optional(0), pasted: std::mem::take(&mut pasted) });
                    continue;
                }
                _ => {}
            }
            let beside_paste = pasted || tokens.peek().is_some_and(|next| next.kind == TokenKind::HashHash);
            let role = match (token.kind, parameters.get(&token.symbol)) {
                (TokenKind::HashHash, _) if body.is_empty() || tokens.peek().is_none() => {
                    return Err(Diagnostic::error(token.span, "`##` needs a token on each side"));
                }
                (TokenKind::HashHash, _) => {
                    pasted = true;
                    continue;
                }
                (TokenKind::Hash, _) if has_parameters => match tokens.next().and_then(|t| parameters.get(&t.symbol)) {
                    Some(&index) => Role::Stringified(index),
                    None => return Err(Diagnostic::error(token.span, "`#` must be followed by a macro parameter")),
                },
                (_, Some(&index)) if beside_paste && !self.config.expands_before_pasting => Role::Written(index),
                (_, Some(&index)) => Role::Expanded(index),
                (_, None) => Role::Itself,
            };
            body.push(Element { token, role, pasted: std::mem::take(&mut pasted) });
        }
        if let Some((start, _)) = optional {
            return Err(Diagnostic::error(body[start].token.span, "this `__VA_OPT__` is never closed"));
        }

        let parameters = has_parameters.then_some(parameters.len());
        if let Meaning::Macro(old) = self.meaning(name.symbol) {
            let old = &self.macros[old as usize];
            let key = |element: &Element| (element.token.kind, element.token.symbol, element.role, element.pasted);
            let differs = old.parameters != parameters || !old.body.iter().map(key).eq(body.iter().map(key));
            // A macro that is defined on demand has no place. A program may well spell a reserved one's value otherwise.
            let (text, has_place) = (self.sources.text(name.symbol), !old.span.is_nowhere());
            if differs && (has_place || !text.starts_with('_')) {
                let mut diagnostic = Diagnostic::warning(name.span, format!("the macro `{text}` is redefined"));
                if has_place {
                    diagnostic = diagnostic.with_note(old.span, "it was defined here");
                }
                self.warn(warning::MACRO_REDEFINED, diagnostic);
            }
        }
        self.set_meaning(name.symbol, Meaning::Macro(self.macros.len() as u32));
        self.macros.push(Macro { span: name.span, parameters, variadic, body: body.into(), active: false });
        Ok(())
    }

    /// The next token that is not a macro.
    #[inline]
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let mut token = self.next_unexpanded();
            match self.meaning(token.symbol) {
                Meaning::None => return token,
                _ if token.flags & Token::FINAL != 0 => return token,
                Meaning::Macro(index) if self.macros[index as usize].active => {
                    token.flags |= Token::FINAL;
                    return token;
                }
                Meaning::Macro(index) => {
                    if !self.expand(token, index) {
                        return token;
                    }
                }
                Meaning::Builtin(builtin) => {
                    if let Some(value) = self.builtin(token, builtin) {
                        return value;
                    }
                }
            }
        }
    }

    /// `tokens` with their macros expanded, apart from whatever follows them.
    pub(super) fn expand_alone(&mut self, tokens: &[Token]) -> Vec<Token> {
        let mut result = tokens.to_vec();
        self.expand_range(&mut result, 0..tokens.len());
        result.split_off(tokens.len())
    }

    /// Appends the expansion of `tokens[range]` to `tokens`.
    fn expand_range(&mut self, tokens: &mut Vec<Token>, range: Range<usize>) {
        let Some(first) = tokens[range.clone()].first() else { return };
        if self.nesting == limits::NESTING {
            return self.too_deep(first.span);
        }
        self.pending.push(Token::new(TokenKind::End, Symbol::default(), first.span));
        self.pending.extend(tokens[range].iter().rev());
        self.nesting += 1;
        tokens.extend(std::iter::from_fn(|| Some(self.next_expanded()).filter(|token| token.kind != TokenKind::End)));
        self.nesting -= 1;
    }

    fn too_deep(&mut self, span: Span) {
        self.stop(Diagnostic::error(span, format!("macro arguments are nested more than {} deep", limits::NESTING)));
    }

    /// Replaces the macro `name` and its arguments by its body. Returns false if it needs arguments and has none.
    fn expand(&mut self, name: Token, index: u32) -> bool {
        let definition = self.macros[index as usize].clone();
        if definition.parameters.is_some() {
            let next = self.next_raw();
            if next.kind != TokenKind::LeftParen {
                self.pending.push(next);
                return false;
            }
        }
        let mut arguments = self.spare.pop().unwrap_or_default();
        if definition.parameters.is_none() || self.collect_arguments(name, &definition, &mut arguments) {
            self.substitute(name, &definition, &mut arguments);
            if let Some(first) = arguments.result.first_mut() {
                first.flags = first.flags & !Token::SPACE_BEFORE | name.flags & Token::SPACE_BEFORE;
            }
            self.macros[index as usize].active = true;
            self.pending.push(Token::new(TokenKind::Marker, Symbol::default(), Span { start: index, end: 0 }));
            self.after_empty_macro = arguments.result.is_empty();
            let marked = |token: Token| Token { flags: token.flags | Token::EXPANDED, ..token };
            self.pending.extend(arguments.result.drain(..).rev().map(marked));
        }
        arguments.tokens.clear();
        arguments.written.clear();
        arguments.expanded.clear();
        self.spare.push(arguments);
        true
    }

    /// Reads a call's arguments, from after its `(`. Returns false after an error.
    fn collect_arguments(&mut self, name: Token, definition: &Macro, arguments: &mut Arguments) -> bool {
        let wanted = definition.parameters.unwrap_or(0);
        let Arguments { tokens, written, expanded, .. } = arguments;
        let (mut depth, mut start, mut in_pragma) = (0, 0, false);
        loop {
            let mut token = self.next_unexpanded();
            match token.kind {
                TokenKind::End => {
                    self.pending.push(token);
                    let text = self.sources.text(name.symbol);
                    self.error(name.span, format!("the arguments of the macro `{text}` are never closed"));
                    return false;
                }
                TokenKind::Pragma | TokenKind::PragmaEnd => in_pragma = token.kind == TokenKind::Pragma,
                _ if in_pragma => {}
                TokenKind::RightParen if depth == 0 => break,
                TokenKind::Comma if depth == 0 && !(definition.variadic && written.len() + 1 == wanted) => {
                    written.push(start..tokens.len());
                    start = tokens.len();
                    continue;
                }
                TokenKind::LeftParen if depth >= limits::NESTING => self.too_deep(token.span),
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                _ => {}
            }
            if matches!(self.meaning(token.symbol), Meaning::Macro(index) if self.macros[index as usize].active) {
                token.flags |= Token::FINAL;
            }
            token.flags &= !Token::STARTS_LINE;
            tokens.push(token);
        }
        self.charge(tokens.len() / 2, name.span);
        if wanted > 0 || !tokens.is_empty() || !written.is_empty() {
            written.push(start..tokens.len());
        }
        if definition.variadic && written.len() + 1 == wanted {
            written.push(0..0);
        }
        if written.len() != wanted {
            let (text, plural) = (self.sources.text(name.symbol), if wanted == 1 { "" } else { "s" });
            let message = format!("the macro `{text}` takes {wanted} argument{plural}, not {}", written.len());
            self.report(Diagnostic::error(name.span, message).with_note(definition.span, "it is defined here"));
            return false;
        }
        expanded.resize(wanted, None);
        true
    }

    fn substitute(&mut self, name: Token, definition: &Macro, arguments: &mut Arguments) {
        let expansion = Span::EXPANDED | self.sources.expansions.len() as u32;
        let root = self.sources.site(name.span);
        self.sources.expansions.push(Expansion { name: name.symbol, site: name.span, root });
        self.charge(definition.body.len() + 1, name.span);
        let Arguments { tokens, written, expanded, result } = arguments;
        // Where the operands of the current run of `##` begin in the result.
        let mut run_start = 0;
        let mut elements = definition.body.iter();
        while let Some(element) = elements.next() {
            let token = Token { span: Span { start: expansion, end: element.token.span.start }, ..element.token };
            let start = result.len();
            let mut pasted = element.pasted && start > run_start;
            if !element.pasted {
                run_start = start;
            }
            match element.role {
                Role::Itself => result.push(token),
                Role::Stringified(index) => {
                    let symbol = self.stringify(&tokens[written[index as usize].clone()], name.span);
                    result.push(Token { kind: TokenKind::String, symbol, ..token });
                }
                Role::Written(index) => {
                    let range = written[index as usize].clone();
                    // GNU: in `, ## __VA_ARGS__` nothing is pasted, and the comma goes if no arguments follow.
                    let is_rest = definition.variadic && index as usize + 1 == written.len();
                    if pasted && is_rest && result[start - 1].kind == TokenKind::Comma {
                        pasted = false;
                        result.truncate(start - usize::from(range.is_empty()));
                    }
                    self.charge(range.len(), name.span);
                    result.extend_from_slice(&tokens[range]);
                }
                Role::Expanded(index) => {
                    let range = self.expand_argument(tokens, &written[index as usize], &mut expanded[index as usize]);
                    self.charge(range.len(), name.span);
                    result.extend_from_slice(&tokens[range]);
                }
                Role::Optional(length) => {
                    let last = written.len() - 1;
                    if self.expand_argument(tokens, &written[last], &mut expanded[last]).is_empty() {
                        elements = elements.as_slice()[length as usize..].iter();
                    }
                }
            }
            if self.stopped {
                return result.clear();
            }
            let Some(first) = result.get_mut(start) else { continue };
            first.flags = first.flags & !Token::SPACE_BEFORE | token.flags & Token::SPACE_BEFORE;
            if pasted && let Some(joined) = self.paste(result[start - 1], result[start], token.span) {
                result[start - 1] = joined;
                result.remove(start);
            }
        }
    }

    /// Where in `tokens` an argument's expansion is. It is made once, and noted in `expanded`.
    fn expand_argument(
        &mut self,
        tokens: &mut Vec<Token>,
        written: &Range<usize>,
        expanded: &mut Option<Range<usize>>,
    ) -> Range<usize> {
        let expand = || {
            if tokens[written.clone()].iter().all(|token| self.meaning(token.symbol) == Meaning::None) {
                return written.clone();
            }
            let start = tokens.len();
            self.expand_range(tokens, written.clone());
            start..tokens.len()
        };
        expanded.get_or_insert_with(expand).clone()
    }

    /// The token that two spell together. Where they spell none they stay apart, as HLSL's compilers leave them.
    fn paste(&mut self, left: Token, right: Token, span: Span) -> Option<Token> {
        if left.kind == TokenKind::PragmaEnd || right.kind == TokenKind::Pragma {
            return None;
        }
        let text = [left.text(self.sources), right.text(self.sources)].concat();
        self.charge(text.len() / 4, span);
        let (kind, length) = first_token(&text, self.config.dialect);
        if length != text.len() || kind == TokenKind::End {
            if self.config.dialect == super::Dialect::OpenCl {
                self.error(span, format!("`##` makes `{text}`, which is not one token"));
            }
            return None;
        }
        let symbol = if kind.spelling().is_empty() { self.sources.intern(&text) } else { Symbol::default() };
        self.meet(symbol);
        Some(Token { kind, flags: left.flags & Token::SPACE_BEFORE, symbol, span })
    }

    fn stringify(&mut self, tokens: &[Token], span: Span) -> Symbol {
        let mut text = String::from('"');
        for (index, token) in tokens.iter().enumerate() {
            self.charge(1 + token.text(self.sources).len() / 4, span);
            if self.stopped {
                break;
            }
            if index > 0 && token.has_space_before() {
                text.push(' ');
            }
            let is_quoted = matches!(token.kind, TokenKind::String | TokenKind::Character);
            for c in token.text(self.sources).chars() {
                if c == '"' || (is_quoted && c == '\\') {
                    text.push('\\');
                }
                text.push(c);
            }
        }
        text.push('"');
        if first_token(&text, self.config.dialect) != (TokenKind::String, text.len()) {
            self.error(span, "a stray backslash keeps `#` from making a string of this argument");
        }
        self.sources.intern(&text)
    }

    /// The value of a built-in macro; `None` where it left its result in `pending`.
    fn builtin(&mut self, token: Token, builtin: Builtin) -> Option<Token> {
        self.charge(8, token.span);
        let location = || self.sources.location(token.span);
        let file = || location().map_or("", |location| location.file);
        let (kind, text) = match builtin {
            Builtin::File => (TokenKind::String, literal::quote(file())),
            Builtin::FileName => (TokenKind::String, literal::quote(file().rsplit(['/', '\\']).next().unwrap_or(""))),
            Builtin::BaseFile => {
                let outermost = self.outer.first().unwrap_or(&self.input);
                (TokenKind::String, literal::quote(self.sources.file_name(outermost.file)))
            }
            Builtin::IncludeLevel => (TokenKind::Number, self.outer.len().to_string()),
            Builtin::Line => (TokenKind::Number, location().map_or(0, |location| location.line).to_string()),
            Builtin::Counter => {
                self.counter += 1;
                (TokenKind::Number, (self.counter - 1).to_string())
            }
            // The same input gives the same output, whenever it is built.
            Builtin::Date => (TokenKind::String, "\"Jan  1 1970\"".to_owned()),
            Builtin::Time => (TokenKind::String, "\"00:00:00\"".to_owned()),
            Builtin::Timestamp => (TokenKind::String, "\"Thu Jan  1 00:00:00 1970\"".to_owned()),
            Builtin::Pragma => {
                self.pragma_operator(token);
                return None;
            }
            Builtin::Defined | Builtin::HasInclude if !self.in_condition => return Some(token),
            Builtin::Defined | Builtin::HasInclude | Builtin::HasFeature => {
                (TokenKind::Number, u8::from(self.query(token, builtin)).to_string())
            }
        };
        Some(Token {
            kind,
            symbol: self.sources.intern(&text),
            flags: token.flags | Token::COMPUTED | Token::EXPANDED,
            ..token
        })
    }

    /// Reads the parenthesised operand of `operator`, unexpanded.
    pub(super) fn operand(&mut self, operator: Token) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        let mut depth = 0usize;
        loop {
            let token = self.next_raw();
            match token.kind {
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen if depth == 1 => return Some(tokens.split_off(1)),
                TokenKind::RightParen if depth > 1 => depth -= 1,
                kind if kind == TokenKind::End || depth == 0 => {
                    self.pending.push(token);
                    let name = operator.describe(self.sources);
                    self.error(operator.span, format!("{name} needs an operand in parentheses"));
                    return None;
                }
                _ => {}
            }
            tokens.push(Token { flags: token.flags & !Token::STARTS_LINE, ..token });
        }
    }
}
