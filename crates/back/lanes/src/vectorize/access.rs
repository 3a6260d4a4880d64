//! Reads and writes: plain vector moves where lanes are consecutive, transposes where they are evenly spaced, and
//! gathers and scatters for the rest.

use abreast_analysis::range::Range;
use abreast_ir::{self as ir, Binary, Choice, Scalar, Space};

use super::Gang;
use super::offsets::{Indexed, Offsets, Strided};
use super::table::Table;
use super::window::Access;
use crate::code::{Op, Spread, Type, Value};
use crate::context::Scratch;
use crate::emit::{Address, CACHE_LINE, either, held_as};

/// The scalar in which several narrow ones are best moved together.
pub fn unit_of(scalar: Scalar, count: usize) -> Scalar {
    match scalar.size() * count as u32 {
        _ if scalar.size() >= 4 => scalar,
        bytes if bytes % 4 == 0 => Scalar::I32,
        bytes if bytes % 2 == 0 => Scalar::I16,
        _ => Scalar::I8,
    }
}

/// The same in interleaved memory, where a unit must not straddle words. Only for private memory is a promise proved.
fn interleaved_unit(access: &Access, promise: ir::Access, scalar: Scalar) -> Scalar {
    let unit = unit_of(scalar, access.count as usize);
    if access.space == Space::Private && u32::from(promise.align) >= unit.size() { unit } else { scalar }
}

impl Gang<'_> {
    fn located(&mut self, access: &Access, offset: ir::Value) -> Offsets {
        if self.has_own_blocks(access.space) || !self.emit.ty(access.origin).is_uniform() {
            return Offsets::Indexed(Indexed { likely: None, ..self.indexed(offset) });
        }
        self.offsets(offset, access.bytes(), !access.is_safe(access.bytes()))
    }

    pub(super) fn read(&mut self, instruction: ir::Instruction, promise: ir::Access) {
        let (operands, results) = (self.function.operands(instruction), self.function.results(instruction));
        let access = self.access(instruction);
        let scalar = self.scalar(results[0]);
        let mut unit = unit_of(scalar, results.len());
        let units = if self.plan.interleaves(access.space) {
            unit = interleaved_unit(&access, promise, scalar);
            self.read_private(&access, operands[1], unit)
        } else {
            let offsets = self.located(&access, operands[1]);
            self.record_offsets(&access, offsets);
            unit = if offsets.likely_stride() == Some(scalar.size().into()) { scalar } else { unit };
            let has_triples = self.has_packed_triples(scalar, results.len()) && offsets.likely_stride() != Some(1);
            if let Offsets::Strided(strided) = offsets
                && has_triples
                && self.reads_as_words(&access, strided, unit)
            {
                unit = Scalar::I32;
                self.read_words(&access, strided)
            } else if has_triples && results.len() == 3 {
                let bytes = self.read_at(&access, offsets, unit);
                let word = self.joined(&bytes, scalar, Scalar::I32);
                self.packed_reads.keep(results[0], &word);
                bytes
            } else if unit == scalar && self.has_narrow_vectors(scalar) {
                let mut units = self.read_narrow(&access, offsets, unit);
                self.packed_reads.keep(results[0], &units.split_off(results.len()));
                units
            } else {
                self.read_at(&access, offsets, unit)
            }
        };
        let per_unit = (unit.size() / scalar.size()) as usize;
        if scalar.size() < 4 && unit == Scalar::I32 && results.len() >= per_unit.min(3) {
            self.packed_reads.keep(results[0], &units);
        }
        for (index, &result) in results.iter().enumerate() {
            let value = self.field(&units, unit, scalar, index as u32);
            self.define(result, value);
        }
    }

    /// One of the scalars that some units are made of.
    fn field(&mut self, units: &[Value], unit: Scalar, scalar: Scalar, index: u32) -> Value {
        let per_unit = unit.size() / scalar.size();
        let (whole, shift) = (units[(index / per_unit) as usize], index % per_unit * scalar.bits());
        if per_unit == 1 {
            return whole;
        }
        let lowered = self.emit.binary_with(Binary::UnsignedShiftRight, whole, shift.into());
        match shift + scalar.bits() < unit.bits() {
            true => self.emit.binary_with(Binary::And, lowered, scalar.mask() as i64),
            false => lowered,
        }
    }

    /// Bytes or shorts: each in 32-bit lanes, and then each as a narrow vector.
    fn read_narrow(&mut self, access: &Access, offsets: Offsets, unit: Scalar) -> Vec<Value> {
        self.read_as(access, offsets, unit, |gang, values| {
            let narrow = values.iter().map(|&wide| gang.narrowed(wide, unit)).collect();
            [values, narrow].concat()
        })
    }

    /// Whether units that are shorter than a word take fewer instructions to read as the words that they start.
    fn reads_as_words(&self, access: &Access, offsets: Strided, unit: Scalar) -> bool {
        let (stride, bytes) = (offsets.stride, access.bytes());
        let pays = match stride {
            ..2 => false,
            2..=4 => bytes < 4 && stride != unit.size().into(),
            _ => bytes > unit.size() || stride % 4 == 0 && self.is_permuted(stride),
        };
        unit.size() < 4
            && pays
            && !offsets.is_tangled(access)
            && self.may_read_beyond(access, offsets, bytes.next_multiple_of(4))
    }

    /// Whether permutes pick the words of lanes that are this far apart out of whole registers.
    fn is_permuted(&self, stride: i64) -> bool {
        self.emit.costs.permuted_registers > 1 && (8..=16).contains(&stride)
    }

    /// The words that hold an access's bytes, from each lane's offset on.
    fn read_words(&mut self, access: &Access, offsets: Strided) -> Vec<Value> {
        let (stride, count) = (offsets.stride, access.bytes().div_ceil(4));
        let load = |gang: &mut Self, address: Address| match stride {
            2 | 3 => gang.load_lanes(address, Scalar::I32, Spread::Packed(stride as u8), 1),
            4 => vec![gang.emit.load_vector(address, Scalar::I32)],
            _ => gang.load_lanes(address, Scalar::I32, Spread::Stride(stride as i32), count),
        };
        // Each four packed lanes read 16 bytes.
        let bytes = if stride < 4 { 16 - 3 * stride as u32 } else { 4 * count };
        self.read_strided(access, offsets, Scalar::I32, bytes, load)
    }

    /// The values of an access, in scalars of type `unit`. They are uniform if the offsets are the same.
    pub(super) fn read_at(&mut self, access: &Access, offsets: Offsets, unit: Scalar) -> Vec<Value> {
        self.read_as(access, offsets, unit, |_, values| values)
    }

    /// As [`Self::read_at`], with `finish` applied in each way of reading.
    fn read_as(
        &mut self,
        access: &Access,
        offsets: Offsets,
        unit: Scalar,
        finish: impl Fn(&mut Self, Vec<Value>) -> Vec<Value>,
    ) -> Vec<Value> {
        let count = access.bytes() / unit.size();
        let values = match offsets {
            Offsets::Same(offset) => {
                let address = self.same_window(access, offset);
                let addresses: Vec<Address> =
                    (0..count).map(|index| self.emit.displaced(address, (index * unit.size()).into())).collect();
                let values: Vec<Value> = addresses.into_iter().map(|address| self.emit.load(address, unit)).collect();
                // Right after its load, a splat can read memory itself. If nothing needs it, it is swept away.
                values.iter().filter(|_| unit.is_float()).for_each(|&value| _ = self.emit.splat(value));
                values
            }
            Offsets::Strided(offsets) if offsets.stride == unit.size().into() => {
                let load = |gang: &mut Self, address| gang.load_vectors(address, unit, unit.size(), count);
                self.read_strided(access, offsets, unit, access.bytes(), load)
            }
            Offsets::Strided(offsets) if self.reads_as_words(access, offsets, unit) => {
                let words = self.read_words(access, offsets);
                (0..count).map(|index| self.field(&words, Scalar::I32, unit, index)).collect()
            }
            // Neighbouring vectors that were combined into one read. Each of them fills a run of memory.
            Offsets::Strided(offsets @ Strided { stride: stride @ (8 | 16 | 32), .. })
                if unit.size() >= 4
                    && access.bytes() > stride as u32
                    && access.bytes().is_multiple_of(stride as u32) =>
            {
                let load = |gang: &mut Self, first| {
                    let vector = |distance: i64| {
                        let address = gang.emit.displaced(first, distance);
                        gang.load_lanes(address, unit, Spread::Stride(stride as i32), stride as u32 / unit.size())
                    };
                    (0..access.bytes().into()).step_by(stride as usize).flat_map(vector).collect()
                };
                self.read_strided(access, offsets, unit, access.bytes(), load)
            }
            Offsets::Strided(offsets) => {
                // Unless permutes pick the words out, one or three are cheapest to read with the next.
                let takes_next = unit.size() == 4
                    && !self.is_permuted(offsets.stride)
                    && (count == 3 || (count, offsets.stride) == (1, 8));
                let loaded = count + u32::from(takes_next && self.may_read_beyond(access, offsets, 4 * count + 4));
                let load = |gang: &mut Self, address| {
                    let mut values = gang.load_lanes(address, unit, Spread::Stride(offsets.stride as i32), loaded);
                    values.truncate(count as usize);
                    values
                };
                self.read_strided(access, offsets, unit, loaded * unit.size(), load)
            }
            Offsets::Indexed(offsets) => {
                let unrelated = |gang: &mut Self| {
                    let gather = |gang: &mut Self| gang.gather(access, offsets, unit);
                    let values = match gang.small_table(access, offsets) {
                        Some(table) => gang.look_up(access, offsets, table, unit, gather),
                        None => gather(gang),
                    };
                    finish(gang, values)
                };
                let Some((holds, guessed)) = self.guess(offsets, access.bytes()) else { return unrelated(self) };
                let as_guessed = |gang: &mut Self| {
                    let values = gang.read_at(&Self::as_guessed(access, guessed), guessed, unit);
                    let values = values.into_iter().map(|value| gang.emit.splat(value)).collect();
                    finish(gang, values)
                };
                let otherwise = |gang: &mut Self| {
                    let Some((holds, rows)) = gang.guess_rows(access, offsets) else { return unrelated(gang) };
                    let by_rows = |gang: &mut Self| {
                        let values = gang.read_rows(access, rows, unit);
                        finish(gang, values)
                    };
                    either(gang, holds, false, by_rows, unrelated)
                };
                return either(self, holds, false, as_guessed, otherwise);
            }
        };
        finish(self, values)
    }

    /// Reads each of two runs of lanes on its own, and joins them.
    fn read_rows(&mut self, access: &Access, rows: [(Value, Offsets); 2], unit: Scalar) -> Vec<Value> {
        let mask = self.mask;
        let [first, second] = rows.map(|(lanes, offsets)| {
            self.mask = lanes;
            self.read_at(&Self::as_guessed(access, offsets), offsets, unit)
        });
        self.mask = mask;
        let join = |(first, second): (Value, Value)| {
            let [first, second] = [first, second].map(|value| self.emit.splat(value));
            self.emit.select(rows[0].0, first, second)
        };
        first.into_iter().zip(second).map(join).collect()
    }

    /// A guessed stride says nothing of the lanes that are off.
    fn as_guessed(access: &Access, offsets: Offsets) -> Access {
        if let Offsets::Same(_) = offsets { *access } else { Access { range: Range::full(Scalar::I64), ..*access } }
    }

    /// Loads `count` vectors that start `distance` bytes apart.
    fn load_vectors(&mut self, first: Address, unit: Scalar, distance: u32, count: u32) -> Vec<Value> {
        let load = |index: u32| {
            let address = self.emit.displaced(first, (index * distance).into());
            self.emit.load_vector(address, unit)
        };
        (0..count).map(load).collect()
    }

    fn load_lanes(&mut self, address: Address, unit: Scalar, spread: Spread, count: u32) -> Vec<Value> {
        let (op, ty) = (Op::LoadLanes(address.place, unit, spread), Type::Vector(held_as(unit)));
        let first = self.emit.fixed(op, &[address.base, address.index], ty, count);
        (0..count).map(|index| Value(first.0 + index)).collect()
    }

    fn in_scratch(&mut self, table: Table) -> Spread {
        table.entries.into_iter().for_each(|entries| self.emit.spill(Scratch::Table, entries));
        Spread::Table { wide: table.wide }
    }

    fn entries(&mut self, table: Table) -> Value {
        table.entries.unwrap_or_else(|| {
            let address = self.emit.scratch(Scratch::Table);
            self.emit.load_vector(address, Scalar::I32)
        })
    }

    pub(super) fn gather(&mut self, access: &Access, offsets: Indexed, unit: Scalar) -> Vec<Value> {
        if access.speculative && !access.is_legal() {
            return self.gather_inside(access, offsets, unit);
        }
        let count = access.bytes() / unit.size();
        let in_one = count == 1 && unit.size() >= 4 && !self.has_wide_table(access) && self.emit.costs.fast_gathers;
        let table = self.table(access, offsets, !in_one);
        if !in_one {
            let spread = self.in_scratch(table);
            return self.load_lanes(table.address, unit, spread, count);
        }
        let (entries, mask) = (self.entries(table), self.emit.mask_for(self.mask, unit));
        vec![self.emit.fixed(
            Op::Gather(table.address.place),
            &[table.address.base, entries, mask],
            Type::Vector(unit),
            1,
        )]
    }

    pub(super) fn write(&mut self, instruction: ir::Instruction, promise: ir::Access) {
        let (operands, access) = (self.function.operands(instruction), self.access(instruction));
        let scalar = self.scalar(operands[2]);
        let values: Vec<Value> = operands[2..].iter().map(|&value| self.natural(value)).collect();
        if self.plan.interleaves(access.space) {
            let unit = interleaved_unit(&access, promise, scalar);
            let units = self.joined(&values, scalar, unit);
            return self.write_private(&access, operands[1], unit, &units);
        }
        let offsets = self.located(&access, operands[1]);
        self.record_offsets(&access, offsets);
        if offsets.likely_stride().is_none_or(|stride| stride.unsigned_abs() >= access.bytes().into()) {
            if self.write_packed(&access, offsets, &operands[2..]) {
                return self.remark(Choice::Packed, "every step towards what it stores fits them");
            }
            return self.write_at(&access, offsets, scalar, &values);
        }
        // The lanes' bytes overlap.
        for (start, &value) in (0..).step_by(scalar.size() as usize).zip(&values) {
            let offsets = self.further(offsets, start);
            self.write_at(&access.part(start, scalar.size()), offsets, scalar, &[value]);
        }
    }

    /// Makes a write whose lanes do not overlap from packed arithmetic, if it can.
    fn write_packed(&mut self, access: &Access, offsets: Offsets, values: &[ir::Value]) -> bool {
        let suits = match offsets {
            Offsets::Same(_) => false,
            Offsets::Strided(offsets) => values.len() > 1 || offsets.stride == access.size.into(),
            Offsets::Indexed(offsets) => values.len() > 1 && offsets.likely != Some(0),
        };
        let Some(units) = suits.then(|| self.computed_packed(values)).flatten() else { return false };
        if values.len() == 3 {
            let bytes = [0, 1, 2].map(|index| self.field(&units, Scalar::I32, Scalar::I8, index));
            self.write_at(access, offsets, Scalar::I8, &bytes);
            return true;
        }
        let unit = self.emit.ty(units[0]).scalar();
        let (Offsets::Strided(offsets), 1) = (offsets, values.len()) else {
            self.write_at(access, offsets, unit, &units);
            return true;
        };
        let (address, window) = self.write_window(access, offsets);
        let every_lane = |gang: &mut Self| {
            gang.emit.store(address, units[0]);
            Vec::new()
        };
        let some_lanes = |gang: &mut Self| {
            gang.emit.spill(Scratch::Value(0), units[0]);
            let spilled = gang.emit.scratch(Scratch::Value(0));
            let wide = gang.emit.load_vector(spilled, unit);
            gang.store_strided(access, address, offsets.stride, unit, &[wide]);
            Vec::new()
        };
        let all = self.emit.all(self.mask);
        either(self, all, false, every_lane, some_lanes);
        self.flush(window);
        true
    }

    /// Vectors of `unit` that hold the values.
    fn joined(&mut self, values: &[Value], scalar: Scalar, unit: Scalar) -> Vec<Value> {
        let mut units = Vec::new();
        for group in values.chunks((unit.size() / scalar.size()) as usize) {
            let mut word = self.emit.splat(group[0]);
            for (index, &value) in group.iter().enumerate().skip(1) {
                let value = self.emit.splat(value);
                let raised = self.emit.binary_with(Binary::ShiftLeft, value, (index as u32 * scalar.bits()).into());
                word = self.emit.binary(Binary::Or, word, raised);
            }
            units.push(word);
        }
        units
    }

    fn write_at(&mut self, access: &Access, offsets: Offsets, scalar: Scalar, values: &[Value]) {
        let unit = unit_of(scalar, values.len());
        match offsets {
            Offsets::Same(offset) => self.write_once(access, offset, scalar, values),
            Offsets::Strided(offsets) => {
                let units = self.joined(values, scalar, unit);
                let (address, window) = self.write_window(access, offsets);
                self.store_strided(access, address, offsets.stride, unit, &units);
                self.flush(window);
            }
            Offsets::Indexed(offsets) => {
                let scatter = |gang: &mut Self| {
                    let units = gang.joined(values, scalar, unit);
                    gang.scatter(access, offsets, unit, &units);
                    Vec::new()
                };
                let Some((holds, guessed)) = self.guess(offsets, access.bytes()) else {
                    scatter(self);
                    return;
                };
                let as_guessed = |gang: &mut Self| {
                    gang.write_at(&Self::as_guessed(access, guessed), guessed, scalar, values);
                    Vec::new()
                };
                let otherwise = |gang: &mut Self| {
                    let Some((holds, rows)) = gang.guess_rows(access, offsets) else { return scatter(gang) };
                    let by_rows = |gang: &mut Self| {
                        let mask = gang.mask;
                        for (lanes, offsets) in rows {
                            gang.mask = lanes;
                            gang.write_at(&Self::as_guessed(access, offsets), offsets, scalar, values);
                        }
                        gang.mask = mask;
                        Vec::new()
                    };
                    either(gang, holds, false, by_rows, scatter)
                };
                either(self, holds, false, as_guessed, otherwise);
            }
        }
    }

    /// All active lanes write the same place, so the last one's values stay.
    fn write_once(&mut self, access: &Access, offset: Value, scalar: Scalar, values: &[Value]) {
        for (index, &value) in (0..).zip(values) {
            let last = self.last_active_lane();
            let value = self.emit.extract(value, last);
            let offset = self.emit.binary_with(Binary::Add, offset, (index * access.size).into());
            let address = self.same_window(&access.part(index * access.size, access.size), offset);
            self.emit.store_as(address, scalar, value);
        }
    }

    fn flush(&mut self, window: Option<Value>) {
        window.into_iter().for_each(|window| self.emit.effect(Op::Flush, &[window]));
    }

    /// Puts each lane's units in the scratch vectors, one lane after the other, and returns their address.
    fn stage(&mut self, unit: Scalar, units: &[Value]) -> Address {
        let staged = self.emit.scratch(Scratch::Value(0));
        self.store_lanes(staged, unit, Spread::Stride((unit.size() * units.len() as u32) as i32), units);
        staged
    }

    /// The vectors that hold each lane's units, one lane after the other.
    fn in_memory_order(&mut self, unit: Scalar, units: &[Value]) -> Vec<Value> {
        let staged = self.stage(unit, units);
        self.load_vectors(staged, unit, unit.size() * self.plan.width, units.len() as u32)
    }

    /// Stores the active lanes of a write that would fill a run of memory. Unlike [`Self::store_each`], it takes its
    /// values as the store for all lanes does, so that they can stay [flat](crate::untranspose).
    fn copy_each(&mut self, address: Address, unit: Scalar, units: &[Value]) {
        let (from, to) = (self.stage(unit, units), self.emit.without_index(address));
        let (bytes, bits) = (unit.size() * units.len() as u32, self.emit.mask_bits(self.mask));
        crate::emit::for_each_lane(&mut self.emit, bits, &[], |emit, lane, _| {
            let starts = [from, to].map(|start| emit.indexed(start, lane, bytes.into()));
            for offset in (0..bytes).step_by(unit.size() as usize) {
                let [from, to] = starts.map(|start| emit.displaced(start, offset.into()));
                let value = emit.load(from, unit);
                emit.store(to, value);
            }
            Vec::new()
        });
    }

    /// Whether a write that fills a run of memory should bypass the caches.
    fn streams(&self, access: &Access) -> bool {
        let fills_lines = (access.bytes() * self.plan.width).is_multiple_of(CACHE_LINE);
        access.space == Space::Global && fills_lines && self.is_among(access, self.plan.streamed)
    }

    /// Stores the active lanes, which are `stride` bytes apart, at an address that has been checked.
    fn store_strided(&mut self, access: &Access, address: Address, stride: i64, unit: Scalar, units: &[Value]) {
        let (mask, dense) = (self.mask, units.len() == 1 && stride == unit.size().into());
        let fills = unit.size() >= 4 && stride == access.bytes().into();
        let streams = fills && self.streams(access);
        if dense && self.emit.costs.predication && !streams {
            return self.emit.store_masked(address, unit, units[0], mask);
        }
        let every_lane = |gang: &mut Self| {
            if streams {
                let pieces = if dense { units.to_vec() } else { gang.in_memory_order(unit, units) };
                gang.emit.stream(address, &pieces);
            } else if dense {
                gang.emit.store_as(address, unit, units[0]);
            } else if gang.stores_triples(access, stride) {
                gang.store_triples(address, stride, units);
            } else {
                gang.store_lanes(address, unit, Spread::Stride(stride as i32), units);
            }
            Vec::new()
        };
        let some_lanes = |gang: &mut Self| {
            if dense && unit.size() >= 4 {
                gang.emit.store_masked(address, unit, units[0], mask);
            } else if fills {
                gang.copy_each(address, unit, units);
            } else {
                let start = gang.emit.without_index(address);
                gang.store_each(unit, units, |gang, lane| gang.emit.indexed(start, lane, stride));
            }
            Vec::new()
        };
        let all = self.emit.all(mask);
        either(self, all, true, every_lane, some_lanes);
    }

    /// Whether each lane writes three bytes, as of a pixel, that can move as a word. A fourth byte between lanes can be
    /// written back only in local memory, which no other thread sees; the last lane's may be beyond its variable.
    fn stores_triples(&self, access: &Access, stride: i64) -> bool {
        let is_triple = (access.size, access.count) == (1, 3) && self.emit.costs.packed_arithmetic;
        is_triple && (stride == 3 || (stride == 4 && access.space == Space::Local && access.is_safe(4)))
    }

    fn store_triples(&mut self, address: Address, stride: i64, bytes: &[Value]) {
        let low_bytes = match stride {
            3 => bytes.to_vec(),
            _ => {
                let old = self.emit.load_vector(address, Scalar::I32);
                [bytes, &[self.emit.binary_with(Binary::UnsignedShiftRight, old, 24)]].concat()
            }
        };
        let word = self.joined(&low_bytes, Scalar::I8, Scalar::I32);
        match stride {
            3 => self.store_lanes(address, Scalar::I32, Spread::Packed(3), &word),
            _ => self.emit.store(address, word[0]),
        }
    }

    fn store_lanes(&mut self, address: Address, unit: Scalar, spread: Spread, units: &[Value]) {
        let mut operands = vec![address.base, address.index];
        operands.extend(units.iter().map(|&value| self.emit.low_bits(value, unit)));
        self.emit.effect(Op::StoreLanes(address.place, unit, spread), &operands);
    }

    /// Stores the active lanes one by one.
    fn store_each(&mut self, unit: Scalar, units: &[Value], locate: impl FnOnce(&mut Self, Value) -> Address) {
        (0..).zip(units).for_each(|(index, &value)| self.emit.spill(Scratch::Value(index), value));
        let bits = self.emit.mask_bits(self.mask);
        crate::emit::for_each_lane(self, bits, &[], |gang, lane, _| {
            let start = locate(gang, lane);
            for (index, &value) in (0..).zip(units) {
                let value = gang.emit.lane_of(Scratch::Value(index), value, lane);
                let address = gang.emit.displaced(start, (u32::from(index) * unit.size()).into());
                gang.emit.store_as(address, unit, value);
            }
            Vec::new()
        });
    }

    pub(super) fn scatter(&mut self, access: &Access, offsets: Indexed, unit: Scalar, units: &[Value]) {
        let table = self.table(access, offsets, false);
        if units.len() == 1 && unit.size() >= 4 && !table.wide && self.emit.costs.predication {
            let (entries, mask) = (self.entries(table), self.emit.mask_for(self.mask, unit));
            self.emit.effect(Op::Scatter(table.address.place), &[table.address.base, entries, mask, units[0]]);
            return self.flush(table.window);
        }
        let spread = self.in_scratch(table);
        if self.emit.is_all_lanes(self.mask) {
            self.store_lanes(table.address, unit, spread, units);
        } else {
            self.store_each(unit, units, |gang, lane| {
                let scalar = if table.wide { Scalar::I64 } else { Scalar::I32 };
                let entry = gang.emit.lane_address(Scratch::Table, scalar, lane);
                let entry = gang.emit.load(entry, scalar);
                Address { index: gang.emit.resize(entry, false, Scalar::I64), ..table.address }
            });
        }
        self.flush(table.window);
    }
}
