//! OpenCL objects: their handles, and how long they live.
//!
//! An object lives while the program holds a reference to it, or another object or a command does.

use std::any::TypeId;
use std::ffi::c_void;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize};
use std::sync::{Arc, Weak};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_int;

use super::{Argument, Result, require};
use crate::dispatch;

/// A kind of OpenCL object.
pub trait Class: Send + Sync + Sized + 'static {
    /// The error for a handle that is not one of these.
    const INVALID: cl_int;
}

/// What a handle points to.
#[repr(C)]
pub struct Object<T> {
    header: Header,
    data: T,
}

#[repr(C)]
struct Header {
    /// The loader finds the driver's functions here.
    dispatch: &'static cl_icd_dispatch,
    class: TypeId,
    alive: AtomicBool,
    /// The program's references. Each owns one count of the `Arc`.
    references: AtomicU32,
    /// Gives up the weak reference of [`RELEASED`].
    free: unsafe fn(*const Header),
}

/// A reference that the driver holds.
pub type Shared<T> = Arc<Object<T>>;

/// The latest objects that the program released. Their headers stay, so that using one again gives an error code.
static RELEASED: [AtomicPtr<Header>; 256] = [const { AtomicPtr::new(ptr::null_mut()) }; 256];
static NEXT_RELEASED: AtomicUsize = AtomicUsize::new(0);

impl Drop for Header {
    fn drop(&mut self) {
        self.alive.store(false, Relaxed);
    }
}

impl<T: Class> Object<T> {
    /// An object that the program does not know of yet.
    pub fn new(data: T) -> Shared<T> {
        // SAFETY: it is called with what `Weak::into_raw` gave for an object of this class.
        let free = |header: *const Header| drop(unsafe { Weak::from_raw(header.cast::<Self>()) });
        let (dispatch, class) = (dispatch::table(), TypeId::of::<T>());
        Arc::new(Self { header: Header { dispatch, class, alive: true.into(), references: 0.into(), free }, data })
    }

    /// Gives the program a reference.
    pub fn publish(self: Arc<Self>) -> *mut c_void {
        self.header.references.fetch_add(1, Relaxed);
        Arc::into_raw(self).cast_mut().cast()
    }

    /// Its handle, with no new reference.
    pub fn raw(&self) -> *mut c_void {
        ptr::from_ref(self).cast_mut().cast()
    }

    /// The number of references that the program holds.
    pub fn references(&self) -> u32 {
        self.header.references.load(Relaxed)
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T> PartialEq for Object<T> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

/// An object that is an argument of the current call.
pub struct Handle<T>(NonNull<Object<T>>);

impl<T: Class> Argument for Handle<T> {
    type Raw = *mut c_void;

    unsafe fn receive(raw: *mut c_void) -> Result<Self> {
        let object = NonNull::new(raw.cast::<Object<T>>()).filter(|object| object.is_aligned()).ok_or(T::INVALID)?;
        // SAFETY: every driver's objects start with a pointer to its table, and ours with a whole header.
        let header = unsafe {
            require(ptr::eq(raw.cast::<*const cl_icd_dispatch>().read(), dispatch::table()), T::INVALID)?;
            &*raw.cast::<Header>()
        };
        require(header.class == TypeId::of::<T>() && header.alive.load(Relaxed), T::INVALID)?;
        Ok(Self(object))
    }
}

impl<T> Handle<T> {
    /// Keeps the object beyond the call.
    pub fn keep(&self) -> Shared<T> {
        // SAFETY: every object is in an `Arc`, and this one is alive.
        unsafe {
            Arc::increment_strong_count(self.0.as_ptr());
            Arc::from_raw(self.0.as_ptr())
        }
    }
}

impl<T> Deref for Handle<T> {
    type Target = Object<T>;

    fn deref(&self) -> &Object<T> {
        // SAFETY: the caller keeps its arguments alive during the call.
        unsafe { self.0.as_ref() }
    }
}

/// A handle that may be null.
pub struct Maybe<T>(pub Option<Handle<T>>);

impl<T: Class> Argument for Maybe<T> {
    type Raw = *mut c_void;

    unsafe fn receive(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise is the same.
        Ok(Self((!raw.is_null()).then(|| unsafe { Handle::receive(raw) }).transpose()?))
    }
}

/// `clRetain…`
pub fn retain<T: Class>(handle: Handle<T>) -> Result {
    handle.keep().publish();
    Ok(())
}

/// `clRelease…`
pub fn release<T: Class>(handle: Handle<T>) -> Result {
    let before = handle.header.references.fetch_update(AcqRel, Relaxed, |count| count.checked_sub(1));
    let before = before.map_err(|_| T::INVALID)?;
    // SAFETY: the reference that the program gives up owned this count.
    let object = unsafe { Arc::from_raw(handle.0.as_ptr()) };
    if before == 1 {
        let header = Arc::downgrade(&object).into_raw().cast_mut().cast();
        let oldest = RELEASED[NEXT_RELEASED.fetch_add(1, Relaxed) % RELEASED.len()].swap(header, AcqRel);
        if !oldest.is_null() {
            // SAFETY: the slot owned a weak reference, which kept the header's memory.
            unsafe { ((*oldest).free)(oldest) };
        }
    }
    Ok(())
}
