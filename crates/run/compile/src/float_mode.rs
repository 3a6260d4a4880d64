//! Keeps the host's floating-point mode away from our arithmetic.
//!
//! A thread of the host may round another way, flush subnormal numbers to zero, or trap exceptions. Folding constants
//! or interpreting a kernel in that mode would give other bits, or a signal.

/// Runs `work` with rounding to nearest, subnormal numbers and no traps. The thread then gets back its mode, and the
/// exception flags that it had.
pub fn in_default_float_mode<T>(work: impl FnOnce() -> T) -> T {
    /// The optimiser cannot move arithmetic out of a call that it does not inline.
    #[inline(never)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    let restore = Restore(Mode::current());
    if !restore.0.is_default() {
        Mode::DEFAULT.enter();
    }
    apart(work)
}

struct Restore(Mode);

impl Drop for Restore {
    fn drop(&mut self) {
        self.0.enter();
    }
}

/// SSE's control and status register, and the control word of the x87 unit, which some of the C library's math uses.
#[cfg(target_arch = "x86_64")]
struct Mode {
    sse: u32,
    x87: u16,
}

#[cfg(target_arch = "x86_64")]
impl Mode {
    const DEFAULT: Self = Self { sse: 0x1f80, x87: 0x037f };

    fn current() -> Self {
        let mut mode = Self::DEFAULT;
        // SAFETY: each instruction stores to a place of its size.
        unsafe { std::arch::asm!("stmxcsr [{}]", "fnstcw [{}]", in(reg) &mut mode.sse, in(reg) &mut mode.x87) };
        mode
    }

    /// Its flags, the low six bits, do not count.
    fn is_default(&self) -> bool {
        self.sse >> 6 == Self::DEFAULT.sse >> 6 && self.x87 == Self::DEFAULT.x87
    }

    fn enter(&self) {
        let current = Self::current();
        // SAFETY: both values are the default, or were read from this thread.
        unsafe {
            if current.sse != self.sse {
                std::arch::asm!("ldmxcsr [{}]", in(reg) &self.sse);
            }
            if current.x87 != self.x87 {
                // A flag that is left set would trap as soon as it is unmasked.
                std::arch::asm!("fnclex", "fldcw [{}]", in(reg) &self.x87);
            }
        }
    }
}

/// The control and status registers.
#[cfg(target_arch = "aarch64")]
struct Mode {
    control: u64,
    status: u64,
}

#[cfg(target_arch = "aarch64")]
impl Mode {
    const DEFAULT: Self = Self { control: 0, status: 0 };

    fn is_default(&self) -> bool {
        self.control == Self::DEFAULT.control
    }

    fn current() -> Self {
        let mut mode = Self::DEFAULT;
        // SAFETY: it only reads two registers.
        unsafe { std::arch::asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) mode.control, out(reg) mode.status) };
        mode
    }

    fn enter(&self) {
        // SAFETY: both values are the default, or were read from this thread.
        unsafe {
            std::arch::asm!("msr fpsr, {}", in(reg) self.status);
            // Writing this register stalls the core.
            if Self::current().control != self.control {
                std::arch::asm!("msr fpcr, {}", in(reg) self.control);
            }
        }
    }
}

/// WebAssembly has only one mode, and that of any other processor is left alone.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
struct Mode;

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
impl Mode {
    const DEFAULT: Self = Self;

    fn current() -> Self {
        Self
    }

    fn is_default(&self) -> bool {
        true
    }

    fn enter(&self) {}
}
