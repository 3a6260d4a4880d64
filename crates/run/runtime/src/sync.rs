//! Locks that the child of a `fork` can still take, although the thread that held them is gone.
//!
//! The host may fork at any moment, so the runtime uses these for all state that outlives a launch. A `fork` never
//! waits for them.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32};

use once_cell::race::OnceBox;

use crate::os;

const FREE: u32 = 0;
const HELD: u32 = 1;
const AWAITED: u32 = 2;
/// The holder's [generation](os::fork::generation) is in the bits from here up.
const GENERATION_SHIFT: u32 = 2;

/// A mutex for what can be made again, such as a cache. If the process forked while it was held, its value may be
/// half changed, so the child starts from the default.
#[derive(Default)]
pub struct Lock<T> {
    state: AtomicU32,
    value: UnsafeCell<T>,
}

// SAFETY: only the thread that holds the lock reaches the value.
unsafe impl<T: Send> Sync for Lock<T> {}

/// The value of a [`Lock`], which is held until this is dropped.
pub struct Guard<'a, T>(&'a Lock<T>, PhantomData<&'a mut T>);

impl<T: Default> Lock<T> {
    /// A free lock.
    pub const fn new(value: T) -> Self {
        Self { state: AtomicU32::new(FREE), value: UnsafeCell::new(value) }
    }

    /// Waits for the lock.
    pub fn lock(&self) -> Guard<'_, T> {
        let held = os::fork::generation() << GENERATION_SHIFT | HELD;
        if self.state.compare_exchange(FREE, held, Acquire, Relaxed).is_err() {
            self.contend(held);
        }
        Guard(self, PhantomData)
    }

    #[cold]
    fn contend(&self, held: u32) {
        loop {
            match self.state.swap(held | AWAITED, Acquire) {
                FREE => return,
                holder if holder & !AWAITED == held => atomic_wait::wait(&self.state, held | AWAITED),
                // SAFETY: the holder does not exist in this process, so the lock is ours. Its value is not dropped.
                _ => return unsafe { self.value.get().write(T::default()) },
            }
        }
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the lock is held.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the lock is held.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        if self.0.state.swap(FREE, Release) & AWAITED != 0 {
            atomic_wait::wake_one(&self.0.state);
        }
    }
}

/// A value that is made once, while other threads that need it wait. If the process forked meanwhile, the child makes
/// its own.
pub struct Once<T> {
    value: OnceBox<T>,
    making: Lock<()>,
}

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Once<T> {
    /// One that has no value yet.
    pub const fn new() -> Self {
        Self { value: OnceBox::new(), making: Lock::new(()) }
    }

    /// The value, if it has been made.
    pub fn get(&self) -> Option<&T> {
        self.value.get()
    }

    /// The value, from `make` if there is none.
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        let Ok(value) = self.get_or_try_init(|| Ok::<T, std::convert::Infallible>(make()));
        value
    }

    /// As [`Self::get_or_init`]. After an error there is still no value, and the next call tries again.
    pub fn get_or_try_init<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let _making = self.making.lock();
        self.value.get_or_try_init(|| make().map(Box::new))
    }
}

/// A value of which the child of a `fork` gets its own, such as a set of threads. None is ever dropped.
pub struct PerProcess<T: 'static>(AtomicPtr<(u32, T)>);

impl<T: Sync> PerProcess<T> {
    /// One that has no value yet.
    #[expect(clippy::new_without_default, reason = "it is only of use as a static")]
    pub const fn new() -> Self {
        Self(AtomicPtr::new(std::ptr::null_mut()))
    }

    /// This process's value. Threads that race may each call `make`, and all but one value are then left unused.
    pub fn get(&self, make: impl Fn() -> T) -> &'static T {
        loop {
            let (known, generation) = (self.0.load(Acquire), os::fork::generation());
            // SAFETY: it is null, or a box that was leaked.
            if let Some((_, value)) = unsafe { known.as_ref() }.filter(|made| made.0 == generation) {
                return value;
            }
            let _ = self.0.compare_exchange(known, Box::leak(Box::new((generation, make()))), Release, Relaxed);
        }
    }
}
