//! What the driver needs from the process that loaded it.

use std::ffi::{CStr, OsStr};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::{fs, io, ptr};

/// The file that the driver was loaded from.
fn library_path() -> Option<&'static CStr> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: on success `dladdr` fills `info`, and the name lasts while the library is loaded.
    unsafe {
        let found = libc::dladdr(library_path as *const libc::c_void, info.as_mut_ptr()) != 0;
        found.then(|| CStr::from_ptr(info.assume_init().dli_fname))
    }
}

/// Makes `dlclose` leave the driver in memory, because its threads are never joined.
pub fn stay_loaded() {
    if let Some(path) = library_path() {
        // SAFETY: the path is a C string, and with `RTLD_NOLOAD` no code runs.
        unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE) };
    }
}

/// A number that changes when the driver is built again. Programs key their caches on it.
pub fn build_hash() -> u32 {
    let file = library_path().and_then(|path| fs::metadata(OsStr::from_bytes(path.to_bytes())).ok());
    let mut hasher = DefaultHasher::new();
    file.map(|file| (file.len(), file.modified().ok())).hash(&mut hasher);
    hasher.finish() as u32
}

/// Nanoseconds on the clock that `clock_gettime` calls monotonic.
pub fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` can be written.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Starts a thread that takes none of the host's asynchronous signals.
pub fn spawn(name: &str, work: fn()) -> io::Result<()> {
    let (mut blocked, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is filled before it is read. The new thread inherits the mask.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE] {
            libc::sigdelset(blocked.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, blocked.as_ptr(), before.as_mut_ptr());
    }
    // The host's callbacks run here too, and expect the stack of a main thread.
    let thread = std::thread::Builder::new().name(name.into()).stack_size(8 << 20).spawn(work);
    // SAFETY: `before` was filled above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), ptr::null_mut()) };
    thread.map(drop)
}

/// Writes a kernel's output after what the host has printed so far.
pub fn print(text: &[u8]) {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    // SAFETY: `text` has this many bytes, and C's streams lock themselves.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}

/// Tells the user something that no error code can carry.
pub fn complain(message: &str) {
    // A closed standard error is no reason to fail the call.
    let _ = writeln!(io::stderr(), "abreast: {message}");
}

/// The size of the CPU's largest cache.
pub fn cache_size() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    let sizes = [libc::_SC_LEVEL2_CACHE_SIZE, libc::_SC_LEVEL3_CACHE_SIZE].map(|name| unsafe { libc::sysconf(name) });
    sizes.into_iter().fold(32 << 10, libc::c_long::max) as u64
}

/// The CPU's clock in MHz, if the system tells it.
pub fn clock_frequency() -> Option<u32> {
    let mut lines = io::BufRead::lines(io::BufReader::new(fs::File::open("/proc/cpuinfo").ok()?)).map_while(Result::ok);
    let line = lines.find(|line| line.starts_with("cpu MHz"))?;
    Some(line.split_once(':')?.1.trim().parse::<f32>().ok()? as u32)
}
