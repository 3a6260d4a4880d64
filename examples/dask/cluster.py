#!/usr/bin/env python3
"""Spreads an OpenCL kernel over a Dask array that is larger than any one worker's memory.

A worker needs only `pip install abreast pyopencl "dask[array,distributed]"`.
The kernel counts each number's steps in the Collatz sequence; the result is the histogram of those counts.
"""

import argparse
import os
from typing import Any

import dask.array
import numpy as np
import pyopencl as cl
from dask.distributed import Client, LocalCluster
from numpy.typing import NDArray

MOST_STEPS = 1024
SOURCE = """
kernel void collatz(global const ulong *numbers, global ushort *steps) {
    ushort count = 0;
    for (ulong n = numbers[get_global_id(0)]; n > 1; count++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    steps[get_global_id(0)] = count;
}
"""


def collatz(numbers: NDArray[np.uint64]) -> NDArray[np.uint16]:
    """Runs the kernel on one chunk, in the chunk's own memory. Building it each time takes only milliseconds."""
    (platform,) = (platform for platform in cl.get_platforms() if platform.name == "abreast")
    context = cl.Context(platform.get_devices()[:1])
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, SOURCE).build().collatz
    steps = np.empty(numbers.shape, np.uint16)
    source = cl.Buffer(context, cl.mem_flags.READ_ONLY | cl.mem_flags.USE_HOST_PTR, hostbuf=numbers)
    result = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, steps.nbytes)
    kernel(queue, numbers.shape, None, source, result)
    cl.enqueue_copy(queue, steps, result)
    return steps


def steps_below(count: int, chunk: int) -> Any:
    """A Dask array of the steps that each number below `count` takes."""
    numbers = dask.array.arange(count, chunks=chunk, dtype=np.uint64)
    return numbers.map_blocks(collatz, meta=np.empty(0, np.uint16))


def histogram(steps: Any) -> Any:
    """A Dask array of how many numbers take each number of steps."""
    return dask.array.histogram(steps, bins=MOST_STEPS, range=(0, MOST_STEPS))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheduler", help="the address of a cluster (default: start one on this machine)")
    parser.add_argument("--count", type=int, default=1 << 26, help="numbers of 8 bytes in the array")
    parser.add_argument("--chunk", type=int, default=1 << 20, help="numbers in a chunk")
    options = parser.parse_args()

    with Client(options.scheduler or local_cluster()) as client:
        counts = client.compute(histogram(steps_below(options.count, options.chunk))).result()
    print(f"below {options.count}, the longest sequence has {np.flatnonzero(counts)[-1]} steps")


def local_cluster(workers: int = 3) -> LocalCluster:
    """Worker processes of 400 MB each, which divide this machine's cores among them."""
    threads = max(1, len(os.sched_getaffinity(0)) // workers)
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit="400MB",
        dashboard_address=None,
        env={"ABREAST_THREADS": str(threads)},
    )


if __name__ == "__main__":
    main()
