"""Loopy applies a small matrix to each of many elements, as a finite-element code does: in groups, and untransformed."""

from collections.abc import Callable
from typing import Any

import job
import loopy
import numpy as np
import pyopencl as cl
from pyopencl import array

RANDOM = np.random.default_rng(0)
MATRIX, FIELD = RANDOM.random((32, 32), np.float32), RANDOM.random((16384, 32), np.float32)
PLAIN = loopy.make_kernel(
    "{[e,i,j]: 0<=e<count and 0<=i,j<32}", "out[e,i] = sum(j, matrix[i,j] * field[e,j])", lang_version=(2018, 2)
)
GROUPED = loopy.tag_inames(loopy.split_iname(PLAIN, "e", 4, outer_tag="g.0", inner_tag="l.1"), {"i": "l.0"})


def start() -> Callable[[], list[Any]]:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    arrays = {"matrix": array.to_device(queue, MATRIX), "field": array.to_device(queue, FIELD)}
    kernels = [kernel.executor(context) for kernel in (PLAIN, GROUPED)]
    return lambda: [kernel(queue, **arrays)[1][0].get() for kernel in kernels]


job.run(start, lambda outs: all(np.allclose(out, FIELD @ MATRIX.T, rtol=1e-4) for out in outs), 20)
