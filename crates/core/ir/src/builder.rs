//! Appends instructions to a function, and keeps its regions well formed.

use crate::{
    Access, Binary, Compare, Conversion, Definition, Function, GlobalId, Instruction, Op, Region, Scalar, SlotData,
    Space, Span, SwitchData, Ternary, Type, Unary, Unroll, Value, evaluate,
};

/// Appends to one region at a time. What is emitted after a terminator is dropped, so callers need not track that.
pub struct Builder<'a> {
    /// The function being built.
    pub function: &'a mut Function,
    /// The span that new instructions get.
    pub span: Span,
    region: Region,
    /// The constructs that are open, each with the region that lists it.
    open: Vec<(Instruction, Region)>,
}

impl<'a> Builder<'a> {
    /// Appends to the function's body.
    pub fn new(function: &'a mut Function) -> Self {
        let body = function.body;
        Self::at(function, body)
    }

    /// Appends to a region. A pass takes the region's instructions out, and then [`Self::append`]s those that it keeps.
    pub fn at(function: &'a mut Function, region: Region) -> Self {
        Self { function, span: Span::default(), region, open: Vec::new() }
    }

    /// The region being appended to.
    pub fn region(&self) -> Region {
        self.region
    }

    /// Whether a region is the current one or holds it, so that the values which it has so far are visible.
    pub fn is_open(&self, region: Region) -> bool {
        region == self.region || self.open.iter().any(|&(_, outer)| outer == region)
    }

    /// Whether the current region has its terminator.
    #[inline]
    pub fn is_terminated(&self) -> bool {
        self.function.regions[self.region].instructions.last().is_some_and(|&i| self.function.op(i).is_terminator())
    }

    /// A value's type.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// Appends an existing instruction.
    #[inline]
    pub fn append(&mut self, instruction: Instruction) {
        if !self.is_terminated() {
            self.function.regions[self.region].instructions.push(instruction);
        }
    }

    /// Appends an instruction with any number of results.
    pub fn instruction(&mut self, op: Op, operands: &[Value], results: &[Type]) -> Instruction {
        let instruction = self.function.new_instruction(op, operands, results, self.span);
        self.append(instruction);
        instruction
    }

    /// Appends an instruction with one result.
    pub fn value(&mut self, op: Op, operands: &[Value], ty: impl Into<Type>) -> Value {
        let instruction = self.instruction(op, operands, &[ty.into()]);
        self.function.result(instruction)
    }

    /// Appends an instruction with no result.
    pub fn effect(&mut self, op: Op, operands: &[Value]) {
        self.instruction(op, operands, &[]);
    }

    /// A constant from its bits.
    pub fn constant(&mut self, ty: impl Into<Type>, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    /// An integer constant.
    pub fn integer(&mut self, ty: impl Into<Type>, number: i64) -> Value {
        self.function.constant(ty, number as u64)
    }

    /// A float constant, rounded to nearest.
    pub fn float(&mut self, ty: impl Into<Type>, number: f64) -> Value {
        let ty = ty.into();
        self.function.constant(ty, evaluate::float_bits(ty.scalar(), number))
    }

    /// A truth value.
    pub fn boolean(&mut self, truth: bool) -> Value {
        self.function.constant(Type::BOOL, truth.into())
    }

    /// The address of a new slot.
    pub fn slot(&mut self, slot: SlotData) -> Value {
        let slot = self.function.slots.push(slot);
        self.function.intern(Type::Pointer(Space::Private), Definition::Slot(slot))
    }

    /// The address of a global.
    pub fn global(&mut self, global: GlobalId, space: Space) -> Value {
        self.function.intern(Type::Pointer(space), Definition::Global(global))
    }

    /// [`Op::Unary`].
    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.value(Op::Unary(op), &[a], self.ty(a))
    }

    /// [`Op::Binary`].
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.value(Op::Binary(op), &[a, b], self.ty(a))
    }

    /// [`Op::Binary`] with an integer constant on the right.
    pub fn binary_with(&mut self, op: Binary, a: Value, b: i64) -> Value {
        let b = self.integer(self.ty(a), b);
        self.binary(op, a, b)
    }

    /// [`Op::Ternary`].
    pub fn ternary(&mut self, op: Ternary, a: Value, b: Value, c: Value) -> Value {
        self.value(Op::Ternary(op), &[a, b, c], self.ty(a))
    }

    /// [`Op::Compare`].
    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        self.value(Op::Compare(op), &[a, b], self.ty(a).with_scalar(Scalar::Bool))
    }

    /// [`Op::Select`].
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.value(Op::Select, &[condition, then, otherwise], self.ty(then))
    }

    /// [`Op::Convert`], or the value itself if it already has that scalar type.
    pub fn convert(&mut self, conversion: Conversion, value: Value, to: Scalar) -> Value {
        let ty = self.ty(value).with_scalar(to);
        if ty == self.ty(value) { value } else { self.value(Op::Convert(conversion), &[value], ty) }
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, signed: bool, to: Scalar) -> Value {
        let conversion = match (to.bits() < self.ty(value).scalar().bits(), signed) {
            (true, _) => Conversion::Truncate,
            (false, true) => Conversion::SignExtend,
            (false, false) => Conversion::ZeroExtend,
        };
        self.convert(conversion, value, to)
    }

    /// [`Op::Bitcast`], or the value itself if it already has that type.
    pub fn bitcast(&mut self, value: Value, to: impl Into<Type>) -> Value {
        let to = to.into();
        if to == self.ty(value) { value } else { self.value(Op::Bitcast, &[value], to) }
    }

    /// [`Op::Construct`], or the scalar itself if there is only one.
    pub fn construct(&mut self, components: &[Value]) -> Value {
        let ty = Type::vector(self.ty(components[0]).scalar(), components.len() as u8);
        if let [scalar] = components { *scalar } else { self.value(Op::Construct, components, ty) }
    }

    /// `count` copies of a scalar.
    pub fn splat(&mut self, scalar: Value, count: u8) -> Value {
        match self.function.as_constant(scalar) {
            Some(bits) if count > 1 => self.constant(Type::Vector(self.ty(scalar).scalar(), count), bits),
            _ => self.construct(&[scalar; 16][..count.into()]),
        }
    }

    /// [`Op::Extract`], or the value itself if it is no vector.
    pub fn extract(&mut self, vector: Value, index: u8) -> Value {
        let Type::Vector(scalar, _) = self.ty(vector) else { return vector };
        match self.function.as_result(vector) {
            Some((Op::Construct, components)) => components[usize::from(index)],
            _ => self.value(Op::Extract(index), &[vector], scalar),
        }
    }

    /// Every component of a value.
    pub fn components(&mut self, vector: Value) -> Vec<Value> {
        (0..self.ty(vector).count()).map(|index| self.extract(vector, index)).collect()
    }

    /// [`Op::Offset`].
    pub fn offset(&mut self, pointer: Value, bytes: Value) -> Value {
        self.value(Op::Offset, &[pointer, bytes], self.ty(pointer))
    }

    /// [`Op::Offset`] by a constant.
    pub fn offset_by(&mut self, pointer: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let bytes = self.integer(Type::I64, bytes);
        self.offset(pointer, bytes)
    }

    /// [`Op::CastSpace`], or the pointer itself if it has that space.
    pub fn cast_space(&mut self, pointer: Value, space: Space) -> Value {
        let ty = Type::Pointer(space);
        match self.function.definition(pointer) {
            _ if self.ty(pointer) == ty => pointer,
            definition @ (Definition::Constant(0) | Definition::Undefined) => self.function.intern(ty, definition),
            _ => self.value(Op::CastSpace, &[pointer], ty),
        }
    }

    /// [`Op::Load`].
    pub fn load(&mut self, pointer: Value, ty: impl Into<Type>, access: Access) -> Value {
        self.value(Op::Load(access), &[pointer], ty)
    }

    /// [`Op::Store`].
    pub fn store(&mut self, pointer: Value, value: Value, access: Access) {
        self.effect(Op::Store(access), &[pointer, value]);
    }

    /// Opens a block, and returns its label.
    pub fn begin_block(&mut self, results: &[Type]) -> Instruction {
        let region = self.function.new_region();
        self.begin(Op::Block(region), &[], results, region)
    }

    /// Opens the first arm of an `if`, and returns its label.
    pub fn begin_if(&mut self, condition: Value, results: &[Type]) -> Instruction {
        let (then, otherwise) = (self.function.new_region(), self.function.new_region());
        self.begin(Op::If(then, otherwise), &[condition], results, then)
    }

    /// Closes the first arm of the open `if`, and opens the second.
    pub fn begin_else(&mut self) {
        self.begin_arm(1);
    }

    /// Opens arm 0 of a switch with `arms` arms, and returns its label. `cases` and `default` name arms by index.
    pub fn begin_switch(
        &mut self,
        selector: Value,
        arms: usize,
        cases: Vec<(u64, u32)>,
        default: u32,
        results: &[Type],
    ) -> Instruction {
        let arms: Vec<Region> = (0..arms).map(|_| self.function.new_region()).collect();
        let first = arms[0];
        let switch = self.function.switches.push(SwitchData { arms, cases, default });
        self.begin(Op::Switch(switch), &[selector], results, first)
    }

    /// Closes the current arm of the open `if` or switch, as [`Self::end`] does, and opens another.
    pub fn begin_arm(&mut self, index: usize) {
        let &(label, _) = self.open.last().expect("a construct is open");
        let arm = self.function.children(label).nth(index).expect("the construct has that arm");
        if arm != self.region {
            self.close_region(label);
            self.region = arm;
        }
    }

    /// Opens a loop, and returns its label and its parameters.
    pub fn begin_loop(&mut self, initial: &[Value], results: &[Type], unroll: Unroll) -> (Instruction, Vec<Value>) {
        let region = self.function.new_region();
        let parameters = initial.iter().map(|&value| self.function.add_parameter(region, self.ty(value))).collect();
        (self.begin(Op::Loop(region, unroll), initial, results, region), parameters)
    }

    /// Closes the open construct and returns its results. A loop's region that has no terminator continues with the
    /// same parameters; any other such region breaks, with undefined results.
    pub fn end(&mut self) -> Vec<Value> {
        let (label, outer) = self.open.pop().expect("a construct is open");
        for region in self.function.children(label).collect::<Vec<Region>>() {
            self.region = region;
            self.close_region(label);
        }
        self.region = outer;
        self.function.results(label).to_vec()
    }

    /// [`Op::Break`].
    pub fn break_(&mut self, label: Instruction, results: &[Value]) {
        self.effect(Op::Break(label), results);
    }

    /// An `if` that holds only an [`Op::Break`].
    pub fn break_if(&mut self, condition: Value, label: Instruction, results: &[Value]) {
        self.begin_if(condition, &[]);
        self.break_(label, results);
        self.end();
    }

    /// [`Op::Continue`].
    pub fn continue_(&mut self, label: Instruction, next: &[Value]) {
        self.effect(Op::Continue(label), next);
    }

    /// [`Op::Return`].
    pub fn return_(&mut self, results: &[Value]) {
        self.effect(Op::Return, results);
    }

    fn begin(&mut self, op: Op, operands: &[Value], results: &[Type], first: Region) -> Instruction {
        let label = self.instruction(op, operands, results);
        self.open.push((label, self.region));
        self.region = first;
        label
    }

    fn close_region(&mut self, label: Instruction) {
        if self.is_terminated() {
            return;
        }
        if let Op::Loop(region, _) = self.function.op(label) {
            let same = self.function.regions[region].parameters.clone();
            return self.continue_(label, &same);
        }
        let mut results = self.function.results(label).to_vec();
        for result in &mut results {
            *result = self.function.undefined(self.ty(*result));
        }
        self.break_(label, &results);
    }
}
