//! A kernel's generated code, for each kind of launch that it has had.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::Result;

/// The most variants that are kept. A program that tries every local size must not fill memory with code.
const KEPT: usize = 64;

type Cell<T> = Arc<OnceLock<Result<Arc<T>>>>;

/// A small cache whose entries are each made once, without holding up threads that need another.
pub struct Variants<K, T> {
    /// The most recently used is last.
    entries: Mutex<Vec<(K, Cell<T>)>>,
}

impl<K, T> Default for Variants<K, T> {
    fn default() -> Self {
        Self { entries: Mutex::new(Vec::new()) }
    }
}

impl<K: PartialEq + Clone, T> Variants<K, T> {
    /// The variant for `key`, from `make` if it is new.
    pub fn get(&self, key: &K, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        match entries.iter().rposition(|(known, _)| known == key) {
            Some(index) => entries[index..].rotate_left(1),
            None => {
                if entries.len() == KEPT {
                    entries.remove(0);
                }
                entries.push((key.clone(), Cell::default()));
            }
        }
        let cell = &entries[entries.len() - 1].1;
        if let Some(made) = cell.get() {
            return made.clone();
        }
        let cell = cell.clone();
        drop(entries);
        cell.get_or_init(|| make().map(Arc::new)).clone()
    }
}
