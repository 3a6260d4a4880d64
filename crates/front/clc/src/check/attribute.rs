//! `__attribute__((...))`. Attributes that change nothing here are skipped.

use super::names::Keyword;
use super::{Checked, Checker};
use crate::types::{COUNTS, Ty};
use abreast_ir::{Inlining, Unroll};
use abreast_source::TokenKind;

/// What a bare `aligned` asks for: as in clang, and in the compilers of a host that shares the struct.
const BARE_ALIGNMENT: u32 = 16;
const GREATEST_ALIGNMENT: i128 = 1 << 15;

#[derive(Clone, Default)]
pub(super) struct Attributes {
    /// 0 if none was asked for.
    pub(super) align: u32,
    pub(super) packed: bool,
    pub(super) overloadable: bool,
    pub(super) inlining: Inlining,
    pub(super) unroll: Option<Unroll>,
    /// `ext_vector_type`
    pub(super) vector_count: Option<u8>,
    pub(super) required_local_size: Option<[u32; 3]>,
    /// The kernel attributes, spelled without spaces.
    pub(super) spelled: Vec<String>,
}

impl Checker<'_> {
    // attributes = { "__attribute__" "(" "(" [ attribute ] { "," [ attribute ] } ")" ")" }
    #[inline]
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) -> Checked<()> {
        while self.eat_keyword(Keyword::Attribute) {
            self.expect(TokenKind::LeftParen)?;
            self.expect(TokenKind::LeftParen)?;
            while !self.eat(TokenKind::RightParen) {
                if !self.eat(TokenKind::Comma) {
                    self.nested(|checker| checker.attribute(attributes))?;
                }
            }
            self.expect(TokenKind::RightParen)?;
        }
        Ok(())
    }

    fn attribute(&mut self, attributes: &mut Attributes) -> Checked<()> {
        let token = self.expect(TokenKind::Identifier)?;
        let name = token.text(self.sources).trim_matches('_');
        let has_arguments = self.peek() == TokenKind::LeftParen;
        match name {
            "packed" => attributes.packed = true,
            "overloadable" => attributes.overloadable = true,
            "always_inline" => attributes.inlining = Inlining::Always,
            "noinline" => attributes.inlining = Inlining::Never,
            "aligned" if has_arguments => attributes.align = attributes.align.max(self.parenthesised(Self::alignment)?),
            "aligned" => attributes.align = attributes.align.max(BARE_ALIGNMENT),
            "opencl_unroll_hint" if has_arguments => attributes.unroll = Some(self.parenthesised(Self::unroll_count)?),
            "opencl_unroll_hint" => attributes.unroll = Some(Unroll::Fully),
            "reqd_work_group_size" | "work_group_size_hint" => {
                let size @ [x, y, z] = self.parenthesised(Self::local_size)?;
                attributes.spelled.push(format!("{name}({x},{y},{z})"));
                if name == "reqd_work_group_size" {
                    attributes.required_local_size = Some(size);
                }
            }
            "vec_type_hint" => {
                let ty = self.parenthesised(Self::type_name)?;
                attributes.spelled.push(format!("{name}({})", self.unit.types.name(ty, self.sources)));
            }
            "ext_vector_type" => {
                let count = self.parenthesised(Self::integer_constant)?;
                attributes.vector_count = COUNTS[1..].iter().copied().find(|&known| i128::from(known) == count);
                if attributes.vector_count.is_none() {
                    return self.fail(token.span, "a vector has 2, 3, 4, 8 or 16 components");
                }
            }
            // Skipping these would change what the program computes.
            "vector_size" | "mode" | "address_space" | "cleanup" | "alias" => {
                return self.fail(token.span, format!("the attribute `{name}` is not supported"));
            }
            _ if has_arguments => self.skip_parentheses()?,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn parenthesised<T>(&mut self, inner: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.expect(TokenKind::LeftParen)?;
        let result = self.nested(inner)?;
        self.expect(TokenKind::RightParen)?;
        Ok(result)
    }

    /// A constant alignment, or that of a type.
    pub(super) fn alignment(&mut self) -> Checked<u32> {
        if self.starts_type(0) {
            return self.type_name().map(|ty: Ty| self.unit.types.align(ty));
        }
        let span = self.token().span;
        match self.integer_constant()? {
            align @ 1..=GREATEST_ALIGNMENT if align.count_ones() == 1 => Ok(align as u32),
            _ => self.fail(span, format!("an alignment must be a power of two up to {GREATEST_ALIGNMENT}")),
        }
    }

    fn local_size(&mut self) -> Checked<[u32; 3]> {
        let mut size = [0; 3];
        for (dimension, length) in size.iter_mut().enumerate() {
            if dimension > 0 {
                self.expect(TokenKind::Comma)?;
            }
            let span = self.token().span;
            *length = u32::try_from(self.integer_constant()?).unwrap_or(0);
            if *length == 0 {
                return self.fail(span, "a work-group size must be positive and fit in 32 bits");
            }
        }
        Ok(size)
    }
}
