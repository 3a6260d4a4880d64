//! One card, and its primary context, which lasts while anything uses it.

use std::ffi::c_int;
use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use abreast_ptx::EARLY_START_ARCHITECTURE;

use super::driver::{self, Driver, Handle, Need, Status};
use super::event::Events;
use super::memory::Pool;
use super::pinned::HostBlocks;
use crate::sync::Lock;
use crate::{Error, ErrorKind, Result, os};

pub struct Card {
    pub driver: &'static Driver,
    device: c_int,
    context: Lock<Holder>,
}

#[derive(Default)]
struct Holder {
    shared: Weak<Context>,
    /// Keeps the context between two kernels that share nothing, since opening it takes a fifth of a second.
    kept: Option<Arc<Context>>,
}

/// A card's primary context. Its memory, modules, streams and events each hold a reference.
pub struct Context {
    pub driver: &'static Driver,
    device: c_int,
    handle: Handle,
    /// The [generation](os::fork::generation) of the process that opened it.
    generation: u32,
    /// The event after a kernel that has passed its time limit. Until then most calls would wait for that kernel.
    overdue: Lock<Option<Handle>>,
    has_overdue: AtomicBool,
    pub multiprocessors: u32,
    pub pool: Pool,
    pub host_blocks: HostBlocks,
    pub events: Events,
}

/// Keeps a context current. It is pushed and popped because the program around us may use CUDA too.
pub struct Current(&'static Driver);

impl Drop for Current {
    fn drop(&mut self) {
        // SAFETY: the pointer is to a handle.
        _ = unsafe { (self.0.pop_context)(&mut Handle::default()) };
    }
}

impl Card {
    /// The card of this number.
    pub fn open(driver: &'static Driver, ordinal: c_int) -> Result<Self> {
        let mut device = 0;
        // SAFETY: the pointer is to an integer.
        driver.check(unsafe { (driver.device)(&mut device, ordinal) }, format_args!("find card {ordinal}"))?;
        Ok(Self { driver, device, context: Lock::default() })
    }

    /// An attribute, or zero if the driver does not know it.
    pub fn attribute(&self, attribute: c_int) -> u32 {
        let mut value = 0;
        // SAFETY: the pointer is to an integer.
        _ = unsafe { (self.driver.device_attribute)(&mut value, attribute, self.device) };
        value as u32
    }

    /// Its compute capability, times ten.
    pub fn architecture(&self) -> u32 {
        10 * self.attribute(driver::COMPUTE_CAPABILITY_MAJOR) + self.attribute(driver::COMPUTE_CAPABILITY_MINOR)
    }

    pub fn may_start_early(&self) -> bool {
        self.driver.has(Need::EarlyStart) && self.architecture() >= EARLY_START_ARCHITECTURE
    }

    pub fn name(&self) -> String {
        let mut name = [0; 256];
        // SAFETY: the pointer is to more bytes than the call may write.
        _ = unsafe { (self.driver.device_name)(name.as_mut_ptr(), name.len() as c_int - 1, self.device) };
        driver::text_of(&name)
    }

    pub fn uuid(&self) -> Option<[u8; 16]> {
        let mut uuid = [0; 16];
        // SAFETY: the pointer is to a `CUuuid`.
        let status = unsafe { (self.driver.device_uuid)(&mut uuid, self.device) };
        self.driver.check(status, "identify the card").ok().map(|()| uuid)
    }

    pub fn memory_size(&self) -> usize {
        let mut size = 0;
        // SAFETY: the pointer is to a size.
        _ = unsafe { (self.driver.device_memory)(&mut size, self.device) };
        size
    }

    /// Its context, which is opened if need be. A card that is busy now may be free at the next call.
    pub fn context(&self) -> Result<Arc<Context>> {
        let mut holder = self.context.lock();
        let context = match holder.shared.upgrade() {
            Some(context) => context,
            None => Arc::new(self.retain()?),
        };
        if holder.kept.is_none() {
            *holder = Holder { shared: Arc::downgrade(&context), kept: Some(context.clone()) };
        }
        Ok(context)
    }

    fn retain(&self) -> Result<Context> {
        let (driver, device, mut handle) = (self.driver, self.device, Handle::default());
        // SAFETY: the pointer is to a handle.
        driver.check(unsafe { (driver.retain_context)(&mut handle, device) }, "open the device")?;
        let (generation, pool) = (os::fork::generation(), Pool::new(self.memory_size()));
        let multiprocessors = self.attribute(driver::MULTIPROCESSOR_COUNT);
        let (overdue, has_overdue, host_blocks, events) = Default::default();
        Ok(Context {
            driver,
            device,
            handle,
            generation,
            overdue,
            has_overdue,
            multiprocessors,
            pool,
            host_blocks,
            events,
        })
    }

    /// Lets the context go with the last thing that is in it.
    pub fn rest(&self) {
        let kept = self.context.lock().kept.take();
        drop(kept);
    }
}

impl Context {
    /// Makes it current on this thread.
    pub fn enter(&self) -> Result<Current> {
        if self.generation != os::fork::generation() {
            return Err(Error::new(ErrorKind::Device, "CUDA does not work in the child of a `fork`"));
        }
        // SAFETY: the context is retained.
        self.driver.check(unsafe { (self.driver.push_context)(self.handle) }, "use the device")?;
        let current = Current(self.driver);
        if self.has_overdue.load(Ordering::Acquire) {
            self.check_overdue()?;
        }
        Ok(current)
    }

    /// Has every call fail until an event has passed.
    pub fn abandon_until(&self, event: Handle) {
        let mut overdue = self.overdue.lock();
        *overdue = Some(event);
        self.has_overdue.store(true, Ordering::Release);
    }

    #[cold]
    fn check_overdue(&self) -> Result<()> {
        let mut overdue = self.overdue.lock();
        // SAFETY: the event exists.
        if overdue.is_some_and(|event| unsafe { (self.driver.query_event)(event) } == Status::NOT_READY) {
            return Err(Error::new(ErrorKind::Device, "the card is still running a kernel that passed its time limit"));
        }
        // SAFETY: nothing else holds the event.
        overdue.take().inspect(|&event| _ = unsafe { (self.driver.destroy_event)(event) });
        self.has_overdue.store(false, Ordering::Release);
        Ok(())
    }

    /// Makes a call of the driver in it. `action` completes "CUDA could not".
    pub fn call(&self, action: impl Display, call: impl FnOnce(&Driver) -> Status) -> Result<()> {
        let _current = self.enter()?;
        self.driver.check(call(self.driver), action)
    }
}

impl Drop for Context {
    /// The host may hold the primary context too, so what is ours in it is freed first.
    fn drop(&mut self) {
        let Ok(current) = self.enter() else { return };
        self.pool.free_all(self.driver);
        self.host_blocks.free_all(self.driver);
        self.events.destroy_all(self.driver);
        drop(current);
        // SAFETY: this retained it, and nothing of ours is left in it.
        _ = unsafe { (self.driver.release_context)(self.device) };
    }
}
