//! A kernel's generated code, for each kind of launch that it has had.

use std::sync::Arc;

use crate::Result;
use crate::sync::{Lock, Once};

/// The most variants that are kept. A program that tries every local size must not fill memory with code.
const KEPT: usize = 64;

type Cell<T> = Arc<Once<Arc<T>>>;

/// A small cache whose entries are each made once, without holding up threads that need another.
pub struct Variants<K, T> {
    /// The most recently used is last.
    entries: Lock<Vec<(K, Cell<T>)>>,
}

impl<K, T> Default for Variants<K, T> {
    fn default() -> Self {
        Self { entries: Lock::default() }
    }
}

/// The entry for `key`, which becomes the most recently used.
fn touch<'a, K: PartialEq, T>(entries: &'a mut [(K, T)], key: &K) -> Option<&'a T> {
    let index = entries.iter().rposition(|(known, _)| known == key)?;
    entries[index..].rotate_left(1);
    entries.last().map(|(_, entry)| entry)
}

impl<K: PartialEq + Clone, T> Variants<K, T> {
    /// The variant for `key`, if it has been made.
    pub fn find(&self, key: &K) -> Option<Arc<T>> {
        touch(&mut self.entries.lock(), key)?.get().cloned()
    }

    /// The variant for `key`, from `make` if it is new. An error is not kept, since memory may be found later.
    pub fn get(&self, key: &K, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut entries = self.entries.lock();
        let cell = match touch(&mut entries, key) {
            Some(cell) => cell.clone(),
            None => {
                if entries.len() == KEPT {
                    entries.remove(0);
                }
                let cell = Cell::default();
                entries.push((key.clone(), cell.clone()));
                cell
            }
        };
        drop(entries);
        cell.get_or_try_init(|| make().map(Arc::new)).cloned()
    }
}
