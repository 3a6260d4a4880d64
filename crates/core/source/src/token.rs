//! The tokens of both languages. Keywords are identifiers here: each parser knows its own.

use crate::{Sources, Span, Symbol};

macro_rules! token_kinds {
    (other { $($(#[$doc:meta])* $other:ident = $description:literal,)* } punctuation { $($name:ident = $text:literal,)* }) => {
        /// What kind of token this is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TokenKind {
            $($(#[$doc])* $other,)*
            $(#[doc = concat!("`", $text, "`")] $name,)*
        }

        impl TokenKind {
            /// The text of a punctuator; empty for any other kind.
            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                    _ => "",
                }
            }

            /// The kind as a message names it: "an identifier", or a punctuator in backquotes.
            pub fn describe(self) -> &'static str {
                match self {
                    $(Self::$other => $description,)*
                    $(Self::$name => concat!("`", $text, "`"),)*
                }
            }
        }
    };
}

token_kinds! {
    other {
        /// The last token of every translation unit.
        End = "the end of the file",
        /// A name or keyword.
        Identifier = "an identifier",
        /// A preprocessing number, with its suffix: `1`, `0x1p-3f`, and also `1.xxx`.
        Number = "a number",
        /// A character constant, with its quotes.
        Character = "a character constant",
        /// A string literal, with its quotes.
        String = "a string",
        /// `#pragma` or `_Pragma`. Its tokens follow, up to a `PragmaEnd`.
        Pragma = "a pragma",
        /// The end of a pragma's line.
        PragmaEnd = "the end of the pragma",
        /// A character that begins no token. The preprocessor reports these and passes none on.
        Stray = "a stray character",
        /// Used inside the preprocessor only.
        #[doc(hidden)]
        Marker = "the end of a macro",
    }
    punctuation {
        LeftParen = "(", RightParen = ")", LeftBracket = "[", RightBracket = "]", LeftBrace = "{", RightBrace = "}",
        Dot = ".", Ellipsis = "...", Arrow = "->", Comma = ",", Semicolon = ";", Question = "?",
        Colon = ":", ColonColon = "::", Hash = "#", HashHash = "##",
        Plus = "+", Minus = "-", Star = "*", Slash = "/", Percent = "%", PlusPlus = "++", MinusMinus = "--",
        Amp = "&", Pipe = "|", Caret = "^", Tilde = "~", Bang = "!", AmpAmp = "&&", PipePipe = "||",
        ShiftLeft = "<<", ShiftRight = ">>",
        Less = "<", Greater = ">", LessEqual = "<=", GreaterEqual = ">=", EqualEqual = "==", BangEqual = "!=",
        Equal = "=", PlusEqual = "+=", MinusEqual = "-=", StarEqual = "*=", SlashEqual = "/=", PercentEqual = "%=",
        AmpEqual = "&=", PipeEqual = "|=", CaretEqual = "^=", ShiftLeftEqual = "<<=", ShiftRightEqual = ">>=",
    }
}

impl TokenKind {
    /// How tightly a binary operator binds, from 1 for `||` to 10 for `*`; 0 for any other token.
    pub fn precedence(self) -> u8 {
        use TokenKind::*;
        match self {
            Star | Slash | Percent => 10,
            Plus | Minus => 9,
            ShiftLeft | ShiftRight => 8,
            Less | Greater | LessEqual | GreaterEqual => 7,
            EqualEqual | BangEqual => 6,
            Amp => 5,
            Caret => 4,
            Pipe => 3,
            AmpAmp => 2,
            PipePipe => 1,
            _ => 0,
        }
    }
}

/// One token, in 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    pub(crate) flags: u8,
    /// The text of an identifier or literal; empty for punctuation.
    pub symbol: Symbol,
    /// Where it is.
    pub span: Span,
}

const _: () = assert!(size_of::<Token>() == 16);

impl Token {
    pub(crate) const SPACE_BEFORE: u8 = 1;
    pub(crate) const STARTS_LINE: u8 = 2;
    /// The name was met inside its own macro's expansion, and so is never expanded.
    pub(crate) const FINAL: u8 = 4;
    /// The value of a built-in macro, which has the span of that macro's name.
    pub(crate) const COMPUTED: u8 = 8;
    /// It came out of a macro, from its body or from an argument.
    pub(crate) const EXPANDED: u8 = 16;
    /// A macro that expanded to nothing stood just before it.
    pub(crate) const AFTER_EMPTY_MACRO: u8 = 32;

    /// A token that a parser makes up.
    pub fn new(kind: TokenKind, symbol: Symbol, span: Span) -> Token {
        Token { kind, flags: 0, symbol, span }
    }

    /// The token as it is spelled.
    pub fn text(self, sources: &Sources) -> &str {
        if self.symbol == Symbol::default() { self.kind.spelling() } else { sources.text(self.symbol) }
    }

    /// The token as a message names it: its text in backquotes, or "the end of the file".
    pub fn describe(self, sources: &Sources) -> String {
        match self.text(sources) {
            "" => self.kind.describe().to_owned(),
            text => format!("`{text}`"),
        }
    }

    /// Whether white space stands before the token.
    pub fn has_space_before(self) -> bool {
        self.flags & Self::SPACE_BEFORE != 0
    }

    /// Whether it came out of a macro, from its body or from an argument. Many warnings spare such code.
    pub fn is_expanded(self) -> bool {
        self.flags & Self::EXPANDED != 0
    }

    /// Whether a macro that expanded to nothing stood just before it.
    pub fn follows_empty_macro(self) -> bool {
        self.flags & Self::AFTER_EMPTY_MACRO != 0
    }

    /// What is left of `>>`, `>=` or `>>=` once its first `>` has closed a template's arguments.
    pub fn after_greater(self) -> Option<Token> {
        let kind = match self.kind {
            TokenKind::ShiftRight => TokenKind::Greater,
            TokenKind::GreaterEqual => TokenKind::Equal,
            TokenKind::ShiftRightEqual => TokenKind::GreaterEqual,
            _ => return None,
        };
        Some(Token::new(kind, Symbol::default(), self.span))
    }
}
