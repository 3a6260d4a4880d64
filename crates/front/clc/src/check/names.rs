//! What each name means in the current scope. Keywords and built-in types are names like any other.

use super::{Checked, Checker, Reported};
use crate::Version;
use crate::ast::{FunctionId, GlobalId, LocalId};
use crate::features::GENERIC_SPACE;
use crate::types::{Base, COUNTS, IMAGE_NAMES, Kind, Qualifiers, Ty};
use crate::warnings::TYPEDEF_REDEFINITION;
use abreast_ir::{ImageAccess, Space};
use abreast_source::{Diagnostic, Span, Symbol, Token};

/// A keyword that is part of the name of a basic type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypeWord {
    Signed,
    Unsigned,
    Short,
    Long,
    Char,
    Int,
    Float,
    Double,
    Bool,
    Void,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    Typedef,
    Extern,
    Static,
    /// `auto` or `register`.
    Automatic,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    Type(TypeWord),
    Qualifier(Qualifiers),
    Access(ImageAccess),
    Storage(Storage),
    Kernel,
    Inline,
    Noreturn,
    /// `_Nonnull` and its kin, which change nothing.
    Nullability,
    AutoType,
    Struct,
    Union,
    Enum,
    Typeof,
    Attribute,
    Alignas,
    Extension,
    StaticAssert,
    If,
    Else,
    Switch,
    Case,
    Default,
    For,
    While,
    Do,
    Goto,
    Label,
    Break,
    Continue,
    Return,
    Asm,
    Sizeof,
    Alignof,
    VecStep,
    Offsetof,
    Generic,
    /// A word of clang's for what is not supported, and the name of that.
    Unsupported(Unsupported),
    FunctionName,
    Truth(bool),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unsupported {
    Complex,
    WideInteger,
    Block,
}

impl Unsupported {
    pub(super) fn message(self) -> &'static str {
        match self {
            Unsupported::Complex => "complex types are not supported; use a vector of two",
            Unsupported::WideInteger => "integers have 8, 16, 32 or 64 bits",
            Unsupported::Block => "blocks are not supported; use a function",
        }
    }
}

pub(super) fn is_keyword(name: &str) -> bool {
    KEYWORDS.iter().any(|(names, _)| names.contains(&name))
}

const KEYWORDS: &[(&[&str], Keyword)] = {
    use Keyword::*;
    &[
        (&["signed", "__signed", "__signed__"], Type(TypeWord::Signed)),
        (&["unsigned"], Type(TypeWord::Unsigned)),
        (&["short"], Type(TypeWord::Short)),
        (&["long"], Type(TypeWord::Long)),
        (&["char"], Type(TypeWord::Char)),
        (&["int"], Type(TypeWord::Int)),
        (&["float"], Type(TypeWord::Float)),
        (&["double"], Type(TypeWord::Double)),
        (&["bool", "_Bool"], Type(TypeWord::Bool)),
        (&["void"], Type(TypeWord::Void)),
        (&["const", "__const", "__const__"], Qualifier(Qualifiers::CONST)),
        (&["volatile", "__volatile", "__volatile__"], Qualifier(Qualifiers::VOLATILE)),
        (&["restrict", "__restrict", "__restrict__"], Qualifier(Qualifiers::RESTRICT)),
        (&["private", "__private"], Qualifier(Qualifiers::in_space(Space::Private))),
        (&["local", "__local"], Qualifier(Qualifiers::in_space(Space::Local))),
        (&["global", "__global"], Qualifier(Qualifiers::in_space(Space::Global))),
        (&["constant", "__constant"], Qualifier(Qualifiers::in_space(Space::Constant))),
        (&["read_only", "__read_only"], Access(ImageAccess::Read)),
        (&["write_only", "__write_only"], Access(ImageAccess::Write)),
        (&["read_write", "__read_write"], Access(ImageAccess::ReadWrite)),
        (&["typedef"], Storage(self::Storage::Typedef)),
        (&["extern"], Storage(self::Storage::Extern)),
        (&["static"], Storage(self::Storage::Static)),
        (&["auto", "register"], Storage(self::Storage::Automatic)),
        (&["kernel", "__kernel"], Kernel),
        (&["inline", "__inline", "__inline__"], Inline),
        (&["_Noreturn"], Noreturn),
        (&["_Nonnull", "_Nullable", "_Null_unspecified"], Nullability),
        (&["__auto_type"], AutoType),
        (&["_Generic"], Generic),
        (&["_Complex", "__complex__", "__real__", "__imag__"], Unsupported(self::Unsupported::Complex)),
        (&["_BitInt", "_ExtInt", "__int128"], Unsupported(self::Unsupported::WideInteger)),
        (&["__label__"], Label),
        (&["struct"], Struct),
        (&["union"], Union),
        (&["enum"], Enum),
        (&["typeof", "__typeof", "__typeof__"], Typeof),
        (&["__attribute__", "__attribute"], Attribute),
        (&["_Alignas"], Alignas),
        (&["__extension__"], Extension),
        (&["_Static_assert"], StaticAssert),
        (&["if"], If),
        (&["else"], Else),
        (&["switch"], Switch),
        (&["case"], Case),
        (&["default"], Default),
        (&["for"], For),
        (&["while"], While),
        (&["do"], Do),
        (&["goto"], Goto),
        (&["break"], Break),
        (&["continue"], Continue),
        (&["return"], Return),
        (&["__asm", "__asm__"], Asm),
        (&["sizeof"], Sizeof),
        (&["_Alignof", "__alignof", "__alignof__"], Alignof),
        (&["vec_step"], VecStep),
        (&["__builtin_offsetof"], Offsetof),
        (&["__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"], FunctionName),
        (&["true"], Truth(true)),
        (&["false"], Truth(false)),
    ]
};

const TYPEDEFS: [(&str, Ty); 9] = [
    ("_Float16", Ty::of(Base::Half, 1)),
    ("__fp16", Ty::of(Base::Half, 1)),
    ("size_t", Ty::ULONG),
    ("ptrdiff_t", Ty::LONG),
    ("intptr_t", Ty::LONG),
    ("uintptr_t", Ty::ULONG),
    ("cl_mem_fence_flags", Ty::UINT),
    ("sampler_t", Ty::SAMPLER),
    ("event_t", Ty::EVENT),
];

const TYPEDEFS_3_0: [(&str, Ty); 13] = [
    ("atomic_int", Ty::INT),
    ("atomic_uint", Ty::UINT),
    ("atomic_long", Ty::LONG),
    ("atomic_ulong", Ty::ULONG),
    ("atomic_float", Ty::FLOAT),
    ("atomic_double", Ty::DOUBLE),
    ("atomic_flag", Ty::INT),
    ("atomic_size_t", Ty::ULONG),
    ("atomic_ptrdiff_t", Ty::LONG),
    ("atomic_intptr_t", Ty::LONG),
    ("atomic_uintptr_t", Ty::ULONG),
    ("memory_order", Ty::INT),
    ("memory_scope", Ty::INT),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Entity {
    None,
    Keyword(Keyword),
    /// With the alignment that an attribute gave it, or 0.
    Typedef(Ty, u32),
    Local(LocalId),
    Global(GlobalId),
    /// The latest of its overloads.
    Function(FunctionId),
    Enumerator(u64, Ty),
    /// In the name space of tags.
    Tag(Ty),
}

#[derive(Clone, Copy)]
struct Binding {
    entity: Entity,
    /// 0 for the language's own names, 1 at program scope.
    level: u32,
    span: Span,
}

/// Two bindings for each symbol, ordinary and tag, and a log from which leaving a scope restores them.
pub(super) struct Scopes {
    /// Indices into `log`, where 0 stands for no binding.
    current: Vec<u32>,
    /// Each binding in force, with its place in `current` and what stood there before.
    log: Vec<(Binding, u32, u32)>,
    level: u32,
}

impl Scopes {
    pub(super) fn new(symbols: usize) -> Scopes {
        let unbound = Binding { entity: Entity::None, level: 0, span: Span::default() };
        Scopes { current: vec![0; 2 * symbols], log: vec![(unbound, 0, 0)], level: 0 }
    }

    #[inline]
    fn binding(&self, name: Symbol, is_tag: bool) -> &Binding {
        &self.log[self.current[2 * name.index() + usize::from(is_tag)] as usize].0
    }

    #[inline]
    pub(super) fn entity(&self, name: Symbol) -> Entity {
        self.binding(name, false).entity
    }

    /// The type with this tag, and whether the innermost scope declared it.
    pub(super) fn tag(&self, name: Symbol) -> Option<(Ty, bool)> {
        let binding = self.binding(name, true);
        if let Entity::Tag(ty) = binding.entity { Some((ty, binding.level == self.level)) } else { None }
    }

    pub(super) fn bind(&mut self, name: Symbol, entity: Entity, span: Span) {
        let place = 2 * name.index() + usize::from(matches!(entity, Entity::Tag(_)));
        let previous = std::mem::replace(&mut self.current[place], self.log.len() as u32);
        self.log.push((Binding { entity, level: self.level, span }, place as u32, previous));
    }

    pub(super) fn level(&self) -> u32 {
        self.level
    }

    pub(super) fn enter(&mut self) {
        self.level += 1;
    }

    pub(super) fn leave(&mut self) {
        while let Some((_, place, previous)) = self.log.pop_if(|(binding, ..)| binding.level == self.level) {
            self.current[place as usize] = previous;
        }
        self.level -= 1;
    }
}

impl Checker<'_> {
    /// Binds those of the language's names that the program mentions, and enters program scope.
    pub(super) fn declare_language(&mut self) {
        let (sources, scopes, types) = (self.sources, &mut self.scopes, &mut self.unit.types);
        let mut bind = |name: &str, entity| {
            if let Some(name) = sources.lookup(name) {
                scopes.bind(name, entity, Span::default());
            }
        };
        for &base in &Base::ALL[1..] {
            for (count, digits) in COUNTS.into_iter().zip(["", "2", "3", "4", "8", "16"]) {
                bind(&[base.name(), digits].concat(), Entity::Typedef(Ty::of(base, count), 0));
            }
        }
        let newer: &[_] = if self.options.version >= Version::V2_0 { &TYPEDEFS_3_0 } else { &[] };
        for &(name, ty) in TYPEDEFS.iter().chain(newer) {
            bind(name, Entity::Typedef(ty, 0));
        }
        for (name, shape) in IMAGE_NAMES {
            bind(name, Entity::Typedef(types.intern(Kind::Image(shape, ImageAccess::Read)), 0));
        }
        for &(names, keyword) in KEYWORDS {
            names.iter().for_each(|name| bind(name, Entity::Keyword(keyword)));
        }
        for name in ["generic", "__generic"].into_iter().filter(|_| self.options.has(GENERIC_SPACE)) {
            bind(name, Entity::Keyword(Keyword::Qualifier(Qualifiers::in_space(Space::Generic))));
        }
        self.scopes.enter();
    }

    /// Binds an ordinary name. The same scope may only repeat a typedef, a function or an external variable.
    pub(super) fn declare(&mut self, name: Symbol, entity: Entity, span: Span) -> Checked<()> {
        let old = *self.scopes.binding(name, false);
        let repeats = match (old.entity, entity) {
            (Entity::Function(_), Entity::Function(_)) => true,
            (Entity::Enumerator(..), _) => false,
            (Entity::Typedef(a, m), Entity::Typedef(b, n)) => {
                (a.plain(), a.qualifiers(), m) == (b.plain(), b.qualifiers(), n)
            }
            _ => old.entity == entity,
        };
        if old.level == self.scopes.level && !repeats {
            return self.redefinition(name, span, old.span);
        }
        if old.level == self.scopes.level && matches!(entity, Entity::Typedef(..)) {
            self.warn(
                TYPEDEF_REDEFINITION,
                span,
                format!("the typedef {} is repeated, which needs C11", self.quote(name)),
            );
        }
        self.scopes.bind(name, entity, span);
        Ok(())
    }

    pub(super) fn redefinition<T>(&mut self, name: Symbol, span: Span, first: Span) -> Checked<T> {
        let error = Diagnostic::error(span, format!("{} is defined twice", self.quote(name)));
        self.report(error.with_note(first, "it was first defined here"))
    }

    /// Reports a name that means nothing, once, with the declared name that is spelled most like it.
    pub(super) fn undeclared<T>(&mut self, name: Token, what: &str) -> Checked<T> {
        if !self.excused.insert(name.symbol) {
            return Err(Reported);
        }
        let text = self.sources.text(name.symbol);
        if let Some(part) = crate::features::absent(text).filter(|_| self.options.version >= Version::V2_0) {
            return self.fail(name.span, format!("{part} not supported"));
        }
        let declared = self.scopes.log.iter().rev().take(2000).filter(|(binding, ..)| !binding.span.is_nowhere());
        let mut known: Vec<&str> =
            declared.map(|&(_, place, _)| self.sources.text(Symbol::from_index(place as usize / 2))).collect();
        if what == "function" {
            known.extend(crate::builtins::plain_names());
        }
        let nearest = known.into_iter().filter(|&other| other != text).find(|other| differ_by_one_slip(text, other));
        let mut error = Diagnostic::error(name.span, format!("unknown {what} `{text}`"));
        error.help = nearest.map(|nearest| format!("did you mean `{nearest}`?"));
        self.report(error)
    }
}

/// Whether one letter added, dropped or changed, or two swapped, make one name the other.
fn differ_by_one_slip(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let same_start = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let same_end = a[same_start..].iter().rev().zip(b[same_start..].iter().rev()).take_while(|(x, y)| x == y).count();
    let (rest_a, rest_b) = (&a[same_start..a.len() - same_end], &b[same_start..b.len() - same_end]);
    a.len() > 2 && (rest_a.len().max(rest_b.len()) == 1 || (rest_a.len() == 2 && rest_a.iter().rev().eq(rest_b)))
}
