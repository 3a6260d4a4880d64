//! Commands that run code: kernels, and the host's own functions.

use std::ffi::c_void;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use abreast_runtime::{Argument, Range};
use opencl_sys::*;
use smallvec::SmallVec;

use super::{Order, Pace};
use crate::event::Event;
use crate::ffi::{Handle, In, Out, Result, Shared, require};
use crate::host;
use crate::kernel::{Kernel, Value};
use crate::memory::Memory;
use crate::queue::Queue;

/// The nanoseconds from which a launch goes to a worker. Handing it over then costs a few percent at most.
const LONG: u64 = 1_000_000;

/// A kernel on one device, shared by all the kernel objects of its name.
pub struct Runner {
    pub kernel: abreast_runtime::Kernel,
    /// The work-items and the nanoseconds of its latest launch.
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

fn borrow(values: &[Value<Shared<Memory>>]) -> SmallVec<[Argument<'_>; 32]> {
    values.iter().map(Value::argument).collect()
}

fn launch(
    queue: Handle<Queue>,
    kernel: Handle<Kernel>,
    range: Range,
    command: cl_command_type,
    order: Order,
) -> Result {
    queue.accepts(&kernel.program.context)?;
    let runner = kernel.runner(&queue.device).ok_or(CL_INVALID_PROGRAM_EXECUTABLE)?.clone();
    let values = kernel.values()?;
    let grid = runner.kernel.validate(&borrow(&values), &range).map_err(|error| queue.context.report(error))?;
    let items = grid.groups() * u64::from(grid.group_items());
    let (pace, context, is_profiled) = (runner.pace(items), queue.context.clone(), queue.is_profiled());
    order.submit(&queue, command, pace, move |event: Option<&Event>| {
        let (arguments, mut printed) = (borrow(&values), Vec::new());
        // Generating code counts toward neither the event's time nor the next estimate.
        if pace == Pace::Long || is_profiled {
            runner.kernel.generate(&arguments, &range).map_err(|error| context.report(error))?;
            event.inspect(|event| event.start_clock());
        }
        let start = host::now();
        let result = runner.kernel.launch(&arguments, &range, &mut printed);
        if items > 0 {
            runner.latest[0].store(items, Relaxed);
            runner.latest[1].store(host::now() - start, Relaxed);
        }
        if !printed.is_empty() {
            host::print(&printed);
        }
        result.map_err(|error| context.report(error))
    })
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
    require((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
    let [offset, global, local] = [offset, global, local].map(|sizes| {
        let sizes = sizes.slice(dimensions as usize)?;
        Some([0, 1, 2].map(|axis| sizes.get(axis).map_or(0, |&size| size as u64)))
    });
    // With no global size there are no work-items, as OpenCL 2.1 and later define it.
    let range = Range { dimensions, offset: offset.unwrap_or_default(), global: global.unwrap_or_default(), local };
    launch(queue, kernel, range, CL_COMMAND_NDRANGE_KERNEL, order)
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
    order.submit(&queue, CL_COMMAND_NATIVE_KERNEL, Pace::Long, move |_: Option<&Event>| {
        buffers.iter().try_for_each(|memory| memory.bring_to_host())?;
        // SAFETY: the program gave this function for a copy of this block.
        unsafe { function(if size == 0 { std::ptr::null_mut() } else { copy.as_mut_ptr().cast() }) };
        Ok(())
    })
}
