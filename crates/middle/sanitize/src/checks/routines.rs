//! The functions that checked code calls, written in the IR's text form.
//!
//! A race record is two words. The low one has the work-item's number in its 30 low bits, then [`SEVERAL`] and
//! [`ATOMIC`]. The high one has the site in its 14 low bits, and above them the time on the work-item's
//! [clock](super::clocks). Accesses by two work-items race unless a barrier or a handover orders them.

use abreast_ir::{Extent, Function, Space};

use super::{CELL, Checks, RECORD, clocks};

/// The words of a work-item's state: its number, that of its group's first, the group's size, the times of its last
/// barriers for local and for global memory, its clock, and the latest time that it has acquired.
const STATE: [&str; 7] = ["number", "first", "count", "local_barrier", "global_barrier", "clock", "known"];
pub const STATE_SIZE: u32 = 4 * STATE.len() as u32;
/// Stands for all sites from this number on.
pub const LAST_SITE: u32 = (1 << 14) - 1;
/// Stands in a record for all times from this one on, so that any later barrier orders it.
const LAST_TIME: u32 = (1 << 18) - 1;
pub const NUMBER: u32 = (1 << 30) - 1;
/// Marks a read that was concurrent with another, so that a write by either races.
const SEVERAL: u32 = 1 << 30;
/// Marks an atomic or volatile access. Two of them never race.
pub const ATOMIC: u32 = 1 << 31;

/// The routines, in their order. Each of the last three is there for local memory and then for global.
#[derive(Clone, Copy)]
pub enum Routine {
    /// `()`: fills the state and the shadows.
    Start,
    /// `(site, other site, origin, offset)`: records a finding, unless its site has one.
    Report,
    /// `(barrier)`: comes before the barrier with this number.
    Arrive,
    /// `(barrier, orders local, orders global) -> bool`: comes after it, and tells whether some of the group missed it.
    Pass,
    /// `(buffer or 0, offset)`: comes before an atomic or volatile write.
    Release,
    /// The same: comes after an atomic or volatile read.
    Acquire,
    /// `(buffer or 0, offset, bytes, site, flags) -> site`: finds a concurrent write.
    Look,
    /// The same: records a read, and finds a concurrent write.
    Read,
    /// The same: records a write, and finds a concurrent read.
    Write,
}

impl Routine {
    /// The index of one that is there for each space.
    pub fn index(self, space: Space) -> u32 {
        self as u32 + if space == Space::Global { 3 } else { 0 }
    }
}

pub fn all(checks: &Checks, uses_local: bool) -> Vec<Function> {
    let mut text = start(checks, uses_local) + &report(checks) + &clocks::routines(checks);
    for space in [Space::Local, Space::Global] {
        text.extend([Routine::Look, Routine::Read, Routine::Write].map(|routine| visit(checks, routine, space)));
    }
    text.parse::<abreast_ir::Module>().expect("the routines are IR").functions.items
}

/// The origin and offset of one word of the state.
fn state_address(checks: &Checks, name: &str) -> String {
    let index = STATE.iter().position(|&word| word == name).expect("the state has that word");
    format!("{}:i64, {}:i64", Extent { place: 2 * checks.mirror, size: STATE_SIZE }.bits(), 4 * index)
}

/// Sets a value of the same name to each word of the state.
pub fn read_state(checks: &Checks) -> String {
    let results = STATE.map(|name| format!("%{name}: i32")).join(", ");
    format!("{results} = read(private, 4) {}", state_address(checks, STATE[0]))
}

/// Writes values to the words of the state from this one on.
pub fn write_state(checks: &Checks, first: &str, values: &str) -> String {
    format!("write(private, 4) {}, {values}", state_address(checks, first))
}

/// Sets `%size` to the length of the kernel's own part of the local block, `%counters` to where the group's counters
/// start, `%end` to where they end, and `%block` to the origin of it all.
pub fn find_local_block(checks: &Checks) -> String {
    format!(
        "%size: i64 = argument({}); %counters: i64 = multiply %size, {}:i64
         %end: i64 = add %counters, {}:i64; %block: i64 = shift_left %end, {}:i64",
        checks.local_size_place,
        checks.local_factor(),
        clocks::counter_bytes(checks),
        Extent::SIZE_SHIFT,
    )
}

/// A loop that writes a word at `%from`, and then every `%step` bytes up to `%to`.
fn fill(space: &str, origin: &str, word: i32) -> String {
    format!(
        "^fill loop (%at = %from) {{
           %done: bool = signed_less_equal %to, %at
           if %done {{ break ^fill }}
           write({space}, 4) {origin}, %at, {word}:i32
           %next: i64 = add %at, %step
           continue %next
         }}"
    )
}

fn start(checks: &Checks, uses_local: bool) -> String {
    let linear = |name: &str, id: &str, size: &str| {
        format!(
            "%x: i32 = work_item({id}, 0); %y: i32 = work_item({id}, 1); %z: i32 = work_item({id}, 2)
             %width: i32 = work_item({size}, 0); %height: i32 = work_item({size}, 1)
             %rows: i32 = multiply %z, %height; %row: i32 = add %rows, %y
             %before: i32 = multiply %row, %width; %{name}: i32 = add %before, %x"
        )
    };
    let (group, lane) = (linear("group", "group_id", "group_count"), linear("lane", "local_id", "local_size"));
    let mirror = checks.mirror;
    let undefined_frame = fill("private", &format!("{}:i64", Extent { place: mirror, size: mirror }.bits()), -1);
    let state = write_state(checks, "number", "%number, %first, %count, 0:i32, 0:i32, 0:i32, 0:i32");
    let local = format!(
        "{}
         %long: i64 = zero_extend %count; %step: i64 = multiply %long, 4:i64
         %long: i64 = zero_extend %lane; %own: i64 = multiply %long, 4:i64
         %from: i64 = add %size, %own; %to: i64 = add %size, %size
         {}
         %from: i64 = add %to, %own; %to: i64 = add %end, 0:i64
         {}",
        find_local_block(checks),
        fill("local", "%block", -1),
        fill("local", "%block", 0),
    );
    let local = if uses_local { &local } else { "" };
    format!(
        "function @start() {{
           {group}
           {lane}
           %depth: i32 = work_item(local_size, 2); %area: i32 = multiply %width, %height; %count: i32 = multiply %area, %depth
           %first: i32 = multiply %group, %count; %sum: i32 = add %first, %lane; %number: i32 = and %sum, {NUMBER}:i32
           {state}
           %from: i64 = add 0:i64, 0:i64; %to: i64 = add {mirror}:i64, 0:i64; %step: i64 = add 4:i64, 0:i64
           {undefined_frame}
           {local}
           return
         }}\n"
    )
}

fn report(checks: &Checks) -> String {
    let report = checks.report_origin();
    format!(
        "function @report(%site: i32, %other: i32, %origin: i64, %offset: i64) {{
           %long: i64 = zero_extend %site; %record: i64 = multiply %long, {RECORD}:i64
           %seen: i32 = atomic(exchange, global) {report}:i32, %record, 1:i32
           %again: bool = not_equal %seen, 0:i32
           if %again {{ return }}
           %x: i32 = work_item(global_id, 0); %y: i32 = work_item(global_id, 1); %z: i32 = work_item(global_id, 2)
           %at: i64 = add %record, 4:i64; write(global, 4) {report}:i32, %at, %other, %x, %y, %z
           %at: i64 = add %record, 24:i64; write(global, 8) {report}:i32, %at, %origin, %offset
           return
         }}\n"
    )
}

/// Sets `%races` to whether the record `%old` is of a concurrent access, and `%old_site` to its site.
fn concurrent(checks: &Checks, space: &str) -> String {
    format!(
        "%old_low: i32 = truncate %old; %shifted: i64 = unsigned_shift_right %old, 32:i64; %old_high: i32 = truncate %shifted
         %old_site: i32 = and %old_high, {LAST_SITE}:i32; %exists: bool = not_equal %old_site, 0:i32
         %who: i32 = and %old_low, {}:i32; %another: bool = not_equal %who, %number
         %distance: i32 = subtract %old_low, %first; %lane: i32 = and %distance, {NUMBER}:i32
         %stranger: bool = unsigned_less_equal %count, %lane
         %old_time: i32 = unsigned_shift_right %old_high, 14:i32
         %since_barrier: bool = unsigned_less_equal %{space}_barrier, %old_time; %unordered: bool = or %stranger, %since_barrier
         %both: i32 = and %old_low, %flags; %plain: bool = equal %both, 0:i32
         %races: bool = and %exists, %another; %races: bool = and %races, %unordered; %races: bool = and %races, %plain
         {}",
        NUMBER | SEVERAL,
        clocks::excuse_handover(checks),
    )
}

fn visit(checks: &Checks, routine: Routine, space: Space) -> String {
    let (name, granule) =
        if space == Space::Local { ("local", checks.local_granule) } else { ("global", checks.global_granule) };
    let (shift, state, concurrent) = (granule.ilog2(), read_state(checks), concurrent(checks, name));
    let cells = match space {
        Space::Local => format!(
            "{}; %shadow: i64 = add %block, 0:i64
             %base: i64 = add %size, %size; %cells: i64 = unsigned_shift_right %size, {shift}:i64",
            find_local_block(checks)
        ),
        _ => format!(
            "%shadow: i32 = add %origin, {}:i32; %size: i64 = describe(size) %shadow
             %base: i64 = and %size, 0:i64; %cells: i64 = unsigned_divide %size, {CELL}:i64",
            checks.first_shadow()
        ),
    };
    let (record, searched) = match routine {
        Routine::Read => (
            format!(
                "%old: i64 = atomic(exchange, {name}) %shadow, %reads, %mine
                 {concurrent}
                 if %races {{ %old: i64 = atomic(or, {name}) %shadow, %reads, {SEVERAL}:i64; break }}"
            ),
            "%writes",
        ),
        Routine::Write => (format!("write({name}, 8 volatile) %shadow, %writes, %mine"), "%reads"),
        _ => (String::new(), "%writes"),
    };
    format!(
        "function @visit{}(%origin: i32, %offset: i64, %bytes: i64, %site: i32, %flags: i32): i32 {{
           {state}
           %time: i32 = unsigned_min %clock, {LAST_TIME}:i32
           %low: i32 = or %number, %flags; %raised: i32 = shift_left %time, 14:i32; %high: i32 = or %raised, %site
           %a: i64 = zero_extend %low; %b: i64 = zero_extend %high; %b: i64 = shift_left %b, 32:i64; %mine: i64 = or %a, %b
           {cells}
           loop (%done = 0:i64, %found = 0:i32) {{
             %finished: bool = unsigned_less_equal %bytes, %done
             if %finished {{ return %found }}
             %at: i64 = add %offset, %done; %index: i64 = unsigned_shift_right %at, {shift}:i64
             %outside: bool = unsigned_less_equal %cells, %index
             if %outside {{ return %found }}
             %scaled: i64 = multiply %index, {CELL}:i64; %writes: i64 = add %base, %scaled; %reads: i64 = add %writes, 8:i64
             {record}
             %old: i64 = read({name}, 8 volatile) %shadow, {searched}
             {concurrent}
             %found: i32 = select %races, %old_site, %found
             %next: i64 = add %done, {granule}:i64
             continue %next, %found
           }}
           unreachable
         }}\n",
        routine.index(space)
    )
}
