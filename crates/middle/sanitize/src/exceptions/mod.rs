//! Makes a kernel find where it first raises each IEEE 754 exception.
//!
//! The processor's own flags would also tell of inactive lanes, of speculation and of the math library's internals.
//! So [`Exceptions::mark`] comes before any other pass, and works out each operation's exceptions from its operands and
//! its result, with ordinary code that ends in [`Op::Raise`]. [`Exceptions::record`] replaces those after flattening.
//!
//! A work-item has sticky flags in its frame. When one is first set, the work-item offers its number and the site to
//! that exception's word in the report, where the lowest work-item wins. So every run gives the same report.

mod classes;
mod rules;

use abreast_ir::shader::ShaderOp;
use abreast_ir::{Access, Binary, Builder, Function, FunctionId, IdVec, Instruction, Module, Op, Program, Region};
use abreast_ir::{Extent, Space, Span, Type, Value};
use abreast_lower::extract;
use abreast_lower::shader::matrix;

use crate::checks::any;

/// The low bits of a word in the report, which number the site. The work-item's number is above them.
const SITE_BITS: u32 = 24;

/// An exception of IEEE 754. Inexact, which nearly every operation raises, is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Exception {
    Invalid,
    DivisionByZero,
    Overflow,
    Underflow,
}

impl Exception {
    /// In the order of their bits in the operand of [`Op::Raise`].
    const ALL: [Self; 4] = [Self::Invalid, Self::DivisionByZero, Self::Overflow, Self::Underflow];
}

/// Where an exception was first raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Raised {
    /// Which.
    pub exception: Exception,
    /// The operation.
    pub span: Span,
    /// The work-item's number, counted along x, then y, then z.
    pub work_item: u64,
}

/// What a host needs in order to read a launch's report of exceptions.
#[derive(Clone, Debug)]
pub struct Exceptions {
    sites: Vec<Span>,
}

impl Exceptions {
    /// The bytes of the report: a zeroed buffer, which is the program's last origin.
    pub const REPORT_SIZE: usize = 8 * Exception::ALL.len();

    /// Follows each operation of a front end's module, unless it has no span, with the exceptions that it raises.
    /// `relaxed` tells that math functions will get their quick versions.
    pub fn mark(module: &mut Module, relaxed: bool) {
        for function in &mut module.functions.items {
            let mut used = IdVec::filled(false, function.value_count());
            function.walk(function.body, &mut |instruction| {
                function.operands(instruction).iter().for_each(|&operand| used[operand] = true);
            });
            Marker { used, relaxed }.region(function, function.body);
        }
    }

    /// Makes a flat program that is not yet specialised keep what it raises in a report.
    pub fn record(program: &mut Program) -> Self {
        let (functions, mut sites) = (&mut program.module.functions, Vec::new());
        let flags = Extent { place: program.private_size, size: 4 }.bits();
        let routine = FunctionId(functions.len() as u32);
        for function in &mut functions.items {
            call_routine(function, function.body, routine, &mut sites);
        }
        functions.push(routine_for(flags, program.origin_count));

        let entry = &mut functions[program.entry];
        let body = std::mem::take(&mut entry.regions[entry.body].instructions);
        let mut builder = Builder::new(entry);
        let operands =
            [(Type::I64, flags), (Type::I64, 0), (Type::I32, 0)].map(|(ty, bits)| builder.constant(ty, bits));
        builder.effect(Op::Write(Space::Private, Access::aligned(4)), &operands);
        body.into_iter().for_each(|instruction| builder.append(instruction));

        program.module = extract(&program.module, 0);
        program.entry = program.module.kernels[0].function;
        program.private_size += 4;
        program.origin_count += 1;
        Self { sites }
    }

    /// What a launch's report holds.
    pub fn raised(&self, report: &[u8]) -> Vec<Raised> {
        let first = |(exception, word): (_, &[u8; 8])| {
            let key = !u64::from_le_bytes(*word);
            let span = *self.sites.get(key as usize & ((1 << SITE_BITS) - 1))?;
            Some(Raised { exception, span, work_item: key >> SITE_BITS })
        };
        Exception::ALL.into_iter().zip(report.as_chunks().0).filter_map(first).collect()
    }
}

struct Marker {
    used: IdVec<Value, bool>,
    relaxed: bool,
}

impl Marker {
    fn region(&self, function: &mut Function, region: Region) {
        for instruction in std::mem::take(&mut function.regions[region].instructions) {
            function.regions[region].instructions.push(instruction);
            for child in function.children(instruction).collect::<Vec<_>>() {
                self.region(function, child);
            }
            // A product that was fused into a sum is left behind, and is never computed on its own.
            if function.op(instruction) != Op::Binary(Binary::FloatMultiply) || self.used[function.result(instruction)]
            {
                self.instruction(function, region, instruction);
            }
        }
    }

    fn instruction(&self, function: &mut Function, region: Region, instruction: Instruction) {
        let (op, span) = (function.op(instruction), function.instructions[instruction].span);
        let (operands, results) = (function.operands(instruction).to_vec(), function.results(instruction).to_vec());
        let end = function.regions[region].instructions.len();
        let mut builder = Builder::at(function, region);
        builder.span = span;
        match op {
            _ if span.is_nowhere() || results.is_empty() => {}
            Op::Shader(op @ (ShaderOp::MatrixProduct | ShaderOp::MatrixTimesVector | ShaderOp::Determinant)) => {
                let types: Vec<Type> = results.iter().map(|&result| builder.ty(result)).collect();
                matrix::lower(&mut builder, op, &operands, &types);
                for step in end..function.regions[region].instructions.len() {
                    self.instruction(function, region, function.regions[region].instructions[step]);
                }
            }
            _ => {
                if let Some(flags) = rules::flags(&mut builder, op, &operands, results[0], self.relaxed) {
                    builder.effect(Op::Raise, &[flags]);
                }
            }
        }
    }
}

fn call_routine(function: &mut Function, region: Region, routine: FunctionId, sites: &mut Vec<Span>) {
    for instruction in std::mem::take(&mut function.regions[region].instructions) {
        for child in function.children(instruction).collect::<Vec<_>>() {
            call_routine(function, child, routine, sites);
        }
        let mut builder = Builder::at(function, region);
        if builder.function.op(instruction) != Op::Raise {
            builder.append(instruction);
            continue;
        }
        let (flags, site) =
            (builder.function.operands(instruction)[0], builder.constant(Type::I64, sites.len() as u64));
        sites.push(builder.function.instructions[instruction].span);
        let raises = any(&mut builder, flags);
        builder.begin_if(raises, &[]);
        builder.effect(Op::Call(routine), &[flags, site]);
        builder.end();
    }
}

/// `(flags, site)`. `sticky` is the origin of the sticky flags. A key is inverted, so that zero stands for none.
fn routine_for(sticky: u64, report: u32) -> Function {
    let axis = |axis: u32| {
        format!(
            "%id: i64 = work_item(global_id, {axis}); %first: i64 = work_item(global_offset, {axis})
             %size: i64 = work_item(global_size, {axis}); %before: i64 = multiply %number, %size
             %own: i64 = subtract %id, %first; %number: i64 = add %before, %own\n"
        )
    };
    let offer = |exception: Exception| {
        let (bit, word) = (1 << exception as u32, 8 * exception as u32);
        format!(
            "%bit: i32 = and %new, {bit}:i32; %set: bool = not_equal %bit, 0:i32
             if %set {{ %old: i64 = atomic(unsigned_max, global) {report}:i32, {word}:i64, %inverted; break }}\n"
        )
    };
    let (number, offers) = ([2, 1, 0].map(axis).concat(), Exception::ALL.map(offer).concat());
    let text = format!(
        "function @raise(%flags: i32, %site: i64) {{
           %seen: i32 = read(private, 4) {sticky}:i64, 0:i64
           %all: i32 = or %seen, %flags; %new: i32 = xor %all, %seen; %none: bool = equal %new, 0:i32
           if %none {{ return }}
           write(private, 4) {sticky}:i64, 0:i64, %all
           %number: i64 = and %site, 0:i64
           {number}
           %high: i64 = shift_left %number, {SITE_BITS}:i64; %key: i64 = or %high, %site; %inverted: i64 = not %key
           {offers}
           return
         }}\n"
    );
    let mut routine = text.parse::<Module>().expect("the routine is IR").functions.items.remove(0);
    routine.inlining = abreast_ir::Inlining::Never;
    routine
}
