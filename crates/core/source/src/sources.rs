//! The files, names and macro expansions of one program: what turns a span into a file, line and column.

use crate::limits::FILE_SIZE;
use crate::symbol::Interner;
use crate::{Span, Symbol};
use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use once_cell::race::OnceBox;

/// The bytes of a source file, unless it has more than [`FILE_SIZE`] or, as a device may, no end.
pub fn read_limited(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(16 << 10);
    match file.take(FILE_SIZE + 1).read_to_end(&mut bytes)? as u64 {
        ..=FILE_SIZE => Ok(bytes),
        _ => Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {} MiB", FILE_SIZE >> 20))),
    }
}

/// A file in a [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub(crate) u32);

/// A place as a user names it. It prints as `file:line:column`, and obeys `#line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The file's name.
    pub file: &'a str,
    /// The line, from 1.
    pub line: u32,
    /// The column in bytes, from 1.
    pub column: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A file's text with uniform line ends and its continued lines joined, so that the lexer meets neither.
#[derive(Debug)]
pub(crate) struct Text {
    pub(crate) joined: String,
    /// Where a backslash and line end were taken out.
    joins: Vec<u32>,
    /// It takes no lock, which the child of a `fork` might find held.
    line_starts: OnceBox<Vec<u32>>,
}

impl Text {
    pub(crate) fn new(text: &str) -> Text {
        let mut text = Cow::Borrowed(text.strip_prefix('\u{feff}').unwrap_or(text));
        if text.contains('\r') {
            text = Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n"));
        }
        let (mut joined, mut joins, mut copied) = (String::with_capacity(text.len()), Vec::new(), 0);
        for (at, _) in text.match_indices('\\') {
            let Some(after) = text[at + 1..].trim_start_matches([' ', '\t']).strip_prefix('\n') else { continue };
            // The second byte of a Shift-JIS character can be a backslash, which must not prolong a comment.
            let before = &text[..at];
            if before.ends_with(|c: char| !c.is_ascii()) && before.rsplit('\n').next().is_some_and(|l| l.contains("//"))
            {
                continue;
            }
            joined.push_str(&text[copied..at]);
            joins.push(joined.len() as u32);
            copied = text.len() - after.len();
        }
        joined.push_str(&text[copied..]);
        Text { joined, joins, line_starts: OnceBox::new() }
    }

    /// The index and extent of the line, as the user wrote it, that holds `offset`.
    fn line(&self, offset: u32) -> (u32, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            let ends = self.joined.match_indices('\n').map(|(at, _)| at as u32 + 1);
            let mut starts: Vec<u32> = [0].into_iter().chain(ends).chain(self.joins.iter().copied()).collect();
            starts.sort();
            Box::new(starts)
        });
        let next = starts.partition_point(|&start| start <= offset);
        (next as u32 - 1, starts[next - 1] as usize..starts.get(next).map_or(self.joined.len(), |&end| end as usize))
    }
}

/// A `#line` directive: the line at index `from` is called `line` of `name`.
#[derive(Clone, Copy, Debug)]
struct LineMark {
    from: u32,
    line: u32,
    name: Symbol,
}

/// One reading of a file. A file that is included twice has two, which share their text.
#[derive(Clone, Debug)]
pub(crate) struct File {
    pub(crate) name: Symbol,
    pub(crate) text: Arc<Text>,
    /// The position of the first byte.
    pub(crate) base: u32,
    pub(crate) included_at: Span,
    marks: Vec<LineMark>,
}

/// One use of a macro.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expansion {
    pub(crate) name: Symbol,
    /// The name, which may itself come out of a macro.
    pub(crate) site: Span,
    /// The name of the outermost macro, in a file.
    pub(crate) root: Span,
}

/// The line that holds a position.
pub(crate) struct Line<'a> {
    pub(crate) location: Location<'a>,
    /// The text, without its line end.
    pub(crate) text: &'a str,
    /// The position of the line's first byte.
    pub(crate) start: u32,
    pub(crate) included_at: Span,
}

/// The files, names and macro expansions of one program. Translation units that are linked share one.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub(crate) files: Vec<File>,
    pub(crate) expansions: Vec<Expansion>,
    pub(crate) symbols: Interner,
    pub(crate) included: Vec<String>,
}

impl Sources {
    /// No files yet.
    pub fn new() -> Sources {
        Sources::default()
    }

    /// Adds a file. Includes in quotes are looked for in the folder of `name`. Bytes must be [decoded](crate::decode).
    pub fn add(&mut self, name: &str, text: &str) -> FileId {
        let name = self.intern(name);
        self.add_text(name, Arc::new(Text::new(text)), Span::default())
    }

    pub(crate) fn add_text(&mut self, name: Symbol, text: Arc<Text>, included_at: Span) -> FileId {
        // The preprocessor refuses a file that ends past `Span::EXPANDED`.
        let end = self.files.last().map_or(0, |file| file.base as usize + file.text.joined.len());
        let base = (end + 1).min(Span::EXPANDED as usize) as u32;
        self.files.push(File { name, text, base, included_at, marks: Vec::new() });
        FileId(self.files.len() as u32 - 1)
    }

    /// The name under which a file was added.
    pub fn file_name(&self, file: FileId) -> &str {
        self.text(self.files[file.0 as usize].name)
    }

    /// The path of each file that the resolver supplied, once, in order of first use: a depfile's list.
    pub fn included_files(&self) -> &[String] {
        &self.included
    }

    /// The symbol of `text`.
    #[inline]
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.symbols.intern(text)
    }

    /// The symbol of `text`, if it has been met.
    pub fn lookup(&self, text: &str) -> Option<Symbol> {
        self.symbols.find(text).ok()
    }

    /// The text of a symbol.
    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        self.symbols.text(symbol)
    }

    /// How many symbols there are so far.
    pub fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    /// Where `span` starts; for text out of a macro, where the outermost macro is used. `None` for the default span.
    pub fn location(&self, span: Span) -> Option<Location<'_>> {
        Some(self.line(self.site(span).start)?.location)
    }

    /// Whether `span` is in the body of a macro. An argument of a macro is where it was written.
    pub fn is_from_macro(&self, span: Span) -> bool {
        span.expansion().is_some()
    }

    /// As [`Self::location`], but in the file's own text, whatever `#line` says.
    pub fn written_location(&self, span: Span) -> Option<Location<'_>> {
        let position = self.site(span).start;
        let file = &self.files[self.files.partition_point(|file| file.base <= position).checked_sub(1)?];
        let (index, range) = file.text.line(position - file.base);
        let column = position - file.base - range.start as u32 + 1;
        Some(Location { file: self.text(file.name), line: index + 1, column })
    }

    /// The name of each file, once and in the order of reading, and its text with the lines that it was written in.
    pub fn written_files(&self) -> impl Iterator<Item = (&str, String)> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.files.iter().filter(move |file| seen.insert(file.name)).map(|file| {
            let Text { joined, joins, .. } = &*file.text;
            let cuts: Vec<usize> =
                [0].into_iter().chain(joins.iter().map(|&at| at as usize)).chain([joined.len()]).collect();
            let pieces: Vec<&str> = cuts.windows(2).map(|pair| &joined[pair[0]..pair[1]]).collect();
            (self.text(file.name), pieces.join("\\\n"))
        })
    }

    /// The text in a file that gave rise to `span`.
    pub(crate) fn site(&self, span: Span) -> Span {
        span.expansion().map_or(span, |index| self.expansions.get(index).map_or(Span::default(), |e| e.root))
    }

    pub(crate) fn line(&self, position: u32) -> Option<Line<'_>> {
        let file = &self.files[self.files.partition_point(|file| file.base <= position).checked_sub(1)?];
        let offset = position - file.base;
        if offset as usize > file.text.joined.len() {
            return None;
        }
        let (index, range) = file.text.line(offset);
        let (name, line) = match file.marks[..file.marks.partition_point(|mark| mark.from <= index)].last() {
            Some(mark) => (mark.name, mark.line.saturating_add(index - mark.from)),
            None => (file.name, index + 1),
        };
        Some(Line {
            location: Location { file: self.text(name), line, column: offset - range.start as u32 + 1 },
            start: file.base + range.start as u32,
            text: file.text.joined[range].trim_end_matches('\n'),
            included_at: file.included_at,
        })
    }

    /// Renumbers, and perhaps renames, the lines after the one that holds `offset`.
    pub(crate) fn mark_line(&mut self, file: FileId, offset: u32, line: u32, name: Option<Symbol>) {
        let file = &mut self.files[file.0 as usize];
        let name = name.or(file.marks.last().map(|mark| mark.name)).unwrap_or(file.name);
        file.marks.push(LineMark { from: file.text.line(offset).0 + 1, line, name });
    }
}
