//! Finds, opens and closes included files, and skips those that a guard or `#pragma once` would leave empty.

use super::{Dialect, IncludeRequest, Input, Preprocessor, limits};
use crate::sources::Text;
use crate::{Diagnostic, FileId, Span, Symbol, Token, TokenKind, decode};
use rustc_hash::FxHashMap;
use std::io::ErrorKind;
use std::path::{Path, is_separator};
use std::sync::Arc;

/// How far a file has shown itself to be wrapped in one `#ifndef`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    Possible,
    Open(Symbol),
    Closed(Symbol),
    None,
}

impl Guard {
    #[inline]
    pub(super) fn see_content(&mut self) {
        if !matches!(self, Guard::Open(_)) {
            *self = Guard::None;
        }
    }
}

struct Header {
    name: Symbol,
    text: Arc<Text>,
    guard: Option<Symbol>,
    once: bool,
    was_read: bool,
}

/// The files asked for so far: each is read from the resolver once.
#[derive(Default)]
pub(super) struct Headers {
    list: Vec<Header>,
    /// By tidied path; `None` where there is no such file.
    by_path: FxHashMap<String, Option<usize>>,
}

/// `path` without its `.` and `folder/..` steps, so that two spellings of one path compare equal.
fn tidy(path: &str) -> String {
    let mut steps: Vec<&str> = Vec::new();
    for step in path.split(is_separator) {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|&last| last != "..") => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    format!("{}{}", if path.starts_with(is_separator) { "/" } else { "" }, steps.join("/"))
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, directive: Span) {
        let name = self.input.lexer.header_name().or_else(|| {
            let line = self.rest_of_line();
            Some((self.computed_header_name(&line)?, directive))
        });
        self.end_directive();
        self.input.lexer.skip_line();
        let Some((name, span)) = name else {
            return self.error(directive, "`#include` needs a \"file\" or a <file>");
        };
        let Some(index) = self.find_header(&name, span) else {
            let message = format!("cannot find the included file {name}");
            return self.stop(Diagnostic::error(span, message).with_help("name its folder with `-I`"));
        };
        let header = &self.headers.list[index];
        if header.once || header.guard.is_some_and(|guard| self.is_defined(guard)) {
            return;
        }
        if self.outer.len() >= limits::INCLUDE_DEPTH {
            let message = format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH);
            return self.stop(Diagnostic::error(span, message).with_help("a file that includes itself needs a guard"));
        }
        let file = self.sources.add_text(header.name, header.text.clone(), span);
        if header.was_read {
            self.charge(200 + header.text.joined.len() / 2, span);
        } else {
            self.admit(file);
        }
        self.headers.list[index].was_read = true;
        self.open(file, Some(index), span);
    }

    /// The header name, with its delimiters, that `tokens` expand to.
    pub(super) fn computed_header_name(&mut self, tokens: &[Token]) -> Option<String> {
        let tokens = self.expand_alone(tokens);
        match tokens.first()?.kind {
            TokenKind::String => Some(tokens[0].text(self.sources).to_owned()),
            TokenKind::Less => {
                let close = tokens.iter().position(|token| token.kind == TokenKind::Greater)?;
                Some(tokens[..=close].iter().map(|token| token.text(self.sources)).collect())
            }
            _ => None,
        }
    }

    /// Searches for `"name"` or `<name>`.
    pub(super) fn find_header(&mut self, delimited: &str, span: Span) -> Option<usize> {
        let config = self.config;
        let mut name = delimited[1..delimited.len() - 1].to_owned();
        let (from, is_quoted) = (self.sources.file_name(self.input.file), delimited.starts_with('"'));
        match self.includes.resolve(IncludeRequest { name: &name, is_quoted, from, depth: self.outer.len() + 1 }) {
            Some(Ok((path, bytes))) => {
                let known = self.headers.by_path.get(&tidy(&path)).copied().flatten();
                return known.or_else(|| Some(self.add_header(tidy(&path), &path, &decode(&bytes))));
            }
            Some(Err(cause)) => {
                self.stop(Diagnostic::error(span, format!("cannot include {delimited}: {cause}")));
                return None;
            }
            None => {}
        }
        if config.dialect == Dialect::Hlsl {
            name = name.replace('\\', "/");
        }
        let folder_of = |input: &Input| {
            let path = self.sources.file_name(input.file);
            path[..path.rfind(is_separator).map_or(0, |slash| slash + 1)].to_owned()
        };
        let mut folders = vec![folder_of(&self.input)];
        for key in [tidy(&format!("{}{name}", folders[0])), tidy(&name)] {
            if let Some((path, text)) = config.headers.iter().find(|(path, _)| tidy(path) == key) {
                // No path of a file holds a NUL.
                let key = format!("\0{key}");
                return self
                    .headers
                    .by_path
                    .get(&key)
                    .copied()
                    .unwrap_or_else(|| Some(self.add_header(key, path, text)));
            }
        }
        // HLSL's compilers also look beside every file that is being included.
        if config.dialect == Dialect::Hlsl {
            folders.extend(self.outer.iter().rev().map(folder_of));
        }
        let at = if delimited.starts_with('<') { 0 } else { folders.len() };
        folders.splice(at..at, config.include_dirs.iter().cloned());

        for folder in folders {
            let path = match folder.as_str() {
                _ if folder.is_empty() || Path::new(&name).has_root() => name.clone(),
                folder => format!("{}/{name}", folder.trim_end_matches(is_separator)),
            };
            let key = tidy(&path);
            match self.headers.by_path.get(&key) {
                Some(None) => continue,
                Some(&found) => return found,
                None => {}
            }
            match self.includes.read(&path) {
                Ok(bytes) => {
                    let index = self.add_header(key, &path, &decode(&bytes));
                    if !self.sources.included.contains(&path) {
                        self.sources.included.push(path);
                    }
                    return Some(index);
                }
                Err(e)
                    if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory) =>
                {
                    // A path through a missing folder says nothing about its tidied form.
                    if !path.contains("..") {
                        self.headers.by_path.insert(key, None);
                    }
                }
                Err(error) => {
                    self.stop(Diagnostic::error(span, format!("cannot read `{path}`: {error}")));
                    return None;
                }
            }
        }
        None
    }

    fn add_header(&mut self, key: String, path: &str, text: &str) -> usize {
        let (name, index) = (self.sources.intern(path), self.headers.list.len());
        self.headers.list.push(Header {
            name,
            text: Arc::new(Text::new(text)),
            guard: None,
            once: false,
            was_read: false,
        });
        self.headers.by_path.insert(key, Some(index));
        index
    }

    pub(super) fn include_once(&mut self) {
        let index = self.input.header.unwrap_or_else(|| {
            let path = self.sources.file_name(self.input.file).to_owned();
            self.add_header(tidy(&path), &path, "")
        });
        self.headers.list[index].once = true;
    }

    pub(super) fn check_size(&mut self, file: FileId, span: Span) {
        let file = &self.sources.files[file.0 as usize];
        if file.base as usize + file.text.joined.len() >= Span::EXPANDED as usize {
            self.stop(Diagnostic::error(span, "the program's text is larger than 2 GiB"));
        }
    }

    /// Checks a file that is read for the first time, and lets it add to the limit on expansion.
    pub(super) fn admit(&mut self, file: FileId) {
        let file = &self.sources.files[file.0 as usize];
        let bytes = file.text.joined.as_bytes();
        // The ids of expansions must fit in a span.
        self.budget = self.budget.saturating_add(bytes.len().saturating_mul(limits::EXPANDED_PER_BYTE)).min(1 << 30);
        if let [0, 1..=255, 0, _, ..] | [1..=255, 0, _, 0, ..] = bytes {
            let error = Diagnostic::error(
                Span { start: file.base, end: file.base + 1 },
                "this file has NULs between its characters",
            );
            self.stop(error.with_help("save it as UTF-8, or as UTF-16 with a byte order mark"));
        }
    }

    /// Reads `file` next.
    pub(super) fn open(&mut self, file: FileId, header: Option<usize>, span: Span) {
        self.check_size(file, span);
        let input = Input { header, ..Input::new(self.sources, file, self.config.dialect, self.conditionals.len()) };
        self.outer.push(std::mem::replace(&mut self.input, input));
        self.diagnostics.policy.resume_at(self.input.lexer.position());
    }

    /// Ends the current file. Returns whether there is more to read.
    pub(super) fn close(&mut self) -> bool {
        if let Some(span) = self.input.lexer.open_comment {
            self.stop(Diagnostic::error(span, "this comment is never closed"));
        }
        for conditional in self.conditionals.split_off(self.input.conditionals) {
            self.error(conditional.span, "this conditional has no `#endif`");
        }
        if let (Some(index), Guard::Closed(name)) = (self.input.header, self.input.guard) {
            self.headers.list[index].guard = Some(name);
        }
        let Some(outer) = self.outer.pop() else { return false };
        self.input = outer;
        self.diagnostics.policy.resume_at(self.input.lexer.position());
        !self.stopped
    }
}
