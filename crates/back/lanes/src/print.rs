//! Gang code as text, for people and tests to read. It is not parsed back.
//!
//! `i32x16` is a vector, `mask32` a mask in the form for 32-bit lanes, and `[base + index * scale + displacement]` an
//! address. A `check` tests an access, and gives the address at which it is safe.

use std::fmt::{self, Debug, Display, Formatter};

use crate::code::{
    Block, Code, Definition, Exit, Function, Guard, InstructionData, Op, Packed, Place, Spread, Type, Value,
};

impl Display for Code {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "; {}", self.plan)?;
        for function in &self.functions {
            Printer { code: self, function }.function(out)?;
        }
        Ok(())
    }
}

/// A variant's name in snake case, without its payload.
fn name(variant: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars().take_while(char::is_ascii_alphanumeric) {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

fn spread(spread: Spread) -> String {
    match spread {
        Spread::Stride(bytes) => format!("stride {bytes}"),
        Spread::Packed(bytes) => format!("packed {bytes}"),
        Spread::Table { .. } => "table".into(),
    }
}

struct Printer<'a> {
    code: &'a Code,
    function: &'a Function,
}

impl Printer<'_> {
    fn function(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "function @{} {{", self.function.name)?;
        for &block in &self.function.order {
            let data = &self.function.blocks[block];
            let kind = [(data.is_loop, " loop"), (data.cold, " cold")].map(|(is, word)| if is { word } else { "" });
            writeln!(out, "^{}({}){}:", block.0, self.declared(data.parameters.iter().copied()), kind.concat())?;
            for &instruction in &data.instructions {
                writeln!(out, "  {}", self.instruction(&self.function.instructions[instruction]))?;
            }
            writeln!(out, "  {}", self.exit(&data.exit))?;
        }
        writeln!(out, "}}")
    }

    fn ty(&self, ty: Type) -> String {
        match ty {
            Type::Uniform(scalar) => name(scalar),
            Type::Vector(scalar) => format!("{}x{}", name(scalar), self.code.plan.width),
            Type::Mask(scalar) => format!("mask{}", scalar.bits()),
        }
    }

    fn declared(&self, values: impl Iterator<Item = Value>) -> String {
        let declare = |value: Value| format!("%{}: {}", value.0, self.ty(self.function.ty(value)));
        values.map(declare).collect::<Vec<String>>().join(", ")
    }

    fn value(&self, value: Value) -> String {
        let ty = self.function.ty(value);
        let number = |bits: u64| match ty {
            Type::Mask(_) => format!("{bits:#x}"),
            _ if ty.scalar().is_float() => format!("{:?}", abreast_ir::evaluate::float_value(ty.scalar(), bits)),
            _ => ty.scalar().signed(bits).to_string(),
        };
        match self.function.values[value].definition {
            Definition::Result(_) | Definition::Parameter(..) => format!("%{}", value.0),
            Definition::Constant(bits) => number(bits),
            Definition::Lanes(table) => {
                let lanes: Vec<String> = self.function.tables[table as usize].iter().copied().map(number).collect();
                format!("<{}>", lanes.join(" "))
            }
            Definition::Context => "context".into(),
            Definition::Frame => "frame".into(),
        }
    }

    fn values(&self, values: &[Value]) -> Vec<String> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn address(&self, base: Value, index: Value, place: Place) -> String {
        let mut terms = vec![self.value(base)];
        if self.function.as_constant(index) != Some(0) {
            terms.push(format!("{} * {}", self.value(index), place.scale));
        }
        terms.extend((place.displacement != 0).then(|| place.displacement.to_string()));
        format!("[{}]", terms.join(" + "))
    }

    fn operation(&self, op: Op) -> String {
        match op {
            Op::Unary(op) => name(op),
            Op::Binary(op) => name(op),
            Op::Ternary(abreast_ir::Ternary::Logic(table)) => format!("logic({table:#04x})"),
            Op::Ternary(abreast_ir::Ternary::Dot(_)) => "dot".into(),
            Op::Ternary(op) => name(op),
            Op::Compare(op) => name(op),
            Op::Convert(op) => name(op),
            Op::MultiplyHalves { signed } => format!("multiply_halves({})", if signed { "signed" } else { "unsigned" }),
            Op::ShuffleBytes(pattern) => format!("shuffle_bytes({pattern:#x})"),
            Op::Load(_, scalar) | Op::Store(_, scalar) => format!("{}({})", name(op), name(scalar)),
            Op::LoadLanes(_, scalar, lanes) | Op::StoreLanes(_, scalar, lanes) => {
                format!("{}({}, {})", name(op), name(scalar), spread(lanes))
            }
            Op::Packed(Packed::Binary(op), element) => format!("packed_{}({})", name(op), name(element)),
            Op::Packed(op, element) => format!("packed_{}({})", name(op), name(element)),
            Op::Lookup(_, words) => format!("lookup({words})"),
            Op::Atomic(_, atomic) => format!("atomic({})", name(atomic)),
            Op::Window(_, check, Guard::None) => format!("check({check})"),
            Op::Window(_, check, guard) => format!("check({check}, {guard:?})"),
            Op::Call { function, cold } => {
                format!("call{} @{}", if cold { "(cold)" } else { "" }, self.code.functions[function as usize].name)
            }
            _ => name(op),
        }
    }

    fn instruction(&self, data: &InstructionData) -> String {
        let mut operands = self.values(&data.operands);
        if let Some(place) = data.op.place() {
            operands.splice(..2, [self.address(data.operands[0], data.operands[1], place)]);
        }
        let results = if data.result_count == 0 { String::new() } else { self.declared(data.results()) + " = " };
        format!("{results}{} {}", self.operation(data.op), operands.join(", ")).trim_end().into()
    }

    fn exit(&self, exit: &Exit) -> String {
        let label = |block: &Block| format!("^{}", block.0);
        match exit {
            Exit::Jump(block, arguments) => format!("jump {}({})", label(block), self.values(arguments).join(", ")),
            Exit::Branch(truth, then, otherwise) => {
                format!("branch {}, {}, {}", self.value(*truth), label(then), label(otherwise))
            }
            Exit::Table(index, blocks) => {
                format!("table {}, {}", self.value(*index), blocks.iter().map(label).collect::<Vec<String>>().join(" "))
            }
            Exit::Return => "return".into(),
        }
    }
}
