//! Reads, writes and atomic operations. One that must be checked is predicated, and never branches.

use std::fmt;

use abreast_analysis::usage::Summary;
use abreast_ir::{Access, Atomic, Function, Instruction, Op, Origin, Scalar, Space, Value};
use rustc_hash::FxHashSet;

use crate::function::Emitter;
use crate::parameters::Slot;
use crate::plan::{Check, WIDEST};
use crate::writer::{Class, Operand, emit, value, word};
use crate::{Options, Site, Unit, frame};

/// The share of an access that has one check: a vector, or else one scalar in parts.
struct Piece {
    guard: Guard,
    /// The register and the displacement of each part.
    parts: Vec<(Operand, i64)>,
}

/// The predicate that an instruction runs under, if any.
#[derive(Clone, Copy)]
struct Guard(Option<Operand>);

impl fmt::Display for Guard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.map_or(Ok(()), |predicate| write!(f, "@{predicate} "))
    }
}

fn state_space(space: Space) -> &'static str {
    match space {
        Space::Private => "local",
        Space::Local => "shared",
        Space::Global | Space::Constant | Space::Generic => "global",
    }
}

/// The type of an access to these scalars, and its data operand.
fn data(scalars: &[Operand], bits: u32) -> (String, String) {
    match scalars {
        [only] => (format!("u{bits}"), only.to_string()),
        _ => {
            let names: Vec<String> = scalars.iter().map(Operand::to_string).collect();
            (format!("v{}.u{bits}", scalars.len()), format!("{{{}}}", names.join(", ")))
        }
    }
}

/// The reads in loops that have a fence. Such a loop may wait for another lane, and `ptxas` lets the others have a turn
/// only if it reads something volatile.
pub fn fenced_reads(function: &Function) -> FxHashSet<Instruction> {
    let mut reads = FxHashSet::default();
    function.walk(function.body, &mut |construct| {
        let Op::Loop(body, _) = function.op(construct) else { return };
        let (mut has_fence, mut own) = (false, Vec::new());
        function.walk(body, &mut |instruction| match function.op(instruction) {
            Op::Fence(_) => has_fence = true,
            Op::Read(Space::Global | Space::Local, _) => own.push(instruction),
            _ => {}
        });
        reads.extend(own.into_iter().filter(|_| has_fence));
    });
    reads
}

/// Whether an instruction reads a buffer that nothing writes to during the launch.
pub fn is_read_only(function: &Function, access: Instruction, options: Options, summary: &Summary) -> bool {
    let never_written = |origin| options.distinct_buffers && !summary.written[origin as usize];
    match function.op(access) {
        Op::Read(Space::Constant, _) => true,
        Op::Read(Space::Global, _) => function.as_constant(function.operands(access)[0]).is_some_and(never_written),
        _ => false,
    }
}

impl Emitter<'_, '_> {
    pub fn access(&mut self, instruction: Instruction) {
        let function = self.function;
        let (op, operands, results) =
            (function.op(instruction), function.operands(instruction), function.results(instruction));
        let (space, access, values) = match op {
            Op::Read(space, access) => (space, access, results),
            Op::Write(space, access) => (space, access, &operands[2..]),
            Op::Atomic(_, space) => (space, Access::aligned(function.ty(results[0]).size()), results),
            _ => unreachable!("it is an access"),
        };
        let (plan, index) = (self.unit.plan, self.unit.accesses);
        self.unit.accesses += 1;
        let check = plan.checks[index];
        // Frames are shared only if their words are aligned, and are then accessed by the word.
        if !plan.may_be_misaligned[index] || (space == Space::Private && plan.shares_frames) {
            return self.aligned_access(instruction, space, access, values, check);
        }

        // A card refuses an address that is less aligned than its instruction, and is then lost.
        let bytes = self.scalar(values[0]).size() * values.len() as u32;
        let is_aligned = self.is_aligned(space, operands, WIDEST.min(access.align.into()).min(1 << bytes.ilog2()));
        if let Op::Atomic(..) = op {
            let outer = self.predicate;
            self.report(is_aligned, Site { is_misaligned: true, ..self.site(instruction, space) });
            self.predicate = self.out.both(outer, Some(is_aligned));
            self.aligned_access(instruction, space, access, values, check);
            self.predicate = outer;
            return;
        }
        let (by_bytes, end, merged) = (self.out.label(), self.out.label(), self.define(results));
        emit!(self.out, "@!{is_aligned} bra {by_bytes}");
        self.aligned_access(instruction, space, access, values, check);
        self.pass(&merged, results);
        emit!(self.out, "bra {end}");
        self.out.place(by_bytes);
        self.aligned_access(instruction, space, Access { align: 1, ..access }, values, check);
        self.pass(&merged, results);
        self.out.place(end);
        results.iter().zip(merged).for_each(|(&result, register)| self.values[result] = register);
    }

    /// Whether the address of an access with these operands is a multiple of `align`.
    fn is_aligned(&mut self, space: Space, operands: &[Value], align: u32) -> Operand {
        let (base, displacement) = self.address(space, operands[0], operands[1]);
        let low = self.out.low_word(base);
        let address = value!(self.out, Word, "add.s32", low, word(displacement));
        let excess = value!(self.out, Word, "and.b32", address, word(align - 1));
        value!(self.out, Predicate, "setp.lt.u32", excess, word(1))
    }

    fn site(&self, access: Instruction, space: Space) -> Site {
        let function = self.function;
        Site {
            span: function.instructions[access].span,
            is_read: matches!(function.op(access), Op::Read(..)),
            space,
            origin: function.as_constant(function.operands(access)[0]),
            is_misaligned: false,
        }
    }

    /// An access to `values`, whose address is as aligned as `access` says.
    fn aligned_access(
        &mut self,
        instruction: Instruction,
        space: Space,
        access: Access,
        values: &[Value],
        check: Check,
    ) {
        let (op, operands) = (self.function.op(instruction), self.function.operands(instruction));
        let (origin, offset, ty) = (operands[0], operands[1], self.scalar(values[0]));
        let site = self.site(instruction, space);
        let is_shared_frame = space == Space::Private && self.unit.plan.shares_frames;
        let Unit { options, ref summary, starts_early, .. } = *self.unit;
        let is_cached = !starts_early && is_read_only(self.function, instruction, options, summary);
        let qualified = match (space, state_space(space)) {
            _ if is_shared_frame => "shared".into(),
            (Space::Private, name) => name.into(),
            (_, name) if access.volatile || self.fenced.contains(&instruction) => format!("volatile.{name}"),
            _ if is_cached => "global.nc".into(),
            (_, name) => name.into(),
        };

        let address = (!is_shared_frame).then(|| self.address(space, origin, offset));
        let (mut rest, widest) = (values, if is_shared_frame { frame::WORD } else { WIDEST });
        while !rest.is_empty() {
            let start = (values.len() - rest.len()) as u32 * ty.size();
            let align = 1 << (u32::from(access.align) | widest | start).trailing_zeros();
            let most = if check == Check::Scalars { 1 } else { (align / ty.size()).clamp(1, 4) };
            let count = most.min(1 << rest.len().ilog2());
            let in_range = (check != Check::None).then(|| self.in_range(origin, offset, start, count * ty.size()));
            let guard = Guard(self.out.both(self.predicate, in_range));
            let (run, unit) = (rest.split_off(..count as usize).expect("there are so many"), align.min(ty.size()));
            let part = |start: u32| match address {
                Some((base, displacement)) => (base, displacement + i64::from(start)),
                None => self.shared_frame_address(origin, offset, start, access.align.into()),
            };
            let piece = Piece { guard, parts: (start..start + ty.size()).step_by(unit as usize).map(part).collect() };
            match op {
                Op::Read(..) => {
                    let scalars = match guard.0.filter(|_| space == Space::Private && !is_shared_frame) {
                        Some(in_range) => self.read_frame(piece, in_range, ty, count, unit),
                        None => self.read(piece, &qualified, ty, count, unit),
                    };
                    run.iter().zip(scalars).for_each(|(&result, scalar)| self.values[result] = scalar);
                }
                Op::Atomic(op, _) => {
                    let operands = operands[2..].iter().map(|&operand| self.operand(operand)).collect();
                    self.values[run[0]] = self.atomic(piece, state_space(space), op, ty, operands);
                }
                _ => self.write(piece, &qualified, run.iter().map(|&value| self.operand(value)).collect(), unit),
            }
            in_range.inspect(|&in_range| self.report(in_range, site));
        }
    }

    /// A register for the result of a read, which stays zero if the read is out of range.
    fn destination(&mut self, guard: Guard, class: Class) -> Operand {
        let register = self.out.register(class);
        if guard.0.is_some() {
            self.out.assign(register, word(0));
        }
        register
    }

    /// Reads a vector, or else one scalar in parts of `unit` bytes.
    fn read(&mut self, piece: Piece, space: &str, ty: Scalar, count: u32, unit: u32) -> Vec<Operand> {
        let (Piece { guard, parts }, class) = (piece, Class::of(ty));
        let mut load = |(base, displacement): (Operand, i64)| {
            let scalars: Vec<Operand> = (0..count).map(|_| self.destination(guard, class)).collect();
            let (ty, data) = data(&scalars, 8 * unit);
            emit!(self.out, "{guard}ld.{space}.{ty} {data}, [{base}+{displacement}]");
            scalars
        };
        if let [only] = parts[..] {
            return load(only);
        }
        let parts: Vec<Operand> = parts.into_iter().flat_map(load).collect();
        let bits = class.name();
        let whole = parts.into_iter().rev().reduce(|high, low| {
            let raised = value!(self.out, class, "shl.{bits}", high, word(8 * unit));
            value!(self.out, class, "or.{bits}", raised, low)
        });
        whole.into_iter().collect()
    }

    /// A checked read of private memory. `ptxas` would branch around a predicated one, so it reads the start of the
    /// frame instead when out of range.
    fn read_frame(&mut self, piece: Piece, in_range: Operand, ty: Scalar, count: u32, unit: u32) -> Vec<Operand> {
        let start = self.out.fetch(Class::Word, "mov", format_args!("%frame"));
        let (base, first) = piece.parts[0];
        let start = value!(self.out, Word, "sub.s32", start, word(first));
        let base = self.out.select(in_range, base, start);
        let piece = Piece { guard: Guard(None), parts: piece.parts.iter().map(|part| (base, part.1)).collect() };
        let scalars = self.read(piece, state_space(Space::Private), ty, count, unit);
        scalars.into_iter().map(|scalar| self.out.select(in_range, scalar, word(0))).collect()
    }

    /// Writes a vector, or else one scalar in parts of `unit` bytes.
    fn write(&mut self, piece: Piece, space: &str, mut scalars: Vec<Operand>, unit: u32) {
        let Piece { guard, parts } = piece;
        scalars.iter_mut().for_each(|scalar| *scalar = self.out.in_register(*scalar));
        for (index, &(base, displacement)) in (0..).zip(&parts) {
            let (ty, data) = match parts.len() {
                1 => data(&scalars, 8 * unit),
                _ => data(&[self.part(scalars[0], index * unit, unit)], 8 * unit),
            };
            emit!(self.out, "{guard}st.{space}.{ty} [{base}+{displacement}], {data}");
        }
    }

    /// Some bytes of a scalar. A narrow store could take the first itself; but if the scalar came from a float
    /// instruction, `ptxas` would convert its value.
    fn part(&mut self, scalar: Operand, start: u32, length: u32) -> Operand {
        let half = if scalar.class() == Class::Long { self.out.split(scalar)[start as usize / 4] } else { scalar };
        if length == 4 { half } else { value!(self.out, Word, "bfe.u32", half, word(start % 4 * 8), word(length * 8)) }
    }

    fn atomic(&mut self, piece: Piece, space: &str, op: Atomic, ty: Scalar, mut operands: Vec<Operand>) -> Operand {
        let (guard, (base, displacement), class, bits) = (piece.guard, piece.parts[0], Class::of(ty), ty.bits());
        let name = match op {
            Atomic::Add => "add.u",
            Atomic::Subtract => {
                operands[0] = value!(self.out, class, "neg.s{bits}", operands[0]);
                "add.u"
            }
            Atomic::SignedMin => "min.s",
            Atomic::SignedMax => "max.s",
            Atomic::UnsignedMin => "min.u",
            Atomic::UnsignedMax => "max.u",
            Atomic::And => "and.b",
            Atomic::Or => "or.b",
            Atomic::Xor => "xor.b",
            Atomic::Exchange => "exch.b",
            Atomic::CompareExchange => "cas.b",
        };
        let old = self.destination(guard, class);
        let operands: String = operands.iter().map(|operand| format!(", {operand}")).collect();
        emit!(self.out, "{guard}atom.{space}.{name}{bits} {old}, [{base}+{displacement}]{operands}");
        old
    }

    /// Notes the site's number, if an access is out of range and that is a fault.
    fn report(&mut self, mut in_range: Operand, site: Site) {
        let faults = !site.is_read && self.unit.program.module.kernels[0].faults_on_dropped_write;
        // A full print buffer only cuts the output short.
        let wanted = (faults || self.unit.options.report_all) && site.origin != Some(Origin::PRINT.into());
        if !wanted {
            return;
        }
        if let Some(taken) = self.predicate {
            let skipped = value!(self.out, Predicate, "not.pred", taken);
            in_range = value!(self.out, Predicate, "or.pred", in_range, skipped);
        }
        if self.unit.sites.last() != Some(&site) {
            self.unit.sites.push(site);
        }
        let fault = *self.fault.get_or_insert_with(|| self.out.register(Class::Word));
        emit!(self.out, "selp.b32 {fault}, {fault}, {}, {in_range}", self.unit.sites.len());
    }

    /// Stores the last fault, if there was one, as the function returns.
    pub fn store_fault(&mut self) {
        let Some(fault) = self.fault else { return };
        self.prologue += &format!("\tmov.b32 {fault}, 0;\n");
        let (faulted, word) = (self.out.restore(fault, Scalar::Bool), self.slot(Slot::Fault, Class::Long));
        emit!(self.out, "@{faulted} st.global.u32 [{word}], {fault}");
    }
}
