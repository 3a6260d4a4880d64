//! Answers `#include` through the caller's functions.
//!
//! The compiler runs on a stack of its own. The callbacks run on the caller's, since those of .NET, Java and Go cannot
//! run on any other.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;

use abreast_compile::{IncludeRequest, Includes};
use corosensei::stack::DefaultStack;
use corosensei::{ScopedCoroutine, Yielder};

use crate::bytes;

/// `shaderc_include_result`. With no name, its content says why there is no file.
#[repr(C)]
pub struct Included {
    name: *const c_char,
    name_length: usize,
    content: *const c_char,
    content_length: usize,
    user_data: *mut c_void,
}

pub type Resolve = unsafe extern "C" fn(*mut c_void, *const c_char, c_int, *const c_char, usize) -> *mut Included;
pub type Release = unsafe extern "C" fn(*mut c_void, *mut Included);

#[derive(Clone, Copy)]
pub struct Callbacks {
    pub resolve: Resolve,
    pub release: Option<Release>,
    pub user_data: *mut c_void,
}

// SAFETY: they are called only on the thread that compiles with them, as the caller expects.
unsafe impl Send for Callbacks {}

type Answer = Result<(String, Vec<u8>), String>;

impl Callbacks {
    fn ask(self, request: IncludeRequest) -> Answer {
        let [name, from] =
            [request.name, request.from].map(|text| CString::new(text).map_err(|_| "its name holds a NUL"));
        let (name, from, kind) = (name?, from?, if request.is_quoted { 0 } else { 1 });
        // SAFETY: the strings outlive the call. What it returns is valid until it is released, and is copied before.
        unsafe {
            let included = (self.resolve)(self.user_data, name.as_ptr(), kind, from.as_ptr(), request.depth);
            let found = included.as_ref().ok_or("the include callback returned null")?;
            let (name, content) = (bytes(found.name, found.name_length), bytes(found.content, found.content_length));
            let answer = match name {
                [] => Err(String::from_utf8_lossy(content).into()),
                _ => Ok((String::from_utf8_lossy(name).into(), content.into())),
            };
            if let Some(release) = self.release {
                release(self.user_data, included);
            }
            answer
        }
    }
}

struct Resolver<'a> {
    callbacks: Option<Callbacks>,
    caller: &'a Yielder<(), ()>,
}

impl Includes for Resolver<'_> {
    fn read(&mut self, _: &str) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn resolve(&mut self, request: IncludeRequest) -> Option<Answer> {
        Some(match self.callbacks {
            Some(callbacks) => self.caller.on_parent_stack(move || callbacks.ask(request)),
            None => Err("the options have no include callbacks".into()),
        })
    }
}

/// Runs `work`, which may move to any stack, with includes that come back to this one.
pub fn with_includes<T>(callbacks: Option<Callbacks>, work: impl FnOnce(&mut dyn Includes) -> T) -> io::Result<T> {
    /// Enough for a compilation that a callback starts, which does not move on to a larger stack.
    const STACK_BYTES: usize = 8 << 20;
    let run = |caller: &Yielder<(), ()>, ()| work(&mut Resolver { callbacks, caller });
    let outcome = ScopedCoroutine::with_stack(DefaultStack::new(STACK_BYTES)?, run).scope(|mut it| it.resume(()));
    Ok(outcome.as_return().expect("the work never yields"))
}
