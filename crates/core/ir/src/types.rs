//! The types of values.

/// A number or a truth value. Integers have no sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// The number of bits in the value.
    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 | Self::F16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 => 64,
        }
    }

    /// The bytes that it takes in memory. A stored `Bool` is a 32-bit 0 or 1.
    #[inline]
    pub const fn size(self) -> u32 {
        if matches!(self, Self::Bool) { 4 } else { self.bits() / 8 }
    }

    /// The value with every bit set.
    #[inline]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The value with only the highest bit set.
    #[inline]
    pub const fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// Reads `bits` as a two's complement number of this width.
    #[inline]
    pub const fn signed(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        (bits << spare) as i64 >> spare
    }

    /// Whether it is a floating-point type.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether it is an integer type; `Bool` is not.
    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The integer type of `size` bytes.
    pub const fn integer(size: u32) -> Option<Self> {
        match size {
            1 => Some(Self::I8),
            2 => Some(Self::I16),
            4 => Some(Self::I32),
            8 => Some(Self::I64),
            _ => None,
        }
    }

    /// The integer type as wide as this float; any other type itself.
    pub const fn as_integer(self) -> Self {
        match self {
            Self::F16 => Self::I16,
            Self::F32 => Self::I32,
            Self::F64 => Self::I64,
            other => other,
        }
    }
}

/// An address space. Pointers into different spaces never alias, except through a `Generic` one, and except that a buffer
/// may be both `Global` and `Constant` if nothing writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    /// One work-item's memory.
    Private,
    /// One work-group's memory.
    Local,
    /// Buffers.
    Global,
    /// Buffers and program data that do not change during a launch.
    Constant,
    /// Any of the first three, as each pointer's own object tells. Only the pointer form has it.
    Generic,
}

impl Space {
    /// The spaces that a generic pointer may point into.
    pub const IN_GENERIC: [Self; 3] = [Self::Global, Self::Local, Self::Private];

    /// Whether a pointer into it and one into `other` may point into the same space.
    pub fn overlaps(self, other: Self) -> bool {
        self == other || ([self, other].contains(&Self::Generic) && ![self, other].contains(&Self::Constant))
    }

    /// Whether nothing can write it while the program runs.
    pub const fn is_read_only(self) -> bool {
        matches!(self, Self::Constant)
    }
}

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// One scalar.
    Scalar(Scalar),
    /// From 2 to 16 scalars.
    Vector(Scalar, u8),
    /// A 64-bit address. The constant 0 is null.
    Pointer(Space),
    /// A shader's opaque object, such as a texture: an index into the module's table of them.
    Handle(u16),
}

#[allow(missing_docs)]
impl Type {
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const I8: Self = Self::Scalar(Scalar::I8);
    pub const I16: Self = Self::Scalar(Scalar::I16);
    pub const I32: Self = Self::Scalar(Scalar::I32);
    pub const I64: Self = Self::Scalar(Scalar::I64);
    pub const F16: Self = Self::Scalar(Scalar::F16);
    pub const F32: Self = Self::Scalar(Scalar::F32);
    pub const F64: Self = Self::Scalar(Scalar::F64);
}

impl Type {
    /// A vector of `count` scalars, or the scalar itself for a count of 1.
    #[inline]
    pub const fn vector(scalar: Scalar, count: u8) -> Self {
        if count == 1 { Self::Scalar(scalar) } else { Self::Vector(scalar, count) }
    }

    /// The scalar, or the vector's element. Pointers and handles count as `I64`.
    #[inline]
    pub const fn scalar(self) -> Scalar {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => scalar,
            Self::Pointer(_) | Self::Handle(_) => Scalar::I64,
        }
    }

    /// The space that it points into, if it is a pointer.
    #[inline]
    pub const fn space(self) -> Option<Space> {
        if let Self::Pointer(space) = self { Some(space) } else { None }
    }

    /// The number of components: 1 for all but vectors.
    #[inline]
    pub const fn count(self) -> u8 {
        if let Self::Vector(_, count) = self { count } else { 1 }
    }

    /// As many components, of another scalar.
    #[inline]
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self::vector(scalar, self.count())
    }

    /// The bytes that a load or store of it touches. A vector of three touches three elements.
    #[inline]
    pub const fn size(self) -> u32 {
        self.scalar().size() * self.count() as u32
    }
}

impl From<Scalar> for Type {
    #[inline]
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}
