//! One card, through safe calls: its memory, its modules, and launches.

use std::ffi::{CStr, CString, c_int};
use std::mem::offset_of;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use abreast_ptx::Ptx;

use super::driver::{self, DEFAULT_STREAM, Driver, Handle, Status};
use crate::{DeviceMemory, Error, Result};

/// The most groups in a CUDA grid along y and along z.
const GRID_LIMIT: u32 = 65535;
/// The shared memory that a kernel has without asking for more.
const DEFAULT_SHARED_MEMORY: u32 = 48 << 10;
/// How long the host watches for a launch's end before it asks the driver.
const SHORT_LAUNCH: Duration = Duration::from_micros(500);

pub struct Card {
    driver: &'static Driver,
    device: c_int,
    /// Made at the first use, because a context takes time and device memory.
    context: OnceLock<Result<Context>>,
}

struct Context {
    handle: Handle,
    /// The notes, and their device address. A launch holds the lock.
    notes: Mutex<(&'static Notes, u64)>,
}

/// Host memory that the card writes, so that a launch needs no copy.
#[repr(C)]
struct Notes {
    /// The number of a site that faulted, or zero.
    fault: AtomicU32,
    /// Set when the launch has ended.
    ended: AtomicU32,
}

impl Notes {
    /// Waits for all that has been started. Watching for a word from the card is a microsecond quicker than asking the
    /// driver, which is left for long launches and those that fail.
    fn wait(&self, driver: &Driver, address: u64) -> Result<()> {
        self.ended.store(0, Ordering::SeqCst);
        // SAFETY: the address is that of a word in these notes. It is written after all earlier writes of the stream.
        let status = unsafe { (driver.write_word)(DEFAULT_STREAM, address + offset_of!(Self, ended) as u64, 1, 0) };
        let start = Instant::now();
        while status == Status::SUCCESS && start.elapsed() < SHORT_LAUNCH {
            if self.ended.load(Ordering::Acquire) != 0 {
                return Ok(());
            }
        }
        // SAFETY: it takes no pointer.
        driver.check(unsafe { (driver.wait)(DEFAULT_STREAM) }, "run the kernel")
    }
}

/// Keeps a context current. It is pushed and popped because the program around us may use CUDA too.
struct Current(&'static Driver);

impl Current {
    fn push(driver: &'static Driver, context: Handle) -> Result<Self> {
        // SAFETY: the context is retained for good.
        driver.check(unsafe { (driver.push_context)(context) }, "use the device")?;
        Ok(Self(driver))
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        // SAFETY: the pointer is to a handle.
        _ = unsafe { (self.0.pop_context)(&mut Handle::default()) };
    }
}

fn text_of(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into()
}

impl Card {
    /// The cards of this machine.
    pub fn all() -> Vec<Self> {
        let Some(driver) = Driver::get() else { return Vec::new() };
        let mut count = 0;
        // SAFETY: the pointer is to an integer. After a failure the count stays zero.
        _ = unsafe { (driver.device_count)(&mut count) };
        let open = |ordinal| {
            let mut device = 0;
            // SAFETY: the pointer is to an integer.
            driver.check(unsafe { (driver.device)(&mut device, ordinal) }, "find a device").ok()?;
            Some(Self { driver, device, context: OnceLock::new() })
        };
        (0..count).filter_map(open).collect()
    }

    /// An attribute, or zero if the driver does not know it.
    pub fn attribute(&self, attribute: c_int) -> u32 {
        let mut value = 0;
        // SAFETY: the pointer is to an integer.
        _ = unsafe { (self.driver.device_attribute)(&mut value, attribute, self.device) };
        value as u32
    }

    pub fn name_and_memory(&self) -> (String, u64) {
        let (mut name, mut memory) = ([0; 256], 0);
        // SAFETY: each pointer is to as many bytes as the call may write.
        unsafe {
            _ = (self.driver.device_name)(name.as_mut_ptr(), name.len() as c_int - 1, self.device);
            _ = (self.driver.device_memory)(&mut memory, self.device);
        }
        (text_of(&name), memory as u64)
    }

    fn enter(&self) -> Result<(&Context, Current)> {
        let driver = self.driver;
        let create = || {
            let (mut handle, mut notes, mut address) = (Handle::default(), std::ptr::null_mut(), 0);
            let check = |status| driver.check(status, "open the device");
            // SAFETY: the pointers are to variables of the right types. The notes are aligned, any bits are
            // valid in them, and they are never freed.
            unsafe {
                check((driver.retain_context)(&mut handle, self.device))?;
                let _current = Current::push(driver, handle)?;
                check((driver.allocate_on_host)(&mut notes, size_of::<Notes>(), driver::PORTABLE_AND_MAPPED))?;
                check((driver.address_on_device)(&mut address, notes, 0))?;
                Ok(Context { handle, notes: Mutex::new((&*notes.cast::<Notes>(), address)) })
            }
        };
        let context = self.context.get_or_init(create).as_ref().map_err(Error::clone)?;
        Ok((context, Current::push(driver, context.handle)?))
    }

    /// Zeroed memory.
    pub fn allocate(&'static self, size: usize) -> Result<Memory> {
        let (driver, _current, mut address) = (self.driver, self.enter()?, 0);
        // SAFETY: the pointer is to an address.
        driver.check(unsafe { (driver.allocate)(&mut address, size) }, format_args!("allocate {size} bytes"))?;
        let memory = Memory { card: self, address };
        // SAFETY: these bytes were just allocated.
        driver.check(unsafe { (driver.fill)(address, 0, size) }, "clear a buffer")?;
        Ok(memory)
    }

    /// Has the driver compile a kernel to machine code.
    pub fn load(&'static self, mut ptx: Ptx) -> Result<Module> {
        let (driver, _current) = (self.driver, self.enter()?);
        let [text, entry] =
            [&mut ptx.text, &mut ptx.entry].map(|text| CString::new(std::mem::take(text)).expect("PTX holds no NUL"));
        let (mut handle, mut log) = (Handle::default(), vec![0; 2048]);
        let options = [driver::ERROR_LOG_BUFFER, driver::ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr(), std::ptr::without_provenance_mut(log.len() - 1)];
        // SAFETY: the text is a C string, and the options name a log of that size.
        let status =
            unsafe { (driver.load_module)(&mut handle, text.as_ptr(), 2, options.as_ptr(), values.as_mut_ptr()) };
        let with_log = |error: Error| Error::new(error.kind, format!("{error}\n{}", text_of(&log)).trim_end());
        driver.check(status, "compile the kernel").map_err(with_log)?;
        let mut module = Module { card: self, handle, function: Handle::default(), ptx };
        // SAFETY: the module is loaded, and the name is a C string.
        driver.check(unsafe { (driver.function)(&mut module.function, handle, entry.as_ptr()) }, "load the kernel")?;
        Ok(module)
    }
}

pub struct Memory {
    card: &'static Card,
    address: u64,
}

impl DeviceMemory for Memory {
    fn address(&self) -> u64 {
        self.address
    }

    fn read(&self, offset: usize, into: &mut [u8]) -> Result<()> {
        let (driver, _current) = (self.card.driver, self.card.enter()?);
        // SAFETY: it writes the slice, and is done when it returns.
        let status = unsafe { (driver.copy_to_host)(into.as_mut_ptr(), self.address + offset as u64, into.len()) };
        driver.check(status, "read a buffer")
    }

    fn write(&self, offset: usize, from: &[u8]) -> Result<()> {
        let (driver, _current) = (self.card.driver, self.card.enter()?);
        // SAFETY: it reads the slice, and is done with it when it returns.
        let status = unsafe { (driver.copy_to_device)(self.address + offset as u64, from.as_ptr(), from.len()) };
        driver.check(status, "write a buffer")
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Ok(_current) = self.card.enter() {
            // SAFETY: this owns the allocation, and launches have ended.
            _ = unsafe { (self.card.driver.free)(self.address) };
        }
    }
}

/// A kernel in machine code.
pub struct Module {
    card: &'static Card,
    handle: Handle,
    function: Handle,
    /// Without its text.
    ptx: Ptx,
}

impl Module {
    /// Runs a launch that the module's plan covers, and returns an access that faulted.
    pub fn run(&self, launch: &abreast_ir::Launch) -> Result<Option<abreast_ptx::Site>> {
        let (driver, (context, _current)) = (self.card.driver, self.card.enter()?);
        let lock = context.notes.lock().unwrap_or_else(PoisonError::into_inner);
        let (notes, address) = *lock;
        notes.fault.store(0, Ordering::SeqCst);
        let shared = self.ptx.shared_bytes(launch);
        if shared > DEFAULT_SHARED_MEMORY {
            let (attribute, bytes) = (driver::MAX_DYNAMIC_SHARED_SIZE_BYTES, shared as c_int);
            // SAFETY: the function is loaded.
            let status = unsafe { (driver.set_function_attribute)(self.function, attribute, bytes) };
            driver.check(status, "reserve local memory")?;
        }
        let ([columns, rows, layers], [x, y, z]) = (launch.group_count, launch.local_size);
        let parts = |count: u32| {
            (0..count).step_by(GRID_LIMIT as usize).map(move |first| (first, GRID_LIMIT.min(count - first)))
        };
        let started =
            parts(layers).flat_map(|layer| parts(rows).map(move |row| (row, layer))).try_for_each(|(row, layer)| {
                let block = self.ptx.parameters(launch, address, [0, row.0, layer.0]);
                let (parameters, none) = ([block.as_ptr()], std::ptr::null());
                // SAFETY: the block is the kernel's one parameter, which the driver copies. The kernel stays in its buffers.
                let status = unsafe {
                    (driver.launch)(
                        self.function,
                        columns,
                        row.1,
                        layer.1,
                        x,
                        y,
                        z,
                        shared,
                        DEFAULT_STREAM,
                        parameters.as_ptr(),
                        none,
                    )
                };
                driver.check(status, "start the kernel")
            });
        started.and(notes.wait(driver, address))?;
        Ok(self.ptx.sites.get((notes.fault.load(Ordering::SeqCst) as usize).wrapping_sub(1)).copied())
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        if let Ok(_current) = self.card.enter() {
            // SAFETY: this owns the module, and its launches have ended.
            _ = unsafe { (self.card.driver.unload_module)(self.handle) };
        }
    }
}
