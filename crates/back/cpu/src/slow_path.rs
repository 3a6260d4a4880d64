//! The slow path of the memory checks: tests each scalar of an access exactly, and lets the code use a copy.

use abreast_ir::{Origin, Space, Span};
use abreast_lanes::check::{Check, Index, Lanes, Wrap};
use abreast_lanes::context::{PRIVATE, Scratch};

use crate::MachineCode;
use crate::host::{FLUSH, Host};

/// A write out of range.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    /// Where it is in the source.
    pub span: Span,
    /// Its memory.
    pub space: Space,
    /// Its origin, in global or constant memory.
    pub origin: u32,
    /// Its offset in bytes.
    pub offset: i64,
}

/// What the slow path keeps during a task.
pub struct State<'a> {
    pub code: &'a MachineCode,
    pub origins: &'a [Origin],
    pub private_size: u32,
    /// The scalars that the next flush copies: from, to, and length.
    pub writes: Vec<(*mut u8, *mut u8, usize)>,
    /// The first write that is dropped.
    pub fault: Option<Fault>,
}

/// Carries out the check, or the flush, that generated code has described below its context.
///
/// # Safety
///
/// Only a stub may call it, in a task that a [`crate::Runner`] runs.
pub unsafe fn slow_path(context: *mut u8, frame: *mut u8) {
    // SAFETY: the host block lies below the context, and nothing else uses it or the state during this call.
    let (host, state) = unsafe {
        let host = &mut *context.cast::<Host>().sub(1);
        let state = &mut *host.state.cast::<State<'_>>();
        (host, state)
    };
    if host.check == FLUSH {
        for (from, to, size) in state.writes.drain(..) {
            // SAFETY: `place` found `to` in range, and `from` is in the bounce buffer.
            unsafe { from.copy_to_nonoverlapping(to, size) };
        }
    } else {
        let check = state.code.checks[host.check as usize];
        // SAFETY: the context and the frame are those of the code that made the check.
        host.result = unsafe { Access { state, check, context, frame, details: host.details }.redirect() };
    }
    host.pending = state.writes.len() as u32;
}

struct Access<'a, 'b> {
    state: &'b mut State<'a>,
    check: Check,
    context: *mut u8,
    frame: *mut u8,
    details: [u64; 4],
}

impl Access<'_, '_> {
    fn in_context(&self, offset: u32) -> *mut u8 {
        self.context.wrapping_add(offset as usize)
    }

    fn scratch<T>(&self, which: Scratch, lane: u32) -> *mut T {
        self.in_context(self.state.code.layout.scratch(which)).cast::<T>().wrapping_add(lane as usize)
    }

    /// Where a lane's scalar is, if it is in range. For local memory, `origin` is the number of the block.
    fn place(&self, origin: u32, offset: i64, lane: u32) -> Option<*mut u8> {
        let (MachineCode { plan, layout, .. }, offset) = (self.state.code, u64::try_from(offset).ok()?);
        let (base, size) = match self.check.space {
            Space::Private => (self.frame.wrapping_add(PRIVATE as usize), self.state.private_size.into()),
            Space::Local => (self.in_context(layout.local + origin * layout.local_stride), plan.local_bytes.into()),
            Space::Global | Space::Constant => {
                self.state.origins.get(origin as usize).map(|origin| (origin.base as *mut u8, origin.size))?
            }
        };
        if offset + u64::from(self.check.size) > size {
            return None;
        }
        let byte = offset & 3 & !u64::from(self.check.size - 1);
        let interleaves = self.check.space == Space::Private && plan.width > 1;
        let offset =
            if interleaves { (offset & !3) * u64::from(plan.width) + 4 * u64::from(lane) + byte } else { offset };
        Some(base.wrapping_add(offset as usize))
    }

    /// Notes that an active lane's access is out of range.
    fn report(&mut self, origin: u32, offset: i64) {
        if let Check { span, space, write: true, .. } = self.check {
            self.state.fault.get_or_insert(Fault { span, space, origin, offset });
        }
    }

    /// Carries out a lane's reads into `copy`, or queues its writes from there.
    unsafe fn lane(&mut self, origin: u32, offset: i64, lane: u32, copy: *mut u8) {
        let Check { size, count, write, .. } = self.check;
        if write && self.details[3] >> lane & 1 == 0 {
            return;
        }
        for start in (0..count).map(|index| index * size) {
            let (offset, copy) = (offset.wrapping_add(start.into()), copy.wrapping_add(start as usize));
            match (self.place(origin, offset, lane), write) {
                (Some(place), true) => self.state.writes.push((copy, place, size as usize)),
                // SAFETY: the place is in range, and the bounce buffer holds the longest window.
                (Some(place), false) => unsafe { place.copy_to_nonoverlapping(copy, size as usize) },
                (None, _) => {
                    self.report(origin, offset);
                    // SAFETY: as above.
                    unsafe { copy.write_bytes(0, size as usize) };
                }
            }
        }
    }

    /// The bytes from lane 0 to another, in a strided access.
    fn distance(&self, stride: i64, wrap: Option<Wrap>, lane: u32) -> i64 {
        match wrap {
            Some(wrap) => wrap.distance(self.details[2] as u32, lane).wrapping_mul(stride / i64::from(wrap.step)),
            None => stride * i64::from(lane),
        }
    }

    /// Where lane 0's bytes would be, if this is a write whose active lanes are in range. It touches no others.
    fn start_of_masked_write(&self, origin: u32, first: i64, stride: i64, wrap: Option<Wrap>) -> Option<*mut u8> {
        let (active, last_scalar) = (self.details[3], i64::from(self.check.size * (self.check.count - 1)));
        let lanes = [active.trailing_zeros(), active.checked_ilog2().filter(|_| self.check.write)?];
        let [low, high] = lanes.map(|lane| {
            let distance = Some(self.distance(stride, wrap, lane)).filter(|&it| it == stride * i64::from(lane))?;
            let offset = first.wrapping_add(distance);
            self.place(origin, offset.wrapping_add(last_scalar), lane)?;
            Some(self.place(origin, offset, lane)?.wrapping_offset(-distance as isize))
        });
        high.and(low)
    }

    /// The address that the code goes on with.
    unsafe fn redirect(&mut self) -> *mut u8 {
        let (plan, check) = (self.state.code.plan, self.check);
        let (bounce, origin) = (self.in_context(self.state.code.layout.bounce), self.details[1] as u32);
        let first = (self.details[0] as i64).wrapping_mul(check.scale).wrapping_add(check.displacement);
        // SAFETY: the bounce buffer holds the longest window, and each scratch vector eight bytes for each lane.
        unsafe {
            match check.lanes {
                Lanes::Same if !check.write => self.lane(origin, first, 0, bounce),
                Lanes::Same | Lanes::Row => {
                    if let Some(place) = self.place(origin, first, 0) {
                        return place;
                    }
                    self.report(origin, first);
                    bounce.write_bytes(0, 8 * plan.width as usize);
                }
                Lanes::Strided { stride, wrap } => {
                    if let Some(start) = self.start_of_masked_write(origin, first, stride, wrap) {
                        return start;
                    }
                    let start = bounce.offset(-stride.min(0) as isize * (plan.width as isize - 1));
                    // Lanes that overlap in the copy may come from different places if the index wraps; lanes that
                    // are on overlap only in reads of several scalars, and then only one side of the wrap is in range.
                    for in_range in [false, true] {
                        for lane in 0..plan.width {
                            let offset = first.wrapping_add(self.distance(stride, wrap, lane));
                            if self.place(origin, offset, lane).is_some() == in_range {
                                self.lane(origin, offset, lane, start.offset(stride as isize * lane as isize));
                            }
                        }
                    }
                    return start;
                }
                Lanes::Indexed { index, in_table, scale, table_scale, wide_table, own_origins } => {
                    let (indices, steps) = (
                        if in_table { Scratch::Table } else { Scratch::Index },
                        (check.size * check.count).div_ceil(table_scale),
                    );
                    for lane in 0..plan.width {
                        let index = match index {
                            Index::Signed => self.scratch::<i32>(indices, lane).read().into(),
                            Index::Unsigned => self.scratch::<u32>(indices, lane).read().into(),
                            Index::Long => self.scratch::<i64>(indices, lane).read(),
                        };
                        let origin = match check.space {
                            Space::Local => lane / (plan.width / plan.groups_per_gang()),
                            _ if own_origins => self.scratch::<u32>(Scratch::Origin, lane).read(),
                            _ => origin,
                        };
                        let copy = bounce.add((lane * steps * table_scale) as usize);
                        self.lane(origin, first.wrapping_add(index.wrapping_mul(scale)), lane, copy);
                        if wide_table {
                            self.scratch::<u64>(Scratch::Table, lane).write((lane * steps).into());
                        } else {
                            self.scratch::<u32>(Scratch::Table, lane).write(lane * steps);
                        }
                    }
                }
            }
        }
        bounce
    }
}
