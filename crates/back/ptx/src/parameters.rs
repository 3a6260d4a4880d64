//! The kernel's parameter block. It holds exactly the numbers that the code asks for, worked out by the host, so that
//! each is an operand in the constant bank and costs neither an instruction nor a register.

use abreast_ir::{Extent, Function, Launch, Op, Origin, Property, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::divide::Part;
use crate::frame;

/// The words of a parameter block.
pub type Parameters = SmallVec<[u64; 24]>;

/// Bytes whose size is known at launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Block {
    Origin(u32),
    /// The local argument whose extent is at this place in the argument block.
    Argument(u32),
}

impl Block {
    /// The block that an access's origin is, if it is one.
    pub fn of(function: &Function, origin: Value) -> Option<Self> {
        match function.as_result(origin) {
            Some((Op::Argument(place), _)) => Some(Self::Argument(place)),
            _ => function.as_buffer(origin).map(Self::Origin),
        }
    }

    pub fn size(self, launch: &Launch) -> u64 {
        match self {
            Self::Origin(index) => launch.origins[index as usize].size,
            Self::Argument(place) => Extent::from_bits(launch.argument(place, 8)).size.into(),
        }
    }
}

/// A 64-bit number in the block, or the table of origins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// So many bytes at this place in the argument block.
    Argument(u32, u32),
    /// Stands for the `i32` at this place in the argument block, as a divisor.
    Divisor {
        place: u32,
        signed: bool,
        part: Part,
    },
    Base(u32),
    Property(u32, Property),
    /// See [`limit`].
    Limit {
        block: Block,
        scale: u64,
        end: u64,
    },
    GlobalOffset(u8),
    GroupCount(u8),
    FirstGroup(u8),
    Dimensions,
    Fault,
    /// Where the frames start in shared memory.
    Frames,
    /// A zero that `ptxas` cannot see.
    Zero,
    /// So many [`Origin`]s.
    Table(u32),
}

/// The number of indices `i` for which `i * scale + end` is at most `size`.
pub fn limit(size: u64, scale: u64, end: u64) -> u64 {
    size.checked_sub(end).map_or(0, |room| room / scale + 1)
}

#[derive(Clone, Debug, Default)]
pub struct Slots {
    order: Vec<Slot>,
    places: FxHashMap<Slot, u32>,
    size: u32,
}

impl Slots {
    /// The block's length in bytes. CUDA wants at least one parameter byte where a parameter is declared.
    pub fn size(&self) -> u32 {
        self.size.max(8)
    }

    /// Whether slots that only save time may be added: half of the smaller parameter limit is open to those.
    pub fn has_room(&self) -> bool {
        self.size < crate::PARAMETER_LIMITS[0].0 / 2
    }

    pub fn has_room_for(&self, slot: Slot) -> bool {
        self.has_room() || self.places.contains_key(&slot)
    }

    pub fn place(&mut self, slot: Slot) -> u32 {
        *self.places.entry(slot).or_insert_with(|| {
            let place = self.size;
            self.size += if let Slot::Table(count) = slot { count * size_of::<Origin>() as u32 } else { 8 };
            self.order.push(slot);
            place
        })
    }

    pub fn fill(&self, launch: &Launch, fault: u64, first_group: [u32; 3]) -> Parameters {
        let mut words = Parameters::with_capacity(self.size() as usize / 8);
        for &slot in &self.order {
            let word = match slot {
                Slot::Argument(place, size) => launch.argument(place, size),
                Slot::Divisor { place, signed, part } => part.of(launch.argument(place, 4) as u32, signed),
                Slot::Base(origin) => launch.origins[origin as usize].base,
                Slot::Property(origin, property) => launch.origins[origin as usize].property(property),
                Slot::Limit { block, scale, end } => limit(block.size(launch), scale, end),
                Slot::GlobalOffset(axis) => launch.global_offset[usize::from(axis)],
                Slot::GroupCount(axis) => launch.group_count[usize::from(axis)].into(),
                Slot::FirstGroup(axis) => first_group[usize::from(axis)].into(),
                Slot::Dimensions => launch.dimensions.into(),
                Slot::Fault => fault,
                Slot::Frames => frame::start(launch).into(),
                Slot::Zero => 0,
                Slot::Table(count) => {
                    for origin in &launch.origins[..count as usize] {
                        words.extend([origin.base, origin.address, origin.size]);
                        words.extend(origin.image.chunks(2).map(|pair| u64::from(pair[0]) | u64::from(pair[1]) << 32));
                    }
                    continue;
                }
            };
            words.push(word);
        }
        words.resize(self.size() as usize / 8, 0);
        words
    }
}
