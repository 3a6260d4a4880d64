//! The CPU, as Windows describes it.

use std::ptr;

use windows_sys::Win32::System::Registry::{HKEY_LOCAL_MACHINE, RRF_RT_REG_DWORD, RegGetValueW};
use windows_sys::Win32::System::SystemInformation::{
    GetLogicalProcessorInformation, RelationCache, SYSTEM_LOGICAL_PROCESSOR_INFORMATION as Record,
};
use windows_sys::w;

/// The bytes in its largest cache.
pub fn cache_size() -> Option<u64> {
    let mut bytes = 0;
    // SAFETY: with no room, the call only says how much it needs.
    unsafe { GetLogicalProcessorInformation(ptr::null_mut(), &mut bytes) };
    let mut records = vec![Record::default(); bytes as usize / size_of::<Record>()];
    // SAFETY: the records are that long.
    unsafe { GetLogicalProcessorInformation(records.as_mut_ptr(), &mut bytes) };
    let caches = records.iter().filter(|record| record.Relationship == RelationCache);
    // SAFETY: the relationship says which member the union holds.
    caches.map(|record| unsafe { record.Anonymous.Cache.Size }.into()).max()
}

/// Its clock in MHz.
pub fn frequency() -> Option<u32> {
    let key = w!("HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0");
    let (mut megahertz, mut size) = (0u32, 4);
    let place = (&raw mut megahertz).cast();
    // SAFETY: the names end with zeros, and the number is as long as is said.
    let status = unsafe {
        RegGetValueW(HKEY_LOCAL_MACHINE, key, w!("~MHz"), RRF_RT_REG_DWORD, ptr::null_mut(), place, &mut size)
    };
    (status == 0).then_some(megahertz)
}
