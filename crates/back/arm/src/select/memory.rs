//! Loads and stores of scalars, and of runs of memory that fill whole vectors.

use abreast_cpu::machine::{Class, NONE, Role, VReg};
use abreast_cpu::select::{Base, Memory, Parts, Select};
use abreast_ir::Scalar;
use abreast_lanes::code::{Place, Type, Value};

use super::Selector;
use crate::encode::{Access, Form, SECOND_SCRATCH};
use crate::opcode::*;

/// The instructions that interleave two, three and four registers.
const INTERLEAVING: [Opcode; 3] = [ST2, ST3, ST4];

impl Selector<'_> {
    /// The same address, with any index added to its base.
    pub(super) fn without_index(&mut self, memory: Memory) -> Memory {
        if memory.index.is_none() {
            return memory;
        }
        Memory::at(Base::Register(self.pointer(Memory { displacement: 0, ..memory })), memory.displacement)
    }

    /// The same address, in a form that an access can hold.
    fn legal(&mut self, access: Access, memory: Memory) -> Memory {
        if memory.displacement == 0 && (memory.scale == 1 || memory.scale == access.size) {
            return memory;
        }
        let memory = self.without_index(memory);
        if access.displaced(memory.displacement).is_some() {
            return memory;
        }
        // Neighbouring accesses can share the far part.
        let near = memory.displacement & 0xff;
        let far = self.pointer(Memory::at(memory.base, memory.displacement - near));
        Memory::at(Base::Register(far), near)
    }

    fn access(&mut self, access: Access, register: VReg, memory: Memory) {
        let memory = self.legal(access, memory);
        let number = self.operand(register, if access.is_load { Role::Def } else { Role::Use });
        let address = self.address(memory);
        self.form(Form::Access(access, number, address));
        self.finish();
    }

    pub(super) fn load_bytes(&mut self, class: Class, bytes: usize, memory: Memory) -> VReg {
        let result = self.new_register(class);
        self.access(Access::load(class, bytes as u8), result, memory);
        result
    }

    pub(super) fn store_bytes(&mut self, input: VReg, bytes: usize, memory: Memory) {
        self.access(Access::store(input.class(), bytes as u8), input, memory);
    }

    /// Stores the `bytes` that start `offset` bytes into a vector register.
    pub(super) fn store_piece(&mut self, input: VReg, offset: usize, bytes: usize, memory: Memory) {
        if offset == 0 {
            return self.store_bytes(input, bytes, memory);
        }
        let pointer = self.pointer(memory);
        self.store_lane(input, offset, bytes, pointer);
    }

    fn store_lane(&mut self, input: VReg, offset: usize, bytes: usize, pointer: VReg) {
        let numbers = [self.operand(input, Role::Use), self.operand(pointer, Role::Use), NONE, NONE];
        self.form(Form::Plain(ST1_LANE.lane_at(bytes as u32, offset as u32), numbers));
        self.finish();
    }

    pub(super) fn load(&mut self, operands: &[Value], place: Place, scalar: Scalar, ty: Type) -> Parts {
        let memory = self.memory(operands, place);
        if ty.is_uniform() {
            return Parts::from_elem(self.load_bytes(self.class(ty), scalar.size() as usize, memory), 1);
        }
        self.load_run(memory, scalar.size(), ty, 1).swap_remove(0)
    }

    pub(super) fn store(&mut self, operands: &[Value], place: Place, scalar: Scalar) {
        let (memory, value) = (self.memory(operands, place), operands[2]);
        match operands.get(3) {
            Some(&mask) => self.store_masked(memory, value, mask, scalar.size()),
            None if self.ty(value).is_uniform() => {
                let input = self.register(value, 0);
                self.store_bytes(input, scalar.size() as usize, memory);
            }
            None => self.store_run(memory, scalar.size(), &[value]),
        }
    }

    pub(super) fn prefetch(&mut self, operands: &[Value], place: Place) {
        let memory = self.memory(operands, place);
        let pointer = self.pointer(memory);
        let numbers = [NONE, self.operand(pointer, Role::Use), NONE, NONE];
        self.form(Form::Plain(PRFM, numbers));
        self.finish();
    }

    /// The bytes in each register that a vector of scalars of `size` bytes is moved in, and the number of those.
    fn pieces(&self, size: u32) -> (usize, usize) {
        let total = (self.code.plan.width * size) as usize;
        (total.min(16), total.div_ceil(16))
    }

    /// Whether [`Self::load_run`] and [`Self::store_run`] can move `count` scalars of `size` bytes for each lane.
    pub(super) fn moves_as_run(&self, size: u32, count: usize) -> bool {
        count == 1 || (count <= 4 && self.pieces(size).0 >= 8)
    }

    /// Loads or stores registers whose lanes alternate in memory.
    fn interleave(&mut self, is_load: bool, registers: &[VReg], size: u32, memory: Memory) {
        let bytes = self.pieces(size).0;
        if let &[register] = registers {
            return self.access(Access { is_load, class: Class::Vector, size: bytes as u8 }, register, memory);
        }
        let pointer = self.pointer(memory);
        let role = if is_load { Role::RunDef } else { Role::RunUse };
        registers.iter().for_each(|&register| _ = self.operand(register, role));
        let opcode = INTERLEAVING[registers.len() - 2].load(is_load).upper(bytes == 16).with(10, 2, size.ilog2());
        let numbers = [0, self.operand(pointer, Role::Use), NONE, NONE];
        self.form(Form::Plain(opcode, numbers));
        self.finish();
    }

    /// Loads `count` vectors of a type from a run of memory in which each lane has `size` bytes of each.
    pub(super) fn load_run(&mut self, memory: Memory, size: u32, ty: Type, count: usize) -> Vec<Parts> {
        let (bytes, pieces) = self.pieces(size);
        let memory = if pieces > 1 { self.without_index(memory) } else { memory };
        let mut columns = vec![Parts::new(); count];
        for piece in 0..pieces {
            let registers: Parts = (0..count).map(|_| self.new_register(Class::Vector)).collect();
            self.interleave(true, &registers, size, memory.plus(piece * count * bytes));
            columns.iter_mut().zip(registers).for_each(|(column, register)| column.push(register));
        }
        for size in [1, 2].into_iter().filter(|narrow| (size..ty.scalar().size()).contains(narrow)) {
            let wider = self.pieces(2 * size).1;
            for column in &mut columns {
                let widen =
                    |piece: usize| self.vector(V_USHLL.left(size, 0).upper(piece % 2 == 1), &[column[piece / 2]]);
                *column = (0..wider).map(widen).collect();
            }
        }
        columns
    }

    /// The reverse of [`Self::load_run`].
    pub(super) fn store_run(&mut self, memory: Memory, size: u32, values: &[Value]) {
        let (bytes, pieces) = self.pieces(size);
        let memory = if pieces > 1 { self.without_index(memory) } else { memory };
        let narrowed = |&value: &Value| {
            let parts = self.registers(value);
            self.pack_down(parts, self.size(value), size)
        };
        let columns: Vec<Parts> = values.iter().map(narrowed).collect();
        for piece in 0..pieces {
            let registers: Parts = columns.iter().map(|column| column[piece]).collect();
            self.interleave(false, &registers, size, memory.plus(piece * values.len() * bytes));
        }
    }

    /// `tbl` picks bytes from up to four registers, so each lane's index becomes those of its four bytes.
    pub(super) fn look_up(&mut self, operands: &[Value], place: Place, words: u8) -> Parts {
        let memory = self.memory(operands, place);
        let memory = self.without_index(memory);
        let starts = (0..4 * usize::from(words)).step_by(16);
        let table: Parts = starts.map(|start| self.load_bytes(Class::Vector, 16, memory.plus(start))).collect();
        let constants = [u64::from(words) - 1, 0x0404_0404, 0x0302_0100];
        let [last, spread, offsets] = constants.map(|bits| self.elements(4, |_| bits));
        self.each(self.ty(operands[2]), |selector, part| {
            let index = selector.register(operands[2], part);
            let index = selector.vector(V_AND, &[index, last]);
            let bytes = selector.over(V_MLA.lanes(4), offsets, &[index, spread]);
            let result = selector.new_register(Class::Vector);
            table.iter().for_each(|&register| _ = selector.operand(register, Role::RunUse));
            let numbers = [selector.operand(result, Role::Def), 0, selector.operand(bytes, Role::Use), NONE];
            selector.form(Form::Plain(V_TBL.with(13, 2, table.len() as u32 - 1), numbers));
            selector.finish();
            result
        })
    }

    /// No instruction takes a mask, and another thread may own the other lanes' bytes; so each lane has a branch.
    fn store_masked(&mut self, memory: Memory, value: Value, mask: Value, size: u32) {
        let (lanes, held) = (self.lanes(self.ty(value)), self.size(value));
        for lane in 0..self.code.plan.width as usize {
            let [input, mask] = [value, mask].map(|value| self.register(value, lane / lanes));
            let pointer = self.pointer(memory.plus(lane * size as usize));
            let offset = lane % lanes * held as usize;
            let mask = self.operand(mask, Role::Use);
            self.form(Form::Plain(V_UMOV.element(4, offset / 4).on(&[SECOND_SCRATCH]), [NONE, mask, NONE, NONE]));
            self.form(Form::Plain(CBZ.ahead(2).on(&[SECOND_SCRATCH]), [NONE; 4]));
            self.store_lane(input, offset, size as usize, pointer);
        }
    }
}
