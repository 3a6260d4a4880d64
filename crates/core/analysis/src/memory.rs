//! Where an access goes, and whether two accesses may touch the same bytes.

use abreast_ir::{Binary, Binding, Definition, Effect, Function, Instruction, Op, Program, Space, Value};

/// A set of address spaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spaces(u8);

impl Spaces {
    /// No space.
    pub const NONE: Self = Self(0);
    /// All that a kernel can change.
    pub const WRITABLE: Self = Self::of(Space::Private).or(Self::SHARED);
    /// All that another work-item can change.
    pub const SHARED: Self = Self::of(Space::Local).or(Self::of(Space::Global));

    /// One space, or all that the generic one stands for.
    pub const fn of(space: Space) -> Self {
        match space {
            Space::Generic => Self::of(Space::Private).or(Self::of(Space::Local)).or(Self::of(Space::Global)),
            _ => Self(1 << space as u8),
        }
    }

    /// The union.
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it holds a space.
    pub fn has(self, space: Space) -> bool {
        self.0 & Self::of(space).0 != 0
    }
}

/// What a read or a write in flat form moves.
pub fn scalars(function: &Function, access: Instruction) -> &[Value] {
    if let Op::Read(..) = function.op(access) { function.results(access) } else { &function.operands(access)[2..] }
}

/// The space that a pointer points into.
fn space_of(function: &Function, pointer: Value) -> Space {
    function.ty(pointer).space().unwrap_or(Space::Global)
}

/// The spaces whose contents may be different after an instruction. A call may change any.
pub fn changed_spaces(function: &Function, instruction: Instruction) -> Spaces {
    match function.op(instruction) {
        Op::Store(_) | Op::Copy { .. } | Op::Clear { .. } => {
            Spaces::of(space_of(function, function.operands(instruction)[0]))
        }
        Op::Write(space, _) => Spaces::of(space),
        op if op.effect() != Effect::Writes => Spaces::NONE,
        Op::Atomic(_, Space::Private | Space::Generic) | Op::Call(_) | Op::Shader(_) => Spaces::WRITABLE,
        // Barriers, atomics and volatile reads are how a work-item learns of what others wrote.
        _ => Spaces::SHARED,
    }
}

/// Which buffers of a program in flat form are known not to overlap any other, and not to change.
#[derive(Clone, Debug, Default)]
pub struct Aliasing {
    /// By origin.
    exclusive: Vec<bool>,
    /// By origin: whether nothing in the program can change it.
    unchanging: Vec<bool>,
}

impl Aliasing {
    /// What the kernel's `restrict` qualifiers promise; or, with `distinct_buffers`, that no two buffers overlap.
    pub fn of(program: &Program, distinct_buffers: bool) -> Self {
        let mut exclusive = vec![distinct_buffers; program.origin_count as usize];
        let parameters = program.module.kernels.iter().flat_map(|kernel| &kernel.parameters);
        for (parameter, binding) in parameters.zip(&program.bindings) {
            if let Binding::Origin(origin) = *binding {
                exclusive[origin as usize] |= parameter.qualifiers.restrict;
            }
        }
        let (mut written, mut is_unknown) = (vec![false; exclusive.len()], false);
        for function in &program.module.functions.items {
            function.walk(function.body, &mut |instruction| {
                if let Op::Write(Space::Global, _) | Op::Atomic(_, Space::Global) = function.op(instruction) {
                    let origin = function.as_constant(function.operands(instruction)[0]);
                    *origin.and_then(|origin| written.get_mut(origin as usize)).unwrap_or(&mut is_unknown) = true;
                }
            });
        }
        let all_stay_apart = written.iter().zip(&exclusive).all(|(&written, &exclusive)| !written || exclusive);
        let is_safe = |(&written, &exclusive): (&bool, &bool)| !is_unknown && !written && (exclusive || all_stay_apart);
        Self { unchanging: written.iter().zip(&exclusive).map(is_safe).collect(), exclusive }
    }

    /// Whether a place holds the same throughout a launch, across barriers and atomics too.
    pub fn is_unchanging(&self, function: &Function, place: &Place) -> bool {
        let is_never_written = |origin: u64| self.unchanging.get(origin as usize) == Some(&true);
        place.space == Space::Global && function.as_constant(place.object).is_some_and(is_never_written)
    }

    /// Whether two places may share a byte.
    pub fn may_overlap(&self, function: &Function, a: &Place, b: &Place) -> bool {
        if a.space != b.space {
            return a.space.overlaps(b.space);
        }
        if a.object == b.object {
            let distance = b.offset.wrapping_sub(a.offset);
            return a.base != b.base || (-i64::from(b.size) < distance && distance < i64::from(a.size));
        }
        if let (Some(a), Some(b)) = (function.as_extent(a.object), function.as_extent(b.object)) {
            return a.overlaps(b);
        }
        let is_exclusive = |origin: u64| self.exclusive.get(origin as usize) == Some(&true);
        match (function.definition(a.object), function.definition(b.object)) {
            (Definition::Constant(a), Definition::Constant(b)) => !is_exclusive(a) && !is_exclusive(b),
            (Definition::Slot(_) | Definition::Global(_), Definition::Slot(_) | Definition::Global(_)) => false,
            // A caller cannot point into a slot that does not exist yet.
            (Definition::Slot(_), Definition::Parameter(region))
            | (Definition::Parameter(region), Definition::Slot(_)) => region != function.body,
            _ => true,
        }
    }
}

/// A run of bytes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// Its address space.
    pub space: Space,
    /// The origin, or the pointer that all steps start from.
    pub object: Value,
    /// The address but for `offset`. It is `object` if nothing else varies.
    pub base: Value,
    /// The constant part of its address.
    pub offset: i64,
    /// Its length.
    pub size: u32,
}

impl Place {
    /// What a load, store, read or write touches; for a copy or a clear, what it writes.
    pub fn of(function: &Function, instruction: Instruction) -> Option<Self> {
        let operands = function.operands(instruction);
        let size = |values: &[Value]| values.len() as u32 * function.ty(values[0]).size();
        Some(match function.op(instruction) {
            Op::Load(_) => Self::at_pointer(function, operands[0], size(function.results(instruction))),
            Op::Store(_) => Self::at_pointer(function, operands[0], size(&operands[1..])),
            Op::Copy { size, .. } | Op::Clear { size, .. } => Self::at_pointer(function, operands[0], size),
            Op::Read(space, _) => Self::at_offset(function, space, operands, size(function.results(instruction))),
            Op::Write(space, _) => Self::at_offset(function, space, operands, size(&operands[2..])),
            _ => return None,
        })
    }

    /// The bytes from a pointer on.
    pub fn at_pointer(function: &Function, pointer: Value, size: u32) -> Self {
        let (base, offset) = split_pointer(function, pointer);
        Self { space: space_of(function, pointer), object: root_of(function, base), base, offset, size }
    }

    /// `address` starts with an origin and an offset.
    pub fn at_offset(function: &Function, space: Space, address: &[Value], size: u32) -> Self {
        let (base, offset) = split_offset(function, address[1]);
        Self { space, object: address[0], base: base.unwrap_or(address[0]), offset, size }
    }

    /// The place of the same size that is `count` such places further on.
    pub fn step(self, count: usize) -> Self {
        Self { offset: self.offset.wrapping_add(count as i64 * i64::from(self.size)), ..self }
    }
}

/// How many pointer steps are followed, so that a long chain of them costs no more than a short one.
const STEP_LIMIT: usize = 16;

/// Whether the operation derives a pointer into the same object from its first operand.
pub fn is_step(op: Op) -> bool {
    matches!(op, Op::Offset | Op::Field { .. } | Op::Element { .. })
}

/// The bytes that a step adds, if that is a constant.
pub fn step_bytes(function: &Function, op: Op, operands: &[Value]) -> Option<i64> {
    match op {
        Op::Offset => function.as_constant(operands[1]).map(|bytes| bytes as i64),
        Op::Field { offset, .. } => Some(offset.into()),
        Op::Element { stride } => function.as_constant(operands[1]).map(|index| (index * u64::from(stride)) as i64),
        _ => None,
    }
}

/// A pointer as another one and a constant number of bytes.
pub fn split_pointer(function: &Function, mut pointer: Value) -> (Value, i64) {
    let mut offset = 0i64;
    for _ in 0..STEP_LIMIT {
        let Some((op, operands)) = function.as_result(pointer) else { break };
        let Some(bytes) = step_bytes(function, op, operands) else { break };
        (pointer, offset) = (operands[0], offset.wrapping_add(bytes));
    }
    (pointer, offset)
}

/// The pointer that the steps to this one start from.
pub fn root_of(function: &Function, mut pointer: Value) -> Value {
    for _ in 0..STEP_LIMIT {
        match function.as_result(pointer) {
            Some((op, operands)) if is_step(op) => pointer = operands[0],
            _ => break,
        }
    }
    pointer
}

/// An `i64` as a variable part, if it has one, and a constant.
fn split_offset(function: &Function, offset: Value) -> (Option<Value>, i64) {
    if let Some(bytes) = function.as_constant(offset) {
        return (None, bytes as i64);
    }
    if let Some((Op::Binary(Binary::Add), &[base, addend])) = function.as_result(offset)
        && let Some(bytes) = function.as_constant(addend)
    {
        return (Some(base), bytes as i64);
    }
    (Some(offset), 0)
}
