//! Combines the accesses of straight code in flat form: a write that is overwritten goes, and the reads or writes of
//! a struct's fields become one, which a back end can turn into wide moves instead of a gather for each field.

use abreast_ir::{Access, Binary, Builder, Choice, Effect, Function, Instruction, Op, Remarks, Space, Value};

use crate::edit::regions_under;
use abreast_analysis::memory::{Aliasing, Place, scalars};

/// The most groups that are open at once, and the most accesses that each looks at.
const GROUP_LIMIT: usize = 8;
const MEMBER_LIMIT: usize = 64;
/// The most scalars in one access.
const WIDTH_LIMIT: u32 = 16;

/// Accesses of one kind and size of scalar at constant distances from each other, which could all be done at one point: reads
/// where the first is, writes where the last is.
struct Group {
    is_write: bool,
    size: u32,
    /// Each with its position in the region.
    members: Vec<(Place, usize)>,
    /// For reads: the writes since the first.
    passed: Vec<Place>,
}

/// Tells whether anything changed. With `joins_plain_arrays`, it also joins the neighbours of a plain array, which then share a check.
pub(crate) fn combine(
    function: &mut Function,
    aliasing: &Aliasing,
    joins_plain_arrays: bool,
    remarks: &mut Remarks,
) -> bool {
    let mut is_changed = false;
    for region in regions_under(function, function.body) {
        let instructions = &function.regions[region].instructions;
        let mut finder =
            Finder { function, aliasing, joins_plain_arrays, open: Vec::new(), runs: Vec::new(), dropped: Vec::new() };
        instructions.iter().enumerate().for_each(|(position, &instruction)| finder.visit(instruction, position));
        let Finder { mut runs, mut dropped, .. } = finder;
        if runs.is_empty() && dropped.is_empty() {
            continue;
        }
        is_changed = true;
        dropped.extend(runs.iter().flat_map(|run| run.members.iter().map(|member| member.1)));
        dropped.sort_unstable();
        runs.sort_by_key(|run| std::cmp::Reverse(run.position()));
        let old = std::mem::take(&mut function.regions[region].instructions);
        let builder = &mut Builder::at(function, region);
        for (position, &instruction) in old.iter().enumerate() {
            if let Some(run) = runs.pop_if(|run| run.position() == position) {
                run.emit(builder, &old);
                remarks.note(Choice::Combined, builder.span, "they follow each other in memory");
            } else if dropped.binary_search(&position).is_err() {
                builder.append(instruction);
            }
        }
    }
    is_changed
}

impl Group {
    /// Where the combined access goes.
    fn position(&self) -> usize {
        let positions = self.members.iter().map(|member| member.1);
        if self.is_write { positions.max() } else { positions.min() }.expect("a group has members")
    }

    /// Appends one access for members that follow each other in memory.
    fn emit(&self, builder: &mut Builder, old: &[Instruction]) {
        let (first, access) = (self.members[0].0, self.first_access(builder.function, old));
        builder.span = builder.function.instructions[old[self.members[0].1]].span;
        let offset =
            if first.offset == 0 { first.base } else { builder.binary_with(Binary::Add, first.base, first.offset) };
        let mut operands = vec![first.object, offset];
        let members = self.members.iter().map(|member| old[member.1]);
        let values: Vec<Value> = members.flat_map(|member| scalars(builder.function, member)).copied().collect();
        let ty = builder.ty(values[0]);
        if self.is_write {
            operands.extend(values.iter().map(|&value| builder.bitcast(value, ty)));
            return builder.effect(Op::Write(first.space, access), &operands);
        }
        let read = builder.instruction(Op::Read(first.space, access), &operands, &vec![ty; values.len()]);
        let mut results = builder.function.results(read).to_vec();
        for (result, value) in results.iter_mut().zip(values) {
            if builder.ty(value) == ty {
                *result = value;
            } else {
                let cast = builder.instruction(Op::Bitcast, &[*result], &[]);
                builder.function.set_results(cast, &[value]);
            }
        }
        builder.function.set_results(read, &results);
    }

    fn first_access(&self, function: &Function, old: &[Instruction]) -> Access {
        match function.op(old[self.members[0].1]) {
            Op::Read(_, access) | Op::Write(_, access) => access,
            _ => unreachable!("a member is a read or a write"),
        }
    }
}

struct Finder<'a> {
    function: &'a Function,
    aliasing: &'a Aliasing,
    joins_plain_arrays: bool,
    open: Vec<Group>,
    /// Groups whose members follow each other in memory.
    runs: Vec<Group>,
    /// The positions of overwritten writes.
    dropped: Vec<usize>,
}

impl Finder<'_> {
    fn visit(&mut self, instruction: Instruction, position: usize) {
        let (function, aliasing) = (self.function, self.aliasing);
        let (is_write, value) = match function.op(instruction) {
            op if op.effect() == Effect::Pure => return,
            Op::Read(_, access) if !access.volatile => (false, function.result(instruction)),
            Op::Write(_, access) if !access.volatile => (true, function.operands(instruction)[2]),
            Op::If(..) if !self.open.is_empty() && only_computes(function, instruction, 2) => return,
            _ => return self.close(|_| true),
        };
        let (place, size) = (Place::of(function, instruction).expect("it is an access"), function.ty(value).size());
        let overlaps = |other: &Place| aliasing.may_overlap(function, other, &place);
        let is_own = |group: &Group| {
            let first = group.members[0].0;
            (group.is_write, group.size, first.space, first.object, first.base)
                == (is_write, size, place.space, place.object, place.base)
        };
        if let Some(group) = self.open.iter_mut().find(|group| is_write && is_own(group))
            && let Some(member) = group.members.iter_mut().find(|member| member.0 == place)
        {
            self.dropped.push(std::mem::replace(&mut member.1, position));
            self.open.iter_mut().filter(|group| !group.is_write).for_each(|group| group.passed.push(place));
            return;
        }
        self.close(|group| match group.is_write {
            _ if group.members.len().max(group.passed.len()) >= MEMBER_LIMIT => true,
            true => group.members.iter().any(|member| overlaps(&member.0)),
            false => is_own(group) && group.passed.iter().any(overlaps),
        });
        if is_write {
            self.open.iter_mut().filter(|group| !group.is_write).for_each(|group| group.passed.push(place));
        }
        if let Some(group) = self.open.iter_mut().find(|group| is_own(group)) {
            group.members.push((place, position));
        } else if is_write || place.space != Space::Private {
            if self.open.len() == GROUP_LIMIT {
                let oldest = self.open.remove(0);
                self.find_runs(oldest);
            }
            self.open.push(Group { is_write, size, members: vec![(place, position)], passed: Vec::new() });
        }
    }

    fn close(&mut self, should_close: impl Fn(&Group) -> bool) {
        while let Some(index) = self.open.iter().position(&should_close) {
            let group = self.open.remove(index);
            self.find_runs(group);
        }
    }

    fn find_runs(&mut self, mut group: Group) {
        let (first, size) = (group.members[0].0, group.size);
        // Private memory is interleaved by lane, and neighbouring work-items already share the lines of a plain array.
        if group.members.len() < 2 || first.space == Space::Private || first.base == first.object {
            return;
        }
        let stride = if self.joins_plain_arrays { u64::MAX } else { least_stride(self.function, first.base, 6) };
        group.members.sort_by_key(|member| member.0.offset);
        let mut rest = &group.members[..];
        while let [(start, _), ..] = rest {
            let mut bytes = 0;
            let joins = |member: &&(Place, usize)| {
                let follows = member.0.offset == start.offset.wrapping_add(bytes.into());
                bytes += member.0.size;
                follows && bytes <= WIDTH_LIMIT * size && u64::from(bytes) <= stride
            };
            let run;
            (run, rest) = rest.split_at(rest.iter().take_while(joins).count().max(1));
            if run.len() > 1 {
                self.runs.push(Group { members: run.to_vec(), passed: Vec::new(), ..group });
            }
        }
    }
}

/// Whether an `if`, with at most `depth` more inside each other, only chooses values.
fn only_computes(function: &Function, branch: Instruction, depth: u32) -> bool {
    let mut instructions = function.children(branch).flat_map(|arm| &function.regions[arm].instructions);
    instructions.all(|&instruction| match function.op(instruction) {
        Op::Break(label) => label == branch,
        Op::If(..) => depth > 0 && only_computes(function, instruction, depth - 1),
        op => op.effect() == Effect::Pure,
    })
}

/// The factor that an index is a multiple of.
fn scale(function: &Function, index: Value, depth: u32) -> u64 {
    match function.as_result(index).filter(|_| depth > 0) {
        Some((Op::Convert(_), &[narrow])) => scale(function, narrow, depth - 1),
        Some((Op::Binary(Binary::Multiply | Binary::ShiftLeft), &[_, k])) if function.as_constant(k).is_some() => {
            least_stride(function, index, depth)
        }
        _ => 1,
    }
}

/// The smallest factor that an offset is seen to scale any of its terms by.
fn least_stride(function: &Function, offset: Value, depth: u32) -> u64 {
    let Some((Op::Binary(op), &[a, b])) = function.as_result(offset).filter(|_| depth > 0) else { return u64::MAX };
    match (op, function.as_constant(b)) {
        (Binary::Multiply, Some(factor)) => factor.saturating_mul(scale(function, a, depth - 1)),
        (Binary::ShiftLeft, Some(count)) => scale(function, a, depth - 1).saturating_mul(1 << (count % 64)),
        (Binary::Add, _) => least_stride(function, a, depth - 1).min(least_stride(function, b, depth - 1)),
        _ => u64::MAX,
    }
}
