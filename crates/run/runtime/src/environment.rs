//! The environment's switches that make the runtime tell what it does. They are read once.

use crate::sync::Once;

pub struct Environment {
    /// `ABREAST_LISTING`: print the CPU's code as it is generated.
    pub listing: bool,
    /// `ABREAST_PROFILE`: print each kernel's launches and times at exit.
    pub profile: bool,
    /// `ABREAST_PERF_MAP`: tell `perf` the names of the CPU's code.
    pub perf_map: bool,
}

pub fn get() -> &'static Environment {
    static ENVIRONMENT: Once<Environment> = Once::new();
    let is_on = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
    ENVIRONMENT.get_or_init(|| Environment {
        listing: is_on("ABREAST_LISTING"),
        profile: is_on("ABREAST_PROFILE"),
        perf_map: is_on("ABREAST_PERF_MAP"),
    })
}
