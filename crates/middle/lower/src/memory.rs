//! Reads, writes and copies through a pointer in flat form.

use abreast_ir::{Access, Atomic, Binary, Builder, Compare, Op, Scalar, Space, Type, Unroll, Value};

use crate::arithmetic::repack;
use crate::origins::Pointees;
use crate::pointer::Place;

/// The most scalars in one access.
const RUN: u32 = 16;
/// A copy of more runs than this is a loop.
const UNROLLED_RUNS: u32 = 4;

/// The alignment that is left so many bytes further on.
fn align_at(align: u16, bytes: u32) -> u16 {
    1 << (u32::from(align) | bytes).trailing_zeros()
}

/// What an atomic operation leaves in place of `old`.
fn updated(builder: &mut Builder, op: Atomic, old: Value, operands: &[Value]) -> Value {
    let binary = match op {
        Atomic::Exchange => return operands[0],
        Atomic::CompareExchange => {
            let is_expected = builder.compare(Compare::Equal, old, operands[0]);
            return builder.select(is_expected, operands[1], old);
        }
        Atomic::Add => Binary::Add,
        Atomic::Subtract => Binary::Subtract,
        Atomic::SignedMin => Binary::SignedMin,
        Atomic::SignedMax => Binary::SignedMax,
        Atomic::UnsignedMin => Binary::UnsignedMin,
        Atomic::UnsignedMax => Binary::UnsignedMax,
        Atomic::And => Binary::And,
        Atomic::Or => Binary::Or,
        Atomic::Xor => Binary::Xor,
    };
    builder.binary(binary, old, operands[0])
}

impl Place<'_> {
    /// Its origin, if it cannot be in both a buffer and a variable.
    fn origin(self) -> Value {
        let has_no_buffers = matches!(self.space, Space::Private | Space::Local);
        if has_no_buffers || self.pointees.has_variable { self.extent } else { self.number }
    }

    /// The origin for a write or an atomic operation. A pointer that was cast from a constant one has null.
    fn written_origin(self, builder: &mut Builder) -> Value {
        if self.pointees.has_read_only {
            self.null_from(builder, self.placement.first_read_only)
        } else {
            self.origin()
        }
    }

    /// One read, from whichever kind of object it is in.
    fn read_run(self, builder: &mut Builder, access: Access, types: &[Type]) -> Vec<Value> {
        let read = |builder: &mut Builder, origin: Value| {
            let read = builder.instruction(Op::Read(self.space, access), &[origin, self.offset], types);
            builder.function.results(read).to_vec()
        };
        if !(self.pointees.has_buffer && self.pointees.has_variable) {
            return read(builder, self.origin());
        }
        let is_buffer = self.is_below(builder, self.placement.origin_count);
        let label = builder.begin_if(is_buffer, types);
        for (arm, origin) in [self.number, self.extent].into_iter().enumerate() {
            builder.begin_arm(arm);
            let values = read(builder, origin);
            builder.break_(label, &values);
        }
        builder.end()
    }

    /// Has `access` make an access whose results have these types, with an alignment that is true.
    ///
    /// Programs cast pointers to bytes into pointers to words at any offset. Frames are interleaved by the word, so a
    /// device would take such a word from two work-items.
    fn aligned(
        self,
        builder: &mut Builder,
        promise: Access,
        types: &[Type],
        access: impl Fn(&mut Builder, Access) -> Vec<Value>,
    ) -> Vec<Value> {
        let volatile = promise.volatile && self.space != Space::Private;
        let with = |align: u32| Access { align: align.min(promise.align.into()) as u16, volatile, ..promise };
        let (known, needed) = (self.pointees.align, u32::from(promise.align).min(4));
        if known >= needed || builder.function.as_constant(self.offset).is_some() {
            return access(builder, with(known));
        }
        let (excess, zero) =
            (builder.binary_with(Binary::And, self.offset, (needed - 1).into()), builder.constant(Type::I64, 0));
        let is_aligned = builder.compare(Compare::Equal, excess, zero);
        let label = builder.begin_if(is_aligned, types);
        for (arm, align) in [needed, known].into_iter().enumerate() {
            builder.begin_arm(arm);
            let values = access(builder, with(align));
            builder.break_(label, &values);
        }
        builder.end()
    }

    /// Has `access` make an access whose results have these types, in each space that the pointer may be in.
    fn by_space(
        self,
        builder: &mut Builder,
        types: &[Type],
        access: impl Fn(&mut Builder, Self) -> Vec<Value>,
    ) -> Vec<Value> {
        if self.space != Space::Generic {
            return access(builder, self);
        }
        let named = |space: Space| {
            let pointees = self.pointees.within(space);
            // Only in a frame does a misaligned access need other code.
            let align = if space == Space::Private { pointees.align } else { u32::MAX };
            Self { space, pointees: Pointees { align, ..pointees }, ..self }
        };
        let mut spaces: Vec<Space> = Space::IN_GENERIC.into_iter().filter(|&it| self.pointees.spaces.has(it)).collect();
        // The last takes null too.
        let last = named(spaces.pop().unwrap_or(Space::Global));
        if spaces.is_empty() {
            return access(builder, last);
        }
        let label = builder.begin_block(types);
        for space in spaces {
            let is_in = self.is_in(builder, space);
            builder.begin_if(is_in, &[]);
            let values = access(builder, named(space));
            builder.break_(label, &values);
            builder.end();
        }
        let values = access(builder, last);
        builder.break_(label, &values);
        builder.end()
    }

    /// Reads consecutive numbers.
    pub fn read(self, builder: &mut Builder, scalar: Scalar, count: u32, access: Access) -> Vec<Value> {
        let types = &[scalar.into(); RUN as usize][..count as usize];
        self.by_space(builder, types, |builder, place| {
            place.aligned(builder, access, types, |builder, access| place.read_units(builder, scalar, count, access))
        })
    }

    /// Makes an atomic operation, and gives the old value.
    pub fn update(self, builder: &mut Builder, op: Atomic, operands: &[Value]) -> Value {
        let ty = builder.ty(operands[0]);
        let update = |builder: &mut Builder, place: Self| {
            if place.space != Space::Private {
                let address = [place.written_origin(builder), place.offset];
                return vec![builder.value(Op::Atomic(op, place.space), &[&address, operands].concat(), ty)];
            }
            let access = Access::aligned(ty.size());
            let old = place.read(builder, ty.scalar(), 1, access);
            let new = updated(builder, op, old[0], operands);
            place.write(builder, &[new], access);
            old
        };
        self.by_space(builder, &[ty], update)[0]
    }

    /// Writes consecutive numbers.
    pub fn write(self, builder: &mut Builder, values: &[Value], access: Access) {
        self.by_space(builder, &[], |builder, place| {
            place.aligned(builder, access, &[], |builder, access| {
                place.write_units(builder, values, access);
                Vec::new()
            })
        });
    }

    /// The type that memory is accessed as: a private access must be aligned.
    fn unit(self, scalar: Scalar, access: Access) -> Scalar {
        let split = self.space == Space::Private && u32::from(access.align) < scalar.size().min(4);
        Scalar::integer(access.align.into()).filter(|_| split).unwrap_or(scalar)
    }

    fn read_units(self, builder: &mut Builder, scalar: Scalar, count: u32, access: Access) -> Vec<Value> {
        let unit = self.unit(scalar, access);
        let count = count * scalar.size() / unit.size();
        let mut values = Vec::new();
        for first in (0..count).step_by(RUN as usize) {
            let place = self.displaced(builder, first * unit.size());
            let access = Access { align: align_at(access.align, first * unit.size()), ..access };
            let types = &[unit.into(); RUN as usize][..RUN.min(count - first) as usize];
            values.extend(place.read_run(builder, access, types));
        }
        if unit == scalar { values } else { repack(builder, &values, scalar) }
    }

    fn write_units(self, builder: &mut Builder, values: &[Value], access: Access) {
        let unit = self.unit(builder.ty(values[0]).scalar(), access);
        let origin = self.written_origin(builder);
        for (index, run) in (0..).zip(repack(builder, values, unit).chunks(RUN as usize)) {
            let bytes = index * RUN * unit.size();
            let place = self.displaced(builder, bytes);
            let op = Op::Write(self.space, Access { align: align_at(access.align, bytes), ..access });
            builder.effect(op, &[&[origin, place.offset], run].concat());
        }
    }

    /// Copies bytes to this place or, with no source, clears them.
    pub fn fill(self, builder: &mut Builder, source: Option<Self>, size: u32, align: u16) {
        let mut done = 0;
        for unit in [Scalar::I32, Scalar::I16, Scalar::I8].into_iter().filter(|unit| unit.size() <= align.into()) {
            let run = |builder: &mut Builder, at: Value, count: u32, align: u16| {
                let access = Access::aligned(align.into());
                let values = match source {
                    Some(source) => source.advanced(builder, at).read(builder, unit, count, access),
                    None => vec![builder.constant(unit, 0); count as usize],
                };
                self.advanced(builder, at).write(builder, &values, access);
            };
            let step = RUN * unit.size();
            if (size - done) / step > UNROLLED_RUNS {
                done = size - size % step;
                let [start, end] = [0, done].map(|bytes| builder.constant(Type::I64, bytes.into()));
                let (label, at) = builder.begin_loop(&[start], &[], Unroll::Never);
                run(builder, at[0], RUN, align_at(align, step));
                let next = builder.binary_with(Binary::Add, at[0], step.into());
                let finished = builder.compare(Compare::SignedLessEqual, end, next);
                builder.break_if(finished, label, &[]);
                builder.continue_(label, &[next]);
                builder.end();
            }
            while size - done >= unit.size() {
                let count = RUN.min((size - done) / unit.size());
                let at = builder.constant(Type::I64, done.into());
                run(builder, at, count, align_at(align, done));
                done += count * unit.size();
            }
        }
    }
}
