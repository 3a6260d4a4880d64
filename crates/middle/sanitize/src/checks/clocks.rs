//! Keeps the time by which accesses are ordered, in routines written in the IR's text form.
//!
//! Each work-item has a Lamport clock. A barrier moves a group's clocks past the latest of them. An atomic or volatile
//! write *releases*: it advances the clock and leaves the time at its place. Such a read *acquires* the time there.
//!
//! An access was *handed over* if its work-item has released since, or another of its group has after a barrier, and the
//! work-item that finds it has acquired a later time. Every real handover passes that test. So may an access whose
//! release went to an unrelated place: telling those apart would take a clock for each pair of work-items.

use super::Checks;
use super::routines::{NUMBER, find_local_block, read_state, write_state};

/// The words of each table. Keys that share a word can only hide a race.
const ENTRIES: u32 = 1 << 16;
/// An odd multiplier that scatters buffers and groups over a table.
const SCATTER: u32 = 0x9e37_79b1;
/// The bytes before the barriers' counters: the latest clock and the latest acquired time of the group.
const LATEST_SIZE: u32 = 8;

/// The tables in the buffer of times.
#[derive(Clone, Copy)]
enum Table {
    /// The latest release at each place.
    Places,
    /// The latest release by each work-item.
    Items,
    /// For each group, the latest barrier that one of its work-items has released after.
    Groups,
}

/// The length of the buffer of times.
pub fn buffer_size(checks: &Checks) -> usize {
    if checks.hands_over { 4 * ENTRIES as usize * (Table::Groups as usize + 1) } else { 0 }
}

/// The bytes that a group's counters take in its local block.
pub fn counter_bytes(checks: &Checks) -> u32 {
    if checks.barriers == 0 { 0 } else { LATEST_SIZE + 4 * checks.barriers }
}

/// Sets `%entry` to the offset of a key's word in the buffer of times.
fn find_entry(table: Table, key: &str) -> String {
    format!(
        "%word: i32 = and {key}, {}:i32; %word: i32 = add %word, {}:i32
         %entry: i64 = zero_extend %word; %entry: i64 = multiply %entry, 4:i64",
        ENTRIES - 1,
        ENTRIES * table as u32
    )
}

/// Sets `%entry` for the place that `%origin` and `%offset` name. Origin 0 stands for the group's local block.
fn find_place() -> String {
    format!(
        "%is_local: bool = equal %origin, 0:i32; %block: i32 = not %first; %object: i32 = select %is_local, %block, %origin
         %start: i32 = multiply %object, {SCATTER}:i32; %bytes: i32 = truncate %offset
         %words: i32 = unsigned_shift_right %bytes, 2:i32; %key: i32 = add %start, %words
         {}",
        find_entry(Table::Places, "%key")
    )
}

/// Clears `%races` if the access that `%old_low` and `%old_time` tell of was handed over.
pub fn excuse_handover(checks: &Checks) -> String {
    if !checks.hands_over {
        return String::new();
    }
    let times = checks.times_origin();
    let (item, group) = (find_entry(Table::Items, "%item"), find_entry(Table::Groups, "%group"));
    // A work-item's own record races only for the sake of earlier readers, whose times are lost.
    format!(
        "%races: bool = if %races {{
           %item: i32 = and %old_low, {NUMBER}:i32; %group: i32 = unsigned_divide %item, %count
           {item}; %by_item: i32 = read(global, 4 volatile) {times}:i32, %entry
           {group}; %by_group: i32 = read(global, 4 volatile) {times}:i32, %entry
           %released: i32 = unsigned_max %by_item, %by_group; %is_kept: bool = unsigned_less_equal %released, %old_time
           %is_own: bool = equal %item, %number; %needed: i32 = select %is_own, 0:i32, %old_time
           %is_unseen: bool = unsigned_less_equal %known, %needed; %still: bool = or %is_kept, %is_unseen
           break %still
         }} else {{
           break %races
         }}"
    )
}

/// `Arrive`, `Pass`, `Release` and `Acquire`.
pub fn routines(checks: &Checks) -> String {
    barrier_routines(checks) + &release(checks) + &acquire(checks)
}

/// A barrier counts its arrivals, which must be a multiple of the group's size once it opens.
fn barrier_routines(checks: &Checks) -> String {
    let (state, block) = (read_state(checks), find_local_block(checks));
    let counter = format!(
        "%long: i64 = zero_extend %barrier; %before: i64 = multiply %long, 4:i64
         %counter: i64 = add %counters, %before; %counter: i64 = add %counter, {LATEST_SIZE}:i64"
    );
    // Without handovers, the clocks of a group are all the same.
    let (offer, take) = match checks.hands_over {
        true => (
            "%old: i32 = atomic(unsigned_max, local) %block, %counters, %clock
             %second: i64 = add %counters, 4:i64; %old: i32 = atomic(unsigned_max, local) %block, %second, %known",
            "%clock: i32, %known: i32 = read(local, 4) %block, %counters",
        ),
        false => ("", ""),
    };
    let update = write_state(checks, "local_barrier", "%local_barrier, %global_barrier, %clock, %known");
    format!(
        "function @arrive(%barrier: i32) {{
           {state}; {block}; {counter}
           %old: i32 = atomic(add, local) %block, %counter, 1:i32
           {offer}
           return
         }}
         function @pass(%barrier: i32, %orders_local: bool, %orders_global: bool): bool {{
           {state}; {block}; {counter}
           {take}
           %clock: i32 = add %clock, 1:i32
           %local_barrier: i32 = select %orders_local, %clock, %local_barrier
           %global_barrier: i32 = select %orders_global, %clock, %global_barrier
           {update}
           %arrivals: i32 = read(local, 4) %block, %counter; %stragglers: i32 = unsigned_remainder %arrivals, %count
           %is_divergent: bool = not_equal %stragglers, 0:i32
           return %is_divergent
         }}\n"
    )
}

fn release(checks: &Checks) -> String {
    let (state, times, update) = (read_state(checks), checks.times_origin(), write_state(checks, "clock", "%clock"));
    let (place, item, group) = (find_place(), find_entry(Table::Items, "%number"), find_entry(Table::Groups, "%group"));
    format!(
        "function @release(%origin: i32, %offset: i64) {{
           {state}
           %clock: i32 = add %clock, 1:i32; {update}
           {place}; %old: i32 = atomic(unsigned_max, global) {times}:i32, %entry, %clock
           {item}; %old: i32 = atomic(unsigned_max, global) {times}:i32, %entry, %clock
           %group: i32 = unsigned_divide %number, %count; %barrier: i32 = unsigned_max %local_barrier, %global_barrier
           {group}; %old: i32 = atomic(unsigned_max, global) {times}:i32, %entry, %barrier
           fence(global)
           return
         }}\n"
    )
}

fn acquire(checks: &Checks) -> String {
    let (state, times, place) = (read_state(checks), checks.times_origin(), find_place());
    let update = write_state(checks, "clock", "%clock, %known");
    format!(
        "function @acquire(%origin: i32, %offset: i64) {{
           fence(global)
           {state}
           {place}; %time: i32 = read(global, 4 volatile) {times}:i32, %entry
           %clock: i32 = unsigned_max %clock, %time; %known: i32 = unsigned_max %known, %time
           {update}
           return
         }}\n"
    )
}
