//! Runs one work-item until it ends or must wait.

use std::sync::atomic::{Ordering, fence};

use abreast_ir::{Extent, Launch, Origin, Space, Wave, WorkItem, evaluate};

use crate::Fault;
use crate::memory::{Buffers, Bytes};
use crate::step::{Address, Code, Step, Target};

/// After this many atomic operations and volatile reads, a work-item lets the others run: it may be waiting for one.
const POLLS: u32 = 64;

/// What the work-items of a group share.
pub struct Shared<'a> {
    pub code: &'a Code,
    pub reports_reads: bool,
    pub launch: &'a Launch<'a>,
    pub buffers: Buffers<'a>,
    pub local: Vec<u64>,
    pub group_id: [u64; 3],
    pub fault: Option<Fault>,
}

/// Why a work-item stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Ready,
    AtBarrier,
    AtWave,
    Ended,
}

/// A work-item that has started.
pub struct Item {
    /// Its place in the group, in the order x, y, z.
    pub index: u32,
    pub state: State,
    /// The step to run next.
    pub next: Target,
    /// The step after each call that has not returned.
    pub returns: Vec<Target>,
    pub registers: Vec<u64>,
    private: Vec<u64>,
}

/// The coordinates of the `index`th cell of a grid.
pub fn coordinates(index: u64, size: [u32; 3]) -> [u64; 3] {
    let [width, height, _] = size.map(u64::from);
    [index % width, index / width % height, index / width / height]
}

impl Shared<'_> {
    fn answer(&self, question: WorkItem, dimension: usize, item: u32) -> u64 {
        let launch = self.launch;
        let [size, count] = [launch.local_size, launch.group_count].map(|extent| u64::from(extent[dimension]));
        let local_id = || coordinates(item.into(), launch.local_size)[dimension];
        match question {
            WorkItem::GlobalId => {
                launch.global_offset[dimension].wrapping_add(self.group_id[dimension] * size + local_id())
            }
            WorkItem::LocalId => local_id(),
            WorkItem::GroupId => self.group_id[dimension],
            WorkItem::GlobalSize => count * size,
            WorkItem::LocalSize | WorkItem::EnqueuedLocalSize => size,
            WorkItem::GroupCount => count,
            WorkItem::GlobalOffset => launch.global_offset[dimension],
            WorkItem::Dimensions => launch.dimensions.into(),
        }
    }

    #[inline]
    fn bytes<'a>(&'a mut self, private: &'a mut [u64], space: Space, origin: u64) -> Bytes<'a> {
        let extent = Extent::from_bits(origin);
        match space {
            Space::Private => Bytes::of(private).variable(extent),
            Space::Local => Bytes::of(&mut self.local).variable(extent),
            Space::Constant if extent.size > 0 => self.buffers.bytes(Origin::CONSTANTS).variable(extent),
            Space::Global | Space::Constant | Space::Generic => self.buffers.bytes(origin as u32),
        }
    }

    /// Notes that the step before `next` went out of range.
    #[cold]
    fn report(&mut self, next: usize, item: u32, space: Space, origin: u64, offset: u64) {
        let is_read = matches!(self.code.steps[next - 1], Step::Read { .. });
        // A full print buffer only cuts the output short.
        let harmless = (is_read && !self.reports_reads) || (space, origin) == (Space::Global, Origin::PRINT.into());
        if self.fault.is_none() && !harmless {
            let global_id = [0, 1, 2].map(|dimension| self.answer(WorkItem::GlobalId, dimension, item));
            let span = self.code.spans[next - 1];
            self.fault = Some(Fault { span, is_read, space, origin, offset: offset as i64, global_id });
        }
    }
}

impl Item {
    pub fn new(code: &Code) -> Self {
        let mut registers = vec![0; code.register_count as usize];
        registers[..code.constants.len()].copy_from_slice(&code.constants);
        let private = vec![0; code.private_size.div_ceil(8) as usize];
        Self { index: 0, state: State::Ended, next: 0, returns: Vec::new(), registers, private }
    }

    pub fn run(&mut self, shared: &mut Shared) {
        let (code, item) = (shared.code, self.index);
        let (steps, registers) = (&code.steps[..], &mut self.registers[..]);
        let mut next = self.next as usize;
        let mut polls = 0;
        macro_rules! at {
            ($register:expr) => {
                registers[$register as usize]
            };
        }
        self.state = loop {
            next += 1;
            match steps[next - 1] {
                Step::Binary(operation, to, a, b) => at![to] = operation(at![a], at![b]),
                Step::Unary(op, ty, to, a) => at![to] = evaluate::unary(op, ty, at![a]),
                Step::Ternary(op, ty, to, [a, b, c]) => at![to] = evaluate::ternary(op, ty, at![a], at![b], at![c]),
                Step::Convert(op, from, ty, to, a) => at![to] = evaluate::convert(op, from, ty, at![a]),
                Step::Select(to, [condition, a, b]) => at![to] = at![if at![condition] != 0 { a } else { b }],
                Step::Move(to, from) => at![to] = at![from],
                Step::Argument(ty, to, place) => {
                    let bytes = &shared.launch.arguments[place as usize..][..ty.size() as usize];
                    at![to] = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                }
                Step::Describe(property, to, origin) => {
                    at![to] =
                        shared.launch.origins.get(at![origin] as usize).map_or(0, |origin| origin.property(property));
                }
                Step::WorkItem(question, dimension, ty, to) => {
                    at![to] = shared.answer(question, dimension.into(), item) & ty.mask();
                }
                Step::Read { space, scalar, volatile, address: Address { origin, offset }, results } => {
                    let (origin, mut offset) = (at![origin], at![offset]);
                    for &to in code.list(results) {
                        let bits = shared.bytes(&mut self.private, space, origin).read(offset, scalar);
                        if bits.is_none() {
                            shared.report(next, item, space, origin, offset);
                        }
                        at![to] = bits.unwrap_or(0);
                        offset = offset.wrapping_add(scalar.size().into());
                    }
                    polls += u32::from(volatile);
                }
                Step::Write { space, scalar, address: Address { origin, offset }, values } => {
                    let (origin, mut offset) = (at![origin], at![offset]);
                    for &from in code.list(values) {
                        if shared.bytes(&mut self.private, space, origin).write(offset, scalar, at![from]).is_none() {
                            shared.report(next, item, space, origin, offset);
                        }
                        offset = offset.wrapping_add(scalar.size().into());
                    }
                }
                Step::Atomic { op, space, scalar, address: Address { origin, offset }, registers: list } => {
                    let (origin, offset, list) = (at![origin], at![offset], code.list(list));
                    let operands = &[at![list[1]], at![list[list.len() - 1]]][..list.len() - 1];
                    let bytes = shared.bytes(&mut self.private, space, origin);
                    let old = bytes.update(offset, scalar, |old| evaluate::atomic(op, scalar, old, operands));
                    if old.is_none() {
                        shared.report(next, item, space, origin, offset);
                    }
                    at![list[0]] = old.unwrap_or(0);
                    polls += 1;
                }
                Step::Fence => fence(Ordering::SeqCst),
                Step::Barrier => break State::AtBarrier,
                Step::Wave(Wave::LaneIndex, to, ..) => at![to] = (item % code.wave_size).into(),
                Step::Wave(Wave::LaneCount, to, ..) => at![to] = code.wave_size.into(),
                Step::Wave(..) => break State::AtWave,
                Step::Jump(target) => {
                    next = target as usize;
                    if polls >= POLLS {
                        break State::Ready;
                    }
                }
                Step::JumpUnless(condition, target) => {
                    if at![condition] == 0 {
                        next = target as usize;
                    }
                }
                Step::Switch(selector, table) => {
                    let table = &code.switches[table as usize];
                    let found = table.cases.binary_search_by_key(&at![selector], |case| case.0);
                    next = found.map_or(table.default, |index| table.cases[index].1) as usize;
                }
                Step::Call(target) => {
                    self.returns.push(next as Target);
                    next = target as usize;
                }
                Step::Return => match self.returns.pop() {
                    Some(target) => next = target as usize,
                    None => break State::Ended,
                },
            }
        };
        self.next = next as Target;
    }

    /// How far it has come: the calls and iterations that lead to its last step. Of two work-items, the one with the
    /// lesser progress gets there first when they run abreast; they are active together if it is equal.
    pub fn progress<'a>(&'a self, code: &'a Code) -> impl Iterator<Item = u64> + 'a {
        self.returns.iter().chain([&self.next]).flat_map(|&after| {
            let loops = code.loops_around[&(after - 1)].iter();
            let iterations =
                loops.flat_map(|iterations| [iterations.start.into(), self.registers[iterations.counter as usize]]);
            iterations.chain([u64::from(after - 1)])
        })
    }
}
