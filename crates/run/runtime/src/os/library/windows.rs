//! The library that holds this code, through Windows's loader.

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;

use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::Win32::System::LibraryLoader::*;

/// The most UTF-16 units in a path.
const LONGEST_PATH: u32 = 32_768;

fn own_module(flags: u32) -> Option<HMODULE> {
    let (mut module, address) = (HMODULE::default(), own_module as *const u16);
    // SAFETY: with this flag the name is any address in the module.
    let found = unsafe { GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, address, &mut module) };
    (found != 0).then_some(module)
}

/// The file that this code was loaded from.
pub fn own_path() -> Option<PathBuf> {
    let module = own_module(GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT)?;
    let mut path = vec![0; LONGEST_PATH as usize];
    // SAFETY: the buffer is as long as is said.
    let length = unsafe { GetModuleFileNameW(module, path.as_mut_ptr(), LONGEST_PATH) };
    (length > 0).then(|| OsString::from_wide(&path[..length as usize]).into())
}

/// Makes `FreeLibrary` leave this code in memory, because its threads are never joined.
pub fn stay_loaded() {
    own_module(GET_MODULE_HANDLE_EX_FLAG_PIN);
}
