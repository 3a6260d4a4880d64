//! Random IR, which reaches types and shapes that source code seldom does: arithmetic on bytes and truth values,
//! overlapping and unaligned accesses to slots, and jumps across several constructs.
//!
//! `ABREAST_SEEDS=FIRST..END` runs other seeds than the usual ones.

use abreast_ir::{
    Access, Binary, Builder, Compare, Costs, Function, FunctionId, Inlining, Instruction, Module, Op, Scalar, SlotData,
    Space, Ternary, Type, Unary, Unroll, Value, WorkItem,
};
use abreast_opt::Form;

use crate::{Random, Setup, check};

const INTEGERS: [Type; 6] = [Type::I8, Type::I16, Type::I32, Type::I32, Type::I64, Type::I64];
/// The bytes of the buffer that each work-item has to itself, and those of a slot.
const SHARE: u32 = 1024;
const SLOT: u32 = 32;

struct Generator<'a> {
    random: &'a mut Random,
    builder: Builder<'a>,
    /// The visible numbers and truth values, and the objects in memory.
    values: Vec<Value>,
    objects: Vec<Value>,
    /// The constructs that may be left, with their result types.
    exits: Vec<(Instruction, Vec<Type>)>,
    callees: u32,
    outputs: u32,
}

impl Generator<'_> {
    fn value(&mut self, ty: Type) -> Value {
        let recent: Vec<_> =
            self.values.iter().rev().copied().filter(|&it| self.builder.ty(it) == ty).take(6).collect();
        match self.random.below(8) {
            0 => self.constant(ty),
            1..4 if !recent.is_empty() => recent[0],
            _ if !recent.is_empty() => self.random.pick(&recent),
            _ if ty == Type::BOOL => self.expression(ty),
            _ => self.load(ty),
        }
    }

    fn constant(&mut self, ty: Type) -> Value {
        self.builder.constant(ty, self.random.awkward())
    }

    fn operand(&mut self, ty: Type) -> Value {
        if self.random.below(2) == 0 { self.constant(ty) } else { self.value(ty) }
    }

    fn list(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.value(ty)).collect()
    }

    fn expression(&mut self, ty: Type) -> Value {
        use Binary::*;
        let other = self.random.pick(&INTEGERS);
        let is_bool = ty == Type::BOOL;
        match self.random.below(16) {
            0..2 => {
                let [condition, a, b] = [self.value(Type::BOOL), self.operand(ty), self.operand(ty)];
                self.builder.select(condition, a, b)
            }
            2..11 if is_bool => {
                use Compare::*;
                let op =
                    self.random.pick(&[Equal, NotEqual, SignedLess, SignedLessEqual, UnsignedLess, UnsignedLessEqual]);
                let mut operands = [self.value(other), self.operand(other)];
                operands.rotate_left(self.random.below(2));
                self.builder.compare(op, operands[0], operands[1])
            }
            2..5 => {
                let from = if self.random.below(4) == 0 { Type::BOOL } else { other };
                let value = self.value(from);
                self.builder.resize(value, self.random.below(2) == 0, ty.scalar())
            }
            5 => self.shuffle_bits(ty),
            6 => {
                let op = [SignedDivide, UnsignedDivide, SignedRemainder, UnsignedRemainder, UnsignedMultiplyHigh];
                let (a, b) = (self.value(ty), self.operand(ty));
                self.builder.binary(self.random.pick(&op), a, b)
            }
            7 => {
                let (a, b, c) = (self.operand(ty), self.operand(ty), self.operand(ty));
                match self.random.below(3) {
                    0 => self.builder.ternary(self.random.pick(&[Ternary::FunnelLeft, Ternary::FunnelRight]), a, b, c),
                    _ => self.builder.binary(self.random.pick(&[SignedMin, SignedMax, UnsignedMin, UnsignedMax]), a, b),
                }
            }
            11 => {
                let ops = [Unary::Not, Unary::Negate, Unary::Abs, Unary::ByteSwap, Unary::LeadingZeros];
                let value = self.value(ty);
                self.builder.unary(self.random.pick(if is_bool { &ops[..1] } else { &ops }), value)
            }
            _ => {
                let ops = [
                    And,
                    Or,
                    Xor,
                    Add,
                    Add,
                    Subtract,
                    Multiply,
                    ShiftLeft,
                    UnsignedShiftRight,
                    SignedShiftRight,
                    RotateLeft,
                ];
                let mut operands = [self.value(ty), self.operand(ty)];
                operands.rotate_left(usize::from(self.random.below(4) == 0));
                self.builder.binary(self.random.pick(if is_bool { &ops[..3] } else { &ops }), operands[0], operands[1])
            }
        }
    }

    /// Something like a rotate, a funnel shift or a permutation of bytes.
    fn shuffle_bits(&mut self, ty: Type) -> Value {
        use Binary::*;
        let (join, width) = (self.random.pick(&[Or, Or, Xor, Add]), i64::from(ty.scalar().bits()));
        let sources = [self.value(ty), self.value(ty)];
        if self.random.below(2) == 0 {
            let (count, whole) = (self.operand(ty), self.builder.integer(ty, width));
            let rest = self.builder.binary(Subtract, whole, count);
            let (high, low) = (
                self.builder.binary(ShiftLeft, sources[0], count),
                self.builder.binary(UnsignedShiftRight, sources[1], rest),
            );
            return self.builder.binary(join, high, low);
        }
        let (mut sum, is_reversed) = (self.builder.integer(ty, 0), self.random.below(2) == 0);
        for to in (0..width).step_by(8) {
            let from = if is_reversed { width - 8 - to } else { 8 * self.random.below(8) as i64 };
            let source = sources[self.random.below(5) / 4];
            let shifted = self.builder.binary_with(UnsignedShiftRight, source, from);
            let byte = self.builder.binary_with(And, shifted, 0xff);
            let placed = self.builder.binary_with(ShiftLeft, byte, to);
            sum = self.builder.binary(join, sum, placed);
        }
        sum
    }

    /// A pointer to `size` bytes, and its alignment.
    fn pointer(&mut self, size: u32) -> (Value, u32) {
        let object = self.random.pick(&self.objects);
        let align = if self.random.below(8) == 0 { 1 } else { 1 << size.trailing_zeros().min(3) };
        // The last slot stays in memory, and so may the others.
        if size <= SLOT / 4 && (self.random.below(40) == 0 || Some(&object) == self.objects.last()) {
            let index = self.value(Type::I32);
            let bytes = self.builder.binary_with(Binary::And, index, (SLOT / 2 - align).into());
            let bytes = self.builder.binary_with(Binary::Add, bytes, i64::from(align) * self.random.below(2) as i64);
            let bytes = self.builder.resize(bytes, self.random.below(2) == 0, Scalar::I64);
            return (self.builder.offset(object, bytes), align);
        }
        let bytes = self.random.below(((SLOT - size) / align + 1) as usize) as u32 * align;
        (self.builder.offset_by(object, bytes.into()), align)
    }

    fn load(&mut self, ty: Type) -> Value {
        let stored = match self.random.below(6) {
            0 => Type::Vector(ty.scalar(), 2),
            1 if ty == Type::I32 => Type::F32,
            _ => ty,
        };
        let (pointer, align) = self.pointer(stored.size());
        let value = self.builder.load(pointer, stored, Access::aligned(align));
        let component = self.builder.extract(value, 1);
        self.builder.bitcast(component, ty)
    }

    fn store(&mut self, ty: Type) {
        let count = 1 + self.random.below(5) / 4;
        let components = self.list(&[ty; 2][..count]);
        let value = self.builder.construct(&components);
        let (pointer, align) = self.pointer(self.builder.ty(value).size());
        self.builder.store(pointer, value, Access::aligned(align));
    }

    fn output(&mut self, value: Value) {
        self.outputs += 1;
        let pointer = self.builder.offset_by(self.objects[0], (SLOT + 8 * self.outputs % (SHARE - SLOT)).into());
        let value = self.builder.resize(value, false, Scalar::I64);
        self.builder.store(pointer, value, Access::aligned(8));
    }

    fn statements(&mut self, count: usize, depth: u32) {
        for _ in 0..count {
            let ty = self.random.pick(&INTEGERS);
            let results = match self.random.below(24) {
                0..2 => vec![self.load(ty)],
                2..5 => vec![self.expression(Type::BOOL)],
                5..7 => {
                    self.store(ty);
                    continue;
                }
                7 => {
                    self.fill();
                    continue;
                }
                8..10 => {
                    self.output(self.values[self.values.len() - 1]);
                    continue;
                }
                10..13 if depth > 0 => self.construct(depth - 1),
                13 if self.callees > 0 => {
                    let callee = FunctionId(self.random.below(self.callees as usize) as u32);
                    let slot = self.random.pick(&self.objects[1..]);
                    let arguments = [self.objects[0], slot, self.operand(Type::I32), self.operand(Type::I64)];
                    let call = self.builder.instruction(Op::Call(callee), &arguments, &[Type::I32, Type::I64]);
                    self.builder.function.results(call).to_vec()
                }
                _ => vec![self.expression(ty)],
            };
            self.values.extend(results);
        }
    }

    /// A copy between two objects, or a clear.
    fn fill(&mut self) {
        let size = 1 + self.random.below(SLOT as usize) as u32;
        let (to, from) = (self.random.pick(&self.objects), self.random.pick(&self.objects));
        let [target, source] =
            [to, from].map(|it| self.builder.offset_by(it, self.random.below((SLOT - size + 1) as usize) as i64));
        match to == from {
            true => self.builder.effect(Op::Clear { size, align: 1 }, &[target]),
            false => self.builder.effect(Op::Copy { size, align: 1 }, &[target, source]),
        }
    }

    /// The contents of a region, which ends by leaving the innermost construct or, now and then, another.
    fn arm(&mut self, depth: u32) {
        let (visible, count) = (self.values.len(), self.random.below(7));
        self.statements(count, depth);
        if self.random.below(3) == 0 {
            let (pointer, value) = (self.builder.offset_by(self.objects[0], 4), self.value(Type::I32));
            self.builder.store(pointer, value, Access::aligned(4));
        }
        let index = if self.random.below(3) == 0 { self.random.below(self.exits.len()) } else { self.exits.len() - 1 };
        let (label, types) = self.exits[index].clone();
        let results = self.list(&types);
        if self.random.below(30) == 0 {
            let results = self.list(&self.builder.function.result_types.clone());
            self.builder.return_(&results);
        }
        self.builder.break_(label, &results);
        self.values.truncate(visible);
    }

    fn construct(&mut self, depth: u32) -> Vec<Value> {
        let types: Vec<Type> =
            (0..self.random.below(3)).map(|_| self.random.pick(&[Type::I32, Type::I64, Type::BOOL])).collect();
        let (label, arms) = match self.random.below(8) {
            0 => (self.builder.begin_block(&types), 1),
            1..3 => return self.repeat(&types, depth),
            3 => {
                let value = self.value(Type::I32);
                let selector = self.builder.binary_with(Binary::And, value, self.random.pick(&[1, 3, 6]));
                let cases = (0..self.random.below(5) as u64).map(|case| (case, self.random.below(3) as u32)).collect();
                (self.builder.begin_switch(selector, 3, cases, 2, &types), 3)
            }
            4 => {
                let (first, shortcut) = (self.value(Type::BOOL), self.constant(Type::BOOL));
                let both = self.builder.begin_if(first, &[Type::BOOL]);
                let (loaded, limit) = (self.load(Type::I32), self.constant(Type::I32));
                let second = self.builder.compare(Compare::SignedLess, loaded, limit);
                self.builder.break_(both, &[second]);
                self.builder.begin_else();
                self.builder.break_(both, &[shortcut]);
                let condition = self.builder.end()[0];
                (self.builder.begin_if(condition, &types), 2)
            }
            _ => {
                let condition = self.value(Type::BOOL);
                (self.builder.begin_if(condition, &types), 2)
            }
        };
        self.exits.push((label, types));
        for arm in 0..arms {
            self.builder.begin_arm(arm);
            self.arm(depth);
        }
        self.exits.pop();
        self.builder.end()
    }

    fn repeat(&mut self, types: &[Type], depth: u32) -> Vec<Value> {
        let (visible, limit) = (self.values.len(), self.operand(Type::I32));
        let limit = self.builder.binary_with(Binary::And, limit, 3);
        let initial = [vec![self.builder.integer(Type::I32, 0)], self.list(types)].concat();
        let unroll = self.random.pick(&[Unroll::Default, Unroll::Never, Unroll::Fully]);
        let (label, parameters) = self.builder.begin_loop(&initial, types, unroll);
        self.values.extend(&parameters);
        let is_done = self.builder.compare(Compare::SignedLessEqual, limit, parameters[0]);
        self.builder.break_if(is_done, label, &parameters[1..]);
        let counter = self.builder.binary_with(Binary::Add, parameters[0], 1);
        self.exits.push((label, types.to_vec()));
        for is_last in [false, true] {
            let count = self.random.below(6);
            self.statements(count, depth);
            let (condition, next) = (self.operand(Type::BOOL), [vec![counter], self.list(types)].concat());
            if !is_last {
                self.builder.begin_if(condition, &[]);
            }
            self.builder.continue_(label, &next);
            if !is_last {
                self.builder.end();
            }
        }
        self.exits.pop();
        self.values.truncate(visible);
        self.builder.end()
    }
}

/// A helper `(global, private, i32, i64) -> (i32, i64)`, or the kernel.
fn function(random: &mut Random, index: u32, is_kernel: bool) -> Function {
    let (global, private) = (Type::Pointer(Space::Global), Type::Pointer(Space::Private));
    let mut function = match is_kernel {
        true => Function::new("main", &[global], &[]),
        false => {
            Function::new(format!("helper{index}"), &[global, private, Type::I32, Type::I64], &[Type::I32, Type::I64])
        }
    };
    function.inlining = random.pick(&[Inlining::Default, Inlining::Never]);
    let parameters = function.parameters().to_vec();
    let mut builder = Builder::new(&mut function);
    let (mut objects, mut values) =
        (parameters[..parameters.len().min(2)].to_vec(), parameters.get(2..).unwrap_or(&[]).to_vec());
    if is_kernel {
        values.push(builder.value(Op::WorkItem(WorkItem::GlobalId, 0), &[], Type::I64));
        let start = builder.binary_with(Binary::Multiply, values[0], SHARE.into());
        objects[0] = builder.offset(objects[0], start);
    }
    for number in 0..4 {
        let slot = builder.slot(SlotData {
            name: format!("s{number}").into(),
            size: SLOT,
            align: 8,
            layout: None,
            span: Default::default(),
        });
        builder.effect(Op::Copy { size: SLOT, align: 8 }, &[slot, objects[0]]);
        objects.push(slot);
    }
    let mut generator =
        Generator { random, builder, values, objects, exits: Vec::new(), callees: index, outputs: 40 * index };
    generator.statements(if is_kernel { 40 } else { 10 }, 3);
    for value in generator.values.clone() {
        generator.output(value);
    }
    let results = generator.list(&generator.builder.function.result_types.clone());
    generator.builder.return_(&results);
    function
}

pub fn module(seed: u64) -> Module {
    let random = &mut Random(seed);
    let mut module: Module = "function @main(%out: *global) { return }\nkernel @main".parse().unwrap();
    let helpers = random.below(3) as u32;
    module.functions = (0..=helpers).map(|index| function(random, index, index == helpers)).collect::<Vec<_>>().into();
    module.kernels[0].function = FunctionId(helpers);
    module.kernels[0].faults_on_dropped_write = !seed.is_multiple_of(3);
    module
}

/// The seeds that `ABREAST_SEEDS` names, or else the first `count`.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let Ok(seeds) = std::env::var("ABREAST_SEEDS") else { return 0..count };
    let (first, end) = seeds.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn random_modules_keep_their_meaning() {
    for seed in seeds(1500) {
        let form = if seed % 5 == 0 { Form::Shader } else { Form::Kernel };
        let costs = if seed % 2 == 0 { &abreast_ptx::COSTS } else { &Costs::CPU };
        check(&format!("seed {seed}"), &module(seed), Setup { form, costs, distinct_buffers: false });
    }
}
