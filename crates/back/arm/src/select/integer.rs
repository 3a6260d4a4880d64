//! Arithmetic and logic on vectors of integers, and logic on masks, one part at a time.

use abreast_cpu::machine::VReg;
use abreast_cpu::select::{Parts, Select};
use abreast_ir::{Binary, Compare, Conversion, Scalar, Ternary, Unary};
use abreast_lanes::code::{InstructionData, Op, Packed, Type, Value};
use smallvec::SmallVec;

use super::Selector;
use super::fold::either_order;
use crate::opcode::*;

impl Selector<'_> {
    /// An instruction on a part of each operand.
    pub(super) fn apply(&mut self, opcode: Opcode, operands: &[Value], part: usize) -> VReg {
        let inputs: SmallVec<[VReg; 3]> = operands.iter().map(|&operand| self.register(operand, part)).collect();
        self.vector(opcode, &inputs)
    }

    pub(super) fn integer(&mut self, instruction: &InstructionData, part: usize) -> VReg {
        if let Some(select) = self.bit_select(instruction) {
            return self.blend(select.operands, part);
        }
        match (instruction.op, &instruction.operands[..]) {
            (Op::Unary(op), &[a]) => self.integer_unary(op, a, part),
            (Op::Binary(op), &[a, b]) => {
                self.fused(op, a, b, part).unwrap_or_else(|| self.integer_binary(op, self.size(a), [a, b], part))
            }
            (Op::Packed(op, element), &[a, b]) => {
                let opcode = match op {
                    Packed::Binary(op) => return self.integer_binary(op, element.size(), [a, b], part),
                    Packed::SaturatingAdd => V_UQADD,
                    Packed::SaturatingSubtract => V_UQSUB,
                    Packed::Equal => V_CMEQ,
                    Packed::Greater => V_CMGT,
                };
                self.apply(opcode.lanes(element.size()), &[a, b], part)
            }
            (Op::Ternary(Ternary::Dot(signs)), &[a, b, sum]) => {
                let [a, b, sum] = [a, b, sum].map(|value| self.register(value, part));
                self.over(if signs == 0 { V_UDOT } else { V_SDOT }, sum, &[a, b])
            }
            (Op::AndNot, &[a, b]) => self.apply(V_BIC, &[b, a], part),
            (Op::ShuffleBytes(pattern), &[a]) => {
                let input = self.register(a, part);
                self.shuffle_bytes(input, self.size(a), |byte| (pattern >> (8 * byte)) as u8)
            }
            (op, _) => unreachable!("{op:?} of vectors is expanded"),
        }
    }

    /// Gives each byte of each lane of `size` bytes the one that `source` names, or zero for `0x80`.
    fn shuffle_bytes(&mut self, input: VReg, size: u32, source: impl Fn(u32) -> u8) -> VReg {
        let reverses = |piece: u32| (0..size).all(|byte| u32::from(source(byte)) == byte ^ (size - piece));
        if let Some(piece) = [1, 2, 4].into_iter().find(|&piece| piece < size && reverses(piece)) {
            return self.vector(if size == 8 { V_REV64 } else { V_REV32 }.lanes(piece), &[input]);
        }
        let table =
            self.elements(1, |byte| u64::from(source(byte as u32 % size)) + (byte as u64 & !u64::from(size - 1)));
        self.vector(V_TBL, &[input, table])
    }

    fn integer_unary(&mut self, op: Unary, a: Value, part: usize) -> VReg {
        let (size, input) = (self.size(a), self.register(a, part));
        match op {
            Unary::Not => self.vector(V_MVN, &[input]),
            Unary::Abs => self.vector(V_ABS.lanes(size), &[input]),
            Unary::LeadingZeros if size == 4 => self.vector(V_CLZ.lanes(4), &[input]),
            Unary::LeadingZeros => {
                // The count of the high half, plus that of the low half if the high one is empty.
                let counts = self.vector(V_CLZ.lanes(4), &[input]);
                let high = self.vector(V_USHR.right(8, 32), &[counts]);
                let empty = self.elements(8, |_| 32);
                let is_empty = self.vector(V_CMEQ.lanes(8), &[high, empty]);
                let both = self.vector(V_UADDLP.lanes(4), &[counts]);
                self.over(V_BSL, is_empty, &[both, high])
            }
            Unary::PopulationCount => {
                let bytes = self.vector(V_CNT, &[input]);
                (0..size.ilog2()).fold(bytes, |counts, step| self.vector(V_UADDLP.lanes(1 << step), &[counts]))
            }
            Unary::BitReverse => {
                let bytes = self.vector(V_RBIT, &[input]);
                self.shuffle_bytes(bytes, size, |byte| (size - 1 - byte) as u8)
            }
            _ => unreachable!("{op:?} of a vector is expanded"),
        }
    }

    /// An operation that absorbs a product or a shift.
    fn fused(&mut self, op: Binary, a: Value, b: Value, part: usize) -> Option<VReg> {
        use Binary::*;
        let size = self.size(a);
        either_order(&[a, b]).into_iter().take(1 + usize::from(op.is_commutative())).find_map(|[kept, inner]| {
            let (opcode, inputs): (Opcode, &[Value]) =
                match (op, self.folded(inner, Op::Binary(Multiply)), &self.folded_shift(inner)) {
                    (Add, Some(factors), _) => (V_MLA.lanes(size), factors),
                    (Subtract, Some(factors), _) => (V_MLS.lanes(size), factors),
                    (Add, _, &Some((UnsignedShiftRight, input, count))) => (V_USRA.right(size, count), &[input]),
                    (Add, _, &Some((SignedShiftRight, input, count))) => (V_SSRA.right(size, count), &[input]),
                    (Or, _, &Some((_, input, count))) if self.is_funnel(kept, inner) => {
                        (V_SRI.right(size, count), &[input])
                    }
                    _ => return None,
                };
            let inputs: SmallVec<[VReg; 2]> = inputs.iter().map(|&input| self.register(input, part)).collect();
            let kept = self.register(kept, part);
            Some(self.over(opcode, kept, &inputs))
        })
    }

    /// On elements of `size` bytes.
    fn integer_binary(&mut self, op: Binary, size: u32, [a, b]: [Value; 2], part: usize) -> VReg {
        use Binary::*;
        let opcode = match op {
            And => return self.apply(V_AND, &[a, b], part),
            Or => return self.apply(V_ORR, &[a, b], part),
            Xor => return self.apply(V_EOR, &[a, b], part),
            ShiftLeft | UnsignedShiftRight | SignedShiftRight => return self.shift(op, size, [a, b], part),
            RotateLeft => return self.rotate(a, b, part),
            SignedMultiplyHigh | UnsignedMultiplyHigh => {
                let opcode = if op == SignedMultiplyHigh { V_SMULL } else { V_UMULL }.lanes(4);
                let products = [false, true].map(|upper| self.apply(opcode.upper(upper), &[a, b], part));
                return self.vector(V_UZP2.lanes(4), &products);
            }
            SignedMin | SignedMax | UnsignedMin | UnsignedMax if size == 8 => {
                let less =
                    if matches!(op, SignedMin | SignedMax) { Compare::SignedLess } else { Compare::UnsignedLess };
                let less = self.compare(less, a, b, part);
                let choices = if matches!(op, SignedMin | UnsignedMin) { [a, b] } else { [b, a] };
                let choices = choices.map(|value| self.register(value, part));
                return self.over(V_BSL, less, &choices);
            }
            Subtract if self.function.as_constant(a) == Some(0) => return self.apply(V_NEG.lanes(size), &[b], part),
            Add => V_ADD,
            Subtract => V_SUB,
            Multiply => V_MUL,
            SignedMin => V_SMIN,
            SignedMax => V_SMAX,
            UnsignedMin => V_UMIN,
            UnsignedMax => V_UMAX,
            _ => unreachable!("{op:?} of vectors is expanded"),
        };
        self.apply(opcode.lanes(size), &[a, b], part)
    }

    fn shift(&mut self, op: Binary, size: u32, [a, count]: [Value; 2], part: usize) -> VReg {
        let input = self.register(a, part);
        let constant = self.function.as_constant(count).filter(|count| (1..8 * u64::from(size)).contains(count));
        if let Some(count) = constant {
            let opcode = match op {
                Binary::ShiftLeft => V_SHL.left(size, count as u32),
                Binary::UnsignedShiftRight => V_USHR.right(size, count as u32),
                _ => V_SSHR.right(size, count as u32),
            };
            return self.vector(opcode, &[input]);
        }
        // A negative count shifts to the right. Only its low byte is read, and no count is above the width.
        let count = match op {
            Binary::ShiftLeft => self.register(count, part),
            _ => self.apply(V_NEG.lanes(size), &[count], part),
        };
        self.vector(if op == Binary::SignedShiftRight { V_SSHL } else { V_USHL }.lanes(size), &[input, count])
    }

    fn rotate(&mut self, a: Value, count: Value, part: usize) -> VReg {
        let (size, input) = (self.size(a), self.register(a, part));
        let bits = 8 * size;
        match self.function.as_constant(count).map(|count| count as u32 % bits) {
            Some(count) if count % 8 == 0 => {
                self.shuffle_bytes(input, size, |byte| ((byte + size - count / 8) % size) as u8)
            }
            Some(count) => {
                let raised = self.vector(V_SHL.left(size, count), &[input]);
                self.over(V_SRI.right(size, bits - count), raised, &[input])
            }
            None => {
                let (count, top) = (self.register(count, part), self.elements(size, |_| (bits - 1).into()));
                let left = self.vector(V_AND, &[count, top]);
                let width = self.elements(size, |_| bits.into());
                let right = self.vector(V_SUB.lanes(size), &[left, width]);
                let pieces = [left, right].map(|count| self.vector(V_USHL.lanes(size), &[input, count]));
                self.vector(V_ORR, &pieces)
            }
        }
    }

    /// The vector of `I32`s that a value extends, if it does.
    pub(super) fn extended(&self, value: Value) -> Option<Value> {
        match self.function.as_result(value)? {
            (Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend), &[narrow]) => Some(narrow),
            _ => None,
        }
    }

    /// The low halves of a vector of `I64`s, four in each register.
    fn low_halves(&mut self, value: Value) -> Parts {
        let ints = Type::Vector(Scalar::I32);
        match (self.extended(value), self.function.as_constant(value)) {
            (Some(narrow), _) => self.registers(narrow),
            (_, Some(bits)) => Parts::from_elem(self.elements(4, |_| bits), self.part_count(ints)),
            _ if self.is_same_in_each_part(value) => {
                Parts::from_elem(self.truncate(value, 4, 0), self.part_count(ints))
            }
            _ => self.each(ints, |selector, part| selector.truncate(value, 4, part)),
        }
    }

    /// There is no multiplication of 64-bit lanes, only one that widens 32-bit ones.
    pub(super) fn multiply_longs(&mut self, op: Op, a: Value, b: Value) -> Parts {
        let lows = [a, b].map(|value| self.low_halves(value));
        self.each(self.ty(a), |selector, part| {
            let (lows, upper) = ([lows[0][part / 2], lows[1][part / 2]], part % 2 == 1);
            if let Op::MultiplyHalves { signed } = op {
                return selector.vector(if signed { V_SMULL } else { V_UMULL }.lanes(4).upper(upper), &lows);
            }
            let (first, swapped) = (selector.register(a, part), selector.apply(V_REV64.lanes(4), &[b], part));
            let crossed = selector.vector(V_MUL.lanes(4), &[first, swapped]);
            let sum = selector.vector(V_UADDLP.lanes(4), &[crossed]);
            let raised = selector.vector(V_SHL.left(8, 32), &[sum]);
            selector.over(V_UMLAL.lanes(4).upper(upper), raised, &lows)
        })
    }
}
