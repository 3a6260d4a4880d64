//! Reads, writes and copies through a pointer in flat form.

use abreast_ir::{Access, Binary, Builder, Compare, Op, Scalar, Space, Type, Unroll, Value};

use crate::arithmetic::repack;
use crate::pointer::Place;

/// The most scalars in one access.
const RUN: u32 = 16;
/// A copy of more runs than this is a loop.
const UNROLLED_RUNS: u32 = 4;

/// The alignment that is left so many bytes further on.
fn align_at(align: u16, bytes: u32) -> u16 {
    1 << (u32::from(align) | bytes).trailing_zeros()
}

impl Place<'_> {
    /// Its origin, if it cannot be in both a buffer and a variable.
    fn origin(self) -> Value {
        let has_no_buffers = matches!(self.space, Space::Private | Space::Local);
        if has_no_buffers || self.pointees.has_variable { self.extent } else { self.number }
    }

    /// The origin for a write or an atomic operation. A pointer that was cast from a constant one has null.
    pub fn written_origin(self, builder: &mut Builder) -> Value {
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
        let with = |align: u32| Access { align: align.min(promise.align.into()) as u16, ..promise };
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

    /// Reads consecutive numbers.
    pub fn read(self, builder: &mut Builder, scalar: Scalar, count: u32, access: Access) -> Vec<Value> {
        let types = &[scalar.into(); RUN as usize][..count as usize];
        self.aligned(builder, access, types, |builder, access| self.read_units(builder, scalar, count, access))
    }

    /// Writes consecutive numbers.
    pub fn write(self, builder: &mut Builder, values: &[Value], access: Access) {
        self.aligned(builder, access, &[], |builder, access| {
            self.write_units(builder, values, access);
            Vec::new()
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
