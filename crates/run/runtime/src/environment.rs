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

/// The trace that the environment asks for. `ABREAST_EXPLAIN` prints the choices behind each kernel's code, as text or as
/// `json`, and `ABREAST_DUMP_AFTER` its code after a pass.
pub fn trace_from_environment() -> Option<Trace> {
    let format = std::env::var_os("ABREAST_EXPLAIN").filter(|value| !value.is_empty() && value != "0");
    let pass = std::env::var("ABREAST_DUMP_AFTER").ok().filter(|name| !name.is_empty());
    let (explains, is_json) = (format.is_some(), format.is_some_and(|format| format == "json"));
    let print = move |event: Event<'_>| match event {
        Event::Explanation(it) => console::report(&if is_json { it.to_json() } else { it.to_text() }),
        Event::Dump { pass, text } => console::report(&format!("; after {pass}\n{text}")),
        _ => {}
    };
    (explains || pass.is_some()).then(|| pass.into_iter().fold(Trace::new(print).explain(explains), Trace::dump_after))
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
