//! The numbers of a launch that its code depends on. A launch that repeats them needs no analysis of its own.

use abreast_compile::Flat;
use abreast_ir::{Binding, Origin};
use abreast_ptx::WIDEST;
use smallvec::SmallVec;

use crate::policy::SpecializedValues;
use crate::{Grid, Launch};

/// All that a launch's code depends on.
#[derive(Clone, PartialEq)]
pub struct Shape {
    grid: Grid,
    local_bytes: u32,
    pub distinct_buffers: bool,
    pub values: Option<SpecializedValues>,
    /// Whether its checks are those that hold for any arguments.
    pub is_general: bool,
    /// Of the arguments, and then of the origins.
    words: SmallVec<[u64; 32]>,
}

impl Shape {
    pub fn of(flat: &Flat, launch: &Launch<'_>, values: Option<SpecializedValues>, is_general: bool) -> Self {
        let (described, mut words) = (launch.described(), SmallVec::new());
        for binding in &flat.program.bindings {
            if let Binding::Local(place) = *binding {
                words.push(described.argument(place, 8));
            }
        }
        words.extend(flat.samplers.iter().map(|&place| described.argument(place, 4)));
        // The analysis knows nothing of floats.
        let integers = flat.summary.arguments.iter().filter(|(_, scalar)| !is_general && !scalar.is_float());
        words.extend(integers.map(|&(place, scalar)| described.argument(place, scalar.size())));
        for Origin { base, address, size, image } in launch.origins {
            // Of a base, only the alignment matters.
            words.extend_from_slice(&[base % u64::from(WIDEST), *address, *size]);
            if *image != Origin::default().image {
                words.extend(image.map(u64::from));
            }
        }
        let Launch { grid, local_bytes, .. } = *launch;
        Self { grid, local_bytes, distinct_buffers: launch.buffers_are_distinct(flat), values, is_general, words }
    }
}
