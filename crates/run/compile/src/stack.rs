//! A large stack for each thread that compiles or runs kernels. The host's own may be as small as 64 KiB.

/// Runs `work` on a stack of 256 MiB, of which only the touched pages take memory. A thread keeps its stack, so
/// every call but the first costs nanoseconds. On WebAssembly the linker sets the stack's size instead.
#[cfg(not(target_arch = "wasm32"))]
pub fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    use corosensei::stack::DefaultStack;
    use std::cell::RefCell;

    const SIZE: usize = 256 << 20;
    thread_local!(static STACK: RefCell<Option<DefaultStack>> = const { RefCell::new(None) });

    let mut work = Some(work);
    let mut run = || work.take().expect("the work runs once")();
    let switched = STACK.try_with(|stack| {
        // It is borrowed exactly when this thread is on it already.
        let Ok(mut stack) = stack.try_borrow_mut() else { return Some(run()) };
        if stack.is_none() {
            *stack = DefaultStack::new(SIZE).ok();
        }
        Some(corosensei::on_stack(stack.as_mut()?, &mut run))
    });
    match switched {
        Ok(Some(result)) => result,
        // The thread is ending, or the process is short of address space.
        _ => match DefaultStack::new(SIZE / 16) {
            Ok(stack) => corosensei::on_stack(stack, run),
            Err(_) => run(),
        },
    }
}

/// Runs `work`. On WebAssembly the linker sets the stack's size.
#[cfg(target_arch = "wasm32")]
pub fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    work()
}
