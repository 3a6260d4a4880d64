//! The records that passes leave of their choices. `--explain` prints them, and tests assert on them.

use std::borrow::Cow;

use crate::Span;

/// One choice, with its place and its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// What was chosen.
    pub choice: Choice,
    /// The source that it applies to; the default span for a whole kernel.
    pub span: Span,
    /// How many loops are around it, as far as the pass knows.
    pub loop_depth: u32,
    /// Why, as a clause in lower case.
    pub reason: Cow<'static, str>,
}

/// Where passes leave their remarks. Unless somebody wants them, they are dropped.
#[derive(Clone, Debug, Default)]
pub struct Remarks(Option<Vec<Remark>>);

impl Remarks {
    /// None yet.
    pub fn new(are_wanted: bool) -> Self {
        Self(are_wanted.then(Vec::new))
    }

    /// Whether they are kept, so that working out a reason is worth the time.
    pub fn are_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// Records a choice whose place among the loops does not matter.
    pub fn note(&mut self, choice: Choice, span: Span, reason: impl Into<Cow<'static, str>>) {
        self.note_at_depth(choice, span, 0, reason);
    }

    /// Records a choice inside this many loops.
    pub fn note_at_depth(&mut self, choice: Choice, span: Span, loop_depth: u32, reason: impl Into<Cow<'static, str>>) {
        if let Some(list) = &mut self.0 {
            list.push(Remark { choice, span, loop_depth, reason: reason.into() });
        }
    }

    /// Those so far.
    pub fn list(&self) -> &[Remark] {
        self.0.as_deref().unwrap_or_default()
    }

    /// Drops all but the first `count`, when the code that they were about is thrown away.
    pub fn truncate(&mut self, count: usize) {
        if let Some(list) = &mut self.0 {
            list.truncate(count);
        }
    }
}

macro_rules! optional {
    ($($text:literal)?) => { [$(Some($text),)? None][0] };
}

macro_rules! choices {
    ($($variant:ident: $name:literal, $title:literal $(, $advice:literal)?;)*) => {
        /// The kinds of choice.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Choice {
            $(#[doc = $title] $variant,)*
        }

        impl Choice {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in tests and in JSON.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// What was chosen, for people to read.
            pub const fn title(self) -> &'static str {
                match self {
                    $(Self::$variant => $title,)*
                }
            }

            /// What to change in the source. Only the choices that cost time have advice.
            pub const fn advice(self) -> Option<&'static str> {
                match self {
                    $(Self::$variant => optional!($($advice)?),)*
                }
            }
        }
    };
}

choices! {
    Width: "width", "gang width";
    Scalar: "scalar", "scalar code",
        "launch enough work-items to fill each thread's lanes, and keep neighbours on one path";
    Waits: "waits", "waiting loop",
        "where you can, use one atomic operation, or retry a compare-and-swap, in place of a lock";
    Gather: "gather", "gather",
        "let neighbouring work-items in x read neighbouring elements";
    Scatter: "scatter", "scatter",
        "let neighbouring work-items in x write neighbouring elements";
    GuessedStride: "guessed-stride", "stride tested at run time",
        "an index that is the work-item's id plus what all work-items share needs no test";
    Strided: "strided", "strided access",
        "keep each field in an array of its own, or swap the roles of the indices";
    LaneAtomic: "lane-atomic", "lane-by-lane atomic",
        "add up in a private variable first, and update memory once";
    DivergentLoop: "divergent-loop", "divergent loop",
        "give neighbouring work-items about the same number of iterations";
    DivergentBranch: "divergent-branch", "divergent branch",
        "keep neighbouring work-items on one path, or compute both sides and choose with `?:`";
    PrivateMemory: "private-memory", "private variable left in memory",
        "index it with constants, or with the counter of a loop under `#pragma unroll`";
    Check: "check", "bounds check",
        "bound the index by the launch's sizes, by arguments that stay the same, or by `&` or `min`";
    NoCheck: "no-check", "access proved in range";
    Contiguous: "contiguous", "vector access";
    UniformAccess: "uniform-access", "uniform access";
    Lookup: "lookup", "table read by permutes";
    Packed: "packed", "8- and 16-bit lanes";
    CombinedAtomic: "combined-atomic", "combined atomic";
    Inlined: "inlined", "inlined call";
    Unrolled: "unrolled", "fully unrolled loop";
    AlignedWindow: "aligned-window", "window shared by all lanes";
    PartlyUnrolled: "partly-unrolled", "partly unrolled loop";
    Vectorized: "vectorized", "vectorised loop";
    Coarsened: "coarsened", "gangs joined between barriers";
    Jammed: "jammed", "rows joined in their loops";
    ReadAhead: "read-ahead", "reads made ahead";
    Promoted: "promoted", "variables kept in registers";
    SharedTable: "shared-table", "private table made constant";
    IfConverted: "if-converted", "branch made a select";
    Sunk: "sunk", "common store moved after its branch";
    Threaded: "threaded", "threaded branch";
    Melded: "melded", "melded switch";
    Hoisted: "hoisted", "invariant moved out of its loop";
    ScalarPromoted: "scalar-promoted", "memory kept in a register through a loop";
    Combined: "combined", "neighbouring accesses combined";
    Reassociated: "reassociated", "reassociated sum";
    Logic: "logic", "three-input logic";
    Prefetch: "prefetch", "read prefetched for a later group";
    Untransposed: "untransposed", "vectors kept in memory order";
    SharedFrames: "shared-frames", "private memory kept in shared memory";
}
