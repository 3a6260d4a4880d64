//! The flat form: one kernel, ready for a back end that runs it.

use crate::{Extent, FunctionId, Hidden, Module, Property, Variable, WorkItem};

/// One kernel in flat form.
///
/// # Rules
///
/// - Every value is a scalar. There are no slots, globals, pointers or library operations.
/// - `F16` is only read, written, selected, bit-cast, and converted to and from `F32`. No `Bool` is in memory.
///   Floats convert only to and from `I32` and `I64`.
/// - The entry has no parameters: it uses [`Op::Argument`](crate::Op::Argument) and constant origins.
/// - Only the entry holds barriers, once it has been through inlining.
///
/// # Memory
///
/// An access names an *origin* and an `i64` byte offset from its start. A buffer's origin is an `i32`: an index below
/// [`Self::origin_count`] into the launch's table of [`Origin`]s. A variable's origin is an `i64`: the bits of its
/// [`Extent`], which lies within the work-item's frame, the work-group's local block or the program's constants. Back
/// ends trust origins, and never offsets.
///
/// Each scalar of an access is checked on its own against its origin. Out of range, a read gives zero, a write is
/// dropped, and an atomic does both.
///
/// A private access is aligned to its scalar's size or to 4 bytes, whichever is less: lowering splits any that is not,
/// whatever the source promises. Only in a checked kernel, which reports it, may a device meet one and ignore the low
/// bits of its offset.
///
/// Where a program turns a pointer into an integer, or stores one, it sees its object's address plus the offset. Each
/// buffer and each variable has [an address by its number](Origin::numbered_address), but a shared allocation has the
/// host's. An integer turns back into the allocation that holds it, or else the nearest numbered object, if the
/// pointer's space has that one; and otherwise into null.
#[derive(Clone, Debug)]
pub struct Program {
    /// The entry and what it reaches, each function after all that it calls. Its only kernel is the one to launch.
    pub module: Module,
    /// The kernel's function.
    pub entry: FunctionId,
    /// How each of the kernel's parameters reaches it.
    pub bindings: Vec<Binding>,
    /// What a launch gives beside the arguments.
    pub hidden: Hidden,
    /// The length of the argument block, in bytes.
    pub argument_size: u32,
    /// The number of entries in the table of origins.
    pub origin_count: u32,
    /// The contents of [`Origin::CONSTANTS`].
    pub constants: Vec<u8>,
    /// Its variables, but for local arguments.
    pub variables: Vec<Variable>,
    /// The table among the constants in which an integer that becomes a pointer finds its variable, if any does.
    pub directory: Option<Extent>,
    /// The length of a work-item's frame: a multiple of 4. Functions that are never active together may share bytes.
    pub private_size: u32,
    /// The bytes that the kernel's own variables take at the start of the local block. Local arguments follow.
    pub local_size: u32,
}

/// How a kernel's parameter reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A scalar, vector or sampler: its bytes are at this place in the argument block.
    Value(u32),
    /// A buffer, an image, or the bytes of a struct: it is this entry in the table of origins.
    Origin(u32),
    /// Local memory: the bits of its [`Extent`] are at this place in the argument block.
    Local(u32),
}

/// An object's number is this far up in its address.
pub const ORIGIN_SHIFT: u32 = 40;
/// The distance between the addresses of objects with consecutive numbers. Programs keep only the low word of an
/// address, or of a difference, so those differ too.
pub const ORIGIN_STRIDE: u64 = 1 << ORIGIN_SHIFT | 1 << 16;
/// This bit is set in the address of every numbered object but null. No address of the host's has it.
pub const NUMBERED_SHIFT: u32 = 62;

/// An entry in a launch's table of origins, as generated code reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Origin {
    /// Where its bytes are, on the device. At least four bytes can be read there, whatever the size.
    pub base: u64,
    /// [`Property::Address`]: the host's, for shared memory; else the numbered one of the first entry with these bytes.
    pub address: u64,
    /// [`Property::Size`].
    pub size: u64,
    /// The properties of an image, from [`Property::Width`] on.
    pub image: [u32; 10],
}

impl Origin {
    /// The origin of null pointers, which has no bytes.
    pub const NULL: u32 = 0;
    /// The program's constant data. No access names it: its variables are reached by their extents.
    pub const CONSTANTS: u32 = 1;
    /// The launch's print buffer.
    pub const PRINT: u32 = 2;
    /// The origin of the first parameter that has one.
    pub const FIRST_PARAMETER: u32 = 3;

    /// The address of the object with this number.
    pub const fn numbered_address(number: u32) -> u64 {
        if number == Self::NULL { 0 } else { (1 << NUMBERED_SHIFT) + number as u64 * ORIGIN_STRIDE }
    }

    /// Where a property is, in bytes from the start of the entry.
    pub const fn offset_of(property: Property) -> u32 {
        match property {
            Property::Address => 8,
            Property::Size => 16,
            _ => 24 + 4 * (property as u32 - Property::Width as u32),
        }
    }

    /// The value of a property.
    pub fn property(&self, property: Property) -> u64 {
        match property {
            Property::Address => self.address,
            Property::Size => self.size,
            _ => self.image[property as usize - Property::Width as usize].into(),
        }
    }
}

/// What is known about the launches that a [`Program`] will serve.
///
/// Specialising folds these facts into the program, and leaves only `i32` [`Op::WorkItem`](crate::Op::WorkItem)s,
/// none negative. In a wide launch it leaves no `GlobalId` or `GlobalSize`, and `GlobalOffset` stays an `i64`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Specialization {
    /// The local size.
    pub local_size: Option<[u32; 3]>,
    /// The global size of a launch that has no offset and is not wide.
    pub global_size: Option<[u32; 3]>,
    /// Whether a global id or an origin's size may exceed [`Self::NARROW_LIMIT`]. Group counts never do.
    pub wide: bool,
    /// Properties of origins, such as an image's format.
    pub properties: Vec<(u32, Property, u64)>,
    /// The bits of scalars in the argument block, by their place there.
    pub arguments: Vec<(u32, u64)>,
}

impl Specialization {
    /// The largest global id, and the largest origin in bytes, of a launch that is not wide.
    pub const NARROW_LIMIT: u64 = (1 << 31) - (1 << 16);

    /// The answer to a question about the launch's sizes, if it is known.
    pub fn size(&self, question: WorkItem, dimension: u8) -> Option<u32> {
        let [global, local] = [self.global_size, self.local_size].map(|size| Some(size?[usize::from(dimension)]));
        match question {
            WorkItem::GlobalSize => global,
            WorkItem::LocalSize => local,
            WorkItem::GroupCount => Some(global? / local?),
            WorkItem::GlobalOffset => global.map(|_| 0),
            _ => None,
        }
    }

    /// How many values an id takes, if that is known. The first is zero.
    pub fn ids(&self, question: WorkItem, dimension: u8) -> Option<u32> {
        match question {
            WorkItem::GlobalId => self.size(WorkItem::GlobalSize, dimension),
            WorkItem::LocalId => self.size(WorkItem::LocalSize, dimension),
            WorkItem::GroupId => self.size(WorkItem::GroupCount, dimension),
            _ => None,
        }
    }

    /// A property of an origin, if it is known.
    pub fn property(&self, origin: u32, property: Property) -> Option<u64> {
        self.properties.iter().find(|known| (known.0, known.1) == (origin, property)).map(|known| known.2)
    }
}
