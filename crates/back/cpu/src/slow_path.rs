//! The slow path of the memory checks: tests each scalar of an access exactly, and lets the code use a copy.

use abreast_ir::{Extent, Origin, Space, Span};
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
    /// Its origin: a buffer's index, or a variable's extent.
    pub origin: u64,
    /// Its offset in bytes.
    pub offset: i64,
}

/// What the slow path keeps during a task.
pub struct State<'a> {
    pub code: &'a MachineCode,
    pub origins: &'a [Origin],
    /// The accesses that have come here.
    pub entries: u64,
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
        state.entries += 1;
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

    /// Where a lane's scalar is, if it is in range.
    fn place(&self, origin: u64, offset: i64, lane: u32) -> Option<*mut u8> {
        let (MachineCode { plan, layout, .. }, offset) = (self.state.code, u64::try_from(offset).ok()?);
        let (extent, origins) = (Extent::from_bits(origin), self.state.origins);
        let variable = |block: *mut u8| (block, u64::from(extent.place), u64::from(extent.size));
        let (block, start, size) = match self.check.space {
            Space::Private => variable(self.frame.wrapping_add(PRIVATE as usize)),
            Space::Local if plan.interleaves_local => variable(self.in_context(layout.local)),
            Space::Local => {
                let block = lane / (plan.width / plan.groups_per_gang());
                variable(self.in_context(layout.local + block * layout.local_stride))
            }
            Space::Constant if extent.size > 0 => variable(origins[Origin::CONSTANTS as usize].base as *mut u8),
            Space::Global | Space::Constant | Space::Generic => {
                origins.get(origin as usize).map(|it| (it.base as *mut u8, 0, it.size))?
            }
        };
        if offset + u64::from(self.check.size) > size {
            return None;
        }
        let mut position = start + offset;
        if plan.interleaves(self.check.space) {
            let byte = position & 3 & !u64::from(self.check.size - 1);
            position = (position & !3) * u64::from(plan.width) + 4 * u64::from(lane) + byte;
        }
        Some(block.wrapping_add(position as usize))
    }

    /// Notes that an active lane's access is out of range.
    fn report(&mut self, mut origin: u64, offset: i64) {
        if let Check { span, space, write: true, .. } = self.check {
            if space == Space::Local {
                let Extent { place, size } = Extent::from_bits(origin);
                origin = Extent { place: place % self.state.code.layout.local_stride.max(1), size }.bits();
            }
            self.state.fault.get_or_insert(Fault { span, space, origin, offset });
        }
    }

    /// Carries out a lane's reads into `copy`, or queues its writes from there.
    unsafe fn lane(&mut self, origin: u64, offset: i64, lane: u32, copy: *mut u8) {
        let Check { size, count, write, .. } = self.check;
        // A lane that is off may have any origin of its own.
        let has_mask = write || matches!(self.check.lanes, Lanes::Indexed { .. });
        if has_mask && self.details[3] >> lane & 1 == 0 {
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

    /// The address that the code goes on with.
    unsafe fn redirect(&mut self) -> *mut u8 {
        let (plan, check) = (self.state.code.plan, self.check);
        let (bounce, origin) = (self.in_context(self.state.code.layout.bounce), self.details[1]);
        let first = (self.details[0] as i64).wrapping_mul(check.scale).wrapping_add(check.displacement);
        // SAFETY: the bounce buffer holds the longest window, and each scratch vector eight bytes for each lane.
        unsafe {
            match check.lanes {
                Lanes::Same if !check.write => self.lane(origin, first, 0, bounce),
                Lanes::Same | Lanes::Row => {
                    if let Some(place) = self.place(origin, first, 0) {
                        // A row starts at a word.
                        return if let Lanes::Row = check.lanes { place.map_addr(|at| at & !3) } else { place };
                    }
                    self.report(origin, first);
                    bounce.write_bytes(0, 8 * plan.width as usize);
                }
                Lanes::Strided { stride, wrap } => {
                    let start = bounce.offset(-stride.min(0) as isize * (plan.width as isize - 1));
                    for lane in 0..plan.width {
                        let offset = first.wrapping_add(self.distance(stride, wrap, lane));
                        self.lane(origin, offset, lane, start.offset(stride as isize * lane as isize));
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
                        let origin =
                            if own_origins { self.scratch::<u64>(Scratch::Origin, lane).read() } else { origin };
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
