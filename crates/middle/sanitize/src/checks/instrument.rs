//! Puts the checks around a program's instructions, and passes shadows wherever their values go.

use abreast_ir::{
    Access, Atomic, Binary, Builder, Compare, Extent, Fence, Function, FunctionId, IdVec, Instruction, Op, Origin,
    Program, Property, Region, Scalar, Space, Type, Unary, Value,
};
use rustc_hash::FxHashMap;

use super::definedness::{any, either, is_zero, propagate, shadow_type, spread};
use super::routines::{self, Routine};
use super::{Bug, Checks, Site};

/// What the functions of a program share.
struct Shared<'a> {
    checks: &'a mut Checks,
    /// The number of each site, from 1.
    numbers: FxHashMap<Site, u32>,
    first_routine: u32,
    directory: Option<Extent>,
    /// The barriers so far.
    barriers: u32,
}

pub fn run(checks: &mut Checks, program: &mut Program, uses_local: bool) {
    let routines = routines::all(checks, uses_local);
    let (functions, directory) = (&mut program.module.functions, program.directory);
    let mut shared =
        Shared { checks, numbers: FxHashMap::default(), first_routine: functions.len() as u32, directory, barriers: 0 };
    for id in functions.ids() {
        let function = &mut functions[id];
        let shadow_types: Vec<Type> = function.result_types.iter().map(|&ty| shadow_type(ty)).collect();
        function.result_types.extend(shadow_types);
        let mut shadows = IdVec::filled(None, function.value_count());
        rewrite(&mut shared, function, &mut shadows, function.body, (id == program.entry).then_some(uses_local));
    }
    functions.items.extend(routines);
}

type Shadows = IdVec<Value, Option<Value>>;

/// `start` is for the entry's body: whether the group has shadows to fill.
fn rewrite(shared: &mut Shared, function: &mut Function, shadows: &mut Shadows, region: Region, start: Option<bool>) {
    for parameter in function.regions[region].parameters.clone() {
        shadows[parameter] = Some(function.add_parameter(region, shadow_type(function.ty(parameter))));
    }
    let instructions = std::mem::take(&mut function.regions[region].instructions);
    if let Some(uses_local) = start {
        let mut builder = Builder::at(function, region);
        builder.effect(Op::Call(FunctionId(shared.first_routine + Routine::Start as u32)), &[]);
        if uses_local {
            builder.effect(Op::Barrier(Fence { local: true, global: false }), &[]);
        }
    }
    for instruction in instructions {
        Rewriter { shared, builder: Builder::at(function, region), shadows }.instruction(instruction);
        for child in function.children(instruction).collect::<Vec<_>>() {
            rewrite(shared, function, shadows, child, None);
        }
    }
}

struct Rewriter<'a, 's> {
    shared: &'a mut Shared<'s>,
    builder: Builder<'a>,
    shadows: &'a mut Shadows,
}

/// Where an access is.
#[derive(Clone, Copy)]
struct Target {
    space: Space,
    origin: Value,
    offset: Value,
    bytes: u32,
    /// Whether it is atomic or volatile.
    synchronizes: bool,
}

impl Rewriter<'_, '_> {
    fn word(&mut self, number: u32) -> Value {
        self.builder.constant(Type::I32, number.into())
    }

    fn long(&mut self, number: u32) -> Value {
        self.builder.constant(Type::I64, number.into())
    }

    fn shadows_of(&mut self, values: &[Value]) -> Vec<Value> {
        let shadow = |&value: &Value| {
            self.shadows[value].unwrap_or_else(|| self.builder.constant(shadow_type(self.builder.ty(value)), 0))
        };
        values.iter().map(shadow).collect()
    }

    fn site(&mut self, bug: Bug, target: Option<Target>) -> u32 {
        let site = Site {
            bug,
            span: self.builder.span,
            space: target.map(|target| target.space),
            bytes: target.map_or(0, |target| target.bytes),
        };
        *self.shared.numbers.entry(site).or_insert_with(|| {
            self.shared.checks.sites.push(site);
            self.shared.checks.sites.len() as u32
        })
    }

    fn report_if(&mut self, condition: Value, bug: Bug, target: Option<Target>, other: Option<Value>) {
        if is_zero(&self.builder, condition) {
            return;
        }
        let (site, zero) = (self.site(bug, target), self.long(0));
        self.report_at(condition, site, other, target.map_or([zero; 2], |target| [target.origin, target.offset]));
    }

    fn report_at(&mut self, condition: Value, site: u32, other: Option<Value>, [origin, offset]: [Value; 2]) {
        self.builder.begin_if(condition, &[]);
        let origin = self.builder.resize(origin, false, Scalar::I64);
        let operands = [self.word(site), other.unwrap_or(self.word(0)), origin, offset];
        self.call(Routine::Report, &operands);
        self.builder.end();
    }

    fn routine(&self, index: u32) -> Op {
        Op::Call(FunctionId(self.shared.first_routine + index))
    }

    fn call(&mut self, routine: Routine, operands: &[Value]) {
        self.builder.effect(self.routine(routine as u32), operands);
    }

    fn subscript(&mut self, index: Value, length: u32) {
        let (site, end, null) = (self.site(Bug::OutsideMember(length), None), self.long(length), self.long(0));
        let is_outside = self.builder.compare(Compare::UnsignedLessEqual, end, index);
        self.report_at(is_outside, site, None, [null, index]);
    }

    fn require_defined(&mut self, shadows: &[Value], bug: Bug, target: Option<Target>) {
        let mut undefined = self.builder.boolean(false);
        for &shadow in shadows {
            let some = any(&mut self.builder, shadow);
            undefined = either(&mut self.builder, undefined, some);
        }
        self.report_if(undefined, bug, target, None);
    }

    #[inline(never)]
    fn instruction(mut self, instruction: Instruction) {
        let function = &*self.builder.function;
        let (op, operands, results) =
            (function.op(instruction), function.operands(instruction).to_vec(), function.results(instruction).to_vec());
        self.builder.span = function.instructions[instruction].span;
        let shadows = self.shadows_of(&operands);
        let is_directory = |extent| Some(extent) == self.shared.directory;
        match op {
            // An uninitialised pointer is no bug until it is used.
            Op::Read(Space::Constant, _) if self.builder.function.as_extent(operands[0]).is_some_and(is_directory) => {
                self.shadows[results[0]] = Some(spread(&mut self.builder, shadows[1], Scalar::I64));
            }
            Op::Subscript { length } => return self.subscript(operands[0], length),
            Op::Read(..) | Op::Write(..) | Op::Atomic(..) => {
                return self.access(instruction, &operands, &shadows, &results);
            }
            Op::Barrier(fence) => return self.barrier(fence),
            Op::If(..) | Op::Switch(_) => self.require_defined(&shadows, Bug::UndefinedCondition, None),
            Op::Raise => {
                // What an operation does to a component that nothing wrote is of no interest.
                let defined = self.builder.unary(Unary::Not, shadows[0]);
                self.builder.function.operands_mut(instruction)[0] =
                    self.builder.binary(Binary::And, operands[0], defined);
            }
            Op::Call(_) | Op::Loop(..) | Op::Break(_) | Op::Continue(_) | Op::Return => {
                self.builder.function.set_operands(instruction, &[operands, shadows].concat());
            }
            Op::Unary(_)
            | Op::Binary(_)
            | Op::Ternary(_)
            | Op::Compare(_)
            | Op::Convert(_)
            | Op::Select
            | Op::Bitcast => {
                let ty = shadow_type(self.builder.ty(results[0])).scalar();
                self.shadows[results[0]] = Some(propagate(&mut self.builder, op, &operands, &shadows, ty));
            }
            _ => {}
        }
        if op.is_construct() || matches!(op, Op::Call(_)) {
            let (function, mut all) = (&mut *self.builder.function, results.clone());
            for result in results {
                let shadow = function.new_value(shadow_type(function.ty(result)), function.definition(result));
                self.shadows[result] = Some(shadow);
                all.push(shadow);
            }
            function.set_results(instruction, &all);
        }
        self.builder.append(instruction);
    }

    fn access(&mut self, instruction: Instruction, operands: &[Value], shadows: &[Value], results: &[Value]) {
        let op = self.builder.function.op(instruction);
        let values = if results.is_empty() { &operands[2..] } else { results };
        let ty = self.builder.ty(values[0]);
        let (space, access) = match op {
            Op::Read(space, access) | Op::Write(space, access) => (space, access),
            Op::Atomic(_, space) => (space, Access { volatile: true, ..Access::aligned(ty.size()) }),
            _ => unreachable!("it is an access"),
        };
        let (origin, offset, bytes) = (operands[0], operands[1], ty.size() * values.len() as u32);
        let target = Target { space, origin, offset, bytes, synchronizes: access.volatile };
        self.require_defined(&shadows[..2], Bug::UndefinedAddress, Some(target));
        let outside = self.is_outside(target);
        self.report_if(
            outside,
            if matches!(op, Op::Read(..)) { Bug::ReadOutside } else { Bug::WriteOutside },
            Some(target),
            None,
        );
        self.require_aligned(target, access.align);

        if !self.shared.checks.may_race(space, self.builder.function, origin) {
            self.builder.append(instruction);
        } else if let Op::Read(..) = op {
            self.builder.append(instruction);
            self.synchronize(Routine::Acquire, target);
            let writer = self.visit(Routine::Read, Bug::RacingRead, target);
            let races = any(&mut self.builder, writer);
            self.report_if(races, Bug::RacingRead, Some(target), Some(writer));
        } else {
            self.racing_write(instruction, target, access, results.is_empty().then_some(values));
        }

        if !matches!(op, Op::Write(..))
            || space == Space::Global && !self.shared.checks.copies.contains(&self.builder.span)
        {
            self.require_defined(&shadows[2..], Bug::UndefinedValue, Some(target));
        }
        if let Space::Private | Space::Local = space {
            let (mirror, access) = (self.mirror(target), Access { volatile: false, ..access });
            if !results.is_empty() {
                let read =
                    self.builder.instruction(Op::Read(space, access), &mirror, &vec![shadow_type(ty); results.len()]);
                let undefined = self.builder.function.results(read).to_vec();
                match op {
                    Op::Read(..) => {
                        results.iter().zip(undefined).for_each(|(&result, bits)| self.shadows[result] = Some(bits))
                    }
                    Op::Atomic(Atomic::Exchange, _) => self.shadows[results[0]] = Some(undefined[0]),
                    _ => self.require_defined(&undefined, Bug::UndefinedValue, Some(target)),
                }
            }
            if !matches!(op, Op::Read(..)) {
                self.builder.effect(Op::Write(space, access), &[&mirror, &shadows[2..][..values.len()]].concat());
            }
        }
    }

    /// An access's offset in its buffer, or in the block that its variable is in.
    fn position(&mut self, target: Target) -> Value {
        if !self.builder.function.is_extent(target.origin) {
            return target.offset;
        }
        let place = self.builder.binary_with(Binary::And, target.origin, u32::MAX.into());
        self.builder.binary(Binary::Add, place, target.offset)
    }

    fn require_aligned(&mut self, target: Target, align: u16) {
        let function = &*self.builder.function;
        let is_aligned = |value: Value| function.as_constant(value).is_some_and(|bits| bits % u64::from(align) == 0);
        let starts_aligned = !function.is_extent(target.origin) || is_aligned(target.origin);
        if align == 1 || starts_aligned && is_aligned(target.offset) {
            return;
        }
        let position = self.position(target);
        let excess = self.builder.binary_with(Binary::And, position, i64::from(align) - 1);
        let misaligned = any(&mut self.builder, excess);
        self.report_if(misaligned, Bug::Misaligned(align), Some(target), None);
    }

    fn is_outside(&mut self, target: Target) -> Value {
        let is_variable = self.builder.function.is_extent(target.origin);
        let size = match is_variable {
            true => self.builder.binary_with(Binary::UnsignedShiftRight, target.origin, Extent::SIZE_SHIFT.into()),
            false => self.builder.value(Op::Describe(Property::Size), &[target.origin], Type::I64),
        };
        let end = self.builder.binary_with(Binary::Add, target.offset, target.bytes.into());
        let furthest = self.builder.binary(Binary::UnsignedMax, target.offset, end);
        let outside = self.builder.compare(Compare::UnsignedLess, size, furthest);
        if is_variable {
            return outside;
        }
        // A full print buffer only cuts the output short.
        let print = self.word(Origin::PRINT);
        let counts = self.builder.compare(Compare::NotEqual, target.origin, print);
        self.builder.binary(Binary::And, outside, counts)
    }

    /// The origin and offset of the undefined bits of a private or local access.
    fn mirror(&mut self, target: Target) -> [Value; 2] {
        let distance = match target.space {
            Space::Private => self.long(self.shared.checks.mirror),
            _ => self.builder.value(Op::Argument(self.shared.checks.local_size_place), &[], Type::I64),
        };
        [self.builder.binary(Binary::Add, target.origin, distance), target.offset]
    }

    /// A place in shared memory as the routines take it: a buffer, or zero for the local block, and an offset.
    fn shared_place(&mut self, target: Target) -> [Value; 2] {
        let buffer = if target.space == Space::Local { self.word(0) } else { target.origin };
        [buffer, self.position(target)]
    }

    /// Releases or acquires, if an access is atomic or volatile.
    fn synchronize(&mut self, routine: Routine, target: Target) {
        if target.synchronizes {
            let place = self.shared_place(target);
            self.call(routine, &place);
        }
    }

    /// Calls a race routine, and returns the site of the concurrent access that it finds, or zero.
    fn visit(&mut self, routine: Routine, bug: Bug, target: Target) -> Value {
        let site = self.site(bug, Some(target)).min(routines::LAST_SITE);
        let flags = if target.synchronizes { routines::ATOMIC } else { 0 };
        let [buffer, offset] = self.shared_place(target);
        let operands = [buffer, offset, self.long(target.bytes), self.word(site), self.word(flags)];
        self.builder.value(self.routine(routine.index(target.space)), &operands, Type::I32)
    }

    /// Whether memory holds other bits than these values.
    fn differs(&mut self, target: Target, access: Access, values: &[Value]) -> Value {
        let (ty, op) =
            (shadow_type(self.builder.ty(values[0])), Op::Read(target.space, Access { volatile: true, ..access }));
        let read = self.builder.instruction(op, &[target.origin, target.offset], &vec![ty; values.len()]);
        let mut differs = self.builder.boolean(false);
        for (index, &value) in values.iter().enumerate() {
            let (bits, stored) = (self.builder.bitcast(value, ty), self.builder.function.results(read)[index]);
            let other = self.builder.compare(Compare::NotEqual, bits, stored);
            differs = either(&mut self.builder, differs, other);
        }
        differs
    }

    /// A write of `values`, or an atomic operation. Work-items that all write the same bits do not race.
    fn racing_write(&mut self, instruction: Instruction, target: Target, access: Access, values: Option<&[Value]>) {
        let writer = self.visit(Routine::Look, Bug::RacingWrite, target);
        let (found, no) = (any(&mut self.builder, writer), self.builder.boolean(false));
        let label = self.builder.begin_if(found, &[Type::BOOL]);
        let changes = values.map_or(found, |values| self.differs(target, access, values));
        self.builder.break_(label, &[changes]);
        self.builder.begin_else();
        self.builder.break_(label, &[no]);
        let overwrites = self.builder.end()[0];
        self.report_if(overwrites, Bug::RacingWrite, Some(target), Some(writer));

        // The record comes first, since a work-item that sees the write may go on to use the place.
        let reader = self.visit(Routine::Write, Bug::RacingWrite, target);
        let was_read = any(&mut self.builder, reader);
        self.report_if(was_read, Bug::RacingWrite, Some(target), Some(reader));
        self.synchronize(Routine::Release, target);
        self.builder.append(instruction);
        let Some(values) = values else { return self.synchronize(Routine::Acquire, target) };
        if !target.synchronizes {
            // Lanes that write at once find no record of each other before, but all but one find another's after.
            let winner = self.visit(Routine::Look, Bug::RacingWrite, target);
            let found = any(&mut self.builder, winner);
            self.builder.begin_if(found, &[]);
            let lost = self.differs(target, access, values);
            self.report_if(lost, Bug::RacingWrite, Some(target), Some(winner));
            self.builder.end();
        }
    }

    /// A barrier becomes two, between which the group's counters stand still.
    fn barrier(&mut self, fence: Fence) {
        let (number, both) = (self.word(self.shared.barriers), Op::Barrier(Fence { local: true, ..fence }));
        self.shared.barriers += 1;
        self.call(Routine::Arrive, &[number]);
        self.builder.effect(both, &[]);
        let [local, global] = [fence.local, fence.global].map(|orders| self.builder.boolean(orders));
        let divergent = self.builder.value(self.routine(Routine::Pass as u32), &[number, local, global], Type::BOOL);
        self.builder.effect(both, &[]);
        self.report_if(divergent, Bug::DivergentBarrier, None, None);
    }
}
