//! Reads, places that can be written, and atomics.
//!
//! There are no races because inputs are never written, each element of an output belongs to one work-item, and each
//! counter meets one commutative atomic function whose result is unused.

use crate::expression::{Limits, without_nan};
use crate::generator::{Generator, Shape};
use crate::tree::Statement;
use crate::types::{Kind, Type};

/// The number of elements in an input. An index of [`Generator::input_index`] stays below a quarter of it.
pub const INPUT_LENGTH: usize = 4096;
/// The number of elements of an output that each work-item owns.
pub const SLOTS: u32 = 4;
/// The commutative atomic functions. Each has four counters.
pub const ATOMICS: [&str; 7] =
    ["atomic_add", "atomic_sub", "atomic_min", "atomic_max", "atomic_and", "atomic_or", "atomic_xor"];
/// The number of `uint`s in `counters`: those of [`ATOMICS`], four incremented, two `ulong`s, and four with an owner.
pub const COUNTERS: usize = 40;

/// A buffer that the kernel writes.
#[derive(Clone)]
pub struct Output {
    pub name: String,
    pub ty: Type,
    /// A permutation of the work-items.
    owner: String,
    /// Whether a work-item's elements are adjacent, or each in another row.
    adjacent: bool,
}

impl Generator {
    pub fn output(&mut self) -> Output {
        let (items, ty) = (self.items, self.any_type());
        let owner = match self.random.u8(0..6) {
            0 => format!("({} - id)", items - 1),
            1 => format!("(id * 263 % {items})"),
            2 => "ID".to_owned(),
            // Rows of 19, in reverse order.
            3 => format!(
                "(id < {whole} ? ({} - id / 19) * 19 + id % 19 : id)",
                (items / 19).max(1) - 1,
                whole = items / 19 * 19
            ),
            _ => "id".to_owned(),
        };
        // The padding of a three-component vector is not defined.
        let ty = ty.with_count(ty.count.next_power_of_two());
        Output { name: self.name("o"), ty, owner, adjacent: self.one_in(2) }
    }

    /// An index that is consecutive, strided, reversed, uniform or scattered over the work-items.
    pub fn input_index(&mut self, limits: Limits) -> String {
        let step = self.index(16, limits);
        let id = self.pick(&["id", "id", "lid", "get_global_id(0)", "(int)get_global_id(0)", "(uint)id"]);
        match self.random.u8(0..12) {
            _ if limits.uniform => self.index(1000, limits),
            0 => id.to_owned(),
            1 | 2 => format!("{id} + {step}"),
            3 => format!("{id} * {} + {step}", self.random.u8(2..4)),
            4 => format!("400 - {id} + {step}"),
            5 => format!("({step}) * 32 + {id} / {}", self.pick(&[1, 2, 4])),
            // A row and a column.
            7 => format!("{id} / {length} * 40 + {id} % {length} + {step}", length = self.pick(&[15, 19, 32, 37])),
            8 => format!("get_local_id(1) * 50 + get_local_id(0) + {step}"),
            9 => format!("{id} ^ {}", self.pick(&["1".into(), "4".into(), format!("({step})")])),
            // It wraps round between two neighbours, and stays in range.
            6 => self.pick(&[format!("(uchar)({id} + 250)"), format!("(char)({id} + 120) + 128")]),
            _ => self.index(1000, limits),
        }
    }

    /// A value from memory that no work-item is writing.
    pub fn read(&mut self, ty: Type, limits: Limits) -> String {
        let index = self.input_index(limits);
        let buffer = self.pick(&["a", "b"]);
        let pointer = self.variable(|variable| variable.shape == Shape::InputPointer && !limits.uniform);
        let (text, from) = match (self.random.u8(0..14), pointer, self.context.shared) {
            (0..7, _, Some(shared)) => {
                (format!("{shared}[{}]", self.index(self.group_size as u32, limits)), Type::UINT)
            }
            (0..3, Some(pointer), _) => (format!("{}[{index}]", pointer.name), Type::UINT),
            (3, ..) => (format!("table[{}]", self.index(16, limits)), Type::UINT),
            (4, ..) => (format!("letters[{}]", self.index(16, limits)), Type::new(Kind::Signed, 8)),
            (5, ..) if self.context.in_kernel && self.features.floats => (format!("c[{index}]"), Type::FLOAT),
            (6 | 7, ..) => {
                let count = if self.features.vectors { self.pick(&[1, 2, 4]) } else { 1 };
                let from = Type { bits: self.integer_type().bits.min(64 / count.min(2)), count, ..ty };
                let from = if ty.is_float() { from.with_kind(Kind::Signed) } else { from };
                (format!("((global const {from} *){buffer})[{index}]"), from)
            }
            (8, ..) if self.features.vectors => {
                let count = self.pick(&[2, 3, 4, 8]);
                let text = match count {
                    8 => format!("vload8(0, {buffer} + ({index}))"),
                    _ => format!("vload{count}({index}, {buffer})"),
                };
                (text, Type::UINT.with_count(count))
            }
            (9 | 10, ..) if self.features.out_of_range => {
                let index = match self.random.u8(0..4) {
                    0 => format!("(int)({index}) - {}", self.random.u8(1..40)),
                    1 => format!("{index} + {}", INPUT_LENGTH - self.random.usize(1..40)),
                    2 => self.expression(Type::INT, Limits { depth: 0, ..limits }),
                    _ => format!("({index}) * 0x10000001L"),
                };
                (format!("{buffer}[{index}]"), Type::UINT)
            }
            (11, ..) if self.features.out_of_range && !limits.uniform => self.wrapping_read(buffer),
            _ => (format!("{buffer}[{index}]"), Type::UINT),
        };
        self.convert(&text, from, ty)
    }

    /// A read whose 32-bit index wraps round between two neighbours, so that one of them is far out of range.
    fn wrapping_read(&mut self, buffer: &str) -> (String, Type) {
        let (id, turn) = (self.pick(&["(uint)id", "(uint)get_global_id(0)"]), self.random.u32(1..12));
        let index = match self.random.u8(0..5) {
            0 => format!("-{id}"),
            1 => format!("{turn}u - {id}"),
            2 => format!("{id} - {turn}u"),
            3 => format!("{id} * 0x40000001u"),
            _ => format!("(int)({id} + {}u)", (1 << 31) - turn),
        };
        match self.pick(&[1, 1, 2, 4]) {
            1 => (format!("{buffer}[{index}]"), Type::UINT),
            count => (format!("vload{count}(0, {buffer} + ({index}))"), Type::UINT.with_count(count)),
        }
    }

    /// An integer at any byte offset of a private array of so many bytes, if there is room for one.
    fn misaligned_place(&mut self, array: &str, bytes: u32, limits: Limits) -> Option<(String, Type)> {
        let ty = self.pick(&[Type::USHORT, Type::UINT, Type::UINT, Type::ULONG]);
        let offset = self.index(bytes.checked_sub(ty.size() as u32)? + 1, limits);
        Some((format!("(*({ty} *)((uchar *){array} + {offset}))"), ty))
    }

    /// A part of a variable, perhaps one declared with a given type. It can be assigned if that was asked for.
    pub fn place(&mut self, ty: Option<Type>, limits: Limits, assigned: bool) -> Option<(String, Type)> {
        let variable = self.variable(|variable| {
            ty.is_none_or(|ty| variable.ty == ty)
                && variable.shape != Shape::InputPointer
                && !(assigned && variable.shape == Shape::Counter)
                && if assigned { variable.uniform == limits.uniform } else { variable.uniform || !limits.uniform }
        })?;
        let (name, ty) = (variable.name, variable.ty);
        let has_plain_bytes = name.starts_with('v') && !ty.is_float() && ty.count != 3;
        Some(match (variable.shape, self.random.u8(0..5)) {
            (Shape::Elements(length), 1 | 2) if has_plain_bytes && self.features.misaligned => {
                self.misaligned_place(&name, length * ty.size() as u32, limits)?
            }
            (Shape::Elements(length), 3) if name.starts_with('v') && self.features.out_of_range && !assigned => {
                (format!("{name}[(int)({}) - 1]", self.index(length + 3, limits)), ty)
            }
            (Shape::Elements(length), 0) if has_plain_bytes => {
                (format!("((uchar *){name})[{}]", self.index(length * ty.size() as u32, limits)), Type::UCHAR)
            }
            (Shape::Elements(length), _) => (format!("{name}[{}]", self.index(length, limits)), ty),
            (Shape::Record, 0) => (format!("{name}.tag"), Type::UCHAR),
            (Shape::Record, 1) => (format!("{name}.wide"), Type::new(Kind::Signed, 64)),
            (Shape::Record, 2) => (format!("{name}.halves[{}]", self.index(3, limits)), Type::new(Kind::Signed, 16)),
            (Shape::Overlay, 0) => (format!("{name}.bytes[{}]", self.index(16, limits)), Type::UCHAR),
            (Shape::Overlay, 1) => (format!("{name}.wide[{}]", self.index(2, limits)), Type::ULONG),
            (Shape::Overlay, 2) => (format!("{name}.halves[{}]", self.index(8, limits)), Type::USHORT),
            (Shape::Record | Shape::Overlay, _) => (format!("{name}.words[{}]", self.index(4, limits)), Type::UINT),
            (_, 0) if ty.count > 1 => (format!("{name}.s{:x}", self.random.u32(0..ty.count)), ty.scalar()),
            (_, 1) if ty.count > 2 => (format!("{name}.s{}", self.pick(&["01", "20", "12"])), ty.with_count(2)),
            _ => (name, ty),
        })
    }

    /// One of this work-item's elements of an output.
    fn output_element(&mut self, output: &Output) -> String {
        let limits = self.limits(false);
        let slot = self.index(SLOTS, limits);
        match output.adjacent {
            true => format!("{}[{} * {SLOTS} + {slot}]", output.name, output.owner),
            false => format!("{}[({slot}) * {} + {}]", output.name, self.items, output.owner),
        }
    }

    /// Writes or reads back this work-item's part of an output.
    pub fn output_access(&mut self) -> Option<Statement> {
        let output = self.random.choice(&self.outputs).filter(|_| self.context.in_kernel)?.clone();
        let Output { name, ty, owner, adjacent } = &output;
        let element = self.output_element(&output);
        Some(Statement::new(match self.random.u8(0..6) {
            0 => self.hash(&element, *ty),
            1 if *adjacent && ty.count == 1 => {
                let vector = ty.with_count(self.random.u32(2..=SLOTS));
                let value = without_nan(vector, &self.value(vector));
                format!("vstore{}({value}, 0, {name} + {owner} * {SLOTS});", vector.count)
            }
            2 if *adjacent && !ty.is_float() => {
                let pointer = self.name("g");
                self.declare(&pointer, *ty, Shape::Elements(SLOTS), false);
                format!("global {ty} *{pointer} = &{name}[{owner} * {SLOTS}];")
            }
            3 if !ty.is_float() => format!("{element} ^= {};", self.value(*ty)),
            4 => {
                let limits = self.limits(false);
                let [first, second] = [(); 2].map(|()| without_nan(*ty, &self.value(*ty)));
                format!("if ({}) {element} = {first}; else {element} = {second};", self.condition(limits))
            }
            _ => format!("{element} = {};", without_nan(*ty, &self.value(*ty))),
        }))
    }

    /// Changes one of the counters, or the group's total.
    pub fn atomic(&mut self) -> Option<Statement> {
        if !self.context.in_kernel {
            return None;
        }
        let limits = self.limits(false);
        let (value, index) = (self.value(Type::UINT), self.index(4, limits));
        let choice = self.random.usize(0..12);
        Some(Statement::new(match (choice, self.context.local_atomic) {
            (..8, Some(function)) => format!("{function}(&total, {value});"),
            (..7, None) => format!("{}(&counters[{} + {index}], {value});", ATOMICS[choice], choice * 4),
            (7 | 8, _) => format!("atomic_inc(&counters[28 + {index}]);"),
            (9, _) => format!("atom_add((global ulong *)counters + 16 + ({index}) / 2, {});", self.value(Type::ULONG)),
            (10, _) => format!(
                "{{ uint add = {value}, seen = 0, old; \
                 while ((old = atomic_cmpxchg(&counters[28], seen, seen + add)) != seen) seen = old; }}"
            ),
            _ => {
                let counter = self.random.usize(0..4);
                format!("if (id == {}) counters[{}] += {value};", counter * 11 % self.items, 36 + counter)
            }
        }))
    }

    /// The statement that makes the output depend on a value.
    pub fn hash(&mut self, value: &str, ty: Type) -> String {
        let bits = ty.with_kind(Kind::Unsigned);
        let value = format!("as_{bits}({})", without_nan(ty, value));
        if ty.count == 1 {
            return format!("h = h * 31 + {value};");
        }
        let parts: String = (0..ty.count).map(|index| format!(" h = h * 31 + t.s{index:x};")).collect();
        format!("{{ {bits} t = {value};{parts} }}")
    }
}
