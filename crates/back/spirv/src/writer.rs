//! The sections of a SPIR-V module, with its types and constants each declared once.

use std::collections::BTreeSet;

use abreast_ir::{Scalar, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{Capability, Decoration, Op, StorageClass};

use crate::{Version, capabilities};

/// A SPIR-V id.
pub type Id = u32;

/// The greatest bound on ids that SPIR-V allows.
pub const ID_LIMIT: Id = 0x3f_ffff;

/// An instruction but for its result, by which an equal one is found.
pub type Key = SmallVec<[u32; 6]>;

pub fn key(op: Op, ty: Id, operands: &[u32]) -> Key {
    let mut key = Key::from_slice(&[op as u32, ty]);
    key.extend_from_slice(operands);
    key
}

/// A list of instructions.
#[derive(Default)]
pub struct Section {
    pub words: Vec<u32>,
    /// Whether an instruction had more words than its first can count.
    pub overflowed: bool,
}

impl Section {
    /// Appends an instruction whose operands are `head` and then `tail`.
    pub fn raw(&mut self, opcode: u32, head: &[u32], tail: &[u32]) {
        let count = 1 + head.len() + tail.len();
        self.overflowed |= count > usize::from(u16::MAX);
        self.words.push((count as u32) << 16 | opcode);
        self.words.extend_from_slice(head);
        self.words.extend_from_slice(tail);
    }

    pub fn put(&mut self, op: Op, operands: &[u32]) {
        self.raw(op as u32, operands, &[]);
    }

    pub fn put_text(&mut self, op: Op, operands: &[u32], text: &str) {
        self.raw(op as u32, operands, &text_words(text));
    }

    pub fn append(&mut self, other: Section) {
        self.overflowed |= other.overflowed;
        self.words.extend(other.words);
    }
}

/// A string as SPIR-V stores it, which ends at its first zero.
pub fn text_words(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    for (index, byte) in text.bytes().enumerate() {
        words[index / 4] |= u32::from(if byte == 0 { b'?' } else { byte }) << (index % 4 * 8);
    }
    words
}

/// A module being written.
#[derive(Default)]
pub struct Writer {
    pub capabilities: BTreeSet<u32>,
    pub extensions: BTreeSet<String>,
    pub entry_points: Section,
    pub modes: Section,
    pub sources: Section,
    pub names: Section,
    pub processes: Section,
    pub decorations: Section,
    pub declarations: Section,
    /// The variables that must follow all else that is declared: an id in a decoration comes before its target.
    last_variables: Section,
    pub functions: Section,
    imports: Section,
    strings: Section,
    last_id: Id,
    declared: FxHashMap<Key, Id>,
    /// The scalar constants, by their type and their bits. A table can hold millions.
    numbers: FxHashMap<(Id, [u32; 2]), Id>,
    value_types: FxHashMap<(Type, bool), Id>,
    /// The ids of the instruction sets, and of the strings.
    texts: [FxHashMap<String, Id>; 2],
    flags: FxHashSet<(Id, Decoration)>,
}

impl Writer {
    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    /// One more than the greatest id so far.
    pub fn bound(&self) -> Id {
        self.last_id + 1
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability as u32);
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    pub fn extension(&mut self, name: &str) {
        self.extensions.insert(name.to_owned());
    }

    /// The id of an extended instruction set.
    pub fn import(&mut self, name: &str) -> Id {
        self.text(Op::ExtInstImport, name)
    }

    /// The id of an `OpString`.
    pub fn string(&mut self, text: &str) -> Id {
        self.text(Op::String, text)
    }

    fn text(&mut self, op: Op, text: &str) -> Id {
        let is_string = op == Op::String;
        if let Some(&known) = self.texts[usize::from(is_string)].get(text) {
            return known;
        }
        let id = self.new_id();
        let section = if is_string { &mut self.strings } else { &mut self.imports };
        section.put_text(op, &[id], text);
        self.texts[usize::from(is_string)].insert(text.to_owned(), id);
        id
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        if !operands.is_empty() || self.flags.insert((id, decoration)) {
            self.decorations.raw(Op::Decorate as u32, &[id, decoration as u32], operands);
        }
    }

    pub fn decorate_member(&mut self, id: Id, member: usize, decoration: Decoration, operands: &[u32]) {
        self.decorations.raw(Op::MemberDecorate as u32, &[id, member as u32, decoration as u32], operands);
    }

    /// Declares a type, or a constant of type `ty`, that is distinct from every other.
    pub fn distinct(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.new_id();
        match ty {
            Some(ty) => self.declarations.raw(op as u32, &[ty, id], operands),
            None => self.declarations.raw(op as u32, &[id], operands),
        }
        id
    }

    /// Declares a global variable that no other declaration uses.
    pub fn last_variable(&mut self, class: StorageClass, target: Id) -> Id {
        let (pointer, id) = (self.pointer_type(class, target), self.new_id());
        self.last_variables.put(Op::Variable, &[pointer, id, class as u32]);
        id
    }

    /// Puts the last variables among the declarations, so that debug information can follow them.
    pub fn close_variables(&mut self) {
        self.declarations.append(std::mem::take(&mut self.last_variables));
    }

    /// Declares a type, or a constant of type `ty`, unless an equal one exists.
    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = key(op, ty.unwrap_or(0), operands);
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = self.distinct(op, ty, operands);
        self.declared.insert(key, id);
        id
    }

    /// The type of a scalar or a vector.
    pub fn value_type(&mut self, ty: Type, signed: bool) -> Id {
        let (scalar, bits) = (ty.scalar(), ty.scalar().bits());
        let signed = signed && scalar.is_integer();
        if let Some(&id) = self.value_types.get(&(ty, signed)) {
            return id;
        }
        let id = match ty {
            Type::Vector(_, count) => {
                let component = self.value_type(scalar.into(), signed);
                self.declare(Op::TypeVector, None, &[component, count.into()])
            }
            Type::BOOL => self.declare(Op::TypeBool, None, &[]),
            _ if scalar.is_float() => self.declare(Op::TypeFloat, None, &[bits]),
            _ => self.declare(Op::TypeInt, None, &[bits, signed.into()]),
        };
        self.capabilities.extend(capabilities::of_scalar(scalar).map(|capability| capability as u32));
        self.value_types.insert((ty, signed), id);
        id
    }

    /// Makes `id` what [`Self::value_type`] gives for a type that is no number.
    pub fn set_value_type(&mut self, ty: Type, id: Id) {
        self.value_types.insert((ty, false), id);
    }

    /// The type of `count` such vectors.
    pub fn matrix_type(&mut self, vector: Type, count: usize) -> Id {
        let vector = self.value_type(vector, false);
        self.declare(Op::TypeMatrix, None, &[vector, count as u32])
    }

    pub fn pointer_type(&mut self, class: StorageClass, target: Id) -> Id {
        self.declare(Op::TypePointer, None, &[class as u32, target])
    }

    pub fn void(&mut self) -> Id {
        self.declare(Op::TypeVoid, None, &[])
    }

    /// A scalar constant, or a vector with these bits in every component.
    pub fn constant(&mut self, ty: Type, signed: bool, bits: u64) -> Id {
        let id = self.value_type(ty, signed);
        match ty {
            Type::Vector(scalar, count) => {
                let component = self.constant(scalar.into(), signed, bits);
                self.declare(Op::ConstantComposite, Some(id), &[component; 16][..count.into()])
            }
            Type::BOOL => self.declare(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, Some(id), &[]),
            _ => {
                let words = literal(ty.scalar(), signed, bits);
                *self.numbers.entry((id, [words[0], words[words.len() - 1]])).or_insert_with(|| {
                    self.last_id += 1;
                    self.declarations.raw(Op::Constant as u32, &[id, self.last_id], &words);
                    self.last_id
                })
            }
        }
    }

    /// Makes room for this many more scalar constants.
    pub fn expect_numbers(&mut self, count: usize) {
        self.numbers.reserve(count);
    }

    /// An unsigned 32-bit constant.
    pub fn number(&mut self, number: u32) -> Id {
        self.constant(Type::I32, false, number.into())
    }

    pub fn undefined(&mut self, ty: Id) -> Id {
        self.declare(Op::Undef, Some(ty), &[])
    }

    /// The whole module.
    pub fn finish(self, version: Version) -> Section {
        let physical = self.has(Capability::PhysicalStorageBufferAddresses);
        let addressing =
            if physical { spirv::AddressingModel::PhysicalStorageBuffer64 } else { spirv::AddressingModel::Logical };
        let model = if self.has(Capability::VulkanMemoryModel) {
            spirv::MemoryModel::Vulkan
        } else {
            spirv::MemoryModel::GLSL450
        };
        let header = vec![spirv::MAGIC_NUMBER, 1 << 16 | (version as u32) << 8, 0, self.bound(), 0];
        let mut module = Section { words: header, overflowed: false };
        for &capability in &self.capabilities {
            module.put(Op::Capability, &[capability]);
        }
        for extension in &self.extensions {
            module.put_text(Op::Extension, &[], extension);
        }
        module.append(self.imports);
        module.put(Op::MemoryModel, &[addressing as u32, model as u32]);
        module.append(self.entry_points);
        module.append(self.modes);
        module.append(self.strings);

        for section in [self.sources, self.names, self.processes, self.decorations, self.declarations, self.functions] {
            module.append(section);
        }
        module
    }
}

/// The words of a number. A narrow signed one fills its word with its sign.
pub fn literal(scalar: Scalar, signed: bool, bits: u64) -> SmallVec<[u32; 2]> {
    let bits = if signed && scalar.is_integer() { scalar.signed(bits) as u64 } else { bits & scalar.mask() };
    SmallVec::from_slice(&[bits as u32, (bits >> 32) as u32][..scalar.bits().div_ceil(32) as usize])
}
