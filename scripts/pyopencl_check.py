#!/usr/bin/env python3
"""Runs PyOpenCL's generated kernels on the abreast platform, and compares their results with NumPy's."""

import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, clmath, clrandom, scan


def check_failures_are_raised(queue: cl.CommandQueue) -> None:
    """PyOpenCL repeats a read that fails for want of resources, which would hide an error that comes only once."""
    stray = cl.Program(queue.context, "kernel void stray(global int *out) { out[4] = 1; }").build().stray
    target = array.zeros(queue, 4, np.int32)
    for blocking_call in (queue.finish, target.get):
        stray(queue, (1,), None, target.data)
        np.testing.assert_raises(cl.Error, blocking_call)
        blocking_call()


def main() -> None:
    (platform,) = (platform for platform in cl.get_platforms() if platform.name == "abreast")
    context = cl.Context(platform.get_devices()[:1])
    queue = cl.CommandQueue(context)
    integers = np.random.default_rng(1).integers(0, 1 << 12, 100_003, dtype=np.int32)
    reals = integers / 100
    on_device, reals_on_device = array.to_device(queue, integers), array.to_device(queue, reals)

    np.testing.assert_array_equal((3 * on_device + on_device).get(), 4 * integers)
    np.testing.assert_allclose(clmath.sin(reals_on_device).get(), np.sin(reals), rtol=1e-14)
    np.testing.assert_allclose(array.dot(reals_on_device, reals_on_device).get(), reals @ reals, rtol=1e-12)

    sums = on_device.copy()
    scan.InclusiveScanKernel(context, integers.dtype, "a + b", neutral="0")(sums)
    np.testing.assert_array_equal(sums.get(), np.cumsum(integers))

    sort = algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    (ordered,), _ = sort(on_device, key_bits=12)
    np.testing.assert_array_equal(ordered.get(), np.sort(integers))

    uniform = clrandom.PhiloxGenerator(context, seed=1).uniform(queue, 100_000, np.float32).get()
    np.testing.assert_allclose([uniform.mean(), uniform.var()], [1 / 2, 1 / 12], rtol=0.02)
    check_failures_are_raised(queue)
    print(f"PyOpenCL agrees with NumPy on {queue.device.name}")


if __name__ == "__main__":
    main()
