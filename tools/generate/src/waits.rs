//! Locks, and work-items that wait for another.
//!
//! The result does not depend on who gets a lock first, since all that a lock guards is a sum.

use crate::generator::Generator;
use crate::tree::Statement;
use crate::types::Type;

/// Each way of writing a lock has this many words: its own two, one that stays zero, and the sum.
const LOCK_WORDS: usize = 4;

/// How to take and to release the lock `l`, around the statement `@`.
const LOCKS: [&str; 10] = [
    "while (atomic_cmpxchg(l, 0, 1) != 0); @ atomic_xchg(l, 0);",
    "while (atomic_xchg(l, 1)); @ atomic_xchg(l, 0);",
    "while (atomic_or(l, 4) & 4); @ atomic_and(l, ~4u);",
    "while (atomic_max(l, 1) == 1); @ atomic_min(l, 0);",
    "uint free = l[2]; while (atomic_cmpxchg(l, free, id + 1) != free); @ atomic_xchg(l, free);",
    "do { while (l[0]); } while (atomic_cmpxchg(l, 0, 1)); @ atomic_xchg(l, 0);",
    "for (;;) { uint held = l[0]; if (held < 1 && atomic_cmpxchg(l, held, held + 1) == held) break; } @ atomic_dec(l);",
    "for (bool done = false; !done;) if (atomic_cmpxchg(l, 0, 1) == 0) { @ done = true; atomic_xchg(l, 0); }",
    "uint ticket = atomic_inc(l); while (atomic_add(l + 1, 0) != ticket); @ atomic_inc(l + 1);",
    "take_SPACE(l); @ atomic_xchg(l, 0);",
];

/// The words of the buffer `locks` that are not links of the chain.
pub const ALL_LOCK_WORDS: usize = LOCK_WORDS * LOCKS.len();

/// A lock is contended by every work-item, so it is taken only this often by each.
const MOST_REPEATS: usize = 4;

/// The functions that the last kind of lock calls.
pub fn helpers() -> [String; 2] {
    ["global", "local"].map(|space| {
        format!(
            "__attribute__((noinline)) void take_{space}(volatile {space} uint *l) {{ while (atomic_xchg(l, 1)); }}"
        )
    })
}

impl Generator {
    /// Adds a value to `l[3]` under one kind of lock.
    fn guarded(&mut self, kind: usize, space: &str, lock: &str) -> String {
        let fence = format!("mem_fence(CLK_{}_MEM_FENCE);", space.to_uppercase());
        let text = LOCKS[kind].replace("SPACE", space).replace('@', &format!("{fence} l[3] += add; {fence}"));
        format!("{{ volatile {space} uint *l = {lock}; uint add = {}; {text} }}", self.value(Type::UINT))
    }

    fn may_lock(&self) -> bool {
        self.features.waits && self.context.in_kernel && self.context.repeats <= MOST_REPEATS
    }

    /// A critical section that all of the launch shares.
    pub fn global_lock(&mut self) -> Option<Statement> {
        let kind = self.may_lock().then(|| self.random.usize(..LOCKS.len()))?;
        Some(Statement::new(self.guarded(kind, "global", &format!("locks + {}", LOCK_WORDS * kind))))
    }

    /// A critical section that a group shares, between `barrier`s.
    pub fn local_lock(&mut self, barrier: &str) -> Option<Statement> {
        let kind = self.may_lock().then(|| self.random.usize(..LOCKS.len()))?;
        let statement = Statement::new(format!("if (lid == 0) vstore4((uint4)0, 0, latch); {barrier}"));
        Some(statement.line(self.guarded(kind, "local", "latch")).line(format!("{barrier} h += latch[3]; {barrier}")))
    }

    /// Each work-item waits for the link of an earlier one, or of a later one in its group, and then sets its own. All
    /// of them must get here, and the launch must have one dimension, in which earlier work-items start no later.
    pub fn chain(&mut self) -> Statement {
        let distance = self.pick(&[1, 1, 3, 16, self.group_size]);
        let link = |index: &str| format!("locks[{ALL_LOCK_WORDS} + {index}]");
        let (sign, exists) = match self.one_in(3) {
            true => ('+', format!("get_local_id(0) + {distance} < get_local_size(0)")),
            false => ('-', format!("id >= {distance}")),
        };
        let (other, own) = (link(&format!("id {sign} {distance}")), link("id"));
        let wait = match self.random.u8(0..4) {
            0 => format!("while (!(seen = atomic_or(&{other}, 0)));"),
            1 => format!("do seen = atomic_cmpxchg(&{other}, 0, 0); while (seen == 0);"),
            2 => format!("for (uint tries = 0; !seen; tries++) if (tries & 1) seen = {other};"),
            _ => format!("while ({other} == 0); seen = {other};"),
        };
        let value = self.value(Type::UINT);
        Statement::new(format!("{{ uint seen = 0; if ({exists}) {{ {wait} }}"))
            .line(format!("    atomic_xchg(&{own}, (seen * 3 + {value}) | 1); h += seen; }}"))
    }
}
