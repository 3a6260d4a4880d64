//! Commands that run code: kernels, and the host's own functions.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use abreast_runtime::{Argument, Range, Started, Stream, os};
use opencl_sys::*;
use smallvec::SmallVec;

use super::{ON_HOST, Order};
use crate::ffi::{Handle, In, Out, Result, Shared, require};
use crate::kernel::{Kernel, Value};
use crate::memory::Memory;
use crate::queue::Queue;
use crate::scheduler::{Gate, Manner, Pace, Work};

/// The nanoseconds from which a launch goes to a worker. Handing it over then costs a few percent at most.
const LONG: u64 = 1_000_000;

/// A kernel on one device, shared by all the kernel objects of its name.
pub struct Runner {
    pub kernel: abreast_runtime::Kernel,
    /// The work-items and the nanoseconds of its latest launch. On a card, that is the time to start it.
    latest: [AtomicU64; 2],
}

impl Runner {
    pub fn new(kernel: abreast_runtime::Kernel) -> Self {
        Self { kernel, latest: [0.into(), LONG.into()] }
    }

    /// A launch is expected to take as long as the latest, or longer in proportion if it has more work-items.
    fn pace(&self, items: u64) -> Pace {
        let [latest_items, time] = [0, 1].map(|index| self.latest[index].load(Relaxed));
        if time.saturating_mul(items.div_ceil(latest_items.max(1))) < LONG { Pace::Short } else { Pace::Long }
    }
}

fn borrow(values: &[Value<Shared<Memory>>]) -> SmallVec<[Argument<'_>; 12]> {
    values.iter().map(Value::argument).collect()
}

/// A valid launch.
struct Launch {
    runner: Arc<Runner>,
    /// The runner's kernel with the shared allocations that it may reach, if there are any.
    reaching: Option<abreast_runtime::Kernel>,
    values: Vec<Value<Shared<Memory>>>,
    range: Range,
    items: u64,
    manner: Manner,
    started: Option<Started>,
}

impl Launch {
    fn kernel(&self) -> &abreast_runtime::Kernel {
        self.reaching.as_ref().unwrap_or(&self.runner.kernel)
    }
}

impl Work for Launch {
    fn prepare(&mut self) -> abreast_runtime::Result<()> {
        self.kernel().generate(&borrow(&self.values), &self.range)
    }

    fn preparation(&self) -> Option<Box<dyn FnOnce() -> abreast_runtime::Result<()>>> {
        let (kernel, values, range) =
            (self.manner.pace == Pace::Long).then(|| (self.kernel().clone(), self.values.clone(), self.range))?;
        Some(Box::new(move || kernel.generate(&borrow(&values), &range)))
    }

    fn run(&mut self, stream: Option<&Stream>) -> abreast_runtime::Result<()> {
        // Generating code does not count toward the next estimate. On the host it has been done.
        if self.manner.pace == Pace::Long && stream.is_some() {
            self.prepare()?;
        }
        let (kernel, arguments, mut printed) =
            (self.reaching.as_ref().unwrap_or(&self.runner.kernel), borrow(&self.values), Vec::new());
        let (result, time) = match stream.filter(|_| self.manner.gate == Gate::Started) {
            Some(stream) => {
                let start = os::clock::now();
                let result = kernel.start(&arguments, &self.range, stream).map(|started| self.started = started);
                (result, os::clock::now() - start)
            }
            None => (kernel.launch(&arguments, &self.range, &mut printed), kernel.latest_time()),
        };
        if self.items > 0 {
            self.runner.latest[0].store(self.items, Relaxed);
            self.runner.latest[1].store(time, Relaxed);
        }
        if !printed.is_empty() {
            os::console::print(&printed);
        }
        result
    }

    fn conclude(&mut self) -> abreast_runtime::Result<()> {
        self.started.as_ref().map_or(Ok(()), |started| self.runner.kernel.conclude(started, &borrow(&self.values)))
    }
}

fn launch(queue: Handle<Queue>, kernel: Handle<Kernel>, range: Range, kind: cl_command_type, order: Order) -> Result {
    queue.accepts(&kernel.program.context)?;
    let runner = kernel.runner(&queue.device).ok_or(CL_INVALID_PROGRAM_EXECUTABLE)?.clone();
    let values = kernel.values()?;
    let (arguments, report) = (borrow(&values), |error| queue.context.report(error));
    let grid = runner.kernel.validate(&arguments, &range).map_err(report)?;
    // The host need not choose the groups again. A card treats a size that it chose itself otherwise.
    let local = range.local.or(queue.stream.is_none().then(|| grid.local_size.map(u64::from)));
    let (items, range) = (grid.items(), Range { local, ..range });
    let follows_pointers = runner.kernel.follows_pointers().map_err(report)?;
    let reachable = follows_pointers.then(|| kernel.reachable(&queue.device)).filter(|all| !all.is_empty());
    let reaching = reachable.map(|allocations| runner.kernel.reaching(allocations));
    let can_start = queue.stream.is_some()
        && reaching.as_ref().unwrap_or(&runner.kernel).can_start(&arguments, &grid).map_err(report)?;
    drop(arguments);
    let manner = Manner { gate: if can_start { Gate::Started } else { Gate::Ended }, ..runner.pace(items).into() };
    order.submit(&queue, kind, manner, Launch { runner, reaching, values, range, items, manner, started: None })
}

pub fn range(
    queue: Handle<Queue>,
    kernel: Handle<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
    order: Order,
) -> Result {
    launch(queue, kernel, read_range(dimensions, offset, global, local)?, CL_COMMAND_NDRANGE_KERNEL, order)
}

/// The local size that a launch gets if it gives none.
pub fn suggest_local_size(
    queue: Handle<Queue>,
    kernel: Handle<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: Out<usize>,
) -> Result {
    queue.accepts(&kernel.program.context)?;
    let runner = kernel.runner(&queue.device).ok_or(CL_INVALID_PROGRAM_EXECUTABLE)?;
    let (range, values) = (read_range(dimensions, offset, global, In::NULL)?, kernel.values()?);
    require(!range.global[..dimensions as usize].contains(&0), CL_INVALID_GLOBAL_WORK_SIZE)?;
    require(!local.is_null(), CL_INVALID_VALUE)?;
    let grid = runner.kernel.validate(&borrow(&values), &range).map_err(|error| queue.context.report(error))?;
    local.set_all(grid.local_size.into_iter().take(dimensions as usize).map(|size| size as usize));
    Ok(())
}

fn read_range(dimensions: cl_uint, offset: In<usize>, global: In<usize>, local: In<usize>) -> Result<Range> {
    require((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
    let [offset, global, local] = [offset, global, local].map(|sizes| {
        let sizes = sizes.slice(dimensions as usize)?;
        Some([0, 1, 2].map(|axis| sizes.get(axis).map_or(0, |&size| size as u64)))
    });
    // With no global size there are no work-items, as OpenCL 2.1 and later define it.
    Ok(Range { dimensions, offset: offset.unwrap_or_default(), global: global.unwrap_or_default(), local })
}

pub fn task(queue: Handle<Queue>, kernel: Handle<Kernel>, order: Order) -> Result {
    let range = Range { dimensions: 1, offset: [0; 3], global: [1; 3], local: Some([1; 3]) };
    launch(queue, kernel, range, CL_COMMAND_TASK, order)
}

pub fn native(
    queue: Handle<Queue>,
    function: Option<unsafe extern "C" fn(*mut c_void)>,
    block: Out<c_void>,
    size: usize,
    count: cl_uint,
    buffers: In<cl_mem>,
    places: Out<*const c_void>,
    order: Order,
) -> Result {
    let function = function.ok_or(CL_INVALID_VALUE)?;
    require(block.is_null() == (size == 0), CL_INVALID_VALUE)?;
    let buffers: Vec<_> = buffers.objects::<Memory>(count)?.iter().map(Handle::keep).collect();
    // The widest type keeps the copy aligned for any struct.
    let mut copy = vec![0u128; size.div_ceil(size_of::<u128>())];
    let bytes = &mut bytemuck::cast_slice_mut::<_, u8>(&mut copy)[..size];
    bytes.copy_from_slice(block.input().cast().slice(size).unwrap_or_default());
    for (memory, place) in buffers.iter().zip(places.pointers(count)?) {
        require(memory.image.is_none(), CL_INVALID_MEM_OBJECT)?;
        queue.accepts(&memory.context)?;
        let rest = bytes.get_mut(place.raw().addr().wrapping_sub(block.raw().addr())..);
        let field = rest.and_then(|rest| rest.first_chunk_mut()).ok_or(CL_INVALID_VALUE)?;
        *field = memory.buffer.host_address().expose_provenance().to_ne_bytes();
    }
    order.submit(&queue, CL_COMMAND_NATIVE_KERNEL, ON_HOST, move |_: Option<&Stream>| {
        buffers.iter().try_for_each(|memory| memory.buffer.host_pointer().map(drop))?;
        // SAFETY: the program gave this function for a copy of this block.
        unsafe { function(if size == 0 { std::ptr::null_mut() } else { copy.as_mut_ptr().cast() }) };
        Ok(())
    })
}
