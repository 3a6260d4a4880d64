//! The environment's switches that make the runtime tell what it does. They are read once.

use abreast_compile::{Event, Trace};

use crate::os::console;
use crate::sync::Once;

pub struct Environment {
    /// `ABREAST_LISTING`: print the CPU's code as it is generated.
    pub listing: bool,
    /// `ABREAST_PROFILE`: print each kernel's launches and times at exit.
    pub profile: bool,
    /// `ABREAST_PERF_MAP`: tell `perf` the names of the CPU's code.
    pub perf_map: bool,
}

/// The trace that `ABREAST_EXPLAIN` asks for: it prints the choices behind each kernel's code, as text or as `json`.
pub fn explaining_trace() -> Option<Trace> {
    let format = std::env::var_os("ABREAST_EXPLAIN").filter(|value| !value.is_empty() && value != "0")?;
    let print = move |event: Event<'_>| {
        if let Event::Explanation(explanation) = event {
            console::report(&if format == "json" { explanation.to_json() } else { explanation.to_text() });
        }
    };
    Some(Trace::new(print).explain(true))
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
