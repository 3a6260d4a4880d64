//! How an expression was written. The typed AST has folded that away, and the warnings depend on it.

use abreast_source::TokenKind;

/// The outermost construct of an expression, inside any parentheses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Also any node that the checker made up.
    #[default]
    Other,
    /// A number that starts with `0`: zero, octal or hexadecimal.
    BitPattern,
    /// Any other number.
    Decimal,
    NegatedNumber,
    String,
    Enumerator,
    Variable,
    Member,
    Sizeof,
    /// A call of a function that is marked `warn_unused_result`.
    KeptCall,
    Prefix(TokenKind),
    Infix(TokenKind),
    /// `=`, `op=`, `++` or `--`.
    Assignment(TokenKind),
}

/// An expression's shape, and a few facts about it. Its *token* is its operator, or else its first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Form {
    pub(crate) shape: Shape,
    flags: u16,
}

impl Form {
    pub(crate) const PARENTHESISED: u16 = 1;
    /// Its token came out of a macro, from the body or from an argument.
    pub(crate) const EXPANDED: u16 = 1 << 1;
    /// Its token is in the body of a macro.
    pub(crate) const IN_MACRO_BODY: u16 = 1 << 2;
    /// It gives only 0 or 1.
    pub(crate) const BOOLEAN: u16 = 1 << 3;
    /// It names a variable, and so is no constant expression of C even if it folds.
    pub(crate) const HAS_VARIABLE: u16 = 1 << 4;
    /// Its outermost operation only computes a value.
    pub(crate) const IDLE: u16 = 1 << 5;
    /// Its last operand is a truth value.
    pub(crate) const ENDS_IN_TRUTH: u16 = 1 << 6;
    /// Its first operand could be assigned to.
    pub(crate) const STARTS_WITH_OBJECT: u16 = 1 << 7;

    pub(crate) fn new(shape: Shape) -> Form {
        Form { shape, flags: 0 }
    }

    pub(crate) fn has(self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    pub(crate) fn with(self, flag: u16, is_set: bool) -> Form {
        Form { flags: if is_set { self.flags | flag } else { self.flags }, ..self }
    }

    /// The same, with whichever of `flags` an operand has.
    pub(crate) fn inherit(self, flags: u16, operand: Form) -> Form {
        Form { flags: self.flags | operand.flags & flags, ..self }
    }

    /// Its shape, unless parentheses show that it is meant.
    pub(crate) fn bare(self) -> Shape {
        if self.has(Form::PARENTHESISED) { Shape::Other } else { self.shape }
    }
}
