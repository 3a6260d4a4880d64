//! Makes a kernel find its own bugs, with ordinary flat-form code that every back end can run.
//!
//! [`Checks::prepare`] comes before optimisation, and [`Checks::instrument`] after flattening. The checks keep their
//! state in *shadows*:
//!
//! | memory | what follows the kernel's own |
//! |---|---|
//! | the frame | its undefined bits, and the work-item's identity and clock |
//! | the local block | its undefined bits, a race cell for each granule, and a counter for each barrier |
//! | the table of origins | the report, the times of releases, and for each origin a buffer of race cells |

mod clocks;
mod definedness;
mod instrument;
mod routines;
mod strides;

use abreast_analysis::usage::Summary;
use abreast_ir::{
    Access, Builder, Definition, Function, Global, GlobalId, Linkage, Module, Op, Origin, Program, Region,
};
use abreast_ir::{SlotData, Space, Span, Type, Value, Variable};
use abreast_lower::extract;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::definedness::any;

/// A variable up to this size stays known as undefined when it is moved to registers.
const LARGEST_VARIABLE: u32 = 256;
/// The bytes of a race cell: a record of the last write, and one of the last read.
const CELL: u32 = 16;
/// The bytes that the report has for each site.
const RECORD: usize = 40;

/// A kind of bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bug {
    /// A read out of range.
    ReadOutside,
    /// A write or an atomic operation out of range.
    WriteOutside,
    /// An index outside an array of so many elements that is a struct's member.
    OutsideMember(u32),
    /// An access that is not aligned to this many bytes.
    Misaligned(u16),
    /// A read of what another work-item writes, with no barrier or handover between.
    RacingRead,
    /// A write of what another work-item reads or writes, with no barrier or handover between.
    RacingWrite,
    /// A branch on an uninitialised value.
    UndefinedCondition,
    /// An access whose address is uninitialised.
    UndefinedAddress,
    /// A write of an uninitialised value to a buffer, or an atomic operation on one.
    UndefinedValue,
    /// A barrier that only part of a group reaches.
    DivergentBarrier,
}

/// A place where a bug may show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// The bug.
    pub bug: Bug,
    /// The place.
    pub span: Span,
    /// The address space, for an access.
    pub space: Option<Space>,
    /// The length of an access.
    pub bytes: u32,
}

/// One time that a bug showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Where.
    pub site: Site,
    /// The other access of a race.
    pub other: Option<Site>,
    /// The origin of the access: a buffer's index, or a variable's extent.
    pub origin: u64,
    /// Its offset in bytes or, outside a member, its index.
    pub offset: i64,
    /// The global id of the work-item, modulo 2^32.
    pub work_item: [u32; 3],
}

/// What a host needs in order to launch a checked kernel and read its report.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    /// The spans of aggregate copies, which may move undefined padding anywhere.
    copies: FxHashSet<Span>,
    /// The bytes between the elements of variables, by their declarations.
    strides: FxHashMap<Span, u32>,
    sites: Vec<Site>,
    /// For each of the kernel's own origins, whether it is written. The report's origin is the next.
    written: Vec<bool>,
    /// The fewest bytes that are accessed on their own, in buffers and in local memory.
    global_granule: u32,
    local_granule: u32,
    /// The place in the argument block of the length of the kernel's own local block, an `i64`.
    local_size_place: u32,
    barriers: u32,
    /// Whether an atomic or volatile access can hand data over.
    hands_over: bool,
    /// The distance from the frame to its undefined bits, and from those to the work-item's state.
    mirror: u32,
}

impl Checks {
    /// Starts each small variable as a copy of local memory that nothing
    /// writes. The optimiser cannot see through that, and drops it wherever the variable is surely assigned first.
    pub fn prepare(module: &mut Module) -> Self {
        let strides = strides::strides(module);
        let unwritten = module.globals.push(Global {
            name: "uninitialized".into(),
            linkage: Linkage::Internal,
            space: Space::Local,
            size: LARGEST_VARIABLE,
            align: 128,
            layout: None,
            initializer: None,
            span: Span::default(),
        });
        let mut copies = FxHashSet::default();
        for function in module.functions.items.iter_mut().filter(|function| function.linkage != Linkage::Import) {
            function.walk(function.body, &mut |instruction| {
                copies.extend(
                    matches!(function.op(instruction), Op::Copy { .. })
                        .then(|| function.instructions[instruction].span),
                );
            });
            define_through(function, function.body, unwritten);
            let body = std::mem::take(&mut function.regions[function.body].instructions);
            let mut builder = Builder::new(function);
            let source = builder.global(unwritten, Space::Local);
            for slot in builder.function.slots.ids() {
                let SlotData { size, align, span, .. } = builder.function.slots[slot];
                let variable = builder.function.intern(Type::Pointer(Space::Private), Definition::Slot(slot));
                if size <= LARGEST_VARIABLE {
                    builder.span = span;
                    builder.effect(Op::Copy { size, align: align.min(128) as u16 }, &[variable, source]);
                }
            }
            body.into_iter().for_each(|instruction| builder.append(instruction));
        }
        Self { copies, strides, ..Self::default() }
    }

    /// Adds the checks to a program that is not yet specialised.
    pub fn instrument(mut self, program: &mut Program) -> Self {
        let summary = Summary::of(program);
        self.written = summary
            .written
            .iter()
            .zip(0..)
            .map(|(&written, origin)| written && origin >= Origin::FIRST_PARAMETER)
            .collect();
        self.local_size_place = program.argument_size.next_multiple_of(8);
        self.survey(program);
        self.mirror = program.private_size.next_multiple_of(128);
        instrument::run(&mut self, program, summary.local_memory || summary.barriers);
        program.module = extract(&program.module, 0);
        program.entry = program.module.kernels[0].function;
        program.argument_size = self.local_size_place + 8;
        program.origin_count += self.first_shadow() as u32;
        program.private_size = 2 * self.mirror + routines::STATE_SIZE;
        self
    }

    fn survey(&mut self, program: &Program) {
        (self.global_granule, self.local_granule) = (4, 4);
        for function in &program.module.functions.items {
            function.walk(function.body, &mut |instruction| {
                let operands = function.operands(instruction);
                let (space, access, value) = match function.op(instruction) {
                    Op::Read(space, access) => (space, access, function.result(instruction)),
                    Op::Write(space, access) => (space, access, operands[2]),
                    Op::Atomic(..) => return self.hands_over = true,
                    op => return self.barriers += u32::from(matches!(op, Op::Barrier(_))),
                };
                if self.may_race(space, function, operands[0]) {
                    self.hands_over |= access.volatile;
                    let granule =
                        if space == Space::Local { &mut self.local_granule } else { &mut self.global_granule };
                    *granule = (*granule).min(function.ty(value).size()).min(access.align.into());
                }
            });
        }
    }

    fn may_race(&self, space: Space, function: &Function, origin: Value) -> bool {
        let may_be_written = || function.as_buffer(origin).is_none_or(|buffer| self.written[buffer as usize]);
        space == Space::Local || space == Space::Global && may_be_written()
    }

    /// The bytes between a variable's elements, if the code shows that.
    pub fn stride(&self, variable: &Variable) -> Option<u32> {
        self.strides.get(&variable.span).copied()
    }

    /// The origin of the report, which is the first that the checks add.
    pub fn report_origin(&self) -> usize {
        self.written.len()
    }

    fn times_origin(&self) -> usize {
        self.report_origin() + 1
    }

    /// The origin of the shadow of origin 0. The others follow.
    fn first_shadow(&self) -> usize {
        self.times_origin() + 1
    }

    /// How many times its own length the local block takes with its shadows.
    fn local_factor(&self) -> u32 {
        2 + CELL / self.local_granule
    }

    /// The sizes of the zeroed buffers that the origins from the report's on need, given those of the kernel's own.
    pub fn buffer_sizes(&self, own: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
        let cells =
            |(size, &written): (usize, _)| if written { size.div_ceil(self.global_granule as usize) } else { 0 };
        let shadows = own.zip(&self.written).map(cells).map(|cells| cells.saturating_mul(CELL as usize));
        [(self.sites.len() + 1) * RECORD, clocks::buffer_size(self)].into_iter().chain(shadows)
    }

    /// Completes the argument block of a launch with so much local memory, and returns how much it needs now.
    pub fn local_bytes(&self, own: u64, arguments: &mut [u8]) -> u64 {
        let own = own.next_multiple_of(128);
        arguments[self.local_size_place as usize..][..8].copy_from_slice(&own.to_le_bytes());
        own * u64::from(self.local_factor()) + u64::from(clocks::counter_bytes(self))
    }

    /// What a launch's report holds: one finding for each site at which a bug showed, in the order of the source.
    pub fn findings(&self, report: &[u8]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (&site, record) in self.sites.iter().zip(report.chunks(RECORD).skip(1)) {
            let words: Vec<u32> = record.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
            if let [1, other, x, y, z, _, place, size, low, high] = words[..] {
                let other =
                    (1..routines::LAST_SITE).contains(&other).then(|| self.sites.get(other as usize - 1).copied());
                let origin = u64::from(place) | u64::from(size) << 32;
                let offset = i64::from(low) | i64::from(high) << 32;
                findings.push(Finding { site, other: other.flatten(), origin, offset, work_item: [x, y, z] });
            }
        }
        findings.sort_by_key(|finding| finding.site.span.start);
        findings
    }
}

/// Makes each undefined number that is passed or returned, as by a missing `return`, a read of memory that nothing writes.
fn define_through(function: &mut Function, region: Region, unwritten: GlobalId) {
    for instruction in std::mem::take(&mut function.regions[region].instructions) {
        for child in function.children(instruction).collect::<Vec<_>>() {
            define_through(function, child, unwritten);
        }
        let mut builder = Builder::at(function, region);
        builder.span = builder.function.instructions[instruction].span;
        let passes = matches!(builder.function.op(instruction), Op::Call(_) | Op::Return | Op::Store(_));
        for index in (0..builder.function.operands(instruction).len()).filter(|_| passes) {
            let operand = builder.function.operands(instruction)[index];
            let (ty, definition) = (builder.ty(operand), builder.function.definition(operand));
            if let (Type::Scalar(_) | Type::Vector(..), Definition::Undefined) = (ty, definition) {
                let source = builder.global(unwritten, Space::Local);
                builder.function.operands_mut(instruction)[index] = builder.load(source, ty, Access::aligned(128));
            }
        }
        builder.append(instruction);
    }
}
