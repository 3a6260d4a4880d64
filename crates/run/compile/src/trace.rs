//! Looking inside the compiler: the code after a pass, the time that passes take, and the choices that they make.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::Explanation;

/// Something that the compiler tells of its work.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The code after a pass. A pass over one function gives that function alone.
    Dump {
        /// The pass's name.
        pass: &'static str,
        /// The code, as text.
        text: &'a str,
    },
    /// One run of a pass.
    Time {
        /// The pass's name.
        pass: &'static str,
        /// How long it took.
        time: Duration,
    },
    /// The choices behind code that is about to run or be listed.
    Explanation(&'a Explanation<'a>),
}

/// What to tell, and whom. The compiler does no I/O: it calls the listener, on whichever thread is compiling.
#[derive(Clone)]
pub struct Trace {
    dumps: Vec<String>,
    pub(crate) times: bool,
    pub(crate) explains: bool,
    listener: Arc<dyn Fn(Event<'_>) + Send + Sync>,
}

impl Trace {
    /// The name that stands for every pass.
    pub const ALL_PASSES: &str = "all";
    /// The last pass over a gang's vector code, before instructions are selected.
    pub const LAST_VECTOR_PASS: &str = "schedule";

    /// A trace that tells nothing yet.
    pub fn new(listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self { dumps: Vec::new(), times: false, explains: false, listener: Arc::new(listener) }
    }

    /// Tells the code after each run of a pass.
    pub fn dump_after(mut self, pass: impl Into<String>) -> Self {
        self.dumps.push(pass.into());
        self
    }

    /// Whether to tell how long each run of a pass takes.
    pub fn time_passes(self, times: bool) -> Self {
        Self { times, ..self }
    }

    /// Whether to tell the choices behind the code that runs.
    pub fn explain(self, explains: bool) -> Self {
        Self { explains, ..self }
    }

    pub(crate) fn dumps(&self, pass: &str) -> bool {
        self.dumps.iter().any(|name| name == pass || name == Self::ALL_PASSES)
    }

    pub(crate) fn tell(&self, event: Event<'_>) {
        (self.listener)(event);
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dumps, times, explains, .. } = self;
        out.debug_struct("Trace").field("dumps", dumps).field("times", times).field("explains", explains).finish()
    }
}
