//! The types of OpenCL C, interned, with their sizes and spellings.

use abreast_ir::{IdVec, ImageAccess, ImageShape, Space, Type, ids};
use abreast_source::{Sources, Span, Symbol};
use rustc_hash::FxHashMap;

pub(crate) use abreast_clstd::Base;

/// The lengths of vectors, after that of a scalar.
pub(crate) const COUNTS: [u8; 6] = [1, 2, 3, 4, 8, 16];

/// A type with its qualifiers. Numbers and vectors are spelled out in the low bits; other types index [`Types`].
///
/// The bits above a number or vector may hold a [`Flavour`]. Like a qualifier, it is no part of the plain type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty(u32);

/// How a number or vector type was declared, where that matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flavour {
    /// By GCC's attribute `vector_size`. A cast to it keeps the bits.
    GccVector,
    /// As the enum with this index.
    Enum(usize),
}

/// `const`, `volatile`, `restrict` and an address space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Qualifiers(u32);

impl Qualifiers {
    pub(crate) const NONE: Qualifiers = Qualifiers(0);
    pub(crate) const CONST: Qualifiers = Qualifiers(1 << 26);
    pub(crate) const VOLATILE: Qualifiers = Qualifiers(1 << 27);
    pub(crate) const RESTRICT: Qualifiers = Qualifiers(1 << 28);
    const SPACE_SHIFT: u32 = 29;
    const ALL: u32 = !0 << 26;

    pub(crate) const fn in_space(space: Space) -> Qualifiers {
        Qualifiers((space as u32 + 1) << Self::SPACE_SHIFT)
    }

    pub(crate) fn space(self) -> Option<Space> {
        let index = (self.0 >> Self::SPACE_SHIFT).checked_sub(1)?;
        Some([Space::Private, Space::Local, Space::Global, Space::Constant, Space::Generic][index as usize])
    }

    /// Both sets; where each has an address space, that of `other`.
    pub(crate) const fn and(self, other: Qualifiers) -> Qualifiers {
        let kept = if other.0 >> Self::SPACE_SHIFT != 0 { !(!0 << Self::SPACE_SHIFT) } else { !0 };
        Qualifiers(self.0 & kept | other.0)
    }
}

impl Ty {
    const FIRST_INTERNED: u32 = 512;
    const HAS_FLAVOUR: u32 = 1 << 25;
    pub(crate) const VOID: Ty = Ty(Self::FIRST_INTERNED);
    pub(crate) const SAMPLER: Ty = Ty(Self::FIRST_INTERNED + 1);
    pub(crate) const EVENT: Ty = Ty(Self::FIRST_INTERNED + 2);
    pub(crate) const BOOL: Ty = Ty::of(Base::Bool, 1);
    pub(crate) const CHAR: Ty = Ty::of(Base::Char, 1);
    pub(crate) const INT: Ty = Ty::of(Base::Int, 1);
    pub(crate) const UINT: Ty = Ty::of(Base::UInt, 1);
    pub(crate) const LONG: Ty = Ty::of(Base::Long, 1);
    pub(crate) const ULONG: Ty = Ty::of(Base::ULong, 1);
    pub(crate) const FLOAT: Ty = Ty::of(Base::Float, 1);
    pub(crate) const DOUBLE: Ty = Ty::of(Base::Double, 1);

    /// A vector, or for a count of 1 a scalar.
    pub(crate) const fn of(base: Base, count: u8) -> Ty {
        Ty((base as u32) << 5 | count as u32)
    }

    /// The scalar or vector type that has this name, such as `uint4`.
    pub(crate) fn named(name: &str) -> Option<Ty> {
        let word = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let base = Base::ALL[1..].iter().find(|base| base.name() == word)?;
        Some(Ty::of(*base, parse_count(&name[word.len()..])?))
    }

    /// The element type and count of a scalar or vector.
    #[inline]
    pub(crate) fn numbers(self) -> Option<(Base, u8)> {
        let index = self.plain().0;
        (index < Self::FIRST_INTERNED).then(|| (Base::ALL[index as usize >> 5], index as u8 & 31))
    }

    /// The type of a scalar, or a vector's element type. Pointers count as `ulong`.
    pub(crate) fn base(self) -> Base {
        self.numbers().map_or(Base::ULong, |(base, _)| base)
    }

    pub(crate) fn count(self) -> u8 {
        self.numbers().map_or(1, |(_, count)| count)
    }

    /// Whether it is a scalar integer or `bool`.
    pub(crate) fn is_integer(self) -> bool {
        self.numbers().is_some_and(|(base, count)| count == 1 && !base.is_float())
    }

    /// Without its qualifiers and its flavour.
    #[inline]
    pub(crate) const fn plain(self) -> Ty {
        Ty(if self.0 & Self::HAS_FLAVOUR != 0 { self.0 % Self::FIRST_INTERNED } else { self.0 & !Qualifiers::ALL })
    }

    /// A plain number or vector type with a flavour; or without, for an enum whose index is too large to fit.
    pub(crate) fn flavoured(self, flavour: Flavour) -> Ty {
        let code = match flavour {
            Flavour::GccVector => 0,
            Flavour::Enum(index) => (index as u32).saturating_add(1).saturating_mul(Self::FIRST_INTERNED),
        };
        if code < Self::HAS_FLAVOUR { Ty(self.0 | code | Self::HAS_FLAVOUR) } else { self }
    }

    pub(crate) fn flavour(self) -> Option<Flavour> {
        let code = (self.0 % Self::HAS_FLAVOUR / Self::FIRST_INTERNED) as usize;
        (self.0 & Self::HAS_FLAVOUR != 0).then(|| code.checked_sub(1).map_or(Flavour::GccVector, Flavour::Enum))
    }

    pub(crate) const fn qualifiers(self) -> Qualifiers {
        Qualifiers(self.0 & Qualifiers::ALL)
    }

    pub(crate) const fn with(self, qualifiers: Qualifiers) -> Ty {
        Ty(self.0 & !Qualifiers::ALL | self.qualifiers().and(qualifiers).0)
    }

    pub(crate) fn has(self, qualifier: Qualifiers) -> bool {
        self.0 & qualifier.0 != 0
    }

    /// Whether a pointer to it becomes one into the address space of `other` with no cast.
    pub(crate) fn converts_to_space_of(self, other: Ty) -> bool {
        self.space() == other.space() || (other.space() == Space::Generic && self.space() != Space::Constant)
    }

    /// Whether an object of this type keeps its first value.
    pub(crate) fn is_unchanging(self) -> bool {
        self.space() == Space::Constant || self.has(Qualifiers::CONST)
    }

    /// Where an object of this type lives.
    pub(crate) fn space(self) -> Space {
        self.qualifiers().space().unwrap_or(Space::Private)
    }
}

/// The count that ends a name such as `float4` or `vload4`; 1 for none.
pub(crate) fn parse_count(digits: &str) -> Option<u8> {
    ["", "2", "3", "4", "8", "16"].iter().position(|&known| known == digits).map(|index| COUNTS[index])
}

pub(crate) fn space_name(space: Space) -> &'static str {
    ["private", "local", "global", "constant", "generic"][space as usize]
}

pub(crate) const IMAGE_NAMES: [(&str, ImageShape); 6] = [
    ("image1d_t", ImageShape::D1),
    ("image1d_array_t", ImageShape::D1Array),
    ("image1d_buffer_t", ImageShape::Buffer),
    ("image2d_t", ImageShape::D2),
    ("image2d_array_t", ImageShape::D2Array),
    ("image3d_t", ImageShape::D3),
];

ids! {
    /// A struct or union.
    RecordId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Void,
    Sampler,
    Event,
    Numbers(Base, u8),
    /// The pointee always names its address space.
    Pointer(Ty),
    /// The element has no qualifiers: they stand on the array.
    Array(Ty, Option<u32>),
    Record(RecordId),
    Image(ImageShape, ImageAccess),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    /// Empty for an anonymous struct or union.
    pub(crate) name: Symbol,
    pub(crate) ty: Ty,
    pub(crate) offset: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    /// Its tag, or else the first typedef of it.
    pub(crate) name: Symbol,
    pub(crate) is_union: bool,
    pub(crate) span: Span,
    pub(crate) fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    kind: Kind,
    /// `None` while the type is incomplete.
    size: Option<u32>,
    align: u32,
    /// How many types lie inside one another in it.
    depth: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Types {
    entries: Vec<Entry>,
    interned: FxHashMap<Kind, Ty>,
    pub(crate) records: IdVec<RecordId, Record>,
}

impl Default for Types {
    fn default() -> Types {
        let mut types = Types { entries: Vec::new(), interned: FxHashMap::default(), records: IdVec::default() };
        for kind in [Kind::Void, Kind::Sampler, Kind::Event] {
            types.intern(kind);
        }
        types
    }
}

impl Types {
    /// The type of this kind. The size of an array must fit in 32 bits.
    pub(crate) fn intern(&mut self, kind: Kind) -> Ty {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let (size, align, depth) = match kind {
            Kind::Numbers(base, count) => return Ty::of(base, count),
            Kind::Void | Kind::Record(_) => (None, 1, 0),
            Kind::Sampler | Kind::Event => (Some(4), 4, 0),
            Kind::Image(..) => (Some(8), 8, 0),
            // Nothing recurses through a pointer into a struct, so a list of linked types is not nesting.
            Kind::Pointer(to) => (Some(8), 8, if self.record(to).is_some() { 1 } else { self.depth(to) + 1 }),
            Kind::Array(of, length) => (length.map(|n| n * self.stride(of)), self.align(of), self.depth(of) + 1),
        };
        let ty = Ty(Ty::FIRST_INTERNED + self.entries.len() as u32);
        self.entries.push(Entry { kind, size, align, depth });
        self.interned.insert(kind, ty);
        ty
    }

    pub(crate) fn pointer_to(&mut self, pointee: Ty) -> Ty {
        let qualifiers = pointee.qualifiers().and(Qualifiers::in_space(pointee.space()));
        self.intern(Kind::Pointer(pointee.plain().with(qualifiers)))
    }

    pub(crate) fn array_of(&mut self, element: Ty, length: Option<u32>) -> Ty {
        self.intern(Kind::Array(element.plain(), length)).with(element.qualifiers())
    }

    pub(crate) fn complete(&mut self, record: RecordId, fields: Vec<Field>, size: u32, align: u32) {
        let depth = fields.iter().map(|field| self.depth(field.ty) + 1).max().unwrap_or(0);
        let index = self.intern(Kind::Record(record)).0 - Ty::FIRST_INTERNED;
        self.entries[index as usize] = Entry { kind: Kind::Record(record), size: Some(size), align, depth };
        self.records[record].fields = fields;
    }

    #[inline]
    fn entry(&self, ty: Ty) -> Entry {
        match ty.numbers() {
            Some((base, count)) => {
                let size = base.size() * u32::from(count.next_power_of_two());
                Entry { kind: Kind::Numbers(base, count), size: Some(size), align: size, depth: 0 }
            }
            None => self.entries[(ty.plain().0 - Ty::FIRST_INTERNED) as usize],
        }
    }

    #[inline]
    pub(crate) fn kind(&self, ty: Ty) -> Kind {
        ty.numbers().map_or_else(|| self.entry(ty).kind, |(base, count)| Kind::Numbers(base, count))
    }

    /// `None` for an incomplete type.
    pub(crate) fn size(&self, ty: Ty) -> Option<u32> {
        self.entry(ty).size
    }

    /// The bytes that a pointer to it steps over; 1 for `void`.
    pub(crate) fn stride(&self, ty: Ty) -> u32 {
        self.size(ty).unwrap_or(1)
    }

    pub(crate) fn align(&self, ty: Ty) -> u32 {
        self.entry(ty).align
    }

    pub(crate) fn depth(&self, ty: Ty) -> u32 {
        self.entry(ty).depth
    }

    pub(crate) fn pointee(&self, ty: Ty) -> Option<Ty> {
        if let Kind::Pointer(pointee) = self.kind(ty) { Some(pointee) } else { None }
    }

    /// An array's element type, with the array's qualifiers.
    pub(crate) fn element(&self, ty: Ty) -> Option<Ty> {
        if let Kind::Array(element, _) = self.kind(ty) { Some(element.with(ty.qualifiers())) } else { None }
    }

    pub(crate) fn record(&self, ty: Ty) -> Option<RecordId> {
        if let Kind::Record(record) = self.kind(ty) { Some(record) } else { None }
    }

    pub(crate) fn is_aggregate(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Array(..) | Kind::Record(_))
    }

    /// The type of its values in the IR. An aggregate is passed as the address of a private copy.
    pub(crate) fn lowered(&self, ty: Ty) -> Type {
        match self.kind(ty) {
            Kind::Numbers(base, count) => Type::vector(base.scalar(), count),
            Kind::Pointer(pointee) => Type::Pointer(pointee.space()),
            Kind::Image(..) => Type::Pointer(Space::Global),
            Kind::Array(..) | Kind::Record(_) => Type::Pointer(Space::Private),
            Kind::Void | Kind::Sampler | Kind::Event => Type::I32,
        }
    }

    /// The type as C spells it.
    pub(crate) fn name(&self, ty: Ty, sources: &Sources) -> String {
        self.declare(ty, String::new(), sources)
    }

    fn declare(&self, ty: Ty, inner: String, sources: &Sources) -> String {
        let mut words =
            Vec::from_iter(ty.qualifiers().space().filter(|&space| space != Space::Private).map(space_name));
        let qualifiers =
            [(Qualifiers::CONST, "const"), (Qualifiers::VOLATILE, "volatile"), (Qualifiers::RESTRICT, "restrict")];
        words.extend(qualifiers.iter().filter(|(qualifier, _)| ty.has(*qualifier)).map(|(_, word)| word));
        let name = match self.kind(ty) {
            Kind::Pointer(pointee) => {
                words.extend(Some(inner.as_str()).filter(|inner| !inner.is_empty()));
                return self.declare(pointee, format!("*{}", words.join(" ")), sources);
            }
            Kind::Array(element, length) => {
                let inner = if inner.starts_with('*') { format!("({inner})") } else { inner };
                let length = length.map_or(String::new(), |length| length.to_string());
                return self.declare(element.with(ty.qualifiers()), format!("{inner}[{length}]"), sources);
            }
            Kind::Void => "void".to_owned(),
            Kind::Sampler => "sampler_t".to_owned(),
            Kind::Event => "event_t".to_owned(),
            Kind::Numbers(base, 1) => base.name().to_owned(),
            Kind::Numbers(base, count) => format!("{}{count}", base.name()),
            Kind::Record(record) => {
                let Record { name, is_union, .. } = self.records[record];
                let name = if name == Symbol::default() { "(anonymous)" } else { sources.text(name) };
                format!("{} {name}", if is_union { "union" } else { "struct" })
            }
            Kind::Image(shape, access) => {
                words.push(["read_only", "write_only", "read_write"][access as usize]);
                IMAGE_NAMES[shape as usize].0.to_owned()
            }
        };
        words.push(&name);
        words.join(" ") + if inner.starts_with(['*', '(']) { " " } else { "" } + &inner
    }
}
