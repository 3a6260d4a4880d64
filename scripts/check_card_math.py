#!/usr/bin/env python3
"""Checks a card's math through the OpenCL driver: the CPU's bits by default, and the specification's bounds when fast."""

import argparse
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import numpy.typing as npt
import pyopencl as cl

Doubles = npt.NDArray[np.float64]

UNARY = """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erf erfc exp exp2 exp10 expm1 lgamma
log log2 log10 log1p rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma"""
EXACT = [f"{name}(x)" for name in UNARY.split()] + ["pow(x, y)", "powr(x, y)", "atan2(x, y)", "hypot(x, y)", "x / y"]
EXACT += ["1 / sqrt(x)", "rsqrt(x * x + 1e-9f)", "sqrt(x * x + 1e-9f)"]

BLOCKS = 1 << 16
DIGEST = """
kernel void digest(global ulong *sums, uint step) {
    ulong sum = 0;
    for (uint low = get_global_id(0) % step; low < 65536; low += step) {
        uint bits = get_global_id(0) << 16 | low;
        float x = as_float(bits), y = as_float(bits * 2654435761u & 0x83ffffff | 0x3e000000), z = EXPRESSION;
        sum = 31 * sum + (isnan(z) ? 1 : as_uint(z));
    }
    sums[get_global_id(0)] = sum;
}"""
APPLY = """
kernel void apply(global float *zs, global const float *xs, global const float *ys) {
    float x = xs[get_global_id(0)], y = ys[get_global_id(0)];
    zs[get_global_id(0)] = EXPRESSION;
}"""


def ulp(values: Doubles) -> Doubles:
    return np.spacing(np.abs(values).astype(np.float32)).astype(np.float64)


def ulps(count: float) -> Callable[[Doubles, Doubles], Doubles]:
    return lambda _, z: count * ulp(z)


def of_sine(x: Doubles, _: Doubles) -> Doubles:
    return np.full_like(x, 2.0**-11)


def of_exponential(x: Doubles, z: Doubles) -> Doubles:
    return (3 + np.floor(np.abs(2 * x))) * ulp(z)


def of_logarithm(x: Doubles, z: Doubles) -> Doubles:
    return np.where((x >= 0.5) & (x <= 2), 2.0**-21, 3 * ulp(z))


# Under -cl-fast-relaxed-math: an expression, its value, the largest x, whether x may be negative, and the error allowed.
FAST: list[tuple[str, Callable[..., Doubles], float, bool, Callable[[Doubles, Doubles], Doubles]]] = [
    ("sin(x)", lambda x, _: np.sin(x), np.pi, True, of_sine),
    ("cos(x)", lambda x, _: np.cos(x), np.pi, True, of_sine),
    ("exp(x)", lambda x, _: np.exp(x), 80, True, of_exponential),
    ("exp2(x)", lambda x, _: np.exp2(x), 120, True, of_exponential),
    ("log(x)", lambda x, _: np.log(x), 1e6, False, of_logarithm),
    ("log2(x)", lambda x, _: np.log2(x), 1e6, False, of_logarithm),
    ("log10(x)", lambda x, _: np.log10(x), 1e6, False, of_logarithm),
    ("x / y", np.divide, 1e18, True, ulps(2.5)),
    ("sqrt(x)", lambda x, _: np.sqrt(x), 1e30, False, ulps(3)),
    ("rsqrt(x)", lambda x, _: x**-0.5, 1e30, False, ulps(2)),
    ("tanh(x)", lambda x, _: np.tanh(x), 100, True, ulps(8192)),
    ("pow(x, y)", np.power, 1e3, False, ulps(8192)),
    ("native_tan(x)", lambda x, _: np.tan(x), 1.5, True, lambda _, z: 2.0**-11 * (1 + z * z)),
    ("half_sin(x)", lambda x, _: np.sin(x), 65536, True, ulps(8192)),
    ("half_tan(x)", lambda x, _: np.tan(x), 65536, True, ulps(8192)),
    ("half_log(x)", lambda x, _: np.log(x), 4, False, ulps(8192)),
    ("half_exp10(x)", lambda x, _: 10**x, 37, True, ulps(8192)),
    ("half_powr(x, y)", np.power, 1e3, False, ulps(8192)),
    ("half_divide(x, y * 0x1p125f)", lambda x, y: x / (y * 2.0**125), 3e38, True, ulps(8192)),
]


def run(device: cl.Device, source: str, options: str, output: npt.NDArray[np.generic], *inputs: object) -> None:
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    (kernel,) = cl.Program(context, source).build(options).all_kernels()
    result = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, output.nbytes)
    copied = cl.mem_flags.COPY_HOST_PTR
    arguments = [cl.Buffer(context, copied, hostbuf=it) if isinstance(it, np.ndarray) else it for it in inputs]
    kernel(queue, output.shape, None, result, *arguments)
    cl.enqueue_copy(queue, output, result)


def differing_blocks(devices: list[cl.Device], expression: str, step: int) -> int:
    sums = np.zeros((2, BLOCKS), np.uint64)
    for device, output in zip(devices, sums, strict=True):
        run(device, DIGEST.replace("EXPRESSION", expression), "", output, np.uint32(step))
    return int(np.count_nonzero(sums[0] != sums[1]))


def share_of_bound(card: cl.Device, index: int) -> float:
    expression, exact, largest, is_signed, allowed = FAST[index]
    random, count = np.random.default_rng(index), 1 << 20
    magnitudes = np.concatenate([random.random(count), 2.0 ** random.uniform(-30, 0, count)]) * largest
    xs = (magnitudes * random.choice([-1 if is_signed else 1, 1], 2 * count)).astype(np.float32)
    ys, zs = random.uniform(0.25, 4, 2 * count).astype(np.float32), np.zeros(2 * count, np.float32)
    run(card, APPLY.replace("EXPRESSION", expression), "-cl-fast-relaxed-math", zs, xs, ys)
    expected = exact(xs.astype(np.float64), ys.astype(np.float64))
    return float(np.max(np.abs(zs - expected) / allowed(xs.astype(np.float64), expected)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--step", type=int, default=1, help="compare one float in so many; all for the roots")
    step = parser.parse_args().step
    (platform,) = (platform for platform in cl.get_platforms() if platform.name == "abreast")
    devices = platform.get_devices()[:2]
    # Keeps the card open between the other contexts.
    keeper = cl.CommandQueue(cl.Context(devices[1:]))
    with ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(lambda it: differing_blocks(devices, it, 1 if "sqrt" in it else step), EXACT))
        shares = list(pool.map(lambda index: share_of_bound(devices[1], index), range(len(FAST))))
    keeper.finish()
    for expression, count in zip(EXACT, counts, strict=True):
        if count:
            print(f"{expression}: {count} of {BLOCKS} blocks of floats differ from the CPU's")
    print(f"{counts.count(0)} of {len(EXACT)} functions have the CPU's bits")
    for (expression, *_), share in zip(FAST, shares, strict=True):
        print(f"{expression}: the worst error is {share:.2g} of the bound")
    sys.exit(any(counts) or not all(share <= 1 for share in shares))


if __name__ == "__main__":
    main()
