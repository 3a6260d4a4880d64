//! Expands a `printf` into code that claims room in the print buffer and writes one record there.

use abreast_ir::{
    Access, Atomic, Binary, Builder, Compare, Module, Op, Property, Scalar, Space, Type, Unroll, Value, WorkItem,
};

use super::format::string_arguments;
use super::{PRINT_HEADER_SIZE, RECORD_HEADER_SIZE, Tag};

/// Longer strings are cut short.
const LONGEST_STRING: i64 = 1 << 20;
const WORD: Access = Access::aligned(4);
const BYTE: Access = Access::aligned(1);

/// Expands the `printf`s of one module.
pub(crate) struct Printer {
    /// The id that orders the output. Lanes run in step, so without it one work-item's lines would be scattered.
    order: WorkItem,
    /// For each format, which arguments it prints with `%s`.
    strings: Vec<Vec<bool>>,
}

impl Printer {
    pub(crate) fn new(module: &Module) -> Self {
        // Across a barrier, the order in which a group's work-items printed means something.
        let mut instructions = module.functions.items.iter().flat_map(|function| &function.instructions.items);
        let has_barrier = !module.formats.is_empty() && instructions.any(|each| matches!(each.op, Op::Barrier(_)));
        let order = if has_barrier { WorkItem::GroupId } else { WorkItem::GlobalId };
        Self { order, strings: module.formats.iter().map(|format| string_arguments(format)).collect() }
    }

    /// Gives `printf`'s result: 0, or -1 if the buffer is full.
    pub(crate) fn expand(&self, b: &mut Builder, format: u32, operands: &[Value]) -> Value {
        let strings = &self.strings[format as usize];
        let arguments: Vec<Argument> =
            operands.iter().zip(strings).map(|(&value, &s)| Argument::new(b, value, s)).collect();
        let header_size = b.integer(Type::I64, RECORD_HEADER_SIZE as i64);
        let size = arguments.iter().fold(header_size, |size, argument| b.binary(Binary::Add, size, argument.size));

        let buffer = b.value(Op::PrintBuffer, &[], Type::Pointer(Space::Global));
        let capacity = b.value(Op::Describe(Property::Size), &[buffer], Type::I64);
        let claimed = b.value(Op::Atomic(Atomic::Add, Space::Global), &[buffer, size], Type::I64);
        let start = b.binary_with(Binary::Add, claimed, PRINT_HEADER_SIZE as i64);
        let (record, end) = (b.offset(buffer, start), b.binary(Binary::Add, start, size));
        let [zero, failed] = [0, -1].map(|number| b.integer(Type::I32, number));

        let fits = b.compare(Compare::UnsignedLessEqual, end, capacity);
        b.begin_if(fits, &[]);
        let mut header = vec![b.resize(size, false, Scalar::I32), b.integer(Type::I32, format.into())];
        header.extend([2, 1, 0].map(|dimension| b.value(Op::WorkItem(self.order, dimension), &[], Type::I32)));
        let mut at = record;
        for word in header {
            b.store(at, word, WORD);
            at = b.offset_by(at, 4);
        }
        for argument in arguments {
            argument.store(b, at);
            at = b.offset(at, argument.size);
        }
        b.begin_else();
        let word_end = b.binary_with(Binary::Add, start, 4);
        let word_fits = b.compare(Compare::UnsignedLessEqual, word_end, capacity);
        b.begin_if(word_fits, &[]);
        b.store(record, zero, WORD);
        b.end();
        b.end();
        b.select(fits, zero, failed)
    }
}

struct Argument {
    value: Value,
    tag: Value,
    /// The `i64` bytes that it takes in the record, with its tag.
    size: Value,
    /// The `i64` length of a string.
    length: Option<Value>,
}

impl Argument {
    fn new(b: &mut Builder, value: Value, is_string: bool) -> Self {
        let value = match b.ty(value) {
            Type::Pointer(_) if is_string => return Self::string(b, value),
            Type::Pointer(_) => b.value(Op::PointerToInteger, &[value], Type::I64),
            ty if ty.scalar() == Scalar::Bool => b.resize(value, false, Scalar::I32),
            _ => value,
        };
        let tag = Tag::Numbers(b.ty(value).scalar(), b.ty(value).count());
        let size = b.integer(Type::I64, 4 + tag.size().next_multiple_of(4) as i64);
        Self { value, tag: b.integer(Type::I32, tag.encode().into()), size, length: None }
    }

    fn string(b: &mut Builder, value: Value) -> Self {
        let longest = b.integer(Type::I64, LONGEST_STRING);
        let length = each_byte(b, value, longest, |_, _, _| ());
        let unpadded = b.binary_with(Binary::Add, length, 4 + 3);
        let count = b.resize(length, false, Scalar::I32);
        let tag = b.binary_with(Binary::ShiftLeft, count, Tag::COUNT_SHIFT.into());
        Self { value, tag, size: b.binary_with(Binary::And, unpadded, !3), length: Some(length) }
    }

    fn store(&self, b: &mut Builder, at: Value) {
        b.store(at, self.tag, WORD);
        let data = b.offset_by(at, 4);
        let Some(length) = self.length else { return b.store(data, self.value, WORD) };
        each_byte(b, self.value, length, |b, index, byte| {
            let to = b.offset(data, index);
            b.store(to, byte, BYTE);
        });
    }
}

/// Emits a loop over the first `limit` bytes of a C string, and gives how many there were.
fn each_byte(b: &mut Builder, string: Value, limit: Value, body: impl FnOnce(&mut Builder, Value, Value)) -> Value {
    let (start, terminator) = (b.integer(Type::I64, 0), b.integer(Type::I8, 0));
    let (label, parameters) = b.begin_loop(&[start], &[Type::I64], Unroll::Never);
    let index = parameters[0];
    let at_limit = b.compare(Compare::Equal, index, limit);
    b.break_if(at_limit, label, &[index]);
    let at = b.offset(string, index);
    let byte = b.load(at, Type::I8, BYTE);
    let at_end = b.compare(Compare::Equal, byte, terminator);
    b.break_if(at_end, label, &[index]);
    body(b, index, byte);
    let next = b.binary_with(Binary::Add, index, 1);
    b.continue_(label, &[next]);
    b.end()[0]
}
