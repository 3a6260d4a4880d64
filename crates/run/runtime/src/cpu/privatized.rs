//! Privatised atomics: buffers that a kernel only adds to, such as a histogram's bins. Each thread adds to a copy of its
//! own, with no locks and no cache line to fight over, and to the buffer when it is done.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use abreast_compile::Flat;
use abreast_ir::{Atomic, IdVec, Op, Origin, Space};

use crate::{Launch, pool};

/// A copy may always be this long; a longer one needs a work-item for each of its words.
const SHORT: u64 = 4096;
const LONGEST: u64 = 4 << 20;

/// The origins that are only added to, with old values that nobody looks at, each with the length of its integers.
pub struct PrivatizedAtomics(Vec<(usize, u32)>);

/// One thread's table of origins, with the copies that it points to.
pub struct Copies<'a> {
    pub origins: Vec<Origin>,
    copies: Vec<(&'a Origin, u32, Vec<u64>)>,
}

impl PrivatizedAtomics {
    pub fn of(flat: &Flat) -> Self {
        const OTHERWISE: u32 = 1;
        let mut uses = vec![0; flat.program.origin_count as usize];
        let mut is_unknown = false;
        for function in flat.program.module.functions.items.iter().filter(|_| flat.summary.atomics && !flat.check) {
            let mut is_used = IdVec::filled(false, function.value_count());
            function.walk(function.body, &mut |it| {
                function.operands(it).iter().for_each(|&operand| is_used[operand] = true)
            });
            function.walk(function.body, &mut |instruction| {
                let kind = match function.op(instruction) {
                    Op::Atomic(Atomic::Add | Atomic::Subtract, Space::Global)
                        if !is_used[function.result(instruction)] =>
                    {
                        function.ty(function.result(instruction)).size()
                    }
                    Op::Atomic(_, Space::Global) | Op::Write(Space::Global, _) => OTHERWISE,
                    Op::Read(..) if !function.is_extent(function.operands(instruction)[0]) => OTHERWISE,
                    _ => return,
                };
                match function.as_constant(function.operands(instruction)[0]).and_then(|it| uses.get_mut(it as usize)) {
                    Some(uses) => *uses |= kind,
                    None => is_unknown = true,
                }
            });
        }
        let origins = uses.into_iter().enumerate().take(64).skip(Origin::FIRST_PARAMETER as usize);
        Self(origins.filter(|&(_, uses)| matches!(uses, 4 | 8) && !is_unknown).collect())
    }

    /// A bit for each that is worth copying in a launch whose buffers are distinct.
    pub fn copied(&self, launch: &Launch<'_>) -> u64 {
        let longest = (launch.grid.items() / pool::threads() as u64).saturating_mul(4).clamp(SHORT, LONGEST);
        let is_copied = |&&(index, size): &&(usize, u32)| {
            let origin = &launch.origins[index];
            (1..=longest).contains(&origin.size) && origin.base.is_multiple_of(size.into())
        };
        self.0.iter().filter(is_copied).map(|(index, _)| 1 << index).sum()
    }

    /// Zeroed copies of the origins whose bits are set.
    pub fn copy<'a>(&self, origins: &'a [Origin], copied: u64) -> Copies<'a> {
        let mut own = Copies { origins: origins.to_vec(), copies: Vec::new() };
        for &(index, size) in self.0.iter().filter(|(index, _)| copied >> index & 1 == 1) {
            let mut words = vec![0u64; origins[index].size.div_ceil(8) as usize + 1];
            own.origins[index].base = words.as_mut_ptr() as u64;
            own.copies.push((&origins[index], size, words));
        }
        own
    }
}

impl Copies<'_> {
    /// Adds each copy to its buffer.
    ///
    /// # Safety
    ///
    /// The origins' bytes must be valid, and nothing but atomic operations may touch them meanwhile.
    pub unsafe fn merge(self) {
        for (origin, size, words) in self.copies {
            let count = (origin.size / u64::from(size)) as usize;
            // SAFETY: these integers are within the origin, which is aligned.
            unsafe {
                if size == 8 {
                    let totals = std::slice::from_raw_parts(origin.base as *const AtomicU64, count);
                    totals
                        .iter()
                        .zip(words)
                        .filter(|it| it.1 != 0)
                        .for_each(|it| _ = it.0.fetch_add(it.1, Ordering::Relaxed));
                } else {
                    let totals = std::slice::from_raw_parts(origin.base as *const AtomicU32, count);
                    let own = totals.iter().zip(bytemuck::cast_slice::<u64, u32>(&words));
                    own.filter(|it| *it.1 != 0).for_each(|it| _ = it.0.fetch_add(*it.1, Ordering::Relaxed));
                }
            }
        }
    }
}
