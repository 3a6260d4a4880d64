//! The record of what the host has mapped. The object that owns the bytes keeps it for all its views.

use abreast_runtime::{Extent, Layout};
use opencl_sys::*;

use super::Memory;
use crate::ffi::{Result, lock, require};

/// A box that the host has mapped.
#[derive(Clone, Copy)]
pub struct Mapping {
    /// In the object that was mapped.
    pub layout: Layout,
    pub extent: Extent,
    pub is_writable: bool,
}

/// A mapping of some view.
pub(super) struct Entry {
    /// The view's address, which only tells it from the others.
    view: usize,
    /// The view's offset in the object that owns the bytes.
    base: usize,
    mapping: Mapping,
}

impl Memory {
    fn is_view_of(&self, entry: &Entry) -> bool {
        entry.view == std::ptr::from_ref(self).addr()
    }

    /// Records a mapping, unless that would map a byte twice for writing.
    pub fn add_mapping(&self, mapping: Mapping) -> Result {
        let (root, base) = self.root();
        let mut entries = lock(&root.mappings);
        let clashes = |entry: &Entry| {
            let other = entry.mapping;
            other.is_writable
                && mapping.layout.shifted(base).overlaps(mapping.extent, other.layout.shifted(entry.base), other.extent)
        };
        require(!(mapping.is_writable && entries.iter().any(clashes)), CL_INVALID_OPERATION)?;
        entries.push(Entry { view: std::ptr::from_ref(self).addr(), base, mapping });
        Ok(())
    }

    /// Forgets the latest mapping that starts at an offset.
    pub fn remove_mapping(&self, offset: usize) -> Result<Mapping> {
        let mut entries = lock(&self.root().0.mappings);
        let index = entries.iter().rposition(|entry| self.is_view_of(entry) && entry.mapping.layout.offset == offset);
        Ok(entries.remove(index.ok_or(CL_INVALID_VALUE)?).mapping)
    }

    pub(super) fn mapping_count(&self) -> usize {
        lock(&self.root().0.mappings).iter().filter(|entry| self.is_view_of(entry)).count()
    }
}

impl Drop for Memory {
    /// A view that is released while it is mapped no longer stands in the way of others.
    fn drop(&mut self) {
        lock(&self.root().0.mappings).retain(|entry| !self.is_view_of(entry));
    }
}
