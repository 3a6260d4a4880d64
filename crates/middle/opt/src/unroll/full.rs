//! Decides which loops to unroll fully, from a forecast of their trip counts and of what then folds away.

use abreast_analysis::calls::CallGraph;
use abreast_analysis::loops::Trips;
use abreast_analysis::memory::root_of;
use abreast_ir::{Definition, Function, Instruction, Op, Region, Space, Type, Unroll, Value};
use rustc_hash::FxHashSet;

use crate::{Form, Options};

/// The most instructions that unrolling a loop may make: if the source asks for it; if it makes the indices of a
/// private array constant; and otherwise.
const ASKED_LIMIT: u32 = 16384;
const ARRAY_LIMIT: u32 = 6144;
const SMALL_LIMIT: u32 = 192;
/// The most iterations of a loop that is unrolled only because it is small.
const SMALL_TRIPS: u32 = 16;
/// The most iterations of any loop that is unrolled, with the one that only leaves it.
const TRIP_LIMIT: u32 = 1025;
/// The largest private array, in bytes, that is worth keeping in SSA values.
const ARRAY_BYTES: u32 = 1024;
/// The most arrays of one loop that are told apart.
const ARRAY_COUNT: usize = 32;
/// The `depth`, to which each inner loop adds 5, beyond which a body counts as large.
const DEPTH_LIMIT: u32 = 60;
/// How many loops deep the loops inside a body are forecast.
const NESTING_LIMIT: u32 = 4;

/// What a loop's body holds.
#[derive(Default)]
struct Body {
    /// Its size, once its inner loops are unrolled.
    size: u32,
    /// Whether its loops nest beyond [`DEPTH_LIMIT`].
    is_deep: bool,
    /// The operations that depend only on the counters, and so fold away.
    folded: u32,
    /// The private arrays that it indexes by the counters, and those that it indexes by data.
    counted: Vec<Value>,
    dynamic: Vec<Value>,
    /// The values that depend on the counters.
    derived: FxHashSet<Value>,
    /// The values that depend on what it reads from anywhere but constant memory, or on how an inner loop ends.
    data: FxHashSet<Value>,
}

/// The decision to unroll a loop.
pub(crate) struct Unrolling {
    /// How often to copy its body. The last copy leaves it.
    pub iterations: u32,
    /// Its size then.
    pub size: u32,
    pub reason: &'static str,
}

/// A function that is being simplified, and what is known of the values from before a loop.
pub(crate) struct Source<'a> {
    pub function: &'a Function,
    pub options: &'a Options<'a>,
    pub calls: &'a CallGraph,
    /// The constant that a value has become.
    pub constant: &'a dyn Fn(Value) -> Option<u64>,
    /// The length of the slot that a pointer is known to point into.
    pub slot_size: &'a dyn Fn(Value) -> Option<u32>,
}

impl Source<'_> {
    pub fn choose(&self, construct: Instruction) -> Option<Unrolling> {
        self.forecast(construct, 0)
    }

    fn forecast(&self, construct: Instruction, depth: u32) -> Option<Unrolling> {
        let Op::Loop(region, unroll) = self.function.op(construct) else { return None };
        if unroll == Unroll::Never || depth > NESTING_LIMIT {
            return None;
        }
        let mut trips = Trips::new(self.function, construct, self.constant)?;
        let early_end = trips.count(SMALL_TRIPS + 1)?;
        let mut body = Body { derived: trips.counters().collect(), ..Body::default() };
        self.measure(region, depth, &mut body);

        let table_limit = self.options.costs.table_lookup;
        let tables = (table_limit > 0).then(|| self.folded_with_tables(region, &trips, &body.derived)).flatten();
        let size = body.size.saturating_sub(tables.unwrap_or(body.folded)).max(1);
        let frees_array = body.counted.iter().any(|array| !body.dynamic.contains(array));
        let (most, reason) = match unroll {
            Unroll::Fully => (ASKED_LIMIT / size, "the source asks for it"),
            // A driver unrolls as it sees fit, so doing it for a shader would only make the file larger.
            _ if self.options.form == Form::Shader => (0, "it runs only once"),
            _ if frees_array => (ARRAY_LIMIT / size, "its counter indexes a private array"),
            Unroll::Times(times) => ((ASKED_LIMIT / size).min(times.into()), "the source asks for it"),
            _ if tables.is_some() => (table_limit / size, "its counter indexes a constant table"),
            _ => ((SMALL_LIMIT / size).min(SMALL_TRIPS), "it is short"),
        };

        let iterations = early_end.or_else(|| trips.count((most + 1).min(TRIP_LIMIT))?)?;
        let size = size.saturating_mul((iterations - 1).max(1));
        (iterations <= most.max(1) + 1).then_some(Unrolling { iterations, size, reason })
    }

    fn measure(&self, region: Region, depth: u32, body: &mut Body) {
        let source = self.function;
        if depth > DEPTH_LIMIT {
            (body.size, body.is_deep) = (body.size.saturating_add(ASKED_LIMIT), true);
            return;
        }
        for &instruction in &source.regions[region].instructions {
            let (op, operands) = (source.op(instruction), source.operands(instruction));
            let is_data = match op {
                Op::Load(_) => source.ty(operands[0]) != Type::Pointer(Space::Constant),
                _ => matches!(op, Op::Loop(..)),
            };
            if is_data || operands.iter().any(|operand| body.data.contains(operand)) {
                body.data.extend(source.results(instruction));
            }
            match op {
                Op::Loop(inner, _) => {
                    // A loop that starts from a counter has counters of its own, once this one is unrolled.
                    let parameters = source.regions[inner].parameters.iter().zip(operands);
                    let started: Vec<_> = parameters.filter(|it| body.derived.contains(it.1)).map(|it| *it.0).collect();
                    body.derived.extend(started);
                    let (size, folded) = (body.size, body.folded);
                    self.measure(inner, depth + 5, body);
                    if !body.is_deep
                        && let Some(unrolled) = self.forecast(instruction, depth + 1)
                    {
                        (body.size, body.folded) = (size.saturating_add(unrolled.size), folded);
                    }
                }
                Op::Call(callee) => {
                    let size = self.calls[callee].inlined_size;
                    body.size = body.size.saturating_add(size.min(ASKED_LIMIT));
                }
                Op::Load(_) | Op::Store(_) | Op::Copy { .. } | Op::Clear { .. } => {
                    body.size += 1;
                    let pointers = &operands[..if let Op::Copy { .. } = op { 2 } else { 1 }];
                    for &pointer in pointers {
                        let (is_counted, is_dynamic) = (body.derived.contains(&pointer), body.data.contains(&pointer));
                        if (is_counted || is_dynamic) && self.is_small_array(pointer) {
                            let arrays = if is_dynamic { &mut body.dynamic } else { &mut body.counted };
                            let array = root_of(source, pointer);
                            if arrays.len() < ARRAY_COUNT && !arrays.contains(&array) {
                                arrays.push(array);
                            }
                            body.folded += u32::from(!is_dynamic);
                        }
                    }
                }
                _ if op.is_construct() => source.children(instruction).for_each(|it| self.measure(it, depth, body)),
                _ if op.is_terminator() => {}
                _ => {
                    body.size += 1;
                    if operands.iter().any(|operand| body.derived.contains(operand)) {
                        let is_fixed = |it: &Value| body.derived.contains(it) || is_anywhere(source, *it);
                        if operands.iter().all(is_fixed) {
                            body.folded += 1;
                        }
                        body.derived.extend(source.results(instruction));
                    }
                }
            }
        }
    }

    /// Whether a pointer may be into a private array that is worth promoting.
    fn is_small_array(&self, pointer: Value) -> bool {
        let root = root_of(self.function, pointer);
        let is_private = self.function.ty(root) == Type::Pointer(Space::Private);
        (self.slot_size)(root).map_or(is_private, |size| size <= ARRAY_BYTES)
    }

    /// If each iteration reads a constant table at a place that the counters alone choose: how many of its instructions
    /// become constants once it is unrolled.
    fn folded_with_tables(&self, region: Region, trips: &Trips, derived: &FxHashSet<Value>) -> Option<u32> {
        let source = self.function;
        let folds = |value: Value| derived.contains(&value) && trips.evaluate(value).is_some();
        let (mut entries, mut others) = (0, 0);
        for &instruction in &source.regions[region].instructions {
            match (source.op(instruction), source.operands(instruction), source.results(instruction)) {
                (Op::Read(Space::Constant, _), &[origin, offset], _) => {
                    let is_table = source.as_extent(origin).is_some();
                    entries += u32::from(is_table && folds(offset));
                }
                (_, _, &[result]) => others += u32::from(folds(result)),
                _ => {}
            }
        }
        (entries > 0).then_some(entries + others)
    }
}

/// Whether a value belongs to no region.
fn is_anywhere(function: &Function, value: Value) -> bool {
    !matches!(function.definition(value), Definition::Result(_) | Definition::Parameter(_))
}
