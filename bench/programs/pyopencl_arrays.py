"""PyOpenCL's own kernels: random numbers, arithmetic, a scan, a compaction and a reduction."""

from collections.abc import Callable
from typing import Any

import job
import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, clmath, clrandom

COUNT = 1 << 20


def start() -> Callable[[], list[Any]]:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    random = clrandom.PhiloxGenerator(context, seed=1)

    def step() -> list[Any]:
        x = random.uniform(queue, COUNT, np.float32)
        steps = array.cumsum((x * 8).astype(np.int32))
        kept = algorithm.copy_if(x, "ary[i] > 0.75f")[1]
        return [it.get() for it in (x, steps, kept, array.dot(clmath.exp(x), x))]

    return step


def is_right(results: list[Any]) -> bool:
    x, steps, kept, dot = results
    sums = np.array_equal(steps, np.cumsum((x * 8).astype(np.int32)))
    return bool(sums and kept == (x > 0.75).sum() and np.isclose(dot, np.exp(x.astype(float)) @ x, rtol=1e-3))


job.run(start, is_right, 20)
