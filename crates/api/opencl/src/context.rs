//! Contexts, and the way that failures are reported through them.

use std::ffi::{CString, c_char, c_void};
use std::ptr;
use std::sync::Mutex;

use abreast_runtime::{ContextId, ErrorKind, os};
use opencl_sys::*;

use crate::device::Device;
use crate::ffi::{Class, Handle, In, Info, Object, Result, Shared, UserData, lock, require};
use crate::platform::{self, PLATFORM};
use crate::shared::Allocations;

type Notify = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>;
/// A callback that is told of an object.
pub type Callback = Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>;

pub struct Context {
    pub id: ContextId,
    pub devices: Vec<Shared<Device>>,
    pub allocations: Allocations,
    properties: Vec<cl_context_properties>,
    notify: (Notify, UserData),
    destructors: Destructors,
}

impl Class for Context {
    const INVALID: cl_int = CL_INVALID_CONTEXT;
}

/// Callbacks that run when their object goes, the latest first.
#[derive(Default)]
pub struct Destructors(Mutex<Vec<Box<dyn FnOnce() + Send>>>);

impl Destructors {
    pub fn add(&self, handle: *mut c_void, callback: Callback, data: UserData) -> Result {
        let (callback, handle) = (callback.ok_or(CL_INVALID_VALUE)?, handle.expose_provenance());
        // SAFETY: the program gave this callback for this object.
        lock(&self.0).push(Box::new(move || unsafe { callback(ptr::with_exposed_provenance_mut(handle), data.raw()) }));
        Ok(())
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        std::mem::take(&mut *lock(&self.0)).into_iter().rev().for_each(|callback| callback());
    }
}

impl Context {
    pub fn has(&self, device: &Object<Device>) -> bool {
        self.devices.iter().any(|own| **own == *device)
    }

    /// Tells the program's callback what went wrong in a call, and gives the code for it.
    ///
    /// With no callback, what the code alone would not explain goes to standard error.
    #[cold]
    pub fn report(&self, error: abreast_runtime::Error) -> cl_int {
        let code = code_of(error.kind);
        if code == CL_OUT_OF_RESOURCES || self.notify.0.is_some() { self.report_aloud(error) } else { code }
    }

    /// As [`Self::report`], where no code will explain it: the call that hears of a failed command is a later one.
    #[cold]
    pub fn report_aloud(&self, error: abreast_runtime::Error) -> cl_int {
        match self.notify {
            (Some(notify), data) => {
                let message = CString::new(error.message.replace('\0', " ")).unwrap_or_default();
                // SAFETY: the program gave this callback for such messages.
                unsafe { notify(message.as_ptr(), ptr::null(), 0, data.raw()) };
            }
            (None, _) => os::console::complain(&error.message),
        }
        code_of(error.kind)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.devices.iter().for_each(|device| device.runtime.rest());
    }
}

fn code_of(kind: ErrorKind) -> cl_int {
    match kind {
        ErrorKind::OutOfMemory => CL_MEM_OBJECT_ALLOCATION_FAILURE,
        ErrorKind::OutOfRange => CL_INVALID_VALUE,
        ErrorKind::ArgumentCount | ErrorKind::ArgumentKind | ErrorKind::ArgumentSize => CL_INVALID_KERNEL_ARGS,
        ErrorKind::Dimensions => CL_INVALID_WORK_DIMENSION,
        ErrorKind::GlobalSize => CL_INVALID_GLOBAL_WORK_SIZE,
        ErrorKind::GlobalOffset => CL_INVALID_GLOBAL_OFFSET,
        ErrorKind::LocalSize => CL_INVALID_WORK_GROUP_SIZE,
        ErrorKind::LocalExtent => CL_INVALID_WORK_ITEM_SIZE,
        _ => CL_OUT_OF_RESOURCES,
    }
}

fn new(
    properties: In<cl_context_properties>,
    notify: Notify,
    data: UserData,
    devices: impl FnOnce() -> Result<Vec<Shared<Device>>>,
) -> Result<Shared<Context>> {
    const USER_SYNC: cl_context_properties = CL_CONTEXT_INTEROP_USER_SYNC as cl_context_properties;
    let properties = properties.properties().to_vec();
    for (key, value) in pairs(&properties, CL_INVALID_PROPERTY)? {
        match key {
            CL_CONTEXT_PLATFORM => require(value as usize == PLATFORM.raw().addr(), CL_INVALID_PLATFORM)?,
            USER_SYNC => require(matches!(value, 0 | 1), CL_INVALID_PROPERTY)?,
            _ => return Err(CL_INVALID_PROPERTY),
        }
    }
    require(notify.is_some() || data.is_null(), CL_INVALID_VALUE)?;
    let (id, devices) = (ContextId::unique(), devices()?);
    Ok(Object::new(Context {
        id,
        devices,
        allocations: Allocations::default(),
        properties,
        notify: (notify, data),
        destructors: Destructors::default(),
    }))
}

/// The keys and values of a list of properties, in which no key may come twice.
pub fn pairs<T: Copy + PartialEq>(properties: &[T], repeated: cl_int) -> Result<Vec<(T, T)>> {
    let mut pairs = Vec::new();
    for &[key, value] in properties.as_chunks().0 {
        require(pairs.iter().all(|&(earlier, _)| earlier != key), repeated)?;
        pairs.push((key, value));
    }
    Ok(pairs)
}

pub fn create(
    properties: In<cl_context_properties>,
    count: cl_uint,
    list: In<cl_device_id>,
    notify: Notify,
    data: UserData,
) -> Result<Shared<Context>> {
    new(properties, notify, data, || {
        require(count > 0, CL_INVALID_VALUE)?;
        let mut devices = Vec::new();
        for device in list.objects(count)?.iter().map(Handle::keep) {
            if !devices.contains(&device) {
                devices.push(device);
            }
        }
        Ok(devices)
    })
}

pub fn create_from_type(
    properties: In<cl_context_properties>,
    types: cl_device_type,
    notify: Notify,
    data: UserData,
) -> Result<Shared<Context>> {
    new(properties, notify, data, || platform::devices(types))
}

pub fn info(context: Handle<Context>, name: cl_context_info) -> Result<Info> {
    Ok(match name {
        CL_CONTEXT_REFERENCE_COUNT => context.references().into(),
        CL_CONTEXT_NUM_DEVICES => (context.devices.len() as cl_uint).into(),
        CL_CONTEXT_DEVICES => Info::handles(context.devices.iter().map(|device| device.raw())),
        CL_CONTEXT_PROPERTIES => Info::list(&context.properties),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn on_destruction(context: Handle<Context>, callback: Callback, data: UserData) -> Result {
    context.destructors.add(context.raw(), callback, data)
}
