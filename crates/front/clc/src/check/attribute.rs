//! `__attribute__((...))`. Attributes that change nothing here are skipped.

use super::names::Keyword;
use super::{Checked, Checker};
use crate::ast::Advice;
use crate::types::{COUNTS, Qualifiers};
use crate::warnings::UNKNOWN_ATTRIBUTES;
use crate::{SUB_GROUP_SIZES, lists};
use abreast_ir::{Inlining, Space, Unroll};
use abreast_source::TokenKind;

/// What a bare `aligned` asks for: as in clang, and in the compilers of a host that shares the struct.
const BARE_ALIGNMENT: u32 = 16;
const GREATEST_ALIGNMENT: i128 = 1 << 15;

/// The attributes that are obeyed.
const OBEYED: &str = "aligned always_inline const deprecated ext_vector_type intel_reqd_sub_group_size \
    noinline noreturn opencl_constant opencl_global \
    opencl_local opencl_private opencl_unroll_hint overloadable packed pure reqd_work_group_size unused used vec_type_hint \
    vector_size warn_unused_result work_group_size_hint";

/// Those that clang knows, and that change no result here.
const SKIPPED: &str = "alloc_align alloc_size align_value amdgpu_flat_work_group_size amdgpu_num_sgpr amdgpu_num_vgpr \
    amdgpu_waves_per_eu annotate artificial assume assume_aligned availability btf_decl_tag callback cdecl cold common \
    constructor convergent destructor device diagnose_if disable_sanitizer_instrumentation disable_tail_calls endian \
    enum_extensibility error fallthrough fastcall flag_enum flatten format format_arg gnu_inline host hot \
    internal_linkage launch_bounds leaf likely loader_uninitialized malloc may_alias \
    maybe_unused min_vector_width minsize musttail naked no_builtin no_instrument_function no_profile_instrument_function \
    no_sanitize no_sanitize_address no_sanitize_memory no_sanitize_thread no_split_stack no_stack_protector nocommon \
    nodebug noderef noduplicate noescape nomerge nonnull nosvm not_tail_called nothrow optnone pass_object_size regcall \
    regparm retain returns_nonnull returns_twice section sentinel stdcall target transparent_union unavailable \
    uninitialized unlikely vectorcall visibility warn_unused warning weak weak_import";

/// Those that would change what the program computes, and so cannot be skipped.
const REFUSED: &str = "address_space alias cleanup enable_if matrix_type mode";

/// `__has_attribute`
pub(super) fn is_known(name: &str) -> bool {
    lists(OBEYED, name.trim_matches('_')) || lists(SKIPPED, name.trim_matches('_'))
}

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
    /// `vector_size`
    pub(super) vector_bytes: Option<i128>,
    /// `opencl_global` and its kin.
    pub(super) space: Option<Qualifiers>,
    pub(super) may_be_unused: bool,
    pub(super) advice: Advice,
    pub(super) required_local_size: Option<[u32; 3]>,
    pub(super) sub_group_size: Option<u32>,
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
            "intel_reqd_sub_group_size" => {
                let size = self.parenthesised(Self::integer_constant)?;
                attributes.sub_group_size = SUB_GROUP_SIZES.into_iter().find(|&known| i128::from(known) == size);
                attributes.spelled.push(format!("{name}({size})"));
                if attributes.sub_group_size.is_none() {
                    return self.fail(token.span, format!("a sub-group's size must be one of {SUB_GROUP_SIZES:?}"));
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
            "vector_size" => attributes.vector_bytes = Some(self.parenthesised(Self::integer_constant)?),
            "opencl_private" => attributes.space = Some(Qualifiers::in_space(Space::Private)),
            "opencl_local" => attributes.space = Some(Qualifiers::in_space(Space::Local)),
            "opencl_global" => attributes.space = Some(Qualifiers::in_space(Space::Global)),
            "opencl_generic" => attributes.space = Some(Qualifiers::in_space(Space::Generic)),
            "opencl_constant" => attributes.space = Some(Qualifiers::in_space(Space::Constant)),
            _ => {
                match name {
                    "unused" | "used" => attributes.may_be_unused = true,
                    "noreturn" => attributes.advice.never_returns = true,
                    "const" | "pure" => attributes.advice.is_pure = true,
                    "warn_unused_result" => attributes.advice.result_matters = true,
                    "deprecated" => attributes.advice.is_deprecated = true,
                    _ if lists(REFUSED, name) => {
                        return self.fail(token.span, format!("the attribute `{name}` is not supported"));
                    }
                    _ if lists(SKIPPED, name) => {}
                    _ => {
                        self.warn(UNKNOWN_ATTRIBUTES, token.span, format!("the unknown attribute `{name}` is ignored"))
                    }
                }
                if has_arguments {
                    self.skip_parentheses()?;
                }
            }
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
            return self.aligned_type_name().map(|(_, align)| align);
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
