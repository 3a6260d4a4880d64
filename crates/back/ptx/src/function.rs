//! One function: its head, its values, its calls, and what it knows of the launch.

use std::fmt::Write;

use abreast_ir::{
    Binary, Definition, Function, FunctionId, Id, IdVec, Instruction, Math, Op, Origin, Scalar, Type, Unary, Value,
    WorkItem,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Unit;
use crate::address::{Residue, address_parts};
use crate::control::{Exit, Landing};
use crate::lockstep::{self, Segment};
use crate::memory::fenced_reads;
use crate::parameters::Slot;
use crate::plan::{ALWAYS_FITS, WIDEST};
use crate::roots::{is_inverse_root, is_never_tiny};
use crate::writer::{Class, Operand, Writer, emit, value, word};

/// What a function takes beside its parameters.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// The generic address of the kernel's parameter block, `%launch`.
    pub launch: bool,
    /// The address of the work-item's frame, `%frame`.
    pub frame: bool,
    /// Whether the lane is active, `%awaited`.
    pub waves: bool,
}

impl Needs {
    /// The name and the class of each.
    fn list(self) -> impl Iterator<Item = (&'static str, Class)> {
        use Class::{Long, Word};
        let all = [(self.launch, ("launch", Long)), (self.frame, ("frame", Word)), (self.waves, ("awaited", Word))];
        all.into_iter().filter_map(|(needed, register)| needed.then_some(register))
    }

    /// The name and the type of each.
    fn types(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.list().map(|(name, class)| (name, class.name()))
    }
}

pub struct Emitter<'a, 'u> {
    pub unit: &'a mut Unit<'u>,
    pub function: &'u Function,
    pub is_entry: bool,
    pub out: Writer,
    pub needs: Needs,
    pub values: IdVec<Value, Operand>,
    /// Which values are parts of addresses, and for those that have been defined, their residues.
    pub in_address: IdVec<Value, bool>,
    pub residues: FxHashMap<Value, Residue>,
    pub landings: Vec<Landing>,
    pub exits: IdVec<Instruction, Exit>,
    /// The instructions that a whole warp takes together, and the segment between them that is being written.
    pub lockstep: FxHashSet<Instruction>,
    pub segment: Option<Segment>,
    /// The accesses that count as volatile.
    pub fenced: FxHashSet<Instruction>,
    /// In a [predicated](crate::predicate) arm, whether the lane has taken it.
    pub predicate: Option<Operand>,
    /// In a [coarse](crate::coarsen) entry, the group along x of the work-item that is being written.
    pub group: Option<Operand>,
    /// Outside the entry, each slot is loaded once, by an instruction in `prologue`.
    loaded: FxHashMap<(Slot, Class), Operand>,
    pub prologue: String,
    /// The register that holds the number of the last site that faulted, or zero.
    pub fault: Option<Operand>,
}

/// The class in which a value is passed.
fn passed(ty: Type) -> Class {
    if ty.scalar().bits() == 64 { Class::Long } else { Class::Word }
}

/// The place of each result in the block that returns them, and the block's size.
pub fn result_places(types: &[Type]) -> (Vec<u32>, u32) {
    let mut size = 0u32;
    let place = |ty: &Type| {
        let bytes = ty.size().max(4);
        size = size.next_multiple_of(bytes) + bytes;
        size - bytes
    };
    (types.iter().map(place).collect(), size.next_multiple_of(8))
}

pub fn write(unit: &mut Unit, id: FunctionId, entry: &str, text: &mut String) {
    let function = &unit.program.module.functions[id];
    let lockstep = lockstep::find(function, unit);
    let mut emitter = Emitter {
        is_entry: id == unit.program.entry,
        unit,
        function,
        out: Writer::new(),
        needs: Needs { waves: !lockstep.is_empty(), ..Needs::default() },
        values: IdVec::filled(word(0), function.value_count()),
        in_address: address_parts(function),
        residues: FxHashMap::default(),
        landings: Vec::new(),
        exits: IdVec::filled(Exit::default(), function.instructions.len()),
        lockstep,
        segment: None,
        fenced: fenced_reads(function),
        predicate: None,
        group: None,
        loaded: FxHashMap::default(),
        prologue: String::new(),
        fault: None,
    };
    for (index, &parameter) in function.parameters().iter().enumerate() {
        let ty = function.ty(parameter);
        let number = emitter.out.fetch(passed(ty), "ld.param", format_args!("[parameter{index}]"));
        emitter.values[parameter] = emitter.out.restore(number, ty.scalar());
    }
    if emitter.is_entry && emitter.unit.plan.shares_frames {
        emitter.find_shared_frame();
    }
    emitter.body();
    let (head, setup) = if emitter.is_entry { emitter.entry_head(entry) } else { emitter.function_head(id) };
    let registers = emitter.needs.types().map(|(name, ty)| format!("\t.reg .{ty} %{name};\n")).collect::<String>();
    let (declarations, Emitter { prologue, out, needs, .. }) = (emitter.out.declarations(), emitter);
    _ = write!(text, "\n{head}\n{{\n{registers}{declarations}{setup}{prologue}{}}}\n", out.text);
    unit.needs.push(needs);
}

impl Emitter<'_, '_> {
    /// The entry's head, and the instructions that set what it needs.
    fn entry_head(&self, name: &str) -> (String, String) {
        let mut head = format!(".visible .entry {name}(.param .align 8 .b8 launch[{}])", self.unit.slots.size());
        let plan = self.unit.plan;
        if plan.is_sparse {
            _ = write!(head, "\n.maxntid {}\n.minnctapersm 1", plan.large_group.unwrap_or(ALWAYS_FITS));
        } else if let Some(items) = plan.large_group {
            _ = write!(head, "\n.maxntid {items}");
        }
        let mut setup = String::from(if self.unit.starts_early { "\tgriddepcontrol.wait;\n" } else { "" });
        if self.needs.launch {
            setup += "\tcvta.param.u64 %launch, launch;\n";
        }
        if self.needs.frame && !plan.shares_frames {
            let size = self.unit.program.private_size.max(WIDEST);
            _ = write!(setup, "\t.local .align 16 .b8 frame[{size}];\n\tmov.u32 %frame, frame;\n");
        }
        (head, setup)
    }

    fn function_head(&self, id: FunctionId) -> (String, String) {
        let function = self.function;
        let declare = |(index, &value)| format!(".param .{} parameter{index}", passed(function.ty(value)).name());
        let own = function.parameters().iter().enumerate().map(declare);
        let parameters: Vec<String> =
            own.chain(self.needs.types().map(|(name, ty)| format!(".param .{ty} {name}"))).collect();
        let results = match result_places(&function.result_types).1 {
            0 => String::new(),
            size => format!("(.param .align 8 .b8 results[{size}]) "),
        };
        let name = function.name.escape_default();
        let head = format!("// {name}\n.func {results}function{}({})", id.0, parameters.join(", "));
        (head, self.needs.types().map(|(name, ty)| format!("\tld.param.{ty} %{name}, [{name}];\n")).collect())
    }

    pub fn scalar(&self, value: Value) -> Scalar {
        self.function.ty(value).scalar()
    }

    pub fn operand(&self, value: Value) -> Operand {
        match self.function.definition(value) {
            Definition::Constant(bits) => Operand::Constant(self.scalar(value), bits),
            Definition::Undefined => Operand::Constant(self.scalar(value), 0),
            _ => self.values[value],
        }
    }

    /// An operand of float arithmetic, where a NaN's bits do not matter and `neg` and `abs` are free.
    fn float_operand(&mut self, value: Value, depth: u32) -> Operand {
        let (name, inner) = match self.function.as_result(value).filter(|_| depth > 0) {
            Some((Op::Unary(Unary::FloatNegate), &[inner])) => ("neg", inner),
            Some((Op::Unary(Unary::FloatAbs), &[inner])) => ("abs", inner),
            _ => return self.operand(value),
        };
        let (inner, bits) = (self.float_operand(inner, depth - 1), self.scalar(value).bits());
        value!(self.out, inner.class(), "{name}.f{bits}", inner)
    }

    /// A number from the parameter block.
    pub fn slot(&mut self, slot: Slot, class: Class) -> Operand {
        let place = self.unit.slots.place(slot);
        if self.is_entry {
            return self.out.fetch(class, "ld.param", format_args!("[launch+{place}]"));
        }
        self.needs.launch = true;
        *self.loaded.entry((slot, class)).or_insert_with(|| {
            let register = self.out.register(class);
            _ = writeln!(self.prologue, "\tld.{} {register}, [%launch+{place}];", class.name());
            register
        })
    }

    /// A field of the [`Origin`] with an index that is not a constant.
    pub fn origin_field(&mut self, origin: Operand, offset: u32, class: Class) -> Operand {
        let place = self.unit.slots.place(Slot::Table(self.unit.program.origin_count)) + offset;
        self.needs.launch |= !self.is_entry;
        let (block, load) = if self.is_entry { ("launch", "ld.param") } else { ("%launch", "ld") };
        let block = self.out.fetch(Class::Long, "mov", format_args!("{block}"));
        // An access that was moved out of a test of its pointer may have any number.
        let origin = value!(self.out, Word, "min.u32", origin, word(self.unit.program.origin_count - 1));
        let entry = value!(self.out, Long, "mad.wide.u32", origin, word(size_of::<Origin>() as u32), block);
        self.out.fetch(class, load, format_args!("[{entry}+{place}]"))
    }

    /// An instruction that is neither a construct nor a terminator.
    #[inline(never)]
    pub fn instruction(&mut self, instruction: Instruction) {
        let function = self.function;
        let (op, operands) = (function.op(instruction), function.operands(instruction));
        match op {
            Op::Read(..) | Op::Write(..) | Op::Atomic(..) => return self.access(instruction),
            Op::Call(callee) => return self.call(callee, operands, function.results(instruction)),
            Op::Barrier(_) => return emit!(self.out, "bar.sync 0"),
            Op::Fence(fence) => return emit!(self.out, "fence.acq_rel.{}", if fence.global { "gpu" } else { "cta" }),
            _ => {}
        }
        let result = function.result(instruction);
        let (ty, class) = (self.scalar(result), Class::of(self.scalar(result)));
        self.values[result] = match op {
            Op::Argument(place) => self.slot(Slot::Argument(place, ty.size()), class),
            Op::Describe(property) => match self.operand(operands[0]) {
                Operand::Constant(_, origin) => self.slot(Slot::Property(origin as u32, property), class),
                origin => self.origin_field(origin, Origin::offset_of(property), class),
            },
            Op::WorkItem(question, axis) => self.work_item(question, axis, class),
            Op::Agrees => self.out.agrees(self.operand(operands[0])),
            Op::Wave(op) => self.wave(op, operands, ty),
            Op::Binary(Binary::FloatDivide) if ty == Scalar::F32 && is_inverse_root(function, operands) => {
                self.out.inverse_of_root(self.operand(operands[1]))
            }
            Op::Math(Math::Rsqrt) => {
                self.out.inverse_root(self.operand(operands[0]), is_never_tiny(function, operands[0]))
            }
            Op::Unary(Unary::FloatSqrt) if ty == Scalar::F32 => {
                self.out.float_root(self.operand(operands[0]), is_never_tiny(function, operands[0]))
            }
            _ => self.divide_by_argument(op, operands).unwrap_or_else(|| {
                let modifiers = if matches!(op, Op::Binary(_) | Op::Ternary(_) | Op::Compare(_)) { 2 } else { 0 };
                let mut sources = [word(0); 3];
                sources.iter_mut().zip(operands).for_each(|(to, &from)| *to = self.float_operand(from, modifiers));
                self.out.operation(op, self.scalar(operands[0]), ty, &sources[..operands.len()])
            }),
        };
        self.note_residue(instruction);
    }

    fn work_item(&mut self, question: WorkItem, axis: u8, class: Class) -> Operand {
        let letter = ['x', 'y', 'z'][usize::from(axis)];
        let (required, group) = (self.unit.program.module.kernels[0].required_local_size, self.group);
        let mut special = |name: &str| match required.filter(|_| name == "ntid") {
            Some(size) => word(size[usize::from(axis)]),
            None => self.out.fetch(Class::Word, "mov", format_args!("%{name}.{letter}")),
        };
        match question {
            WorkItem::LocalId => special("tid"),
            WorkItem::LocalSize | WorkItem::EnqueuedLocalSize => special("ntid"),
            // Only y and z can have more groups than a CUDA grid.
            WorkItem::GroupId if axis == 0 => group.unwrap_or_else(|| special("ctaid")),
            WorkItem::GroupId => {
                value!(self.out, Word, "add.u32", special("ctaid"), self.slot(Slot::FirstGroup(axis), class))
            }
            WorkItem::GlobalId => {
                let parts = [WorkItem::GroupId, WorkItem::LocalSize, WorkItem::LocalId, WorkItem::GlobalOffset];
                let [group, size, local, offset] = parts.map(|part| self.work_item(part, axis, class));
                let index = value!(self.out, Word, "mad.lo.u32", group, size, local);
                value!(self.out, Word, "add.u32", index, offset)
            }
            WorkItem::GlobalSize => {
                value!(self.out, Word, "mul.lo.u32", special("ntid"), self.slot(Slot::GroupCount(axis), class))
            }
            WorkItem::GroupCount => self.slot(Slot::GroupCount(axis), class),
            WorkItem::GlobalOffset => self.slot(Slot::GlobalOffset(axis), class),
            WorkItem::Dimensions => self.slot(Slot::Dimensions, class),
        }
    }

    /// The work-item's number in its group, by which warps are formed.
    pub fn local_index(&mut self) -> Operand {
        [2, 1, 0].into_iter().fold(word(0), |index, axis| {
            let [size, id] = [WorkItem::LocalSize, WorkItem::LocalId].map(|it| self.work_item(it, axis, Class::Word));
            value!(self.out, Word, "mad.lo.u32", index, size, id)
        })
    }

    fn call(&mut self, callee: FunctionId, operands: &[Value], results: &[Value]) {
        let needs = self.unit.needs[callee.index()];
        self.needs.launch |= needs.launch;
        self.needs.frame |= needs.frame;
        let mut arguments: Vec<Operand> = operands.iter().map(|&it| self.out.numeric(self.operand(it))).collect();
        arguments.extend(needs.list().map(|(name, class)| self.out.fetch(class, "mov", format_args!("%{name}"))));
        arguments.iter_mut().for_each(|argument| *argument = self.concealed(*argument));

        self.out.text += "\t{\n";
        for (index, argument) in arguments.iter().enumerate() {
            let ty = argument.class().name();
            emit!(self.out, ".param .{ty} argument{index}");
            emit!(self.out, "st.param.{ty} [argument{index}], {argument}");
        }
        let names = (0..arguments.len()).map(|index| format!("argument{index}")).collect::<Vec<_>>().join(", ");
        let (places, size) = result_places(&self.unit.program.module.functions[callee].result_types);
        if size > 0 {
            emit!(self.out, ".param .align 8 .b8 returned[{size}]");
        }
        emit!(self.out, "call {}function{}, ({names})", if size > 0 { "(returned), " } else { "" }, callee.0);
        for (&result, place) in results.iter().zip(places) {
            self.values[result] =
                self.out.fetch(passed(self.function.ty(result)), "ld.param", format_args!("[returned+{place}]"));
        }
        self.out.text += "\t}\n";
        for &result in results {
            self.values[result] = self.out.restore(self.values[result], self.scalar(result));
        }
    }
}
