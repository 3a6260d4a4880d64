//! The library that holds this code, through the dynamic linker.

use std::ffi::{CStr, OsStr};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

fn own_name() -> Option<&'static CStr> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: on success `dladdr` fills `info`, and the name lasts while the library is loaded.
    unsafe {
        let found = libc::dladdr(own_name as *const libc::c_void, info.as_mut_ptr()) != 0;
        found.then(|| CStr::from_ptr(info.assume_init().dli_fname))
    }
}

/// The file that this code was loaded from.
pub fn own_path() -> Option<PathBuf> {
    own_name().map(|name| OsStr::from_bytes(name.to_bytes()).into())
}

/// Makes `dlclose` leave this code in memory, because its threads are never joined.
pub fn stay_loaded() {
    if let Some(name) = own_name() {
        // SAFETY: the name is a C string, and with `RTLD_NOLOAD` no code runs.
        unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE) };
    }
}
